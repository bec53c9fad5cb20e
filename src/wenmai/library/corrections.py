"""What a user has put right of a paper's title, authors and year.

A correction lies beside the paper's record and never in it, so reading the paper again cannot lose it. What a
reference manager lists of the paper is kept with it, and counts where the user has said nothing.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.library.catalog import Catalog
from wenmai.library.packing import decode, encode
from wenmai.library.schema import CORRECTIONS_SINCE
from wenmai.reading.stream import Task

if TYPE_CHECKING:
    from wenmai.papers.paper import Paper

FIELDS = ("title", "authors", "year")
LISTED = "listed"
_YEARS = range(1000, 2200)


def checked(title: str | None, authors: str | Sequence[str] | None, year: int | None) -> dict[str, Any]:
    """The fields that were given, as they are stored."""
    fields: dict[str, Any] = {}
    if title is not None:
        if not (isinstance(title, str) and title.strip()):
            raise UsageError("library.bad_title")
        fields["title"] = " ".join(title.split())
    if authors is not None:
        names = [authors] if isinstance(authors, str) else authors
        if not (isinstance(names, Sequence) and all(isinstance(name, str) for name in names)):
            raise UsageError("library.bad_authors")
        parts = ";".join(names).replace("；", ";").replace("、", ";").split(";")
        fields["authors"] = [" ".join(part.split()) for part in parts if part.strip()]
    if year is not None:
        if year != 0 and year not in _YEARS:
            raise UsageError("library.bad_year", first=_YEARS[0], last=_YEARS[-1])
        fields["year"] = int(year) or None
    return fields


def pack_correction(fields: dict[str, Any]) -> bytes | None:
    return zlib.compress(encode(fields)) if fields else None


def stored_correction(catalog: Catalog, number: int) -> dict[str, Any] | None:
    """The fields that take the place of a paper's own: the user's, or else those listed. None if damaged."""
    if (fields := stored_fields(catalog, number)) is None:
        return None
    return {name: value for name, value in fields.get(LISTED, {}).items() if name in FIELDS} | fields


def stored_fields(catalog: Catalog, number: int) -> dict[str, Any] | None:
    """The user's, and any under `LISTED`. Empty if there are none, and None if they are damaged."""
    if catalog.format() < CORRECTIONS_SINCE or (packed := catalog.correction(number)) is None:
        return {}
    try:
        return dict(decode(zlib.decompress(packed)))
    except zlib.error:
        return None


def all_corrections(catalog: Catalog) -> dict[int, dict[str, Any] | None]:
    if catalog.format() < CORRECTIONS_SINCE:
        return {}
    numbers = catalog.column("SELECT number FROM corrections JOIN documents USING (number)")
    return {number: stored_correction(catalog, number) for number in numbers}


def damaged_corrections(catalog: Catalog) -> list[int]:
    return [number for number, fields in all_corrections(catalog).items() if fields is None]


def corrected_titles(catalog: Catalog) -> dict[int, str]:
    """By number."""
    every = all_corrections(catalog)
    return {number: fields["title"] for number, fields in every.items() if fields and "title" in fields}


def retitled(document: Document, title: str | None) -> Document:
    return replace(document, title=title) if title else document


def retitled_task(task: Task, title: str | None) -> Task:
    return task._replace(load=partial(_load_retitled, task.load, title)) if title else task


def _load_retitled(load: Callable[[], Document], title: str) -> Document:
    return retitled(load(), title)


def as_shown(catalog: Catalog, number: int) -> Document:
    """A document under the title that the user gave it. Indexing always takes it as it was read."""
    return retitled(catalog.document(number), (stored_correction(catalog, number) or {}).get("title"))


def corrected(paper: "Paper", fields: dict[str, Any] | None) -> "Paper":
    """`fields` are as `stored_fields` gives them."""
    if not fields:
        return paper
    if LISTED in fields:
        from wenmai.papers.listings import as_listed

        paper = as_listed(paper, fields[LISTED])
        fields = {name: value for name, value in fields.items() if name != LISTED}
    if "authors" in fields:
        # Authors are also sought in the byline. It stays only for their names in a translation's script.
        byline = paper.byline if paper.other_titles else ""
        fields = fields | {"authors": tuple(fields["authors"]), "byline": byline}
    return replace(paper, **fields)
