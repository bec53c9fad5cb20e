"""Exact products from an inverted index, by kernels on threads: all, the best, or those above a score.

Each kernel adds float64 terms by rising column, as `plain` does. Indices are cast to unsigned in the inner
loops, which spares Numba's test for negative ones.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple, TypeVar

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.runtime.jit import kernel
from wenmai.vectors.neighbours.plain import Divisors, Operands
from wenmai.vectors.sparse import SparseRows

# Revisiting one posting costs about as much as scanning this many sums.
_SUMS_PER_POSTING = 4
# A shorter row counts as this long: its squares may have underflowed.
_LEAST_NORM = 1e-100


class RowArrays(NamedTuple):
    """The arrays of a canonical `SparseRows`."""

    data: Floats
    indices: Ints
    indptr: Ints


@kernel
def invert(rows: RowArrays, wanted: Flags, index: RowArrays, cursors: Ints) -> None:
    """Fill the postings of the wanted words. `cursors` starts as a copy of `index.indptr`."""
    for row in range(len(rows.indptr) - 1):
        for entry in range(np.uint64(rows.indptr[row]), np.uint64(rows.indptr[row + 1])):
            word = np.uint32(rows.indices[entry])
            if wanted[word]:
                posting = np.uint64(cursors[word])
                index.data[posting], index.indices[posting] = rows.data[entry], row
                cursors[word] += 1


@kernel
def _accumulate(queries: RowArrays, query: int, index: RowArrays, sums: Floats) -> int:
    """Add the query's product with every target to `sums`. Returns the number of terms."""
    terms = 0
    for entry in range(queries.indptr[query], queries.indptr[query + 1]):
        word, weight = queries.indices[entry], queries.data[entry]
        for posting in range(np.uint64(index.indptr[word]), np.uint64(index.indptr[word + 1])):
            sums[np.uint32(index.indices[posting])] += weight * index.data[posting]
        terms += index.indptr[word + 1] - index.indptr[word]
    return terms


@kernel
def fill_products(queries: RowArrays, first: int, index: RowArrays, block: Floats) -> None:
    for row in range(len(block)):
        _accumulate(queries, first + row, index, block[row])


@kernel
def is_worse(score: float, target: int, other_score: float, other_target: int) -> bool:
    return score < other_score or (score == other_score and target > other_target)


@kernel
def replace_worst(targets: Ints, scores: Floats, size: int, target: int, score: float) -> None:
    """A row's best are kept in a heap with the worst on top, which starts full of the padding (-1, 0)."""
    place, child = 0, 1
    while child < size:
        if child + 1 < size:
            child += is_worse(scores[child + 1], targets[child + 1], scores[child], targets[child])
        if not is_worse(scores[child], targets[child], score, target):
            break
        targets[place], scores[place] = targets[child], scores[child]
        place, child = child, 2 * child + 1
    targets[place], scores[place] = target, score


@kernel
def sort_heap(targets: Ints, scores: Floats) -> None:
    for size in range(len(targets) - 1, 0, -1):
        target, score = targets[size], scores[size]
        targets[size], scores[size] = targets[0], scores[0]
        replace_worst(targets, scores, size, target, score)


@kernel
def _divided(product: float, divisors: Divisors, query: int, target: int) -> float:
    """Two empty rows give NaN, which is never among the best."""
    sizes: float = divisors.query_sizes[np.uint64(query)] + divisors.target_sizes[np.uint64(target)]
    return product / (sizes - divisors.overlap * product)


@kernel
def search(
    queries: RowArrays,
    chosen: Ints,
    index: RowArrays,
    skip_diagonal: bool,
    divisors: Divisors,
    sums: Floats,
    found: Ints,
    scores: Floats,
) -> None:
    """Find the chosen queries' best among all targets. `sums` is all 0 before and after.

    With divisors that have sizes, the best are those of the highest quotients.
    """
    k, divides = found.shape[1], len(divisors.query_sizes) > 0
    for query in chosen:
        best, best_scores = found[query], scores[query]
        for place in range(k):
            best[place], best_scores[place] = -1, 0.0
        terms = _accumulate(queries, query, index, sums)
        if skip_diagonal and query < len(sums):
            sums[query] = 0.0
        if terms * _SUMS_PER_POSTING > len(sums):
            for target in range(len(divisors.target_sizes)):
                sums[target] = _divided(sums[target], divisors, query, target)
            bar = 0.0
            for target in range(len(sums)):
                if sums[target] > bar:
                    replace_worst(best, best_scores, k, target, sums[target])
                    bar = best_scores[0]
                sums[target] = 0.0
        else:
            for entry in range(queries.indptr[query], queries.indptr[query + 1]):
                word = queries.indices[entry]
                for posting in range(index.indptr[word], index.indptr[word + 1]):
                    target = int(index.indices[posting])
                    score = _divided(sums[target], divisors, query, target) if divides else sums[target]
                    if is_worse(best_scores[0], best[0], score, target):
                        replace_worst(best, best_scores, k, target, score)
                    sums[target] = 0.0
        sort_heap(best, best_scores)


