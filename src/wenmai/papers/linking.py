"""Who cites whom among many papers. No document's text is needed, and their order changes no result."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from rapidfuzz import fuzz

from wenmai.core.document import Context
from wenmai.core.errors import UsageError
from wenmai.graph.ranking import pagerank
from wenmai.papers.contexts import found_context, given_context, rank_contexts
from wenmai.papers.copies import group_copies
from wenmai.papers.entries import on_one_line, surnames
from wenmai.papers.journals import read_locator
from wenmai.papers.matching import CitableWork, Match, WorkIndex
from wenmai.papers.paper import Paper, Reference
from wenmai.papers.results import CitationContext, Citations, Coverage, MissingWork
from wenmai.papers.spelling import squeeze

Name = TypeVar("Name")
_SAME_ENTRY = 90  # similarity out of 100


@dataclass(frozen=True, slots=True)
class HeldWork:
    """A work of which one or more copies are among the papers."""

    copies: tuple[Paper, ...]  # the first stands for the work
    cites: tuple[str, ...]  # the works that any copy names, sorted
    # For each copy, the places of its entries that name no held work and that no earlier copy lists.
    unresolved: tuple[tuple[int, ...], ...]

    @property
    def id(self) -> str:
        return self.copies[0].id


def held_works(papers: Iterable[Paper]) -> list[HeldWork]:
    """In the order of their ids. Each reference's `paper` is the id of any other work that it names."""
    groups = group_copies(papers)
    for name, count in Counter(copy.id for copies in groups for copy in copies).items():
        if count > 1:
            raise UsageError("papers.same_id", count=count, id=name)
    # A work may be cited under the title or the DOI of any copy.
    cited = groups if any(copy.references for copies in groups for copy in copies) else []
    citable = list(
        dict.fromkeys(
            (copies[0].id, CitableWork.of_paper(copy))
            for copies in cited
            for copy in copies
            if is_citable(copy)
        )
    )
    index = WorkIndex([work for _, work in citable])

    in_turn = index.matches(entry for copies in cited for copy in copies for entry in copy.references)

    def named(matches: dict[int, Match], citing: str) -> str | None:
        return best_match([(citable[place][0], match) for place, match in matches.items()], citing)

    def resolved(copies: list[Paper]) -> HeldWork:
        if not any(copy.references for copy in copies):
            return HeldWork(tuple(copies), (), ((),) * len(copies))
        own = copies[0].id
        names = [[named(next(in_turn), own) for _ in copy.references] for copy in copies]
        linked = []
        for copy, found in zip(copies, names, strict=True):
            entries = zip(copy.references, found, strict=True)
            references = (replace(entry, paper=None if name == own else name) for entry, name in entries)
            linked.append(replace(copy, references=tuple(references)))
        cites = {name for found in names for name in found if name is not None} - {own}
        return HeldWork(tuple(linked), tuple(sorted(cites)), tuple(_unresolved(copies, names)))

    return list(map(resolved, groups))


def is_citable(paper: Paper) -> bool:
    return bool(paper.title or paper.other_titles or paper.doi or paper.masthead)


def best_match(matches: Sequence[tuple[Name, Match]], citing: Name) -> Name | None:
    """Which work an entry names. It may be its own, as under "cite this as", or that paper's preprint."""
    return max(matches, key=lambda each: (each[1], each[0] == citing))[0] if matches else None


def _unresolved(copies: list[Paper], names: list[list[str | None]]) -> Iterator[tuple[int, ...]]:
    yield tuple(place for place, name in enumerate(names[0]) if name is None)
    listed = _written(copies[0].references) if copies[1:] else ""
    for copy, found in zip(copies[1:], names[1:], strict=True):
        entries = enumerate(copy.references)
        new = {place: entry for place, entry in entries if found[place] is None and _is_new(entry, listed)}
        listed += _written(new.values())
        yield tuple(new)


def _written(entries: Iterable[Reference]) -> str:
    return "".join(squeeze(entry.text) for entry in entries)


