"""The Search page. Every search has a URL."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from wenmai.api.library import Synonyms
from wenmai.api.search import DEFAULT_SCORER, PASSAGE_LENGTH, Results, Topic, scorer_names
from wenmai.core.errors import LimitError, UsageError, WenmaiError
from wenmai.web.models import has_meaning
from wenmai.web.rendering import render
from wenmai.web.routing import Page, Site, new_router, opened, plain_metadata

LONGEST_PASSAGE = 20_000
# The lengths that the form offers.
PASSAGE_LENGTHS = (150, 300, PASSAGE_LENGTH, 1000, 2000)


@dataclass(frozen=True)
class Question:
    q: Annotated[str, Query(description="The query, with the operators of `wenmai search`.")] = ""
    like: Annotated[str, Query(description="A document's id, in place of a query.")] = ""
    scorer: str = DEFAULT_SCORER
    copies: Annotated[bool, Query(description="List near-duplicates instead of folding them.")] = False
    passages: Annotated[bool, Query(description="Rank passages instead of whole documents.")] = False
    passage_length: Annotated[
        int | None, Query(ge=1, le=LONGEST_PASSAGE, description="The most characters in a passage.")
    ] = None
    correct: Annotated[bool, Query(description="Try near spellings and pinyin if nothing matches.")] = True
    field: Annotated[tuple[str, ...], Query(description="A field, or `in`, for each `value`.")] = ()
    meaning: Annotated[
        bool | None, Query(description="Match by meaning too. By default, if the library keeps vectors.")
    ] = None
    value: Annotated[tuple[str, ...], Query(description="A condition, such as `>=2020`.")] = ()

    @property
    def conditions(self) -> list[tuple[str, str]]:
        return [
            (field, value.strip())
            for field, value in zip(self.field, self.value, strict=False)
            if value.strip()
        ]

    @property
    def is_blank(self) -> bool:
        return not (self.q.strip() or self.like or self.conditions)

    @property
    def length(self) -> int | None:
        """Of a passage, if passages are asked for."""
        return self.passage_length or (PASSAGE_LENGTH if self.passages else None)

    def parameters(self) -> dict[str, object]:
        """For `url`."""
        return {
            "q": self.q,
            "like": self.like,
            "scorer": self.scorer != DEFAULT_SCORER and self.scorer,
            "copies": self.copies and "true",
            "passages": bool(self.length) and "true",
            "passage_length": self.length != PASSAGE_LENGTH and self.length,
            "correct": not self.correct and "false",
            "meaning": None if self.meaning is None else str(self.meaning).lower(),
            "field": [field for field, _ in self.conditions],
            "value": [value for _, value in self.conditions],
        }


def find(
    folder: Path, question: Question, offset: int, n: int | None, group: bool = False, **more: Any
) -> Results:
    library = opened(folder)
    return (library.like if question.like else library.search)(
        question.like or question.q,
        n,
        offset=offset,
        scorer=question.scorer,
        filters=question.conditions,
        correct=question.correct,
        collapse=not question.copies,
        group=group,
        passage_length=question.length,
        meaning=question.meaning,
        **more,
    )


def find_topics(folder: Path, question: Question) -> tuple[Topic, ...]:
    return find(folder, question, 0, None, group=True, snippets=False).topics


def find_in_topic(folder: Path, question: Question, topic: int) -> Results:
    results = find(folder, question, 0, None, group=True)
    return replace(results, hits=tuple(hit for hit in results if hit.topic == topic), more=False)


router, api = new_router(), new_router()
PAGE = Page("/search", router, api)

PAGE_SIZE = 10
# Folding duplicates reads every hit before the page.
DEEPEST_HIT = 1000
Asked = Annotated[Question, Depends()]


@router.get("/search")
def show(
    request: Request,
    site: Site,
    question: Asked,
    page: Annotated[int, Query(ge=1, le=DEEPEST_HIT // PAGE_SIZE)] = 1,
    topic: int | None = None,
) -> Response:
    folder, results, problem = site.library.path, None, None
    try:
        if topic is not None:
            results = site.workers.run(find_in_topic, folder, question, topic)
        elif not question.is_blank:
            results = search(site, question, (page - 1) * PAGE_SIZE)
    except (UsageError, LimitError) as error:  # shown under the form, where it can be put right
        problem = error.message
    # Folding may end the pages sooner than the total suggests, so only the next one is promised.
    pages = page
    if results and results.more:
        pages = -(-results.total // PAGE_SIZE) if question.copies and not question.length else page + 1
    return render(
        request,
        "search/page.html",
        400 if problem else 200,
        question=question,
        results=results,
        problem=problem,
        topic=topic,
        page=page,
        pages=min(pages, DEEPEST_HIT // PAGE_SIZE),
        scorers=scorer_names(),
        lengths=sorted({*PASSAGE_LENGTHS, question.length or PASSAGE_LENGTH}),
        has_meaning=has_meaning(site.library),
        fields=site.library.field_names(),
        is_empty=not results and not len(site.library),
    )


@router.get("/search/topics")
def show_topics(request: Request, site: Site, question: Asked, topic: int | None = None) -> Response:
    """Fetched after the hits, which do not wait for it."""
    topics = site.workers.run(find_topics, site.library.path, question)
    return render(request, "search/topics.html", question=question, topics=topics, topic=topic)


def store_synonyms(folder: Path, groups: Sequence[Sequence[str]]) -> list[Synonyms]:
    return list(opened(folder).set_synonyms(groups))


@router.get("/search/synonyms")
def show_synonyms(request: Request, site: Site, saved: bool = False) -> Response:
    groups = synonyms(site)
    lines, count = "\n".join(", ".join(group.words) for group in groups), len(groups) if saved else None
    return render(request, "search/synonyms.html", lines=lines, saved=count, problem=None)


@router.post("/search/synonyms")
def save_synonyms(request: Request, site: Site, lines: Annotated[str, Form()] = "") -> Response:
    try:
        site.workers.run(store_synonyms, site.library.path, lines.splitlines())
    except WenmaiError as error:  # what was typed stays in the form
        return render(request, "search/synonyms.html", 400, lines=lines, saved=None, problem=error.message)
    return RedirectResponse("/search/synonyms?saved=true", 303)


@api.get("/synonyms")
def synonyms(site: Site) -> list[Synonyms]:
    """The groups of words that stand for one another in a search."""
    return list(site.library.synonyms())


@api.post("/synonyms")
def replace_synonyms(site: Site, groups: Annotated[list[list[str]], Body(embed=True)]) -> list[Synonyms]:
    """Replace the whole list."""
    return site.workers.run(store_synonyms, site.library.path, groups)


@api.get("/search")
def search(
    site: Site,
    question: Asked,
    offset: Annotated[int, Query(ge=0, le=DEEPEST_HIT)] = 0,
    n: Annotated[int, Query(ge=1, le=100)] = PAGE_SIZE,
    group: Annotated[bool, Query(description="Also sort the first hits into topics.")] = False,
) -> Results:
    """Ranked documents or passages for a query, or the documents most like one that is held."""
    workers = site.workers if group else site.searchers
    return with_plain_metadata(workers.run(find, site.library.path, question, offset, n, group))


def with_plain_metadata(results: Results) -> Results:
    return replace(
        results, hits=tuple(replace(hit, metadata=plain_metadata(hit.metadata)) for hit in results)
    )
