import json

import pytest

LINES = "如何重置密码？\n\n=1+1\a is what\n请问怎么重置密码\n"


def test_lines_come_back_as_lines(shell):
    path = shell.file("q.txt", LINES)
    (found,) = shell.records(
        "group", path, "--lines", "--duplicates", "--threshold", 0.8, "--write-unique", "out.txt"
    )
    assert (found["group"], found["ids"], found["scores"]) == (1, ["1", "4"], [1, 1])
    assert (shell.folder / "out.txt").read_text("utf-8") == "如何重置密码？\n=1+1\a is what\n"


def test_a_table_keeps_its_columns_and_its_rows_without_text(shell):
    path = shell.file("t.csv", "编号,标题,正文,来源\n07,甲,今天下雨,a\n08,甲,今天下雨。,a\n09,,,c\n")
    shell.records("group", path, "--duplicates", "--write-unique", "out.csv")
    written = (shell.folder / "out.csv").read_text("utf-8-sig").splitlines()
    assert written == ['编号,标题,正文,"来源"', "07,甲,今天下雨,a", "09,,,c"]


@pytest.mark.parametrize("piped", [False, True])
def test_numbered_rows_keep_their_numbers(shell, piped):
    rows = [{"text": text, "tags": [1]} for text in ("red fox", "Red fox!", "blue hen")]
    path = shell.table("t.jsonl", rows)
    given = (shell.folder / path).read_text() if piped else None
    shell.records("group", "-" if piped else path, "--duplicates", "--write-unique", "o.jsonl", input=given)
    written = list(map(json.loads, (shell.folder / "o.jsonl").read_text().splitlines()))
    assert written == [{"id": "1", **rows[0]}, {"id": "3", **rows[2]}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "either"),
        (["--topics", 2, "--duplicates"], "either"),
        (["--topics", 2, "--threshold", 0.5], "not to topics"),
        (["--topics", 10**6], "at most"),
        (["--duplicates", "--lines", "--write-unique", "q.txt"], "is an input"),
        (["--duplicates", "--write-unique", "o.txt"], "--lines"),
        (["--duplicates", "--write-unique", "o.csv", "-o", "o.csv"], "different files"),
    ],
)
def test_wrong_calls(shell, options, message):
    result = shell.run("group", shell.file("q.txt", LINES), *options)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert (shell.folder / "q.txt").read_text("utf-8") == LINES


def test_fewer_topics_than_asked_for(shell):
    result = shell.run("group", shell.file("q.txt", "cats\ndogs\n"), "--lines", "--topics", 3)
    assert "Topic 2 (1) · dogs" in result.stdout
    assert "only 2 of the 3" in result.stderr


def test_labels_from_subfolders(shell):
    shell.file("ex/pets/old/a.txt", "cats and dogs")
    shell.file("ex/money/a.txt", "bank loans")
    shell.file("ex/notes.txt", "loose")
    result = shell.run("classify", shell.file("q.txt", "a cat\nzebra\n"), "--lines", "--examples", "ex")
    assert result.exit_code == 0
    assert [line.split()[3] for line in result.stdout.splitlines()[1:2]] == ["pets"]
    assert "no label: ex/notes.txt:1" in result.stderr
    assert "no word with any example: 2" in result.stderr


def test_labels_from_a_field(shell):
    examples = shell.table("ex.jsonl", [{"text": "tasty", "stars": 5}, {"text": "cold", "stars": 1}])
    call = (
        "classify",
        shell.table("n.jsonl", [{"text": "cold rice"}, {"text": "x"}]),
        "--examples",
        examples,
    )
    assert [record["label"] for record in shell.records(*call, "--label-field", "stars")] == ["1", None]
    assert "no example has a label" in shell.run(*call).stderr


def test_meaning_groups_a_translation_but_drops_nothing(shell, tiny_model):
    corpus = shell.table("news.jsonl", [{"text": "Owls hunt mice"}, {"text": "猫头鹰捕食老鼠"}])
    options = ("group", corpus, "--duplicates", "--model", tiny_model)
    assert [record["ids"] for record in shell.records(*options)] == [["1", "2"]]
    assert "does not go with --meaning" in shell.run(*options, "--write-unique", "out.csv").stderr
