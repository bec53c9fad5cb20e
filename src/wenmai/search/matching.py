"""Where words and phrases occur, and so which documents match a query, whatever they score.

An occurrence is one integer, a *place*: its document's number in the high bits and its position in the low.
Places sort by document and then position, so every question about order or distance is a binary search.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, repeat
from math import fsum
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Ints, spread, sums_by
from wenmai.index import CitingWords, Field, Index, Postings
from wenmai.index.postings import NOTHING
from wenmai.search.scorers import idf
from wenmai.search.terms import Terms, Word, WordPair

if TYPE_CHECKING:
    from wenmai.search.resident import Resident

Token: TypeAlias = tuple[Field, str, int]
POSITION_BITS = 32
IN_TITLE = {Field.WORDS: Field.TITLE, Field.CHARACTERS: Field.TITLE_CHARACTERS}
_LISTS_KEPT = 128
_BATCH_POSTINGS = 200_000
_width = attrgetter("width")
_ABSENT = Postings(NOTHING, NOTHING)
# Positions that may part the words of a pair: in the query's order, and in either.
_PHRASE_GAP, _LONGEST_PHRASE_GAP, _NEAR_GAP = 1, 3, 6


class Lists(NamedTuple):
    """Posting lists end to end."""

    sizes: Ints
    documents: Ints
    counts: Ints

    @classmethod
    def of(cls, bounds: Ints, postings: Postings) -> "Lists":
        return cls(np.diff(bounds), postings.documents, postings.counts)


class Occurrences:
    """An index, with the lists that were read last."""

    def __init__(self, index: Index, citing: CitingWords | None = None) -> None:
        self.index, self._citing = index, citing
        self.postings = lru_cache(_LISTS_KEPT)(index.postings)
        self.places: Callable[[Field, str], Ints] = lru_cache(_LISTS_KEPT)(
            lambda field, term: places_of(index.postings(field, term, positions=True))
        )
        self._words: dict[tuple[Word, bool], Ints] = {}
        self._resident: Resident | None = None

    def compile(self, capacity: int) -> None:
        """From now on, keep up to so many places decoded and search them with kernels."""
        from wenmai.search.resident import Resident

        for segment in self.index.segments:
            segment.compile()
        self._resident = Resident(self.index, capacity)
        self.places = self._resident.places

    def spell_out(self) -> None:
        """Say that most characters will be asked for."""
        if self._resident:
            self._resident.spell_out()

    def whole(self, field: Field, terms: Sequence[str]) -> Lists:
        return Lists.of(*self.index.many_postings(field, terms))

    def spelt_lists(
        self, runs: Sequence[str], *, in_title: bool = False, before: int = 1 << POSITION_BITS
    ) -> Lists:
        """Of runs of Han characters, however they were cut, that start before a position."""
        if self._resident:
            return self._resident.counted(
                Field.TITLE_CHARACTERS if in_title else Field.CHARACTERS, runs, before
            )
        each = (self.of_word(Word(run, Field.WORDS, True), in_title) for run in runs)
        return end_to_end(
            [by_document(places[places & (1 << POSITION_BITS) - 1 < before]) for places in each]
        )

    def pair_lists(self, pairs: Sequence[WordPair]) -> dict[str, Lists]:
        """How often the second word follows the first as a phrase, and how often it is near."""
        firsts, seconds, distances = zip(*pairs, strict=True)
        words = list(chain.from_iterable(zip(firsts, seconds, strict=True)))
        first, second = np.fromiter(map(_width, words), np.int64, len(words)).reshape(-1, 2).T
        gaps = (np.array(distances) - first).clip(_PHRASE_GAP, _LONGEST_PHRASE_GAP)
        reaches = np.column_stack((first, first + gaps, -second - _NEAR_GAP, first + _NEAR_GAP))
        if self._resident:
            phrases, near = self._resident.together(words, reaches)
        else:
            found = [
                self._together(pair, *reach) for pair, reach in zip(pairs, reaches.tolist(), strict=True)
            ]
            phrases, near = map(end_to_end, zip(*found, strict=True))
        return {"phrase": phrases, "near": near}

    def _together(
        self, pair: WordPair, nearest: int, furthest: int, low: int, high: int
    ) -> tuple[Postings, Postings]:
        firsts, seconds = self.of_word(pair.first), self.of_word(pair.second)
        near = firsts[any_between(seconds, firsts, low, high)]
        return by_document(near[any_between(seconds, near, nearest, furthest)]), by_document(near)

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

    def cited_as(self, terms: Sequence[str]) -> Lists | None:
        """The documents that others cite with each term, if any are cited."""
        return Lists.of(*self._citing.many_postings(terms)) if self._citing else None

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
        if self._resident:
            return self._resident.places(field, word.term)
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


def end_to_end(each: Sequence[Postings]) -> Lists:
    documents, counts, _ = map(np.concatenate, zip(*each, strict=True))
    return Lists(np.array([len(one.documents) for one in each]), documents, counts)


def places_of(lists: Postings) -> Ints:
    places = np.repeat(lists.documents.astype(np.int64) << POSITION_BITS, lists.counts)
    places += lists.positions
    return places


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


def _within(places: Ints, documents: Ints) -> Ints:
    starts, ends = (places.searchsorted(side << POSITION_BITS) for side in (documents, documents + 1))
    return places[spread(starts, ends - starts)]


def sharing_characters(lists: Occurrences, terms: Terms, among: Flags) -> Flags:
    """Those with more than half of the query's characters, by rarity, and not by mere chance."""
    index, characters = lists.index, terms.characters()
    if not characters:
        return np.zeros(index.size, np.bool_)
    sizes, documents, _ = lists.spelt_lists(list(characters))
    weights = {
        character: idf(size, index.live_count)
        for character, size in zip(characters, sizes.tolist(), strict=True)
    }
    shared = sums_by(documents, np.repeat(list(weights.values()), sizes), index.size)
    needed = fsum(weights.values()) / 2 + _ROUNDING
    enough = among & (shared > needed)
    found: Flags = enough & (index.lengths(Field.WORDS) <= SHORT_WORDS)
    if len(doubtful := np.flatnonzero(enough & ~found)):
        places = [_within(lists.places(Field.CHARACTERS, character), doubtful) for character in characters]
        reach, starts = len(characters) - 1 + _SLACK, np.sort(np.concatenate(places))
        starts = starts[:-1][np.diff(starts) <= reach]  # most stand alone
        weight, count = np.zeros(len(starts)), np.zeros(len(starts), np.int64)
        for character, of_one in zip(characters, places, strict=True):
            near = any_between(of_one, starts, 0, reach)
            weight += weights[character] * near
            count += near
        found[starts[(weight > needed) & (count > 1)] >> POSITION_BITS] = True
    return found
