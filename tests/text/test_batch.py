import random
from dataclasses import replace

import numpy as np
import pytest
from awkward import awkward_text

import wenmai
from wenmai.core.document import Block, Document, Role, Span
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document
from wenmai.text.outline import Outline


class Respelling(Analyzer):
    def words(self, source):
        document = Document(source) if isinstance(source, str) else source
        return super().words(replace(document, text=document.text.replace("runs", "fine")))


ANALYZERS = [
    Analyzer(),
    Analyzer(segmented=True),
    Analyzer(dictionary=["能源汽", "the runs", "x < x"]),
    Analyzer(stopwords=["电池的", "runs"]),
    Respelling(),
]


def awkward_document(chance):
    text, title = awkward_text(chance), chance.choice(["", "", "running 电池", "the"])
    kind, middle = chance.randrange(6), len(text) // 2
    if kind == 0 and text:
        return Document(text, title=title, sentences=(Span(0, middle), Span(middle, len(text))))
    if kind == 1 and text.isalnum() and middle:
        blocks = Block(0, middle, Role.TITLE), Block(middle, len(text))
        return Document(text, title=chance.choice([title, text[:middle]]), blocks=blocks)
    return as_document(Document(text, title=title, superscripts=(Span(1, 2),) * (kind == 2)))


def title_terms(analyzer, analysis):
    document, words = analysis.document, analysis.words
    blocks = [block for block in document.blocks if block.role is Role.TITLE]
    if document.title and [document.title] != [document.text[start:end] for start, end, _ in blocks]:
        return set(analyzer.words(document.title).terms)
    placed = zip(words.starts, words.term_ids, strict=True)
    return {words.terms[t] for start, t in placed if t != STOP and any(a <= start < b for a, b, _ in blocks)}


@pytest.mark.parametrize("analyzer", ANALYZERS)
@pytest.mark.parametrize("seed", range(12))
def test_a_batch_holds_the_analysis_of_each_document(analyzer, seed):
    chance = random.Random(seed)
    documents = [awkward_document(chance) for _ in range(1 + 3 * seed)]
    batch = Batch(analyzer, documents)
    outline = Outline(analyzer, documents, batch=batch)
    firsts, in_title = batch.firsts(batch.forms), outline.in_title[outline.entries]
    for number, analysis in enumerate(map(analyzer.analyze, documents)):
        words, own = analysis.words, slice(*batch.word_bounds[number : number + 2])
        shift, first_sentence = batch.text_bounds[number], batch.sentence_bounds[number]
        assert (batch.starts[own] - shift).tolist() == words.starts.tolist()
        assert (batch.ends[own] - shift).tolist() == words.ends.tolist()
        forms, terms = words.form_ids.tolist(), batch.terms[own]
        assert batch.book.spell(batch.forms[own]) == [words.forms[form] for form in forms]
        assert (terms == STOP).tolist() == (words.term_ids == STOP).tolist()
        assert batch.book.spell(terms[terms != STOP]) == words.term_list()
        assert (firsts[own] - own.start).tolist() == [forms.index(form) for form in forms]
        assert batch.sentences[first_sentence : batch.sentence_bounds[number + 1]] == analysis.sentences
        assert (batch.word_sentences[own] - first_sentence).tolist() == analysis.word_sentences.tolist()
        titled = title_terms(analyzer, analysis)
        assert outline.title_sizes()[number] == len(titled)
        assert in_title[own].tolist() == [t != STOP and words.terms[t] in titled for t in words.term_ids]
        if words.folded:
            places = np.arange(
                *batch.folded.places_of(np.array([shift, shift + len(analysis.document.text)]))
            )
            assert "".join(batch.folded.text[place] for place in places) == words.folded.text


def test_jobs_use_the_words_of_a_subclass():
    texts = ["It runs.", "Fine.", "Another thing."]
    assert [(pair.a, pair.b) for pair in wenmai.similar(texts, analyzer=Respelling())] == [("1", "2")]
    (keyword,) = wenmai.extract_keywords("runs, fine", method="tfidf", analyzer=Respelling()).keywords
    assert keyword.spans == ((0, 4), (6, 10))


def test_words_outside_every_sentence_never_join_another_document():
    documents = [Document("One pump ."), Document("Two pumps .", sentences=())]
    with pytest.raises(wenmai.UsageError, match="must have a sentence"):
        Batch(Analyzer(segmented=True), documents)
