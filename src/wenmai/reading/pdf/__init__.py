"""PDF files, read as paragraphs.

A PDF only says where each character is drawn. The stages that rebuild the text are, in order: `engine`
with `text_page` (glyphs), `fragments`, `lines`, `running_heads`, `columns`, `paragraphs` and `roles`.
`reader` runs them. Distances are in points with y growing downwards; thresholds are in ems of the text
at hand.
"""

from wenmai.core import limits
from wenmai.core.document import Document
from wenmai.core.errors import ReadError
from wenmai.reading.formats import ReadOptions
from wenmai.reading.ocr import Recognised
from wenmai.runtime.workers import CrashError, StallError, call_isolated


def read_pdf(data: bytes, name: str, options: ReadOptions, recognised: Recognised | None = None) -> Document:
    """Read a PDF's bytes; `name` is for error messages. Safe to call from several threads.

    Raises ReadError if nothing of substance can be read, or if the parser crashes or hangs. If only some
    pages cannot be read, the others are returned, and `unread_pages` lists those. Raises OcrNeededError if
    there are pages for OCR and `recognised` is yet to be given.
    """
    try:
        return call_isolated(_parse, data, name, limits.PDF_PAGE_SECONDS, options.ocr, recognised)
    except StallError:
        raise ReadError(name, "reading.pdf_too_slow", seconds=limits.PDF_PAGE_SECONDS) from None
    except (CrashError, MemoryError):
        raise ReadError(name, "reading.pdf_crashed", gib=limits.PDF_MEMORY_BYTES / 2**30) from None


def _parse(
    data: bytes, name: str, page_seconds: float, ocr: str | None, recognised: Recognised | None
) -> Document:
    from wenmai.reading.pdf.reader import parse_pdf  # only the helper process pays for this import

    return parse_pdf(data, name, page_seconds, ocr, recognised)
