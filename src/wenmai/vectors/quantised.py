"""Dense vectors at one byte a dimension, and exact search over them.

A row's *codes* are its values scaled so that the largest is ±127, and rounded. A cosine needs only the
direction, so no scale is kept. Products of codes are summed as whole numbers, so a cosine is the same
in any order of summing, on any path and with any number of threads.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Floats, Ints

Codes: TypeAlias = NDArray[np.int8]

_LARGEST = 127
# Up to this many products of codes sum exactly in float32, which BLAS does quickest.
_EXACT_IN_FLOAT32 = 2**24 // 128**2
_CACHED_VALUES = 1 << 17
# NumPy scans this many codes in the time that it takes to load Numba.
MOST_PLAIN_CODES = 1_000_000_000
# Below this many, the rest of a query takes longer than NumPy's scan.
_FEWEST_FOR_KERNEL = 10_000_000


def quantise(vectors: Floats) -> Codes:
    """The codes of one vector, or of each row. A vector of zeros stays one, and is near nothing."""
    values = np.asarray(vectors, np.float32)
    peaks = np.abs(values).max(axis=-1, keepdims=True, initial=0)
    codes: Codes = np.rint(values / np.where(peaks > 0, peaks, 1) * _LARGEST).astype(np.int8)
    return codes


class QuantisedRows:
    """Rows of codes, which may be mapped from a file. Keep it: it remembers their lengths."""

    def __init__(self, codes: Codes, scales: Floats | None = None) -> None:
        self.codes = np.ascontiguousarray(codes)
        if scales is not None:
            self.scales = scales
        self._scanned = 0

    def __len__(self) -> int:
        return len(self.codes)

    def cosines(self, vector: Floats) -> Floats:
        """Each row's cosine with a vector, which is quantised too."""
        query = quantise(vector)
        cosines: Floats = self._products(query)
        cosines *= self.scales
        cosines *= _inverse_lengths(query[None])[0]
        return cosines

    def nearest(self, vector: Floats, k: int, among: Flags | None = None) -> tuple[Ints, Floats]:
        """The `k` nearest rows, of all or `among` some, and their cosines. Ties go to the earlier."""
        cosines = self.cosines(vector)
        rows = highest(cosines, k) if among is None else highest(np.where(among, cosines, -np.inf), k)
        rows = rows if among is None else rows[among[rows]]
        return rows, cosines[rows]

    def vectors(self, rows: Ints | slice) -> Floats:
        """These rows as unit vectors."""
        codes = self.codes[rows]
        return codes * _inverse_lengths(codes)[:, None]

    @cached_property
    def scales(self) -> Floats:
        """One over each row's length."""
        return _inverse_lengths(self.codes)

    def _products(self, query: Codes) -> Floats:
        is_worth_it = self._scanned >= MOST_PLAIN_CODES and self.codes.size >= _FEWEST_FOR_KERNEL
        self._scanned += self.codes.size
        if not is_worth_it:
            return plain_products(self.codes, query)
        from wenmai.vectors.quantised_kernel import products

        return products(self.codes, query)


def highest(scores: Floats, k: int) -> Ints:
    """The places of the `k` highest scores, best first. Ties go to the earlier."""
    if len(scores) <= k:
        return np.argsort(-scores, kind="stable")
    # The k-th of a sample is no higher than the k-th of all, and leaves few to sort.
    sample = scores[:: max(1, int((len(scores) / k) ** 0.5))]
    places = np.flatnonzero(scores >= np.partition(sample, -k)[-k])
    return places[np.argsort(-scores[places], kind="stable")[:k]]


def plain_products(codes: Codes, query: Codes) -> Floats:
    """Each row's product with the query, in NumPy alone."""
    products = np.empty(len(codes), np.float32)
    for rows, values in _as_floats(codes):
        products[rows] = np.vecdot(values, query.astype(values.dtype))
    return products


def _inverse_lengths(codes: Codes) -> Floats:
    squares = np.empty(len(codes), np.float32)
    for rows, values in _as_floats(codes):
        squares[rows] = np.vecdot(values, values)
    return 1 / np.sqrt(np.maximum(squares, 1))


def _as_floats(codes: Codes) -> Iterator[tuple[slice, Floats]]:
    """The rows a few at a time, in one buffer that stays in cache."""
    count, dimensions = codes.shape
    step = max(1, _CACHED_VALUES // max(1, dimensions))
    kind = np.float32 if dimensions <= _EXACT_IN_FLOAT32 else np.float64
    buffer = np.empty((min(step, count), dimensions), kind)
    for start in range(0, count, step):
        values = buffer[: count - start]
        np.copyto(values, codes[start : start + step])
        yield slice(start, start + step), values


def cosine_table(rows: Codes, columns: Codes) -> Floats:
    """The cosine of each row of one set of codes with each of another."""
    kind = np.float32 if rows.shape[1] <= _EXACT_IN_FLOAT32 else np.float64
    products = np.matmul(rows, columns.T, dtype=kind)
    return np.asarray(products * _inverse_lengths(rows)[:, None] * _inverse_lengths(columns))
