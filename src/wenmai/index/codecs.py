"""Codecs turn blocks of small integers into bytes and back. A segment names the one it was written with."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Protocol

import numpy as np

from wenmai.core.arrays import Ints, bounds_of
from wenmai.core.errors import UsageError, check_choice

BLOCK = 128


class Codec(Protocol):
    """Packs rows of `BLOCK` unsigned 32-bit integers. A row's bytes must depend on that row alone."""

    @property
    def name(self) -> str: ...

    def encode(self, blocks: Ints, /) -> Sequence[bytes]:
        """The bytes of each row of an `(n, BLOCK)` array."""

    def decode(self, encoded: Sequence[bytes], /) -> Ints:
        """The `(n, BLOCK)` array of any rows that `encode` made. Their checksums have been checked."""


class _JoinedCodec(ABC):
    """A codec that lays its rows end to end, which is how a segment holds them."""

    @abstractmethod
    def encode_joined(self, blocks: Ints) -> tuple[bytes, Ints]: ...

    def encode(self, blocks: Ints) -> list[bytes]:
        whole, bounds = self.encode_joined(blocks)
        return [whole[start:end] for start, end in pairwise(bounds.tolist())]


def encode_joined(codec: Codec, blocks: Ints) -> tuple[bytes, Ints]:
    """The bytes of all the rows, and the bounds of each."""
    if isinstance(codec, _JoinedCodec) and type(codec).encode is _JoinedCodec.encode:
        return codec.encode_joined(blocks)
    encoded = codec.encode(blocks)
    return b"".join(encoded), bounds_of(np.fromiter(map(len, encoded), np.int64))


HEADER = 2  # the width, with the bytes of an exception's high bits above it; the number of exceptions
BYTES_PER_BIT = BLOCK // 8
_PLACE_BITS = BLOCK.bit_length() - 1


class PForDelta(_JoinedCodec):
    """PForDelta (Zukowski et al., 2006), with exceptions kept as in NewPFD (Yan, Ding and Suel, 2009).

    A block packs the low bits of every value at the width that makes it smallest. The few values that need
    more are patched from a list of their places and high bits.
    """

    name = "pfor"

    def encode_joined(self, blocks: Ints) -> tuple[bytes, Ints]:
        most = int(blocks.max(initial=0))
        blocks = blocks.astype(np.min_scalar_type(most), copy=False)
        widths, exceptions, high_bytes = _smallest_layout(blocks, most.bit_length())
        bounds = bounds_of(HEADER + widths * BYTES_PER_BIT + exceptions * (1 + high_bytes))
        starts, data = bounds[:-1], np.zeros(bounds[-1], np.uint8)
        data[starts], data[starts + 1] = widths | (high_bytes - 1) << 6, exceptions
        for width, rows in _by_width(widths):
            windows(data, width * BYTES_PER_BIT)[starts[rows] + HEADER] = pack(blocks[rows], width)
        cells = np.flatnonzero(blocks > ((1 << widths) - 1).astype(blocks.dtype)[:, None])
        places = _exception_places(starts, widths, exceptions, high_bytes)
        data[places] = cells.astype(np.uint8) & BLOCK - 1
        highs = blocks.ravel()[cells] >> widths.astype(np.uint8)[cells >> _PLACE_BITS]
        while len(highs):
            places += 1
            data[places] = highs
            more = np.flatnonzero(highs > 0xFF)
            places, highs = places[more], highs[more] >> 8
        return data.tobytes(), bounds

    def decode(self, encoded: Sequence[bytes]) -> Ints:
        data = np.frombuffer(b"".join((*encoded, bytes(8))), np.uint8)
        starts = bounds_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))[:-1]
        heads, exceptions = data[starts].astype(np.int64), data[starts + 1].astype(np.int64)
        widths, high_bytes = heads & 63, (heads >> 6) + 1
        blocks = np.zeros((len(encoded), BLOCK), np.uint32)
        for width, rows in _by_width(widths):
            blocks[rows] = unpack(data, starts[rows] + HEADER, width)
        rows = np.repeat(np.arange(len(encoded)), exceptions)
        places = _exception_places(starts, widths, exceptions, high_bytes)
        highs = data[1:][places].astype(np.uint32)
        for byte in range(1, high_bytes.max(initial=0)):
            wide = np.flatnonzero((high_bytes > byte)[rows])
            highs[wide] |= data[1 + byte :][places[wide]].astype(np.uint32) << 8 * byte
        highs <<= widths.astype(np.uint32)[rows]
        blocks.ravel()[(rows << _PLACE_BITS) + data[places]] |= highs
        return blocks


def _smallest_layout(blocks: Ints, widest: int) -> tuple[Ints, Ints, Ints]:
    """Each block's width, number of exceptions, and bytes for an exception's high bits."""
    # A row for each width, a column for each block.
    exceptions = np.zeros((widest + 1, len(blocks)), np.int16)
    for width in range(widest):
        halves = np.bitwise_count(np.packbits(blocks >= 1 << width).view(np.uint64))
        exceptions[width] = halves[::2] + halves[1::2]
    tried = np.arange(widest + 1, dtype=np.int16)[:, None]
    high_bytes = np.maximum((exceptions > 0).sum(axis=0, dtype=np.int16) - tried + 7 >> 3, 1)
    widths = (tried * BYTES_PER_BIT + exceptions * (1 + high_bytes)).argmin(axis=0)
    chosen = widths, np.arange(len(blocks))
    return widths, exceptions[chosen].astype(np.int64), high_bytes[chosen].astype(np.int64)


