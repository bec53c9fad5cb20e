"""ROUGE (Lin, 2004) and keyword matching, and their averages with percentile bootstrap intervals.

They count Han characters and stemmed words of other scripts. They do not use the Analyzer, so that no setting
of a method can change how it is scored.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import Stemmer

from wenmai.core.arrays import SCORE_DECIMALS, Floats, divide
from wenmai.core.errors import UsageError, check_count
from wenmai.text.folding import fold_text
from wenmai.text.scripts import HAN

_UNIT = re.compile(f"[{HAN}]|[^\\W_{HAN}]+")
_STEMMER = Stemmer.Stemmer("english")


class Overlap(NamedTuple):
    """How many things were found, how many wanted, and how many both."""

    shared: int
    found: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.shared / (self.found or 1)

    @property
    def recall(self) -> float:
        return self.shared / (self.wanted or 1)

    @property
    def f(self) -> float:
        return 2 * self.shared / (self.found + self.wanted or 1)


def units(text: str) -> tuple[str, ...]:
    return tuple(_STEMMER.stemWords(_UNIT.findall(fold_text(text))))


_phrase_units = lru_cache(1024)(units)  # every method and every cut meets the same phrases


def _runs(sequence: Sequence[str], n: int) -> Iterator[tuple[str, ...]]:
    return zip(*(sequence[start:] for start in range(n)), strict=False)


def ngrams(sequence: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(_runs(sequence, n))


def rouge_n(found: Sequence[str], wanted: Sequence[str], n: int) -> Overlap:
    ours, theirs = ngrams(found, n), ngrams(wanted, n)
    shared = sum(min(ours[run], theirs[run]) for run in ours.keys() & theirs.keys())
    return Overlap(shared, ours.total(), theirs.total())


def rouge_l(found: Sequence[str], wanted: Sequence[str]) -> Overlap:
    """By the longest common subsequence of the two whole texts."""
    from rapidfuzz.distance import LCSseq

    return Overlap(LCSseq.similarity(found, wanted), len(found), len(wanted))


def rouge_of_sets(found: str, wanted: str, n: int) -> Overlap:
    """ROUGE-n over the sets of character n-grams: punctuation counts, and white space does not."""
    ours, theirs = (set(_runs("".join(text.split()), n)) for text in (found, wanted))
    return Overlap(len(ours & theirs), len(ours), len(theirs))


def keyword_overlap(found: Iterable[str], wanted: Iterable[str]) -> Overlap:
    """Keywords match when their units are the same."""
    ours, theirs = (set(map(_phrase_units, side)) - {()} for side in (found, wanted))
    return Overlap(len(ours & theirs), len(ours), len(theirs))


CONFIDENCE = 0.95
RESAMPLES = 1000
# Of the documents' own scores, or of their counts added up.
Average: TypeAlias = Literal["mean", "pooled"]


@dataclass(frozen=True, slots=True)
class Score:
    """One method by one measure, from 0 to 1. `difference` is its F less that of the first method."""

    method: str
    measure: str
    average: Average
    documents: int
    precision: float
    recall: float
    f: float
    f_low: float
    f_high: float
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None


@dataclass(frozen=True, slots=True)
class SearchScore:
    """One run's mean by one measure, from 0 to 1. `difference` is that less the first run's."""

    run: str
    measure: str
    queries: int
    score: float
    low: float
    high: float
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None


@dataclass(frozen=True, slots=True)
class CopyScore:
    """The rates are None where there is no true passage to find."""

    kind: str
    pairs: int
    cases: int
    found: int
    plagdet: float | None = None
    precision: float | None = None
    recall: float | None = None
    granularity: float | None = None


@dataclass(frozen=True, slots=True)
class Bootstrap:
    resamples: int = RESAMPLES
    seed: int = 0

    def __post_init__(self) -> None:
        check_count("resamples", self.resamples)
        if self.seed < 0:
            raise UsageError("evaluation.negative_seed", value=self.seed)

    def means(self, values: Floats) -> Floats:
        """For each resample of the rows, their mean. Every call draws the same rows, so results pair up."""
        chance, size = np.random.default_rng(self.seed), len(values)
        draws = (np.bincount(chance.integers(size, size=size), minlength=size) for _ in range(self.resamples))
        # Not BLAS, whose order of summing changes with its thread count.
        return np.array([np.einsum("i,i...->...", times / size, values) for times in draws])


def averaged(
    counts: Floats, methods: Sequence[str], measures: Sequence[str], average: Average, bootstrap: Bootstrap
) -> Iterator[Score]:
    """`counts[document, measure, method]` holds the three numbers of an Overlap."""
    if average == "mean":
        each = _rates(counts)
        rates, resampled = each.mean(axis=0), bootstrap.means(each[..., 2].copy())
    else:
        rates, resampled = _rates(counts.sum(axis=0)), _rates(bootstrap.means(counts))[..., 2]
    for row, measure in enumerate(measures):
        for column, method in enumerate(methods):
            f = with_intervals(rates[row, :, 2], resampled[:, row], column)
            yield Score(method, measure, average, len(counts), *_rounded(rates[row, column, :2]), *f)


def with_intervals(means: Floats, resampled: Floats, column: int) -> list[float]:
    """One system's mean and its interval; and for any but the first, the same of its difference from that."""
    tails, samples = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], resampled[:, column]
    figures = [means[column], *np.quantile(samples, tails)]
    if column:
        figures += [means[column] - means[0], *np.quantile(samples - resampled[:, 0], tails)]
    return _rounded(figures)


def _rounded(figures: Iterable[float]) -> list[float]:
    return [round(float(figure), SCORE_DECIMALS) + 0.0 for figure in figures]  # never -0.0


def _rates(counts: Floats) -> Floats:
    """Precision, recall and F."""
    shared, found, wanted = np.moveaxis(counts, -1, 0)
    return np.stack([divide(shared, found), divide(shared, wanted), divide(2 * shared, found + wanted)], -1)
