"""From a query's terms to its documents in order. A score is the sum of shares, which `explain` lists."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from math import sqrt
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Flags, Floats, Ints, divide
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.index import Field, Index, Postings
from wenmai.index.postings import NOTHING
from wenmai.search.collection import Collection
from wenmai.search.emphasis import character_weights, word_weight
from wenmai.search.matching import (
    POSITION_BITS,
    SHORT_WORDS,
    Occurrences,
    any_between,
    by_document,
    counts_in,
    holding,
    sharing_characters,
)
from wenmai.search.results import ScorePart
from wenmai.search.scorers import Inclusive, Scorer, TermCounts, idf, saturation
from wenmai.search.terms import Terms, Word, WordPair
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.scripts import is_han
from wenmai.vectors.counts import Bag, Vocabulary

# BM25's k1 and b. Repeats of a Chinese word say less than an English one's, and a character's little.
_PLAIN, _CHINESE, _CHARACTER = (1.1, 0.55), (0.6, 0.75), (0.2, 0.8)
# Further counts for each occurrence in the title.
_TITLE_BONUS = 2
_WEIGHTS = {"word": 1.0, "compound": 0.8, "phrase": 0.1, "near": 0.1, "cited as": 0.4}
# A Chinese word's weight is spread over several kinds of evidence, and its characters come on top.
_CHINESE_WEIGHTS = {
    "word": 0.24,
    "spelling": 0.12,
    "opening": 0.18,
    "phrase": 0.12,
    "near": 0.04,
    "characters in a word": 0.06,
    "characters across words": 0.13,
}
# A document tends to name its subject within this many positions, its title included.
_OPENING = 30
# A character that is repeated wherever it occurs names a subject (Church and Gale, 1995). The bound keeps
# long documents, which repeat every character, from favouring the common ones.
_BURST_POWER, _MOST_BURST = 0.8, 2.5
# Positions that may part the words of a pair: in the query's order, and in either.
_PHRASE_GAP, _LONGEST_PHRASE_GAP, _NEAR_GAP = 1, 3, 6
_MOST_CHARACTER_PAIRS = 128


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
    weights = {word: word_weight(word, count) for word, count in terms.counts.items()}
    found = lists.with_titles(terms.field, terms.names)
    for (word, weight), (whole, titles) in zip(weights.items(), found, strict=True):
        term, in_title = word.term, counts_in(titles, whole.documents)
        if not word.by_character:
            yield _share(index, "word", term, weight * _WEIGHTS["word"], whole, in_title)
            if compounds := terms.compounds.get(word):
                yield _compound_share(lists, term, weight * _WEIGHTS["compound"], compounds, whole)
        else:
            yield _chinese_share(index, "word", term, weight, whole, in_title)
            if terms.long:
                yield _chinese_share(index, "spelling", term, weight, whole, in_title)
            else:
                yield from _spelt_shares(lists, word, weight)
        yield _share(index, "cited as", term, weight * _WEIGHTS["cited as"], lists.cited_as(term))
    for other in terms.variants:
        yield _share(
            index, other.kind, other.typed, other.weight, other.only, frequency=len(other.held.documents)
        )
    yield from _character_shares(lists, character_weights(weights))
    if not terms.long:
        yield from _pair_shares(lists, terms.pairs, weights)
        yield from _character_pair_shares(lists, terms.pairs, weights)


def _spelt_shares(lists: Occurrences, word: Word, weight: float) -> Iterator[Share]:
    """Of a Chinese word, whole or inside another: anywhere, and in the opening."""
    spelt, titles = lists.spelt(word)
    if frequency := len(spelt.documents):
        in_title = counts_in(titles, spelt.documents)
        yield _chinese_share(lists.index, "spelling", word.term, weight, spelt, in_title)
        places = lists.of_word(word)
        early = by_document(places[places & ((1 << POSITION_BITS) - 1) < _OPENING])
        yield _chinese_share(lists.index, "opening", word.term, weight, early, frequency=frequency)


def _character_shares(lists: Occurrences, weights: Mapping[str, float]) -> Iterator[Share]:
    found = lists.with_titles(Field.CHARACTERS, list(weights))
    for (character, weight), (held, titles) in zip(weights.items(), found, strict=True):
        if len(held.documents):
            burst = min(int(held.counts.sum()) / len(held.documents), _MOST_BURST) ** _BURST_POWER
            in_title = counts_in(titles, held.documents)
            yield _share(lists.index, "character", character, weight * burst, held, in_title, _CHARACTER)


def _pair_shares(
    lists: Occurrences, pairs: Sequence[WordPair], weights: Mapping[Word, float]
) -> Iterator[Share]:
    for pair in pairs:
        first, second, _ = pair
        name = f"{first.term} {second.term}"
        for kind, places in _together(lists, pair).items():
            if first.by_character and second.by_character:
                weight = sqrt(weights[first] * weights[second])
                yield _chinese_share(lists.index, kind, name, weight, by_document(places))
            else:
                yield _share(lists.index, kind, name, _WEIGHTS[kind], by_document(places))


def _character_pair_shares(
    lists: Occurrences, pairs: Sequence[WordPair], weights: Mapping[Word, float]
) -> Iterator[Share]:
    """Neighbouring characters that are no word of the query, as a document may be cut another way."""
    found: dict[str, tuple[str, float]] = {}
    for word, weight in weights.items():
        for start in range(word.width - 1):
            found.setdefault(word.term[start : start + 2], ("characters in a word", weight))
    for first, second, distance in pairs:
        if first.by_character and second.by_character and distance == first.width:
            weight = sqrt(weights[first] * weights[second])
            found.setdefault(first.term[-1] + second.term[0], ("characters across words", weight))
    for both, (kind, weight) in islice(found.items(), _MOST_CHARACTER_PAIRS):
        if (word := Word(both, Field.WORDS, by_character=True)) not in weights:
            yield _chinese_share(lists.index, kind, both, weight, by_document(lists.of_word(word)))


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


def _chinese_share(
    index: Index,
    kind: str,
    term: str,
    weight: float,
    held: Postings,
    in_title: Ints | int = 0,
    frequency: int | None = None,
) -> Share:
    return _share(index, kind, term, weight * _CHINESE_WEIGHTS[kind], held, in_title, _CHINESE, frequency)


def _share(
    index: Index,
    kind: str,
    term: str,
    weight: float,
    held: Postings,
    in_title: Ints | int = 0,
    shape: tuple[float, float] = _PLAIN,
    frequency: int | None = None,
) -> Share:
    documents, counts, _ = held
    if not len(documents):
        return Share(kind, term, documents, np.zeros(0))
    frequency = frequency or len(documents)
    lengths = index.lengths(Field.WORDS)[documents] / (index.mean_length(Field.WORDS) or 1)
    weighted = (counts + _TITLE_BONUS * in_title).astype(np.float64)
    scores = weight * idf(frequency, index.live_count) * saturation(weighted, lengths, *shape)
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
