"""The Analyzer: a document's sentences and words, with offsets into its own text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import count
from typing import Any, ClassVar

import numpy as np
import Stemmer

from wenmai.core.arrays import Ints, bounds_of, shifted, spread
from wenmai.core.document import Block, Document
from wenmai.core.errors import UsageError
from wenmai.text.blocks import BlockTable, as_blocks, spans_of
from wenmai.text.cutting import cover_tokens, cut, find_tag_side, split_words
from wenmai.text.dictionary import Dictionary, PhraseFinder, split_at
from wenmai.text.folding import Folded, fold, fold_text, to_codes
from wenmai.text.lazy import Memo
from wenmai.text.paragraphs import split_paragraphs
from wenmai.text.scripts import FIRST_WIDE
from wenmai.text.sentences import split_sentences
from wenmai.text.wordbook import PerWord, Wordbook, spelt
from wenmai.text.wordlists import BUILT_IN, is_phrase
from wenmai.text.wraps import breaks_inside_words, may_break_words

STOP = -1  # a stop word's term id
# Joins the texts of a batch. The spaces end any word, and the "<" ends any HTML tag that a text left open.
BETWEEN_TEXTS = " < "
# Below this many characters, setting up arrays to find sentences takes longer than it saves.
SHORTEST_SCREENED = 8000
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Words:
    """A document's words in order, as arrays with one entry a word.

    A word's *form* is its folded spelling, and its *term* is the stem of that. Both are numbered by first
    occurrence in this document alone, so no result depends on what else was analysed.
    """

    starts: Ints
    ends: Ints
    form_ids: Ints
    term_ids: Ints
    forms: list[str]
    terms: list[str]
    folded: Folded | None  # the text that was cut, unless it came segmented
    text: str = ""  # as it was given

    def term_list(self) -> list[str]:
        """The terms in reading order, without stop words."""
        return [self.terms[term] for term in self.term_ids.tolist() if term != STOP]


@dataclass(frozen=True, slots=True)
class Analysis:
    """A document with its sentences and words."""

    document: Document
    sentences: list[Block]  # each with the role of its block
    words: Words
    word_sentences: Ints  # the sentence that each word starts in


@dataclass(frozen=True, slots=True)
class Cut:
    """Documents as one text, and their words as spans of `codes`."""

    text: str
    bounds: Ints  # as `joined_text` gives them
    folded: Folded | None  # None if the text came segmented
    codes: Ints  # of the folded text, or else of the text
    starts: Ints
    ends: Ints

    def original_spans(self) -> tuple[Ints, Ints]:
        return self.folded.original_spans(self.starts, self.ends) if self.folded else (self.starts, self.ends)


class Analyzer:
    """How text becomes sentences and words. Every job takes one, so all jobs agree on what a word is.

    `stopwords` replaces the built-in list, and an empty one drops it. `dictionary` entries stay whole.
    With `segmented`, words are what white space separates, less their tags, and are not folded or stemmed;
    a dictionary then changes no word's edges, and punctuation is a word only if the stop list is empty.

    >>> wenmai.Analyzer().words("The owls were hunting").term_list()
    ['owl', 'hunt']
    >>> wenmai.Analyzer(dictionary=["barn owl"], stopwords=["a"]).words("A barn owl flew").term_list()
    ['barn owl', 'flew']
    """

    # A subclass's name, which a library stores so as to know its analyzer again. None for the built-in one.
    custom_name: ClassVar[str | None] = None
    # A subclass changes this when its rules change, and its libraries are indexed again.
    version: ClassVar[object] = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.custom_name = cls.__qualname__

    def __init__(
        self,
        *,
        stopwords: Iterable[str] | None = None,
        dictionary: Iterable[str] = (),
        segmented: bool = False,
    ) -> None:
        if isinstance(stopwords, str) or isinstance(dictionary, str):
            raise UsageError("analysis.not_a_word_list")
        self.segmented = segmented
        self.stopwords = None if stopwords is None else frozenset(stopwords)
        self.dictionary = frozenset(dictionary)
        self._entries = Dictionary(self.dictionary) if self.dictionary else None
        self._stopped = self._stopped_forms()
        self._stem = Stemmer.Stemmer("english", 0).stemWord
        phrases = [] if segmented or stopwords is None else list(filter(is_phrase, self._stopped))
        self._stop_phrases = PhraseFinder(phrases) if phrases else None
        self._terms = Memo(self._find_term)
        # A Chinese word has no stem, so it can skip the look-up of its term, unless a user's list applies.
        self._wide_words_are_terms = not (segmented or self._entries or self._stop_phrases)
        self._wide_stops = "\n".join(form for form in sorted(self._stopped) if form >= FIRST_WIDE)
        self._term_ids = PerWord(self._find_terms, np.intp)

    @cached_property
    def can_batch(self) -> bool:
        """Whether many texts may be cut as one, which is faster but goes round any overridden method."""
        return all(getattr(getattr(self, name), "__func__", None) is own for name, own in _METHODS.items())

    @property
    def can_be_sent(self) -> bool:
        """A subclass that does not say how to copy itself would reach a worker as a plain Analyzer."""
        return self.custom_name is None or type(self).__reduce__ is not Analyzer.__reduce__

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.can_be_sent:
            raise TypeError(f"{type(self).__name__} needs a __reduce__ that gives its own class")
        return partial(
            Analyzer, stopwords=self.stopwords, dictionary=self.dictionary, segmented=self.segmented
        ), ()

    def analyze(self, source: str | Document) -> Analysis:
        document = _with_blocks(source)
        sentences, words = self.sentences(document), self.words(document)
        starts = np.array([sentence.start for sentence in sentences], np.intp)
        return Analysis(document, sentences, words, starts.searchsorted(words.starts, "right") - 1)

    def sentences(self, source: str | Document) -> list[Block]:
        document = _with_blocks(source)
        if document.sentences is not None:
            return [Block(*span) for span in document.sentences]
        if len(document.text) >= SHORTEST_SCREENED:
            found = as_blocks(*_split(document.text, BlockTable.of([document.blocks]))[:3])
        else:
            found = [
                tuple.__new__(Block, (start, end, role))  # twice as quick as the generated constructor
                for block_start, block_end, role in document.blocks
                for start, end in split_sentences(document.text, block_start, block_end)
            ]
        return cover_tokens(document.text, found) if self.segmented else found

    def sentences_together(self, documents: Sequence[Document], text: str, bounds: Ints) -> BlockTable:
        """The `sentences` of each document, in their `joined_text`."""
        if len(text) >= SHORTEST_SCREENED and not self.segmented:
            documents = list(map(_with_blocks, documents))
            if all(
                d.sentences is None and (not d.blocks or d.blocks[-1][1] <= len(d.text)) for d in documents
            ):
                return _split(text, BlockTable.of([document.blocks for document in documents], bounds))
        return BlockTable.of(list(map(self.sentences, documents)), bounds)

    def words(self, source: str | Document) -> Words:
        return self.numbered(self.cut_together([Document(source) if isinstance(source, str) else source]))

    def numbered(self, found: Cut) -> Words:
        forms, form_ids = number(spelt(found.codes, found.starts, found.ends))
        terms, ids_by_form = number(["", *self.terms_of(forms)])
        term_ids = (ids_by_form[1:] - 1)[form_ids]
        return Words(*found.original_spans(), form_ids, term_ids, forms, terms[1:], found.folded, found.text)

    def cut_together(self, documents: Sequence[Document]) -> Cut:
        """Where the words are in the `joined_text` of documents. None runs from one block into the next."""
        documents = list(map(_with_blocks, documents))
        text, bounds = joined_text(documents)
        if self.segmented:
            spans = [split_words(d.text, d.tag_side or find_tag_side(d.text)) for d in documents]
            starts, ends = (shifted(side, bounds) for side in zip(*spans, strict=True))
            return Cut(text, bounds, None, to_codes(text), starts, ends)
        folded, edges = self._folded(text, documents, bounds)
        starts, ends = split_at(*cut(folded, self._entries.cut_han if self._entries else None), edges)
        # Markup between blocks, such as a list's numbers, holds no words.
        firsts, lasts = starts.searchsorted(edges).reshape(-1, 2).T
        if (lasts - firsts).sum() < len(starts):
            inside = spread(firsts, lasts - firsts)
            starts, ends = starts[inside], ends[inside]
        for listed in (self._entries, self._stop_phrases):
            if listed:
                starts, ends = listed.join(folded.text, starts, ends, edges.tolist())
        return Cut(text, bounds, folded, folded.codes, starts, ends)

    def folded(self, document: Document) -> Folded:
        """The text that `words` cuts, unless it comes segmented."""
        return self._folded(document.text, [_with_blocks(document)], bounds_of([len(document.text)]))[0]

    def _folded(self, text: str, documents: Sequence[Document], bounds: Ints) -> tuple[Folded, Ints]:
        """The folded text, and where each block starts and ends in it."""
        compounds = self._entries.compounds if self._entries else ()
        each = [d.blocks if d.sentences is None else d.sentences for d in documents]
        dropped: list[tuple[int, int]] = []
        blanked: list[tuple[int, int]] = []
        for document, blocks, shift in zip(documents, each, bounds.tolist(), strict=False):
            if "\n" in document.text and may_break_words(document.text):
                wraps = breaks_inside_words(document.text, {block[0] for block in blocks}, compounds)
                dropped += [(start + shift, end + shift) for start, end in wraps]
            for start, end in document.superscripts:
                blanked.append((start + shift, min(end, len(document.text)) + shift))
        folded = fold(text, dropped, blanked)
        return folded, folded.places_of(np.column_stack(spans_of(each, bounds)).ravel())

    def terms_in(self, book: Wordbook, forms: Ints) -> Ints:
        """The term of each form, or STOP. Both are numbers in the wordbook."""
        return self._term_ids.at(book, forms)

    def _find_terms(self, book: Wordbook, forms: Ints) -> Ints:
        ids, doubtful = forms.copy(), np.arange(len(forms))
        if self._wide_words_are_terms:  # these then need not be made into strings
            is_stopped = np.isin(forms, book.ids_of_lines(self._wide_stops), kind="table")
            doubtful = np.flatnonzero((book.initials(forms) < ord(FIRST_WIDE)) | is_stopped)
        terms = list(map(self._find_term, book.spell(forms[doubtful])))
        ids[doubtful] = STOP
        ids[doubtful[np.array(list(map(bool, terms)), np.bool_)]] = book.ids_of(list(filter(None, terms)))
        return ids

    def is_entry(self, form: str) -> bool:
        """Whether a word's form is in the user's dictionary."""
        if self._entries is None:
            return False
        return bool(self._entries.entry_of(fold_text(form) if self.segmented else " ".join(form.split())))

    def _stopped_forms(self) -> frozenset[str]:
        if self.stopwords is None:
            return BUILT_IN - self._entries.entries if self._entries else BUILT_IN
        return self.stopwords if self.segmented else frozenset(map(fold_text, self.stopwords))

    def terms_of(self, forms: list[str]) -> list[str]:
        """Each form's term, or "" for a stop word."""
        stopped, terms = self._stopped, self._terms
        if not self._wide_words_are_terms:
            return [terms[form] for form in forms]
        return [form if form >= FIRST_WIDE and form not in stopped else terms[form] for form in forms]

    def _find_term(self, form: str) -> str:
        if self.segmented:
            listed = (fold_text(form) if self.stopwords is None else form) in self._stopped
            return "" if listed or (self._stopped and not _LETTER_OR_DIGIT.search(form)) else form
        form = " ".join(form.split())
        if form in self._stopped:
            return ""
        if form.isascii() and form.isalpha():
            return str(self._stem(form))
        return (self._entries and self._entries.entry_of(form)) or form


