"""Making a library, the changes that can be made to one, and the order in which they reach the disk.

A segment and its name are synced before the commit that names it, and a file is deleted only after the commit
that drops it. So a library is at a whole commit whenever its writer stops.
"""

import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from wenmai.core.arrays import Flags, Ints
from wenmai.core.callbacks import OnNotice
from wenmai.core.document import Origin
from wenmai.core.errors import UsageError
from wenmai.library import disk, schema, segments
from wenmai.library.catalog import Catalog, StoredColumn, connect, open_catalog, require_library
from wenmai.library.disk import HOLDER, LOCK, write_lock
from wenmai.library.errors import DamagedDocumentError, LibraryError, explained
from wenmai.library.fingerprint_files import delete_stale_fingerprints
from wenmai.library.packing import (
    Packed,
    PackedPaper,
    encode,
    field_names,
    from_blob,
    to_blob,
    unpack_metadata,
)
from wenmai.library.recognised import RecognisedPages
from wenmai.library.schema import checking_on_failure
from wenmai.library.segment_files import Merge, write_merged, write_segment_file
from wenmai.library.segments import SegmentRecord
from wenmai.library.settings import Settings
from wenmai.reading.formats import ReadOptions
from wenmai.reading.sources import LIBRARY_CATALOG, is_library
from wenmai.runtime.parallel import Jobs

if TYPE_CHECKING:
    from wenmai.library.links import Links

_BODIES = ("contents", "metadata", "papers", "outlines", "corrections", "vectors")
# Room that removed documents leave is given back once it is this share of the catalog.
_MOST_ERASED_SHARE = 0.25
_WAIT_FOR_READERS_MILLISECONDS = 2000
_INSERT_DOCUMENT = """
    INSERT INTO documents (number, id, source, key, row, sheet, digest, text_digest)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)
"""

# Its number, id, key and origin, and the rest of it.
NewDocument: TypeAlias = tuple[int, str, str, Origin | None, Packed]


