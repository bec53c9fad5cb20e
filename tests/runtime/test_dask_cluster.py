"""Jobs on a real scheduler and two workers, which cannot open the input."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import dask
import faulty_pdf
import psutil
import pytest
from click.testing import CliRunner
from dask_processes import Processes, changed_on, forbid, until
from distributed import Client, Security
from distributed.comm.core import connect
from reading.pdf.pdf_writer import Sheet, write_pdf
from samples import EXAMPLES, MARSH, random_sentences

import wenmai
from wenmai import ClusterError
from wenmai.cli import main
from wenmai.core import limits
from wenmai.runtime import dask_cluster, parallel
from wenmai.runtime.dask_cluster import local_cluster, start
from wenmai.vectors.neighbours import strategy


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    inputs = tmp_path_factory.mktemp("inputs").resolve()
    shutil.copytree(EXAMPLES, inputs, dirs_exist_ok=True)
    with Processes(tmp_path_factory.mktemp("workers")) as processes:
        _, address = processes.scheduler()
        workers = [processes.worker(address) for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            client.run(forbid, str(inputs))
            yield SimpleNamespace(address=address, client=client, workers=workers, inputs=inputs)


@pytest.fixture
def cluster(shared_cluster, monkeypatch):
    monkeypatch.chdir(shared_cluster.inputs)
    monkeypatch.setattr(parallel, "BATCH_WEIGHT", 2_000)
    monkeypatch.setattr(strategy, "TILE_QUERIES", 3)
    monkeypatch.setattr(strategy, "TILE_TARGETS", 4)
    return shared_cluster


def run(*args, input=None):
    result = CliRunner().invoke(main, list(map(str, args)), input=input, catch_exceptions=False)
    return result.exit_code, result.stdout_bytes, result.stderr


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def one_by_one(function, items, jobs):
    return parallel.map_in_order(function, items, jobs=jobs, weight=lambda _: parallel.BATCH_WEIGHT)


@pytest.mark.parametrize(
    "command",
    [
        "summarize en zh",
        "summarize en --together",
        "keywords en zh",
        "keywords en zh --method tfidf",
        "similar en zh papers -n 2",
        "similar en zh --all --measure jaccard",
        "similar en --against en --against zh --classic --measure bm25",
        "check theses/new --against theses/archive",
        "impact papers",
        "impact papers --method kl",
    ],
)
def test_commands_give_the_local_bytes(cluster, command):
    args = [*command.split(), "--format", "jsonl"]
    local, before = run(*args, "--jobs", 1), tasks_done(cluster.client)
    assert local[0] == 0
    assert local[1]
    assert run(*args, "--cluster", cluster.address) == local
    assert tasks_done(cluster.client) > before


def test_a_library_has_the_local_segments_and_can_be_an_input(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("wenmai.library.batches.SEGMENT_WEIGHT", 3_000)
    monkeypatch.setattr("wenmai.library.batches.BATCH_WEIGHT", parallel.BATCH_WEIGHT)
    here, there, remote = tmp_path / "here", tmp_path / "there", ["--cluster", cluster.address]
    local, before = run("index", here, "en", "zh", "papers", "--jobs", 1), tasks_done(cluster.client)
    assert run("index", there, "en", "zh", "papers", *remote) == local
    assert tasks_done(cluster.client) > before + 2

    def segments(folder):
        files = (file for file in folder.rglob("*") if file.is_file() and "sqlite" not in file.name)
        return sorted(filter(None, map(Path.read_bytes, files)))

    assert segments(there) == segments(here) != []
    for command in ("impact", "similar", "summarize"):
        assert run(command, there, *remote) == run(command, here, "--jobs", 1)


def test_a_library_has_the_local_vectors(cluster, tmp_path, tiny_model):
    def vectors(name, *options):
        assert run("index", tmp_path / name, "en", "zh", "--model", tiny_model, *options)[0] == 0
        with wenmai.Library(tmp_path / name)._reading() as catalog:
            return catalog.column("SELECT packed FROM vectors ORDER BY number")

    local, before = vectors("here", "--jobs", 1), tasks_done(cluster.client)
    assert vectors("there", "--cluster", cluster.address) == local != []
    assert tasks_done(cluster.client) > before + 1


def test_pipes_and_bad_files_fare_as_they_do_locally(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 50_000)
    (tmp_path / "large.txt").write_text("The river rose. " * 4_000)
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    args = ["summarize", tmp_path, "missing.txt", "-"]
    status, output, messages = local = run(*args, "--jobs", 1, input=MARSH)
    assert (status, len(messages.splitlines())) == (1, 3)
    assert output
    assert run(*args, "--cluster", cluster.address, input=MARSH) == local


def test_a_pdf_that_crashes_costs_only_itself(cluster, tmp_path_factory):
    folder, errors = tmp_path_factory.mktemp("pdfs"), []
    for name in ("a", "crash", "d"):
        (folder / f"{name}.pdf").write_bytes(write_pdf(Sheet().put(50, 300, "The river rose in the night.")))
    workers = cluster.client.run(os.getpid)
    with changed_on(cluster.client, None, "wenmai.reading.pdf", "_parse", faulty_pdf.parse):
        read = list(wenmai.read(folder, jobs=cluster.client, on_error=errors.append))
    assert [Path(document.id).stem for document in read] == ["a", "d"]
    assert [error.cause[:10] for error in errors] == ["it crashed"]
    assert cluster.client.run(os.getpid) == workers


def test_both_workers_work_and_the_job_is_sent_once(cluster, monkeypatch):
    sent, submit, table = [], cluster.client.submit, bytes(1_000_000)

    def counting(function, *args, **options):
        sent.extend(len(arg) for arg in args if isinstance(arg, bytes))
        return submit(function, *args, **options)

    monkeypatch.setattr(cluster.client, "submit", counting)
    found = set(one_by_one(lambda place: os.getpid() + table[place], range(30), cluster.client))
    assert found == {worker.pid for worker in cluster.workers}
    assert len(table) < sum(sent) < 1.1 * len(table)


def test_input_is_taken_only_as_results_are_and_nothing_stays_on_the_scheduler(cluster):
    items = iter(range(1_000))
    results = one_by_one(abs, items, cluster.client)
    assert next(results) == 0
    assert next(items) < 10
    results.close()
    until(lambda: not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))


def test_an_error_of_the_job_is_not_blamed_on_the_cluster(cluster):
    with pytest.raises(FileNotFoundError):
        list(one_by_one(os.stat, ["missing"], cluster.client))


@pytest.mark.parametrize(
    ("module", "name", "value", "said"),
    [
        (
            "wenmai.runtime.cluster",
            "__version__",
            "0.0.1",
            f"wenmai 0.0.1 instead of {wenmai.__version__}",
        ),
        ("wenmai.runtime.cluster", "_DECISIVE", (), "rjieba None instead of"),
    ],
)
def test_one_worker_with_other_versions_stops_the_job(cluster, module, name, value, said):
    worker = max(cluster.client.nthreads())
    with changed_on(cluster.client, worker, module, name, value):
        status, output, message = run("keywords", "en", "--cluster", cluster.address)
    assert (status, output) == (1, b"")
    assert message.startswith(f"wenmai: the worker at {worker} cannot be used")
    assert said in message


# This leaves the shared cluster a worker short, so it is the last to use it.
def test_a_worker_killed_mid_job_changes_nothing(cluster):
    texts = [". ".join(map(" ".join, random_sentences(seed, 20))) for seed in range(60)]

    def killing():
        for number, text in enumerate(texts):
            if number == 30:
                cluster.workers[0].kill()
            yield text

    assert list(wenmai.similar(killing(), jobs=cluster.client)) == list(wenmai.similar(texts))
    assert len(cluster.client.nthreads()) == 1


def test_losing_every_worker_or_the_scheduler_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(dask_cluster, "WAIT_SECONDS", 0.1)
    with Processes(tmp_path) as processes:
        scheduler, address = processes.scheduler()
        status, _, message = run("summarize", EXAMPLES, "--cluster", address)
        assert status == 1
        assert message.endswith(f"start some with: dask worker {address}\n")
        processes.worker(address)
        with Client(address, set_as_default=False, timeout=5) as client:
            client.wait_for_workers(1, timeout=120)
            with pytest.raises(ClusterError, match="no workers"):
                list(one_by_one(os._exit, [1], client))
            scheduler.kill()
            scheduler.wait()
            with pytest.raises(ClusterError, match="scheduler was lost"):
                list(one_by_one(abs, [1], client))


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(dask_cluster, "WAIT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        status, _, message = run("summarize", EXAMPLES, "--cluster", address)
        assert (status, message.count("\n")) == (1, 1)
        assert f"no Dask scheduler could be reached at {address}" in message
        assert "needs certificates" in run("summarize", EXAMPLES, "--cluster", f"tls://{address}")[2]
        with dask.config.set(
            {f"distributed.comm.tls.{key}": "gone.pem" for key in ("ca-file", "client.cert")}
        ):
            assert "gone.pem, which is not" in run("summarize", EXAMPLES, "--cluster", f"tls://{address}")[2]


@pytest.mark.parametrize("address", ["", "locale", "127.0.0.1:99999", "http://127.0.0.1:1"])
def test_what_is_no_address_is_a_wrong_call(address):
    status, _, message = run("summarize", EXAMPLES, "--cluster", address)
    assert status == 2
    assert "--cluster takes local" in message


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed.versions", None)
    status, _, message = run("summarize", EXAMPLES, "--cluster", "local")
    assert status == 1
    assert "needs the cluster extra" in message


def test_ctrl_c_while_a_client_starts_lets_it_finish_and_closes_it():
    closed, interrupted = [], threading.Event()

    def interrupt(*_):
        interrupted.set()
        raise KeyboardInterrupt

    def make():
        main_thread = threading.main_thread().ident
        until(
            lambda: any(
                f.name == "result" for f in traceback.extract_stack(sys._current_frames()[main_thread])
            )
        )
        signal.pthread_kill(main_thread, signal.SIGINT)
        interrupted.wait()
        return SimpleNamespace(close=lambda: closed.append(True))

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt), ExitStack() as stack:
            start(stack, make)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert closed == [True]


def test_a_local_cluster_keeps_to_loopback_and_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "wenmai", "keywords", "-", "--cluster", "local", "--jobs", "2"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with psutil.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as process:
        # It copies its input, which has yet to come, into a second folder once the cluster is up.
        until(lambda: len(list(tmp_path.glob("wenmai-*"))) == 2 or process.poll() is not None)
        workers = process.children(recursive=True)
        for each in (process, *workers):
            sockets = each.net_connections("inet")
            assert {found.laddr.ip for found in sockets} == {"127.0.0.1"}
            assert [found.status for found in sockets].count(psutil.CONN_LISTEN) == 1
        output, messages = process.communicate(MARSH.encode())
    assert (process.returncode, output, messages.decode()) == run("keywords", "-", input=MARSH)
    assert [worker.is_running() for worker in workers] == [False, False]
    assert list(tmp_path.iterdir()) == []


def test_a_local_cluster_lets_in_only_its_own_key():
    async def ask(address, security):
        comm = await connect(address, timeout=2, **security.get_connection_args("client"))
        await comm.close()

    with local_cluster(1) as client:
        for address in (client.scheduler.address, *client.nthreads()):
            asyncio.run(ask(address, client.security))
            # A stranger need not check whom it reaches, so only the cluster can refuse.
            stranger = Security.temporary()
            stranger.tls_ca_file = client.security.tls_ca_file
            with pytest.raises(OSError, match=r"(?i)closed|handshake|TLS|SSL"):
                asyncio.run(ask(address, stranger))
