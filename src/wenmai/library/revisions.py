"""An upload as a new version of a stored file: which file that is, and putting it in that one's place."""

import re
from collections import defaultdict, deque
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from pathlib import PurePath

from wenmai.core.document import Origin
from wenmai.library.catalog import NO_FILE, Catalog, Held
from wenmai.library.errors import LibraryError
from wenmai.library.packing import Packed
from wenmai.library.results import Revision, RevisionPart
from wenmai.library.writer import Writer
from wenmai.reading.ids import ids_for_upload, is_by_place, under_name
from wenmai.reading.sources import UPLOADED
from wenmai.reading.stream import Task

# As a browser numbers a file that it saves again.
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w{1,8}\Z)")


class StoredNames:
    """The names of the files that a library held before a write."""

    def __init__(self, catalog: Catalog) -> None:
        self._paths: defaultdict[str, list[str]] = defaultdict(list)
        self._in_folders: defaultdict[str, set[str]] = defaultdict(set)
        for path, name in catalog.names().items():
            name = path.partition("/")[2] if path.startswith(UPLOADED) else name
            self._paths[name].append(path)
            self._in_folders[PurePath(name).name].add(name)

    def earlier(self, name: str) -> tuple[str, list[str]]:
        """The name and paths of the stored file that an upload is a version of, where that is not in doubt.

        It has the same name, or has it without the upload's `(2)`, or is the only one so named in a folder.
        """
        for wanted in (name, _COPY_NUMBER.sub("", name)):
            found = {wanted} if wanted in self._paths else self._in_folders.get(wanted, set())
            if len(found) == 1:
                (stored,) = found
                uploads = [path for path in self._paths[stored] if path.startswith(UPLOADED)]
                is_clear = len(self._paths[stored]) - len(uploads) < 2
                return stored, self._paths[stored] if is_clear else uploads
        return name, []


class Versions:
    """One upload as it arrives, against the earlier versions of its file."""

    def __init__(self, catalog: Catalog, names: StoredNames, name: str, path: str, first_new: int) -> None:
        self._catalog, self._own_name, self._own_path, self._first_new = catalog, name, path, first_new
        self._name, self._paths = names.earlier(name)
        self._parts: list[RevisionPart] = []
        self.used: set[int] = set()  # stored documents that stand for one of its own

    @cached_property
    def _earlier(self) -> dict[int, Held]:
        held = [one for path in self._paths for one in self._catalog.held_from(path)]
        if (namesake := self._catalog.held_as(self._name)) and namesake.path == NO_FILE:
            held.append(namesake)
        return {one.number: one for one in held if one.number < self._first_new}

    @cached_property
    def _by_text(self) -> dict[tuple[int, str | None], deque[Held]]:
        """Under each one's key, and under None for a row that may have any."""
        found = defaultdict[tuple[int, str | None], deque[Held]](deque)
        for held in self._earlier.values():
            found[held.text_digest, held.key].append(held)
            found[held.text_digest, None].append(held)
        return found

    def twin(self, task: Task, packed: Packed, is_same: Callable[[Held], bool]) -> Held | None:
        """An earlier version's document with this content. A row without an id may have moved."""
        key = None if is_by_place(task.id, task.origin) or not task.key else task.key
        waiting = self._by_text.get((packed.text_digest, key), deque())
        while waiting and waiting[0].number in self.used:
            waiting.popleft()
        # Rows keep their order, so looking a little way ahead will do where thousands share a text.
        nearest = (held for held, _ in zip(waiting, range(20), strict=False))
        return next((held for held in nearest if held.number not in self.used and is_same(held)), None)

    def note(self, task: Task, packed: Packed, number: int) -> None:
        """The stored document that one of the upload's own has become, or was already."""
        self.used.add(number)
        if self._earlier and (number >= self._first_new or number in self._earlier):
            id = under_name(task.id, self._own_name, self._name) if task.key else self._name
            row, sheet = (task.origin.row, task.origin.sheet) if task.origin else (None, None)
            self._parts.append(RevisionPart(number, packed.text_digest, id, task.key, row, sheet))

    def revision(self) -> Revision | None:
        outdated = tuple(number for number in self._earlier if number not in self.used)
        if not (outdated and self._parts):
            return None
        path = self._own_path.removesuffix(self._own_name) + self._name
        return Revision(self._name, path, outdated, tuple(self._parts))


def apply(writer: Writer, revision: Revision) -> int:
    """Gives the number of documents removed. It leaves the commit to the caller."""
    catalog, parts = writer.catalog, revision.parts

    def text_digest(number: int) -> int | None:
        digest: int | None = catalog.value("SELECT text_digest FROM documents WHERE number = ?", number)
        return digest

    if any(text_digest(part.number) != part.text_digest for part in parts):
        raise LibraryError("library.revision_lapsed", name=revision.name)
    outdated = [number for number in revision.outdated if text_digest(number) is not None]
    correction = next(filter(None, map(catalog.correction, reversed(outdated))), None)
    if correction and not parts[0].key and not catalog.correction(parts[0].number):
        writer.set_correction(parts[0].number, correction)
    for number in outdated:
        writer.remove(number)
    source, _ = writer.source(revision.path, revision.name)
    for part in parts:  # first out of each other's way, as ids and keys are unique
        writer.rename(part.number, f"\0{part.number}", source, f"\0{part.number}")
    for part in parts:
        choices = chain([part.id], ids_for_upload(revision.name, part.key))
        id = next(id for id in choices if catalog.number_of(id) is None)
        if rival := catalog.held(revision.path, part.key):  # the same bytes, read with other options since
            writer.release_key(rival.number, part.key)
        writer.rename(part.number, id, source, part.key)
        writer.move(part.number, Origin(revision.path, part.row, part.sheet))
    return len(outdated)
