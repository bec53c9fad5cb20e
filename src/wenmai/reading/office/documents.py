"""From a file's paragraphs, or its slides, to its document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from wenmai.core.document import Block, Document, Role, Span
from wenmai.core.errors import ReadError
from wenmai.core.messages import Message
from wenmai.reading.docx.objects import PICTURE_PROGRAMS
from wenmai.reading.docx.symbols import inserted_symbol, is_symbol_font
from wenmai.reading.paragraphs import Paragraph, assemble

# Authors put a heading's style, or a slide's title box, around whole paragraphs by mistake.
_LONGEST_HEADING = 150
_HEADINGS = (Role.TITLE, Role.HEADING)
# What only the opening of a document can be.
_ON_LATER_SLIDES = {Role.TITLE: Role.HEADING, Role.FRONT_MATTER: Role.PROSE, Role.ABSTRACT: Role.PROSE}
_IN_NOTES = dict.fromkeys(_ON_LATER_SLIDES, Role.PROSE)


@dataclass
class Slide:
    shown: list[Paragraph] = field(default_factory=list)
    notes: list[Paragraph] = field(default_factory=list)
    is_damaged: bool = False


def paragraph_of(text: str, role: Role = Role.PROSE) -> Paragraph:
    paragraph = Paragraph(role)
    paragraph.add(text)
    return paragraph


def joined_units(units: str) -> str:
    """Text from its UTF-16 units, in which the old binary formats count."""
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def in_font(text: str, font: str) -> str:
    """The characters that are shown, where the font is Symbol, Wingdings or the like."""
    if not is_symbol_font(font):
        return text
    return "".join(c if c < " " else inserted_symbol(font, ord(c)) for c in text)


def without_objects(document: Document, name: str, programs: Iterable[str]) -> Document:
    """Name other programs' objects, such as Equation Editor's, as unread. `programs` has each one's."""
    counts = Counter(program for program in programs if not program.startswith(PICTURE_PROGRAMS))
    objects = (
        Message("embedded.part", name=program, cause=Message("embedded.objects", count=count))
        for program, count in counts.items()
    )
    unread = (*document.unread_parts, *objects)
    if unread and not document.text:
        raise ReadError(name, "embedded.only_unread", parts=list(unread))
    return replace(document, unread_parts=unread)


def text_document(paragraphs: Sequence[Paragraph], name: str, *, has_pictures: bool) -> Document:
    for paragraph in paragraphs:
        text = paragraph.text.strip()
        if paragraph.role in _HEADINGS and (len(text) > _LONGEST_HEADING or text.endswith("。")):
            paragraph.role = Role.PROSE
    document = assemble(paragraphs)
    if has_pictures and not document.text:
        raise ReadError(name, "office.only_pictures")
    return document


def slides_document(slides: Sequence[Slide], name: str, *, has_pictures: bool) -> Document:
    """Each slide is a page. The first slide's title is the document's."""
    whole = Paragraph()
    blocks: list[Block] = []
    pages: list[int] = []
    for number, slide in enumerate(slides, 1):
        for part in _slide_parts(slide, name, is_first=number == 1):
            if part.text:
                whole.add("\n\n" if blocks else "")
                at = whole.length
                pages += [at] * (number - len(pages))  # empty slides start where the next does
                whole.add(part.text)
                blocks += (Block(at + start, at + end, role) for start, end, role in part.blocks)
                whole.superscripts += (Span(at + start, at + end) for start, end in part.superscripts)
    if has_pictures and not blocks:
        raise ReadError(name, "office.only_pictures")
    return Document(
        whole.text,
        blocks=tuple(blocks),
        pages=(*pages, *[whole.length] * (len(slides) - len(pages))),
        unread_parts=tuple(
            Message("office.damaged_slide", number=n) for n, slide in enumerate(slides, 1) if slide.is_damaged
        ),
        superscripts=tuple(whole.superscripts),
    )


def _slide_parts(slide: Slide, name: str, *, is_first: bool) -> Iterator[Document]:
    """Roles are found within a slide, or one headed "References" or "致谢" would claim those after it."""
    # Shapes are stored from back to front, so a title may come anywhere.
    shown = sorted(slide.shown, key=lambda paragraph: paragraph.role not in _HEADINGS)
    for paragraph in shown:
        if paragraph.role in _HEADINGS:
            paragraph.role = Role.TITLE if is_first else Role.HEADING
    for paragraphs, instead in ((shown, {} if is_first else _ON_LATER_SLIDES), (slide.notes, _IN_NOTES)):
        part = text_document(paragraphs, name, has_pictures=False)
        blocks = (block._replace(role=instead.get(block.role, block.role)) for block in part.blocks)
        yield replace(part, blocks=tuple(blocks))
