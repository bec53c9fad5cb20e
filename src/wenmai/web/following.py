"""Following folders for as long as the server runs, in a worker of its own."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread

from wenmai.api.following import SECONDS_BETWEEN_LOOKS, Following, follow
from wenmai.core import limits
from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message
from wenmai.runtime.workers import CancelledError, WorkerPool, lower_priority, report

_SECONDS_BEFORE_RESTART = 10.0


class Follower:
    """`status` is the latest. A worker that stops is started again, and skips what is stored already."""

    def __init__(self, library: Path, folders: Sequence[str]) -> None:
        self.folders, self.status = tuple(folders), Following()
        self._library, self._closed = library, Event()
        self._workers = WorkerPool(1, limits.WORKER_SECONDS, lower_priority)
        self._thread = Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join()
        self._workers.close()

    def _run(self) -> None:
        def note(_: float, status: object) -> None:
            if isinstance(status, Following):
                self.status = status

        arguments = self._library, self.folders, SECONDS_BETWEEN_LOOKS
        while not self._closed.is_set():
            try:
                self._workers.run(_follow, *arguments, seconds=None, cancelled=self._closed, on_report=note)
            except CancelledError:
                return
            except WenmaiError as error:
                self.status = replace(self.status, state="failed", error=error.message)
            except Exception:
                logging.getLogger(__name__).exception("following a folder failed")
                self.status = replace(self.status, state="failed", error=Message("server.job_failed"))
            self._closed.wait(_SECONDS_BEFORE_RESTART)


def _follow(library: Path, folders: Sequence[str], seconds: float) -> None:
    """For a worker."""
    for status in follow(library, *folders, seconds=seconds, jobs=None):
        report(0.0, status)
