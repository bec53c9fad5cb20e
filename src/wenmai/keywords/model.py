"""The default method: the chance that a person would choose each phrase, by logistic regression.

Each language has one set of weights, for abstracts. A second is added to it for long papers, and a third
for everyday documents. `benchmarks/fit_keywords.py` fits them.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import compress
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, changes, count_within, divide, sums_by
from wenmai.core.document import Role
from wenmai.keywords.coefficients import (
    CHINESE,
    CHINESE_EVERYDAY,
    CHINESE_LONG,
    ENGLISH,
    ENGLISH_EVERYDAY,
    ENGLISH_LONG,
)
from wenmai.keywords.phrases import Phrases, dictionary_entries
from wenmai.keywords.routine import exhorts, routine
from wenmai.keywords.subjects import (
    Measures,
    prefer_full_forms,
    raise_compounds,
    raise_subjects,
    subject_measures,
)
from wenmai.keywords.tokens import WordFeatures, are_among, is_one_of
from wenmai.text.lexicon import Tag

# Whether a measure has a weight. The costly ones are left out if not.
Weighed: TypeAlias = Callable[[str], bool]

# A slot is a position at or beside a phrase's edge. It holds a word's tag, or else nothing: punctuation,
# the edge of a sentence, or the "first" of a single word.
SLOT_VALUES = (*(tag.name.lower() for tag in Tag), "nothing")
_NOTHING = len(Tag)
# Beyond this many words, a later first occurrence is no further evidence against a phrase.
_OPENING_WORDS = 400
# In words. The weights for long texts start to count at the first, and count in full from the second.
SHORT, _LONG = 1000, 2500
# How far the weights for everyday documents count at each length. Few of the fitted abstracts are longer
# than the first, and few of the fitted documents than the third.
_EVERYDAY_SHARES = {250: 0, 350: 1, 2500: 1, 5000: 0.25}
_NEWS = 1500  # few of the fitted news stories are longer
_PARAGRAPHS = 40, 70  # mean words in a paragraph: most everyday documents have fewer, and most papers more
_STRETCHES = 10


def in_chinese_sentences(tokens: WordFeatures) -> Flags:
    """Whether each word is in a sentence of which a fifth or more is Chinese."""
    bounds = tokens.batch.sentence_words
    sizes = np.diff(bounds)
    return np.repeat(count_within(tokens.han, bounds) * 5 >= sizes, sizes)


def slots(tokens: WordFeatures, phrases: Phrases) -> Iterator[tuple[str, Ints]]:
    """The tag at each end of each occurrence, and on each side of it, as an index into SLOT_VALUES."""
    tags, starts, ends = np.append(tokens.tags, _NOTHING), phrases.starts, phrases.ends
    yield "before", np.where(tokens.adjacent[starts], tags[starts - 1], _NOTHING)
    yield "first", np.where(ends - starts > 1, tags[starts], _NOTHING)
    yield "last", tags[ends - 1]
    yield "after", np.where(tokens.adjacent[ends], tags[ends], _NOTHING)


def measures(tokens: WordFeatures, phrases: Phrases, weighed: Weighed = lambda _: True) -> Measures:
    yield "bias", np.ones(len(phrases))
    yield from _prominence(tokens, phrases, weighed)
    yield from _shape(tokens, phrases, weighed)
    yield from _independence(tokens, phrases, weighed)


def _prominence(tokens: WordFeatures, phrases: Phrases, weighed: Weighed) -> Measures:
    """How often and how early a phrase and its words occur, against how rare they are elsewhere."""
    batch, first, length = tokens.batch, phrases.first_words, phrases.lengths
    documents = batch.word_documents[first]
    sizes = batch.totals(tokens.topical)
    long_text = np.log(np.clip(sizes / 100, 1, 10))[documents]  # capped at the fitted texts' length
    count, single = np.log(phrases.counts), length == 1
    rarity = phrases.total(tokens.rarities) / length
    word_counts = np.log(np.maximum(sums_by(tokens.keys, tokens.topical, 0), 1))[tokens.keys] * tokens.content
    yield "count", count
    yield "repeated", phrases.counts > 1
    yield "count in a long text", count * long_text
    yield "count of one word", count * single
    yield "count of many words", count * (length > 2)
    yield "count by rarity", count * (rarity - 5)
    yield "long text", long_text
    if weighed("first place") or weighed("first share"):
        place = np.minimum(_places(tokens)[first], _OPENING_WORDS)
        yield "first place", np.log(place + 10)
        yield "first share", place / np.minimum(sizes, _OPENING_WORDS)[documents]
    if weighed("in the title"):
        yield "in the title", phrases.ever(batch.has_role(Role.TITLE, Role.KEYWORDS)[phrases.starts])
    if weighed("title words"):
        yield "title words", phrases.count(batch.in_title(batch.word_documents, batch.terms)) / length
    yield "rarity", rarity
    yield "rarity of one word", rarity * single
    yield "word counts", phrases.total(word_counts) / length
    if weighed("word counts by rarity"):
        yield "word counts by rarity", phrases.total(word_counts * (tokens.rarities - 3)) / length


def _places(tokens: WordFeatures) -> Ints:
    """Each word's place among its document's topical words. Each language has an opening of its own."""
    chinese, openings = in_chinese_sentences(tokens), tokens.batch.word_bounds[tokens.batch.word_documents]
    places = np.empty(len(chinese), np.intp)
    for own in filter(np.any, (chinese, ~chinese)):
        before = np.append(0, np.cumsum(tokens.topical & own))
        np.copyto(places, before[1:] - before[openings], where=own)
    return places


def _shape(tokens: WordFeatures, phrases: Phrases, weighed: Weighed) -> Measures:
    """Whether it looks like a term."""
    first, length = phrases.first_words, phrases.lengths
    last = first + length - 1
    words = length - phrases.count(tokens.hyphenated[1:])
    han = phrases.total(tokens.sizes * tokens.han)
    characters = phrases.total(tokens.sizes)
    for number, name in ((1, "one word"), (3, "three words"), (4, "four words"), (5, "five words")):
        yield name, words == number
    yield "hyphenated", words < length
    yield "characters", np.log(characters)
    for number, name in (
        (1, "one character"),
        (3, "three characters"),
        (4, "four characters"),
        (5, "five characters"),
    ):
        yield name, characters == number
    yield "Han characters past six", np.maximum(han - 6, 0)
    yield "no Han character", han == 0
    yield "ends in one character", (tokens.sizes[last] == 1) & (length > 1)
    yield "holds of", phrases.count(~tokens.content) > 0
    for tag in (Tag.VERB, Tag.PLURAL, Tag.NUMBER, Tag.PARTICIPLE):
        if weighed(name := f"{tag.name.lower()} inside"):
            flags = tokens.tagged(tag)
            yield name, phrases.count(flags) - flags[first] - flags[last] > 0
    everyday_verb = tokens.tagged(Tag.VERB, Tag.ADVERB) * np.maximum(5 - tokens.rarities, 0)
    yield "everyday verb first", everyday_verb[first]
    yield "everyday verb last", everyday_verb[last]
    yield "generic word", tokens.generic[first] & (length == 1)
    yield "generic first", tokens.generic[first] & (length > 1)
    yield "generic last", tokens.generic[last] & (length > 1)
    if weighed("bland") or weighed("names the form"):
        form = tokens.have("form")
        bland = phrases.count(tokens.have("bland") | form | tokens.generic) == length
        yield "bland", bland
        yield "names the form", bland & form[last]
    if weighed("capitals"):
        yield "capitals", phrases.mean(tokens.capital[phrases.starts] & tokens.capital[phrases.ends - 1])


def _independence(tokens: WordFeatures, phrases: Phrases, weighed: Weighed) -> Measures:
    """Whether it stands by itself, or is a fragment of something longer."""
    starts, ends, batch = phrases.starts, phrases.ends, tokens.batch
    is_open = []
    for side, edge, inner, outer in (
        ("before", starts, starts, starts - 1),
        ("after", ends, ends - 1, np.minimum(ends, len(tokens.keys) - 1)),
    ):
        joined = tokens.adjacent[edge] & tokens.content[outer]
        is_open.append(joined)
        yield f"same word {side}", phrases.commonest_repeats(tokens.keys[outer], joined) / phrases.counts
        if weighed(f"rarity {side}"):
            yield f"rarity {side}", phrases.mean(joined * tokens.rarities[outer])
        if weighed(f"generic {side}"):
            yield f"generic {side}", phrases.mean(joined & tokens.generic[outer])
        if weighed(f"one character {side}"):
            yield f"one character {side}", phrases.mean(joined & (tokens.sizes[outer] == 1))
        if weighed(f"name goes on {side}"):
            yield f"name goes on {side}", phrases.mean(joined & tokens.capital[outer] & tokens.capital[inner])
        if weighed(f"ever free {side}"):
            yield f"ever free {side}", phrases.ever(~joined)
    yield "ever alone", phrases.ever(~is_open[0] & ~is_open[1])

    if not any(map(weighed, ("in a list", "quoted", "glossed"))):
        return
    before, after = tokens.codes[batch.starts[starts] - 1], tokens.codes[batch.ends[ends - 1]]
    yield "in a list", phrases.mean((before == ord("、")) | (after == ord("、")))
    yield "quoted", phrases.ever(is_one_of(before, '"“「《') & is_one_of(after, '"”」》'))
    yield "glossed", phrases.ever(is_one_of(after, "(（"))


def longness(tokens: WordFeatures, phrases: Phrases, exhorting: Flags) -> Floats:
    """From 0 to 1, how far the weights for long texts count for each phrase.

    They were fitted on papers, so they trust the opening. They would mislead on a text that exhorts, which
    opens with a preamble, and on English that has no abstract.
    """
    batch = tokens.batch
    sizes = batch.totals(tokens.topical)
    has_abstract = _sentences(tokens, Role.ABSTRACT) > 0
    suited = ~exhorting & (has_abstract | (batch.totals(tokens.han) * 2 > sizes))
    shares = suited * np.clip((sizes - SHORT) / (_LONG - SHORT), 0, 1)
    return np.asarray(shares[batch.word_documents[phrases.first_words]])


def everydayness(tokens: WordFeatures, phrases: Phrases, how_long: Floats) -> Floats:
    """From 0 to 1, how far the weights for everyday documents count for each phrase.

    They give way in a paper and in English news, whose readers choose phrases as they would in an abstract.
    """
    batch = tokens.batch
    sizes, documents = batch.totals(tokens.topical), batch.word_documents[phrases.first_words]
    shares = np.interp(sizes, list(_EVERYDAY_SHARES), list(_EVERYDAY_SHARES.values()))
    english = batch.totals(tokens.han) * 2 <= sizes
    if shares[english].any():
        shares[english] *= 1 - _like_news(tokens, sizes)[english]
    if not how_long.any():
        return np.asarray(shares[documents])
    return np.asarray(shares[documents] * (1 - how_long * _like_a_paper(tokens, sizes)[documents]))


def _like_news(tokens: WordFeatures, sizes: Ints) -> Floats:
    """From 0 to 1. News is brief, reports what others said, addresses nobody, and has few headings."""
    batch = tokens.batch
    personal, reporting = (
        1000 * divide(batch.totals(are_among(tokens, words)), sizes)
        for words in ("i we our you your shall", "said says told")
    )
    headed = (_sentences(tokens, Role.TITLE) > 0) | (_sentences(tokens, Role.HEADING) > 1)
    brief = np.interp(sizes, (_NEWS, _LONG), (1, 0))
    return np.asarray(brief * np.interp(personal - 5 * reporting + 20 * headed, (5, 15), (1, 0)))


def _like_a_paper(tokens: WordFeatures, sizes: Ints) -> Floats:
    """From 0 to 1, for a long text. A paper has a paper's parts, or else long paragraphs."""
    paragraphs = np.ones(len(sizes))
    for long in np.flatnonzero(sizes > SHORT).tolist():
        paragraphs[long] = sum(block.role is Role.PROSE for block in tokens.batch.documents[long].blocks)
    has_parts = _sentences(tokens, Role.ABSTRACT, Role.KEYWORDS, Role.REFERENCE) > 0
    return np.asarray(np.maximum(has_parts, np.interp(divide(sizes, paragraphs), _PARAGRAPHS, (0, 1))))


