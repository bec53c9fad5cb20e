import os
from itertools import count, islice

import pytest

from wenmai import UsageError, WenmaiError
from wenmai.runtime import parallel


def with_process(item):
    return item, os.getpid()


def refuse_seven(item):
    if item == 7:
        raise UsageError("seven")
    return item


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(parallel, "SECONDS_BEFORE_WORKERS", 0)


def run(function, items, jobs=2):
    return parallel.map_in_order(function, items, jobs=jobs, weight=lambda _: parallel.BATCH_WEIGHT // 3)


@pytest.mark.usefixtures("at_once")
def test_workers_keep_the_order():
    items, processes = zip(*run(with_process, range(100)), strict=True)
    assert items == tuple(range(100))
    assert processes[-1] != os.getpid()


@pytest.mark.usefixtures("at_once")
def test_one_job_starts_no_worker():
    assert {process for _, process in run(with_process, range(100), jobs=1)} == {os.getpid()}


@pytest.mark.usefixtures("at_once")
def test_input_is_read_only_a_little_ahead():
    endless = count()
    results = run(with_process, endless)
    assert len(list(islice(results, 10))) == 10
    results.close()
    assert next(endless) < 40


@pytest.mark.usefixtures("at_once")
def test_a_worker_s_error_reaches_the_caller():
    with pytest.raises(UsageError, match="seven"):
        list(run(refuse_seven, range(50)))


def test_jobs_must_be_positive():
    with pytest.raises(UsageError, match="jobs"):
        list(run(abs, [1], jobs=0))


@pytest.mark.usefixtures("at_once")
def test_a_lost_worker_is_one_clear_error():
    parent = os.getpid()
    with pytest.raises(WenmaiError) as raised:
        list(run(lambda _: os.getpid() == parent or os._exit(1), range(50)))
    assert raised.value.code == "runtime.lost_worker"


@pytest.mark.parametrize("jobs", [1, 2])
def test_work_done_meanwhile_is_done_here_if_its_fork_dies(jobs):
    here = os.getpid()
    with parallel.meanwhile(os.getpid, jobs) as result:
        assert result() == result()
        assert (result() != here) == parallel.has_forks(jobs)
    with parallel.meanwhile(lambda: os.getpid() == here or os._exit(1), jobs) as result:
        assert result() is True
