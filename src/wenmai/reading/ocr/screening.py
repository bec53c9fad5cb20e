"""Tell a picture of running text from a chart or a photograph, in a small part of the time that OCR takes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wenmai.reading.ocr import Bitmap

_EDGE = 40  # grey levels between two pixels that are one apart
_FEWEST_EDGES = 16  # in a row of pixels through a line
_LOWEST_LINE = 4  # pixels
# In heights of its line: the widest space between words, and the shortest line that is more than a label.
_GAP, _LONG = 1.5, 12
_STROKES = 0.6  # the fewest edges across a line, for each of its heights
_CLEAR = 0.25  # of a line's edges, in the emptiest row above it and below it
# Prose has so many long lines, with such a share of the picture's edges.
_ENOUGH = ((1, 0.7), (3, 0.4), (10, 0.15))
# Or else it has a few lines as long as a paragraph's, whatever is beside them.
_FULL_LINES, _FULL = 3, 32
_STRIPS = 3


class _Line(NamedTuple):
    edges: int
    length: float  # in its own heights


def shows_prose(bitmap: Bitmap) -> bool:
    """Whether long lines of type, upright or sideways, make up much of what it shows."""
    grey = np.frombuffer(bitmap.pixels, np.uint8).reshape(bitmap.height, bitmap.width).astype(np.int16)
    for page in (grey, grey.T):
        steep = np.abs(page[:, 2:] - page[:, :-2]) > _EDGE
        edges = steep[:, 1:] & ~steep[:, :-1]
        # In a strip, the lines of two columns or of a crooked photograph still stand apart.
        for parts in (1, _STRIPS):
            lines = [_long_lines(strip) for strip in np.array_split(edges, parts, axis=1)]
            count = max(map(len, lines))
            share = sum(line.edges for strip in lines for line in strip) / (int(edges.sum()) or 1)
            full = max(sum(line.length >= _FULL for line in strip) for strip in lines)
            if full >= _FULL_LINES or any(count >= fewest and share >= least for fewest, least in _ENOUGH):
                return True
    return False


def _long_lines(edges: NDArray[np.bool_]) -> list[_Line]:
    counts = edges.sum(axis=1)
    busy = counts >= max(_FEWEST_EDGES, counts.max(initial=0) / 4)
    bounds = np.flatnonzero(np.diff(busy, prepend=False, append=False)).reshape(-1, 2)
    found = []
    for top, bottom in bounds[bounds[:, 1] - bounds[:, 0] >= _LOWEST_LINE].tolist():
        height, columns = bottom - top, edges[top:bottom].sum(axis=0)
        inked = np.flatnonzero(columns)
        pieces = np.split(inked, np.flatnonzero(np.diff(inked) > _GAP * height) + 1)
        total = longest = 0
        for left, right in ((p[0], p[-1] + 1) for p in pieces if p[-1] - p[0] >= _LONG * height):
            own = int(columns[left:right].sum())
            beside = edges[max(top - height, 0) : top], edges[bottom : bottom + height]
            clutter = max(rows[:, left:right].sum(axis=1).min() if len(rows) else 0 for rows in beside)
            if own >= _STROKES * (right - left) and clutter <= _CLEAR * own / height:
                total, longest = total + own, max(longest, right - left)
        found += [_Line(total, longest / height)] if total else []
    return found
