"""Papers in a library: links follow what is held, whatever the order in which it came."""

import itertools
import random
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from unittest.mock import patch

import pytest
from faults import Disk
from stored import files, found, sql

import wenmai
from wenmai import Analyzer, Document, Library, LibraryError
from wenmai.core.document import Context
from wenmai.library import links
from wenmai.library.catalog import open_catalog
from wenmai.library.papers import pack_paper
from wenmai.library.settings import installed_versions
from wenmai.papers.contexts import cut_contexts_together
from wenmai.text.documents import as_document

TITLES = {
    "ash": "Sediment Accretion behind Breached Sea Walls",
    "birch": "Wading Birds on Restored Tidal Flats",
    "cedar": "Paying Farmers for Flooded Coastal Land",
}


def paper(id, **cited):
    """It cites each other paper with a word that none of them holds otherwise."""
    citing = " ".join(
        f"The {word} effect was shown before [{n}]." for n, word in enumerate(cited.values(), 1)
    )
    entries = "\n".join(
        f"[{n}] {other.title()}, A. {TITLES[other]}. Coastal Notes, 2019, 4(2): 1-9."
        for n, other in enumerate(cited, 1)
    )
    text = (
        f"{TITLES[id]}\n\nAlex {id.title()}\n\nAbstract\n\nWe study the coast for three years.\n\n"
        f"1 Introduction\n\nThe effect is large at every site. Storms matter less. {citing}\n\n"
    )
    return Document(text + (f"References\n\n{entries}\n" if cited else ""), id)


ASH, BIRCH, CEDAR = (
    paper("ash"),
    paper("birch", ash="mudbank"),
    paper("cedar", ash="siltation", birch="plover"),
)
WORDS = ["mudbank", "siltation", "plover", "dunlin", "effect coast"]


def hits(library):
    return library.rank(WORDS, 10)


def fresh(folder, documents):
    library = Library(folder)
    library.add(sorted(documents, key=lambda document: document.id))
    return library


@pytest.mark.parametrize("order", list(itertools.permutations([ASH, BIRCH, CEDAR])))
def test_a_paper_is_found_by_the_words_that_cite_it_in_any_order(order, tmp_path):
    library = Library(tmp_path)
    for document in order:
        library.add(document)
    assert found(library, "siltation") == ["ash", "cedar"]
    assert found(library, "plover") == ["birch", "cedar"]
    assert [hit.id for hit in library.search("plover") if hit.citing_words_only] == ["birch"]
    assert [hit.id for hit in library.search("plover", scorer="bm25")] == ["cedar"]
    assert {each.id: each.cited_by for each in library.citations()}["ash"] == ("birch", "cedar")


@pytest.mark.parametrize("seed", range(4))
def test_any_history_gives_the_hits_of_a_fresh_build(seed, tmp_path):
    chance, library, held = random.Random(seed), Library(tmp_path / "used"), {}
    choices = [
        ASH,
        BIRCH,
        CEDAR,
        paper("cedar", birch="dunlin"),
        paper("birch"),
        Document("A dunlin.", "note"),
    ]
    for step in range(10):
        if held and chance.random() < 0.3:
            library.remove(held.pop(chance.choice(sorted(held))).id)
        else:
            document = chance.choice(choices)
            library.add(document)
            held[document.id] = document
        if chance.random() < 0.2:
            chance.choice([library.compact, library.rebuild])()
        assert hits(library) == hits(fresh(tmp_path / str(step), held.values()))
        assert library.verify().problems == ()


def citing_words(library):
    """By id, as the stored segment has them."""
    with open_catalog(library.path) as catalog:
        earlier = links._earlier_words(library.path, catalog)
        return dict(zip(catalog.ids(list(earlier)), map(sorted, earlier.values()), strict=True))


def plain_citing_words(library):
    cited = [each for each in library.citations() if each.all_contexts]
    cut = [cut_contexts_together([(each.all_contexts, None)], library.analyzer) for each in cited]
    return {each.id: sorted(own.terms_outside_marks()[0]) for each, own in zip(cited, cut, strict=True)}


