"""Impact summaries from given contexts, and each fast path against its plain definition."""

import math
import random
from collections import Counter
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pandas as pd
import pytest

import wenmai
from wenmai.core.document import Context, Document, Span
from wenmai.papers.impact import NO_PROSE, NOT_CITED, WEAK_EVIDENCE
from wenmai.papers.scoring import Cells, Similarities
from wenmai.vectors.counts import TermMatrix

AS_GIVEN = wenmai.Analyzer(segmented=True, stopwords=[])
MARSH = [
    "Restoring Salt Marshes",
    "Coasts everywhere are losing their marshes.",
    "We breached the sea wall at three farms.",
    "Sediment accretion reached nine millimetres a year behind the breach.",
    "Behind the breach, sediment accretion reached nine millimetres each year.",
    "Wading birds returned to feed within two winters.",
    "Earlier surveys by Ash and Birch (2019) and Cedar et al. (2020) used boats.",
    "The farmers were paid for their land.",
]
ACCRETION = "Sediment accretion after a breach can reach nine millimetres (Elm, 2021)."
BIRDS = "Wading birds feed on restored flats within a few winters [4]."


def paper(sentences, *contexts, id="", title=""):
    starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
    spans = tuple(Span(start, start + len(s)) for start, s in zip(starts, sentences, strict=False))
    given = (c if isinstance(c, Context) else Context(f"c{n}", c) for n, c in enumerate(contexts))
    return Document("\n".join(sentences), id, title, sentences=spans, contexts=tuple(given))


def marsh(*contexts):
    return paper(MARSH, *contexts, title=MARSH[0])


def chosen(document, n, **options):
    return [sentence.index for sentence in wenmai.impact([document], n, **options)[0].sentences]


def plain_kl(document, collection, n, m):
    def shares(counts):
        return Counter({word: count / counts.total() for word, count in counts.items()})

    texts = [text for each in collection for text in (each.text, *(c.text for c in each.contexts))]
    everywhere, cited = shares(Counter(" ".join(texts).split())), Counter()
    for context in document.contexts:
        for word in context.text.split():
            cited[word] += 1 + math.log(1 + (context.citations or 0))
    own, cited = shares(Counter(document.text.split())), shares(cited)
    model = {word: (own[word] + n * cited[word]) / (1 + n) for word in own + cited}
    for words in map(str.split, document.text.split("\n")):
        yield sum(
            p * math.log((words.count(word) + m * len(words) * everywhere[word]) / (1 + m) / len(words) / p)
            for word, p in model.items()
            if p
        )


@pytest.mark.parametrize("seed", range(20))
def test_kl_is_the_formula(seed):
    chance = random.Random(seed)

    def sentence():
        return " ".join(f"w{int(chance.paretovariate(0.6))}" for _ in range(chance.randint(1, 9)))

    def contexts(count):
        return [Context(f"c{n}", sentence(), chance.choice([None, 0, 3, 900])) for n in range(count)]

    collection = [
        paper([sentence() for _ in range(chance.randint(1, 12))], *contexts(count)) for count in (1, 0, 5, 2)
    ]
    n, m = chance.choice([0, 0.5, 10]), chance.choice([0.01, 1, 7])
    found = wenmai.impact(
        collection, context_weight=n, background_weight=m, all_sentences=True, analyzer=AS_GIVEN
    )
    for document, result in zip(collection, found, strict=True):
        wanted = list(plain_kl(document, collection, n, m)) if document.contexts else []
        assert [sentence.score for sentence in result.sentences] == pytest.approx(wanted, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_likeness_is_the_dense_product(seed):
    chance, terms = np.random.default_rng(seed), list("abcdefghijkl")
    own, citing = (chance.poisson(0.3, (size, len(terms))) for size in (9, 5))
    weights = chance.uniform(0.3, 4, len(terms))
    idf = (1 + np.log(10 / (1 + (own > 0).sum(axis=0)))) * weights
    a, b = (np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0) * idf for counts in (own, citing))
    norms, lengths = np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1)
    wanted = b @ a.T / np.outer(np.where(lengths, lengths, 1), (norms + norms.mean()) / 2)
    matrices = (TermMatrix(len(c), terms, *c.nonzero(), c[c > 0].astype(float)) for c in (own, citing))
    likeness = Similarities(*matrices, np.array([0, 9]), np.zeros(len(terms), int), weights)
    (cells,) = Cells.in_pieces(np.arange(5), np.zeros(5, int), np.array([0, 9]))
    assert likeness.of_contexts()(cells) == pytest.approx(wanted.ravel())
    (cells,) = Cells.in_pieces(np.array([2, 7]), np.zeros(2, int), np.array([0, 5]))
    assert likeness.of_sentences()(cells) == pytest.approx(wanted.T[[2, 7]].ravel())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"max_words": 20}, {"ratio": 1.0}, {"method": "kl"}])
def test_a_paper_has_the_same_summary_in_any_batch(seed, options, monkeypatch):
    chance = random.Random(seed)
    said = [*MARSH, ACCRETION, BIRDS, "河水在夜里上涨。", "河水到中午才退下去［3］。", "The of.", "…"]
    papers = [
        paper(chance.choices(said, k=chance.choice([0, 1, 4, 25])), *chance.sample(said, n % 5), id=str(n))
        for n in range(15)
    ]
    together = wenmai.impact(papers, all_sentences=True, **options)
    monkeypatch.setattr("wenmai.papers.scoring._CELLS_AT_ONCE", 7)
    monkeypatch.setattr("wenmai.papers.impact.best_unrepeated", lambda *given: [None] * len(given[-1]))
    for module in ("papers.impact", "runtime.parallel"):
        monkeypatch.setattr(f"wenmai.{module}.BATCH_WEIGHT", 0)
    assert wenmai.impact(papers, all_sentences=True, **options) == together


