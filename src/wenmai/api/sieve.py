"""Passing over the documents of an archive's libraries that cannot share a passage with the submissions."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wenmai.api.inputs import Texts, as_reader
from wenmai.api.work import Work
from wenmai.copying.fingerprints import Sought
from wenmai.copying.identity import Identity
from wenmai.copying.matching import Matcher
from wenmai.copying.results import Reason
from wenmai.core.document import Document

if TYPE_CHECKING:
    from wenmai.library.catalog import Catalog

# With more units than this in the submissions, almost every document has a seed.
_MOST_UNITS = 500_000


@dataclass(frozen=True)
class ComposedArchive:
    """An archive that is made from others as it is read. It is given the function that sifts those."""

    documents: Callable[[Callable[[Texts], Texts]], Iterator[Document]]

    def __iter__(self) -> Iterator[Document]:
        return self.documents(lambda texts: texts)


class Sieve:
    """The report still lists what is passed over, in its place in the archive."""

    def __init__(self, matcher: Matcher, reasons: Collection[Reason], work: Work) -> None:
        self._matcher, self._reasons, self._work = matcher, reasons, work
        # Each stored document that is being read, by its catalog and id, with those passed over before it.
        self._waiting: deque[tuple[tuple[str, str], list[Identity]]] = deque()
        self._keys: set[tuple[str, str]] = set()

    def sifted(self, archive: Texts) -> Texts:
        if isinstance(archive, ComposedArchive):
            return archive.documents(self.sifted)
        reader = as_reader(archive)
        if reader is None or sum(len(text.units) for text in self._matcher.checked) > _MOST_UNITS:
            return archive
        return reader.choosing(self._to_read)

    def passed_before(self, read: Identity) -> Iterator[Identity]:
        """Those that have not been given yet."""
        while (read.stored_in, read.id) in self._keys:
            key, passed = self._waiting.popleft()
            self._keys.discard(key)
            yield from passed

    def passed_last(self) -> Iterator[Identity]:
        """Those before a document that could not be read."""
        return (identity for _, passed in self._waiting for identity in passed)

    @cached_property
    def _sought(self) -> Sought:
        return Sought(self._matcher.checked, self._matcher.index)

    def _to_read(self, library: Path, id_of: Callable[[str], str], catalog: "Catalog") -> Iterator[int]:
        from wenmai.library.corrections import corrected_titles
        from wenmai.library.fingerprints import StoredFingerprints

        report = self._work.progress("copying.fingerprinting")
        stored = StoredFingerprints(library, catalog, self._reasons)
        known = stored.without_seeds(lambda: self._sought, self._work.jobs, report)
        titles, file, left = corrected_titles(catalog), catalog.file, catalog.count()
        passed: list[Identity] = []
        for number, id, origin, modified in catalog.listing():
            left -= 1
            if left and (described := known.get(number)):  # the last is read, to bring those before it
                digest, title, authors = described
                title = titles.get(number) or title
                passed.append(Identity(id_of(id), origin, digest, title, authors, (), file, modified))
            else:
                self._waiting.append((key := (file, id_of(id)), passed))
                self._keys.add(key)
                passed = []
                yield number
