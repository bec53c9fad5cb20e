"""What the writers need to know about one kind of result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, BinaryIO, Generic, TypeAlias, TypeVar

Result = TypeVar("Result")
Cell: TypeAlias = str | int | float | None


class Share(float):
    """A ratio that a workbook shows as a percentage."""


def fields_of(result: Any) -> dict[str, Any]:
    """A dataclass as a JSON object, one level deep. A field that is None does not apply, and is left out."""
    kind: type = type(result)
    return {name: value for name in _field_names(kind) if (value := getattr(result, name)) is not None}


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


@dataclass(frozen=True)
class View(Generic[Result]):
    # Lines for a person to read.
    readable: Callable[[Iterable[Result]], Iterator[str]]
    # For CSV, TSV and XLSX.
    columns: Sequence[str]
    rows: Callable[[Result], Iterable[Sequence[Cell]]]
    # Run over the results before an XLSX file is begun, for those that may be too many for one.
    for_workbook: Callable[[Iterable[Result]], Iterable[Result]] = iter
    # For JSON and JSON Lines.
    record: Callable[[Result], Mapping[str, object]] = fields_of
    # Formats that this result writes itself, by name: further ones, or jsonl, csv and tsv in bulk.
    # Each gives lines, one or many at a time, without the last line feed.
    own_formats: Mapping[str, Callable[[Iterable[Result]], Iterator[str]]] = field(default_factory=dict)
    # Formats that it writes straight to the file.
    binary_formats: Mapping[str, Callable[[Iterable[Result], BinaryIO], None]] = field(default_factory=dict)
