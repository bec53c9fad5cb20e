"""What the default method weighs: named values for each phrase, or for each of its occurrences."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import NO_TAG, WordView, is_one_of
from wenmai.text.lexicon import Tag

Measures: TypeAlias = Iterator[tuple[str, Floats | Ints | Flags]]
# Whether a measure has a weight. The costly ones are left out if not.
Weighed: TypeAlias = Callable[[str], bool]

# A slot is a position at or beside a phrase's edge. It holds a word's tag, or else nothing: punctuation,
# the edge of a sentence, or the "first" of a single word.
SLOT_VALUES = (*(tag.name.lower() for tag in Tag), "nothing")
# Beyond this many words, a later first occurrence is no further evidence against a phrase.
OPENING_WORDS = 400
# In words. The weights for long texts start to count at the first, and count in full from the second.
SHORT, LONG = 1000, 2500
_STRETCHES = 10
CHARACTER_COUNTS = (
    (1, "one character"),
    (3, "three characters"),
    (4, "four characters"),
    (5, "five characters"),
)


def long_text(sizes: Ints) -> Floats:
    return np.asarray(np.log(np.clip(sizes / 100, 1, 10)))  # to the fitted texts' length


def text_size(sizes: Ints) -> Floats:
    return np.asarray(np.log(np.minimum(sizes, 5 * LONG) / LONG))


def slots(phrases: Phrases) -> Iterator[tuple[str, Ints]]:
    """The tag at each end of each occurrence, and on each side of it, as an index into SLOT_VALUES."""

    def unless(tags: Ints, held: Flags) -> Ints:
        return np.asarray(np.maximum(tags, (~held).view(np.uint8) * np.uint8(NO_TAG)))

    yield "before", unless(phrases.before.tags, phrases.first.adjacent)
    yield "first", unless(phrases.first.tags, phrases.by_occurrence(phrases.several))
    yield "last", phrases.last.tags
    yield "after", unless(phrases.after.tags, phrases.after.adjacent)


def measures(phrases: Phrases, weighed: Weighed = lambda _: True) -> Measures:
    yield "bias", np.ones(len(phrases), np.bool_)
    yield from _prominence(phrases, weighed)
    yield from _shape(phrases, weighed)
    yield from _independence(phrases, weighed)


def _prominence(phrases: Phrases, weighed: Weighed) -> Measures:
    """How often and how early a phrase and its words occur, against how rare they are elsewhere."""
    tokens, words, single = phrases.tokens, phrases.words, ~phrases.several
    length, count = phrases.lengths.astype(np.float64), np.log(phrases.counts)
    how_long = phrases.by_phrase(long_text(tokens.sizes))
    rarity = phrases.total(words.rarities) / (100 * length)
    word_counts = tokens.log_counts.take(words.entries) * words.content
    yield "count", count
    yield "repeated", phrases.counts > 1
    yield "count in a long text", count * how_long
    yield "count of one word", count * single
    yield "count of many words", count * (length > 2)
    yield "count by rarity", count * (rarity - 5)
    yield "long text", how_long
    if weighed("first place") or weighed("first share"):
        place = np.minimum(_places(phrases), OPENING_WORDS)
        yield "first place", np.log(place + 10)
        yield "first share", place / phrases.by_phrase(np.minimum(tokens.sizes, OPENING_WORDS))
    yield "in the title", phrases.ever(phrases.first.have("title") | phrases.first.have("keywords"))
    if (in_title := tokens.outline.in_title).any():
        yield "title words", phrases.count(in_title.take(words.entries)) / length
    else:
        yield "title words", np.zeros(len(phrases))
    yield "rarity", rarity
    yield "rarity of one word", rarity * single
    yield "word counts", phrases.total(word_counts) / length
    if weighed("word counts by rarity"):
        yield "word counts by rarity", phrases.total(word_counts * (words.rarities - 300)) / (100 * length)


def _places(phrases: Phrases) -> Ints:
    """Each phrase's place among its document's topical words. Each language has an opening of its own."""
    tokens, first_words = phrases.tokens, phrases.first_words
    held = np.diff(first_words.searchsorted(tokens.outline.sentence_words))
    return first_words + tokens.place_shifts.repeat(held)


def _shape(phrases: Phrases, weighed: Weighed) -> Measures:
    """Whether it looks like a term."""
    head, tail, words, several = phrases.head, phrases.tail, phrases.words, phrases.several
    hyphens = words.have("hyphenated").copy()
    hyphens[: len(phrases)] = False
    length = phrases.lengths - phrases.count(hyphens)
    characters = phrases.total(words.sizes)
    han = phrases.total(words.sizes * words.han) if words.han.any() else np.zeros(len(phrases))
    for number, name in ((1, "one word"), (3, "three words"), (4, "four words"), (5, "five words")):
        yield name, length == number
    yield "hyphenated", length < phrases.lengths
    yield "characters", np.log(characters)
    for number, name in CHARACTER_COUNTS:
        yield name, characters == number
    if weighed("Han characters past six"):
        yield "Han characters past six", np.maximum(han - 6, 0)
    yield "no Han character", han == 0
    yield "ends in one character", (tail.sizes == 1) & several
    yield "holds of", phrases.holds(~words.content)
    for tag in (Tag.VERB, Tag.PLURAL, Tag.NUMBER, Tag.PARTICIPLE):
        if weighed(name := f"{tag.name.lower()} inside"):
            yield name, phrases.inside(words.tagged(tag))
    for name, edge in (("everyday verb first", head), ("everyday verb last", tail)):
        if weighed(name):
            yield name, edge.tagged(Tag.VERB, Tag.ADVERB) * (500 - edge.rarities).clip(min=0) / 100
    yield "generic word", head.have("generic") & ~several
    yield "generic first", head.have("generic") & several
    yield "generic last", tail.have("generic") & several
    bland = ~phrases.holds(~(words.have("bland") | words.have("form") | words.have("generic")))
    yield "bland", bland
    yield "names the form", bland & tail.have("form")


def _sides(phrases: Phrases) -> Iterator[tuple[str, Flags, WordView, WordView]]:
    """Each side of an occurrence: whether a content word adjoins it, and the words within and without."""
    yield "before", phrases.joined_before, phrases.first, phrases.before
    yield "after", phrases.joined_after, phrases.last, phrases.after


def _independence(phrases: Phrases, weighed: Weighed) -> Measures:
    """Whether it stands by itself, or is a fragment of something longer."""
    for side, joined, _, outer in _sides(phrases):
        yield f"same word {side}", phrases.commonest_repeats(outer, joined) / phrases.counts
        yield f"ever free {side}", phrases.ever(~joined)
    yield "ever alone", phrases.ever(~(phrases.joined_before | phrases.joined_after))
    if weighed("quoted") or weighed("glossed"):
        before, after = phrases.first.from_start(-1), phrases.last.from_end(1)
        yield "quoted", phrases.ever(is_one_of(before, '"“「《') & is_one_of(after, '"”」》'))
        yield "glossed", phrases.ever(is_one_of(after, "(（"))


def company(phrases: Phrases, weighed: Weighed = lambda _: True) -> Measures:
    """By occurrence. A phrase's measure is the mean."""
    yield "capitals", phrases.first.capital & phrases.last.capital
    for side, joined, inner, outer in _sides(phrases):
        yield f"rarity {side}", joined * outer.rarities / 100
        yield f"generic {side}", joined & outer.have("generic")
        yield f"one character {side}", joined & (outer.sizes == 1)
        yield f"name goes on {side}", joined & outer.capital & inner.capital
    if weighed("in a list"):
        yield (
            "in a list",
            is_one_of(phrases.first.from_start(-1), "、") | is_one_of(phrases.last.from_end(1), "、"),
        )


