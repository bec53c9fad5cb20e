"""What every request must pass, and the headers that every response gets."""

import base64
import hashlib
import re
import socket
from functools import cache

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wenmai.core import limits
from wenmai.web.access import Access, is_address, is_loopback
from wenmai.web.failures import failure, refusal, wants_json
from wenmai.web.language import FOLDER, LANGUAGES, language_of, translate
from wenmai.web.rendering import render

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
_SIGN_IN_POLICY = (
    "default-src 'none'; style-src '{}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Guards:
    def __init__(self, app: ASGIApp, host: str, access: Access) -> None:
        self._app, self._access, self._is_public = app, access, not is_loopback(host)
        machine = socket.gethostname().lower()
        self._names = {host.lower(), machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                # Users' text stays out of the browser's cache, and a new version's scripts are fetched.
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        request = Request(scope)
        answer = self._answer_instead(request) or self._app
        return await answer(scope, _limited(receive, _limit(request)), send_with_headers)

    def _answer_instead(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_own(host):
            return refusal(request, 421, "error.host")
        if _is_foreign(request, host):
            return refusal(request, 403, "error.origin")
        if answer := self._admit(request):
            return answer
        length = request.headers.get("content-length", "")
        if length.isdecimal() and int(length) > _limit(request):
            return failure(request, 413, "error.too_large")
        return None

    def _is_own(self, header: str) -> bool:
        """Against DNS rebinding: another site can point its name at this machine, but it is not our name."""
        if not (match := _HOST.fullmatch(header)):
            return False
        host = match[1] or match[2]
        return is_loopback(host) or (self._is_public and (host in self._names or is_address(host)))

    def _admit(self, request: Request) -> Response | None:
        given = request.query_params.get("token") if request.method == "GET" else None
        signs_in = given is not None and self._access.is_token(given)
        if not (signs_in or self._access.admits(request)):
            return _ask_for_token(request)
        if given is None:
            return None
        # The token leaves the address bar, as does an old one in a bookmark.
        response = RedirectResponse(request.url.remove_query_params("token"), 303)
        if signs_in:
            self._access.sign_in(request, response)
        return response


def _is_foreign(request: Request, host: str) -> bool:
    """Another site may link to a page, and no more. Programs send neither header."""
    headers = request.headers
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if request.method in ("GET", "HEAD"):
        return from_elsewhere and headers.get("sec-fetch-dest") != "document"
    own = (f"http://{host}", f"https://{host}")
    return from_elsewhere or headers.get("origin", own[0]).lower() not in own


def _limit(request: Request) -> int:
    is_upload = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    return limits.UPLOAD_BYTES if is_upload else limits.REQUEST_BYTES


def _limited(receive: Receive, limit: int) -> Receive:
    """For a body that states no length."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, "error.too_large")
        return message

    return receive_within_limit


def _ask_for_token(request: Request) -> Response:
    if wants_json(request):
        response = refusal(request, 401, "error.token")
    else:
        style, digest = _style()
        first = language_of(request)
        response = render(
            request,
            "sign_in.html",
            401,
            style=style,
            languages=sorted(LANGUAGES, key=lambda language: language != first),
            translate=translate,
        )
        response.headers["Content-Security-Policy"] = _SIGN_IN_POLICY.format(digest)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


@cache
def _style() -> tuple[Markup, str]:
    """Style sheets need the token too, so the sign-in page holds them inline, allowed by their hash."""
    sheets = (FOLDER / "static" / f"{name}.css" for name in ("tokens", "base", "components"))
    style = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    return Markup(style), f"sha256-{base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()}"
