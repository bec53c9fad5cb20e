"""The interface between a measure and the jobs that use it, and scores that follow from inner products."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, starmap
from typing import NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import (
    Flags,
    Floats,
    Ints,
    bounds_of,
    divide,
    owners_of,
    spread,
    stable_order,
    sums_by,
)
from wenmai.core.errors import UsageError
from wenmai.runtime.parallel import Jobs
from wenmai.similarity.corpus import Corpus
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.neighbours import nearest, product_blocks
from wenmai.vectors.neighbours.dense import shortlists
from wenmai.vectors.neighbours.plain import Divisors
from wenmai.vectors.neighbours.strategy import nearest_by_ratio, products_above
from wenmai.vectors.sparse import SparseRows, canonical_rows, surplus_rows, surplus_vectors

Blocks: TypeAlias = Iterator[tuple[int, Floats]]
Report: TypeAlias = Callable[[float], object]  # takes the share of the work that is done

_BLOCK_CELLS = 1 << 18
# Further decimals of a dense product are rounding error, which would make unrelated documents a pair.
_DENSE_DECIMALS = 7
# The dense vectors of identical texts agree to this many decimals.
_COPY_DECIMALS = 12
# Among fewer documents, screening every pair finds the nearest as quickly as pruning does.
FEWEST_PRUNED_FOR_NEAREST = 50_000
# Dense products are estimated first where there are this many targets for each neighbour.
FEWEST_ESTIMATED = 64
_ROUNDING = 1e-9


class Cells(NamedTuple):
    """Some entries of a matrix, in row order."""

    rows: Ints
    columns: Ints
    values: Floats


class Shares(NamedTuple):
    """The terms whose parts add up to the scores of some pairs, in the order of the pairs."""

    pairs: Ints  # for each part, its pair's place
    terms: list[str]
    parts: Floats

    @classmethod
    def of(cls, each: Sequence[Sequence[tuple[str, float]]]) -> "Shares":
        listed = list(chain.from_iterable(each))
        parts = np.array([part for _, part in listed], np.float64)
        return cls(owners_of(bounds_of(map(len, each))), [term for term, _ in listed], parts)


class Scores(ABC):
    """How alike any two rows of a corpus are. Only `between` is needed: the rest are ways to be quicker."""

    # Whether the score of a and b may differ from that of b and a.
    directed: bool = False
    # Whether a score is a sum over terms, which `shares` lists.
    has_shares: bool = False

    @abstractmethod
    def between(self, a: Ints, b: Ints) -> Floats:
        """The score of row `a[i]`, the query, and row `b[i]`, for each `i`. Higher is more alike."""

    def shares(self, a: int, b: int) -> list[tuple[str, float]]:
        """The terms whose parts add up to a pair's score, if it is such a sum."""
        return []

    def all_shares(self, a: Ints, b: Ints) -> Shares:
        """The `shares` of row `a[i]` and row `b[i]`, for each `i`."""
        return Shares.of(list(map(self.shares, a.tolist(), b.tolist())))

    def blocks(self, queries: Ints, targets: Ints, jobs: Jobs) -> Blocks:
        """Every score, as (place in `queries`, some queries from there by all the targets)."""
        for first, some in batches(queries, len(targets)):
            scores = checked_scores(self, np.repeat(some, len(targets)), np.tile(targets, len(some)))
            yield first, scores.reshape(len(some), len(targets))

    def above(
        self, queries: Ints, targets: Ints, least: float, k: int | None, jobs: Jobs
    ) -> Iterator[tuple[float, Cells]] | None:
        """The scores that reach `least`, in order, in batches that each come with the share done.

        None if the measure cannot find them without scoring every pair.
        With `k`, those that are among no query's `k` nearest may be left out.
        """
        return None

    def surplus_copies(self, targets: Ints, k: int) -> Flags:
        """Targets that repeat `k + 1` earlier ones. Ties go to the earlier, so they are never neighbours."""
        return np.zeros(len(targets), np.bool_)

    def nearest(self, queries: Ints, targets: Ints, k: int, jobs: Jobs, report: Report) -> Cells:
        """Each query's `k` best targets but itself that score above 0. Ties go to the earlier target."""
        parts, targets = [], targets[~self.surplus_copies(targets, k)]
        for first, block in self.blocks(queries, targets, jobs):
            some = queries[first : first + len(block)]
            block[some[:, None] == targets] = 0
            least = np.partition(block, -k)[:, -k, None]
            rows, places = np.nonzero(block >= np.maximum(least, np.finfo(np.float64).tiny))
            parts.append(best_in_rows(Cells(some[rows], targets[places], block[rows, places]), k))
            report((first + len(block)) / len(queries))
        return Cells(*map(np.concatenate, zip(*parts, strict=True)))


