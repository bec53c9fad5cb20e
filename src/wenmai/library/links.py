"""The words that cite each paper, brought up to date with work in proportion to what has changed.

Whether an entry matches a work depends on those two alone, so a match is found once and kept. Which of its
matches an entry names, and which papers are copies, is decided afresh each time, from outlines. A work's
words are cut again only if they now come from other sentences. So nothing depends on the order of arrival.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from itertools import chain, compress, count
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.core.errors import WenmaiError
from wenmai.index import Field, Tokens, build_segment
from wenmai.index.segment import forward
from wenmai.library import packing
from wenmai.library.catalog import Catalog
from wenmai.library.corrections import corrected, stored_fields
from wenmai.library.errors import DamagedDocumentError
from wenmai.library.outlines import Outline
from wenmai.library.packing import decode, encode, from_blob
from wenmai.library.papers import as_read
from wenmai.library.schema import LINKS_SINCE
from wenmai.papers.contexts import cut_contexts_together
from wenmai.papers.copies import group_copies
from wenmai.papers.linking import HeldWork, best_match, contexts_of, is_citable, with_given
from wenmai.papers.matching import CitableWork, Clues, ComparedEntry, Match, WorkIndex
from wenmai.papers.paper import Paper, Reference
from wenmai.papers.results import CitationContext
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight, map_in_order
from wenmai.text.analyzer import Analyzer

# An entry's place in its list, the number of a paper that it could name, and the fields of their `Match`.
_Found: TypeAlias = tuple[int, int, bool, float, bool, bool]
_ENTRIES_AT_ONCE = 500
_ENTRY_WEIGHT = 500  # matching an entry takes as long as indexing this many characters


class _Known(NamedTuple):
    """What the last linking found of a paper."""

    correction: bytes  # a digest of the one with which it was matched
    matches: Sequence[_Found]
    sources: bytes  # a digest of where its citing words came from


class Links(NamedTuple):
    segment: tuple[bytes, Ints] | None  # of the citing words, and the numbers of its papers
    packed: bytes  # all that is `_Known`, for next time
    outlines: dict[int, bytes]  # those that the catalog lacks


def link_all(folder: Path, catalog: Catalog, analyzer: Analyzer, jobs: Jobs) -> Links:
    linking = _Linking(catalog, jobs)
    settings, cited = catalog.settings(), {}
    earlier = _earlier_words(folder, catalog) if settings.is_current(analyzer) else {}
    for number, terms in linking.citing_words(analyzer, earlier):
        if terms:
            cited[number] = {Field.CITING: Tokens(terms, np.arange(len(terms), dtype=np.uint32))}
    numbers, codec = sorted(cited), settings.find_codec(folder)
    segment = (build_segment([cited[n] for n in numbers], codec), np.array(numbers)) if cited else None
    return Links(segment, packing.compress(encode(linking.known)), linking.new_outlines)


def _earlier_words(folder: Path, catalog: Catalog) -> dict[int, list[str]]:
    """By paper, those in the stored segment. If it is lost, they are cut again."""
    for record in catalog.citing():
        with suppress(WenmaiError):
            terms, bounds, ids = forward(record.open(folder), Field.CITING)
            words, edges = np.array(terms, object)[ids].tolist(), bounds.tolist()
            return {n: words[edges[at] : edges[at + 1]] for at, n in enumerate(record.members().tolist())}
    return {}


class _Linking:
    def __init__(self, catalog: Catalog, jobs: Jobs) -> None:
        self._catalog, self._jobs = catalog, jobs
        self._whole = cache(partial(as_read, catalog))
        self.new_outlines: dict[int, bytes] = {}
        self._outlines, self._before = _stored(catalog)
        self._papers: dict[int, Paper] = {}  # with their corrections; whole, or as outlined
        self.known: dict[int, _Known] = {}
        for number in catalog.paper_numbers():
            with suppress(DamagedDocumentError):  # `verify` reports it
                paper = self._outlines[number].paper if number in self._outlines else self._whole(number)
                fields = stored_fields(catalog, number)
                self._papers[number] = corrected(paper, fields)
                self.known[number] = _Known(_digest(fields) if fields else b"", (), b"")
        self._numbers = {paper.id: number for number, paper in self._papers.items()}
        self._works = [
            [self._numbers[copy.id] for copy in own] for own in group_copies(self._papers.values())
        ]
        self._match()

    def _match(self) -> None:
        """New papers' entries are tried on all works, and the other papers' on the new or corrected works."""
        old = {number for number in self._papers if number in self._before and number in self._outlines}
        same = {number for number in old if self._before[number].correction == self.known[number].correction}
        matches = {number: [m for m in self._before[number].matches if m[1] in same] for number in old}
        if changed := self._matcher(number for number in self._papers if number not in same):
            entries = ((n, *each) for n in sorted(old) for each in enumerate(self._outlines[n].clues()))
            for some in cut_by_weight(entries, lambda _: 1, _ENTRIES_AT_ONCE):
                tried = changed.index.candidates([clues for _, _, clues in some])
                for (number, place, _), works in compress(zip(some, tried, strict=True), tried):
                    with suppress(DamagedDocumentError):
                        entry = ComparedEntry(self._whole(number).references[place])
                        matches[number] += changed.of(place, entry, works)
        new = {}
        for number in sorted(self._papers.keys() - old):
            with suppress(DamagedDocumentError):
                new[number] = self._whole(number)
        lists = [paper.references for paper in new.values()]
        every = self._matcher(self._papers if any(lists) else ())
        results = map_in_order(
            every.of_list, lists, jobs=self._jobs, weight=lambda own: _ENTRY_WEIGHT * len(own)
        )
        for (number, paper), (found, all_clues) in zip(new.items(), results, strict=True):
            matches[number] = found
            if number not in self._outlines:
                self.new_outlines[number] = Outline.of(paper, all_clues).pack()
        for number, found in matches.items():
            self.known[number] = self.known[number]._replace(matches=sorted(found))

    def _matcher(self, numbers: Iterable[int]) -> "_Matcher":
        papers = ((number, self._papers[number]) for number in numbers)
        return _Matcher(
            {number: CitableWork.of_paper(paper) for number, paper in papers if is_citable(paper)}
        )

    def _entries_naming(self) -> list[dict[int, list[tuple[int, int]]]]:
        """For each work, by citing work: each copy and place of an entry that names it."""
        work_of = {number: work for work, copies in enumerate(self._works) for number in copies}
        order = {number: place for place, number in enumerate(work_of)}
        naming: list[dict[int, list[tuple[int, int]]]] = [defaultdict(list) for _ in self._works]
        for number, own in work_of.items():
            by_entry: defaultdict[int, list[tuple[int, Match]]] = defaultdict(list)
            for found in sorted(self.known[number].matches, key=lambda found: (found[0], order[found[1]])):
                by_entry[found[0]].append((work_of[found[1]], Match(*found[2:])))
            for place, matches in by_entry.items():
                if (cited := best_match(matches, own)) is not None and cited != own:
                    naming[cited][own].append((number, place))
        return naming

    def citing_words(
        self, analyzer: Analyzer, earlier: dict[int, list[str]]
    ) -> Iterator[tuple[int, list[str]]]:
        """Those of each paper that may be cited. Copies have the same."""
        papers, naming, stale = self._papers, self._entries_naming(), []
        work_of = {papers[n].id: papers[copies[0]].id for copies in self._works for n in copies[1:]}
        for work, copies in enumerate(self._works):
            given = [context.citing for number in copies for context in papers[number].given_contexts]
            if not (naming[work] or given):
                continue
            # A given context names its paper by id, so ids decide which of them are repeats.
            citing = [(papers[self._works[other][0]].id, entries) for other, entries in naming[work].items()]
            sources = _digest([copies, papers[copies[0]].id, citing, [work_of.get(id, id) for id in given]])
            for number in copies:
                self.known[number] = self.known[number]._replace(sources=sources)
            if (
                copies[0] in earlier
                and copies[0] in self._before
                and self._before[copies[0]].sources == sources
            ):
                yield from ((number, earlier[copies[0]]) for number in copies)
            else:
                stale.append(work)
        said = self._contexts({work: naming[work] for work in stale}, work_of)
        for batch in cut_by_weight(said, lambda each: sum(len(c.text) for c in each[1]), BATCH_WEIGHT):
            cut = cut_contexts_together([(contexts, None) for _, contexts in batch], analyzer)
            for (work, _), terms in zip(batch, cut.terms_outside_marks(), strict=True):
                yield from ((number, terms) for number in self._works[work])

    def _contexts(
        self, naming: dict[int, dict[int, list[tuple[int, int]]]], work_of: dict[str, str]
    ) -> Iterator[tuple[int, list[CitationContext]]]:
        """The sentences that cite each of these works, if any do."""
        named: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for work, citing in naming.items():
            for number, place in (entry for entries in citing.values() for entry in entries):
                named[number][place] = str(work)
        found: defaultdict[int, list[CitationContext]] = defaultdict(list)
        for other in sorted({other for citing in naming.values() for other in citing}):
            for name, context in contexts_of(self._held(other), [named[n] for n in self._works[other]], 0):
                found[int(name)].append(context)
        for work in naming:
            contexts = found.pop(work, [])
            if any(self._papers[number].given_contexts for number in self._works[work]):
                contexts = with_given(contexts, self._held(work), work_of)
            if contexts:
                yield work, contexts

    def _held(self, work: int) -> HeldWork:
        """With its whole copies. One that has been damaged since it was outlined says nothing."""
        copies = []
        for number in self._works[work]:
            try:
                copies.append(self._whole(number))
            except DamagedDocumentError:
                copies.append(self._papers[number])
        return HeldWork(tuple(copies), (), ())


class _Matcher:
    """Tries entries on some papers. The index is thorough, so a match does not depend on the others."""

    def __init__(self, works: dict[int, CitableWork]) -> None:
        self._numbers, self.index = list(works), WorkIndex(list(works.values()), thorough=True)

    def __len__(self) -> int:
        return len(self._numbers)

    def of(self, place: int, entry: ComparedEntry, candidates: list[int]) -> list[_Found]:
        return [
            (place, self._numbers[at], *match) for at, match in self.index.judged(entry, candidates).items()
        ]

    def of_list(self, references: Sequence[Reference]) -> tuple[list[_Found], list[Clues]]:
        entries = list(map(ComparedEntry, references))
        clues = [entry.clues() for entry in entries]
        each = map(self.of, count(), entries, self.index.candidates(clues) if clues else ())
        return list(chain.from_iterable(each)), clues


def _stored(catalog: Catalog) -> tuple[dict[int, Outline], dict[int, _Known]]:
    """Whatever is out of date or damaged is left out, and so is made again."""
    if catalog.format() < LINKS_SINCE or not catalog.settings().papers_are_current:
        return {}, {}
    rows = catalog.connection.execute("SELECT number, id, packed FROM outlines JOIN documents USING (number)")
    outlines = {n: outline for n, id, packed in rows if (outline := Outline.unpack(packed, from_blob(id)))}
    try:
        known = decode(zlib.decompress(catalog.value("SELECT packed FROM matches")))
    except (zlib.error, TypeError):
        return outlines, {}
    return outlines, {
        number: _Known(correction, list(map(tuple, found)), sources)
        for number, (correction, found, sources) in known.items()
    }


def _digest(value: object) -> bytes:
    return sha256(encode(value)).digest()[:12]
