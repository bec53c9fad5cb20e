"""Picture files as pages. Pillow decodes them, in the helper process."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wenmai.core import limits
from wenmai.core.document import Document
from wenmai.core.errors import ReadError
from wenmai.core.extras import needing_extra
from wenmai.reading.formats import ReadOptions
from wenmai.reading.ocr import Bitmap, OcrNeededError, Recognised, advice, is_installed, working_scale
from wenmai.runtime.workers import WorkerError, allow, call_isolated, cap_memory

if TYPE_CHECKING:
    from PIL.Image import Image

_KINDS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")
_QUICK_SIDE = 1200  # pixels that are enough to tell lines of text
_SUBFILE_TYPE, _IS_THUMBNAIL = 254, 1  # a TIFF tag, and its bit
# A picture's own resolution is seldom true, so it is taken for an A4 sheet.
_A4_POINTS = 595 * 842


def read_picture(
    data: bytes, name: str, options: ReadOptions, recognised: Recognised | None = None
) -> Document:
    if options.ocr == "off" or not is_installed():
        raise ReadError(name, "ocr.picture", advice=advice(options.ocr))
    try:
        return call_isolated(_lay_out, data, name, recognised)
    except WorkerError:
        raise ReadError(name, "ocr.picture_damaged") from None


def _lay_out(data: bytes, name: str, recognised: Recognised | None) -> Document:
    from wenmai.reading.pdf.model import Fault, PdfPage
    from wenmai.reading.pdf.reader import lay_out
    from wenmai.reading.pdf.scans import recognised_page

    with _opened(data, name) as picture:
        numbers = range(1, len(_page_frames(picture, name)) + 1)
    if recognised is None:
        raise OcrNeededError(name, numbers)
    if not recognised:
        raise ReadError(name, "ocr.picture_damaged")
    if not any(page.lines for page in recognised.values()):
        raise ReadError(name, "ocr.picture_without_text")
    pages = [
        recognised_page(number, recognised[number])
        if number in recognised
        else PdfPage(number, fault=Fault.DAMAGED)
        for number in numbers
    ]
    return lay_out(pages, name)


def render(data: bytes, name: str, numbers: Sequence[int]) -> list[Bitmap | None]:
    """These pages, with None for one that is damaged."""
    bitmaps: list[Bitmap | None] = []
    with _opened(data, name) as picture:
        frames = _page_frames(picture, name)
        for number in numbers:
            allow(limits.PDF_PAGE_SECONDS)
            try:
                picture.seek(frames[number - 1])
                bitmaps.append(_to_bitmap(picture))
            except (OSError, SyntaxError, ValueError):
                bitmaps.append(None)
    return bitmaps


def embedded_bitmap(data: bytes, name: str, crop: Sequence[float], *, quick: bool) -> Bitmap:
    """A picture in a document, less the shares cut from its left, top, right and bottom."""
    with _opened(data, name) as picture:
        _page_frames(picture, name)  # for its limits
        if quick and not any(crop):
            picture.draft("L", (_QUICK_SIDE, _QUICK_SIDE))
        (width, height), (left, top, right, bottom) = picture.size, crop
        shown = picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
        if not shown.width * shown.height:
            raise ReadError(name, "ocr.picture_damaged")
        if not quick:
            return _to_bitmap(shown)
        grey = _in_grey(shown).reduce(max(1, min(shown.size) // _QUICK_SIDE))
        return Bitmap(grey.tobytes(), *grey.size, 1.0)


@contextmanager
def _opened(data: bytes, name: str) -> Iterator["Image"]:
    cap_memory(limits.PDF_MEMORY_BYTES)
    with needing_extra("ocr", "OCR"):
        from PIL import Image
    Image.MAX_IMAGE_PIXELS = None  # our own limit holds, for every page
    try:
        picture = Image.open(io.BytesIO(data), formats=_KINDS)
    except OSError:
        raise ReadError(name, "ocr.picture_damaged") from None
    with picture:
        yield picture


def _page_frames(picture: "Image", name: str) -> list[int]:
    """Only a TIFF file has pages. The further frames of others are previews or an animation."""
    from PIL import ImageSequence
    from PIL.TiffImagePlugin import TiffImageFile

    frames = []
    for index, frame in enumerate(ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]):
        if index >= limits.PDF_PAGES:
            raise ReadError(name, "ocr.too_many_pages", limit=limits.PDF_PAGES)
        if (pixels := frame.width * frame.height) > limits.PICTURE_PIXELS:
            raise ReadError(name, "ocr.too_many_pixels", pixels=pixels, limit=limits.PICTURE_PIXELS)
        if not (isinstance(frame, TiffImageFile) and frame.tag_v2.get(_SUBFILE_TYPE, 0) & _IS_THUMBNAIL):
            frames.append(index)
    return frames or [0]


def _to_bitmap(picture: "Image") -> Bitmap:
    from PIL import Image, ImageOps

    # A fax has half as many rows as its width asks for.
    across, down = map(float, picture.info.get("dpi", (1, 1)))
    stretch = across / down if down and 1.5 < across / down < 2.5 else 1.0
    grey = _in_grey(ImageOps.exif_transpose(picture))
    width, height = grey.width, grey.height * stretch
    scale = min(1.0, working_scale(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    area = min(size) * min(max(size), 2 * min(size))  # a long screenshot is many sheets
    return Bitmap(grey.resize(size, Image.Resampling.LANCZOS).tobytes(), *size, math.sqrt(_A4_POINTS / area))


def _in_grey(picture: "Image") -> "Image":
    import numpy as np
    from PIL import Image, ImageStat

    if picture.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        levels = np.asarray(picture, np.float32)
        return Image.fromarray((levels.clip(0) * (255 / (levels.max() or 1))).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture.getchannel("L") if picture.mode == "LAB" else picture.convert("L")
    ink, opacity = picture.convert("RGBA").convert("LA").split()
    # White type is meant for a dark ground.
    shown = ImageStat.Stat(ink, opacity)
    is_light = 0 < shown.count[0] < ink.width * ink.height / 2 and shown.mean[0] > 200
    return Image.composite(ink, Image.new("L", ink.size, 0 if is_light else 255), opacity)
