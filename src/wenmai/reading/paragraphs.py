"""Join the paragraphs of a marked-up file into a document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from wenmai.core.document import Block, Document, HiddenText, Role, Span
from wenmai.text.structure import assign_roles

_PARAGRAPH_GAP = "\n\n"
# A cell with more than this holds running text: forms and old web pages use tables for layout.
_LONGEST_DATA_CELL = 150
# People end paragraphs with a bare line break too. One after a letter or a comma only wraps a sentence.
_LINES_THAT_RUN_ON = re.compile(r"\S(?:[^\n]+|(?<=[a-z,，、])\n(?=[^\S\n]*\S)|(?<=[a-z,] )\n(?=\S))*+")


@dataclass(slots=True)
class Paragraph:
    role: Role = Role.PROSE
    superscripts: list[Span] = field(default_factory=list)
    page_starts: list[int] = field(default_factory=list)
    hidden: list[HiddenText] = field(default_factory=list)
    # Each picture's offset, and its number among those of its file.
    pictures: list[tuple[int, int]] = field(default_factory=list)
    length: int = 0
    _pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def last_character(self) -> str:
        return self._pieces[-1][-1] if self._pieces else ""

    def add(self, text: str, *, superscript: bool = False) -> None:
        if not text:
            return
        start, self.length = self.length, self.length + len(text)
        self._pieces.append(text)
        if superscript:
            if self.superscripts and self.superscripts[-1].end == start:
                start = self.superscripts.pop().start
            self.superscripts.append(Span(start, self.length))

    def add_hidden(self, text: str) -> None:
        if size := len("".join(text.split())):
            if self.hidden and self.hidden[-1].at == self.length:
                size += self.hidden.pop().size
            self.hidden.append(HiddenText(self.length, size))

    def start_page(self) -> None:
        self.page_starts.append(self.length)

    def extend(self, other: "Paragraph") -> None:
        """Add another paragraph's content, without the white space at its ends."""
        text = other.text
        start = self.length
        self.add(text.strip())
        if not (other.page_starts or other.hidden or other.pictures or other.superscripts):
            return
        shift = start - (len(text) - len(text.lstrip()))

        def moved(at: int) -> int:
            return min(max(at + shift, start), self.length)

        self.page_starts += map(moved, other.page_starts)
        self.hidden += (HiddenText(moved(at), size) for at, size in other.hidden)
        self.pictures += ((moved(at), number) for at, number in other.pictures)
        for first, last in other.superscripts:
            if marks := text[first:last].strip():
                at = text.index(marks, first) + shift
                self.superscripts.append(Span(at, at + len(marks)))


def table_row(cells: Sequence[Sequence[Paragraph]]) -> list[Paragraph]:
    """A row of data as one paragraph with tabs between its cells, or a row of prose as its paragraphs."""
    if len(cells) < 2 or any(sum(p.length for p in cell) > _LONGEST_DATA_CELL for cell in cells):
        return [paragraph for cell in cells for paragraph in cell]
    row = Paragraph(Role.TABLE)
    for index, cell in enumerate(cells):
        row.add("\t" if index else "")
        for paragraph in cell:
            if paragraph.text.strip() and row.last_character() not in "\t":
                row.add(" ")
            row.extend(paragraph)
    return [row]


def assemble(paragraphs: Iterable[Paragraph]) -> Document:
    whole = Paragraph()
    blocks: list[Block] = []
    # Pages that start after the last text so far, and so at the next.
    waiting_pages = 0
    pages: list[int] = []
    for paragraph in paragraphs:
        if not (text := paragraph.text.strip()):
            waiting_pages += len(paragraph.page_starts)
            whole.hidden += (HiddenText(whole.length, size) for _, size in paragraph.hidden)
            whole.pictures += ((whole.length, number) for _, number in paragraph.pictures)
            continue
        whole.add(_PARAGRAPH_GAP if blocks else "")
        start = whole.length
        whole.extend(paragraph)
        blocks += _blocks(text, paragraph.role, start)
        if waiting_pages or whole.page_starts:
            inside = [at for at in whole.page_starts if at < whole.length]
            pages += [start] * waiting_pages + inside
            waiting_pages = len(whole.page_starts) - len(inside)
            whole.page_starts.clear()
    text = whole.text
    return Document(
        text,
        blocks=assign_roles(text, tuple(blocks)),
        pages=(0, *pages) if pages else (),
        superscripts=tuple(whole.superscripts),
        hidden=tuple(whole.hidden),
        unread_pictures=tuple(at for at, _ in sorted(whole.pictures, key=lambda picture: picture[1])),
    )


def _blocks(text: str, role: Role, start: int) -> Iterator[Block]:
    if role is not Role.PROSE or "\n" not in text:
        yield Block(start, start + len(text), role)
        return
    for lines in _LINES_THAT_RUN_ON.finditer(text):
        yield Block(start + lines.start(), start + lines.start() + len(lines[0].rstrip()))
