"""Summaries and keywords against references: score each document, then average."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypedDict, TypeVar

import numpy as np

from wenmai.core.arrays import Floats
from wenmai.core.document import Document, Origin
from wenmai.core.errors import ReadError, UsageError, WenmaiError, check_count
from wenmai.core.messages import Message
from wenmai.evaluation.methods import EVERY_METHOD, SOLVER_SETTINGS, Methods, MethodTable
from wenmai.evaluation.metrics import (
    Average,
    Bootstrap,
    Overlap,
    Score,
    averaged,
    keyword_overlap,
    rouge_l,
    rouge_n,
    rouge_of_sets,
    units,
)
from wenmai.evaluation.predictions import (
    PARAGRAPH_MARK,
    CellError,
    Fail,
    Outputs,
    Predictions,
    as_keywords,
    as_text,
    files_of,
    find_field,
    is_scored,
    listed,
    load,
)
from wenmai.keywords.baselines import DocumentFrequencies
from wenmai.keywords.extractor import METHODS as KEYWORD_METHODS
from wenmai.keywords.extractor import Extractor
from wenmai.reading.tables.names import plain_name
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.summaries.summarizer import METHODS as SUMMARY_METHODS
from wenmai.summaries.summarizer import Summarizer
from wenmai.text.analyzer import Analyzer, default_analyzer
from wenmai.text.documents import as_document, map_documents
from wenmai.text.wraps import unwrap
from wenmai.vectors.counts import count_together
from wenmai.vectors.embeddings import Embedder, load_model

Output = TypeVar("Output")  # a summary, or a list of keywords

_GIVEN = "reference"
_GENERAL_FIELDS = ("prediction", "predictions", "output", "hypothesis", "candidate", "generated")


class Scoring(TypedDict, total=False):
    predictions: Predictions  # other tools' output
    prediction_field: str | None
    id_field: str | None  # of the predictions
    reference_fields: Sequence[str]  # each holds one reference or several
    resamples: int
    bootstrap_seed: int


class Judged(NamedTuple, Generic[Output]):
    """What is kept of a document."""

    id: str
    origin: Origin | None
    references: list[Output]
    counts: Floats  # an Overlap for each of our methods and each measure
    fault: Message | None = None  # why it has no references


class Evaluator(ABC, Generic[Output]):
    REFERENCE_FIELDS: ClassVar[tuple[str, ...]]
    OUTPUT_FIELDS: ClassVar[tuple[str, ...]]
    AVERAGES: ClassVar[tuple[Average, ...]]
    uses_collection = False  # whether `learn_collection` must come before `judge`

    def __init__(self, methods: Sequence[str], measures: Sequence[str], scoring: Scoring) -> None:
        self._methods, self._measures = methods, measures
        fields = scoring.get("reference_fields", ())
        self._reference_fields = [fields] if isinstance(fields, str) else fields
        default = Bootstrap()
        self._bootstrap = Bootstrap(
            scoring.get("resamples", default.resamples), scoring.get("bootstrap_seed", default.seed)
        )
        self.files = files_of(scoring.get("predictions", ()))  # that are read besides the documents
        stated = scoring.get("prediction_field")
        # A file that holds the input's columns too has its output under one of the general names.
        self._tools = load(
            scoring.get("predictions", ()),
            [stated] if stated else [*_GENERAL_FIELDS, *self.OUTPUT_FIELDS],
            scoring.get("id_field"),
        )
        if not methods and not self._tools:
            raise UsageError("evaluation.nothing_to_score")

    @abstractmethod
    def _run_methods(self, documents: list[Document]) -> list[list[Output]]:
        """Each method's output for each document."""

    @abstractmethod
    def _as_output(self, cell: object) -> Output: ...

    @abstractmethod
    def _as_references(self, field: str, cell: object) -> list[Output]:
        """Those that hold a word."""

    @abstractmethod
    def _overlaps(self, found: Output, wanted: Output) -> list[Overlap]:
        """One for each measure."""

    def judge(self, documents: Sequence[Document]) -> list[Judged[Output]]:
        """Score our methods on some documents. They need no others, and so can run in a worker."""
        judged = list(map(self._unscored, documents))
        places = [place for place, each in enumerate(judged) if each.references]
        scored = [without_marks(documents[place]) for place in places if self._methods]
        by_method = self._run_methods(scored) if scored else []
        for place, *outputs in zip(places, *by_method, strict=True):
            judged[place] = judged[place]._replace(counts=self._counts(outputs, judged[place].references))
        return judged

    def _unscored(self, document: Document) -> Judged[Output]:
        try:
            return Judged(document.id, document.origin, self._references(document), np.zeros(0))
        except CellError as error:
            return Judged(document.id, document.origin, [], np.zeros(0), error.message)

    def learn_collection(self, documents: Iterable[Document], jobs: Jobs) -> None:
        """Count what a method needs to know of all the documents."""

    def scores(self, judged: Iterable[Judged[Output]], fail: Fail) -> list[Score]:
        """`fail` receives each document or file of predictions that does not match."""
        documents = list(judged)
        _check_references(documents, fail)
        names = list(self._methods)
        columns = [np.array([document.counts for document in documents if document.references])]
        for tool in self._tools:
            try:
                columns.append(self._tool_counts(tool, documents, fail))
            except ReadError as error:
                fail(error)
            else:
                names.append(tool.name)
        counts = np.concatenate(columns, axis=1).swapaxes(1, 2)
        return [
            score
            for average in self.AVERAGES
            for score in averaged(counts, names, self._measures, average, self._bootstrap)
        ]

    def _references(self, document: Document) -> list[Output]:
        references = []
        stated: list[Sequence[str]] = [[name] for name in self._reference_fields]
        for choices in stated or [self.REFERENCE_FIELDS]:
            key = find_field(document.metadata, choices)
            if key is None:
                code = "evaluation.no_reference_field" if document.metadata else "evaluation.only_text"
                raise CellError(code, field=choices[0], others=list(document.metadata))
            try:
                references += self._as_references(key, document.metadata[key])
            except CellError as error:
                raise CellError("evaluation.bad_field", field=key, cause=error) from None
        if not references:
            raise CellError("evaluation.empty_reference")
        return references

    def _counts(self, outputs: Sequence[Output], references: Sequence[Output]) -> Floats:
        """Each measure takes the reference that gives it the best F."""
        best = [
            max(rivals, key=lambda overlap: overlap.f)
            for output in outputs
            for rivals in zip(*(self._overlaps(output, wanted) for wanted in references), strict=True)
        ]
        return np.array(best, np.float64).reshape(len(outputs), len(self._measures), len(Overlap._fields))

    def _tool_counts(self, tool: Outputs, documents: Sequence[Judged[Output]], fail: Fail) -> Floats:
        cells = tool.match([d.id for d in documents], [d.origin for d in documents], fail)
        counts = []
        for document, cell in zip(documents, cells, strict=True):
            try:
                if document.references:
                    counts.append(self._counts([self._as_output(cell)], document.references))
            except CellError as error:
                raise ReadError(tool.name, "evaluation.bad_output", id=document.id, cause=error) from None
        return np.array(counts)


