"""The Library page: add, list, filter and remove documents."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Body, Depends, Form, HTTPException, Query, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from wenmai.api.inputs import stated_options
from wenmai.api.library import DocumentList, FileList, Info, Library, Revision
from wenmai.web.jobs import Job, JobStatus
from wenmai.web.language import language_of
from wenmai.web.pages.library.importing import import_uploads
from wenmai.web.pages.library.imports import Imports, ImportStatus
from wenmai.web.pages.library.meaning import meaning_state, switch_meaning
from wenmai.web.rendering import render, url
from wenmai.web.routing import Page, Site, new_router, opened
from wenmai.web.uploads import save

router, api = new_router(), new_router()
PAGE = Page("/", router, api)

PAGE_SIZE = 25
_FILES_CONFIRMED = 1000
_LANE = "library"  # a library has one writer at a time
Filter = Annotated[str, Query(max_length=1000, description="Part of an id, or words of a title.")]


Result = TypeVar("Result")


def _ask(site: Site, method: Callable[..., Result], *args: Any, **options: Any) -> Result:
    """Call a method of the library in a worker."""
    result: Result = site.searchers.run(_call, site.library.path, method, args, options)
    return result


def _call(folder: Path, method: Callable[..., Result], args: Any, options: Any) -> Result:
    return method(opened(folder), *args, **options)


async def _imports(request: Request, site: Site) -> Imports:
    """On the event loop, so that two requests cannot both read them in."""
    if not hasattr(request.app.state, "imports"):
        request.app.state.imports = Imports(site.library)
    imports: Imports = request.app.state.imports
    return imports


Kept = Annotated[Imports, Depends(_imports)]
FileNames = Annotated[list[str], Body(embed=True)]


def _start_import(
    request: Request,
    site: Site,
    imports: Kept,
    files: list[UploadFile],
    lines: Annotated[bool, Form(description="Each line of a text file is a document.")] = False,
    text_field: Annotated[str, Form(description="A table's column of text.")] = "",
    encoding: Annotated[str, Form()] = "",
    ocr: Annotated[str, Form(description="When to use OCR: auto, pictures, always or off.")] = "",
) -> Job:
    reading = stated_options(
        {"lines": lines, "text_field": text_field, "encoding": encoding.strip(), "ocr": ocr}
    )
    uploads, language = save(files), language_of(request)
    kept = imports.new(uploads)
    job = site.jobs.start(
        lambda job: import_uploads(job, kept, uploads, reading, language),
        id=kept.id,
        lane=_LANE,
        details={"files": kept.record.files},
        cleanup=uploads.delete,
    )
    imports.keep(kept, job)
    return job


Import = Annotated[Job, Depends(_start_import)]


@router.get("/")
def show(
    request: Request, site: Site, imports: Kept, filter: Filter = "", page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    follower = copy(site.follower)  # before the listing, so that the script sees any later change
    listing = documents(site, filter, (page - 1) * PAGE_SIZE)
    pages = max(1, -(-listing.total // PAGE_SIZE))
    if page > pages:  # its documents were removed
        return RedirectResponse(url("/", filter=filter, page=pages), 303)
    # The job first: if it ends in between, the script that follows it fetches the page again.
    switches = [one for one in site.jobs.in_lane(_LANE) if "meaning" in one.details]
    running = next((one.id for one in switches if not one.ended), None)
    return render(
        request,
        "library/page.html",
        listing=listing,
        filter=filter,
        page=page,
        pages=pages,
        imports=[one.id for one in imports.all()],
        follower=follower,
        meaning_job=running,
        meaning_error=switches[-1].error if switches else None,
        meaning=_ask(site, meaning_state),
    )


@router.get("/files")
def show_files(request: Request, site: Site, filter: Filter = "") -> Response:
    return render(request, "library/files.html", extent=files(site, filter))


@router.get("/following")
def show_following(request: Request, site: Site) -> Response:
    return render(request, "library/following.html", follower=site.follower)


@router.post("/documents")
def add_from_form(job: Import) -> Response:
    return RedirectResponse(url("/", job=job.id), 303)


@api.get("/library")
def describe(site: Site) -> Info:
    """The library's size, settings and metadata fields."""
    return site.library.info()


@api.get("/library/meaning")
def embedding_time(site: Site) -> dict[str, float]:
    """Roughly how many `seconds` it would take to embed the documents that lack vectors."""
    return {"seconds": _ask(site, Library.embedding_seconds, None)}


