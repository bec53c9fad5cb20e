"""Compare the submissions with each other and with an archive, and put each one's result together."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from wenmai.copying.attribution import (
    Attribution,
    SourceMarks,
    find_attribution,
    with_its_marks,
    with_raised_calls,
)
from wenmai.copying.counting import covered_by_at_least, inside, merged
from wenmai.copying.identity import (
    Identity,
    IdentityIndex,
    assign_authors,
    distinct_ids,
    identify,
    is_its_stored_copy,
    is_itself,
    may_be_same,
    share_an_author,
)
from wenmai.copying.matching import Kind, MatchedPassage, Matcher
from wenmai.copying.meaning import MeaningIndex
from wenmai.copying.prepared import PreparedText
from wenmai.copying.results import ArchiveDocument, CheckedDocument, Reason, SharedPassage, Status
from wenmai.copying.submissions import Submission, as_checked, prepare_sources
from wenmai.core import limits
from wenmai.core.document import Document, Span
from wenmai.core.messages import Message
from wenmai.runtime.parallel import Jobs, map_in_order

_CLOSE = (Kind.VERBATIM, Kind.EDITED)
_NO_MARKS = Attribution((), ())
_MOST_NAMED = 100  # documents in one notice
_REMEMBERED = 1024  # passages of sources, as a class that shares one asks for its marks again and again


class Match(NamedTuple):
    passage: MatchedPassage
    marked: str  # the source's side, with the quotation marks and the citation at its edges


class SearchedSource(NamedTuple):
    """A document of the archive, and what the submissions share with it."""

    identity: Identity
    matches: Mapping[int, Sequence[Match]]  # by submission
    shares: Mapping[int, tuple[float, float]]  # by submission: how much of it, and how much of the source


class Checker:
    """Knows every document once, by its place: first the submissions, then the rest of the archive."""

    def __init__(
        self,
        submissions: Sequence[Submission],
        reasons: Collection[Reason],
        among_inputs: bool,
        meanings: MeaningIndex | None = None,
    ) -> None:
        self._submissions, self._among_inputs = submissions, among_inputs
        identities = [submission.identity for submission in submissions]
        self._known = IdentityIndex(identities)
        self.matcher = Matcher([submission.prepared for submission in submissions], meanings)
        self._archive: dict[int, None] = {}  # places, in order
        # For each submission, by the source's place.
        self._found: list[dict[int, list[Match]]] = [{} for _ in submissions]
        self._shares: list[dict[int, tuple[float, float]]] = [{} for _ in submissions]
        self._stored: set[int] = set()  # the submissions whose very files a library of the archive holds
        self._marks_in = lru_cache(_REMEMBERED)(SourceMarks)
        # The job for a batch of the archive, which any worker can do. `add_source` takes each result.
        self.search = partial(_search, reasons, self.matcher, IdentityIndex(identities), among_inputs)

    def compare_submissions(self, jobs: Jobs, report: Callable[[float], None]) -> None:
        """Two uploads are two students, whatever they hold."""
        itself = [
            [] if submission.identity.is_upload else _itself(self._known, submission.identity)
            for submission in self._submissions
        ]
        for passage in self.matcher.among(jobs, report):
            other = passage.source_document
            assert other is not None
            if other not in itself[passage.document]:
                match = _match(passage, self._submissions[other].as_source)
                self._found[passage.document].setdefault(other, []).append(match)

    def add_source(self, source: SearchedSource) -> None:
        """To the others, a submission's twin is that submission. To itself it is a source, if in doubt."""
        identity, known = source.identity, self._known
        met = known.find(identity)
        place = met[-1] if met else known.add(identity)
        twins = {twin: known.identities[twin] for twin in met if twin < len(self._submissions)}
        self._stored.update(number for number, twin in twins.items() if is_its_stored_copy(identity, twin))
        doubtful = [number for number, twin in twins.items() if not is_itself(identity, twin)]
        others = [] if place in self._archive else [n for n in source.matches if n not in twins]
        if doubtful and place in twins:
            self._archive.pop(place, None)
            place = known.add(identity)
        self._archive[place] = None
        self._keep(source, place, others + doubtful)

    def add_unmatched(self, identities: Iterable[Identity]) -> None:
        """Documents of the archive that share nothing with any submission."""
        for identity in identities:
            if (place := self._known.add_if_new(identity)) is None:
                self.add_source(SearchedSource(identity, {}, {}))
            else:
                self._archive[place] = None

    def _keep(self, source: SearchedSource, place: int, submissions: Collection[int]) -> None:
        for number in submissions:
            if number in source.matches:
                self._found[number][place] = list(source.matches[number])
                self._shares[number][place] = source.shares[number]

    def finish(
        self, authors: Mapping[str, object], jobs: Jobs, notify: Callable[[Message], None]
    ) -> tuple[list[CheckedDocument], tuple[ArchiveDocument, ...]]:
        """The submissions' results, and the archive's documents."""
        identities, count = self._known.identities, len(self._submissions)
        ids = distinct_ids(identities, count)
        origins = zip(ids, (identity.origin for identity in identities), strict=True)
        named = assign_authors(authors, list(origins), count, notify) if authors else {}
        known = [
            identity._replace(authors=named[place]) if place in named else identity
            for place, identity in enumerate(identities)
        ]
        if same := [ids[place] for place in sorted(self._archive.keys() - self._stored) if place < count]:
            names = same[:_MOST_NAMED] + ["…"] * (len(same) > _MOST_NAMED)
            notify(Message("copying.taken_for_submissions", count=len(same), names=names, ids=same))
        # Reading a document's references is dear, and only one with a passage needs its citations.
        sharing = (
            submission.document
            for submission, found in zip(self._submissions, self._found, strict=True)
            if found
        )
        attributions = iter(
            list(map_in_order(find_attribution, sharing, jobs=jobs, weight=lambda d: len(d.text)))
        )
        results = [
            self._result(place, known, ids, next(attributions) if found else _NO_MARKS)
            for place, found in enumerate(self._found)
        ]
        for result in results:
            if result.status is Status.NOTHING_TO_CHECK:
                notify(Message("copying.nothing_to_check", id=result.id))
            elif result.status is Status.NO_SOURCES:
                notify(Message("copying.no_sources", id=result.id))
        archive = ((ids[place], known[place]) for place in self._archive)
        return results, tuple(
            ArchiveDocument(id, s.title, s.authors, s.unread_pages, s.digest) for id, s in archive
        )

    def _result(
        self, place: int, known: Sequence[Identity], ids: Sequence[str], attribution: Attribution
    ) -> CheckedDocument:
        submission, identity, count = self._submissions[place], known[place], len(self._submissions)
        found = [(match, source) for source, matches in self._found[place].items() for match in matches]
        found.sort(key=lambda pair: (pair[0].passage.start, -pair[0].passage.end))
        passages = [
            _shared(
                number,
                submission,
                match.passage,
                attribution.within(
                    submission.prepared.text,
                    Span(match.passage.start, match.passage.end),
                    self._marks_in(match.marked),
                ),
                ids[source],
                own=share_an_author(identity.authors, known[source].authors),
                in_archive=source >= count,
            )
            for number, (match, source) in enumerate(found, 1)
        ]
        by_share = sorted(self._shares[place].items(), key=lambda item: -item[1][0])
        has_sources = bool(self._archive) or (self._among_inputs and count > 1)
        status = Status.CHECKED if has_sources else Status.NO_SOURCES
        return CheckedDocument(
            ids[place],
            status if submission.has_text else Status.NOTHING_TO_CHECK,
            identity.title,
            identity.authors,
            submission.prepared.text,
            _crediting_classmates(passages),
            submission.excluded,
            submission.chapters,
            submission.disguises,
            submission.prepared.pages,
            identity.unread_pages,
            widely_shared=tuple(self._widely_shared(place)),
            unread_pictures=submission.unread_pictures,
            same_as=tuple(
                ids[s] for s, shares in by_share if s >= count and may_be_same(identity, known[s], shares)
            ),
        )

    def _widely_shared(self, place: int) -> list[Span]:
        """Where its sources are as many as are listed, and more submissions than that have the text."""
        most, few = limits.SOURCES_OF_SHARED_TEXT, limits.SOURCES_OF_WIDELY_SHARED_TEXT
        if len(self._submissions) - 1 <= most:
            return []
        passages = (match.passage for matches in self._found[place].values() for match in matches)
        from_peers = [(p.start, p.end) for p in passages if p.source_document is not None]
        if not (stretches := covered_by_at_least(min(few, most), from_peers)):
            return []
        ranges = self.matcher.widely_shared(place).searchsorted(stretches).tolist()
        wide = [span for span, (first, after) in zip(stretches, ranges, strict=True) if first < after]
        return merged([*wide, *covered_by_at_least(most, from_peers)])


