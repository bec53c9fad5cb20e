"""What a page draws, as arrays in drawing order, with its form XObjects opened up."""

import ctypes
import math
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.reading.pdf.calls import Calls, Outputs, address_of, as_pointer, unchecked

_count_in_form = unchecked(pdfium.FPDFFormObj_CountObjects, ctypes.c_int)
_get_on_page, _get_in_form = Calls(pdfium.FPDFPage_GetObject), Calls(pdfium.FPDFFormObj_GetObject)
_get_types = Calls(pdfium.FPDFPageObj_GetType)
get_bounds = Calls(pdfium.FPDFPageObj_GetBounds, Outputs(np.float32, 4, 4))
get_fonts = Calls(pdfium.FPDFTextObj_GetFont)
get_font_sizes = Calls(pdfium.FPDFTextObj_GetFontSize, Outputs(np.float32, 1, 1))
_get_matrices = Calls(pdfium.FPDFPageObj_GetMatrix, Outputs(np.float32, 6, 1))
_get_fills = Calls(pdfium.FPDFPageObj_GetFillColor, Outputs(np.int32, 4, 4))
_get_clips = Calls(pdfium.FPDFPageObj_GetClipPath)
_count_paths = unchecked(pdfium.FPDFClipPath_CountPaths, ctypes.c_int)
_count_segments = unchecked(pdfium.FPDFClipPath_CountPathSegments, ctypes.c_int)
_get_segment = unchecked(pdfium.FPDFClipPath_GetPathSegment, ctypes.c_size_t)
_get_points = Calls(pdfium.FPDFPathSegment_GetPoint, Outputs(np.float32, 2, 2))

_SOME_SHAPES, _MANY_SHAPES = 20, 1000  # as when letters have been turned into outlines


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def overlap(self, other: "Box") -> "Box":
        left, bottom = max(self.left, other.left), max(self.bottom, other.bottom)
        return Box(left, bottom, min(self.right, other.right), min(self.top, other.top))

    @property
    def is_empty(self) -> bool:
        return self.left > self.right or self.bottom > self.top


_EVERYWHERE = Box(-math.inf, -math.inf, math.inf, math.inf)


def overlaps(boxes: Floats, other: Any) -> Floats:
    """`Box.overlap` for rows of boxes."""
    other = np.asarray(other)
    lows, highs = np.maximum(boxes[..., :2], other[..., :2]), np.minimum(boxes[..., 2:], other[..., 2:])
    return np.concatenate((lows, highs), axis=-1)


def are_empty(boxes: Floats) -> Flags:
    found: Flags = (boxes[..., 0] > boxes[..., 2]) | (boxes[..., 1] > boxes[..., 3])
    return found


def are_apart(boxes: Floats, others: Floats) -> Flags:
    """A row for each box, and a column for each of the others."""
    (left, bottom, right, top), other = boxes.T[..., None], others.T
    found: Flags = (left > other[2]) | (right < other[0]) | (bottom > other[3]) | (top < other[1])
    return found


def areas(boxes: Floats) -> Floats:
    found: Floats = np.maximum(boxes[..., 2] - boxes[..., 0], 0) * np.maximum(
        boxes[..., 3] - boxes[..., 1], 0
    )
    return found


