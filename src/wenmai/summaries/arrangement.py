"""Scores adjusted so that the best sentences, however many are taken, read as one summary."""

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, best_first_within, changes, owners_of
from wenmai.core.document import Role
from wenmai.summaries.candidates import SentenceTable

_PARTS = 8  # sections that start in the same one of this many parts of a text count as one
_LEAST_SECTIONS, _LEAST_SENTENCES = 3, 20
_LEAST_UNBROKEN = 80  # sentences
_CROWDING = 4.0  # what a sentence loses, times the logarithm of its rank in its section
_STEP = 0.01
_LONGEST_CHAIN = 3
_MOST_LOST = 15.0


def main_sections(table: SentenceTable) -> Ints:
    """The rows at which main sections begin, and then where the last one ends.

    A long text with no heading after its start, such as a speech, is cut into equal parts.
    """
    headings = table.outline.sentences_with(Role.HEADING).cumsum()[table.sentences]
    after_a_heading = changes(headings) & (table.places > 0)
    unbroken = (table.means(after_a_heading) == 0) & (table.sizes >= _LEAST_UNBROKEN)
    starts = np.flatnonzero(after_a_heading | unbroken | (table.places == 0))
    parts = table.documents[starts] * _PARTS + _PARTS * table.places[starts] // table.sizes[starts]
    return np.append(starts[changes(parts)], len(table))


def spread_over_sections(table: SentenceTable, totals: Floats) -> Floats:
    """In a long text, a section's further sentences give way to the other sections' best."""
    bounds = main_sections(table)
    sections = np.diff(bounds.searchsorted(table.bounds))[table.documents]
    in_abstract = table.outline.sentences_with(Role.ABSTRACT)[table.sentences]
    applies = (sections >= _LEAST_SECTIONS) & (table.sizes >= _LEAST_SENTENCES) & ~in_abstract
    if not applies.any():
        return totals
    ranks = np.empty(len(table), np.intp)
    ranks[best_first_within(totals, bounds)] = np.arange(len(table)) - bounds[owners_of(bounds)]
    return np.asarray(totals - _CROWDING * np.log1p(ranks) * applies)


def after_antecedents(totals: Floats, leans_back: Flags, indices: Ints) -> Floats:
    """A sentence that needs the one before it ranks just below that one, if it would rank above.

    `indices` are the sentences' places in their documents. One whose antecedent is no candidate loses most.
    """
    rows = np.flatnonzero(leans_back & (indices > 0))
    follows = (rows > 0) & (indices[rows - 1] == indices[rows] - 1)
    own, totals = totals[rows], totals.copy()
    for _ in range(_LONGEST_CHAIN):
        ceilings = np.where(follows, totals[rows - 1] - _STEP, -np.inf)
        totals[rows] = np.clip(ceilings, own - _MOST_LOST, own)
    return totals
