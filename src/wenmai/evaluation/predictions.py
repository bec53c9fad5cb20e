"""Summaries and keyword lists as tables hold them, and other tools' output matched to the documents."""

import ast
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from wenmai.core.document import Origin
from wenmai.core.errors import ReadError, UsageError, WenmaiError
from wenmai.core.messages import Message
from wenmai.reading.decoding import decode
from wenmai.reading.formats import TABLES, Format
from wenmai.reading.sources import Input, Source, list_sources
from wenmai.reading.tables import names
from wenmai.reading.tables.names import plain_name
from wenmai.reading.tables.rows import Row, read_rows
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN

# NLPCC's TTNews has these between paragraphs.
PARAGRAPH_MARK = re.compile(r"</?Paragraph>")

_SEPARATOR = re.compile(r"[;；|\t\n，、]")
_HAN_SEPARATOR = LazyPattern(rf"(?<=[{HAN}])[\s_/]+|[\s_/]+(?=[{HAN}])")
_WRITTEN_LIST = re.compile(r"""\s*\[\s*["'\]]""")


class CellError(WenmaiError):
    """A cell holds the wrong kind of thing."""


def find_field(fields: Mapping[str, object], names: Iterable[str]) -> str | None:
    """The key of the first of the names that a row has, in any case or spacing."""
    keys = {plain_name(key): key for key in fields}
    return next((keys[plain] for name in names if (plain := plain_name(name)) in keys), None)


def as_text(cell: object) -> str:
    """A list is its sentences. An object, as in wenmai's own output, is its `text`."""
    if isinstance(cell, list | tuple):
        return "\n".join(map(as_text, cell))
    if isinstance(cell, Mapping):
        key = find_field(cell, ("text", "keyword", "word", "phrase", "$oid"))
        if key is None:
            raise CellError("evaluation.object_without_text")
        return as_text(cell[key])
    if cell is None or cell != cell:  # pandas writes a missing value as NaN
        return ""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    # Half of a surrogate pair, which JSON can spell, would stop the stemmer.
    return PARAGRAPH_MARK.sub("\n", text).encode(errors="replace").decode().strip()


def as_keywords(cell: object) -> list[str]:
    """A list, of phrases or of [phrase, score] pairs; or one string with separators."""
    if isinstance(cell, list | tuple):
        phrases = [as_text(item[0] if is_scored(item) else item) for item in cell]
        return list(filter(None, phrases))
    text = as_text(cell)
    if _WRITTEN_LIST.match(text):  # as pandas writes a list to CSV
        try:
            return as_keywords(list(ast.literal_eval(text)))
        except (CellError, SyntaxError, ValueError, TypeError, RecursionError):
            raise CellError("evaluation.not_a_list") from None
    # A comma or a space may be part of a keyword, so it separates only where nothing clearer does.
    if _SEPARATOR.search(text):
        phrases = _SEPARATOR.split(text)
    else:
        phrases = text.split(",") if "," in text else _HAN_SEPARATOR.compiled.split(text)
    return list(filter(None, map(str.strip, phrases)))


def is_scored(item: object) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[1], int | float)


# Files; or a dict from a tool's name to its outputs, in the documents' order or by their ids.
Predictions: TypeAlias = Sequence[Input] | Mapping[str, Sequence[object] | Mapping[str, object]]
Fail: TypeAlias = Callable[[ReadError], None]

_IDS_SHOWN = 20


