import csv
import io
import json
import random
import tracemalloc
import warnings

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reading.samples import BRIDGE, FERRY, STRAW, blocks, only, refusal, rows, rows_and_errors, write

from wenmai.api.inputs import read
from wenmai.core.document import Context
from wenmai.core.errors import WenmaiWarning
from wenmai.core.messages import worded
from wenmai.reading.tables.columns import find_header

BOTH = [("007", STRAW), ("008", BRIDGE)]
NUMBERED = [("1", STRAW), ("2", BRIDGE)]


def workbook(**sheets):
    with xlsxwriter.Workbook("a.xlsx") as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(cells):
                sheet.write_row(index, 0, row)
    return "a.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        f"id,text\n007,{STRAW}\n008,{BRIDGE}",
        f"2026年度调查\r\n\r\n编号;正文\r\n007;{STRAW}\r\n;\r\n008;{BRIDGE}\r\n",
        f"Doc_ID\t Content \r007\t{STRAW}\r008\t{BRIDGE}\r",
        f"sep=|\nid|text\n007|{STRAW}\n008|{BRIDGE}\n",
        f'id, text\n007, "{STRAW}"\n008, "{BRIDGE}"\n',
        f"Exported by,Lin\nid,text,\n007,{STRAW},\n008,{BRIDGE},,\n",
        f"id,text\n007,{STRAW}\nid,text\n008,{BRIDGE}\n",
        f"id,url,story\n007,http://a.example/b/c-d-e-f,{STRAW}\n008,http://a.example/g,{BRIDGE}\n",
        f"id,article,故事\n007,12,{STRAW}\n008,13,{BRIDGE}\n",
        f"序号,您对食堂有什么意见，请写在这里\n007,{STRAW}\n008,{BRIDGE}\n",
    ],
)
def test_untidy_exports_read_like_a_clean_table(content):
    assert rows(write("表.CSV", content, "gbk")) == BOTH


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (f"{STRAW}\n{BRIDGE}\n", [STRAW, BRIDGE]),
        (f"体育\t{STRAW}\n财经\t{BRIDGE}\n", [STRAW, BRIDGE]),
        (f"体育\t出线\n财经\t{STRAW}\n体育\t{BRIDGE}\n", ["出线", STRAW, BRIDGE]),
        (f'news,"{FERRY}"\nreview,Bad film\n', [FERRY, "Bad film"]),
        ("wind\nsolar\ntitle\ncoal\n", ["wind", "solar", "title", "coal"]),
        (f"text\n{FERRY}\nYes, no, maybe\n", [FERRY, "Yes, no, maybe"]),
        (f"label,remarks\n1,{STRAW}\n0,{BRIDGE}\n", [STRAW, BRIDGE]),
    ],
)
def test_data_is_not_taken_for_a_header_nor_a_header_for_data(content, texts):
    assert [text for _, text in rows(write("a.csv", content))] == texts


def test_a_stray_quote_takes_no_other_row_with_it():
    path = write("a.tsv", 'id\ttext\n1\t"Hello, he said\n2\tNext\n3\t"Quoted" start\n4\t"open\n5\tlast\n')
    assert [text for _, text in rows(path)] == ['"Hello, he said', "Next", '"Quoted" start', '"open', "last"]


def test_a_cell_of_several_lines_survives_a_stray_quote_above_it():
    path = write("a.csv", 'id,text\n1,"open\n\n2,plain\n3,"two\nlines"\n')
    assert rows(path) == [("1", '"open'), ("2", "plain"), ("3", "two\nlines")]


@pytest.mark.parametrize("delimiter", ",\t;")
@pytest.mark.parametrize("keys", [range(100), range(900, 0, -9), ["pos", "neg"] * 50, range(7, 10)])
@pytest.mark.parametrize("text_first", [False, True])
def test_two_stray_quotes_do_not_make_one_cell_of_the_rows_between(delimiter, keys, text_first):
    texts = [
        '"Best phone ever',
        *(f"Review number {n} of many" for n in range(len(keys) - 2)),
        'It is only 5"',
    ]
    table = [("label", "text"), *zip(map(str, keys), texts, strict=True)]
    content = "".join(delimiter.join(row[::-1] if text_first else row) + "\n" for row in table)
    with pytest.warns(WenmaiWarning, match="the quote before 'Best phone ever.*was read as text"):
        assert [text for _, text in rows(write("a.csv", content))] == texts


