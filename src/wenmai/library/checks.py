"""Stored copy checks. Each is a SQLite file of its own in the library's `checks/` folder.

Apart from the catalog, a decision neither waits for the library's writer nor makes a new commit for search to
catch up with. And deleting the file leaves no free page that could still hold a student's text.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from wenmai.copying.decisions import Decisions
from wenmai.copying.given import Given
from wenmai.copying.results import CheckReport
from wenmai.core.messages import Message
from wenmai.library import disk
from wenmai.library.catalog import connect
from wenmai.library.errors import DamagedDocumentError, LibraryError, explained, primary_code
from wenmai.library.records import Record, pack_record, unpack_record
from wenmai.library.schema import APPLICATION_ID
from wenmai.reading.sources import LIBRARY_CATALOG

_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 4;
CREATE TABLE parts (name TEXT PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE decisions (place INTEGER PRIMARY KEY, packed BLOB NOT NULL);
"""
# What SQLite hands out of a damaged file may be anything.
_DAMAGE = (zlib.error, DamagedDocumentError, AttributeError, LookupError, TypeError, ValueError)


class NoSuchCheckError(LibraryError):
    def __init__(self, id: str) -> None:
        super().__init__("reviews.no_check", id=id)


class DamagedCheckError(LibraryError):
    def __init__(self, id: str) -> None:
        super().__init__("reviews.damaged", id=id)


@dataclass(frozen=True, slots=True)
class Head:
    name: str
    date: datetime  # of the latest run
    first_date: datetime
    run: int  # from 1
    documents: int
    notices: tuple[Message, ...] = ()


class CheckFile:
    """One check, within a transaction."""

    def __init__(self, id: str, connection: sqlite3.Connection) -> None:
        self._id, self._execute = id, connection.execute

    def head(self) -> Head:
        return self._part("head", Head)

    def report(self) -> CheckReport:
        """As the check found it."""
        return self._part("report", CheckReport)

    def given(self) -> Given:
        return self._part("given", Given)

    def decisions(self) -> list[Decisions]:
        rows = self._execute("SELECT place, packed FROM decisions ORDER BY place").fetchall()
        if [place for place, _ in rows] != list(range(self.head().documents)):
            raise DamagedCheckError(self._id)
        return [self._unpacked(Decisions, packed) for _, packed in rows]

    def decisions_at(self, place: int) -> Decisions:
        return self._unpacked(Decisions, self._value("SELECT packed FROM decisions WHERE place = ?", place))

    def set_head(self, head: Head) -> None:
        self._set_part("head", head)

    def set_decisions(self, place: int, decisions: Decisions) -> None:
        self._execute("REPLACE INTO decisions VALUES (?, ?)", (place, pack_record(decisions)))

    def set_run(self, head: Head, report: CheckReport, given: Given, decided: Sequence[Decisions]) -> None:
        self.set_head(head)
        self._set_part("report", replace(report, given=None))
        self._set_part("given", given)
        self._execute("DELETE FROM decisions")
        for place, decisions in enumerate(decided):
            self.set_decisions(place, decisions)

    def verify(self) -> None:
        sizes = {len(self.report()), len(self.given().submissions), len(self.decisions())}
        if len(sizes) > 1 or self._value("PRAGMA integrity_check(1)") != "ok":
            raise DamagedCheckError(self._id)

    def _set_part(self, name: str, record: object) -> None:
        self._execute("REPLACE INTO parts VALUES (?, ?)", (name, pack_record(record)))

    def _part(self, name: str, kind: type[Record]) -> Record:
        return self._unpacked(kind, self._value("SELECT packed FROM parts WHERE name = ?", name))

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._execute(query, parameters).fetchone()
        return row and row[0]

    def _unpacked(self, kind: type[Record], packed: object) -> Record:
        try:
            return unpack_record(kind, cast(bytes, packed))
        except _DAMAGE as error:
            raise DamagedCheckError(self._id) from error


