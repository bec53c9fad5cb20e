"""Many documents analysed as one text, so that each array operation serves them all.

The results must be those of `Analyzer.analyze` on each document alone.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from wenmai.core.arrays import (
    Ints,
    bounds_of,
    owners_of,
    runs_of,
    shifted,
)
from wenmai.core.document import Block, Document
from wenmai.core.errors import UsageError
from wenmai.text.analyzer import BETWEEN_TEXTS, STOP, Analysis, Analyzer, Words, joined_text
from wenmai.text.blocks import BlockTable, as_blocks
from wenmai.text.folding import Folded, fold
from wenmai.text.wordbook import Wordbook, shared_book


class JoinedWords:
    """The words of many documents, as arrays with one entry a word.

    Forms and terms are numbers in `book`. They tell words apart, but their order is an accident of what
    was read before: a result may follow only the order of the words themselves.
    """

    def __init__(
        self,
        analyzer: Analyzer,
        documents: Sequence[Document],
        *,
        each: Sequence[Words] | None = None,
        book: Wordbook | None = None,
    ) -> None:
        """Of one document or more. `each` is their words, where those are at hand."""
        self.documents, self.book = documents, book or shared_book()
        self.cut_starts: Ints | None = None  # in the folded text, if they were cut together
        if each is None and not analyzer.can_batch:
            each = list(map(analyzer.words, documents))
        if each is None:
            cut = analyzer.cut_together(documents)
            self.text, self.text_bounds, self.folded = cut.text, cut.bounds, cut.folded
            self.cut_starts, (self.starts, self.ends) = cut.starts, cut.original_spans()
            self.forms = self.book.ids(cut.codes, cut.starts, cut.ends)
            self.terms = analyzer.terms_in(self.book, self.forms)
            # Where each document's words begin, and then where the last one's end.
            self.word_bounds: Ints = self.starts.searchsorted(self.text_bounds)
        else:
            self._join(each)

    @cached_property
    def word_documents(self) -> Ints:
        return owners_of(self.word_bounds)

    def _join(self, each: Sequence[Words]) -> None:
        self.text, self.text_bounds = joined_text(self.documents)
        self.folded = _joined_folds([own.folded for own in each], self.text_bounds)
        self.starts = shifted([own.starts for own in each], self.text_bounds)
        self.ends = shifted([own.ends for own in each], self.text_bounds)
        self.forms = np.concatenate([self.book.ids_of(own.forms)[own.form_ids] for own in each])
        self.terms = np.concatenate(
            [np.append(self.book.ids_of(own.terms), STOP)[own.term_ids] for own in each]
        )
        self.word_bounds = bounds_of(len(own.starts) for own in each)

    def firsts(self, labels: Ints, words: Ints | None = None) -> Ints:
        """For each word, the first of its document that has its label, which is 0 or more.

        With `words`, the labels are of those alone, and the result holds places among them.
        """
        documents = self.word_documents if words is None else self.word_documents.take(words)
        order, runs = runs_of(labels, documents)
        firsts = np.empty(len(order), np.intp)
        firsts[order] = np.repeat(order.take(runs), np.diff(runs, append=len(order)))
        return firsts


def words_of_each(analyzer: Analyzer, documents: Sequence[Document]) -> list[Words]:
    """`analyzer.words` of each, except that they number their forms and terms in lists that all share."""
    if len(documents) < 2 or not analyzer.can_batch:
        return list(map(analyzer.words, documents))
    cut = analyzer.cut_together(documents)
    words, folded = analyzer.numbered(cut), cut.folded
    each = []
    for document, shift, (first, last) in zip(
        documents, cut.bounds.tolist(), pairwise(words.starts.searchsorted(cut.bounds).tolist()), strict=False
    ):
        own = folded and _part_of(folded, shift, shift + len(document.text))
        spans = words.starts[first:last] - shift, words.ends[first:last] - shift
        ids = words.form_ids[first:last], words.term_ids[first:last]
        each.append(Words(*spans, *ids, words.forms, words.terms, own, document.text))
    return each


def _part_of(folded: Folded, start: int, end: int) -> Folded:
    part = slice(*folded.places_of(np.array([start, end])).tolist())
    sources = folded.sources and (folded.sources[0][part] - start, folded.sources[1][part] - start)
    return Folded(folded.text[part], folded.codes[part], folded.kinds[part], sources)


def _joined_folds(each: Sequence[Folded | None], bounds: Ints) -> Folded | None:
    if not all(each):
        return None
    between = fold(BETWEEN_TEXTS)
    parts = [part for folded in each if folded for part in (folded, between)]
    shifts = np.column_stack((bounds[:-1], bounds[1:] - len(BETWEEN_TEXTS))).ravel()
    spans = [part.original_spans(np.arange(len(part.text)), np.arange(len(part.text)) + 1) for part in parts]
    starts, ends = (shifted(side, shifts) for side in zip(*spans, strict=True))
    return Folded(
        "".join(part.text for part in parts),
        np.concatenate([part.codes for part in parts]),
        np.concatenate([part.kinds for part in parts]),
        (starts, ends),
    )


class Batch(JoinedWords):
    """Their sentences too. A job's result for a document must not depend on the others of its batch."""

    def __init__(
        self,
        analyzer: Analyzer,
        documents: Sequence[Document],
        analyses: Sequence[Analysis] | None = None,
        *,
        book: Wordbook | None = None,
    ) -> None:
        """Of one document or more. `analyses` is theirs, where those are at hand."""
        self.analyzer = analyzer
        if analyses is None and not analyzer.can_batch:
            analyses = list(map(analyzer.analyze, documents))
        if analyses is not None:
            super().__init__(analyzer, documents, each=[analysis.words for analysis in analyses], book=book)
            found = BlockTable.of([analysis.sentences for analysis in analyses], self.text_bounds)
        else:
            super().__init__(analyzer, documents, book=book)
            found = analyzer.sentences_together(documents, self.text, self.text_bounds)
        self.sentence_starts, self.sentence_ends, self.roles, self.sentence_bounds = found
        if ((np.diff(self.sentence_bounds) == 0) & (np.diff(self.word_bounds) > 0)).any():
            raise UsageError("analysis.words_without_sentence")
        self.sentence_documents = owners_of(self.sentence_bounds)
        # Where each sentence's words begin, and then where the last one's end.
        self.sentence_words: Ints = np.append(
            self.starts.searchsorted(self.sentence_starts), len(self.starts)
        )
        self.sentence_words[self.sentence_bounds] = self.word_bounds
        self.word_sentences = owners_of(self.sentence_words)

    @cached_property
    def sentences(self) -> list[Block]:
        """With their own document's offsets. Making these is slow, so prefer the arrays."""
        shifts = self.text_bounds[self.sentence_documents]
        return as_blocks(self.sentence_starts - shifts, self.sentence_ends - shifts, self.roles)
