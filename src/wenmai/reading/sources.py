"""From the inputs as the user named them to a list of files. A zip is listed as a folder is."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from wenmai.core import limits
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.reading.files import as_read_error, check_size
from wenmai.reading.formats import Format, ReadOptions, identify

if TYPE_CHECKING:
    from wenmai.reading.zips import Allowance, Member

Input = str | os.PathLike[str]

STANDARD_INPUT = "-"
UPLOADED = "upload:"  # how an upload's origin starts
# The file that makes a folder a library.
LIBRARY_CATALOG = "wenmai.sqlite"
_BUFFER_BYTES = 2**16
_HIDDEN_PREFIXES = (".", "~$")
# Hidden on the system that made them, but not once they are copied elsewhere.
_HIDDEN_NAMES = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


@dataclass(frozen=True)
class Upload:
    """A copy of a file that is known only by its name and bytes. It serves wherever a path does."""

    name: str  # only ever a label
    path: Path
    size: int
    digest: str
    # Why it or a member of it must not be opened, by name: it crashed its parser, say.
    failures: Mapping[str, Message] = field(default_factory=dict, hash=False)

    @property
    def origin(self) -> str:
        """Two uploads are one file only if both their names and their bytes agree."""
        return f"{UPLOADED}{self.digest}/{self.name}"

    def __fspath__(self) -> str:
        return str(self.path)


class Source(NamedTuple):
    """A file to be read. Readers get at its bytes through `open` and `read` alone, never through `path`."""

    name: str  # as the user gave it
    origin: str  # resolved
    path: Path  # where the bytes are: a temporary copy, for a pipe; the zip, for a member
    size: int
    format: Format = Format.TEXT
    options: ReadOptions = ReadOptions()
    piped: bool = False
    member: "Member | None" = None
    modified: int | None = None  # in nanoseconds; the zip's, for a member. A pipe or an upload has none.

    def open(self) -> io.BufferedReader:
        raw = self.member.open(self.path, self.name) if self.member else io.FileIO(str(self.path))
        return io.BufferedReader(raw, _BUFFER_BYTES)

    def read(self) -> bytes:
        check_size(self.size, self.name)
        with self.open() as file:
            return file.read()

    def identified(self) -> "Source":
        """With the format that its content, name and options give."""
        with self.open() as file:
            return self._replace(format=identify(file, self.name, self.options))


class LibraryFolder(NamedTuple):
    name: str
    origin: str
    # Met inside an input folder. It is passed over, as it may hold the very files that lie beside it.
    nested: bool

    @property
    def size(self) -> int:
        return Path(self.origin, LIBRARY_CATALOG).stat().st_size

    @property
    def notice(self) -> Message:
        return Message("inputs.nested_library", name=self.name)


def flattened(inputs: Iterable[Any]) -> list[Input]:
    """Paths that a program gave one by one, or in lists."""
    paths: list[Any] = []
    for given in inputs:
        is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | os.PathLike)
        paths.extend(given if is_list else [given])
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError("reading.not_a_path", kind=type(path).__name__)
    return paths


def is_library(path: Input) -> bool:
    return os.path.isfile(Path(path, LIBRARY_CATALOG))  # noqa: PTH113 (Path raises if it may not look)


def is_bibliography(name: str) -> bool:
    """Whether it is named as a reference manager's export."""
    return name.lower().endswith((".bib", ".ris"))


def file_holding(path: Input) -> Path | None:
    """The file on disk that a path names, or that it leads into, as `class.zip/a.docx` does."""
    there = next(filter(os.path.lexists, [Path(path), *Path(path).parents]), None)
    return there if there and os.path.isfile(there) else None  # noqa: PTH113


def list_sources(
    inputs: Sequence[Input], cleanup: ExitStack, options: ReadOptions | None = None
) -> list[Source | ReadError]:
    """As `list_inputs`, for a caller that can only use files."""
    return [
        ReadError(found.name, "reading.library_not_allowed") if isinstance(found, LibraryFolder) else found
        for found in list_inputs(inputs, options or ReadOptions(), cleanup)
        if not (isinstance(found, LibraryFolder) and found.nested)
    ]


def list_inputs(
    inputs: Sequence[Input], options: ReadOptions, cleanup: ExitStack
) -> list[Source | LibraryFolder | ReadError]:
    """Each file or library once, in order, or why it cannot be read.

    Copies of pipes and of zips inside zips last until `cleanup` closes.
    """
    sources: list[Source | LibraryFolder | ReadError] = []
    seen: set[str] = set()
    files = _Files(options, cleanup)
    for path in inputs:
        if isinstance(path, Upload):
            sources += files.uploaded(path)
            continue
        given = os.fspath(path)
        is_folder = given != STANDARD_INPUT and os.path.isdir(given)  # noqa: PTH112 (Path("") is ".")
        if is_folder and is_library(given):
            if (origin := os.path.realpath(given)) not in seen:
                seen.add(origin)
                sources.append(LibraryFolder(given, origin, nested=False))
            continue
        names = list(_walk(given, set())) if is_folder else [given]
        if all(isinstance(name, LibraryFolder) for name in names):
            sources.append(ReadError(given, "reading.folder_empty"))
        for name in names:
            if not isinstance(name, str):
                sources.append(name)
                continue
            try:
                origin = name if name == STANDARD_INPUT else os.path.realpath(name)
                if origin not in seen:
                    found = files.at(name, origin)
                    sources += (one for place, one in found.items() if place not in seen)
                    seen.update(found, [origin])
            except Exception as error:
                sources.append(as_read_error(name, error))
    return sources


