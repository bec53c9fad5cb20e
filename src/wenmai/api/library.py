"""The Library: what a program can do with a stored collection."""

import dataclasses
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from wenmai.api.inputs import Reader, Table, Text, Texts, Upload, as_document, as_reader, paths_of, read
from wenmai.api.results import ResultList, ResultStream
from wenmai.api.work import Work
from wenmai.core.callbacks import Callbacks, OnError, OnNotice, OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.index import DEFAULT_CODEC, DamagedSegmentError, find_codec
from wenmai.index import codec_names as codec_names
from wenmai.library import corrections, revisions, segments, selection
from wenmai.library.arrivals import Arrivals, from_documents, from_files, from_frame
from wenmai.library.catalog import Catalog, open_catalog, require_library
from wenmai.library.errors import DamagedDocumentError as DamagedDocumentError
from wenmai.library.errors import LibraryBusyError as LibraryBusyError
from wenmai.library.errors import LibraryError as LibraryError
from wenmai.library.indexing import Indexing, OnFile, read_papers_again, rebuild
from wenmai.library.inputs import Listed, without_nested
from wenmai.library.inspection import catalog_problems, describe, opening_problems, segment_problems
from wenmai.library.listings import bibliographies_among, store_listings
from wenmai.library.meaning import (
    drop_damaged,
    embed_lacking,
    embedding_for,
    model_asked_for,
    seconds_to_embed,
    switch_to,
)
from wenmai.library.papers import correction_of, held_papers, link, stored_paper
from wenmai.library.results import Changes as Changes
from wenmai.library.results import Correction as Correction
from wenmai.library.results import DocumentList as DocumentList
from wenmai.library.results import FileChanges as FileChanges
from wenmai.library.results import FileList as FileList
from wenmai.library.results import Info as Info
from wenmai.library.results import Revision as Revision
from wenmai.library.results import Synonyms as Synonyms
from wenmai.library.results import Verification as Verification
from wenmai.library.schema import current_format
from wenmai.library.selection import Prefer, numbers_named
from wenmai.library.settings import Settings
from wenmai.library.snapshot import Snapshot
from wenmai.library.vectors import VectorReader, stored_model
from wenmai.library.writer import Writer, is_own_file, require_usable_folder, writing
from wenmai.reading.formats import ReadOptions, stated_options
from wenmai.reading.sources import Input, LibraryFolder, Source, is_library, list_inputs
from wenmai.runtime.parallel import Jobs
from wenmai.text.analyzer import Analyzer, default_analyzer

if TYPE_CHECKING:
    from wenmai.api.reviews import Checks
    from wenmai.library.originals import Original
    from wenmai.papers.network import Network
    from wenmai.papers.paper import Paper
    from wenmai.papers.results import Citations, Impact
    from wenmai.search.results import Matches, Results
    from wenmai.search.searcher import Searcher

WAIT_SECONDS = 60.0


class Export(ResultStream[Document]):
    """Stored documents to be written as a table, which has a column for each of the metadata `fields`."""

    def __init__(self, documents: Iterable[Document], fields: Sequence[str], library: Path) -> None:
        super().__init__(documents, [library])
        self.fields = fields


