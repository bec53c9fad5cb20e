"""Searching papers by year and author."""

import pytest

from wenmai import Document, Library


def paper(id, byline, year, /, **metadata):
    text = (
        f"Tides along the {id.title()} Coast\n\n{byline}\n\nCopyright {year} Coastal Press\n\n"
        "Abstract\n\nWe study the tide for three years.\n\n1 Introduction\n\nThe tide rose.\n"
    )
    return Document(text, id, metadata=metadata)


@pytest.fixture
def held(tmp_path):
    library = Library(tmp_path / "library")
    library.add([paper("north", "Alex Ash, Mei Li", 2015), paper("south", "Alex Birch, Wen Liu", 2019)])
    library.add([paper("east", "Cy Cedar", 2021), Document("The tide, says Ash in 2015.", "note")])
    library.correct("east", authors="欧阳明；王 芳；van der Berg, José-Luis")
    return library


def found(library, query, **options):
    return " ".join(sorted({hit.id for hit in library.search(query, **options)}))


def test_years_and_authors_filter_without_a_write(held):
    before = {path.name: path.read_bytes() for path in held.path.iterdir() if path.is_file()}
    wanted = {
        "year:2015": "north",
        "tide 年份：2016..2021": "east south",
        "Year:2015 年份:2021": "east north",
        "tide -year:>=2019": "north note",
        "author:ash": "north",
        "author:Li": "north",
        "author:Li*": "north south",
        'author:"Alex Birch"': "south",
        'author:"Birch, A."': "south",
        'author:"Liu Wen"': "south",
        'author:"Alex Li"': "",
        "author:Alex AND author:Liu": "south",
        "author:Cedar": "",
        "作者:歐陽明": "east",
        "作者:欧阳": "east",
        "作者:欧": "",
        "作者:王芳": "east",
        'author:"van der Berg"': "east",
        'author:"Jose-Luis van der Berg"': "east",
    }
    assert {query: found(held, query) for query in wanted} == wanted
    assert found(held, "tide", filters={"作者": "Alex", "year": ">2015"}, passages=True) == "south"
    assert {path.name: path.read_bytes() for path in held.path.iterdir() if path.is_file()} == before


def test_the_fields_follow_corrections_and_removals(held):
    assert found(held, "year:2015") == "north"
    held.correct("north", year=1999)
    held.correct("note", year=2015)
    assert (found(held, "year:2015"), found(held, "year:1999")) == ("note", "north")
    held.correct("north", undo=True)
    held.remove("note")
    assert found(held, "year:2015") == "north"
    assert (held.field_names(), held.field_names(papers=False)) == (["year", "author"], [])
    held.remove("north", "south", "east")
    assert held.field_names() == []


def test_a_note_counts_the_papers_without_a_year(held):
    assert not held.search("year:2015").notes
    held.correct("south", year=0)
    (note,) = held.search("year:2015").notes
    assert (note.code, note[-3:]) == ("search.no_year", ": 1")


@pytest.mark.parametrize("column", ["year", "Year", "年份"])
def test_a_column_of_the_same_name_is_searched_too(held, column):
    held.add(
        [Document("A row.", "row", metadata={column: 2015}), paper("west", "Di Elm", 2015, **{column: 2001})]
    )
    assert found(held, f"{column}:2015") == "north row"
    assert found(held, f"{column}:2001") == "west"
    held.correct("west", year=2002)
    assert found(held, f"{column}:2001") == ""


def test_a_bibliography_gives_the_year_and_authors_until_they_are_corrected(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "north.txt").write_text(paper("north", "Alex Ash", 2015).text, "utf-8")
    library = Library(tmp_path / "library", on_notice=lambda notice: None)
    library.index(folder)
    (id,) = found(library, "year:2015").split()
    entry = "title = {Tides along the North Coast}, author = {Oak, Olive}, year = {2016}, file = {north.txt}"
    (folder / "zotero.bib").write_text(f"@article{{north, {entry}}}", "utf-8")
    library.index(folder)
    assert found(library, 'year:2016 author:"Olive Oak"') == id
    assert found(library, "year:2015 OR author:Ash") == ""
    library.correct(id, year=2017)
    assert found(library, "year:2017 author:Oak") == id
