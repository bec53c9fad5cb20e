"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

import wenmai
from wenmai.api.graph import SOLVER_DEFAULTS, SOLVERS
from wenmai.api.inputs import OCR_MODES, ReadOptions, analyzer_among, is_library, stated_options
from wenmai.cli.console import ProgressBar
from wenmai.cli.run import Run
from wenmai.core.errors import ReadError, UsageError
from wenmai.output.writers import FORMATS

Callback: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Callback], Callback]

COUNT = click.IntRange(min=1)

INPUTS = click.argument(
    "inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False)
)
JOBS = click.option(
    "-j", "--jobs", type=COUNT, metavar="N", help="Workers to use.  [default: one for each core]"
)
CLUSTER = click.option(
    "--cluster", metavar="local|ADDRESS", help="Work on a Dask cluster: a new one here, or a scheduler's."
)
QUIET = click.option("-q", "--quiet", is_flag=True, help="Show no progress bar.")
MEANING = click.option(
    "--meaning",
    is_flag=True,
    help="Match by meaning too, across languages. Downloads a model once.",
)
MODEL = click.option(
    "--model", metavar="NAME|FOLDER", help="The sentence-transformers model for --meaning, which it implies."
)
READING: list[Decorator] = [
    click.option("--lines", is_flag=True, help="Take each line of a text file as a document."),
    click.option(
        "--text-field", metavar="NAME", help="A table's column of text, if it is not found by itself."
    ),
    click.option("--id-field", metavar="NAME", help="A table's column of ids."),
    click.option("--title-field", metavar="NAME", help="A table's column of titles."),
    click.option("--encoding", metavar="NAME", help="The input's encoding, if it is not detected rightly."),
    click.option("--input-format", metavar="EXTENSION", help="Read the input as this format, such as csv."),
    click.option(
        "--ocr", type=click.Choice(OCR_MODES), help="When to read scans and pictures by OCR.  [default: auto]"
    ),
]
ANALYSIS: list[Decorator] = [
    click.option(
        "--stopwords", metavar="FILE|none|built-in", help="Replace the built-in stop list, or drop it."
    ),
    click.option("--dictionary", metavar="FILE|none", multiple=True, help="Words to keep whole, one a line."),
    click.option(
        "--segmented/--no-segmented",
        default=None,
        help="The text is already cut into words, with or without tags.",
    ),
]
SOLVING: list[Decorator] = [
    click.option("--solver", type=click.Choice(SOLVERS), help="How to rank the graph.  [default: exact]"),
    click.option("--damping", type=float, help=f"The damping factor.  [default: {SOLVER_DEFAULTS.damping}]"),
    click.option(
        "--tolerance",
        type=float,
        help=f"For power: stop once no score moves more.  [default: {SOLVER_DEFAULTS.tolerance}]",
    ),
    click.option(
        "--iterations",
        type=COUNT,
        metavar="N",
        help=f"For power: the most steps.  [default: {SOLVER_DEFAULTS.iterations}]",
    ),
    click.option(
        "--walks",
        type=COUNT,
        metavar="N",
        help=f"For walk: walks from each node.  [default: {SOLVER_DEFAULTS.walks}]",
    ),
    click.option("--seed", type=int, help=f"For walk: the random seed.  [default: {SOLVER_DEFAULTS.seed}]"),
]


def with_options(options: Sequence[Decorator]) -> Decorator:
    def decorate(callback: Callback) -> Callback:
        for option in reversed(options):
            callback = option(callback)
        return callback

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, so that the library's defaults apply to the rest."""
    return {name: value for name, value in options.items() if value is not None}


def job(
    *,
    analysis: bool = True,
    formats: Sequence[str] = FORMATS,
    inputs: Decorator = INPUTS,
    cluster: bool = False,
) -> Decorator:
    """Add the shared options. The command gets a Run first, and `analyzer` if it analyses text."""
    workers = [JOBS, CLUSTER] if cluster else [JOBS]
    return command_with([inputs, *READING, *(ANALYSIS if analysis else []), *workers, QUIET], formats)


def command_with(options: Sequence[Decorator], formats: Sequence[str] = FORMATS) -> Decorator:
    """Add these options to those of the output. The Run, and `analyzer`, take the shared ones among them."""
    output_options = [
        click.option(
            "--format",
            type=click.Choice(formats, case_sensitive=False),
            help="The output's format.  [default: text, or by -o]",
        ),
        click.option(
            "-o",
            "--output",
            type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
            help="Write to this file, in the format of its extension.",
        ),
    ]

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def callback(**options: Any) -> None:
            take = options.pop
            output = take("output")
            run = Run(
                take("inputs", ()),
                ReadOptions(),
                take("jobs", None),
                take("format"),
                None if output == Path("-") else output,
                ProgressBar(enabled=not take("quiet", False)),
                formats,
            )
            with run.to_exit_status():
                if "lines" in options:
                    fields = ("lines", "encoding", "text_field", "id_field", "title_field", "ocr")
                    run.stated = {name: take(name) for name in fields} | {"format": take("input_format")}
                    run.reading = ReadOptions(**stated_options(run.stated))
                if "stopwords" in options:
                    stated = _analysis(run, take("stopwords"), take("dictionary"), take("segmented"))
                    options["analyzer"] = analyzer_among(_possible_libraries(run, options), **stated)
                with run.on_cluster(take("cluster", None)):
                    command(run, **options)

        return with_options([*output_options, *options])(callback)

    return decorate


def _possible_libraries(run: Run, options: dict[str, Any]) -> list[str]:
    """Where the settings come from that the user does not state."""
    if "library" in options and is_library(options["library"]):
        return [options["library"]]
    return [*run.inputs, *options.get("against", ()), *options.get("examples", ())]


def _analysis(
    run: Run, stopwords: str | None, dictionaries: Sequence[str], segmented: bool | None
) -> dict[str, Any]:
    """The Analyzer's arguments that the user stated."""

    def words_in(path: str) -> list[str]:
        if path.lower() == "none":
            return []
        run.other_inputs.append(path)
        try:
            return wenmai.read_word_list(path)
        except ReadError as error:
            raise UsageError(error.message) from None

    stated: dict[str, Any] = {} if segmented is None else {"segmented": segmented}
    if stopwords is not None:
        stated["stopwords"] = None if stopwords.lower() == "built-in" else words_in(stopwords)
    if dictionaries:
        stated["dictionary"] = [entry for path in dictionaries for entry in words_in(path)]
    return stated
