"""The rows of JSON Lines and JSON files. People use either extension for either layout."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeGuard

from wenmai.core import limits
from wenmai.core.errors import Location, ReadError
from wenmai.core.messages import Message
from wenmai.reading.decoding import UNDECODABLE, TextStream
from wenmai.reading.sources import Source
from wenmai.reading.tables import names
from wenmai.reading.tables.columns import OPENING_ROWS, find_header
from wenmai.reading.tables.names import plain_name
from wenmai.reading.tables.rows import Row

# Not strict: scraped text often has raw tabs and control characters inside its strings.
_DECODER = json.JSONDecoder(strict=False)
_OBJECT_ON_EACH_LINE = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
_SPREAD_OVER_LINES = re.compile(r"\s*(\{[ \t]*[\r\n]|\[\s*\{|\[[ \t]*[\r\n])")
# A comment, or the fence of a table that was copied from a chat or a README.
_REMARK = re.compile(r"(?://|#)[^\r\n]*[\r\n]|```\w*")
_BETWEEN_VALUES = re.compile(rf"(?:[\s,\ufeff\0\x1a]+|{_REMARK.pattern})*+")
_CHUNK_CHARACTERS = 2**18
_LINE_ENDS = ("\n", "\r\n", "")
_DIGITS = re.compile(r"\d+")
_CONTAINERS = frozenset({dict, list})
# The generated constructor of a named tuple takes twice as long as one that is given every field.
_PLAIN_ROW = tuple(Row._field_defaults.values())


def json_rows(source: Source, wanted: Collection[str]) -> Iterator[Row | ReadError]:
    with TextStream(source) as stream:
        yield from _rows(stream, wanted, named_json_lines=False)


def json_lines_rows(source: Source, wanted: Collection[str]) -> Iterator[Row | ReadError]:
    with TextStream(source) as stream:
        yield from _rows(stream, wanted, named_json_lines=True)


def _rows(
    stream: TextStream, wanted: Collection[str], *, named_json_lines: bool
) -> Iterator[Row | ReadError]:
    opening = stream.opening()
    if _OBJECT_ON_EACH_LINE.match(opening) or (named_json_lines and not _SPREAD_OVER_LINES.match(opening)):
        values = _line_values(stream)
    else:
        values = _spread_values(stream, wanted)
    for number, value in enumerate(_named(values, wanted), 1):
        if type(value) is dict and value and _CONTAINERS.isdisjoint(map(type, value.values())):  # as most are
            yield tuple.__new__(Row, (number, value, stream.share_read(), *_PLAIN_ROW))
            continue
        if isinstance(value, str) and not isinstance(value, Message):
            value = {"text": value}
        if isinstance(value, dict) and not _is_too_deep(value):
            if value:
                yield Row(number, value, stream.share_read())
        elif value is not None:
            yield ReadError(Location(stream.name, row=number), _fault(value))


def _named(values: Iterator[object], wanted: Collection[str]) -> Iterator[object]:
    """A table whose rows are arrays of cells, as in pandas' orient="values", is read as a CSV file is."""
    opening = list(islice(values, 1))
    if not (opening and _is_cells(opening[0])):
        return chain(opening, values)
    opening += islice(values, OPENING_ROWS)
    grid = [["" if cell is None else str(cell) for cell in row] if _is_cells(row) else [] for row in opening]
    columns, first_row, is_doubtful = find_header(grid, wanted)
    if is_doubtful:
        columns, first_row = [], 0
    return (
        _with_names(columns, row) if _is_cells(row) else row for row in chain(opening[first_row:], values)
    )


def _is_cells(value: object) -> TypeGuard[list[object]]:
    return isinstance(value, list) and len(value) > 0 and dict not in map(type, value)


def _with_names(columns: Sequence[str], cells: Sequence[object]) -> dict[str, object]:
    return {columns[n] if n < len(columns) else str(n + 1): cell for n, cell in enumerate(cells)}


def _fault(value: object) -> Message:
    if isinstance(value, Message):
        return value
    return _too_deep() if isinstance(value, dict) else Message("reading.json_not_a_row")


def _too_deep() -> Message:
    return Message("reading.json_too_deep", limit=limits.NESTING)


def _line_values(stream: TextStream) -> Iterator[object]:
    """Each line's value: None if it is blank, and a Message that says why if it is not valid."""
    for line in stream.lines():
        if UNDECODABLE in line:
            yield stream.undecodable()
        elif not line or line.isspace() or (line[0] != "{" and _REMARK.match(line)):
            yield None
        else:
            try:
                yield _value_of(line)
            except json.JSONDecodeError as error:
                yield Message("reading.json_invalid_line", detail=_reason(error), column=error.colno)
            except ValueError:
                yield Message("reading.json_long_number")
            except RecursionError:
                yield _too_deep()


def _value_of(line: str) -> object:
    if line[0] == "{":  # most need no trimmed copy
        try:
            value, end = _DECODER.raw_decode(line)
            if line[end:] in _LINE_ENDS:
                return value
        except ValueError:
            pass
    return _DECODER.decode(line.rstrip(", \t\r\n"))


