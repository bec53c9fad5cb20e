"""Finding stored documents without a search: by id, by path, by file, or by part of a name."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path, PurePath
from typing import Literal, TypeAlias

from wenmai.core.callbacks import Callbacks, OnError
from wenmai.core.document import Document, Role
from wenmai.core.errors import ReadError
from wenmai.library.catalog import NO_FILE, Catalog
from wenmai.library.corrections import corrected_titles, stored_correction
from wenmai.library.errors import DamagedDocumentError
from wenmai.library.inputs import Listed
from wenmai.library.packing import from_blob, to_blob
from wenmai.library.results import FileList, ListedDocument, StoredFile
from wenmai.reading.ids import files_named_by, numbered_names, resolved
from wenmai.reading.sources import UPLOADED, Input, Source, file_holding
from wenmai.text.folding import fold_text

Prefer: TypeAlias = Literal["id", "path"]

_OPENING_CHARACTERS = 160


def numbers_named(
    catalog: Catalog,
    ids: Iterable[str],
    origins: Iterable[Input],
    on_error: OnError,
    prefer: Prefer | None = "id",
    *,
    exact: bool = False,
) -> list[int]:
    """The documents named, each once. Unless the ids are `exact`, any path to a file serves as its id."""
    found = [_number_named(catalog, id, prefer, exact) for id in ids]
    for origin in [origins] if isinstance(origins, str | os.PathLike) else origins:
        name = os.fspath(origin)
        root = resolved(name)
        paths = [path for path in catalog.paths() if name and PurePath(path).is_relative_to(root)]
        found += (number for path in paths for number in catalog.numbers_from(path))
        if not paths:
            found.append(ReadError(name, "library.unknown_origin"))
    for error in found:
        if isinstance(error, ReadError):
            Callbacks(on_error).fail(error)
    return list(dict.fromkeys(number for number in found if isinstance(number, int)))


def _number_named(catalog: Catalog, id: str, prefer: Prefer | None, exact: bool) -> int | ReadError:
    """A name may be one document's id and, from this folder, the path of another file."""
    number = catalog.number_of(id)
    if number is not None and prefer == "id":
        return number
    if exact or not id:
        return ReadError(id, "library.unknown_id") if number is None else number
    stored, readings = catalog.held_as(id), list(files_named_by(id))
    here = next(filter(None, (catalog.held(resolved(name), key) for name, key in readings)), None)
    if here and stored and here.number != stored.number and prefer is None:
        return ReadError(id, "library.id_or_path", other=here.id)
    if here:
        return here.number
    if stored is None:
        return ReadError(
            id, "library.is_a_table" if catalog.numbers_from(resolved(id)) else "library.unknown_id"
        )
    for name, key in readings:
        if key == stored.key and _are_two_files(name, stored.path):
            return ReadError(id, "library.from_elsewhere", path=stored.path + id.removeprefix(name))
    return stored.number


def _are_two_files(name: str, path: str) -> bool:
    here, there = file_holding(name), file_holding(path)
    return bool(here and there and not here.samefile(there))


def files_gone(catalog: Catalog, inputs: Iterable[Input], listed: Sequence[Listed]) -> dict[str, str]:
    """The paths and names of the stored files that are no longer in the folders and zips among the inputs.

    What lies in an input that failed does not count: a disk that is not mounted looks like an empty folder.
    """
    errors = [one for one in listed if isinstance(one, ReadError) and one.file]
    failed = {resolved(error.file) for error in errors if error.code != "zips.empty"}
    files = {one.origin for one in listed if isinstance(one, Source)}
    met = {above for path in files | {resolved(error.file) for error in errors} for above in _upwards(path)}
    given = (resolved(os.fspath(path)) for path in inputs if os.fspath(path))
    roots = {path for path in given if path not in files and (path in met or Path(path).is_dir())}
    return {
        path: name
        for path, name in (catalog.names() if roots else {}).items()
        if path not in files
        and not roots.isdisjoint(_upwards(path))
        and failed.isdisjoint(_upwards(path))
        and _is_gone(path, met)
    }


def _upwards(path: str) -> Iterator[str]:
    """A path, and the folders and zips that it lies in."""
    yield path
    while path != (path := os.path.dirname(path)):  # noqa: PTH120 (a Path for each is far slower)
        yield path


