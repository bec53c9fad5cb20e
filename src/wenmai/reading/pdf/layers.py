"""What lies over and under a page's text, and so which of it a reader cannot see.

Colours and boxes pick out the suspects, and most pages have none. The page is then drawn with and without
them, which is right whatever lies behind: a shape, a gradient or a photograph.
"""

import ctypes
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from wenmai.reading.pdf.cropping import Box
from wenmai.reading.visibility import (
    FAINT,
    THIN_POINTS,
    TINY_POINTS,
    WHITE,
    are_alike,
    could_hold_text,
    mixed,
)

_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_SCALE, _MOST_PIXELS = 1.5, 4_000_000
_SMALLEST_COVER = 4  # points; anything thinner is a rule
_MOST_COVERS = 500  # a plot's many small marks hide no text
_FULL_SIZE = 700  # points; the type of a smaller page is enlarged along with it
_MARGIN = 0.07  # of the page's height, where a picture is a logo or a publisher's stamp
_MOSTLY, _WHOLLY = 0.5, 0.9  # shares of the page that a scan covers

_Window = tuple[slice, slice]


def unchecked(function: Any, result: Any) -> Any:
    """The same function without converting arguments or releasing the GIL, which take most of a call."""
    plain: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    plain.argtypes = None
    return plain


# The calls that are made for every object.
_get_on_page = unchecked(pdfium.FPDFPage_GetObject, ctypes.c_void_p)
_get_in_form = unchecked(pdfium.FPDFFormObj_GetObject, ctypes.c_void_p)
_get_type = unchecked(pdfium.FPDFPageObj_GetType, ctypes.c_int)
_get_bounds = unchecked(pdfium.FPDFPageObj_GetBounds, ctypes.c_int)
_get_fill = unchecked(pdfium.FPDFPageObj_GetFillColor, ctypes.c_int)
_get_mode = unchecked(pdfium.FPDFTextObj_GetTextRenderMode, ctypes.c_int)
_set_active = unchecked(pdfium.FPDFPageObj_SetIsActive, ctypes.c_int)


class _Item(NamedTuple):
    address: int
    order: int  # of drawing
    box: tuple[float, ...]  # as a Box, on the page
    paint: tuple[int, ...]  # red, green, blue and opacity; empty if that cannot be told
    scale: float | None  # of the form that holds it, if any


