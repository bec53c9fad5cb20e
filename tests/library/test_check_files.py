"""A stored check on disk: kills, damage, erasing, and keeping out of the catalog's way."""

import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from copying.texts import BRIDGE, STRAW, TIDES
from faults import Disk
from stored import files

import wenmai
from wenmai import Library, LibraryError
from wenmai.library.writer import writing


def report():
    return wenmai.check({"ann": f"{STRAW}\n{TIDES}\n{BRIDGE}"}, {"straw": STRAW, "bridge": BRIDGE})


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    library = Library(tmp_path.resolve() / "school", wait=0)
    library.add({"a": "oak elm"})
    library.checks.add(report(), "Essay").mark_reviewed("ann", note="A private remark.")
    return library


def state_of(library):
    assert library.verify().problems == ()
    checks = Library(library.path).checks
    return {c.name: [(d.id, len(d.dismissed), d.note) for d in checks.get(c.id).report] for c in checks}


def path_of(library):
    (path,) = (library.path / "checks").glob("*.sqlite")
    return path


def blobs(path):
    with closing(sqlite3.connect(path)) as connection:
        return dict(connection.execute("SELECT * FROM parts UNION ALL SELECT * FROM decisions"))


def traces(library, *packed):
    """Texts are compressed, so it is pieces of the stored bytes that must be gone."""
    pieces = [
        blob[start : start + 24] for blob in packed for start in range(len(blob) // 2, len(blob) - 23, 8)
    ]
    assert pieces
    pieces += [b"harbour was dredged", b"private remark", STRAW.encode(), STRAW.encode("utf-16-le")]
    return [name for name, data in files(library.path).items() if any(piece in data for piece in pieces)]


JOBS = {
    "add": lambda checks: checks.add(report(), "Quiz"),
    "decide": lambda checks: checks.get("Essay").dismiss("ann", passages=[1]),
    "run again": lambda checks: checks.get("Essay").run_again({"bo": TIDES}),
    "remove": lambda checks: checks.remove("Essay"),
}


def restore(folder, contents):
    shutil.rmtree(folder)
    folder.mkdir()
    for name, data in contents.items():
        (folder / name).write_bytes(data)


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_a_power_cut_or_a_failure_at_every_step(library, job, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    folder = library.path / "checks"
    start, before = files(folder), state_of(library)
    with Disk(folder).installed() as disk:
        JOBS[job](library.checks)
    after = state_of(library)
    assert before != after
    for wreck in disk.wrecks:
        restore(folder, wreck)
        assert state_of(library) in (before, after)
    restore(folder, disk.power_cut())
    assert state_of(library) == after
    for step in range(0, len(disk.kinds), 1 + len(disk.kinds) // 12):
        restore(folder, start)
        possible = [before, after]
        with Disk(folder, fail_at=step).installed(), suppress(LibraryError):
            JOBS[job](Library(library.path).checks)
            possible = [after]
        assert state_of(library) in possible


KILLED = """
import itertools, wenmai
stored = wenmai.Library("school").checks.get("Essay")
for number in itertools.count():
    stored.mark_reviewed("ann", note=str(number))
    if number % 3 == 2:
        stored.run_again()
    print(number, flush=True)
"""


def test_real_kills(library):
    for writes in (2, 7):
        with subprocess.Popen([sys.executable, "-c", KILLED], stdout=subprocess.PIPE) as child:
            last = [int(child.stdout.readline()) for _ in range(writes)][-1]
            child.kill()
        assert int(state_of(library)["Essay"][0][2]) >= last


def test_a_delete_erases_every_text_and_what_a_killed_writer_left(library):
    path = path_of(library)
    packed = blobs(path).values()
    for leftover in (f"{path.name}-journal", "0badcafe.new"):
        path.with_name(leftover).write_bytes(bytes(512) + path.read_bytes())
    assert len(traces(library, *packed)) == 3
    library.checks.remove("Essay")
    assert traces(library, *packed) == []


def test_a_replaced_note_or_text_is_erased(library):
    stored, old = library.checks.get("Essay"), blobs(path_of(library))
    stored.mark_reviewed("ann", note="")
    assert traces(library, old[0]) == []
    stored.run_again({"ann": "Rye bread needs a hot oven."}, replace=True, on_notice=lambda _: None)
    assert traces(library, old["report"]) == []


def test_checks_keep_out_of_the_way_of_the_writer_and_of_search(library):
    with library.searcher() as searcher:
        before, catalog = blobs(path := path_of(library)), (library.path / "wenmai.sqlite").read_bytes()
    with writing(library.path, 0, None):
        library.checks.get("Essay").dismiss("ann", passages=[1])
        library.checks.remove(library.checks.add(report()).id)
    assert [key for key, blob in blobs(path).items() if blob != before[key]] == [0]
    assert (library.path / "wenmai.sqlite").read_bytes() == catalog
    with library.searcher() as later:
        assert later is searcher


def test_a_flipped_bit_gives_the_right_report_or_a_clear_error(library):
    path, right = path_of(library), library.checks.get("Essay").report
    sound, chance, noticed = path.read_bytes(), random.Random(0), 0
    for place in chance.sample([place for place, byte in enumerate(sound) if byte], 120):
        data = bytearray(sound)
        data[place] ^= 1 << chance.randrange(8)
        path.write_bytes(data)
        checks = Library(library.path).checks
        problems = checks.problems()
        noticed += bool(problems)
        try:
            assert checks.get(path.stem).report == right
        except LibraryError:
            assert problems
    assert noticed > 80


def test_a_damaged_check_costs_only_itself_and_can_be_deleted(library):
    path = path_of(library)
    path.write_bytes(path.read_bytes()[:5000])
    library.checks.add(report(), "Quiz")
    assert [(check.name, check.damaged) for check in library.checks] == [("Quiz", False), ("", True)]
    assert [problem.code for problem in library.verify().problems] == ["reviews.damaged"]
    library.checks.remove(path.stem)
    assert list(state_of(library)) == ["Quiz"]


def test_info_counts_checks_which_are_as_private_as_the_catalog(library):
    info, path = library.info(), path_of(library)
    assert path.stat().st_mode == Path(library.path, "wenmai.sqlite").stat().st_mode
    size = path.stat().st_size
    library.checks.remove("Essay")
    assert (info.checks, info.bytes) == (1, library.info().bytes + size)
