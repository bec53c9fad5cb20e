"""A user's corrections to a paper's title, authors and year."""

from pathlib import Path

import pytest
from cli.conftest import shell  # noqa: F401
from stored import found, sql

import wenmai
from wenmai import Library, ReadError, UsageError

TITLE = "Sediment Accretion behind Breached Sea Walls"
MISREAD = "Coastal Notes\n\nSea Office\n\nAbstract\n\nWe study the coast for three years.\n"
CITING = (
    "Wading Birds\n\nAbstract\n\nWe count birds.\n\n1 Introduction\n\nThe zebra effect is known [1].\n\n"
    f"References\n\n[1] Ash, A. {TITLE}. Coastal Notes, 2019, 4(2): 1-9.\n"
)


@pytest.fixture
def held(shell):  # noqa: F811
    shell.file("ash.txt", MISREAD)
    shell.file("birch.txt", CITING)
    library = Library("held")
    library.index("ash.txt", "birch.txt")
    return library


def ash(library):
    paper = next(paper for paper in wenmai.citations(library) if paper.id == "ash.txt")
    return paper.title, paper.authors, paper.year, paper.cited_by


def test_a_correction_relinks_and_can_be_undone(held):
    before = ash(held)
    assert (before[3], found(held, "zebra")) == ((), ["birch.txt"])
    held.correct("ash.txt", title=TITLE, authors="Alex Ash; Bo Roe")
    assert held.correct("ash.txt", year=2019).corrected == ("title", "authors", "year")
    assert ash(held) == (TITLE, ("Alex Ash", "Bo Roe"), 2019, ("birch.txt",))
    assert found(held, "zebra") == ["ash.txt", "birch.txt"]
    assert held.correct("ash.txt", year=0).year is None
    assert held.correct("ash.txt", undo=True).corrected == ()
    assert (ash(held), found(held, "zebra")) == (before, ["birch.txt"])


def test_a_corrected_title_shows_wherever_the_paper_is_named(held):
    def titles():
        listed = {entry.id: entry.title for entry in held.listing().documents}
        (hit,) = held.search("three years")
        (exported,) = held.export("ash.txt")
        return {listed["ash.txt"], hit.title, exported.title, held.get("ash.txt").title}

    before = titles()
    held.correct("ash.txt", title=TITLE)
    assert titles() == {TITLE}
    assert next(iter(wenmai.read("held"))).title == TITLE
    assert held.ids("breached sea") == ["ash.txt"]
    assert not held.verify().problems
    held.correct("ash.txt", undo=True)
    assert (titles(), held.ids("breached sea")) == (before, [])


def test_a_correction_outlasts_every_way_of_indexing(held):
    held.correct("ash.txt", title=TITLE, authors=["Alex Ash"], year=2019)
    wanted = ash(held)
    held.index("ash.txt")
    Path("ash.txt").write_text(MISREAD + "\nStorms matter less.\n")
    assert held.index("ash.txt").replaced == 1
    held.rebuild()
    held.compact()
    assert (ash(held), found(held, "zebra")) == (wanted, ["ash.txt", "birch.txt"])
    assert held.verify().ok


@pytest.mark.parametrize(("text", "year"), [(MISREAD, 2019), (CITING, None)])
def test_a_file_from_elsewhere_takes_the_correction_only_with_the_same_text(held, monkeypatch, text, year):
    held.correct("ash.txt", year=2019)
    Path("moved").mkdir()
    monkeypatch.chdir("moved")
    Path("ash.txt").write_text(text)
    held.index("ash.txt", replace=True)
    assert held.correct("ash.txt").year == year


def test_a_correction_goes_with_its_document(held):
    held.correct("ash.txt", title=TITLE)
    held.remove("ash.txt")
    assert not any(any(packed) for (packed,) in sql(held.path, "SELECT packed FROM corrections"))
    held.index("ash.txt")
    assert ash(held)[0] == "Coastal Notes"


@pytest.mark.parametrize("bad", [{"title": " "}, {"year": 19}, {"year": "2019"}, {"authors": [1]}])
def test_a_bad_value_changes_nothing(held, bad):
    with pytest.raises(UsageError):
        held.correct("ash.txt", **{"title": TITLE} | bad)
    assert held.correct("ash.txt").corrected == ()


def test_an_unknown_paper_is_named(held):
    with pytest.raises(ReadError, match="elm"):
        held.correct("elm", year=2019)


def test_a_damaged_correction_is_reported_and_can_be_made_again(held):
    held.correct("ash.txt", year=2019)
    sql(held.path, "UPDATE corrections SET packed = x'0102'")
    assert [problem.code for problem in held.verify().problems] == ["library.corrections_damaged"]
    assert ash(held)[2] is None
    held.correct("ash.txt", undo=True)
    assert held.verify().ok


def test_the_command_says_what_is_corrected(held, shell):  # noqa: F811
    shown = shell.run("correct", "held", "./ash.txt", "--author", "某甲、某乙", "--author", "某丙").stdout
    assert "某甲; 某乙; 某丙  (corrected)" in shown
    assert "corrected" not in shell.run("correct", "held", "ash.txt", "--undo").stdout
