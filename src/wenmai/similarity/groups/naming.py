"""Name topics by the keywords of their documents that are common inside the topic and rare outside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, repeat
from math import log, sqrt
from operator import contains
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Ints, renumbered
from wenmai.core.document import Document
from wenmai.keywords.extractor import Extractor
from wenmai.keywords.results import Keyword
from wenmai.keywords.tokens import TOPICAL_ROLES
from wenmai.keywords.traits import GENERIC
from wenmai.text.analyzer import STOP, Analyzer, Words
from wenmai.text.batch import JoinedWords
from wenmai.text.documents import as_document
from wenmai.text.scripts import is_han
from wenmai.text.wraps import unwrap

_OPENING_CHARACTERS = 1500
# How much text is sampled from one topic, and for the background that all are compared with.
_SAMPLE_CHARACTERS = 80_000
_BACKGROUND_CHARACTERS = 400_000
_LEAST_COST = 100  # a shorter opening counts as this many characters
_NOMINATED = 10  # keywords taken from each document
_CANDIDATES = 80
# A phrase replaces its part if it is in this share of the documents that hold the part.
_PHRASE_SHARE = 0.6
_WEAK_WEIGHT = 0.15
# A keyword of this many topics names only the one that it suits best.
_TOO_MANY_TOPICS = 3
_UNIT = re.compile("(?<= )[!-~]+(?= )|[^ -~]")


def opening(source: Document) -> Document:
    """As much of a document as naming reads."""
    document = as_document(source)
    blocks = [block for block in document.blocks if block.role in TOPICAL_ROLES]
    text = "\n\n".join(document.text[start:end] for start, end, _ in blocks) or document.text
    if len(text) > _OPENING_CHARACTERS:
        last_break = max(text.rfind(mark, 0, _OPENING_CHARACTERS) for mark in " \n。，")
        text = text[: last_break if last_break > _OPENING_CHARACTERS // 2 else _OPENING_CHARACTERS]
    return Document(text, title=document.title, tag_side=document.tag_side)


def titled(document: Document) -> str:
    """Its text, under its title unless it holds that."""
    return document.text if document.title in document.text else f"{document.title}\n\n{document.text}"


@dataclass
class _Candidate:
    votes: float = 0
    spellings: Counter[str] = field(default_factory=Counter)
    uses: list[tuple[int, int, int]] = field(default_factory=list)  # a place in the sample, and a span


def name_topics(
    openings: Sequence[Document], topics: Sequence[Sequence[int]], n: int, analyzer: Analyzer
) -> list[tuple[str, ...]]:
    """Up to `n` keywords for each topic, which is a list of places in `openings`."""
    extractor = Extractor(_NOMINATED, analyzer=analyzer)
    keys: dict[str, str] = {}  # of phrases

    def learn(phrases: Iterable[str]) -> None:
        new = [phrase for phrase in dict.fromkeys(phrases) if phrase not in keys]
        keys.update(zip(new, _Cut(analyzer, list(map(Document, new))).keys, strict=True))

    def longer_name(candidate: _Candidate, sample: _Cut) -> str | None:
        mentions = [Mention.at(*sample.text_and_words(at), start, end) for at, start, end in candidate.uses]
        spellings = Counter(map(unwrap, completed(mentions)))
        return _spelling(spellings) if spellings else None

    background = _sample(openings, sorted(p for topic in topics for p in topic), _BACKGROUND_CHARACTERS)
    everywhere = _Holders(_Cut(analyzer, [openings[place] for place in background]).keys)
    names = []
    for topic in topics:
        sample = _Cut(analyzer, [openings[place] for place in _sample(openings, topic, _SAMPLE_CHARACTERS)])
        nominated = [
            (at, rank, unwrap(keyword.text), keyword.spans[0])
            for at, own in enumerate(extractor.extract_each(sample.documents, 1))
            for rank, keyword in enumerate(own.keywords)
            if not _ends_a_date(sample.documents[at].text, keyword)
        ]
        learn(written for _, _, written, _ in nominated)
        candidates: defaultdict[str, _Candidate] = defaultdict(_Candidate)
        for at, rank, written, (start, end) in nominated:
            if key := keys[written]:
                candidates[key].votes += 1 / sqrt(1 + rank)
                candidates[key].spellings[written] += 1
                candidates[key].uses.append((at, start, end))
        members, inside = set(topic), sample.keys
        outside = {at for at, place in enumerate(background) if place not in members}
        chosen = _choose(candidates, inside, everywhere, outside, 2 * n)
        longer = {key: longer_name(candidates[key], sample) for key in chosen}
        learn(filter(None, longer.values()))
        distinct: dict[str, str] = {}
        for key, full in longer.items():
            if full is None or _holders(keys[full], inside) < _PHRASE_SHARE * _holders(key, inside):
                full = _spelling(candidates[key].spellings)
            if not any(keys[full] in other or other in keys[full] for other in distinct):
                distinct[keys[full]] = full
        names.append(list(distinct.values()))
    return _without_commonplaces(names, n)


def _without_commonplaces(names: list[list[str]], n: int) -> list[tuple[str, ...]]:
    """Each topic's first `n`, once words such as 结果表明, which many topics share, have gone last."""
    ranks = defaultdict(list)
    for topic, words in enumerate(names):
        for rank, word in enumerate(words[:n]):
            ranks[word].append((rank, topic))
    common = {word: min(found) for word, found in ranks.items() if len(found) >= _TOO_MANY_TOPICS}
    return [
        tuple(sorted(words, key=lambda word: word in common and common[word][1] != topic)[:n])
        for topic, words in enumerate(names)
    ]


