"""Names for the NumPy array types used throughout, and the few operations that every layer needs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing

# Scores are rounded to this many decimals, so that rounding error cannot break a tie.
SCORE_DECIMALS = 9
_PIECE = 1 << 15


def pieces(size: int) -> Iterator[slice]:
    """Slices that cover a long array. The temporaries of one stay in cache, and need no fresh memory."""
    return (slice(start, start + _PIECE) for start in range(0, size, _PIECE))


@cache
def keep_freed_memory() -> None:
    """Until glibc has freed a large array, it gives back each batch's memory and faults it in again."""
    np.empty(30 << 20, np.uint8)


def sums_by(groups: Ints, values: Floats | Ints | Flags, size: int) -> Floats:
    """The total of the values in each of `size` groups, summed in the order given."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def count_within(flags: Flags, bounds: Ints) -> Ints:
    """How many are set in each part."""
    return np.diff(np.flatnonzero(flags).searchsorted(bounds))


def bounds_of(sizes: Iterable[int] | Ints | Flags) -> Ints:
    """Where each of these parts starts when they are laid end to end, and then where the last one ends."""
    if not isinstance(sizes, np.ndarray):
        return np.fromiter(accumulate(sizes, initial=0), np.int64)
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def owners_of(bounds: Ints) -> Ints:
    """The part that each place falls in."""
    return np.repeat(np.arange(len(bounds) - 1), bounds[1:] - bounds[:-1])


def shifted(parts: Sequence[Ints], shifts: Ints) -> Ints:
    """The parts end to end, each with its own shift added."""
    joined: Ints = np.concatenate(parts) + np.repeat(shifts[: len(parts)], [len(part) for part in parts])
    return joined


def changes(values: Ints) -> Flags:
    """Whether each value differs from the one before it. The first does."""
    differs = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def narrowed(values: Ints) -> Ints:
    """Values of 0 or more, in the smallest unsigned type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))), copy=False)


def stable_order(keys: Ints) -> Ints:
    """A stable `argsort` of keys from 0 to 2**31, several times quicker: each is sorted with its place."""
    order = _sorted_with_places(keys)
    order &= 0xFFFFFFFF
    return order


def _sorted_with_places(keys: Ints) -> Ints:
    packed: Ints = np.left_shift(keys, 32, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    return packed


def runs_of(labels: Ints, owners: Ints) -> tuple[Ints, Ints]:
    """An order in which an owner's items with one label stand together, and where such runs start.

    Labels are 64-bit and from 0 to 2**31, and owners never fall.
    """
    keys = _sorted_with_places(labels)
    order = keys & 0xFFFFFFFF
    keys -= order
    keys |= owners.take(order)
    return order, np.flatnonzero(changes(keys))


def run_numbers(runs: Ints, size: int) -> Ints:
    """The run that each of `size` places is in, from their starts. For short runs it beats `np.repeat`."""
    numbers = np.zeros(size, np.intp)
    numbers[runs[1:]] = 1
    return np.cumsum(numbers, out=numbers)


def tallied(labels: Ints, owners: Ints) -> tuple[Ints, Ints]:
    """In order, the places at which an owner first has a label, and how often it has that label."""
    order, runs = runs_of(labels, owners)
    tally = np.zeros(len(order), np.int32)
    tally[order.take(runs)] = np.diff(runs, append=len(order))
    firsts = np.flatnonzero(tally)
    return firsts, tally.take(firsts)


def divide(numerators: Floats | Ints | float, denominators: Floats | Ints) -> Floats:
    """The quotients, with 0 wherever the denominator is 0."""
    zeros = np.zeros(np.broadcast(numerators, denominators).shape)
    return np.divide(numerators, denominators, out=zeros, where=denominators != 0)


def scaled_to_one(scores: Floats) -> Floats:
    """Scores of 0 or more, as shares of the best."""
    return scores / (float(scores.max()) or 1)


def best_first(scores: Floats) -> Ints:
    """Indices by falling score. Ties go to the earlier."""
    return np.argsort(-scores.round(SCORE_DECIMALS), kind="stable")


def best_first_within(scores: Floats, bounds: Ints) -> Ints:
    """`best_first` of each part of the scores, as places among them all."""
    place_bits, steps = len(scores).bit_length(), np.rint(scores * 10.0**SCORE_DECIMALS)
    span = float(steps.max(initial=0) - steps.min(initial=0)) + 1
    if not span * len(bounds) < 2.0 ** min(52, 62 - place_bits):
        return np.lexsort((-scores.round(SCORE_DECIMALS), owners_of(bounds)))
    # Part, score and place fit in one integer, and those sort many times quicker.
    keys = (owners_of(bounds) * span + (steps.max(initial=0) - steps)).astype(np.int64) << place_bits
    order: Ints = np.sort(keys | np.arange(len(keys))) & ((1 << place_bits) - 1)
    return order


def distinct(values: Ints) -> Ints:
    """`np.unique`, which is several times slower and imports `numpy.ma`."""
    ordered = np.sort(values)
    return ordered[changes(ordered)]


def spread(starts: Ints, lengths: Ints) -> Ints:
    """Each `range(start, start + length)`, one after another."""
    places = np.repeat(starts - (lengths.cumsum(dtype=np.int64) - lengths), lengths)
    places += np.arange(len(places))
    return places


def renumbered(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values, and each value's place among them. They are from 0 to a few millions."""
    values = values.astype(np.intp, copy=False)
    is_used = np.zeros(values.max(initial=-1) + 1, np.bool_)
    is_used[values] = True
    used, places = np.flatnonzero(is_used), np.empty(len(is_used), np.intp)
    places[used] = np.arange(len(used))
    return used, places.take(values)


def mixed(numbers: Ints) -> Ints:
    """A hash of each unsigned 64-bit number. No two have the same, and that of 0 is 0."""
    hashes = numbers * HASH_MULTIPLIER
    hashes ^= hashes >> 32
    hashes *= HASH_MULTIPLIER
    hashes ^= hashes >> 29
    return hashes


class Growing:
    """An array that is added to at its end. Views of it stay good."""

    def __init__(self, dtype: DTypeLike, *row: int, room: int = 0) -> None:
        # Room costs no memory until it is written to, and a move to more costs a copy.
        self._room: NDArray[Any] = np.empty((room, *row), dtype)
        self.array = self._room[:0]

    def __len__(self) -> int:
        return len(self.array)

    def extend(self, count: int) -> NDArray[Any]:
        """That many more places, for the caller to fill."""
        used = len(self.array)
        if used + count > len(self._room):
            self._room = np.empty((2 * (used + count), *self._room.shape[1:]), self._room.dtype)
            self._room[:used] = self.array
        self.array = self._room[: used + count]
        return self.array[used:]

    def append(self, values: NDArray[Any]) -> None:
        self.extend(len(values))[:] = values


def holds_any(starts: Ints, ends: Ints, places: Ints) -> Flags:
    """Whether each span holds any of these places, which are in order."""
    if not len(places):
        return np.zeros(len(starts), np.bool_)
    holds: Flags = (places.take(places.searchsorted(starts), mode="clip") < ends) & (starts <= places[-1])
    return holds
