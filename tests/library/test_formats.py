"""Libraries of earlier and later formats."""

import random
import shutil
import sqlite3
from contextlib import suppress

import pytest
from freeze import ANALYZER, ANN, DOCUMENTS, FROZEN, MODEL
from stored import files, found, sql

import wenmai
from wenmai import Document, Library, LibraryError, WenmaiError
from wenmai.library import schema, settings
from wenmai.library.catalog import open_catalog
from wenmai.library.vectors import vectors_of
from wenmai.library.writer import writing
from wenmai.vectors.embeddings import load_sentence_model
from wenmai.vectors.quantised import quantise


@pytest.fixture(params=range(1, schema.current_format() + 1))
def library(request, tmp_path):
    """From format 4 on it has vectors, of a model that is not here."""
    folder = shutil.copytree(FROZEN / f"format-{request.param}", tmp_path / "library")
    return Library(folder, on_notice=lambda notice: None)


def check(library):
    assert [library.get(document.id) for document in DOCUMENTS] == DOCUMENTS
    assert library.verify().problems == ()
    assert (library.analyzer.stopwords, library.analyzer.dictionary) == (
        ANALYZER.stopwords,
        ANALYZER.dictionary,
    )
    assert found(library, "barrage") == ["note", "tides.pdf"]
    assert found(library, '"潮汐电站" year:2021') == ["7"]
    assert found(library, "station") == ["7"]  # by the sentence that cites it
    assert library.citations()[1].contexts[0].citing == "tides.pdf"
    assert found(library, "gulls") == []
    assert {"year", "author"} <= set(library.field_names())
    assert found(library, "author:Nobody barrage") == []


def test_a_frozen_library_is_read_searched_and_changed(library):
    check(library)
    library.add(Document("Eels pass the sluice.", "eels"))
    check(library)
    assert library.remove("7").documents == 3


@pytest.fixture
def same_packages(library, monkeypatch):
    """As if the segmenter, the stemmer and Unicode were still those that the library was made with."""
    for name in ("unicode", "rjieba", "opencc", "pystemmer"):
        monkeypatch.setitem(settings.installed_versions(), name, library.info().versions[name])


def test_the_frozen_segments_themselves_are_searched(library, same_packages, monkeypatch):
    before = files(library.path)
    monkeypatch.setitem(
        settings.installed_versions(), "analysis", library.info().versions.get("analysis", "1")
    )
    monkeypatch.delattr("wenmai.library.snapshot.segments_from")
    check(library)
    assert files(library.path) == before


def test_a_frozen_catalog_is_read_in_place(library):
    with open_catalog(library.path) as catalog:
        assert catalog.value("SELECT file FROM pragma_database_list").endswith("wenmai.sqlite")


def test_the_analysis_is_that_of_the_frozen_segments(library, same_packages):
    """If this fails, raise `_ANALYSIS` in library/settings.py, or old libraries will miss words."""
    library.compact()
    kept = {data for name, data in files(library.path).items() if name.endswith(".segment")}
    library.rebuild()
    assert {data for name, data in files(library.path).items() if name.endswith(".segment")} == kept


def test_reading_options_are_kept_from_format_2_on(library):
    (format,) = sql(library.path, "PRAGMA user_version")[0]
    with writing(library.path, 0, None) as writer:
        options = writer.catalog.reading(DOCUMENTS[1].origin.path)
    assert options == (None if format == 1 else {"text_field": "正文"})


def test_file_times_are_kept_from_format_4_on(library):
    assert library.get("tides.pdf").modified == (
        DOCUMENTS[0].modified if library.info().format >= 4 else None
    )


def test_corrections_are_kept_from_format_3_on(library):
    assert library.correct("tides.pdf").year == (2020 if library.info().format >= 3 else None)
    assert library.correct("tides.pdf", year=2021).year == 2021


@pytest.mark.filterwarnings("ignore::wenmai.WenmaiWarning")
def test_a_check_can_be_stored_in_any_format(library):
    stored = library.checks.add(wenmai.check({"copy": DOCUMENTS[0].text}, library), "Tides")
    assert (library.info().format, stored.run_again()[0].ratio) == (schema.current_format(), 1)
    check(library)


