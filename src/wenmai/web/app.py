"""The application: the pages, the API and the static files, behind the guards."""

import json
import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from wenmai import __version__
from wenmai.api.library import Library
from wenmai.api.models import model_name
from wenmai.web import models
from wenmai.web.access import Access
from wenmai.web.failures import handle_failures
from wenmai.web.following import Follower
from wenmai.web.guards import Guards
from wenmai.web.jobs import JobStatus
from wenmai.web.language import FOLDER, language_of, messages
from wenmai.web.pages import NAMES
from wenmai.web.routing import Page, Services, Site, new_router

# Windows takes these from its registry, where .js is often text/plain, and a browser then refuses the script.
_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# The routes that all pages share.
router, api = new_router(), new_router()


def create_app(
    library: Library,
    host: str = "127.0.0.1",
    access: Access | None = None,
    model: str | Path | None = None,
    follow: Sequence[str] = (),
) -> FastAPI:
    """Makes the library if it is new. Every request needs `app.state.access.token`, or its cookie."""
    model = None if model is None else model_name(model)
    library.create()
    services = Services(library, model, Follower(library.path, follow) if follow else None)
    for extension, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, extension)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            if services.follower:
                services.follower.start()
            yield
        finally:
            services.close()

    app = FastAPI(
        title="wenmai",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # both load their scripts from another host
        redoc_url=None,
        lifespan=lifespan,
    )
    pages: dict[str, Page] = {name: import_module(f"wenmai.web.pages.{name}").PAGE for name in NAMES}
    app.state.services = services
    app.state.navigation = {name: page.path for name, page in pages.items() if page.path}
    app.state.access = access or Access()
    for name, page in (pages | {"jobs": Page(None, router, api)}).items():
        app.include_router(page.router, include_in_schema=False)
        app.include_router(page.api, prefix="/api", tags=[name])
        if (static := FOLDER / "pages" / name / "static").is_dir():
            app.mount(f"/static/{name}", StaticFiles(directory=static))
    app.include_router(models.api, prefix="/api", tags=["meaning"])
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    handle_failures(app)
    app.add_middleware(Guards, host=host, access=app.state.access)
    return app


@router.get("/messages.js")
async def messages_for_scripts(request: Request) -> Response:
    return Response(
        f"export default {json.dumps(messages(language_of(request)))}", media_type="text/javascript"
    )


@api.get("/jobs/{id}")
async def job_status(request: Request, site: Site, id: str) -> JobStatus:
    """How far a job has come."""
    return site.jobs.get(id).status(language_of(request))


@api.delete("/jobs/{id}")
def cancel_job(request: Request, site: Site, id: str) -> JobStatus:
    """Stop a job. Its state turns to `cancelled` within a moment."""
    job = site.jobs.get(id)
    job.cancel()
    return job.status(language_of(request))
