"""From a query's terms to its documents in order. A score is the sum of shares, which `explain` lists."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Flags, Floats, Ints
from wenmai.core.errors import UsageError
from wenmai.index import Field, Index
from wenmai.index.postings import NOTHING
from wenmai.search.blend import TITLE_BONUS, Plan, name_of, parts_of, plan_of
from wenmai.search.collection import Collection
from wenmai.search.engine import Engine
from wenmai.search.matching import (
    SHORT_WORDS,
    Occurrences,
    counts_in,
    holding,
    sharing_characters,
)
from wenmai.search.results import ScorePart
from wenmai.search.scorers import Inclusive, Scorer, TermCounts
from wenmai.search.terms import Terms


class Share(NamedTuple):
    """What one piece of evidence adds to the scores of some documents, which are in rising order."""

    kind: str
    term: str
    documents: Ints
    scores: Floats
    counts: Ints | None = None
    frequency: int | None = None


def formula_shares(lists: Occurrences, terms: Terms, scorer: Scorer, documents: Ints) -> Iterator[Share]:
    index, inclusive = lists.index, isinstance(scorer, Inclusive)
    bonus = TITLE_BONUS if inclusive and terms.field is Field.WORDS else 0
    lengths = index.lengths(terms.field)[documents] + bonus * index.lengths(Field.TITLE)[documents]
    total_length = index.total_length(terms.field) + bonus * index.total_length(Field.TITLE)
    found = lists.with_titles(terms.field, terms.names)
    for (word, query_count), whole in zip(terms.counts.items(), found, strict=True):
        postings, titles = lists.spelt(word) if inclusive and word.by_character and not terms.long else whole
        if not len(postings.documents):
            continue
        counts, in_title = counts_in(postings, documents), counts_in(titles, documents)
        counted = TermCounts(
            word.term,
            query_count,
            (counts + bonus * in_title).astype(np.float64),
            in_title.astype(np.float64),
            lengths.astype(np.float64),
            len(postings.documents),
            int(postings.counts.sum()) + bonus * int(titles.counts.sum()),
            index.live_count,
            total_length,
        )
        scores = np.asarray(scorer(counted), np.float64)
        if scores.shape != documents.shape or not np.isfinite(scores).all():
            raise UsageError("search.bad_scores")
        yield Share("word", word.term, documents, scores, counts, len(postings.documents))


def planned_shares(lists: Occurrences, plan: Plan) -> Iterator[Share]:
    for source, weight in plan.items():
        counter, item = parts_of(source)
        for counted in counter(lists, [item]):
            _, documents, counts = counted.lists
            scores = weight * counted.scores(lists.index)
            yield Share(counted.kind, name_of(source), documents, scores, counts, int(counted.held_by[0]))


# Hits without a whole word of the query start below the weakest other hit by this share of its score.
_TIER_MARGIN = 0.01
# Ids are fetched to settle a tie of up to this many; the collection settles larger ones.
_SMALL_TIE = 256


class RankedDocument(NamedTuple):
    number: int
    id: str
    score: float


@dataclass
class Ranking:
    """The matching documents and their scores. Arrays cover every number in the collection."""

    collection: Collection
    matches: Flags
    scores: Floats
    by_characters: Flags  # matches that hold no word of the query
    by_citing: Ints  # the numbers of those that only the sentences that cite them match
    evidence: Callable[[], Iterator[Share]]
    allowed: Flags  # what meets the query's conditions, whether or not it has a word
    every: bool  # whether those conditions alone chose the matches
    adjustments: list[Share] = field(default_factory=list)

    def adjust(self, kind: str, documents: Ints, changes: Floats) -> None:
        order = documents.argsort()
        self.adjustments.append(Share(kind, "", documents[order], changes[order]))
        self.scores[documents] += changes

    def widened(self, matches: Flags, index: Index) -> "Ranking":
        """With more matches. A long one starts at 0, whatever characters of the query are scattered in it."""
        counts = self.matches | (index.lengths(Field.WORDS) <= SHORT_WORDS)

        def evidence() -> Iterator[Share]:
            for share in self.evidence():
                yield share._replace(scores=share.scores * counts[share.documents])

        scores, adjustments = self.scores * counts, [*self.adjustments]
        return replace(self, matches=matches, scores=scores, evidence=evidence, adjustments=adjustments)

    def best(self, count: int) -> list[RankedDocument]:
        """The first hits. Ties go to the smaller id."""
        documents = np.flatnonzero(self.matches)
        scores = self.scores[documents].round(SCORE_DECIMALS)
        if len(documents) > count:
            last = np.partition(scores, -count)[-count]
            above, tied = documents[scores > last], documents[scores == last]
            if len(tied) > _SMALL_TIE:
                tied = np.array(self.collection.first_by_id(tied, count - len(above)), np.int64)
            documents = np.concatenate((above, tied))
            scores = self.scores[documents].round(SCORE_DECIMALS)
        numbers = documents.tolist()
        hits = map(
            RankedDocument, numbers, self.collection.ids(numbers), (scores + 0.0).tolist()
        )  # never -0.0
        return sorted(hits, key=lambda hit: (-hit.score, hit.id))[:count]

    def explain(self, numbers: Sequence[int]) -> list[tuple[ScorePart, ...]]:
        """The parts of each document's score."""
        if not numbers:
            return []
        parts: list[list[ScorePart]] = [[] for _ in numbers]
        for shares in (self.evidence(), self.adjustments):
            for kind, term, documents, scores, counts, frequency in shares:
                entries = documents.searchsorted(numbers).tolist()
                for own, number, entry in zip(parts, numbers, entries, strict=True):
                    if entry < len(documents) and documents[entry] == number and scores[entry]:
                        count = None if counts is None else int(counts[entry])
                        score = round(float(scores[entry]), SCORE_DECIMALS)
                        own.append(ScorePart(kind, term, score, count, frequency))
        return list(map(tuple, parts))


