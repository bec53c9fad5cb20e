"""The result of a check. Figures are never stored: they follow from the passages that a result holds.

Offsets are in the checked document, except those named `source_`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from math import ceil
from pathlib import PurePosixPath

from wenmai.copying.counting import CharacterCounter, inside, merged, outside
from wenmai.copying.disguises import Disguise, Trick
from wenmai.copying.given import Given
from wenmai.copying.matching import KINDS_OF_WORDING, Kind
from wenmai.core.display import Displayed
from wenmai.core.document import Span
from wenmai.core.errors import UsageError


class Reason(StrEnum):
    """Why text is left out of the check."""

    COVER = "cover"
    DECLARATION = "declaration"
    CONTENTS = "contents"
    RUNNING_HEADS = "running-heads"
    REFERENCES = "references"
    TEMPLATE = "template"


@dataclass(frozen=True, slots=True)
class Exclusion:
    """Running heads are not in a document's text, so their entry has a size and an empty span."""

    start: int
    end: int
    reason: Reason
    characters: int


@dataclass(frozen=True, slots=True)
class Chapter:
    title: str  # empty for what comes before the first heading
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class SharedPassage:
    """Text that a document shares with one source. With several sources, it is a passage for each."""

    number: int  # from 1 within its document; it stays when other passages are dismissed
    start: int
    end: int
    page: int | None
    source: str
    source_start: int
    source_end: int
    source_page: int | None
    source_text: str
    kind: Kind
    similarity: float
    cited: tuple[Span, ...] = ()  # the parts that are in quotation marks or carry a citation
    own: bool = False  # whether the source has an author in common with the document
    tricks: tuple[Trick, ...] = ()
    in_archive: bool = False  # False if the source is only another submission


@dataclass(frozen=True, slots=True)
class SourceShare:
    id: str
    copied: int
    ratio: float
    passages: int
    own: bool
    in_archive: bool = False


@dataclass(frozen=True, slots=True)
class ChapterShare:
    title: str
    start: int
    end: int
    checked: int
    copied: int
    ratio: float  # of this chapter's checked characters


@dataclass(frozen=True, slots=True)
class Figures:
    """Counts of characters. Every ratio has `checked` as its denominator."""

    checked: int
    copied: int
    copied_without_cited: int
    copied_without_own: int | None  # None unless the document's author is known
    copied_without_same: int  # from the sources that are not in the document's `same_as`
    by_kind: dict[Kind, int]  # each copied character under the closest kind that covers it
    sources: tuple[SourceShare, ...]  # the archive's, then other submissions; of each, the largest first
    chapters: tuple[ChapterShare, ...]

    @property
    def largest_source(self) -> SourceShare | None:
        """Of all sources. The archive's wins a tie."""
        return max(self.sources, key=lambda share: share.copied, default=None)

    @property
    def copied_from_largest_source(self) -> int:
        return self.largest_source.copied if self.largest_source else 0

    @property
    def ratio(self) -> float:
        return self.copied / self.checked

    @property
    def ratio_without_cited(self) -> float:
        return self.copied_without_cited / self.checked

    @property
    def ratio_without_own(self) -> float | None:
        return None if self.copied_without_own is None else self.copied_without_own / self.checked

    @property
    def ratio_without_same(self) -> float:
        return self.copied_without_same / self.checked

    @property
    def largest_source_ratio(self) -> float:
        return self.copied_from_largest_source / self.checked


def _measure(
    counter: CharacterCounter,
    passages: Sequence[SharedPassage],
    chapters: Sequence[Chapter],
    same_as: Collection[str],
    *,
    has_author: bool,
) -> Figures:
    """The counter must hold at least one character."""
    copied = _spans(passages)
    total = counter.covered(copied)

    def copied_in(some: Sequence[SharedPassage]) -> int:
        return total if len(some) == len(passages) else counter.covered(_spans(some))

    return Figures(
        checked=counter.total,
        copied=total,
        copied_without_cited=counter.covered(
            span for p in passages for span in outside(p.start, p.end, p.cited)
        )
        if any(passage.cited for passage in passages)
        else total,
        copied_without_own=copied_in([p for p in passages if not p.own]) if has_author else None,
        copied_without_same=copied_in([p for p in passages if p.source not in same_as]),
        by_kind=_by_kind(counter, passages),
        sources=tuple(sorted(_by_source(counter, passages), key=lambda s: (not s.in_archive, -s.copied))),
        chapters=tuple(_by_chapter(counter, copied, chapters)),
    )


def _spans(passages: Iterable[SharedPassage]) -> list[Span]:
    return merged((passage.start, passage.end) for passage in passages)


_KINDS = tuple(Kind)  # the closest first


