"""Workers that may be on other machines: any `concurrent.futures` executor, or a Dask cluster.

All that passes between the caller and such a worker is bytes and built-in types. A scheduler then needs no
wenmai, and a worker can compare versions before it unpacks anything.
"""

import pickle
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager
from functools import cache, partial
from importlib import metadata
from typing import TYPE_CHECKING, Any, TypeAlias
from uuid import uuid4

from wenmai import __version__
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.core.extras import needing_extra
from wenmai.core.messages import Message

if TYPE_CHECKING:
    from distributed import Client

# From a worker: a batch's pickled results. One that is unfit gives its versions, or why wenmai does not load.
Reply: TypeAlias = bytes | dict[str, str] | str

LOCAL = "local"
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})")
# The libraries that decide a result: they cut, fold and weigh words, or turn a file into text.
_DECISIVE = (
    *("rjieba", "opencc", "PyStemmer", "textblob", "wordfreq"),
    *("chardet", "chardetng-py", "pyromark", "pysubs2", "pypdf", "pypdfium2", "trafilatura"),
)
# One stream may feed another, and their batches then take turns.
_JOBS_KEPT = 2


class ClusterError(WenmaiError):
    """The workers cannot be reached, or cannot be relied on to give the local results."""


def open_cluster(address: str, local_workers: int) -> AbstractContextManager["Client"]:
    """A client of the scheduler at `address`, or for "local" of a cluster that ends with the block."""
    match = _ADDRESS.fullmatch(address)
    if address != LOCAL and not (match and 0 < int(match[1]) < 2**16):
        raise UsageError("runtime.not_an_address", address=address)
    with needing_extra("cluster", Message("runtime.cluster_option")):
        import cryptography  # noqa: F401 (Dask imports it late)
        import distributed.versions  # noqa: F401
    from wenmai.runtime.dask_cluster import connect, local_cluster, quietly

    return quietly(local_cluster(local_workers) if address == LOCAL else connect(address))


class ExecutorBackend:
    """An executor cannot address a worker, so the job goes with the first batches, and then on request."""

    def __init__(self, executor: Executor, function: Callable[[Any], Any], size: int) -> None:
        self.size, self._submitted = size, 0
        self._job = packed(function, pickle.dumps)
        self._executor, self._answer = executor, partial(answer, versions(), uuid4().hex)
        self._pending: set[Future[Reply | None]] = set()

    def submit(self, batch: list[Any]) -> Callable[[], Iterable[Any]]:
        sent = packed(batch, pickle.dumps)
        future = self._executor.submit(self._answer, self._job if self._submitted < self.size else None, sent)
        self._submitted += 1
        self._pending.add(future)
        return partial(self._results, future, sent)

    def close(self) -> None:
        for future in self._pending:
            future.cancel()

    def _results(self, future: Future[Reply | None], sent: bytes) -> Iterator[Any]:
        self._pending.remove(future)
        while (reply := future.result()) is None:
            future = self._executor.submit(self._answer, self._job, sent)
        return results_in(reply)


class _ThreadJobs(threading.local):
    """Each thread has its own copy of a job, since a stemmer may not be shared."""

    def __init__(self) -> None:
        self.jobs: dict[str, Callable[[Any], Any]] = {}


_kept = _ThreadJobs()


def packed(value: object, dumps: Callable[[object], bytes]) -> bytes:
    try:
        return dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ClusterError("runtime.cannot_send", cause=error) from error


def answer(expected: dict[str, str], name: str, job: bytes | None, batch: bytes) -> Reply | None:
    """On a worker: a batch's reply, or None if the worker has yet to be sent the job."""
    if not expected.items() <= (own := versions()).items():
        return own
    if (function := _kept.jobs.pop(name, None)) is None:
        if job is None:
            return None
        for oldest in list(_kept.jobs)[: 1 - _JOBS_KEPT]:
            del _kept.jobs[oldest]
        function = pickle.loads(job)
    _kept.jobs[name] = function
    results = []
    try:
        for item in pickle.loads(batch):
            results.append(function(item))
    except Exception as error:
        # Returned, so that the caller can tell it from a fault of the cluster.
        error.add_note(f"On the worker:\n{traceback.format_exc()}")
        return pickle.dumps((results, error))
    return pickle.dumps((results, None))


def results_in(reply: Reply) -> Iterator[Any]:
    if not isinstance(reply, bytes):
        raise ClusterError("runtime.unfit_worker", cause=why_unfit(reply))
    results, error = pickle.loads(reply)
    yield from results
    if error:
        raise error


def why_unfit(reply: dict[str, str] | str) -> Message:
    if not isinstance(reply, dict):
        return Message("runtime.worker_lacks_wenmai", cause=reply)
    differences = [
        Message("runtime.other_version", name=name, found=reply.get(name), expected=expected)
        for name, expected in versions().items()
        if reply.get(name) != expected
    ]
    return Message("runtime.versions_differ", differences=differences)


def versions(packages: Iterable[str] | None = None) -> dict[str, str]:
    """Of the software that every worker must share with the caller."""
    python = "{}.{}".format(*sys.version_info)  # which fixes the Unicode tables
    packages = _DECISIVE if packages is None else packages
    return {"wenmai": __version__, "Python": python} | {name: _installed(name) for name in packages}


@cache
def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "missing"
