"""Merge segments, a few terms at a time.

A term's list in one segment is a *run*. Runs are copied as they are stored, gaps and all: only the first
document of each changes, unless documents are deleted. Memory holds the lexicons, a few numbers for each
document, one piece of a stream or one term's list, and where any are deleted a flag for each value.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Flags, Ints, bounds_of, changes, spread, stable_order
from wenmai.core.messages import Message
from wenmai.index.codecs import DEFAULT_CODEC, Codec, find_codec
from wenmai.index.container import DamagedSegmentError, malformed_as_damage
from wenmai.index.fields import Field
from wenmai.index.lexicon import Lexicon
from wenmai.index.postings import NOTHING, Stream, from_gaps, to_gaps
from wenmai.index.segment import FieldReader, Segment, cuts, read_stretches
from wenmai.index.union import Index
from wenmai.index.writing import write_segment

PIECE = 2**19
_RUN_OVERHEAD = 4  # a run takes as much memory as this many values


def merge_segments(
    segments: Sequence[Segment],
    live: Sequence[Flags | None] | None = None,
    codec: str | Codec = DEFAULT_CODEC,
) -> Iterator[bytes]:
    """In pieces, the bytes that `build_segment` gives for the live documents in their present order."""
    index = Index(segments, live)
    sources = ((field, _MergedField(index, field)) for field in Field)
    return write_segment(index.live_count, sources, find_codec(codec))


class _MergeInput:
    """A field of one of the segments. `renumbered` gives each of its terms' numbers in the merged one.

    Its streams are read in order, as each tells which values of the next belong to deleted documents.
    """

    def __init__(self, reader: FieldReader, renumbered: Ints, live: Flags, first: int) -> None:
        self.reader, self.renumbered, self.first = reader, renumbered, first
        self.size, self._is_whole = int(live.sum()), bool(live.all())
        self._dead, self._new_numbers = ~live, bounds_of(live)
        # Where each run starts among the positions. Only the counts tell.
        self._position_bounds = np.zeros(len(renumbered) + 1, np.min_scalar_type(int(reader.lengths.sum())))
        # Which values of the later streams are to be left out.
        totals = {Stream.COUNTS: reader.postings, Stream.POSITIONS: int(reader.lengths.sum())}
        self._dropped = {} if self._is_whole else {s: np.zeros(n, np.bool_) for s, n in totals.items()}

    def stretch(self, stream: Stream, low: int, high: int) -> tuple[FieldReader, int, int]:
        bounds = self._bounds(stream)
        return self.reader, int(bounds[low]), int(bounds[high])

    def sizes(self, stream: Stream, low: int, high: int) -> Ints:
        bounds = self._bounds(stream)[low : high + 1]
        sizes: Ints = np.subtract(bounds[1:], bounds[:-1], dtype=np.int64, casting="unsafe")
        if sizes.min(initial=1) < 1:
            raise DamagedSegmentError(self.reader.name, Message("index.empty_list"))
        return sizes

    def _bounds(self, stream: Stream) -> Ints:
        return self._position_bounds if stream is Stream.POSITIONS else self.reader.list_bounds

    def live_runs(self, stream: Stream, low: int, high: int, stored: Ints) -> tuple[Ints, Ints]:
        """The sizes and values of these stored runs, as if the deleted documents had never been there."""
        sizes, (_, start, end) = self.sizes(stream, low, high), self.stretch(stream, low, high)
        if stream is Stream.COUNTS:
            totals = np.add.reduceat(stored, bounds_of(sizes)[:-1], dtype=np.int64) + sizes
            self._position_bounds[low + 1 : high + 1] = totals.cumsum() + int(self._position_bounds[low])
        if self._is_whole:
            return sizes, stored
        if stream is Stream.DOCUMENTS:
            stored = from_gaps(stored, sizes)
            dropped = np.flatnonzero(self._dead.take(stored))
            self._dropped[Stream.COUNTS][start + dropped] = True
        else:
            dropped = np.flatnonzero(self._dropped[stream][start:end])
        if stream is Stream.COUNTS:
            firsts = bounds_of(stored)[dropped] + dropped + int(self._position_bounds[low])
            self._dropped[Stream.POSITIONS][spread(firsts, stored[dropped].astype(np.int64) + 1)] = True
        sizes, kept = sizes - np.diff(dropped.searchsorted(bounds_of(sizes))), np.delete(stored, dropped)
        return sizes, to_gaps(self._new_numbers.take(kept), sizes) if stream is Stream.DOCUMENTS else kept


class _TermRange(NamedTuple):
    """The terms from `low` up to `high` in one of the segments."""

    source: _MergeInput
    low: int
    high: int


class _MergedField:
    def __init__(self, index: Index, field: Field) -> None:
        self.lengths = index.lengths(field)[index.live]
        held = [
            (reader, slice(*span))
            for segment, span in zip(index.segments, pairwise(index.starts.tolist()), strict=True)
            if (reader := segment.field(field))
        ]
        self._lexicon, renumbered = Lexicon.union([reader.lexicon for reader, _ in held])
        firsts = bounds_of(index.live)
        self._inputs = [
            _MergeInput(reader, numbers, index.live[span], int(firsts[span.start]))
            for (reader, span), numbers in zip(held, renumbered, strict=True)
        ]
        self._frequencies = np.zeros(self._lexicon.size, np.int64)

    def values(self, stream: Stream) -> Iterator[Ints]:
        work = np.zeros(self._lexicon.size, np.int64)
        for source in self._inputs:
            work[source.renumbered] += source.sizes(stream, 0, len(source.renumbered)) + _RUN_OVERHEAD
        edges = cuts(work, PIECE)
        spans = [pairwise(source.renumbered.searchsorted(edges).tolist()) for source in self._inputs]
        for piece in zip(*spans, strict=True):
            ranges = (_TermRange(source, *span) for source, span in zip(self._inputs, piece, strict=True))
            yield self._piece(stream, [terms for terms in ranges if terms.low < terms.high])

    def vocabulary(self) -> tuple[Lexicon, Ints]:
        held = self._frequencies > 0
        return self._lexicon.only(held), self._frequencies[held]

    def _piece(self, stream: Stream, ranges: list[_TermRange]) -> Ints:
        all_sizes, all_values = zip(*_runs(stream, ranges), strict=True)
        terms = np.concatenate([source.renumbered[low:high] for source, low, high in ranges])
        sizes, values = (
            np.concatenate(all_sizes),
            np.concatenate(all_values, dtype=np.uint32, casting="unsafe"),
        )
        order = stable_order(terms)
        order = order[sizes[order] > 0]
        if not len(order):
            return NOTHING
        if len(ranges) > 1:
            values = values.take(spread(bounds_of(sizes)[order], sizes[order]))
        if stream is Stream.DOCUMENTS:
            owners = np.repeat(np.arange(len(ranges)), list(map(len, all_sizes)))[order]
            _chain(values, terms[order], sizes[order], [source for source, _, _ in ranges], owners)
            np.add.at(self._frequencies, terms, sizes)
        return values


def _runs(stream: Stream, ranges: list[_TermRange]) -> Iterator[tuple[Ints, Ints]]:
    """The sizes and values of each range's runs."""
    stretches = read_stretches(stream, [source.stretch(stream, low, high) for source, low, high in ranges])
    for (source, low, high), stored in zip(ranges, stretches, strict=True):
        with malformed_as_damage(source.reader.name):
            runs = source.live_runs(stream, low, high, stored)
        yield runs


def _chain(gaps: Ints, terms: Ints, sizes: Ints, sources: list[_MergeInput], owners: Ints) -> None:
    """Make each run of documents go on from the same term's run before it."""
    starts, shifts = bounds_of(sizes)[:-1], np.array([source.first for source in sources])[owners]
    ends = np.add.reduceat(gaps, starts, dtype=np.int64) + sizes
    if (beyond := ends > np.array([source.size for source in sources])[owners]).any():
        name = sources[owners[beyond.argmax()]].reader.name
        raise DamagedSegmentError(name, Message("index.unknown_document"))
    reached = np.where(changes(terms), 0, np.roll(ends + shifts, 1))
    gaps[starts] = gaps[starts] + shifts - reached