@pytest.mark.parametrize("keys", [range(12), ["pos", "neg"] * 6])
def test_stray_quotes_are_known_by_the_rows_around_them(keys):
    texts = [*[STRAW] * 7, '"Best', BRIDGE, STRAW, 'Only 5"', BRIDGE]
    content = "label,text\n" + "".join(f"{key},{text}\n" for key, text in zip(keys, texts, strict=True))
    with pytest.warns(WenmaiWarning, match="the 4 lines that it encloses"):
        assert [text for _, text in rows(write("a.csv", content))] == texts


@pytest.mark.parametrize("first", [0, 1, 101])
@pytest.mark.parametrize("place", range(3))
def test_a_numbered_list_in_a_cell_is_not_rows(first, place):
    texts = [STRAW, BRIDGE]
    texts.insert(place, '"建议如下:\n1,增加停车位\n2,延长开放时间\n3,降低门票价格"')
    content = "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts, first))
    assert rows(write("a.csv", content)) == [(str(n), text.strip('"')) for n, text in enumerate(texts, first)]


@pytest.mark.parametrize("delimiter", ",\t;")
def test_what_csv_writer_writes_reads_back(delimiter):
    chance = random.Random(16)

    def cell():
        lines = range(1, chance.choice([2, 3, 4, 8, 30]))
        numbered = [f"{n}{delimiter}{chance.choice([STRAW, 'More parking'])}" for n in lines]
        grid = [f"{chance.randrange(2000, 2030)}{delimiter}{chance.randrange(99)}" for _ in lines]
        shapes = [
            [STRAW],
            [FERRY],
            ['A 5" screen'],
            numbered,
            ["建议如下:", *numbered],
            ["Sales", *grid],
            grid,
        ]
        return "\n".join(chance.choice([[BRIDGE]] * 7 + shapes))

    for _ in range(300):
        count, first = chance.randrange(2, 9), chance.choice([0, 1, 101])
        serial = range(first, first + count)
        keys = chance.choice([serial, [f"r{n}" for n in serial], chance.sample(range(100, 999), count)])
        table, order = [(str(key), cell()) for key in keys], chance.choice([1, -1])
        content = io.StringIO()
        csv.writer(content, delimiter=delimiter).writerows(row[::order] for row in [("id", "text"), *table])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*makes one cell of")
            assert rows(write("a.csv", content.getvalue())) == table


@pytest.mark.parametrize(
    "text",
    ["Dear Lin\nWell, it broke\nYours, Wu", "优点\n1,便宜\n2,好吃", "Prices\n1,000 a ton", "a,b\n\nc,d"],
)
def test_a_cell_whose_lines_hold_commas_is_one_cell(text):
    content = f'label,text\n1,"Yes, it is"\n7,"{text}"\n'
    assert rows(write("a.csv", content)) == [("1", "Yes, it is"), ("2", text)]


@pytest.mark.parametrize(
    "content", ['who,text\nLin,"Best\nWu,Fine\nAsh,Poor\nBo,Only 5"\n', 'text\n"Best\nFine\nPoor\nOnly 5"\n']
)
def test_a_cell_that_may_be_rows_is_named(content):
    with pytest.warns(WenmaiWarning, match="the quote before 'Best' makes one cell of 4 lines"):
        assert len(rows(write("a.csv", content))) == 1


@pytest.mark.parametrize(
    "texts",
    [
        [FERRY, "It was late, and cold.", "We waited, but it never came."],
        ["Cheap, cheerful", "Slow, but it works", "It cost 1,200 dollars"],
        ["味道不错,送货很快", "太咸了,不好吃", "分量很足,价格实惠,还会再来", "一般般,凑合吧"],
    ],
)
@pytest.mark.parametrize("header", ["", "text\n", "user_remarks\n"])
def test_the_commas_of_a_single_column_are_text(header, texts):
    assert [text for _, text in rows(write("a.csv", header + "\n".join(texts)))] == texts


