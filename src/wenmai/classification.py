"""Label documents from examples: where labels come from, the words that are counted, and the model."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, repeat
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import (
    SCORE_DECIMALS,
    Flags,
    Floats,
    Ints,
    bounds_of,
    owners_of,
    renumbered,
    stable_order,
    sums_by,
    tallied,
)
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.reading.tables.names import plain_name
from wenmai.similarity.corpus import keeps_own_words, untagged, words_of
from wenmai.similarity.features import character_counts
from wenmai.similarity.groups.naming import opening, titled
from wenmai.similarity.meaning import Meanings
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.batch import JoinedWords
from wenmai.text.documents import as_document
from wenmai.vectors.counts import Bag, TermMatrix
from wenmai.vectors.neighbours import product_blocks
from wenmai.vectors.separating import support_vector_weights
from wenmai.vectors.weights import smooth_idf, tfidf

LABEL_FIELDS = (
    *("label", "labels", "category", "class", "topic", "tag", "type", "sentiment"),
    *("标签", "类别", "分类", "类型", "主题", "標籤", "類別", "分類"),
)
METHODS = ("linear", "centroid")
# Starts a stop word among a bag's terms. "not" and "why" tell classes apart, but are no evidence alone.
STOP_MARK = "\0"
_CHARACTER_WEIGHT = 0.6
_MEANING_WEIGHT = 1.0
_BATCH = 2000
_MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class Classification:
    """One document's label.

    `score` is, by the linear model, the label's lead over the next best: 0 is a toss-up, and 1 is as clear
    as the model tries to make its examples. By centroid, it is the cosine to the class's centroid.
    """

    id: str
    label: str | None  # None if the document shares no word with any example
    score: float


class Example(NamedTuple):
    """What learning needs of one labelled document."""

    id: str
    bag: Bag
    label: str | None  # from a field
    path: str | None  # whose folder gives the label if no field does
    text: str  # what a model is to read of it, if there is one


def as_examples(
    analyzer: Analyzer, label_field: str | None, meaning: bool, documents: Sequence[Document]
) -> list[Example]:
    return [
        Example(
            document.id,
            bag,
            field_label(document, label_field),
            None if label_field else path_of(document),
            for_a_model(analyzer, document) if meaning else "",
        )
        for document, bag in zip(documents, counted_together(analyzer, documents), strict=True)
    ]


def for_a_model(analyzer: Analyzer, document: Document) -> str:
    """The title and the opening say what class a text is of, and a model takes long to read more."""
    return titled(opening(document if analyzer.segmented else untagged(document)))


class Classifier:
    """A model learned from examples. `on_notice` is told of those that could not be used."""

    def __init__(
        self,
        examples: Sequence[Example],
        method: str,
        on_notice: Callable[[Message], None],
        meanings: Meanings | None = None,
    ) -> None:
        # A row that lacks the field which its table's other rows have is unlabelled, whatever its folder.
        with_fields = {example.path for example in examples if example.label is not None}
        folders = folder_labels([None if e.path in with_fields else e.path for e in examples])
        labels = [example.label or folder for example, folder in zip(examples, folders, strict=True)]
        if not any(labels):
            raise UsageError("groups.no_labels")
        usable, unlabelled, wordless = [], [], []
        for example, label in zip(examples, labels, strict=True):
            if not label:
                unlabelled.append(example.id)
            elif not example.bag.joined_terms:
                wordless.append(example.id)
            else:
                usable.append((example, label))
        for code, ids in (("groups.unlabelled_examples", unlabelled), ("groups.wordless_examples", wordless)):
            if ids:
                on_notice(Message(code, ids=listed(ids)))
        self.labels = sorted({label for _, label in usable})
        if not self.labels:
            raise UsageError("groups.no_example_has_words")
        if len(self.labels) == 1:
            raise UsageError("groups.one_class", label=self.labels[0])
        numbers = {label: number for number, label in enumerate(self.labels)}
        classes = np.array([numbers[label] for _, label in usable])
        self._meanings = meanings
        vectors = meanings.of([example.text for example, _ in usable]) if meanings else None
        self._model = Model([example.bag for example, _ in usable], classes, method, vectors)

    def label(self, documents: Iterable[tuple[str, Bag, str]]) -> Iterator[Classification]:
        """Each comes as its id, its words and what a model is to read of it."""
        remaining = iter(documents)
        while batch := list(islice(remaining, _BATCH)):
            ids, bags, texts = zip(*batch, strict=True)
            classes, scores = self._model.predict(bags, self._meanings.of(texts) if self._meanings else None)
            for name, best, score in zip(ids, classes.tolist(), scores.tolist(), strict=True):
                yield Classification(name, None if best < 0 else self.labels[best], round(score, 6))


def listed(ids: list[str]) -> list[str] | Message:
    """Ids for a notice, which names only the first few."""
    more = len(ids) - _MOST_NAMED
    return Message("groups.and_more", ids=ids[:_MOST_NAMED], more=more) if more > 0 else ids


def field_label(document: Document, field: str | None) -> str | None:
    """The row's label: "" if its field is blank, and None if it has no such field."""
    values = {plain_name(key): value for key, value in document.metadata.items()}
    name = next((name for name in ([plain_name(field)] if field else LABEL_FIELDS) if name in values), None)
    if name is None:
        return None
    value = values[name]
    if isinstance(value, list) and len(value) < 2:
        value = value[0] if value else None
    if isinstance(value, list | dict):
        raise UsageError("groups.several_labels", id=document.id, field=name)
    if value is None or value != value:  # pandas writes a missing value as NaN
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def path_of(document: Document) -> str | None:
    """A file's path as given, so that a link takes the name of the folder that holds the link."""
    if document.origin is None or document.origin.path == "-":
        return None
    whole_file = document.origin.row is None
    return os.path.abspath(document.id) if whole_file else document.origin.path  # noqa: PTH100


