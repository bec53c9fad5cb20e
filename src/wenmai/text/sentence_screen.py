"""The sentences of many blocks at once. Arrays settle the plain ones, and `split_sentences` the rest.

Blocks are parted after each stop that surely ends a sentence. No rule reads across one, so each part splits
as it would inside its block, and a part with no other stop is one sentence.
"""

from functools import cache
from itertools import chain, pairwise
from string import ascii_lowercase, ascii_uppercase, digits, punctuation

import numpy as np

from wenmai.core import limits
from wenmai.core.arrays import Flags, Ints, bounds_of, changes, holds_any, owners_of, spread
from wenmai.text.folding import to_codes
from wenmai.text.scripts import FIRST_WIDE, SPACES
from wenmai.text.sentences import AFTER_A_DOUBTFUL_STOP, ENCLOSURES, LONGEST_ENCLOSED, STOPS, split_sentences
from wenmai.text.wordlists import LEADING_ABBREVIATIONS, NUMBER_ABBREVIATIONS, TRAILING_ABBREVIATIONS

_CHARACTERS_AT_ONCE = 1 << 19
_LONGEST_SKIP = 3  # spaces after a stop; a part with more is left to the rules
_ENDING = 3  # letters, by which a word is told from an abbreviation
_LETTER_BITS = 5
# How far the rules look on: from a dot for a 。, and from the end of a quotation for its speaker.
_DOT_REACH, _SPEAKER_REACH = 130, 30

# What a mark is. An enclosure's opener is _OPENER plus twice its number, and its closer the next.
_STOP, _MARKUP, _STRAIGHT_QUOTE, _OPENER = 1, 2, 3, 4
# What a mark may have beside it.
_SPACE, _LOWER, _UPPER, _DIGIT, _CLAUSE_MARK, _OPENING_QUOTE, _CLOSING_QUOTE = (1 << bit for bit in range(7))
_BEFORE_AN_INNER_DOT, _AFTER_A_DOUBTFUL_STOP, _SHOWS_A_QUOTE_CLOSES = (1 << bit for bit in range(7, 10))
_OPENS_A_BREAK, _EXCLAIMS, _DOT = (1 << bit for bit in range(10, 13))


