"""Opening a file within the limits, and turning every way in which reading can fail into a ReadError."""

import errno
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from wenmai.core import limits
from wenmai.core.errors import LimitError, Location, ReadError, system_cause

if TYPE_CHECKING:
    from zipfile import ZipFile

ENCRYPTED_FLAG = 1


def read_bytes(path: Path, name: str) -> bytes:
    check_size(path.stat().st_size, name)
    return path.read_bytes()


def check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise ReadError(name, "reading.file_too_large", mib=limits.FILE_BYTES / 2**20)


def open_archive(file: Path | BinaryIO, name: str, kind: str) -> "ZipFile":
    """The archive, once its directory shows that it is fit to unpack. `kind` is such as "DOCX"."""
    import zipfile

    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise ReadError(name, "reading.not_an_archive", kind=kind) from None
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES:
        archive.close()
        raise ReadError(name, "reading.unpacked_too_large", mib=limits.UNPACKED_BYTES / 2**20)
    if any(part.flag_bits & ENCRYPTED_FLAG for part in parts):
        archive.close()
        raise ReadError(name, "reading.encrypted")
    return archive


def as_read_error(name: str | Location, error: Exception) -> ReadError:
    if isinstance(error, ReadError):
        return error
    if isinstance(error, LimitError):
        return ReadError(name, error.message)
    if isinstance(error, FileNotFoundError):
        return ReadError(name, "reading.not_found")
    if isinstance(error, OSError) and error.errno == errno.EACCES:
        return ReadError(name, "reading.permission_denied")
    if isinstance(error, OSError) and error.strerror:
        return ReadError(name, system_cause(error, error.strerror[0].lower() + error.strerror[1:]))
    if isinstance(error, UnicodeError):
        return ReadError(name, "reading.wrong_encoding", detail=error)
    if isinstance(error, RecursionError):
        return ReadError(name, "reading.parts_too_deep")
    if isinstance(error, MemoryError):
        return ReadError(name, "reading.out_of_memory")
    # Parsers promise no particular exception for a damaged file.
    return ReadError(name, "reading.damaged", detail=error if str(error) else type(error).__name__)


def nested_too_deep() -> LimitError:
    return LimitError("reading.elements_too_deep", limit=limits.ELEMENT_NESTING)
