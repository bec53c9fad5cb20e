"""What a page draws, as arrays in drawing order, with its form XObjects opened up."""

import ctypes
import math
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.reading.pdf.calls import filled, pointers, returned, unchecked

_count_in_form = unchecked(pdfium.FPDFFormObj_CountObjects, ctypes.c_int)
_get_on_page = unchecked(pdfium.FPDFPage_GetObject, ctypes.c_size_t)
_get_in_form = unchecked(pdfium.FPDFFormObj_GetObject, ctypes.c_size_t)
_get_type = unchecked(pdfium.FPDFPageObj_GetType, ctypes.c_int)
_get_bounds = unchecked(pdfium.FPDFPageObj_GetBounds)
_get_matrix = unchecked(pdfium.FPDFPageObj_GetMatrix)
_get_fill = unchecked(pdfium.FPDFPageObj_GetFillColor)
_get_clip = unchecked(pdfium.FPDFPageObj_GetClipPath, ctypes.c_size_t)
_count_paths = unchecked(pdfium.FPDFClipPath_CountPaths, ctypes.c_int)
_count_segments = unchecked(pdfium.FPDFClipPath_CountPathSegments, ctypes.c_int)
_get_segment = unchecked(pdfium.FPDFClipPath_GetPathSegment, ctypes.c_size_t)
_get_point = unchecked(pdfium.FPDFPathSegment_GetPoint)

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
        self._addresses: list[int] = []
        self._pointers: list[Any] = []
        self._kinds: list[int] = []
        self._holders: list[int] = []
        self._forms = [-1]  # the row of each holder
        self._add(ctypes.byref(page.contents), _get_on_page, pdfium.FPDFPage_CountObjects(page))
        self.address = np.array(self._addresses, np.uint64)
        self.kind = np.array(self._kinds, np.int8)
        self.holder = np.array(self._holders, np.intp)
        self.bounds = filled(_get_bounds, self._pointers, np.float32, 4, 4).astype(float)  # in the holder
        self.box = self.bounds  # on the page
        # Those of the forms round it. An object's own colour does not include their opacity.
        self.scale = self.opacity = np.ones(len(self.kind))
        if len(self._forms) > 1:
            self._place_forms()

    def pointers(self, rows: Ints) -> list[Any]:
        return list(map(self._pointers.__getitem__, rows.tolist()))

    def matrices(self, rows: Ints) -> Floats:
        return filled(_get_matrix, self.pointers(rows), np.float32, 6, 1).astype(float)

    def fills(self, rows: Ints) -> Ints:
        """Red, green, blue and opacity, or -1 where that cannot be told."""
        return filled(_get_fill, self.pointers(rows), np.int32, 4, 4)

    def _add(self, holder: Any, get: Any, count: int) -> None:
        """pdfium limits the nesting of forms."""
        number = len(self._forms) - 1
        addresses = list(map(get, repeat(holder), range(count)))
        items = pointers(addresses)
        kinds = [*map(_get_type, items), pdfium.FPDF_PAGEOBJ_FORM]
        start = 0
        while start < count:
            form = kinds.index(pdfium.FPDF_PAGEOBJ_FORM, start)
            end = min(form + 1, count)
            self._addresses += addresses[start:end]
            self._pointers += items[start:end]
            self._kinds += kinds[start:end]
            self._holders += [number] * (end - start)
            if form < count:
                self._forms.append(len(self._kinds) - 1)
                self._add(items[form], _get_in_form, _count_in_form(items[form]))
            start = end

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
        windows = {0: _EVERYWHERE}
        known: dict[tuple[int, int], Box] = {}
        crops: dict[int, Box] = {}

        def window_of(holder: int) -> Box:
            if holder not in windows:
                windows[holder] = clipped(np.array([self._forms[holder]]))[0]
            return windows[holder]

        def clipped(rows: Ints) -> list[Box]:
            clips = pointers(map(_get_clip, self.pointers(rows)))
            counts = returned(_count_paths, clips)
            # Objects that share the last path of their clipping share all of it.
            lasts = map(_get_segment, clips, (counts - 1).tolist(), repeat(0))
            keys = list(zip(self.holder[rows].tolist(), lasts, strict=True))
            for key, clip in dict(zip(keys, clips, strict=True)).items():
                if key not in known:
                    known[key] = _within(window_of(key[0]), clip, self._to_page[key[0]], crops)
            return [known[key] for key in keys]

        return self.address[rows[are_empty(overlaps(self.box[rows], clipped(rows)))]]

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
    """`crops` keeps the paths that have been read, by their first point."""
    for path in range(_count_paths(clip)):
        count = _count_segments(clip, path)
        if 4 <= count <= 6:  # a crop is a rectangle, and other paths can be very long
            if (first := _get_segment(clip, path, 0)) not in crops:
                segments = pointers(map(_get_segment, repeat(clip), repeat(path), range(count)))
                xs, ys = filled(_get_point, segments, np.float32, 2, 2).T.tolist()
                crops[first] = Box(min(xs), min(ys), max(xs), max(ys))
            visible = visible.overlap(Box(*to_page.on_rect(*crops[first])))
    return visible