def folder_labels(paths: Sequence[str | None]) -> list[str]:
    """For each path, its first folder below the one that holds them all; "" if there is none.

    Loose files beside the classes' folders have no label. Files that all share one folder take its name.
    A zip is a folder, named without its `.zip`.
    """
    folders = {path: PurePath(path).parent for path in set(paths) if path}
    if len(folders) < 2:
        return [""] * len(paths)
    if len({folder.anchor for folder in folders.values()}) > 1:  # as on two drives: no folder holds them all
        return [folders[path].name if path else "" for path in paths]
    root = PurePath(os.path.commonpath(list(folders.values())))
    if set(folders.values()) == {root}:
        root = root.parent
    names = {path: "".join(folder.relative_to(root).parts[:1]) for path, folder in folders.items()}
    names = {path: name[:-4] if name.lower().endswith(".zip") else name for path, name in names.items()}
    return [names[path] if path else "" for path in paths]


def counted(analyzer: Analyzer, source: Document) -> Bag:
    """A document's words, with its title's and, unless the user gave the list, its stop words."""
    terms: list[str] = []
    for text in _with_title(source):
        words = words_of(analyzer, text)
        terms += words.term_list()
        if analyzer.stopwords is None:
            stops = [words.forms[form] for form in words.form_ids[words.term_ids == STOP]]
            if keeps_own_words(analyzer, text):  # a tagger makes words of punctuation too
                stops = [form for form in stops if any(map(str.isalnum, form))]
            terms += (STOP_MARK + form for form in stops)
    counts = Counter(terms)
    return Bag("\n".join(counts), np.fromiter(counts.values(), np.int32, len(counts)))


def counted_together(analyzer: Analyzer, sources: Sequence[Document]) -> list[Bag]:
    """`counted` of each document, but quicker."""
    texts = list(map(_with_title, sources))
    tagged = [any(keeps_own_words(analyzer, text) for text in own) for own in texts]
    plain = iter(_plain_bags(analyzer, [own for own, apart in zip(texts, tagged, strict=True) if not apart]))
    return [counted(analyzer, d) if apart else next(plain) for d, apart in zip(sources, tagged, strict=True)]


