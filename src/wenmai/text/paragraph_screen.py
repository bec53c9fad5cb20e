"""The paragraphs of many wrapped texts at once. Arrays settle the plain line breaks, and `is_wrap` the rest.

`paragraph_offsets` is the definition.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Ints, bounds_of, changes, count_within, holds_any, owners_of
from wenmai.text import paragraphs
from wenmai.text.folding import to_codes
from wenmai.text.paragraphs import MARGIN_SAMPLE, NARROWEST, WIDEST, is_closed, is_wrap, paragraph_offsets
from wenmai.text.scripts import FIRST_WIDE, SPACES, columns
from wenmai.text.wordlists import SENTENCE_OPENERS

# Arrays repay their cost for a text with this many line breaks in its opening, and for so many such texts.
_FEWEST_BREAKS, _OPENING, _FEWEST_TEXTS = 3, 400, 12
_LONGEST_TEXT = 1 << 17
_LONGEST_WORD = 30  # as `is_wrap` reads it

_SPACE, _LOWER, _UPPER, _DIGIT, _QUOTE, _STOP, _CLOSER = (1 << bit for bit in range(7))
_NEVER_FIRST, _AFTER_AN_ITEMS_NUMBER, _ENDS_CODE = (1 << bit for bit in range(7, 10))
_LETTER = _LOWER | _UPPER


def paragraphs_of_each(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """`paragraph_offsets` of each."""
    wrapped = {
        place: paragraphs.with_plain_breaks(text)
        for place, text in enumerate(texts)
        if "\n" in text and _suits_arrays(text)
    }
    found = {}
    if len(wrapped) >= _FEWEST_TEXTS:
        for (place, text), spans in zip(wrapped.items(), _Lines([*wrapped.values()]).blocks(), strict=True):
            found[place] = spans if text.isascii() else paragraphs.split_at_marks(text, spans)
    return [found.get(place) or paragraph_offsets(text) for place, text in enumerate(texts)]


def _suits_arrays(text: str) -> bool:
    """The rules are as quick on a text with few lines, or in Chinese."""
    if len(text) > _LONGEST_TEXT or text.count("\n", 0, _OPENING) < _FEWEST_BREAKS:
        return False
    return text.isascii() or columns(opening := text[:_OPENING]) < 1.1 * len(opening)


class _Lines:
    """The trimmed lines of some texts, without the blank ones. A line stands for the break below it."""

    def __init__(self, texts: list[str]) -> None:
        self._texts, self._joined = texts, "\n".join(["", *texts, ""])
        codes: Ints
        if self._joined.isascii():
            codes = np.frombuffer(self._joined.encode(), np.uint8)
            self._non_ascii = np.zeros(0, np.intp)
        else:
            codes = to_codes(self._joined)
            self._non_ascii = np.flatnonzero(codes > 0x7F)
        self._codes = codes
        is_space = codes <= ord(" ")
        controls = np.flatnonzero(codes < ord(" "))
        for odd in (controls, self._non_ascii):
            is_space[odd] = self._are(odd, _SPACE)
        breaks, self._tabs = (controls.compress(codes.take(controls) == ord(mark)) for mark in "\n\t")
        edges = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1  # each word's start and end
        gaps = edges.searchsorted(breaks, "right")
        firsts = np.flatnonzero(changes(gaps))
        self.starts, self.ends = edges.take(gaps[firsts[:-1]]), edges.take(gaps[firsts[1:]] - 1)
        self._first_word_ends = edges.take(gaps[firsts[:-1]] + 1)
        self._shifts = bounds_of(len(text) + 1 for text in texts) + 1
        self._bounds = self.starts.searchsorted(self._shifts)
        self._owners, self._counts = owners_of(self._bounds), np.diff(self._bounds)
        self._has_next = self._owners == _below(self._owners, -1)
        self._adjoins = self._has_next & (np.diff(firsts, append=len(breaks))[1:] == 1)
        self._is_indented = codes.take(self.starts - 1) != ord("\n")
        self._widths = self._columns()
        self._is_closed = self._closed()

    def blocks(self) -> list[list[tuple[int, int]]]:
        """Each text's lines, with the wrapped ones joined. Empty for a text that is left to the rules."""
        doubtful = self._adjoins & ~holds_any(self.ends, _below(self.starts, 0), self._places_of("\u3000"))
        stopped = np.flatnonzero(doubtful & self._are(self.ends - 1, _STOP))
        doubtful[stopped] = self._start_as(self.ends[stopped] - 3, paragraphs.ABBREVIATED)
        doubts = self._count(doubtful)
        margins = self._margins(doubts).take(self._owners)
        punctuated = ((doubts < 0.9 * self._counts) & (self._count(self._is_closed) > 0)).take(self._owners)
        may_wrap = doubtful | (self._adjoins & (margins > 0))
        wraps, parts = self._plain_breaks(margins, punctuated)
        wraps &= may_wrap
        shifts = self._shifts.take(self._owners)
        starts, ends = self.starts - shifts, self.ends - shifts
        rest = np.flatnonzero(may_wrap & ~wraps & ~parts)
        wraps[rest] = list(
            map(
                is_wrap,
                map(self._texts.__getitem__, self._owners[rest].tolist()),
                _spans(starts[rest], ends[rest]),
                _spans(starts[rest + 1], ends[rest + 1]),
                margins[rest].tolist(),
                punctuated[rest].tolist(),
            )
        )
        is_settled = ~self._are_for_the_rules().take(self._owners)
        firsts = np.flatnonzero(~np.roll(wraps, 1) & is_settled)
        spans = _spans(starts[firsts], ends[~wraps & is_settled])
        return [spans[first:last] for first, last in pairwise(firsts.searchsorted(self._bounds).tolist())]

    def _are_for_the_rules(self) -> Flags:
        """The texts that may be double-spaced, or whose margin is judged from a sample."""
        broken = self._count(self._has_next & ~self._is_closed)
        double_spaced = (self._count(self._adjoins) == 0) & (broken >= 0.4 * (self._counts - 1))
        flags: Flags = double_spaced | (self._counts >= MARGIN_SAMPLE)
        return flags

    def _margins(self, doubts: Ints) -> Ints:
        counts, widths, owners = self._counts, self._widths, self._owners
        ordered = np.append(np.sort(owners << 32 | widths) & 0xFFFFFFFF, 0)
        margins: Ints = ordered.take(self._bounds[:-1] + counts * 9 // 10)
        is_full = widths >= 0.8 * margins.take(owners)
        full_and_open = self._count(is_full & ~self._is_closed)
        holds = (doubts > 0) & (doubts >= 0.15 * counts) & (margins >= NARROWEST) & (margins <= WIDEST)
        holds &= self._count(widths > 1.3 * margins.take(owners)) <= 0.04 * counts
        holds &= (full_and_open >= 0.3 * self._count(is_full)) & (full_and_open >= 0.2 * counts)
        for text in np.flatnonzero(holds & (self._count(self._is_closed) == 0)).tolist():
            holds[text] = paragraphs.has_a_stop(self._texts[text])
        return margins * holds

    def _plain_breaks(self, margins: Ints, punctuated: Flags) -> tuple[Flags, Flags]:
        """Where `is_wrap` surely holds, and where it surely does not."""
        starts, ends, is_closed = self.starts, self.ends, self._is_closed
        first, second, third, last = map(self._traits_at, (starts, starts + 1, starts + 2, ends - 1))
        following, indented = _below(first, 0), _below(self._is_indented, False)
        is_no_item = (first & (_LETTER | _QUOTE) != 0) & (self._codes.take(starts + 1) != ord(")"))
        is_no_item |= (first & _DIGIT != 0) & ((second | third) & _AFTER_AN_ITEMS_NUMBER == 0)
        is_narrow = ~holds_any(starts, ends, self._non_ascii[self._codes[self._non_ascii] >= ord(FIRST_WIDE)])
        next_word = _below(np.minimum(self._first_word_ends - starts, _LONGEST_WORD), 0)
        is_full = (margins > 0) & (self._widths + next_word + 2 >= 0.85 * margins)

        parts = is_closed & is_no_item & (following & _NEVER_FIRST == 0)
        parts |= is_narrow & ~is_full & (following & (_UPPER | _QUOTE) != 0)

        keys = self._keys(starts)
        is_no_label = (first & (_LETTER | _DIGIT | _QUOTE) != 0) & ~_label_starts().take(keys)
        is_no_code = (last & _ENDS_CODE == 0) & ~holds_any(starts, ends, self._places_of("="))
        runs_on = is_no_code & _below(is_no_code, False) & (punctuated | (margins > 0))
        into_lower = (following & _LOWER != 0) & (is_full | (runs_on & (self._codes[ends - 1] != ord(":"))))
        may_head = (first & _DIGIT != 0) & ~is_closed & (self._widths < 0.7 * margins)
        may_head |= _opener_starts().take(keys) & (first & _UPPER != 0)
        has_lower = (first | last | self._traits_at(np.minimum(starts + 2, ends - 1))) & _LOWER != 0
        wraps = into_lower | (is_full & has_lower & ~_below(may_head, True))
        wraps &= is_no_label & _below(is_no_label & is_no_item, False) & is_narrow & ~is_closed
        wraps &= ~holds_any(starts, ends, self._tabs)
        wraps |= (margins > 0) & (last & following & _LOWER != 0) & _below(is_no_item, False)
        return wraps & ~indented, parts & indented

    def _columns(self) -> Ints:
        codes = self._codes.take(self._non_ascii).astype(np.intp)
        further_bytes = (1 + (codes > 0x7FF) + (codes > 0xFFFF)) * (codes >> 11 != 0xD800 >> 11)
        before = np.append(0, further_bytes.cumsum())
        starts, ends = (before.take(self._non_ascii.searchsorted(side)) for side in (self.starts, self.ends))
        widths: Ints = self.ends - self.starts + (ends - starts) // 2
        return widths

    def _closed(self) -> Flags:
        lasts = self.ends - 1
        lasts -= self._are(lasts, _CLOSER)
        closed = self._are(lasts, _STOP)
        for line in np.flatnonzero(self._are(lasts, _CLOSER)).tolist():
            closed[line] = is_closed(self._joined[self.starts[line] : self.ends[line]])
        return closed

    def _count(self, flags: Flags) -> Ints:
        """Of each text's lines."""
        return count_within(flags, self._bounds)

    def _places_of(self, mark: str) -> Ints:
        return np.flatnonzero(self._codes == ord(mark)) if mark in self._joined else np.zeros(0, np.intp)

    def _traits_at(self, places: Ints) -> Ints:
        return _traits().take(self._codes.take(places, mode="clip"), mode="clip")

    def _are(self, places: Ints, traits: int) -> Flags:
        flags: Flags = self._traits_at(places) & traits != 0
        return flags

    def _start_as(self, places: Ints, words: Iterable[str]) -> Flags:
        """Whether one of these words of three characters stands at each place."""
        three = self._codes.take(places[:, None] + np.arange(3), mode="clip").astype(np.int64)
        weights = np.array([1, 1 << 21, 1 << 42])
        wanted = to_codes("".join(words)).reshape(-1, 3) @ weights
        flags: Flags = ((three @ weights)[:, None] == wanted).any(axis=1)
        return flags

    def _keys(self, places: Ints) -> Ints:
        """A number for the three letters at each place, in any case. Other characters share these."""
        keys = np.zeros(len(places), np.intp)
        for step in range(3):
            keys = keys << 5 | self._codes.take(places + step, mode="clip") & 31
        return keys


def _below(values: NDArray[Any], last: int) -> NDArray[Any]:
    """Each line's next line's value."""
    below = np.full_like(values, last)
    below[:-1] = values[1:]
    return below


def _spans(starts: Ints, ends: Ints) -> list[tuple[int, int]]:
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _starts_table(words: Iterable[str]) -> Flags:
    """By `_Lines._keys`, whether one of these words may start so."""
    table = np.zeros((32, 32, 32), np.bool_)
    for word in words:
        table[tuple(ord(letter) & 31 for letter in word[:3])] = True
    return table.ravel()


@cache
def _label_starts() -> Flags:
    return _starts_table(paragraphs.LABEL_STARTS)


@cache
def _opener_starts() -> Flags:
    return _starts_table(SENTENCE_OPENERS)


@cache
def _traits() -> Ints:
    table = np.zeros(0x10000, np.uint16)
    for trait, characters in (
        (_SPACE, SPACES),
        (_LOWER, ascii_lowercase),
        (_UPPER, ascii_uppercase),
        (_DIGIT, digits),
        (_QUOTE, '"'),
        (_STOP, paragraphs.STOPS),
        (_CLOSER, paragraphs.CLOSERS),
        (_NEVER_FIRST, paragraphs.NEVER_FIRST),
        (_AFTER_AN_ITEMS_NUMBER, ".．、)）"),
        (_ENDS_CODE, "{};"),
    ):
        table[to_codes("".join(characters))] |= trait
    return table
