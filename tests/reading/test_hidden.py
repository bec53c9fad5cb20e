"""What a reader cannot see is left out and noted, and pictures of text are read for a check."""

import io
from dataclasses import replace

import pypdfium2
import pytest
from PIL import Image, ImageDraw
from reading.pdf.pdf_writer import HEIGHT, Sheet, read, write_pdf
from reading.scans import drawn, saved
from reading.word_files import PAGE_BREAK, docx, paragraph, run, setting, table

import wenmai
from wenmai.core.document import HiddenText
from wenmai.core.errors import ReadError
from wenmai.reading import docx as docx_reader
from wenmai.reading import stream
from wenmai.reading.formats import ReadOptions
from wenmai.reading.ocr import Bitmap, OcrLine, OcrPage, scheduling
from wenmai.reading.ocr.screening import shows_prose
from wenmai.reading.sources import Upload

pytestmark = pytest.mark.filterwarnings("ignore::wenmai.WenmaiWarning")

WHITE = setting("color", "FFFFFF")
NAVY = '<w:shd w:val="clear" w:fill="102050"/>'
PARTS = {
    "styles": f'<w:style w:styleId="Pale"><w:rPr>{WHITE}</w:rPr></w:style>'
    f'<w:style w:styleId="Paler">{setting("basedOn", "Pale")}</w:style>'
    f'<w:style w:styleId="Banner"><w:pPr>{NAVY}</w:pPr></w:style>'
    f'<w:style w:type="table" w:styleId="Grid"><w:tblStylePr><w:tcPr>{NAVY}</w:tcPr></w:tblStylePr>'
    "</w:style>",
    "theme": '<themeElements><clrScheme><lt1><sysClr val="window" lastClr="FFFFFF"/></lt1>'
    '<accent1><srgbClr val="FDFDFA"/></accent1><accent2><srgbClr val="C00000"/></accent2>'
    "</clrScheme></themeElements>",
}


def word(*body, **parts):
    return docx_reader.read_docx(docx(*body, **PARTS | parts), "essay.docx", ReadOptions())


def floating(content, fill="<noFill/>", left=0):
    place = f'<positionH relativeFrom="page"><posOffset>{left * 12700}</posOffset></positionH>'
    shape = f"<wsp><spPr>{fill}</spPr><w:txbxContent>{content}</w:txbxContent></wsp>"
    return (
        f'<w:r><w:drawing><anchor>{place}<extent cx="900000" cy="900000"/>{shape}</anchor></w:drawing></w:r>'
    )


def solid(colour):
    return f'<solidFill><srgbClr val="{colour}"/></solidFill>'


@pytest.mark.parametrize(
    "look",
    [
        WHITE,
        setting("color", "F4F6F2"),
        setting("rStyle", "Paler"),
        '<w:color w:val="000000" w:themeColor="background1"/>',
        '<w:color w:val="auto" w:themeColor="accent1"/>',
        '<w:color w:val="auto" w:themeColor="accent2" w:themeTint="10"/>',
        setting("color", "102050") + NAVY,
        setting("color", "FFFF00") + setting("highlight", "yellow"),
        setting("highlight", "black"),
        "<textFill><noFill/></textFill>",
        '<textFill><solidFill><srgbClr val="000000"><alpha val="100000"/></srgbClr></solidFill></textFill>',
    ],
)
def test_an_unseen_letter_between_words_is_a_space(look):
    document = word(paragraph("Owls", run("x", look), "hunt", run("xx", look), "."))
    assert (document.text, document.hidden) == ("Owls hunt.", ((4, 1), (9, 2)))
    assert word(paragraph("湿", run("的", look), "地")).text == "湿地"


@pytest.mark.parametrize("look", [setting("sz", 2), setting("w", 1), setting("spacing", -200), "<w:vanish/>"])
def test_a_letter_that_takes_no_room_does_not_part_a_word(look):
    document = word(paragraph("Intro"), paragraph("wet", run("q", look), "land"))
    assert (document.text, document.hidden) == ("Intro\n\nwetland", (HiddenText(10, 1),))


SHOWN = run("Shown", WHITE)


