"""What is to be indexed, from files, libraries or a program, as one stream; and how each file is read."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache, partial
from hashlib import file_digest, sha256
from itertools import islice
from math import isnan
from typing import Any, NamedTuple

from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.library.catalog import Catalog, StoredColumn
from wenmai.library.inputs import Listed, ids_among, size_of, tasks_of
from wenmai.library.results import FileChanges, Renamed, Revision
from wenmai.reading import ocr
from wenmai.reading.decoding import TextStream
from wenmai.reading.files import as_read_error
from wenmai.reading.formats import TABLES, Format, ReadOptions
from wenmai.reading.ids import RowIds, id_of_text, key_of_document
from wenmai.reading.sources import STANDARD_INPUT, UPLOADED, LibraryFolder, Source
from wenmai.reading.stream import Task, file_tasks, has_rows, run_task, with_pictures
from wenmai.reading.tables.columns import Keys
from wenmai.reading.tables.frames import Frame
from wenmai.reading.tables.records import Record, field_text, passed_over_texts, read_records
from wenmai.text.documents import as_document, checked_each

_SAMPLE_ROWS = 200
_BYTES_WORTH_A_GUESS = 2**23  # of tables
# Ends the stamp of a file with unread pages that was stored without the ocr extra.
AWAITING_OCR = b"?"
_COLUMN_ROLES = ("text", "id", "title")


@dataclass
class ArrivingFile:
    """A file that is being indexed. Once all of it has arrived, its other stored documents are stale."""

    name: str
    path: str
    options: ReadOptions  # to be remembered
    digest: bytes  # of its bytes
    stamp: bytes  # of its bytes and of how they are read
    is_text: bool  # or a table, so that its size says how much work it is
    is_readable: Callable[[], bool]  # in every row
    # The texts in its sheets that were passed over.
    passed_over: Callable[[], set[str]]
    # The sheets and the columns that its rows have come from so far.
    layouts: set[tuple[str | None, Keys]] = field(default_factory=set)
    # How many rows with each text digest came under a key that did not have that text.
    added: Counter[int] = field(default_factory=Counter)
    kept: set[int] = field(default_factory=set)
    # Its stored rows that stay, as their sheets were passed over.
    unread: set[int] = field(default_factory=set)
    written: bool = False
    # Its rows without ids are left as they are stored.
    frozen: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    renamed: list[Renamed] = field(default_factory=list)
    errors: list[ReadError] = field(default_factory=list)
    notices: list[Message] = field(default_factory=list)

    @property
    def is_upload(self) -> bool:
        return self.path.startswith(UPLOADED)

    @property
    def awaits_ocr(self) -> bool:
        codes = ("reading.unread_page", "reading.unread_pages", "ocr.also_read", "ocr.unread_pictures")
        unread = any(notice.code in codes for notice in self.notices)
        return unread and not ocr.is_installed()

    def columns(self) -> set[StoredColumn]:
        return {column for sheet, keys in self.layouts for column in _columns_of(sheet, keys)}

    def changes(self, revision: Revision | None = None) -> FileChanges:
        return FileChanges(
            self.name,
            renamed=tuple(self.renamed),
            errors=tuple(self.errors),
            notices=tuple(self.notices),
            revision=revision,
            **self.counts,
        )


class Arrival(NamedTuple):
    """A document, a failure, or with None the end of a file."""

    task: Task | ReadError | None
    file: ArrivingFile | None
    share: float
    # Set where a stored document of the same origin need not be an older state of this one, so both are kept.
    # It is the name of the library that this comes from, or "" for a frame whose rows are only numbered.
    holder: str | None = None


class Guess(NamedTuple):
    """The arrivals as if no ids clashed, for workers to start on while the tables are read for their ids."""

    changed: Iterable[Arrival]
    holds: Callable[[], bool]


class Arrivals(NamedTuple):
    changed: Iterable[Arrival]
    unchanged: Sequence[Source] = ()  # files that need not be read
    listed: Sequence[Listed] = ()  # all that the inputs hold
    guess: Guess | None = None


def from_files(
    sources: Sequence[Listed], stated: Mapping[str, Any], catalog: Catalog, *, skip: bool
) -> Arrivals:
    """`stated` holds the reading options that override those which each file was last read with."""
    # An empty column name asks to find the column afresh, which the stamp would not show.
    skip = skip and all(stated.get(f"{role}_field", True) for role in _COLUMN_ROLES)
    changed: list[tuple[Listed, ArrivingFile | None]] = []
    every, unchanged = [], []
    for given in sources:
        source, digest = _digested(given, stated, catalog)
        if not isinstance(source, Source):
            changed.append((source, None))
        elif skip and _is_unchanged(catalog.stamp(source.origin), _stamp(source, digest)):
            unchanged.append(source)
        else:
            options, stamp = source.options, _stamp(source, digest)
            source = _with_stored_columns(source, stated, catalog)
            checks = cache(partial(_is_readable, source)), cache(partial(passed_over_texts, source))
            is_text = has_rows(source) or source.format.spec.is_plain
            file = ArrivingFile(source.name, source.origin, options, digest, stamp, is_text, *checks)
            changed.append((source, file))
        every.append(source)
    # Skipped tables count too, so that a run which is taken up again gives the ids that it would have given.
    needs_ids = any(not isinstance(source, Source) or has_rows(source) for source, _ in changed)
    ids = cache(partial(ids_among, every if needs_ids else [], stored=True))
    tables = sum(source.size for source in every if isinstance(source, Source) and source.format in TABLES)
    guess = None
    # A fork tests the guess, and SQLite must not be used in one.
    has_library = any(isinstance(source, LibraryFolder) for source in every)
    if needs_ids and tables >= _BYTES_WORTH_A_GUESS and not has_library:
        guess = Guess(_arrivals(changed, partial(ids_among, [], stored=True)), lambda: not ids().any_clash)
    return Arrivals(_arrivals(changed, ids), unchanged, every, guess)


def _is_unchanged(stored: bytes | None, stamp: bytes) -> bool:
    return stored == stamp or (stored == stamp + AWAITING_OCR and not ocr.is_installed())


def _digested(source: Listed, stated: Mapping[str, Any], catalog: Catalog) -> tuple[Listed, bytes]:
    """The stamp goes by the bytes: sizes and times miss a quick edit, and hashing costs little."""
    if not isinstance(source, Source):
        return source, b""
    try:
        with source.open() as file:
            digest = file_digest(file, "sha256").digest()
        if source.piped:  # two pipes are not one origin, unless the same bytes came through them
            within = source.name.removeprefix(STANDARD_INPUT) if source.member else ""
            source = source._replace(origin=f"{STANDARD_INPUT}{digest[:6].hex()}{within}")
        if not source.origin.startswith(UPLOADED):  # an upload replaces nothing, so it may be read anew
            source = _as_read_before(source, stated, catalog)
        else:
            source = with_pictures(source)  # a check will have no file to go back to
    except (OSError, ReadError) as error:
        return as_read_error(source.name, error), b""
    return source, digest


def was_stored_from(source: Source, digest: bytes, catalog: Catalog) -> bool:
    """Whether the library last read these very bytes there, with this release's reader or an earlier one."""
    if catalog.format() > 1:
        source = _as_read_before(source, {}, catalog)
    stored = catalog.stamp(source.origin)
    stamps = (_stamp(source, digest, version) for version in range(1, source.format.spec.version + 1))
    return any(stored in (stamp, stamp + AWAITING_OCR) for stamp in stamps)


