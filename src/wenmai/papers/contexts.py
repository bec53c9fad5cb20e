"""Citation contexts, the sentences that cite a work: ranked for reading, and cut into words for matching."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from wenmai.core.arrays import Flags, Ints
from wenmai.core.document import Context, Document, Span, TagSide
from wenmai.papers.paper import CitingSentence
from wenmai.papers.results import CitationContext
from wenmai.papers.spelling import YEAR, size, squeeze
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.batch import JoinedWords
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN
from wenmai.text.wordbook import Wordbook

_IN_CLAUSE = 1.5
_OUTSIDE_PROSE = 0.3
_AUTHORITY = 0.25  # for each unit of ln(1 + citations)
_SAME_PAPER = 0.8  # for each better sentence of the same citing paper
_SHORT_SENTENCE, _LONG_SENTENCE = 50, 350  # letters, outside the marks
_REPEAT = 90  # similarity out of 100
_GRAM, _GRAMS_INDEXED, _MOST_RIVALS = 6, 6, 30
_GIVEN_MARK = re.compile(rf"(?<!\d){YEAR}(?=[a-z]?\s?[)）\];；,，])|(?<=[\[［,，])\d{{1,3}}(?=[\]］,，])")


def found_context(
    citing: str, sentence: CitingSentence, places: Container[int], citations: int
) -> CitationContext:
    """A sentence as a context of the work that has these places in the citing paper's list."""
    own = [mark for mark in sentence.marks if any(place in places for place in mark.references)]
    named = {place for mark in sentence.marks for place in mark.references}
    works = len(named) + sum(max(0, mark.works - len(mark.references)) for mark in sentence.marks)
    focus = max((_IN_CLAUSE if mark.in_clause else 1) / math.sqrt(mark.works * works) for mark in own)
    words = size(sentence.text) - sum(mark.end - mark.start for mark in sentence.marks)
    score = focus * _substance(words) * _authority(citations) * (1 if sentence.prose else _OUTSIDE_PROSE)
    return CitationContext(
        citing,
        sentence.start,
        sentence.end,
        sentence.text,
        score,
        citations,
        sentence.before,
        sentence.after,
        sentence.page,
        sentence.section,
        tuple(Span(mark.start, mark.end) for mark in own),
        works,
    )


def given_context(context: Context) -> CitationContext:
    works = max(1, len(_GIVEN_MARK.findall(context.text)))
    score = _substance(size(context.text)) * _authority(context.citations or 0) / works
    return CitationContext(context.citing, None, None, context.text, score, context.citations, works=works)


def _substance(letters: int) -> float:
    return min(1, max(1, letters) / _SHORT_SENTENCE, _LONG_SENTENCE / max(1, letters))


def _authority(citations: int) -> float:
    return 1 + _AUTHORITY * math.log1p(max(0, citations))


def rank_contexts(
    contexts: Iterable[CitationContext],
) -> tuple[tuple[CitationContext, ...], tuple[CitationContext, ...]]:
    """The contexts, best first, and apart from them those that nearly repeat a better one."""
    kept, repeats = [], []
    seen = _Seen()
    taken: Counter[str] = Counter()
    for context in (ordered := sorted(contexts, key=_order)):
        if len(ordered) == 1 or seen.add(_wording(context)):
            score = context.score * _SAME_PAPER ** taken[context.citing]
            kept.append(replace(context, score=round(score, 6)))
            taken[context.citing] += 1
        else:
            repeats.append(replace(context, score=round(context.score, 6)))
    return tuple(sorted(kept, key=_order)), tuple(repeats)


def _order(context: CitationContext) -> tuple[float, str, int, str]:
    return -round(context.score, 6), context.citing, context.start or 0, context.text


def _wording(context: CitationContext) -> str:
    """Without digits, since each paper numbers its references in its own way."""
    return re.sub(r"\d", "", squeeze(context.text[: 4 * _LONG_SENTENCE]))


