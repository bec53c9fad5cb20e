import random
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from wenmai.text.paragraphs import _LINE, is_wrap, join_wrapped, split_paragraphs

ENGLISH = (
    "The reservoir above Olm Valley fell to its lowest level in ten years. Farmers near North Olm were told "
    "to pump only at night, and the Water Board closed 14 public fountains. Rain is not expected before May."
)
CHINESE = (
    "连续三年的田间试验表明，秸秆还田能够明显提高土壤有机质含量，并减少春季灌溉用水。"
    "试验在十二个村庄同时进行，每个村庄设置三块对照田。今年的试验将扩大到丘陵地区。"
)
PIECES = [
    *"ab A1.。，-)”\n\n\r\f\t\u3000\xa0\u2029\0\ud83d模",
    "\u3000\u3000",
    "\xa0\xa0",
    "    ",
    ENGLISH[:50],
    CHINESE[:25],
]


def paragraphs(text):
    return [text[start:end] for start, end in split_paragraphs(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "A title|\n\nThe first paragraph.|\n \nThe second.",
        "One sentence a line.|\nAnother follows it.|\nAnd a third.",
        "The reservoir fell to its lowest\nlevel in ten years. Farmers were told\nto pump at night.",
        "The reservoir fell to its lowest\r\nlevel in ten years.|\r\n\r\nFarmers waited.",
        "Farmers need better irri-\ngation.",
        "The pump was lent by\nOlm Council.",
        "Some crops (e.g.\nTibetan barley) survive.|\nOthers do not.",
        "Methods|\nWe weighed every sample twice and kept the mean of the two readings.",
        "Bring these:|\n- a spade|\n- two buckets|\n1. dig|\n2. water",
        "good soup|\nslow service and cold rice|\nwould come again",
        "送餐很快|\n味道一般，分量太少了，下次不会再点|\n包装不错|\n汤洒了一半，客服态度还可以",
        "石桥加固方案|\n这座石桥的拱圈存在三处裂缝，需要在雨季之前完成加固。",
        "这座石桥的拱圈存在三处裂缝，需要在雨季\n之前完成加固。",
        "\u3000\u3000石桥开裂了。|\u3000\u3000工人正在加固。|\xa0\xa0 下月通车。",
        "石桥下月恢复通车|\u3000\u3000这座石桥的拱圈存在三处裂缝，需要在雨季之前完成加固。",
        "摘\u3000\u3000要|\n第一章\u3000\u3000绪论",
        "One.|\u2029Two.|\fThree.",
    ],
)
def test_blocks_end_at_the_bars(marked):
    assert paragraphs(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("width", [40, 60, 72])
@pytest.mark.parametrize(("indent", "gap"), [("", "\n\n"), ("    ", "\n")])
def test_wrapped_english_keeps_its_paragraphs(width, indent, gap):
    wrapped = textwrap.fill(ENGLISH, width, initial_indent=indent)
    assert paragraphs(gap.join(["Dry Year", wrapped, wrapped])) == ["Dry Year", *[wrapped.strip()] * 2]


@pytest.mark.parametrize("width", [18, 24, 33])
@pytest.mark.parametrize("indent", ["", "\u3000\u3000"])
def test_wrapped_chinese_keeps_its_paragraphs_and_headings(width, indent):
    text = indent + CHINESE
    wrapped = "\n".join(text[i : i + width] for i in range(0, len(text), width))
    found = paragraphs("\n".join(["秸秆还田", wrapped, "二、结果", wrapped]))
    assert found == ["秸秆还田", wrapped.strip(), "二、结果", wrapped.strip()]


def test_a_hanging_indent_continues_its_item():
    items = [textwrap.fill(f"[{number}] {ENGLISH}", 60, subsequent_indent="    ") for number in (1, 2)]
    assert paragraphs("\n".join(items)) == items


@seed(0)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text())
def test_blocks_are_ordered_trimmed_and_cover_the_text(text):
    offsets = [offset for span in split_paragraphs(text) for offset in span]
    assert offsets == sorted(offsets)
    assert all(block and block == block.strip() for block in paragraphs(text))
    assert "".join("".join(paragraphs(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n"])
def test_double_spaced_text_keeps_its_paragraphs(gap):
    english = gap.join(textwrap.wrap(ENGLISH, 60))
    chinese = gap.join(CHINESE[i : i + 24] for i in range(0, len(CHINESE), 24))
    for wrapped in (english, chinese):
        assert paragraphs(wrapped + gap * 2 + wrapped) == [wrapped] * 2


def test_spaced_lines_without_stops_stay_apart():
    lines = ["good soup and very quick service", "slow service and rather cold rice"] * 3
    assert paragraphs("\n\n".join(lines)) == lines


def test_a_lead_with_a_short_first_line_is_one_paragraph():
    lead = "Water Minister Olm\n" + textwrap.fill("Valley added that " + ENGLISH.lower(), 60)
    body = textwrap.fill(ENGLISH, 60, initial_indent="    ")
    assert paragraphs(f"DRY YEAR\n\n{lead}\n{body}") == ["DRY YEAR", lead, body.strip()]


@pytest.mark.parametrize("number", range(20))
def test_the_short_cut_for_plain_wraps_agrees_with_the_rule(number):
    chance = random.Random(number)
    words = ["river", "Bank", "of", "a)", "b", "flooded.", "and,", "3", "河水", "x\t"]
    rows = textwrap.wrap(
        " ".join(chance.choices(words, k=300)), 40, expand_tabs=False, replace_whitespace=False
    )
    text = "".join(row + chance.choice(["\n"] * 8 + ["\n\n", "\n  "]) for row in rows)
    lines = [line.span() for line in _LINE.finditer(text)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wenmai.text.paragraphs._margin", lambda *_: 40)
        starts = [start for start, _ in join_wrapped(text, lines)]
    breaks = [b[0] for a, b in pairwise(lines) if not is_wrap(text, a, b, 40, True)]
    assert starts == [0, *breaks]


@pytest.mark.parametrize("number", range(20))
def test_an_indent_after_a_stop_is_judged_as_any_other_break(number, monkeypatch):
    chance = random.Random(number)
    openings = ["The pump", "a) The pump", "1. The pump", "[2] Olm", "一、Olm", "a pump", "A"]
    rows = [chance.choice(openings) + " ran dry" * 4 + chance.choice(["", ".", " Mr."]) for _ in range(60)]
    text = "".join(row + chance.choice(["\n", "\n  ", "\n \n"]) for row in rows)
    lines = [line.span() for line in _LINE.finditer(text)]
    monkeypatch.setattr("wenmai.text.paragraphs._margin", lambda *_: 40)
    breaks = [b[0] for a, b in pairwise(lines) if not is_wrap(text, a, b, 40, True)]
    assert [start for start, _ in join_wrapped(text, lines)] == [0, *breaks]
