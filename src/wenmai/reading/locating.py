"""Where stretches of a document's text stand on the page that they were read from.

A document keeps no coordinates. Its letters are matched to those on the page, a run at a time, as the
layout has reordered columns and notes, joined broken words and dropped running heads.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wenmai.core.document import Span
from wenmai.reading.ocr import Bitmap, OcrPage
from wenmai.text.folding import fold_text
from wenmai.text.scripts import FIRST_WIDE

Points: TypeAlias = NDArray[np.float64]
# The four corners of one line's part, from the top left of the page.
Outline: TypeAlias = tuple[tuple[float, float], ...]

# A run of fewer bytes may be chance, unless it comes within a few letters of the last.
_SURE_BYTES, _NEAR = 10, 4
_ASCENT, _DESCENT = 0.92, 0.22  # of a recognised line, in ems
_SLOPES = np.radians(sorted(np.arange(-100, 101) / 10, key=abs))


class Printed(NamedTuple):
    """A page's characters. A point `p` of their boxes lies at `(p - corner) @ to_picture` on its picture."""

    text: str
    boxes: Points  # for each character: the least x and y, and the greatest
    corner: Points
    to_picture: Points
    width: float
    height: float


def outlines(printed: Printed, text: str, spans: Sequence[Span]) -> list[tuple[Outline, ...]]:
    """For each span of `text`, the lines that it covers on the page: none, if most of it is not there."""
    (wanted, offsets), (drawn, owners) = _letters(text), _letters(printed.text)
    places = dict(_aligned(wanted, drawn))
    found = []
    for start, end in spans:
        letters = range(bisect_left(offsets, start), bisect_left(offsets, end))
        boxes = printed.boxes[[owners[places[letter]] for letter in letters if letter in places]]
        lines = _lines(boxes) if 2 * len(boxes) > len(letters) else []
        found.append(tuple(_outline(printed, line) for line in lines))
    return found


def _letters(text: str) -> tuple[str, list[int]]:
    """Folded, each with its offset."""
    folded = {character: "".join(filter(str.isalnum, fold_text(character))) for character in set(text)}
    offsets = [offset for offset, character in enumerate(text) for _ in folded[character]]
    return "".join(map(folded.__getitem__, text)), offsets


def _aligned(wanted: str, drawn: str) -> Iterator[tuple[int, int]]:
    """Pairs of places that hold the same letter, by the longest run that is left each time."""
    at = last = 0
    while at < len(wanted):
        size = _longest(wanted, at, drawn)
        if len(wanted[at : at + size].encode()) >= _SURE_BYTES:
            run = wanted[at : at + size]
            place = drawn.find(run, last) if run in drawn[last:] else drawn.find(run)
        else:
            near = drawn[last : last + _NEAR + size]
            size = _longest(wanted, at, near)
            place = last + near.find(wanted[at : at + size])
            size = size if size > 1 or place == last else 0
        if size:
            yield from zip(range(at, at + size), range(place, place + size), strict=True)
            last = place + size
        at += size or 1


def _longest(wanted: str, at: int, drawn: str) -> int:
    sizes = range(1, min(len(wanted) - at, len(drawn)) + 1)
    return bisect_left(sizes, True, key=lambda size: wanted[at : at + size] not in drawn)


def _lines(boxes: Points) -> list[Points]:
    """Boxes that follow each other closely, across or down the page, as one."""
    lines: list[Points] = []
    for box in boxes:
        if lines:
            line, size = lines[-1], box[2:] - box[:2]
            shared = np.minimum(line[2:], box[2:]) - np.maximum(line[:2], box[:2])
            is_thin = line[2:] - line[:2] < 2 * size.max()
            if ((shared > size / 2) & is_thin).any() and shared.min() > -3 * size.max():
                lines[-1] = np.r_[np.minimum(line[:2], box[:2]), np.maximum(line[2:], box[2:])]
                continue
        lines.append(box)
    return lines


def _outline(printed: Printed, box: Points) -> Outline:
    corners = (box[[[0, 1], [2, 1], [2, 3], [0, 3]]] - printed.corner) @ printed.to_picture
    return tuple((x, y) for x, y in corners.round(1).tolist())


def printed_on_scan(page: OcrPage, bitmap: Bitmap) -> Printed:
    """OCR keeps only each line's ends, so its characters are spread between them."""
    boxes = []
    for line in page.lines:
        widths = np.cumsum([0, *(_usual_width(character) for character in line.text)])
        edges = line.left + (line.right - line.left) * widths / (widths[-1] or 1)
        top, bottom = line.baseline - _ASCENT * line.size, line.baseline + _DESCENT * line.size
        boxes += [(left, top, right, bottom) for left, right in pairwise(edges)]
    placed, size = np.reshape(boxes, (-1, 4)), np.array([bitmap.width, bitmap.height]) * bitmap.points
    corner, to_picture = _lie_of(placed, bitmap, page.height)
    return Printed("".join(line.text for line in page.lines), placed, corner, to_picture, *size.tolist())


def _usual_width(character: str) -> float:
    if character >= FIRST_WIDE:
        return 1.0
    return (
        0.28 if character in " iljtfr.,;:'!I()" else 0.72 if character.isupper() or character in "mw" else 0.5
    )


def _lie_of(boxes: Points, bitmap: Bitmap, height: float) -> tuple[Points, Points]:
    """OCR turned the page upright and straight. Undo that: find the turn that puts most ink in the boxes."""
    pixels = np.frombuffer(bitmap.pixels, np.uint8).reshape(bitmap.height, bitmap.width)
    size = np.array([bitmap.width, bitmap.height]) * bitmap.points
    sampled = boxes[:: len(boxes) // 1000 + 1]
    shares = np.array([(x, y) for x in (0.2, 0.4, 0.6, 0.8) for y in (0.4, 0.55, 0.7)])[:, None]
    points = (sampled[:, :2] + shares * (sampled[:, 2:] - sampled[:, :2])).reshape(-1, 2)
    ground = np.median(pixels[::8, ::8])

    def ink(lie: tuple[Points, Points]) -> float:
        x, y = ((points - lie[0]) @ lie[1] / bitmap.points).astype(int).T
        return float(np.abs(pixels[y.clip(0, bitmap.height - 1), x.clip(0, bitmap.width - 1)] - ground).sum())

    def lies() -> Iterator[tuple[Points, Points]]:
        for quarters in range(4):
            upright = size[::-1] if quarters % 2 else size
            for angle in _SLOPES + quarters * np.pi / 2 if abs(upright[1] - height) < 1 else ():
                turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
                yield upright / 2 - size / 2 @ turn.T, turn

    return max(lies(), key=ink, default=(np.zeros(2), np.eye(2)))
