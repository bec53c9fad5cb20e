"""What a solver needs of a graph, and three ways to hold one: as edges, as a matrix, or in factors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from wenmai.core.arrays import Floats, Ints, changes, divide, sums_by

# Weights further from 1 than this factor could overflow in a solver.
_SAFE_SCALE = 1e100


class Graph(Protocol):
    """Nodes 0 to size - 1, with a weight W(i, j) that is never negative on the edge from i to j."""

    size: int
    symmetric: bool
    out_weights: Floats

    def inflow(self, values: Floats) -> Floats:
        """For each j, the sum over i of values[i] * W(i, j)."""

    def step(self, nodes: Ints, chance: "np.random.Generator") -> Ints:
        """From each node, which must have an edge, follow one drawn in proportion to weight."""


class EdgeGraph:
    """A list of directed edges. With `symmetric`, the caller lists each in both directions."""

    def __init__(self, size: int, sources: Ints, targets: Ints, weights: Floats, symmetric: bool) -> None:
        order = np.argsort(sources, kind="stable")
        order = order[weights[order] > 0]
        self.size, self.symmetric = size, symmetric
        self._sources, self._targets, self._weights = sources[order], targets[order], weights[order]
        self.out_weights: Floats = sums_by(self._sources, self._weights, size)

    def inflow(self, values: Floats) -> Floats:
        return sums_by(self._targets, values[self._sources] * self._weights, self.size)

    def step(self, nodes: Ints, chance: "np.random.Generator") -> Ints:
        # Each node's edges share out an interval of length 1.
        edges = self._cumulative_shares.searchsorted(self._first_shares[nodes] + chance.random(len(nodes)))
        first, last = self._bounds[nodes], self._bounds[nodes + 1] - 1
        return self._targets[np.clip(edges, first, last)]

    @cached_property
    def _bounds(self) -> Ints:
        return self._sources.searchsorted(np.arange(self.size + 1))

    @cached_property
    def _cumulative_shares(self) -> Floats:
        return np.cumsum(self._weights / self.out_weights[self._sources])

    @cached_property
    def _first_shares(self) -> Floats:
        return np.append(0.0, self._cumulative_shares)[self._bounds]


class DenseGraph:
    """A square matrix of weights."""

    def __init__(self, weights: Floats) -> None:
        heaviest = weights.max(axis=1, initial=0)
        if ((heaviest > _SAFE_SCALE) | ((heaviest > 0) & (heaviest < 1 / _SAFE_SCALE))).any():
            weights = divide(weights, heaviest[:, None])  # only the shares of a row matter
        self.size, self.symmetric = len(weights), bool(np.array_equal(weights, weights.T))
        self.out_weights: Floats = weights.sum(axis=1)
        self._weights = weights

    def inflow(self, values: Floats) -> Floats:
        # Not BLAS, whose order of summing changes with its thread count.
        return np.asarray(np.einsum("i,ij->j", values, self._weights))

    def step(self, nodes: Ints, chance: "np.random.Generator") -> Ints:
        draws = chance.random(len(nodes)) * self._cumulative[nodes, -1]
        low, high = np.zeros(len(nodes), np.intp), np.full(len(nodes), self.size - 1)
        for _ in range(self.size.bit_length()):
            middle = (low + high) // 2
            beyond = self._cumulative[nodes, middle] <= draws
            low, high = np.where(beyond, np.minimum(middle + 1, high), low), np.where(beyond, high, middle)
        return low

    @cached_property
    def _cumulative(self) -> Floats:
        return self._weights.cumsum(axis=1)


_RELATIVE_ERROR = 1e-10
# Factors are taken several at a time while their working array stays in the processor's cache.
_CACHED_VALUES = 100_000


class FactoredGraph:
    """A graph of sentences that share words, used without ever building its n² weights.

        W(i, j) = sum over words w of left(i, w) * right(j, w) / (length(i) + length(j)),   W(i, i) = 0

    The divisor is optional. Over the distinct lengths it is a Cauchy matrix, which about ten factors
    reproduce to rounding error, so one product with W costs a few passes over the words of the text.

    Entry k says that node `nodes[k]` holds word `words[k]`. Entries are distinct, and in node order.
    `sides` holds pairs of (left, right) values of the entries, all above 0, which add up. None means ones.
    """

    def __init__(
        self,
        size: int,
        nodes: Ints,
        words: Ints,
        sides: Sequence[tuple[Floats, Floats]] | None = None,
        *,
        lengths: Floats | None = None,
        symmetric: bool = True,
    ) -> None:
        self.size, self.symmetric, self._lengths = size, symmetric, lengths
        # Words that only one node holds are dropped, so that a node with no edge sums to exactly 0.
        is_shared = np.bincount(words) > 1
        kept = is_shared[words]
        self._nodes, self._words = nodes[kept], (is_shared.cumsum() - 1)[words[kept]]
        self._weighted = sides is not None
        ones = np.ones(len(self._nodes))
        self._sides = [(left[kept], right[kept]) for left, right in sides] if sides else [(ones, ones)]

        self._by_word = np.argsort(self._words, kind="stable")
        self._nodes_by_word = self._nodes[self._by_word]
        self._word_starts = _run_starts(self._words[self._by_word])
        self._node_starts = _run_starts(self._nodes)
        self._linked = self._nodes[self._node_starts]
        self._factors = np.ones((1, size)) if lengths is None else _cauchy_factors(lengths)
        own = sum(sums_by(self._nodes, left * right, size) for left, right in self._sides)
        self._diagonal = own * (self._factors**2).sum(axis=0)
        self.out_weights = self._multiply(np.ones(size), [(right, left) for left, right in self._sides])

    def inflow(self, values: Floats) -> Floats:
        return self._multiply(values, self._sides)

    def step(self, nodes: Ints, chance: "np.random.Generator") -> Ints:
        """Draw a word, then a node that holds it, and reject in proportion to what the divisor takes away."""
        targets, waiting = np.empty_like(nodes), np.arange(len(nodes))
        while len(waiting):
            sources = nodes[waiting]
            drawn = self._through_words.step(self._through_words.step(sources, chance), chance)
            accepted = drawn != sources
            if self._lengths is not None:
                own = self._lengths[sources]
                accepted &= chance.random(len(drawn)) * (own + self._lengths[drawn]) < own + self._shortest
            targets[waiting[accepted]] = drawn[accepted]
            waiting = waiting[~accepted]
        return targets

    def to_dense(self) -> DenseGraph:
        """The same graph by its plain definition."""
        weights = np.zeros((self.size, self.size))
        for pair in self._sides:
            left, right = np.zeros((2, self.size, len(self._word_starts)))
            left[self._nodes, self._words], right[self._nodes, self._words] = pair
            weights += left @ right.T
        if self._lengths is not None:
            weights /= np.add.outer(self._lengths, self._lengths)
        np.fill_diagonal(weights, 0)
        return DenseGraph(weights)

    def _multiply(self, values: Floats, sides: Sequence[tuple[Floats, Floats]]) -> Floats:
        result: Floats = -self._diagonal * values
        if not len(self._nodes):
            return result
        together = max(1, _CACHED_VALUES // len(self._nodes))
        for first in range(0, len(self._factors), together):
            factors = self._factors[first : first + together]
            for given, taken in sides:
                entries = (factors * values).take(self._nodes_by_word, axis=1)
                if self._weighted:
                    entries *= given[self._by_word]
                entries = np.add.reduceat(entries, self._word_starts, axis=1).take(self._words, axis=1)
                if self._weighted:
                    entries *= taken
                totals = np.add.reduceat(entries, self._node_starts, axis=1)
                totals *= factors.take(self._linked, axis=1)
                result[self._linked] += np.add.reduce(totals)
        return result

    @cached_property
    def _shortest(self) -> float:
        return 0.0 if self._lengths is None else float(self._lengths[self._nodes].min())

    @cached_property
    def _through_words(self) -> EdgeGraph:
        """Edges from nodes to words and back, such that two steps follow W without its divisor."""
        word_count = len(self._word_starts)
        sources, targets, weights = [], [], []
        for number, (left, right) in enumerate(self._sides):
            words = self.size + number * word_count + self._words
            sources += [self._nodes, words]
            targets += [words, self._nodes]
            weights += [left * sums_by(self._words, right, word_count)[self._words], right]
        size = self.size + len(self._sides) * word_count
        return EdgeGraph(
            size, np.concatenate(sources), np.concatenate(targets), np.concatenate(weights), False
        )


def _run_starts(ordered: Ints) -> Ints:
    return np.flatnonzero(changes(ordered))


def _cauchy_factors(lengths: Floats) -> Floats:
    """Rows F such that the sum of F[i] * F[j] is 1 / (lengths[i] + lengths[j]): a pivoted Cholesky.

    A Cauchy matrix less a pivot's factor is the same matrix scaled on both sides, so it needs no storage.
    """
    scale, factors = np.ones(len(lengths)), []
    while len(lengths) and scale[pivot := np.abs(scale).argmax()] ** 2 > _RELATIVE_ERROR:
        sums = lengths + lengths[pivot]
        factors.append(scale * np.sqrt(2 * lengths[pivot]) / sums)
        scale = scale * (lengths - lengths[pivot]) / sums
    return np.array(factors).reshape(len(factors), len(lengths))