def _stamp(source: Source, digest: bytes, version: int | None = None) -> bytes:
    return sha256(digest + _how_read(source.format, source.options, version)).digest()[:16]


@lru_cache
def _how_read(format: Format, reading: ReadOptions, version: int | None) -> bytes:
    options = asdict(reading)
    if options["ocr"] in (None, "auto") or not format.spec.renderer:
        del options["ocr"]  # it changes nothing, so the stamp must stay
    return ascii((version or format.spec.version, format.value, *options.values())).encode()


def _arrivals(
    sources: list[tuple[Listed, ArrivingFile | None]], learn: Callable[[], RowIds]
) -> Iterator[Arrival]:
    ids = learn()
    total, done = max(1, sum(size_of(source) for source, _ in sources)), 0
    for source, file in sources:
        size, holder = size_of(source), source.name if isinstance(source, LibraryFolder) else None
        for task, share in tasks_of(source, ids):
            if file and isinstance(task, Task) and task.columns and task.origin:
                file.layouts.add((task.origin.sheet, task.columns))
            yield Arrival(task, file, (done + share * size) / total, holder)
        done += size
        if file:
            yield Arrival(None, file, done / total)


def _is_readable(source: Source) -> bool:
    tasks = file_tasks(source, RowIds((), several_inputs=True))
    outcomes = (run_task(bool, task)[0] if isinstance(task, Task) else task for task, _ in tasks)
    return not any(isinstance(outcome, ReadError) for outcome in outcomes)


def from_frame(frame: Frame) -> Arrivals:
    """Every frame counts its rows from the same number, so such ids do not make two rows one document."""
    holder = None if frame.has_ids() else ""
    return Arrivals(Arrival(task, None, share, holder) for task, share in frame.tasks())


def from_documents(documents: Iterable[object]) -> Arrivals:
    total = len(documents) if isinstance(documents, Sized) else 0
    return Arrivals(
        Arrival(_task_of(given), None, done / total if total else 0.0)
        for done, given in enumerate(checked_each(documents), 1)
        if not (given is None or (isinstance(given, float) and isnan(given)))
    )


