import random
import re

import pytest

from wenmai.text.structure.wording import _NUMBER_CELL

PLAIN = re.compile(r"(?<!\S)[-+±<>($¥]?\d[\d.,:/-]*[%)*]*(?!\S)")


@pytest.mark.parametrize("seed", range(3))
def test_cells_are_the_numbers_between_white_space(seed):
    chance = random.Random(seed)
    for _ in range(3000):
        text = "".join(chance.choices("   \n\t1212３-+($¥.,%)*a元", k=chance.randrange(12)))
        assert _NUMBER_CELL.compiled.findall(text) == PLAIN.findall(text)
        assert bool(_NUMBER_CELL.fullmatch(text)) == bool(PLAIN.fullmatch(text))
