from unittest.mock import patch

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from wenmai.core.document import Block, Role
from wenmai.text.structure import assign_roles, find_blocks

STRAW = "连续三年的田间试验表明，秸秆还田能够明显提高土壤有机质含量，并减少春季灌溉用水。"
MULCH = "In 2019, we found that mulch keeps the soil cool, and that it is cheaper than shade cloth."
ENTRY = "[1] 某甲, 某乙. 北方旱地秸秆还田试验研究[J]. 示例农学报, 2020, 12(3): 45-52."


def found_in(text):
    return [(block.role, text[block.start : block.end]) for block in find_blocks(text)]


def check(*expected, gap="\n\n"):
    assert found_in(gap.join(text for _, text in expected)) == list(expected)


def refined(*hinted):
    text, blocks = "", []
    for role, block in hinted:
        blocks.append(Block(len(text), len(text) + len(block), role))
        text += block + "\n\n"
    return [block.role for block in assign_roles(text, blocks)]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_chinese_thesis(gap):
    check(
        (Role.FRONT_MATTER, "示例大学硕士学位论文"),
        (Role.TITLE, "北方旱地秸秆还田研究"),
        (Role.FRONT_MATTER, "指导教师：某甲"),
        (Role.FRONT_MATTER, "2021年5月"),
        (Role.HEADING, "学位论文原创性声明"),
        (Role.DECLARATION, "本人郑重声明，这篇论文是在导师指导下独立完成的。"),
        (Role.DECLARATION, "作者签名："),
        (Role.HEADING, "摘\u3000要"),
        (Role.ABSTRACT, STRAW),
        (Role.ABSTRACT, STRAW),
        (Role.HEADING, "关键词"),
        (Role.KEYWORDS, "秸秆；土壤"),
        (Role.HEADING, "目 录"),
        (Role.CONTENTS, "第一章 绪论 1"),
        (Role.CONTENTS, "参考文献……9"),
        (Role.CONTENTS, "致谢\t10"),
        (Role.HEADING, "第一章 绪论"),
        (Role.HEADING, "1.1 研究背景"),
        (Role.PROSE, STRAW),
        (Role.CAPTION, "表1-1 各村产量"),
        (Role.CAPTION, "图为村民在田里收割。"),
        (Role.CAPTION, "某甲 供图"),
        (Role.TABLE, "村庄\t面积\t产量"),
        (Role.TABLE, "东村 12.5 480"),
        (Role.FORMULA, "y = a·x + b （1）"),
        (Role.PROSE, STRAW),
        (Role.HEADING, "参 考 文 献"),
        (Role.REFERENCE, ENTRY),
        (Role.HEADING, "致谢"),
        (Role.ACKNOWLEDGEMENT, "感谢导师三年来的指导。"),
        (Role.HEADING, "附录A 程序"),
        (Role.CODE, "import csv"),
        (Role.CODE, "rows = load(path)"),
        (Role.PROSE, STRAW),
        gap=gap,
    )


def test_an_english_paper():
    check(
        (Role.TITLE, "Cooling the Soil with Mulch"),
        (Role.FRONT_MATTER, "Ann Ash and Bo Birch"),
        (Role.FRONT_MATTER, "Department of Soils, Example University"),
        (Role.HEADING, "Abstract"),
        (Role.ABSTRACT, MULCH),
        (Role.HEADING, "1 Introduction"),
        (Role.PROSE, MULCH),
        (Role.CAPTION, "Figure 2: Soil temperature by depth."),
        (Role.HEADING, "Related work"),
        (Role.PROSE, MULCH),
        (Role.HEADING, "Acknowledgments"),
        (Role.ACKNOWLEDGEMENT, "We thank the growers."),
        (Role.HEADING, "References"),
        (Role.REFERENCE, "Ash, A. (2015). Straw mulch on clay. Example Press."),
        (
            Role.REFERENCE,
            "Bo Birch and Cy Cedar. 2016. Is bark the best mulch? In Proceedings of Soil, pages 1-9.",
        ),
        (Role.BACK_MATTER, "Ann Ash received her PhD in 2010 and studies soils."),
        (Role.PROSE, MULCH),
    )


