"""The glyphs of one of pdfium's text pages. It is asked as little as possible about each character."""

import ctypes
import math
import re
import struct
from functools import lru_cache
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pypdfium2.raw as pdfium

from wenmai.core.arrays import Flags, Floats, Ints, changes, distinct, renumbered
from wenmai.reading.pdf.calls import Calls, Outputs, address_of, are_cheap, unchecked
from wenmai.reading.pdf.characters import UNKNOWN, by_shape, spell
from wenmai.reading.pdf.glyphs import Glyphs, Trait, has, traits_of
from wenmai.reading.pdf.layers import Layers
from wenmai.reading.pdf.ligatures import Doubts
from wenmai.reading.pdf.model import FontCode, Space, Unseen
from wenmai.reading.pdf.objects import Box, get_bounds, get_font_sizes, get_fonts

Coordinate = TypeVar("Coordinate", float, Floats)

SLANTED = 4  # in place of the quarter turns from upright, for any other angle
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|sfbx|simhei|heiti", re.IGNORECASE)
_CONTEXT = 12  # glyphs by which a place is found again
_MOST_KINDS = 1_000_000  # as when each glyph has a matrix of its own
_STRIDES = (16, 4, 1)
_SAME_PLACE = 0.001  # points; pdfium works in single precision
_FONT_NAME_BYTES = 128
_NOT_A_CHARACTER = 0x110000
_KEY = np.dtype([("font", np.int64), ("size", np.float32), ("matrix", np.float32, 4)])  # of a style
_unpack_key = struct.Struct("=qf16s").unpack

_get_unicode = Calls(pdfium.FPDFText_GetUnicode)
_is_hyphen = Calls(pdfium.FPDFText_IsHyphen)
_is_generated = Calls(pdfium.FPDFText_IsGenerated)
_has_map_error = Calls(pdfium.FPDFText_HasUnicodeMapError)
_get_text_object = Calls(pdfium.FPDFText_GetTextObject)
_get_origin = Calls(pdfium.FPDFText_GetCharOrigin, Outputs(np.float64, 2, 2))
_get_loose_box = Calls(pdfium.FPDFText_GetLooseCharBox, Outputs(np.float32, 4, 1))
_get_ink_box = Calls(pdfium.FPDFText_GetCharBox, Outputs(np.float64, 4, 4))
_get_matrix = Calls(pdfium.FPDFText_GetMatrix, Outputs(np.float32, 6, 1))
_get_font_info = unchecked(pdfium.FPDFText_GetFontInfo)


class Direction(NamedTuple):
    glyphs: Glyphs
    doubts: Doubts


class PageGlyphs(NamedTuple):
    directions: dict[int, Direction]  # the visible glyphs, by their quarter turns
    unmapped: int  # how many are without a known meaning
    hidden: list[Unseen]


class _Styles(NamedTuple):
    """Of each glyph, but for the names of the fonts."""

    number: Ints
    size: Floats
    bold: Flags
    turns: Ints
    level: Floats  # the y of its text object, or NaN if that is turned or scaled, which rounds its boxes
    fonts: list[str]  # by the number


def upright(x: Coordinate, y: Coordinate, turns: int) -> tuple[Coordinate, Coordinate]:
    if turns in (0, SLANTED):
        return x, -y
    return ((y, x), (-x, y), (-y, -x))[turns - 1]


def last_of(texts: Any) -> str:
    return "".join(texts[-_CONTEXT:])


