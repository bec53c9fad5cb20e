"""The built-in measures, and the options that choose one."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import TypedDict

import numpy as np

from wenmai.core import limits
from wenmai.core.arrays import Floats, Ints, bounds_of, renumbered, spread
from wenmai.core.callbacks import OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import LimitError, UsageError, check_choice, check_count
from wenmai.core.messages import Message
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight, worker_count
from wenmai.similarity.corpus import Corpus
from wenmai.similarity.features import counts_and_idf, default_weights
from wenmai.similarity.latent import DIMENSIONS, latent_vectors
from wenmai.similarity.meaning import Meanings, WordsAndMeaning
from wenmai.similarity.scores import (
    Blocks,
    Cosines,
    InnerProducts,
    Measure,
    Ratios,
    Scores,
    SetRatios,
    batches,
)
from wenmai.text.batch import JoinedWords
from wenmai.text.folding import fold_text
from wenmai.text.scripts import HAN
from wenmai.vectors import weights
from wenmai.vectors.counts import TermMatrix, Vocabulary
from wenmai.vectors.weights import check_bounds, select_terms

# For log-linear: the share of a word's probability that comes from the corpus. Long queries want a high one.
CORPUS_SHARE = 0.7
# These read the texts themselves, and not their counts.
TEXT_MEASURES = ("lcs", "edit", "embedding")
_UNIT = re.compile(f"[{HAN}]|[^{HAN}]+")


class WeightOptions(TypedDict, total=False):
    """The keyword arguments that select and weigh words."""

    classic: bool
    weighting: str | None
    min_df: float | None
    max_df: float | None


class MeasureOptions(WeightOptions, total=False):
    """The keyword arguments of every job that scores pairs, which become a `Method`."""

    measure: str | Measure | None
    dimensions: int | None
    meaning: bool
    model: str | Path | None


@dataclass(frozen=True, slots=True)
class Method:
    """A measure with its options, checked before any document is read."""

    measure: str | Measure | None = None  # by default cosine, or dot if there is a `weighting`
    classic: bool = False
    weighting: str | None = None
    min_df: float | None = None
    max_df: float | None = None
    dimensions: int | None = None
    meaning: bool = False
    model: str | Path | None = None

    def __post_init__(self) -> None:
        if not (self.measure is None or callable(self.measure)):
            check_choice("measure", self.measure, MEASURES)
        if self.weighting is not None:
            weights.smart_sides(self.weighting)
            if self.measure not in (None, "cosine", "dot"):
                raise UsageError("similarity.weighting_alone")
        check_count("dimensions", self.dimensions)
        if self.dimensions is not None and self.measure != "lsi":
            raise UsageError("similarity.dimensions_alone")
        if self.joins_meaning and (self.measure or ("dot" if self.weighting else "cosine")) != "cosine":
            raise UsageError("similarity.meaning_alone")
        if self.measure == "embedding" and self.model is None and not self.meaning:
            raise UsageError("similarity.needs_model")
        check_bounds(self.min_df or 0, self.max_df)
        if self.selects and self.measure in TEXT_MEASURES:
            raise UsageError("similarity.reads_whole_texts", measure=self.measure)

    @property
    def selects(self) -> bool:
        return self.classic or self.min_df is not None or self.max_df is not None

    @property
    def joins_meaning(self) -> bool:
        return (self.meaning or self.model is not None) and self.measure != "embedding"

    @property
    def needs_text(self) -> bool:
        return callable(self.measure) or self.measure in TEXT_MEASURES or self.joins_meaning

    def scores(self, corpus: Corpus, on_progress: OnProgress = None) -> Scores:
        corpus = replace(self._after_selection(corpus), on_progress=on_progress)
        if self.joins_meaning:
            return WordsAndMeaning(_cosine(corpus, self), _meanings(corpus, self), corpus.texts)
        if not callable(self.measure):
            return MEASURES[self.measure or ("dot" if self.weighting else "cosine")](corpus, self)
        if not isinstance(scores := self.measure(corpus), Scores):
            raise UsageError("similarity.not_scores", kind=type(scores).__name__)
        return scores

    def vectors(self, corpus: Corpus) -> list[TermMatrix]:
        """What cosine and dot start from: the queries' weights, and the targets' if they differ."""
        return _vectors(self._after_selection(corpus), self)

    def why_no_pair(self, min_score: float) -> Message:
        if min_score:
            return Message("similarity.none_reaches", least=min_score)
        if self.classic and self.measure == "bm25":
            return Message("similarity.none_in_classic_bm25")
        if self.selects or self.weighting or self.needs_text or self.measure == "lsi":
            return Message("similarity.none_above_zero")
        return Message("similarity.no_shared_word")

    def _after_selection(self, corpus: Corpus) -> Corpus:
        if not self.selects:
            return corpus
        fewest, most = (2, None) if self.classic else (1, 1.0)
        bounds = fewest if self.min_df is None else self.min_df, most if self.max_df is None else self.max_df
        return replace(corpus, counts=select_terms(corpus.counts, *bounds))


def _vectors(corpus: Corpus, method: Method) -> list[TermMatrix]:
    if method.weighting:
        targets, queries = weights.smart_sides(method.weighting)
        return [weights.smart(corpus.counts, letters) for letters in dict.fromkeys((queries, targets))]
    if method.classic:
        return [weights.classic_tfidf(corpus.counts)]
    return [default_weights(corpus.counts, characters=not corpus.analyzer.segmented)]


def _dot(corpus: Corpus, method: Method) -> Scores:
    return InnerProducts(*_vectors(corpus, method))


def _cosine(corpus: Corpus, method: Method) -> Scores:
    return InnerProducts(*list(map(TermMatrix.unit_rows, _vectors(corpus, method))))


def _bm25(corpus: Corpus, method: Method) -> Scores:
    """Unless classic, (BM25(a, b) + BM25(b, a)) / (BM25(a, a) + BM25(b, b)), which runs from 0 to 1."""
    counts = corpus.counts
    if method.classic:
        return InnerProducts(weights.presence(counts), weights.classic_bm25(counts))
    counts, idf = counts_and_idf(counts, characters=not corpus.analyzer.segmented)
    values = idf[counts.columns] * weights.bm25_saturation(counts)
    # Two columns for each term give both directions in one product: (1, a's weight) · (b's weight, 1).
    doubled = TermMatrix(
        counts.size,
        [term for term in counts.terms for _ in range(2)],
        np.repeat(counts.rows, 2),
        np.column_stack((2 * counts.columns, 2 * counts.columns + 1)).ravel(),
        np.column_stack((np.ones(len(values)), values)).ravel(),
    )
    products = InnerProducts(doubled, doubled.with_values(doubled.values.reshape(-1, 2)[:, ::-1].ravel()))
    return Ratios(products, counts.row_sums(values))


def _jaccard(corpus: Corpus, method: Method) -> Scores:
    return SetRatios(weights.presence(corpus.counts), scale=1, overlap=1)


def _dice(corpus: Corpus, method: Method) -> Scores:
    return SetRatios(weights.presence(corpus.counts), scale=0.5, overlap=0)


def _pivoted(corpus: Corpus, method: Method) -> Scores:
    """Singhal's pivoted length normalisation, with a slope of 0.2."""
    counts = corpus.counts
    idf = np.log((counts.size + 1) / counts.document_frequencies())
    damped = 1 + np.log1p(np.log(counts.values))
    norms = weights.pivoted_norms(counts.row_sums())
    return InnerProducts(counts, counts.with_values(damped / norms[counts.rows] * idf[counts.columns]))


