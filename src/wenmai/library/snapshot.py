"""One commit of a library, as search sees it. Whatever is out of date is made in memory, never written."""

import heapq
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from wenmai.core.arrays import Flags, Ints
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.index import CitingWords, Index, Segment
from wenmai.library.batches import segments_from
from wenmai.library.catalog import Catalog
from wenmai.library.corrections import corrected_titles, retitled
from wenmai.library.disk import is_being_written
from wenmai.library.paper_fields import PaperFields, searchable_fields
from wenmai.library.papers import citing_segment
from wenmai.library.places import Places
from wenmai.library.vectors import VectorReader
from wenmai.search.collection import PassageVectors
from wenmai.search.filters import paper_field
from wenmai.text.analyzer import Analyzer

# Looking up one id costs about as much as reading this many in order.
_IDS_A_LOOKUP = 10


class Snapshot:
    """A `Collection`. It outlives connections: each use lends it one that sees the same commit.

    Search numbers documents by their places in the segments. `members` leads from those to the catalog's.
    """

    def __init__(self, folder: Path, catalog: Catalog, analyzer: Analyzer, vectors: VectorReader) -> None:
        self._vectors = vectors
        self._folder, self._commit, self.analyzer = folder, catalog.state("commit"), analyzer
        # Linking all papers at each commit of a long write would hold up every search.
        self._awaits_links = bool(catalog.state("unlinked")) and is_being_written(folder)
        self._lent = threading.local()
        self._all_ids: list[str] | None = None
        self._ids_looked_up = 0
        self._field_values: dict[str, list[tuple[int, object]]] = {}
        settings = catalog.settings()
        codec, self.synonyms = settings.find_codec(folder), settings.synonyms
        if is_current := settings.is_current(analyzer):
            self._records, removed = catalog.segments(), catalog.removed()
            self.segments = [(record.open(folder), record.live(removed)) for record in self._records]
        else:
            built = list(segments_from(catalog, analyzer, codec, jobs=1))
            self.segments = [(Segment(data), np.ones(len(numbers), np.bool_)) for data, numbers, _ in built]
            self.members = np.array([number for each in built for number in each.numbers], np.int64)
        is_linked = settings.papers_are_current and not catalog.state("unlinked")
        if is_current and (is_linked or self._awaits_links):
            citing = [(record.open(folder), record.members()) for record in catalog.citing()]
        else:
            made = citing_segment(folder, catalog, analyzer)
            citing = [(Segment(made[0]), made[1])] if made else []
        self.citing = next((self._among_live(*found) for found in citing), None)

    def is_of(self, catalog: Catalog) -> bool:
        """Whether it can still serve a search of this commit."""
        if self._awaits_links and not is_being_written(self._folder):
            return False
        return bool(self._commit == catalog.state("commit"))

    def _live(self) -> Flags:
        return np.concatenate([np.zeros(0, np.bool_), *(live for _, live in self.segments)])

    def _among_live(self, segment: Segment, numbers: Ints) -> CitingWords:
        """While a write is under way, some of the segment's papers may have gone."""
        held = np.isin(numbers, self.members[self._live()])
        return CitingWords(Index([segment], [held]), self.members.searchsorted(numbers))

    @contextmanager
    def using(self, catalog: Catalog) -> Iterator[None]:
        stack: list[Catalog] = vars(self._lent).setdefault("catalogs", [])
        stack.append(catalog)
        try:
            yield
        finally:
            stack.remove(catalog)

    @property
    def _catalog(self) -> Catalog:
        stack: list[Catalog] = getattr(self._lent, "catalogs", [])
        if not stack:
            raise UsageError("library.searcher_closed")
        return stack[-1]

    @cached_property
    def members(self) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(record.members() for record in self._records)])

    @cached_property
    def meaning(self) -> PassageVectors | None:
        return self._vectors.read(self._catalog, self.members)

    def ids(self, numbers: Sequence[int]) -> list[str]:
        if self._all_ids is None:
            self._ids_looked_up += len(numbers)
            if self._ids_looked_up * _IDS_A_LOOKUP <= len(self.members):
                return self._catalog.ids(self._in_catalog(numbers))
            live = self._live()
            ids = np.full(len(live), "", object)
            ids[live] = self._catalog.all_ids()
            self._all_ids = ids.tolist()
        all_ids = self._all_ids
        return [all_ids[number] for number in numbers]

    def first_by_id(self, numbers: Ints, count: int) -> list[int]:
        listed = numbers.tolist()
        return [number for _, number in heapq.nsmallest(count, zip(self.ids(listed), listed, strict=True))]

    def documents(self, numbers: Sequence[int]) -> list[Document]:
        catalog, titles = self._catalog, self._titles
        return [
            retitled(catalog.document(number), titles.get(number)) for number in self._in_catalog(numbers)
        ]

    @cached_property
    def _titles(self) -> dict[int, str]:
        return corrected_titles(self._catalog)

    def find(self, id: str) -> int | None:
        number = self._catalog.number_of(id)
        return None if number is None else int(self.members.searchsorted(number))

    def field_names(self) -> Sequence[str]:
        return searchable_fields(self._catalog)

    def field_values(self, name: str) -> Iterable[tuple[int, object]]:
        if name not in self._field_values:
            found = {
                number: fields[name] for number, fields in self._catalog.all_metadata() if name in fields
            }
            if paper_field(name):
                found = self._paper_fields.beside(name, found)
            places = self.members.searchsorted(list(found)).tolist()
            self._field_values[name] = list(zip(places, found.values(), strict=True))
        return self._field_values[name]

    @cached_property
    def _paper_fields(self) -> PaperFields:
        return PaperFields(self._catalog)

    def within(self, place: str) -> Ints:
        return self.members.searchsorted(np.array(self._places.within(place), np.int64))

    @cached_property
    def _places(self) -> Places:
        return Places(self._catalog)

    def _in_catalog(self, numbers: Sequence[int]) -> list[int]:
        found: list[int] = self.members[np.asarray(numbers, np.intp)].tolist()
        return found
