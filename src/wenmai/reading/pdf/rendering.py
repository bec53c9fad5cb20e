"""A PDF's pages as pictures, for OCR. This runs in the helper process."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import pypdfium2

from wenmai.core import limits
from wenmai.reading.ocr import Bitmap, working_scale
from wenmai.reading.ocr.screening import shows_prose
from wenmai.reading.pdf.layers import Layers, window_of
from wenmai.reading.pdf.objects import Box
from wenmai.runtime.workers import allow, cap_memory

# Some programs make a point of each pixel of a scan. A page wider than A3 is laid out as A4.
_A3_WIDTH, _A4_WIDTH = 850, 595
_QUICK = 0.6  # of the size for OCR, which is enough to tell lines of text


def render(data: bytes, name: str, numbers: Sequence[int]) -> list[Bitmap | None]:
    """These pages, or by a negative number a page's pictures, with None for one that is damaged."""
    cap_memory(limits.PDF_MEMORY_BYTES)
    with closing(pypdfium2.PdfDocument(data)) as document:
        document.init_forms()
        return [_render_page(document, n) if n > 0 else _render_pictures(document, -n) for n in numbers]


def screen(data: bytes, numbers: Sequence[int]) -> list[bool | None]:
    """Whether the pictures of each of these pages look like text."""
    with closing(pypdfium2.PdfDocument(data)) as document:
        bitmaps = (_render_pictures(document, number, quick=True) for number in numbers)
        return [bitmap and shows_prose(bitmap) for bitmap in bitmaps]


def _render_pictures(document: Any, number: int, *, quick: bool = False) -> Bitmap | None:
    """The part of a page that has pictures, without the page's own text."""
    allow(limits.PDF_PAGE_SECONDS)
    try:
        with closing(document[number - 1]) as page:
            layers = Layers(page, Box(*page.get_bbox()))
            scale = working_scale(*page.get_size()) * (_QUICK if quick else 1)
            if (box := layers.pictures) is None:
                return None
            with layers.without_text():
                whole = page.render(scale, grayscale=True, may_draw_forms=False).to_numpy()
            pixels = whole[window_of(page, box, whole.shape[1], whole.shape[0])]
    except pypdfium2.PdfiumError:
        return None
    return Bitmap(pixels.tobytes(), pixels.shape[1], pixels.shape[0], 1 / scale) if pixels.size else None


def _render_page(document: Any, number: int) -> Bitmap | None:
    allow(limits.PDF_PAGE_SECONDS)
    try:
        with closing(document[number - 1]) as page:
            size = page.get_size()
            scale = working_scale(*size)
            pixels = page.render(scale, grayscale=True).to_numpy()
    except pypdfium2.PdfiumError:
        return None
    height, width = pixels.shape[:2]
    shrink = _A4_WIDTH / min(size) if min(size) > _A3_WIDTH else 1
    return Bitmap(pixels.tobytes(), width, height, shrink / scale)
