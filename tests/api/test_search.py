from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import wenmai
from wenmai.core import limits
from wenmai.core.messages import worded

TEXTS = {"owls": "Barn owls hunt voles.", "voles": "Voles hide in rough grass.", "marsh": "候鸟在湿地过冬。"}


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = wenmai.Library("library")
    made.add([wenmai.Document(text, id, metadata={"size": len(id)}) for id, text in TEXTS.items()])
    return made


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    "queries",
    [
        {"first": "owl", "second": None, "third": "湿地"},
        pd.Series(["owl", None, "湿地"]),
        pd.DataFrame({"year": [1, 2, 3], "text": ["owl", None, "湿地"]}),
        pl.DataFrame({"year": [1, 2, 3], "text": ["owl", None, "湿地"]}),
        [wenmai.Document("owl"), "", "湿地"],
    ],
)
def test_rank_gives_a_list_for_the_text_of_each_row(library, queries):
    assert [[id for id, _ in hits] for hits in library.rank(queries)] == [["owls"], [], ["marsh"]]


def test_each_result_is_named_for_its_query(library):
    found = list(library.search_each({"a": "-owl", "b": "trout"}, filters={"size": 4}))
    assert [(results.query, ids(results)) for results in found] == [("a", ["owls"]), ("b", [])]
    assert found[0][0].query == "a"


def test_a_column_of_query_ids_is_used_unless_another_is_chosen(library):
    Path("queries.csv").write_text("qid,name,text\n7,first,owl\n", encoding="utf-8")
    assert next(library.search_each(Path("queries.csv"))).query == "7"
    assert next(library.search_each(wenmai.read("queries.csv", id_field="name"))).query == "first"


def test_a_query_may_be_the_name_of_a_file(library):
    Path("owls").mkdir()
    assert [ids(results) for results in library.search_each(["owls"])] == [["owls"]]
    assert library.rank({"a": "owls"})[0][0][0] == "owls"


def test_a_file_of_several_lines_brings_a_notice_and_a_long_query_an_error(library):
    Path("queries.txt").write_text("owl\nmarsh\n", encoding="utf-8")
    notices, errors = [], []
    assert len(list(library.search_each(Path("queries.txt"), on_notice=notices.append))) == 1
    assert [notice.code for notice in notices] == ["search.one_query"]
    assert "--lines" in worded(notices[0], "command")
    found = library.search_each(["x" * (limits.QUERY_CHARACTERS + 1), "owl"], on_error=errors.append)
    assert [results.query for results in found] == ["2"]
    assert [(error.source, error.code) for error in errors] == [("query 1", "search.long_query")]


def test_a_wrong_call_fails_before_any_result_is_taken(library):
    with pytest.raises(wenmai.UsageError, match="scorer"):
        library.search_each(["owl"], scorer="best")
    with pytest.raises(wenmai.UsageError, match="not one"):
        library.search_each("owl")


def test_like_takes_a_text_that_is_not_stored(library):
    text = "The barn owls left when the grass was cut."
    assert ids(library.like(text=text)) == ids(library.like(wenmai.Document(text))) == ["owls", "voles"]
    assert ids(library.like(library.get("owls"))) == ids(library.like("owls")) == ["voles"]
    with pytest.raises(wenmai.UsageError, match="no document has the id"):
        library.like(text)
    with pytest.raises(wenmai.UsageError, match="either"):
        library.like("owls", text=text)


def test_like_finds_a_document_by_any_path_to_its_file(library):
    Path("note.txt").write_text("Barn owls nest in barns.", encoding="utf-8")
    library.index("note.txt")
    assert library.like(Path("note.txt").absolute()).query == "note.txt"
    assert ids(library.like("./note.txt", prefer_path=True)) == ["owls"]


def test_notes_are_messages(library):
    assert [note.code for note in library.search("?").notes] == ["search.no_words"]


def test_grouping_reads_more_hits_by_default_and_gives_each_its_topics_keywords(library):
    library.add([f"Owl number {n} eats {'voles' if n % 2 else 'beetles'}." for n in range(20)])
    grouped = library.search("owl", group=True)
    assert (len(library.search("owl")), len(grouped)) == (10, 21)
    assert {(hit.topic, hit.keywords) for hit in grouped} == {(t.topic, t.keywords) for t in grouped.topics}
