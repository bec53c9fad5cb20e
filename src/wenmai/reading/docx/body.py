"""The paragraphs of a document's body, notes or page headers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from wenmai.core.document import Role
from wenmai.reading.docx.colours import Ground
from wenmai.reading.docx.drawings import SHAPES, Pages, Picture, fill_of, pictures_in
from wenmai.reading.docx.fields import Fields, drawn
from wenmai.reading.docx.formulas import Formula
from wenmai.reading.docx.numbering import Numbering
from wenmai.reading.docx.objects import Objects, drawn_paragraphs, labels
from wenmai.reading.docx.package import NOT_SHOWN, OFF, Part, is_on, outermost, stored_text, value_of
from wenmai.reading.docx.styles import Look, Styles
from wenmai.reading.docx.symbols import as_shown, inserted_symbol
from wenmai.reading.paragraphs import Paragraph, table_row
from wenmai.text.scripts import columns

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OBJECTS = frozenset({"altChunk", "subDoc", "chart", "relIds", "OLEObject", "objectEmbed"})
_PLAIN = Look(hidden=False, superscript=False, ascii_font="", other_font="")
# Authors put a heading's style or outline level on whole paragraphs by mistake.
_LONGEST_HEADING = 150
# The rest of a displayed formula's line is its number.
_FORMULA_SHARE = 0.5


class Shared(NamedTuple):
    """What holds for all the parts of one file."""

    styles: Styles
    numbering: Numbering
    objects: Objects
    pages: Pages
    # Whether a content control shows only its prompt.
    is_placeholder: Callable[[Element], bool]


@dataclass(slots=True)
class _Draft:
    """A paragraph as it is seen, which may be stored as several."""

    style: str = ""
    content: Paragraph = field(default_factory=Paragraph)
    # The text boxes and figures that are anchored in it.
    anchored: list[Paragraph] = field(default_factory=list)
    formula_size: int = 0
    element: Element | None = None  # the stored paragraph that is being read
    shading: Ground = ()
    on_backdrop: bool | None = None  # worked out only if its colour would hide it
    gap: bool = False  # unseen text has left a blank after the content


class BodyReader:
    def __init__(self, shared: Shared, *, rendered_pages: bool) -> None:
        self._styles, self._numbering, self._objects, self._pages, self._is_placeholder = shared
        self._rendered_pages = rendered_pages
        self._page = 1
        self._section_page = 1
        self._table_style = ""
        self._ground = self._pages.ground
        self._out_of_sight = False
        self.pictures: list[Picture] = []
        self._fields = Fields()
        self._placeholders: set[Element] = set()
        self._note_mark = ""
        self._notes_counted = 0
        # The mark of each note, by its kind and id, in order of first mention.
        self.note_marks: dict[tuple[str, str], str] = {}
        # The relationship id of each header and footer, with the first page of the first section that has it.
        self.head_references: dict[str, int] = {}

    def read(self, container: Element, part: Part) -> list[Paragraph]:
        self._part = part
        prompts = filter(self._is_placeholder, container.iter("sdt"))
        self._placeholders = {run for control in prompts for run in control.iter("r")}
        return self._blocks(container)

    def read_note(self, note: Element, part: Part, mark: str) -> list[Paragraph]:
        self._note_mark = mark
        found = []
        for paragraph in self.read(note, part):
            found.append(marked := Paragraph(Role.FOOTNOTE))
            marked.add(self._note_mark and f"{self._note_mark} ")
            marked.extend(paragraph)
            marked.page_starts.clear()
            self._note_mark = ""
        return found

    def _blocks(self, container: Element) -> list[Paragraph]:
        paragraphs: list[Paragraph] = []
        elements = list(outermost(container, ("p", "tbl", "tr", "altChunk", "oMathPara", "oMath", "sectPr")))
        draft = _Draft()
        for index, element in enumerate(elements, 1):
            if element.tag == "p":
                self._add_paragraph(element, draft)
                if not (
                    index < len(elements) and elements[index].tag == "p" and self._runs_on(element, draft)
                ):
                    paragraphs += self._finish(element, draft)
                    draft = _Draft()
            elif element.tag == "tbl":
                outer, self._table_style = self._table_style, value_of(element, "tblPr/tblStyle") or ""
                own = self._styles.palette.of_shading(element.find("tblPr/shd"))
                with self._lying_on(self._styles.table_shadings(self._table_style) + (own or self._ground)):
                    paragraphs += self._blocks(element)
                self._table_style = outer
            elif element.tag == "tr":
                paragraphs += self._row(element)
            elif element.tag == "altChunk":
                paragraphs += self._objects.paragraphs_of(element, self._part)
            elif element.tag == "sectPr":
                self._end_section(element)
            else:
                formula = _Draft(content=Paragraph(Role.FORMULA))
                self._formula(element, formula)
                paragraphs.append(formula.content)
        return paragraphs

    def _row(self, row: Element) -> list[Paragraph]:
        if row.find("trPr/del") is not None:
            return []
        page = self._page
        cells = [
            self._cell(cell, row) for cell in outermost(row, ("tc",)) if cell.find("tcPr/cellDel") is None
        ]
        # Each cell of a row that runs over a page's end records the same break.
        breaks = [sum(len(paragraph.page_starts) for paragraph in cell) for cell in cells]
        if any(breaks):
            self._page = page + max(breaks)
            kept = cells[breaks.index(max(breaks))]
            for paragraph in (paragraph for cell in cells if cell is not kept for paragraph in cell):
                paragraph.page_starts.clear()
        return table_row(cells)

    def _cell(self, cell: Element, row: Element) -> list[Paragraph]:
        shading = self._styles.palette.of_shading
        with self._lying_on(shading(cell.find("tcPr/shd")) or shading(row.find("tblPrEx/shd"))):
            return self._blocks(cell)

    @contextmanager
    def _lying_on(self, ground: Ground, *, out_of_sight: bool = False) -> Iterator[None]:
        outer = self._ground, self._out_of_sight
        self._ground, self._out_of_sight = ground or outer[0], out_of_sight or outer[1]
        yield
        self._ground, self._out_of_sight = outer

    def _add_paragraph(self, element: Element, draft: _Draft) -> None:
        draft.element, draft.shading, draft.on_backdrop = element, self._styles.shading_of(element), None
        draft.style = self._styles.style_of(element)
        if is_on(element, "pPr/pageBreakBefore") and not self._rendered_pages and not _is_deleted(element):
            self._start_page(draft.content)
        self._inline(element, draft, _PLAIN)
        self._fields.end_paragraph()

    def _runs_on(self, element: Element, draft: _Draft) -> bool:
        """Whether a stored paragraph is only the start of one: its mark is gone, or it is a drop cap."""
        properties = element.find("pPr")
        if properties is None:
            return False
        frame = properties.find("framePr")
        if _is_deleted(element) or (frame is not None and frame.get("dropCap", "none") != "none"):
            return True
        # A hidden mark joins paragraphs too. But a hidden item still counts, and a run-in heading stays one.
        return (
            self._styles.look(properties.find("rPr"), draft.style, self._table_style).hidden
            and self._styles.paragraph_value(element, "numPr/numId") is None
            and self._styles.role_of(element) is Role.PROSE
            and properties.find("sectPr") is None
        )

    def _finish(self, element: Element, draft: _Draft) -> list[Paragraph]:
        paragraph = content = draft.content
        text = content.text.strip()
        label = self._numbering.next_label(element) if text or not _is_deleted(element) else ""
        if label and text:
            paragraph = Paragraph()
            paragraph.add(f"{label} ")
            paragraph.extend(content)
            paragraph.page_starts = [0 if at == len(label) + 1 else at for at in paragraph.page_starts]
        paragraph.role = _role(self._styles.role_of(element), text, draft.formula_size)
        if (section := element.find("pPr/sectPr")) is not None:
            if not self._rendered_pages and value_of(section, "type") != "continuous":
                self._start_page(paragraph)
            self._end_section(section)
        return [paragraph, *draft.anchored]

    def _inline(self, parent: Element, draft: _Draft, look: Look) -> None:
        for element in parent:
            tag = element.tag
            if tag in NOT_SHOWN:
                continue
            if tag == "r":
                self._inline(element, draft, self._look(element, draft))
            elif tag == "fldChar":  # counted even where it is hidden, as the field's other end may not be
                self._add(self._fields.mark(element), draft, look, is_symbol=True)
            elif look.hidden:
                if tag == "t" and parent not in self._placeholders:
                    draft.content.add_hidden(element.text or "")
            elif tag == "t":
                self._add(as_shown(element.text or "", look), draft, look)
            elif not self._special(element, draft, look):
                self._inline(element, draft, look)

    def _special(self, element: Element, draft: _Draft, look: Look) -> bool:
        """Read an element other than a run or its text. False if it only wraps others."""
        tag = element.tag
        if tag == "lastRenderedPageBreak":
            self._start_page(draft.content)
        elif tag in _CHARACTERS:
            draft.content.add(_CHARACTERS[tag])
            if element.get("type") == "page" and not self._rendered_pages:
                self._start_page(draft.content)
        elif tag == "instrText":
            self._fields.add_instruction(as_shown(element.text or "", look))
        elif tag == "fldSimple" and not stored_text(element) and element.find(".//sym") is None:
            self._add(drawn(element.get("instr", ""), element), draft, look, is_symbol=True)
            return False
        elif tag in ("sym", "symEx"):
            symbol = inserted_symbol(element.get("font", ""), int(element.get("char") or "FFFD", 16))
            self._add(symbol, draft, look, is_symbol=True)
        elif tag in ("footnoteReference", "endnoteReference"):
            draft.content.add(self._mark_of(element), superscript=True)
        elif tag in ("footnoteRef", "endnoteRef") and self._note_mark and draft.content.text.strip():
            draft.content.add(self._note_mark)  # as in "[1]"
            self._note_mark = ""
        elif tag in ("oMathPara", "oMath"):
            self._formula(element, draft)
        elif tag == "txbxContent":
            outer, self._fields = self._fields, Fields()
            draft.anchored += self._blocks(element)
            self._fields = outer
        elif tag == "anchor" or tag in SHAPES:
            fill = () if tag == "anchor" else fill_of(element, self._styles.palette)
            with self._lying_on(fill, out_of_sight=self._pages.is_out_of_sight(element)):
                self._inline(element, draft, look)
        elif tag in ("drawing", "pict"):
            if not (self._out_of_sight or any(map(self._pages.is_out_of_sight, element))):
                for picture in pictures_in(element, self._part):
                    draft.content.pictures.append((draft.content.length, len(self.pictures)))
                    self.pictures.append(picture)
            return False
        elif tag == "txBody":
            draft.anchored += labels(drawn_paragraphs(element))
        elif tag == "textpath":  # WordArt
            draft.anchored += labels([element.get("string", "")])
        elif tag in _OBJECTS:
            draft.anchored += self._objects.paragraphs_of(element, self._part)
        else:
            return False
        return True

    def _look(self, run: Element, draft: _Draft) -> Look:
        # A formula's run has its own properties first, under the same name.
        properties = run.findall("rPr")
        look = self._styles.look(properties[-1] if properties else None, draft.style, self._table_style)
        return look._replace(hidden=True) if run in self._placeholders else look

    def _add(self, text: str, draft: _Draft, look: Look, *, is_symbol: bool = False) -> None:
        if look.hidden or not (text := self._fields.shown(text, is_symbol=is_symbol)):
            return
        content = draft.content
        if not text.isspace() and self._is_unseen(look, draft):
            content.add_hidden(text)
            draft.gap |= not look.tiny or " " in text
            return
        if draft.gap:  # it parts two words as a space would, but Chinese has no spaces
            sides = content.last_character() + text[0]
            content.add(" " * (columns(sides) == len(sides.strip()) == 2 and text[0] not in ".,;:!?)"))
            draft.gap = False
        content.add(text, superscript=look.superscript)

    def _is_unseen(self, look: Look, draft: _Draft) -> bool:
        if look.tiny or look.transparent or self._out_of_sight:
            return True
        if not look.blends_into(ground := draft.shading or self._ground):
            return False
        if look.ground or ground != self._pages.ground or draft.element is None:
            return True
        if draft.on_backdrop is None:
            # A backdrop that showed white words would not show the black ones among them.
            runs = (run for run in outermost(draft.element, ("r",)) if run.findtext("t", "").strip())
            draft.on_backdrop = self._pages.may_have_backdrop(draft.element) and all(
                self._look(run, draft).blends_into(ground) for run in runs
            )
        return not draft.on_backdrop

    def _formula(self, math: Element, draft: _Draft) -> None:
        def text_of_run(run: Element) -> str:
            own = _Draft(draft.style, anchored=draft.anchored, element=draft.element, shading=draft.shading)
            self._inline(run, own, self._look(run, draft))
            draft.content.page_starts += [draft.content.length] * len(own.content.page_starts)
            draft.content.hidden += (part._replace(at=draft.content.length) for part in own.content.hidden)
            draft.content.pictures += ((draft.content.length, number) for _, number in own.content.pictures)
            draft.formula_size += own.content.length
            return own.content.text

        size = draft.formula_size
        line = Formula(text_of_run).line(math)
        draft.content.add(line if draft.formula_size > size else "")

    def _mark_of(self, reference: Element) -> str:
        key = (reference.tag.removesuffix("Reference"), reference.get("id", ""))
        if key not in self.note_marks:
            # A mark of the author's own, such as "*", is in the text of both places.
            is_counted = reference.get("customMarkFollows", "0") in OFF
            self._notes_counted += is_counted
            self.note_marks[key] = str(self._notes_counted) if is_counted else ""
        return self.note_marks[key]

    def _start_page(self, paragraph: Paragraph) -> None:
        paragraph.start_page()
        self._page += 1

    def _end_section(self, section: Element) -> None:
        for item in section:
            if item.tag in ("headerReference", "footerReference"):
                self.head_references.setdefault(item.get("id", ""), self._section_page)
        self._section_page = self._page + self._rendered_pages


def _is_deleted(paragraph: Element) -> bool:
    """Whether its mark is. Its text may remain."""
    properties = paragraph.find("pPr")
    mark = None if properties is None else properties.find("rPr")
    return mark is not None and any(change.tag in ("del", "moveFrom") for change in mark)


def _role(styled: Role, text: str, formula_size: int) -> Role:
    if styled in (Role.HEADING, Role.TITLE) and (len(text) > _LONGEST_HEADING or text.endswith("。")):
        return Role.PROSE
    if styled is Role.PROSE and formula_size and "。" not in text:
        return Role.FORMULA if formula_size > _FORMULA_SHARE * sum(map(str.isalnum, text)) else styled
    return styled
