"""An upper bound on the log odds of a Chinese phrase that occurs once, which spares most of them the model.

Three in four of an article's phrases occur once, and few of those are chosen. For them, most measures depend
on one word, so they are weighed once for each entry. This is only a bound: the model is the definition.
"""

from collections.abc import Sequence

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.core.document import Role
from wenmai.keywords.measures import CHARACTER_COUNTS, OPENING_WORDS, SLOT_VALUES, long_text, text_size
from wenmai.keywords.tokens import NO_TAG, WordFeatures, is_one_of, of_next, of_previous

_MOST_CHARACTERS = 6
_ROUNDING = 0.001  # more than sums of single precision can be out
# Hopes are ranked in so many levels, of this step from the lowest. The last is for those with no bound.
_LEVELS, _STEP, _LOWEST = 128, 0.125, -12
_UNBOUNDED = np.float32(1000)


class Screen:
    """Keeps about the `most` hopeful in each document. `floors` are log odds above those of all the others.

    `sets` are the Chinese weights, `shares` how far each counts in each document, and `exempt` the documents
    whose phrases are all kept.
    """

    def __init__(
        self, tokens: WordFeatures, sets: Sequence[dict[str, float]], shares: Floats, exempt: Flags, most: int
    ) -> None:
        self._tokens, self._sets, self._shares, self._exempt, self._most = tokens, sets, shares, exempt, most
        self.floors = np.full(len(tokens.sizes), -np.inf)

    def kept(self, *by_length: Ints) -> list[Flags]:
        """A `Sieve`."""
        outline, count = self._tokens.outline, len(self.floors)
        cells = []
        for starts, hopes in zip(by_length, self.hopes(*by_length), strict=True):
            levels = ((hopes + (_ROUNDING - _LOWEST)) / _STEP).clip(0, _LEVELS - 1).astype(np.intp)
            cells.append(outline.entry_documents.take(outline.entries.take(starts)) * _LEVELS + levels)
        held = np.bincount(np.concatenate(cells), minlength=count * _LEVELS).reshape(count, _LEVELS)
        held[:, -1] = 0
        above = held[:, ::-1].cumsum(axis=1)[:, ::-1] - held
        is_kept = above < self._most
        self.floors = np.where(
            (held * ~is_kept).any(axis=1), _LOWEST + _STEP * is_kept.argmax(axis=1), -np.inf
        )
        return [is_kept.ravel().take(own) for own in cells]

    def hopes(self, singles: Ints, pairs: Ints) -> tuple[Floats, Floats]:
        tokens, outline = self._tokens, self._tokens.outline
        entries, sizes = outline.entries, tokens.by_entry["size"][:-1]
        rarity = tokens.by_entry["rarity"][:-1] * np.float32(0.01)
        generic, counts = tokens.entries_have("generic"), tokens.log_counts[:-1].astype(np.float32)
        tags, by_size = tokens.by_entry["tag"][:-1].astype(np.intp), self._by_size()
        rows = outline.entry_documents * (_MOST_CHARACTERS + 2)

        # A phrase has the mean of this over its words.
        own = self._by_entry("rarity") * rarity + self._by_entry("word counts") * counts
        own += self._by_entry("word counts by rarity") * counts * (rarity - 3)
        own += _UNBOUNDED * (outline.in_title | ~tokens.entries_have("han"))
        if outline.analyzer.dictionary:
            own += _UNBOUNDED * tokens.in_dictionary
        opening, closing = self._edges(rarity, generic, sizes == 1)

        alone = own + self._by_entry("rarity of one word") * rarity + self._by_entry("generic word") * generic
        alone += by_size.take(rows + np.minimum(sizes, _MOST_CHARACTERS + 1)) + self._slot("first")[NO_TAG]
        of_singles = alone.take(entries.take(singles)) + opening.take(singles) + closing.take(singles)

        first, last = entries.take(pairs), entries.take(pairs + 1)
        own *= 0.5
        of_pairs = opening.take(pairs) + closing.take(pairs + 1)
        of_pairs += (own + self._by_entry("generic first") * generic + self._slot("first").take(tags)).take(
            first
        )
        of_pairs += (own + self._by_entry("generic last") * generic).take(last)
        characters = np.add(sizes.take(first), sizes.take(last), dtype=np.intp)
        of_pairs += by_size.take(rows.take(first) + np.minimum(characters, _MOST_CHARACTERS + 1))
        if (cohesion := self._long_weight("cohesion")).any():
            keys, totals = tokens.by_entry["key"], tokens.key_counts.astype(np.float32)
            rarer = np.minimum(totals.take(keys.take(first)), totals.take(keys.take(last)))
            of_pairs -= cohesion.take(outline.entry_documents.take(first)) * np.log(rarer)
        return of_singles, of_pairs

    def _edges(self, rarity: Floats, generic: Flags, brief: Flags) -> tuple[Floats, Floats]:
        """For each word, what it and the word beyond it add to a phrase that it opens, and that it closes."""
        tokens, words = self._tokens, self._tokens.everywhere()
        entries, tags = words.entries, words.tags.astype(np.intp)
        # A phrase is alone only if it is free on both sides, so each is given half.
        alone = (self._weight("ever alone") + np.log(2) * self._long_weight("count alone")).clip(min=0) / 2
        free_after = np.log(2) * self._long_weight("count free after")
        listed = self._by_word(self._weight("in a list").clip(min=0))
        odd = ~words.content | words.have("compounded")
        edges = []
        for side, beyond, adjacent, mark, marks, free in (
            ("before", of_previous, words.adjacent, words.from_start(-1), '"“「《', alone),
            ("after", of_next, of_next(words.adjacent), words.from_end(1), "(（", alone + free_after),
        ):
            free, slot = free + self._weight(f"ever free {side}"), self._slot(side)
            joined = self._by_entry(f"rarity {side}") * rarity - self._spread(free)
            joined += self._by_entry(f"generic {side}") * generic
            joined += self._by_entry(f"one character {side}") * brief
            as_neighbour = joined.take(entries, mode="clip") * words.content + (slot - slot[NO_TAG]).take(
                tags
            )
            edge = beyond(as_neighbour) * adjacent + self._by_word(free + slot[NO_TAG])
            edge += listed * is_one_of(mark, "、")
            edge[np.flatnonzero(odd | is_one_of(mark, marks))] = _UNBOUNDED
            edges.append(edge)
        opening, closing = edges
        opening[:-1] += self._of_sentences().repeat(tokens.outline.sentence_sizes)
        closing += self._slot("last").take(tags)
        return opening, closing

    def _of_sentences(self) -> Floats:
        """What a phrase has from its document, and at most from its place in that."""
        tokens, outline = self._tokens, self._tokens.outline
        documents, words = outline.sentence_documents, np.diff(outline.word_bounds)
        fixed = self._weight("bias") + self._weight("long text") * long_text(tokens.sizes)
        total = (fixed + self._long_weight("size") * text_size(np.maximum(words, 1))).take(documents)
        firsts = outline.sentence_words[:-1] + tokens.place_shifts
        places = np.minimum([firsts, firsts + outline.sentence_sizes], OPENING_WORDS)
        shares = places / tokens.sizes.clip(1, OPENING_WORDS).take(documents)
        for name, values in (("first place", np.log(places + 10)), ("first share", shares)):
            total += (self._weight(name).take(documents) * values).max(axis=0)
        marked = outline.sentences_with(Role.TITLE, Role.KEYWORDS, Role.HEADING)
        total[marked | ~tokens.chinese | self._exempt.take(documents)] = _UNBOUNDED
        return np.asarray(total, np.float32)

    def _by_size(self) -> Floats:
        """For each document, and each number of characters up to one that is too many."""
        table = np.zeros((len(self.floors), _MOST_CHARACTERS + 2), np.float32)
        table[:, 1:] = np.outer(self._weight("characters"), np.log(np.arange(1, _MOST_CHARACTERS + 2)))
        for number, name in CHARACTER_COUNTS:
            table[:, number] += self._weight(name)
        table[:, -1] = _UNBOUNDED
        return table.ravel()

    def _slot(self, slot: str) -> Floats:
        return np.array([self._sets[0].get(f"{slot}: {value}", 0) for value in SLOT_VALUES], np.float32)

    def _weight(self, name: str) -> Floats:
        """In each document."""
        return np.asarray(np.dot([own.get(name, 0.0) for own in self._sets], self._shares))

    def _long_weight(self, name: str) -> Floats:
        """Of one of the `long_measures`, which the everyday weights count only for phrases that recur."""
        return np.asarray(self._sets[1].get(name, 0.0) * self._shares[1])

    def _by_entry(self, name: str) -> Floats | np.float32:
        weights = self._weight(name)
        return np.float32(weights[0]) if (weights == weights[0]).all() else self._spread(weights)

    def _spread(self, by_document: Floats) -> Floats:
        return by_document.astype(np.float32).repeat(np.diff(self._tokens.outline.entry_bounds))

    def _by_word(self, by_document: Floats) -> Floats:
        """And for the blank."""
        sizes = np.append(np.diff(self._tokens.outline.word_bounds), 1)
        return np.append(by_document, 0).astype(np.float32).repeat(sizes)
