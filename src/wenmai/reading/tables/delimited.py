"""The rows of CSV and TSV files."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from wenmai.core import limits
from wenmai.core.errors import Location, ReadError
from wenmai.core.messages import Message
from wenmai.reading.decoding import UNDECODABLE, TextStream
from wenmai.reading.sources import Source
from wenmai.reading.tables.columns import (
    OPENING_ROWS,
    find_header,
    holds_keys,
    named_header,
    numbered_rows,
    usual_width,
)
from wenmai.reading.tables.names import NOTE
from wenmai.reading.tables.quoting import Dialect, Splitter
from wenmai.reading.tables.round_trip import marked_delimiter, restored, unguarded
from wenmai.reading.tables.rows import Row, all_of, header_notices

_DELIMITERS = ",\t;|"
# For a table of one column, whose commas are its text's own. Valid text never holds this character.
_NO_DELIMITER = "\udcfe"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[ \t]*[\r\n]', re.IGNORECASE)
_EVEN_SHARE = 0.7
_CHARACTERS_SHOWN = 30
_CLOSING_FENCE = ["```"]  # of a table copied from a chat or a README


def delimited_rows(source: Source, wanted: Collection[str]) -> Iterator[Row | ReadError]:
    with TextStream(source) as stream:
        yield from _rows(source, stream, wanted)


def _rows(source: Source, stream: TextStream, wanted: Collection[str]) -> Iterator[Row | ReadError]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    if delimiter := marked_delimiter(source):
        dialect, lines = Dialect(delimiter), stream.lines(verbatim=True)
        splitter = Splitter(dialect, is_trusted=True)
        rows = _unguarded(splitter.split(chain([next(lines).lstrip("\ufeff")], lines)))
    else:
        opening_text = stream.opening()
        hint, likeliest = _EXCEL_HINT.match(opening_text), source.format.spec.delimiter
        dialect = Dialect(hint[1]) if hint else _find_dialect(opening_text, wanted, likeliest)
        splitter = Splitter(dialect, opening_text)
        rows = splitter.split(islice(stream.lines(), 1 if hint else 0, None))
        first = list(islice(rows, 1))
        rows = chain(first, rows)
        # A spreadsheet that saves an export again drops the quotes of `marked_header`, but keeps the guards.
        if first and NOTE in first[0]:
            rows = _unguarded(rows)
    opening = list(islice(rows, OPENING_ROWS))
    header = find_header(opening, wanted)
    columns, notices = header.names, header_notices(header, stream.name)
    notice, told = all_of(notices), 0
    is_noted = NOTE in columns
    for number, cells in numbered_rows(chain(opening, rows), header):
        if (count := bool(splitter.doubted) + bool(splitter.overruled)) > told:
            notice, told = all_of([*notices, *_quote_notices(splitter, stream.name)]), count
        if cells == _CLOSING_FENCE:
            continue
        if UNDECODABLE in "".join(cells):
            yield ReadError(Location(stream.name, row=number), stream.undecodable())
        elif len(cells) > len(columns) and any(map(str.strip, cells[len(columns) :])):
            yield ReadError(
                Location(stream.name, row=number),
                "reading.too_many_cells",
                cells=len(cells),
                columns=len(columns),
                delimiter=dialect.delimiter,
            )
        else:
            fields, is_whole = dict(zip(columns, cells, strict=False)), len(cells) >= len(columns)
            row = Row(number, fields, stream.share_read(), None, notice, (), (), is_whole and not is_noted)
            yield restored(row, stream.name) if is_noted else row


def _quote_notices(splitter: Splitter, table: str) -> Iterator[Message]:
    def opening(lines: Sequence[str]) -> str:
        return lines[0].partition('"')[2].strip()[:_CHARACTERS_SHOWN]

    if lines := splitter.doubted:
        yield Message("tables.doubtful_quote", file=table, opening=opening(lines), lines=len(lines))
    if lines := splitter.overruled:
        yield Message("tables.stray_quote", file=table, opening=opening(lines), lines=len(lines))


def _unguarded(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    return ([unguarded(cell) if cell[:1] == "'" else cell for cell in cells] for cells in rows)


def _find_dialect(text: str, wanted: Collection[str], likeliest: str) -> Dialect:
    """The delimiter that reveals a known header, or else the one that gives the most even rows."""
    best, best_rank = Dialect(_NO_DELIMITER), (0, _EVEN_SHARE)
    for delimiter in dict.fromkeys(likeliest + _DELIMITERS):
        split = Splitter(Dialect(delimiter), text).split(io.StringIO(text, newline=""))
        rows = [cells for cells in islice(split, OPENING_ROWS) if cells]
        if (index := named_header(rows, wanted)) is not None:
            top, evidence = rows[index], 2 if len(rows[index]) > 1 else 1
        elif (width := usual_width(rows)) > 1 and not _cuts_sentences(rows, width, delimiter):
            top, evidence = next(cells for cells in rows if len(cells) == width), 0
        else:
            continue
        rank = (evidence, sum(len(cells) == len(top) for cells in rows) / len(rows))
        if rank > best_rank:
            spaced = all(cell.startswith(" ") for cell in top[1:])
            best, best_rank = Dialect(delimiter, spaced) if top[1:] else Dialect(_NO_DELIMITER), rank
    return best


def _cuts_sentences(rows: Sequence[Sequence[str]], width: int, delimiter: str) -> bool:
    """Whether these are the rows of one column, cut at the commas of their own text."""
    if delimiter not in ",;":
        return False
    first_row = find_header(rows, ()).first_row
    if first_row and len(rows[first_row - 1]) > 1 and all(len(cells) == width for cells in rows[first_row:]):
        return False
    cut = [cells for cells in rows[first_row:] if len(cells) > 1]
    if any(holds_keys([cells[side].strip() for cells in cut]) for side in (0, -1)):
        return False
    if any(delimiter in cell for cells in cut for cell in cells):  # it was quoted
        return False
    # Chinese has no space after its commas, but no two sentences need have as many.
    is_spaced = all(cell[:1] == " " or cell[:3].isdecimal() for cells in cut for cell in cells[1:])
    is_uneven = any(len(cells) != width for cells in rows)
    return is_spaced or (is_uneven and not (first_row and len(rows[first_row - 1]) > 1))
