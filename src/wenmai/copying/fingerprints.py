"""The grams of many sources in a form that can be stored, and that says which of them may have a seed.

It never passes over a source for which `SeedIndex` has one. So a check that reads only those that it names
finds what it would find in all.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenmai.copying.grams import (
    BLOCK,
    SOURCE_STRIDE,
    Grams,
    letter_offsets,
    long_grams,
    looked_up,
    packed_with,
    places_in,
    short_grams,
    text_at,
    unit_offsets,
)
from wenmai.copying.prepared import MIXER, PreparedText
from wenmai.copying.seeds import SeedIndex, budgets_of, may_cluster
from wenmai.core.arrays import Flags, Ints, bounds_of, distinct, shifted, spread
from wenmai.runtime.parallel import cut_by_weight

# A bucket holds about two to the power of this many entries.
_BUCKET_BITS = 4
# Units of the checked documents that are looked up together, and the entries that those may cost.
_UNITS_AT_ONCE, _MOST_ENTRIES = 2**12, 2**24
_WORD = np.dtype("<u4")


class UnusableError(Exception):
    """The stored words fail their checksum."""


class Hashed(NamedTuple):
    """The grams of a few sources that a check looks up, packed with their places."""

    sizes: Ints  # of each source among the places of `short`
    affordable: Ints  # for each source, the cost up to which its budget never drops a short gram
    long: Ints  # with the source's number for a place
    short: Ints


def hashed(sources: Sequence[PreparedText]) -> Hashed:
    letters, units = [source.letters for source in sources], [source.units for source in sources]
    keys, places = long_grams(letters, SOURCE_STRIDE)
    long = distinct(packed_with(keys, text_at(letter_offsets(letters), places)))
    offsets = unit_offsets(units)
    short = looked_up(short_grams(units), offsets)
    counts = np.bincount(text_at(offsets, places_in(short)), minlength=len(sources))
    return Hashed(np.diff(offsets), budgets_of(units) // np.maximum(counts, 1), long, short)


class Sought:
    """The grams of the checked documents, a few documents at a time."""

    def __init__(self, checked: Sequence[PreparedText], index: SeedIndex) -> None:
        groups = list(cut_by_weight(checked, lambda text: len(text.units), _UNITS_AT_ONCE))
        self.long = distinct(np.concatenate([long_grams([t.letters for t in some]).keys for some in groups]))
        self.short = [_by_key(short_grams([text.units for text in some])) for some in groups]
        self.costs = [index.costs(grams.keys) for grams in self.short]


def _by_key(grams: Grams) -> Grams:
    """In this order a table is read from front to back."""
    packed = np.sort(packed_with(*grams))
    return Grams((packed >> 32).astype(np.uint32), places_in(packed))


class Fingerprints:
    """Of some sources. `words` is all that need be stored, and may be a file that is mapped."""

    def __init__(self, words: Ints, shape: Sequence[int]) -> None:
        """`shape` is as another gave it: the number of sources, then of long and of short grams."""
        self.words, self.shape = words, tuple(shape)
        self._count, long, short = shape
        first = 2 * self._count + 2
        if len(words) < first or words[0] != _checksum_of(words[1:first]):
            raise UnusableError
        self._offsets = words[1 : self._count + 2].astype(np.int64)
        self._affordable = words[self._count + 2 : first].repeat(np.diff(self._offsets) // BLOCK)  # by block
        middle = first + _Table.size(long)
        self._long = _Table(words[first:middle], long, self._count)
        self._short = _Table(words[middle:], short, int(self._offsets[-1]))

    @classmethod
    def of(cls, parts: Sequence[Hashed]) -> "Fingerprints":
        sizes, affordable, longs, shorts = zip(*parts, strict=True)
        firsts, offsets = bounds_of(map(len, sizes)), bounds_of(np.concatenate(sizes))
        long = _Table.pack(shifted(longs, firsts.astype(np.uint64)), int(firsts[-1]))
        short = _Table.pack(shifted(shorts, offsets[firsts].astype(np.uint64)), int(offsets[-1]))
        head = np.concatenate([offsets, *affordable])
        words = np.concatenate([[_checksum_of(head)], head, *long, *short], dtype=_WORD, casting="unsafe")
        return cls(words, (int(firsts[-1]), len(long[1]), len(short[1])))

    def may_have_seeds(self, sought: Sought) -> Flags:
        """For each source. Raises `UnusableError` if any word that it reads is damaged."""
        found = np.zeros(self._count, np.bool_)
        try:
            for start in range(0, len(sought.long), _UNITS_AT_ONCE):
                found[self._long.hits(sought.long[start : start + _UNITS_AT_ONCE])[1]] = True
            for (keys, places), costs in zip(sought.short, sought.costs, strict=True):
                which, there = self._short.hits(keys)
                may_go = costs.take(which) > self._affordable.take(there // BLOCK)
                found[text_at(self._offsets, may_cluster(places.take(which), there, may_go))] = True
        except _TooManyError:  # of one phrase over and over, which reading the sources takes in its stride
            found[:] = True
        return found


class _TooManyError(Exception):
    pass


class _Table:
    """Each bucket's first entry and checksum, and then the entries.

    A key's leading bits choose its bucket. An entry has a value, and above it as many more bits of the key as
    fit. So it may give the values of other keys too, though seldom.
    """

    def __init__(self, words: Ints, entries: int, values: int) -> None:
        if len(words) != self.size(entries):
            raise UnusableError
        self._bits, self._value_bits = _bits_for(entries), values.bit_length()
        self._buckets, self._entries = words[: len(words) - entries], words[len(words) - entries :]

    @staticmethod
    def size(entries: int) -> int:
        return 2 * (1 << _bits_for(entries)) + 1 + entries

    @staticmethod
    def pack(packed: Ints, values: int) -> tuple[Ints, Ints]:
        """Its words, for keys that are packed with values below this."""
        packed.sort()
        bits, keys = _bits_for(len(packed)), (packed >> 32).astype(np.uint32)
        entries = _marks(keys, bits, values.bit_length()) | packed.astype(np.uint32)
        numbers = np.arange(1 << bits, dtype=np.uint32)
        bounds = np.append(keys.searchsorted(numbers << (32 - bits)), len(keys))
        buckets = np.empty(2 * len(numbers) + 1, np.uint32)
        buckets[::2], buckets[1::2] = bounds, _checksums(numbers, bounds[:-1], np.diff(bounds), entries)
        return buckets, entries

    def hits(self, keys: Ints) -> tuple[Ints, Ints]:
        """The places of keys among these, each with a value of it."""
        numbers = keys >> (32 - self._bits)
        starts, sums, ends = self._buckets.take(2 * numbers.astype(np.intp) + np.arange(3)[:, None])
        if (starts > ends).any() or (ends > len(self._entries)).any():
            raise UnusableError
        starts, counts = starts.astype(np.intp), (ends - starts).astype(np.intp)
        if counts.sum() > _MOST_ENTRIES:
            raise _TooManyError
        entries = self._entries.take(spread(starts, counts))
        if (_checksums(numbers, starts, counts, entries) != sums).any():
            raise UnusableError
        entries ^= np.repeat(_marks(keys, self._bits, self._value_bits), counts)
        same = np.flatnonzero(entries < 1 << self._value_bits)
        return np.repeat(np.arange(len(keys)), counts).take(same), entries.take(same).astype(np.int64)


def _bits_for(entries: int) -> int:
    return max(1, entries.bit_length() - _BUCKET_BITS)


def _marks(keys: Ints, bits: int, value_bits: int) -> Ints:
    marks: Ints = keys << bits >> value_bits << value_bits
    return marks


def _checksums(numbers: Ints, starts: Ints, counts: Ints, entries: Ints) -> Ints:
    """Of each bucket's number, place and entries, so that only what is read need be checked."""
    totals = np.zeros(len(entries) + 1, np.uint32)
    np.cumsum(_scrambled(entries), out=totals[1:])
    place = _scrambled(_scrambled(numbers + 1) + starts.astype(np.uint32)) + counts.astype(np.uint32)
    sums: Ints = np.diff(totals.take(bounds_of(counts))) + _scrambled(place)
    return sums


def _checksum_of(words: Ints) -> int:
    return zlib.crc32(words.astype(_WORD).tobytes(), 1)


def _scrambled(words: Ints) -> Ints:
    mixed: Ints = words * MIXER
    mixed ^= mixed >> 15
    return mixed
