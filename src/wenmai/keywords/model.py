"""The default method: the chance that a person would choose each phrase, by logistic regression.

Each language has one set of weights, for abstracts. A second is added to it for long papers, and a third
for everyday documents. `benchmarks/fit_keywords.py` fits them.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, divide
from wenmai.core.document import Role
from wenmai.keywords.coefficients import (
    CHINESE,
    CHINESE_EVERYDAY,
    CHINESE_LONG,
    ENGLISH,
    ENGLISH_EVERYDAY,
    ENGLISH_LONG,
)
from wenmai.keywords.measures import (
    LONG,
    SHORT,
    SLOT_VALUES,
    Measures,
    company,
    long_measures,
    measures,
    slots,
)
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.routine import Routine
from wenmai.keywords.screening import Screen
from wenmai.keywords.subjects import (
    CLOSE_BEHIND,
    prefer_full_forms,
    raise_compounds,
    raise_subjects,
    subject_measures,
)
from wenmai.keywords.terms import dictionary_entries, find_terms
from wenmai.keywords.tokens import WordFeatures, is_one_of, packed

# How far the weights for everyday documents count at each length. Few of the fitted abstracts are longer
# than the first, and few of the fitted documents than the third.
_EVERYDAY_SHARES = {250: 0, 350: 1, 2500: 1, 5000: 0.25}
_NEWS = 1500  # few of the fitted news stories are longer
_PARAGRAPHS = 40, 70  # mean words in a paragraph: most everyday documents have fewer, and most papers more
# Set, not fitted: the user or the author has said that these are terms.
_DICTIONARY_WEIGHT = 2.0
_KEYWORD_LINE_WEIGHT = 3.0
# Set too: the share of its chance that a routine phrase keeps.
ROUTINE_SHARE = 0.001
_CHINESE_SETS = CHINESE, CHINESE_LONG, CHINESE_EVERYDAY


def scored_terms(
    tokens: WordFeatures, most: int | None = None, most_scored: int | None = None
) -> tuple[Phrases, Floats, Floats]:
    """The terms and their chances; and in each document a chance above that of any left out, or else 0.

    Of a text so long that they come in shares, only about the `most` best are held. Of other texts' phrases
    that a `Screen` bounds, only about the `most_scored` best are scored.
    """
    model, held, floor = Model(tokens), list[tuple[Phrases, _Verdicts]](), 0.0
    screen = model.screen(most_scored) if most_scored else None
    for phrases in find_terms(tokens, screen.kept if screen else None):
        held.append((phrases, model.verdicts(phrases)))
        if most is not None and tokens.outline.is_cut_up:
            hopes = [verdicts.hopes(own) for own, verdicts in held]
            if sum(map(len, hopes)) > most:
                floor = float(np.partition(np.concatenate(hopes), -most)[-most])
            held = [_taken(*part, own >= floor) for part, own in zip(held, hopes, strict=True)]
    phrases, verdicts = _joined(held) if len(held) > 1 else held[0]
    prefer_full_forms(phrases, verdicts.log_odds, verdicts.by_rules)
    floors = np.full(len(tokens.sizes), floor)
    return (
        phrases,
        verdicts.chances(),
        np.maximum(floors, 1 / (1 + np.exp(-screen.floors))) if screen else floors,
    )


class _Verdicts(NamedTuple):
    """What each phrase shows by itself, before it is set against its longer forms."""

    log_odds: Floats
    by_rules: Flags  # whether the rules for everyday documents hold for it
    given: Floats  # the log odds that the user or the author adds
    kept: Floats  # the share of its chance

    def chances(self) -> Floats:
        return np.asarray(self.kept / (1 + np.exp(-np.maximum(self.log_odds + self.given, -100))))

    def hopes(self, phrases: Phrases) -> Floats:
        """The most that `prefer_full_forms` can make of the chances."""
        return self._replace(
            log_odds=self.log_odds + CLOSE_BEHIND * (self.by_rules & phrases.several)
        ).chances()


def _taken(phrases: Phrases, verdicts: _Verdicts, kept: Flags) -> tuple[Phrases, _Verdicts]:
    """A new `Phrases` in any case, which lets go of what the model looked up."""
    if kept.all():
        return replace(phrases), verdicts
    return phrases.only(kept), _Verdicts._make(column[kept] for column in verdicts)


def _joined(parts: Sequence[tuple[Phrases, _Verdicts]]) -> tuple[Phrases, _Verdicts]:
    phrases, order = Phrases.joined([phrases for phrases, _ in parts])
    columns = zip(*(verdicts for _, verdicts in parts), strict=True)
    return phrases, _Verdicts(*(np.concatenate(column).take(order) for column in columns))


class Model:
    """What kind of text each document is, which decides how its phrases are scored."""

    def __init__(self, tokens: WordFeatures) -> None:
        self._tokens, self.routine = tokens, Routine(tokens)
        self._is_chinese = tokens.outline.totals(tokens.han) * 2 > tokens.sizes
        self._chinese_shares = _chinese_shares(tokens)
        self.how_long = self._longness()
        self.how_everyday = self._everydayness()

    def screen(self, most: int) -> Screen:
        """Any phrase of a text that exhorts may be routine, which a bound would overrate."""
        shares = np.array([np.ones(len(self.how_long)), self.how_long, self.how_everyday])
        return Screen(self._tokens, _CHINESE_SETS, shares, self.routine.exhorting, most)

    def verdicts(self, phrases: Phrases) -> _Verdicts:
        chinese = phrases.first.have("chinese")
        chinese = 2 * phrases.times(chinese) >= phrases.counts if chinese.any() else chinese[: len(phrases)]
        # A few sentences in the other language, such as a translated abstract, count for little.
        shares = self._chinese_shares
        in_chinese, in_english = (np.minimum(1, 3 * own) ** 3 for own in (shares, 1 - shares))
        kept = phrases.by_phrase(in_english)
        np.copyto(kept, phrases.by_phrase(in_chinese), where=chinese)
        # One language nearly always has most, and picking its phrases out would cost more than it saves.
        mostly_chinese = bool(2 * np.count_nonzero(chinese) > len(phrases))
        log_odds = self._log_odds(phrases, mostly_chinese)
        if len(others := np.flatnonzero(chinese != mostly_chinese)):
            log_odds[others] = self._log_odds(phrases.take(others), not mostly_chinese)
        is_routine = self.routine.of(phrases)
        by_rules = self.apply_rules(phrases, log_odds, is_routine)
        entries, listed = dictionary_entries(phrases), _in_keyword_line(phrases) & (kept == 1)
        kept[is_routine & ~entries & ~listed] *= ROUTINE_SHARE
        given = np.zeros(len(phrases))
        given[entries] = _DICTIONARY_WEIGHT
        given[listed] += _KEYWORD_LINE_WEIGHT
        return _Verdicts(log_odds, by_rules, given, kept)

    def apply_rules(self, phrases: Phrases, log_odds: Floats, is_routine: Flags) -> Flags:
        """Changes the log odds in place, and gives the phrases of everyday documents that are not routine."""
        among: Flags = (
            phrases.by_phrase((self.how_long == 0) & (self._tokens.sizes > SHORT / 2)) & ~is_routine
        )
        raise_compounds(phrases, log_odds)
        raise_subjects(phrases, log_odds, among)
        return among

    def _log_odds(self, phrases: Phrases, chinese: bool) -> Floats:
        weights = _weights(chinese)
        shares = [phrases.by_phrase(own) if own.any() else None for own in (self.how_long, self.how_everyday)]
        totals = weights.total(measures(phrases, weights.has), [1.0, *shares])
        by_occurrence = [None if own is None else phrases.by_occurrence(own) for own in shares]
        totals += phrases.mean(
            weights.total(company(phrases, weights.has), [1.0, *by_occurrence]) + weights.of_slots(phrases)
        )

        how_long, how_everyday = (np.zeros(len(phrases)) if own is None else own for own in shares)
        if len(long := np.flatnonzero(how_long > 0)):
            totals[long] += weights.total(long_measures(phrases.take(long)), [None, how_long[long], None])
        if len(rows := np.flatnonzero((how_everyday > 0) & (phrases.counts > 1))):
            totals[rows] += weights.total(
                everyday_measures(phrases.take(rows)), [None, None, how_everyday[rows]]
            )
        return totals

    def _sentences(self, *roles: Role) -> Ints:
        return self._tokens.outline.totals(self._tokens.outline.sentences_with(*roles))

    def _longness(self) -> Floats:
        """From 0 to 1, how far the weights for long texts count in each document.

        They were fitted on papers, so they trust the opening. They would mislead on a text that exhorts,
        which opens with a preamble, and on English that has no abstract.
        """
        suited = ~self.routine.exhorting & ((self._sentences(Role.ABSTRACT) > 0) | self._is_chinese)
        return np.asarray(suited * np.clip((self._tokens.sizes - SHORT) / (LONG - SHORT), 0, 1))

    def _everydayness(self) -> Floats:
        """From 0 to 1, how far the weights for everyday documents count in each.

        They give way in a paper and in English news, whose readers choose phrases as in an abstract.
        """
        shares = np.interp(self._tokens.sizes, list(_EVERYDAY_SHARES), list(_EVERYDAY_SHARES.values()))
        if shares[english := ~self._is_chinese].any():
            shares[english] *= 1 - self._like_news()[english]
        return shares * (1 - self.how_long * self._like_a_paper()) if self.how_long.any() else shares

    def _like_news(self) -> Floats:
        """From 0 to 1. News is brief, reports what others said, addresses nobody, and has few headings."""
        tokens = self._tokens
        personal = 1000 * divide(tokens.totals(lambda words: words.have("personal")), tokens.sizes)
        reporting = 1000 * divide(tokens.totals(lambda words: words.have("reporting")), tokens.sizes)
        headed = (self._sentences(Role.TITLE) > 0) | (self._sentences(Role.HEADING) > 1)
        brief = np.interp(tokens.sizes, (_NEWS, LONG), (1, 0))
        return np.asarray(brief * np.interp(personal - 5 * reporting + 20 * headed, (5, 15), (1, 0)))

    def _like_a_paper(self) -> Floats:
        """From 0 to 1, for a long text. A paper has a paper's parts, or else long paragraphs."""
        sizes, documents = self._tokens.sizes, self._tokens.outline.documents
        paragraphs, prose = np.ones(len(sizes)), Role.PROSE
        for long in np.flatnonzero(sizes > SHORT).tolist():
            paragraphs[long] = sum(block.role is prose for block in documents[long].blocks)
        has_parts = self._sentences(Role.ABSTRACT, Role.KEYWORDS, Role.REFERENCE) > 0
        return np.asarray(np.maximum(has_parts, np.interp(divide(sizes, paragraphs), _PARAGRAPHS, (0, 1))))


