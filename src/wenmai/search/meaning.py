"""Meaning beside words: how close each stored passage is to a query, and what that adds to a score.

A hit gains its closeness times the weight of all the query's words, found or not. So words count by how
much of the query they cover. A document in the other language cannot have them, so its closeness stands
in for them too, and a stray word in the question's language does not bury it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from math import fsum, inf, sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wenmai.core import limits
from wenmai.core.arrays import Flags, Floats, Ints, changes, spread, sums_by
from wenmai.core.document import Document, Span, TagSide
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.core.messages import Message
from wenmai.index import Field, Index, Postings
from wenmai.search.collection import Collection, PassageVectors
from wenmai.search.marks import Sought, find_marks, merged
from wenmai.search.matching import POSITION_BITS, Occurrences
from wenmai.search.query import Need, Query
from wenmai.search.ranking import Ranking
from wenmai.search.results import Hit, SnippetPassage
from wenmai.search.scorers import Scorer, find_scorer, idf
from wenmai.search.snippets import one_line
from wenmai.search.terms import Terms, Word
from wenmai.text.analyzer import Analyzer
from wenmai.text.lexicon import is_listed, rarity
from wenmai.vectors.embeddings import load_same_model
from wenmai.vectors.quantised import Codes, QuantisedRows, highest, quantise

if TYPE_CHECKING:
    from wenmai.vectors.embeddings import SentenceModel

# Without a word of the query, a hit must be this close, and within the margin of the closest.
_FLOOR, _MARGIN = 0.25, 0.25
# Whole texts are closer by chance than a question and a passage are.
_FLOOR_FOR_TEXTS = 0.5
# A model puts all gibberish together, and near any passage that says little. So a short query's floor
# rises by a share of its closeness to these; and for unknown words, to all of that and a margin.
_GIBBERISH = ("xqzt vbnrk", "fjdksl", "wkrpo zzgh lmnbv", "qwrtyp hjkl", "犇龘麤", "圄嗄咄砼")
_GIBBERISH_SHARE, _GIBBERISH_MARGIN = 0.3, 0.1
_SHORT_QUERY = 3  # words
# Some models give any two texts a cosine of 0.7. Closeness is 0 at the mean cosine of these, and 1 at 1.
_UNRELATED = (
    "Whisk the egg whites until they are stiff.",
    "The senate postponed its vote on the treaty.",
    "Copper conducts heat better than steel.",
    "她把婚礼的日期定在了下个月。",
    "守门员在加时赛中扑出了点球。",
)
# A Chinese word also scores by its characters.
_CHINESE_WEIGHT = 1.5
# In the other language, no word shows where in a stored passage the answer is. So the model reads the
# sentences of this many of the closest, if they are within the margin of the first.
_REREAD, _REREAD_MARGIN = 8, 0.15
# A Chinese document has at least this many characters for each word that is indexed.
_HAN_IN_WORD = 2
# The part of a document's closeness that is its opening's, which says what it is about.
_OPENING = 0.25
# Below this share of the words' weight, the closest passage shows better than they do why a document matched.
_FEW_WORDS = 0.25
# A rarer character that stands alone is more likely noise than a word.
_RAREST_CHARACTER = 5.0
_SENTENCES_KEPT = 4096


class Meaning:
    """A collection's vectors, and their model. Nothing is read until a search uses them."""

    def __init__(self, collection: Collection, lists: Occurrences) -> None:
        self._collection, self._lists = collection, lists
        self._sentence = lru_cache(_SENTENCES_KEPT)(partial(_embedded, collection.analyzer))

    def check(self, wanted: bool | None, scorer: str | Scorer) -> tuple[bool, tuple[Message, ...]]:
        """Whether a search uses meaning, and what its user should know. Asking for it in vain is an error."""
        can_join = find_scorer(scorer) is None
        if wanted and not can_join:
            raise UsageError("search.meaning_with_scorer")
        if wanted is False or not can_join:
            return False, ()
        if (vectors := self._collection.meaning) is None:
            if wanted:
                raise UsageError("search.no_vectors")
            return False, ()
        try:
            _ = self._baseline
        except WenmaiError as error:
            if wanted:
                raise
            return False, (Message("search.words_alone", cause=error.message),)
        return True, (Message("search.not_all_embedded", count=vectors.lacking),) if vectors.lacking else ()

    def of_query(self, query: Query, terms: Terms, by_words: Ranking) -> "Closeness | None":
        """None if the query has nothing that a model could read."""
        text = " ".join(clause.text for clause in query.clauses if clause.need is not Need.EXCLUDED)
        for written in query.false_filters:
            text = text.replace(written, "", 1)
        if not all(any(map(str.isalpha, letters)) for letters in (text, "".join(terms.names))):
            return None
        vector = self._encoded(text)
        gibberish = float(self._closeness(self._gibberish.cosines(vector)).max(initial=0))
        forms = [form for form in self._collection.analyzer.words(text).forms if not form.isdigit()]
        floor = _FLOOR + _GIBBERISH_SHARE * gibberish * (len(forms) <= _SHORT_QUERY)
        if not self._is_language(forms, terms):
            floor = max(floor, gibberish + _GIBBERISH_MARGIN)
        return self._to(vector, terms, by_words, inf if query.has_or else floor)

    def of_text(self, document: Document, terms: Terms, by_words: Ranking) -> "Closeness | None":
        opening = Document(document.text[: limits.QUERY_CHARACTERS], tag_side=document.tag_side)
        (vector,) = self._model.embed([opening], self._collection.analyzer)
        return self._to(vector, terms, by_words, _FLOOR_FOR_TEXTS)

    def of_stored(self, number: int, terms: Terms, by_words: Ranking) -> "Closeness | None":
        vectors, rows = self._rows.vectors, self._rows.of_document(number)
        sizes = (vectors.ends[rows] - vectors.starts[rows]).astype(np.float64)
        mean = (vectors.rows.vectors(rows) * sizes[:, None]).sum(axis=0)
        return self._to(mean, terms, by_words, _FLOOR_FOR_TEXTS)

    @cached_property
    def _rows(self) -> "_Rows":
        vectors = self._collection.meaning
        assert vectors is not None
        return _Rows(vectors)

    @cached_property
    def _model(self) -> "SentenceModel":
        return load_same_model(self._rows.vectors.identity)

    @cached_property
    def _baseline(self) -> float:
        codes = QuantisedRows(quantise(vectors := self._model.encode(_UNRELATED)))
        cosines = np.array([codes.cosines(vector) for vector in vectors], np.float64)
        return float(np.clip(cosines[np.triu_indices(len(vectors), 1)].mean(), 0, 0.99))

    @cached_property
    def _gibberish(self) -> QuantisedRows:
        return QuantisedRows(quantise(self._model.encode(_GIBBERISH, query=True)))

    def _closeness(self, cosines: Floats) -> Floats:
        cosines -= self._baseline
        cosines /= 1 - self._baseline
        return cosines

    def _encoded(self, text: str) -> Floats:
        text, model = text.encode(errors="replace").decode(), self._model
        if model.count_tokens(text) > model.room:
            return model.embed([text], self._collection.analyzer).ravel()
        return model.encode([text], query=True).ravel()

    def _is_language(self, forms: list[str], terms: Terms) -> bool:
        """Whether at least half of the query's words are the library's, or a dictionary's."""
        found = zip(terms.names, self._lists.each(terms.field, terms.names), strict=True)
        held = {term for term, postings in found if len(postings.documents)}
        known = [
            not term
            or (term in held and len(term) > 1)
            or (is_listed(form) if len(form) > 1 else rarity(form) < _RAREST_CHARACTER)
            for form, term in zip(forms, self._collection.analyzer.terms_of(forms), strict=True)
        ]
        return 2 * sum(known) >= len(known)

    def _to(self, vector: Floats, terms: Terms, by_words: Ranking, floor: float) -> "Closeness | None":
        rows = self._rows
        if not vector.any() or not len(rows.numbers):
            return None
        found = zip(terms.counts.items(), self._lists.each(terms.field, terms.names), strict=True)
        words = [
            _Counted(word, sqrt(count) * (_CHINESE_WEIGHT if word.by_character else 1), held)
            for (word, count), held in found
        ]
        of_rows = self._closeness(rows.vectors.rows.cosines(vector))
        reread = partial(self._reread, vector, cache(lambda number: self._collection.documents([number])[0]))
        return Closeness(rows, of_rows, floor, by_words, words, self._lists.index, reread)

    def _reread(
        self, vector: Floats, stored: Callable[[int], Document], row: int
    ) -> list[tuple[int, int, float]]:
        """The start, end and closeness of each sentence of a stored passage, unless it is only one."""
        vectors = self._rows.vectors
        document = stored(int(vectors.documents[row]))
        offset, side = int(vectors.starts[row]), document.tag_side
        text = document.text[offset : vectors.ends[row]]
        spans = [block[:2] for block in self._collection.analyzer.sentences(Document(text, tag_side=side))]
        if len(spans) < 2:
            return []
        codes = np.array([self._sentence(self._model, text[start:end], side) for start, end in spans])
        found = self._closeness(QuantisedRows(codes).cosines(vector)).tolist()
        return [(offset + start, offset + end, own) for (start, end), own in zip(spans, found, strict=True)]