def _log_linear(corpus: Corpus, method: Method) -> Scores:
    """How much likelier a word of `a` is once `b` is mixed linearly into the corpus: the mean logarithm."""
    counts = corpus.counts
    in_document = counts.values / counts.row_sums()[counts.rows]
    in_corpus = counts.column_sums()[counts.columns] / counts.values.sum()
    gains = np.log1p((1 - CORPUS_SHARE) * in_document / (CORPUS_SHARE * in_corpus))
    return InnerProducts(counts.with_values(in_document), counts.with_values(gains))


def _lsi(corpus: Corpus, method: Method) -> Scores:
    (vectors,) = _vectors(corpus, method)
    return Cosines(latent_vectors(vectors.unit_rows(), method.dimensions or DIMENSIONS))


def _embedding(corpus: Corpus, method: Method) -> Scores:
    return Cosines(_meanings(corpus, method))


def _meanings(corpus: Corpus, method: Method) -> Floats:
    return Meanings(method.model, corpus.analyzer, corpus.on_progress).of(corpus.texts)


def _lcs(corpus: Corpus, method: Method) -> Scores:
    """Twice the longest common subsequence of words and Han characters, over the sum of the lengths."""
    from rapidfuzz.distance import Indel

    _check_lengths(corpus)
    return _Aligned(corpus, _words(corpus), Indel.normalized_similarity)


