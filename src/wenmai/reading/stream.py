"""The stream of documents: this process lists files and splits tables, and workers parse."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

from wenmai.core.document import Document, Origin
from wenmai.core.errors import LimitError, Location, ReadError, WenmaiError
from wenmai.core.messages import Message
from wenmai.reading.decoding import decode, require_legible
from wenmai.reading.files import as_read_error
from wenmai.reading.formats import TABLES, Format
from wenmai.reading.ids import RowIds
from wenmai.reading.ocr import PICTURE_MODES, OcrNeededError, Recognised, advice, is_installed
from wenmai.reading.ocr.scheduling import Scan, Scheduler
from wenmai.reading.plain import plain_document
from wenmai.reading.sources import Source, file_holding, list_sources
from wenmai.reading.tables.columns import Keys
from wenmai.reading.tables.records import given_ids, read_records, row_load, rows_in_hand
from wenmai.runtime.parallel import Batched, Jobs, cut_by_weight, is_cluster, map_batches, map_in_order
from wenmai.text.structure.titles import with_title

Result = TypeVar("Result")

_CHARACTERS_TOGETHER = 500_000  # of the rows whose blocks are found at once


class Task(NamedTuple):
    """A document that is yet to be parsed. It pickles, so that a worker can do that."""

    name: str | Location  # in messages
    id: str
    origin: Origin | None
    # What tells it from the other documents of its file: a row's id, else its place; "" for a whole file.
    key: str
    weight: int  # about its size, by which work is batched
    load: Callable[[], Document]
    notice: Message | None = None  # about its file
    columns: Keys | None = None  # that a row's text, id and title are read from
    modified: int | None = None  # as in its Document


@dataclass(frozen=True)
class _FileLoad:
    source: Source
    data: bytes | None = None  # for a worker that cannot see the file
    recognised: Recognised | None = None
    stored: Document | None = None  # of this file in a library, whose title and fields are kept

    def __call__(self) -> Document:
        if not (stored := self.stored):
            return self._read()
        try:
            document = self._read()
        except OcrNeededError:
            raise
        except (WenmaiError, OSError):
            return stored
        # The file may have changed since, and it is the stored work that is being checked.
        if document.typed_text != stored.typed_text:
            return stored
        return replace(
            document,
            title=stored.title,
            origin=stored.origin,
            metadata=stored.metadata,
            stored_in=stored.stored_in,
            modified=stored.modified,
        )

    def _bytes(self) -> bytes:
        return self.source.read() if self.data is None else self.data

    def _read(self) -> Document:
        source = self.source
        # A plain text may be huge, so its bytes are let go before its blocks are found.
        if source.format is Format.TEXT:
            document = plain_document(decode(self._bytes(), source.name, source.options.encoding))
        else:
            document = source.format.read_document(
                self._bytes(), source.name, source.options, self.recognised
            )
        if not document.text or document.text.isspace():
            raise ReadError(source.name, "reading.no_text")
        require_legible(document.text, source.name)
        return replace(
            with_title(document), id=source.name, origin=Origin(source.origin), modified=source.modified
        )


# Each task comes with the share of the whole work that will be done when it is.
# An error is passed along like any task, which keeps its place in the order.
Tasks: TypeAlias = Iterator[tuple[Task | ReadError, float]]


def unchanged(document: Document) -> Document:
    return document


def apply_to_tasks(
    job: Callable[[Document], Result],
    tasks: Tasks,
    jobs: Jobs,
    report: Callable[[float], object] = lambda _: None,
) -> Iterator[tuple[Result | ReadError, Message | None, float]]:
    """For each task in order: `job` of its document or why there is none, any notice, and its share.

    A document is parsed by the worker that runs its job, so `job` and its result must pickle. `report` is
    told the shares on the way through a scan.
    """
    if is_cluster(jobs):
        tasks = ((portable(task) if isinstance(task, Task) else task, share) for task, share in tasks)
    if isinstance(job, Batched):
        results = map_batches(partial(_run_together, job), tasks, jobs=jobs, weight=_weight, scale=job.scale)
    else:
        results = map_in_order(partial(_run, job), tasks, jobs=jobs, weight=_weight)
    done = 0.0
    scheduler = Scheduler[tuple[Any, Message | None, float]](
        lambda result: scans_among([result[0]]) if isinstance(result[0], OcrNeededError) else (),
        lambda result, outcomes: _run(job, (after_ocr(result[0].task, outcomes), result[2])),
        lambda result, share: report(done + share * (result[2] - done)),
        jobs,
    )
    for result in scheduler.run(results):
        yield result
        done = result[2]


def scans_among(outcomes: Iterable[object]) -> list[Scan]:
    needs = (outcome for outcome in outcomes if isinstance(outcome, OcrNeededError))
    return [
        Scan(need.task.load.source, need.pages) for need in needs if isinstance(need.task.load, _FileLoad)
    ]


def after_ocr(task: Task, outcomes: Mapping[str, Recognised | ReadError]) -> Task:
    """The task with what OCR made of its file, if that is among these origins."""
    if not isinstance(task.load, _FileLoad) or (outcome := outcomes.get(task.load.source.origin)) is None:
        return task
    if isinstance(outcome, ReadError):
        stored = task.load.stored
        return task._replace(load=partial(unchanged, stored) if stored else partial(_fail, outcome))
    return task._replace(load=replace(task.load, recognised=outcome))


def learn_ids(files: Sequence[Source], *, several_inputs: bool, keep: bool = True) -> RowIds:
    """The ids of these files' documents. A table that has ids is read through for them, and its rows kept."""
    ids = RowIds((file.name for file in files if not has_rows(file)), several_inputs=several_inputs)
    for file in files:
        if file.format in TABLES:
            ids.learn(file.name, given_ids(ids.kept.first_reading(file) if keep else read_records(file)))
    return ids


