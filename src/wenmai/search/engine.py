"""Sums of weighted lists: every document's for one plan, or the best few for many.

The lists of the sources that were asked for are kept, decoded and scored, in flat arrays. At first NumPy
reads them, so that one search never loads Numba. Once enough has been asked, kernels do, with the same bits.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import count, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Floats, Growing, Ints, bounds_of, distinct, spread
from wenmai.index import Field, Index
from wenmai.index.segment import cuts
from wenmai.search.blend import Counted, Counter, Plan, Proves, Source, parts_of
from wenmai.search.collection import Collection
from wenmai.search.matching import Occurrences

# So many postings are kept, and so many places. One of each takes up to 30 bytes, so this is a gibibyte.
CAPACITY, _BYTES_EACH = 2**25, 30
# For many queries, a large library gets up to this capacity, within this share of the free memory.
_MOST_CAPACITY, _MEMORY_SHARE = 2**28, 1 / 3
_SOURCE_COST = 20  # a source's own entries take as much memory as this many postings
# A query in NumPy costs in proportion to the library's words and this many more. Kernels are loaded once
# queries have cost as much as that does.
_QUERY_COST, MOST_PLAIN_COST = 400_000, 200_000_000
# Scores lie between 0 and 64, so their impacts (see `kernels`) fit in 16 bits.
_UNITS = 1000
# A list that holds this share of the documents is also kept as a row of bytes, or twice it if it has matches.
_DENSE_SHARE, _LARGEST_BYTE = 1 / 16, 255
SPAN = 32  # a row also says where in its list each span of so many documents starts
_UNKNOWN = -1
# Work comes in steps that decode about this many postings, so that its temporaries stay small.
_POSTINGS_AT_ONCE = 2**22
_POSTINGS_IN_ORDER = 2**17
MOST_SOURCES = 256  # of a plan that is not taken in steps
_MOST_PLANS, _HITS_AT_ONCE = 4096, 2**20


class Totals(NamedTuple):
    """For every number in the collection."""

    scores: Floats
    matches: Flags
    only_cited: Flags


class Best(NamedTuple):
    """The best matches of some plans, a row for each. Scores are not rounded."""

    sizes: Ints
    documents: Ints
    scores: Floats


class _Store:
    """Each list has a *slot*: a row of `slots`, with the columns that `kernels` names."""

    def __init__(self, index: Index, capacity: int) -> None:
        self.numbers: defaultdict[Source, int] = defaultdict(count().__next__)
        self.sources = Growing(np.int64, 2)  # by number: its first slot, and how many it has
        self.slots = Growing(np.int64, 6)
        stored = 2 * index.stored_postings(Field.CHARACTERS) + 6 * index.stored_postings(Field.WORDS)
        self.documents, self.impacts, self.scores = (
            Growing(dtype, room=min(stored, capacity * 5 // 4))
            for dtype in (np.uint32, np.uint16, np.float64)
        )
        self.rows = Growing(np.uint8, index.size, room=min(stored, capacity) * 4 // (index.size + 1))
        self.entries = Growing(np.uint32, index.size // SPAN + 1)
        self.is_whole = True  # False if an interrupt came while lists were being added

    def __len__(self) -> int:
        return len(self.documents) + _SOURCE_COST * len(self.sources) + self.rows.array.size // 14

    def load(self, lists: Occurrences) -> None:
        """The lists of the sources that have only a number."""
        new = len(self.numbers) - len(self.sources)
        alike: defaultdict[Counter, dict[int, Any]] = defaultdict(dict)
        for source, number in islice(reversed(self.numbers.items()), new):
            counter, item = parts_of(source)
            alike[counter][number] = item
        self.sources.extend(new)
        for counter, own in alike.items():
            kinds = counter(lists, list(own.values())[::-1])
            numbers, first = list(own)[::-1], len(self.slots)
            slots = self.slots.extend(len(own) * len(kinds))
            for place, counted in enumerate(kinds):
                self._add(slots[place :: len(kinds)], counted, counted.scores(lists.index))
            self.sources.array[numbers, 0] = np.arange(first, len(self.slots), len(kinds))
            self.sources.array[numbers, 1] = len(kinds)

    def _add(self, slots: Ints, counted: Counted, scores: Floats) -> None:
        bounds = bounds_of(counted.lists.sizes) + len(self.documents)
        slots[:, 0], slots[:, 1] = bounds[:-1], bounds[1:]
        slots[:, 2], slots[:, 3:] = counted.proves, _UNKNOWN
        self.documents.append(counted.lists.documents)
        self.scores.append(scores)
        np.multiply(scores, _UNITS, out=self.impacts.extend(len(scores)), casting="unsafe")

    def add_rows(self, slots: Ints) -> None:
        """For those of these slots that are worth one."""
        table = self.slots.array
        starts, ends, proves, _, rows, _ = table.take(slots, axis=0).T
        least = _DENSE_SHARE * self.rows.array.shape[1] * (1 + (proves > 0))
        is_dense = (ends - starts > least) & (rows < 0)
        for slot in distinct(slots[is_dense]).tolist():
            span, (row,) = slice(*table[slot, :2]), self.rows.extend(1)
            documents, impacts = self.documents.array[span], self.impacts.array[span]
            step, row[:] = int(impacts.max()) // _LARGEST_BYTE + 1, 0
            row[documents] = impacts // step + 1
            self.entries.extend(1)[0] = documents.searchsorted(np.arange(0, len(row) + 1, SPAN))
            table[slot, 4:] = len(self.rows) - 1, step


class Engine:
    """Scores are summed in a plan's own order, whatever the segments and whatever was asked before."""

    def __init__(self, collection: Collection, lists: Occurrences) -> None:
        self.collection, self.lists, self._index = collection, lists, lists.index
        self._capacity = CAPACITY
        self._store, self._lock = _Store(lists.index, CAPACITY), threading.Lock()
        self._asked = self._base = self._k = 0
        self._step = 16
        self.is_compiled = False

    def expect(self, queries: int) -> None:
        """Say that this many are about to be asked."""
        self._asked += queries
        cost = (self._asked - 1) * (self._index.total_length(Field.WORDS) + _QUERY_COST)
        if not self.is_compiled and cost >= MOST_PLAIN_COST:
            self.lists.compile(self._capacity)
            self.is_compiled = True

    def make_room(self) -> None:
        """For many queries, which are ten times slower or worse when their lists do not stay decoded."""
        wanted = 2 * self._index.total_length(Field.CHARACTERS) + self._index.total_length(Field.WORDS)
        if wanted <= self._capacity:
            return
        import psutil

        free = int(psutil.virtual_memory().available * _MEMORY_SHARE / _BYTES_EACH)
        if (capacity := min(wanted, free, _MOST_CAPACITY)) > self._capacity:
            with self._lock:
                self._capacity, self._store = capacity, _Store(self._index, capacity)
            self.lists.compile(capacity)

    def totals(self, plan: Plan) -> Totals:
        scores, proved = np.zeros(self._index.size), np.zeros(self._index.size, np.uint8)
        remaining = iter(plan.items())
        while some := dict(islice(remaining, MOST_SOURCES)):
            with self._lock:
                (_, slots, weights), store = self._slots([some]), self._store
                lists = store.slots.array, store.documents.array, store.scores.array
            if self.is_compiled:
                from wenmai.search.kernels import add_lists

                add_lists(slots, weights, lists, scores, proved)
            else:
                _add_lists(slots, weights, lists, scores, proved)
        return Totals(scores, proved > 0, proved == Proves.CITED)

    def best(self, plans: Iterator[Plan], k: int) -> Iterator[Best]:
        """The best `k` for each plan, some plans at a time. Ties go to the smaller id."""
        k = max(min(k, self._index.live_count), 1)
        while True:
            with self._lock:
                before = len(self._store)
                best = self._best(self._slots(islice(plans, min(self._step, _HITS_AT_ONCE // k + 1))), k)
                if not 0 <= (growth := len(self._store) - before) <= _POSTINGS_AT_ONCE:
                    self._step = max(len(best.sizes) // 2, 1)
                elif 2 * growth < _POSTINGS_AT_ONCE and len(best.sizes) == self._step:
                    self._step = min(2 * self._step, _MOST_PLANS)
            if not len(best.sizes):
                return
            yield best

    def hold(self, field: Field, count: int, plan: Callable[[list[str]], Plan]) -> None:
        """Keep the sources of a field's commonest terms, if there is room: in order they cost far less."""
        if self._index.stored_postings(field) > self._capacity // 4:
            return
        terms, sizes = self._index.commonest_terms(field, count)
        for first, last in pairwise(cuts(sizes, _POSTINGS_IN_ORDER)):
            with self._lock:
                slots = self._slots([plan(terms[first:last])])[1]
                self._store.add_rows(slots)

    @cached_property
    def ids(self) -> NDArray[np.object_]:
        """Of every live document, as an array by number."""
        ids, live = np.empty(self._index.size, object), np.flatnonzero(self._index.live)
        ids[live] = self.collection.ids(live.tolist())
        return ids

    @cached_property
    def ranks(self) -> Ints:
        """Each live document's place in the order of the ids."""
        ranks, live = np.zeros(self._index.size, np.int64), np.flatnonzero(self._index.live)
        ids = self.ids[live].tolist()
        ranks[live[sorted(range(len(ids)), key=ids.__getitem__)]] = np.arange(len(ids))
        return ranks

    @cached_property
    def _scratch(self) -> tuple[Ints, Ints, Floats]:
        size = self._index.size
        return np.zeros(size, np.uint32), np.empty(3 * size + 1, np.uint32), np.empty(size)

    def _best(self, plans: tuple[Ints, Ints, Floats], k: int) -> Best:
        from wenmai.search.kernels import fill_best

        store, size = self._store, len(plans[0]) - 1
        if k != self._k:
            store.slots.array[:, 3], self._k = _UNKNOWN, k
        best = Best(np.empty(size, np.int64), np.zeros((size, k), np.uint32), np.zeros((size, k)))
        store.add_rows(plans[1])
        lists = store.slots.array, store.documents.array, store.scores.array, store.impacts.array
        rows = store.rows.array, store.entries.array
        scratch = *self._scratch, np.empty(k, np.int64)
        # Should the call be interrupted, the next one clears the sums.
        base, self._base = self._base, 2**32
        self._base = fill_best(plans, lists + rows, scratch, self.ranks, (*best,), base)
        return best

    def _slots(self, plans: Iterable[Plan]) -> tuple[Ints, Ints, Floats]:
        """The bounds of each plan, and the slot and weight of each list that is not empty."""
        if len(self._store) > self._capacity or not self._store.is_whole:
            self._store = _Store(self._index, self._capacity)
        store, ends = self._store, [0]
        numbers: list[int] = []
        weights: list[float] = []
        store.is_whole, number_of = False, store.numbers.__getitem__
        # Each plan is let go at once, which spares the garbage collector.
        for plan in plans:
            numbers += map(number_of, plan)
            weights += plan.values()
            ends.append(len(numbers))
        store.load(self.lists)
        store.is_whole = True
        firsts, counts = store.sources.array.take(np.fromiter(numbers, np.intp, len(numbers)), axis=0).T
        slots = spread(firsts, counts)
        starts, stops, *_ = store.slots.array.take(slots, axis=0).T
        held, each = stops > starts, np.fromiter(weights, np.float64, len(weights)).repeat(counts)
        return bounds_of(held)[bounds_of(counts)[ends]], slots[held], each[held]


def _add_lists(
    slots: Ints, weights: Floats, lists: tuple[Ints, Ints, Floats], totals: Floats, proved: Ints
) -> None:
    table, documents, scores = lists
    for (start, end, proves, *_), weight in zip(table[slots].tolist(), weights.tolist(), strict=True):
        held = documents[start:end].astype(np.intp)
        totals[held] += weight * scores[start:end]
        if proves:
            proved[held] |= proves
