"""jieba's choice of words in a long text, by arrays. It is twice as quick, as it makes no strings.

jieba takes the likeliest of all ways to spell a run of Han characters with its dictionary's words, and then
looks for unknown words among the single characters that are left. Only the first step is done here, and only
where one way is clearly the best. All else is left to rjieba, which is the definition.
"""

from collections.abc import Iterator

import numpy as np

from wenmai.core.arrays import HASH_MULTIPLIER, Flags, Floats, Ints, pieces, spread
from wenmai.text.folding import from_codes
from wenmai.text.lazy import packaged_file

# A word's *gain* is the logarithm of how much likelier it is than its characters apart, in these steps.
_STEPS = 1 << 13
_GAIN_BITS, _LENGTH_BITS = 22, 5
_GAIN_MASK = (1 << _GAIN_BITS) - 1
# Among this many overlapping words, rounding cannot move the difference of two sums of gains by _TIE.
_MOST_OVERLAPPING, _TIE = 32, 64
_CHARACTERS_AT_ONCE, _BYTES_AT_ONCE = 1 << 18, 1 << 18
_FEW = 5
_SAMPLED, _SAMPLE_RUN = 101, 12  # one word in this many, in runs of this many characters

# The dictionary is a trie in one hash table. A node's number is its character at the first level, and below
# that comes from its slot. An entry holds a key (the parent's number and a character), a flag and a gain.
_CHARACTER_BITS, _SLOT_BITS = 16, 20
_FIRST_NODE = 1 << _CHARACTER_BITS
_HAS_CHILDREN = 1 << _GAIN_BITS
_KEY_SHIFT = _GAIN_BITS + 1
_STRIDE = 40503  # from one slot to the next that is tried; any odd number


