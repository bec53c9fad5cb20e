"""The segment of many documents, analysed together. `index_document` of each is the definition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from wenmai.arrays import Flags, Ints
from wenmai.document import Block, Document
from wenmai.index import Codec
from wenmai.index.building import Column, Columns, build_from_columns, columns_of
from wenmai.index.fields import TITLE_GAP, Field, Numbered, Tokens, index_document, title_of, word_positions
from wenmai.parallel import BATCH_WEIGHT, cut_by_weight
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.folding import HAN_CHARACTER, from_codes, to_codes
from wenmai.text.paragraphs import split_paragraphs
from wenmai.vectors.joined import can_join, joined_words


class _Titled(NamedTuple):
    document: Document
    texts: tuple[Document, ...]  # its title if it has one, and then itself; none if they cannot be joined
    is_apart: bool = False


class _Occurrences(NamedTuple):
    """One kind of token, in texts that are laid end to end."""

    names: list[str] | None  # None if the ids are code points
    ids: Ints
    positions: Ints
    sizes: Ints  # of each text

    def column(self, chosen: Flags, shifts: Ints, firsts: Ints) -> Column:
        """Of the chosen texts, each moved by its shift. `firsts` has each document's first text."""
        sizes, ids, positions = self.sizes * chosen, self.ids, self.positions
        if sizes.sum() < len(ids):
            kept = np.repeat(chosen, self.sizes)
            ids, positions = ids[kept], positions[kept]
        terms = from_codes(ids) if self.names is None else Numbered(self.names, ids)
        moved = positions + np.repeat(shifts.astype(np.uint32), sizes)  # a negative shift wraps round
        return Column([Tokens(terms, moved)], np.add.reduceat(sizes, firsts))


def segment_of(documents: Sequence[Document], analyzer: Analyzer, codec: str | Codec) -> bytes:
    return build_from_columns(list(_in_columns(documents, analyzer)), codec)


def _in_columns(documents: Sequence[Document], analyzer: Analyzer) -> Iterator[Columns]:
    titled = (_titled(document, analyzer) for document in documents)
    for joins, run in groupby(titled, lambda each: bool(each.texts)):
        if not joins:
            yield columns_of([index_document(each.document, analyzer) for each in run])
            continue
        for batch in cut_by_weight(run, lambda each: sum(len(t.text) for t in each.texts), BATCH_WEIGHT):
            yield _joined_columns(analyzer, batch)


def _titled(document: Document, analyzer: Analyzer) -> _Titled:
    if analyzer.segmented or not can_join(analyzer, body := _in_blocks(document)):
        return _Titled(document, ())
    title, is_apart = title_of(document)
    if title is None:
        return _Titled(document, (body,))
    title = _in_blocks(title)
    return _Titled(document, (title, body) if can_join(analyzer, title) else (), is_apart)


def _in_blocks(document: Document) -> Document:
    if document.blocks or document.sentences is not None:
        return document
    return replace(document, blocks=tuple(Block(*span) for span in split_paragraphs(document.text)))


def _joined_columns(analyzer: Analyzer, batch: list[_Titled]) -> Columns:
    terms, stops, characters, origins, extents = _analysed(
        analyzer, [t for each in batch for t in each.texts]
    )
    text_counts = np.array([len(each.texts) for each in batch])
    bodies = text_counts.cumsum() - 1
    firsts, apart = bodies + 1 - text_counts, bodies[[each.is_apart for each in batch]] - 1
    is_title = np.ones(len(origins), np.bool_)
    is_title[bodies] = False
    is_counted, shifts = ~is_title, -origins
    is_counted[apart] = True
    shifts[apart + 1] += extents[apart] + 1 + TITLE_GAP
    # A text without a word has no characters either.
    has_words = terms.sizes + stops.sizes > 0
    return {
        Field.WORDS: terms.column(is_counted, shifts, firsts),
        Field.STOPS: stops.column(is_counted, shifts, firsts),
        Field.CHARACTERS: characters.column(is_counted & has_words, shifts, firsts),
        Field.TITLE: terms.column(is_title, shifts, firsts),
        Field.TITLE_CHARACTERS: characters.column(is_title & has_words, shifts, firsts),
        Field.CITING: Column([], np.zeros(len(batch), np.int64)),
    }


def _analysed(
    analyzer: Analyzer, texts: list[Document]
) -> tuple[_Occurrences, _Occurrences, _Occurrences, Ints, Ints]:
    """The terms, stop words and characters; each text's first position; and how much later its last is."""
    words, bounds = joined_words(analyzer, texts)
    positions, letters = word_positions(words)
    assert words.folded is not None
    codes = to_codes(letters.terms if isinstance(letters.terms, str) else "")
    han = np.flatnonzero(words.folded.kinds == HAN_CHARACTER)[: len(codes)]
    word_bounds, han_bounds = (
        words.starts.searchsorted(bounds),
        han.searchsorted(words.folded.places_of(bounds)),
    )

    def some_words(names: list[str], ids: Ints, flags: Flags) -> _Occurrences:
        kept = np.flatnonzero(flags)
        return _Occurrences(
            names, ids.take(kept), positions.take(kept), np.diff(kept.searchsorted(word_bounds))
        )

    origins, lasts = np.full(len(texts), 2**32), np.zeros(len(texts), np.int64)
    has_words = np.diff(word_bounds) > 0
    for places, edges in ((positions, word_bounds), (letters.positions, han_bounds)):
        held = np.flatnonzero(has_words & (np.diff(edges) > 0))
        origins[held] = np.minimum(origins[held], places[edges[held]])
        lasts[held] = np.maximum(lasts[held], places[edges[held + 1] - 1])
    stopped = words.term_ids == STOP
    return (
        some_words(words.terms, words.term_ids, ~stopped),
        some_words(words.forms, words.form_ids, stopped),
        _Occurrences(None, codes, letters.positions, np.diff(han_bounds)),
        origins,
        (lasts - origins) * has_words,
    )