@pytest.mark.parametrize(
    "body",
    [
        paragraph(run("Shown", WHITE + NAVY)),
        paragraph(run("Shown", WHITE + setting("highlight", "darkBlue"))),
        paragraph(run("Shown", WHITE + "<w:outline/>")),
        paragraph(run("Shown", setting("color", "BFBFBF") + setting("sz", 10))),
        paragraph(run("Shown", NAVY)),
        paragraph(SHOWN, settings=NAVY),
        paragraph(SHOWN, settings='<w:shd w:val="solid" w:color="auto" w:fill="FFFFFF"/>'),
        paragraph(SHOWN, settings=setting("pStyle", "Banner")),
        table([f"<w:tcPr>{NAVY}</w:tcPr>{table([paragraph(SHOWN)])}"]),
        table([paragraph(SHOWN)]).replace(
            "<w:tr>", f"<w:tblPr>{setting('tblStyle', 'Grid')}</w:tblPr><w:tr>"
        ),
        paragraph(floating(paragraph(SHOWN), solid("102050"))),
        paragraph(floating("", solid("102050"))) + paragraph(floating(paragraph(SHOWN))),
        paragraph(floating("", "<gradFill/>")) + paragraph(SHOWN),
    ],
)
def test_type_that_stands_out_from_its_ground_is_read(body):
    document = word(body)
    assert (document.text, document.hidden) == ("Shown", ())


@pytest.mark.parametrize(
    "body",
    [
        paragraph("filler", settings=setting("pStyle", "Pale")),
        paragraph(floating(paragraph(run("filler", WHITE)))),
        paragraph(floating(paragraph(run("filler", setting("color", "102050"))), solid("102050"))),
        paragraph(floating(paragraph("filler"), left=-200)),
        paragraph(floating(paragraph("filler"), left=900)),
        table([f"<w:tcPr>{NAVY}</w:tcPr>{paragraph(run('filler', setting('color', '102050')))}"]),
        paragraph(floating("", solid("102050"))) + paragraph(PAGE_BREAK) + paragraph(run("filler", WHITE)),
    ],
)
def test_unseen_filler_is_counted(body):
    document = word(paragraph("Owls hunt."), body)
    assert (document.text, document.hidden) == ("Owls hunt.", ((10, 6),))


def test_a_floating_shape_does_not_excuse_white_letters_among_black_ones():
    assert word(paragraph(floating("", solid("102050")), "Owls", run("x", WHITE), "hunt")).text == "Owls hunt"


def test_a_file_with_only_hidden_text_says_so():
    with pytest.raises(ReadError, match="all its text is hidden"):
        word(paragraph(SHOWN))


def painted(sheet, state, x, y, text, **style):
    sheet.commands.append(f"q {state}")
    sheet.put(x, y, text, **style).commands.append("Q")
    return sheet


def box(sheet, colour):
    sheet.commands.append(f"q {colour} 40 {HEIGHT - 220} 300 40 re f Q")
    return sheet


def grouped(state, figure):
    return replace(opening(), commands=[*opening().commands, f"q /{state} gs /Figure Do Q"], figure=figure)


def opening():
    return Sheet().put(50, 100, "Owls hunt at dusk.")


@pytest.mark.parametrize(
    "sheet",
    [
        painted(opening(), "1 g", 50, 200, "filler"),
        painted(opening(), "0 0 0 0.03 k", 50, 200, "filler"),
        painted(opening(), "1 Tz", 50, 200, "filler"),
        painted(box(opening(), "0 g"), "0 g", 50, 200, "filler"),
        painted(box(opening(), "1 0 0 rg"), "1 0 0 rg", 50, 200, "filler"),
        box(opening().put(50, 200, "filler"), "1 g"),
        opening().put(50, 200, "filler", invisible=True),
        opening().put(50, 200, "filler", size=1),
        opening().put(700, 200, "filler"),
        grouped("Faint", Sheet().put(50, 200, "filler")),
        grouped("Clear", Sheet().put(50, 200, "filler")),
        grouped("Half", painted(Sheet(), "0.82 g", 50, 200, "filler")),
    ],
)
def test_unseen_text_in_a_pdf_is_counted(sheet):
    document = read(sheet)
    assert (document.text, document.hidden) == ("Owls hunt at dusk.", ((18, 6),))