@pytest.mark.parametrize("seed", range(6))
def test_linking_what_has_changed_gives_the_words_of_linking_all(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    chance, library = random.Random(seed), fresh(tmp_path, [ASH, BIRCH, CEDAR])
    said = Context("birch again", "The mudbank effect was shown before [1]."), Context("x", "Eels pass.")
    choices = [*COPIES, CEDAR, paper("ash", cedar="knot"), paper("cedar", birch="dunlin"), paper("birch")]
    choices += [replace(ASH, contexts=said), Document(paper("birch", cedar="ruff").text, "b")]
    for _ in range(16):
        id, step = chance.choice(library.ids()), chance.random()
        if step < 0.25 and len(library) > 2:
            library.remove(id)
        elif step < 0.4:
            name = chance.choice(sorted(TITLES))
            library.correct(id, title=TITLES[name], authors=[f"Alex {name.title()}"])
        elif step < 0.5:
            library.correct(id, undo=True)
        else:
            library.add(chance.choice(choices))
        assert citing_words(library) == plain_citing_words(library)


def test_a_removal_matches_no_entry_and_an_addition_only_its_own(tmp_path):
    library = fresh(tmp_path, [ASH, BIRCH, CEDAR])
    with patch.object(links, "ComparedEntry", wraps=links.ComparedEntry) as compared:
        library.remove("cedar")
        assert compared.call_count == 0
        library.add(CEDAR)
        assert compared.call_count == 2


@pytest.mark.parametrize("table", ["outlines", "matches"])
def test_what_linking_keeps_is_made_again_if_damaged(table, tmp_path):
    library = fresh(tmp_path, [ASH, BIRCH])
    sql(tmp_path, f"UPDATE {table} SET packed = zeroblob(9)")
    library.add(CEDAR)
    assert citing_words(library) == plain_citing_words(library) != {}
    assert sql(tmp_path, f"SELECT 1 FROM {table} WHERE packed = zeroblob(9)") == []


@pytest.mark.parametrize("method", ["default", "kl"])
def test_stored_papers_give_what_their_documents_do(method, tmp_path):
    documents = [ASH, BIRCH, CEDAR]
    library, wanted = fresh(tmp_path, documents), wenmai.impact(documents, 1, method=method)
    citations = list(wenmai.citations(documents))
    with patch("wenmai.papers.reader.read_paper", side_effect=AssertionError):
        assert library.citations() == citations
        assert list(library.impact(sentences=1, method=method)) == wanted
        assert list(library.impact("birch", sentences=1, method=method)) == wanted[1:2]
    assert ["effect" in result.summary for result in wanted] == [True, True, False]


@pytest.mark.parametrize("job", [wenmai.citations, wenmai.missing_works, wenmai.impact])
def test_jobs_use_what_is_stored_however_the_library_is_given(job, tmp_path):
    library, wanted = fresh(tmp_path, [ASH, CEDAR]), job([ASH, CEDAR])
    with patch("wenmai.papers.reader.read_metadata", side_effect=AssertionError):
        assert job(library) == job(tmp_path) == job(wenmai.read(tmp_path)) == wanted != []


@pytest.mark.parametrize("command", ["citations", "impact"])
def test_commands_use_what_is_stored(command, shell):
    names = [shell.file(f"papers/{document.id}.txt", document.text) for document in (ASH, BIRCH, CEDAR)]
    wanted = shell.records(command, *names)
    shell.run("index", "library", *names)
    with patch("wenmai.papers.reader.read_metadata", side_effect=AssertionError):
        assert shell.records(command, "library") == wanted


def test_given_contexts_are_searched_without_their_marks(tmp_path):
    context = Context("x", "Barrages harm eels (Quillwort, 2019).")
    library = fresh(tmp_path, [Document("Tidal power.", "a", contexts=(context,))])
    assert (found(library, "eel"), found(library, "quillwort")) == (["a"], [])


def test_a_removed_papers_sentences_leave_the_disk(tmp_path):
    library = fresh(tmp_path, [ASH, BIRCH, CEDAR])
    traces = [b"plover", pack_paper(as_document(CEDAR)).packed[-32:]]

    def left():
        return [any(trace in data for data in files(tmp_path).values()) for trace in traces]

    library.rebuild()
    traces.append(sql(tmp_path, "SELECT packed FROM outlines ORDER BY number")[2][0][-32:])
    assert left() == [True] * 3
    library.remove("cedar")
    assert left() == [False] * 3
    assert found(library, "mudbank") == ["ash", "birch"]


class Own(Analyzer):
    pass


def test_removing_needs_no_analyzer(tmp_path):
    Library(tmp_path, analyzer=Own()).add([ASH, BIRCH, CEDAR])
    Library(tmp_path).remove("cedar")
    assert not any(b"plover" in data for data in files(tmp_path).values())
    assert found(Library(tmp_path, analyzer=Own()), "mudbank") == ["ash", "birch"]


@pytest.mark.parametrize("adding", [True, False])
def test_a_kill_or_a_power_cut_at_every_step(adding, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    states = {
        2: hits(fresh(tmp_path / "2", [ASH, BIRCH])),
        3: hits(fresh(tmp_path / "3", [ASH, BIRCH, CEDAR])),
    }
    folder = tmp_path.resolve() / ("2" if adding else "3")
    with Disk(folder).installed() as disk:
        Library(folder).add(CEDAR) if adding else Library(folder).remove("cedar")
    reached = set()
    for number, wreck in enumerate(disk.wrecks):
        library = Library(tmp_path / f"wreck{number}")
        library.path.mkdir()
        for name, data in wreck.items():
            (library.path / name).write_bytes(data)
        assert library.verify().problems == ()
        assert hits(library) == states[len(library)]
        reached.add(len(library))
    assert reached == {2, 3}


def test_a_search_during_a_write_uses_the_last_links(tmp_path, monkeypatch):
    monkeypatch.setattr("wenmai.library.batches.SEGMENT_WEIGHT", 1)
    library, seen = fresh(tmp_path, [ASH, BIRCH, CEDAR]), []

    def arrivals():
        yield paper("birch", ash="dunlin")
        seen.append(found(Library(tmp_path), "siltation plover"))

    library.add(arrivals())
    assert seen == [["ash", "cedar"]]
    assert found(library, "plover") == ["birch", "cedar"]


@pytest.mark.parametrize("harm", ["record", "segment"])
def test_damage_is_found_and_mended(harm, tmp_path):
    wanted = hits(fresh(tmp_path, [ASH, BIRCH, CEDAR]))
    if harm == "record":
        sql(tmp_path, "UPDATE papers SET packed = zeroblob(9) WHERE number = 3")
    else:
        max(tmp_path.glob("*.segment")).unlink()
    library = Library(tmp_path)
    assert "rebuild" in library.verify().problems[0]
    with suppress(LibraryError):
        assert hits(library) == wanted
    library.rebuild()
    assert (library.verify().ok, hits(library)) == (True, wanted)


def test_a_library_without_papers_never_loads_their_code(tmp_path):
    script = (
        "import sys, wenmai; library = wenmai.Library(sys.argv[1]); library.add(['Oaks grow.', 'Elms too.']);"
        "library.remove(library.search('oak')[0].id); print('wenmai.papers' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "False"
    assert len(list(tmp_path.glob("*.segment"))) == 1


COPIES = [ASH, BIRCH, Document(ASH.text, "ash again"), Document(BIRCH.text, "birch again")]


def check_copies(library):
    assert [hit.id for hit in library.search("mudbank") if hit.citing_words_only] == ["ash", "ash again"]
    cited = {
        each.id: (each.cited_by, len(each.all_contexts)) for each in library.citations() if each.cited_by
    }
    assert cited == {"ash": (("birch",), 1), "ash again": (("birch",), 1)}
    assert [paper.id for paper in library.network().works] == ["ash", "birch"]


@pytest.mark.parametrize("step", [1, -1])
def test_copies_are_one_work_in_any_order_and_outlive_each_other(step, tmp_path):
    library = Library(tmp_path)
    for document in COPIES[::step]:
        library.add(document)
    check_copies(library)
    library.remove("ash", "birch")
    assert library.network().papers["ash again"].cited_by == ("birch again",)


@pytest.mark.parametrize("write", [Library.upgrade, Library.compact, lambda library: library.add([])])
def test_older_records_are_read_again_in_memory_until_a_write(write, tmp_path, monkeypatch):
    to_record = wenmai.Paper.to_record
    with monkeypatch.context() as earlier:
        earlier.delitem(installed_versions(), "papers")
        earlier.setattr("wenmai.api.library.base.read_papers_again", lambda writer: None)
        earlier.setattr(
            wenmai.Paper,
            "to_record",
            lambda paper: {k: v for k, v in to_record(paper).items() if k != "fingerprint"},
        )
        Library(tmp_path).add(COPIES)
    monkeypatch.delattr("wenmai.library.batches.segment_of")
    library, before = Library(tmp_path), files(tmp_path)
    check_copies(library)
    assert (library.verify().ok, files(tmp_path)) == (True, before)
    write(library)
    monkeypatch.delattr("wenmai.library.snapshot.citing_segment")
    check_copies(library)
    assert (library.verify().ok, "papers" in library.info().versions) == (True, True)
