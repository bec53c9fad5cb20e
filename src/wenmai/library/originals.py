"""The pages of the PDF or scan that a stored document was read from. A library keeps no copy of the file."""

import os
import struct
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from wenmai.core import limits
from wenmai.core.document import Document, Span
from wenmai.core.errors import ReadError, UsageError
from wenmai.library.arrivals import was_stored_from
from wenmai.library.catalog import Catalog
from wenmai.library.recognised import recognised_in
from wenmai.reading.formats import EXTENSIONS, Format
from wenmai.reading.locating import Outline, Printed, outlines, printed_on_scan
from wenmai.reading.ocr import OcrPage
from wenmai.reading.sources import Source, file_holding, list_sources
from wenmai.runtime.workers import WorkerError, allow, call_isolated, cap_memory

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class MarkedPage:
    number: int  # from 1
    width: float
    height: float
    # For each span that was asked about, the four corners of each of its lines, from the page's top left.
    outlines: tuple[tuple[Outline, ...], ...]


class Original:
    """A file's bytes, which are those that the document was read from."""

    def __init__(self, library: Path, document: Document, format: Format, data: bytes) -> None:
        self._library, self._document, self._format, self._data = library, document, format, data
        self.pages = len(document.pages)

    def picture(self, page: int) -> bytes:
        """A page, from 1, as PNG."""
        return self._drawn(_picture, page)

    def marked(self, page: int, spans: Sequence[Span]) -> MarkedPage:
        """Where these spans of the document's text stand on a page. One that is elsewhere has no outlines."""
        document, scanned = self._document, None
        if page in document.ocr_pages:
            scanned = recognised_in(self._library, self._data).get(page, OcrPage((), 0, illegible=False))
        printed = self._drawn(_printed, page, scanned)
        edges = [*document.pages, len(document.text)]
        low, high = edges[page - 1 : page + 1]
        inside = [Span(max(start, low) - low, min(end, high) - low) for start, end in spans]
        found = outlines(printed, document.text[low:high], inside)
        return MarkedPage(page, printed.width, printed.height, tuple(found))

    def _drawn(self, draw: Callable[..., Result | None], page: int, *more: Any) -> Result:
        if not 1 <= page <= self.pages:
            raise UsageError("library.no_such_page", page=page, count=self.pages)
        try:
            drawn: Result | None = call_isolated(_within_limits, draw, self._format, self._data, page, *more)
        except (WorkerError, MemoryError):
            drawn = None
        if drawn is None:
            raise UsageError("library.page_not_drawn", page=page)
        return drawn


def original_of(library: Path, catalog: Catalog, document: Document) -> Original | None:
    if not (document.origin and document.pages):
        return None
    path = document.origin.path
    with ExitStack() as cleanup:
        # An upload's origin is no path, and a pipe that has taken a file's place must not be opened.
        listed = list_sources([path], cleanup) if os.path.isabs(path) and file_holding(path) else []  # noqa: PTH117
        source = next((one for one in listed if isinstance(one, Source) and one.origin == path), None)
        format = source.format if source else EXTENSIONS.get(PurePath(path).suffix.lower()[1:])
        if not (format and format.spec.renderer):
            return None
        try:
            data = source.read() if source else None
        except (OSError, ReadError):
            data = None
    if source is None or data is None:
        raise UsageError("library.original_gone")
    if not was_stored_from(source, sha256(data).digest(), catalog):
        raise UsageError("library.original_changed")
    return Original(library, document, format, data)


def _within_limits(draw: Callable[..., Result], *args: Any) -> Result:
    cap_memory(limits.PDF_MEMORY_BYTES)
    allow(limits.PDF_PAGE_SECONDS)
    return draw(*args)


def _picture(format: Format, data: bytes, page: int) -> bytes | None:
    if format is Format.PDF:
        from wenmai.reading.pdf.showing import in_colour

        pixels = in_colour(data, page)
        return None if pixels is None else _png(pixels)
    (bitmap,) = format.render(data, "", [page])
    return bitmap and _png(np.frombuffer(bitmap.pixels, np.uint8).reshape(bitmap.height, bitmap.width))


def _printed(format: Format, data: bytes, page: int, scanned: OcrPage | None) -> Printed | None:
    if scanned is None and format is Format.PDF:
        from wenmai.reading.pdf.showing import printed_on

        return printed_on(data, page)
    (bitmap,) = format.render(data, "", [page])
    return bitmap and printed_on_scan(scanned or OcrPage((), 0, illegible=False), bitmap)


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """Grey or in colour. Pillow comes only with the ocr extra."""
    height, width = pixels.shape[:2]
    header = struct.pack(">IIBBBBB", width, height, 8, 2 if pixels.ndim == 3 else 0, 0, 0, 0)
    rows = np.pad(pixels.reshape(height, -1), [(0, 0), (1, 0)])  # each starts with its filter: none
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes(), 1), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