class Lattice:
    """Takes a tenth of a second to make, and 9 MiB."""

    def __init__(self) -> None:
        characters, starts, lengths, counts = _read_dictionary()
        total, single = counts.sum(), lengths == 1
        alone = np.full(_FIRST_NODE, np.nan)  # the weight of each character as a word
        alone[characters[starts[single]]] = np.log(counts[single] / total)
        # A character that is no word makes its run doubtful, so words that hold one are not needed.
        self._is_word = ~np.isnan(alone)
        self._table = np.zeros(1 << _SLOT_BITS, np.int64)
        # Most keys that are sought are absent. This Bloom filter says so, and stays in the processor's cache.
        self._filter = np.zeros(1 << _SLOT_BITS, np.uint8)
        # Common words go first, so that they are found at the first look.
        for words in (np.flatnonzero(counts > 100), np.flatnonzero(counts <= 100)):
            for piece in pieces(len(words)):
                some = words[piece]
                self._add(characters, starts[some], lengths[some], np.log(counts[some] / total), alone)
        # Words from all over the dictionary, run together, by which to tell that it is rjieba's.
        sample = from_codes(characters.take(spread(starts[::_SAMPLED], lengths[::_SAMPLED])))
        self.sample = " ".join(
            sample[start : start + _SAMPLE_RUN] for start in range(0, len(sample), _SAMPLE_RUN)
        )

    def sure_words(self, codes: Ints, han: Flags) -> tuple[Ints, Ints]:
        """The starts and lengths of words of two or more characters that jieba would surely choose.

        Each stretch of Han characters between them is cut as it would be if it stood alone.
        """
        found = [self._choose(codes[start:end], han[start:end], start) for start, end in _portions(han)]
        starts, lengths = map(np.concatenate, zip(*found, strict=True))
        return starts, lengths

    def _choose(self, codes: Ints, han: Flags, shift: int) -> tuple[Ints, Ints]:
        characters = np.zeros(len(codes) + 1, np.int64)
        np.minimum(codes, _FIRST_NODE - 1, out=characters[:-1])
        is_known = self._is_word.take(characters)
        starts, lengths, gains = self._words_in(characters)
        is_chosen, close_calls = _best_without_overlap(starts, starts + lengths, gains)
        if len(doubtful := np.append(starts[close_calls], np.flatnonzero(han & ~is_known[:-1]))):
            gaps = np.concatenate(([-1], np.flatnonzero(~han), [len(han)]))
            after = np.array(sorted(set(gaps.searchsorted(doubtful).tolist())))
            firsts, lasts = starts.searchsorted(gaps[after - 1]), starts.searchsorted(gaps[after])
            is_chosen[spread(firsts, lasts - firsts)] = False
        chosen = np.flatnonzero(is_chosen)
        return starts.take(chosen) + shift, lengths.take(chosen)

    def _words_in(self, characters: Ints) -> tuple[Ints, Ints, Ints]:
        """The start, length and gain of every word that is likelier than its characters."""
        starts, slots, entries = self._find(characters[:-1] << _CHARACTER_BITS | characters[1:])
        found, length = [np.zeros(0, np.int64)], 2
        while len(starts):
            gains = entries & _GAIN_MASK
            found.append(((starts << _LENGTH_BITS | length) << _GAIN_BITS | gains).compress(gains != 0))
            longer = np.flatnonzero(entries >= _HAS_CHILDREN)
            starts, nodes = starts.take(longer), slots.take(longer) + _FIRST_NODE
            hits, slots, entries = self._find(nodes << _CHARACTER_BITS | characters[length:].take(starts))
            starts, length = starts.take(hits), length + 1
        words = np.sort(np.concatenate(found))
        spans = words >> _GAIN_BITS
        return spans >> _LENGTH_BITS, spans & (1 << _LENGTH_BITS) - 1, words & _GAIN_MASK

    def _find(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """Which keys may be there, and for those a slot and an entry without its key, or 0."""
        slots = _homes(keys)
        likely = np.flatnonzero(self._filter.take(slots) & _filter_bits(keys) != 0)
        slots, keys = slots.take(likely), keys.take(likely) << _KEY_SHIFT
        entries = self._table.take(slots) ^ keys
        rest = np.flatnonzero(entries >= 1 << _KEY_SHIFT)
        while len(rest):
            slots[rest] = further = _next(slots.take(rest))
            met = self._table.take(further)
            entries[rest] = met = (met ^ keys.take(rest)) * (met != 0)
            rest = rest.compress(met >= 1 << _KEY_SHIFT)
        return likely, slots, entries

    def _add(self, characters: Ints, starts: Ints, lengths: Ints, weights: Floats, alone: Floats) -> None:
        nodes: Ints = characters.take(starts).astype(np.int64)
        gains, length = weights - alone.take(nodes), 1
        while len(longer := np.flatnonzero((lengths > length) & ~np.isnan(gains))):
            starts, lengths = starts.take(longer), lengths.take(longer)
            gains, nodes = gains.take(longer), nodes.take(longer)
            if length > 1:
                self._table[nodes - _FIRST_NODE] |= _HAS_CHILDREN
            following = characters[length:].take(starts)
            slots = self._insert(nodes << _CHARACTER_BITS | following)
            nodes, gains, length = slots + _FIRST_NODE, gains - alone.take(following), length + 1
            whole = np.flatnonzero((lengths == length) & (gains > -0.5 / _STEPS))
            self._table[slots.take(whole)] |= np.rint(gains.take(whole) * _STEPS).astype(np.int64).clip(1)

    def _insert(self, keys: Ints) -> Ints:
        """Each key's slot. Where several want one that is free, one of them gets it."""
        table, rest = self._table, np.arange(len(keys))
        slots = tried = _homes(keys)
        np.bitwise_or.at(self._filter, slots, _filter_bits(keys))
        while len(rest):
            free = np.flatnonzero(table.take(tried) == 0)
            table[tried.take(free)] = keys.take(free) << _KEY_SHIFT
            left = np.flatnonzero(table.take(tried).view(np.uint64) >> _KEY_SHIFT != keys.view(np.uint64))
            rest, keys, tried = rest.take(left), keys.take(left), tried.take(left)
            slots[rest] = tried = _next(tried)
        return slots


def _homes(keys: Ints) -> Ints:
    homes: Ints = keys.view(np.uint64) * HASH_MULTIPLIER
    homes >>= 64 - _SLOT_BITS
    return homes.view(np.int64)


def _next(slots: Ints) -> Ints:
    return slots + _STRIDE & (1 << _SLOT_BITS) - 1


def _filter_bits(keys: Ints) -> Ints:
    return np.uint8(1) << (keys.astype(np.uint8) & 7)


def _read_dictionary() -> tuple[Ints, Ints, Ints, Ints]:
    """Its words end to end, and each word's start, length and count.

    wordfreq ships the dictionary that rjieba has built in. Each line is a word, its count and its tag.
    """
    parts = []
    with packaged_file("wordfreq", "data", "jieba_zh_orig.txt").open("rb") as file:
        while lines := file.read(_BYTES_AT_ONCE) + file.readline():
            parts.append(_parse(lines.decode()))
    characters, lengths, counts = map(np.concatenate, zip(*parts, strict=True))
    return characters, lengths.cumsum(dtype=np.int32) - lengths, lengths, counts


def _parse(lines: str) -> tuple[Ints, Ints, Ints]:
    """The words end to end, and their lengths and counts."""
    characters = np.frombuffer(lines.encode("utf-16-le"), "<u2")
    word_ends, count_ends, line_ends = np.flatnonzero(characters <= ord(" ")).reshape(-1, 3).T
    starts = np.append(0, line_ends[:-1] + 1)
    counts, digits = np.zeros(len(starts), np.int32), count_ends - word_ends - 1
    rows = np.arange(len(starts))
    for place in range(digits.max()):
        rows = rows.compress(digits.take(rows) > place)
        counts[rows] += (characters.take(count_ends[rows] - 1 - place) - ord("0")) * np.int32(10**place)
    lengths = word_ends - starts
    return characters.take(spread(starts, lengths)), lengths.astype(np.uint8), counts


def _portions(han: Flags) -> Iterator[tuple[int, int]]:
    """Spans whose arrays stay in the processor's cache, and that part no run."""
    start, count = 0, max(1, round(len(han) / _CHARACTERS_AT_ONCE))
    while start < len(han):
        end = start + len(han) // count + 1
        if end < len(han):
            end += int(han[end:].argmin())
        end = end if end < len(han) and not han[end] else len(han)
        yield start, end
        start = end


def _first_clear(starts: Ints, ends: Ints) -> Ints:
    """`starts.searchsorted(ends)`, given that it is nearly always one of the next few."""
    steps = np.ones(len(starts), np.uint8)
    for step in range(1, _FEW):
        steps[:-step] += starts[step:] < ends[:-step]
    found, far = np.arange(len(starts)) + steps, np.flatnonzero(steps == _FEW)
    found[far] = starts.searchsorted(ends.take(far))
    return found


def _best_without_overlap(starts: Ints, ends: Ints, gains: Ints) -> tuple[Flags, Ints]:
    """Which words to take for the greatest gain, and those for which that is too close to call.

    This is weighted interval scheduling. All groups of overlapping words take each step of it together.
    """
    opens = np.ones(len(starts) + 1, np.bool_)
    np.greater_equal(starts[1:], np.maximum.accumulate(ends)[:-1], out=opens[1:-1])
    is_chosen = opens[:-1] & opens[1:]
    rivals = np.flatnonzero(~is_chosen)
    none = len(rivals)
    opens, margins = np.append(opens.take(rivals), True), gains.copy()
    # The word to consider after each is taken, or passed over.
    if_taken, if_passed = _first_clear(starts.take(rivals), ends.take(rivals)), np.arange(1, none + 1)
    if_taken[opens.take(if_taken)] = if_passed[opens[1:]] = none
    best = np.append(gains.take(rivals), 0)  # from each word to the end of its group
    words = np.flatnonzero(opens[1:])
    for _ in range(_MOST_OVERLAPPING - 1):
        if not len(words := words.compress(~opens.take(words)) - 1):
            break
        taken, passed = best.take(words) + best.take(if_taken.take(words)), best.take(words + 1)
        margins[rivals.take(words)], best[words] = taken - passed, np.maximum(taken, passed)
    margins[rivals.take(words.compress(~opens.take(words)))] = 0  # their groups are too large
    is_taken = margins.take(rivals) > 0
    following = np.where(is_taken, if_taken, if_passed)
    words = np.flatnonzero(opens[:-1])
    for _ in range(_MOST_OVERLAPPING):
        is_chosen[rivals.take(words)] = is_taken.take(words)
        words = following.take(words)
        if not len(words := words.compress(words != none)):
            break
    return is_chosen, np.flatnonzero(np.abs(margins) <= _TIE)
