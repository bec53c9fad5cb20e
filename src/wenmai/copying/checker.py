"""Compare the submissions with each other and with an archive, and put each one's result together."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from wenmai.copying.counting import covered_by_at_least
from wenmai.copying.exclusions import excluded_sections
from wenmai.copying.identity import (
    Identity,
    IdentityIndex,
    assign_authors,
    distinct_ids,
    identify,
    share_an_author,
)
from wenmai.copying.matching import MatchedPassage, Matcher
from wenmai.copying.prepared import prepare
from wenmai.copying.results import ArchiveDocument, CheckedDocument, Reason, SharedPassage, Status
from wenmai.copying.submissions import Submission, as_checked
from wenmai.core import limits
from wenmai.core.document import Document, Span
from wenmai.core.messages import Message
from wenmai.runtime.parallel import Jobs

_MOST_NAMED = 100  # documents in one notice


class SearchedSource(NamedTuple):
    """A document of the archive, and what the submissions share with it."""

    identity: Identity
    passages: Sequence[MatchedPassage]


class Checker:
    """Knows every document once, by its place: first the submissions, then the rest of the archive."""

    def __init__(
        self, submissions: Sequence[Submission], reasons: Collection[Reason], among_inputs: bool
    ) -> None:
        self._submissions, self._among_inputs = submissions, among_inputs
        identities = [submission.identity for submission in submissions]
        self._known = IdentityIndex(identities)
        self._matcher = Matcher([submission.prepared for submission in submissions])
        self._archive: dict[int, None] = {}  # places, in order
        self._found: list[list[tuple[MatchedPassage, int]]] = [[] for _ in submissions]
        # The job for each document of the archive, which any worker can do. `add_source` takes its result.
        self.search = partial(_search, reasons, self._matcher, IdentityIndex(identities), among_inputs)

    def compare_submissions(self, jobs: Jobs, report: Callable[[float], None]) -> None:
        same = [self._known.find(submission.identity) for submission in self._submissions]
        for passage in self._matcher.among(jobs, report):
            assert passage.source_document is not None
            if passage.source_document not in same[passage.document]:
                self._found[passage.document].append((passage, passage.source_document))

    def add_source(self, source: SearchedSource) -> None:
        met = self._known.find(source.identity)
        place = met[-1] if met else self._known.add(source.identity)
        if place not in self._archive:
            self._archive[place] = None
            for passage in source.passages:
                self._found[passage.document].append((passage, place))

    def finish(
        self, authors: Mapping[str, object], notify: Callable[[Message], None]
    ) -> tuple[list[CheckedDocument], tuple[ArchiveDocument, ...]]:
        """The submissions' results, and the archive's documents."""
        identities, count = self._known.identities, len(self._submissions)
        ids = distinct_ids(identities, count)
        named = assign_authors(authors, [(i, k.origin) for i, k in zip(ids, identities, strict=True)], notify)
        known = [
            identity._replace(id=ids[place], authors=named.get(place, identity.authors))
            for place, identity in enumerate(identities)
        ]
        if same := [ids[place] for place in sorted(self._archive) if place < count]:
            names = same[:_MOST_NAMED] + ["…"] * (len(same) > _MOST_NAMED)
            notify(Message("copying.taken_for_submissions", count=len(same), names=names, ids=same))
        has_sources = bool(self._archive) or (self._among_inputs and count > 1)
        results = [
            _result(
                submission,
                known[place],
                [(p, known[s], s in self._archive) for p, s in self._found[place]],
                self._widely_shared(place),
                has_sources,
            )
            for place, submission in enumerate(self._submissions)
        ]
        for result in results:
            if result.status is Status.NOTHING_TO_CHECK:
                notify(Message("copying.nothing_to_check", id=result.id))
            elif result.status is Status.NO_SOURCES:
                notify(Message("copying.no_sources", id=result.id))
        archive = (known[place] for place in self._archive)
        return results, tuple(
            ArchiveDocument(s.id, s.title, s.authors, s.unread_pages, s.digest) for s in archive
        )

    def _widely_shared(self, place: int) -> list[Span]:
        if len(self._submissions) - 1 <= limits.SOURCES_OF_SHARED_TEXT:
            return []
        from_peers = ((p.start, p.end) for p, _ in self._found[place] if p.source_document is not None)
        return covered_by_at_least(limits.SOURCES_OF_SHARED_TEXT, from_peers)


def _search(
    reasons: Collection[Reason],
    matcher: Matcher,
    submissions: IdentityIndex,
    among_inputs: bool,
    given: Document,
) -> SearchedSource:
    """The template need not be sought here: its text has left the submissions, and so matches nothing."""
    identity = identify(given)
    same = submissions.find(identity)
    if same and among_inputs:  # as a submission, it has been a source already
        return SearchedSource(identity, ())
    document = as_checked(given, reasons)
    spans = [span for span, _ in excluded_sections(document, reasons)]
    return SearchedSource(identity, matcher.passages_from(prepare(document, spans), skip=same))


def _result(
    submission: Submission,
    identity: Identity,
    found: list[tuple[MatchedPassage, Identity, bool]],
    widely_shared: list[Span],
    has_sources: bool,
) -> CheckedDocument:
    found.sort(key=lambda pair: (pair[0].start, -pair[0].end))
    status = Status.CHECKED if has_sources else Status.NO_SOURCES
    result = CheckedDocument(
        identity.id,
        status if submission.has_text else Status.NOTHING_TO_CHECK,
        identity.title,
        identity.authors,
        submission.prepared.text,
        tuple(_shared(number, submission, identity, *pair) for number, pair in enumerate(found, 1)),
        submission.excluded,
        submission.chapters,
        submission.disguises,
        submission.prepared.pages,
        identity.unread_pages,
        widely_shared=tuple(widely_shared),
        unread_pictures=submission.unread_pictures,
    )
    shares = result.figures.sources if result.figures else ()
    return replace(result, same_as=tuple(s.id for s in shares if s.in_archive and s.ratio >= 0.8))


def _shared(
    number: int,
    submission: Submission,
    identity: Identity,
    passage: MatchedPassage,
    source: Identity,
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
        source.id,
        passage.source_start,
        passage.source_end,
        passage.source_page,
        passage.source_text,
        passage.kind,
        passage.similarity,
        submission.attribution.within(submission.prepared.text, span, passage.source_text),
        share_an_author(identity.authors, source.authors),
        tuple(sorted(tricks)),
        in_archive,
    )
