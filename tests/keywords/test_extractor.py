import math
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import BATTERIES, MARSH, PARK, given_sentences, random_sentences

import wenmai
from wenmai.evaluation.metrics import units
from wenmai.keywords.extractor import METHODS
from wenmai.keywords.phrases import LONGEST_PHRASE, find_phrases
from wenmai.keywords.tokens import WordFeatures


def keywords(source, n=10, **options):
    return {keyword.text: keyword for keyword in wenmai.extract_keywords(source, n, **options).keywords}


def places(text, keyword):
    return [text[start:end] for start, end in keyword.spans]


def test_the_examples_get_their_subjects():
    assert {"salt marsh", "sea wall", "migratory birds"} <= keywords(MARSH, 6).keys()
    assert {"动力电池", "新能源汽车", "电池回收"} <= keywords(BATTERIES, 5).keys()


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=80)
@given(
    text=st.lists(
        st.sampled_from([*"。 \n，.-\0\ud83d½", "湿地", "公園", "哈", "of ", "Birds ", "bird", "ﬁsh", "3"])
    ).map("".join)
)
def test_keywords_are_written_in_the_text_at_spans_in_order(method, text):
    found = wenmai.extract_keywords(text, None, method=method).keywords
    assert [k.score for k in found] == sorted((k.score for k in found), reverse=True)
    for keyword in found:
        assert keyword.text in places(text, keyword)
        edges = [edge for span in keyword.spans for edge in span]
        assert edges == sorted(edges)


@pytest.mark.parametrize("text", [MARSH, BATTERIES, PARK])
def test_no_keyword_is_a_fragment_of_another(text):
    found = [f" {' '.join(units(keyword))} " for keyword in keywords(text, 25)]
    assert len(found) == 25
    assert not [(a, b) for a, b in permutations(found, 2) if a in b]


def test_a_keyword_s_places_take_in_plurals_case_and_wraps():
    text = "Storage batteries are heavy. A storage battery ages. "
    text += "We test the storage\nbattery and the storage bat-\ntery."
    (keyword,) = keywords(text, 1).values()
    assert keyword.text == "storage battery"
    assert places(text, keyword) == [
        "Storage batteries",
        "storage battery",
        "storage\nbattery",
        "storage bat-\ntery",
    ]


def test_words_that_only_share_a_stem_are_not_one_keyword():
    text = "The university is old. The university is large. The universe is larger."
    assert places(text, keywords(text)["university"]) == ["university", "university"]


def test_a_chinese_keyword_is_found_in_either_script_and_inside_longer_words():
    text = "台风来了。台风很强。渔民躲避颱風，台风眼很平静。"
    assert places(text, keywords(text, 1)["台风"]) == ["台风", "台风", "颱風", "台风"]


def test_latin_terms_in_chinese_stay_whole():
    found = keywords("COVID-19疫情期间，学校用C++开发了COVID-19上报系统。C++程序每天汇总COVID-19数据。", 4)
    assert {"COVID-19", "C++"} <= found.keys()


def test_a_phrase_is_never_cut_at_a_hyphen():
    found = keywords("High-resolution methods resolve shocks. High-resolution methods are costly.", None)
    assert "High-resolution methods" in found
    assert not [text for text in found if text.startswith("resolution")]


def test_a_dictionary_entry_comes_out_whole():
    text = "课程使用Visual Studio教学。学生在Visual Studio里调试程序。"
    assert "Visual Studio" in keywords(text, 1, analyzer=wenmai.Analyzer(dictionary=["Visual Studio"]))


def test_a_stop_word_is_in_no_keyword():
    found = keywords(MARSH, None, analyzer=wenmai.Analyzer(stopwords=["marsh", "the"]))
    assert found
    assert not [text for text in found if "marsh" in text.lower()]


def test_references_add_places_but_no_keywords():
    entries = "\n".join(
        f"[{n}] Ash A. Quantum chromodynamics and salt marsh. Journal of Examples, 201{n}."
        for n in range(1, 9)
    )
    text = f"{MARSH}\nReferences\n\n{entries}"
    found = keywords(text, 20)
    assert not [keyword for keyword in found if "chromodynamics" in keyword]
    assert len(found["salt marsh"].spans) == len(keywords(MARSH)["salt marsh"].spans) + 8


def test_numbers_addresses_and_markup_are_not_keywords():
    assert keywords("2027 &nbsp; 3.5 https://example.org/page 12,000", None) == {}


