"""Term-at-a-time scoring in whole numbers, then exact scores for the few documents that may be best.

Each score has an *impact*: itself in small units. The k-th largest impact in any one list is a floor under
the k-th score before anything is added (Kane and Tompa, 2018), so one pass over the lists notes the few
documents that rise above it. No sum is cleared between plans: each starts from a base above them all.
"""

from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Floats, Ints
from wenmai.runtime.jit import MASK_BYTES, kernel, lanes_between, lowest_bit, prefetch
from wenmai.search.engine import SPAN

_SCALE = 10.0**SCORE_DECIMALS
_LARGEST_SUM = 2**32 - 1
# A plan's weights are taken as shares of its largest, in this many bits.
_WEIGHT_BITS = 16
_LARGEST_IMPACT = 2**17  # with room for what a row's steps add
# The floor is raised after this many postings, if they have brought enough new candidates.
_STRIDE, _SPARE = 256, 64
_LANES = MASK_BYTES // 4
# The columns of a list's slot. If it has a row of bytes, each byte counts that step's impact.
_START, _END, _PROVES, _FLOOR, _ROW, _STEP = range(6)
# The slots, their documents, scores and impacts, the rows, and each row's entry for every `SPAN` documents.
Stored: TypeAlias = tuple[Ints, Ints, Floats, Ints, Ints, Ints]


@kernel
def add_lists(
    slots: Ints, weights: Floats, lists: tuple[Ints, Ints, Floats], totals: Floats, proved: Ints
) -> None:
    table, documents, scores = lists
    for entry in range(len(slots)):
        slot, weight = table[slots[entry]], weights[entry]
        own, held, proves = scores[slot[_START] : slot[_END]], documents[slot[_START] :], slot[_PROVES]
        for place in range(len(own)):
            totals[held[place]] += weight * own[place]
            proved[held[place]] |= proves


