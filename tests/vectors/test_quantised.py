"""Quantised search against its definition in whole numbers."""

import numpy as np
import pytest

from wenmai.vectors import quantised, quantised_kernel
from wenmai.vectors.quantised import QuantisedRows, highest, plain_products, quantise


def unit_rows(count, dimensions, seed=0):
    rows = np.random.default_rng(seed).normal(size=(count, dimensions))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_cosines_survive_quantising():
    rows = unit_rows(300, 384)
    stored = QuantisedRows(quantise(rows))
    assert np.abs(stored.cosines(rows[0]) - rows @ rows[0]).max() < 0.003
    assert np.abs(stored.vectors(np.arange(5)) - rows[:5]).max() < 0.002


def test_a_vector_of_zeros_is_near_nothing():
    stored = QuantisedRows(quantise(np.array([[0.0, 0.0], [3.0, 4.0]])))
    assert stored.cosines(np.array([3.0, 4.0])).tolist() == pytest.approx([0, 1])
    assert stored.cosines(np.zeros(2)).tolist() == [0, 0]


@pytest.mark.parametrize(("count", "dimensions"), [(0, 8), (1, 1), (700, 384), (90, 1024), (70, 4099)])
def test_every_path_sums_exactly(count, dimensions, monkeypatch):
    monkeypatch.setattr(quantised_kernel, "_STEP_CODES", 50_000)
    codes = np.random.default_rng(count).integers(-127, 128, (count, dimensions), np.int8)
    codes[:1] = 127
    for query in (np.full(dimensions, 127, np.int8), quantise(unit_rows(1, dimensions)[0])):
        wanted = (codes.astype(np.int64) @ query.astype(np.int64)).astype(np.float32)
        assert np.array_equal(plain_products(codes, query), wanted)
        assert np.array_equal(quantised_kernel.products(codes, query), wanted)


def test_the_kernel_starts_only_once_scans_have_repaid_it(monkeypatch):
    calls, rows = [], unit_rows(100, 16)
    monkeypatch.setattr(quantised, "MOST_PLAIN_CODES", 3000)
    monkeypatch.setattr(quantised, "_FEWEST_FOR_KERNEL", 1000)
    monkeypatch.setattr(
        quantised_kernel, "products", lambda *given: calls.append(1) or plain_products(*given)
    )
    small, large = QuantisedRows(quantise(rows[:50])), QuantisedRows(quantise(rows))
    for _ in range(9):
        small.cosines(rows[0])
    large.cosines(rows[0])
    large.cosines(rows[0])
    assert not calls
    large.cosines(rows[0])
    assert calls == [1]


@pytest.mark.parametrize("seed", range(30))
def test_highest_is_a_stable_sort(seed):
    chance = np.random.default_rng(seed)
    scores = chance.integers(0, chance.integers(1, 500), chance.integers(0, 900)).astype(np.float32)
    k = int(chance.integers(1, 60))
    assert highest(scores, k).tolist() == np.argsort(-scores, kind="stable")[:k].tolist()


def test_nearest_keeps_to_the_rows_allowed():
    rows = unit_rows(50, 32)
    stored = QuantisedRows(quantise(rows))
    assert stored.nearest(rows[7], 3)[0][0] == 7
    found, cosines = stored.nearest(rows[7], 5, np.isin(np.arange(50), [3, 9]))
    assert sorted(found.tolist()) == [3, 9]
    assert cosines[0] >= cosines[1]
