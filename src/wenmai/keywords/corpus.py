"""Keywords of many documents at once: what they are about, or what sets each group apart from the rest.

Workers list each document's candidates with their chances, and one process adds the lists up in order.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, best_first_within, bounds_of, renumbered, spread
from wenmai.core.display import Displayed
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.keywords.model import scored_terms
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import WordFeatures
from wenmai.keywords.traits import PREFIXES
from wenmai.reading.tables.names import plain_name
from wenmai.text.analyzer import Analyzer
from wenmai.text.outline import long_ones_apart
from wenmai.text.scripts import is_han
from wenmai.text.wraps import unwrap

WHOLE = "all"  # the name of the one group of a corpus
# A phrase that a long document uses once is counted only if it is among this many of its best.
_BEST = 200
_FAINT = 0.2  # a document whose best chance is lower than this has little to say
_UNSHARED = 0.5  # the share of its score that a phrase keeps if only one of the documents uses it
# A phrase that the other groups use half as often keeps a sixteenth of its score.
_STRICTNESS = 4


@dataclass(frozen=True, slots=True)
class GroupKeyword:
    text: str
    score: float
    documents: int  # of the group's, that use it


@dataclass(frozen=True, slots=True)
class GroupKeywords(Displayed):
    group: str  # the field's value, or "all"
    documents: int
    keywords: tuple[GroupKeyword, ...]  # best first


# One document's use of a phrase, as a plain tuple since workers send back many:
#   its key: Han characters and stems with spaces between, which are the same in every document;
#   its text, and whether that is from the middle of a sentence, where a capital means a name;
#   its count; and its chance of being a keyword, against that of the document's best.
Use: TypeAlias = tuple[str, str, bool, int, float]


class Listed(NamedTuple):
    """What adding up needs of one document."""

    groups: tuple[str, ...] | None  # None if it lacks the field
    fields: tuple[str, ...]  # that it has instead
    uses: Sequence[Use]


def list_uses(analyzer: Analyzer, by: str | None, documents: Sequence[Document]) -> list[Listed]:
    groups = [(WHOLE,) if by is None else _values(document, by) for document in documents]
    grouped = [document for document, own in zip(documents, groups, strict=True) if own]
    uses = chain.from_iterable(
        _uses(WordFeatures(analyzer, own)) for own in long_ones_apart(analyzer, grouped)
    )
    return [
        Listed(own, tuple(document.metadata) if own is None else (), next(uses) if own else ())
        for document, own in zip(documents, groups, strict=True)
    ]


def _values(document: Document, name: str) -> tuple[str, ...] | None:
    """A document with a list in the field, as of tags, is in each of those groups."""
    fields = {"id": document.id, **({"title": document.title} if document.title else {}), **document.metadata}
    wanted = plain_name(name)
    key = name if name in fields else next((key for key in fields if plain_name(key) == wanted), None)
    if key is None:
        return None
    value = fields[key]
    # pandas writes a missing value as NaN, and then the column's whole numbers as floats.
    values = [one for one in (value if isinstance(value, list | tuple) else [value]) if one == one]
    written = (int(one) if isinstance(one, float) and one.is_integer() else one for one in values)
    return tuple(dict.fromkeys(filter(None, (str(one).strip() for one in written if one is not None))))


def _uses(tokens: WordFeatures) -> Iterator[list[Use]]:
    phrases, scores, _ = scored_terms(tokens)
    bounds = phrases.bounds
    order = best_first_within(scores, bounds)
    openings = np.repeat(bounds[:-1], np.diff(bounds))
    # Chances run lower in Chinese and in long texts, which should not lose their say for that.
    scores = scores / np.maximum(scores[order[openings]], _FAINT)
    ranks = np.arange(len(order)) - openings
    kept = np.sort(order[(ranks < _BEST) | (phrases.counts[order] > 1)])
    written = _written(phrases.take(kept))
    uses = [
        (*words, times, score)
        for words, times, score in zip(
            written, phrases.counts[kept].tolist(), scores[kept].tolist(), strict=True
        )
    ]
    for first, end in pairwise(kept.searchsorted(bounds).tolist()):
        yield uses[first:end]


def _written(phrases: Phrases) -> Iterator[tuple[str, str, bool]]:
    """Each phrase's key, its text, and whether that is from the middle of a sentence."""
    tokens, lengths = phrases.tokens, phrases.lengths
    running = phrases.first.have("running") & ~phrases.first.have("opens")
    # The first such occurrence is shown, or else the very first.
    places = np.where(running, phrases.starts, tokens.size)
    shown = places[: len(phrases)].copy()
    np.minimum.at(shown, phrases.owners, places[len(phrases) :])
    mid_sentence = shown < tokens.size
    shown = np.where(mid_sentence, shown, phrases.first_words)
    stems, numbers = renumbered(tokens.key_stems.take(tokens.at(spread(shown, lengths)).keys))
    spelt = [" ".join(word) if is_han(word[0]) else word for word in tokens.outline.book.spell(stems)]
    units, text = list(map(spelt.__getitem__, numbers.tolist())), tokens.outline.text
    keys = [" ".join(units[first:end]) for first, end in pairwise(bounds_of(lengths).tolist())]
    spans = zip(tokens.starts[shown].tolist(), tokens.at(shown + lengths - 1).ends.tolist(), strict=True)
    return zip(keys, [text[start:end] for start, end in spans], mid_sentence.tolist(), strict=True)