def _ends_a_date(text: str, keyword: Keyword) -> bool:
    """As 日报道 does in 5日报道, where the segmenter has split a date from its number."""
    return keyword.text[0] in "年月日" and all(
        text[start - 1 : start].isdigit() for start, _ in keyword.spans
    )


def _choose(
    candidates: dict[str, _Candidate], inside: list[str], background: "_Holders", outside: set[int], n: int
) -> list[str]:
    """`outside` has the places in the background of the texts of other topics."""
    keys = sorted(candidates, key=lambda key: -candidates[key].votes)[: max(_CANDIDATES, 2 * n)]
    holders = {key: _holders(key, inside) for key in keys}

    def score(key: str) -> float:
        share = holders[key] / len(inside)
        elsewhere = (len(outside.intersection(background.of(key))) + 0.5) / (len(outside) + len(inside) + 1)
        if share <= elsewhere:
            return 0
        written = _spelling(candidates[key].spellings).lower()
        weight = _WEAK_WEIGHT if len(written) < 2 or written[0].isdigit() or written in GENERIC else 1
        return weight * sqrt(candidates[key].votes) * share * log(share / elsewhere)

    scores = {key: round(score(key), 9) for key in keys}
    chosen: list[str] = []
    for key in sorted(filter(scores.__getitem__, keys), key=lambda key: -scores[key]) or keys:
        least = max(_PHRASE_SHARE * holders[key], 2)
        whole = max((k for k in keys if key in k and holders[k] >= least), key=len, default=key)
        if not any(whole in other or other in whole for other in chosen):
            chosen.append(whole)
    return chosen[:n]


def _holders(key: str, texts: list[str]) -> int:
    return sum(map(contains, texts, repeat(key)))


class _Holders:
    """Finds the texts' keys that hold a phrase's, among those that have its rarest word or character."""

    def __init__(self, texts: list[str]) -> None:
        self._texts, self._by_unit = texts, defaultdict[str, list[int]](list)
        for place, text in enumerate(texts):
            for unit in set(_UNIT.findall(text)):
                self._by_unit[unit].append(place)

    def of(self, key: str) -> list[int]:
        lists = (self._by_unit[unit] for unit in _UNIT.findall(key))
        places: Sequence[int] = min(lists, key=len, default=range(len(self._texts)))
        return [place for place in places if key in self._texts[place]]


