"""Keeping a Library sound, small and current, with its stored checks."""

from functools import cached_property
from typing import TYPE_CHECKING

from wenmai.api.library.storing import Storing
from wenmai.core.callbacks import Callbacks, OnProgress
from wenmai.core.messages import Message
from wenmai.library.indexing import rebuild
from wenmai.library.inspection import catalog_problems, opening_problems, segment_problems
from wenmai.library.meaning import (
    drop_damaged,
    embed_lacking,
    embedding_for,
)
from wenmai.library.papers import link
from wenmai.library.results import Info, Verification
from wenmai.library.schema import current_format
from wenmai.reading.sources import is_library
from wenmai.runtime.parallel import Jobs
from wenmai.text.analyzer import Analyzer

if TYPE_CHECKING:
    from wenmai.api.reviews import Checks


class Upkeep(Storing):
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
