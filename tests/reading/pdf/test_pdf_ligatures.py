import numpy as np
import pytest
from reading.pdf.pdf_writer import Sheet, read

from wenmai.reading.pdf.glyphs import Glyphs
from wenmai.reading.pdf.ligatures import Doubts, Ligatures
from wenmai.reading.pdf.model import FontCode, Glyph, Space


@pytest.mark.parametrize(
    ("drawn", "meant"),
    [
        ("‚e €rst o%cer", "The first officer"),
        ("a \row aƒer it", "a flow after it"),
        ("Die Emp€ndlichkeit der Zu\russe", "Die Empfindlichkeit der Zuflusse"),
    ],
)
def test_ligatures_are_known_by_their_glyph_names(drawn, meant):
    assert read(Sheet().put(50, 300, drawn, font="named")).text == meant


def test_glyph_names_are_found_in_a_figure():
    sheet = Sheet(commands=["/Figure Do"], figure=Sheet().put(50, 300, "Emp€ndlich", font="named"))
    assert read(sheet).text == "Empfindlich"


def test_a_nameless_ligature_is_the_one_that_makes_words():
    sheet = Sheet().put(50, 300, "educa&on and mo&on in Zarqa&ka a€er the le€ turn", font="nameless")
    assert read(sheet).text == "education and motion in Zarqatika after the left turn"


def test_a_sign_that_makes_no_words_is_no_ligature():
    assert read(Sheet().put(50, 300, "Smith&Jones met Black&White", font="nameless")).text.count("&") == 2


def test_a_sign_in_a_formula_is_no_ligature():
    sheet = (
        Sheet().put(50, 300, "the product a").put(128, 300, "\x0c", font="maths").put(134, 300, "x of both")
    )
    assert read(sheet).text == "the product a x of both"


@pytest.mark.parametrize(
    ("drawn", "meant"), [("di↵erent", "different"), ("informaƟon", "information"), ("Ōsaka", "Ōsaka")]
)
def test_a_wrongly_mapped_ligature(drawn, meant):
    glyphs = [Glyph(text, 6 * at, 6 * at + 6, 0, 10, False, Space.NONE) for at, text in enumerate(drawn)]
    glyphs, odd = Glyphs.of(glyphs), max(drawn)
    doubts = Doubts([FontCode("Serif", ord(odd), 0.6)], np.where(glyphs.text == odd, 0, -1))
    Ligatures(b"a file that pypdf cannot open").restore(0, glyphs, doubts)
    assert glyphs.written() == meant
