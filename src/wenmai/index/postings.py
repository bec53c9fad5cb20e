"""Posting lists laid end to end, and the array operations on such runs."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Flags, Ints, bounds_of, spread

NOTHING: Ints = np.zeros(0, np.int64)


class Stream(StrEnum):
    """A field's numbers of one kind: every term's, in the lexicon's order."""

    DOCUMENTS = "documents"  # gaps
    COUNTS = "counts"  # less one
    POSITIONS = "positions"  # gaps within each document


class Postings(NamedTuple):
    documents: Ints
    counts: Ints
    positions: Ints = NOTHING  # `counts[i]` of them for each document in turn, if they were asked for


def to_gaps(values: Ints, sizes: Ints) -> Ints:
    """Rising runs as the number skipped before each value. A run's first value stays as it is."""
    gaps = values.astype(np.uint32)
    gaps[1:] -= gaps[:-1] + 1
    firsts = bounds_of(sizes)[:-1][sizes > 0]
    gaps[firsts] = values[firsts]
    return gaps


def from_gaps(gaps: Ints, sizes: Ints) -> Ints:
    values = gaps.astype(np.int64)
    values += 1
    firsts = bounds_of(sizes)[:-1][sizes > 0]
    if len(firsts):
        # Each run's first step also undoes the run before it, so one running sum serves them all.
        values[firsts[1:]] -= np.add.reduceat(values, firsts)[:-1]
        values[0] -= 1
    return values.cumsum(out=values)


def only_live(sizes: Ints, lists: Postings, live: Flags) -> tuple[Ints, Postings]:
    kept = live[lists.documents]
    if kept.all():
        return sizes, lists
    positions = lists.positions[np.repeat(kept, lists.counts)] if len(lists.positions) else NOTHING
    counts = lists.counts[kept] if len(lists.counts) else NOTHING
    return np.diff(bounds_of(kept)[bounds_of(sizes)]), Postings(lists.documents[kept], counts, positions)


def interleaved(sizes: Ints, lists: Postings) -> tuple[Ints, Postings]:
    """Several segments' lists for the same terms as one list a term. `sizes` has a row for each segment."""
    documents, counts, positions = lists
    if min(sizes.shape) > 1:
        starts = bounds_of(sizes.ravel())[:-1].reshape(sizes.shape)
        order = spread(starts.T.ravel(), sizes.T.ravel())
        if len(positions):
            edges = bounds_of(counts)
            firsts = edges[starts]
            positions = positions.take(spread(firsts.T.ravel(), (edges[starts + sizes] - firsts).T.ravel()))
        documents, counts = documents.take(order), counts.take(order) if len(counts) else NOTHING
    return sizes.sum(axis=0), Postings(documents, counts, positions)
