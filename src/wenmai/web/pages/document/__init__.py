"""The Document page: a stored or pasted text, with its summary and keywords marked in place."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import Depends, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from wenmai.api.search import Results
from wenmai.api.summaries import METHODS
from wenmai.core.document import Block
from wenmai.web.pages.document.analysis import (
    DocumentAnalysis,
    Subject,
    analyze,
    find_similar,
    keywords_file,
    summary_file,
)
from wenmai.web.pages.document.finding import Link, draw_page, show_page
from wenmai.web.pages.document.layout import lay_out
from wenmai.web.pages.search import with_plain_metadata
from wenmai.web.rendering import render, url
from wenmai.web.routing import Page, Services, Site, new_router, plain_metadata

router, api = new_router(), new_router()
PAGE = Page("/document", router, api)

LONGEST_SUMMARY = 50  # that the slider offers
Length = Annotated[int | None, Query(ge=1, description="Sentences in the summary.")]
Followed = Annotated[Link, Depends()]


def _stored(site: Services, id: str) -> Subject:
    if id not in site.library:
        raise HTTPException(404, "document.missing")
    return Subject(site.library.path, id=id)


def _given(site: Services, text: str) -> Subject:
    if not text.strip():
        raise HTTPException(400, "document.blank")
    return Subject(site.library.path, text=text)


def _subject(site: Services, id: str, pasted: str) -> Subject:
    return site.memory.get(pasted, Subject) if pasted else _stored(site, id)


@router.get("/document")
def show(
    request: Request,
    site: Site,
    link: Followed,
    id: str = "",
    pasted: str = "",
    n: Length = None,
    method: str = "default",
    part: Annotated[int | None, Query(ge=1)] = None,
) -> Response:
    if not (id or pasted):
        return render(request, "document/paste.html")
    sheet = site.workers.run(lay_out, _subject(site, id, pasted), n, method, part, link)
    return render(
        request,
        "document/page.html",
        sheet=sheet,
        address={"id": id, "pasted": pasted},
        n=n,
        method=method,
        methods=METHODS,
        longest=min(sheet.analysis.candidates, max(LONGEST_SUMMARY, n or 0)),
        link=asdict(link),
        is_paper=bool(id) and site.library.is_paper(id),
    )


@router.post("/document")
def paste(site: Site, text: Annotated[str, Form()] = "") -> Response:
    key = site.memory.put(_given(site, text.replace("\r\n", "\n")))
    return RedirectResponse(url("/document", pasted=key), 303)


@router.get("/document/similar")
def show_similar(request: Request, site: Site, id: str = "", pasted: str = "") -> Response:
    hits = site.workers.run(find_similar, _subject(site, id, pasted))
    return render(request, "document/similar.html", hits=hits, id=id)


@router.get("/document/original")
def show_original(
    request: Request,
    site: Site,
    link: Followed,
    id: str,
    page: Annotated[int | None, Query(ge=1)] = None,
    match: Annotated[int | None, Query(ge=0)] = None,
) -> Response:
    shown = site.workers.run(show_page, _stored(site, id), link, page, match)
    return render(request, "document/original.html", shown=shown, id=id)


@router.get("/document/summary")
def download_summary(
    site: Site, id: str = "", pasted: str = "", n: Length = None, method: str = "default"
) -> Response:
    file = site.workers.run(summary_file, _subject(site, id, pasted), n, method)
    return Response(file, media_type="text/plain")


@router.get("/document/keywords")
def download_keywords(site: Site, id: str = "", pasted: str = "") -> Response:
    return Response(site.workers.run(keywords_file, _subject(site, id, pasted)), media_type="text/csv")


@api.get("/document/page", response_class=Response)
def page_picture(site: Site, id: str, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    """A page of a stored PDF or scan as PNG, if its file is where it was indexed, and unchanged."""
    return Response(site.workers.run(draw_page, _stored(site, id), page), media_type="image/png")


@dataclass(frozen=True)
class StoredText:
    id: str
    title: str
    text: str
    blocks: tuple[Block, ...]
    pages: tuple[int, ...]
    metadata: dict[str, object]


@api.get("/document")
def text(site: Site, id: str) -> StoredText:
    """A stored document. Offsets, here and everywhere, count code points."""
    held = _stored(site, id).document()
    return StoredText(held.id, held.title, held.text, held.blocks, held.pages, plain_metadata(held.metadata))


@api.get("/analysis")
def analyze_stored(site: Site, id: str, n: Length = None, method: str = "default") -> DocumentAnalysis:
    """A stored document's summary, keywords and keyword graph."""
    return site.workers.run(analyze, _stored(site, id), n, method)


@dataclass(frozen=True)
class Text:
    text: str


@api.post("/analysis")
def analyze_text(site: Site, given: Text, n: Length = None, method: str = "default") -> DocumentAnalysis:
    """The same for a text, which is not stored."""
    return site.workers.run(analyze, _given(site, given.text), n, method)


@api.post("/search")
def similar_to_text(site: Site, given: Text) -> Results:
    """The documents that best match a text's keywords."""
    return with_plain_metadata(site.workers.run(find_similar, _given(site, given.text)))
