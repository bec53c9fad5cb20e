"""What the jobs take: strings or Documents, with their blocks found if they have none."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.runtime.parallel import Batched, Jobs, map_batches, map_in_order
from wenmai.text.structure import blocks_of_each, find_blocks

Given = TypeVar("Given")
Result = TypeVar("Result")

_LONGEST_PATH = 1024


class Position(str):
    """The id of a text that came without one: its number among the others, from 1."""

    __slots__ = ()


def as_document(source: str | Document) -> Document:
    if isinstance(source, str):
        return Document(source, blocks=find_blocks(source))
    if not isinstance(source, Document):
        raise UsageError("inputs.not_a_text", kind=type(source).__name__)
    if source.blocks or source.sentences is not None:
        return source
    return replace(source, blocks=find_blocks(source.text))


def as_documents(sources: Sequence[str | Document]) -> list[Document]:
    """`as_document` of each, which is quicker for many at once."""
    documents = [source if isinstance(source, Document) else as_document(source) for source in sources]
    bare = [place for place, d in enumerate(documents) if not d.blocks and d.sentences is None]
    for place, blocks in zip(bare, blocks_of_each([documents[place].text for place in bare]), strict=True):
        documents[place] = replace(documents[place], blocks=blocks)
    return documents


def checked(source: Given) -> Given:
    """What a program gave as a text, unless it is the name of a file, which would be analysed as one."""
    if isinstance(source, str) and names_a_file(source):
        raise UsageError("inputs.names_a_file", text=source)
    return source


def checked_each(sources: Iterable[Given]) -> Iterator[Given]:
    if isinstance(sources, str | Document):
        checked(sources)
        raise UsageError("inputs.not_several")
    # These would give their keys or their columns' names.
    if isinstance(sources, Mapping) or hasattr(sources, "columns") or not isinstance(sources, Iterable):
        raise UsageError("inputs.not_a_collection", kind=type(sources).__name__)
    return map(checked, sources)


def names_a_file(text: str) -> bool:
    # A row of mere dots or slashes is text. Windows would look for a name with two slashes on the network.
    if len(text) > _LONGEST_PATH or "\n" in text or not text.strip("./\\") or text.startswith(("//", "\\\\")):
        return False
    return os.path.exists(os.path.expanduser(text) if text.startswith("~/") else text)  # noqa: PTH110, PTH111


def numbered(sources: Iterable[str | Document | float | None]) -> Iterator[Document]:
    """The sources as Documents. One without an id gets its number, counted from 1."""
    for number, source in enumerate(checked_each(sources), 1):
        if _is_missing(source):
            source = ""
        document = Document(source) if isinstance(source, str) else as_document(cast(Document, source))
        yield document if document.id else replace(document, id=Position(number))


def _is_missing(value: object) -> bool:
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)


def map_documents(
    job: Callable[[Document], Result], sources: Iterable[str | Document], jobs: Jobs
) -> Iterator[Result]:
    if isinstance(job, Batched):
        return map_batches(job.together, numbered(sources), jobs=jobs, weight=_weight, scale=job.scale)
    return map_in_order(job, numbered(sources), jobs=jobs, weight=_weight)


def _weight(document: Document) -> int:
    return len(document.text)
