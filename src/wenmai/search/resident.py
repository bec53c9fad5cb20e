"""Places kept decoded in one array, where kernels find runs of characters and words near each other.

`Occurrences` has the plain definitions. This module loads Numba, so it comes in only once that pays.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, pairwise, repeat

import numpy as np

from wenmai.core.arrays import Growing, Ints, bounds_of
from wenmai.index import Field, Index
from wenmai.index.fields import TITLE_GAP
from wenmai.index.segment import cuts
from wenmai.search.matching import POSITION_BITS, Lists, places_of
from wenmai.search.place_kernels import (
    Text,
    count_pairs,
    count_places,
    find_runs,
    read_following,
    write_character,
)
from wenmai.search.terms import Word

_TERM_COST = 20  # a term's own entries take as much memory as this many places
_POSTINGS_AT_ONCE = 2**17
_SPELT = (Field.CHARACTERS, Field.TITLE_CHARACTERS)
_UNKNOWN, _WIDEST_CODE = -1, 0xFFFF


class _Store:
    """Each term or run of characters has a *slot*: a row of `slots`, as `place_kernels` describes."""

    def __init__(self, index: Index, capacity: int) -> None:
        self._index = index
        self._known: defaultdict[Field, dict[str, int]] = defaultdict(dict)
        room = min(
            2 * (index.total_length(Field.CHARACTERS) + index.total_length(Field.WORDS)), capacity * 5 // 4
        )
        self.places, self._following = Growing(np.int64, room=room), Growing(np.uint16, room=room)
        self.slots = Growing(np.int64, 4)
        # No document has more positions: each character may have an empty one before it.
        most = 2 * index.lengths(Field.CHARACTERS) + index.lengths(Field.WORDS) + index.lengths(Field.STOPS)
        self._has_text = index.total_length(Field.CHARACTERS) <= capacity
        is_written = (index.lengths(Field.CHARACTERS) > 0) & self._has_text
        self._offsets = 1 + bounds_of((most + TITLE_GAP + 2) * is_written)
        self._text = np.zeros(self._offsets[-1] + 1, np.uint16)
        self._scratch = np.empty((4, 0), np.int64)
        self.is_whole = True  # False if an interrupt came while lists were being added

    def __len__(self) -> int:
        return len(self.places) + _TERM_COST * len(self.slots)

    def find(self, field: Field, terms: Sequence[str]) -> Ints:
        """Each term's slot. In a field of characters, a term is a run of one or more."""
        known = self._known[field]
        slots = np.fromiter(map(known.get, terms, repeat(_UNKNOWN)), np.int64, len(terms))
        if missing := list(compress(terms, (slots == _UNKNOWN).tolist())):
            self.is_whole, new = False, list(dict.fromkeys(missing))
            if field in _SPELT:
                self._decode(field, sorted(set("".join(new)).difference(known)))
                self._join(field, [run for run in new if len(run) > 1])
            else:
                self._decode(field, new)
            slots[slots == _UNKNOWN] = list(map(known.__getitem__, missing))
            self.is_whole = True
        return slots

    def scratch(self, size: int) -> Ints:
        """Four rows for kernels to fill a little of. Fresh pages would cost more than their work."""
        if size > self._scratch.shape[1]:
            self._scratch = np.empty((4, 2 * size), np.int64)
        return self._scratch

    def spell_out(self) -> None:
        """Decode every character, and note what follows each."""
        self.find(Field.CHARACTERS, self._index.terms(Field.CHARACTERS))
        read_following(self.slots.array, len(self.slots), self.places.array, self._as_text())

    def _as_text(self) -> Text:
        return self._text, self._offsets, self._following.array

    def _decode(self, field: Field, terms: list[str]) -> None:
        if not terms:
            return
        for first, last in pairwise(cuts(self._index.stored_frequencies(field, terms), _POSTINGS_AT_ONCE)):
            bounds, lists = self._index.many_postings(field, terms[first:last], positions=True)
            slots = self._add(field, terms[first:last], bounds_of(lists.counts)[bounds], places_of(lists))
            if field is Field.CHARACTERS and self._has_text:
                codes = np.array(list(map(ord, terms[first:last])))
                slots[:, 2] = codes * (codes <= _WIDEST_CODE)
                if not write_character(slots, self.places.array, self._offsets, self._text):
                    slots[:, 2] = 0

    def _join(self, field: Field, runs: list[str]) -> None:
        if not runs:
            return
        bounds, table = bounds_of(map(len, runs)), self.slots.array
        parts = np.fromiter(map(self._known[field].__getitem__, "".join(runs)), np.int64, bounds[-1])
        sizes = table[parts, 1] - table[parts, 0]
        found = self.scratch(sizes.max() + 1 + np.minimum.reduceat(sizes, bounds[:-1]).sum())[0]
        ends = np.zeros(len(runs) + 1, np.int64)
        find_runs(bounds, parts, table, self.places.array, self._as_text(), found, ends)
        self._add(field, runs, ends, found[: ends[-1]])

    def _add(self, field: Field, terms: list[str], bounds: Ints, places: Ints) -> Ints:
        first, slots = len(self.slots), self.slots.extend(len(terms))
        slots[:, 0], slots[:, 1], slots[:, 2:] = bounds[:-1], bounds[1:], 0
        slots[:, :2] += len(self.places)
        self.places.append(places)
        self._following.extend(len(places))
        self._known[field].update(zip(terms, range(first, len(self.slots)), strict=True))
        return slots


