from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import BATTERIES, MARSH, PARK, given_sentences, random_sentences

import wenmai
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.repetition import repeated_pairs, shared_terms
from wenmai.summaries.summarizer import METHODS
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document
from wenmai.text.outline import Outline
from wenmai.vectors.weights import tfidf

every_method = pytest.mark.parametrize("method", METHODS)


def texts(summary):
    return [sentence.text for sentence in summary.sentences]


@every_method
@pytest.mark.parametrize("text", [MARSH, BATTERIES])
def test_a_summary_is_whole_sentences_in_reading_order(method, text):
    summary, listed = wenmai.summarize(text, 4, method=method), wenmai.list_sentences(text).sentences
    indices = [sentence.index for sentence in summary.sentences]
    assert len(indices) == 4
    assert indices == sorted(indices)
    for sentence in summary.sentences:
        assert text[sentence.start : sentence.end] == sentence.text == listed[sentence.index].text
        assert listed[sentence.index].role == "prose"


@every_method
@settings(max_examples=60)
@given(
    text=st.lists(st.sampled_from([*"湿地。！ \n，.?“”(\0\ud83d", "the ", "Birds ", "fly. ", "3"])).map(
        "".join
    )
)
def test_any_text_but_white_space_has_a_summary(method, text):
    summary = wenmai.summarize(text, 2, method=method)
    assert bool(summary.sentences) == bool(text.strip())
    assert all(text[s.start : s.end] == s.text and np.isfinite(s.score) for s in summary.sentences)


@every_method
def test_a_repeat_is_left_out_whatever_its_case_script_or_stop(method):
    text = "颱風影響鐵路運輸。台风影响铁路运输！台风影响铁路运输。Ferries stop too. FERRIES STOP TOO!"
    assert len(wenmai.summarize(text, 5, method=method).sentences) == 2


def test_sentences_that_differ_in_a_decimal_point_are_not_repeats():
    assert len(wenmai.summarize("Prices rose 3.5 percent. Prices rose 35 percent.", 2).sentences) == 2


def test_the_default_puts_off_a_near_repeat():
    sentences = [
        "The council approved the new harbour flood barrier plan on Monday.",
        "The council has approved the new harbour flood barrier plan.",
        "Work starts in spring.",
    ]
    assert texts(wenmai.summarize(" ".join(sentences), 2)) == sentences[::2]
    assert texts(wenmai.summarize(" ".join(sentences), 3)) == sentences


def test_lead_is_the_first_sentences_after_the_title():
    assert [s.index for s in wenmai.summarize(MARSH, 3, method="lead").sentences] == [1, 2, 3]


def test_ties_go_to_the_earlier_sentence():
    text = "Owls hunt silently. Copper conducts heat. Violins need tuning."
    assert texts(wenmai.summarize(text, 2, method="textrank")) == [
        "Owls hunt silently.",
        "Copper conducts heat.",
    ]


@pytest.mark.parametrize(("count", "wanted"), [(2, 2), (20, 3), (100, 5), (900, 10)])
def test_the_default_length_grows_with_the_text(count, wanted):
    document = given_sentences([f"topic w{n}" for n in range(count)])
    assert len(wenmai.summarize(document).sentences) == wanted


@pytest.mark.parametrize(("ratio", "wanted"), [(0.01, 1), (0.25, 3), (0.3, 3), (1, 10)])
def test_length_by_ratio(ratio, wanted):
    assert (
        len(wenmai.summarize(given_sentences([f"topic w{n}" for n in range(10)]), ratio=ratio).sentences)
        == wanted
    )


