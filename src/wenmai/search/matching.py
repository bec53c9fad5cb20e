"""Where words and phrases occur, and so which documents match a query, whatever they score.

An occurrence is one integer, a *place*: its document's number in the high bits and its position in the low.
Places sort by document and then position, so every question about order or distance is a binary search.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from math import fsum
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Ints
from wenmai.index import CitingWords, Field, Index, Postings
from wenmai.index.postings import NOTHING
from wenmai.search.scorers import idf
from wenmai.search.terms import Terms, Word

Token: TypeAlias = tuple[Field, str, int]
POSITION_BITS = 32
IN_TITLE = {Field.WORDS: Field.TITLE, Field.CHARACTERS: Field.TITLE_CHARACTERS}
_LISTS_KEPT = 128
_BATCH_POSTINGS = 200_000
_ABSENT = Postings(NOTHING, NOTHING)


class Occurrences:
    """An index, with the lists that were read last."""

    def __init__(self, index: Index, citing: CitingWords | None = None) -> None:
        self.index, self._citing = index, citing
        self.postings = lru_cache(_LISTS_KEPT)(index.postings)
        self.places = lru_cache(_LISTS_KEPT)(lambda field, term: _places(index, field, term))
        self._words: dict[tuple[Word, bool], Ints] = {}

    def each(self, field: Field, terms: Sequence[str]) -> Iterator[Postings]:
        """Each term's list. Many are decoded in batches, as a short list costs little but its call."""
        if len(terms) <= _LISTS_KEPT // 2:
            yield from (self.postings(field, term) for term in terms)
            return
        batches = self.index.stored_frequencies(field, terms).cumsum() // _BATCH_POSTINGS
        for first, last in pairwise([*np.flatnonzero(np.diff(batches, prepend=-1)).tolist(), len(terms)]):
            bounds, (documents, counts, _) = self.index.many_postings(field, terms[first:last])
            for start, end in pairwise(bounds.tolist()):
                yield Postings(documents[start:end], counts[start:end])

    def with_titles(self, field: Field, terms: Sequence[str]) -> Iterator[tuple[Postings, Postings]]:
        """Each term's list, and its list in the titles alone."""
        titles = self.each(IN_TITLE[field], terms) if field in IN_TITLE else repeat(_ABSENT)
        return zip(self.each(field, terms), titles, strict=False)

    def spelt(self, word: Word) -> tuple[Postings, Postings]:
        """As `with_titles`, for a word that is whole or inside a longer one."""
        return by_document(self.of_word(word)), by_document(self.of_word(word, in_title=True))

    def cited_as(self, term: str) -> Postings:
        """The documents that others cite with a term."""
        return self._citing.postings(term) if self._citing else _ABSENT

    def of_phrase(self, tokens: Sequence[Token]) -> Ints:
        """The places at which all the tokens stand at their own distances from the first."""
        found = NOTHING
        for done, (field, term, position) in enumerate(tokens):
            places, distance = self.places(field, term), position - tokens[0][2]
            if not done:
                found = places
            elif len(places) < len(found):  # the shorter list is sought in the longer
                found = places[any_between(found, places, -distance)] - distance
            else:
                found = found[any_between(places, found, distance)]
            if not len(found):
                break
        return found

    def in_titles(self, tokens: Sequence[Token]) -> Ints:
        """As `of_phrase`, in the titles alone. Stop words are left out, as titles do not index them."""
        return self.of_phrase(
            [(IN_TITLE[field], term, at) for field, term, at in tokens if field in IN_TITLE]
        )

    def of_word(self, word: Word, in_title: bool = False) -> Ints:
        """The places of a word, whole or inside a longer one."""
        field = Field.CHARACTERS if word.by_character else word.field
        if in_title and field not in IN_TITLE:
            return NOTHING
        field = IN_TITLE[field] if in_title else field
        if (places := self._words.get((word, in_title))) is None:
            terms = word.term if word.by_character else [word.term]
            places = self.of_phrase([(field, term, position) for position, term in enumerate(terms)])
            if len(self._words) >= _LISTS_KEPT:
                self._words.clear()
            self._words[word, in_title] = places
        return places


def any_between(places: Ints, origins: Ints, low: int, high: int | None = None) -> Flags:
    """For each origin, whether a place lies from `low` to `high` positions after it; or at `low` exactly."""
    if not len(places):
        return np.zeros(len(origins), np.bool_)
    nearest = places.take(places.searchsorted(origins + low), mode="clip") - origins
    return (nearest >= low) & (nearest <= (low if high is None else high))


def by_document(places: Ints) -> Postings:
    if not len(places):
        return _ABSENT
    documents = places >> POSITION_BITS
    # Most lists are short, and for those np.diff costs several times as much as this.
    is_edge = np.ones(len(places) + 1, np.bool_)
    np.not_equal(documents[1:], documents[:-1], out=is_edge[1:-1])
    (edges,) = is_edge.nonzero()
    return Postings(documents[edges[:-1]], edges[1:] - edges[:-1])


def counts_in(postings: Postings, documents: Ints) -> Ints:
    """Each document's count in a list; 0 where it is absent."""
    if not len(postings.documents):
        return np.zeros(len(documents), np.int64)
    entries = np.minimum(postings.documents.searchsorted(documents), len(postings.documents) - 1)
    return np.where(postings.documents[entries] == documents, postings.counts[entries], 0)


def _places(index: Index, field: Field, term: str) -> Ints:
    documents, counts, positions = index.postings(field, term, positions=True)
    return np.repeat(documents.astype(np.int64) << POSITION_BITS, counts) + positions


# In a document of up to this many words, one shared character may be what it is about.
SHORT_WORDS = 60
# Elsewhere, shared characters must stand within the query's length and this many places more.
_SLACK = 3
_ROUNDING = 1e-9


def holding(lists: Occurrences, terms: Terms, *, whole: bool = False) -> Flags:
    """The documents that hold one of the words: `whole`, or perhaps inside a longer one."""
    held = np.zeros(lists.index.size, np.bool_)
    for word, postings in zip(terms.counts, lists.each(terms.field, terms.names), strict=True):
        held[postings.documents] = True
        if word.by_character and not whole and not terms.long:
            held[lists.of_word(word) >> POSITION_BITS] = True
    return held


def sharing_characters(lists: Occurrences, terms: Terms, among: Flags) -> Flags:
    """Those with more than half of the query's characters, by rarity, and not by mere chance."""
    index, characters = lists.index, terms.characters()
    weights, shared = {}, np.zeros(index.size)
    for character in characters:
        documents = lists.postings(Field.CHARACTERS, character).documents
        weights[character] = idf(len(documents), index.live_count)
        shared[documents] += weights[character]
    needed = fsum(weights.values()) / 2 + _ROUNDING
    enough = among & (shared > needed)
    found: Flags = enough & (index.lengths(Field.WORDS) <= SHORT_WORDS)
    doubtful = enough & ~found
    if doubtful.any():
        every = (lists.places(Field.CHARACTERS, character) for character in characters)
        places = [of_one[doubtful[of_one >> POSITION_BITS]] for of_one in every]
        starts = np.concatenate(places)
        weight, count = np.zeros(len(starts)), np.zeros(len(starts), np.int64)
        for character, of_one in zip(characters, places, strict=True):
            near = any_between(of_one, starts, 0, len(characters) - 1 + _SLACK)
            weight += weights[character] * near
            count += near
        found[starts[(weight > needed) & (count > 1)] >> POSITION_BITS] = True
    return found
