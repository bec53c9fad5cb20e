"""What a library reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from wenmai.core.errors import ReadError
from wenmai.core.messages import Message


@dataclass(frozen=True, slots=True)
class Copy:
    """A document that was stored although an earlier one has the very same text."""

    id: str
    original: str


@dataclass(frozen=True, slots=True)
class Renamed:
    """A document whose own id was taken by another."""

    id: str
    wanted: str


@dataclass(frozen=True, slots=True)
class Changes:
    """What one write did. The numbers count documents, but `failed` counts errors."""

    documents: int  # in the library afterwards
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: int = 0
    copies: tuple[Copy, ...] = ()
    renamed: tuple[Renamed, ...] = ()
    # Stored files that are no longer in a folder that was indexed. They stay unless they are pruned.
    gone: tuple[str, ...] = ()
    pruned: tuple[str, ...] = ()
    embedded: int = 0  # that got their passages' vectors


class RevisionPart(NamedTuple):
    """A stored document of an upload, with the id and the place that it would have there."""

    number: int
    text_digest: int
    id: str
    key: str
    row: int | None
    sheet: str | None


@dataclass(frozen=True, slots=True)
class Revision:
    """An upload that was stored beside an earlier version, whose place `Library.replace` can give it."""

    name: str  # of the earlier version
    path: str
    outdated: tuple[int, ...]  # the numbers of the earlier documents that the upload lacks
    parts: tuple[RevisionPart, ...]


@dataclass(frozen=True, slots=True)
class FileChanges:
    """What `Library.index` did with one file."""

    name: str
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    renamed: tuple[Renamed, ...] = ()
    errors: tuple[ReadError, ...] = ()
    notices: tuple[Message, ...] = ()
    revision: Revision | None = None


@dataclass(frozen=True, slots=True)
class Info:
    documents: int
    files: int  # that the documents came from
    segments: int
    bytes: int
    format: int
    codec: str
    analyzer: str  # "built-in", or the name of the user's class
    segmented: bool
    stopwords: int | str  # how many, or "built-in"
    dictionary: int
    # The number of documents that have each metadata field.
    fields: Mapping[str, int] = field(hash=False)
    versions: Mapping[str, str] = field(hash=False)
    checks: int = 0  # stored copy checks
    model: str | None = None  # that makes its vectors, if it keeps any
    passages: int = 0  # that have a vector
    vector_bytes: int = 0  # which count among `bytes`
    unembedded: int = 0  # documents that are yet to get their vectors


@dataclass(frozen=True, slots=True)
class Verification:
    ok: bool
    documents: int
    segments: int
    problems: tuple[Message, ...]
    checks: int = 0


@dataclass(frozen=True, slots=True)
class ListedDocument:
    id: str
    title: str
    opening: str
    characters: int
    damaged: bool = False


@dataclass(frozen=True, slots=True)
class DocumentList:
    held: int
    total: int  # that pass the filter
    documents: list[ListedDocument]


@dataclass(frozen=True, slots=True)
class StoredFile:
    key: str  # which names it for `Library.ids`, without giving away its path
    name: str
    documents: int  # that the library holds of it
    chosen: int  # how many of those were asked about


@dataclass(frozen=True, slots=True)
class FileList:
    """Some documents, by the files that they came from."""

    documents: int
    without_file: int
    file_count: int
    files: list[StoredFile]  # the first few, those with the most chosen first


@dataclass(frozen=True, slots=True)
class Correction:
    """A paper's title, authors and year as they now stand."""

    id: str
    title: str
    authors: tuple[str, ...]
    year: int | None
    corrected: tuple[str, ...]  # the names of those that are the user's


@dataclass(frozen=True, slots=True)
class Synonyms:
    """Words and phrases that stand for one another in a library's searches."""

    words: tuple[str, ...]
