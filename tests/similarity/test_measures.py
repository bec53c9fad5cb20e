"""Each measure against its formula, written out plainly, by every route to a score."""

import random
from collections import Counter
from functools import cache
from itertools import permutations
from math import hypot, log
from statistics import mean

import numpy as np
import pytest
from samples import random_sentences

import wenmai
from wenmai.core import limits
from wenmai.similarity import latent, scores
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.neighbours import strategy

WORDS = wenmai.Analyzer(segmented=True, stopwords=[])


class Formulas:
    def __init__(self, corpus, classic):
        self.n, self.df = len(corpus), Counter(word for words in corpus for word in set(words))
        self.bags = [Counter(w for w in words if not classic or 1 < self.df[w] < self.n) for words in corpus]
        self.pool = sum(self.bags, Counter())
        self.mean_length = self.pool.total() / self.n

    def classic_weights(self, bag):
        return {w: count / bag.total() * log(self.n / self.df[w]) for w, count in bag.items()}

    def smart(self, bag, letters):
        weights = {}
        for w, count in bag.items():
            tf = {
                "n": count,
                "l": 1 + log(count),
                "a": 0.5 + 0.5 * count / max(bag.values()),
                "b": 1,
                "L": (1 + log(count)) / (1 + log(mean(bag.values()))),
            }
            df = self.df[w]
            idf = {"n": 1, "t": log(self.n / df), "p": log(max((self.n - df) / df, 1))}
            weights[w] = tf[letters[0]] * idf[letters[1]]
        unique = 0.8 * mean(map(len, self.bags)) + 0.2 * len(bag)
        norm = {"n": 1, "c": hypot(*weights.values()) or 1, "u": unique}[letters[2]]
        return {w: weight / norm for w, weight in weights.items()}

    def classic_bm25(self, a, b):
        norm = 2 * (0.25 + 0.75 * b.total() / self.mean_length)
        idf = {w: log((self.n - self.df[w] + 0.5) / (self.df[w] + 0.5)) for w in a}
        return sum(idf[w] * b[w] * 3 / (b[w] + norm) for w in a)

    def pivoted(self, a, b):
        norm = 0.8 + 0.2 * b.total() / self.mean_length
        return sum(a[w] * (1 + log(1 + log(b[w]))) / norm * log((self.n + 1) / self.df[w]) for w in a & b)

    def log_linear(self, a, b):
        background = {w: 0.7 * self.pool[w] / self.pool.total() for w in a}
        return mean(log((0.3 * b[w] / b.total() + background[w]) / background[w]) for w in a.elements())


def dot(a, b):
    return sum(weight * b.get(word, 0) for word, weight in a.items())


def cosine(a, b):
    return dot(a, b) / (hypot(*a.values()) * hypot(*b.values()) or 1)


# Options, whether the measure has a direction, and its formula.
CASES = [
    ({"classic": True}, False, lambda f, a, b: cosine(f.classic_weights(a), f.classic_weights(b))),
    ({"classic": True, "measure": "dot"}, False, lambda f, a, b: dot(*map(f.classic_weights, (a, b)))),
    ({"classic": True, "measure": "bm25"}, True, Formulas.classic_bm25),
    ({"measure": "jaccard"}, False, lambda f, a, b: len(a & b) / len(a | b)),
    ({"measure": "dice"}, False, lambda f, a, b: 2 * len(a & b) / (len(a) + len(b))),
    ({"measure": "pivoted"}, True, Formulas.pivoted),
    ({"measure": "log-linear"}, True, Formulas.log_linear),
    ({"weighting": "lnc.ltc"}, True, lambda f, a, b: dot(f.smart(a, "ltc"), f.smart(b, "lnc"))),
    ({"weighting": "Lnu.bpn"}, True, lambda f, a, b: dot(f.smart(a, "bpn"), f.smart(b, "Lnu"))),
    ({"weighting": "atc.atc"}, False, lambda f, a, b: dot(f.smart(a, "atc"), f.smart(b, "atc"))),
    (
        {"weighting": "ntn", "measure": "cosine"},
        False,
        lambda f, a, b: cosine(f.smart(a, "ntn"), f.smart(b, "ntn")),
    ),
]
EVERY_MEASURE = [case[0] for case in CASES] + [
    {"measure": name} for name in ("cosine", "dot", "bm25", "lcs", "edit", "lsi")
]


@cache
def corpus(seed):
    return [list(words) for words in random_sentences(seed, 24, vocabulary=90, longest=25) if words]


def listed(texts, n=None, **options):
    return {(int(p.a) - 1, int(p.b) - 1): p.score for p in wenmai.similar(texts, n, **options)}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("options", "directed", "formula"), CASES, ids=lambda value: str(value)[:40])
def test_all_pairs_follow_the_formula_in_input_order(seed, options, directed, formula):
    plain = Formulas(corpus(seed), options.get("classic"))
    pairs = [(i, j) for i, j in permutations(range(plain.n), 2) if directed or i < j]
    wanted = {(i, j): score for i, j in pairs if (score := formula(plain, plain.bags[i], plain.bags[j])) > 0}
    found = listed(map(" ".join, corpus(seed)), analyzer=WORDS, **options)
    assert list(found) == list(wanted)
    assert found == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("options", EVERY_MEASURE, ids=str)
