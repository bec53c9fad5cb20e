"""Serving the application on a port, and opening the browser at it."""

import errno
import html
import shutil
import socket
import tempfile
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Thread, Timer
from urllib.parse import urlencode

import uvicorn
from fastapi import FastAPI

from wenmai.api import following
from wenmai.api.library import Library
from wenmai.core.callbacks import OnNotice
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.runtime.workers import CancelledError
from wenmai.web.access import Access, chosen_token
from wenmai.web.app import create_app
from wenmai.web.routing import Services, warm_up

DEFAULT_PORT = 8765
_REDIRECT_SECONDS = 120  # for a slow browser to start
_REDIRECT = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url={0}">
<title>wenmai</title>
<a href="{0}">Open wenmai · 打开文脉</a>
"""


def serve(
    folder: str,
    host: str,
    port: int | None,
    on_ready: Callable[[str], None],
    *,
    browser: bool = False,
    model: str | None = None,
    follow: Sequence[str] = (),
    on_notice: OnNotice = None,
) -> None:
    """Until interrupted. `on_ready` receives the address to show, with the token unless the user chose it."""
    library, chosen = Library(folder), chosen_token()
    if follow:
        following.follow(library, *follow)  # a wrong folder is refused before a new library is made
    with listen(host, port) as listener:
        access, port = Access.lasting(library.path, host, chosen), listener.getsockname()[1]
        app = create_app(library, host, access, model, follow)
        len(library)  # a library that cannot be opened is reported here, and not on every page
        with suppress(WenmaiError):  # if it is locked or read-only, searches work in memory
            Library(folder, wait=0, on_notice=on_notice).upgrade(jobs=None)
        try:
            Thread(target=_warm_up, args=(app.state.services,), daemon=True).start()
            with _browser_opened(address(host, port, access.token)) if browser else nullcontext():
                on_ready(address(host, port, None if chosen else access.token))
                new_server(app).run([listener])
        finally:
            app.state.services.close()  # after a second Ctrl-C, uvicorn does not


def _warm_up(services: Services) -> None:
    with suppress(WenmaiError, CancelledError):  # the first search will meet the same error, and show it
        services.searchers.run(warm_up, services.library.path)


def new_server(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=2)
    )


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port: the usual one, or any other if that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise UsageError("server.cannot_listen", host=host, cause=error.strerror) from None
        if port is not None:
            raise UsageError("server.port_in_use", port=port) from None
        return listen(host, 0)
    # Connections inherit it. Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")


@contextmanager
def _browser_opened(address: str) -> Iterator[None]:
    """A private file redirects the browser, as its command line would show the token to everyone."""
    with _private_folder() as folder:
        page = Path(folder, "open.html")
        page.touch(mode=0o600)
        page.write_text(_REDIRECT.format(html.escape(address)), encoding="utf-8")
        Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        timer = Timer(_REDIRECT_SECONDS, shutil.rmtree, (folder, True))
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _private_folder() -> tempfile.TemporaryDirectory[str]:
    # A browser that is a snap, as Ubuntu's are, sees neither the temporary folder nor hidden ones.
    if any(Path("/snap/bin", name).exists() for name in ("firefox", "chromium", "brave", "opera", "vivaldi")):
        with suppress(OSError, RuntimeError):
            return tempfile.TemporaryDirectory(prefix="wenmai-", dir=Path.home())
    return tempfile.TemporaryDirectory(prefix="wenmai-")
