"""Links and citing sentences in keyed and compound lists, in notes, in MLA style, and without titles."""

import pytest

import wenmai
from wenmai import Block, Document, Role, Span, read_paper
from wenmai.core.document import RunningHead
from wenmai.text.structure import find_blocks

OPENING = "Towns and seasons\n\nWe have read what there is on the subject, and it is not much.\n\n"


def cited(text):
    """The titles that each mark names."""
    paper = read_paper(text if isinstance(text, Document) else OPENING + text)
    marks = [mark for sentence in paper.citing_sentences for mark in sentence.marks if mark.references]
    return [" + ".join(paper.references[place].title for place in mark.references) for mark in marks]


def test_a_list_keyed_by_names_and_years():
    assert cited(
        "Straw is cheap [Ash et al., 2016; Birch and Cedar, 2017].\n\nReferences\n"
        "[Ash et al., 2016] Ann-Marie Ash, Bo Birch, et al. Straw on clay. In SOIL, 2016.\n"
        "[Birch and Cedar, 2017] Bo Birch and Cy Cedar. Bark on sand. In SOIL, 2017."
    ) == ["Straw on clay + Bark on sand"]


@pytest.mark.parametrize(
    ("entry", "authors"),
    [
        ("———. 2019. Bark on sand.", ("Ash, Ann",)),
        ("—. 2019. Bark on sand.", ("Ash, Ann",)),
        ("——— (2019). Bark on sand.", ("Ash, Ann",)),
        ('(2019): "Bark on sand,"', ("Ash, Ann",)),
        ("ELM, 0. (2019): Bark on sand.", ("ELM, 0.",)),
        ("Jo de Molk and Eve d’Elm. 2019. Bark on sand.", ("Jo de Molk", "Eve d'Elm")),
        ("___, 2019. Bark on sand.", ("Ash, Ann",)),
        (". 2019. Bark on sand.", ("Ash, Ann",)),
        ("———, and Bo Birch. 2019. Bark on sand.", ("Ash, Ann", "Bo Birch")),
        ("— and B. Birch (2019). Bark on sand.", ("Ash, Ann", "B. Birch")),
        ("Molk, J. van der. (2019). Bark on sand.", ("Molk, J. van der",)),
        ("Molk, J. van der, & Elm, E. de (2019). Bark on sand.", ("Molk, J. van der", "Elm, E. de")),
        ("Molk, Jan van der. 2019. Bark on sand.", ("Molk, Jan van der",)),
    ],
)
def test_dashes_and_particles(entry, authors):
    text = f"References\nAsh, Ann. 2018. Straw on clay. Soil Notes 3: 1-9.\n{entry} Soil Notes 4: 1-9."
    _, second = read_paper(OPENING + text).references
    assert (second.authors, second.year, second.title) == (authors, 2019, "Bark on sand")


@pytest.mark.parametrize(
    "entry",
    [
        "(a) Tan, D. Stone. Soil Notes 2019, 7, 4. (b) Roe, B. Bark. Soil Notes 2018, 6, 11.",
        "For reviews, see: a) Tan, D. Stone. Soil Notes 2019, 7, 4; b) Roe, B. Bark. Soil Notes 2018, 6, 11.",
        "Tan, D. Stone. Soil Notes 2019, 7, 4; Roe, B. Bark. Soil Notes 2018, 6, 11.",
    ],
)
def test_a_compound_entry_is_cited_whole_or_in_part(entry):
    assert cited(
        "Several will do [2]. One is best [2b]. Two are cheap [1, 2a].\n\nReferences\n"
        f"[1] Ash, A.; Elm, E. Straw. Soil Notes 2015, 3, 1-9.\n[2] {entry}"
    ) == ["Stone + Bark", "Bark", "Straw + Stone"]


WORKS_CITED = """

Works Cited
Ash, Ann. Markets of the Plain. Example Press, 2018.
---. "Fairs in Winter." Past Notes, vol. 3, no. 2, 2019, pp. 1-20.
Birch, Bo, and Cy Cedar. Roads. Example Press, 2001.
Elm, Eve. "Tolls." Past Notes, vol. 4, no. 1, 2020, pp. 5-9."""


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("They were high (Elm 45).", ["Tolls"]),
        ("They were high (Elm, pg. 45).", ["Tolls"]),
        ("They were many (Ash Markets 45), as was said (Markets, 46).", ["Markets of the Plain"] * 2),
        ("They were high (Elm).", ["Tolls"]),
        ("They were high (qtd. in Elm 145-47; Birch and Cedar xii).", ["Tolls + Roads"]),
        (
            'It was so (Ash, Markets 4), and is (Ash, "Fairs" 12).',
            ["Markets of the Plain", "Fairs in Winter"],
        ),
        ('Elm calls them "ruinous" (6). They were never paid (7).', ["Tolls", "Tolls"]),
        ("Ash finds that they moved (Markets 4).", ["Markets of the Plain"]),
        ("They were high (Elm 45). They still are (ibid., 46).", ["Tolls", "Tolls"]),
        ("They were high (Elm 2020). They still are (Ibid.).", ["Tolls", "Tolls"]),
        ("It is not known which of her works is meant (Ash 45).", []),
        ("Elm has two aims: (1) to count and (2) to weigh (Table 3).", []),
        ("It was so in that year (Oak 45), as it is now (12).", []),
    ],
)
def test_mla(body, wanted):
    assert cited(body + WORKS_CITED) == wanted