def _is_new(entry: Reference, listed: str) -> bool:
    """Each format breaks a list into entries and fields in its own way, so the whole list is searched."""
    if not listed:
        return True
    forms = list(filter(None, map(squeeze, (entry.text, entry.title))))
    if any(form in listed for form in forms):
        return False
    return not any(fuzz.partial_ratio(form, listed, score_cutoff=_SAME_ENTRY) for form in forms)


def citing_works(works: Sequence[HeldWork]) -> dict[str, list[str]]:
    """For each work's id, the ids of those that cite it, in their order."""
    cited_by: dict[str, list[str]] = {work.id: [] for work in works}
    for work in works:
        for cited in work.cites:
            cited_by[cited].append(work.id)
    return cited_by


def link_papers(papers: Iterable[Paper]) -> list[Citations]:
    """Each paper's links, ranked contexts and coverage, in the order given. Ids must differ.

    Copies of a paper are one work: they cite and are cited as one, and each shows the work's citations.

    >>> papers = map(wenmai.read_paper, wenmai.read("examples/papers"))
    >>> any(paper.cited_by for paper in wenmai.link_papers(papers))
    True
    """
    places: dict[str, int] = {}
    works = held_works(_noting_places(papers, places))
    if not works:
        return []
    cited_by = citing_works(works)
    work_of = {copy.id: work.id for work in works for copy in work.copies[1:]}  # of the other copies
    contexts_by_work: defaultdict[str, list[CitationContext]] = defaultdict(list)
    for work in works:
        if not work.cites:
            continue
        named = (
            {place: entry.paper for place, entry in enumerate(copy.references) if entry.paper is not None}
            for copy in work.copies
        )
        for cited, context in contexts_of(work, named, len(cited_by[work.id])):
            contexts_by_work[cited].append(context)
    ranks = pagerank(
        [(citing, cited) for cited in cited_by for citing in cited_by[cited]], nodes=list(cited_by)
    )
    total, unresolved = len(works), sum(len(places) for work in works for places in work.unresolved)

    def results(work: HeldWork) -> Iterator[Citations]:
        said = with_given(contexts_by_work.pop(work.id, []), work, work_of)
        quoting = {work_of.get(context.citing, context.citing) for context in said}
        coverage = Coverage(
            sentences=len(said),
            citing_papers=len(quoting),
            papers=total + sum(citing not in cited_by for citing in quoting),
            unresolved=unresolved - sum(map(len, work.unresolved)),
            unmarked=sum(citing not in quoting for citing in cited_by[work.id]),
        )
        contexts, repeats = rank_contexts(said)
        copies, citing = tuple(copy.id for copy in work.copies), tuple(cited_by[work.id])
        for paper in work.copies:
            yield Citations(
                id=paper.id,
                title=paper.title,
                authors=paper.authors,
                year=paper.year,
                doi=paper.doi,
                abstract=paper.abstract,
                sections=paper.sections,
                references=paper.references,
                cites=work.cites,
                cited_by=citing,
                pagerank=round(ranks[work.id], 9),
                coverage=coverage,
                contexts=contexts,
                repeats=repeats,
                work=work.id,
                copies=copies,
                publication=paper.publication,
            )

    # Each paper goes as its result comes, so that both are never all in memory.
    linked: list[Citations] = []
    while works:
        linked += results(works.pop())
    linked.sort(key=lambda result: places[result.id])
    return linked


def _noting_places(papers: Iterable[Paper], places: dict[str, int]) -> Iterator[Paper]:
    for place, paper in enumerate(papers):
        places[paper.id] = place
        yield paper


def contexts_of(
    work: HeldWork, named: Iterable[Mapping[int, str]], citations: int
) -> Iterator[tuple[str, CitationContext]]:
    """The sentences in which a work cites others, each with the name that `named` gives to its entry.

    All the contexts of one cited work come from one copy: the first that has any.
    """
    done: set[str] = set()
    for paper, names in zip(work.copies, named, strict=True):
        wanted = {place: name for place, name in names.items() if name not in done}
        for sentence in paper.citing_sentences if wanted else ():
            places: defaultdict[str, set[int]] = defaultdict(set)
            for place in (place for mark in sentence.marks for place in mark.references if place in wanted):
                places[wanted[place]].add(place)
            done.update(places)
            for cited, own in places.items():
                yield cited, found_context(paper.id, sentence, own, citations)


