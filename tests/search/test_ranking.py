import random
from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from search.memory import Memory, ids, searcher_of

from wenmai import Analyzer, Document, UsageError, register_scorer
from wenmai.index import CitingWords, Field, Index, Segment, build_segment, index_document
from wenmai.search import matching, scorers
from wenmai.search.searcher import Searcher

ENGLISH = ["soil", "rain", "wheat", "barn", "frost", "the", "of", "seed", "seed-2", "plough", "mill"]
CHINESE = ["铁路", "运输", "台风", "港口", "风力", "发电", "的", "，", "路口", "电台"]


def random_documents(seed, vocabulary, count=80):
    chance = random.Random(seed)

    def text(most):
        return " ".join(chance.choices(vocabulary, k=chance.randint(0, most)))

    return [Document(text(90 if n % 9 == 0 else 9), str(n), text(2)) for n in range(count)]


def by_formula(scorer, query, texts):
    bags = {id: Counter(words) for id, words in texts.items()}
    whole = sum(bags.values(), Counter())

    def share(word, bag):
        tf, length, size = bag[word], bag.total(), len(bags)
        df, p = sum(word in other for other in bags.values()), whole[word] / whole.total()
        norm = 1.2 * (0.25 + 0.75 * length * size / whole.total())
        return {
            "bm25": log(1 + (size - df + 0.5) / (df + 0.5)) * tf * 2.2 / (tf + norm),
            "tfidf": (1 + log((size + 1) / (df + 1))) * sqrt(tf / length),
            "dirichlet": log((tf + 2000 * p) / (length + 2000)),
            "jelinek-mercer": log(0.3 * tf / length + 0.7 * p),
        }[scorer]

    known = [word for word in query if word in whole]
    return {id: sum(share(word, bag) for word in known) for id, bag in bags.items() if bag.keys() & query}


@pytest.mark.parametrize("scorer", ["bm25", "tfidf", "dirichlet", "jelinek-mercer"])
def test_scores_equal_the_formulas(scorer):
    documents = random_documents(1, ENGLISH, 30)
    searcher = Searcher(Memory(documents, 7, analyzer=Analyzer(segmented=True, stopwords=[])))
    texts = {d.id: d.title.split() * (1 if scorer == "bm25" else 3) + d.text.split() for d in documents}
    for query in (["soil"], ["rain", "the", "absent"], ["mill", "seed", "barn"]):
        (hits,) = searcher.rank([" ".join(query)], 30, scorer)
        assert dict(hits) == pytest.approx(by_formula(scorer, query, texts), abs=1e-8)
        assert hits == sorted(hits, key=lambda hit: (-hit[1], hit[0]))


@pytest.mark.parametrize("scorer", scorers.scorer_names())
@pytest.mark.parametrize("vocabulary", [ENGLISH, CHINESE, ENGLISH + CHINESE])
def test_any_history_gives_a_fresh_builds_hits_and_parts_add_up(scorer, vocabulary):
    documents, chance = random_documents(2, vocabulary), random.Random(3)
    removed = {d.id for d in documents[::5]}
    fresh = Searcher(Memory([d for d in documents if d.id not in removed]))
    grown = Searcher(Memory(chance.sample(documents, len(documents)), 17, removed))
    for _ in range(6):
        query = " ".join(chance.choice(["", "", "", "+", "-"]) + w for w in chance.sample(vocabulary, 3))
        results = grown.search(query, 40, scorer=scorer, explain=True)
        assert results == fresh.search(query, 40, scorer=scorer, explain=True)
        for hit in results:
            assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, abs=1e-6)
    assert grown.like("9", scorer=scorer) == fresh.like("9", scorer=scorer)


def test_phrases_match_where_a_scan_finds_them():
    chance = random.Random(4)
    texts = {str(n): "".join(chance.choices("铁路运输的，", k=12)) for n in range(60)}
    searcher = searcher_of(texts, per_segment=25)
    for _ in range(40):
        phrase = "".join(chance.choices("铁路运输的", k=chance.randint(1, 4)))
        found = searcher.search(f'"{phrase}"', 60, snippets=False)
        assert set(ids(found)) == {id for id, text in texts.items() if phrase in text}


def test_pages_join_up():
    searcher = Searcher(Memory(random_documents(5, ENGLISH)))
    whole = searcher.search("soil rain", 80)
    pages = [searcher.search("soil rain", 7, offset=offset) for offset in range(0, whole.total, 7)]
    assert [hit for page in pages for hit in page] == list(whole)
    assert [page.more for page in pages] == [True] * (len(pages) - 1) + [False]
    assert searcher.rank(["soil rain"], 80) == [[(hit.id, hit.score) for hit in whole]]


