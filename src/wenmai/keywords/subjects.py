"""What shows the subjects of a long text, beyond the fitted weights: its names, title and headings.

These are rules and not weights, because the only long texts with chosen keywords are papers.
"""

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints
from wenmai.core.document import Role
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.lexicon import Tag

_RECURRING, _OFTEN = 3, 10
# A name or a section's topic has even odds at these counts.
_NAMED_EVENLY, _TREATED_EVENLY = 6, 7
_BEST_TOPIC_ODDS, _BEST_NOUN_ODDS = 2.0, 0.5
_USED_EVENLY = 20  # uses alone, each times its rarity beyond the ordinary
_ORDINARY = 3.8  # a rarity
_IN_PASSING = 1.5  # the log odds that a phrase used once loses
_TITLE_WEIGHT, _HEADING_WEIGHT, _COMPOUND_WEIGHT = 1.0, 0.85, 2.0
_LONGEST_TOPIC = 5  # in words, of a heading that names its section's topics and no more
_UNCOMMON = 4.4  # the rarity of "notice" and "control" is under this, and that of "fees" over
_FEWEST_IN_FULL, _SHARE_IN_FULL = 5, 0.6


def raise_subjects(tokens: WordFeatures, phrases: Phrases, log_odds: Floats, among: Flags) -> None:
    """Raises, in place, the log odds of the recurring phrases that the text itself marks out."""
    recurring = among & (phrases.counts >= _RECURRING)
    if not recurring.any():
        return
    batch, phrases = tokens.batch, phrases.only(recurring)
    sentences = batch.word_sentences[phrases.starts]
    in_title, in_heading = (batch.sentences_with(role)[sentences] for role in (Role.TITLE, Role.HEADING))
    names, han = _odds_of_names(tokens, phrases), tokens.han[phrases.first_words]
    odds = np.maximum(names, _odds_of_topics(tokens, phrases, in_heading))
    # The Chinese weights know of the title. A word alone is mostly a piece of a term, unless it is a name.
    titled = phrases.ever(in_title) & ~han & ((phrases.lengths > 1) | (names > 0))
    _, (goes_on, _) = _sides(tokens, phrases)
    headed = phrases.ever(in_heading & ~goes_on) & han & (phrases.total(tokens.sizes) > 2)
    taken_up = phrases.times(~in_title & ~in_heading) >= _RECURRING
    gains = taken_up * (_TITLE_WEIGHT * titled + _HEADING_WEIGHT * headed)
    log_odds[recurring] = np.maximum(log_odds[recurring], _log(odds)) + gains


def trust_counts(tokens: WordFeatures, phrases: Phrases, log_odds: Floats, shares: Floats) -> None:
    """In English longer than the fitted news, a noun that keeps coming back beats a phrase in passing.

    `shares` say, from 0 to 1, how far this holds for each phrase.
    """
    among = shares > 0
    if not among.any():
        return
    batch, phrases, shares = tokens.batch, phrases.only(among), shares[among]
    first, starts = phrases.first_words, phrases.starts
    marked = phrases.ever(batch.sentences_with(Role.TITLE, Role.HEADING)[batch.word_sentences[starts]])
    in_passing = ~marked & (phrases.counts < _RECURRING)
    lowered = log_odds[among] - shares * in_passing * _IN_PASSING / phrases.counts**2
    (before, _), (after, _) = _sides(tokens, phrases)
    nouns = (phrases.lengths == 1) & ~tokens.generic[first] & (tokens.sizes[first] > 3)
    nouns &= np.isin(tokens.tags[first], (Tag.NOUN, Tag.PLURAL, Tag.NAME, Tag.TERM))
    rarity = np.clip(phrases.mean(tokens.rarities[starts]) - _ORDINARY, 0, 1.5)
    uses = phrases.times(~before & ~after)
    least = np.minimum(shares * nouns * (uses > _RECURRING) * uses * rarity / _USED_EVENLY, _BEST_NOUN_ODDS)
    log_odds[among] = np.maximum(lowered, _log(least))


