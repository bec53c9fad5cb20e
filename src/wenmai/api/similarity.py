"""How alike documents are: the similar pairs among many, and the scores of given pairs."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from typing import Any, Unpack
from zlib import crc32

from wenmai.api.inputs import Reader, Table, Text, Texts, Upload, analyzer_for, as_reader, paths_of
from wenmai.api.results import ResultStream, preview
from wenmai.api.work import Work
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.document import Document, Origin
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.messages import Message
from wenmai.reading.sources import Input, list_sources
from wenmai.reading.tables.rows import Row
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.similarity.comparison import Comparison as Comparison
from wenmai.similarity.comparison import SharedTerm as SharedTerm
from wenmai.similarity.comparison import TextPair, comparisons, pairs_in_file, pairs_in_rows
from wenmai.similarity.corpus import ENTRIES_SCALE, CorpusEntry, Sides, entries_of, gather
from wenmai.similarity.latent import DIMENSIONS as DIMENSIONS
from wenmai.similarity.measures import MEASURES as MEASURES
from wenmai.similarity.measures import TEXT_MEASURES as TEXT_MEASURES
from wenmai.similarity.measures import MeasureOptions as MeasureOptions
from wenmai.similarity.measures import Method
from wenmai.similarity.pairs import Bar, PairFilter, loading_kernels, pair_blocks
from wenmai.similarity.pairs import Pair as Pair
from wenmai.similarity.pairs import PairBlock as PairBlock
from wenmai.similarity.scores import InnerProducts
from wenmai.similarity.scores import Scores as Scores
from wenmai.stages.vectors import Vectors, holds_vectors, vectors_in
from wenmai.text.analyzer import Analyzer
from wenmai.text.documents import checked, checked_each, names_a_file


class Pairs(ResultStream[Pair]):
    """What `similar` gives: an iterator of `Pair`, which can also give them in bulk.

    `ids` are those of the documents that were compared, and `previews` their titles or opening words, which
    files have none of. `directed` says whether the score of b and a may differ from that of a and b.
    `scores` is what scored them, by their places in `ids`.
    """

    def __init__(
        self,
        blocks: Iterable[PairBlock],
        ids: list[str],
        previews: Sequence[str],
        directed: bool,
        paths: Sequence[Input] = (),
        scores: Scores | None = None,
        bar: Bar | None = None,
    ) -> None:
        super().__init__((), paths)
        self.bar = bar or Bar()
        self.ids, self.previews, self.directed, self.scores = ids, previews, directed, scores
        self._blocks = ResultStream(blocks)
        self._begun: PairBlock | None = None
        self._left: deque[Pair] = deque()  # of the block that is begun

    def __next__(self) -> Pair:
        if not self._left:
            self._begun = next(self._blocks)
            self._left += self._begun
        return self._left.popleft()

    @property
    def is_used_up(self) -> bool:
        return not self._left and self._blocks.is_used_up

    def blocks(self) -> Iterator[PairBlock]:
        """The pairs that are still to be taken, as arrays, which is far quicker for millions of them."""
        left = [self._begun.take(slice(-len(self._left), None))] if self._begun and self._left else []
        self._left.clear()
        return chain(left, self._blocks)

    def peek(self, count: int) -> list[Pair]:
        pairs, seen = list(islice(self._left, count)), 0
        while len(pairs) < count and (ahead := self._blocks.peek(seen + 1)[seen:]):
            pairs += islice(ahead[0], count - len(pairs))
            seen += 1
        return pairs

    def close(self) -> None:
        self._blocks.close()


def similar(
    texts: Texts | Vectors,
    n: int | None = 10,
    *,
    against: Texts | None = None,
    min_score: float = 0,
    vectors: bool = False,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[MeasureOptions],
) -> Pairs:
    """Pairs of similar texts, each once and best first: the union of every text's `n` nearest.

    With `n` None, every pair that scores above 0, in input order. Pairs below `min_score` are left out.
    With `against`, `a` is from `texts` and `b` from `against`. A measure with a direction lists both
    directions, with `a` as the query.

    `measure` is a name such as "cosine" or "bm25", or a function from a `Corpus` to `Scores`. `classic`
    chooses the textbook pipeline, `weighting` gives SMART letters, and `min_df` and `max_df` bound the
    documents that a word is in. `dimensions` is for "lsi". `meaning` joins a model's cosine to that of the
    words, so that rewordings and translations match; it downloads the default model once, unless `model`
    names another. The measure "embedding" is the model's cosine alone.

    `texts` may instead be what `vectorize` gave or wrote, whose inner products are then the scores.
    `vectors` says so of a file that cannot be recognised, such as a pipe.

    >>> texts = {"owls": "Owls hunt mice.", "rye": "Rye needs a hot oven.", "barn": "An owl hunts here."}
    >>> [(pair.a, pair.b) for pair in wenmai.similar(texts)]
    [('owls', 'barn')]
    """
    if against is texts:  # a generator would be spent, and each text would pair with itself
        against = None
    method, wanted = Method(**options), PairFilter(n, min_score)
    work = Work(on_error, on_notice, on_progress, jobs)
    paths = paths_of(texts, against)
    if vectors or isinstance(texts, Vectors) or _are_vectors(texts) or _are_vectors(against):
        if against is not None or method != Method() or not (isinstance(texts, Vectors) or len(paths) == 1):
            raise UsageError("similarity.vectors_alone")
        given = texts if isinstance(texts, Vectors) else vectors_in(paths[0])
        scores = InnerProducts(given.matrix) if len(given.ids) > 1 else None
        return _listed(scores, Sides.within(given.ids), (), method, wanted, work, given.paths or paths)
    analyzer = analyzer_for(analyzer, texts, against)
    job = Batched(partial(_entries, analyzer, method, against is not None), ENTRIES_SCALE)
    # Between two sets the ids are compared as they come, and so must be right from the start.
    renamed: dict[Origin | None, str] | None = {} if against is None else None
    entries = loading_kernels(work.each(job, texts, counted_by=analyzer, renamed=renamed), method, jobs)
    others = None if against is None else work.each(job, against, counted_by=analyzer)
    return pairs_among(entries, others, method, wanted, analyzer, work, paths, renamed)


def _are_vectors(texts: object) -> bool:
    """Naming a text column says that a table is one of documents, whatever it looks like."""
    reader = texts if isinstance(texts, Reader) else None
    return not (reader and reader.options.text_field) and any(map(holds_vectors, paths_of(texts)))


def _entries(
    analyzer: Analyzer, method: Method, two_sets: bool, documents: Sequence[Document]
) -> list[CorpusEntry]:
    entries = entries_of(analyzer, method.classic, method.needs_text, documents)
    checksums = [crc32(d.text.encode(errors="surrogatepass")) if two_sets else 0 for d in documents]
    return [
        CorpusEntry(entry.id, entry.origin, entry.bag, entry.text, preview(document), checksum)
        for entry, document, checksum in zip(entries, documents, checksums, strict=True)
    ]


def pairs_among(
    entries: Iterable[CorpusEntry],
    against: Iterable[CorpusEntry] | None,
    method: Method,
    wanted: PairFilter,
    analyzer: Analyzer,
    work: Work,
    paths: Sequence[Input] = (),
    renamed: Mapping[Origin | None, str] | None = None,
) -> Pairs:
    """`similar`, from where the words are counted. The counts are freed before the search starts."""
    origins: list[Origin | None] = []
    previews: list[str] = []

    def note(entry: CorpusEntry) -> None:
        origins.append(entry.origin)
        previews.append(entry.preview)

    corpus, sides = gather(entries, against, analyzer, dict(map(_origin_and_name, paths)), note)
    if renamed:
        sides = sides._replace(ids=list(map(renamed.get, origins, sides.ids)))
    has_pair = len(sides.ids) > 1 and len(sides.queries) and len(sides.targets)
    return _listed(
        method.scores(corpus, work.on_progress) if has_pair else None,
        sides,
        previews,
        method,
        wanted,
        work,
        paths,
    )


def _origin_and_name(path: Input) -> tuple[str, str]:
    return (path.origin, path.name) if isinstance(path, Upload) else (os.path.realpath(path), os.fspath(path))


def _listed(
    scores: Scores | None,
    sides: Sides,
    previews: Sequence[str],
    method: Method,
    wanted: PairFilter,
    work: Work,
    paths: Sequence[Input],
) -> Pairs:
    if scores is None:
        if len(sides.ids) == 1 and not work.failed:
            work.notify(Message("similarity.one_document"))
        return Pairs((), sides.ids, previews, False, paths)

    bar, report = Bar(), work.progress("similarity.comparing")

    def blocks() -> Iterator[PairBlock]:
        found = pair_blocks(scores, sides, wanted, work.jobs, report, previews, bar)
        if (first := next(found, None)) is None:
            work.notify(method.why_no_pair(wanted.min_score))
        else:
            yield first
            yield from found

    return Pairs(blocks(), sides.ids, previews, scores.directed, paths, scores, bar)


def compare(
    a: Text,
    b: Text,
    *,
    analyzer: Analyzer | None = None,
    on_notice: OnNotice = None,
    **options: Unpack[MeasureOptions],
) -> Comparison:
    """How alike two texts are, and by which words. They are the whole corpus, and `a` is the query.

    It takes the options of `similar` that choose a measure.

    >>> found = wenmai.compare("Owls hunt mice.", "An owl sleeps.", measure="jaccard")
    >>> found.score, [term.text for term in found.terms]
    (0.25, ['Owls'])
    """
    return next(compare_each([(a, b)], analyzer=analyzer_for(analyzer, a, b), on_notice=on_notice, **options))


def compare_each(
    pairs: Iterable[Sequence["Text | None"] | Mapping[str, Any]] | Reader | os.PathLike[str] | Table,
    *,
    columns: tuple[str, str] | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Unpack[MeasureOptions],
) -> ResultStream[Comparison]:
    """As `compare` for each pair in order, with the texts of all the pairs as the corpus.

    `pairs` holds two texts in each item, or is a table: a file, a frame or a list of dicts. `columns` names
    the table's two columns of text, unless they have usual names such as `a` and `b`, or are the only two.

    >>> rows = [{"id": "x", "q1": "Owls hunt.", "q2": "owls hunting"}, {"id": "y", "q1": "Rye", "q2": None}]
    >>> [(found.id, found.score) for found in wenmai.compare_each(rows)]
    [('x', 1.0), ('y', 0.0)]
    """
    method, work = Method(**options), Work(on_error, on_notice, on_progress, jobs)
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise UsageError("similarity.not_two_columns")
    if reader := as_reader(pairs):
        work = work.reading(reader)

    def readable() -> Iterator[TextPair]:
        for pair in _table_pairs(reader, columns, work) if reader else _given_pairs(pairs, columns, work):
            if isinstance(pair, ReadError):
                work.fail(pair)
            else:
                yield pair

    found = comparisons(readable(), method, analyzer_for(analyzer), jobs, work.on_progress)
    return ResultStream(found, paths_of(pairs))


def _table_pairs(
    reader: Reader, columns: tuple[str, str] | None, work: Work
) -> Iterator[TextPair | ReadError]:
    options = reader.options
    if reader.frame:
        yield from _given_pairs(reader.frame.values(), columns, work, options.id_field, reader.frame.keys)
        return
    with ExitStack() as cleanup:
        for source in list_sources(reader.paths, cleanup, options):
            if isinstance(source, ReadError):
                yield source
            else:
                yield from pairs_in_file(source, columns, options.id_field)


def _given_pairs(
    pairs: Any,
    columns: tuple[str, str] | None,
    work: Work,
    id_field: str | None = None,
    ids: Sequence[str] | None = None,
) -> Iterator[TextPair | ReadError]:
    """The pairs that a program holds, which are either all rows or all two texts."""
    items = ResultStream(checked_each(pairs))
    if any(isinstance(first, Mapping) for first in items.peek(1)):
        rows = (_row(number, item) for number, item in enumerate(items, 1))
        found = ResultStream(pairs_in_rows(rows, Message("inputs.table"), columns, id_field, ids))
        # One cell may happen to be a folder's name, but two side by side are a slip.
        for first in found.peek(1):
            if isinstance(first, TextPair) and names_a_file(first.b.text):
                checked(first.a.text)
        yield from found
        return
    if columns and items.peek(1):
        raise UsageError("similarity.columns_need_table")
    for number, item in enumerate(items, 1):
        if isinstance(item, str | bytes | Mapping) or not isinstance(item, Collection) or len(item) != 2:
            raise UsageError("similarity.not_a_pair", number=number)
        texts = ("" if text is None or text != text else text for text in item)  # NaN is a missing value
        for pair in _text_pair(work, texts, number):
            yield pair._replace(id=ids[number - 1]) if ids and isinstance(pair, TextPair) else pair


def _row(number: int, item: object) -> Row:
    if not isinstance(item, Mapping):
        raise UsageError("similarity.not_a_pair", number=number)
    return Row(number, {str(name): value for name, value in item.items()}, 0.0)


def _text_pair(work: Work, texts: Iterable[Text], number: int) -> list[TextPair | ReadError]:
    """The pair of two texts or files, or else each one's failure."""
    documents: list[Document] = []
    errors: list[TextPair | ReadError] = []
    for text in texts:
        try:
            documents.append(work.one(text))
        except ReadError as error:
            errors.append(error)
        except UsageError as error:
            if error.code != "inputs.not_one":
                raise
            raise UsageError("similarity.not_one", name=error.params["name"]) from None
    if errors:
        return errors
    a, b = documents
    return [TextPair(f"{a.id}:{b.id}" if a.id and b.id else str(number), a, b)]
