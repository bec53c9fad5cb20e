"""For a worker: where a link leads in a document, and the same place on its original's page."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from fastapi import Query

from wenmai.api.originals import Original, Outline
from wenmai.api.search import Matches
from wenmai.core.document import Document, Span
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.web.pages.document.analysis import Subject
from wenmai.web.routing import opened


@dataclass(frozen=True)
class Link:
    """What a hit's link says: the search, and the passages of its snippet."""

    q: str = ""
    like: str = ""
    at: Annotated[tuple[int, ...], Query(max_length=10)] = ()
    until: Annotated[tuple[int, ...], Query(max_length=10)] = ()


class Landing(NamedTuple):
    matches: Matches
    passage: Span | None
    match: int | None  # the best of those in the passage, by its place among the matches
    before: int  # how many matches start before the passage

    @property
    def offset(self) -> int:
        if self.match is not None:
            return self.matches.spans[self.match].start
        return self.passage.start if self.passage else 0


def land(subject: Subject, document: Document, link: Link) -> Landing:
    """At the passage that has most of the query, and there at the longest match."""
    matches, text = Matches(), document.text
    if subject.id and (link.q or link.like):
        library = opened(subject.folder)
        # The other document of a link that was kept may have gone since.
        if not link.like or link.like in library:
            matches = library.matches(subject.id, link.like or link.q, like=bool(link.like))
    spans = matches.spans

    def inside(passage: Span) -> range:
        first = bisect_left(spans, passage.start + 1, key=lambda span: span.end)
        return range(first, bisect_left(spans, (passage.end, 0)))

    def worth(passage: Span) -> int:
        found = (text[slice(*spans[place])].casefold().split() for place in inside(passage))
        return sum(map(len, {word for words in found for word in words}))

    starts = [min(max(0, at), len(text)) for at in link.at]
    passages = map(Span, starts, [*link.until, *starts[len(link.until) :]])
    if (passage := max(passages, key=worth, default=None)) is None:
        return Landing(matches, None, 0 if spans else None, 0)
    within = inside(passage)
    best = max(within, key=lambda place: len("".join(text[slice(*spans[place])].split())), default=None)
    return Landing(matches, passage, best, within.start)


def state_of_original(subject: Subject) -> bool | Message:
    """Whether there are pages to show, or why those of a PDF or a scan cannot be."""
    try:
        return bool(subject.id and opened(subject.folder).original(subject.id))
    except UsageError as error:
        return error.message


class ShownPage(NamedTuple):
    number: int
    pages: int
    width: float
    height: float
    passage: tuple[Outline, ...]
    matches: dict[int, tuple[Outline, ...]]  # by their places among the document's
    is_unmarked: bool  # what was asked for should be here, and was not found


def show_page(subject: Subject, link: Link, page: int | None, match: int | None) -> ShownPage:
    """The page with this number, or else that of this match, or else the one where the link lands."""
    original, document = _original(subject), subject.document()
    landing = land(subject, document, link)
    spans = landing.matches.spans
    match = match if match is not None and match < len(spans) else landing.match
    offset = landing.offset if match is None else spans[match].start
    marked = original.marked(page or document.page_at(offset) or 1, [landing.passage or Span(0, 0), *spans])
    passage, *others = marked.outlines
    matches = {place: lines for place, lines in enumerate(others) if lines}
    is_found = match in matches if match is not None else bool(passage) or not landing.passage
    return ShownPage(
        marked.number, original.pages, marked.width, marked.height, passage, matches, not (page or is_found)
    )


def draw_page(subject: Subject, page: int) -> bytes:
    return _original(subject).picture(page)


def _original(subject: Subject) -> Original:
    if (original := opened(subject.folder).original(subject.id)) is None:
        raise UsageError("library.no_original")
    return original
