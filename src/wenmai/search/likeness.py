"""Raise the first hits by their likeness to the top few, as relevant documents tend to be alike."""

import threading
from collections.abc import Callable
from math import log

import numpy as np

from wenmai.core.arrays import (
    Floats,
    Growing,
    Ints,
    bounds_of,
    distinct,
    divide,
    owners_of,
    spread,
    sums_by,
    tallied,
)
from wenmai.core.document import Block, Document
from wenmai.search.collection import Collection
from wenmai.search.stretches import excerpt_of
from wenmai.search.terms import Terms
from wenmai.text.analyzer import STOP
from wenmai.text.batch import JoinedWords
from wenmai.text.scripts import is_han
from wenmai.text.wordbook import Wordbook

# With fewer hits than this, there is too little to tell a shared topic from chance.
LIFTED_HITS = 30
TOP_HITS = 5
_STRENGTH = 2.0
# Copies must not lift each other more than documents on one topic do.
_MOST_LIKENESS = 0.25
_OPENING_CHARACTERS = 3000
# Rarity among the hits needs no look-up, and plays down the query's own words.
_RARITIES = np.array([0, *(log(1 + LIFTED_HITS / count) for count in range(1, LIFTED_HITS + 1))])
_REPEATS = np.array([0, *(1 + log(count) for count in range(1, 256))])
_CAPACITY = 2**24  # terms of openings, of 5 bytes each
_READ_TOGETHER = 256


def is_lifted(terms: Terms) -> bool:
    """Chinese queries are left alone, because it showed no gain for them."""
    return bool(terms.counts) and not any(is_han(word.term[0]) for word in terms.counts)


class _Openings:
    """The bags of some documents' openings: each one's terms in order of first use, and their counts."""

    def __init__(self, size: int) -> None:
        self.book, self.spans = Wordbook(), np.full((size, 2), -1)
        self.terms, self.counts = Growing(np.int32), Growing(np.uint8)

    def add(self, numbers: Ints, collection: Collection) -> None:
        texts, parts = [], []
        for place, document in enumerate(collection.documents(numbers.tolist())):
            is_long = len(document.text) > _OPENING_CHARACTERS
            own = [excerpt_of(document, 0, _OPENING_CHARACTERS) if is_long else document]
            if title := document.title:
                own.insert(0, Document(title, blocks=(Block(0, len(title)),), tag_side=document.tag_side))
            texts += own
            parts += [place] * len(own)
        words = JoinedWords(collection.analyzer, texts, book=self.book)
        terms, owners = words.terms[kept := words.terms != STOP], np.array(parts)[words.word_documents[kept]]
        firsts, counts = tallied(terms, owners)
        bounds = owners[firsts].searchsorted(np.arange(len(numbers) + 1)) + len(self.terms)
        self.counts.append(np.minimum(counts, len(_REPEATS) - 1))
        self.terms.append(terms[firsts])
        self.spans[numbers] = np.column_stack((bounds[:-1], bounds[1:]))


class Likeness:
    """Keep one for as long as its collection is current: it remembers the openings that it read."""

    def __init__(self, collection: Collection, size: int) -> None:
        self._collection, self._size, self._lock = collection, size, threading.Lock()
        self._openings: _Openings | None = None

    def lifts(self, numbers: Ints, scores: Floats, *, compiled: bool) -> Floats:
        """For rows of hits in rank order: the mean cosine to the other top hits, on the scores' scale."""
        with self._lock:
            # After an interrupt, nothing half made is used again.
            openings, self._openings = self._openings, None
            if openings is None or len(openings.terms) > _CAPACITY or openings.book.is_full:
                openings = _Openings(self._size)
            missing = distinct(numbers[openings.spans[numbers, 0] < 0])
            for first in range(0, len(missing), _READ_TOGETHER):
                openings.add(missing[first : first + _READ_TOGETHER], self._collection)
            self._openings = openings
            bags = openings.spans[numbers], openings.terms.array, openings.counts.array
            words = openings.book.size
        find: Callable[..., Floats] = _cosines_by_kernel if compiled else _cosines
        cosines = np.minimum(find(*bags, words), _MOST_LIKENESS)
        total, weight = np.zeros(numbers.shape), np.zeros(numbers.shape)
        for top in range(TOP_HITS):
            votes = scores[:, top, None] * (np.arange(LIFTED_HITS) != top)
            total += cosines[:, :, top] * votes
            weight += votes
        return _STRENGTH * scores[:, :1] * divide(total, weight)


def _cosines(spans: Ints, terms: Ints, counts: Ints, _: int) -> Floats:
    """For each row, of each hit with each top one."""
    cosines = np.empty((*spans.shape[:2], TOP_HITS))
    for row, (starts, ends) in zip(cosines, spans.transpose(0, 2, 1), strict=True):
        entries, owners = spread(starts, ends - starts), owners_of(bounds_of(ends - starts))
        held, columns, holders = np.unique(terms[entries], return_inverse=True, return_counts=True)
        weights = _REPEATS[counts[entries]] * _RARITIES[holders[columns]]
        lengths = np.sqrt(sums_by(owners, weights * weights, LIFTED_HITS))
        for top in range(TOP_HITS):
            other = np.zeros(len(held))
            other[columns[owners == top]] = weights[owners == top]
            products = sums_by(owners, weights * other[columns], LIFTED_HITS)
            row[:, top] = divide(products, lengths * lengths[top])
    return cosines


def _cosines_by_kernel(spans: Ints, terms: Ints, counts: Ints, words: int) -> Floats:
    from wenmai.search.likeness_kernel import fill_cosines

    cosines = np.zeros((*spans.shape[:2], TOP_HITS))
    most = int((spans[:, :TOP_HITS, 1] - spans[:, :TOP_HITS, 0]).sum(axis=1).max())
    scratch = np.zeros((words, 2), np.int32), np.zeros((most + 1, TOP_HITS)), np.empty(LIFTED_HITS)
    fill_cosines(spans, terms, counts, (_REPEATS, _RARITIES), scratch, cosines)
    return cosines
