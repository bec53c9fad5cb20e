import random
import sys
import textwrap

import pytest

from wenmai.text import paragraph_screen
from wenmai.text.paragraph_screen import paragraphs_of_each
from wenmai.text.paragraphs import paragraph_offsets
from wenmai.text.scripts import SPACES
from wenmai.text.structure import blocks_of_each, find_blocks

PLAIN = ["owls", "hunted", "voles", "the", "of", "grass,", "night.", "Smith", "OWL", "1987", "said"]
ODD = [
    *[
        "The",
        "It",
        "I",
        "A",
        "and",
        "e.g.",
        "U.S.",
        "al.",
        "Mr.",
        "3.5",
        "2.1 Owls",
        "12.",
        "4)",
        "a)",
        "(b)",
    ],
    *["[1]", "-", "owl-", "x = 1", "f();", "{", "}", "as:", '"Yes', 'no."', 'so.")', '")', ",", ")", "why?"],
    *["Abstract", "Keywords:", "References", "Index Terms", "\t", "é", "Über", "“so”", "猫头鹰", "。", "𠀀"],
    *["\u3000", "\u3000\u3000", "\xa0", "\ud800", "\x03", "&lt;", "&nbsp;", "<p>", "By", "Smith's", "摘要："],
]
BREAKS = ["\n\n", "\n    ", "\n ", " \n", "\r\n", "\f", "\n\u3000", "\u3000\n", "\n \n", "\n\t"]


def wrapped_text(chance):
    words = PLAIN * chance.choice([1, 4]) + chance.sample(ODD, chance.choice([0, 4, 20]))
    width, usual = chance.choice([15, 25, 40, 60]), chance.choice(["\n"] * 6 + BREAKS)
    lines = []
    for _ in range(chance.randint(0, 5)):
        paragraph = " ".join(chance.choices(words, k=chance.choice([1, 3, 20, 50])))
        lines += textwrap.wrap(paragraph, width, expand_tabs=False, replace_whitespace=False)
    text = "".join(line + chance.choice([usual] * 30 + BREAKS) for line in lines)
    return chance.choice([text, text, text.strip(), "\n\n\n" + text, text.upper()])


@pytest.mark.parametrize("seed", range(12))
def test_the_screen_finds_the_paragraphs_of_each_text(seed, monkeypatch):
    monkeypatch.setattr(paragraph_screen, "_suits_arrays", lambda _: True)
    chance = random.Random(seed)
    texts = [wrapped_text(chance) for _ in range(200)]
    if seed % 3 == 0:
        texts = list(filter(str.isascii, texts))
    assert paragraphs_of_each(texts) == list(map(paragraph_offsets, texts))


def test_texts_may_all_be_blank():
    assert paragraphs_of_each(["\n\n\n \n"] * 20) == [[]] * 20


def test_blocks_do_not_depend_on_the_batch():
    chance = random.Random(0)
    texts = [wrapped_text(chance) for _ in range(200)]
    assert blocks_of_each(texts) == list(map(find_blocks, texts))


def test_spaces_are_python_s():
    assert "".join(filter(str.isspace, map(chr, range(sys.maxunicode + 1)))) == SPACES
