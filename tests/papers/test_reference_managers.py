"""Exports of reference managers as the papers' metadata, and papers written for those managers."""

import json
import random
import shutil

import pytest
from click.testing import CliRunner

import wenmai
from wenmai.cli import main
from wenmai.papers.bibliographies import read_bibliography
from wenmai.papers.paper import Paper
from wenmai.papers.publications import read_publication, split_name

pytestmark = pytest.mark.filterwarnings("ignore::wenmai.WenmaiWarning")

TITLE = "Bark Mulch & Water in Young Orchards near Tromsø"
UNTITLED = "Soil Notes\n\nAbstract\n\nBark keeps it damp.\n\n1 Introduction\n\nBark kept orchards damp."
CITING = f"""Cooling the Soil with Straw and Shade

Ann Ash

Abstract

We shade the soil.

1 Introduction

Bark keeps the soil of orchards damp [1]. 稻草也有效[2]。

References

[1] Müller, B. {TITLE}. Soil Notes, 2018, 6(2): 11-19.
[2] 张三, 李四, 王五, 等. 稻草覆盖与果园土壤[M]. 北京: 示例出版社, 2015: 20-25.
"""
BIB = r"""
@article{muller_bark_2018,
	title = {Bark {Mulch} \& {Water} in \textit{Young} {Orchards} near {Troms{\o}}},
	volume = {6},
	url = {https://example.org/a\_b},
	doi = {10.1234/Soil\_6},
	journal = {Soil Notes},
	author = {M{\"u}ller, Britta and 欧阳, 明 and {Soil and Water Trust} and others},
	month = feb,
	year = {2018},
	pages = {11--19},
	file = {Snapshot:files/13/a.html:text/html;Full Text\: PDF:files/12/Müller\; 2018.txt:text/plain},
}
"""
RIS = f"""\ufeffTY  - JOUR
TI  - {TITLE.replace("Young", "<i>Young</i>").replace(" near", chr(10) + "near")}
AU  - Müller, Britta
AU  - 欧阳, 明
AU  - Soil and Water Trust
T2  - Soil Notes
DA  - 2018/02//
DO  - https://doi.org/10.1234/Soil_6
L1  - files/13/other.pdf
L1  - files/12/Müller; 2018.txt
ER  -
""".replace("\n", "\r\n")
LISTED = TITLE, ("Müller, Britta", "欧阳明", "Soil and Water Trust"), 2018, "10.1234/soil_6"


def export(folder, name="library.bib", text=BIB):
    (folder / "files/12").mkdir(parents=True)
    (folder / "files/12/Müller; 2018.txt").write_text(UNTITLED, encoding="utf-8")
    (folder / "straw.txt").write_text(CITING, encoding="utf-8")
    (folder / name).write_bytes(text.encode())
    return folder


def details(paper):
    return paper.title, paper.authors, paper.year, paper.doi


@pytest.mark.parametrize(("name", "text"), [("library.bib", BIB), ("library.RIS", RIS)], ids=["bib", "ris"])
def test_an_export_describes_its_papers_in_every_job(tmp_path, name, text):
    folder = export(tmp_path / "export", name, text)
    library = wenmai.Library(tmp_path / "library")
    assert library.index(folder).added == 2
    zipped = shutil.make_archive(str(tmp_path / "export"), "zip", folder)
    for given in (wenmai.read(folder), list(wenmai.read(folder)), wenmai.read(zipped), library):
        bark, straw = wenmai.citations(given)
        assert details(bark) == LISTED
        assert bark.cited_by == (straw.id,)
        assert bark.publication.container == "Soil Notes"
    assert [work.year for work in wenmai.missing_works(wenmai.read(folder))] == [2015]
    bark, _ = wenmai.impact(wenmai.read(folder), 1, jobs=2)
    assert (bark.title, bark.coverage.sentences) == (TITLE, 1)


