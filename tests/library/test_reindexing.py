"""Indexing again loses nothing, and a name never leads to another document than the one meant."""

import os
import shutil
import stat
import sys
from pathlib import Path

import pytest
from stored import files, sql, texts

from wenmai import Document, Library, ReadError
from wenmai.library.schema import FORMAT_1

TABLE = "ref,name,text,reply\nA7,Tides,When is high water?,High water is at noon today.\n"


def as_format_1(folder):
    sql(folder, "ALTER TABLE sources DROP COLUMN reading")
    sql(folder, "ALTER TABLE sources DROP COLUMN modified")
    for (table,) in sql(folder, "SELECT name FROM sqlite_master WHERE type = 'table'"):
        if f"CREATE TABLE {table} " not in FORMAT_1:
            sql(folder, f"DROP TABLE {table}")
    sql(folder, "PRAGMA user_version = 1")


@pytest.mark.parametrize("recorded", [True, False])
def test_each_file_is_read_as_it_was_last_time(shell, recorded):
    shell.file("in/mail.csv", TABLE), shell.file("in/lines.txt", "Owls hunt.\nEels swim.\n")
    shell.file("in/whole.txt", "Herons wait.\nGulls call.\n")
    fields = "--text-field", "reply", "--id-field", "ref", "--title-field", "name"
    shell.records("index", "library", "in/mail.csv", *fields)
    shell.records("index", "library", "in/lines.txt", "--lines")
    shell.records("index", "library", "in/whole.txt")
    if not recorded:
        as_format_1("library")
    shell.file("in/mail.csv", TABLE + "B2,Ferry,When does it sail?,It sails at six.\n")
    (changes,) = shell.records("index", "library", "in")
    assert [changes[count] for count in ("added", "replaced", "removed", "unchanged")] == [1, 0, 0, 4]
    assert (Library("library").get("B2").title, texts(Library("library"))["B2"]) == (
        "Ferry",
        "It sails at six.",
    )


def test_a_stated_option_takes_the_place_of_a_remembered_one(shell):
    shell.file("mail.csv", TABLE), shell.file("lines.txt", "Owls hunt.\nEels swim.")
    shell.records("index", "library", "mail.csv", "lines.txt", "--text-field", "reply", "--lines")
    for options in (("--text-field", "", "--no-lines"), ()):
        shell.records("index", "library", "mail.csv", "lines.txt", *options)
        assert list(texts(Library("library")).values()) == ["When is high water?", "Owls hunt.\nEels swim."]


def test_an_option_that_read_nothing_is_not_remembered(shell):
    shell.records("index", "library", shell.file("mail.csv", TABLE), "--text-field", "reply")
    assert shell.run("index", "library", "mail.csv", "--text-field", "repyl").exit_code == 1
    assert shell.records("index", "library", "mail.csv")[0]["unchanged"] == 1


def test_a_column_that_cannot_be_told_is_asked_for(shell):
    shell.records("index", "library", shell.file("mail.csv", TABLE), "--text-field", "reply")
    as_format_1("library")
    shell.file("mail.csv", TABLE.replace("noon", "one"))
    result = shell.run("index", "library", "mail.csv")
    assert (result.exit_code, "--text-field" in result.stderr) == (1, True)
    assert list(texts(Library("library")).values()) == ["High water is at noon today."]


def test_a_remembered_format_and_encoding_hold_until_the_file_is_utf8(shell):
    shell.file("rows.dat", "text\nпривет мир\n", "cp1251")
    shell.records("index", "library", "rows.dat", "--input-format", "csv", "--encoding", "cp1251")
    for text, encoding in (("добрый день", "cp1251"), ("湿地是候鸟的家。", "utf-8")):
        shell.records("index", "library", shell.file("rows.dat", f"text\n{text}\n", encoding))
        assert texts(Library("library")) == {"rows.dat:1": text}


