"""Scans and pictures. Most tests stand something quick in for the recogniser, which takes seconds."""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational
from reading.pdf.pdf_writer import Sheet, prose, texts, wrap, write_pdf
from reading.scans import LINES, TEXT, by_shade, drawn, read_slowly, saved, shaded, snippet

import wenmai
from wenmai import ReadError, UsageError
from wenmai.core import limits
from wenmai.core.document import Role
from wenmai.reading import ocr
from wenmai.reading.ocr import OcrLine, OcrPage, pictures, scheduling
from wenmai.reading.pdf.scans import recognised_page
from wenmai.runtime.workers import WorkerPool


def write(name, content):
    Path(name).write_bytes(content)
    return name


def read(*paths, **options):
    notices = []
    return list(wenmai.read(*paths, on_notice=notices.append, **options)), notices


def refusal(path, **options):
    with pytest.raises(ReadError) as error:
        read(path, **options)
    return error.value


def typeset(topic="river"):
    return Sheet().lines(50, 300, wrap(prose(topic), 60))


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(scheduling, "_recognise", by_shade)


def test_a_crooked_scan_keeps_its_columns_and_heading_and_loses_its_page_number():
    sheet = Sheet().put(50, 100, "Notes from the Valley", 18).put(295, 800, "17")
    sheet.lines(50, 140, wrap(prose("river"), 36)).lines(310, 140, wrap(prose("forest"), 36, 2))
    scan = drawn(sheet).rotate(1.5, Image.Resampling.BICUBIC, fillcolor=255)
    (document,), notices = read(write("a.pdf", saved(scan, "PDF", resolution=144, quality=90)))
    assert texts(document, Role.TITLE) == ["Notes from the Valley"]
    assert " ".join(texts(document, Role.PROSE)) == f"{prose('river')} {prose('forest')}"
    assert [head.text for head in document.running_heads] == ["17"]
    assert (document.ocr_pages, notices) == ((1,), ["a.pdf: page 1 was read by OCR, which may make mistakes"])


def test_turned_pages_read_alike_here_on_workers_and_on_a_cluster():
    turned = (snippet().rotate(angle, expand=True) for angle in (90, 180))
    path = write("a.tif", saved(snippet(), "TIFF", *turned))
    (alone,), _ = read(path)
    assert (alone.text, alone.ocr_pages) == ("\n\n".join([TEXT] * 3), (1, 2, 3))
    assert read(path, jobs=2)[0] == [alone]
    with ProcessPoolExecutor(1) as cluster:
        assert read(path, jobs=cluster)[0] == [alone]


def test_a_garbled_text_layer_gives_way_to_what_is_drawn():
    sheet = (
        Sheet()
        .scan()
        .lines(50, 100, LINES)
        .lines(50, 300, ["ÖªÊ¶Í¼Æ×ÊÇ½á¹¹»¯µÄÓïÒåÖªÊ¶¿â"] * 8, invisible=True)
    )
    (document,), _ = read(write("a.pdf", write_pdf(sheet)))
    assert (document.text, document.ocr_pages) == (TEXT, (1,))


def test_a_picture_without_text_is_named_and_gives_no_junk():
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 60), np.uint8)).resize((300, 200))
    assert refusal(write("a.jpg", saved(grain, "JPEG"))).code == "ocr.picture_without_text"


def test_good_text_loads_nothing_of_ocr():
    program = (
        "import sys, wenmai; from wenmai.runtime.workers import call_isolated;"
        "next(wenmai.read('a.pdf')); helper = call_isolated(eval, 'list(__import__(\"sys\").modules)');"
        "print(sorted({'cv2', 'onnxruntime', 'rapidocr', 'PIL'} & {*sys.modules, *helper}))"
    )
    write("a.pdf", write_pdf(typeset()))
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_recognition_opens_no_socket_and_sends_no_telemetry():
    program = (
        "import os, sys\n"
        "sys.addaudithook(lambda e, _: e.startswith('socket.') and os._exit(1))\n"
        "from wenmai.reading.ocr import pictures, recognition\n"
        "page = recognition.recognise(*pictures.render(open('a.png', 'rb').read(), 'a.png', [1]))\n"
        "print(len(page.lines), os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    write("a.png", saved(snippet(), "PNG"))
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["2", "1"]


def _with_exif(picture):
    exif = Image.Exif()
    exif.update({274: 6, 282: IFDRational(72), 283: IFDRational(72), 296: 2})  # turned, and 72 dpi
    return saved(picture.rotate(90, expand=True), "JPEG", exif=exif, quality=95)


def _as_opacity(picture, ink):
    return saved(
        Image.merge("LA", [Image.new("L", picture.size, ink), picture.point(lambda v: 255 - v)]), "PNG"
    )


@pytest.mark.parametrize(
    ("save", "is_negative"),
    [
        (_with_exif, False),
        (lambda picture: _as_opacity(picture, 0), False),
        (lambda picture: _as_opacity(picture, 255), True),
        (lambda picture: saved(Image.fromarray(np.asarray(picture).astype(np.uint16) * 257), "PNG"), False),
        (lambda picture: saved(picture.convert("CMYK"), "JPEG", quality=95), False),
        (lambda picture: saved(picture.resize((600, 70)), "TIFF", dpi=(200, 100)), False),
    ],
    ids=["EXIF", "transparent", "white on transparent", "16 bits", "CMYK", "fax"],
)
def test_pictures_as_people_save_them_are_the_same_page(save, is_negative):
    (bitmap,) = pictures.render(save(snippet()), "a", [1])
    pixels = np.frombuffer(bitmap.pixels, np.uint8).reshape(bitmap.height, bitmap.width).astype(int)
    assert np.abs((255 - pixels if is_negative else pixels) - np.asarray(snippet())).mean() < 4


def test_damaged_and_oversized_pictures_are_refused(monkeypatch):
    assert refusal(write("a.png", saved(snippet(), "PNG")[:500])).code == "ocr.picture_damaged"
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 1000)
    with pytest.raises(ReadError, match="84,000 pixels, and the limit is 1,000"):
        pictures.render(saved(snippet(), "PNG"), "a.png", [1])


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize(
    ("sheet", "is_scan"),
    [
        (Sheet().scan(), True),
        (Sheet().scan().put(290, 760, "12"), True),
        (Sheet().scan().put(50, 400, "Copy no. 4 of the library", 8), True),
        (Sheet().scan().put(50, 400, "A slide on a photograph of the river", 24), False),
        (typeset("hill").scan(), False),
        (Sheet(), False),
    ],
)
def test_which_pages_are_scans(sheet, is_scan):
    (document,), _ = read(write("a.pdf", write_pdf(typeset(), sheet)))
    assert (document.ocr_pages, document.unread_pages) == ((2,) * is_scan, ())
    assert document.text.startswith(prose("river"))
    assert ("otters" in document.text) == is_scan


