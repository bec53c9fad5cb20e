"""Word documents, as they read with all tracked changes accepted.

They are read from their XML, and not by anydoc as DOC and RTF are. Its runs say only bold, italic, struck
or code, where the copy check needs superscripts and each run's colour, size and hiddenness. Nor does it give
page breaks, page headers or the names of styles, from which pages, running heads and roles come.

`package` opens the parts and `body` walks their text. It asks `styles`, `numbering`, `fields`, `formulas`,
`symbols` and `objects` for what is seen on the page but not stored there as text, and `styles`,
`colours` and `drawings` for what is stored but not seen.
"""

import io
from dataclasses import replace
from functools import cached_property
from xml.etree.ElementTree import Element

from wenmai.core.document import Document, RunningHead
from wenmai.core.errors import ReadError
from wenmai.reading.docx.body import BodyReader, Shared
from wenmai.reading.docx.colours import Palette
from wenmai.reading.docx.drawings import Pages, Picture
from wenmai.reading.docx.numbering import Numbering
from wenmai.reading.docx.objects import Objects
from wenmai.reading.docx.package import Package, Part, is_on, stored_text, value_of
from wenmai.reading.docx.styles import Styles
from wenmai.reading.embedded import EmbeddedFiles, container
from wenmai.reading.files import open_archive
from wenmai.reading.formats import ReadOptions
from wenmai.reading.ocr import PICTURE_MODES, Recognised, is_installed
from wenmai.reading.paragraphs import Paragraph, assemble


def read_docx(data: bytes, name: str, options: ReadOptions, recognised: Recognised | None = None) -> Document:
    document, pictures = read_with_pictures(data, name, options)
    if pictures and options.ocr in PICTURE_MODES and is_installed():
        from wenmai.reading.ocr.figures import with_pictures_read

        verdicts = {-number: verdict for number, verdict in enumerate(_screened(data, name, pictures), 1)}
        document = with_pictures_read(document, name, recognised, verdicts)
    if not document.text and pictures:
        raise ReadError(name, "reading.only_pictures")
    if not document.text and document.hidden:
        raise ReadError(name, "reading.only_hidden")
    return document


def _screened(data: bytes, name: str, pictures: list[Picture]) -> list[bool | None]:
    from wenmai.reading.docx.pictures import screen
    from wenmai.runtime.workers import WorkerError, call_isolated

    try:
        return call_isolated(screen, data, name, pictures)
    except (WorkerError, MemoryError):
        return [None] * len(pictures)


def read_with_pictures(data: bytes, name: str, options: ReadOptions) -> tuple[Document, list[Picture]]:
    """The document, and what each of its `unread_pictures` shows."""
    with container(), open_archive(io.BytesIO(data), name, "DOCX") as archive:
        main = Package(archive).main_part()
        tree = main.tree()
        if tree.find("body") is None:
            raise ReadError(name, "reading.docx_without_document")
        files = EmbeddedFiles(options)
        styles = Styles(main.tree_of_kind("styles"), Palette(main))
        numbering = Numbering(main.tree_of_kind("numbering"), styles)
        pages = Pages(tree, main, styles.palette)
        shared = Shared(styles, numbering, Objects(files), pages, _Prompts(main).is_shown_by)
        # Where Word has recorded its own page breaks, they include those that the author put in.
        reader = BodyReader(shared, rendered_pages=tree.find(".//lastRenderedPageBreak") is not None)
        paragraphs = reader.read(tree, main) + _notes(main, reader)
        shared.objects.name_unread()
        heads = _running_heads(main, reader, BodyReader(shared, rendered_pages=False))
    document = files.add_to(assemble(paragraphs), name)
    numbers = sorted(number for paragraph in paragraphs for _, number in paragraph.pictures)
    if not (document.text or numbers or document.hidden) and tree.find(".//drawing") is not None:
        raise ReadError(name, "reading.only_pictures")
    return replace(document, running_heads=heads), [reader.pictures[number] for number in numbers]


class _Prompts:
    """What content controls show until they are filled in, such as "Click or tap here to enter text"."""

    def __init__(self, main: Part) -> None:
        self._main = main

    def is_shown_by(self, control: Element) -> bool:
        if not is_on(control, "sdtPr/showingPlcHdr"):
            return False
        # Programs that fill in a form often leave that flag set, but then the text is not the stored prompt.
        prompt = self._by_name.get(value_of(control, "sdtPr/placeholder/docPart"))
        return not prompt or prompt == stored_text(control).split()

    @cached_property
    def _by_name(self) -> dict[str | None, list[str]]:
        entries = self._main.tree_of_kind("glossaryDocument").iterfind("docParts/docPart")
        return {value_of(entry, "docPartPr/name"): stored_text(entry).split() for entry in entries}


def _notes(main: Part, reader: BodyReader) -> list[Paragraph]:
    """The notes that the text refers to, in that order, each after its mark."""
    notes = {
        (kind, note.get("id", "")): (note, part)
        for kind in ("footnote", "endnote")
        if (part := main.of_kind(f"{kind}s"))
        for note in part.tree()
    }
    marks = [(key, mark) for key, mark in reader.note_marks.items() if key in notes]
    return [paragraph for key, mark in marks for paragraph in reader.read_note(*notes[key], mark)]


def _running_heads(main: Part, body: BodyReader, reader: BodyReader) -> tuple[RunningHead, ...]:
    """Each header and footer once, on the first page of the first section that has it."""
    pages: dict[str, int] = {}
    for relationship, page in body.head_references.items():
        if part := main.related(relationship):
            for paragraph in reader.read(part.tree(), part):
                pages.setdefault(" ".join(paragraph.text.split()), page)
    return tuple(RunningHead(page, text) for text, page in pages.items() if text)
