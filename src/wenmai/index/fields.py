"""What the index keeps of a document: the terms of each field, and their positions."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Ints, bounds_of, keep_freed_memory, narrowed, spread
from wenmai.core.document import Document, Role, TagSide
from wenmai.runtime.parallel import cut_by_weight
from wenmai.text.analyzer import STOP, Analyzer, Words
from wenmai.text.batch import JoinedWords
from wenmai.text.folding import HAN_CHARACTER, Folded, from_codes, to_codes
from wenmai.text.scripts import is_han
from wenmai.text.wordbook import Wordbook, shared_book

# Empty places between the title and the text, so that no phrase or near pair spans the two.
TITLE_GAP = 16
# What a stretch of text holds, as bits: 1 for anything but spaces, and 2 for the start of a word.
_MARKS_ALONE = 1
_LETTERS = 26
_CHARACTERS_TOGETHER = 500_000
_TITLE = Role.TITLE


class Field(StrEnum):
    WORDS = "words"  # the terms of the title and the text, without stop words: what plain BM25 scores
    STOPS = "stops"  # the stop words that WORDS leaves out, folded but not stemmed
    CAPITALS = "capitals"  # the stop words that are written in capitals, such as IT and WHO, once more
    CHARACTERS = "characters"  # every Han character of the title and the text; none if segmented
    TITLE = "title"  # the title's terms, once more
    TITLE_CHARACTERS = "title-characters"
    CITING = "citing"  # the terms of sentences that cite the document; kept apart, as `CitingWords`


class Tokens(NamedTuple):
    """A field's occurrences, by rising position. A string stands for its characters."""

    terms: Sequence[str]
    positions: Ints


IndexedDocument: TypeAlias = dict[Field, Tokens]
NO_TOKENS = Tokens((), np.zeros(0, np.uint32))
_EMPTY = dict.fromkeys(Field, NO_TOKENS)


class FieldColumn(NamedTuple):
    """One field of consecutive texts or documents, with an id and a position for each occurrence."""

    book: Wordbook | None  # None if the ids are code points
    ids: Ints
    positions: Ints
    lengths: Ints

    @classmethod
    def of(cls, texts: Sequence[Tokens]) -> Self:
        lengths = np.fromiter((len(text.terms) for text in texts), np.int64, len(texts))
        if not (held := [text for text in texts if text.terms]):
            return cls(None, NO_TOKENS.positions, NO_TOKENS.positions, lengths)
        positions = np.concatenate([text.positions for text in held], dtype=np.uint32, casting="unsafe")
        if len(strings := [text.terms for text in held if isinstance(text.terms, str)]) == len(held):
            return cls(None, to_codes("".join(strings)), positions, lengths)
        book, terms = shared_book(), list(chain.from_iterable(text.terms for text in held))
        return cls(book, book.ids_of(terms), positions, lengths)

    def select(self, chosen: Flags, shifts: Ints, firsts: Ints) -> "FieldColumn":
        """The chosen texts, each moved by its shift, as the documents that start at the texts `firsts`."""
        lengths, ids, positions = self.lengths * chosen, self.ids, self.positions
        if (total := lengths.sum()) < len(ids):
            # Titles are a small part of a batch, and are often all that is chosen.
            few = 4 * total < len(ids)
            kept = spread(bounds_of(self.lengths)[:-1], lengths) if few else np.repeat(chosen, self.lengths)
            ids, positions = ids[kept], positions[kept]
        moved = np.repeat(shifts.astype(np.uint32), lengths)  # a negative shift wraps round
        moved += positions
        return FieldColumn(self.book, narrowed(ids), narrowed(moved), np.add.reduceat(lengths, firsts))

    def tokens(self) -> Tokens:
        if not len(self.ids):
            return NO_TOKENS
        ids = self.ids.astype(np.uint32)
        return Tokens(
            from_codes(ids) if self.book is None else self.book.spell(ids), self.positions.astype(np.uint32)
        )


