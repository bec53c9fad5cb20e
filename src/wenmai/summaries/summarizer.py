"""Summaries of one document or of many: find the candidate sentences, score them, and choose."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Floats, Ints, best_first, scaled_to_one, sums_by
from wenmai.core.callbacks import OnProgress
from wenmai.core.display import Displayed
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, check_choice
from wenmai.core.records import records
from wenmai.graph.solvers import Solver, SolverOptions, solver_options
from wenmai.runtime.parallel import Jobs, is_cluster
from wenmai.summaries import graphs
from wenmai.summaries.candidates import Candidates, OwnRows, Pool, SentenceTable
from wenmai.summaries.salience import summary_scores
from wenmai.summaries.selection import Length, Selection, best_distinct_rows, join_sentences
from wenmai.text.analyzer import Analyzer, default_analyzer
from wenmai.text.documents import as_document, as_documents
from wenmai.text.outline import Outline, long_ones_apart
from wenmai.text.scripts import is_han
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.embeddings import Embedder, load_model
from wenmai.vectors.weights import bm25_idf, bm25_saturation, tfidf


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text` is the document's text from `start` to `end`, and `index` counts its sentences from 0."""

    index: int
    start: int
    end: int
    text: str
    score: float
    source: str | None = None  # the document's id, in a summary of several


@dataclass(frozen=True, slots=True)
class Summary(Displayed):
    id: str
    title: str
    summary: str  # the chosen sentences on one line
    sentences: tuple[Sentence, ...]  # in reading order
    query_found: bool | None = None  # False: no sentence has a word of the query, so it changed nothing
    candidates: int = 0  # how many sentences it was chosen from

    def __str__(self) -> str:
        return self.summary


METHODS = ("default", "textrank", "lexrank", "lead")
TOGETHER_DIVERSITY = 0.3
_QUERY_SHARE = 0.8
_PART_OF_A_WORD = 0.6  # what a Chinese word is worth when it lies inside a word of the query, or the reverse
_DOCUMENTS_REMEMBERED = 2


class SummaryOptions(SolverOptions, total=False):
    ratio: float | None  # of the prose sentences
    max_words: int | None
    max_chars: int | None
    method: str  # one of METHODS; textrank if a similarity or a solver's option is given
    similarity: str | graphs.SentenceSimilarity
    model: str | Path | Embedder  # for the similarity embedding, which it implies
    query: str | None
    diversity: float | None  # from 0 to 1
    all_sentences: bool  # list every sentence with its score, not just the chosen ones
    analyzer: Analyzer


class ScoredDocument(NamedTuple):
    """One document, analysed and ready for a summary of any length."""

    document: Document
    sentences: Ints  # the start and end of each
    indices: Ints  # of the candidates, among the sentences
    candidates: Candidates
    own_scores: Floats  # from this document alone


