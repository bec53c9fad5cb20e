import csv
import json
import os
import zipfile
from pathlib import Path

import pytest
from copying.texts import BRIDGE, FERRY, PHARMACY, STRAW, size, thesis
from python_calamine import CalamineWorkbook
from reading.pdf.pdf_writer import Sheet, write_pdf
from reading.word_files import docx, paragraph
from samples import BATTERIES, PARK


def sources(record):
    return [source["id"] for source in record["sources"]]


def test_files_of_one_name_are_two_documents(shell):
    new, old = shell.file("new/论文.txt", STRAW), shell.file("old/论文.txt", BRIDGE + STRAW)
    (record,) = shell.records("check", new, "--against", old)
    (passage,) = record["passages"]
    assert (record["ratio"], record["checked"], passage["source"]) == (1, size(STRAW), old)
    assert (BRIDGE + STRAW)[passage["source_start"] : passage["source_end"]] == passage["text"] == STRAW


@pytest.mark.parametrize("options", [(), ("--only-against",)])
@pytest.mark.parametrize("archive", [["./all"], ["library"], ["library", "all"]])
def test_a_document_is_not_its_own_source_and_a_source_counts_once(shell, archive, options):
    shell.file("all/a.txt", STRAW + BRIDGE), shell.file("all/b.txt", STRAW), shell.file("all/c.txt", FERRY)
    assert shell.run("index", "library", "all").exit_code == 0
    against = [word for name in archive for word in ("--against", name)]
    records = shell.records("check", "all", *against, *options)
    assert [[p["source"] for p in r["passages"]] for r in records] == [["all/b.txt"], ["all/a.txt"], []]
    assert [record["id"] for record in records] == ["all/a.txt", "all/b.txt", "all/c.txt"]


def test_only_against_leaves_out_the_other_inputs(shell):
    shell.file("new/a.txt", STRAW), shell.file("new/b.txt", STRAW), shell.file("old.txt", BRIDGE)
    call = ("check", "new", "--against", "old.txt")
    assert [record["ratio"] for record in shell.records(*call)] == [1, 1]
    assert [record["ratio"] for record in shell.records(*call, "--only-against")] == [0, 0]
    assert shell.run("check", "new", "--only-against").exit_code == 2


def test_ids_that_clash_between_the_sides_are_qualified(shell):
    new = shell.table("new.jsonl", [{"id": "7", "text": STRAW}, {"id": "8", "text": BRIDGE}])
    old = shell.table("old.jsonl", [{"id": "7", "text": STRAW}, {"id": "9", "text": BRIDGE}])
    found = [(record["id"], sources(record)) for record in shell.records("check", new, "--against", old)]
    assert found == [("new.jsonl:7", ["old.jsonl:7"]), ("8", ["9"])]


def test_what_a_library_held_under_a_reused_path_is_a_source(shell):
    shell.file("in/a.txt", STRAW)
    shell.run("index", "library", "in")
    shell.file("in/a.txt", BRIDGE), shell.file("in/b.txt", STRAW)
    records = shell.records("check", "in", "--against", "library")
    assert [(r["id"], sources(r)) for r in records] == [("in/a.txt", []), ("in/b.txt", ["archive:in/a.txt"])]
    shell.file("in/a.txt", f"{STRAW}完。")
    (record,) = shell.records("check", "in/a.txt", "--against", "library")
    assert (sources(record), record["ratio"] > 0.8) == (["archive:in/a.txt"], True)
    (pair,) = shell.records("similar", "in/a.txt", "--against", "library")
    assert (pair["a"], pair["b"]) == ("in/a.txt", "archive:in/a.txt")