def long_measures(phrases: Phrases) -> Measures:
    """What only a long text can show: where a phrase recurs, and in what company."""
    tokens, first, head, tail = phrases.tokens, phrases.first, phrases.head, phrases.tail
    single, count, bounds = ~phrases.several, np.log(phrases.counts), tokens.outline.word_bounds
    sizes = phrases.by_phrase(np.diff(bounds))
    places = phrases.starts - phrases.by_occurrence(phrases.by_phrase(bounds[:-1]))
    stretches = (places * _STRETCHES / phrases.by_occurrence(sizes)).astype(np.intp)
    reached = 1 << stretches[: len(phrases)]
    np.bitwise_or.at(reached, phrases.owners, 1 << stretches[len(phrases) :])
    yield "size", text_size(sizes)
    yield "spread", np.bitwise_count(reached) / _STRETCHES
    yield "in the opening", np.log1p(phrases.times(stretches == 0))
    yield "acronym", single & head.capital & (head.from_end(0) <= ord("Z"))
    yield "in the close", np.log1p(phrases.times(stretches == _STRETCHES - 1))
    yield "in a heading", phrases.ever(first.have("heading"))
    yield "in the abstract", phrases.ever(first.have("abstract"))

    alone = ~(phrases.joined_before | phrases.joined_after)
    yield "count alone", np.log1p(phrases.times(alone))
    yield "count free after", np.log1p(phrases.times(~phrases.joined_after))
    yield "alone in the title", phrases.ever(alone & first.have("title"))
    rarer = np.minimum(tokens.key_counts.take(head.keys), tokens.key_counts.take(tail.keys))
    yield "cohesion", (count - np.log(rarer)) * phrases.several
    yield "count of a verb", count * (single & head.tagged(Tag.VERB, Tag.VERBAL_NOUN))
    yield "count of a name", count * tail.tagged(Tag.NAME)
    yield "count of two characters", count * (single & (head.sizes <= 2))