class TextPage:
    """A `place` is pdfium's index of a character."""

    def __init__(self, raw: Any) -> None:
        self._raw, self._count = raw, max(pdfium.FPDFText_CountChars(raw), 0)
        self._address = address_of(raw)

    def glyphs(self, visible: Box, layers: Layers) -> PageGlyphs:
        codes, letters = renumbered(self._codes())
        alphabet = [spell(code) for code in codes.tolist()]
        places, spaces_at, written_at = self._places(codes, letters, traits_of(alphabet))
        if not len(places):
            return PageGlyphs({}, 0, [])
        alphabet = [UNKNOWN if text == " " else text for text in alphabet]
        letters, traits = letters.take(places), traits_of(alphabet)
        objects = self._objects(places, in_order=not has(traits, Trait.RIGHT_TO_LEFT).any())
        styles = self._styles(places, objects)
        boxes = self._loose_boxes(places)
        x, y, is_raw = self._origins(places, styles.number * len(codes) + letters, boxes, styles.level)
        left, right, baseline = _stood_upright(x, y, boxes, styles.turns)
        none = np.zeros(len(places), np.int8)
        texts = np.array(alphabet, object).take(letters)
        glyphs = Glyphs(
            texts, left, right, baseline, styles.size, styles.bold, none, none != 0, traits[letters]
        )
        is_shown, is_hidden = _visibility(objects, boxes, visible, layers)
        is_shown &= np.isfinite(left + baseline + right + styles.size)
        hidden_at, turns, numbers = places[is_hidden], styles.turns, styles.number
        if not is_shown.all():
            kept = np.flatnonzero(is_shown)
            glyphs, places, letters, objects = glyphs[kept], places[kept], letters[kept], objects[kept]
            turns, numbers, is_raw = turns[kept], numbers[kept], is_raw[kept]
        for space, found in ((Space.GUESSED, spaces_at), (Space.WRITTEN, written_at)):
            following = places.searchsorted(found)
            glyphs.space_before[following[following < len(places)]] = space.value
        self._respell_by_shape(glyphs, places, turns)
        is_doubtful = (is_raw & (codes < 0x3000)[letters]) | glyphs.are(Trait.MISMAPPED | Trait.UNKNOWN)
        doubts = _doubts(glyphs, is_doubtful, styles.fonts, numbers, codes[letters])
        self._narrow_false_full_width(glyphs, places, turns)
        hidden = _hidden(places.searchsorted(hidden_at), glyphs, turns) if len(hidden_at) else []
        return PageGlyphs(_by_direction(glyphs, doubts, turns), _unmapped(is_raw, objects), hidden)

    def _codes(self) -> Ints:
        """The code at each place. For a glyph that its font does not map, it is the font's own."""
        text = np.zeros(self._count + 1, np.uint16)
        buffer = text.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
        length = pdfium.FPDFText_GetText(self._raw, 0, self._count, buffer) - 1 if self._count else 0
        codes = text[:-1].astype(np.int64)
        # pdfium's text leaves out control codes, and has U+FFFE for a hyphen or for nothing.
        is_in_step = length == self._count and not (text >> 11 == 0xD800 >> 11).any()
        unsure = np.flatnonzero(codes == 0xFFFE) if is_in_step else np.arange(self._count)
        codes[unsure] = np.minimum(_get_unicode(self._address, unsure) & 0xFFFFFFFF, _NOT_A_CHARACTER)
        unsure = unsure[(codes[unsure] == 0x02) | (codes[unsure] == 0xFFFE)]
        codes[unsure[_is_hyphen(self._address, unsure) != 0]] = ord("-")
        return codes

    def _objects(self, places: Ints, *, in_order: bool) -> Ints:
        """The address of the text object at each place.

        An object's characters stand together if they are `in_order`, so only its ends need be found.
        """
        if are_cheap() or not in_order:
            return _get_text_object(self._address, places)
        objects, last = np.zeros(len(places), np.int64), len(places) - 1
        asked = np.arange(0, last + _STRIDES[0], _STRIDES[0])
        for stride, finer in pairwise((*_STRIDES, 1)):
            asked = np.minimum(asked, last)
            objects[asked] = 1 + _get_text_object(self._address, places[asked])  # null is an answer too
            known = objects.nonzero()[0]
            answers = objects[known]
            asked = (known[:-1][answers[1:] != answers[:-1], None] + np.arange(finer, stride, finer)).ravel()
        found: Ints = (answers - 1).repeat(_lengths(known, len(places)))
        return found

    def _loose_boxes(self, places: Ints) -> Floats:
        """In the order of a Box. They are as wide as a glyph's advance and its ink together."""
        boxes = _get_loose_box(self._address, places)
        return boxes.T[[0, 3, 2, 1]].astype(float).T

    def _origins(
        self, places: Ints, kinds: Ints, boxes: Floats, levels: Floats
    ) -> tuple[Floats, Floats, Flags]:
        """The x and y of each, and whether it has its font's own code. A kind is a style and a code.

        Most glyphs start at the left of their box and on their object's level, as one sample of them shows.
        """
        if are_cheap() or kinds.max() > _MOST_KINDS:
            x, y = _get_origin(self._address, places).T.copy()
            return x, y, _has_map_error(self._address, places) == 1
        samples, sample_of = _samples(kinds, boxes[:, 2] - boxes[:, 0])
        x, y = boxes[:, 0].copy(), levels.copy()
        found = _get_origin(self._address, places[samples]).T
        is_unsure = ((found[0] != x[samples]) | (found[1] != y[samples]))[sample_of]
        x[samples], y[samples], is_unsure[samples] = *found, False
        if len(others := is_unsure.nonzero()[0]):
            x[others], y[others] = _get_origin(self._address, places[others]).T
        return x, y, (_has_map_error(self._address, places[samples]) == 1)[sample_of]

    def _places(self, codes: Ints, letters: Ints, traits: Ints) -> tuple[Ints, Ints, Ints]:
        """Those of the glyphs, of the spaces, and of the spaces that the page itself has."""
        is_glyph = (~has(traits, Trait.SPACE | Trait.EMPTY))[letters]
        spaces = np.flatnonzero(has(traits, Trait.SPACE)[letters])
        written = spaces[_is_generated(self._address, spaces) == 0]
        # A font's own code may happen to be that of a space.
        odd = written[((codes != 0x20) & (codes < 0x3000))[letters[written]]]
        if len(odd):
            is_glyph[odd[_has_map_error(self._address, odd) == 1]] = True
            spaces, written = spaces[~is_glyph[spaces]], written[~is_glyph[written]]
        return np.flatnonzero(is_glyph), spaces, written

    def _styles(self, places: Ints, objects: Ints) -> _Styles:
        """They are asked for once for each text object, of which a word may have several."""
        starts = np.flatnonzero(changes(objects))
        firsts, items = places[starts], objects[starts]
        whole = _get_matrix(self._address, firsts)
        # Without their translations, a page has few matrices.
        keys = np.empty(len(items), _KEY)
        keys["font"], keys["size"], keys["matrix"] = (
            get_fonts(items),
            get_font_sizes(items)[:, 0],
            whole[:, :4],
        )
        known: dict[bytes, int] = {}
        packed = keys.view(f"V{_KEY.itemsize}").tolist()
        samples, style = renumbered(np.fromiter(map(known.setdefault, packed, range(len(keys))), np.intp))
        used = list(map(_unpack_key, known))
        fonts = dict(zip((font for font, _, _ in used), samples.tolist(), strict=True))
        names = {font: self._font_name(int(firsts[sample])) for font, sample in fonts.items()}
        table = [_style_of(names[font], size, matrix) for font, size, matrix in used]
        size, bold, turns = np.array(table, float).T[:, style]
        if len(small := np.flatnonzero(size < 2)):
            # Bitmap fonts do not report their scale, so their size is measured from what they draw.
            bounds = get_bounds(items[small]).astype(float)
            size[small] = np.fmax(np.maximum(size[small], 0.1), 1.1 * (bounds[:, 3] - bounds[:, 1]))
        level = np.where((whole[:, 0] == 1) & (whole[:, 1] == 0), whole[:, 5].astype(float), np.nan)
        lengths = _lengths(starts, len(places))
        return _Styles(
            style.repeat(lengths),
            size.repeat(lengths),
            bold.astype(bool).repeat(lengths),
            turns.astype(np.int8).repeat(lengths),
            level.repeat(lengths),
            [names[font].decode("latin-1") for font, _, _ in used],
        )

    def _font_name(self, place: int) -> bytes:
        name = (ctypes.c_char * _FONT_NAME_BYTES)()
        _get_font_info(self._raw, place, name, ctypes.c_ulong(_FONT_NAME_BYTES), None)
        return name.value

    def _ink(self, places: Ints, turns: Ints) -> tuple[Floats, Floats, Floats]:
        """The left edges, widths and heights of what glyphs draw."""
        left, right, bottom, top = _get_ink_box(self._address, places).T
        x, y = np.array([left, right]), np.array([top, bottom])
        for each in distinct(turns).tolist() if turns.any() else ():
            turned = turns == each
            x[:, turned], y[:, turned] = upright(x[:, turned], y[:, turned], each)
        return x.min(axis=0), np.abs(x[1] - x[0]), np.abs(y[1] - y[0])

    def _respell_by_shape(self, glyphs: Glyphs, places: Ints, turns: Ints) -> None:
        if len(which := np.flatnonzero(glyphs.are(Trait.MISCODED))):
            _, widths, heights = self._ink(places[which], turns[which])
            shapes = ((extents / glyphs.size[which]).tolist() for extents in (widths, heights))
            texts = glyphs.text[which].tolist()
            if (meant := list(map(by_shape, texts, *shapes))) != texts:
                glyphs.respell(which, meant)

    def _narrow_false_full_width(self, glyphs: Glyphs, places: Ints, turns: Ints) -> None:
        """Some Chinese typesetters code all Latin type as overlapping full-width forms, with no spaces.

        Only the ink then shows where one word ends and the next begins.
        """
        if len(which := np.flatnonzero(glyphs.are(Trait.FULL_WIDTH))) < 2:
            return
        size, is_word = glyphs.size[which], has(glyphs.traits[which], Trait.ALNUM)
        is_pair = (np.diff(places[which]) == 1) & is_word[:-1] & is_word[1:]
        steps = (np.diff(glyphs.left[which]) / size[:-1])[is_pair].tolist()
        if not steps or not 0 < median(steps) < 0.8:
            return
        left, width, _ = self._ink(places[which], turns[which])
        is_digit = has(glyphs.traits[which], Trait.DIGIT)
        bearing = np.maximum(0.05 * size, np.where(is_digit, (0.46 * size - width) / 2, 0))
        glyphs.left[which], glyphs.right[which] = left - bearing, left + width + bearing
        glyphs.narrowed[which] = True


