"""The candidates of a passage search: from each sentence of some stretches, the window that starts there."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Ints, bounds_of, owners_of, shifted
from wenmai.core.document import Document, Role
from wenmai.index import Field, Index, Tokens
from wenmai.index.fields import tokens_of, word_positions
from wenmai.search.matching import POSITION_BITS, Occurrences
from wenmai.text.analyzer import Analyzer, Words
from wenmai.text.folding import HAN_CHARACTER, to_codes
from wenmai.text.passages import pieces_of

# These repeat a document's words and answer nothing.
_LISTS = (Role.CONTENTS, Role.REFERENCE, Role.KEYWORDS, Role.LINK)
_PAST_THE_END = 2**31


class Excerpt(NamedTuple):
    number: int  # of its document
    document: Document
    offset: int  # where it starts there
    excerpt: Document


class Analysed(NamedTuple):
    """An `Excerpt`, whose positions lie as far apart as the index would put them."""

    number: int
    document: Document
    offset: int
    excerpt: Document
    keys: dict[Field, Ints]
    positions: dict[Field, Ints]
    # A column for each piece, and a row for each array of `Windows`.
    pieces: Ints


def analyse(excerpts: Sequence[Excerpt], length: int, analyzer: Analyzer) -> Iterator[Analysed]:
    """They are cut as one text, where the analyzer allows."""
    if analyzer.can_batch:
        cut = analyzer.cut_together([one.excerpt for one in excerpts])
        return _parted(excerpts, analyzer.numbered(cut), cut.bounds, length, analyzer)
    return chain.from_iterable(
        _parted([one], analyzer.words(one.excerpt), np.array([0, len(one.excerpt.text)]), length, analyzer)
        for one in excerpts
    )


def _parted(
    excerpts: Sequence[Excerpt], words: Words, bounds: Ints, length: int, analyzer: Analyzer
) -> Iterator[Analysed]:
    fields, word_bounds = tokens_of(words), words.starts.searchsorted(bounds)
    positions = np.append(word_positions(words.folded, words.starts)[0].astype(np.int64), _PAST_THE_END)
    keys = {field: _keys(field, tokens) for field, tokens in fields.items()}
    edges = {field: tokens.positions.searchsorted(positions[word_bounds]) for field, tokens in fields.items()}
    if words.folded and fields[Field.CHARACTERS].terms:  # markup may hold some before a text's first word
        han = np.flatnonzero(words.folded.kinds == HAN_CHARACTER)
        edges[Field.CHARACTERS] = han.searchsorted(words.folded.places_of(bounds))
    for place, one in enumerate(excerpts):
        starts, ends, roles, reach = pieces_of(one.excerpt, length, analyzer)
        own = np.append(positions[word_bounds[place] : word_bounds[place + 1]], _PAST_THE_END)
        columns = (
            starts + one.offset,
            ends + one.offset,
            reach,
            own[words.starts.searchsorted(starts + bounds[place]) - word_bounds[place]],
            own[words.ends.searchsorted(ends + bounds[place], "right") - word_bounds[place]],
            [role in _LISTS for role in roles],
            [not start or one.excerpt.text[start - 1] == "\n" for start in starts.tolist()],
        )
        parts = {field: slice(*edges[field][place : place + 2]) for field in fields}
        yield Analysed(
            *one,
            {field: keys[field][part].copy() for field, part in parts.items()},
            {field: fields[field].positions[part].astype(np.int64) for field, part in parts.items()},
            np.array(columns, np.int64),
        )


def _keys(field: Field, tokens: Tokens) -> Ints:
    """A number for each term, which is only ever compared for equality."""
    if field is Field.CHARACTERS:
        return to_codes("".join(tokens.terms))
    return np.fromiter(map(hash, tokens.terms), np.int64, len(tokens.terms))


class Windows(Occurrences):
    """Stretches end to end. Places are theirs, with a stretch standing for a document.

    A window is the pieces from one `first` up to a `last`, which it does not hold.
    """

    def __init__(self, index: Index, stretches: Sequence[Analysed]) -> None:
        super().__init__(index)
        self.stretches = stretches
        self.places = lru_cache(None)(self._places)
        self._field = lru_cache(None)(self._joined)
        bounds = bounds_of(stretch.pieces.shape[1] for stretch in stretches)
        self.owners = owners_of(bounds)
        self.numbers = np.array([stretch.number for stretch in stretches], np.int64)[self.owners]
        self.starts, self.ends, reach, lows, highs, lists, opens = np.concatenate(
            [stretch.pieces for stretch in stretches], axis=1
        )
        self.reach = reach + bounds[self.owners]
        self._lows, self._highs = (side + (self.owners << POSITION_BITS) for side in (lows, highs))
        self.is_list, self.opens_line = lists > 0, opens > 0

    def __len__(self) -> int:
        return len(self.owners)

    def before(self, places: Ints, width: int = 1) -> tuple[Ints, Ints]:
        """How many of the places precede each piece; and how many, `width` long, end by its end."""
        return places.searchsorted(self._lows), places.searchsorted(self._highs - width, "right")

    def _places(self, field: Field, term: str) -> Ints:
        keys, places = self._field(field)
        found: Ints = places[keys == (ord(term) if field is Field.CHARACTERS else hash(term))]
        return found

    def _joined(self, field: Field) -> tuple[Ints, Ints]:
        shifts = np.arange(len(self.stretches)) << POSITION_BITS
        keys = np.concatenate([stretch.keys[field] for stretch in self.stretches])
        return keys, shifted([stretch.positions[field] for stretch in self.stretches], shifts)
