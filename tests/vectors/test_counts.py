import random

import pytest
from awkward import awkward_text
from samples import random_sentences

from wenmai.core.document import Document, Span
from wenmai.similarity.corpus import entries_of, entry_of
from wenmai.text.analyzer import Analyzer
from wenmai.vectors.counts import TermMatrix, count_terms


@pytest.mark.parametrize("seed", range(30))
def test_a_batch_gives_the_counts_of_each_document_alone(seed):
    chance = random.Random(seed)
    analyzer = Analyzer(dictionary=["能源汽"]) if seed == 0 else Analyzer()
    texts = [awkward_text(chance) for _ in range(seed + 1)]
    documents = [Document(t, superscripts=(Span(1, 2),) * (len(t) % 7 == 6)) for t in texts]
    alone = [entry_of(analyzer, seed % 2, False, document).bag for document in documents]
    together = [
        entry.bag
        for part in (documents[:9], documents[9:])
        for entry in entries_of(analyzer, seed % 2, False, part)
    ]
    assert [bag and bag.terms for bag in together] == [bag and bag.terms for bag in alone]
    found, wanted = (TermMatrix.of_bags(filter(None, bags)) for bags in (together, alone))
    assert found.terms == wanted.terms
    for part in ("rows", "columns", "values"):
        assert getattr(found, part).tolist() == getattr(wanted, part).tolist()


def test_a_tag_left_open_is_not_closed_by_the_next_document():
    entries = entries_of(Analyzer(), False, False, [Document("pear <p class=plum"), Document("fig> lime")])
    assert [entry.bag.terms[-2:] for entry in entries] == [["class", "plum"], ["fig", "lime"]]


@pytest.mark.parametrize("seed", range(3))
def test_few_terms_are_numbered_as_many_are(seed, monkeypatch):
    bags = [
        count_terms(Analyzer(), " ".join(words)) for words in [[], *random_sentences(seed, 20, vocabulary=40)]
    ]
    few = TermMatrix.of_bags(bags)
    monkeypatch.setattr("wenmai.vectors.counts._TERMS_AT_ONCE", 10)
    many = TermMatrix.of_bags(bags)
    assert (few.terms, few.columns.tolist()) == (many.terms, many.columns.tolist())
