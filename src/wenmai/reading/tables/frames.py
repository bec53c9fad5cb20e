"""A table that a program holds: a DataFrame or Series of pandas, Polars or the like, or a dict."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.reading.formats import ReadOptions
from wenmai.reading.ids import RowIds
from wenmai.reading.stream import Task, Tasks
from wenmai.reading.tables.columns import Keys
from wenmai.reading.tables.records import Record, row_load, table_records
from wenmai.reading.tables.rows import Row
from wenmai.text.documents import as_document, names_a_file

_TEXT = "text"
_VALUES_JUDGED = 20


def is_table(given: object) -> bool:
    """Told without importing narwhals, which only a table needs."""
    return isinstance(given, Mapping) or hasattr(type(given), "columns") or _is_series(given)


def _is_series(given: object) -> bool:
    return hasattr(type(given), "dtype") and hasattr(type(given), "to_frame")


def is_series_of_paths(given: Any) -> bool:
    """A column of files' names, which `read` opens as it would a list of them."""
    return _is_series(given) and len(given) > 0 and _are_paths(given)


def _are_paths(values: Iterable[object]) -> bool:
    opening = islice(values, _VALUES_JUDGED)
    return all(isinstance(v, os.PathLike) or (isinstance(v, str) and names_a_file(v)) for v in opening)


class Frame:
    """Its rows are read as a file's are, but that its index or keys are their ids."""

    def __init__(self, table: Any, options: ReadOptions) -> None:
        self.table, self._name = table, Message("inputs.table")
        self.keys, self._rows, self.has_columns = table_contents(table)
        self.options = options if self.has_columns else replace(options, text_field=_TEXT)

    def values(self) -> list[Any]:
        """Each row as a mapping, or its one value if there are no columns."""
        return [row if self.has_columns or isinstance(row, Document) else row[_TEXT] for row in self._rows]

    def ids(self) -> list[str | None]:
        """Each row's id, in order. None for a row without text."""
        return [id for id, _ in self.labels()]

    def has_ids(self) -> bool:
        """Whether its rows are named, and not only counted."""
        if self.keys is not None and not self.options.id_field:
            return self.keys != list(map(str, range(len(self.keys))))
        return any(isinstance(found, Record) and found.id is not None for found, _ in self._named())

    def labels(self) -> list[tuple[str | None, object]]:
        """As `ids`, each with the value of its own type that it came from, where a column gave it."""
        labels: list[tuple[str | None, object]] = [(None, None)] * len(self._rows)
        for found, id in self._named():
            if isinstance(found, Record):
                given = found.row.fields[found.keys.id] if found.keys.id and found.id == id else id
                labels[found.row.number - 1] = id, given
        return labels

    def tasks(self) -> Tasks:
        share = 0.0
        for found, id in self._named():
            if isinstance(found, ReadError):
                yield found, share
                continue
            share, name = found.row.share_read, found.row.name_in(self._name)
            given = self._rows[found.row.number - 1]
            load = (
                partial(as_document, given)
                if isinstance(given, Document)
                else row_load(found, id, None, name)
            )
            yield Task(name, id, None, id, len(found.text), load), share

    def keyed_rows(self) -> Iterator[tuple[Mapping[str, object], Keys, str | None, str]]:
        """Each row of a table with columns: its fields, their keys, its id if it has text, and its place."""
        named = {r.row.number: (r.keys, id) for r, id in self._named() if isinstance(r, Record)}
        usual = next((keys for keys, _ in named.values()), Keys(None, None, None, None))
        for number, fields in enumerate(self._rows, 1):
            keys, id = named.get(number, (usual, None))
            yield fields, keys, id, self.keys[number - 1] if self.keys else str(number)

    def _named(self) -> Iterator[tuple[Record | ReadError, str]]:
        rows = (
            Row(number, {_TEXT: row.text} if isinstance(row, Document) else row, number / len(self._rows))
            for number, row in enumerate(self._rows, 1)
        )
        found = list(table_records(rows, self.options, self._name))
        # One cell may happen to be a folder's name, but a column of them is a slip.
        texts = [record.text for record in found[:_VALUES_JUDGED] if isinstance(record, Record)]
        if texts and _are_paths(texts):
            raise UsageError("inputs.names_a_file", text=texts[0])
        given = {record.row.number: self._given_id(record) for record in found if isinstance(record, Record)}
        ids = RowIds((), several_inputs=False)
        ids.learn(
            "", ((record.row, given[record.row.number]) for record in found if isinstance(record, Record))
        )
        for each in found:
            yield each, ids.key_of("", each.row, given[each.row.number]) if isinstance(each, Record) else ""

    def _given_id(self, record: Record) -> str | None:
        if self.keys is None or self.options.id_field:
            return record.id
        return self.keys[record.row.number - 1]


def table_contents(table: Any) -> tuple[list[str] | None, list[Any], bool]:
    """A table's keys if it has any, its rows, and whether those have columns to choose the text from."""
    if isinstance(table, Mapping):
        values = list(table.values())
        if values and all(isinstance(value, Mapping) for value in values):
            return list(map(str, table)), values, True
        if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return (
                None,
                [dict(zip(map(str, table), row, strict=True)) for row in zip(*values, strict=True)],
                True,
            )
        return list(map(str, table)), list(map(_as_row, values)), False
    import narwhals

    try:
        frame = narwhals.from_native(table, allow_series=True)
    except narwhals.exceptions.DuplicateError:
        raise UsageError("inputs.repeated_columns") from None
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    index = narwhals.maybe_get_index(frame)
    keys = None if index is None else list(map(str, index))
    if isinstance(frame, narwhals.Series):
        return keys, list(map(_as_row, _values(frame))), False
    names = [str(name) for name in frame.columns]
    rows = zip(*map(_values, frame.iter_columns()), strict=True)
    return keys, [dict(zip(names, row, strict=True)) for row in rows], True


def _values(column: Any) -> list[object]:
    """With None for each of pandas' ways of saying that a value is missing."""
    missing = column.is_null().to_list()
    return [None if absent else value for value, absent in zip(column.to_list(), missing, strict=True)]


def _as_row(value: object) -> object:
    return value if isinstance(value, Document) else {_TEXT: value}
