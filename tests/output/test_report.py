import base64
import csv
import hashlib
import re
import zipfile
from dataclasses import replace

import pytest
from copying.texts import BRIDGE, FERRY, PHARMACY, STRAW, TIDES
from lxml import html
from markupsafe import Markup

from wenmai import CheckedDocument, Document, check, write
from wenmai.copying.results import Failure, Status
from wenmai.core import limits
from wenmai.core.document import HiddenText
from wenmai.output.checks import class_table_view, percent
from wenmai.output.report import Controls, ReportParts
from wenmai.output.report.layout import findings, short_names

HOSTILE = '</title><script>alert(1)</script><img src=//x onerror="a()">{{ 7*7 }}\u202e\ud83d'


@pytest.fixture(scope="module")
def report():
    text = f"{PHARMACY}\n{STRAW}{HOSTILE}{BRIDGE}"
    documents = [
        Document(text, id=f"a{HOSTILE}", title=HOSTILE, pages=(0, 5, 9), unread_pages=(2,)),
        Document(
            text.replace("明显", "大幅").replace(PHARMACY, ""), id="b.txt", metadata={"author": HOSTILE}
        ),
        Document(FERRY, id="c.txt"),
    ]
    found = check(documents, [Document(STRAW, id=HOSTILE, pages=(0,))])
    unread = CheckedDocument("scan.pdf", Status.UNREADABLE, error=HOSTILE)
    return replace(found, documents=(*found, unread), archive_failures=(Failure("old.docx", "damaged"),))


@pytest.mark.parametrize("language", ["zh", "en"])
def test_text_stays_text_and_nothing_is_loaded(report, language):
    source = ReportParts(report, language).page()
    page = html.fromstring(source.encode())
    assert len(page.xpath("//script")) == 1
    assert page.xpath("//img | //link | //@src | //@style | //@*[starts-with(name(), 'on')]") == []
    assert all(address.startswith(("#", "data:")) for address in page.xpath("//@href"))
    assert "<script>alert(1)</script>" in page.xpath("//article")[0].text_content()
    assert "\u202e" not in source
    assert {address[1:] for address in page.xpath("//@href") if address[0] == "#"} <= set(page.xpath("//@id"))


def test_the_policy_allows_the_page_its_own_style_and_script(report):
    page = html.fromstring(ReportParts(report).page())
    hashes = [hashlib.sha256(part.text.encode()).digest() for part in page.xpath("//style | //script")]
    (policy,) = page.xpath("//meta[@http-equiv]/@content")
    assert [base64.b64decode(found) for found in re.findall("sha256-([^']+)", policy)] == hashes


def test_it_says_what_was_not_read(report):
    page = html.fromstring(ReportParts(report, "en").page())
    (row,) = page.xpath("//table[@class='class-table']//tr[contains(., 'scan.pdf')]")
    assert "Could not be read" in row.text_content()
    assert "%" not in row.text_content()
    assert "old.docx" in page.xpath("//section[@class='summary']")[0].text_content()
    assert "no readable text on p. 2" in page.text_content()


def test_passages_have_pages_and_marked_changes(report):
    part = html.fromstring(ReportParts(report, "zh").document(0))
    assert [mark.text for mark in part.xpath("//div[@class='pair text']//mark")] == ["明显", "大幅"]
    assert "第 3 页" in part.xpath("//div[@class='pair sides']")[0].text_content()
    assert "第 1 页" in part.xpath("//div[@class='pair sides']")[0].text_content()


def test_a_host_page_gets_a_control_for_every_passage_and_source(report):
    controls = Controls(
        passage=lambda _, numbers: Markup('<button name="passage" value="{}"></button>').format(numbers[0]),
        source=lambda _, source: Markup('<button name="source"></button>'),
    )
    parts = ReportParts(report, controls=controls, link=lambda place: f"/checks/1/{place}")
    part = html.fromstring(parts.document(0))
    assert sorted(part.xpath("//button[@name='passage']/@value")) == [
        str(p.number) for p in report[0].passages
    ]
    assert len(part.xpath("//button[@name='source']")) == len(report[0].figures.sources) == 2
    assert "/checks/1/1" in part.xpath("//@href")