def files_in(folder: str) -> Iterator[str]:
    """Those that reading the folder would read."""
    return (found for found in _walk(folder, set()) if isinstance(found, str))


def _walk(folder: str, visited: set[str]) -> Iterator[str | LibraryFolder | ReadError]:
    resolved = os.path.realpath(folder)
    if resolved in visited:  # by way of a link
        return
    visited.add(resolved)
    if is_library(folder):
        yield LibraryFolder(folder, resolved, nested=True)
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield as_read_error(folder, error)
        return
    for entry in entries:
        try:
            if _is_hidden(entry):
                continue
            if entry.is_dir():
                yield from _walk(entry.path, visited)
            elif stat.S_ISREG(entry.stat().st_mode):
                yield entry.path
            else:
                yield ReadError(entry.path, "reading.special_file")
        except OSError as error:
            yield as_read_error(entry.path, error)


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32" and entry.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN:
        return True
    return is_hidden_name(entry.name)


def is_hidden_name(name: str) -> bool:
    return name.startswith(_HIDDEN_PREFIXES) or name.lower() in _HIDDEN_NAMES


# Files by their origins, or why each cannot be read.
_Found = dict[str, Source | ReadError]


class _Files:
    """What each name stands for: one file, or the members of a zip."""

    def __init__(self, options: ReadOptions, cleanup: ExitStack) -> None:
        self._options, self._cleanup = options, cleanup
        # Of the zips whose members were named one by one: what lies at or under each origin.
        self._inside: dict[Path, dict[str, _Found]] = {}

    def uploaded(self, file: Upload) -> list[Source | ReadError]:
        if failure := file.failures.get(file.name):
            return [ReadError(file.name, failure)]
        source = Source(file.name, file.origin, file.path, file.size, options=self._options)
        return [
            ReadError(one.name, file.failures[one.name])
            if isinstance(one, Source) and one.name in file.failures
            else one
            for one in self._opened(source).values()
        ]

    def at(self, name: str, origin: str) -> _Found:
        path, piped = Path(name), True
        if not name:
            return {origin: ReadError(name, "reading.name_empty")}
        try:
            if name == STANDARD_INPUT:
                path = self._copy(sys.stdin.buffer)
            elif piped := path.is_fifo():
                with path.open("rb") as pipe:
                    path = self._copy(pipe)
            status = path.stat()
        except OSError as error:
            return self._in_zip(name, origin) or {origin: as_read_error(name, error)}
        source = Source(name, origin, path.absolute(), status.st_size, options=self._options, piped=piped)
        has_time = not piped and abs(status.st_mtime_ns) < 2**63  # as a library can store it
        return self._opened(source._replace(modified=status.st_mtime_ns) if has_time else source)

    def _in_zip(self, name: str, origin: str) -> _Found:
        """What a path such as `class.zip/a.docx` or `class.zip/week 1` names."""
        holder = file_holding(name)
        if holder is None or holder == Path(name):
            return {}
        if holder not in self._inside:
            inside = self._inside[holder] = {}
            for place, one in self.at(str(holder), os.path.realpath(holder)).items():
                for above in [Path(place), *Path(place).parents]:
                    inside.setdefault(str(above), {})[place] = one
        if found := self._inside[holder].get(origin):
            return found
        # A zip on the way to it may be unreadable.
        for place in map(str, Path(origin).parents):
            error = self._inside[holder].get(place, {}).get(place)
            if isinstance(error, ReadError) and error.code != "zips.empty":
                return {origin: ReadError(name, error.cause)}
        return {origin: ReadError(name, "reading.not_found")}

    def _opened(self, source: Source, allowance: "Allowance | None" = None, depth: int = 0) -> _Found:
        """`depth` counts the zips that it lies in."""
        try:
            try:
                return {source.origin: source.identified()}
            except ReadError as error:
                if error.code != "zips.is_folder":
                    raise
            return self._members(source, allowance, depth)
        except Exception as error:
            return {source.origin: as_read_error(source.name, error)}

    def _members(self, source: Source, allowance: "Allowance | None", depth: int) -> _Found:
        from wenmai.reading import zips

        if depth == limits.ZIP_NESTING:
            raise ReadError(source.name, "zips.too_deep", limit=limits.ZIP_NESTING)
        allowance = allowance or zips.Allowance.of_zip(source.size)
        is_upload, path = source.origin.startswith(UPLOADED), source.path
        if source.member:
            # Beside an upload, whose folder the server deletes even if this process crashes.
            with source.open() as inner:
                path = self._copy(inner, path.parent if is_upload else None)
        found: _Found = {}
        for place, member in zips.members(path, source.name, allowance):
            name = f"{source.name}/{place}"
            origin = source.origin + f"/{place}".replace("/", "/" if is_upload else os.sep)
            if isinstance(member, Message):
                found[origin] = ReadError(name, member)
                continue
            size = member.entry.file_size
            file = source._replace(name=name, origin=origin, path=path, size=size, member=member)
            found |= self._opened(file, allowance, depth + 1)
        if not found:
            raise ReadError(source.name, "zips.empty")
        return found

    def _copy(self, stream: BinaryIO, within: Path | None = None) -> Path:
        """A pipe can be read only once, and a zip in a zip only from its start. Readers need more."""
        import shutil
        import tempfile

        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wenmai-", dir=within))
        path = Path(folder, "input")
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return path