class Writer:
    """Always inside a transaction. Whoever makes one holds the library's lock."""

    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self.folder, self.catalog = folder, catalog
        self.jobs: Jobs = 1  # for merging and linking
        self.recognised = RecognisedPages(folder)
        self._execute = catalog.connection.execute
        self._fields: Counter[str] = Counter()
        self._committed_changes = catalog.connection.total_changes
        self._execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        for name, change in self._fields.items():
            self._execute(
                "INSERT INTO fields VALUES (?, ?) "
                "ON CONFLICT (name) DO UPDATE SET documents = documents + excluded.documents",
                (to_blob(name), change),
            )
        self._fields.clear()
        if self.catalog.connection.total_changes != self._committed_changes:
            self._set("commit", os.urandom(16))
        self._execute("COMMIT")
        self._committed_changes = self.catalog.connection.total_changes
        self._execute("BEGIN IMMEDIATE")
        self.delete_unused_segments()

    def delete_unused_segments(self) -> None:
        """Those that the catalog does not name: merged ones, and those of a failed write."""
        numbers = self.catalog.column("SELECT number FROM segments UNION SELECT number FROM citing")
        named = set(map(segments.file_name, numbers))
        for path in sorted(self.folder.glob(segments.PATTERN)):
            if path.name not in named:
                disk.delete(path)
        delete_stale_fingerprints(self.folder, self.catalog)

    def finish(self, *, compact: bool = False) -> None:
        """Commit, with few segments and with nothing left of removed documents."""
        self.merge(segments.ALWAYS if compact else segments.AT_REST, purge=True)
        emptied = "FROM sources WHERE NOT EXISTS (SELECT 1 FROM documents WHERE source = sources.number)"
        for path in self.catalog.column(f"SELECT path {emptied}"):
            self.recognised.forget(from_blob(path))
        self._execute(f"DELETE {emptied}")
        if compact:
            self.recognised.keep_only(self.catalog.paths())
        self._execute("DELETE FROM fields WHERE NOT documents")
        self.commit()
        size = self.catalog.value("PRAGMA page_count") * self.catalog.value("PRAGMA page_size")
        if compact:
            self._vacuum(size)
        elif self.catalog.state("erased bytes") > _MOST_ERASED_SHARE * size:
            with suppress(sqlite3.OperationalError):  # it needs room for a copy, and can wait
                self._vacuum(size)
        self.catalog.connection.rollback()
        # The log holds old pages. If a reader is still using them, the last to close the catalog empties it.
        self._execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MILLISECONDS}")
        self._execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _vacuum(self, size: int) -> None:
        self._set("erased bytes", size)  # if this is cut short, the next writer does it
        for table in _BODIES:
            self._execute(f"DELETE FROM {table} WHERE number NOT IN (SELECT number FROM documents)")
        self._execute("COMMIT")
        self._execute("VACUUM")
        self._set("erased bytes", 0)

    def set_settings(self, settings: Settings) -> None:
        self._execute("UPDATE settings SET value = ?", (settings.to_bytes(),))
        self._set("settings checksum", zlib.crc32(settings.to_bytes()))
        self.catalog.known_settings = settings

    def drop_papers(self) -> None:
        for number in self.catalog.paper_numbers():
            self._erase("papers", number)
            self._erase("outlines", number)
        for table in ("papers", "outlines", "matches"):
            self._execute(f"DELETE FROM {table}")

    def start_again(self, settings: Settings) -> None:
        """Forget every segment and paper, and count the metadata fields afresh."""
        self.set_settings(settings)
        self._execute("DELETE FROM segments")
        self._execute("DELETE FROM removed")
        self.drop_citing()
        self.drop_papers()
        self._execute("UPDATE fields SET documents = 0")
        for _, metadata in self.catalog.all_metadata():
            self._fields.update(field_names(metadata))

    def take_numbers(self, count: int) -> range:
        first = self.catalog.state("next document")
        self._set("next document", first + count)
        return range(first, first + count)

    def source(self, path: str, name: str) -> tuple[int, bytes]:
        """A source's number, and the name under which it was first indexed."""
        query, key = "SELECT number, name FROM sources WHERE path = ?", to_blob(path)
        if (found := self._execute(query, (key,)).fetchone()) is None:
            self._execute("INSERT INTO sources (path, name) VALUES (?, ?)", (key, to_blob(name)))
            found = self._execute(query, (key,)).fetchone()
        return found[0], found[1]

    def set_stamp(self, path: str, stamp: bytes | None) -> None:
        self._execute(
            "UPDATE sources SET stamp = ?1 WHERE path = ?2 AND stamp IS NOT ?1", (stamp, to_blob(path))
        )

    def set_modified(self, path: str, modified: int | None) -> None:
        self._execute(
            "UPDATE sources SET modified = ?1 WHERE path = ?2 AND modified IS NOT ?1",
            (modified, to_blob(path)),
        )

    def set_reading(self, path: str, options: ReadOptions, columns: Iterable[StoredColumn] = ()) -> None:
        packed = _packed_reading(options, tuple(sorted(columns)))
        self._execute(
            "UPDATE sources SET reading = ?1 WHERE path = ?2 AND reading IS NOT ?1", (packed, to_blob(path))
        )

    def insert(self, source: int, documents: Iterable[NewDocument]) -> list[NewDocument]:
        """Store them up to the first whose id or key is taken, and give those that were stored."""
        stored: list[NewDocument] = []

        def rows() -> Iterator[tuple[object, ...]]:
            for document in documents:
                number, id, key, origin, packed = document
                yield (
                    number,
                    to_blob(id),
                    source,
                    to_blob(key),
                    *_place(origin),
                    packed.digest,
                    packed.text_digest,
                )
                stored.append(document)

        each = self.catalog.connection.executemany
        try:
            each(_INSERT_DOCUMENT, rows())
        except sqlite3.IntegrityError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_CONSTRAINT_UNIQUE:
                raise
        each("INSERT INTO contents VALUES (?, ?)", [(new[0], new[4].content) for new in stored])
        described = [(number, packed) for number, _, _, _, packed in stored if packed.metadata]
        each(
            "INSERT INTO metadata VALUES (?, ?)", [(number, packed.metadata) for number, packed in described]
        )
        self._fields.update(chain.from_iterable(packed.fields for _, packed in described))
        for number, _, _, _, packed in stored:
            if packed.paper:
                self.insert_paper(number, packed.paper)
        return stored

    def insert_paper(self, number: int, paper: PackedPaper) -> None:
        self._execute("INSERT INTO papers VALUES (?, ?, ?)", (number, paper.citing, paper.packed))
        self._set("unlinked", 1)

    def set_correction(self, number: int, packed: bytes | None) -> None:
        self._erase("corrections", number)
        self._execute("DELETE FROM corrections WHERE number = ?", (number,))
        if packed:
            self._execute("INSERT INTO corrections VALUES (?, ?)", (number, packed))
        self._set("unlinked", 1)

    def set_model(self, packed: bytes | None) -> None:
        self._execute("DELETE FROM model")
        if packed:
            self._execute("INSERT INTO model VALUES (?)", (packed,))

    def set_vectors(self, number: int, packed: bytes | None) -> None:
        if packed:
            self._execute("INSERT INTO vectors VALUES (?, ?)", (number, packed))
        else:
            self._erase("vectors", number)
            self._execute("DELETE FROM vectors WHERE number = ?", (number,))

    def drop_vectors(self) -> None:
        if size := self.catalog.value("SELECT sum(length(packed)) FROM vectors"):
            self._count_as_erased(size)
            self._execute("DELETE FROM vectors")  # no row is left to move, so `secure_delete` finds them all

    def release_key(self, number: int, key: str) -> None:
        """Free a document's key for another row."""
        self._execute("UPDATE documents SET key = ? WHERE number = ?", (to_blob(f"{key}#{number}"), number))

    def rename(self, number: int, id: str, source: int, key: str) -> None:
        self._unstamp_source_of(number)
        self._execute(
            "UPDATE documents SET id = ?, source = ?, key = ? WHERE number = ?",
            (to_blob(id), source, to_blob(key), number),
        )
        if self.catalog.value("SELECT 1 FROM papers WHERE number = ?", number):
            self._set("unlinked", 1)

    def _unstamp_source_of(self, number: int) -> None:
        self._execute(
            "UPDATE sources SET stamp = NULL WHERE number = (SELECT source FROM documents WHERE number = ?)",
            (number,),
        )

    def move(self, number: int, origin: Origin | None) -> None:
        self._execute("UPDATE documents SET row = ?, sheet = ? WHERE number = ?", (*_place(origin), number))

    def remove(self, number: int) -> None:
        """The text is overwritten where it lies.

        Deleting its row would make SQLite move the rows around it, which can leave copies
        that even `secure_delete` does not find later.
        """
        if metadata := self.catalog.value("SELECT packed FROM metadata WHERE number = ?", number):
            with suppress(DamagedDocumentError):
                self._fields.subtract(field_names(unpack_metadata("", metadata)))
        for table in _BODIES:
            if self._erase(table, number) and table == "papers":
                self._set("unlinked", 1)
        self._unstamp_source_of(number)
        self._execute("DELETE FROM documents WHERE number = ?", (number,))
        self.mark_removed(number)

    def _erase(self, table: str, number: int) -> bool:
        if size := self.catalog.value(f"SELECT length(packed) FROM {table} WHERE number = ?", number):
            with self.catalog.connection.blobopen(table, "packed", number) as blob:
                blob.write(bytes(size))
            self._count_as_erased(size)
        return bool(size)

    def _count_as_erased(self, size: int) -> None:
        self._execute("UPDATE state SET value = value + ? WHERE name = 'erased bytes'", (size,))

    def mark_removed(self, number: int) -> None:
        self._execute("INSERT INTO removed VALUES (?)", (number,))

    def drop_citing(self) -> None:
        self._execute("DELETE FROM citing")

    def set_links(self, links: "Links | None") -> None:
        """Record that the papers are linked, with what came of it."""
        self.drop_citing()
        self._execute("DELETE FROM matches")
        if links:
            if links.segment:
                self.add_segment(*links.segment, "citing")
            self._execute("INSERT INTO matches VALUES (?)", (links.packed,))
            self.catalog.connection.executemany("REPLACE INTO outlines VALUES (?, ?)", links.outlines.items())
        self._set("unlinked", 0)

    def add_segment(self, data: bytes, members: Ints, table: str = "segments") -> None:
        self._record(write_segment_file(self.folder, self._take_segment_number(), [data], members), table)

    def _take_segment_number(self) -> int:
        number: int = self.catalog.state("next segment")
        self._set("next segment", number + 1)
        return number

    def _record(self, record: SegmentRecord, table: str = "segments") -> None:
        self._execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?)", record)

    def merge(self, factor: float, *, purge: bool = False, more_to_come: bool = False) -> None:
        """With `purge`, a segment that holds removed documents is rewritten even if it stays alone."""
        records, merges = self.catalog.segments(), []
        sizes = [record.size for record in records]
        for group in segments.plan_merges(sizes, factor, more_to_come=more_to_come):
            if len(group) > 1 or purge:
                after = records[group.stop].first if group.stop < len(records) else 2**62
                if parts := self._to_rewrite(records[group.start : group.stop], after):
                    merges.append(Merge(self._take_segment_number(), parts))
        for record in write_merged(self.folder, merges, self.catalog.settings().codec, self.jobs):
            self._record(record)

    def _to_rewrite(self, records: list[SegmentRecord], after: int) -> list[tuple[SegmentRecord, Flags]]:
        """Drop a group from the catalog, unless it is to stay as it is, and give what is left of it."""
        span = (records[0].first, after - 1)
        removed = self.catalog.column("SELECT number FROM removed WHERE number BETWEEN ? AND ?", *span)
        if len(records) == 1 and not removed:
            return []
        self._execute("DELETE FROM segments WHERE first BETWEEN ? AND ?", span)
        self._execute("DELETE FROM removed WHERE number BETWEEN ? AND ?", span)
        return [(record, live) for record in records if (live := record.live(removed)).any()]

    def _set(self, name: str, value: Any) -> None:
        self._execute("UPDATE state SET value = ?1 WHERE name = ?2 AND value IS NOT ?1", (value, name))


