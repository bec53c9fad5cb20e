"""What a check was given, which a library keeps so that it can run the check again."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from wenmai.core.document import Document
from wenmai.reading.formats import ReadOptions

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class ArchivePath:
    """A file, folder or library of the archive. It may be large, so it is read again rather than kept."""

    name: str  # as the user gave it
    path: str  # absolute

    @property
    def from_here(self) -> str:
        """Ids start with the name, so it is used wherever it still leads to the same place."""
        return self.name if os.path.abspath(self.name) == self.path else self.path  # noqa: PTH100


@dataclass(frozen=True, slots=True)
class Given:
    submissions: tuple[Document | None, ...]  # as the report lists them; None for one that was unreadable
    templates: tuple[Document, ...] = ()
    authors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    archive: tuple[Document, ...] = ()  # those that no path leads to: uploads, pipes and texts in hand
    archive_paths: tuple[ArchivePath, ...] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)  # for those paths
    archive_was_streamed: bool = False  # from an iterator, which is not kept


@dataclass(frozen=True, slots=True)
class Keeping:
    """Which documents are kept: all, or those whose origins start so."""

    everything: bool = False
    origins: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.everything or bool(self.origins)

    def includes(self, document: Document) -> bool:
        return self.everything or bool(document.origin and document.origin.path.startswith(self.origins))

    def beside(
        self, job: Callable[[Sequence[Document]], Sequence[Result]], documents: Sequence[Document]
    ) -> list[tuple[Result, Document | None]]:
        """For a worker, which sends a document back only if it is kept."""
        results = zip(job(documents), documents, strict=True)
        return [(result, document if self.includes(document) else None) for result, document in results]