def _itself(index: IdentityIndex, identity: Identity) -> list[int]:
    return [place for place in index.find(identity) if is_itself(identity, index.identities[place])]


def _search(
    reasons: Collection[Reason],
    matcher: Matcher,
    submissions: IdentityIndex,
    among_inputs: bool,
    given: Sequence[Document],
) -> list[SearchedSource]:
    found = [SearchedSource(identify(document), {}, {}) for document in given]
    skips = {}
    for place, (identity, _, _) in enumerate(found):
        twins, skip = submissions.find(identity), set(_itself(submissions, identity))
        if twins and among_inputs:  # as a submission, it has been a source for the others already
            skip |= set(range(len(matcher.checked))).difference(twins)
        if len(skip) < len(matcher.checked):
            skips[place] = skip
    documents = [as_checked(given[place], reasons) for place in skips]
    sources = prepare_sources(reasons, documents)
    for place, document, source, passages in zip(
        skips, documents, sources, matcher.passages_from_each(sources, skips.values()), strict=True
    ):
        if passages:
            found[place] = _searched(
                found[place].identity, matcher, source, with_raised_calls(document), passages
            )
    return found


def _searched(
    identity: Identity, matcher: Matcher, source: PreparedText, text: str, passages: Iterable[MatchedPassage]
) -> SearchedSource:
    matches: dict[int, list[Match]] = {}
    for passage in passages:
        matches.setdefault(passage.document, []).append(_match(passage, text))
    shares = {}
    for number, found in matches.items():
        close = [p for p, _ in found if p.kind in _CLOSE]  # a retelling is another work
        shares[number] = (
            _share(matcher.checked[number], ((p.start, p.end) for p in close)),
            _share(source, ((p.source_start, p.source_end) for p in close)),
        )
    return SearchedSource(identity, matches, shares)


