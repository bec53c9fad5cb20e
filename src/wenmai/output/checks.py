"""How a copy check is shown in each format. CSV, TSV and XLSX hold the class table: a row a document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from wenmai.copying.disguises import Trick
from wenmai.copying.matching import Kind
from wenmai.copying.results import CheckedDocument, CheckReport, Figures
from wenmai.core.errors import UsageError
from wenmai.core.messages import Face, worded
from wenmai.output.check_wording import ReportWording
from wenmai.output.terminal import Heading, shorten, table
from wenmai.output.view import Cell, Share, View, fields_of
from wenmai.output.writers import to_json

RATIOS = ("ratio", "ratio_without_cited", "ratio_without_own", "largest_source_ratio")
COUNTS = ("checked", "copied", "copied_without_cited", "copied_without_own", "copied_from_largest_source")
_COLUMNS = (
    "id",
    "title",
    "authors",
    "status",
    "state",
    "ratio",
    *(f"ratio_{kind}" for kind in Kind),
    *RATIOS[1:],
    "largest_source",
    "ratio_without_same",
    "same_as",
    "settled_as",
    *COUNTS,
    "excluded",
    "passages",
    "review_note",
    "notes",
)
_WORDED_AS = {"id": "document", "title": "document-title", "state": "status"} | {
    f"ratio_{kind}": f"kind-{kind}" for kind in Kind
}


def percent(ratio: float | None) -> str:
    """To one decimal, but 0% only for nothing and 100% only for everything."""
    if ratio is None:
        return "–"
    if ratio in (0, 1):
        return f"{ratio:.0%}"
    return "<0.1%" if ratio < 0.0005 else f"{min(ratio, 0.999):.1%}"


class _Percentage(Share):
    """In a CSV file too."""

    def __str__(self) -> str:
        return percent(self)


def kind_ratio(figures: Figures | None, kind: Kind) -> float | None:
    """The kinds add up to `ratio`."""
    return figures.by_kind.get(kind, 0) / figures.checked if figures else None


def open_question(document: CheckedDocument) -> list[str]:
    """The archive's documents that may be this very work, while nobody has said whether they are."""
    unsettled = () if document.settled else document.same_as
    return [id for id in unsettled if any(passage.source == id for passage in document.passages)]


def is_shared_elsewhere(document: CheckedDocument) -> bool:
    """Whether other sources have most of the text of `same_as`, so that leaving it out changes little."""
    if not document.figures:
        return False
    same = document.counter().covered(
        (p.start, p.end) for p in document.passages if p.source in document.same_as
    )
    return 2 * (document.figures.copied - document.figures.copied_without_same) < same


def settled_as(document: CheckedDocument) -> str:
    """The answer to `same_as`, in the words of `--settle`. Empty if nothing was asked."""
    if not document.same_as:
        return ""
    if not document.settled:
        return "open" if open_question(document) else "dismissed"
    return "other-work" if any(p.source in document.same_as for p in document.passages) else "same-work"


def state_of(document: CheckedDocument) -> str:
    if not document.figures:
        return "not-checked"
    if document.reviewed:
        return "reviewed"
    if document.look_again:
        return "needs-review"
    if document.passages or any(found.trick is Trick.HIDDEN for found in document.disguises):
        return "needs-review"
    # To say that the archive's copy is this very work is not to have reviewed anything.
    own_copies = document.same_as if document.settled else ()
    return "reviewed" if any(p.source not in own_copies for p in document.dismissed) else "none-found"


def status_of(document: CheckedDocument) -> str:
    """The key of the words for its state, which say why if it was not checked."""
    if document.figures and document.look_again:
        return "look-again"
    return state_of(document) if document.figures else f"status-{document.status}"