@dataclass
class Outputs:
    """One tool's output for each document: by id, or else in order."""

    name: str
    by_id: dict[str, object] = field(default_factory=dict)
    in_order: list[object] = field(default_factory=list)

    def match(self, ids: Sequence[str], origins: Sequence[Origin | None], fail: Fail) -> list[object]:
        """An output for each document. Raises a ReadError if they cannot be told apart."""
        if not self.by_id:
            return self._match_in_order(origins)
        known = set(ids)
        extra = [name for name in self.by_id if name not in known]
        if len(extra) == len(self.by_id):
            raise ReadError(self.name, "evaluation.other_ids", theirs=extra[0], ours=ids[0])
        if missing := [name for name in ids if name not in self.by_id]:
            fail(ReadError(self.name, "evaluation.missing_outputs", ids=listed(missing)))
        if extra:
            fail(ReadError(self.name, "evaluation.extra_outputs", ids=listed(extra)))
        return [self.by_id.get(name) for name in ids]

    def _match_in_order(self, origins: Sequence[Origin | None]) -> list[object]:
        outputs, wanted = self.in_order, len(origins)
        # An empty row of the input is no document, but the tool may have written a line for it.
        rows = [origin.row for origin in origins if origin and origin.row]
        one_table = len({(origin.path, origin.sheet) for origin in origins if origin}) == 1
        if one_table and len(rows) == wanted and len(outputs) == max(rows):
            return [outputs[row - 1] for row in rows]
        if len(outputs) < wanted or any(outputs[wanted:]):
            raise ReadError(self.name, "evaluation.output_count", outputs=len(outputs), documents=wanted)
        return outputs[:wanted]


def listed(ids: Sequence[str]) -> Message:
    if len(ids) == 1:
        return Message("evaluation.one_id", ids=list(ids))
    code = "evaluation.many_ids" if len(ids) > _IDS_SHOWN else "evaluation.several_ids"
    return Message(code, count=len(ids), ids=list(ids[:_IDS_SHOWN]))


def files_of(predictions: Predictions) -> list[Input]:
    if isinstance(predictions, Mapping):
        return []
    return [predictions] if isinstance(predictions, str | os.PathLike) else list(predictions)


def load(predictions: Predictions, fields: Sequence[str], id_field: str | None) -> list[Outputs]:
    """`fields` are the names that a table's column of outputs may have."""
    if isinstance(predictions, Mapping):
        return [
            Outputs(name, by_id={str(key): value for key, value in given.items()})
            if isinstance(given, Mapping)
            else Outputs(name, in_order=list(given))
            for name, given in predictions.items()
        ]
    paths = files_of(predictions)
    for path in paths:
        if Path(path).is_dir():
            raise UsageError("evaluation.predictions_folder", path=path)
    ids = [id_field, *names.ID] if id_field else names.ID
    with ExitStack() as cleanup:
        return [_read(source, fields, ids) for source in list_sources(paths, cleanup)]


def _read(source: Source | ReadError, fields: Sequence[str], ids: Sequence[str]) -> Outputs:
    if isinstance(source, ReadError):
        raise source
    if source.format is Format.TEXT:
        text = decode(source.read(), source.name, None)
        return Outputs(source.name, in_order=[line.strip() for line in text.removesuffix("\n").split("\n")])
    if source.format not in TABLES:
        raise ReadError(source.name, "evaluation.predictions_format")
    outputs = Outputs(source.name)
    for row in read_rows(source, [*fields, *ids]):
        if isinstance(row, ReadError):
            raise row
        try:
            _add(outputs, row, fields, ids)
        except CellError as error:
            raise ReadError(row.name_in(source.name), "evaluation.bad_row", cause=error) from None
    return outputs


def _add(outputs: Outputs, row: Row, fields: Sequence[str], ids: Sequence[str]) -> None:
    cells = row.fields
    key = find_field(cells, fields)
    if key is None:
        raise CellError("evaluation.no_prediction_field", field=fields[0], fields=list(cells))
    id_key = find_field(cells, ids)
    name = as_text(cells[id_key]) if id_key else ""
    if outputs.in_order if name else outputs.by_id:
        raise CellError("evaluation.unexpected_id" if name else "evaluation.missing_id")
    if not name:
        outputs.in_order += [*[None] * (row.number - 1 - len(outputs.in_order)), cells[key]]
    elif names.plain_name(key) == "keyword" and find_field(cells, ["rank"]):  # wenmai's row for each keyword
        keywords = outputs.by_id.setdefault(name, [])
        if not isinstance(keywords, list):
            raise CellError("evaluation.repeated_id", id=name)
        keywords.append(cells[key])
    elif name in outputs.by_id:
        raise CellError("evaluation.repeated_id", id=name)
    else:
        outputs.by_id[name] = cells[key]
