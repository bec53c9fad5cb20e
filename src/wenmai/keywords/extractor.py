"""Keywords of a document: find candidate phrases, score them, and choose the best that do not overlap."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Unpack

import numpy as np

from wenmai.core.arrays import Floats, best_first_within
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, check_choice, check_count
from wenmai.graph.solvers import Solver, SolverOptions, solver_options
from wenmai.keywords.baselines import MANY_DOCUMENTS, DocumentFrequencies, tags_named, textrank, tfidf
from wenmai.keywords.choosing import best_distinct
from wenmai.keywords.locating import locate
from wenmai.keywords.model import scored_terms
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.results import Keywords
from wenmai.keywords.tokens import WordFeatures
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.text.analyzer import Analyzer, default_analyzer
from wenmai.text.documents import as_documents, map_documents, numbered
from wenmai.text.outline import BATCH_SCALE, long_ones_apart
from wenmai.vectors.counts import count_together

METHODS = ("default", "textrank", "tfidf")
# Of a very long text's phrases, at first only so many are held for each keyword wanted, and so many more.
_HELD_A_KEYWORD, _HELD_BESIDES = 20, 200
# Likewise of the Chinese phrases that `Screen` bounds, where there are enough words for that to pay.
_SCORED_A_KEYWORD, _SCORED_BESIDES, _FEWEST_SCREENED = 2, 14, 10_000


class KeywordOptions(SolverOptions, total=False):
    method: str  # one of METHODS; textrank if any of its own options is given
    window: int  # for textrank: words within this many are linked
    pos: str | Iterable[str]  # for textrank: the pieces of speech in the graph
    keep: float  # for textrank: the share of the graph's words that are kept
    analyzer: Analyzer


class Extractor:
    """Checked settings, ready for any number of documents. `n` is None for every keyword."""

    def __init__(self, n: int | None = 10, **options: Unpack[KeywordOptions]) -> None:
        if unknown := sorted(options.keys() - KeywordOptions.__optional_keys__):
            raise TypeError(f"unknown keyword option {unknown[0]!r}")
        for_textrank = [name for name in options if name not in ("method", "analyzer")]
        self.method = options.get("method", "textrank" if for_textrank else "default")
        self.analyzer = options.get("analyzer") or default_analyzer()
        self.uses_collection = self.method == "tfidf"
        self._n, self._window = n, options.get("window", 2)
        self._keep = options.get("keep", 1)
        self._tags = tags_named(options.get("pos", ("noun", "adjective")))
        self._solver = Solver(**solver_options(options))
        check_count("n", n)
        check_choice("method", self.method, METHODS)
        if for_textrank and self.method != "textrank":
            raise UsageError("keywords.unused_option", name=for_textrank[0], method=self.method)
        if not 0 < self._keep <= 1:
            raise UsageError("summaries.not_a_share", name="keep", value=self._keep)
        if self._window < 2:
            raise UsageError("keywords.small_window", value=self._window)

    def extract(self, source: str | Document, collection: DocumentFrequencies | None = None) -> Keywords:
        return self.extract_batch([source], collection)[0]

    def extract_batch(
        self, sources: Sequence[str | Document], collection: DocumentFrequencies | None = None
    ) -> list[Keywords]:
        """`extract` of each. Short texts go several times quicker together."""
        groups = long_ones_apart(self.analyzer, as_documents(sources))
        return list(chain.from_iterable(self._found(group, collection) for group in groups))

    def extract_each(self, sources: Iterable[str | Document], jobs: Jobs) -> Iterator[Keywords]:
        collection = None
        if self.uses_collection:
            sources = list(numbered(sources))
            if len(sources) >= MANY_DOCUMENTS:  # the frequencies of fewer are not used
                bags = map_documents(Batched(partial(count_together, self.analyzer)), sources, jobs)
                collection = DocumentFrequencies.of(bags)
        return map_documents(
            Batched(partial(self.extract_batch, collection=collection), BATCH_SCALE), sources, jobs
        )

    def _found(
        self, documents: Sequence[Document], collection: DocumentFrequencies | None, screened: bool = True
    ) -> list[Keywords]:
        """The few documents in which a phrase that was screened out might be chosen are done again."""
        phrases, scores, chosen, unsure = self._chosen(
            WordFeatures(self.analyzer, documents), collection, screened
        )
        found = locate(phrases, scores, chosen)
        if unsure:
            again = self._found([documents[number] for number in unsure], collection, screened=False)
            for number, keywords in zip(unsure, again, strict=True):
                found[number] = keywords
        return found

    def _chosen(
        self, tokens: WordFeatures, collection: DocumentFrequencies | None, screened: bool
    ) -> tuple[Phrases, Floats, list[list[int]], list[int]]:
        """The phrases, their scores, each document's best, and the documents for which those are unsure.

        Ties go to the earlier, then the longer.
        """
        n = self._n
        if self.method != "default":
            phrases, scores = (
                tfidf(tokens, collection)
                if self.method == "tfidf"
                else textrank(tokens, self._tags, self._window, self._keep, self._solver)
            )
            order, parts = best_first_within(scores, phrases.bounds), pairwise(phrases.bounds.tolist())
            return phrases, scores, [order[first:end][:n].tolist() for first, end in parts], []
        most = None if n is None else _HELD_A_KEYWORD * n + _HELD_BESIDES
        screened &= not tokens.outline.is_cut_up and tokens.chinese_sizes.sum() >= _FEWEST_SCREENED
        scored = _SCORED_A_KEYWORD * n + _SCORED_BESIDES if n and screened else None
        while True:
            phrases, scores, floors = scored_terms(tokens, most, scored)
            chosen = best_distinct(phrases, scores, n)
            last = [scores.data[own[-1]] if own and len(own) == n else 0 for own in chosen]
            unsure = np.flatnonzero(floors > last).tolist()
            if not (most and unsure and tokens.outline.is_cut_up):
                return phrases, scores, chosen, unsure
            most *= 10