@pytest.mark.parametrize(
    "sheet",
    [
        painted(box(opening(), "0 0 0.4 rg"), "1 g", 50, 200, "Shown"),
        painted(box(replace(opening(), turns=1), "0 g"), "1 g", 50, 200, "Shown"),
        painted(opening(), "0.7 g", 50, 200, "Shown", size=5),
        Sheet().scan().put(50, 200, "Shown").lines(50, 100, ["Owls hunt at dusk, low over the grass."] * 4),
        box(opening(), "1 g").put(50, 200, "Shown", size=2.5),
        grouped("Half", Sheet().put(50, 200, "Shown")),
    ],
)
def test_visible_text_in_a_pdf_is_read(sheet):
    assert "Shown" in read(sheet).text


@pytest.mark.parametrize("is_under", [False, True])
def test_a_scans_own_layer_of_text_is_read(is_under):
    sheet = Sheet().lines(50, 100, COPIED).scan() if is_under else Sheet().scan()
    document = read(sheet if is_under else sheet.lines(50, 100, COPIED, invisible=True))
    assert (document.text, document.hidden, document.unread_pictures) == (SOURCE, (), ())


def test_a_layer_of_text_is_read_where_its_scan_has_slipped():
    sheet = Sheet(commands=["q 1 0 0 1 150 0 cm"]).scan()
    sheet.commands.append("Q")
    assert read(sheet.lines(20, 100, COPIED, invisible=True)).text == SOURCE


@pytest.mark.parametrize("size", [1, 10])
def test_a_white_character_after_each_one_in_a_pdf(size):
    lines = [
        "河口的养殖塘恢复为滨海湿地以后越冬的候鸟",
        "三年之间增加了四倍而且芦苇也重新长了出来",
        "滩涂上的贝类也多了起来。",
    ]
    sheet = Sheet()
    for row, line in enumerate(lines):
        for place, character in enumerate(line):
            x, y = 50 + place * (10 + size), 100 + 14 * row
            painted(sheet.put(x, y, character), "1 g", x + 10, y, "的", size=size)
    document = read(sheet)
    assert document.text == "".join(lines)
    assert document.hidden == tuple((at, 1) for at in range(1, len(document.text) + 1))


COPIED = [
    "The ferry leaves the harbour at dawn and comes back",
    "with the evening tide, when the gulls have settled",
    "on the roofs of the fish market and the lamps are",
    "lit along the whole length of the old stone quay.",
]
SOURCE = " ".join(COPIED)
OWN = ["This is how my essay opens.", "And this is how it ends."]


def screenshot():
    return drawn(Sheet().lines(20, 30, COPIED)).crop((0, 0, 720, 180))


def chart():
    picture = drawn(Sheet().put(20, 30, "Catch").put(60, 190, "1990      2000      2010")).crop(
        (0, 0, 600, 400)
    )
    for place in range(6):
        ImageDraw.Draw(picture).rectangle((100 + 70 * place, 90 + 30 * place, 140 + 70 * place, 350), 90)
    return picture


def essay(folder, kind, picture, crop=""):
    path = folder / f"essay.{kind}"
    if kind == "docx":
        fill = f'<blipFill><blip r:embed="shot.png"/><srcRect {crop}/></blipFill>'
        drawing = (
            f'<w:r><w:drawing><inline><extent cx="4572000" cy="1143000"/>{fill}</inline></w:drawing></w:r>'
        )
        body = paragraph(OWN[0]), paragraph(drawing), paragraph(OWN[1])
        path.write_bytes(docx(*body, files={"shot.png": saved(picture, "PNG")}))
        return path
    pdf = pypdfium2.PdfDocument(write_pdf(Sheet().put(50, 100, OWN[0]).put(50, 500, OWN[1])))
    image, page = pypdfium2.PdfImage.new(pdf), pdf[0]
    image.load_jpeg(io.BytesIO(saved(picture, "JPEG")), inline=True)
    image.set_matrix(pypdfium2.PdfMatrix().scale(picture.width / 2, picture.height / 2).translate(50, 400))
    page.insert_obj(image)
    page.gen_content()
    pdf.save(path)
    return path


@pytest.fixture
def recognised(monkeypatch):
    """Stands in for the recogniser, and lists what it was given."""
    lines = [OcrLine(text, 20, 325, 30 + 12 * row, 10, False) for row, text in enumerate(COPIED)]
    given = []
    monkeypatch.setattr(
        scheduling, "_recognise", lambda page: given.append(page) or OcrPage(lines, 90, False)
    )
    return given


