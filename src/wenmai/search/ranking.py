"""From a query's terms to its documents in order. A score is the sum of shares, which `explain` lists."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Flags, Floats, Ints, divide
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.index import Field, Index, Postings
from wenmai.index.postings import NOTHING
from wenmai.search.collection import Collection
from wenmai.search.matching import (
    Occurrences,
    any_between,
    by_document,
    counts_in,
    holding,
    sharing_characters,
)
from wenmai.search.results import ScorePart
from wenmai.search.scorers import Inclusive, Scorer, TermCounts, idf, saturation
from wenmai.search.terms import Terms, WordPair
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.scripts import is_han
from wenmai.vectors.counts import Bag, Vocabulary

_K1, _B = 1.1, 0.55
# A character's repeats say less than a word's.
_CHARACTER_K1 = 0.6
# Further counts for each occurrence in the title.
_TITLE_BONUS = 2
# The weight of a Chinese word is spread over its being whole, its being there at all, and its characters.
_WEIGHTS = {
    "whole": 0.2,
    "spelling": 0.2,
    "character": 0.6,
    "compound": 0.8,
    "phrase": 0.1,
    "near": 0.1,
    "cited as": 0.4,
}
# Positions that may part the words of a pair: in the query's order, and in either.
_PHRASE_GAP, _LONGEST_PHRASE_GAP, _NEAR_GAP = 1, 3, 6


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
    bonus = _TITLE_BONUS if inclusive and terms.field is Field.WORDS else 0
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


def blended_shares(lists: Occurrences, terms: Terms) -> Iterator[Share]:
    """BM25 of words, characters and citing words; and of pairs, after Metzler and Croft (2005)."""
    index = lists.index
    found = lists.with_titles(terms.field, terms.names)
    for (word, count), (whole, titles) in zip(terms.counts.items(), found, strict=True):
        term, weight = word.term, sqrt(count)
        in_title = counts_in(titles, whole.documents)
        yield _share(
            index, "word", term, weight * (_WEIGHTS["whole"] if word.by_character else 1), whole, in_title
        )
        if word.by_character:
            spelt = whole
            if not terms.long:
                spelt, spelt_in_titles = lists.spelt(word)
                in_title = counts_in(spelt_in_titles, spelt.documents)
            yield _share(index, "spelling", term, weight * _WEIGHTS["spelling"], spelt, in_title)
        elif compounds := terms.compounds.get(word):
            yield _compound_share(lists, term, weight * _WEIGHTS["compound"], compounds, whole)
        yield _share(index, "cited as", term, weight * _WEIGHTS["cited as"], lists.cited_as(term))
    for other in terms.variants:
        yield _share(
            index, other.kind, other.typed, other.weight, other.only, frequency=len(other.held.documents)
        )
    characters = terms.characters()
    found = lists.with_titles(Field.CHARACTERS, list(characters))
    for (character, count), (postings, titles) in zip(characters.items(), found, strict=True):
        in_title = counts_in(titles, postings.documents)
        weight = sqrt(count) * _WEIGHTS["character"]
        yield _share(index, "character", character, weight, postings, in_title, _CHARACTER_K1)
    for pair in () if terms.long else terms.pairs:
        for kind, places in _together(lists, pair).items():
            yield _share(
                index, kind, f"{pair.first.term} {pair.second.term}", _WEIGHTS[kind], by_document(places)
            )


def _compound_share(
    lists: Occurrences, term: str, weight: float, compounds: Sequence[str], whole: Postings
) -> Share:
    """For documents that have the word only as the start of others, which are as common as all its uses."""
    _, parts = lists.index.many_postings(Field.WORDS, compounds)
    documents, owners = np.unique(parts.documents, return_inverse=True)
    only = counts_in(whole, documents) == 0
    counts = np.bincount(owners, parts.counts).astype(np.int64)
    frequency = len(whole.documents) + int(only.sum())
    held = Postings(documents[only], counts[only])
    return _share(lists.index, "compound", term, weight, held, frequency=frequency)


def _together(lists: Occurrences, pair: WordPair) -> dict[str, Ints]:
    first, second, distance = pair
    firsts, seconds = lists.of_word(first), lists.of_word(second)
    gap = min(max(distance - first.width, _PHRASE_GAP), _LONGEST_PHRASE_GAP)
    near = firsts[any_between(seconds, firsts, -second.width - _NEAR_GAP, first.width + _NEAR_GAP)]
    return {"phrase": near[any_between(seconds, near, first.width, first.width + gap)], "near": near}


def _share(
    index: Index,
    kind: str,
    term: str,
    weight: float,
    held: Postings,
    in_title: Ints | int = 0,
    k1: float = _K1,
    frequency: int | None = None,
) -> Share:
    documents, counts, _ = held
    if not len(documents):
        return Share(kind, term, documents, np.zeros(0))
    frequency = frequency or len(documents)
    lengths = index.lengths(Field.WORDS)[documents] / (index.mean_length(Field.WORDS) or 1)
    weighted = (counts + _TITLE_BONUS * in_title).astype(np.float64)
    scores = weight * idf(frequency, index.live_count) * saturation(weighted, lengths, k1, _B)
    return Share(kind, term, documents, scores, counts, frequency)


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


def rank_matches(
    collection: Collection,
    lists: Occurrences,
    terms: Terms,
    allowed: Flags,
    scorer: Scorer | None,
    *,
    every: bool,
) -> Ranking:
    """Score the allowed documents that match a word; or `every` allowed one."""
    held = holding(lists, terms)
    if scorer is None:
        for compounds in terms.compounds.values():
            held[lists.index.many_postings(Field.WORDS, compounds)[1].documents] = True
        for variant in terms.variants:
            held[variant.only.documents] = True
    by_citing = NOTHING
    if scorer is None and collection.citing:
        cited = np.concatenate([NOTHING, *(lists.cited_as(word.term).documents for word in terms.counts)])
        by_citing = cited[~held[cited]]
        held[cited] = True
    by_characters = np.zeros(len(allowed), np.bool_)
    if scorer is None and not every and not terms.long:
        by_characters = sharing_characters(lists, terms, allowed & ~held)
    matches = allowed if every else allowed & held | by_characters
    if scorer is None:
        evidence, lower = partial(blended_shares, lists, terms), by_characters
    else:
        evidence = partial(formula_shares, lists, terms, scorer, np.flatnonzero(matches))
        lower = matches & ~(held if isinstance(scorer, Inclusive) else holding(lists, terms, whole=True))
    ranking = Ranking(
        collection, matches, np.zeros(len(allowed)), by_characters, by_citing, evidence, allowed, every
    )
    for share in evidence() if matches.any() else ():
        ranking.scores[share.documents] += share.scores
    _put_last(ranking, lower, "characters only" if scorer is None else "no whole word")
    return ranking


def lift_alike(ranking: Ranking, terms: Terms, bag_of: Callable[[int], Bag]) -> None:
    """Raise the first hits by their likeness to the top few, as relevant documents tend to be alike.

    Chinese queries are left alone, because it showed no gain for them.
    """
    if np.count_nonzero(ranking.matches) < _LIFTED_HITS or not terms.counts:
        return
    if any(is_han(word.term[0]) for word in terms.counts):
        return
    numbers = [hit.number for hit in ranking.best(_LIFTED_HITS)]
    ranking.adjust("likeness", np.array(numbers), _lifts([*map(bag_of, numbers)], ranking.scores[numbers]))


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


# With fewer hits than this, there is too little to tell a shared topic from chance.
_LIFTED_HITS = 30
_TOP_HITS = 5
_STRENGTH = 2.0
# Copies must not lift each other more than documents on one topic do.
_MOST_LIKENESS = 0.25
_OPENING_CHARACTERS = 3000


def opening_terms(document: Document, analyzer: Analyzer) -> Bag:
    text = f"{document.title}\n\n{document.text[:_OPENING_CHARACTERS]}"
    words = analyzer.words(Document(text, tag_side=document.tag_side))
    return Bag("\n".join(words.terms), np.bincount(words.term_ids[words.term_ids != STOP]))


def _lifts(bags: Sequence[Bag], scores: Floats) -> Floats:
    """For hits in rank order: the mean cosine to the other top hits, on the scale of the scores."""
    vocabulary = Vocabulary()
    columns = [vocabulary.ids(bag.terms) for bag in bags]
    vectors = np.zeros((len(bags), len(vocabulary.terms)))
    for row, ids, bag in zip(vectors, columns, bags, strict=True):
        row[ids] = 1 + np.log(bag.counts)
    # Rarity among the hits needs no look-up, and plays down the query's own words.
    vectors *= np.log(1 + len(bags) / np.count_nonzero(vectors, axis=0))
    units = divide(vectors, np.sqrt(np.einsum("it,it->i", vectors, vectors))[:, None])
    cosines = np.minimum(np.einsum("it,jt->ij", units, units[:_TOP_HITS]), _MOST_LIKENESS)
    votes = scores[:_TOP_HITS] * (1 - np.eye(*cosines.shape))
    return _STRENGTH * float(scores[0]) * divide((cosines * votes).sum(axis=1), votes.sum(axis=1))
