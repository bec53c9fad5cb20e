"""What summaries and keywords keep of their documents: the sentences, and one small number for each word.

Analysis takes some sixty times a text's size in memory, so a very long text is analysed a piece at a time.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import (
    Flags,
    Ints,
    bounds_of,
    distinct,
    keep_freed_memory,
    owners_of,
    run_numbers,
    runs_of,
    spread,
    sums_by,
)
from wenmai.core.document import Block, Document, Role, Span
from wenmai.text.analyzer import BETWEEN_TEXTS, STOP, Analyzer
from wenmai.text.batch import Batch, JoinedWords
from wenmai.text.blocks import ROLE_NUMBERS
from wenmai.text.cutting import find_tag_side
from wenmai.text.folding import Folded
from wenmai.text.sentences import split_sentences
from wenmai.text.wordbook import Wordbook, shared_book

Columns: TypeAlias = Mapping[str, NDArray[Any]]

# In characters. A piece is unaware of how the others hyphenate a word, so only the longest texts are cut up.
LONG_TEXT, PIECE = 1_000_000, 200_000
STRETCH = 1 << 16  # in words
# These jobs make thousands of calls for a batch, however small, so theirs are larger than the usual.
BATCH_SCALE = 5
_AHEAD = 1000  # characters after a stop, which are enough to tell whether it ends a sentence


def is_long(analyzer: Analyzer, document: Document) -> bool:
    has_parts = document.blocks if document.sentences is None else document.sentences
    return len(document.text) > LONG_TEXT and analyzer.can_batch and bool(has_parts)


def long_ones_apart(analyzer: Analyzer, documents: Sequence[Document]) -> Iterator[list[Document]]:
    """The documents in order, in groups that can each have an `Outline`."""
    for long, group in groupby(documents, lambda document: is_long(analyzer, document)):
        own = list(group)
        yield from ([document] for document in own) if long else [own]


class Outline:
    """Documents as one text, as in a `Batch`. A long one must come alone to be analysed in pieces.

    An *entry* is a form in one document. Entries are numbered in the order in which they first occur, so
    that whatever holds for a form need not be kept for each of its occurrences.
    """

    def __init__(
        self,
        analyzer: Analyzer,
        documents: Sequence[Document],
        *,
        batch: Batch | None = None,
        keep: Callable[[Batch, int], Columns] = lambda batch, shift: {},
    ) -> None:
        """`batch` is theirs, if it is at hand. `keep` gives further arrays of a piece at an offset.

        `columns` has them end to end, and the "entries" of the words, each with a spare 0 at its end.
        """
        self.analyzer, self.documents = analyzer, documents
        self.is_cut_up = batch is None and len(documents) == 1 and is_long(analyzer, documents[0])
        self.book = Wordbook() if self.is_cut_up else batch.book if batch else shared_book()
        if self.is_cut_up:
            self.text, self._folded = documents[0].text, None
            self.columns = self._of_pieces(keep)
            self.text_bounds = bounds_of([len(self.text) + len(BETWEEN_TEXTS)])
            self.sentence_bounds = bounds_of([len(self.columns["roles"]) - 1])
        else:
            if len(documents) > 1:
                keep_freed_memory()
            batch = batch or Batch(analyzer, documents, book=self.book)
            self.text, self._folded = batch.text, batch.folded
            whole = {**_columns(batch), **keep(batch, 0)}
            self.columns = {
                name: np.concatenate((own, np.zeros(1, own.dtype))) for name, own in whole.items()
            }
            self.text_bounds, self.sentence_bounds = batch.text_bounds, batch.sentence_bounds
        columns = {name: own[:-1] for name, own in self.columns.items()}
        self.roles: Ints = columns["roles"]  # of each sentence, by ROLE_NUMBERS
        self.entries: Ints = columns["entries"]  # of each word
        # Of each entry: its form and term in the `book`, and its first word.
        self.forms: Ints = columns["forms"]
        self.terms: Ints = columns["terms"]
        self.first_words: Ints = columns["first words"]
        self.sentence_starts: Ints = columns["sentence starts"]
        self.sentence_ends: Ints = columns["sentence ends"]
        self.sentence_sizes: Ints = columns["sentence sizes"]  # in words
        self.sentence_documents = owners_of(self.sentence_bounds)
        # Where the words or entries of each begin, and then where the last one's end.
        self.sentence_words = bounds_of(self.sentence_sizes)
        self.word_bounds = self.sentence_words[self.sentence_bounds]
        self.entry_bounds: Ints = self.first_words.searchsorted(self.word_bounds)
        self.entry_documents = owners_of(self.entry_bounds)

    def _of_pieces(self, keep: Callable[[Batch, int], Columns]) -> dict[str, NDArray[Any]]:
        # A bytearray grows in place, where joining arrays would hold each twice.
        grown: dict[str, tuple[bytearray, np.dtype[Any]]] = {}
        by_form, entries, words = np.zeros(0, np.int32), 0, 0
        for shift, piece in self._pieces():
            batch = Batch(self.analyzer, [piece], book=self.book)
            own = {**_columns(batch), **keep(batch, shift)}
            if len(by_form) < self.book.size:
                by_form = np.append(by_form, np.full(self.book.size, -1, np.int32))
            new = np.flatnonzero(by_form[own["forms"]] < 0)
            by_form[own["forms"][new]] = np.arange(entries, entries := entries + len(new))
            own |= {name: own[name][new] for name in ("forms", "terms")}
            own |= {name: own[name] + shift for name in ("sentence starts", "sentence ends")}
            own |= {"entries": by_form.take(batch.forms), "first words": own["first words"][new] + words}
            words += len(batch.forms)
            for name, values in own.items():
                held, dtype = grown.get(name) or (bytearray(), values.dtype)
                if (wider := np.promote_types(dtype, values.dtype)) != dtype:
                    held = bytearray(np.frombuffer(held, dtype).astype(wider).data)
                held += values.astype(wider, copy=False).tobytes()
                grown[name] = held, wider
        for held, dtype in grown.values():
            held.extend(bytes(dtype.itemsize))
        return {name: np.frombuffer(held, dtype) for name, (held, dtype) in grown.items()}

    def _pieces(self) -> Iterator[tuple[int, Document]]:
        [document] = self.documents
        if self.analyzer.segmented:
            document = replace(document, tag_side=document.tag_side or find_tag_side(document.text[:PIECE]))
        return cut_up(document)

    def folded_pieces(self) -> Iterator[tuple[int, Folded]]:
        """The text that was cut into words, and the offset of each piece of it. Segmented text has none."""
        if self.is_cut_up and not self.analyzer.segmented:
            yield from ((shift, self.analyzer.folded(piece)) for shift, piece in self._pieces())
        elif self._folded:
            yield 0, self._folded

    def stretches(self) -> list[slice]:
        """Runs of sentences of about STRETCH words, which bound a job's arrays. A batch is one."""
        cuts = self.sentence_words.searchsorted(range(STRETCH, len(self.entries) * self.is_cut_up, STRETCH))
        edges = sorted({0, *cuts.tolist(), len(self.sentence_sizes)})
        return list(map(slice, edges, edges[1:])) or [slice(0, 0)]

    def words_of(self, sentences: slice) -> slice:
        return slice(int(self.sentence_words[sentences.start]), int(self.sentence_words[sentences.stop]))

    def totals(self, by_sentence: Ints | Flags) -> Ints:
        """The sum over each document."""
        return sums_by(self.sentence_documents, by_sentence, len(self.documents)).astype(np.intp)

    def sentences_with(self, *roles: Role) -> Flags:
        wanted = np.zeros(len(ROLE_NUMBERS), np.bool_)
        wanted[[ROLE_NUMBERS[role] for role in roles]] = True
        return wanted.take(self.roles)

    def sentence_texts(self, sentences: Ints) -> list[str]:
        text, starts, ends = self.text, self.sentence_starts[sentences], self.sentence_ends[sentences]
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def entries_in(self, sentences: Ints) -> Ints:
        """Of each word of some sentences."""
        return self.entries.take(spread(self.sentence_words[sentences], self.sentence_sizes[sentences]))

    @cached_property
    def in_title(self) -> Flags:
        """Whether each entry's term is in its document's title."""
        found, titled = np.zeros(len(self.terms), np.bool_), self._title_terms
        if len(titled):
            in_any = np.zeros(self.book.size + 1, np.bool_)
            in_any[titled & 0xFFFFFFFF] = True
            doubtful = np.flatnonzero(in_any.take(self.terms))
            keys = self.entry_documents.take(doubtful) << 32 | self.terms.take(doubtful)
            found[doubtful] = titled.take(titled.searchsorted(keys), mode="clip") == keys
        return found

    def title_sizes(self) -> Ints:
        """The number of distinct terms in each document's title."""
        return np.bincount(self._title_terms >> 32, minlength=len(self.documents))

    @cached_property
    def _title_terms(self) -> Ints:
        """A sorted key for each term of each title: the document's number, then the term, in 32 bits each."""
        beside = [number for number, document in enumerate(self.documents) if _has_title_beside(document)]
        sentences, sizes = np.flatnonzero(self.sentences_with(Role.TITLE)), self.columns["title sizes"][:-1]
        if beside:
            sizes = sizes * ~np.isin(self.sentence_documents[sentences], beside, kind="table")
        entries = self.entries.take(spread(self.sentence_words[sentences], sizes))
        documents, terms = self.entry_documents[entries], self.terms[entries]
        if beside:
            titles = [Document(self.documents[number].title) for number in beside]
            given = JoinedWords(self.analyzer, titles, book=self.book)
            documents = np.append(documents, np.array(beside)[given.word_documents])
            terms = np.append(terms, given.terms)
        return distinct((documents << 32 | terms)[terms != STOP])


