"""Counting characters. Only Han characters, letters and digits count, so layout cannot move a figure."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from wenmai.copying.prepared import is_letter
from wenmai.core.document import Span


class CharacterCounter:
    """Counts the characters of a text that are not excluded."""

    def __init__(self, text: str, excluded: Iterable[tuple[int, int]] = ()) -> None:
        before = np.zeros(len(text) + 1, np.int32)
        np.add.accumulate(is_letter(text, excluded), dtype=np.int32, out=before[1:])
        self._before = before.data
        self.total = self._before[-1]

    def between(self, start: int, end: int) -> int:
        return self._before[end] - self._before[start]

    def covered(self, spans: Iterable[tuple[int, int]]) -> int:
        """Each character counts once, however many of the spans hold it."""
        return sum(self.between(start, end) for start, end in merged(spans))


def merged(spans: Iterable[tuple[int, int]]) -> list[Span]:
    """The same offsets, as spans that are in order and apart."""
    joined: list[list[int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            if end > joined[-1][1]:
                joined[-1][1] = end
        elif start < end:
            joined.append([start, end])
    return list(map(Span._make, joined))


def covered_by_at_least(least: int, spans: Iterable[tuple[int, int]]) -> list[Span]:
    """The offsets that at least so many of the spans hold."""
    edges = sorted(edge for start, end in spans for edge in ((start, 1), (end, -1)))
    depths = accumulate(step for _, step in edges)
    stretches = zip(pairwise(offset for offset, _ in edges), depths, strict=False)
    return merged(stretch for stretch, depth in stretches if depth >= least)


def inside(start: int, end: int, spans: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """The parts of the spans that lie in a range."""
    return (Span(max(start, low), min(end, high)) for low, high in spans if low < end and start < high)


def outside(start: int, end: int, spans: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """The parts of a range that none of the spans holds."""
    for low, high in merged(inside(start, end, spans)):
        if start < low:
            yield Span(start, low)
        start = high
    if start < end:
        yield Span(start, end)
