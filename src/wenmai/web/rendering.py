"""Templates to pages. Every value is escaped, so a user's text stays text."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from wenmai.core import limits
from wenmai.web.language import COOKIE, FOLDER, explain, language_of, translate
from wenmai.web.pages import NAMES

_HAN = re.compile("[\u3400-\u9fff]")
_YEAR_SECONDS = 365 * 24 * 3600


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    language, section = language_of(request), template.rpartition("/")[0]
    html = _ENVIRONMENT.get_template(template).render(
        request=request,
        lang=language,
        t=partial(translate, language),
        section=section,
        assets=[
            name
            for name in ("page.css", "page.js")
            if (FOLDER / "pages" / section / "static" / name).exists()
        ],
        navigation=request.app.state.navigation,
        **values,
    )
    # A lone surrogate, which JSON input can hold, has no UTF-8.
    response = HTMLResponse(html.encode(errors="replace"), status)
    if request.query_params.get("lang") == language:
        response.set_cookie(COOKIE, language, max_age=_YEAR_SECONDS, samesite="lax")
    return response


def macros(template: str, language: str) -> Any:
    """A template's macros, as functions that give markup."""
    return _ENVIRONMENT.get_template(template).make_module({"t": partial(translate, language)})


def url(path: str, /, **query: object) -> str:
    """Leaves out what is None, False or empty, and repeats a list."""
    given = {
        name: value for name, value in query.items() if value is not False and value not in (None, "", [])
    }
    return f"{path}?{urlencode(given, doseq=True, errors='replace')}" if given else path


def marked(text: str, spans: Iterable[tuple[int, int]], start: int = 0) -> Markup:
    """`text`, which begins at offset `start`, with <mark> around the spans."""
    parts, done = [], 0
    for low, high in sorted(spans):
        low, high = max(low - start, done), min(high - start, len(text))
        if low < high:
            parts += [escape(text[done:low]), Markup("<mark>{}</mark>").format(text[low:high])]
            done = high
    return Markup().join([*parts, text[done:]])


def script(text: str) -> str:
    """The `lang` that gives a text the right fonts and line breaks, whatever the page's own."""
    opening = text[:400]
    return "zh" if len(_HAN.findall(opening)) * 8 > len(opening) else "en"


@pass_context
def _cause(context: Context, cause: object) -> str:
    return explain(context["lang"], cause)


_ENVIRONMENT = Environment(
    loader=ChoiceLoader(
        [
            FileSystemLoader(FOLDER / "templates"),
            PrefixLoader({name: FileSystemLoader(FOLDER / "pages" / name / "templates") for name in NAMES}),
        ]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals |= {"url": url, "limits": limits}
_ENVIRONMENT.filters |= {"marked": marked, "script": script, "cause": _cause, "number": "{:,}".format}
