"""The sentences that a summary may be made of, and the counts of their words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple, Protocol, overload

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, bounds_of, pieces, spread, sums_by
from wenmai.core.document import Document, Role
from wenmai.text.analyzer import STOP
from wenmai.text.batch import Batch
from wenmai.text.lazy import LazyPattern
from wenmai.text.markup import unescape
from wenmai.text.outline import Outline, numbered_within
from wenmai.text.paragraphs import is_closed
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.weights import smooth_idf, tfidf


class Pool(Protocol):
    """What choosing needs of the candidates."""

    @property
    def texts(self) -> Sequence[str]: ...

    @property
    def word_counts(self) -> Ints: ...

    def vectors(self, rows: Ints) -> TermMatrix:
        """The `tfidf` of some rows among them all, numbered afresh."""


@dataclass(frozen=True)
class Candidates:
    """The candidate sentences of one document or of many, reduced to what ranking and choosing need."""

    texts: Sequence[str]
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

    def vectors(self, rows: Ints) -> TermMatrix:
        return tfidf(_rows_of(self.counts, self._row_starts, rows), self._idf)

    @cached_property
    def _row_starts(self) -> Ints:
        return self.counts.row_starts()

    @cached_property
    def _idf(self) -> Floats:
        return smooth_idf(self.counts)


def _rows_of(matrix: TermMatrix, row_starts: Ints, rows: Ints) -> TermMatrix:
    sizes = row_starts.take(rows + 1) - row_starts.take(rows)
    entries, owners = spread(row_starts.take(rows), sizes), np.arange(len(rows)).repeat(sizes)
    return TermMatrix(
        len(rows), matrix.terms, owners, matrix.columns.take(entries), matrix.values.take(entries)
    )


class OwnRows:
    """One document's rows of a table as a `Pool`, which needs no copy of their counts."""

    def __init__(self, table: "SentenceTable", document: int) -> None:
        self._table, (self.first, self.end) = table, table.bounds[document : document + 2].tolist()
        self.texts, self.word_counts = table.texts_of(document), table.lengths[self.first : self.end]

    def vectors(self, rows: Ints) -> TermMatrix:
        return self._table.vectors_of(rows + self.first)


class Part(NamedTuple):
    """Some of a table's rows in a row, numbered from 0 here, with all its columns."""

    rows: slice
    vectors: TermMatrix  # the `tfidf` of each document's counts


