"""What a paper says of itself: its year, abstract and authors, and the sheets that come before it."""

import pytest
from reading.pdf.pdf_writer import Sheet, prose, read, wrap

from wenmai import Block, Document, Role, read_paper
from wenmai.papers.imprint import find_year
from wenmai.papers.reader import read_byline

TITLE = "Sand Transport in a Small Tidal Harbour"
ABSTRACT = prose("sand", 4)


def first_page():
    sheet = Sheet().centred(90, TITLE, 16).centred(120, "Ada Hollin and Ben Roe")
    sheet.put(72, 160, "Abstract", 12).lines(72, 180, wrap(ABSTRACT, 72))
    return sheet.put(72, 320, "1 Introduction", 12).lines(72, 340, wrap(prose("tides", 8), 72))


@pytest.mark.parametrize(
    ("lines", "year"),
    [
        (["SAND '16, Velmouth"], 2016),
        (["arXiv:1703.00001v2 [cs.IR] 13 Mar 2018"], 2018),
        (["arXiv:1703.00001v2 [cs.IR] 13 Mar 2018", "© 2019 Example Press"], 2019),
        (["Received 2 May 2014", "Accepted 9 June 2015"], 2015),
        (["Received 2 May 2014; accepted 9 June 2015. © 2016 Example Press"], 2016),
        (["Published online: 01 Jan 2012.", "To cite this article: Ada Hollin (2010) Sand"], 2010),
        (["First version: July 8, 2020 This version: January 17, 2024"], 2024),
        (["Downloaded from example.org by guest on 12 May 2021"], None),
        (["This content downloaded on Tue, 8 Jan 2008 08:23:56", "Vol. 3 (Apr., 1995)"], 1995),
        (["下载时间: 2021-05-12", "2018年3月"], 2018),
    ],
)
def test_the_year_is_that_of_publication(lines, year):
    assert find_year(lines) == year


def test_the_year_is_read_from_a_stamp_or_a_meeting():
    stamped = first_page().put(30, 600, "arXiv:1703.00001v1 [cs.IR] 13 Mar 2017", 14, angle=90)
    assert read_paper(read(stamped)).year == 2017
    assert read_paper(read(first_page().put(72, 740, "SAND 2015, May 18-22, 2015, Velmouth", 7))).year == 2015
    assert read_paper(read(first_page().put(72, 740, "1 The wall fell in May 1953.", 7))).year is None


def abstract_of(*blocks):
    return read_paper("\n\n".join([TITLE, "By Ada Hollin", *blocks, prose("tides", 6)])).abstract


@pytest.mark.parametrize(
    "blocks",
    [
        [f"Summary: {ABSTRACT}"],
        [f"Abstract-{ABSTRACT}"],
        ["SUMMARY", ABSTRACT],
        [f"a b s t r a c t {ABSTRACT}"],
        ["a r t i c l e i n f o a b s t r a c t", "Accepted 9 June 2015", "1. Introduction", ABSTRACT],
        [ABSTRACT, "Keywords: sand, tides"],
        [ABSTRACT, "1. Introduction"],
        ["Abstract", ABSTRACT, "JEL codes: C21", "Keywords: sand, tides"],
    ],
)
def test_an_abstract_is_known_by_its_label_or_its_place(blocks):
    assert abstract_of(*blocks) == ABSTRACT


@pytest.mark.parametrize(
    "blocks", [[ABSTRACT], [ABSTRACT, "1. The harbour"], ["1. Introduction", ABSTRACT, "Summary"]]
)
def test_the_first_paragraph_of_the_text_is_no_abstract(blocks):
    assert abstract_of(*blocks) == ""


@pytest.mark.parametrize(
    "line",
    [
        "Sandy Cove, CA",
        "SEE PROFILE",
        "UC Velmouth",
        "North Velmouth University",
        "We thank Cy Cedar, Di Elm",
    ],
)
def test_places_and_labels_are_not_authors(line):
    assert read_byline(["Ada Hollin", line]) == ["Ada Hollin"]


