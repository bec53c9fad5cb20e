import os
import random
import subprocess
import sys

import numpy as np
import pytest

import wenmai
from wenmai.similarity import latent
from wenmai.similarity.features import character_counts
from wenmai.similarity.groups import naming, topics
from wenmai.vectors.counts import Bag, TermMatrix

QUESTIONS = [
    "Why was my credit card declined?",
    "How are batteries replaced?",
    "Can I pay by credit card abroad?",
    "Why do the batteries drain overnight?",
    "Which credit card fees apply?",
    "Are spare batteries included?",
]


def bag(words):
    return Bag("\n".join(words), np.ones(len(words), np.int32))


def planted(size, kinds=3):
    rng = random.Random(0)
    return [
        bag([*(f"t{n % kinds}w{w}" for w in rng.sample(range(20), 8)), f"any{rng.randrange(9)}"])
        for n in range(size)
    ]


def test_topics_are_named_as_the_text_writes_them():
    found = wenmai.group(QUESTIONS, 2)
    assert [(sorted(group.ids), group.keywords[0]) for group in found] == [
        (["1", "3", "5"], "credit card"),
        (["2", "4", "6"], "batteries"),
    ]


def test_chinese_questions():
    found = wenmai.group(["信用卡怎么还款", "电池不耐用", "信用卡丢了", "电池在哪里更换"], 2)
    assert [(sorted(g.ids), g.keywords[0]) for g in found] == [(["1", "3"], "信用卡"), (["2", "4"], "电池")]


@pytest.mark.parametrize(("dense", "clustered"), [(500, 1000), (10, 1000), (500, 45)])
def test_every_path_recovers_planted_topics(dense, clustered, monkeypatch):
    monkeypatch.setattr(latent, "MOST_ROUGHLY_SOLVED_WHOLE", dense)
    monkeypatch.setattr(topics, "MOST_CLUSTERED", clustered)
    assert list(map(sorted, topics.find_topics(planted(120), 3))) == [
        list(range(k, 120, 3)) for k in range(3)
    ]


def test_subspace_iteration_matches_the_exact_decomposition(monkeypatch):
    vectors = TermMatrix.of_bags(planted(90)).unit_rows()
    exact = latent.latent_vectors(vectors, 3, rough=True)
    monkeypatch.setattr(latent, "MOST_ROUGHLY_SOLVED_WHOLE", 0)
    quick = latent.latent_vectors(vectors, 3, rough=True)
    assert quick @ quick.T == pytest.approx(exact @ exact.T, abs=1e-3)


def test_documents_that_fit_nowhere_are_listed():
    found = wenmai.group([*QUESTIONS * 2, "?!", "zebra"], 2)
    assert sorted(int(name) for group in found for name in group.ids) == list(range(1, 15))
    assert [(group.group, group.ids, group.reason) for group in found[2:]] == [
        (0, ("14",), "no word in common with another document"),
        (0, ("13",), "no words"),
    ]


@pytest.mark.parametrize("copies", [1, 40, 600])
def test_copies_are_never_parted_to_make_up_the_number(copies):
    assert list(map(len, topics.find_topics([bag(["cat"]), bag(["dog"])] * copies, 5))) == [copies] * 2


def test_no_documents():
    assert wenmai.group([], 3) == wenmai.group([], duplicates=True) == []


def test_characters_are_counted_through_their_words():
    counts = character_counts(TermMatrix.of_bags([bag(["人人", "人民", "cat"]), bag(["dog"]), bag(["民"])]))
    cells = zip(counts.rows, counts.columns, counts.values, strict=True)
    assert [(r, counts.terms[c], v) for r, c, v in cells] == [(0, "*人", 3), (0, "*民", 1), (2, "*民", 1)]


def test_results_do_not_depend_on_hashing_or_threads_and_small_jobs_stay_light():
    script = """
import random, sys, wenmai
from wenmai.similarity.groups.topics import find_topics
from wenmai.vectors.counts import count_terms
rng, analyzer = random.Random(0), wenmai.Analyzer()
texts = [" ".join(f"w{rng.randrange(300)}" for _ in range(12)) for _ in range(600)]
print(find_topics([count_terms(analyzer, text) for text in texts[:100]], 4))
assert not {"scipy", "sklearn", "numba"} & sys.modules.keys()
print(wenmai.group(texts, 4, jobs=int(sys.argv[1])))
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script, n],
            env=os.environ | {"PYTHONHASHSEED": n, "OPENBLAS_NUM_THREADS": n},
        )
        for n in "12"
    }
    assert len(outputs) == 1


def mentions(phrase, *texts):
    words = wenmai.Analyzer().words
    return [naming.Mention.at(t, words(t), t.index(phrase), t.index(phrase) + len(phrase)) for t in texts]


def test_a_topic_is_named_by_a_whole_name():
    told = ["Acme told the", "Filings reach the", "Lawyers fear the", "Brokers sued the"]
    texts = [f"{start} Securities and Exchange Commission." for start in told]
    found = wenmai.group([*texts, *QUESTIONS[1::2]], 2)
    assert found[0].keywords[0] == "Securities and Exchange Commission"
    assert naming.completed(mentions("Exchange Commission", *texts)) == [found[0].keywords[0]] * 4


@pytest.mark.parametrize(
    "texts",
    [
        [f"{start}, the Bank said." for start in ("Today", "Later", "Again")],
        ["We met at Acme Bank."] * 3,
        [f"{start} Acme, Bank of it." for start in ("Today", "Later", "Again")],
        [f"{start}: Bank Holds Zero Share Options Today" for start in ("One", "Two", "Six")],
    ],
)
def test_verbs_copies_marks_and_stock_sentences_lengthen_no_name(texts):
    assert naming.completed(mentions("Bank", *texts)) == []


def test_a_word_of_many_topics_names_only_one():
    names = [["ore", "results", "rock"], ["results", "gene", "cell"], ["law", "results", "court"]]
    assert naming._without_commonplaces(names, 2) == [("ore", "rock"), ("results", "gene"), ("law", "court")]


@pytest.mark.parametrize("seed", range(3))
def test_the_index_of_keys_finds_every_text_that_holds_a_phrase(seed):
    chance, pieces = (
        random.Random(seed),
        [" owl ", " owls ", " barn owl ", " café ", " 7 ", "河水", "水", "卡拉ok"],
    )
    texts = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(80)]
    holders = naming._Holders(texts)
    for key in filter(None, texts):
        assert holders.of(key) == [place for place, text in enumerate(texts) if key in text]
