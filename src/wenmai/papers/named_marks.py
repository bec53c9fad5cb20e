"""Citation marks that give authors and a year."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from wenmai.core.document import Span
from wenmai.papers.entries import read_authors, surnames
from wenmai.papers.paper import CitationMark, Reference
from wenmai.papers.spelling import CAPITAL, PARTICLE, YEAR, has_han, nearly_same_name, squeeze
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN

_BRACKET = LazyPattern(r"[()\[\]]")
_YEAR_OR_BRACKET = LazyPattern(
    rf"""[()\[\]]
    | (?<![\d-])(?P<year>{YEAR}|(?<=[a-z.,][\ '])\d\d(?=[a-z]?[\]);,]))
      (?P<letters>[a-h](?:\ ?,\ ?[a-h](?![a-z.]))*(?![a-z]))?(?![\d%]|\.\d)"""
)
_TOKEN = LazyPattern(
    rf"et\.?\s?a[il1I]\b\.?|'s\b|[{HAN}]+|[^\W\d_{HAN}](?:[^\W{HAN}]|[~:-](?=[\w:])|'(?!s\b))*|\S"
)
_OTHERS = LazyPattern(r"et\.?\s?a[il1I]\.?|colleagues|co-?workers|others")
_LINK = LazyPattern(rf"[,&、.'~]|and|'s|{PARTICLE}")
_NAME = LazyPattern(rf"[{CAPITAL}]")
_HAN_OTHERS = LazyPattern(r"(?:等人?|等学者)?(?:[在于]|的研究)?\Z")
_HAN_LINK = LazyPattern(r"[和与及]")
_ONLY_A_SEPARATOR = re.compile(r"\s?[,;、]\s?|\sand\s")
_KEY_YEAR = re.compile(r"(\d\d|\d{4})([a-z]?)\Z")
_NAMES_LOOK_BACK = 100
_LONGEST_BRACKET = 600
_LONGEST_HAN_NAME = 20
_MOST_RIVALS = 50  # entries that are compared with one mark


class _Names(NamedTuple):
    written: list[tuple[int, str]]  # where each starts, squeezed; the first may be other words in capitals
    and_others: bool


class _Listed(NamedTuple):
    place: int
    year: int | None
    letter: str
    authors: list[list[str]]  # the surnames that each may go by


class NamedMarks:
    """Finds marks that give authors and a year in a half-width text: `(Ash, 2018a)`, `某甲等(2019)`.

    Each year in brackets is found first, and the names are read backwards from it.
    """

    def __init__(self, text: str, references: Sequence[Reference]) -> None:
        self._text = text
        # By the last two digits of the year, which is all that some marks give.
        self._by_author: defaultdict[tuple[str, int | None], list[_Listed]] = defaultdict(list)
        self._by_year: defaultdict[int | None, list[_Listed]] = defaultdict(list)
        for place, reference in enumerate(references):
            for listed in _listings(place, reference):
                self._by_year[listed.year].append(listed)
                for name in listed.authors[0]:
                    self._by_author[name, listed.year].append(listed)

    def find(self, block: Span) -> Iterator[CitationMark]:
        """One mark for each pair of brackets, however many works it holds."""
        opened: list[int] = []
        mark: CitationMark | None = None
        names, read = _Names([], False), block.start
        at = block.start
        while found := (_YEAR_OR_BRACKET if opened else _BRACKET).compiled.search(self._text, at, block.end):
            at = found.end()
            if found[0] in "([":
                opened.append(found.start())
            elif found[0] in ")]":
                if mark:
                    yield replace(mark, end=found.end())
                del opened[-1:]
                mark, names, read = None, _Names([], False), found.end()
            elif opened and found.start() - opened[-1] < _LONGEST_BRACKET:
                if not (names.written and _ONLY_A_SEPARATOR.fullmatch(self._text, read, found.start())):
                    names = self._names_before(max(read, found.start() - _NAMES_LOOK_BACK), found.start())
                mark, read = self._with_year(mark, found, names, opened[-1]), found.end()
        if mark:
            yield mark

    def _with_year(
        self, mark: CitationMark | None, found: re.Match[str], names: _Names, opened: int
    ) -> CitationMark | None:
        letters = re.findall("[a-h]", found["letters"] or "") or [""]
        entries = [entry for letter in letters if (entry := self._entry(names, found["year"], letter))]
        if not entries and (not names.written or len(found["year"]) == 2):
            return mark
        start = min([opened, *(start for _, start in entries)])
        mark = mark or CitationMark(start, found.end(), (), 0, in_clause=start < opened)
        places = dict.fromkeys([*mark.references, *(place for place, _ in entries)])
        return replace(mark, end=found.end(), references=tuple(places), works=mark.works + len(letters))

    def _names_before(self, start: int, end: int) -> _Names:
        tokens = list(_TOKEN.compiled.finditer(self._text, start, end))
        if tokens and tokens[-1][0] in "([":
            tokens.pop()
        written: list[tuple[int, str]] = []
        and_others = False
        for token in reversed(tokens):
            word = token[0]
            if has_han(word):
                name = _HAN_OTHERS.compiled.sub("", word, 1)
                and_others = and_others or (not written and "等" in word[len(name) :])
                written += reversed(list(_han_names(name, token.start())))
            elif _OTHERS.fullmatch(word) and not written:
                and_others = True
            elif _NAME.match(word):
                written += [(token.start(), squeeze(word))] if len(word) > 1 else []
            elif not _LINK.fullmatch(word):
                break
        return _Names(written[::-1], and_others)

    def _entry(self, names: _Names, written_year: str, letter: str) -> tuple[int, int] | None:
        """The place of the entry that fits best, and where its first author's name starts."""
        year = int(written_year) % 100
        found = self._by_name(names, [year])
        if not found and len(written_year) == 4:
            found = self._by_misread_name(names, year)
            if not found:
                # Authors often give a preprint's year in one place and the journal's in the other.
                found = self._by_name(names, [(year - 1) % 100, (year + 1) % 100, None])
                found = [item for item in found if _fit(names, *item[:2]) >= 2]
        if not found:
            return None
        fits = [_fit(names, listed, index) + 2 * (listed.letter == letter) for listed, index, _ in found]
        best = [item for item, fit in zip(found, fits, strict=True) if fit == max(fits)]
        # A list without letters still has its works of one year in their order.
        listed, _, start = best[min(ord(letter) - ord("a"), len(best) - 1) if letter else 0]
        return listed.place, start

    def _by_name(self, names: _Names, years: list[int | None]) -> list[tuple[_Listed, int, int]]:
        return [
            (listed, index, start + skipped)
            for index, (start, written) in enumerate(names.written)
            for skipped in _name_starts(written)
            for year in years
            for listed in self._by_author.get((written[skipped:], year), ())[:_MOST_RIVALS]
        ]

    def _by_misread_name(self, names: _Names, year: int) -> list[tuple[_Listed, int, int]]:
        return [
            (listed, index, start)
            for index, (start, written) in list(enumerate(names.written))[-4:]
            for listed in self._by_year.get(year, [])[:_MOST_RIVALS]
            if any(nearly_same_name(written, name) for name in listed.authors[0])
        ]


def _listings(place: int, reference: Reference) -> Iterator[_Listed]:
    """Each way in which marks may name an entry: by its authors in either language, or by its key."""
    year, letter = reference.year, reference.letter
    lists = [reference.authors, read_authors(reference.translation).names]
    if reference.label[:1].isalpha() and (keyed := _KEY_YEAR.search(reference.label)):
        year, letter = int(keyed[1]), keyed[2]
        lists[0] = lists[0] or tuple(reference.label.split()[:1])
    elif not reference.authors:
        lists[0] = tuple(re.findall(r"[^\W\d_]{2,}", reference.text[:40])[:1])
    for authors in filter(None, lists):
        yield _Listed(place, None if year is None else year % 100, letter, list(map(surnames, authors[:8])))


def _han_names(run: str, start: int) -> Iterator[tuple[int, str]]:
    for name in _HAN_LINK.compiled.split(run):
        if len(name) > 1:
            yield start, squeeze(name)
        start += len(name) + 1


def _name_starts(written: str) -> range:
    """Nothing separates a Chinese name from the words before it."""
    return range(max(0, len(written) - _LONGEST_HAN_NAME), len(written) - 1) if has_han(written) else range(1)


def _fit(names: _Names, listed: _Listed, first: int) -> float:
    """How well an entry's authors fit a mark's names from the `first` on. 2 or more is a full fit."""
    following = [name for _, name in names.written[first + 1 :] if name not in listed.authors[0]]
    coauthors = [name for author in listed.authors[1:] for name in author]
    shared = sum(any(nearly_same_name(name, other) for other in coauthors) for name in following)
    count = len(following) + 1
    as_many = len(listed.authors) > count if names.and_others else len(listed.authors) == count
    two_as_others = names.and_others and len(listed.authors) == 2
    return 3 * shared - 2 * (len(following) - shared) + 2 * as_many - 0.5 * two_as_others
