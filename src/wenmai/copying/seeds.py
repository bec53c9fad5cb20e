"""Seeds: the few places where a source and a checked document are worth aligning.

Long n-grams find verbatim runs, and clusters of short ones find rewording. Throughout, `here` is a position
in the checked documents, and `there` one in the source.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wenmai.copying.prepared import FIRST_HAN, FIRST_NUMBER, FIRST_WORD, MIXER, PreparedText, stop_words
from wenmai.core import limits
from wenmai.core.arrays import Ints, spread

# Only every third long gram of a source is looked up. That finds any run two letters longer than a gram.
SOURCE_STRIDE = 3
# How many of a gram's occurrences in one source are looked up. More would find no new text.
_USES = 3


class Grams(NamedTuple):
    keys: Ints
    places: Ints


def long_grams(document: PreparedText, stride: int = 1) -> Grams:
    """By letter: 12 letters from a Han character on, 32 from any other, and the whole of a shorter text."""
    letters = document.letters
    two = _joined(letters, letters, 1)
    four = _joined(two, two, 2)
    eight = _joined(four, four, 4)
    twelve = _joined(eight, four, 8)[::stride]
    sixteen = _joined(eight, eight, 8)
    longest = _joined(sixteen, sixteen, 16)[::stride]
    han = letters[::stride][: len(twelve)] >= FIRST_HAN
    keys = np.where(han[: len(longest)], twelve[: len(longest)], longest)
    last = len(longest) + np.flatnonzero(han[len(longest) :])
    keys, places = np.append(keys, twelve[last]), np.append(np.arange(len(keys)), last) * stride
    if 0 < len(letters) < 32:
        whole = (letters * MIXER ** np.arange(len(letters), dtype=np.uint32)).sum(dtype=np.uint32)
        keys, places = np.append(keys, whole), np.append(places, 0)
    return Grams(keys * MIXER, places)


def short_grams(units: Ints) -> Grams:
    """By unit: three units from a Han character on, and two content words at most one apart, in any order."""
    three = _joined(_joined(units, units, 1), units, 2)
    han = np.flatnonzero(units[: len(three)] < FIRST_NUMBER)
    words = np.flatnonzero(units >= FIRST_WORD)
    words = words[~stop_words().take(units[words])]
    mixed = units[words] * MIXER
    mixed ^= mixed >> 15
    keys = [three.take(han), mixed[:-1] + mixed[1:], mixed[:-2] + mixed[2:]]
    return Grams(np.concatenate(keys) * MIXER, np.concatenate([han, words[:-1], words[:-2]]))


def _joined(first: Ints, second: Ints, distance: int) -> Ints:
    """A hash of each item of `first` with the item of `second` that stands `distance` further on."""
    second = second[distance:]
    mixed: Ints = first[: len(second)] * MIXER
    mixed ^= mixed >> 15
    mixed += second
    return mixed


class GramTable:
    """The places of every key, in buckets by the key's leading bits."""

    def __init__(self, grams: Sequence[Grams], offsets: Ints) -> None:
        packed = [
            packed_with(keys, places + offset) for (keys, places), offset in zip(grams, offsets, strict=False)
        ]
        self._entries = np.concatenate([np.zeros(0, np.uint64), *packed])
        self._entries.sort()
        self._offsets = offsets
        bits = min(len(self._entries).bit_length() + 1, 28)
        self._shift = 32 - bits
        self._starts = np.zeros(2**bits + 1, np.uint32)
        buckets = (self._entries >> (64 - bits)).astype(np.intp)
        np.cumsum(np.bincount(buckets, minlength=2**bits), out=self._starts[1:])

    def hits(self, grams: Grams, budget: int | None = None, *, after: int | None = None) -> tuple[Ints, Ints]:
        """Places in the table and in `grams` that have one key. Past a budget, the commonest keys go.

        With `after`, a key that very many documents have gives only the next ones after that, wrapping round.
        """
        packed = packed_with(*grams)
        packed.sort()
        keys = packed >> 32
        buckets = (keys >> self._shift).view(np.int64)
        starts = self._starts.take(buckets)
        counts = (self._starts.take(buckets + 1) - starts).astype(np.intp)
        counts[_USES:] *= keys[_USES:] != keys[:-_USES]
        if budget is not None and counts.sum() > budget:
            spent = np.cumsum(np.bincount(counts) * np.arange(counts.max() + 1))
            counts *= counts < spent.searchsorted(budget, "right")
        if after is not None and len(crowded := np.flatnonzero(counts > limits.SOURCES_OF_SHARED_TEXT)):
            firsts, ends = self._next_documents(keys[crowded] << 32, after)
            counts[crowded] = 0
            starts, counts = np.append(starts, firsts), np.append(counts, ends - firsts)
            packed = np.append(packed, np.tile(packed[crowded], 2))
        which = np.repeat(np.arange(len(counts)), counts)
        entries = self._entries.take((starts - counts.cumsum() + counts).take(which) + np.arange(len(which)))
        packed = packed.take(which)
        same = np.flatnonzero((entries ^ packed) < 2**32)
        return (entries.take(same) & 0xFFFFFFFF).view(np.int64), (packed.take(same) & 0xFFFFFFFF).view(
            np.int64
        )

    def _next_documents(self, keys: Ints, after: int) -> tuple[Ints, Ints]:
        """Two ranges of entries for each key: of documents after this one, and then of those before it."""
        starts, most = self._document_starts, limits.SOURCES_OF_SHARED_TEXT
        places = np.array([0, self._offsets[after], self._offsets[after + 1], 2**32 - 1], np.uint64)
        first, own, following, end = self._entries.searchsorted(keys | places[:, None])
        later = np.minimum(starts.searchsorted(end) - starts.searchsorted(following), most)
        firsts = np.append(following, first)
        enough = starts.take(starts.searchsorted(firsts) + np.append(later, most - later), mode="clip")
        return firsts, np.clip(enough, firsts, np.append(end, own))

    @cached_property
    def _document_starts(self) -> Ints:
        """In overfull buckets, where each document's entries for each key begin; and the table's end."""
        sizes = np.diff(self._starts)
        crowded = np.flatnonzero(sizes > limits.SOURCES_OF_SHARED_TEXT)
        places = spread(self._starts[crowded].astype(np.intp), sizes[crowded].astype(np.intp))
        entries = self._entries[places]
        documents = self._offsets.searchsorted((entries & 0xFFFFFFFF).view(np.int64), "right")
        starts = packed_with(entries >> 32, documents)
        return np.append(places[np.append(True, starts[1:] != starts[:-1])], len(self._entries))


