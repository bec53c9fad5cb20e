"""What shows the subjects of an everyday document: its names, title, headings and recurring nouns."""

import numpy as np

from wenmai.core.arrays import Flags, Floats
from wenmai.keywords.measures import Measures
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import WordView
from wenmai.text.lexicon import Tag

_RECURRING, _OFTEN = 3, 10
# A name or a section's topic has even odds at these counts.
_NAMED_EVENLY, _TREATED_EVENLY = 5, 6
_BEST_TOPIC_ODDS = 2.5
_UNCOMMON = 4.4  # the rarity of "notice" and "control" is under this, and that of "fees" over
_ORDINARY = 3.8  # a rarity
_TITLE_WEIGHT, _COMPOUND_WEIGHT = 1.0, 2.0
_FEWEST_IN_FULL, _SHARE_IN_FULL = 5, 0.6
CLOSE_BEHIND = 1  # in log odds


def subject_measures(phrases: Phrases) -> Measures:
    """Of phrases that recur."""
    first, head = phrases.first, phrases.head
    in_title, in_heading = first.have("title"), first.have("heading")
    alone, in_prose = ~(phrases.joined_before | phrases.joined_after), phrases.times(~in_title & ~in_heading)
    yield "twice", phrases.counts == 2
    yield "count in prose", np.log1p(in_prose)
    yield "title taken up", phrases.ever(in_title) & (in_prose >= _RECURRING)
    yield "heading taken up", phrases.ever(in_heading & ~phrases.joined_after) & (in_prose >= _RECURRING)
    yield "heads a section", phrases.ever(alone & first.have("topic")) & (in_prose > 0)
    nouns = ~phrases.several & ~head.have("generic") & head.tagged(Tag.NOUN, Tag.PLURAL, Tag.NAME, Tag.TERM)
    rarity = np.clip(phrases.mean(first.rarities) / 100 - _ORDINARY, 0, 1.5)  # a plural is rarer
    times_alone = phrases.times(alone)
    yield "noun", nouns
    yield "uncommon noun", nouns * rarity
    yield "uncommon noun alone", nouns * rarity * np.log1p(times_alone)
    yield "share alone", times_alone / phrases.counts


def raise_subjects(phrases: Phrases, log_odds: Floats, among: Flags) -> None:
    """Raises, in place, the log odds of what a text uses often and marks out.

    These are rules and not weights, because few of the fitted documents are long enough to show them.
    """
    often = among & (phrases.counts >= _RECURRING) & ~phrases.head.han
    if not often.any():
        return
    phrases = phrases.only(often)
    first, head, single = phrases.first, phrases.head, ~phrases.several
    # An abbreviation that the text spells out, as in "flight manual (AFM)", is often there only to save room.
    spelt_out = phrases.ever(first.from_start(-1) == ord("(")) & single
    names = _are_names(phrases) * phrases.counts / _NAMED_EVENLY / (1 + spelt_out)
    # An English noun that heads a section (Termination, Cookies), unless it mostly qualifies other nouns.
    alone = ~(phrases.joined_before | phrases.joined_after)
    topics = phrases.ever(alone & first.have("topic")) & (phrases.mean(alone) >= 0.25)
    topics &= single & head.tagged(Tag.NOUN, Tag.PLURAL) & ~head.have("generic")
    topics &= (phrases.counts >= _OFTEN) & (phrases.mean(first.rarities) / 100 > _UNCOMMON)
    odds = np.maximum(names, topics * np.minimum(phrases.counts / _TREATED_EVENLY, _BEST_TOPIC_ODDS))
    least = np.log(odds, out=np.full(len(odds), -np.inf), where=odds > 0)
    # A word alone is mostly a piece of a term, unless it is a name.
    titled = phrases.ever(first.have("title")) & (phrases.several | (odds > 0))
    titled &= phrases.times(~first.have("title") & ~first.have("heading")) >= _RECURRING
    log_odds[often] = np.maximum(log_odds[often], least) + _TITLE_WEIGHT * titled


def _is_named(words: WordView) -> Flags:
    finals = words.from_end(0)
    acronym = words.capital & (finals >= ord("A")) & (finals <= ord("Z"))
    found: Flags = (acronym | words.tagged(Tag.NAME, Tag.TERM)) & ~words.han & (words.sizes > 2)
    return found


def _is_in_a_name(words: WordView) -> Flags:
    return _is_named(words) | words.tagged(Tag.NUMBER)


def _are_names(phrases: Phrases) -> Flags:
    """Names in Latin letters that a text keeps using: Boeing, 737 MAX, npm.

    The weights for short texts miss them, because they mostly stand before a noun, as a fragment would.
    """
    names = phrases.counts >= _OFTEN
    if not names.any():
        return names
    names &= (phrases.mean(_is_named(phrases.last)) > 0.5) & ~phrases.holds(~_is_in_a_name(phrases.words))
    for joined, outer in ((phrases.joined_before, phrases.before), (phrases.joined_after, phrases.after)):
        # A word may be a piece of any term. A name of several words is whole, unless more of a name adjoins.
        goes_on = joined & (phrases.by_occurrence(~phrases.several) | _is_in_a_name(outer) | outer.capital)
        names &= phrases.commonest_repeats(outer, goes_on & phrases.by_occurrence(names)) < phrases.counts / 2
    return names


def raise_compounds(phrases: Phrases, log_odds: Floats) -> None:
    """The weights count against any function word, but one between hyphens in the title is part of a term.

    Elsewhere such a compound is as often an idiom (state-of-the-art) as a term (difference-in-differences).
    """
    if not phrases.head.have("title").any():
        return
    words = phrases.words
    inner = words.have("title") & words.have("hyphenated") & ~words.content
    inner[inner] = phrases.tokens.at(words.places[inner] + 1).have("hyphenated")
    log_odds[phrases.holds(inner) & (phrases.counts > 1)] += _COMPOUND_WEIGHT


def prefer_full_forms(phrases: Phrases, log_odds: Floats, among: Flags) -> None:
    """Swaps the odds of a phrase (生产总值) and one close behind that has most of its uses (国内生产总值)."""
    often = among & (phrases.counts >= _FEWEST_IN_FULL)
    if not (often & phrases.several).any():
        return
    rows, phrases = np.flatnonzero(often), phrases.only(often)
    # Every use of the longer holds the shorter, so its first use is enough to find that.
    is_second = np.zeros(phrases.tokens.size + 1, np.bool_)
    is_second[phrases.first_words[phrases.several] + 1] = True
    firsts, laters = (np.flatnonzero(is_second.take(own)) for own in (phrases.first_words, phrases.later))
    owners = np.append(firsts, phrases.later_bounds.searchsorted(laters, "right") - 1)
    if not len(owners):
        return
    places = np.append(phrases.first_words[firsts], phrases.later[laters]) << 32 | phrases.lengths[owners]
    order, wanted = places.argsort(), (phrases.first_words + 1) << 32 | phrases.lengths - 1
    found = order[places[order].searchsorted(wanted).clip(max=len(order) - 1)]
    shorter = owners[found]
    covers = (places[found] == wanted) & (phrases.counts >= _SHARE_IN_FULL * phrases.counts[shorter])
    full, short = rows[covers], rows[shorter[covers]]
    gaps = log_odds[short] - log_odds[full]
    close = (gaps > 0) & (gaps < CLOSE_BEHIND)
    log_odds[full[close]], log_odds[short[close]] = log_odds[short[close]], log_odds[full[close]]
