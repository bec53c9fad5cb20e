"""Choose how to work out a call's products, by its size. Every way gives the same bits.

Small calls use NumPy (`plain`), and large ones Numba (`exact`, `screen`), which is imported only then.
On a cluster, the call is split into tiles.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from wenmai.core import limits
from wenmai.core.arrays import Floats, Ints
from wenmai.core.errors import LimitError, UsageError, check_count
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, is_cluster, map_in_order
from wenmai.vectors.neighbours import plain
from wenmai.vectors.neighbours.plain import Divisors, Operands, checked_operands
from wenmai.vectors.sparse import SciPySparse, SparseRows

if TYPE_CHECKING:
    from wenmai.vectors.neighbours.exact import RowArrays

# Terms plus pairs that NumPy gets through in the time it takes to load Numba.
MOST_PLAIN_WORK = 80_000_000
_DIVIDING_WORK = 3  # for each pair, beside 1 for only ranking it
# Screening (see `screen`) is slower when few pairs share a word, k is large, or queries are few.
MOST_SCREENED_PAIRS_PER_TERM = 10
MOST_SCREENED_K = 64
FEWEST_SCREENED_QUERIES = 128
# Pruning beats all products, or else screening, once the least score is this share of the highest.
LEAST_PRUNED_SHARE, LEAST_PRUNED_SHARE_FOR_NEAREST = 0.45, 0.75
# The screen numbers its postings in 32 bits.
_MOST_SCREENED_ENTRIES = 2**32 - 1
_SCREEN_SHARE_OF_PROGRESS = 0.9
# On a cluster: enough queries to repay indexing a tile's targets, and few enough targets to fit in memory.
TILE_QUERIES = 2_048
TILE_TARGETS = 65_536
# Products or neighbours in one reply.
REPLY_CELLS = 1 << 19


def nearest(
    matrix: SparseRows | SciPySparse,
    k: int = 10,
    jobs: Jobs = 1,
    *,
    against: SparseRows | SciPySparse | None = None,
    skip_diagonal: bool = False,
    on_progress: Callable[[float], object] | None = None,
) -> tuple[Ints, Floats]:
    """For each row, the `k` other rows with the largest inner products above 0, and those products.

    Returns two (rows, k) arrays, int64 and float64: best first, ties to the smaller index, padded with -1 and
    0. They are exact, and the same bits for any `jobs` (a number of threads, None or a cluster) on any CPU.

    With `against`, the neighbours are rows of that matrix, and row i may get row i unless `skip_diagonal`.
    `on_progress` is called on the calling thread with the share done, which rises to 1.

    >>> from scipy.sparse import csr_array
    >>> rows = csr_array([[1.0, 0.0], [0.6, 0.8], [0.0, 1.0]])
    >>> indices, scores = wenmai.nearest(rows, k=1)
    >>> indices.tolist(), scores.tolist()
    ([[1], [2], [1]], [[0.6], [0.8], [0.8]])
    """
    if not isinstance(k, int | np.integer):
        raise UsageError("vectors.k_not_whole", value=repr(k))
    check_count("k", k)
    operands = checked_operands(matrix, against, jobs)
    skip_diagonal = bool(skip_diagonal) or against is None
    report = on_progress or (lambda share: None)
    shape = operands.queries.shape[0], k
    check_nearest_size(*shape)
    found, scores = np.full(shape, -1, np.int64), np.zeros(shape)
    if is_cluster(jobs):
        _fill_on_cluster(operands, jobs, skip_diagonal, found, scores, report)
    elif _is_small(operands):
        plain.fill_nearest(operands.queries, operands.targets, skip_diagonal, found, scores, report)
    else:
        _fill_with_kernels(operands, skip_diagonal, found, scores, report)
    report(1.0)
    return found, scores


def nearest_by_ratio(
    matrix: SparseRows,
    against: SparseRows | None,
    divisors: Divisors,
    k: int,
    jobs: Jobs,
    skip_diagonal: bool,
    on_progress: Callable[[float], object],
) -> tuple[Ints, Floats] | None:
    """As `nearest`, by the products' quotients. None if dividing `product_blocks` would be as quick."""
    if is_cluster(jobs) or _is_small(operands := checked_operands(matrix, against, jobs), _DIVIDING_WORK):
        return None
    from wenmai.vectors.neighbours import exact

    shape = matrix.shape[0], k
    found, scores = np.full(shape, -1, np.int64), np.zeros(shape)
    exact.fill_nearest(
        operands, np.ones(len(found), np.bool_), skip_diagonal, found, scores, on_progress, divisors
    )
    return found, scores


def check_nearest_size(documents: int, k: int) -> None:
    if documents * int(k) > limits.NEAREST_PAIRS:
        raise LimitError(
            "vectors.too_many_neighbours", k=int(k), documents=documents, limit=limits.NEAREST_PAIRS
        )


def product_blocks(
    matrix: SparseRows | SciPySparse, against: SparseRows | SciPySparse | None = None, *, jobs: Jobs = 1
) -> Iterator[tuple[int, Floats]]:
    """Every inner product, as (first row, dense block of rows by all rows of `against`), in row order.

    `against` is the matrix itself by default. The products have the same bits as the scores of `nearest`.
    A block is a few megabytes, or one row, and is the caller's to keep or change.
    """
    operands = checked_operands(matrix, against, jobs)
    if is_cluster(jobs):
        return _blocks_on_cluster(operands, jobs, _is_small(operands))
    if _is_small(operands):
        return plain.product_blocks(operands.queries, operands.targets)
    from wenmai.vectors.neighbours import exact

    return exact.product_blocks(operands)