@every_method
@pytest.mark.parametrize("diversity", [None, 0.5])
def test_limits_of_characters_and_words_hold(method, diversity):
    for most in range(45, 400, 23):
        summary = wenmai.summarize(
            f"{BATTERIES}\n{MARSH}", max_chars=most, method=method, diversity=diversity
        )
        assert 0 < len(summary.summary) <= most
        summary = wenmai.summarize(MARSH, max_words=most // 3, method=method, diversity=diversity)
        assert 0 < len(summary.summary.split()) <= most // 3


def test_a_limit_can_be_met_exactly():
    assert wenmai.summarize("湿地蓄洪。候鸟越冬。", max_chars=10).summary == "湿地蓄洪。候鸟越冬。"
    assert wenmai.summarize("Owls hunt. Bats fly.", max_chars=20).summary == "Owls hunt. Bats fly."
    assert len(wenmai.summarize("Owls hunt. Bats fly.", max_chars=19).sentences) == 1


def test_when_no_sentence_fits_the_shortest_is_given():
    assert wenmai.summarize("Tawny owls hunt at night. Bats fly.", max_chars=3).summary == "Bats fly."


def test_the_summary_line_mends_wraps():
    text = "The irri-\ngation canal was dug by\nhand in a single winter."
    assert wenmai.summarize(text).summary == "The irrigation canal was dug by hand in a single winter."


@every_method
def test_a_paper_s_summary_holds_only_prose(method):
    prose = ["滴灌调度模型能够减少沙地的灌溉用水。", "滴灌调度模型在两个农场得到了验证。"]
    text = (
        f"沙地滴灌调度模型\n\n某甲 某乙\n\n（示例大学水利学院，示例市 100000）\n\n1 引言\n\n{prose[0]}\n\n"
        f"图1 滴灌调度模型的结构\n\nQ = a * x + b / (1 + x)\n\n{prose[1]}\n\n参考文献\n\n"
        "[1] 某丙. 沙地滴灌调度模型研究[J]. 示例水利学报, 2019, 8(2): 10-18."
    )
    assert texts(wenmai.summarize(text, 10, method=method)) == prose


@pytest.mark.parametrize(
    "aside",
    [
        "以上电池回收数据仅供参考，不构成投资建议。",
        "本章介绍动力电池回收和新能源汽车。",
        "Battery recycling matters for electric cars in 2027.",
    ],
)
def test_the_default_passes_over_asides_and_the_other_language(aside):
    title, body = BATTERIES.split("\n\n", 1)
    assert aside not in texts(wenmai.summarize(f"{title}\n\n{aside}\n\n{body}", 3))


def test_all_sentences_lists_every_one_with_zero_for_what_is_not_prose():
    summary = wenmai.summarize(MARSH, 2, all_sentences=True)
    assert len(summary.sentences) == len(wenmai.list_sentences(MARSH).sentences)
    assert [sentence.score == 0 for sentence in summary.sentences[:2]] == [True, False]
    assert summary.summary == wenmai.summarize(MARSH, 2).summary


@every_method
def test_a_query_slants_the_summary(method):
    summary = wenmai.summarize(MARSH, 1, method=method, query="grazing")
    assert "grazing" in summary.summary
    assert summary.query_found


def test_a_chinese_query_matches_across_scripts_and_inside_words():
    assert "地下水" in wenmai.summarize(BATTERIES, 1, query="土壤汙染").summary
    assert "小作坊" in wenmai.summarize(BATTERIES, 1, query="作坊").summary


def test_a_query_that_matches_nothing_is_reported():
    summary = wenmai.summarize(MARSH, 2, query="zeppelin")
    assert (summary.query_found, summary.summary) == (False, wenmai.summarize(MARSH, 2).summary)


@pytest.mark.parametrize("seed", range(4))
def test_diversity_is_maximal_marginal_relevance(seed):
    document = given_sentences([[*words, f"own{n}"] for n, words in enumerate(random_sentences(seed, 30))])
    scores = np.array(
        [s.score for s in wenmai.summarize(document, method="textrank", all_sentences=True).sentences]
    )
    vectors = dense(tfidf(SentenceTable(Batch(wenmai.Analyzer(), [document])).counts))
    chosen = []
    for _ in range(6):
        gains = 0.4 * scores / scores.max() - 0.6 * (vectors @ vectors[chosen].T).max(axis=1, initial=0)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
    assert [
        s.index for s in wenmai.summarize(document, 6, method="textrank", diversity=0.6).sentences
    ] == sorted(chosen)


def dense(matrix):
    result = np.zeros((matrix.size, len(matrix.terms)))
    result[matrix.rows, matrix.columns] = matrix.values
    return result


@pytest.mark.parametrize("seed", range(4))
def test_running_sums_equal_the_sums_over_pairs(seed):
    table = SentenceTable(Batch(wenmai.Analyzer(), [given_sentences(random_sentences(seed, 40))]))
    vectors = tfidf(table.of_document(0).counts)
    products = dense(vectors) @ dense(vectors).T
    assert table.vectors_of(np.arange(len(table))).values.tolist() == vectors.values.tolist()
    later, earlier, *_ = shared_terms(table)
    assert later == pytest.approx(np.triu(products, 1).sum(axis=1), abs=1e-9)
    assert earlier == pytest.approx(np.tril(products, -1).sum(axis=1), abs=1e-9)


@pytest.mark.parametrize("bits", [63, 1], ids=["packed", "too wide"])
def test_repeated_pairs_are_counted_once_a_sentence(bits, monkeypatch):
    monkeypatch.setattr("wenmai.summaries.repetition._BITS", bits)
    sentences = [
        [{"w0": "the"}.get(word, word) for word in own] for own in random_sentences(1, 40, vocabulary=8)
    ]
    pairs = [set(pairwise(own)) - {("the", "the")} for own in sentences]
    found = repeated_pairs(SentenceTable(Outline(wenmai.Analyzer(), [given_sentences(sentences)])))
    for sums, with_stop in zip(found, (False, True), strict=True):
        each = ([pair for pair in own if ("the" in pair) == with_stop] for own in pairs)
        wanted = [sum(np.log(sum(pair in other for other in pairs)) for pair in own) for own in each]
        assert sums == pytest.approx(wanted)


@every_method
def test_a_summary_of_many_names_each_source(method):
    sources = {"1": BATTERIES, "2": "", "park": PARK}
    summary = wenmai.summarize_together([BATTERIES, "", wenmai.Document(PARK, id="park")], 4, method=method)
    assert {sentence.source for sentence in summary.sentences} == {"1", "park"}
    assert all(sources[s.source][s.start : s.end] == s.text for s in summary.sentences)


def test_a_summary_of_many_says_once_what_they_share():
    reports = [
        "A violinist gave a concert. Tickets sold out.",
        "A storm closed the harbour on Monday. Ferries waited.",
        "The storm closed the harbour for two days. Fishermen stayed home.",
        "A storm closed the harbour on Monday. Shops stayed open.",
    ]
    assert wenmai.summarize_together(reports, 1).summary == "A storm closed the harbour on Monday."
    assert texts(wenmai.summarize_together(reports, 4)).count("A storm closed the harbour on Monday.") == 1


def test_each_keeps_order_and_ids():
    found = list(wenmai.summarize_each([MARSH, as_document(PARK)], 1))
    assert [(s.id, s.summary) for s in found] == [
        ("1", str(wenmai.summarize(MARSH, 1))),
        ("2", str(wenmai.summarize(PARK, 1))),
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"sentences": 0},
        {"ratio": 1.5},
        {"ratio": float("nan")},
        {"max_words": -1},
        {"method": "best"},
        {"similarity": "nearness"},
        {"method": "lead", "similarity": "dice"},
        {"method": "default", "damping": 0.5},
        {"diversity": 2},
        {"query": "the of"},
    ],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(wenmai.UsageError):
        wenmai.summarize(MARSH, **options)


def test_a_misspelt_option_or_bytes_are_refused():
    with pytest.raises(TypeError, match="max_word"):
        wenmai.summarize(MARSH, max_word=3)
    with pytest.raises(wenmai.UsageError, match=r"wenmai\.read"):
        wenmai.summarize(b"bytes")


@pytest.mark.parametrize("method", METHODS)
def test_a_remembered_text_is_analysed_once_for_every_length(method, monkeypatch):
    text = " ".join(f"Owl number {n} hunts {n % 3} voles by the {method} barn." for n in range(12))
    expected = [wenmai.summarize(text, n, method=method) for n in (2, 5)]
    analysed = []
    monkeypatch.setattr(
        "wenmai.summaries.summarizer.Outline", lambda *given: analysed.append(given) or Outline(*given)
    )
    assert [wenmai.summarize(text, n, method=method, remember=True) for n in (2, 5)] == expected
    assert (len(analysed), expected[0].candidates) == (1, 12)
