"""Which segments to merge. Only neighbours are, so each segment keeps one stretch of the catalog."""

from collections.abc import Sequence

# Removing a document rewrites its segment, so this bounds the time that takes.
LARGEST_BYTES = 2**26

# A segment is merged with those after it once they weigh this many times as much.
WHILE_INDEXING = 8.0
AT_REST = 0.5  # sizes then fall by a factor of about 3, and segments are few
ALWAYS = 0.0

# A write that goes on waits for this many, or for `LARGEST_BYTES`, so that it merges most postings once.
WIDEST = 64


def plan_merges(sizes: Sequence[int], factor: float, *, more_to_come: bool = False) -> list[range]:
    """The segments in groups, in order. A group of one is not merged."""
    groups, start = [], 0
    while start < len(sizes):
        end, later = start + 1, 0
        while end < len(sizes) and sizes[start] + later + sizes[end] <= LARGEST_BYTES:
            later += sizes[end]
            end += 1
        can_wait = more_to_come and end == len(sizes) and end - start < WIDEST
        if can_wait or later < factor * sizes[start]:
            end = start + 1
        groups.append(range(start, end))
        start = end
    return groups
