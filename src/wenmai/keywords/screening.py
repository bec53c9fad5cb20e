"""An upper bound on the log odds of a Chinese word, or of a phrase that occurs once.

Few of these are chosen, so it spares most the model. Most of their measures depend on one word, and are
weighed once for each entry. This is only a bound: the model is the definition.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.core.document import Role
from wenmai.keywords.measures import CHARACTER_COUNTS, OPENING_WORDS, SLOT_VALUES, long_text, text_size
from wenmai.keywords.tokens import NO_TAG, WordFeatures, WordView, is_one_of, of_next, of_previous, packed
from wenmai.text.lexicon import Tag

_MOST_CHARACTERS = 20
_WORD_COUNTS = {3: "three words", 4: "four words", 5: "five words"}
_ROUNDING = 0.001  # more than sums of single precision can be out
# Hopes are ranked in so many levels, of this step from the lowest. The last is for those with no bound.
_LEVELS, _STEP, _LOWEST = 128, 0.125, -12
_UNBOUNDED = np.float32(100_000)
_MOST_TIMES = 1000  # a mean over more places could hide one that has no bound
# By whether a word is free before and after: 1 or 0 for each of those and for both, to be summed at once.
_FREEDOMS = (
    np.array([[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0]], np.uint16).view(np.uint64).ravel()
)


def _is_odd(words: WordView) -> Flags:
    return ~words.content | words.have("compounded")


def _is_quoted(words: WordView) -> Flags:
    return is_one_of(words.from_start(-1), '"“「《')


def _is_glossed(words: WordView) -> Flags:
    return is_one_of(words.from_end(1), "(（")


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
        self._entries_in = np.diff(tokens.outline.entry_bounds)
        self._weights: dict[str, Floats] = {}

    def kept(self, once: Sequence[Ints], places: Ints, bounds: Ints) -> list[Flags]:
        """A `Sieve`."""
        outline, count = self._tokens.outline, len(self.floors)
        rows, cells, firsts = outline.entry_documents * _LEVELS, [], places.take(bounds[:-1])
        for starts, hopes in zip([*once, firsts], self.hopes(once, places, bounds), strict=True):
            levels = ((hopes + (_ROUNDING - _LOWEST)) * (1 / _STEP)).clip(0, _LEVELS - 1).astype(np.intp)
            cells.append(rows.take(outline.entries.take(starts)) + levels)
        # Longer phrases mostly overlap one another, so they do not count among the `most`.
        held, longer = (
            np.bincount(np.concatenate(own), minlength=count * _LEVELS).reshape(count, _LEVELS)
            for own in ([*cells[:2][: len(once)], cells[-1]], [firsts[:0], *cells[2:-1]])
        )
        held[:, -1] = 0
        is_kept = held[:, ::-1].cumsum(axis=1)[:, ::-1] - held < self._most
        self.floors = np.where(
            ((held + longer) * ~is_kept).any(axis=1), _LOWEST + _STEP * is_kept.argmax(axis=1), -np.inf
        )
        return [is_kept.ravel().take(own) for own in cells]

    def hopes(self, once: Sequence[Ints], places: Ints, bounds: Ints) -> list[Floats]:
        """Of what a `Sieve` is given."""
        tokens, outline, words = self._tokens, self._tokens.outline, self._tokens.everywhere()
        entries, sizes = outline.entries, tokens.by_entry["size"][:-1]
        rarity = tokens.by_entry["rarity"][:-1] * np.float32(0.01)
        is_generic, counts = tokens.entries_have("generic"), tokens.log_counts[:-1].astype(np.float32)
        generic = is_generic.astype(np.float32)
        tags, by_size = tokens.by_entry["tag"][:-1], self._by_size()
        rows = outline.entry_documents * (_MOST_CHARACTERS + 2)

        # A phrase has the mean of this over its words.
        own = self._by_entry("rarity") * rarity + self._by_entry("word counts") * counts
        own += self._by_entry("word counts by rarity") * counts * (rarity - 3)
        own[outline.in_title] = _UNBOUNDED
        if outline.analyzer.dictionary:
            own += _UNBOUNDED * tokens.in_dictionary
        opening, closing = self._edges(rarity, generic, (sizes == 1).astype(np.float32))
        placed = self._of_sentences().repeat(outline.sentence_sizes)
        verbs = (tags == int(Tag.VERB)) | (tags == int(Tag.ADVERB))
        light = self._by_entry("everyday verb first") * (np.maximum(5 - rarity, 0) * verbs)

        alone = own + self._by_entry("rarity of one word") * rarity + self._by_entry("generic word") * generic
        alone += by_size.take(rows + np.minimum(sizes, _MOST_CHARACTERS + 1)) + self._slot("first")[NO_TAG]
        bland = is_generic | tokens.entries_have("bland") | tokens.entries_have("form")
        alone += light + self._by_entry("bland") * bland
        edges = opening + closing
        hopes = [alone.take(entries.take(once[0])) + edges.take(once[0]) + placed.take(once[0])]

        leading = self._by_entry("generic first") * generic + self._slot("first").take(tags) + light
        trailing, cohesion = self._by_entry("generic last") * generic, self._long_weight("cohesion")
        han_sizes, past_six = sizes * tokens.entries_have("han"), self._weight("Han characters past six")
        odd = _is_odd(words)
        for length, starts in enumerate(once[1:], 2):
            members = [entries[step:].take(starts) for step in range(length)]
            first, last = members[0], members[-1]
            documents = outline.entry_documents.take(first)
            total = opening.take(starts) + placed.take(starts) + closing[length - 1 :].take(starts)
            total += reduce(np.add, map(own.take, members)) / length + leading.take(first)
            total += trailing.take(last)
            characters = reduce(np.add, (sizes.take(one).astype(np.intp) for one in members))
            total += by_size.take(rows.take(first) + np.minimum(characters, _MOST_CHARACTERS + 1))
            if len(long := np.flatnonzero((cohesion != 0).take(documents))):
                keys, totals = tokens.by_entry["key"], tokens.key_counts
                rarer = np.minimum(*(totals.take(keys.take(edge.take(long))) for edge in (first, last)))
                total[long] -= cohesion.take(documents.take(long)) * np.log(rarer)
            if length > 2:
                fixed = self._weight(_WORD_COUNTS[length]) + self._weight("verb inside").clip(min=0)
                han = reduce(np.add, (han_sizes.take(one).astype(np.intp) for one in members))
                total += fixed.take(documents) + past_six.take(documents) * (han - 6).clip(min=0)
                for step in range(1, length - 1):
                    total += _UNBOUNDED * odd[step:].take(starts)
            hopes.append(total)

        firsts, times = places.take(bounds[:-1]), np.diff(bounds)
        # These count in full if they hold in any of a word's places.
        marked = words.have("heading") | words.have("topic") | _is_quoted(words) | _is_glossed(words)
        marked[:-1] |= placed > _UNBOUNDED / 2
        edges += _UNBOUNDED * marked
        total = alone.take(entries.take(firsts)) + placed.take(firsts)
        total += np.add.reduceat(edges.take(places), bounds[:-1]) / times
        return [*hopes, total + self._for_recurring(places, bounds)]

    def _for_recurring(self, places: Ints, bounds: Ints) -> Floats:
        """The most that each word gains by recurring, beyond the mean of its edges."""
        tokens, weight, words = self._tokens, self._weight, self._tokens.everywhere()
        first, times = tokens.at(places.take(bounds[:-1])), np.diff(bounds).astype(np.float32)
        documents = tokens.outline.entry_documents.take(first.entries)

        def own(by_document: Floats) -> Floats:
            return by_document.astype(np.float32).take(documents)

        counted = weight("count") + weight("count of one word")
        total = own(counted + weight("count in a long text") * long_text(tokens.sizes))
        total += own(weight("count by rarity")) * (first.rarities * np.float32(0.01) - 5)
        total += own(weight("count of two characters")) * (first.sizes <= 2)
        total += own(weight("count of a name")) * first.tagged(Tag.NAME)
        total *= np.log(times)
        fixed = (weight("size") - self._long_weight("size")) * self._text_sizes()
        total += own(fixed + weight("repeated") + weight("spread") / 10) + own(weight("twice")) * (times == 2)
        # What it has for being free in so many of its places, less what its edges were given for that.
        free = ~(words.adjacent & of_previous(words.content)), ~of_next(words.adjacent & words.content)
        sums = np.add.reduceat(_FREEDOMS.take(packed(free).take(places)), bounds[:-1])
        before, after, alone = sums.view(np.uint16).reshape(-1, 4).T[:3].astype(np.float32)
        for side, count, given in zip(("before", "after"), (before, after), self._if_free(), strict=True):
            total += own(weight(f"ever free {side}")) * (count > 0) - own(given) * count / times
        total += own(weight("ever alone")) * (alone > 0) + own(weight("share alone")) * alone / times
        total += own(weight("count alone")) * np.log1p(alone) + own(weight("count free after")) * np.log1p(
            after
        )
        is_named = ~first.han & (times > 2)  # see `raise_subjects`
        return np.where((times < 2) | (times > _MOST_TIMES) | is_named, _UNBOUNDED, total)

    def _if_free(self) -> tuple[Floats, Floats]:
        """In each document, what a phrase that occurs once has for being free before, and after."""
        # It is alone only if it is free on both sides, so each is given half.
        alone = (self._weight("ever alone") + np.log(2) * self._long_weight("count alone")).clip(min=0) / 2
        after = self._weight("ever free after") + np.log(2) * self._long_weight("count free after")
        return alone + self._weight("ever free before"), alone + after

    def _text_sizes(self) -> Floats:
        return text_size(np.maximum(np.diff(self._tokens.outline.word_bounds), 1))

    def _edges(self, rarity: Floats, generic: Floats, brief: Floats) -> tuple[Floats, Floats]:
        """For each word, what it and the word beyond it add to a phrase that it opens, and that it closes."""
        words = self._tokens.everywhere()
        entries, tags = words.entries, words.tags.astype(np.intp)
        free_before, free_after = self._if_free()
        odd, content = _UNBOUNDED * _is_odd(words), words.content.astype(np.float32)
        edges = []
        for side, beyond, adjacent, mark, free in (
            ("before", of_previous, words.adjacent, words.from_start(-1), free_before),
            ("after", of_next, of_next(words.adjacent), words.from_end(1), free_after),
        ):
            slot = self._slot(side)
            joined = -self._spread(free)
            for name, values in (("rarity", rarity), ("generic", generic), ("one character", brief)):
                if self._weight(f"{name} {side}").any():
                    joined += self._by_entry(f"{name} {side}") * values
            as_neighbour = joined.take(entries, mode="clip") * content
            as_neighbour += (slot - slot[NO_TAG]).take(tags)
            edge = beyond(as_neighbour)
            edge *= adjacent
            edge += self._by_word(free + slot[NO_TAG])
            edge += odd
            self._add(edge, "in a list", is_one_of(mark, "、"))
            edges.append(edge)
        opening, closing = edges
        closing += self._slot("last").take(tags)
        self._add(opening, "quoted", _is_quoted(words))
        self._add(opening, "capitals", words.capital)
        self._add(closing, "glossed", _is_glossed(words))
        return opening, closing

    def _add(self, by_word: Floats, name: str, flags: Flags) -> None:
        """A measure's weight, if that is a gain, to the few words for which it may hold."""
        outline, places = self._tokens.outline, np.flatnonzero(flags[:-1])
        by_word[places] += (
            self._weight(name).clip(min=0).repeat(np.diff(places.searchsorted(outline.word_bounds)))
        )

    def _of_sentences(self) -> Floats:
        """What a phrase has from its document, and at most from its place in that."""
        tokens, outline = self._tokens, self._tokens.outline
        documents = outline.sentence_documents
        fixed = self._weight("bias") + self._weight("long text") * long_text(tokens.sizes)
        total = (fixed + self._long_weight("size") * self._text_sizes()).take(documents)
        firsts = outline.sentence_words[:-1] + tokens.place_shifts
        places = np.minimum([firsts, firsts + outline.sentence_sizes], OPENING_WORDS)
        shares = places / tokens.sizes.clip(1, OPENING_WORDS).take(documents)
        for name, values in (("first place", np.log(places + 10)), ("first share", shares)):
            total += (self._weight(name).take(documents) * values).max(axis=0)
        total += self._long_weight("in a heading").take(documents) * outline.sentences_with(Role.HEADING)
        marked = outline.sentences_with(Role.TITLE, Role.KEYWORDS)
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
        if (found := self._weights.get(name)) is None:
            found = self._weights[name] = np.dot([own.get(name, 0.0) for own in self._sets], self._shares)
        return found

    def _long_weight(self, name: str) -> Floats:
        """Of one of the `long_measures`, which the everyday weights count only for phrases that recur."""
        return np.asarray(self._sets[1].get(name, 0.0) * self._shares[1])

    def _by_entry(self, name: str) -> Floats | np.float32:
        weights = self._weight(name)
        return np.float32(weights[0]) if (weights == weights[0]).all() else self._spread(weights)

    def _spread(self, by_document: Floats) -> Floats:
        return by_document.astype(np.float32).repeat(self._entries_in)

    def _by_word(self, by_document: Floats) -> Floats:
        """And for the blank."""
        sizes = np.append(np.diff(self._tokens.outline.word_bounds), 1)
        return np.append(by_document, 0).astype(np.float32).repeat(sizes)
