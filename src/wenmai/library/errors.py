"""What can go wrong with a library."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message
from wenmai.index import DamagedSegmentError


class LibraryError(WenmaiError):
    """A library cannot be opened, read or changed."""


class LibraryBusyError(LibraryError):
    """Another writer holds the library's lock."""


class LibraryFolderError(LibraryError):
    """A `cause`, after the library's path. Whoever names the library already shows the cause alone."""

    def __init__(self, folder: Path, cause: Message) -> None:
        super().__init__("library.about", folder=str(folder), cause=cause)
        self.cause = cause


class DamagedDocumentError(LibraryError):
    def __init__(self, id: str) -> None:
        super().__init__("library.document_damaged", id=id)


class DamagedCatalogError(LibraryError):
    def __init__(self, cause: str) -> None:
        """`cause` is a Message, or SQLite's own words."""
        super().__init__("library.catalog_damaged", cause=cause)


class DamagedVectorsError(LibraryError):
    """Vectors, or the record of their model, fail their checksum."""


def needs_rebuild(problem: Message) -> Message:
    return Message("library.needs_rebuild", problem=problem)


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Damage and SQLite's failures become errors that name the library."""
    try:
        yield
    except DamagedSegmentError as error:
        raise LibraryFolderError(folder, needs_rebuild(error.message)) from error
    except (DamagedCatalogError, DamagedVectorsError) as error:
        raise LibraryFolderError(folder, error.message) from error
    except sqlite3.Error as error:
        if primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise LibraryFolderError(folder, DamagedCatalogError(str(error)).message) from error
        raise LibraryFolderError(folder, Message("library.catalog_unusable", cause=error)) from error