def _by_width(widths: Ints) -> Iterator[tuple[int, Ints]]:
    """Each width above 0, and the blocks that have it."""
    for width in (np.flatnonzero(np.bincount(widths)[1:]) + 1).tolist():
        yield width, np.flatnonzero(widths == width)


def _exception_places(starts: Ints, widths: Ints, exceptions: Ints, high_bytes: Ints) -> Ints:
    steps = 1 + high_bytes
    firsts = starts + HEADER + widths * BYTES_PER_BIT - bounds_of(exceptions)[:-1] * steps
    places = np.repeat(steps, exceptions)
    places *= np.arange(len(places))
    places += np.repeat(firsts, exceptions)
    return places


_WORD = 64


def pack(blocks: Ints, width: int) -> Ints:
    """The low `width` bits of each value, lowest first, as a row of bytes for each block.

    Values start in the narrowest machine integers (lanes) that hold them. Each step then closes the gap
    between neighbouring lanes, in all the lanes of a 64-bit word at once. `unpack` opens the gaps again.
    """
    lane = _lane(width)
    words = blocks.astype(f"<u{lane // 8}")
    words &= (1 << width) - 1
    words = words.view("<u8").reshape(-1)
    for low, high, gap in _steps(width, lane):
        moved = words >> gap
        moved &= high
        words &= low
        words |= moved
    groups, held = words.reshape(-1, lane // 8), _WORD // lane * width
    for column in range(1, groups.shape[1]):
        values = groups[:, column].copy()
        groups[:, column] = 0
        word, shift = divmod(column * held, _WORD)
        groups[:, word] |= values << shift
        if shift + held > _WORD:
            groups[:, word + 1] |= values >> _WORD - shift
    filled = np.ndarray(len(groups), f"V{width}", groups, strides=(lane,))
    return filled.copy().view(np.uint8).reshape(len(blocks), -1)


def unpack(data: Ints, starts: Ints, width: int) -> Ints:
    """The rows that start at these offsets. At least eight bytes must follow the last."""
    lane = _lane(width)
    columns, held = lane // 8, _WORD // lane * width
    rows = windows(data, width * BLOCK // 8 + 8)[starts]
    groups = np.empty((len(starts), BLOCK // 8, columns), "<u8")
    for column in range(columns):
        byte, shift = divmod(column * held, 8)
        read = np.ndarray(groups.shape[:2], "<u8", rows, byte, (rows.strides[0], width))
        groups[:, :, column] = read.copy() >> shift if shift else read
    words = groups.reshape(-1)
    words &= (1 << held) - 1
    for low, high, gap in reversed(_steps(width, lane)):
        moved = words & high
        moved <<= gap
        words &= low
        words |= moved
    return words.view(f"<u{lane // 8}").reshape(-1, BLOCK)


def windows(data: Ints, size: int) -> Ints:
    """A view of bytes, with a row of this size at each offset."""
    return np.ndarray((len(data) - size + 1, size), np.uint8, data, strides=(1, 1))


def _lane(width: int) -> int:
    # Two values of 31 bits that start inside a byte would not fit one word.
    return 8 if width <= 8 else 16 if width <= 16 else 32 if width <= 30 else _WORD


@cache
def _steps(width: int, lane: int) -> list[tuple[int, int, int]]:
    """For each pairing of lanes: the lower one's bits, the upper one's once closed up, and the gap."""
    steps = []
    while width < lane < _WORD:
        low = sum((1 << width) - 1 << start for start in range(0, _WORD, 2 * lane))
        steps.append((low, low << width, lane - width))
        width, lane = 2 * width, 2 * lane
    return steps


_MORE = 0x80


class VariableByte(_JoinedCodec):
    """Seven bits a byte, low bits first, with the top bit set where more follow."""

    name = "vbyte"

    def encode_joined(self, blocks: Ints) -> tuple[bytes, Ints]:
        values = blocks.ravel()
        sizes = np.ones(len(values), np.uint8)
        for bits in (7, 14, 21, 28):
            sizes += values >= 1 << bits
        bounds = bounds_of(sizes)
        data, places = np.empty(bounds[-1], np.uint8), bounds[:-1]
        while len(values):
            more = values >= _MORE
            data[places] = values.astype(np.uint8) | more.view(np.uint8) << 7
            values, places = values[more] >> 7, places[more] + 1
        return data.tobytes(), bounds[::BLOCK]

    def decode(self, encoded: Sequence[bytes]) -> Ints:
        data = np.frombuffer(b"".join(encoded), np.uint8)
        places = np.flatnonzero(data < _MORE)
        values = data[places].astype(np.uint32)
        # From each last byte backwards. Before the first value stands, by wrapping round, a last byte.
        longer = np.flatnonzero(data[places - 1] >= _MORE)
        places = places[longer] - 1
        while len(longer):
            values[longer] = values[longer] << 7 | data[places] & 0x7F
            more = data[places - 1] >= _MORE
            longer, places = longer[more], places[more] - 1
        return values.reshape(-1, BLOCK)


DEFAULT_CODEC = PForDelta.name
_BUILT_IN: dict[str, Codec] = {codec.name: codec for codec in (PForDelta(), VariableByte())}
_codecs = dict(_BUILT_IN)


def register_codec(codec: Codec) -> None:
    """Make a codec known by its name, in this process, for writing and reading."""
    if codec.name in _BUILT_IN:
        raise UsageError("index.codec_name_taken", name=codec.name)
    _codecs[codec.name] = codec


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN


def codec_names() -> list[str]:
    return list(_codecs)


def find_codec(codec: str | Codec) -> Codec:
    if not isinstance(codec, str):
        return codec
    check_choice("codec", codec, _codecs)
    return _codecs[codec]
