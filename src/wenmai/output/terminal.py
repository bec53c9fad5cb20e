"""Text laid out for a terminal, where a Han character is two cells wide."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from unicodedata import combining, east_asian_width

from wenmai.text.lazy import Memo
from wenmai.text.markup import blank_markup, unescape

# Control characters but the line break and tab, and those that reverse the direction of text.
_CONTROL = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Unicode sets these two aside for a program's own use. They become red, as in grep, and the usual colour.
_STAND_INS = ("\ufdd0", "\ufdd1")
_COLOURS = dict(zip(map(ord, _STAND_INS), ("\x1b[31m", "\x1b[39m"), strict=True))
_CELLS = Memo[str, int](
    lambda character: 2 if east_asian_width(character) in "WF" else not combining(character)
)
_ROWS_MEASURED = 1000
_TITLE_CELLS = 100
_PREVIEW_CELLS = 28


class Heading(str):
    """A line that a terminal shows in bold."""


class Highlighted(str):
    """A line with «» around some stretches, and the form that shows them in colour instead."""

    coloured: str


def highlighted(render: Callable[[tuple[str, str]], str], *, bold: bool = False) -> Highlighted:
    """`render` gives the line, with each stretch between the two marks that it is given."""
    line = Highlighted(render(("«", "»")))
    # Stand-ins, as only escape codes that are added after `harmless` may reach the terminal.
    if not any(mark in line for mark in _STAND_INS):
        line.coloured = harmless(render(_STAND_INS)).translate(_COLOURS)
    else:
        line.coloured = harmless(line)
    line.coloured = "\x1b[1m" * bold + line.coloured + "\x1b[0m"
    return line


def styled(line: str) -> str:
    """The line as a terminal is to get it."""
    if isinstance(line, Highlighted) and not os.environ.get("NO_COLOR"):
        return line.coloured
    return f"\x1b[1m{harmless(line)}\x1b[0m" if isinstance(line, Heading) else harmless(line)


def harmless(text: str) -> str:
    """The text with nothing in it that could drive a terminal."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda control: " " if control[0].isspace() else "\ufffd", text.replace("\r\n", "\n"))


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_CELLS.__getitem__, text))


def shorten(text: str, cells: int) -> str:
    """The text on one line, cut to fit."""
    line = " ".join(blank_markup(unescape(text[: 16 * cells])).split())
    if width(line) <= cells:
        return line
    used = 0
    for end, character in enumerate(line):
        if (used := used + width(character)) >= cells:
            line = line[:end]
            break
    return line.rstrip() + "…"


def labelled(id: str, preview: str, cells: int = _PREVIEW_CELLS) -> str:
    """A document's id, with as much of its preview as fits."""
    return f"{id}  {shorten(preview, cells)}" if preview else id


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> Iterator[str]:
    """Aligned lines, streamed: the first rows set the widths. Columns in `right` align to the right."""
    rows = iter(rows)
    first = list(islice(rows, _ROWS_MEASURED))
    if not first:
        return
    widths = [max(map(width, column)) for column in zip(header, *first, strict=True)]

    pads = [str.rjust if column in right else str.ljust for column in range(len(widths))]
    surplus = Memo[str, int](lambda cell: width(cell) - len(cell))

    def line(row: Sequence[str]) -> str:
        padded = [
            pad(cell, cells if cell.isascii() else cells - surplus[cell])
            for pad, cell, cells in zip(pads, row, widths, strict=True)
        ]
        return "  ".join(padded).rstrip()

    yield Heading(line(header))
    yield from map(line, chain(first, rows))


def sections(parts: Iterable[tuple[str, str, Iterable[str]]]) -> Iterator[str]:
    """Each (id, title, lines) under a heading, with a blank line between them."""
    for number, (name, title, lines) in enumerate(parts):
        if number:
            yield ""
        yield Heading(f"{name} · {shorten(title, _TITLE_CELLS)}" if title else name)
        yield from lines
