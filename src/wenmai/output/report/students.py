"""A report for each student, which can be handed to them: it names no classmate.

student_report(report, place, "zh")               # one page
write_student_reports(report, stream, "zh")       # a zip of them all
student_file_names(report)[place]                 # what each is called there
"""

import re
import unicodedata
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

from wenmai.copying.results import CheckReport
from wenmai.core.messages import Face
from wenmai.output.check_wording import ReportWording
from wenmai.output.report import ReportParts, chosen_language, day_of, layout
from wenmai.output.report.privacy import Privacy
from wenmai.reading.ids import numbered_names

_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*]+')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\w|lpt\w|conin\$|conout\$) *(?:\.|\Z)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}\Z")
_LONGEST_NAME_BYTES = 150


def student_report(
    report: CheckReport, place: int, language: str | None = None, face: Face = "command"
) -> str:
    """The page for the document at this place in the report."""
    return next(_pages(report, [place], language, face))


def write_student_reports(
    report: CheckReport, stream: BinaryIO, language: str | None = None, face: Face = "command"
) -> None:
    """A zip with a page for every document, even one that could not be read."""
    pages = _pages(report, list(range(len(report))), language, face)
    with zipfile.ZipFile(stream, "w") as packed:
        for name, page in zip(student_file_names(report), pages, strict=True):
            member = zipfile.ZipInfo(name, day_of(report).timetuple()[:6])
            member.external_attr = 0o644 << 16
            packed.writestr(member, page, zipfile.ZIP_DEFLATED)


def _pages(report: CheckReport, places: list[int], language: str | None, face: Face) -> Iterator[str]:
    language = chosen_language(report, language)
    privacy = Privacy(report, ReportWording(language, face))
    scope = layout.scope_of(report)
    return (ReportParts(privacy.part_of(place), language, face=face).student_page(scope) for place in places)


def student_file_names(report: CheckReport) -> list[str]:
    """Names that any system can store in one folder, even one that ignores case."""
    short = layout.short_names(document.id for document in report)
    taken: set[str] = set()
    names = []
    for document in report:
        wanted = f"{_safe_stem(short[document.id])}.html"
        names.append(next(name for name in numbered_names(wanted) if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _safe_stem(name: str) -> str:
    stem = "".join(
        c if c.isprintable() else " " for c in unicodedata.normalize("NFC", _EXTENSION.sub("", name))
    )
    stem = _NOT_IN_A_NAME.sub("_", stem).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    stem = stem.lstrip(" ._-~").rstrip(" .") or "report"
    return f"_{stem}" if _DEVICE.match(stem) else stem
