"""Comparing by meaning: whole texts as vectors, and scores that join those to the shared words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wenmai.core.arrays import Floats, Ints, divide
from wenmai.core.callbacks import Callbacks, OnProgress
from wenmai.runtime.parallel import Jobs, cut_by_weight
from wenmai.similarity.scores import Blocks, Cosines, Scores, Shares, SumsOverTerms
from wenmai.text.analyzer import Analyzer
from wenmai.text.scripts import columns
from wenmai.vectors.embeddings import DEFAULT_MODEL, load_model

_COLUMNS_AT_ONCE = 20_000  # between two reports of progress
# The model's share of a score, by a text's width in columns. It reads sentences better than documents.
_MODEL_SHARES = {150: 0.8, 500: 0.35}
# Translations share no word. Their words are taken to agree as far as this power of their cosine.
_IMPLIED_WORDS = 4


class Meanings:
    """Turns texts into unit rows, with the default model unless another is named."""

    def __init__(self, model: str | Path | None, analyzer: Analyzer, on_progress: OnProgress = None) -> None:
        self._model = load_model(DEFAULT_MODEL if model is None else model, on_progress)
        self._analyzer, self._callbacks = analyzer, Callbacks(on_progress=on_progress)

    def of(self, texts: Sequence[str]) -> Floats:
        """There must be at least one text. Each distinct one is embedded once."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        report = self._callbacks.progress("similarity.embedding")
        total, done, parts = max(1, sum(map(columns, rows))), 0, []
        for some in cut_by_weight(rows, columns, _COLUMNS_AT_ONCE):
            parts.append(self._model.embed(some, self._analyzer))
            report((done := done + sum(map(columns, some))) / total)
        return np.vstack(parts)[[rows[text] for text in texts]]


def chinese_shares(texts: Sequence[str]) -> Floats:
    """About how much of each text's width is Chinese, where a character takes two columns."""
    widths, lengths = np.array([(columns(text), len(text)) for text in texts], np.float64).T
    return np.minimum(divide(2 * (widths - lengths), widths), 1)


class WordsAndMeaning(SumsOverTerms):
    """A weighted mean of the words' cosine and the model's, from 0 to 1."""

    def __init__(self, words: Scores, meanings: Floats, texts: Sequence[str]) -> None:
        self._words, self._meanings = words, Cosines(meanings)
        self._chinese = chinese_shares(texts)
        self._model_shares = np.interp(
            list(map(columns, texts)), list(_MODEL_SHARES), list(_MODEL_SHARES.values())
        )
        self._model_shares[~meanings.any(axis=1)] = 0  # so that copies that the model cannot read score 1

    def between(self, a: Ints, b: Ints) -> Floats:
        return self._joined(self._words.between(a, b), self._meanings.between(a, b), a, b)

    def all_shares(self, a: Ints, b: Ints) -> Shares:
        pairs, terms, parts = self._words.all_shares(a, b)
        return Shares(pairs, terms, (1 - (self._model_shares[a] + self._model_shares[b]) / 2)[pairs] * parts)

    def blocks(self, queries: Ints, targets: Ints, jobs: Jobs) -> Blocks:
        cosines = self._meanings.against(targets)
        for first, block in self._words.blocks(queries, targets, jobs):
            some = queries[first : first + len(block)]
            yield first, self._joined(block, cosines(some), some[:, None], targets)

    def _joined(self, words: Floats, cosines: Floats, a: Ints, b: Ints) -> Floats:
        cosines, share = np.maximum(cosines, 0), (self._model_shares[a] + self._model_shares[b]) / 2
        implied = np.abs(self._chinese[a] - self._chinese[b]) * cosines**_IMPLIED_WORDS
        return np.asarray((1 - share) * np.maximum(words, implied) + share * cosines)
