"""Every failure becomes a page for a person, or JSON for a program."""

import logging
from pathlib import Path
from typing import cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.datastructures import URL
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from wenmai.api.library import LibraryBusyError, LibraryError
from wenmai.api.reviews import CheckChangedError, NoSuchCheckError
from wenmai.core.errors import LimitError, WenmaiError
from wenmai.core.messages import Message
from wenmai.runtime.workers import CancelledError, StallError, WorkerError
from wenmai.web.language import explain, language_of, messages
from wenmai.web.rendering import render

_STATUSES = (
    (NoSuchCheckError, 404),
    (CheckChangedError, 409),
    (LimitError, 413),
    (LibraryBusyError, 503),
    (LibraryError, 500),
    (StallError, 504),
    (WorkerError, 500),
    (WenmaiError, 400),
)
_NOT_FOUND = ("reviews.no_passage", "reviews.no_source")
# Starlette and FastAPI word their own refusals, in English.
_FRAMEWORK_KEYS = {404: "error.not_found", 405: "error.method"}


def handle_failures(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, WenmaiError):
        app.add_exception_handler(kind, _answer)
    app.add_middleware(_LastResort)


def refusal(request: Request, status: int, key: str) -> Response:
    """For a request that may not even have the style sheets."""
    kind = JSONResponse if wants_json(request) else PlainTextResponse
    message = explain(language_of(request), key)
    return kind({"detail": message} if kind is JSONResponse else message, status)


def _answer(request: Request, error: Exception) -> Response:
    code = {"code": error.code} if isinstance(error, WenmaiError) else {}
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        if not isinstance(message, Message) and message not in messages("en"):
            message = _FRAMEWORK_KEYS.get(status) or Message("server.malformed", detail=message)
    elif isinstance(error, RequestValidationError):
        faults = [(str(item["loc"][-1]), item["msg"]) for item in error.errors()]
        details = "; ".join(f"{name}: {fault}" for name, fault in faults)
        status, message = (
            422,
            Message("inputs.bad_request", names=[name for name, _ in faults], details=details),
        )
    else:
        status = next(status for kind, status in _STATUSES if isinstance(error, kind))
        status = 404 if code["code"] in _NOT_FOUND else status
        message = _without_folder(cast(WenmaiError, error).message, request.app.state.services.library.path)
        if isinstance(error, WorkerError):
            message = Message("server.unfinished", cause=message)
    return failure(request, status, message, **code)


def failure(request: Request, status: int, cause: str, **fields: str) -> Response:
    """For a reader who is signed in. `cause` is a `Message`, or a key of the page's own messages."""
    message = explain(language_of(request), cause).encode(errors="replace").decode()
    if wants_json(request):
        return JSONResponse({"detail": message, **fields}, status)
    values = {"status": status, "message": message, "back": _came_from(request), "home": _section(request)}
    return render(request, "error.html", status, **values)


def _came_from(request: Request) -> str | None:
    """The page of ours that led here, unless that is this very error, in the other language."""
    own, referrer = str(request.base_url), request.headers.get("referer", "")
    if not referrer.startswith(own):
        return None
    before = URL(referrer).remove_query_params("lang")
    is_same = request.method == "GET" and before == request.url.remove_query_params("lang")
    return None if is_same else str(before)


def _section(request: Request) -> str:
    """The page of the navigation that this address lies under, unless that is what failed."""
    under = "/" + request.url.path.lstrip("/").partition("/")[0]
    has_failed = (
        request.method == "GET" and request.url.path == under and set(request.query_params) <= {"lang"}
    )
    names = (name for name, path in request.app.state.navigation.items() if path == under and not has_failed)
    return next(names, "library")


def _without_folder(message: Message, folder: Path) -> str:
    """The page has one library, and where it lies on the server is no business of a reader's."""
    if message.code == "core.about" and str(message.params["source"]) == str(folder):
        return cast(str, message.params["cause"])
    return message.removeprefix(f"{folder}: ") if message.code == "core.verbatim" else message


def wants_json(request: Request) -> bool:
    """A download's link leads into the API too, and a person who follows it gets a page."""
    accepted = request.headers.get("accept", "")
    return "json" in accepted or (request.scope["path"].startswith("/api/") and "text/html" not in accepted)


class _LastResort:
    """Starlette's own handler lies outside the guards, so its answer would lack their headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except (ClientDisconnect, CancelledError):
            await failure(Request(scope), 503, "error.stopping")(scope, receive, send)
        except Exception:
            if scope["type"] != "http":
                raise
            logging.getLogger(__name__).exception("a request failed")
            await failure(Request(scope), 500, "error.internal")(scope, receive, send)
