"""The commands that make, change and describe a library."""

from pathlib import Path
from typing import Any

import click

from wenmai.api.library import WAIT_SECONDS, Library, Verification, codec_names
from wenmai.api.text import Analyzer
from wenmai.cli.options import ANALYSIS, JOBS, MODEL, QUIET, command_with, job
from wenmai.cli.run import Run
from wenmai.core.errors import ReadError
from wenmai.output.libraries import CHANGES, CORRECTION, INFO, SYNONYMS, VERIFICATION, export_view

LIBRARY = click.argument("library", type=click.Path(readable=False))
ANY_INPUTS = click.argument(
    "inputs", metavar="INPUT...", nargs=-1, type=click.Path(allow_dash=True, readable=False)
)
WAIT = click.option(
    "--wait",
    type=click.FloatRange(min=0),
    default=WAIT_SECONDS,
    metavar="SECONDS",
    help=f"How long to wait for another writer.  [default: {WAIT_SECONDS:g}]",
)
CODEC = click.option("--codec", type=click.Choice(codec_names()), help="How to compress the index.")
FROM = click.option(
    "--from",
    "origins",
    metavar="PATH",
    multiple=True,
    help="Every document that came from this file, folder or zip.",
)


def open_library(run: Run, path: str, **options: Any) -> Library:
    if run.output and run.output.resolve().is_relative_to(Path(path).resolve()):
        raise click.UsageError(f"{run.output} is inside the library {path}; choose another place")
    run.other_inputs.append(path)
    return Library(path, on_notice=run.say, **options)


@click.command()
@LIBRARY
@click.option(
    "--replace",
    is_flag=True,
    help="Let a document replace one of the same id from another origin or library.",
)
@click.option("--prune", is_flag=True, help="Remove the stored files that left the input folders or zips.")
@click.option("--no-lines", is_flag=True, help="Take a text file whole that was last read with --lines.")
@click.option(
    "--meaning/--no-meaning",
    default=None,
    help="Keep passages' vectors from now on, to search by meaning; or delete them all.",
)
@MODEL
@CODEC
@WAIT
@job(cluster=True, inputs=ANY_INPUTS)
def index(
    run: Run,
    library: str,
    replace: bool,
    prune: bool,
    no_lines: bool,
    meaning: bool | None,
    model: str | None,
    codec: str | None,
    wait: float,
    analyzer: Analyzer,
) -> None:
    """Make a library, or bring one up to date.

    An unchanged document is skipped and a changed one replaced. Each file is read as it was last time,
    unless you say otherwise. A new library keeps the --stopwords, --dictionary, --segmented and --codec
    that it is made with. --meaning is remembered too, and needs no INPUT for a library that exists.

    \b
    Examples:
      wenmai index notes papers/ news.csv
      wenmai index notes --meaning
    """
    if no_lines and run.reading.lines:
        raise click.UsageError("give --lines or --no-lines, not both")
    opened = open_library(run, library, analyzer=analyzer, codec=codec, wait=wait)
    if not run.inputs:
        if meaning is None and model is None:
            raise click.UsageError("Missing argument 'INPUT...'.")
        work = {name: value for name, value in run.work.items() if name != "on_error"}
        run.emit(lambda: [opened.set_meaning(meaning is not False, model=model, **work)], CHANGES)
        return
    reading: dict[str, Any] = run.stated | {"lines": False if no_lines else run.reading.lines or None}
    options: dict[str, Any] = {"replace": replace, "prune": prune, "meaning": meaning, "model": model}
    run.emit(lambda: [opened.index(*run.inputs, **options, **run.work, **reading)], CHANGES)


@click.command()
@command_with([LIBRARY, click.argument("ids", metavar="[ID...]", nargs=-1), FROM, WAIT])
def remove(run: Run, library: str, ids: tuple[str, ...], origins: tuple[str, ...], wait: float) -> None:
    """Remove documents from a library, and their text from its files.

    \b
    Examples:
      wenmai remove notes papers/draft.pdf
      wenmai remove notes --from news.csv
    """
    if not ids and not origins:
        raise click.UsageError("give the ids to remove, or --from PATH")
    opened = open_library(run, library, wait=wait)
    run.emit(lambda: [opened.remove(*ids, origins=origins, prefer="path", on_error=run.fail)], CHANGES)


