"""Which arriving documents are new, changed or held already, and under which ids they are stored."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, takewhile
from pathlib import PurePath
from typing import TypeAlias

import numpy as np

from wenmai.core.callbacks import Callbacks
from wenmai.core.document import Document
from wenmai.core.errors import ReadError
from wenmai.core.messages import Message
from wenmai.index import Codec
from wenmai.library.arrivals import AWAITING_OCR, Arrival, ArrivingFile
from wenmai.library.batches import (
    IndexTask,
    PreparedBatch,
    prepare,
)
from wenmai.library.catalog import NO_FILE, Held
from wenmai.library.errors import DamagedCatalogError, DamagedDocumentError
from wenmai.library.packing import Packed, from_blob, unpack
from wenmai.library.results import FileChanges, Renamed
from wenmai.library.revisions import StoredNames, Versions
from wenmai.library.writer import NewDocument, Writer
from wenmai.reading.ids import ids_for_file, ids_for_upload, ids_for_version, is_by_place, under_name
from wenmai.reading.stream import Task
from wenmai.text.analyzer import Analyzer

_Analysed: TypeAlias = tuple[Task, Arrival, Packed, int]  # with its number
_PATHS_REMEMBERED = 16


class Placing:
    """For one call of `index` or `add`.

    A document is indexed, and so has its number, before it is known whether it is to be stored.
    """

    def __init__(
        self, writer: Writer, analyzer: Analyzer, codec: Codec, replace: bool, callbacks: Callbacks
    ) -> None:
        self._writer, self._catalog, self._callbacks = writer, writer.catalog, callbacks
        self._analyzer, self._codec, self._replace = analyzer, codec, replace
        self.vectors: dict[bytes, bytes] = {}  # of this batch's documents, by their digests
        self.first_new: int = self._catalog.state("next document")
        self._was_stored = lru_cache(_PATHS_REMEMBERED)(self._is_stored)
        self._met_unchanged: set[int] = set()
        self.counts: Counter[str] = Counter()
        self.renamed: list[Renamed] = []
        self.failed = 0
        self._told_of_tags = False
        self._names: StoredNames | None = None
        self._uploads: dict[str, Versions] = {}  # the one that is arriving, by its path

    def index_task(self, task: Task, arrival: Arrival) -> IndexTask:
        file, path = arrival.file, path_of(task)
        if not (self._was_stored(path) or arrival.holder is not None or (file and file.is_upload)):
            return task, ()
        known = self._catalog.held(path, task.key), *self._stored_elsewhere(task, arrival)
        return task, tuple(held.digest for held in known if held and held.number < self.first_new)

    def _is_stored(self, path: str) -> bool:
        """Whether there are documents of this origin from an earlier run."""
        return self._catalog.has_documents(path, before=self.first_new)

    def _stored_elsewhere(self, task: Task, arrival: Arrival) -> list[Held]:
        """The documents outside its own origin that an arrival which replaces nothing may be stored as."""
        if (file := arrival.file) and file.is_upload:
            named = map(self._catalog.held_as, ids_for_upload(file.name, task.key))
            found = [held for held in takewhile(bool, named) if held]
            # A row's bare id counts only in a table of the same name.
            row = self._catalog.held_as(task.key) if task.key else None
            return [row, *found] if row and PurePath(row.path).name == PurePath(file.name).name else found
        return [] if arrival.holder is None else self._catalog.held_by_prefix(NO_FILE, _version_prefix(task))

    def store(self, batch: list[Arrival], prepared: PreparedBatch) -> list[FileChanges]:
        """Gives the files that end in this batch."""
        numbers, outcomes, ended = self._add_segment(prepared), iter(prepared.outcomes), []
        tagged = None if self._told_of_tags else prepared.first_tagged
        ordinary: list[_Analysed] = []  # which follow one another, and need nothing but to be placed
        for arrival in batch:
            task, file = arrival.task, arrival.file
            if isinstance(task, Task):
                packed, notice, place = next(outcomes)
                if isinstance(packed, Packed) and not notice and place is not None and place != tagged:
                    ordinary.append((task, arrival, packed, numbers[place]))
                    continue
            self._place_all(ordinary)
            ordinary.clear()
            if isinstance(task, Task):
                if notice:
                    self._notify(notice, file)
                if place is not None and place == tagged:
                    self._told_of_tags = True
                    self._notify(Message("library.tagged", file=file.name if file else task.id), file)
                if isinstance(packed, ReadError):
                    self._fail(packed, file)
                elif place is None:
                    self._place(task, arrival, packed, None)
                else:
                    self._place_all([(task, arrival, packed, numbers[place])])
            elif isinstance(task, ReadError):
                self._fail(task, file)
                if file is None and arrival.holder is None:  # it could not even be opened
                    ended.append(FileChanges(task.file, errors=(task,)))
            elif file:
                if not file.is_upload:
                    self._end(file)
                ended.append(file.changes(self._versions_of(file).revision() if file.is_upload else None))
        self._place_all(ordinary)
        return ended

    def _add_segment(self, prepared: PreparedBatch) -> range:
        numbers = self._writer.take_numbers(prepared.size)
        if numbers:
            self._writer.add_segment(prepared.segment, np.arange(numbers.start, numbers.stop))
        return numbers

    def _place_all(self, documents: list[_Analysed]) -> None:
        """As `_place` of each. Once one is added, those after it are appended for as long as they are new."""
        done = 0
        while done < len(documents):
            task, arrival, packed, number = documents[done]
            done, added = done + 1, self.counts["added"]
            if not self._place(task, arrival, packed, number):
                self._writer.mark_removed(number)
            elif done < len(documents) and self.counts["added"] > added and self._may_append(task, arrival):
                done += self._append(task, arrival, map(documents.__getitem__, range(done, len(documents))))

    def _may_append(self, task: Task, arrival: Arrival) -> bool:
        """Whether the next document of this origin is new if only its id and its key are free."""
        if file := arrival.file:
            return file.written and not (file.is_upload or file.frozen)
        return arrival.holder is None or not self._catalog.has_prefix(NO_FILE, f"{path_of(task)}\0")

    def _append(self, last: Task, before: Arrival, documents: Iterator[_Analysed]) -> int:
        """Those that come as the last did, up to the first whose id or key is taken. Gives how many."""
        path, file = path_of(last), before.file
        source, first_name = self._writer.source(path, file.name if file else path)
        renamed = file and (file.name, from_blob(first_name))

        def alike() -> Iterator[NewDocument]:
            for task, arrival, packed, number in documents:
                if arrival.file is not file or arrival.holder != before.holder:
                    return
                if not file and (path_of(task), task.modified) != (path, last.modified):
                    return
                yield (
                    number,
                    under_name(task.id, *renamed) if renamed else task.id,
                    task.key,
                    task.origin,
                    packed,
                )

        stored = self._insert_all(source, alike())
        if file and self._was_stored(path):
            file.added.update(
                packed.text_digest for _, _, _, origin, packed in stored if origin and origin.row
            )
        self._count("added", file, len(stored))
        return len(stored)

    def _place(self, task: Task, arrival: Arrival, packed: Packed, number: int | None) -> bool:
        """Store a document if it is to be stored, and say whether it was."""
        file, holder = arrival.file, arrival.holder
        held = self._catalog.held(path_of(task), task.key)
        if file and file.is_upload:
            return self._place_upload(
                task, file, [held, *self._stored_elsewhere(task, arrival)], packed, number
            )
        may_replace = self._replace and not (held and self._is_of_this_run(held.number))
        if holder is not None and not may_replace and not (held and held.digest == packed.digest):
            if self._is_among(packed, self._stored_elsewhere(task, arrival), None):
                return False
            if held:
                # It gives up its origin, so that indexing that file again leaves it alone.
                version = task._replace(origin=None, key=_version_prefix(task) + packed.digest.hex())
                id = self._free_id(ids_for_version(task.id, holder), None)
                self._insert(version, None, id, packed, number, "added")
                return True
        return self._place_at_origin(task, file, held, packed, number)

    def _place_upload(
        self, task: Task, file: ArrivingFile, known: list[Held | None], packed: Packed, number: int | None
    ) -> bool:
        """It replaces nothing. `known` starts with the stored document of the same origin."""
        versions, is_same = self._versions_of(file), partial(self._has_content, packed=packed)
        same = (held for held in known if held and held.number not in versions.used and is_same(held))
        if twin := next(same, None) or versions.twin(task, packed, is_same):
            self._keep(twin, file)
            versions.note(task, packed, twin.number)
            return False
        if held := known[0]:  # the same bytes, read with other options
            self._writer.release_key(held.number, task.key)
        id = self._free_id(chain([task.id], ids_for_upload(file.name, task.key)), file)
        versions.note(task, packed, self._insert(task, file, id, packed, number, "added"))
        return True

    def _versions_of(self, file: ArrivingFile) -> Versions:
        if file.path not in self._uploads:
            self._names = names = self._names or StoredNames(self._catalog)
            self._uploads = {file.path: Versions(self._catalog, names, file.name, file.path, self.first_new)}
        return self._uploads[file.path]

    def _place_at_origin(
        self, task: Task, file: ArrivingFile | None, held: Held | None, packed: Packed, number: int | None
    ) -> bool:
        """`held` is the stored document of the same origin, which this one replaces."""
        path, wanted = path_of(task), task.id
        if file:
            wanted = under_name(wanted, file.name, from_blob(self._writer.source(path, file.name)[1]))
        rival = self._rival(wanted, held)
        if held and held.digest == packed.digest and rival is None:
            if task.origin and (held.row, held.sheet) != (task.origin.row, task.origin.sheet):
                self._writer.move(held.number, task.origin)
                self._writer.set_stamp(path, None)
            if task.origin and task.modified is not None and not (file and file.kept):
                self._writer.set_modified(path, task.modified)
            self._keep(held, file)
            return False
        if held and self._is_of_this_run(held.number):
            self._fail(ReadError(task.name, "library.given_twice"), file)
            return False
        if file and is_by_place(task.id, task.origin) and self._is_unsafe(file, held):
            return False
        if file and held and self._is_passed_over(held.number, file):
            self._writer.release_key(held.number, task.key)
            held = None
        is_new_here = not held or held.text_digest != packed.text_digest
        if file and is_new_here and task.origin and task.origin.row and self._was_stored(path):
            file.added[packed.text_digest] += 1
        correction = self._inherited_correction(held, wanted if rival else None, packed)
        for old in (held and held.number, rival):
            if old is not None:
                self._writer.remove(old)
        choices = ids_for_file(wanted, file.name if file else "", path, task.key)
        id = wanted if rival else held.id if held else self._free_id(choices, file)
        number = self._insert(task, file, id, packed, number, "replaced" if held or rival else "added")
        if correction:
            self._writer.set_correction(number, correction)
        return True

    def _inherited_correction(self, held: Held | None, rival_id: str | None, packed: Packed) -> bytes | None:
        """That of the earlier version, or of a document from elsewhere that has the very same text."""
        if held and (correction := self._catalog.correction(held.number)):
            return correction
        rival = None if rival_id is None else self._catalog.held_as(rival_id)
        if rival and rival.text_digest == packed.text_digest:
            return self._catalog.correction(rival.number)
        return None

    def _insert(
        self, task: Task, file: ArrivingFile | None, id: str, packed: Packed, number: int | None, change: str
    ) -> int:
        if number is None:  # it matched when it was sent, but an earlier document has changed that
            (number,) = self._add_segment(prepare(self._analyzer, self._codec, [(task, ())]))
        path = path_of(task)
        source, _ = self._writer.source(path, file.name if file else path)
        if not self._insert_all(source, [(number, id, task.key, task.origin, packed)]):
            raise DamagedCatalogError(Message("library.number_reused"))
        if not (file and file.written):
            self._writer.set_stamp(path, None)
            self._writer.set_modified(path, task.modified if task.origin else None)
        if file and not file.written and not file.is_upload:
            self._writer.set_reading(path, file.options, file.columns())
        if file:
            file.written = True
        self._count(change, file)
        return number

    def _insert_all(self, source: int, documents: Iterable[NewDocument]) -> list[NewDocument]:
        stored = self._writer.insert(source, documents)
        for number, _, _, _, packed in stored if self.vectors else ():
            if vectors := self.vectors.get(packed.digest):
                self._writer.set_vectors(number, vectors)
                self.counts["embedded"] += 1
        return stored

    def _free_id(self, choices: Iterator[str], file: ArrivingFile | None) -> str:
        wanted = next(choices)
        id = next(id for id in chain([wanted], choices) if self._catalog.number_of(id) is None)
        if id != wanted:
            self.renamed.append(Renamed(id, wanted))
            if file:
                file.renamed.append(self.renamed[-1])
        return id

    def _rival(self, wanted: str, held: Held | None) -> int | None:
        """With `replace`, the document from another origin that has this id. Never one of this same run."""
        number = self._catalog.number_of(wanted) if self._replace else None
        if number is None or self._is_of_this_run(number):
            return None
        return None if held and held.number == number else number

    def _is_of_this_run(self, number: int) -> bool:
        return number >= self.first_new or number in self._met_unchanged

    def _is_among(self, packed: Packed, stored: Iterable[Held | None], file: ArrivingFile | None) -> bool:
        """Whether one of these has the same content. If so, it counts as unchanged."""
        for held in stored:
            if held and self._has_content(held, packed):
                self._keep(held, file)
                return True
        return False

    def _has_content(self, held: Held, packed: Packed) -> bool:
        """The digests of one content differ where another release found other blocks in it."""
        if held.digest != packed.digest and held.text_digest == packed.text_digest:
            with suppress(DamagedDocumentError):
                return _content(self._catalog.document(held.number)) == _content(unpacked(packed))
        return held.digest == packed.digest

    def _keep(self, held: Held, file: ArrivingFile | None) -> None:
        if file:
            file.kept.add(held.number)
        self._met_unchanged.add(held.number)
        self._count("unchanged", file)

    def _is_unsafe(self, file: ArrivingFile, held: Held | None) -> bool:
        """Whether this row might overwrite one that has moved to where the table cannot be read."""
        if held and not (self._replace or file.frozen or file.is_readable()):
            file.frozen = True
            self._fail(ReadError(file.name, "library.rows_unmatched"), file)
        return file.frozen

    def _end(self, file: ArrivingFile) -> None:
        for number in self._catalog.numbers_from(file.path) if self._was_stored(file.path) else ():
            if number < self.first_new and number not in file.kept and self._has_left(number, file):
                self._writer.remove(number)
                self._count("removed", file)
        if file.unread:
            self._notify(Message("tables.rows_kept", file=file.name, count=len(file.unread)), file)
        if not file.errors:
            self._writer.set_stamp(file.path, file.stamp + AWAITING_OCR * file.awaits_ocr)
            self._writer.recognised.forget(file.path, unless=file.digest)
            self._writer.set_reading(file.path, file.options, file.columns())

    def _has_left(self, number: int, file: ArrivingFile) -> bool:
        """Whether a stored row that did not arrive is gone from its file, or came under another key."""
        digest = self._catalog.value("SELECT text_digest FROM documents WHERE number = ?", number)
        if file.added[digest]:
            file.added[digest] -= 1
            return True
        if self._is_passed_over(number, file):
            file.unread.add(number)
            return False
        return not file.errors

    def _is_passed_over(self, number: int, file: ArrivingFile) -> bool:
        cells = file.passed_over()
        with suppress(DamagedDocumentError):
            return bool(cells) and self._catalog.document(number).text.strip() in cells
        return False

    def _count(self, change: str, file: ArrivingFile | None, count: int = 1) -> None:
        self.counts[change] += count
        if file:
            file.counts[change] += count

    def _notify(self, notice: Message, file: ArrivingFile | None) -> None:
        if file:
            file.notices.append(notice)
        self._callbacks.notify(notice)

    def _fail(self, error: ReadError, file: ArrivingFile | None) -> None:
        if file:
            file.errors.append(error)
        self.failed += 1
        self._callbacks.fail(error)


def unpacked(packed: Packed) -> Document:
    return unpack("", None, packed.content, packed.metadata, packed.digest)


def path_of(task: Task) -> str:
    return task.origin.path if task.origin else NO_FILE


def _version_prefix(task: Task) -> str:
    """How the key of each further text of this origin starts. Its digest follows."""
    return f"{path_of(task)}\0{task.key}\0"


def _content(document: Document) -> tuple[object, ...]:
    return document.text, document.title, document.contexts, repr(dict(document.metadata))