def file_tasks(source: Source, ids: RowIds) -> Tasks:
    if has_rows(source):
        yield from _row_tasks(source, ids)
    else:
        load = _FileLoad(source)
        yield (
            Task(
                source.name,
                source.name,
                Origin(source.origin),
                "",
                source.size,
                load,
                modified=source.modified,
            ),
            1.0,
        )


def read_file(source: Source) -> Document:
    task = Task(source.name, source.name, None, "", source.size, _FileLoad(source))
    ((outcome, _, _),) = apply_to_tasks(unchanged, iter([(task, 1.0)]), 1)
    if isinstance(outcome, ReadError):
        raise outcome
    return outcome


def looking_at_pictures(task: Task, cleanup: ExitStack) -> Task:
    """The task with its pictures of text to be read. A stored document is read again from its file."""
    if isinstance(task.load, _FileLoad):
        return task._replace(load=replace(task.load, source=with_pictures(task.load.source)))
    if not (task.origin and task.origin.row is None and is_installed() and file_holding(task.origin.path)):
        return task
    with suppress(WenmaiError, OSError):
        stored = task.load()
        found = list_sources([task.origin.path], cleanup) if stored.unread_pictures else []
        if len(found) == 1 and isinstance(source := found[0], Source):
            source = source._replace(name=str(task.name))
            return task._replace(load=_FileLoad(with_pictures(source), stored=stored))
    return task


def with_pictures(source: Source) -> Source:
    """Unless the user chose another use of OCR."""
    is_default = source.options.ocr in (None, "auto")
    return source._replace(options=replace(source.options, ocr="pictures")) if is_default else source


def portable(task: Task) -> Task:
    """The task with its file's bytes, for a worker that cannot see this machine's disk."""
    if not isinstance(task.load, _FileLoad):
        return task
    try:
        return task._replace(load=replace(task.load, data=task.load.source.read()))
    except Exception as error:
        return task._replace(load=partial(_fail, as_read_error(task.name, error)))


def _fail(error: ReadError) -> Document:
    raise error


def has_rows(source: Source) -> bool:
    return source.format in TABLES or (source.options.lines and source.format.spec.is_plain)


def run_tasks(
    job: Callable[[Document], Result], tasks: Iterable[Task]
) -> Iterator[tuple[Result | ReadError, Message | None]]:
    """`run_task` of each, which is quicker for many rows at once."""
    for some in cut_by_weight(tasks, attrgetter("weight"), _CHARACTERS_TOGETHER):
        loads = [task.load for task in some]
        with suppress(Exception):  # the row that is at fault will fail again, alone
            loads = rows_in_hand(loads)
        yield from map(run_task, repeat(job), some, loads)


