"""How much of a loose match comes only from writing on the same subject.

An alignment's evidence is measured against unrelated text. Honest writers on one subject share far more than
that: its terms, its set phrases, and the order in which it was taught. Two things tell how much more: what
others in the class wrote without copying, and how alike the two texts' vocabularies are.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from wenmai.copying.alignment import Alignment
from wenmai.copying.grams import packed_with, places_in, short_grams
from wenmai.copying.prepared import FIRST_NUMBER, FIRST_WORD, MIXER, PreparedText, language_surprisal
from wenmai.copying.seeds import SeedIndex
from wenmai.core.arrays import (
    Floats,
    Ints,
    bounds_of,
    changes,
    divide,
    owners_of,
    renumbered,
    shifted,
    spread,
    stable_order,
    sums_by,
)
from wenmai.runtime.parallel import cut_by_weight

# Terms are hashed into this many bits, which leaves a cosine off by about 0.02.
_BITS = 11
# In nats: a word or a Han character that is less surprising says nothing of the subject.
_PLAIN_WORD, _PLAIN_HAN = 6.0, 4.0
_UNITS_AT_ONCE, _TEXT_COST = 2**15, 200
# Vocabularies that fill this share of their slots are multiplied as a table.
_DENSE = 0.05


def _terms(texts: Sequence[Ints]) -> tuple[Ints, Floats, Ints]:
    """Each text's distinct words and pairs of Han characters, as sorted hashes.

    With them come their weights, by rarity and use, and their texts' numbers.
    """
    units, owners = np.concatenate(texts), owners_of(bounds_of(map(len, texts)))
    rarity = language_surprisal(units)
    words = np.flatnonzero((units >= FIRST_WORD) & (rarity > _PLAIN_WORD))
    han, pair_rarity = units < FIRST_NUMBER, (rarity[:-1] + rarity[1:]) / 2
    pairs = np.flatnonzero(han[:-1] & han[1:] & (pair_rarity > _PLAIN_HAN) & (owners[:-1] == owners[1:]))
    terms = np.append(units[words], units[pairs] * MIXER + units[pairs + 1]) * MIXER
    weights = np.zeros(len(units), np.float32)
    weights[words], weights[pairs] = rarity[words] - _PLAIN_WORD, pair_rarity[pairs] - _PLAIN_HAN
    # Sorting each term with its place is much quicker than the stable sort of `np.unique`.
    entries = np.sort(packed_with(terms, np.append(words, pairs)))
    terms, places = (entries >> 32).astype(np.uint32), places_in(entries)
    firsts = np.flatnonzero(changes(terms) | changes(owners.take(places)))
    counts, places = np.diff(firsts, append=len(terms)).astype(np.float32), places.take(firsts)
    return terms[firsts], weights.take(places) * (1 + np.log(counts)), owners.take(places)


class Vocabularies(NamedTuple):
    """For each text a unit vector of its terms, without its zeros. They are in the order of text and slot."""

    texts: Ints
    slots: Ints
    values: Floats


def vocabularies(texts: Sequence[PreparedText]) -> Vocabularies:
    terms, weights, owners = _terms([text.units for text in texts])
    terms = (terms ^ terms >> 15) * MIXER
    cells, which = renumbered(owners << _BITS | terms >> (31 - _BITS) & (2**_BITS - 1))
    # With random signs, terms that collide cancel on average.
    values, owners = sums_by(which, np.where(terms >> 31, 1, -1) * weights, 0), cells >> _BITS
    values = divide(values, np.sqrt(sums_by(owners, np.square(values), 0)).take(owners))
    return Vocabularies(owners, cells & (2**_BITS - 1), values.astype(np.float32))


def vocabulary(text: PreparedText) -> Floats:
    """That vector of one text, in full."""
    return _in_full(*vocabularies([text])[1:])


def _in_full(slots: Ints, values: Floats) -> Floats:
    vector = np.zeros(2**_BITS, np.float32)
    vector[slots] = values
    return vector


class _Cosines:
    """Between the vocabularies of the checked documents."""

    def __init__(self, checked: Sequence[PreparedText]) -> None:
        batches = list(cut_by_weight(checked, lambda text: len(text.units) + _TEXT_COST, _UNITS_AT_ONCE))
        texts, slots, values = zip(*map(vocabularies, batches), strict=True)
        owners = shifted(texts, bounds_of(map(len, batches)))
        self._slots, self._values = np.concatenate(slots), np.concatenate(values)
        self._count, self._bounds = len(checked), owners.searchsorted(np.arange(len(checked) + 1))
        self._table: Floats | None = None
        if len(owners) > _DENSE * self._count * 2**_BITS:
            self._table = np.zeros((2**_BITS, self._count), np.float32)
            self._table[self._slots, owners] = self._values
        else:
            order = stable_order(self._slots)
            self._users, self._uses = owners.take(order), self._values.take(order)
            self._starts = bounds_of(np.bincount(self._slots, minlength=2**_BITS))

    def vector(self, number: int) -> Floats:
        return _in_full(*self._of(number))

    def with_vector(self, number: int, vector: Floats) -> float:
        slots, values = self._of(number)
        return float(np.einsum("j,j", vector.take(slots), values))

    def with_all(self, number: int) -> Floats:
        slots, values = self._of(number)
        if self._table is not None:
            cosines: Floats = np.einsum("ji,j", self._table.take(slots, axis=0), values)
            return cosines
        sizes = self._starts.take(slots + 1) - self._starts.take(slots)
        places = spread(self._starts.take(slots), sizes)
        return sums_by(self._users.take(places), self._uses.take(places) * values.repeat(sizes), self._count)

    def _of(self, number: int) -> tuple[Ints, Floats]:
        own = slice(self._bounds[number], self._bounds[number + 1])
        return self._slots[own], self._values[own]


# Cosines between which another document is on the same subject, and is not this one over again.
_SAME_SUBJECT, _SAME_TEXT = 0.15, 0.9
_MOST_NEIGHBOURS = 100
# A phrase is wholly common once this many witnesses use it, and this share of them besides.
_COMMON_COUNT, _COMMON_SHARE = 2, 0.2
# A short witness is at most this many times as long as the match.
_SHORT_WITNESS = 8


class Subjects:
    """What the checked documents write about. Nothing is computed until a match is in doubt."""

    def __init__(self, checked: Sequence[PreparedText], index: SeedIndex) -> None:
        self.checked, self._index = checked, index
        self._neighbours: dict[int, Ints] = {}
        self._terms: dict[int, Ints] = {}

    @cached_property
    def cosines(self) -> _Cosines:
        return _Cosines(self.checked)

    def neighbours(self, number: int) -> Ints:
        """The other documents on this one's subject."""
        if number not in self._neighbours:
            cosines = self.cosines.with_all(number)
            near = np.flatnonzero((cosines >= _SAME_SUBJECT) & (cosines < _SAME_TEXT))
            self._neighbours[number] = near[np.argsort(-cosines[near], kind="stable")[:_MOST_NEIGHBOURS]]
        return self._neighbours[number]

    def common_phrases(self, ours: Ints, theirs: Ints, witnesses: Ints) -> float:
        """How much of the phrasing that two sides share is also the witnesses'."""
        if not len(witnesses):
            return 0.0
        keys, places = short_grams([ours, theirs])
        is_ours = places < len(ours)
        phrases = np.array(list(set(keys[is_ours].tolist()) & set(keys[~is_ours].tolist())), np.uint32)
        phrases.sort()
        users = self._index.users(phrases, witnesses)
        enough = _COMMON_COUNT + _COMMON_SHARE * len(witnesses)
        return float(np.minimum(users / enough, 1).sum()) / max(1, len(phrases))

    def common_terms(self, ours: Ints, theirs: Ints, witnesses: Ints) -> float:
        """The chance that a witness has one of the terms that two sides share.

        Only short witnesses count. A long one has all of a subject's terms somewhere, which says nothing.
        """
        short = [n for n in witnesses.tolist() if len(self.checked[n].units) <= _SHORT_WITNESS * len(ours)]
        if not short:
            return 0.0
        new = [number for number in short if number not in self._terms]
        found, weights, owners = _terms([ours, theirs, *(self.checked[number].units for number in new)])
        for place, number in enumerate(new, 2):
            self._terms[number] = found[owners == place]
        terms, weights = found[owners == 0], weights[owners == 0]
        weights *= np.isin(terms, found[owners == 1], assume_unique=True)
        if not weights.any():
            return 0.0
        used = np.concatenate([self._terms[number] for number in short])
        places = terms.searchsorted(used).clip(max=len(terms) - 1)
        return float(weights[places[terms[places] == used]].sum() / weights.sum()) / (len(short) + 1)


