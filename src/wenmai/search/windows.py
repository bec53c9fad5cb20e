"""The candidates of a passage search: from each sentence of some stretches, the window that starts there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wenmai.core.arrays import Ints, bounds_of, owners_of, shifted
from wenmai.core.document import Document, Role
from wenmai.index import Field, Index, Tokens
from wenmai.index.fields import tokens_of, word_positions
from wenmai.search.matching import POSITION_BITS, Occurrences
from wenmai.text.analyzer import Analyzer, Words
from wenmai.text.folding import to_codes
from wenmai.text.passages import pieces_of

# These repeat a document's words and answer nothing.
_LISTS = (Role.CONTENTS, Role.REFERENCE, Role.KEYWORDS, Role.LINK)
_PAST_THE_END = 2**31


@dataclass(frozen=True, slots=True)
class Analysed:
    """A stretch of a document. Positions are those that the index would give it, were it a document."""

    number: int  # of its document
    document: Document
    offset: int  # where it starts there
    words: Words
    keys: dict[Field, Ints]
    positions: dict[Field, Ints]
    # A column for each piece, and a row for each array of `Windows`.
    pieces: Ints


def analyse(
    number: int, document: Document, offset: int, excerpt: Document, length: int, analyzer: Analyzer
) -> Analysed:
    words = analyzer.words(excerpt)
    starts, ends, roles, reach = pieces_of(excerpt, length, analyzer)
    positions = np.append(word_positions(words.folded, words.starts)[0].astype(np.int64), _PAST_THE_END)
    columns = (
        starts + offset,
        ends + offset,
        reach,
        positions[words.starts.searchsorted(starts)],
        positions[words.ends.searchsorted(ends, "right")],
        [role in _LISTS for role in roles],
        [not start or excerpt.text[start - 1] == "\n" for start in starts.tolist()],
    )
    fields = tokens_of(words)
    return Analysed(
        number,
        document,
        offset,
        words,
        {field: _keys(field, tokens) for field, tokens in fields.items()},
        {field: tokens.positions.astype(np.int64) for field, tokens in fields.items()},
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
