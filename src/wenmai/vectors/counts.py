"""Term counts of sentences or documents, and the arithmetic that every weighting shares."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count, pairwise
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, changes, divide, pieces, sums_by, tallied
from wenmai.core.document import Document
from wenmai.runtime.parallel import cut_by_weight
from wenmai.text.analyzer import STOP, Analyzer, Words, number
from wenmai.text.batch import JoinedWords
from wenmai.text.documents import as_document, as_documents
from wenmai.text.wordbook import Wordbook
from wenmai.vectors.sparse import SparseRows

_TERMS_AT_ONCE = 30_000
_FEW_TERMS = 3_000  # which a dict numbers sooner than a wordbook is set up
_DOCUMENT_FIELDS = attrgetter(*(field.name for field in fields(Document)))


class Bag(NamedTuple):
    """One document's terms and how often each occurs: all that comparing it needs, and cheap to send."""

    joined_terms: str  # by line breaks, which no term holds
    counts: Ints

    @property
    def terms(self) -> list[str]:
        return self.joined_terms.split("\n") if self.joined_terms else []

    def __reduce__(self) -> tuple[Any, ...]:
        """Bytes pickle several times quicker than an array, and workers send back many."""
        return _sent_bag, (self.joined_terms, self.counts.astype("<i4", copy=False).tobytes())


def _sent_bag(joined_terms: str, counts: bytes) -> Bag:
    return Bag(joined_terms, np.frombuffer(counts, "<i4"))


def count_terms(analyzer: Analyzer, source: str | Document) -> Bag:
    """A text's terms, without its stop words."""
    return bag_of(analyzer.words(as_document(source)))


def bag_of(words: Words) -> Bag:
    return _bag(words.terms, words.term_ids[words.term_ids != STOP])


def count_every_text(analyzer: Analyzer, source: str | Document) -> Bag:
    """As `count_terms`, but a text without terms still matches its copy: by stop words, or else by marks."""
    document = as_document(source)
    if (bag := count_terms(analyzer, document)).joined_terms:
        return bag
    words = analyzer.words(document)
    return _bag(words.forms, words.form_ids) if words.forms else _bag(*number("".join(document.text.split())))


def _bag(terms: list[str], occurrences: Ints) -> Bag:
    return Bag("\n".join(terms), np.bincount(occurrences, minlength=len(terms)).astype(np.int32))


def count_together(analyzer: Analyzer, sources: Sequence[Document]) -> list[Bag]:
    """`count_terms` of each document, but quicker."""
    return bags_in(JoinedWords(analyzer, as_documents(sources)))[0] if sources else []


def bags_in(words: JoinedWords) -> tuple[list[Bag], Ints]:
    """Each document's bag; and for the terms of them all, the word that is the first use in its document."""
    kept = np.flatnonzero(words.terms != STOP)
    terms = words.terms.take(kept)
    firsts, counts = tallied(terms, words.word_documents.take(kept))
    bounds = firsts.searchsorted(kept.searchsorted(words.word_bounds))
    joined = words.book.lines(terms.take(firsts), bounds)
    spans = zip(joined, pairwise(bounds.tolist()), strict=True)
    return [Bag(own, counts[start:end]) for own, (start, end) in spans], kept.take(firsts)


@dataclass(frozen=True, slots=True, kw_only=True)
class CountedDocument(Document):
    """A library's document with its stored counts. They suit one analyzer, so a job must ask for them."""

    bag: Bag

    @classmethod
    def of(cls, document: Document, bag: Bag) -> Self:
        return cls(*_DOCUMENT_FIELDS(document), bag=bag)


def bags_of(analyzer: Analyzer, documents: Sequence[Document]) -> list[Bag]:
    """`count_together`, but a `CountedDocument` gives its stored counts."""
    lacking = [document for document in documents if not isinstance(document, CountedDocument)]
    cut = iter(count_together(analyzer, lacking) if lacking else ())
    return [document.bag if isinstance(document, CountedDocument) else next(cut) for document in documents]


class Vocabulary:
    """Numbers terms in the order in which they are first met."""

    def __init__(self) -> None:
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)

    def ids(self, terms: list[str]) -> Ints:
        return np.fromiter(map(self._ids.__getitem__, terms), np.int32, len(terms))

    @property
    def terms(self) -> list[str]:
        return list(self._ids)


