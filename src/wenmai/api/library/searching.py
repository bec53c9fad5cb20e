"""Searching a Library, and listing it by title or name."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from wenmai.api.inputs import Text, Texts, paths_of
from wenmai.api.library.documents import Documents
from wenmai.api.results import ResultList, ResultStream
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.index import DamagedSegmentError
from wenmai.library import selection
from wenmai.library.catalog import Catalog
from wenmai.library.results import DocumentList, FileList, Synonyms
from wenmai.library.snapshot import Snapshot
from wenmai.reading.sources import Input
from wenmai.runtime.parallel import Jobs

if TYPE_CHECKING:
    from wenmai.search.results import Matches, Results
    from wenmai.search.searcher import Searcher


class Searching(Documents):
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

        It takes `scorer` and `meaning`, and makes no snippets. It is far quicker than a loop of searches.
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
