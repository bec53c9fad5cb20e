"""Run a function over a stream on several processes or machines, keeping order and bounded memory."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any, Generic, Protocol, SupportsIndex, TypeAlias, TypeGuard, TypeVar

from wenmai.core.errors import UsageError, check_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work that ends sooner than this would not repay starting workers.
SECONDS_BEFORE_WORKERS = 0.3
# In characters of text: large enough to hide the cost of a message, small enough to share work evenly.
BATCH_WEIGHT = 100_000
_ITEM_OVERHEAD = 200
_BATCHES_PER_WORKER = 3
# Fewer are under way if they weigh more than this for each worker, though enough to keep all busy.
_WEIGHT_PER_WORKER, _SPARE_BATCHES = 5_000_000, 2
_MOST_ITEMS_TOGETHER = 500


class Cluster(Protocol):
    """A `concurrent.futures` executor or a Dask client. Its workers need share no disk with the caller."""

    @property
    def submit(self) -> Callable[..., Any]: ...


# A number of local workers, None for one on each core, or a cluster.
Jobs: TypeAlias = int | Cluster | None


class Backend(Protocol):
    """Where the batches of one function run: on local workers, on an executor or on Dask."""

    # How many batches can run at once.
    size: int

    def submit(self, batch: list[Any]) -> Callable[[], Iterable[Any]]:
        """Start a batch. Calling what this returns waits for its results."""

    def close(self) -> None:
        """Drop the batches that are still under way."""


@dataclass(frozen=True)
class Batched(Generic[Item, Result]):
    """A job that is quicker on many short items at once: a stream calls `together` on batches of them."""

    together: Callable[[Sequence[Item]], Sequence[Result]]
    # How many times the usual weight a batch may have. Larger batches suit a job whose arrays are small.
    scale: int = 1

    def __call__(self, item: Item) -> Result:
        return self.together([item])[0]


def is_cluster(jobs: Jobs) -> TypeGuard[Cluster]:
    return hasattr(jobs, "submit")


def worker_count(jobs: Jobs) -> int:
    """The number of workers on this machine. Unless `jobs` is one, that of the cores this process may use."""
    if jobs is None or is_cluster(jobs):
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not isinstance(jobs, SupportsIndex):
        raise UsageError("runtime.jobs_wrong_kind", value=repr(jobs))
    check_count("jobs", count := jobs.__index__())
    return count


def has_forks(jobs: Jobs) -> bool:
    """Whether there would be workers that start with all that this process has loaded."""
    if is_cluster(jobs) or worker_count(jobs) == 1:
        return False
    import multiprocessing

    # Python knows where a fork is safe, and a program can overrule it with `set_start_method`.
    method = multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]
    return method == "fork"


@contextmanager
def meanwhile(function: Callable[[], Result], jobs: Jobs) -> Iterator[Callable[[], Result]]:
    """The way to `function()`, which a fork works out during the block if `jobs` allows one."""
    if not has_forks(jobs):
        yield cache(function)
        return
    from wenmai.runtime.workers import CrashError, Worker

    def result() -> Result:
        with closing(worker), suppress(CrashError):
            found: list[Result] = worker.result()
            return found[0]
        return function()

    with closing(worker := Worker(partial(_keep, lambda _: function()), fork=True)):
        worker.start(_run_batch, [None])
        yield cache(result)


def map_in_order(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: Jobs,
    weight: Callable[[Item], int],
    slow: bool = False,
) -> Iterator[Result]:
    """`map(function, items)`, on workers once the work proves long. Everything passed must pickle.

    A cluster gets all of the work, however short. With `slow`, each item is known to repay a worker.
    """
    if is_cluster(jobs):
        yield from _in_order(_backend_for(jobs, function), _batches(items, weight), weight)
        return
    workers = worker_count(jobs)
    remaining = iter(items)
    deadline = time.monotonic() + SECONDS_BEFORE_WORKERS
    for item in () if slow and workers > 1 else remaining:
        yield function(item)
        if workers > 1 and time.monotonic() >= deadline:
            break
    batches = _batches(remaining, weight)
    first = list(islice(batches, workers))
    if len(first) < 2:
        yield from map(function, chain.from_iterable(first))
    else:
        yield from _in_order(_LocalBackend(function, len(first)), chain(first, batches), weight)


def map_batches(
    together: Callable[[Sequence[Item]], Sequence[Result]],
    items: Iterable[Item],
    *,
    jobs: Jobs,
    weight: Callable[[Item], int],
    scale: int = 1,
) -> Iterator[Result]:
    """As `map_in_order`, for a function from a batch of items to their results."""
    batches = cut_by_weight(items, weight, BATCH_WEIGHT, most_items=_MOST_ITEMS_TOGETHER, growth=scale)
    return chain.from_iterable(map_in_order(together, batches, jobs=jobs, weight=lambda _: BATCH_WEIGHT))


def cut_by_weight(
    items: Iterable[Item], weight: Callable[[Item], int], full: int, *, most_items: int = 0, growth: int = 1
) -> Iterator[list[Item]]:
    """Consecutive batches, each ending with the item that brings its weight to `full`, or with `most_items`.

    All but the first may be `growth` times as large. The first stays small, so that workers start as soon.
    """
    batch: list[Item] = []
    total, times = 0, 1
    try:
        for item in items:
            batch.append(item)
            total += weight(item)
            if total >= times * full or len(batch) == times * most_items:
                yield batch
                batch, total, times = [], 0, growth
    except Exception:
        if batch:  # an input that fails does not cost those before it
            yield batch
        raise
    if batch:
        yield batch


def _batches(items: Iterable[Item], weight: Callable[[Item], int]) -> Iterator[list[Item]]:
    return cut_by_weight(items, lambda item: weight(item) + _ITEM_OVERHEAD, BATCH_WEIGHT)


def _in_order(
    backend: Backend, batches: Iterable[list[Item]], weight: Callable[[Item], int]
) -> Iterator[Any]:
    """Only a few batches for each worker are under way, so input is read no faster than results are taken."""
    pending: deque[tuple[Callable[[], Iterable[Any]], int]] = deque()

    def is_enough() -> bool:
        if len(pending) >= backend.size * _BATCHES_PER_WORKER:
            return True
        has_spare = len(pending) >= backend.size + _SPARE_BATCHES
        return has_spare and sum(own for _, own in pending) >= backend.size * _WEIGHT_PER_WORKER

    with closing(backend):
        for batch in batches:
            pending.append((backend.submit(batch), weight(batch[-1])))  # only the last can be heavy
            while is_enough():
                yield from pending.popleft()[0]()
        while pending:
            yield from pending.popleft()[0]()


def _backend_for(cluster: Any, function: Callable[[Any], Any]) -> Backend:
    if hasattr(cluster, "scheduler_info"):  # telling by its class would import Dask
        from wenmai.runtime.dask_cluster import DaskBackend

        return DaskBackend(cluster, function)
    from wenmai.runtime.cluster import ExecutorBackend

    # An executor has no public size. The standard ones keep theirs here, and others follow them.
    return ExecutorBackend(cluster, function, getattr(cluster, "_max_workers", None) or worker_count(None))


class _LocalBackend:
    """Workers on this machine, each with a thread here that waits for it. One more pickles the next batch."""

    def __init__(self, function: Callable[[Any], Any], size: int) -> None:
        # Imported here, as most runs are too short for workers.
        from concurrent.futures import ThreadPoolExecutor
        from queue import SimpleQueue
        from threading import Lock

        from wenmai.runtime.workers import Worker

        self.size, self._threads = size, ThreadPoolExecutor(size + 1)
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self._turn, self._is_fork, workers = Lock(), has_forks(size), []
        with ExitStack() as stack:
            for _ in range(size):
                workers.append(Worker(partial(_keep, function), fork=self._is_fork))
                stack.callback(workers[-1].close)
            # These run in reverse: killing the workers frees the threads, and then the pipes can close.
            stack.callback(self._threads.shutdown, cancel_futures=True)
            for worker in workers:
                stack.callback(worker.kill)
                self._idle.put(worker)
            self._cleanup = stack.pop_all()

    def submit(self, batch: list[Any]) -> Callable[[], Iterable[Any]]:
        return self._threads.submit(self._run, batch).result

    def close(self) -> None:
        self._cleanup.close()

    def _run(self, batch: list[Any]) -> list[Any]:
        from wenmai.runtime.pipes import pickled
        from wenmai.runtime.workers import CrashError

        with self._turn:  # or a later batch would take the worker that this one waits for
            # In one piece, as this thread would wait for the interpreter's lock after each.
            request = [b"".join(pickled((_run_batch, (batch,)), self._is_fork))]
            worker = self._idle.get()
        try:
            worker.send(request)
            del request
            results: list[Any] = worker.result()
            return results
        except CrashError:
            raise CrashError("runtime.lost_worker") from None
        finally:
            self._idle.put(worker)


# In a worker. It is sent once, so that a large dictionary is not sent, and caches lost, with every batch.
_function: Callable[[Any], Any]


def _keep(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function


def _run_batch(batch: list[Any]) -> list[Any]:
    return list(map(_function, batch))
