"""Filters on documents' metadata, on their ids, and on where they came from."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path

import numpy as np

from wenmai.core.arrays import Flags
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.search.collection import Collection
from wenmai.text.folding import fold_text

ID_FIELD = "id"
# The folder, file or table that a document came from. A column with one of its names comes first.
PLACE_FIELD = "\0in"
_PLACE_NAMES = ("in", "位于")
YEAR_FIELD, AUTHOR_FIELD = "year", "author"
_PAPER_FIELDS = {"year": YEAR_FIELD, "年份": YEAR_FIELD, "author": AUTHOR_FIELD, "作者": AUTHOR_FIELD}
_COMPARISON = re.compile(r"([<>]=?)(.+)")
# The signs of `value - bound` that each comparison allows.
_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,)}
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,3})?")
_DATE = re.compile(r"[0-9]{4}(?:[-/.年][0-9]{1,2}(?![0-9])|年?$)")


@dataclass(frozen=True, slots=True)
class Filter:
    """`value` is a value, `prefix*`, `low..high`, or a bound after <, <=, > or >=; unless it is `literal`."""

    field: str
    value: str
    excluded: bool = False
    literal: bool = False

    def bounds(self) -> list[tuple[str, str]]:
        """Each comparison, with its bound. There is none unless this is a range."""
        if self.literal or self.field in (ID_FIELD, PLACE_FIELD):
            return []
        value = fold_text(self.value)
        if comparison := _COMPARISON.fullmatch(value):
            return [(comparison[1], comparison[2])]
        low, dots, high = value.partition("..")
        return [(sign, bound) for sign, bound in ((">=", low), ("<=", high)) if dots and bound]

    def test(self) -> Callable[[str], bool]:
        """Whether a folded value meets the condition."""
        wanted = fold_text(self.value)
        if wanted.endswith("*") and not self.literal:
            return lambda value: value.startswith(wanted[:-1])
        if bounds := self.bounds():
            return lambda value: all(_compare(value, bound) in _SIGNS[sign] for sign, bound in bounds)
        if self.literal:
            return lambda value: value == wanted
        return lambda value: _compare(value, wanted) == 0


def find_field(name: str, names: Sequence[str]) -> str | None:
    """The field with this name; failing that, one that differs only in case or form."""
    known = [*sorted(names), ID_FIELD]
    if name in known or name == PLACE_FIELD:
        return name
    folded = fold_text(name)
    place = PLACE_FIELD if folded in _PLACE_NAMES else None
    spellings = (folded, paper_field(name))
    return next((field for wanted in spellings for field in known if fold_text(field) == wanted), place)


def paper_field(name: str) -> str | None:
    """Which of a paper's fields this names, in either language."""
    return _PAPER_FIELDS.get(fold_text(name))


def given_filters(conditions: object, names: Sequence[str]) -> list[Filter]:
    """Filters from a mapping of fields to a condition or a list of them, or from a list of such pairs."""
    pairs = list(conditions.items()) if isinstance(conditions, Mapping) else conditions
    if not (isinstance(pairs, list | tuple) and all(isinstance(p, tuple) and len(p) == 2 for p in pairs)):
        raise UsageError("search.filters_not_a_dict")
    filters = []
    for name, wanted in pairs:
        if (field := find_field(name, names)) is None:
            raise UsageError("search.unknown_field", name=name, fields=[*sorted(names), ID_FIELD])
        if field == PLACE_FIELD:
            places = wanted if isinstance(wanted, list | tuple) else [wanted]
            wanted = [Path(place).resolve() if isinstance(place, os.PathLike) else place for place in places]
        filters += [Filter(field, value) for value in _values(wanted)]
    return filters


def passing(collection: Collection, filters: Iterable[Filter], size: int) -> Flags:
    """Which documents pass. Plain values of one field are alternatives; all other conditions must hold."""
    passed = np.ones(size, np.bool_)
    alternatives: defaultdict[str, Flags] = defaultdict(lambda: np.zeros(size, np.bool_))
    column = cache(lambda field: _column(collection, field))
    for condition in dict.fromkeys(filters):
        met = np.zeros(size, np.bool_)
        if condition.field == PLACE_FIELD:
            met[collection.within(condition.value)] = True
        elif condition.field != ID_FIELD:
            test = condition.test()
            met[[n for value, numbers in column(condition.field).items() if test(value) for n in numbers]] = 1
        elif (number := collection.find(condition.value)) is not None:
            met[number] = True
        if condition.excluded:
            passed &= ~met
        elif condition.bounds():
            passed &= met
        else:
            alternatives[condition.field] |= met
    for met in alternatives.values():
        passed &= met
    return passed


def filter_notes(collection: Collection, filters: Sequence[Filter]) -> list[Message]:
    places = dict.fromkeys(condition.value for condition in filters if condition.field == PLACE_FIELD)
    notes = [
        Message("search.unknown_place", place=place) for place in places if not len(collection.within(place))
    ]
    for field in dict.fromkeys(
        c.field for c in filters if paper_field(c.field) == YEAR_FIELD and not c.excluded
    ):
        if count := sum(year is None for _, year in collection.field_values(field)):
            notes.append(Message("search.no_year", count=count))
    return notes


def _column(collection: Collection, field: str) -> dict[str, list[int]]:
    """The documents that have each folded value."""
    numbers, folded = defaultdict(list), cache(fold_text)
    for number, held in collection.field_values(field):
        for value in _values(held):
            numbers[value.lower() if value.isascii() and value.isalnum() else folded(value)].append(number)
    return numbers


def _values(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return [text for item in items if item is not None and (text := str(item)).strip()]


def _compare(value: str, bound: str) -> int | None:
    """The sign of their difference: as numbers, as dates to the bound's precision, or else as text."""
    if value == bound:
        return 0
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(bound):
        return int(Decimal(value).compare(Decimal(bound)))  # floats would confuse long serial numbers
    if _DATE.match(value) and _DATE.match(bound):
        ours, theirs = ([int(part) for part in re.findall("[0-9]{1,9}", date)] for date in (value, bound))
        ours = ours[: len(theirs)]
        return (ours > theirs) - (ours < theirs)
    if value[:1].isdigit() != bound[:1].isdigit():
        return None  # "unknown" is neither before nor after 2020
    return (value > bound) - (value < bound)
