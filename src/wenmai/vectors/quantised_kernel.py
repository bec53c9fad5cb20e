"""The scan of `quantised.py` as a kernel, on every core. It runs at the speed of memory."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from wenmai.core.arrays import Floats
from wenmai.runtime.jit import kernel
from wenmai.runtime.parallel import worker_count
from wenmai.vectors.quantised import Codes

# Threads take this many codes at a time, so that a busy core holds up little.
_STEP_CODES = 1 << 24
# More would only wait for memory.
_MOST_THREADS = 8


def products(codes: Codes, query: Codes) -> Floats:
    """What `plain_products` gives."""
    found = np.empty(len(codes), np.float32)
    step = max(1, _STEP_CODES // max(1, len(query)))
    steps = [slice(start, start + step) for start in range(0, len(codes), step)]
    # Numba compiles again for an array that is mapped read-only, so all are passed as such.
    fixed = codes.view(np.ndarray)
    fixed.flags.writeable = False
    with ThreadPoolExecutor(min(worker_count(None), _MOST_THREADS)) as threads:
        list(threads.map(lambda rows: _scan(fixed[rows], query, found[rows]), steps))
    return found


@kernel
def _scan(codes: Codes, query: Codes, found: Floats) -> None:
    for row in range(codes.shape[0]):
        total = np.int32(0)
        for place in range(codes.shape[1]):
            # Left to itself, Numba would sum in 64 bits, with half the lanes and no multiply-add.
            total = np.int32(total + np.int32(codes[row, place]) * np.int32(query[place]))
        found[row] = total
