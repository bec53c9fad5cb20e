"""What the stages hand to each other, from a glyph up to a paragraph."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from wenmai.core.document import Role, Span


class Space(IntEnum):
    NONE = 0
    GUESSED = 1  # by pdfium, which guesses too often
    WRITTEN = 2


class FontCode(NamedTuple):
    """What tells one glyph of doubtful meaning from another."""

    font: str
    code: int
    width: float  # in ems


@dataclass(slots=True)
class Glyph:
    """A character, in the frame in which it stands upright."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    space_before: int  # a Space
    narrowed: bool = False  # coded as a full-width form, but drawn as ordinary Latin type


class Typed(NamedTuple):
    """The value of a form field, or the text in a box that was added to the page."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    is_field: bool


class Fault(Enum):
    SCANNED = auto()
    GARBLED = auto()
    DAMAGED = auto()


class Unseen(NamedTuple):
    """Hidden text, or with no size a page's pictures. The text before it finds its place after the layout."""

    after: str
    size: int = 0


@dataclass(slots=True)
class Fragment:
    """Text on one baseline, with no gap as wide as a gutter."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    superscripts: list[Span]
    width: float = field(init=False)  # kept, as the layout asks for it many times

    def __post_init__(self) -> None:
        self.width = self.right - self.left


@dataclass(slots=True)
class PdfPage:
    number: int
    top: float = 0.0
    bottom: float = 1.0
    fragments: list[Fragment] = field(default_factory=list)
    sideways: list[Fragment] = field(default_factory=list)
    slanted: str = ""
    pictured: float = 0.0
    fault: Fault | None = None
    notes: Sequence[Typed] = ()  # typed text that belongs in no printed line
    by_ocr: bool = False
    hidden: Sequence[Unseen] = ()
    pictures: Unseen | None = None

    def depth(self, y: float) -> float:
        """0 at the top of the page and 1 at its foot."""
        return (y - self.top) / max(self.bottom - self.top, 1.0)


@dataclass(slots=True, eq=False)
class Column:
    page: PdfPage
    left: float
    right: float


@dataclass(slots=True)
class TextLine(Fragment):
    column: Column
    tabular: bool  # its parts stand apart like cells
    flush: bool = False  # it ends where a neighbouring line does, as in justified text
    indent: float = field(init=False)  # in ems
    room: float = field(init=False)  # ems left free at its end

    def __post_init__(self) -> None:
        self.width = self.right - self.left
        self.indent = (self.left - self.column.left) / self.size
        self.room = (self.column.right - self.right) / self.size


@dataclass(slots=True, eq=False)
class PdfParagraph:
    lines: list[TextLine]
    role: Role = Role.PROSE
    in_references: bool = False

    @property
    def text(self) -> str:
        """The lines side by side: good for testing patterns, but with wraps not mended."""
        lines = self.lines
        return lines[0].text if len(lines) == 1 else " ".join([line.text for line in lines])

    @property
    def size(self) -> float:
        lines = self.lines
        return lines[0].size if len(lines) == 1 else sorted([line.size for line in lines])[len(lines) // 2]

    @property
    def page(self) -> PdfPage:
        return self.lines[0].column.page
