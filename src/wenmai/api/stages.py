"""Each stage of the similarity pipeline alone: a corpus's words, their selection, and its vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, Unpack

from wenmai.api.inputs import Texts, analyzer_for, paths_of
from wenmai.api.results import ResultList, ResultStream
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, check_choice
from wenmai.core.messages import Message
from wenmai.reading.sources import Input
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.similarity.corpus import ENTRIES_SCALE, entries_of, gather, is_blank, joined_words
from wenmai.similarity.measures import Method, WeightOptions
from wenmai.similarity.spellings import spelt_bags
from wenmai.stages.terms import TERM_LISTINGS as TERM_LISTINGS
from wenmai.stages.terms import Term as Term
from wenmai.stages.terms import WordList as WordList
from wenmai.stages.terms import after_selection, terms_of, word_lists
from wenmai.stages.vectors import Posting as Posting
from wenmai.stages.vectors import Vector as Vector
from wenmai.stages.vectors import Vectors as Vectors
from wenmai.stages.vectors import vectors_in, vectors_of
from wenmai.text.analyzer import Analyzer
from wenmai.text.batch import JoinedWords
from wenmai.vectors.weights import check_bounds

Result = TypeVar("Result")


def list_terms(
    texts: Texts,
    listing: str | None = None,
    *,
    min_df: float | None = None,
    max_df: float | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> ResultList[Term]:
    """A corpus's words, by falling document frequency and then by first occurrence.

    `listing` is "frequencies" for all of them, "once" for those in exactly one document, "rest" for the
    others, or "kept" for those in `min_df` (2) to `max_df` (all but one) documents. It defaults to
    "frequencies", or to "kept" if a bound is given.

    >>> [(term.written, term.documents) for term in wenmai.list_terms(["Owls hunt.", "An owl sleeps."])]
    [('Owls', 2), ('hunt', 1), ('sleeps', 1)]
    """
    listing = listing or ("frequencies" if min_df is max_df is None else "kept")
    check_choice("listing", listing, TERM_LISTINGS)
    bounds = _bounds(min_df, max_df, None if listing == "kept" else listing)
    work = Work(on_error, on_notice, on_progress, jobs)
    found = terms_of(_each(work, spelt_bags, texts, analyzer), listing, *bounds)
    if not found and not work.failed:
        work.notify(Message("similarity.empty_listing", listing=listing))
    return ResultList(found, paths_of(texts))


def list_corpus(
    texts: Texts,
    *,
    select: bool = False,
    min_df: float | None = None,
    max_df: float | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> ResultStream[WordList]:
    """Each document's words, less its stop words.

    With `select`, only the words that are in `min_df` (2) to `max_df` (all but one) documents.

    >>> texts = ["The owls hunt.", "An owl sleeps.", "Rye grows."]
    >>> [listed.words for listed in wenmai.list_corpus(texts, select=True)]
    [('owl',), ('owl',), ()]
    """
    bounds = _bounds(min_df, max_df, None if select else "corpus")
    corpus = _each(Work(on_error, on_notice, on_progress, jobs), word_lists, texts, analyzer)
    return ResultStream(after_selection(corpus, *bounds) if select else corpus, paths_of(texts))


def _bounds(min_df: float | None, max_df: float | None, unselected: str | None) -> tuple[float, float | None]:
    """`unselected` names the listing if it is one that bounds would not change."""
    if unselected and not (min_df is max_df is None):
        raise UsageError("similarity.bounds_unused", listing=unselected)
    check_bounds(fewest := 2 if min_df is None else min_df, max_df)
    return fewest, max_df


def _each(
    work: Work, job: Callable[[JoinedWords], list[Result]], texts: Texts, analyzer: Analyzer | None
) -> Iterator[Result]:
    found = work.each(
        Batched(partial(_unless_blank, job, analyzer_for(analyzer, texts)), ENTRIES_SCALE), texts
    )
    return (result for result in found if result is not None)


def _unless_blank(
    job: Callable[[JoinedWords], list[Result]], analyzer: Analyzer, documents: Sequence[Document]
) -> list[Result | None]:
    results = zip(documents, job(joined_words(analyzer, documents)), strict=True)
    return [None if is_blank(document) else result for document, result in results]


def vectorize(
    texts: Texts,
    *,
    normalize: bool = True,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[WeightOptions],
) -> Vectors:
    """The vectors whose inner products are the scores of `similar` with the same options.

    Those are `classic`, `weighting`, `min_df` and `max_df`. Rows have unit length, unless `normalize` is off
    or a `weighting`'s letters say otherwise.

    >>> vectors = wenmai.vectorize(["Owls hunt owls.", "Rye grows."], weighting="nnn")
    >>> next(vectors.by_document())
    Vector(id='1', weights={'owl': 2.0, 'hunt': 1.0})
    """
    if unknown := options.keys() - WeightOptions.__optional_keys__:
        raise TypeError(f"vectorize() got an unexpected keyword argument {min(unknown)!r}")
    if "." in (weighting := options.get("weighting") or ""):
        raise UsageError("similarity.one_vector", weighting=weighting)
    method, analyzer = Method(**options), analyzer_for(analyzer, texts)
    job = Batched(partial(entries_of, analyzer, method.classic, False), ENTRIES_SCALE)
    entries = Work(on_error, on_notice, on_progress, jobs).each(job, texts, counted_by=analyzer)
    corpus, sides = gather(entries, None, analyzer)
    return replace(vectors_of(corpus, sides.ids, method, normalize), paths=paths_of(texts))


def read_vectors(path: Input) -> Vectors:
    """The ids and weights in a file that was written from `vectorize`, or on standard input ("-").

    >>> with open("vectors.csv", "w") as file:
    ...     print("document,word,weight", "a,owl,0.5", "b,owl,2", sep="\\n", file=file)
    >>> list(wenmai.read_vectors("vectors.csv").pairs())
    [Pair(a='a', b='b', score=1.0)]
    """
    return replace(vectors_in(path), paths=[path])
