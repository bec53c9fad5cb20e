"""From the codes that PDF fonts give to the characters that were meant."""

import re
import unicodedata
from functools import lru_cache

from wenmai.text.scripts import HAN

UNKNOWN = "\ufffd"
# Scripts and punctuation that are written without spaces.
UNSPACED = f"{HAN}\u3001-\u30ff\uff01-\uff60"
FULL_WIDTH = frozenset(map(chr, range(0xFF01, 0xFF5F)))
# Chinese journals' symbol fonts give these codes to a hyphen and a slash.
MISCODED = frozenset("2?")
# What ligatures are wrongly mapped to: TeX's by macOS, and Calibri's by Windows.
MISMAPPED = frozenset("↵✏ƟƩŌƞƫ")

_SPELLINGS = {
    **dict(zip(range(0xF061, 0xF07B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),  # the Symbol font
    **{0xF000 + ord(sign): sign for sign in " !#%&()+,-./0123456789:;<=>?[]{|}"},
    0xF0A3: "≤",
    0xF0B3: "≥",
    0xF0B4: "×",
    0xF0B9: "≠",
    0xF0BB: "≈",
    0xF0CE: "∈",
    0xF0E5: "∑",
    **dict.fromkeys((0xF0A7, 0xF0B7, 0xF0D8, 0xF0FC), "•"),  # word processors' bullets
    # Adobe's private codes for old-style figures, small capitals and a few signs.
    **{0xF700 + ord(sign): sign for sign in "0123456789abcdefghijklmnopqrstuvwxyz"},
    **dict(zip((0xF6D9, 0xF6DA, 0xF6DB, 0xF8E9, 0xF8E8, 0xF8EA), "©®™©®™", strict=True)),
    **dict.fromkeys((0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF), ""),
    0xAD: "-",
    0x2010: "-",
    0x2011: "-",
    0xE10B: "'",
    0xE011: "-",
}
_ACCENTS = dict(
    zip("´¨ˆ˜ˇ˘˚¯˝¸`", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0304\u030b\u0327\u0300", strict=True)
)
ACCENTS = frozenset(_ACCENTS) | frozenset(_ACCENTS.values())
is_unspaced = re.compile(f"[{UNSPACED}]").match


@lru_cache(maxsize=16384)
def spell(code: int) -> str:
    """The text for a code: " " for any space, "" for what is invisible, UNKNOWN for what has no meaning."""
    if code in _SPELLINGS:
        return _SPELLINGS[code]
    if code > 0x10FFFF:
        return UNKNOWN
    character = chr(code)
    if character in "\t\n\r" or unicodedata.category(character).startswith("Z"):
        return " "
    # Ligatures, and the radicals and variants that fonts share with ordinary Han characters.
    if 0xFB00 <= code <= 0xFB06 or 0x2F00 <= code <= 0x2FD5 or 0xF900 <= code <= 0xFAFF:
        return unicodedata.normalize("NFKC", character)
    is_noncharacter = code in (0xFFFE, 0xFFFF)
    return UNKNOWN if is_noncharacter or unicodedata.category(character) in ("Cc", "Co") else character


def by_shape(text: str, width: float, height: float) -> str:
    """What one of MISCODED is, given its ink's size in ems."""
    if text == "2" and 0 < height < 0.15 and width > 2 * height:
        return "-"
    if text == "?" and height > 0.9 and width < 0.35 * height:
        return "/"
    return text


def accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS.get(accent, accent))


def half_width(character: str) -> str:
    return chr(ord(character) - 0xFEE0)


def from_surrogates(high: str, low: str) -> str:
    return (high + low).encode("utf-16", "surrogatepass").decode("utf-16")