class Candidate(NamedTuple):
    """A match that unrelated texts would not have."""

    match: Alignment
    similarity: float
    evidence: float  # in nats, and infinite if it is nearly exact


# In nats: what a passage must earn after any discount.
LEAST_EVIDENCE = 60.0
# Evidence times similarity: a match so long and close stands however common its wording is.
_BEYOND_DOUBT = 180.0
# The size in Han characters, and the share of common phrasing, of a nearly exact match that is excused.
_LONGEST_SET_PHRASE, _MOSTLY = 50, 0.5
# From not at all to fully, a match stands out by its nats for each Han character and its part of the text.
_DENSITIES, _PARTS = (1.0, 2.0), (0.3, 0.1)
# Up to this similarity, wording and order add nothing to the vocabulary.
_LOOSE = 0.45
# This many witnesses tell as much of the subject as the two vocabularies do.
_PRIOR_WITNESSES = 4


class _Discount(NamedTuple):
    """The share of a loose match that is put down to a shared vocabulary."""

    cosines: tuple[float, float]  # over which it grows from nothing
    alone: float  # its full size without witnesses
    in_company: float  # and with many


# Classmates were set the same task and taught from the same notes, so they share more without copying.
_CLASSMATE, _ARCHIVE = _Discount((0.1, 0.27), 0.7, 0.4), _Discount((0.2, 0.4), 0.3, 0.0)