def class_table_view(language: str | None, face: Face = "command") -> View[CheckReport]:
    """With a language it reads as the screen does. Without one, it has the names and numbers of JSON."""
    say = ReportWording(language or "en", face)
    names = [name for name in _COLUMNS if not (language and name == "status")]
    return View(
        readable=lambda reports: (line for report in reports for line in _table_lines(report)),
        columns=[say(_WORDED_AS.get(name, name)) for name in names] if language else names,
        rows=partial(_rows, say, language is not None),
    )


def _rows(say: ReportWording, translated: bool, report: CheckReport) -> Iterator[Sequence[Cell]]:
    def share(ratio: float | None) -> Share | None:
        return None if ratio is None else (_Percentage if translated else Share)(round(ratio, 6))

    for document in report:
        figures, answer = document.figures, settled_as(document)
        total, *others = (share(getattr(figures, name, None)) for name in RATIOS)
        yield (
            document.id,
            document.title,
            "; ".join(document.authors),
            *([say(status_of(document))] if translated else [document.status.value, state_of(document)]),
            total,
            *(share(kind_ratio(figures, kind)) if kind in report.kinds else None for kind in Kind),
            *others,
            figures.largest_source.id if figures and figures.largest_source else None,
            share(figures.ratio_without_same) if figures and document.same_as else None,
            "; ".join(document.same_as),
            say(f"settled-{answer}") if translated and answer else answer,
            *(getattr(figures, name) if figures else None for name in COUNTS),
            sum(part.characters for part in document.excluded) if document.text else None,
            len(document.passages) if figures else None,
            document.note,
            "; ".join(filter(None, [say.cause(document.error), *_cautions(say, document)])),
        )


def _cautions(say: ReportWording, document: CheckedDocument) -> Iterator[str]:
    if open_question(document):
        yield say("maybe-same")
    if document.unread_pictures:
        yield say("unread-pictures", n=document.unread_pictures)
    if document.unread_pages:
        yield say("unread-count", n=len(document.unread_pages))
    if document.dismissed:
        yield say("dismissed-count", n=len(document.dismissed))
    if document.widely_shared:
        yield say("sources-cut")
    yield from (say(f"trick-{trick}") for trick in sorted({found.trick for found in document.disguises}))


def _table_lines(report: CheckReport) -> Iterator[str]:
    """The main columns, for a terminal."""
    say = ReportWording("en")
    has_authors = any(document.authors for document in report)
    shown = [name for name in RATIOS[1:] if has_authors or name != "ratio_without_own"]

    def row(document: CheckedDocument) -> list[str]:
        figures = document.figures
        is_plain = figures and not (document.reviewed or document.look_again)
        notes = [*([] if is_plain else [say(status_of(document))]), *_cautions(say, document)]
        return [
            percent(document.ratio),
            *(percent(kind_ratio(figures, kind)) for kind in report.kinds),
            *(percent(getattr(figures, name) if figures else None) for name in shown),
            f"{figures.checked:,}" if figures else "–",
            f"{document.id}  ({'; '.join(notes).lower()})" if notes else document.id,
        ]

    numbers = [say("ratio"), *(kind.capitalize() for kind in report.kinds), *map(say, shown), "Checked"]
    return table([*numbers, "Document"], map(row, report), right=range(len(numbers)))


_PASSAGES_SHOWN = 5
_EXCERPT_CELLS = 96
_WITHOUT_SAME = ("ratio_without_same", "copied_without_same")


def record(document: CheckedDocument, face: Face = "command") -> dict[str, object]:
    """A figure that does not apply is null."""
    figures = document.figures
    return {
        "id": document.id,
        "title": document.title,
        "authors": document.authors,
        "status": document.status,
        **({"error": worded(document.error, face)} if document.error else {}),
        **{name: getattr(figures, name) if figures else None for name in (*RATIOS, *COUNTS, "by_kind")},
        "same_as": document.same_as,
        **{name: getattr(figures, name) if figures else None for name in _WITHOUT_SAME},
        "sources": figures.sources if figures else (),
        "chapters": figures.chapters if figures else (),
        "passages": [fields_of(p) | {"text": document.text[p.start : p.end]} for p in document.passages],
        "excluded": document.excluded,
        "disguises": document.disguises,
        "widely_shared": [span._asdict() for span in document.widely_shared],
        "dismissed": [passage.number for passage in document.dismissed],
        **{name: getattr(document, name) for name in ("settled", "reviewed", "look_again", "note")},
        "unread_pages": document.unread_pages,
        "unread_pictures": document.unread_pictures,
    }


