"""Tell a picture of running text from a chart or a photograph, in a small part of the time that OCR takes."""

import numpy as np
from numpy.typing import NDArray

from wenmai.reading.ocr import Bitmap

_EDGE = 40  # grey levels between two pixels that are one apart
_FEWEST_EDGES = 16  # in a row of pixels through a line
_LOWEST_LINE = 4  # pixels
# In heights of its line: the widest space between words, and the shortest line that is more than a label.
_GAP, _LONG = 1.5, 12
_FEWEST_LINES = 3
_STRIPS = 3


def shows_prose(bitmap: Bitmap) -> bool:
    """Whether it has several long lines of type, upright or sideways, or else is little but such a line."""
    grey = np.frombuffer(bitmap.pixels, np.uint8).reshape(bitmap.height, bitmap.width).astype(np.int16)
    for page in (grey, grey.T):
        edges = np.abs(page[:, 2:] - page[:, :-2]) > _EDGE
        # In a strip, the lines of two columns or of a crooked photograph still stand apart.
        for strip in (edges, *np.array_split(edges, _STRIPS, axis=1)):
            heights = _long_lines(strip)
            if len(heights) >= _FEWEST_LINES:
                return True
            if strip is edges and sum(heights) > edges.any(axis=1).sum() / 3:
                return True
    return False


def _long_lines(edges: NDArray[np.bool_]) -> list[int]:
    """The height of each."""
    counts = (edges[:, 1:] & ~edges[:, :-1]).sum(axis=1)
    busy = counts >= max(_FEWEST_EDGES, counts.max(initial=0) / 4)
    bounds = np.flatnonzero(np.diff(busy, prepend=False, append=False)).reshape(-1, 2)
    heights = []
    for top, bottom in bounds[bounds[:, 1] - bounds[:, 0] >= _LOWEST_LINE].tolist():
        inked = np.flatnonzero(edges[top:bottom].any(axis=0))
        pieces = np.split(inked, np.flatnonzero(np.diff(inked) > _GAP * (bottom - top)) + 1)
        if max(piece[-1] - piece[0] for piece in pieces) >= _LONG * (bottom - top):
            heights.append(bottom - top)
    return heights
