"""The work of indexing that needs no catalog, so that any process can do it: a batch in, a segment out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple, TypeAlias, TypeVar

from wenmai.core.document import Document, TagSide
from wenmai.core.errors import ReadError
from wenmai.core.messages import Message
from wenmai.index import Codec
from wenmai.index.writing import segment_of
from wenmai.library.catalog import Catalog
from wenmai.library.packing import Packed, PackedPaper, pack
from wenmai.library.papers import pack_paper
from wenmai.reading.ocr import Recognised
from wenmai.reading.ocr.scheduling import PageStore, Scheduler
from wenmai.reading.stream import Task, after_ocr, portable, run_tasks, scans_among
from wenmai.runtime.columnar import Columnar
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight, is_cluster, map_in_order
from wenmai.text.analyzer import Analyzer
from wenmai.text.cutting import expect_much_text, tag_side_of

Item = TypeVar("Item")
Result = TypeVar("Result")

# In characters. A batch may have up to `GROWTH` times this, which bounds the memory of each worker and the
# work that a kill can undo. Large batches leave little to merge.
SEGMENT_WEIGHT, GROWTH = 500_000, 6
# The first two batches stay smaller, as workers are idle until those have been read.
_OPENING, _OPENING_GROWTH = 4, 2
_DOCUMENT_OVERHEAD = 100
_WARM_UP_WEIGHT = 50_000


# A document that proves to have one of the digests is held already, and is not analysed.
IndexTask: TypeAlias = tuple[Task, tuple[bytes, ...]]
# The document, any notice, and its place in the segment if it was analysed.
PreparedDocument: TypeAlias = tuple[Packed | ReadError, Message | None, int | None]


class PreparedBatch(NamedTuple):
    outcomes: list[PreparedDocument]
    segment: bytes
    size: int
    first_tagged: int | None  # the place of the first document whose tags were indexed as words


_Stored: TypeAlias = tuple[int, Task, float]  # with its number and its share
_Sent: TypeAlias = tuple[Sequence[IndexTask], PreparedBatch]


class RebuiltSegment(NamedTuple):
    segment: bytes
    numbers: list[int]
    papers: dict[int, PackedPaper]


def in_batches(
    items: Iterable[Item], weight: Callable[[Item], int], smaller: int = 1
) -> Iterator[list[Item]]:
    return cut_by_weight(items, lambda item: weight(item) + _DOCUMENT_OVERHEAD, SEGMENT_WEIGHT // smaller)


def in_large_batches(
    items: Iterable[Item], weight: Callable[[Item], int], share: Callable[[Item], float | None]
) -> Iterator[list[Item]]:
    """Each takes up to half of what is left, so that workers end together however many there are.

    `share` is how much of the input is done with an item: 0 if that is unknown, and None for an item that is
    so slow to read that its batch must stay small.
    """
    done = size = 0

    def ends_batch(item: Item) -> bool:
        nonlocal done, size
        size += weight(item) + _DOCUMENT_OVERHEAD
        if size < SEGMENT_WEIGHT:
            return False
        most = min(GROWTH, _OPENING_GROWTH) if done < _OPENING * SEGMENT_WEIGHT else GROWTH
        if size < most * SEGMENT_WEIGHT and (reached := share(item)) is not None:
            left = (done + size) * (1 - reached) / reached if reached else done / 2
            if size < left:
                return False
        done, size = done + size, 0
        return True

    return cut_by_weight(items, ends_batch, 1)


def prepare(analyzer: Analyzer, codec: Codec, requests: Sequence[IndexTask]) -> PreparedBatch:
    outcomes = Columnar[PreparedDocument]()
    size, first_tagged = 0, None

    def changed() -> Iterator[Document]:
        """They are analysed as they come, so few are in memory at once."""
        nonlocal size, first_tagged
        results = run_tasks(_with_packed, (task for task, _ in requests))
        for (_, held_digests), (result, notice) in zip(requests, results, strict=True):
            if isinstance(result, ReadError):
                outcomes.append((result, notice, None))
                continue
            document, packed = result
            if packed.digest in held_digests:
                outcomes.append((packed, notice, None))
                continue
            if first_tagged is None and not analyzer.segmented and tag_side_of(document) is not TagSide.NONE:
                first_tagged = size
            outcomes.append((packed, notice, size))
            size += 1
            yield document

    segment = segment_of(changed(), analyzer, codec)
    return PreparedBatch(outcomes, segment, size, first_tagged)


def warm_up(analyzer: Analyzer, codec: Codec, requests: Sequence[IndexTask]) -> None:
    """Prepare a few rows for nothing, so that forks share the dictionaries and patterns that those need."""
    rows = [request for request in requests if request[0].columns and request[0].weight < BATCH_WEIGHT]
    if rows and analyzer.can_batch:
        expect_much_text()
        prepare(analyzer, codec, next(cut_by_weight(rows, lambda row: row[0].weight, _WARM_UP_WEIGHT)))


def _with_packed(document: Document) -> tuple[Document, Packed]:
    return document, pack(document, pack_paper(document))


def _prepare_all(
    analyzer: Analyzer, codec: Codec, batches: Iterable[Sequence[IndexTask]], jobs: Jobs
) -> Iterator[PreparedBatch]:
    if is_cluster(jobs):
        batches = ([(portable(task), held) for task, held in requests] for requests in batches)
    return _each_batch(prepare, analyzer, codec, map(Columnar, batches), jobs, lambda r: r[0].weight)


def prepare_all(
    analyzer: Analyzer,
    codec: Codec,
    batches: Iterable[Sequence[IndexTask]],
    jobs: Jobs,
    store: PageStore,
    on_page: Callable[[float], object],
) -> Iterator[PreparedBatch]:
    """A batch with scans is prepared again, here, once their pages are recognised."""
    sent: deque[Sequence[IndexTask]] = deque()

    def noted() -> Iterator[Sequence[IndexTask]]:
        for requests in batches:
            sent.append(requests)
            yield requests

    def redo(item: _Sent, outcomes: Mapping[str, Recognised | ReadError]) -> _Sent:
        requests = [(after_ocr(task, outcomes), held) for task, held in item[0]]
        return requests, prepare(analyzer, codec, requests)

    scheduler = Scheduler[_Sent](
        lambda item: scans_among(packed for packed, _, _ in item[1].outcomes),
        redo,
        lambda _, share: on_page(share),
        jobs,
        store,
    )
    prepared = ((sent.popleft(), batch) for batch in _prepare_all(analyzer, codec, noted(), jobs))
    return (batch for _, batch in scheduler.run(prepared))


def segments_from(catalog: Catalog, analyzer: Analyzer, codec: Codec, jobs: Jobs) -> Iterator[RebuiltSegment]:
    """New segments for every document in the catalog, each with its documents' numbers and papers."""
    numbers = catalog.connection.execute("SELECT number FROM documents ORDER BY number")
    total = catalog.count()
    tasks = ((number, catalog.task(number), done / total) for done, (number,) in enumerate(numbers, 1))
    batches = in_large_batches(tasks, _stored_weight, itemgetter(2))
    return _each_batch(_index_again, analyzer, codec, batches, jobs, _stored_weight)


