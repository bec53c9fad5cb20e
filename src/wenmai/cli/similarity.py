"""`wenmai similar` and `compare`, and the stages on the way: `terms` and `vectorize`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from wenmai.api import similarity, stages
from wenmai.cli.options import COUNT, MEANING, Decorator, job, with_options
from wenmai.cli.run import Run
from wenmai.output.similarity import comparisons_view, pairs_view
from wenmai.output.stages import CORPUS_VIEW, MATRIX_VIEW, POSTINGS_VIEW, TERMS_VIEW, VECTORS_VIEW
from wenmai.output.writers import FORMATS


def _documents_or_share(text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise ValueError(f"{text!r} is neither a number of documents nor a share such as 0.5") from None


BOUNDS: list[Decorator] = [
    click.option(
        "--min-df",
        type=_documents_or_share,
        metavar="N|SHARE",
        help="Drop words found in fewer documents.  [default: 2 with --classic]",
    ),
    click.option(
        "--max-df",
        type=_documents_or_share,
        metavar="N|SHARE",
        help="Drop words found in more documents.  [default: all but one with --classic]",
    ),
]
MEASURING: list[Decorator] = [
    click.option(
        "--measure",
        type=click.Choice(list(similarity.MEASURES), case_sensitive=False),
        help="How to score a pair.  [default: cosine]",
    ),
    click.option("--classic", is_flag=True, help="Use the textbook pipeline, with its TF-IDF and BM25."),
    click.option("--weighting", metavar="LETTERS", help="SMART weights, such as ltc or lnc.ltc."),
    *BOUNDS,
    click.option(
        "--dimensions", type=COUNT, metavar="N", help=f"For lsi.  [default: {similarity.DIMENSIONS}]"
    ),
    MEANING,
    click.option(
        "--model",
        metavar="NAME|PATH",
        help="A sentence-transformers model or a word2vec file. Implies --meaning, but for embedding.",
    ),
]
_FILES = click.argument("inputs", metavar="[A B]", nargs=-1, type=click.Path(allow_dash=True, readable=False))


@click.command()
@click.option("-n", type=COUNT, metavar="N", help="Neighbours of each document.  [default: 10]")
@click.option("--all", "every", is_flag=True, help="List every pair that scores above 0, in input order.")
@click.option("--min-score", type=float, default=0, metavar="X", help="Leave out pairs that score less.")
@click.option(
    "--against",
    metavar="INPUT",
    multiple=True,
    help="Pair each document with those of this input, and not with its own set. May be repeated.",
)
@click.option(
    "--vectors",
    is_flag=True,
    help="INPUT is from `vectorize`: list its inner products. Needed only for a pipe.",
)
@with_options(MEASURING)
@job(formats=(*FORMATS, "pairs", "heatmap"), cluster=True)
def similar(run: Run, n: int | None, every: bool, against: Sequence[str], **options: Any) -> None:
    """List pairs of similar documents, best first.

    \b
    Examples:
      wenmai similar essays/
      wenmai similar new.txt --against answered.txt --lines -n 3 -o pairs.xlsx
      wenmai similar new.txt --against answered.txt --lines -n 1 --meaning
      wenmai similar corpus.txt --lines --segmented --classic --all --format pairs
      wenmai similar essays/ --all -o heat-map.html
    """
    if every and n:
        raise click.UsageError("give -n or --all, not both")
    run.other_inputs += [*against, *filter(None, [options["model"]])]
    options |= run.work | {"n": None if every else n or 10, "against": run.read(against) if against else None}
    run.emit(lambda: similarity.similar(run.read(), **options).blocks(), pairs_view())


@click.command()
@click.option("--pairs", "table", metavar="TABLE", help="Compare the columns a and b in each row of a table.")
@click.option("--columns", nargs=2, metavar="A B", help="The table's two columns of text, if not a and b.")
@with_options(MEASURING)
@job(inputs=_FILES)
def compare(run: Run, table: str | None, columns: tuple[str, str] | None, **options: Any) -> None:
    """Score two documents, and show the shared words that make up the score.

    \b
    Examples:
      wenmai compare draft.docx final.pdf
      wenmai compare --pairs questions.csv --measure lcs -o scores.xlsx
    """
    if len(run.inputs) != (0 if table else 2):
        raise click.UsageError("give two files, or --pairs TABLE alone")
    if columns and not table:
        raise click.UsageError("--columns goes only with --pairs")
    run.other_inputs += filter(None, [table, options["model"]])
    pairs = run.read([table]) if table else [[run.read([name]) for name in run.inputs]]
    found = partial(similarity.compare_each, pairs, columns=columns, **options, **run.work)
    run.emit(found, comparisons_view(several=bool(table)))


@click.command()
@click.option(
    "--list",
    "listing",
    type=click.Choice([*stages.TERM_LISTINGS, "corpus", "selected"]),
    help="What to list.  [default: frequencies, or kept if a bound is given]",
)
@with_options(BOUNDS)
@job()
def terms(run: Run, listing: str | None, **options: Any) -> None:
    """List a corpus's words, or the corpus less the words that the classic pipeline drops.

    \b
    frequencies  every word, with the number of documents it is in
    once         the words in exactly one document
    rest         the words in two or more
    kept         the words that selection keeps: in two or more, but not in all
    corpus       each document without its stop words
    selected     each document with only the kept words

    \b
    Examples:
      wenmai terms corpus.txt --lines --segmented --list once
      wenmai terms corpus.txt --lines --list selected --max-df 0.5 -o selected.txt
    """
    options |= run.work
    if listing in ("corpus", "selected"):
        run.emit(
            partial(stages.list_corpus, run.read(), select=listing == "selected", **options), CORPUS_VIEW
        )
    else:
        run.emit(partial(stages.list_terms, run.read(), listing, **options), TERMS_VIEW)


@click.command()
@click.option("--classic", is_flag=True, help="Select words, and weigh them by count/length × ln(N/df).")
@click.option("--weighting", metavar="LETTERS", help="SMART weights, such as ltc, or nnn for counts.")
@with_options(BOUNDS)
@click.option("--no-normalize", is_flag=True, help="Do not scale each vector to unit length.")
@click.option("--inverted", is_flag=True, help="List the inverted index: word, document and weight.")
@job(formats=(*FORMATS, *MATRIX_VIEW.binary_formats))
def vectorize(run: Run, inverted: bool, no_normalize: bool, **options: Any) -> None:
    """Turn documents into weighted vectors, which `similar --vectors` can read.

    \b
    Examples:
      wenmai vectorize corpus.txt --lines --segmented --classic -o vectors.npz
      wenmai vectorize corpus.txt --lines --segmented --classic --inverted -o index.csv
    """
    vectors = partial(stages.vectorize, run.read(), normalize=not no_normalize, **options, **run.work)
    if (format := run.chosen_format()) not in MATRIX_VIEW.binary_formats:
        if inverted:
            run.emit(lambda: vectors().inverted(), POSTINGS_VIEW)
        else:
            run.emit(lambda: vectors().by_document(), VECTORS_VIEW)
    elif inverted:
        raise click.UsageError(f"the inverted index is a table; leave out --inverted to write .{format}")
    elif format == "npz" and not run.output:
        raise click.UsageError("an NPZ matrix needs a file; add -o FILE.npz")
    else:
        run.emit(lambda: [vectors()], MATRIX_VIEW)