def _has_title_beside(document: Document) -> bool:
    """A title that came with the text, and is not its own title block."""
    if not document.title:
        return False
    blocks = document.blocks if document.sentences is None else ()
    return [document.title] != [document.text[start:end] for start, end, role in blocks if role is Role.TITLE]


def _columns(batch: Batch) -> dict[str, NDArray[Any]]:
    labels = batch.forms
    if not batch.analyzer.can_batch:  # it may give one form several terms
        labels = np.unique(labels << 32 | batch.terms - STOP, return_inverse=True)[1]
    first_words, entries = numbered_within(labels, owners_of(batch.word_bounds))
    titles = np.flatnonzero(batch.roles == ROLE_NUMBERS[Role.TITLE])
    return {
        # In segmented text, the words of markup between blocks go with the sentence before, but are no title.
        "title sizes": batch.starts.searchsorted(batch.sentence_ends[titles]) - batch.sentence_words[titles],
        "entries": entries,
        "forms": batch.forms.take(first_words).astype(np.intp, copy=False),
        "terms": batch.terms.take(first_words).astype(np.intp, copy=False),
        "first words": first_words,
        "sentence starts": batch.sentence_starts,
        "sentence ends": batch.sentence_ends,
        "sentence sizes": np.diff(batch.sentence_words),
        "roles": batch.roles,
    }


