"""The workbench as JSON and as files. A corpus and its pairs each have a key, which a job's details give."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Form, HTTPException, Query, Response
from pydantic import BaseModel, Field

from wenmai.api.workbench import SELECTING, StageName, StageRow, Workbench
from wenmai.core import limits
from wenmai.core.messages import worded
from wenmai.web.jobs import JobStatus
from wenmai.web.pages.similarity.work import (
    CorpusForm,
    Measuring,
    OpenedCorpus,
    ScoredPairs,
    SharedWords,
    Sorting,
    WordBounds,
    every_pair_file,
    hand_over,
    require_words,
    shared_words,
    stage_file,
    start_opening,
    start_scoring,
    start_writing,
    table_file,
)
from wenmai.web.routing import Site, new_router

api = new_router()


class Window(BaseModel):
    offset: int = Field(default=0, ge=0, le=10**12)
    limit: int = Field(default=100, ge=1, le=10_000)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class StageQuery(WordBounds, Window):
    pass


class StageFile(WordBounds):
    format: Literal["text", "csv", "tsv", "xlsx", "jsonl"] = "csv"


class PairsQuery(Sorting, Window):
    pass


class PairsFile(Sorting):
    format: Literal["pairs", "csv", "tsv", "xlsx", "jsonl", "heatmap"] = "csv"


@dataclass(frozen=True)
class CorpusFigures:
    documents: int
    words: int  # after the stop list
    distinct_words: int
    stop_words_removed: int
    segmented: bool
    failures: list[str]
    notices: list[str]


@dataclass(frozen=True)
class StageWindow:
    total: int
    rows: list[StageRow]


@dataclass(frozen=True)
class NumberedPair:
    number: int
    a: str
    b: str
    score: float


@dataclass(frozen=True)
class PairRows:
    total: int
    found: int  # more than `total` if only the best are held
    directed: bool
    rows: list[NumberedPair]


@api.post("/similarity/corpora", status_code=202)
def open_corpus(site: Site, form: Annotated[CorpusForm, Form(media_type="multipart/form-data")]) -> JobStatus:
    """Read a corpus and cut it into words. The finished job's `details.key` names it."""
    if form.source == "files" and not form.files:
        raise HTTPException(400, "similarity.choose_first")
    return start_opening(site, form).status()


@api.get("/similarity/corpora/{key}")
def corpus_figures(site: Site, key: str) -> CorpusFigures:
    """The size of an opened corpus, and what could not be read."""
    opened = site.memory.get(key, OpenedCorpus)
    bench = opened.bench
    sizes = len(bench.documents), bench.words, len(bench.counts.terms), bench.stopped
    told = [
        [worded(each, "page") for each in kind]
        for kind in (opened.feedback.failures, opened.feedback.notices)
    ]
    return CorpusFigures(*sizes, bench.analyzer.segmented, *told)


@api.get("/similarity/corpora/{key}/{listing}")
def stage_rows(
    site: Site, key: str, listing: StageName, query: Annotated[StageQuery, Query()]
) -> StageWindow:
    """Some rows of a stage's result."""
    found = _bench_for(site, key, listing, query).stage(listing, query.rows, **query.bounds)
    return StageWindow(found.total, list(found.rows))


@api.post("/similarity/corpora/{key}/{listing}/file", status_code=202)
def write_stage(site: Site, key: str, listing: StageName, query: Annotated[StageFile, Query()]) -> JobStatus:
    """Write a stage's whole result to a file."""
    bench = _bench_for(site, key, listing, query)
    return start_writing(site, listing, query.format, stage_file, bench, listing, query.bounds).status()


@api.post("/similarity/corpora/{key}/pairs", status_code=202)
def score_pairs(site: Site, key: str, measuring: Measuring) -> JobStatus:
    """Score the pairs. The finished job's `details.key` names their table."""
    return start_scoring(site, key, measuring).status()


@api.get("/similarity/pairs/{key}")
def pair_rows(site: Site, key: str, query: Annotated[PairsQuery, Query()]) -> PairRows:
    """Some rows of a table of pairs, whose numbers run from the best."""
    table = site.memory.get(key, ScoredPairs).table
    places = table.order(query.sort, query.descending)[query.rows]
    pairs = zip(places.tolist(), table.pairs.take(places), strict=True)
    rows = [NumberedPair(place + 1, pair.a, pair.b, pair.score) for place, pair in pairs]
    return PairRows(len(table), table.found, table.pairs.directed, rows)


@api.post("/similarity/pairs/{key}/file", status_code=202)
def write_table(site: Site, key: str, query: Annotated[PairsFile, Query()]) -> JobStatus:
    """Write the whole table to a file, in the order asked for."""
    scored = site.memory.get(key, ScoredPairs)
    order, name = scored.table.order(query.sort, query.descending), f"pairs-{scored.measuring.measure}"
    return start_writing(site, name, query.format, table_file, scored.table, order).status()


@api.post("/similarity/pairs/{key}/every", status_code=202)
def write_every_pair(site: Site, key: str, format: Literal["pairs", "csv", "jsonl"] = "csv") -> JobStatus:
    """Write every pair that was found to a file, even if the table holds only the best."""
    scored = site.memory.get(key, ScoredPairs)
    if scored.table.found > limits.DOWNLOADED_PAIRS:
        raise HTTPException(413, "similarity.too_many")
    bench, measuring = scored.opened.bench, scored.measuring
    name = f"every-pair-{measuring.measure}"
    return start_writing(site, name, format, every_pair_file, bench, scored.options).status()


@api.get("/similarity/files/{job}", response_class=Response)
def file(site: Site, job: str) -> Response:
    """The file that a finished job wrote. It can be fetched once."""
    return hand_over(site.jobs.get(job))


@api.get("/similarity/pairs/{key}/{number}")
def pair(site: Site, key: str, number: int) -> SharedWords:
    """Both texts of a pair, with the words that they share, their shares of the score and their spans."""
    return shared_words(site, site.memory.get(key, ScoredPairs), number, keep_tags=True)


def _bench_for(site: Site, key: str, listing: StageName, selection: WordBounds) -> Workbench:
    bench = site.memory.get(key, OpenedCorpus).bench
    if listing in SELECTING:
        require_words(bench, selection)
    return bench
