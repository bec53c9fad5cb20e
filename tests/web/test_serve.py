import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from wenmai import Library
from wenmai.cli import main
from wenmai.library.schema import current_format
from wenmai.web.server import listen

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP, modes and a shell")


@contextmanager
def served(library, *options, port=0, before=(), **variables):
    """The process, and the address that it printed."""
    command = [*before, sys.executable, "-m", "wenmai", "serve", library, "--port", str(port), *options]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    environment = os.environ | variables
    with subprocess.Popen(command, **streams, text=True, env=environment, start_new_session=True) as server:
        try:
            yield server, next(line for line in server.stderr if "http://" in line).split()[-1]
        finally:
            server.terminate()
            server.wait(60)


def new_client():
    return httpx.Client(trust_env=False, timeout=60, follow_redirects=True)


def soon(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.mark.parametrize("variables", [{}, {"WENMAI_TOKEN": ""}])
def test_serve_makes_the_library_and_a_token_and_stops_quietly(tmp_path, variables):
    with served(tmp_path / "new", "--no-browser", **variables) as (server, address), new_client() as client:
        root, token = address.split("?token=")
        assert root.startswith("http://127.0.0.1:")
        assert len(token) >= 32
        assert client.get(f"{root}api/documents?token=").status_code == 401
        signed = {"Authorization": f"Bearer {token}"}
        assert client.get(f"{root}api/documents", headers=signed).json()["held"] == 0
        server.terminate()
        assert server.stderr.read() == "Press Ctrl-C to stop.\n"


def test_a_chosen_token_is_used_and_not_printed(tmp_path):
    with (
        served(tmp_path / "new", "--no-browser", WENMAI_TOKEN="a+b&c") as (_, address),
        new_client() as client,
    ):
        assert urlsplit(address).query == ""
        assert client.get(address, headers={"Authorization": "Bearer a+b&c"}).status_code == 200
    result = CliRunner().invoke(main, ["serve", str(tmp_path / "other")], env={"WENMAI_TOKEN": "令牌"})
    assert (result.exit_code, "only ASCII" in result.stderr) == (2, True)


@posix_only
def test_the_browser_opens_signed_in_and_stays_so_beside_another_server_and_after_a_restart(
    browser, tmp_path
):
    opener, arguments = tmp_path / "browser", tmp_path / "arguments"
    opener.write_text(f'#!/bin/sh\necho "$@" > "{arguments}"\n')
    opener.chmod(0o700)
    page = browser.new_page(locale="en-GB")
    empty = page.get_by_text("The library is empty")
    with served(tmp_path / "one", BROWSER=str(opener)) as (_, address):
        root, token = address.split("?token=")
        given = soon(lambda: arguments.exists() and arguments.read_text().strip())
        file = Path(url2pathname(urlsplit(given).path))
        assert token not in given
        assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
        page.goto(given, wait_until="commit")
        expect(empty).to_be_visible()
        assert page.url == root
        with served(tmp_path / "two", "--no-browser") as (_, other):
            assert page.goto(other.partition("?")[0]).status == 401
            assert page.goto(other).status == page.goto(root).status == 200
    assert not file.parent.exists()
    with served(tmp_path / "one", "--no-browser", port=urlsplit(root).port) as (_, again):
        assert again != address
        page.reload()
        expect(empty).to_be_visible()
    page.close()


@posix_only
@pytest.mark.parametrize(("name", "status"), [("SIGHUP", 129), ("SIGTERM", 143)])
def test_uploads_are_private_and_gone_once_the_server_is_stopped(tmp_path, name, status):
    (temporary := tmp_path / "temporary").mkdir()
    table = "".join(f'{{"text": "Herons nest in reed bed {n}."}}\n' for n in range(300_000))
    with served(tmp_path / "new", "--no-browser", TMPDIR=str(temporary)) as (server, address):
        with new_client() as client:
            client.post(client.get(address).url.join("/api/documents"), files={"files": ("t.jsonl", table)})
        soon(lambda: list((tmp_path / "new").glob("*.segment")))  # so the upload is being stored
        assert sorted(stat.S_IMODE(path.stat().st_mode) for path in temporary.rglob("*")) == [0o600, 0o700]
        os.killpg(server.pid, getattr(signal, name))  # a terminal signals the workers too
        assert server.wait(60) == status
        assert "Traceback" not in server.stderr.read()
    assert not list(temporary.iterdir())


@posix_only
def test_under_nohup_the_server_outlives_its_terminal(tmp_path):
    with (
        served(tmp_path / "new", "--no-browser", before=["nohup"]) as (server, address),
        new_client() as client,
    ):
        client.get(address)
        os.killpg(server.pid, signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(1.5)
        assert client.get(address).status_code == 200


def test_a_taken_port_or_an_occupied_folder_is_a_wrong_call(tmp_path):
    with listen("127.0.0.1", 0) as taken:
        result = CliRunner().invoke(
            main, ["serve", str(tmp_path / "new"), "--port", str(taken.getsockname()[1])]
        )
    assert (result.exit_code, "is in use" in result.stderr, (tmp_path / "new").exists()) == (2, True, False)
    (tmp_path / "a.txt").write_text("a")
    result = CliRunner().invoke(main, ["serve", str(tmp_path), "--port", "0"])
    assert (result.exit_code, "holds other files" in result.stderr) == (2, True)


def test_an_older_library_is_upgraded_as_the_server_starts(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "library/frozen/format-1", tmp_path / "library")
    with served(folder, "--no-browser"):
        info = Library(folder).info()
    assert (info.format, "papers" in info.versions) == (current_format(), True)
