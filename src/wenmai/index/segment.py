"""Read one segment, by term or by document."""

import mmap
import os
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import compress, groupby, pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from wenmai.core.arrays import Ints, bounds_of, distinct, spread
from wenmai.core.errors import LimitError
from wenmai.core.messages import Message
from wenmai.index.codecs import BLOCK, PForDelta, find_codec
from wenmai.index.container import Container, DamagedSegmentError, malformed_as_damage
from wenmai.index.fields import Field
from wenmai.index.lexicon import ABSENT, Lexicon
from wenmai.index.postings import NOTHING, Postings, Stream, from_gaps

_BLOCKS_AT_ONCE = 4096
_MOST_SLICES = 64  # more runs than this are gathered value by value
_POSTINGS_AT_ONCE = 2**18
# The kernel needs a stream's every page checked. A larger one has lists long enough for NumPy.
_MOST_COMPILED_BYTES = 2**27


class Segment:
    """An immutable index of documents numbered from 0. Opening it reads only its directory."""

    def __init__(self, data: bytes | mmap.mmap, name: str = "in memory") -> None:
        self.name = name
        with malformed_as_damage(name):
            self._container = Container(data, name)
            self.size: int = self._container.facts["documents"]
            self.codec_name: str = self._container.facts["codec"]
            self._fields = {
                Field(field): FieldReader(self._container, field) for field in self._container.facts["fields"]
            }
            for reader in self._fields.values():
                reader.check_shape()

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Map a file. It stays mapped for as long as the segment, or an array from it, is in use."""
        with Path(path).open("rb") as file:
            empty = not os.fstat(file.fileno()).st_size
            return cls(
                b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), Path(path).name
            )

    def field(self, field: Field) -> "FieldReader | None":
        """None if no document has anything in the field."""
        return self._fields.get(field)

    def compile(self) -> None:
        """From now on, decode with a kernel, which loads Numba."""
        for reader in self._fields.values():
            with malformed_as_damage(self.name):
                reader.compile()

    def lengths(self, field: Field) -> Ints:
        reader = self.field(field)
        return reader.lengths.astype(np.int64) if reader else np.zeros(self.size, np.int64)

    def term_counts(self, field: Field) -> tuple[list[str], Ints, Postings]:
        """Every term, the bounds of its list, and the lists: a document-by-term matrix in CSC form."""
        if (reader := self.field(field)) is None:
            return [], bounds_of(NOTHING), Postings(NOTHING, NOTHING)
        with malformed_as_damage(self.name):
            sizes, lists = reader.read(np.arange(reader.lexicon.size), (Stream.COUNTS,))
            return reader.lexicon.terms(), bounds_of(sizes), lists

    def verify(self) -> None:
        """Check every checksum, and that each document's counts add up to its length."""
        self._container.verify()
        for field, reader in self._fields.items():
            totals, terms = np.zeros(self.size), np.arange(reader.lexicon.size)
            for chosen in np.split(terms, cuts(reader.frequencies(terms), _POSTINGS_AT_ONCE)[1:-1]):
                lists = reader.read(chosen, (Stream.COUNTS,))[1]
                totals += np.bincount(lists.documents, lists.counts, self.size)
            if (totals != reader.lengths).any():
                raise DamagedSegmentError(self.name, Message("index.wrong_counts", field=field))


