"""The copy check's HTML report: as one self-contained page, or as parts for another page.

    parts = ReportParts(report, "zh")
    parts.page()                              # everything, with its style and script inside
    parts.overview(), parts.document(place)   # to be put inside an element of the class "report"
    asset("report.css"), asset("report.js")   # which those parts need

`students.py` has the report that one student may be given. Every value is escaped unless it is `Markup`.
No part has an inline style, script or event handler, so all work under a strict content security policy.
"""

import re
import zlib
from base64 import b64encode
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from io import BytesIO

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Macro
from markupsafe import Markup, escape

from wenmai.copying.groups import LEAST_CHARACTERS, LEAST_SHARE, sharing_groups
from wenmai.copying.results import CheckedDocument, CheckReport
from wenmai.core import limits
from wenmai.core.errors import check_choice
from wenmai.core.messages import Face, Message, worded
from wenmai.output.check_wording import LANGUAGES, ReportWording
from wenmai.output.checks import (
    class_table_view,
    is_shared_elsewhere,
    kind_ratio,
    open_question,
    percent,
    settled_as,
    state_of,
    status_of,
)
from wenmai.output.report import layout
from wenmai.output.report.comparison import Comparer
from wenmai.output.terminal import harmless, shorten
from wenmai.output.writers import write_to

_BLANK_LINES = re.compile(r"\n\s*\n")
_SURROGATE = re.compile("[\ud800-\udfff]")
TABLE_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}


@dataclass(frozen=True)
class Controls:
    """What a host page puts beside each passage and source, such as a button that dismisses it.

    `passage` gets the numbers of one source's passage and its repeats. `same_as` goes in the notice at the
    top of a document that the archive may hold already, settled or not. `review` goes under its state.
    `place` goes above the further sources of one place.
    """

    passage: Callable[[CheckedDocument, Sequence[int]], Markup] = lambda document, numbers: Markup()
    source: Callable[[CheckedDocument, str], Markup] = lambda document, source: Markup()
    same_as: Callable[[CheckedDocument], Markup] = lambda document: Markup()
    review: Callable[[CheckedDocument], Markup] = lambda document: Markup()
    place: Callable[[CheckedDocument, layout.Finding], Markup] = lambda document, finding: Markup()


class _Remembered(dict[tuple[object, ...], Markup]):
    """Calls a macro once for each choice of arguments. Hundreds of sources repeat the same few."""

    def __call__(self, macro: Macro, *arguments: object) -> Markup:
        if (key := (macro.name, *arguments)) not in self:
            self[key] = Markup(macro(*arguments))
        return self[key]


