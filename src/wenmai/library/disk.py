"""Every write that a library makes outside SQLite, and the lock that allows one writer at a time."""

import errno
import os
import re
import sqlite3
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from wenmai.core.callbacks import OnNotice
from wenmai.core.errors import system_cause
from wenmai.core.messages import Message
from wenmai.core.sharing import once_free
from wenmai.library.catalog import connect
from wenmai.library.errors import LibraryBusyError, LibraryError, primary_code

_PRIVATE_FILE, _PRIVATE_FOLDER = 0o600, 0o700


def make_private_folder(folder: Path) -> None:
    """The files that a library is made from may be private, and it holds all their text."""
    folder.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)
    with suppress(OSError):  # an empty folder may be someone else's; its new files are private all the same
        folder.chmod(stat.S_IMODE(folder.stat().st_mode) & _PRIVATE_FOLDER)


def make_inner_folder(folder: Path) -> None:
    """With the mode of the library's own."""
    with _explained(folder):
        folder.mkdir(stat.S_IMODE(folder.parent.stat().st_mode), exist_ok=True)


def write_synced(path: Path, pieces: Iterable[bytes], mode: int = _PRIVATE_FILE) -> None:
    """Once this returns, the file and its name outlast a power cut."""
    with _explained(path):
        with open(path, "wb", opener=partial(os.open, mode=_PRIVATE_FILE)) as file:
            with suppress(OSError):  # not every file system has modes
                path.chmod(stat.S_IMODE(mode))
            for piece in pieces:
                file.write(piece)
            file.flush()
            _sync(file.fileno())
        _sync_folder(path.parent)


def rename_synced(draft: Path, path: Path) -> None:
    """The folder's own name is synced too, as this may be its first file."""
    with _explained(path):
        once_free(partial(draft.replace, path))
        _sync_folder(path.parent)
        with suppress(PermissionError):  # a folder may let one through without letting one open it
            _sync_folder(path.parent.absolute().parent)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LibraryError("library.not_written", path=str(path), cause=system_cause(error)) from error


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # whose fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # not every file system has it; SQLite then makes do with fsync too
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":  # which cannot open a folder, and journals its names
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some shared drives cannot sync a folder
                raise
        finally:
            os.close(descriptor)


def delete(path: Path) -> None:
    """Windows refuses while a reader has the file mapped. The next writer tries again."""
    with suppress(OSError):
        path.unlink()


def delete_synced(path: Path) -> None:
    """For a file that the user wants gone, so a failure is raised."""
    with _explained(path):
        once_free(partial(path.unlink, missing_ok=True))
        _sync_folder(path.parent)


CHECKS = "checks"  # the folder of stored copy checks
CHECK_ID = re.compile("[0-9a-f]{8}")


def check_files(folder: Path) -> dict[str, int]:
    """The size of each stored check, by its id."""
    sizes = {}
    for path in sorted((folder / CHECKS).glob("*.sqlite")):
        if CHECK_ID.fullmatch(path.stem):
            with suppress(FileNotFoundError):  # deleted meanwhile
                sizes[path.stem] = path.stat().st_size
    return sizes


LOCK, HOLDER = "writer.lock", "writer.txt"
_SECONDS_BETWEEN_TRIES = 0.05
# By then the holder has written its name, and a short write is over.
_SECONDS_BEFORE_NOTICE = 0.5


@contextmanager
def write_lock(folder: Path, wait: float, on_notice: OnNotice) -> Iterator[None]:
    """The system's lock on an empty file, which ends with its process.

    SQLite takes it: its locks work on every system and between threads, and a forked worker that outlives a
    killed writer does not inherit them, as it would `flock`'s.
    """
    with closing(connect(folder / LOCK, "mode=rwc")) as lock:
        started = time.monotonic()
        while not _taken(lock):
            waited = time.monotonic() - started
            if waited >= wait:
                raise LibraryBusyError("library.locked", folder=str(folder), holder=_holder(folder))
            if on_notice and waited >= _SECONDS_BEFORE_NOTICE:
                on_notice(
                    Message("library.waiting", seconds=wait, holder=_holder(folder), folder=str(folder))
                )
                on_notice = None
            time.sleep(_SECONDS_BETWEEN_TRIES)
        try:
            _sign(folder)
            yield
        finally:
            delete(folder / HOLDER)


def is_being_written(folder: Path) -> bool:
    """A writer that was killed leaves its name behind, but not its lock."""
    if (folder / HOLDER).exists():
        with suppress(sqlite3.Error), closing(connect(folder / LOCK)) as lock:
            return not _taken(lock)
    return False


def _taken(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA busy_timeout = 0")
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if primary_code(error) != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _sign(folder: Path) -> None:
    import platform

    with suppress(OSError):
        lines = str(os.getpid()), platform.node(), time.strftime("%Y-%m-%d %H:%M:%S")
        (folder / HOLDER).write_text("\n".join(lines), "utf-8", "replace")


def _holder(folder: Path) -> Message:
    with suppress(OSError, ValueError):
        process, machine, since = (folder / HOLDER).read_text("utf-8", "replace").split("\n")
        return Message("library.holder", process=process, machine=machine, since=since)
    return Message("library.unknown_holder")