def _log(odds: Floats) -> Floats:
    return np.asarray(np.log(odds, out=np.full(len(odds), -np.inf), where=odds > 0))


def _sides(tokens: WordFeatures, phrases: Phrases) -> list[tuple[Flags, Ints]]:
    """Before and after each occurrence: whether a content word adjoins it, and the word there."""
    starts, ends = phrases.starts, phrases.ends
    sides = (starts, starts - 1), (ends, np.minimum(ends, len(tokens.keys) - 1))
    return [(tokens.adjacent[edge] & tokens.content[outer], outer) for edge, outer in sides]


def _odds_of_names(tokens: WordFeatures, phrases: Phrases) -> Floats:
    """A name in Latin letters that a long text keeps using (Boeing, 737 MAX, npm) is among its subjects.

    The weights for short texts miss it, because it mostly stands before a noun, as a fragment would.
    """
    batch = tokens.batch
    names = (phrases.counts >= _OFTEN) & ~tokens.han[phrases.first_words]
    if not names.any():
        return np.zeros(len(phrases))
    finals = tokens.codes[batch.ends - 1]
    acronym = tokens.capital & (finals >= ord("A")) & (finals <= ord("Z"))
    named = (acronym | tokens.tagged(Tag.NAME, Tag.TERM)) & ~tokens.han & (tokens.sizes > 2)
    in_name = named | (tokens.tags == Tag.NUMBER)
    names &= (phrases.mean(named[phrases.ends - 1]) > 0.5) & (phrases.count(in_name) == phrases.lengths)
    for joined, outer in _sides(tokens, phrases):
        # A word may be a piece of any term. A name of several words is whole, unless more of a name adjoins.
        goes_on = joined & ((phrases.lengths == 1)[phrases.ids] | in_name[outer] | tokens.capital[outer])
        names &= (
            phrases.commonest_repeats(tokens.keys[outer], goes_on & names[phrases.ids]) < phrases.counts / 2
        )
    # An abbreviation that the text spells out, as in "flight manual (AFM)", is often there only to save room.
    spelt_out = phrases.ever(tokens.codes[batch.starts[phrases.starts] - 1] == ord("(")) & (
        phrases.lengths == 1
    )
    return np.asarray(names * phrases.counts / _NAMED_EVENLY / (1 + spelt_out))


def _odds_of_topics(tokens: WordFeatures, phrases: Phrases, in_heading: Flags) -> Floats:
    """An English noun that heads a section (Termination, Cookies) and keeps coming back in the prose.

    The weights for short texts miss it, because an abstract's keywords are seldom single words.
    """
    batch, first = tokens.batch, phrases.first_words
    sentences = batch.word_sentences[phrases.starts]
    sizes = np.diff(batch.sentence_words)[sentences]
    (before, _), (after, _) = _sides(tokens, phrases)
    alone = ~before & ~after
    # A sentence of one word is a run-in heading: "Fees. Unless the order says otherwise, …".
    heads = phrases.ever(alone & ((in_heading & (sizes <= _LONGEST_TOPIC)) | (sizes == 1)))
    rarity = phrases.mean(tokens.rarities[phrases.starts])  # a plural is rarer than its singular
    nouns = (phrases.lengths == 1) & ~tokens.han[first] & ~tokens.generic[first]
    nouns &= np.isin(tokens.tags[first], (Tag.NOUN, Tag.PLURAL)) & (rarity > _UNCOMMON)
    # What mostly qualifies another noun is better said by those terms.
    topics = heads & nouns & (phrases.counts >= _OFTEN) & (phrases.mean(alone) >= 0.25)
    return np.asarray(topics * np.minimum(phrases.counts / _TREATED_EVENLY, _BEST_TOPIC_ODDS))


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
