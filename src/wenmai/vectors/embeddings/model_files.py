"""Where a sentence model's files are: in a folder, or in the Hugging Face cache."""

import json
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from wenmai.core.errors import ReadError, WenmaiError
from wenmai.core.telemetry import switch_off_telemetry
from wenmai.vectors.embeddings.model_cache import FileState, file_state

# A smaller file is there before a bar could be read.
_BYTES_WORTH_A_BAR = 20_000_000


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


class ModelFiles:
    """The files of a folder. It notes which were asked for, as those are what the model is made of."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.asked: dict[str, Path] = {}
        # From before each was read, so that a file which changes meanwhile is read again next time.
        self.states: dict[str, FileState] = {}

    def find(self, *parts: str) -> Path | None:
        """The file, or None if the model has none of that name."""
        file = PurePosixPath(*parts)
        if file.is_absolute() or ".." in file.parts or {"\\", ":"} & set(str(file)):
            raise ReadError(self.name, "vectors.model_file_outside", file=str(file))
        path = self.asked[str(file)] = self._place(str(file))
        return path if self.states.setdefault(str(path), file_state(path)) else None

    def need(self, *parts: str) -> Path:
        if path := self.find(*parts):
            return path
        raise ReadError(self.name, "vectors.model_file_missing", file=str(PurePosixPath(*parts)))

    def json(self, *parts: str, needed: bool = False) -> Any:
        """An empty dict stands for a file that the model does without."""
        path = self.need(*parts) if needed else self.find(*parts)
        try:
            return json.loads(path.read_bytes()) if path else {}
        except ValueError as error:
            reason = f"{PurePosixPath(*parts)}: {first_line(error)}"
            raise ReadError(self.name, "vectors.model_not_loaded", reason=reason) from None

    def _place(self, file: str) -> Path:
        return Path(self.name, file)


class HubFiles(ModelFiles):
    """The files of one commit on the hub. Only the hub can say that a model does without one.

    Otherwise a download that stopped before the pooling's settings would pass for another model.
    """

    def __init__(self, name: str, download: bool, report: Callable[[float], None]) -> None:
        switch_off_telemetry()
        import huggingface_hub

        super().__init__(name)
        self._hub, self._download, self._report = huggingface_hub, download, report
        self._commit: str | None = None
        self._snapshot = self._place("config.json", first=True).parent
        self._commit = self._snapshot.name

    def _place(self, file: str, first: bool = False) -> Path:
        found = self._hub.try_to_load_from_cache(self.name, file, revision=self._commit)
        if isinstance(found, str):
            return Path(found)
        # The cache may hold a mark for a file that the hub lacks, or the commit's whole listing.
        if not first and (found is not None or self._is_unlisted(file)):
            return self._snapshot / file
        if not self._download:
            raise WenmaiError("vectors.model_not_downloaded", name=self.name)
        try:
            with _quiet():
                return Path(
                    self._hub.hf_hub_download(self.name, file, revision=self._commit, tqdm_class=self._bar())
                )
        except self._hub.errors.RemoteEntryNotFoundError:
            if first:
                raise ReadError(self.name, "vectors.model_file_missing", file=file) from None
            return self._snapshot / file
        except self._hub.errors.RepositoryNotFoundError:
            raise ReadError(self.name, "vectors.model_not_on_hub") from None
        except Exception as error:  # the hub's errors and its HTTP client's share no base
            # A mirror may not say why a file is not found. This fetches no file, but caches the listing.
            if not first:
                with suppress(Exception), _quiet():
                    self._hub.snapshot_download(
                        self.name,
                        revision=self._commit,
                        allow_patterns=["config.json"],
                        tqdm_class=self._bar(),
                    )
                if self._is_unlisted(file):
                    return self._snapshot / file
            reason = first_line(error.__cause__ or error)
            raise ReadError(self.name, "vectors.download_failed", reason=reason) from None

    def _is_unlisted(self, file: str) -> bool:
        try:
            listing = self._hub.get_cached_repo_tree(self.name, revision=self._commit)
        except self._hub.errors.CachedRepoTreeNotFoundError:
            return False
        return all(entry.path != file for entry in listing)

    def _bar(self) -> Any:
        report = self._report

        class Bar(self._hub.utils.tqdm):  # type: ignore[misc,name-defined]
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options | {"disable": True})

            def update(self, n: float = 1) -> None:
                self.n += n
                if (self.total or 0) >= _BYTES_WORTH_A_BAR:
                    report(min(self.n / self.total, 1))

            def update_transfer(self, _: object, refresh: bool = False) -> None:
                """With these two, the hub's Xet client makes no second bar for the compressed bytes."""

            set_transfer_postfix_str = update_transfer

        return Bar


@contextmanager
def _quiet() -> Iterator[None]:
    logger = logging.getLogger("huggingface_hub")
    before = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(before)
