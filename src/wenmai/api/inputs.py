"""What a job can be given, and `read`, which opens files for one."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from wenmai.core.callbacks import Callbacks, OnError, OnNotice, OnProgress
from wenmai.core.document import Document, Origin
from wenmai.core.errors import ReadError, UsageError
from wenmai.library.inputs import Choose, all_tasks, ids_among, tasks_renamed_afterwards, without_nested
from wenmai.library.inputs import analyzer_among as analyzer_among
from wenmai.reading.formats import ReadOptions as ReadOptions
from wenmai.reading.formats import stated_options as stated_options
from wenmai.reading.ids import numbered_names as numbered_names
from wenmai.reading.ocr import MODES
from wenmai.reading.sources import Input, Source, flattened, list_inputs, list_sources
from wenmai.reading.sources import Upload as Upload
from wenmai.reading.sources import is_library as is_library
from wenmai.reading.stream import Tasks, apply_to_tasks, unchanged
from wenmai.reading.tables.frames import Frame, is_series_of_paths, is_table
from wenmai.runtime.parallel import Jobs
from wenmai.text.analyzer import Analyzer, default_analyzer
from wenmai.text.documents import as_document as as_document

OCR_MODES = MODES


class Table(Protocol):
    """A DataFrame, a Series or a dict."""

    def __getitem__(self, key: Any, /) -> Any: ...


# One document: a string is the text itself, and a Path or `read(…)` a file.
Text: TypeAlias = "str | Document | os.PathLike[str] | Reader"
# Many: `read(…)`, a Library, a Path or a list of them, a table, or strings and Documents.
Texts: TypeAlias = Iterable[str | Document | os.PathLike[str] | None] | os.PathLike[str] | Table


class Reader(Iterator[Document]):
    """What `read` gives. A job that gets it whole parses each file in the worker that then uses it."""

    def __init__(
        self, inputs: Sequence[Input] | Frame, options: ReadOptions, jobs: Jobs, callbacks: Callbacks
    ) -> None:
        self._inputs, self.options, self.jobs, self.callbacks = inputs, options, jobs, callbacks
        self._folder = Path.cwd()
        self._documents: Generator[Document, None, None] | None = None
        self.is_partly_read = False
        self._choose: Choose | None = None

    def choosing(self, choose: Choose) -> "Reader":
        """The same inputs, with only some of each library's documents."""
        reader = Reader(self.frame or self.paths, self.options, self.jobs, self.callbacks)
        reader._choose = choose
        return reader

    @property
    def paths(self) -> Sequence[Input]:
        """As they were given, unless the current folder has changed since."""
        if isinstance(self._inputs, Frame):
            return ()
        if Path.cwd() == self._folder:
            return self._inputs
        return [p if isinstance(p, Upload) or p == "-" else Path(self._folder, p) for p in self._inputs]

    @property
    def frame(self) -> Frame | None:
        return self._inputs if isinstance(self._inputs, Frame) else None

    def __next__(self) -> Document:
        if self._documents is None:
            self._documents = self._read()
        return next(self._documents)

    @property
    def is_used_up(self) -> bool:
        """For iterating. A job that is given it reads its inputs again."""
        return self._documents is not None and not self.is_partly_read

    def close(self) -> None:
        """Stop reading, and let go of any workers and copies of pipes."""
        if self._documents:
            self._documents.close()

    def _read(self) -> Generator[Document, None, None]:
        self.is_partly_read = True
        report = self.callbacks.progress("core.reading")
        with self.tasks(self.callbacks) as tasks:
            for outcome, notice, share in apply_to_tasks(unchanged, tasks, self.jobs, report):
                if notice:
                    self.callbacks.notify(notice)
                if isinstance(outcome, ReadError):
                    self.callbacks.fail(outcome)
                else:
                    yield outcome
                report(share)
        report(1.0)
        self.is_partly_read = False

    @contextmanager
    def tasks(
        self,
        callbacks: Callbacks,
        counted_by: Analyzer | None = None,
        renamed: dict[Origin | None, str] | None = None,
    ) -> Iterator[Tasks]:
        """Every document, from the start, yet to be parsed. The arguments are those of `Work.each`."""
        if isinstance(self._inputs, Frame):
            yield self._inputs.tasks()
            return
        with ExitStack() as cleanup:
            sources = without_nested(list_inputs(self.paths, self.options, cleanup), callbacks.notify)
            if renamed is not None and len(sources) == 1:
                yield tasks_renamed_afterwards(sources[0], counted_by, renamed)
            else:
                yield all_tasks(sources, ids_among(sources), counted_by, self._choose)