@pytest.mark.parametrize("format", range(4, schema.current_format() + 1))
def test_a_frozen_check_keeps_its_review_and_runs_again(format, tmp_path):
    stored = Library(shutil.copytree(FROZEN / f"format-{format}", tmp_path / "library")).checks.get(
        "期中论文"
    )
    assert (stored.run, stored.notices[0].code) == (2, "inputs.nested_library")
    for report in (stored.report, stored.run_again()):
        assert [
            (d.id, [p.source for p in d.passages], [p.source for p in d.dismissed], d.settled, d.look_again)
            for d in report
        ] == [
            ("ann.docx", ["straw"], ["ferry"], False, False),
            ("bo", [], ["draft"], True, False),
            ("cy", ["di"], [], False, True),
            ("di", ["cy"], [], False, False),
        ]
        ann = report[0]
        assert (ann.text, ann.reviewed, ann.note, ann.passages[0].own) == (ANN.text, True, "已面谈。", True)
        assert (ann.excluded[0].reason, ann.disguises[0].size, ann.unread_pictures) == ("template", 4, 1)


def test_any_format_takes_vectors_and_those_of_format_4_on_are_kept(library, tiny_model):
    """If the frozen ones are made again, the model's digest has changed, and so has that of every user's."""
    info = library.info()
    assert (info.model, info.passages) == ((MODEL, 3) if info.format >= 4 else (None, 0))
    assert library.set_meaning(model=tiny_model).embedded == (0 if info.model else 3)
    with open_catalog(library.path) as catalog:
        ((span, codes),) = vectors_of(catalog, catalog.number_of("tides.pdf"), 128)
    expected = load_sentence_model(tiny_model, download=False).encode(["power water"])[0]
    assert (span, codes.tolist()) == ((0, 78), quantise(expected).tolist())
    assert (library.info().format, library.verify().problems) == (schema.current_format(), ())


def add_links(connection):
    connection.execute("CREATE TABLE links (citing INTEGER, cited INTEGER)")
    connection.execute("INSERT INTO links SELECT min(number), max(number) FROM documents")


@pytest.mark.parametrize("use", [Library.upgrade, Library.compact])
def test_a_migration_is_applied_by_a_write_alone(use, library, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, add_links])
    before = files(library.path)
    assert (len(list(library)), found(library, "ebb"), files(library.path)) == (3, ["tides.pdf"], before)
    use(library)
    assert sql(library.path, "PRAGMA user_version") == [(schema.current_format(),)]
    assert len(sql(library.path, "SELECT * FROM links")) == 1
    check(library)


def test_a_new_library_has_the_tables_of_an_upgraded_one(library, tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, add_links])
    library.compact()
    Library(tmp_path / "new").create()
    query = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert sql(tmp_path / "new", query) == sql(library.path, query)


def test_a_migration_that_fails_changes_nothing(library, monkeypatch):
    def fail_on_disk(connection):
        if connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            raise sqlite3.OperationalError("database or disk is full")

    before = sql(library.path, "PRAGMA user_version"), sql(library.path, "SELECT sql FROM sqlite_master")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, add_links, fail_on_disk])
    with pytest.raises(LibraryError, match="full"):
        library.compact()
    check(library)
    assert (
        sql(library.path, "PRAGMA user_version"),
        sql(library.path, "SELECT sql FROM sqlite_master"),
    ) == before


def test_a_newer_format_is_refused_untouched(library):
    sql(library.path, f"PRAGMA user_version = {schema.current_format() + 1}")
    before = files(library.path)
    uses = (
        library.info,
        library.verify,
        library.rebuild,
        lambda: library.add("x"),
        lambda: library.search("x"),
    )
    for use in uses:
        with pytest.raises(LibraryError, match="newer"):
            use()
    assert files(library.path) == before


@pytest.mark.filterwarnings("ignore::wenmai.WenmaiWarning")
def test_a_flipped_bit_in_the_catalog_gives_the_right_text_or_a_clear_error(library, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    chance, sound = random.Random(0), files(library.path)
    places = [place for place, byte in enumerate(sound["wenmai.sqlite"]) if byte]
    for place in chance.sample(places, 80):
        catalog = bytearray(sound["wenmai.sqlite"])
        catalog[place] ^= 1 << chance.randrange(8)
        for name, data in (sound | {"wenmai.sqlite": catalog}).items():
            (library.path / name).write_bytes(data)
        damaged = Library(library.path)
        with suppress(WenmaiError):
            assert {document.text for document in damaged} <= {document.text for document in DOCUMENTS}
        for use in (Library.info, Library.verify, lambda it: it.search("barrage"), lambda it: it.remove("7")):
            with suppress(WenmaiError):
                use(damaged)