def test_files_that_left_a_folder_are_named_and_may_be_pruned(shell):
    for name in ("in/a.txt", "in/sub/b.txt", "inbox/c.txt"):
        shell.file(name, f"The text of {name}.")
    shell.records("index", "library", "in", "inbox")
    shutil.rmtree("in/sub"), shutil.rmtree("inbox")
    left = str(Path("in/sub/b.txt"))
    assert left in shell.run("index", "library", "in").stdout
    (changes,) = shell.records("index", "library", "in")
    assert (changes["gone"], changes["documents"]) == ([left], 3)
    # A folder that is missing may be a drive that is not mounted.
    assert shell.run("index", "library", "inbox", "--prune").exit_code == 1
    (changes,) = shell.records("index", "library", "in", "--prune")
    assert (changes["gone"], changes["pruned"], changes["documents"]) == ([], [left], 2)


@pytest.fixture
def twice(shell, monkeypatch):
    """A library with notes.txt from two folders. The second is the current one."""
    library = Library("library")
    for name in ("first", "second"):
        shell.file(f"{name}/notes.txt", f"Notes from the {name} folder.")
        monkeypatch.chdir(shell.folder / name)
        library.index("notes.txt")
    return library


def test_a_library_stays_where_it_was_opened(twice):
    assert (len(twice), os.listdir()) == (2, ["notes.txt"])  # noqa: PTH208


def test_the_command_takes_a_path_for_the_file_that_is_here(twice, shell):
    assert "second" in shell.records("export", twice.path, "notes.txt")[0]["text"]
    assert [hit["id"] for hit in shell.records("search", twice.path, "--like", "notes.txt")] == ["notes.txt"]
    shell.records("remove", twice.path, "notes.txt")
    assert texts(twice) == {"notes.txt": "Notes from the first folder."}


def test_a_program_must_say_which_of_the_two_it_means(twice):
    with pytest.raises(ReadError, match="prefer"):
        twice.remove("notes.txt")
    twice.remove("notes.txt", prefer="id")
    assert list(texts(twice).values()) == ["Notes from the second folder."]


@pytest.mark.parametrize("held", [[], ["one"], ["two"]])
def test_one_id_for_two_texts_is_refused(held, tmp_path):
    library, errors = Library(tmp_path / "library"), []
    library.add([Document(text, "1") for text in held])
    library.add([Document(text, "1") for text in ("one", "one", "two")], on_error=errors.append)
    assert (texts(library), [error.source for error in errors]) == ({"1": "one"}, ["1"])


@pytest.mark.skipif(sys.platform == "win32", reason="it has no modes")
@pytest.mark.parametrize("exists", [False, True])
def test_a_new_library_is_private_until_its_owner_shares_it(exists, tmp_path):
    def modes():
        paths = [library.path, library.path / "wenmai.sqlite", *library.path.glob("*.segment")]
        return [stat.S_IMODE(path.stat().st_mode) for path in paths]

    library = Library(tmp_path / "library")
    if exists:
        library.path.mkdir(0o755)
    library.add("Herons wait.")
    assert modes() == [0o700, 0o600, 0o600]
    library.path.chmod(0o750), (library.path / "wenmai.sqlite").chmod(0o640)
    library.rebuild()
    assert modes() == [0o750, 0o640, 0o640]


COMMENTS = "id,comment\n1,The ferry left late again today.\n"
MORE_COLUMNS = "id,comment,content\n1,{},Nothing but a placeholder stands here.\n"


@pytest.mark.parametrize("comment", ["The ferry left late again today.", "It now leaves on time."])
def test_a_column_that_was_found_by_itself_is_read_while_it_exists(shell, comment):
    library = Library("library")
    library.index(shell.file("t.csv", COMMENTS))
    for _ in range(2):
        library.index(shell.file("t.csv", MORE_COLUMNS.format(comment)), replace=True)
        assert texts(library) == {"1": comment}
    library.index(shell.file("t.csv", "id,content\n1,Only this is left.\n"))
    assert texts(library) == {"1": "Only this is left."}


