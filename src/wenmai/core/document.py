"""A document: its text, and what the text alone cannot give back. All offsets count code points."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


class Role(StrEnum):
    """What a block is for."""

    TITLE = "title"
    FRONT_MATTER = "front-matter"  # cover, authors, affiliations, dates, classification numbers
    DECLARATION = "declaration"  # of originality, copyright, funding or interests
    CONTENTS = "contents"
    ABSTRACT = "abstract"
    KEYWORDS = "keywords"
    HEADING = "heading"
    PROSE = "prose"  # list items too
    CAPTION = "caption"
    TABLE = "table"  # a table's rows, or the labels inside a figure
    FORMULA = "formula"
    CODE = "code"
    FOOTNOTE = "footnote"
    ACKNOWLEDGEMENT = "acknowledgement"
    REFERENCE = "reference"
    BACK_MATTER = "back-matter"  # authors' biographies, editors' credits, a publisher's notices, signatures
    ROSTER = "roster"  # those who attended, signed or are addressed
    LINK = "link"  # a web address with no more than a label


class TagSide(StrEnum):
    """Where text that is already cut into words has its tags."""

    NONE = "none"
    BEFORE = "before"  # n/苹果
    AFTER = "after"  # 苹果/n


class Block(NamedTuple):
    """A paragraph or the like, without white space at either end. No sentence runs past its end."""

    start: int
    end: int
    role: Role = Role.PROSE


class RunningHead(NamedTuple):
    """A page's header, footer or number. It is not in the text."""

    page: int
    text: str


class HiddenText(NamedTuple):
    """Text in the file that a reader cannot see, such as white or tiny type. It is not in the text."""

    at: int  # the offset where it would stand
    size: int  # in characters, without white space


class Origin(NamedTuple):
    """Where a document came from. This, not the id, says whether two documents are the same one."""

    path: str  # resolved, or "-" for standard input
    row: int | None = None  # a table's row or a file's line, from 1
    sheet: str | None = None


class Context(NamedTuple):
    """A sentence of another paper that cites this one."""

    citing: str
    text: str
    citations: int | None = None


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    id: str = ""
    title: str = ""
    origin: Origin | None = None
    # In order, and together holding all but white space. If empty, the jobs find them from the text.
    blocks: tuple[Block, ...] = ()
    # The offset at which each page starts.
    pages: tuple[int, ...] = ()
    # Pages, from 1, whose content is missing from the text: scanned without OCR, garbled or damaged.
    unread_pages: tuple[int, ...] = ()
    # Attachments and embedded objects whose content is missing from the text, each with the cause.
    unread_parts: tuple[str, ...] = ()
    superscripts: tuple[Span, ...] = ()
    running_heads: tuple[RunningHead, ...] = ()
    # Sentences that came with the input. They are used as they are, and all count as prose.
    sentences: tuple[Span, ...] | None = None
    contexts: tuple[Context, ...] = ()
    # Judged from the whole file where a row or line is too short to tell; if None, from this text.
    tag_side: TagSide | None = None
    # A table row's other fields.
    metadata: Mapping[str, object] = field(default_factory=dict, hash=False)
    # Pages, from 1, whose text came from OCR.
    ocr_pages: tuple[int, ...] = ()
    hidden: tuple[HiddenText, ...] = ()
    # The offset of each picture that is large enough to hold text, and was not looked at.
    unread_pictures: tuple[int, ...] = ()
    # What OCR read in pictures. Without these spans, the text is that of a reading that leaves pictures out.
    picture_texts: tuple[Span, ...] = ()
    # The catalog of the library that it was read from, if any. Its file may since have been replaced.
    stored_in: str = field(default="", repr=False, compare=False)
    # Its file's modification time in nanoseconds, as it was when read or stored; None if that is not known.
    modified: int | None = field(default=None, repr=False, compare=False)

    def page_at(self, offset: int) -> int | None:
        """The page, from 1, that holds an offset; None if the document has no pages."""
        return bisect_right(self.pages, offset) if self.pages else None

    @property
    def typed_text(self) -> str:
        """The text without what was read in pictures."""
        edges = [0, *(edge for span in self.picture_texts for edge in span), len(self.text)]
        return "".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
