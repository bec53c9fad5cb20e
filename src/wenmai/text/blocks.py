"""Blocks or sentences as arrays."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple, Self

import numpy as np

from wenmai.core.arrays import Ints, bounds_of
from wenmai.core.document import Block, Role

_ROLES = tuple(Role)
ROLE_NUMBERS = {role: number for number, role in enumerate(_ROLES)}


class BlockTable(NamedTuple):
    """Those of several documents, one after another."""

    starts: Ints
    ends: Ints
    roles: Ints  # by ROLE_NUMBERS
    bounds: Ints  # where each document's begin, and then where the last one's end

    @classmethod
    def of(cls, each: Sequence[Sequence[Block]], shifts: Ints | None = None) -> Self:
        """With each document's offsets moved by its shift, if any."""
        bounds = bounds_of(map(len, each))
        fields: list[Any] = list(chain.from_iterable(chain.from_iterable(each)))
        starts, ends = (np.array(fields[side::3], np.intp) for side in (0, 1))
        if shifts is not None:
            moved = shifts[: len(each)].repeat(np.diff(bounds))
            starts, ends = starts + moved, ends + moved
        roles = np.frombuffer(bytes(map(ROLE_NUMBERS.__getitem__, fields[2::3])), np.uint8)
        return cls(starts, ends, roles, bounds)


def as_blocks(starts: Ints, ends: Ints, roles: Ints) -> list[Block]:
    fields = zip(starts.tolist(), ends.tolist(), map(_ROLES.__getitem__, roles.tolist()), strict=True)
    # The generated constructor of a named tuple takes twice as long.
    return list(map(tuple.__new__, repeat(Block), fields))
