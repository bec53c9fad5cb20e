"""A PDF's page for a person to look at, and where its characters stand. This runs in the helper process."""

import sys
from contextlib import closing

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from wenmai.reading.locating import Printed
from wenmai.reading.ocr import working_scale
from wenmai.reading.pdf.engine import stand_in_fonts

_SHOWN = 0.7  # of the size for OCR: an A4 page is 1,300 pixels wide
_GRID = 100_000  # pdfium gives places on a picture as whole numbers


def in_colour(data: bytes, number: int) -> NDArray[np.uint8] | None:
    """Rows of red, green and blue, or None if the page is damaged."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            document.init_forms()
            with closing(document[number - 1]) as page:
                bitmap = page.render(_SHOWN * working_scale(*page.get_size()), rev_byteorder=True)
                return np.array(bitmap.to_numpy()[:, :, :3])
    except pypdfium2.PdfiumError:
        return None


def printed_on(data: bytes, number: int) -> Printed | None:
    try:
        with (
            stand_in_fonts(),
            closing(pypdfium2.PdfDocument(data)) as document,
            closing(document[number - 1]) as page,
            closing(page.get_textpage()) as text_page,
        ):
            characters, boxes = [], []
            for index in range(text_page.count_chars()):
                code = pdfium.FPDFText_GetUnicode(text_page.raw, index)
                if code <= sys.maxunicode and chr(code).isalnum():
                    characters.append(chr(code))
                    boxes.append(text_page.get_charbox(index, loose=True))
            # Three corners of the picture give the map from the page, however that is cropped and turned.
            to_page = pypdfium2.PdfPosConv(page, (0, 0, _GRID, _GRID, 0)).to_page
            corner, right, down = np.array([to_page(0, 0), to_page(_GRID, 0), to_page(0, _GRID)])
            width, height = page.get_size()
            to_picture = np.linalg.inv([(right - corner) / width, (down - corner) / height])
    except (pypdfium2.PdfiumError, np.linalg.LinAlgError):
        return None
    return Printed("".join(characters), np.reshape(boxes, (-1, 4)), corner, to_picture, width, height)