@lru_cache
def _packed_reading(options: ReadOptions, columns: tuple[StoredColumn, ...]) -> bytes:
    return encode({name: value for name, value in (asdict(options) | {"columns": columns}).items() if value})


def _place(origin: Origin | None) -> tuple[int | None, bytes | None]:
    return (None, None) if origin is None else (origin.row, to_blob(origin.sheet) if origin.sheet else None)


_DRAFT = f"{LIBRARY_CATALOG}.new"
# What a first `index` that was cut short, or a file manager, leaves in a folder that is otherwise empty.
_LEFTOVERS = {LOCK, HOLDER, _DRAFT, ".DS_Store", "Thumbs.db", "desktop.ini"}
_WRITE_AHEAD = slice(18, 20)  # the bytes of SQLite's header that say so


def is_own_file(path: Path, folder: Path) -> bool:
    patterns = (*_LEFTOVERS, f"{LIBRARY_CATALOG}*", segments.PATTERN)
    return path.parent == folder and any(map(path.match, patterns))


def require_usable_folder(folder: Path) -> None:
    """Refuse a place that holds anything but a library."""
    if not os.path.lexists(folder):
        return
    if not folder.is_dir():
        raise UsageError("library.is_a_file", folder=str(folder))
    # In this order, as another process may be making the library just now.
    if {path.name for path in folder.iterdir()} - _LEFTOVERS and not is_library(folder):
        raise UsageError("library.other_files", folder=str(folder))


