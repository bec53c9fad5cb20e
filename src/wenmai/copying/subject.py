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
from wenmai.copying.prepared import FIRST_NUMBER, FIRST_WORD, MIXER, PreparedText, language_surprisal
from wenmai.copying.seeds import SeedIndex, packed_with, short_grams
from wenmai.core.arrays import Floats, Ints

# Terms are hashed into this many bits, which leaves a cosine off by about 0.02.
_BITS = 11
# In nats: a word or a Han character that is less surprising says nothing of the subject.
_PLAIN_WORD, _PLAIN_HAN = 6.0, 4.0


def _terms(units: Ints) -> tuple[Ints, Floats]:
    """The distinct words and pairs of Han characters, as sorted hashes, weighted by rarity and use."""
    rarity = language_surprisal(units)
    words = np.flatnonzero((units >= FIRST_WORD) & (rarity > _PLAIN_WORD))
    han, pair_rarity = units < FIRST_NUMBER, (rarity[:-1] + rarity[1:]) / 2
    pairs = np.flatnonzero(han[:-1] & han[1:] & (pair_rarity > _PLAIN_HAN))
    terms = np.append(units[words], units[pairs] * MIXER + units[pairs + 1]) * MIXER
    weights = np.append(rarity[words] - _PLAIN_WORD, pair_rarity[pairs] - _PLAIN_HAN)
    # Sorting each term with its place is much quicker than the stable sort of `np.unique`.
    entries = np.sort(packed_with(terms, np.arange(len(terms))))
    terms = (entries >> 32).astype(np.uint32)
    firsts = np.flatnonzero(np.diff(terms, prepend=~terms[:1]))
    counts = np.diff(firsts, append=len(terms)).astype(np.float32)
    return terms[firsts], weights[entries[firsts].astype(np.uint32)] * (1 + np.log(counts))


def vocabulary(text: PreparedText) -> Floats:
    """A unit vector of a text's terms."""
    terms, weights = _terms(text.units)
    terms = (terms ^ terms >> 15) * MIXER
    # With random signs, terms that collide cancel on average.
    signs = np.where(terms >> 31, 1, -1)
    slots = terms >> (31 - _BITS) & (2**_BITS - 1)
    vector = np.bincount(slots, signs * weights, 2**_BITS)
    unit: Floats = (vector / (np.sqrt(np.square(vector).sum()) or 1)).astype(np.float32)
    return unit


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
    def vocabularies(self) -> Floats:
        return np.stack([vocabulary(document) for document in self.checked])

    def neighbours(self, number: int) -> Ints:
        """The other documents on this one's subject."""
        if number not in self._neighbours:
            cosines = np.einsum("ij,j", self.vocabularies, self.vocabularies[number])
            near = np.flatnonzero((cosines >= _SAME_SUBJECT) & (cosines < _SAME_TEXT))
            self._neighbours[number] = near[np.argsort(-cosines[near], kind="stable")[:_MOST_NEIGHBOURS]]
        return self._neighbours[number]

    def common_phrases(self, ours: Ints, theirs: Ints, witnesses: Ints) -> float:
        """How much of the phrasing that two sides share is also the witnesses'."""
        if not len(witnesses):
            return 0.0
        phrases = np.intersect1d(short_grams(ours).keys, short_grams(theirs).keys)
        users = self._index.users(phrases, witnesses)
        enough = _COMMON_COUNT + _COMMON_SHARE * len(witnesses)
        return float(np.minimum(users / enough, 1).sum()) / max(1, len(phrases))

    def common_terms(self, ours: Ints, theirs: Ints, witnesses: Ints) -> float:
        """The chance that a witness has one of the terms that two sides share.

        Only short witnesses count. A long one has all of a subject's terms somewhere, which says nothing.
        """
        short = [n for n in witnesses.tolist() if len(self.checked[n].units) <= _SHORT_WITNESS * len(ours)]
        terms, weights = _terms(ours)
        weights *= np.isin(terms, _terms(theirs)[0])
        if not short or not weights.any():
            return 0.0
        for number in short:
            if number not in self._terms:
                self._terms[number] = _terms(self.checked[number].units)[0]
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
        common = self._subjects.common_phrases(*sides, witnesses)
        if self._source_number is not None:
            common = max(common, self._subjects.common_terms(*sides, witnesses))
        return evidence * (1 - common) >= LEAST_EVIDENCE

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
        cosine = float(np.einsum("j,j", self._subjects.vocabularies[number], self._vocabulary))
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
        return vocabulary(self._source)


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0), 1)
