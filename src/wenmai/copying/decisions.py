"""What a reviewer decided about a document, and how that carries over when its check is run again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from wenmai.copying.counting import merged, outside
from wenmai.copying.results import CheckedDocument, CheckReport, SharedPassage
from wenmai.core.document import Span


@dataclass(frozen=True, slots=True)
class Decisions:
    """About one document. Restoring a source does not restore a passage that was dismissed by itself."""

    passages: tuple[int, ...] = ()  # the numbers of those dismissed
    sources: tuple[str, ...] = ()  # the ids of those dismissed whole
    settled: bool = False
    reviewed: bool = False
    look_again: bool = False
    note: str = ""

    def applied_to(self, found: CheckedDocument) -> CheckedDocument:
        if self == Decisions():
            return found
        return replace(
            found.without(passages=set(self.passages), sources=set(self.sources)),
            settled=self.settled,
            reviewed=self.reviewed,
            look_again=self.look_again,
            note=self.note,
        )


def taken_apart(document: CheckedDocument) -> tuple[CheckedDocument, Decisions]:
    """The document as the check found it, and what has been decided since."""
    counted = {passage.source for passage in document.passages}
    sources = {passage.source for passage in document.dismissed} - counted
    decisions = Decisions(
        tuple(passage.number for passage in document.dismissed if passage.source in counted),
        tuple(sorted(sources)),
        document.settled,
        document.reviewed,
        document.look_again,
        document.note,
    )
    passages = tuple(sorted(document.passages + document.dismissed, key=lambda passage: passage.number))
    found = replace(
        document, passages=passages, dismissed=(), settled=False, reviewed=False, look_again=False, note=""
    )
    return found, decisions


def carried_over(decided: Sequence[Decisions], before: CheckReport, after: CheckReport) -> list[Decisions]:
    """Both reports are as they were found. A submission keeps its place, and late ones follow."""
    sources = _Sources(before, after)
    carried = [_carried(*each, sources) for each in zip(decided, before, after, strict=False)]
    return carried + [Decisions()] * (len(after) - len(carried))


class _Sources:
    """Each source's id in the later run, which changes if a namesake arrives or a file is renamed."""

    def __init__(self, before: CheckReport, after: CheckReport) -> None:
        self.ids: dict[str, str] = {}
        self.changed: set[str] = set()  # by their earlier ids, those that now have another text
        earlier = {source.id: source.digest for source in before.archive}
        later = {source.id: source.digest for source in after.archive}
        renamed = {digest: id for id, digest in later.items() if earlier.get(id) != digest}
        for id, digest in earlier.items():
            if later.get(id) == digest:
                self.ids[id] = id
            elif digest in renamed:
                self.ids[id] = renamed[digest]
            elif id in later:
                self.ids[id] = id
                self.changed.add(id)
        for old, new in zip(before, after, strict=False):
            self.ids[old.id] = new.id
            if old.text != new.text:
                self.changed.add(old.id)


def _carried(decided: Decisions, old: CheckedDocument, new: CheckedDocument, sources: _Sources) -> Decisions:
    """What the reviewer has not seen is dismissed only if its whole source was, and that is unchanged."""
    if decided == Decisions():
        return decided
    whole = {id for id in decided.sources if id in sources.ids and id not in sources.changed}
    numbers = set(decided.passages)
    singly = (
        p
        for p in old.passages
        if p.number in numbers or (p.source in decided.sources and p.source not in whole)
    )
    dismissed, seen = (_places(some, old.text, new.text, sources.ids) for some in (singly, old.passages))
    asked = {sources.ids.get(id) for id in old.same_as if id not in sources.changed}
    carried = replace(
        decided,
        passages=tuple(p.number for p in new.passages if _lies_in(p, dismissed)),
        sources=tuple(sorted(sources.ids[id] for id in whole)),
        settled=decided.settled and asked.issuperset(new.same_as),
    )
    has_changed = old.text != new.text or not asked.issuperset(new.same_as)
    if decided.reviewed and (
        has_changed or not all(_lies_in(p, seen) for p in carried.applied_to(new).passages)
    ):
        return replace(carried, reviewed=False, look_again=True)
    return carried


def _places(
    passages: Iterable[SharedPassage], old: str, new: str, ids: Mapping[str, str]
) -> dict[str, list[Span]]:
    """Where the passages' words are in the later text, by their sources' later ids."""
    places: defaultdict[str, list[Span]] = defaultdict(list)
    for passage in passages:
        if passage.source in ids:
            places[ids[passage.source]] += _moved(Span(passage.start, passage.end), old, new)
    return {source: merged(spans) for source, spans in places.items()}


def _moved(span: Span, old: str, new: str) -> list[Span]:
    """The second time that some words came stays the second time. Empty if they have been edited."""
    if old == new:
        return [span]
    words = old[span.start : span.end]
    rank = list(_starts(words, old)).index(span.start)
    return [Span(start, start + len(words)) for start in islice(_starts(words, new), rank, rank + 1)]


def _starts(words: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(words, start + 1)) >= 0:
        yield start


def _lies_in(passage: SharedPassage, places: Mapping[str, list[Span]]) -> bool:
    return not list(outside(passage.start, passage.end, places.get(passage.source, ())))
