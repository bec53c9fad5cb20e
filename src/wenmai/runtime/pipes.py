"""Messages between a process and its workers: a length, and then a pickle.

A batch and its result are many megabytes, so they are copied as little as may be.
"""

import os
import pickle
import struct
import sys
from contextlib import suppress
from io import BufferedReader, FileIO, RawIOBase
from typing import Any, TypeAlias

_LONGER_THAN_A_FRAME = 1 << 18  # of a pickle
_LENGTH = struct.Struct("!Q")
_PIPE_BYTES, _BUFFER_BYTES = 2**18, 2**17

Pieces: TypeAlias = list[bytes]  # of one message


class ClosedPipeError(Exception):
    """The process at the other end has gone."""


def new_pipe() -> tuple[FileIO, FileIO]:
    """Unbuffered, as a buffer has a lock that a fork could copy while another thread holds it."""
    reading, writing = os.pipe()
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # a batch then passes in fewer turns
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return FileIO(reading, "r"), FileIO(writing, "w")


class _Written(list[bytes]):
    """A file for pickle, which hands it large values as they are."""

    def write(self, piece: Any) -> None:
        self.append(bytes(piece))


def pickled(value: object, is_fork: bool) -> Pieces:
    """A fresh interpreter cannot import what the user's script or notebook defines, so that goes by value."""
    with suppress(*(() if is_fork else (pickle.PicklingError, AttributeError))):
        pickle.dump(value, pieces := _Written())
        # Names are in frames. A longer piece is one string or a file's bytes, and slow to search.
        if is_fork or not any(b"__main__" in piece for piece in pieces if len(piece) < _LONGER_THAN_A_FRAME):
            return pieces
    import cloudpickle  # slower than pickle

    return [cloudpickle.dumps(value)]


def write_message(pipe: FileIO, pieces: Pieces) -> None:
    for piece in (_LENGTH.pack(sum(map(len, pieces))), *pieces):
        rest = memoryview(piece)
        while rest:
            rest = rest[pipe.write(rest) :]


def read_message(pipe: FileIO) -> bytearray:
    return _Incoming.next_on(pipe).rest()


def read_value(pipe: FileIO) -> Any:
    """The next message, unpickled as it comes."""
    message = _Incoming.next_on(pipe)
    try:
        return pickle.load(BufferedReader(message, _BUFFER_BYTES))
    finally:
        message.rest()  # a value that does not unpickle must not spoil the next


class _Incoming(RawIOBase):
    """The next `size` bytes of a pipe."""

    def __init__(self, pipe: FileIO, size: int) -> None:
        self._pipe, self._left = pipe, size

    @classmethod
    def next_on(cls, pipe: FileIO) -> "_Incoming":
        return cls(pipe, _LENGTH.unpack(cls(pipe, _LENGTH.size).rest())[0])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (wanted := memoryview(buffer)[: self._left]):
            return 0
        with suppress(OSError):
            if count := self._pipe.readinto(wanted):
                self._left -= count
                return count
        raise ClosedPipeError

    def rest(self) -> bytearray:
        unfilled = memoryview(data := bytearray(self._left))
        while unfilled:
            unfilled = unfilled[self.readinto(unfilled) :]
        return data
