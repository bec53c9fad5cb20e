"""`wenmai group` and `wenmai classify`"""

from pathlib import Path
from typing import Any

import click

from wenmai.api import groups as api
from wenmai.cli.options import COUNT, MEANING, MODEL, job
from wenmai.cli.run import Run
from wenmai.output.destination import check_not_an_input
from wenmai.output.groups import (
    classes_view,
    corpus_format,
    dropped_lines,
    groups_view,
    unique_summary,
    write_corpus,
)


@click.command()
@click.option("--topics", type=COUNT, metavar="N", help="Sort the documents into N topics.")
@click.option("--duplicates", is_flag=True, help="Find near-duplicates.")
@click.option(
    "--threshold",
    type=float,
    metavar="SHARE",
    help=f"The share of their runs of three words or Han characters that duplicates have in common.  "
    f"[default: {api.THRESHOLD}]  With --meaning, their least cosine.  [default: {api.MEANING_THRESHOLD}]",
)
@click.option("--ignore-facts", is_flag=True, help="Let duplicates differ in their figures and names.")
@click.option(
    "--write-unique",
    "unique",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the corpus to this table, or with --lines to this .txt file, without its exact copies. "
    "With --threshold, near-duplicates go too.",
)
@click.option("-n", "keywords", type=COUNT, metavar="N", default=5, help="Keywords of a group.  [default: 5]")
@click.option("--all", "every", is_flag=True, help="Show all of a topic's documents, as other formats do.")
@MEANING
@MODEL
@job()
def group(
    run: Run, topics: int | None, duplicates: bool, unique: Path | None, every: bool, **options: Any
) -> None:
    """Sort documents into topics, or find near-duplicates.

    \b
    Examples:
      wenmai group questions.txt --lines --topics 8
      wenmai group news.csv --duplicates --write-unique clean.csv
    """
    if unique:
        if topics or not duplicates:
            raise click.UsageError("--write-unique goes with --duplicates, and not with --topics")
        if options.pop("meaning") | bool(options.pop("model")):
            raise click.UsageError(
                "--write-unique does not go with --meaning: read those groups before you drop any"
            )
        if run.output and run.output.resolve() == unique.resolve():
            raise click.UsageError("-o and --write-unique must name different files")
        check_not_an_input(unique, [*run.inputs, *run.other_inputs])
        corpus_format(unique, lines=run.reading.lines)
    previews: dict[str, str] = {}

    def groups() -> api.Groups:
        if unique:
            found = _write_unique(run, unique, options)
        else:
            found = api.group(run.read(), topics, duplicates=duplicates, **options, **run.work)
        previews.update(found.previews)
        return found

    run.emit(groups, groups_view(previews, duplicates, every))


def _write_unique(run: Run, path: Path, options: dict[str, Any]) -> api.Groups:
    result = api.drop_duplicates(run.read(), **options, **run.work)
    write_corpus(result, path)
    for line in dropped_lines(result) if options["threshold"] else ():
        run.say(line)
    lacking = "; it may lack the input that could not be read" if run.failures else ""
    run.say(f"wrote {path}: {unique_summary(result)}{lacking}")
    return result.groups


@click.command()
@click.option(
    "--examples",
    metavar="INPUT",
    multiple=True,
    required=True,
    help="A table with a label in each row, or a folder with a subfolder for each class. May be repeated.",
)
@click.option("--label-field", metavar="NAME", help="The column of labels, if it is not found by itself.")
@click.option(
    "--method", type=click.Choice(api.METHODS), default="linear", help="The model.  [default: linear]"
)
@MEANING
@MODEL
@job()
def classify(run: Run, examples: tuple[str, ...], **options: Any) -> None:
    """Label documents from labelled examples.

    The linear score is the label's lead over the next best: 0 is a toss-up, and 1 is clear.
    The centroid score is a cosine.

    \b
    Examples:
      wenmai classify inbox/ --examples sorted/
      wenmai classify new.csv --examples rated.csv --label-field stars -o labels.xlsx
    """
    run.other_inputs += examples
    previews: dict[str, str] = {}

    def results() -> api.Classifications:
        found = api.classify(run.read(), run.read(examples), **options, **run.work)
        previews.update(found.previews)
        return found

    run.emit(results, classes_view(previews))
