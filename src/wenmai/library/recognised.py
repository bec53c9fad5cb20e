"""The pages that OCR has read for a library, so that none is read twice.

They are kept outside the catalog, a file for each scan, as each page must outlast a run that is cut short.
Losing one costs only time, so nothing is synced and what is damaged is passed over.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path

import msgpack

from wenmai.library.packing import decode, encode, to_blob
from wenmai.reading.ocr import VERSION, OcrLine, OcrPage

_FOLDER = "ocr"
_DIGITS = 32


class RecognisedPages:
    """For a library's one writer. A file is named by the digests of its scan's origin and of its bytes."""

    def __init__(self, library: Path) -> None:
        self._folder = library / _FOLDER
        self._opened: dict[str, Path] = {}

    def open(self, origin: str, data: bytes) -> dict[int, OcrPage]:
        """A scan that has moved or been copied brings its pages along."""
        place, content = _digest(to_blob(origin)), f"{_digest(data)}-{VERSION}"
        path = self._opened[origin] = self._folder / f"{place}-{content}"
        pages = {n: page for other in [path, *self._files[content]] for n, page in _pages_in(other)}
        self._delete(self._files.pop(place, set()) - {path})
        self._files[place].add(path)
        self._files[content].add(path)
        if pages:  # written afresh, so that no page follows one that was cut short
            self._write(path, "wb", pages)
        else:
            self._delete([path])
        return pages

    def add(self, origin: str, number: int, page: OcrPage) -> None:
        self._write(self._opened[origin], "ab", {number: page})

    def forget(self, origin: str, *, unless: bytes = b"") -> None:
        """Drop a file's pages, unless they are of the bytes with this SHA-256."""
        if self._files and origin not in self._opened:
            kept = unless.hex()[:_DIGITS]
            paths = self._files.get(_digest(to_blob(origin)), ())
            self._delete([path for path in paths if path.name.split("-")[1:2] != [kept]])

    def keep_only(self, origins: Collection[str]) -> None:
        """Drop the text of scans that were never stored."""
        places = {_digest(to_blob(origin)) for origin in origins}
        others = (path for path in self._folder.glob("*") if path.name.partition("-")[0] not in places)
        self._delete([path for path in others if any(page.lines for _, page in _pages_in(path))])

    @cached_property
    def _files(self) -> defaultdict[str, set[Path]]:
        """Under each of the two parts of their names."""
        files = defaultdict(set)
        for path in self._folder.glob("*"):
            for part in path.name.split("-", 1):
                files[part].add(path)
        return files

    def _write(self, path: Path, mode: str, pages: dict[int, OcrPage]) -> None:
        with suppress(OSError):
            self._folder.mkdir(0o700, exist_ok=True)
            with open(path, mode, opener=partial(os.open, mode=0o600)) as file:
                file.writelines(encode(zlib.compress(encode(numbered))) for numbered in pages.items())

    def _delete(self, paths: Collection[Path]) -> None:
        for path in paths:
            with suppress(OSError):
                path.unlink()


def recognised_in(library: Path, data: bytes) -> dict[int, OcrPage]:
    """For a reader: what is kept of the scan with these bytes."""
    paths = sorted((library / _FOLDER).glob(f"*-{_digest(data)}-*"))
    return {number: page for path in paths for number, page in _pages_in(path)}


def _pages_in(path: Path) -> Iterator[tuple[int, OcrPage]]:
    with (
        suppress(OSError, TypeError, ValueError, zlib.error, msgpack.UnpackException),
        path.open("rb") as file,
    ):
        for record in msgpack.Unpacker(file):
            number, (lines, height, illegible) = decode(zlib.decompress(record))
            yield number, OcrPage([OcrLine(*line) for line in lines], height, illegible)


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:_DIGITS]
