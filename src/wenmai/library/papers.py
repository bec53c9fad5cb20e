"""The papers among a library's documents. Each is read once, and stored beside its text.

`wenmai.papers` is imported only once there is a paper, so other libraries pay nothing for it.
"""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wenmai.core.arrays import Ints
from wenmai.core.callbacks import OnError
from wenmai.core.document import Document, Role
from wenmai.core.errors import ReadError
from wenmai.library.catalog import Catalog
from wenmai.library.corrections import FIELDS, corrected, stored_fields
from wenmai.library.errors import DamagedDocumentError
from wenmai.library.packing import PackedPaper, compress, decode, encode, from_blob
from wenmai.library.results import Correction
from wenmai.runtime.parallel import Jobs
from wenmai.text.analyzer import Analyzer

if TYPE_CHECKING:
    from wenmai.library.links import Links
    from wenmai.library.writer import Writer
    from wenmai.papers.impact import ImpactSummarizer, LinkedPaper
    from wenmai.papers.paper import Paper
    from wenmai.papers.results import Impact

_TELLING_ROLES = frozenset([Role.REFERENCE, Role.ABSTRACT])


def is_paper(document: Document) -> bool:
    """Whether it has pages, given contexts, references, an abstract, or a title with a byline."""
    roles = [block.role for block in document.blocks]
    has_byline = roles[:2] == [Role.TITLE, Role.FRONT_MATTER]
    return bool(document.pages or document.contexts or has_byline or not _TELLING_ROLES.isdisjoint(roles))


def pack_paper(document: Document) -> PackedPaper | None:
    if not is_paper(document):
        return None
    paper = _read(document)
    record = paper.to_record()
    del record["id"]  # the catalog may give it another
    return PackedPaper(compress(encode(record)), bool(paper.references or paper.given_contexts))


def stored_paper(catalog: Catalog, number: int) -> "Paper | None":
    """None if the document is no paper, or its record is damaged."""
    query = "SELECT id, packed FROM papers JOIN documents USING (number) WHERE number = ?"
    if (row := catalog.connection.execute(query, (number,)).fetchone()) is None:
        return None
    from wenmai.papers.paper import Paper

    try:
        return Paper.from_record({**decode(zlib.decompress(row[1])), "id": from_blob(row[0])})
    except (zlib.error, TypeError):
        return None


def as_read(catalog: Catalog, number: int) -> "Paper":
    """Any document as a paper: from its record, or else from its text."""
    paper = stored_paper(catalog, number) if catalog.settings().papers_are_current else None
    return paper or _read(catalog.document(number))


def as_paper(catalog: Catalog, number: int) -> "Paper":
    """The same, with the user's correction."""
    return corrected(as_read(catalog, number), stored_fields(catalog, number))


def correction_of(catalog: Catalog, number: int) -> Correction:
    paper, fields = as_paper(catalog, number), stored_fields(catalog, number) or {}
    names = tuple(name for name in FIELDS if name in fields)
    return Correction(paper.id, paper.title, paper.authors, paper.year, names)


def held_papers(catalog: Catalog, numbers: Sequence[int] | None = None) -> Iterator[tuple[int, "Paper"]]:
    """By number. A damaged one is skipped; `verify` reports it."""
    for number in catalog.paper_numbers() if numbers is None else numbers:
        with suppress(DamagedDocumentError):
            yield number, as_paper(catalog, number)


def _read(document: Document) -> "Paper":
    from wenmai.papers.reader import read_paper

    return read_paper(document)


def citing_segment(folder: Path, catalog: Catalog, analyzer: Analyzer) -> tuple[bytes, Ints] | None:
    """The segment of the words that cite each paper, and those papers' numbers. None if none is cited."""
    links = _links(folder, catalog, analyzer, jobs=1)
    return links.segment if links else None


def link(writer: "Writer", analyzer: Analyzer | None) -> None:
    """Bring the segment up to date. Without the library's analyzer, drop it, for searches to make."""
    if not writer.catalog.state("unlinked"):
        return
    if analyzer is None:
        writer.drop_citing()
    else:
        writer.set_links(_links(writer.folder, writer.catalog, analyzer, writer.jobs))


def _links(folder: Path, catalog: Catalog, analyzer: Analyzer, jobs: Jobs) -> "Links | None":
    if not catalog.value("SELECT 1 FROM papers JOIN documents USING (number) WHERE citing"):
        return None
    from wenmai.library.links import link_all

    return link_all(folder, catalog, analyzer, jobs)


class StoredPapers:
    """One commit's documents as papers. A damaged one raises, unless `on_error` is given to receive it."""

    def __init__(self, folder: Path, catalog: Catalog, on_error: OnError) -> None:
        self._folder, self._catalog, self._on_error = folder, catalog, on_error
        self.papers: dict[int, Paper] = {}  # by number, in reading order
        for number in catalog.in_reading_order():
            try:
                self.papers[number] = as_paper(catalog, number)
            except DamagedDocumentError as error:
                self._report(error)

    def cited(self, numbers: Sequence[int] | None = None) -> Iterator["LinkedPaper"]:
        """Some papers or all, each linked among all. A text is loaded only when its turn comes."""
        from wenmai.papers.impact import LinkedPaper, PickledDocument
        from wenmai.papers.linking import link_papers

        found = dict(zip(self.papers, link_papers(self.papers.values()), strict=True))
        for number in filter(found.__contains__, found if numbers is None else numbers):
            try:
                yield LinkedPaper(PickledDocument(self._catalog.document(number)), found[number])
            except DamagedDocumentError as error:
                self._report(error)

    def impact(
        self, summarizer: "ImpactSummarizer", numbers: Sequence[int] | None, jobs: Jobs
    ) -> Iterator["Impact"]:
        if numbers is None or not summarizer.needs_collection:
            return summarizer.summarize(self.cited(numbers), jobs)
        every = {result.id: result for result in summarizer.summarize(self.cited(), jobs)}
        return (every[id] for id in self._catalog.ids(numbers) if id in every)

    def _report(self, error: DamagedDocumentError) -> None:
        if self._on_error is None:
            raise error
        self._on_error(ReadError(str(self._folder), error.message))
