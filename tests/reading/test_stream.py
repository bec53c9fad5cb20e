import io
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from reading.samples import BRIDGE, FERRY, STRAW, blocks, only, refusal, rows, rows_and_errors, write

import wenmai
from wenmai import read
from wenmai.api.work import Work
from wenmai.core import limits
from wenmai.core.document import Origin
from wenmai.core.errors import LimitError, ReadError, UsageError
from wenmai.reading.tables import records
from wenmai.runtime import parallel


def pipe_in(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_a_file_is_named_as_given_and_knows_its_origin():
    document = only("./资料/a.TXT", f"{STRAW}\n\n{BRIDGE}\n")
    assert (document.id, document.origin) == ("./资料/a.TXT", Origin(str(Path("资料/a.TXT").resolve())))
    assert blocks(document) == [("prose", STRAW), ("prose", BRIDGE)]


def test_a_plain_file_takes_its_title_block_as_title():
    assert only("a.txt", f"秸秆还田试验\n\n{STRAW}\n\n{BRIDGE}").title == "秸秆还田试验"


def test_folders_are_read_in_order_without_hidden_or_lock_files():
    for name in ("b.txt", "a/z.log", "c", ".git/config", ".DS_Store", "~$draft.docx", "Thumbs.db"):
        write(f"in/{name}", FERRY)
    assert [Path(id).as_posix() for id, _ in rows("in")] == ["in/a/z.log", "in/b.txt", "in/c"]


def test_a_file_named_twice_is_one_document():
    path = write("in/a.txt", FERRY)
    assert rows(path, "in", Path(path).resolve()) == [(path, FERRY)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_odd_entries_in_a_folder_neither_loop_nor_block():
    write("in/a.txt", FERRY)
    Path("in/again").symlink_to(".")
    Path("in/broken").symlink_to("absent")
    os.mkfifo("in/pipe")
    assert rows_and_errors("in") == (
        [("in/a.txt", FERRY)],
        ["in/broken: no such file or folder", "in/pipe: it is not an ordinary file"],
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n", "no text"),
        ("a.html", b"<script>load()</script>", "no text"),
        ("a.csv", b"id,text\n", "no text"),
        ("a.json", b"[]", "no text"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\1\2", "picture is damaged"),
        ("a.caj", b"CAJ", "PDF"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged"),
        ("a.docx", b"PK\3\4cut", "damaged"),
        ("a.xlsx", b"PK\3\4cut", "damaged"),
        ("a.pdf", b"%PDF-1.7 cut", "damaged"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(name, content, cause):
    message = refusal(write(name, content))
    assert message.startswith(f"{name}: ")
    assert cause in message


def test_missing_inputs_and_empty_folders_are_named():
    Path("empty").mkdir()
    assert refusal("absent.txt") == "absent.txt: no such file or folder"
    assert refusal("empty") == "empty: the folder holds no files"
    assert refusal("") == ": the file name is empty"


def test_limits_are_named(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 10)
    assert "limit" in refusal(write("a.txt", FERRY))
    assert "limit of 10 characters" in refusal("a.txt", lines=True)
    assert "limit of 10 characters" in refusal(write("a.json", '[{"text": "' + FERRY * 9000 + '"}]'))


def test_without_a_handler_the_first_error_is_raised():
    documents = read(write("a.txt", FERRY), "absent.txt")
    assert next(documents).text == FERRY
    with pytest.raises(ReadError, match="absent"):
        next(documents)


def test_lines_keep_their_numbers():
    path = write("a.txt", f"{STRAW}\r\n\r\n  {BRIDGE}\u2028same line")
    assert rows(path, lines=True) == [("1", STRAW), ("3", f"  {BRIDGE}\u2028same line")]
    assert [id for id, _ in rows(path, write("b.txt", FERRY), lines=True)] == [
        "a.txt:1",
        "a.txt:3",
        "b.txt:1",
    ]


@pytest.mark.parametrize(
    ("content", "options", "wanted"),
    [
        (STRAW.encode("gbk"), {}, [("-", STRAW)]),
        (b"[1] Ash A. Straw mulch.", {}, [("-", "[1] Ash A. Straw mulch.")]),
        (b'{"text": "one"}\n{"text": "two"}\n', {}, [("1", "one"), ("2", "two")]),
        ('{"text": "one"}\r\n{"text": "two"}'.encode("utf-16"), {}, [("1", "one"), ("2", "two")]),
        (b'[{"id": 7, "text": "one"}]', {}, [("7", "one")]),
        (b"<!DOCTYPE html><p>one</p>", {}, [("-", "one")]),
        (b"id,text\nx,one\n", {"format": "CSV"}, [("x", "one")]),
        (b'{"text": "one"}', {"format": "txt"}, [("-", '{"text": "one"}')]),
    ],
)
def test_standard_input_is_told_by_content_or_option(monkeypatch, content, options, wanted):
    pipe_in(monkeypatch, content)
    assert rows("-", "-", **options) == wanted


def test_an_unknown_format_is_a_wrong_call():
    with pytest.raises(UsageError, match="unknown input format"):
        read("-", format="exe")


def test_both_sides_of_a_clash_are_qualified():
    first = write("a.csv", "id,text\n1,one\n2,two\nc.txt,three\n")
    second = write("b.jsonl", '{"id": 2, "text": "four"}\n{"text": "five"}\n')
    ids = [id for id, _ in rows(first, second, write("c.txt", "six"))]
    assert ids == ["1", "a.csv:2", "a.csv:c.txt", "b.jsonl:2#1", "b.jsonl:2#2", "c.txt"]


def test_a_table_without_ids_is_read_once(monkeypatch):
    monkeypatch.setattr(records, "_record", spy := Mock(wraps=records._record))
    write("a.csv", "stars,text\n" + f"5,{STRAW}\n" * 1000)
    assert [document.id for document in read("a.csv")] == [str(number) for number in range(1, 1001)]
    assert spy.call_count < 1500


def test_a_short_first_row_does_not_hide_a_column_of_ids():
    write("a.csv", f"text,id\n{STRAW}\n{STRAW},x\n{STRAW},x\n")
    assert [document.id for document in read("a.csv")] == ["1", "a.csv:x#2", "a.csv:x#3"]


def test_ids_repeated_in_one_table_are_told_apart_by_row():
    path = write("a.csv", "id,text\nx,one\ny,two\nx,three\n")
    assert [id for id, _ in rows(path)] == ["a.csv:x#1", "y", "a.csv:x#3"]


def id_and_process(document):
    if document.text == "too much":
        raise LimitError("past the limit")
    return document.id, os.getpid()


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_errors_and_progress_keep_input_order(monkeypatch, jobs):
    monkeypatch.setattr(parallel, "SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr(parallel, "BATCH_WEIGHT", 1)
    lines = [
        json.dumps({"id": "r1", "text": FERRY}),
        "{",
        '"too much"',
        json.dumps({"id": "r4", "text": STRAW}),
    ]
    inputs = [write("a.txt", FERRY), "absent", write("b.jsonl", "\n".join(lines)), write("c.txt", " ")]
    events, processes, shares = [], set(), []
    work = Work(lambda error: events.append(error.source), None, shares.append, jobs)
    for id, process in work.each(id_and_process, read(inputs)):
        events.append(id)
        processes.add(process)
    assert events == ["a.txt", "absent", "r1", "b.jsonl, row 2", "b.jsonl, row 3", "r4", "c.txt"]
    assert (len(processes) > 1) == (jobs > 1)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


def test_a_text_file_loads_no_other_format_library():
    code = "import sys; from wenmai import read; list(read('a.txt')); print(*sys.modules)"
    write("a.txt", FERRY)
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "pyromark", "pypdfium2", "python_calamine", "trafilatura"} & set(loaded.split())


@pytest.mark.parametrize(("room", "readings"), [(10**6, 1), (2000, 2), (0, 2)])
def test_a_table_that_fits_in_memory_is_read_once(tmp_path, room, readings, monkeypatch):
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(f'{{"id": {n % 8}, "text": "Row {n}."}}\n' for n in range(9)) + "{broken\n")
    calls, read_records = [], records.read_records
    monkeypatch.setattr(records, "read_records", lambda source: calls.append(source) or read_records(source))
    monkeypatch.setattr(records, "_KEPT_BYTES", room)
    errors = []
    found = [(document.id, document.text) for document in wenmai.read(path, on_error=errors.append)]
    assert [text for _, text in found] == [f"Row {n}." for n in range(9)]
    assert found[0][0].endswith("0#1")
    assert found[1][0] == "1"
    assert (len(errors), len(calls)) == (1, readings)
