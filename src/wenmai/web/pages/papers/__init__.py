"""The library's papers, most cited first, and for each one what the others say of it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Annotated, Literal

from fastapi import HTTPException, Query, Request, Response

from wenmai.api.impact import Impact
from wenmai.api.library import Correction
from wenmai.api.papers import CitationContext, Citations, MissingWork, Network, Subgraph
from wenmai.output.papers import unwrap
from wenmai.output.saving import viewed
from wenmai.output.writers import extension_of, write_to
from wenmai.web.rendering import render
from wenmai.web.routing import Page, Site, new_router, opened

_GRAPH_PAPERS, _GRAPH_NEIGHBOURS = 500, 25


@dataclass(frozen=True)
class PaperRow:
    id: str
    title: str
    authors: tuple[str, ...]
    year: int | None
    cited_by: int
    comments: int
    references: int
    copies: int


@dataclass(frozen=True)
class PaperList:
    total: int
    papers: list[PaperRow]


@dataclass(frozen=True)
class MissingList:
    total: int
    works: list[MissingWork]
    papers: dict[str, PaperRow]  # that cite them


@dataclass(frozen=True)
class PaperGraph:
    graph: Subgraph
    papers: dict[str, PaperRow]


@dataclass(frozen=True)
class PaperDetails:
    paper: Citations
    impact: Impact
    graph: Subgraph
    papers: dict[str, PaperRow]  # its copies, and those that it is linked with, most cited first
    correction: Correction


@dataclass(frozen=True)
class CorrectionRequest:
    id: str
    title: str | None = None
    authors: list[str] | None = None
    year: int | None = None
    undo: bool = False


# These run in a worker, and return only the part of the network that one request needs.


def list_papers(folder: Path, rows: slice) -> PaperList:
    papers = opened(folder).network().works
    return PaperList(len(papers), list(map(_row, papers[rows])))


def list_missing(folder: Path, rows: slice) -> MissingList:
    network = opened(folder).network()
    works = network.missing[rows]
    citing = {id for work in works for id in (*work.cited_by, *_quoted(work.contexts))}
    return MissingList(len(network.missing), works, _rows(network, citing))


def whole_graph(folder: Path) -> PaperGraph:
    network = opened(folder).network()
    graph = network.core(_GRAPH_PAPERS)
    return PaperGraph(graph, _rows(network, graph.ids))


def look_up(folder: Path, id: str, sentences: int | None) -> PaperDetails | None:
    library = opened(folder)
    network, document = library.network(), library.get(id)
    if document is None or (paper := network.papers.get(id)) is None:
        return None
    impact = network.impact(document, sentences, library.analyzer)
    linked = _rows(network, {*paper.copies, *paper.cites, *paper.cited_by, *_quoted(paper.all_contexts)})
    return PaperDetails(paper, impact, network.around(id, _GRAPH_NEIGHBOURS), linked, library.correct(id))


def reference_file(folder: Path, missing: bool, format: str) -> bytes:
    network, file = opened(folder).network(), BytesIO()
    write_to(*viewed(network.missing if missing else network.papers.values()), format, file)
    return file.getvalue()


def store_correction(folder: Path, asked: CorrectionRequest) -> Correction:
    return opened(folder).correct(**asdict(asked))


def _quoted(comments: Iterable[CitationContext]) -> set[str]:
    """The held papers that they are in. One may be another copy than that which stands for its work."""
    return {comment.citing for comment in comments if comment.start is not None}


def _rows(network: Network, ids: Iterable[str]) -> dict[str, PaperRow]:
    return {id: _row(network.papers[id]) for id in network.ranked(ids)}


def _row(paper: Citations) -> PaperRow:
    counts = paper.times_cited, paper.coverage.sentences, len(paper.references), len(paper.copies)
    return PaperRow(paper.id, paper.title, paper.authors, paper.year, *counts)


router, api = new_router(), new_router()
PAGE = Page("/papers", router, api)

_ROWS = 25
Offset = Annotated[int, Query(ge=0)]
Count = Annotated[int, Query(ge=1)]


@router.get("/papers")
def show_all(
    request: Request, site: Site, view: Literal["held", "missing", "graph"] = "held", page: Count = 1
) -> Response:
    show = partial(render, request, "papers/all.html", view=view, page=page, unwrap=unwrap)
    if view == "graph":
        return show(found=graph(site))
    found = (papers if view == "held" else missing)(site, (page - 1) * _ROWS, _ROWS)
    return show(found=found, pages=-(-found.total // _ROWS))


@router.get("/paper")
def show_one(request: Request, site: Site, id: str) -> Response:
    found = paper(site, id)
    weak = found.impact.note is not None and found.impact.note.code == "papers.weak_evidence"
    return render(request, "papers/one.html", found=found, weak=weak, unwrap=unwrap)


@api.get("/papers")
def papers(site: Site, offset: Offset = 0, limit: Count = 100) -> PaperList:
    """The documents that are papers, most cited first. Copies of one paper are listed once."""
    return site.workers.run(list_papers, site.library.path, slice(offset, offset + limit))


@api.get("/papers/missing")
def missing(site: Site, offset: Offset = 0, limit: Count = 100) -> MissingList:
    """The works that are cited but not held, most cited first."""
    return site.workers.run(list_missing, site.library.path, slice(offset, offset + limit))


@api.get("/papers/references")
def references(
    site: Site, format: Literal["bibtex", "ris", "csl-json", "gbt7714"], missing: bool = False
) -> Response:
    """The papers, or the missing works, as a file for a reference manager or as a reference list."""
    content = site.workers.run(reference_file, site.library.path, missing, format)
    name = ("missing" if missing else "papers") + extension_of(format)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="text/plain", headers=headers)


@api.get("/papers/graph")
def graph(site: Site) -> PaperGraph:
    """The links among the most cited papers, each from the citing paper to the cited one."""
    return site.workers.run(whole_graph, site.library.path)


@api.get("/paper")
def paper(site: Site, id: str, n: Annotated[int | None, Query(ge=1)] = None) -> PaperDetails:
    """A paper's references, the sentences that cite it, and its impact summary of `n` sentences."""
    if (found := site.workers.run(look_up, site.library.path, id, n)) is None:
        raise HTTPException(404, "papers.not_a_paper" if id in site.library else "document.missing")
    return found


@api.post("/paper/correction")
def correct(site: Site, asked: CorrectionRequest) -> Correction:
    """Put right a paper's title, authors or year. `undo` first drops its earlier corrections."""
    if asked.id not in site.library:
        raise HTTPException(404, "document.missing")
    return site.workers.run(store_correction, site.library.path, asked)
