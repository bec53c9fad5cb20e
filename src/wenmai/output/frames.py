"""Results as a table in memory: a DataFrame that joins the job's input, or HTML for a notebook."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from html import escape
from importlib import import_module
from importlib.util import find_spec
from itertools import chain, islice
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import wenmai
from wenmai.api.inputs import as_reader
from wenmai.api.results import ResultStream
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.output.checks import COUNTS, RATIOS
from wenmai.output.saving import check_not_used_up, peeked, viewed
from wenmai.output.summaries import summary_view
from wenmai.output.terminal import shorten
from wenmai.reading.tables.frames import Frame
from wenmai.text.documents import Position
from wenmai.text.wraps import unwrap

_ROWS_SHOWN = 20
_CELLS_SHOWN = 400
_DUPLICATE_OF = "duplicate_of"


class Tabulated(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    by_document: bool = False  # whether each document has one row, which starts with its id


def to_frame(results: object, like: Any = None) -> Any:
    """A job's results as a DataFrame: of the same library as `like`, or else of pandas or Polars.

    Most jobs give a row for each document. If `like` is the table, or the `read` of one, that the job was
    given, those rows are in its order and on its index, ready to be joined to it. Pairs, hits, terms and
    scores have a row each.

    >>> import pandas
    >>> frame = pandas.DataFrame({"review": ["Cold soup.", "Fine bread.", "cold soup"]}, index=[7, 8, 9])
    >>> found = wenmai.to_frame(wenmai.group(frame, duplicates=True), like=frame)
    >>> frame[found.duplicate_of.isna()].index.tolist()
    [7, 8]
    """
    check_not_used_up(results)
    names, rows, by_document = tabulated(results)
    listed = list(rows)
    columns = {name: list(map(itemgetter(place), listed)) for place, name in enumerate(names)}
    if like is None:
        return _frame(columns, None, None)
    if (reader := as_reader(like)) is None or (frame := reader.frame) is None:
        raise UsageError("output.like_no_table", kind=type(like).__name__)
    if not by_document and names:
        if isinstance(results, wenmai.Pairs):
            with suppress(UsageError):  # the pairs may be of two tables
                labels = _labels(frame, results.ids)
                columns |= {side: [labels[id][1] for id in columns[side]] for side in "ab"}
        return _frame(columns, frame.table, None)
    return _frame(_aligned(columns, frame), frame.table, _index(frame))


def _index(frame: Frame) -> Any:
    if isinstance(frame.table, Mapping):
        return list(frame.table) if frame.keys else None
    index = getattr(frame.table, "index", None)
    if index is not None and (not index.is_unique or index.to_frame().isna().any(axis=None)):
        raise UsageError("output.like_bad_index")  # a join on it would multiply rows
    return index


def _labels(frame: Frame, ids: Sequence[str]) -> dict[str, tuple[int, object]]:
    """For each id, its row's place in the table and what the table itself calls that row."""
    index = _index(frame)
    if index is None or frame.options.id_field:
        named = frame.labels()
    elif any(isinstance(id, Position) for id in ids[:1]):
        named = []  # a list of the texts is numbered from 1, and those may well be other rows' labels
    else:
        named = [(str(label), label) for label in index]
    labels = {id: (place, label) for place, (id, label) in enumerate(named) if id is not None}
    if not labels.keys() >= set(ids):
        raise UsageError("output.like_another_table")
    return labels


def _aligned(columns: dict[str, list[Any]], frame: Frame) -> dict[str, list[Any]]:
    """Each column in the order of a table's rows, with None where a row has no result."""
    ids, rows = columns.pop("id", []), frame.values()
    columns.pop("title", None)
    if len(set(ids)) < len(ids):
        raise UsageError("output.like_another_table")
    labels = _labels(frame, ids)
    if _DUPLICATE_OF in columns:
        columns[_DUPLICATE_OF] = [None if id is None else labels[id][1] for id in columns[_DUPLICATE_OF]]
    own = rows[0] if rows and frame.has_columns else {}
    if "label" in columns:  # classes are named by strings, and the table's own may be numbers
        typed = {str(value): value for row in rows if own and (value := row.get("label")) is not None}
        columns["label"] = [typed.get(label, label) for label in columns["label"]]
    aligned: dict[str, list[Any]] = {}
    for name, values in columns.items():
        aligned[f"wenmai_{name}" if name in own else name] = column = [None] * len(rows)
        for id, value in zip(ids, values, strict=True):
            column[labels[id][0]] = value
    return aligned


def _frame(columns: dict[str, list[Any]], like: Any, index: Any) -> Any:
    libraries = [type(like).__module__.partition(".")[0], "pandas", "polars"]
    name = next((name for name in libraries if name in ("pandas", "polars") and find_spec(name)), None)
    if name is None:
        raise WenmaiError("output.no_frames")
    library = import_module(name)
    if name == "polars":
        return library.DataFrame(columns, strict=False)
    # Or one missing value would turn a column of whole numbers into floats.
    whole = {n: library.array(v, "Int64") for n, v in columns.items() if {*map(type, v)} == {int, type(None)}}
    return library.DataFrame(columns | whole, index=index)