def test_a_correction_wins_and_the_library_follows_the_export(tmp_path):
    folder, notices = export(tmp_path / "export"), []
    library = wenmai.Library(tmp_path / "library")
    library.index(folder, on_notice=notices.append)
    library.index(folder, on_notice=notices.append)
    assert [notice.code for notice in notices] == ["papers.listed"]
    id = wenmai.citations(library)[0].id
    assert library.get(id).title == TITLE
    assert library.correct(id, title="Mine").corrected == ("title",)
    (folder / "library.bib").write_text(BIB.replace("{2018}", "{2019}"), encoding="utf-8")
    library.index(folder)
    assert (library.correct(id).title, library.correct(id).year) == ("Mine", 2019)
    assert library.correct(id, undo=True).title == TITLE
    (folder / "files/12/Müller; 2018.txt").write_text(UNTITLED + " And in July.", encoding="utf-8")
    library.index(folder / "files")
    library.rebuild()
    (folder / "library.bib").write_text("@article{cut, title = {Half", encoding="utf-8")
    library.index(folder)
    assert library.correct(id).year == 2019
    (folder / "library.bib").write_text("@book{other, title = {Other}}", encoding="utf-8")
    library.index(folder)
    assert details(wenmai.citations(library)[0]) == ("Soil Notes", (), None, "")


@pytest.mark.parametrize(
    ("name", "fields", "matches"),
    [
        ("x.txt", "title={cooling the soil with straw and shade}, author={Ash, A.}", True),
        ("x.txt", "title={Cooling the Soil with Straw and Shade}, author={Birch, B.}", False),
        ("Ash 2020.txt", r"author={Ash, A.}, file={C:\Users\ann\storage\AB12\Ash 2020.txt}", True),
        ("Ash 2020.txt", r"author={Ash, A.}, file={PDF:C\:\\storage\\AB12\\Ash 2020.txt:text/plain}", True),
        ("Ash_2020.txt", r"author={Ash, A.}, file={:C$\backslash$:/papers/Ash{\_}2020.txt:txt}", True),
        ("ash2020.txt", "author={Ash, A.}", True),
        ("main.txt", "title={Another}, file={/home/ann/storage/AB12/main.txt}", False),
        ("main.txt", "title={Another}, file={:main.txt:Text}", True),
    ],
)
def test_an_entry_needs_evidence_to_match(tmp_path, name, fields, matches):
    (tmp_path / name).write_text(CITING, encoding="utf-8")
    (tmp_path / "a.bib").write_text(f"@misc{{ash2020, year={{2020}}, {fields}}}", encoding="utf-8")
    notices = []
    (paper,) = wenmai.citations(wenmai.read(tmp_path), on_notice=notices.append)
    assert paper.year == (2020 if matches else None)
    assert [notice.code for notice in notices] == ([] if matches else ["papers.lists_none"])
    assert Paper.from_record(
        json.loads(json.dumps(Paper("a", publication=paper.publication).to_record()))
    ) == Paper("a", publication=paper.publication)


def test_a_bad_entry_costs_only_itself():
    text = "@book{a, title={Open\n@book{b, title={50% of R&D at $5}}\n@book{b, title={{Same} key}}\n"
    listings, unread = read_bibliography(text, "a.bib")
    assert ([listing.title for listing in listings], unread) == (["50% of R&D at $5", "Same key"], 1)
    listings, _ = read_bibliography("TY - BOOK\nT1 - 甲\nA1 - 张三;李四;\nTY - BOOK\nTI - 乙", "a.ris")
    assert [(each.title, each.authors) for each in listings] == [("甲", ("张三", "李四")), ("乙", ())]


@pytest.mark.parametrize("name", ["a.bib", "a.ris"])
def test_titles_stay_text(tmp_path, name):
    pieces = [*"{}\\%&#$_~^<>|\"'`-,@=!? ", "\\input", "DNA", "é", "土壤", "\nER  - \n", "}\n@book{x,"]
    chance = random.Random(0)
    titles = ["a" + "".join(chance.choices(pieces, k=9)) + "z" for _ in range(150)]
    works = [wenmai.MissingWork(title, ("Ash, A.",), 2018, "", "", (), ()) for title in titles]
    wenmai.write(works, tmp_path / name)
    listings, unread = read_bibliography((tmp_path / name).read_text(encoding="utf-8"), name)
    assert ([listing.title for listing in listings], unread) == ([" ".join(t.split()) for t in titles], 0)
    assert len({listing.publication.key for listing in listings}) == len(titles)


