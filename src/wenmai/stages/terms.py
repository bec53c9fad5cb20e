"""The first stages: a corpus's words, and which of them selection keeps."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, pairwise

import numpy as np

from wenmai.core.arrays import Ints, bounds_of, owners_of, renumbered
from wenmai.core.document import Document
from wenmai.core.records import records
from wenmai.similarity.spellings import Spellings, first_written
from wenmai.text.analyzer import STOP
from wenmai.text.batch import JoinedWords
from wenmai.vectors.counts import Bag, TermMatrix
from wenmai.vectors.weights import selected, selected_among

TERM_LISTINGS = ("frequencies", "once", "rest", "kept")


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    documents: int  # its document frequency
    count: int
    written: str  # as the corpus first writes it, before folding and stemming


@dataclass(frozen=True, slots=True)
class WordList:
    """One document's terms in reading order."""

    id: str
    line: int | None  # set if the id is the number of its line or row
    words: tuple[str, ...]


def word_lists(words: JoinedWords) -> list[WordList]:
    kept = np.flatnonzero(words.terms != STOP)
    used, places = renumbered(words.terms.take(kept))
    terms = np.array(words.book.spell(used), object).take(places).tolist()
    bounds = pairwise(kept.searchsorted(words.word_bounds).tolist())
    return [
        WordList(document.id, line_of(document), tuple(terms[start:end]))
        for document, (start, end) in zip(words.documents, bounds, strict=True)
    ]


def places_in_bags(words: JoinedWords) -> list[Ints]:
    """Each document's terms in reading order, as places in its bag."""
    kept = np.flatnonzero(words.terms != STOP)
    firsts, bounds = words.firsts(words.terms.take(kept), kept), kept.searchsorted(words.word_bounds)
    earlier = bounds_of(firsts == np.arange(len(firsts)))
    places = (earlier[firsts] - earlier[bounds[:-1]][owners_of(bounds)]).astype(np.int32)
    return [places[start:end] for start, end in pairwise(bounds.tolist())]


def line_of(document: Document) -> int | None:
    row = document.origin.row if document.origin else None
    return row if document.id == str(row) else None


def counted_and_written(corpus: Iterable[tuple[Bag, Spellings]]) -> tuple[TermMatrix, list[str]]:
    """The counts, and how the corpus first writes each of their terms."""
    written: list[str] = []

    def bags() -> Iterator[Bag]:
        for bag, spellings in corpus:
            written.append(spellings.written)
            yield bag

    counts = TermMatrix.of_bags(bags())
    return counts, first_written(counts, written)


def terms_of(
    corpus: Iterable[tuple[Bag, Spellings]], listing: str, min_df: float, max_df: float | None
) -> list[Term]:
    counts, written = counted_and_written(corpus)
    return terms_at(counts, listed_columns(counts, listing, min_df, max_df), written) if counts.size else []


def listed_columns(counts: TermMatrix, listing: str, min_df: float, max_df: float | None) -> Ints:
    """The terms in one of the `TERM_LISTINGS`, by falling document frequency."""
    frequencies = counts.document_frequencies()
    if listing == "kept":
        shown = selected(counts, min_df, max_df)
    else:
        shown = frequencies == 1 if listing == "once" else frequencies > (listing == "rest")
    order = np.argsort(-frequencies, kind="stable")
    return order[shown[order]]


def terms_at(counts: TermMatrix, columns: Ints, written: list[str]) -> list[Term]:
    terms, spellings = (map(words.__getitem__, columns.tolist()) for words in (counts.terms, written))
    frequencies, totals = (
        counts.document_frequencies()[columns],
        counts.column_sums()[columns].astype(np.int64),
    )
    return records(Term, list(terms), frequencies.tolist(), totals.tolist(), spellings)


def after_selection(corpus: Iterable[WordList], min_df: float, max_df: float | None) -> Iterator[WordList]:
    """Each document with only the words that selection keeps."""
    # Interned, so that a word costs a pointer each time it occurs.
    held = [WordList(listed.id, listed.line, tuple(map(sys.intern, listed.words))) for listed in corpus]
    if not held:
        return iter(())
    frequencies = Counter(chain.from_iterable(set(listed.words) for listed in held))
    chosen = selected_among(np.fromiter(frequencies.values(), np.intp), len(held), min_df, max_df)
    kept = frozenset(compress(frequencies, chosen))
    return (
        WordList(listed.id, listed.line, tuple(filter(kept.__contains__, listed.words))) for listed in held
    )
