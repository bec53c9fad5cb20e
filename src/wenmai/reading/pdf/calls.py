"""One of pdfium's functions, called for each of a page's characters or objects.

A checked ctypes call from a Python loop takes most of a microsecond, and pdfium's own work a hundredth of
that. So `map` makes the calls, with their arguments ready beforehand. A process that has made many of them
hands the loop to a kernel, which is ten times quicker again but slow to load.
"""

import ctypes
from collections import deque
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import cycle, islice, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Ints

CALLS_BEFORE_KERNEL = 100_000  # about one paper
_ROWS = 1024  # calls at a time
_start_of = (ctypes.c_char * 0).from_buffer  # of an array, and quicker than its `ctypes`

as_pointer = ctypes.c_void_p.from_param  # an unchecked function would cut a bare address to 32 bits


def unchecked(function: Any, result: Any = None) -> Any:
    """The same function without converting arguments or releasing the GIL."""
    plain: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    plain.argtypes = None
    return plain


def address_of(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents)


class Outputs(NamedTuple):
    """The numbers that a function writes: through a pointer each, or through one to a structure."""

    dtype: type
    width: int
    pointers: int


_NO_OUTPUTS = Outputs(np.int64, 0, 0)


class Calls:
    """`function(address[, index], *outputs)` for arrays of addresses, of indices or of both.

    The answer is a row of the `outputs` for each call, which are -1 if it failed, or else what each returned.
    Only one thread may be in pdfium at a time, and so in here.
    """

    made = 0

    def __init__(self, function: Any, outputs: Outputs | None = None) -> None:
        self._outputs = outputs
        self._returns_int = function.restype in (ctypes.c_int, ctypes.c_uint)  # rather than an address
        self._function = unchecked(
            function, None if outputs else ctypes.c_int if self._returns_int else ctypes.c_ssize_t
        )
        self._address = ctypes.cast(function, ctypes.c_void_p)

    def __call__(self, addresses: int | Ints, indices: Ints | None = None) -> NDArray[Any]:
        count = len(addresses if indices is None else indices)  # type: ignore[arg-type]
        Calls.made += count
        if are_cheap():
            return self._by_kernel(addresses, indices, count)
        firsts = (
            repeat(as_pointer(addresses))
            if isinstance(addresses, int)
            else map(as_pointer, addresses.tolist())
        )
        arguments: list[Iterable[Any]] = [firsts] if indices is None else [firsts, iter(indices.tolist())]
        if not self._outputs:
            return np.fromiter(map(self._function, *arguments), np.int64, count)
        rows: NDArray[Any] = np.empty((count, self._outputs.width), self._outputs.dtype)
        scratch, places = self._scratch
        calls = map(self._function, *arguments, *map(cycle, places))
        for start in range(0, count, _ROWS):
            scratch[: count - start] = -1
            deque(islice(calls, _ROWS), maxlen=0)
            rows[start : start + _ROWS] = scratch[: count - start]
        return rows

    @cached_property
    def _scratch(self) -> tuple[NDArray[Any], list[list[Any]]]:
        """Memory to write to, and each pointer into each of its rows."""
        dtype, width, pointers = self._outputs or _NO_OUTPUTS
        scratch: NDArray[Any] = np.empty((_ROWS, width), dtype)
        memory = (ctypes.c_char * scratch.nbytes).from_buffer(scratch.data)
        offsets = (
            range(each * scratch.itemsize, scratch.nbytes, scratch.strides[0]) for each in range(pointers)
        )
        return scratch, [list(map(ctypes.byref, repeat(memory), each)) for each in offsets]

    def _by_kernel(self, addresses: int | Ints, indices: Ints | None, count: int) -> NDArray[Any]:
        dtype, width, _ = self._outputs or _NO_OUTPUTS
        rows: NDArray[Any] = np.empty((count, width), dtype)
        rows.fill(-1)
        results: NDArray[Any] = np.empty(count, np.int64)
        if count:
            _kernel()(
                self._address,
                np.asarray(addresses, np.int64).tobytes(),
                None if indices is None else np.asarray(indices, np.int64).tobytes(),
                _start_of(results.data),
                _start_of(rows.data),
                count,
                not isinstance(addresses, int),
                width * rows.itemsize,
                rows.itemsize,
            )
        if self._outputs:
            return rows
        return results.astype(np.int32).astype(np.int64) if self._returns_int else results


def are_cheap() -> bool:
    """Whether the kernel makes the calls now. Working out which to spare then costs more than they do."""
    return Calls.made > CALLS_BEFORE_KERNEL and _kernel() is not None


@cache
def _kernel() -> Any:
    try:
        from wenmai.reading.pdf.call_kernel import CALL_EACH
    except (ImportError, OSError, RuntimeError):  # a broken LLVM must not make every later file look damaged
        return None
    return unchecked(CALL_EACH)
