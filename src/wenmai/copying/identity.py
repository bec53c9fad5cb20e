"""Which document is which, and who wrote it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from hashlib import blake2b
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from wenmai.core.document import Document, Origin
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.reading.ids import with_its_file
from wenmai.reading.sources import UPLOADED, Input, Upload, flattened, list_sources
from wenmai.reading.tables import names
from wenmai.reading.tables.frames import is_table, table_contents
from wenmai.reading.tables.rows import place_of, read_rows
from wenmai.text.folding import fold_text
from wenmai.text.scripts import HAN


class Identity(NamedTuple):
    """What is remembered of every document, without its text."""

    id: str
    origin: Origin | None
    digest: bytes
    title: str
    authors: tuple[str, ...]
    unread_pages: tuple[int, ...]
    stored_in: str
    modified: int | None

    @property
    def is_upload(self) -> bool:
        return self.origin is not None and self.origin.path.startswith(UPLOADED) and not self.stored_in


def identify(document: Document) -> Identity:
    digest = blake2b(document.typed_text.encode(errors="surrogatepass"), digest_size=16).digest()
    authors = _authors_in(document.metadata)
    return Identity(
        document.id,
        document.origin,
        digest,
        document.title,
        authors,
        document.unread_pages,
        document.stored_in,
        document.modified,
    )


class IdentityIndex:
    """Finds a document that is met again, as in a folder and in a library made from it."""

    def __init__(self, identities: Iterable[Identity] = ()) -> None:
        self.identities: list[Identity] = []
        self._by_content: dict[tuple[Origin, bytes], list[int]] = {}
        for identity in identities:
            self.add(identity)

    def add(self, identity: Identity) -> int:
        """Gives its place."""
        place = len(self.identities)
        self.identities.append(identity)
        if identity.origin:
            self._by_content.setdefault((identity.origin, identity.digest), []).append(place)
        return place

    def add_if_new(self, identity: Identity) -> int | None:
        """Gives its place, unless it may have a twin."""
        return None if (identity.origin, identity.digest) in self._by_content else self.add(identity)

    def find(self, identity: Identity) -> list[int]:
        """The places of its twins: the documents that cannot be told from this one.

        A path is often used again for other people's work, so another text, id or author tells them apart.
        """
        places = self._by_content.get((identity.origin, identity.digest), []) if identity.origin else []
        others = ((place, self.identities[place]) for place in places)
        return [
            place
            for place, other in others
            if _ids_agree(identity, other) and _authors_agree(identity, other)
        ]


def is_itself(first: Identity, twin: Identity) -> bool:
    """Whether two twins are taken for one document.

    What a library stored under a path may have been another student's, which the file's time tells if it is
    known. An upload has only its name.
    """
    if first.authors and twin.authors:
        return True
    if first.stored_in == twin.stored_in:
        return not first.is_upload
    if first.origin and first.origin.path.startswith(UPLOADED):
        return False
    return first.modified is None or twin.modified in (None, first.modified)


def is_its_stored_copy(first: Identity, twin: Identity) -> bool:
    """Whether a library stored a twin from this very file. That is so usual that it needs no notice."""
    return (
        first.stored_in != twin.stored_in and first.modified is not None and first.modified == twin.modified
    )


# Of each document: what two versions of one work share. Of either, if they have one file name too.
_MOST_OF_BOTH, _MUCH_OF_ONE = 0.7, 0.5


def may_be_same(submission: Identity, source: Identity, shares: tuple[float, float]) -> bool:
    """Whether a source may be another version of the submission. `shares` is how much of each is shared."""
    if submission.authors and source.authors and not share_an_author(submission.authors, source.authors):
        return False
    if min(shares) >= _MOST_OF_BOTH:
        return True
    ours, theirs = submission.origin, source.origin
    if ours is None or theirs is None or (ours.row is None) != (theirs.row is None):
        return False
    if ours.path == theirs.path:
        return _ids_agree(submission, source)
    is_namesake = ours.row is None and _as_path(ours.path).stem == _as_path(theirs.path).stem
    return is_namesake and max(shares) >= _MUCH_OF_ONE


def _ids_agree(first: Identity, second: Identity) -> bool:
    """A run may also put a library's name before an id, so one may be the end of the other."""
    shorter, longer = sorted((_row_key(first), _row_key(second)), key=len)
    return longer == shorter or longer.endswith(f":{shorter}")


