"""How a copy check is shown in each format. CSV, TSV and XLSX hold the class table: a row a document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from wenmai.copying.results import CheckedDocument, CheckReport
from wenmai.core.messages import Face, worded
from wenmai.output.check_wording import ReportWording
from wenmai.output.terminal import Heading, shorten, table
from wenmai.output.view import Cell, View, fields_of
from wenmai.output.writers import to_json

RATIOS = ("ratio", "ratio_without_cited", "ratio_without_own", "largest_source_ratio")
COUNTS = ("checked", "copied", "copied_without_cited", "copied_without_own", "copied_from_largest_source")
_COLUMNS = (
    "id",
    "title",
    "authors",
    "status",
    *RATIOS,
    "largest_source",
    *COUNTS,
    "excluded",
    "passages",
    "notes",
)
_WORDED_AS = {"id": "document", "title": "document-title"}


def percent(ratio: float | None) -> str:
    """To one decimal, but 0% only for nothing and 100% only for everything."""
    if ratio is None:
        return "–"
    if ratio in (0, 1):
        return f"{ratio:.0%}"
    return "<0.1%" if ratio < 0.0005 else f"{min(ratio, 0.999):.1%}"


def class_table_view(language: str | None, face: Face = "command") -> View[CheckReport]:
    """Without a language, the columns and statuses are named as in JSON."""
    say = ReportWording(language or "en", face)
    columns = [say(_WORDED_AS.get(name, name)) for name in _COLUMNS] if language else _COLUMNS
    return View(
        readable=lambda reports: (line for report in reports for line in _table_lines(report)),
        columns=columns,
        rows=partial(_rows, say, language is not None),
    )


def _rows(say: ReportWording, translated: bool, report: CheckReport) -> Iterator[Sequence[Cell]]:
    for document in report:
        figures = document.figures
        ratios = (getattr(figures, name) if figures else None for name in RATIOS)
        yield (
            document.id,
            document.title,
            "; ".join(document.authors),
            say(f"status-{document.status}") if translated else document.status.value,
            *(None if ratio is None else round(ratio, 6) for ratio in ratios),
            figures.largest_source.id if figures and figures.largest_source else None,
            *(getattr(figures, name) if figures else None for name in COUNTS),
            sum(part.characters for part in document.excluded) if document.text else None,
            len(document.passages) if figures else None,
            "; ".join(filter(None, [say.cause(document.error), *_cautions(say, document)])),
        )


def _cautions(say: ReportWording, document: CheckedDocument) -> Iterator[str]:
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
    shown = [name for name in RATIOS if has_authors or name != "ratio_without_own"]

    def row(document: CheckedDocument) -> list[str]:
        figures = document.figures
        notes = [*([] if figures else [say(f"status-{document.status}")]), *_cautions(say, document)]
        return [
            *(percent(getattr(figures, name) if figures else None) for name in shown),
            f"{figures.checked:,}" if figures else "–",
            f"{document.id}  ({'; '.join(notes).lower()})" if notes else document.id,
        ]

    return table([*map(say, shown), "Checked", "Document"], map(row, report), right=range(len(shown) + 1))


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
        "unread_pages": document.unread_pages,
    }


def _longest_passages(document: CheckedDocument) -> Iterator[str]:
    longest = sorted(document.passages, key=lambda p: p.start - p.end)[:_PASSAGES_SHOWN]
    for p in sorted(longest, key=lambda p: p.number):
        here = f"p. {p.page}" if p.page else f"{p.start}-{p.end}"
        there = f"p. {p.source_page}" if p.source_page else f"{p.source_start}-{p.source_end}"
        yield f"  {here}, {p.kind}: {p.source}, {there}"
        yield f"    {shorten(document.text[p.start : p.end], _EXCERPT_CELLS)}"
    if more := len(document.passages) - len(longest):
        yield f"  ({more:,} shorter)"


def _readable(reports: Iterable[CheckReport]) -> Iterator[str]:
    for report in reports:
        yield from _table_lines(report)
        for document in report:
            if document.passages:
                yield from ("", Heading(document.id), *_longest_passages(document))
        sides = ["each other"] * report.among_inputs * (len(report) > 1)
        sides += [f"an archive of {len(report.archive):,}"] * bool(report.archive)
        yield ""
        yield f"Compared with {' and with '.join(sides) or 'nothing'}."
        yield from (f"Not read, so not compared with: {failure.id}" for failure in report.archive_failures)
        if any(document.passages for document in report):
            yield "These passages need review. Add -o report.html to see them side by side."


def check_view(language: str | None = None, face: Face = "command") -> View[CheckReport]:
    def page(reports: Iterable[CheckReport]) -> Iterator[str]:
        from wenmai.output.report import ReportParts

        return (ReportParts(report, language, face=face).page() for report in reports)

    def json_lines(reports: Iterable[CheckReport]) -> Iterator[str]:
        return (to_json(record(document, face)) for report in reports for document in report)

    return replace(
        class_table_view(language, face), readable=_readable, own_formats={"jsonl": json_lines, "html": page}
    )
