"""The stages of reading a PDF, in order, and the joining of its paragraphs into one text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from time import monotonic

from wenmai.core import limits
from wenmai.core.document import Block, Document, HiddenText, Role, Span
from wenmai.core.errors import ReadError
from wenmai.reading.ocr import OcrNeededError, Recognised, advice, is_installed
from wenmai.reading.pdf.columns import lines_in_reading_order
from wenmai.reading.pdf.cues import is_references_heading
from wenmai.reading.pdf.fragments import find_fragments
from wenmai.reading.pdf.glyphs import DrawnPage, Glyphs
from wenmai.reading.pdf.hyphens import WrapMender
from wenmai.reading.pdf.line_numbers import remove_line_numbers
from wenmai.reading.pdf.lines import find_lines, usual_size
from wenmai.reading.pdf.model import Column, Fault, Fragment, PdfPage, PdfParagraph, Unseen
from wenmai.reading.pdf.paragraphs import find_paragraphs, rejoin
from wenmai.reading.pdf.roles import mark_roles, with_code_apart
from wenmai.reading.pdf.running_heads import remove_running_heads
from wenmai.reading.pdf.scans import STAMP_LENGTH, better_of, is_garbled, is_scanned
from wenmai.reading.pdf.typed import fill_blanks, with_notes
from wenmai.runtime.workers import allow, cap_memory
from wenmai.text.structure import assign_roles
from wenmai.text.wraps import unwrap

_CAUSES = {
    Fault.SCANNED: "reading.pdf_scanned",
    Fault.GARBLED: "reading.pdf_garbled",
    Fault.DAMAGED: "reading.pdf_damaged",
}
_PAGES_LAID_OUT_IN_ONE_ALLOWANCE = 100
_PAGES_AT_ONCE, _GLYPHS_AT_ONCE = 50, 20_000
_RENEWALS = 100  # at most, in the time that a page is allowed
_UNSPACED = re.compile(r"\S+")


def parse_pdf(
    data: bytes, name: str, page_seconds: float, ocr: str | None = "off", recognised: Recognised | None = None
) -> Document:
    """As `read_pdf`, in this process."""
    from wenmai.reading.pdf.engine import map_pages  # loads pdfium

    cap_memory(limits.PDF_MEMORY_BYTES)
    allow(page_seconds)
    pages = map_pages(data, name, partial(_to_pages, page_seconds))
    allow(page_seconds * (1 + len(pages) / _PAGES_LAID_OUT_IN_ONE_ALLOWANCE))
    if recognised:
        for number, found in recognised.items():
            if number > 0:
                pages[number - 1] = better_of(pages[number - 1], found, always=ocr == "always")
    elif recognised is None and ocr == "always":
        raise OcrNeededError(name, [page.number for page in pages if page.fault is not Fault.DAMAGED])
    elif ocr == "always" and not is_installed():
        raise ReadError(name, advice(ocr))
    if ocr == "pictures" and is_installed() and any(page.pictures for page in pages):
        return _with_pictures(data, name, pages, recognised)
    if ocr == "always":
        for page in pages:
            page.pictures = None if page.number in (recognised or ()) else page.pictures
    return lay_out(pages, name, ocr, may_ask=recognised is None and ocr != "off")


def _with_pictures(
    data: bytes, name: str, pages: Sequence[PdfPage], recognised: Recognised | None
) -> Document:
    """OCR is asked once, for the scanned pages and the other pages' pictures together."""
    from wenmai.reading.ocr.figures import with_pictures_read
    from wenmai.reading.pdf.rendering import screen

    scans: Sequence[int] = ()
    for number in recognised or ():
        if number > 0:
            pages[number - 1].pictures = None
    try:
        document = lay_out(pages, name, "pictures", may_ask=recognised is None)
    except OcrNeededError as need:
        scans = need.pages
    numbers = [page.number for page in pages if page.pictures and not page.fault]
    verdicts = dict(zip((-number for number in numbers), screen(data, numbers), strict=True))
    if scans:
        raise OcrNeededError(name, [*scans, *(number for number in verdicts if verdicts[number])])
    return with_pictures_read(document, name, recognised, verdicts)


def lay_out(
    pages: Sequence[PdfPage], name: str, ocr: str | None = None, *, may_ask: bool = False
) -> Document:
    """With `may_ask`, pages that OCR might read raise OcrNeededError."""
    remove_line_numbers(pages)
    body_size = _body_size(pages)
    running_heads = remove_running_heads(pages, body_size)
    for page in pages:
        if page.pictured and not page.fault and is_scanned(page):
            page.fault = Fault.SCANNED
    if may_ask and (
        wanted := [page.number for page in pages if page.fault in (Fault.SCANNED, Fault.GARBLED)]
    ):
        raise OcrNeededError(name, wanted)
    _require_text(pages, name, ocr)
    paragraphs = find_paragraphs([line for page in pages for line in lines_in_reading_order(page)], body_size)
    mark_roles(paragraphs, body_size)
    paragraphs = with_code_apart(paragraphs)
    paragraphs += [label for page in pages for label in _sideways_labels(page)]
    paragraphs.sort(key=lambda paragraph: paragraph.page.number)
    document = assemble(with_notes(rejoin(paragraphs), pages, body_size), len(pages))
    hidden = (
        HiddenText(at, part.size)
        for page in pages
        for at, part in zip(_places(document, page, page.hidden), page.hidden, strict=True)
    )
    pictured = [(page, [page.pictures]) for page in pages if page.pictures and not page.fault]
    return replace(
        document,
        hidden=tuple(sorted(hidden)),
        unread_pictures=tuple(at for page, parts in pictured for at in _places(document, page, parts)),
        running_heads=running_heads,
        unread_pages=tuple(page.number for page in pages if page.fault),
        ocr_pages=tuple(page.number for page in pages if page.by_ocr),
    )


