import random

import pytest
from copying.texts import STRAW
from samples import BATTERIES, MARSH

from wenmai.output.report.comparison import Comparer

side_by_side = Comparer().side_by_side


def marked(ours, theirs):
    rows = side_by_side(ours, theirs)
    return [[piece for row in rows for piece in row[side][1::2]] for side in (0, 1)]


def test_changed_words_are_marked_on_both_sides():
    assert marked(STRAW, STRAW.replace("明显", "大幅")) == [["明显"], ["大幅"]]
    assert marked("The old bridge fell.", "The older stone bridge fell.") == [["old"], ["older stone"]]


def test_script_case_and_spacing_are_no_change():
    assert marked("颱風 影響\u200b鐵路, Rail", "台风影响铁路，rail") == [[], []]


@pytest.mark.parametrize("text", [BATTERIES * 3, MARSH], ids=["zh", "en"])
def test_rows_hold_all_of_both_texts(text):
    chance = random.Random(1)
    edited = "".join(character for character in text if chance.random() > 0.03) + "ﬁ½"
    rows = side_by_side(text, edited)
    assert len(rows) > 1
    assert ["".join(piece for row in rows for piece in row[side]) for side in (0, 1)] == [text, edited]