class Doubts:
    """Whether the matches with one source are more than writing on the same subject gives."""

    def __init__(
        self,
        subjects: Subjects,
        source: PreparedText,
        source_number: int | None,
        candidates: Mapping[int, Sequence[Candidate]],
    ) -> None:
        self._subjects, self._source, self._source_number = subjects, source, source_number
        self._candidates = candidates

    def overcome_by(self, number: int, candidate: Candidate) -> bool:
        match, similarity, evidence = candidate
        if evidence == inf:
            return similarity == 1 or not self._is_set_phrase(number, match)
        if evidence * similarity >= _BEYOND_DOUBT:
            return True
        witnesses = self._witnesses(number, match)
        discount = _ARCHIVE if self._source_number is None else _CLASSMATE
        evidence = self._discounted(number, candidate, discount, len(witnesses))
        if evidence < LEAST_EVIDENCE or not len(witnesses):
            return evidence >= LEAST_EVIDENCE
        sides = self._sides(number, match)
        if evidence * (1 - self._subjects.common_phrases(*sides, witnesses)) < LEAST_EVIDENCE:
            return False
        is_classmate = self._source_number is not None
        return (
            not is_classmate
            or evidence * (1 - self._subjects.common_terms(*sides, witnesses)) >= LEAST_EVIDENCE
        )

    def _sides(self, number: int, match: Alignment) -> tuple[Ints, Ints]:
        document, source = self._subjects.checked[number], self._source
        return (
            document.units[document.unit_at(match.start) : document.unit_at(match.end)],
            source.units[source.unit_at(match.source_start) : source.unit_at(match.source_end)],
        )

    def _is_set_phrase(self, number: int, match: Alignment) -> bool:
        """Classmates who echo the question, or a definition that all were taught, can come very close."""
        subjects = self._subjects
        return (
            self._source_number is not None
            and subjects.checked[number].size(match.start, match.end) <= _LONGEST_SET_PHRASE
            and subjects.common_phrases(*self._sides(number, match), self._witnesses(number, match)) > _MOSTLY
        )

    def _witnesses(self, number: int, match: Alignment) -> Ints:
        """Those on the subject who did not take this place of the source: copies do not make it common."""
        numbers, starts, ends = self._suspects
        free = np.ones(len(self._subjects.checked), np.bool_)
        free[numbers[(starts < match.source_end) & (match.source_start < ends)]] = False
        if self._source_number is not None:
            free[self._source_number] = False
        others = self._subjects.neighbours(number)
        witnesses: Ints = others[free[others]]
        return witnesses

    @cached_property
    def _suspects(self) -> Ints:
        """Three rows: documents' numbers, and the starts and ends of what they have probably taken."""
        taken = [
            (number, one.match.source_start, one.match.source_end)
            for number, own in self._candidates.items()
            for one in own
            if self._discounted(number, one, _CLASSMATE, 0) >= LEAST_EVIDENCE
        ]
        return np.array(taken, np.intp).reshape(-1, 3).T

    def _discounted(self, number: int, candidate: Candidate, discount: _Discount, witnesses: int) -> float:
        """The evidence, less what the vocabulary that the whole texts share would give."""
        match, similarity, evidence = candidate
        if evidence == inf:
            return evidence
        cosines, alone, in_company = discount
        cosine = self._subjects.cosines.with_vector(number, self._vocabulary)
        document = self._subjects.checked[number]
        # In a short answer, dense evidence is only the subject's terms. In a long text, it stands out.
        stands_out = _ramp(evidence / document.size(match.start, match.end), *_DENSITIES) * _ramp(
            (match.end - match.start) / len(document.letters), *_PARTS
        )
        looseness = min(_ramp(similarity, 1, _LOOSE), 1 - stands_out)
        most = in_company + (alone - in_company) * _PRIOR_WITNESSES / (_PRIOR_WITNESSES + witnesses)
        return evidence * (1 - _ramp(cosine, *cosines) * looseness * most)

    @cached_property
    def _vocabulary(self) -> Floats:
        number = self._source_number
        return vocabulary(self._source) if number is None else self._subjects.cosines.vector(number)


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0), 1)
