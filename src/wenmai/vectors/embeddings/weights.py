"""A model's weights, as 32-bit floats."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from wenmai.core.errors import ReadError
from wenmai.vectors.embeddings.model_files import ModelFiles
from wenmai.vectors.embeddings.torch_file import torch_tensors

# A checkpoint with a task's head on it puts the encoder under its family's name.
_PREFIXES = ("bert.", "roberta.", "mpnet.", "distilbert.")


class Weights:
    def __init__(self, files: ModelFiles, folder: str) -> None:
        self._model = files.name
        if not files.find(folder, "model.safetensors") and (older := files.find(folder, "pytorch_model.bin")):
            readers: Mapping[str, Callable[[], NDArray[Any]]] = torch_tensors(older)
        else:
            readers = _safetensors(files.need(folder, "model.safetensors"))
        self._readers = {_usual_name(name): read for name, read in readers.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self:
            raise ReadError(self._model, "vectors.model_weight_missing", weight=name)
        weight = np.asarray(self._readers[name](), np.float32)
        if not np.isfinite([weight.min(), weight.max()]).all():
            raise ReadError(self._model, "vectors.numbers_not_finite")
        return weight


def _usual_name(name: str) -> str:
    if name.startswith(_PREFIXES):
        name = name.partition(".")[2]
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def _safetensors(path: Path) -> Mapping[str, Callable[[], NDArray[Any]]]:
    stored: Any = safe_open(path, "np")
    return {name: partial(stored.get_tensor, name) for name in stored.keys()}  # noqa: SIM118
