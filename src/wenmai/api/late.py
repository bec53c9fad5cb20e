"""Running a stored check again, with late submissions, from what it was given."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from wenmai.api.checks import Authors, check, names_of, unreadable, with_archive
from wenmai.api.inputs import Texts, paths_of, read
from wenmai.api.sieve import ComposedArchive
from wenmai.api.work import Work
from wenmai.copying.given import ArchivePath, Given, Keeping
from wenmai.copying.identity import identify, read_authors
from wenmai.copying.results import CheckedDocument, CheckReport, Failure, Reason
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.library.catalog import open_catalog
from wenmai.reading.sources import file_holding, is_library
from wenmai.reading.stream import unchanged

# A submission, or the result of one that could not be read.
Entry: TypeAlias = Document | CheckedDocument
_OWN_LIBRARY = ""  # as an archive's path, so that the library can be moved


def kept(given: Given, library: Path) -> Given:
    """As it is stored. Of a table's other columns a check needs only the authors."""

    def lean(document: Document) -> Document:
        authors = identify(document).authors
        return replace(document, metadata={"authors": list(authors)} if authors else {})

    own = library.resolve()
    return replace(
        given,
        submissions=tuple(document and lean(document) for document in given.submissions),
        templates=tuple(map(lean, given.templates)),
        archive=tuple(map(lean, given.archive)),
        archive_paths=tuple(
            replace(p, path=_OWN_LIBRARY) if Path(p.path).resolve() == own else p for p in given.archive_paths
        ),
    )


def withdrawn(report: CheckReport, given: Given, places: Collection[int]) -> tuple[CheckReport, Given]:
    """Both without the submissions at some places."""
    staying = [place for place in range(len(report)) if place not in places]
    gone = {report[place].id for place in places}
    names = tuple(name for name in report.input_names if name not in gone)
    return (
        replace(report, documents=tuple(report[place] for place in staying), input_names=names),
        replace(given, submissions=tuple(given.submissions[place] for place in staying)),
    )


def run_again(
    before: CheckReport,
    given: Given,
    library: Path,
    late: Texts,
    replacing: bool,
    against: Texts | None,
    authors: Authors | None,
    work: Work,
) -> CheckReport:
    """The earlier submissions keep their places in the report."""
    places = tuple(ArchivePath(p.name, p.path or str(library)) for p in given.archive_paths)
    given = replace(given, archive_paths=places)
    if against is None:
        _require_archive(given)
    named = {**given.authors, **({} if authors is None else read_authors(authors))}
    entries: list[Entry] = [d or found for d, found in zip(given.submissions, before, strict=True)]
    _take_in(entries, list(_arrivals(late, work)), replacing, work.notify)

    if not entries:
        raise UsageError("reviews.none_left")

    archive = _Archive(given, against, work)
    report = check(
        [entry for entry in entries if isinstance(entry, Document)],
        ComposedArchive(archive.documents) if archive.exists else None,
        only_against=not before.among_inputs,
        template=given.templates,
        include=[reason.value for reason in Reason if reason not in before.exclusions],
        authors=named,
        model=before.model or None,
        jobs=work.jobs,
        on_error=work.on_error,
        on_notice=work.on_notice,
        on_progress=work.on_progress,
    )
    assert report.given is not None
    results = iter(report)
    replaced = () if against is None else tuple(place.name for place in places)
    added = tuple(str(Path(path).absolute()) for path in paths_of(late, against))
    # What could not be read of an upload is still missing from the archive. A path has been tried again.
    unread = [f for f in before.archive_failures if not f.id.startswith(tuple(p.name for p in places))]
    return replace(
        report,
        documents=tuple(next(results) if isinstance(entry, Document) else entry for entry in entries),
        archive_failures=tuple(dict.fromkeys([*unread, *archive.failures])),
        input_names=tuple(dict.fromkeys(before.input_names + names_of(paths_of(late)))),
        archive_names=tuple(
            dict.fromkeys(
                [n for n in before.archive_names if n not in replaced] + [*names_of(paths_of(against))]
            )
        ),
        paths=tuple(dict.fromkeys(before.paths + added)),
        given=replace(
            archive.given,
            submissions=tuple(entry if isinstance(entry, Document) else None for entry in entries),
            authors=report.given.authors,
            archive=tuple(archive.held),
        ),
    )


def _require_archive(given: Given) -> None:
    """Going on without a part of it would lower the figures."""
    if given.archive_was_streamed:
        raise UsageError("reviews.archive_not_kept")
    for place in given.archive_paths:
        if not (Path(place.path).exists() or file_holding(place.path)):
            raise UsageError("reviews.archive_gone", path=place.path)


