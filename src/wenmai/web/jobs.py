"""Long work that runs off the request, with progress and a way to cancel it."""

import logging
import secrets
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any, Literal, TypedDict, TypeVar

from fastapi import HTTPException

from wenmai.core import limits
from wenmai.core.callbacks import OnError, OnNotice, OnProgress, Progress
from wenmai.core.errors import ReadError, WenmaiError, system_cause
from wenmai.core.messages import Message
from wenmai.runtime.parallel import worker_count
from wenmai.runtime.workers import CancelledError, WorkerPool, lower_priority, report
from wenmai.web.language import explain

Result = TypeVar("Result")
State = Literal["waiting", "running", "done", "failed", "cancelled"]

# In each lane. Results can be large, so older ones are forgotten.
ENDED_JOBS_KEPT = 20
OPEN_JOBS = 50


def new_pool(setup: Callable[[], None] | None = None) -> WorkerPool:
    return WorkerPool(min(4, max(2, worker_count(None))), limits.WORKER_SECONDS, setup)


@dataclass(frozen=True)
class JobStatus:
    id: str
    state: State
    progress: float
    stage: str | None
    error: str | None
    error_code: str | None
    details: dict[str, Any]
    notice: str | None = None


class Job:
    """One piece of long work, as a page follows it."""

    def __init__(self, workers: WorkerPool, lane: str, id: str | None = None) -> None:
        self.id = id or secrets.token_urlsafe(12)
        self.lane = lane
        self.state: State = "waiting"
        self.progress = 0.0
        self.stage: str | None = None  # a `Message`, or a key of the page's own messages
        self.error: Message | None = None
        self.notice: Message | None = None  # what its user should know meanwhile, such as how long it takes
        self.details: dict[str, Any] = {}  # sent with the status, as JSON
        self.on_detail: Callable[[Any], object] = lambda _: None  # for what a worker reports besides a stage
        self.result: Any = None  # stays on the server
        self.cancelled = Event()
        self.interrupted = False  # cancelled by the server's stopping, and not by its user
        self.future: Future[None] | None = None
        self._workers = workers

    @property
    def ended(self) -> bool:
        return self.state not in ("waiting", "running")

    def run(
        self,
        function: Callable[..., Result],
        *args: object,
        within: tuple[float, float] = (0.0, 1.0),
        seconds: float | None = None,
        on_detail: Callable[[Any], object] | None = None,
    ) -> Result:
        """`function(*args)` in a worker, whose reports move the progress `within` these bounds."""
        low, high = within

        def advance(share: float, stage: object) -> None:
            self.progress = low + share * (high - low)
            if isinstance(stage, str):
                self.stage = stage
            elif stage is not None:
                (on_detail or self.on_detail)(stage)

        advance(0.0, None)
        result = self._workers.run(
            function, *args, seconds=seconds, cancelled=self.cancelled, on_report=advance
        )
        advance(1.0, None)
        return result

    def cancel(self) -> None:
        self.cancelled.set()
        if self.future and self.future.cancel():
            self.state = "cancelled"

    def status(self, language: str = "en") -> JobStatus:
        state = self.state  # first, as it is set last: a job that has failed then has its error
        texts = self.stage, self.error, self.notice
        stage, error, notice = (text and explain(language, text) for text in texts)
        code = self.error.code if self.error else None
        return JobStatus(self.id, state, self.progress, stage, error, code, dict(self.details), notice)


def stage_of(progress: Progress) -> str:
    """A model that has arrived is converted next, which reports nothing."""
    return (
        "model.loading" if progress >= 1 and progress.stage.code == "vectors.downloading" else progress.stage
    )


class _Callbacks(TypedDict):
    on_error: OnError
    on_notice: OnNotice
    on_progress: OnProgress


@dataclass
class Feedback:
    """In a worker, what a public job tells its caller: `wenmai.summarize_each(..., **feedback.callbacks())`.

    Return it with the result. The `cause` filter and `explain` word its failures and notices.
    """

    failures: list[ReadError] = field(default_factory=list)
    notices: list[Message] = field(default_factory=list)

    def callbacks(self, stages: Mapping[str, tuple[float, float]] | None = None) -> _Callbacks:
        """Each stage fills the job's progress bar, unless `stages` gives its code a stretch of the bar."""

        def advance(progress: Progress) -> None:
            low, high = (stages or {}).get(progress.stage.code, (0.0, 1.0))
            report(low + progress * (high - low), stage_of(progress))

        return {"on_error": self.failures.append, "on_notice": self.notices.append, "on_progress": advance}


class JobQueue:
    """The server's jobs: those that wait or run, and the latest that have ended."""

    def __init__(self) -> None:
        self._workers = new_pool(lower_priority)
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._jobs: dict[str, Job] = {}
        self._lock = Lock()

    def start(
        self,
        work: Callable[[Job], object],
        *,
        id: str | None = None,
        lane: str | None = None,
        details: dict[str, Any] | None = None,
        cleanup: Callable[[], None] = lambda: None,
    ) -> Job:
        """Jobs of one `lane` run in turn, and those without one two at a time. `cleanup` always follows."""
        job = Job(self._workers, lane or "", id)
        job.details = details or {}
        with self._lock:
            if sum(not other.ended for other in self._jobs.values()) >= OPEN_JOBS:
                cleanup()
                raise HTTPException(503, "error.busy")
            for old in [other for other in self.in_lane(job.lane) if other.ended][:-ENDED_JOBS_KEPT]:
                del self._jobs[old.id]
            if job.lane not in self._lanes:
                self._lanes[job.lane] = ThreadPoolExecutor(1 if lane else 2)
            self._jobs[job.id] = job
            job.future = self._lanes[job.lane].submit(_carry_out, job, work)
        job.future.add_done_callback(lambda _: cleanup())
        return job

    def get(self, id: str) -> Job:
        if (job := self._jobs.get(id)) is None:
            raise HTTPException(404, "error.expired")
        return job

    def in_lane(self, lane: str) -> list[Job]:
        """Oldest first."""
        return [job for job in list(self._jobs.values()) if job.lane == lane]

    def close(self) -> None:
        for job in list(self._jobs.values()):
            job.interrupted = not job.cancelled.is_set()
            job.cancel()
        for lane in self._lanes.values():
            lane.shutdown()
        self._workers.close()


def _carry_out(job: Job, work: Callable[[Job], object]) -> None:
    job.state = "running"
    try:
        job.result = work(job)
        job.progress, job.state = 1.0, "done"
    except CancelledError:
        job.state = "cancelled"
    except WenmaiError as error:
        job.error, job.state = error.message, "failed"
    except OSError as error:
        job.error, job.state = system_cause(error), "failed"
    except Exception:
        logging.getLogger(__name__).exception("a job failed")
        job.error, job.state = Message("server.job_failed"), "failed"
