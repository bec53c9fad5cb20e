"""A library's passage vectors: what is stored, when it is embedded, and what a bad model or row costs."""

import pickle
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import numpy as np
import pytest
from stored import files, sql, table, texts
from tiny_models import MEANINGS, write_tiny_model

from wenmai import Analyzer, Document, Library, LibraryError, UsageError, WenmaiError
from wenmai.api.inputs import Upload
from wenmai.library import embedding
from wenmai.library.catalog import open_catalog
from wenmai.library.snapshot import Snapshot
from wenmai.library.vectors import VectorReader
from wenmai.vectors.embeddings import load_sentence_model
from wenmai.vectors.embeddings.sentence_model import SentenceModel
from wenmai.vectors.quantised import QuantisedRows, quantise

NOTES = {"owl": "Owls hunt at night.", "ship": "船在海洋上。", "tea": "Farmers drink tea.", "empty": "……"}


@pytest.fixture
def notices():
    return []


@pytest.fixture
def library(tmp_path, notices):
    return Library(tmp_path / "library", on_notice=notices.append)


@pytest.fixture
def read(monkeypatch):
    """The texts that the model has been given."""
    seen, encode = [], SentenceModel.encode
    monkeypatch.setattr(SentenceModel, "encode", lambda it, texts: seen.extend(texts) or encode(it, texts))
    return seen


@pytest.fixture
def own_model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def stored(library, reader=None):
    """Each document's rows, as search gets them."""
    with open_catalog(library.path) as catalog:
        snapshot = Snapshot(library.path, catalog, library.analyzer, reader or VectorReader())
        with snapshot.using(catalog):
            vectors, rows = snapshot.meaning, {}
            spans = zip(vectors.starts.tolist(), vectors.ends.tolist(), strict=True)
            ids = snapshot.ids(vectors.documents.tolist())
    assert (vectors.rows.scales == QuantisedRows(vectors.rows.codes).scales).all()
    for id, span, codes in zip(ids, spans, vectors.rows.codes, strict=True):
        rows.setdefault(id, []).append((*span, codes.tobytes()))
    return rows


def codes(notices):
    return [notice.code for notice in notices]


def essay(chance, sentences):
    def sentence():
        words = chance.choices(MEANINGS, k=chance.choice([3, 8, 20, 200]))
        if chance.random() < 0.5:
            return "".join(entry[-1] for entry in words) + "。"
        return " ".join(entry[0] for entry in words).capitalize() + ". "

    return "".join(sentence() + chance.choice(["", "", "\n\n"]) for _ in range(sentences))


def essays(number):
    chance = random.Random(0)
    return {f"essay{place}": essay(chance, chance.randint(1, 12)) for place in range(number)}


def test_vectors_kept_from_earlier_commits_equal_those_read_afresh(library, tiny_model):
    chance, reader = random.Random(0), VectorReader()
    library.index(essays(6) | NOTES, model=tiny_model)
    for step in range(12):
        if step % 3:
            library.add({f"essay{chance.randrange(9)}": essay(chance, 3)})
        else:
            library.remove(chance.choice(library.ids()))
        assert stored(library, reader) == stored(library)
    sql(library.path, "UPDATE vectors SET packed = zeroblob(length(packed))")
    assert stored(library, reader)  # so it read none of them again


def test_a_library_can_be_pickled(library):
    library.add(NOTES)
    assert len(pickle.loads(pickle.dumps(library))) == len(NOTES)


def test_the_rows_are_the_models_vectors_of_passages_that_cover_the_text(library, tmp_path):
    folder = write_tiny_model(tmp_path / "noisy", noise=0.05, most_tokens=40)
    model, given = load_sentence_model(folder, download=False), essays(8)
    assert library.index(given, model=folder).embedded == 8
    for id, rows in stored(library).items():
        passages = [given[id][start:end] for start, end, _ in rows]
        assert "".join("".join(passages).split()).replace("。", "") == "".join(given[id].split()).replace(
            "。", ""
        )
        assert all(before[1] <= after[0] for before, after in pairwise(rows))
        assert max(map(model.count_tokens, passages)) <= model.room
        assert [row[2] for row in rows] == [row.tobytes() for row in quantise(model.encode(passages))]


def test_the_model_reads_the_title_once_and_no_tags(tmp_path, tiny_model, read):
    Library(tmp_path / "a").create()
    Library(tmp_path / "a").set_meaning(model=tiny_model)
    Library(tmp_path / "a").add(
        [Document("Rain\nfell.", "a", "Weather"), Document("Snow fell.", "b", "Snow")]
    )
    tagged = Library(tmp_path / "b", analyzer=Analyzer(segmented=True))
    tagged.index({"c": "猫头鹰/n 捕猎/v 老鼠/n"}, model=tiny_model)
    assert read == ["Weather\nRain fell.", "Snow fell.", "猫头鹰捕猎老鼠"]
    Library(tmp_path / "b").rebuild(analyzer=Analyzer())
    assert read[3:] == ["猫头鹰/n 捕猎/v 老鼠/n"]