def _embedded(analyzer: Analyzer, model: "SentenceModel", text: str, side: TagSide | None) -> Codes:
    return quantise(model.embed([Document(text, tag_side=side)], analyzer).ravel())


class _Counted(NamedTuple):
    """A word of the query."""

    word: Word
    weight: float
    held: Postings


class _Rows:
    """Stored passages, by document."""

    def __init__(self, vectors: PassageVectors) -> None:
        self.vectors = vectors
        self.firsts = np.flatnonzero(changes(vectors.documents))
        self.numbers = vectors.documents[self.firsts]

    def of_document(self, number: int) -> slice:
        return slice(*self.vectors.documents.searchsorted([number, number + 1]).tolist())

    def overlapping(self, numbers: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Each pair of a span's place and a row that overlaps it."""
        row_starts, row_ends = self._edges
        firsts = row_ends.searchsorted((numbers << POSITION_BITS) + starts, "right")
        counts = np.maximum(row_starts.searchsorted((numbers << POSITION_BITS) + ends) - firsts, 0)
        return np.repeat(np.arange(len(numbers)), counts), spread(firsts, counts)

    @cached_property
    def _edges(self) -> tuple[Ints, Ints]:
        documents = self.vectors.documents.astype(np.int64) << POSITION_BITS
        return documents + self.vectors.starts, documents + self.vectors.ends


class Closeness:
    """How close each stored passage is to one query, beside that query's ranking by words."""

    def __init__(
        self,
        rows: _Rows,
        of_rows: Floats,
        floor: float,
        by_words: Ranking,
        words: Sequence[_Counted],
        index: Index,
        reread: Callable[[int], list[tuple[int, int, float]]],
    ) -> None:
        self.rows, self.of_rows, self.allowed = rows, of_rows, by_words.allowed
        self._by_words, self._words, self._index, self._reread = by_words, words, index, reread
        self._weight = self._weigh(lambda held: idf(len(held.documents), index.live_count))
        is_one_each = len(rows.firsts) == len(of_rows)
        self._of_documents = of_rows if is_one_each else np.maximum.reduceat(of_rows, rows.firsts)
        may_match = self.allowed[rows.numbers]
        self.best = float(self._of_documents.max(where=may_match, initial=0))
        self.floor = max(floor, self.best - _MARGIN)
        self.matches = by_words.matches.copy()
        self.matches[rows.numbers[may_match & (self._of_documents >= self.floor)]] = True

    def joined(self) -> Ranking:
        """The ranking with the close documents, and with what each hit gains."""
        rows, words = self.rows, self._by_words
        hits = np.flatnonzero(self.matches[rows.numbers])
        closeness = (1 - _OPENING) * self._of_documents[hits] + _OPENING * self.of_rows[rows.firsts[hits]]
        numbers, joined = rows.numbers[hits], words.widened(self.matches, self._index)
        weights = self._weight * (1 + self.foreignness(numbers))
        joined.adjust("meaning", numbers, weights * np.maximum(closeness, 0, dtype=np.float64))
        return joined

    def foreignness(self, numbers: Ints) -> Floats:
        """1 for a document that is all in the other language, and 0 if half of it or of the query is not."""
        lettered = [one for one in self._words if any(map(str.isalpha, one.word.term))]
        asked = fsum(one.weight for one in lettered if one.word.by_character)
        asked /= fsum(one.weight for one in lettered) or 1
        han, words = (self._index.lengths(field)[numbers] for field in (Field.CHARACTERS, Field.WORDS))
        written = np.minimum(han / np.maximum(_HAN_IN_WORD * words, 1), 1)
        foreignness: Floats = np.maximum((2 * asked - 1) * (1 - 2 * written), 0)
        return foreignness

    def of_passages(self, rarity_of: Callable[[Postings], float]) -> "PassageCloseness":
        close = self.close_rows(_REREAD)
        close = close[self.of_rows[close] >= self.best - _REREAD_MARGIN]
        foreign = close[self.foreignness(self.rows.vectors.documents[close]) > 0].tolist()
        return PassageCloseness(self, self._weigh(rarity_of), {row: self._reread(row) for row in foreign})

    def close_rows(self, count: int) -> Ints:
        """The closest stored passages that are allowed and close enough."""
        rows = np.flatnonzero(self.of_rows >= self.floor)
        rows = rows[self.allowed[self.rows.vectors.documents[rows]]]
        return rows[highest(self.of_rows[rows], count)]

    def marked(
        self, hit: Hit, number: int, document: Document, wanted: Sequence[Sought], analyzer: Analyzer
    ) -> Hit:
        """If meaning says more than words of why a hit matched, its closest passage becomes its snippet."""
        rows, has_words = self.rows.of_document(number), self._by_words.matches[number]
        hit = hit if has_words else replace(hit, meaning_only=True)
        if not hit.passages or not len(own := self.of_rows[rows]) or own.max() < self.floor:
            return hit
        # A required phrase has to be shown, however little of the query it is.
        if has_words and (self._by_words.every or self._by_words.scores[number] >= _FEW_WORDS * self._weight):
            return hit
        row = rows.start + int(own.argmax())
        start, end = int(self.rows.vectors.starts[row]), int(self.rows.vectors.ends[row])
        text = document.text[start:end]
        marks = merged(find_marks(analyzer.words(Document(text, tag_side=document.tag_side)), wanted))
        passage = SnippetPassage(start, end, text, tuple(Span(start + a, start + b) for a, b in marks))
        return replace(hit, snippet=one_line([passage]), passages=(passage,))

    def _weigh(self, rarity_of: Callable[[Postings], float]) -> float:
        """About what the query's words give a text that has each of them once."""
        return fsum(weight * rarity_of(held) for _, weight, held in self._words) or 1.0


# The part of a sentence's closeness that is its own, and not its stored passage's.
_SENTENCE = 0.6
# What is closer by this much is e times as likely to hold the answer.
_TEMPERATURE = 0.06


@dataclass(frozen=True, slots=True)
class PassageCloseness:
    """Closeness of passages of any length: a soft maximum over the stored ones, by the share that it holds.

    So of two passages with the closest sentence, the one with the likelier text around it wins.
    """

    closeness: Closeness
    weight: float
    sentences: Mapping[int, Sequence[tuple[int, int, float]]]  # of some rows: start, end and closeness

    def candidates(self, count: int) -> list[tuple[int, int]]:
        """`count` is at least twice the passages wanted."""
        rows, vectors = self.closeness.close_rows(count // 2), self.closeness.rows.vectors
        # Both ends, as a stored passage may lie across two stretches.
        numbers, edges = vectors.documents[rows].tolist(), (vectors.starts[rows], vectors.ends[rows] - 1)
        return [pair for edge in edges for pair in zip(numbers, edge.tolist(), strict=True)]

    def scores(self, numbers: Ints, starts: Ints, ends: Ints) -> tuple[Floats, Flags]:
        closeness, vectors, size = self.closeness, self.closeness.rows.vectors, len(numbers)
        owners, rows = closeness.rows.overlapping(numbers, starts, ends)
        starts, ends, row_starts, row_ends = (
            starts[owners],
            ends[owners],
            vectors.starts[rows],
            vectors.ends[rows],
        )
        shared, own = _shared(starts, ends, row_starts, row_ends), closeness.of_rows[rows].astype(np.float64)
        odds = shared * np.exp(own / _TEMPERATURE)
        for row, sentences in self.sentences.items():
            if sentences and len(pairs := np.flatnonzero(rows == row)):
                odds[pairs] = sum(
                    _shared(starts[pairs], ends[pairs], start, end)
                    * np.exp((_SENTENCE * closer + (1 - _SENTENCE) * own[pairs]) / _TEMPERATURE)
                    for start, end, closer in sentences
                )
        held = _TEMPERATURE * np.log(np.maximum(sums_by(owners, odds / (row_ends - row_starts), size), 1))
        gains = self.weight * (1 + closeness.foreignness(numbers)) * held
        is_much = 2 * shared >= np.minimum(ends - starts, row_ends - row_starts)
        is_close = np.bincount(owners[is_much & (own >= closeness.floor)], minlength=size) > 0
        return gains, is_close & closeness.allowed[numbers]


def _shared(starts: Ints, ends: Ints, other_starts: Ints | int, other_ends: Ints | int) -> Ints:
    shared: Ints = np.maximum(np.minimum(ends, other_ends) - np.maximum(starts, other_starts), 0)
    return shared
