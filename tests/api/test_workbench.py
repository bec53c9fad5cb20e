"""A workbench gives what the functions of each stage give."""

import random

import numpy as np
import pytest
from samples import random_sentences

import wenmai
from wenmai import Document, Workbench
from wenmai.api.workbench import pair_table
from wenmai.core import limits

WORDS = ["Owls", "owl", "the", "hunting", "mice", "barn", "苹果", "果园", "的", *(f"w{n}" for n in range(40))]


def corpus(seed, size=20):
    chance = random.Random(seed)
    texts = [" ".join(chance.choices(WORDS, k=chance.randrange(9))) for _ in range(size)]
    return [Document(text, str(n)) for n, text in enumerate([*texts, "the", "the"], 1)]


@pytest.mark.parametrize("seed", range(4))
def test_stages(seed):
    documents, options = corpus(seed), {"min_df": 2, "max_df": 3}
    bench = Workbench(documents)
    vectors = wenmai.vectorize(documents, classic=True, **options)
    expected = {name: wenmai.list_terms(documents, name) for name in ("once", "rest")} | {
        "kept": wenmai.list_terms(documents, **options),
        "corpus": list(wenmai.list_corpus(documents)),
        "selected": list(wenmai.list_corpus(documents, select=True, **options)),
        "vectors": list(vectors.by_document()),
        "index": list(vectors.inverted()),
    }
    for name, whole in expected.items():
        for rows in (slice(None), slice(3, 7), slice(900, 920)):
            found = bench.stage(name, rows, **options)
            assert (found.total, list(found.rows)) == (len(whole), whole[rows])


@pytest.mark.parametrize("most", [7, 10**6])
@pytest.mark.parametrize("n", [None, 2])
@pytest.mark.parametrize(
    "options",
    [{}, {"classic": True}, {"classic": True, "measure": "bm25"}, {"measure": "dice"}, {"measure": "lcs"}],
)
def test_the_table_holds_the_best_pairs_of_similar(options, n, most, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_PAIRS", most)
    monkeypatch.setattr("wenmai.similarity.pairs._PAIRS_AT_ONCE", 5)
    documents = corpus(1)
    expected = sorted(wenmai.similar(documents, n, **options), key=lambda pair: -pair.score)
    table = pair_table(Workbench(documents).similar(n, **options))
    assert table.found == len(expected)
    assert list(table.pairs.take(table.order("score", descending=True))) == expected[:most]
    by_b = [(int(pair.b), int(pair.a)) for pair in table.pairs.take(table.order("b", descending=False))]
    assert by_b == sorted(by_b)
    pairs = table.pairs
    sides = (pairs.a, pairs.b) if pairs.directed else (pairs.b, pairs.a)
    assert np.array_equal(table.places_of(*sides), np.arange(len(table)))


@pytest.mark.parametrize("measure", ["cosine", "pivoted"])
def test_pairs_below_a_full_table_are_still_counted(measure, monkeypatch):
    bench = Workbench([" ".join(words) for words in random_sentences(0, 60, vocabulary=30)])
    every = sorted(bench.similar(None, measure=measure), key=lambda pair: -pair.score)
    monkeypatch.setattr(limits, "TABLE_PAIRS", 20)
    monkeypatch.setattr("wenmai.vectors.neighbours.plain.BLOCK_CELLS", 200)
    table = pair_table(pairs := bench.similar(None, measure=measure))
    assert (list(table.pairs), table.found) == (every[:20], len(every))
    assert pairs.bar.left_out
