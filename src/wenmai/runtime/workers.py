"""Worker processes. All work that leaves this process for another on the same machine goes to a `Worker`.

A worker is a fork of this process or a fresh interpreter, and runs one call at a time. Neither kind runs the
user's script again, either kind may start workers of its own, and both end with their parent.

No library does all of this. `ProcessPoolExecutor` and loky cannot stop one call, and lose every worker when
one crashes. Pebble's time limits cannot be renewed, and its workers run the user's script again.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from io import FileIO
from queue import Empty, SimpleQueue
from threading import Event, Semaphore, Thread
from typing import Any, NoReturn, TypeAlias, TypeVar

from wenmai.core.errors import WenmaiError
from wenmai.runtime.pipes import (
    ClosedPipeError,
    Pieces,
    new_pipe,
    pickled,
    read_message,
    read_value,
    write_message,
)

Result = TypeVar("Result")
OnReport: TypeAlias = Callable[[float, object], object]

_TICK_SECONDS = 0.1
_START_SECONDS = 120
_PROGRAM = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    f"from {__name__} import _serve_standard_streams as serve; serve()"
)


class WorkerError(WenmaiError):
    """A worker could not finish a call."""


class CrashError(WorkerError):
    """The worker died during the call."""


class StallError(WorkerError):
    """The call went too long without progress."""


class CancelledError(Exception):
    """The call was cancelled, or its pool was closed."""


# ---- In the parent ----


class Worker:
    """One process. It calls `setup` before its first call.

    A fork starts at once, with all that this process has loaded, and its `setup` need not pickle. But it
    copies the locks that other threads hold, so a server must not ask for one.
    """

    def __init__(self, setup: Callable[[], object] | None = None, *, fork: bool = False) -> None:
        self._setup, self._is_fork = None if fork else setup, fork
        self._is_importing = False
        their_requests, self._requests = new_pipe()
        self._replies, their_replies = new_pipe()
        self._process: _Fork | subprocess.Popen[bytes] | None = None
        with their_requests, their_replies, _signals_held():
            _running.add(self)
            try:
                if fork:
                    self._process = _Fork(lambda: _serve(their_requests, their_replies, setup, is_fork=True))
                else:
                    # -P: a file in the working folder must not stand in for a module.
                    python = [sys.executable, "-P", f"-Xutf8={sys.flags.utf8_mode}", "-c", _PROGRAM]
                    command = [*python, *map(str, sys.path)]
                    self._process = subprocess.Popen(command, stdin=their_requests, stdout=their_replies)
            except BaseException:
                self._close_pipes()
                raise

    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self, function: Callable[..., object], *args: object) -> None:
        """Begin `function(*args)`, without waiting for its result."""
        self.send(pickled((function, args), self._is_fork))

    def send(self, request: Pieces) -> None:
        """As `start`, with the function and its arguments pickled already."""
        if self._setup:
            setup, self._setup = self._setup, None
            self.call(setup)
        try:
            write_message(self._requests, request)
        except OSError:
            raise CrashError("runtime.crashed") from None

    def begin_importing(self, modules: Sequence[str]) -> None:
        """Set up and import these, without waiting. If that fails, so will the call that needs them."""
        setup, self._setup, self._is_importing = self._setup, None, True
        self.start(_set_up_and_import, setup, modules)

    def call(self, function: Callable[..., Result], *args: object) -> Result:
        """`function(*args)`, however long it takes."""
        self.start(function, *args)
        result: Result = self.result()
        return result

    def result(self) -> Any:
        """Wait for the call that was started."""
        *_, outcome = self._read_replies()
        return _returned(*outcome)

    def watch(
        self,
        function: Callable[..., object],
        args: tuple[object, ...],
        seconds: float | None,
        check: Callable[[], None],
        on_report: OnReport | None,
    ) -> tuple[str, Any]:
        """A call's outcome. The worker is stopped if `seconds` pass without progress, or `check` raises."""
        replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()

        def listen() -> None:  # on a thread, as Windows cannot wait on a pipe with a timeout
            try:
                self.start(function, *args)
                for reply in self._read_replies():
                    replies.put(reply)
            except BaseException as error:
                replies.put(("broken", error))

        listener = Thread(target=listen, daemon=True)
        listener.start()
        silent = 0.0
        try:
            while seconds is None or silent < seconds:
                check()
                try:
                    kind, value = replies.get(timeout=_TICK_SECONDS)
                except Empty:
                    silent += _TICK_SECONDS  # counted, since a clock runs on during Ctrl-Z
                    continue
                silent = 0.0
                if kind == "broken":
                    raise value
                if kind == "allow":
                    seconds = seconds if value is None else value
                elif kind != "report":
                    listener.join()
                    return kind, value
                elif on_report:
                    on_report(*value)
            raise StallError("runtime.stalled", seconds=seconds)
        except BaseException:
            self.kill()
            listener.join()
            self.close()
            raise

    def kill(self) -> None:
        """A call that another thread is waiting for then raises `CrashError`."""
        if self._process and self in _running:  # in a fork, it is still the parent's
            self._process.kill()

    def close(self) -> None:
        """Only once no thread is waiting for a call."""
        if self._process and self in _running:
            self._process.kill()
            self._process.wait()
            self._close_pipes()

    def _read_replies(self) -> Iterator[tuple[str, Any]]:
        """A call's replies, as a kind and a value. The last is its outcome."""
        kind = ""
        while kind not in ("result", "error"):
            try:
                if self._is_importing:
                    self._is_importing = not read_message(self._replies)
                kind, value = read_value(self._replies)
            except ClosedPipeError:
                raise CrashError("runtime.crashed") from None
            yield kind, value

    def _close_pipes(self) -> None:
        _running.discard(self)
        self._requests.close()
        self._replies.close()


