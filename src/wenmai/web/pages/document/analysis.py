"""For a worker: a document's summary, keyword graph and neighbours."""

from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from wenmai.api.inputs import as_document
from wenmai.api.keywords import Keyword, KeywordGraph, KeywordLink, extract_keywords, keyword_graph
from wenmai.api.search import Results
from wenmai.api.summaries import Sentence, summarize
from wenmai.api.text import Analyzer
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.output.keywords import KEYWORDS_VIEW
from wenmai.output.writers import write_to
from wenmai.web.routing import opened

KEYWORDS = 12
SIMILAR = 5
# Moving the slider, or turning a book's page, must not analyse the book again.
_DOCUMENTS_KEPT = 2


@dataclass(frozen=True)
class Subject:
    """A document of the library, or else a text that is not stored."""

    folder: Path
    id: str = ""
    text: str = ""

    def document(self) -> Document:
        found = opened(self.folder).get(self.id) if self.id else _pasted(self.text)
        if found is None:
            raise UsageError("search.unknown_id", id=self.id)
        return found


@dataclass(frozen=True)
class DocumentAnalysis:
    id: str
    title: str
    summary: str
    sentences: tuple[Sentence, ...]
    candidates: int  # the sentences that a summary may draw on
    keywords: tuple[Keyword, ...]
    links: tuple[KeywordLink, ...]


def analyze(subject: Subject, n: int | None, method: str) -> DocumentAnalysis:
    return analyze_document(subject.folder, subject.document(), n, method)


def analyze_document(folder: Path, document: Document, n: int | None, method: str) -> DocumentAnalysis:
    analyzer, graph = _analyzer_and_graph(folder, document)
    found = summarize(document, n, method=method, analyzer=analyzer, remember=True)
    return DocumentAnalysis(
        found.id, found.title, found.summary, found.sentences, found.candidates, graph.keywords, graph.links
    )


def summary_file(subject: Subject, n: int | None, method: str) -> bytes:
    return f"{analyze(subject, n, method).summary}\n".encode(errors="replace")


def keywords_file(subject: Subject) -> bytes:
    """The table that `wenmai keywords -o` writes."""
    found = extract_keywords(subject.document(), KEYWORDS, analyzer=opened(subject.folder).analyzer)
    write_to([found], KEYWORDS_VIEW, "csv", file := BytesIO())
    return file.getvalue()


def find_similar(subject: Subject) -> Results:
    return opened(subject.folder).like(subject.id or subject.document(), SIMILAR)


_pasted = lru_cache(_DOCUMENTS_KEPT)(as_document)


@lru_cache(_DOCUMENTS_KEPT)
def _analyzer_and_graph(folder: Path, document: Document) -> tuple[Analyzer, KeywordGraph]:
    """The analyzer is kept too, because `summarize` remembers a text only for the very same one."""
    analyzer = opened(folder).analyzer
    return analyzer, keyword_graph(document, KEYWORDS, analyzer=analyzer)