FieldColumns: TypeAlias = dict[Field, FieldColumn]


class _AnalysedTexts(NamedTuple):
    terms: FieldColumn
    stops: FieldColumn
    capitals: FieldColumn
    characters: FieldColumn
    starts: Ints  # each text's first position
    extents: Ints  # how much later its last position is


class _Titled(NamedTuple):
    texts: tuple[Document, ...]  # a document's title if it has one, and then the document
    is_apart: bool  # whether the title is no part of the text


def index_document(source: str | Document, analyzer: Analyzer) -> IndexedDocument:
    """Every field of one document or query."""
    titled = _titled(Document(source) if isinstance(source, str) else source)
    if len(titled.texts) == 1:  # as for every query, where laying out columns would cost more than cutting
        return _EMPTY | _analysed(titled.texts[0], analyzer)
    columns = _columns([titled], _analysed_separately(analyzer, list(titled.texts)))
    return {field: column.tokens() for field, column in columns.items()}


def columns_of(documents: Iterable[Document], analyzer: Analyzer) -> Iterator[FieldColumns]:
    """Every field of many documents, in batches that bound the memory of analysis."""
    together = analyzer.can_batch and not keeps_every_token(analyzer)
    analysed = _analysed_together if together else _analysed_separately
    keep_freed_memory()
    for batch in cut_by_weight(map(_titled, documents), _weight, _CHARACTERS_TOGETHER):
        yield _columns(batch, analysed(analyzer, [text for titled in batch for text in titled.texts]))


def _titled(document: Document) -> _Titled:
    title, is_apart = title_of(document)
    return _Titled((document,) if title is None else (title, document), is_apart)


def _weight(titled: _Titled) -> int:
    return len(titled.texts[-1].text) + titled.is_apart * len(titled.texts[0].text)


def _columns(batch: list[_Titled], analysed: _AnalysedTexts) -> FieldColumns:
    """Which texts go into which field. A title that is no part of its text goes before it, with a gap."""
    terms, stops, capitals, characters, starts, extents = analysed
    text_counts = np.array([len(titled.texts) for titled in batch])
    bodies = text_counts.cumsum() - 1
    firsts, apart = bodies + 1 - text_counts, bodies[[titled.is_apart for titled in batch]] - 1
    is_title = np.ones(len(starts), np.bool_)
    is_title[bodies] = False
    is_counted, shifts = ~is_title, -starts
    is_counted[apart] = True
    shifts[apart + 1] += extents[apart] + 1 + TITLE_GAP
    # A text without a word has no characters either.
    has_words = terms.lengths + stops.lengths > 0

    def column(texts: FieldColumn, chosen: Flags) -> FieldColumn:
        return texts.select(chosen, shifts, firsts)

    return {
        Field.WORDS: column(terms, is_counted),
        Field.STOPS: column(stops, is_counted),
        Field.CAPITALS: column(capitals, is_counted),
        Field.CHARACTERS: column(characters, is_counted & has_words),
        Field.TITLE: column(terms, is_title),
        Field.TITLE_CHARACTERS: column(characters, is_title & has_words),
        Field.CITING: FieldColumn(None, NO_TOKENS.positions, NO_TOKENS.positions, np.zeros_like(firsts)),
    }


def title_of(document: Document) -> tuple[Document | None, bool]:
    """A document's title, and whether that is no part of its text."""
    in_text = "\n\n".join([document.text[b[0] : b[1]] for b in document.blocks if b[2] is _TITLE])
    if not (title := document.title or in_text):
        return None, False
    tag_side = document.tag_side if title == in_text or document.tag_side is TagSide.NONE else None
    return Document(title, tag_side=tag_side), title != in_text and title.split() != in_text.split()


