from dataclasses import FrozenInstanceError

import pytest

from wenmai import Pair
from wenmai.core.records import records


@pytest.mark.parametrize("size", [0, 3])
def test_records_are_what_the_class_makes(size):
    columns = ["a", "b", "c"][:size], ["x", "y", "z"][:size], [0.5, 1.0, 2.0][:size]
    made = records(Pair, *columns)
    assert made == list(map(Pair, *columns))
    for pair in made:
        with pytest.raises(FrozenInstanceError):
            pair.score = 0
