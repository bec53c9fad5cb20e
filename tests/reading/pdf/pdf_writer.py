"""A tiny PDF writer. Latin type is 0.6 em wide and Han type 1 em, so tests can fill lines exactly."""

import math
import textwrap
from dataclasses import dataclass, field

from wenmai.core.document import Document, Role
from wenmai.reading.formats import ReadOptions
from wenmai.reading.pdf import read_pdf

WIDTH, HEIGHT = 600, 800
_SERIF = f"/Subtype/Type1/BaseFont/ABCDEF+Serif/FirstChar 0/LastChar 255/Widths[{'600 ' * 256}]"
_OPACITIES = "/ExtGState<</Clear<</ca 0>>/Faint<</ca 0.02>>/Half<</ca 0.5>>>>"
_FONTS = {
    "plain": "/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding",
    "bold": "/Subtype/Type1/BaseFont/Courier-Bold/Encoding/WinAnsiEncoding",
    "ligatures": "/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[1/fi/fl]>>",
    # A name that pdfium does not know is a glyph without Unicode, and /g1 tells nobody anything.
    "named": f"{_SERIF}/Encoding<</Differences[13/f_l 37/f_f_i 128/f_i/t_t/T_h/uni00660074.alt]>>",
    "nameless": f"{_SERIF.replace('Serif', 'Sans')}/Encoding<</Differences[12/g1 38/g2 128/g3]>>",
    "maths": f"{_SERIF.replace('Serif', 'CMSY10')}/Encoding<</Differences[12/circledot]>>",
    **{
        name: f"/Subtype/Type0/BaseFont/STSong-Light/Encoding/{encoding}/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/DW 1000/W[1 95 500]"
        f"/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 2>>"
        "/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6/FontBBox[0 -120 1000 880]"
        "/Ascent 880/Descent -120/ItalicAngle 0/CapHeight 880/StemV 90>>>>]"
        for name, encoding, ordering in (
            ("han", "UniGB-UCS2-H", "GB1"),
            ("vertical", "UniGB-UCS2-V", "GB1"),
            ("unmapped", "Identity-H", "Identity"),
        )
    },
}


@dataclass
class Sheet:
    """One page. y is measured from the top."""

    turns: int = 0  # quarter turns of the content, which /Rotate undoes
    commands: list[str] = field(default_factory=list)
    entries: str = ""  # more of the page's dictionary
    figure: "Sheet | None" = None  # what the command "/Figure Do" draws

    def put(self, x, y, text, size=10, font=None, angle=0, invisible=False):
        font = font or ("han" if max(text) > "\u2e80" else "plain")
        codes = text.encode("utf-16-be" if font in ("han", "vertical", "unmapped") else "cp1252")
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        self.commands.append(
            f"BT /{font} {size} Tf {3 * invisible} Tr {cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} "
            f"{x:.2f} {HEIGHT - y:.2f} Tm <{codes.hex()}> Tj ET"
        )
        return self

    def lines(self, x, y, lines, size=10, indent=0, **style):
        for index, line in enumerate(lines):
            self.put(x + indent * (index == 0), y + 1.2 * size * index, line, size, **style)
        return self

    def centred(self, y, text, size=10, **style):
        em = 1 if max(text) > "\u2e80" else 0.6
        return self.put((WIDTH - len(text) * em * size) / 2, y, text, size, **style)

    def annotate(self, x, y, width, height, entries):
        """An annotation whose top left corner is at x and y."""
        rect = f"{x} {HEIGHT - y - height} {x + width} {HEIGHT - y}"
        self.entries = f"{self.entries[:-1] or '/Annots['}<</Type/Annot/Rect[{rect}]{entries}>>]"
        return self

    def scan(self):
        self.commands.append(f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm BI /W 1/H 1/BPC 8/CS/G/F/AHx ID ee> EI Q")
        return self


def write_pdf(*sheets: Sheet, trailer: str = "") -> bytes:
    fonts = "".join(f"/{name} {3 + index} 0 R" for index, name in enumerate(_FONTS))
    first_page = 3 + len(_FONTS)
    kids = " ".join(f"{first_page + 2 * index} 0 R" for index in range(len(sheets)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(sheets)}/Kids[{kids}]>>"]
    objects += [f"<</Type/Font{font}>>" for font in _FONTS.values()]
    turnings = ["1 0 0 1 0 0", f"0 1 -1 0 {HEIGHT} 0", f"-1 0 0 -1 {WIDTH} {HEIGHT}", f"0 -1 1 0 0 {WIDTH}"]
    figures: list[str] = []
    for sheet in sheets:
        content = "\n".join([f"{turnings[sheet.turns]} cm", *sheet.commands])
        box = f"{HEIGHT} {WIDTH}" if sheet.turns % 2 else f"{WIDTH} {HEIGHT}"
        figure = f"/XObject<</Figure {first_page + 2 * len(sheets) + len(figures)} 0 R>>" * bool(sheet.figure)
        figures += ["\n".join(sheet.figure.commands)] if sheet.figure else []
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {box}]/Rotate {90 * sheet.turns}"
            f"/Resources<</Font<<{fonts}>>{figure}{_OPACITIES}>>"
            f"/Contents {len(objects) + 2} 0 R{sheet.entries}>>"
        )
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    form = f"/Subtype/Form/BBox[0 0 {WIDTH} {HEIGHT}]/Group<</S/Transparency>>/Resources<</Font<<{fonts}>>>>"
    objects += [f"<<{form}/Length {len(content)}>>\nstream\n{content}\nendstream" for content in figures]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, item in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{item}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("ascii")


def read(*sheets: Sheet) -> Document:
    return read_pdf(write_pdf(*sheets), "paper.pdf", ReadOptions(ocr="off"))


def texts(document: Document, *roles: Role) -> list[str]:
    return [document.text[start:end] for start, end, role in document.blocks if not roles or role in roles]


def prose(topic: str, sentences: int = 3) -> str:
    """A paragraph that no other topic's resembles line by line."""
    patterns = [
        "The {} was seen from the old road on a clear day in the spring.",
        "Few of us had any idea how far the {} lay from our camp.",
        "We drew a map of the {} and sent it home by the next boat.",
    ]
    return " ".join(patterns[index % 3].format(topic) for index in range(sentences))


def wrap(text: str, width: int, indent: int = 0) -> list[str]:
    """Lines of at most `width` characters, the first shorter by `indent`."""
    return [line.strip() for line in textwrap.wrap(text, width, initial_indent=" " * indent)]