@pytest.mark.parametrize("options", [(), ("--only-against",)])
@pytest.mark.parametrize(
    ("header", "before", "after", "source"),
    [
        ("id,author", "2025001,Ann", "2026017,Bob", "2025001"),
        ("id", "2025:1", "2026:1", "2025:1"),
        ("author", "Ann", "Bob", "class.csv:1"),
        ("id,author", "7,Ann", "7,Bob", "archive:class.csv:7"),
    ],
)
def test_a_row_with_another_id_or_author_is_a_source(shell, header, before, after, source, options):
    shell.run("index", "library", shell.file("class.csv", f"{header},text\n{before},{STRAW}\n"))
    shell.file("class.csv", f"{header},text\n{after},{STRAW}\n")
    result = shell.run("check", "class.csv", "--against", "library", *options, "--format", "jsonl")
    record = json.loads(result.stdout)
    assert (record["ratio"], sources(record), result.stderr) == (1, [source], "")
    assert [record["ratio"] for record in shell.records("check", "class.csv", "library")] == [1, 1]


@pytest.mark.parametrize("ids", [("", ""), ("7", "8"), ("7", "7"), ("2", "")])
@pytest.mark.parametrize("inputs", [["class.csv"], ["./class.csv", "other.csv"]])
@pytest.mark.parametrize("archive", [["library"], ["library", "class.csv"]])
def test_rows_that_are_taken_for_the_submissions_are_named_once(shell, ids, inputs, archive):
    shell.file("class.csv", f"id,author,text\n{ids[0]},Ann,{STRAW}\n{ids[1]},Bob,{BRIDGE}\n")
    shell.file("other.csv", f"id,text\n7,{FERRY}\n")
    shell.run("index", "library", "class.csv")
    os.utime("class.csv", (0, 86_400))  # saved since, so that only the authors tell
    against = [word for name in archive for word in ("--against", name)]
    result = shell.run("check", *inputs, *against, "--format", "jsonl")
    first, second, *_ = map(json.loads, result.stdout.splitlines())
    (notice,) = result.stderr.splitlines()
    assert (result.exit_code, first["ratio"], second["ratio"]) == (0, 0, 0)
    assert notice.startswith("wenmai: 2 documents of the archive")
    assert notice.endswith(f": {first['id']}, {second['id']}")


def test_unread_files_keep_their_place_and_get_no_percentage(shell):
    shell.file("new/a.txt", STRAW), shell.file("new/b.pdf", b"%PDF-1.7 cut"), shell.file("new/c.txt", FERRY)
    shell.file("old/x.txt", STRAW), shell.file("old/y.docx", b"PK")
    result = shell.run("check", "new", "--against", "old", "--format", "jsonl")
    found = [(r["id"], r["ratio"]) for r in map(json.loads, result.stdout.splitlines())]
    assert (result.exit_code, found) == (1, [("new/a.txt", 1), ("new/b.pdf", None), ("new/c.txt", 0)])
    assert shell.run("check", "new", "--against", "old", "-o", "report.html").exit_code == 1
    page = (shell.folder / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("b.pdf", "old/y.docx", "需复核"))


def test_a_missing_archive_does_not_clear_a_document(shell):
    result = shell.run("check", shell.file("a.txt", STRAW), "--against", "absent", "--format", "jsonl")
    record = json.loads(result.stdout)
    assert (result.exit_code, record["status"], record["ratio"]) == (1, "no-sources", None)


@pytest.mark.parametrize("option", ["--template", "--authors"])
def test_a_missing_template_or_table_stops_the_check(shell, option):
    result = shell.run("check", shell.file("a.txt", STRAW), shell.file("b.txt", STRAW), option, "absent.csv")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "absent.csv" in result.stderr


def test_the_output_may_not_replace_the_archive(shell):
    old = shell.file("old.html", f"<p>{STRAW}</p>")
    assert shell.run("check", shell.file("a.txt", STRAW), "--against", old, "-o", old).exit_code == 2


def test_authors_come_from_a_table(shell):
    shell.file("new/论文.txt", STRAW + PHARMACY + BRIDGE)
    shell.file("old/论文.txt", BRIDGE), shell.file("old/开题.txt", STRAW)
    table = shell.file("authors.csv", "文件,作者\nnew/论文.txt,某甲\n开题,某甲\n论文.txt,某甲\n缺.txt,某乙\n")
    result = shell.run("check", "new", "--against", "old", "--authors", table, "--format", "jsonl")
    assert json.loads(result.stdout)["copied_without_own"] == size(BRIDGE)
    assert "论文.txt in the table of authors fits several documents" in result.stderr
    assert "缺.txt" in result.stderr


