"""What the default scorer adds up: BM25 of words, characters and citing words, and of pairs of them.

The pairs are after Metzler and Croft (2005). A *source* is a word, a character or a pair, with the function
that counts it. Its lists depend on the library alone, so the engine keeps them, and a query is only a *plan*:
its sources, and the weight of each.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache, lru_cache, partial
from itertools import islice
from math import sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import Floats, Ints, bounds_of, owners_of, sums_by
from wenmai.index import Field, Index, Postings
from wenmai.search.emphasis import character_weights, word_weight
from wenmai.search.matching import IN_TITLE, POSITION_BITS, Lists, Occurrences, counts_in, end_to_end
from wenmai.search.scorers import K1, B, idf, saturation
from wenmai.search.terms import Terms, Variant, Word, WordPair, words_of
from wenmai.text.analyzer import Analyzer

# BM25's k1 and b. Repeats of a Chinese word say less than an English one's, and a character's little.
_PLAIN, _CHINESE, _CHARACTER = (1.1, 0.55), (0.6, 0.75), (0.2, 0.8)
# Further counts for each occurrence in the title.
TITLE_BONUS = 2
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
_MOST_CHARACTER_PAIRS = 128
_WORDS_KEPT = 2**15


class Proves(IntEnum):
    """What it says of a document that a list holds it."""

    NOTHING = 0
    MATCH = 1
    CITED = 2  # a match too, by other documents' words


class Counted(NamedTuple):
    """One kind of evidence, with a list for each of several sources."""

    kind: str
    lists: Lists
    weights: Floats | float
    shape: tuple[float, float] = _PLAIN
    titles: Lists | None = None
    frequencies: Ints | None = None  # for the IDF, where they are not the lists' sizes
    proves: Proves = Proves.MATCH

    @property
    def held_by(self) -> Ints:
        return self.lists.sizes if self.frequencies is None else self.frequencies

    def scores(self, index: Index) -> Floats:
        """What each posting adds, for a source of weight 1. It is above 0 and below 64."""
        sizes, documents, counts = self.lists
        frequencies = self.held_by.tolist()
        known = {frequency: idf(frequency, index.live_count) for frequency in set(frequencies)}
        rarities = np.fromiter(map(known.__getitem__, frequencies), np.float64, len(sizes))
        weighted = counts.astype(np.float64)
        if self.titles is not None and len(self.titles.documents) and len(documents):
            own, titled = (_keys(one.sizes, one.documents) for one in (self.lists, self.titles))
            places = np.minimum(own.searchsorted(titled), len(own) - 1)
            held = own[places] == titled
            weighted[places[held]] += TITLE_BONUS * self.titles.counts[held]
        scores = saturation(weighted, index.relative_lengths.take(documents), *self.shape)
        scores *= np.repeat(self.weights * rarities, sizes)
        return scores


# From many sources' terms, pairs or variants, each kind of evidence.
Counter: TypeAlias = Callable[[Occurrences, Sequence[Any]], list[Counted]]
# A bare term is the source of its plain BM25 list, as that scorer is so quick that a tuple would show.
Source: TypeAlias = tuple[Counter, Any] | str
Plan: TypeAlias = dict[Source, float]


def plan_of(terms: Terms) -> Plan:
    plan: Plan = {}
    weights: dict[Word, float] = {}
    # Neighbouring characters count too, as a document may be cut another way.
    neighbours: dict[str, tuple[Counter, float]] = {}
    is_long = terms.long
    for word, count in terms.counts.items():
        source, weight, inside = _of_word(word, count, is_long)
        plan[source] = weights[word] = weight
        for both in inside:
            neighbours.setdefault(both, (_in_a_word, weight))
        if word in terms.compounds:
            plan[_compounds, (word.term, *terms.compounds[word])] = weight
    for variant in terms.variants:
        plan[_variant_counter(variant.kind), variant] = variant.weight
    for character, weight in character_weights(weights).items():
        plan[_characters, character] = weight
    if is_long:
        return plan
    for pair in terms.pairs:
        first, second, distance = pair
        if first.by_character and second.by_character:
            plan[_chinese_pairs, pair] = weight = sqrt(weights[first] * weights[second])
            if distance == len(first.term):
                neighbours.setdefault(first.term[-1] + second.term[0], (_across_words, weight))
        else:
            plan[_pairs, pair] = 1.0
    for both, (counter, weight) in islice(neighbours.items(), _MOST_CHARACTER_PAIRS):
        if (both, Field.WORDS, True) not in weights:
            plan[counter, both] = weight
    return plan


@lru_cache(_WORDS_KEPT)
def _of_word(word: Word, count: int, is_long: bool) -> tuple[Source, float, tuple[str, ...]]:
    """Its source, its weight, and each two characters in it."""
    term, field, by_character = word
    inside = tuple([term[start : start + 2] for start in range(len(term) - 1 if by_character else 0)])
    return (_word_counter(field, by_character, is_long), term), word_weight(word, count), inside


def word_plan(terms: Sequence[str], analyzer: Analyzer) -> Plan:
    """The sources that these terms bring to any query."""
    plan: Plan = {}
    for word in words_of(terms, Field.WORDS, analyzer):
        source, _, inside = _of_word(word, 1, False)
        plan |= {source: 1.0} | {(_in_a_word, both): 1.0 for both in inside if both != word.term}
    return plan


def character_plan(characters: Sequence[str]) -> Plan:
    return {(_characters, character): 1.0 for character in characters}


def bm25_plan(terms: Sequence[str]) -> Plan:
    """Gives the very scores of the `bm25` scorer."""
    return dict.fromkeys(terms, 1.0)


def parts_of(source: Source) -> tuple[Counter, Any]:
    return (_bm25, source) if isinstance(source, str) else source


def name_of(source: Source) -> str:
    _, item = parts_of(source)
    if isinstance(item, WordPair):
        return f"{item.first.term} {item.second.term}"
    return str(item.typed if isinstance(item, Variant) else item[0] if isinstance(item, tuple) else item)


def _keys(sizes: Ints, documents: Ints) -> Ints:
    """Each posting's list and document as one number."""
    keys = np.repeat(np.arange(len(sizes)) << POSITION_BITS, sizes)
    keys |= documents
    return keys


