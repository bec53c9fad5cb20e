"""Kernels over lists of places.

Common characters have long lists, and to intersect two of those costs more than all the rest of a query. So
each character that is decoded is also written into a copy of the *text*, and a list keeps what follows each
of its places there. A pair of characters is then one quick scan of the first one's list.
"""

from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.runtime.jit import MASK_BYTES, MASK_LANES, kernel, lanes_between, lowest_bit, prefetch
from wenmai.search.matching import POSITION_BITS

# A slot's columns: its span of the places; its character's code, or 0 if that is not in the text; and how
# many slots there were when what follows it was last read.
_START, _END, _CODE, _READ_AT = range(4)
_POSITION_MASK = (1 << POSITION_BITS) - 1
# Places that are compared at once, that are fetched ahead, and that are worth a leap.
_LANES, _AHEAD, _FAR = MASK_BYTES // 8, 256, 128
# A character that is rarer by this much is looked up in the text, rather than the other's list scanned.
_MUCH_RARER = 16

Text: TypeAlias = tuple[Ints, Ints, Ints]  # its codes, each document's offset, and what follows each place
Counts: TypeAlias = tuple[Ints, Ints, Ints]  # as `Lists`


@kernel
def write_character(slots: Ints, places: Ints, offsets: Ints, text: Ints) -> bool:
    """False if a place lies outside its document."""
    for slot in slots:
        for place in places[slot[_START] : slot[_END]]:
            at = _in_text(place, offsets)
            if at + 1 >= offsets[(place >> POSITION_BITS) + 1]:
                return False
            text[at] = slot[_CODE]
    return True


@kernel
def read_following(slots: Ints, count: int, places: Ints, text: Text) -> None:
    """Note what follows each place of these slots, when there are `count` in all."""
    codes, offsets, following = text
    for slot in slots:
        for entry in range(np.uint64(slot[_START]), np.uint64(slot[_END] if slot[_CODE] else 0)):
            following[entry] = codes[np.uint64(_in_text(places[entry], offsets) + 1)]
        slot[_READ_AT] = count


@kernel
def find_runs(
    bounds: Ints, parts: Ints, table: Ints, places: Ints, text: Text, found: Ints, ends: Ints
) -> None:
    """Where each run of slots starts, end to end. A run has two or more."""
    for run in range(len(bounds) - 1):
        own, out = parts[bounds[run] : bounds[run + 1]], found[ends[run] :]
        is_written, rarest = True, 0
        for entry in range(len(own)):
            is_written &= table[own[entry], _CODE] > 0
            rarest = entry if _size(table[own[entry]]) < _size(table[own[rarest]]) else rarest
        # The first of the pair that is scanned for, if one is.
        pair = max(rarest - 1, 0) if rarest == len(own) - 1 else rarest
        if is_written and _size(table[own[pair]]) <= _MUCH_RARER * _size(table[own[rarest]]):
            first, known = pair, 2
            count = _find_pair(table, own[pair], own[pair + 1], places, text, out)
        else:
            first, known, count = rarest, 1, _size(table[own[rarest]])
            for entry in range(count):
                out[entry] = places[table[own[rarest], _START] + entry]
        for entry in range(len(own)):
            slot = table[own[entry]]
            if first <= entry < first + known:
                continue
            if is_written:
                count = _keep_written(out[:count], text, slot[_CODE], entry - first)
            else:
                count = _keep_followed(out[:count], places[slot[_START] : slot[_END]], entry - first)
        for entry in range(count):
            out[entry] -= first
        ends[run + 1] = ends[run] + count


@kernel
def _size(slot: Ints) -> int:
    return int(slot[_END] - slot[_START])


@kernel
def _in_text(place: int, offsets: Ints) -> int:
    return int(offsets[np.uint64(place >> POSITION_BITS)] + (place & _POSITION_MASK))


@kernel
def _find_pair(table: Ints, first: int, second: int, places: Ints, text: Text, found: Ints) -> int:
    if second >= table[first, _READ_AT]:
        read_following(table[first : first + 1], len(table), places, text)
    start, end, following, count = table[first, _START], table[first, _END], text[2], 0
    wanted = table[second, _CODE]
    while start + MASK_LANES <= end:
        mask = lanes_between(following, start, wanted, wanted)
        while mask:
            found[count] = start + lowest_bit(mask)
            count += 1
            mask &= mask - 1
        start += MASK_LANES
    for entry in range(start, end):
        found[count] = entry
        count += following[entry] == wanted
    # Apart from the scan, these waits for memory overlap.
    for entry in range(count):
        found[entry] = places[np.uint64(found[entry])]
    return count