class Summarizer:
    """Checked settings, ready to summarise any number of documents."""

    def __init__(
        self,
        sentences: int | None = None,
        on_download: OnProgress = None,
        **options: Unpack[SummaryOptions],
    ) -> None:
        if unknown := sorted(options.keys() - SummaryOptions.__optional_keys__):
            raise TypeError(f"unknown summary option {unknown[0]!r}")
        if "model" in options:
            options.setdefault("similarity", "embedding")
        solving = solver_options(options)
        self._solver = Solver(**solving)
        self._length = Length(
            sentences, options.get("ratio"), options.get("max_words"), options.get("max_chars")
        )
        self._method = options.get("method", "textrank" if solving or "similarity" in options else "default")
        self._similarity = options.get("similarity", "overlap")
        self._needs_sequences = self._similarity == "lcs" or callable(self._similarity)
        self._diversity = options.get("diversity")
        self._all_sentences = options.get("all_sentences", False)
        self._analyzer = options.get("analyzer") or default_analyzer()
        query = options.get("query")
        self._query = None if query is None else self._analyzer.words(query).terms

        check_choice("method", self._method, METHODS)
        if isinstance(self._similarity, str):
            check_choice("similarity", self._similarity, graphs.SIMILARITY_NAMES)
        if self._similarity == "embedding" and options.get("model") is None:
            raise UsageError("summaries.needs_model")
        if self._similarity != "embedding" and "model" in options:
            raise UsageError("summaries.unused_model", similarity=str(self._similarity))
        if "similarity" in options and self._method != "textrank":
            raise UsageError("summaries.unused_similarity", method=self._method)
        if solving and self._method not in ("textrank", "lexrank"):
            raise UsageError("summaries.unused_solver", name=next(iter(solving)), method=self._method)
        if self._diversity is not None and not 0 <= self._diversity <= 1:
            raise UsageError("summaries.bad_diversity", value=self._diversity)
        if self._query == []:
            raise UsageError("summaries.empty_query", query=query)
        model = options.get("model")
        self._model = load_model(model, on_download) if isinstance(model, str | Path) else model

    def usable_jobs(self, jobs: Jobs) -> Jobs:
        """A model stays in this process: word vectors are too large to copy, and others have threads."""
        if self._model is not None and is_cluster(jobs):
            raise UsageError("summaries.model_on_cluster")
        return jobs if self._model is None else 1

    def summarize(self, source: str | Document) -> Summary:
        return self.summarize_batch([source])[0]

    def summarize_batch(self, sources: Sequence[str | Document]) -> list[Summary]:
        """`summarize` of each. Short texts go quicker together."""
        return [summary for scored in self._scored(sources) for summary in self._summaries(*scored)]

    def _scored(self, sources: Sequence[str | Document]) -> Iterator[tuple[SentenceTable, Floats]]:
        for documents in long_ones_apart(self._analyzer, as_documents(sources)):
            yield _scored(self._analyzer, documents, self._method == "default")

    def _summaries(self, table: SentenceTable, scores: Floats) -> Iterator[Summary]:
        outline, sizes = table.outline, np.diff(table.bounds).tolist()
        if self._method not in ("default", "lead") or self._query or self._diversity or self._all_sentences:
            for number, document in enumerate(outline.documents):
                scored = _scored_document(table, scores, number, self._needs_sequences)
                yield self._summary([scored], document.id, document.title, together=False)
            return
        is_plain = self._method == "default" and self._length.is_in_sentences
        sure = best_distinct_rows(table, scores, self._length) if is_plain else repeat(None, len(sizes))
        chosen = []
        for number, rows in enumerate(sure):
            if rows is None:
                own = OwnRows(table, number)
                found = self._choose(own, scores[own.first : own.end], several=False) if sizes[number] else []
                rows = [own.first + row for row in found]
            chosen.append(rows)
        yield from _built(table, scores, chosen)

    def summarize_remembering(self, document: Document) -> Summary:
        """As `summarize`, but one of the last few documents is not analysed again."""
        scored = _remembered(self._analyzer, document, self._method == "default", self._needs_sequences)
        return self._summary([scored], document.id, document.title, together=False)

    def prepare_batch(self, sources: Sequence[str | Document]) -> list[ScoredDocument]:
        """The work on each document that needs no other document."""
        return [
            _scored_document(table, scores, number, self._needs_sequences)
            for table, scores in self._scored(sources)
            for number in range(len(table.outline.documents))
        ]

    def combine(self, documents: Iterable[ScoredDocument]) -> Summary:
        """One summary of all the prepared documents, naming each sentence's source."""
        return self._summary(list(documents), "together", "", together=True)

    def _summary(self, documents: list[ScoredDocument], name: str, title: str, together: bool) -> Summary:
        if not any(scored.candidates.texts for scored in documents):
            return Summary(name, title, "", ())
        candidates = (
            Candidates.merge([scored.candidates for scored in documents])
            if len(documents) > 1
            else documents[0].candidates
        )
        scores, query_found = self._scores(candidates, documents), None
        if self._query:
            relevances = relevance(candidates.counts, self._query)
            if query_found := bool(relevances.any()):
                scores = query_biased(scores, relevances)
        rows = self._choose(candidates, scores, several=len(documents) > 1)
        chosen = np.zeros(len(scores), np.bool_)
        chosen[rows] = True

        sentences, first = [], 0
        for scored in documents:
            own = slice(first, first := first + len(scored.indices))
            by_index = np.zeros(len(scored.sentences))
            by_index[scored.indices] = scores[own].round(SCORE_DECIMALS)
            source, text = scored.document.id if together else None, scored.document.text
            for index in (
                range(len(by_index)) if self._all_sentences else scored.indices[chosen[own]].tolist()
            ):
                start, end = scored.sentences[index].tolist()
                sentences.append(Sentence(index, start, end, text[start:end], float(by_index[index]), source))
        joined = join_sentences(candidates.texts[row] for row in rows)
        return Summary(name, title, joined, tuple(sentences), query_found, len(candidates.texts))

    def _scores(self, candidates: Candidates, documents: list[ScoredDocument]) -> Floats:
        if self._method == "lexrank":
            return self._solver.rank(graphs.lexrank(candidates))
        if self._model is not None:
            return self._solver.rank(graphs.embedding(candidates, self._model, self._analyzer))
        if self._method == "textrank":
            if isinstance(self._similarity, str):
                return self._solver.rank(graphs.SIMILARITIES[self._similarity](candidates))
            return self._solver.rank(graphs.by_function(candidates, self._similarity))
        if self._method == "default" and len(documents) > 1:
            return _shared_salience(candidates, [scored.own_scores for scored in documents])
        return np.concatenate([scored.own_scores for scored in documents])

    def _choose(self, candidates: Pool, scores: Floats, several: bool) -> list[int]:
        selection, diversity = Selection(candidates, self._length), self._diversity
        if diversity is None and several and self._method != "lead":
            diversity = TOGETHER_DIVERSITY
        if diversity:
            selection.take_diverse(scores, diversity)
        elif self._method == "lead":
            selection.take_leading(scores)
        elif self._method == "default":
            selection.take_distinct(scores)
        else:
            selection.take_best(scores)
        return selection.rows()


