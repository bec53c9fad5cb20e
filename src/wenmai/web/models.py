"""Which sentence model the pages use. A request can ask for meaning, but never names the model."""

from pathlib import Path

from wenmai.api.library import Library, LibraryError
from wenmai.api.models import ModelStatus, model_name, model_status
from wenmai.core.errors import WenmaiError
from wenmai.web.routing import Services, Site, new_router

api = new_router()


def has_meaning(library: Library) -> bool:
    try:
        return library.model is not None
    except LibraryError:  # the Library page says what is damaged
        return False


def model_of(site: Services) -> str:
    """The library's, else the one that the server was started with, else the default."""
    own = site.library.model if has_meaning(site.library) else None
    if own and Path(own).is_absolute() and not Path(own).is_dir():
        raise WenmaiError("library.model_gone", model=Path(own).name)
    return own or site.model or model_name(None)


@api.get("/model")
def describe_model(site: Site) -> ModelStatus:
    """The model that `meaning` uses, and whether asking for it starts a download. This starts none."""
    return site.workers.run(model_status, model_of(site))