def test_a_name_is_kept_beside_a_date_or_an_institution():
    lines = ["Ada Hollin* This version: May 2020", "Ben Roe, Texas Example University"]
    assert read_byline(lines) == ["Ada Hollin", "Ben Roe"]


def test_a_cover_sheet_gives_the_year_but_not_the_title_or_authors():
    cover = Sheet().put(72, 70, "Velmouth Open Shelf", 22).put(72, 110, "Harbour Studies")
    cover.put(72, 150, "To cite this article: Hollin, A. and Roe, B. (2019)").put(72, 162, TITLE)
    cover.put(72, 220, "Downloaded on 12 May 2024")
    paper = read_paper(read(cover, first_page()))
    assert (paper.title, paper.authors, paper.year) == (TITLE, ("Ada Hollin", "Ben Roe"), 2019)


def test_a_series_is_not_the_title():
    cover = Sheet().centred(90, "EXAMPLE WORKING PAPER SERIES", 12).centred(140, "SAND TRANSPORT")
    cover.centred(165, "IN A SMALL TIDAL HARBOUR")
    paper = read_paper(
        read(cover.centred(200, "Ada Hollin"), Sheet().lines(72, 90, wrap(prose("mud", 9), 72)))
    )
    assert (paper.title, paper.authors) == (TITLE.upper(), ("Ada Hollin",))


def test_a_masthead_is_not_the_title():
    sheet = Sheet().centred(40, "HarbourDirect", 22).centred(62, "journal homepage: example.org", 8)
    sheet.commands += first_page().commands
    assert read_paper(read(sheet)).title == TITLE


@pytest.mark.parametrize(
    ("label", "aside", "text"), [("ARTICLE INFO", 72, 190), ("ARTICLE HISTORY", 430, 72)]
)
def test_an_abstract_is_read_apart_from_the_column_beside_it(label, aside, text):
    sheet = Sheet().centred(90, TITLE, 16).centred(120, "Ada Hollin and Ben Roe")
    sheet.lines(aside, 160, [label, "Accepted", "May 2019", "Keywords:", "Sand", "Tides"])
    sheet.lines(text, 160, ["ABSTRACT", *wrap(ABSTRACT, 54)])
    sheet.put(72, 320, "1. Introduction", 12).lines(72, 340, wrap(prose("tides", 8), 72))
    paper = read_paper(read(sheet))
    assert (paper.abstract, paper.authors) == (ABSTRACT, ("Ada Hollin", "Ben Roe"))


def test_a_subtitle_after_a_dash_is_part_of_the_title():
    sheet = first_page().centred(106, "– A Case Study", 12)
    assert read_paper(read(sheet)).title == f"{TITLE} – A Case Study"


@pytest.mark.parametrize(
    ("label", "lead", "is_abstract"),
    [
        ("ARTICLE doi:10.1038/example1", ABSTRACT, True),
        ("REVIEW", f"{ABSTRACT} Here we show that sand moves.", True),
        ("ARTICLE doi:10.5555/example1", ABSTRACT, False),
    ],
)
def test_a_label_above_the_title_and_an_abstract_without_one(label, lead, is_abstract):
    sheet = Sheet().put(72, 60, label, 26).put(72, 100, TITLE, 18).put(72, 130, "Ada Hollin and Ben Roe")
    paper = read_paper(read(sheet.lines(72, 170, wrap(lead, 72)).lines(72, 340, wrap(prose("tides", 8), 72))))
    assert (paper.title, paper.abstract) == (TITLE, lead if is_abstract else "")


def test_names_in_large_type_and_a_teacher():
    text = f"{TITLE}\n\nA. B. Hollin, B. Roe\n\n{ABSTRACT}"
    edges = [(0, len(TITLE)), (len(TITLE) + 2, len(TITLE) + 22), (len(TITLE) + 24, len(text))]
    roles = Role.TITLE, Role.HEADING, Role.PROSE
    blocks = tuple(Block(*edge, role) for edge, role in zip(edges, roles, strict=True))
    assert read_paper(Document(text, blocks=blocks)).authors == ("A. B. Hollin", "B. Roe")
    assert read_byline(["Ada Hollin", "Professor Roe"]) == ["Ada Hollin"]
