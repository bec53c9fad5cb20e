from dataclasses import replace

import pytest

import wenmai

FRUIT = "苹果/n 香蕉/n\n苹果/n 香蕉/n 葡萄/n\n\n葡萄/n 汽车/n\n汽车/n 火车/n\n"
CLASSIC = ("--lines", "--segmented", "--classic")


def ids(records):
    return [(record["a"], record["b"]) for record in records]


def test_the_classic_export_counts_no_blank_line(shell):
    result = shell.run("similar", shell.file("c.txt", FRUIT), *CLASSIC, "--all", "--format", "pairs")
    assert result.stdout.splitlines() == ["1:2 0.816497", "2:4 0.408248", "4:5 0.707107"]


def test_stored_vectors_give_the_same_pairs(shell):
    corpus = shell.file("c.txt", FRUIT)
    assert shell.run("vectorize", corpus, *CLASSIC, "-o", "v.jsonl").exit_code == 0
    assert shell.records("similar", "v.jsonl", "--vectors") == shell.records("similar", corpus, *CLASSIC)


def test_the_extension_html_gives_a_heat_map(shell):
    assert shell.run("similar", shell.file("c.txt", FRUIT), *CLASSIC, "-o", "map.html").exit_code == 0
    assert "0.816497" in (shell.folder / "map.html").read_text(encoding="utf-8")


def test_against_tells_apart_rows_of_one_number(shell):
    new, old = shell.file("new.txt", "owl barn\nowl bat\n"), shell.file("old.txt", "bat cave\nbarn door\n")
    found = shell.records("similar", new, "--against", old, "--lines", "--all")
    assert ids(found) == [("new.txt:1", "old.txt:2"), ("new.txt:2", "old.txt:1")]
    assert "old.txt:2  barn door" in shell.run("similar", new, "--against", old, "--lines").stdout
    assert "is an input" in shell.run("similar", new, "--against", old, "-o", old).stderr


@pytest.mark.parametrize("measure", ["cosine", "dice"])
@pytest.mark.parametrize("wanted", [("--all",), ("-n", 1)])
def test_a_document_in_both_sets_never_meets_itself(shell, measure, wanted):
    a, b = shell.file("all/a.txt", "owl barn"), shell.file("all/b.txt", "owl bat")
    options = (*wanted, "--measure", measure)
    assert ids(shell.records("similar", b, "--against", "all", *options)) == [(b, a)]
    assert shell.records("similar", "all", "--against", "all", *options) == shell.records(
        "similar", "all", *options
    )


@pytest.mark.parametrize("given", [["a", "b", "c"], ["a", "b", "a"], [None, "1", None], ["a", "a", "a#1"]])
def test_pairs_bear_the_ids_that_reading_gives(shell, given):
    table = shell.table("rows.jsonl", [{"id": id, "text": f"owl {n}"} for n, id in enumerate(given)])
    a, b, c = (record["id"] for record in shell.records("text", table))
    assert ids(shell.records("similar", table, "--all")) == [(a, b), (a, c), (b, c)]
    assert f"{c}  owl 2" in shell.run("similar", table).stdout


def test_documents_that_a_program_stored_need_no_origin_of_their_own(shell):
    (whole,) = wenmai.read(shell.file("whole.txt", "owl barn. owl bat."))
    parts = [replace(whole, id=text, text=text, blocks=()) for text in ("owl barn", "owl bat")]
    wenmai.Library("library").add([*parts, wenmai.Document("elm", "c"), wenmai.Document("elm tree", "d")])
    wanted = {frozenset(("owl barn", "owl bat")), frozenset("cd")}
    assert set(map(frozenset, ids(shell.records("similar", "library")))) == wanted
    assert [(pair.a, pair.b) for pair in wenmai.similar(parts, against=parts)] == [("owl barn", "owl bat")]


def test_no_pair_gets_a_reason(shell):
    corpus = shell.file("c.txt", "owl barn\nowl bat\n")
    assert "no pair scores 0.99" in shell.run("similar", corpus, "--lines", "--min-score", 0.99).stderr
    result = shell.run("similar", corpus, "--lines", "--classic")
    assert (result.exit_code, "with two documents" in result.stderr) == (1, True)


def test_compare_shows_the_shared_words(shell):
    a, b = shell.file("a.txt", "Owls hunt mice."), shell.file("b.txt", "An owl sleeps.")
    assert shell.records("compare", a, b, "--measure", "jaccard") == [
        {"id": "a.txt:b.txt", "score": 0.25, "terms": [{"text": "Owls", "score": 0.25}]}
    ]
    assert "Owls" in shell.run("compare", a, b).stdout
    assert shell.records("compare", a, a)[0]["score"] == 1
    missing = shell.run("compare", a, "absent.txt")
    assert (missing.exit_code, missing.stdout, "absent.txt" in missing.stderr) == (1, "", True)
    assert shell.run("compare", "absent.txt", "gone.txt").stderr.count("no such file") == 2


@pytest.mark.parametrize(
    ("header", "options"),
    [("A,B", ()), ("old,new", ()), ("句子1,句子2", ()), ("left,right", ("--columns", "left", "right"))],
)
def test_compare_reads_a_table_of_pairs(shell, header, options):
    table = shell.file("p.csv", f"编号,{header}\n007,猫头鹰,猫头鹰\n008,石桥,\n", "utf-8-sig")
    found = shell.records("compare", "--pairs", table, *options)
    assert [(record["id"], record["score"]) for record in found] == [("007", 1), ("008", 0)]


def test_a_bad_row_is_named_and_the_rest_are_compared(shell):
    table = shell.table("p.jsonl", [{"a": "owl"}, {"a": "bat", "b": "bat"}])
    result = shell.run("compare", "--pairs", table, "--format", "csv")
    assert (result.exit_code, "row 1" in result.stderr) == (1, True)
    assert result.stdout.splitlines()[1:] == ["2,1.0,bat 1.0,,"]


@pytest.mark.parametrize(
    "call",
    [
        "compare c.txt",
        "compare c.txt c.txt --lines",
        "compare --pairs p.jsonl",
        "similar c.txt --all -n 2",
        "similar c.txt --min-df some",
        "similar c.txt --vectors --measure bm25",
    ],
)
def test_wrong_calls(shell, call):
    shell.file("c.txt", FRUIT), shell.table("p.jsonl", [{"left": "owl", "middle": "elk", "right": "bat"}])
    assert shell.run(*call.split()).exit_code == 2


def test_a_shared_character_is_not_shown_as_a_shared_word(shell):
    files = shell.file("a.txt", "小孩在騎馬"), shell.file("b.txt", "孩子在骑马")
    (found,) = shell.records("compare", *files)
    assert [(t["text"], t.get("within")) for t in found["terms"]] == [
        ("騎馬", None),
        ("孩", ["小孩", "孩子"]),
    ]
    words, characters = shell.run("compare", *files).stdout.split("Character of different words")
    assert "孩" not in words
    assert "孩 (in 小孩 and 孩子)" in characters