@pytest.mark.parametrize("keys", [("1", "2"), ("r1", "r2"), ("2026-01-05", "2026-01-06"), ("Lin", "Wu")])
def test_a_table_without_a_header_keeps_its_first_row(keys):
    content = f"{keys[0]},{STRAW}\n{keys[1]},{BRIDGE}\n"
    assert rows(write("a.csv", content)) == NUMBERED


def test_a_first_row_that_may_be_data_is_named():
    with pytest.warns(WenmaiWarning, match="the row 'Lin', '好吃' was taken for the header"):
        assert rows(write("a.csv", f"Lin,好吃\nWu,{STRAW}\nAsh,{BRIDGE}\n")) == NUMBERED


def test_quotes_that_never_close_are_read_in_one_pass():
    found, errors = rows_and_errors(write("a.csv", "text,a,b\n" + 'one,a","b\n' * 20_000))
    assert (len(found), errors) == (20_000, [])


def test_a_ragged_row_is_named_and_the_rest_are_read():
    found, errors = rows_and_errors(write("a.csv", "id,text\na,one\nb,two, three\nc\nd,\n\ne,four\n"))
    assert found == [("a", "one"), ("e", "four")]
    assert errors == [
        "a.csv, row 2: it has 3 cells for 2 columns; put quotes around text that holds ','",
        "a.csv, row 3: it has no 'text' field",
    ]


def test_a_cell_may_be_long():
    assert only("a.csv", f'id,text\n1,"{STRAW * 10_000}"\n').text == STRAW * 10_000


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('a文 ,;|\t"\n\r').filter(str.strip), min_size=1), st.sampled_from(",;\t"))
def test_fields_come_back_as_written(texts, delimiter):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert [text for _, text in rows(write("a.csv", content.getvalue()))] == texts


def test_two_columns_of_prose_need_a_choice():
    path = write("a.csv", f"key,Q,A\nk,{STRAW},{BRIDGE}\n")
    assert "any of 'Q', 'A'; choose one with text_field=" in refusal(path)
    assert "text_field= 'B' is not among its columns: 'key', 'Q', 'A'" in refusal(path, text_field="B")
    (document,) = read(path, text_field="a", id_field="key", title_field="Q")
    assert (document.id, document.title, document.text, document.metadata) == ("k", STRAW, BRIDGE, {})


def test_a_table_of_numbers_has_no_text():
    assert "none of its columns holds text" in refusal(write("a.csv", "x,y\n1,2\n3,4\n"))


def test_a_row_keeps_its_text_as_given_and_its_other_fields():
    row = {"_id": 7, "Title": "Ferry", "TEXT": f" {FERRY}\r\n&amp;", "label": ["a"]}
    document = only("a.jsonl", json.dumps(row))
    assert (document.id, document.title, document.text) == ("7", "Ferry", row["TEXT"])
    assert (document.metadata, document.origin.row) == ({"label": ["a"]}, 1)


def test_empty_rows_keep_their_numbers_and_a_lone_title_is_text():
    lines = ['{"text": "one"}', "", '{"text": null}', '{"text": NaN}', "{}", '{"title": "six", "text": ""}']
    assert rows(write("a.jsonl", "\n".join(lines))) == [("1", "one"), ("6", "six")]