class _Cut:
    """Texts that are cut into words together.

    A text's key is its stems between spaces, with Han characters run together. So a phrase's key is a part
    of its text's key.
    """

    def __init__(self, analyzer: Analyzer, documents: list[Document]) -> None:
        self.documents, self.keys = documents, list[str]()
        if documents:
            self._words = words = JoinedWords(analyzer, documents)
            used, places = renumbered(np.where(words.terms == STOP, words.forms, words.terms))
            padded = [term if is_han(term[0]) else f" {term} " for term in words.book.spell(used)]
            pieces = np.array(padded, object).take(places).tolist()
            self.keys = ["".join(pieces[start:end]) for start, end in pairwise(words.word_bounds.tolist())]

    @cached_property
    def _forms(self) -> tuple[list[str], Ints]:
        used, places = renumbered(self._words.forms)
        return self._words.book.spell(used), places

    def text_and_words(self, place: int) -> tuple[str, Words]:
        """Of the words' terms, it says only which are STOP."""
        words, (forms, form_ids) = self._words, self._forms
        own, shift = slice(*words.word_bounds[place : place + 2]), words.text_bounds[place]
        spans = words.starts[own] - shift, words.ends[own] - shift
        return self.documents[place].text, Words(*spans, form_ids[own], words.terms[own], forms, [], None)


def _spelling(spellings: Counter[str]) -> str:
    """The commonest, but not a headline's capitals if the word is also written without them."""
    return max(spellings, key=lambda written: (not written.isupper(), spellings[written], written.islower()))


def _sample(openings: Sequence[Document], places: Sequence[int], characters: int) -> Sequence[int]:
    """An evenly spaced sample of about this many characters."""
    total = sum(max(len(openings[place].text), _LEAST_COST) for place in places)
    return places[:: total // characters + 1]


_FEWEST_MENTIONS = 3
_AGREEING_SHARE = 0.75
_MOST_STEPS = 2
_CONTEXT_CHARACTERS = 30
# The stop words that a name may hold: Secretary of State, Securities and Exchange Commission.
_LINKS = frozenset(("of", "and"))


class Mention(NamedTuple):
    """One use of a phrase, by the places of its first and last word."""

    text: str
    words: Words
    first: int
    last: int

    @classmethod
    def at(cls, text: str, words: Words, start: int, end: int) -> "Mention":
        first = int(words.ends.searchsorted(start, "right"))
        return cls(text, words, first, int(words.starts.searchsorted(end)) - 1)

    def written(self, margin: int = 0) -> str:
        return self.text[max(self.words.starts[self.first] - margin, 0) : self.words.ends[self.last] + margin]


def completed(mentions: Sequence[Mention]) -> list[str]:
    """The spellings of the longer name that a phrase is nearly always part of; none if it stands alone."""
    # Copies of one passage are one piece of evidence.
    whole = distinct = list({mention.written(_CONTEXT_CHARACTERS): mention for mention in mentions}.values())
    for step in (-1, 1):
        longer = whole
        for _ in range(_MOST_STEPS + 1):
            if not (agreeing := _agreeing(longer, step)):
                whole = longer
                break
            longer = agreeing  # one that never stops growing is a stock sentence, and no name
    return [] if whole is distinct else [mention.written() for mention in whole]


def _agreeing(mentions: list[Mention], step: int) -> list[Mention]:
    """The mentions one word longer, if nearly all go on alike. A word in lower case is no part of a name."""
    by_words: defaultdict[tuple[int, str], list[Mention]] = defaultdict(list)
    for mention in mentions:
        edge = mention.first if step < 0 else mention.last
        if (place := _next_word(mention, edge, step)) is not None and not mention.text[
            mention.words.starts[place]
        ].islower():
            longer = mention._replace(first=min(mention.first, place), last=max(mention.last, place))
            by_words[place - edge, mention.words.forms[mention.words.form_ids[place]]].append(longer)
    best = max(by_words.values(), key=len, default=[])
    return best if len(best) >= max(_FEWEST_MENTIONS, _AGREEING_SHARE * len(mentions)) else []


def _next_word(mention: Mention, edge: int, step: int) -> int | None:
    """The place of the neighbouring word, past a link, if no mark, number or other stop word comes first."""
    words = mention.words
    for place in (edge + step, edge + 2 * step):
        if not 0 <= place < len(words.starts):
            break
        left, right = sorted((place - step, place))
        gap, form = mention.text[words.ends[left] : words.starts[right]], words.forms[words.form_ids[place]]
        if gap.strip() or gap.count("\n") > 1 or not form.isalpha():
            break
        if form not in _LINKS:
            return None if words.term_ids[place] == STOP else place
    return None