class CheckFolder:
    def __init__(self, library: Path) -> None:
        self.library, self._folder = library, library / disk.CHECKS

    def ids(self) -> list[str]:
        return list(disk.check_files(self.library))

    def new_id(self) -> str:
        while self._path(id := os.urandom(4).hex()).exists():
            continue
        return id

    def add(
        self,
        head: Head,
        report: CheckReport,
        given: Given,
        decided: Sequence[Decisions],
        wait: float,
        id: str | None = None,
    ) -> str:
        """The file appears whole or not at all. Gives its id."""
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(_TABLES)
            CheckFile("", connection).set_run(head, report, given, decided)
            connection.commit()
            image = connection.serialize()
        # Whoever may read the catalog may read the checks.
        mode = (self.library / LIBRARY_CATALOG).stat().st_mode
        with self._tidied(wait):
            id = self.new_id() if id is None else id
            if not disk.CHECK_ID.fullmatch(id) or self._path(id).exists():
                raise LibraryError("reviews.bad_id", id=id)
            draft = self._folder / f"{id}.new"
            try:
                disk.write_synced(draft, [image], mode)
                disk.rename_synced(draft, self._path(id))
            finally:
                disk.delete(draft)
        return id

    def remove(self, id: str, wait: float) -> None:
        """A damaged check can be removed too."""
        path = self._existing(id)
        with self._tidied(wait):
            disk.delete_synced(path)
            self._tidy()

    @contextmanager
    def open(self, id: str, *, write: bool = False) -> Iterator[CheckFile]:
        """What is written is committed when the block ends, and undone if it fails."""
        path = self._existing(id)
        try:
            with closing(connect(path)) as connection:
                if write:
                    # EXTRA also syncs the folder once the journal is deleted, which is what commits.
                    for setting in ("synchronous = EXTRA", "fullfsync = ON", "secure_delete = ON"):
                        connection.execute(f"PRAGMA {setting}")
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield CheckFile(id, connection)
                connection.execute("COMMIT")
        except UnicodeDecodeError as error:  # SQLite quotes a garbled name in its complaint
            raise DamagedCheckError(id) from error
        except sqlite3.Error as error:
            self._existing(id)
            code = primary_code(error)
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise DamagedCheckError(id) from error
            if code == sqlite3.SQLITE_READONLY:
                raise LibraryError("library.read_only", folder=str(self.library)) from error
            raise LibraryError("reviews.unusable", id=id, cause=error) from error

    def require_writable(self) -> None:
        if not os.access(self._folder if self._folder.exists() else self.library, os.W_OK):
            raise LibraryError("library.read_only", folder=str(self.library))

    def compact(self, wait: float) -> None:
        """Delete what killed writers left, and give back the room of earlier runs."""
        if self._folder.exists():
            with self._tidied(wait):
                for id in self.ids():
                    self.vacuum(id)

    def vacuum(self, id: str) -> None:
        """It also drops any stray copy of a replaced text. It needs room for the file again, and can wait."""
        with suppress(sqlite3.Error, UnicodeDecodeError), closing(connect(self._path(id))) as connection:
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute("VACUUM")

    def problems(self) -> Iterator[Message]:
        for id in self.ids():
            try:
                with self.open(id) as file:
                    file.verify()
            except NoSuchCheckError:  # deleted meanwhile
                continue
            except LibraryError as error:
                yield error.message

    @contextmanager
    def _tidied(self, wait: float) -> Iterator[None]:
        """The folder's own lock, which is held only while a file is added or deleted."""
        self.require_writable()
        disk.make_inner_folder(self._folder)
        with explained(self.library), disk.write_lock(self._folder, wait, None):
            self._tidy()
            yield

    def _tidy(self) -> None:
        """Delete what killed writers left: drafts, and the journals of deleted checks."""
        for path in [*self._folder.glob("*.new"), *self._folder.glob("*.sqlite-journal")]:
            if path.suffix == ".new" or not path.with_suffix(".sqlite").exists():
                disk.delete_synced(path)

    def _path(self, id: str) -> Path:
        return self._folder / f"{id}.sqlite"

    def _existing(self, id: str) -> Path:
        if not (isinstance(id, str) and disk.CHECK_ID.fullmatch(id) and self._path(id).exists()):
            raise NoSuchCheckError(id)
        return self._path(id)
