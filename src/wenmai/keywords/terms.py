"""Which phrases are terms, and which read as a quantity or as a piece of a clause.

These are rules and not weights, because the abstracts that the weights were fitted on hold few such pieces.
"""

from collections.abc import Iterator

import numpy as np

from wenmai.core.arrays import Flags
from wenmai.keywords.phrases import Phrases, Sieve, find_phrases
from wenmai.keywords.tokens import WordFeatures, WordView, of_previous
from wenmai.text.lexicon import Tag

_EVERYDAY = 390  # the rarity of 感到 and 达到 is under this, and that of 回收 over
_NEARLY_ALWAYS = 0.8


def find_terms(tokens: WordFeatures, sieve: Sieve | None = None) -> Iterator[Phrases]:
    """Of each share of `find_phrases`: the well formed, the titles of works, and the user's dictionary's."""
    numbered = _numbered_names(tokens)
    for phrases in find_phrases(tokens, sieve):
        works = phrases.ever(phrases.first.have("in work"))
        # Under the same name, so that what the rules looked up is freed first.
        yield (phrases := phrases.only(~_flawed(phrases, numbered) | works | dictionary_entries(phrases)))


def dictionary_entries(phrases: Phrases) -> Flags:
    if not phrases.tokens.outline.analyzer.dictionary:
        return np.zeros(len(phrases), np.bool_)
    return ~phrases.several & phrases.tokens.in_dictionary.take(phrases.head.entries)


def _flawed(phrases: Phrases, numbered: Flags) -> Flags:
    head, tail, words, after = phrases.head, phrases.tail, phrases.words, phrases.after
    apart, several = ~words.have("compounded"), phrases.several
    # A user's stop list frees the function words, but they still make no phrase with their neighbours.
    loose = words.have("function word") & apart
    loose[: len(phrases)] &= several & ~head.have("prefix")
    flawed: Flags = phrases.holds(loose | (words.have("clause word") & apart))
    for edge in (head, tail):
        flawed |= edge.have("bad edge") & ~edge.have("compounded") & ~edge.capital
    is_name = phrases.ever(numbered.take(phrases.starts)) & several
    flawed |= head.have("bad start") & ~head.have("compounded") & ~is_name
    counted = phrases.last.have("figure") & after.have("clause word") & ~after.have("opens")
    flawed |= _nearly_always(phrases, counted, 1)  # rose 7 pct
    flawed |= head.have("figure") & tail.have("figure")  # 14 CFR 39
    if (times := several & head.tagged(Tag.TIME) & tail.tagged(Tag.TIME)).any():
        flawed |= times & ~phrases.inside(~words.tagged(Tag.TIME))  # 周一下午
    if len(dashed := np.flatnonzero(words.have("figure") & words.have("hyphenated"))):
        dated = np.zeros(len(apart), np.bool_)
        dated[dashed] = phrases.tokens.at(words.places[dashed] - 1).have("figure")
        flawed |= phrases.count(dated) > 1  # Meeting 2024-01-10
    if words.han.any() or (tail.have("magnitude") | head.have("magnitude")).any():
        flawed |= _cut_from_chinese(phrases)
    flawed |= _cut_from_english(phrases) | _cut_at_a_prefix(phrases)
    return flawed


def _nearly_always(phrases: Phrases, by_occurrence: Flags, share: float = _NEARLY_ALWAYS) -> Flags:
    found: Flags = by_occurrence[: len(phrases)] & (phrases.counts == 1)
    if len(owners := phrases.owners.compress(by_occurrence[len(phrases) :])):
        times = np.bincount(owners).take(owners) + by_occurrence.take(owners)
        found[owners] = times >= share * phrases.counts.take(owners)
    return found


def _numbered_names(tokens: WordFeatures) -> Flags:
    """The numbers that start a name (737 MAX, 985高校). A unit (16 GB) follows many numbers."""
    places = np.flatnonzero(
        tokens.for_each_word(lambda words: of_previous(words.have("figure")) & words.adjacent)
    )
    words, figures, before = (tokens.at(places - back) for back in range(3))
    digits = figures.sizes
    english = words.capital & ~words.tagged(Tag.PLURAL, Tag.TIME) & ~words.have("month")
    chinese = words.han & words.tagged(Tag.NOUN) & (words.sizes > 1) & (digits > 2)
    own = np.flatnonzero((english | chinese) & (digits > 1) & (digits < 6))
    keys = words.keys[own]
    _, pairs, counts = np.unique(figures.keys[own] << 32 | keys, return_inverse=True, return_counts=True)
    together = counts[pairs]
    constant = 2 * together > np.bincount(words.keys)[keys]
    introduced = figures.adjacent & (before.tagged(Tag.DETERMINER) | before.capital) & ~words.han
    opens = np.zeros(tokens.size + 1, np.bool_)
    opens[places[own[constant & ((together > 1) | introduced[own])]] - 1] = True
    return opens