@kernel
def fill_best(
    plans: tuple[Ints, Ints, Floats],
    lists: Stored,
    scratch: tuple[Ints, Ints, Floats, Ints],
    ranks: Ints,
    results: tuple[Ints, Ints, Floats],
    base: int,
) -> int:
    """Fill in the number of each plan's best matches, those, and their scores. Returns the next base.

    `candidates` has three places for each document, and one more. No list is empty, and no plan has 2**14.
    A list's floor is -1 until it is needed.
    """
    bounds, all_slots, all_weights = plans
    table, documents, scores, impacts, _, entries = lists
    sums, candidates, exact, _ = scratch
    sizes, found, found_scores = results
    for plan in range(len(sizes)):
        slots = all_slots[bounds[plan] : bounds[plan + 1]]
        weights = all_weights[bounds[plan] : bounds[plan + 1]]
        for slot in all_slots[bounds[plan + 1] : bounds[min(plan + 2, len(sizes))]]:
            prefetch(documents, table[slot, _START])
            prefetch(impacts, table[slot, _START])
        if base + len(slots) * _LARGEST_IMPACT >= _LARGEST_SUM:
            sums[:], base = 0, 0
        count = _note_candidates(slots, weights, lists, scratch, base)
        base += len(slots) * _LARGEST_IMPACT + 1
        wanted, places = candidates[:count], candidates[count:]
        exact[:count] = 0
        for entry in range(len(slots)):
            start, end, row = (
                table[slots[entry], _START],
                table[slots[entry], _END],
                table[slots[entry], _ROW],
            )
            size = min(end - start, SPAN) if row >= 0 else end - start
            for hit in range(count):
                places[hit] = min(entries[row, wanted[hit] // SPAN], end - start - size) if row >= 0 else 0
            _find(documents[start:end], wanted, places, size)
            for hit in range(count):
                if documents[np.uint64(start + places[hit])] == wanted[hit]:
                    exact[hit] += weights[entry] * scores[np.uint64(start + places[hit])]
        size = 0
        for place in range(count):
            size = _offer(candidates[place], exact[place], ranks, found[plan], found_scores[plan], size)
        _sort(ranks, found[plan], found_scores[plan], size)
        sizes[plan] = size
    return base


@kernel
def _note_candidates(
    slots: Ints,
    weights: Floats,
    lists: Stored,
    scratch: tuple[Ints, Ints, Floats, Ints],
    base: int,
) -> int:
    """Put the matches that may be best at the start of `candidates`, and return their number."""
    table, documents, _, impacts, rows, _ = lists
    sums, candidates, _, heap = scratch
    heaviest = 0.0
    for weight in weights:
        heaviest = max(heaviest, weight)
    # What a list adds is at most one unit too large and three too small. More covers the rounding of scores.
    unit, slack, floor = 2**_WEIGHT_BITS / heaviest, 4 * len(slots) + 2, 0
    # Rows and lists that prove no match go first, so that a match has its whole sum when it is last seen.
    for entry in range(len(slots)):
        slot, share = table[slots[entry]], int(weights[entry] * unit)
        own = impacts[slot[_START] : slot[_END]]
        if slot[_ROW] >= 0:
            _add_row(rows[slot[_ROW]], slot[_STEP] * share, sums, base)
            slack += (slot[_STEP] * share >> _WEIGHT_BITS) + 1
        elif not slot[_PROVES]:
            _add(documents[slot[_START] : slot[_END]], own, share, sums, base)
        if slot[_PROVES]:
            if slot[_FLOOR] < 0:
                slot[_FLOOR] = _kth_largest(own, heap)
            floor = max(floor, slot[_FLOOR] * share >> _WEIGHT_BITS)
    floor, count, most = base + max(floor - slack, 0), 0, 2 * len(heap) + _SPARE
    for entry in range(2 * len(slots)):
        # The lists, and then the rows, which by then have a high floor.
        is_row = entry >= len(slots)
        slot, share = table[slots[entry % len(slots)]], int(weights[entry % len(slots)] * unit)
        if not slot[_PROVES] or (slot[_ROW] >= 0) != is_row:
            continue
        first, last = (0, len(sums)) if is_row else (slot[_START], slot[_END])
        for start in range(first, last, _STRIDE):
            end = min(start + _STRIDE, last)
            if is_row:
                count = _note_row(rows[slot[_ROW]], start, end, sums, floor, candidates, count)
            else:
                held, own = documents[start:end], impacts[start:end]
                count = _add_noting(held, own, share, sums, base, floor, candidates, count)
            if count > min(most, len(sums)):
                count, floor = _thin(candidates, count, sums, heap, floor, slack)
                most = 2 * count + _SPARE
    return _thin(candidates, count, sums, heap, floor, slack)[0]


@kernel
def _note_row(row: Ints, start: int, end: int, sums: Ints, floor: int, noted: Ints, count: int) -> int:
    for first in range(start, end, _LANES):
        is_whole = first + _LANES <= end
        mask = lanes_between(sums, first, floor + 1, _LARGEST_SUM) if is_whole else (1 << end - first) - 1
        while mask:
            document = np.uint64(first + lowest_bit(mask))
            noted[np.uint64(count)] = document
            count += row[document] > 0
            mask &= mask - 1
    return count


@kernel
def _add_row(row: Ints, step: int, sums: Ints, base: int) -> None:
    for document in range(len(row)):
        impact = np.uint32(np.uint32(row[document]) * np.uint32(step)) >> np.uint32(_WEIGHT_BITS)
        sums[document] = max(sums[document], np.uint32(base)) + np.uint32(impact) + np.uint32(1)


@kernel
def _add(documents: Ints, impacts: Ints, share: int, sums: Ints, base: int) -> None:
    for place in range(len(documents)):
        document = documents[place]
        sums[document] = max(sums[document], np.uint32(base)) + (impacts[place] * share >> _WEIGHT_BITS)


@kernel
def _add_noting(
    documents: Ints, impacts: Ints, share: int, sums: Ints, base: int, floor: int, noted: Ints, count: int
) -> int:
    """Add some of a list, and note its documents that are then above the floor, perhaps once more."""
    for place in range(len(documents)):
        document = documents[place]
        total = max(sums[document], base) + (np.int64(impacts[place]) * share >> _WEIGHT_BITS) + 1
        sums[document] = total
        if total > floor:
            noted[np.uint64(count)] = document
            count += 1
    return count


@kernel
def _thin(candidates: Ints, count: int, sums: Ints, heap: Ints, floor: int, slack: int) -> tuple[int, int]:
    """Raise the floor by the candidates' sums so far, and keep once each that is above it."""
    totals, kept = candidates[count:], 0
    for place in range(count):
        # A sum is taken out while its document is among those kept.
        document = candidates[place]
        candidates[kept], totals[kept] = document, sums[document]
        kept += sums[document] > 0
        sums[document] = 0
    floor, count = max(floor, _kth_largest(totals[:kept], heap) - slack), 0
    for place in range(kept):
        document = candidates[place]
        candidates[count], sums[document] = document, totals[place]
        count += totals[place] > floor
    return count, floor


@kernel
def _kth_largest(values: Ints, heap: Ints) -> int:
    """0 if there are fewer values than the heap has places."""
    if len(values) < len(heap):
        return 0
    heap[:] = 0
    for value in values:
        if value > heap[0]:
            place = 0
            while 2 * place + 1 < len(heap):
                child = 2 * place + 1
                child += heap[min(child + 1, len(heap) - 1)] < heap[child]
                if heap[child] >= value:
                    break
                heap[place] = heap[child]
                place = child
            heap[place] = value
    return int(heap[0])


@kernel
def _find(documents: Ints, wanted: Ints, places: Ints, within: int) -> None:
    """Binary searches from these places on, in step, so that their waits for memory overlap."""
    size = np.uint64(within)
    while size > 1:
        half = size >> np.uint64(1)
        for hit in range(len(wanted)):
            places[hit] += half * np.uint64(documents[places[hit] + half] <= wanted[hit])
        size -= half


@kernel
def _is_worse(score: float, document: int, other_score: float, other: int, ranks: Ints) -> bool:
    score, other_score = np.rint(score * _SCALE), np.rint(other_score * _SCALE)
    return bool(score < other_score or (score == other_score and ranks[document] > ranks[other]))


@kernel
def _offer(document: int, score: float, ranks: Ints, found: Ints, scores: Floats, size: int) -> int:
    """Keep the best in a heap with the worst on top. Returns its new size."""
    if size < len(found):
        place = size
        while place:
            up = (place - 1) // 2
            if not _is_worse(score, document, scores[up], found[up], ranks):
                break
            found[place], scores[place], place = found[up], scores[up], up
        found[place], scores[place] = document, score
        return size + 1
    if _is_worse(scores[0], found[0], score, document, ranks):
        _replace_top(document, score, ranks, found, scores, size)
    return size


@kernel
def _replace_top(document: int, score: float, ranks: Ints, found: Ints, scores: Floats, size: int) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _is_worse(
            scores[child + 1], found[child + 1], scores[child], found[child], ranks
        ):
            child += 1
        if not _is_worse(scores[child], found[child], score, document, ranks):
            break
        found[place], scores[place], place = found[child], scores[child], child
    found[place], scores[place] = document, score


@kernel
def _sort(ranks: Ints, found: Ints, scores: Floats, size: int) -> None:
    for last in range(size - 1, 0, -1):
        document, score = found[last], scores[last]
        found[last], scores[last] = found[0], scores[0]
        _replace_top(document, score, ranks, found, scores, last)
