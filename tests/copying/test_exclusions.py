import random

import pytest
from copying.texts import BRIDGE, ENTRY, FERRY, PHARMACY, PLEDGE, STRAW, TIDES, size, thesis

from wenmai import Block, Document, Role, UsageError, check
from wenmai.core.document import RunningHead


def test_each_part_is_listed_with_its_size_and_leaves_both_sides():
    (result,) = check([thesis(STRAW, PHARMACY)], [thesis(FERRY, BRIDGE)])
    assert [part.reason for part in result.excluded] == ["cover", "declaration", "contents", "references"]
    assert result.excluded[1].characters == size("原创性声明", PLEDGE)
    assert result.figures.checked == size("摘要关键词乡村第一章绪论", STRAW, PHARMACY)
    assert result.ratio == 0


@pytest.mark.parametrize("reason", ["cover", "declaration", "contents", "references"])
def test_each_can_be_switched_off(reason):
    documents = [thesis(STRAW, PHARMACY)] * 2
    usual, result = check(documents)[0], check(documents, include=[reason])[0]
    (part,) = set(usual.excluded) - set(result.excluded)
    assert part.reason == reason
    assert result.figures.copied == usual.figures.copied + part.characters


def test_running_heads_are_listed_or_checked():
    ours, theirs = (Document(text, running_heads=(RunningHead(1, FERRY),)) for text in (STRAW, BRIDGE))
    (usual,), (included,) = check([ours], [theirs]), check([ours], [theirs], include=["running-heads"])
    assert [(part.reason, part.characters) for part in usual.excluded] == [("running-heads", size(FERRY))]
    assert (usual.ratio, included.figures.copied, included.excluded) == (0, size(FERRY), ())


def test_an_edited_template_is_left_out_unless_included():
    documents = [f"{FERRY.replace('六点', '七点')}\n{body}" for body in (STRAW, BRIDGE)]
    assert check(documents, template=FERRY)[0].ratio == 0
    assert check(documents, template=FERRY)[0].figures.checked == size(STRAW)
    assert check(documents, template=FERRY, include=["template"])[0].figures.copied == size(FERRY)


def test_text_is_listed_under_one_reason():
    (result,) = check([thesis(STRAW, BRIDGE)], [FERRY], template=[PLEDGE])
    assert sum(part.characters for part in result.excluded) + result.figures.checked == size(
        result.text.replace("[1]", "")
    )


def test_an_unknown_exclusion_is_refused():
    with pytest.raises(UsageError, match="choose from cover"):
        check([STRAW, STRAW], include=["index"])


def test_checking_resumes_after_the_references():
    (result,) = check([f"{thesis(STRAW, PHARMACY)}\n附录\n{BRIDGE}"], [BRIDGE])
    assert result.figures.copied == size(BRIDGE)


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("参考文献", "{}"),
        ("参考文献", "[1] {}"),
        ("参考文献", "[1] 某甲. {}[J]. 示例学报, 2020, 1(2): 3-4."),
        ("原创性声明", "{}"),
        ("原创性声明", "本人认为，{}"),
        ("目录", "{}……12"),
        ("说明", "基金项目：{}"),
        ("说明", "指导教师：{}"),
    ],
)
def test_a_false_heading_or_label_hides_no_prose(heading, line):
    text = "\n".join([FERRY, heading, line.format(STRAW), line.format(BRIDGE), ENTRY])
    (result,) = check([text], [STRAW, BRIDGE])
    assert result.figures.copied == size(STRAW, BRIDGE)


@pytest.mark.parametrize("role", [Role.FRONT_MATTER, Role.CONTENTS, Role.DECLARATION, Role.REFERENCE])
@pytest.mark.parametrize("text", [STRAW, TIDES], ids=["zh", "en"])
def test_a_false_style_hides_no_prose(role, text):
    (result,) = check([Document(text, blocks=(Block(0, len(text), role),))], [text])
    assert result.ratio == 1


@pytest.mark.parametrize(
    "entry",
    [
        ENTRY,
        "［2］某丁．旱区灌溉制度的形成与演变［M］．示例市：示例农业大学出版社，2021．",
        "某甲：《北方旱地的水利与乡村社会》，示例人民出版社，2001年，第12页。",
        "Ash, A. (2019). What we have learned from harbours that silt up. Journal of Examples, 4(2), 10-18.",
    ],
)
def test_real_entries_are_left_out(entry):
    (result,) = check([f"{STRAW}\n参考文献\n{ENTRY}\n{entry}"], [BRIDGE])
    assert result.figures.checked == size(STRAW)


