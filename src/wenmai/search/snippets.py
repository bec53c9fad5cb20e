"""The few sentences of a document that best show why it matched, with the matches highlighted."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from heapq import nlargest
from itertools import chain
from math import fsum
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import best_first, distinct
from wenmai.core.document import Block, Document, Role, Span
from wenmai.search.marks import Mark, Sought, find_marks, merged
from wenmai.search.results import Hit, SnippetPassage
from wenmai.search.scorers import idf
from wenmai.search.stretches import Stretches, crowded
from wenmai.text.analyzer import Analyzer, Words
from wenmai.text.batch import words_of_each
from wenmai.text.folding import to_codes
from wenmai.text.scripts import FIRST_WIDE
from wenmai.text.wraps import unwrap

Weights: TypeAlias = Mapping[Sought, float]

_SENTENCES = 2
# The most characters of one sentence. Chinese says as much in half the number.
_LONGEST = 200
_PROSE = (Role.PROSE, Role.ABSTRACT)
_NOT_PROSE_WEIGHT = 0.6
# What a word is still worth once an earlier sentence has shown it.
_SHOWN_WEIGHT = 0.1
# The weight of a word's rarity in the library, beside that in the document; and of a word of the title.
_LIBRARY_WEIGHT, _NAME_WEIGHT = 0.3, 0.4
# A sentence shorter than this shows little around its words.
_FULL_LENGTH = 20
# Sentences further apart than this may have another between them.
_LONGEST_BREAK = 1


def with_snippets(
    hits: Sequence[Hit], documents: Sequence[Document], wanted: Sequence[Sequence[Sought]], analyzer: Analyzer
) -> Iterator[Hit]:
    """Each hit with the passages of its document that show what is wanted of it. They are cut together."""
    whole = [document for document in documents if len(document.text) <= _LONGEST_WHOLE]
    cut = iter(words_of_each(analyzer, [*(Document(hit.title) for hit in hits if hit.title), *whole]))
    in_titles = [
        find_marks(next(cut), own) if hit.title else [] for hit, own in zip(hits, wanted, strict=True)
    ]
    for hit, document, own, marks in zip(hits, documents, wanted, in_titles, strict=True):
        words = next(cut) if len(document.text) <= _LONGEST_WHOLE else None
        passages = _best_passages(document, words, own, analyzer, {mark.sought for mark in marks})
        yield replace(hit, snippet=one_line(passages), passages=passages, title_highlights=merged(marks))


def _best_passages(
    document: Document, words: Words | None, wanted: Sequence[Sought], analyzer: Analyzer, named: Set[Sought]
) -> tuple[SnippetPassage, ...]:
    """In reading order. Without a match in the text, they are its first sentences.

    The first holds a phrase, if one is sought. What is `named` is in the title, which is shown anyway.
    """
    if words is None:
        stretches = Stretches(document, _STRETCH)
        needed = [sought for sought in wanted if sought.tokens and sought not in named]
        for place, weights in _likely_stretches(stretches, wanted, named):
            excerpt = stretches.excerpt(place)
            words = analyzer.words(excerpt)
            marks = find_marks(words, wanted)
            if not wanted or any(not needed or mark.sought in needed for mark in marks):
                passages = _passages(excerpt, words, marks, analyzer, named, weights)
                return tuple(_moved(passage, stretches.bounds[place]) for passage in passages)
        words = analyzer.words(document)
    return _passages(document, words, find_marks(words, wanted), analyzer, named)


def _moved(passage: SnippetPassage, offset: int) -> SnippetPassage:
    highlights = tuple(Span(start + offset, end + offset) for start, end in passage.highlights)
    return replace(passage, start=passage.start + offset, end=passage.end + offset, highlights=highlights)


def _passages(
    document: Document,
    words: Words,
    marks: Sequence[Mark],
    analyzer: Analyzer,
    named: Set[Sought],
    weights: Weights | None = None,
) -> tuple[SnippetPassage, ...]:
    text, sentences = document.text, _joined_by_phrases(analyzer.sentences(document), marks)
    starts = [sentence.start for sentence in sentences]
    marked: defaultdict[Block, list[Mark]] = defaultdict(list)
    for mark in marks:
        if (place := bisect_right(starts, mark.start) - 1) >= 0:
            marked[sentences[place]].append(mark)
    if weights is None:
        holding = Counter(sought for own in marked.values() for sought in {mark.sought for mark in own})
        weights = _weights(holding, len(sentences), named)
    title = document.title.split()
    # The title is shown anyway, so it is repeated only if nothing else has the phrase.
    untitled = {s: own for s, own in marked.items() if text[s.start : s.end].split() != title}
    if not any(map(_has_phrase, untitled.values())) and any(map(_has_phrase, marked.values())):
        untitled = dict(marked)
    chosen = _chosen(text, untitled, weights) or [s for s in sentences if s.role in _PROSE][:_SENTENCES]
    if len(chosen) == 1 and chosen[0].end - chosen[0].start < _FULL_LENGTH:
        chosen += sentences[sentences.index(chosen[0]) + 1 :][:1]
    return tuple(
        _passage(text, s, marked[s], words, weights) for s in sorted(chosen or sentences[:_SENTENCES])
    )


def _has_phrase(marks: Iterable[Mark]) -> bool:
    return any(mark.sought.tokens for mark in marks)


def _joined_by_phrases(sentences: list[Block], marks: Sequence[Mark]) -> list[Block]:
    """Sentences that one phrase runs across count as one."""
    if not (phrases := merged(mark for mark in marks if mark.sought.tokens)):
        return sentences
    joined: list[Block] = []
    for sentence in sentences:
        before = bisect_left(phrases, (sentence.start, 0))
        if joined and before and phrases[before - 1].end > sentence.start:
            joined[-1] = joined[-1]._replace(end=sentence.end)
        else:
            joined.append(sentence)
    return joined


def one_line(passages: Sequence[SnippetPassage], around: tuple[str, str] = ("", "")) -> str:
    """The passages with … wherever text is left out, and each highlight between the two marks `around`."""
    line, last = "", None
    for passage in passages:
        if last is None:
            line += "…" * passage.cut_before
        elif last.cut_after or passage.cut_before or passage.start > last.end + _LONGEST_BREAK:
            line += " … "
        elif passage.start > last.end:
            line += " "
        highlights = [Span(start - passage.start, end - passage.start) for start, end in passage.highlights]
        paragraphs = with_marks(passage.text, highlights, around).split("\n\n")
        line, last = line + " ".join(filter(None, map(unwrap, paragraphs))), passage
    return line + "…" * bool(last and last.cut_after)


def with_marks(text: str, spans: Iterable[Span], around: tuple[str, str]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], around[0], text[start:end], around[1]]
        done = end
    return "".join([*pieces, text[done:]])


def _chosen(text: str, marked: dict[Block, list[Mark]], weights: Weights) -> list[Block]:
    """The best sentence and the one that adds most to it, such that the earlier has a phrase if any has."""

    def worth(sentence: Block, shown: Set[Sought] = frozenset()) -> float:
        found = {mark.sought for mark in marked[sentence]}
        weight = fsum(weights[sought] * (_SHOWN_WEIGHT if sought in shown else 1) for sought in found)
        fullness = min(1.0, 0.5 + (sentence.end - sentence.start) / (2 * _FULL_LENGTH))
        return weight * fullness * (1 if sentence.role in _PROSE else _NOT_PROSE_WEIGHT)

    if not marked:
        return []
    openers = {sentence for sentence, marks in marked.items() if _has_phrase(marks)} or set(marked)
    first = min(openers)
    best = max((sentence for sentence in marked if sentence >= first), key=worth)
    said, shown = text[best.start : best.end], {mark.sought for mark in marked[best]}
    others = [s for s in marked if min(s, best) in openers and text[s.start : s.end] != said]
    return [best, *nlargest(1, others, key=lambda sentence: worth(sentence, shown))]


def _passage(text: str, sentence: Block, marks: list[Mark], words: Words, weights: Weights) -> SnippetPassage:
    start, end, _ = sentence
    opening, room = text[start : min(end, start + _LONGEST)], _LONGEST
    if len(opening) > _LONGEST // 2 and 2 * np.count_nonzero(to_codes(opening) >= ord(FIRST_WIDE)) > len(
        opening
    ):
        room //= 2
    phrases = [mark for mark in marks if mark.sought.tokens]
    room = max([room, *(2 * (mark.end - mark.start) for mark in phrases)])
    if end - start > room:
        first = _densest(marks, room * 3 // 4, weights) - room // 4 if marks else start
        if phrases:  # moved no further than it takes to hold one
            first = min(
                (min(max(first, p.end - room), p.start) for p in phrases), key=lambda at: abs(at - first)
            )
        first = max(start, min(first, end - room))
        edges = (
            int(words.starts.searchsorted(first)),
            int(words.ends.searchsorted(first + room, "right")) - 1,
        )
        # Cut between words, unless one word fills the room.
        cut = (
            (int(words.starts[edges[0]]), int(words.ends[edges[1]]))
            if edges[0] <= edges[1]
            else (first, first + room)
        )
        whole = [phrase for phrase in phrases if first <= phrase.start and phrase.end <= first + room]
        cut = min([cut[0], *(p.start for p in whole)]), max([cut[1], *(p.end for p in whole)])
        start, end = start if first == start else cut[0], end if first + room == end else cut[1]
    inside = (Span(max(left, start), min(right, end)) for left, right in merged(marks))
    highlights = tuple(span for span in inside if span.start < span.end)
    return SnippetPassage(start, end, text[start:end], highlights, start > sentence.start, end < sentence.end)


def _densest(marks: list[Mark], room: int, weights: Weights) -> int:
    """Where the stretch starts that holds the greatest weight of different words."""
    starts = [mark.start for mark in marks]
    inside: Counter[Sought] = Counter()
    best, best_weight, taken = starts[0], 0.0, 0
    for mark in marks:
        reach = bisect_left(starts, mark.start + room)
        inside.update(later.sought for later in marks[taken:reach])
        taken = reach
        if (weight := fsum(weights[sought] for sought, count in inside.items() if count)) > best_weight:
            best, best_weight = mark.start, weight
        inside[mark.sought] -= 1
    return best


# Of a long document, only the most promising stretch of about this many characters is analysed.
_STRETCH = 5000
_LONGEST_WHOLE = 3 * _STRETCH
# The words of one sentence lie within about this many characters.
_ROUGH_SENTENCE = 160


def _likely_stretches(
    stretches: Stretches, wanted: Sequence[Sought], named: Set[Sought]
) -> Iterator[tuple[int, Weights]]:
    """By a rough look, the stretch with most of what is sought, and then any others with a phrase."""
    found = [stretches.find(_spelt(sought), expected=False) for sought in wanted]
    if any(
        sought.tokens and not len(places) for sought, places in zip(wanted, found, strict=True)
    ) or not any(map(len, found)):
        found = [stretches.find(_spelt(sought), expected=True) for sought in wanted]
    size = len(stretches.document.text) // _ROUGH_SENTENCE
    holding = (len(distinct(places // _ROUGH_SENTENCE)) for places in found)
    weights = _weights(dict(zip(wanted, holding, strict=True)), size + 1, named)
    promise = stretches.best_within(*crowded(found, list(weights.values()), _ROUGH_SENTENCE))
    phrases = [places.tolist() for sought, places in zip(wanted, found, strict=True) if sought.tokens]
    with_phrase = set(map(stretches.holding, chain.from_iterable(phrases)))
    order = best_first(promise).tolist()
    for place in [place for place in order if place in with_phrase] or order[:1]:
        yield place, weights


def _spelt(sought: Sought) -> Sequence[str]:
    return [sought.what] if isinstance(sought.what, str) else sought.what


def _weights(holding: Mapping[Sought, int], sentences: int, named: Set[Sought]) -> Weights:
    """Rarity in the library chose the document, so the place is chosen by rarity in the document."""
    return {
        sought: (idf(count, sentences) + _LIBRARY_WEIGHT * sought.weight)
        * (_NAME_WEIGHT if sought in named else 1)
        for sought, count in holding.items()
    }
