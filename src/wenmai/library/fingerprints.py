"""A library's fingerprints, by which a copy check reads only the documents that may share a passage.

The first check makes them, and later ones add what is new. They only save time: a document is read whenever
its file is missing, stale, damaged or cannot be written.
"""

import mmap
import os
import shutil
import time
import unicodedata
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeAlias

import msgpack
import numpy as np

from wenmai.copying.fingerprints import Fingerprints, Hashed, Sought, UnusableError, hashed
from wenmai.copying.identity import identify
from wenmai.copying.results import Reason
from wenmai.copying.submissions import as_checked, prepare_sources
from wenmai.core.document import Document
from wenmai.core.errors import WenmaiError
from wenmai.library import disk
from wenmai.library.catalog import Catalog, open_catalog
from wenmai.library.fingerprint_files import FOLDER, FingerprintFile, fingerprint_files
from wenmai.library.packing import encode
from wenmai.reading.sources import LIBRARY_CATALOG
from wenmai.reading.stream import Task
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight, map_in_order

# Documents are read as they are until those without fingerprints weigh this much: about a tenth of a second.
LEAST_WEIGHT = 2**19
_DOCUMENT_WEIGHT = 200
# A file ends once it has this many places. Removing a document costs the next check one file's making.
FILE_PLACES = 2**23 - 2**19
_SPARE_BYTES = 2**30  # that are left free on the disk
_DRAFT_SECONDS = 3600
_SIZE_BYTES = 8

# Of a document: its text's digest, its title and its authors. None if it must be read all the same.
Described: TypeAlias = tuple[bytes, str, tuple[str, ...]] | None


class _Part(NamedTuple):
    described: list[Described]
    grams: Hashed


