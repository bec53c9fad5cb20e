"""The sentences that a summary may be made of, and the counts of their words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, bounds_of, sums_by
from wenmai.core.document import Document, Role
from wenmai.text.analyzer import STOP
from wenmai.text.batch import Batch
from wenmai.text.lazy import LazyPattern
from wenmai.text.markup import unescape
from wenmai.text.paragraphs import is_closed
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.weights import tfidf


@dataclass(frozen=True, slots=True)
class Candidates:
    """The candidate sentences of one document or of many, reduced to what ranking and choosing need."""

    texts: list[str]
    counts: TermMatrix
    word_counts: Ints  # stop words included
    sequences: list[list[str]]  # each sentence's terms in order; empty unless asked for

    @classmethod
    def merge(cls, documents: Sequence["Candidates"]) -> "Candidates":
        return cls(
            list(chain.from_iterable(one.texts for one in documents)),
            TermMatrix.stack(one.counts for one in documents),
            np.concatenate([one.word_counts for one in documents]),
            list(chain.from_iterable(one.sequences for one in documents)),
        )


class SentenceTable:
    """The candidates of many documents, to be scored at once: a row for each, and a column for each term.

    No two documents share a column, so each is compared with itself alone.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch, self.sentences = batch, find_candidates(batch)
        self.documents = batch.sentence_documents[self.sentences]
        # Where each document's rows begin, and then where the last one's end.
        self.bounds: Ints = self.sentences.searchsorted(batch.sentence_bounds)
        # For each row: how many rows its document has, its place among them, and its place among all of
        # that document's sentences.
        self.sizes: Ints = np.diff(self.bounds)[self.documents]
        self.places: Ints = np.arange(len(self)) - self.bounds[self.documents]
        self.indices: Ints = self.sentences - batch.sentence_bounds[self.documents]
        self.texts = [
            unescape(text) if "&" in text else text for text in batch.sentence_texts(self.sentences)
        ]
        self.lengths: Ints = np.diff(batch.sentence_words)[self.sentences]  # in words, stop words included
        rows = np.full(len(batch.sentences), -1)
        rows[self.sentences] = np.arange(len(self))
        self.word_rows: Ints = rows.take(batch.word_sentences)  # -1 outside the candidates

        self.is_stop: Flags = batch.terms == STOP
        # For each word, where its term first occurs in its document. A stop word goes by its form.
        self.firsts = batch.firsts(np.where(self.is_stop, 2 * batch.forms + 1, 2 * batch.terms))
        brings_a_term = (self.firsts == np.arange(len(self.firsts))) & ~self.is_stop
        self.column_words = np.flatnonzero(brings_a_term)
        counted = np.flatnonzero((self.word_rows >= 0) & ~self.is_stop)
        self.counts = TermMatrix.of_occurrences(
            len(self),
            [""] * len(self.column_words),  # scoring needs no names, and `of_document` gives them
            self.word_rows.take(counted),
            (brings_a_term.cumsum() - 1).take(self.firsts.take(counted)),
        )

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def column_documents(self) -> Ints:
        return self.batch.word_documents.take(self.column_words)

    @cached_property
    def frequencies(self) -> Ints:
        """How many rows hold each column."""
        return np.bincount(self.counts.columns, minlength=len(self.column_words))

    @cached_property
    def vectors(self) -> TermMatrix:
        """The `tfidf` of each document's counts."""
        sizes = np.diff(self.bounds).take(self.column_documents)
        return tfidf(self.counts, 1 + np.log((1 + sizes) / (1 + self.frequencies)))

    def means(self, values: Floats | Flags) -> Floats:
        """For each row, the mean over its document."""
        return sums_by(self.documents, values, 0)[self.documents] / self.sizes

    def fading(self, flags: Flags) -> Floats:
        """1 for a document's first flagged row, 1/2 for its second, and so on."""
        counts = bounds_of(flags)
        return np.asarray(flags / np.maximum(counts[1:] - counts[self.bounds[self.documents]], 1))

    def of_document(self, document: int, with_sequences: bool = False) -> Candidates:
        """One document's rows, apart from the rest."""
        batch, (first, end) = self.batch, self.bounds[document : document + 2].tolist()
        left, right = self.column_words.searchsorted(batch.word_bounds[document : document + 2])
        entries = slice(*self.counts.rows.searchsorted([first, end]))
        counts = replace(
            self.counts,
            size=end - first,
            terms=batch.book.spell(batch.terms[self.column_words[left:right]]),
            rows=self.counts.rows[entries] - first,
            columns=self.counts.columns[entries] - left,
            values=self.counts.values[entries].copy(),
        )
        sequences = list(map(self._terms_of, self.sentences[first:end].tolist())) if with_sequences else []
        return Candidates(self.texts[first:end], counts, self.lengths[first:end], sequences)

    def _terms_of(self, sentence: int) -> list[str]:
        terms = self.batch.terms[slice(*self.batch.sentence_words[sentence : sentence + 2])]
        return self.batch.book.spell(terms[terms != STOP])


