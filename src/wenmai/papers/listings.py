"""Which entry of a reference manager's export describes a paper, and what that changes."""

import os
import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from wenmai.core.messages import Message
from wenmai.papers.bibliographies import Listing, read_bibliography
from wenmai.papers.matching import DISTINCTIVE
from wenmai.papers.paper import Paper, Publication
from wenmai.papers.publications import split_name
from wenmai.papers.spelling import has_han, name_words, size, squeeze

_TITLE_IN_A_NAME = 20  # letters


class Bibliography(NamedTuple):
    name: str
    origin: str
    listings: list[Listing]
    unread: int  # entries

    @classmethod
    def parse(cls, name: str, origin: str, text: str) -> "Bibliography":
        return cls(name, origin, *read_bibliography(text, origin))


class Found(NamedTuple):
    listing: Listing
    origin: str  # its bibliography's

    def fields(self) -> dict[str, Any]:
        """Those that it states, as plain values."""
        listing = self.listing
        stated = {
            "title": listing.title,
            "authors": listing.authors,
            "year": listing.year,
            "doi": listing.doi,
        }
        publication = {name: value for name, value in listing.publication._asdict().items() if value}
        return {name: value for name, value in stated.items() if value} | {"publication": publication}


class Listings:
    """The entries of some bibliographies. Of two that fit a paper equally, the earlier counts."""

    def __init__(self, bibliographies: Iterable[Bibliography]) -> None:
        self.bibliographies = sorted(bibliographies, key=lambda each: each.origin)
        self.matched: Counter[str] = Counter()  # papers so far, by the bibliography's origin
        self._by: defaultdict[tuple[str, str], list[Found]] = defaultdict(list)
        for bibliography in self.bibliographies:
            for listing in bibliography.listings:
                for key in dict.fromkeys(_keys(listing, _folded(bibliography.origin))):
                    self._by[key].append(Found(listing, bibliography.origin))

    def find(self, path: str, read: Callable[[], Paper | None]) -> Found | None:
        """By the file that an entry names, or else by what the paper says of itself."""
        fitting = self._by_file(_folded(path)) if path else []
        if not fitting and (paper := read()):
            fitting = self._by_content(paper)
        self.matched.update({one.origin for one in fitting})
        return fitting[0] if fitting else None

    def _by_file(self, path: str) -> list[Found]:
        if exact := self._by.get(("path", path)):
            return exact
        # The export may come from another machine. A name such as "main.pdf" says nothing by itself.
        stem = posixpath.splitext(name := posixpath.basename(path))[0]
        named = self._by.get(("name", name), [])
        tail = "/" + "/".join(path.split("/")[-2:])
        fitting = (
            [one for one in named if any(f"/{_folded(file)}".endswith(tail) for file in one.listing.files)]
            or [one for one in named if _tells(stem, one.listing)]
            or [one for one in self._by.get(("key", stem), []) if _tells(stem, one.listing)]
        )
        return fitting if len({squeeze(one.listing.title) for one in fitting}) == 1 else []

    def _by_content(self, paper: Paper) -> list[Found]:
        if paper.doi and (same := self._by.get(("doi", paper.doi))):
            return same
        titles = filter(None, map(squeeze, (paper.title, *paper.other_titles)))
        fitting = [
            one
            for title in titles
            for one in self._by.get(("title", title), [])
            if _may_be(paper, one.listing)
        ]
        return sorted(fitting, key=lambda one: one.listing.year != paper.year)

    def notices(self, origin: str) -> Iterator[Message]:
        """About one bibliography, once every paper has been sought."""
        for each in self.bibliographies:
            if each.origin == origin and each.unread:
                yield Message("papers.unread_entries", file=each.name, count=each.unread)
            if each.origin == origin and not self.matched[origin]:
                yield Message("papers.lists_none" if each.listings else "papers.no_entries", file=each.name)


def _keys(listing: Listing, origin: str) -> Iterator[tuple[str, str]]:
    yield from [("doi", listing.doi), ("title", squeeze(listing.title))]
    yield "key", _folded(listing.publication.key)
    for file in map(_folded, listing.files):
        yield "path", posixpath.normpath(posixpath.join(posixpath.dirname(origin), file))
        yield "name", posixpath.basename(file)


def _folded(path: str) -> str:
    """File systems differ in case, and in how they store accents."""
    return unicodedata.normalize("NFC", path.replace(os.sep, "/")).casefold()


def _surname(listing: Listing) -> str:
    return split_name(listing.authors[0]).family if listing.authors else ""


def _tells(stem: str, listing: Listing) -> bool:
    """Whether a file's name has the work's title, or a number with its first author or of its own."""
    letters, digits = squeeze(stem), sum(map(str.isdigit, stem))
    title, surname = squeeze(listing.title)[:_TITLE_IN_A_NAME], squeeze(_surname(listing))
    return bool((title and title in letters) or (surname and surname in letters and digits) or digits > 5)


def _may_be(paper: Paper, listing: Listing) -> bool:
    """Whether a paper with an entry's title is that work."""
    if paper.doi and listing.doi:
        return False
    surname, byline = _surname(listing), " ".join([*paper.authors, paper.byline])
    if (
        squeeze(surname) in squeeze(byline)
        if has_han(surname)
        else {*name_words(surname)} & {*name_words(byline)}
    ):
        return True
    return not (surname and paper.authors) and size(squeeze(listing.title)) >= DISTINCTIVE


def as_listed(paper: Paper, fields: dict[str, Any]) -> Paper:
    """The paper with `Found.fields` in place of its own."""
    publication = Publication.from_record(fields["publication"])
    authors, title = tuple(fields.get("authors", paper.authors)), fields.get("title", paper.title)
    # Where the entry is in the other language, the paper is still cited under the title that it prints.
    printed = (paper.title,) if paper.title and has_han(paper.title) != has_han(title) else ()
    others = tuple(other for other in (*printed, *paper.other_titles) if other != title)
    year, doi = fields.get("year", paper.year), fields.get("doi", paper.doi)
    return replace(
        paper, title=title, other_titles=others, authors=authors, year=year, doi=doi, publication=publication
    )
