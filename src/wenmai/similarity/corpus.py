"""Documents gathered for comparison: their words, what a measure sees of them, and which meet which.

Tagged text, as in `苹果/n`, may stand among plain text. It keeps its own words, and its tags count as none.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.core.callbacks import OnProgress
from wenmai.core.document import Document, Origin, TagSide
from wenmai.reading.ids import with_its_file
from wenmai.text.analyzer import Analyzer, Words, number
from wenmai.text.batch import JoinedWords
from wenmai.text.cutting import split_words, tag_side_of
from wenmai.text.documents import as_document, as_documents
from wenmai.text.folding import fold_text
from wenmai.text.scripts import HAN
from wenmai.vectors.counts import Bag, TermMatrix, bag_of, bags_of, count_every_text, count_terms

# The `scale` of the `Batched` job that makes entries: counting is quicker in larger batches.
ENTRIES_SCALE = 2
# A text is judged to be tagged by this much of its opening, which must hold this many tags.
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_CHINESE = f"[{HAN}\u3001-\u303f\uff01-\uff5e]"
_SPACE_IN_CHINESE = re.compile(f"(?<={_CHINESE}) | (?={_CHINESE})")


@dataclass(frozen=True, slots=True, eq=False)
class Corpus:
    """What a measure is given. Row `i` of `counts` is `texts[i]`."""

    counts: TermMatrix
    texts: Sequence[str]  # empty for the built-in measures that need only counts
    analyzer: Analyzer
    on_progress: OnProgress = None  # for a measure that takes long to prepare


class CorpusEntry(NamedTuple):
    """All that comparing needs of one document, and cheap to send from a worker."""

    id: str
    origin: Origin | None
    bag: Bag | None  # None for a blank document, which counts in no statistic
    text: str | None
    preview: str = ""  # what is shown beside its id
    checksum: int = 0  # of its text, where two sets may hold different versions of one file


def entry_of(analyzer: Analyzer, classic: bool, keep_text: bool, document: Document) -> CorpusEntry:
    """Unless `classic`, a text of stop words alone counts those, so that it still matches its copies."""
    if is_blank(document):
        return CorpusEntry(document.id, document.origin, None, None)
    if not keeps_own_words(analyzer, document):
        bag = (count_terms if classic else count_every_text)(analyzer, document)
    else:
        bag, document = bag_of(words_of(analyzer, document)), untagged(document)
        if not (classic or bag.joined_terms):
            bag = count_every_text(analyzer, document)
    return CorpusEntry(document.id, document.origin, bag, document.text if keep_text else None)


def entries_of(
    analyzer: Analyzer, classic: bool, keep_text: bool, documents: Sequence[Document]
) -> list[CorpusEntry]:
    """What `entry_of` gives for each document, but counted in bulk."""
    apart = [is_blank(document) or keeps_own_words(analyzer, document) for document in documents]
    bags = iter(bags_of(analyzer, [d for d, is_apart in zip(documents, apart, strict=True) if not is_apart]))
    return [
        entry_of(analyzer, classic, keep_text, document)
        if is_apart or not len((bag := next(bags)).counts)
        else CorpusEntry(document.id, document.origin, bag, document.text if keep_text else None)
        for document, is_apart in zip(documents, apart, strict=True)
    ]


def is_blank(document: Document) -> bool:
    return not document.text or document.text.isspace()


class Sides(NamedTuple):
    """Each row's id, and the rows that are to meet. Without a second set, `targets` is `queries`."""

    ids: list[str]
    queries: Ints
    targets: Ints

    @classmethod
    def within(cls, ids: list[str]) -> "Sides":
        rows = np.arange(len(ids))
        return cls(ids, rows, rows)


