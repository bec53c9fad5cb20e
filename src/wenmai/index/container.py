"""A segment's file: named arrays, a version, and a checksum for each page. See docs/segments.md."""

import json
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from mmap import mmap
from operator import index
from typing import Any

import numpy as np
from deflate import crc32

from wenmai.core.arrays import Ints
from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message

FORMAT = 1
PAGE = 2**16
_MAGIC = b"wenmaiSG"
_NUMBER_TYPES = ("|u1", "<u2", "<u4", "<u8")
_HEAD = struct.Struct("<8sII")  # the magic, the format, and the checksum of those two
_TAIL = struct.Struct("<QI")  # the size of the paged part; the checksum of all that follows it


class DamagedSegmentError(WenmaiError):
    """A segment's bytes are not those that were written."""

    def __init__(self, name: str, cause: Message) -> None:
        super().__init__("index.damaged", name=name, cause=cause)
        self.name = name
        self.cause = cause


class NewerFormatError(WenmaiError):
    """A later version of wenmai wrote this."""


@contextmanager
def malformed_as_damage(name: str) -> Iterator[None]:
    """Checksums show that these are the bytes that were written, but not that their writer was sound."""
    try:
        yield
    except WenmaiError:
        raise
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise DamagedSegmentError(name, Message("index.malformed", cause=error)) from error


class ContainerWriter:
    """Each method yields the file's next bytes."""

    def __init__(self) -> None:
        self._size = 0
        self._checksums: list[int] = []
        self._sections: dict[str, tuple[int, int, str]] = {}

    def start(self) -> Iterator[bytes]:
        yield self._counted(_HEAD.pack(_MAGIC, FORMAT, _head_checksum(FORMAT)))

    def section(self, name: str, pieces: Iterable[bytes], dtype: str = "|u1") -> Iterator[bytes]:
        yield self._counted(bytes(-self._size % 8))
        start = self._size
        yield from map(self._counted, pieces)
        self._sections[name] = (start, self._size, dtype)

    def numbers(self, name: str, values: Ints) -> Iterator[bytes]:
        """A section in the narrowest unsigned type that holds the values."""
        dtype = np.min_scalar_type(int(values.max(initial=0))).newbyteorder("<")
        return self.section(name, [values.astype(dtype).tobytes()], dtype.str)

    def finish(self, facts: dict[str, Any]) -> Iterator[bytes]:
        directory = json.dumps(facts | {"sections": self._sections}, separators=(",", ":"))
        trailer = np.array(self._checksums, "<u4").tobytes() + directory.encode()
        yield trailer + _TAIL.pack(self._size, crc32(trailer))

    def _counted(self, data: bytes) -> bytes:
        rest = memoryview(data)
        while rest:
            used = self._size % PAGE
            piece, rest = rest[: PAGE - used], rest[PAGE - used :]
            self._checksums.append(crc32(piece, self._checksums.pop() if used else 0))
            self._size += len(piece)
        return data


class Container:
    """Hands out only bytes whose page has passed its checksum. A page is checked when it is first read."""

    def __init__(self, data: bytes | mmap, name: str) -> None:
        self.name, self._data = name, data
        if len(data) < _HEAD.size + _TAIL.size:
            raise DamagedSegmentError(name, Message("index.truncated"))
        magic, version, checksum = _HEAD.unpack_from(data)
        if magic != _MAGIC or checksum != _head_checksum(version):
            raise DamagedSegmentError(name, Message("index.wrong_start"))
        if version > FORMAT:
            raise NewerFormatError("index.newer_format", name=name, format=version, latest=FORMAT)
        self._size, checksum = _TAIL.unpack_from(data, len(data) - _TAIL.size)
        trailer = memoryview(data)[self._size : -_TAIL.size]
        if not trailer or crc32(trailer) != checksum:
            raise DamagedSegmentError(name, Message("index.bad_directory"))
        pages = -(-self._size // PAGE)
        self._checksums = np.frombuffer(trailer, "<u4", pages)
        self._unchecked = bytearray(b"\1" * pages)
        self.facts: dict[str, Any] = json.loads(bytes(trailer[4 * pages :]))

    def array(self, section: str) -> Ints:
        start, end, dtype = self.facts["sections"][section]
        self._check(range(start // PAGE, -(-end // PAGE)))
        return np.frombuffer(memoryview(self._data)[start:end], dtype)

    def count(self, section: str) -> int:
        """How many numbers a section holds, without reading it."""
        start, end, dtype = self.facts["sections"][section]
        if dtype not in _NUMBER_TYPES or not 0 <= index(start) <= index(end) <= self._size:
            raise ValueError(f"{section} is not an array of numbers")
        return len(np.frombuffer(memoryview(self._data)[start:end], dtype))

    def slices(self, section: str, starts: Ints, ends: Ints) -> list[bytes]:
        """Parts of a section, each smaller than a page."""
        offset, data = self.facts["sections"][section][0], self._data
        starts, ends = starts.astype(np.int64) + offset, ends.astype(np.int64) + offset
        pages = np.minimum(np.concatenate((starts, ends - 1)), self._size - 1) // PAGE
        self._check(set(pages.tolist()))
        return [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def verify(self) -> None:
        self._unchecked[:] = b"\1" * len(self._unchecked)
        self._check(range(len(self._unchecked)))

    def _check(self, pages: Iterable[int]) -> None:
        for page in filter(self._unchecked.__getitem__, sorted(pages)):
            content = memoryview(self._data)[page * PAGE : min((page + 1) * PAGE, self._size)]
            if crc32(content) != self._checksums[page]:
                raise DamagedSegmentError(self.name, Message("index.bad_page", offset=page * PAGE))
            self._unchecked[page] = False


def _head_checksum(version: int) -> int:
    return crc32(_MAGIC + version.to_bytes(4, "little"))
