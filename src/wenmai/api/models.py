"""What matching by meaning would take on this machine, so that a face can say so first."""

from dataclasses import dataclass
from pathlib import Path

from wenmai.core.errors import WenmaiError
from wenmai.vectors.embeddings import DEFAULT_MODEL, full_name, load_sentence_model

_DEFAULT_MEGABYTES = 480


@dataclass(frozen=True, slots=True)
class ModelStatus:
    name: str  # on the hub, or a folder's last part
    downloaded: bool
    megabytes: int | None  # of its download, if that is known without asking the hub


def model_name(model: str | Path | None) -> str:
    """A folder's absolute path, or a full name on the hub. It reads no model, and refuses a mistyped path."""
    return full_name(DEFAULT_MODEL if model is None else model)


def model_status(model: str | Path | None = None) -> ModelStatus:
    """Whether a model has yet to be downloaded. This downloads nothing, and raises if it could not be run."""
    name, downloaded = model_name(model), True
    try:
        load_sentence_model(name, download=False, threads=1)
    except WenmaiError as error:
        if error.code != "vectors.model_not_downloaded":
            raise
        downloaded = False
    shown = Path(name).name if Path(name).is_absolute() else name
    return ModelStatus(shown, downloaded, _DEFAULT_MEGABYTES if name == DEFAULT_MODEL else None)
