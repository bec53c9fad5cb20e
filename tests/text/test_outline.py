"""A long text that is analysed in pieces gives what it would give whole."""

import random

import pytest

import wenmai
from wenmai.core.document import Document, Span
from wenmai.keywords import extractor, phrases
from wenmai.text import outline
from wenmai.text.analyzer import Analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document
from wenmai.text.outline import Outline, cut_up

SENTENCES = [
    "Barn owls hunt voles over rough grass.",
    "Dr. Ash (2019) counted the barn owl on 3.5 hectares of rough grass.",
    "However, the voles hide in long-grass strips.",
    "We show that nest boxes help, and the results show why.",
    "Nest boxes were put up in 12 barns.",
    "湿地公园迎来了大批候鸟。",
    "志愿者说：“候鸟来了。我们去看看。”",
    "因此，濕地公園加强了巡护，保护候鸟的栖息地。",
    "《候鸟保护手册》介绍了巡护路线。",
]
ANALYZERS = [Analyzer(), Analyzer(dictionary=["barn owl", "湿地公园"]), Analyzer(segmented=True)]


def document_of(seed):
    chance = random.Random(seed)
    gaps = [[" "], [" ", " ", "\n\n"], [" ", "\n\n", "\n\nField methods\n\n"]][seed % 3]
    text = "".join(chance.choice(SENTENCES) + chance.choice(gaps) for _ in range(150))
    if seed % 4 == 3:
        given = tuple(Span(*sentence[:2]) for sentence in Analyzer().sentences(text))
        return Document(text, sentences=given)
    marks = tuple(Span(place, place + 2) for place in range(len(text)) if text.startswith("12", place))
    return as_document(Document(text, title="Barn owls" * (seed % 2), superscripts=marks[::2]))


@pytest.fixture
def cut_small(monkeypatch):
    def apply():
        monkeypatch.setattr(outline, "LONG_TEXT", 1000)
        monkeypatch.setattr(outline, "PIECE", 400)
        monkeypatch.setattr(outline, "STRETCH", 100)
        monkeypatch.setattr(phrases, "_WORDS_A_SHARE", 400)

    return apply


@pytest.mark.parametrize("analyzer", ANALYZERS)
@pytest.mark.parametrize("seed", range(6))
def test_pieces_have_the_words_and_sentences_of_the_whole(seed, analyzer, cut_small):
    document = document_of(seed)
    whole = Batch(analyzer, [document])
    cut_small()
    pieces = [piece.text for _, piece in cut_up(document)]
    assert len(pieces) > 4
    assert "".join(pieces) == document.text
    found = Outline(analyzer, [document])
    assert found.is_cut_up
    assert found.book.spell(found.forms[found.entries]) == whole.book.spell(whole.forms)
    for name in ("sentence_starts", "sentence_ends", "sentence_words", "roles"):
        assert getattr(found, name).tolist() == getattr(whole, name).tolist()


@pytest.mark.parametrize("seed", range(6))
def test_keywords_and_summaries_are_those_of_the_whole(seed, cut_small):
    analyzer, texts = ANALYZERS[seed // 2], ["Owls fly.", document_of(seed), "候鸟来了。"]

    def results():
        for method in extractor.METHODS:
            yield list(
                wenmai.extract_keywords_each(texts, None if seed % 2 else 5, analyzer=analyzer, method=method)
            )
        yield list(wenmai.extract_keywords_together(texts, analyzer=analyzer))
        for options in ({}, {"max_words": 60}, {"method": "textrank"}, {"all_sentences": True}):
            yield list(wenmai.summarize_each(texts, analyzer=analyzer, **options))

    whole = list(results())
    cut_small()
    assert list(results()) == whole


def test_all_of_a_long_texts_phrases_are_tried_if_the_best_repeat_each_other(cut_small, monkeypatch):
    document = document_of(1)
    whole = wenmai.extract_keywords(document, 12)
    cut_small()
    monkeypatch.setattr(extractor, "_HELD_A_KEYWORD", 0)
    monkeypatch.setattr(extractor, "_HELD_BESIDES", 5)
    assert wenmai.extract_keywords(document, 12) == whole
