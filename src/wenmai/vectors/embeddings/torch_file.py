"""The tensors in a pytorch_model.bin, without PyTorch.

The file is a pickle, which may name any function. Only the few names that describe tensors are accepted, and
each stands for something of this module's own, so no code that the file names is ever run.
"""

import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_TYPES = {
    "BFloat16Storage": "bfloat16",
    "BoolStorage": "?",
    "DoubleStorage": "<f8",
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "IntStorage": "<i4",
    "LongStorage": "<i8",
}


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(stream)
        self.types: dict[str, np.dtype[Any]] = {}

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name in _TYPES:
            return _TYPES[name]
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *parts: _Tensor(*parts[:4])
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        raise pickle.UnpicklingError(f"{module}.{name} is code, which is never run")

    def persistent_load(self, saved: Any) -> Any:
        _, kind, storage = saved[:3]
        if kind not in _TYPES.values():
            raise pickle.UnpicklingError("unknown kind of storage")
        self.types[storage] = np.dtype(kind)
        return storage


def torch_tensors(path: Path) -> dict[str, Callable[[], NDArray[Any]]]:
    """What reads each tensor, by its name."""
    with path.open("rb") as stream:
        is_zip = stream.read(2) == b"PK"
    tensors, storage = _zipped(path) if is_zip else _in_sequence(path)

    def read(tensor: _Tensor) -> NDArray[Any]:
        numbers = storage(tensor.storage)
        size = numbers.itemsize
        if np.prod(tensor.shape, dtype=float) > len(numbers):
            raise ValueError("a tensor is larger than its storage")
        # Unlike as_strided, this checks the bounds.
        strides = [stride * size for stride in tensor.strides]
        return np.ndarray(tensor.shape, numbers.dtype, numbers.view(np.uint8), tensor.offset * size, strides)

    return {name: partial(read, tensor) for name, tensor in tensors.items()}


def _zipped(path: Path) -> tuple[dict[str, _Tensor], Callable[[str], NDArray[Any]]]:
    with zipfile.ZipFile(path) as archive:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("PyTorch does not compress its files")
        folder = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{folder}/data.pkl") as stream:
            tensors = (unpickler := _Unpickler(stream)).load()

    def storage(key: str) -> NDArray[Any]:
        with zipfile.ZipFile(path) as archive:
            return np.frombuffer(archive.read(f"{folder}/data/{key}"), unpickler.types[key])

    return tensors, storage


def _in_sequence(path: Path) -> tuple[dict[str, _Tensor], Callable[[str], NDArray[Any]]]:
    """Before PyTorch 1.6: three headers, the tensors, the storages' keys, then each length and storage."""
    storages = {}
    with path.open("rb") as stream:
        for _ in range(3):
            _Unpickler(stream).load()
        tensors = (unpickler := _Unpickler(stream)).load()
        for key in _Unpickler(stream).load():
            count, kind = int.from_bytes(stream.read(8), "little"), unpickler.types[key]
            storages[key] = stream.tell(), count
            stream.seek(count * kind.itemsize, 1)

    def storage(key: str) -> NDArray[Any]:
        start, count = storages[key]
        return np.memmap(path, unpickler.types[key], "r", start, (count,))

    return tensors, storage
