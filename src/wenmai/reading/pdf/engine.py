"""Glyphs and their places, from pdfium.

pdfium drops text whose glyphs have no outline, so on a machine without CJK fonts it silently loses Han
characters. While we read, it is offered one font, from memory, that draws every character as a square.
No installed font is consulted, so a PDF also reads the same on every machine.
"""

import ctypes
import math
import struct
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from wenmai.core import limits
from wenmai.core.errors import ReadError
from wenmai.reading.pdf.annotations import Annotations
from wenmai.reading.pdf.glyphs import DrawnPage, Glyphs, Trait
from wenmai.reading.pdf.layers import Layers
from wenmai.reading.pdf.ligatures import Ligatures
from wenmai.reading.pdf.model import Typed, Unseen
from wenmai.reading.pdf.objects import Box
from wenmai.reading.pdf.text_page import SLANTED, TextPage, last_of, upright

T = TypeVar("T")

# pdfium has global state and no locks of its own, even between different documents.
_LOCK = threading.Lock()
_FEW_GLYPHS = 400


def map_pages(data: bytes, name: str, convert: Callable[[Iterator[DrawnPage | None]], T]) -> T:
    """`convert` of the pages, which are read as it asks for them. A damaged one is None."""
    # A damaged file has infinite numbers, and the rules pass over what they touch.
    with _LOCK, np.errstate(all="ignore"), stand_in_fonts(), closing(_open(data, name)) as document:
        if len(document) > limits.PDF_PAGES:
            raise ReadError(name, "reading.pdf_too_many_pages", pages=len(document), limit=limits.PDF_PAGES)
        with closing(Annotations(document.raw)) as annotations, closing(_pages(document)) as pages:
            read = partial(_read_page, Ligatures(data), annotations)
            return convert(page and read(page, index) for index, page in enumerate(pages))


def _pages(document: Any) -> Generator[Any, None, None]:
    """None for a damaged one. Each is closed once the next is loaded, which keeps their fonts parsed."""
    page = None
    try:
        for index in range(len(document)):
            earlier, page = page, None
            with suppress(pypdfium2.PdfiumError):
                page = document[index]
            if earlier:
                earlier.close()
            yield page
    finally:
        if page:
            page.close()


def _open(data: bytes, name: str) -> Any:
    handle = pdfium.FPDF_LoadMemDocument64(data, len(data), None)
    if handle:
        return pypdfium2.PdfDocument(handle)
    error = pdfium.FPDF_GetLastError()
    if error == pdfium.FPDF_ERR_PASSWORD:
        raise ReadError(name, "reading.pdf_password")
    if error == pdfium.FPDF_ERR_SECURITY:
        raise ReadError(name, "reading.pdf_protected")
    if b"%PDF" not in data[:1024]:
        raise ReadError(name, "reading.not_pdf")
    raise ReadError(name, "reading.pdf_damaged")


def _read_page(ligatures: Ligatures, annotations: Annotations, page: Any, index: int) -> DrawnPage | None:
    try:
        with closing(page.get_textpage()) as text_page:
            left, bottom, right, top = visible = Box(*page.get_bbox())
            layers = Layers(page, visible)
            found, unmapped, hidden = TextPage(text_page.raw).glyphs(visible, layers)
            for glyphs, doubts in found.values():
                ligatures.restore(index, glyphs, doubts)
            directions = {turns: direction.glyphs for turns, direction in found.items()}
            slanted = directions.pop(SLANTED).written() if SLANTED in directions else ""
            turns = max(directions, key=lambda turns: len(directions[turns]), default=0)
            glyphs = directions.pop(turns) if directions else Glyphs.of([])
            typed = list(_typed(annotations.typed_on(page.raw), visible, turns))
            pictures = _place_of(around, glyphs, turns) if (around := layers.pictures) else None
            edges = sorted((upright(left, bottom, turns)[1], upright(right, top, turns)[1]))
            if _runs_downwards(glyphs):
                _lay_flat(glyphs)
                edges = [-right, -left]
            area = (right - left) * (top - bottom)
            pictured = layers.objects.pictured(area) if len(glyphs) < _FEW_GLYPHS else 0.0
            sideways = list(directions.values())
            return DrawnPage(
                glyphs,
                sideways,
                slanted.strip(),
                edges[0],
                edges[1],
                unmapped,
                pictured,
                typed,
                hidden,
                pictures,
            )
    except pypdfium2.PdfiumError:
        return None


def _place_of(box: Box, glyphs: Glyphs, turns: int) -> Unseen:
    top = min(upright(box.left, box.top, turns)[1], upright(box.right, box.bottom, turns)[1])
    if not len(above := np.flatnonzero(glyphs.baseline <= top)[::-1]):
        return Unseen("")
    return Unseen(last_of(glyphs.text[: above[np.rint(glyphs.baseline[above]).argmax()] + 1]))


