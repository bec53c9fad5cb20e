"""How every kernel is compiled, and the few operations that Numba's own loops cannot express.

Those are LLVM code. Most work on rows of 16-bit lanes, and keep in registers what a loop would keep in
memory. They name no instruction set: LLVM splits the vectors to fit the CPU. All arrays must be contiguous.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath, so sums keep their order and their rounding. Kernels allocate nothing, so they can do without
# Numba's runtime, whose atomic reference counts would be paid at each call from one kernel to another.
_compile = partial(numba.njit, nogil=True, error_model="numpy", _nrt=False)


class _LeanCache(FunctionCache):
    """Loads a cached kernel without first setting up Numba's whole compiler and SciPy.

    This is why `kernel` uses Numba's private parts. The public `cache=True` costs every large search a
    further 50 MiB and a quarter of a second, which is as long as finding the neighbours of 15,000 rows.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the result on disk where that is possible."""
    dispatcher: Any = _compile()(function)
    with suppress(RuntimeError):  # neither the install folder nor the user's cache folder can be written
        dispatcher._cache = _LeanCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)


LANES = 128
MASK_LANES, MASK_BYTES = 64, 128
# The side of the squares that are transposed at once: a cache line.
STRIP = 32

_SHORT, _INT, _LONG = ir.IntType(16), ir.IntType(32), ir.IntType(64)


def _operation(definition: Any) -> Callable[..., Any]:
    """Kernels call an operation without its first parameter, which is Numba's."""
    operation: Callable[..., Any] = intrinsic(definition)
    return operation


def _data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return context.make_array(array_type)(context, builder, array).data


def _vector_at(builder: Any, data: Any, offset: Any, lanes: int) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(_SHORT, lanes).as_pointer())


def _repeated(builder: Any, value: Any, lanes: int) -> Any:
    blank = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(blank, value, _INT(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(_INT, lanes)(None))


@_operation
def add_rows(
    _: Any, sums: Any, offset: Any, table: Any, words: Any, weights: Any, start: Any, stop: Any
) -> Any:
    """`sums[offset:][:LANES] += table[words[i]] * weights[i] >> 16` for `i` in `range(start, stop)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, table, words, weights = (
            _data(context, builder, signature.args[i], arguments[i]) for i in (0, 2, 3, 4)
        )
        narrow, wide = ir.VectorType(_SHORT, LANES), ir.VectorType(_INT, LANES)
        place = _vector_at(builder, sums, arguments[1], LANES)
        total = cgutils.alloca_once_value(builder, builder.load(place, align=2))  # type: ignore[no-untyped-call]
        with cgutils.for_range(builder, arguments[6], start=arguments[5]) as loop:
            word = builder.zext(builder.load(builder.gep(words, [loop.index])), _LONG)
            weight = _repeated(builder, builder.load(builder.gep(weights, [loop.index])), LANES)
            row = builder.load(_vector_at(builder, table, builder.mul(word, _LONG(LANES)), LANES), align=2)
            products = builder.mul(builder.zext(row, wide), builder.zext(weight, wide))
            terms = builder.trunc(builder.lshr(products, wide([16] * LANES)), narrow)
            builder.store(builder.add(builder.load(total), terms), total)
        builder.store(builder.load(total), place, align=2)

    return types.void(sums, types.int64, table, words, weights, types.int64, types.int64), generate


@_operation
def transpose_square(_: Any, source: Any, offset: Any, stride: Any, result: Any, result_offset: Any) -> Any:
    """`result[result_offset + j * LANES + i] = source.flat[offset + i * stride + j]` for i, j < `STRIP`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, result = (_data(context, builder, signature.args[i], arguments[i]) for i in (0, 3))
        offsets = [builder.add(arguments[1], builder.mul(arguments[2], _LONG(i))) for i in range(STRIP)]
        rows = [builder.load(_vector_at(builder, source, offset, STRIP), align=2) for offset in offsets]
        # A perfect shuffle rotates the bits of each position by one, so five of them swap row and column.
        half = STRIP // 2
        zipped = [i + side for i in range(STRIP) for side in (0, STRIP)]
        orders = [ir.VectorType(_INT, STRIP)(order) for order in (zipped[:STRIP], zipped[STRIP:])]
        for _ in range(half.bit_length()):
            rows = [builder.shuffle_vector(rows[i], rows[half + i], o) for i in range(half) for o in orders]
        for j, row in enumerate(rows):
            offset = builder.add(arguments[4], _LONG(j * LANES))
            builder.store(row, _vector_at(builder, result, offset, STRIP), align=2)

    return types.void(source, types.int64, types.int64, result, types.int64), generate


@_operation
def lanes_above(_: Any, sums: Any, offset: Any, bars: Any, bars_offset: Any, bar: Any) -> Any:
    """A mask of `MASK_LANES` bits: bit `i` says that `sums[offset + i] > min(bars[bars_offset + i], bar)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load(i: int) -> Any:
            data = _data(context, builder, signature.args[i], arguments[i])
            return builder.load(_vector_at(builder, data, arguments[i + 1], MASK_LANES), align=2)

        sums = load(0)
        above_own = builder.icmp_unsigned(">", sums, load(2))
        above_shared = builder.icmp_unsigned(">", sums, _repeated(builder, arguments[4], MASK_LANES))
        return builder.bitcast(builder.or_(above_own, above_shared), _LONG)

    return types.int64(sums, types.int64, bars, types.int64, types.uint16), generate


@_operation
def lanes_between(_: Any, values: Any, offset: Any, least: Any, most: Any) -> Any:
    """A mask of the `MASK_BYTES` from an offset: bit `i` says that `least <= values[offset + i] <= most`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = signature.args[0].dtype.bitwidth
        count, first = MASK_BYTES * 8 // bits, _data(context, builder, signature.args[0], arguments[0])
        kind = ir.VectorType(ir.IntType(bits), count)
        lanes = builder.load(builder.bitcast(builder.gep(first, [arguments[1]]), kind.as_pointer()), align=2)
        low, high = (_repeated(builder, builder.trunc(edge, kind.element), count) for edge in arguments[2:])
        between = builder.icmp_unsigned("<=", builder.sub(lanes, low), builder.sub(high, low))
        return builder.zext(builder.bitcast(between, ir.IntType(count)), _LONG)

    return types.int64(values, types.int64, types.int64, types.int64), generate


@_operation
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest bit set in a mask that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate


@_operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into cache. An index out of bounds does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        item = builder.gep(_data(context, builder, signature.args[0], arguments[0]), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        for_reading, to_keep, as_data = _INT(0), _INT(3), _INT(1)
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), for_reading, to_keep, as_data])

    return types.void(array, types.int64), generate
