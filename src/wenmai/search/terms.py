"""A query's words, as the index knows them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import log
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import best_first
from wenmai.core.document import Document
from wenmai.index import Field, Index, Postings, index_document
from wenmai.search.scorers import idf
from wenmai.search.wording import Wording
from wenmai.text.analyzer import Analyzer
from wenmai.text.lazy import Memo
from wenmai.text.scripts import is_han

# Of a document that stands for a query: the commonest words that are weighed, and the best that are kept.
_WEIGHED, _KEPT = 500, 30
LONG_QUERY_WORDS = 64
_terms_of = attrgetter("terms")


class Word(NamedTuple):
    term: str
    field: Field  # WORDS; or CAPITALS, or else STOPS, in a query that has nothing else
    by_character: bool  # whether its characters are indexed, so that it is found inside longer words

    @property
    def width(self) -> int:
        """The positions that it takes up."""
        return len(self.term) if self.by_character else 1


class WordPair(NamedTuple):
    """Two words that follow each other in the query, and the distance between their starts."""

    first: Word
    second: Word
    distance: int


@dataclass(frozen=True, slots=True, eq=False)
class Variant:
    """Other ways to write some of the query."""

    kind: str
    typed: str
    spellings: tuple[str, ...]
    ways: tuple[Sequence[tuple[Field, str, int]], ...]  # each spelling's tokens
    weight: float
    held: Postings  # as typed or in another way
    only: Postings  # in another way alone


class Terms(NamedTuple):
    counts: dict[Word, int]  # in order of first occurrence
    pairs: tuple[WordPair, ...]
    compounds: Mapping[Word, Sequence[str]]
    variants: tuple[Variant, ...] = ()

    @property
    def long(self) -> bool:
        """A long query matches whole words only, as positions would cost much and add little."""
        return len(self.counts) > LONG_QUERY_WORDS

    @property
    def field(self) -> Field:
        """The one field that all the words are in."""
        return next((word.field for word in self.counts), Field.WORDS)

    @property
    def names(self) -> list[str]:
        return [word.term for word in self.counts]

    def characters(self) -> dict[str, int]:
        """Each Han character, with the count of the commonest word that it is in."""
        found: dict[str, int] = {}
        for word, count in self.counts.items():
            for character in word.term if word.by_character else "":
                found[character] = max(count, found.get(character, 0))
        return found


def query_terms(clauses: Sequence[Wording], analyzer: Analyzer) -> Terms:
    """Stop words count only if there is no other word."""
    field = Field.WORDS if any(map(any, map(_terms_of, clauses))) else Field.STOPS
    known = _WORDS[field, analyzer.segmented]
    counts: dict[Word, int] = {}
    pairs: dict[tuple[Word, Word], WordPair] = {}
    for clause in clauses:
        before, start = None, 0
        for term, end in zip(clause.terms if field is Field.WORDS else clause.forms, clause.positions):  # noqa: B905
            if term:
                word = known[term]
                counts[word] = counts.get(word, 0) + 1
                if before and before != word:
                    pairs.setdefault((before, word), tuple.__new__(WordPair, (before, word, end - start)))
                before, start = word, end
    return tuple.__new__(Terms, (counts, tuple(pairs.values())[:LONG_QUERY_WORDS], {}, ()))


def telling_terms(document: Document, analyzer: Analyzer, index: Index) -> Terms:
    """The words of a held document that best tell it from the rest."""
    indexed = index_document(document, analyzer)
    field = Field.WORDS if indexed[Field.WORDS].terms else Field.STOPS
    counts = Counter([*indexed[field].terms, *indexed[Field.TITLE].terms])
    terms = [term for term, _ in counts.most_common(_WEIGHED)]
    frequencies = index.frequencies(field, terms).tolist()
    # A word that no other document has can match only by its characters, so it comes last.
    weights = [
        (1 + log(counts[term])) * idf(frequency, index.live_count) * (frequency > 1)
        for term, frequency in zip(terms, frequencies, strict=True)
    ]
    kept = [terms[place] for place in best_first(np.array(weights))[:_KEPT].tolist()]
    return Terms({word: counts[word.term] for word in words_of(kept, field, analyzer)}, (), {})


def words_of(terms: Iterable[str], field: Field, analyzer: Analyzer) -> list[Word]:
    return list(map(_WORDS[field, analyzer.segmented].__getitem__, terms))


def _word(field: Field, is_segmented: bool, term: str) -> Word:
    return Word(term, field, not is_segmented and all(map(is_han, term)))


_WORDS = {key: Memo(partial(_word, *key)) for key in product((Field.WORDS, Field.STOPS), (False, True))}