def test_a_large_tie_goes_to_the_smaller_ids():
    searcher = searcher_of({str(n): "soil" for n in range(300, 0, -1)})
    assert ids(searcher.search("soil", 3, scorer="bm25")) == ["1", "10", "100"]


@pytest.mark.parametrize("scorer", scorers.scorer_names())
def test_a_word_is_found_inside_a_longer_one(scorer):
    texts = {"inside": "大熊猫", "whole": "饲养员每天早上给熊猫准备竹子。", "no": "粮食丰收"}
    searcher = searcher_of(texts)
    found = ids(searcher.search("熊貓", scorer=scorer))
    assert sorted(found) == ["inside", "whole"]
    assert found[0] == "whole" or scorer != "bm25"


@pytest.mark.parametrize("scorer", ["default", "tfidf", "dirichlet", "jelinek-mercer"])
def test_occurrences_inside_longer_words_count(scorer):
    texts = {"a": "大熊猫，竹子，粮食", "b": "大熊猫，大熊猫，粮食", "c": "粮食"}
    assert ids(searcher_of(texts).search("熊猫", scorer=scorer)) == ["b", "a"]


def test_lists_read_in_batches_equal_those_read_singly(monkeypatch):
    monkeypatch.setattr(matching, "_BATCH_POSTINGS", 40)
    vocabulary = [f"w{n}" for n in range(90)]
    documents = random_documents(6, vocabulary[:80])
    segments, live = zip(*Memory(documents, 17, {"3", "9"}).segments, strict=True)
    index = Index(segments, live)
    for term, read in zip(vocabulary, matching.Occurrences(index).each(Field.WORDS, vocabulary), strict=True):
        assert np.array_equal(read[:2], index.postings(Field.WORDS, term)[:2])


def test_words_come_before_shared_characters():
    long = "会议讨论了粮食、道路和学费。" * 40
    texts = {"word": f"{long}环保。", "characters": {"title": "环境保护", "text": "保护环境"}, "one": "保安"}
    results = searcher_of(texts).search("环保")
    assert [(hit.id, hit.characters_only) for hit in results] == [("word", False), ("characters", True)]
    assert results[0].score > results[1].score > 0


def test_characters_that_meet_by_chance_are_no_match():
    filler = "会议讨论了粮食、道路和学费。" * 20
    texts = {"near": f"{filler}环境保护。", "apart": f"环境。{filler}保安。", "few": "林场"}
    assert ids(searcher_of(texts).search("环保")) == ["near"]
    assert ids(searcher_of(texts).search("柏林")) == []


def test_a_word_is_found_at_the_start_of_a_compound():
    searcher = searcher_of({"a": "COVID-19 wards", "b": "Covid wards", "c": "Covidien wards"})
    results = searcher.search("covid")
    assert ids(results) == ["b", "a"]
    assert results[1].passages[0].highlights == ((0, 8),)


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("iphone", "phone"),
        ("iphone-15", "phone"),
        ("gpt4", "model"),
        ("e-mail", "mail"),
        ("+covid", "plain ward"),
        ('"covid"', "plain"),
        ("news -covid", "mail model phone"),
        ("标题:gpt", "model"),
        ("title:covid", ""),
    ],
)
def test_compounds_stand_for_their_words(query, wanted):
    texts = {"phone": "iPhone15 news", "mail": "email news", "ward": "COVID-19 news", "plain": "covid news"}
    searcher = searcher_of(texts | {"model": {"title": "GPT-4", "text": "news"}})
    assert sorted(ids(searcher.search(query))) == wanted.split()


def test_quotes_that_leave_no_hit_are_pointed_out():
    results = searcher_of({"a": "台风影响铁路运输"}).search("台风“海燕”影响铁路")
    assert not results.total
    assert "quotes" in results.notes[0]


@pytest.mark.parametrize("scorer", ["default", "tfidf", "dirichlet", "jelinek-mercer"])
@pytest.mark.parametrize(("word", "other"), [("frost", "wheat"), ("台风", "粮食")])
def test_a_title_counts_for_more(word, other, scorer):
    texts = {
        "a": {"title": other, "text": f"{word} {word}"},
        "b": {"title": word, "text": f"{other} {other}"},
    }
    assert ids(searcher_of(texts).search(word, scorer=scorer)) == ["b", "a"]


def test_words_together_come_first():
    filler = "barn mill plough seed frost rain hay pond"
    texts = {
        "apart": f"soil {filler} water",
        "near": f"water barn soil {filler[5:]}",
        "on": f"soil water {filler}",
    }
    assert ids(searcher_of(texts).search("soil water")) == ["on", "near", "apart"]


