"""What search needs from a store of documents. A library's snapshot implements it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from wenmai.core.arrays import Flags, Ints
from wenmai.core.document import Document
from wenmai.index import CitingWords, Segment
from wenmai.text.analyzer import Analyzer
from wenmai.vectors.embeddings import ModelIdentity
from wenmai.vectors.quantised import QuantisedRows


class PassageVectors(NamedTuple):
    """A row for each passage of the live documents, in the order of their numbers and then of the text."""

    identity: ModelIdentity  # `load_same_model` gives the model, or says why it cannot
    rows: QuantisedRows
    documents: Ints  # each row's number
    starts: Ints
    ends: Ints
    lacking: int = 0  # how many live documents are yet to be embedded


class Collection(Protocol):
    """One unchanging state of a store.

    A document's *number* is its place in its segment plus the sizes of all earlier segments, removed
    documents included. Only live documents' numbers are ever passed in or given back.
    """

    @property
    def analyzer(self) -> Analyzer:
        """The analyzer that the segments were made with."""

    @property
    def segments(self) -> Sequence[tuple[Segment, Flags]]:
        """Each segment, and which of its documents are live."""

    @property
    def synonyms(self) -> Sequence[Sequence[str]]:
        """Groups of words and phrases that stand for one another."""

    @property
    def citing(self) -> CitingWords | None:
        """The words that cite its documents, if any do."""

    @property
    def meaning(self) -> PassageVectors | None:
        """Its passages' vectors, if it keeps any. The first use reads them all."""

    def ids(self, numbers: Sequence[int]) -> list[str]:
        """These documents' ids, in the order given."""

    def first_by_id(self, numbers: Ints, count: int) -> list[int]:
        """The `count` of these documents with the smallest ids, as `str` compares. It settles large ties."""

    def documents(self, numbers: Sequence[int]) -> list[Document]:
        """These documents, in the order given."""

    def find(self, id: str) -> int | None:
        """The number of the document with this id."""

    def field_names(self) -> Sequence[str]:
        """The metadata fields that some live document has. Asked only when a query may hold a filter."""

    def field_values(self, name: str) -> Iterable[tuple[int, object]]:
        """The number and the value of each live document that has this metadata field, in any order."""

    def within(self, place: str) -> Ints:
        """The numbers of the live documents that came from this folder, file or sheet."""
