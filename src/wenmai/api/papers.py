"""Papers: who cites whom and in what words, and what is cited but not held."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from wenmai.api.inputs import Text, Texts, as_reader, is_library, paths_of
from wenmai.api.results import ResultList
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message
from wenmai.papers import linking, reader
from wenmai.papers.listings import Bibliography, Listings, as_listed
from wenmai.papers.network import Network as Network
from wenmai.papers.network import Subgraph as Subgraph
from wenmai.papers.paper import Paper
from wenmai.papers.references import has_unread_list
from wenmai.papers.results import CitationContext as CitationContext
from wenmai.papers.results import Citations as Citations
from wenmai.papers.results import MissingWork as MissingWork
from wenmai.reading.sources import is_bibliography
from wenmai.runtime.parallel import Jobs

if TYPE_CHECKING:
    from wenmai.api.library import Library

Kept = TypeVar("Kept")


def citations(
    texts: Texts,
    *,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> ResultList[Citations]:
    """For each paper: its references, the papers it cites, and the sentences that cite it, best first.

    A library's papers are not read again. Copies of a paper cite and are cited as one work. A .bib or .ris
    file among the inputs is no paper, but gives those that it lists their titles, authors, years and DOIs.

    >>> texts = {
    ...     "bark": "Bark mulch in young orchards\\n\\nThe plots were sampled each week.",
    ...     "soil": "Cooling the soil\\n\\nBark works better in orchards [1].\\n\\nReferences\\n"
    ...     "[1] Roe, B. Bark mulch in young orchards. Soil Notes 2018, 6, 11-19.",
    ... }
    >>> bark, soil = wenmai.citations(texts)
    >>> bark.cited_by, bark.contexts[0].text
    (('soil',), 'Bark works better in orchards [1].')
    """
    papers = _papers(texts, Work(on_error, on_notice, on_progress, jobs))
    return ResultList(linking.link_papers(papers), paths_of(texts))


def missing_works(
    texts: Texts,
    *,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> ResultList[MissingWork]:
    """The works that the papers cite but that are not among them, most cited first, with their contexts.

    >>> text = "Bark works better [1].\\n\\nReferences\\n[1] Roe, B. Bark mulch. Soil Notes 2018, 6, 11-19."
    >>> [(work.title, work.year) for work in wenmai.missing_works([text])]
    [('Bark mulch', 2018)]
    """
    papers = _papers(texts, Work(on_error, on_notice, on_progress, jobs))
    return ResultList(linking.find_missing(papers), paths_of(texts))


def read_paper(text: Text, *, on_notice: OnNotice = None) -> Paper:
    """One document's title and authors, its references, and the sentences that cite each of them.

    >>> text = "Bark works better [1].\\n\\nReferences\\n[1] Roe, B. Bark mulch. Soil Notes 2018, 6, 11-19."
    >>> wenmai.read_paper(text).references[0].authors
    ('Roe, B.',)
    """
    work = Work(on_notice=on_notice)
    (paper,) = _noting_unread_lists([reader.read_paper(work.one(text))], work)
    return paper


def _papers(texts: Texts, work: Work) -> Iterable[Paper]:
    if (library := sole_library(texts)) is not None:
        papers: Iterable[Paper] = library.papers(error_receiver(texts, work))
    else:
        papers = (paper for _, paper in read_papers(_alone, texts, work))
    given = as_reader(texts)
    return _noting_unread_lists(papers, work.reading(given) if given else work)


def read_papers(
    job: Callable[[Document], tuple[Kept, Paper]], texts: Texts, work: Work
) -> Iterator[tuple[Kept, Paper]]:
    """`job` of each document, with its paper as any bibliography among the documents lists it."""
    given = as_reader(texts)
    as_text = bool(given and given.options.format)
    read: deque[tuple[str | None, Kept, Paper]] = deque()
    bibliographies = []
    for outcome in work.each(partial(_read, job, as_text), texts, "papers.reading"):
        if isinstance(outcome, Bibliography):
            bibliographies.append(outcome)
        else:
            read.append(outcome)
    listings = Listings(bibliographies)
    while read:
        path, kept, paper = read.popleft()
        found = listings.find(path, partial(_itself, paper)) if bibliographies and path is not None else None
        yield kept, as_listed(paper, found.fields()) if found else paper
    for bibliography in bibliographies:
        for notice in listings.notices(bibliography.origin):
            (work.reading(given) if given else work).notify(notice)


def _read(
    job: Callable[[Document], tuple[Kept, Paper]], as_text: bool, document: Document
) -> Bibliography | tuple[str | None, Kept, Paper]:
    """A paper comes with its file. One from a library has None, as a user may have corrected it there."""
    origin = document.origin
    path = origin.path if origin and origin.row is None else ""
    if is_bibliography(path) and not as_text:
        return Bibliography.parse(document.id, path, document.text)
    return None if document.stored_in else path, *job(document)


def _alone(document: Document) -> tuple[None, Paper]:
    return None, reader.read_paper(document)


def _itself(paper: Paper) -> Paper:
    return paper


def _noting_unread_lists(papers: Iterable[Paper], work: Work) -> Iterator[Paper]:
    """A paper that seems to cite nothing would otherwise pass unseen."""
    for paper in papers:
        if has_unread_list(paper):
            work.notify(Message("papers.unread_list", name=paper.id or Message("papers.unnamed")))
        yield paper


def sole_library(texts: Texts) -> "Library | None":
    """The input, if it is one library. An empty or damaged one is left for reading to report."""
    paths = paths_of(texts)
    if len(paths) == 1 and is_library(paths[0]):
        from wenmai.api.library import Library

        library = texts if isinstance(texts, Library) else Library(paths[0])
        with suppress(WenmaiError):
            return library if len(library) else None
    return None


def error_receiver(texts: Texts, work: Work) -> OnError:
    """The job's own, or else the one that was given to `read`."""
    given = as_reader(texts)
    return work.on_error or (given.callbacks.on_error if given else None)
