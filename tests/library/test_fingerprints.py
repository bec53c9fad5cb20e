import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

import wenmai
from wenmai.api import sieve
from wenmai.copying import checker, seeds
from wenmai.copying import fingerprints as tables
from wenmai.copying.fingerprints import Fingerprints, Sought, UnusableError, hashed
from wenmai.copying.prepared import prepare
from wenmai.copying.seeds import SeedIndex
from wenmai.core.arrays import spread
from wenmai.core.document import Document
from wenmai.library import fingerprints

HAN = [chr(code) for code in range(0x4E00, 0x5A00)]
WORDS = ["".join(random.Random(n).choices("bcdfgklmnprtvz", k=6)) + " " for n in range(3000)]


def text(seed, size=120):
    chance = random.Random(seed)
    return "".join(chance.choices(WORDS if seed % 2 else HAN, k=size)) + "。"


def reworded(seed):
    """With no run that is long enough to be an exact seed."""
    parts = text(seed).split(" ") if seed % 2 else text(seed)
    return " ".join(part for n, part in enumerate(parts) if n % 5 != 4)


ESSAYS = {
    "ann": text(100) + text(4) + text(7),
    "bo": reworded(22) + text(101) + reworded(31),
    "cy": text(102),
}


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fingerprints, "LEAST_WEIGHT", 1000)
    monkeypatch.setattr(fingerprints, "BATCH_WEIGHT", 2000)
    monkeypatch.setattr(fingerprints, "FILE_PLACES", 3000)
    monkeypatch.setattr(fingerprints, "_SPARE_BYTES", 0)
    library = wenmai.Library("archive")
    library.add(
        Document(text(n), f"d{n}", f"Title {n}", metadata={"author": f"Writer {n}"}) for n in range(40)
    )
    return library


@pytest.fixture
def read(monkeypatch):
    """The ids of the archive's documents that checks have read."""
    ids, search = [], checker._search
    monkeypatch.setattr(checker, "_search", lambda *a: ids.extend(d.id for d in a[-1]) or search(*a))
    return ids


def sought_in(*texts):
    checked = list(map(prepare, texts))
    return Sought(checked, SeedIndex(checked))


def files(library):
    return sorted((library.path / "fingerprints").glob("*"))


def assert_as_when_all_is_read(against, essays=ESSAYS, **options):
    def run():
        notices = []
        report = wenmai.check(essays, against, on_notice=notices.append, **options)
        return report, [source.digest for source in report.archive], notices

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sieve, "_MOST_UNITS", -1)
        plain = run()
    assert run() == plain
    return plain[0]


@pytest.mark.parametrize("seed", range(6))
def test_no_source_that_has_a_seed_is_passed_over(monkeypatch, seed):
    monkeypatch.setattr(seeds, "_HITS", [0, 30, 5000][seed % 3])
    chance = random.Random(seed)
    scraps = [*WORDS[:60], *HAN[:20], *(text(2 * n, 7)[:-1] for n in range(12))]
    texts = [prepare("".join(chance.choices(scraps, k=chance.choice([0, 2, 9, 60])))) for _ in range(130)]
    checked, sources = texts[:10], [*texts[10:], texts[0]]
    found = Fingerprints.of([hashed(sources[:50]), hashed(sources[50:])]).may_have_seeds(
        Sought(checked, SeedIndex(checked))
    )
    seeded = np.array(list(map(bool, SeedIndex(checked).seeds(sources))))
    assert seeded.any()
    assert not found.all()
    assert found[seeded].all()


def test_no_choice_of_dropped_hits_gives_an_unforeseen_seed():
    chance, foreseen = np.random.default_rng(0), 0
    for _ in range(400):
        starts, lengths = chance.integers(200, 280, (2, 3)), chance.integers(1, 7, 3)
        starts[:, 2] = starts[:, 2] if chance.random() < 0.5 else (starts[0, 0], starts[1, 2])
        here, there = (spread(side, lengths) for side in starts)
        may_go = chance.random(len(here)) < chance.choice([0, 0.2, 0.6])
        if len(seeds.may_cluster(here, there, may_go)):
            foreseen += 1
            continue
        for _ in range(6):
            kept = ~may_go | (chance.random(len(here)) < 0.4)
            assert not len(seeds._clustered(*seeds._runs(here[kept], there[kept], 1)[:2]))
    assert 20 < foreseen < 300


def test_any_damaged_word_is_noticed_or_changes_nothing():
    sought = sought_in(ESSAYS["bo"] + text(4, 40))
    sound = Fingerprints.of([hashed([prepare(text(n, 40)) for n in (4, 5, 22, 31)])])
    wanted, noticed = sound.may_have_seeds(sought).tolist(), 0
    for place in range(len(sound.words)):
        words = sound.words.copy()
        words[place] = 0 if place % 2 else words[place] ^ np.uint32(1 << place % 31)
        try:
            assert Fingerprints(words, sound.shape).may_have_seeds(sought).tolist() == wanted
        except UnusableError:
            noticed += 1
    assert noticed > len(sound.words) / 2


