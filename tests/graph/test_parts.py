from itertools import pairwise

import numpy as np
import pytest

from wenmai.core.arrays import bounds_of
from wenmai.graph.graphs import DenseGraph
from wenmai.graph.solvers import SOLVERS, Solver


@pytest.mark.parametrize("name", SOLVERS[:2])
@pytest.mark.parametrize("seed", range(4))
def test_graphs_that_are_ranked_together_score_as_they_would_alone(seed, name):
    chance, solver = np.random.default_rng(seed), Solver(name)
    bounds = bounds_of([0, 1, 2, *chance.integers(0, 40, 6).tolist(), 0])
    linked = np.zeros((bounds[-1], bounds[-1]), np.bool_)
    for first, end in pairwise(bounds):
        linked[first:end, first:end] = np.triu(chance.random((end - first,) * 2) < 0.1, 1)
    linked |= linked.T
    together = solver.rank_each(*np.nonzero(linked), bounds)
    for first, end in pairwise(bounds):
        own = linked[first:end, first:end]
        assert (
            together[first:end].tolist() == solver.rank_each(*np.nonzero(own), bounds_of([len(own)])).tolist()
        )
        assert together[first:end] == pytest.approx(solver.rank(DenseGraph(1.0 * own)), abs=1e-9)
