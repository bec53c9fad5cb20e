"""The engine's kernels against its NumPy forms, and against exhaustive search."""

import gc
import random
import subprocess
import sys
import weakref
from collections import Counter
from math import log

import numpy as np
import pytest
from search.memory import Memory, searcher_of

from wenmai import Analyzer, Document, Library
from wenmai.index import CitingWords, Field, Index, Segment, build_segment, index_document
from wenmai.search import bulk, engine, likeness
from wenmai.search.blend import Counted, Proves
from wenmai.search.matching import Occurrences
from wenmai.search.searcher import Searcher
from wenmai.search.terms import Word, WordPair
from wenmai.search.wording import term_lists, wording_of, wordings_of

WORDS = [f"w{number}" for number in range(60)]
ZIPF = [1 / rank for rank in range(1, 61)]
PIECES = [
    *["新能源", "能源", "汽车", "中國", "的", "乾", "著", "Cars", "the", "running", "u.s.", "x", "-", "ray"],
    *["IT", "xray", "x-ray", "源能", "车", "𠮷", "汽车汽车"],
    *[
        " ",
        " ",
        " ",
        " ",
        "，",
        "\n",
        "\u3000",
        "½",
        "\u0301",
        "\u200b",
        "苹果/n",
        "<p>",
        "&amp;",
        "\ud800",
        "1.",
    ],
]
ANALYZERS = [
    Analyzer(),
    Analyzer(stopwords=["the cars", "汽车"], dictionary=["x ray", "能源汽车"]),
    Analyzer(segmented=True),
    Analyzer(segmented=True, stopwords=[]),
]


