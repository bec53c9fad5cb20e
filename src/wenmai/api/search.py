"""The steps of the Library's search methods that come before the Searcher: inputs, ids and notices."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, cast

from wenmai.api.inputs import Texts, as_reader
from wenmai.api.work import Work
from wenmai.core.document import Document
from wenmai.core.errors import LimitError, ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.evaluation.trec import query_id
from wenmai.reading.formats import ReadOptions
from wenmai.reading.tables.frames import Frame, is_table
from wenmai.runtime.parallel import cut_by_weight
from wenmai.search.filters import PLACE_FIELD as PLACE_FIELD
from wenmai.search.passages import PASSAGE_LENGTH as PASSAGE_LENGTH
from wenmai.search.results import Hit as Hit
from wenmai.search.results import Matches as Matches
from wenmai.search.results import Results as Results
from wenmai.search.results import Topic as Topic
from wenmai.search.scorers import DEFAULT
from wenmai.search.scorers import TermCounts as TermCounts
from wenmai.search.scorers import register_scorer as register_scorer
from wenmai.search.scorers import scorer_names as scorer_names
from wenmai.search.searcher import GROUPED_HITS as GROUPED_HITS
from wenmai.search.searcher import HITS as HITS
from wenmai.search.searcher import Searcher, SearchOptions
from wenmai.text.analyzer import Analyzer
from wenmai.text.documents import as_document

DEFAULT_SCORER = DEFAULT
_READ_AHEAD, _QUERIES_AHEAD = 2**14, 128  # characters, and queries
_QUERY_KEYWORDS = 12
_LONGEST_KEYWORD = 100  # characters, so that the query stays within its limit


def results_of_each(
    open_searcher: Callable[[], AbstractContextManager[Searcher]],
    texts: Texts,
    n: int | None,
    work: Work,
    options: dict[str, Any],
) -> Iterator[Results]:
    # A wrong call or a missing library is reported now, and not when the first result is taken.
    settings = SearchOptions(**options)
    settings.page_size(n)
    with open_searcher() as first:
        notes = first.meaning_notes(settings.meaning, settings.scorer)
        reader = as_reader(texts)
    if isinstance(texts, str | Document):
        raise UsageError("search.not_several")
    if reader is None and isinstance(texts, Iterable):
        # As Documents, so that a query which happens to be a file's name is not refused.
        texts = (Document(text) if isinstance(text, str) else text for text in texts)
    has_chosen_ids = reader is not None and reader.options.id_field is not None

    def prepared(searcher: Searcher, queries: Iterable[Document]) -> Iterator[Document]:
        for some in cut_by_weight(
            queries, lambda query: len(query.text), _READ_AHEAD, most_items=_QUERIES_AHEAD
        ):
            if settings.scorer == DEFAULT:
                searcher.prepare([query.text for query in some])
            yield from some

    def results() -> Iterator[Results]:
        for note in notes:
            work.notify(note)
        with open_searcher() as searcher:
            for query in prepared(searcher, work.each(as_document, texts, "search.searching")):
                if query.origin and query.origin.row is None and "\n" in query.text.strip():
                    work.notify(Message("search.one_query", name=query.id))
                try:
                    found = searcher.search(query.text, n, operators=False, **options)
                except LimitError as error:
                    work.fail(ReadError(Message("search.query", id=query.id), error.message))
                    continue
                name = query.id if has_chosen_ids else query_id(query)
                yield replace(found, query=name, hits=tuple(replace(hit, query=name) for hit in found))

    return results()


def query_texts(queries: Texts) -> Iterable[str]:
    """The queries as strings. A table gives one for each row, so that results line up with its rows."""
    if isinstance(queries, str):
        raise UsageError("search.not_several")
    given = cast(Iterable[Any], as_reader(queries) or queries)
    if is_table(queries):
        frame = Frame(queries, ReadOptions())
        if frame.has_columns:
            documents = iter(given)
            return ["" if id is None else next(documents).text for id in frame.ids()]
        given = ["" if value is None or value != value else value for value in frame.values()]
    return [query.text if isinstance(query, Document) else query for query in given]


def query_for(text: Document, analyzer: Analyzer) -> str:
    """The plain words that stand for a text which is not stored."""
    from wenmai.keywords.extractor import Extractor

    found = Extractor(_QUERY_KEYWORDS, analyzer=analyzer).extract(text)
    return " ".join(keyword.text[:_LONGEST_KEYWORD] for keyword in found.keywords)