def tabulated(results: Any) -> Tabulated:
    if isinstance(results, wenmai.Groups):
        return _by_group(results)
    if isinstance(results, wenmai.Deduplicated):
        originals = {dropped.id: dropped.kept for dropped in results.dropped}
        rows = ((id, originals.get(id)) for id in results.groups.previews)
        return Tabulated(("id", _DUPLICATE_OF), rows, by_document=True)
    if isinstance(results, wenmai.Pairs):
        return Tabulated(("a", "b", "score"), chain.from_iterable(b.rows() for b in results.blocks()))
    if isinstance(results, wenmai.Summary) and any(sentence.source for sentence in results.sentences):
        return _as_written(*viewed(results))
    if type(results) in _COLUMNS:
        results = [results]
    if isinstance(results, Iterable) and not isinstance(results, str):
        first, items = peeked(results)
        if columns := _COLUMNS.get(getattr(results, "kind", object) if first is None else type(first)):
            cells = ((item.id, *(cell(item) for cell in columns.values())) for item in items)
            return Tabulated(("id", *columns), cells, by_document=True)
        results = results if isinstance(results, Sized) else items
    return _as_written(*viewed(results))


def _as_written(results: Iterable[Any], view: Any) -> Tabulated:
    return Tabulated(view.columns, chain.from_iterable(map(view.rows, results)))


def _by_group(groups: wenmai.Groups) -> Tabulated:
    cells: dict[str, tuple[Any, ...]] = {}
    for group in groups:
        for place, id in enumerate(group.ids):
            if group.scores is None:
                cells[id] = group.group, ", ".join(group.keywords)
            else:
                cells[id] = (
                    (group.group, group.ids[0], group.scores[place]) if place else (group.group, None, None)
                )
    names = ("group", _DUPLICATE_OF, "overlap") if groups.duplicates else ("topic", "topic_keywords")
    rows = ((id, *cells.get(id, [None] * len(names))) for id in groups.previews)
    return Tabulated(("id", *names), rows, by_document=True)


def _fields(*names: str) -> dict[str, Callable[[Any], Any]]:
    return {name: attrgetter(name) for name in names}


def _figure(name: str) -> Callable[[Any], Any]:
    return lambda document: getattr(document.figures, name, None)


# The columns, after the id, of each kind of result that is about one document.
_COLUMNS: dict[type, dict[str, Callable[[Any], Any]]] = {
    wenmai.Document: _fields("title", "text"),
    wenmai.Sentences: {"sentences": lambda found: [sentence.text for sentence in found.sentences]},
    wenmai.Summary: _fields("title", "summary"),
    wenmai.Keywords: _fields("title") | {"keywords": lambda found: [unwrap(k.text) for k in found.keywords]},
    wenmai.Classification: _fields("label", "score"),
    wenmai.Comparison: _fields("score") | {"terms": lambda found: [term.text for term in found.terms]},
    wenmai.WordList: {"words": lambda found: list(found.words)},
    wenmai.Impact: _fields("title", "summary"),
    wenmai.Citations: _fields("title", "year", "doi", "pagerank")
    | {"cites": lambda paper: list(paper.cites), "cited_by": lambda paper: list(paper.cited_by)},
    wenmai.CheckedDocument: _fields("title")
    | {"status": lambda document: document.status.value}
    | {name: _figure(name) for name in (*RATIOS, *COUNTS)},
}


def to_html(results: Any) -> str | None:
    """The first rows, without using up a stream. None for what has no table, which keeps its plain repr."""
    if isinstance(results, ResultStream):
        results = results.peek(_ROWS_SHOWN + 1)
    if isinstance(results, wenmai.Summary):
        table = _as_written([results], summary_view(scored=True, together=False))
    elif isinstance(results, wenmai.Keywords):
        table = _as_written(*viewed(results))
    elif isinstance(results, wenmai.Groups):
        table = _groups(results)
    else:
        table = tabulated(results)
    rows = [[_shown(cell) for cell in row] for row in islice(table.rows, _ROWS_SHOWN + 1)]
    if not rows:
        return None
    filled = [place for place in range(len(table.columns)) if any(row[place] for row in rows)]

    def line(tag: str, cells: Sequence[str]) -> str:
        shown = (f'<{tag} style="text-align:left">{escape(cells[place])}</{tag}>' for place in filled)
        return f"<tr>{''.join(shown)}</tr>"

    body = "".join(line("td", row) for row in rows[:_ROWS_SHOWN])
    more = f"<p>The first {_ROWS_SHOWN} rows.</p>" if len(rows) > _ROWS_SHOWN else ""
    # Without these classes, text between two dollar signs would be set as a formula.
    head = f'<table class="tex2jax_ignore mathjax_ignore"><thead>{line("th", table.columns)}</thead>'
    return f"{head}<tbody>{body}</tbody></table>{more}"


def _groups(groups: wenmai.Groups) -> Tabulated:
    rows = ((g.group, len(g.ids), g.reason or g.keywords, groups.previews[g.ids[0]], g.ids) for g in groups)
    return Tabulated(("group", "documents", "keywords", "first", "ids"), rows)


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.4g}"
    if isinstance(cell, list | tuple):
        cell = ", ".join(map(str, cell[:_ROWS_SHOWN])) + ", …" * (len(cell) > _ROWS_SHOWN)
    return "" if cell is None else shorten(str(cell), _CELLS_SHOWN)
