"""One of pdfium's functions, called for each of a page's characters or objects.

A checked ctypes call from a Python loop takes most of a microsecond, and pdfium's own work a hundredth of
that. So `map` makes the calls, their arguments are ready beforehand, and the answers come back as an array.
"""

import ctypes
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_ROWS = 1024  # calls at a time


def unchecked(function: Any, result: Any = None) -> Any:
    """The same function without converting arguments or releasing the GIL."""
    plain: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    plain.argtypes = None
    return plain


def pointers(addresses: Iterable[int]) -> list[Any]:
    """As arguments. An unchecked function would cut a bare address to 32 bits."""
    return list(map(ctypes.c_void_p.from_param, addresses))


def returned(function: Any, *arguments: Iterable[Any], dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """What each call returns. The arguments are as for `map`."""
    return np.fromiter(map(function, *arguments), dtype)


def filled(
    function: Any, items: Sequence[Any], dtype: type, width: int, outputs: int, holder: Any = None
) -> NDArray[Any]:
    """A row of `width` numbers from each call of `function([holder,] item, *pointers)`.

    There are `outputs` pointers: one for a structure, or one for each number. A call that fails leaves -1.
    """
    rows: NDArray[Any] = np.empty((len(items), width), dtype)
    scratch, places = _outputs(dtype, width, outputs)
    holders = [] if holder is None else [repeat(holder)]
    for start in range(0, len(items), _ROWS):
        some = items[start : start + _ROWS]
        scratch[: len(some)] = -1
        deque(map(function, *holders, some, *places), maxlen=0)
        rows[start : start + _ROWS] = scratch[: len(some)]
    return rows


@cache
def _outputs(dtype: type, width: int, outputs: int) -> tuple[NDArray[Any], list[list[Any]]]:
    """Memory to write to, and each pointer into each row. Threads share it, as only one may be in pdfium."""
    scratch: NDArray[Any] = np.empty((_ROWS, width), dtype)
    memory = (ctypes.c_char * scratch.nbytes).from_buffer(scratch.data)
    starts = (
        range(output * scratch.itemsize, scratch.nbytes, scratch.strides[0]) for output in range(outputs)
    )
    return scratch, [list(map(ctypes.byref, repeat(memory), offsets)) for offsets in starts]