def test_both_languages_of_a_bilingual_text_get_keywords():
    found = keywords(f"{BATTERIES}\n{MARSH}")
    assert {"动力电池", "salt marsh"} <= found.keys()


@pytest.mark.parametrize("seed", range(4))
def test_the_candidates_are_every_short_run_of_content_words(seed):
    sentences = [
        [{"w0": "the", "w3": "of"}.get(w, w) for w in s] for s in random_sentences(seed, 20, vocabulary=8)
    ]
    runs = (
        s[i:j]
        for s in sentences
        for i in range(len(s))
        for j in range(i + 1, min(len(s), i + LONGEST_PHRASE) + 1)
    )
    wanted = sorted(" ".join(run) for run in runs if "the" not in run and "of" not in (run[0], run[-1]))
    words = WordFeatures(wenmai.Analyzer(), [given_sentences(sentences)])
    [phrases] = find_phrases(words)
    found = [
        words.outline.text[a:b] for a, b in zip(words.starts[phrases.starts], phrases.last.ends, strict=True)
    ]
    assert sorted(found) == wanted
    assert (
        len(set(zip(found, phrases.by_occurrence(np.arange(len(phrases))).tolist(), strict=True)))
        == len(set(found))
        == len(phrases)
    )


@pytest.mark.parametrize("options", [{}, {"keep": 1 / 3}])
@pytest.mark.parametrize("window", [2, 3, 7])
def test_textrank_keeps_a_share_of_the_word_graph_and_joins_neighbours(window, options):
    sentences = random_sentences(window, 25, vocabulary=24)
    graph = nx.Graph()
    for sentence in sentences:
        graph.add_nodes_from(sentence)
        graph.add_edges_from(
            (a, b) for i, a in enumerate(sentence) for b in sentence[i + 1 : i + window] if a != b
        )
    assert not list(nx.isolates(graph))  # so that the scores sum to the number of words
    ranks = {word: rank * len(graph) for word, rank in nx.pagerank(graph, tol=1e-13, max_iter=999).items()}
    kept = sorted(ranks, key=lambda word: -round(ranks[word], 9))[
        : round(len(ranks) * options.get("keep", 1))
    ]
    runs = (run.split() for s in sentences for run in " ".join(w if w in kept else "|" for w in s).split("|"))
    wanted = {" ".join(run): sum(map(ranks.get, run)) for run in runs if run}
    found = keywords(given_sentences(sentences), None, method="textrank", window=window, pos="all", **options)
    assert {text: keyword.score for text, keyword in found.items()} == pytest.approx(wanted)


def test_textrank_does_not_break_a_phrase_at_its_lesser_words():
    text = "Criteria of linear Diophantine equations and of strict inequations are given for natural numbers."
    assert list(keywords(text, 1, method="textrank")) == ["linear Diophantine equations"]
    assert {"strict inequations", "natural numbers"} < keywords(text, method="textrank").keys()


def test_textrank_joins_chinese_words_only_where_they_keep_together():
    text = "湿地植被面积很小。湿地植被是候鸟食物。我们喜欢湿地植被。"
    assert keywords(text, method="textrank").keys() >= {"湿地植被", "面积", "候鸟", "食物"}


def test_textrank_takes_only_the_parts_of_speech_asked_for():
    text = "Herons eat fish quickly. Otters eat fish quickly. Fish swim quickly."
    assert list(keywords(text, pos="adverb")) == ["quickly"]
    assert keywords(text, keep=1).keys() == {"Herons", "Otters", "fish"}


def test_tfidf_of_a_lone_text_weighs_by_the_language_at_large():
    assert list(keywords("People want gypsum. People want gypsum. People!", 1, method="tfidf")) == ["gypsum"]


def test_tfidf_of_many_texts_weighs_by_their_own_frequencies():
    texts = ["Gypsum, gypsum and people.", *(f"Gypsum in pit{n}." for n in range(11))]
    first = next(wenmai.extract_keywords_each(texts, method="tfidf")).keywords
    assert {k.text.lower(): k.score for k in first} == pytest.approx(
        {"people": math.log(13) / 3, "gypsum": 2 / 3 * math.log(13 / 12)}
    )


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"method": "rake"},
        {"window": 1},
        {"keep": 0},
        {"pos": "gerund"},
        {"method": "tfidf", "window": 3},
    ],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(wenmai.UsageError):
        wenmai.extract_keywords(MARSH, **options)
