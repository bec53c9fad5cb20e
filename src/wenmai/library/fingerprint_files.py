"""The names of a library's fingerprint files, which are all that its writer need know of them.

A file holds all the documents that had a number from `first` to `last` when it was made. Numbers are never
used again, so once fewer are left, it holds one that has been removed.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wenmai.library import disk
from wenmai.library.catalog import Catalog

FOLDER = "fingerprints"
_NAME = re.compile(r"(\d{1,18})-(\d{1,18})-(\d{1,18})-([0-9a-f]+)-([0-9a-f]+)(\.\w+\.new)?")


class FingerprintFile(NamedTuple):
    first: int
    last: int
    documents: int
    method: str  # a digest of the code and data that made it
    exclusions: str  # and of the parts of documents that were left out
    draft: str = ""  # an ending, while it is being written

    def path(self, library: Path) -> Path:
        return library / FOLDER / ("-".join(map(str, self[:-1])) + self.draft)

    def is_stale(self, catalog: Catalog) -> bool:
        query = "SELECT count(*) FROM documents WHERE number BETWEEN ? AND ?"
        return bool(catalog.value(query, self.first, self.last) != self.documents)


def fingerprint_files(library: Path) -> Iterator[FingerprintFile]:
    for path in (library / FOLDER).glob("*"):
        if found := _NAME.fullmatch(path.name):
            first, last, documents, method, exclusions, draft = found.groups("")
            yield FingerprintFile(int(first), int(last), int(documents), method, exclusions, draft)


def delete_stale_fingerprints(library: Path, catalog: Catalog) -> None:
    """The next check makes them again, without the documents that are gone."""
    for file in fingerprint_files(library):
        if file.is_stale(catalog):
            disk.delete(file.path(library))


def fingerprint_bytes(library: Path) -> int:
    size = 0
    for file in fingerprint_files(library):
        with suppress(OSError):  # deleted meanwhile
            size += file.path(library).stat().st_size
    return size
