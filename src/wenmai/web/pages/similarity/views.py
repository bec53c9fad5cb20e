"""The workbench's pages. Each stage, order and pair has an address."""

from contextlib import suppress
from functools import partial
from math import ceil, sqrt
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from fastapi import HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from wenmai.api.workbench import SELECTING, StageName, Workbench
from wenmai.output.terminal import shorten
from wenmai.web.pages.similarity.work import (
    MEASURES,
    Count,
    CountOrBlank,
    Measuring,
    OpenedCorpus,
    ScoredPairs,
    SharedWords,
    Sorting,
    WordBounds,
    shared_words,
)
from wenmai.web.rendering import render, url
from wenmai.web.routing import Site, new_router

router = new_router()

Stage = Literal["corpus", "once", "rest", "selected", "vectors", "pairs"]
_ROWS = {"corpus": 20, "once": 60, "rest": 60, "selected": 20, "vectors": 20, "pairs": 25}
_SHADES = 8
_WORD_SHADES = 4
_DARKEST_SHARE = 0.2
_PREVIEW_CELLS = 64


class StageAddress(WordBounds):
    stage: Stage | None = None
    page: Count = 1
    row: CountOrBlank = None  # one document alone, with all its words


class TableAddress(Sorting):
    # Set if the bounds were changed after the table was scored.
    min_df: CountOrBlank = None
    max_df: CountOrBlank = None
    page: Count = 1
    view: Literal["table", "map"] = "table"


class MapCell(NamedTuple):
    row: int
    column: int
    shade: int
    number: int
    a: str
    b: str
    score: float


@router.get("/similarity")
def start(request: Request, site: Site) -> Response:
    return render(request, "similarity/open.html", held=len(site.library))


@router.get("/similarity/corpora/{key}")
def stage(request: Request, site: Site, key: str, query: Annotated[StageAddress, Query()]) -> Response:
    opened = site.memory.get(key, OpenedCorpus)
    show = partial(render, request, key=key, opened=opened, stage=query.stage, selection=query)
    scored = _latest_table(site, opened)  # at every stage, which keeps it in memory
    if query.stage == "pairs" and scored:
        changed = query.bounds if query.bounds != scored.measuring.bounds else {}
        kept = {**opened.table_query, **changed, "lang": request.query_params.get("lang")}
        return RedirectResponse(url(f"/similarity/pairs/{opened.table}", **kept), 303)
    if query.stage == "pairs":
        classic = bool(opened.bench.count_kept(**query.bounds))
        measuring = Measuring(min_df=query.min_df, max_df=query.max_df, classic=classic)
        return show("similarity/pairs.html", measures=MEASURES, measuring=measuring, scored=None)
    return show("similarity/stage.html", **_listed(opened.bench, query.stage, query))


def _latest_table(site: Site, opened: OpenedCorpus) -> ScoredPairs | None:
    with suppress(HTTPException):  # it has expired
        return site.memory.get(opened.table or "", ScoredPairs)
    return None


def _listed(bench: Workbench, name: StageName | None, query: StageAddress) -> dict[str, Any]:
    kept = bench.count_kept(**query.bounds) if name in SELECTING else None
    if name is None or kept == 0:
        return {"rows": None}
    size, page = (1, query.row) if query.row else (_ROWS[name], query.page)
    first = (page - 1) * size
    found = bench.stage(name, slice(first, first + size), **query.bounds)
    paging = {"first": first, "page": page, "pages": -(-found.total // size)}
    return {"rows": list(found.rows), "total": found.total, "kept": kept, **paging}


@router.get("/similarity/pairs/{key}")
def pairs(request: Request, site: Site, key: str, query: Annotated[TableAddress, Query()]) -> Response:
    scored, size = site.memory.get(key, ScoredPairs), _ROWS["pairs"]
    table, documents = scored.table, scored.opened.bench.documents
    pages = -(-len(table) // size)
    page = max(1, min(query.page, pages))
    places = table.order(query.sort, query.descending)[(page - 1) * size : page * size]
    shown = table.pairs.take(places)
    order = {"sort": query.sort, "descending": str(query.descending).lower()}
    scored.opened.table, scored.opened.table_query = key, {**order, "page": page, "view": query.view}
    changed = {"min_df": query.min_df, "max_df": query.max_df} if query.min_df else {}

    def named(row: int) -> tuple[str, str]:
        return documents[row].id, shorten(shown.previews[row], _PREVIEW_CELLS) or documents[row].title

    sides = (map(named, side.tolist()) for side in (shown.a, shown.b))
    rows = list(zip((places + 1).tolist(), *sides, (pair.score for pair in shown), strict=True))
    return render(
        request,
        "similarity/pairs.html",
        key=scored.key,
        opened=scored.opened,
        stage="pairs",
        selection=WordBounds.model_validate(changed) if changed else scored.measuring,
        changed=changed,
        measuring=scored.measuring,
        measures=MEASURES,
        scored=scored,
        table_key=key,
        query=query,
        rows=rows,
        page=page,
        pages=pages,
        cells=_cells(scored) if query.view == "map" and rows else [],
        shades=_SHADES,
    )


def _cells(scored: ScoredPairs) -> list[MapCell]:
    grid, table = scored.grid, scored.table
    rows, columns = np.nonzero(grid.a >= 0)
    a, b, scores = grid.a[rows, columns], grid.b[rows, columns], grid.scores[rows, columns]
    shades = np.minimum(scores / scores.max() * _SHADES, _SHADES - 1).astype(np.intp)
    names = ([table.pairs.ids[place] for place in side.tolist()] for side in (a, b))
    numbers = table.places_of(a, b) + 1
    parts = rows.tolist(), columns.tolist(), shades.tolist(), numbers.tolist(), *names, scores.tolist()
    return list(map(MapCell._make, zip(*parts, strict=True)))


@router.get("/similarity/pairs/{key}/{number}")
def pair(request: Request, site: Site, key: str, number: int) -> Response:
    scored = site.memory.get(key, ScoredPairs)
    found = shared_words(site, scored, number, keep_tags=False)
    return render(
        request, "similarity/pair.html", table_key=key, scored=scored, pair=found, shades=_word_shades(found)
    )


def _word_shades(found: SharedWords) -> list[int]:
    """Darkest for the greatest share, and 0 for a word that lowers the score. Without shares, all alike."""
    if found.shares is None:
        return [_WORD_SHADES // 2] * len(found.words)
    # A few words make most of a score, so a straight scale would leave all the others palest.
    darkest = min(max(found.shares, default=0), _DARKEST_SHARE)
    return [ceil(_WORD_SHADES * sqrt(min(1, share / darkest))) if share > 0 else 0 for share in found.shares]
