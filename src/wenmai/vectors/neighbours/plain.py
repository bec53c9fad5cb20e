"""A call's operands, and their products in plain NumPy. This is the definition: kernels give the same bits.

An inner product is the float64 sum of its float64 terms, added from the lowest column to the highest.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Floats, Ints, sums_by
from wenmai.core.errors import UsageError
from wenmai.runtime.parallel import Jobs, worker_count
from wenmai.vectors.sparse import SciPySparse, SparseRows, canonical_rows


@dataclass(frozen=True, eq=False)
class Operands:
    """The two matrices of a call, whose rows are the queries and the targets.

    Both are from `canonical_rows`, and they may be one object.
    """

    queries: SparseRows
    targets: SparseRows
    # For each word, the number of rows that hold it.
    query_counts: Ints
    target_counts: Ints
    workers: int

    @property
    def pairs(self) -> int:
        return self.queries.shape[0] * self.targets.shape[0]

    @property
    def terms(self) -> int:
        """The multiplications that all the inner products take."""
        return int(self.query_counts @ self.target_counts)


class Divisors(NamedTuple):
    """Turn a product into `product / (query's size + target's size - overlap * product)`."""

    query_sizes: Floats
    target_sizes: Floats
    overlap: float


def checked_operands(
    matrix: SparseRows | SciPySparse, against: SparseRows | SciPySparse | None, jobs: Jobs
) -> Operands:
    workers = worker_count(jobs)
    queries = canonical_rows(matrix)
    query_counts = queries.column_counts()
    if against is None:
        return Operands(queries, queries, query_counts, query_counts, workers)
    targets = canonical_rows(against)
    if queries.shape[1] != targets.shape[1]:
        raise UsageError("vectors.other_columns", own=queries.shape[1], other=targets.shape[1])
    return Operands(queries, targets, query_counts, targets.column_counts(), workers)


# Terms and products held at once. This few stay in cache.
BLOCK_CELLS = 1 << 17


def product_blocks(queries: SparseRows, targets: SparseRows) -> Iterator[tuple[int, Floats]]:
    index = targets.transposed()
    height, width = queries.shape[0], targets.shape[0]
    term_counts = np.diff(index.indptr)[queries.indices]
    terms_before = np.append(0, np.cumsum(term_counts))
    cells_before = terms_before[queries.indptr[:-1]] + np.arange(height) * width
    firsts = np.unique(cells_before // BLOCK_CELLS, return_index=True)[1].tolist()
    entry_rows = queries.entry_rows()
    for first, last in pairwise([*firsts, height]):
        entries = slice(queries.indptr[first], queries.indptr[last])
        counts = term_counts[entries]
        postings = np.repeat(index.indptr[queries.indices[entries]] - terms_before[entries], counts)
        postings += np.arange(terms_before[entries.start], terms_before[entries.stop])
        cells = np.repeat((entry_rows[entries] - first) * width, counts) + index.indices[postings]
        terms = np.repeat(queries.data[entries], counts) * index.data[postings]
        yield first, sums_by(cells, terms, (last - first) * width).reshape(last - first, width)


def fill_nearest(
    queries: SparseRows,
    targets: SparseRows,
    skip_diagonal: bool,
    found: Ints,
    scores: Floats,
    on_progress: Callable[[float], object],
) -> None:
    """Fill `found` and `scores`, which start as padding."""
    (height, k), width = found.shape, targets.shape[0]
    for first, block in product_blocks(queries, targets):
        if skip_diagonal:
            np.fill_diagonal(block[:, first:], 0)
        wanted = block > 0
        if k < width:
            wanted &= block >= np.partition(block, -k)[:, -k, None]
        rows, columns = np.nonzero(wanted)
        values = block[rows, columns]
        order = np.lexsort((-values, rows))  # stable, so ties stay in rising order of column
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
        kept = ranks < k
        places = first + rows[kept], ranks[kept]
        found[places], scores[places] = columns[order[kept]], values[order[kept]]
        on_progress((first + len(block)) / height)
