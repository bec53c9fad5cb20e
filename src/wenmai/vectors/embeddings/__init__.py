"""Texts as dense vectors, from a file of word vectors or a sentence-transformers model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from wenmai.core.arrays import Floats, divide
from wenmai.core.callbacks import OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.text.analyzer import Analyzer

if TYPE_CHECKING:
    from wenmai.vectors.embeddings.sentence_model import SentenceModel as SentenceModel

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class ModelIdentity(NamedTuple):
    """Vectors can be compared if their models' digests are equal, whatever their names."""

    # A full name on the hub, or a folder's absolute path.
    name: str
    # Of the weights and the settings.
    digest: str
    dimensions: int


class Embedder(Protocol):
    def embed(self, texts: Sequence[str | Document], analyzer: Analyzer) -> Floats:
        """A row of unit length for each text, or of zeros for one that the model cannot embed."""


def unit_rows(vectors: Floats) -> Floats:
    return divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))


_HUB_NAME = re.compile(r"[A-Za-z0-9][\w-]*/[A-Za-z0-9][\w.-]*", re.ASCII)
# The families that sentence-transformers' manual names without their owner.
_SHORT_NAME = re.compile(r"(all|paraphrase|multi-qa|distiluse|msmarco)-[\w-]+-v\d|LaBSE", re.ASCII)
_FILE_ENDING = re.compile(r"\.([A-Za-z][A-Za-z0-9]*|\d+d)$")


def load_model(name: str | Path, on_progress: OnProgress = None) -> Embedder:
    """A file of word vectors, or a sentence-transformers folder or name. Only a name is ever downloaded."""
    # Not at the top, since every summary imports this module.
    from wenmai.vectors.embeddings.word_vectors import WordVectors

    if (path := Path(name).expanduser()).is_file():
        return WordVectors(path)
    return load_sentence_model(name, download=True, on_progress=on_progress)


def load_sentence_model(
    name: str | Path | None = None,
    *,
    download: bool,
    on_progress: OnProgress = None,
    threads: int | None = None,
) -> "SentenceModel":
    """A sentence-transformers folder or name, or else `DEFAULT_MODEL`.

    Without `download`, a named model that is not on this machine is an error that says how to get it.
    `threads` is one for each core unless given, and changes no vector.
    """
    from wenmai.vectors.embeddings.sentence_model import SentenceModel

    return SentenceModel(full_name(DEFAULT_MODEL if name is None else name), download, on_progress, threads)


def load_same_model(identity: ModelIdentity, threads: int | None = None) -> "SentenceModel":
    """The very model that made some stored vectors. This never downloads."""
    model = load_sentence_model(still_there(identity), download=False, threads=threads)
    if model.identity.digest != identity.digest:
        raise WenmaiError("library.model_changed", model=identity.name)
    return model


def still_there(identity: ModelIdentity) -> str:
    """Its name, unless that is a folder which has gone."""
    if Path(identity.name).is_absolute() and not Path(identity.name).is_dir():
        raise WenmaiError("library.model_gone", model=identity.name)
    return identity.name


def full_name(name: str | Path) -> str:
    path = Path(name).expanduser()
    if name and path.is_dir():
        return str(path.resolve())
    if path.is_file():
        raise UsageError("vectors.not_a_sentence_model", name=str(name))
    if isinstance(name, str) and (name == DEFAULT_MODEL or _is_hub_name(name)):
        return name if "/" in name else f"sentence-transformers/{name}"
    raise UsageError("vectors.unknown_model", name=str(name))


def _is_hub_name(name: str) -> bool:
    """False for whatever looks like a mistyped path, which must not leave the machine."""
    if _HUB_NAME.fullmatch(name):
        return not _FILE_ENDING.search(name) and not Path(name).parent.exists()
    return bool(_SHORT_NAME.fullmatch(name))