def phrase_tokens(text: str, analyzer: Analyzer) -> list[tuple[Field, str, int]]:
    """The field, term and position of all that a document must hold to hold a phrase.

    Chinese goes by character, so a match does not depend on how either side was cut.
    """
    found = [
        (field, term, position)
        for field, (terms, positions) in tokens_of(analyzer.words(text)).items()
        for term, position in zip(terms, positions.tolist(), strict=True)
        if field is not Field.CAPITALS
        if field is Field.CHARACTERS or analyzer.segmented or not all(map(is_han, term))
    ]
    return sorted(found, key=lambda token: token[2])


def keeps_every_token(analyzer: Analyzer) -> bool:
    """Whether the terms of an untagged text are just what `str.split` gives."""
    return analyzer.can_batch and analyzer.segmented and analyzer.stopwords == frozenset()


def _analysed_together(analyzer: Analyzer, texts: list[Document]) -> _AnalysedTexts:
    """Cutting the texts as one is several times faster than cutting each."""
    words = JoinedWords(analyzer, texts)
    folded, word_bounds = words.folded, words.word_bounds
    positions, han, han_positions = _positions(folded, words.starts, words.cut_starts)
    codes, han_bounds = to_codes(""), np.zeros_like(word_bounds)
    if folded and len(han):
        codes, han_bounds = folded.codes.take(han), han.searchsorted(folded.places_of(words.text_bounds))

    def some_words(ids: Ints, flags: Flags) -> FieldColumn:
        kept = np.flatnonzero(flags)
        sizes = np.diff(kept.searchsorted(word_bounds))
        return FieldColumn(words.book, ids.take(kept), positions.take(kept), sizes)

    starts, lasts = np.full(len(texts), 2**32), np.zeros(len(texts), np.int64)
    has_words = np.diff(word_bounds) > 0
    for places, edges in ((positions, word_bounds), (han_positions, han_bounds)):
        held = np.flatnonzero(has_words & (np.diff(edges) > 0))
        starts[held] = np.minimum(starts[held], places[edges[held]])
        lasts[held] = np.maximum(lasts[held], places[edges[held + 1] - 1])
    stopped = words.terms == STOP
    return _AnalysedTexts(
        some_words(words.terms, ~stopped),
        some_words(words.forms, stopped),
        some_words(words.forms, _in_capitals(words.text, words.starts, words.ends, stopped)),
        FieldColumn(None, codes, han_positions, np.diff(han_bounds)),
        starts,
        (lasts - starts) * has_words,
    )


def _analysed_separately(analyzer: Analyzer, texts: list[Document]) -> _AnalysedTexts:
    each = [_analysed(text, analyzer) for text in texts]
    terms, stops, capitals, characters = (
        FieldColumn.of([fields[field] for fields in each])
        for field in (Field.WORDS, Field.STOPS, Field.CAPITALS, Field.CHARACTERS)
    )
    lasts = [max([t.positions.item(-1) for t in fields.values() if t.terms], default=0) for fields in each]
    return _AnalysedTexts(terms, stops, capitals, characters, np.zeros(len(texts), np.int64), np.array(lasts))


def _analysed(document: Document, analyzer: Analyzer) -> IndexedDocument:
    """The words, stop words and characters of a text, without regard to its title."""
    if keeps_every_token(analyzer) and (document.tag_side is TagSide.NONE or "/" not in document.text):
        # No offsets are needed here, and finding them is nine tenths of the analyzer's work.
        terms = document.text.split()
        kept = Tokens(terms, np.arange(len(terms), dtype=np.uint32))
        return _EMPTY | {Field.WORDS: kept}
    return tokens_of(analyzer.words(document))


def acronyms_in(words: Words) -> Flags:
    """Which words are stop words in capitals."""
    return _in_capitals(words.text, words.starts, words.ends, words.term_ids == STOP)


def _in_capitals(text: str, starts: Ints, ends: Ints, among: Flags) -> Flags:
    """Which of the flagged words have several letters, and start and end with a capital."""
    flags = np.zeros(len(among), np.bool_)
    if text and len(chosen := np.flatnonzero(among)):
        codes = to_codes(text)
        for edges, shift in ((ends, 1), (starts, 0)):
            # Codes are unsigned, so one below A wraps round.
            letters = codes.take(edges.take(chosen) - shift)
            chosen = chosen[(letters - ord("A") < _LETTERS) | (letters - ord("Ａ") < _LETTERS)]
        flags[chosen] = ends[chosen] - starts[chosen] > 1
    return flags


