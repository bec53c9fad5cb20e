import random
from dataclasses import replace

import pytest
from awkward import awkward_text

from wenmai.core.document import Document
from wenmai.index import build_segment, index_document
from wenmai.index.writing import segment_of
from wenmai.text.analyzer import Analyzer
from wenmai.text.documents import as_document

ANALYZERS = [
    Analyzer(stopwords=["电池"]),
    Analyzer(dictionary=["能源汽", "the x"]),
    Analyzer(segmented=True),
    Analyzer(segmented=True, stopwords=[]),
]


@pytest.mark.parametrize("seed", range(30))
def test_a_batch_gives_the_segment_of_its_documents_analysed_alone(seed, monkeypatch):
    monkeypatch.setattr("wenmai.index.fields._CHARACTERS_TOGETHER", 200)
    chance = random.Random(seed)
    analyzer = ANALYZERS[seed % len(ANALYZERS)] if seed % 3 == 0 else Analyzer()
    documents = [Document(awkward_text(chance), title=awkward_text(chance)[:9]) for _ in range(seed + 1)]
    documents = [as_document(document) if chance.random() < 0.7 else document for document in documents]
    headed = (as_document(f"电池 research 综述\n\n{awkward_text(chance)}\n\n这是正文。") for _ in range(2))
    documents += [replace(d, title=chance.choice(["", "电池 research 综述", "另一个 title"])) for d in headed]
    chance.shuffle(documents)
    alone = [index_document(document, analyzer) for document in documents]
    assert segment_of(documents, analyzer, "pfor") == build_segment(alone)


@pytest.mark.parametrize("seed", range(4))
def test_neither_the_pieces_nor_the_width_of_the_keys_change_a_segment(seed, monkeypatch):
    chance, analyzer = random.Random(seed), Analyzer()
    documents = [index_document(awkward_text(chance), analyzer) for _ in range(20)]
    whole = build_segment(documents)
    monkeypatch.setattr("wenmai.core.arrays._PIECE", seed + 1)
    assert build_segment(documents) == whole
    monkeypatch.setattr("wenmai.index.inverting._KEY_BITS", 0)
    assert build_segment(documents) == whole
