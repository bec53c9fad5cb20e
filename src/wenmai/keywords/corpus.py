"""Keywords of many documents at once: what they are about, or what sets each group apart from the rest.

Workers list each document's candidates with their chances, and one process adds the lists up in order.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count, islice, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import (
    SCORE_DECIMALS,
    Flags,
    Floats,
    Ints,
    best_first_within,
    bounds_of,
    renumbered,
    spread,
)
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


class Uses(NamedTuple):
    """One document's phrases, in columns, since workers send back many."""

    keys: list[str]  # Han characters and stems with spaces between, which are the same in every document
    texts: list[str]
    mid_sentence: list[bool]  # whether the text is from there, where a capital means a name
    # Both are damped, so that no one document speaks for its group: the root of each one's count, and of its
    # chance of being a keyword against that of the document's best.
    weights: Floats
    chances: Floats


_NO_USES = Uses([], [], [], np.zeros(0), np.zeros(0))


class Listed(NamedTuple):
    """What adding up needs of one document."""

    groups: tuple[str, ...] | None  # None if it lacks the field
    fields: tuple[str, ...]  # that it has instead
    uses: Uses


def list_uses(analyzer: Analyzer, by: str | None, documents: Sequence[Document]) -> list[Listed]:
    groups = [(WHOLE,) if by is None else _values(document, by) for document in documents]
    grouped = [document for document, own in zip(documents, groups, strict=True) if own]
    uses = chain.from_iterable(
        _uses(WordFeatures(analyzer, own)) for own in long_ones_apart(analyzer, grouped)
    )
    return [
        Listed(own, tuple(document.metadata) if own is None else (), next(uses) if own else _NO_USES)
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


def _uses(tokens: WordFeatures) -> Iterator[Uses]:
    phrases, scores, _ = scored_terms(tokens)
    bounds = phrases.bounds
    order = best_first_within(scores, bounds)
    openings = np.repeat(bounds[:-1], np.diff(bounds))
    # Chances run lower in Chinese and in long texts, which should not lose their say for that.
    scores = scores / np.maximum(scores[order[openings]], _FAINT)
    ranks = np.arange(len(order)) - openings
    kept = np.sort(order[(ranks < _BEST) | (phrases.counts[order] > 1)])
    columns = *_written(phrases.take(kept)), np.sqrt(phrases.counts[kept]), np.sqrt(scores[kept])
    for first, end in pairwise(kept.searchsorted(bounds).tolist()):
        yield Uses._make(column[first:end] for column in columns)


def _written(phrases: Phrases) -> tuple[list[str], list[str], list[bool]]:
    """Each phrase's key, its text, and whether that is from the middle of a sentence."""
    tokens, lengths = phrases.tokens, phrases.lengths
    running = phrases.first.have("running") & ~phrases.first.have("opens")
    # The first such occurrence is shown, or else the very first.
    places = np.where(running, phrases.starts, tokens.size)
    shown = places[: len(phrases)].copy()
    np.minimum.at(shown, phrases.owners, places[len(phrases) :])
    mid_sentence = shown < tokens.size
    shown = np.where(mid_sentence, shown, phrases.first_words)
    stems, numbers = renumbered(tokens.stems_of(tokens.at(spread(shown, lengths)).keys))
    spelt = [" ".join(word) if is_han(word[0]) else word for word in tokens.outline.book.spell(stems)]
    units, text = list(map(spelt.__getitem__, numbers.tolist())), tokens.outline.text
    keys = [" ".join(units[first:end]) for first, end in pairwise(bounds_of(lengths).tolist())]
    spans = zip(tokens.starts[shown].tolist(), tokens.at(shown + lengths - 1).ends.tolist(), strict=True)
    return keys, [text[start:end] for start, end in spans], mid_sentence.tolist()


class _Sums:
    """For each key, some sums. Keys are numbered as they are first met."""

    def __init__(self, count_of_sums: int) -> None:
        self.numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._sums = np.zeros((0, count_of_sums))

    def add(self, keys: list[str], values: Floats) -> list[int]:
        numbers = list(map(self.numbers.__getitem__, keys))
        if (lacking := len(self.numbers) - len(self._sums)) > 0:
            self._sums = np.vstack((self._sums, np.zeros((lacking + len(self._sums) // 2, values.shape[1]))))
        np.add.at(self._sums, np.array(numbers, np.intp), values)  # a document may have a key twice
        return numbers

    def of(self, keys: Iterable[str] | None = None) -> Floats:
        """A row for each sum."""
        if keys is None:
            return self._sums[: len(self.numbers)].T
        return self._sums[np.fromiter(map(self.numbers.__getitem__, keys), np.intp)].T


@dataclass(slots=True)
class _Group:
    documents: int = 0
    chinese: int = 0  # of those documents
    english: int = 0
    weight: float = 0.0
    # Of each phrase: its documents, the Chinese among those, its weight and its chance.
    phrases: _Sums = field(default_factory=lambda: _Sums(4))
    # By the phrase's number, whether the text is from the middle of a sentence, and the text.
    spellings: Counter[tuple[int, bool, str]] = field(default_factory=Counter)


class Tally:
    """The uses of each phrase, in each group and in all."""

    def __init__(
        self, documents: Iterable[Listed], by: str | None, notify: Callable[[Message], None]
    ) -> None:
        self._groups: defaultdict[str, _Group] = defaultdict(_Group)
        self._weights = None if by is None else _Sums(1)  # of each phrase, in all the groups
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
        keys, texts, mid_sentence, weights, chances = document.uses
        chinese, total = (
            2 * sum(map(str.isascii, keys)) < len(keys),
            float(weights.cumsum()[-1]) if keys else 0.0,
        )
        if self._weights:
            self._weights.add(keys, weights[:, None])
        self._weight += total
        values = np.column_stack((np.ones(len(keys)), np.full(len(keys), chinese), weights, chances))
        for group in map(self._groups.__getitem__, document.groups or ()):
            group.spellings.update(zip(group.phrases.add(keys, values), mid_sentence, texts, strict=True))
            group.documents += 1
            group.chinese += chinese
            group.english += bool(keys) and not chinese
            group.weight += total

    def keywords(self, n: int | None) -> Iterator[GroupKeywords]:
        for name in sorted(self._groups, key=_numbers_first):
            group = self._groups[name]
            scores, (documents, chinese, _, _) = self._scores(group), group.phrases.of()
            order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
            in_turn = map(
                group.phrases.numbers.__getitem__, _by_language(group, order, 2 * chinese > documents, n)
            )
            best = sorted(in_turn, key=scores.data.__getitem__, reverse=True)
            texts = _commonest_spellings(group, best)
            found = (
                GroupKeyword(unwrap(texts[own]), float(scores[own]), int(documents[own])) for own in best
            )
            yield GroupKeywords(name, group.documents, tuple(found))

    def _scores(self, group: _Group) -> Floats:
        """Each phrase's mean damped chance in the group's documents, cut down by its use in the others."""
        (documents, _, weights, chances), rest = group.phrases.of(), self._weight - group.weight
        scores = chances / group.documents
        if group.documents > 1:
            scores[documents == 1] *= _UNSHARED
        if self._weights and rest > 0 and len(scores):
            [everywhere] = self._weights.of(group.phrases.numbers)
            scores *= (
                np.maximum(0, 1 - (everywhere - weights) / rest / (weights / group.weight)) ** _STRICTNESS
            )
        return np.asarray(scores.round(SCORE_DECIMALS))


def _by_language(group: _Group, order: Ints, is_chinese: Flags, n: int | None) -> Iterator[str]:
    """The best n, of which each language has about its share of the documents, while its phrases last."""
    key_of = list(group.phrases.numbers).__getitem__
    if not (group.chinese and group.english):
        return islice(_unrepeated(map(key_of, order.data)), n)

    def turns(chinese: bool, documents: int) -> Iterator[tuple[float, str]]:
        own = map(key_of, order[is_chinese[order] == chinese].data)
        return (((rank + 0.5) / documents, key) for rank, key in enumerate(_unrepeated(own)))

    merged = heapq.merge(turns(True, group.chinese), turns(False, group.english))
    return islice(_unrepeated(key for _, key in merged), n)


def _commonest_spellings(group: _Group, phrases: list[int]) -> dict[int, str]:
    """One from the middle of a sentence is preferred, and ties go to the first that was met."""
    is_wanted = map(set(phrases).__contains__, map(itemgetter(0), group.spellings))
    wanted = compress(group.spellings, is_wanted)
    in_order = sorted(wanted, key=lambda own: (own[1], group.spellings[own]), reverse=True)
    return {phrase: text for phrase, _, text in reversed(in_order)}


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
