"""What shows the subjects of an everyday document: its names, title, headings and recurring nouns."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.core.document import Role
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.lexicon import Tag

# Named values, one for each phrase.
Measures: TypeAlias = Iterator[tuple[str, Floats | Flags]]

_RECURRING, _OFTEN = 3, 10
# A name or a section's topic has even odds at these counts.
_NAMED_EVENLY, _TREATED_EVENLY = 5, 6
_BEST_TOPIC_ODDS = 2.5
_UNCOMMON = 4.4  # the rarity of "notice" and "control" is under this, and that of "fees" over
_ORDINARY = 3.8  # a rarity
_TITLE_WEIGHT, _COMPOUND_WEIGHT = 1.0, 2.0
_LONGEST_TOPIC = 5  # in words, of a heading that names its section's topics and no more
_FEWEST_IN_FULL, _SHARE_IN_FULL = 5, 0.6


def subject_measures(tokens: WordFeatures, phrases: Phrases) -> Measures:
    """Of phrases that recur."""
    batch, starts, first, single = tokens.batch, phrases.starts, phrases.first_words, phrases.lengths == 1
    sentences = batch.word_sentences[starts]
    in_title, in_heading = (batch.sentences_with(role)[sentences] for role in (Role.TITLE, Role.HEADING))
    sides = _sides(tokens, phrases)
    alone, in_prose = ~sides[0][0] & ~sides[1][0], phrases.times(~in_title & ~in_heading)
    yield "twice", phrases.counts == 2
    yield "count in prose", np.log1p(in_prose)
    yield "title taken up", phrases.ever(in_title) & (in_prose >= _RECURRING)
    yield "heading taken up", phrases.ever(in_heading & ~sides[1][0]) & (in_prose >= _RECURRING)
    yield "heads a section", _head_sections(tokens, phrases, alone, in_heading) & (in_prose > 0)
    nouns = single & ~tokens.generic[first] & tokens.tagged(Tag.NOUN, Tag.PLURAL, Tag.NAME, Tag.TERM)[first]
    rarity = np.clip(phrases.mean(tokens.rarities[starts]) - _ORDINARY, 0, 1.5)  # a plural is rarer
    yield "noun", nouns
    yield "uncommon noun", nouns * rarity
    yield "uncommon noun alone", nouns * rarity * np.log1p(phrases.times(alone))
    yield "share alone", phrases.mean(alone)


def raise_subjects(tokens: WordFeatures, phrases: Phrases, log_odds: Floats, among: Flags) -> None:
    """Raises, in place, the log odds of what a text uses often and marks out.

    These are rules and not weights, because few of the fitted documents are long enough to show them.
    """
    often = among & (phrases.counts >= _RECURRING) & ~tokens.han[phrases.first_words]
    if not often.any():
        return
    batch, phrases = tokens.batch, phrases.only(often)
    first, sentences, sides = (
        phrases.first_words,
        batch.word_sentences[phrases.starts],
        _sides(tokens, phrases),
    )
    in_title, in_heading = (batch.sentences_with(role)[sentences] for role in (Role.TITLE, Role.HEADING))
    # An abbreviation that the text spells out, as in "flight manual (AFM)", is often there only to save room.
    spelt_out = phrases.ever(tokens.codes[batch.starts[phrases.starts] - 1] == ord("(")) & (
        phrases.lengths == 1
    )
    names = _are_names(tokens, phrases, sides) * phrases.counts / _NAMED_EVENLY / (1 + spelt_out)
    # An English noun that heads a section (Termination, Cookies), unless it mostly qualifies other nouns.
    alone = ~sides[0][0] & ~sides[1][0]
    topics = _head_sections(tokens, phrases, alone, in_heading) & (phrases.mean(alone) >= 0.25)
    topics &= (phrases.lengths == 1) & (tokens.tagged(Tag.NOUN, Tag.PLURAL) & ~tokens.generic)[first]
    topics &= (phrases.counts >= _OFTEN) & (phrases.mean(tokens.rarities[phrases.starts]) > _UNCOMMON)
    odds = np.maximum(names, topics * np.minimum(phrases.counts / _TREATED_EVENLY, _BEST_TOPIC_ODDS))
    least = np.log(odds, out=np.full(len(odds), -np.inf), where=odds > 0)
    # A word alone is mostly a piece of a term, unless it is a name.
    titled = phrases.ever(in_title) & ((phrases.lengths > 1) | (odds > 0))
    titled &= phrases.times(~in_title & ~in_heading) >= _RECURRING
    log_odds[often] = np.maximum(log_odds[often], least) + _TITLE_WEIGHT * titled


def _head_sections(tokens: WordFeatures, phrases: Phrases, alone: Flags, in_heading: Flags) -> Flags:
    """A sentence of one word is a run-in heading: "Fees. Unless the order says otherwise, …"."""
    sizes = np.diff(tokens.batch.sentence_words)[tokens.batch.word_sentences[phrases.starts]]
    return phrases.ever(alone & ((in_heading & (sizes <= _LONGEST_TOPIC)) | (sizes == 1)))


def _sides(tokens: WordFeatures, phrases: Phrases) -> list[tuple[Flags, Ints]]:
    """Before and after each occurrence: whether a content word adjoins it, and the word there."""
    starts, ends = phrases.starts, phrases.ends
    sides = (starts, starts - 1), (ends, np.minimum(ends, len(tokens.keys) - 1))
    return [(tokens.adjacent[edge] & tokens.content[outer], outer) for edge, outer in sides]


def _are_names(tokens: WordFeatures, phrases: Phrases, sides: list[tuple[Flags, Ints]]) -> Flags:
    """Names in Latin letters that a text keeps using: Boeing, 737 MAX, npm.

    The weights for short texts miss them, because they mostly stand before a noun, as a fragment would.
    """
    names = phrases.counts >= _OFTEN
    if not names.any():
        return names
    finals = tokens.codes[tokens.batch.ends - 1]
    acronym = tokens.capital & (finals >= ord("A")) & (finals <= ord("Z"))
    named = (acronym | tokens.tagged(Tag.NAME, Tag.TERM)) & ~tokens.han & (tokens.sizes > 2)
    in_name = named | tokens.tagged(Tag.NUMBER)
    names &= (phrases.mean(named[phrases.ends - 1]) > 0.5) & (phrases.count(in_name) == phrases.lengths)
    for joined, outer in sides:
        # A word may be a piece of any term. A name of several words is whole, unless more of a name adjoins.
        goes_on = joined & ((phrases.lengths == 1)[phrases.ids] | in_name[outer] | tokens.capital[outer])
        names &= (
            phrases.commonest_repeats(tokens.keys[outer], goes_on & names[phrases.ids]) < phrases.counts / 2
        )
    return names


def raise_compounds(tokens: WordFeatures, phrases: Phrases, log_odds: Floats) -> None:
    """The weights count against any function word, but one between hyphens in the title is part of a term.

    Elsewhere such a compound is as often an idiom (state-of-the-art) as a term (difference-in-differences).
    """
    batch = tokens.batch
    inner = np.flatnonzero(tokens.hyphenated[:-1] & tokens.hyphenated[1:] & ~tokens.content)
    inner = inner[batch.sentences_with(Role.TITLE)[batch.word_sentences[inner]]]
    if len(inner):
        in_title = np.zeros(len(tokens.keys), np.bool_)
        in_title[inner] = True
        log_odds += _COMPOUND_WEIGHT * ((phrases.count(in_title) > 0) & (phrases.counts > 1))


def prefer_full_forms(phrases: Phrases, log_odds: Floats, among: Flags) -> None:
    """Swaps the odds of a phrase (生产总值) and one close behind that has most of its uses (国内生产总值)."""
    often = among & (phrases.counts >= _FEWEST_IN_FULL)
    if not often.any():
        return
    rows, phrases = np.flatnonzero(often), phrases.only(often)
    width = phrases.lengths.max() + 1
    places = phrases.starts * width + phrases.ends - phrases.starts
    order = places.argsort()
    # Every use of the longer holds the shorter, so its first use is enough to find that.
    wanted = (phrases.first_words + 1) * width + phrases.lengths - 1
    found = order[places[order].searchsorted(wanted).clip(max=len(order) - 1)]
    shorter = phrases.ids[found]
    covers = (places[found] == wanted) & (phrases.counts >= _SHARE_IN_FULL * phrases.counts[shorter])
    full, short = rows[covers], rows[shorter[covers]]
    gaps = log_odds[short] - log_odds[full]
    close = (gaps > 0) & (gaps < 1)
    log_odds[full[close]], log_odds[short[close]] = log_odds[short[close]], log_odds[full[close]]