@dataclass(frozen=True, slots=True, eq=False)
class TermMatrix:
    """A sparse matrix of `size` rows by `terms`, as distinct entries in row order."""

    size: int
    terms: list[str]
    rows: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of_occurrences(cls, size: int, terms: list[str], rows: Ints, columns: Ints) -> "TermMatrix":
        bits = int(columns.max(initial=0)).bit_length()
        kind = (
            np.uint32 if size << bits <= 2**32 and bits < 32 else np.int64
        )  # narrow ones sort twice as fast
        cells: Ints = np.left_shift(rows.astype(kind), bits) | columns.astype(kind, copy=False)
        cells.sort()
        firsts = np.flatnonzero(changes(cells))
        counts, held = np.diff(firsts, append=len(cells)), cells.take(firsts).astype(np.int64, copy=False)
        return cls(size, terms, held >> bits, held & (1 << bits) - 1, counts.astype(np.float64))

    @classmethod
    def of_sums(cls, size: int, terms: list[str], rows: Ints, columns: Ints, values: Floats) -> "TermMatrix":
        """Entries for the same cell are added up."""
        cells, bits = rows.astype(np.int64) * len(terms) + columns, len(rows).bit_length()
        if size * len(terms) << bits < 2**63:  # sorting cells with their places is several times quicker
            order = np.sort(cells << bits | np.arange(len(cells))) & (1 << bits) - 1
        else:
            order = np.argsort(cells, kind="stable")
        is_first = changes(cells := cells.take(order))
        sums = sums_by(is_first.cumsum() - 1, values.take(order), 0)
        return cls(size, terms, *np.divmod(cells[is_first], max(len(terms), 1)), sums)

    @classmethod
    def of_bags(cls, bags: Iterable[Bag]) -> "TermMatrix":
        """Terms are numbered in the order in which they are first met."""
        book, few, columns, counts, sizes = None, Vocabulary(), bytearray(), bytearray(), list[int]()
        for some in cut_by_weight(bags, lambda bag: 1 + len(bag.counts), _TERMS_AT_ONCE):
            lines = "\n".join([bag.joined_terms for bag in some if bag.joined_terms])
            counts += np.concatenate([bag.counts for bag in some], dtype=np.int32).data
            sizes += [len(bag.counts) for bag in some]
            if book is None and len(sizes) + sum(sizes) < min(
                _FEW_TERMS, _TERMS_AT_ONCE
            ):  # so these are all the bags
                columns += few.ids(lines.split("\n") if lines else []).data
            else:
                columns += (book := book or Wordbook()).ids_of_lines(lines).astype(np.int32).data
        rows = np.repeat(np.arange(len(sizes), dtype=np.int32), np.array(sizes, np.intp))
        values = np.frombuffer(counts, np.int32).astype(np.float64)
        terms = book.spell(np.arange(book.size)) if book else few.terms
        return cls(len(sizes), terms, rows, np.frombuffer(columns, np.int32), values)

    @classmethod
    def stack(cls, parts: Iterable["TermMatrix"]) -> "TermMatrix":
        """The parts' rows one after another, over the union of their terms."""
        vocabulary, size = Vocabulary(), 0
        rows: list[Ints] = [np.zeros(0, np.intp)]
        columns: list[Ints] = [np.zeros(0, np.int32)]
        values: list[Floats] = [np.zeros(0)]
        for part in parts:
            rows.append(part.rows + size)
            columns.append(vocabulary.ids(part.terms)[part.columns])
            values.append(part.values)
            size += part.size
        return cls(
            size, vocabulary.terms, np.concatenate(rows), np.concatenate(columns), np.concatenate(values)
        )

    def with_values(self, values: Floats) -> "TermMatrix":
        return replace(self, values=values)

    def only_entries(self, kept: Flags) -> "TermMatrix":
        return replace(self, rows=self.rows[kept], columns=self.columns[kept], values=self.values[kept])

    def only_rows(self, kept: Flags) -> "TermMatrix":
        """The flagged rows, numbered afresh."""
        part = self.only_entries(kept[self.rows])
        return replace(part, size=int(kept.sum()), rows=(kept.cumsum() - 1)[part.rows])

    def beside(self, right: "TermMatrix", right_weight: float = 1) -> "TermMatrix":
        """These columns, and then those of a matrix with the same rows."""
        rows = np.concatenate((self.rows, right.rows))
        order = np.argsort(rows, kind="stable")
        columns = np.concatenate((self.columns, right.columns + len(self.terms)))
        values = np.concatenate((self.values, right_weight * right.values))
        return TermMatrix(self.size, self.terms + right.terms, rows[order], columns[order], values[order])

    def centroids(self, labels: Ints) -> "TermMatrix":
        """For each label from 0, the direction of the sum of its rows."""
        sums = self.of_sums(int(labels.max()) + 1, self.terms, labels[self.rows], self.columns, self.values)
        return sums.unit_rows()

    def row_sums(self, values: Floats | None = None) -> Floats:
        sums = np.zeros(self.size)
        # bincount would first copy the rows to 64 bits.
        np.add.at(sums, self.rows, np.asarray(self.values if values is None else values, np.float64))
        return sums

    def column_sums(self, values: Floats | None = None) -> Floats:
        return sums_by(self.columns, self.values if values is None else values, len(self.terms))

    def document_frequencies(self) -> Ints:
        """How many rows hold each term."""
        frequencies = np.zeros(len(self.terms), np.intp)
        np.add.at(frequencies, self.columns, 1)  # bincount would first copy the columns to 64 bits
        return frequencies

    def times(self, vector: Floats) -> Floats:
        return self.row_sums(self.values * vector[self.columns])

    def unit_rows(self) -> "TermMatrix":
        values = self.values**2
        scales = divide(1.0, np.sqrt(self.row_sums(values)))
        for piece in pieces(len(values)):
            np.multiply(scales.take(self.rows[piece]), self.values[piece], out=values[piece])
        return self.with_values(values)

    def row_starts(self) -> Ints:
        return self.rows.searchsorted(np.arange(self.size + 1, dtype=self.rows.dtype))

    def to_sparse(self) -> SparseRows:
        return SparseRows(self.values, self.columns, self.row_starts(), (self.size, len(self.terms)))
