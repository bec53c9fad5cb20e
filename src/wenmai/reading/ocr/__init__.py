"""Scans and photographs, read by OCR.

A reader that meets scanned pages raises `OcrNeededError`. `scheduling` then has those pages rendered and
spreads them over the workers, where `recognition` reads their lines and `metrics` measures them. The reader
is called again with the lines, and lays them out as it does a PDF's own.

Every job imports this module, so it holds only what those parts hand to each other.
"""

import math
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wenmai.core.errors import ReadError
from wenmai.core.extras import install_command
from wenmai.core.messages import Message

if TYPE_CHECKING:
    from wenmai.reading.stream import Task

MODES = ("off", "auto", "pictures", "always")
# Those that also read pictures of text in a document that has text of its own.
PICTURE_MODES = ("pictures", "always")
# Raise this when a page's lines may come out differently, and libraries recognise such pages again.
VERSION = 1

# An A4 page at 230 dpi. A long screenshot may be larger, so that its type stays legible.
_PAGE_PIXELS = 5_000_000
_STRIP_WIDTH, _STRIP_PIXELS = 1200, 50_000_000


class Bitmap(NamedTuple):
    """A page in grey, a byte for each pixel."""

    pixels: bytes
    width: int
    height: int
    points: float  # that a pixel stands for


class OcrLine(NamedTuple):
    """In points, on the page once it is upright and straight."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool


class OcrPage(NamedTuple):
    lines: Sequence[OcrLine]
    height: float
    illegible: bool  # much of it looks like text, but could not be read


# By number: pages from 1, and a document's pictures from -1. A page that could not be recognised is absent.
Recognised: TypeAlias = Mapping[int, OcrPage]


class OcrNeededError(ReadError):
    """A file has pages for OCR. It travels to `scheduling` in the document's place, and no further."""

    task: "Task"

    def __init__(self, name: str, pages: Sequence[int]) -> None:
        super().__init__(name, "ocr.needed")
        self.pages = pages


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def advice(mode: str | None) -> Message:
    """What to do about pages that are unread when a file is read with this `ocr` option."""
    if not is_installed():
        return Message("ocr.install", command=install_command("ocr"))
    return Message("ocr.turn_on" if mode == "off" else "ocr.in_vain")


def working_scale(width: float, height: float) -> float:
    """The factor that brings a page to the size at which it is read."""
    area = width * height
    as_strip = min(_STRIP_WIDTH / min(width, height), math.sqrt(_STRIP_PIXELS / area))
    return max(math.sqrt(_PAGE_PIXELS / area), as_strip)