class _Seen:
    """Sentences, indexed by their alphabetically first n-grams, which near-repeats are likely to share."""

    def __init__(self) -> None:
        self._by_gram: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, wording: str) -> bool:
        """False if a sentence like it is already here."""
        grams = sorted({wording[i : i + _GRAM] for i in range(max(1, len(wording) - _GRAM + 1))})
        lists = [self._by_gram[gram] for gram in grams[:_GRAMS_INDEXED]]
        rivals = {rival for sentences in lists for rival in sentences[-_MOST_RIVALS:]}
        if any(fuzz.ratio(wording, rival, score_cutoff=_REPEAT) for rival in rivals):
            return False
        for sentences in lists:
            sentences.append(wording)
        return True


_NAME = r"\b[A-Z][\w'’-]{1,30}"
_YEAR = r"(?:19|20)\d\d[a-z]?(?![0-9A-Za-z])"
# Looser than the marks that link papers: contexts may come without their reference lists.
_MARK = LazyPattern(
    rf"""{_NAME} (?: ,?\s(?:and|&)\s{_NAME} | ,?\set\.?\sal\.? | \s?等人? )? ,?\s?[(\[（]?\s?{_YEAR}
    | (?<=[(（;；]) [{HAN}、]{{2,9}} [,，]\s?{_YEAR}
    | (?:[{HAN}]{{2,3}}等人?)? [(（]{_YEAR}[)）]
    | (?:{_NAME}(?:\set\.?\sal\.?|\s?等人?)\s? | 文献)? [\[［〔][\d\s,，、~～–－-]{{1,40}}[\]］〕]
    | {_NAME}\set\.?\sal\b"""
)
# Every mark has one of these, which are far quicker to look for.
_PART_OF_A_MARK = LazyPattern(r"19\d\d | 20\d\d | \[ | ［ | 〔 | et\.?\sal")


class CutContexts(NamedTuple):
    """The contexts of some papers, numbered through them all."""

    words: JoinedWords  # with each paper's contexts as one document
    word_contexts: Ints
    in_marks: Flags  # for each word
    works: Ints  # how many each context cites

    def terms_outside_marks(self) -> list[list[str]]:
        """Those of each paper."""
        words = self.words
        kept = np.flatnonzero(~self.in_marks & (words.terms != STOP))
        terms = words.book.spell(words.terms.take(kept))
        return [terms[start:end] for start, end in pairwise(kept.searchsorted(words.word_bounds).tolist())]


def cut_contexts_together(
    papers: Sequence[tuple[Sequence[CitationContext], TagSide | None]],
    analyzer: Analyzer,
    book: Wordbook | None = None,
) -> CutContexts:
    documents = [_as_sentences([context.text for context in own], tag_side) for own, tag_side in papers]
    words = JoinedWords(analyzer, documents, book=book)
    covered, starts, works = bytearray(len(words.text)), [], []
    for (contexts, _), start in zip(papers, words.text_bounds.tolist(), strict=False):
        for context in contexts:
            marks = _marks_in(context.text)
            works.append(max(len(marks), context.works, 1))
            if context.start is not None:
                marks += [(first - context.start, end - context.start) for first, end in context.marks]
            for first, end in marks:
                inside = range(start, start + len(context.text))[max(first, 0) : max(end, 0)]
                covered[inside.start : inside.stop] = b"\1" * len(inside)
            starts.append(start)
            start += len(context.text) + 1
    word_contexts = np.searchsorted(starts, words.starts, "right") - 1
    in_marks = np.frombuffer(covered, np.bool_).take(words.starts)
    return CutContexts(words, word_contexts, in_marks, np.array(works, np.int64))


def _as_sentences(texts: list[str], tag_side: TagSide | None) -> Document:
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    spans = tuple(Span(start, start + len(text)) for start, text in zip(starts, texts, strict=False))
    return Document("\n".join(texts), sentences=spans, tag_side=tag_side)


def _marks_in(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _MARK.compiled.finditer(text)] if _PART_OF_A_MARK.search(text) else []
