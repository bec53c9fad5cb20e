"""How keywords are shown."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from operator import itemgetter

from wenmai.api.keywords import GroupKeywords, KeywordGraph, Keywords, columns_of
from wenmai.output.terminal import sections, width
from wenmai.output.view import Cell, View
from wenmai.output.writers import quoted, safe_json, to_json
from wenmai.text.wraps import unwrap

_TABLED_OFFSETS = 5000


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


@cache
def _numerals() -> list[str]:
    """Looking an offset up is several times quicker than writing it."""
    return list(map(str, range(_TABLED_OFFSETS)))


def _json_line(found: Keywords) -> str:
    """`to_json` of the `_record`, several times quicker."""
    texts, scores, counts, edges = columns_of(found)
    if not (counts and all(counts)):
        return to_json(_record(found))
    parts, place = ["], [", "", ", ", ""] * (len(edges) // 2), 0
    try:
        parts[1::2] = itemgetter(*edges)(_numerals())
    except IndexError:
        parts[1::2] = map(str, edges)
    before = f'{{"id": {quoted(found.id)}, "title": {quoted(found.title)}, "keywords": ['
    for text, score, count in zip(texts, scores, counts, strict=True):
        parts[place] = f'{before}{{"text": {quoted(text)}, "score": {score}, "spans": [['
        before = "]]}, "
        place += 4 * count
    parts.append("]]}]}")
    line = "".join(parts)
    return line if (found.id + found.title + "".join(texts)).isprintable() else safe_json(line)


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