def _sentences(tokens: WordFeatures, *roles: Role) -> Ints:
    return count_within(tokens.batch.sentences_with(*roles), tokens.batch.sentence_bounds)


def everyday_measures(tokens: WordFeatures, recurring: Phrases) -> Measures:
    yield from long_measures(tokens, recurring)
    yield from subject_measures(tokens, recurring)


def long_measures(tokens: WordFeatures, phrases: Phrases) -> Measures:
    """What only a long text can show: where a phrase recurs, and in what company."""
    batch, starts, ends, first = tokens.batch, phrases.starts, phrases.ends, phrases.first_words
    single, count, last = phrases.lengths == 1, np.log(phrases.counts), first + phrases.lengths - 1
    documents = batch.word_documents[starts]
    sizes = np.diff(batch.word_bounds)[documents]
    stretches = (starts - batch.word_bounds[documents]) * _STRETCHES // sizes
    yield "size", np.log(np.minimum(sizes[phrases.firsts], 5 * _LONG) / _LONG)
    yield "spread", phrases.times(changes(phrases.ids * _STRETCHES + stretches)) / _STRETCHES
    yield "in the opening", np.log1p(phrases.times(stretches == 0))
    yield "acronym", single & tokens.capital[first] & (tokens.codes[batch.ends[first] - 1] <= ord("Z"))
    yield "in the close", np.log1p(phrases.times(stretches == _STRETCHES - 1))
    for name, role in (("a heading", Role.HEADING), ("the abstract", Role.ABSTRACT)):
        yield f"in {name}", phrases.ever(batch.sentences_with(role)[batch.word_sentences[starts]])

    free_before = ~(tokens.adjacent[starts] & tokens.content[starts - 1])
    free_after = ~(tokens.adjacent[ends] & tokens.content.take(ends, mode="clip"))
    alone = free_before & free_after
    yield "count alone", np.log1p(phrases.times(alone))
    yield "count free after", np.log1p(phrases.times(free_after))
    yield (
        "alone in the title",
        phrases.ever(alone & batch.sentences_with(Role.TITLE)[batch.word_sentences[starts]]),
    )
    word_counts = np.bincount(tokens.keys)
    rarer = np.minimum(word_counts[tokens.keys[first]], word_counts[tokens.keys[last]])
    yield "cohesion", (count - np.log(rarer)) * ~single
    yield "count of a verb", count * single * tokens.tagged(Tag.VERB, Tag.VERBAL_NOUN)[first]
    yield "count of a name", count * (tokens.tags[last] == Tag.NAME.value)
    yield "count of two characters", count * single * (tokens.sizes[first] <= 2)


