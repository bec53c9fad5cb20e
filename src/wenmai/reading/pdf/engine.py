"""Glyphs and their places, from pdfium.

pdfium drops text whose glyphs have no outline, so on a machine without CJK fonts it silently loses Han
characters. While we read, it is offered one font, from memory, that draws every character as a square.
No installed font is consulted, so a PDF also reads the same on every machine.
"""

import ctypes
import math
import re
import struct
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache, lru_cache, partial
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple, TypeVar

import pypdfium2
import pypdfium2.raw as pdfium

from wenmai.core import limits
from wenmai.core.errors import ReadError
from wenmai.reading.pdf.annotations import Annotations
from wenmai.reading.pdf.characters import FULL_WIDTH, MISCODED, UNKNOWN, by_shape, spell
from wenmai.reading.pdf.cropping import Box, cropped_objects
from wenmai.reading.pdf.layers import Layers, unchecked
from wenmai.reading.pdf.ligatures import MISMAPPED, Ligatures
from wenmai.reading.pdf.model import DrawnPage, FontCode, Glyph, Space, Typed, Unseen

T = TypeVar("T")

# pdfium has global state and no locks of its own, even between different documents.
_LOCK = threading.Lock()
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|sfbx|simhei|heiti", re.IGNORECASE)
_LINE_END_HYPHENS = (0x02, 0xFFFE)
_DOUBTFUL = MISMAPPED | {UNKNOWN}
_FEW_GLYPHS = 400
_CONTEXT = 12  # glyphs by which a place is found again
_SOME_SHAPES, _MANY_SHAPES = 20, 1000  # as when letters have been turned into outlines


# The calls that are made for every character.
_get_unicode = unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
_has_map_error = unchecked(pdfium.FPDFText_HasUnicodeMapError, ctypes.c_int)
_get_text_object = unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
_get_origin = unchecked(pdfium.FPDFText_GetCharOrigin, ctypes.c_int)
_get_loose_box = unchecked(pdfium.FPDFText_GetLooseCharBox, ctypes.c_int)
_is_generated = unchecked(pdfium.FPDFText_IsGenerated, ctypes.c_int)
# And for every text object, of which a word may have several.
_get_matrix = unchecked(pdfium.FPDFText_GetMatrix, ctypes.c_int)
_get_font_info = unchecked(pdfium.FPDFText_GetFontInfo, ctypes.c_ulong)
_get_font_size = unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)
_FONT_NAME_BYTES = ctypes.c_ulong(128)


class _Style(NamedTuple):
    size: float
    bold: bool
    turns: int | None  # quarter turns from upright; None for any other angle
    unmapped: bool
    font: str


def map_pages(data: bytes, name: str, convert: Callable[[int, DrawnPage | None], T]) -> list[T]:
    """`convert` of each page's number and glyphs (None for a damaged page), holding one page at a time."""
    with _LOCK, stand_in_fonts(), closing(_open(data, name)) as document:
        if len(document) > limits.PDF_PAGES:
            raise ReadError(name, "reading.pdf_too_many_pages", pages=len(document), limit=limits.PDF_PAGES)
        with closing(Annotations(document.raw)) as annotations:
            load = partial(_load_page, document, Ligatures(data), annotations)
            return [convert(index + 1, load(index)) for index in range(len(document))]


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


def _load_page(document: Any, ligatures: Ligatures, annotations: Annotations, index: int) -> DrawnPage | None:
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
            left, bottom, right, top = visible = Box(*page.get_bbox())
            layers = Layers(page, visible)
            directions, unmapped, hidden = _read_glyphs(
                text_page.raw, visible, cropped_objects(layers.forms), layers
            )
            for glyphs in directions.values():
                ligatures.restore(index, glyphs)
            slanted = "".join(" " * bool(g.space_before) + g.text for g in directions.pop(None, []))
            turns = max(directions, key=lambda turns: len(directions[turns]), default=0)
            glyphs = directions.pop(turns, [])
            typed = list(_typed(annotations.typed_on(page.raw), visible, turns))
            pictures = _place_of(around, glyphs, turns) if (around := layers.pictures) else None
            edges = sorted((_upright(left, bottom, turns)[1], _upright(right, top, turns)[1]))
            if _runs_downwards(glyphs):
                _lay_flat(glyphs)
                edges = [-right, -left]
            pictured = _pictured(page, (right - left) * (top - bottom)) if len(glyphs) < _FEW_GLYPHS else 0.0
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