class WorkerPool:
    """Up to `size` fresh interpreters, for calls from any thread that may crash, hang or be cancelled.

    Each is started on demand and then kept, as loading dictionaries takes longer than most calls.
    `seconds` is the usual time limit of a call.
    """

    def __init__(self, size: int, seconds: float, setup: Callable[[], object] | None = None) -> None:
        self._seconds, self._setup = seconds, setup
        self._idle: list[Worker] = []
        self._places = Semaphore(size)
        self._closed = Event()

    def run(
        self,
        function: Callable[..., Result],
        *args: object,
        seconds: float | None = 0,
        cancelled: Event | None = None,
        on_report: OnReport | None = None,
    ) -> Result:
        """`function(*args)` in a worker, which is stopped once it has gone `seconds` without a `report`.

        With 0 the pool's usual limit holds, and with None there is none.
        """

        def check() -> None:
            if self._closed.is_set() or (cancelled and cancelled.is_set()):
                raise CancelledError

        while not self._places.acquire(timeout=_TICK_SECONDS if cancelled else None):
            check()
        try:
            check()
            worker = self._take()
            kind, value = worker.watch(
                function, args, self._seconds if seconds == 0 else seconds, check, on_report
            )
            self._idle.append(worker)
        finally:
            self._places.release()
        if kind == "error" and isinstance(value, MemoryError):
            raise CrashError("runtime.out_of_memory")
        result: Result = _returned(kind, value)
        return result

    def start_early(self, modules: Sequence[str]) -> None:
        """Have a worker import these while this process does something else. Only before any call."""
        if not self._idle:
            with suppress(OSError, CrashError):  # the first call will try again, and report it
                self._idle.append(worker := Worker(self._setup))
                worker.begin_importing(modules)

    def close(self) -> None:
        self._closed.set()
        while worker := self._take_idle():
            worker.close()

    def _take(self) -> Worker:
        while (worker := self._take_idle()) and not worker.is_alive():
            worker.close()
        return worker or Worker(self._setup)

    def _take_idle(self) -> Worker | None:
        with suppress(IndexError):  # another thread may take the last one at any moment
            return self._idle.pop()
        return None


def call_isolated(function: Callable[..., Result], *args: object) -> Result:
    """`function(*args)` in this process's helper, so that a crash or a hang costs only the call.

    The function sets its own time limits, with `allow`.
    """
    return _helper.run(function, *args)


def start_helper(*modules: str) -> None:
    """So that the first `call_isolated` need not wait for it to start, and to import these."""
    _helper.start_early(modules)


class _Fork:
    """A forked process, with the methods of `subprocess.Popen` that a `Worker` uses."""

    def __init__(self, serve: Callable[[], object]) -> None:
        _flush_output()  # or both processes would write it
        self._pid, self._has_ended = -1, False
        if sys.platform != "win32":
            self._pid = os.fork()
        if not self._pid:
            try:
                serve()
            finally:
                os._exit(1)

    def poll(self) -> int | None:
        if sys.platform != "win32":
            self.wait(os.WNOHANG)
        return 0 if self._has_ended else None

    def kill(self) -> None:
        if sys.platform != "win32" and self.poll() is None:
            os.kill(self._pid, signal.SIGKILL)

    def wait(self, options: int = 0) -> None:
        try:
            self._has_ended = self._has_ended or os.waitpid(self._pid, options)[0] != 0
        except ChildProcessError:  # the program ignores SIGCHLD, or has waited for it itself
            self._has_ended = True