def test_too_many_hits_leave_every_source_to_be_read(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_ENTRIES", 100)
    stored = Fingerprints.of([hashed([prepare("啊" * 50), prepare(text(2))])])
    assert stored.may_have_seeds(sought_in("啊" * 500)).all()


def test_only_candidates_are_read_and_the_report_is_the_same(library, read):
    assert not files(library)
    size = library.info().bytes
    report = assert_as_when_all_is_read(library)
    assert {p.source for d in report for p in d.passages} == {"d4", "d7", "d22", "d31"}
    made = {path: path.stat().st_mtime_ns for path in files(library)}
    assert len(made) > 2
    assert library.info().bytes == size + sum(path.stat().st_size for path in made)
    read.clear()
    assert wenmai.check(ESSAYS, library) == report
    assert read == ["d4", "d7", "d22", "d31", "d39"]
    assert {path: path.stat().st_mtime_ns for path in files(library)} == made
    assert library.verify().ok


def test_a_small_library_gets_none(library, monkeypatch):
    monkeypatch.setattr(fingerprints, "LEAST_WEIGHT", 10**6)
    wenmai.check(ESSAYS, library)
    assert not (library.path / "fingerprints").exists()


def test_files_beside_a_library_keep_their_order_ids_and_twins(library):
    Path("old").mkdir()
    for n in range(50, 60):
        Path(f"old/{n}.txt").write_text(text(n), encoding="utf-8")
    Path("rows.csv").write_text(f"id,text\nd3,{text(61)}\nd4,{text(102)}\n", encoding="utf-8")
    library.add(wenmai.read("old"))
    scans = [Document(text(n), f"d{n}", pages=(0,), unread_pages=(2,) * (n % 2)) for n in range(70, 80)]
    library.add(scans, on_notice=print)
    archive = [Path("rows.csv"), library, Path("old")]
    assert_as_when_all_is_read(archive)
    assert_as_when_all_is_read(
        archive, [Path("old/52.txt"), Path("old/55.txt")], authors={"52": "Ash", "d9": "Ash"}
    )


def test_what_is_added_or_replaced_is_found(library, read):
    wenmai.check(ESSAYS, library)
    library.add([Document(text(102), "d12"), Document(text(101), "new")])
    assert {p.source for p in assert_as_when_all_is_read(library)[2].passages} == {"d12"}
    library.add(Document(text(n), f"d{n}") for n in range(200, 230))
    assert_as_when_all_is_read(library)
    read.clear()
    wenmai.check(ESSAYS, library)
    assert len(read) == 7


def test_other_exclusions_have_their_own(library):
    entries = "\n\n".join(
        f"[{n}] Ash, B. {text(2 * n + 301, 6)[:-2]}. Leeds: Kiln Press, 2011." for n in (1, 2, 3)
    )
    library.add([Document(f"{text(91)}\n\nReferences\n\n{entries}", "paper")])
    library.add(Document(text(n), f"d{n}") for n in range(200, 210))
    essays = [f"{text(93)}\n\nReferences\n\n{entries}"]
    assert not assert_as_when_all_is_read(library, essays)[0].passages
    assert assert_as_when_all_is_read(library, essays, include=["references"])[0].passages


def test_a_removed_document_leaves_none(library):
    wenmai.check(ESSAYS, library)
    before = files(library)
    holder = next(path for path in before if path.name.startswith("1-"))
    shutil.copy(holder, f"{holder}.0a.new")
    library.remove("d0")
    assert files(library) == [path for path in before if path != holder]
    assert "d0" not in [source.id for source in assert_as_when_all_is_read(library).archive]


def test_a_document_that_is_removed_while_they_are_made_leaves_none(library, monkeypatch):
    store = fingerprints.StoredFingerprints._store
    monkeypatch.setattr("wenmai.library.writer._WAIT_FOR_READERS_MILLISECONDS", 0)

    def removing(*arguments):
        library.remove("d0")
        return store(*arguments)

    monkeypatch.setattr(fingerprints.StoredFingerprints, "_store", removing)
    assert len(wenmai.check(ESSAYS, library).archive) == 40
    assert not files(library)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-4],
        lambda data: data[:5],
        lambda data: data[:20] + b"?" + data[21:],
        lambda data: b"\xff" * 8 + data[8:],
        lambda data: data[: len(data) // 2].ljust(len(data), b"\0"),
    ],
)
def test_damaged_ones_are_made_again(library, damage):
    wenmai.check(ESSAYS, library)
    sound = {path: path.read_bytes() for path in files(library)}
    for path, data in sound.items():
        path.write_bytes(damage(data))
    assert_as_when_all_is_read(library)
    assert {path: path.read_bytes() for path in files(library)} == sound


def test_those_of_another_library_or_release_are_not_used(library, monkeypatch):
    other = wenmai.Library("other")
    other.add(Document(text(n + 500), f"d{n}") for n in range(40))
    wenmai.check(ESSAYS, other)
    shutil.copytree(other.path / "fingerprints", library.path / "fingerprints")
    assert_as_when_all_is_read(library)
    earlier = files(library)
    monkeypatch.setattr(fingerprints, "_method", lambda: "0123")
    assert_as_when_all_is_read(library)
    assert set(earlier).isdisjoint(files(library))


@pytest.mark.parametrize("obstacle", ["read-only", "full", "a file"])
def test_a_library_that_cannot_take_them_is_read_whole(library, monkeypatch, obstacle):
    if obstacle == "read-only":
        monkeypatch.setattr(os, "access", lambda path, mode, **_: mode != os.W_OK)
    elif obstacle == "full":
        monkeypatch.setattr(fingerprints, "_SPARE_BYTES", 2**62)
    else:
        (library.path / "fingerprints").touch()
    assert_as_when_all_is_read(library)
    assert not files(library)


def test_a_stored_check_uses_them_when_it_runs_again(library, read):
    stored = library.checks.add(wenmai.check(ESSAYS, library), "Essay 1")
    archive = stored.report.archive
    read.clear()
    again = stored.run_again({"di": text(15)})
    assert read == ["d4", "d7", "d15", "d22", "d31", "d39"]
    assert (again.archive, again[3].ratio) == (archive, 1)
