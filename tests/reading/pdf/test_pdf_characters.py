from concurrent.futures import ThreadPoolExecutor

import pytest
from reading.pdf.pdf_writer import Sheet, prose, read, wrap, write_pdf

from wenmai.reading.formats import ReadOptions
from wenmai.reading.pdf import read_pdf
from wenmai.reading.pdf.characters import by_shape, spell
from wenmai.reading.pdf.fragments import find_fragments
from wenmai.reading.pdf.glyphs import Glyphs
from wenmai.reading.pdf.hyphens import WrapMender
from wenmai.reading.pdf.model import Glyph, Space

HAN = "知识图谱是结构化的语义知识库。"


def one_by_one(text, step):
    sheet = Sheet()
    for index, character in enumerate(text):
        sheet.put(50 + step * index, 300, character)
    return sheet


def test_han_is_read_from_a_font_that_is_not_embedded():
    assert read(one_by_one(HAN, 10)).text == HAN


@pytest.mark.parametrize("step", [12, 15, 20])
def test_spread_out_han_gains_no_spaces(step):
    assert read(one_by_one(HAN, step)).text == HAN


def test_the_space_after_a_label_stays():
    sheet = Sheet().put(50, 300, "2.1 研究背景").put(50, 400, "图2-4 网络结构")
    assert read(sheet).text == "2.1 研究背景\n\n图2-4 网络结构"


def test_spaces_are_restored_from_gaps():
    assert read(Sheet().put(50, 300, "Two").put(71, 300, "wo").put(83, 300, "rds")).text == "Two words"


def test_a_line_drawn_out_of_order_is_read_by_position():
    glyphs = [
        Glyph(text, x, x + 6, 0, 10, False, Space.NONE)
        for text, x in zip("acdb", (0, 12, 18, 6), strict=True)
    ]
    assert [fragment.text for fragment in find_fragments([Glyphs.of(glyphs)])[0]] == ["abcd"]


def test_false_full_width_latin_becomes_ascii():
    glyphs, x = [], 0.0
    for text in "Ｗｅｂ ２．０， ｎｏｗ":
        if text != " ":
            glyphs.append(Glyph(text, x, x + 5, 0, 10, False, Space.NONE, narrowed=True))
        x += 8 if text == "．" else 5
    assert find_fragments([Glyphs.of(glyphs)])[0][0].text == "Web 2.0, now"


def test_true_full_width_forms_stay():
    assert read(Sheet().put(50, 300, "共２０１６个ＡＢ")).text == "共２０１６个ＡＢ"


def test_ligatures_and_loose_accents():
    sheet = Sheet().put(50, 300, "\x01ne", font="ligatures").put(74, 300, "cafe").put(92, 300, "´")
    assert read(sheet).text == "fine café"


def test_codes_are_spelled_as_meant():
    assert [spell(code) for code in (0xFB03, 0x2F08, 0xF061, 0xA0, 0x200B)] == ["ffi", "人", "α", " ", ""]
    assert (by_shape("2", 0.3, 0.1), by_shape("2", 0.45, 0.7)) == ("-", "2")


def test_superscripts_stay_and_are_recorded():
    document = read(Sheet().put(50, 300, "As shown").put(98, 296, "[1,2]", 6).put(116, 300, ", it holds."))
    assert document.text == "As shown[1,2], it holds."
    assert [document.text[start:end] for start, end in document.superscripts] == ["[1,2]"]


def test_a_drop_capital_joins_its_word():
    sheet = Sheet().put(50, 312, "T", 26).put(66, 300, "he river was seen from the road")
    assert (
        read(sheet.put(66, 312, "on a clear day.")).text == "The river was seen from the road on a clear day."
    )


@pytest.mark.parametrize(
    ("line", "following", "elsewhere", "expected"),
    [
        ("an implemen-", "tation of", "", "an implementation of"),
        ("a rule-", "based one", "a rule-based tagger", "a rule-based one"),
        ("a data-", "set of", "this dataset", "a dataset of"),
        ("a data-", "set of", "this data-set", "a data-set of"),
        ("a confusion-", "set member", "the set", "a confusion-set member"),
        ("with-", "out it", "go out with them", "without it"),
        ("non-", "English", "", "non-English"),
        ("COVID-", "19", "", "COVID-19"),
        ("second-", "and first-order", "", "second- and first-order"),
        ("see http://example.org/", "page", "", "see http://example.org/page"),
        ("知识", "图谱", "", "知识图谱"),
        ("使用Web", "技术", "", "使用Web技术"),
    ],
)
def test_wraps_are_mended(line, following, elsewhere, expected):
    assert WrapMender([elsewhere, line, following]).mend(line, following) + following == expected


def test_a_line_end_hyphen_is_mended_in_the_text():
    sheet = Sheet().lines(50, 300, ["We describe here an implemen-", "tation of it."])
    assert read(sheet).text == "We describe here an implementation of it."


@pytest.mark.parametrize("turns", range(4))
def test_rotated_pages(turns):
    assert read(Sheet(turns).lines(50, 300, wrap(prose("river"), 60))).text == prose("river")


def test_vertical_writing_is_read_from_right_to_left():
    sheet = Sheet().put(400, 200, HAN + HAN[:5], font="vertical").put(385, 200, HAN[5:], font="vertical")
    assert read(sheet).text == HAN * 2


def test_threads_may_read_at_once():
    data = write_pdf(one_by_one(HAN, 10))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: read_pdf(data, "a.pdf", ReadOptions()).text, range(40))) == {HAN}