# Set, not fitted: the user or the author has said that these are terms.
_DICTIONARY_WEIGHT = 2.0
_KEYWORD_LINE_WEIGHT = 3.0
# Set too: the share of its chance that a routine phrase keeps.
ROUTINE_SHARE = 0.001


def chances(tokens: WordFeatures, phrases: Phrases) -> Floats:
    batch, chinese_words = tokens.batch, in_chinese_sentences(tokens)
    documents = batch.word_documents[phrases.first_words]
    chinese = phrases.mean(chinese_words[phrases.starts]) >= 0.5
    share = _chinese_shares(tokens, chinese_words)[documents]
    # A few sentences in the other language, such as a translated abstract, count for little.
    kept = np.minimum(1, 3 * np.where(chinese, share, 1 - share)) ** 3
    exhorting = exhorts(tokens)
    how_long = longness(tokens, phrases, exhorting)
    how_everyday = everydayness(tokens, phrases, how_long)
    total = _log_odds(tokens, phrases, chinese, how_long, how_everyday)
    is_routine = routine(tokens, phrases, exhorting)
    apply_rules(tokens, phrases, total, (how_long == 0) & ~is_routine)
    entries, listed = dictionary_entries(tokens, phrases), _in_keyword_line(tokens, phrases) & (kept == 1)
    total += _DICTIONARY_WEIGHT * entries + _KEYWORD_LINE_WEIGHT * listed
    kept[is_routine & ~entries & ~listed] *= ROUTINE_SHARE
    return np.asarray(kept / (1 + np.exp(-np.maximum(total, -100))))


