"""Several segments read as one index, without their deleted documents."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, bounds_of
from wenmai.index.fields import Field
from wenmai.index.lexicon import Lexicon, LookupKeys
from wenmai.index.postings import NOTHING, Postings, Stream, interleaved, only_live
from wenmai.index.segment import Segment, read_lists


class Index:
    """Documents are numbered on through the segments. A deleted one keeps its number but never counts."""

    def __init__(self, segments: Sequence[Segment], live: Sequence[Flags | None] | None = None) -> None:
        self.segments = tuple(segments)
        self.starts = bounds_of(np.array([segment.size for segment in segments], np.int64))
        self.size = int(self.starts[-1])
        self.live: Flags = np.ones(self.size, np.bool_)
        masks = [None] * len(segments) if live is None else live
        for segment, start, mask in zip(segments, self.starts[:-1], masks, strict=True):
            if mask is not None:
                self.live[start : start + segment.size] = mask
        self.live_count = int(self.live.sum())
        self._lengths: dict[Field, tuple[Ints, int]] = {}

    def lengths(self, field: Field) -> Ints:
        """Each document's number of occurrences; 0 for a deleted one."""
        return self._measured(field)[0]

    def total_length(self, field: Field) -> int:
        return self._measured(field)[1]

    def mean_length(self, field: Field) -> float:
        return self.total_length(field) / max(self.live_count, 1)

    @cached_property
    def relative_lengths(self) -> Floats:
        """Each document's words, over the mean."""
        return self.lengths(Field.WORDS) / (self.mean_length(Field.WORDS) or 1)

    def postings(self, field: Field, term: str, *, positions: bool = False) -> Postings:
        return self.many_postings(field, [term], positions=positions)[1]

    def many_postings(
        self, field: Field, terms: Sequence[str], *, positions: bool = False
    ) -> tuple[Ints, Postings]:
        """The terms' lists end to end: that of `terms[i]` runs from `bounds[i]` to `bounds[i + 1]`."""
        stream = Stream.POSITIONS if positions else Stream.COUNTS
        sizes, lists = self.read(field, self._numbers(field, terms), len(terms), (stream,))
        return bounds_of(sizes), lists

    def frequencies(self, field: Field, terms: Sequence[str]) -> Ints:
        """How many live documents hold each term."""
        if self.live_count == self.size:
            return self.stored_frequencies(field, terms)
        return self.read(field, self._numbers(field, terms), len(terms), ())[0]

    def stored_frequencies(self, field: Field, terms: Sequence[str]) -> Ints:
        """As `frequencies`, but counting deleted documents too, which needs no decoding."""
        keys, totals = LookupKeys(terms), np.zeros(len(terms), np.int64)
        for segment in self.segments:
            if reader := segment.field(field):
                totals += reader.frequencies(reader.lexicon.find(keys))
        return totals

    def stored_postings(self, field: Field) -> int:
        """The size of all the field's lists, deleted documents included."""
        return sum(reader.postings for segment in self.segments if (reader := segment.field(field)))

    def terms(self, field: Field) -> list[str]:
        """Every term in the field, also those of deleted documents alone."""
        lexicons = [reader.lexicon for segment in self.segments if (reader := segment.field(field))]
        return Lexicon.union(lexicons)[0].terms()

    def commonest_terms(self, field: Field, count: int) -> tuple[list[str], Ints]:
        """At most that many, in the order of their lists, and their `stored_frequencies`."""
        readers = [reader for segment in self.segments if (reader := segment.field(field))]
        lexicon, numbers = Lexicon.union([reader.lexicon for reader in readers])
        sizes = np.zeros(lexicon.size, np.int64)
        for reader, own in zip(readers, numbers, strict=True):
            sizes[own] += reader.frequencies(np.arange(len(own)))
        kept = sizes > (np.sort(sizes)[-count - 1] if count < len(sizes) else 0)
        return lexicon.only(kept).terms(), sizes[kept]

    def read(
        self, field: Field, numbers: Sequence[Ints], terms: int, streams: Collection[Stream]
    ) -> tuple[Ints, Postings]:
        """The sizes and lists of terms, given their numbers in each segment that has the field."""
        readers = [segment.field(field) for segment in self.segments]
        if not any(readers):
            return np.zeros(terms, np.int64), Postings(NOTHING, NOTHING)
        sizes, lists = read_lists(list(filter(None, readers)), numbers, streams)
        if len(readers) > 1 and len(lists.documents):
            starts = self.starts[:-1][[reader is not None for reader in readers]]
            np.add(lists.documents, starts.repeat(sizes.sum(axis=1)), out=lists.documents)
        if self.live_count < self.size:
            left, lists = only_live(sizes.ravel(), lists, self.live)
            sizes = left.reshape(sizes.shape)
        return interleaved(sizes, lists)

    def _numbers(self, field: Field, terms: Sequence[str]) -> list[Ints]:
        keys = LookupKeys(terms)
        return [reader.lexicon.find(keys) for segment in self.segments if (reader := segment.field(field))]

    def _measured(self, field: Field) -> tuple[Ints, int]:
        if field not in self._lengths:
            lengths = np.concatenate([NOTHING, *(part.lengths(field) for part in self.segments)]) * self.live
            lengths.flags.writeable = False
            self._lengths[field] = lengths, int(lengths.sum())
        return self._lengths[field]


class CitingWords(NamedTuple):
    """The words that cite documents. They change when other documents do, so they are indexed apart."""

    cited: Index  # of the cited documents alone
    numbers: Ints  # of those in the main index, rising

    def many_postings(self, terms: Sequence[str]) -> tuple[Ints, Postings]:
        bounds, found = self.cited.many_postings(Field.CITING, terms)
        return bounds, Postings(self.numbers[found.documents], found.counts)