def test_the_bytes_depend_on_neither_workers_nor_history(tmp_path, small_batches, monkeypatch):
    monkeypatch.setattr("wenmai.runtime.parallel.SECONDS_BEFORE_WORKERS", 0)
    model, given = write_tiny_model(tmp_path / "noisy", noise=0.05), essays(6)
    alone, workers, cluster, later, edited = (Library(tmp_path / name) for name in "abcde")
    changes = alone.index(given, model=model)
    assert workers.index(given, model=model, jobs=2) == changes
    with ThreadPoolExecutor(2) as executor:
        assert cluster.index(given, model=model, jobs=executor) == changes
    later.index(given)
    assert later.set_meaning(model=model, jobs=2).embedded == 6
    edited.index({id: f"{text}\n\nOld tea." for id, text in given.items()}, model=model)
    edited.index(given)
    assert [stored(other) for other in (workers, cluster, later, edited)] == [stored(alone)] * 4


def test_later_writes_remember_the_model(library, tiny_model, tmp_path, notices):
    library.create()
    assert library.set_meaning(model=tiny_model).embedded == 0
    assert stored(library) == {}
    library.add(Document("Bees \ud83d.", "added"))
    library.index(table(tmp_path / "t.jsonl", [("row", "Horses.")]))
    assert sorted(stored(library)) == ["added", "row"]
    assert (library.model, library.set_meaning().embedded, notices) == (str(tiny_model), 0, [])


def test_an_upload_is_not_held_up_by_what_is_left_to_embed(library, tiny_model, tmp_path):
    library.index(NOTES, model=tiny_model)
    sql(library.path, "DELETE FROM vectors")
    (tmp_path / "body").write_text("Cats sleep.")
    assert library.index([Upload("cats.txt", tmp_path / "body", 11, "digest")]).embedded == 1
    assert (list(stored(library)), library.info().unembedded) == (["cats.txt"], 4)


def test_only_what_changed_is_embedded(library, tiny_model, tmp_path, read):
    parts = [f"{entry[0].title()} " + "and so on " * 30 + "to the end." for entry in MEANINGS[:5]]
    (tmp_path / "book.txt").write_text("\n\n".join(parts))
    inputs = tmp_path / "book.txt", table(tmp_path / "t.jsonl", ["Rice.", "Wheat.", "Rice."])
    library.index(*inputs, model=tiny_model)
    assert read == [*parts, "Rice.", "Wheat."]
    read.clear()
    parts[2] = parts[2].replace("the end", "the sea")
    (tmp_path / "book.txt").write_text("\n\n".join(parts))
    table(tmp_path / "t.jsonl", ["Bread.", "Rice.", "Wheat.", "Rice."])  # which renumbers every row
    library.index(*inputs)
    library.index((tmp_path / "book.txt").rename(tmp_path / "moved.txt"))
    library.rebuild()
    library.compact()
    assert (read, library.info().unembedded) == ([parts[2], "Bread."], 0)


@pytest.mark.parametrize("exists", [False, True])
def test_a_write_that_is_stopped_is_taken_up(exists, library, tiny_model, tmp_path, small_batches, read):
    path = table(tmp_path / "t.jsonl", [(entry[0], f"The {entry[0]}.") for entry in MEANINGS[:9]])

    def stop(progress):
        if progress.stage.code == "library.embedding" and len(read) > 4:
            raise KeyboardInterrupt

    if exists:
        library.index(path)
    with pytest.raises(KeyboardInterrupt):
        library.index(path, model=tiny_model, on_progress=stop)
    info, kept = library.info(), len(stored(library))
    assert (0 < kept < 9, library.verify().problems) == (True, ())
    # A new document and its vectors share a commit.
    assert (info.documents, info.unembedded) == ((9, 9 - kept) if exists else (kept, 0))
    read.clear()
    assert library.index(path).embedded == len(read) == 9 - kept


def test_a_failing_input_does_not_cost_the_documents_before_it(library, tiny_model, small_batches):
    def documents():
        yield from (Document(text, id) for id, text in NOTES.items())
        raise OSError("unplugged")

    library.index({"first": "Rain."}, model=tiny_model)
    with pytest.raises(OSError, match="unplugged"):
        library.add(documents())
    assert (len(library), library.info().unembedded) == (5, 0)


def test_a_removed_documents_vectors_leave_the_files(library, tmp_path):
    library.index(NOTES | essays(4), model=write_tiny_model(tmp_path / "noisy", noise=0.05))
    before = stored(library)

    def is_on_disk(id):
        return any(before[id][0][2] in data for data in files(library.path).values())

    assert is_on_disk("owl")
    library.remove("owl")
    assert (is_on_disk("owl"), is_on_disk("tea")) == (False, True)
    library.compact()
    assert stored(library) == {id: rows for id, rows in before.items() if id != "owl"}
    assert len(sql(library.path, "SELECT * FROM vectors")) == len(library)
    library.set_meaning(False)
    assert (is_on_disk("tea"), library.model, library.add("Dogs.").embedded) == (False, None, 0)


