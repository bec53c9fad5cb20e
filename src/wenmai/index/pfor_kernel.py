"""Runs of a PForDelta stream, read straight from a segment's bytes. `PForDelta.decode` is the definition."""

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.index.codecs import BLOCK, BYTES_PER_BIT, HEADER
from wenmai.runtime.jit import kernel

_WIDEST = 32


@kernel
def read_runs(data: Ints, edges: Ints, starts: Ints, sizes: Ints, block: Ints, values: Ints) -> int:
    """Fill in the runs end to end, and count their values: -1 if a block is malformed."""
    done, decoded = 0, -1
    for run in range(len(starts)):
        at, end = starts[run], starts[run] + sizes[run]
        while at < end:
            number, first = at // BLOCK, at % BLOCK
            if number != decoded:
                if number + 1 >= len(edges) or not _decode(data[edges[number] : edges[number + 1]], block):
                    return -1
                decoded = number
            count = min(BLOCK - first, end - at)
            for place in range(count):
                values[np.uint64(done + place)] = block[np.uint64(first + place)]
            at, done = at + count, done + count
    return done


@kernel
def _decode(data: Ints, block: Ints) -> bool:
    if len(data) < HEADER:
        return False
    width, high_bytes, exceptions = np.int64(data[0]) & 63, (np.int64(data[0]) >> 6) + 1, np.int64(data[1])
    if width > _WIDEST or len(data) != HEADER + width * BYTES_PER_BIT + exceptions * (1 + high_bytes):
        return False
    at, mask = HEADER, (1 << width) - 1
    bits = held = np.int64(0)
    for place in range(BLOCK):
        if held < width:  # a block's bits fill whole words of four bytes
            for byte in range(4):
                bits |= np.int64(data[np.uint64(at + byte)]) << held + 8 * byte
            at, held = at + 4, held + 32
        block[place] = bits & mask
        bits, held = bits >> width, held - width
    for _ in range(exceptions):
        if data[at] >= BLOCK:
            return False
        for byte in range(high_bytes):
            block[data[at]] |= np.int64(data[at + 1 + byte]) << width + 8 * byte
        at += 1 + int(high_bytes)
    return True
