"""What every job of a Library starts from: its folder, and reading or writing one commit."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from wenmai.core.callbacks import Callbacks, OnNotice
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.index import find_codec
from wenmai.library.catalog import Catalog, open_catalog
from wenmai.library.indexing import read_papers_again
from wenmai.library.inspection import describe
from wenmai.library.papers import link
from wenmai.library.results import Info
from wenmai.library.settings import Settings
from wenmai.library.snapshot import Snapshot
from wenmai.library.vectors import VectorReader
from wenmai.library.writer import Writer, writing
from wenmai.reading.sources import Input
from wenmai.text.analyzer import Analyzer

if TYPE_CHECKING:
    from wenmai.papers.network import Network
    from wenmai.search.searcher import Searcher

WAIT_SECONDS = 60.0


class LibraryBase:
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

    def info(self) -> Info:
        """The library's size, settings and metadata fields."""
        with self._reading() as catalog:
            return describe(self.path, catalog)

    def commit_id(self) -> bytes:
        """Random bytes that every change replaces, for telling whether an earlier result still holds."""
        with self._reading() as catalog:
            return bytes(catalog.state("commit"))

    @property
    def analyzer(self) -> Analyzer:
        """With the library's own stop list and dictionary, to pass to other jobs."""
        with self._reading() as catalog:
            return catalog.settings().analyzer_for(self._analyzer, self.path)

    def _has_moved_on(self, catalog: Catalog) -> bool:
        with self._reading() as later:
            return bool(later.state("commit") != catalog.state("commit"))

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

    def _notify(self, notice: Message) -> None:
        Callbacks(on_notice=self._on_notice).notify(notice)

    def _reading(self) -> AbstractContextManager[Catalog]:
        return open_catalog(self.path)

    def _writing(
        self, new: Callable[[], Settings] | None = None, on_notice: OnNotice = None
    ) -> AbstractContextManager[Writer]:
        self._latest = None  # unmaps the segments, which Windows could not otherwise delete
        return writing(self.path, self._wait, on_notice or self._notify, new)