@kernel
def measure_rows(data: Floats, indptr: Ints, norms: Floats) -> None:
    for row in range(len(norms)):
        total = 0.0
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            total += data[entry] * data[entry]
        norms[row] = np.sqrt(total)


def row_norms(rows: SparseRows) -> Floats:
    norms = np.empty(rows.shape[0])
    measure_rows(rows.data, rows.indptr, norms)
    return np.maximum(norms, _LEAST_NORM)


# Terms in one call of a kernel: some milliseconds, so that threads share evenly and Ctrl-C is felt.
TASK_TERMS = 1 << 24
BLOCK_CELLS = 1 << 19
_UNDIVIDED = Divisors(np.zeros(0), np.zeros(0), 0.0)


def arrays_of(rows: SparseRows) -> RowArrays:
    return RowArrays(rows.data, rows.indices, rows.indptr)


def product_blocks(operands: Operands) -> Iterator[tuple[int, Floats]]:
    height, width = operands.queries.shape[0], operands.targets.shape[0]
    index = inverted_index(operands, operands.query_counts > 0)
    step = min(_rows_per_task(operands), max(1, BLOCK_CELLS // width))

    def block_at(first: int) -> tuple[int, Floats]:
        block = np.zeros((min(step, height - first), width))
        fill_products(arrays_of(operands.queries), first, index, block)
        return first, block

    yield from map_on_threads(block_at, range(0, height, step), operands.workers)


def fill_nearest(
    operands: Operands,
    chosen: Flags,
    skip_diagonal: bool,
    found: Ints,
    scores: Floats,
    on_progress: Callable[[float], object],
    divisors: Divisors = _UNDIVIDED,
) -> None:
    """Overwrite the chosen rows of `found` and `scores`."""
    wanted = np.zeros(operands.queries.shape[1], np.bool_)
    wanted[operands.queries.indices[np.repeat(chosen, np.diff(operands.queries.indptr))]] = True
    index = inverted_index(operands, wanted)
    rows = np.flatnonzero(chosen)
    step = _rows_per_task(operands)

    def search_from(first: int) -> float:
        sums = np.zeros(operands.targets.shape[0])
        queries, some = arrays_of(operands.queries), rows[first : first + step]
        search(queries, some, index, skip_diagonal, divisors, sums, found, scores)
        return min(1, (first + step) / len(rows))

    run_on_threads(search_from, range(0, len(rows), step), operands.workers, on_progress)


def _rows_per_task(operands: Operands) -> int:
    return min(1024, 1 + TASK_TERMS * operands.queries.shape[0] // (operands.terms + 1))


def inverted_index(operands: Operands, wanted: Flags) -> RowArrays:
    starts = np.append(0, np.cumsum(operands.target_counts * wanted))
    index = RowArrays(np.empty(starts[-1]), np.empty(starts[-1], np.int32), starts)
    invert(arrays_of(operands.targets), wanted, index, starts.copy())
    return index


# What the words set aside may add, as a share of the least score. More would leave more to score exactly.
_ASIDE_SHARE = 0.9
_LEVELS_PER_DOUBLING = 4
# Of the highest possible product: far more than rounding, or squares that underflow, can hide.
_SLACK = 1e-6
_MOST_QUERIES_PER_TASK, _MOST_PAIRS_PER_TASK = 256, 1 << 21


class _Bounds(NamedTuple):
    levels: Ints  # for each word, rising with the length of its list
    target_norms: Floats
    aside_squares: float
    least: float


class _Workspace(NamedTuple):
    """All but `met` are 0 between queries."""

    sums: Floats
    is_met: Flags
    met: Ints
    dense_query: Floats
    level_squares: Floats


def products_above(
    operands: Operands, least: float, least_share: float
) -> Iterator[tuple[float, Ints, Ints, Floats]] | None:
    """The share done, and the rows, columns and values of the products that reach `least`, in order.

    This is prefix filtering. A query's commonest words are set aside for as long as they cannot reach `least`
    alone, which Cauchy-Schwarz decides. Only the short lists of its other words are walked. A target met
    there is scored exactly if its sum so far, plus the most that those set aside could add, reaches `least`.

    None if `least` is under `least_share` of the highest product that the rows' lengths allow.
    """
    (height, words), width = operands.queries.shape, operands.targets.shape[0]
    target_norms = row_norms(operands.targets)
    longest = float(target_norms.max())
    highest = float(row_norms(operands.queries).max()) * longest
    if least < least_share * highest:
        return None
    levels = (_LEVELS_PER_DOUBLING * np.log2(operands.target_counts + 1)).astype(np.uint8)
    aside = _ASIDE_SHARE * min(least, highest) / longest
    bounds = _Bounds(levels, target_norms, aside * aside, least - _SLACK * highest)
    queries, targets = arrays_of(operands.queries), arrays_of(operands.targets)
    index = inverted_index(operands, operands.query_counts > 0)
    step = max(1, min(_MOST_QUERIES_PER_TASK, _MOST_PAIRS_PER_TASK // width))

    def above_from(first: int) -> tuple[float, Ints, Ints, Floats]:
        last = min(first + step, height)
        sums, is_met, met = np.zeros(width), np.zeros(width, np.bool_), np.empty(width, np.int32)
        workspace = _Workspace(sums, is_met, met, np.zeros(words), np.zeros(256))
        cells, values = np.empty(step * width, np.int64), np.empty(step * width)
        count = _pruned_search(queries, first, last, targets, index, bounds, workspace, cells, values)
        kept = np.flatnonzero(values[:count] >= least)
        kept = kept[cells[kept].argsort()]
        rows, columns = np.divmod(cells[kept], width)
        return last / height, rows, columns, values[kept]

    return map_on_threads(above_from, range(0, height, step), operands.workers)


@kernel
def _pruned_search(
    queries: RowArrays,
    first: int,
    last: int,
    targets: RowArrays,
    index: RowArrays,
    bounds: _Bounds,
    workspace: _Workspace,
    cells: Ints,
    values: Floats,
) -> int:
    """Fill in the exact products of the pairs that cannot be ruled out. Returns their number."""
    sums, is_met, met, dense_query, level_squares = workspace
    count = 0
    for query in range(first, last):
        start, stop = queries.indptr[query], queries.indptr[query + 1]
        for entry in range(start, stop):
            word, weight = queries.indices[entry], queries.data[entry]
            dense_query[word] = weight
            level_squares[bounds.levels[word]] += weight * weight
        lowest_aside, squares = len(level_squares), 0.0
        while lowest_aside and squares + level_squares[lowest_aside - 1] <= bounds.aside_squares:
            lowest_aside -= 1
            squares += level_squares[lowest_aside]

        meetings = 0
        for entry in range(start, stop):
            word, weight = queries.indices[entry], queries.data[entry]
            level_squares[bounds.levels[word]] = 0.0
            if bounds.levels[word] < lowest_aside:
                for posting in range(np.uint64(index.indptr[word]), np.uint64(index.indptr[word + 1])):
                    holder = np.uint32(index.indices[posting])
                    sums[holder] += weight * index.data[posting]
                    if not is_met[holder]:
                        is_met[holder], met[meetings] = True, holder
                        meetings += 1

        aside = np.sqrt(squares)
        for place in range(meetings):
            target = met[place]
            if sums[target] + aside * bounds.target_norms[target] >= bounds.least:
                score = 0.0
                for entry in range(np.uint64(targets.indptr[target]), np.uint64(targets.indptr[target + 1])):
                    score += dense_query[np.uint32(targets.indices[entry])] * targets.data[entry]
                cells[count], values[count] = query * len(sums) + target, score
                count += 1
            sums[target], is_met[target] = 0.0, False
        for entry in range(start, stop):
            dense_query[queries.indices[entry]] = 0.0
    return count


Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_PER_WORKER = 3


def map_on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """`map(function, items)`. Stopping early, as Ctrl-C does, waits only for the calls under way."""
    if workers == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= workers * _TASKS_PER_WORKER:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def run_on_threads(
    task: Callable[[Item], float], items: Iterable[Item], workers: int, on_progress: Callable[[float], object]
) -> None:
    """Run a task on each item, and report in order the share of the work that each says is then done."""
    with closing(map_on_threads(task, items, workers)) as shares:
        for share in shares:
            on_progress(share)
