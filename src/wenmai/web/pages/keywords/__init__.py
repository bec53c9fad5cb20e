"""The keywords of the whole library, or those that set apart each value of one of its fields."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from fastapi import Query, Request, Response

from wenmai.api.keywords import GroupKeywords, extract_keywords_together
from wenmai.core.messages import Message
from wenmai.runtime.workers import WorkerPool
from wenmai.web.language import explain, language_of
from wenmai.web.rendering import render
from wenmai.web.routing import Page, Site, new_router, opened

_KEYWORDS, _MOST_GROUPS = 15, 60
_LISTS_KEPT = 8


@dataclass(frozen=True)
class KeywordLists:
    groups: list[GroupKeywords]
    notices: list[str]


def find(folder: Path, by: str, n: int) -> tuple[list[GroupKeywords], list[Message]]:
    notices: list[Message] = []
    found = extract_keywords_together(opened(folder), n, by=by or None, on_notice=notices.append)
    return list(found), notices


@lru_cache(_LISTS_KEPT)
def _found(
    workers: WorkerPool, folder: Path, commit: bytes, by: str, n: int
) -> tuple[list[GroupKeywords], list[Message]]:
    """Every document is read, so the lists are kept for as long as the library is unchanged."""
    return workers.run(find, folder, by, n)


router, api = new_router(), new_router()
PAGE = Page("/keywords", router, api)


@router.get("/keywords")
def show(request: Request, site: Site, by: str = "") -> Response:
    columns = site.library.field_names(papers=False)
    fields = list(dict.fromkeys([*sorted(columns), "id", *filter(None, [by])]))
    return render(request, "keywords/page.html", by=by, fields=fields, is_empty=not len(site.library))


@router.get("/keywords/lists")
def show_lists(request: Request, site: Site, by: str = "") -> Response:
    found = keywords(request, site, by)
    largest = {one.group for one in sorted(found.groups, key=lambda one: -one.documents)[:_MOST_GROUPS]}
    shown = [one for one in found.groups if one.group in largest]
    return render(request, "keywords/lists.html", by=by, found=found, shown=shown)


@api.get("/keywords")
def keywords(
    request: Request, site: Site, by: str = "", n: Annotated[int, Query(ge=1)] = _KEYWORDS
) -> KeywordLists:
    """The library's keywords, or with `by` those that set each value of that field apart from the rest."""
    groups, notices = _found(site.workers, site.library.path, site.library.commit_id(), by, n)
    return KeywordLists(groups, [explain(language_of(request), notice) for notice in notices])
