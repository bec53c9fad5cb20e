"""A file that is replaced only once the new one is complete."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wenmai.core.errors import UsageError, WenmaiError, system_cause
from wenmai.core.messages import Message
from wenmai.core.sharing import once_free, require_free
from wenmai.library.inputs import stored_files
from wenmai.reading.sources import STANDARD_INPUT, Input, file_holding, files_in, is_library

_BUFFER_BYTES = 2**18


def check_not_an_input(output: Path, inputs: Iterable[Input]) -> None:
    """Refuse a place in any library's folder, and a file that is, or was indexed as, an input by any name."""
    folders = Path(os.path.realpath(output)).parents
    if library := next(filter(is_library, folders), None):
        raise UsageError("output.inside_library", path=output, library=library)
    if not output.is_file():
        return
    for given in (os.fspath(path) for path in inputs):
        if code := _objection(output, folders, given):
            raise UsageError(code, path=output, given=given)


def _objection(output: Path, folders: Sequence[Path], given: str) -> str | None:
    if given == STANDARD_INPUT:
        return "output.is_input" if _is_standard_input(output) else None
    if is_library(given):
        return "output.is_source" if _is_among(output, stored_files(given)) else None
    if not os.path.isdir(given):  # noqa: PTH112 (Path("") is ".")
        return "output.is_input" if _is_among(output, [given]) else None
    is_inside = _is_among(Path(given), folders) or _is_among(output, files_in(given))
    return "output.inside_input" if is_inside else None


def _is_among(path: Path, others: Iterable[str | Path]) -> bool:
    """By the file itself, so that neither links nor letter case hide it. A member stands for its zip."""
    wanted = path.stat()
    for other in others:
        with suppress(OSError, ValueError):
            if os.path.samestat(wanted, (file_holding(other) or Path(other)).stat()):
                return True
    return False


def _is_standard_input(path: Path) -> bool:
    with suppress(OSError):  # it may not be a file at all
        return os.path.samestat(os.fstat(sys.stdin.fileno()), path.stat())
    return False


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes become the file at `path` if the block ends well."""
    try:
        with _draft_of(path) as stream:
            yield stream
    except OSError as error:
        raise WenmaiError("output.not_written", path=path, cause=system_cause(error)) from error


@contextmanager
def _draft_of(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            yield stream
        return
    path = Path(os.path.realpath(path))
    if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, Message("output.read_only"))
    if path.exists():
        require_free(path)
    # Hidden, so that reading the folder it is in passes over it.
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb", _BUFFER_BYTES) as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        once_free(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)