def _stood_upright(x: Floats, y: Floats, boxes: Floats, turns: Ints) -> tuple[Floats, Floats, Floats]:
    """The left edges, right edges and baselines."""
    left, right, baseline = x, boxes[:, 2].copy(), -y
    for each in set(distinct(turns).tolist()) - {0, SLANTED} if turns.any() else ():
        turned = turns == each
        left[turned], baseline[turned] = upright(x[turned], y[turned], each)
        right[turned] = upright(boxes[turned, ::2], boxes[turned, :0:-2], each)[0].max(axis=1)
    return left, right, baseline


def _lengths(starts: Ints, end: int) -> Ints:
    found: Ints = np.concatenate((starts[1:], [end])) - starts
    return found


def _samples(kinds: Ints, widths: Floats) -> tuple[Ints, Ints]:
    """Glyphs that answer for all of their kind and width, and each one's among them."""
    used, sample_of = renumbered(kinds)
    samples = np.empty(len(used), np.intp)
    samples[sample_of] = np.arange(len(kinds))
    unlike = (np.abs(widths - widths[samples][sample_of]) > _SAME_PLACE).nonzero()[0]
    sample_of[unlike] = np.arange(len(used), len(used) + len(unlike))
    return np.concatenate((samples, unlike)), sample_of


