"""What the jobs take: strings or Documents, with their blocks found if they have none."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from wenmai.batching import Batched, map_batches
from wenmai.document import Document
from wenmai.errors import UsageError
from wenmai.parallel import Jobs, map_in_order
from wenmai.structure import find_blocks

Result = TypeVar("Result")


def as_document(source: str | Document) -> Document:
    if isinstance(source, str):
        return Document(source, blocks=find_blocks(source))
    if not isinstance(source, Document):
        raise UsageError(
            f"expected a text or a Document, not {type(source).__name__}; wenmai.read opens files"
        )
    if source.blocks or source.sentences is not None:
        return source
    return replace(source, blocks=find_blocks(source.text))


def numbered(sources: Iterable[str | Document]) -> Iterator[Document]:
    """The sources as Documents. One without an id gets its number, counted from 1."""
    if isinstance(sources, str | Document):
        raise UsageError("expected several texts or Documents, not one")
    for number, source in enumerate(sources, 1):
        document = Document(source) if isinstance(source, str) else as_document(source)
        yield document if document.id else replace(document, id=str(number))


def map_documents(
    job: Callable[[Document], Result], sources: Iterable[str | Document], jobs: Jobs
) -> Iterator[Result]:
    if isinstance(job, Batched):
        return map_batches(job.together, numbered(sources), jobs=jobs, weight=_weight, scale=job.scale)
    return map_in_order(job, numbered(sources), jobs=jobs, weight=_weight)


def _weight(document: Document) -> int:
    return len(document.text)