def tokens_of(words: Words) -> IndexedDocument:
    """The fields of one text, without those of a title."""
    positions, characters = word_positions(words.folded, words.starts)
    stopped = words.term_ids == STOP
    if not stopped.any():
        kept, stops, capitals = Tokens(_chosen(words.terms, words.term_ids), positions), NO_TOKENS, NO_TOKENS
    else:
        kept = Tokens(_chosen(words.terms, words.term_ids[~stopped]), positions[~stopped])
        stops = Tokens(_chosen(words.forms, words.form_ids[stopped]), positions[stopped])
        acronyms = acronyms_in(words)
        capitals = Tokens(_chosen(words.forms, words.form_ids[acronyms]), positions[acronyms])
    return {Field.WORDS: kept, Field.STOPS: stops, Field.CAPITALS: capitals, Field.CHARACTERS: characters}


def word_positions(folded: Folded | None, offsets: Ints) -> tuple[Ints, Tokens]:
    """The position of the word at each offset, and the Han characters with theirs."""
    positions, letters, letter_positions = _positions(folded, offsets)
    if folded is None or not len(letters):
        return positions, NO_TOKENS
    return positions, Tokens(from_codes(folded.codes.take(letters)), letter_positions)


def _positions(folded: Folded | None, offsets: Ints, near: Ints | None = None) -> tuple[Ints, Ints, Ints]:
    """The words' positions, where the Han characters are in the folded text, and their positions."""
    if folded is None or not (han := folded.kinds == HAN_CHARACTER).any() or not len(offsets):
        return np.arange(len(offsets), dtype=np.uint32), np.zeros(0, np.intp), NO_TOKENS.positions
    starts = _folded_starts(folded, offsets, near)
    steps = han.astype(np.uint8)
    steps[starts] = 1
    # Marks leave a place empty, so that no word runs across them.
    steps += _after_marks(folded.codes, han, steps)
    places = steps.astype(np.uint32)
    places[:1] -= 1
    np.cumsum(places, out=places)
    letters = np.flatnonzero(han)
    return places.take(starts), letters, places.take(letters)


def _folded_starts(folded: Folded, offsets: Ints, near: Ints | None) -> Ints:
    """A place of its own for each word. `near` is where they were cut, which spares a search for most."""
    if near is None or folded.sources is None:
        starts = folded.places_of(offsets)
    else:
        starts, inner = near.copy(), np.flatnonzero(folded.sources[0].take(near - 1) >= offsets)
        starts[inner] = folded.places_of(offsets.take(inner))
    if (starts[1:] > starts[:-1]).all():
        return starts
    # Words folded out of one character, as from ½, share an offset and must not share a place.
    order = np.arange(len(offsets))
    return np.maximum.accumulate(starts - order) + order


def _after_marks(codes: Ints, han: Flags, steps: Ints) -> Flags:
    """Which Han characters follow another with only punctuation or a line break between."""
    holds = (codes != ord(" ")).view(np.uint8) | steps + steps
    # Most gaps are of one character, and need no reduction.
    is_lone, flags = np.zeros((2, len(han)), np.bool_)
    is_lone[1:-1] = han[:-2] & han[2:] & ~han[1:-1]
    flags[1:] = (is_lone & (holds == _MARKS_ALONE))[:-1]
    edges = np.flatnonzero(np.diff(han | is_lone, prepend=False))
    flags[edges[2::2]] = np.bitwise_or.reduceat(holds, edges)[1:-1:2] == _MARKS_ALONE
    return flags


def _chosen(names: list[str], ids: Ints) -> list[str]:
    return [names[chosen] for chosen in ids.tolist()]
