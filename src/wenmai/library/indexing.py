"""Writing documents to the index a batch at a time, and indexing all again."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from wenmai.core.callbacks import Callbacks, Progress
from wenmai.index import Codec, find_codec
from wenmai.library import segments
from wenmai.library.arrivals import Arrival, Arrivals, Guess
from wenmai.library.batches import (
    IndexTask,
    PreparedBatch,
    in_batches,
    in_large_batches,
    prepare_all,
    segments_from,
    warm_up,
)
from wenmai.library.embedding import SMALLER_COMMITS, STAGE, Commit, Embedding, Unembedded
from wenmai.library.errors import DamagedDocumentError
from wenmai.library.packing import Packed
from wenmai.library.papers import pack_paper
from wenmai.library.placing import Placing, path_of, unpacked
from wenmai.library.results import Changes, Copy, FileChanges
from wenmai.library.selection import files_gone
from wenmai.library.settings import Settings
from wenmai.library.vectors import embedded_twin
from wenmai.library.writer import Writer
from wenmai.reading.sources import Input
from wenmai.reading.stream import Task
from wenmai.runtime.parallel import Jobs, has_forks, meanwhile, worker_count
from wenmai.text.analyzer import Analyzer

OnFile: TypeAlias = Callable[[FileChanges], object] | None
_Ready: TypeAlias = tuple[list[Arrival], PreparedBatch]

_ROWS_TO_WARM_UP = 500


class _WrongGuessError(Exception):
    pass


class Indexing:
    """One call of `index` or `add`. Each batch is one commit."""

    def __init__(
        self,
        writer: Writer,
        analyzer: Analyzer,
        codec: Codec,
        replace: bool,
        callbacks: Callbacks,
        on_file: OnFile,
        embedding: Embedding | None,
    ) -> None:
        self._writer, self._catalog = writer, writer.catalog
        self._analyzer, self._codec = analyzer, codec
        self._callbacks, self._on_file = callbacks, on_file or (lambda _: None)
        self._embedding, self._stage, self._reported = embedding, "library.indexing", 0.0
        self._placing = Placing(writer, analyzer, codec, replace, callbacks)

    def run(self, arrivals: Arrivals, jobs: Jobs, inputs: Sequence[Input], prune: bool) -> Changes:
        guess = arrivals.guess if worker_count(jobs) > 1 and not self._embedding else None
        if not (guess and self._store_if_right(guess, jobs)):
            self._store_all(Guess(arrivals.changed, lambda: True), jobs)
        for source in arrivals.unchanged:
            count = len(self._catalog.numbers_from(source.origin))
            self._placing.counts["unchanged"] += count
            if self._catalog.reading(source.origin) is None:
                self._writer.set_reading(source.origin, source.options)
            self._writer.set_modified(source.origin, source.modified)
            self._on_file(FileChanges(source.name, unchanged=count))
        # Last, so that a file which moved is stored in its new place before it leaves the old.
        gone = files_gone(self._catalog, inputs, arrivals.listed)
        for path in gone if prune else ():
            for number in self._catalog.numbers_from(path):
                self._writer.remove(number)
                self._placing.counts["removed"] += 1
        self._report(1.0)
        return Changes(
            self._catalog.count(),
            failed=self._placing.failed,
            copies=tuple(Copy(*ids) for ids in self._catalog.copies_since(self._placing.first_new)),
            renamed=tuple(self._placing.renamed),
            gone=() if prune else tuple(gone.values()),
            pruned=tuple(gone.values()) if prune else (),
            **self._placing.counts,
        )

    def _store_if_right(self, guess: Guess, jobs: Jobs) -> bool:
        """While one core tests the guess, another loads what each worker would have had to."""
        with meanwhile(guess.holds, jobs) as holds, suppress(_WrongGuessError):
            arrivals = iter(guess.changed)
            first = list(islice(arrivals, _ROWS_TO_WARM_UP if has_forks(jobs) else 0))
            rows = [self._placing.index_task(a.task, a) for a in first if isinstance(a.task, Task)]
            warm_up(self._analyzer, self._codec, rows)
            self._store_all(Guess(chain(first, arrivals), holds), jobs)
            return True
        return False

    def _store_all(self, guess: Guess, jobs: Jobs) -> None:
        """Nothing is stored until the guess has proved right."""
        waiting: deque[list[Arrival]] = deque()

        def confirm() -> None:
            if not guess.holds():
                raise _WrongGuessError

        def tasks() -> Iterator[list[IndexTask]]:
            for sent, batch in enumerate(self._in_batches(guess.changed), 1):
                waiting.append(batch)
                yield [self._placing.index_task(a.task, a) for a in batch if isinstance(a.task, Task)]
                if sent == worker_count(jobs):  # they all have work now
                    confirm()

        def on_page(share: float) -> None:
            self._report(done + share * (waiting[0][-1].share - done))

        done, store = 0.0, self._writer.recognised
        ready = prepare_all(self._analyzer, self._codec, tasks(), jobs, store, on_page)
        for batch, prepared in self._with_vectors((waiting.popleft(), prepared) for prepared in ready):
            confirm()
            ended = self._placing.store(batch, prepared)
            self._writer.merge(segments.WHILE_INDEXING, more_to_come=True)
            self._writer.commit()
            for changes in ended:
                self._on_file(changes)
            self._report(done := batch[-1].share)

    def _in_batches(self, arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
        if self._embedding:
            return in_batches(arrivals, _weight, SMALLER_COMMITS)
        return in_large_batches(
            arrivals, _weight, lambda a: None if a.file and not a.file.is_text else a.share
        )

    def _report(self, share: float) -> None:
        """After every commit, even if the share has not moved: a caller may take silence for a hang."""
        self._reported = max(self._reported, share)
        if self._callbacks.on_progress:
            self._callbacks.on_progress(Progress(self._reported, self._stage))

    def _report_embedding(self, share: float) -> None:
        if self._stage != STAGE:
            self._stage, self._reported = STAGE, 0.0
        self._report(share)

    def _with_vectors(self, batches: Iterator[_Ready]) -> Iterator[_Ready]:
        """Each batch once its vectors are made, so that one commit holds both."""
        if self._embedding is None:
            yield from batches
            return
        commits = map(self._to_embed, batches)
        for (ready, digests), vectors in self._embedding.each(commits, self._report_embedding):
            self._placing.vectors = dict(zip(digests, vectors, strict=False))
            yield ready

    def _to_embed(self, ready: _Ready) -> Commit[tuple[_Ready, list[bytes]]]:
        (batch, prepared), documents = ready, {}
        tasks = (arrival.task for arrival in batch if isinstance(arrival.task, Task))
        for task, (packed, _, place) in zip(tasks, prepared.outcomes, strict=True):
            if place is not None and isinstance(packed, Packed):
                held = self._catalog.held(path_of(task), task.key)
                donors = held.number if held else None, embedded_twin(self._catalog, packed.text_digest)
                documents[packed.digest] = Unembedded(unpacked(packed), donors)
        return Commit((ready, list(documents)), list(documents.values()), batch[-1].share)


def _weight(arrival: Arrival) -> int:
    return arrival.task.weight if isinstance(arrival.task, Task) else 0


def rebuild(
    writer: Writer,
    analyzer: Analyzer,
    codec: str,
    jobs: Jobs,
    callbacks: Callbacks,
) -> None:
    """Index every stored document again. This reads no old segment, and leaves the commit to the caller."""
    total, done, report = writer.catalog.count(), 0, callbacks.progress("library.indexing")
    writer.start_again(Settings.of(analyzer, codec).with_synonyms(writer.catalog.settings().synonyms))
    for data, numbers, papers in segments_from(writer.catalog, analyzer, find_codec(codec), jobs):
        writer.add_segment(data, np.array(numbers))
        for number, paper in papers.items():
            writer.insert_paper(number, paper)
        writer.merge(segments.WHILE_INDEXING, more_to_come=True)
        done += len(numbers)
        report(done / total)


def read_papers_again(writer: Writer) -> None:
    """If their records are an older release's. The segments of the documents' own words stay."""
    catalog = writer.catalog
    if catalog.settings().papers_are_current:
        return
    numbers = catalog.paper_numbers()
    writer.drop_papers()
    for number in numbers:
        with suppress(DamagedDocumentError):  # `verify` names it
            if paper := pack_paper(catalog.document(number)):
                writer.insert_paper(number, paper)
    writer.set_settings(catalog.settings().with_current_papers())