def _row_key(document: Identity) -> str:
    """A row's own id, or else its number: its id less the `table.csv:` and `#3` that make it unique in a run.

    A whole file has none, as its id is only a spelling of its path.
    """
    origin = document.origin
    if origin is None or origin.row is None:
        return ""
    key = document.id.rpartition(f"{_as_path(origin.path).name}:")[2]
    return key.removesuffix(f"#{place_of(origin.row, origin.sheet)}")


def _authors_agree(first: Identity, second: Identity) -> bool:
    ours, theirs = set(map(_key, first.authors)), set(map(_key, second.authors))
    return ours == theirs or not (ours and theirs)


def distinct_ids(documents: Sequence[Identity], inputs: int) -> list[str]:
    """An id for each, qualified with its path where two clash. The archive follows the first `inputs`."""
    uses = Counter(document.id for document in documents)
    if len(uses) == len(documents):
        return list(uses)
    taken = {name for name, count in uses.items() if count == 1}
    ids = []
    for place, document in enumerate(documents):
        name = document.id
        if uses[name] > 1:
            name = wanted = with_its_file(document.id, document.origin)
            if place >= inputs and (name in taken or document.origin is None):
                name = wanted = f"archive:{name}"
            repeat = 1
            while name in taken:
                repeat += 1
                name = f"{wanted}#{repeat}"
            taken.add(name)
        ids.append(name)
    return ids


_AUTHOR_FIELDS = ("author", "authors", "作者", "student", "学生", "學生", "学生姓名", "姓名")
_DOCUMENT_FIELDS = ("file", "filename", "path", "document", "文件", "文件名", "檔案", "路径", *names.ID)
# A comma separates Chinese names, but is inside "Surname, Given".
_BETWEEN_NAMES = re.compile(rf"[;；、|/&]| and |(?<=[{HAN}])[,，]")
# These name nobody, so two documents that give one have no author in common.
_NOBODY = frozenset(["佚名", "匿名", "未知", "不详", "无", "unknown", "anonymous", "none"])


def _authors_in(fields: Mapping[str, object]) -> tuple[str, ...]:
    return _split_names(_field(fields, _AUTHOR_FIELDS))


def _split_names(given: object) -> tuple[str, ...]:
    if isinstance(given, list | tuple):
        return tuple(name for item in given for name in _split_names(item))
    if not isinstance(given, str | int) or str(given).strip().upper() == "N/A":
        return ()
    found = (name.strip() for name in _BETWEEN_NAMES.split(str(given)))
    return tuple(name for name in found if (key := _key(name)) and key not in _NOBODY)


def share_an_author(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    return not set(map(_key, ours)).isdisjoint(map(_key, theirs))


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, fold_text(name)))


def _field(fields: Mapping[str, object], wanted: Sequence[str]) -> object:
    plain = {names.plain_name(name): value for name, value in fields.items()}
    return next((plain[name] for name in wanted if plain.get(name) not in (None, "")), None)


def read_authors(given: Any) -> Mapping[str, tuple[str, ...]]:
    """Authors by id or file name, from a mapping, a frame, a Series, or the files of one table or several."""
    if isinstance(given, Mapping):
        return {str(name): _split_names(authors) for name, authors in given.items()}
    if is_table(given):
        return _authors_by_document(_frame_rows(given), Message("inputs.table"))
    found: dict[str, tuple[str, ...]] = {}
    for table in flattened([given]):
        found |= _authors_by_document(
            _file_rows(table), table.name if isinstance(table, Upload) else str(table)
        )
    return found


