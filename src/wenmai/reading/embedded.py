"""Files inside a document, such as a message's attachments, read through the table of formats."""

import io
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from wenmai.core import limits
from wenmai.core.document import Document, HiddenText, Role, Span
from wenmai.core.errors import LimitError, ReadError
from wenmai.core.messages import Message
from wenmai.reading.decoding import require_legible
from wenmai.reading.files import as_read_error
from wenmai.reading.formats import Format, ReadOptions, identify
from wenmai.reading.paragraphs import Paragraph, assemble

# The advice of these errors holds only for a file of its own.
_CAUSES = {
    **dict.fromkeys(("ocr.picture", "reading.pdf_scanned", "reading.pdf_garbled"), "embedded.scan"),
    "reading.binary": "embedded.binary",
    "zips.is_folder": "embedded.zip",
}


@dataclass
class _Spent:
    depth: int = 0
    unpacked: int = 0


# Readers call each other through the table of formats, whose calls have no place for this.
_SPENT: ContextVar[_Spent] = ContextVar("spent")


@contextmanager
def container() -> Iterator[None]:
    """Surrounds the reading of a file that may hold others. They all share the outermost one's limits."""
    spent = _SPENT.get(_Spent())
    if spent.depth > limits.EMBEDDING:
        raise LimitError("embedded.too_deep", limit=limits.EMBEDDING)
    token = _SPENT.set(spent)
    spent.depth += 1
    try:
        yield
    finally:
        spent.depth -= 1
        _SPENT.reset(token)


def count_unpacked(size: int) -> None:
    """A part counts each time that it is unpacked, as a small file may refer to one many times."""
    spent = _SPENT.get()
    spent.unpacked += size
    if spent.unpacked > limits.UNPACKED_BYTES:
        raise LimitError("reading.unpacked_too_large", mib=limits.UNPACKED_BYTES / 2**20)


class EmbeddedFiles:
    """Reads the files inside one document, and keeps the name and cause of each that it cannot."""

    def __init__(self, options: ReadOptions) -> None:
        # What the user said of the outer file's format and encoding does not hold for these.
        # OCR is scheduled by the pages of whole files, so it cannot reach them.
        self._options = replace(options, format=None, encoding=None, ocr="off")
        self.unread: list[str] = []
        self._hidden = 0

    def read(
        self, data: bytes, name: str, *, format: str | None = None, encoding: str | None = None, is_body: bool
    ) -> Document:
        """The file's document, or an empty one.

        `is_body` says that the file is part of the outer one's own text, so that it may be blank, and a
        web page has no menus to leave out.
        """
        document = Document("")
        if data or not is_body:
            with self.naming_failure(name):
                document = _document(
                    data, name, replace(self._options, format=format, encoding=encoding), is_body
                )
        self.unread += (Message("core.within", whole=name, part=part) for part in document.unread_parts)
        self._hidden += sum(size for _, size in document.hidden)
        if document.unread_pages:
            self.pass_over(name, Message("embedded.unread_pages", pages=list(document.unread_pages)))
        return document

    @contextmanager
    def naming_failure(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = as_read_error(name, error).cause
            self.pass_over(name, Message(_CAUSES[cause.code]) if cause.code in _CAUSES else cause)

    def pass_over(self, name: str, cause: str) -> None:
        self.unread.append(Message("embedded.part", name=name, cause=cause))

    def add_to(self, document: Document, name: str) -> Document:
        """The outer document with what was not read. If it has no text, that is the likely cause."""
        unread = (*document.unread_parts, *self.unread)
        if unread and not document.text:
            raise ReadError(name, "embedded.only_unread", parts=list(unread))
        hidden = [HiddenText(len(document.text), self._hidden)] if self._hidden else []
        return replace(document, unread_parts=unread, hidden=(*document.hidden, *hidden))


def _document(data: bytes, name: str, options: ReadOptions, is_body: bool) -> Document:
    format = identify(io.BytesIO(data), name, options)
    if format.spec.is_table:
        raise ReadError(name, "embedded.table")
    if is_body and format is Format.HTML:
        from wenmai.reading.html.charset import decode_page
        from wenmai.reading.html.text import fragment_paragraphs

        document = assemble(fragment_paragraphs(decode_page(data, name, options.encoding)))
    elif is_body and format is Format.EML:
        from wenmai.reading.mail import read_mail

        document = read_mail(data, name, options, whole_page=True)
    else:
        document = format.read_document(data, name, options)
    if not is_body and not document.text.strip():
        raise ReadError(name, "reading.no_text")
    require_legible(document.text, name)
    return document


def paragraphs_in(document: Document) -> list[Paragraph]:
    """A document's blocks, to go inside another. Its pages are not the other's, and nor is its title."""
    paragraphs = []
    raised = document.superscripts
    for start, end, role in document.blocks:
        paragraph = Paragraph(Role.HEADING if role is Role.TITLE else role)
        paragraph.add(document.text[start:end])
        inside = raised[bisect_left(raised, (start,)) : bisect_left(raised, (end,))]
        paragraph.superscripts = [Span(first - start, min(last, end) - start) for first, last in inside]
        paragraphs.append(paragraph)
    return paragraphs