def _task_of(given: object) -> Task | ReadError:
    if not isinstance(given, str | Document):
        raise UsageError("library.not_a_document", kind=type(given).__name__)
    document = Document(given) if isinstance(given, str) else given
    if not document.text.strip():
        return ReadError(str(document.id) or Message("library.a_document"), "library.no_text")
    document = replace(document, id=str(document.id) or id_of_text(document.text))
    id, load = document.id, partial(as_document, document)
    return Task(
        id,
        id,
        document.origin,
        key_of_document(document),
        len(document.text),
        load,
        modified=document.modified,
    )


def _as_read_before(source: Source, stated: Mapping[str, Any], catalog: Catalog) -> Source:
    """The file with the stated options, and for the rest those of last time."""
    recorded = catalog.reading(source.origin)
    remembered = {name: value for name, value in (recorded or {}).items() if name != "columns"}
    options = ReadOptions(**{**remembered, **stated})
    if options.encoding and "encoding" not in stated and _is_now_utf8(source):
        options = replace(options, encoding=None)
    if options.format != stated.get("format"):
        source = source._replace(options=options).identified()
    is_known = recorded is not None and ("columns" in recorded or source.format not in TABLES)
    if not is_known and (numbers := catalog.numbers_from(source.origin)):
        options = ReadOptions(**{**asdict(options), **_inferred(source, options, numbers, catalog), **stated})
    return source._replace(options=options)


def _with_stored_columns(source: Source, stated: Mapping[str, Any], catalog: Catalog) -> Source:
    """Name the columns that were found by themselves last time, where others would now be found instead.

    Otherwise a new column called `content` would replace every stored text.
    """
    recorded = catalog.reading(source.origin) if source.format in TABLES else None
    stored = {StoredColumn(*column) for column in (recorded or {}).get("columns", ())}
    rows = _sample_columns(source) if stored else []
    # The text first, as no row can be read without it.
    for _, role, name in sorted(stored, key=lambda column: (_COLUMN_ROLES.index(column.role), column)):
        option, wanted = f"{role}_field", {column for column in stored if column.role == role}
        found = sum(not wanted.isdisjoint(row) for row in rows)
        if option in stated or getattr(source.options, option) or found == len(rows):
            continue
        choice: dict[str, Any] = {option: name}
        named = source._replace(options=replace(source.options, **choice))
        named_rows = _sample_columns(named)
        if sum(not wanted.isdisjoint(row) for row in named_rows) > found:
            source, rows = named, named_rows
    return source


def _sample_columns(source: Source) -> list[list[StoredColumn]]:
    """For the first rows of each sheet, the columns that they are read from. A failure has none."""
    rows: list[list[StoredColumn]] = []
    met: Counter[str | None] = Counter()
    for record in read_records(source):
        sheet = record.row.sheet if isinstance(record, Record) else record.location.sheet
        met[sheet] += 1
        if met[sheet] <= _SAMPLE_ROWS:
            rows.append(_columns_of(sheet, record.keys) if isinstance(record, Record) else [])
        elif sheet is None:
            break
    return rows


def _columns_of(sheet: str | None, keys: Keys) -> list[StoredColumn]:
    return [StoredColumn(sheet or "", role, name) for role in _COLUMN_ROLES if (name := getattr(keys, role))]


def _is_now_utf8(source: Source) -> bool:
    """A file that was saved again as UTF-8 often decodes in its old encoding too, but to nonsense."""
    try:
        with TextStream(source._replace(options=ReadOptions())) as stream:
            return stream.encoding.startswith("utf-8")
    except ReadError:
        return False


def _inferred(
    source: Source, options: ReadOptions, numbers: Collection[int], catalog: Catalog
) -> dict[str, Any]:
    """The options that the stored documents show: format 1 and documents from a program record none."""
    tasks = [catalog.task(number) for number in islice(numbers, _SAMPLE_ROWS)]
    if source.format not in TABLES:
        return {"lines": any(task.origin and task.origin.row for task in tasks)}
    documents = [task.load() for task in tasks]
    found = read_records(source._replace(options=options))
    records = [r for r in islice(found, _SAMPLE_ROWS) if isinstance(r, Record)]
    # The columns that were used are those that did not become metadata.
    unused = {name for document in documents for name in document.metadata}
    used = [
        name for name in dict.fromkeys(key for r in records for key in r.row.fields) if name not in unused
    ]
    stored = {
        "text": {document.text.strip() for document in documents},
        "id": {task.key for task in tasks},
        "title": {document.title for document in documents} - {""},
    }
    inferred: dict[str, Any] = {}
    for role, values in stored.items():
        usual = {getattr(record.keys, role) for record in records}
        matches = {name: sum(field_text(r.row.fields, name) in values for r in records) for name in used}
        best = max(used, key=lambda name: (matches[name], name in usual), default=None)
        if best is not None and matches[best] and best not in usual:
            inferred[f"{role}_field"] = best
            used.remove(best)
        elif role == "text" and usual and usual <= unused and not options.text_field:
            raise ReadError(source.name, "library.other_column")
    return inferred
