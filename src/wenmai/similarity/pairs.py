"""Similar documents: the union of each document's exact nearest neighbours, or every pair."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from threading import Thread

import numpy as np

from wenmai.core import limits
from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.core.errors import LimitError, UsageError, check_count
from wenmai.core.records import records
from wenmai.runtime.parallel import Jobs, is_cluster, worker_count
from wenmai.similarity.corpus import CorpusEntry, Sides
from wenmai.similarity.measures import Method
from wenmai.similarity.scores import Cells, Report, Scores, best_in_rows
from wenmai.vectors.neighbours.strategy import check_nearest_size, load_kernels

# The significant digits of a score. The rest are rounding error, which must not break a tie.
DIGITS = 7
_PAIRS_AT_ONCE = 1 << 14
# By this many counts, the search is sure to need the kernels, and any workers have long been started.
COUNTS_BEFORE_KERNELS = 1_000_000


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    score: float


@dataclass(frozen=True, slots=True, eq=False)
class PairBlock:
    """Many pairs as arrays. `a` and `b` are places in `ids`, and the scores are not yet rounded."""

    ids: list[str]
    a: Ints
    b: Ints
    scores: Floats
    previews: Sequence[str] = ()  # one for each id, if the texts are known
    directed: bool = False  # whether the score of b and a may differ

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Pair]:
        return iter(records(Pair, *self._columns()))

    def rows(self) -> Iterator[tuple[str, str, float]]:
        return zip(*self._columns(), strict=True)

    def _columns(self) -> tuple[list[str], list[str], list[float]]:
        a, b = (list(map(self.ids.__getitem__, side.tolist())) for side in (self.a, self.b))
        return a, b, rounded(self.scores).tolist()

    def take(self, places: slice | Ints | Flags) -> "PairBlock":
        return replace(self, a=self.a[places], b=self.b[places], scores=self.scores[places])

    def split(self) -> Iterator["PairBlock"]:
        """In blocks that are small enough to format at once."""
        starts = range(0, len(self), _PAIRS_AT_ONCE)
        return (self.take(slice(start, start + _PAIRS_AT_ONCE)) for start in starts)


@dataclass(frozen=True, slots=True)
class PairFilter:
    """Which pairs to list: each document's `n` nearest, or with None all, that reach `min_score`."""

    n: int | None = 10
    min_score: float = 0

    def __post_init__(self) -> None:
        check_count("n", self.n)
        if not 0 <= self.min_score < math.inf:
            raise UsageError("similarity.bad_min_score", value=self.min_score)


@dataclass(slots=True)
class Bar:
    """A reader that keeps only the best pairs raises `score`. Pairs up to it may then be only counted."""

    score: float = 0
    left_out: int = 0


def loading_kernels(entries: Iterable[CorpusEntry], method: Method, jobs: Jobs) -> Iterator[CorpusEntry]:
    """Pass the entries on. If they prove many, load the search's kernels while workers still cut text."""
    remaining, counts = iter(entries), 0
    if not (method.needs_text or is_cluster(jobs)) and worker_count(jobs) > 1:
        for entry in remaining:
            yield entry
            if entry.bag and (counts := counts + len(entry.bag.counts)) >= COUNTS_BEFORE_KERNELS:
                (loader := Thread(target=load_kernels)).start()
                try:
                    yield from remaining
                finally:
                    loader.join()  # or a later fork could copy a lock that it holds
    yield from remaining


def pair_blocks(
    scores: Scores,
    sides: Sides,
    wanted: PairFilter,
    jobs: Jobs,
    report: Report = lambda share: None,
    previews: Sequence[str] = (),
    bar: Bar | None = None,
) -> Iterator[PairBlock]:
    """The wanted pairs in their order. No block is empty."""
    if wanted.n is None:
        found = _every_pair(scores, sides, wanted.min_score, jobs, report, bar or Bar())
    else:
        found = iter([_nearest_pairs(scores, sides, wanted.n, wanted.min_score, jobs, report)])
    for cells in found:
        block = PairBlock(sides.ids, *cells, previews, scores.directed)
        if wanted.min_score:
            block = block.take(rounded(block.scores) >= wanted.min_score)
        yield from block.split()


