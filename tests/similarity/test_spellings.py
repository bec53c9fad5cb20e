"""Spellings and shared terms in bulk, against their plain definitions."""

import random

import pytest

import wenmai
from wenmai.core.document import Document
from wenmai.similarity.corpus import joined_words, words_of
from wenmai.similarity.spellings import Spellings, shared_spellings, spelt_bags
from wenmai.stages.terms import counted_and_written, places_in_bags

WORDS = ["Owls", "owl", "hunting", "Hunt", "the", "of", "Ｒｙｅ", "rye", "2020", "，"]
WORDS += ["小孩", "孩子", "學校", "学生", "学校", "大学", "的", "河水", "水果"]
ANALYZER = wenmai.Analyzer()


def drawn(seed, count=30):
    chance = random.Random(seed)
    texts = [" ".join(chance.choices(WORDS, k=chance.randint(0, 9))) for _ in range(count)]
    return [*texts, "苹果/n 熟/a 了/u 孩子/n 吃/v 。/w"] if seed % 2 else texts


def alone(text):
    return Spellings.of(text, words_of(ANALYZER, Document(text)))


def as_dict(spellings):
    return dict(zip(spellings.terms.split("\n"), spellings.written.split("\n"), strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_is_spelt_as_each_text_alone(seed):
    texts = drawn(seed)
    words = joined_words(ANALYZER, list(map(Document, texts)))
    counted, first = spelt_bags(words), {}
    for text, (bag, spellings), places in zip(texts, counted, places_in_bags(words), strict=True):
        assert [bag.terms[place] for place in places] == words_of(ANALYZER, Document(text)).term_list()
        if bag.terms:
            assert spellings == alone(text)
            first = as_dict(spellings) | first
    counts, written = counted_and_written(counted)
    assert dict(zip(counts.terms, written, strict=True)) == first


@pytest.mark.parametrize("seed", range(4))
def test_a_character_goes_under_its_first_shared_word_or_else_its_first_words(seed):
    texts = drawn(seed)
    for a, b in zip(map(alone, texts), map(alone, texts[1:]), strict=False):
        ours, theirs = as_dict(a), as_dict(b)
        wanted = {term: (word, None) for term, word in ours.items() if term in theirs}
        for character in {c for c in set(a.terms) & set(b.terms) if not c.isascii()}:
            own, other = ([term for term in side if character in term] for side in (ours, theirs))
            word = ours[own[0]]
            lone = word[own[0].index(character)], (word, theirs[other[0]])
            wanted[f"*{character}"] = next((wanted[term] for term in own if term in theirs), lone)
        assert shared_spellings(wanted, a, b) == list(wanted.values())


@pytest.mark.parametrize("measure", ["cosine", "jaccard", "bm25"])
def test_shared_terms_add_up_and_do_not_depend_on_the_batch(measure, monkeypatch):
    pairs = list(zip(drawn(1), drawn(3), strict=True))
    found = list(wenmai.compare_each(pairs, measure=measure))
    for each in found:
        assert sum(term.score for term in each.terms) == pytest.approx(each.score, abs=1e-5)
    monkeypatch.setattr("wenmai.similarity.comparison._PAIRS_AT_ONCE", 1)
    monkeypatch.setattr("wenmai.runtime.parallel.BATCH_WEIGHT", 1)
    assert list(wenmai.compare_each(pairs, measure=measure)) == found