def _match(passage: MatchedPassage, source: str) -> Match:
    return Match(passage, with_its_marks(source, passage.source_start, passage.source_end))


def _share(text: PreparedText, spans: Iterable[tuple[int, int]]) -> float:
    return sum(text.letter_at(end) - text.letter_at(start) for start, end in merged(spans)) / len(
        text.letters
    )


def _shared(
    number: int,
    submission: Submission,
    passage: MatchedPassage,
    cited: tuple[Span, ...],
    source: str,
    *,
    own: bool,
    in_archive: bool,
) -> SharedPassage:
    span = Span(passage.start, passage.end)
    tricks = {
        found.trick for found in submission.disguises if found.start < span.end and span.start < found.end
    }
    return SharedPassage(
        number,
        *span,
        submission.prepared.page_at(span.start),
        source,
        passage.source_start,
        passage.source_end,
        passage.source_page,
        passage.source_text,
        passage.kind,
        passage.similarity,
        cited,
        own,
        tuple(sorted(tricks)),
        in_archive,
    )


def _crediting_classmates(passages: Sequence[SharedPassage]) -> tuple[SharedPassage, ...]:
    """Two students who cite one source have the same marks, though neither copied them from the other."""
    cited = merged(span for passage in passages if passage.in_archive for span in passage.cited)
    return tuple(
        replace(p, cited=tuple(merged([*p.cited, *inside(p.start, p.end, cited)])))
        if cited and not p.in_archive
        else p
        for p in passages
    )
