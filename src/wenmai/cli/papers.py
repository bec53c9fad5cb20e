"""`wenmai citations`"""

import click

from wenmai.api import papers as api
from wenmai.cli.options import COUNT, job
from wenmai.cli.run import Run
from wenmai.output.papers import GRAPH_VIEW, citations_view, missing_view, one_of_each
from wenmai.output.references import REFERENCE_FORMATS
from wenmai.output.writers import FORMATS

_SHOWN, _SHOWN_FOR_MISSING = 5, 2


@click.command()
@click.option(
    "-n",
    type=COUNT,
    metavar="N",
    help=f"Citing sentences for each paper.  [default: {_SHOWN} as text, else all]",
)
@click.option("--all", "every", is_flag=True, help="Show every citing sentence as text too.")
@click.option("--neighbours", is_flag=True, help="Show the sentences before and after each as text too.")
@click.option("--missing", is_flag=True, help="List the works that are cited but not held, most cited first.")
@click.option("--graph", is_flag=True, help="Give the citation graph, with each paper's PageRank.")
@job(analysis=False, formats=(*FORMATS, "graphml", *REFERENCE_FORMATS))
def citations(run: Run, n: int | None, every: bool, neighbours: bool, missing: bool, graph: bool) -> None:
    """Find which papers cite which, and in what words.

    A .bib or .ris file among the inputs gives the papers their titles, authors and years. For a reference
    manager, write .bib, .ris or .csl.json; .gbt.txt is a reference list by GB/T 7714.

    \b
    Examples:
      wenmai citations papers/
      wenmai citations papers/ --missing -o to-read.xlsx
      wenmai citations papers/ -o papers.bib
      wenmai citations papers/ --graph -o graph.graphml
    """
    if run.format is None and run.output and run.output.suffix.lower() == ".graphml":
        run.format = "graphml"
    if missing and (graph or run.format == "graphml"):
        raise click.UsageError("the graph is of the papers that are held, so it cannot be had with --missing")
    if graph and (format := run.chosen_format()) in REFERENCE_FORMATS:
        raise click.UsageError(f"{format} lists papers and has no links, so it cannot be had with --graph")
    if every and n:
        raise click.UsageError("give either -n or --all")
    shown = None if every else n or (_SHOWN_FOR_MISSING if missing else _SHOWN)
    if missing:
        view = missing_view(n, shown=shown, neighbours=neighbours)
        run.emit(lambda: api.missing_works(run.read(), **run.work), view)
    elif graph:
        run.emit(lambda: one_of_each(api.citations(run.read(), **run.work)), GRAPH_VIEW)
    else:
        run.emit(
            lambda: api.citations(run.read(), **run.work),
            citations_view(n, shown=shown, neighbours=neighbours),
        )