def _check_references(documents: Sequence[Judged[Output]], fail: Fail) -> None:
    if not documents:
        raise WenmaiError("evaluation.no_document")
    if not any(document.references for document in documents):
        raise WenmaiError("evaluation.no_references", cause=documents[0].fault)
    faults: dict[Message, list[str]] = {}
    for document in documents:
        if document.fault:
            faults.setdefault(document.fault, []).append(document.id)
    for fault, ids in faults.items():
        fail(ReadError(listed(ids), "evaluation.not_scored", cause=fault))


def without_marks(document: Document) -> Document:
    """The document with paragraph breaks for TTNews's marks."""
    if PARAGRAPH_MARK.search(document.text):
        # Of the same length, so that given sentences keep their places.
        text = PARAGRAPH_MARK.sub(lambda mark: "\n" * len(mark[0]), document.text)
        document = replace(document, text=text, blocks=())
    return as_document(document)


def with_references(documents: Sequence[Document], references: Iterable[object]) -> list[Document]:
    """The documents, each with its reference as a field, as if read from a table."""
    if isinstance(references, Mapping):
        by_id = {str(id): cell for id, cell in references.items()}
        references = [by_id.get(document.id) for document in documents]
    if len(given := list(references)) != len(documents):
        raise UsageError("evaluation.reference_count", references=len(given), documents=len(documents))
    return [replace(d, metadata={_GIVEN: cell}) for d, cell in zip(documents, given, strict=True)]