def _stored_weight(item: _Stored) -> int:
    return item[1].weight


def _index_again(analyzer: Analyzer, codec: Codec, batch: Sequence[_Stored]) -> RebuiltSegment:
    documents = {number: task.load() for number, task, _ in batch}
    segment = segment_of(documents.values(), analyzer, codec)
    papers = {number: paper for number, document in documents.items() if (paper := pack_paper(document))}
    return RebuiltSegment(segment, list(documents), papers)


def _each_batch(
    work: Callable[[Analyzer, Codec, Sequence[Item]], Result],
    analyzer: Analyzer,
    codec: Codec,
    batches: Iterable[Sequence[Item]],
    jobs: Jobs,
    weight: Callable[[Item], int],
) -> Iterator[Result]:
    if not (analyzer.can_be_sent or is_cluster(jobs)):
        jobs = 1

    def total(batch: Sequence[Item]) -> int:
        """Never so little that batches are sent together."""
        return max(BATCH_WEIGHT, sum(map(weight, batch)) + _DOCUMENT_OVERHEAD * len(batch))

    first = list(islice(batches := iter(batches), 1))
    # The first batch is at most half of the input, so a large one shows that workers will be repaid.
    slow = sum(map(total, first)) >= 1.5 * SEGMENT_WEIGHT
    batches = chain([first.pop()] if first else [], batches)
    yield from map_in_order(partial(work, analyzer, codec), batches, jobs=jobs, weight=total, slow=slow)
