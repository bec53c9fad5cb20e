"""The solver of LSI and the search among dense vectors, against their plain definitions."""

import numpy as np
import pytest

import wenmai
from wenmai.similarity import latent
from wenmai.similarity.latent import largest_eigenpairs
from wenmai.similarity.scores import Cosines, Scores


def matrices(chance):
    yield chance.standard_normal((203, 300))
    yield chance.standard_normal((21, 300))
    yield chance.standard_normal((5, 40))[chance.integers(5, size=150)]
    yield np.ones((150, 3))
    yield np.eye(18)[np.arange(180) % 18]  # one eigenvalue, more often than a block is wide
    yield np.ones((150, 60)) + 1e-4 * chance.standard_normal((150, 60))
    yield np.zeros((50, 3))


@pytest.mark.parametrize("seed", range(3))
def test_lanczos_gives_the_best_approximation_of_its_rank(seed):
    for rows in matrices(np.random.default_rng(seed)):
        whole = rows @ rows.T
        values, vectors = largest_eigenpairs(whole.__matmul__, len(whole), whole.trace(), 20)
        every, axes = (part[..., -20:] for part in np.linalg.eigh(whole))
        assert abs(vectors * values @ vectors.T - axes * every @ axes.T).max() <= 1e-8


@pytest.mark.parametrize("seed", range(6))
def test_estimates_leave_out_no_neighbour(seed):
    chance = np.random.default_rng(seed)
    vectors = chance.standard_normal((700, [2, 12, 60][seed % 3]))
    vectors[100:200] = vectors[0] + 1e-4 * chance.standard_normal(vectors[:100].shape)
    vectors[200:230], vectors[230:240] = vectors[1], 0
    scores, rows = Cosines(chance.permutation(vectors)), np.arange(700)
    queries, targets = (rows, rows) if seed < 3 else (rows[:400], rows[150:])
    shares = []
    found = scores.nearest(queries, targets, 3, 1, shares.append)
    plain = Scores.nearest(scores, queries, targets, 3, 1, bool)
    assert [part.tolist() for part in found] == [part.tolist() for part in plain]
    assert shares == sorted(shares)


def test_equal_documents_have_equal_latent_vectors(monkeypatch):
    monkeypatch.setattr(latent, "MOST_SOLVED_WHOLE", 0)
    weights = wenmai.vectorize(["owl barn mouse", "rye oven", "mouse owl barn"] * 40).matrix
    vectors = latent.latent_vectors(weights, 5)
    assert len(np.unique(vectors, axis=0)) == 2
