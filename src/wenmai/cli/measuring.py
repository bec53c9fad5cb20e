"""What the similarity commands share: their reading, and options named as the fields of `Method`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import click

from wenmai.batching import Batched
from wenmai.cli.options import COUNT, Decorator
from wenmai.cli.run import Result, Run
from wenmai.document import Document
from wenmai.similarity.corpus import looks_tagged
from wenmai.similarity.latent import DIMENSIONS
from wenmai.similarity.measures import MEASURES
from wenmai.text.analyzer import Analyzer


def read_words(
    run: Run,
    analyzer: Analyzer,
    job: Callable[[Document], Result],
    inputs: Sequence[str] = (),
    **reading: Any,
) -> Iterator[Result]:
    """`run.each`, saying once if tags are being counted as words."""
    settled = analyzer.segmented
    watched: Callable[[Document], tuple[Result, bool]] = (
        Batched(partial(_all_with_tagged, job.together), job.scale)
        if isinstance(job, Batched)
        else partial(_with_tagged, job)
    )
    for result, tagged in run.each(watched, "Reading", inputs, **reading):
        if tagged and not settled:
            settled = True
            run.say("the text has tags, as in 苹果/n, which count as words unless you add --segmented")
        yield result


def _with_tagged(job: Callable[[Document], Result], document: Document) -> tuple[Result, bool]:
    return job(document), looks_tagged(document.text)


def _all_with_tagged(
    together: Callable[[Sequence[Document]], Sequence[Result]], documents: Sequence[Document]
) -> list[tuple[Result, bool]]:
    return list(zip(together(documents), (looks_tagged(d.text) for d in documents), strict=True))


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
        type=click.Choice(list(MEASURES), case_sensitive=False),
        help="How to score a pair.  [default: cosine]",
    ),
    click.option("--classic", is_flag=True, help="Use the textbook pipeline, with its TF-IDF and BM25."),
    click.option("--weighting", metavar="LETTERS", help="SMART weights, such as ltc or lnc.ltc."),
    *BOUNDS,
    click.option("--dimensions", type=COUNT, metavar="N", help=f"For lsi.  [default: {DIMENSIONS}]"),
    click.option(
        "--model",
        metavar="NAME|PATH",
        help="For embedding: a word2vec file or a sentence-transformers model.",
    ),
]
