"""Keywords of a corpus, and of its groups."""

import math
import random
from collections import Counter

import pandas
import pytest
from cli.conftest import shell  # noqa: F401

import wenmai
from wenmai import Document, extract_keywords_together
from wenmai.core.errors import UsageError

REVIEWS = [
    ("The waiter brought cold soup.", 1),
    ("Cold soup again, from a rude waiter.", 1),
    ("We sent the cold soups back to the waiter. It was cold soup.", 1),
    ("The waiter brought fresh bread.", 10),
    ("Fresh bread, from a kind waiter.", 10),
    ("Ask the waiter for the garden.", 2),
]


def rows(*pairs):
    return [Document(text, f"r{n}", metadata={"Stars": value}) for n, (text, value) in enumerate(pairs)]


def lists(texts, n=10, **options):
    found = extract_keywords_together(texts, n, **options)
    return {one.group: [keyword.text for keyword in one.keywords] for one in found}


def test_a_corpus_has_one_list_led_by_what_its_documents_share():
    (found,) = extract_keywords_together(rows(*REVIEWS), 3)
    assert (found.group, found.documents) == ("all", 6)
    assert {(k.text, k.documents) for k in found.keywords} == {
        ("waiter", 6),
        ("cold soup", 3),
        ("fresh bread", 2),
    }


@pytest.mark.parametrize("name", ["Stars", "stars", " STARS "])
def test_each_group_is_led_by_what_the_rest_lack(name):
    found = lists(rows(*REVIEWS), 1, by=name)
    assert list(found.items()) == [("1", ["cold soup"]), ("2", ["garden"]), ("10", ["fresh bread"])]


def test_a_negated_word_is_not_counted_as_the_word():
    reviews = rows(*[("鱼不新鲜。", "差"), ("鱼很新鲜。", "好")] * 3)
    assert lists(reviews, 1, by="stars") == {"好": ["新鲜"], "差": ["不新鲜"]}
    assert {"新鲜", "不新鲜"} <= set(lists(reviews)["all"])


@pytest.mark.parametrize("seed", range(4))
def test_scores_are_as_the_manual_defines_them(seed):
    chance, words = random.Random(seed), ["heron", "marsh", "ferry", "barley", "quarry", "lantern"]
    texts = [", ".join(chance.choices(words, k=chance.randint(1, 6))) + "." for _ in range(30)]
    documents = rows(*((text, chance.choice("abc")) for text in texts))
    for found in extract_keywords_together(documents, None, by="stars"):
        sums, users, here, elsewhere = Counter(), Counter(), Counter(), Counter()
        for document in documents:
            inside = document.metadata["Stars"] == found.group
            keywords = wenmai.extract_keywords(document, None).keywords
            for keyword in keywords:
                users[keyword.text] += inside
                (here if inside else elsewhere)[keyword.text] += math.sqrt(len(keyword.spans))
                sums[keyword.text] += inside * math.sqrt(keyword.score / max(keywords[0].score, 0.2))
        sums = {word: total / (2 if users[word] == 1 else 1) for word, total in sums.items()}
        ratios = {word: (elsewhere[word] / elsewhere.total()) / (here[word] / here.total()) for word in here}
        wanted = {word: sums[word] / found.documents * max(0, 1 - ratios[word]) ** 4 for word in here}
        scores = dict.fromkeys(wanted, 0) | {keyword.text: keyword.score for keyword in found.keywords}
        assert scores == pytest.approx(wanted, abs=1e-4)


def test_a_phrase_of_one_document_counts_half():
    [alone] = extract_keywords_together(["Herons."])
    [beside] = extract_keywords_together(["Herons.", "Barley."])
    scores = {keyword.text: keyword.score for keyword in beside.keywords}
    assert scores["Herons"] == pytest.approx(alone.keywords[0].score / 4)


def test_workers_change_nothing():
    documents = rows(*REVIEWS * 3000)
    assert extract_keywords_together(documents, by="stars", jobs=2) == extract_keywords_together(
        documents, by="stars"
    )


def test_a_list_puts_a_document_in_each_group_and_a_blank_in_none():
    notices = []
    documents = [*rows(("Herons.", ["a", "b"]), ("Ferries.", "b"), ("Barley.", " "), ("Rye.", None)), "Oats."]
    found = extract_keywords_together(documents, by="stars", on_notice=notices.append)
    assert [(one.group, one.documents) for one in found] == [("a", 1), ("b", 2)]
    assert list(map(str, notices)) == ["3 documents have no value in 'stars', and were left out"]


def test_one_value_gets_its_own_keywords_and_a_notice():
    notices = []
    assert lists(rows(("Herons.", 1)), by="stars", on_notice=notices.append) == {"1": ["Herons"]}
    assert [notice.code for notice in notices] == ["keywords.one_group"]


def test_each_document_can_be_a_group():
    assert lists({"a": "Herons, and a marsh.", "b": "Ferries, and a marsh."}, by="ID") == {
        "a": ["Herons"],
        "b": ["Ferries"],
    }


@pytest.mark.parametrize(
    ("documents", "name", "said"),
    [
        (rows(*REVIEWS), "rating", "no document has a field named 'rating'; the fields are Stars, id"),
        (["Herons."], "rating", "no document has a field named 'rating', nor any other"),
        (rows(("Herons.", "")), "stars", "the field 'stars' is empty in every document"),
        (rows(*REVIEWS), " ", "needs the name of a field"),
    ],
)
def test_a_field_that_makes_no_groups_is_refused(documents, name, said):
    with pytest.raises(UsageError, match=said):
        extract_keywords_together(documents, by=name)


def test_no_documents_have_no_groups_and_no_words_no_keywords():
    assert lists([]) == lists([], by="stars") == {}
    assert lists(["…", "the"]) == {"all": []}


def test_a_frame_goes_in_and_comes_out():
    frame = pandas.DataFrame([*REVIEWS, ("No stars were given.", None)], columns=["review", "stars"])
    found = extract_keywords_together(frame, 1, by="stars", on_notice=[].append)
    table = wenmai.to_frame(found, like=frame)
    assert list(table.columns) == ["group", "rank", "keyword", "score", "documents"]
    assert table.group.tolist() == ["1", "2", "10"]
    assert "fresh bread" in found._repr_html_()
    assert "cold soup" in found[0]._repr_html_()


def test_the_command_shows_each_group_and_refuses_another_method(shell):  # noqa: F811
    shell.file("reviews.csv", "review,stars\n" + "".join(f'"{text}",{stars}\n' for text, stars in REVIEWS))
    lines = shell.run("keywords", "reviews.csv", "--by", "stars", "-n", 1).stdout.splitlines()
    assert lines[0] == "1 · 3 documents"
    assert lines[1].startswith("  cold soup")
    assert lines[1].endswith("in 3")
    refused = shell.run("keywords", "reviews.csv", "--together", "--method", "tfidf")
    assert refused.exit_code == 2
    assert "--method cannot be used with --together or --by" in refused.stderr


def test_each_language_has_its_share_of_a_mixed_list():
    english = ["We sell cold soup, fresh bread, green tea, brown rice and goat cheese."] * 6
    chinese = ["果园需要修剪。", "仓库已经出租。", "港口正在扩建。"]
    (found,) = extract_keywords_together(english + chinese, 6)
    assert sum(not keyword.text.isascii() for keyword in found.keywords) == 2
    scores = [keyword.score for keyword in found.keywords]
    assert scores == sorted(scores, reverse=True)
