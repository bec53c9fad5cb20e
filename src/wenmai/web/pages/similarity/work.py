"""The workbench's long work: opening a corpus, scoring its pairs, and writing downloads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args

from fastapi import HTTPException, Response, UploadFile
from pydantic import BaseModel, BeforeValidator, Field

from wenmai.api.inputs import Upload, read, stated_options
from wenmai.api.similarity import TEXT_MEASURES, Pairs, Scores
from wenmai.api.workbench import MarkedText, PairTable, SortKey, StageName, Workbench, mark_shares, pair_table
from wenmai.core.arrays import Ints
from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message
from wenmai.output.heatmap import Grid, binned
from wenmai.output.similarity import pairs_view
from wenmai.output.stages import STAGE_VIEWS
from wenmai.output.view import View
from wenmai.output.writers import write_to
from wenmai.runtime.workers import report
from wenmai.web.jobs import Feedback, Job
from wenmai.web.models import model_of
from wenmai.web.routing import Services
from wenmai.web.uploads import run_on_uploads, save

Result = TypeVar("Result")

# Each stage's stretch of the progress bar.
_STAGES = {"core.reading": (0.0, 0.25), "similarity.cutting": (0.25, 1.0), "similarity.comparing": (0.0, 0.9)}
_REPORTS = 200
# `meaning` is the cosine with `meaning=True`. Not `embedding`, whose model may be any file on the server.
Measure = Literal[
    "cosine", "bm25", "dot", "jaccard", "dice", "pivoted", "log-linear", "lsi", "lcs", "edit", "meaning"
]
MEASURES: tuple[Measure, ...] = get_args(Measure)
Count = Annotated[int, Field(ge=1, le=10**9)]
CountOrBlank = Annotated[Count | None, BeforeValidator(lambda given: None if given == "" else given)]

_MAP_CELLS = 60
_EXTENSIONS = {"text": "txt", "pairs": "txt", "heatmap": "html"}


class CorpusForm(BaseModel):
    source: Literal["files", "library"] = "files"
    files: list[UploadFile] = []
    lines: bool | None = Field(
        default=None, description="Each line is a document. By default, if there is one file."
    )
    segmented: bool | None = Field(
        default=None, description="Spaces separate the words. By default, in each text that has tags."
    )
    encoding: str | None = None
    text_field: str | None = Field(default=None, description="A table's column of text.")
    stop_list: UploadFile | None = Field(
        default=None, description="One word a line, instead of the usual list."
    )
    keep_stop_words: bool = False


@dataclass
class OpenedCorpus:
    bench: Workbench
    files: list[str]  # none for the library
    stop_list: str | None
    feedback: Feedback
    # The key of the table that was last scored or seen, and its order, page and view.
    table: str | None = None
    table_query: dict[str, Any] = field(default_factory=dict)


def start_opening(site: Services, form: CorpusForm) -> Job:
    """The job's details get the `key` of an `OpenedCorpus`, or the `columns` of a table to choose among."""
    files = form.files if form.source == "files" else []
    lines = len(files) == 1 if form.lines is None else form.lines
    reading = stated_options({"lines": lines, "encoding": form.encoding, "text_field": form.text_field})
    corpus, lists = save(files), save([form.stop_list] if form.stop_list and not form.keep_stop_words else [])
    library = [site.library.path] if form.source == "library" else []

    def work(job: Job) -> None:
        job.stage = "job.reading"
        options = library, reading, form.keep_stop_words, form.segmented
        bench, feedback = run_on_uploads(job, _open, (corpus, lists), *options, reading=reading)
        if len(bench.documents) < 2:
            if feedback.failures and feedback.failures[0].code == "reading.text_column_unclear":
                job.details["columns"] = list(feedback.failures[0].params["choices"])
            too_few = WenmaiError("similarity.one_document" if bench.documents else "similarity.no_text")
            raise feedback.failures[0] if feedback.failures else too_few
        opened = OpenedCorpus(
            bench, [file.name for file in corpus], lists[0].name if lists else None, feedback
        )
        job.details["key"] = site.memory.put(opened)

    def delete() -> None:
        corpus.delete()
        lists.delete()

    return site.jobs.start(work, cleanup=delete)


def _open(
    uploads: tuple[list[Upload], list[Upload]],
    library: list[Path],
    reading: dict[str, Any],
    keep_stop_words: bool,
    segmented: bool | None,
) -> tuple[Workbench, Feedback]:
    (files, lists), feedback = uploads, Feedback()
    stopwords = () if keep_stop_words else lists[0] if lists else None
    texts = read(library or files, **reading)
    return Workbench(texts, stopwords=stopwords, segmented=segmented, **feedback.callbacks(_STAGES)), feedback


class WordBounds(BaseModel):
    """The fewest and the most documents that a kept word is in. The most defaults to all but one."""

    min_df: Count = 2
    max_df: CountOrBlank = None

    @property
    def bounds(self) -> dict[str, Any]:
        return {"min_df": self.min_df, "max_df": self.max_df}


class Measuring(WordBounds):
    measure: Measure = "cosine"
    classic: bool | None = Field(
        default=None,
        description="Select and weigh as the stages do (default, but for bm25). Not for lcs, edit, meaning.",
    )
    n: CountOrBlank = Field(default=None, description="Each document's nearest, instead of every pair.")
    min_score: float = Field(default=0, ge=0, allow_inf_nan=False)

    @property
    def is_classic(self) -> bool:
        # Classic BM25 counts common words against a pair, so long texts on one subject all score below 0.
        return self.measure not in ("bm25", "meaning") if self.classic is None else self.classic

    @property
    def selects(self) -> bool:
        return self.is_classic and self.measure not in (*TEXT_MEASURES, "meaning")

    def options(self, site: Services) -> dict[str, Any]:
        """Those of `Workbench.similar`."""
        how = {"model": model_of(site)} if self.measure == "meaning" else {"measure": self.measure}
        selection = {"classic": True, **self.bounds} if self.selects else {}
        return {"n": self.n, "min_score": self.min_score, **how, **selection}


