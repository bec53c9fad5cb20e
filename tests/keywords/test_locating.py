import random

import numpy as np
import pytest

import wenmai
from wenmai.keywords.locating import Trie, _apart, _Places, _places_among, _vary
from wenmai.keywords.tokens import WordFeatures
from wenmai.keywords.traits import singulars
from wenmai.text.analyzer import STOP
from wenmai.text.documents import as_document

FORMS = "gas gases ga index indix indices study studies studie mice mouse it its bus buses new news s"


@pytest.mark.parametrize("seed", range(20))
def test_runs_are_found_wherever_they_stand_in_their_group(seed):
    chance = random.Random(seed)
    items, groups = chance.choices(range(3), k=200), sorted(chance.choices(range(3), k=200))
    continues = [i and groups[i] == groups[i - 1] and chance.random() < 0.9 for i in range(200)] + [False]
    sought = [
        (chance.randrange(4), chance.choices(range(3), k=chance.randint(1, 5))) for _ in range(seed * 2)
    ]
    trie = Trie(
        np.array([item for _, run in sought for item in run], np.intp),
        np.array([len(run) for _, run in sought], np.intp),
        np.array([group for group, _ in sought], np.intp),
    )
    found = trie.find(
        np.arange(200),
        np.array(groups),
        lambda at: (np.take(items, at, mode="clip"), np.take(continues, at, mode="clip").astype(np.bool_)),
    )
    assert sorted(zip(*found, strict=True)) == [
        (number, start)
        for number, (group, run) in enumerate(sought)
        for start in range(200)
        if groups[start] == group
        and items[start : start + len(run)] == run
        and all(continues[start + 1 : start + len(run)])
    ]


@pytest.mark.parametrize("seed", range(5))
def test_hashing_finds_a_key_where_a_binary_search_does(seed):
    chance = np.random.default_rng(seed)
    keys = chance.integers(0, 50, 5000) << 32 | chance.integers(0, 300, 5000)
    nodes = np.unique(keys[: 5**seed * 3])
    held = np.isin(keys, nodes)
    assert np.array_equal(_places_among(nodes, keys)[held], nodes.searchsorted(keys[held]))


@pytest.mark.parametrize("seed", range(10))
def test_a_phrase_varies_if_it_has_two_spellings(seed):
    chance = random.Random(seed)
    text = chance.choices([0, 0, 0, 1], k=30)
    spans = sorted(
        (owner, start, min(30, start + chance.choice([2, 2, 2, 3])))
        for owner in range(40)
        for start in chance.sample(range(30), chance.randint(1, 3))
    )
    wanted = [len({tuple(text[a:b]) for own, a, b in spans if own == owner}) > 1 for owner in range(40)]
    assert _vary(np.array(text), _Places(*np.array(spans).T), 40).tolist() == wanted


@pytest.mark.parametrize("seed", range(20))
def test_a_span_is_kept_unless_it_overlaps_the_last_that_was(seed):
    chance = random.Random(seed)
    spans = [(chance.randrange(3), a := chance.randrange(40), a + chance.randint(1, 9)) for _ in range(40)]
    kept = []
    for span in sorted(spans):
        if not kept or kept[-1][0] != span[0] or span[1] >= kept[-1][2]:
            kept.append(span)
    assert list(zip(*_apart(_Places(*np.array(spans).T)), strict=True)) == kept


@pytest.mark.parametrize("seed", range(20))
def test_a_plural_joins_the_first_singular_that_its_own_document_holds(seed):
    chance, analyzer = random.Random(seed), wenmai.Analyzer()
    forms = FORMS.split()
    texts = [" ".join(chance.choices(forms, k=chance.randrange(9))) for _ in range(6)]
    wanted = []
    for words in map(analyzer.words, texts):
        own = [words.forms[form] for form in words.form_ids]
        terms = {form: term for form, term in zip(own, words.term_ids, strict=True) if term != STOP}
        joined = []
        for form in own:
            regular, irregular = singulars(form) if form in terms else ((), ())
            guesses = [guess for guess in regular if terms.get(guess) == terms[form]]
            joined.append(next(iter([*guesses, *filter(terms.__contains__, irregular)]), form))
        wanted += [len(wanted) + joined.index(form) for form in joined]
    assert (
        WordFeatures(analyzer, list(map(as_document, texts))).everywhere().keys[:-1].tolist()
        == np.unique(wanted, return_inverse=True)[1].tolist()
    )
