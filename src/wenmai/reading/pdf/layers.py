"""What lies over and under a page's text, and so which of it a reader cannot see.

Colours and boxes pick out the suspects, and most pages have none. The page is then drawn with and without
them, which is right whatever lies behind: a shape, a gradient or a photograph.
"""

import ctypes
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Floats, Ints, distinct
from wenmai.reading.pdf.calls import Calls, Outputs, as_pointer, unchecked
from wenmai.reading.pdf.objects import (
    Box,
    PageObjects,
    are_apart,
    are_empty,
    areas,
    get_font_sizes,
    get_fonts,
    overlaps,
)
from wenmai.reading.visibility import FAINT, THIN_POINTS, TINY_POINTS, are_alike, could_hold_text, mixed

_SCALE, _MOST_PIXELS = 1.5, 4_000_000
_SMALLEST_COVER = 4  # points; anything thinner is a rule
_MOST_COVERS = 500  # a plot's many small marks hide no text
_PAIRS_AT_ONCE, _MOST_PAIRS = 500_000, 20_000_000
_GRAPHICS = (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_SHADING)
_REACH = 4  # pixels beyond its box that rounding and smoothing may carry an object's ink
_FULL_SIZE = 700  # points; the type of a smaller page is enlarged along with it
_MARGIN = 0.07  # of the page's height, where a picture is a logo or a publisher's stamp
_MOSTLY, _WHOLLY = 0.5, 0.9  # shares of the page that a scan covers
# A paint is the bytes of red, green, blue and opacity, from the lowest.
_NO_PAINT, _WHITE = -1, 0xFFFFFFFF

_get_modes = Calls(pdfium.FPDFTextObj_GetTextRenderMode)
_get_draw_modes = Calls(pdfium.FPDFPath_GetDrawMode, Outputs(np.int32, 2, 2))
_get_font_name = unchecked(pdfium.FPDFFont_GetBaseFontName, ctypes.c_size_t)
_to_device = unchecked(pdfium.FPDF_PageToDevice)
_set_active = Calls(pdfium.FPDFPageObj_SetIsActive)


