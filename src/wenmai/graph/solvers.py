"""PageRank on TextRank's scale (Mihalcea and Tarau, 2004), by three solvers.

    x = (1 - d) * prior + d * Wᵀ D⁻¹ x

D holds each node's outgoing weight, and the prior is 1 unless given. A node without edges scores 1 - d.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np

from wenmai.core.arrays import Floats, Ints, divide, sums_by
from wenmai.core.errors import UsageError, check_choice, check_count
from wenmai.graph.graphs import EdgeGraph, Graph

SOLVERS = ("exact", "power", "walk")

_EXACT_ERROR = 1e-10
_MOST_DAMPING = 0.999  # steps grow as 1 / (1 - d)
# Conjugate gradients lose the heavy nodes in rounding once the nodes' weights differ more than this.
_WIDEST_SPREAD = 1e8
_WALKERS_AT_ONCE = 2**18


class SolverOptions(TypedDict, total=False):
    """The fields of Solver, for functions that take them as keywords."""

    solver: str
    damping: float
    tolerance: float
    iterations: int
    walks: int
    seed: int


def solver_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a function's keyword options that are a Solver's."""
    return {name: value for name, value in options.items() if name in SolverOptions.__optional_keys__}


@dataclass(frozen=True, slots=True)
class Solver:
    """How to rank a graph.

    `exact` runs to rounding error. `power` stops after `iterations` steps, or once no score changes by more
    than `tolerance`. `walk` starts `walks` random walks from every node and counts their visits.
    """

    solver: str = "exact"
    damping: float = 0.85
    tolerance: float = 1e-6
    iterations: int = 200
    walks: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("solver", self.solver, SOLVERS)
        if not 0 <= self.damping <= _MOST_DAMPING:
            raise UsageError("pagerank.bad_damping", most=_MOST_DAMPING, value=self.damping)
        for name, value in (("tolerance", self.tolerance), ("seed", self.seed)):
            if not value >= 0:
                raise UsageError("pagerank.negative", name=name, value=value)
        check_count("iterations", self.iterations)
        check_count("walks", self.walks)

    def rank(self, graph: Graph, prior: Floats | None = None) -> Floats:
        start = (1 - self.damping) * (np.ones(graph.size) if prior is None else prior)
        if not self.damping or not graph.out_weights.any():
            return start
        if self.solver == "walk":
            return _random_walks(graph, start, self.damping, self.walks, self.seed)
        if self.solver == "power":
            return _power_iteration(graph, start, self.damping, self.tolerance, self.iterations)
        steps = self._steps(graph.size)
        linked = graph.out_weights[graph.out_weights > 0]
        if graph.symmetric and linked.max() / _WIDEST_SPREAD < linked.min():
            return _conjugate_gradients(graph, start, self.damping, steps, np.zeros(1, np.intp))
        return _power_iteration(graph, start, self.damping, _EXACT_ERROR * (1 - self.damping), steps)

    def rank_each(self, sources: Ints, targets: Ints, bounds: Ints) -> Floats:
        """`rank` of many unweighted graphs, whose nodes lie between these bounds.

        The edges are sorted, and listed in both directions. The exact solver takes all the graphs at once.
        """

        def part(first: int, end: int) -> EdgeGraph:
            own = slice(*sources.searchsorted([first, end]))
            weights = np.ones(own.stop - own.start)
            return EdgeGraph(end - first, sources[own] - first, targets[own] - first, weights, symmetric=True)

        if self.solver != "exact" or not (self.damping and bounds[-1]):
            return np.concatenate([self.rank(part(*own)) for own in pairwise(bounds.tolist())])
        graph, parts = part(0, int(bounds[-1])), bounds[:-1][np.diff(bounds) > 0]
        start = np.full(graph.size, 1 - self.damping)
        return _conjugate_gradients(graph, start, self.damping, self._steps(graph.size), parts)

    def _steps(self, size: int) -> int:
        """The total error shrinks by the damping factor at each."""
        return int(np.log(_EXACT_ERROR / (2 * size)) / np.log(self.damping)) + 1


def _power_iteration(graph: Graph, start: Floats, damping: float, tolerance: float, steps: int) -> Floats:
    shares = divide(damping, graph.out_weights)
    scores = start / (1 - damping)
    for _ in range(steps):
        previous, scores = scores, start + graph.inflow(scores * shares)
        if np.abs(scores - previous).max() <= tolerance:
            break
    return scores


def _conjugate_gradients(graph: Graph, start: Floats, damping: float, steps: int, parts: Ints) -> Floats:
    """Solve (D - d W) y = start with D as preconditioner; then x = D y.

    No edge joins the `parts`, which start at these nodes. Each takes the steps that it would take alone.
    """
    ends, total, largest = np.append(parts[1:], graph.size), np.add.reduceat, np.maximum.reduceat

    def by_node(by_part: Floats) -> Floats:
        return by_part.repeat(ends - parts) if len(parts) > 1 else by_part

    heaviest = largest(graph.out_weights, parts)
    degrees = np.where(graph.out_weights > 0, graph.out_weights, by_node(np.where(heaviest > 0, heaviest, 1)))
    solution, residual = np.zeros(graph.size), start
    direction = residual / degrees
    energy = total(residual * direction, parts)
    # The error is at most the residual over 1 - d. That takes far fewer steps than power iteration's.
    for _ in range(steps + 100):
        goes_on = largest(np.abs(residual), parts) > _EXACT_ERROR * (1 - damping)
        if not (moving := np.count_nonzero(goes_on)):
            break
        image = degrees * direction - damping * graph.inflow(direction)
        curvature = total(direction * image, parts)
        if moving < len(parts):  # a part that has settled stays as it is
            curvature, energy = np.where(goes_on, curvature, np.inf), np.where(goes_on, energy, 1)
        stride = by_node(energy / curvature)
        solution, residual = solution + stride * direction, residual - stride * image
        preconditioned = residual / degrees
        previous, energy = energy, total(residual * preconditioned, parts)
        direction = preconditioned + by_node(energy / previous) * direction
    return degrees * solution


def _random_walks(graph: Graph, start: Floats, damping: float, walks: int, seed: int) -> Floats:
    """A walk goes on with probability d, and ends at a node with no edge (Avrachenkov et al., 2007)."""
    chance = np.random.default_rng(seed)
    origins = np.flatnonzero(start)
    has_edge = graph.out_weights > 0
    visits = np.zeros(graph.size)
    for first in range(0, walks * len(origins), _WALKERS_AT_ONCE):
        nodes: Ints = origins[np.arange(first, min(first + _WALKERS_AT_ONCE, walks * len(origins))) // walks]
        worth = start[nodes]
        while (going := has_edge[nodes] & (chance.random(len(nodes)) < damping)).any():
            nodes, worth = graph.step(nodes[going], chance), worth[going]
            visits += sums_by(nodes, worth, graph.size)
    return start + visits / walks