def test_a_paper_without_a_year_is_written_with_the_one_that_it_is_cited_by(tmp_path):
    folder = export(tmp_path / "export", text=BIB.replace("year = {2018},", ""))
    papers = wenmai.citations(wenmai.read(folder))
    assert [paper.year for paper in papers] == [None, None]
    wenmai.write(papers, tmp_path / "a.bib")
    (bark, straw), _ = read_bibliography((tmp_path / "a.bib").read_text(encoding="utf-8"), "a.bib")
    assert (bark.year, straw.year) == (2018, None)


def test_the_command_writes_each_format(tmp_path):
    folder = export(tmp_path / "export")
    shutil.copy(folder / "straw.txt", folder / "straw copy.txt")

    def written(name, *options):
        result = CliRunner().invoke(main, ["citations", str(folder), "-o", str(tmp_path / name), *options])
        assert result.exit_code == 0, result.output
        return (tmp_path / name).read_text(encoding="utf-8")

    for name in ("a.bib", "a.ris"):
        (bark, straw), _ = read_bibliography(written(name), name)
        assert details(bark) == LISTED
        assert (bark.publication.key, straw.publication.key) == ("muller_bark_2018", "ashcooling")
    bark, _ = json.loads(written("a.csl.json"))
    assert bark["author"][:2] == [{"family": "Müller", "given": "Britta"}, {"literal": "欧阳明"}]
    assert bark["URL"] == "https://example.org/a_b"
    assert (bark["type"], bark["issued"], bark["page"]) == (
        "article-journal",
        {"date-parts": [[2018]]},
        "11-19",
    )
    assert written("a.gbt.txt").splitlines()[0] == (
        f"[1] MÜLLER B, 欧阳明, Soil and Water Trust, et al. {TITLE}[J]. "
        "Soil Notes, 2018, 6: 11-19. DOI:10.1234/soil_6."
    )
    assert written("b.txt", "--missing", "--format", "gbt7714") == (
        "[1] 张三, 李四, 王五, 等. 稻草覆盖与果园土壤[M]. 北京: 示例出版社, 2015: 20-25.\n"
    )
    assert CliRunner().invoke(main, ["citations", str(folder), "--graph", "--format", "ris"]).exit_code == 2
    wenmai.write([], tmp_path / "none.csl.json")
    assert json.loads((tmp_path / "none.csl.json").read_text()) == []


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Ann B. Ash", ("Ash", "Ann B.", "")),
        ("A.Ash", ("Ash", "A.", "")),
        ("Ash AB", ("Ash", "A. B.", "")),
        ("LI Ming", ("LI", "Ming", "")),
        ("Jan van der Berg", ("van der Berg", "Jan", "")),
        ("Ash, A., Jr.", ("Ash", "A.", "Jr.")),
        ("Institute of Soil", ("Institute of Soil", "", "")),
    ],
)
def test_names_divide(name, parts):
    assert split_name(name) == parts


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (". Soil Notes, 6(2), 11–19.", ("article-journal", "Soil Notes", "6", "2", "11–19")),
        (". Soil Notes 2018;6:11-9.", ("article-journal", "Soil Notes", "6", "", "11-9")),
        (
            ",” Soil Notes, vol. 6, no. 2, pp. 11-19, 2018.",
            ("article-journal", "Soil Notes", "6", "2", "11-19"),
        ),
        ("[J]. 土壤学刊, 2018(2): 11-19.", ("article-journal", "土壤学刊", "", "2", "11-19")),
        (
            ". In Proceedings of SOIL, pages 11-19.",
            ("paper-conference", "Proceedings of SOIL", "", "", "11-19"),
        ),
        (
            "[C]//Proc of SOIL. Leeds: ACM, 2018: 11-19.",
            ("paper-conference", "Proc of SOIL", "", "", "11-19"),
        ),
        (". In: SOIL, pp. 11-19 (2018)", ("paper-conference", "SOIL", "", "", "11-19")),
        (". PhD thesis, Example University, 2018.", ("thesis", "", "", "", "")),
        (". Unpublished notes, 2018.", ("document", "", "", "", "")),
    ],
)
def test_where_a_cited_work_appeared(rest, expected):
    assert read_publication(f"Ash, A. Bark mulch{rest}", "Bark mulch")[:5] == expected
