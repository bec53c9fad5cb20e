import os
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pytest
from copying.texts import BRIDGE, FERRY, PHARMACY, STRAW, TIDES, size

import wenmai
from wenmai import Document, check
from wenmai.api.inputs import Upload
from wenmai.copying.results import CommonSource

THESIS = "\n".join([STRAW, PHARMACY, BRIDGE, FERRY])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def touched(path):
    """As if written a minute later: a clock may not tick between two quick writes."""
    os.utime(path, (0, path.stat().st_mtime + 60))
    return path


def upload(name, text):
    path = file(f"upload-{len(text)}", text)
    return Upload(name, path, path.stat().st_size, str(len(text)))


def library_of(*files, name="library"):
    library = wenmai.Library(name)
    library.add(wenmai.read(*files))
    return library


@pytest.mark.parametrize(
    ("held", "is_same"),
    [
        (THESIS, True),
        (THESIS.replace("十二家", "十五家").replace(FERRY, ""), True),
        (STRAW, False),
        (f"{THESIS}\n{TIDES}", False),
    ],
    ids=["renamed", "revised", "a part", "a larger work"],
)
def test_a_version_shares_most_of_both_texts(held, is_same):
    (result,) = check({"new": THESIS}, {"held": held, "bridges": BRIDGE})
    assert result.same_as == ("held",) * is_same
    assert result.figures.copied_without_same == (size(BRIDGE) if is_same else result.figures.copied)


def test_an_early_draft_is_known_by_its_file_name():
    drafts = [file("old/论文.md", STRAW), file("old/秸秆.txt", STRAW)]
    assert check(file("new/论文.txt", THESIS), drafts)[0].same_as == ("old/论文.md",)


def test_a_classmate_or_another_author_is_never_the_same_work():
    assert [result.same_as for result in check([THESIS, THESIS])] == [(), ()]
    (result,) = check({"new": THESIS}, {"old": THESIS}, authors={"new": "某甲", "old": "某乙"})
    assert (result.same_as, result.figures.ratio_without_same) == ((), 1)


def test_settling_dismisses_or_keeps_the_source():
    (result,) = check({"new": THESIS}, {"held": THESIS, "bridges": BRIDGE})
    same = result.settle(same=True)
    assert (same.settled, same.ratio) == (True, result.figures.ratio_without_same)
    assert same.settle(same=False).passages == result.passages


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("held", [THESIS, f"{STRAW}\n{TIDES}"], ids=["the same bytes", "other text"])
def test_what_a_library_holds_under_the_path_is_counted_and_asked_about(held, jobs):
    library = library_of(file("in/a.txt", held))
    report = check(touched(file("in/a.txt", THESIS)), library, authors={"a": "某甲"}, jobs=jobs)
    assert (report[0].same_as, report[0].figures.ratio_without_same) == (("archive:in/a.txt",), 0)
    assert report[0].ratio == report[0].figures.ratio_without_own > 0
    assert [document.id for document in report.archive] == ["archive:in/a.txt"]


def test_one_library_on_both_sides_is_not_its_own_source_but_one_of_a_later_file_is():
    path, notices = file("in/a.txt", THESIS), []
    library, other = library_of(path), library_of(touched(path), name="other")
    assert check(library, Path("in/../library"), on_notice=notices.append)[0].ratio == 0
    assert check(list(library), library, on_notice=notices.append)[0].ratio == 0
    assert [notice.code for notice in notices] == ["copying.taken_for_submissions"] * 2
    assert check(library, other)[0].same_as == check(path, list(library))[0].same_as == ("archive:in/a.txt",)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("name", ["in/a.txt", "in/a.csv", "in/a.zip"])
def test_a_file_is_itself_while_it_has_the_time_that_the_library_recorded(name, jobs):
    path, notices = file(name, f"text\n{STRAW}"), []
    if path.suffix == ".zip":
        with ZipFile(path, "w") as zipped:
            zipped.writestr("a.txt", STRAW)
    library, merged = wenmai.Library("library"), wenmai.Library("merged")

    def found(archive):
        (result,) = check(path, archive, jobs=jobs, on_notice=notices.append)
        return result.ratio, len(result.same_as)

    library.index("in")
    merged.index("library")
    assert found(library) == found(merged) == found(library_of(path, name="added")) == (0, 0)
    touched(path)
    assert found(library) == found(merged) == (1, 1)
    library.index("in")
    assert (found(library), notices) == ((0, 0), [])


def test_a_file_stored_without_its_time_is_itself_with_a_notice():
    path, notices, library = file("in/a.txt", THESIS), [], wenmai.Library("library")
    library.add(replace(document, modified=None) for document in wenmai.read(path))
    assert check(touched(path), library, on_notice=notices.append)[0].ratio == 0
    assert [notice.code for notice in notices] == ["copying.taken_for_submissions"]


def test_a_stored_check_keeps_the_times_of_its_submissions():
    same, later = file("in/a.txt", THESIS), file("in/b.txt", TIDES)
    library = library_of(same, later)
    stored = library.checks.add(check([same, touched(later)], library))
    stored.run_again()
    assert [result.same_as for result in stored.report] == [(), ("archive:in/b.txt",)]


def test_two_uploads_with_one_name_and_text_are_two_students():
    report = check([upload("作文.txt", STRAW), upload("作文.txt", STRAW)])
    assert [(result.id, result.ratio) for result in report] == [("作文.txt", 1), ("作文.txt#2", 1)]


def test_they_are_not_given_one_author_by_their_file_name():
    notices = []
    report = check([upload("作文.txt", STRAW)] * 2, authors={"作文": "某甲"}, on_notice=notices.append)
    assert [result.authors for result in report] == [(), ()]
    assert [notice.code for notice in notices] == ["copying.author_entry_ambiguous"]


def test_an_upload_on_both_sides_is_asked_about():
    first, second, notices = upload("in/a.txt", THESIS), upload("in/b.txt", TIDES), []
    report = check([first, second], [second, first], on_notice=notices.append)
    assert ([result.ratio for result in report], len(notices)) == ([1, 1], 0)
    assert [result.same_as for result in check([first, second], [first])] == [("archive:in/a.txt",), ()]
    assert check([upload("a.txt", THESIS)], [upload("a.txt", THESIS)])[0].same_as == ("archive:a.txt",)


def test_the_archive_is_listed_first_with_those_who_share_its_passage():
    texts = {"a": f"{STRAW}\n{PHARMACY}", "b": f"{STRAW}\n{PHARMACY}", "c": FERRY, "d": f"{TIDES}\n{STRAW}"}
    report = check(texts, [Document(f"{STRAW}\n{BRIDGE}\n{FERRY}", id="book")])
    figures = report[0].figures
    assert [(s.id, s.in_archive) for s in figures.sources] == [("book", True), ("b", False), ("d", False)]
    assert (figures.largest_source.id, figures.largest_source_ratio) == ("b", 1)
    assert report.common_sources("a", 0, len(STRAW)) == [CommonSource("book", ("b", "d"))]
    assert report.common_sources("a", len(STRAW) + 1, 99) == report.common_sources("c", 0, 99) == []
    assert report.without(sources={("d", "book")}).common_sources("a", 0, 9)[0].documents == ("b",)