def test_bad_json_lines_are_named_and_the_rest_are_read():
    deep = '{"text": "x", "more": ' + "[" * 500 + "]" * 500 + "}"
    lines = ['{"text": "one"}', '{"text": ', "[" * 200_000, deep, "7", '{"text": {}}', '{"Text": "seven"}']
    found, errors = rows_and_errors(write("a.jsonl", "\n".join(lines)))
    assert found == [("1", "one"), ("7", "seven")]
    causes = ["not valid JSON", "limit", "limit", "neither a JSON object", "neither text"]
    for number, (error, cause) in enumerate(zip(errors, causes, strict=True), 2):
        assert error.startswith(f"a.jsonl, row {number}: ")
        assert cause in error


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (json.dumps([{"text": STRAW}, {"text": BRIDGE}]), NUMBERED),
        (json.dumps([STRAW, BRIDGE], indent=1), NUMBERED),
        (json.dumps({"text": STRAW}) + "\n" + json.dumps({"text": BRIDGE}), NUMBERED),
        (json.dumps({"text": STRAW}, indent=1) + json.dumps({"text": BRIDGE}, indent=1), NUMBERED),
        (json.dumps({"version": 1, "data": [{"text": STRAW}, {"text": BRIDGE}]}, indent=1), NUMBERED),
        (json.dumps({"text": {"0": STRAW, "1": BRIDGE}}, indent=1), NUMBERED),
        (json.dumps({"id": ["007", "008"], "text": [STRAW, BRIDGE]}, indent=1), BOTH),
        (json.dumps(dict(BOTH), indent=1), BOTH),
        (json.dumps({id: {"text": text} for id, text in BOTH}, indent=1), BOTH),
        (json.dumps({"id": "007", "text": STRAW, "notes": [{"by": "Lin"}]}, indent=1), BOTH[:1]),
    ],
)
def test_json_layouts(name, content, wanted):
    assert rows(write(name, content)) == wanted


@pytest.mark.parametrize("orient", ["split", "records", "index", "columns", "values", "table"])
@pytest.mark.parametrize("columns", [["label", "text"], ["score", "said"]])
def test_every_orient_of_pandas_is_read(orient, columns):
    import pandas as pd

    pd.DataFrame([[5, STRAW], [None, BRIDGE]], columns=columns).to_json("a.json", orient=orient)
    assert [text for _, text in rows("a.json")] == [STRAW, BRIDGE]


@pytest.mark.parametrize("orient", ["split", "index"])
def test_the_labels_of_a_pandas_index_are_ids(orient):
    import pandas as pd

    series = pd.Series({"straw": STRAW, "bridge": BRIDGE}, name="text")
    for table in (series, series.to_frame()):
        table.to_json("a.json", orient=orient)
        assert rows("a.json") == list(series.items())


@pytest.mark.parametrize("around", ["```json\n{}\n```", "// exported on Monday\n{}", "# two rows\r\n{}"])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_fence_or_a_comment_around_json_is_passed_over(name, around):
    table = [json.dumps({"id": id, "text": text}) for id, text in BOTH]
    content = "\n".join(table) if name == "a.jsonl" else f"[{','.join(table)}]"
    assert rows(write(name, around.format(content))) == BOTH


def test_an_empty_column_of_text_is_named():
    assert "its 'text' column is empty" in refusal(write("a.csv", "id,text\n1,\n2,\n"))


def test_json_rows_may_be_arrays_below_a_header():
    assert rows(write("a.json", json.dumps([["id", "text"], *BOTH]))) == BOTH


def test_an_array_that_is_cut_short_gives_its_whole_rows():
    found, (error,) = rows_and_errors(write("a.json", json.dumps([{"text": FERRY}] * 9000, indent=1)[:-20]))
    assert len(found) == 8999
    assert "line 27000), and the rest was not read" in error


def test_given_sentences_and_contexts_are_kept_exactly():
    sentences = ["One. Two", " ", "", " 三 "]
    contexts = [{"citing": 5, "text": "They said so.", "citations": 3}, {"citing": "p", "text": "Also."}]
    document = only("a.jsonl", json.dumps({"abstract": FERRY, "sentences": sentences, "contexts": contexts}))
    assert document.text == "\n".join(sentences)
    assert [document.text[start:end] for start, end in document.sentences] == sentences
    assert blocks(document) == [("prose", "One. Two"), ("prose", "三")]
    assert document.contexts == (Context("5", "They said so.", 3), Context("p", "Also."))


def test_half_a_surrogate_pair_is_replaced_in_place():
    document = only("a.jsonl", json.dumps({"id": "\ud83d", "text": f"{STRAW}\ud83d{BRIDGE}"}))
    assert (document.id, document.text) == ("\ufffd", f"{STRAW}\ufffd{BRIDGE}")


