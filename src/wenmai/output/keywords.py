"""How keywords are shown."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from wenmai.api.keywords import GroupKeywords, KeywordGraph, Keywords, columns_of
from wenmai.output.terminal import sections, width
from wenmai.output.view import Cell, View
from wenmai.output.writers import encode_json, quoted, safe_json
from wenmai.text.wraps import unwrap


def _aligned(keywords: Sequence[tuple[str, float, str]]) -> Iterator[str]:
    widest = max((width(text) for text, _, _ in keywords), default=0)
    for text, score, count in keywords:
        yield f"  {text}{' ' * (widest - width(text))}  {score:6.3f}  {count}"
    if not keywords:
        yield "  (no keywords)"


def _lines(found: Keywords) -> Iterator[str]:
    return _aligned([(unwrap(text), score, f"×{count}") for text, score, count in _each(found)])


def _each(found: Keywords) -> Iterator[tuple[str, float, int]]:
    return zip(*columns_of(found)[:3], strict=True)


def _rows(found: Keywords) -> list[tuple[Cell, ...]]:
    rows = [
        (found.id, rank, unwrap(text), score, count)
        for rank, (text, score, count) in enumerate(_each(found), 1)
    ]
    return [*rows] or [(found.id, None, None, None, None)]


def _record(found: Keywords) -> dict[str, object]:
    """What `fields_of` would give at each level, without a call for each keyword."""
    keywords = [{"text": one.text, "score": one.score, "spans": one.spans} for one in found.keywords]
    return {"id": found.id, "title": found.title, "keywords": keywords}


@lru_cache(256)
def _template(spans: int) -> str:
    return '{"text": %%s, "score": %%s, "spans": [' + ", ".join(["[%d, %d]"] * spans) + "]}"


def _json_line(found: Keywords) -> str:
    """`to_json` of the `_record`, several times quicker."""
    texts, scores, counts, edges = columns_of(found)
    fields: list[object] = [None] * (2 * len(texts))
    fields[::2], fields[1::2] = map(quoted, texts), scores
    keywords = ", ".join(map(_template, counts)) % tuple(edges) % tuple(fields)
    return safe_json(
        f'{{"id": {encode_json(found.id)}, "title": {encode_json(found.title)}, "keywords": [{keywords}]}}'
    )


KEYWORDS_VIEW: View[Keywords] = View(
    readable=lambda results: sections((found.id, found.title, _lines(found)) for found in results),
    columns=("id", "rank", "keyword", "score", "count"),
    rows=_rows,
    record=_record,
    own_formats={"jsonl": partial(map, _json_line)},
)


def _group_section(found: GroupKeywords) -> tuple[str, str, Iterator[str]]:
    size = f"{found.documents:,} document{'s' * (found.documents != 1)}"
    return found.group, size, _aligned([(k.text, k.score, f"in {k.documents:,}") for k in found.keywords])


def _group_rows(found: GroupKeywords) -> Iterator[tuple[Cell, ...]]:
    for rank, keyword in enumerate(found.keywords, 1):
        yield found.group, rank, keyword.text, keyword.score, keyword.documents
    if not found.keywords:
        yield found.group, None, None, None, None


GROUP_KEYWORDS_VIEW: View[GroupKeywords] = View(
    readable=lambda results: sections(map(_group_section, results)),
    columns=("group", "rank", "keyword", "score", "documents"),
    rows=_group_rows,
)


def _links(graph: KeywordGraph) -> list[tuple[str, str, int]]:
    texts = [unwrap(keyword.text) for keyword in graph.keywords]
    return [(texts[link.a], texts[link.b], link.sentences) for link in graph.links]


GRAPH_VIEW: View[KeywordGraph] = View(
    readable=lambda graphs: sections(
        (graph.id, graph.title, (f"  {a} – {b}  ×{count}" for a, b, count in _links(graph)))
        for graph in graphs
    ),
    columns=("id", "a", "b", "sentences"),
    rows=lambda graph: [(graph.id, *link) for link in _links(graph)],
)
