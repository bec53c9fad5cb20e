"""Candidate keywords: short runs of neighbouring words that start and end with a content word."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import (
    Flags,
    Floats,
    Ints,
    bounds_of,
    changes,
    run_numbers,
    runs_of,
    stable_order,
)
from wenmai.keywords.tokens import WordFeatures, WordView, is_one_of, of_next, packed
from wenmai.text.lexicon import Tag

Values = TypeVar("Values", bound=np.generic)
# Given the starts of the phrases that occur once, for each length from 1, and the places of the words that
# recur with the bounds of each word's among them, it says which of each are kept. The words come last.
Sieve: TypeAlias = Callable[[Sequence[Ints], Ints, Ints], Sequence[Flags]]

LONGEST_PHRASE = 5
_SIZEABLE, _LONGEST_IN_PASSING = 250, 2  # in words. Few abstracts are longer than the first.
# A long text's phrases are found in shares, one for so many words. Each scans the text, so they are few.
_WORDS_A_SHARE, _MOST_SHARES = 60_000, 128


@dataclass(frozen=True)
class Phrases:
    """Distinct phrases, and their occurrences in the topical parts of each document.

    Phrases are in the order in which they first start, the longer first. Most occur once and many have one
    word, so an array by occurrence holds each phrase's first, and then the later ones, by phrase and place.
    An array by word likewise holds each phrase's first word, and then the others.
    """

    tokens: WordFeatures
    first_words: Ints  # where each phrase first starts
    lengths: Ints  # in words
    counts: Ints
    later: Ints  # where the later occurrences start
    owners: Ints  # and their phrases

    @classmethod
    def of(cls, tokens: WordFeatures, labels: Ints, starts: Ints, lengths: Ints) -> "Phrases":
        """From occurrences in reading order. Equal labels mean one phrase."""
        order = stable_order(labels)
        return cls.of_runs(tokens, np.flatnonzero(changes(labels[order])), starts[order], lengths[order])

    @classmethod
    def of_runs(cls, tokens: WordFeatures, runs: Ints, starts: Ints, lengths: Ints) -> "Phrases":
        """From occurrences of which each phrase's are a run, in reading order."""
        counts, lengths, first_words = (
            np.diff(runs, append=len(starts)),
            lengths.take(runs),
            starts.take(runs),
        )
        order = _reading_order(first_words, lengths)
        counts, runs = counts.take(order), runs.take(order)
        owners, later = _ranges(np.flatnonzero(counts > 1), runs + 1, counts)
        return cls(tokens, first_words.take(order), lengths.take(order), counts, starts.take(later), owners)

    @classmethod
    def joined(cls, parts: Sequence["Phrases"]) -> tuple["Phrases", Ints]:
        """Those of one text's shares together, and the place of each among the parts' end to end."""
        fields = zip(*((own.first_words, own.lengths, own.counts, own.later) for own in parts), strict=True)
        first_words, lengths, counts, later = map(np.concatenate, fields)
        unordered = cls(
            parts[0].tokens, first_words, lengths, counts, later, later[:0]
        )  # `take` finds owners
        order = _reading_order(unordered.first_words, unordered.lengths)
        return unordered.take(order), order

    def __len__(self) -> int:
        return len(self.counts)

    def only(self, kept: Flags) -> "Phrases":
        return self.take(np.flatnonzero(kept))

    def take(self, rows: Ints) -> "Phrases":
        counts = self.counts.take(rows)
        owners, later = _ranges(np.flatnonzero(counts > 1), self.later_bounds.take(rows), counts)
        first_words, lengths = self.first_words.take(rows), self.lengths.take(rows)
        return Phrases(self.tokens, first_words, lengths, counts, self.later.take(later), owners)

    @cached_property
    def later_bounds(self) -> Ints:
        return bounds_of(self.counts - 1)

    @cached_property
    def bounds(self) -> Ints:
        """Where each document's phrases begin, and then where the last one's end."""
        return self.first_words.searchsorted(self.tokens.outline.word_bounds)

    @cached_property
    def _held(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def several(self) -> Flags:
        return self.lengths > 1

    @cached_property
    def starts(self) -> Ints:
        return np.concatenate((self.first_words, self.later))

    @cached_property
    def ends(self) -> Ints:
        return self.starts + self.by_occurrence(self.lengths)

    # By occurrence: the words at and beside its edges.
    @cached_property
    def before(self) -> WordView:
        return self.tokens.at(self.starts - 1)

    @cached_property
    def first(self) -> WordView:
        return self.tokens.at(self.starts)

    @cached_property
    def last(self) -> WordView:
        return self.tokens.at(self.ends - 1)

    @cached_property
    def after(self) -> WordView:
        return self.tokens.at(self.ends)

    @cached_property
    def joined_before(self) -> Flags:
        """Whether a content word adjoins it."""
        return self.first.adjacent & self.before.content

    @cached_property
    def joined_after(self) -> Flags:
        return self.after.adjacent & self.after.content

    # By phrase, where it first occurs: its first word, and its last.
    @cached_property
    def head(self) -> WordView:
        return self.first[: len(self)]

    @cached_property
    def tail(self) -> WordView:
        return self.last[: len(self)]

    @cached_property
    def words(self) -> WordView:
        """By word, where each phrase first occurs."""
        return self.tokens.at(np.concatenate((self.first_words, self._other_words[1])))

    @property
    def _word_owners(self) -> Ints:
        return self._other_words[0]

    @cached_property
    def _other_words(self) -> tuple[Ints, Ints]:
        return _ranges(np.flatnonzero(self.several), self.first_words + 1, self.lengths)

    def by_occurrence(self, by_phrase: NDArray[Values]) -> NDArray[Values]:
        return np.concatenate((by_phrase, by_phrase.take(self.owners)))

    def by_phrase(self, by_document: NDArray[Values]) -> NDArray[Values]:
        return by_document.repeat(self._held)

    def mean(self, by_occurrence: Floats | Ints | Flags) -> Floats:
        return _sums(by_occurrence, self.owners) / self.counts

    def ever(self, by_occurrence: Flags) -> Flags:
        return _any(by_occurrence, self.owners)

    def times(self, by_occurrence: Flags) -> Ints:
        """How many of each phrase's occurrences are flagged."""
        return _counts(by_occurrence, self.owners)

    def total(self, by_word: Floats | Ints | Flags) -> Floats:
        """The sum over each phrase's `words`. A running sum's rounding would depend on the texts before."""
        return _sums(by_word, self._word_owners)

    def holds(self, by_word: Flags) -> Flags:
        return _any(by_word, self._word_owners)

    def count(self, by_word: Flags) -> Ints:
        return _counts(by_word, self._word_owners)

    def inside(self, by_word: Flags) -> Flags:
        """Whether a word that is neither first nor last is flagged."""
        owners, found = self._word_owners, np.zeros(len(self), np.bool_)
        found[owners[:-1].compress(by_word[len(self) : -1] & (owners[1:] == owners[:-1]))] = True
        return found

    def commonest_repeats(self, neighbours: WordView, counted: Flags) -> Ints:
        """How often each phrase's commonest neighbour comes again, in the occurrences that are counted."""
        firsts, laters = (
            np.flatnonzero(counted[: len(self)] & (self.counts > 1)),
            np.flatnonzero(counted[len(self) :]),
        )
        pairs = np.concatenate((firsts, self.owners.take(laters))) << 32
        pairs |= self.tokens.by_entry["key"].take(
            neighbours.entries.take(np.append(firsts, laters + len(self)))
        )
        pairs.sort()
        again = pairs[1:].compress(pairs[1:] == pairs[:-1])
        runs, repeats = np.flatnonzero(changes(again)), np.zeros(len(self), np.intp)
        np.maximum.at(repeats, again.take(runs) >> 32, np.diff(runs, append=len(again)))
        return repeats


def _reading_order(first_words: Ints, lengths: Ints) -> Ints:
    ranks = (first_words + 1) * lengths.max(initial=0) - lengths
    return stable_order(ranks) if ranks.max(initial=0) < 2**31 else np.argsort(ranks)


def _ranges(rows: Ints, starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Each row `size - 1` times, beside the numbers from its start on."""
    bounds = bounds_of(sizes.take(rows) - 1)
    own = run_numbers(bounds[:-1], int(bounds[-1]))
    return rows.take(own), (starts.take(rows) - bounds[:-1]).take(own) + np.arange(len(own))


def _sums(values: Floats | Ints | Flags, owners: Ints) -> Floats:
    """Of values that are one for each phrase, and then one for each of `owners`."""
    sums, size = values.astype(np.float64), len(values) - len(owners)
    firsts = sums[:size].copy()
    np.add.at(firsts, owners, sums[size:])
    return firsts


def _counts(flags: Flags, owners: Ints) -> Ints:
    size = len(flags) - len(owners)
    counts = flags[:size].astype(np.intp)
    np.add.at(counts, owners.compress(flags[size:]), 1)
    return counts


def _any(flags: Flags, owners: Ints) -> Flags:
    size = len(flags) - len(owners)
    found = flags[:size].copy()
    found[owners.compress(flags[size:])] = True
    return found


# What a word may do in a phrase.
_OPENS, _CLOSES, _EXTENDS, _TELLS, _IN_WORK, _MARKED = (1 << bit for bit in range(6))


def _parts_played(words: WordView) -> Ints:
    content, hyphenated, in_work = words.content, words.have("hyphenated"), words.have("in work")
    # A hyphen makes a function word part of a term: "difference-in-differences", "opt-out".
    usable = content | (words.have("function word") & ~words.han & words.have("compounded"))
    opens = (in_work & ~words.adjacent) | (~in_work & (usable | words.have("prefix")) & ~hyphenated)
    closes = (in_work & ~of_next(words.adjacent)) | (~in_work & usable & ~of_next(hyphenated))
    extends = words.adjacent & (usable | in_work | words.have("of"))  # "quality of service"
    tells = content & (~words.tagged(Tag.NUMBER) | in_work)
    marked = words.have("title") | words.have("keywords") | words.have("heading") | in_work | ~words.han
    marked |= is_one_of(words.from_start(-1), '"“「')
    return packed([opens & words.have("topical"), closes, extends, tells, in_work, marked])


def find_phrases(tokens: WordFeatures, sieve: Sieve | None = None) -> Iterator[Phrases]:
    """Runs of up to `LONGEST_PHRASE` words, and titles between 《 and 》, which are never cut.

    A long text's come in shares, by their first word, so that few are held at once, and are not sifted.
    """
    parts = tokens.for_each_word(_parts_played)
    # Longer Chinese has many long runs that occur once. None is chosen, unless the text marks it.
    is_brief = (tokens.chinese_sizes <= _SIZEABLE).astype(np.uint8)
    parts[:-1] |= (is_brief * _MARKED).repeat(np.diff(tokens.outline.word_bounds))
    if not tokens.outline.is_cut_up:
        yield _runs_from(tokens, parts, np.flatnonzero((parts & _OPENS).astype(np.bool_)), sieve)
        return
    number = min(_MOST_SHARES, tokens.size // _WORDS_A_SHARE + 1)
    shares = tokens.for_each_word(lambda words: (words.keys % number + 1).astype(np.uint8))
    shares *= parts & _OPENS
    for share in range(1, number + 1):
        yield _runs_from(tokens, parts, np.flatnonzero(shares == share))


def _runs_from(tokens: WordFeatures, parts: Ints, starts: Ints, sieve: Sieve | None = None) -> Phrases:
    """Each step lengthens the runs by a word, and sorts them so that those with one label stand together.

    Most are soon *lone*, unlike any other, and need no more sorting.
    """
    once: list[Ints] = []
    recurring: list[tuple[Flags, Ints]] = []  # whether each occurrence is its phrase's first, and its start
    is_lone = (tokens.key_counts == 1).take(keys := tokens.at(starts).keys)
    shared = np.flatnonzero(~is_lone)
    lone, starts, keys = starts.compress(is_lone), starts.take(shared), keys.take(shared)
    labels = np.zeros_like(starts)
    for length in count(1):
        if len(starts):
            order, runs = runs_of(keys, labels)
            is_first = np.zeros(len(order), np.bool_)
            is_first[runs] = True
            is_lone = is_first & of_next(is_first)
            lone = np.concatenate((lone, starts.take(order.compress(is_lone))))
            shared = np.flatnonzero(~is_lone)
            starts, labels = starts.take(order.take(shared)), is_first.take(shared).astype(np.intp).cumsum()
            whole, longer = map(np.flatnonzero, _whole_and_going_on(parts, starts, length))
            recurring.append((changes(labels.take(whole)), starts.take(whole)))
            starts, labels = starts.take(longer), labels.take(longer)
            keys = tokens.at(starts + length).keys
        else:
            recurring.append((is_lone[:0], starts))
        if length > _LONGEST_IN_PASSING:
            lone = lone.compress((parts.take(lone) & _MARKED).astype(np.bool_))
        is_whole, goes_on = _whole_and_going_on(parts, lone, length)
        once.append(lone.compress(is_whole))
        lone = lone.compress(goes_on)
        if not (len(starts) or len(lone)):
            break
    if sieve:
        once[:LONGEST_PHRASE], recurring[0] = _sifted(once[:LONGEST_PHRASE], *recurring[0], sieve)
    found = recurring + [(np.ones(len(own), np.bool_), own) for own in once]
    is_first, starts = map(np.concatenate, zip(*found, strict=True))
    lengths = np.tile(np.arange(1, len(once) + 1), 2).repeat([len(own) for _, own in found])
    return Phrases.of_runs(tokens, np.flatnonzero(is_first), starts, lengths)


def _whole_and_going_on(parts: Ints, starts: Ints, length: int) -> tuple[Flags, Flags]:
    """Whether each run of this length is a phrase, and whether it may be lengthened."""
    if length > LONGEST_PHRASE:  # few, but long
        played = parts.take(starts + np.arange(length + 1)[:, None])
    else:
        played = np.array([parts[step:].take(starts) for step in range(length + 1)])
    told = np.bitwise_or.reduce(played[:-1]) & _TELLS
    goes_on = (played[-1] & _EXTENDS).astype(np.bool_)
    if length >= LONGEST_PHRASE:
        goes_on &= (played[0] & _IN_WORK).astype(np.bool_)
    return told | (played[-2] & _CLOSES) == _TELLS | _CLOSES, goes_on


def _sifted(
    once: list[Ints], is_first: Flags, places: Ints, sieve: Sieve
) -> tuple[list[Ints], tuple[Flags, Ints]]:
    """What the sieve keeps of the phrases that occur once, and of the occurrences of single words."""
    bounds = np.append(np.flatnonzero(is_first), len(places))
    *verdicts, verdict = sieve(once, places, bounds)
    kept = np.flatnonzero(verdict.repeat(np.diff(bounds)))
    return list(map(np.compress, verdicts, once)), (is_first.take(kept), places.take(kept))
