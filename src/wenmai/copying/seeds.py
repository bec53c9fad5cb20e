"""Seeds: the few places where a source and a checked document are worth aligning.

Long n-grams find verbatim runs, and clusters of short ones find rewording. Throughout, `here` is a place
in the checked documents, and `there` one in the sources.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from wenmai.copying.grams import (
    BLOCK,
    SOURCE_STRIDE,
    Grams,
    GramTable,
    letter_offsets,
    long_gram_ends,
    long_grams,
    looked_up,
    packed_with,
    places_in,
    short_grams,
    text_at,
    unit_offsets,
)
from wenmai.copying.prepared import PreparedText
from wenmai.core import limits
from wenmai.core.arrays import Flags, Ints, changes, count_within, distinct, owners_of
from wenmai.runtime.parallel import cut_by_weight

# Runs of short grams count together within this many units along a band of diagonals this wide.
_BAND_BITS = 5
_REACH, _BAND = BLOCK, 2**_BAND_BITS
_RUNS_TOGETHER = 3
_SEVERAL_DOCUMENTS = 2
# Hits of short grams that one source may cost: a fixed part, and a part for each of its units.
_HITS, _HITS_PER_UNIT = 5000, 0.6
_THERE = 2**31 - 1
# Letters that are hashed together, and that are looked up together. The second can have 100 hits each.
_HASHED_AT_ONCE, _SOUGHT_AT_ONCE = 2**16, 2**14


class Seed(NamedTuple):
    """A letter of a document and one of a source, from which the two read alike."""

    here: int
    there: int
    exact: bool  # from a long gram


_seed = partial(tuple.__new__, Seed)  # several times quicker than its own constructor


class SeedIndex:
    def __init__(self, documents: Sequence[PreparedText]) -> None:
        self._documents = documents
        letters, units = [d.letters for d in documents], [d.units for d in documents]
        self._letter_offsets, self._unit_offsets = letter_offsets(letters), unit_offsets(units)
        self._block_owners = owners_of(self._unit_offsets // BLOCK)
        self._long = GramTable(_hashed(long_grams, letters, self._letter_offsets), self._letter_offsets)
        self._short = GramTable(_hashed(short_grams, units, self._unit_offsets), self._unit_offsets)

    def seeds(
        self, sources: Sequence[PreparedText], own: Sequence[int] | None = None
    ) -> Iterator[dict[int, list[Seed]]]:
        """For each source, by document: exact seeds first and longest first.

        `own` has the sources' numbers, if they are among the documents.
        """
        for places in cut_by_weight(range(len(sources)), lambda n: len(sources[n].letters), _SOUGHT_AT_ONCE):
            numbers = None if own is None else np.array([own[n] for n in places])
            yield from self._seeds([sources[n] for n in places], numbers)

    def users(self, keys: Ints, among: Ints) -> Ints:
        """For each of some distinct short grams, how many of these documents have it."""
        here, which = self._short.hits(packed_with(keys, np.arange(len(keys))))
        numbers, wanted = self._block_owners.take(here // BLOCK), np.zeros(len(self._documents), np.bool_)
        wanted[among] = True
        uses = distinct((which << 31 | numbers)[wanted.take(numbers)])
        return np.bincount(uses >> 31, minlength=len(keys))

    def costs(self, keys: Ints) -> Ints:
        """What looking up each of some short grams takes from a source's budget."""
        return self._short.costs(packed_with(keys, np.zeros(len(keys), np.intp)))

    def is_widely_shared(self, number: int) -> Flags:
        """For each unit of a document, whether too many others have its run for all to be sources."""
        first = self._unit_offsets[number]
        return self._is_wide[first : first + len(self._documents[number].units)]

    @cached_property
    def _is_wide(self) -> Flags:
        is_wide, places = np.zeros(self._unit_offsets[-1], np.bool_), self._long.widely_shared()
        bounds = places.searchsorted(self._letter_offsets)
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            document, first = self._documents[number], self._unit_offsets[number]
            starts = places[bounds[number] : bounds[number + 1]] - self._letter_offsets[number]
            reached = np.zeros(len(document.letters), np.intp)
            reached[starts] = long_gram_ends(document.letters, starts)
            letters = document.bounds[:-1]
            is_wide[first : first + len(letters)] = np.maximum.accumulate(reached).take(letters) > letters
        return is_wide

    def _seeds(self, sources: Sequence[PreparedText], own: Ints | None) -> list[dict[int, list[Seed]]]:
        found: list[dict[int, list[Seed]]] = [{} for _ in sources]
        offsets = letter_offsets(source.letters for source in sources)
        here, there, lengths = self._exact_runs(sources, offsets, own)
        order = np.lexsort((there, here, -lengths))
        for place, number, ours, theirs in _by_pair(here[order], there[order], self._letter_offsets, offsets):
            found[place][number] = list(map(_seed, zip(ours, theirs, repeat(True))))
        offsets = unit_offsets(source.units for source in sources)
        here, there = self._inexact_seeds(sources, offsets, own)
        for place, number, ours, theirs in _by_pair(here, there, self._unit_offsets, offsets):
            letters = self._documents[number].bounds[ours].tolist(), sources[place].bounds[theirs].tolist()
            found[place].setdefault(number, []).extend(map(_seed, zip(*letters, repeat(False))))
        return [dict(sorted(seeds.items())) for seeds in found]

    def _exact_runs(
        self, sources: Sequence[PreparedText], offsets: Ints, own: Ints | None
    ) -> tuple[Ints, Ints, Ints]:
        asked = looked_up(long_grams([source.letters for source in sources], SOURCE_STRIDE), offsets)
        if own is None:
            return _runs(*self._long.hits(asked), step=SOURCE_STRIDE)
        hits = self._long.hits_in_ring(asked, own.take(text_at(offsets, places_in(asked))))
        return _runs(*_from_others(*hits, self._letter_offsets, offsets, own), step=SOURCE_STRIDE)

    def _inexact_seeds(
        self, sources: Sequence[PreparedText], offsets: Ints, own: Ints | None
    ) -> tuple[Ints, Ints]:
        """Seeds from short grams, as units."""
        units = [source.units for source in sources]
        budgets = budgets_of(units, are_checked=own is not None)

        def look_up(grams: Grams) -> Ints:
            here, there = self._short.hits(looked_up(grams, offsets), offsets, budgets)
            if own is not None:
                here, there = _from_others(here, there, self._unit_offsets, offsets, own)
                here, there = self._beyond_wide_text(here, there, offsets, own)
                here, there = self._next_in_ring(here, there, offsets, own)
            return _clustered(*_runs(here, there, step=1)[:2])

        grams = short_grams(units)
        # A cluster takes several places, which a row of a few words does not have.
        is_start = np.zeros(offsets[-1], np.bool_)
        is_start[grams.places] = True
        if (is_brief := count_within(is_start, offsets) < _RUNS_TOGETHER).any():
            kept = ~is_brief.take(text_at(offsets, grams.places))
            grams = Grams(grams.keys[kept], grams.places[kept])
        seeds = look_up(grams)
        # Text that many have copied is common in the index, so the budget hides most of its copies.
        # Where several documents showed up even so, the text around gets a budget of its own.
        blocks = (
            distinct((seeds & _THERE) // BLOCK << 31 | self._block_owners.take((seeds >> 31) // BLOCK)) >> 31
        )
        if len(much_copied := np.flatnonzero(np.bincount(blocks) >= _SEVERAL_DOCUMENTS)):
            is_near = np.zeros(offsets[-1] // BLOCK, np.bool_)
            is_near[np.add.outer(much_copied, [-1, 0, 1])] = True
            near = is_near.take(grams.places // BLOCK)
            seeds = distinct(np.append(seeds, look_up(Grams(grams.keys[near], grams.places[near]))))
        return seeds >> 31, seeds & _THERE

    def _next_in_ring(self, here: Ints, there: Ints, offsets: Ints, own: Ints) -> tuple[Ints, Ints]:
        """At each place of a source, only the hits in the next `SOURCES_OF_SHARED_TEXT` documents."""
        crowded = np.flatnonzero((np.bincount(there) > limits.SOURCES_OF_SHARED_TEXT).take(there))
        if not len(crowded):
            return here, there
        places = there.take(crowded)
        turns = self._block_owners.take(here.take(crowded) // BLOCK) - own.repeat(np.diff(offsets)).take(
            places
        )
        turns += len(self._documents) * (turns < 0)
        pairs = distinct(places << 31 | turns)
        firsts = np.flatnonzero(changes(pairs >> 31))
        firsts = firsts[np.diff(firsts, append=len(pairs)) > limits.SOURCES_OF_SHARED_TEXT]
        first_dropped = np.full(offsets[-1], len(self._documents))
        first_dropped[pairs[firsts] >> 31] = pairs[firsts + limits.SOURCES_OF_SHARED_TEXT] & _THERE
        dropped = crowded[turns >= first_dropped.take(places)]
        return np.delete(here, dropped), np.delete(there, dropped)

    def _beyond_wide_text(self, here: Ints, there: Ints, offsets: Ints, own: Ints) -> tuple[Ints, Ints]:
        """Less the hits that are in widely shared text on both sides, whose sources the long grams choose."""
        if not len(wide := np.flatnonzero(self._is_wide.take(here))):
            return here, there
        shifts = (self._unit_offsets[own] - offsets[:-1]).take(text_at(offsets, there[wide]))
        wide = wide[self._is_wide.take(there[wide] + shifts)]
        return np.delete(here, wide), np.delete(there, wide)


def _hashed(grams_of: Callable[[list[Ints]], Grams], texts: Sequence[Ints], offsets: Ints) -> Iterator[Ints]:
    """The packed grams of the texts, a few texts at a time."""
    first = 0
    for some in cut_by_weight(texts, len, _HASHED_AT_ONCE):
        keys, places = grams_of(some)
        yield packed_with(keys, places + offsets[first])
        first += len(some)


def _from_others(here: Ints, there: Ints, ours: Ints, theirs: Ints, own: Ints) -> tuple[Ints, Ints]:
    """Less the hits of checked documents in themselves."""
    sources = np.repeat(own, np.diff(theirs)).take(there)
    kept = np.flatnonzero((here < ours.take(sources)) | (here >= ours.take(sources + 1)))
    return here.take(kept), there.take(kept)


def _by_pair(
    here: Ints, there: Ints, ours: Ints, theirs: Ints
) -> Iterator[tuple[int, int, list[int], list[int]]]:
    """Each source and document, with the places of their seeds within each, in the order given."""
    numbers, sources = text_at(ours, here), text_at(theirs, there)
    pairs = sources << 31 | numbers
    order = np.argsort(pairs, kind="stable")
    firsts = np.flatnonzero(changes(pairs[order]))
    in_ours, in_theirs = (here - ours[numbers])[order].tolist(), (there - theirs[sources])[order].tolist()
    for pair, (start, end) in zip(
        pairs[order[firsts]].tolist(), pairwise([*firsts.tolist(), len(order)]), strict=True
    ):
        yield pair >> 31, pair & _THERE, in_ours[start:end], in_theirs[start:end]


def _runs(here: Ints, there: Ints, step: int) -> tuple[Ints, Ints, Ints]:
    """Hits that follow each other on both sides become one: its first places, and their number."""
    packed = (here - there) << 31 | there
    packed.sort()
    firsts = np.flatnonzero(np.diff(packed, prepend=packed[:1] - step - 1) > step)
    lengths = np.diff(firsts, append=len(packed))
    packed = packed.take(firsts)
    there = packed & _THERE
    return (packed >> 31) + there, there, lengths


def _clustered(here: Ints, there: Ints) -> Ints:
    """The runs that lie close to enough others, each as `here << 31 | there`, in order."""
    groups = _close_in_a_band(here, there, _REACH)
    return distinct(np.concatenate([(a << 31 | b)[_is_varied(a, b)].ravel() for a, b in groups]))


def _is_varied(ours: Ints, theirs: Ints) -> Flags:
    """One phrase used thrice is not three phrases."""
    is_varied: Flags = np.minimum(np.diff(np.sort(ours)), np.diff(theirs)).min(axis=1) > 0
    return is_varied


def may_cluster(here: Ints, there: Ints, may_go: Flags) -> Ints:
    """A place in each source to which these hits of short grams give a seed, whichever of some are dropped.

    A dropped hit moves a run's start, or breaks the run in two. Starts are at least two apart, so those that
    may come of that are rounded down to every other hit.
    """
    packed = ((here - there) << 31 | there) << 1 | may_go
    packed.sort()
    hits, may_go = packed >> 1, (packed & 1).astype(np.bool_)
    is_first = np.diff(hits, prepend=hits[:1] - 2) > 1
    firsts, broken = np.flatnonzero(is_first), np.flatnonzero(may_go[:-1] & ~is_first[1:])
    runs = hits.take(firsts.take(firsts.searchsorted(broken, "right") - 1))
    steps = (hits.take(broken) + 1 - runs) & ~1
    further = distinct((runs + steps)[steps > 0])
    starts = np.append(hits.take(firsts), further)
    unsure = np.sort(np.concatenate([hits[is_first & may_go], further, [np.iinfo(np.int64).max]]))
    found, there = [], starts & _THERE
    for ours, theirs in _close_in_a_band((starts >> 31) + there, there, _REACH + 1):
        members = (ours - theirs) << 31 | theirs
        is_unsure = unsure.take(unsure.searchsorted(members)) == members
        found.append(theirs[_is_varied(ours, theirs) | is_unsure.any(axis=1), 0])
    return np.concatenate(found)


def budgets_of(units: Sequence[Ints], *, are_checked: bool = False) -> Ints:
    """How many hits of short grams each of some sources may cost."""
    return np.array([_HITS + int((_HITS_PER_UNIT + are_checked) * len(some)) for some in units])


def _close_in_a_band(here: Ints, there: Ints, reach: int) -> Iterator[tuple[Ints, Ints]]:
    """For each of two sets of bands that overlap by half, rows of runs that are together, by side."""
    for shift in (0, _BAND // 2):
        diagonals = here - there + shift
        packed = (diagonals >> _BAND_BITS << 31 | there) << _BAND_BITS | diagonals & _BAND - 1
        packed.sort()
        along = packed >> _BAND_BITS
        others = _RUNS_TOGETHER - 1
        groups = np.flatnonzero(along[others:] - along[:-others] <= reach)[:, None] + np.arange(others + 1)
        theirs = along[groups] & _THERE
        yield (along[groups] >> 31) * _BAND + (packed[groups] & _BAND - 1) - shift + theirs, theirs