def _by_kind(counter: CharacterCounter, passages: Sequence[SharedPassage]) -> dict[Kind, int]:
    by_kind = dict.fromkeys(KINDS_OF_WORDING, 0)
    closer: list[Span] = []
    for kind in sorted({passage.kind for passage in passages}, key=_KINDS.index):
        closer += _spans(passage for passage in passages if passage.kind is kind)
        if added := counter.covered(closer) - sum(by_kind.values()):
            by_kind[kind] = added
    return by_kind


def _by_source(counter: CharacterCounter, passages: Sequence[SharedPassage]) -> Iterator[SourceShare]:
    grouped: defaultdict[str, list[SharedPassage]] = defaultdict(list)
    for passage in passages:
        grouped[passage.source].append(passage)
    for source, shared in grouped.items():
        copied = counter.covered((passage.start, passage.end) for passage in shared)
        first = shared[0]
        yield SourceShare(source, copied, copied / counter.total, len(shared), first.own, first.in_archive)


def _by_chapter(
    counter: CharacterCounter, spans: list[Span], chapters: Sequence[Chapter]
) -> Iterator[ChapterShare]:
    for chapter in chapters:
        if checked := counter.between(chapter.start, chapter.end):
            copied = counter.covered(inside(chapter.start, chapter.end, spans))
            yield ChapterShare(chapter.title, chapter.start, chapter.end, checked, copied, copied / checked)


class Status(StrEnum):
    CHECKED = "checked"
    UNREADABLE = "unreadable"
    NOTHING_TO_CHECK = "nothing-to-check"  # all of its text is excluded
    NO_SOURCES = "no-sources"  # there was no other document to compare it with


@dataclass(frozen=True)
class CheckedDocument:
    """One document's result. Unless its `status` is "checked", its `ratio` and `figures` are None."""

    id: str
    status: Status
    title: str = ""
    authors: tuple[str, ...] = ()
    text: str = field(default="", repr=False)
    passages: tuple[SharedPassage, ...] = ()  # in reading order
    excluded: tuple[Exclusion, ...] = ()
    chapters: tuple[Chapter, ...] = ()
    disguises: tuple[Disguise, ...] = ()
    pages: tuple[int, ...] = ()
    unread_pages: tuple[int, ...] = ()
    error: str = ""  # why it could not be read, as a `Message`
    # Text that so many submissions share that only some of them may be listed as its sources.
    widely_shared: tuple[Span, ...] = ()
    dismissed: tuple[SharedPassage, ...] = ()  # by a reviewer; they count in no figure
    # The archive's documents that may be this very work, or else a whole copy's source. `ratio` counts them.
    same_as: tuple[str, ...] = ()
    settled: bool = False  # whether a reviewer has said which
    reviewed: bool = False
    note: str = ""  # the reviewer's
    look_again: bool = False  # it was reviewed, and a later run found new matches or another text
    unread_pictures: int = 0  # that may hold text, and that OCR did not read

    def counter(self) -> CharacterCounter:
        return CharacterCounter(self.text, ((part.start, part.end) for part in self.excluded))

    @cached_property
    def figures(self) -> Figures | None:
        """None for a document that was not checked."""
        if self.status is not Status.CHECKED:
            return None
        return _measure(
            self.counter(), self.passages, self.chapters, self.same_as, has_author=bool(self.authors)
        )

    @property
    def ratio(self) -> float | None:
        return self.figures.ratio if self.figures else None

    def without(self, *, passages: Collection[int] = (), sources: Collection[str] = ()) -> "CheckedDocument":
        """The result less some passages, by their numbers, and less every passage of some sources."""
        gone = {p.number: p for p in self.passages if p.number in passages or p.source in sources}
        kept = tuple(p for p in self.passages if p.number not in gone)
        dismissed = sorted([*self.dismissed, *gone.values()], key=lambda passage: passage.number)
        return replace(self, passages=kept, dismissed=tuple(dismissed))

    def settle(self, *, same: bool) -> "CheckedDocument":
        """Answer `same_as`. If they are this very work they are dismissed, and if not they count."""
        if same:
            return replace(self.without(sources=self.same_as), settled=True)
        back = [p for p in self.dismissed if p.source in self.same_as]
        return replace(
            self,
            passages=tuple(sorted([*self.passages, *back], key=lambda passage: passage.number)),
            dismissed=tuple(p for p in self.dismissed if p.source not in self.same_as),
            settled=True,
        )


@dataclass(frozen=True, slots=True)
class ArchiveDocument:
    """A document of the archive."""

    id: str
    title: str = ""
    authors: tuple[str, ...] = ()
    unread_pages: tuple[int, ...] = ()
    digest: bytes = field(default=b"", repr=False, compare=False)  # of its text


@dataclass(frozen=True, slots=True)
class Failure:
    """A file of the archive that could not be read."""

    id: str
    error: str


@dataclass(frozen=True, slots=True)
class CommonSource:
    """A document of the archive, and the other submissions that have the same text from it."""

    source: str
    documents: tuple[str, ...]  # in input order


