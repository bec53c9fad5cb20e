"""What the workbench adds to the stages: a table of the best pairs, and the words that a pair shares."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise, starmap
from typing import Literal

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.core.document import Document, Span
from wenmai.similarity.comparison import SharedTerm, shared_terms
from wenmai.similarity.corpus import counted_terms, keeps_own_words, words_of
from wenmai.similarity.features import CHARACTER_MARK
from wenmai.similarity.pairs import Bar, PairBlock, rounded
from wenmai.similarity.scores import Cells, Shares
from wenmai.similarity.spellings import Spellings, shared_spellings
from wenmai.text.analyzer import STOP, Analyzer, Words

SortKey = Literal["number", "a", "b", "score"]


@dataclass(frozen=True, eq=False)
class PairTable:
    """Pairs to be read in any order. They are held best first, so pair number `n` is at place `n - 1`."""

    pairs: PairBlock
    found: int  # more than are held, if that was past the limit

    def __len__(self) -> int:
        return len(self.pairs)

    def order(self, column: SortKey, descending: bool) -> Ints:
        """The places, sorted. Documents go by input order, and then by the pair's other document."""
        pairs = self.pairs
        if column in ("number", "score"):
            places = np.arange(len(pairs))
            return places if descending == (column == "score") else places[::-1]
        first, second = (pairs.a, pairs.b) if column == "a" else (pairs.b, pairs.a)
        return np.argsort((-first if descending else first).astype(np.int64) * len(pairs.ids) + second)

    def places_of(self, a: Ints, b: Ints) -> Ints:
        """Where these pairs are held. Without a direction, their documents may come either way round."""
        pairs = self.pairs
        if not pairs.directed:
            a, b = np.minimum(a, b), np.maximum(a, b)
        order, width = self.order("a", descending=False), np.int64(len(pairs.ids))
        return order[(pairs.a * width + pairs.b)[order].searchsorted(a * width + b)]


def best_pairs(blocks: Iterable[PairBlock], most: int, bar: Bar) -> PairTable:
    """The best `most` pairs, found in memory for twice as many. Ties go to the earlier pair."""
    block = PairBlock([], np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
    parts = [Cells(block.a, block.b, block.scores)]
    found, held, least = 0, 0, -np.inf
    for block in blocks:
        found += len(block)
        better = block.scores > least
        parts.append(Cells(block.a[better], block.b[better], block.scores[better]))
        held += len(parts[-1].values)
        if held >= 2 * most:
            parts, held = [_best(parts, most)], most
            least = bar.score = float(parts[0].values.min())
    a, b, scores = _best(parts, most)
    pairs = replace(block, a=a, b=b, scores=scores).take(np.argsort(-rounded(scores), kind="stable"))
    return PairTable(pairs, found + bar.left_out)


def _best(parts: list[Cells], most: int) -> Cells:
    """In the order given."""
    a, b, scores = map(np.concatenate, zip(*parts, strict=True))
    if len(scores) <= most:
        return Cells(a, b, scores)
    least = np.partition(shown := rounded(scores), -most)[-most]
    kept = shown > least
    kept[np.flatnonzero(shown == least)[: most - np.count_nonzero(kept)]] = True
    return Cells(a[kept], b[kept], scores[kept])


@dataclass(frozen=True, slots=True)
class MarkedText:
    id: str
    title: str
    text: str
    shared: tuple[Span, ...]
    words: tuple[int, ...]  # for each span, its place among the pair's words


def mark_shares(
    analyzer: Analyzer, documents: list[Document], shares: list[tuple[str, float]], keep_tags: bool
) -> tuple[tuple[SharedTerm, ...], list[MarkedText]]:
    """A pair's words, the greatest share first as in `compare`, and its two texts with their spans.

    Without `keep_tags`, a text such as `苹果/n 熟/a` is given as its words alone.
    """
    cut = [words_of(analyzer, document) for document in documents]
    ours, theirs = map(Spellings.of, (document.text for document in documents), cut)
    parts = Shares.of([shares])
    (listed,) = shared_terms(parts, [(ours, theirs)])
    by_spelling = {(word.text, word.within): place for place, word in enumerate(listed)}
    places = dict(
        zip(parts.terms, map(by_spelling.get, shared_spellings(parts.terms, ours, theirs)), strict=True)
    )

    def marks(term: str, span: Span) -> Iterator[tuple[Span, int]]:
        if (place := places.get(term)) is not None:
            yield span, place
        elif not term.isascii() and len(term) == span.end - span.start:
            # Short texts also score by the characters of words that they do not share.
            for start, character in enumerate(term, span.start):
                if (place := places.get(CHARACTER_MARK + character)) is not None:
                    yield Span(start, start + 1), place

    def marked(document: Document, words: Words) -> MarkedText:
        text, spans = document.text, list(map(Span, words.starts.tolist(), words.ends.tolist()))
        if not keep_tags and (analyzer.segmented or keeps_own_words(analyzer, document)):
            text = " ".join(text[start:end] for start, end in spans)
            starts = accumulate((end - start + 1 for start, end in spans), initial=0)
            spans = [Span(start, following - 1) for start, following in pairwise(starts)]
        terms, ids = counted_terms(words)
        counted = ((terms[id], span) for id, span in zip(ids.tolist(), spans, strict=True) if id != STOP)
        found = dict(chain.from_iterable(starmap(marks, counted)))
        return MarkedText(document.id, document.title, text, tuple(found), tuple(found.values()))

    return listed, list(map(marked, documents, cut))
