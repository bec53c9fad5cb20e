"""Text that is cut off where a page or a figure from another file was cropped and placed on this page."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium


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


def cropped_objects(forms: Iterable[Any]) -> set[int]:
    """The addresses of the text objects in a page's form XObjects that lie wholly outside their clipping."""
    return {address for form in forms for address in _cropped_in(form, pypdfium2.PdfMatrix(), _EVERYWHERE)}


def _cropped_in(form: Any, outer: Any, visible: Box) -> Iterator[int]:
    """`outer` leads from the space in which the form lies to the page's. pdfium limits their nesting."""
    visible = _clipped(visible, form, outer)
    own = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(form, own)
    matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
    edges = [ctypes.c_float() for _ in range(4)]
    for index in range(pdfium.FPDFFormObj_CountObjects(form)):
        item = pdfium.FPDFFormObj_GetObject(form, index)
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _cropped_in(item, matrix, visible)
        elif kind == pdfium.FPDF_PAGEOBJ_TEXT and pdfium.FPDFPageObj_GetBounds(item, *edges):
            bounds = Box(*matrix.on_rect(*(edge.value for edge in edges)))
            if _clipped(visible, item, matrix).overlap(bounds).is_empty:
                yield ctypes.addressof(item.contents)


def _clipped(visible: Box, item: Any, matrix: Any) -> Box:
    clip = pdfium.FPDFPageObj_GetClipPath(item)
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in range(pdfium.FPDFClipPath_CountPaths(clip)):
        count = pdfium.FPDFClipPath_CountPathSegments(clip, path)
        if not 4 <= count <= 6:
            continue  # a crop is a rectangle, and other paths can be very long
        xs, ys = [], []
        for index in range(count):
            pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            xs.append(x.value)
            ys.append(y.value)
        visible = visible.overlap(Box(*matrix.on_rect(min(xs), min(ys), max(xs), max(ys))))
    return visible
