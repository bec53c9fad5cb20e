import random

import numpy as np
import pytest
from samples import random_sentences

import wenmai
from wenmai.similarity import pairs, scores
from wenmai.vectors.neighbours import product_blocks, strategy
from wenmai.vectors.sparse import SparseRows


@pytest.mark.parametrize("seed", range(12))
def test_pruned_products_are_those_of_the_exhaustive_search(seed, monkeypatch):
    chance = np.random.default_rng(seed)
    dense = chance.normal(seed % 2, 1, (8, 40))[chance.integers(8, size=300)]
    dense *= (chance.random(dense.shape) < 1 / np.arange(1, 41) ** 0.5) * 10.0 ** (seed % 3 * 40 - 40)
    rows, columns = np.nonzero(dense)
    matrix = SparseRows(dense[rows, columns], columns, rows.searchsorted(np.arange(301)), dense.shape)
    exact = np.vstack([block for _, block in product_blocks(matrix)])
    least = np.sort(exact[exact > 0])[-(3**seed % 5000) - 1]
    monkeypatch.setattr(strategy, "MOST_PLAIN_WORK", 0)
    monkeypatch.setattr(strategy, "LEAST_PRUNED_SHARE", 0)
    _, *parts = zip(*strategy.products_above(matrix, None, least, 2), strict=True)
    wanted = *np.nonzero(exact >= least), exact[exact >= least]
    assert [np.concatenate(part).tolist() for part in parts] == [part.tolist() for part in wanted]


@pytest.mark.parametrize("n", [None, 2])
@pytest.mark.parametrize("seed", range(10))
def test_a_high_least_score_only_leaves_out_the_lower_pairs(seed, n, monkeypatch):
    chance = random.Random(seed)
    originals = random_sentences(seed, 8, vocabulary=100, longest=30)
    texts = [" ".join(words[chance.randrange(3) :]) for words in chance.choices(originals, k=60)]
    options = [{}, {"against": texts[::-3]}, {"weighting": "lnc.ltc"}][seed % 3]
    if seed >= 6:
        options = {"measure": ["jaccard", "dice"][seed % 2], "against": texts[::-3] if seed > 7 else None}
    least = chance.choice([0.8, 0.9, 1])
    wanted = [pair for pair in wenmai.similar(texts, n, **options) if pair.score >= least]
    monkeypatch.setattr(strategy, "MOST_PLAIN_WORK", 0)
    monkeypatch.setattr(scores, "FEWEST_PRUNED_FOR_NEAREST", 0)
    assert list(wenmai.similar(texts, n, min_score=least, **options)) == wanted


def test_loading_the_kernels_meanwhile_changes_no_pair(monkeypatch):
    texts = [" ".join(words) for words in random_sentences(0, 20, vocabulary=50)]
    wanted = list(wenmai.similar(texts))
    monkeypatch.setattr(pairs, "COUNTS_BEFORE_KERNELS", 30)
    assert list(wenmai.similar(texts, jobs=2)) == wanted != []