def split_options(options: dict[str, object]) -> Scoring:
    """Take those of a function's keyword options that are about scoring. The rest are the methods'."""
    return {name: options.pop(name) for name in Scoring.__optional_keys__ & options.keys()}  # type: ignore[return-value]


SET_SIZES = (1, 2)

_SUMMARY_TABLE = MethodTable(
    SUMMARY_METHODS,
    {"sentences": int, "ratio": float, "max_words": int, "max_chars": int}
    | {"similarity": str, "model": str, "query": str, "diversity": float}
    | SOLVER_SETTINGS,
    dict.fromkeys(("similarity", "model"), ("textrank",))
    | dict.fromkeys(SOLVER_SETTINGS, ("textrank", "lexrank")),
)
# A list under one of these names is the sentences of one reference, not several references.
_IN_SENTENCES = ("highlights", "abstract")
_units = lru_cache(64)(units)  # every method meets the same references


class SummaryEvaluator(Evaluator[str]):
    REFERENCE_FIELDS = (
        "reference",
        "summarization",
        "summary",
        "highlights",
        "abstract",
        "摘要",
        "references",
    )
    OUTPUT_FIELDS = ("summary", "summarization", "摘要", "sentences", "text")
    AVERAGES = ("mean",)

    def __init__(
        self,
        methods: Methods | None = None,
        *,
        similarities: Sequence[str] = (),
        set_sizes: Sequence[int] = SET_SIZES,
        analyzer: Analyzer | None = None,
        **options: Any,
    ) -> None:
        scoring, model = split_options(options), options.pop("model", None)
        if methods is None:
            methods = () if similarities or scoring.get("predictions") else EVERY_METHOD
        rows = _SUMMARY_TABLE.choose(_with_similarities(methods, similarities), options)
        models = [model, *(row.get("model") for row in rows.values())]
        if model is not None:
            _share_model(model, rows.values())
        shared = analyzer or default_analyzer()
        self._summarizers = [Summarizer(**{"analyzer": shared, **row}) for row in rows.values()]
        self._set_sizes = sorted(set(set_sizes))
        for size in self._set_sizes:
            check_count("set_sizes", size)
        measures = ["ROUGE-1", "ROUGE-2", "ROUGE-L", *(f"set-ROUGE-{size}" for size in self._set_sizes)]
        super().__init__(list(rows), measures, scoring)
        self.files += [named for named in models if isinstance(named, str | Path)]

    def usable_jobs(self, jobs: Jobs) -> Jobs:
        for summarizer in self._summarizers:
            jobs = summarizer.usable_jobs(jobs)
        return jobs

    def _run_methods(self, documents: list[Document]) -> list[list[str]]:
        return [[each.summary for each in method.summarize_batch(documents)] for method in self._summarizers]

    def _as_output(self, cell: object) -> str:
        return as_text(cell)

    def _as_references(self, field: str, cell: object) -> list[str]:
        several = (
            cell if isinstance(cell, list | tuple) and plain_name(field) not in _IN_SENTENCES else [cell]
        )
        return [text for text in map(as_text, several) if _units(text)]

    def _overlaps(self, found: str, wanted: str) -> list[Overlap]:
        ours, theirs = _units(found), _units(wanted)
        of_sets = (rouge_of_sets(found, wanted, size) for size in self._set_sizes)
        return [rouge_n(ours, theirs, 1), rouge_n(ours, theirs, 2), rouge_l(ours, theirs), *of_sets]