def packed_with(keys: Ints, places: Ints) -> Ints:
    packed: Ints = keys.astype(np.uint64) << 32 | places.astype(np.uint64)
    return packed


# Runs of short grams count together within this many units along a band of diagonals this wide.
_REACH, _BAND = 64, 32
_RUNS_TOGETHER = 3
_SEVERAL_DOCUMENTS = 2
# Hits of short grams that one source may cost: a fixed part, and a part for each of its units.
_HITS, _HITS_PER_UNIT = 5000, 0.6


class Seed(NamedTuple):
    """A letter of a document and one of a source, from which the two read alike."""

    here: int
    there: int
    exact: bool  # from a long gram


class SeedIndex:
    def __init__(self, documents: Sequence[PreparedText]) -> None:
        self._documents = documents
        self._letter_offsets = np.cumsum([0, *(len(d.letters) + _REACH for d in documents)])
        # Whole bands, so that where a document stands among the others does not change its seeds.
        self._unit_offsets = np.cumsum([0, *((len(d.units) // _BAND + 4) * _BAND for d in documents)])
        self._long = GramTable([long_grams(d) for d in documents], self._letter_offsets)
        self._short = GramTable([short_grams(d.units) for d in documents], self._unit_offsets)

    def seeds(self, source: PreparedText, own: int | None = None) -> dict[int, list[Seed]]:
        """By document, exact seeds first and longest first. `own` is the source's number, if it has one."""
        found: dict[int, list[Seed]] = defaultdict(list)
        here, there = self._long.hits(long_grams(source, SOURCE_STRIDE), after=own)
        here, there, lengths = _runs(
            *_from_others(here, there, self._letter_offsets, own), step=SOURCE_STRIDE
        )
        order = np.lexsort((there, here, -lengths))
        for number, letter, other in _located(here[order], there[order], self._letter_offsets):
            found[number].append(Seed(letter, other, exact=True))
        here, there = self._inexact_seeds(source, own)
        for number, unit, other in _located(here, there, self._unit_offsets):
            letter = int(self._documents[number].bounds[unit])
            found[number].append(Seed(letter, int(source.bounds[other]), exact=False))
        return dict(sorted(found.items()))

    def users(self, keys: Ints, among: Ints) -> Ints:
        """For each of some distinct short grams, how many of these documents have it."""
        here, which = self._short.hits(Grams(keys, np.arange(len(keys))))
        used = np.zeros((len(keys), len(among) + 1), np.bool_)
        columns = np.zeros(len(self._unit_offsets), np.intp)
        columns[among + 1] = np.arange(1, len(among) + 1)
        used[which, columns[self._unit_offsets.searchsorted(here, "right")]] = True
        counts: Ints = used[:, 1:].sum(axis=1)
        return counts

    def _inexact_seeds(self, source: PreparedText, own: int | None) -> tuple[Ints, Ints]:
        """Seeds from short grams, as units."""

        def look_up(grams: Grams) -> tuple[Ints, Ints]:
            budget = _HITS + int((_HITS_PER_UNIT + (own is not None)) * len(source.units))
            hits = _from_others(*self._short.hits(grams, budget), self._unit_offsets, own)
            return _clustered(*_runs(*hits, step=1)[:2])

        grams = short_grams(source.units)
        here, there = look_up(grams)
        # Text that many have copied is common in the index, so the budget hides most of its copies.
        # Where several documents showed up even so, the text around gets a budget of its own.
        numbers = self._unit_offsets.searchsorted(here, "right")
        blocks = np.unique(there // _REACH << 31 | numbers) >> 31
        much_copied = np.flatnonzero(np.bincount(blocks) >= _SEVERAL_DOCUMENTS)
        if not len(much_copied):
            return here, there
        near = np.isin(grams.places // _REACH, much_copied[:, None] + [-1, 0, 1])
        more = look_up(Grams(grams.keys[near], grams.places[near]))
        seeds = np.union1d(here << 31 | there, more[0] << 31 | more[1])
        return seeds >> 31, seeds & (2**31 - 1)


def _from_others(here: Ints, there: Ints, offsets: Ints, own: int | None) -> tuple[Ints, Ints]:
    """The hits of a checked document in the others.

    A gram that very many documents share gives only the next `SOURCES_OF_SHARED_TEXT`, wrapping round. Each
    still has sources for that text, and the passages do not grow with the square of the documents.
    """
    if own is None:
        return here, there
    kept = (here < offsets[own]) | (here >= offsets[own + 1])
    here, there, count = here[kept], there[kept], len(offsets) - 1
    if np.bincount(there).max(initial=0) <= limits.SOURCES_OF_SHARED_TEXT:
        return here, there
    turns = (offsets.searchsorted(here, "right") - 1 - own) % count
    pairs, which = np.unique(there * count + turns, return_inverse=True)
    ranks = np.arange(len(pairs)) - pairs.searchsorted(pairs - pairs % count)
    kept = ranks[which] < limits.SOURCES_OF_SHARED_TEXT
    return here[kept], there[kept]


def _located(here: Ints, there: Ints, offsets: Ints) -> list[tuple[int, int, int]]:
    numbers = offsets.searchsorted(here, "right") - 1
    return list(zip(numbers.tolist(), (here - offsets[numbers]).tolist(), there.tolist(), strict=True))


def _runs(here: Ints, there: Ints, step: int) -> tuple[Ints, Ints, Ints]:
    """Hits that follow each other on both sides become one: its first places, and their number."""
    packed = (here - there) << 31 | there
    packed.sort()
    firsts = np.flatnonzero(np.diff(packed, prepend=packed[:1] - step - 1) > step)
    lengths = np.diff(firsts, append=len(packed))
    packed = packed.take(firsts)
    there = packed & (2**31 - 1)
    return (packed >> 31) + there, there, lengths


def _clustered(here: Ints, there: Ints) -> tuple[Ints, Ints]:
    """The runs that lie close to enough others, in either of two sets of bands that overlap by half."""
    found = []
    for shift in (0, _BAND // 2):
        diagonals = here - there + shift
        packed = (diagonals // _BAND << 31 | there) * _BAND + diagonals % _BAND
        packed.sort()
        along = packed // _BAND
        others = _RUNS_TOGETHER - 1
        groups = np.flatnonzero(along[others:] - along[:-others] <= _REACH)[:, None] + np.arange(others + 1)
        theirs = along[groups] & (2**31 - 1)
        ours = (along[groups] >> 31) * _BAND + packed[groups] % _BAND - shift + theirs
        # One phrase used thrice is not three phrases.
        varied = (np.minimum(np.diff(np.sort(ours)), np.diff(theirs)) > 0).all(axis=1)
        found.append((ours[varied] << 31 | theirs[varied]).ravel())
    runs = np.unique(np.concatenate(found))
    return runs >> 31, runs & (2**31 - 1)
