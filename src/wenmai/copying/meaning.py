"""Passages that share no wording with their source: translations, and paraphrases in wholly new words.

Each sentence is paired with the source's nearest by a model. Writers on one subject have near sentences
too, but not in one order, so only a chain of pairs that advance together on both sides is a passage.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wenmai.copying.counting import inside
from wenmai.copying.prepared import FIRST_HAN, PreparedText
from wenmai.core.arrays import Flags, Floats, Ints, bounds_of
from wenmai.core.document import Role, Span
from wenmai.text.analyzer import default_analyzer
from wenmai.text.wraps import unwrap
from wenmai.vectors.quantised import Codes, cosine_table, quantise

if TYPE_CHECKING:
    from wenmai.vectors.embeddings import SentenceModel

_SHORTEST_SENTENCE = 4  # in Han characters; "Yes." is near too many others
_NOT_PROSE = (Role.CODE, Role.FORMULA, Role.TABLE, Role.LINK, Role.ROSTER)
_CELLS_AT_ONCE = 1 << 22
# The least cosine of a pair, and the most sentences that a chain passes over between two.
_NEAR, _SKIPPED = 0.5, 2
# A pair earns its cosine above this, in full for a sentence of so many Han characters.
_CHANCE, _FULL_SENTENCE = 0.45, 12
_CLOSE, _CLOSE_BONUS = 0.84, 2  # honest writers seldom come closer, however narrow their subject
_LIKE_LENGTH = 0.8  # a sentence keeps about its length in another language
_SKIP_COST, _SPLIT_SHARE = 0.15, 0.2
# A sentence is paired with its nearest two. The next few show how near chance comes.
_TRIED, _RIVALS = 2, 3
# What a chain must earn across languages, and within one, where honest writers come closer.
_LEAST_TRANSLATED, _LEAST_PARAPHRASED = 0.68, 1.1


class Sentences(NamedTuple):
    """Those of a text that are checked."""

    starts: Ints
    ends: Ints
    sizes: Floats  # in Han characters
    chinese: Flags
    codes: Codes

    def span(self, place: int) -> Span:
        return Span(int(self.starts[place]), int(self.ends[place]))


class SentencePair(NamedTuple):
    span: Span
    source_span: Span
    cosine: float


class Chain(NamedTuple):
    pairs: tuple[SentencePair, ...]
    translated: bool

    def outside(self, spans: Sequence[Span]) -> Iterator["Chain"]:
        """Its stretches that touch none of the spans."""
        start = 0
        for end, pair in enumerate(self.pairs):
            reach = self.pairs[end - 1].span.end if end else pair.span.start
            if any(inside(min(reach, pair.span.start), pair.span.end, spans)):
                if start < end:
                    yield self._replace(pairs=self.pairs[start:end])
                start = end + any(inside(*pair.span, spans))
        if start < len(self.pairs):
            yield self._replace(pairs=self.pairs[start:])


def embed_sentences(model: "SentenceModel", text: PreparedText) -> Sentences:
    spans, sizes, chinese = [], [], []
    for start, end, role in default_analyzer().sentences(text.text):
        first, last = text.letter_at(start), text.letter_at(end)
        if role not in _NOT_PROSE and (size := text.size(first, last)) >= _SHORTEST_SENTENCE:
            chinese.append(2 * np.count_nonzero(text.letters[first:last] >= FIRST_HAN) > size)
            spans.append((start, end))
            sizes.append(size)
    vectors = model.encode(
        [unwrap(text.text[slice(*span)]).encode(errors="replace").decode() for span in spans]
    )
    starts, ends = np.array(spans, np.intp).reshape(-1, 2).T
    return Sentences(starts, ends, np.array(sizes), np.array(chinese, np.bool_), quantise(vectors))


class MeaningIndex:
    """The sentences of the checked documents. Picklable."""

    def __init__(self, model: "SentenceModel", sentences: Iterable[Sentences]) -> None:
        self._model, self._sentences = model, list(sentences)
        self._bounds = bounds_of(len(own.starts) for own in self._sentences)
        self._all = Sentences(*map(np.concatenate, zip(*self._sentences, strict=True)))

    def chains(self, source: PreparedText, source_number: int | None) -> Iterator[tuple[int, list[Chain]]]:
        """Each document's number and chains. `source_number` is the source's, if it is one."""
        theirs = (
            embed_sentences(self._model, source) if source_number is None else self._sentences[source_number]
        )
        if not len(theirs.starts) or not len(self._all.starts):
            return
        found = _candidates(self._all, theirs)
        bounds = found.rows.searchsorted(self._bounds)
        for number in np.flatnonzero(np.diff(bounds) > 1).tolist():
            if number != source_number:
                rows, *rest = (part[bounds[number] : bounds[number + 1]] for part in found)
                own = zip(
                    (rows - self._bounds[number]).tolist(), *(part.tolist() for part in rest), strict=True
                )
                if chains := _chains(self._sentences[number], theirs, own):
                    yield number, chains


class _Link(NamedTuple):
    """The best chain that ends in a pair of sentences."""

    score: float
    row: int
    column: int
    cosine: float
    before: "_Link | None"


def _chains(
    ours: Sentences, theirs: Sentences, candidates: Iterable[tuple[int, int, float, float]]
) -> list[Chain]:
    """In the document's order, and apart from each other in it."""
    chains, taken = [], np.zeros(len(ours.starts), np.bool_)
    for last in sorted(_links(candidates), key=lambda link: -link.score):
        if last.score < _LEAST_TRANSLATED:
            break
        if taken[last.row]:
            continue
        links = [last]
        while links[-1].before and not taken[links[-1].before.row : links[-1].row].any():
            links.append(links[-1].before)
        links.reverse()
        score = last.score - (links[0].before.score if links[0].before else 0)
        rows, columns = [link.row for link in links], [link.column for link in links]
        translated = bool(2 * np.count_nonzero(ours.chinese[rows] != theirs.chinese[columns]) > len(links))
        advances = rows[0] < rows[-1] and columns[0] < columns[-1]  # one sentence may be a commonplace
        if advances and score >= (_LEAST_TRANSLATED if translated else _LEAST_PARAPHRASED):
            taken[rows[0] : rows[-1] + 1] = True
            pairs = tuple(
                SentencePair(ours.span(link.row), theirs.span(link.column), link.cosine) for link in links
            )
            chains.append(Chain(pairs, translated))
    return sorted(chains)


