"""A page's glyphs as arrays. Rules that every glyph meets work on these, and rare ones on a few `Glyph`s."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.reading.pdf.characters import ACCENTS, FULL_WIDTH, MISCODED, MISMAPPED, UNKNOWN, is_unspaced
from wenmai.reading.pdf.model import Glyph, Typed, Unseen
from wenmai.text.lazy import Memo
from wenmai.text.scripts import FIRST_WIDE, is_han

_tests: list[Callable[[str], object]] = []


def _trait(test: Callable[[str], object]) -> int:
    _tests.append(test)
    return 1 << (len(_tests) - 1)


class Trait:
    """What the rules ask of a glyph's text, as bits. Each is worked out once for each distinct text."""

    SPACE = _trait(lambda text: text == " ")
    EMPTY = _trait(lambda text: not text)
    ALPHA = _trait(str.isalpha)
    DIGIT = _trait(str.isdigit)
    ALNUM = _trait(str.isalnum)
    LOWER = _trait(str.islower)
    LATIN = _trait(lambda text: text.isalpha() and text < "\u0250")
    A_TO_Z = _trait(lambda text: "a" <= text < "{")
    HAN = _trait(lambda text: text and is_han(text[0]))
    WIDE = _trait(lambda text: text >= FIRST_WIDE)
    UNSPACED = _trait(is_unspaced)
    RIGHT_TO_LEFT = _trait(lambda text: "\u0590" <= text < "\u0900")
    FULL_WIDTH = _trait(FULL_WIDTH.__contains__)
    MISCODED = _trait(MISCODED.__contains__)
    MISMAPPED = _trait(MISMAPPED.__contains__)
    UNKNOWN = _trait(lambda text: text == UNKNOWN)
    ACCENT = _trait(ACCENTS.__contains__)
    SURROGATE = _trait(lambda text: "\ud800" <= text < "\ue000")
    MISDECODED = _trait(lambda text: "\u00a1" <= text < "\u0250")
    # Dots, dashes and the like are left out: contents pages and forms are full of them.
    SYMBOL = _trait(re.compile(r"""[!"#$%&'()*+/;<>?@\[\\\]^`{}~]""").match)
    OPENER = _trait(frozenset("([").__contains__)
    CLOSER = _trait(frozenset(",.;:)]?!%").__contains__)
    JOINER = _trait(frozenset("-/").__contains__)
    QUOTE = _trait(frozenset("\"'“‘「『《").__contains__)
    STOP = _trait(lambda text: text == ".")
    HOOKED = _trait(lambda text: text == "f")
    ENDS_LABEL = _trait(lambda text: text[-1:].isdigit() or text.endswith((".", "]", "章", "节", "節")))


def _find_traits(text: str) -> int:
    return sum(1 << bit for bit, test in enumerate(_tests) if test(text))


_character_traits = Memo(_find_traits)


def traits_of(texts: Sequence[str]) -> Ints:
    # Longer ones may be what somebody typed, which is not to be kept.
    found = [_character_traits[text] if len(text) < 4 else _find_traits(text) for text in texts]
    return np.array(found, np.int32)


def has(traits: Ints, any_of: int) -> Flags:
    found: Flags = (traits & any_of) != 0
    return found


@dataclass(slots=True)
class Glyphs:
    """The fields of `Glyph`, and the traits of each text."""

    text: NDArray[np.object_]
    left: Floats
    right: Floats
    baseline: Floats
    size: Floats
    bold: Flags
    space_before: Ints
    narrowed: Flags
    traits: Ints

    @classmethod
    def of(cls, glyphs: Sequence[Glyph]) -> Self:
        types = (object, float, float, float, float, bool, np.int8, bool)
        columns: list[Any] = [
            np.array([getattr(glyph, name) for glyph in glyphs], dtype)
            for name, dtype in zip(Glyph.__slots__, types, strict=True)
        ]
        columns.append(traits_of(columns[0]))
        return cls(*columns)

    @classmethod
    def joined(cls, parts: Sequence["Glyphs"]) -> Self:
        return cls(*map(np.concatenate, zip(*(part._columns() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, which: Ints | Flags | slice) -> "Glyphs":
        return Glyphs(*(column[which] for column in self._columns()))

    def __setitem__(self, which: Ints | slice, others: "Glyphs") -> None:
        for column, other in zip(self._columns(), others._columns(), strict=True):
            column[which] = other

    def listed(self, which: Ints | slice = slice(None)) -> list[Glyph]:
        """Copies, one by one."""
        return list(map(Glyph, *(column[which].tolist() for column in self._columns()[:-1])))

    def are(self, any_of: int) -> Flags:
        return has(self.traits, any_of)

    def respell(self, which: Ints | slice, texts: Sequence[str]) -> None:
        self.text[which], self.traits[which] = texts, traits_of(texts)

    def written(self) -> str:
        """With every space that pdfium has."""
        return "".join(interleaved(self.space_before > 0, self.text))

    def _columns(self) -> list[Any]:
        return [getattr(self, name) for name in self.__slots__]


class DrawnPage(NamedTuple):
    glyphs: Glyphs  # those that run in the page's main direction, in drawing order
    sideways: list[Glyphs]  # those of each other direction
    slanted: str  # text at any other angle, such as a watermark
    top: float
    bottom: float
    unmapped: int  # how many characters came from fonts that do not say what they mean
    pictured: float  # the share of the page that pictures cover, if there is little text
    typed: Sequence[Typed] = ()
    hidden: Sequence[Unseen] = ()
    pictures: Unseen | None = None


def interleaved(is_spaced: Flags, texts: NDArray[np.object_]) -> list[str]:
    """Two strings for each glyph: a space or nothing, and then its text."""
    pieces = [""] * (2 * len(texts))
    pieces[1::2] = texts.tolist()
    for place in (2 * np.flatnonzero(is_spaced)).tolist():
        pieces[place] = " "
    return pieces