def exhaustive(texts, query, k):
    mean = sum(map(len, texts.values())) / max(len(texts), 1)
    scores = Counter()
    for term in dict.fromkeys(query):
        holders = {id: words for id, words in texts.items() if term in words}
        rarity = log(1 + (len(texts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for id, words in holders.items():
            count = words.count(term)
            scores[id] += rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(words) / mean))
    return sorted(scores.items(), key=lambda hit: (-round(hit[1], 9), hit[0]))[:k]


@pytest.mark.parametrize("seed", range(12))
def test_hits_are_those_of_exhaustive_search_however_the_documents_lie(seed, monkeypatch):
    monkeypatch.setattr(engine, "MOST_PLAIN_COST", 0)
    monkeypatch.setattr(bulk, "MANY_QUERIES", 60)
    chance = random.Random(seed)
    ids = list(map(str, chance.sample(range(1000), chance.choice([0, 1, 30, 400]))))
    texts = {id: chance.choices(WORDS, ZIPF, k=chance.choice([0, 2, 2, 5, 40])) for id in ids}
    removed = set(chance.sample(ids, chance.choice([0, len(ids) // 3, len(ids)])))
    live = {id: words for id, words in texts.items() if id not in removed}
    joined, analyzer = {id: " ".join(words) for id, words in texts.items()}, ANALYZERS[3]
    split = searcher_of(joined, per_segment=chance.randint(7, 150), removed=removed, analyzer=analyzer)
    fresh = searcher_of({id: joined[id] for id in sorted(live)}, analyzer=analyzer)
    for k in (10, 1, 1000, 3):
        queries = [chance.choices([*WORDS, "absent"], [*ZIPF, 0.2], k=chance.randrange(8)) for _ in range(25)]
        ranked = split.rank(map(" ".join, queries), k, "bm25")
        assert ranked == fresh.rank(map(" ".join, queries), k, "bm25")
        for query, hits in zip(queries, ranked, strict=True):
            assert hits == [(id, pytest.approx(score, abs=1e-8)) for id, score in exhaustive(live, query, k)]


@pytest.mark.parametrize("capacity", [300, 10**7])
@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_kernels_give_the_hits_and_bits_of_numpy(analyzer, capacity, monkeypatch):
    chance = random.Random(capacity)

    def text(most):
        return "".join(chance.choices(PIECES, k=chance.randrange(most)))

    documents = [Document(text(chance.choice([9, 25, 200])), str(id), text(3)) for id in range(90)]
    collection = Memory(documents, 40, {"3", "40"}, analyzer, synonyms=[["汽车", "cars"], ["x ray", "能源"]])
    cited = [{Field.CITING: index_document(text(9), analyzer)[Field.WORDS]} for _ in range(3)]
    collection.citing = CitingWords(Index([Segment(build_segment(cited))]), np.array([1, 7, 50]))
    queries = [*(text(7) for _ in range(40)), " ".join([*WORDS, *map("v{}".format, range(9)), text(40)])]

    def answers():
        searcher = Searcher(collection)
        return [
            *(searcher.rank(queries, k, scorer) for k in (3, 35) for scorer in ("default", "bm25")),
            *(searcher.search(query, 4, explain=True) for query in queries[:12]),
            *(searcher.search(query, 2, passages=True) for query in queries[:3]),
        ]

    monkeypatch.setattr(engine, "MOST_PLAIN_COST", float("inf"))
    plain = answers()
    monkeypatch.setattr(engine, "MOST_PLAIN_COST", 0)
    monkeypatch.setattr(bulk, "MANY_QUERIES", 60)
    for module, name in ((engine, "CAPACITY"), (likeness, "_CAPACITY")):
        monkeypatch.setattr(module, name, capacity)
    monkeypatch.setattr(engine, "_MOST_CAPACITY", 2 * capacity)
    assert answers() == plain


@pytest.mark.parametrize("seed", range(4))
def test_runs_and_pairs_are_those_of_the_plain_lists(seed):
    chance, letters = random.Random(seed), "的铁路运输，台𠮷a"
    weights = [200, 60, 20, 8, 3, 9, 0.3, 2, 5]

    def text(most):
        return "".join(chance.choices(letters, weights, k=chance.randrange(most)))

    segments, live = zip(
        *Memory([Document(text(600), str(n), text(9)) for n in range(40)], 25, {"2"}).segments, strict=True
    )
    plain, compiled = (Occurrences(Index(segments, live)) for _ in range(2))
    compiled.compile(10**6)
    for held in (2, 4, 8):  # later characters come after the earlier ones' lists were read
        han = "的铁路运输台𠮷风"[:held]
        runs = ["".join(chance.choices(han, k=chance.randint(1, 4))) for _ in range(60)]
        for options in ({}, {"before": 30}, {"in_title": True}):
            np.testing.assert_equal(compiled.spelt_lists(runs, **options), plain.spelt_lists(runs, **options))
        words = [*(Word(run, Field.WORDS, True) for run in runs), *[Word("aa", Field.WORDS, False)] * 9]
        pairs = [WordPair(*chance.sample(words, 2), chance.randint(1, 9)) for _ in range(60)]
        np.testing.assert_equal(compiled.pair_lists(pairs), plain.pair_lists(pairs))


@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_queries_cut_together_get_their_own_words(analyzer):
    def comparable(wording):
        return wording._replace(folded=wording.folded.strip(), positions=np.diff(wording.positions).tolist())

    chance = random.Random(0)
    queries = ["".join(chance.choices(PIECES, k=chance.randrange(6))) for _ in range(1500)]
    alone = [wording_of(query, analyzer) for query in queries]
    assert list(map(comparable, wordings_of(queries, analyzer))) == list(map(comparable, alone))
    for some in (queries, [query for query in queries if "/" not in query]):
        assert term_lists(some, analyzer) == [analyzer.words(query).term_list() for query in some]


@pytest.mark.parametrize("options", [{}, {"passage_length": 20}])
def test_hits_cut_together_are_shown_as_if_cut_alone(options):
    class OneByOne(Analyzer):
        def words(self, source):
            return super().words(source)

    chance = random.Random(2)

    def text(most):
        return "".join(chance.choices([*PIECES, "。", "\n\n一、"], k=chance.randrange(most)))

    documents = [Document(text(80), str(id), text(3)) for id in range(40)]
    together, alone = (Searcher(Memory(documents, analyzer=kind())) for kind in (Analyzer, OneByOne))
    for query in [*(text(5) for _ in range(12)), '"能源汽车" IT']:
        assert together.search(query, 20, **options) == alone.search(query, 20, **options)


@pytest.mark.parametrize("scale", [1e-5, 0.002, 4])
def test_any_scores_and_weights_give_the_exact_best_matches(scale):
    chance = random.Random(1)
    texts = [" ".join(chance.choices(WORDS, ZIPF, k=chance.randint(1, 14))) for _ in range(700)]
    collection = Memory([Document(text, f"{n:03}") for n, text in enumerate(texts)], analyzer=ANALYZERS[3])
    ranker = engine.Engine(collection, Occurrences(Index([collection.segments[0][0]])))

    def counter(proves):
        return lambda lists, terms: [Counted("word", lists.whole(Field.WORDS, terms), scale, proves=proves)]

    counters = [counter(Proves.MATCH), counter(Proves.NOTHING)]
    # There are enough for the sums to run past 32 bits, if they were never cleared.
    plans = [
        {(chance.choice(counters), word): 10 ** chance.uniform(-3, 1) for word in chance.sample(WORDS, size)}
        for size in chance.choices([0, 1, 2, 5, 30], k=100)
    ]
    wanted = []
    for scores, matches, _ in map(ranker.totals, plans):
        order = np.argsort(-scores.round(9), kind="stable")
        wanted.append([(number, scores[number]) for number in order[matches[order]][:5]])
    found = [
        list(zip(documents[:size], scores[:size], strict=True))
        for best in ranker.best(iter(plans * 60), 5)
        for size, documents, scores in zip(*best, strict=True)
    ]
    assert found == wanted * 60


def test_a_searcher_that_is_dropped_frees_its_index_at_once(monkeypatch):
    monkeypatch.setattr(engine, "MOST_PLAIN_COST", 0)
    collection = Memory([Document("IT staff fix Wi-Fi. 汽车", str(id)) for id in range(40)])
    queries, segment = ["IT wifi", "汽车 fix"], weakref.ref(collection.segments[0][0])
    Searcher(collection).rank(queries)  # loading a kernel leaves cycles of its own
    gc.collect()
    gc.disable()
    try:
        assert all(Searcher(collection).rank(queries))
        del collection
        assert segment() is None
    finally:
        gc.enable()


def test_queries_that_are_read_ahead_get_their_own_results(tmp_path, monkeypatch):
    chance, library = random.Random(3), Library(tmp_path / "library")
    library.add(["".join(chance.choices(PIECES[:20], k=30)) for _ in range(50)])
    queries = ["".join(chance.choices(PIECES[:20], k=3)) for _ in range(40)]
    alone = [[(hit.id, hit.snippet) for hit in library.search(one, 2, operators=False)] for one in queries]
    monkeypatch.setattr(engine, "MOST_PLAIN_COST", 0)
    failures = []
    found = Library(library.path).search_each(["x " * 6000, *queries], 2, on_error=failures.append)
    assert [[(hit.id, hit.snippet) for hit in results] for results in found] == alone
    assert len(failures) == 1


def test_a_few_queries_load_neither_numba_nor_scipy(tmp_path):
    script = """
import sys, wenmai
library = wenmai.Library(sys.argv[1])
library.add([wenmai.Document("red cars", id="a")])
print(library.search("car")[0].id, {"numba", "scipy"} & set(sys.modules))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script, tmp_path / "library"], text=True)
        == "a set()\n"
    )