_METHODS = {name: own for name, own in vars(Analyzer).items() if callable(own) and not name.startswith("__")}


@cache
def default_analyzer() -> Analyzer:
    return Analyzer()


def joined_text(documents: Sequence[Document]) -> tuple[str, Ints]:
    """The texts end to end; and where each starts, and then where another would."""
    texts = [document.text for document in documents]
    return BETWEEN_TEXTS.join(texts), bounds_of(len(text) + len(BETWEEN_TEXTS) for text in texts)


def number(items: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct items in order of first occurrence, and each item's place among them."""
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    numbered = np.fromiter(map(ids.__getitem__, items), np.intp, len(items))
    return list(ids), numbered


def _split(text: str, blocks: BlockTable) -> BlockTable:
    from wenmai.text.sentence_screen import split_blocks  # a job on a short text starts without it

    starts, ends, owners = split_blocks(text, blocks.starts, blocks.ends)
    return BlockTable(starts, ends, blocks.roles.take(owners), owners.searchsorted(blocks.bounds))


def _with_blocks(source: str | Document) -> Document:
    document = Document(source) if isinstance(source, str) else source
    if document.blocks or document.sentences is not None:
        return document
    return replace(document, blocks=tuple(Block(*span) for span in split_paragraphs(document.text)))
