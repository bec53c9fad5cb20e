"""`wenmai search`"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import click

from wenmai.api.library import Library
from wenmai.api.search import (
    DEFAULT_SCORER,
    GROUPED_HITS,
    HITS,
    PASSAGE_LENGTH,
    PLACE_FIELD,
    Hit,
    Results,
    scorer_names,
)
from wenmai.cli.options import COUNT, job
from wenmai.cli.run import Run
from wenmai.output.hits import hits_view
from wenmai.output.writers import FORMATS


class SearchCommand(click.Command):
    """Reads `-oak` as an excluded word, and not as `-o ak`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        takes_value = {name: not option.is_flag for option in known for name in option.opts}
        options: list[str] = []
        words: list[str] = []
        remaining = iter(args)
        for arg in remaining:
            if arg == "--":
                words += remaining
            elif arg in takes_value or re.fullmatch(r"-[nj][0-9]+|--[a-z-]+(=.*)?", arg, re.DOTALL):
                options.append(arg)
                if takes_value.get(arg):
                    if (value := next(remaining, None)) is None:
                        return super().parse_args(ctx, options)
                    options.append(value)
            else:
                words.append(arg)
        return super().parse_args(ctx, [*options, "--", *words])


QUERIES = click.option(
    "--queries",
    "inputs",
    metavar="INPUT",
    multiple=True,
    help="Search for each document of this input, as plain words. Add --lines for a query on each line.",
)


@click.command(cls=SearchCommand)
@click.argument("library")
@click.argument("words", metavar="[QUERY]...", nargs=-1)
@click.option(
    "-n", type=COUNT, metavar="N", help=f"Hits wanted.  [default: {HITS}, or {GROUPED_HITS} with --group]"
)
@click.option("--offset", type=click.IntRange(min=0), metavar="N", default=0, help="Skip the first N hits.")
@click.option("--passages", is_flag=True, help="Rank passages instead of whole documents.")
@click.option(
    "--passage-length",
    type=COUNT,
    metavar="N",
    help=f"Rank passages of at most N characters.  [default: {PASSAGE_LENGTH}]",
)
@click.option(
    "--meaning/--no-meaning",
    default=None,
    help="Match by meaning too, or by words alone.  [default: as the library was indexed]",
)
@click.option("--scorer", type=click.Choice(scorer_names()), default=DEFAULT_SCORER, help="How to score.")
@click.option("--like", metavar="ID", help="Find the documents most like this one.")
@click.option(
    "--where", metavar="FIELD:CONDITION", multiple=True, help="A filter, also for --like and --queries."
)
@click.option(
    "--in",
    "places",
    metavar="PATH",
    multiple=True,
    help="Only the documents from this folder, file or table.",
)
@click.option("--no-correct", is_flag=True, help="Do not try near spellings or pinyin if nothing matches.")
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
@click.option("--collapse", is_flag=True, help="Fold near-duplicate hits into the best of them.")
@click.option("--group", is_flag=True, help="Sort the hits into topics.")
@click.option("--topics", type=COUNT, metavar="N", help="Sort the hits into at most N topics.")
@job(analysis=False, formats=(*FORMATS, "trec"), inputs=QUERIES)
def search(
    run: Run,
    library: str,
    words: Sequence[str],
    n: int | None,
    like: str | None,
    where: Sequence[str],
    places: Sequence[str],
    no_correct: bool,
    **options: Any,
) -> None:
    """Search a library that `wenmai index` made.

    A QUERY has free words, "phrases", +required and -excluded words, AND, OR, NOT and brackets,
    title:word, in:folder, and filters such as year:2020..2023 or author:Ash.

    \b
    Examples:
      wenmai search library 新能源汽车 价格
      wenmai search library '"soil moisture" +drought -wheat year:>=2020'
      wenmai search library --passages -n 3 how are old batteries recycled
      wenmai search library '(drought OR flood) AND NOT wheat' --in reports/2023
      wenmai search library --like notes/a.txt
      wenmai search library --queries queries.jsonl -n 100 --format trec -o default.run
    """
    asked = sum(map(bool, (words, run.inputs, like is not None)))
    if asked > 1 or not (asked or where or places):
        raise click.UsageError("give one of QUERY, --like ID and --queries INPUT")
    run.other_inputs += [library, *filter(None, [like])]
    if run.output and run.output.suffix.lower() in (".run", ".trec"):
        run.format = run.format or "trec"
    # A path that leads somewhere from here means that place. Any other is sought among the stored names.
    within = [(PLACE_FIELD, Path(place) if os.path.lexists(place) else place) for place in places]
    options |= {
        "filters": [*map(_condition, where), *within],
        "correct": not no_correct,
        "snippets": run.format != "trec",
    }
    opened = Library(library, on_notice=run.say)

    def one() -> Iterator[Hit]:
        if like is None:
            results = opened.search(" ".join(words), n, **options)
        else:
            results = opened.like(like, n, prefer_path=True, **options)
        return _with_remarks(run, results, numbered=run.format == "trec" and not like)

    def several() -> Iterator[Hit]:
        return chain.from_iterable(opened.search_each(run.read(), n, **options, **run.work))

    view = hits_view(
        run_name=f"wenmai-{options['scorer']}",
        several=bool(run.inputs),
        explained=options["explain"],
        collapsed=options["collapse"],
        grouped=options["group"] or options["topics"] is not None,
        passages=options["passages"] or options["passage_length"] is not None,
    )
    run.emit(several if run.inputs else one, view)


def _condition(written: str) -> tuple[str, str]:
    if not (found := re.fullmatch(r"(.+?)[:：](\s*\S.*)", written, re.DOTALL)):
        raise click.UsageError(f"--where takes FIELD:CONDITION, such as year:2023, not {written!r}")
    return found[1], found[2]


def _with_remarks(run: Run, results: Results, numbered: bool) -> Iterator[Hit]:
    """The hits, with the notes before them and the count after. A TREC run numbers its one query."""
    for note in results.notes:
        run.say(note)
    yield from (replace(hit, query="1") if numbered else hit for hit in results)
    if run.output is None and run.format in (None, "text"):
        run.say(_count(results))


def _count(results: Results) -> str:
    if not results.total:
        return "no document matches"
    matches = f"{results.total:,} {'document matches' if results.total == 1 else 'documents match'}"
    if results and results[0].text is not None:
        matches = f"{len(results):,} {'passage' if len(results) == 1 else 'passages'}"
    return f"{matches}; --offset {results[-1].rank} shows the next" if results.more else matches
