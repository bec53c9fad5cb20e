import io
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from reading.pdf.pdf_writer import Sheet, write_pdf
from reading.scans import LINES, drawn, saved, snippet

import wenmai
from wenmai.core.document import Span
from wenmai.reading.locating import outlines, printed_on_scan
from wenmai.reading.ocr import Bitmap, OcrLine, OcrPage


def span_of(text, words):
    return Span(text.index(words), text.index(words) + len(words))


def stored(tmp_path, *sheets):
    (path := tmp_path / "a.pdf").write_bytes(write_pdf(*sheets))
    library = wenmai.Library(tmp_path / "library")
    library.index(path)
    return library, next(iter(library)), path


@pytest.mark.parametrize("turns", range(4))
def test_words_are_found_where_the_picture_has_them(tmp_path, turns):
    sheet = Sheet(turns).lines(100, 200, [*LINES, "The ferry then rests."])
    library, document, _ = stored(tmp_path, sheet)
    original = library.original(document.id)
    last = document.text.rindex("The ferry")
    page = original.marked(1, [span_of(document.text, "dawn and comes"), Span(last, last + 9)])
    broken, (again,) = page.outlines
    assert len(broken) == 2
    (left, top), (_, bottom) = np.min(again, axis=0), np.max(again, axis=0)
    assert left == pytest.approx(100, abs=1)
    assert 212 < top < 224 <= bottom < 230
    picture = Image.open(io.BytesIO(original.picture(1))).convert("L")
    ink = np.argwhere(np.asarray(picture) < 128) * page.width / picture.width
    assert ink.min(axis=0) == pytest.approx([193, 100], abs=2)


def test_a_changed_or_missing_file_is_refused_until_it_is_indexed_again(tmp_path):
    library, document, path = stored(tmp_path, Sheet().lines(100, 200, LINES))
    path.write_bytes(write_pdf(Sheet().lines(100, 300, LINES)))
    with pytest.raises(wenmai.UsageError, match="has changed"):
        library.original(document.id)
    library.index(path)
    assert library.original(document.id).pages == 1
    path.unlink()
    with pytest.raises(wenmai.UsageError, match="no longer"):
        library.original(document.id)


@pytest.mark.parametrize("degrees", [0, 3, -2, 90, 182])
def test_a_scan_is_marked_as_it_lies(degrees):
    upright = drawn(Sheet().lines(100, 200, LINES), 1)
    lines = [OcrLine(LINES[0], 100, 283, 200, 10, False), OcrLine(LINES[1], 100, 250, 212, 10, False)]
    spot = Image.new("L", upright.size)
    spot.paste(255, (100, 204, 128, 214))  # "comes"
    scan = upright.rotate(degrees, expand=degrees == 90, fillcolor=255)
    printed = printed_on_scan(OcrPage(lines, upright.height, False), Bitmap(scan.tobytes(), *scan.size, 1.0))
    text = " ".join(LINES)
    (found,), absent = outlines(
        printed, f"{text} Zebras", [span_of(text, "comes"), Span(len(text), len(text) + 7)]
    )
    wanted = np.argwhere(np.asarray(spot.rotate(degrees, expand=degrees == 90))).mean(axis=0)[::-1]
    assert np.mean(found, axis=0) == pytest.approx(wanted, abs=5)
    assert not absent


def test_a_scan_in_a_zip_is_drawn_and_marked_from_what_ocr_kept(tmp_path):
    with ZipFile(path := tmp_path / "scans.zip", "w") as archive:
        archive.writestr("note.png", saved(snippet(), "PNG"))
    library = wenmai.Library(tmp_path / "library", on_notice=lambda _: None)
    library.index(path)
    (document,) = library
    original = library.original(document.id)
    assert Image.open(io.BytesIO(original.picture(1))).size == snippet().size
    page = original.marked(1, [span_of(document.text, "comes")])
    x, y = np.mean(page.outlines[0][0], axis=0) * 600 / page.width
    assert 40 < x < 100  # the word's own pixels
    assert 70 < y < 84