class Layers:
    def __init__(self, page: Any, visible: Box) -> None:
        self._page, self._visible = page, visible
        self._texts: list[_Item] = []
        self._unpainted: set[int] = set()
        self._faded: set[int] = set()
        self._shapes: list[_Item] = []
        self._images: list[_Item] = []
        self.forms: list[Any] = []  # those on the page itself
        self._count = 0
        self._collect(page.raw, None)
        self._loose = {text.address for text in self._texts if text.scale is None}
        self._is_scan = False

    @cached_property
    def unseen(self) -> dict[int, bool]:
        """The address of each text object that cannot be seen, and whether to report it.

        One in a placed figure is not reported, as drawing programs leave many such labels. A form that
        fades its text is no such figure: it is how a browser prints a transparent paragraph.
        """
        found = [text for text in self._texts if self._is_tiny(text)]
        if suspects := self._suspects():
            found += self._without_effect(suspects)
        if self._is_scan:
            return {}
        return {
            text.address: text.scale is None or not self._loose or text.address in self._faded
            for text in found
        }

    @property
    def pictures(self) -> Box | None:
        """Round the pictures, if they could hold text that the page does not have."""
        if not self._images or (not self.unseen and self._is_scan and self._pictured > _WHOLLY):
            return None
        boxes = [self._visible.overlap(Box(*image.box)) for image in self._images]
        margin = _MARGIN * (self._visible.top - self._visible.bottom)
        body = self._visible._replace(bottom=self._visible.bottom + margin, top=self._visible.top - margin)
        if not (boxes := [box for box in boxes if not body.overlap(box).is_empty]):
            return None
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        whole = Box(min(lefts), min(bottoms), max(rights), max(tops))
        # Text may be cut into many small pictures, so their area counts, and not each one's size.
        width = whole.right - whole.left
        return whole if width and could_hold_text(width, sum(map(_area, boxes)) / width) else None

    def is_off_the_sheet(self, address: int, box: Any) -> bool:
        """Whether a glyph lies beyond the paper itself. Cropping a page is no way of hiding text."""
        sheet = Box(*self._page.get_mediabox())
        return (
            address in self._loose and sheet.overlap(Box(box.left, box.bottom, box.right, box.top)).is_empty
        )

    @contextmanager
    def without_text(self, but: Iterable[_Item] = ()) -> Iterator[None]:
        others = {text.address for text in self._texts} - {text.address for text in but}
        for address in others:
            _set_active(ctypes.c_void_p(address), 0)
        try:
            yield
        finally:
            for address in others:
                _set_active(ctypes.c_void_p(address), 1)

    def _collect(self, holder: Any, matrix: Any, opacity: float = 1) -> None:
        """`matrix` leads from a form's space to the page's. pdfium limits their nesting.

        `opacity` is that of the forms round it, which their objects' own colours do not include.
        """
        get, count = (
            (_get_in_form, pdfium.FPDFFormObj_CountObjects)
            if matrix
            else (_get_on_page, pdfium.FPDFPage_CountObjects)
        )
        scale = math.sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c)) if matrix else None
        edges, channels = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
        to_edges = [ctypes.byref(edges, 4 * index) for index in range(4)]
        to_channels = [ctypes.byref(channels, 4 * index) for index in range(4)]
        to_holder = ctypes.byref(holder.contents)
        for index in range(count(holder)):
            item = ctypes.c_void_p(address := get(to_holder, index))
            kind = _get_type(item)
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                own = _matrix_of(form := ctypes.cast(item, pdfium.FPDF_PAGEOBJECT))
                if not matrix:
                    self.forms.append(form)
                share = channels[3] / 255 if _get_fill(item, *to_channels) else 1
                self._collect(form, own.multiply(matrix) if matrix else own, opacity * share)
                continue
            if not _get_bounds(item, *to_edges):
                continue
            left, bottom, right, top = edges[:]
            if kind != pdfium.FPDF_PAGEOBJ_TEXT:
                thickness = min(right - left, top - bottom) * (scale or 1)
                if kind != pdfium.FPDF_PAGEOBJ_IMAGE and thickness < _SMALLEST_COVER:
                    continue
            box = matrix.on_rect(left, bottom, right, top) if matrix else (left, bottom, right, top)
            if not math.isfinite(sum(box)):
                continue
            has_paint = kind != pdfium.FPDF_PAGEOBJ_IMAGE and _get_fill(item, *to_channels)
            if opacity < 1:
                channels[3] = round(channels[3] * opacity)
                self._faded.add(address)
            self._count += 1
            found = _Item(address, self._count, box, tuple(channels[:]) if has_paint else (), scale)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self._texts.append(found)
                if _get_mode(item) in _UNPAINTED or found.paint[3:] == (0,):
                    self._unpainted.add(address)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self._images.append(found)
            elif kind == pdfium.FPDF_PAGEOBJ_SHADING or _is_filled(item):
                self._shapes.append(found)

    def _is_tiny(self, text: _Item) -> bool:
        """A figure's labels may be small, so there only a third of the size counts."""
        left, bottom, right, top = text.box
        if min(top - bottom, right - left) > 1.3 * TINY_POINTS:
            return False
        item = ctypes.cast(text.address, pdfium.FPDF_PAGEOBJECT)
        matrix, nominal = _matrix_of(item), ctypes.c_float()
        pdfium.FPDFTextObj_GetFontSize(item, nominal)
        size = abs(nominal.value) * (text.scale or 1)
        width, height = size * math.hypot(matrix.a, matrix.b), size * math.hypot(matrix.c, matrix.d)
        view = self._visible
        leeway = min(1, max(view.right - view.left, view.top - view.bottom) / _FULL_SIZE)
        if height > TINY_POINTS * leeway + 0.01 and width > THIN_POINTS * leeway:
            return False
        if (
            height > TINY_POINTS * leeway / 3 + 0.01
            and width > THIN_POINTS * leeway / 3
            and self._is_label(text)
        ):
            return False
        # A bitmap font has no name, and does not report its scale.
        return bool(pdfium.FPDFFont_GetBaseFontName(pdfium.FPDFTextObj_GetFont(item), None, 0) > 1)

    def _is_label(self, text: _Item) -> bool:
        grounds = (Box(*shape.box) for shape in self._shapes[:_MOST_COVERS])
        return bool(text.scale and self._loose) or any(
            _area(box) < _MOSTLY * _area(self._visible) and not box.overlap(Box(*text.box)).is_empty
            for box in grounds
        )

    def _suspects(self) -> list[_Item]:
        """Text that is unpainted or pale, that is on a picture or on its own colour, or that is covered."""
        paints = {text.paint for text in self._texts}
        pale = {paint for paint in paints if paint and _shows_as(paint, WHITE)}
        suspect = np.array([t.paint in pale or t.address in self._unpainted for t in self._texts], bool)
        covers = sorted(self._shapes + self._images, key=lambda item: -_area(item.box))[:_MOST_COVERS]
        if covers and self._texts:
            boxes = np.array([text.box for text in self._texts])
            x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
            orders = np.array([text.order for text in self._texts])
            for _, order, (left, bottom, right, top), paint, _ in covers:
                within = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
                if within.any():
                    alike = {own for own in paints if not (own and paint) or _shows_as(own, paint)}
                    for index in np.flatnonzero(within & ~suspect).tolist() if alike else ():
                        suspect[index] = self._texts[index].paint in alike
                    suspect |= within & (orders < order)
        return [self._texts[index] for index in np.flatnonzero(suspect).tolist()]

    def _without_effect(self, suspects: Sequence[_Item]) -> list[_Item]:
        """Those that change nothing on the page, unless they are a layer of text for what is drawn there."""
        # A scan's layer of text may be far out of line with its picture.
        if self._pictured > _MOSTLY and self._are_most([t for t in suspects if t.address in self._unpainted]):
            self._is_scan = True
            return []
        width, height = self._page.get_size()
        scale = min(_SCALE, math.sqrt(_MOST_PIXELS / max(width * height, 1)))
        size = math.ceil(width * scale), math.ceil(height * scale)
        windows = [window_of(self._page, Box(*text.box), *size) for text in suspects]
        ground, shown = (self._drawn(scale, size, windows, texts) for texts in ((), suspects))
        unseen = []
        for text, window in zip(suspects, windows, strict=True):
            under = ground[window]
            if under.size and np.abs(shown[window].astype(np.int16) - under).max() <= FAINT:
                unseen.append((text, np.ptp(under, axis=(0, 1)).max() > 2 * FAINT))
        # Some programs put a scan's text under the picture, where it need not be invisible.
        layer = [text for text, on_ink in unseen if on_ink or self._pictured > _WHOLLY]
        self._is_scan = self._pictured > _MOSTLY and self._are_most(layer)
        return [text for text, on_ink in unseen if not (on_ink and text.address in self._unpainted)]

    def _are_most(self, texts: Sequence[_Item]) -> bool:
        return sum(_area(text.box) for text in texts) > sum(_area(text.box) for text in self._texts) / 2

    @property
    def _pictured(self) -> float:
        covered = sum(_area(self._visible.overlap(Box(*image.box))) for image in self._images)
        return covered / (_area(self._visible) or 1)

    def _drawn(
        self, scale: float, size: tuple[int, int], windows: Sequence[_Window], texts: Sequence[_Item]
    ) -> NDArray[np.uint8]:
        """The page with only these texts. It is left blank beyond the box that holds the windows."""
        width, height = size
        pixels = np.zeros((height, width, 3), np.uint8)
        rows, columns = zip(*windows, strict=True)
        top, bottom = min(row.start for row in rows), min(height, max(row.stop for row in rows))
        left, right = min(one.start for one in columns), min(width, max(one.stop for one in columns))
        if top < bottom and left < right:
            # In points, which pypdfium2 rounds up to pixels.
            crop = [(cut - 0.5) / scale for cut in (left, height - bottom, width - right, top)]
            with self.without_text(but=texts):
                part = self._page.render(scale, crop=crop, may_draw_forms=False, draw_annots=False)
            pixels[top:bottom, left:right] = part.to_numpy()[..., :3]
        return pixels


def window_of(page: Any, box: Box, width: int, height: int) -> _Window:
    """The rows and columns that a box covers, when its page is drawn at this size."""
    x, y, corners = ctypes.c_int(), ctypes.c_int(), []
    for corner in (box[:2], box[2:]):
        pdfium.FPDF_PageToDevice(page.raw, 0, 0, width, height, 0, *corner, x, y)
        corners.append((y.value, x.value))
    rows, columns = (
        slice(max(min(ends), 0), max(*ends, min(ends) + 1, 0)) for ends in zip(*corners, strict=True)
    )
    return rows, columns


def _matrix_of(item: Any) -> Any:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, matrix)
    return pypdfium2.PdfMatrix.from_raw(matrix)


def _is_filled(path: ctypes.c_void_p) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(ctypes.cast(path, pdfium.FPDF_PAGEOBJECT), fill, stroke)
    return bool(fill.value)


def _shows_as(paint: Sequence[int], ground: Sequence[int]) -> bool:
    under = ground[0], ground[1], ground[2]
    return are_alike(mixed((paint[0], paint[1], paint[2]), under, paint[3] / 255), under)


def _area(box: Sequence[float]) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)
