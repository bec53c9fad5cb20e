"""The best passages across all documents.

The index chooses the documents, a rough look chooses stretches of the long ones, and in those every run of
sentences that fits is scored. Nothing is stored for this, so any length can be asked for.
"""

from bisect import bisect_right
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice
from operator import itemgetter
from typing import Any, Generic, TypeVar

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, best_first, distinct
from wenmai.core.document import Document, Role, Span
from wenmai.index import Postings, phrase_tokens
from wenmai.search.collection import Collection
from wenmai.search.conditions import Conditions
from wenmai.search.evidence import Evidence, PassageCounts
from wenmai.search.marks import Sought, find_marks, merged
from wenmai.search.matching import POSITION_BITS, Occurrences
from wenmai.search.query import Clause, Group, Need, Query, is_excluded
from wenmai.search.results import Hit, SnippetPassage
from wenmai.search.selection import DOCUMENT_WEIGHT, Asked, Binding, FoundPassage, Selection, first_gain
from wenmai.search.snippets import one_line
from wenmai.search.stretches import Stretches, crowded
from wenmai.search.variants import Variants
from wenmai.search.windows import Analysed, Excerpt, Windows, analyse
from wenmai.text.analyzer import Analyzer
from wenmai.text.batch import words_of_each
from wenmai.text.wraps import unwrap

PASSAGE_LENGTH = 500
# How many short documents and stretches are scored, at least; and at most, when too few hold a passage.
_DEPTH, _DEEPEST = 32, 2048
_SHORTEST_STRETCH, _PASSAGES_IN_STRETCH = 3000, 4
# The index chooses among the documents with more passages than this. Of the others, their own rank does.
_FEW_PASSAGES = 2
# The characters of one position in the index, in Chinese and otherwise.
_HAN_POSITION, _WORD_POSITION = 1.1, 6
_CHARACTERS_KEPT = 4_000_000
_CUT_TOGETHER = 32
_Kept = TypeVar("_Kept")


def for_documents(query: Query) -> Query:
    """What a document must meet to hold a passage: an excluded word rules it out only from the title."""
    clauses, groups = (tuple(map(_eased, nodes)) for nodes in (query.clauses, query.groups))
    return replace(query, clauses=clauses, groups=groups)


def _eased(node: Any, excluded: bool = False) -> Any:
    excluded ^= is_excluded(node)
    if isinstance(node, Group):
        return replace(node, members=tuple(_eased(member, excluded) for member in node.members))
    return replace(node, in_title=True) if excluded and isinstance(node, Clause) else node


def passage_hits(
    name: str,
    skipped: int,
    found: Sequence[FoundPassage],
    wanted: Sequence[Sequence[Sought]],
    analyzer: Analyzer,
) -> Iterator[Hit]:
    for first in range(0, len(found), _CUT_TOGETHER):
        stretches = [passage.stretch for passage in found[first : first + _CUT_TOGETHER]]
        # A book may have several passages in one stretch.
        texts = {id(one): (one.excerpt, Document(one.document.title)) for one in stretches}
        each = words_of_each(analyzer, list(chain.from_iterable(texts.values())))
        cut = dict(zip(texts, zip(each[::2], each[1::2], strict=True), strict=True))
        for place, stretch in enumerate(stretches, first):
            marks, in_title = (merged(find_marks(words, wanted[place])) for words in cut[id(stretch)])
            yield _passage_hit(name, skipped + place + 1, found[place], marks, in_title)


def _passage_hit(
    name: str, rank: int, found: FoundPassage, marks: Sequence[Span], in_title: tuple[Span, ...]
) -> Hit:
    stretch, start, end, score, parts, meaning_only = found
    document, offset = stretch.document, stretch.offset
    inside = (Span(max(left + offset, start), min(right + offset, end)) for left, right in marks)
    shown = SnippetPassage(start, end, document.text[start:end], tuple(s for s in inside if s.start < s.end))
    return Hit(
        name,
        rank,
        document.id,
        document.title,
        score,
        one_line([shown]),
        (shown,),
        in_title,
        document.metadata,
        meaning_only=meaning_only or None,
        explanation=parts,
        start=start,
        end=end,
        text=shown.text,
        page=document.page_at(start),
        heading=_heading_at(document, start),
    )