@pytest.mark.parametrize(
    ("name", "opening", "template"),
    [("a.jsonl", "", '{"text": "%s"}\n'), ("a.json", "[", '{"text": "%s"},'), ("a.csv", "text\n", '"%s"\n')],
)
def test_tables_are_streamed(name, opening, template, monkeypatch):
    monkeypatch.setattr("wenmai.reading.tables.records._KEPT_BYTES", 2**20)  # a smaller table is kept
    content = opening + template % (FERRY * 100) * 2000 + ("]" if opening == "[" else "")
    next(read(write(name, content)))  # imports and the encoding models are not the table's memory
    tracemalloc.start()
    try:
        assert next(read(name)).id == "1"
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(content) / 3


def test_a_sheet_reads_like_its_export():
    path = workbook(
        Data=[["调查"], [], ["编号", "正文", "分数"], [7, STRAW, 2.5], [], ["008", BRIDGE, 3]], Spare=[]
    )
    assert [(d.id, d.text, d.metadata, d.origin[1:]) for d in read(path)] == [
        ("7", STRAW, {"分数": "2.5"}, (1, None)),
        ("008", BRIDGE, {"分数": "3"}, (3, None)),
    ]


def test_every_table_in_a_workbook_is_read_and_a_sheet_of_notes_is_no_failure():
    path = workbook(
        Notes=[["Exported on Monday"]], May=[["text"], [STRAW]], June=[["n", "正文"], [4, BRIDGE]]
    )
    assert rows_and_errors(path) == ([("May:1", STRAW), ("June:1", BRIDGE)], [])


MAY = [["id", "text"], [1, STRAW]]
PHRASES = ["电池不太耐用", "屏幕有划痕", "物流速度很快", "包装已经破损", "客服态度很好"]
REMARKS = ["送货太慢了", "盒子压坏了", "颜色很正", "味道不错"]


@pytest.mark.parametrize(
    ("sheet", "wanted"),
    [
        ([["no", "when", "what they said"], [1, "2024-02-01", FERRY]], [("June:1", FERRY)]),
        ([["June's answers"], ["who", "said"], ["Lin", FERRY], ["Wu", BRIDGE]], [FERRY, BRIDGE]),
        ([[2, BRIDGE], [3, FERRY]], [("2", BRIDGE), ("3", FERRY)]),
        ([["a", "x", BRIDGE], ["b", "y", FERRY]], [("June:1", BRIDGE), ("June:2", FERRY)]),
        ([[BRIDGE], [FERRY]], [("June:1", BRIDGE), ("June:2", FERRY)]),
        ([[FERRY]], [FERRY]),
        ([[phrase] for phrase in PHRASES], PHRASES),
        ([["n", "意见"], *enumerate(PHRASES)], PHRASES),
        ([["id", "text"], [2, "ok"]], [("2", "ok")]),
        ([["用户", "反馈意见"], *zip("甲乙丙丁", REMARKS, strict=True)], REMARKS),
    ],
)
def test_every_sheet_of_prose_is_read(sheet, wanted):
    found, errors = rows_and_errors(workbook(May=MAY, June=sheet))
    assert (found[0], errors) == (("1", STRAW), [])
    assert wanted in (found[1:], [text for _, text in found[1:]])


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("S", [["Customer survey 2026"], [], ["Prepared by the quality team"], ["Version 2"]]),
        ("S", [["2026年度客户满意度调查报告"], ["编制单位：质量管理部"], ["日期：2026年3月"]]),
        ("S", [["Field", "Description"], ["id", "The number of the answer."], ["text", "What was said."]]),
        ("S", [["month", "sales"], *([f"M{n}", n] for n in range(50))]),
        ("S", [["id", "amount"], *([n, n * 2.5] for n in range(50))]),
        ("S", [[n, n + 1] for n in range(50)]),
        ("S", [["公司", "收入", "成本", "利润"], *([f"北京远方科技有限公司{n}", n, 2, 3] for n in range(9))]),
        ("S", [["region", "sales"], ["East", 1], ["West", 2], ["North", 3], ["Figures are in tons.", ""]]),
        ("S", [["项目名称", "客户满意度调查"], ["编制单位", "质量管理部"], ["日期", "2026年3月"]]),
        ("S", [["地区", "销量"], ["华东地区", 1], ["华北地区", 2], ["西南地区", 3]]),
        ("Read me", [["This workbook holds the answers of May."], ["Do not pass it on."]]),
        ("填表说明", [["项目", "内容"], ["范围", "本表只填写五月的意见，不含投诉。"]]),
    ],
)
def test_covers_legends_and_figures_are_neither_documents_nor_failures(name, sheet):
    assert rows_and_errors(workbook(**{name: sheet}, May=MAY)) == ([("1", STRAW)], [])


