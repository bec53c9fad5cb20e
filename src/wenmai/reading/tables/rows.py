"""A row of any table."""

import codecs
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from wenmai.core.errors import Location, ReadError
from wenmai.core.messages import Message
from wenmai.reading.decoding import UNDECODABLE, TextStream
from wenmai.reading.files import as_read_error
from wenmai.reading.formats import TABLES
from wenmai.reading.sources import Source
from wenmai.reading.tables.columns import Header, listed

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Row(NamedTuple):
    number: int  # from 1, below the header; empty rows count
    fields: Mapping[str, object]
    share_read: float
    # Set only in a workbook that has several sheets of documents.
    sheet: str | None = None
    # What the user should know about the row's file, such as that a sheet of notes was passed over.
    notice: Message | None = None
    # Columns that the user named, and that only the workbook's other sheets have.
    elsewhere: tuple[str, ...] = ()
    # Fields whose cell is merged with the one above.
    merged: tuple[str, ...] = ()
    # Whether it is known that no row of its file has other fields.
    has_every_column: bool = False

    @property
    def place(self) -> str:
        return place_of(self.number, self.sheet)

    def name_in(self, table: str) -> Location:
        return Location(table, self.sheet, self.number)


def place_of(number: int, sheet: str | None) -> str:
    """The id of a row that gives none."""
    return str(number) if sheet is None else f"{sheet}:{number}"


def all_of(notices: Sequence[Message]) -> Message | None:
    return reduce(lambda a, b: Message("reading.both", first=a, second=b), notices) if notices else None


def header_notices(header: Header, table: str) -> list[Message]:
    if not header.is_doubtful:
        return []
    return [Message("tables.doubtful_header", file=table, names=listed(header.names))]


def read_rows(source: Source, wanted: Collection[str] = ()) -> Iterator[Row | ReadError]:
    """Each row that is not empty, or why it cannot be read. Any other file has a row in each line.

    `wanted` names columns that the caller expects, which helps to find the header.
    """
    try:
        yield from source.format.read_rows(source, wanted) if source.format in TABLES else _line_rows(source)
    except Exception as error:
        yield as_read_error(source.name, error)


def _line_rows(source: Source) -> Iterator[Row | ReadError]:
    """Each line that is not blank, as the field "text"."""
    with TextStream(source) as stream:
        for number, line in enumerate(stream.lines(), 1):
            if UNDECODABLE in line:
                yield ReadError(Location(stream.name, row=number), stream.undecodable())
            elif line and not line.isspace():
                yield Row(number, {"text": line.rstrip("\r\n")}, stream.share_read())


def well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair, which nothing can encode. Its stand-in keeps offsets true."""
    try:
        if not text.isascii():
            codecs.utf_16_encode(text)  # far quicker than a search
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
