import pickle
import struct
import tracemalloc
import zipfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from zipping import write_zip, zipped

import wenmai
from wenmai.core import limits
from wenmai.reading.sources import list_sources
from wenmai.reading.stream import file_tasks, learn_ids, portable

METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
# Offsets in an entry of the directory.
FLAGS, METHOD, CHECKSUM, SIZE, PLACE = 8, 10, 16, 24, 42


def read(*inputs, **options):
    errors = []
    texts = {one.id: one.text for one in wenmai.read(*inputs, on_error=errors.append, **options)}
    return texts, {error.source: error.code for error in errors}


def altered(data, name, offset, value):
    start = data.rindex(name.encode()) - 46 + offset
    return data[:start] + value + data[start + len(value) :]


@pytest.mark.parametrize("method", METHODS)
def test_a_zip_gives_what_its_folder_gives(method):
    files = {
        "b.txt": b"Otters fish.",
        "a-b.md": b"# Voles\n\nThey dig.",
        "a/z.txt": "白鹭在芦苇里筑巢，到秋天才飞走。".encode("gbk"),
        "t.csv": b"text,year\nOwls hunt.,2020\nEels swim.,2021\n",
        "empty.txt": b"",
        "__MACOSX/._b.txt": b"\0\5",
        "a/.DS_Store": b"\0",
        ".git/HEAD": b"ref",
        "~$b.docx": b"\0",
    }
    for name, content in files.items():
        Path("x", name).parent.mkdir(parents=True, exist_ok=True)
        Path("x", name).write_bytes(content)
    texts, errors = read("x")
    Path("x").rename("elsewhere")
    write_zip("x", {**files, "a/": b""}, method)
    assert list(read("x")[0].items()) == list(texts.items())
    assert list(texts) == ["x/a/z.txt", "x/a-b.md", "x/b.txt", "x/t.csv:1", "x/t.csv:2"]
    assert read("x")[1] == errors == {"x/empty.txt": "reading.file_empty"}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["张三/实验报告.txt", "王喆.txt"]),
        ("gbk", ["平时.txt", "小学.txt", "目录.txt", "图片.txt"]),
        ("gbk", ["乗.txt", "作业.txt"]),  # its second byte is a backslash
        ("gbk", ["喆.txt"]),
        ("big5", ["許功蓋.txt"]),
        ("big5", ["期末報告.txt", "陳大文.txt"]),
        ("utf-8", ["张三.txt", "café.txt", "отчёт.txt"]),
        ("cp850", ["Müller.txt", "résumé.txt"]),
    ],
)
def test_names_without_the_flag_for_utf8(encoding, names):
    write_zip("x.zip", {name.encode(encoding): name for name in names})
    assert read("x.zip", encoding="utf-8") == ({f"x.zip/{name}": name for name in names}, {})


def test_the_unicode_path_counts_unless_it_is_stale():
    def field(plain, name):
        value = b"\1" + struct.pack("<I", zlib.crc32(plain)) + name.encode()
        return b"UT\1\0\0up" + struct.pack("<H", len(value)) + value

    write_zip(
        "x.zip", [(b"__.txt", "One.", field(b"__.txt", "보고.txt")), (b"b.txt", "Two.", field(b"a", "旧"))]
    )
    assert list(read("x.zip")[0]) == ["x.zip/b.txt", "x.zip/보고.txt"]


def test_names_are_only_labels_and_lose_nothing():
    names = ["../a.txt", "a.txt", "a.txt", "a (2).txt", "/etc/b.txt", "c\\d.txt", "c", ".."]
    write_zip("in/x.zip", [(name, f"Text {number}.") for number, name in enumerate(names)])
    texts, errors = read("in/x.zip")
    assert not errors
    assert {id.removeprefix("in/x.zip/"): int(text[5]) for id, text in texts.items()} == {
        "a (4).txt": 0,
        "a.txt": 1,
        "a (3).txt": 2,
        "a (2).txt": 3,
        "etc/b.txt": 4,
        "c/d.txt": 5,
        "c (2)": 6,
        "untitled": 7,
    }
    assert sorted(map(str, Path().rglob("*"))) == ["in", str(Path("in/x.zip"))]


@pytest.mark.parametrize(
    ("offset", "value", "code"),
    [
        (FLAGS, b"\1", "zips.encrypted"),
        (METHOD, b"\x09", "zips.unsupported"),
        (METHOD, b"\x0c", "zips.member_damaged"),
        (CHECKSUM, b"oops", "zips.member_damaged"),
        (PLACE, b"\1\0\0\1", "zips.member_damaged"),
        (PLACE - 2, b"\xff\xa1", "zips.link"),
        (SIZE, b"\0\0\0\xf0", "zips.too_large"),
    ],
)
def test_a_bad_member_costs_only_itself(offset, value, code):
    data = zipped({"a.txt": "One.", "bad.txt": "Two.", "c.txt": "Three."})
    Path("x.zip").write_bytes(altered(data, "bad.txt", offset, value))
    assert read("x.zip") == ({"x.zip/a.txt": "One.", "x.zip/c.txt": "Three."}, {"x.zip/bad.txt": code})


