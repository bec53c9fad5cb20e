import random
import re
from itertools import groupby

import pytest
import rjieba
from hypothesis import given
from text.strings import ANY_TEXT

from wenmai.text.cutting import ADDRESS, JOINER, MARKUP, cut
from wenmai.text.folding import HAN_CHARACTER, LETTER, OTHER, fold, kind_of
from wenmai.text.wraps import unwrap


def words(text):
    folded = fold(text)
    return [folded.text[start:end] for start, end in zip(*cut(folded), strict=True)]


def plain_words(text):
    kinds = [kind_of(character) for character in text]
    for pattern, kind in ((JOINER, LETTER), (ADDRESS, LETTER), (MARKUP, OTHER)):
        for match in pattern.finditer(text):
            for place in range(*match.span()):
                kinds[place] = kind if kinds[place] != HAN_CHARACTER else HAN_CHARACTER
    found = []
    for kind, run in groupby(zip(kinds, text, strict=True), lambda pair: pair[0]):
        piece = "".join(character for _, character in run)
        found += {HAN_CHARACTER: rjieba.cut(piece), LETTER: [piece], OTHER: []}[kind]
    return found


@given(ANY_TEXT)
def test_cut_follows_its_definition(text):
    assert words(text) == plain_words(fold(text).text)


@pytest.mark.parametrize("seed", range(5))
def test_a_long_text_is_cut_by_the_same_definition(seed):
    chance = random.Random(seed)
    pieces = [*"-.,'&_+#  acus01", "js", "000", "é", "电池", "新能源汽车", "的"]
    pieces += ["www.", "http://", "https://", "ftp://", ":/", "&amp;", "&nbsp", "<p", "<br>", " a=", ">"]
    text = "".join(chance.choices(pieces, k=20_000))
    assert words(text) == plain_words(fold(text).text)


def test_a_word_may_be_of_any_length():
    starts, ends = cut(fold("电" * 300 + "，池"), lambda runs: re.findall(" |[^ ]+", runs))
    assert (starts.tolist(), ends.tolist()) == ([0, 301], [300, 302])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C# and COVID-19", "c++ c# and covid-19"),
        ("3.5 of 12,000 in the U.S. don't", "3.5 of 12,000 in the u.s. don't"),
        ("world.Next long-term x-ray", "world next long term x-ray"),
        ("用Ｐｙｔｈｏｎ寫程序", "用 python 写 程序"),
        ("see www.example.org/a.", "see www.example.org/a"),
        ("a&nbspb&nbsp2 <br>c&amp;d", "a b 2 c&d"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("wrapped", "line"),
    [
        ("irri-\r\n  gation", "irrigation"),
        ("well-\nknown", "well-known"),
        ("COVID-\n19", "COVID-19"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("long-term and long-\nterm", "long-term and long-term"),
        ("图书\n馆，\n开放", "图书馆，开放"),
    ],
)
def test_unwrap(wrapped, line):
    assert unwrap(wrapped) == line
