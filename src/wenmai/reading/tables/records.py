"""From a table's rows to documents."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, groupby, islice
from typing import Any, NamedTuple

from wenmai.core.document import Block, Context, Document, Origin, Span, TagSide
from wenmai.core.errors import Location, ReadError
from wenmai.reading.decoding import require_legible
from wenmai.reading.files import as_read_error
from wenmai.reading.formats import TABLES, ReadOptions
from wenmai.reading.sources import Source
from wenmai.reading.tables import names
from wenmai.reading.tables.columns import Columns, Keys, NoValue, stated_fields, true_names
from wenmai.reading.tables.rows import Row, read_rows, well_formed
from wenmai.text.cutting import find_tag_side
from wenmai.text.structure import blocks_of_each, find_blocks

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 400  # of each row

# A generous count of rows' memory: their file's bytes, their text, and some for each row and cell.
_KEPT_BYTES, _ROW_BYTES, _CELL_BYTES = 96 * 2**20, 500, 100


class Record(NamedTuple):
    """A row that holds a document."""

    row: Row
    keys: Keys
    id: str | None  # as the row gives it
    text: str
    sentence_lengths: tuple[int, ...] | None
    tag_side: TagSide


def read_records(source: Source) -> Iterator[Record | ReadError]:
    """Each row that has text, or why it cannot be read."""
    # Lines have no fields to choose from.
    options = source.options if source.format in TABLES else ReadOptions(text_field="text")
    found_any = False
    for sheet, rows in _by_sheet(_document_rows(source)):
        for record in _sheet_records(rows, options, source.name, sheet, is_whole_file=sheet is None):
            found_any = True
            yield record
    if not found_any:
        yield ReadError(source.name, "reading.no_text")


class KeptRecords:
    """The records of tables that were read through for their ids, so that they need no second reading."""

    def __init__(self) -> None:
        self._room = _KEPT_BYTES
        self._tables: dict[Source, deque[Record | ReadError]] = {}

    def first_reading(self, source: Source) -> Iterator[Record | ReadError]:
        records, room, kept = read_records(source), self._room - source.size, deque[Record | ReadError]()
        while room > 0:
            if (record := next(records, None)) is None:
                self._room, self._tables[source] = room, kept
                return
            kept.append(record)
            room -= _ROW_BYTES
            if isinstance(record, Record):
                room -= len(record.text) + _CELL_BYTES * len(record.row.fields)
            yield record
        kept.clear()
        yield from records

    def reading(self, source: Source) -> Iterator[Record | ReadError]:
        """Each is let go as it is taken."""
        if (kept := self._tables.pop(source, None)) is None:
            return read_records(source)
        return (kept.popleft() for _ in range(len(kept)))


def given_ids(records: Iterable[Record | ReadError]) -> Iterator[tuple[Row, str | None]]:
    """Each row that has text, with the id that it gives. It stops once it is clear that no row gives one."""
    for record in records:
        if isinstance(record, Record):
            if record.keys.id is None and record.row.has_every_column:
                return
            yield record.row, record.id


def table_records(rows: Iterator[Row], options: ReadOptions, name: str) -> Iterator[Record | ReadError]:
    """As `read_records`, for a table that is in memory."""
    return _sheet_records(rows, options, name, None)


def keyed_rows(source: Source) -> Iterator[tuple[Row, Keys]]:
    """Each row of a table that can be read, with text or without."""
    rows = (row for row in _document_rows(source) if isinstance(row, Row))
    for _, own in groupby(rows, lambda row: row.sheet):
        opening = list(islice(own, _SAMPLE_ROWS + 1))
        with suppress(ReadError):  # `read_records` reports it
            columns = _columns(opening, source.options, Location(source.name))
            yield from ((row, columns.keys_of(row.fields)) for row in chain(opening, own))


def passed_over_texts(source: Source) -> set[str]:
    """The stripped cells of a workbook's unread sheets. A stored row with such a text is still there."""
    if not source.format.spec.has_sheets:
        return set()
    from wenmai.reading.tables.workbook import passed_over_cells

    return passed_over_cells(source)


