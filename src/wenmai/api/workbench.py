"""A corpus held in memory and cut into words once, for looking at each stage and pair in turn."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress, islice
from typing import Literal, Unpack, get_args

import numpy as np

from wenmai.api.inputs import Texts, analyzer_for
from wenmai.api.results import preview
from wenmai.api.similarity import Pairs, pairs_among
from wenmai.api.work import Work
from wenmai.core import limits
from wenmai.core.arrays import Ints
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.document import Document, TagSide
from wenmai.core.errors import WenmaiError, check_choice
from wenmai.reading.word_list import read_word_list
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight
from wenmai.similarity.corpus import (
    Corpus,
    CorpusEntry,
    entry_of,
    is_blank,
    joined_words,
    untagged,
)
from wenmai.similarity.measures import MeasureOptions, Method
from wenmai.similarity.pairs import PairFilter
from wenmai.similarity.spellings import Spellings, spelt_bags
from wenmai.stages.terms import (
    Term,
    WordList,
    counted_and_written,
    line_of,
    listed_columns,
    places_in_bags,
    terms_at,
)
from wenmai.stages.vectors import Posting, Vector, Vectors, vectors_of
from wenmai.stages.workbench import MarkedText as MarkedText
from wenmai.stages.workbench import PairTable as PairTable
from wenmai.stages.workbench import SortKey as SortKey
from wenmai.stages.workbench import best_pairs
from wenmai.stages.workbench import mark_shares as mark_shares
from wenmai.text.analyzer import Analyzer
from wenmai.text.cutting import tag_side_of
from wenmai.text.documents import as_document
from wenmai.vectors.counts import Bag
from wenmai.vectors.weights import selected

StageName = Literal["corpus", "once", "rest", "kept", "selected", "vectors", "index"]
StageRow = Term | WordList | Vector | Posting

# The stages whose results depend on `min_df` and `max_df`.
SELECTING = ("kept", "selected", "vectors", "index")
_ALL = slice(None)


@dataclass(frozen=True)
class StageRows:
    total: int  # in the whole stage
    rows: Iterable[StageRow]


class Workbench:
    """Texts that are read and cut once, and then give what each stage's function and `similar` would.

    `stopwords`, a list or a Path, replace the usual ones. `segmented` says whether spaces already separate
    the words. Without it or an `analyzer`, they do if every text has tags. False cuts tagged texts again.

    >>> bench = wenmai.Workbench(["Owls hunt mice.", "Owls hunt voles.", "Mice hide."])
    >>> [term.written for term in bench.stage("once").rows]
    ['voles', 'hide']
    >>> [(pair.a, pair.b) for pair in bench.similar(1, classic=True)]
    [('1', '2'), ('1', '3')]
    """

    def __init__(
        self,
        texts: Texts,
        *,
        stopwords: Iterable[str] | os.PathLike[str] | None = None,
        segmented: bool | None = None,
        analyzer: Analyzer | None = None,
        jobs: Jobs = 1,
        on_error: OnError = None,
        on_notice: OnNotice = None,
        on_progress: OnProgress = None,
    ) -> None:
        if isinstance(stopwords, os.PathLike):
            stopwords = read_word_list(stopwords)
        work = Work(on_error, on_notice, on_progress, jobs)
        documents = [document for document in work.each(as_document, texts) if not is_blank(document)]
        # Row `i` of `counts` is `documents[i]`.
        self.documents = list(map(untagged, documents)) if segmented is False else documents
        self.tagged = sum(tag_side_of(document) is not TagSide.NONE for document in self.documents)
        self.analyzer = usual = analyzer_for(analyzer, texts)
        if segmented is None:
            segmented = usual.segmented or (analyzer is None and self.tagged == len(documents))
        if stopwords is not None or segmented != usual.segmented:
            stopwords = usual.stopwords if stopwords is None else stopwords
            self.analyzer = Analyzer(stopwords=stopwords, dictionary=usual.dictionary, segmented=segmented)
        self.words = self.stopped = 0  # how many the stop list left, and removed
        self._bags: list[Bag] = []
        self._orders: list[Ints] = []  # each document's terms in reading order, as places in its bag
        self.counts, self._written = counted_and_written(self._cut(work.progress("similarity.cutting")))

    @property
    def written(self) -> dict[str, str]:
        """Each term as the corpus first writes it."""
        return dict(zip(self.counts.terms, self._written, strict=True))

    def _cut(self, report: Callable[[float], None]) -> Iterator[tuple[Bag, Spellings]]:
        for some in cut_by_weight(self.documents, lambda document: len(document.text), BATCH_WEIGHT):
            words = joined_words(self.analyzer, some)
            self._orders += (orders := places_in_bags(words))
            self.words += (kept := sum(map(len, orders)))
            self.stopped += len(words.terms) - kept
            counted = spelt_bags(words)
            self._bags += [bag for bag, _ in counted]
            yield from counted
            report(len(self._bags) / len(self.documents))

    def count_kept(self, min_df: float = 2, max_df: float | None = None) -> int:
        """How many distinct words selection keeps. With none, the stages after it raise an error."""
        try:
            return int(selected(self.counts, min_df, max_df).sum())
        except WenmaiError:
            return 0

    def stage(
        self, name: StageName, rows: slice = _ALL, *, min_df: float = 2, max_df: float | None = None
    ) -> StageRows:
        """Some rows of a stage, without working out the others.

        "once", "rest" and "kept" are the listings of `list_terms`, and "corpus" and "selected" those of
        `list_corpus`. "vectors" are the classic ones of `vectorize`, and "index" is their inverted index.
        """
        check_choice("name", name, get_args(StageName))
        counts = self.counts
        if name in ("once", "rest", "kept"):
            columns = listed_columns(counts, name, min_df, max_df)
            return StageRows(len(columns), terms_at(counts, columns[rows], self._written))
        if name in ("corpus", "selected"):
            kept = None
            if name == "selected":
                kept = frozenset(compress(counts.terms, selected(counts, min_df, max_df)))
            return StageRows(counts.size, map(partial(self._word_list, kept), range(counts.size)[rows]))
        method, ids = Method(classic=True, min_df=min_df, max_df=max_df), [d.id for d in self.documents]
        vectors = vectors_of(Corpus(counts, [], self.analyzer), ids, method)
        if name == "index":
            total = len(vectors.matrix.values)
            return StageRows(total, islice(vectors.inverted(), *rows.indices(total)))
        shown = np.zeros(counts.size, np.bool_)
        shown[rows] = True
        return StageRows(counts.size, Vectors(ids[rows], vectors.matrix.only_rows(shown)).by_document())

    def _word_list(self, kept: frozenset[str] | None, row: int) -> WordList:
        document = self.documents[row]
        words: Iterator[str] = map(self._bags[row].terms.__getitem__, self._orders[row].tolist())
        if kept is not None:
            words = filter(kept.__contains__, words)
        return WordList(document.id, line_of(document), tuple(words))

    def similar(
        self,
        n: int | None = 10,
        *,
        min_score: float = 0,
        jobs: Jobs = 1,
        on_notice: OnNotice = None,
        on_progress: OnProgress = None,
        **options: Unpack[MeasureOptions],
    ) -> Pairs:
        """What `wenmai.similar` gives for these texts."""
        method, work = Method(**options), Work(None, on_notice, on_progress, jobs)

        def entry(document: Document, bag: Bag) -> CorpusEntry:
            if bag.joined_terms and not method.needs_text:
                return CorpusEntry(document.id, None, bag, None, preview(document))
            found = entry_of(self.analyzer, method.classic, method.needs_text, document)
            return found._replace(preview=preview(document))

        entries = map(entry, self.documents, self._bags)
        return pairs_among(entries, None, method, PairFilter(n, min_score), self.analyzer, work)

    def shared_terms(self, a: int, b: int, min_df: float = 1, max_df: float | None = 1.0) -> list[str]:
        """The terms within these bounds that `documents[a]` and `documents[b]` both hold, rarest first."""
        counts, starts = self.counts, self.counts.row_starts()
        ours, theirs = (counts.columns[starts[row] : starts[row + 1]] for row in (a, b))
        if len(columns := np.intersect1d(ours, theirs)):
            columns = columns[selected(counts, min_df, max_df)[columns]]
        order = np.argsort(counts.document_frequencies()[columns], kind="stable")
        return [counts.terms[column] for column in columns[order].tolist()]


def pair_table(pairs: Pairs) -> PairTable:
    """The pairs, or the best `limits.TABLE_PAIRS` of them, held so that they can be sorted and paged."""
    return best_pairs(pairs.blocks(), limits.TABLE_PAIRS, pairs.bar)