def rank_by_default(engine: Engine, terms: Terms, allowed: Flags, *, every: bool) -> Ranking:
    """Score the allowed documents that match a word or share its characters; or `every` allowed one."""
    lists, plan = engine.lists, plan_of(terms)
    scores, held, only_cited = engine.totals(plan)
    by_characters = np.zeros(len(allowed), np.bool_)
    if not every and not terms.long:
        by_characters = sharing_characters(lists, terms, allowed & ~held)
    matches = allowed if every else allowed & held | by_characters
    evidence, by_citing = partial(planned_shares, lists, plan), np.flatnonzero(only_cited)
    scores *= matches.any()
    ranking = Ranking(engine.collection, matches, scores, by_characters, by_citing, evidence, allowed, every)
    _put_last(ranking, by_characters, "characters only")
    return ranking


def rank_by_formula(engine: Engine, terms: Terms, allowed: Flags, scorer: Scorer, *, every: bool) -> Ranking:
    """Score the allowed documents that match a word; or `every` allowed one."""
    lists, size = engine.lists, len(allowed)
    held = holding(lists, terms)
    matches = allowed if every else allowed & held
    evidence = partial(formula_shares, lists, terms, scorer, np.flatnonzero(matches))
    scores, by_characters = np.zeros(size), np.zeros(size, np.bool_)
    for share in evidence() if matches.any() else ():
        scores[share.documents] += share.scores
    ranking = Ranking(engine.collection, matches, scores, by_characters, NOTHING, evidence, allowed, every)
    whole = held if isinstance(scorer, Inclusive) else holding(lists, terms, whole=True)
    _put_last(ranking, matches & ~whole, "no whole word")
    return ranking


def _put_last(ranking: Ranking, lower: Flags, reason: str) -> None:
    """Scale the `lower` hits' scores to below all others, so that scores alone give the ranks."""
    documents, upper = np.flatnonzero(lower), ranking.scores[ranking.matches & ~lower]
    if not len(documents) or not len(upper):
        return
    scores, weakest = ranking.scores[documents], float(upper.min())
    ceiling, highest = weakest - _TIER_MARGIN * (abs(weakest) or 1), float(scores.max())
    if highest > ceiling:
        lowered = scores * (ceiling / highest) if ceiling > 0 else scores - (highest - ceiling)
        ranking.adjust(reason, documents, lowered - scores)
