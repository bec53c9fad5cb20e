"""A library's papers, linked once, so that a page can look up one after another."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from wenmai.core.document import Document
from wenmai.papers.entries import surnames
from wenmai.papers.linking import find_missing, link_papers
from wenmai.papers.paper import Paper
from wenmai.papers.results import Citations, Impact, MissingWork
from wenmai.papers.spelling import has_han, squeeze
from wenmai.papers.timeline import Link, Period, implied, periods, year_as_cited
from wenmai.text.analyzer import Analyzer


@dataclass(frozen=True, slots=True)
class Subgraph:
    ids: tuple[str, ...]
    links: tuple[Link, ...]  # citing and cited
    left_out: int  # papers that there was no room for
    periods: tuple[Period, ...]  # oldest first
    estimated: tuple[str, ...]  # papers that give no year, and are placed by what is cited
    implied: tuple[Link, ...]  # the links that a chain of others also makes
    labels: tuple[str, ...]  # for each of `ids`, its first author's surname, or ""


class Network:
    def __init__(self, papers: Iterable[Paper]) -> None:
        self._read = list(papers)
        ranked = sorted(link_papers(self._read), key=_most_cited_first)
        self.papers = {paper.id: paper for paper in ranked}  # most cited first
        self.works = [paper for paper in ranked if paper.id == paper.work]  # one copy of each

    @cached_property
    def missing(self) -> list[MissingWork]:
        """The works that are cited but not held, most cited first."""
        return find_missing(self._read)

    def impact(self, document: Document, sentences: int | None, analyzer: Analyzer) -> Impact:
        """The impact summary of a paper, by the links that are already known."""
        from wenmai.papers.impact import ImpactSummarizer, LinkedPaper, PickledDocument

        cited = LinkedPaper(PickledDocument(document), self.papers[document.id])
        return next(ImpactSummarizer(sentences, analyzer=analyzer).summarize([cited]))

    def core(self, most: int) -> Subgraph:
        """The most cited of the papers that have a link, with those that are connected side by side."""
        linked = [paper.id for paper in self.works if paper.cites or paper.cited_by]
        shown = linked[:most]
        groups = {id: place for place, id in enumerate(shown)}
        for citing, cited in self._links(shown):
            first, later = sorted((groups[citing], groups[cited]))
            if first != later:
                groups = {id: first if group == later else group for id, group in groups.items()}
        return self._subgraph(sorted(shown, key=groups.__getitem__), len(linked))

    def around(self, id: str, most: int) -> Subgraph:
        """What a paper cites, the paper, and what cites it: up to `most` on each side."""
        paper = self.papers[id]
        cited, citing = self.ranked(paper.cites), self.ranked(set(paper.cited_by) - set(paper.cites))
        return self._subgraph([*cited[:most], id, *citing[:most]], len(cited) + 1 + len(citing))

    def ranked(self, ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=lambda id: _most_cited_first(self.papers[id]))

    def _links(self, ids: list[str]) -> tuple[Link, ...]:
        shown = {self.papers[id].work: id for id in ids}
        return tuple((id, shown[cited]) for id in ids for cited in self.papers[id].cites if cited in shown)

    def _subgraph(self, ids: list[str], wanted: int) -> Subgraph:
        links = self._links(ids)
        years = {id: self.papers[id].year or self._likely_year(self.papers[id]) for id in ids}
        estimated = tuple(id for id in ids if years[id] != self.papers[id].year)
        labels = tuple(_surname(self.papers[id].authors) for id in ids)
        return Subgraph(
            tuple(ids),
            links,
            wanted - len(ids),
            periods(years, links),
            estimated,
            implied(ids, links),
            labels,
        )

    def _likely_year(self, paper: Citations) -> int | None:
        """The year that others give it; or else that of its latest reference, which it cannot precede."""
        entries = (
            entry for id in paper.cited_by if id in self.papers for entry in self.papers[id].references
        )
        given = year_as_cited(entry for entry in entries if entry.paper == paper.work)
        own = (entry.year for entry in paper.references if entry.year)
        return given or max(own, default=None)


def _surname(authors: tuple[str, ...]) -> str:
    """The first author's, as it is written."""
    name = authors[0] if authors else ""
    words = name.split()
    if has_han(name) or "," in name or not words[1:]:
        return name.partition(",")[0]
    # In a byline all in capitals, they do not mark the surname.
    likeliest = surnames(name.title() if name.isupper() else name)[:1]
    return next((word for word in words if squeeze(word) in likeliest), name)


def _most_cited_first(paper: Citations) -> tuple[int, int, str]:
    return -paper.times_cited, -paper.coverage.sentences, paper.id
