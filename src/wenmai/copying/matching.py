"""Find the passages that documents share with a source: verbatim, lightly edited or reworded.

`Matcher` indexes the checked documents, and gives their passages source by source, then by document and
offset. One source's passages never overlap in a document; different sources' may. Excluded text matches
nothing, but a passage may reach across it, so subtract the excluded spans when counting.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, pairwise, repeat
from math import inf

from wenmai.copying.alignment import (
    SHORTEST_SENTENCE,
    Alignment,
    align,
    refine_edges,
    shared_in_any_order,
    verbatim_runs,
)
from wenmai.copying.counting import merged, outside
from wenmai.copying.meaning import Chain, MeaningIndex
from wenmai.copying.prepared import (
    SENTENCE_END,
    PreparedText,
    prepare,
    prepare_each,
    sentence_starts,
    span_of,
)
from wenmai.copying.seeds import Seed, SeedIndex
from wenmai.copying.subject import LEAST_EVIDENCE, Candidate, Doubts, Subjects
from wenmai.core.arrays import Ints
from wenmai.core.document import Document, Span
from wenmai.runtime.parallel import Jobs, map_batches
from wenmai.text.folding import from_codes
from wenmai.text.sentences import split_sentences
from wenmai.text.structure.wording import plain

# The comparison is quadratic, so longer sides are compared in chunks, cut at an anchor that both have.
_CHUNK = 8000
_ANCHOR, _ANCHORS_TRIED = 6, 50
_CODE_POINTS = 0x110000


def _similarity(document: PreparedText, source: PreparedText, match: Alignment) -> float:
    """1 if the letters are the same, or else the share of units in a longest common subsequence."""
    ours, theirs = (
        document.letters[match.start : match.end],
        source.letters[match.source_start : match.source_end],
    )
    if ours.tobytes() == theirs.tobytes():
        return 1.0
    first = _as_string(document, match.start, match.end)
    second = _as_string(source, match.source_start, match.source_end)
    return min(round(2 * _common(first, second) / max(1, len(first) + len(second)), 4), 0.9999)


def _as_string(side: PreparedText, start: int, end: int) -> str:
    """One character for each unit."""
    return from_codes(side.units[side.unit_at(start) : side.unit_at(end)] % _CODE_POINTS)


def _common(first: str, second: str) -> int:
    from rapidfuzz.distance import LCSseq

    if min(len(first), len(second)) <= _CHUNK:
        return int(LCSseq.similarity(first, second))
    cut, other_cut = len(first) // 2, len(second) // 2
    for place in range(cut, cut + _ANCHOR * _ANCHORS_TRIED, _ANCHOR):
        anchor, reach = first[place : place + _ANCHOR], len(second) // 4
        after = second.find(anchor, other_cut, other_cut + reach)
        before = second.rfind(anchor, other_cut - reach, other_cut + _ANCHOR)
        if found := [at for at in (before, after) if at >= 0]:
            cut, other_cut = place, min(found, key=lambda at: abs(at - len(second) // 2))
            break
    return _common(first[:cut], second[:other_cut]) + _common(first[cut:], second[other_cut:])


# Sentences that every thesis has in much the same words: its outline, and its thanks.
_STOCK = re.compile(
    r"""第\ ?[一二三四五六七八九十\d]{1,2}\ ?(?:章|节|部分)[,:]?.{0,12}?
        (?:介绍|阐述|分析|总结|讨论|描述|提出|给出|绪论|结论|综述|展望|说明)
    | (?:本文|全文|论文).{0,8}(?:分为.{1,3}(?:章|部分)|(?:结构|组织|安排)如下)
    | 基金.{0,30}资助 | (?:感谢|感激).{0,20}(?:导师|老师|教授|同学|父母|家人|评审|审稿|支持|帮助)
    | (?:致以|表示).{0,8}(?:谢意|感谢|敬意) | 悉心指导
    | \b(?:section|chapter)\ \w{1,5},?\ (?:we\ |then\ )?
        (?:present|describ|discuss|introduc|review|conclud|report|summari|outlin|give)
    | \b(?:is|are)\ (?:organi[sz]ed|structured)\ as\ follows | \bconclude\ in\ (?:section|chapter)
    | \b(?:work|research|study)\ (?:was|is|has\ been)\ (?:\w+\ )?(?:supported|funded)
    | \b(?:we|i|authors?)\ (?:also\ )?(?:(?:would|wish)\ (?:also\ )?(?:like\ )?to\ )?thank\b
    | \b(?:am|are)\ (?:\w+\ )?(?:grateful|indebted)""",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_STOCK_SENTENCE = 400


def is_stock(text: str) -> bool:
    """Whether two thirds of a passage are stock sentences."""
    if not _STOCK.search(plain(text)):
        return False
    sentences = [plain(text[start:end]) for start, end in split_sentences(text)]
    stock = sum(len(one) for one in sentences if len(one) <= _LONGEST_STOCK_SENTENCE and _STOCK.search(one))
    return 3 * stock >= 2 * sum(map(len, sentences))


# In nats: what a match must have earned for its edges to be worth refining.
_PROMISING = 35.0
# In Han characters: the shortest passage that is nearly exact but no whole sentence, and the shortest other.
_SHORTEST_RUN, _SHORTEST_REWORDED = 25, 30
_VERBATIM, _NEARLY_EXACT, _EDITED = 0.995, 0.85, 0.7


class Kind(StrEnum):
    VERBATIM = "verbatim"
    EDITED = "edited"
    REWORDED = "reworded"
    PARAPHRASED = "paraphrased"
    TRANSLATED = "translated"


# The others are found only by meaning.
KINDS_OF_WORDING = (Kind.VERBATIM, Kind.EDITED, Kind.REWORDED)


@dataclass(frozen=True, slots=True)
class MatchedPassage:
    document: int  # its position among the checked documents
    start: int
    end: int
    source: str  # the source's id
    source_document: int | None  # its position, if it is one of the checked documents
    source_start: int
    source_end: int
    source_text: str
    source_page: int | None
    kind: Kind
    similarity: float  # from 0 to 1


def _passages_of(
    number: int,
    document: PreparedText,
    source: PreparedText,
    source_number: int | None,
    kept: list[Candidate],
) -> Iterator[MatchedPassage]:
    taken = 0
    for match, similarity, _ in kept:
        start, end = span_of(document, match.start, match.end)
        source_start, source_end = span_of(source, match.source_start, match.source_end)
        source_text = source.text[source_start:source_end]
        # Two outlines or two votes of thanks are alike by convention, unless their wording is close.
        if end <= taken or (
            similarity < _EDITED and is_stock(document.text[start:end]) and is_stock(source_text)
        ):
            continue
        start, taken = max(start, taken), end
        yield MatchedPassage(
            number,
            start,
            end,
            source.id,
            source_number,
            source_start,
            source_end,
            source_text,
            source.page_at(source_start),
            Kind.VERBATIM
            if similarity >= _VERBATIM
            else Kind.EDITED
            if similarity >= _EDITED
            else Kind.REWORDED,
            similarity,
        )


def _with_chains(
    number: int,
    document: PreparedText,
    source: PreparedText,
    source_number: int | None,
    chains: Sequence[Chain],
    found: Sequence[MatchedPassage],
) -> list[MatchedPassage]:
    """One document's passages, and what only meaning shows. Shared wording is the better evidence."""
    # The names and figures that a translation keeps can pass for a rewording.
    translations = [(c.pairs[0].span.start, c.pairs[-1].span.end) for c in chains if c.translated]
    passages = [p for p in found if p.kind is not Kind.REWORDED or any(outside(p.start, p.end, translations))]
    taken = [Span(passage.start, passage.end) for passage in passages]
    for pairs, translated in (part for whole in chains for part in whole.outside(taken)):
        start, end = pairs[0].span.start, pairs[-1].span.end
        source_start, source_end = pairs[0].source_span.start, pairs[-1].source_span.end
        source_text = source.text[source_start:source_end]
        if not (is_stock(document.text[start:end]) and is_stock(source_text)):
            kind = Kind.TRANSLATED if translated else Kind.PARAPHRASED
            cosine = round(min(sum(pair.cosine for pair in pairs) / len(pairs), 1), 4)
            there = source_start, source_end, source_text, source.page_at(source_start)
            passages.append(
                MatchedPassage(number, start, end, source.id, source_number, *there, kind, cosine)
            )
    return sorted(passages, key=lambda passage: passage.start)