def _document_rows(source: Source) -> Iterator[Row | ReadError]:
    """As `read_rows`, except that a workbook's documents may go on in other sheets, under other headings."""
    if not source.format.spec.has_sheets:
        yield from read_rows(source, stated_fields(source.options))
        return
    try:
        from wenmai.reading.tables.workbook import document_rows

        yield from document_rows(source)
    except Exception as error:
        yield as_read_error(source.name, error)


def _columns(opening: Sequence[Row], options: ReadOptions, table: Location) -> Columns:
    stated = {option: getattr(options, option) for option in ("text_field", "id_field", "title_field")}
    unfit: dict[str, Any] = {option: None for option, name in stated.items() if name in opening[0].elsewhere}
    return Columns([row.fields for row in opening], replace(options, **unfit), table)


def _by_sheet(rows: Iterator[Row | ReadError]) -> Iterator[tuple[str | None, Iterator[Row | ReadError]]]:
    sheet = None

    def sheet_of(row: Row | ReadError) -> str | None:
        nonlocal sheet
        if isinstance(row, Row):
            sheet = row.sheet
        return sheet

    return groupby(rows, sheet_of)


def _sheet_records(
    rows: Iterator[Row | ReadError],
    options: ReadOptions,
    table: str,
    sheet: str | None,
    *,
    is_whole_file: bool = False,
) -> Iterator[Record | ReadError]:
    opening: list[Row | ReadError] = []
    for row in rows:
        if isinstance(row, Row):
            opening = [row, *islice(rows, _SAMPLE_ROWS)]
            break
        yield row
    if not opening:
        return
    try:
        columns = _columns([r for r in opening if isinstance(r, Row)], options, Location(table, sheet))
    except ReadError as error:
        yield error
        if sheet is not None:  # errors further on may be another sheet's
            yield from (row for row in chain(opening, rows) if isinstance(row, ReadError))
        return
    sample = (_record(row, columns, table, TagSide.NONE) for row in opening if isinstance(row, Row))
    tag_side = find_tag_side(" ".join(r.text[:_SAMPLE_CHARACTERS] for r in sample if isinstance(r, Record)))
    is_empty = True
    for row in chain(opening, rows):
        record = _record(row, columns, table, tag_side) if isinstance(row, Row) else row
        if record is not None:
            is_empty = False
            yield record
    if is_empty and is_whole_file:
        yield ReadError(table, "tables.column_empty", name=columns.text_name)


def _record(row: Row, columns: Columns, table: str, tag_side: TagSide) -> Record | ReadError | None:
    fields = row.fields
    keys = columns.keys_of(fields)
    if keys.text is None:
        return ReadError(row.name_in(table), "reading.field_missing", name=columns.text_name)
    if keys.text in row.merged:  # its document is that of its first row
        return None
    value = fields[keys.text]
    if type(value) is str and value and not value.isspace():  # as nearly all are
        return tuple.__new__(Record, (row, keys, _name(fields, keys.id) or None, value, None, tag_side))
    if isinstance(value, NoValue):
        code = "tables.uncalculated_cell" if value.is_formula else "tables.error_cell"
        return ReadError(row.name_in(table), code, name=keys.text, value=str(value))
    sentence_lengths = None
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        if names.plain_name(keys.text) == names.SENTENCES:
            text, sentence_lengths = "\n".join(value), tuple(map(len, value))
        else:
            text = "\n\n".join(value)
    elif isinstance(value, (list, dict, bytes)):
        return ReadError(row.name_in(table), "reading.field_not_text", name=keys.text)
    else:
        text = _as_text(value)
    if not text or text.isspace():
        if keys.title in row.merged:
            return None
        # A title is all that some records have, and is worth finding.
        text, sentence_lengths = field_text(fields, keys.title), None
    if not text:
        return None
    return Record(row, keys, _name(fields, keys.id) or None, text, sentence_lengths, tag_side)


def row_load(
    record: Record, id: str, origin: Origin | None, name: Location, modified: int | None = None
) -> Callable[[], Document]:
    row, keys, _, text, sentence_lengths, tag_side = record
    parts = row.fields, keys, text, sentence_lengths, tag_side, id, origin, name, modified
    # Twice as quick as the generated constructor. mypy does not see that a tuple can be called.
    return tuple.__new__(_RowLoad, parts)  # type: ignore[return-value]


