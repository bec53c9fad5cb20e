"""One stored check: its report as it now stands, the decisions about it, and running it again."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

from wenmai.api.checks import Authors
from wenmai.api.inputs import Texts
from wenmai.api.late import kept, run_again, withdrawn
from wenmai.api.work import Work
from wenmai.copying.decisions import Decisions, carried_over
from wenmai.copying.results import CheckedDocument, CheckReport
from wenmai.core import limits
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.library.checks import CheckFile, CheckFolder, Head
from wenmai.library.errors import LibraryError
from wenmai.runtime.parallel import Jobs

_REPORTS_IN_MEMORY = 2
_Change: TypeAlias = tuple[int, Callable[[Decisions], Decisions]]  # at a place in the report


class CheckChangedError(LibraryError):
    """The check has been run again since it was read, so its passages have other numbers."""

    def __init__(self) -> None:
        super().__init__("reviews.run_again")


@dataclass(frozen=True, slots=True)
class ListedCheck:
    id: str
    name: str = ""
    date: datetime | None = None  # of its latest run
    documents: int = 0
    reviewed: int = 0
    look_again: int = 0
    damaged: bool = False  # then only its id is known


def listed_check(id: str, head: Head, decided: Sequence[Decisions]) -> ListedCheck:
    reviewed, again = sum(each.reviewed for each in decided), sum(each.look_again for each in decided)
    return ListedCheck(id, head.name, head.date, head.documents, reviewed, again)


class _Found:
    """One run's report, and each document as it was last shown, so that its figures are worked out once."""

    def __init__(self, report: CheckReport) -> None:
        self.report = report
        self._shown = [(Decisions(), document) for document in report]

    def shown(self, place: int, decisions: Decisions) -> CheckedDocument:
        known = self._shown[place]
        if known[0] != decisions:
            known = self._shown[place] = decisions, decisions.applied_to(self.report[place])
        return known[1]


class CachedFolder(CheckFolder):
    """Keeps the reports that were read last, as the page asks for its check again at every click."""

    def __init__(self, library: Path) -> None:
        super().__init__(library)
        self._read: dict[tuple[str, int], _Found] = {}

    def remove(self, id: str, wait: float) -> None:
        super().remove(id, wait)
        self._read = {key: found for key, found in self._read.items() if key[0] != id}

    def found(self, id: str, run: int, file: CheckFile) -> _Found:
        others = dict(self._read)  # replaced whole, as threads share it
        found = others.pop((id, run), None) or _Found(file.report())
        self._read = dict([*others.items(), ((id, run), found)][-_REPORTS_IN_MEMORY:])
        return found