def with_given(
    found: list[CitationContext], work: HeldWork, work_of: Mapping[str, str]
) -> list[CitationContext]:
    """The contexts that were found for a work, and the others that came with it."""
    known = {(work_of.get(context.citing, context.citing), context.text) for context in found}
    return found + [given_context(c) for c in _given(work, work_of) if (c.citing, c.text) not in known]


def _given(work: HeldWork, work_of: Mapping[str, str]) -> Iterator[Context]:
    """The contexts that came with any copy. One that comes again with another copy, at either end, is one."""
    counts: dict[tuple[str, str], int] = {}
    for paper in work.copies:
        seen: Counter[tuple[str, str]] = Counter()
        for context in paper.given_contexts:
            citing = work_of.get(context.citing, context.citing)
            if citing == work.id and work.copies[1:]:
                continue
            seen[context.citing, context.text] += 1
            if (times := seen[context.citing, context.text]) > counts.get((citing, context.text), 0):
                counts[citing, context.text] = times
                yield context._replace(citing=citing)


_Spelling = tuple[str, str, int, str]


def find_missing(papers: Iterable[Paper]) -> list[MissingWork]:
    held = held_works(papers)
    cited_by = citing_works(held)
    unheld = {
        copy.id: {place: copy.references[place] for place in places}
        for work in held
        for copy, places in zip(work.copies, work.unresolved, strict=True)
    }
    spellings = {id: {place: _spelling(e) for place, e in entries.items()} for id, entries in unheld.items()}
    distinct: dict[_Spelling, Reference] = {}
    for id, entries in unheld.items():
        for place, entry in entries.items():
            distinct.setdefault(spellings[id][place], entry)
    firsts = _first_entries(distinct)
    names = {first: str(number) for number, first in enumerate(dict.fromkeys(firsts.values()))}
    citing: defaultdict[str, dict[str, None]] = defaultdict(dict)
    contexts_by_work: defaultdict[str, list[CitationContext]] = defaultdict(list)
    for work in held:
        named = [
            {place: names[firsts[spelling]] for place, spelling in spellings[copy.id].items()}
            for copy in work.copies
        ]
        for name in (name for of_copy in named for name in of_copy.values()):
            citing[name][work.id] = None
        for name, context in contexts_of(work, named, len(cited_by[work.id])):
            contexts_by_work[name].append(context)
    works = [
        MissingWork(
            entry.title,
            entry.authors,
            entry.year,
            entry.doi,
            on_one_line(entry.text),
            tuple(citing[name]),
            rank_contexts(contexts_by_work[name])[0],
        )
        for entry, name in names.items()
    ]
    return sorted(works, key=lambda work: (-len(work.cited_by), -len(work.contexts)))


def _spelling(entry: Reference) -> _Spelling:
    if not entry.title and (where := read_locator(on_one_line(entry.text))) and entry.authors:
        # Journals are abbreviated in many ways, and the author, year, volume and page suffice.
        surname = "".join(surnames(entry.authors[0])[:1])
        return f"{where.volume}:{where.page}", surname, entry.year or 0, entry.doi
    return squeeze(entry.title or entry.text), squeeze("".join(entry.authors[:1])), entry.year or 0, entry.doi


def _first_entries(distinct: dict[_Spelling, Reference]) -> dict[_Spelling, Reference]:
    """For each way in which a work is written, the entry that stands for the work."""
    written = list(distinct.values())
    index = WorkIndex([CitableWork.of_reference(entry) for entry in written])
    firsts: list[Reference] = []
    for entry, earlier in zip(written, index.matches(written, earlier=True), strict=True):
        firsts.append(firsts[max(earlier, key=earlier.__getitem__)] if earlier else entry)
    return dict(zip(distinct, firsts, strict=True))