class FieldReader:
    def __init__(self, container: Container, field: str) -> None:
        self._container, self._field = container, field
        self.name: str = container.name
        self.codec_name: str = container.facts["codec"]
        self._arrays: dict[str, Ints] = {}
        self._stored: dict[Stream, tuple[Ints, Ints]] = {}
        self.is_compiled = False

    def check_shape(self) -> None:
        """That the directory's sizes agree. Nothing else is read."""
        count, facts, field = self._container.count, self._container.facts, self._field
        buckets = facts["fields"][field]
        blocks = {count(f"{field}.{stream}.blocks") for stream in (Stream.DOCUMENTS, Stream.COUNTS)}
        if (
            count(f"{field}.lengths") != facts["documents"]
            or count(f"{field}.terms") != sum(width * terms for width, terms in buckets)
            or count(f"{field}.lists") != 1 + sum(terms for _, terms in buckets)
            or len(blocks) > 1
        ):
            raise ValueError(f"the sizes of its {field} differ")

    @cached_property
    def lexicon(self) -> Lexicon:
        with malformed_as_damage(self._container.name):
            return Lexicon.read(self._array("terms"), self._container.facts["fields"][self._field])

    @property
    def lengths(self) -> Ints:
        return self._array("lengths")

    @property
    def list_bounds(self) -> Ints:
        return self._array("lists")

    @property
    def postings(self) -> int:
        return int(self._array("lists")[-1])

    def frequencies(self, terms: Ints) -> Ints:
        """The size of each numbered term's list."""
        bounds = self._array("lists")
        return np.where(
            terms == ABSENT, 0, bounds[terms + 1].astype(np.int64) - bounds[terms].astype(np.int64)
        )

    def occurrences(self, terms: Ints) -> Ints:
        """Roughly the number of positions in each term's list, found without decoding it."""
        bounds, before = self._array("lists").astype(np.int64), self._array("occurrences").astype(np.int64)
        spanned = before[-(-bounds[terms + 1] // BLOCK)] - before[bounds[terms] // BLOCK]
        return np.where(self.frequencies(terms) < BLOCK // 8, self.frequencies(terms), spanned)

    def read(self, terms: Ints, streams: Collection[Stream]) -> tuple[Ints, Postings]:
        """The sizes and lists of numbered terms: their documents, and the other streams named."""
        sizes, lists = read_lists([self], [terms], streams)
        return sizes[0], lists

    def blocks(self, stream: Stream) -> int:
        return len(self._array(f"{stream}.blocks")) - 1

    def positions_before(self, blocks: Ints) -> Ints:
        """For these blocks of postings."""
        return self._array("occurrences")[blocks]

    def compile(self) -> None:
        sizes = (self._container.count(f"{self._field}.{stream}") for stream in Stream)
        self.is_compiled = self.codec_name == PForDelta.name and max(sizes) <= _MOST_COMPILED_BYTES

    def stored(self, stream: Stream) -> tuple[Ints, Ints]:
        """A stream's bytes, all checked, and the edges of its blocks there."""
        if stream not in self._stored:
            self._stored[stream] = self._array(stream), self._array(f"{stream}.blocks").astype(np.int64)
        return self._stored[stream]

    def encoded(self, stream: Stream, blocks: Ints) -> list[bytes]:
        bounds = self._array(f"{stream}.blocks")
        return self._container.slices(f"{self._field}.{stream}", bounds[blocks], bounds[blocks + 1])

    def _array(self, name: str) -> Ints:
        if name not in self._arrays:
            self._arrays[name] = self._container.array(f"{self._field}.{name}")
        return self._arrays[name]


class _Readers:
    """One field of several segments, whose streams are read as if they lay end to end.

    Most of a short read is the cost of the calls, so this pays it once and not for each segment.
    """

    def __init__(self, readers: Sequence[FieldReader], runs: Ints) -> None:
        """`runs` is how many runs each is asked for."""
        self._readers, self._runs = readers, runs
        self._are_compiled = all(reader.is_compiled for reader in readers)
        self._parts = [slice(*edges) for edges in pairwise(bounds_of(runs).tolist())]

    def values(self, stream: Stream, starts: Ints, sizes: Ints) -> Ints:
        """Runs of a stream, end to end. No block is decoded twice."""
        readers = self._readers
        if min(starts.min(), sizes.min()) < 0:
            raise IndexError(f"a list runs past the start of its {stream}")
        bases = bounds_of([reader.blocks(stream) for reader in readers]) * BLOCK
        moved = starts + bases[:-1].repeat(self._runs)
        if (moved + sizes > bases[1:].repeat(self._runs)).any():  # before memory is taken for them
            raise IndexError(f"a list runs past the end of its {stream}")
        if self._are_compiled:
            return self._values_by_kernel(stream, starts, sizes)
        breaks = np.flatnonzero(moved[1:] != (moved + sizes)[:-1]) + 1
        if len(breaks) + 1 < len(moved):  # neighbours are read as one
            firsts = np.append(0, breaks)
            moved, sizes = moved[firsts], np.add.reduceat(sizes, firsts)
        firsts = moved // BLOCK
        blocks = distinct(spread(firsts, -(-(moved + sizes) // BLOCK) - firsts))
        values = self._decoded(stream, blocks, bases // BLOCK).ravel()
        places = blocks.searchsorted(firsts) * BLOCK + moved % BLOCK
        if len(places) > _MOST_SLICES:
            return values.take(spread(places, sizes))
        return _joined(
            [values[at : at + size] for at, size in zip(places.tolist(), sizes.tolist(), strict=True)]
        )

    def _values_by_kernel(self, stream: Stream, starts: Ints, sizes: Ints) -> Ints:
        from wenmai.index.pfor_kernel import read_runs

        values, block, done = np.empty(sizes.sum(), np.uint32), np.empty(BLOCK, np.uint32), 0
        for reader, own in zip(self._readers, self._parts, strict=True):
            if (
                count := read_runs(*reader.stored(stream), starts[own], sizes[own], block, values[done:])
            ) < 0:
                raise ValueError(f"a block of its {stream} is malformed")
            done += count
        return values

    def _decoded(self, stream: Stream, blocks: Ints, bases: Ints) -> Ints:
        decoded, done = np.empty((len(blocks), BLOCK), np.uint32), 0
        parts = zip(
            self._readers, bases.tolist(), pairwise(blocks.searchsorted(bases).tolist()), strict=False
        )
        for name, group in groupby(parts, lambda part: part[0].codec_name):
            codec, encoded = find_codec(name), []
            for reader, base, (low, high) in group:
                encoded += reader.encoded(stream, blocks[low:high] - base)
            for start in range(0, len(encoded), _BLOCKS_AT_ONCE):
                some = encoded[start : start + _BLOCKS_AT_ONCE]
                decoded[done : (done := done + len(some))] = codec.decode(some)
        return decoded

    def first_positions(self, starts: Ints, counts: Ints) -> Ints:
        """How many positions come before each of these postings, which have these counts."""
        blocks, columns = np.divmod(starts, BLOCK)
        stored = self.values(Stream.COUNTS, starts - columns, columns + 1)
        extra = np.add.reduceat(stored, bounds_of(columns + 1)[:-1], dtype=np.int64)
        before = [
            reader.positions_before(blocks[own])
            for reader, own in zip(self._readers, self._parts, strict=True)
        ]
        return np.asarray(
            np.concatenate(before, dtype=np.int64, casting="unsafe") + extra + columns - (counts - 1)
        )


def read_lists(
    readers: Sequence[FieldReader], terms: Sequence[Ints], streams: Collection[Stream]
) -> tuple[Ints, Postings]:
    """Each reader's lists of as many numbered terms, in turn, and their sizes in a row for each reader."""
    with _as_damage(readers):
        edges = [
            (reader.list_bounds[own], reader.list_bounds[own + 1])
            for reader, own in zip(readers, terms, strict=True)
        ]
        all_starts, all_ends = (np.array(side, np.int64) for side in zip(*edges, strict=True))
        all_sizes = (all_ends - all_starts) * (np.array(terms) != ABSENT)
        runs = (held := all_sizes > 0).sum(axis=1)
        if not runs.any():
            return all_sizes, Postings(NOTHING, NOTHING)
        holders = list(compress(readers, runs.tolist()))
        together, starts, sizes = _Readers(holders, runs[runs > 0]), all_starts[held], all_sizes[held]
        documents = from_gaps(together.values(Stream.DOCUMENTS, starts, sizes), sizes)
        # Kernels index arrays by these without checking, and a codec may be anyone's.
        bounds, limits = bounds_of(sizes), np.repeat([len(reader.lengths) for reader in readers], runs)
        if (documents[bounds[1:] - 1] >= limits).any():
            raise DamagedSegmentError(_names(holders), Message("index.unknown_document"))
        counts = positions = NOTHING
        if Stream.COUNTS in streams or Stream.POSITIONS in streams:
            counts = np.add(together.values(Stream.COUNTS, starts, sizes), 1, dtype=np.int64)
        if Stream.POSITIONS in streams:
            before = together.first_positions(starts, counts[bounds[:-1]])
            stored = together.values(Stream.POSITIONS, before, np.add.reduceat(counts, bounds[:-1]))
            positions = from_gaps(stored, counts)
        return all_sizes, Postings(documents, counts, positions)


def read_stretches(stream: Stream, stretches: Sequence[tuple[FieldReader, int, int]]) -> list[Ints]:
    """Each reader's stored values from a start to an end."""
    readers, starts, ends = zip(*stretches, strict=True)
    sizes = np.subtract(ends, starts)
    with _as_damage(readers):
        values = _Readers(readers, np.ones(len(readers), np.int64)).values(stream, np.array(starts), sizes)
    return np.split(values, sizes.cumsum()[:-1])


def _as_damage(readers: Sequence[FieldReader]) -> AbstractContextManager[None]:
    return malformed_as_damage(_names(readers))


def _names(readers: Sequence[FieldReader]) -> str:
    return " or ".join([reader.name for reader in readers])


def _joined(parts: list[Ints]) -> Ints:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def cuts(sizes: Ints, most: int) -> list[int]:
    """Bounds that split items into groups of about `most` in all. A larger item is never split."""
    groups = bounds_of(sizes)[:-1] // most
    return [*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(sizes)]


_POSITIONS_AT_ONCE = 2**18
KEY_BITS = 63


class Forward(NamedTuple):
    terms: list[str]
    bounds: Ints  # of each document in `ids`
    ids: Ints  # places in `terms`


def forward(segment: Segment, field: Field) -> Forward:
    """The forward index of a field: each document's terms in reading order.

    Raises a LimitError if a document, a position and a term are too large to be sorted as one number.
    """
    if (reader := segment.field(field)) is None:
        return Forward([], np.zeros(segment.size + 1, np.int64), NOTHING)
    with malformed_as_damage(segment.name):
        bounds, term_bits = bounds_of(reader.lengths), reader.lexicon.size.bit_length()
        document_shift = KEY_BITS - segment.size.bit_length()
        keys = _keys(reader, int(bounds[-1]), term_bits, document_shift)
        keys.sort()
        if (keys.searchsorted(np.arange(segment.size + 1) << document_shift) != bounds).any():
            raise DamagedSegmentError(segment.name, Message("index.wrong_counts", field=field))
        keys &= (1 << term_bits) - 1
        return Forward(reader.lexicon.terms(), bounds, keys.astype(np.int32))


def _keys(reader: FieldReader, size: int, term_bits: int, document_shift: int) -> Ints:
    """For each occurrence, its document, position and term as one number."""
    keys, done = np.empty(size, np.int64), 0
    terms = np.arange(reader.lexicon.size)
    for start, end in pairwise(cuts(reader.occurrences(terms), _POSITIONS_AT_ONCE)):
        sizes, lists = reader.read(terms[start:end], (Stream.POSITIONS,))
        if int(lists.positions.max()).bit_length() + term_bits > document_shift:
            raise LimitError("index.too_large", name=reader.name)
        postings = lists.documents << document_shift | np.repeat(terms[start:end], sizes)
        found = np.repeat(postings, lists.counts) | lists.positions << term_bits
        keys[done : (done := done + len(found))] = found
    return keys[:done]