@contextmanager
def _signals_held() -> Iterator[None]:
    """While a worker starts, so that Ctrl-C cannot reach it before it has chosen to ignore that."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _returned(kind: str, value: Any) -> Any:
    if kind == "error":
        raise value
    return value


# ---- In the worker ----


def report(share: float, stage: object = None) -> None:
    """Tell the caller how much of the call is done, from 0 to 1, and in which stage. This renews its time."""
    if _to_parent:
        write_message(_to_parent, [pickle.dumps(("report", (share, stage)))])


def allow(seconds: float) -> None:
    """The call is stopped unless it returns, or calls this again, within `seconds`."""
    if _to_parent:
        write_message(_to_parent, [pickle.dumps(("allow", seconds))])


def renew() -> None:
    """The call has made progress, so its time starts again."""
    if _to_parent:
        write_message(_to_parent, [pickle.dumps(("allow", None))])


def cap_memory(size: int) -> None:
    """Fail rather than take more than `size` bytes. Only Linux enforces such a cap."""
    if _to_parent and sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or size < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def on_orphaned(clean_up: Callable[[], object]) -> None:
    """`clean_up` runs if the parent is killed, just before this worker ends."""
    _when_orphaned.append(clean_up)


def lower_priority() -> None:
    if sys.platform != "win32":
        os.nice(5)


def silence() -> None:
    """Discard what this process prints, native code included."""
    _discard(1, 2)


def _set_up_and_import(setup: Callable[[], object] | None, modules: Sequence[str]) -> None:
    if setup:
        setup()
    for module in modules:
        import_module(module)


def _set_up_helper() -> None:
    silence()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread's buffer counts against the memory cap
    gc.set_threshold(50_000)  # at the usual 700, it walks a document's parts many times and finds nothing
    bytes(16 << 20)  # once glibc has freed so large a block, it keeps smaller ones, which spares page faults


def _discard(*descriptors: int) -> None:
    with FileIO(os.devnull, "r+") as nowhere:
        for descriptor in descriptors:
            os.dup2(nowhere.fileno(), descriptor)


def _serve_standard_streams() -> NoReturn:
    # They are moved out of other code's reach. What it prints is no reply, and on Windows NumPy cannot load
    # while a thread waits on standard input.
    requests, replies = FileIO(os.dup(0), "r"), FileIO(os.dup(1), "w")
    _discard(0, 1)
    if sys.stderr:
        os.dup2(2, 1)
    _serve(requests, replies, None, is_fork=False)


def _serve(
    requests: FileIO, replies: FileIO, setup: Callable[[], object] | None, *, is_fork: bool
) -> NoReturn:
    global _to_parent
    _to_parent = replies
    _leave_signals_to_parent()
    waiting: SimpleQueue[bytearray] = SimpleQueue()
    Thread(target=_receive, args=(requests, waiting), daemon=True).start()
    if setup:
        setup()
    while True:
        try:
            write_message(replies, _answer(waiting.get(), is_fork))
        except OSError:
            _end_as_orphan()


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGHUP):
            if callable(signal.getsignal(number)):  # a fork inherits the parent's handlers
                signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))


def _receive(requests: FileIO, waiting: SimpleQueue[bytearray]) -> None:
    """The pipe closes when the parent ends, however it ends, and the worker then follows."""
    try:
        while True:
            waiting.put(read_message(requests))
    finally:
        _end_as_orphan()


def _end_as_orphan() -> NoReturn:
    try:
        for clean_up in _when_orphaned:
            clean_up()
    finally:
        os._exit(0)


def _answer(request: bytearray, is_fork: bool) -> Pieces:
    try:
        function, args = pickle.loads(request)
        del request  # it may be a large file
        return pickled(("result", function(*args)), is_fork)
    except Exception as error:
        details = traceback.format_exc()
        if not isinstance(error, WenmaiError):
            error.add_note(f"In the worker:\n{details}")
        try:
            pickle.loads(b"".join(reply := pickled(("error", error), is_fork)))
        except Exception:  # not every library's errors survive pickling
            reply = [pickle.dumps(("error", RuntimeError(details)))]
        return reply
    finally:
        _flush_output()  # a worker is ended without warning


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, ValueError, OSError):
            stream.flush()


# ---- This process's own ----

_running: set[Worker] = set()
_inherited: list[Worker] = []  # kept, as a Popen warns if it is dropped while its process runs
_helper = WorkerPool(1, _START_SECONDS, _set_up_helper)
_to_parent: FileIO | None = None
_when_orphaned: list[Callable[[], object]] = []


@atexit.register
def _close_all() -> None:
    for worker in list(_running):
        worker.close()


def _forget_workers() -> None:
    """In any fork of this process. Its copies of the pipes would hide the end of whoever owns them."""
    global _helper, _to_parent
    _inherited.extend(_running)
    for worker in _inherited:
        worker._close_pipes()
    if _to_parent:
        _to_parent.close()
    _when_orphaned.clear()
    _helper, _to_parent = WorkerPool(1, _START_SECONDS, _set_up_helper), None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_workers)