def test_a_hit_like_the_leaders_rises():
    texts = {f"best{n}": "jaguar jaguar prey forest" for n in range(5)}
    texts |= {f"other{n}": f"jaguar a{n} b{n}" for n in range(30)} | {"other2": "jaguar prey forest"}
    assert ids(searcher_of(texts).search("jaguar"))[5] == "other2"


def test_a_long_query_still_matches():
    words = [f"w{n}" for n in range(100)]
    assert ids(searcher_of({"a": "w7 w8 台风", "b": "w9", "c": "oak"}).search(f"{' '.join(words)} 台风")) == [
        "a",
        "b",
    ]


def test_like_finds_the_same_subject_and_not_itself():
    texts = {"a": "湿地为候鸟提供食物", "b": "候鸟在湿地过冬", "c": "湿地公园开放", "d": "电池回收"}
    assert ids(searcher_of(texts).like("a")) == ["b", "c"]
    with pytest.raises(UsageError, match="no document has the id"):
        searcher_of(texts).like("e")


def test_a_users_own_scorer(monkeypatch):
    monkeypatch.setattr(scorers, "_scorers", dict(scorers._scorers))
    searcher = searcher_of({"a": "soil soil", "b": {"title": "soil", "text": "rain"}})
    register_scorer("titles", lambda word: word.counts + 9 * word.title_counts)
    assert searcher.rank(["soil"], scorer="titles") == [[("b", 10), ("a", 2)]]
    with pytest.raises(UsageError, match="finite number"):
        searcher.search("soil", scorer=lambda word: word.counts * np.nan)
    with pytest.raises(UsageError, match="built-in"):
        register_scorer("bm25", scorers.tfidf)


@pytest.mark.parametrize("scorer", scorers.scorer_names())
def test_collections_without_words(scorer):
    assert searcher_of({}).search("soil 台风", scorer=scorer, collapse=True, group=True).total == 0
    assert ids(searcher_of({"a": "to be", "b": "!"}).search("be", scorer=scorer)) == ["a"]


def test_a_paper_is_found_by_the_words_that_cite_it():
    collection = Memory([Document("soil cores", "a"), Document("oak trees", "b")])
    cited = {Field.CITING: index_document("a drought survey", collection.analyzer)[Field.WORDS]}
    collection.citing = CitingWords(Index([Segment(build_segment([cited]))]), np.array([1]))
    (hit,) = Searcher(collection).search("drought", explain=True)
    assert (hit.id, [part.kind for part in hit.explanation]) == ("b", ["cited as"])


def parts_of(searcher, query, id):
    (hit,) = (hit for hit in searcher.search(query, explain=True) if hit.id == id)
    return {(part.kind, part.term): part.score for part in hit.explanation}


@pytest.mark.parametrize("filler", ["请问", "是否", "现在"])
def test_a_subject_outweighs_filler_that_is_as_rare_in_the_library(filler):
    searcher = searcher_of({"a": f"{filler}，粮食", "b": "押金，粮食", "c": "粮食"})
    first, second = searcher.search(f"{filler}押金")
    assert (first.id, second.id) == ("b", "a")
    assert first.score > 1.2 * second.score


def test_a_chinese_word_counts_for_more_in_the_opening():
    filler = "会议讨论了粮食、道路和学费。" * 4
    assert ids(searcher_of({"a": f"{filler}台风。", "b": f"台风。{filler}"}).search("台风")) == ["b", "a"]


def test_neighbouring_characters_count_however_the_words_were_cut():
    searcher = searcher_of({"a": "押金，车库", "b": "押金，库车", "c": "粮食"})
    assert ("characters across words", "车库") in parts_of(searcher, "汽车库房押金", "a")
    assert ids(searcher.search("汽车库房押金")) == ["a", "b"]
    searcher = searcher_of({"a": "押金，停车", "b": "粮食"})
    assert ("characters in a word", "停车") in parts_of(searcher, "停车场押金", "a")


def test_a_word_repeated_without_end_gains_no_more():
    searcher = searcher_of({"a": "台风", "b": "粮食"})
    assert searcher.rank(["台风，" * 6]) == searcher.rank(["台风，" * 60]) != searcher.rank(["台风"])


def test_places_by_document_equal_a_count():
    chance = random.Random(7)
    for size in range(12):
        pairs = sorted({(chance.randrange(5), chance.randrange(9)) for _ in range(size)})
        places = np.array([(number << matching.POSITION_BITS) + at for number, at in pairs], np.int64)
        documents, counts, _ = matching.by_document(places)
        assert dict(zip(documents, counts, strict=True)) == Counter(number for number, _ in pairs)