def _built(table: SentenceTable, scores: Floats, chosen: list[list[int]]) -> list[Summary]:
    """Each document's summary from its chosen rows."""
    outline, rows = table.outline, np.fromiter(chain.from_iterable(chosen), np.intp)
    own, shifts = table.sentences.take(rows), outline.text_bounds.take(table.documents.take(rows))
    sentences = records(
        Sentence,
        table.indices.take(rows).tolist(),
        (outline.sentence_starts.take(own) - shifts).tolist(),
        (outline.sentence_ends.take(own) - shifts).tolist(),
        outline.sentence_texts(own),
        scores.take(rows).round(SCORE_DECIMALS).tolist(),
        repeat(None),
    )
    return records(
        Summary,
        [document.id for document in outline.documents],
        [document.title for document in outline.documents],
        [join_sentences(map(table.texts.__getitem__, some)) for some in chosen],
        [tuple(sentences[first:end]) for first, end in pairwise(accumulate(map(len, chosen), initial=0))],
        repeat(None),
        np.diff(table.bounds).tolist(),
    )


def _scored(
    analyzer: Analyzer, documents: Sequence[Document], by_salience: bool
) -> tuple[SentenceTable, Floats]:
    """The candidates, with the default method's scores or else Lead's."""
    table = SentenceTable(Outline(analyzer, documents))
    return table, summary_scores(table) if by_salience else 1 / (1 + table.places)


def _scored_document(
    table: SentenceTable, scores: Floats, number: int, with_sequences: bool
) -> ScoredDocument:
    outline, rows = table.outline, slice(*table.bounds[number : number + 2])
    own = slice(*outline.sentence_bounds[number : number + 2])
    spans = (
        np.column_stack((outline.sentence_starts[own], outline.sentence_ends[own]))
        - outline.text_bounds[number]
    )
    candidates = table.of_document(number, with_sequences)
    return ScoredDocument(outline.documents[number], spans, table.indices[rows], candidates, scores[rows])


@lru_cache(_DOCUMENTS_REMEMBERED)
def _remembered(
    analyzer: Analyzer, document: Document, by_salience: bool, with_sequences: bool
) -> ScoredDocument:
    return _scored_document(*_scored(analyzer, [as_document(document)], by_salience), 0, with_sequences)


def _shared_salience(candidates: Candidates, own_scores: list[Floats]) -> Floats:
    """Sentences that stand high in their own document and say what the other documents say."""
    vectors = tfidf(candidates.counts)
    owners = np.repeat(np.arange(len(own_scores)), [len(scores) for scores in own_scores])[vectors.rows]
    cells, entry_cells = np.unique(owners * len(vectors.terms) + vectors.columns, return_inverse=True)
    rows, columns = np.divmod(cells, max(len(vectors.terms), 1))
    sums = sums_by(entry_cells, vectors.values, 0)
    documents = TermMatrix(len(own_scores), vectors.terms, rows, columns, sums).unit_rows()
    elsewhere = documents.column_sums()[vectors.columns] - documents.values[entry_cells]
    likeness = vectors.row_sums(vectors.values * elsewhere).round(SCORE_DECIMALS)
    ranks = np.concatenate([np.argsort(best_first(scores)) for scores in own_scores])
    # The floor keeps each document's own order where the documents share nothing.
    return (0.1 + 0.9 * scaled_to_one(likeness)) / np.sqrt(1 + ranks)


def relevance(counts: TermMatrix, query_terms: list[str]) -> Floats:
    """BM25 of each sentence. A query's Chinese may be cut differently, so a part of a word counts too."""
    wanted = np.array(
        [max((_match(term, asked) for asked in query_terms), default=0) for term in counts.terms]
    )
    return counts.with_values(bm25_saturation(counts)).times(wanted * bm25_idf(counts))


def query_biased(scores: Floats, relevances: Floats) -> Floats:
    return _QUERY_SHARE * scaled_to_one(relevances) + (1 - _QUERY_SHARE) * scaled_to_one(scores)


def _match(term: str, asked: str) -> float:
    if term == asked:
        return 1
    nested = asked in term or (term in asked and len(term) > 1)
    return _PART_OF_A_WORD if nested and is_han(term[0]) and is_han(asked[0]) else 0
