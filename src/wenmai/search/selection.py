"""Score the windows of a passage search, and take the best that do not overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Flags, Floats, Ints
from wenmai.search.conditions import Conditions
from wenmai.search.evidence import Evidence, PassageCounts
from wenmai.search.matching import POSITION_BITS, Occurrences
from wenmai.search.query import Clause, Query
from wenmai.search.ranking import Ranking
from wenmai.search.results import ScorePart
from wenmai.search.scorers import saturation
from wenmai.search.terms import Terms
from wenmai.search.windows import Analysed, Windows

_K1, _B = 1.0, 0.55
# The weights of a passage's words, of its best sentence's, of those around that, and of its document's score.
_OWN, _SENTENCE, _SURROUNDINGS, DOCUMENT_WEIGHT = 0.6, 0.2, 0.3, 0.25
# The words within this many passages' lengths of a sentence say what its section is about.
_AROUND = 6
# What is left of the score of a table of contents or a list of references.
_LIST_WEIGHT = 0.5


class Meaning(Protocol):
    """Evidence besides words. It adds to what a passage's words score."""

    def candidates(self, count: int) -> Sequence[tuple[int, int]]:
        """The number of an allowed document and an offset in it, for each place that is worth scoring."""

    def scores(self, numbers: Ints, starts: Ints, ends: Ints) -> tuple[Floats, Flags]:
        """What each passage gains, and whether it is a hit even without a word of the query."""


class FoundPassage(NamedTuple):
    stretch: Analysed
    start: int
    end: int
    score: float
    parts: tuple[ScorePart, ...] | None
    meaning_only: bool


@dataclass(frozen=True, slots=True)
class Asked:
    query: Query
    terms: Terms
    ranking: Ranking  # of documents, `for_documents`
    length: int
    meaning: Meaning | None = None
    explain: bool = False
    collapse: bool = False


def first_gain(backgrounds: Floats, lengths: Floats | float) -> Floats:
    """What a word's first occurrence in a passage adds, for each unit of its weight."""
    return saturation(backgrounds + 1, lengths, _K1, _B) - saturation(backgrounds, lengths, _K1, _B)


class Binding:
    """Whether a window meets a query's conditions. Those on titles and fields are its document's to meet."""

    def __init__(self, windows: Windows, lists: Occurrences, query: Query, conditions: Conditions) -> None:
        self._windows, self._lists, self._conditions = windows, lists, conditions
        clauses = tuple(clause for clause in query.clauses if not clause.in_title)
        self._query, self._found = Query(clauses, groups=query.groups), cache(self._occurrences)
        self.requires = conditions.require_words(self._query)

    def __call__(self, firsts: Ints, lasts: Ints) -> Flags:
        numbers = self._windows.numbers[firsts]

        def holding(clause: Clause, excluded: bool) -> Flags:
            if clause.in_title:
                return self._conditions.holding(clause)[numbers]
            by_title, found = self._found(clause)
            held: Flags = np.any([highs[lasts - 1] > lows[firsts] for lows, highs in found], axis=0)
            return held if excluded else held | by_title[firsts]

        return self._conditions.met(self._query, holding, numbers)

    def _occurrences(self, clause: Clause) -> tuple[Flags, list[tuple[Ints, Ints]]]:
        """A title that is no part of the text stands in for a clause that the text lacks."""
        windows, ways = self._windows, self._conditions.ways(clause)
        places = [windows.of_phrase(way) for way in ways]
        found = [
            windows.before(own, way[-1][2] - way[0][2] + 1) for own, way in zip(places, ways, strict=True)
        ]
        in_text = [windows.stretches[at].number for at in np.unique(np.concatenate(places) >> POSITION_BITS)]
        titled = np.concatenate([self._lists.in_titles(way) for way in ways]) >> POSITION_BITS
        return np.isin(windows.numbers, np.setdiff1d(titled, in_text)), found