def _edit(corpus: Corpus, method: Method) -> Scores:
    """1 less the Levenshtein distance in characters over the longer length. Segmented text goes by words."""
    from rapidfuzz.distance import Levenshtein

    _check_lengths(corpus)
    if corpus.analyzer.segmented:
        return _Aligned(corpus, _words(corpus), Levenshtein.normalized_similarity)
    folded = [" ".join(fold_text(text).split()) for text in corpus.texts]
    return _Aligned(corpus, folded, Levenshtein.normalized_similarity)


def _check_lengths(corpus: Corpus) -> None:
    if (longest := max(map(len, corpus.texts))) > limits.ALIGNED_TEXT_CHARACTERS:
        raise LimitError("similarity.text_too_long", length=longest, limit=limits.ALIGNED_TEXT_CHARACTERS)


def _words(corpus: Corpus) -> list[list[int]]:
    """Stop words stay, and Han words are split into characters, so that a different cut costs nothing."""
    vocabulary, sequences = Vocabulary(), list[list[int]]()
    for texts in cut_by_weight(corpus.texts, len, BATCH_WEIGHT):
        words = JoinedWords(corpus.analyzer, list(map(Document, texts)))
        used, places = renumbered(words.forms)
        forms = words.book.spell(used)
        units = [[form] for form in forms] if corpus.analyzer.segmented else list(map(_UNIT.findall, forms))
        bounds = bounds_of(map(len, units))
        sizes = np.diff(bounds)[places]
        ids = vocabulary.ids(list(chain.from_iterable(units)))[spread(bounds[places], sizes)].tolist()
        for text, (start, end) in zip(
            texts, pairwise(bounds_of(sizes)[words.word_bounds].tolist()), strict=True
        ):
            sequences.append(ids[start:end] or vocabulary.ids(list(text.strip())).tolist())
    return sequences


class _Aligned(Scores):
    """A measure of order, which has to align each pair of sequences."""

    def __init__(
        self, corpus: Corpus, sequences: Sequence[Sequence[Hashable]], scorer: Callable[..., float]
    ) -> None:
        self._sequences, self._scorer = sequences, scorer
        self._characters = np.array(list(map(len, corpus.texts)))

    def between(self, a: Ints, b: Ints) -> Floats:
        return np.fromiter(map(self._scorer, self._chosen(a), self._chosen(b)), np.float64, len(a))

    def blocks(self, queries: Ints, targets: Ints, jobs: Jobs) -> Blocks:
        from rapidfuzz.process import cdist

        texts, characters = limits.ALIGNED_SEARCH_TEXTS, limits.ALIGNED_SEARCH_CHARACTERS
        work = int(self._characters[queries].sum()) * int(self._characters[targets].sum())
        if len(queries) * len(targets) > texts**2 or work > characters**2:
            raise LimitError("similarity.too_much_to_align", texts=texts, characters=characters)
        columns, workers = self._chosen(targets), worker_count(jobs)
        for first, some in batches(queries, len(targets)):
            block = cdist(self._chosen(some), columns, scorer=self._scorer, dtype=np.float64, workers=workers)
            yield first, np.asarray(block)

    def _chosen(self, rows: Ints) -> list[Sequence[Hashable]]:
        return [self._sequences[row] for row in rows.tolist()]


MEASURES: dict[str, Callable[[Corpus, Method], Scores]] = {
    "cosine": _cosine,
    "dot": _dot,
    "bm25": _bm25,
    "jaccard": _jaccard,
    "dice": _dice,
    "pivoted": _pivoted,
    "log-linear": _log_linear,
    "lcs": _lcs,
    "edit": _edit,
    "lsi": _lsi,
    "embedding": _embedding,
}