class Layers:
    """Texts, shapes and images are rows of `objects`. Flags are for each text."""

    def __init__(self, page: Any, visible: Box) -> None:
        self._page, self._visible = page, visible
        self.objects = objects = PageObjects(page.raw)
        self._boxes = objects.box
        kinds = np.where(np.isfinite(objects.box.sum(axis=1)), objects.kind, pdfium.FPDF_PAGEOBJ_UNKNOWN)
        self._texts = np.flatnonzero(kinds == pdfium.FPDF_PAGEOBJ_TEXT)
        self._images = np.flatnonzero(kinds == pdfium.FPDF_PAGEOBJ_IMAGE)
        self._shapes = np.flatnonzero(
            (kinds == pdfium.FPDF_PAGEOBJ_PATH) | (kinds == pdfium.FPDF_PAGEOBJ_SHADING)
        )
        if len(self._shapes):
            self._shapes = self._shapes[self._are_thick(self._shapes)]
            self._shapes = self._shapes[self._are_filled(self._shapes)]
        self._is_loose = objects.holder[self._texts] == 0  # in no form
        self._paints = self._paints_of(self._texts)
        modes = _get_modes(objects.address[self._texts])
        self._is_unpainted = (
            (modes == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
            | (modes == pdfium.FPDF_TEXTRENDERMODE_CLIP)
            | (self._paints >> 24 == 0)
        )
        self._is_scan = False

    @cached_property
    def unseen(self) -> dict[int, bool]:
        """The address of each text object that cannot be seen, and whether to report it.

        One in a placed figure is not reported, as drawing programs leave many such labels. A form that
        fades its text is no such figure: it is how a browser prints a transparent paragraph.
        """
        found = self._tiny()
        if (suspects := self._suspects()).any():
            found |= self._without_effect(suspects)
        if self._is_scan or not found.any():
            return {}
        rows = self._texts[found]
        is_reported = self._is_loose[found] | (self.objects.opacity[rows] < 1) | (not self._is_loose.any())
        return dict(zip(self.objects.address[rows].tolist(), is_reported.tolist(), strict=True))

    @property
    def pictures(self) -> Box | None:
        """Round the pictures, if they could hold text that the page does not have."""
        if not len(self._images) or (not self.unseen and self._is_scan and self._pictured > _WHOLLY):
            return None
        boxes = overlaps(self._boxes[self._images], self._visible)
        margin = _MARGIN * (self._visible.top - self._visible.bottom)
        body = self._visible._replace(bottom=self._visible.bottom + margin, top=self._visible.top - margin)
        if not len(boxes := boxes[~are_empty(overlaps(boxes, body))]):
            return None
        whole = Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
        # Text may be cut into many small pictures, so their area counts, and not each one's size.
        width = whole.right - whole.left
        return whole if width and could_hold_text(width, float(areas(boxes).sum()) / width) else None

    def are_off_the_sheet(self, addresses: Ints, boxes: Floats) -> Flags:
        """Whether glyphs lie beyond the paper itself. Cropping a page is no way of hiding text."""
        loose = set(self.objects.address[self._texts[self._is_loose]].tolist())
        is_loose = np.array([address in loose for address in addresses.tolist()], bool)
        found: Flags = is_loose & are_empty(overlaps(boxes, self._page.get_mediabox()))
        return found

    def without_text(self) -> AbstractContextManager[None]:
        return self._without(self._texts)

    @contextmanager
    def _without(self, rows: Ints) -> Iterator[None]:
        items = self.objects.address[rows]
        _set_active(items, np.zeros_like(items))
        try:
            yield
        finally:
            _set_active(items, np.ones_like(items))

    def _are_thick(self, rows: Ints) -> Flags:
        left, bottom, right, top = self.objects.bounds[rows].T
        scale = self.objects.scale[rows]
        found: Flags = np.minimum(right - left, top - bottom) * (scale + (scale == 0)) >= _SMALLEST_COVER
        return found

    def _are_filled(self, rows: Ints) -> Flags:
        """A gradient is, and the call leaves it -1."""
        found: Flags = _get_draw_modes(self.objects.address[rows])[:, 0] != 0
        return found

    def _paints_of(self, rows: Ints) -> Ints:
        fills = self.objects.fills(rows)
        is_told = fills[:, 0] >= 0
        fills[:, 3] = np.rint(fills[:, 3] * self.objects.opacity[rows])
        return np.where(is_told, fills.astype(np.uint8).view("<u4")[:, 0].astype(np.int64), _NO_PAINT)

    def _tiny(self) -> Flags:
        """A figure's labels may be small, so there only a third of the size counts."""
        left, bottom, right, top = self._boxes[self._texts].T
        found: Flags = np.minimum(top - bottom, right - left) <= 1.3 * TINY_POINTS
        if not len(small := np.flatnonzero(found)):
            return found
        rows, view = self._texts[small], self._visible
        a, b, c, d, _, _ = self.objects.matrices(rows).T
        scale = self.objects.scale[rows]
        nominal = get_font_sizes(self.objects.address[rows])[:, 0]
        size = np.abs(nominal) * (scale + (scale == 0))
        width, height = size * np.hypot(a, b), size * np.hypot(c, d)
        leeway = min(1, max(view.right - view.left, view.top - view.bottom) / _FULL_SIZE)
        is_tiny = ~((height > TINY_POINTS * leeway + 0.01) & (width > THIN_POINTS * leeway))
        if is_tiny.any():
            is_legible = (
                is_tiny & (height > TINY_POINTS * leeway / 3 + 0.01) & (width > THIN_POINTS * leeway / 3)
            )
            is_tiny[is_legible] = ~self._are_labels(rows[is_legible])
            # A bitmap font has no name, and does not report its scale.
            fonts = map(as_pointer, get_fonts(self.objects.address[rows[is_tiny]]).tolist())
            is_tiny[is_tiny] = [_get_font_name(font, None, ctypes.c_size_t(0)) > 1 for font in fonts]
        found[small] = is_tiny
        return found

    def _are_labels(self, rows: Ints) -> Flags:
        found: Flags = (
            (self.objects.holder[rows] > 0) & (self.objects.scale[rows] != 0) & self._is_loose.any()
        )
        grounds = self._boxes[self._shapes[:_MOST_COVERS]]
        grounds = grounds[areas(grounds) < _MOSTLY * areas(np.array(self._visible))]
        others = np.flatnonzero(~found)
        for some in _in_steps(len(others), len(grounds)):
            found[others[some]] = ~are_apart(self._boxes[rows[others[some]]], grounds).all(axis=1)
        return found

    def _suspects(self) -> Flags:
        """Text that is unpainted or pale, that is on a picture or on its own colour, or that is covered."""
        suspect: Flags = self._is_unpainted.copy()
        for paint in distinct(self._paints).tolist():
            if paint != _NO_PAINT and _may_show_as(paint, _WHITE):
                suspect |= self._paints == paint
        covers = np.concatenate((self._shapes, self._images))
        if not len(covers) or not len(self._texts):
            return suspect
        covers = covers[np.argsort(-areas(self._boxes[covers]), kind="stable")[:_MOST_COVERS]]
        paints = self._paints_of(covers)
        paints[self.objects.kind[covers] == pdfium.FPDF_PAGEOBJ_IMAGE] = _NO_PAINT
        boxes = self._boxes[self._texts]
        x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
        for some in _in_steps(len(covers), len(self._texts)):
            left, bottom, right, top = self._boxes[covers[some]].T[..., None]
            cover, text = np.nonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
            is_alike = map(_may_show_as, self._paints[text].tolist(), paints[some][cover].tolist())
            suspect[text[np.fromiter(is_alike, bool) | (self._texts[text] < covers[some][cover])]] = True
        return suspect

    def _without_effect(self, suspects: Flags) -> Flags:
        """Those that change nothing on the page, unless they are a layer of text for what is drawn there."""
        unseen, on_ink = np.zeros_like(suspects), np.zeros_like(suspects)
        # A scan's layer of text may be far out of line with its picture.
        if self._pictured > _MOSTLY and self._are_most(suspects & self._is_unpainted):
            self._is_scan = True
            return unseen
        width, height = self._page.get_size()
        scale = min(_SCALE, math.sqrt(_MOST_PIXELS / max(width * height, 1)))
        size = math.ceil(width * scale), math.ceil(height * scale)
        boxes = self._boxes[self._texts[suspects]]
        windows = np.array([_edges_of(self._page, box, *size) for box in boxes.tolist()])
        crop = (*windows[:, :2].min(axis=0).tolist(), *np.minimum(windows[:, 2:].max(axis=0), size).tolist())
        if crop[0] < crop[2] and crop[1] < crop[3]:
            with self._without(np.append(self._texts[~suspects], self._far_from(boxes, _REACH / scale))):
                shown = self._drawn(scale, size, crop)
                with self._without(self._texts[suspects]):
                    ground = self._drawn(scale, size, crop)
            is_changed = np.maximum(shown, ground) - np.minimum(shown, ground) > FAINT
            for text, (left, top, right, bottom) in zip(
                np.flatnonzero(suspects).tolist(), (windows - crop[:2] * 2).tolist(), strict=True
            ):
                if (change := is_changed[top:bottom, left:right]).size and not change.any():
                    unseen[text] = True
                    if self._is_unpainted[text] or self._pictured > _MOSTLY:  # else nothing asks
                        on_ink[text] = np.ptp(ground[top:bottom, left:right], axis=(0, 1)).max() > 2 * FAINT
        # Some programs put a scan's text under the picture, where it need not be invisible.
        self._is_scan = self._pictured > _MOSTLY and self._are_most(
            unseen if self._pictured > _WHOLLY else on_ink
        )
        unseen[on_ink & self._is_unpainted] = False
        return unseen

    def _far_from(self, boxes: Floats, distance: float) -> Ints:
        """The shapes and images that cannot change a pixel of these boxes, and so need not be drawn."""
        rows = np.flatnonzero((self.objects.kind[:, None] == _GRAPHICS).any(axis=1))
        around = boxes + np.array([-distance, -distance, distance, distance])
        is_far = np.zeros(len(rows), bool)
        for some in _in_steps(len(rows), len(around)) if len(rows) * len(around) < _MOST_PAIRS else ():
            is_far[some] = are_apart(self._boxes[rows[some]], around).all(axis=1)
        return rows[is_far]

    def _are_most(self, texts: Flags) -> bool:
        sizes = areas(self._boxes[self._texts])
        return bool(sizes[texts].sum() > sizes.sum() / 2)

    @cached_property
    def _pictured(self) -> float:
        covered = areas(overlaps(self._boxes[self._images], self._visible)).sum()
        return float(covered / (areas(np.array(self._visible)) or 1))

    def _drawn(self, scale: float, size: tuple[int, int], edges: Sequence[int]) -> NDArray[np.uint8]:
        """The pixels within these edges."""
        (width, height), (left, top, right, bottom) = size, edges
        # In points, which pypdfium2 rounds up to pixels.
        crop = [(cut - 0.5) / scale for cut in (left, height - bottom, width - right, top)]
        part = self._page.render(scale, crop=crop, may_draw_forms=False, draw_annots=False)
        return np.array(part.to_numpy()[..., :3])


def window_of(page: Any, box: Box, width: int, height: int) -> tuple[slice, slice]:
    """The rows and columns that a box covers, when its page is drawn at this size."""
    left, top, right, bottom = _edges_of(page, box, width, height)
    return slice(top, bottom), slice(left, right)


def _edges_of(page: Any, box: Sequence[float], width: int, height: int) -> tuple[int, int, int, int]:
    x, y, corners = ctypes.c_int(), ctypes.c_int(), []
    outputs = ctypes.byref(x), ctypes.byref(y)
    for corner in (box[:2], box[2:]):
        _to_device(page.raw, 0, 0, width, height, 0, *map(ctypes.c_double, corner), *outputs)
        corners.append((x.value, y.value))
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return max(left, 0), max(top, 0), max(right, left + 1, 0), max(bottom, top + 1, 0)


def _in_steps(count: int, others: int) -> Iterator[slice]:
    """Slices of items that are each compared with all the others, which bounds the memory."""
    step = 1 + _PAIRS_AT_ONCE // max(others, 1)
    return (slice(start, start + step) for start in range(0, count, step))


@lru_cache(maxsize=4096)
def _may_show_as(paint: int, ground: int) -> bool:
    if _NO_PAINT in (paint, ground):
        return True
    own, under = paint.to_bytes(4, "little"), ground.to_bytes(4, "little")
    colour = under[0], under[1], under[2]
    return are_alike(mixed((own[0], own[1], own[2]), colour, own[3] / 255), colour)
