"""HTML that scraping left in a text: entities such as `&nbsp;`, and `<p>` or `<br>` for a paragraph break."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

PARAGRAPH_BREAK = "\u2029"
# White space that takes no room. It pads what a mark stands for to the mark's length.
PADDING = "\x1f"

_SPACES = re.compile(r"&(?:nbsp|e[mn]sp|#160(?=;));?(?:&(?:nbsp|e[mn]sp|#160(?=;));?)*")
# A text about HTML has "the <p> element" in the middle of a sentence.
_BREAK = re.compile(
    r"<(?:(?<![a-z,] <)(?<![`\"“]<)|(?![^<>]{1,12}>(?:[`\"”.,]| [a-z])))"
    r"/?(?:paragraph|p|br)(?: [a-z]+=[^<>]{1,300})? ?/?>",
    re.IGNORECASE,
)


def blank_markup(text: str) -> str:
    """The text with each mark as the white space that it stands for. Keeps length."""
    if "&" in text:
        text = _SPACES.sub(lambda run: ("\xa0" * run[0].count("&")).ljust(len(run[0]), PADDING), text)
    if "<" in text:
        text = _BREAK.sub(lambda mark: PARAGRAPH_BREAK.ljust(len(mark[0]), PADDING), text)
    return text


# Text that was escaped twice has "&amp;quot;". Without its ";" an entity may be part of an address.
_ENTITY = re.compile(r"&(?:amp;)?(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,7});")


class Entity(NamedTuple):
    start: int
    end: int
    character: str


def find_entities(text: str) -> Iterator[Entity]:
    if "&" not in text:
        return
    from html import entities, unescape

    for match in _ENTITY.finditer(text):
        name = match[1]
        character = unescape(f"&{name};") if name[0] == "#" else entities.html5.get(f"{name};", "")
        if len(character) == 1:
            yield Entity(*match.span(), character)
        elif match[0].startswith("&amp;"):  # as in "R&amp;D;"
            yield Entity(match.start(), match.start() + len("&amp;"), "&")


class Unescaped:
    """A text with its entities as characters, and the way back."""

    def __init__(self, original: str) -> None:
        self._places: list[int] = []
        self._shifts = [0]
        self._read = 0
        self.text = self.go_on(original)

    def go_on(self, original: str) -> str:
        """A further part of the text, whose offsets follow on."""
        pieces, done = [], 0
        for start, end, character in find_entities(original):
            self._places.append(self._read + start - self._shifts[-1])
            self._shifts.append(self._shifts[-1] + end - start - 1)
            pieces += [original[done:start], character]
            done = end
        self._read += len(original)
        return "".join([*pieces, original[done:]])

    def original_offset(self, offset: int) -> int:
        return offset + self._shifts[bisect_left(self._places, offset)]


def unescape(text: str) -> str:
    return Unescaped(text).text if "&" in text else text
