"""A field's terms, ordered by their length in UTF-8 and then by their bytes.

Terms of one length form a *bucket*: a sorted array of fixed width, which NumPy searches in the mapped file.
So the dictionary needs no offsets and is never loaded.
"""

from collections.abc import Sequence
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Ints, bounds_of, changes, stable_order

ABSENT = -1
_WIDEST_AS_NUMBERS = 16
Bucket: TypeAlias = NDArray[np.bytes_]


class LookupKeys:
    """Terms made ready for look-up in any number of lexicons."""

    def __init__(self, terms: Sequence[str]) -> None:
        encoded = [term.encode("utf-8", "surrogatepass") for term in terms]
        places: dict[int, list[int]] = {}
        for place, key in enumerate(encoded):
            places.setdefault(len(key), []).append(place)
        self.size = len(terms)
        self.by_width = {}
        for width, chosen in sorted(places.items()):
            chosen.sort(key=encoded.__getitem__)  # each search then starts where the last one ended
            self.by_width[width] = np.array(chosen), np.array([encoded[at] for at in chosen], f"S{width}")


class Lexicon:
    def __init__(self, buckets: dict[int, Bucket]) -> None:
        self.buckets = {width: bucket for width, bucket in sorted(buckets.items()) if len(bucket)}
        self.firsts: dict[int, int] = {}
        self.size = 0
        for width, bucket in self.buckets.items():
            self.firsts[width] = self.size
            self.size += len(bucket)

    @classmethod
    def of(cls, terms: Sequence[str]) -> tuple[Self, Ints]:
        """The lexicon of terms, which may repeat, and the number that it gives each."""
        return cls.of_joined("".join(terms), np.fromiter(map(len, terms), np.int64, len(terms)))

    @classmethod
    def of_joined(cls, terms: str, lengths: Ints) -> tuple[Self, Ints]:
        """The same, for terms that stand end to end."""
        data, bounds = _in_utf8(terms, lengths)
        widths = np.diff(bounds)
        if not widths.all():
            raise ValueError("a term cannot be empty")
        order = stable_order(widths)
        buckets, numbers, done = {}, np.empty(len(lengths), np.int64), 0
        for places in np.split(order, np.flatnonzero(changes(widths[order])))[1:]:
            width = int(widths[places[0]])
            keys = np.ndarray(len(data) - width + 1, f"S{width}", data, strides=(1,))[bounds[places]]
            buckets[width], ranks = _distinct(keys)
            numbers[places] = ranks + done
            done += len(buckets[width])
        return cls(buckets), numbers

    @classmethod
    def read(cls, data: Ints, shape: list[tuple[int, int]]) -> Self:
        buckets, start = {}, 0
        for width, count in shape:
            buckets[width] = data[start : (start := start + width * count)].view(f"S{width}")
        return cls(buckets)

    @classmethod
    def union(cls, lexicons: Sequence[Self]) -> tuple[Self, list[Ints]]:
        """The lexicon of all their terms, and for each of them its terms' new numbers."""
        numbers: list[Ints] = [np.empty(lexicon.size, np.int64) for lexicon in lexicons]
        buckets, done = {}, 0
        for width in sorted({width for lexicon in lexicons for width in lexicon.buckets}):
            holders = [pair for pair in zip(lexicons, numbers, strict=True) if width in pair[0].buckets]
            keys = np.concatenate([lexicon.buckets[width] for lexicon, _ in holders])
            buckets[width], places = _distinct(keys)
            for lexicon, renumbered in holders:
                first, count = lexicon.firsts[width], len(lexicon.buckets[width])
                renumbered[first : first + count], places = places[:count] + done, places[count:]
            done += len(buckets[width])
        return cls(buckets), numbers

    def shape(self) -> list[tuple[int, int]]:
        return [(width, len(bucket)) for width, bucket in self.buckets.items()]

    def only(self, kept: Flags) -> Self:
        return type(self)(
            {
                width: bucket[kept[self.firsts[width] :][: len(bucket)]]
                for width, bucket in self.buckets.items()
            }
        )

    def find(self, keys: LookupKeys) -> Ints:
        """Each term's number, or `ABSENT`."""
        numbers = np.full(keys.size, ABSENT)
        for width, (places, wanted) in keys.by_width.items():
            if (bucket := self.buckets.get(width)) is not None:
                found = bucket.searchsorted(wanted)
                held = bucket.take(found, mode="clip") == wanted
                numbers[places[held]] = found[held] + self.firsts[width]
        return numbers

    def terms(self) -> list[str]:
        # NumPy drops a string's trailing NULs.
        return [
            key.ljust(width, b"\0").decode("utf-8", "surrogatepass")
            for width, bucket in self.buckets.items()
            for key in bucket.tolist()
        ]


def _in_utf8(terms: str, lengths: Ints) -> tuple[bytes, Ints]:
    """With the bounds of each term."""
    data = terms.encode("utf-8", "surrogatepass")
    characters = np.flatnonzero(np.frombuffer(data + b"\0", np.uint8) & 0xC0 != 0x80)
    return data, characters[bounds_of(lengths)]


def _distinct(keys: Bucket) -> tuple[Bucket, Ints]:
    """`np.unique` with its inverse. Short keys are sorted as numbers, which is several times quicker."""
    if keys.itemsize > _WIDEST_AS_NUMBERS:
        return np.unique(keys, return_inverse=True)
    words = (
        keys.astype(f"S{-(-keys.itemsize // 8) * 8}").view(">u8").reshape(len(keys), -1).T.astype(np.uint64)
    )
    ranks = _ranks(words[0])
    if len(words) > 1:
        ranks = _ranks(ranks << 32 | _ranks(words[1]))
    bucket = np.empty(ranks.max() + 1, keys.dtype)
    bucket[ranks] = keys
    return bucket, ranks


def _ranks(values: Ints) -> Ints:
    """How many distinct values are less than each."""
    order, ranks = values.argsort(), np.empty(len(values), np.int64)
    ranks[order] = changes(values[order]).cumsum() - 1
    return ranks