def _share_model(model: str | Path | Embedder, rows: Iterable[dict[str, Any]]) -> None:
    """Load the model once, for the rows of the similarity embedding that name no other."""
    takers = [row for row in rows if row.get("similarity") == "embedding"]
    if not takers:
        raise UsageError("evaluation.model_needs_embedding")
    loaded = load_model(model) if isinstance(model, str | Path) else model
    for row in takers:
        row.setdefault("model", loaded)


def _with_similarities(methods: Methods, similarities: Sequence[str]) -> Methods:
    """A row of textrank for each similarity, in place of plain textrank or else at the end."""
    if not similarities:
        return methods
    if isinstance(methods, Mapping):
        raise UsageError("evaluation.similarities_with_dict")
    names = _SUMMARY_TABLE.listed(methods)
    place = names.index("textrank") if "textrank" in names else len(names)
    return [*names[:place], *(f"textrank,similarity={name}" for name in similarities), *names[place + 1 :]]


CUTS = (5, 10)

_KEYWORD_SETTINGS = {"window": int, "pos": str, "keep": float} | SOLVER_SETTINGS
_KEYWORD_TABLE = MethodTable(
    KEYWORD_METHODS, _KEYWORD_SETTINGS, dict.fromkeys(_KEYWORD_SETTINGS, ("textrank",))
)
_KEYWORD_FIELDS = ("keywords", "keyphrases", "keyword", "关键词", "关键字", "關鍵詞", "關鍵字")


class KeywordEvaluator(Evaluator[list[str]]):
    """`k` holds the numbers of keywords to score. None among them is every keyword that a method finds."""

    REFERENCE_FIELDS = (*_KEYWORD_FIELDS, "reference", "references")
    OUTPUT_FIELDS = _KEYWORD_FIELDS
    AVERAGES = ("mean", "pooled")

    def __init__(
        self,
        methods: Methods | None = None,
        *,
        k: int | Sequence[int | None] | None = CUTS,
        analyzer: Analyzer | None = None,
        **options: Any,
    ) -> None:
        scoring = split_options(options)
        if methods is None:
            methods = () if scoring.get("predictions") else EVERY_METHOD
        rows = _KEYWORD_TABLE.choose(methods, options)
        self._cuts = list(dict.fromkeys(k if isinstance(k, Sequence) else [k]))
        if not self._cuts:
            raise UsageError("evaluation.no_cut")
        for cut in self._cuts:
            check_count("k", cut)
        most = None if None in self._cuts else max(filter(None, self._cuts))
        self._analyzer = analyzer or default_analyzer()
        self._extractors = [Extractor(most, **{"analyzer": self._analyzer, **row}) for row in rows.values()]
        self._collection: DocumentFrequencies | None = None
        self.uses_collection = any(extractor.uses_collection for extractor in self._extractors)
        super().__init__(list(rows), [f"F@{cut or 'all'}" for cut in self._cuts], scoring)

    def learn_collection(self, documents: Iterable[Document], jobs: Jobs) -> None:
        if self.uses_collection:
            counts = map_documents(
                Batched(partial(count_together, self._analyzer)), map(without_marks, documents), jobs
            )
            self._collection = DocumentFrequencies.of(counts)

    def _run_methods(self, documents: list[Document]) -> list[list[list[str]]]:
        found = (extractor.extract_batch(documents, self._collection) for extractor in self._extractors)
        return [[[unwrap(keyword.text) for keyword in each.keywords] for each in own] for own in found]

    def _as_output(self, cell: object) -> list[str]:
        return as_keywords(cell)

    def _as_references(self, field: str, cell: object) -> list[list[str]]:
        several: Sequence[object] = [cell]
        if isinstance(cell, list | tuple) and all(_is_list_of_keywords(item) for item in cell):
            several = cell
        return [keywords for keywords in map(as_keywords, several) if any(map(units, keywords))]

    def _overlaps(self, found: list[str], wanted: list[str]) -> list[Overlap]:
        return [keyword_overlap(found[:cut], wanted) for cut in self._cuts]


def _is_list_of_keywords(item: object) -> bool:
    return isinstance(item, list | tuple) and not is_scored(item)
