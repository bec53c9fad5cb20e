"""Extractive summaries: of one document, of each of many, or of many together."""

from typing import Unpack

from wenmai.api.inputs import Text, Texts, analyzer_for, paths_of
from wenmai.api.results import ResultStream
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.summaries.graphs import SIMILARITY_NAMES as SIMILARITY_NAMES
from wenmai.summaries.summarizer import METHODS as METHODS
from wenmai.summaries.summarizer import Sentence as Sentence
from wenmai.summaries.summarizer import Summarizer, SummaryOptions
from wenmai.summaries.summarizer import Summary as Summary
from wenmai.text.outline import BATCH_SCALE


def summarize(
    text: Text,
    sentences: int | None = None,
    *,
    remember: bool = False,
    on_notice: OnNotice = None,
    **options: Unpack[SummaryOptions],
) -> Summary:
    """Whole sentences of a text that say what it says, in reading order.

    The length is `sentences`, a `ratio` of them, `max_words` or `max_chars`, or else follows the text's.
    `method` is "default", "textrank", "lexrank" or "lead", and a `query` favours sentences with its words.
    With `remember`, the last two texts' analysis is kept, so that another length of one is quick.

    >>> text = "Barn owls hunt voles over rough grass. It rained. Owls hunt voles by sound."
    >>> wenmai.summarize(text, 1).summary
    'Barn owls hunt voles over rough grass.'
    """
    summarizer, document = _summarizer(text, sentences, options), Work(on_notice=on_notice).one(text)
    return summarizer.summarize_remembering(document) if remember else summarizer.summarize(document)


def summarize_each(
    texts: Texts,
    sentences: int | None = None,
    *,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[SummaryOptions],
) -> ResultStream[Summary]:
    """Each text's own summary, in order. It takes the options of `summarize`.

    >>> texts = {"owls": "Owls hunt at night. They fly silently.", "rye": "Rye bread needs a hot oven."}
    >>> [(found.id, found.summary) for found in wenmai.summarize_each(texts, 1)]
    [('owls', 'Owls hunt at night.'), ('rye', 'Rye bread needs a hot oven.')]
    """
    summarizer = _summarizer(texts, sentences, options, on_progress)
    work = Work(on_error, on_notice, on_progress, summarizer.usable_jobs(jobs))
    found = work.each(Batched(summarizer.summarize_batch, BATCH_SCALE), texts, "summaries.summarising")
    return ResultStream(found, paths_of(texts), Summary)


def summarize_together(
    texts: Texts,
    sentences: int | None = None,
    *,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[SummaryOptions],
) -> Summary:
    """One summary of many texts, in which each sentence names its source. It takes `summarize`'s options.

    >>> texts = ["Owls hunt voles at night.", "Voles hide from owls at night.", "Rye needs a hot oven."]
    >>> [sentence.source for sentence in wenmai.summarize_together(texts, 2).sentences]
    ['1', '2']
    """
    summarizer = _summarizer(texts, sentences, options, on_progress)
    work = Work(on_error, on_notice, on_progress, summarizer.usable_jobs(jobs))
    return summarizer.combine(work.each(Batched(summarizer.prepare_batch, BATCH_SCALE), texts))


def _summarizer(
    texts: object, sentences: int | None, options: SummaryOptions, on_progress: OnProgress = None
) -> Summarizer:
    options["analyzer"] = analyzer_for(options.get("analyzer"), texts)
    return Summarizer(sentences, on_progress, **options)
