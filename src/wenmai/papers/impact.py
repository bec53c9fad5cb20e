"""Impact summaries: link the papers, score each one's sentences by its contexts, and choose."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple, TypedDict, Unpack

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Floats, Ints, best_first_within, bounds_of, owners_of
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, check_choice
from wenmai.core.messages import Message
from wenmai.papers.linking import link_papers
from wenmai.papers.paper import Paper
from wenmai.papers.reader import read_paper
from wenmai.papers.results import CitationContext, Citations, Impact, ImpactSentence, MatchedContext
from wenmai.papers.scoring import (
    Cells,
    CitedPaper,
    PaperTerms,
    Similarities,
    Smoothing,
    Votes,
    backgrounds,
    kl_scores,
    paper_terms_of,
)
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight, map_batches, map_in_order
from wenmai.summaries.candidates import Candidates
from wenmai.summaries.selection import Length, Selection, best_unrepeated, join_sentences
from wenmai.text.analyzer import Analyzer, default_analyzer
from wenmai.text.documents import as_document
from wenmai.vectors.counts import TermMatrix

METHODS = ("default", "kl")
NOT_CITED = Message("papers.not_cited")
NO_PROSE = Message("papers.no_prose")
WEAK_EVIDENCE = Message("papers.weak_evidence")
# A context is listed under a sentence if their similarity is this much, and this share of its best.
_LEAST_SIMILARITY, _SHARE_OF_BEST = 0.08, 0.6
_NO_LENGTH = Length()
_SCALE, _PAPER_OVERHEAD = 2, 200  # of a batch


class PickledDocument:
    """A document that waits in memory until all are linked. As bytes it takes a third of the room."""

    def __init__(self, document: Document) -> None:
        self._packed = pickle.dumps(replace(document, metadata={}, contexts=()))
        self.size = len(document.text)

    def open(self) -> Document:
        document: Document = pickle.loads(self._packed)
        return document


class LinkedPaper(NamedTuple):
    """A paper, and what linking found about it."""

    document: PickledDocument
    citations: Citations


def with_paper(document: Document) -> tuple[PickledDocument, Paper]:
    """The part of the job that needs no other document, and so can run in a worker."""
    document = as_document(document)
    return PickledDocument(document), read_paper(document)


def link_documents(read: Iterable[tuple[PickledDocument, Paper]]) -> list[LinkedPaper]:
    """Link what `with_paper` gave."""
    documents: list[PickledDocument] = []

    def papers() -> Iterator[Paper]:
        """Held by linking alone, which lets each go as soon as it can."""
        for document, paper in read:
            documents.append(document)
            yield paper

    found = link_papers(papers())
    return list(map(LinkedPaper, documents, found))


class ImpactOptions(TypedDict, total=False):
    ratio: float | None  # of the prose sentences
    max_words: int | None
    max_chars: int | None
    method: str  # one of METHODS; kl if one of its weights is given
    context_weight: float  # for kl: of the contexts against the paper
    background_weight: float  # for kl: of the collection against the sentence
    all_sentences: bool  # list every sentence with its score, not just the chosen ones
    analyzer: Analyzer


class ImpactSummarizer:
    """Checked settings, ready to summarise any number of collections."""

    def __init__(self, sentences: int | None = None, **options: Unpack[ImpactOptions]) -> None:
        if unknown := sorted(options.keys() - ImpactOptions.__optional_keys__):
            raise TypeError(f"unknown impact option {unknown[0]!r}")
        default = Smoothing()
        self._smoothing = Smoothing(
            options.get("context_weight", default.context_weight),
            options.get("background_weight", default.background_weight),
        )
        self._length = Length(
            sentences, options.get("ratio"), options.get("max_words"), options.get("max_chars")
        )
        smoothed = "context_weight" in options or "background_weight" in options
        self.method = options.get("method", "kl" if smoothed else "default")
        self._all_sentences = options.get("all_sentences", False)
        self._analyzer = options.get("analyzer") or default_analyzer()
        check_choice("method", self.method, METHODS)
        if smoothed and self.method != "kl":
            raise UsageError("papers.weights_need_kl", method=self.method)

    @property
    def needs_collection(self) -> bool:
        """Whether a paper's scores depend on the words of all the others."""
        return self.method == "kl"

    def summarize(self, papers: Iterable[LinkedPaper], jobs: Jobs = 1) -> Iterator[Impact]:
        """In order. The default streams; kl first needs the words of every paper, cited or not."""
        if not self.needs_collection:
            yield from map_batches(self._by_votes, papers, jobs=jobs, weight=_size, scale=_SCALE)
            return
        batches = list(cut_by_weight(papers, lambda paper: _size(paper) + _PAPER_OVERHEAD, BATCH_WEIGHT))
        all_terms = list(map_in_order(self._terms, batches, jobs=jobs, weight=lambda _: BATCH_WEIGHT))
        counted = [np.array([p.citations.work == p.citations.id for p in batch]) for batch in batches]
        for batch, terms, background in zip(batches, all_terms, backgrounds(all_terms, counted), strict=True):
            scores = kl_scores(terms, background, self._smoothing)
            texts = [paper.document.open().text for paper in batch]
            yield from self._choose(batch, texts, terms, Similarities.by_words(terms), scores)

    def _terms(self, papers: Sequence[LinkedPaper]) -> PaperTerms:
        return paper_terms_of(list(map(_opened, papers)), self._analyzer, spelt=True)[0]

    def _by_votes(self, papers: Sequence[LinkedPaper]) -> list[Impact]:
        cited = [paper for paper in papers if paper.citations.contexts]
        found = iter(self._voted(cited) if cited else ())
        return [next(found) if p.citations.contexts else _empty(p.citations, NOT_CITED) for p in papers]

    def _voted(self, papers: Sequence[LinkedPaper]) -> Iterable[Impact]:
        opened = list(map(_opened, papers))
        terms, table = paper_terms_of(opened, self._analyzer)
        if not len(terms.eligible):
            return [_empty(paper.citations, NO_PROSE) for paper in papers]
        by_words = Similarities.by_words(terms)
        votes = Votes(terms, table, by_words)
        scores = np.zeros(terms.sentences.size)
        scores[terms.eligible] = votes.shares
        texts = [paper.document.text for paper in opened]
        return self._choose(papers, texts, terms, by_words, scores, votes.priorities())

    def _choose(
        self,
        papers: Sequence[LinkedPaper],
        texts: list[str],
        terms: PaperTerms,
        by_words: Similarities,
        scores: Floats,
        priorities: Floats | None = None,
    ) -> Iterator[Impact]:
        """By `priorities` of the eligible sentences, without near-repeats; or else simply by score."""
        spans, listed = terms.spans.tolist(), scores.tolist()
        owners = owners_of(terms.sentence_bounds).tolist()
        sentences = [texts[owner][start:end] for owner, (start, end) in zip(owners, spans, strict=True)]
        eligible = terms.eligible.tolist()
        order = scores[terms.eligible] if priorities is None else priorities
        each = self._chosen_rows(
            [sentences[at] for at in eligible], terms, by_words, order, priorities is not None
        )
        contexts = [context for paper in papers for context in paper.citations.all_contexts]
        matched = _matched_contexts(by_words, terms, each, contexts)
        bounds = pairwise(terms.sentence_bounds.tolist())
        for (_, citations), rows, (first, end) in zip(papers, each, bounds, strict=True):
            if not rows:
                yield _empty(citations, NO_PROSE if citations.contexts else NOT_CITED)
                continue
            chosen = {eligible[row]: tuple(matched.get(row, ())) for row in rows}
            shown = tuple(
                ImpactSentence(
                    at - first,
                    spans[at][0],
                    spans[at][1],
                    sentences[at],
                    round(listed[at], SCORE_DECIMALS),
                    chosen.get(at, ()),
                )
                for at in (range(first, end) if self._all_sentences else chosen)
            )
            summary = join_sentences(sentences[at] for at in chosen)
            note = None if any(chosen.values()) else WEAK_EVIDENCE
            yield Impact(citations.id, citations.title, summary, shown, citations.coverage, note)

    def _chosen_rows(
        self, texts: list[str], terms: PaperTerms, by_words: Similarities, scores: Floats, distinct: bool
    ) -> list[list[int]]:
        """Each paper's, as places among all the eligible sentences. One without contexts has none."""
        bounds, cited = terms.eligible_bounds, np.diff(terms.context_bounds).tolist()
        sizes = np.diff(bounds).tolist()
        lengths = list(map(self._length_for, sizes, cited))
        most = np.array(list(map(Length.most_sentences, lengths, sizes)))
        quick: Iterable[list[int] | None] = [None] * len(sizes)
        if texts and self._length.is_in_sentences:
            quick = best_unrepeated(texts, bounds, by_words.plain_vectors, scores, most)

        def one_by_one(paper: int) -> list[int]:
            own = slice(*bounds[paper : paper + 2].tolist())
            counts = _of_paper(by_words.counts, own, terms.term_papers.searchsorted([paper, paper + 1]))
            selection = Selection(Candidates(texts[own], counts, terms.word_counts[own], []), lengths[paper])
            (selection.take_distinct if distinct else selection.take_best)(scores[own])
            return [own.start + row for row in selection.rows()]

        return [
            rows or one_by_one(paper) if sizes[paper] and cited[paper] else []
            for paper, rows in enumerate(quick)
        ]

    def _length_for(self, sentences: int, contexts: int) -> Length:
        """Unless a length was given, at most one sentence more than there are contexts."""
        if self._length != _NO_LENGTH:
            return self._length
        return Length(min(self._length.most_sentences(sentences), 1 + contexts))


