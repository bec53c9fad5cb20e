import random

import pytest
from search.memory import ids, searcher_of


def only_hit(text, query):
    (hit,) = searcher_of({"a": text}).search(query)
    return hit


def marked(text, hit):
    return [text[start:end] for passage in hit.passages for start, end in passage.highlights]


@pytest.mark.parametrize(
    ("text", "query", "wanted"),
    [
        ("😀ﬁne. ５Ｇ基站受颱風影響。", "5g 台风", ["５Ｇ", "颱風"]),
        ("Two Cafés were studying it.", "cafe study", ["Cafés", "studying"]),
        ("大熊猫吃竹子。", "熊猫", ["熊猫"]),
        ("The state of the art is poor.", '"state of the art"', ["state of the art"]),
        ("环境保护很重要。", "环保", ["环", "保"]),
    ],
)
def test_highlights_index_the_users_own_text(text, query, wanted):
    assert marked(text, only_hit(text, query)) == wanted


def test_the_snippet_shows_each_word_in_reading_order():
    text = "Rain fell all week long. The barn is red. Rain fell on Sunday too. Then came a hard frost."
    assert only_hit(text, "frost rain").snippet == "Rain fell all week long. … Then came a hard frost."


def test_a_match_in_the_title_alone_shows_the_opening():
    hit = only_hit({"title": "Hard frosts", "text": "One is here. Two is here. Three is here."}, "frost")
    assert (hit.snippet, hit.title_highlights) == ("One is here. Two is here.", ((5, 11),))


def test_a_long_sentence_is_cut_around_its_words():
    hit = only_hit("rain " + "hay " * 300 + "frost and rain " + "hay " * 300, "frost rain")
    assert hit.snippet.startswith("…hay ")
    assert hit.snippet.endswith(" hay…")
    assert "frost and rain" in hit.snippet
    assert len(hit.snippet) < 210


@pytest.mark.parametrize("word", ["台风", "颱風"])
def test_a_match_deep_in_a_long_document_is_shown(word):
    filler = "会议讨论了粮食和道路。" * 2000
    text = f"{filler}昨夜{word}登陆，沿海的三个港口都已经暂时关闭。{filler}"
    hit = only_hit(text, "台风")
    assert hit.snippet == f"昨夜{word}登陆，沿海的三个港口都已经暂时关闭。"
    assert marked(text, hit) == [word]


def test_passages_are_the_documents_text():
    chance = random.Random(0)
    pieces = [
        "frost ",
        "Frosts, ",
        "颱風",
        "ｆｒｏｓｔ ",
        "ﬁ",
        "é",
        "\u200b",
        "。",
        "\n",
        "x" * 150,
        "，" * 99,
        "雨" * 70,
    ]
    texts = {str(n): "".join(chance.choices(pieces, k=chance.choice([5, 40, 900]))) for n in range(60)}
    results = searcher_of(texts).search("frost 台风", 60)
    assert len(results) > 40
    for hit in results:
        assert marked(texts[hit.id], hit)
        for passage in hit.passages:
            assert passage.text == texts[hit.id][passage.start : passage.end]
            assert all(passage.start <= start < end <= passage.end for start, end in passage.highlights)


def test_copies_fold_into_the_best_and_the_page_still_fills():
    story = "The frost killed most of the young wheat in the lower fields before the farmers could cover it."
    texts = {f"copy{n:03}": story for n in range(120)} | {"z": f"Frost is rare here. {'Hay is not. ' * 20}"}
    results = searcher_of(texts).search("frost", 2, collapse=True, scorer="bm25")
    assert [(hit.rank, hit.id, len(hit.duplicates)) for hit in results] == [(1, "copy000", 119), (2, "z", 0)]
    assert (results.total, results.more) == (121, False)


def test_hits_are_sorted_into_topics():
    cats = {f"cat{n}": f"The jaguar hunts prey in the forest near river {n}." for n in range(4)}
    cars = {f"car{n}": f"Jaguar sells a fast engine and leather seats in model {n + 4}." for n in range(4)}
    results = searcher_of(cats | cars).search("jaguar", group=True)
    assert sorted(sorted(topic.ids) for topic in results.topics) == [sorted(cars), sorted(cats)]
    assert all(hit.id in results.topics[hit.topic - 1].ids for hit in results)
    assert results.topics[0].ids[0] == ids(results)[0]
    assert all(topic.keywords for topic in results.topics)


@pytest.mark.parametrize("padding", [0, 400])
@pytest.mark.parametrize(
    ("before", "phrase", "query"),
    [
        ("学习要有深度。深度来自学习。", "深度学习", '"深度学习"'),
        ("风来了。雨也来了。", "风来，雨去", '"风来，雨去"'),
        ("网络支持5G。", "5G网络", '"5G网络" 支持'),
        ("The wall faces the sea. Clay and gravel came. ", "sea wall", '"sea wall" clay gravel'),
        ("Tides rose. Boats left. ", "rose. Gulls", '"rose gulls"'),
        ("Clay and gravel, " + "and more, " * 40, "sea wall", '"sea wall" clay gravel'),
    ],
)
def test_the_first_passage_holds_the_phrase(before, phrase, query, padding):
    rest = "Nothing else happened on that day at all.\n\n" * padding
    assert phrase in only_hit(f"{rest}{before}So {phrase} it is.\n\n{rest}", query).passages[0].text