def _candidates(document: PreparedText, source: PreparedText, matches: list[Alignment]) -> list[Candidate]:
    return [judged for match in matches if (judged := _judged(document, source, match))]


def _judged(document: PreparedText, source: PreparedText, match: Alignment) -> Candidate | None:
    """The match as it is reported, or None if chance could explain it."""
    similarity = _similarity(document, source, match)
    nearly_exact = similarity >= _NEARLY_EXACT and _stands_alone(document, source, match)
    if nearly_exact and (similarity == 1 or _is_whole(document, source, match)):
        return Candidate(match, similarity, inf)
    if not nearly_exact and match.score < _PROMISING and _evidence(document, source, match) < _PROMISING:
        return None
    refined = refine_edges(document, source, match)
    if not nearly_exact and document.size(refined.start, refined.end) < _SHORTEST_REWORDED:
        return None
    evidence = inf if nearly_exact else _evidence(document, source, refined)
    if evidence < LEAST_EVIDENCE:
        return None
    return Candidate(
        refined, similarity if refined == match else _similarity(document, source, refined), evidence
    )


def _evidence(document: PreparedText, source: PreparedText, match: Alignment) -> float:
    return match.score + max(0.0, shared_in_any_order(document, source, match))


def _stands_alone(document: PreparedText, source: PreparedText, match: Alignment) -> bool:
    """Whether it is too long for a set phrase, or a whole sentence, or the whole of both texts."""
    size = document.size(match.start, match.end)
    if size >= _SHORTEST_RUN or _is_whole(document, source, match):
        return True
    first, last = document.unit_at(match.start), document.unit_at(match.end)
    return size >= SHORTEST_SENTENCE and {first, last} <= set(sentence_starts(document, first, last))


