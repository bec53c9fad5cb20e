import random

import numpy as np
import pytest
from tiny_models import MEANINGS

import wenmai
from wenmai.core.errors import UsageError

ANSWERED = {"password": "Reset a forgotten password", "refund": "Refund of an order", "owl": "Owls hunt mice"}
STORIES = {
    "owl-en": "Owls hunt mice at night in the forest.",
    "bridge-en": "The workers repaired the old bridge on the river.",
    "owl-zh": "猫头鹰夜晚在森林里捕食老鼠。",
    "bridge-zh": "工人修理了河流上的古老大桥。",
}


def test_a_question_finds_its_answer_in_other_words_or_the_other_language(tiny_model):
    asked = {"a": "忘记密码如何重置", "b": "我的订单要退款"}
    pairs = wenmai.similar(asked, 1, against=ANSWERED, model=tiny_model)
    assert sorted((pair.a, pair.b) for pair in pairs) == [("a", "password"), ("b", "refund")]


def test_the_parts_of_a_score_add_up(tiny_model):
    found = wenmai.compare("The doctor reads a book.", "The physician reads a book.", model=tiny_model)
    assert {term.text for term in found.terms} == {"reads", "book"}
    assert found.meaning > 0.5
    assert found.meaning + sum(term.score for term in found.terms) == pytest.approx(found.score, abs=1e-5)
    assert wenmai.compare("A book.", "A book.").meaning is None


@pytest.mark.parametrize("text", ["Owls hunt.", "Words unknown to it."])
def test_copies_score_one(tiny_model, text):
    assert wenmai.compare(text, text, model=tiny_model).score == pytest.approx(1)


def test_listed_pairs_score_as_they_do_one_by_one(tiny_model):
    chance = random.Random(0)
    words = [word for entry in MEANINGS[:12] for word in entry]
    texts = [" ".join(chance.choices(words, k=chance.randint(2, 60))) for _ in range(12)]
    # Each text is in one pair, so both jobs have one corpus.
    each = wenmai.compare_each(list(zip(texts[::2], texts[1::2], strict=True)), model=tiny_model)
    listed = {
        (int(pair.a), int(pair.b)): pair.score for pair in wenmai.similar(texts, None, model=tiny_model)
    }
    assert np.allclose([found.score for found in each], [listed.get((a, a + 1), 0) for a in range(1, 12, 2)])


@pytest.mark.parametrize("options", [{"topics": 2}, {"duplicates": True}])
def test_the_two_languages_of_a_story_group_together(tiny_model, options):
    groups = wenmai.group(STORIES, model=tiny_model, **options)
    assert sorted(sorted(found.ids) for found in groups) == [["bridge-en", "bridge-zh"], ["owl-en", "owl-zh"]]


def test_topics_in_one_language_join_synonyms(tiny_model):
    texts = ["doctor hospital", "ship ocean", "physician hospitals", "boat sea"]
    assert sorted(sorted(g.ids) for g in wenmai.group(texts, 2, model=tiny_model)) == [["1", "3"], ["2", "4"]]


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("A purchase of 300 books", True),
        ("购买300本书", True),
        ("A purchase of 500 books", False),
        ("购买500本书", False),
        ("Do not purchase 300 books", False),
    ],
)
def test_duplicates_by_meaning_agree_in_their_facts(tiny_model, other, same):
    texts = ["Buy 300 books", other]
    assert len(wenmai.group(texts, duplicates=True, model=tiny_model, on_notice=[].append)) == same
    assert len(wenmai.group(texts, duplicates=True, model=tiny_model, ignore_facts=True)) == 1


def test_a_reworded_text_brings_its_copies(tiny_model):
    (found,) = wenmai.group(["Buy a car", "购买汽车", "购买汽车。"], duplicates=True, model=tiny_model)
    assert found.ids == ("1", "2", "3")


@pytest.mark.parametrize("method", ["linear", "centroid"])
def test_examples_in_one_language_label_the_other(tiny_model, method):
    examples = {label: [text] for label, text in ANSWERED.items()}
    texts = ["修改密码", "订单退款", "猫头鹰", "无关"]
    found = wenmai.classify(texts, examples, method=method, model=tiny_model, on_notice=[].append)
    assert [each.label for each in found] == ["password", "refund", "owl", None]


def test_embedding_reports_its_progress(tiny_model):
    told = []
    list(wenmai.similar(STORIES, model=tiny_model, on_progress=told.append))
    assert [share for share in told if share.stage.code == "similarity.embedding"] == [1]


def test_meaning_goes_with_cosine_alone():
    with pytest.raises(UsageError) as raised:
        wenmai.similar(STORIES, meaning=True, measure="bm25")
    assert raised.value.code == "similarity.meaning_alone"
