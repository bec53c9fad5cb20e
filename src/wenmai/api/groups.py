"""Topics, near-duplicates and classes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from wenmai.api.inputs import ReadOptions, Text, Texts, analyzer_for, as_reader, paths_of
from wenmai.api.results import ResultList, preview
from wenmai.api.work import Work
from wenmai.classification import METHODS as METHODS
from wenmai.classification import Classification as Classification
from wenmai.classification import Classifier, as_examples, counted_together, for_a_model, listed
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.display import Displayed
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, WenmaiError, check_choice
from wenmai.core.messages import Message
from wenmai.reading.remainder import remaining_rows
from wenmai.reading.sources import STANDARD_INPUT, Input
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.similarity.groups import reworded
from wenmai.similarity.groups.duplicates import THRESHOLD as THRESHOLD
from wenmai.similarity.groups.grouping import Described, Grouper
from wenmai.similarity.groups.grouping import Group as Group
from wenmai.similarity.groups.unique import Dropped as Dropped
from wenmai.similarity.groups.unique import exact_copies, near_copies
from wenmai.similarity.meaning import Meanings
from wenmai.text.analyzer import Analyzer
from wenmai.text.documents import as_document, checked, checked_each
from wenmai.vectors.counts import Bag

MEANING_THRESHOLD = reworded.THRESHOLD
Examples: TypeAlias = (
    "Mapping[Any, Text | Texts] | Iterable[Document | tuple[str | Document, object]] | Texts"
)


class Groups(ResultList[Group]):
    """What `group` gives: a list of Group.

    `duplicates` says whether they are near-duplicates or topics. `previews` has every document's id, in
    input order, with its title or opening words ("" for a whole file).
    """

    def __init__(
        self, groups: Iterable[Group], paths: Sequence[Input], duplicates: bool, previews: dict[str, str]
    ) -> None:
        super().__init__(groups, paths)
        self.duplicates, self.previews = duplicates, previews


class Classifications(ResultList[Classification]):
    """What `classify` gives: a list of Classification, with `previews` as in `Groups`."""

    kind = Classification

    def __init__(
        self, results: Iterable[Classification], paths: Sequence[Input], previews: dict[str, str]
    ) -> None:
        super().__init__(results, paths)
        self.previews = previews


@dataclass(frozen=True)
class Deduplicated(Displayed):
    """What `drop_duplicates` gives."""

    ids: list[str]  # of the documents that are kept, in input order
    # Their rows with the table's own columns, among which are the table's rows that hold no text.
    rows: list[Mapping[str, object]] = field(repr=False)
    dropped: list[Dropped]
    groups: Groups = field(repr=False)  # all the near-duplicates, whether or not they were dropped

    @property
    def paths(self) -> Sequence[Input]:
        return self.groups.paths


def group(
    texts: Texts,
    topics: int | None = None,
    *,
    duplicates: bool = False,
    threshold: float | None = None,
    ignore_facts: bool = False,
    keywords: int = 5,
    meaning: bool = False,
    model: str | Path | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> Groups:
    """Sort texts into up to `topics` topics, or list their near-`duplicates`. Each group gets `keywords`.

    `threshold` (0.8) is the share of their runs of three words or Han characters that duplicates have in
    common. Texts that differ in a figure or a name are not duplicates, unless `ignore_facts`.

    With `meaning` or a `model`, rewordings and translations group together too, and `threshold` (0.9) is the
    least cosine of two such duplicates.

    >>> texts = {"a": "Reset my password", "b": "The battery drains", "c": "Please reset my password!"}
    >>> [found.ids for found in wenmai.group(texts, duplicates=True)]
    [('a', 'c')]
    >>> [sorted(found.ids) for found in wenmai.group(texts, topics=2)]
    [['a', 'c'], ['b']]
    """
    analyzer, meaning = analyzer_for(analyzer, texts), meaning or model is not None
    grouper = Grouper(topics, duplicates, threshold, ignore_facts, keywords, analyzer, meaning)
    meanings = Meanings(model, analyzer, on_progress) if meaning else None
    return _grouped(
        texts, grouper, Work(on_error, on_notice, on_progress, jobs), meanings, keep_documents=False
    )[0]


def drop_duplicates(
    texts: Texts,
    threshold: float | None = None,
    *,
    ignore_facts: bool = False,
    keywords: int = 5,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> Deduplicated:
    """A corpus without its exact copies, which agree in text, title and every other field.

    With a `threshold`, all but the first of each group of near-duplicates go, whatever their other fields.
    That, `ignore_facts` and `keywords` are as in `group`. `wenmai.write` saves the rows that are kept.

    >>> texts = {"a": "The ferry is late.", "b": "the ferry is late", "c": "The ferry is late, thanks."}
    >>> wenmai.drop_duplicates(texts).ids
    ['a', 'c']
    >>> wenmai.drop_duplicates(texts, 0.8).dropped[1]
    Dropped(id='c', kept='a', differences=('ferry is late{+,thanks+}',))
    """
    grouper = Grouper(None, True, threshold, ignore_facts, keywords, analyzer_for(analyzer, texts))
    work, reader = Work(on_error, on_notice, on_progress, jobs), as_reader(texts)
    groups, documents = _grouped(texts, grouper, work, keep_documents=True)
    if len(groups.previews) < len(documents):  # or a document would be dropped along with its namesake
        raise UsageError("groups.repeated_id", id=Counter(d.id for d in documents).most_common(1)[0][0])
    dropped = (
        exact_copies(documents) if threshold is None else near_copies(documents, (g.ids for g in groups))
    )
    gone = {each.id for each in dropped}
    source, options = (reader.frame or reader.paths, reader.options) if reader else ((), ReadOptions())
    rows = remaining_rows(documents, gone, source, options, work.notify)
    return Deduplicated([id for id in groups.previews if id not in gone], rows, dropped, groups)


def _grouped(
    texts: Texts, grouper: Grouper, work: Work, meanings: Meanings | None = None, *, keep_documents: bool
) -> tuple[Groups, list[Document]]:
    previews: dict[str, str] = {}
    documents: list[Document] = []

    def described() -> Iterator[Described]:
        job = Batched(partial(_describe, grouper, keep_documents))
        counted_by = None if grouper.duplicates else grouper.analyzer
        for each, shown, document in work.each(job, texts, counted_by=counted_by):
            previews[each.id] = shown
            if document:
                documents.append(document)
            yield each

    paths = paths_of(texts)
    groups = Groups(grouper.groups(described(), work.jobs, meanings), paths, grouper.duplicates, previews)
    if len(previews) == 1:
        work.notify(Message("groups.one_document"))
    elif previews and grouper.duplicates and not groups:
        work.notify(Message("groups.no_duplicates", count=len(previews)))
    elif previews and grouper.topics and (count := sum(not g.reason for g in groups)) < grouper.topics:
        work.notify(Message("groups.fewer_topics", count=count, wanted=grouper.topics))
    return groups, documents


def _describe(
    grouper: Grouper, keep: bool, documents: Sequence[Document]
) -> list[tuple[Described, str, Document | None]]:
    return [
        (described, preview(document), replace(document, blocks=()) if keep else None)
        for described, document in zip(grouper.describe(documents), documents, strict=True)
    ]


def classify(
    texts: Texts,
    examples: Examples,
    *,
    method: str = "linear",
    label_field: str | None = None,
    meaning: bool = False,
    model: str | Path | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> Classifications:
    """Label each text from labelled examples. `method` is "linear" or "centroid".

    `examples` is a dict from each label to its texts, a list of (text, label) pairs, or documents: a frame,
    a Path, `read(…)` or a Library. A document's label is its `label_field`, which is usually found by its
    name, or else its subfolder. A text that shares no word with any example gets the label None. With
    `meaning` or a `model` none need be shared, and examples in one language label texts in the other.

    >>> examples = {"account": ["Reset my password"], "hardware": ["The battery drains"]}
    >>> [found.label for found in wenmai.classify(["I forgot my password"], examples)]
    ['account']
    """
    check_choice("method", method, METHODS)
    collections = list(examples.values()) if isinstance(examples, Mapping) else [examples]
    if STANDARD_INPUT in paths_of(texts) and STANDARD_INPUT in paths_of(*collections):
        raise UsageError("groups.standard_input_twice")
    paths, analyzer = paths_of(texts, *collections), analyzer_for(analyzer, texts, *collections)
    work = Work(on_error, on_notice, on_progress, jobs)
    if _is_one_shot(texts) and any(given is texts for given in collections):
        texts, examples = _listed_once(texts, examples)
    may_be_used_up = _is_one_shot(texts) and not all(isinstance(c, list | tuple | str) for c in collections)
    # Set up first, since reading the examples may leave a `read(…)` that both share half read.
    meanings = Meanings(model, analyzer, on_progress) if meaning or model is not None else None
    counted = work.each(Batched(partial(_count, analyzer, bool(meanings))), texts, "groups.classifying")
    classifier = _trained(examples, method, label_field, analyzer, work, meanings)
    previews: dict[str, str] = {}

    def bags() -> Iterator[tuple[str, Bag, str]]:
        for id, shown, bag, text in counted:
            previews[id] = shown
            yield id, bag, text

    results = Classifications(classifier.label(bags()), paths, previews)
    if may_be_used_up and not results:
        raise UsageError("groups.iterator_used_up")
    if unknown := [result.id for result in results if result.label is None]:
        work.notify(Message("groups.not_labelled", ids=listed(unknown)))
    return results


def _is_one_shot(texts: object) -> bool:
    return isinstance(texts, Iterator) and as_reader(texts) is None


def _listed_once(texts: Any, examples: Examples) -> tuple[Texts, Examples]:
    """Both arguments, with one list in place of the iterator that they share."""
    items = list(texts)
    if isinstance(examples, Mapping):
        return items, {label: items if given is texts else given for label, given in examples.items()}
    return items, items


def _trained(
    examples: Any, method: str, field: str | None, analyzer: Analyzer, work: Work, meanings: Meanings | None
) -> Classifier:
    reader = None if isinstance(examples, Mapping) else as_reader(examples)
    documents = reader or _labelled(examples, field, work)
    job = Batched(partial(as_examples, analyzer, field, bool(meanings)))
    read = list(work.each(job, documents, "groups.reading_examples"))
    if reader and not read:
        raise WenmaiError("groups.no_example_read")
    return Classifier(read, method, work.notify, meanings)


def _labelled(examples: Any, field: str | None, work: Work) -> Iterator[Document]:
    """Examples that a program holds, as Documents with their labels in a field."""
    if isinstance(examples, Mapping):
        examples = [(text, label) for label, texts in examples.items() for text in _one_class(texts, work)]
    for example in checked_each(examples):
        if isinstance(example, Document):
            yield example
        elif isinstance(example, tuple | list) and len(example) == 2:
            yield replace(as_document(checked(example[0])), metadata={field or "label": example[1]})
        else:
            raise UsageError("groups.not_an_example")


def _one_class(texts: Any, work: Work) -> Iterable[str | Document]:
    if isinstance(texts, str | Document):
        return [texts]
    return (
        work.each(as_document, texts, "groups.reading_examples") if as_reader(texts) else checked_each(texts)
    )


def _count(
    analyzer: Analyzer, meaning: bool, documents: Sequence[Document]
) -> list[tuple[str, str, Bag, str]]:
    bags = counted_together(analyzer, documents)
    return [
        (d.id, preview(d), bag, for_a_model(analyzer, d) if meaning else "")
        for d, bag in zip(documents, bags, strict=True)
    ]