@click.command()
@command_with(
    [
        LIBRARY,
        click.argument("id"),
        click.option("--title", help="The paper's title."),
        click.option("--author", "authors", metavar="NAME", multiple=True, help="Each author, in order."),
        click.option("--year", type=int, metavar="YEAR", help="The paper's year, or 0 for none."),
        click.option("--undo", is_flag=True, help="Drop the paper's earlier corrections."),
        WAIT,
    ]
)
def correct(run: Run, library: str, id: str, authors: tuple[str, ...], wait: float, **given: Any) -> None:
    """Put right a paper's title, authors or year, and link it again.

    The correction lasts until it is undone or the document is removed. Without options, this shows the
    three as they stand.

    \b
    Examples:
      wenmai correct notes papers/bark.pdf --year 2018 --author "Ann Ash" --author "Bo Roe"
      wenmai correct notes papers/bark.pdf --undo
    """
    opened = open_library(run, library, wait=wait)
    run.emit(lambda: [opened.correct(id, authors=authors or None, prefer="path", **given)], CORRECTION)


@click.command()
@command_with(
    [
        LIBRARY,
        click.argument("file", required=False),
        click.option("--clear", is_flag=True, help="Remove the list."),
        WAIT,
    ]
)
def synonyms(run: Run, library: str, file: str | None, clear: bool, wait: float) -> None:
    """Show a library's synonym list, or replace it with FILE's.

    FILE has a group on each line, such as "car, automobile, 汽车". A search for any word of a group then
    finds the others too. Nothing is indexed again.

    \b
    Example:
      wenmai synonyms notes synonyms.txt
    """
    if clear and file is not None:
        raise click.UsageError("give FILE or --clear, not both")
    opened = open_library(run, library, wait=wait)
    run.other_inputs += filter(None, [file])
    is_shown = file is None and not clear
    run.emit(
        lambda: opened.synonyms() if is_shown else opened.set_synonyms(file if file is not None else []),
        SYNONYMS,
    )


@click.command()
@command_with([LIBRARY])
def info(run: Run, library: str) -> None:
    """Describe a library: its size, its settings and its metadata fields.

    \b
    Example:
      wenmai info notes
    """
    opened = open_library(run, library)
    run.emit(lambda: [opened.info()], INFO)
    for problem in opened.missing_segments():
        run.fail(ReadError(library, problem))


@click.command()
@command_with([LIBRARY, QUIET])
def verify(run: Run, library: str) -> None:
    """Check every checksum and count in a library. The exit status is 1 if any is wrong.

    \b
    Example:
      wenmai verify notes
    """
    opened = open_library(run, library)

    def results() -> list[Verification]:
        verification = opened.verify(run.advance)
        for problem in verification.problems:
            run.fail(ReadError(library, problem))
        return [verification]

    run.emit(results, VERIFICATION)


@click.command()
@command_with([LIBRARY, WAIT])
def compact(run: Run, library: str, wait: float) -> None:
    """Merge a library's segments, and give back its unused room.

    \b
    Example:
      wenmai compact notes
    """
    opened = open_library(run, library, wait=wait)
    run.emit(lambda: [opened.compact()], INFO)


@click.command()
@command_with([LIBRARY, *ANALYSIS, CODEC, WAIT, JOBS, QUIET])
def rebuild(run: Run, library: str, codec: str | None, wait: float, analyzer: Analyzer) -> None:
    """Make a library's index again from its stored documents.

    This mends damaged segments and vectors, and changes a library's settings. Those not given are kept.

    \b
    Example:
      wenmai rebuild notes --dictionary terms.txt
    """
    opened = open_library(run, library, wait=wait)
    run.emit(
        lambda: [opened.rebuild(analyzer=analyzer, codec=codec, jobs=run.jobs, on_progress=run.advance)], INFO
    )


@click.command()
@command_with([LIBRARY, click.argument("ids", metavar="[ID...]", nargs=-1), FROM])
def export(run: Run, library: str, ids: tuple[str, ...], origins: tuple[str, ...]) -> None:
    """Write a library's documents as a table that `wenmai index` can read.

    All are written unless some are named. The text format is JSON Lines here.

    \b
    Example:
      wenmai export notes -o notes.jsonl
    """
    documents = open_library(run, library).export(*ids, origins=origins, on_error=run.fail)
    run.emit(lambda: documents, export_view(documents))