def _upright(x: float, y: float, turns: int | None) -> tuple[float, float]:
    if not turns:
        return x, -y
    return ((y, x), (-x, y), (-y, -x))[turns - 1]


def _place_of(box: Box, glyphs: list[Glyph], turns: int | None) -> Unseen:
    top = min(_upright(box.left, box.top, turns)[1], _upright(box.right, box.bottom, turns)[1])
    above = [(round(glyph.baseline), index) for index, glyph in enumerate(glyphs) if glyph.baseline <= top]
    return Unseen(_last_of(glyphs[: max(above)[1] + 1]) if above else "")


def _last_of(glyphs: list[Glyph]) -> str:
    return "".join(glyph.text for glyph in glyphs[-_CONTEXT:])


def _typed(found: Iterable[tuple[str, Box, bool]], visible: Box, turns: int | None) -> Iterator[Typed]:
    for text, box, is_field in found:
        if math.isfinite(sum(box)) and box.left < box.right and not visible.overlap(box).is_empty:
            (x0, y0), (x1, y1) = _upright(box.left, box.top, turns), _upright(box.right, box.bottom, turns)
            yield Typed(text, min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1), is_field)


def _read_glyphs(
    text_page: Any, visible: Box, cropped: set[int], layers: Layers
) -> tuple[dict[int | None, list[Glyph]], int, list[Unseen]]:
    """The visible glyphs of each direction, the count of those without a known meaning, and hidden text."""
    hidden: list[Unseen] = []
    latest: list[Glyph] = []
    unseen = layers.unseen
    directions: dict[int | None, list[Glyph]] = defaultdict(list)
    styles: dict[int, _Style] = {}
    full_width: list[tuple[int, int | None, Glyph]] = []
    x, y, box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    to_x, to_y, to_box = ctypes.byref(x), ctypes.byref(y), ctypes.byref(box)
    no_space, guessed, written = Space.NONE, Space.GUESSED, Space.WRITTEN  # an enum is slow to look into
    space, unmapped = no_space, 0
    page_left, page_bottom, page_right, page_top = visible
    to_page = ctypes.byref(text_page.contents)  # a pointer would be converted for each call
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = _get_unicode(to_page, index)
        if code in _LINE_END_HYPHENS and pdfium.FPDFText_IsHyphen(text_page, index):
            code = ord("-")
        text = spell(code)
        # For a glyph that its font does not map, pdfium gives the font's own code.
        is_raw = code != 0x20 and code < 0x3000 and _has_map_error(to_page, index) == 1
        if text == " ":
            if not is_raw:
                if space is not written:
                    space = guessed if _is_generated(to_page, index) else written
                continue
            text = UNKNOWN
        if not text:
            continue
        text_object = _get_text_object(to_page, index)
        if text_object in cropped:
            continue
        if text_object in unseen:
            if unseen[text_object]:
                _count(hidden, latest)
            continue
        style = styles.get(text_object)
        if style is None:
            style = styles[text_object] = _style_at(text_page, index)
        size, bold, turns, is_unmapped, font = style
        _get_origin(to_page, index, to_x, to_y)
        _get_loose_box(to_page, index, to_box)
        if box.right < page_left or box.left > page_right or box.top < page_bottom or box.bottom > page_top:
            if layers.is_off_the_sheet(text_object, box):
                _count(hidden, latest)
            continue
        if turns:
            left, baseline = _upright(x.value, y.value, turns)
            right = max(_upright(box.left, box.top, turns)[0], _upright(box.right, box.bottom, turns)[0])
        else:
            left, baseline, right = x.value, -y.value, box.right
        if not math.isfinite(left + baseline + right + size):
            continue
        if text in MISCODED:
            text = by_shape(text, *(extent / size for extent in _ink(text_page, index, turns)[1:]))
        glyph = Glyph(text, left, right, baseline, size, bold, space)
        if is_raw or text in _DOUBTFUL:
            glyph.doubt = FontCode(font, code, round((right - left) / size, 1))
        if text in FULL_WIDTH:
            full_width.append((index, turns, glyph))
        latest = directions[turns]
        latest.append(glyph)
        unmapped += is_unmapped
        space = no_space
    _narrow_false_full_width(text_page, full_width)
    return directions, unmapped, hidden


def _count(hidden: list[Unseen], before: list[Glyph]) -> None:
    after = _last_of(before)
    hidden.append(Unseen(after, 1 + (hidden.pop().size if hidden and hidden[-1].after == after else 0)))


