"""Find the nearest from 16-bit estimates of all products, and prove the answer exact.

Rows are scaled to a length just under 2^16, and their absolute weights are rounded up to integers. A pair's
estimate is the sum of `a * b >> 16` over its shared words, which Cauchy-Schwarz keeps within 16 bits. Only
the shift rounds down, by less than 1 a word, so

    product < (estimate + slack) * unit

where `slack` exceeds the query's number of words and `unit` undoes the scaling. Queries are taken a tile at a
time, one to a SIMD lane. Their common words go in a dense table, so that one vector operation serves the
whole tile, and their rare words walk an inverted index.

Each query keeps a shortlist of its best estimates, and those are scored exactly. If its k-th score beats the
bound on everything left off the list, the answer is proved. If not, as with many ties or negative weights,
the caller must search that row exhaustively. So estimates decide the time taken, and never the result.

A row's *bar* is the estimate that a pair must pass to join its shortlist. In a *mirrored* call the queries
are the targets, so each pair is estimated once for both its rows.
"""

import math
from collections.abc import Callable
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.runtime.jit import (
    LANES,
    MASK_LANES,
    STRIP,
    add_rows,
    kernel,
    lanes_above,
    lowest_bit,
    prefetch,
    transpose_square,
)
from wenmai.vectors.neighbours.exact import (
    RowArrays,
    arrays_of,
    is_worse,
    replace_worst,
    row_norms,
    run_on_threads,
    sort_heap,
)
from wenmai.vectors.neighbours.plain import Operands
from wenmai.vectors.sparse import SparseRows

# A shortlist's entry is `estimate << INDEX_BITS | target`, or 0 while it is vacant.
INDEX_BITS = 32
_INDEX_MASK = (1 << INDEX_BITS) - 1
# Postings are fetched this many words before they are needed.
_WORDS_AHEAD = 4


class CommonWords(NamedTuple):
    """Compressed rows of the common words, which are numbered by their rows in the dense table."""

    starts: Ints
    words: Ints
    weights: Ints


class RareWords(NamedTuple):
    """Compressed rows of the other words. Each is given as the range of postings that it must meet."""

    starts: Ints
    firsts: Ints
    lasts: Ints
    weights: Ints


class RarePostings(NamedTuple):
    """The targets that hold each rare word, one word after another."""

    targets: Ints
    weights: Ints


class Workspace(NamedTuple):
    """One thread's memory. `table` is all 0 between calls."""

    table: Ints
    rare_sums: Ints
    strip: Ints
    shortlists: Ints


@kernel
def quantise(
    data: Floats,
    indices: Ints,
    indptr: Ints,
    scales: Floats,
    table_rows: Ints,
    firsts: Ints,
    lasts: Ints,
    common: CommonWords,
    rare: RareWords,
    postings: RarePostings,
    post: bool,
) -> None:
    """Split the rows into common and rare words, rounding each weight up.

    With `post`, each rare word joins its postings, and its range covers only the rows before its own.
    """
    commons = rares = 0
    for row in range(len(scales)):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            word = np.uint32(indices[entry])
            weight = int(abs(data[entry]) * scales[row]) + 1
            if table_rows[word] >= 0:
                common.words[commons], common.weights[commons] = table_rows[word], weight
                commons += 1
                continue
            last = lasts[word]
            rare.firsts[rares], rare.lasts[rares], rare.weights[rares] = firsts[word], last, weight
            rares += last > firsts[word]
            if post:
                postings.targets[last], postings.weights[last] = row, weight
                lasts[word] += 1
        common.starts[row + 1], rare.starts[row + 1] = commons, rares


@kernel
def _shortlist(shortlists: Ints, row: int, entry: int, k: int, margin: int) -> int:
    """Put the entry in the row's falling list. Returns the estimate that later ones must pass."""
    places = shortlists.shape[1]
    for place in range(places):  # no early exit, as a wrongly predicted branch costs more than the whole list
        listed = shortlists[row, place]
        shortlists[row, place], entry = max(listed, entry), min(listed, entry)
    bar: int = max((shortlists[row, k - 1] >> INDEX_BITS) - margin, shortlists[row, places - 1] >> INDEX_BITS)
    return bar


