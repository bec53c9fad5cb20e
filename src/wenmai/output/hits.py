"""How the hits of a search are shown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from wenmai.evaluation.trec import trec_name
from wenmai.output.terminal import Heading, highlighted, shorten, table
from wenmai.output.view import Cell, View, fields_of
from wenmai.search.results import Hit, ScorePart
from wenmai.search.snippets import one_line, with_marks

_TITLE_CELLS = 100
_COPIES_SHOWN = 5
_INDENT = "     "
_COLUMNS = ("query", "rank", "id", "title", "score", "snippet")
_PASSAGE_COLUMNS = ("query", "rank", "id", "title", "start", "end", "text", "score", "page", "heading")


def hits_view(
    *,
    run_name: str = "wenmai",
    several: bool = False,
    explained: bool = False,
    collapsed: bool = False,
    grouped: bool = False,
    passages: bool = False,
) -> View[Hit]:
    """`several` puts a heading over each query's hits, and the others choose a table's columns."""
    columns = _PASSAGE_COLUMNS if passages else _COLUMNS
    extra_columns = ["explanation"] * explained + ["duplicates"] * (collapsed and not passages)
    extra_columns += ["topic", "keywords"] * grouped

    def readable(hits: Iterable[Hit]) -> Iterator[str]:
        for query, of_query in groupby(hits, lambda hit: hit.query):
            if several:
                yield from (Heading(f"Query {query}"), "")
            by_topic = sorted(of_query, key=lambda hit: (not hit.topic, hit.topic or 0))
            for topic, members in groupby(by_topic, lambda hit: hit.topic):
                shown = list(members)
                if topic is not None:
                    name = f"Topic {topic} · {', '.join(shown[0].keywords or ())}" if topic else "No topic"
                    yield from (Heading(f"{name.removesuffix(' · ')} ({len(shown)})"), "")
                for hit in shown:
                    yield from (*_lines(hit), "")

    def row(hit: Hit) -> list[Sequence[Cell]]:
        extra: dict[str, Cell] = {
            "explanation": "; ".join(f"{p.kind} {p.term} {p.score:.4f}" for p in hit.explanation or ()),
            "duplicates": "; ".join(hit.duplicates or ()),
            "topic": hit.topic,
            "keywords": "; ".join(hit.keywords or ()),
        }
        return [(*(getattr(hit, name) for name in columns), *map(extra.get, extra_columns))]

    def trec(hits: Iterable[Hit]) -> Iterator[str]:
        return (f"{trec_name(h.query)} Q0 {name(h)} {h.rank} {h.score:.9f} {run_name}" for h in hits)

    def name(hit: Hit) -> str:
        """A run lists each name once for a query."""
        return trec_name(hit.id) + (f"#{hit.start}-{hit.end}" if passages else "")

    return View(
        readable=readable,
        columns=(*columns, *extra_columns),
        rows=row,
        record=_passage_record if passages else fields_of,
        own_formats={"trec": trec},
    )


def _passage_record(hit: Hit) -> dict[str, object]:
    """`page` is null where there are no pages, and the text is given once."""
    others = {name: value for name, value in fields_of(hit).items() if name not in ("snippet", "passages")}
    named = {name: getattr(hit, name) for name in _PASSAGE_COLUMNS}
    return named | {"highlights": hit.passages[0].highlights} | others


def _lines(hit: Hit) -> Iterator[str]:
    remark = ", by characters only" if hit.characters_only else ""
    remark += ", by the words that cite it" if hit.citing_words_only else ""
    remark += ", by meaning only" if hit.meaning_only else ""

    def heading(around: tuple[str, str]) -> str:
        title = shorten(with_marks(hit.title, hit.title_highlights, around), _TITLE_CELLS)
        title += around[1] * (title.rfind(around[0]) > title.rfind(around[1]) and title.endswith("…"))
        return f"{hit.rank:>3}. {hit.id}{' · ' + title if title else ''}  ({hit.score:.3f}{remark})"

    yield highlighted(heading, bold=True)
    if hit.text is not None:
        place = (f"page {hit.page}" if hit.page else "", shorten(hit.heading or "", _TITLE_CELLS))
        yield _INDENT + " · ".join([*filter(None, place), f"characters {hit.start}–{hit.end}"])
    if hit.passages:
        yield highlighted(lambda around: _INDENT + one_line(hit.passages, around))
    if copies := hit.duplicates:
        more = f" and {len(copies) - _COPIES_SHOWN:,} more" if len(copies) > _COPIES_SHOWN else ""
        yield f"{_INDENT}Near-duplicates: {', '.join(copies[:_COPIES_SHOWN])}{more}"
    parts = table(
        ("Part", "Of", "Count", "Documents", "Score"), map(_cells, hit.explanation or ()), (2, 3, 4)
    )
    yield from (_INDENT + line for line in parts)


def _cells(part: ScorePart) -> list[str]:
    figures = ("" if figure is None else f"{figure:,}" for figure in (part.count, part.documents))
    return [part.kind, part.term, *figures, f"{part.score:.4f}"]