class ReportParts:
    def __init__(
        self,
        report: CheckReport,
        language: str | None = None,
        *,
        controls: Controls | None = None,
        link: Callable[[int], str] = lambda place: f"#d{place + 1}",
        overview_link: str = "#class",
        face: Face = "command",
    ) -> None:
        """`link` gives a document's address from its place. Errors name the options of `face`."""
        language = chosen_language(report, language)
        self._report, self._language = report, language
        self._table = class_table_view(language, face)
        places = {document.id: place for place, document in enumerate(report)}
        sources = [
            id for d in report for id in (*d.same_as, *(p.source for p in (*d.passages, *d.dismissed)))
        ]
        self._context = {
            "report": report,
            "t": ReportWording(language, face),
            "language": "zh-Hans" if language == "zh" else "en",
            "controls": controls or Controls(),
            "overview_link": overview_link,
            "links": {name: link(place) for name, place in places.items()},
            "names": layout.short_names(dict.fromkeys([*places, *sources]), (s.id for s in report.archive))
            | {id: worded(id, face, language) for id in places if isinstance(id, Message)},  # unread rows
            "known": {source.id: source for source in report.archive} | {d.id: d for d in report},
            "archived": {p.source for d in report for p in (*d.passages, *d.dismissed) if p.in_archive},
            "day": day_of(report),
            "for_student": False,
            "side_by_side": Comparer().side_by_side,
            "said": _Remembered(),
            "has_authors": any(document.authors for document in report),
        }

    def overview(self, *, downloads: bool = False) -> Markup:
        """What was compared with what, the class table and the groups."""
        report = self._report
        return self._render(
            "overview.html",
            states=Counter(map(state_of, report)),
            ranked=[report[place] for place in layout.by_share(self._report)],
            questioned=list(filter(open_question, report)),
            groups=sharing_groups(report),
            least_share=LEAST_SHARE,
            least_characters=LEAST_CHARACTERS,
            downloads={format: self._table_address(format) for format in TABLE_TYPES if downloads},
        )

    def document(self, place: int) -> Markup:
        """One document's figures, position strip, sources and passages."""
        document = self._report[place]
        return self._render(
            "document.html",
            document=document,
            anchor=f"d{place + 1}",
            counter=document.counter(),
            once=_Remembered(),
            common_sources=cache(partial(self._report.common_sources, document.id)),
            drawn={},  # the comparisons so far
            page_at=lambda offset: bisect_right(document.pages, offset),
            text_language="zh" if layout.is_chinese(document.text) else "en",
        )

    def method(self) -> Markup:
        """How to read the figures."""
        return self._render("method.html")

    def page(self) -> str:
        return self._page(
            "class.html",
            overview=self.overview(downloads=True),
            documents=(self.document(place) for place in layout.by_share(self._report)),
        )

    def student_page(self, scope: layout.Scope) -> str:
        """For a report that `Privacy` has cut down to one document."""
        self._context |= {"for_student": True}
        return self._page("student.html", scope=scope, part=self.document(0))

    def _page(self, template: str, **values: object) -> str:
        style, script = asset("report.css"), asset("report.js")
        policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'"
        values |= {"policy": policy, "style": Markup(style), "script": Markup(script)}
        return str(self._render(template, method=self.method(), **values))

    def _table_address(self, format: str) -> str:
        stream = BytesIO()
        write_to([self._report], self._table, format, stream)
        return f"data:{TABLE_TYPES[format]};base64,{b64encode(stream.getvalue()).decode()}"

    def _render(self, template: str, **values: object) -> Markup:
        return Markup(_environment().get_template(template).render(self._context | values))


def chosen_language(report: CheckReport, language: str | None) -> str:
    language = language or layout.language_of(report)
    check_choice("language", language, LANGUAGES)
    return language


def day_of(report: CheckReport) -> date:
    """In local time. Only a stored check knows its own."""
    return report.date.astimezone().date() if report.date else date.today()


@cache
def asset(name: str) -> str:
    """The report's style sheet, "report.css", or its script, "report.js"."""
    check_choice("asset", name, ("report.css", "report.js"))
    return (files("wenmai.output.report") / "templates" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _packed(parts: Sequence[str]) -> str:
    return b64encode(zlib.compress("".join(parts).encode())).decode()


def _printable(value: object) -> object:
    """Escaping leaves control characters, which could reorder the page's own words."""
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return _BLANK_LINES.sub("\n", _SURROGATE.sub("\ufffd", harmless(value)))
    return value


def _marked(pieces: Sequence[str]) -> Markup:
    """Every other piece is a changed one."""
    # Both marks are control characters, so no piece keeps one, and all can be escaped at once.
    shown = [piece if piece.isprintable() else str(_printable(piece)) for piece in pieces]
    shown[1::2] = [f"\x02{piece}\x03" for piece in shown[1::2]]
    return Markup(str(escape("".join(shown))).replace("\x02", "<mark>").replace("\x03", "</mark>"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("wenmai.output.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "count": "{:,}".format, "shorten": shorten, "packed": _packed}
    environment.filters |= {
        "marked": _marked,
        "said": pass_context(lambda context, value, macro: context["said"](macro, value)),
    }
    environment.globals |= {"layout": layout, "limits": limits}
    jobs = (is_shared_elsewhere, kind_ratio, open_question, settled_as, state_of, status_of)
    environment.globals |= {job.__name__: job for job in jobs}
    return environment
