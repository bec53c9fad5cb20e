"""Keywords: of one document, of each of many or of their groups, and the graph of a document's."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Unpack

from wenmai.api.inputs import Text, Texts, analyzer_for, paths_of
from wenmai.api.results import ResultList, ResultStream
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.display import Displayed
from wenmai.core.errors import UsageError, check_count
from wenmai.keywords.baselines import PARTS_OF_SPEECH as PARTS_OF_SPEECH
from wenmai.keywords.corpus import GroupKeyword as GroupKeyword
from wenmai.keywords.corpus import GroupKeywords as GroupKeywords
from wenmai.keywords.corpus import Tally, list_uses
from wenmai.keywords.extractor import METHODS as METHODS
from wenmai.keywords.extractor import Extractor, KeywordOptions
from wenmai.keywords.results import Keyword as Keyword
from wenmai.keywords.results import Keywords as Keywords
from wenmai.keywords.results import columns_of as columns_of
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.text.analyzer import Analyzer
from wenmai.text.documents import as_document
from wenmai.text.outline import BATCH_SCALE


@dataclass(frozen=True, slots=True)
class KeywordLink:
    """Two keywords, by their places in the list, and the number of sentences that hold both."""

    a: int
    b: int
    sentences: int


@dataclass(frozen=True, slots=True)
class KeywordGraph(Displayed):
    id: str
    title: str
    keywords: tuple[Keyword, ...]  # best first
    links: tuple[KeywordLink, ...]  # in order of `a` and then `b`, with `a` the smaller


def extract_keywords(
    text: Text, n: int | None = 10, *, on_notice: OnNotice = None, **options: Unpack[KeywordOptions]
) -> Keywords:
    """The `n` words and phrases that a text is about, best first, or with None all that the method finds.

    `method` is "default", "tfidf" or "textrank", which takes `window`, `pos`, `keep` and a solver's options.

    >>> text = "Barn owls hunt over rough grass. Where rough grass is mown, barn owls leave."
    >>> [(keyword.text, len(keyword.spans)) for keyword in wenmai.extract_keywords(text, 2).keywords]
    [('rough grass', 2), ('barn owls', 2)]
    """
    return _extractor(text, n, options).extract(Work(on_notice=on_notice).one(text))


def extract_keywords_each(
    texts: Texts,
    n: int | None = 10,
    *,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[KeywordOptions],
) -> ResultStream[Keywords]:
    """Each text's keywords, in order. It takes the options of `extract_keywords`.

    For "tfidf", the texts are also the collection whose frequencies count, and are held in memory.

    >>> texts = {"owls": "Barn owls are hunting. We like barn owls.", "birds": "候鸟来了，我们去看候鸟。"}
    >>> [(found.id, found.keywords[0].text) for found in wenmai.extract_keywords_each(texts, 1)]
    [('owls', 'barn owls'), ('birds', '候鸟')]
    """
    extractor, work = _extractor(texts, n, options), Work(on_error, on_notice, on_progress, jobs)

    def against_the_collection() -> Iterator[Keywords]:
        yield from extractor.extract_each(work.each(as_document, texts), jobs)

    if extractor.uses_collection:
        return ResultStream(against_the_collection(), paths_of(texts), Keywords)
    found = work.each(Batched(extractor.extract_batch, BATCH_SCALE), texts, "keywords.finding")
    return ResultStream(found, paths_of(texts), Keywords)


def extract_keywords_together(
    texts: Texts,
    n: int | None = 10,
    *,
    by: str | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> ResultList[GroupKeywords]:
    """The keywords of a corpus, as one group named "all", or what sets each of its groups apart.

    `by` names a field, in any case, and each of its values is a group. With "id", each document is one.

    >>> import pandas
    >>> reviews = ["Cold soup at this cafe.", "The cafe has cold soup.", "Fresh bread at this cafe."]
    >>> frame = pandas.DataFrame({"review": reviews, "stars": [1, 1, 5]})
    >>> [(one.group, one.keywords[0].text) for one in wenmai.extract_keywords_together(frame, by="stars")]
    [('1', 'cold soup'), ('5', 'Fresh bread')]
    """
    check_count("n", n)
    if by is not None and not (isinstance(by, str) and by.strip()):
        raise UsageError("keywords.no_field_named")
    work = Work(on_error, on_notice, on_progress, jobs)
    listed = work.each(
        Batched(partial(list_uses, analyzer_for(analyzer, texts), by), BATCH_SCALE), texts, "keywords.finding"
    )
    return ResultList(Tally(listed, by, work.notify).keywords(n), paths_of(texts))


def keyword_graph(
    text: Text, n: int | None = 10, *, on_notice: OnNotice = None, **options: Unpack[KeywordOptions]
) -> KeywordGraph:
    """What `extract_keywords` finds, with a link between every two keywords that share a sentence.

    >>> text = "Barn owls hunt over rough grass. Where rough grass is mown, barn owls leave."
    >>> graph = wenmai.keyword_graph(text, 2)
    >>> [(graph.keywords[link.a].text, graph.keywords[link.b].text, link.sentences) for link in graph.links]
    [('rough grass', 'barn owls', 2)]
    """
    extractor, document = _extractor(text, n, options), Work(on_notice=on_notice).one(text)
    keywords = extractor.extract(document).keywords
    starts = [sentence.start for sentence in extractor.analyzer.sentences(document)]
    in_sentence = defaultdict(set)
    for place, keyword in enumerate(keywords):
        for span in keyword.spans:
            in_sentence[bisect_right(starts, span.start)].add(place)
    pairs = Counter(pair for places in in_sentence.values() for pair in combinations(sorted(places), 2))
    links = tuple(KeywordLink(a, b, count) for (a, b), count in sorted(pairs.items()))
    return KeywordGraph(document.id, document.title, keywords, links)


def _extractor(texts: object, n: int | None, options: KeywordOptions) -> Extractor:
    options["analyzer"] = analyzer_for(options.get("analyzer"), texts)
    return Extractor(n, **options)