def run_task(
    job: Callable[[Document], Result], task: Task, load: Callable[[], Document] | None = None
) -> tuple[Result | ReadError, Message | None]:
    """`job` of a task's document or why there is none, and a notice if it was read in part or by OCR."""
    try:
        document = (load or task.load)()
    except Exception as error:
        if isinstance(error, OcrNeededError) and isinstance(task.load, _FileLoad):
            error.task = task._replace(load=replace(task.load, data=None, recognised=None))
        return as_read_error(task.name, error), None
    if document.id != task.id:
        document = replace(document, id=task.id)
    notice = task.notice
    if (document.unread_pages or document.ocr_pages) and not notice:
        notice = _pages_notice(task, document)
    if document.unread_parts and not notice:
        notice = Message("embedded.unread", file=str(task.name), parts=list(document.unread_parts))
    if not notice and isinstance(task.load, _FileLoad):
        notice = _pictures_notice(str(task.name), document, task.load)
    try:
        return job(document), notice
    except LimitError as error:
        return as_read_error(task.name, error), None


def _pictures_notice(name: str, document: Document, load: _FileLoad) -> Message | None:
    mode = load.source.options.ocr
    if document.unread_pictures and mode in PICTURE_MODES:
        remedy = Message("ocr.save_as_png") if is_installed() else advice(mode)
        remedy = Message("ocr.index_again") if document is load.stored else remedy
        return Message("ocr.unread_pictures", file=name, count=len(document.unread_pictures), advice=remedy)
    return Message("ocr.read_pictures", file=name) if document.picture_texts else None


def _pages_notice(task: Task, document: Document) -> Message | None:
    """That a stored document came from OCR was said when it was read."""
    name = task.name.name if isinstance(task.name, Location) else task.name
    source = task.load.source if isinstance(task.load, _FileLoad) else None
    read, unread = document.ocr_pages if source else (), document.unread_pages
    if not unread:
        if len(read) > 1:
            return Message("ocr.read_pages", file=name, pages=_ranges(read))
        return Message("ocr.read_page", file=name, page=read[0]) if read else None
    remedy = advice(source.options.ocr) if source else Message("ocr.index_again")
    if len(unread) > 1:
        notice = Message("reading.unread_pages", file=name, pages=_ranges(unread), advice=remedy)
    else:
        notice = Message("reading.unread_page", file=name, page=unread[0], advice=remedy)
    return Message("ocr.also_read", notice=notice, pages=_ranges(read)) if read else notice


def _ranges(pages: tuple[int, ...]) -> str:
    among = set(pages)
    firsts = [page for page in pages if page - 1 not in among]
    lasts = [page for page in pages if page + 1 not in among]
    *others, last = (str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
    return Message("reading.and_last", others=others, last=last) if others else last


def _row_tasks(source: Source, ids: RowIds) -> Tasks:
    share, said = 0.0, None
    table, path, modified = source.name, source.origin, source.modified
    new = tuple.__new__  # twice as quick as the generated constructor of a named tuple
    for record in ids.kept.reading(source):
        if isinstance(record, ReadError):
            yield record, share
            continue
        row, keys, given, text, _, _ = record
        share = row.share_read
        name, origin = (
            new(Location, (table, row.sheet, row.number)),
            new(Origin, (path, row.number, row.sheet)),
        )
        id, key = ids.id_and_key(table, row, given)
        notice, said = None if row.notice == said else row.notice, row.notice
        load = row_load(record, id, origin, name, modified)
        yield new(Task, (name, id, origin, key, len(text), load, notice, keys, modified)), share


def _weight(item: tuple[Task | ReadError, float]) -> int:
    task, _ = item
    return 0 if isinstance(task, ReadError) else task.weight


def _run(
    job: Callable[[Document], Result], item: tuple[Task | ReadError, float]
) -> tuple[Result | ReadError, Message | None, float]:
    task, share = item
    return (task, None, share) if isinstance(task, ReadError) else (*run_task(job, task), share)


def _run_together(
    job: Batched[Document, Result], items: Sequence[tuple[Task | ReadError, float]]
) -> list[tuple[Result | ReadError, Message | None, float]]:
    loaded = run_tasks(unchanged, [task for task, _ in items if isinstance(task, Task)])
    read = [
        (*next(loaded), share) if isinstance(task, Task) else (task, None, share) for task, share in items
    ]
    if documents := [outcome for outcome, _, _ in read if isinstance(outcome, Document)]:
        with suppress(LimitError):
            results = iter(job.together(documents))
            return [(next(results) if isinstance(o, Document) else o, note, share) for o, note, share in read]
    # One at a time, so that a document past a limit is named and costs only itself.
    return [_run(job, item) for item in items]
