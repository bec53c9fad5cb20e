"""Writing the files of segments. Several merges run side by side, each in a worker that writes a draft."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from deflate import crc32

from wenmai.core.arrays import Flags, Ints
from wenmai.index import merge_segments
from wenmai.index.codecs import is_built_in
from wenmai.library import disk, segments
from wenmai.library.segments import SegmentRecord
from wenmai.reading.sources import LIBRARY_CATALOG
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, map_in_order, worker_count

# Merging less than this would not repay starting workers.
_BYTES_FOR_WORKERS = 2**24


class Merge(NamedTuple):
    number: int  # of the new segment
    parts: list[tuple[SegmentRecord, Flags]]  # each with its live documents


def write_segment_file(
    folder: Path, number: int, pieces: Iterable[bytes], members: Ints, name: str | None = None
) -> SegmentRecord:
    size = checksum = 0

    def measured() -> Iterator[bytes]:
        nonlocal size, checksum
        for piece in pieces:
            size, checksum = size + len(piece), crc32(piece, checksum)
            yield piece

    # Whoever may read the catalog may read the segments, as with SQLite's own log.
    mode = (folder / LIBRARY_CATALOG).stat().st_mode
    disk.write_synced(folder / (name or segments.file_name(number)), measured(), mode)
    return SegmentRecord(
        number, int(members[0]), len(members), size, checksum, segments.pack_members(members)
    )


def write_merged(folder: Path, merges: Sequence[Merge], codec: str, jobs: Jobs) -> list[SegmentRecord]:
    """The files are on this machine, so its own cores stand in for a cluster."""
    sizes = [sum(record.size for record, _ in merge.parts) for merge in merges]
    # A worker that is not a fork knows no codec that the program has registered.
    if sum(sizes) - max(sizes, default=0) < _BYTES_FOR_WORKERS or not is_built_in(codec):
        return [_merged(folder, codec, merge) for merge in merges]
    work, records = partial(_draft, folder, codec), []
    drafts = map_in_order(work, merges, jobs=worker_count(jobs), weight=lambda _: BATCH_WEIGHT, slow=True)
    for name, record in list(drafts):
        disk.rename_synced(folder / name, folder / record.name)
        records.append(record)
    return records


def _draft(folder: Path, codec: str, merge: Merge) -> tuple[str, SegmentRecord]:
    """Under a name of its own, as a worker may briefly outlive a killed writer. The next one deletes it."""
    name = segments.file_name(merge.number).replace(".", f"-{os.urandom(8).hex()}.")
    return name, _merged(folder, codec, merge, name)


def _merged(folder: Path, codec: str, merge: Merge, name: str | None = None) -> SegmentRecord:
    opened = [record.open(folder) for record, _ in merge.parts]
    pieces = merge_segments(opened, [live for _, live in merge.parts], codec)
    members = np.concatenate([record.members()[live] for record, live in merge.parts])
    return write_segment_file(folder, merge.number, pieces, members, name)
