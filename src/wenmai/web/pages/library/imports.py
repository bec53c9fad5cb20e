"""What became of each import. It is kept in the library's folder until it is dismissed."""

import json
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import RLock, Timer
from typing import Literal

from fastapi import HTTPException
from pydantic import TypeAdapter

from wenmai.api.inputs import Upload
from wenmai.api.library import Library, Revision
from wenmai.core.errors import WenmaiError
from wenmai.web.jobs import Job
from wenmai.web.language import LANGUAGES, explain

UNDER_WAY = ("waiting", "reading")
FOLDER = "imports"
# Of those with nothing to attend to, as a script that adds files dismisses none.
PLAIN_IMPORTS_KEPT = 20
_SECONDS_BETWEEN_SAVES = 0.5

# "interrupted" is by the server's stopping.
State = Literal["running", "done", "failed", "cancelled", "interrupted"]


@dataclass
class Offer:
    """The stored file that an upload could replace."""

    name: str
    outdated: int  # its documents that would be removed
    unread: int  # rows of the upload that could not be read, whose earlier versions would be among those


@dataclass
class FileStatus:
    name: str
    state: Literal["waiting", "reading", "added", "unchanged", "failed", "stopped", "replaced"] = "waiting"
    documents: int = 0  # that were read from it
    added: int = 0
    # Documents that took another id, because a different document has theirs; and the first such id.
    renamed: int = 0
    renamed_as: str | None = None
    problem_count: int = 0
    problems: list[str] = field(default_factory=list)  # the first few
    offer: Offer | None = None


@dataclass(frozen=True)
class ImportStatus:
    id: str  # which is also its job's
    state: State
    started: float  # in seconds since 1970
    error: str | None
    files: list[FileStatus]


@dataclass
class Record:
    """What is stored. Words are in each language, as the reader may change theirs."""

    started: float
    files: list[FileStatus]
    state: State = "running"
    error: dict[str, str] = field(default_factory=dict)
    problems: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    revisions: dict[str, Revision] = field(default_factory=dict)
    # Until the files are counted: their origins, and how many documents the library had from each.
    origins: list[str] = field(default_factory=list)
    before: dict[str, int] = field(default_factory=dict)


_RECORD = TypeAdapter(Record)


class Import:
    def __init__(self, library: Library, id: str, record: Record) -> None:
        self.library, self.id, self.record = library, id, record
        self.job: Job | None = None
        self._path: Path | None = library.path / FOLDER / f"{id}.json"
        self._lock = RLock()
        self._timer: Timer | None = None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """The change is saved shortly, together with those that follow it."""
        with self._lock:
            yield
            if self._timer is None:
                self._timer = Timer(_SECONDS_BETWEEN_SAVES, self.save)
                self._timer.daemon = True
                self._timer.start()

    def save(self) -> None:
        """A full disk must not fail the import, whose result then lasts only as long as the server."""
        with self._lock, suppress(OSError):
            if self._timer:
                self._timer.cancel()
            self._timer = None
            if self._path:
                self._path.parent.mkdir(0o700, exist_ok=True)
                draft = self._path.with_suffix(".draft")
                draft.touch(0o600)
                draft.write_text(json.dumps(_RECORD.dump_python(self.record)), "ascii")
                draft.replace(self._path)

    def delete(self) -> None:
        with self._lock, suppress(OSError):
            path, self._path = self._path, None
            if path:
                path.unlink()

    def begin(self, uploads: Sequence[Upload]) -> None:
        with self._lock:
            self.record.origins = [upload.origin for upload in uploads]
            self.record.before = self._sizes()
            self.save()

    def _sizes(self) -> dict[str, int]:
        """Of its files, and of the members of its zips."""
        origins = set(self.record.origins)

        def is_own(path: str) -> bool:
            return bool(path) and (path in origins or is_own(path.rpartition("/")[0]))

        return {path: size for path, size in self.library.file_sizes().items() if is_own(path)}

    def count(self) -> None:
        """Ask the library what was added, as a worker or server that stopped has not told it all."""
        with self._lock:
            record, sizes = self.record, {}
            with suppress(WenmaiError):
                sizes = self._sizes() if record.origins else {}
            for status in record.files:
                if status.state in UNDER_WAY:
                    status.state = "stopped"
            named = {status.name: status for status in record.files}
            for path, size in sizes.items():
                name, added = path.partition("/")[2], size - record.before.get(path, 0)
                if added > 0 and name not in named:
                    record.files.append(FileStatus(name, "stopped", added=added))
                elif added > 0 and added > (status := named[name]).added:
                    status.added = added
                    status.state = "added" if status.state == "unchanged" else status.state
            record.origins, record.before = [], {}

    def settle(self) -> None:
        """Record how it ended, once its job has. Without a job it was an earlier server's."""
        with self._lock:
            job, record = self.job, self.record
            if record.state != "running" or (job and not (job.future and job.future.done())):
                return
            self.count()
            if job and job.error:
                record.state, record.error = "failed", {one: explain(one, job.error) for one in LANGUAGES}
            elif job and job.state == "done":
                record.state = "done"
            else:
                record.state = "cancelled" if job and not job.interrupted else "interrupted"
            self.save()

    def status(self, language: str) -> ImportStatus:
        with self._lock:
            record = self.record
            files = [
                replace(file, problems=record.problems.get(file.name, {}).get(language, []))
                for file in record.files
            ]
            return ImportStatus(self.id, record.state, record.started, record.error.get(language), files)

    def end_offer(self, name: str, *, replaced: bool = False) -> None:
        with self.changing():
            self.record.revisions.pop(name, None)
            for file in self.record.files:
                if file.name == name:
                    file.offer = None
                    if replaced:
                        file.state, file.renamed, file.renamed_as = "replaced", 0, None

    @property
    def is_plain(self) -> bool:
        files = self.record.files
        return self.record.state == "done" and not any(file.problem_count or file.offer for file in files)


class Imports:
    """Those of one library, oldest first."""

    def __init__(self, library: Library) -> None:
        self._library, found = library, []
        for path in (library.path / FOLDER).glob("*.json"):
            with suppress(OSError, ValueError):  # a damaged one is no reason to refuse the page
                found.append(
                    Import(library, path.stem, _RECORD.validate_python(json.loads(path.read_bytes())))
                )
        self._imports = {one.id: one for one in sorted(found, key=lambda one: one.record.started)}
        for one in found:
            one.settle()

    def all(self) -> list[Import]:
        return list(self._imports.values())

    def new(self, uploads: Sequence[Upload]) -> Import:
        record = Record(time.time(), [FileStatus(file.name) for file in uploads])
        return Import(self._library, secrets.token_hex(12), record)

    def keep(self, started: Import, job: Job) -> None:
        for old in [one for one in self.all() if one.is_plain][:-PLAIN_IMPORTS_KEPT]:
            self.dismiss(old)
        started.job = job
        started.save()
        self._imports[started.id] = started
        if job.future:
            job.future.add_done_callback(lambda _: started.settle())

    def get(self, id: str) -> Import:
        if (found := self._imports.get(id)) is None:
            raise HTTPException(404, "library.import_dismissed")
        return found

    def dismiss(self, one: Import) -> None:
        self._imports.pop(one.id, None)
        one.delete()

    def replaced(self, by: Import, name: str, applied: Revision) -> None:
        """Earlier imports' offers for the same file lapse, as what they added has now gone."""
        for one in self.all():
            if one.record.started < by.record.started:
                for other, revision in list(one.record.revisions.items()):
                    if revision.name == applied.name:
                        one.end_offer(other)
        by.end_offer(name, replaced=True)
