import random
import re

import pytest

from wenmai.text import wraps
from wenmai.text.markup import blank_markup, unescape
from wenmai.text.wraps import breaks_inside_words, unwrap

ASCII = [*"  \n\n\n\t\r\f\x1f--.A1", "-\n", "pump", "and", "self", "&nbsp;", "<p>"]
WIDE = [*ASCII, *"电池电池。“‐\u00ad\u3000\xa0\x85"]
EVERY_BREAK = r"\n(?:[ \t\r]*\n)?[ \t]*(?=\w)"


def random_texts(seed):
    chance = random.Random(seed)
    return [
        "".join(chance.choices(chance.choice([ASCII, WIDE]), k=chance.randrange(14))) for _ in range(4000)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_breaks_that_are_passed_over_part_no_word(seed, monkeypatch):
    texts = random_texts(seed)
    found = list(map(breaks_inside_words, texts))
    monkeypatch.setattr(wraps, "_HYPHEN_AT_A_BREAK", re.compile(""))
    monkeypatch.setattr(wraps, "_BREAK", re.compile(EVERY_BREAK))
    monkeypatch.setattr(wraps, "_BREAK_OR_PAGE", re.compile(rf"{EVERY_BREAK}|\f[^\S\f]*+(?=\w)"))
    assert any(found)
    assert found == list(map(breaks_inside_words, texts))


@pytest.mark.parametrize("seed", range(3))
def test_unwrapping_drops_breaks_inside_words_and_evens_the_other_gaps(seed):
    for text in random_texts(seed):
        plain = blank_markup(unescape(text))
        for start, end in reversed(breaks_inside_words(plain)):
            plain = plain[:start] + plain[end:]
        assert unwrap(text) == re.sub(r"\s+", wraps._one_space, plain.strip())
