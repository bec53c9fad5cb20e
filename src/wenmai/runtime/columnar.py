"""A list of records that pickles by columns.

Pickle calls Python code twice for each named tuple, and turns text into UTF-8 and back, which is slow for
Chinese. For the rows of a table, those two were most of the cost of sending them to a worker.
"""

from codecs import utf_16_le_decode, utf_16_le_encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise, repeat
from operator import is_
from typing import Any, TypeAlias, TypeVar

Item = TypeVar("Item")
# The columns so far, each with what stands for it, by the identity of its first value.
_Seen: TypeAlias = dict[int, tuple[Sequence[Any], object]]

_FEWEST_RECORDS, _SAMPLES, _DEEPEST = 8, 8, 6
_TEXTS_JOINED = 256


class Columnar(list[Item]):
    """It unpickles as a plain list. Its tuples and dicts come back equal, but no longer shared."""

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (_column(tuple(self), {}, _DEEPEST if len(self) >= _FEWEST_RECORDS else 0),)


class _Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Callable[..., object], *args: object) -> None:
        self._call = function, args

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


def _column(values: Sequence[Any], seen: _Seen, depth: int) -> object:
    """What to pickle for these values. Pickle itself is best at one value that is repeated."""
    if not depth or values[0] is values[-1] or len(set(map(type, values))) > 1:
        return values
    earlier, column = seen.get(id(values[0]), ((), None))
    if not (earlier and all(map(is_, earlier, values))):
        seen[id(values[0])] = values, (column := _of_one_type(values, seen, depth - 1))
    return column


def _of_one_type(values: Sequence[Any], seen: _Seen, depth: int) -> object:
    first, kind = values[0], type(values[0])
    if kind is str and _is_wide("".join(text[:100] for text in values[:: len(values) // _SAMPLES])):
        with suppress(UnicodeEncodeError):  # half a surrogate pair
            runs = [values[start : start + _TEXTS_JOINED] for start in range(0, len(values), _TEXTS_JOINED)]
            return _Call(_texts, [(utf_16_le_encode("".join(run))[0], list(map(len, run))) for run in runs])
    elif kind is dict and first and len(set(map(tuple, values))) == 1 and set(map(type, first)) == {str}:
        columns = zip(*map(dict.values, values), strict=True)
        return _Call(_dicts, tuple(first), *(_column(column, seen, depth) for column in columns))
    elif _is_record(first) and len(set(map(len, values))) == 1:
        return _Call(_records, kind, *(_column(column, seen, depth) for column in zip(*values, strict=True)))
    return values


def _is_wide(text: str) -> bool:
    return len(text.encode(errors="replace")) > 2 * len(text)


def _is_record(value: object) -> bool:
    is_named = type(value).__bases__ == (tuple,) and hasattr(value, "_fields")
    return (is_named or type(value) is tuple) and value != ()


def _texts(runs: list[tuple[bytes, list[int]]]) -> list[str]:
    texts = []
    for encoded, lengths in runs:
        joined = utf_16_le_decode(encoded)[0]
        texts += [joined[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
    return texts


def _dicts(keys: tuple[str, ...], *columns: Sequence[object]) -> list[dict[str, object]]:
    return list(map(dict, map(zip, repeat(keys), zip(*columns, strict=True))))


def _records(kind: type[tuple[Any, ...]], *columns: Sequence[object]) -> list[tuple[Any, ...]]:
    return list(map(tuple.__new__, repeat(kind), zip(*columns, strict=True)))