def with_notes(notes, after=""):
    body = " ".join(f"This is what was said.[{number}]" for number in range(1, len(notes) + 1))
    listed = "\n".join(f"{number}. {note}" for number, note in enumerate(notes, 1))
    return f"{body} That is all.\n\nNotes\n{listed}{after}"


MARKETS = "Ann Ash, Rural Markets: A History (Chicago: Example Press, 2018), 45."
TOLLS = 'Eve Elm and Bo Birch, "Tolls on the Road," Past Notes 4, no. 1 (2020): 5-9.'


@pytest.mark.parametrize(
    ("note", "wanted"),
    [
        ("Ibid., 47.", ["Tolls on the Road"]),
        ("Ash, Rural Markets, 50.", ["Rural Markets: A History"]),
        ("Ash, op. cit., p. 3.", ["Rural Markets: A History"]),
        ("Ash, 12.", ["Rural Markets: A History"]),
        ("Supra note 1, at 12.", ["Rural Markets: A History"]),
        (MARKETS, ["Rural Markets: A History"]),
        (
            'Some doubt it. See Elm and Birch, "Tolls," 6; Ash, Markets, 2.',
            ["Tolls on the Road + Rural Markets: A History"],
        ),
        ("Ash, Another Book, 50.", []),
        ("Ash was born in the town, and has never left it.", []),
    ],
)
def test_chicago_notes(note, wanted):
    text = with_notes([MARKETS, TOLLS, note])
    assert cited(text) == ["Rural Markets: A History", "Tolls on the Road", *wanted]
    assert [(entry.authors, entry.year) for entry in read_paper(OPENING + text).references] == [
        (("Ann Ash",), 2018),
        (("Eve Elm", "Bo Birch"), 2020),
    ]


def test_a_note_may_give_the_publisher_without_brackets():
    notes = ["A. Ash, Rural Markets, New York: Example Press, 2018, p. 4.", "A. Ash, Rural Markets, p. 9."]
    assert cited(with_notes(notes)) == ["Rural Markets"] * 2


def test_a_rule_under_a_bibliography_is_no_entry():
    assert len(read_paper(f"{OPENING}{WORKS_CITED}\n{'—' * 80}x 2018.").references) == 4


@pytest.mark.parametrize("between", ["\n", " "])
@pytest.mark.parametrize(("rules", "others"), [(", ", ()), ("and , ", ()), ("and Bo Birch, ", ("Bo Birch",))])
def test_rules_that_left_no_text_before_a_quoted_title(between, rules, others):
    first = "Ash, Ann, “Straw on clay,” Soil Notes, 2018, 3 (1), 1–19."
    text = f"{OPENING}References\n{first}{between}{rules}“Bark on sand,” Soil Notes, 2019, 4 (1), 1–9."
    _, second = read_paper(text).references
    assert (second.authors, second.year, second.title) == (("Ash, Ann", *others), 2019, "Bark on sand")


def test_a_bibliography_may_have_bullets():
    assert cited(
        "They were high (Elm 45)." + WORKS_CITED.replace(".\n", ".\n- ").replace("- ---", "---")
    ) == ["Tolls"]


def test_notes_that_give_no_source_in_full_are_not_references():
    notes = [
        "See Ash, Birch, and Elm (2007), Oak and Yew (2006), and Fir (2006).",
        "Ash, Birch, and Elm (2012) study the tolls of 2004 in the Journal of Roads.",
        "The Author, 2011. Published by Example Press. All rights reserved.",
        "Elm, E. (2020). Tolls on the road. Past Notes, 4(1), 5-9.",
    ]
    assert [entry.title for entry in read_paper(OPENING + with_notes(notes)).references] == [
        "Tolls on the road"
    ]


def test_notes_lead_to_the_bibliography():
    notes = ["Ann Ash, Markets of the Plain (Leeds: Example Press, 2018), 4.", 'Ash, "Fairs," 3.', "Ibid."]
    text = with_notes(notes, WORKS_CITED)
    assert cited(text) == ["Markets of the Plain", "Fairs in Winter", "Fairs in Winter"]
    assert len(read_paper(OPENING + text).references) == 4


def test_ibid_after_a_note_that_cites_nothing_names_nothing():
    assert cited(with_notes([MARKETS, "A letter to the mayor.", "Ibid."])) == ["Rural Markets: A History"]


def test_raised_numbers_call_footnotes():
    parts = [
        ("Fairs moved.1 People came.2", Role.PROSE),
        (f"1 {MARKETS}", Role.FOOTNOTE),
        ("2 Ibid.", Role.FOOTNOTE),
    ]
    text = "\n".join(part for part, _ in parts)
    blocks = tuple(Block(text.index(part), text.index(part) + len(part), role) for part, role in parts)
    document = Document(text, blocks=blocks, superscripts=(Span(12, 13), Span(26, 27)))
    assert cited(document) == ["Rural Markets: A History"] * 2