def _bm25(lists: Occurrences, terms: Sequence[str]) -> list[Counted]:
    return [Counted("word", lists.whole(Field.WORDS, terms), 1.0, (K1, B))]


@cache
def _word_counter(field: Field, by_character: bool, is_long: bool) -> Counter:
    return partial(_words, field, by_character, is_long)


def _words(
    field: Field, by_character: bool, is_long: bool, lists: Occurrences, terms: Sequence[str]
) -> list[Counted]:
    whole = lists.whole(field, terms)
    titles = lists.whole(IN_TITLE[field], terms) if field in IN_TITLE else None
    if not by_character:
        found = [Counted("word", whole, _WEIGHTS["word"], titles=titles)]
    elif is_long:
        found = [_chinese(kind, whole, titles=titles) for kind in ("word", "spelling")]
    else:
        # Whole or inside another word: anywhere, and in the opening.
        spelt = lists.spelt_lists(terms)
        found = [
            _chinese("word", whole, titles=titles),
            _chinese("spelling", spelt, titles=lists.spelt_lists(terms, in_title=True)),
            _chinese("opening", lists.spelt_lists(terms, before=_OPENING), frequencies=spelt.sizes),
        ]
    if cited := lists.cited_as(terms):
        found.append(Counted("cited as", cited, _WEIGHTS["cited as"], proves=Proves.CITED))
    return found


def _chinese(kind: str, lists: Lists, **more: Any) -> Counted:
    return Counted(kind, lists, _CHINESE_WEIGHTS[kind], _CHINESE, **more)


def _characters(lists: Occurrences, characters: Sequence[str]) -> list[Counted]:
    held, titles = (lists.whole(field, characters) for field in (Field.CHARACTERS, Field.TITLE_CHARACTERS))
    totals = sums_by(owners_of(bounds_of(held.sizes)), held.counts, len(characters))
    repeats = (totals / np.maximum(held.sizes, 1)).tolist()
    bursts = np.array([min(mean, _MOST_BURST) ** _BURST_POWER for mean in repeats])
    return [Counted("character", held, bursts, _CHARACTER, titles, proves=Proves.NOTHING)]


def _pairs(lists: Occurrences, pairs: Sequence[WordPair]) -> list[Counted]:
    return [Counted(kind, found, _WEIGHTS[kind]) for kind, found in lists.pair_lists(pairs).items()]


def _chinese_pairs(lists: Occurrences, pairs: Sequence[WordPair]) -> list[Counted]:
    return [_chinese(kind, found) for kind, found in lists.pair_lists(pairs).items()]


def _neighbours(kind: str, lists: Occurrences, runs: Sequence[str]) -> list[Counted]:
    return [_chinese(kind, lists.spelt_lists(runs), proves=Proves.NOTHING)]


_in_a_word = partial(_neighbours, "characters in a word")
_across_words = partial(_neighbours, "characters across words")


def _compounds(lists: Occurrences, words: Sequence[tuple[str, ...]]) -> list[Counted]:
    """Of a term and then its compounds: for documents that have only those, as common as all its uses."""
    own = lists.whole(Field.WORDS, [word[0] for word in words])
    longer = lists.whole(Field.WORDS, [term for word in words for term in word[1:]])
    sizes = np.diff(bounds_of(longer.sizes)[bounds_of(len(word) - 1 for word in words)])
    keys, places = np.unique(_keys(sizes, longer.documents), return_inverse=True)
    only = counts_in(Postings(_keys(own.sizes, own.documents), own.counts), keys) == 0
    owners, documents = np.divmod(keys[only], 1 << POSITION_BITS)
    counts = np.bincount(places, longer.counts)[only].astype(np.int64)
    found = Lists(np.bincount(owners, minlength=len(words)), documents, counts)
    return [Counted("compound", found, _WEIGHTS["compound"], frequencies=own.sizes + found.sizes)]


@cache
def _variant_counter(kind: str) -> Counter:
    return partial(_variants, kind)


def _variants(kind: str, _: Occurrences, variants: Sequence[Variant]) -> list[Counted]:
    frequencies = np.array([len(variant.held.documents) for variant in variants])
    return [Counted(kind, end_to_end([variant.only for variant in variants]), 1.0, frequencies=frequencies)]