def test_the_language_is_that_of_the_documents():
    assert '<html lang="zh-Hans">' in ReportParts(check([STRAW, BRIDGE, TIDES])).page()
    assert '<html lang="en">' in ReportParts(check([STRAW, TIDES, TIDES])).page()


def test_rounding_never_claims_all_or_nothing():
    found = list(map(percent, [None, 0, 0.0001, 0.1234, 0.9999, 1]))
    assert found == ["–", "0%", "<0.1%", "12.3%", "99.9%", "100%"]


def test_files_of_one_name_keep_their_folders():
    names = short_names(["x/new/a.txt", "x/old/a.txt", "x/new/b.txt", "2024/07"])
    assert list(names.values()) == ["new/a.txt", "old/a.txt", "b.txt", "2024/07"]


def test_a_short_name_is_told_from_every_document_of_the_archive():
    archive = {"2023/a.txt": STRAW, "2024/a.txt": BRIDGE, "2024/b.txt": FERRY, "2024/c.txt": TIDES}
    part = ReportParts(check({"new/essay.txt": f"{STRAW}\n{FERRY}"}, archive), "en").document(0)
    assert ">2023/a.txt</span>" in part
    assert ">b.txt</span>" in part


def test_only_so_many_who_share_a_source_are_named(monkeypatch):
    monkeypatch.setattr("wenmai.output.report.layout.MOST_SHARERS", 3)
    part = ReportParts(check([STRAW] * 7, {"notes": STRAW}, only_against=True), "en").document(6)
    assert part.count('<a class="name"') == 3
    assert "The other 4 are not named here." in part


def test_read_errors_are_in_the_reports_language(tmp_path):
    (tmp_path / "a.txt").touch()
    (tmp_path / "b.txt").write_text(STRAW, encoding="utf-8")
    report = check(tmp_path, tmp_path / "absent", on_error=print, on_notice=print)
    page = ReportParts(report, "zh").page()
    assert page.count("文件是空的") == 2
    assert "找不到这个文件或文件夹" in page
    assert "the file is empty" in ReportParts(report, "en").page()
    assert next(iter(class_table_view("zh").rows(report)))[-1] == "文件是空的"


@pytest.mark.parametrize(("others", "is_cut"), [(2, False), (3, True)])
def test_it_says_where_a_list_of_sources_was_cut(monkeypatch, others, is_cut):
    monkeypatch.setattr(limits, "SOURCES_OF_SHARED_TEXT", 2)
    report = check([STRAW + BRIDGE, *[STRAW] * others])
    assert report[0].widely_shared == ((0, len(STRAW)),) * is_cut
    assert ("At least 2 submissions have this text" in ReportParts(report, "en").document(0)) == is_cut


def test_a_dismissal_is_stated_and_is_not_called_nothing_found():
    part = ReportParts(check([STRAW, STRAW]).without(sources={("1", "2")}), "en").document(0)
    assert "A reviewer dismissed 1 passage" in part
    assert "No shared passage was found" not in part


def test_a_click_dismisses_one_source_and_leaves_the_matches_inside_it():
    archive = {"long": PHARMACY + STRAW + BRIDGE, "short": STRAW, "twice": BRIDGE + TIDES + BRIDGE}
    report = check({"essay": PHARMACY + STRAW + BRIDGE + FERRY * 2}, archive)
    clicks = []
    ReportParts(report, controls=Controls(lambda _, numbers: clicks.append(numbers) or Markup())).document(0)
    sources = {passage.number: passage.source for passage in report[0].passages}
    assert sorted(number for numbers in clicks for number in numbers) == list(sources)
    assert sorted(tuple({sources[n] for n in numbers}) for numbers in clicks) == [(name,) for name in archive]
    left = report[0].without(passages=clicks[0])
    assert {passage.source for passage in left.passages} == {"short", "twice"}


