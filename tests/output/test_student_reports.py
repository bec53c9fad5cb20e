import re
import zipfile
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import pytest
from copying.texts import BRIDGE, FERRY, PHARMACY, STRAW, TIDES
from lxml import html

import wenmai
from wenmai import CheckedDocument, CheckReport, Document, check
from wenmai.copying.results import Status
from wenmai.core.errors import UsageError
from wenmai.output.check_wording import ReportWording
from wenmai.output.report.privacy import Privacy
from wenmai.output.report.students import student_file_names, student_report


def folder(name, files):
    Path(name).mkdir()
    for file, text in files.items():
        Path(name, file).write_text(text, encoding="utf-8")
    return Path(name)


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    signed = TIDES.replace(" the ", " the Tolliver ", 1)
    new = folder(
        "new",
        {
            "陈小满.txt": f"{STRAW}\n\n{BRIDGE}感谢林 秋白同学。{PHARMACY}\n\n{TIDES}",
            "20270417林秋白论文.txt": f"{BRIDGE}执笔林秋白，20270417。{PHARMACY}",
            "OdileVantry.txt": f"Name: Marek Tolliver\n\n{signed}\n\n{FERRY}",
        },
    )
    old = folder("old", {"秸秆.txt": STRAW + FERRY + FERRY, "vantry-draft.txt": TIDES + STRAW[:9]})
    archive = [old, new / "OdileVantry.txt"]
    found = check(sorted(new.iterdir(), reverse=True), archive, include=["cover"], on_notice=print)
    noted = replace(found[0], note="Ask Odile too")
    return replace(found, documents=(noted, *found.documents[1:]), name="OdileVantry.txt and 2 more")


@pytest.mark.parametrize("language", ["zh", "en"])
def test_no_classmate_is_named_anywhere(report, language):
    page = student_report(report, 0, language)
    for secret in ("秋白", "20270417", "odile", "vantry", "tolliver", "marek", "#d2", "base64,"):
        assert secret not in page.casefold()
    assert "陈小满.txt" in page
    assert "秸秆.txt" in page


def test_hiding_names_moves_no_figure(report):
    for place, document in enumerate(report):
        (alone,) = Privacy(report, ReportWording("en")).part_of(place)
        assert replace(alone.figures, sources=()) == replace(document.figures, sources=())
        assert len(alone.figures.sources) == len(document.figures.sources)


def test_it_is_unfolded_and_dated_and_says_what_was_compared(report):
    page = html.fromstring(student_report(report, 0, "en"))
    assert not page.xpath("//details")
    assert len(page.xpath("//div[@class='pair sides']")) == len(report[0].passages)
    assert page.xpath("//time/text()") == [date.today().isoformat()]
    assert "2 other submissions" in page.text_content()
    assert "An archive of 2 documents" in page.text_content()
    assert {link[1:] for link in page.xpath("//@href")} <= set(page.xpath("//@id"))
    assert "2026-05-17" in student_report(replace(report, date=datetime(2026, 5, 17, 12)), 0)


def test_a_classmates_stored_copy_is_not_named_though_its_name_is_another():
    archive = [Document(STRAW + BRIDGE, id="upload-7.txt", title="秸秆还田的十年")]
    report = check({"one": STRAW + PHARMACY + FERRY, "two": STRAW + BRIDGE}, archive)
    page = student_report(report, 0, "en")
    assert ("upload-7" in page, "秸秆还田的十年" in page, "Unnamed document 1" in page) == (
        False,
        False,
        True,
    )
    assert "upload-7" in student_report(report, 1)
    assert "upload-7" in student_report(
        replace(report, documents=(report[0], report[1].settle(same=False))), 0
    )


def test_a_word_in_a_files_name_is_not_taken_for_a_person():
    text = "Rye bread needs a hot oven, and a baker who gives the rye a whole night to sour in a warm room."
    assert "Rye bread needs" in student_report(check({"mine.txt": text, "Rye.txt": text}), 0)


def test_names_in_the_zip_are_safe_and_distinct():
    ids = [
        "a.txt",
        "A.docx",
        "../../up.txt",
        "x/CON.txt",
        "p/q.txt",
        "r/q.txt",
        "t.csv:7",
        "..",
        "\u202e\ud83d\n",
    ]
    report = CheckReport(tuple(CheckedDocument(id, Status.UNREADABLE) for id in [*ids, "长" * 300]))
    stems = ["a", "A (2)", "up", "_CON", "p_q", "r_q", "t.csv_7", "report", "report (2)", "长" * 50]
    assert student_file_names(report) == [f"{stem}.html" for stem in stems]


def test_write_gives_all_or_one(report):
    wenmai.write(report, "all.zip", language="en")
    wenmai.write(report, "one.html", student="陈小满", language="en")
    with zipfile.ZipFile("all.zip") as packed:
        assert packed.namelist() == ["陈小满.html", "OdileVantry.html", "20270417林秋白论文.html"]
        assert packed.read("陈小满.html").decode().strip() == Path("one.html").read_text("utf-8").strip()


@pytest.mark.parametrize(
    ("file", "student"), [("a.xlsx", "陈小满"), ("a.zip", "陈小满"), ("a.html", "nobody")]
)
def test_a_students_file_never_holds_the_class(report, file, student):
    with pytest.raises(UsageError):
        wenmai.write(report, file, student=student)
    assert not Path(file).exists()


def test_a_name_that_fits_two_is_refused():
    report = check({"p/q.txt": STRAW, "r/q.txt": BRIDGE})
    assert report.place_of("r/q.txt") == 1
    with pytest.raises(UsageError, match="several"):
        report.place_of("q")


@pytest.mark.parametrize(
    ("cover", "name"),
    [
        ("学号：\t学生姓名  欧阳晴川", "欧阳晴川"),
        ("姓名：__卓 玛__ 学号：B2027041", "卓玛"),
        ("姓名：卓玛 学号：B2027041", "2027041"),
        ("On Tides\nWill Okonedo\n", "Okonedo"),
        ("Student name: Ines Varga    Student ID: 88120455", "Varga"),
        ("Student name: Ines Varga    Student ID: 88120455", "88120455"),
    ],
)
def test_names_are_learnt_from_covers(cover, name):
    shared = f"{STRAW}（{name}）{BRIDGE}"
    report = check({"mine": shared, "theirs": f"{cover}\n\n{shared}"})
    assert name in report[0].passages[0].source_text
    assert name not in student_report(report, 0)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("高一3班李明", "李明"),
        ("高一三班李明湿地观察", "李明"),
        ("湿地观察陈小满", "陈小满"),
        ("liming_late_4412_991_essay", "Li Ming"),
        ("li_ming", "Ming Li"),
        ("wang_xiao_hua", "Wang Xiaohua"),
        ("nunezjose_17", "José Núñez"),
        ("amoreno", "Alice Moreno"),
        ("morenoaliceessay1", "ALICE MORENO"),
    ],
)
def test_a_name_is_found_however_its_file_joins_it(file, name):
    text = f"{STRAW}同行的有{name}。{BRIDGE}"
    report = check({"王五.txt": text, f"{file}.txt": text})
    assert f"同行的有{re.sub('[A-Za-zÀ-ÿ]', 'X', re.sub('[一-鿿]', '某', name))}。" in student_report(
        report, 0
    )
    assert name in student_report(report, 1)
