"""A Word file's pictures, as they are cropped on the page, for OCR. This runs in the helper process."""

import io
from collections.abc import Iterator, Sequence

from wenmai.core import limits
from wenmai.core.errors import WenmaiError
from wenmai.reading.docx import read_with_pictures
from wenmai.reading.docx.drawings import Picture
from wenmai.reading.docx.package import Package
from wenmai.reading.embedded import container
from wenmai.reading.files import open_archive
from wenmai.reading.formats import ReadOptions
from wenmai.reading.ocr import Bitmap
from wenmai.reading.ocr.pictures import embedded_bitmap
from wenmai.reading.ocr.screening import shows_prose
from wenmai.runtime.workers import allow


def screen(data: bytes, name: str, pictures: Sequence[Picture]) -> list[bool | None]:
    distinct = list(dict.fromkeys(pictures))
    verdicts = (bitmap and shows_prose(bitmap) for bitmap in _bitmaps(data, name, distinct, quick=True))
    return list(map(dict(zip(distinct, verdicts, strict=True)).__getitem__, pictures))


def render(data: bytes, name: str, numbers: Sequence[int]) -> list[Bitmap | None]:
    _, pictures = read_with_pictures(data, name, ReadOptions())
    return list(_bitmaps(data, name, [pictures[-number - 1] for number in numbers], quick=False))


def _bitmaps(data: bytes, name: str, pictures: Sequence[Picture], *, quick: bool) -> Iterator[Bitmap | None]:
    with container(), open_archive(io.BytesIO(data), name, "DOCX") as archive:
        package = Package(archive)
        for path, crop in pictures:
            allow(limits.PDF_PAGE_SECONDS)
            try:
                yield embedded_bitmap(package.data(path), name, crop, quick=quick)
            except (WenmaiError, OSError, SyntaxError, ValueError):
                yield None