def _spread_values(stream: TextStream, wanted: Collection[str]) -> Iterator[object]:
    """The items of an array, or objects one after another, or the rows that a single object holds."""
    cursor = _Cursor(stream)
    is_first = True
    while mark := cursor.peek():
        if mark == "[":
            cursor.step()
            while cursor.peek() != "]":
                yield cursor.value()
            cursor.step()
        else:
            value = cursor.value()
            if is_first and isinstance(value, dict) and not cursor.peek():
                yield from rows_inside(value, wanted, stream.name)
            else:
                yield value
        is_first = False


class _Cursor:
    """Reads one value at a time, holding little more than that value."""

    def __init__(self, stream: TextStream) -> None:
        self._stream = stream
        self._text = ""
        self._at = 0
        self._lines_before = 0

    def peek(self) -> str:
        """The next character that is not a separator, or "" at the end."""
        while True:
            if gap := _BETWEEN_VALUES.match(self._text, self._at):
                self._at = gap.end()
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def step(self) -> None:
        self._at += 1

    def value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise ReadError(self._stream.name, _too_deep()) from None
            except json.JSONDecodeError as error:
                line = self._lines_before + error.lineno
                if self._extend():  # the value may only be cut by the end of what was read
                    continue
                cause = Message("reading.json_invalid", detail=_reason(error), line=line)
                raise ReadError(self._stream.name, cause) from None
            if end == len(self._text) and self._extend():  # a number may go on
                continue
            start, self._at = self._at, end
            if self._text.find(UNDECODABLE, start, end) >= 0:
                return self._stream.undecodable()
            return value

    def _extend(self) -> bool:
        held = len(self._text) - self._at
        if held > limits.ROW_CHARACTERS:
            raise self._stream.row_too_long()
        more = self._stream.read(max(held, _CHUNK_CHARACTERS))  # doubling keeps the retries linear
        if more:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)


def _reason(error: json.JSONDecodeError) -> str:
    return error.msg[0].lower() + error.msg[1:].removesuffix(" starting at")


def _is_too_deep(fields: dict[str, object]) -> bool:
    """A value that only just parses would still be too deep to send to a worker."""
    level: list[object] = [fields]
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def rows_inside(whole: dict[str, object], wanted: Collection[str], table: str) -> list[object]:
    """The object may be one row, wrap an array of rows, hold columns, or map ids to rows."""
    if (split := _split_rows(whole)) is not None:
        return split
    row_keys = {*names.TEXT, names.SENTENCES, *map(plain_name, wanted)}
    arrays = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    objects = {key: value for key, value in whole.items() if isinstance(value, dict)}
    tables = {key: value for key, value in arrays.items() if isinstance(value[0], dict)}
    has_known_key = not (names.KNOWN | row_keys).isdisjoint(map(plain_name, whole))
    if len(objects) == len(whole) and (has_known_key or _are_columns(objects)):  # pandas' default
        index = list(dict.fromkeys(row for column in objects.values() for row in column))
        return _labelled([{key: column.get(row) for key, column in objects.items()} for row in index], index)
    are_columns = len(arrays) == len(whole) > 1 and len(set(map(len, arrays.values()))) == 1
    if are_columns and not tables and names.SENTENCES not in whole:
        return [dict(zip(arrays, row, strict=True)) for row in zip(*arrays.values(), strict=True)]
    if any(plain_name(key) in row_keys and key not in tables for key in whole):
        return [whole]
    if len(tables) > 1:
        raise ReadError(table, "reading.several_tables", names=list(tables))
    if tables or len(arrays) == len(whole) == 1:
        return list(*(tables or arrays).values())
    if not has_known_key and len(objects) == len(whole):
        return [{"id": key} | fields for key, fields in objects.items()]
    if not has_known_key and all(isinstance(value, str | None) for value in whole.values()):
        return [{"id": key, "text": text} for key, text in whole.items()]
    return [whole]


def _split_rows(whole: dict[str, Any]) -> list[object] | None:
    """The rows of a DataFrame or Series in pandas' orient="split". None for any other object."""
    data, index = whole.get("data"), whole.get("index", [])
    if not isinstance(data, list) or not isinstance(index, list):
        return None
    if isinstance(columns := whole.get("columns"), list) and all(isinstance(row, list) for row in data):
        headings = [str(column) for column in columns]
        return _labelled([_with_names(headings, row) for row in data], index)
    if whole.keys() - {"index"} == {"name", "data"} and dict not in map(type, data):
        return _labelled([{"text": value} for value in data], index)
    return None


def _are_columns(objects: dict[str, dict[str, object]]) -> bool:
    """Whether the outer keys name columns and the inner ones rows, where the outer names say nothing."""
    inner = dict.fromkeys(key for value in objects.values() for key in value)
    if not inner or all(map(str.isdecimal, objects)) or not names.KNOWN.isdisjoint(map(plain_name, inner)):
        return False
    # The labels of rows are numbers, or differ only in theirs.
    shapes = {_DIGITS.sub("0", key) for key in inner}
    return shapes == {"0"} or (len(shapes) == 1 and len(inner) > len(objects))


def _labelled(rows: list[dict[str, object]], index: Sequence[object]) -> list[object]:
    """The labels of a table's index are its ids, unless they are mere numbers or it has a column of ids."""
    are_names = all(isinstance(label, str) for label in index) and not all(str(x).isdecimal() for x in index)
    if len(index) != len(rows) or not are_names or any(plain_name(key) in names.ID for key in rows[0]):
        return list(rows)
    return [{"id": label} | row for label, row in zip(index, rows, strict=True)]