@kernel
def _sum_rare_words(rare: RareWords, query: int, postings: RarePostings, sums: Ints) -> None:
    for target in range(len(sums)):
        sums[target] = 0
    for entry in range(rare.starts[query], rare.starts[query + 1]):
        coming = rare.firsts[min(entry + _WORDS_AHEAD, len(rare.firsts) - 1)]
        for step in range(0, 64, 16):
            prefetch(postings.targets, coming + step)
            prefetch(postings.weights, coming + step)
        weight = np.uint32(rare.weights[entry])
        for posting in range(np.uint64(rare.firsts[entry]), np.uint64(rare.lasts[entry])):
            sums[postings.targets[posting]] += weight * postings.weights[posting] >> np.uint32(16)


@kernel
def screen_tile(
    first: int,
    common: CommonWords,
    rare: RareWords,
    target_common: CommonWords,
    postings: RarePostings,
    workspace: Workspace,
    bars: Ints,
    margins: Ints,
    k: int,
    mirrored: bool,
    skip_diagonal: bool,
) -> None:
    """Estimate the products of `LANES` queries from `first` on, and shortlist those that pass `bars`.

    If `mirrored`, the queries are the targets: each meets those before it, and both are offered the pair.
    Threads share `bars` without a lock. A lost update leaves a lower bar, which only lets more through.
    """
    table, rare_sums, strip, shortlists = workspace
    last = min(first + LANES, len(margins))
    target_count = last if mirrored else len(target_common.starts) - 1
    stride = rare_sums.shape[1]

    for query in range(first, last):
        for entry in range(common.starts[query], common.starts[query + 1]):
            table[common.words[entry], query - first] = common.weights[entry]
        _sum_rare_words(rare, query, postings, rare_sums[query - first, :target_count])

    # Backwards: rows near each other are often alike, and meeting them first raises the bars early.
    for strip_first in range((target_count - 1) // STRIP * STRIP, -1, -STRIP):
        for lane in range(0, LANES, STRIP):
            transpose_square(rare_sums, lane * stride + strip_first, stride, strip, lane)
        for target in range(strip_first, min(strip_first + STRIP, target_count)):
            offset = (target - strip_first) * LANES
            for lane in range(offset // STRIP, (offset + LANES) // STRIP):
                prefetch(rare_sums, lane * stride + strip_first - STRIP)
            start, stop = target_common.starts[target], target_common.starts[target + 1]
            add_rows(strip, offset, table, target_common.words, target_common.weights, start, stop)

        for target in range(strip_first, min(strip_first + STRIP, target_count)):
            offset = (target - strip_first) * LANES
            for part in range(0, LANES, MASK_LANES):
                target_bar = bars[target] if mirrored else 0xFFFF
                mask = lanes_above(strip, offset + part, bars, first + part, target_bar)
                while mask:
                    lane = part + lowest_bit(mask)
                    mask &= mask - 1
                    query, estimate = first + lane, np.int64(strip[offset + lane])
                    if query >= last or (mirrored and query < target) or (skip_diagonal and query == target):
                        continue
                    packed = int(estimate) << INDEX_BITS
                    if estimate > bars[query]:
                        bar = _shortlist(shortlists, query, packed | target, k, margins[query])
                        bars[query] = max(bars[query], bar)
                    if mirrored and estimate > bars[target]:
                        bar = _shortlist(shortlists, target, packed | query, k, margins[target])
                        bars[target] = max(bars[target], bar)

    for query in range(first, last):
        for entry in range(common.starts[query], common.starts[query + 1]):
            table[common.words[entry], query - first] = 0


@kernel
def rescore(
    queries: RowArrays,
    chosen: Ints,
    targets: RowArrays,
    shortlists: Ints,
    slacks: Ints,
    units: Floats,
    dense_query: Floats,
    found: Ints,
    scores: Floats,
) -> None:
    """Find the chosen queries' best within their shortlists. `dense_query` is all 0 before and after."""
    k = found.shape[1]
    for query in chosen:
        best, best_scores = found[query], scores[query]
        for entry in range(queries.indptr[query], queries.indptr[query + 1]):
            dense_query[queries.indices[entry]] = queries.data[entry]
        for place in range(shortlists.shape[1]):
            listed = shortlists[query, place]
            if not listed or ((listed >> INDEX_BITS) + slacks[query]) * units[query] < best_scores[0]:
                break
            target, score = listed & _INDEX_MASK, 0.0
            coming = shortlists[query, min(place + 1, shortlists.shape[1] - 1)] & _INDEX_MASK
            for entry in range(targets.indptr[coming], targets.indptr[coming + 1], 8):
                prefetch(targets.data, entry)
                prefetch(targets.indices, entry)
            # A word that the query lacks adds 0, which changes no sum.
            for entry in range(np.uint64(targets.indptr[target]), np.uint64(targets.indptr[target + 1])):
                score += dense_query[np.uint32(targets.indices[entry])] * targets.data[entry]
            if is_worse(best_scores[0], best[0], score, target):
                replace_worst(best, best_scores, k, target, score)
        for entry in range(queries.indptr[query], queries.indptr[query + 1]):
            dense_query[queries.indices[entry]] = 0.0
        sort_heap(best, best_scores)


# A word is common when at least this share of the queries hold it, and the table has room.
COMMON_SHARE = 1 / 40
# Keeps the table within a second-level cache.
MOST_COMMON_WORDS = 1536
# Places on a shortlist beyond k, for estimates too close to the k-th to rule out.
SPARE_PLACES = 22
# Each thread needs some 500 bytes for each row, so their number is capped.
MOST_WORKERS = 16
_RESCORED_PER_TASK = 512
_ESTIMATING_SHARE = 0.9
_CACHE_LINE = 64


class _Estimator(NamedTuple):
    common: CommonWords
    rare: RareWords
    target_common: CommonWords
    postings: RarePostings
    table_height: int
    slacks: Ints
    units: Floats
    mirrored: bool


def fill_nearest(
    operands: Operands,
    skip_diagonal: bool,
    found: Ints,
    scores: Floats,
    on_progress: Callable[[float], object],
) -> Flags:
    """Fill `found` and `scores`, which start as padding. Returns the rows that are not proved right."""
    height, k = found.shape
    estimator = _estimator(operands)
    slacks, units = estimator.slacks, estimator.units
    shortlists = _shortlists(
        operands, estimator, k, skip_diagonal, lambda share: on_progress(_ESTIMATING_SHARE * share)
    )

    def rescore_from(first: int) -> float:
        rows = np.arange(first, min(first + _RESCORED_PER_TASK, height))
        queries, targets, dense_query = (
            arrays_of(operands.queries),
            arrays_of(operands.targets),
            np.zeros(operands.queries.shape[1]),
        )
        rescore(queries, rows, targets, shortlists, slacks, units, dense_query, found, scores)
        return _ESTIMATING_SHARE + (1 - _ESTIMATING_SHARE) * first / len(found)

    run_on_threads(rescore_from, range(0, height, _RESCORED_PER_TASK), operands.workers, on_progress)
    # No bar that any thread set was higher than this, so no estimate left off the list is.
    left_off = np.maximum(
        (shortlists[:, k - 1] >> INDEX_BITS) - _margins(slacks), shortlists[:, -1] >> INDEX_BITS
    )
    unproved: Flags = (scores[:, -1] < (left_off + slacks) * units) & (np.diff(operands.queries.indptr) > 0)
    return unproved


def _margins(slacks: Ints) -> Ints:
    """How far below its k-th estimate a row's bar lies: the slack, and room for the rounding up."""
    return slacks + 4


def _shortlists(
    operands: Operands,
    estimator: _Estimator,
    k: int,
    skip_diagonal: bool,
    on_progress: Callable[[float], object],
) -> Ints:
    height, places = operands.queries.shape[0], k + SPARE_PLACES
    common, rare, target_common, postings, table_height, slacks, _, mirrored = estimator
    firsts = range(0, height, LANES)
    bars = np.zeros(len(firsts) * LANES, np.uint16)
    bars[height:] = 0xFFFF  # the last tile's unused lanes
    margins = _margins(slacks)
    # An odd number of cache lines, so that the rows of `rare_sums` do not compete for one cache set.
    stride = (math.ceil(operands.targets.shape[0] / STRIP) | 1) * STRIP
    workers = min(operands.workers, len(firsts), MOST_WORKERS)
    # Only a mirrored tile writes to the lists of other tiles' rows.
    lists = np.zeros((workers if mirrored else 1, height, places), np.int64)
    idle: SimpleQueue[Workspace] = SimpleQueue()
    for worker in range(workers):
        strip = _aligned_zeros(STRIP, LANES).ravel()
        table, rare_sums = _aligned_zeros(table_height, LANES), _aligned_zeros(LANES, stride)
        idle.put(Workspace(table, rare_sums, strip, lists[worker % len(lists)]))

    def screen_from(first: int) -> float:
        workspace = idle.get()
        try:
            screen_tile(
                first,
                common,
                rare,
                target_common,
                postings,
                workspace,
                bars,
                margins,
                k,
                mirrored,
                skip_diagonal,
            )
        finally:
            idle.put(workspace)
        share = min(1, (first + LANES) / height)
        return share * share if mirrored else share

    run_on_threads(screen_from, firsts, workers, on_progress)
    merged: Ints = lists[0]
    for other in lists[1:]:
        merged = np.sort(np.hstack([merged, other]))[:, : -places - 1 : -1]
    return np.ascontiguousarray(merged)


def _estimator(operands: Operands) -> _Estimator:
    queries, targets = operands.queries, operands.targets
    query_norms = row_norms(queries)
    target_norms = query_norms if targets is queries else row_norms(targets)
    lengths = np.diff(queries.indptr)
    # Rounding up lengthens a row by at most the root of its number of words.
    full_length = 2**16 - 2 - math.sqrt(max(lengths.max(), np.diff(targets.indptr).max()))
    target_scale = full_length / target_norms.max()
    # One estimate can serve both rows of a pair only if they share a scale, which would blur short rows.
    short_rows = np.count_nonzero((query_norms < target_norms.max() / 2) & (lengths > 0))
    mirrored = targets is queries and bool(short_rows <= len(lengths) / 10)
    target_scales = np.full(targets.shape[0], target_scale)
    query_scales = target_scales if mirrored else full_length / query_norms

    common_words = np.flatnonzero(operands.query_counts >= COMMON_SHARE * queries.shape[0])
    common_words = common_words[np.argsort(-operands.query_counts[common_words])[:MOST_COMMON_WORDS]]
    table_rows = np.full(queries.shape[1], -1, np.int16)
    table_rows[common_words] = np.arange(len(common_words))
    starts = np.append(0, np.cumsum(operands.target_counts * (table_rows < 0))).astype(np.uint32)
    ends = starts.copy()
    postings = RarePostings(np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.uint16))

    def split(rows: SparseRows, counts: Ints, scales: Floats, post: bool) -> tuple[CommonWords, RareWords]:
        commons = int(counts[common_words].sum())
        rares = len(rows.data) - commons
        common = CommonWords(np.zeros_like(rows.indptr), *np.empty((2, commons), np.uint16))
        firsts, lasts = np.empty((2, rares), np.uint32)
        rare = RareWords(np.zeros_like(rows.indptr), firsts, lasts, np.empty(rares, np.uint16))
        quantise(*arrays_of(rows), scales, table_rows, starts, ends, common, rare, postings, post)
        return common, rare

    target_common, rare = split(targets, operands.target_counts, target_scales, post=True)
    common = target_common
    if not mirrored:
        common, rare = split(queries, operands.query_counts, query_scales, post=False)
    units = 2**16 / (query_scales * target_scale)
    # The extra 1 covers the rounding of float64 sums many times over.
    return _Estimator(common, rare, target_common, postings, len(common_words), lengths + 1, units, mirrored)


def _aligned_zeros(height: int, width: int) -> Ints:
    """16-bit zeros that start on a cache line, so that no vector load straddles two."""
    memory = np.zeros(height * width + _CACHE_LINE, np.uint16)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + height * width].reshape(height, width)
