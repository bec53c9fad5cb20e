import csv

import networkx
import pytest

HELD = "Straw & <clay> in a hot summer\n\nWe laid straw on clay."
CITING = """Cooling the soil

Soil gets hot. Straw keeps it cool [1]. Bark does too [2].

References
[1] Ash, A. (2019). Straw & <clay> in a hot summer. Soil Letters, 1, 2-3.
[2] Birch, B. Bark mulch in young orchards. Soil Letters, 2(1), 4-5."""


@pytest.fixture
def papers(shell):
    shell.file("p/a.txt", CITING), shell.file("p/b.txt", HELD)
    return "p"


def test_records(shell, papers):
    citing, held = shell.records("citations", papers)
    assert citing["cites"] == ["p/b.txt"]
    assert [(entry["year"], entry["paper"]) for entry in citing["references"]] == [
        (2019, "p/b.txt"),
        (None, None),
    ]
    (context,) = held["contexts"]
    assert CITING[context["start"] : context["end"]] == context["text"] == "Straw keeps it cool [1]."


def test_readable(shell, papers):
    shown = shell.run("citations", papers, "--neighbours").stdout
    assert "Not cited by any of these papers." in shown
    assert "      Soil gets hot.\n  - Straw keeps it cool [1].  [p/a.txt]\n      Bark does too [2]." in shown


def test_missing(shell, papers):
    (work,) = shell.records("citations", papers, "--missing")
    assert (work["title"], work["contexts"][0]["text"]) == (
        "Bark mulch in young orchards",
        "Bark does too [2].",
    )
    assert shell.run("citations", papers, "--missing", "--graph").exit_code == 2


def test_the_graph_has_the_pagerank_of_its_edges(shell, papers):
    (
        shell.run("citations", papers, "--graph", "-o", "g.graphml"),
        shell.run("citations", papers, "--graph", "-o", "g.csv"),
    )
    graph = networkx.read_graphml("g.graphml")
    assert list(graph.edges) == [("p/a.txt", "p/b.txt")]
    assert graph.nodes["p/b.txt"]["title"] == "Straw & <clay> in a hot summer"
    wanted = pytest.approx(networkx.pagerank(graph), abs=1e-5)
    assert dict(graph.nodes(data="pagerank")) == wanted
    rows = list(csv.DictReader((shell.folder / "g.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["source"], row["target"]) for row in rows] == [("p/a.txt", "p/b.txt"), ("p/b.txt", "")]
    assert {row["source"]: float(row["source_pagerank"]) for row in rows} == wanted


def test_a_bad_file_costs_only_itself(shell, papers):
    shell.file("p/c.pdf", b"%PDF-1.7 cut short")
    result = shell.run("citations", papers)
    assert result.exit_code == 1
    assert "c.pdf" in result.stderr
    assert "Straw keeps it cool [1]." in result.stdout


def test_copies_are_one_node_and_each_shows_the_citations(shell, papers):
    shell.file("p/a (1).txt", CITING), shell.file("p/b (1).txt", HELD)
    cited_by = {record["id"]: record["cited_by"] for record in shell.records("citations", papers)}
    assert cited_by == {"p/a.txt": [], "p/a (1).txt": [], "p/b.txt": ["p/a.txt"], "p/b (1).txt": ["p/a.txt"]}
    assert "A copy of p/b.txt; they count as one paper." in shell.run("citations", papers).stdout
    nodes = shell.records("citations", papers, "--graph")
    assert [node["copies"] for node in nodes] == [["p/a.txt", "p/a (1).txt"], ["p/b.txt", "p/b (1).txt"]]
    assert sum(node["pagerank"] for node in nodes) == pytest.approx(1)
    graph = networkx.parse_graphml(shell.run("citations", papers, "--format", "graphml").stdout)
    assert (len(graph), list(graph.edges)) == (2, [("p/a.txt", "p/b.txt")])


@pytest.mark.parametrize(("count", "listed"), [(100, 100), (101, 2)])
def test_very_many_copies_are_listed_once(shell, count, listed):
    rows = shell.file("rows.txt", "We laid straw on clay.\n" * count)
    first, *others = shell.records("citations", rows, "--lines")
    assert len(first["copies"]) == count
    assert {len(other["copies"]) for other in others} == {listed}
    assert all(other["copies"][0] == first["id"] and other["id"] in other["copies"] for other in others)