def rounded(scores: Floats) -> Floats:
    """To DIGITS significant digits, or to a whole number if that has more."""
    exponents = np.floor(np.log10(np.abs(scores), out=np.zeros(len(scores)), where=scores != 0))
    scale = 10.0 ** np.clip(DIGITS - 1 - exponents, 0, 300)
    return np.asarray(np.round(scores * scale) / scale)


def _unrounded(min_score: float) -> float:
    """The lowest score that may round up to `min_score`."""
    return min_score * (1 - 10.0 ** (1 - DIGITS))


def _reaching(
    scores: Scores, sides: Sides, min_score: float, n: int | None, jobs: Jobs, report: Report
) -> Iterator[Cells] | None:
    """The cells off the diagonal that may reach `min_score`, if the measure can prune the rest."""
    found = scores.above(sides.queries, sides.targets, _unrounded(min_score), n, jobs) if min_score else None

    def off_diagonal(share: float, cells: Cells) -> Cells:
        report(share)
        return _only(cells, cells.rows != cells.columns)

    return None if found is None else starmap(off_diagonal, found)


def _only(cells: Cells, kept: Flags) -> Cells:
    return Cells(cells.rows[kept], cells.columns[kept], cells.values[kept])


def _nearest_pairs(
    scores: Scores, sides: Sides, n: int, min_score: float, jobs: Jobs, report: Report
) -> Cells:
    ids, queries, targets = sides
    n = min(n, len(targets))
    check_nearest_size(len(queries), n)
    if reaching := _reaching(scores, sides, min_score, n, jobs, report):
        a, b, values = map(np.concatenate, zip(*(best_in_rows(cells, n) for cells in reaching), strict=True))
    else:
        a, b, values = scores.nearest(queries, targets, n, jobs, report)
    if not scores.directed:
        swapped = (b < a) & np.isin(a, targets)
        a, b = np.where(swapped, b, a), np.where(swapped, a, b)
    cells, first = np.unique(a * len(ids) + b, return_index=True)
    order = np.argsort(-rounded(values[first]), kind="stable")
    return Cells(*np.divmod(cells[order], len(ids)), values[first[order]])


def _every_pair(
    scores: Scores, sides: Sides, min_score: float, jobs: Jobs, report: Report, bar: Bar
) -> Iterator[Cells]:
    _, queries, targets = sides
    # Two queries that are both targets meet twice, and are listed once unless there is a direction.
    is_met_twice = np.isin(queries, targets) & (not scores.directed)
    twice = int(is_met_twice.sum())
    if not min_score:
        _check_listed(len(queries) * len(targets) - twice * (twice + 1) // 2)
    listed = 0
    if reaching := _reaching(scores, sides, min_score, None, jobs, report):
        for cells in reaching:
            kept = (cells.columns > cells.rows) | ~is_met_twice[queries.searchsorted(cells.rows)]
            _check_listed(listed := listed + int(kept.sum()))
            yield _only(cells, kept)
        return
    for first, block in scores.blocks(queries, targets, jobs):
        some = slice(first, first + len(block))
        a = queries[some, None]
        wanted = block > _unrounded(min_score)
        wanted &= (
            targets > a
            if is_met_twice[some].all()
            else (targets > a) | ((targets < a) & ~is_met_twice[some, None])
        )
        _check_listed(listed := listed + (count := int(np.count_nonzero(wanted))))
        if bar.score and not min_score:
            wanted &= block > bar.score
        rows, places = np.divmod(np.flatnonzero(wanted), len(targets))
        bar.left_out += count - len(rows)
        yield Cells(queries[first + rows], targets[places], block[rows, places])
        report(some.stop / len(queries))


def _check_listed(pairs: int) -> None:
    if pairs > limits.LISTED_PAIRS:
        raise LimitError("similarity.too_many_to_list", limit=limits.LISTED_PAIRS)
