import subprocess
import sys

import pytest

from wenmai import Document, Library
from wenmai.output.hits import hits_view
from wenmai.output.terminal import styled

ROWS = [
    {"id": "a 1", "title": "Bulbs", "text": "Tulip bulbs go in during autumn.", "year": 2020},
    {"id": "b", "title": "Fields", "text": "Tulip fields open in spring.", "year": 2023},
    {"id": "c", "title": "Trees", "text": "Oak trees line the fields.", "year": 2023},
    {"id": "d", "title": "颱風", "text": "颱風影響鐵路運輸。", "year": 2024},
]


@pytest.fixture(autouse=True)
def library(shell):
    assert shell.run("index", "library", shell.table("in.jsonl", ROWS)).exit_code == 0


def found(shell, *args):
    return [hit["id"] for hit in shell.records("search", "library", *args)]


def test_a_record(shell):
    (hit,) = shell.records("search", "library", "台风")
    assert [hit[key] for key in ("query", "rank", "id", "title")] == ["台风", 1, "d", "颱風"]
    assert (hit["snippet"], hit["passages"][0]["highlights"]) == ("颱風影響鐵路運輸。", [[0, 2]])


def test_a_leading_minus_is_not_an_option(shell):
    assert found(shell, "-oak", "fields", "-n", 5) == ["b"]
    assert found(shell, "-n1", "-north tulip -autumn") == ["b"]
    assert not (shell.folder / "ak").exists()


def test_like_and_where(shell):
    assert sorted(found(shell, "--like", "b")) == ["a 1", "c"]
    assert found(shell, "--like", "b", "--where", "year:>2020") == ["c"]
    assert found(shell, "--where", "year:2024") == ["d"]


def test_readable_output(shell):
    result = shell.run("search", "library", "tulip", "--explain", "--collapse", "--group")
    assert "«Tulip» fields open in spring." in result.stdout
    assert "Topic 1" in result.stdout
    assert "Documents" in result.stdout
    assert "2 documents match" in result.stderr


def test_a_terminal_gets_colour_and_none_of_the_texts_own_codes(tmp_path, monkeypatch):
    library = Library(tmp_path / "own")
    library.add([Document("«Oak» \x1b[2J and elm", id="a"), Document("elm \ufdd0", id="b")])
    lines = list(hits_view().readable(library.search("elm")))
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = "".join(map(styled, lines))
    assert "«Oak» \ufffd[2J and \x1b[31melm\x1b[39m" in shown
    assert "«elm» \ufdd0" in shown
    monkeypatch.setenv("NO_COLOR", "1")
    assert "and «elm»" in "".join(map(styled, lines))


def test_a_lost_catalog_is_named(shell):
    (shell.folder / "library" / "wenmai.sqlite").unlink()
    assert "wenmai.sqlite, is missing" in shell.run("search", "library", "oak").stderr


def test_tables_gain_a_column_for_each_option(shell):
    output = shell.run("search", "library", "oak", "--explain", "--format", "csv").stdout
    assert output.splitlines()[0].endswith('query,rank,id,title,score,snippet,"explanation"')


@pytest.mark.parametrize(
    "args",
    [(), ("oak", "--like", "b"), ("--like", "z"), ("oak", "--where", "year"), ("oak", "-n"), ("--bogus",)],
)
def test_wrong_calls(shell, args):
    assert shell.run("search", "library", *args).exit_code == 2


def test_a_run_is_written_and_scored(shell):
    queries = shell.table("q.jsonl", [{"qid": "x", "query": "-autumn"}, {"qid": "y", "query": "fields"}])
    assert shell.run("search", "library", "--queries", queries, "-o", "mine.run").exit_code == 0
    assert (shell.folder / "mine.run").read_text().startswith("x Q0 a%201 1 ")
    judgements = shell.file("qrels.tsv", "query-id\tcorpus-id\tscore\nx\ta 1\t1\ny\tc\t1\n")
    worse = shell.file("worse.run", "x Q0 b 1 1 worse\ny Q0 c 1 1 worse\n")
    mine, other = shell.records("evaluate", "search", judgements, "mine.run", worse, "-m", "RR@10")
    assert (mine["score"], other["score"], other["difference"]) == (0.75, 0.5, -0.25)
    assert "nDCG@10" in shell.run("evaluate", "search", judgements, "mine.run", worse).stdout


def test_one_query_past_the_limit_does_not_stop_the_rest(shell):
    queries = shell.file("q.txt", "tulip " * 2000 + "\noak\n")
    result = shell.run("search", "library", "--queries", queries, "--lines", "--format", "trec")
    assert (result.exit_code, result.stdout.split()[:3]) == (1, ["2", "Q0", "c"])
    assert "limit" in result.stderr


def test_one_search_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "wenmai", "search", "library", "tulip 台风"]
    imported = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr.split()
    assert {"numpy", "numba", "scipy", "sklearn"}.intersection(imported) == {"numpy"}


def test_passages(shell):
    (hit,) = shell.records("search", "library", "--passages", "spring")
    keys = "id", "start", "end", "text", "page", "heading", "highlights"
    assert [hit[key] for key in keys] == ["b", 0, 28, "Tulip fields open in spring.", None, "", [[21, 27]]]
    asked = shell.table("asked.jsonl", [{"id": "q", "text": "autumn"}])
    (hit,) = shell.records("search", "library", "--queries", asked, "--passage-length", 18)
    assert (hit["query"], hit["text"]) == ("q", "during autumn.")

    def written(format):
        return shell.run("search", "library", "--passages", "autumn", "--format", format).stdout

    assert "query,rank,id,title,start,end,text,score,page," in written("csv")
    assert written("trec").startswith("1 Q0 a%201#0-32 1 ")
    assert "characters 0–32\n     Tulip bulbs go in during «autumn»." in written("text")
