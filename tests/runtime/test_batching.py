import json
import pickle
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wenmai
from wenmai import read
from wenmai.api.work import Work
from wenmai.core.errors import LimitError
from wenmai.keywords.extractor import METHODS, Extractor
from wenmai.keywords.model import scored_terms
from wenmai.keywords.tokens import WordFeatures
from wenmai.runtime.parallel import BATCH_WEIGHT, Batched, map_batches
from wenmai.summaries.summarizer import Summarizer
from wenmai.text.documents import as_document

PIECES = [
    *["pump ", "pumps ", "Pump ", "of ", "the ", "water ", "GPU ", "GPUs ", "7 ", "pct ", "x-", "/", "ﬁ"],
    *["湿地", "公园", "濕地", "保护", "的", "、", "“", "”", "("],
    *["。", ". ", ". The ", "\n", "\n\n", "不构成", "建议", "= ", "we ", "propose "],
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
DOCUMENTS = st.lists(
    st.builds(wenmai.Document, TEXTS, title=st.sampled_from(["", "pump 湿地"])), min_size=2, max_size=5
)
ANALYZERS = st.sampled_from(
    [wenmai.Analyzer(), wenmai.Analyzer(segmented=True), wenmai.Analyzer(dictionary=["湿地公园"])]
)


def keyword_scores(analyzer, documents):
    tokens = WordFeatures(analyzer, list(map(as_document, documents)))
    return scored_terms(tokens)[1].tolist()


@settings(max_examples=120)
@given(DOCUMENTS, ANALYZERS, st.sampled_from([2, None]), st.sampled_from(METHODS))
def test_keywords_are_the_same_in_any_batch(documents, analyzer, n, method):
    extractor = Extractor(n, analyzer=analyzer, method=method)
    assert extractor.extract_batch(documents) == list(map(extractor.extract, documents))
    found = extractor.extract(documents[0])
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)
    unrounded = [score for document in documents for score in keyword_scores(analyzer, [document])]
    assert keyword_scores(analyzer, documents) == unrounded


@settings(max_examples=60)
@given(DOCUMENTS, ANALYZERS)
def test_summaries_are_the_same_in_any_batch(documents, analyzer):
    summarizer = Summarizer(2, analyzer=analyzer)
    assert summarizer.summarize_batch(documents) == list(map(summarizer.summarize, documents))
    unrounded = [summarizer.prepare_batch([document])[0].own_scores.tolist() for document in documents]
    assert [part.own_scores.tolist() for part in summarizer.prepare_batch(documents)] == unrounded


def test_batches_are_bounded_and_a_failing_input_spares_those_before_it():
    def items():
        yield from range(5)
        raise OSError("gone")

    results = map_batches(
        lambda batch: [len(batch)] * len(batch), items(), jobs=1, weight=lambda _: BATCH_WEIGHT // 2
    )
    assert [next(results) for _ in range(5)] == [2, 2, 2, 2, 1]
    with pytest.raises(OSError, match="gone"):
        next(results)


def test_batches_after_the_first_may_be_heavier():
    results = map_batches(
        lambda batch: [len(batch)], range(8), jobs=1, weight=lambda _: BATCH_WEIGHT, scale=3
    )
    assert list(results) == [1, 3, 3, 1]


def texts_within(limit, documents):
    if any(len(document.text) > limit for document in documents):
        raise LimitError("too long")
    return [document.text for document in documents]


@pytest.mark.parametrize(("limit", "texts", "failures"), [(9, ["a", "long", "b"], 1), (1, ["a", "b"], 2)])
def test_a_bad_document_costs_its_batch_nothing(tmp_path, limit, texts, failures):
    path, errors = tmp_path / "rows.jsonl", []
    first, *rest = (json.dumps({"text": text}) for text in ("a", "long", "b"))
    path.write_text("\n".join([first, "{broken", *rest]))
    job = Batched(partial(texts_within, limit))
    assert list(Work(errors.append).each(job, read(path))) == texts
    assert len(errors) == failures