def _is_whole(document: PreparedText, source: PreparedText, match: Alignment) -> bool:
    return match[:4] == (0, len(document.letters), 0, len(source.letters))


# A classmate may share text with all the others, so fewer of them make a batch.
_DEARER = 8


class Matcher:
    """Holds only the checked documents, so memory does not grow with the archive."""

    def __init__(self, checked: Sequence[PreparedText], meanings: MeaningIndex | None = None) -> None:
        self.checked, self._meanings = tuple(checked), meanings
        self.index = SeedIndex(self.checked)
        self._subjects = Subjects(self.checked, self.index)

    def passages_from(
        self, source: PreparedText | Document, skip: Container[int] = ()
    ) -> list[MatchedPassage]:
        """What the checked documents share with one source, except those whose numbers are in `skip`."""
        return self.passages_from_each([source], [skip])[0]

    def passages_from_each(
        self, sources: Sequence[PreparedText | Document], skips: Iterable[Container[int]] = repeat(())
    ) -> list[list[MatchedPassage]]:
        texts = [source if isinstance(source, PreparedText) else prepare(source) for source in sources]
        return list(map(self._passages, texts, repeat(None), self.index.seeds(texts), skips))

    def against(self, archive: Iterable[PreparedText | Document], jobs: Jobs = 1) -> Iterator[MatchedPassage]:
        found = map_batches(
            self.passages_from_each, archive, jobs=jobs, weight=lambda source: len(source.text)
        )
        return chain.from_iterable(found)

    def among(
        self, jobs: Jobs = 1, report: Callable[[float], None] = lambda _: None
    ) -> Iterator[MatchedPassage]:
        """What the checked documents share with each other, in both directions.

        Text that very many share is given with only a few of them as its sources.
        """
        numbers = range(len(self.checked))
        found = map_batches(
            self._from_checked, numbers, jobs=jobs, weight=lambda n: _DEARER * len(self.checked[n].text)
        )
        for done, passages in enumerate(found, 1):
            yield from passages
            report(done / len(numbers))

    def widely_shared(self, number: int) -> Ints:
        """Offsets in a document, in order, at which too many others have its text for all to be sources."""
        document = self.checked[number]
        return document.places.take(document.bounds[:-1][self.index.is_widely_shared(number)])

    def _from_checked(self, numbers: Sequence[int]) -> list[list[MatchedPassage]]:
        texts = [self.checked[number] for number in numbers]
        return list(map(self._passages, texts, numbers, self.index.seeds(texts, numbers), repeat(())))

    def _passages(
        self,
        source: PreparedText,
        source_number: int | None,
        seeds: dict[int, list[Seed]],
        skip: Container[int],
    ) -> list[MatchedPassage]:
        if not seeds and not self._meanings:
            return []
        candidates = {
            number: _candidates(self.checked[number], source, align(self.checked[number], source, own))
            for number, own in seeds.items()
            if number not in skip
        }
        doubts = Doubts(self._subjects, source, source_number, candidates)
        found: dict[int, list[MatchedPassage]] = {}
        for number, own in candidates.items():
            document, kept = self.checked[number], []
            for candidate in own:
                if doubts.overcome_by(number, candidate):
                    kept.append(candidate)
                else:  # a copied sentence is not excused by the honest text that the match grew over
                    runs = verbatim_runs(document, source, candidate.match, seeds[number])
                    kept += [run for run in _candidates(document, source, runs) if run.evidence == inf]
            found[number] = list(_passages_of(number, document, source, source_number, kept))
        for number, chains in self._meanings.chains(source, source_number) if self._meanings else ():
            if number not in skip:
                sides = number, self.checked[number], source, source_number
                found[number] = _with_chains(*sides, chains, found.get(number, ()))
        return [passage for number in sorted(found) for passage in found[number]]


