import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search.memory import ids, searcher_of

from wenmai import LimitError, UsageError
from wenmai.core import limits
from wenmai.search.scorers import scorer_names

TEXTS = {
    "a": "Tulip bulbs go in during autumn.",
    "b": "Tulip fields open in spring.",
    "c": "Fields of tulips and oak trees.",
    "cpp": "The C++ course starts at 10:30, see https://example.org/plan for more.",
    "flu": "COVID-19 closed the course.",
    "play": "To be or not to be.",
    "zh": "台风影响铁路运输，港口关闭。",
    "zh2": "铁路公司说运输正常。",
    "t": {"title": "Oak trees", "text": "They grow slowly."},
}
ROWS = {
    "1": {"year": 2019, "tags": ["soil", "Water"], "date": "2019-12-31", "城市": "臺北", "no": 10**18 + 1},
    "2": {"year": "2021", "tags": ["soil"], "date": "2021/6/5", "城市": "New Town", "no": 10**18},
    "3": {"year": 2023.0, "date": "2023年10月1日", "draft": True},
    "4": {"year": "unknown"},
}
SEARCHER = searcher_of(TEXTS)
TABLE = searcher_of({id: {"text": f"report {id}", "metadata": row} for id, row in ROWS.items()})


@pytest.mark.parametrize("scorer", scorer_names())
@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("tulip", "a b c"),
        ("zeppelin", ""),
        ('"tulip fields"', "b"),
        ("“tulip fields”", "b"),
        ("＂tulip fields＂ autumn", "b"),
        ('"fields of tulips"', "c"),
        ('"fields in tulips"', ""),
        ('"tulip', "a b c"),
        ("tulip -autumn", "b c"),
        ("tulip　－autumn", "b c"),
        ('tulip -"tulip fields"', "a c"),
        ("＋fields autumn", "b c"),
        ("+fields +oak", "c"),
        ("+zeppelin tulip", ""),
        ("tulip - autumn", "a b c"),
        ("tulip-autumn", "a b c"),
        ("C++", "cpp"),
        ("+C++", "cpp"),
        ("course -C++", "flu"),
        ("COVID-19", "flu"),
        ("10:30", "cpp"),
        ("https://example.org/plan", "cpp"),
        ("title:oak", "t"),
        ("oak -title:oak", "c"),
        ('"trees they"', ""),
        ("「铁路运输」", "zh"),
        ("关于“铁路运输”的消息", "zh"),
        ('"运输港口"', ""),
        ("铁路 -颱風", "zh2"),
        ('"to be or not to be"', "play"),
        ("or not", "play"),
        ("tulip AND autumn", "a"),
        ("tulip and autumn", "a b c"),
        ("tulip NOT autumn", "b c"),
        ("tulip AND NOT (autumn OR oak)", "b"),
        ("tulip -(autumn oak)", "b"),
        ("autumn OR fields AND oak", "a c"),
        ("(autumn OR fields) AND oak", "c"),
        ('"tulip bulbs" OR "oak trees"', "a c t"),
        ('spring "tulip bulbs" OR "oak trees"', "a c t"),
        ("NOT NOT autumn", "a"),
        ("(autumn)AND(tulip)", "a"),
        ("title:(oak OR tulip)", "t"),
        ("（台风 OR 公司）AND 港口", "zh"),
        ("铁路 NOT 台风", "zh2"),
        ("(tulip AND autumn", "a"),
        ("tulip) AND autumn)", "a"),
        ("autumn AND", "a"),
        ("OR autumn AND ?!", "a"),
        ("bulbs(autumn)", "a"),
        ("( )", ""),
        ("-tulip -铁路 -course", "play t"),
        ("", ""),
        ('?! "" -... +', ""),
    ],
)
def test_what_matches(query, wanted, scorer):
    assert sorted(ids(SEARCHER.search(query, scorer=scorer))) == wanted.split()


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("year:2021", "2"),
        ("report YEAR:2023", "3"),
        ("year:>2019", "2 3"),
        ("year:2019..2021", "1 2"),
        ("year:>=2020 year:<2023", "2"),
        ("year:2019 year:2023", "1 3"),
        ("-year:2019", "2 3 4"),
        ("tags:water", "1"),
        ("tags:soil year:..2020", "1"),
        ("tags:*", "1 2"),
        ("城市：台北", "1"),
        ('城市:"new town"', "2"),
        ("城市:new*", "2"),
        ("date:2021", "2"),
        ("date:2021-06..2023-10", "2 3"),
        ("draft:true", "3"),
        (f"no:{10**18}", "2"),
        ("id:4", "4"),
        ("year:1800", ""),
        ("year:2019 OR 城市:new*", "1 2"),
        ("year:(2019 OR 2023)", "1 3"),
        ("tags:soil AND tags:water", "1"),
        ("report NOT year:2019", "2 3 4"),
        ("(year:2019 OR draft:true) AND NOT tags:soil", "3"),
    ],
)
def test_filters(query, wanted):
    assert ids(TABLE.search(query)) == wanted.split()


