import random
import re

import pytest

from wenmai.core import arrays
from wenmai.summaries import wording
from wenmai.text import cues
from wenmai.text.cues import Cues

OWN = [r"ab", r"a[bc]?d", r"\?", r"[(\[][0-9]", r"aa", r"abcd?ab", r"电[池力]\w*", r"a(?:b|电)", "b"]
IN_USE = [one for cue in wording.CUES.values() for one in cue.split(" | ")]


@pytest.mark.parametrize("patterns", [OWN, IN_USE[::2], IN_USE[1::2]])
@pytest.mark.parametrize("is_sifted", [False, True])
def test_each_pattern_is_found_wherever_it_matches(monkeypatch, patterns, is_sifted):
    monkeypatch.setattr(cues, "_LONG_TEXT", 0 if is_sifted else 10**9)
    monkeypatch.setattr(arrays, "_PIECE", 101)
    pieces = [*"abcd ?([19=\0𠀀", *re.findall(r"[a-z]+ ?|[^\x00-\x7f]", " ".join(patterns))]
    text = "".join(random.Random(0).choices(pieces, k=6000))
    wanted = [[found.start() for found in re.finditer(f"(?={pattern})", text)] for pattern in patterns]
    assert sum(map(bool, wanted)) > 3
    assert Cues(patterns).starts(text) == wanted


@pytest.mark.parametrize("pattern", ["a?b", r"\d", "[^a]", "(a)"])
def test_a_pattern_without_a_plain_opening_is_refused(pattern):
    with pytest.raises(ValueError, match="opens with"):
        Cues([pattern])
