import hashlib
import random

import pytest

from wenmai import Document, Library, LibraryError
from wenmai.api.inputs import Upload


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library")


@pytest.fixture
def upload(library, tmp_path):
    def send(name, text, into=library):
        path, told = tmp_path / "body", []
        size = path.write_bytes(text.encode())
        into.index(
            Upload(name, path, size, hashlib.sha256(text.encode()).hexdigest()[:16]), on_file=told.append
        )
        return told[0]

    return send


def texts(library):
    return {one.id: one.text for one in library}


def test_a_corrected_file_takes_the_name_and_the_corrections_of_all_earlier_ones(library, upload):
    assert upload("notes.txt", "Herons nest.").revision is None
    library.correct("notes.txt", year=2018)
    second, third = upload("notes.txt", "Herons fish."), upload("notes.txt", "Herons fly.")
    assert len(library) == 3
    assert library.replace(third.revision).removed == 2
    assert texts(library) == {"notes.txt": "Herons fly."}
    assert [hit.id for hit in library.search("heron")] == ["notes.txt"]
    assert library.correct("notes.txt").year == 2018
    with pytest.raises(LibraryError, match="nothing was replaced"):
        library.replace(second.revision)
    assert library.verify().ok


def test_a_version_is_not_stored_again_once_an_earlier_one_has_gone(library, upload):
    upload("t.csv", "text\nHerons nest.\n")
    upload("t.csv", "text\nHerons fish.\n")
    library.remove("t.csv:1")
    again = upload("t.csv", "text\r\nHerons fish.\r\n")
    assert (again.added, again.unchanged, again.revision) == (0, 1, None)


@pytest.mark.parametrize(("stored", "name"), [("a.txt", "a (1).txt"), ("week/a.txt", "a.txt")])
def test_a_version_may_come_numbered_or_without_its_folder(library, upload, stored, name):
    upload(stored, "Herons nest.")
    assert upload(name, "Herons nest.").added == 0
    library.replace(upload(name, "Herons fish.").revision)
    assert texts(library) == {stored: "Herons fish."}


def test_other_peoples_files_are_neither_duplicates_nor_versions(library, upload):
    told = [upload(name, "Herons nest.") for name in ("li/essay.txt", "wu/essay.txt", "zhao.txt")]
    told.append(upload("essay.txt", "Herons fish."))
    assert [(one.added, one.revision) for one in told] == [(1, None)] * 4


def test_a_document_of_no_file_can_be_replaced(library, upload):
    library.add(Document("Herons nest.", "a.txt"))
    library.replace(upload("a.txt", "Herons fish.").revision)
    assert texts(library) == {"a.txt": "Herons fish."}


@pytest.mark.parametrize("has_ids", [False, True])
def test_a_replaced_table_is_as_if_it_were_the_only_one(library, upload, tmp_path, has_ids):
    chance = random.Random(3)
    for turn in range(8):
        rows = [
            (id, chance.choice(["Owls.", "Eels.", "Bats.", "Elks."])) for id in chance.sample("abcdef", 4)
        ]
        lines = [f"{id},{text}" if has_ids else text for id, text in [("id", "text"), *rows]]
        before, alone = texts(library) if turn else {}, Library(tmp_path / f"alone{turn}")
        upload("t.csv", "\n".join(lines), alone)
        told = upload("t.csv", "\n".join(lines))
        assert before.items() <= texts(library).items()
        assert upload("t.csv", "\n".join(lines)).added == 0
        if turn % 3 != 1 and told.revision:
            library.replace(told.revision)
            assert [(one.id, one.text, one.origin) for one in library] == [
                (one.id, one.text, one.origin) for one in alone
            ]
    assert library.verify().ok


def test_a_row_put_in_above_the_others_does_not_double_them(library, upload):
    upload("t.csv", "text\nOwls.\nEels.\n")
    assert (upload("t.csv", "text\nBats.\nOwls.\nEels.\n").added, len(library)) == (1, 3)
