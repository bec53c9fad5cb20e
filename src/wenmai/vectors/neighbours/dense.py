"""Which dense vectors may be another's nearest, from products in single precision."""

from collections.abc import Iterator

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints

# Enough queries for BLAS to run at full speed, unless their estimates would pass this many cells.
_QUERIES_AT_ONCE, _FEWEST_AT_ONCE, _MOST_CELLS = 256, 32, 1 << 23
_GROUP = 32  # targets
# A query with more than this many candidates for each neighbour is better scored against all.
_MOST_CANDIDATES = 8


def shortlists(queries: Floats, targets: Floats, k: int) -> Iterator[tuple[int, Flags, Ints, Ints]]:
    """For rows no longer than 1, the targets that may be among each query's `k` best above 0.

    Each run of queries gives its first place, those of it that have too many candidates to list, and the
    others' places in the run with their candidates' places, in order. The targets are `_GROUP * k` or more.

    The best estimates of `k` groups of targets set a bar, and only groups that reach it are looked into.
    """
    groups, width = -(-len(targets) // _GROUP), targets.shape[1]
    padded = np.zeros((groups * _GROUP, width), np.float32)
    padded[: len(targets)] = targets
    # Two estimates' greatest errors, and room for the rounding of the scores themselves.
    margin = np.float32((width + 8) * np.finfo(np.float32).eps)
    step = max(_FEWEST_AT_ONCE, min(_QUERIES_AT_ONCE, _MOST_CELLS // len(padded)))
    for first in range(0, len(queries), step):
        some = queries[first : first + step].astype(np.float32)
        # A group is every so-manieth target, as neighbours in the input are often alike.
        estimates = (some @ padded.T).reshape(len(some), _GROUP, groups)
        bests = estimates.max(axis=1)
        bars = np.maximum(np.partition(bests, -k)[:, -k], 0) - margin
        bars[~some.any(axis=1)] = np.inf
        rows, reaching = np.nonzero(bests >= bars[:, None])
        found, members = np.nonzero(estimates[rows, :, reaching] >= bars[rows, None])
        rows, places = rows[found], members * groups + reaching[found]
        crowded = np.bincount(rows, minlength=len(some)) > _MOST_CANDIDATES * k
        kept = ~crowded[rows] & (places < len(targets))
        rows, places = np.divmod(np.sort(rows[kept] * len(targets) + places[kept]), len(targets))
        yield first, crowded, rows, places
