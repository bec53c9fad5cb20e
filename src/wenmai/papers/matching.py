"""Which work an entry names. `match_entry` is the definition, and `WorkIndex` finds what to try it on."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, islice, pairwise, product
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from wenmai.core.arrays import (
    HASH_MULTIPLIER,
    Ints,
    bounds_of,
    count_within,
    distinct,
    owners_of,
    spread,
    stable_order,
)
from wenmai.papers.entries import on_one_line, read_authors, read_fields, surnames
from wenmai.papers.journals import Locator, Masthead, read_locator
from wenmai.papers.paper import Paper, Reference
from wenmai.papers.spelling import YEAR, has_han, name_words, nearly_same_name, size, squeeze
from wenmai.text.folding import to_codes
from wenmai.text.lazy import LazyPattern

# Where a title may start or end inside an entry, however badly its fields were told apart.
_EDGE = LazyPattern(
    rf"""[.,:;?!"“”‘`\[\]()《》。/\ue000-\uf8ff] | '(?![a-z]) | \ (?=In\ |Proc)
    | (?<={YEAR})[a-z]?\ | \ (?={YEAR}) | —|\ [-–]+\ """
)
_SUBTITLE = re.compile(r"[:：?？]|—|\s[-–]+\s")
_INNER_CAPITAL = re.compile(r"\b[A-Z][a-z]{1,2}[A-Z][a-z]+")
_NO_MASTHEAD = Masthead()
_SHORTEST_TITLE = 6  # in Latin letters
_SHORTEST_MAIN_TITLE = 12


@dataclass(frozen=True, slots=True)
class CitableWork:
    """A paper or an entry as the target of references. Titles and byline are as `squeeze` gives them."""

    titles: tuple[str, ...]
    main_titles: tuple[str, ...]  # without their subtitles
    authors: tuple[str, ...]  # as written
    byline: str
    byline_words: frozenset[str]
    year: int | None
    doi: str
    masthead: Masthead = _NO_MASTHEAD

    @classmethod
    def of_paper(cls, paper: Paper) -> "CitableWork":
        byline = " ".join([*paper.authors, paper.byline])
        work = cls._of((paper.title, *paper.other_titles), paper.authors, byline, paper.year, paper.doi)
        return replace(work, masthead=Masthead.of(paper.masthead)) if paper.masthead else work

    @classmethod
    def of_reference(cls, reference: Reference) -> "CitableWork":
        translated = read_fields(reference.translation)
        byline = " ".join(reference.authors + translated.authors)
        titles = (reference.title, translated.title)
        return cls._of(titles, reference.authors, byline, reference.year, reference.doi)

    @classmethod
    def _of(
        cls, titles: tuple[str, ...], authors: tuple[str, ...], byline: str, year: int | None, doi: str
    ) -> "CitableWork":
        whole = [title for title in map(squeeze, titles) if size(title) >= _SHORTEST_TITLE]
        main = (squeeze(_SUBTITLE.split(title, 1)[0]) for title in titles)
        short = [title for title in main if size(title) >= _SHORTEST_MAIN_TITLE and title not in whole]
        # Words are cut at capitals, for lost spaces, which would also cut "McKay" in two.
        words = frozenset([*name_words(byline), *map(squeeze, _INNER_CAPITAL.findall(byline))])
        return cls(tuple(whole), tuple(short), authors, squeeze(byline), words, year, doi)


class Clues(NamedTuple):
    """What a `WorkIndex` looks an entry up by."""

    text: str
    doi: str
    page: Sequence[int]  # after its volume; empty if unknown


class ComparedEntry:
    """A reference as letters and digits alone, with the places (`edges`) where its punctuation stood."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self._line = line = on_one_line(reference.text)
        for part in (reference.title, reference.translation):
            if part not in line:
                line += f". {part}"
        pieces = list(map(squeeze, _EDGE.compiled.split(line)))
        self.text = "".join(pieces)
        self.title = squeeze(reference.title)
        self._lengths = list(map(len, pieces))

    @cached_property
    def edges(self) -> list[int]:
        start = self.text.find(self.title)
        parsed = (start, start + len(self.title)) if start >= 0 else ()
        return sorted({0, *accumulate(self._lengths), *parsed})

    @cached_property
    def locator(self) -> Locator | None:
        return read_locator(self._line)

    def clues(self, *, with_page: bool = True) -> Clues:
        where = self.locator if with_page else None
        return Clues(self.text, self.reference.doi, (where.volume, where.page) if where else ())

    @cached_property
    def first_authors(self) -> list[list[str]]:
        """The first author's possible surnames, in each language that the entry has."""
        lists = (self.reference.authors, read_authors(self.reference.translation).names)
        return [surnames(authors[0]) for authors in lists if authors]

    @cached_property
    def name_words(self) -> list[str]:
        """The Latin words before the title, or in the whole entry if that is not known."""
        start = self._line.find(self.reference.title)
        return name_words(self._line[: start if start > 0 else 120])


# How alike the titles must be, out of 100, where the authors agree and where they are not known.
_WITH_AUTHORS = 90
_WITHOUT_AUTHORS = 95
_SAME = 98
_A_PART = 89  # the score of a title that is only the start of the other
DISTINCTIVE = 30  # letters; a shorter title may as well be a journal's name, or a part of a longer one
_TELLING_NAME = 6  # letters; Li or Wang in both lists of authors is no evidence
YEARS_APART = 2  # as from preprint to print
_NUMBERS = re.compile(r"\d+|(?:part(?:i{1,3}|iv|v)|[一二三四五六上中下])\Z")


class Match(NamedTuple):
    """How well an entry fits a work. Of several works, it names the one whose match sorts last."""

    same_doi: bool
    title: float
    same_author: bool
    same_year: bool


def match_entry(entry: ComparedEntry, work: CitableWork) -> Match | None:
    """None if the entry does not name the work."""
    reference = entry.reference
    if work.doi and work.doi == reference.doi:
        return Match(True, 100, True, True)
    if _is_located(entry, work):
        return Match(False, _SAME, True, reference.year == work.year)
    whole = max((_title_score(entry, title) for title in work.titles), default=0)
    is_part = whole < _WITH_AUTHORS and _is_part(entry, work)
    if whole < _WITH_AUTHORS and not is_part:
        return None
    same_author = _same_author(entry, work)
    if whole >= _SAME and _shares_a_later_author(entry, work):
        same_author = True  # the first name was misread
    apart = abs(reference.year - work.year) if reference.year and work.year else None
    doubted = (apart or 0) > YEARS_APART or bool(work.doi and reference.doi)
    if same_author is None:
        is_plain = entry.title in work.titles or min(map(size, work.titles)) >= DISTINCTIVE
        fits = whole >= _WITHOUT_AUTHORS and is_plain and not doubted
    else:
        # One author's titles are often alike, so where the years differ the titles must not.
        fits = same_author and (whole >= _SAME or not (doubted or (apart and whole < _WITHOUT_AUTHORS)))
    return Match(False, max(whole, _A_PART), bool(same_author), apart == 0) if fits else None


def _is_located(entry: ComparedEntry, work: CitableWork) -> bool:
    """Whether an entry without a title gives the work's author, journal, volume and page."""
    if not (work.masthead.volumes and entry.locator and entry.locator.is_in(work.masthead)):
        return False
    year = entry.reference.year
    if (year and work.year and abs(year - work.year) > 1) or (work.doi and entry.reference.doi):
        return False
    return bool(_same_author(entry, work))


def _title_score(entry: ComparedEntry, title: str) -> float:
    """How like the title is to the best stretch of the entry that has punctuation at both ends."""
    edges, slack = entry.edges, len(title) // 5
    starts = edges
    if len(title) < DISTINCTIVE and not has_han(title) and entry.title and not entry.reference.translation:
        starts = edges[: bisect_left(edges, entry.text.find(entry.title) + len(entry.title))]
    best, found = 0.0, ""
    for start in starts:
        reach = start + len(title)
        for end in edges[bisect_left(edges, reach - slack) : bisect_right(edges, reach + slack)]:
            score = fuzz.ratio(title, entry.text[start:end], score_cutoff=_WITH_AUTHORS)
            if score > best:
                best, found = score, entry.text[start:end]
    numbers = _NUMBERS.findall(title), _NUMBERS.findall(found)
    return 0 if all(numbers) and numbers[0] != numbers[1] else best


def _is_part(entry: ComparedEntry, work: CitableWork) -> bool:
    """Whether the entry leaves out a subtitle, or one of the titles lost or gained a line in reading."""
    if any(fuzz.ratio(entry.title, main) >= _WITHOUT_AUTHORS for main in work.main_titles):
        return True
    # A sequel's title may start with its forerunner's too, so this needs the year.
    if work.year is None or work.year != entry.reference.year or _NUMBERS.search(entry.title):
        return False
    pairs = (sorted((entry.title, title), key=len) for title in work.titles)
    return any(
        size(short) > max(DISTINCTIVE, 0.6 * size(long)) and long.startswith(short) for short, long in pairs
    )


def _shares_a_later_author(entry: ComparedEntry, work: CitableWork) -> bool:
    names = (name for author in entry.reference.authors[1:4] for name in surnames(author)[:1])
    return any(size(name) >= _TELLING_NAME and name in work.byline for name in names)


def _same_author(entry: ComparedEntry, work: CitableWork) -> bool | None:
    """Whether either's first author is among the other's names. None if either gives none to compare."""
    cited = [name for names in entry.first_authors for name in names]
    if any(is_in_byline(name, work) for name in cited):
        return True
    for name in surnames(work.authors[0])[:1] if work.authors else ():
        if has_han(name):
            if name in entry.text:
                return True
        elif len(name) >= _TELLING_NAME and any(nearly_same_name(name, word) for word in entry.name_words):
            return True
    return (
        False if work.authors and any(has_han(name) == has_han(work.authors[0]) for name in cited) else None
    )


def is_in_byline(name: str, work: CitableWork) -> bool:
    if size(name) >= _TELLING_NAME and name in work.byline:
        return True
    return any(nearly_same_name(name, word) for word in work.byline_words)


_PIECES_INDEXED = 5
_COMMON = 50  # titles; a piece that more of them share is indexed only where a title has no better
_LONG_PIECE, _SHORT_PIECE, _HAN_PIECE = 8, 5, 3
_ENTRIES_AT_ONCE = 200
_FILTER_BITS = 20


class WorkIndex:
    """Finds the works whose titles may be inside an entry, without trying them all.

    A title is cut into pieces and indexed under a few of the rarest. A misread letter spoils one piece, so an
    entry that names the title still holds another. It must hold a third of them all.

    A `thorough` index finds every such title, whichever others it has, and is slower if it has very many.
    """

    def __init__(self, works: Sequence[CitableWork], *, thorough: bool = False) -> None:
        self._works = works
        self._by_doi: defaultdict[str, list[int]] = defaultdict(list)
        self._by_page: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        for place, work in enumerate(works):
            if work.doi:
                self._by_doi[work.doi].append(place)
            for volume_and_page in product(work.masthead.volumes, work.masthead.pages):
                self._by_page[volume_and_page].append(place)
        titles = [_pieces(title) for work in works for title in work.titles + work.main_titles]
        self._title_works = owners_of(bounds_of(len(work.titles + work.main_titles) for work in works))
        self._bounds = bounds_of(map(len, titles))  # of each title's pieces
        edges = bounds_of(map(len, pieces := list(chain.from_iterable(titles))))
        lengths, hashes = np.diff(edges), np.zeros(len(pieces), np.uint64)
        self._lengths = distinct(lengths).tolist()
        for length, runs in _run_hashes("".join(pieces), self._lengths):
            hashes[lengths == length] = runs[edges[:-1][lengths == length]]
        self._hashes, self._pieces, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        self._is_hash = np.zeros(1 << _FILTER_BITS, np.bool_)
        self._is_hash[_top(self._hashes)] = True
        owners, counts = owners_of(self._bounds), counts[self._pieces]
        order, ranks = np.lexsort((counts, owners)), np.arange(len(owners)) - self._bounds[owners]
        sure = np.diff(self._bounds)[owners] * 2 // 3 + 1 if thorough else 2  # of which any third has one
        indexed = order[(ranks < sure) | ((ranks < _PIECES_INDEXED) & (counts[order] <= _COMMON))]
        self._listed = owners[indexed[stable_order(self._pieces[indexed])]]  # each piece's titles
        self._list_bounds = bounds_of(np.bincount(self._pieces[indexed], minlength=len(self._hashes)))

    def matches(
        self, references: Iterable[Reference], *, earlier: bool = False
    ) -> Iterator[dict[int, Match]]:
        """For each entry, the works that it could name, by their places.

        With `earlier`, the entries are the works themselves, and each can name only those before it.
        """
        remaining, done = map(ComparedEntry, references), 0
        while entries := list(islice(remaining, _ENTRIES_AT_ONCE)):
            found = self.candidates([entry.clues(with_page=bool(self._by_page)) for entry in entries])
            for place, (entry, places) in enumerate(zip(entries, found, strict=True), done):
                yield self.judged(entry, (at for at in places if at < place or not earlier))
            done += len(entries)

    def candidates(self, entries: Sequence[Clues]) -> list[list[int]]:
        """For each entry, the places of the works to try it on, rising."""
        return [
            sorted({*found, *self._by_doi.get(doi, ()), *self._by_page.get(tuple(page), ())})
            for (_, doi, page), found in zip(entries, self._by_title(entries), strict=True)
        ]

    def judged(self, entry: ComparedEntry, places: Iterable[int]) -> dict[int, Match]:
        return {at: match for at in places if (match := match_entry(entry, self._works[at]))}

    def _by_title(self, entries: Sequence[Clues]) -> list[list[int]]:
        """A key is an entry's place, and in its lower half a piece's or a title's."""
        text, starts = "\n".join(e.text for e in entries), bounds_of(len(e.text) + 1 for e in entries)
        keys = [np.zeros(0, np.int64)]
        for _, runs in _run_hashes(text, self._lengths):
            places = np.flatnonzero(self._is_hash.take(_top(runs)))
            pieces = self._hashes.searchsorted(runs := runs.take(places))
            is_piece = self._hashes.take(pieces, mode="clip") == runs
            keys.append(((starts.searchsorted(places, "right") - 1) << 32 | pieces)[is_piece])
        held = distinct(np.concatenate(keys))
        met = distinct(_followed(held, self._list_bounds, self._listed)[0])
        wanted, sizes = _followed(met, self._bounds, self._pieces)
        is_held = held.take(held.searchsorted(wanted), mode="clip") == wanted
        met = met[3 * count_within(is_held, bounds_of(sizes)) >= sizes]
        works = self._title_works[met & 0xFFFFFFFF].tolist()
        bounds = (met >> 32).searchsorted(np.arange(len(entries) + 1)).tolist()
        return [works[start:end] for start, end in pairwise(bounds)]


def _followed(keys: Ints, bounds: Ints, lists: Ints) -> tuple[Ints, Ints]:
    """Each key with its lower half replaced by each member of the list that it numbers; and how many."""
    numbers = keys & 0xFFFFFFFF
    sizes = bounds[numbers + 1] - bounds[numbers]
    return np.repeat(keys - numbers, sizes) | lists[spread(bounds[numbers], sizes)], sizes


def _run_hashes(text: str, lengths: list[int]) -> Iterator[tuple[int, Ints]]:
    """For each length, a hash of every run of that many characters."""
    codes = to_codes(text).astype(np.uint64)
    hashes = np.zeros(len(codes) + 1, np.uint64)
    for length in range(1, max(lengths, default=0) + 1):
        hashes = (hashes[:-1] + codes[length - 1 :]) * HASH_MULTIPLIER
        if length in lengths:
            yield length, hashes


def _top(hashes: Ints) -> Ints:
    return (hashes >> 64 - _FILTER_BITS).view(np.int64)


def _pieces(title: str) -> list[str]:
    length = _HAN_PIECE if has_han(title) else _LONG_PIECE if len(title) >= 4 * _LONG_PIECE else _SHORT_PIECE
    starts = [*range(0, len(title) - length, length), max(0, len(title) - length)]
    return list(dict.fromkeys(title[start : start + length] for start in starts))