class StoredFingerprints:
    """For one check and one commit."""

    def __init__(self, library: Path, catalog: Catalog, reasons: Collection[Reason]) -> None:
        self._library, self._catalog = library, catalog
        self._reasons = [reason for reason in reasons if reason is not Reason.TEMPLATE]
        self._exclusions = f"{zlib.crc32(' '.join(sorted(self._reasons)).encode()):08x}"
        rows = catalog.connection.execute("SELECT number, digest FROM documents ORDER BY number").fetchall()
        self._numbers, self._digests = [row[0] for row in rows], [row[1] for row in rows]
        self._is_writable = os.access(library, os.W_OK)

    def without_seeds(
        self, sought: Callable[[], Sought], jobs: Jobs, report: Callable[[float], None]
    ) -> dict[int, tuple[bytes, str, tuple[str, ...]]]:
        """By number, the documents that need not be read."""
        found = {}
        for members, described, may_have_seeds in self._searched(sought, jobs, report):
            numbers = self._numbers[members.start : members.stop]
            found.update(
                {n: d for n, d, may in zip(numbers, described, may_have_seeds, strict=True) if d and not may}
            )
        return found

    def _searched(
        self, sought: Callable[[], Sought], jobs: Jobs, report: Callable[[float], None]
    ) -> Iterator[tuple[range, Sequence[Described], list[bool]]]:
        """Each file's places among the documents, what it says of them, and which may have seeds."""
        gaps, reached = [], 0
        for file in self._current_files():
            members = range(bisect_left(self._numbers, file.first), bisect_right(self._numbers, file.last))
            try:
                if members.start < reached:  # two checks made theirs at once
                    raise UnusableError
                described, fingerprints = self._open(file, members)
                yield members, described, fingerprints.may_have_seeds(sought()).tolist()
            except UnusableError:
                fingerprints = None  # Windows does not delete a file that is mapped
                # One that reaches past this commit may be a later one's, and sound.
                if file.last <= self._numbers[-1]:
                    disk.delete(file.path(self._library))
                continue
            gaps.append(range(reached, members.start))
            reached = members.stop
        gaps = [gap for gap in [*gaps, range(reached, len(self._numbers))] if self._repays(gap)]
        done, total = 0, sum(map(len, gaps))

        def count(documents: int) -> None:
            nonlocal done
            report((done := done + documents) / total)

        with suppress(WenmaiError):  # reading the rest will meet it again, and say so
            for gap in gaps:
                for members, described, made in self._made(gap, jobs, count):
                    yield members, described, made.may_have_seeds(sought()).tolist()

    def _current_files(self) -> list[FingerprintFile]:
        """In order. Those of another release are deleted, and so are the drafts that killed checks left."""
        files = []
        for file in sorted(fingerprint_files(self._library)):
            path = file.path(self._library)
            with suppress(OSError):
                if (
                    time.time() - path.stat().st_mtime > _DRAFT_SECONDS
                    if file.draft
                    else file.method != _method()
                ):
                    disk.delete(path)
                elif not file.draft and file.exclusions == self._exclusions:
                    files.append(file)
        return files

    def _seal(self, members: range) -> bytes:
        """What ties a file to these very documents, even in a library that was put back from a copy."""
        span = slice(members.start, members.stop)
        return sha256(
            encode([_method(), self._exclusions, self._numbers[span], self._digests[span]])
        ).digest()

    def _open(self, file: FingerprintFile, members: range) -> tuple[Sequence[Described], Fingerprints]:
        try:
            with file.path(self._library).open("rb") as opened:
                data = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
            end = _SIZE_BYTES + int.from_bytes(data[:_SIZE_BYTES], "little")
            head = zlib.decompress(data[_SIZE_BYTES : min(end, len(data))])
            seal, shape, described = msgpack.unpackb(head, use_list=False, unicode_errors="surrogatepass")
            if seal != self._seal(members):
                raise UnusableError
            return described, Fingerprints(np.frombuffer(data, "<u4", offset=end), shape)
        except (OSError, OverflowError, TypeError, ValueError, zlib.error):
            raise UnusableError from None

    def _repays(self, gap: range) -> bool:
        weight = 0
        for place in gap if self._is_writable else ():
            weight += _weight(self._catalog.task(self._numbers[place]))
            if weight >= LEAST_WEIGHT:
                return True
        return False

    def _made(
        self, gap: range, jobs: Jobs, count: Callable[[int], None]
    ) -> Iterator[tuple[range, list[Described], Fingerprints]]:
        """Each is stored before it is given. After one that could not be, no more are made."""
        if not self._is_writable:
            return
        tasks = (self._catalog.task(self._numbers[place]) for place in gap)
        batches = cut_by_weight(tasks, _weight, BATCH_WEIGHT)
        parts = map_in_order(partial(_part, self._reasons), batches, jobs=jobs, weight=lambda _: BATCH_WEIGHT)

        def places(part: _Part) -> int:
            count(len(part.described))
            return int(part.grams.sizes.sum())

        start = gap.start
        for some in cut_by_weight(parts, places, FILE_PLACES):
            described = [each for part in some for each in part.described]
            members = range(start, start := start + len(described))
            fingerprints = Fingerprints.of([part.grams for part in some])
            self._is_writable = self._store(members, described, fingerprints)
            yield members, described, fingerprints
            if not self._is_writable:
                return

    def _store(self, members: range, described: list[Described], fingerprints: Fingerprints) -> bool:
        first, last = self._numbers[members.start], self._numbers[members.stop - 1]
        file = FingerprintFile(first, last, len(members), _method(), self._exclusions)
        path = file.path(self._library)
        draft = file._replace(draft=f".{os.urandom(4).hex()}.new").path(self._library)
        head = zlib.compress(encode([self._seal(members), fingerprints.shape, described]), 1)
        head += bytes(-len(head) % _SIZE_BYTES)
        pieces = len(head).to_bytes(_SIZE_BYTES, "little"), head, fingerprints.words.tobytes()
        is_kept = False
        try:
            if shutil.disk_usage(self._library).free >= _SPARE_BYTES + len(pieces[-1]):
                disk.make_inner_folder(self._library / FOLDER)
                # Whoever may read the catalog may read these.
                disk.write_synced(draft, pieces, (self._library / LIBRARY_CATALOG).stat().st_mode)
                disk.rename_synced(draft, path)
                # A writer that has removed one of them meanwhile could not yet see the file.
                with open_catalog(self._library) as latest:
                    is_kept = not file.is_stale(latest)
        except (OSError, WenmaiError):
            pass
        finally:
            disk.delete(draft)
            if not is_kept:
                disk.delete(path)
        return is_kept


def _weight(task: Task) -> int:
    return task.weight + _DOCUMENT_WEIGHT


def _part(reasons: Collection[Reason], tasks: Sequence[Task]) -> _Part:
    documents: list[Document] = []
    described: list[Described] = []
    for task in tasks:
        try:
            document = as_checked(given := task.load(), reasons)
        except WenmaiError:  # every check reads it, and says what is wrong
            documents.append(Document(""))
            described.append(None)
            continue
        identity, has_notice = identify(given), given.unread_pages or given.unread_parts
        documents.append(document)
        described.append(None if has_notice else (identity.digest, identity.title, identity.authors))
    return _Part(described, hashed(prepare_sources(reasons, documents)))


@cache
def _method() -> str:
    """Any change to how text is folded, left out or hashed gives other fingerprints."""
    from wenmai.runtime.cluster import versions

    made_by = [versions(("opencc", "wordfreq")), unicodedata.unidata_version]
    digest, package = sha256(encode(made_by)), Path(__file__).parents[1]
    for path in [
        Path(__file__),
        *sorted(p for name in ("copying", "text") for p in (package / name).rglob("*.py")),
    ]:
        with suppress(OSError):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
