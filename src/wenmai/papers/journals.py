"""Where a paper appeared: its journal, volume and pages. Entries without a title are linked by these."""

import re
from typing import NamedTuple

from wenmai.core.document import Document, Role
from wenmai.papers.entries import half_width, on_one_line, read_authors
from wenmai.papers.spelling import YEAR, has_han, squeeze
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN
from wenmai.text.structure.wording import verbal_words

_OPENING = 40  # blocks
_HEADS = 8
_LONGEST_LINE = 200
_IMPRINT = LazyPattern(r"©|Copyright|(?i:cite\ this)")


def read_masthead(document: Document) -> str:
    """The lines above and around the title, and the first running heads, that may say where it appeared."""
    lines = []
    for place, (start, end, role) in enumerate(document.blocks[:_OPENING]):
        line = document.text[start:end]
        if len(line) > _LONGEST_LINE or document.page_at(start) not in (None, 1) or role is Role.REFERENCE:
            continue
        is_at_top = place < 4 and role in (Role.PROSE, Role.HEADING, Role.TITLE) and not verbal_words(line)
        if role is Role.FRONT_MATTER or is_at_top or _IMPRINT.search(line):
            lines.append(line)
    lines += [_closed_up(head.text[:_LONGEST_LINE]) for head in document.running_heads[:_HEADS]]
    masthead = "\n".join(dict.fromkeys(map(on_one_line, lines)))
    return masthead if _volumes(masthead) else ""


def _closed_up(head: str) -> str:
    """A letter-spaced head, such as "V O L 5 2 1", as its words and numbers."""
    if any(len(piece) > 1 for piece in head.split()):
        return head
    return " ".join(re.findall(r"\d+|[^\W\d]+|\S", head.replace(" ", "")))


_PAGE = r"[A-Za-z]?\d{1,7}"
_VOLUME = LazyPattern(
    rf"""(?i:\bvol(?:ume|\.)?)\ ?(\d{{1,4}}) | 第\ ?(\d{{1,4}})\ ?卷
    | (?:[A-Za-z.{HAN}],?\ |{YEAR}\)?[,;]?\ ?)(?!{YEAR})(\d{{1,4}})(?=\ ?\(\d|[,:]\ ?{_PAGE}\b)"""
)
_NOT_A_PAGE = LazyPattern(
    r"""10\.\d{4,9}/\S+ | https?:\S+ | arXiv:\S+ | (?i:\b(?:no|number|issue)\b\.?)\ ?\d+ | 第\ ?\d+\ ?期
    | \(\d{1,3}(?:[-–]\d+)?\) | \d+\ ?月"""
)
_NUMBER = re.compile(r"\d{1,7}")
_WORD = LazyPattern(rf"[{HAN}]+|[^\W\d_{HAN}]+")
_SMALL_WORDS = frozenset(
    ["of", "the", "and", "for", "in", "on", "de", "der", "für", "et", "al", "vol", "pp", "p"]
)


def _volumes(masthead: str) -> set[int]:
    return {int(found[found.lastindex or 0]) for found in _VOLUME.compiled.finditer(masthead)}


class Masthead(NamedTuple):
    words: tuple[str, ...] = ()  # squeezed; the journal's name is among them
    volumes: frozenset[int] = frozenset()
    pages: frozenset[int] = frozenset()

    @classmethod
    def of(cls, masthead: str) -> "Masthead":
        if not masthead:
            return cls()
        rest = _NOT_A_PAGE.compiled.sub(" ", _VOLUME.compiled.sub(" ", half_width(masthead)))
        return cls(
            _words(masthead), frozenset(_volumes(masthead)), frozenset(map(int, _NUMBER.findall(rest)))
        )


def _words(text: str) -> tuple[str, ...]:
    return tuple(squeeze(word) for word in _WORD.compiled.findall(text) if word not in _SMALL_WORDS)


class Locator(NamedTuple):
    """What an entry gives in place of a title."""

    journal: tuple[str, ...]  # squeezed words, perhaps abbreviated
    volume: int
    page: int

    def is_in(self, masthead: Masthead) -> bool:
        if self.volume not in masthead.volumes or self.page not in masthead.pages:
            return False
        if self.journal == ("ibid",):
            return True
        words = masthead.words
        if has_han(self.journal[0]):
            return self.journal[0] in "".join(words)
        return any(_abbreviates(self.journal, words[start : start + 8]) for start in range(len(words)))


def _abbreviates(short: tuple[str, ...], words: tuple[str, ...]) -> bool:
    """Word by word, as "Natl. Acad." does, or by first letters, as "PRL" and "ApJ" do."""
    words = tuple(word for word in words if word not in _SMALL_WORDS)
    if len(short) == 1 < len(words) and any(
        _shortens(short[0], "".join(words[:count])) and short[0][-1] == words[count - 1][0]
        for count in range(2, min(len(short[0]), len(words)) + 1)
    ):
        return True
    pairs = zip(short, words, strict=False)
    return len(short) <= len(words) and all(_shortens(a, b) or _shortens(b, a) for a, b in pairs)


def _shortens(short: str, word: str) -> bool:
    letters = iter(word)
    return short[:1] == word[:1] and all(letter in letters for letter in short)


_LABEL = LazyPattern(r"(?:\[[^\]]{1,60}\]|\(?\d{1,3}[.)]?|[①-⑳])?\ ?(?:\(?[a-z]\)\ ?)?")
_WHERE = LazyPattern(
    rf"""[\ .,:;]*(?:\(?{YEAR}[a-z]?\)?[\ .,]+)?
    (?P<journal>[^\W\d_][^\d"“:;()\[\]]{{1,70}}?)(?:\ ?\([A-Z][a-z]+\)|\[J\])?[\ .,]*
    (?:\(?{YEAR}\)?[,;]?\ ?)? (?:[Vv]ol\.\ ?)?(?P<volume>\d{{1,4}})(?!\d)
    (?:\ ?\(\d{{1,4}}\)|,\ [Nn]o\.\ ?\d+)? [,:\ ]+ (?:pp?\.\ ?)?[A-Za-z]?(?P<page>\d{{1,7}})"""
)
_LONGEST_JOURNAL = 8  # words


def read_locator(entry: str) -> Locator | None:
    """That of an entry which is `on_one_line`, if nothing but a journal's name follows its authors."""
    label = _LABEL.match(entry)
    authors = read_authors(entry, label.end() if label else 0)
    found = _WHERE.compiled.match(entry, authors.end) if authors.names else None
    if not found:
        return None
    written = [word for word in _WORD.compiled.findall(found["journal"]) if word not in _SMALL_WORDS]
    is_a_name = written == ["ibid"] or not any(word.islower() for word in written)
    if not (is_a_name and 0 < len(written) <= (1 if has_han(found["journal"]) else _LONGEST_JOURNAL)):
        return None
    return Locator(_words(found["journal"]), int(found["volume"]), int(found["page"]))
