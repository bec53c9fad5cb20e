"""A quick, rough look at a long document, so that only its promising stretches need be analysed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import TypeVar

import numpy as np

from wenmai.core.arrays import Floats, Ints, changes, distinct, sums_by
from wenmai.core.document import Block, Document, Span
from wenmai.text.folding import fold
from wenmai.text.passages import HEADINGS
from wenmai.text.scripts import is_han

_BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"[。！？][”’」』]?|(?<=[a-z]{4})[.!?]\s", r"\s|[，；]")]
# A stem's last letter may not be the word's: "studi" is from "study".
_SHORTEST_TRIMMED = 5
_Edged = TypeVar("_Edged", Span, Block)


def excerpt_of(document: Document, start: int, end: int) -> Document:
    """Some of a document's text, with the structure that falls in it."""

    def inside(spans: Sequence[_Edged]) -> tuple[_Edged, ...]:
        first = bisect_right(spans, start, key=itemgetter(1))
        return tuple(
            span._replace(start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in spans[first : bisect_left(spans, end, key=itemgetter(0))]
        )

    return replace(
        document,
        text=document.text[start:end],
        blocks=inside(document.blocks),
        superscripts=inside(document.superscripts),
        sentences=None if document.sentences is None else inside(document.sentences),
    )


class Stretches:
    """A document cut about every `size` characters, between paragraphs where possible."""

    def __init__(self, document: Document, size: int) -> None:
        self.document = document
        marks = range(size, len(document.text) - size + 1, size)
        self.bounds = [0, *(self._break_after(mark, mark + size // 2) for mark in marks), len(document.text)]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def holding(self, offset: int) -> int:
        return min(bisect_right(self.bounds, offset), len(self)) - 1

    def excerpt(self, place: int) -> Document:
        """One stretch as a document of its own, whose offsets count from `bounds[place]`."""
        return self.document if len(self) == 1 else excerpt_of(self.document, *self.bounds[place : place + 2])

    def find(self, words: Sequence[str], *, expected: bool) -> Ints:
        """About where these terms stand in a row. Folding is slow, so it waits until `expected` ones fail."""
        if not words:
            return np.zeros(0, np.int64)
        pattern = _rough_pattern(tuple(words))
        places = [found.start() for found in pattern.finditer(self._lowered)]
        if places or not expected:
            return np.array(places, np.int64)
        text, offsets = self._folded
        return offsets[[found.start() for found in pattern.finditer(text)]].astype(np.int64)

    def best_within(self, places: Ints, scores: Floats) -> Floats:
        """For each stretch, the highest score of the places in it."""
        best = np.zeros(len(self))
        np.maximum.at(best, np.searchsorted(self.bounds[1:-1], places, "right"), scores)
        return best

    @cached_property
    def _lowered(self) -> str:
        return self.document.text.replace("İ", "I").lower()  # the one letter that would become two

    @cached_property
    def _folded(self) -> tuple[str, Ints]:
        folded = fold(self.document.text)
        places = np.arange(len(folded.text))
        return folded.text, folded.original_spans(places, places + 1)[0]

    def _break_after(self, earliest: int, latest: int) -> int:
        document = self.document
        given: Sequence[Span | Block] = document.sentences or document.blocks
        first, last = (bisect_left(given, edge, key=itemgetter(0)) for edge in (earliest, latest))
        for before, block in pairwise(given[max(first - 1, 0) : last]):
            if not (isinstance(before, Block) and before.role in HEADINGS):
                return block.start
        breaks = (pattern.search(document.text, earliest, latest) for pattern in _BREAKS)
        return next((found.end() for found in breaks if found), earliest)


@lru_cache(512)
def _rough_pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    def spelling(word: str) -> str:
        if is_han(word[0]):
            return r"\s*".join(map(re.escape, word))
        if word.isascii() and word.isalpha() and (len(word) >= _SHORTEST_TRIMMED or word[1:].endswith("i")):
            word = word[:-1]
        # Looking behind afterwards lets the search skip ahead to the literal.
        return rf"{re.escape(word)}(?<![a-z]{re.escape(word)})"

    return re.compile(r"[a-z]*+[\W_]*+".join(map(spelling, words)))


def crowded(places: Sequence[Ints], weights: Sequence[float], width: int) -> tuple[Ints, Floats]:
    """Windows `width` wide that overlap by half: a place in each, and the weight of the words that it holds.

    `places` has the sorted places of each word.
    """
    halves = [of_one // max(width // 2, 1) for of_one in places]
    held = [distinct(np.concatenate((half - 1, half))) for half in (h[changes(h)] for h in halves)]
    windows = np.concatenate([np.zeros(0, np.int64), *held])
    if not len(windows):
        return windows, np.zeros(0)
    found = distinct(windows)
    scores = sums_by(found.searchsorted(windows), np.repeat(weights, list(map(len, held))), len(found))
    every = np.sort(np.concatenate(places))
    return every[every.searchsorted(found * max(width // 2, 1))], scores
