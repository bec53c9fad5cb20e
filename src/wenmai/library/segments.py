"""The catalog's record of a segment, the segment's file, and which segments to merge."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Flags, Ints
from wenmai.core.messages import Message
from wenmai.index import DamagedSegmentError, Segment

PATTERN = "[0-9][0-9][0-9][0-9][0-9][0-9]*.segment"


class SegmentRecord(NamedTuple):
    number: int
    first: int  # the number of its first document
    documents: int
    size: int
    checksum: int
    packed_members: bytes

    @property
    def name(self) -> str:
        return file_name(self.number)

    def members(self) -> Ints:
        """Its documents' numbers in the catalog. They rise, within a segment and from one to the next."""
        try:
            return np.frombuffer(zlib.decompress(self.packed_members), "<i8").cumsum()
        except zlib.error:
            raise DamagedSegmentError(self.name, Message("index.bad_members")) from None

    def live(self, removed: list[int]) -> Flags:
        return ~np.isin(self.members(), removed) if removed else np.ones(self.documents, np.bool_)

    def open(self, folder: Path) -> Segment:
        path = folder / self.name
        try:
            size, segment = path.stat().st_size, Segment.open(path)
        except FileNotFoundError:
            raise DamagedSegmentError(self.name, Message("index.missing_file")) from None
        if (size, segment.size) != (self.size, self.documents):
            raise DamagedSegmentError(self.name, Message("index.wrong_file"))
        return segment


def file_name(number: int) -> str:
    return f"{number:06}.segment"


def pack_members(numbers: Ints) -> bytes:
    return zlib.compress(np.diff(numbers, prepend=0).astype("<i8").tobytes())


# Removing a document rewrites its segment, so this bounds the time that takes.
LARGEST_BYTES = 2**26

# A segment is merged with those after it once they weigh this many times as much.
WHILE_INDEXING = 8.0
AT_REST = 0.5  # sizes then fall by a factor of about 3, and segments are few
ALWAYS = 0.0

# A write that goes on waits until this many are to be merged, so that it merges most postings once.
WIDEST = 64
# Merging large segments would hold up the end of a write, and spare a search little. So a few stay apart.
LARGE_BYTES, FEW = 2**20, 12


def plan_merges(sizes: Sequence[int], factor: float, *, more_to_come: bool = False) -> list[range]:
    """The segments in groups, in order. A group of one is not merged.

    Only neighbours are grouped, so that each segment holds one range of the catalog's numbers.
    """
    groups, start = [], 0
    while start < len(sizes):
        end, later = start + 1, 0
        while end < len(sizes) and sizes[start] + later + sizes[end] <= LARGEST_BYTES:
            later += sizes[end]
            end += 1
        if end < len(sizes):  # the group is full, so waiting gains nothing
            stays = later < min(factor, AT_REST) * sizes[start]
        elif more_to_come:
            stays = end - start < WIDEST or later < factor * sizes[start]
        else:
            is_among_few = sizes[start] >= LARGE_BYTES and sum(s >= LARGE_BYTES for s in sizes[start:]) <= FEW
            stays = later < factor * sizes[start] or (is_among_few and factor != ALWAYS)
        groups.append(range(start, start := start + 1 if stays else end))
    if more_to_come and sum(len(group) for group in groups if len(group) > 1) < WIDEST:
        return [range(place, place + 1) for place in range(len(sizes))]
    return groups