def test_nearest_pairs_are_the_best_of_all_pairs(options, monkeypatch):
    monkeypatch.setattr(scores, "_BLOCK_CELLS", 100)
    texts = list(map(" ".join, corpus(0)))
    every, found = listed(texts, **options), listed(texts, 2, **options)
    directed = any(a > b for a, b in every)
    ranked = sorted(every, key=lambda pair: -every[pair])
    best = ([p for p in ranked if row in p[: 1 if directed else 2]][:2] for row in range(len(texts)))
    wanted = {pair for pairs in best for pair in pairs}
    assert found.items() <= every.items()
    assert list(found.values()) == [every[pair] for pair in ranked if pair in wanted]
    if options.get("measure") in ("jaccard", "dice", "lcs"):  # their ties are exact, and go to the earlier
        assert list(found) == [pair for pair in ranked if pair in wanted]


@pytest.mark.parametrize("options", EVERY_MEASURE, ids=str)
def test_against_and_compare_agree_with_one_corpus(options):
    texts = list(map(" ".join, corpus(1)))[:20]
    every = listed(texts, **options)
    across = {(a, b - 8): score for (a, b), score in every.items() if a < 8 <= b}
    assert listed(texts[:8], against=texts[8:], **options) == pytest.approx(across, rel=1e-6)
    best = {max((p for p in across if p[0] == row), key=across.get) for row, _ in across}
    assert listed(texts[:8], 1, against=texts[8:], **options).keys() == best

    for row, found in enumerate(wenmai.compare_each(zip(texts[::2], texts[1::2], strict=True), **options)):
        assert max(found.score, 0) == pytest.approx(every.get((2 * row, 2 * row + 1), 0), rel=1e-6)
        assert max(found.reverse or 0, 0) == pytest.approx(every.get((2 * row + 1, 2 * row), 0), rel=1e-6)
        if options.get("measure") not in ("lcs", "edit", "lsi"):
            assert sum(term.score for term in found.terms) == pytest.approx(found.score, abs=1e-4)


@pytest.mark.parametrize("measure", ["cosine", "bm25", "jaccard", "dice", "pivoted"])
def test_the_kernels_give_the_plain_results(measure, monkeypatch):
    texts = list(map(" ".join, corpus(0)))
    plain = [listed(texts, n, measure=measure) for n in (3, None)]
    monkeypatch.setattr(strategy, "MOST_PLAIN_WORK", 0)
    assert [listed(texts, n, measure=measure, jobs=2) for n in (3, None)] == plain


@pytest.mark.parametrize("measure", ["bm25", "jaccard", "dice"])
@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_for_ratios_gives_the_plain_results_where_few_texts_meet(seed, measure, monkeypatch):
    chance = random.Random(seed)
    texts = [" ".join(f"w{chance.randrange(150)}x" for _ in range(chance.randint(1, 4))) for _ in range(120)]
    options = {"measure": measure, "against": texts[::-2] if seed == 1 else None, "classic": seed == 2}
    plain = list(wenmai.similar(texts, 2, **options))
    monkeypatch.setattr(strategy, "MOST_PLAIN_WORK", 0)
    assert list(wenmai.similar(texts, 2, **options)) == plain != []


def test_the_textbook_cosine():
    weights = np.array([[30.0, 20, 20, 10, 0], [40, 0, 30, 20, 10]])
    matrix = TermMatrix(2, list("vwxyz"), *np.nonzero(weights), weights[weights > 0])
    (score,) = wenmai.InnerProducts(matrix.unit_rows()).between(np.array([0]), np.array([1]))
    assert round(score, 5) == 0.86066
    a, b = (" ".join(np.repeat(list("vwxyz"), row.astype(int))) for row in weights)
    assert round(wenmai.compare(a, b, weighting="nnc").score, 5) == 0.86066


def test_classic_selection_of_two_documents_says_why_nothing_is_left():
    with pytest.raises(wenmai.WenmaiError, match="with two documents"):
        wenmai.compare("owl barn", "owl bat", classic=True)


def test_bounds_drop_words_without_the_classic_pipeline_too():
    texts = ["owl barn", "owl barn", "owl bat"]
    assert listed(texts, max_df=2, measure="jaccard") == {(0, 1): 1}
    assert listed(texts, min_df=3, measure="jaccard") == {(0, 1): 1, (0, 2): 1, (1, 2): 1}


def test_bm25_is_both_directions_over_each_text_s_own_score():
    # Made-up words that are each in two texts all have one IDF, which cancels.
    texts = ["qqa qqa qqb", "qqa qqc qqc qqc qqd", "qqb qqc qqd qqd"]

    def bm25(a, b):
        b = b.split()
        return sum(b.count(w) / (b.count(w) + 1.2 * (0.25 + 0.75 * len(b) / 4)) for w in set(a.split()))

    a, b = texts[:2]
    wanted = (bm25(a, b) + bm25(b, a)) / (bm25(a, a) + bm25(b, b))
    assert listed(texts, measure="bm25")[0, 1] == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("measure", ["cosine", "bm25", "jaccard", "dice", "lcs", "edit", "lsi"])