def test_always_and_off(monkeypatch):
    line = OcrLine("The otters fish at dusk.", 50, 250, 400, 10, False)
    monkeypatch.setattr(scheduling, "_recognise", lambda _: OcrPage([line], 800, False))
    path = write("a.pdf", write_pdf(Sheet().put(50, 400, "Herons nest in the reeds."), typeset()))
    (document,), _ = read(path, ocr="always")
    # Far less than the page's own text means that its font could not be drawn.
    assert (texts(document), document.ocr_pages) == ([line.text, prose("river")], (1,))
    assert "OCR is turned off" in refusal(write("b.tif", shaded(1)), ocr="off").cause
    with pytest.raises(UsageError, match="choose from off, auto, pictures, always"):
        wenmai.read(path, ocr="on")


@pytest.mark.parametrize("found", [None, OcrPage([], 800, True)], ids=["crashed", "illegible"])
def test_a_page_that_ocr_cannot_read_is_named(monkeypatch, found):
    monkeypatch.setattr(scheduling, "_recognise", lambda _: found)
    (document,), (notice,) = read(write("a.pdf", write_pdf(typeset(), Sheet().scan())))
    assert (document.unread_pages, document.ocr_pages) == ((2,), ())
    assert "could not make it out" in notice


def test_without_the_extra_the_message_gives_the_command(monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda _: None)
    _, (notice,) = read(write("a.pdf", write_pdf(typeset(), Sheet().scan())))
    for message in (notice, refusal(write("b.tif", shaded(1))).cause):
        assert "pip install -e" in message
        assert "[ocr]" in message


@pytest.mark.usefixtures("quick")
def test_progress_moves_with_each_page_and_order_is_kept():
    shares = []
    paths = [
        write("a.txt", b"Owls hunt."),
        write("b.tif", shaded(1, 255, 3, 4)),
        write("c.txt", b"Eels swim."),
    ]
    documents, (notice,) = read(paths, on_progress=shares.append)
    assert [document.id for document in documents] == paths
    assert notice == "b.tif: pages 1 and 3-4 were read by OCR, which may make mistakes"
    assert shares == sorted(shares)
    assert {0.25, 0.5, 0.75} <= {round(share * 20) / 20 for share in shares}


def test_each_page_renews_a_workers_time():
    pool = WorkerPool(1, 60)
    try:
        assert pool.run(read_slowly, write("a.tif", shaded(1)), 0) == 1  # loads all that it needs
        assert pool.run(read_slowly, write("a.tif", shaded(*range(12))), 0.25, seconds=2) == 12
    finally:
        pool.close()


def test_the_text_command_lists_the_pages():
    write("a.png", saved(snippet(), "PNG"))
    command = [sys.executable, "-m", "wenmai", "text", "a.png", "--ocr", "auto", "--format", "jsonl"]
    record = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    assert (record["text"], record["ocr_pages"]) == (TEXT, [1])


@pytest.mark.parametrize(
    ("found", "text"),
    [
        ("根据 W3C 的解释. 从 2013 年起", "根据W3C的解释.从2013年起"),
        ("2.1 实体 NER 抽取", "2.1 实体NER抽取"),
        ("See http://www. example. org/a. It is free.", "See http://www.example.org/a. It is free."),
    ],
)
def test_the_recognisers_stray_spaces_go(found, text):
    page = recognised_page(1, OcrPage([OcrLine(found, 0, 100, 50, 10, False)], 800, False))
    assert page.fragments[0].text == text
