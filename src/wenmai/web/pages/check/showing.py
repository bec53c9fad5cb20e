"""A stored check, as parts of a page and as downloads."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from wenmai.api.checks import CheckedDocument, CheckReport, SharedPassage
from wenmai.api.library import Library
from wenmai.api.reviews import StoredCheck
from wenmai.core.messages import Message
from wenmai.output.check_wording import ReportWording
from wenmai.output.checks import check_view
from wenmai.output.report import TABLE_TYPES, Controls, ReportParts
from wenmai.output.report.layout import Finding, passage_clusters
from wenmai.output.report.students import student_file_names, student_report, write_student_reports
from wenmai.output.writers import write_to
from wenmai.web.language import translate
from wenmai.web.rendering import macros

_SAID_IN_THE_REPORT = (
    "copying.nothing_to_check",
    "copying.no_sources",
    "reading.unread_page",
    "reading.unread_pages",
)


@dataclass
class ReviewSelection:
    """Passages by their numbers, and sources by their ids, of one document."""

    passages: list[int] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


class Dismissal(NamedTuple):
    """What can be restored at once: a passage with its repeats, or a whole source."""

    passage: SharedPassage | None
    selection: ReviewSelection


def dismissed(stored: StoredCheck, place: int) -> ReviewSelection:
    decisions = stored.decisions(place)
    return ReviewSelection(list(decisions.passages), list(decisions.sources))


def dismissals(stored: StoredCheck, place: int) -> Iterator[Dismissal]:
    found, decisions = stored.found[place], stored.decisions(place)
    for source in decisions.sources:
        yield Dismissal(None, ReviewSelection(sources=[source]))
    alone = tuple(passage for passage in found.passages if passage.number in decisions.passages)
    for cluster in passage_clusters(replace(found, passages=alone)):
        yield Dismissal(cluster.passage, ReviewSelection(cluster.numbers))


def notices_of(stored: StoredCheck) -> list[Message]:
    return [notice for notice in stored.notices if notice.code not in _SAID_IN_THE_REPORT]


def _named_report(stored: StoredCheck, folder: Path, language: str) -> CheckReport:
    """As it now stands, with the library named in the reader's language."""
    report, library = stored.report, {str(folder.absolute()): translate(language, "check.the_library")}
    return replace(report, archive_names=tuple(library.get(name, name) for name in report.archive_names))


def parts_of(stored: StoredCheck, folder: Path, language: str) -> ReportParts:
    show = macros("check/controls.html", language)
    places = {document.id: place for place, document in enumerate(stored.found)}

    def dismiss_place(_: CheckedDocument, finding: Finding) -> Markup:
        within = finding.within
        count = len({cluster.passage.source for cluster in within})
        if count < 2:
            return Markup()
        key = "check.dismiss_place" if len(within) > len(finding.others) else "check.dismiss_within"
        numbers = [number for cluster in within for number in cluster.numbers]
        listed = ", ".join(map(str, sorted(numbers)))
        return Markup(show.dismiss(key, as_json(ReviewSelection(numbers)), count=count, numbers=listed))

    return ReportParts(
        _named_report(stored, folder, language),
        language,
        controls=Controls(
            lambda _, numbers: show.dismiss("check.dismiss_passage", as_json(ReviewSelection(list(numbers)))),
            lambda _, id: show.dismiss("check.dismiss_source", as_json(ReviewSelection(sources=[id]))),
            lambda document: show.settle(document, stored, places[document.id]),
            show.review,
            dismiss_place,
        ),
        link=lambda place: f"/check/{stored.id}/{place + 1}",
        overview_link=f"/check/{stored.id}#class",
        face="page",
    )


def as_json(selection: ReviewSelection) -> str:
    return json.dumps(asdict(selection))


def class_file(folder: Path, id: str, language: str, format: str) -> tuple[str, bytes]:
    """For a worker: a download's name and content."""
    report, stream = _named_report(Library(folder).checks.get(id), folder, language), BytesIO()
    if format == "zip":
        write_student_reports(report, stream, language, "page")
        kind = translate(language, "check.zip_name")
    else:
        write_to([report], check_view(language, "page"), format, stream)
        kind = ReportWording(language)("class-table" if format in TABLE_TYPES else "title")
    return f"{report.name} - {kind}.{format}", stream.getvalue()


def student_file(folder: Path, id: str, language: str, place: int) -> tuple[str, bytes]:
    """For a worker: the name and content of one student's report."""
    report = _named_report(Library(folder).checks.get(id), folder, language)
    return student_file_names(report)[place], student_report(report, place, language, "page").encode()
