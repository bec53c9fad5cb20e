import pytest

import wenmai
from wenmai.core.document import Role
from wenmai.text.structure import assign_roles, find_blocks

CHINESE = "为做好今年的防汛工作，各单位要在五月底前完成一次隐患排查。"
ENGLISH = "The council will mend the roof of the library before the winter."


def read(tmp_path, text, suffix="txt"):
    path = tmp_path / f"a.{suffix}"
    path.write_text(text, encoding="utf-8")
    (document,) = wenmai.read(path)
    return document


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (
            ["示例市人民政府文件", "示政发〔2024〕7号", "关于做好防汛工作的通知", "各区政府："],
            "关于做好防汛工作的通知",
        ),
        (
            ["示政办发〔2024〕7号", "示例市水务局", "关于做好今年", "防汛工作的通知"],
            "关于做好今年防汛工作的通知",
        ),
        (["合同编号：A-17", "房 屋 租 赁 合 同", "出租方：", "承租方："], "房屋租赁合同"),
        (["示 例 大 学", "本科毕业论文（设计）", "题目：城市内涝的成因", "姓名：某甲"], "城市内涝的成因"),
        (["示例大学", "综合论文训练", "题目：城市内涝的成因", "姓名：某甲"], "城市内涝的成因"),
        (["作者：某甲", "雨季来临之前"], "雨季来临之前"),
        (
            ["FOR IMMEDIATE RELEASE", "March 3, 2024", "Library to Get a New Roof"],
            "Library to Get a New Roof",
        ),
        (["Exhibit 10.1", "EXECUTION VERSION", "ROOFING AGREEMENT"], "ROOFING AGREEMENT"),
        (["MEMORANDUM", "To: Ann Ash", "From: Bo Birch", "Subject: The library roof"], "The library roof"),
        (["By Ann Ash"], ""),
        (["示例市人民政府文件", "各区政府："], ""),
        (["我的大学", "入学第一天"], "我的大学"),
        (["如何整理电脑里的文件"], "如何整理电脑里的文件"),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_the_title_is_not_the_masthead(tmp_path, lines, title, gap):
    prose = ENGLISH if lines[0].isascii() else CHINESE
    document = read(tmp_path, gap.join([*lines, prose]))
    assert document.title == title
    assert document.blocks[-1] == (len(document.text) - len(prose), len(document.text), Role.PROSE)


def test_the_largest_type_may_be_a_periodicals_name():
    lines = ["Town Notices", "Vol. 5, No. 12", ENGLISH, "[Docket No. W-17]", "Repairs to Roofs", ENGLISH]
    text = "\n\n".join(lines)
    given = [Role.TITLE, Role.FRONT_MATTER, Role.PROSE, Role.HEADING, Role.HEADING, Role.PROSE]
    blocks = [block._replace(role=role) for block, role in zip(find_blocks(text), given, strict=True)]
    expected = [Role.FRONT_MATTER, Role.FRONT_MATTER, Role.PROSE, Role.FRONT_MATTER, Role.TITLE, Role.PROSE]
    assert [block.role for block in assign_roles(text, blocks)] == expected


@pytest.mark.parametrize(
    ("heading", "is_title"),
    [("房屋租赁合同", True), ("A Roof for Winter", True), ("1. 总则", False), ("Introduction", False)],
)
def test_a_heading_that_opens_a_file(tmp_path, heading, is_title):
    document = read(tmp_path, f"## {heading}\n\n{CHINESE}\n\n## 租金\n\n{CHINESE}", "md")
    assert document.title == heading * is_title
    assert document.blocks[0].role is (Role.TITLE if is_title else Role.HEADING)


def test_the_occasion_and_speaker_under_a_stated_title(tmp_path):
    lines = ["政府工作报告", "——2025年1月8日在示例市人民代表大会第四次会议上", "示例市市长 某甲", CHINESE]
    document = read(tmp_path, "\n\n".join(["---\ntitle: 示例市政府工作报告\n---", *lines]), "md")
    assert document.title == "示例市政府工作报告"
    expected = [Role.HEADING, Role.FRONT_MATTER, Role.FRONT_MATTER, Role.PROSE]
    assert [block.role for block in document.blocks[1:]] == expected


def test_a_logo_may_stand_above_the_heading_that_is_the_title(tmp_path):
    path = tmp_path / "call.md"
    path.write_text(
        "![Garden club logo](logo.png)\n\n## Agenda for the May call\n\nWe met at noon.\n", "utf-8"
    )
    (document,) = wenmai.read(path)
    assert document.title == "Agenda for the May call"
    assert [block.role for block in document.blocks] == ["caption", "title", "prose"]


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        (
            "# 示例学院开题报告书\n\n| 姓名 | 某甲 |\n|---|---|\n| 论文题目 | 城市内涝的成因 |",
            "城市内涝的成因",
        ),
        ("# 示例学院开题报告书\n\n| 姓名 | 某甲 |\n|---|---|\n| 学号 | 17 |", "示例学院开题报告书"),
        ("---\ntitle: M-24-07\n---\n\nSUBJECT: Mending the library", "Mending the library"),
        ("---\ntitle: Roof repairs\n---\n\nSUBJECT: Mending the library", "Roof repairs"),
    ],
)
def test_a_subject_replaces_a_title_that_only_names_a_form(tmp_path, opening, title):
    assert read(tmp_path, f"{opening}\n\n{ENGLISH}", "md").title == title


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (["姓名：赵敏", CHINESE], ""),
        (["班级：高一3班 姓名：赵敏", CHINESE], ""),
        (["姓名：赵敏", "学号：20270012", "家乡的芦苇荡", CHINESE], "家乡的芦苇荡"),
        (["Name: Ann Lee", ENGLISH], ""),
    ],
)
def test_a_students_particulars_are_no_title(tmp_path, lines, title):
    assert read(tmp_path, "\n\n".join(lines)).title == title
