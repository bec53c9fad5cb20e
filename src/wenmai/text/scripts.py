"""Telling Chinese characters from others."""

import re

# The inside of a regular expression's square brackets.
HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
FIRST_WIDE = "\u2e80"  # Han, kana and their punctuation all come from here on
# All that `str.isspace` accepts.
SPACES = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
    "\u200a\u2028\u2029\u202f\u205f\u3000"
)
_HAN_RANGES = [(low, high or low) for low, high in re.findall("(.)(?:-(.))?", HAN)]


def is_han(character: str) -> bool:
    if character < "\u3007":
        return False
    # Nearly all are in one range, and trying that alone is several times quicker.
    return "\u4e00" <= character <= "\u9fff" or _is_rare_han(character)


def _is_rare_han(character: str) -> bool:
    return any(low <= character <= high for low, high in _HAN_RANGES)


def has_wide(text: str) -> bool:
    """Whether any character is FIRST_WIDE or later."""
    return not text.isascii() and (text[0] >= FIRST_WIDE or max(text) >= FIRST_WIDE)


def columns(line: str) -> int:
    """About how wide a line is on screen, where a Han character takes two columns."""
    return len(line) if line.isascii() else (len(line) + len(line.encode("utf-8", "replace"))) // 2
