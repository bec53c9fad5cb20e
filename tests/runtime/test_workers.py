import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import faulty_pdf
import pytest
from reading.pdf.pdf_writer import Sheet, write_pdf

import wenmai
from wenmai.core.errors import check_count
from wenmai.runtime import parallel
from wenmai.runtime.workers import CrashError, StallError, WorkerPool, call_isolated, lower_priority, report

PDF = write_pdf(Sheet().put(50, 300, "The river rose in the night and fell by noon."))
# The command with the faulty parser, a worker for each file, and no main guard.
COMMAND = """
import faulty_pdf, wenmai.cli, wenmai.runtime.parallel, wenmai.reading.pdf
wenmai.reading.pdf._parse = faulty_pdf.parse
wenmai.runtime.parallel.SECONDS_BEFORE_WORKERS = wenmai.runtime.parallel.BATCH_WEIGHT = 0
wenmai.cli.main()
"""
linux_only = pytest.mark.skipif(
    multiprocessing.get_all_start_methods()[0] != "fork",
    reason="uses /proc, and forked workers",
)


def pdfs(folder, *names):
    for name in names:
        (folder / f"{name}.pdf").write_bytes(PDF)
    return [folder / f"{name}.pdf" for name in names]


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=linux_only)])
def test_a_pdf_that_crashes_or_hangs_costs_only_itself(tmp_path_factory, monkeypatch, jobs):
    monkeypatch.setattr("wenmai.reading.pdf._parse", faulty_pdf.parse)
    monkeypatch.setattr(parallel, "SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr(parallel, "BATCH_WEIGHT", 0)
    monkeypatch.chdir(tmp_path_factory.mktemp("pdfs"))
    errors = []
    read = wenmai.read(*pdfs(Path(), "a", "crash", "b", "hang", "c"), on_error=errors.append, jobs=jobs)
    assert [document.id for document in read] == ["a.pdf", "b.pdf", "c.pdf"]
    crash, hang = map(str, errors)
    assert crash.startswith("crash.pdf: it crashed")
    assert hang.startswith("hang.pdf: one of its pages took longer than the limit")


@linux_only
def test_a_pdf_may_not_take_all_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("wenmai.reading.pdf._parse", faulty_pdf.parse)
    with pytest.raises(wenmai.ReadError, match="limit of 4 GiB"):
        list(wenmai.read(*pdfs(tmp_path, "swell")))


def test_the_helper_is_kept_and_passes_errors_on():
    helper = call_isolated(os.getpid)
    with pytest.raises(ValueError, match="seven"):
        call_isolated(int, "seven")
    assert call_isolated(os.getpid) == helper != os.getpid()


def test_a_script_needs_no_main_guard_and_the_working_folder_holds_no_modules(tmp_path):
    pdfs(tmp_path, "a")
    (tmp_path / "signal.py").write_text("raise SystemExit")
    script = tmp_path / "scripts" / "script.py"
    script.parent.mkdir()
    script.write_text("import wenmai\nprint('once', next(wenmai.read('a.pdf')).text[:9])")
    ran = subprocess.run([sys.executable, "-X", "dev", script], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("once The river\n", "")


def test_a_worker_is_kept_until_it_crashes_or_hangs():
    with closing(WorkerPool(2, 120)) as pool:
        first = pool.run(os.getpid)
        with pytest.raises(wenmai.UsageError, match="n= must be"):
            pool.run(check_count, "n", 0)
        assert pool.run(os.getpid) == first != os.getpid()
        with pytest.raises(CrashError, match="crashed"):
            pool.run(os._exit, 1)
        with pytest.raises(StallError, match="stopped after"):
            pool.run(time.sleep, 600, seconds=0.2)
        assert pool.run(os.getpid) != first


def test_progress_renews_the_time_limit():
    def slowly():
        for step in range(30):
            report(step / 30)
            time.sleep(0.05)

    shares = []
    with closing(WorkerPool(1, 120)) as pool:
        pool.run(lambda: None)  # starting is not part of the limit below
        pool.run(slowly, seconds=1, on_report=lambda share, _: shares.append(share))
    assert len(shares) == 30


@linux_only
def test_a_pool_s_workers_may_have_low_priority():
    with closing(WorkerPool(1, 120, lower_priority)) as pool:
        assert pool.run(os.nice, 0) == min(19, os.nice(0) + 5)


def test_an_error_that_does_not_pickle_still_arrives():
    def fail():
        raise ValueError("with a file", sys.stdin)

    with pytest.raises(RuntimeError, match="with a file"):
        call_isolated(fail)


UNGUARDED = """
import multiprocessing, os, sys
from dataclasses import dataclass
from wenmai.runtime import parallel

@dataclass
class Square:
    value: int
    process: int

def square(number):
    return Square(number * number, os.getpid())

print("once")
multiprocessing.set_start_method(sys.argv[1])
parallel.SECONDS_BEFORE_WORKERS = parallel.BATCH_WEIGHT = 0
found = list(parallel.map_in_order(square, range(5), jobs=2, weight=abs))
print([one.value for one in found], isinstance(found[-1], Square), found[-1].process != os.getpid())
unfinished = parallel.map_in_order(square, range(50), jobs=2, weight=abs)
next(unfinished), next(unfinished)
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_script_without_a_main_guard_may_send_its_own_functions_to_workers(tmp_path, method):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    ran = subprocess.run([sys.executable, "-X", "dev", script, method], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("once\n[0, 1, 4, 9, 16] True True\n", "")


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.02)
    return False


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


def start(folder, *args):
    return subprocess.Popen(
        [sys.executable, "-c", COMMAND, *args],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    )


@linux_only
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("name", "status"), [("SIGINT", 130), ("SIGHUP", 129), ("SIGTERM", 143), ("SIGKILL", -9)]
)
def test_a_signal_ends_the_command_quietly_with_all_its_processes(tmp_path, jobs, name, status):
    files = [path.name for path in pdfs(tmp_path, "a", "hang-long-1", "hang-long-2")]
    with start(tmp_path, "text", *files, "--jobs", str(jobs), "-o", "out.txt") as command:

        def started():
            return [pid for path in tmp_path.glob("*.started") for pid in path.read_text().split()]

        assert eventually(lambda: len(started()) == 2 * jobs)
        # A terminal sends Ctrl-C and SIGHUP to the whole group.
        (os.killpg if name in ("SIGINT", "SIGHUP") else os.kill)(command.pid, signal.Signals[name])
        assert eventually(lambda: all(map(has_ended, started())))
        assert command.communicate() == (b"", b"")
    assert command.returncode == status
    assert not (tmp_path / "out.txt").exists()
    assert name == "SIGKILL" or not list(tmp_path.glob(".*.part"))


@linux_only
def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    (tmp_path / "lines.txt").write_text("The river rose in the night and fell by noon.\n" * 50_000)
    with start(tmp_path, "text", "lines.txt", "--lines", "--jobs", "2") as command:
        command.stdout.read(20_000)
        children = Path(f"/proc/{command.pid}/task/{command.pid}/children").read_text().split()
        command.stdout.close()
        assert (command.wait(), command.stderr.read()) == (141, b"")
    assert len(children) == 2
    assert all(map(has_ended, children))


@pytest.mark.parametrize("module", ["colorsys", "no_such_module"])
def test_a_worker_that_was_started_early_answers_each_call_in_turn(module):
    pool = WorkerPool(1, 30)
    pool.start_early([module])
    try:
        assert [pool.run(abs, -number) for number in range(3)] == [0, 1, 2]
        assert pool.run(eval, f"{module!r} in __import__('sys').modules") == (module == "colorsys")
    finally:
        pool.close()