def test_nothing_left_to_check_gives_no_percentage():
    notices = []
    result, _ = check([f"参考文献\n{ENTRY}", STRAW], on_notice=notices.append)
    assert (result.status, result.ratio, len(result.excluded)) == ("nothing-to-check", None, 1)
    assert notices == ["1: no text is left to check, so it has no percentage"]


def test_disguises_are_flagged_only_in_checked_text():
    text = "\n".join(
        ["\u200b".join(STRAW), "参考文献", ENTRY.replace("北方旱地秸秆还田", " ".join("北方旱地秸秆还田"))]
    )
    (result,) = check([text], [STRAW])
    assert [found.trick for found in result.disguises] == list(result.passages[0].tricks) == ["zero-width"]


def test_short_lines_among_disguised_prose_are_checked_too():
    lines = [STRAW, "这一结果并不意外", BRIDGE, PHARMACY]
    listed = "\n".join(f"{line}……{page}" for page, line in enumerate(lines, 1))
    (result,) = check([f"{FERRY}\n目录\n{listed}"], [TIDES])
    assert result.excluded == ()


def clauses(count):
    """Short lines of prose, all different."""
    chance = random.Random(1)
    letters = sorted(set(filter(str.isalpha, STRAW + BRIDGE + FERRY)) - set("了是也但却都就而把被"))
    return ["".join(chance.sample(letters, 12)) for _ in range(count)]


@pytest.mark.parametrize(("heading", "line"), [("参考文献", "[{0}] {1}[J]."), ("目录", "{1}……{0}")])
def test_prose_cut_into_short_entries_is_checked(heading, line):
    lines = clauses(30)
    listed = [line.format(number, text) for number, text in enumerate(lines, 1)]
    (result,) = check(["\n".join([PHARMACY, heading, *listed])], ["，".join(lines)])
    assert result.figures.copied >= size(*lines)


def test_long_real_lists_are_left_out():
    headings = [f"{number} {text}" for number, text in enumerate(clauses(30), 1)]
    contents = ["目录", *(f"{heading}……{page}" for page, heading in enumerate(headings, 1))]
    body = [line for heading in headings for line in (heading, STRAW)]
    (result,) = check(["\n".join([*contents, *body, "参考文献", *[ENTRY] * 30])], [TIDES])
    assert result.figures.checked == size(*body)


def test_a_diagrams_labels_are_no_disguise():
    labels = "数据整合 知识更新 知识检索 问答\n\n关系抽取 实体对齐 本体构建 质量评估"
    assert check([f"{STRAW}\n\n{labels}"], [STRAW])[0].disguises == ()
    assert [found.trick for found in check([" ".join(STRAW)], [STRAW])[0].disguises] == ["spaces"]


@pytest.mark.parametrize(
    "first", ["Ash, A. (2019). Silted harbours. Example Press.\n\n", ""], ids=["last", "only"]
)
@pytest.mark.parametrize(
    "entry",
    [
        "Dredging in small harbours. (n.d.). Port Authority of the Northern Isles.",
        "What is dredging and why is it needed? (n.d.). Retrieved from https://example.org/dredging",
        "“How Harbours Silt Up.” Coastal Notes, www.example.org/silt. Accessed 3 May.",
        "Harbour dredging manual for small ports. (2019). Port Authority.",
        "Harbour dredging manual for small ports. Port Authority of the Northern Isles.",
        "[2] 北方旱地秸秆还田技术规程与操作手册",
        "《北方旱地秸秆还田技术规程》，内部资料。",
    ],
)
def test_an_entry_needs_no_author_or_year(first, entry):
    (result,) = check([f"{TIDES}\n\nReferences\n\n{first}{entry}\n\n{BRIDGE}"], [entry])
    assert (result.figures.checked, result.ratio) == (size(TIDES, BRIDGE), 0)


def test_a_note_that_only_cites_is_a_reference():
    lines = [STRAW, "① 某甲：《北方旱地的水利与乡村社会》，示例人民出版社，2001年，第12页。", f"② {BRIDGE}"]
    text = "\n".join(lines)
    roles = [Role.PROSE, Role.FOOTNOTE, Role.FOOTNOTE]
    blocks = [
        Block(at := text.index(line), at + len(line), role) for line, role in zip(lines, roles, strict=True)
    ]
    (result,) = check([Document(text, blocks=tuple(blocks))], [FERRY])
    assert [(text[part.start : part.end], part.reason) for part in result.excluded] == [
        (lines[1], "references")
    ]


def test_a_note_with_a_number_and_a_year_is_no_reference():
    note = "[2]2020年，0-20厘米土层每亩灌溉用水为45吨。"
    assert check([Document(note, blocks=(Block(0, len(note), Role.FOOTNOTE),))], [note])[0].ratio == 1