def test_zips_inside_zips_and_naming_their_members():
    own = zipped({"essay.txt": "One.", "t.csv": "id,text\n7,Two."})
    write_zip("x.zip", {"li.zip": own, "cut.zip": own[:-30], "none.zip": zipped({}), "w/a.txt": "Three."})
    assert read("x.zip") == (
        {"x.zip/li.zip/essay.txt": "One.", "7": "Two.", "x.zip/w/a.txt": "Three."},
        {"x.zip/cut.zip": "zips.damaged", "x.zip/none.zip": "zips.empty"},
    )
    assert read("x.zip/w", "x.zip/li.zip/essay.txt", "x.zip/w/a.txt", "x.zip/no", "x.zip/cut.zip/a") == (
        {"x.zip/w/a.txt": "Three.", "x.zip/li.zip/essay.txt": "One."},
        {"x.zip/no": "reading.not_found", "x.zip/cut.zip/a": "zips.damaged"},
    )
    assert len(list(wenmai.read("x.zip/w/a.txt", "x.zip", "x.zip/li.zip", on_error=id))) == 3
    assert wenmai.summarize(Path("x.zip/w/a.txt")).id == "x.zip/w/a.txt"


def test_limits_hold_across_inner_zips(monkeypatch):
    inner = zipped({"a.txt": "One."})
    for _ in range(limits.ZIP_NESTING):
        inner = zipped({"a.txt": "One.", "z.zip": inner})
    Path("deep.zip").write_bytes(inner)
    texts, errors = read("deep.zip")
    assert (len(texts), list(errors.values())) == (limits.ZIP_NESTING, ["zips.too_deep"])

    monkeypatch.setattr(limits, "ZIP_MEMBERS", 5)
    pair = zipped({"a.txt": "One.", "b.txt": "Two."})
    texts, errors = read(write_zip("many.zip", {"1.zip": pair, "2.zip": pair, "3.txt": "Three."}))
    assert (len(texts), errors) == (3, {"many.zip/2.zip": "zips.too_many"})

    monkeypatch.setattr(limits, "ZIP_BYTES", 1000)
    monkeypatch.setattr(limits, "ZIP_RATIO", 1)
    texts, errors = read(write_zip("big.zip", {"a.txt": "Owls. " * 166, "b.txt": "Eels swim."}))
    assert (list(texts), errors) == (["big.zip/b.txt"], {"big.zip/a.txt": "zips.too_large"})


def test_a_workbook_is_not_a_folder_and_can_be_read_in_one():
    wenmai.write(wenmai.read({"7": "Owls hunt voles at night."}), "t.xlsx")
    book = Path("t.xlsx").read_bytes()
    Path("book.zip").write_bytes(book)
    assert read("book.zip") == read(write_zip("x.zip", {"t.xlsx": book})) == read("t.xlsx")


def test_a_java_library_in_a_students_zip_is_one_failure():
    jar = zipped({"META-INF/MANIFEST.MF": "Manifest-Version: 1.0", "A.class": b"\0\1", "B.class": b"\0\1"})
    texts, errors = read(write_zip("x.zip", {"a.txt": "One.", "lib.jar": jar}))
    assert (list(texts), errors) == (["x.zip/a.txt"], {"x.zip/lib.jar": "reading.program"})


def test_the_input_format_is_that_of_the_members():
    assert read(write_zip("x.zip", {"t": "id,text\n7,One."}), format="csv") == ({"7": "One."}, {})


def test_the_directory_is_read_as_often_for_many_members_as_for_one(monkeypatch):
    write_zip("x.zip", {f"{number}.txt": "One." for number in range(50)})
    opened, usual = [], zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or usual(file))
    assert len(read("x.zip")[0]) == 50
    assert len(opened) == 2


def test_a_table_is_streamed(monkeypatch):
    monkeypatch.setattr("wenmai.reading.tables.records._KEPT_BYTES", 2**20)  # a smaller table is kept
    write_zip("x.zip", {"t.jsonl": ('{"text": "' + "白鹭筑巢。" * 2000 + '"}\n') * 1000})
    next(wenmai.read("x.zip"))  # so that the imports are not counted
    tracemalloc.start()
    count = sum(1 for _ in wenmai.read("x.zip"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000
    assert peak < 15e6


def test_workers_get_members_and_a_cluster_their_bytes():
    write_zip("x.zip", {"li.zip": zipped({"a.txt": "One."})})
    with ExitStack() as cleanup, ProcessPoolExecutor(1) as pool:
        (source,) = list_sources(["x.zip"], cleanup)
        ((task, _),) = file_tasks(source, learn_ids([source], several_inputs=False))
        assert pool.submit(task.load).result().text == "One."
        sent = pickle.dumps(portable(task))
    assert not source.path.exists()
    assert pickle.loads(sent).load().text == "One."
