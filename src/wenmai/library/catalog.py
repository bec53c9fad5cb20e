"""Opening the catalog, and the questions that are asked of one commit of it.

It is a SQLite database in write-ahead mode, so readers and the writer do not wait for each other.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from wenmai.core.document import Document, Origin
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.library import schema, segments
from wenmai.library.errors import (
    DamagedCatalogError,
    LibraryError,
    LibraryFolderError,
    explained,
    primary_code,
)
from wenmai.library.packing import decode, from_blob, to_blob, unpack, unpack_metadata
from wenmai.library.schema import checking_on_failure
from wenmai.library.segments import SegmentRecord
from wenmai.library.settings import Settings
from wenmai.reading.sources import LIBRARY_CATALOG, is_library
from wenmai.reading.stream import Task

# The path of the source of documents that came from no file.
NO_FILE = ""
STATE = {
    "commit": bytes,
    "next document": int,
    "next segment": int,
    "erased bytes": int,
    "settings checksum": int,
    "unlinked": int,
}
_WHOLE_DOCUMENTS = """
    SELECT id, path, row, sheet, key, contents.packed, metadata.packed, digest, {modified}
    FROM documents JOIN sources ON sources.number = source
    LEFT JOIN contents ON contents.number = documents.number
    LEFT JOIN metadata ON metadata.number = documents.number
    WHERE documents.number = ?
"""
_HELD = """
    SELECT documents.number, id, path, key, digest, text_digest, row, sheet
    FROM documents JOIN sources ON sources.number = source WHERE
"""
_READING_ORDER = "ORDER BY source, sheet, row, number"
# About how many characters a byte of packed text holds.
_CHARACTERS_A_BYTE = 2


class Held(NamedTuple):
    """What the catalog knows of a stored document without unpacking it."""

    number: int
    id: str
    path: str
    key: str
    digest: bytes
    text_digest: int
    row: int | None
    sheet: str | None


class StoredColumn(NamedTuple):
    """A column that a table's stored documents were read from."""

    sheet: str  # "" outside a workbook
    role: str  # "text", "id" or "title"
    name: str


