"""String interning for arrays: a *wordbook* gives each distinct word an integer, a whole text at a time.

Making a Python string of every word would be most of a job's time, so one is made only when asked for.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, pairwise
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wenmai.core.arrays import Flags, Ints, distinct, holds_any, pieces, spread
from wenmai.text.folding import from_codes, to_codes

Keys: TypeAlias = NDArray[np.uint64]

# A short word is its own 64-bit hash key: up to four characters of 16 bits, or up to seven ASCII ones under
# a marker byte, each plus 1 so that 0 means "no character", or up to twelve small letters of 5 bits under a
# marker of 4. A longer word gets the next unused key whose lowest 16 bits are 0, which no short word has.
_SHORT, _TOO_WIDE = 4, 0xFFFF
_SHORT_IN_ASCII, _NOT_ASCII, _HIGH_BITS = 7, 0x7F, np.uint64(0x8080808080808080)
_ASCII_MARK, _MARK_SHIFT = np.uint64(0xD9), np.uint64(56)  # no valid fourth character starts so
_SHORT_IN_LETTERS, _LETTERS_MARK, _LETTERS_SHIFT = 12, np.uint64(0xE), np.uint64(60)  # private use, so rare
# For each packed byte: 0 for none, a small letter's number from 1, or a high bit for any other character.
_LETTER_NUMBERS = np.full(256, 0x80, np.uint8)
_LETTER_NUMBERS[[0, *range(ord("a") + 1, ord("z") + 2)]] = range(27)
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_ABSENT, _NO_KEY = -1, 1 << 63
_FIRST_SLOTS, _SLOTS_A_WORD = 1 << 12, 3
# Past either of these a thread starts a new book, which bounds the memory of a stream.
_MOST_WORDS, _MOST_LETTERS = 1 << 19, 1 << 23


class Wordbook:
    """Numbers strings from 0 in the order in which they are first met, as a dict would."""

    def __init__(self) -> None:
        self.size = 0
        self.is_whole = True  # False if an interrupt came while words were being added
        self.facts: WeakKeyDictionary[PerWord, tuple[NDArray[Any], Flags]] = WeakKeyDictionary()
        self._long_keys: defaultdict[str, int] = defaultdict(count(1 << 16, 1 << 16).__next__)
        # Random, so that no text can be made to collide. The numbers do not depend on it.
        self._mixers = np.frombuffer(os.urandom(16), np.uint64) | np.uint64(1)
        self._slots = np.full(_FIRST_SLOTS, _ABSENT, np.int32)
        self._keys = np.full(_FIRST_SLOTS // _SLOTS_A_WORD + 1, _NO_KEY, np.uint64)  # one spare, for index -1
        # Each word's characters and a line break, end to end.
        self._letters: Ints = np.zeros(0, np.uint32)
        self._bounds: Ints = np.zeros(1, np.intp)

    @property
    def is_full(self) -> bool:
        return self.size > _MOST_WORDS or int(self._bounds[self.size]) > _MOST_LETTERS

    def ids(self, codes: Ints, starts: Ints, ends: Ints) -> Ints:
        """The number of each of these spans of a text's code points."""
        keys = self._keys_of(codes, starts, ends)
        ids = self._find(keys)
        if len(absent := np.flatnonzero(ids == _ABSENT)):
            _, firsts, alike = np.unique(keys[absent], return_index=True, return_inverse=True)
            is_first = np.zeros(len(absent), np.bool_)
            is_first[firsts] = True
            ids[absent] = (self.size - 1 + is_first.cumsum())[firsts][alike]
            new = absent[is_first]
            self._add(keys[new], *_as_lines(codes, starts[new], ends[new]))
        return ids

    def ids_of_lines(self, lines: str) -> Ints:
        """The number of each line, and none for an empty string."""
        codes = to_codes(lines + "\n" if lines else "")
        ends = np.flatnonzero(codes == ord("\n"))
        return self.ids(codes, np.append(0, ends + 1)[:-1], ends)

    def ids_of(self, words: Sequence[str]) -> Ints:
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        ends = lengths.cumsum()
        return self.ids(to_codes("".join(words)), ends - lengths, ends)

    def spell(self, ids: Ints) -> list[str]:
        return spelt(self._letters, self._bounds.take(ids), self._bounds.take(ids + 1) - 1)

    def letters(self, ids: Ints) -> tuple[Ints, Ints]:
        """The words' code points end to end, and how many each has."""
        starts = self._bounds.take(ids)
        lengths = self._bounds.take(ids + 1) - starts - 1
        return self._letters.take(spread(starts, lengths)), lengths

    def initials(self, ids: Ints) -> Ints:
        return self._letters.take(self._bounds.take(ids))

    def lines(self, ids: Ints, bounds: Ints) -> list[str]:
        """The words between each two bounds, joined by line breaks."""
        starts = self._bounds.take(ids)
        sizes = self._bounds.take(ids + 1) - starts
        text = from_codes(self._letters.take(spread(starts, sizes)))
        edges = np.append(0, sizes.cumsum())[bounds].tolist()
        return [text[start : max(start, end - 1)] for start, end in pairwise(edges)]

    def _keys_of(self, codes: Ints, starts: Ints, ends: Ints) -> Keys:
        lengths = ends - starts
        keys: Keys = _eights(codes, np.dtype("<u2"))[starts] & _MASKS[::2].take(lengths, mode="clip")
        looks_marked = (keys >> _MARK_SHIFT == _ASCII_MARK) | (keys >> _LETTERS_SHIFT == _LETTERS_MARK)
        is_long = (lengths > _SHORT) | looks_marked
        if codes.max(initial=0) >= _TOO_WIDE:
            is_long |= _hold(starts, ends, np.flatnonzero(codes >= _TOO_WIDE))
        long = np.flatnonzero(is_long)
        if not len(long):
            return keys
        eights = _eights(np.minimum(codes, _NOT_ASCII), np.dtype("u1"))
        in_bytes = eights[starts[long]] & _MASKS.take(lengths[long], mode="clip")
        keys[long] = in_bytes | _ASCII_MARK << _MARK_SHIFT
        long = long[(lengths[long] > _SHORT_IN_ASCII) | (in_bytes & _HIGH_BITS != 0)]
        keys[long], fits = _letter_keys(eights, starts[long], lengths[long])
        long = long[~fits]
        words = spelt(codes, starts[long], ends[long])
        keys[long] = np.fromiter(map(self._long_keys.__getitem__, words), np.uint64, len(words))
        return keys

    def _homes(self, keys: Keys) -> Ints:
        mixed: Keys = keys * self._mixers[0]
        mixed ^= mixed >> np.uint64(32)
        mixed *= self._mixers[1]
        mixed >>= np.uint64(65 - len(self._slots).bit_length())
        return mixed.view(np.int64)

    def _find(self, keys: Keys) -> Ints:
        """Linear probing, in which all the keys that are still unsettled take each step together."""
        slots = self._homes(keys)
        ids = self._slots.take(slots).astype(np.intp)
        rest = np.flatnonzero((self._keys.take(ids) != keys) & (ids != _ABSENT))
        slots, keys = slots[rest], keys[rest]
        while len(rest):
            slots += 1
            ids[rest] = found = self._slots.take(slots, mode="wrap")
            further = np.flatnonzero((self._keys.take(found) != keys) & (found != _ABSENT))
            rest, slots, keys = rest[further], slots[further], keys[further]
        return ids

    def _add(self, keys: Keys, letters: Ints, line_ends: Ints) -> None:
        self.is_whole = False
        first, used = self.size, int(self._bounds[self.size])
        size = self.size = first + len(keys)
        self._letters = _with_room(self._letters, used + len(letters))
        self._letters[used : used + len(letters)] = letters
        self._bounds = _with_room(self._bounds, size + 1)
        self._bounds[first + 1 : size + 1] = used + line_ends
        if size >= len(self._keys):
            keys, first = np.append(self._keys[:first], keys), 0
            self._slots = np.full(1 << (size * _SLOTS_A_WORD).bit_length(), _ABSENT, np.int32)
            self._keys = np.full(len(self._slots) // _SLOTS_A_WORD + 1, _NO_KEY, np.uint64)
        self._keys[first:size] = keys
        # Where words collide, the last write usually wins. Reversing gives the slot to the earliest word,
        # which is likely the commonest.
        ids, slots = np.arange(first, size)[::-1], self._homes(keys)[::-1]
        while len(ids):
            free = self._slots[slots] == _ABSENT
            self._slots[slots[free]] = ids[free]
            left = self._slots[slots] != ids
            ids, slots = ids[left], (slots[left] + 1) & (len(self._slots) - 1)
        self.is_whole = True


class PerWord:
    """A property of a word's spelling, such as its tag, worked out once for each word of a wordbook."""

    def __init__(self, find: Callable[[Wordbook, Ints], Any], dtype: DTypeLike) -> None:
        self._find, self._dtype = find, np.dtype(dtype)

    def at(self, book: Wordbook, ids: Ints) -> NDArray[Any]:
        values, known = book.facts.get(self) or (np.zeros(0, self._dtype), np.zeros(0, np.bool_))
        values, known = book.facts[self] = _with_room(values, book.size), _with_room(known, book.size)
        if len(new := distinct(ids[~known.take(ids)])):
            values[new] = self._find(book, new)
            known[new] = True
        return values.take(ids)


_THREAD = threading.local()


def shared_book() -> Wordbook:
    """This thread's wordbook. Its numbers depend on what came before, so no result may follow their order."""
    book: Wordbook | None = getattr(_THREAD, "book", None)
    if book is None or not book.is_whole or book.is_full:
        book = _THREAD.book = Wordbook()
    return book


def spelt(codes: Ints, starts: Ints, ends: Ints) -> list[str]:
    """The text of each span. One split is quicker than a slice for each, unless a span holds a line break."""
    words: list[str] = []
    for piece in pieces(len(starts)):
        lines, line_ends = _as_lines(codes, starts[piece], ends[piece])
        text = from_codes(lines)
        if len(split := text.split("\n")[:-1]) == len(line_ends):
            words += split
        else:
            words += [text[start : end - 1] for start, end in pairwise([0, *line_ends.tolist()])]
    return words


def _hold(starts: Ints, ends: Ints, places: Ints) -> Flags:
    """`holds_any`, but quicker for a few places among spans in order."""
    if not len(starts) or (starts[1:] < ends[:-1]).any():
        return holds_any(starts, ends, places)
    holds = np.zeros(len(starts), np.bool_)
    spans = starts.searchsorted(places, "right") - 1
    holds[spans.compress((spans >= 0) & (places < ends.take(spans)))] = True
    return holds


def _eights(codes: Ints, unit: np.dtype[Any]) -> Keys:
    """The eight bytes from each place on, where a character takes a unit of this size."""
    units = np.zeros(len(codes) + 16, unit)
    np.add(codes, 1, out=units[: len(codes)], casting="unsafe")
    return np.ndarray(len(codes) + 9, "<u8", units.data, strides=units.strides)


def _letter_keys(eights: Keys, starts: Ints, lengths: Ints) -> tuple[Keys, Flags]:
    """Each span's key as small letters, and whether it is that and no longer than a key holds."""
    halves = np.stack(
        [eights[starts + skip] & _MASKS.take(lengths - skip, mode="clip") for skip in (0, 8)], dtype="<u8"
    )
    numbers = _LETTER_NUMBERS.take(halves.view(np.uint8)).view("<u8")
    fits = ((numbers[0] | numbers[1]) & _HIGH_BITS == 0) & (lengths <= _SHORT_IN_LETTERS)
    # Close up the three spare bits of each byte: in pairs, in fours, and then in all eight.
    for lower, gap in ((0x00FF00FF00FF00FF, 3), (0x0000FFFF0000FFFF, 6), (0x00000000FFFFFFFF, 12)):
        kept = numbers & np.uint64(lower)
        numbers = kept | (numbers ^ kept) >> np.uint64(gap)
    return numbers[0] | numbers[1] << np.uint64(8 * 5) | _LETTERS_MARK << _LETTERS_SHIFT, fits


def _as_lines(codes: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The spans' codes with a line break after each, and where each line ends."""
    sizes = ends - starts + 1
    line_ends = sizes.cumsum()
    lines = (codes if len(codes) else to_codes(" ")).take(spread(starts, sizes), mode="clip")
    lines[line_ends - 1] = ord("\n")
    return lines, line_ends


def _with_room(values: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(values):
        return values
    return np.append(values, np.zeros(size * 3 // 2 - len(values), values.dtype))
