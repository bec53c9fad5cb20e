"""The formulas. Each gives one query word's share of the scores, and knows nothing of the index."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Floats, divide
from wenmai.core.errors import UsageError, check_choice

DEFAULT = "default"
K1, B = 1.2, 0.75


@dataclass(frozen=True, slots=True)
class TermCounts:
    """One query word that some document holds. Arrays have an entry for each matching document.

    `counts` is 0 for those that matched by another word. Lengths count words, without stop words.
    """

    term: str
    query_count: int
    counts: Floats  # in the title and the text
    title_counts: Floats
    lengths: Floats
    document_frequency: int
    collection_frequency: int
    collection_size: int
    collection_length: int

    @property
    def mean_length(self) -> float:
        return self.collection_length / self.collection_size

    @property
    def probability(self) -> float:
        """The word's share of all the words in the collection."""
        return self.collection_frequency / self.collection_length


Scorer: TypeAlias = Callable[[TermCounts], Floats]


@dataclass(frozen=True, slots=True)
class Inclusive:
    """A formula whose counts take a title three times, and a Chinese word also inside longer ones."""

    formula: Scorer

    def __call__(self, word: TermCounts) -> Floats:
        return self.formula(word)


def idf(frequency: int, size: int) -> float:
    return log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def saturation(counts: Floats, relative_lengths: Floats | float, k1: float, b: float) -> Floats:
    totals = counts + k1 * (1 - b + b * relative_lengths)
    # A masked division is several times slower, and no total is 0 under usual parameters.
    return counts * (k1 + 1) / totals if k1 > 0 and 0 <= b < 1 else divide(counts * (k1 + 1), totals)


def bm25(word: TermCounts, k1: float = K1, b: float = B) -> Floats:
    """Robertson and others (1994), with Lucene's IDF, which is never negative."""
    rarity = idf(word.document_frequency, word.collection_size)
    return rarity * saturation(word.counts, word.lengths / word.mean_length, k1, b)


def tfidf(word: TermCounts) -> Floats:
    """Lucene's classic formula, but for its constant factors."""
    rarity = 1 + log((word.collection_size + 1) / (word.document_frequency + 1))
    return word.query_count * rarity * np.sqrt(divide(word.counts, word.lengths))


def dirichlet(word: TermCounts, mu: float = 2000) -> Floats:
    """The query's log likelihood, with Dirichlet smoothing (Zhai and Lafferty, 2001)."""
    return word.query_count * np.log((word.counts + mu * word.probability) / (word.lengths + mu))


def jelinek_mercer(word: TermCounts, smoothing: float = 0.7) -> Floats:
    """The query's log likelihood, with the collection's model mixed in at a fixed share."""
    own = divide(word.counts, word.lengths)
    return word.query_count * np.log((1 - smoothing) * own + smoothing * word.probability)


_BUILT_IN: dict[str, Scorer] = {
    "bm25": bm25,
    "tfidf": Inclusive(tfidf),
    "dirichlet": Inclusive(dirichlet),
    "jelinek-mercer": Inclusive(jelinek_mercer),
}
_scorers = dict(_BUILT_IN)


def scorer_names() -> list[str]:
    return [DEFAULT, *_scorers]


def register_scorer(name: str, scorer: Scorer) -> None:
    """Make a formula known to `Library.search` by a `name`, in this process.

    The `scorer` takes one query word's `TermCounts`, and gives its share of each matching document's score.

    >>> wenmai.register_scorer("counts", lambda word: word.counts)
    >>> library = wenmai.Library("owls")
    >>> _ = library.add([wenmai.Document("Owls call to owls.", "a")])
    >>> library.rank(["owl"], scorer="counts")
    [[('a', 2.0)]]
    """
    if name == DEFAULT or name in _BUILT_IN:
        raise UsageError("search.built_in_scorer", name=name)
    _scorers[name] = scorer


def find_scorer(scorer: str | Scorer) -> Scorer | None:
    """The formula; or None for the default scorer, which weighs more than single words."""
    if callable(scorer):
        return scorer
    check_choice("scorer", scorer, scorer_names())
    return _scorers.get(scorer)