def _heading_at(document: Document, offset: int) -> str:
    for place in reversed(range(bisect_right(document.blocks, offset, key=itemgetter(0)))):
        start, end, role = document.blocks[place]
        if role is Role.HEADING:
            return unwrap(document.text[start:end])
    return ""


class PassageFinder:
    """It remembers the stretches that it analysed last."""

    def __init__(self, collection: Collection, lists: Occurrences, variants: Variants) -> None:
        self._collection, self._lists, self._variants = collection, lists, variants
        self._counts = lru_cache(2)(partial(PassageCounts, lists))
        self._documents = _Recent[Stretches](8 * _CHARACTERS_KEPT)
        self._analysed = _Recent[Analysed](_CHARACTERS_KEPT)

    def best(self, asked: Asked, count: int) -> list[FoundPassage]:
        """The first `count` passages, of which no two overlap."""
        counts = self._counts(asked.length)
        evidence = counts.evidence(asked.terms)
        depth, scored = _DEPTH, 0
        while depth < 2 * count:
            depth *= 2
        found: list[FoundPassage] = []
        conditions = Conditions(self._collection, self._lists, self._variants)
        while len(stretches := self._candidates(asked, evidence, depth)) > scored:
            windows = Windows(self._lists.index, stretches)
            binding = Binding(windows, self._lists, asked.query, conditions)
            passages = Selection(windows, counts, evidence, binding, asked).winners()
            found = list(islice(_unlike(passages) if asked.collapse else passages, count))
            if len(found) == count or depth >= _DEEPEST:
                break
            depth, scored = depth * 4, len(stretches)
        return found

    def rarity(self, held: Postings, length: int) -> float:
        """A word's IDF among passages of this length, even if none has it."""
        return self._counts(length).rarity_if_any(held)

    def _candidates(self, asked: Asked, evidence: Sequence[Evidence], depth: int) -> list[Analysed]:
        """In the order of their documents' ids, and then in reading order."""
        passages = self._counts(asked.length).per_document
        crowds = self._crowds(asked, evidence, depth)
        wanted = Counter(crowds)
        for place, hit in enumerate(asked.ranking.best(depth)):
            if not crowds or passages[hit.number] <= _FEW_PASSAGES or place < depth // 8:
                wanted[hit.number] += 1 if crowds else max(1, depth // (4 * place + 1))
        chosen = {
            (number, place)
            for number, count in wanted.items()
            for place in self._promising(number, asked, evidence, count)
        }
        for number, offset in asked.meaning.candidates(depth) if asked.meaning else ():
            chosen.add((number, self._stretches(number, asked.length).holding(offset)))
        return sorted(
            self._analysed_stretches(sorted(chosen), asked.length),
            key=lambda stretch: (stretch.document.id, stretch.offset),
        )

    def _crowds(self, asked: Asked, evidence: Sequence[Evidence], depth: int) -> list[int]:
        """By the index, the long document that has each of the `depth` windows with most of the query."""
        counts, ranking = self._counts(asked.length), asked.ranking
        is_long = ranking.matches & (counts.per_document > _FEW_PASSAGES)
        words = _roughly(evidence)
        if not words or not is_long.any():
            return []
        every = (one.places(self._lists) for one in words)
        places = [of_one[is_long[of_one >> POSITION_BITS]] for of_one in every]
        is_han = 2 * sum(one.kind == "spelling" for one in words) > len(words)
        width = asked.length / (_HAN_POSITION if is_han else _WORD_POSITION)
        # A power of two divides every document's first place, so no window depends on the numbering.
        found, scores = crowded(places, [one.weight for one in words], 2 ** round(np.log2(max(width, 2))))
        numbers = found >> POSITION_BITS
        scores = (scores + DOCUMENT_WEIGHT * ranking.scores[numbers]).round(SCORE_DECIMALS)
        if len(scores) > depth:
            last = np.partition(scores, -depth)[-depth]
            above, tied = numbers[scores > last], numbers[scores == last]
            room, windows = depth - len(above), Counter(tied.tolist())
            firsts = self._collection.first_by_id(distinct(tied), room)
            return [
                *above.tolist(),
                *(n for n in firsts for _ in range(min(windows[n], room // len(firsts)))),
            ]
        return [*numbers.tolist()]

    def _promising(self, number: int, asked: Asked, evidence: Sequence[Evidence], count: int) -> list[int]:
        """The places of about `count` of a document's stretches."""
        stretches, count = self._stretches(number, asked.length), count + 1
        if len(stretches) <= count + 1:
            return list(range(len(stretches)))
        counts, numbers = self._counts(asked.length), np.array([number])
        held = [one for one in evidence if one.held is not None and number in one.held.documents]
        places, weights = [], []
        for one in _roughly(held):
            found = [stretches.find([word.term], expected=len(one.words) == 1) for word in one.words]
            places.append(np.sort(np.concatenate(found)))
            weights.append(one.weight * float(first_gain(counts.background(one, numbers), 1.0)[0]))
        may_match = np.ones(len(stretches), np.bool_)
        for clause in asked.query.clauses:
            if clause.need is Need.REQUIRED and not clause.in_title:
                tokens = phrase_tokens(clause.text, self._collection.analyzer)
                places.append(seen := stretches.find([term for _, term, _ in tokens], expected=True))
                weights.append(sum(weights) + 1)
                indexed = np.count_nonzero(self._lists.of_phrase(tokens) >> POSITION_BITS == number)
                if clause.quoted and len(seen) >= indexed > 0:  # the look has missed none
                    may_match &= stretches.best_within(seen, np.ones(len(seen))) > 0
        promise = stretches.best_within(*crowded(places, weights, asked.length))
        order = best_first(promise)
        return [*order[may_match[order]][:count].tolist()]

    def _stretches(self, number: int, length: int) -> Stretches:
        size = max(_SHORTEST_STRETCH, _PASSAGES_IN_STRETCH * length)
        if (found := self._documents.get((number, size))) is None:
            (document,) = self._collection.documents([number])
            self._documents.put((number, size), found := Stretches(document, size), len(document.text))
        return found

    def _analysed_stretches(self, chosen: Sequence[tuple[int, int]], length: int) -> Iterator[Analysed]:
        """Of these documents' numbers, the stretches at these places."""
        missing = []
        for number, place in chosen:
            if found := self._analysed.get((number, place, length)):
                yield found
            else:
                missing.append((number, place))
        for first in range(0, len(missing), _CUT_TOGETHER):
            some, excerpts = missing[first : first + _CUT_TOGETHER], []
            for number, place in some:
                stretches = self._stretches(number, length)
                excerpts.append(
                    Excerpt(number, stretches.document, stretches.bounds[place], stretches.excerpt(place))
                )
            for key, found in zip(some, analyse(excerpts, length, self._collection.analyzer), strict=True):
                self._analysed.put(
                    (*key, length), found, len(found.excerpt.text) + len(found.document.text) // 64
                )
                yield found


class _Recent(Generic[_Kept]):
    """The things last used, up to a number of characters."""

    _OVERHEAD = 500

    def __init__(self, room: int) -> None:
        self._room = room
        self._kept: OrderedDict[Hashable, tuple[_Kept, int]] = OrderedDict()

    def get(self, key: Hashable) -> _Kept | None:
        if (entry := self._kept.pop(key, None)) is None:
            return None
        self._kept[key] = entry
        return entry[0]

    def put(self, key: Hashable, thing: _Kept, size: int) -> None:
        if key in self._kept:  # another thread was quicker
            return
        self._room -= size + self._OVERHEAD
        while self._room < 0 and self._kept:
            self._room += self._kept.popitem(last=False)[1][1] + self._OVERHEAD
        self._kept[key] = thing, size


def _roughly(evidence: Sequence[Evidence]) -> list[Evidence]:
    """One entry for each word, with about its whole weight; or the characters, if there is no word."""
    spelt = {one.term for one in evidence if one.kind == "spelling"}
    words = [
        one._replace(weight=one.weight * 4) if one.kind == "spelling" else one
        for one in evidence
        if one.phrases or one.kind == "spelling" or (one.kind == "word" and one.term not in spelt)
    ]
    return words or [one for one in evidence if one.kind == "character"]


def _unlike(passages: Iterator[FoundPassage]) -> Iterator[FoundPassage]:
    seen = set()
    for passage in passages:
        text = "".join(passage.stretch.document.text[passage.start : passage.end].casefold().split())
        if text not in seen:
            seen.add(text)
            yield passage