def _places(document: Document, page: PdfPage, parts: Sequence[Unseen]) -> Iterator[int]:
    """The offset of each. If the text before one is not found, it goes with the one before."""
    if not parts:
        return
    start, end = (*document.pages, len(document.text))[page.number - 1 : page.number + 1]
    words = list(_UNSPACED.finditer(document.text, start, end))
    squeezed, reached = "".join([word[0] for word in words]), 0
    ends = list(accumulate(len(word[0]) for word in words))
    for after, _ in parts:
        found = squeezed.find(after, max(reached - len(after), 0))
        if after and (found >= 0 or (found := squeezed.find(after)) >= 0):
            reached = found + len(after)
        word = bisect_left(ends, reached)
        yield words[word].end() - (ends[word] - reached) if reached else start


def _to_pages(page_seconds: float, drawn_pages: Iterator[DrawnPage | None]) -> list[PdfPage]:
    pages: list[PdfPage] = []
    waiting: list[tuple[Glyphs, list[Fragment]]] = []  # each with the list that its fragments go to

    renewed = monotonic()

    def write() -> None:
        for (_, into), found in zip(waiting, find_fragments([glyphs for glyphs, _ in waiting]), strict=True):
            into += found
        waiting.clear()

    for number, drawn in enumerate(drawn_pages, 1):
        if drawn is None or is_garbled(drawn):
            page = PdfPage(number, fault=Fault.DAMAGED if drawn is None else Fault.GARBLED)
        else:
            page = PdfPage(number, drawn.top, drawn.bottom, slanted=drawn.slanted, pictured=drawn.pictured)
            glyphs, page.notes = fill_blanks(drawn.glyphs, drawn.typed)
            page.hidden, page.pictures = drawn.hidden, drawn.pictures
            waiting += [(glyphs, page.fragments), *((each, page.sideways) for each in drawn.sideways)]
            if len(waiting) > _PAGES_AT_ONCE or sum(len(each) for each, _ in waiting) > _GLYPHS_AT_ONCE:
                write()
        pages.append(page)
        # Each renewal wakes the caller, so quick pages share one.
        if monotonic() - renewed > page_seconds / _RENEWALS:
            allow(page_seconds)
            renewed = monotonic()
    write()
    return pages


def _body_size(pages: Sequence[PdfPage]) -> float:
    """Measured before the references, whose smaller type can fill most of a survey."""
    fragments = [fragment for page in pages for fragment in page.fragments]
    later = range(len(fragments) // 5 + 1, len(fragments))
    end = next((index for index in later if is_references_heading(fragments[index].text)), len(fragments))
    return usual_size(fragments[:end])


def _characters(pages: Sequence[PdfPage]) -> int:
    return sum(len(part.text) for page in pages for parts in (page.fragments, page.notes) for part in parts)


def _require_text(pages: Sequence[PdfPage], name: str, ocr: str | None) -> None:
    faults = Counter(page.fault for page in pages if page.fault)
    characters = _characters([page for page in pages if page.by_ocr or not page.fault])
    if faults and characters < STAMP_LENGTH and not any(page.by_ocr for page in pages):
        raise ReadError(name, _CAUSES[faults.most_common(1)[0][0]], advice=advice(ocr))
    if not characters:
        raise ReadError(
            name, "reading.only_hidden" if any(page.hidden for page in pages) else "reading.pdf_no_text"
        )


def _sideways_labels(page: PdfPage) -> list[PdfParagraph]:
    lines = find_lines([[fragment] for fragment in page.sideways], Column(page, 0, 0))
    return [PdfParagraph([line], Role.TABLE) for line in lines]


_BREAK = "\n\n"


def assemble(paragraphs: Sequence[PdfParagraph], page_count: int) -> Document:
    mender = WrapMender(line.text for paragraph in paragraphs for line in paragraph.lines)
    pieces: list[str] = []
    blocks: list[Block] = []
    pages: list[int] = []
    superscripts: list[Span] = []
    offset = 0
    for paragraph in paragraphs:
        start = offset
        texts = [line.text for line in paragraph.lines]
        mended = [*map(mender.mend, texts, texts[1:]), texts[-1]]
        for line, piece in zip(paragraph.lines, mended, strict=True):
            while len(pages) < line.column.page.number:
                pages.append(offset)
            for first, last in line.superscripts:
                _extend(superscripts, Span(offset + first, offset + min(last, len(piece))))
            offset += len(piece)
        pieces.append("".join(mended))
        blocks.append(Block(start, offset, paragraph.role))
        offset += len(_BREAK)
    text = _BREAK.join(pieces)
    pages += [len(text)] * (page_count - len(pages))
    refined = assign_roles(text, blocks)
    return Document(
        text,
        title=next((unwrap(text[start:end]) for start, end, role in refined if role is Role.TITLE), ""),
        blocks=refined,
        pages=tuple(pages),
        superscripts=tuple(superscripts),
    )


def _extend(spans: list[Span], span: Span) -> None:
    if spans and spans[-1].end == span.start:
        spans[-1] = Span(spans[-1].start, span.end)
    elif span.start < span.end:
        spans.append(span)