@pytest.mark.parametrize("header", [["用户", "反馈意见"], ["顾客", "吐槽之处"], ["who", "what"]])
@pytest.mark.parametrize("names", ["甲乙丙丁", ["u1", "u2", "u3", "u4"], [1, 2, 3, 4]])
def test_a_sheet_of_short_texts_fares_as_it_does_alone(header, names):
    sheet = [header, *zip(names, [*REMARKS[:3], "味道比上次好"], strict=True)]
    alone, failures = rows_and_errors(workbook(June=sheet))
    found, errors = rows_and_errors(workbook(May=MAY, June=sheet))
    assert [text for _, text in found[1:]] == [text for _, text in alone]
    assert [error.replace(", sheet June", "") for error in errors] == failures
    assert len(alone) == 4 or "choose one with" in failures[0]


def test_a_header_is_known_by_the_numbered_names_below_it():
    content = "顾客,吐槽之处\n" + "".join(f"u{n},{remark}\n" for n, remark in enumerate(REMARKS))
    assert find_header([line.split(",") for line in content.split()], ()) == (["顾客", "吐槽之处"], 1, False)


def test_a_rows_failure_tells_its_file_and_is_worded_in_either_language():
    errors = []
    path = workbook(May=MAY, June=[["id", "text", "_wenmai"], [2, BRIDGE, "{"]])
    list(read(path, on_error=errors.append))
    (error,) = errors
    assert (error.code, error.file, error.source) == (
        "reading.note_damaged",
        path,
        f"{path}, sheet June, row 1",
    )
    assert error.cause_in_file.startswith("sheet June, row 1: its '_wenmai' cell is damaged")
    assert worded(error, "page", "zh").startswith(f"{path}，工作表 June，第 1 行：'_wenmai' 单元格已损坏")


def test_a_table_of_notes_is_documents_and_a_hidden_sheet_is_not():
    with xlsxwriter.Workbook("a.xlsx") as book:
        for name, cells in {"May": MAY, "Notes": [["day", "seen"], [1, FERRY]], "Own": [[BRIDGE]]}.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(cells):
                sheet.write_row(index, 0, row)
        sheet.hide()
    assert rows_and_errors("a.xlsx") == ([("1", STRAW), ("Notes:1", FERRY)], [])


def test_a_named_column_need_not_be_in_every_sheet():
    path = workbook(May=MAY, June=[["key", "Q", "A"], ["k", BRIDGE, FERRY], ["l", BRIDGE, FERRY]])
    found, (error,) = rows_and_errors(path)
    assert (found, "sheet June: the text could be in any of 'Q', 'A'" in error) == ([("1", STRAW)], True)
    wanted = [("1", STRAW), ("k", FERRY), ("l", FERRY)]
    assert rows_and_errors(path, text_field="A", id_field="key") == (wanted, [])
    found, errors = rows_and_errors(path, text_field="B")
    assert (found, ["'B' is not among its columns" in error for error in errors]) == ([], [True, True])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_other_programs_apostrophes_are_text(encoding, quoting):
    wanted, content = [("'-5", "'@lin, well done' she wrote"), ("6", "'=' means equal")], io.StringIO()
    csv.writer(content, quoting=quoting).writerows([("id", "text"), *wanted])
    assert rows(write("a.csv", content.getvalue(), encoding)) == wanted