def test_a_translated_title_after_the_references_is_front_matter():
    check(
        (Role.PROSE, STRAW),
        (Role.HEADING, "參考文獻"),
        (Role.REFERENCE, ENTRY),
        (Role.FRONT_MATTER, "Returning Straw to Dry Fields"),
        (Role.HEADING, "Abstract"),
        (Role.ABSTRACT, MULCH),
    )


@pytest.mark.parametrize(
    ("label", "rest", "role"),
    [
        ("摘要：", STRAW, Role.ABSTRACT),
        ("【摘 要】", STRAW, Role.ABSTRACT),
        ("摘要 ", STRAW, Role.ABSTRACT),
        ("Abstract—", MULCH, Role.ABSTRACT),
        ("Ａｂｓｔｒａｃｔ ", MULCH, Role.ABSTRACT),
        ("關鍵詞：", "秸稈；土壤", Role.KEYWORDS),
        ("Index Terms—", "mulch, soil", Role.KEYWORDS),
        ("作者简介：", "某甲，女，讲师。", Role.BACK_MATTER),
    ],
)
def test_a_leading_label_is_its_own_heading(label, rest, role):
    assert found_in(f"{label}{rest}\n{STRAW}") == [
        (Role.HEADING, label.strip()),
        (role, rest),
        (Role.PROSE, STRAW),
    ]


@pytest.mark.parametrize(
    "block",
    [
        "Figure 2 shows the temperature at each depth.",
        "Table 1 lists the plots:",
        "图3给出了各村的产量。",
        "图3 给出了各村的产量，其中东村最高。",
        "表2为各村的产量",
        "Abstract art is hard to price.",
        "References to the drought fill the diary.",
        "Keywords are chosen by the authors.",
        "摘要是论文的缩影。",
        "第一章是绪论，介绍研究背景。",
        "[3] showed in 2015 that mulch is cheap, but it was not tested on clay.",
        "2019年，全县推广了秸秆还田[2]。",
        "来源不明的种子不得销售。",
        "The yield rose from 12 to 15 in 2019 and this was a record",
    ],
)
def test_prose_that_starts_like_something_else_stays_prose(block):
    check((Role.PROSE, MULCH), (Role.PROSE, block), (Role.PROSE, MULCH))
    check((Role.PROSE, block))


@pytest.mark.parametrize(
    "heading", ["参考文献", "References", "目录", "致谢", "原创性声明", "关键词", "作者简介"]
)
def test_a_false_heading_hides_no_prose(heading):
    prose = [(Role.PROSE, STRAW + STRAW), (Role.PROSE, STRAW)]
    check((Role.PROSE, MULCH), (Role.HEADING, heading), *prose)


def test_contents_without_page_numbers_end_where_the_first_entry_recurs():
    entries = [(Role.CONTENTS, name) for name in ("第一章 绪论", "第二章 方法", "参考文献")]
    check((Role.HEADING, "目录"), *entries, (Role.HEADING, "第一章 绪论"), (Role.PROSE, STRAW))


def test_unmistakable_entries_need_no_heading():
    check((Role.PROSE, STRAW), (Role.REFERENCE, ENTRY))


def test_a_heading_run_on_to_the_line_before_is_split_off():
    roles = [role for role, _ in found_in(f"{STRAW}\n收稿日期：2020-01-02【参考文献】\n{ENTRY}")]
    assert roles == [Role.PROSE, Role.FRONT_MATTER, Role.HEADING, Role.REFERENCE]


@pytest.mark.parametrize(
    "title", ["MILL CUTS OUTPUT IN THE U.S.", "Is mulch worth it?", "秸秆还田的三年试验"]
)
def test_a_first_line_without_a_full_stop_is_the_title(title):
    check((Role.TITLE, title), (Role.PROSE, MULCH.rstrip(".")))


def test_a_news_story():
    check(
        (Role.TITLE, "Growers turn to mulch"),
        (Role.FRONT_MATTER, "By Ann Ash"),
        (Role.PROSE, MULCH),
        (Role.BACK_MATTER, "(Reporting by Ann Ash; Editing by Bo Birch)"),
    )


