"""Hashed n-grams of texts, and the table that finds where each occurs.

Many texts are hashed at once, laid out one after another. A *place* is a position in that layout, and the
texts' `offsets` say where each starts and the last one ends.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenmai.copying.prepared import FIRST_HAN, FIRST_NUMBER, FIRST_WORD, MIXER, stop_words
from wenmai.core import limits
from wenmai.core.arrays import Flags, Ints, bounds_of, changes, owners_of, spread

# Only every third long gram of a source is looked up. That finds any run two letters longer than a gram.
SOURCE_STRIDE = 3
# How many of a gram's occurrences in one source are looked up. More would find no new text.
USES = 3
_HAN_GRAM, _GRAM = 12, 32
# In units. A text starts at a multiple of this, so where it stands among others does not change its seeds.
BLOCK = 64
_PLACE = 0xFFFFFFFF


class Grams(NamedTuple):
    keys: Ints
    places: Ints


def letter_offsets(texts: Iterable[Ints]) -> Ints:
    """No gram reaches from one text to the next."""
    return bounds_of(((len(letters) + _GRAM) // SOURCE_STRIDE + 1) * SOURCE_STRIDE for letters in texts)


def unit_offsets(texts: Iterable[Ints]) -> Ints:
    """Two empty blocks lie between texts."""
    return bounds_of((-(-len(units) // BLOCK) + 2) * BLOCK for units in texts)


def text_at(offsets: Ints, places: Ints) -> Ints:
    numbers: Ints = offsets.searchsorted(places, "right") - 1
    return numbers


def long_grams(texts: Sequence[Ints], stride: int = 1) -> Grams:
    """By letter: 12 letters from a Han character on, 32 from any other, and the whole of a shorter text."""
    offsets = letter_offsets(texts)
    letters = np.zeros(offsets[-1] + _GRAM, np.uint32)
    for start, own in zip(offsets.tolist(), texts, strict=False):
        letters[start : start + len(own)] = own
    two = _joined(letters, letters, 1)
    four = _joined(two, two, 2)
    eight = _joined(four, four, 4)
    sixteen = _joined(eight, eight, 8)

    def sampled(values: Ints, distance: int = 0) -> Ints:
        return values[distance : offsets[-1] + distance : stride]

    han = sampled(letters) >= FIRST_HAN
    keys = np.where(han, sampled(_joined(eight, four, 8)), sampled(_joined(sixteen, sixteen, 16)))
    last = np.where(han, sampled(letters, _HAN_GRAM - 1), sampled(letters, _GRAM - 1))
    whole = np.flatnonzero(np.minimum(sampled(letters), last))
    short = offsets[np.flatnonzero([0 < len(own) < _GRAM for own in texts])]
    powers = MIXER ** np.arange(_GRAM, dtype=np.uint32)
    sums = (letters[short[:, None] + np.arange(_GRAM)] * powers).sum(axis=1, dtype=np.uint32)
    return Grams(np.concatenate([keys.take(whole), sums]) * MIXER, np.concatenate([whole * stride, short]))


def long_gram_ends(letters: Ints, starts: Ints) -> Ints:
    ends: Ints = np.minimum(starts + np.where(letters[starts] >= FIRST_HAN, _HAN_GRAM, _GRAM), len(letters))
    return ends


def short_grams(texts: Sequence[Ints]) -> Grams:
    """By unit: three units from a Han character on, and two content words at most one apart, in any order."""
    units, bounds = np.concatenate(texts), bounds_of(map(len, texts))
    owners = owners_of(bounds)
    three = _joined(_joined(units, units, 1), units, 2)
    firsts = [np.flatnonzero((units[:-2] < FIRST_NUMBER) & (owners[:-2] == owners[2:]))]
    keys = [three.take(firsts[0])]
    words = np.flatnonzero(units >= FIRST_WORD)
    words = words[~stop_words().take(units[words])]
    mixed, word_owners = units[words] * MIXER, owners.take(words)
    mixed ^= mixed >> 15
    for distance in (1, 2):
        together = word_owners[:-distance] == word_owners[distance:]
        keys.append((mixed[:-distance] + mixed[distance:])[together])
        firsts.append(words[:-distance][together])
    places = np.concatenate(firsts)
    places += (unit_offsets(texts) - bounds).take(owners.take(places))
    return Grams(np.concatenate(keys) * MIXER, places)


def _joined(first: Ints, second: Ints, distance: int) -> Ints:
    """A hash of each item of `first` with the item of `second` that stands `distance` further on."""
    second = second[distance:]
    mixed: Ints = first[: len(second)] * MIXER
    mixed ^= mixed >> 15
    mixed += second
    return mixed


def packed_with(keys: Ints, places: Ints) -> Ints:
    packed: Ints = np.left_shift(keys, np.uint64(32), dtype=np.uint64, casting="unsafe")
    packed |= places.astype(np.int64, copy=False).view(np.uint64)
    return packed


def places_in(packed: Ints) -> Ints:
    places: Ints = (packed & _PLACE).view(np.int64)
    return places


def looked_up(grams: Grams, offsets: Ints) -> Ints:
    """The grams of some sources that are looked up, packed and sorted: the first few uses in each."""
    packed = packed_with(*grams)
    packed.sort()
    again = np.flatnonzero((packed[USES:] ^ packed[:-USES]) <= _PLACE)
    earlier, later = (text_at(offsets, places_in(packed.take(again + step))) for step in (0, USES))
    return np.delete(packed, again[earlier == later] + USES)


class GramTable:
    """The places of every key, in buckets by the key's leading bits. It is asked what `looked_up` gives."""

    def __init__(self, packed: Iterable[Ints], offsets: Ints) -> None:
        self._entries = np.concatenate([np.zeros(0, np.uint64), *packed])
        self._entries.sort()
        self._offsets = offsets
        bits = min(len(self._entries).bit_length() + 1, 28)
        self._shift = 64 - bits
        self._starts = np.zeros(2**bits + 1, np.uint32)
        buckets = (self._entries >> self._shift).view(np.int64)
        firsts = np.flatnonzero(changes(buckets))
        self._starts[buckets.take(firsts) + 1] = np.diff(firsts, append=len(buckets))
        np.cumsum(self._starts, out=self._starts)

    def hits(
        self, asked: Ints, offsets: Ints | None = None, budgets: Ints | None = None
    ) -> tuple[Ints, Ints]:
        """Places in the table and among those asked that have one key.

        Each of the sources at `offsets` may have a budget of hits, past which its commonest keys go.
        """
        starts, counts = self._buckets(asked)
        if offsets is not None and budgets is not None and counts.sum() > budgets.min():
            counts *= _affordable(counts, text_at(offsets, places_in(asked)), budgets)
        return self._matching(asked, starts, counts)

    def costs(self, asked: Ints) -> Ints:
        return self._buckets(asked)[1]

    def hits_in_ring(self, asked: Ints, askers: Ints) -> tuple[Ints, Ints]:
        """The hits of the table's own documents, whose numbers are the `askers` of each key.

        A widely shared key gives only the next few documents that have it, wrapping round. So each is given
        by as many as it is given, and the hits do not grow with the square of the documents.
        """
        starts, counts = self._buckets(asked)
        wide = np.flatnonzero(self._is_wide(asked, counts))
        if len(wide):
            firsts, ends = self._next_documents(asked[wide], askers[wide])
            counts[wide] = 0
            starts, counts = np.append(starts, firsts), np.append(counts, ends - firsts)
            asked = np.append(asked, np.tile(asked[wide], 2))
        return self._matching(asked, starts, counts)

    def widely_shared(self) -> Ints:
        """In order, the places of the keys that too many documents have for all to be listed."""
        if len(self._offsets) - 2 <= limits.SOURCES_OF_SHARED_TEXT:
            return np.zeros(0, np.intp)
        holders, (starts, bounds) = self._holders
        sizes = np.diff(np.flatnonzero(changes(holders >> 32)), append=len(holders))
        wide = np.repeat(sizes - 1 > limits.SOURCES_OF_SHARED_TEXT, sizes)
        return np.sort(places_in(self._entries.take(spread(starts[:-1][wide], np.diff(bounds)[wide]))))

    def _buckets(self, asked: Ints) -> tuple[Ints, Ints]:
        buckets = (asked >> self._shift).view(np.int64)
        starts = self._starts.take(buckets).astype(np.intp)
        return starts, self._starts.take(buckets + 1) - starts

    def _matching(self, asked: Ints, starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
        entries, asked = self._entries.take(spread(starts, counts)), np.repeat(asked, counts)
        same = np.flatnonzero((entries ^ asked) <= _PLACE)
        return places_in(entries.take(same)), places_in(asked.take(same))

    def _is_wide(self, asked: Ints, counts: Ints) -> Flags:
        is_wide: Flags = counts > limits.SOURCES_OF_SHARED_TEXT
        if is_wide.any():
            keys, (holders, _) = asked[is_wide] >> 32 << 32, self._holders
            others = holders.searchsorted(keys | _PLACE) - holders.searchsorted(keys) - 1
            is_wide[is_wide.copy()] = others > limits.SOURCES_OF_SHARED_TEXT
        return is_wide

    def _next_documents(self, asked: Ints, askers: Ints) -> tuple[Ints, Ints]:
        """Two ranges of entries for each key: of documents after its asker, and then of those before."""
        (holders, starts), keys = self._holders, asked >> 32 << 32
        first, end = holders.searchsorted(keys), holders.searchsorted(keys | _PLACE)
        following = holders.searchsorted(keys | askers.astype(np.uint64), "right")
        most = min(limits.SOURCES_OF_WIDELY_SHARED_TEXT, limits.SOURCES_OF_SHARED_TEXT)
        later = np.minimum(end - following, most)
        firsts, lasts = np.append(following, first), np.append(following + later, first + most - later)
        sizes = starts[1].take(lasts) - starts[1].take(firsts)
        return starts[0].take(firsts), starts[0].take(firsts) + sizes

    @cached_property
    def _holders(self) -> tuple[Ints, tuple[Ints, Ints]]:
        """In overfull buckets, each key with each document that has it, and where those entries begin.

        That is given in the table, and among these buckets alone.
        """
        sizes = np.diff(self._starts)
        crowded = np.flatnonzero(sizes > limits.SOURCES_OF_SHARED_TEXT)
        places = spread(self._starts[crowded].astype(np.intp), sizes[crowded].astype(np.intp))
        entries = self._entries[places]
        holders = packed_with(entries >> 32, text_at(self._offsets, places_in(entries)))
        firsts = np.flatnonzero(changes(holders))
        return holders[firsts], (np.append(places[firsts], 0), np.append(firsts, len(places)))


def _affordable(counts: Ints, sources: Ints, budgets: Ints) -> Flags:
    """Whether each key is rare enough for all that are no commoner to fit in its source's budget."""
    least_dropped = np.full(len(budgets), counts.max() + 1)
    over = np.bincount(sources, counts, len(budgets)) > budgets
    if over.any():
        ordered = np.sort((sources << 32 | counts)[over.take(sources)])
        numbers = np.flatnonzero(over)
        bounds = [*ordered.searchsorted(numbers << 32).tolist(), len(ordered)]
        for number, (start, end) in zip(numbers.tolist(), pairwise(bounds), strict=True):
            own = ordered[start:end] & _PLACE
            least_dropped[number] = own[own.cumsum().searchsorted(budgets[number], "right")]
    affordable: Flags = counts < least_dropped.take(sources)
    return affordable
