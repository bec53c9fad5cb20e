"""Prepared models on disk. Each file appears whole or not at all, and the record that names them is last.

A model's parts are named by its digest. A record is named by the model's name, and holds its `Description`
and the state of the files that it was made from.
"""

import filecmp
import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np

from wenmai.core.sharing import once_free

if TYPE_CHECKING:
    from wenmai.vectors.embeddings.encoder import Parts

# Raise it whenever the same files would give other vectors. It is in every model's digest.
RECIPE = 1
_HUB_SETTINGS = ("HF_HOME", "HF_HUB_CACHE")
# Its size and times, or None for a file that is not there.
FileState: TypeAlias = list[int] | None


class Description(NamedTuple):
    digest: str
    dimensions: int
    most_tokens: int
    room: int
    # For a document and for a query: its prompt, and how many tokens the pooling leaves out.
    prompts: Sequence[str]
    unpooled: Sequence[int]


def cache_folder() -> Path:
    if chosen := os.environ.get("WENMAI_CACHE"):
        return Path(chosen).expanduser() / "models"
    base = Path(os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "wenmai" / "models"


def recall(name: str) -> Description | None:
    """None unless the model was prepared, and its files are as they were then."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        record = json.loads(_record(name).read_bytes())
        if all(file_state(Path(path)) == state for path, state in record["files"].items()):
            return Description(**record["description"])
    return None


def read_parts(digest: str) -> "Parts":
    from wenmai.vectors.embeddings.encoder import Parts
    from wenmai.vectors.embeddings.tokenizer import Vocabulary

    bundle, words = _part_files(digest)
    # A zip, so that reading checks each part against its checksum.
    with bundle.open("rb") as stream, np.load(stream) as stored:
        graph, whole, outline = (stored[name].tobytes() for name in ("graph", "whole", "outline"))
        vocabulary = Vocabulary(whole, outline, stored["pieces"], stored["ids"], stored["scores"])
    return Parts(graph, np.load(words, mmap_mode="r"), vocabulary)


def store(name: str, sources: dict[str, FileState], description: Description, parts: "Parts") -> None:
    """Where the cache cannot be written, the model is only prepared again by the next process."""
    bundle, words = _part_files(description.digest)
    bundled: dict[str, Any] = {
        name: np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part
        for name, part in {"graph": parts.graph, **parts.vocabulary._asdict()}.items()
    }
    record = {"name": name, "files": sources, "description": description._asdict()}
    earlier = _digest_in(_record(name))
    with suppress(OSError):
        with _writing(name, bundle) as stream:
            np.savez(stream, **bundled)
        with _writing(name, words) as stream:
            np.save(stream, parts.words)
        with _writing(name, _record(name)) as stream:
            stream.write(json.dumps(record).encode())
        if earlier and set(_part_files(earlier)) & set(cache_folder().iterdir()):
            (cache_folder() / f"{earlier}.outdated").touch()
        _delete_outdated()


def _delete_outdated() -> None:
    """Windows will not delete a part that is mapped, so a mark stays until a later try succeeds."""
    in_use = set(map(_digest_in, cache_folder().glob("*.record.json")))
    for mark in cache_folder().glob("*.outdated"):
        with suppress(OSError):
            for path in [mark] if mark.stem in in_use else [*_part_files(mark.stem), mark]:
                path.unlink(missing_ok=True)


@contextmanager
def preparing_alone(name: str) -> Iterator[None]:
    """Other processes wait, and then find the model prepared."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(_record(name).with_suffix(".lock")))
            for left_by_a_kill in cache_folder().glob(f"{_record(name).stem}.*.partial"):
                left_by_a_kill.unlink()
        yield


def _part_files(digest: str) -> list[Path]:
    return [cache_folder() / f"{digest}.{ending}" for ending in ("npz", "words.npy")]


def _record(name: str) -> Path:
    key = json.dumps([RECIPE, name, *map(os.environ.get, _HUB_SETTINGS)])
    return cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.record.json"


def file_state(path: Path) -> FileState:
    status = path.stat() if path.is_file() else None
    return status and [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _digest_in(record: Path) -> str | None:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return str(json.loads(record.read_bytes())["description"]["digest"])
    return None


@contextmanager
def _writing(name: str, path: Path) -> Iterator[BinaryIO]:
    partial = _record(name).with_suffix(f".{os.urandom(8).hex()}.partial")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        # Windows will not replace a part that another process has mapped, and it is then the same already.
        if not (path.exists() and filecmp.cmp(partial, path, shallow=False)):
            once_free(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)
