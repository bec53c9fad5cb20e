"""What a passage is scored by: BM25 with the passage as the unit, and its document as a background."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Floats, Ints, best_first
from wenmai.index import Field, Postings
from wenmai.search.emphasis import character_weights, word_weight
from wenmai.search.matching import IN_TITLE, Occurrences, Token, any_between, by_document, counts_in
from wenmai.search.scorers import idf
from wenmai.search.terms import Terms, Variant, Word, WordPair

WEIGHTS = {"word": 1.0, "whole": 0.2, "spelling": 0.3, "character": 1.2, "phrase": 0.15, "near": 0.15}
# Every passage counts a word this many times for each time that its document's mean passage has it, and
# for each time that the title has it. So a word that only names the document does little to choose within it.
_BACKGROUND, _TITLE = 2.0, 2.0
# Each is counted in every sentence that is scored, so a very long query keeps its weightiest.
_MOST_EVIDENCE = 200
_PHRASE_GAP, _NEAR_GAP = 3, 8
# The text that comes with one indexed Han character, and with one other word; and the Han in one word.
_PER_HAN, _PER_WORD, _HAN_IN_WORD = 1.15, 10.0, 1.9


class Evidence(NamedTuple):
    kind: str
    term: str
    weight: float
    words: tuple[Word, ...]  # any of them; or, for a pair, both
    held: Postings | None = None  # by whole documents
    in_titles: Postings | None = None
    phrases: Sequence[Sequence[Token]] = ()  # a variant's, of which `words` are only the starts

    @property
    def is_word(self) -> bool:
        return self.kind in ("word", "spelling") or bool(self.phrases)

    def places(self, lists: Occurrences) -> Ints:
        found = [*map(lists.of_phrase, self.phrases)] or [*map(lists.of_word, self.words)]
        if self.held is not None:
            return found[0] if len(found) == 1 else np.sort(np.concatenate(found))
        (firsts, seconds), (first, second) = found, self.words
        if self.kind == "phrase":
            return firsts[any_between(seconds, firsts, first.width, first.width + _PHRASE_GAP)]
        return firsts[any_between(seconds, firsts, -second.width - _NEAR_GAP, first.width + _NEAR_GAP)]


class PassageCounts:
    """A library counted in passages of one length, as estimated from its index alone."""

    def __init__(self, lists: Occurrences, length: int) -> None:
        self._lists, index = lists, lists.index
        han, words = index.lengths(Field.CHARACTERS), index.lengths(Field.WORDS)
        sizes = _PER_HAN * han + _PER_WORD * np.maximum(words - han / _HAN_IN_WORD, 0)
        self._sizes = np.rint(sizes).astype(np.int64)  # whole numbers sum alike in any order
        self._length = length
        self.per_document: Ints = np.maximum(-(-self._sizes // length), 1)
        self._total = int(self.per_document[index.live].sum())

    @cached_property
    def _mean_size(self) -> float:
        return int(self._sizes[self._lists.index.live].sum()) / self._total or 1.0

    def relative_lengths(self, numbers: Ints) -> Floats:
        """Of each document's passages. It is one for all of them, or fragments would beat full ones."""
        return self._sizes[numbers] / self.per_document[numbers] / self._mean_size

    def background(self, evidence: Evidence, numbers: Ints) -> Floats:
        """The count that each passage of these documents has for the document's sake."""
        if evidence.held is None or evidence.in_titles is None:
            return np.zeros(len(numbers))
        passages, in_title = self.per_document[numbers], counts_in(evidence.in_titles, numbers)
        mean = counts_in(evidence.held, numbers) / passages
        return _BACKGROUND * mean * (1 - 1 / passages) + _TITLE * in_title

    def evidence(self, terms: Terms) -> list[Evidence]:
        found = list(self._of_words(terms))
        rarities = {one.words[0]: self._rarity(one.held) for one in found if one.is_word and one.held}
        for pair in () if terms.long else terms.pairs:
            found += self._of_pair(pair, [rarities.get(word, 0.0) for word in pair[:2]])
        found += map(self._of_variant, terms.variants)
        kept = best_first(np.array([one.weight for one in found]))[:_MOST_EVIDENCE]
        return [found[place] for place in sorted(kept.tolist()) if found[place].weight]

    def _of_words(self, terms: Terms) -> Iterator[Evidence]:
        lists = self._lists

        def one(kind: str, weight: float, words: Sequence[Word], both: tuple[Postings, Postings]) -> Evidence:
            return Evidence(kind, words[0].term, weight * self._rarity(both[0]), tuple(words), *both)

        found = lists.with_titles(terms.field, terms.names)
        weights = {word: word_weight(word, count) for word, count in terms.counts.items()}
        for (word, weight), whole in zip(weights.items(), found, strict=True):
            if word.by_character:
                yield one("word", weight * WEIGHTS["whole"], [word._replace(by_character=False)], whole)
                spelt = whole if terms.long else lists.spelt(word)
                yield one("spelling", weight * WEIGHTS["spelling"], [word], spelt)
                continue
            others = [Word(term, word.field, False) for term in terms.compounds.get(word, ())]
            if others:
                names = [each.term for each in (word, *others)]
                whole = self._of_any(word.field, names), self._of_any(IN_TITLE[word.field], names)
            yield one("word", weight * WEIGHTS["word"], [word, *others], whole)
        characters = character_weights(weights)
        found = lists.with_titles(Field.CHARACTERS, list(characters))
        for (character, weight), both in zip(characters.items(), found, strict=True):
            word = Word(character, Field.WORDS, True)
            yield one("character", weight * WEIGHTS["character"], [word], both)

    def _of_variant(self, variant: Variant) -> Evidence:
        words = tuple(
            Word("".join(term for _, term, _ in way), Field.WORDS, True)
            if all(field is Field.CHARACTERS for field, _, _ in way)
            else Word(way[0][1], way[0][0], False)
            for way in variant.ways
        )
        titled = by_document(np.unique(np.concatenate([self._lists.in_titles(way) for way in variant.ways])))
        weight = variant.weight * self._rarity(variant.held)
        return Evidence(variant.kind, variant.typed, weight, words, variant.held, titled, variant.ways)

    def _of_pair(self, pair: WordPair, rarities: Sequence[float]) -> Iterator[Evidence]:
        name, words = f"{pair.first.term} {pair.second.term}", (pair.first, pair.second)
        for kind in ("phrase", "near") if all(rarities) else ():
            yield Evidence(kind, name, WEIGHTS[kind] * sum(rarities) / 2, words)

    def _of_any(self, field: Field, names: Sequence[str]) -> Postings:
        _, parts = self._lists.index.many_postings(field, names)
        documents, owners = np.unique(parts.documents, return_inverse=True)
        return Postings(documents, np.bincount(owners, parts.counts).astype(np.int64))

    def rarity_if_any(self, held: Postings) -> float:
        return self._rarity(held) or idf(0, self._total)

    def _rarity(self, held: Postings) -> float:
        """The IDF among passages, taking a word's occurrences to fall at random in each document."""
        if not len(held.documents):
            return 0.0
        repeated = held.counts > 1
        passages = self.per_document[held.documents[repeated]]
        holding = np.rint(passages * (1 - (1 - 1 / passages) ** held.counts[repeated]))
        return idf(len(repeated) - len(holding) + int(holding.sum()), self._total)