@pytest.mark.parametrize("text", ["To be or not to be", "你是谁", "?!*", "👍", "Owls hunt 田鼠 at night."])
def test_identical_texts_score_1_whatever_they_hold(measure, text):
    assert wenmai.compare(text, text, measure=measure).score == 1
    assert listed([text, text], measure=measure) == {(0, 1): 1}


@pytest.mark.parametrize(
    ("measure", "a", "b", "wanted"),
    [
        ("edit", "kitten", "SITTING", 1 - 3 / 7),
        ("edit", "颱風來了", "台风走了", 3 / 4),
        ("lcs", "the dog bit the man", "the man bit the dog", 3 / 5),
        ("lcs", "用Python画图", "用 python 作图表", 2 * 3 / 9),
    ],
)
def test_measures_of_order(measure, a, b, wanted):
    assert wenmai.compare(a, b, measure=measure).score == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("measure", ["lcs", "edit"])
@pytest.mark.parametrize("limit", ["TEXT_CHARACTERS", "SEARCH_CHARACTERS", "SEARCH_TEXTS"])
def test_measures_of_order_refuse_too_much(measure, limit, monkeypatch):
    monkeypatch.setattr(limits, f"ALIGNED_{limit}", 2)
    with pytest.raises(wenmai.LimitError, match="limit of"):
        listed(["owl", "bat", "elk"], measure=measure)


@pytest.mark.parametrize("solved_whole", [0, 1000])
def test_lsi_is_the_cosine_in_the_truncated_svd(solved_whole, monkeypatch):
    monkeypatch.setattr(latent, "MOST_SOLVED_WHOLE", solved_whole)
    plain = Formulas(corpus(0), classic=True)
    rows = np.array([[plain.classic_weights(bag).get(w, 0) for w in plain.pool] for bag in plain.bags])

    def unit(matrix):
        return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)

    reduced = unit(unit(rows) @ np.linalg.svd(unit(rows))[2][:4].T)
    found = np.zeros((plain.n, plain.n))
    options = {"measure": "lsi", "dimensions": 4, "classic": True, "analyzer": WORDS}
    for pair, score in listed(map(" ".join, corpus(0)), **options).items():
        found[pair] = score
    assert found == pytest.approx(np.triu(reduced @ reduced.T, 1).clip(0), abs=1e-6)


def test_embeddings_compare_chinese_with_english(tmp_path):
    (model := tmp_path / "tiny.vec").write_text("3 2\nowl 1 0\n猫头鹰 1 0\nbridge 0 1\n", encoding="utf-8")
    assert listed(["owl", "bridge", "猫头鹰", "zzz"], measure="embedding", model=str(model)) == {(0, 2): 1}


class LengthRatio(wenmai.Scores):
    def __init__(self, corpus):
        self.lengths = np.array([len(text) for text in corpus.texts])

    def between(self, a, b):
        return np.minimum(self.lengths[a], self.lengths[b]) / np.maximum(self.lengths[a], self.lengths[b])


def test_a_user_s_own_measure_needs_one_method():
    assert listed(["a", "bb", "", "ccccc"], 1, measure=LengthRatio) == {(0, 1): 0.5, (1, 3): 0.4}
    assert wenmai.compare("a", "bbbb", measure=LengthRatio) == wenmai.Comparison("1", 0.25, ())


@pytest.mark.parametrize("wrong", [lambda a: a * np.nan, lambda a: 1.0])
def test_a_measure_must_give_one_finite_score_for_each_pair(wrong):
    class Broken(LengthRatio):
        def between(self, a, b):
            return wrong(a)

    with pytest.raises(wenmai.UsageError, match="finite"):
        listed(["a", "b"], measure=Broken)
    with pytest.raises(wenmai.UsageError, match="finite"):
        wenmai.compare("a", "b", measure=Broken)


def test_a_user_s_own_weights_are_explained():
    def root_counts(corpus):
        return wenmai.InnerProducts(corpus.counts.with_values(corpus.counts.values**0.5))

    found = wenmai.compare("Owls " * 4 + "barn", "owl barn bat", measure=root_counts)
    assert found == wenmai.Comparison("1", 3, (wenmai.SharedTerm("Owls", 2), wenmai.SharedTerm("barn", 1)))


@pytest.mark.parametrize(
    "options",
    [
        {"measure": "cosin"},
        {"measure": lambda corpus: 1},
        {"weighting": "lnc.xyz"},
        {"weighting": "ltc", "measure": "dice"},
        {"measure": "embedding"},
        {"model": "tiny.vec"},
        {"dimensions": 3},
        {"measure": "edit", "classic": True},
        {"min_score": float("nan")},
        {"min_df": 2.5},
    ],
)
def test_options_that_would_do_nothing_are_refused(options):
    with pytest.raises(wenmai.UsageError):
        wenmai.similar(["owl", "owl"], **options)