class Catalog:
    """A *number* here is a document's in the catalog. It is never used again, even for a new version."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.known_settings: Settings | None = None  # a writer that changes them sets this too

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.connection.execute(query, parameters).fetchone()
        return row and row[0]

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.connection.execute(query, parameters)]

    def state(self, name: str) -> Any:
        value = self.value("SELECT value FROM state WHERE name = ?", name)
        if not isinstance(value, STATE[name]):
            raise DamagedCatalogError(Message("library.lacks_state", name=name))
        return value

    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def settings(self) -> Settings:
        if self.known_settings is None:
            self.known_settings = Settings.from_bytes(self.value("SELECT value FROM settings"))
        return self.known_settings

    def segments(self) -> list[SegmentRecord]:
        """In the order of their documents' numbers."""
        return [
            SegmentRecord(*row) for row in self.connection.execute("SELECT * FROM segments ORDER BY first")
        ]

    def citing(self) -> list[SegmentRecord]:
        """The segment of the words that cite papers, if there is one."""
        return [SegmentRecord(*row) for row in self.connection.execute("SELECT * FROM citing")]

    def paper_numbers(self) -> list[int]:
        return self.column("SELECT number FROM papers JOIN documents USING (number) ORDER BY number")

    def correction(self, number: int) -> bytes | None:
        packed: bytes | None = self.value("SELECT packed FROM corrections WHERE number = ?", number)
        return packed

    def removed(self) -> list[int]:
        """Documents that are gone, but whose words a segment still holds."""
        return self.column("SELECT number FROM removed")

    def count(self) -> int:
        return int(self.value("SELECT count(*) FROM documents"))

    def number_of(self, id: object) -> int | None:
        if not isinstance(id, str):
            raise UsageError("library.id_type", kind=type(id).__name__)
        number: int | None = self.value("SELECT number FROM documents WHERE id = ?", to_blob(id))
        return number

    def held(self, path: str, key: str) -> Held | None:
        return next(iter(self._held("path = ? AND key = ?", to_blob(path), to_blob(key))), None)

    def held_as(self, id: str) -> Held | None:
        return next(iter(self._held("id = ?", to_blob(id))), None)

    def held_from(self, path: str) -> list[Held]:
        return self._held("path = ? ORDER BY sheet, row", to_blob(path))

    def held_by_prefix(self, path: str, prefix: str) -> list[Held]:
        """The documents of a source whose keys start so."""
        start = to_blob(prefix)
        return self._held("path = ? AND key BETWEEN ? AND ?", to_blob(path), start, start + b"\xff")

    def has_prefix(self, path: str, prefix: str) -> bool:
        start = to_blob(prefix)
        return bool(
            self._held("path = ? AND key BETWEEN ? AND ? LIMIT 1", to_blob(path), start, start + b"\xff")
        )

    def has_documents(self, path: str, *, before: int) -> bool:
        """Whether any that came from this file has a lower number."""
        query = "SELECT 1 FROM documents WHERE source = (SELECT number FROM sources WHERE path = ?)"
        return bool(self.value(f"{query} AND +number < ? LIMIT 1", to_blob(path), before))

    def _held(self, condition: str, *parameters: bytes) -> list[Held]:
        rows = self.connection.execute(_HELD + condition, parameters).fetchall()
        return [
            Held(
                number,
                from_blob(id),
                from_blob(path),
                from_blob(key),
                digest,
                text_digest,
                row,
                sheet and from_blob(sheet),
            )
            for number, id, path, key, digest, text_digest, row, sheet in rows
        ]

    def numbers_from(self, path: str) -> list[int]:
        query = "SELECT number FROM documents WHERE source = (SELECT number FROM sources WHERE path = ?)"
        return self.column(f"{query} ORDER BY sheet, row, number", to_blob(path))

    def paths(self) -> list[str]:
        return [from_blob(path) for path in self.column("SELECT path FROM sources") if path]

    def names(self) -> dict[str, str]:
        """The name under which each file was first indexed, by its resolved path."""
        rows = self.connection.execute(
            "SELECT path, name FROM sources "
            "WHERE length(path) AND EXISTS (SELECT 1 FROM documents WHERE source = sources.number)"
        )
        return {from_blob(path): from_blob(name) for path, name in rows}

    def file_sizes(self) -> dict[str, int]:
        """The number of documents from each file, by its resolved path."""
        rows = self.connection.execute(
            "SELECT path, count(*) FROM documents JOIN sources ON sources.number = source GROUP BY source"
        )
        return {from_blob(path): count for path, count in rows if path}

    def reading(self, path: str) -> dict[str, Any] | None:
        """How a file was last read, if that is known. Only for a writer: format 1 lacks the column."""
        packed = self.value("SELECT reading FROM sources WHERE path = ?", to_blob(path))
        return None if packed is None else dict(decode(packed))

    def stamp(self, path: str) -> bytes | None:
        stamp: bytes | None = self.value("SELECT stamp FROM sources WHERE path = ?", to_blob(path))
        return stamp

    def in_reading_order(self) -> Iterator[int]:
        """Files in the order in which they were first indexed, and each one's rows in their own."""
        return (row[0] for row in self.connection.execute(f"SELECT number FROM documents {_READING_ORDER}"))

    def listing(self) -> Iterator[tuple[int, str, Origin | None, int | None]]:
        """In that order, each document's number, id, origin and file's time, without reading it."""
        rows = self.connection.execute(f"SELECT number, path, {self._modified} FROM sources")
        sources = {number: (from_blob(path), modified) for number, path, modified in rows}
        query = f"SELECT number, id, source, row, sheet FROM documents {_READING_ORDER}"
        for number, id, source, row, sheet in self.connection.execute(query):
            if source not in sources:
                raise DamagedCatalogError(Message("library.lacks_document", number=number))
            path, modified = sources[source]
            yield number, from_blob(id), _origin(path, row, sheet), modified

    @cached_property
    def file(self) -> str:
        return os.fsdecode(
            self.value("SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'")
        )

    @cached_property
    def _modified(self) -> str:
        return "modified" if self.format() >= schema.FILE_TIMES_SINCE else "NULL"

    @cached_property
    def _whole_documents(self) -> str:
        return _WHOLE_DOCUMENTS.format(modified=self._modified)

    def task(self, number: int) -> Task:
        """A document that is yet to be unpacked."""
        if (found := self.connection.execute(self._whole_documents, (number,)).fetchone()) is None:
            raise DamagedCatalogError(Message("library.lacks_document", number=number))
        id, path, row, sheet, key, content, metadata, digest, modified = found
        id, origin = from_blob(id), _origin(from_blob(path), row, sheet)
        load = partial(unpack, id, origin, content, metadata, digest, self.file, modified)
        weight = _CHARACTERS_A_BYTE * len(content or b"")
        return Task(id, id, origin, from_blob(key), weight, load, modified=modified)

    def document(self, number: int) -> Document:
        return self.task(number).load()

    def ids(self, numbers: Sequence[int]) -> list[str]:
        return [
            from_blob(self.value("SELECT id FROM documents WHERE number = ?", number)) for number in numbers
        ]

    def all_ids(self) -> list[str]:
        """In the order of their numbers."""
        return list(map(from_blob, self.column("SELECT id FROM documents ORDER BY number")))

    def newest_ids(self, places: range) -> list[str]:
        query = "SELECT id FROM documents ORDER BY number DESC LIMIT ? OFFSET ?"
        return list(map(from_blob, self.column(query, len(places), places.start)))

    def all_packed(self) -> Iterator[tuple[bytes, bytes, bytes | None, bytes]]:
        """Each document's id, content, metadata and digest, as they are stored."""
        return self.connection.execute(
            "SELECT id, contents.packed, metadata.packed, digest FROM documents "
            "LEFT JOIN contents USING (number) LEFT JOIN metadata USING (number) ORDER BY number"
        )

    def field_counts(self) -> dict[str, int]:
        rows = self.connection.execute("SELECT name, documents FROM fields WHERE documents ORDER BY rowid")
        return {from_blob(name): int(count) for name, count in rows}

    def all_metadata(self) -> Iterator[tuple[int, dict[str, object]]]:
        rows = self.connection.execute(
            "SELECT number, id, packed FROM metadata JOIN documents USING (number)"
        )
        return ((number, unpack_metadata(from_blob(id), packed)) for number, id, packed in rows)

    def copies_since(self, first: int) -> list[tuple[str, str]]:
        """The id of each document from this number on that has an earlier one's text, and the earliest's."""
        rows = self.connection.execute(
            "SELECT copy.id, original.id FROM documents AS copy "
            "JOIN documents AS original ON original.number = "
            "(SELECT min(number) FROM documents WHERE text_digest = copy.text_digest) "
            "WHERE copy.number >= ? AND original.number < copy.number ORDER BY copy.number",
            (first,),
        )
        return [(from_blob(copy), from_blob(original)) for copy, original in rows]


