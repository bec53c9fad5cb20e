"""Sources in Markdown's footnotes, and the fields of legal, Chinese and title-less citations."""

import pytest

import wenmai
from wenmai import read_paper

OPENING = "Towns and seasons\n\nWe have read what there is on the subject, and it is not much."
BOOK = "Ann Ash, *Rural Markets* (Leeds: Example Press, 2018), 45."
ARTICLE = 'Bo Birch, "Fairs in Winter," *Town Studies* 4 (2001): 7.'


@pytest.fixture
def markdown(tmp_path):
    def read(source):
        (path := tmp_path / "essay.md").write_text(source, encoding="utf-8")
        return next(iter(wenmai.read(path)))

    return read


def citing(document):
    paper = read_paper(document)
    assert all(document.text[s.start : s.end] == s.text for s in paper.citing_sentences)
    return [
        (s.text, [paper.references[place].title for mark in s.marks for place in mark.references])
        for s in paper.citing_sentences
    ]


@pytest.mark.parametrize(
    "body",
    [
        f"Markets grew.[^1] Fairs did not.[^2] Few came.[^3]\n\n[^1]: {BOOK}\n[^2]: {ARTICLE}\n[^3]: Id.",
        f"Markets grew.[^A] Fairs did not.[^b] Few came.[^c]\n\n[^a]: {BOOK}\n[^b]: {ARTICLE}\n[^c]: Ibid.",
        f"Markets grew.^[{BOOK}] Fairs did not.^[{ARTICLE}] Few came.^[Ibid., 9.]",
    ],
)
def test_markdown_notes_give_citing_sentences(markdown, body):
    assert citing(markdown(f"# Towns\n\n{body}\n")) == [
        ("Markets grew.¹", ["Rural Markets"]),
        ("Fairs did not.²", ["Fairs in Winter"]),
        ("Few came.³", ["Fairs in Winter"]),
    ]


def test_two_markdown_marks_together_stay_two(markdown):
    document = markdown(f"# Towns\n\nTrade grew.[^1][^2]\n\n[^1]: {BOOK}\n[^2]: {ARTICLE}\n")
    assert citing(document) == [("Trade grew.¹,²", ["Rural Markets", "Fairs in Winter"])]


def test_chinese_markdown_notes(markdown):
    notes = "[^1]: 某甲：《论集市》，《示例学刊》2018年第3期。\n[^2]: 同上，第5页。\n"
    document = markdown(f"# 集市考\n\n集市兴于宋代[^1]。其后渐衰。[^2]此说尚有争议。\n\n{notes}")
    assert citing(document) == [("集市兴于宋代¹。", ["论集市"]), ("其后渐衰。²", ["论集市"])]


def test_code_holds_no_inline_note(markdown):
    text = markdown(f"Use `x^[a-z]+` here.^[{BOOK}]\n\n```\ny^[0-9]\n```\n").text
    assert "x^[a-z]+ here.¹" in text
    assert "y^[0-9]" in text


@pytest.mark.parametrize(
    "field",
    [
        "author: Ann Ash and Bo Birch",
        "authors: ['Ann Ash', \"Bo Birch\"]",
        "author:\n- 'Ann Ash'\n- Bo Birch",
        "author:\n  - name: Ann Ash\n    affiliation: Sea Office\n  - name: Bo Birch",
    ],
)
def test_front_matter_names_the_authors(markdown, field):
    paper = read_paper(markdown(f"---\n{field}\ntitle: |\n  | Towns\n  | and Seasons\n---\n\nThey grew.\n"))
    assert (paper.title, paper.authors) == ("Towns and Seasons", ("Ann Ash", "Bo Birch"))


ASH = ("Ann Ash",)
VISIT = "https://example.org/a (last visited May 8, 2024)."


@pytest.mark.parametrize(
    ("note", "fields"),
    [
        ("Ann Ash, Note, Rural Markets, 126 EX. L.J. 710, 723 n. 3 (2017).", (ASH, "Rural Markets", 2017)),
        ("See Ann Ash, Tolls: A View, 62 Ex. L. Rev. 585, 586 (2000).", (ASH, "Tolls: A View", 2000)),
        ("Ann Ash, RURAL MARKETS 387 (1978).", (ASH, "RURAL MARKETS", 1978)),
        ("Ash Co. v. City of Elm, 253 F.3d 34 (D.C. Cir. 2001).", ((), "Ash Co. v. City of Elm", 2001)),
        (f"Ann Ash, Top Markets, THE CRIER, {VISIT}", (ASH, "Top Markets", None)),
        (f"Corn Exchange, THE CRIER (2013), {VISIT}", ((), "Corn Exchange", 2013)),
        ("Ann Ash, “Tolls,” The Crier. Accessed February 15, 2024.", (ASH, "Tolls", None)),
        ("Ash, Ann, “Rural Markets,” The Crier, May 2007.", (("Ash, Ann",), "Rural Markets", 2007)),
        ("Ann Ash, Tolls, trans. Bo Birch and Cy Elm, Leeds: Example, 1951.", (ASH, "Tolls", 1951)),
        ("某甲：《论集市》，见某乙编：《市镇论集》，北京：示例出版社，2011年。", (("某甲",), "论集市", 2011)),
        ("示例省建设厅《集市调查》，1931年11月7日。", (("示例省建设厅",), "集市调查", 1931)),
        ("山中人（某甲）：《说集市》，《示例报》第69册，第1页。", (("山中人",), "说集市", None)),
        ("某甲：《集市笔记》，上海：示例书局，出版时间不详。", (("某甲",), "集市笔记", None)),
        ("乾隆《示例县志》卷12《风俗》。", ((), "示例县志", None)),
    ],
)
def test_the_fields_of_a_note(markdown, note, fields):
    paper = read_paper(markdown(f"{OPENING}[^1]\n\n[^1]: {note}\n"))
    assert [(work.authors, work.title, work.year) for work in paper.references] == [fields]


@pytest.mark.parametrize(
    ("entry", "title", "year"),
    [
        ("A. Ash, B. Birch, Nature 521, 436–444 (2015).", "", 2015),
        ("A. Ash, IEEE Trans. Soil Theory Tech. 47, 2075 (1999).", "", 1999),
        ("A. Ash, Neural Comput. 14, 1711 (2002).", "", 2002),
        ("A. Ash, Soil Physics (Example Univ. Press, Leeds, 1966).", "Soil Physics", 1966),
        ("Ash, A. Birch, B. & Elm, E. Straw on clay. Soil Lett. 5, 18 (2015).", "Straw on clay", 2015),
        ("Ash, A. Straw on clay. Soil Lett. 54, 1878–1881 (2015).", "Straw on clay", 2015),
    ],
)
def test_a_journal_is_no_title_and_a_page_no_year(entry, title, year):
    (work,) = read_paper(f"{OPENING}\n\nReferences\n[1] {entry}").references
    assert (work.title, work.year) == (title, year)
