"""Millions of lines a second: each is joined from ready-made pieces, which arrays look up."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Floats
from wenmai.output.writers import delimited_rows

Texts: TypeAlias = NDArray[np.object_]

# Numbers from 0.0001 up to 1,000 are written without an exponent, with their point before the last 3 digits.
_LOWEST_EXPONENT, _HIGHEST_EXPONENT = -4, 2
_TAILS = 1000


def texts(items: Iterable[str]) -> Texts:
    return np.array(list(items), object)


def delimited_cell(delimiter: str, text: str) -> str:
    """As it stands among other cells in CSV or TSV."""
    return next(delimited_rows([[text, ""]], delimiter)).removesuffix(f"{delimiter}\r")


def joined_lines(columns: Sequence[Texts]) -> str:
    """The pieces row by row, less the last line feed."""
    pieces: list[str] = np.column_stack(columns).ravel().tolist()
    return "".join(pieces)[:-1]


class Numerals:
    """Writes positive numbers to `digits` significant digits, 6 or more, each followed by `ending`.

    A number is a head and a tail of three digits. `plain` is the definition, and writes the awkward ones.
    """

    def __init__(self, digits: int, plain: Callable[[Floats], Iterable[str]], ending: str) -> None:
        self._digits, self._plain, self._ending = digits, plain, ending
        self._heads_each: int = 10**digits // _TAILS
        size = (_HIGHEST_EXPONENT - _LOWEST_EXPONENT + 1) * self._heads_each
        self._heads, self._has_head = np.full(size, "", object), np.zeros(size, np.bool_)
        self._tails = texts(f"{tail:03}".rstrip("0") + ending for tail in range(_TAILS))

    def pieces(self, numbers: Floats) -> tuple[Texts, Texts]:
        usual = np.clip(numbers, 10.0**_LOWEST_EXPONENT, 10.0 ** (_HIGHEST_EXPONENT + 1))
        exponents = np.clip(np.floor(np.log10(usual)), _LOWEST_EXPONENT, _HIGHEST_EXPONENT)
        scaled = usual * 10.0 ** (self._digits - 1 - exponents)
        whole = np.round(scaled)
        heads, tails = np.divmod(whole.astype(np.int64), _TAILS)
        # A clipped number has a tail of 0 too. Close to a half, the product's own rounding could decide.
        awkward = (tails == 0) | (np.abs(scaled - whole) > 0.4999)
        heads += (exponents.astype(np.int64) - _LOWEST_EXPONENT) * self._heads_each
        heads[awkward] = 0
        for head in np.unique(heads[~self._has_head[heads]]).tolist():
            self._heads[head], self._has_head[head] = self._head(head), True
        first, second = self._heads[heads], self._tails[tails]
        first[awkward], second[awkward] = texts(self._plain(numbers[awkward])), self._ending
        return first, second

    def _head(self, place: int) -> str:
        step, head = divmod(place, self._heads_each)
        exponent, figures = step + _LOWEST_EXPONENT, str(head)
        if exponent < 0:
            return "0." + "0" * (-1 - exponent) + figures
        return f"{figures[: exponent + 1]}.{figures[exponent + 1 :]}"