def _is_gone(path: str, met: Collection[str]) -> bool:
    """A member has no path on disk, so it is gone only if its zip is, or was listed without it."""
    try:
        Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        holder = file_holding(path)
        return holder is None or str(holder) in met
    except OSError:  # one that may not be looked at can still be there
        return False
    return False


def ids_passing(catalog: Catalog, filter: str, titled: Collection[str]) -> list[str]:
    """Newest first: those that hold the filter, and those `titled` with it."""
    ids, wanted = catalog.all_ids()[::-1], fold_text(filter)
    # The index has only the titles that were read.
    corrected = [number for number, title in corrected_titles(catalog).items() if wanted in fold_text(title)]
    titled = {*titled, *catalog.ids(corrected)}
    return [id for id in ids if id in titled or wanted in fold_text(id)] if filter else ids


def ids_in_files(catalog: Catalog, keys: Collection[str]) -> list[str]:
    paths = [
        path for path in catalog.paths() if any(_file_key(p) in keys for p in (path, _zip_of(path)) if p)
    ]
    return [id for path in paths for id in catalog.ids(catalog.numbers_from(path))]


def listed(catalog: Catalog, id: str) -> ListedDocument:
    number = catalog.number_of(id)
    assert number is not None
    try:
        document = catalog.document(number)
    except DamagedDocumentError:  # still listed, so that it can be removed
        return ListedDocument(id, "", "", 0, damaged=True)
    body = _after_title(document)
    title = (stored_correction(catalog, number) or {}).get("title", document.title)
    body = body.removeprefix(title).lstrip()
    return ListedDocument(id, title, " ".join(body[:_OPENING_CHARACTERS].split()), len(document.text))


def _after_title(document: Document) -> str:
    """In Markdown, marks and front matter stand before the title."""
    text = document.text
    for block in (document.blocks or ())[:2]:
        if text[block.start : block.end] == document.title:
            return text[block.end :].lstrip()
        if block.role != Role.FRONT_MATTER:
            break
    return text.lstrip().removeprefix(document.title).lstrip()


def by_file(catalog: Catalog, ids: Iterable[str], named: str, most: int, *, zips: bool = False) -> FileList:
    """With `named`, also the whole of any file that has it in its own name, which its rows' ids may lack.

    With `zips`, a zip is listed too, as well as its members.
    """
    query = "SELECT id, path, row FROM documents JOIN sources ON sources.number = source"
    rows = catalog.connection.execute(f"{query} ORDER BY documents.number")
    held = [(from_blob(id), from_blob(path), row is not None) for id, path, row in rows]
    sizes = Counter(path for _, path, _ in held)
    zip_of = {path: holder for path in sizes if zips and (holder := _zip_of(path))}
    names = _file_names([*held, *(("", holder, True) for holder in zip_of.values())])
    wanted, named = set(ids), fold_text(named)
    whole = {path for path, name in names.items() if named and named in fold_text(PurePath(name).name)}
    chosen = Counter(
        path for id, path, _ in held if id in wanted or not whole.isdisjoint((path, zip_of.get(path)))
    )
    total, without_file = chosen.total(), chosen.pop(NO_FILE, 0)
    in_zips: Counter[str] = Counter()
    for path, holder in zip_of.items():
        sizes[holder] += sizes[path]
        in_zips[holder] += chosen[path]
    chosen = in_zips + chosen
    files = [StoredFile(_file_key(path), names[path], sizes[path], n) for path, n in chosen.most_common(most)]
    return FileList(total, without_file, len(chosen), files)


def _zip_of(path: str) -> str | None:
    """The outermost zip that a stored file lay in. Only its name still tells it from a folder."""
    zips = (path[: found.end()] for found in re.finditer(r"(?i)\.zip(?=[/\\])", path))
    return next(filterfalse(os.path.isdir, zips), None)


def _file_names(held: Sequence[tuple[str, str, bool]]) -> dict[str, str]:
    """An indexed file goes by its path. Different uploads of one name are numbered."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for id, path, is_row in held:
        if path not in names:
            names[path] = path
            if path.startswith(UPLOADED):
                choices = numbered_names(path.partition("/")[2] if is_row else id)
                names[path] = next(filterfalse(taken.__contains__, choices))
            taken.add(names[path])
    return names


def _file_key(path: str) -> str:
    return sha256(to_blob(path)).hexdigest()[:24]
