"""From scored sentences to a summary of the length asked for, without repeats."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wenmai.core.arrays import (
    SCORE_DECIMALS,
    Floats,
    Ints,
    best_first,
    best_first_within,
    bounds_of,
    owners_of,
    scaled_to_one,
    sums_by,
)
from wenmai.core.errors import UsageError, check_count
from wenmai.summaries.candidates import Pool, SentenceTable
from wenmai.text.folding import OTHER, fold, fold_text
from wenmai.text.wraps import unwrap
from wenmai.vectors.counts import TermMatrix

NEAR_REPEAT = 0.7  # cosine
# A near-repeat shares one of a sentence's weightiest terms, so only those are looked up.
_TERMS_LOOKED_UP = 4
_SENTENCES_A_TERM = 16
_AT_ONCE = 256  # sentences whose vectors are fetched
_PUNCTUATION = re.compile(r"\W(?:(?<![0-9]\W)|(?![0-9]))")  # but not the point in 3.5
_NEEDS_NO_SPACE = tuple("。！？；：．」』）")


@dataclass(frozen=True, slots=True)
class Length:
    """Bounds on a summary. All that are given hold, except that a summary is never empty."""

    sentences: int | None = None
    ratio: float | None = None
    max_words: int | None = None
    max_chars: int | None = None

    def __post_init__(self) -> None:
        check_count("sentences", self.sentences)
        check_count("max_words", self.max_words)
        check_count("max_chars", self.max_chars)
        if self.ratio is not None and not 0 < self.ratio <= 1:
            raise UsageError("summaries.not_a_share", name="ratio", value=self.ratio)

    @property
    def is_in_sentences(self) -> bool:
        return not (self.max_words or self.max_chars)

    def most_sentences(self, available: int) -> int:
        if not (self.sentences or self.ratio or self.max_words or self.max_chars):
            return min(10, max(3, round(math.sqrt(available) / 2)))
        by_ratio = available if self.ratio is None else max(1, math.floor(self.ratio * available + 0.5))
        return min(by_ratio, self.sentences or available)


def join_sentences(sentences: Iterable[str]) -> str:
    return "".join([unwrap(sentence) + _separator(sentence) for sentence in sentences]).rstrip()


def _separator(sentence: str) -> str:
    return "" if sentence.rstrip("”’").endswith(_NEEDS_NO_SPACE) else " "


class Selection:
    """A summary as it fills up, by one of the `take_` methods."""

    def __init__(self, candidates: Pool, length: Length) -> None:
        self._pool, self._length = candidates, length
        self._most = length.most_sentences(len(candidates.texts))
        self._chosen: list[int] = []
        self._wordings: set[str] = set()
        self._words = self._chars = self._last = 0

    def rows(self) -> list[int]:
        """The chosen sentences in reading order; the shortest, if none fitted."""
        if self._chosen:
            return sorted(self._chosen)
        sizes = self._pool.word_counts if self._length.max_words else list(map(len, self._pool.texts))
        return [int(np.argmin(sizes))]

    def take_leading(self, scores: Floats) -> None:
        """The best sentences, up to the first that does not fit."""
        for row in best_first(scores).tolist():
            if self._is_full() or (self._chosen and not self._fits(row)):
                return
            self._offer(row)

    def take_best(self, scores: Floats) -> None:
        """The best sentences that fit."""
        for row in best_first(scores).tolist():
            if self._is_full():
                return
            self._offer(row)

    def take_distinct(self, scores: Floats) -> None:
        """The best sentences that fit, with near-repeats only if nothing else is left."""
        repeats, put_off, order = NearRepeats(), [], best_first(scores)
        for rows in (order[start : start + _AT_ONCE] for start in range(0, len(order), _AT_ONCE)):
            fitting = np.array([row for row in rows.tolist() if self._fits(row)], np.intp)
            for row, vector in zip(fitting.tolist(), _as_dicts(self._pool.vectors(fitting)), strict=True):
                if self._fits(row):
                    if repeats.holds(vector):
                        put_off.append(row)
                    elif self._offer(row):
                        repeats.add(vector)
                if self._is_full():
                    return
        for row in put_off:
            if not self._is_full():
                self._offer(row)

    def take_diverse(self, scores: Floats, diversity: float) -> None:
        """Maximal marginal relevance (Carbonell and Goldstein, 1998), with scores scaled to a best of 1."""
        vectors = self._pool.vectors(np.arange(len(scores)))
        starts, by_term = vectors.row_starts(), vectors.to_sparse().transposed()
        relevance = (1 - diversity) * scaled_to_one(scores)
        likeness = np.zeros(len(scores))  # to the nearest chosen sentence
        waiting = best_first(scores)  # so that ties go to the better score
        while len(waiting) and not self._is_full():
            gains = (relevance - diversity * likeness)[waiting].round(SCORE_DECIMALS)
            tried = np.zeros(len(waiting), np.bool_)
            for place in np.argsort(-gains, kind="stable"):
                tried[place] = True
                if self._offer(row := int(waiting[place])):
                    products = np.zeros(len(scores))
                    for entry in range(starts[row], starts[row + 1]):
                        holders = slice(*by_term.indptr[vectors.columns[entry] :][:2])
                        products[by_term.indices[holders]] += vectors.values[entry] * by_term.data[holders]
                    likeness = np.maximum(likeness, products)
                    break
            waiting = waiting[~tried]

    def _is_full(self) -> bool:
        return len(self._chosen) >= self._most

    def _fits(self, row: int) -> bool:
        texts, max_words, max_chars = self._pool.texts, self._length.max_words, self._length.max_chars
        if max_words and self._words + self._pool.word_counts[row] > max_words:
            return False
        return not max_chars or self._chars + len(texts[row]) + self._extra_space(row) <= max_chars

    def _extra_space(self, row: int) -> int:
        """The last sentence has no separator, so a new one adds its own or that of the former last."""
        texts = self._pool.texts
        return len(_separator(texts[min(row, self._last)])) if self._chosen else 0

    def _offer(self, row: int) -> bool:
        """Take a sentence that fits, unless a chosen one is the same but for case, script or punctuation."""
        if not self._fits(row):
            return False
        text = self._pool.texts[row]
        wording = _PUNCTUATION.sub("", fold_text(text))
        if wording in self._wordings:
            return False
        self._wordings.add(wording)
        self._words += int(self._pool.word_counts[row])
        self._chars += len(text) + self._extra_space(row)
        self._last = max(self._last, row)
        self._chosen.append(row)
        return True


def _as_dicts(vectors: TermMatrix) -> Iterator[dict[int, float]]:
    columns, values = vectors.columns.data, vectors.values.data
    for first, end in pairwise(vectors.row_starts().tolist()):
        yield dict(zip(columns[first:end], values[first:end], strict=True))


class NearRepeats:
    """A set of rows of unit length that tells, in constant time, whether another is nearly one of them."""

    def __init__(self) -> None:
        self._by_term: defaultdict[int, list[dict[int, float]]] = defaultdict(list)

    def add(self, vector: dict[int, float]) -> None:
        for term in vector:
            self._by_term[term].append(vector)

    def holds(self, vector: dict[int, float]) -> bool:
        weightiest = sorted(vector, key=vector.__getitem__, reverse=True)[:_TERMS_LOOKED_UP]
        return any(
            sum([weight * other[term] for term, weight in vector.items() if term in other]) >= NEAR_REPEAT
            for shared in weightiest
            if shared in self._by_term
            for other in self._by_term[shared][-_SENTENCES_A_TERM:]
        )


_ROUNDING = 1e-6


def best_distinct_rows(table: SentenceTable, scores: Floats, length: Length) -> Iterator[list[int] | None]:
    """A fast path for `Selection.take_distinct` on a whole batch, when the length is a count of sentences.

    It gives each document's best rows in reading order, or None if one of them may repeat another.
    """
    most = np.array([length.most_sentences(size) for size in np.diff(table.bounds).tolist()])
    return best_unrepeated(table.texts, table.bounds, table.vectors_of, scores, most)


def best_unrepeated(
    texts: Sequence[str], bounds: Ints, vectors_of: Callable[[Ints], TermMatrix], scores: Floats, most: Ints
) -> Iterator[list[int] | None]:
    """`best_distinct_rows` of any rows, with the `bounds` of each document's and the `most` to be chosen."""
    documents, chosen = owners_of(bounds), np.zeros(len(texts), np.bool_)
    chosen[best_first_within(scores, bounds)[np.arange(len(texts)) < (bounds[:-1] + most)[documents]]] = True
    rows = np.flatnonzero(chosen)
    # No weight is negative, so the sum of a row's cosines to the others is an upper bound on each of them.
    vectors = vectors_of(rows)
    likeness = vectors.row_sums(vectors.values * (vectors.column_sums()[vectors.columns] - vectors.values))
    doubtful = sums_by(documents[rows], likeness > NEAR_REPEAT - _ROUNDING, len(most)) > 0
    listed = rows.tolist()
    sums = _letter_sums([texts[row] for row in listed])
    parts = pairwise(rows.searchsorted(bounds).tolist())
    for (first, end), in_doubt in zip(parts, doubtful.tolist(), strict=True):
        yield None if in_doubt or len(set(sums[first:end])) < end - first else listed[first:end]


def _letter_sums(texts: list[str]) -> list[int]:
    """For each text, a number that its case, script and punctuation do not change."""
    folded = fold("".join(text + " " for text in texts))
    codes = folded.codes
    is_plain = ((codes < 0x80) | ((codes >= 0x4E00) & (codes <= 0x9FA5))) & (folded.kinds != OTHER)
    starts = folded.places_of(bounds_of(len(text) + 1 for text in texts)[:-1])
    sums: list[int] = np.add.reduceat(codes * codes * is_plain, starts, dtype=np.uint32).tolist()
    return sums
