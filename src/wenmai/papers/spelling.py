"""Spellings for comparing titles and names across widths, scripts, lost spaces and misread letters."""

import re
from functools import cache

from rapidfuzz import fuzz

from wenmai.text.folding import fold_character, simplify
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN

CAPITAL = "A-ZÀ-ÖØ-ÞĀĆČĎĐĞİĽŁŘŚŞŠŻŽ"
PARTICLE = "van|von|de|der|den|del|della|di|da|du|le|la|ter|ten|dos|el"
YEAR = r"(?:1[6-9]|20)\d\d"

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_HAN_RUN = LazyPattern(f"[{HAN}]+")
_DOI = LazyPattern(r"""(?<![\d.])10\.\ ?\d{4,9}\ ?/\ ?(?:[!#-Z^-~]|(?<=[-./])\ (?=[a-z\d]+[-.\d])){2,200}""")
# Also splits names that lost their space: "LiuQiao", "WANGJuan".
_NAME_WORD = LazyPattern(rf"[{CAPITAL}]+(?![a-z]) | [^\W\d_{HAN}][^\W\d_{CAPITAL}{HAN}]*")
LETTERS_IN_A_CHARACTER = 3


def squeeze(text: str) -> str:
    """Only the letters and digits, folded."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_MARKS).decode().lower()
    squeezed = "".join(map(_squeeze_character, text))
    return simplify(squeezed) if has_han(squeezed) else squeezed


@cache
def _squeeze_character(character: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", fold_character(character))


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN_RUN.search(text) is not None


def size(text: str) -> int:
    """In Latin letters, or what the text would come to in them."""
    others = text if text.isascii() else _HAN_RUN.compiled.sub("", text)
    return len(others) + LETTERS_IN_A_CHARACTER * (len(text) - len(others))


def name_words(text: str) -> list[str]:
    """The squeezed Latin words of some names, without initials."""
    return [squeeze(word) for word in _NAME_WORD.compiled.findall(text) if len(word) > 1]


def nearly_same_name(first: str, second: str) -> bool:
    """Whether two squeezed names differ only as a misreading would. Wang and Yang, or Li and Liu, do not."""
    shorter = min(len(first), len(second))
    if first == second or shorter < 4 or has_han(first):
        return first == second
    return (first[0] == second[0] or shorter > 5) and fuzz.ratio(first, second) >= 72


def find_doi(text: str) -> str:
    """The first DOI in half-width text, in lower case."""
    found = _DOI.search(text)
    if not found:
        return ""
    doi = found[0].replace(" ", "").lower().rstrip(".,;:")
    return doi[:-1].rstrip(".") if doi.endswith(")") and doi.count(")") > doi.count("(") else doi