class PageObjects:
    """Each array has a row for each object. Holders are numbered apart: 0 is the page, and the rest forms."""

    def __init__(self, page: Any) -> None:
        self._forms = [-1]  # the row of each holder
        self._parts: list[tuple[Ints, Ints, int]] = []  # addresses and kinds, with their holder
        self._count = 0
        self._windows = {0: _EVERYWHERE}  # by the holder
        self._clips: dict[tuple[int, int], Box] = {}
        self._crops: dict[int, dict[int, Box]] = defaultdict(dict)
        self._add(_get_on_page(address_of(page), np.arange(pdfium.FPDFPage_CountObjects(page))))
        addresses, kinds, holders = zip(*self._parts, strict=True)
        self.address, self.kind = np.concatenate(addresses), np.concatenate(kinds)
        self.holder = np.array(holders).repeat(list(map(len, kinds)))
        self.bounds = get_bounds(self.address).astype(float)  # in the holder
        self.box = self.bounds  # on the page
        # Those of the forms round it. An object's own colour does not include their opacity.
        self.scale = self.opacity = np.ones(len(self.kind))
        if len(self._forms) > 1:
            self._place_forms()

    def matrices(self, rows: Ints) -> Floats:
        return _get_matrices(self.address[rows]).astype(float)

    def fills(self, rows: Ints) -> Ints:
        """Red, green, blue and opacity, or -1 where that cannot be told."""
        return _get_fills(self.address[rows])

    def _add(self, addresses: Ints) -> None:
        """A holder's objects. pdfium limits the nesting of forms."""
        holder, kinds, start = len(self._forms) - 1, _get_types(addresses), 0
        for end in ((kinds == pdfium.FPDF_PAGEOBJ_FORM).nonzero()[0] + 1).tolist():
            self._parts.append((addresses[start:end], kinds[start:end], holder))
            self._count, form, start = self._count + end - start, int(addresses[end - 1]), end
            self._forms.append(self._count - 1)
            self._add(_get_in_form(form, np.arange(_count_in_form(as_pointer(form)))))
        self._parts.append((addresses[start:], kinds[start:], holder))
        self._count += len(kinds) - start

    def _place_forms(self) -> None:
        rows = np.array(self._forms[1:])
        self._to_page, opacities = [pypdfium2.PdfMatrix()], [1.0]
        for outer, own, alpha in zip(
            self.holder[rows].tolist(),
            self.matrices(rows).tolist(),
            self.fills(rows)[:, 3].tolist(),
            strict=True,
        ):
            self._to_page.append(pypdfium2.PdfMatrix(*own).multiply(self._to_page[outer]))
            opacities.append(opacities[outer] * (alpha / 255 if alpha >= 0 else 1))
        a, b, c, d, e, f = np.array([matrix.get() for matrix in self._to_page], float).T[:, self.holder]
        x, y = self.bounds.T[[0, 0, 2, 2]], self.bounds.T[[1, 3, 1, 3]]
        x, y = a * x + c * y + e, b * x + d * y + f
        self.box = np.column_stack((x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0)))
        self.scale, self.opacity = np.sqrt(np.abs(a * d - b * c)), np.array(opacities)[self.holder]

    @cached_property
    def cropped(self) -> Ints:
        """The addresses of texts that were cut off when a page or a figure was cropped and placed here."""
        rows = np.flatnonzero((self.kind == pdfium.FPDF_PAGEOBJ_TEXT) & (self.holder > 0))
        if not len(rows):
            return self.address[:0]
        return self.address[rows[are_empty(overlaps(self.box[rows], self._clipped(rows)))]]

    def _window_of(self, holder: int) -> Box:
        if holder not in self._windows:
            self._windows[holder] = self._clipped(np.array([self._forms[holder]]))[0]
        return self._windows[holder]

    def _clipped(self, rows: Ints) -> list[Box]:
        clips, known = list(map(as_pointer, _get_clips(self.address[rows]).tolist())), self._clips
        # Objects that share the last path of their clipping share all of it.
        lasts = [_get_segment(clip, _count_paths(clip) - 1, 0) for clip in clips]
        keys = list(zip(self.holder[rows].tolist(), lasts, strict=True))
        for (holder, last), clip in dict(zip(keys, clips, strict=True)).items():
            if (holder, last) not in known:
                window = self._window_of(holder)
                known[holder, last] = _within(window, clip, self._to_page[holder], self._crops[holder])
        return [known[key] for key in keys]

    def pictured(self, area: float) -> float:
        """The share of a page that pictures cover. Shapes count for a little, or a crowd of them for most."""
        shapes = np.flatnonzero(self.kind == pdfium.FPDF_PAGEOBJ_PATH)
        images = np.flatnonzero(self.kind == pdfium.FPDF_PAGEOBJ_IMAGE)
        if is_crowded := len(shapes) > _MANY_SHAPES:
            images = images[images < shapes[_MANY_SHAPES]]
        covered = float((areas(self.bounds[images]) * self.scale[images] ** 2).sum())
        if covered >= area and len(shapes) + len(images):
            return 1.0
        return max(covered and covered / area, 0.75 if is_crowded else 0.1 * (len(shapes) > _SOME_SHAPES))


def _within(visible: Box, clip: Any, to_page: Any, crops: dict[int, Box]) -> Box:
    """`crops` keeps the paths of this form that have been read, by their first point."""
    for path in range(_count_paths(clip)):
        count = _count_segments(clip, path)
        if 4 <= count <= 6:  # a crop is a rectangle, and other paths can be very long
            if (first := _get_segment(clip, path, 0)) not in crops:
                segments = np.array([_get_segment(clip, path, index) for index in range(count)])
                xs, ys = _get_points(segments).T.tolist()
                crops[first] = Box(*to_page.on_rect(min(xs), min(ys), max(xs), max(ys)))
            visible = visible.overlap(crops[first])
    return visible
