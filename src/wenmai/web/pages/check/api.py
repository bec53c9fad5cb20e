"""The JSON routes of the copy check. Each calls `library.checks`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import Body, File, Form, HTTPException, Query, Request, Response, UploadFile

from wenmai.api.checks import Reason
from wenmai.api.models import ModelStatus, model_status
from wenmai.api.reviews import ListedCheck, StoredCheck
from wenmai.core import limits
from wenmai.output.checks import record
from wenmai.output.report import TABLE_TYPES
from wenmai.output.writers import to_json
from wenmai.web.jobs import JobStatus
from wenmai.web.language import explain, language_of
from wenmai.web.models import model_of
from wenmai.web.pages.check.checking import (
    LANE,
    Files,
    check_again,
    check_and_store,
    job_behind,
    place_of,
    start_job,
    stored_check,
    without_locks,
)
from wenmai.web.pages.check.showing import ReviewSelection, class_file, dismissed, notices_of, student_file
from wenmai.web.routing import Site, new_router

api = new_router()

_MEDIA_TYPES = TABLE_TYPES | {"html": "text/html", "jsonl": "application/x-ndjson", "zip": "application/zip"}
_DETAILS = ("passages", "chapters", "excluded", "disguises", "widely_shared")
Authors = Annotated[Files, File(description="A table of files and their authors.")]
Run = Annotated[int | None, Query(description="Refuse with 409 if the check's `run` is no longer this one.")]


@dataclass
class Settlement:
    """Whether `same_as` is this very work. Null asks again."""

    same: bool | None


@dataclass
class ReviewMark:
    """What is left out stays as it is."""

    reviewed: bool | None = None
    note: str | None = None


def _json(value: object) -> Response:
    return Response(to_json(value).encode(errors="backslashreplace"), media_type="application/json")


def _record(stored: StoredCheck, place: int) -> Response:
    return _json(record(stored.report[place], "page") | {"dismissals": asdict(dismissed(stored, place))})


def _download(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


@api.post("/checks", status_code=202)
def start(
    site: Site,
    submissions: list[UploadFile],
    archive: Annotated[Files, File()] = None,
    template: Annotated[Files, File(description="Text that everyone was given.")] = None,
    authors: Authors = None,
    name: Annotated[str, Form(max_length=limits.CHECK_NAME, description="By default, the files'.")] = "",
    library: Annotated[bool, Form(description="The library is part of the archive.")] = False,
    only_against: Annotated[bool, Form(description="Do not compare submissions with each other.")] = False,
    meaning: Annotated[bool, Form(description="Find translations too. May download a model.")] = False,
    include: Annotated[list[Reason] | None, Form(description="Exclusions to switch off.")] = None,
) -> JobStatus:
    """Start a check, which the library then stores. The job's id is the check's."""
    sides = [without_locks(side) for side in (submissions, archive, template, authors)]
    library = library and len(site.library) > 0
    if not sides[0] or (only_against and not (library or sides[1])):
        raise HTTPException(400, "check.needs_archive" if sides[0] else "check.needs_submissions")
    id, name = site.library.checks.new_id(), name.strip()
    options = {
        "only_against": only_against,
        "include": include or [],
        "model": model_of(site) if meaning else None,
    }
    return start_job(site, sides, id, name, check_and_store, name, library, options).status()


@api.get("/checks")
def listing(site: Site) -> dict[str, list[ListedCheck]]:
    """The stored checks, the latest first."""
    return {"checks": list(site.library.checks)}


@api.get("/checks/{id}")
def overview(request: Request, site: Site, id: str) -> Response:
    """Each document's figures as they now stand, and the `number` that leads to its passages."""
    stored = stored_check(site, id)
    report = stored.report
    documents = [
        {"number": number}
        | {key: value for key, value in record(document, "page").items() if key not in _DETAILS}
        for number, document in enumerate(report, 1)
    ]
    return _json(
        {
            "name": stored.name,
            "date": stored.date.isoformat(),
            "run": stored.run,
            "documents": documents,
            "among_inputs": report.among_inputs,
            "archive": len(report.archive),
            "archive_failures": [
                {"id": f.id, "error": explain("en", f.error)} for f in report.archive_failures
            ],
            "notices": [explain(language_of(request), notice) for notice in notices_of(stored)],
        }
    )


