"""The work of indexing that needs no catalog, so that any process can do it: a batch in, a segment out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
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
from wenmai.reading.stream import Task, after_ocr, portable, run_task, scans_among
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight, is_cluster, map_in_order
from wenmai.text.analyzer import Analyzer
from wenmai.text.cutting import tag_side_of

Item = TypeVar("Item")
Result = TypeVar("Result")

# In characters. It bounds the memory of each worker, and the work that a kill can undo.
SEGMENT_WEIGHT = 500_000
_DOCUMENT_OVERHEAD = 100


class IndexTask(NamedTuple):
    task: Task
    held_digests: tuple[bytes, ...] = ()  # a document that proves to have one of these is not analysed


class PreparedDocument(NamedTuple):
    packed: Packed | ReadError
    notice: Message | None
    place: int | None  # in the segment, if it was analysed
    has_tags: bool  # which were then indexed as words


class PreparedBatch(NamedTuple):
    outcomes: list[PreparedDocument]
    segment: bytes
    size: int


_Sent: TypeAlias = tuple[Sequence[IndexTask], PreparedBatch]


class RebuiltSegment(NamedTuple):
    segment: bytes
    numbers: list[int]
    papers: dict[int, PackedPaper]


def in_batches(
    items: Iterable[Item], weight: Callable[[Item], int], smaller: int = 1
) -> Iterator[list[Item]]:
    return cut_by_weight(items, lambda item: weight(item) + _DOCUMENT_OVERHEAD, SEGMENT_WEIGHT // smaller)


def prepare(analyzer: Analyzer, codec: Codec, requests: Sequence[IndexTask]) -> PreparedBatch:
    def job(held_digests: tuple[bytes, ...], document: Document) -> tuple[Packed, Document | None]:
        packed = pack(document)._replace(paper=pack_paper(document))
        return packed, None if packed.digest in held_digests else document

    outcomes = []
    changed: list[Document] = []
    for task, held_digests in requests:
        result, notice = run_task(partial(job, held_digests), task)
        packed, document = (result, None) if isinstance(result, ReadError) else result
        has_tags = (
            document is not None and not analyzer.segmented and tag_side_of(document) is not TagSide.NONE
        )
        outcomes.append(
            PreparedDocument(packed, notice, None if document is None else len(changed), has_tags)
        )
        if document is not None:
            changed.append(document)
    segment = segment_of(changed, analyzer, codec) if changed else b""
    return PreparedBatch(outcomes, segment, len(changed))


def _prepare_all(
    analyzer: Analyzer, codec: Codec, batches: Iterable[Sequence[IndexTask]], jobs: Jobs
) -> Iterator[PreparedBatch]:
    if is_cluster(jobs):
        batches = ([IndexTask(portable(task), held) for task, held in requests] for requests in batches)
    return _each_batch(prepare, analyzer, codec, batches, jobs)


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
        requests = [IndexTask(after_ocr(task, outcomes), held) for task, held in item[0]]
        return requests, prepare(analyzer, codec, requests)

    scheduler = Scheduler[_Sent](
        lambda item: scans_among(outcome.packed for outcome in item[1].outcomes),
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
    batches = in_batches(
        ((number, catalog.task(number)) for (number,) in numbers), lambda item: item[1].weight
    )
    return _each_batch(_index_again, analyzer, codec, batches, jobs)


def _index_again(analyzer: Analyzer, codec: Codec, batch: list[tuple[int, Task]]) -> RebuiltSegment:
    documents = {number: task.load() for number, task in batch}
    segment = segment_of(list(documents.values()), analyzer, codec)
    papers = {number: paper for number, document in documents.items() if (paper := pack_paper(document))}
    return RebuiltSegment(segment, list(documents), papers)


def _each_batch(
    work: Callable[[Analyzer, Codec, Item], Result],
    analyzer: Analyzer,
    codec: Codec,
    batches: Iterable[Item],
    jobs: Jobs,
) -> Iterator[Result]:
    if not (analyzer.can_be_sent or is_cluster(jobs)):
        jobs = 1
    return map_in_order(partial(work, analyzer, codec), batches, jobs=jobs, weight=lambda _: BATCH_WEIGHT)
