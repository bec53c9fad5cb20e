"""The sentences of many blocks at once. Arrays settle the plain ones, and `split_sentences` the rest.

Blocks are parted after each 。 that surely ends a sentence. No rule reads across one, so each part splits as
it would inside its block, and a part with no other stop is one sentence.
"""

from functools import cache
from itertools import chain, pairwise

import numpy as np

from wenmai.core import limits
from wenmai.core.arrays import Flags, Ints, changes, owners_of, spread
from wenmai.text.folding import to_codes
from wenmai.text.sentences import AFTER_A_DOUBTFUL_STOP, ENCLOSURES, LONGEST_ENCLOSED, STOPS, split_sentences

_CHARACTERS_AT_ONCE = 1 << 19
_LONGEST_SKIP = 3  # spaces after a stop; a part with more is left to the rules

# What a character is. An enclosure's opener is _OPENER plus twice its number, and its closer the next.
_STOP, _MARKUP, _UNPAIRED, _OPENER = 1, 2, 3, 4
# What a stop may have beside it.
_SPACE, _DOUBTFUL, _LOWER_OR_DIGIT, _DIGIT, _BEFORE_AN_INNER_DOT, _CLAUSE_MARK = (
    1 << bit for bit in range(6)
)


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
    codes, starts, ends = to_codes(text[shift : ends[-1]]), starts - shift, ends - shift
    kinds = _kinds().take(codes, mode="clip")
    marks = np.flatnonzero(kinds != 0)
    kinds = kinds.take(marks)
    stops, markup = marks[kinds == _STOP], marks[kinds == _MARKUP]
    # Markup may stand for any mark, and straight quotes are paired off from the start of their block.
    may_part = ~_hold(starts, ends, markup) & ~_hold(starts, ends, marks[kinds == _UNPAIRED])
    cuts = _sure_ends(codes, stops, marks, kinds)
    block = starts.searchsorted(cuts) - 1
    inside = (block >= 0) & may_part[block] & (cuts < ends[block])
    cuts = cuts[inside]
    blocks = owners_of(np.append(0, (np.bincount(block[inside], minlength=len(starts)) + 1).cumsum()))
    starts, ends = (np.sort(np.append(side, cuts), kind="stable") for side in (starts, ends))
    for _ in range(_LONGEST_SKIP):
        starts += _are(codes, starts, _SPACE) & (starts + 1 < ends)
    is_plain = ~(_are(codes, starts, _SPACE) | _are(codes, ends - 1, _SPACE) | _hold(starts, ends, markup))
    is_plain &= ~_hold(starts, ends - 1, stops[~_are_inner_dots(codes, stops)])
    return (
        starts + shift,
        ends + shift,
        blocks + first,
        is_plain & (ends - starts <= limits.SENTENCE_CHARACTERS),
    )


def _sure_ends(codes: Ints, stops: Ints, marks: Ints, kinds: Ints) -> Ints:
    """The place after each 。 that stands alone, and outside any short quotation or bracket."""
    stands_alone = np.diff(stops, prepend=-2) > 1
    stops = stops[stands_alone & (codes.take(stops) == ord("。")) & ~_are(codes, stops + 1, _DOUBTFUL)]
    for number in range(len(ENCLOSURES)) if len(stops) else ():
        if len(own := np.flatnonzero(kinds >> 1 == _OPENER // 2 + number)):
            last = marks.take(own).searchsorted(stops) - 1
            mark = own.take(last)
            is_open = (last >= 0) & (kinds.take(mark) & 1 == 0)
            stops = stops[~is_open | (stops - marks.take(mark) > LONGEST_ENCLOSED)]
    ends: Ints = stops + 1
    return ends


def _are_inner_dots(codes: Ints, stops: Ints) -> Flags:
    """As in 3.5, example.org and "etc.,". Digits after letters may be a note's number."""
    in_a_word = _are(codes, stops - 1, _BEFORE_AN_INNER_DOT) & _are(codes, stops + 1, _LOWER_OR_DIGIT)
    in_a_word &= _are(codes, stops - 1, _DIGIT) | ~_are(codes, stops + 1, _DIGIT)
    inner: Flags = (codes.take(stops) == ord(".")) & (in_a_word | _are(codes, stops + 1, _CLAUSE_MARK))
    return inner


def _hold(starts: Ints, ends: Ints, places: Ints) -> Flags:
    holds: Flags = places.searchsorted(starts) < places.searchsorted(ends)
    return holds


def _are(codes: Ints, places: Ints, trait: int) -> Flags:
    flags: Flags = _traits().take(codes.take(places, mode="clip"), mode="clip") & trait != 0
    return flags


@cache
def _kinds() -> Ints:
    table = np.zeros(0x10000, np.uint8)
    for kind, characters in enumerate([STOPS, "&<", '"`', *chain.from_iterable(ENCLOSURES)], _STOP):
        table[to_codes(characters)] = kind
    return table


@cache
def _traits() -> Ints:
    table = np.zeros(0x10000, np.uint8)
    printable = "".join(map(chr, range(ord("!"), ord("~") + 1)))
    for trait, characters in (
        (_SPACE, "".join(filter(str.isspace, map(chr, range(0x3001))))),
        (_DOUBTFUL, AFTER_A_DOUBTFUL_STOP),
        (_LOWER_OR_DIGIT, "0123456789abcdefghijklmnopqrstuvwxyz"),
        (_DIGIT, "0123456789"),
        (_BEFORE_AN_INNER_DOT, printable.translate(dict.fromkeys(map(ord, ")]%")))),
        (_CLAUSE_MARK, ",;:/"),
    ):
        table[to_codes(characters)] |= trait
    return table