def test_a_lead_without_a_stop_is_no_title():
    check((Role.PROSE, STRAW.rstrip("。")), (Role.PROSE, STRAW))


def test_reviews_without_stops_stay_prose():
    check(*[(Role.PROSE, review) for review in ("送餐很快", "味道一般，分量太少", "包装不错")], gap="\n")


def test_a_missing_stop_makes_no_heading_where_most_lines_lack_one():
    reviews = (
        "送餐很快",
        STRAW,
        "味道一般，分量太少",
        "汤洒了，筷子也没给",
        "包装不错",
        STRAW,
        "太咸，不会再点",
    )
    check(*[(Role.PROSE, review) for review in reviews], gap="\n")


def test_the_last_item_of_a_list_is_no_heading():
    check(*[(Role.PROSE, block) for block in (STRAW, "需要以下材料：", "1. 秸秆", "2. 石膏", STRAW)])


def test_cells_on_lines_of_their_own_are_a_table():
    cells = [(Role.TABLE, cell) for cell in ("村庄", "产量", "东村", "480", "西村", "455")]
    check((Role.PROSE, STRAW), *cells, (Role.PROSE, STRAW))


@pytest.mark.parametrize("repeats", [1, 3])
@pytest.mark.parametrize("credit", ["责任编辑：某甲", "（完）", "编辑 某乙", "（来源：示例日报）"])
def test_a_credit_after_the_last_sentence_is_split_off(credit, repeats):
    check((Role.PROSE, STRAW * repeats), (Role.BACK_MATTER, credit), gap="")


def test_small_type_in_a_reference_list_is_no_footnote():
    assert refined((Role.HEADING, "References"), (Role.FOOTNOTE, ENTRY)) == [Role.HEADING, Role.REFERENCE]


def test_a_readers_roles_are_otherwise_kept():
    hinted = [
        (Role.TITLE, "Keywords: A History"),
        (Role.CODE, "abstract: true"),
        (Role.FOOTNOTE, MULCH),
        (Role.TABLE, STRAW),
    ]
    assert refined(*hinted) == [role for role, _ in hinted]


PIECES = [
    *"\n\n\n 1.。：\0\ud83d\u3000[(İ",
    *(
        "摘要",
        "Abstract",
        "目录",
        "参考文献",
        "【参考文献】",
        "致谢",
        "关键词",
        "图1",
        "第一章 ",
        "（完）",
        "……3",
    ),
    *(STRAW, MULCH, ENTRY),
]


@seed(0)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text())
def test_blocks_are_ordered_trimmed_and_cover_the_text(text):
    found = find_blocks(text)
    for blocks in (found, assign_roles(text, found)):
        offsets = [offset for block in blocks for offset in block[:2]]
        pieces = [text[block.start : block.end] for block in blocks]
        assert offsets == sorted(offsets)
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n", "\u3000\u3000", ""])
def test_a_huge_text_has_the_same_blocks_when_read_in_parts(gap, monkeypatch):
    body = [STRAW, f"&ldquo;{STRAW}&rdquo;他说。", f"<p>{STRAW}", STRAW * 2] * 20
    text = gap.join(
        ["秸秆还田试验", f"本报讯（记者 某甲）{STRAW}", *body, "参考文献", *[f"{ENTRY[:-1]}。"] * 30]
    )
    whole = find_blocks(text)
    monkeypatch.setattr("wenmai.text.structure.roles._PART", 500)
    assert find_blocks(text) == whole


@seed(21)
@given(
    st.lists(
        st.sampled_from(
            [*"。.图表1 ：:\n(=_;)", "摘要", "Fig. 2", "x = f(", "出席", "责任编辑", "www.a.cn", "下雨"]
        )
    )
)
def test_the_short_cut_for_one_short_paragraph_changes_nothing(pieces):
    text = "".join(pieces[:8]) + "。"
    with patch("wenmai.text.structure.roles._lone_paragraph", return_value=()):
        plain = find_blocks(text)
    assert find_blocks(text) == plain