def test_filters_can_be_given_apart_from_the_query():
    assert ids(TABLE.search("report", filters={"year": [2019, 2021], "tags": "water"})) == ["1"]
    with pytest.raises(UsageError, match="the fields are date"):
        TABLE.search("report", filters={"yaer": 2019})


def test_an_unknown_field_is_words_and_is_noted():
    results = SEARCHER.search("season:autumn")
    assert ids(results) == ["a"]
    assert "no document has a field named season" in results.notes[0]


@pytest.mark.parametrize("query", ["年份:>=2020", "城市：北京", "年份:(2020 OR 2021)"])
def test_an_unknown_chinese_field_is_noted_too(query):
    assert SEARCHER.search(query).notes[0].code == "search.field_as_words"


def test_a_colon_in_a_chinese_sentence_is_no_field():
    assert not SEARCHER.search("请问：台风来了，铁路还通吗？").notes


def test_an_operator_without_an_operand_is_noted():
    assert SEARCHER.search("tulip AND").notes[0].code == "search.lone_operator"


def test_brackets_past_the_limit_are_ignored_with_a_note():
    def nested(depth):
        return SEARCHER.search("(tulip AND " * depth + "autumn" + ")" * depth)

    assert (ids(nested(limits.QUERY_DEPTH)), nested(limits.QUERY_DEPTH).notes) == (["a"], ())
    assert (ids(nested(800)), nested(800).notes[0].code) == (["a"], "search.deep_brackets")
    assert ids(SEARCHER.search("NOT " * 2000 + "autumn")) == ["a"]


@pytest.mark.parametrize("passages", [False, True])
def test_operators_are_those_of_logic(passages):
    chance, words = random.Random(5), ["heron", "otter", "湿地", "候鸟"]
    held = {str(n): [word for bit, word in enumerate(words) if n >> bit & 1] for n in range(16)}
    searcher = searcher_of({id: ", ".join(["marsh", *own]) for id, own in held.items()})

    def expression(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(words)
        shape = chance.choice(["{} AND {}", "{} OR {}", "({} OR {})", "({} AND {})", "NOT ({})", "NOT {}"])
        return shape.format(expression(depth - 1), expression(depth - 1))

    for query in (expression(3) for _ in range(80)):
        wanted = {id for id, own in held.items() if eval(query.lower(), {w: w in own for w in words})}
        assert set(ids(searcher.search(query, 16, passages=passages))) == wanted, query


def test_operators_bind_each_passage():
    searcher = searcher_of(
        {"a": "Herons and otters share the marsh. Herons nest in alders. Otters eat eels."}
    )
    found = searcher.search("(heron AND NOT otter) OR eel", passage_length=36)
    assert sorted(hit.text for hit in found) == ["Herons nest in alders.", "Otters eat eels."]


def test_plain_queries_have_no_operators():
    assert ids(SEARCHER.search('-autumn "bulbs tulip"', operators=False))[0] == "a"
    assert SEARCHER.rank(["-autumn"])[0][0][0] == "a"


def test_a_query_past_the_limit_is_refused():
    assert SEARCHER.search("x" * limits.QUERY_CHARACTERS).total == 0
    with pytest.raises(LimitError, match="limit"):
        SEARCHER.search("x" * (limits.QUERY_CHARACTERS + 1))


PIECES = [
    *"()（）",
    " AND ",
    " OR ",
    " NOT ",
    "in:",
    "IT",
    "tielu",
    "reprot",
    *'+-－"“”「」:： \n\0\ud83d*<=²ﬁ铁',
    "..",
    "year:",
    "title:",
    "id:",
    "date:",
    "1e999",
    "the",
    "report",
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.sampled_from(scorer_names()))
def test_every_string_is_a_query(query, scorer):
    for searcher in (SEARCHER, TABLE):
        results = searcher.search(query, scorer=scorer, explain=True)
        assert len(set(ids(results))) == results.total