class _RowLoad(NamedTuple):
    """The slow part of reading a row, which a worker can do. It is flat, as each object is slow to pickle."""

    fields: Mapping[str, object]
    keys: Keys
    text: str
    sentence_lengths: tuple[int, ...] | None
    tag_side: TagSide
    id: str
    origin: Origin | None
    name: Location
    modified: int | None

    def __call__(self) -> Document:
        text = well_formed(self.text)
        return self.finish(text, find_blocks(text) if self.sentence_lengths is None else ())

    def finish(self, text: str, blocks: tuple[Block, ...]) -> Document:
        fields, keys = self.fields, self.keys
        require_legible(text, self.name)
        sentences = None if self.sentence_lengths is None else _spans(self.sentence_lengths)
        contexts = _contexts(fields[keys.contexts]) if keys.contexts else None
        used = (keys.text, keys.id, keys.title, None if contexts is None else keys.contexts)
        metadata = dict(fields)
        for key in used:
            metadata.pop(key, None)  # type: ignore[arg-type]
        if names.NOTE in fields and (renamed := true_names(fields)) is not None:
            metadata = {renamed.get(key, key): value for key, value in metadata.items() if key != names.NOTE}
        return Document(
            text,
            id=self.id,
            title=_name(fields, keys.title),
            origin=self.origin,
            modified=self.modified,
            blocks=blocks if sentences is None else _prose_blocks(text, sentences),
            sentences=sentences,
            contexts=contexts or (),
            tag_side=self.tag_side,
            metadata=metadata,
        )


def rows_in_hand(loads: Sequence[Callable[[], Document]]) -> list[Callable[[], Document]]:
    """The same loads, with the blocks of all the rows among them found together, which is quicker."""
    rows = {place: load for place, load in enumerate(loads) if isinstance(load, _RowLoad)}
    texts = [well_formed(row.text) for row in rows.values()]
    unparted = zip(rows.values(), texts, strict=True)
    found = blocks_of_each([text if row.sentence_lengths is None else "" for row, text in unparted])
    ready = list(loads)
    for (place, row), text, blocks in zip(rows.items(), texts, found, strict=True):
        ready[place] = partial(row.finish, text, blocks)
    return ready


def _spans(lengths: tuple[int, ...]) -> tuple[Span, ...]:
    starts = accumulate((length + 1 for length in lengths), initial=0)
    return tuple(Span(start, start + length) for start, length in zip(starts, lengths, strict=False))


def _prose_blocks(text: str, sentences: tuple[Span, ...]) -> tuple[Block, ...]:
    pieces = ((start, end, text[start:end]) for start, end in sentences)
    return tuple(
        Block(end - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, end, piece in pieces
        if piece.strip()
    )


def _contexts(value: object) -> tuple[Context, ...] | None:
    """None for a field of this name that holds something else, which is then kept as metadata."""
    if not isinstance(value, list):
        return None
    if not all(isinstance(item, dict) and isinstance(item.get("text"), str) for item in value):
        return None
    counts = (field_text(item, "citations") for item in value)
    return tuple(
        Context(
            field_text(item, "citing"), well_formed(item["text"]), int(count) if count.isdecimal() else None
        )
        for item, count in zip(value, counts, strict=True)
    )


def field_text(fields: Mapping[str, object], key: str | None) -> str:
    return "" if key is None else well_formed(_as_text(fields.get(key)).strip())


def _name(fields: Mapping[str, object], key: str | None) -> str:
    """An id or a title. Space around it is dropped, except in a row that wenmai exported."""
    if key is None:
        return ""
    value = fields.get(key)
    if type(value) is str and value.isascii() and value == value.strip():  # as most ids are
        return value
    if key and names.NOTE in fields and true_names(fields) is not None:
        return well_formed(_as_text(value))
    return "" if key and isinstance(value, NoValue) else well_formed(_as_text(value).strip())


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and len(value) == 1:  # as MongoDB exports an id: {"$oid": "…"}
        (value,) = value.values()
    if value is None or value != value:  # pandas writes a missing value as NaN
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