class Sorting(BaseModel):
    sort: SortKey = "score"
    descending: bool = True


@dataclass(frozen=True)
class ScoredPairs:
    key: str  # of the corpus
    opened: OpenedCorpus
    measuring: Measuring
    options: dict[str, Any]
    table: PairTable
    grid: Grid
    why_empty: Message | None
    scores: Scores | None  # if they are sums over words


@dataclass(frozen=True)
class SharedWords:
    number: int
    score: float
    words: list[str]  # by falling share, or without shares the rarest first
    shares: list[float] | None  # each word's part of the score, if that is a sum over words
    a: MarkedText
    b: MarkedText


def require_words(bench: Workbench, selection: WordBounds) -> None:
    """Refuse at once, with advice about the page's controls."""
    if not bench.count_kept(**selection.bounds):
        raise HTTPException(400, "similarity.no_words_advice")


def start_scoring(site: Services, key: str, measuring: Measuring) -> Job:
    """The job's details get the `key` of a `ScoredPairs`."""
    opened = site.memory.get(key, OpenedCorpus)
    if measuring.selects:
        require_words(opened.bench, measuring)

    options = measuring.options(site)

    def work(job: Job) -> None:
        job.stage = Message("similarity.comparing")
        found = job.run(_score, opened.bench, options)
        job.details["key"] = site.memory.put(ScoredPairs(key, opened, measuring, options, *found))
        opened.table, opened.table_query = job.details["key"], {}

    return site.jobs.start(work)


def _score(
    bench: Workbench, options: dict[str, Any]
) -> tuple[PairTable, Grid, Message | None, Scores | None]:
    feedback = Feedback()
    table = pair_table(pairs := _similar(bench, options, feedback))
    scores = pairs.scores if pairs.scores and pairs.scores.has_shares else None
    return table, binned(table.pairs, (), _MAP_CELLS), next(iter(feedback.notices), None), scores


def _similar(bench: Workbench, options: dict[str, Any], feedback: Feedback) -> Pairs:
    told = feedback.callbacks(_STAGES)
    return bench.similar(**options, on_notice=told["on_notice"], on_progress=told["on_progress"])


def shared_words(site: Services, scored: ScoredPairs, number: int, *, keep_tags: bool) -> SharedWords:
    table, bench = scored.table, scored.opened.bench
    if not 1 <= number <= len(table):
        raise HTTPException(404, "similarity.no_such_pair")
    pair, measuring = table.pairs.take(slice(number - 1, number)), scored.measuring
    a, b = int(pair.a[0]), int(pair.b[0])
    if scored.scores:
        parts = scored.scores.shares(a, b)
    else:  # equal parts keep their order
        parts = [
            (term, 1.0)
            for term in bench.shared_terms(a, b, **(measuring.bounds if measuring.selects else {}))
        ]
    # The two texts are cut again, which is a worker's business.
    words, texts = site.workers.run(
        mark_shares, bench.analyzer, [bench.documents[a], bench.documents[b]], parts, keep_tags
    )
    score = next(iter(pair)).score
    shares = [word.score / score for word in words] if scored.scores else None
    return SharedWords(number, score, [word.text for word in words], shares, *texts)


class WrittenFile(NamedTuple):
    name: str
    content: bytes


def start_writing(
    site: Services, name: str, format: str, contents: Callable[..., bytes], *args: object
) -> Job:
    """A large download takes minutes, so a job makes `contents(*args, format)` and holds it."""

    def work(job: Job) -> WrittenFile:
        job.stage = "similarity.writing"
        return WrittenFile(f"{name}.{_EXTENSIONS.get(format, format)}", job.run(contents, *args, format))

    return site.jobs.start(work)


def hand_over(job: Job) -> Response:
    if not isinstance(file := job.result, WrittenFile):
        raise HTTPException(404, "error.expired") if job.ended else HTTPException(409, "similarity.writing")
    job.result = None
    headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
    return Response(file.content, media_type="application/octet-stream", headers=headers)


def stage_file(bench: Workbench, name: StageName, bounds: dict[str, Any], format: str) -> bytes:
    found = bench.stage(name, **bounds)
    return _written(_reported(found.rows, found.total), STAGE_VIEWS[name], format)


def table_file(table: PairTable, order: Ints, format: str) -> bytes:
    """The pairs at the places `order`. In a spreadsheet each keeps its own number."""
    blocks = list(table.pairs.take(order).split())
    return _written(_reported(blocks, len(blocks)), pairs_view((order + 1).tolist()), format)


def every_pair_file(bench: Workbench, options: dict[str, Any], format: str) -> bytes:
    """Scored afresh, for more pairs than a table holds."""
    return _written(_similar(bench, options, Feedback()).blocks(), pairs_view(), format)


def _reported(results: Iterable[Result], total: int) -> Iterator[Result]:
    for done, result in enumerate(results):
        if done % (total // _REPORTS + 1) == 0:
            report(done / total)
        yield result


def _written(results: Iterable[Result], view: View[Result], format: str) -> bytes:
    write_to(results, view, format, stream := BytesIO())
    return stream.getvalue()