def test_a_found_column_outlasts_a_rival_and_can_be_given_up(shell):
    library = Library("library")
    library.index(shell.file("t.csv", "编号,remark\nA,The ferry left late again today.\n"))
    library.index(
        shell.file("t.csv", "id,编号,remark,reply\n9,A,The ferry left late.,We are sorry about that.\n")
    )
    assert texts(library) == {"A": "The ferry left late."}
    library.index(shell.file("t.csv", "编号,remark,text\nA,The ferry left late.,A new text.\n"))
    library.index("t.csv", text_field="")
    assert texts(library) == {"A": "A new text."}


def test_a_found_column_of_format_1_is_kept(shell):
    Library("library").index(shell.file("t.csv", COMMENTS))
    as_format_1("library")
    Library("library").index(shell.file("t.csv", MORE_COLUMNS.format("The ferry left late again today.")))
    assert texts(Library("library")) == {"1": "The ferry left late again today."}


@pytest.mark.parametrize("inputs", [["media/usb"], ["media", "media/usb"]])
def test_a_folder_that_is_now_empty_keeps_its_documents(shell, inputs):
    shell.file("media/usb/a.txt", "Owls hunt."), shell.file("media/b.txt", "Eels swim.")
    shell.records("index", "library", "media")
    Path("media/usb/a.txt").unlink()
    result = shell.run("index", "library", *inputs, "--prune")
    assert (result.exit_code, len(Library("library"))) == (1, 2)


@pytest.mark.parametrize(("options", "id"), [((), "notes.txt"), (("--lines",), "notes.txt:1")])
def test_a_file_that_is_here_but_not_stored_never_means_another(shell, monkeypatch, options, id):
    for name in ("first", "second"):
        shell.file(f"{name}/notes.txt", f"Notes from the {name} folder.")
    monkeypatch.chdir(shell.folder / "first")
    shell.records("index", "../library", "notes.txt", *options)
    full = str(Path(id).resolve())
    monkeypatch.chdir(shell.folder / "second")
    for command in (["remove"], ["export"], ["search", "--like"]):
        result = shell.run(command[0], "../library", *command[1:], id)
        assert (result.exit_code, full in result.stderr) == (1, True)
    assert shell.records("remove", "../library", full)[0]["removed"] == 1


def test_an_id_serves_if_it_is_meant_exactly_or_its_file_is_gone(twice, shell):
    twice.remove("notes.txt", prefer="id")
    assert twice.remove("notes.txt", prefer="id", on_error=lambda error: None).removed == 0
    twice.remove("notes.txt")
    os.chdir(shell.folder / "first")
    twice.index("notes.txt")
    Path("notes.txt").unlink()
    os.chdir(shell.folder / "second")
    assert twice.remove("notes.txt").documents == 0


@pytest.fixture
def years(shell):
    """Two libraries that hold one file, as it was in each year."""
    for year in ("y2025", "y2026"):
        Library(year).index(shell.file("plan.txt", f"The plan for {year}."))


def test_a_library_does_not_replace_the_texts_of_another(years, shell):
    library = Library("y2026")
    assert library.index("y2025").added == 1
    before = files("y2026")
    assert (library.index("./y2025").unchanged, files("y2026")) == (1, before)
    library.index("plan.txt")
    assert texts(library) == {"plan.txt": "The plan for y2026.", "y2025:plan.txt": "The plan for y2025."}


def test_a_library_replaces_them_when_asked(years):
    assert Library("y2026").index("y2025", replace=True).replaced == 1
    assert texts(Library("y2026")) == {"plan.txt": "The plan for y2025."}


@pytest.mark.parametrize("options", [(), ("--replace",)])
def test_two_libraries_with_one_origin_are_joined(years, shell, options):
    runs = [shell.records("index", "all", "y2025", "y2026", *options)[0] for _ in range(2)]
    assert [(run["added"], run["unchanged"]) for run in runs] == [(2, 0), (0, 2)]
    assert texts(Library("all")) == {
        f"{year}:plan.txt": f"The plan for {year}." for year in ("y2025", "y2026")
    }


def test_add_never_removes_a_row(shell):
    library = Library("library")
    for rows in ("id,text\n1,Owls hunt.\n", "id,text\n2,Eels swim.\n"):
        library.add(Path(shell.file("day.csv", rows)))
    assert texts(library) == {"1": "Owls hunt.", "2": "Eels swim."}