@dataclass(slots=True)
class _Sum:
    """Of one phrase's uses in one group."""

    documents: int = 0
    chinese: int = 0  # of those documents
    weight: float = 0.0
    chance: float = 0.0
    spellings: dict[tuple[bool, str], int] = field(default_factory=dict)


@dataclass(slots=True)
class _Group:
    documents: int = 0
    chinese: int = 0  # of those documents
    english: int = 0
    weight: float = 0.0
    phrases: defaultdict[str, _Sum] = field(default_factory=lambda: defaultdict(_Sum))


class Tally:
    """The uses of each phrase, in each group and in all."""

    def __init__(
        self, documents: Iterable[Listed], by: str | None, notify: Callable[[Message], None]
    ) -> None:
        self._groups: defaultdict[str, _Group] = defaultdict(_Group)
        self._weights: defaultdict[str, float] = defaultdict(float)
        self._weight = 0.0
        fields, lacking, blank = Counter[str](), 0, 0
        for document in documents:
            fields.update(document.fields)
            lacking += document.groups is None
            blank += document.groups == ()
            self._add(document)
        if not self._groups and blank:
            raise UsageError("keywords.blank_field", name=by)
        if not self._groups and fields:
            raise UsageError("search.unknown_field", name=by, fields=[*sorted(fields), "id"])
        if not self._groups and lacking:
            raise UsageError("keywords.no_fields", name=by)
        if lacking + blank:
            notify(Message("keywords.without_value", name=by, count=lacking + blank))
        if by is not None and len(self._groups) == 1:
            notify(Message("keywords.one_group", name=by, value=next(iter(self._groups))))

    def _add(self, document: Listed) -> None:
        groups = [self._groups[name] for name in document.groups or ()]
        total = 0.0
        chinese = 2 * sum(use[0].isascii() for use in document.uses) < len(document.uses)
        for key, text, mid_sentence, times, chance in document.uses:
            # Both are damped, so that no one document speaks for its group.
            weight, root = math.sqrt(times), math.sqrt(chance)
            total += weight
            self._weights[key] += weight
            for group in groups:
                own = group.phrases[key]
                own.documents += 1
                own.chinese += chinese
                own.weight += weight
                own.chance += root
                own.spellings[mid_sentence, text] = own.spellings.get((mid_sentence, text), 0) + 1
        self._weight += total
        for group in groups:
            group.documents += 1
            group.chinese += chinese
            group.english += bool(document.uses) and not chinese
            group.weight += total

    def keywords(self, n: int | None) -> Iterator[GroupKeywords]:
        for name in sorted(self._groups, key=_numbers_first):
            group = self._groups[name]
            scores = {key: score for key in group.phrases if (score := self._score(group, key)) > 0}
            in_turn = _by_language(group, sorted(scores, key=scores.__getitem__, reverse=True), n)
            best = sorted(in_turn, key=scores.__getitem__, reverse=True)
            found = (_keyword(group.phrases[key], scores[key]) for key in best)
            yield GroupKeywords(name, group.documents, tuple(found))

    def _score(self, group: _Group, key: str) -> float:
        """The phrase's mean damped chance in the group's documents, cut down by its use in the others."""
        own, rest = group.phrases[key], self._weight - group.weight
        score = own.chance / group.documents
        if own.documents == 1 < group.documents:
            score *= _UNSHARED
        if rest > 0:
            here, elsewhere = own.weight / group.weight, (self._weights[key] - own.weight) / rest
            score *= max(0, 1 - elsewhere / here) ** _STRICTNESS
        return round(score, SCORE_DECIMALS)


def _by_language(group: _Group, keys: list[str], n: int | None) -> Iterator[str]:
    """The best n, of which each language has about its share of the documents, while its phrases last."""
    if not (group.chinese and group.english):
        return islice(_unrepeated(keys), n)

    def turns(chinese: bool, documents: int) -> Iterator[tuple[float, str]]:
        own = (k for k in keys if (2 * group.phrases[k].chinese > group.phrases[k].documents) == chinese)
        return (((rank + 0.5) / documents, key) for rank, key in enumerate(_unrepeated(own)))

    merged = heapq.merge(turns(True, group.chinese), turns(False, group.english))
    return islice(_unrepeated(key for _, key in merged), n)


def _keyword(uses: _Sum, score: float) -> GroupKeyword:
    _, text = max(uses.spellings, key=lambda spelling: (spelling[0], uses.spellings[spelling]))
    return GroupKeyword(unwrap(text), score, uses.documents)


def _numbers_first(name: str) -> tuple[float, str]:
    """So that 2 stars come before 10."""
    return float(name) if name.removeprefix("-").replace(".", "", 1).isdecimal() else math.inf, name


def _unrepeated(keys: Iterable[str]) -> Iterator[str]:
    """Those that neither hold nor lie within one before them. 不好吃 does not repeat 好吃."""
    chosen, within_chosen = set[str](), set[str]()
    for key in keys:
        if key in within_chosen:
            continue
        units = key.split()
        starts = [start for start in range(len(units)) if not (start and units[start - 1] in PREFIXES)]
        pieces = {" ".join(units[start:end]) for start in starts for end in range(start + 1, len(units) + 1)}
        if chosen.isdisjoint(pieces):
            chosen.add(key)
            within_chosen |= pieces
            yield key
