"""Blocks or sentences as arrays."""

from collections.abc import Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from wenmai.core.arrays import Ints, bounds_of
from wenmai.core.document import Block, Role, Span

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
        numbers = map(ROLE_NUMBERS.__getitem__, map(itemgetter(2), chain.from_iterable(each)))
        return cls(
            *spans_of(each, shifts), np.frombuffer(bytes(numbers), np.uint8), bounds_of(map(len, each))
        )


def spans_of(each: Sequence[Sequence[Block | Span]], shifts: Ints | None = None) -> tuple[Ints, Ints]:
    """The starts and ends of several documents' blocks, with each document's moved by its shift, if any."""
    blocks = list(chain.from_iterable(each))
    starts, ends = (np.fromiter(map(itemgetter(side), blocks), np.intp, len(blocks)) for side in (0, 1))
    if shifts is None:
        return starts, ends
    moved = shifts[: len(each)].repeat(np.fromiter(map(len, each), np.intp, len(each)))
    return starts + moved, ends + moved


def as_blocks(starts: Ints, ends: Ints, roles: Ints) -> list[Block]:
    fields = zip(starts.tolist(), ends.tolist(), map(_ROLES.__getitem__, roles.tolist()), strict=True)
    # The generated constructor of a named tuple takes twice as long.
    return list(map(tuple.__new__, repeat(Block), fields))