def test_another_model_embeds_all_again_and_a_moved_one_nothing(library, own_model, tmp_path, notices):
    library.index(NOTES, model=own_model)
    before = stored(library)
    assert library.set_meaning(model=own_model.rename(tmp_path / "moved")).embedded == 0
    assert (library.model, stored(library), notices) == (str(tmp_path / "moved"), before, [])
    assert library.set_meaning(model=write_tiny_model(tmp_path / "other", noise=0.05)).embedded == 4
    assert (stored(library)["owl"] != before["owl"], codes(notices)) == (True, ["library.vectors_replaced"])


@pytest.mark.parametrize("fault", ["gone", "changed"])
def test_a_missing_or_changed_model_loses_no_document(fault, library, own_model, tiny_model, notices):
    library.index(NOTES, model=own_model)
    before = stored(library)
    shutil.rmtree(own_model)
    if fault == "changed":
        write_tiny_model(own_model, noise=0.05)
    assert (library.index(NOTES).unchanged, notices) == (4, [])
    assert library.add(Document("Bees.", "bees")).added == 1
    assert [(n.code, n.params["cause"].code) for n in notices] == [
        ("library.not_embedded", f"library.model_{fault}")
    ]
    assert (library.rebuild().unembedded, library.verify().ok, stored(library)) == (1, True, before)
    shutil.rmtree(own_model, ignore_errors=True)
    with pytest.raises(WenmaiError, match="is gone"):
        library.set_meaning()
    shutil.copytree(tiny_model, own_model)
    # `add` is not held up by what was left.
    assert (library.add("Dogs.").embedded, library.set_meaning().embedded) == (1, 1)


def test_a_model_that_fails_on_a_worker_loses_no_document(
    library, tiny_model, notices, small_batches, monkeypatch
):
    calls, encode = count(), SentenceModel.encode

    def failing(model, texts):
        if next(calls):
            raise WenmaiError("library.model_changed", model="there")
        return encode(model, texts)

    monkeypatch.setattr(SentenceModel, "encode", failing)
    assert library.index(NOTES, model=tiny_model).embedded == 1
    assert (texts(library), list(stored(library)), codes(notices)) == (
        NOTES,
        ["owl"],
        ["library.not_embedded"],
    )


def test_a_model_that_cannot_be_loaded_changes_nothing(library, tiny_model, tmp_path):
    with pytest.raises(UsageError):
        library.index(NOTES, model=tmp_path / "absent")
    assert not library.path.exists()
    with pytest.raises(LibraryError, match="does not exist"):
        library.set_meaning(model=tiny_model)
    library.index(NOTES, model=tiny_model)
    before = files(library.path)
    for wrong in ({"model": tmp_path}, {"model": tiny_model, "meaning": False}):
        with pytest.raises(WenmaiError):
            library.set_meaning(**wrong)
    assert files(library.path) == before


@pytest.mark.parametrize("part", ["vectors", "model"])
def test_damage_is_found_and_mended(part, library, tiny_model):
    library.index(NOTES, model=tiny_model)
    before, (packed,) = stored(library), sql(library.path, f"SELECT packed FROM {part}")[0]
    sql(library.path, f"UPDATE {part} SET packed = ? WHERE packed = ?", packed[:-1] + b"?", packed)
    assert ["damaged" in problem for problem in library.verify().problems] == [True]
    with pytest.raises(LibraryError, match="damaged"):
        stored(library)
    assert library.add(Document("……", "more")).added == 1
    library.rebuild() if part == "vectors" else library.set_meaning(model=tiny_model)
    assert (stored(library), library.verify().ok) == (before, True)


def test_a_long_job_says_early_how_long_it_will_take(library, tiny_model, notices, read, monkeypatch):
    """Each passage takes a second."""
    monkeypatch.setattr(embedding, "_TASK_TOKENS", 1)
    monkeypatch.setattr(embedding, "monotonic", lambda: float(len(read)))
    library.index({str(n): f"Owl {n}" for n in range(304)})
    shares = []
    library.set_meaning(model=tiny_model, on_progress=lambda share: shares.append((share, len(notices))))
    assert (len(notices), "about 5 minutes" in notices[0]) == (1, True)
    assert min(share for share, told in shares if told) < 0.02
    assert (shares[0][0], shares[-1][0], np.diff([share for share, _ in shares]).min() > 0) == (0, 1, True)


def test_the_command(shell, tiny_model):
    shell.run("index", "library", shell.file("a.txt", "Owls hunt."))
    assert shell.run("index", "library").exit_code == 2
    assert shell.run("index", "library", "--no-meaning", "--model", tiny_model).exit_code == 2
    assert shell.run("index", "library", "--model", tiny_model).stdout.startswith("1 embedded.")
    assert shell.records("index", "library", shell.file("b.txt", "Cats sleep."))[0]["embedded"] == 1
    (info,) = shell.records("info", "library")
    assert (info["model"], info["passages"], info["vector_bytes"]) == (str(tiny_model), 2, 2 * (4 + 8 + 128))
    assert "Meaning     2 passages" in shell.run("info", "library").stdout
    assert "deleted" in shell.run("index", "library", "--no-meaning").stderr
    assert "Meaning     off" in shell.run("info", "library").stdout
