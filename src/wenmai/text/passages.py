"""Passages: runs of whole sentences that fit in a given number of characters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.core.document import Document, Role, Span
from wenmai.text.analyzer import Analyzer

HEADINGS = (Role.TITLE, Role.HEADING)
# Where a sentence that is too long may be cut, best first: after a clause, at a space, between unlike signs.
_LAST_BREAKS = [
    re.compile(rf".*(?:{pattern})", re.DOTALL)
    for pattern in (r"[；。！？]|[;.!?](?=\s)", r"[，：、]|[,:](?=\s)", r"(?=\s)", r"\W(?=\w)")
]
_NOT_SPACE = re.compile(r"\S")


class Pieces(NamedTuple):
    """A document's sentences, with those that are longer than a passage cut up."""

    starts: Ints
    ends: Ints
    roles: list[Role]
    reach: Ints  # for a passage that starts with each piece, one past the last piece that it can hold


def cut_passages(document: Document, length: int, analyzer: Analyzer) -> list[Span]:
    """The text as passages of at most `length` characters, in order and without overlap."""
    starts, ends, _, reach = pieces_of(document, length, analyzer)
    passages, first = [], 0
    while first < len(starts):
        passages.append(Span(int(starts[first]), int(ends[reach[first] - 1])))
        first = int(reach[first])
    return passages


def pieces_of(document: Document, length: int, analyzer: Analyzer) -> Pieces:
    """A heading belongs with what follows it, so no passage runs on from a section's text into one."""
    found = [
        (*span, role)
        for start, end, role in analyzer.sentences(document)
        for span in _cut_up(document.text, start, end, length)
    ]
    starts, ends = (np.array([piece[side] for piece in found], np.int64) for side in (0, 1))
    roles = [role for _, _, role in found]
    is_heading = np.array([role in HEADINGS for role in roles], np.bool_)
    sections = np.append(np.flatnonzero(is_heading[1:] & ~is_heading[:-1]) + 1, len(found))
    section_ends = sections[sections.searchsorted(np.arange(len(found)), "right")]
    return Pieces(starts, ends, roles, np.minimum(ends.searchsorted(starts + length, "right"), section_ends))


def _cut_up(text: str, start: int, end: int, length: int) -> Iterator[tuple[int, int]]:
    while end - start > length:
        earliest, latest = start + length // 3 + 1, start + length
        # One character more is in view, for the patterns that look ahead.
        breaks = (pattern.match(text, earliest, latest + 1) for pattern in _LAST_BREAKS)
        cut = next((found.end() for found in breaks if found and found.end() <= latest), latest)
        if kept := len(text[start:cut].rstrip()):
            yield start, start + kept
        following = _NOT_SPACE.search(text, cut, end)
        start = following.start() if following else end
    if start < end:
        yield start, end