@api.patch("/checks/{id}")
def rename(request: Request, site: Site, id: str, name: Annotated[str, Body(embed=True)]) -> Response:
    """Give a check another name."""
    stored_check(site, id).rename(name)
    return overview(request, site, id)


@api.delete("/checks/{id}", status_code=204)
def delete(site: Site, id: str) -> None:
    """Erase a check, with its texts and its review. A damaged one can be deleted too."""
    if job_behind(site, id):
        raise HTTPException(409, "check.no_report")
    site.library.checks.remove(id)
    for job in site.jobs.in_lane(LANE):
        if job.details.get("check") == id:
            job.cancel()
            job.details["name"] = ""


@api.get("/checks/{id}/model")
def describe_checks_model(site: Site, id: str) -> ModelStatus:
    """The model that running a check by meaning again would use, and whether it must be downloaded."""
    if not (model := stored_check(site, id).found.model):
        raise HTTPException(404, "error.not_found")
    return site.workers.run(model_status, model)


@api.post("/checks/{id}/again", status_code=202)
def again(
    site: Site,
    id: str,
    submissions: Annotated[Files, File(description="Those that came late.")] = None,
    authors: Authors = None,
    replace: Annotated[bool, Form(description="A file takes the place of its earlier namesake.")] = False,
) -> JobStatus:
    """Start a job that runs a check again. Its review is kept."""
    sides = [without_locks(side) for side in (submissions, authors)]
    return start_job(site, sides, id, stored_check(site, id).name, check_again, replace).status()


@api.get("/checks/{id}/documents/{number}")
def document(site: Site, id: str, number: int) -> Response:
    """The record of `wenmai check --format jsonl`, and the `dismissals` that shaped it."""
    stored = stored_check(site, id)
    return _record(stored, place_of(stored, number))


@api.post("/checks/{id}/documents/{number}/dismiss")
def dismiss(site: Site, id: str, number: int, selection: ReviewSelection, run: Run = None) -> Response:
    """Take passages or whole sources out of one document's figures, and give its new record."""
    stored = stored_check(site, id, run)
    stored.dismiss(place := place_of(stored, number), **asdict(selection))
    return _record(stored, place)


@api.post("/checks/{id}/documents/{number}/restore")
def restore(site: Site, id: str, number: int, selection: ReviewSelection, run: Run = None) -> Response:
    """Undo dismissals, and give the document's new record."""
    stored = stored_check(site, id, run)
    stored.restore(place := place_of(stored, number), **asdict(selection))
    return _record(stored, place)


@api.post("/checks/{id}/documents/{number}/settle")
def settle(site: Site, id: str, number: int, answer: Settlement, run: Run = None) -> Response:
    """Dismiss the document's `same_as` as this very work, or keep it counted. Gives the new record."""
    stored = stored_check(site, id, run)
    stored.settle(place := place_of(stored, number), same=answer.same)
    return _record(stored, place)


@api.post("/checks/{id}/documents/{number}/review")
def review(site: Site, id: str, number: int, mark: ReviewMark, run: Run = None) -> Response:
    """Mark a document as reviewed, or write its note, and give its new record."""
    stored = stored_check(site, id, run)
    stored.mark_reviewed(place := place_of(stored, number), mark.reviewed, note=mark.note)
    return _record(stored, place)


@api.get("/checks/{id}/documents/{number}/export", response_class=Response)
def export_document(request: Request, site: Site, id: str, number: int) -> Response:
    """One student's report, which names no classmate."""
    place = place_of(stored_check(site, id), number)
    return _download(*site.workers.run(student_file, site.library.path, id, language_of(request), place))


@api.get("/checks/{id}/export", response_class=Response)
def export(
    request: Request, site: Site, id: str, format: Literal["html", "xlsx", "csv", "jsonl", "zip"] = "html"
) -> Response:
    """The class's report, its table, the records, or a zip of each student's report, as they now stand."""
    stored_check(site, id)
    return _download(*site.workers.run(class_file, site.library.path, id, language_of(request), format))
