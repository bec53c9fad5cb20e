"""What the library's tests share."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from wenmai import Analyzer

AS_GIVEN = Analyzer(segmented=True, stopwords=[])


def table(path, rows):
    """A JSON Lines file. A string is a row without an id, a pair one with an id, and None a broken line."""
    records = ({"text": r} if isinstance(r, str) else r and {"id": r[0], "text": r[1]} for r in rows)
    Path(path).write_text("".join(f"{json.dumps(r) if r else '{broken'}\n" for r in records), "utf-8")
    return path


def texts(library):
    return {document.id: document.text for document in library}


def found(library, query):
    return sorted(hit.id for hit in library.search(query, 100))


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def sql(folder, statement, *parameters):
    with closing(sqlite3.connect(Path(folder, "wenmai.sqlite"))) as connection, connection:
        return connection.execute(statement, parameters).fetchall()