@kernel
def _keep_written(origins: Ints, text: Text, code: int, distance: int) -> int:
    """As `_keep_followed`, by the text. A document's ends are empty there, so no run crosses one."""
    codes, offsets, _ = text
    kept = 0
    for entry in range(len(origins)):
        origin = origins[entry]
        origins[np.uint64(kept)] = origin
        kept += codes[np.uint64(min(max(_in_text(origin, offsets) + distance, 0), len(codes) - 1))] == code
    return kept


@kernel
def _keep_followed(origins: Ints, places: Ints, distance: int) -> int:
    """Keep, in place, the origins that have a place at this distance. Returns their number."""
    kept = at = 0
    for entry in range(len(origins)):
        origin = origins[entry]
        at = _gallop(places, at, origin + distance)
        if at == len(places):
            break
        origins[kept] = origin
        kept += places[at] == origin + distance
    return kept


@kernel
def _gallop(places: Ints, start: int, least: int) -> int:
    """The first entry from `start` on that is at least this."""
    size, step = len(places), 4
    while start + step < size and places[np.uint64(start + step - 1)] < least:
        start += step
        step *= 4
    step = min(step, size - start)
    while step > 1:
        half = step >> 1
        start += half * (places[np.uint64(start + half - 1)] < least)
        step -= half
    return start + (step > 0 and places[np.uint64(start)] < least)


@kernel
def count_places(spans: Ints, places: Ints, before: int, found: Counts) -> None:
    """How many places of each span lie before this position, by document."""
    sizes, documents, counts = found
    size = 0
    for entry in range(len(spans)):
        first = size
        for place in places[spans[entry, _START] : spans[entry, _END]]:
            if place & _POSITION_MASK < before:
                size = _tally(place, documents, counts, first, size)
        sizes[entry] = size - first


@kernel
def count_pairs(spans: Ints, reaches: Ints, places: Ints, inner: Counts, outer: Counts) -> None:
    """For each two spans, the places of the first that have one of the second within each reach, by document.

    A row of `reaches` has the least and greatest distance of the inner one, and of the outer, which holds it.
    """
    inner_size = outer_size = 0
    for pair in range(len(reaches)):
        firsts = places[spans[2 * pair, _START] : spans[2 * pair, _END]]
        seconds = places[spans[2 * pair + 1, _START] : spans[2 * pair + 1, _END]]
        nearest, furthest, low, high = reaches[pair, 0], reaches[pair, 1], reaches[pair, 2], reaches[pair, 3]
        inner_first, outer_first, one, other = inner_size, outer_size, 0, 0
        while True:
            if len(firsts) <= len(seconds):
                one, other = _next_meeting(firsts, one, seconds, other, low, high)
            else:
                other, one = _next_meeting(seconds, other, firsts, one, -high, -low)
            if one == len(firsts) or other == len(seconds):
                break
            place = firsts[np.uint64(one)]
            outer_size = _tally(place, outer[1], outer[2], outer_first, outer_size)
            after = _gallop(seconds, other, place + nearest)
            if after < len(seconds) and seconds[np.uint64(after)] <= place + furthest:
                inner_size = _tally(place, inner[1], inner[2], inner_first, inner_size)
            one += 1
        inner[0][pair], outer[0][pair] = inner_size - inner_first, outer_size - outer_first


@kernel
def _next_meeting(few: Ints, one: int, many: Ints, other: int, low: int, high: int) -> tuple[int, int]:
    """From these entries on, the first of the `few` that has one of the `many` within reach, and that one."""
    while one < len(few):
        least = few[np.uint64(one)] + low
        # Blocks are read in order and tested whole, so neither memory nor a branch is waited for.
        while other + _LANES <= len(many) and many[np.uint64(other + _LANES - 1)] < least:
            other += _LANES
            prefetch(many, other + _AHEAD)
            prefetch(many, other + _AHEAD + _LANES // 2)
            if other + _FAR < len(many) and many[np.uint64(other + _FAR)] < least:
                other = _gallop(many, other + _FAR, least)
        if other + _LANES > len(many) or lanes_between(many, other, least, least + high - low):
            other = _gallop(many, other, least)
            if other == len(many) or many[np.uint64(other)] - least <= high - low:
                break
        one += 1
    return one, other


@kernel
def _tally(place: int, documents: Ints, counts: Ints, first: int, size: int) -> int:
    """Count a place in the list that runs from `first` to `size`. Returns its new end."""
    document = place >> POSITION_BITS
    if size > first and documents[np.uint64(size - 1)] == document:
        counts[np.uint64(size - 1)] += 1
        return size
    documents[np.uint64(size)], counts[np.uint64(size)] = document, 1
    return size + 1
