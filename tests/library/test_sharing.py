"""Readers and writers at once, real kills, and folders that cannot be written."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from stored import AS_GIVEN, files, found, table, texts

from wenmai import Document, Library, LibraryBusyError
from wenmai.library.segments import SegmentRecord


@pytest.fixture
def library(shell):
    library = Library("library", analyzer=AS_GIVEN)
    library.add([Document("oak elm", "a"), Document("oak fir", "b")])
    return library


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("wenmai.library.writer._WAIT_FOR_READERS_MILLISECONDS", 0)


def test_a_reader_keeps_its_commit(library, impatient):
    with library.searcher() as searcher:
        documents = iter(library)
        next(documents)
        library.remove("b")
        library.compact()
        assert [hit.snippet for hit in searcher.search("fir")] == ["oak fir"]
        assert [document.id for document in documents] == ["b"]
        assert found(library, "fir") == []
    assert not list(library.path.glob("*-wal"))


def test_a_reader_starts_again_if_a_segment_goes_before_it_is_mapped(library, impatient, monkeypatch):
    real_open = SegmentRecord.open

    def open_too_late(record, folder):
        monkeypatch.setattr(SegmentRecord, "open", real_open)
        Library(folder).remove("a")
        return real_open(record, folder)

    monkeypatch.setattr(SegmentRecord, "open", open_too_late)
    assert found(library, "oak") == ["b"]
    library.add(Document("oak", "a"))
    monkeypatch.setattr(SegmentRecord, "open", open_too_late)
    assert library.verify().ok


def test_a_delete_that_fails_waits_for_the_next_writer(library):
    def in_use(path):
        raise PermissionError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "unlink", in_use)
        library.remove("a")
    assert len(list(library.path.glob("*.segment"))) == 2
    library.add([])
    assert len(list(library.path.glob("*.segment"))) == 1


def test_a_second_writer_is_told_who_holds_the_lock(library):
    def documents():
        with pytest.raises(LibraryBusyError, match=f"process {os.getpid()} "):
            Library("library", wait=0).remove("a")
        assert found(Library("library"), "oak") == ["a", "b"]
        yield Document("yew", "c")

    assert library.add(documents()).documents == 3


def test_writers_take_turns_while_readers_see_whole_commits(shell):
    library = Library("library", analyzer=AS_GIVEN)

    def write(name):
        for turn in range(6):
            library.add(Document(f"oak {name}{turn}", f"{name}{n}") for n in range(3))
            snippets = [hit.snippet for hit in library.search("oak", 100)]
            assert {snippets.count(snippet) for snippet in snippets} == {3}

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, "xyz"))
    assert (len(library), library.verify().ok) == (9, True)


KILLED = """
import sys, wenmai, wenmai.library.batches
wenmai.library.batches.SEGMENT_WEIGHT, wenmai.library.batches.GROWTH = 1000, 1
wenmai.Library("library").index("t.jsonl", jobs=1, on_progress=lambda share: print(flush=True))
sys.stdin.read()
"""


def test_real_kills(library):
    rows = {str(n): f"oak w{n}" for n in range(400)}
    table("t.jsonl", rows.items())
    for commits in (1, 12, 25):
        with subprocess.Popen(
            [sys.executable, "-c", KILLED], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as child:
            assert all(child.stdout.readline() for _ in range(commits))
            child.kill()
        assert library.verify().problems == ()
        assert len(library) >= 2 + 10 * commits
    Library("library", wait=0).index("t.jsonl")
    assert texts(library) == rows | {"a": "oak elm", "b": "oak fir"}


READ_ONLY = """
import os, sys, tomllib, wenmai, wenmai.library.settings
warm = wenmai.Library(sys.argv[2])
warm.add("oak"), warm.search("oak"), warm.verify()
if os.getuid() == 0:  # whom permissions do not bind
    os.setuid(65534)
library = wenmai.Library(sys.argv[1])
print(len(library.search("oak")), library.verify().ok)
wenmai.library.settings.installed_versions()["rjieba"] = "another"
print(len(wenmai.Library(sys.argv[1], on_notice=lambda notice: print(notice.code)).search("oak")))
try:
    library.add("elm")
except wenmai.LibraryError as error:
    print(str(error).split()[-1])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="permissions work otherwise there")
def test_a_read_only_library_can_be_searched(tmp_path):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        Library(folder).add(["oak elm", "oak fir"])
        before = files(folder)
        for path in (*folder.iterdir(), folder):
            path.chmod(0o555)
        result = subprocess.run(
            [sys.executable, "-c", READ_ONLY, folder, tmp_path], capture_output=True, text=True
        )
        assert (result.stdout.split(), result.stderr) == (
            ["2", "True", "library.indexed_in_memory", "2", "read-only"],
            "",
        )
        assert files(folder) == before
