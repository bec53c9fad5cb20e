"""What each sentence shares with the others of its document: terms, and pairs of neighbouring words."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import (
    Flags,
    Floats,
    Ints,
    changes,
    distinct,
    pieces,
    run_numbers,
    stable_order,
    sums_by,
)
from wenmai.summaries.candidates import Part, SentenceTable
from wenmai.vectors.counts import TermMatrix

_BITS = 63  # in an integer that is not negative


class Shared(NamedTuple):
    """For each row."""

    # Its summed inner products with its document's later rows, with the earlier, and with all of them
    # divided by their place.
    later: Floats
    earlier: Floats
    opening: Floats
    spread: Floats  # the sum of the logarithms of how many rows hold each of its terms
    new: Floats  # how many of its terms no earlier row holds


def shared_terms(table: SentenceTable) -> Shared:
    """By running sums down each column, so in linear time."""
    found = Shared(*(np.zeros(len(table)) for _ in Shared._fields))
    recurs, fading = table.frequencies > 1, 1.0 + table.places
    sums, early_sums, done = np.zeros((3, table.width))

    def recurring() -> Iterator[Part]:
        """A term that one row alone holds adds nothing to a product."""
        for rows, vectors in table.parts():
            found.new[rows] = np.bincount(vectors.rows, minlength=vectors.size)
            kept = np.flatnonzero(recurs.take(vectors.columns))
            fields = vectors.rows.take(kept), vectors.columns.take(kept), vectors.values.take(kept)
            yield Part(rows, TermMatrix(vectors.size, vectors.terms, *fields))

    whole = [] if table.outline.is_cut_up else list(recurring())
    for rows, vectors in whole or recurring():
        np.add.at(sums, vectors.columns, vectors.values)
        np.add.at(early_sums, vectors.columns, vectors.values / fading[rows].take(vectors.rows))
    for rows, vectors in whole or recurring():
        columns, values = vectors.columns, vectors.values
        before, is_first = _sums_above(vectors, (table.bounds - rows.start).clip(0, vectors.size))
        carried = done.take(columns)
        before += carried
        np.add.at(done, columns, values)
        early = values / fading[rows].take(vectors.rows)
        found.later[rows] = vectors.row_sums(values * (sums.take(columns) - values - before))
        found.earlier[rows] = vectors.row_sums(values * before)
        found.opening[rows] = vectors.row_sums(values * (early_sums.take(columns) - early))
        found.spread[rows] = vectors.row_sums(np.log(table.frequencies.take(columns)))
        found.new[rows] -= vectors.row_sums(1.0 * ~(is_first & (carried == 0)))
    return found


def _sums_above(vectors: TermMatrix, bounds: Ints) -> tuple[Floats, Flags]:
    """For each entry, the sum of those above it in its column, and whether there is none."""
    by_term = stable_order(vectors.columns)
    values = vectors.values.take(by_term)
    running = values.copy()
    # The sum restarts for each document, so that its rounding does not depend on the rest of the batch.
    for first, end in pairwise(vectors.rows.searchsorted(bounds).tolist()):
        if first < end:
            np.add.accumulate(own := running[first:end], out=own)
    running -= values
    firsts = np.flatnonzero(changes(vectors.columns.take(by_term)))
    above, is_first = np.empty(len(values)), np.zeros(len(values), np.bool_)
    above[by_term] = running - running.take(firsts).take(run_numbers(firsts, len(values)))
    is_first[by_term.take(firsts)] = True
    return above, is_first


def repeated_pairs(table: SentenceTable) -> tuple[Floats, Floats]:
    """How widely each sentence's pairs of neighbouring words recur: those with no stop word, and with one."""
    keys = table.width + len(table.entry_columns)
    # A pair with a word that one row alone holds adds nothing.
    recurs = np.append(table.frequencies > 1, np.ones(len(table.entry_columns), np.bool_))
    bits = keys.bit_length()

    def pairs_in(rows: slice) -> tuple[Ints, Ints]:
        """Each row's distinct pairs, sorted, and their rows."""
        owners, words = table.words_of(rows)
        is_term, usable = words < table.width, recurs.take(words)
        kept = np.flatnonzero(
            (owners[1:] == owners[:-1]) & (is_term[1:] | is_term[:-1]) & usable[1:] & usable[:-1]
        )
        pairs, owners = words.take(kept) << bits | words[1:].take(kept), owners.take(kept)
        if 2 * bits + (row_bits := (rows.stop - rows.start).bit_length()) > _BITS:
            pairs, owners = np.unique(np.stack((pairs, owners)), axis=1)
            return pairs, owners
        both = distinct(pairs << row_bits | owners)
        return both >> row_bits, both & (1 << row_bits) - 1

    if table.outline.is_cut_up:
        again = _again(pairs_in(rows)[0] for rows in table.stretches)
    plain, with_stop = np.zeros((2, len(table)))
    for rows in table.stretches:
        pairs, owners = pairs_in(rows)
        sizes = np.diff(firsts := np.flatnonzero(changes(pairs)), append=len(pairs))
        pairs, counts = pairs.take(firsts), sizes
        if table.outline.is_cut_up:
            counts = 1 + again.searchsorted(pairs, "right") - again.searchsorted(pairs)
        numbers = run_numbers(firsts, len(owners))
        has_stop, spread = np.maximum(pairs >> bits, pairs & (1 << bits) - 1) >= table.width, np.log(counts)
        for sums, own in ((plain, ~has_stop), (with_stop, has_stop)):
            sums[rows] = sums_by(owners, (spread * own).take(numbers), rows.stop - rows.start)
    return plain, with_stop


def _again(parts: Iterable[Ints]) -> Ints:
    """The values in order, less the first of each."""
    held = bytearray()
    for part in parts:
        held += part.astype(np.int64, copy=False).data
    values, size = np.frombuffer(held, np.int64), 0
    values.sort()
    is_again = ~changes(values)
    for piece in pieces(len(values)):  # in place, as they are many
        kept = values[piece][is_again[piece]]
        values[size : (size := size + len(kept))] = kept
    return values[:size]
