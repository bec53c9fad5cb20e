"""The job that stores an upload, and tells the page how each file fares."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wenmai.api.inputs import Upload
from wenmai.api.library import FileChanges, Revision
from wenmai.core.callbacks import Progress
from wenmai.runtime.workers import report
from wenmai.web.jobs import Job
from wenmai.web.language import LANGUAGES, explain
from wenmai.web.pages.library.imports import UNDER_WAY, FileStatus, Import, Offer
from wenmai.web.routing import opened
from wenmai.web.uploads import run_on_uploads

_PROBLEMS_SHOWN = 5


def import_uploads(
    job: Job, kept: Import, uploads: Sequence[Upload], reading: Mapping[str, Any], language: str
) -> None:
    """Keeps the import's files up to date. A zip's members take its place there, as each is done."""
    record = kept.record
    statuses = record.files
    numbers = {status.name: number for number, status in enumerate(statuses)}
    owners = list(range(len(statuses)))  # for each status, the number of its upload
    shown: dict[str, FileStatus] = {}

    def show(detail: tuple[FileStatus, Revision | None]) -> None:
        status, revision = detail
        name = status.name
        while name not in numbers:
            name = name[: name.rindex("/")]
        earlier = shown.setdefault(status.name, status)
        # After a crash the job runs again, and finds what it had added already there.
        if earlier is not status and earlier.state == "added":
            return
        own_name = f"^{re.escape(status.name)}[:：,，] ?"  # which a notice starts with
        worded = {one: [re.sub(own_name, "", explain(one, p)) for p in status.problems] for one in LANGUAGES}
        status.problems = worded[language]
        with kept.changing():
            record.problems[status.name] = worded
            if revision:
                record.revisions[status.name] = revision
            end = bisect_right(owners, numbers[name])
            if earlier is not status:
                vars(earlier).update(vars(status))
            elif statuses[end - 1].state in UNDER_WAY:
                statuses[end - 1] = status
            else:
                statuses.insert(end, status)
                owners.insert(end, numbers[name])
            start(bisect_right(owners, numbers[name]))

    def start(place: int) -> None:
        if place < len(statuses) and statuses[place].state == "waiting":
            statuses[place].state = "reading"

    job.stage, job.on_detail = "job.reading", show
    kept.begin(uploads)
    start(0)
    try:
        run_on_uploads(job, _index, uploads, kept.library.path, reading, reading=reading)
    finally:
        kept.count()


def _index(uploads: Sequence[Upload], folder: Path, reading: Mapping[str, Any]) -> None:
    """For a worker. Errors and notices are shown with their files."""
    done = 0.0

    def advance(progress: Progress) -> None:
        nonlocal done
        report(done := float(progress), progress.stage)

    opened(folder).index(
        uploads,
        on_file=lambda changes: report(done, (_status(changes), changes.revision)),
        on_error=lambda _: None,
        on_notice=lambda _: None,
        on_progress=advance,
        jobs=None,
        **reading,
    )


def _status(file: FileChanges) -> FileStatus:
    problems = [*file.notices, *(error.cause_in_file for error in file.errors[:_PROBLEMS_SHOWN])]
    revision = file.revision
    return FileStatus(
        file.name,
        "added" if file.added else "unchanged" if file.unchanged else "failed",
        documents=file.added + file.unchanged,
        added=file.added,
        renamed=len(file.renamed),
        renamed_as=file.renamed[0].id if file.renamed else None,
        problem_count=len(file.notices) + len(file.errors),
        problems=list(problems[:_PROBLEMS_SHOWN]),
        offer=Offer(revision.name, len(revision.outdated), len(file.errors)) if revision else None,
    )
