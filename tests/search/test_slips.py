import pytest
from search.memory import ids, searcher_of

TEXTS = {
    "port": "The harbour hired a dredger, and stored information on its batteries in the heat.",
    "zh": "港口的疏浚船只每天清理航道。绿色新能源汽车停在银行门口。",
    "panda": "大熊猫住在西安。",
    "gone": "Zeppelins landed. 飞艇降落。",
}
SEARCHER = searcher_of(TEXTS, per_segment=2, removed=["gone"])


@pytest.mark.parametrize(
    ("query", "meant", "id"),
    [
        ("harbuor dreger", "harbour dredger", "port"),
        ("informaton", "information", "port"),
        ("batteyr", "battery", "port"),
        ("drredgerr", "dredger", "port"),
        ("+Harbuor AND dredger -zeppelni", "+harbour AND dredger -zeppelni", "port"),
        ("舒俊", "疏浚", "zh"),
        ("+疏浚传只", "+疏浚船只", "zh"),
        ("shujun", "疏浚", "zh"),
        ("shū jùn", "疏浚", "zh"),
        ("xinnengyuanqiche", "新能源汽车", "zh"),
        ("yinhang gangkou", "银行 港口", "zh"),
        ("lvse AND hangdao", "绿色 AND 航道", "zh"),
        ("xiongmao", "熊猫", "panda"),
        ("xi'an", "西安", "panda"),
    ],
)
def test_a_query_that_finds_nothing_is_mended_and_says_so(query, meant, id):
    results = SEARCHER.search(query)
    assert (results.corrected, ids(results), results.query) == (meant, [id], query)
    assert results.notes == (f"no document holds {query}, so these are the hits for {meant}",)
    assert ids(SEARCHER.search(query, passages=True)) == [id]


@pytest.mark.parametrize(
    "query",
    [
        '"harbuor"',
        "wheat",
        "hta",
        "qzxvbn",
        "zeppelni",
        "feiting",
        "量子力学",
        "harbuor AND 熊猫",
        "dredger2x",
    ],
)
def test_nothing_is_made_up(query):
    results = SEARCHER.search(query)
    assert (results.total, results.corrected) == (0, None)


def test_shared_characters_hide_no_slip_and_still_find_an_abbreviation():
    searcher = searcher_of({"a": "宏观政策", "b": "关于宏大叙事", "c": "环境保护", "d": "群山环抱"})
    assert (searcher.search("宏关").corrected, ids(searcher.search("宏关"))[0]) == ("宏观", "a")
    assert (searcher.search("环保").corrected, ids(searcher.search("环保"))) == (None, ["c"])


def test_one_chance_likeness_among_strange_words_is_no_slip():
    searcher = searcher_of({"a": "The door was open."})
    assert searcher.search("dolor").corrected == "door"
    assert not searcher.search("lorem ipsum dolor")


def test_a_query_that_finds_something_is_left_alone():
    assert SEARCHER.search("harbuor dredger").corrected is None


@pytest.mark.parametrize("option", ["correct", "operators"])
def test_it_can_be_switched_off(option):
    assert not SEARCHER.search("harbuor", **{option: False}).total
