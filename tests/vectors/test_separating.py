import numpy as np
import pytest

from wenmai.vectors import separating
from wenmai.vectors.counts import TermMatrix


@pytest.mark.parametrize("count", [2, 3, 7])
@pytest.mark.parametrize("seed", range(3))
def test_the_exact_weights_are_those_that_liblinear_approaches(seed, count, monkeypatch):
    chance = np.random.default_rng(seed)
    classes = np.append(np.arange(count), chance.integers(count, size=30 * seed) // (1 + seed % 2))
    dense = chance.poisson(chance.exponential(0.4, (count, 25))[classes])
    dense[-1] = dense[0]  # which may contradict it
    vectors = TermMatrix(len(dense), [""] * 25, *dense.nonzero(), dense[dense > 0] * 1.0).unit_rows()
    assert separating._by_newton(vectors, classes)
    exact = separating.support_vector_weights(vectors, classes)
    monkeypatch.setattr(separating, "_MOST_STEPS", 0)
    for ours, theirs in zip(exact, separating.support_vector_weights(vectors, classes), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-3)