class SentenceTable:
    """The candidates of many documents, to be scored at once: a row for each, and a column for each term.

    No two documents share a column, so each is compared with itself alone. A very long text's matrix is kept
    small, and worked on in `parts`.
    """

    def __init__(self, source: Outline | Batch) -> None:
        outline = (
            source
            if isinstance(source, Outline)
            else Outline(source.analyzer, source.documents, batch=source)
        )
        self.outline, self.sentences = outline, find_candidates(outline)
        self.documents = outline.sentence_documents[self.sentences]
        # Where each document's rows begin, and then where the last one's end.
        self.bounds: Ints = self.sentences.searchsorted(outline.sentence_bounds)
        # For each row: how many rows its document has, its place among them, and its place among all of
        # that document's sentences.
        self.sizes: Ints = np.diff(self.bounds)[self.documents]
        self.places: Ints = np.arange(len(self)) - self.bounds[self.documents]
        self.indices: Ints = self.sentences - outline.sentence_bounds[self.documents]
        texts = _Texts(
            outline.text, outline.sentence_starts[self.sentences], outline.sentence_ends[self.sentences]
        )
        self.texts: Sequence[str] = texts if outline.is_cut_up else texts[:]
        self.lengths: Ints = outline.sentence_sizes[self.sentences]  # in words, stop words included
        edges = self.sentences.searchsorted([0, *(stretch.stop for stretch in outline.stretches())])
        self.stretches = [slice(*own) for own in pairwise(edges.tolist())]  # of rows

        counted = np.flatnonzero(outline.terms != STOP)
        firsts, columns = _numbered_terms(outline, counted)
        self.column_entries = counted.take(firsts)  # the first with each column's term
        self.width = len(firsts)
        self._names = [""] * self.width  # scoring needs no names, and `of_document` gives them
        # Each entry's column. A stop word has a number of its own after the last column.
        self.entry_columns = np.arange(self.width, self.width + len(outline.terms))
        self.entry_columns[counted] = columns
        self.frequencies = np.zeros(self.width, np.intp)  # how many rows hold each column
        self._counts = [self._counted(rows) for rows in self.stretches]

    def __len__(self) -> int:
        return len(self.sentences)

    def words_of(self, rows: slice) -> tuple[Ints, Ints]:
        """For each word of some rows, its row among them and its `entry_columns`."""
        if not self.outline.is_cut_up:
            return self._words
        return self._words_of(rows)

    @cached_property
    def _words(self) -> tuple[Ints, Ints]:
        return self._words_of(slice(None))

    def _words_of(self, rows: slice | Ints) -> tuple[Ints, Ints]:
        lengths, entries = self.lengths[rows], self.outline.entries_in(self.sentences[rows])
        return np.arange(len(lengths)).repeat(lengths), self.entry_columns.take(entries)

    def _counted(self, rows: slice) -> TermMatrix:
        owners, columns = self.words_of(rows)
        kept = np.flatnonzero(columns < self.width)
        counts = TermMatrix.of_occurrences(
            rows.stop - rows.start, self._names, owners.take(kept), columns.take(kept)
        )
        np.add.at(self.frequencies, counts.columns, 1)
        if not self.outline.is_cut_up:
            return counts
        narrow = (
            own.astype(np.min_scalar_type(int(own.max(initial=0))))
            for own in (counts.rows, counts.columns, counts.values)
        )
        return TermMatrix(counts.size, counts.terms, *narrow)

    @cached_property
    def counts(self) -> TermMatrix:
        if not self.outline.is_cut_up:
            return self._counts[0]
        each = zip(self._counts, self.stretches, strict=True)
        return TermMatrix(
            len(self),
            self._names,
            np.concatenate([counts.rows.astype(np.int32) + rows.start for counts, rows in each]),
            np.concatenate([counts.columns for counts in self._counts], dtype=np.int32),
            np.concatenate([counts.values for counts in self._counts], dtype=np.float64),
        )

    @cached_property
    def _idf(self) -> Floats:
        sizes = np.diff(self.bounds).take(self.outline.entry_documents.take(self.column_entries))
        return np.asarray(1 + np.log((1 + sizes) / (1 + self.frequencies)))

    @cached_property
    def _whole(self) -> Part:
        return Part(self.stretches[0], tfidf(self.counts, self._idf))

    def parts(self) -> Iterator[Part]:
        if not self.outline.is_cut_up:
            yield self._whole
            return
        for rows, own in zip(self.stretches, self._counts, strict=True):
            wide = own.rows.astype(np.intp), own.columns.astype(np.intp), own.values.astype(np.float64)
            yield Part(rows, tfidf(TermMatrix(own.size, own.terms, *wide), self._idf))

    def vectors_of(self, rows: Ints) -> TermMatrix:
        """Those of some rows, which are numbered afresh."""
        if not self.outline.is_cut_up:
            return _rows_of(self._whole.vectors, self._row_starts, rows)
        owners, columns = self._words_of(rows)
        kept = columns < self.width
        return tfidf(
            TermMatrix.of_occurrences(len(rows), self._names, owners[kept], columns[kept]), self._idf
        )

    @cached_property
    def _row_starts(self) -> Ints:
        return bounds_of(np.bincount(self.counts.rows, minlength=len(self)))

    def times(self, by_column: Floats) -> Floats:
        """Each row's vector times this one."""
        if not by_column.any():
            return np.zeros(len(self))
        return np.concatenate([part.vectors.times(by_column) for part in self.parts()])

    def means(self, values: Floats | Flags) -> Floats:
        """For each row, the mean over its document."""
        return sums_by(self.documents, values, 0)[self.documents] / self.sizes

    def fading(self, flags: Flags) -> Floats:
        """1 for a document's first flagged row, 1/2 for its second, and so on."""
        counts = bounds_of(flags)
        return np.asarray(flags / np.maximum(counts[1:] - counts[self.bounds[self.documents]], 1))

    def of_document(self, document: int, with_sequences: bool = False) -> Candidates:
        """One document's rows, apart from the rest."""
        outline, (first, end) = self.outline, self.bounds[document : document + 2].tolist()
        left, right = self.column_entries.searchsorted(outline.entry_bounds[document : document + 2]).tolist()
        counts = replace(
            self.counts, terms=outline.book.spell(outline.terms[self.column_entries[left:right]])
        )
        if len(outline.documents) > 1:
            entries = slice(*self._row_starts[[first, end]])
            own = counts.rows[entries] - first, counts.columns[entries] - left, counts.values[entries].copy()
            counts = TermMatrix(end - first, counts.terms, *own)
        sequences = list(map(self._terms_of, self.sentences[first:end].tolist())) if with_sequences else []
        return Candidates(self.texts_of(document), counts, self.lengths[first:end], sequences)

    def texts_of(self, document: int) -> Sequence[str]:
        return (
            self.texts if self.outline.is_cut_up else self.texts[slice(*self.bounds[document : document + 2])]
        )

    def _terms_of(self, sentence: int) -> list[str]:
        outline = self.outline
        terms = outline.terms[outline.entries[outline.words_of(slice(sentence, sentence + 1))]]
        return outline.book.spell(terms[terms != STOP])


