"""The loop of `calls.Calls`, compiled."""

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Ints
from wenmai.runtime.jit import call_at, kernel


@kernel
def call_each(
    function: int, addresses: Ints, indices: Ints, rows: NDArray[np.uint8], step: int, results: Ints
) -> None:
    """One address may serve all. Each call also gets pointers into its row, `step` bytes apart."""
    for call in range(len(results)):
        address = addresses[min(call, len(addresses) - 1)]
        at = np.int64(rows.ctypes.data) + call * rows.shape[1]
        if len(indices):
            found = call_at(function, address, indices[call], at, at + step, at + 2 * step, at + 3 * step)
        else:
            found = call_at(function, address, at, at + step, at + 2 * step, at + 3 * step, 0)
        results[call] = found