def _links(candidates: Iterable[tuple[int, int, float, float]]) -> Iterator[_Link]:
    """One sentence may have become two, so a chain may stay on either side, but earns less for it."""
    recent: list[_Link] = []
    for row, nearest in groupby(candidates, itemgetter(0)):
        recent = [link for link in recent if row - link.row <= 1 + _SKIPPED]
        for _, column, cosine, gain in nearest:
            best = _Link(gain, row, column, cosine, None)
            for link in recent:
                down, across = row - link.row, column - link.column
                if 0 <= across <= 1 + _SKIPPED:
                    earned = gain if down and across else gain * _SPLIT_SHARE
                    score = link.score + earned - _SKIP_COST * (max(down, across, 1) - 1)
                    if score > best.score:
                        best = _Link(score, row, column, cosine, link)
            if best.score > 0:
                recent.append(best)
                yield best


class _Candidates(NamedTuple):
    """In order, sentences with their few nearest."""

    rows: Ints
    columns: Ints
    cosines: Floats
    gains: Floats  # what each pair earns


def _candidates(ours: Sentences, theirs: Sentences) -> _Candidates:
    rows, nearest, cosines = map(np.concatenate, zip(*_nearest(ours.codes, theirs.codes), strict=True))
    # On one subject many sentences are near, and being near says less.
    chance = np.maximum(_CHANCE, cosines[:, _TRIED:].sum(axis=1) / _RIVALS)
    places, ranks = np.nonzero(cosines[:, :_TRIED] >= _NEAR)
    rows, columns, cosines = rows[places], nearest[places, ranks], cosines[places, ranks]
    shorter, longer = np.sort((ours.sizes[rows], theirs.sizes[columns]), axis=0)
    weights = np.sqrt(np.minimum(shorter / _FULL_SENTENCE, 1)) * np.minimum(
        shorter / longer / _LIKE_LENGTH, 1
    )
    gains = (cosines - chance[places] + _CLOSE_BONUS * np.maximum(cosines - _CLOSE, 0)) * weights
    order = np.lexsort((columns, rows))
    return _Candidates(rows[order], columns[order], cosines[order], gains[order])


def _nearest(ours: Codes, theirs: Codes) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Some at a time, the rows that have a near column, with their nearest columns and those cosines."""
    step, wanted = max(1, _CELLS_AT_ONCE // len(theirs)), min(_TRIED + _RIVALS, len(theirs))
    for first in range(0, len(ours), step):
        table = cosine_table(ours[first : first + step], theirs)
        rows = np.flatnonzero(table.max(axis=1) >= _NEAR)
        table, each = table[rows], np.arange(len(rows))
        columns, cosines = np.empty((len(rows), wanted), np.intp), np.empty((len(rows), wanted))
        for rank in range(wanted):  # much quicker than sorting, and ties still go to the earlier
            columns[:, rank] = best = table.argmax(axis=1)
            cosines[:, rank], table[each, best] = table[each, best], -np.inf
        yield first + rows, columns, cosines