PROSE_ROLES = (Role.PROSE, Role.ABSTRACT)


def find_candidates(batch: Batch) -> Ints:
    """Each document's prose sentences that hold a word.

    A document without any falls back on its other sentences that hold a word, and then on all of them.
    """
    has_words: Flags = np.diff(batch.sentence_words) > 0
    eligible = has_words & batch.sentences_with(*PROSE_ROLES)
    for number, document in enumerate(batch.documents):
        if is_typeset(document):
            first, end = batch.sentence_bounds[number : number + 2]
            rows = first + np.flatnonzero(eligible[first:end])
            broken = layout_noise(batch.sentence_texts(rows))
            if not broken.all():
                eligible[rows[broken]] = False
    for next_best in (has_words, batch.sentence_ends > batch.sentence_starts):
        counts = np.bincount(batch.sentence_documents[eligible], minlength=len(batch.documents))
        eligible |= next_best & (counts == 0)[batch.sentence_documents]
    return np.flatnonzero(eligible)


_DISPLAYS = frozenset([Role.FORMULA, Role.CAPTION, Role.REFERENCE])
# A function of one-letter arguments, but not "word(s)" or O(n).
_FUNCTION = r"(?<=[^\W\u2e80-\uffffO])\((?!s\))[A-Za-z][,)|] | \([A-Za-z],\ ?[a-z],"
_NOTATION = LazyPattern(rf"[=∑∏∫∈≤≥≈] | {_FUNCTION}")
_DEFINITION = LazyPattern(rf"[!-~\ ]{{0,10}}?(?:{_FUNCTION})")
_LOWER_CASE_WORD = LazyPattern(r"[a-z]+[\s,;:.)]")
_NOTE_MARKS = "[]［］〔〕0123456789,，-–~ ¹²³⁰⁴⁵⁶⁷⁸⁹①②③④⑤⑥⑦⑧⑨"
_MOST_NOTATION = 3
USUAL_SHARE = 0.8  # what this share of a text's sentences have, the rest are expected to have


def is_typeset(document: Document) -> bool:
    return bool(document.pages) or any(block.role in _DISPLAYS for block in document.blocks)


def _is_notation(text: str) -> bool:
    if "(" in text and _DEFINITION.match(text):
        return True
    # In ASCII each match takes a bracket or an equals sign, and counting those is far quicker.
    if text.isascii() and text.count("(") + text.count("=") <= _MOST_NOTATION:
        return False
    return _NOTATION.count(text) > _MOST_NOTATION


def layout_noise(sentences: list[str]) -> Flags:
    """What page layout leaves inside a paper's prose: formulas, and sentences cut off by one or by a figure.

    A sentence counts as cut off only if nearly all the others have the capital or the stop that it lacks.
    """
    flags = np.array([_is_notation(text) for text in sentences], np.bool_)
    started = [not (text[:20].isascii() and _LOWER_CASE_WORD.match(text)) for text in sentences]
    for usual in (started, [is_closed(text.rstrip(_NOTE_MARKS)) for text in sentences]):
        if sum(usual) >= USUAL_SHARE * len(usual):
            flags |= ~np.array(usual, np.bool_)
    return flags