def _main_passages(report: CheckReport, document: CheckedDocument) -> Iterator[str]:
    """The archive's before classmates', and of each the longest."""
    main = sorted(document.passages, key=lambda p: (not p.in_archive, p.start - p.end))[:_PASSAGES_SHOWN]
    for p in sorted(main, key=lambda p: (not p.in_archive, p.number)):
        here = f"p. {p.page}" if p.page else f"{p.start}-{p.end}"
        there = f"p. {p.source_page}" if p.source_page else f"{p.source_start}-{p.source_end}"
        common = report.common_sources(document.id, p.start, p.end) if p.in_archive else ()
        others = sum(len(found.documents) for found in common if found.source == p.source)
        yield f"  {here}, {p.kind}: {p.source}, {there}" + f" ({others + 1} submissions share it)" * bool(
            others
        )
        yield f"    {shorten(document.text[p.start : p.end], _EXCERPT_CELLS)}"
    if more := len(document.passages) - len(main):
        yield f"  ({more:,} more)"


def _open_questions(report: CheckReport) -> Iterator[str]:
    for document in report:
        if document.figures and (ids := open_question(document)):
            yield (
                f"{document.id} may be the same work as {', '.join(ids)}, or a whole copy: "
                f"{percent(document.ratio)} with it, {percent(document.figures.ratio_without_same)} without."
                + f" {ReportWording('en')('same-elsewhere')}"
                * is_shared_elsewhere(document)
            )


def _readable(reports: Iterable[CheckReport]) -> Iterator[str]:
    for report in reports:
        if questions := list(_open_questions(report)):
            yield from (*questions, "")
        yield from _table_lines(report)
        for document in report:
            if document.passages:
                yield from ("", Heading(document.id), *_main_passages(report, document))
        sides = ["each other"] * report.among_inputs * (len(report) > 1)
        sides += [f"an archive of {len(report.archive):,}"] * bool(report.archive)
        yield ""
        yield f"Compared with {' and with '.join(sides) or 'nothing'}."
        yield from (f"Not read, so not compared with: {failure.id}" for failure in report.archive_failures)
        if any(document.passages for document in report):
            yield "These passages need review. Add -o report.html to see them side by side."


def check_view(
    language: str | None = None, face: Face = "command", student: str | None = None
) -> View[CheckReport]:
    """With a `student`, the page is that student's alone. See `check_student_format`."""

    def page(reports: Iterable[CheckReport]) -> Iterator[str]:
        from wenmai.output.report import ReportParts, students

        for report in reports:
            if student is None:
                yield ReportParts(report, language, face=face).page()
            else:
                yield students.student_report(report, report.place_of(student), language, face)

    def zipped(reports: Iterable[CheckReport], stream: BinaryIO) -> None:
        from wenmai.output.report.students import write_student_reports

        for report in reports:
            write_student_reports(report, stream, language, face)

    def json_lines(reports: Iterable[CheckReport]) -> Iterator[str]:
        return (to_json(record(document, face)) for report in reports for document in report)

    return replace(
        class_table_view(language, face),
        readable=_readable,
        own_formats={"jsonl": json_lines, "html": page},
        binary_formats={"zip": zipped},
    )


def check_student_format(student: str | None, format: str) -> None:
    """Every other format names the whole class."""
    if student is not None and format != "html":
        raise UsageError("output.student_needs_html")