@pytest.mark.parametrize(
    ("note", "wanted"),
    [
        ("同上，第47页。", ["道路与关卡"]),
        ("某甲，前揭文，第3页。", ["论乡村集市的变迁"]),
        ("前揭某甲文，第3页。", ["论乡村集市的变迁"]),
        ("参见某甲：《论乡村集市》，第3页；同注②。", ["论乡村集市的变迁 + 道路与关卡"]),
        ("前引①，第3页。", ["论乡村集市的变迁"]),
        ("某甲：《市镇考》，示例出版社2001年版，第3页。", ["市镇考"]),
        ("这里的集市不包括庙会。", []),
    ],
)
def test_chinese_notes(note, wanted):
    assert cited(
        "集市的日期并不固定。①关卡很多。②赶集的人多来自十里之内。③\n\n注释\n"
        "① 某甲：《论乡村集市的变迁》，《示例学刊》2018年第3期，第45页。\n"
        f"② [美]某乙著，某丙译：《道路与关卡》，北京：示例出版社，2001年，第5页。\n③ {note}"
    ) == ["论乡村集市的变迁", "道路与关卡", *wanted]


def test_a_numbered_list_may_repeat_an_entry():
    assert cited(
        "集市的日期并不固定[1]。赶集的人很多[2]。关卡也多[3]。\n\n参考文献\n"
        "[1] 某甲. 论乡村集市[J]. 示例学刊, 2018(3): 45.\n"
        "[2] 同上，第47页。\n[3] 某乙. 关卡[M]. 北京: 示例出版社, 2001."
    ) == ["论乡村集市", "论乡村集市", "关卡"]


@pytest.mark.parametrize(
    "head",
    [
        "PHYSICAL SOIL LETTERS 12, 345 (2018)",
        "Physical Soil Letters 12 (2018) 345–350",
        "Phys. Soil Lett. 2018, 12, 345−350",
        "Physical Soil Letters, Vol. 12, No. 3, pp. 345-350, 2018",
    ],
)
@pytest.mark.parametrize(
    ("entry", "linked"),
    [
        ("A. Ash and B. Birch, Phys. Soil Lett. 12, 345 (2018).", True),
        ("Ash, A.; Birch, B. Phys. Soil Lett. 2018, 12, 345−350.", True),
        ("A. Ash et al., Phys. Soil Lett. 12 (2018) 345.", True),
        ("Ash, A., & Birch, B. 2018, PSL, 12, 345", True),
        ("E. Elm, Phys. Soil Lett. 2, 5 (2008); A. Ash, ibid. 12, 345 (2018).", True),
        ("A. Ash, Phys. Soil Lett. 12, 812 (2018).", False),
        ("A. Ash, Phys. Soil Lett. 13, 345 (2018).", False),
        ("A. Ash, Chem. Rev. 12, 345 (2018).", False),
        ("E. Elm, Phys. Soil Lett. 12, 345 (2018).", False),
    ],
)
def test_an_entry_without_a_title(head, entry, linked):
    text = "Heat flow under straw\n\nAnn Ash and Bo Birch\n\nAbstract\nWe laid straw on clay."
    held = Document(text, "held", blocks=find_blocks(text), running_heads=(RunningHead(1, head),))
    citing, _ = wenmai.citations([Document(f"{OPENING}It is so [1].\n\nReferences\n[1] {entry}", "a"), held])
    assert citing.cites == (("held",) if linked else ())


def test_a_list_that_yields_nothing_gets_a_notice():
    notices = []
    texts = {
        "unread": f"{OPENING}References\n\nThey are to be had from the author, who has them all.",
        "none": OPENING,
    }
    wenmai.citations(texts, on_notice=notices.append)
    assert [(notice.code, "unread" in str(notice)) for notice in notices] == [("papers.unread_list", True)]


def test_a_letter_spaced_running_head_gives_the_volume_and_page():
    text = "Heat flow under straw\n\nAnn McAsh and Bo Birch\n\nAbstract\nWe laid straw on clay."
    head = RunningHead(1, "3 4 5 | S O I L | V O L 1 2 | 2 8 M A Y 2 0 1 8")
    held = Document(text, "held", blocks=find_blocks(text), running_heads=(head,))
    citing = Document(f"{OPENING}It is so [1].\n\nReferences\n[1] A. McAsh, Soil 12, 345 (2018).", "a")
    assert wenmai.citations([citing, held])[0].cites == ("held",)


def test_entries_without_titles_name_one_missing_work():
    entries = {
        "a": "[1] A. Ash, Phys. Soil Lett. 12, 345 (2018).",
        "b": "[1] A. B. Ash et al., PSL 12, 345–350 (2018).",
        "c": "[1] A. Ash, Phys. Soil Lett. 12, 812 (2018).",
    }
    texts = {id: f"Paper {id}\n\nIt is so [1].\n\nReferences\n{entry}" for id, entry in entries.items()}
    assert [work.cited_by for work in wenmai.missing_works(texts)] == [("a", "b"), ("c",)]