@pytest.mark.parametrize("kind", ["docx", "pdf"])
def test_a_check_reads_a_picture_of_text_in_its_place(tmp_path, recognised, kind):
    path = essay(tmp_path, kind, screenshot())
    plain = next(wenmai.read(path))
    assert (plain.text, plain.unread_pictures, recognised) == ("\n\n".join(OWN), (len(OWN[0]),), [])
    (result,) = wenmai.check(path, {"source": SOURCE})
    assert result.text == f"{OWN[0]}\n\n{SOURCE}\n\n{OWN[1]}"
    assert result.passages[0].tricks == ("picture",)
    assert result.unread_pictures == 0
    assert next(wenmai.read(path, ocr="pictures")).typed_text == plain.text


@pytest.mark.parametrize("kind", ["docx", "pdf"])
def test_a_chart_costs_no_ocr(tmp_path, recognised, kind):
    (result,) = wenmai.check(essay(tmp_path, kind, chart()), {"source": SOURCE})
    assert (result.ratio, result.unread_pictures, recognised) == (0, 0, [])


def test_what_was_cropped_off_a_picture_is_not_read(tmp_path, recognised):
    (result,) = wenmai.check(essay(tmp_path, "docx", screenshot(), 't="85000"'), {"source": SOURCE})
    assert (result.ratio, recognised) == (0, [])


def test_a_work_does_not_match_itself_for_having_its_pictures_read(tmp_path, recognised):
    path = essay(tmp_path, "docx", screenshot())
    (tmp_path / "other.txt").write_text("Rye bread needs a hot oven.")
    assert wenmai.check(path, tmp_path)[0].ratio == 0


def test_a_stored_work_has_its_pictures_read_while_its_file_is_there(tmp_path, recognised):
    path, library = essay(tmp_path, "docx", screenshot()), wenmai.Library(tmp_path / "library")
    library.index(path)
    assert not recognised
    assert wenmai.check(library, {"source": SOURCE})[0].ratio > 0.7
    path.write_bytes(docx(paragraph("Somebody else's work.")))
    (result,) = wenmai.check(library, {"source": SOURCE})
    assert (result.text, result.unread_pictures) == ("\n\n".join(OWN), 1)


def test_an_upload_has_its_pictures_read_as_it_is_stored(tmp_path, recognised):
    path, library = essay(tmp_path, "docx", screenshot()), wenmai.Library(tmp_path / "library")
    library.index(Upload("essay.docx", path, path.stat().st_size, "0" * 64))
    path.unlink()
    assert wenmai.check(library, {"source": SOURCE})[0].ratio > 0.7


def test_without_ocr_a_check_says_that_pictures_were_not_read(tmp_path, monkeypatch):
    path, notices = essay(tmp_path, "docx", screenshot()), []
    assert wenmai.check(wenmai.read(path, ocr="off"), {"source": SOURCE})[0].unread_pictures == 1
    for module in (docx_reader, stream):
        monkeypatch.setattr(module, "is_installed", lambda: False)
    assert wenmai.check(path, {"source": SOURCE}, on_notice=notices.append)[0].unread_pictures == 1
    assert [notice.code for notice in notices] == ["ocr.unread_pictures"]


def test_a_check_gives_the_size_and_place_of_hidden_text(tmp_path):
    path = tmp_path / "essay.docx"
    path.write_bytes(docx(paragraph(SOURCE), paragraph(run("lorem ipsum " * 100, WHITE))))
    (result,) = wenmai.check(path, {"source": SOURCE})
    assert result.ratio == 1
    assert [(d.trick, d.end, d.size) for d in result.disguises] == [("hidden", len(SOURCE), 1000)]


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: picture.point(lambda grey: 255 - grey),
        lambda picture: picture.rotate(90, expand=True),
        lambda picture: picture.rotate(1.5, Image.Resampling.BICUBIC, fillcolor=255),
        lambda picture: picture.crop((0, 44, 720, 68)),
        lambda picture: picture.reduce(2),
    ],
)
def test_prose_is_told_in_any_dress(change):
    picture = change(screenshot())
    assert shows_prose(Bitmap(picture.tobytes(), *picture.size, 1))
