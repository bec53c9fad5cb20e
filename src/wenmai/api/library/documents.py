"""Reading a Library's documents back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from wenmai.api.library.base import LibraryBase
from wenmai.api.results import ResultStream
from wenmai.core.callbacks import OnError
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.library import corrections
from wenmai.library.errors import DamagedDocumentError
from wenmai.library.selection import Prefer, numbers_named
from wenmai.reading.sources import Input

if TYPE_CHECKING:
    from wenmai.library.originals import Original


class Export(ResultStream[Document]):
    """Stored documents to be written as a table, which has a column for each of the metadata `fields`."""

    def __init__(self, documents: Iterable[Document], fields: Sequence[str], library: Path) -> None:
        super().__init__(documents, [library])
        self.fields = fields


class Documents(LibraryBase):
    def documents(
        self,
        *ids: str,
        origins: Sequence[Input] = (),
        prefer: Prefer = "id",
        offset: int = 0,
        limit: int | None = None,
        on_error: OnError = None,
    ) -> Iterator[Document]:
        """Those named as for `remove`, or else all, in the order in which their files were first indexed."""
        with self._reading() as catalog:
            named = numbers_named(catalog, ids, origins, on_error, prefer) if ids or origins else None
            numbers = catalog.in_reading_order() if named is None else named
            titles = corrections.corrected_titles(catalog)
            for number in islice(numbers, offset, None if limit is None else offset + limit):
                try:
                    yield corrections.retitled(catalog.document(number), titles.get(number))
                except DamagedDocumentError as error:
                    if on_error is None:
                        raise
                    on_error(ReadError(str(self.path), error.message))

    def export(self, *ids: str, origins: Sequence[Input] = (), on_error: OnError = None) -> Export:
        """As `documents`, to be written as a table that `index` can read."""
        documents = self.documents(*ids, origins=origins, prefer="path", on_error=on_error)
        return Export(documents, list(self.info().fields), self.path)

    def files(self) -> dict[str, str]:
        """The resolved path of each file that documents came from, and the name that it was first given."""
        with self._reading() as catalog:
            return catalog.names()

    def file_sizes(self) -> dict[str, int]:
        """How many documents each of the `files` has in the library."""
        with self._reading() as catalog:
            return catalog.file_sizes()

    def get(self, id: str) -> Document | None:
        """The document with exactly this id."""
        with self._reading() as catalog:
            number = catalog.number_of(id)
            return None if number is None else corrections.as_shown(catalog, number)

    def original(self, id: str) -> "Original | None":
        """The PDF or scan that a document was read from, or None if it came from anything else.

        `picture(page)` draws a page as PNG, and `marked(page, spans)` finds spans of the text on it. Raises
        UsageError if the file was an upload, has gone or has changed since it was indexed.

        >>> library = wenmai.Library("notes")
        >>> _ = library.add({"a": "Swifts sleep on the wing."})
        >>> library.original("a") is None
        True
        """
        from wenmai.library.originals import original_of

        with self._reading() as catalog:
            if (number := catalog.number_of(id)) is None:
                raise UsageError("search.unknown_id", id=id)
            return original_of(self.path, catalog, catalog.document(number))

    def __iter__(self) -> Iterator[Document]:
        return self.documents()

    def __len__(self) -> int:
        with self._reading() as catalog:
            return catalog.count()

    def __bool__(self) -> bool:
        return True

    def __contains__(self, id: str) -> bool:
        with self._reading() as catalog:
            return catalog.number_of(id) is not None