def _unmapped(is_raw: Flags, objects: Ints) -> int:
    """How many glyphs are in text objects that open with their font's own code."""
    if not is_raw.any():
        return 0
    starts = np.flatnonzero(changes(objects))
    return int(_lengths(starts, len(objects))[is_raw[starts]].sum())


@lru_cache(maxsize=1024)
def _style_of(font: bytes, nominal: float, matrix: bytes) -> tuple[float, bool, int]:
    """The size, whether it is bold, and the quarter turns."""
    a, b, c, d = struct.unpack("4f", matrix)
    # The height across the baseline, which a slant that imitates italics does not change.
    scale = abs(a * d - b * c) / (math.hypot(a, b) or 1.0)
    quarters = math.atan2(b * nominal, a * nominal) / (math.pi / 2)
    square = math.isfinite(quarters) and abs(quarters - round(quarters)) < 0.1
    return abs(nominal) * scale, bool(_BOLD_FONT.search(font)), round(quarters) % 4 if square else SLANTED


def _visibility(objects: Ints, boxes: Floats, visible: Box, layers: Layers) -> tuple[Flags, Flags]:
    """Whether each glyph can be seen, and whether it is to be reported as hidden."""
    left, bottom, right, top = boxes.T
    is_out = (right < visible.left) | (left > visible.right) | (top < visible.bottom) | (bottom > visible.top)
    is_hidden = np.zeros(len(objects), bool)
    if is_out.any():
        is_hidden[is_out] = layers.are_off_the_sheet(objects[is_out], boxes[is_out])
    if gone := layers.unseen | dict.fromkeys(layers.objects.cropped.tolist(), False):
        addresses = np.array(sorted(gone), np.int64)
        nearest = addresses.searchsorted(objects).clip(max=len(addresses) - 1)
        is_gone = addresses[nearest] == objects
        is_hidden[is_gone] = np.array([gone[address] for address in addresses.tolist()])[nearest[is_gone]]
        is_out |= is_gone
    return ~is_out, is_hidden


