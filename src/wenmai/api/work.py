"""One call of a job: its documents, its workers, and what it tells its caller."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar, cast

from wenmai.api.inputs import Reader, Text, Texts, as_reader
from wenmai.core.callbacks import Callbacks
from wenmai.core.document import Document, Origin
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.reading.stream import Task, apply_to_tasks, looking_at_pictures, unchanged
from wenmai.runtime.parallel import Jobs
from wenmai.text.analyzer import Analyzer
from wenmai.text.documents import as_document, checked, map_documents

Result = TypeVar("Result")


@dataclass(frozen=True)
class Work(Callbacks):
    jobs: Jobs = 1
    failed: list[str] = field(default_factory=list)  # the inputs that could not be read, so far
    pictures: bool = False  # whether to read the pictures of text in documents

    def fail(self, error: ReadError) -> None:
        self.failed.append(error.source)
        super().fail(error)

    def reading(self, reader: Reader) -> "Work":
        """The same, but also telling the callbacks that were given to `read`."""
        own = reader.callbacks
        return replace(
            self, on_error=_both(own.on_error, self.on_error), on_notice=_both(own.on_notice, self.on_notice)
        )

    def each(
        self,
        job: Callable[[Document], Result],
        texts: Texts,
        stage: str = "core.reading",
        *,
        counted_by: Analyzer | None = None,
        renamed: dict[Origin | None, str] | None = None,
    ) -> Iterator[Result]:
        """`job` of each document that can be read, in order. `job` may be `Batched`, and must pickle.

        A library that was made with the analyzer `counted_by` gives its documents with their counts. A caller
        that keeps its results can spare a table one reading with `renamed`, which ends with the ids to mend.
        """
        reader, report = as_reader(texts), self.progress(stage)
        if reader and self.jobs == 1 != reader.jobs:
            # A job that is to stay in this process may still have its files parsed elsewhere.
            parsed = replace(self, jobs=reader.jobs)._from_reader(unchanged, reader, report, None, None)
            return map_documents(job, parsed, 1)
        if reader:
            return self._from_reader(job, reader, report, counted_by, renamed)
        results = map_documents(job, cast(Iterable[Any], texts), self.jobs)
        return _counted(results, len(texts), report) if isinstance(texts, Sized) else results

    def one(self, text: Text) -> Document:
        """The document of a job that takes a single one."""
        if isinstance(text, str | Document) or (reader := as_reader(text)) is None:
            return as_document(checked(cast(str | Document, text)))
        # There is nothing to go on with, so a failure is raised.
        errors: deque[ReadError] = deque()
        found = list(islice(Work(errors.append, self.on_notice).each(as_document, reader), 2))
        if len(found) == 1:
            return found[0]
        if errors and not found:
            raise errors[0]
        name = [str(getattr(path, "name", path)) for path in reader.paths] or Message("inputs.table")
        raise UsageError("inputs.not_one" if found else "inputs.no_document", name=name)

    def _from_reader(
        self,
        job: Callable[[Document], Result],
        reader: Reader,
        report: Callable[[float], None],
        counted_by: Analyzer | None,
        renamed: dict[Origin | None, str] | None,
    ) -> Iterator[Result]:
        callbacks = self.reading(reader)
        with reader.tasks(callbacks, counted_by, renamed) as tasks, ExitStack() as cleanup:
            if self.pictures and reader.options.ocr != "off":
                tasks = ((looking_at_pictures(t, cleanup) if isinstance(t, Task) else t, s) for t, s in tasks)
            for outcome, notice, share in apply_to_tasks(job, tasks, self.jobs, report):
                if notice:
                    callbacks.notify(notice)
                if isinstance(outcome, ReadError):
                    callbacks.fail(outcome)
                else:
                    yield outcome
                report(share)
        report(1.0)


def _both(
    first: Callable[[Any], object] | None, second: Callable[[Any], object] | None
) -> Callable[[Any], object] | None:
    if first is None or second is None or first == second:
        return first or second
    return lambda told: (first(told), second(told))


def _counted(results: Iterator[Result], total: int, report: Callable[[float], None]) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        yield result
        report(done / total)