def _of_paper(counts: TermMatrix, rows: slice, columns: Ints) -> TermMatrix:
    entries, (left, right) = slice(*counts.rows.searchsorted([rows.start, rows.stop])), columns
    places = counts.rows[entries] - rows.start, counts.columns[entries] - left
    return TermMatrix(rows.stop - rows.start, counts.terms[left:right], *places, counts.values[entries])


def _size(paper: LinkedPaper) -> int:
    return paper.document.size + sum(len(context.text) for context in paper.citations.all_contexts)


def _opened(paper: LinkedPaper) -> CitedPaper:
    return CitedPaper(as_document(paper.document.open()), paper.citations.title, paper.citations.all_contexts)


def _empty(citations: Citations, note: Message) -> Impact:
    return Impact(citations.id, citations.title, "", (), citations.coverage, note)


def _matched_contexts(
    by_words: Similarities, terms: PaperTerms, chosen: list[list[int]], contexts: Sequence[CitationContext]
) -> dict[int, list[MatchedContext]]:
    """For each chosen sentence, the contexts that point at it."""
    rows, papers = np.fromiter(chain.from_iterable(chosen), np.intp), owners_of(bounds_of(map(len, chosen)))
    least, products, near = np.full(len(contexts), _LEAST_SIMILARITY), by_words.of_sentences(), []
    for cells in Cells.in_pieces(rows, papers, terms.context_bounds):
        scores = products(cells)
        np.maximum.at(least, cells.others, _SHARE_OF_BEST * scores)
        order = best_first_within(scores, cells.bounds)
        kept = order[scores[order] >= least[cells.others[order]]]
        near.append((cells.rows[cells.owners[kept]], cells.others[kept], scores[kept]))
    matched: defaultdict[int, list[MatchedContext]] = defaultdict(list)
    for owners, places, scores in near:
        is_close = scores >= least[places]
        for row, place, score in zip(
            *(part[is_close].tolist() for part in (owners, places, scores)), strict=True
        ):
            matched[row].append(_matched(contexts[place], score))
    return matched


def _matched(context: CitationContext, score: float) -> MatchedContext:
    return MatchedContext(
        context.citing, context.start, context.end, context.text, round(score, SCORE_DECIMALS)
    )