def _typed(found: Iterable[tuple[str, Box, bool]], visible: Box, turns: int) -> Iterator[Typed]:
    for text, box, is_field in found:
        if math.isfinite(sum(box)) and box.left < box.right and not visible.overlap(box).is_empty:
            (x0, y0), (x1, y1) = upright(box.left, box.top, turns), upright(box.right, box.bottom, turns)
            yield Typed(text, min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1), is_field)


def _runs_downwards(glyphs: Glyphs) -> bool:
    first = glyphs[:200]
    if not first.are(Trait.WIDE).any():
        return False
    size, drops = first.size[:-1], np.diff(first.baseline)
    is_stacked = (np.abs(np.diff(first.left)) < 0.2 * size) & (0.8 * size < drops) & (drops < 1.3 * size)
    return bool(np.count_nonzero(is_stacked & (first.text[:-1] >= "\u3000")) > max(10, 0.6 * len(first)))


def _lay_flat(glyphs: Glyphs) -> None:
    """Turn vertical writing, whose lines go from right to left, into rows."""
    glyphs.left, glyphs.right, glyphs.baseline = glyphs.baseline - glyphs.size, glyphs.baseline, -glyphs.left


_CJK_CHARSETS = frozenset(
    {
        pdfium.FXFONT_GB2312_CHARSET,
        pdfium.FXFONT_CHINESEBIG5_CHARSET,
        pdfium.FXFONT_SHIFTJIS_CHARSET,
        pdfium.FXFONT_HANGEUL_CHARSET,
    }
)
_NAME = b"WenmaiSquare\0"
_HANDLE = 1
_WHOLE_FILE = 0  # the table tag by which pdfium asks for all of a font

# pdfium's own font finder that we last put back. Its memory is ours to free once it is replaced.
_restored: list[Any] = []


def square_font() -> bytes:
    """A TrueType font whose one glyph, a square, stands for every code point."""
    em, left, bottom, right, top = 1000, 50, -100, 950, 800
    box = (left, bottom, right, top)
    width, height = right - left, top - bottom
    square = struct.pack(
        ">5h2H4B8h", 1, *box, 3, 0, 1, 1, 1, 1, left, 0, width, 0, bottom, height, 0, -height
    )
    tables = {
        # Format 13 maps a whole range of code points to one glyph.
        b"cmap": struct.pack(">4HI2H6I", 0, 1, 3, 10, 12, 13, 0, 28, 0, 1, 0x20, 0x10FFFF, 1),
        b"glyf": square,
        b"head": struct.pack(">4I2H16x4h2H3h", 0x10000, 0x10000, 0, 0x5F0F3CF5, 3, em, *box, 0, 8, 2, 0, 0),
        b"hhea": struct.pack(">I3hH4h14xH", 0x10000, 880, -120, 0, em, left, em - right, right, 1, 2),
        b"hmtx": struct.pack(">HhHh", em, 0, em, left),
        b"loca": struct.pack(">3H", 0, 0, len(square) // 2),
        b"maxp": struct.pack(">I6H16x", 0x10000, 2, 4, 1, 0, 0, 2),
    }
    directory = struct.pack(">I4H", 0x10000, len(tables), 64, 2, 16 * len(tables) - 64)
    first_offset = len(directory) + 16 * len(tables)
    contents = b""
    for tag, table in tables.items():
        directory += struct.pack(">4s3I", tag, 0, first_offset + len(contents), len(table))
        contents += table + bytes(-len(table) % 4)
    return directory + contents


def _copy_out(data: bytes, buffer: Any, room: int) -> int:
    """pdfium's way of fetching bytes: fill the buffer if it is large enough, and tell the size needed."""
    if buffer and room >= len(data):
        ctypes.memmove(buffer, data, len(data))
    return len(data)


@cache
def _font_finder() -> Any:
    font = square_font()
    callbacks = {
        "MapFont": lambda _, _weight, _italic, charset, *_rest: _HANDLE * (charset in _CJK_CHARSETS),
        "GetFontData": lambda _, _font, tag, out, room: _copy_out(font, out, room) * (tag == _WHOLE_FILE),
        "GetFaceName": lambda _, _font, out, room: _copy_out(_NAME, out, room),
        "DeleteFont": lambda _, _font: None,
    }
    signatures = dict(pdfium.FPDF_SYSFONTINFO._fields_)
    return pdfium.FPDF_SYSFONTINFO(
        version=1, **{name: signatures[name](callback) for name, callback in callbacks.items()}
    )


@contextmanager
def stand_in_fonts() -> Iterator[None]:
    """Use the stand-in, then give pdfium the machine's fonts back: the host program may render with it."""
    pdfium.FPDF_SetSystemFontInfo(_font_finder())
    if _restored:
        pdfium.FPDF_FreeDefaultSystemFontInfo(_restored.pop())
    try:
        yield
    finally:
        if default := pdfium.FPDF_GetDefaultSystemFontInfo():
            pdfium.FPDF_SetSystemFontInfo(default)
            _restored.append(default)
