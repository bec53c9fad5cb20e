"""Switching a library's meaning on and off, and how far its embedding has come."""

from dataclasses import dataclass
from pathlib import Path

from wenmai.api.library import Library
from wenmai.core.callbacks import Progress
from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message
from wenmai.runtime.workers import report
from wenmai.web.jobs import Job, stage_of
from wenmai.web.routing import opened


@dataclass(frozen=True)
class MeaningState:
    on: bool = False
    documents: int = 0
    unembedded: int = 0
    problem: Message | None = None


def meaning_state(library: Library) -> MeaningState:
    try:
        if library.model is None:
            return MeaningState()
        info = library.info()
    except WenmaiError as error:  # the page must still open, as its controls are the cure
        return MeaningState(True, problem=error.message)
    return MeaningState(True, info.documents, info.unembedded)


def switch_meaning(job: Job, folder: Path, on: bool, model: str | None) -> None:
    """`model` is for a library that has none of its own."""

    def note(detail: tuple[Message]) -> None:
        (job.notice,) = detail

    job.stage = "model.loading" if on else "library.meaning.deleting"
    try:
        job.run(_switch, folder, on, model, on_detail=note)
    finally:
        job.notice = None


def _switch(folder: Path, on: bool, model: str | None) -> None:
    """For a worker."""
    library, done = opened(folder), 0.0
    failures: list[Message] = []

    def advance(progress: Progress) -> None:
        nonlocal done
        report(done := float(progress), stage_of(progress))

    def notice(message: Message) -> None:
        if message.code == "library.not_embedded":
            failures.append(message)
        elif on:
            report(done, (message,))

    state = meaning_state(library)
    model = model if on and (state.problem or not state.on) else None
    library.set_meaning(on, model=model, jobs=None, on_notice=notice, on_progress=advance)
    if failures:
        raise WenmaiError("library.not_embedded", **failures[0].params)