def split_blocks(text: str, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each sentence starts and ends, as `split_sentences` has it, and the number of its block."""
    blocks = np.arange(len(starts))
    is_plain = np.zeros(len(starts), np.bool_)
    if _are_in_order(starts, ends, len(text)):
        each = [_parts(text, starts[some], ends[some], some.start) for some in _portions(starts)]
        starts, ends, blocks, is_plain = map(np.concatenate, zip(*each, strict=True))
    doubtful = np.flatnonzero(~is_plain)
    spans = zip(starts[doubtful].tolist(), ends[doubtful].tolist(), strict=True)
    found = [split_sentences(text, start, end) for start, end in spans]
    counts = np.ones(len(starts), np.intp)
    counts[doubtful] = list(map(len, found))
    places = spread((counts.cumsum() - counts)[doubtful], counts[doubtful])
    edges = np.fromiter(chain.from_iterable(chain.from_iterable(found)), np.intp, 2 * len(places))
    starts, ends = starts.repeat(counts), ends.repeat(counts)
    starts[places], ends[places] = edges[::2], edges[1::2]
    return starts, ends, blocks.repeat(counts)


def _are_in_order(starts: Ints, ends: Ints, size: int) -> bool:
    """A program may have made the blocks."""
    if not len(starts) or starts[0] < 0 or ends[-1] > size:
        return False
    return bool((starts < ends).all() and (ends[:-1] <= starts[1:]).all())


def _portions(starts: Ints) -> list[slice]:
    """Runs of blocks whose arrays are small, however long the text."""
    firsts = np.flatnonzero(changes(starts // _CHARACTERS_AT_ONCE)).tolist()
    return [slice(*edges) for edges in pairwise([*firsts, len(starts)])]


def _parts(text: str, starts: Ints, ends: Ints, first: int) -> tuple[Ints, Ints, Ints, Flags]:
    """The parts' starts, ends and blocks, which count from `first`, and whether each is one sentence."""
    shift = starts[0]
    marks, starts, ends = _Marks(text[shift : ends[-1]]), starts - shift, ends - shift
    cuts = marks.sure_ends(starts, ends)
    blocks = owners_of(bounds_of(np.diff(cuts.searchsorted(starts), append=len(cuts)) + 1))
    starts, ends = (np.sort(np.append(side, cuts), kind="stable") for side in (starts, ends))
    for _ in range(_LONGEST_SKIP):
        starts += marks.are(starts, _SPACE) & (starts + 1 < ends)
    is_plain = marks.are_one_sentence(starts, ends) & (ends - starts <= limits.SENTENCE_CHARACTERS)
    return starts + shift, ends + shift, blocks + first, is_plain


class _Marks:
    """Where a text has stops, brackets, quotation marks and markup."""

    def __init__(self, text: str) -> None:
        self._codes = to_codes(text)
        kinds = _kinds().take(self._codes, mode="clip")
        self._places = np.flatnonzero(kinds != 0)
        self._kinds = kinds.take(self._places)
        self._stops, self._markup, self._quotes = (
            self._places.compress(self._kinds == kind) for kind in (_STOP, _MARKUP, _STRAIGHT_QUOTE)
        )
        is_bracket = self._are_at(self._markup, "<") & ~self.are(self._markup + 1, _OPENS_A_BREAK)
        self._markup = self._markup.compress(~is_bracket)

    def _are_at(self, places: Ints, character: str) -> Flags:
        flags: Flags = self._codes.take(places, mode="clip") == ord(character)
        return flags

    def are(self, places: Ints, traits: int) -> Flags:
        """Whether the character at each place has any of these traits."""
        flags: Flags = _traits().take(self._codes.take(places, mode="clip"), mode="clip") & traits != 0
        return flags

    def are_one_sentence(self, starts: Ints, ends: Ints) -> Flags:
        lasts = ends - 1
        is_untidy = self.are(starts, _SPACE) | self.are(lasts, _SPACE) | holds_any(starts, ends, self._markup)
        lasts -= self.are(lasts, _CLOSING_QUOTE)
        return ~(is_untidy | holds_any(starts, lasts, self._outer_stops(starts)))

    def sure_ends(self, starts: Ints, ends: Ints) -> Ints:
        """In order, places inside these blocks at which a sentence surely ends."""
        is_wide = np.maximum.reduceat(self._codes, starts) >= ord(FIRST_WIDE)
        # Markup may stand for any mark, and in Chinese straight quotes are paired off from a block's start.
        may_part = ~holds_any(starts, ends, self._markup)
        in_chinese, in_english = may_part & ~holds_any(starts, ends, self._quotes), may_part & ~is_wide
        found = [starts[:0]]
        for blocks, find in ((in_chinese & is_wide, self._chinese_ends), (in_english, self._english_ends)):
            if not blocks.any():
                continue
            firsts, cuts, lasts = find()
            block = starts.searchsorted(firsts, "right") - 1
            found.append(cuts.compress((block >= 0) & blocks.take(block) & (lasts < ends.take(block))))
        return self._outside_enclosures(np.sort(np.concatenate(found)), starts)

    # Each of the next two gives the ends, between the first and last places that tell of them.

    def _chinese_ends(self) -> tuple[Ints, Ints, Ints]:
        """After each 。 that stands alone, and each ！, ？ or 。” that a plain clause follows."""
        stops = self._stops
        gaps = np.diff(stops, prepend=-2, append=len(self._codes))
        is_first, is_full_stop = gaps[:-1] > 1, self._are_at(stops, "。")
        is_quoted = is_full_stop & self._are_at(stops + 1, "”") & (gaps[1:] > _SPEAKER_REACH)
        cuts = stops + 1 + is_quoted
        following = self._codes.take(cuts, mode="clip")
        is_sure = (following >= ord("一")) & (following <= ord("鿿"))
        looking_on = stops.compress(self.are(stops, _DOT) | self.are(stops + 1, _CLOSING_QUOTE))
        is_sure &= is_quoted | (
            self.are(stops, _EXCLAIMS) & ~holds_any(stops - _DOT_REACH, stops, looking_on)
        )
        is_sure |= is_full_stop & ~self.are(stops + 1, _AFTER_A_DOUBTFUL_STOP)
        sure = np.flatnonzero(is_sure & is_first)
        return stops.take(sure), cuts.take(sure), (stops + 1 + is_quoted * _SPEAKER_REACH).take(sure)

    def _english_ends(self) -> tuple[Ints, Ints, Ints]:
        """After each full stop, and any closing quote, between a plain word and a capital."""
        is_dot = self._are_at(self._stops, ".")
        stops, others = self._stops.compress(is_dot), self._stops.compress(~is_dot)
        stops = stops.compress(self.are(stops - 1, _LOWER))
        cuts = stops + 1 + self.are(stops + 1, _CLOSING_QUOTE)
        capitals = cuts + 1 + self.are(cuts + 1, _SPACE)
        capitals += self.are(capitals, _OPENING_QUOTE)
        is_sure = self.are(cuts, _SPACE) & self.are(capitals, _UPPER)
        endings = np.zeros(len(stops), np.intp)
        for back in range(_ENDING, 0, -1):
            is_sure &= self.are(stops - back, _LOWER)
            letters = self._codes.take(stops - back, mode="clip") & (1 << _LETTER_BITS) - 1
            endings = endings << _LETTER_BITS | letters
        # After a quoted question, the rules look for its speaker beyond the next full stop.
        is_sure &= ~(_may_abbreviate().take(endings) | holds_any(stops - LONGEST_ENCLOSED, stops, others))
        return stops[is_sure] - _ENDING, cuts[is_sure], capitals[is_sure]

    def _outside_enclosures(self, cuts: Ints, block_starts: Ints) -> Ints:
        """Those that no short quotation or bracket may hold."""
        quotes = self._quotes
        pairs = [
            (
                quotes,
                ~self.are(quotes - 1, _SHOWS_A_QUOTE_CLOSES) | holds_any(quotes, quotes + 1, block_starts),
            )
        ]
        for number in range(len(ENCLOSURES)):
            own = np.flatnonzero(self._kinds >> 1 == _OPENER // 2 + number)
            pairs.append((self._places.take(own), self._kinds.take(own) & 1 == 0))
        for places, opens in pairs:
            if len(places):
                last = places.searchsorted(cuts) - 1
                is_near = (last >= 0) & (cuts - places.take(last) <= LONGEST_ENCLOSED + 1)
                cuts = cuts.compress(~(is_near & opens.take(last)))
        return cuts

    def _outer_stops(self, starts: Ints) -> Ints:
        """All but the dots in 3.5, a.org, "etc.," and "U.S. law". Digits after letters may mark a note."""
        dots = np.flatnonzero(self._are_at(self._stops, "."))
        before, after = self._stops.take(dots) - 1, self._stops.take(dots) + 1
        inner = self.are(before, _BEFORE_AN_INNER_DOT) & self.are(after, _LOWER)
        inner |= (self.are(before, _DIGIT) & self.are(after, _DIGIT)) | self.are(after, _CLAUSE_MARK)
        initials = np.flatnonzero(self.are(before, _UPPER))
        inner[initials] |= self._are_in_initials(before.take(initials) + 1, starts)
        return np.delete(self._stops, dots.compress(inner))

    def _are_in_initials(self, dots: Ints, starts: Ints) -> Flags:
        is_first = self.are(dots + 1, _UPPER) & self._are_at(dots + 2, ".")
        is_last = self.are(dots - 4, _SPACE) & self.are(dots - 3, _UPPER) & self._are_at(dots - 2, ".")
        is_last &= self.are(dots + 1, _SPACE) & self.are(dots + 2, _LOWER)
        return is_first | (is_last & ~holds_any(dots - 3, dots + 1, starts))


@cache
def _kinds() -> Ints:
    table = np.zeros(0x10000, np.uint8)
    for kind, characters in enumerate([STOPS, "&<`", '"', *chain.from_iterable(ENCLOSURES)], _STOP):
        table[to_codes(characters)] = kind
    return table


@cache
def _traits() -> Ints:
    table, letters_and_digits = np.zeros(0x10000, np.uint16), ascii_lowercase + ascii_uppercase + digits
    for trait, characters in (
        (_SPACE, SPACES),
        (_LOWER, ascii_lowercase),
        (_UPPER, ascii_uppercase),
        (_DIGIT, digits),
        (_CLAUSE_MARK, ",;:/"),
        (_OPENING_QUOTE, '"“'),
        (_CLOSING_QUOTE, '"”'),
        (_BEFORE_AN_INNER_DOT, letters_and_digits + "".join(set(punctuation) - set(")]%"))),
        (_AFTER_A_DOUBTFUL_STOP, AFTER_A_DOUBTFUL_STOP),
        (_SHOWS_A_QUOTE_CLOSES, letters_and_digits + ".,!?"),
        (_OPENS_A_BREAK, "/pPbB&"),
        (_EXCLAIMS, "！？"),
        (_DOT, ".．"),
    ):
        table[to_codes(characters)] |= trait
    return table


@cache
def _may_abbreviate() -> Flags:
    """For a word's last letters, whether an abbreviation or a Roman numeral could end so."""
    table = np.zeros((1 << _LETTER_BITS,) * _ENDING, np.bool_)
    for word in LEADING_ABBREVIATIONS | NUMBER_ABBREVIATIONS | TRAILING_ABBREVIATIONS:
        if len(word) >= _ENDING:
            table[tuple(to_codes(word[-_ENDING:]) % len(table))] = True
    table[..., to_codes("ivx") % len(table)] = True
    return table.ravel()