class Resident:
    def __init__(self, index: Index, capacity: int) -> None:
        self._index, self._capacity = index, capacity
        self._store, self._lock = _Store(index, capacity), threading.Lock()

    def spell_out(self) -> None:
        """Prepare for many queries, if there is room: it is quicker for all characters at once."""
        if self._index.total_length(Field.CHARACTERS) <= self._capacity // 2:
            with self._lock:
                self._with_room().spell_out()

    def places(self, field: Field, term: str) -> Ints:
        with self._lock:
            store = self._with_room()
            (slot,) = store.find(field, [term])
            start, end = store.slots.array[slot, :2]
            places: Ints = store.places.array[start:end]
        return places

    def counted(self, field: Field, terms: Sequence[str], before: int = 1 << POSITION_BITS) -> Lists:
        """How often each term stands before this position in each document."""
        with self._lock:
            store = self._with_room()
            slots = store.find(field, terms)
            spans, sizes = store.slots.array[slots], np.empty(len(slots), np.int64)
            room = store.scratch(self._most_postings(spans))
            found = sizes, room[0], room[1]
            count_places(spans, store.places.array, before, found)
            return _copied(*found)

    def together(self, words: Sequence[Word], reaches: Ints) -> list[Lists]:
        """For each two words, how often the second is within each of their reaches of the first."""
        characters = Field.CHARACTERS
        fields = [characters if by_character else field for _, field, by_character in words]
        with self._lock:
            store, slots = self._with_room(), np.empty(len(words), np.int64)
            for field in dict.fromkeys(fields):
                own = [place for place, one in enumerate(fields) if one is field]
                slots[own] = store.find(field, [words[place][0] for place in own])
            spans, sizes = store.slots.array[slots], np.empty((2, len(reaches)), np.int64)
            room = store.scratch(self._most_postings(spans[::2]))
            inner, outer = (sizes[0], room[0], room[1]), (sizes[1], room[2], room[3])
            count_pairs(spans, reaches, store.places.array, inner, outer)
            return [_copied(*inner), _copied(*outer)]

    def _with_room(self) -> _Store:
        if len(self._store) > self._capacity or not self._store.is_whole:
            self._store = _Store(self._index, self._capacity)
        return self._store

    def _most_postings(self, spans: Ints) -> int:
        return int(np.minimum(spans[:, 1] - spans[:, 0], self._index.size).sum())


def _copied(sizes: Ints, documents: Ints, counts: Ints) -> Lists:
    return Lists(sizes, documents[: sizes.sum()].copy(), counts[: sizes.sum()].copy())
