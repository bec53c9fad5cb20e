"""Making many small results at once."""

from collections import deque
from collections.abc import Iterable
from dataclasses import fields
from itertools import repeat
from typing import Any, TypeVar

Record = TypeVar("Record")


def records(kind: type[Record], first: list[Any], *others: Iterable[Any]) -> list[Record]:
    """`list(map(kind, first, *others))` for a frozen dataclass with slots, with a column for every field.

    Filling the slots a column at a time is three times quicker than that class's own `__init__`.
    """
    made = list(map(object.__new__, repeat(kind, len(first))))
    for field, column in zip(fields(kind), (first, *others), strict=True):  # type: ignore[arg-type]
        deque(map(getattr(kind, field.name).__set__, made, column), 0)
    return made