Measure: TypeAlias = Callable[[Corpus], Scores]


def checked_scores(scores: Scores, a: Ints, b: Ints) -> Floats:
    found = np.array(scores.between(a, b), np.float64)
    if found.shape != a.shape or not np.isfinite(found).all():
        raise UsageError("similarity.not_finite", kind=type(scores).__name__)
    return found


def batches(queries: Ints, width: int) -> Iterator[tuple[int, Ints]]:
    """The queries in runs whose scores against `width` targets take a few megabytes."""
    step = max(1, _BLOCK_CELLS // width)
    return ((first, queries[first : first + step]) for first in range(0, len(queries), step))


def best_in_rows(cells: Cells, k: int) -> Cells:
    order = np.lexsort((-cells.values, cells.rows))
    kept = order[np.arange(len(order)) - cells.rows.searchsorted(cells.rows) < k]
    return Cells(cells.rows[kept], cells.columns[kept], cells.values[kept])


class SumsOverTerms(Scores):
    """Scores whose shares are found for many pairs at once."""

    has_shares = True

    @abstractmethod
    def all_shares(self, a: Ints, b: Ints) -> Shares: ...

    def shares(self, a: int, b: int) -> list[tuple[str, float]]:
        _, terms, parts = self.all_shares(np.array([a]), np.array([b]))
        return list(zip(terms, parts.tolist(), strict=True))


class InnerProducts(SumsOverTerms):
    """Row `a` of `queries` times row `b` of `targets`, by the nearest-neighbour kernel.

    Without `targets` both rows are from `queries`, and the scores have no direction.
    """

    def __init__(self, queries: TermMatrix, targets: TermMatrix | None = None) -> None:
        self.directed = targets is not None
        self._terms: Sequence[str] = queries.terms
        self._queries = canonical_rows(queries.to_sparse())
        self._targets = self._queries if targets is None else canonical_rows(targets.to_sparse())

    def between(self, a: Ints, b: Ints) -> Floats:
        parts = self._parts(a, b)
        return sums_by(parts.rows, parts.values, len(a))

    def all_shares(self, a: Ints, b: Ints) -> Shares:
        pairs, columns, parts = self._parts(a, b)
        return Shares(pairs, list(map(self._terms.__getitem__, columns.tolist())), parts)

    def blocks(self, queries: Ints, targets: Ints, jobs: Jobs) -> Blocks:
        return product_blocks(*self.operands(queries, targets), jobs=jobs)

    def above(
        self, queries: Ints, targets: Ints, least: float, k: int | None, jobs: Jobs
    ) -> Iterator[tuple[float, Cells]] | None:
        if k is not None:
            if len(targets) < FEWEST_PRUNED_FOR_NEAREST:
                return None
            targets = targets[~self.surplus_copies(targets, k)]
        found = products_above(*self.operands(queries, targets), least, jobs, for_nearest=k is not None)
        if found is None:
            return None
        return ((share, Cells(queries[a], targets[b], values)) for share, a, b, values in found)

    def surplus_copies(self, targets: Ints, k: int) -> Flags:
        return surplus_rows(_chosen(self._targets, targets), k + 1)

    def nearest(self, queries: Ints, targets: Ints, k: int, jobs: Jobs, report: Report) -> Cells:
        # Leaving targets out costs the kernel its symmetry, which is worth a factor of two.
        surplus = self.surplus_copies(targets, k)
        if 2 * surplus.sum() > len(targets):
            targets = targets[~surplus]
        left, right = self.operands(queries, targets)
        same = queries is targets
        # Between two sets, one of the places may go to the query itself.
        places, scores = nearest(
            left, k + (not same), jobs, against=right, skip_diagonal=same, on_progress=report
        )
        return _neighbours(queries, targets, k, places, scores)

    def operands(self, queries: Ints, targets: Ints) -> tuple[SparseRows, SparseRows | None]:
        left, right = _chosen(self._queries, queries), _chosen(self._targets, targets)
        return left, None if right is left else right

    def _parts(self, a: Ints, b: Ints) -> Cells:
        """For each pair, the product of its two weights in each column that both rows have."""
        left, right = _chosen(self._queries, a), _chosen(self._targets, b)
        width = max(left.shape[1], 1)
        left_keys, right_keys = (side.entry_rows() * width + side.indices for side in (left, right))
        keys, i, j = np.intersect1d(left_keys, right_keys, assume_unique=True, return_indices=True)
        return Cells(*np.divmod(keys, width), left.data[i] * right.data[j])


def _neighbours(queries: Ints, targets: Ints, k: int, places: Ints, scores: Floats) -> Cells:
    """What the kernels found, without their padding or any query as its own neighbour."""
    a, b = queries[:, None], targets[places]
    kept = (places >= 0) & (a != b)
    cells = Cells(np.broadcast_to(a, b.shape)[kept], b[kept], scores[kept])
    return cells if queries is targets else best_in_rows(cells, k)


class Ratios(SumsOverTerms):
    """An inner product over the sum of the two rows' sizes, less `overlap` times the product."""

    def __init__(self, products: InnerProducts, sizes: Floats, overlap: float = 0) -> None:
        self._products, self._sizes, self._overlap = products, sizes, float(overlap)

    def between(self, a: Ints, b: Ints) -> Floats:
        return self._ratios(self._products.between(a, b), a, b)

    def all_shares(self, a: Ints, b: Ints) -> Shares:
        pairs, terms, parts = self._products.all_shares(a, b)
        wholes = self._wholes(sums_by(pairs, parts, len(a)), a, b)
        return Shares(pairs, terms, parts / wholes[pairs])

    def blocks(self, queries: Ints, targets: Ints, jobs: Jobs) -> Blocks:
        for first, block in self._products.blocks(queries, targets, jobs):
            yield first, self._ratios(block, queries[first : first + len(block), None], targets)

    def surplus_copies(self, targets: Ints, k: int) -> Flags:
        return self._products.surplus_copies(targets, k)

    def nearest(self, queries: Ints, targets: Ints, k: int, jobs: Jobs, report: Report) -> Cells:
        kept = targets[~surplus] if (surplus := self.surplus_copies(targets, k)).any() else targets
        same, divisors = queries is kept, Divisors(self._sizes[queries], self._sizes[kept], self._overlap)
        left, right = self._products.operands(queries, kept)
        if found := nearest_by_ratio(left, right, divisors, k + (not same), jobs, same, report):
            return _neighbours(queries, kept, k, *found)
        return super().nearest(queries, targets, k, jobs, report)

    def _ratios(self, products: Floats, a: Ints, b: Ints) -> Floats:
        return divide(products, self._wholes(products, a, b))

    def _wholes(self, products: Floats, a: Ints, b: Ints) -> Floats:
        sizes: Floats = self._sizes[a] + self._sizes[b]
        return sizes - self._overlap * products if self._overlap else sizes


class SetRatios(Ratios):
    """Jaccard's or Dice's coefficient of rows of ones, whose sizes count `scale` times.

    Neither is ever above the sets' cosine, so what prunes that prunes them.
    """

    def __init__(self, sets: TermMatrix, scale: float, overlap: float) -> None:
        self._counts, self._sets = sets.row_sums(), sets
        super().__init__(InnerProducts(sets), scale * self._counts, overlap)

    def above(
        self, queries: Ints, targets: Ints, least: float, k: int | None, jobs: Jobs
    ) -> Iterator[tuple[float, Cells]] | None:
        def reaching(share: float, cosines: Cells) -> tuple[float, Cells]:
            a, b, values = cosines
            ratios = self._ratios(np.rint(values * np.sqrt(self._counts[a] * self._counts[b])), a, b)
            kept = ratios >= least
            return share, Cells(a[kept], b[kept], ratios[kept])

        # A Jaccard coefficient j is a Dice coefficient of 2j / (1 + j).
        cosine = least * (1 + self._overlap) / (1 + self._overlap * least) * (1 - _ROUNDING)
        found = InnerProducts(self._sets.unit_rows()).above(queries, targets, cosine, k, jobs)
        return None if found is None else starmap(reaching, found)


class Cosines(Scores):
    """Of dense vectors, one in each row. A row of zeros is like nothing."""

    def __init__(self, vectors: Floats) -> None:
        vectors = np.asarray(vectors, np.float64)
        self._vectors = divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))

    def between(self, a: Ints, b: Ints) -> Floats:
        products: Floats = np.einsum("ij,ij->i", self._vectors[a], self._vectors[b])
        return products.round(_DENSE_DECIMALS)

    def blocks(self, queries: Ints, targets: Ints, jobs: Jobs) -> Blocks:
        cosines = self.against(targets)
        return ((first, cosines(some)) for first, some in batches(queries, len(targets)))

    def against(self, targets: Ints) -> Callable[[Ints], Floats]:
        """What gives the scores of some queries by all the targets."""
        columns = self._vectors[targets].T
        return lambda queries: (self._vectors[queries] @ columns).round(_DENSE_DECIMALS)

    def surplus_copies(self, targets: Ints, k: int) -> Flags:
        return surplus_vectors(self._vectors[targets].round(_COPY_DECIMALS), k + 1)

    def nearest(self, queries: Ints, targets: Ints, k: int, jobs: Jobs, report: Report) -> Cells:
        """Estimates in single precision rule out all but a few targets, and only those are scored."""
        kept = targets[~self.surplus_copies(targets, k)]
        if len(kept) < FEWEST_ESTIMATED * (k + 1):
            return super().nearest(queries, targets, k, jobs, report)
        parts, crowded = [], []
        for first, doubtful, rows, places in shortlists(self._vectors[queries], self._vectors[kept], k + 1):
            a, b = queries[first + rows], kept[places]
            values = np.where(a == b, 0, self.between(a, b))
            parts.append(best_in_rows(Cells(a[values > 0], b[values > 0], values[values > 0]), k))
            crowded.append(queries[first + np.flatnonzero(doubtful)])
            report((first + len(doubtful) - sum(map(len, crowded))) / len(queries))
        if len(rest := np.concatenate(crowded)):
            left = len(rest) / len(queries)
            parts.append(
                super().nearest(rest, targets, k, jobs, lambda share: report(1 - left * (1 - share)))
            )
        a, b, values = map(np.concatenate, zip(*parts, strict=True))
        order = stable_order(a)
        return Cells(a[order], b[order], values[order])


def _chosen(matrix: SparseRows, rows: Ints) -> SparseRows:
    if len(rows) == matrix.shape[0] and (rows == np.arange(len(rows))).all():
        return matrix
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    entries = spread(starts, lengths)
    indptr = np.append(0, lengths.cumsum())
    return SparseRows(matrix.data[entries], matrix.indices[entries], indptr, (len(rows), matrix.shape[1]))