@api.post("/library/meaning", status_code=202)
def start_switching(site: Site, meaning: Annotated[bool, Body(embed=True)]) -> JobStatus:
    """Start embedding what lacks vectors, which downloads the model if need be; or deleting all vectors."""
    work = partial(switch_meaning, folder=site.library.path, on=meaning, model=site.model)
    return site.jobs.start(work, lane=_LANE, details={"meaning": meaning}).status()


@api.get("/documents")
def documents(
    site: Site,
    filter: Filter = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    n: Annotated[int, Query(ge=1, le=1000)] = PAGE_SIZE,
) -> DocumentList:
    """The documents, newest first."""
    return _ask(site, Library.listing, filter, n, offset=offset)


@api.get("/files")
def files(
    site: Site, filter: Filter = "", n: Annotated[int, Query(ge=1, le=100_000)] = PAGE_SIZE
) -> FileList:
    """The files whose name, or one of whose documents, passes the filter. A `key` names one for removal."""
    return _ask(site, Library.by_file, filter, n)


@api.post("/documents", status_code=202)
def add(job: Import) -> JobStatus:
    """Start storing files. The job's `details.files` tells how each fares. It replaces nothing."""
    return job.status()


@api.get("/imports")
def list_imports(request: Request, imports: Kept) -> list[ImportStatus]:
    """The imports that have not been dismissed, oldest first. They outlast the server."""
    return [one.status(language_of(request)) for one in imports.all()]


@api.get("/imports/{id}")
def import_status(request: Request, imports: Kept, id: str) -> ImportStatus:
    """What became of an import, by its job's id. A file with an `offer` can replace a stored one."""
    return imports.get(id).status(language_of(request))


@api.delete("/imports/{id}")
def dismiss_import(imports: Kept, id: str) -> dict[str, str]:
    """Forget an import's result. Its documents stay."""
    if (kept := imports.get(id)).record.state == "running":
        raise HTTPException(409, "library.import_running")
    imports.dismiss(kept)
    return {"dismissed": id}


@api.post("/imports/{id}/keep")
def keep_both(request: Request, imports: Kept, id: str, files: FileNames) -> ImportStatus:
    """Decline the offers to replace, for the files of these names."""
    kept = imports.get(id)
    for name in files:
        kept.end_offer(name)
    kept.save()
    return kept.status(language_of(request))


@api.post("/imports/{id}/replace", status_code=202)
def start_replacing(site: Site, imports: Kept, id: str, files: FileNames) -> JobStatus:
    """Start putting the import's files of these names in the place of their earlier versions."""
    kept = imports.get(id)
    if not set(files) <= kept.record.revisions.keys():
        raise HTTPException(409, "library.offer.lapsed")

    def work(job: Job) -> None:
        job.stage = "library.offer.working"
        for done, name in enumerate(files):
            if revision := kept.record.revisions.get(name):
                within = done / len(files), (done + 1) / len(files)
                job.run(_replace, site.library.path, revision, within=within)
                imports.replaced(kept, name, revision)

    return site.jobs.start(work, lane=_LANE, cleanup=kept.save).status()


def _replace(folder: Path, revision: Revision) -> None:
    """For a worker."""
    opened(folder).replace(revision)


@dataclass
class Removal:
    """Either `ids`; or the keys of `files`; or a `filter`, and to remove, the `total` that it passes."""

    ids: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    filter: str = ""
    total: int | None = None


def _ids_of(site: Site, removal: Removal) -> list[str]:
    if removal.ids:
        return removal.ids
    ids = _ask(site, Library.ids, removal.filter, files=removal.files or None)
    if removal.total not in (None, len(ids)):
        raise HTTPException(409, "library.changed")
    return ids


@api.post("/documents/remove/preview")
def preview_removal(site: Site, removal: Removal) -> FileList:
    """What the same request to `/documents/remove` would remove, file by file."""
    return _ask(site, Library.by_file, n=_FILES_CONFIRMED, ids=_ids_of(site, removal))


@api.post("/documents/remove", status_code=202)
def start_removal(site: Site, removal: Removal) -> JobStatus:
    """Start removing documents. The job's `details.removed` counts those that were there."""
    if removal.total is None and not (removal.ids or removal.files):
        raise HTTPException(409, "library.needs_total")
    ids = _ids_of(site, removal)

    def work(job: Job) -> None:
        job.stage = "library.removing"
        job.details["removed"] = job.run(_remove, site.library.path, ids)

    return site.jobs.start(work, lane=_LANE).status()


def _remove(folder: Path, ids: list[str]) -> int:
    """For a worker. An id that is no longer held is no failure."""
    return opened(folder).remove(*ids, prefer="id", on_error=lambda _: None).removed
