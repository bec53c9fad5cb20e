"""Every failure becomes a page for a person, or JSON for a program."""

import logging
from pathlib import Path
from typing import cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from wenmai.api.library import LibraryBusyError, LibraryError
from wenmai.api.reviews import CheckChangedError, NoSuchCheckError
from wenmai.core.errors import LimitError, WenmaiError
from wenmai.core.messages import Message
from wenmai.runtime.workers import CancelledError
from wenmai.web.language import explain, language_of
from wenmai.web.rendering import render

_STATUSES = (
    (NoSuchCheckError, 404),
    (CheckChangedError, 409),
    (LimitError, 413),
    (LibraryBusyError, 503),
    (LibraryError, 500),
    (WenmaiError, 400),
)
_NOT_FOUND = ("reviews.no_passage", "reviews.no_source")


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
        status, message = (
            error.status_code,
            "error.not_found" if error.detail == "Not Found" else error.detail,
        )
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
    message = explain(language_of(request), message).encode(errors="replace").decode()
    if wants_json(request):
        return JSONResponse({"detail": message, **code}, status)
    return render(request, "error.html", status, status=status, message=message)


def _without_folder(message: Message, folder: Path) -> str:
    """The page has one library, and where it lies on the server is no business of a reader's."""
    if message.code == "core.about" and str(message.params["source"]) == str(folder):
        return cast(str, message.params["cause"])
    return message.removeprefix(f"{folder}: ") if message.code == "core.verbatim" else message


def wants_json(request: Request) -> bool:
    return request.scope["path"].startswith("/api/") or "json" in request.headers.get("accept", "")


class _LastResort:
    """Starlette's own handler lies outside the guards, so its answer would lack their headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except (ClientDisconnect, CancelledError):
            await Response(status_code=503)(scope, receive, send)
        except Exception:
            if scope["type"] != "http":
                raise
            logging.getLogger(__name__).exception("a request failed")
            await _answer(Request(scope), HTTPException(500, "error.internal"))(scope, receive, send)