def read(
    *inputs: Input | Iterable[Input] | Table,
    lines: bool = False,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    title_field: str | None = None,
    format: str | None = None,
    ocr: str | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> Reader:
    """The documents in files, folders, libraries and standard input ("-"), or in one table, in order.

    `lines` makes a document of each line of a text file. The three fields name a table's columns, where they
    are not found by themselves, and `format` is an extension that stands in for each file's own.
    `ocr` is "auto" (the default) to read pictures and pages without good text by OCR, "pictures" to read
    pictures of text inside Word files and PDFs too, "always" or "off".

    >>> next(wenmai.read("examples/en/flood-defence.md")).id
    'examples/en/flood-defence.md'
    >>> [document.text for document in wenmai.read({"a": "Owls hunt.", "b": None})]
    ['Owls hunt.']
    """
    options = ReadOptions(lines, encoding, text_field, id_field, title_field, format, ocr)
    callbacks = Callbacks(on_error, on_notice, on_progress)
    if not any(map(is_table, inputs)) or all(map(is_series_of_paths, inputs)):
        return Reader(flattened(inputs), options, jobs, callbacks)
    if len(inputs) > 1:
        raise UsageError("inputs.paths_and_tables")
    return Reader(Frame(inputs[0], options), options, jobs, callbacks)


def try_each_file(
    upload: Upload, options: ReadOptions, first: int, on_step: Callable[[int, str], object]
) -> None:
    """Parse a file, or a zip's members from the `first` on, to learn which of them crashes or hangs.

    `on_step` gets a file's place and name before it is parsed, and again as its rows and scanned pages go by.
    """

    def parse(place: int, source: Source) -> None:
        def step(_: float) -> None:
            on_step(place, source.name)

        step(0.0)
        for *_, share in apply_to_tasks(unchanged, all_tasks([source], ids_among([])), 1, step):
            step(share)

    with ExitStack() as cleanup:
        for place, source in enumerate(list_sources([upload], cleanup, options)[first:], first):
            if isinstance(source, Source):
                parse(place, source)


def as_reader(texts: object) -> Reader | None:
    """None for texts that are already in hand."""
    if isinstance(texts, Reader):
        return None if texts.is_partly_read else texts
    if isinstance(texts, os.PathLike):
        texts = [texts]
    if isinstance(texts, list | tuple) and texts and all(isinstance(t, os.PathLike) for t in texts):
        # A Library, unlike its folder, may be empty.
        return read(path for path in texts if not isinstance(path, Sized) or len(path))
    return Reader(Frame(texts, ReadOptions()), ReadOptions(), 1, Callbacks()) if is_table(texts) else None


def paths_of(*given: object) -> list[Input]:
    """The files, folders and libraries that these arguments of a job name."""
    return [path for texts in given if not is_table(texts) and (r := as_reader(texts)) for path in r.paths]


def analyzer_for(analyzer: Analyzer | None, *given: object) -> Analyzer:
    """The one that the caller chose, or else that of the libraries among a job's arguments, or the usual."""
    if analyzer is not None:
        return analyzer
    libraries = [path for path in paths_of(*given) if is_library(path)]
    return analyzer_among(libraries) if libraries else default_analyzer()