def test_the_archive_comes_first_with_those_who_share_it():
    essays = {
        name: f"{STRAW}{BRIDGE}\n{own}" for name, own in zip("abc", (TIDES, FERRY, PHARMACY), strict=True)
    }
    part = html.fromstring(ReportParts(check(essays, {"source.txt": BRIDGE + TIDES[::-1]}), "en").document(0))
    first = part.xpath("//section[@class='finding']")[0]
    assert "These 3 share this passage with source.txt" in first.text_content()
    assert first.xpath(".//div[@class='sharers']//a/text()") == list(essays)


def test_a_stored_copy_is_asked_about_at_the_top_until_it_is_settled():
    report = check({"new": STRAW + BRIDGE}, {"old": STRAW + BRIDGE})
    controls = Controls(same_as=lambda _: Markup("<button>Settle</button>"))
    parts = ReportParts(report, "en", controls=controls)
    assert "100% with it, 0% without" in parts.overview()
    assert parts.document(0).index("Settle<") < parts.document(0).index('class="tiles"')
    for same, words, state in ((True, "the same work", "Nothing found"), (False, "someone", "Needs review")):
        parts = ReportParts(replace(report, documents=(report[0].settle(same=same),)), "en")
        assert "with it" not in parts.overview()
        assert f"Settled as {words}" in parts.document(0)
        assert state in parts.document(0)


def test_the_class_table_reads_as_the_screen_does(tmp_path):
    report = check({"a": STRAW + BRIDGE, "b": STRAW, "c": FERRY})
    report = replace(report, documents=(report[0], replace(report[1], reviewed=True, note="=ok"), report[2]))
    write(report, tmp_path / "class.csv", language="en")
    rows = list(csv.DictReader((tmp_path / "class.csv").read_text("utf-8-sig").splitlines()))
    assert [row["Status"] for row in rows] == ["Needs review", "Reviewed", "Nothing found"]
    assert [row["Verbatim"] for row in rows] == [percent(report[0].ratio), "100%", "0%"]
    assert rows[1]["Reviewer's note"] == "'=ok"
    write(report, tmp_path / "class.xlsx")
    with zipfile.ZipFile(tmp_path / "class.xlsx") as book:
        assert b'formatCode="0.0%"' in book.read("xl/styles.xml")
        assert b'<c r="F3" s="2"><v>1.0</v>' in book.read("xl/worksheets/sheet1.xml")


def test_hidden_text_and_unread_pictures_are_shown_though_nothing_matches():
    essay = Document(STRAW, id="essay", hidden=(HiddenText(5, 40),), unread_pictures=(0, 9))
    parts = ReportParts(check([essay], {"other": TIDES}), "en")
    for words in ("Needs review", "Hidden text", "2 pictures not read"):
        assert words in html.fromstring(parts.overview()).xpath("string(//td[@class='state'])")
    assert "40 characters that a reader cannot see" in parts.document(0)
    assert "Unusual characters" not in parts.document(0)


def test_the_table_says_how_the_same_work_was_settled():
    report = check({"a": STRAW, "b": BRIDGE}, {"old": STRAW})
    asked = report[0]
    answers = (asked, asked.settle(same=True), asked.settle(same=False), asked.without(sources=["old"]))
    view = class_table_view(None)
    rows = view.rows(replace(report, documents=(*answers, report[1])))
    column = view.columns.index("settled_as")
    assert [row[column] for row in rows] == ["open", "same-work", "other-work", "dismissed", ""]


@pytest.mark.parametrize(("other", "is_said"), [(STRAW + BRIDGE, True), (BRIDGE, False)])
def test_two_equal_figures_are_explained(other, is_said):
    report = check({"a": STRAW, "b": other}, {"old": STRAW})
    assert ("so it counts either way" in ReportParts(report, "en").overview()) is is_said


def test_a_passage_that_reaches_beyond_a_place_is_not_within_it():
    report = check({"a": STRAW + BRIDGE}, {"x": STRAW, "y": STRAW[5:], "z": STRAW[8:] + BRIDGE[:5]})
    (finding,) = findings(report[0])
    assert (len(finding.others), [cluster.passage.source for cluster in finding.within]) == (2, ["x", "y"])