def _plain_bags(analyzer: Analyzer, texts: list[list[Document]]) -> list[Bag]:
    if not texts:
        return []
    words = JoinedWords(analyzer, [text for own in texts for text in own])
    is_stop = words.terms == STOP
    order = stable_order(2 * words.word_documents + is_stop)
    if analyzer.stopwords is not None:
        order = order[~is_stop[order]]
    used, places = renumbered(words.forms[is_stop])
    labels = words.terms.copy()
    labels[is_stop] = words.book.ids_of([STOP_MARK + form for form in words.book.spell(used)])[places]
    labels, owners = labels[order], owners_of(bounds_of(map(len, texts)))[words.word_documents[order]]
    firsts, counts = tallied(labels, owners)
    bounds = owners[firsts].searchsorted(np.arange(len(texts) + 1))
    spans = zip(words.book.lines(labels[firsts], bounds), pairwise(bounds.tolist()), strict=True)
    return [Bag(terms, counts[start:end]) for terms, (start, end) in spans]


def _with_title(source: Document) -> list[Document]:
    """The document, and its title unless the text holds that."""
    document = as_document(source)
    lacks_title = document.title and document.title not in document.text
    return [document, Document(document.title)] if lacks_title else [document]


class _Weighting:
    """TF-IDF by the examples alone, so that no document's label depends on the other documents."""

    def __init__(self, examples: TermMatrix) -> None:
        self.terms, self._idf = examples.terms, smooth_idf(examples)
        self._columns = {term: column for column, term in enumerate(self.terms)}

    def apply(self, counts: TermMatrix) -> TermMatrix:
        columns = np.fromiter(map(self._columns.get, counts.terms, repeat(-1)), np.int32).take(counts.columns)
        known = TermMatrix(counts.size, self.terms, counts.rows, columns, counts.values)
        return tfidf(known.only_entries(columns >= 0), self._idf)


class Model:
    """A weight for each class and feature. The features are words, their Han characters and any meaning."""

    def __init__(
        self, bags: Sequence[Bag], classes: Ints, method: str, meanings: Floats | None = None
    ) -> None:
        counts = TermMatrix.of_bags(bags)
        self._words, self._characters = _Weighting(counts), _Weighting(character_counts(counts))
        self._evidence = np.array([not term.startswith(STOP_MARK) for term in counts.terms], np.bool_)
        self._linear = method == "linear"
        vectors, _ = self._vectors(counts, meanings)
        if self._linear:
            self._weights, self._intercepts = support_vector_weights(vectors, classes)
        else:
            self._centroids = vectors.centroids(classes).to_sparse()

    def predict(self, bags: Sequence[Bag], meanings: Floats | None = None) -> tuple[Ints, Floats]:
        """Each document's class and score; -1 and 0 for one with no meaning and no example's word."""
        vectors, known = self._vectors(TermMatrix.of_bags(bags), meanings)
        if self._linear:
            values = np.stack([vectors.times(row) for row in self._weights], axis=1) + self._intercepts
            values = values.round(SCORE_DECIMALS)  # so that a tie goes to the earlier class
            second, best = np.sort(values, axis=1)[:, -2:].T
            scores = (best - second) / 2
        else:
            values = np.vstack([block for _, block in product_blocks(vectors.to_sparse(), self._centroids)])
            scores = values.max(axis=1)
        return np.where(known, values.argmax(axis=1), -1), np.where(known, scores, 0)

    def _vectors(self, counts: TermMatrix, meanings: Floats | None) -> tuple[TermMatrix, Flags]:
        words, characters = self._words.apply(counts), self._characters.apply(character_counts(counts))
        known = sums_by(words.rows, self._evidence[words.columns], words.size) > 0
        vectors = words.beside(characters, _CHARACTER_WEIGHT).unit_rows()
        if meanings is None:
            return vectors, known
        rows, columns = np.nonzero(meanings)
        dense = TermMatrix(len(meanings), [""] * meanings.shape[1], rows, columns, meanings[rows, columns])
        return vectors.beside(dense, _MEANING_WEIGHT).unit_rows(), known | meanings.any(axis=1)
