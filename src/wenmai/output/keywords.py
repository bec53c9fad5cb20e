"""How keywords are shown."""

from collections.abc import Iterator, Sequence
from functools import partial

from wenmai.api.keywords import GroupKeywords, KeywordGraph, Keywords, columns_of
from wenmai.output.terminal import sections, width
from wenmai.output.view import Cell, View
from wenmai.output.writers import quoted, to_json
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


class _Written(dict[int, str]):
    """Offsets in a pattern. Looking one up is several times quicker than writing it again."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    def __missing__(self, offset: int) -> str:
        written = self._pattern % offset
        if offset < _KEPT_OFFSETS:
            self[offset] = written
        return written


_KEPT_OFFSETS = 20_000
_AS_START, _AS_END = _Written("], [%d, ").__getitem__, _Written("%d").__getitem__


def _json_line(found: Keywords) -> str:
    """`to_json` of the `_record`, several times quicker."""
    texts, scores, counts, edges = columns_of(found)
    if not (counts and all(counts) and "".join([found.id, found.title, *texts]).isprintable()):
        return to_json(_record(found))
    parts, place = [""] * len(edges), 0
    parts[::2], parts[1::2] = map(_AS_START, edges[::2]), map(_AS_END, edges[1::2])
    before = f'{{"id": {quoted(found.id)}, "title": {quoted(found.title)}, "keywords": ['
    for text, score, count in zip(texts, scores, counts, strict=True):
        start = _AS_END(edges[place])
        parts[place] = f'{before}{{"text": {quoted(text)}, "score": {score}, "spans": [[{start}, '
        before = "]]}, "
        place += 2 * count
    parts.append("]]}]}")
    return "".join(parts)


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
