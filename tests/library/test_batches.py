"""Large batches, rows appended in bulk, guessed ids and merges in workers change nothing that is stored."""

import random

import pytest
from stored import AS_GIVEN, files, sql, table

from wenmai import Document, Library
from wenmai.library import arrivals, batches, segment_files, segments
from wenmai.library.placing import Placing

DOCUMENTS = "SELECT * FROM documents JOIN contents USING (number) ORDER BY number"


def state(library):
    index = {name: data for name, data in files(library.path).items() if name.endswith(".segment")}
    return sql(library.path, DOCUMENTS), sql(library.path, "SELECT * FROM segments"), index


def rows(chance, count, ids):
    return [(str(chance.randrange(ids)), f"oak w{chance.randrange(20)}") for _ in range(count)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


def test_batches_grow_and_then_shrink_with_what_is_left():
    sizes = list(map(len, batches.in_large_batches(range(1, 20_001), lambda _: 900, lambda n: n / 20_000)))
    assert sizes[:4] == [1000, 1000, 3000, 3000]
    assert (sizes[2:] == sorted(sizes[2:], reverse=True), sum(sizes), len(sizes)) == (True, 20_000, 11)
    assert set(map(len, batches.in_large_batches(range(5000), lambda _: 900, lambda _: None))) == {500}


@pytest.mark.parametrize("seed", range(6))
def test_appending_stores_what_placing_each_document_does(seed, monkeypatch):
    def history(name):
        chance, library, errors = random.Random(seed), Library(name, analyzer=AS_GIVEN), []
        options, told = {"on_error": lambda error: errors.append(str(error))}, []
        for _ in range(6):
            given, replace = rows(chance, 15, chance.choice([20, 1000])), chance.random() < 0.3
            kind = chance.choice(["a.jsonl", "b.jsonl", "documents", "frame"])
            if kind == "documents":
                told.append(library.add([Document(t, id) for id, t in given], replace=replace, **options))
            elif kind == "frame":
                frame = pytest.importorskip("polars").DataFrame({"text": [text for _, text in given]})
                told.append(library.index(frame, replace=replace, **options))
            else:
                told.append(library.index(table(kind, given), replace=replace, **options))
        return told, errors, state(library)

    in_bulk = history("bulk")
    monkeypatch.setattr(Placing, "_may_append", lambda *_: False)
    assert in_bulk == history("plain")


@pytest.mark.parametrize("ids", [50, 10**9])
def test_workers_store_the_same_bytes_whether_or_not_ids_clash(ids, monkeypatch):
    for module, name, value in [
        (batches, "SEGMENT_WEIGHT", 300),
        (batches, "GROWTH", 2),
        (arrivals, "_BYTES_WORTH_A_GUESS", 1),
        (segment_files, "_BYTES_FOR_WORKERS", 1),
        (segments, "LARGEST_BYTES", 6000),
        (segments, "WIDEST", 6),
    ]:
        monkeypatch.setattr(module, name, value)
    chance = random.Random(0)
    tables = [table(name, rows(chance, 40, ids)) for name in ("a.jsonl", "b.jsonl")]
    one, two = (Library(name, analyzer=AS_GIVEN) for name in ("one", "two"))
    assert one.index(tables, jobs=1) == two.index(tables, jobs=2)
    assert state(one) == state(two)
    assert (len(two), two.verify().problems) == (80, ())
    assert sql(two.path, "SELECT max(documents) FROM segments")[0][0] > 6  # more than any batch had