def _cut_at_a_prefix(phrases: Phrases) -> Flags:
    """A phrase without the prefix that it nearly always has (正当利益), or a negated clause (不承担)."""
    flawed = _nearly_always(phrases, phrases.before.have("prefix") & phrases.first.adjacent)
    rows = np.flatnonzero(phrases.head.have("prefix") & ~phrases.head.content)
    if len(rows):
        lengths = phrases.lengths[rows]
        second = phrases.tokens.at(phrases.first_words[rows] + (lengths > 1))
        # What ends its clause is a quality too, whatever the lexicon calls it: 不新鲜, 不满意.
        final = (lengths == 2) & phrases.ever(~phrases.after.adjacent)[rows]
        qualifies = (second.tagged(Tag.ADJECTIVE) | final) & (second.sizes > 1)
        names = (phrases.tail.tagged(Tag.NOUN, Tag.TERM)[rows] | (lengths > 2)) & (phrases.counts[rows] > 1)
        flawed[rows] |= ~qualifies & ~names
    return flawed


def _is_single(words: WordView) -> Flags:
    return np.asarray(words.han & (words.sizes == 1))


def _may_be_a_unit(words: WordView) -> Flags:
    return _is_single(words) | (words.han & words.tagged(Tag.NUMBER)) | words.have("magnitude")


def _is_everyday_verb(words: WordView) -> Flags:
    return words.han & (words.rarities < _EVERYDAY) & words.tagged(Tag.VERB, Tag.CONJUNCTION)


def _cut_from_chinese(phrases: Phrases) -> Flags:
    """A figure's unit (元出资额), a stray character (窃电后, 币挖掘机), or half a clause (降幅达到)."""
    head, tail, before, several = phrases.head, phrases.tail, phrases.before, phrases.several
    seldom = phrases.counts <= 2  # a headline is often given twice
    after_figure = before.have("figure") & phrases.first.adjacent
    flawed = _nearly_always(phrases, after_figure & _may_be_a_unit(phrases.first))
    flawed |= ~seldom & head.han & _nearly_always(phrases, after_figure)  # 公里
    units = np.flatnonzero(several & _may_be_a_unit(tail) & tail.adjacent)
    flawed[units] |= phrases.tokens.at(phrases.ends.take(units) - 2).have("figure")
    flawed |= several & _is_single(tail) & tail.tagged(Tag.TIME)
    dangling = _is_single(tail) & tail.tagged(Tag.VERB, Tag.ADVERB, Tag.PREPOSITION, Tag.CONJUNCTION)
    after_han = (before.han & phrases.joined_before)[: len(phrases)]
    stray = _is_single(head) & after_han & ~head.tagged(Tag.ADJECTIVE) & ~head.have("prefix")
    everyday = _is_everyday_verb(tail)
    flawed |= several & seldom & (dangling | everyday | stray | _is_everyday_verb(head))
    # However often it recurs, a verb that is nearly always followed by its object ends no term: 数据来自.
    verb = tail.han & tail.tagged(Tag.VERB)
    has_object = phrases.joined_after & phrases.by_occurrence(verb)
    flawed |= several & everyday & _nearly_always(phrases, has_object)
    flawed |= _nearly_always(phrases, has_object & phrases.after.have("figure"))  # 产量下跌5%
    return flawed


def _is_plain(words: WordView) -> Flags:
    """A capital may mean a name or an acronym, such as LED, whatever the lexicon says."""
    return ~(words.han | words.have("compounded") | words.capital)


def _cut_from_english(phrases: Phrases) -> Flags:
    """A clause (algorithm failed, sensor hides damage), or the tail of a pair (the D of A/D)."""
    head, tail, first, words = phrases.head, phrases.tail, phrases.first, phrases.words
    verb_first, verb_last = (_is_plain(edge) & edge.tagged(Tag.VERB, Tag.PARTICIPLE) for edge in (head, tail))
    # Inside a phrase, what looks like a plural is a verb or a verb's subject.
    flawed = (verb_last | phrases.inside(_is_plain(words) & words.tagged(Tag.PLURAL))) & (phrases.counts == 1)
    # However often it recurs, an inflected verb joins its subject or object in no term: FAA proposes.
    flawed |= verb_first & head.have("may be plural")
    inflected = verb_last & (tail.have("may be plural") | tail.tagged(Tag.PARTICIPLE))
    flawed |= _nearly_always(phrases, phrases.by_occurrence(inflected) & phrases.after.adjacent)
    after_slash = (first.sizes == 1) & ~first.han
    after_slash[after_slash] = phrases.tokens.at(phrases.starts[after_slash]).from_start(-1) == ord("/")
    return np.asarray(flawed | _nearly_always(phrases, after_slash, 1))
