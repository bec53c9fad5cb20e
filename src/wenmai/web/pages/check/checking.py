"""Checks as jobs, and finding the stored check that a job has left."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fastapi import HTTPException, UploadFile

from wenmai.api.checks import check
from wenmai.api.inputs import Upload
from wenmai.api.library import Library
from wenmai.api.reviews import NoSuchCheckError, StoredCheck
from wenmai.web.jobs import Feedback, Job
from wenmai.web.routing import Services
from wenmai.web.uploads import Uploads, run_on_uploads, save

LANE = "check"  # one at a time, as a class's index takes much memory
_STAGES = {
    "core.reading": (0.0, 0.4),
    "copying.comparing": (0.4, 0.55),
    "copying.fingerprinting": (0.55, 0.55),
    "copying.searching": (0.55, 1.0),
}
_STAGES_WITH_MEANING = {
    "core.reading": (0.0, 0.05),
    "similarity.embedding": (0.05, 0.5),
    "copying.comparing": (0.5, 0.55),
    "copying.searching": (0.55, 1.0),
}
Files = list[UploadFile] | None
Sides = Sequence[Sequence[Upload]]


def without_locks(files: Files) -> list[UploadFile]:
    """Less the `~$` files that Word leaves beside open documents, and file inputs that were left empty."""
    given = (file for file in files or () if file.filename or file.size)
    return [file for file in given if not (file.filename or "").rpartition("/")[2].startswith("~$")]


def start_job(
    site: Services, sides: Sequence[Files], id: str, name: str, work: Callable[..., None], *args: object
) -> Job:
    """`work(uploads, folder, id, *args)` in a worker. The first job of a check has the check's own id."""
    uploads: tuple[Uploads, ...] = tuple(map(save, sides))

    def delete() -> None:
        for side in uploads:
            side.delete()

    return site.jobs.start(
        lambda job: run_on_uploads(job, work, uploads, site.library.path.absolute(), id, *args),
        id=None if id in site.library.checks else id,
        lane=LANE,
        details={"check": id, "name": name or uploads[0][0].name.partition("/")[0], "count": len(uploads[0])},
        cleanup=delete,
    )


def check_and_store(
    uploads: Sides, folder: Path, id: str, name: str, library: bool, options: dict[str, Any]
) -> None:
    """For a worker. It keeps no `Library` open, which would hold texts after their check is deleted."""
    submissions, archive, template, authors = uploads
    against: list[Upload | Path] = [*archive, *([folder] if library else [])]
    feedback = Feedback()
    report = check(
        submissions,
        against or None,
        template=template,
        authors=authors,
        **options,
        **feedback.callbacks(_STAGES_WITH_MEANING if options["model"] else _STAGES),
    )
    Library(folder).checks.add(report, name, notices=feedback.notices, id=id)


def check_again(uploads: Sides, folder: Path, id: str, replace: bool) -> None:
    """For a worker."""
    late, authors = uploads
    stored = Library(folder).checks.get(id)
    stages = _STAGES_WITH_MEANING if stored.found.model else _STAGES
    stored.run_again(late or (), replace=replace, authors=authors or None, **Feedback().callbacks(stages))


def job_behind(site: Services, id: str) -> Job | None:
    """The job that an id stands for, while it names no stored check."""
    if id in site.library.checks:
        return None
    for job in site.jobs.in_lane(LANE):
        if job.id == id and (job.state != "done" or job.details["check"] != id):
            return job
    if id in site.library.checks:  # its job has just ended
        return None
    raise NoSuchCheckError(id)


def stored_check(site: Services, id: str, run: int | None = None) -> StoredCheck:
    if job_behind(site, id):
        raise HTTPException(409, "check.no_report")
    return site.library.checks.get(id, run=run)


def place_of(stored: StoredCheck, number: int) -> int:
    if not 1 <= number <= len(stored.found):
        raise HTTPException(404, "error.not_found")
    return number - 1
