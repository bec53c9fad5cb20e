"""The two classic methods: TextRank (Mihalcea and Tarau, 2004, section 3) and TF-IDF."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wenmai.core.arrays import (
    Flags,
    Floats,
    Ints,
    best_first_within,
    bounds_of,
    distinct,
    owners_of,
    pieces,
    spread,
)
from wenmai.core.errors import check_choice
from wenmai.graph.solvers import Solver
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import NO_TAG, WordFeatures, WordView, of_next, of_previous
from wenmai.text.analyzer import STOP
from wenmai.text.lexicon import Tag
from wenmai.text.outline import numbered_within
from wenmai.vectors.counts import Bag

PARTS_OF_SPEECH = {
    "noun": (Tag.NOUN, Tag.PLURAL, Tag.NAME, Tag.TERM, Tag.VERBAL_NOUN),
    "adjective": (Tag.ADJECTIVE,),
    "verb": (Tag.VERB, Tag.PARTICIPLE, Tag.VERBAL_NOUN),
    "adverb": (Tag.ADVERB,),
    "name": (Tag.NAME,),
    "number": (Tag.NUMBER,),
    "all": tuple(Tag),
}
_SHORT_NAMES = {
    "n": "noun",
    "a": "adjective",
    "adj": "adjective",
    "v": "verb",
    "d": "adverb",
    "adv": "adverb",
}
_LEAST_DICE = 0.5  # two Chinese words with a lower Dice coefficient are not joined


def tags_named(parts_of_speech: str | Iterable[str]) -> frozenset[Tag]:
    names = parts_of_speech.split(",") if isinstance(parts_of_speech, str) else parts_of_speech
    tags: set[Tag] = set()
    for name in (name.strip().lower() for name in names):
        check_choice("pos", name := _SHORT_NAMES.get(name, name), PARTS_OF_SPEECH)
        tags.update(PARTS_OF_SPEECH[name])
    return frozenset(tags)


def textrank(
    tokens: WordFeatures, tags: frozenset[Tag], window: int, keep: float, solver: Solver
) -> tuple[Phrases, Floats]:
    """Rank each document's words, keep the top share, and join neighbours. A phrase scores their sum.

    Any share below 1 leaves pieces of phrases: a phrase's outer words have one edge each, and so rank low.
    """
    is_ranked = np.zeros(NO_TAG + 1, np.bool_)
    is_ranked[list(tags)] = True
    marked = tokens.for_each_word(
        lambda words: words.content & words.have("topical") & is_ranked.take(tags_in_context(words))
    )
    ranked, outline = np.flatnonzero(marked), tokens.outline
    keys, key_scores = tokens.at(ranked).keys, np.zeros(tokens.key_count)
    is_node = np.zeros(tokens.key_count, np.bool_)
    is_node[keys] = True
    node_keys, nodes = np.flatnonzero(is_node), (is_node.cumsum() - 1).take(keys)
    sources, targets = cooccurrences(outline.sentence_words, ranked, nodes, window)
    bounds = tokens.key_entries.take(node_keys).searchsorted(outline.entry_bounds)
    ranks = solver.rank_each(sources, targets, bounds)
    if keep < 1:
        places, sizes = np.arange(len(ranks)) - bounds[owners_of(bounds)], np.diff(bounds)
        dropped = places >= np.maximum(1, np.rint(sizes * keep)).repeat(sizes)
        ranks[best_first_within(ranks, bounds)[dropped]] = 0
    key_scores[node_keys] = ranks
    marked[ranked] = (key_scores > 0).take(keys)
    del ranked, keys, nodes
    phrases = _joined(tokens, marked)
    return phrases, phrases.total(key_scores.take(phrases.words.keys))


def tags_in_context(words: WordView) -> Ints:
    """The lexicon's tags, corrected where an English word's neighbours show it to be a verb or a noun."""
    tags, english = words.tags, ~words.han
    before = np.where(words.adjacent, of_previous(tags), Tag.OTHER)
    after = np.where(of_next(words.adjacent), of_next(tags), Tag.OTHER)
    modified = np.isin(before, [Tag.DETERMINER, Tag.ADJECTIVE])
    is_verb = (before == Tag.PRONOUN) & (tags != Tag.NAME.value) | (after == Tag.DETERMINER) & ~modified & (
        tags != Tag.NAME.value
    )
    modifies = np.isin(after, [Tag.NOUN, Tag.PLURAL, Tag.TERM]) & (modified | (before == Tag.PREPOSITION))
    corrected = np.select(
        [
            words.have("compounded"),
            is_verb,
            modified & (tags == Tag.VERB.value),
            modifies & (tags == Tag.PARTICIPLE.value),
        ],
        [
            np.where(np.isin(tags, [Tag.VERB, Tag.PARTICIPLE, Tag.ADVERB, Tag.NUMBER]), Tag.ADJECTIVE, tags),
            Tag.VERB,
            Tag.NOUN,
            Tag.ADJECTIVE,
        ],
        tags,
    )
    return np.where(english, corrected, tags)


def cooccurrences(sentence_words: Ints, places: Ints, nodes: Ints, window: int) -> tuple[Ints, Ints]:
    """Sorted edges, both ways, between words within `window` words of the text, in one sentence."""
    sentences = np.arange(len(sentence_words) - 1, dtype=np.int32).repeat(
        np.diff(places.searchsorted(sentence_words))
    )
    edges: Ints = np.zeros(0, np.intp)
    for step in range(1, min(window, len(places))):
        near = (places[step:] - places[:-step] < window) & (sentences[step:] == sentences[:-step])
        if not near.any():
            break
        near &= nodes[step:] != nodes[:-step]
        pairs = distinct(nodes[:-step][near] << 32 | nodes[step:][near])
        edges = distinct(np.concatenate((edges, pairs, (pairs & 0xFFFFFFFF) << 32 | pairs >> 32)))
    return edges >> 32, edges & 0xFFFFFFFF


def _continuing(tokens: WordFeatures, marked: Flags) -> Flags:
    """Whether each word is in one phrase with the word before it.

    In English, stop words and verbs end a phrase. Chinese sets one term straight after another, so its words
    join only if they are a collocation.
    """
    continues: Flags = marked & of_previous(marked) & tokens.for_each_word(lambda words: words.adjacent)
    doubtful = tokens.for_each_word(
        lambda words: ~words.have("hyphenated") & (words.han | of_previous(words.han))
    )
    seconds = np.flatnonzero(continues & doubtful)
    left, right = tokens.at(seconds - 1).keys, tokens.at(seconds).keys
    _, pairs, counts = np.unique(left << 32 | right, return_inverse=True, return_counts=True)
    together, alone = counts[pairs], tokens.key_totals(marked)
    continues[seconds] = (together > 1) & (2 * together >= _LEAST_DICE * (alone[left] + alone[right]))
    return continues


def _joined(tokens: WordFeatures, marked: Flags) -> Phrases:
    continues = _continuing(tokens, marked)
    starts = np.flatnonzero(marked & ~continues)
    lengths = np.flatnonzero(marked & ~of_next(continues)) + 1 - starts
    # A single word's label is its key.
    labels, longer, known = tokens.at(starts).keys, np.flatnonzero(lengths > 1), dict[bytes, int]()
    for piece in pieces(len(longer)):
        rows = longer[piece]
        keys = tokens.at(spread(starts[rows], lengths[rows])).keys
        spelt, bounds = keys.tobytes(), (bounds_of(lengths[rows]) * keys.itemsize).tolist()
        labels[rows] = [
            known.setdefault(spelt[a:b], tokens.key_count + len(known)) for a, b in pairwise(bounds)
        ]
    return Phrases.of(tokens, labels, starts, lengths)


# With fewer documents, their own frequencies say less than those of the language at large.
MANY_DOCUMENTS = 10
# To turn a word's frequency in the language into the share of documents that hold it.
_WORDS_A_DOCUMENT = 500


@dataclass(frozen=True, slots=True)
class DocumentFrequencies:
    documents: int
    by_term: Counter[str]

    @classmethod
    def of(cls, bags: Iterable[Bag]) -> "DocumentFrequencies":
        documents, by_term = 0, Counter[str]()
        for bag in bags:
            documents += bool(bag.joined_terms)
            by_term.update(bag.terms)
        return cls(documents, by_term)


def tfidf(tokens: WordFeatures, collection: DocumentFrequencies | None) -> tuple[Phrases, Floats]:
    """Single words by count / length * ln((1 + N) / df). Without a collection, rarity gives df / N."""
    outline = tokens.outline
    counted = tokens.for_each_word(
        lambda words: words.content & words.have("topical") & ~words.tagged(Tag.NUMBER) & (words.sizes > 1)
    )
    places, terms = np.flatnonzero(counted), outline.terms.take(tokens.key_entries)
    _, labels = numbered_within(terms - STOP, outline.entry_documents.take(tokens.key_entries))
    phrases = Phrases.of(tokens, labels.take(tokens.at(places).keys), places, np.broadcast_to(1, len(places)))
    if collection and collection.documents >= MANY_DOCUMENTS:
        spelt = outline.book.spell(outline.terms.take(phrases.head.entries))
        idf = np.array(
            [math.log((1 + collection.documents) / (collection.by_term[term] or 1)) for term in spelt]
        )
    else:
        idf = -np.log(-np.expm1(-_WORDS_A_DOCUMENT * 10 ** (phrases.mean(phrases.first.rarities) / -100)))
    return phrases, phrases.counts / phrases.by_phrase(
        np.diff(places.searchsorted(outline.word_bounds))
    ) * idf
