"""The two classic methods: TextRank (Mihalcea and Tarau, 2004, section 3) and TF-IDF."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, best_first
from wenmai.core.errors import check_choice
from wenmai.graph.graphs import EdgeGraph
from wenmai.graph.solvers import Solver
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.lexicon import Tag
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
    ranked = np.flatnonzero(tokens.content & tokens.topical & np.isin(tags_in_context(tokens), list(tags)))
    word_scores = np.zeros(len(tokens.keys))
    for places in np.split(ranked, ranked.searchsorted(tokens.batch.word_bounds[1:-1])):
        keys, nodes = np.unique(tokens.keys[places], return_inverse=True)
        ranks = solver.rank(cooccurrence_graph(tokens, places, nodes, len(keys), window))
        kept = np.zeros(len(keys), np.bool_)
        kept[best_first(ranks)[: max(1, round(len(keys) * keep))]] = True
        word_scores[places] = (ranks * kept)[nodes]
    phrases = _joined(tokens, word_scores > 0)
    return phrases, phrases.total(word_scores)


def tags_in_context(tokens: WordFeatures) -> Ints:
    """The lexicon's tags, corrected where an English word's neighbours show it to be a verb or a noun."""
    tags, english = tokens.tags, ~tokens.han
    before = np.where(tokens.adjacent[:-1], np.roll(tags, 1), Tag.OTHER)
    after = np.where(tokens.adjacent[1:], np.roll(tags, -1), Tag.OTHER)
    modified = np.isin(before, [Tag.DETERMINER, Tag.ADJECTIVE])
    is_verb = (before == Tag.PRONOUN) & (tags != Tag.NAME.value) | (after == Tag.DETERMINER) & ~modified & (
        tags != Tag.NAME.value
    )
    modifies = np.isin(after, [Tag.NOUN, Tag.PLURAL, Tag.TERM]) & (modified | (before == Tag.PREPOSITION))
    corrected = np.select(
        [
            tokens.hyphenated[:-1] | tokens.hyphenated[1:],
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


def cooccurrence_graph(tokens: WordFeatures, places: Ints, nodes: Ints, size: int, window: int) -> EdgeGraph:
    """An unweighted edge joins two words that stand within `window` words of the text, in one sentence."""
    sentences = tokens.batch.word_sentences[places]
    edges: Ints = np.zeros(0, np.intp)
    for step in range(1, min(window, len(places))):
        near = (places[step:] - places[:-step] < window) & (sentences[step:] == sentences[:-step])
        if not near.any():
            break
        near &= nodes[step:] != nodes[:-step]
        left, right = nodes[:-step][near], nodes[step:][near]
        edges = np.unique(np.concatenate((edges, left * size + right, right * size + left)))
    sources, targets = np.divmod(edges, max(size, 1))
    return EdgeGraph(size, sources, targets, np.ones(len(edges)), symmetric=True)


def _continuing(tokens: WordFeatures, marked: Flags) -> Flags:
    """Whether each word is in one phrase with the word before it. There is one more, False, for the end.

    In English, stop words and verbs end a phrase. Chinese sets one term straight after another, so its words
    join only if they are a collocation.
    """
    continues: Flags = np.append(marked & np.roll(marked, 1), False) & tokens.adjacent
    seconds = np.flatnonzero(continues & ~tokens.hyphenated)
    seconds = seconds[tokens.han[seconds] | tokens.han[seconds - 1]]
    left, right = tokens.keys[seconds - 1], tokens.keys[seconds]
    _, pairs, counts = np.unique(left * len(marked) + right, return_inverse=True, return_counts=True)
    together, alone = counts[pairs], np.bincount(tokens.keys[marked])
    continues[seconds] = (together > 1) & (2 * together >= _LEAST_DICE * (alone[left] + alone[right]))
    return continues


def _joined(tokens: WordFeatures, marked: Flags) -> Phrases:
    continues = _continuing(tokens, marked)
    starts, ends = np.flatnonzero(marked & ~continues[:-1]), np.flatnonzero(marked & ~continues[1:]) + 1
    labels: dict[bytes, int] = {}
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    numbered = [labels.setdefault(tokens.keys[start:end].tobytes(), len(labels)) for start, end in spans]
    return Phrases.of(np.array(numbered, np.intp), starts, ends)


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
    words = tokens.batch
    places = np.flatnonzero(tokens.content & tokens.topical & ~tokens.tagged(Tag.NUMBER) & (tokens.sizes > 1))
    phrases = Phrases.of(words.firsts(words.terms[tokens.keys[places]], places), places, places + 1)
    if collection and collection.documents >= MANY_DOCUMENTS:
        terms = words.book.spell(words.terms[phrases.first_words])
        idf = np.array(
            [math.log((1 + collection.documents) / (collection.by_term[term] or 1)) for term in terms]
        )
    else:
        idf = -np.log(-np.expm1(-_WORDS_A_DOCUMENT * 10 ** -phrases.mean(tokens.rarities[phrases.starts])))
    lengths = np.diff(places.searchsorted(words.word_bounds))[words.word_documents[phrases.first_words]]
    return phrases, phrases.counts / lengths * idf