def _authors_by_document(
    rows: Iterable[tuple[object, tuple[str, ...]]], table: str
) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for document, authors in rows:
        if document is not None and authors:
            name = str(document).strip()
            found[name] = (*found.get(name, ()), *authors)
    if not found:
        raise UsageError("copying.no_authors", table=table)
    return found


def _file_rows(table: Input) -> Iterator[tuple[object, tuple[str, ...]]]:
    wanted = (*_DOCUMENT_FIELDS, *_AUTHOR_FIELDS)
    with ExitStack() as cleanup:
        for source in list_sources([table], cleanup):
            for row in [source] if isinstance(source, ReadError) else read_rows(source, wanted):
                if isinstance(row, ReadError):
                    raise UsageError("copying.authors_unreadable", source=row.source, cause=row.cause)
                yield _field(row.fields, _DOCUMENT_FIELDS), _authors_in(row.fields)


def _frame_rows(table: Any) -> Iterator[tuple[object, tuple[str, ...]]]:
    """Without a column of files or ids, the index names the documents."""
    keys, rows, has_columns = table_contents(table)
    by_index = not any(_field(row, _DOCUMENT_FIELDS) is not None for row in rows)
    for place, row in enumerate(rows):
        document = keys[place] if keys and by_index else _field(row, _DOCUMENT_FIELDS)
        yield document, _authors_in(row) if has_columns else _split_names(list(row.values()))


def assign_authors(
    table: Mapping[str, object],
    documents: Sequence[tuple[str, Origin | None]],
    inputs: int,
    notify: Callable[[Message], None],
) -> dict[int, tuple[str, ...]]:
    """The authors of the documents that a table names, by their places.

    A name that fits two documents is given to neither, as that would pass one off as the other's own work.
    For the same reason, one of the first `inputs` does not share it with what was stored under its path.
    """
    known: defaultdict[str, list[int]] = defaultdict(list)
    in_zips: defaultdict[str, dict[PurePosixPath, list[int]]] = defaultdict(dict)
    for place, document in enumerate(documents):
        for name in set(_names_of(*document)):
            known[name].append(place)
        for name, holder in _zips_around(document[1]):
            in_zips[name].setdefault(holder, []).append(place)
    assigned: dict[int, tuple[str, ...]] = {}
    for name, authors in table.items():
        places = known.get(_as_path(name).as_posix(), [])
        places = [place for place in places if documents[place][0] == name] or places
        zips = {} if places else in_zips.get(_as_path(name).as_posix(), {})
        submitted = [place for place in places if place < inputs]
        if not places and not zips:
            notify(Message("copying.author_entry_unknown", name=name))
        elif len(submitted) > 1 or len(zips or {documents[place][1] or place for place in places}) > 1:
            notify(Message("copying.author_entry_ambiguous", name=name))
        elif places:
            assigned |= dict.fromkeys(submitted or places, _split_names(authors))
        else:  # a student's zip, whose files may also be named one by one
            for place in chain(*zips.values()):
                assigned.setdefault(place, _split_names(authors))
    return assigned


def _as_path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _names_of(name: str, origin: Origin | None) -> Iterator[str]:
    """Its id; and for a file, each ending of its path, and its name without the extension."""
    yield _as_path(name).as_posix()
    if origin and origin.row is None:
        yield from _endings(_as_path(origin.path))


def _zips_around(origin: Origin | None) -> Iterator[tuple[str, PurePosixPath]]:
    """Each name of each zip that a file lies in, with that zip."""
    if origin and origin.row is None:
        for holder in _as_path(origin.path).parents:
            if holder.suffix.lower() == ".zip":
                yield from ((name, holder) for name in _endings(holder))


def _endings(path: PurePosixPath) -> Iterator[str]:
    yield path.stem
    yield from (PurePosixPath(*path.parts[first:]).as_posix() for first in range(len(path.parts)))
