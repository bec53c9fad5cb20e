"""Adding documents to a Library, and removing them."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from wenmai.api.inputs import Reader, Table, Texts, Upload, as_document, as_reader, read
from wenmai.api.library.base import LibraryBase
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.index import DEFAULT_CODEC
from wenmai.library import revisions, segments
from wenmai.library.arrivals import Arrivals, from_documents, from_files, from_frame
from wenmai.library.catalog import Catalog, require_library
from wenmai.library.errors import LibraryError
from wenmai.library.indexing import Indexing, OnFile, read_papers_again, rebuild
from wenmai.library.inputs import Listed, without_nested
from wenmai.library.listings import bibliographies_among, store_listings
from wenmai.library.meaning import (
    embed_lacking,
    embedding_for,
    model_asked_for,
    seconds_to_embed,
    switch_to,
)
from wenmai.library.results import (
    Changes,
    Revision,
)
from wenmai.library.selection import Prefer, numbers_named
from wenmai.library.settings import Settings
from wenmai.library.vectors import stored_model
from wenmai.library.writer import Writer, is_own_file, require_usable_folder
from wenmai.reading.formats import ReadOptions, stated_options
from wenmai.reading.sources import Input, LibraryFolder, Source, is_library, list_inputs
from wenmai.runtime.parallel import Jobs
from wenmai.text.analyzer import Analyzer, default_analyzer

if TYPE_CHECKING:
    pass


class Storing(LibraryBase):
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