def everyday_measures(recurring: Phrases) -> Measures:
    yield from long_measures(recurring)
    yield from subject_measures(recurring)


def _chinese_shares(tokens: WordFeatures) -> Floats:
    """How much of each document is Chinese. Its abstracts and keywords, often translated, count little."""
    outline = tokens.outline
    in_body = ~outline.sentences_with(Role.ABSTRACT, Role.KEYWORDS)
    weighted = outline.sentence_sizes * tokens.topical * (1 + 19 * in_body)
    return divide(outline.totals(weighted * tokens.chinese), outline.totals(weighted))


def _in_keyword_line(phrases: Phrases) -> Flags:
    """The whole items of the author's own list."""
    if not (in_line := phrases.first.have("keywords")).any():
        return in_line[: len(phrases)]
    is_label = is_one_of(phrases.last.from_end(1), ":：]】")
    return phrases.ever(in_line & ~phrases.first.adjacent & ~phrases.after.adjacent & ~is_label)


class Weights:
    """One language's sets of weights."""

    def __init__(self, sets: Sequence[dict[str, float]]) -> None:
        self._sets, self._tables = sets, dict[tuple[str, ...], Floats]()
        self.has = {name for own in sets for name in own}.__contains__

    def total(self, named: Measures, shares: Sequence[Floats | float | None]) -> Floats:
        """The sum of each set's weighted measures times that set's share, unless it has none.

        Flags are weighed eight at a time, through a table. A share of 0 gives the very same sum as none.
        """
        counted = [number for number, share in enumerate(shares) if share is not None]
        flags: dict[str, Flags] = {}
        sums: Floats | None = None
        for name, values in named:
            if sums is None:
                sums, scratch = np.zeros((len(self._sets), len(values))), np.empty(len(values))
            if values.dtype == np.bool_:
                if self.has(name):
                    flags[name] = values.view(np.bool_)
                continue
            for number in counted:
                if weight := self._sets[number].get(name):
                    sums[number] += np.multiply(values, weight, out=scratch)
        assert sums is not None
        names = tuple(flags)
        for some in (names[start : start + 8] for start in range(0, len(names), 8)):
            codes, table = packed(map(flags.__getitem__, some)).astype(np.intp), self._table(some)
            for number in counted:
                sums[number] += table[number].take(codes, out=scratch, mode="clip")
        total = np.zeros(sums.shape[1])
        for own, share in zip(sums, shares, strict=True):
            if share is not None:
                total += np.multiply(own, share, out=scratch)
        return total

    def _table(self, names: tuple[str, ...]) -> Floats:
        """For each set, the sum of the weights of each choice among these flags."""
        if (table := self._tables.get(names)) is None:
            table = np.zeros((len(self._sets), 1))
            for name in names:
                table = np.hstack((table, table + [[own.get(name, 0.0)] for own in self._sets]))
            self._tables[names] = table
        return table

    def of_slots(self, phrases: Phrases) -> Floats:
        """By occurrence. Only the first set weighs them, and they are looked up two at a time."""
        held, total = list(slots(phrases)), np.zeros(len(phrases.starts))
        for (one, tags), (other, others) in zip(held[::2], held[1::2], strict=True):
            if (table := self._tables.get((one, other))) is None:
                sides = (
                    [self._sets[0].get(f"{slot}: {v}", 0.0) for v in SLOT_VALUES] for slot in (one, other)
                )
                table = self._tables[one, other] = np.add.outer(*map(np.array, sides)).ravel()
            total += table.take(tags.astype(np.int16) * len(SLOT_VALUES) + others)
        return total


@cache
def _weights(chinese: bool) -> Weights:
    return Weights(_CHINESE_SETS if chinese else [ENGLISH, ENGLISH_LONG, ENGLISH_EVERYDAY])
