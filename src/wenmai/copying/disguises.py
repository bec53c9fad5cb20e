"""Find what looks like an attempt to hide text from a checker. Matching sees through all of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from wenmai.copying.prepared import FILLERS, LOOK_ALIKES, PreparedText, letters_of_character
from wenmai.core.document import Document
from wenmai.text.folding import to_codes
from wenmai.text.lazy import Memo
from wenmai.text.scripts import HAN


class Trick(StrEnum):
    TRADITIONAL = "traditional"
    LOOK_ALIKE = "look-alike"
    ZERO_WIDTH = "zero-width"
    SPACES = "spaces"
    HIDDEN = "hidden"  # white, tiny or otherwise unseen text, which was left out
    PICTURE = "picture"  # a picture of text, which was read by OCR


@dataclass(frozen=True, slots=True, order=True)
class Disguise:
    start: int
    end: int
    trick: Trick
    size: int = 0  # of hidden text: how many characters were left out here


_ALIKE = "".join(letter for letter in LOOK_ALIKES if letter not in "αικνρυχı")  # symbols, and Turkish
_INVISIBLE = f"\u200b-\u200d\u2060-\u2064\ufeff\u034f\u180e{FILLERS}"
_SPACE = " \u00a0\u2000-\u200a\u202f\u3000"
_RADICAL = re.compile("[\u2e80-\u2fd5]")
_HAN = re.compile(f"[{HAN}]")
# Each pattern, and how many of its matches must be close together. Fewer come about by accident.
_PATTERNS = (
    (Trick.LOOK_ALIKE, re.compile(f"[{_ALIKE}](?:(?<=[A-Za-z].)|(?=[A-Za-z]))"), 2),
    (Trick.LOOK_ALIKE, _RADICAL, 2),
    (Trick.ZERO_WIDTH, re.compile(f"[{_INVISIBLE}](?<=[A-Za-z{HAN}].)[{_INVISIBLE}]*(?=[A-Za-z{HAN}])"), 2),
    (Trick.SPACES, re.compile(f"[{_SPACE}](?<=[{HAN}].)(?=[{HAN}]{{1,6}}(?![{HAN}]))"), 6),
)
_CLOSE = 40
_LEAST_TRADITIONAL, _LEAST_BROKEN_WORDS = 3, 5
# A text with a smaller share of simplified characters is simply written in traditional ones.
_SIMPLIFIED_SHARE = 0.01


def disguises(document: PreparedText, excluded: Sequence[tuple[int, int]] = ()) -> list[Disguise]:
    """In order, the disguised stretches of a text that was prepared without these sorted spans."""
    text = _blanked(document.text, excluded)
    found = list(_traditional(text))
    if document.rejoined:
        gaps = (document.places[list(document.rejoined)] - 1).tolist()
        found += _spaced(text, [gap for gap in gaps if text[gap].isspace()], _LEAST_BROKEN_WORDS)
    for trick, pattern, least in () if text.isascii() else _PATTERNS:
        if places := [match.start() for match in pattern.finditer(text)]:
            found += (
                _spaced(text, places, least) if trick is Trick.SPACES else _stretches(places, trick, least)
            )
    return sorted(found)


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """With line breaks in place of the spans, so that a cover's spaced-out words are not flagged."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], "\n" * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def disguises_in_file(document: Document) -> list[Disguise]:
    """Those that only the file shows. Hidden text is not in the text, so its neighbours stand in."""
    found: list[Disguise] = []
    for at, size in document.hidden:
        start, end = max(at - 1, 0), min(at + 1, len(document.text))
        if found and start - found[-1].end <= _CLOSE:
            last = found.pop()
            start, size = last.start, last.size + size
        found.append(Disguise(start, end, Trick.HIDDEN, size))
    for start, end in document.picture_texts:
        text = document.text[start:end]
        found.append(Disguise(end - len(text.lstrip()), start + len(text.rstrip()), Trick.PICTURE))
    return found


def _spaced(text: str, places: list[int], least: int) -> Iterator[Disguise]:
    """Within one paragraph, as the labels of a diagram and the lines of a formula have a few spaces each."""
    first = 0
    for after in range(1, len(places) + 1):
        if after == len(places) or text.find("\n\n", places[after - 1], places[after]) >= 0:
            if after - first >= least:
                yield from _stretches(places[first:after], Trick.SPACES, least)
            first = after


def _traditional(text: str) -> Iterator[Disguise]:
    if text.isascii() or not (changed := list(filter(_IS_TRADITIONAL.__getitem__, set(text)))):
        return
    places = np.flatnonzero(np.isin(to_codes(text), list(map(ord, changed))))
    stretches = list(_stretches(places.tolist(), Trick.TRADITIONAL, _LEAST_TRADITIONAL))
    if stretches and not _is_written_in_traditional(text):
        yield from stretches


def _is_written_in_traditional(text: str) -> bool:
    simplified = [ord(character) for character in set(text) if _is_han_outside(character, "cp950")]
    return int(np.isin(to_codes(text), simplified).sum()) < _SIMPLIFIED_SHARE * len(_HAN.findall(text))


def _is_han_outside(character: str, encoding: str) -> bool:
    return bool(_HAN.match(character)) and not character.encode(encoding, "ignore")


# Simplified text uses some of the characters that folding changes, such as 著.
_IS_TRADITIONAL: Memo[str, bool] = Memo(
    lambda c: _is_han_outside(c, "gb2312") and letters_of_character(c) != c
)


def _stretches(places: list[int], trick: Trick, least: int) -> Iterator[Disguise]:
    if len(places) < least:
        return
    breaks = np.flatnonzero(np.diff(places) > _CLOSE) + 1
    for group in np.split(np.array(places), breaks):
        if len(group) >= least:
            yield Disguise(int(group[0]), int(group[-1]) + 1, trick)