def test_each_sentence_has_the_contexts_that_point_at_it_and_no_repeat_is_chosen():
    document = marsh(ACCRETION, ACCRETION.replace("Elm", "Fir"), BIRDS)
    (result,) = wenmai.impact([document], 2)
    first, second = result.sentences
    assert first.index in (3, 4)
    assert sorted(context.citing for context in first.contexts) == ["c0", "c1"]
    assert (second.index, [context.text for context in second.contexts]) == (5, [BIRDS])
    assert document.text[second.start : second.end] == second.text
    assert result.summary == f"{first.text} {second.text}"
    assert str(result.coverage).startswith("3 sentences in 3 of")


def test_a_context_whose_sentence_is_taken_gives_way():
    sentences = ["Silt rose fast.", "Silt is grey mud.", "Birds came back.", "Land was sold."]
    contexts = ["Silt rose in grey layers."] * 28 + ["Birds"] * 2
    (result,) = wenmai.impact([paper(sentences, *contexts)], 2, all_sentences=True)
    assert result.sentences[1].score > result.sentences[2].score
    assert result.summary == "Silt rose fast. Birds came back."


def test_the_default_scores_are_shares_of_one():
    (result,) = wenmai.impact([marsh(ACCRETION, BIRDS)], all_sentences=True)
    assert [sentence.index for sentence in result.sentences] == list(range(len(MARSH)))
    assert sum(sentence.score for sentence in result.sentences) == pytest.approx(1)
    assert result.sentences[0].score == 0


def test_names_in_citation_marks_do_not_match():
    context = "Ash and Birch (2019), Cedar et al. (2020) and Elm (2021) saw wading birds."
    assert chosen(marsh(context), 1) == [5]


@pytest.mark.parametrize("method", ["default", "kl"])
def test_a_much_cited_paper_weighs_more(method):
    birds = "Wading birds returned to feed."
    land = "Farmers were paid for land."
    assert chosen(marsh(Context("a", birds, 5000), Context("b", land, 0)), 1, method=method) == [5]
    assert chosen(marsh(Context("a", birds, 0), Context("b", land, 5000)), 1, method=method) == [7]


def test_chinese():
    sentences = [
        "湿地正在消失。",
        "我们在三处农场拆除了海堤。",
        "水鸟在两个冬季内返回觅食。",
        "农户得到了补偿。",
    ]
    (result,) = wenmai.impact([paper(sentences, "某甲等（2019）发现，水鸟很快返回滩涂觅食［3］。")], 1)
    assert result.summary == sentences[2]
    assert len(result.sentences[0].contexts) == 1


@pytest.mark.parametrize("method", ["default", "kl"])
def test_never_the_title_or_a_sentence_without_words(method):
    document = paper(["Salt marshes.", "…", "", "Birds came back."], "Salt marshes", title="SALT MARSHES")
    assert chosen(document, 4, method=method) == [3]
    (result,) = wenmai.impact([replace(document, sentences=document.sentences[:1])], method=method)
    assert (result.sentences, result.note) == ((), NO_PROSE)


@pytest.mark.parametrize("method", ["default", "kl"])
def test_a_paper_that_nobody_cites_says_so(method):
    found = wenmai.impact([paper(["Bees are kept on roofs."]), "", marsh(BIRDS)], method=method)
    assert [(bool(each.sentences), each.note) for each in found] == [(False, NOT_CITED)] * 2 + [(True, None)]
    assert wenmai.impact([], method=method) == []


@pytest.mark.parametrize("context", ["", "[3]", "另见此文。"])
@pytest.mark.parametrize("method", ["default", "kl"])
def test_contexts_that_share_nothing_are_owned_up_to(method, context):
    (result,) = wenmai.impact([marsh(context)], method=method)
    assert (len(result.sentences), result.note) == (2, WEAK_EVIDENCE)
    assert all(math.isfinite(sentence.score) for sentence in result.sentences)


@pytest.mark.parametrize(
    "options",
    [
        {"context_weight": -1},
        {"context_weight": math.nan},
        {"background_weight": 0},
        {"background_weight": math.inf},
        {"method": "default", "context_weight": 2},
        {"method": "lead"},
    ],
)
def test_wrong_options(options):
    with pytest.raises(wenmai.UsageError):
        wenmai.impact([marsh(BIRDS)], **options)


@pytest.mark.parametrize("method", ["default", "kl"])
def test_workers_change_nothing(method, monkeypatch):
    papers = [marsh(ACCRETION), marsh(BIRDS), marsh(), marsh(BIRDS, ACCRETION)]
    alone = wenmai.impact(papers, method=method)
    monkeypatch.setattr("wenmai.runtime.parallel.SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr("wenmai.runtime.parallel.BATCH_WEIGHT", 1)
    assert wenmai.impact(papers, method=method, jobs=2) == alone


def test_a_frame_gives_its_index_as_ids_and_each_stage_is_reported():
    frame = pd.DataFrame({"text": [" ".join(MARSH[1:]), None, "Oaks grow."]}, index=["marsh", "none", "oak"])
    frame["contexts"] = [[{"citing": "fir", "text": BIRDS}], None, None]
    progress = []
    cited, uncited = wenmai.impact(frame, 1, on_progress=progress.append)
    assert (cited.id, cited.summary) == ("marsh", MARSH[5])
    assert (uncited.id, uncited.note.code) == ("oak", "papers.not_cited")
    assert [step.stage.code for step in progress if step == 1][-2:] == [
        "papers.reading",
        "papers.summarising",
    ]
