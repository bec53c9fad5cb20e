"""Which of many documents' few best phrases repeat a better one, by arrays.

`choosing._without_repeats` is the definition. Here a set of a document's phrases is an integer, with a bit
for each rank, and all the documents take each step together.
"""

from itertools import pairwise

import numpy as np

from wenmai.core.arrays import Flags, Ints, owners_of, runs_of, spread, stable_order
from wenmai.keywords.phrases import Phrases

MOST_RANKS = 63


def unrepeated(ranked: Phrases, bounds: Ints, units: Ints, most_overlap: float) -> Flags:
    """Those that neither hold, lie within nor mostly overlap one that is kept before them.

    `bounds` part the documents' phrases, and `units` has each phrase's units and then a 0.
    """
    documents, count = owners_of(bounds), len(bounds) - 1
    ranks = np.arange(len(ranked)) - bounds.take(documents)
    bits, steps = 1 << ranks, int(ranks.max(initial=0)) + 1
    # A row for each rank, and a column for each document.
    cells, nested, counts = ranks * count + documents, *np.zeros((2, steps, count), np.int64)
    nested.ravel()[cells], counts.ravel()[cells] = _nested(units, documents, bits), ranked.counts

    owners, overlapped = _overlaps(ranked, bits)
    order = stable_order(ranks.take(owners))
    owners, overlapped = owners.take(order), overlapped.take(order)
    columns, kept = documents.take(owners), np.zeros(count, np.int64)
    for rank, (first, end) in enumerate(pairwise(ranks.take(owners).searchsorted(range(steps + 1)).tolist())):
        is_kept = nested[rank] & kept == 0
        if end > first:
            own = columns[first:end]
            hit = own.compress(overlapped[first:end] & kept.take(own))
            is_kept &= np.bincount(hit, minlength=count) <= most_overlap * counts[rank]
        kept |= is_kept * (1 << rank)
    found: Flags = kept.take(documents) & bits != 0
    return found


def _nested(units: Ints, documents: Ints, bits: Ints) -> Ints:
    """For each phrase, those of its document that it holds or lies within."""
    ends = np.flatnonzero(units == 0)
    bounds = np.append(0, ends + 1)
    phrase_at, places = owners_of(bounds), np.flatnonzero(units != 0)
    order, runs = runs_of(units.take(places), documents.take(phrase_at.take(places)))
    places, sizes = places.take(order), np.diff(runs, append=len(order))
    # Each phrase is sought wherever else its document has its first unit.
    opening = np.flatnonzero(units.take(places - 1) == 0)
    own = np.arange(len(runs)).repeat(sizes).take(opening)
    sizes = sizes.take(own)
    here, there = places.take(opening).repeat(sizes), places.take(spread(runs.take(own), sizes))
    going, found = np.flatnonzero(here != there), np.zeros(len(bits), np.int64)
    while len(going):
        here, there = here.take(going) + 1, there.take(going) + 1
        wanted = units.take(here)
        whole = np.flatnonzero(wanted == 0)
        inner, outer = phrase_at.take(here.take(whole)), phrase_at.take(there.take(whole))
        np.bitwise_or.at(found, np.maximum(inner, outer), bits.take(np.minimum(inner, outer)))
        going = np.flatnonzero((wanted == units.take(there)) & (wanted != 0))
    return found


def _overlaps(ranked: Phrases, bits: Ints) -> tuple[Ints, Ints]:
    """For each occurrence of several words that overlaps better phrases of several: its phrase, and those."""
    occurrences = np.flatnonzero(ranked.by_occurrence(ranked.several))
    owners = ranked.by_occurrence(np.arange(len(ranked))).take(occurrences)
    lengths, own = ranked.lengths.take(owners), bits.take(owners)
    words, covering = spread(ranked.starts.take(occurrences), lengths), np.zeros(ranked.tokens.size, np.int64)
    np.bitwise_or.at(covering, words, own.repeat(lengths))
    better = np.bitwise_or.reduceat(covering.take(words), lengths.cumsum() - lengths) & own - 1
    held = np.flatnonzero(better != 0)
    return owners.take(held), better.take(held)