_LINE_END = re.compile("\n")
# In percent: how alike a line or sentence must be to one of the template's.
_LEAST_SIMILARITY = 75
# In Han characters: the shortest line of the template that counts as the label of a filled-in blank.
_SHORTEST_LABEL = 4


class Template:
    """Text that every document was given. Picklable."""

    def __init__(self, documents: Iterable[Document | str]) -> None:
        self._sources = [
            prepare(document if isinstance(document, str) else document.text) for document in documents
        ]
        segments = {
            letters: s.size(start, end) for s in self._sources for start, end, letters in _segments(s)
        }
        self._segments = sorted(segments)
        self._labels = tuple(
            segment for segment in self._segments[::-1] if segments[segment] >= _SHORTEST_LABEL
        )

    def spans_in(self, document: Document | str) -> list[Span]:
        """In order, and apart from each other."""
        return self.spans_in_each([Document(document) if isinstance(document, str) else document])[0]

    def spans_in_each(self, documents: Sequence[Document]) -> list[list[Span]]:
        return list(map(self._spans, prepare_each(documents))) if self._sources else [[] for _ in documents]

    def _spans(self, document: PreparedText) -> list[Span]:
        """Each document is matched alone, so that no classmate's text changes what is taken for template."""
        passages = Matcher([document]).against(self._sources)
        spans = [Span(p.start, p.end) for p in passages if p.kind != Kind.REWORDED]
        return merged([*spans, *self._short_spans(document)])

    def _short_spans(self, document: PreparedText) -> Iterator[Span]:
        """Text too short to be a passage counts where it makes up a line or a sentence, or begins one."""
        from rapidfuzz import fuzz, process

        for start, end, letters in _segments(document):
            if process.extractOne(letters, self._segments, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY):
                yield span_of(document, start, end)
            elif letters.startswith(self._labels):
                yield span_of(document, start, start + len(next(filter(letters.startswith, self._labels))))


def _segments(document: PreparedText) -> Iterator[tuple[int, int, str]]:
    """The letters of each sentence, whole and as line ends divide it."""
    letters = from_codes(document.letters)
    sentences, lines = (
        {0, len(letters), *(document.letter_at(stop.end()) for stop in pattern.finditer(document.text))}
        for pattern in (SENTENCE_END, _LINE_END)
    )
    for start, end in {*pairwise(sorted(sentences)), *pairwise(sorted(sentences | lines))}:
        yield start, end, letters[start:end]
