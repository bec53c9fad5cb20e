"""Documents gathered for comparison: what a measure sees of them, and which are to meet which."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wenmai.arrays import Ints
from wenmai.document import Document, Origin, TagSide
from wenmai.text.analyzer import Analyzer
from wenmai.text.segmented import find_tag_side
from wenmai.vectors.counted import bags_of
from wenmai.vectors.counts import Bag, TermMatrix, count_every_text, count_terms

ENTRIES_SCALE = 2  # as a `Batched` job
_SAMPLE_CHARACTERS, _FEWEST_TAGS = 200, 4


@dataclass(frozen=True, slots=True, eq=False)
class Corpus:
    """What a measure is given. Row `i` of `counts` is `texts[i]`."""

    counts: TermMatrix
    texts: Sequence[str]  # empty for the built-in measures that need only counts
    analyzer: Analyzer


class Entry(NamedTuple):
    """All that comparing needs of one document, and cheap to send from a worker."""

    id: str
    origin: Origin | None
    bag: Bag | None  # None for a blank document, which counts in no statistic
    text: str | None
    opening: str = ""  # what is shown beside its id


def entry_of(analyzer: Analyzer, classic: bool, keep_text: bool, document: Document) -> Entry:
    if _is_blank(document):
        return Entry(document.id, document.origin, None, None)
    bag = (count_terms if classic else count_every_text)(analyzer, document)
    return Entry(document.id, document.origin, bag, document.text if keep_text else None)


def entries_of(
    analyzer: Analyzer, classic: bool, keep_text: bool, documents: Sequence[Document]
) -> list[Entry]:
    """`entry_of` each document, but quicker."""
    bags = iter(bags_of(analyzer, [document for document in documents if not _is_blank(document)]))
    return [
        entry_of(analyzer, classic, keep_text, document)
        if _is_blank(document) or not len((bag := next(bags)).counts)
        else Entry(document.id, document.origin, bag, document.text if keep_text else None)
        for document in documents
    ]


def _is_blank(document: Document) -> bool:
    return not document.text or document.text.isspace()


def looks_tagged(text: str) -> bool:
    sample = text[:_SAMPLE_CHARACTERS]
    return sample.count("/") >= _FEWEST_TAGS and find_tag_side(sample) is not TagSide.NONE


class Sides(NamedTuple):
    """Each row's id, and the rows that are to meet. Without a second set, `targets` is `queries`."""

    ids: list[str]
    queries: Ints
    targets: Ints

    @classmethod
    def within(cls, ids: list[str]) -> "Sides":
        rows = np.arange(len(ids))
        return cls(ids, rows, rows)


def gather(
    entries: Iterable[Entry],
    against: Iterable[Entry] | None,
    analyzer: Analyzer,
    paths: Sequence[str] = (),
    on_row: Callable[[Entry], object] = bool,
) -> tuple[Corpus, Sides]:
    """One corpus of both sets, in which a document that is in both has one row.

    `paths` are the inputs as the user spelt them, for telling apart rows of the two sets that have one id.
    `on_row` receives each row's entry.
    """
    ids: list[str] = []
    origins: list[Origin | None] = []
    texts: list[str] = []
    targets: list[int] = []
    query_count = 0

    def added(entry: Entry) -> Iterator[Bag]:
        if entry.bag is not None:
            ids.append(entry.id)
            on_row(entry)
            if against is not None:
                origins.append(entry.origin)
            if entry.text is not None:
                texts.append(entry.text)
            yield entry.bag

    def bags() -> Iterator[Bag]:
        nonlocal query_count
        for entry in entries:
            yield from added(entry)
        query_count = len(ids)
        rows = {origin: row for row, origin in enumerate(origins) if origin}
        # A program may have cut one file into parts, each with an id of its own.
        parts = {part: row for row, part in enumerate(zip(origins, ids, strict=False))}
        for entry in against or ():
            if entry.origin in rows:
                targets.append(parts.get((entry.origin, entry.id), rows[entry.origin]))
            elif entry.bag is not None:
                targets.append(len(ids))
                yield from added(entry)

    corpus = Corpus(TermMatrix.of_bags(bags()), texts, analyzer)
    if against is None:
        return corpus, Sides.within(ids)
    if not set(ids[:query_count]).isdisjoint(ids[query_count:]):
        ids = _qualified(ids, origins, paths)
    return corpus, Sides(ids, np.arange(query_count), np.array(targets, np.intp))


def _qualified(ids: list[str], origins: list[Origin | None], paths: Sequence[str]) -> list[str]:
    spellings = {os.path.realpath(path): path for path in paths}

    def qualified(name: str, origin: Origin | None) -> str:
        if origin is None or origin.row is None:
            return name
        prefix = f"{spellings.get(origin.path, origin.path)}:"
        return name if name.startswith(prefix) else prefix + name

    return list(map(qualified, ids, origins))
