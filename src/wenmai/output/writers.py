"""Write results in a chosen format. Text is UTF-8, except on a terminal that has another encoding."""

import codecs
import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from wenmai.core.errors import UsageError
from wenmai.output.terminal import harmless, styled
from wenmai.output.view import Cell, Result, View, fields_of
from wenmai.reading.tables.round_trip import guarded, marked_header

FORMATS = ("text", "jsonl", "json", "csv", "tsv", "xlsx")
EXTENSIONS = {"txt": "text", "ndjson": "jsonl"} | {name: name for name in FORMATS}
# Where a format has other extensions than its name, with the usual one first.
_EXTENSIONS = {
    "text": ("txt", "text"),
    "jsonl": ("jsonl", "ndjson"),
    "html": ("html", "htm"),
    "heatmap": ("html", "htm"),
    "trec": ("run", "trec"),
    "bibtex": ("bib", "bibtex"),
    "csl-json": ("csl.json", "csl-json"),
    "gbt7714": ("gbt.txt", "gbt7714"),
}
DELIMITERS = {"csv": ",", "tsv": "\t"}

# JSON allows these raw, but they end a line for some readers and can drive a terminal.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
encode_json = json.JSONEncoder(ensure_ascii=False, default=fields_of, check_circular=False).encode
quoted = json.encoder.encode_basestring  # one string, for a view that writes its own JSON


def _escaped_for_json(error: UnicodeError) -> tuple[str, int]:
    """For a lone surrogate, or what a terminal's encoding lacks. JSON does not know Python's \\xe9."""
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


_JSON_ESCAPES = "wenmai-json"
codecs.register_error(_JSON_ESCAPES, _escaped_for_json)


def write_to(results: Iterable[Result], view: View[Result], format: str, stream: BinaryIO) -> None:
    if format in view.binary_formats:
        view.binary_formats[format](results, stream)
        return
    terminal = stream.isatty()
    if format == "xlsx":
        results = view.for_workbook(results)
    rows = chain.from_iterable(map(view.rows, results))
    if format == "xlsx":
        from wenmai.output.workbook import write_workbook

        write_workbook(view.columns, rows, stream)
        return
    own = view.own_formats.get("jsonl" if format == "json" else format)
    if format in DELIMITERS:
        lines = own(results) if own else delimited(view.columns, rows, DELIMITERS[format])
        if not terminal:
            stream.write("\ufeff".encode())  # without it, Excel reads UTF-8 as the local code page
    elif format in ("jsonl", "json"):
        lines = own(results) if own else (to_json(view.record(result)) for result in results)
        lines = json_array(lines) if format == "json" else lines
    elif format == "text":
        lines = view.readable(results)
    else:
        lines = view.own_formats[format](results)
    encoding = sys.stdout.encoding if terminal else "utf-8"
    escapes = _JSON_ESCAPES if "json" in format else "backslashreplace"
    for line in lines:
        shown = styled(line) if terminal else harmless(line) if format == "text" else line
        stream.write(f"{shown}\n".encode(encoding, escapes))
        if terminal:
            stream.flush()


def format_of(path: Path, formats: Sequence[str]) -> str:
    """The one among `formats` that a file's extension names."""
    for suffix in ("".join(path.suffixes[-2:]), path.suffix):
        for format in formats:
            if (suffix.lower().lstrip(".") or "txt") in _EXTENSIONS.get(format, (format,)):
                return format
    raise UsageError("output.unknown_format", path=path, known=list(map(extension_of, formats)))


def extension_of(format: str) -> str:
    return f".{_EXTENSIONS.get(format, (format,))[0]}"


def to_json(record: object) -> str:
    return safe_json(encode_json(record))


def safe_json(encoded: str) -> str:
    if ("\x7f" not in encoded) if encoded.isascii() else encoded.isprintable():  # quicker than the search
        return encoded
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", encoded)


def json_array(records: Iterator[str]) -> Iterator[str]:
    yield "["
    records = (lines.replace("\n", ",\n") for lines in records)
    if (previous := next(records, None)) is not None:
        for record in records:
            yield f"{previous},"
            previous = record
        yield previous
    yield "]"


class _Echo:
    """Lets `csv.writer` return each line instead of writing it."""

    def write(self, line: str) -> str:
        return line.removesuffix("\n")


def delimited(columns: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str) -> Iterator[str]:
    yield marked_header(list(map(guarded, columns)), delimiter) + "\r"
    yield from delimited_rows(rows, delimiter)


def delimited_rows(rows: Iterable[Sequence[Cell]], delimiter: str) -> Iterator[str]:
    writer = csv.writer(_Echo(), delimiter=delimiter)
    for row in rows:
        yield writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in row])
