"""Ligatures that a font does not map to Unicode.

pdfium knows the glyph name `fi`, but not `f_i` or `T_h`. It passes on the font's own code instead, and has no
call that gives the name, so that is looked up with pypdf. Where there is no name either, as in what macOS
saves, a glyph is the ligature that makes English words of the letters around it.
"""

import io
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wenmai.core.arrays import Flags, Ints
from wenmai.reading.pdf.glyphs import Glyphs, Trait
from wenmai.reading.pdf.model import FontCode, Space
from wenmai.text.lexicon import UNLISTED, rarity

_LIGATURES = ("fi", "ff", "fl", "ffi", "ffl", "ti", "tt", "ft", "tf", "tti", "Th", "fj", "Qu")
# Their places in TeX's two encodings, for bitmap fonts, which map nothing.
_TEX = dict(
    zip(b"\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True)
)
_MATHS_FONT = re.compile(r"CM(?:B?SY|EX|MI)|MS[AB]M|[tp]x(?:sy|ex|mi)|MT(?:SY|EX|MI)|Math|Symbol|dings")
_SUBSET_TAG = re.compile(r"^/?(?:[A-Z]{6}\+)?")
_JOINED_NAME = re.compile(r"/((?:[A-Za-z]_)+[A-Za-z]|uni(?:00[4-7][0-9A-F]){2,})(?:\..*)?")
_LONGEST_WORD = 30


class Doubts(NamedTuple):
    """The glyphs whose font does not say what they mean."""

    codes: list[FontCode]
    numbers: Ints  # for each glyph its place among the codes, or -1


class Ligatures:
    """One document's. What its earlier pages show of a font counts on the later ones."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._fonts: dict[int, tuple[str, list[tuple[int, str]]]] = {}  # pypdf keeps what it has read
        self._seen: Counter[FontCode] = Counter()
        # For each ligature that a code may be, the rarities of the words that it would make.
        self._words: dict[FontCode, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def restore(self, page_index: int, glyphs: Glyphs, doubts: Doubts) -> None:
        """Spell out the ligatures among a page's glyphs of doubtful meaning."""
        codes, numbers = doubts
        if not any(is_text := [not _MATHS_FONT.search(code.font) for code in codes]):
            return
        is_doubtful, touches = np.array([*is_text, False])[numbers], _touching(glyphs)
        is_known = glyphs.are(Trait.LATIN) & (numbers < 0)
        in_words = np.flatnonzero(is_doubtful & _are_beside(is_known, touches)).tolist()
        names = self._names(page_index) if in_words else {}
        named = [names and names.get((_SUBSET_TAG.sub("", code.font), code.code)) for code in codes]
        for index in in_words:
            if not named[numbers[index]]:
                self._try_words(codes[numbers[index]], *_around(glyphs, index, is_known, touches))
        meanings = [name or self._likeliest(code) or "" for name, code in zip(named, codes, strict=True)]
        is_meant = np.array([*map(bool, meanings), False])[numbers]
        is_tex = np.array([*(code.code in _TEX for code in codes), False])[numbers] & glyphs.are(
            Trait.UNKNOWN
        )
        for index in np.flatnonzero(is_doubtful & (is_meant | is_tex)).tolist():
            if meaning := meanings[numbers[index]]:
                glyphs.respell(slice(index, index + 1), [meaning])
            elif any(touches[pair] and glyphs.traits[other] & Trait.LATIN for pair, other in _sides(index)):
                glyphs.respell(slice(index, index + 1), [_TEX[codes[numbers[index]].code]])

    def _try_words(self, code: FontCode, before: str, after: str) -> None:
        if not 0.45 < code.width < 1.4 or len(before + after) < 1 + (
            after != "e"
        ):  # "The" is too common to miss
            return
        self._seen[code] += 1
        for ligature in _LIGATURES:
            is_possible = ligature.islower() or not before
            if is_possible and (found := rarity((before + ligature + after).lower())) < UNLISTED:
                self._words[code][ligature].append(found)

    def _likeliest(self, code: FontCode) -> str | None:
        if not (words := self._words.get(code)):
            return None
        best = max(words, key=lambda ligature: (len(words[ligature]), -sum(words[ligature])))
        return best if len(words[best]) >= self._seen[code] / 2 else None

    @cached_property
    def _pages(self) -> Any:
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        with suppress(Exception):
            return list(PdfReader(io.BytesIO(self._data)).pages)
        return []

    def _names(self, page_index: int) -> dict[tuple[str, int], str]:
        """The letters in the glyph names of a page's fonts, by font and code."""
        found: dict[tuple[str, int], set[str]] = defaultdict(set)
        # pypdf fails in many ways on files that pdfium reads, and the words still tell most ligatures.
        with suppress(Exception):
            for font in _fonts(self._pages[page_index], set()):
                if id(font) not in self._fonts:
                    name = _SUBSET_TAG.sub("", _entry(font, "/BaseFont") or "")
                    self._fonts[id(font)] = name, list(_named_ligatures(font))
                name, named = self._fonts[id(font)]
                for code, letters in named:
                    found[name, code].add(letters)
        return {key: letters.pop() for key, letters in found.items() if len(letters) == 1}


def _entry(dictionary: Any, *keys: str) -> Any:
    for key in keys:
        dictionary = dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None
    return dictionary  # `get` would leave references unresolved


def _fonts(holder: Any, seen: set[int]) -> Iterator[Any]:
    """Those of a page or a form XObject, and of the forms in it."""
    resources = _entry(holder, "/Resources")
    if resources and id(resources) not in seen:
        seen.add(id(resources))
        yield from (font.get_object() for font in (_entry(resources, "/Font") or {}).values())
        for item in (_entry(resources, "/XObject") or {}).values():
            yield from _fonts(item.get_object(), seen)


def _named_ligatures(font: Any) -> Iterator[tuple[int, str]]:
    code = 0
    for item in _entry(font, "/Encoding", "/Differences") or []:
        if isinstance(item, int):
            code = item
            continue
        if match := _JOINED_NAME.fullmatch(item):
            name = match[1]
            yield code, name.replace("_", "") if "_" in name else bytes.fromhex(name[3:]).decode("utf-16-be")
        elif not item[1:].isalpha():
            yield code, ""  # so that another subset of the font does not lend it a meaning
        code += 1


def _touching(glyphs: Glyphs) -> Flags:
    """Whether each glyph touches the one before it. There is one more, False, for the end."""
    left, size, touches = glyphs.left, glyphs.size[:-1], np.zeros(len(glyphs) + 1, bool)
    touches[1:-1] = (
        (glyphs.space_before[1:] != Space.WRITTEN.value)
        & (np.abs(glyphs.baseline[1:] - glyphs.baseline[:-1]) < 0.1 * size)
        & (left[:-1] <= left[1:])
        & (left[1:] < glyphs.right[:-1] + 0.12 * size)
    )
    return touches


def _sides(index: int) -> tuple[tuple[int, int], ...]:
    """For each neighbour, the place in `_touching` that joins it to this glyph, and its own."""
    return (index, index - 1), (index + 1, index + 1)


def _are_beside(flags: Flags, touches: Flags) -> Flags:
    found = np.zeros_like(flags)
    found[1:] = touches[1:-1] & flags[:-1]
    found[:-1] |= touches[1:-1] & flags[1:]
    return found


def _around(glyphs: Glyphs, index: int, is_known: Flags, touches: Flags) -> tuple[str, str]:
    """The letters of known meaning that come before and after a glyph in its word."""
    start, end = index, index + 1
    while index - start < _LONGEST_WORD - 1 and touches[start] and is_known[start - 1]:
        start -= 1
    while end - index < _LONGEST_WORD and touches[end] and is_known[end]:
        end += 1
    return "".join(glyphs.text[start:index]), "".join(glyphs.text[index + 1 : end])
