"""One run of a command: its input, its output, its messages and its exit status."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import click

from wenmai.api.inputs import Reader, ReadOptions, read
from wenmai.cli.console import ProgressBar, is_closed_pipe
from wenmai.core.callbacks import Progress
from wenmai.core.errors import ReadError, UsageError, WenmaiError
from wenmai.core.messages import worded
from wenmai.output.destination import check_not_an_input, replacing
from wenmai.output.terminal import harmless
from wenmai.output.view import View
from wenmai.output.writers import FORMATS, format_of, write_to
from wenmai.runtime.parallel import Jobs, worker_count

Result = TypeVar("Result")

FAILED, PIPE_CLOSED = 1, 141


@dataclass
class Run:
    inputs: Sequence[str]
    reading: ReadOptions
    jobs: Jobs
    format: str | None
    output: Path | None
    progress: ProgressBar
    formats: Sequence[str] = FORMATS
    # Stop lists and the like, which the output must not overwrite either.
    other_inputs: list[str] = field(default_factory=list)
    failures: int = 0
    # The reading options as they were typed.
    stated: dict[str, Any] = field(default_factory=dict)

    def read(self, inputs: Sequence[str] | None = None) -> Reader:
        """The command's own inputs, or those of an option, with the reading options that were given."""
        return read(*(self.inputs if inputs is None else inputs), **asdict(self.reading))

    @property
    def work(self) -> dict[str, Any]:
        """The arguments that every job on many documents takes."""
        return {"jobs": self.jobs, "on_error": self.fail, "on_notice": self.say, "on_progress": self.advance}

    def advance(self, progress: Progress) -> None:
        if self.progress.enabled:
            self.progress.show(worded(progress.stage, "command"), progress)

    def fail(self, error: ReadError) -> None:
        self.failures += 1
        self.say(error)

    def say(self, message: object) -> None:
        self.progress.clear()
        click.echo(f"wenmai: {harmless(worded(message, 'command'))}", err=True)

    def emit(self, results: Callable[[], Iterable[Result]], view: View[Result]) -> None:
        """Check where the results are to go, and only then work them out and write them."""
        format = self.chosen_format()
        if self.output is None:
            if format in ("xlsx", "zip") and sys.stdout.isatty():
                raise click.UsageError(
                    f"{format.upper()} cannot be shown on a terminal; add -o FILE.{format}"
                )
            write_to(self._past_the_bar(results()), view, format, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            return
        check_not_an_input(self.output, [*self.inputs, *self.other_inputs])
        with replacing(self.output) as stream:
            found = results()
            # A job may read files that only it knows of, such as those that an input names.
            check_not_an_input(self.output, set(getattr(found, "paths", ())) - {*self.inputs})
            remaining = iter(found)
            first = list(islice(remaining, 1))
            if self.failures and not first:
                raise WenmaiError("output.no_result", path=self.output)
            write_to(chain(first, remaining), view, format, stream)

    def _past_the_bar(self, results: Iterable[Result]) -> Iterator[Result]:
        on_terminal = sys.stdout.isatty()
        for result in results:
            if on_terminal:
                self.progress.clear()
            yield result

    def chosen_format(self) -> str:
        return self.format or (format_of(self.output, self.formats) if self.output else "text")

    @contextmanager
    def on_cluster(self, address: str | None) -> Iterator[None]:
        if address is None:
            yield
            return
        from wenmai.runtime.cluster import open_cluster

        with open_cluster(address, worker_count(self.jobs)) as self.jobs:
            yield

    @contextmanager
    def to_exit_status(self) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            raise click.UsageError(harmless(worded(error, "command"))) from None
        except (WenmaiError, OSError) as error:
            if is_closed_pipe(error):
                # Python flushes standard output once more as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                sys.exit(PIPE_CLOSED)
            self.say(error)
            sys.exit(FAILED)
        except MemoryError:
            self.say("the work ran out of memory; try --jobs 1, or less input")
            sys.exit(FAILED)
        finally:
            self.progress.clear()
        if self.failures:
            sys.exit(FAILED)