def products_above(
    matrix: SparseRows, against: SparseRows | None, least: float, jobs: Jobs, *, for_nearest: bool = False
) -> Iterator[tuple[float, Ints, Ints, Floats]] | None:
    """The share done, and the rows, columns and values of the `product_blocks` that reach `least`, in order.

    None if pruning would not be quicker than working out every product, or `for_nearest` than `nearest`.
    """
    if is_cluster(jobs) or _is_small(operands := checked_operands(matrix, against, jobs)):
        return None
    from wenmai.vectors.neighbours import exact

    share = LEAST_PRUNED_SHARE_FOR_NEAREST if for_nearest else LEAST_PRUNED_SHARE
    return exact.products_above(operands, least, share)


def load_kernels() -> None:
    """Do now the loading that the first large call would do."""
    rows = SparseRows(np.ones(2), np.zeros(2, np.int32), np.arange(3), (2, 1))
    from wenmai.vectors.neighbours import screen

    found, scores = np.full((2, 1), -1, np.int64), np.zeros((2, 1))
    screen.fill_nearest(checked_operands(rows, None, 1), True, found, scores, lambda share: None)


def _is_small(operands: Operands, work_a_pair: int = 1) -> bool:
    return operands.terms + work_a_pair * operands.pairs <= MOST_PLAIN_WORK


def _repays_screening(operands: Operands, k: int) -> bool:
    return (
        k <= MOST_SCREENED_K
        and operands.queries.shape[0] >= FEWEST_SCREENED_QUERIES
        and operands.pairs <= MOST_SCREENED_PAIRS_PER_TERM * operands.terms
        and len(operands.targets.data) <= _MOST_SCREENED_ENTRIES
    )


def _fill_with_kernels(
    operands: Operands, skip_diagonal: bool, found: Ints, scores: Floats, report: Callable[[float], object]
) -> None:
    from wenmai.vectors.neighbours import exact, screen

    remaining, done = np.ones(len(found), np.bool_), 0.0
    if _repays_screening(operands, found.shape[1]):
        done = _SCREEN_SHARE_OF_PROGRESS
        remaining = screen.fill_nearest(
            operands, skip_diagonal, found, scores, lambda share: report(done * share)
        )
    if remaining.any():
        exact.fill_nearest(
            operands, remaining, skip_diagonal, found, scores, lambda share: report(done + (1 - done) * share)
        )


def _fill_on_cluster(
    operands: Operands,
    jobs: Jobs,
    skip_diagonal: bool,
    found: Ints,
    scores: Floats,
    on_progress: Callable[[float], object],
) -> None:
    """Fill `found` and `scores`, which start as padding, by tiles of the matrix of products.

    Each run of targets is sent once. A product depends on its two rows alone, so tiling changes no bit.
    """
    (height, k), width = found.shape, operands.targets.shape[0]
    for left, targets in _runs(operands.targets, TILE_TARGETS):
        wanted = min(k + skip_diagonal, targets.shape[0])  # one place may go to the query itself
        stripes = _runs(operands.queries, min(TILE_QUERIES, max(1, REPLY_CELLS // wanted)))
        tile = partial(_nearest_in_tile, targets, wanted)
        for top, places, values in map_in_order(tile, stripes, jobs=jobs, weight=lambda _: BATCH_WEIGHT):
            rows = np.arange(top, top + len(places))
            places = np.where(places < 0, -1, places + left)
            if skip_diagonal:
                itself = places == rows[:, None]
                places, values = np.where(itself, -1, places), np.where(itself, 0.0, values)
            places, values = np.hstack((found[rows], places)), np.hstack((scores[rows], values))
            best = np.argsort(-values, kind="stable")[:, :k]  # ties stay with the earlier target
            found[rows], scores[rows] = (np.take_along_axis(both, best, 1) for both in (places, values))
            on_progress((left + targets.shape[0] * (top + len(rows)) / height) / width)


def _blocks_on_cluster(operands: Operands, jobs: Jobs, small: bool) -> Iterator[tuple[int, Floats]]:
    """A block spans all the targets, which are sent once."""
    stripes = _runs(operands.queries, max(1, REPLY_CELLS // max(1, operands.targets.shape[0])))
    return map_in_order(_Products(operands.targets, small), stripes, jobs=jobs, weight=lambda _: BATCH_WEIGHT)


def _nearest_in_tile(targets: SparseRows, k: int, stripe: tuple[int, SparseRows]) -> tuple[int, Ints, Floats]:
    top, queries = stripe
    return top, *nearest(queries, k, against=targets)


@dataclass(frozen=True, eq=False)
class _Products:
    targets: SparseRows
    small: bool  # too little work to repay loading the kernels

    def __call__(self, stripe: tuple[int, SparseRows]) -> tuple[int, Floats]:
        top, queries = stripe
        if self.small:
            return top, np.vstack([block for _, block in plain.product_blocks(queries, self.targets)])
        from wenmai.vectors.neighbours.exact import arrays_of, fill_products

        block = np.zeros((queries.shape[0], self.targets.shape[0]))
        fill_products(arrays_of(queries), 0, self._index, block)
        return top, block

    @cached_property
    def _index(self) -> "RowArrays":
        from wenmai.vectors.neighbours.exact import RowArrays

        index = self.targets.transposed()
        return RowArrays(index.data, index.indices.astype(np.int32), index.indptr)


def _runs(matrix: SparseRows, size: int) -> Iterator[tuple[int, SparseRows]]:
    """Runs of rows, each with the number of its first."""
    for first in range(0, matrix.shape[0], size):
        starts = matrix.indptr[first : first + size + 1]
        entries, shape = slice(starts[0], starts[-1]), (len(starts) - 1, matrix.shape[1])
        yield first, SparseRows(matrix.data[entries], matrix.indices[entries], starts - starts[0], shape)