def _style_at(text_page: Any, index: int) -> _Style:
    matrix, font = (ctypes.c_float * 6)(), (ctypes.c_char * _FONT_NAME_BYTES.value)()
    _get_matrix(text_page, index, matrix)
    _get_font_info(text_page, index, font, _FONT_NAME_BYTES, None)
    unmapped = _has_map_error(text_page, index) == 1
    style = _style_of(font.value, _get_font_size(text_page, index), unmapped, bytes(matrix)[:16])
    if style.size < 2:
        # Bitmap fonts do not report their scale, so their size is measured from what they draw.
        return style._replace(size=max(style.size, _drawn_height(text_page, index), 0.1))
    return style


@lru_cache(maxsize=1024)
def _style_of(font: bytes, nominal: float, unmapped: bool, matrix: bytes) -> _Style:
    """`matrix` is without its translation, so a page has few styles."""
    a, b, c, d = struct.unpack("4f", matrix)
    # The height across the baseline, which a slant that imitates italics does not change.
    scale = abs(a * d - b * c) / (math.hypot(a, b) or 1.0)
    quarters = math.atan2(b * nominal, a * nominal) / (math.pi / 2)
    square = math.isfinite(quarters) and abs(quarters - round(quarters)) < 0.1
    turns = round(quarters) % 4 if square else None
    return _Style(
        abs(nominal) * scale, bool(_BOLD_FONT.search(font)), turns, unmapped, font.decode("latin-1")
    )


def _drawn_height(text_page: Any, index: int) -> float:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    pdfium.FPDFPageObj_GetBounds(pdfium.FPDFText_GetTextObject(text_page, index), left, bottom, right, top)
    return 1.1 * (top.value - bottom.value)


def _ink(text_page: Any, index: int, turns: int | None) -> tuple[float, float, float]:
    """The left edge, width and height of what a glyph draws."""
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    pdfium.FPDFText_GetCharBox(text_page, index, left, right, bottom, top)
    (x0, y0), (x1, y1) = _upright(left.value, top.value, turns), _upright(right.value, bottom.value, turns)
    return min(x0, x1), abs(x1 - x0), abs(y1 - y0)


def _narrow_false_full_width(text_page: Any, found: list[tuple[int, int | None, Glyph]]) -> None:
    """Some Chinese typesetters code all Latin type as overlapping full-width forms, with no spaces.

    Only the ink then shows where one word ends and the next begins.
    """
    steps = [
        (second.left - first.left) / first.size
        for (index, _, first), (next_index, _, second) in pairwise(found)
        if next_index == index + 1 and first.text.isalnum() and second.text.isalnum()
    ]
    if not steps or not 0 < median(steps) < 0.8:
        return
    for index, turns, glyph in found:
        left, width, _ = _ink(text_page, index, turns)
        bearing = max(0.05 * glyph.size, (0.46 * glyph.size - width) / 2 if glyph.text.isdigit() else 0)
        glyph.left, glyph.right, glyph.narrowed = left - bearing, left + width + bearing, True


def _runs_downwards(glyphs: list[Glyph]) -> bool:
    stacked = sum(
        abs(second.left - first.left) < 0.2 * first.size
        and 0.8 * first.size < second.baseline - first.baseline < 1.3 * first.size
        for first, second in pairwise(glyphs[:200])
        if first.text >= "\u3000"
    )
    return stacked > max(10, 0.6 * len(glyphs[:200]))


def _lay_flat(glyphs: list[Glyph]) -> None:
    """Turn vertical writing, whose lines go from right to left, into rows."""
    for glyph in glyphs:
        glyph.left, glyph.right, glyph.baseline = glyph.baseline - glyph.size, glyph.baseline, -glyph.left


def _pictured(page: Any, area: float) -> float:
    """The share of a page that pictures cover. Shapes count for a little, or a crowd of them for most."""
    covered, shapes = 0.0, 0
    for item in page.get_objects(filter=(pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_PATH)):
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            size = (right - left) * (top - bottom)
            while item := item.container:  # bounds are in the units of the form that holds the picture
                matrix = item.get_matrix()
                size *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
            covered += size
        else:
            shapes += 1
        if covered >= area:
            return 1.0
        if shapes > _MANY_SHAPES:
            return max(covered / area, 0.75)
    return max(covered and covered / area, 0.1 * (shapes > _SOME_SHAPES))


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
