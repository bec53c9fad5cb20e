"""Impact summaries: the sentences of each paper that other papers took up."""

from collections.abc import Iterator
from typing import Unpack

from wenmai.api.inputs import Texts, analyzer_for, paths_of
from wenmai.api.papers import error_receiver, read_papers, sole_library
from wenmai.api.results import ResultList, ResultStream
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.papers.impact import METHODS as METHODS
from wenmai.papers.impact import ImpactOptions, ImpactSummarizer, link_documents, with_paper
from wenmai.papers.results import Impact as Impact
from wenmai.papers.scoring import Smoothing as Smoothing
from wenmai.runtime.parallel import Jobs


def impact(
    texts: Texts,
    sentences: int | None = None,
    *,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[ImpactOptions],
) -> ResultList[Impact]:
    """For each paper, its own sentences that the others, or the contexts that came with it, took up.

    The length is `sentences`, a `ratio` of them, `max_words` or `max_chars`. `method` is "default" or "kl",
    which takes a `context_weight` and a `background_weight`. `all_sentences` lists each with its score.

    >>> contexts = [{"citing": "flats", "text": "Wading birds return quickly [4]."}]
    >>> marsh = {"text": "We breached the wall. Wading birds came back.", "contexts": contexts}
    >>> wenmai.impact({"marsh": marsh}, 1)[0].summary
    'Wading birds came back.'
    """
    found = impact_each(
        texts,
        sentences,
        jobs=jobs,
        on_error=on_error,
        on_notice=on_notice,
        on_progress=on_progress,
        **options,
    )
    return ResultList(found, found.paths)


def impact_each(
    texts: Texts,
    sentences: int | None = None,
    *,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[ImpactOptions],
) -> ResultStream[Impact]:
    """As `impact`, but each summary is made as it is taken, so that they need not all be held.

    >>> next(wenmai.impact_each(["Nobody cites this."])).note.code
    'papers.not_cited'
    """
    work = Work(on_error, on_notice, on_progress, jobs)
    library = sole_library(texts)
    if library is texts and library is not None and options.get("analyzer") is None:
        options["analyzer"] = library.analyzer  # which may be of the user's own class
    options["analyzer"] = analyzer_for(options.get("analyzer"), texts)
    summarizer = ImpactSummarizer(sentences, **options)

    def results() -> Iterator[Impact]:
        found: Iterator[Impact]
        if library is None:
            papers = link_documents(read_papers(with_paper, texts, work))
            total, found = len(papers), summarizer.summarize(papers, jobs)
        else:
            total = len(library)
            found = library.impact(
                sentences=sentences, jobs=jobs, on_error=error_receiver(texts, work), **options
            )
        report = work.progress("papers.summarising")
        for done, result in enumerate(found, 1):
            yield result
            report(done / total)

    return ResultStream(results(), paths_of(texts))
