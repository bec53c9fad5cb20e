"""`client` calls the application in this process, and `page` drives it in a browser. Both use `library`."""

import threading
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright
from web.browsers import launch

from wenmai import Library
from wenmai.web.app import create_app
from wenmai.web.server import listen, new_server

PATIENCE_MILLISECONDS = 60_000


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """No test reads or writes the developer's token or key."""
    monkeypatch.delenv("WENMAI_TOKEN", raising=False)
    for name in ("XDG_STATE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def library(tmp_path):
    made = Library(tmp_path / "library")
    made.create()
    return made


@pytest.fixture
def app(library):
    return create_app(library)


@pytest.fixture
def client(app):
    signed = {"Authorization": f"Bearer {app.state.access.token}"}
    with TestClient(app, base_url="http://127.0.0.1", headers=signed) as opened:
        yield opened


@pytest.fixture
def finish(app, client):
    """Waits for the job that a response started, and gives its last status."""

    def wait(response):
        assert response.is_success, response.text
        id = response.json()["id"]
        app.state.services.jobs.get(id).future.result(120)
        return client.get(f"/api/jobs/{id}").json()

    return wait


@contextmanager
def serving(app, port=0):
    """The port of a real server, on loopback."""
    server = new_server(app)
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        port = listener.getsockname()[1]
        thread.start()
        try:
            yield port
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def servers():
    with ExitStack() as running:
        yield running


@pytest.fixture
def address(app, servers):
    return f"http://127.0.0.1:{servers.enter_context(serving(app))}"


@pytest.fixture
def restart(app, library, servers, address):
    """Stops the server, and starts at its address another that shares only the token and the folder."""

    def again():
        servers.close()
        fresh = create_app(Library(library.path), access=app.state.access)
        servers.enter_context(serving(fresh, urlsplit(address).port))

    return again


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser, app, address):
    """Signed in, in English. A script's error, a breach of the policy or a request elsewhere fails it."""
    context = browser.new_context(base_url=address, locale="en-GB", viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    context.request.get("/", params={"token": app.state.access.token}, max_redirects=0)
    opened, faults = context.new_page(), []
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    opened.on("request", lambda sent: sent.url.startswith((address, "blob:")) or faults.append(sent.url))
    yield opened
    context.close()
    assert not faults