def apply_rules(tokens: WordFeatures, phrases: Phrases, log_odds: Floats, among: Flags) -> None:
    """Changes the log odds in place. `among` are the phrases that are neither a paper's nor routine."""
    batch = tokens.batch
    everyday = among & (batch.totals(tokens.topical) > SHORT / 2)[batch.word_documents[phrases.first_words]]
    raise_compounds(tokens, phrases, log_odds)
    raise_subjects(tokens, phrases, log_odds, everyday)
    prefer_full_forms(phrases, log_odds, everyday)


def _chinese_shares(tokens: WordFeatures, chinese_words: Flags) -> Floats:
    """How much of each document is Chinese. Its abstracts and keywords, often translated, count little."""
    batch = tokens.batch
    body = tokens.topical & ~batch.has_role(Role.ABSTRACT, Role.KEYWORDS)
    chinese = 19 * batch.totals(chinese_words & body) + batch.totals(chinese_words & tokens.topical)
    return divide(chinese, 19 * batch.totals(body) + batch.totals(tokens.topical))


def _in_keyword_line(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """The whole items of the author's own list."""
    batch, starts, ends = tokens.batch, phrases.starts, phrases.ends
    lines = batch.sentences_with(Role.KEYWORDS)
    if not lines.any():
        return np.zeros(len(phrases), np.bool_)
    is_label = is_one_of(tokens.codes[batch.ends[ends - 1]], ":：]】")
    whole = ~tokens.adjacent[starts] & ~tokens.adjacent[ends] & ~is_label
    return phrases.ever(lines[batch.word_sentences[starts]] & whole)


def _log_odds(
    tokens: WordFeatures, phrases: Phrases, chinese: Flags, how_long: Floats, how_everyday: Floats
) -> Floats:
    long, everyday = np.flatnonzero(how_long), np.flatnonzero(how_everyday)
    sums = _Sums(chinese, ENGLISH, CHINESE)
    long_sums = _Sums(chinese[long], ENGLISH_LONG, CHINESE_LONG)
    everyday_sums = _Sums(chinese[everyday], ENGLISH_EVERYDAY, CHINESE_EVERYDAY)

    def weighed(name: str) -> bool:
        return sums.weighs(name) or long_sums.weighs(name) or everyday_sums.weighs(name)

    for name, values in measures(tokens, phrases, weighed):
        sums.add(name, values)
        for some, rows in ((long_sums, long), (everyday_sums, everyday)):
            if some.weighs(name):
                some.add(name, values.take(rows))
    held = list(slots(tokens, phrases))
    for weights, total in sums.languages:
        each = (
            np.array([weights.get(f"{slot}: {v}", 0.0) for v in SLOT_VALUES]).take(own) for slot, own in held
        )
        total += phrases.mean(reduce(np.add, each))
    totals = sums.totals()
    if len(long):
        for name, values in long_measures(tokens, phrases.only(how_long > 0)):
            long_sums.add(name, values)
        totals[long] += how_long[long] * long_sums.totals()
    totals[everyday] += how_everyday[everyday] * everyday_sums.totals()
    recurring = (how_everyday > 0) & (phrases.counts > 1)
    if recurring.any():
        recurring_sums = _Sums(chinese[recurring], ENGLISH_EVERYDAY, CHINESE_EVERYDAY)
        for name, values in everyday_measures(tokens, phrases.only(recurring)):
            recurring_sums.add(name, values)
        totals[recurring] += how_everyday[recurring] * recurring_sums.totals()
    return totals


class _Sums:
    """Weighted sums of measures, each phrase's by the weights of its language."""

    def __init__(self, is_chinese: Flags, english: dict[str, float], chinese: dict[str, float]) -> None:
        self._is_chinese, self._sums = is_chinese, np.zeros((2, len(is_chinese)))
        present = (not is_chinese.all(), is_chinese.any())
        self.languages = list(compress(zip((english, chinese), self._sums, strict=True), present))

    def weighs(self, name: str) -> bool:
        return any(name in weights for weights, _ in self.languages)

    def add(self, name: str, values: Floats | Flags) -> None:
        for weights, total in self.languages:
            if weight := weights.get(name):
                total += weight * values

    def totals(self) -> Floats:
        return np.asarray(np.where(self._is_chinese, self._sums[1], self._sums[0]))
