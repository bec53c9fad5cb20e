"""Two passages side by side, with the changed words marked."""

import re
from array import array
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenmai.copying.prepared import letters_of
from wenmai.core.arrays import mixed
from wenmai.text.scripts import is_han

# The best alignment needs a bit for each pair of words. Past this, one that needs little memory does.
_MOST_PAIRS = 10**8
_ROW_CHARACTERS = 240
_STOP = re.compile(r"[。！？\n.!?]")
_BREAK = re.compile(r"[。！？\n]\s*\Z|[.!?]\s+\Z")
_BREAK_CHARACTERS = 4
_REMEMBERED = 256


class DiffRow(NamedTuple):
    """Parts of the two passages that correspond. In each, unchanged and changed pieces take turns."""

    ours: list[str]
    theirs: list[str]


class _Words:
    """Han characters and other scripts' words, folded as for matching."""

    def __init__(self, text: str) -> None:
        self.text, letters = text, letters_of(text)
        bounds = np.flatnonzero(np.append(letters.begins, True))
        steps = np.arange(bounds[-1]) - bounds[:-1].repeat(np.diff(bounds))
        hashes = np.add.reduceat(mixed((steps << 32 | letters.codes).astype(np.uint64)), bounds[:-1])
        self.forms = array("Q", hashes.tobytes())
        self.initials = letters.codes[bounds[:-1]].data
        self.starts, self._ends = letters.places[bounds[:-1]].data, (letters.places[bounds[1:] - 1] + 1).data

    @cached_property
    def breaks(self) -> list[int]:
        """The words with which a row may start."""
        starts, ends = self.starts, [stop.end() for stop in _STOP.finditer(self.text)]
        near = {
            word
            for end in ends
            for word in range(bisect_left(starts, end), bisect_left(starts, end + _BREAK_CHARACTERS))
        }
        return [w for w in sorted(near) if _BREAK.search(self.text, starts[w] - _BREAK_CHARACTERS, starts[w])]

    def rows(self, kept: list[tuple[int, int]], firsts: list[int]) -> list[list[str]]:
        """The pieces of each row. `kept` has ranges of words, and `firsts` the later rows' first words."""
        ends = [0, *(edge for span in kept for edge in span), len(self.forms)]
        changed = [
            (first, after) for first, after in zip(ends[::2], ends[1::2], strict=True) if first < after
        ]
        marks = [offset for first, after in changed for offset in (self.starts[first], self._ends[after - 1])]
        places = [0, *(2 * bisect_left(changed, (word,)) for word in firsts), len(marks)]
        offsets = [0, *(self.starts[word] for word in firsts), len(self.text)]
        return [
            [self.text[low:high] for low, high in pairwise([start, *marks[first:after], end])]
            for (start, end), (first, after) in zip(pairwise(offsets), pairwise(places), strict=True)
        ]


class Comparer:
    """Remembers the words of recent passages, as those who share a text are each compared with the others."""

    def __init__(self) -> None:
        self._words = lru_cache(_REMEMBERED)(_Words)

    def side_by_side(self, ours: str, theirs: str, *, marked: bool = True) -> list[DiffRow]:
        """Both texts in rows. Case, script, spacing and punctuation may differ."""
        if not marked:  # in a translation every word is changed
            return [DiffRow([ours], [theirs])]
        left, right = self._words(ours), self._words(theirs)
        blocks = _common_words(left, right)
        heres = [here for here, _, _ in blocks]
        cuts, reached = [(0, 0)], left.starts[0] if blocks else 0
        for word in left.breaks if blocks and len(ours) > _ROW_CHARACTERS else ():
            here, there, size = blocks[bisect_right(heres, word) - 1]
            start, other = left.starts[word], there + word - here
            is_due = start - reached >= _ROW_CHARACTERS and len(ours) - start >= _ROW_CHARACTERS // 4
            if is_due and here <= word < here + size and other:
                cuts.append((word, other))
                reached = start
        sides = (
            words.rows(
                [(block[side], block[side] + block[2]) for block in blocks], [cut[side] for cut in cuts[1:]]
            )
            for side, words in enumerate((left, right))
        )
        return list(map(DiffRow, *sides))


def _common_words(ours: _Words, theirs: _Words) -> list[tuple[int, int, int]]:
    """Runs of them: the first on each side, and how many."""
    from rapidfuzz.distance import Indel, Levenshtein

    align = Indel.editops if len(ours.forms) * len(theirs.forms) <= _MOST_PAIRS else Levenshtein.editops
    blocks = (
        (block.a, block.b, block.size) for block in align(ours.forms, theirs.forms).as_matching_blocks()
    )
    # One Han character alone is in both by chance, as a part of two different words.
    return [(a, b, size) for a, b, size in blocks if size > 1 or (size and not is_han(chr(ours.initials[a])))]