@dataclass(frozen=True)
class CheckReport(Displayed):
    """Each document's result in input order, and what was compared with what."""

    documents: tuple[CheckedDocument, ...]
    among_inputs: bool = True
    archive: tuple[ArchiveDocument, ...] = ()
    archive_failures: tuple[Failure, ...] = ()
    templates: tuple[str, ...] = ()
    exclusions: tuple[Reason, ...] = tuple(Reason)  # those that were switched on
    # What the user called each side, such as its folders.
    input_names: tuple[str, ...] = ()
    archive_names: tuple[str, ...] = ()
    # Every file that the check read, which `write` must not replace.
    paths: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # A stored check has these.
    name: str = ""
    date: datetime | None = None
    # What `Library.checks.add` needs so that the check can be run again.
    given: Given | None = field(default=None, repr=False, compare=False)
    model: str = ""  # with which it looked for translations and paraphrases, if it did

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """Those that were looked for."""
        return tuple(Kind) if self.model else KINDS_OF_WORDING

    def __iter__(self) -> Iterator[CheckedDocument]:
        return iter(self.documents)

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, place: int) -> CheckedDocument:
        return self.documents[place]

    def place_of(self, name: str) -> int:
        """Of the one document with this id, or else this end of a path, or else this file stem or author."""
        wanted, *paths = (PurePosixPath(id.replace("\\", "/")) for id in (name, *(d.id for d in self)))
        places = (
            [place for place, document in enumerate(self) if document.id == name]
            or [place for place, path in enumerate(paths) if path.parts[-len(wanted.parts) :] == wanted.parts]
            or [place for place, path in enumerate(paths) if name in (path.stem, *self[place].authors)]
        )
        if not places:
            raise UsageError("output.no_such_student", student=name)
        if places[1:]:
            raise UsageError("output.which_student", student=name, ids=[self[p].id for p in places[:10]])
        return places[0]

    def without(
        self, *, passages: Collection[tuple[str, int]] = (), sources: Collection[tuple[str, str]] = ()
    ) -> "CheckReport":
        """The report less some (document's id, passage's number) and (document's id, source's id)."""

        def reduced(document: CheckedDocument) -> CheckedDocument:
            numbers = {number for name, number in passages if name == document.id}
            names = {source for name, source in sources if name == document.id}
            return document.without(passages=numbers, sources=names) if numbers or names else document

        return replace(self, documents=tuple(map(reduced, self.documents)))

    def common_sources(self, document: str, start: int, end: int) -> list[CommonSource]:
        """For a place in a document: each archive source that it has there, and who else has that text.

        Another submission has it if they share half of the shorter of their two passages in the source.
        A source that nobody else has there is left out, and so are dismissed passages.
        """
        places: defaultdict[str, list[Span]] = defaultdict(list)
        for ours in self._from_archive.by_document.get(document, ()):
            if ours.start < end and start < ours.end:
                places[ours.source].append(_in_source(ours, start, end))
        found = [
            CommonSource(
                source, tuple(filter(document.__ne__, self._from_archive.sharers(source, tuple(spans))))
            )
            for source, spans in places.items()
        ]
        return sorted((c for c in found if c.documents), key=lambda common: -len(common.documents))

    @cached_property
    def _from_archive(self) -> "_FromArchive":
        return _FromArchive(self.documents)


class _FromArchive:
    """The passages from the archive by document, and who has which part of each source."""

    def __init__(self, documents: Iterable[CheckedDocument]) -> None:
        self.by_document = {d.id: [p for p in d.passages if p.in_archive] for d in documents}
        self._by_source: defaultdict[str, list[tuple[str, Span]]] = defaultdict(list)
        for document, passages in self.by_document.items():
            for p in passages:
                self._by_source[p.source].append((document, Span(p.source_start, p.source_end)))
        self._known: dict[tuple[str, tuple[Span, ...]], tuple[str, ...]] = {}

    def sharers(self, source: str, places: tuple[Span, ...]) -> tuple[str, ...]:
        """In input order. It is remembered, as a class that copied one source all ask of the same places."""
        if (source, places) not in self._known:
            held = self._by_source[source]
            ids = (id for id, theirs in held for there in places if _half_shared(there, theirs))
            self._known[source, places] = tuple(dict.fromkeys(ids))
        return self._known[source, places]


def _in_source(passage: SharedPassage, start: int, end: int) -> Span:
    """About where a part of a passage is in its source."""
    scale = (passage.source_end - passage.source_start) / (passage.end - passage.start)
    low, high = max(start, passage.start) - passage.start, min(end, passage.end) - passage.start
    return Span(passage.source_start + int(low * scale), passage.source_start + ceil(high * scale))


def _half_shared(first: Span, second: Span) -> bool:
    shared = min(first.end, second.end) - max(first.start, second.start)
    return 2 * shared >= min(first.end - first.start, second.end - second.start)