class _Archive:
    """The documents that were kept, and then those of the paths, or of what takes their place."""

    def __init__(self, given: Given, against: Texts | None, work: Work) -> None:
        self.failures: list[Failure] = []
        self.held, self._work = list(given.archive), work
        self._keeping = Keeping()
        if against is not None:
            self.given, self._keeping = with_archive(given, against)
        else:
            self.given = given
            if paths := [
                place.from_here for place in given.archive_paths if not _is_empty_library(place.path)
            ]:
                against = read(paths, **asdict(given.reading))
        self._against = against
        self._far = [p for p in self.given.archive_paths if p.from_here != p.name and not is_library(p.path)]
        self.exists = bool(self.held or given.archive_paths) or against is not None

    def documents(self, sifted: Callable[[Texts], Texts]) -> Iterator[Document]:
        yield from tuple(self.held)
        if self._against is None:
            return
        known = {(document.id, document.origin, document.text) for document in self.held}
        work = replace(self._work, on_error=self._fail, failed=[])
        for document in work.each(unchanged, sifted(self._against), "copying.searching"):
            document = replace(document, id=self._as_first_named(document.id))
            if (document.id, document.origin, document.text) not in known:
                self.held += [document] * self._keeping.includes(document)
                yield document

    def _as_first_named(self, id: str) -> str:
        """From another folder the archive is read by its absolute path, which a report should not show."""
        for place in self._far:
            if id == place.path or id.startswith((f"{place.path}/", f"{place.path}\\", f"{place.path}:")):
                return place.name.rstrip("/\\") + id.removeprefix(place.path)
        return id

    def _fail(self, error: ReadError) -> None:
        self._work.fail(error)
        self.failures.append(Failure(self._as_first_named(error.source), error.cause))


def _is_empty_library(path: str) -> bool:
    if not is_library(path):
        return False
    with open_catalog(Path(path)) as catalog:
        return not catalog.count()


def _arrivals(late: Texts, work: Work) -> Iterator[Entry]:
    failed: list[Entry] = []

    def fail(error: ReadError) -> None:
        work.fail(error)
        failed.append(unreadable(error))

    if not (isinstance(late, list | tuple) and not late):
        yield from replace(work, on_error=fail, failed=[], pictures=True).each(unchanged, late)
    yield from failed


def _take_in(
    entries: list[Entry], arrivals: Sequence[Entry], replacing: bool, notify: Callable[[Message], None]
) -> None:
    """No earlier text is given up for a namesake unless the user says so: it may be another student's."""
    free = dict(enumerate(entries))  # each stands for one arrival at most
    there: list[str] = []
    replaced: list[str] = []
    namesakes: list[str] = []
    for new in arrivals:
        alike = [place for place, old in free.items() if _file_name(old) == _file_name(new)]
        alike = [place for place in alike if _is_same_one(free[place], new)] or alike
        unread = [place for place in alike if not isinstance(free[place], Document)]
        if not isinstance(new, Document):
            entries += [new] * (not unread)
        elif same := [
            place for place in alike if _is_same_one(free[place], new) and free[place].text == new.text
        ]:
            there.append(free.pop(same[0]).id)
        elif len(alike) == 1 and (unread or replacing or _is_same_file(free[alike[0]], new)):
            entries[alike[0]] = new
            replaced.append(free.pop(alike[0]).id)
        elif replacing and alike:
            raise UsageError("reviews.replaces_several", id=new.id, ids=[free[place].id for place in alike])
        else:
            entries.append(new)
            namesakes += [new.id] * bool(alike)
    told = {"reviews.already_there": there, "reviews.replaced": replaced, "reviews.namesakes": namesakes}
    for code, ids in told.items():
        if ids:
            notify(Message(code, count=len(ids), ids=ids))


def _file_name(entry: Entry) -> str:
    """Or the id of a row, or of a text that came from no file."""
    if isinstance(entry, Document) and (entry.origin is None or entry.origin.row is not None):
        return entry.id
    return PurePosixPath(entry.id.replace("\\", "/")).name


def _is_same_one(old: Entry, new: Entry) -> bool:
    """An id may be only a row's number, so other authors tell two apart."""
    if (
        isinstance(old, Document)
        and isinstance(new, Document)
        and identify(old).authors != identify(new).authors
    ):
        return False
    return old.id == new.id or _is_same_file(old, new)


def _is_same_file(old: Entry, new: Entry) -> bool:
    """A table's row is not: its number passes to another student when the table is sorted."""
    if not (isinstance(old, Document) and isinstance(new, Document) and old.origin):
        return False
    return old.origin == new.origin and old.origin.row is None and Path(old.origin.path).is_absolute()
