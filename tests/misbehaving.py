"""Calls for the web page's workers, which import them by name."""

import os
import sys
import time
from pathlib import Path

import wenmai
from wenmai.library import batches
from wenmai.reading.sources import Source
from wenmai.runtime import workers
from wenmai.web import uploads
from wenmai.web.jobs import Feedback
from wenmai.web.pages.library import importing

_read_through, _index = uploads._read_through, importing._index
_read = Source.read
HANGS_AT = 0.5  # of its progress


def wait_forever():
    workers.report(HANGS_AT, "job.reading")
    time.sleep(600)


def _misbehave(file):
    if file.name.startswith("crash"):
        os._exit(1)
    if file.name.startswith("hang"):
        wait_forever()


def _read_member(source):
    if "/crash" in source.name:
        os._exit(1)
    return _read(source)


def read_through(file, *rest):
    Source.read = _read_member
    _misbehave(file)
    return _read_through(file, *rest)


def index(files, *rest):
    Source.read = _read_member
    for file in files:
        if not file.failures:
            _misbehave(file)
    return _index(files, *rest)


def _index_one_commit(files, folder, stop):
    batches.SEGMENT_WEIGHT, batches.GROWTH = 1000, 1
    library = wenmai.Library(folder)
    library.index(files, on_progress=lambda _: len(library) and stop())


def index_and_crash(files, folder, _):
    _index_one_commit(files, folder, lambda: os._exit(1))


def index_and_hang(files, folder, _):
    _index_one_commit(files, folder, wait_forever)


def install(monkeypatch):
    """An import now crashes on a file or member named crash…, and hangs on a file named hang…."""
    monkeypatch.setattr(uploads, "_read_through", read_through)
    monkeypatch.setattr(importing, "_index", index)


class CrashingJob:
    """A job in whose workers opening the second upload ends the process."""

    def __init__(self, job):
        self._job = job

    def run(self, function, *args, **options):
        return self._job.run(_with_crashing_reader, function, *args, **options)


def _with_crashing_reader(function, *args):
    sys.addaudithook(_crash_on_second_upload)
    return function(*args)


def _crash_on_second_upload(event, args):
    if event == "open" and isinstance(args[0], str) and "wenmai-" in args[0] and Path(args[0]).name == "1":
        os._exit(1)


def summaries(uploads):
    feedback = Feedback()
    found = wenmai.summarize_each(wenmai.read(uploads[0]), 1, **feedback.callbacks())
    return [summary.id for summary in found], feedback