def gather(
    entries: Iterable[CorpusEntry],
    against: Iterable[CorpusEntry] | None,
    analyzer: Analyzer,
    paths: Mapping[str, str] | None = None,
    on_row: Callable[[CorpusEntry], object] = bool,
) -> tuple[Corpus, Sides]:
    """One corpus of both sets, in which a document that is in both has one row.

    `paths` has each input as the user spelt it, by origin, to tell apart rows of the two sets with one id.
    `on_row` receives each row's entry.
    """
    ids: list[str] = []
    origins: list[Origin | None] = []
    checksums: list[int] = []
    texts: list[str] = []
    targets: list[int] = []
    query_count = 0

    def added(entry: CorpusEntry) -> Iterator[Bag]:
        if entry.bag is not None:
            ids.append(entry.id)
            on_row(entry)
            if against is not None:
                origins.append(entry.origin)
                checksums.append(entry.checksum)
            if entry.text is not None:
                texts.append(entry.text)
            yield entry.bag

    def bags() -> Iterator[Bag]:
        nonlocal query_count
        for entry in entries:
            yield from added(entry)
        query_count = len(ids)
        # The origin alone is not enough: a file may have changed, or a program may have cut it into parts.
        rows = {version: row for row, version in enumerate(zip(origins, checksums, strict=True))}
        for entry in against or ():
            if entry.origin and (entry.origin, entry.checksum) in rows:
                targets.append(rows[entry.origin, entry.checksum])
            elif entry.bag is not None:
                targets.append(len(ids))
                yield from added(entry)

    corpus = Corpus(TermMatrix.of_bags(bags()), texts, analyzer)
    if against is None:
        return corpus, Sides.within(ids)
    if not set(ids[:query_count]).isdisjoint(ids[query_count:]):
        ids = _qualified(ids, origins, paths or {})
        own = set(zip(ids[:query_count], origins, strict=False))
        for row in range(query_count, len(ids)):
            if origins[row] and (ids[row], origins[row]) in own:
                ids[row] = f"archive:{ids[row]}"
    return corpus, Sides(ids, np.arange(query_count), np.array(targets, np.intp))


def _qualified(ids: list[str], origins: list[Origin | None], paths: Mapping[str, str]) -> list[str]:
    return [
        with_its_file(id, origin, paths.get(origin.path)) if origin and origin.row else id
        for id, origin in zip(ids, origins, strict=True)
    ]


def keeps_own_words(analyzer: Analyzer, document: Document) -> bool:
    """An analyzer for segmented text needs no help with tags."""
    return not analyzer.segmented and tag_side_of(document) is not TagSide.NONE


def words_of(analyzer: Analyzer, document: Document) -> Words:
    """A tagged text's words are folded and stemmed like any others, so that they match a plain text's."""
    if not keeps_own_words(analyzer, document):
        return analyzer.words(as_document(document))
    starts, ends = split_words(document.text, tag_side_of(document))
    spellings, spelling_ids = number(_spelt(document))
    folded = list(map(fold_text, spellings))
    forms, form_ids = number([folded[place] for place in spelling_ids.tolist()])
    found = zip(forms, analyzer.terms_of(forms), strict=True)
    terms, ids = number(["", *(term if _LETTER_OR_DIGIT.search(form) else "" for form, term in found)])
    term_ids = (ids[1:] - 1)[form_ids]  # so that "" is STOP
    return Words(starts, ends, form_ids, term_ids, forms, terms[1:], None)


def joined_words(analyzer: Analyzer, sources: Sequence[Document]) -> JoinedWords:
    """`words_of` each of one or more documents, as one set of arrays."""
    documents = as_documents(sources)
    if any(keeps_own_words(analyzer, document) for document in documents):
        return JoinedWords(analyzer, documents, each=[words_of(analyzer, d) for d in documents])
    return JoinedWords(analyzer, documents)


def untagged(document: Document) -> Document:
    """A tagged document as plain text, without its tags or the spaces between Chinese words."""
    if tag_side_of(document) is TagSide.NONE:
        return document
    text = _SPACE_IN_CHINESE.sub("", " ".join(_spelt(document)))
    return Document(
        text, document.id, document.title, document.origin, tag_side=TagSide.NONE, metadata=document.metadata
    )


def _spelt(document: Document) -> list[str]:
    starts, ends = split_words(document.text, tag_side_of(document))
    return [document.text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def counted_terms(words: Words) -> tuple[list[str], Ints]:
    """The terms, and each word's place among them. In a text of stop words alone, those are terms."""
    return (words.terms, words.term_ids) if words.terms else (words.forms, words.form_ids)
