import random

import numpy as np
import pytest

from wenmai.core.errors import LimitError
from wenmai.text import sentence_screen
from wenmai.text.sentence_screen import split_blocks
from wenmai.text.sentences import split_sentences

CHINESE = [
    *["猫头鹰在夜里捕食", "他说", "约翰", "的", "田鼠躲在草丛里一动也不敢动" * 3] * 4,
    *"。。。。。。。。。。，：！？…．｡.....“”“”（）()《》「」『』【】  \u3000\n%]1①",
    *["（注：", "[1]", "(12)", "(p.3)", "3.5", "fell.12", " The owl", "a.org", "U.S.", "Mr", "    "],
    *["。”", "。”", "！", "？", "他说.", "翰.克", "<"],
]
ENGLISH = [
    *["the", "owls", "hunted", "said", "Smith", "Jones", "The", "It", "Inc", "approx", "Prof", "fig", "step"],
    *["vii", "U.S", "3.5", "12", "a.org", "etc.,", "(p.3)", "[1]", *'  "“”().,'],
    *[". ", ". ", '." ', ".” ", ' "', '?" ', "! ", ".\n", ".  ", "... "],
    *[" U.S. ", " U.S. law ", "A.I.", " P.M. ", "<", "<OWL>", "<br>", "</p>", "<&#112;>"],
    *["hunt. The", 'ed." It', "voles hide in the long rough grass " * 3] * 2,
]
RARE = ['"', "``", "''", "&nbsp;", "&ldquo;", "<p>", "𠀀"]


def one_by_one(text, starts, ends):
    blocks = enumerate(zip(starts, ends, strict=True))
    return [(*span, number) for number, block in blocks for span in split_sentences(text, *block)]


def together(text, starts, ends):
    found = split_blocks(text, np.array(starts, np.intp), np.array(ends, np.intp))
    return list(zip(*(side.tolist() for side in found), strict=True))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("some", "usual"), [(CHINESE, [*CHINESE[:5], "。"]), (ENGLISH, ENGLISH[-3:])])
def test_the_screen_finds_the_sentences_of_each_block(some, usual, seed, monkeypatch):
    monkeypatch.setattr(sentence_screen, "_CHARACTERS_AT_ONCE", 3000)
    chance = random.Random(seed)
    pieces = [*chance.sample(some, len(some) // 2), *usual] * 9 + RARE
    text = "".join(chance.choices(pieces, k=4000))
    edges = sorted(chance.sample(range(len(text) + 1), 200))
    starts, ends = (edges[::2], edges[1::2]) if seed % 2 else (edges[:-1], edges[1:])
    assert together(text, starts, ends) == one_by_one(text, starts, ends)


@pytest.mark.parametrize("blocks", [[], [(3, 3)], [(3, 9), (0, 6)], [(0, 99)]])
def test_a_program_s_blocks_need_not_be_tidy(blocks):
    text, starts, ends = "下雨了。天晴了。起风了。", [a for a, _ in blocks], [b for _, b in blocks]
    assert together(text, starts, ends) == one_by_one(text, starts, ends)


def test_a_quote_at_a_block_s_start_opens_whatever_comes_before():
    text = 'Owls,"They hunt. They hide" all day.'
    assert together(text, [0, 5], [5, len(text)]) == [(0, 5, 0), (5, len(text), 1)]


def test_a_plain_sentence_has_the_same_limit(monkeypatch):
    monkeypatch.setattr("wenmai.core.limits.SENTENCE_CHARACTERS", 5)
    with pytest.raises(LimitError):
        together("下雨了。猫头鹰在夜里捕食。", [0], [13])