def numbered_within(labels: Ints, owners: Ints) -> tuple[Ints, Ints]:
    """The places at which an owner first has a label, and for each item the number of its own among those."""
    order, runs = runs_of(labels, owners)
    firsts, is_first = order.take(runs), np.zeros(len(order), np.bool_)
    is_first[firsts] = True
    places, numbers = np.flatnonzero(is_first), np.empty(len(order), np.intp)
    numbers[places] = np.arange(len(places))
    numbers[order] = numbers.take(firsts).take(run_numbers(runs, len(order)))
    return places, numbers


def cut_up(document: Document) -> Iterator[tuple[int, Document]]:
    """Pieces that end where a block or a sentence does, each with its offset. Together they are the text."""
    given, text = document.sentences is not None, document.text
    parts = _short_blocks(document) if document.sentences is None else iter(document.sentences)
    marks, shift, held = sorted(document.superscripts), 0, list[Any]()

    def piece(end: int) -> tuple[int, Document]:
        raised = marks[bisect_left(marks, (shift,)) : bisect_left(marks, (end,))]
        moved = tuple(part._replace(start=part.start - shift, end=part.end - shift) for part in held)
        return shift, Document(
            text[shift:end],
            blocks=() if given else moved,
            sentences=moved if given else None,
            superscripts=tuple(Span(first - shift, last - shift) for first, last in raised),
            tag_side=document.tag_side,
        )

    for part in parts:
        # White space must part two pieces of segmented text, where a stop's tag may follow its sentence.
        if held and part.end - shift > PIECE and (not document.tag_side or text[part.start - 1].isspace()):
            yield piece(part.start)
            shift, held = part.start, []
        held.append(part)
    yield piece(len(text))


def _short_blocks(document: Document) -> Iterator[Block]:
    """The blocks, with one that is longer than a piece cut between sentences."""
    for start, end, role in document.blocks:
        reach = PIECE
        while end - start > 2 * reach:
            # The last sentences of a window may be cut short, or lack what decides where they end.
            sentences = split_sentences(document.text, start, start + reach + _AHEAD)
            sure = bisect_left(sentences, (start + reach,)) - 1
            if sure > 0:
                yield Block(start, sentences[sure - 1][1], role)
                start, reach = sentences[sure][0], PIECE
            else:
                reach *= 2
        yield Block(start, end, role)