class StoredCheck:
    """A check with its review, as `Checks.get` read it. Each change is on disk once its method returns.

    A `document` is a submission's id, its file's name, or its place in the report from 0. Each method that
    changes one gives it as it now stands.

    >>> text = "Barn owls hunt voles over rough grass, and find them by sound on the darkest nights."
    >>> stored = wenmai.Library("school").checks.add(wenmai.check({"ann": text}, {"notes": text}), "Essay 2")
    >>> stored.dismiss("ann", sources=["notes"]).ratio
    0.0
    >>> stored.mark_reviewed("ann", note="Her own notes.").reviewed
    True
    >>> [(d.id, d.ratio, d.look_again) for d in stored.run_again({"bo": text})]
    [('ann', 1.0, True), ('bo', 1.0, False)]
    """

    _head: Head
    _decided: list[Decisions]
    _found: _Found

    def __init__(self, folder: CachedFolder, id: str) -> None:
        self._folder, self.id = folder, id
        self._waiting: list[_Change] | None = None
        self._read()

    def __repr__(self) -> str:
        return f"<StoredCheck {self.id} {self.name!r}>"

    @property
    def name(self) -> str:
        return self._head.name

    @property
    def date(self) -> datetime:
        """When it was last run."""
        return self._head.date

    @property
    def run(self) -> int:
        """How many times it has been run. Passages keep their numbers only within one run."""
        return self._head.run

    @property
    def notices(self) -> tuple[Message, ...]:
        return self._head.notices

    @property
    def listed(self) -> ListedCheck:
        return listed_check(self.id, self._head, self._decided)

    @property
    def found(self) -> CheckReport:
        """The report without any decision."""
        paths = (*self._found.report.paths, os.fspath(self._folder.library))
        return replace(self._found.report, name=self.name, date=self.date, paths=paths)

    @property
    def report(self) -> CheckReport:
        """The report as it now stands."""
        shown = (self._found.shown(place, decisions) for place, decisions in enumerate(self._decided))
        return replace(self.found, documents=tuple(shown))

    def document(self, document: str | int) -> CheckedDocument:
        """One submission's result as it now stands."""
        place = self._place(document)
        return self._found.shown(place, self._decided[place])

    def decisions(self, document: str | int) -> Decisions:
        """Which `passages` were dismissed one by one, and which `sources` whole."""
        return self._decided[self._place(document)]

    def dismiss(
        self, document: str | int, *, passages: Collection[int] = (), sources: Collection[str] = ()
    ) -> CheckedDocument:
        """Take passages, by their numbers, or whole sources out of a document's figures."""
        numbers, ids = self._selected(document, passages, sources)
        return self._change(
            document,
            lambda old: replace(
                old,
                passages=tuple(sorted({*old.passages} | numbers)),
                sources=tuple(sorted({*old.sources} | ids)),
            ),
        )

    def restore(
        self, document: str | int, *, passages: Collection[int] = (), sources: Collection[str] = ()
    ) -> CheckedDocument:
        """Undo `dismiss`. Restoring a source that was settled as the same work opens that question again."""
        numbers, ids = self._selected(document, passages, sources)
        same = ids.intersection(self._found.report[self._place(document)].same_as)
        return self._change(
            document,
            lambda old: replace(
                old,
                passages=tuple(sorted({*old.passages} - numbers)),
                sources=tuple(sorted({*old.sources} - ids)),
                settled=old.settled and same.isdisjoint(old.sources),
            ),
        )

    def settle(self, document: str | int, *, same: bool | None) -> CheckedDocument:
        """Answer `same_as`: they are this very work and are dismissed, or they count. None asks again."""
        found = self._found.report[self._place(document)]
        if not found.same_as:
            raise UsageError("reviews.nothing_to_settle", id=found.id)

        def settled(old: Decisions) -> Decisions:
            sources = {*old.sources, *found.same_as} if same else {*old.sources} - {*found.same_as}
            return replace(old, sources=tuple(sorted(sources)), settled=same is not None)

        return self._change(document, settled)

    def mark_reviewed(
        self, document: str | int, reviewed: bool | None = True, *, note: str | None = None
    ) -> CheckedDocument:
        """Set or clear the mark, and the note. None leaves either as it is."""
        if note is not None and len(note) > limits.REVIEW_NOTE:
            raise UsageError("reviews.long_note", most=limits.REVIEW_NOTE)

        def marked(old: Decisions) -> Decisions:
            new = old if note is None else replace(old, note=note)
            if reviewed is None:
                return new
            return replace(new, reviewed=bool(reviewed), look_again=old.look_again and not reviewed)

        return self._change(document, marked)

    @contextmanager
    def together(self) -> Iterator[None]:
        """The decisions made within this block are written at its end: all of them, or none if it fails."""
        before, self._waiting = list(self._decided), []
        try:
            yield
            self._write(self._waiting)
        except BaseException:
            self._decided = before
            raise
        finally:
            self._waiting = None

    def rename(self, name: str) -> None:
        name = checked_name(name.strip())
        with self._folder.open(self.id, write=True) as file:
            file.set_head(replace(file.head(), name=name))
        self._head = replace(self._head, name=name)

    def run_again(
        self,
        late: Texts = (),
        *,
        replace: bool = False,
        withdraw: Collection[str | int] = (),
        against: Texts | None = None,
        authors: Authors | None = None,
        jobs: Jobs = 1,
        on_error: OnError = None,
        on_notice: OnNotice = None,
        on_progress: OnProgress = None,
    ) -> CheckReport:
        """Check the stored submissions and the `late` ones, keep the review, and give the new report.

        A file that has changed on disk takes its earlier text's place. With `replace`, so does any submission
        that has an earlier one's id or file name. Those in `withdraw` leave the check, with their texts and
        reviews. The archive's folders and libraries are read as they are now, unless `against` takes their
        place. `authors` adds to those that are known.
        """
        notices: list[Message] = []
        told = Work(on_notice=on_notice)

        def notify(notice: Message) -> None:
            notices.append(notice)
            told.notify(notice)

        self._read()
        gone = set(map(self._place, [withdraw] if isinstance(withdraw, str) else withdraw))
        with self._same_run() as file:
            before, given = withdrawn(self._found.report, file.given(), gone)
        work = Work(on_error, notify, on_progress, jobs)
        library = self._folder.library
        report = run_again(before, given, library, late, replace, against, authors, work)
        self._store_run(before, report, gone, notices)
        return self.report

    def _store_run(
        self, before: CheckReport, report: CheckReport, gone: Collection[int], notices: Sequence[Message]
    ) -> None:
        """Decisions are read only now, so that those made while the check ran are kept."""
        assert report.given is not None
        given = kept(report.given, self._folder.library)
        with self._same_run(write=True) as file:
            old = file.head()
            # The earlier files were not read again, so what was said of them is not said again.
            earlier = [
                notice for notice in old.notices if not notice.code.startswith(("copying.", "reviews."))
            ]
            said = tuple(dict.fromkeys([*earlier, *notices]))
            head = replace(old, date=local_now(), run=old.run + 1, documents=len(report), notices=said)
            decided = [decisions for place, decisions in enumerate(file.decisions()) if place not in gone]
            file.set_run(head, report, given, carried_over(decided, before, report))
        self._folder.vacuum(self.id)
        self._read()

    def _read(self) -> None:
        with self._folder.open(self.id) as file:
            self._head, self._decided = file.head(), file.decisions()
            self._found = self._folder.found(self.id, self._head.run, file)

    @contextmanager
    def _same_run(self, *, write: bool = False) -> Iterator[CheckFile]:
        with self._folder.open(self.id, write=write) as file:
            if file.head().run != self.run:
                raise CheckChangedError
            yield file

    def _change(self, document: str | int, change: Callable[[Decisions], Decisions]) -> CheckedDocument:
        place = self._place(document)
        if self._waiting is None:
            self._write([(place, change)])
        else:
            self._waiting.append((place, change))
            self._decided[place] = change(self._decided[place])
        return self.document(place)

    def _write(self, changes: Sequence[_Change]) -> None:
        """Each is applied to what is on disk, which another reviewer may have changed."""
        if not changes:
            return
        decided = list(self._decided)
        with self._same_run(write=True) as file:
            for place, change in changes:
                decided[place] = change(file.decisions_at(place))
                file.set_decisions(place, decided[place])
        self._decided = decided

    def _place(self, document: str | int) -> int:
        if isinstance(document, str):
            return self._found.report.place_of(document)
        if document not in range(len(self._found.report)):
            raise UsageError("reviews.no_document", id=document)
        return document

    def _selected(
        self, document: str | int, passages: Collection[int], sources: Collection[str]
    ) -> tuple[set[int], set[str]]:
        place = self._place(document)
        found = self._found.report[place]
        numbers, ids = set(passages), {sources} if isinstance(sources, str) else set(sources)
        if unknown := numbers - {passage.number for passage in found.passages}:
            raise UsageError("reviews.no_passage", id=found.id, number=min(map(str, unknown)))
        if absent := ids - {passage.source for passage in found.passages} - {*self._decided[place].sources}:
            raise UsageError("reviews.no_source", id=found.id, source=min(map(str, absent)))
        return numbers, ids


def checked_name(name: str) -> str:
    if not 0 < len(name) <= limits.CHECK_NAME:
        raise UsageError("reviews.bad_name", most=limits.CHECK_NAME)
    return name


def local_now() -> datetime:
    return datetime.now().astimezone()