def _numbered_terms(outline: Outline, entries: Ints) -> tuple[Ints, Ints]:
    """`numbered_within` of these entries' terms. Only a term that is some other form's can come twice."""
    terms, is_stem = outline.terms.take(entries), np.zeros(outline.book.size, np.bool_)
    is_stem[terms.compress(terms != outline.forms.take(entries))] = True
    doubtful = np.flatnonzero(is_stem.take(terms))
    firsts, numbers = numbered_within(
        terms.take(doubtful), outline.entry_documents.take(entries.take(doubtful))
    )
    firsts, is_first = doubtful.take(firsts), np.ones(len(entries), np.bool_)
    is_first[doubtful], is_first[firsts] = False, True
    places, columns = np.flatnonzero(is_first), np.empty(len(entries), np.intp)
    columns[places] = np.arange(len(places))
    columns[doubtful] = columns.take(firsts).take(numbers)
    return places, columns


class _Texts(Sequence[str]):
    """Spans of a text, without HTML's escapes. Each is made when it is asked for."""

    def __init__(self, text: str, starts: Ints, ends: Ints) -> None:
        self._text, self._starts, self._ends = text, starts, ends

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, rows: int) -> str: ...
    @overload
    def __getitem__(self, rows: slice) -> list[str]: ...
    def __getitem__(self, rows: int | slice) -> str | list[str]:
        whole = self._text
        if not isinstance(rows, slice):
            return unescape(whole[self._starts[rows] : self._ends[rows]])
        texts = [
            whole[a:b] for a, b in zip(self._starts[rows].tolist(), self._ends[rows].tolist(), strict=True)
        ]
        return [unescape(text) if "&" in text else text for text in texts]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self.__getitem__, pieces(len(self))))


PROSE_ROLES = (Role.PROSE, Role.ABSTRACT)


def find_candidates(outline: Outline) -> Ints:
    """Each document's prose sentences that hold a word.

    A document without any falls back on its other sentences that hold a word, and then on all of them.
    """
    has_words: Flags = outline.sentence_sizes > 0
    eligible = has_words & outline.sentences_with(*PROSE_ROLES)
    for number, document in enumerate(outline.documents):
        if is_typeset(document):
            first, end = outline.sentence_bounds[number : number + 2]
            rows = first + np.flatnonzero(eligible[first:end])
            broken = layout_noise(
                chain.from_iterable(outline.sentence_texts(rows[own]) for own in pieces(len(rows)))
            )
            if not broken.all():
                eligible[rows[broken]] = False
    for next_best in (has_words, outline.sentence_ends > outline.sentence_starts):
        eligible |= next_best & (outline.totals(eligible) == 0)[outline.sentence_documents]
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
    return bool(document.pages) or not _DISPLAYS.isdisjoint(map(itemgetter(2), document.blocks))


def _is_notation(text: str) -> bool:
    if "(" in text and _DEFINITION.match(text):
        return True
    # In ASCII each match takes a bracket or an equals sign, and counting those is far quicker.
    if text.isascii() and text.count("(") + text.count("=") <= _MOST_NOTATION:
        return False
    return _NOTATION.count(text) > _MOST_NOTATION


def layout_noise(sentences: Iterable[str]) -> Flags:
    """What page layout leaves inside a paper's prose: formulas, and sentences cut off by one or by a figure.

    A sentence counts as cut off only if nearly all the others have the capital or the stop that it lacks.
    """
    signs = [
        _is_notation(text)
        | (not (text[:20].isascii() and _LOWER_CASE_WORD.match(text))) << 1
        | is_closed(text.rstrip(_NOTE_MARKS)) << 2
        for text in sentences
    ]
    flags, started, closed = (np.array(signs, np.uint8) & bit > 0 for bit in (1, 2, 4))
    for usual in (started, closed):
        if usual.sum() >= USUAL_SHARE * len(usual):
            flags |= ~usual
    return np.asarray(flags)
