"""What every page's routes are made of."""

import json
import secrets
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute

from wenmai.api.library import Library
from wenmai.core import limits
from wenmai.runtime.workers import WorkerPool
from wenmai.web.following import Follower
from wenmai.web.jobs import JobQueue, new_pool

Value = TypeVar("Value")

VALUES_KEPT = 32


@dataclass(frozen=True)
class Page:
    path: str | None  # where the navigation leads, if it lists the page
    router: APIRouter
    api: APIRouter


class MemoryStore:
    """Values kept between requests, never on disk. When it is full, the least recently used is dropped."""

    def __init__(self) -> None:
        self._values: OrderedDict[str, object] = OrderedDict()
        self._lock = Lock()

    def put(self, value: object) -> str:
        key = secrets.token_urlsafe(12)
        with self._lock:
            self._values[key] = value
            if len(self._values) > VALUES_KEPT:
                self._values.popitem(last=False)
        return key

    def get(self, key: str, kind: type[Value]) -> Value:
        with self._lock:
            value = self._values.get(key)
            if not isinstance(value, kind):
                raise HTTPException(404, "error.expired")
            self._values.move_to_end(key)
        return value


@dataclass(frozen=True)
class Services:
    library: Library
    model: str | None = None  # for meaning, unless the library has its own
    follower: Follower | None = None
    workers: WorkerPool = field(default_factory=new_pool)
    # Kept for quick calls, which must never wait behind a book's analysis.
    searchers: WorkerPool = field(default_factory=new_pool)
    jobs: JobQueue = field(default_factory=JobQueue)
    memory: MemoryStore = field(default_factory=MemoryStore)

    def close(self) -> None:
        if self.follower:
            self.follower.close()
        self.workers.close()
        self.searchers.close()
        self.jobs.close()


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Site = Annotated[Services, Depends(_services)]


class _Route(APIRoute):
    """Reads a form under our limits, before FastAPI would under its own."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_form(request: Request) -> Response:
            async with request.form(max_files=limits.UPLOAD_FILES, max_part_size=limits.REQUEST_BYTES):
                return await handle(request)

        return handle_form


class _AnyText(JSONResponse):
    def render(self, content: object) -> bytes:
        # A lone surrogate has no UTF-8, but its backslash escape is JSON.
        return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(
            errors="backslashreplace"
        )


def plain_metadata(metadata: Mapping[str, object]) -> dict[str, object]:
    """JSON has no bytes."""
    plain: dict[str, object] = jsonable_encoder(
        metadata, custom_encoder={bytes: bytes.hex}, sqlalchemy_safe=False
    )
    return plain


def new_router() -> APIRouter:
    return APIRouter(route_class=_Route, default_response_class=_AnyText)


@cache
def opened(folder: Path) -> Library:
    """In a worker: the library, whose segments stay mapped from one call to the next."""
    return Library(folder)


def warm_up(folder: Path) -> None:
    """Load the dictionaries and the index before the first search needs them."""
    opened(folder).search("文脉 wenmai", 1, collapse=True)
