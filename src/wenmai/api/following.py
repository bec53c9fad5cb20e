"""Keeping a library up to date with folders whose files come and change."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias

from wenmai.api.library import FileChanges, Library, LibraryBusyError
from wenmai.core.errors import ReadError, UsageError, WenmaiError
from wenmai.core.messages import Message
from wenmai.reading.sources import Input, file_holding, files_in, is_bibliography, is_library
from wenmai.runtime.parallel import Jobs, cut_by_weight

SECONDS_BETWEEN_LOOKS = 2.0
# Between two writes, others get their turn at the library.
_BYTES_A_WRITE, _FILE_OVERHEAD = 20_000_000, 100_000
_FIRST_RETRY_SECONDS = 30.0
_UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".tmp", "~")

_Signature: TypeAlias = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Following:
    """How far a library is in step with the folders that it follows. The counts are since the start."""

    state: Literal["indexing", "current", "busy", "failed"] = "indexing"
    files: int = 0  # in the folders
    waiting: int = 0  # of those, the new or changed ones that are yet to be read
    added: int = 0
    replaced: int = 0
    removed: int = 0  # rows that left their tables
    missing: tuple[str, ...] = ()  # folders that are not there just now
    gone: tuple[str, ...] = ()  # files that left the folders, whose documents stay
    failures: tuple[ReadError, ...] = ()  # the first of each file that still cannot be read in full
    error: Message | None = None  # why the last write failed


def follow(
    library: Library | Input, *folders: Input, seconds: float = SECONDS_BETWEEN_LOOKS, jobs: Jobs = 1
) -> Iterator[Following]:
    """Index the folders' new and changed files for as long as you iterate, and give the state at each step.

    It looks every few `seconds`, and reads a file once two looks have found it the same. A busy library, a
    missing folder and an unreadable file are tried again. A deleted file's documents stay.

    >>> library = wenmai.Library("notes")
    >>> for step in wenmai.follow(library, "examples/en", seconds=0):
    ...     if step.state == "current":
    ...         break
    >>> "examples/en/flood-defence.md" in library
    True
    """
    library = library if isinstance(library, Library) else Library(library, wait=0)
    names = [os.fspath(folder) for folder in folders]
    if not names:
        raise UsageError("library.follow_nothing")
    for name in names:
        if not os.path.isdir(name):  # noqa: PTH112 (Path("") is ".")
            raise UsageError("library.follow_no_folder", folder=name)
        if is_library(name) or Path(name).resolve().is_relative_to(library.path.resolve()):
            raise UsageError("library.follow_library", folder=name)
    return _Follower(library, names, jobs).steps(seconds)


@dataclass
class _Follower:
    library: Library
    folders: Sequence[str]
    jobs: Jobs
    status: Following = field(default_factory=Following)
    seen: dict[str, _Signature] = field(default_factory=dict)  # at the last look
    read: dict[str, _Signature] = field(default_factory=dict)  # just before each was indexed
    failures: dict[str, list[ReadError]] = field(default_factory=dict)
    retries: dict[str, tuple[float, float]] = field(default_factory=dict)  # when, and after what pause

    def steps(self, seconds: float) -> Iterator[Following]:
        self.library.create()
        while True:
            started = time.monotonic()
            ready = self._look()
            pause = max(seconds, 10 * (time.monotonic() - started)) if seconds else 0  # a huge tree, seldom
            if ready and self.status.state in ("indexing", "current"):
                yield self._now("indexing")
            for names in cut_by_weight(ready, self._weight, _BYTES_A_WRITE):
                try:
                    self._index(names)
                except LibraryBusyError:
                    yield self._now("busy")
                    break
                except WenmaiError as error:
                    yield self._now("failed", error.message)
                    pause *= 10
                    break
                if names[-1] != ready[-1]:
                    yield self._now("indexing")
                    time.sleep(seconds / 10)
            else:
                yield self._now("indexing" if self._waiting() else "current")
            time.sleep(pause)

    def _look(self) -> list[str]:
        """The files that are due to be read, and have not changed since the last look."""
        before = self.seen
        self.seen = {
            name: signature
            for folder in self.folders
            for name in files_in(folder)
            if not name.lower().endswith(_UNFINISHED) and (signature := _signature(name))
        }
        for name in before.keys() - self.seen.keys():
            for known in (self.read, self.failures, self.retries):
                known.pop(name, None)
        missing = tuple(folder for folder in self.folders if not Path(folder).is_dir())
        if not before or before.keys() != self.seen.keys() or self.status.gone:
            with suppress(WenmaiError):  # a write will say what is wrong with the library
                self.status = replace(self.status, gone=self._gone(missing))
        self.status = replace(self.status, missing=missing)
        now = time.monotonic()
        due = {*self._waiting(), *(name for name, (when, _) in self.retries.items() if when <= now)}
        steady = [name for name, signature in self.seen.items() if before.get(name) == signature]
        if due.isdisjoint(steady):
            return []
        # A reference manager's export comes last each time, as it may describe papers that came after it.
        exports = list(filter(is_bibliography, steady))
        return [name for name in steady if name in due and not is_bibliography(name)] + exports

    def _weight(self, name: str) -> int:
        return self.seen[name][0] + _FILE_OVERHEAD

    def _waiting(self) -> list[str]:
        return [name for name, signature in self.seen.items() if self.read.get(name) != signature]

    def _gone(self, missing: Sequence[str]) -> tuple[str, ...]:
        roots = tuple(f"{Path(folder).resolve()}{os.sep}" for folder in self.folders if folder not in missing)
        return tuple(
            name
            for path, name in self.library.files().items()
            if path.startswith(roots) and name not in self.seen and file_holding(path) is None
        )

    def _index(self, names: list[str]) -> None:
        # Earlier writes may have taken long enough for a file to be opened for writing again.
        names = [name for name in names if _signature(name) == self.seen[name]]
        if not names:
            return
        errors: list[ReadError] = []
        self.library.index(
            names, jobs=self.jobs, on_file=self._count, on_error=errors.append, on_notice=lambda _: None
        )
        for name in names:
            self.failures.pop(name, None)
        for error in errors:
            name = error.file  # which may be a member of one of the zips
            while name not in self.seen and "/" in name:
                name = name.rpartition("/")[0]
            if all(error.file != other.file for other in self.failures.setdefault(name, [])):
                self.failures[name].append(error)
        for name in names:
            # The cause may pass without a change to the file, as another program's lock does.
            _, pause = self.retries.pop(name, (0.0, 0.0))
            if name in self.failures:
                pause = 4 * pause if self.read.get(name) == self.seen[name] else _FIRST_RETRY_SECONDS
                self.retries[name] = time.monotonic() + pause, pause
            self.read[name] = self.seen[name]

    def _count(self, file: FileChanges) -> None:
        status = self.status
        self.status = replace(
            status,
            added=status.added + file.added,
            replaced=status.replaced + file.replaced,
            removed=status.removed + file.removed,
        )

    def _now(
        self, state: Literal["indexing", "current", "busy", "failed"], error: Message | None = None
    ) -> Following:
        self.status = replace(
            self.status,
            state=state,
            error=error,
            files=len(self.seen),
            waiting=len(self._waiting()),
            failures=tuple(error for errors in self.failures.values() for error in errors),
        )
        return self.status


def _signature(name: str) -> _Signature | None:
    """With the times and the inode, as a program may save a file of the same size and put its time back."""
    try:
        status = Path(name).stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
