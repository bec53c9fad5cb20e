"""The catalog's tables, the steps from each format to the next, and whether a catalog still fits them."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message
from wenmai.library.errors import DamagedCatalogError, LibraryFolderError

APPLICATION_ID = int.from_bytes(b"wenm", "big")

# Format 1 is frozen. Every library starts from it, so a new one and an upgraded one cannot differ.
FORMAT_1 = f"""
PRAGMA page_size = 8192;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE settings (value BLOB NOT NULL);
CREATE TABLE sources (number INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, name BLOB NOT NULL, stamp BLOB);
CREATE TABLE documents (
    number INTEGER PRIMARY KEY,
    id BLOB NOT NULL UNIQUE,
    source INTEGER NOT NULL,
    key BLOB NOT NULL,
    row INTEGER,
    sheet BLOB,
    digest BLOB NOT NULL,
    text_digest INTEGER NOT NULL,
    UNIQUE (source, key)
);
CREATE INDEX documents_by_text ON documents (text_digest);
CREATE TABLE contents (number INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE metadata (number INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE fields (name BLOB NOT NULL UNIQUE, documents INTEGER NOT NULL);
CREATE TABLE segments (
    number INTEGER PRIMARY KEY,
    first INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    members BLOB NOT NULL
);
CREATE TABLE removed (number INTEGER PRIMARY KEY);
CREATE TABLE papers (number INTEGER PRIMARY KEY, citing INTEGER NOT NULL, packed BLOB NOT NULL);
CREATE TABLE citing (
    number INTEGER PRIMARY KEY,
    first INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    members BLOB NOT NULL
);
"""


def _record_reading_options(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE sources ADD COLUMN reading BLOB")


def _keep_corrections(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE corrections (number INTEGER PRIMARY KEY, packed BLOB NOT NULL)")


def _keep_file_times_and_vectors(connection: sqlite3.Connection) -> None:
    """This format also has checks beside the catalog, which an earlier release would not verify."""
    connection.execute("ALTER TABLE sources ADD COLUMN modified INTEGER")
    connection.execute("CREATE TABLE model (packed BLOB NOT NULL)")
    connection.execute("CREATE TABLE vectors (number INTEGER PRIMARY KEY, packed BLOB NOT NULL)")


def _keep_matches(connection: sqlite3.Connection) -> None:
    """The next linking fills them."""
    connection.execute("CREATE TABLE outlines (number INTEGER PRIMARY KEY, packed BLOB NOT NULL)")
    connection.execute("CREATE TABLE matches (packed BLOB NOT NULL)")


# The first takes format 1 to format 2, and so on. Append only. A step must not commit.
MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [
    _record_reading_options,
    _keep_corrections,
    _keep_file_times_and_vectors,
    _keep_matches,
]
CORRECTIONS_SINCE = 3
FILE_TIMES_SINCE = VECTORS_SINCE = 4
LINKS_SINCE = 5
# Steps that a reader can do without. A catalog that lacks only these is read as it is.
_FOR_WRITERS = {_record_reading_options, _keep_corrections, _keep_file_times_and_vectors, _keep_matches}


def current_format() -> int:
    return 1 + len(MIGRATIONS)


def format_of(connection: sqlite3.Connection, folder: Path) -> int:
    """Refuses a catalog that this release cannot read."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (format,) = connection.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID or format < 1:
        raise LibraryFolderError(folder, Message("library.not_a_catalog"))
    if format > current_format():
        raise LibraryFolderError(
            folder, Message("library.newer_format", format=format, latest=current_format())
        )
    return int(format)


def is_readable_as_it_is(format: int) -> bool:
    return _FOR_WRITERS.issuperset(MIGRATIONS[format - 1 :])


def migrate(connection: sqlite3.Connection, format: int, target: int | None = None) -> None:
    """Within the caller's transaction, so that all steps happen or none."""
    for reached, step in enumerate(MIGRATIONS[format - 1 : (target or current_format()) - 1], format + 1):
        step(connection)
        connection.execute(f"PRAGMA user_version = {reached}")


_COLUMNS = """
    SELECT t.name, c.name, lower(c.type), c.pk FROM sqlite_master AS t, pragma_table_info(t.name) AS c
    WHERE t.type = 'table'
"""


def damage_in(connection: sqlite3.Connection) -> DamagedCatalogError | None:
    """SQLite keeps no checksums of its pages, so this reads the whole catalog."""
    try:
        (finding,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if finding != "ok":
            return DamagedCatalogError(" ".join(finding.split()))
        if column := _altered_column(connection):
            return DamagedCatalogError(Message("library.column_altered", column=column))
    except UnicodeError:
        return DamagedCatalogError(Message("library.name_garbled"))
    return None


def _altered_column(connection: sqlite3.Connection) -> str | None:
    """One whose definition has changed, or that holds a value of another type."""
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(FORMAT_1)
        migrate(model, 1, connection.execute("PRAGMA user_version").fetchone()[0])
        wanted = model.execute(_COLUMNS).fetchall()
    present = connection.execute(_COLUMNS).fetchall()
    for definition in wanted:
        table, column, kind, _ = definition
        query = f"""SELECT 1 FROM "{table}" WHERE typeof("{column}") NOT IN (?, 'null') LIMIT 1"""
        has_one_type = table != "state" and kind in ("integer", "blob")
        if definition not in present or (has_one_type and connection.execute(query, (kind,)).fetchone()):
            return f"{table}.{column}"
    return None


@contextmanager
def checking_on_failure(connection: sqlite3.Connection) -> Iterator[None]:
    """SQLite hands out a damaged row as if it were sound, so look for damage after an unexpected error."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        if not isinstance(error, WenmaiError) and (damage := damage_in(connection)):
            raise damage from error
        raise