def test_the_class_table_exports(shell):
    shell.file("=a.txt", STRAW), shell.file("b.txt", STRAW), shell.file("c.pdf", b"%PDF")
    call = ("check", "=a.txt", "b.txt", "c.pdf")
    rows = csv.DictReader(shell.run(*call, "--format", "csv").stdout.lstrip("\ufeff").splitlines())
    assert [(row["id"], row["ratio"]) for row in rows] == [
        ("'=a.txt", "1.0"),
        ("b.txt", "1.0"),
        ("c.pdf", ""),
    ]
    shell.run(*call, "-o", "class.xlsx", "--language", "zh")
    header, first, *_ = (
        CalamineWorkbook.from_path("class.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert first[header.index("总文字复制比")] == 1
    shown = shell.run(*call).stdout.splitlines()[1].split()
    assert shown == ["100%", "100%", "0%", "0%", "100%", "100%", str(size(STRAW)), "=a.txt"]


def as_pdf(paragraphs, width=38, lines_a_page=22):
    lines = []
    for text in paragraphs:
        lines += [(20, text[: width - 2])]
        lines += [(0, text[start : start + width]) for start in range(width - 2, len(text), width)]
    sheets = []
    for first in range(0, len(lines), lines_a_page):
        sheets.append(sheet := Sheet())
        sheet.put(220, 40, "示例大学毕业论文", size=8)
        for row, (indent, line) in enumerate(lines[first : first + lines_a_page]):
            sheet.put(80 + indent, 100 + 16 * row, line)
        sheet.put(290, 770, str(len(sheets)), size=8)
    return write_pdf(*sheets)


def test_one_thesis_as_docx_and_as_pdf_gives_nearly_the_same_figure(shell):
    paragraphs = [line for line in thesis(STRAW, PARK, "第二章 调查", BATTERIES).splitlines() if line]
    files = shell.file("a.docx", docx(*map(paragraph, paragraphs))), shell.file("a.pdf", as_pdf(paragraphs))
    word, pdf = shell.records(
        "check", *files, "--against", shell.file("old.txt", BATTERIES), "--only-against"
    )
    assert 0.3 < word["ratio"] < 0.7
    assert pdf["ratio"] == pytest.approx(word["ratio"], abs=0.01)
    assert "running-heads" in [part["reason"] for part in pdf["excluded"]]
    assert pdf["passages"][0]["page"] > 1


def test_workers_do_not_change_the_report(shell, monkeypatch):
    monkeypatch.setattr("wenmai.runtime.parallel.SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr("wenmai.runtime.parallel.BATCH_WEIGHT", 1)
    for number, text in enumerate([STRAW, BRIDGE, FERRY, PHARMACY]):
        shell.file(f"new/{number}.txt", thesis(STRAW, text)), shell.file(f"old/{number}.txt", text)
    one, two = (shell.run("check", "new", "--against", "old", "--format", "html", "-j", n) for n in (1, 2))
    assert one.stdout == two.stdout
    assert "old/3.txt" in one.stdout


@pytest.mark.parametrize("call", [["bad.pdf"], ["good.txt", "--against", "mistyped"]])
def test_a_failed_run_without_figures_keeps_the_earlier_report(shell, call):
    shell.file("bad.pdf", b"junk"), shell.file("good.txt", STRAW), shell.file("report.html", "earlier")
    result = shell.run("check", *call, "-o", "report.html")
    assert (result.exit_code, Path("report.html").read_text()) == (1, "earlier")
    assert "report.html was not written" in result.stderr


def test_students_reports_are_written_together_or_alone(shell):
    call = ("check", shell.file("ann.txt", STRAW + BRIDGE), shell.file("bo.txt", STRAW))
    shell.run(*call, "-o", "reports.zip")
    with zipfile.ZipFile("reports.zip") as packed:
        assert packed.namelist() == ["ann.html", "bo.html"]
    page = shell.run(*call, "--student", "bo", "--format", "html").stdout
    assert ("bo.txt" in page, "ann.txt" in page) == (True, False)
    assert "is a web page" in shell.run(*call, "--student", "bo").stderr