def _hidden(glyphs_before: Ints, glyphs: Glyphs, turns: Ints) -> list[Unseen]:
    """The runs of hidden characters, given how many visible ones come before each character."""
    members = {each: np.flatnonzero(turns == each) for each in distinct(turns).tolist()}
    hidden: list[Unseen] = []
    counts = np.bincount(glyphs_before)
    for end in np.flatnonzero(counts).tolist():
        after = ""
        if end:
            alike = members[turns[end - 1]]
            after = last_of(glyphs.text[alike[: alike.searchsorted(end)][-_CONTEXT:]])
        earlier = hidden.pop().size if hidden and hidden[-1].after == after else 0
        hidden.append(Unseen(after, earlier + int(counts[end])))
    return hidden


def _doubts(glyphs: Glyphs, is_doubtful: Flags, fonts: list[str], styles: Ints, codes: Ints) -> Doubts:
    numbers = np.full(len(glyphs), -1)
    if not len(which := np.flatnonzero(is_doubtful)):
        return Doubts([], numbers)
    widths = ((glyphs.right[which] - glyphs.left[which]) / glyphs.size[which]).round(1)
    keys = zip(styles[which].tolist(), codes[which].tolist(), widths.tolist(), strict=True)
    known: dict[tuple[int, int, float], int] = {}
    _, numbers[which] = renumbered(np.fromiter(map(known.setdefault, keys, range(len(which))), np.intp))
    return Doubts([FontCode(fonts[style], code, width) for style, code, width in known], numbers)


def _by_direction(glyphs: Glyphs, doubts: Doubts, turns: Ints) -> dict[int, Direction]:
    """In the order in which they are first met."""
    met = dict.fromkeys(turns[changes(turns)].tolist())
    if len(met) == 1:
        return dict.fromkeys(met, Direction(glyphs, doubts))
    members = {each: np.flatnonzero(turns == each) for each in met}
    return {
        each: Direction(glyphs[which], Doubts(doubts.codes, doubts.numbers[which]))
        for each, which in members.items()
    }
