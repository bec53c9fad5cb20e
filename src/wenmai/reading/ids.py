"""Every rule by which a document gets its id: within one run, and in a store that may have the id already.

A *key* tells a document from the others of its file: a row's id, or else its place; "" for a whole file.
"""

import os
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from wenmai.core.document import Document, Origin
from wenmai.reading.sources import UPLOADED
from wenmai.reading.tables.records import KeptRecords
from wenmai.reading.tables.rows import Row, place_of


class RowIds:
    """Gives each row an id that no other document of the run has.

    It learns every table's ids before handing any out, so that both sides of a clash are qualified.
    """

    def __init__(self, file_names: Iterable[str], *, several_inputs: bool) -> None:
        self._several_inputs = several_inputs
        self.kept = KeptRecords()
        self._taken = set(file_names)
        self._shared: set[str] = set()
        self._repeated_in: dict[str, set[str]] = {}

    def learn(self, table: str, rows: Iterable[tuple[Row, str | None]]) -> None:
        """Note a table's rows, each with the id that it gives."""
        given_ids: set[str] = set()
        # Compact, as a table without ids may have millions of rows.
        unnamed: defaultdict[str | None, array[int]] = defaultdict(lambda: array("Q"))
        repeated = self._repeated_in[table] = set()
        for row, given in rows:
            if given is None:
                unnamed[row.sheet].append(row.number)
            elif given in given_ids:
                repeated.add(given)
            else:
                given_ids.add(given)
        if given_ids:
            places = (place_of(number, sheet) for sheet, numbers in unnamed.items() for number in numbers)
            repeated.update(given_ids.intersection(places))
        self.learn_given(given_ids)

    def learn_given(self, ids: set[str]) -> None:
        """Note the ids that one table or library gives."""
        self._shared |= self._taken & ids
        self._taken |= ids

    @property
    def any_clash(self) -> bool:
        """If not, learning the tables has changed no id and no key."""
        return bool(self._shared) or any(self._repeated_in.values())

    def key_of(self, table: str, row: Row, given: str | None) -> str:
        """What tells a row from the others of its table. One with an id keeps its key when it moves."""
        key = row.place if given is None else given
        return f"{key}#{row.place}" if key in self._repeated_in.get(table, ()) else key

    def id_and_key(self, table: str, row: Row, given: str | None) -> tuple[str, str]:
        key = self.key_of(table, row, given)
        if key == given:
            return self.id_of_given(table, given), key
        return key if not self._several_inputs and key == row.place else f"{table}:{key}", key

    def id_of_given(self, holder: str, given: str) -> str:
        return f"{holder}:{given}" if given in self._shared else given


def id_of_text(text: str) -> str:
    """For a text that is stored without an id, so that storing it again changes nothing."""
    from hashlib import sha256  # slow to load, and few jobs need it

    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def key_of_document(document: Document) -> str:
    """The key that reading its file would give it. One that a program has renamed goes by its id."""
    origin = document.origin
    if origin is None or not origin.path:
        return document.id
    if origin.row is None:
        return "" if resolved(document.id) == origin.path else document.id
    table, _, key = document.id.rpartition(f":{place_of(origin.row, origin.sheet)}")
    return place_of(origin.row, origin.sheet) if not key and resolved(table) == origin.path else document.id


def is_by_place(id: str, origin: Origin | None) -> bool:
    """Whether this is a row that only its number identifies."""
    if origin is None or origin.row is None:
        return False
    place = place_of(origin.row, origin.sheet)
    return id.endswith((f":{place}", f"#{place}"))


def under_name(id: str, name: str, first_name: str) -> str:
    """A row's id with its table's path spelt as when the table was first stored."""
    return first_name + id.removeprefix(name) if id.startswith(f"{name}:") else id


def ids_for_file(wanted: str, name: str, path: str, key: str) -> Iterator[str]:
    """The ids to try in turn: `7`, `t.csv:7`, `/data/t.csv:7`, `/data/t.csv:7#2` and so on."""
    homes = filter(None, (name if key else "", path))
    return _and_numbered([wanted, *(f"{home}:{key}" if key else home for home in homes)])


def ids_for_version(wanted: str, holder: str) -> Iterator[str]:
    """For a second text of one origin, from the library `holder` if any: `a.txt`, `old:a.txt`, and so on."""
    is_qualified = not holder or wanted.startswith(f"{holder}:")
    return _and_numbered([wanted] if is_qualified else [wanted, f"{holder}:{wanted}"])


def _and_numbered(ids: list[str]) -> Iterator[str]:
    yield from ids
    yield from (f"{ids[-1]}#{number}" for number in count(2))


def ids_for_upload(name: str, key: str) -> Iterator[str]:
    """An upload has no path to be told by, so it is numbered: `t.csv:7`, `t.csv:7 (2)` and so on."""
    return numbered_names(f"{name}:{key}" if key else name)


def numbered_names(name: str) -> Iterator[str]:
    """`notes.txt`, `notes (2).txt` and so on."""
    stem = re.sub(r"\.\w{1,8}\Z", "", name)
    yield name
    yield from (f"{stem} ({number}){name[len(stem) :]}" for number in count(2))


def files_named_by(id: str) -> Iterator[tuple[str, str]]:
    """Each way to read an id as a file's name and a key."""
    yield id, ""
    yield from ((id[: colon.start()], id[colon.end() :]) for colon in re.finditer("(?<=.):(?=.)", id))


def resolved(name: str) -> str:
    try:
        return os.path.realpath(name)
    except ValueError:  # no file can have this name
        return name


def with_its_file(id: str, origin: Origin | None, name: str | None = None) -> str:
    """For a document whose id the other side of a comparison has too. `name` is its file's, if known."""
    if origin is None or (name := name or _name_of(origin.path)) is None:
        return id
    if origin.row is None:
        return id if origin.path.startswith(UPLOADED) else name
    return id if id.startswith(f"{name}:") else f"{name}:{id}"


def _name_of(path: str) -> str | None:
    """What a user would call the file at an origin's path. None for a pipe."""
    if path.startswith(UPLOADED):
        return path.partition("/")[2]
    place, here = Path(path), Path.cwd()
    return (
        str(place.relative_to(here) if place.is_relative_to(here) else place) if place.is_absolute() else None
    )
