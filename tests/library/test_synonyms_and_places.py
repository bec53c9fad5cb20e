from pathlib import Path

import pytest
import xlsxwriter
from click.testing import CliRunner

from wenmai import Library, LimitError, ReadError, UsageError
from wenmai.cli import main
from wenmai.core import limits

FILES = {
    "Reports/2023/a.txt": "Herons nest.",
    "Reports/2024/b.txt": "Herons fish.",
    "Reports-old/c.txt": "Herons fly.",
    "新闻.csv": "id,text\n1,Herons wade in the marsh.\n2,Egrets wade in the marsh.\n",
}


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    library = Library("shelf")
    library.index("Reports", "Reports-old", "新闻.csv")
    library.add({"loose": "Herons stand."})
    return library


def found(library, query, **options):
    return " ".join(sorted(Path(hit.id).stem for hit in library.search(query, **options)))


def test_a_search_is_narrowed_to_a_folder_file_or_table(shelf, tmp_path):
    wanted = {
        "heron in:reports": "a b",
        "heron in:Reports/2023/": "a",
        "heron in:2024 in:c.txt": "b c",
        "heron -in:reports": "1 c loose",
        "位于：新闻": "1 2",
        "egret OR in:2023": "2 a",
        f'heron in:"{tmp_path / "Reports"}"': "a b",
        f"heron in:{tmp_path.name}": "",
    }
    assert {query: found(shelf, query) for query in wanted} == wanted
    assert found(shelf, "heron", filters={"in": Path("Reports/2024")}, passages=True) == "b"
    assert shelf.search("heron in:report").notes[0].code == "search.unknown_place"
    shelf.remove("Reports/2023/a.txt")
    assert found(shelf, "in:reports") == "b"


def test_a_sheet_is_a_place_and_a_column_named_in_comes_first(shelf):
    with xlsxwriter.Workbook("birds.xlsx") as book:
        for name in ("spring", "autumn"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["id", "text", "in"])
            sheet.write_row(1, 0, [name, f"Herons pass in {name}.", "Reports"])
    shelf.index("birds.xlsx")
    assert (found(shelf, "位于:birds.xlsx/autumn"), found(shelf, "in:reports")) == ("autumn", "autumn spring")


def test_the_command_narrows_from_any_folder(shelf, monkeypatch):
    monkeypatch.chdir("Reports/2023")
    shown = CliRunner().invoke(main, ["search", str(shelf.path), "herrons", "--in", "."])
    assert ("a.txt" in shown.stdout, "b.txt" in shown.stdout) == (True, False)
    assert "hits for herons" in shown.stderr
    assert not CliRunner().invoke(main, ["search", str(shelf.path), "herrons", "--no-correct"]).stdout


def test_synonyms_outlast_every_write(shelf):
    assert found(shelf, "egret") == "2"
    Path("alike.txt").write_text("# birds\nheron，egret\n\n苍鹭 白鹭\n", encoding="gb18030")
    kept = Library("shelf").set_synonyms("alike.txt")
    assert [group.words for group in kept] == [("heron", "egret"), ("苍鹭", "白鹭")]
    for write in (
        shelf.rebuild,
        shelf.compact,
        lambda: Library("shelf", analyzer=shelf.analyzer).add("Owls."),
    ):
        write()
        assert (shelf.synonyms(), found(shelf, "egret in:新闻"), shelf.verify().ok) == (kept, "1 2", True)
    assert CliRunner().invoke(main, ["synonyms", "shelf"]).stdout == "heron, egret\n苍鹭, 白鹭\n"
    assert CliRunner().invoke(main, ["synonyms", "shelf", "--clear"]).exit_code == 0
    assert (found(shelf, "egret"), shelf.verify().ok) == ("2", True)


def test_a_bad_list_changes_nothing(shelf):
    kept = shelf.set_synonyms({"heron": ["egret"]})
    for groups, error in (
        (["heron", "egret"], UsageError),
        (["heron => egret"], UsageError),
        ([["heron", 1]], UsageError),
        (None, UsageError),
        ("absent.txt", ReadError),
        ([["heron", "e" * (limits.SYNONYM_CHARACTERS + 1)]], LimitError),
        ([list(map(str, range(limits.SYNONYMS + 1)))], LimitError),
    ):
        with pytest.raises(error):
            shelf.set_synonyms(groups)
    assert shelf.synonyms() == kept
