"""Reading documents from files and from libraries alike.

Every job imports this module, so the rest of the package is loaded only once an input is a library.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from wenmai.core.callbacks import OnNotice
from wenmai.core.document import Origin
from wenmai.core.errors import ReadError, UsageError, WenmaiError
from wenmai.reading.ids import RowIds
from wenmai.reading.sources import Input, LibraryFolder, Source, is_library
from wenmai.reading.stream import Task, Tasks, file_tasks, learn_ids
from wenmai.text.analyzer import Analyzer

if TYPE_CHECKING:
    from wenmai.library.catalog import Catalog
    from wenmai.library.settings import Settings


Listed: TypeAlias = Source | LibraryFolder | ReadError
# From a library's folder, the way to a run's ids, and its catalog: the numbers to read, in reading order.
Choose: TypeAlias = Callable[[Path, Callable[[str], str], "Catalog"], Iterable[int]]


def without_nested(sources: Iterable[Listed], on_notice: OnNotice) -> list[Listed]:
    kept = []
    for source in sources:
        if not (isinstance(source, LibraryFolder) and source.nested):
            kept.append(source)
        elif on_notice:
            on_notice(source.notice)
    return kept


def ids_among(sources: Sequence[Listed], *, stored: bool = False) -> RowIds:
    """The ids for one run. In a library, a row without an id is named as if among several inputs."""
    files = [source for source in sources if isinstance(source, Source)]
    ids = learn_ids(files, several_inputs=stored or len(sources) > 1, keep=not stored)
    for source in sources:
        if isinstance(source, LibraryFolder) and len(sources) > 1:
            ids.learn_given(_stored_ids(source))
    return ids


def _stored_ids(folder: LibraryFolder) -> set[str]:
    from wenmai.library.catalog import open_catalog

    try:
        with open_catalog(Path(folder.origin)) as catalog:
            return set(catalog.all_ids())
    except WenmaiError:  # it is reported when it is read
        return set()


def tasks_of(
    source: Listed, ids: RowIds, counted_by: Analyzer | None = None, choose: Choose | None = None
) -> Tasks:
    if isinstance(source, ReadError):
        yield source, 1.0
    elif isinstance(source, Source):
        yield from file_tasks(source, ids)
    else:
        id_of = partial(ids.id_of_given, source.name)
        chosen = partial(choose, Path(source.origin), id_of) if choose else None
        for task, share in stored_tasks(source, counted_by, chosen):
            if isinstance(task, Task):
                task = task._replace(id=id_of(task.id))
            yield task, share


def size_of(source: Listed) -> int:
    return 0 if isinstance(source, ReadError) else source.size


def all_tasks(
    sources: Sequence[Listed], ids: RowIds, counted_by: Analyzer | None = None, choose: Choose | None = None
) -> Tasks:
    """Each with its share of all the sources."""
    total, done = max(1, sum(map(size_of, sources))), 0
    for source in sources:
        size = size_of(source)
        for task, share in tasks_of(source, ids, counted_by, choose):
            yield task, (done + share * size) / total
        done += size


def tasks_renamed_afterwards(
    source: Listed, counted_by: Analyzer | None, renamed: dict[Origin | None, str]
) -> Tasks:
    """The tasks of one input, as if no ids clashed, which spares reading a table twice.

    If some did clash, it is read again, and `renamed` gets the right ones.
    """
    given: list[str] = []
    for task, share in tasks_of(source, RowIds((), several_inputs=False), counted_by):
        if isinstance(task, Task):
            given.append(task.id)
        yield task, share
    if len(set(given)) < len(given):
        right = (task for task, _ in tasks_of(source, ids_among([source])) if isinstance(task, Task))
        renamed.update(
            (task.origin, task.id) for task, id in zip(right, given, strict=False) if task.id != id
        )


def stored_tasks(
    folder: LibraryFolder,
    counted_by: Analyzer | None = None,
    chosen: Callable[["Catalog"], Iterable[int]] | None = None,
) -> Tasks:
    """One commit's documents, or those chosen. Given the library's own analyzer, they bring their counts."""
    from wenmai.library.catalog import open_catalog
    from wenmai.library.corrections import corrected_titles, retitled_task
    from wenmai.library.errors import LibraryFolderError

    try:
        with open_catalog(Path(folder.origin)) as catalog:
            if not (total := catalog.count()):
                yield ReadError(folder.name, "inputs.empty_library"), 1.0
            task_of = catalog.task
            if counted_by:
                from wenmai.library.counts import StoredCounts

                task_of = StoredCounts(Path(folder.origin), catalog, counted_by).task
            titles = corrected_titles(catalog)
            numbers = catalog.in_reading_order()
            if chosen and total:
                numbers, total = iter(some := list(chosen(catalog))), len(some)
            for done, number in enumerate(numbers, 1):
                yield retitled_task(task_of(number), titles.get(number)), done / total
    except WenmaiError as error:
        yield (
            ReadError(folder.name, error.cause if isinstance(error, LibraryFolderError) else error.message),
            1.0,
        )


def stored_files(folder: Input) -> list[str]:
    """Where a library's files were, and where they would be if they have moved along with it."""
    from wenmai.library.catalog import open_catalog

    try:
        with open_catalog(Path(folder)) as catalog:
            return [place for places in catalog.names().items() for place in places]
    except WenmaiError:  # it is reported when it is read
        return []


def analyzer_among(inputs: Iterable[Input], **stated: Any) -> Analyzer:
    """An Analyzer with the stated arguments, and for the rest those of the libraries among the inputs."""
    kept: dict[str, Any] = {}
    for settings in _settings_among(inputs):
        for name in ("stopwords", "dictionary", "segmented"):
            value = getattr(settings, name)
            if name not in stated and kept.setdefault(name, value) != value:
                raise UsageError("inputs.different_settings", name=name)
    return Analyzer(**kept, **stated)


def _settings_among(inputs: Iterable[Input]) -> Iterator["Settings"]:
    """Those of each input that is a library. One that cannot be opened is reported when it is read."""
    for folder in map(Path, filter(is_library, inputs)):
        from wenmai.library.catalog import open_catalog

        try:
            with open_catalog(folder) as catalog:
                yield catalog.settings()
        except WenmaiError:
            continue
