"""Ids, origins, and what indexing again does."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from stored import AS_GIVEN, files, found, table, texts

import wenmai
from wenmai import Document, Library, ReadError, UsageError
from wenmai.library.results import Changes, Copy, Renamed


@pytest.fixture
def library(shell):
    return Library(shell.folder / "library", analyzer=AS_GIVEN)


def test_a_file_is_one_document_however_it_is_named(library, shell):
    assert library.index(shell.file("a.txt", "oak")) == Changes(1, added=1)
    assert library.index("./a.txt") == Changes(1, unchanged=1)
    shell.file("a.txt", "elm")
    assert library.index(shell.folder / "a.txt") == Changes(1, replaced=1)
    assert (texts(library), found(library, "oak")) == ({"a.txt": "elm"}, [])
    assert library.remove("./a.txt") == Changes(0, removed=1)


def test_an_unchanged_file_is_neither_parsed_nor_written(library, shell, monkeypatch):
    inputs = shell.file("a.txt", "oak"), table("t.jsonl", ["elm", "fir"])
    library.index(*inputs)
    before = files(library.path)
    monkeypatch.delattr("wenmai.reading.stream.read_file")
    monkeypatch.delattr("wenmai.reading.stream.read_records")
    assert library.index(*inputs) == Changes(3, unchanged=3)
    assert files(library.path) == before


def test_an_edit_that_keeps_size_and_time_is_seen(library, shell):
    library.index(shell.file("a.txt", "oak"))
    before = Path("a.txt").stat()
    os.utime(shell.file("a.txt", "elm"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert library.index("a.txt").replaced == 1


def test_other_reading_options_read_the_file_again(library, shell):
    library.index(shell.file("a.txt", "oak\nelm\n"))
    library.index("a.txt", lines=True)
    assert texts(library) == {"a.txt:1": "oak", "a.txt:2": "elm"}


def test_one_relative_path_from_two_places(library, shell, monkeypatch):
    for place, text in (("x", "oak"), ("y", "elm")):
        shell.file(f"{place}/a.txt", text)
        monkeypatch.chdir(shell.folder / place)
        changes = library.index("a.txt")
    other = str(Path("a.txt").resolve())
    assert changes.renamed == (Renamed(other, "a.txt"),)
    assert texts(library) == {"a.txt": "oak", other: "elm"}
    assert library.index("a.txt").unchanged == 1
    library.index("a.txt", replace=True)
    assert texts(library) == {"a.txt": "elm"}


def test_two_tables_that_count_from_one(library):
    library.index(table("a.jsonl", [(1, "oak"), (2, "elm")]))
    library.index(table("b.jsonl", [(1, "fir")]))
    assert texts(library) == {"1": "oak", "2": "elm", "b.jsonl:1": "fir"}
    library.index("b.jsonl", replace=True)
    assert texts(library) == {"1": "fir", "2": "elm"}
    library.index("a.jsonl")
    assert texts(library) == {"1": "fir", "2": "elm", "a.jsonl:1": "oak"}


def test_documents_of_one_run_never_replace_each_other(library):
    library.index(table("a.jsonl", [(1, "oak"), (1, "yew")]), table("b.jsonl", [(1, "fir")]), replace=True)
    assert sorted(texts(library).values()) == ["fir", "oak", "yew"]


def test_an_inserted_row_leaves_no_stale_or_doubled_rows(library, small_batches):
    library.index(table("t.jsonl", ["oak", "elm", "fir", "yew"]))
    changes = library.index("./" + table("t.jsonl", ["oak", "ash", "elm", "fir", "yew"]))
    assert changes == Changes(5, added=1, replaced=3, unchanged=1)
    assert texts(library) == {f"t.jsonl:{n}": t for n, t in enumerate(["oak", "ash", "elm", "fir", "yew"], 1)}
    assert library.index(table("t.jsonl", ["oak"])) == Changes(1, unchanged=1, removed=4)


def test_a_row_with_an_id_may_move(library):
    library.index(table("t.jsonl", [("a", "oak"), ("b", "elm"), ("c", "fir")]))
    changes = library.index(table("t.jsonl", [("n", "ash"), ("c", "fir"), ("a", "oak")]))
    assert changes == Changes(3, added=1, unchanged=2, removed=1)
    assert list(library) == list(wenmai.read("t.jsonl"))


def test_a_table_that_partly_fails_loses_no_row(library):
    errors = []
    library.index(table("ids.jsonl", [("a", "oak"), ("b", "elm")]), table("t.jsonl", ["ash", "fir", "yew"]))
    before = texts(library)
    table("ids.jsonl", [("a", "oak tree"), None]), table("t.jsonl", ["new", "ash", None, "yew"])
    library.index("ids.jsonl", "t.jsonl", on_error=errors.append)
    assert texts(library) == before | {"a": "oak tree"}
    assert [error.source for error in errors] == ["ids.jsonl, row 2", "t.jsonl", "t.jsonl, row 3"]
    library.index(table("t.jsonl", ["new", "ash", "fir", "yew"]))
    assert found(library, "fir") == ["t.jsonl:3"]


def test_a_table_with_a_lasting_bad_row_can_grow(library):
    errors = []
    for rows in (["oak", None], ["oak", None], ["oak", None, "elm"]):
        library.index(table("t.jsonl", rows), on_error=errors.append)
    assert (len(errors), texts(library)) == (3, {"t.jsonl:1": "oak", "t.jsonl:3": "elm"})


def test_a_file_that_can_no_longer_be_read_stays(library, shell):
    library.index(shell.file("a.txt", "oak"))
    assert library.index(shell.file("a.txt", " \n"), on_error=lambda error: None) == Changes(1, failed=1)


def test_exact_copies_are_stored_and_reported(library, shell):
    library.index(shell.file("a.txt", "oak"))
    assert library.index(table("t.jsonl", [("x", "oak"), ("y", "elm")])).copies == (Copy("x", "a.txt"),)


def test_documents_from_a_program(library, shell):
    assert library.add([Document("oak", "a"), "elm", "elm"]) == Changes(2, added=2, unchanged=1)
    library.add(Document("fir", "a")), library.add(Document("oak", "a"))
    assert (found(library, "oak"), found(library, "fir")) == (["a"], [])
    inputs = shell.file("w.txt", "yew ash"), table("t.jsonl", ["box"]), table("u.jsonl", [("k", "bay")])
    library.add(wenmai.read(*inputs))
    assert library.index(*inputs) == Changes(5, unchanged=3)
    (whole,) = wenmai.read("w.txt")
    parts = (replace(whole, id=word, text=word, blocks=()) for word in whole.text.split())
    assert library.add(parts).added == 2
    assert library.verify().ok


def test_removing(library, shell):
    library.index(
        table("t.jsonl", ["oak", "elm"]), shell.file("d/a.txt", "fir"), shell.file("dd/b.txt", "yew")
    )
    with pytest.raises(ReadError, match="origins="):
        library.remove("d/a.txt", "t.jsonl")
    assert library.remove("t.jsonl:1", "d/a.txt", origins=["d"]) == Changes(2, removed=2)
    assert library.index("t.jsonl") == Changes(3, added=1, unchanged=1)
    assert [document.id for document in library.documents(offset=1, limit=1)] == ["t.jsonl:2"]


def test_a_place_that_holds_something_else_is_refused(shell):
    shell.file("notes/a.txt", "oak")
    for place in ("notes", "notes/a.txt", ""):
        with pytest.raises(UsageError):
            Library(place).index("notes/a.txt")
    assert files("notes") == {"a.txt": b"oak"}


def test_many_small_additions_leave_few_segments(library):
    for number in range(43):
        library.add(Document(" ".join(f"w{number}x{n}" for n in range(200)), str(number)))
    assert 1 < library.info().segments <= 4
    assert library.compact().segments == 1


def test_workers_give_the_same_library(shell, small_batches, monkeypatch):
    monkeypatch.setattr("wenmai.runtime.parallel.SECONDS_BEFORE_WORKERS", 0)
    table("t.jsonl", [f"oak w{number % 7}" for number in range(30)])
    built = [Library(str(jobs), analyzer=AS_GIVEN) for jobs in (1, 2)]
    assert built[0].index("t.jsonl", jobs=1) == built[1].index("t.jsonl", jobs=2)
    assert list(built[0]) == list(built[1])
    assert built[0].rank(["oak w3"]) == built[1].rank(["oak w3"])


@pytest.mark.parametrize("store", [Library.add, Library.index])
def test_a_frame_or_a_dict_goes_by_its_index(store, library):
    frame = pd.DataFrame({"text": ["oak", None, "elm"], "year": [2020, 2021, 2022]}, index=["a", "b", "c"])
    assert store(library, frame) == Changes(2, added=2)
    assert store(library, {"a": "fir", "d": None}) == Changes(2, replaced=1)
    assert (texts(library), found(library, "elm year:2022")) == ({"c": "elm", "a": "fir"}, ["c"])


def test_frames_that_only_count_their_rows_do_not_replace_each_other(library):
    for text in ("oak", "elm", "elm", "oak"):
        library.add(pd.DataFrame({"text": [text]}))
    assert texts(library) == {"0": "oak", "0#2": "elm"}
    assert library.add(pd.Series(["fir"]), replace=True).replaced == 1


@pytest.mark.parametrize("store", [Library.add, Library.index])
def test_read_brings_its_options_and_callbacks(store, library, shell):
    errors, stages = [], []
    reader = wenmai.read(shell.file("a.txt", "oak\nelm"), "absent.txt", lines=True, on_error=errors.append)
    assert store(library, reader, on_progress=lambda done: stages.append((done.stage, done))).added == 2
    assert (list(texts(library).values()), errors[0].source) == (["oak", "elm"], "absent.txt")
    assert ("Indexing" if store is Library.index else "Reading", 1) in stages
    with pytest.raises(UsageError):
        library.index(wenmai.read("a.txt"), "a.txt")


def test_a_notice_is_a_warning_unless_it_is_received(library):
    scanned = Document("oak", "scan", pages=(0, 3), unread_pages=(2,))
    with pytest.warns(wenmai.WenmaiWarning, match="page 2"):
        library.add(scanned)
    notices = []
    library.add(scanned, on_notice=notices.append)
    assert [notice.code for notice in notices] == ["reading.unread_page"]


def test_each_file_is_reported(library, shell):
    library.index(shell.file("a.txt", "oak"))
    reported = []
    inputs = "a.txt", "absent.txt", table("t.jsonl", ["elm", None])
    library.index(*inputs, on_file=reported.append, on_error=lambda error: None)
    assert {file.name: (file.added, file.unchanged, len(file.errors)) for file in reported} == {
        "a.txt": (0, 1, 0),
        "absent.txt": (0, 0, 1),
        "t.jsonl": (1, 0, 1),
    }


@pytest.mark.parametrize("head", ["Sea Walls", "# Sea Walls", "---\ntitle: Sea Walls\n---\n\n# Sea Walls"])
def test_a_listed_opening_starts_after_the_title(tmp_path, head):
    file = tmp_path / ("walls.md" if "#" in head else "walls.txt")
    file.write_text(f"{head}\n\nThe marsh shelters the wall.\n", encoding="utf-8")
    library = Library(tmp_path / "listed")
    library.index(file, jobs=1)
    (entry,) = library.listing().documents
    assert (entry.title, entry.opening) == ("Sea Walls", "The marsh shelters the wall.")