class Library:
    """A folder of documents that can be searched. The first `index`, `add` or `create` makes it.

    `analyzer` and `codec` are for a new library, which remembers them; only an analyzer of the user's own
    class must be passed again. A writer waits up to `wait` seconds for another. `on_notice` receives the
    notices of every call, which are otherwise warnings.

    Each call sees one commit, the latest. There is nothing to close, and threads may share a Library.

    >>> library = wenmai.Library("birds")
    >>> library.add({"heron": "Herons nest in the reeds.", "owl": "Owls hunt at night."}).added
    2
    >>> [hit.id for hit in library.search("hunting owl")]
    ['owl']
    >>> library.remove("owl").documents
    1
    """

    def __init__(
        self,
        path: Input,
        *,
        analyzer: Analyzer | None = None,
        codec: str | None = None,
        wait: float = WAIT_SECONDS,
        on_notice: OnNotice = None,
    ) -> None:
        if not os.fspath(path):
            raise UsageError("library.empty_name")
        self.path = Path(path).absolute()  # or a change of directory would lead to another library
        self._analyzer, self._codec = analyzer, codec and find_codec(codec).name
        self._wait, self._on_notice = wait, on_notice
        self._latest: tuple[Snapshot, Searcher] | None = None
        self._vectors = VectorReader()
        self._network: tuple[object, Network] | None = None

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    @cached_property
    def checks(self) -> "Checks":
        """The stored copy checks, with their reviews."""
        from wenmai.api.reviews import Checks

        return Checks(self.path, self._wait, self._make_current)

    def _make_current(self) -> None:
        """Any writer has brought the library to this format already, so this never waits for a long one."""
        if is_library(self.path):
            with self._reading() as catalog:
                is_current = catalog.format() == current_format()
            if not is_current:
                with self._writing():
                    pass
        self.create()

    def create(self) -> None:
        """Make the library, empty, unless it exists."""
        if not is_library(self.path):
            self.add([])

    def index(
        self,
        *inputs: Input | Iterable[Input] | Reader | Table,
        replace: bool = False,
        prune: bool = False,
        meaning: bool | None = None,
        model: str | Path | None = None,
        on_file: OnFile = None,
        jobs: Jobs = 1,
        on_error: OnError = None,
        on_notice: OnNotice = None,
        on_progress: OnProgress = None,
        **reading: Any,
    ) -> Changes:
        """Bring the library up to date with files, folders and other libraries, or a frame or dict.

        It takes the inputs and options of `read`, or one `read(…)`. An option that is not given is the one
        that each file was last read with. With `replace`, a document takes its id even from one that came
        from elsewhere. `prune` removes the files that left the folders or zips. `on_file` receives the
        `FileChanges` of each file, once they are committed. `meaning` and `model` are as for `set_meaning`,
        and by default stay as they are. A .bib or .ris file is not stored, but describes the papers it lists.

        >>> library = wenmai.Library("notes")
        >>> library.index("examples/en/flood-defence.md").added
        1
        >>> library.index(wenmai.read("examples/en/flood-defence.md")).unchanged
        1
        """
        stated = stated_options(reading)
        reader = next((given for given in inputs if isinstance(given, Reader)), None)
        if reader is None:
            reader = read(*cast(Sequence[Any], inputs), **stated)
        elif len(inputs) > 1 or stated:
            raise UsageError("library.reader_among_others")
        else:  # `read` cannot tell an option that was left alone from one that was given its default
            stated = stated_options(
                {k: v for k, v in dataclasses.asdict(reader.options).items() if v is not False}
            )
        work = Work(on_error, on_notice or self._on_notice, on_progress, jobs).reading(reader)
        store = partial(self._store, replace=replace, work=work, meaning=meaning, model=model)
        if (frame := reader.frame) is not None:
            return store(lambda _: from_frame(frame))
        if reader.is_partly_read:
            return store(lambda _: from_documents(reader))
        require_usable_folder(self.path)
        paths = reader.paths
        with ExitStack() as cleanup:
            sources = self._without_itself(list_inputs(paths, ReadOptions(**stated), cleanup), work)
            failures = [source for source in sources if isinstance(source, ReadError)]
            if failures and work.on_error is None:
                raise failures[0]
            if failures and failures == sources and not is_library(self.path):
                for failure in failures:
                    work.fail(failure)
                raise LibraryError("library.nothing_to_index", folder=str(self.path))

            exports = bibliographies_among(sources)

            def arrivals(catalog: Catalog) -> Arrivals:
                found = from_files(
                    [s for s in sources if s not in exports], stated, catalog, skip=not replace
                )
                return found._replace(listed=[*found.listed, *exports])

            return store(arrivals, on_file=on_file, inputs=paths, prune=prune, exports=exports)

    def add(
        self,
        documents: Texts | str | Document,
        *,
        replace: bool = False,
        jobs: Jobs = 1,
        on_error: OnError = None,
        on_notice: OnNotice = None,
        on_progress: OnProgress = None,
    ) -> Changes:
        """Store strings and Documents. One without an origin goes by its id, or else by its text.

        A frame or a dict is stored as `index` would store it. Unlike `index`, this never removes a row.

        >>> wenmai.Library("notes").add(["Owls hunt.", wenmai.Document("Eels swim.", id="eels")]).added
        2
        """
        if isinstance(documents, Mapping) and isinstance(documents.get("text"), str):
            raise UsageError("library.one_record")
        callbacks: dict[str, Any] = {"on_error": on_error, "on_notice": on_notice, "on_progress": on_progress}
        if (reader := as_reader(documents)) is not None and reader.frame is not None:
            return self.index(reader, replace=replace, jobs=jobs, **callbacks)
        listed = [documents] if isinstance(documents, str | Document) else cast(Iterable[object], documents)
        work = Work(on_error, on_notice or self._on_notice, on_progress, jobs)
        arrivals = from_documents(work.each(as_document, reader) if reader else listed)
        return self._store(lambda _: arrivals, replace, work)

    def set_meaning(
        self,
        meaning: bool = True,
        *,
        model: str | Path | None = None,
        jobs: Jobs = 1,
        on_notice: OnNotice = None,
        on_progress: OnProgress = None,
    ) -> Changes:
        """Keep a vector of every passage from now on, so that searches match by meaning; or drop them all.

        `model` is a sentence model's name or folder: by default the library's own, or else the bilingual
        default, which is downloaded if need be. This embeds only what lacks its vectors, and commits as it
        goes, so it also finishes a call that was cut short.

        >>> library = wenmai.Library("notes")
        >>> _ = library.add("Owls hunt at night.")
        >>> library.set_meaning().embedded  # doctest: +SKIP
        1
        >>> _ = library.set_meaning(False)
        >>> library.model is None
        True
        """
        require_library(self.path)
        work = Work(None, on_notice or self._on_notice, on_progress, jobs)
        asked = model_asked_for(self.path, meaning, model, work)
        with self._writing(on_notice=work.notify) as writer:
            analyzer = self._current_analyzer(writer, work)
            switch_to(writer, asked, work)
            embedding = embedding_for(writer, asked, analyzer, jobs, work)
            embedded = embed_lacking(writer, embedding, work) if embedding else 0
            changes = Changes(writer.catalog.count(), embedded=embedded)
            self._finish(writer)
        return changes

    def embedding_seconds(self, jobs: Jobs = 1) -> float:
        """Roughly how long `set_meaning` would embed for, with the default model. This loads no model.

        >>> library = wenmai.Library("notes")
        >>> _ = library.add("Owls hunt at night.")
        >>> library.embedding_seconds() < 1
        True
        """
        with self._reading() as catalog:
            return seconds_to_embed(catalog, jobs)

    @property
    def model(self) -> str | None:
        """The name or folder of the model that makes the library's vectors, or None if it keeps none."""
        with self._reading() as catalog:
            return identity.name if (identity := stored_model(catalog)) else None

    def remove(
        self, *ids: str, origins: Sequence[Input] = (), prefer: Prefer | None = None, on_error: OnError = None
    ) -> Changes:
        """Remove documents by id, and all that came from the files or folders in `origins`, in one commit.

        A name that matches nothing raises a ReadError and nothing is removed, unless `on_error` receives it.
        So does one that is a document's id and, from here, the path of another file. With `prefer="id"` no
        name is taken for a path, and with "path" the stored file here is chosen.
        """
        with self._writing() as writer:
            numbers = numbers_named(writer.catalog, ids, origins, on_error, prefer, exact=prefer == "id")
            for number in numbers:
                writer.remove(number)
            changes = Changes(writer.catalog.count(), removed=len(numbers))
            self._finish(writer)
        return changes

    def replace(self, revision: Revision) -> Changes:
        """Give an upload the name and ids of its file's earlier versions, and remove the rest of those.

        `revision` is from the upload's `FileChanges`. It is one commit, and is refused if any of the upload's
        documents has since been removed.
        """
        with self._writing() as writer:
            removed = revisions.apply(writer, revision)
            changes = Changes(writer.catalog.count(), removed=removed)
            self._finish(writer)
        return changes

    def compact(self) -> Info:
        """Merge the segments as far as they go, and give back all unused room."""
        with self._writing() as writer:
            self._finish(writer, compact=True)
        self.checks.compact()
        return self.info()

    def rebuild(
        self,
        *,
        analyzer: Analyzer | None = None,
        codec: str | None = None,
        jobs: Jobs = 1,
        on_progress: OnProgress = None,
    ) -> Info:
        """Make the segments again from the catalog, in one commit, with a new analyzer or codec if given.

        Sound vectors are kept. Those that are damaged or lacking are then made, in further commits.
        """
        callbacks = Callbacks(None, self._on_notice, on_progress)
        with self._writing() as writer:
            writer.jobs, settings = jobs, writer.catalog.settings()
            chosen = analyzer or self._analyzer or settings.analyzer_for(None, self.path)
            if settings.analyzer and not chosen.custom_name:
                callbacks.notify(Message("library.analyzer_replaced", analyzer=settings.analyzer))
            rebuild(writer, chosen, codec or self._codec or settings.codec, jobs, callbacks)
            link(writer, chosen)
            if embedding := embedding_for(writer, None, chosen, jobs, callbacks):
                if chosen.segmented != settings.segmented:  # the model read the text another way
                    writer.drop_vectors()
                drop_damaged(writer)
                embed_lacking(writer, embedding, callbacks)
            writer.finish()
        self._analyzer, self._codec = analyzer or self._analyzer, None
        return self.info()

    def upgrade(self, *, jobs: Jobs = 1) -> None:
        """Store whatever a search would otherwise work out in memory. If that is nothing, write nothing."""
        with self._reading() as catalog:
            settings = catalog.settings()
            is_current = (
                settings.is_current(settings.analyzer_for(self._analyzer, self.path))
                and settings.papers_are_current
                and not catalog.state("unlinked")
                and catalog.format() == current_format()
            )
        if not is_current:
            self.add([], jobs=jobs)

    def info(self) -> Info:
        """The library's size, settings and metadata fields."""
        with self._reading() as catalog:
            return describe(self.path, catalog)

    def missing_segments(self) -> list[Message]:
        """What is wrong with each segment that is gone, cut short or cannot be opened. This reads little."""
        while True:
            with self._reading() as catalog:
                problems = list(opening_problems(self.path, catalog))
                if not (problems and self._has_moved_on(catalog)):
                    return problems

    def verify(self, on_progress: OnProgress = None) -> Verification:
        """Read everything, and check every checksum and count."""
        while True:
            with self._reading() as catalog:
                problems = list(segment_problems(self.path, catalog))
                if problems and self._has_moved_on(catalog):
                    continue
                problems += catalog_problems(
                    catalog, Callbacks(on_progress=on_progress).progress("library.verifying")
                )
                problems += self.checks.problems()
                counts = catalog.count(), len(catalog.segments())
                return Verification(not problems, *counts, tuple(problems), len(self.checks))

    @property
    def analyzer(self) -> Analyzer:
        """With the library's own stop list and dictionary, to pass to other jobs."""
        with self._reading() as catalog:
            return catalog.settings().analyzer_for(self._analyzer, self.path)

    def documents(
        self,
        *ids: str,
        origins: Sequence[Input] = (),
        prefer: Prefer = "id",
        offset: int = 0,
        limit: int | None = None,
        on_error: OnError = None,
    ) -> Iterator[Document]:
        """Those named as for `remove`, or else all, in the order in which their files were first indexed."""
        with self._reading() as catalog:
            named = numbers_named(catalog, ids, origins, on_error, prefer) if ids or origins else None
            numbers = catalog.in_reading_order() if named is None else named
            titles = corrections.corrected_titles(catalog)
            for number in islice(numbers, offset, None if limit is None else offset + limit):
                try:
                    yield corrections.retitled(catalog.document(number), titles.get(number))
                except DamagedDocumentError as error:
                    if on_error is None:
                        raise
                    on_error(ReadError(str(self.path), error.message))

    def export(self, *ids: str, origins: Sequence[Input] = (), on_error: OnError = None) -> Export:
        """As `documents`, to be written as a table that `index` can read."""
        documents = self.documents(*ids, origins=origins, prefer="path", on_error=on_error)
        return Export(documents, list(self.info().fields), self.path)

    def ids(self, filter: str = "", *, files: Iterable[str] | None = None) -> list[str]:
        """Newest first, those that have `filter` in their id or title; or else all of the `files`, by key."""
        with self._reading() as catalog:
            return (
                self._passing(catalog, filter)
                if files is None
                else selection.ids_in_files(catalog, set(files))
            )

    def listing(self, filter: str = "", n: int = 25, *, offset: int = 0) -> DocumentList:
        """A page of the documents that `ids` gives, each with its title and opening."""
        with self._reading() as catalog:
            if filter.strip():
                total, ids = len(passing := self._passing(catalog, filter)), passing[offset : offset + n]
            else:
                total = catalog.count()
                ids = catalog.newest_ids(range(total)[offset : offset + n])
            return DocumentList(catalog.count(), total, [selection.listed(catalog, id) for id in ids])

    def by_file(self, filter: str = "", n: int = 25, *, ids: Iterable[str] | None = None) -> FileList:
        """Up to `n` files whose name, or one of whose documents, passes the filter; or those of `ids`."""
        with self._reading() as catalog:
            if ids is not None:
                return selection.by_file(catalog, ids, "", n)
            return selection.by_file(catalog, self._passing(catalog, filter), filter.strip(), n, zips=True)

    def _passing(self, catalog: Catalog, filter: str) -> list[str]:
        """Titles are matched by the index, as reading them all would mean unpacking every document."""
        titled: set[str] = set()
        if (filter := filter.strip()) and (most := catalog.count()):
            words = re.sub(r'["＂“”「」『』]', " ", filter)
            titled = {hit.id for hit in self.search(f'title:"{words}"', most, scorer="bm25", snippets=False)}
        return selection.ids_passing(catalog, filter, titled)

    def files(self) -> dict[str, str]:
        """The resolved path of each file that documents came from, and the name that it was first given."""
        with self._reading() as catalog:
            return catalog.names()

    def file_sizes(self) -> dict[str, int]:
        """How many documents each of the `files` has in the library."""
        with self._reading() as catalog:
            return catalog.file_sizes()

    def get(self, id: str) -> Document | None:
        """The document with exactly this id."""
        with self._reading() as catalog:
            number = catalog.number_of(id)
            return None if number is None else corrections.as_shown(catalog, number)

    def __iter__(self) -> Iterator[Document]:
        return self.documents()

    def __len__(self) -> int:
        with self._reading() as catalog:
            return catalog.count()

    def __bool__(self) -> bool:
        return True

    def __contains__(self, id: str) -> bool:
        with self._reading() as catalog:
            return catalog.number_of(id) is not None

    def papers(self, on_error: OnError = None) -> list["Paper"]:
        """Every document as a paper, with its references and the sentences that cite them."""
        from wenmai.library.papers import StoredPapers

        with self._reading() as catalog:
            return list(StoredPapers(self.path, catalog, on_error).papers.values())

    def citations(self, on_error: OnError = None) -> ResultList["Citations"]:
        """As `wenmai.citations` of all the documents."""
        from wenmai.papers.linking import link_papers

        return ResultList(link_papers(self.papers(on_error)), [self.path])

    def correct(
        self,
        id: str,
        *,
        title: str | None = None,
        authors: str | Sequence[str] | None = None,
        year: int | None = None,
        undo: bool = False,
        prefer: Prefer | None = "id",
    ) -> Correction:
        """Put right a paper's title, authors or year, and link the papers again.

        What is not given stays as it is, unless `undo` first drops the earlier corrections. `authors=[]` and
        `year=0` mean none. Given nothing, it only reports. The paper is named as for `remove`.

        >>> library = wenmai.Library("shelf")
        >>> _ = library.add({"bark": "Soil Notes\\n\\nThe plots were sampled each week."})
        >>> library.correct("bark", title="Bark mulch in young orchards", year=2018).corrected
        ('title', 'year')
        >>> library.correct("bark", undo=True).title
        'Soil Notes'
        """
        fields = corrections.checked(title, authors, year)
        if not (fields or undo):
            with self._reading() as catalog:
                return correction_of(catalog, *numbers_named(catalog, [id], (), None, prefer))
        with self._writing() as writer:
            (number,) = numbers_named(writer.catalog, [id], (), None, prefer)
            earlier = corrections.stored_fields(writer.catalog, number) or {}
            kept = {name: value for name, value in earlier.items() if not undo or name == corrections.LISTED}
            writer.set_correction(number, corrections.pack_correction(kept | fields))
            result = correction_of(writer.catalog, number)
            self._finish(writer)
        return result

    def is_paper(self, id: str) -> bool:
        """Whether a document has pages, references, an abstract or a byline, and so is in the `network`."""
        with self._reading() as catalog:
            number = catalog.number_of(id)
            return number is not None and stored_paper(catalog, number) is not None

    def commit_id(self) -> bytes:
        """Random bytes that every change replaces, for telling whether an earlier result still holds."""
        with self._reading() as catalog:
            return bytes(catalog.state("commit"))

    def network(self) -> "Network":
        """The documents that are papers, with their links. It is worked out once for each commit."""
        from wenmai.papers.network import Network

        with self._reading() as catalog:
            commit, known = catalog.state("commit"), self._network
            if known is None or known[0] != commit:
                known = self._network = commit, Network(paper for _, paper in held_papers(catalog))
            return known[1]

    def impact(
        self, *ids: str, jobs: Jobs = 1, on_error: OnError = None, **options: Any
    ) -> ResultStream["Impact"]:
        """The impact summaries of the papers named, or else of all. Takes the options of `wenmai.impact`."""
        from wenmai.library.papers import StoredPapers
        from wenmai.papers.impact import ImpactSummarizer

        options["analyzer"] = options.get("analyzer") or self.analyzer
        summarizer = ImpactSummarizer(**options)

        def results() -> Iterator["Impact"]:
            with self._reading() as catalog:
                numbers = numbers_named(catalog, ids, (), on_error) if ids else None
                yield from StoredPapers(self.path, catalog, on_error).impact(summarizer, numbers, jobs)

        return ResultStream(results(), [self.path])

    def search(self, query: str, n: int | None = None, **options: Any) -> "Results":
        """The best `n` hits: by default 10, or 50 if they are grouped.

        The options are `offset`, `scorer`, `filters` (such as `{"year": ">=2020"}`), `explain`, `collapse`,
        `group`, `topics`, `snippets`, `correct=False`, and `operators=False` for a query of plain words. With
        `passages=True` the hits are passages of at most `passage_length` (500) characters, from any document.
        A library that keeps vectors matches by meaning too, unless `meaning=False`.

        >>> library = wenmai.Library("owls")
        >>> _ = library.add([wenmai.Document("Barn owls hunt voles.", "a"), wenmai.Document("Owls.", "b")])
        >>> [hit.id for hit in library.search("owl -vole")]
        ['b']
        >>> [(hit.id, hit.start, hit.text) for hit in library.search("vole", passages=True)]
        [('a', 0, 'Barn owls hunt voles.')]
        """
        with self.searcher() as searcher:
            return searcher.search(query, n, **options)

    def search_each(
        self,
        texts: Texts,
        n: int | None = None,
        *,
        jobs: Jobs = 1,
        on_error: OnError = None,
        on_notice: OnNotice = None,
        on_progress: OnProgress = None,
        **options: Any,
    ) -> "ResultStream[Results]":
        """`search` for each text as plain words, all in one commit. Each result's `query` is the text's id.

        >>> library = wenmai.Library("birds")
        >>> _ = library.add([wenmai.Document("Barn owls hunt voles.", "a"), wenmai.Document("Swifts.", "b")])
        >>> [(found.query, found[0].id) for found in library.search_each({"q1": "swift", "q2": "owl"})]
        [('q1', 'b'), ('q2', 'a')]
        """
        from wenmai.api.search import results_of_each

        work = Work(on_error, on_notice or self._on_notice, on_progress, jobs)
        found = results_of_each(self.searcher, texts, n, work, options)
        return ResultStream(found, [self.path, *paths_of(texts)])

    def like(
        self,
        id: str | Document | os.PathLike[str] | None = None,
        n: int | None = None,
        *,
        text: "Text | None" = None,
        prefer_path: bool = False,
        **options: Any,
    ) -> "Results":
        """The documents most like the one with this `id`, or like a `text` or Document that is not stored.

        A Path, or with `prefer_path` a string, first names the document that was indexed from that file.
        It takes the options of `search`.

        >>> library = wenmai.Library("marsh")
        >>> _ = library.add([wenmai.Document("Barn owls hunt voles.", "a"), wenmai.Document("Swifts.", "b")])
        >>> [hit.id for hit in library.like(text="Few voles are left, so the barn owls went.")]
        ['a']
        """
        from wenmai.api.search import query_for

        if (id is None) == (text is None):
            raise UsageError("search.id_or_text")
        if isinstance(id, Document):
            stored = self.get(id.id)
            id, text = (id.id, None) if stored and stored.text == id.text else (None, id)
        if id is None:
            document = Work(on_notice=self._on_notice).one(cast(Text, text))
            words = query_for(document, self.analyzer)
            with self.searcher() as searcher:
                return searcher.like_text(document, words, n, **options)
        if prefer_path or isinstance(id, os.PathLike):
            id = self._id_of_path(os.fspath(id))
        with self.searcher() as searcher:
            return searcher.like(id, n, **options)

    def matches(self, id: str, query: str, *, like: bool = False) -> "Matches":
        """Every place where a query's words and phrases stand in one document, as search finds them.

        With `like`, the query is the id of another document, as for the method of that name.

        >>> library = wenmai.Library("barn")
        >>> _ = library.add({"a": "Barn owls hunt voles. One owl sleeps."})
        >>> library.matches("a", "barn owl").spans
        (Span(start=0, end=9), Span(start=26, end=29))
        """
        with self.searcher() as searcher:
            return searcher.matches(id, query, like=like)

    def original(self, id: str) -> "Original | None":
        """The PDF or scan that a document was read from, or None if it came from anything else.

        `picture(page)` draws a page as PNG, and `marked(page, spans)` finds spans of the text on it. Raises
        UsageError if the file was an upload, has gone or has changed since it was indexed.

        >>> library = wenmai.Library("notes")
        >>> _ = library.add({"a": "Swifts sleep on the wing."})
        >>> library.original("a") is None
        True
        """
        from wenmai.library.originals import original_of

        with self._reading() as catalog:
            if (number := catalog.number_of(id)) is None:
                raise UsageError("search.unknown_id", id=id)
            return original_of(self.path, catalog, catalog.document(number))

    def _id_of_path(self, name: str) -> str:
        """The name itself if no stored file has this path."""
        try:
            return next(self.documents(name, prefer="path")).id
        except ReadError as error:
            if error.code == "library.from_elsewhere":
                raise
            return name

    def rank(self, queries: Texts, k: int = 10, **options: Any) -> list[list[tuple[str, float]]]:
        """For each query of plain words, or each row of a table, the best `k` as (id, score).

        It takes `scorer` and `meaning`, and makes no snippets. `scorer="bm25"` is fastest for large batches.
        """
        from wenmai.api.search import query_texts

        texts = query_texts(queries)
        with self.searcher() as searcher:
            for note in searcher.meaning_notes(**options):
                self._notify(note)
            return searcher.rank(texts, k, **options)

    def synonyms(self) -> ResultList[Synonyms]:
        """The groups of words that stand for one another in a search."""
        with self._reading() as catalog:
            return ResultList((Synonyms(tuple(group)) for group in catalog.settings().synonyms), [self.path])

    def set_synonyms(
        self, groups: Input | Iterable[Iterable[str] | Synonyms] | Mapping[str, Iterable[str]]
    ) -> ResultList[Synonyms]:
        """Replace the synonym list with these groups, or with a file's, which has a group on each line.

        Nothing is indexed again, and an empty list removes it.

        >>> library = wenmai.Library("garage")
        >>> _ = library.add({"a": "The automobile would not start.", "b": "汽车停在门口。"})
        >>> library.set_synonyms([["car", "automobile", "汽车"]])[0].words
        ('car', 'automobile', '汽车')
        >>> sorted(hit.id for hit in library.search("cars"))
        ['a', 'b']
        """
        from wenmai.library.synonyms import synonym_groups

        checked = synonym_groups(groups)
        with self._writing() as writer:
            writer.set_settings(writer.catalog.settings().with_synonyms(checked))
            self._finish(writer)
        return self.synonyms()

    def field_names(self, *, papers: bool = True) -> list[str]:
        """The fields that a search can filter by: metadata, and with `papers` their `year` and `author`."""
        from wenmai.library.paper_fields import searchable_fields

        with self._reading() as catalog:
            return searchable_fields(catalog) if papers else list(catalog.field_counts())

    @contextmanager
    def searcher(self) -> Iterator["Searcher"]:
        """For several searches of one commit, whatever is written meanwhile. A search never writes."""
        from wenmai.search.searcher import Searcher

        while True:
            with self._reading() as catalog:
                latest = self._latest
                if latest is None or not latest[0].is_of(catalog):
                    settings = catalog.settings()
                    analyzer = settings.analyzer_for(self._analyzer, self.path)
                    if not settings.is_current(analyzer):
                        self._notify(Message("library.indexed_in_memory", folder=str(self.path)))
                    try:
                        snapshot = Snapshot(self.path, catalog, analyzer, self._vectors)
                    except DamagedSegmentError:
                        if self._has_moved_on(catalog):  # the segment went before it was mapped
                            continue
                        raise
                    latest = self._latest = snapshot, Searcher(snapshot)
                with latest[0].using(catalog):
                    yield latest[1]
                return

    def _has_moved_on(self, catalog: Catalog) -> bool:
        with self._reading() as later:
            return bool(later.state("commit") != catalog.state("commit"))

    def _store(
        self,
        arrivals: Callable[[Catalog], Arrivals],
        replace: bool,
        work: Work,
        on_file: OnFile = None,
        inputs: Sequence[Input] = (),
        prune: bool = False,
        meaning: bool | None = None,
        model: str | Path | None = None,
        exports: Sequence[Source] = (),
    ) -> Changes:
        def settings_if_new() -> Settings:
            return Settings.of(self._analyzer or default_analyzer(), self._codec or DEFAULT_CODEC)

        asked = model_asked_for(self.path, meaning, model, work)
        # An upload or an `add` is not held up by what an earlier write left to embed.
        catches_up = asked is not None or not all(isinstance(given, Upload) for given in inputs)
        with self._writing(settings_if_new, work.notify) as writer:
            writer.jobs, codec = work.jobs, writer.catalog.settings().find_codec(self.path)
            if self._codec not in (None, codec.name):
                raise UsageError("library.other_codec", folder=str(self.path), codec=codec.name)
            analyzer = self._current_analyzer(writer, work)
            if asked or meaning is not None:
                switch_to(writer, asked, work)
            embedding = embedding_for(writer, asked, analyzer, work.jobs, work)
            first_new = writer.catalog.state("next document")
            indexing = Indexing(writer, analyzer, codec, replace, work, on_file, embedding)
            changes = indexing.run(arrivals(writer.catalog), work.jobs, inputs, prune)
            if exports:
                read_papers_again(writer)
                failed = store_listings(writer, exports, work, on_file)
                changes = dataclasses.replace(changes, failed=changes.failed + failed)
            if embedding:
                self._link(writer)
                later = embed_lacking(writer, embedding, work, 0 if catches_up else first_new)
                changes = dataclasses.replace(changes, embedded=changes.embedded + later)
            self._finish(writer)
        return changes

    def _current_analyzer(self, writer: Writer, work: Work) -> Analyzer:
        """Words that were cut by other versions may not match today's, so they are cut again first."""
        settings = writer.catalog.settings()
        analyzer = settings.analyzer_for(self._analyzer, self.path)
        if not settings.is_current(analyzer):
            work.notify(Message("library.indexing_again", folder=str(self.path)))
            rebuild(writer, analyzer, settings.codec, work.jobs, work)
            writer.merge(segments.AT_REST)
            writer.commit()
        return analyzer

    def _finish(self, writer: Writer, *, compact: bool = False) -> None:
        """A write's last commit, which brings the papers and their links up to date."""
        self._link(writer)
        writer.finish(compact=compact)

    def _link(self, writer: Writer) -> None:
        read_papers_again(writer)
        if writer.catalog.state("unlinked"):
            settings = writer.catalog.settings()
            lacking = settings.analyzer and self._analyzer is None
            link(writer, None if lacking else settings.analyzer_for(self._analyzer, self.path))

    def _without_itself(self, sources: list[Listed], work: Work) -> list[Listed]:
        own, others = self.path.resolve(), []
        for source in sources:
            if isinstance(source, LibraryFolder) and Path(source.origin) == own:
                if source.nested:
                    continue
                source = ReadError(source.name, "library.into_itself")
            elif isinstance(source, Source) and is_own_file(Path(source.origin), own):
                continue
            others.append(source)
        return without_nested(others, work.notify)

    def _notify(self, notice: Message) -> None:
        Callbacks(on_notice=self._on_notice).notify(notice)

    def _reading(self) -> AbstractContextManager[Catalog]:
        return open_catalog(self.path)

    def _writing(
        self, new: Callable[[], Settings] | None = None, on_notice: OnNotice = None
    ) -> AbstractContextManager[Writer]:
        self._latest = None  # unmaps the segments, which Windows could not otherwise delete
        return writing(self.path, self._wait, on_notice or self._notify, new)