@contextmanager
def writing(
    folder: Path,
    wait: float,
    on_notice: OnNotice,
    new: Callable[[], Settings] | None = None,
) -> Iterator[Writer]:
    """The library's one writer. What it has not committed when the block ends is undone.

    `new` gives the settings for making the library, if it may be made.
    """
    if new and not is_library(folder):
        require_usable_folder(folder)
        disk.make_private_folder(folder)
    else:
        require_library(folder)
        with open_catalog(folder):  # refuses a newer format before anything is touched
            pass
    if not os.access(folder, os.W_OK):
        raise LibraryError("library.read_only", folder=str(folder))
    with explained(folder), write_lock(folder, wait, on_notice):
        if new and not is_library(folder):
            _create(folder, new())
        connection = connect(folder / LIBRARY_CATALOG)
        with closing(connection), checking_on_failure(connection), _writer(folder, connection) as writer:
            yield writer


@contextmanager
def _writer(folder: Path, connection: sqlite3.Connection) -> Iterator[Writer]:
    format = schema.format_of(connection, folder)
    for setting in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "cache_size = -8192"):
        connection.execute(f"PRAGMA {setting}")
    # A killed writer's last commit may not be synced yet, and must be before its old segments go.
    connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
    writer = Writer(folder, Catalog(connection))
    try:
        if format < schema.current_format():
            schema.migrate(connection, format)
            writer.commit()
        writer.delete_unused_segments()
        yield writer
    except BaseException as error:
        # After a failure of SQLite's own, the commit may yet prove to be in the log, so its segments stay.
        if not isinstance(error, sqlite3.Error):
            with suppress(sqlite3.Error):
                connection.rollback()
                writer.delete_unused_segments()
        raise


def _create(folder: Path, settings: Settings) -> None:
    """The catalog appears whole or not at all."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(schema.FORMAT_1)
        state = {"commit": os.urandom(16), "next document": 1, "next segment": 1, "erased bytes": 0}
        state["unlinked"] = 0
        state["settings checksum"] = zlib.crc32(settings.to_bytes())
        connection.executemany("INSERT INTO state VALUES (?, ?)", state.items())
        connection.execute("INSERT INTO settings VALUES (?)", (settings.to_bytes(),))
        connection.commit()
        image = bytearray(connection.serialize())
    image[_WRITE_AHEAD] = b"\2\2"
    disk.write_synced(folder / _DRAFT, [bytes(image)])
    disk.rename_synced(folder / _DRAFT, folder / LIBRARY_CATALOG)