class Selection:
    """Each piece's window, scored. Taking one shortens those that ran into it."""

    def __init__(
        self,
        windows: Windows,
        counts: PassageCounts,
        evidence: Sequence[Evidence],
        binding: Binding,
        asked: Asked,
    ) -> None:
        self._windows, self._evidence, self._binding, self._asked = windows, evidence, binding, asked
        numbers = np.array([stretch.number for stretch in windows.stretches])
        shape = len(evidence), len(windows)
        edges = [windows.before(one.places(windows), one.words[0].width) for one in evidence]
        self._lows, self._highs = (np.reshape([edge[side] for edge in edges], shape) for side in (0, 1))
        backgrounds = [counts.background(one, numbers) for one in evidence]
        self._backgrounds = np.reshape(backgrounds, (len(evidence), len(numbers)))
        self._weights = np.array([one.weight for one in evidence])[:, None]
        self._lengths = counts.relative_lengths(numbers)
        self._of_documents = DOCUMENT_WEIGHT * asked.ranking.scores[numbers] * asked.ranking.matches[numbers]
        self._of_sentences = self._sentence_scores()
        sizes = windows.ends - windows.starts
        self._sizes, self._listed = (np.append(0, s.cumsum()) for s in (sizes, sizes * windows.is_list))
        self._is_word = np.array([one.is_word for one in evidence], np.bool_)
        self._of_characters = self._weights * np.array([one.kind == "character" for one in evidence])[:, None]
        self._stands_for_document = self._stand_ins()

    def winners(self) -> Iterator[FoundPassage]:
        windows = self._windows
        firsts = np.arange(len(windows))
        lasts = self._bound(firsts, windows.reach.copy())
        scores = self._scores(firsts, lasts)
        while len(scores) and (best := scores.max()) > -np.inf:
            first = self._best_placed(np.flatnonzero(scores == best), lasts)
            last = int(lasts[first])
            stretch = windows.stretches[windows.owners[first]]
            parts = self._parts(first, last) if self._asked.explain else None
            start, end = int(windows.starts[first]), int(windows.ends[last - 1])
            by_words = self._is_hit_by_words(np.array([first]), np.array([last]))[0]
            yield FoundPassage(stretch, start, end, float(best) + 0.0, parts, not by_words)
            scores[first:last], lasts[first:last] = -np.inf, firsts[first:last]
            cut = np.flatnonzero(lasts[:first] > first)
            lasts[cut] = self._bound(cut, np.full(len(cut), first))
            scores[cut] = np.minimum(self._scores(cut, lasts[cut]), best)

    def _bound(self, firsts: Ints, lasts: Ints) -> Ints:
        """Each window, shortened until it meets the query's conditions or is empty."""
        failing = np.arange(len(firsts))
        while len(failing := failing[~self._binding(firsts[failing], lasts[failing])]):
            lasts[failing] -= 1
            failing = failing[lasts[failing] > firsts[failing]]
        return lasts

    def _scores(self, firsts: Ints, lasts: Ints) -> Floats:
        """Minus infinity for a window that is no hit."""
        scores, held = np.full(len(firsts), -np.inf), np.flatnonzero(lasts > firsts)
        firsts, lasts = firsts[held], lasts[held]
        has_words = self._is_hit_by_words(firsts, lasts)
        gains, is_near = self._by_meaning(firsts, lasts)
        is_hit = has_words | is_near
        by_words = self._by_words(firsts[is_hit], lasts[is_hit], has_words[is_hit])
        scores[held[is_hit]] = (by_words + gains[is_hit]).round(SCORE_DECIMALS)
        return scores

    def _is_hit_by_words(self, firsts: Ints, lasts: Ints) -> Flags:
        return self._matches(firsts, lasts) | self._stands_for_document[firsts]

    def _counts(self, firsts: Ints, lasts: Ints) -> Ints:
        counts: Ints = np.maximum(self._highs[:, lasts - 1] - self._lows[:, firsts], 0)
        return counts

    def _matches(self, firsts: Ints, lasts: Ints) -> Flags:
        """Whether each holds a word or most of the characters; unless conditions alone choose."""
        if self._binding.requires or not self._asked.terms.counts:
            return np.ones(len(firsts), np.bool_)
        held = self._counts(firsts, lasts) > 0
        by_characters = self._asked.ranking.by_characters[self._windows.numbers[firsts]]
        by_characters &= 2 * (held * self._of_characters).sum(axis=0) > self._of_characters.sum()
        matches: Flags = held[self._is_word].any(axis=0) | by_characters
        return matches

    def _stand_ins(self) -> Flags:
        """The opening of each document that matches only by its title or by what cites it."""
        windows, ranking = self._windows, self._asked.ranking
        firsts = np.arange(len(windows))
        matching = windows.numbers[self._matches(firsts, windows.reach)]
        named = [one.in_titles.documents for one in self._evidence if one.is_word and one.in_titles]
        stands: Flags = np.diff(windows.numbers, prepend=-1) != 0
        stands[stands] = np.isin(windows.numbers[stands], np.concatenate([ranking.by_citing, *named]))
        return stands & ~np.isin(windows.numbers, matching)

    def _shares(self, counts: Ints, owners: Ints, has_words: Flags) -> Floats:
        """Without a word of the query, its characters are there by chance."""
        weighed = saturation(counts + self._backgrounds[:, owners], self._lengths[owners], _K1, _B)
        shares: Floats = _OWN * self._weights * weighed
        shares[np.ix_(~self._is_word, ~has_words)] = 0
        return shares

    def _sentence_scores(self) -> Floats:
        """What the words in and around each piece would add to a passage that had none."""
        windows, reach = self._windows, _AROUND * self._asked.length
        gains = (self._weights * first_gain(self._backgrounds, self._lengths))[:, windows.owners]
        own = (gains * (self._highs > self._lows)).sum(axis=0)
        places = (windows.owners << POSITION_BITS) + windows.starts
        firsts, lasts = (places.searchsorted(places + side * min(reach, 2**30)) for side in (-1, 1))
        around = (gains * (self._counts(firsts, lasts) > 0)).sum(axis=0)
        return np.append(_SENTENCE * own + _SURROUNDINGS * around * (own > 0), 0)

    def _others(self, firsts: Ints, lasts: Ints) -> tuple[Floats, Floats, Floats]:
        """For each window: the scores of its best sentence and of its document, and its weight."""
        sentences = np.maximum.reduceat(self._of_sentences, np.column_stack((firsts, lasts)).ravel())[::2]
        listed = (self._listed[lasts] - self._listed[firsts]) / (self._sizes[lasts] - self._sizes[firsts])
        return sentences, self._of_documents[self._windows.owners[firsts]], 1 - (1 - _LIST_WEIGHT) * listed

    def _by_words(self, firsts: Ints, lasts: Ints, has_words: Flags) -> Floats:
        shares = self._shares(self._counts(firsts, lasts), self._windows.owners[firsts], has_words)
        sentences, documents, weights = self._others(firsts, lasts)
        scores: Floats = (shares.sum(axis=0) + sentences * has_words + documents) * weights
        return scores

    def _by_meaning(self, firsts: Ints, lasts: Ints) -> tuple[Floats, Flags]:
        windows, meaning = self._windows, self._asked.meaning
        if meaning is None or not len(firsts):
            return np.zeros(len(firsts)), np.zeros(len(firsts), np.bool_)
        return meaning.scores(windows.numbers[firsts], windows.starts[firsts], windows.ends[lasts - 1])

    def _best_placed(self, tied: Ints, lasts: Ints) -> int:
        """Of the first tied windows, one that opens a paragraph, with most text around its words."""
        windows = self._windows

        def placing(first: int) -> tuple[bool, int, int]:
            last = lasts[first]
            peak = first + int(self._of_sentences[first:last].argmax())
            before = windows.starts[peak] - windows.starts[first]
            after = windows.ends[last - 1] - windows.ends[peak]
            is_last_of_many = peak == last - 1 > first and self._windows.reach[peak] > last
            return bool(windows.opens_line[first]) and not is_last_of_many, min(2 * before, after), after

        if not self._of_sentences[tied[0] : lasts[tied[0]]].any():
            return int(tied[0])
        return max(map(int, tied[tied < lasts[tied[0]]]), key=placing)

    def _parts(self, first: int, last: int) -> tuple[ScorePart, ...]:
        firsts, lasts = np.array([first]), np.array([last])
        counts, has_words = self._counts(firsts, lasts), self._is_hit_by_words(firsts, lasts)
        shares = self._shares(counts, self._windows.owners[firsts], has_words)[:, 0]
        sentence, document, weight = (float(one[0]) for one in self._others(firsts, lasts))
        parts = [
            ScorePart(one.kind, one.term, share, count, len(one.held.documents) if one.held else None)
            for one, share, count in zip(self._evidence, shares.tolist(), counts[:, 0].tolist(), strict=True)
        ]
        parts += [
            ScorePart("best sentence", "", sentence * bool(has_words[0])),
            ScorePart("document", "", document),
        ]
        parts.append(ScorePart("list", "", (weight - 1) * sum(part.score for part in parts)))
        parts.append(ScorePart("meaning", "", float(self._by_meaning(firsts, lasts)[0][0])))
        return tuple(replace(part, score=round(part.score, SCORE_DECIMALS)) for part in parts if part.score)