def _origin(path: str, row: int | None, sheet: bytes | None) -> Origin | None:
    return Origin(path, row, None if sheet is None else from_blob(sheet)) if path else None


# SQLite's own locks are held only while it opens, closes or recovers the log.
_BUSY_SECONDS = 30
_NO_LOG_POSSIBLE = (
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
)


def require_library(folder: Path) -> None:
    if not is_library(folder):
        if os.path.isdir(folder) and any(folder.glob(segments.PATTERN)):  # noqa: PTH112
            raise LibraryFolderError(folder, Message("library.catalog_missing", name=LIBRARY_CATALOG))
        raise LibraryError(
            "library.not_one" if os.path.lexists(folder) else "library.absent", folder=str(folder)
        )


def connect(path: Path, options: str = "mode=rw") -> sqlite3.Connection:
    # Not `as_uri`, which makes a host of a Windows share's server, and SQLite refuses hosts.
    uri = f"file:{quote(bytes(path.absolute()), safe='')}?{options}"
    # A generator that holds a connection may be resumed by any thread, though never by two at once.
    return sqlite3.connect(
        uri, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


@contextmanager
def open_catalog(folder: Path) -> Iterator[Catalog]:
    """The latest commit, for as long as the block lasts. An older format is not upgraded on disk."""
    require_library(folder)
    with explained(folder), ExitStack() as cleanup:
        connection = _begin_reading(folder, cleanup)
        cleanup.enter_context(checking_on_failure(connection))
        if not schema.is_readable_as_it_is(format := schema.format_of(connection, folder)):
            copy = cleanup.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
            connection.backup(copy)
            schema.migrate(connection := copy, format)
            copy.execute(f"PRAGMA user_version = {format}")  # as it is on disk
        yield Catalog(connection)


def _begin_reading(folder: Path, cleanup: ExitStack) -> sqlite3.Connection:
    path = folder / LIBRARY_CATALOG
    try:
        # Opened for writing, so that the last to close the catalog folds the log into it.
        return cleanup.enter_context(_transaction(path, "mode=rw"))
    except sqlite3.OperationalError as error:
        if primary_code(error) not in _NO_LOG_POSSIBLE:
            raise
    # The folder is read-only or the disk is full, so SQLite cannot make the files that hold its locks.
    log = folder / f"{LIBRARY_CATALOG}-wal"
    cleanup.enter_context(_unchanged(path))
    has_log = log.exists() and log.stat().st_size
    return cleanup.enter_context(_transaction(path, "mode=ro&readonly_shm=1" if has_log else "immutable=1"))


@contextmanager
def _transaction(path: Path, options: str) -> Iterator[sqlite3.Connection]:
    with closing(connect(path, options)) as connection:
        connection.execute("BEGIN")
        connection.execute("PRAGMA user_version")  # the first read settles which commit is seen
        yield connection


@contextmanager
def _unchanged(path: Path) -> Iterator[None]:
    before = path.stat().st_mtime_ns
    yield
    if path.stat().st_mtime_ns != before:
        raise LibraryError("library.changed_while_read", folder=str(path.parent))
