"""Turn one field of many documents into posting lists.

An occurrence's term, document and position are packed into one number. Sorting those is the whole inversion,
and the three streams are then read off the sorted numbers in order.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from wenmai.core.arrays import Flags, Ints, changes, narrowed, pieces
from wenmai.index.fields import FieldColumn
from wenmai.index.lexicon import Lexicon
from wenmai.index.postings import Stream
from wenmai.text.folding import from_codes

_KEY_BITS = 64


class Inverted:
    """A `FieldSource`. At least one of the columns must hold a term."""

    def __init__(self, columns: Sequence[FieldColumn]) -> None:
        self.lengths: Ints = np.concatenate([column.lengths for column in columns])
        self._lexicon, numbers = _numbered(columns)
        self._position_bits = max(int(column.positions.max(initial=0)) for column in columns).bit_length()
        place_bits = self._position_bits + len(self.lengths).bit_length()
        keys = self._places(columns)
        places = None
        if place_bits + self._lexicon.size.bit_length() > _KEY_BITS:  # a huge text among many others
            places, keys, place_bits = keys, np.arange(len(keys), dtype=np.uint64), len(keys).bit_length()
        done = 0
        for column, terms in zip(columns, numbers, strict=True):
            keys[done : (done := done + len(column.ids))] |= terms.take(column.ids) << np.uint64(place_bits)
        keys.sort()
        # A list starts at the least key that its term can have.
        starts = keys.searchsorted(np.arange(self._lexicon.size, dtype=np.uint64) << np.uint64(place_bits))
        keys &= np.uint64((1 << place_bits) - 1)
        self._read_streams(keys if places is None else places.take(keys.view(np.int64)), starts)

    def values(self, stream: Stream) -> Iterator[Ints]:
        yield from self._streams.pop(stream)

    def vocabulary(self) -> tuple[Lexicon, Ints]:
        return self._lexicon, self._frequencies

    def _places(self, columns: Sequence[FieldColumn]) -> Ints:
        """Each occurrence's document, and below that its position."""
        documents = np.arange(len(self.lengths), dtype=np.uint64) << np.uint64(self._position_bits)
        places, done = np.repeat(documents, self.lengths), 0
        for column in columns:
            places[done : (done := done + len(column.ids))] |= column.positions
        return places

    def _read_streams(self, places: Ints, list_starts: Ints) -> None:
        """A piece at a time, which stays in cache. Each overlaps the one before it by an occurrence."""
        self._streams: dict[Stream, list[Ints]] = {stream: [] for stream in Stream}
        list_bounds, postings, last_first = [], 0, 0
        for piece in pieces(len(places)):
            overlap = min(piece.start, 1)
            some = places[(start := piece.start - overlap) : piece.stop]
            documents = (some >> np.uint64(self._position_bits)).astype(np.uint32)
            positions = some.astype(np.uint32)
            positions &= (1 << self._position_bits) - 1
            low, high = list_starts.searchsorted((piece.start, piece.stop))
            lists = list_starts[low:high] - start
            opens = changes(documents)
            opens[lists] = True
            if not (opens[1:] | (positions[1:] != positions[:-1])).all():
                raise ValueError("a field's positions must be rising")
            self._streams[Stream.POSITIONS].append(_gaps(positions, opens)[overlap:])
            firsts = np.flatnonzero(opens)
            opens_list = np.zeros(len(firsts), np.bool_)
            opens_list[lists := firsts.searchsorted(lists)] = True
            self._streams[Stream.DOCUMENTS].append(_gaps(documents.take(firsts), opens_list)[overlap:])
            # A posting's count is known once the next one opens.
            firsts[0] = last_first - start
            self._streams[Stream.COUNTS].append(narrowed(firsts[1:] - firsts[:-1] - 1))
            list_bounds.append(lists + (postings - overlap))
            postings, last_first = postings + len(firsts) - overlap, start + int(firsts[-1])
        self._streams[Stream.COUNTS].append(np.array([len(places) - last_first - 1]))
        self._frequencies = np.diff(np.concatenate(list_bounds), append=postings)


def _gaps(values: Ints, opens: Flags) -> Ints:
    """`to_gaps`, given where the runs open."""
    before = values[:-1] + 1
    before *= ~opens[1:]
    values[1:] -= before
    return narrowed(values)


def _numbered(columns: Sequence[FieldColumn]) -> tuple[Lexicon, list[Ints]]:
    """The terms that are used, and for each column a table from its ids to their numbers among those."""
    spellings = []
    runs = []
    for book, group in groupby(columns, lambda column: column.book):
        run = list(group)
        is_used = np.zeros(1 + max(int(column.ids.max(initial=0)) for column in run), np.bool_)
        for column in run:
            is_used[column.ids.astype(np.intp)] = True
        used = np.flatnonzero(is_used)
        spellings.append((used, np.ones_like(used)) if book is None else book.letters(used))
        runs.append((len(run), len(is_used), used))
    codes, lengths = map(np.concatenate, zip(*spellings, strict=True))
    lexicon, numbers = Lexicon.of_joined(from_codes(codes), lengths)
    tables: list[Ints] = []
    for count, size, used in runs:
        table = np.zeros(size, np.uint64)
        table[used], numbers = numbers[: len(used)], numbers[len(used) :]
        tables += [table] * count
    return lexicon, tables
