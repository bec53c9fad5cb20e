"""Each document's best phrases, without those that repeat a better one."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, pairwise, repeat
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import (
    Flags,
    Floats,
    Ints,
    best_first_within,
    bounds_of,
    changes,
    count_within,
    mixed,
    owners_of,
    spread,
)
from wenmai.keywords.measures import SHORT
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.repeats import MOST_RANKS, unrepeated
from wenmai.text.scripts import is_han
from wenmai.text.wordbook import PerWord, Wordbook

# A phrase's number, its first word, and its length in words; and of each of those words from the place
# given, its units and its letters.
Candidate: TypeAlias = tuple[int, int, int, int, list[str], list[str]]

# A phrase is a shifted copy of chosen ones if more than this share of its occurrences overlap theirs.
_MOST_OVERLAP = 0.75
_JOINTS = re.compile(r"[-.\s](?!\d)")  # 1.5 is not 15
_LONGEST_PIECE = 32  # in units, of the pieces of a phrase that are looked up
_FEW = 30
_AT_ONCE = 1 << 12
_FEWEST_TOGETHER = 40  # documents
_WIDTH = 6  # in units: nearly all words have fewer
_FIRST_STEM, _STEMS = 0x33000, 0x110000 - 0x33000  # the code points after the last Han character


def _units(book: Wordbook, stems: Ints) -> list[str]:
    """*Units* are Han characters and stems, so they do not depend on where a phrase's words were cut.

    Each stem is written as one unused character, as strings are quick to cut up and to look up.
    """

    def written(stem: int) -> str:
        return chr(_FIRST_STEM + stem % _STEMS)

    units, initials = book.spell(stems), book.initials(stems)
    for place in np.flatnonzero((initials < 0x4E00) | (initials > 0x9FA5)).tolist():  # the rest are Han
        if not is_han((word := units[place])[0]):
            parts = book.ids_of(word.split()).tolist() if " " in word else [stems.data[place]]
            units[place] = "".join(map(written, parts))
    return units


def _letters(book: Wordbook, forms: Ints) -> list[str]:
    """Without what may or may not part words: Node.js is nodejs, and e-mail is email."""
    spelt = (form.lower() if form.isalnum() else _JOINTS.sub("", form.lower()) for form in book.spell(forms))
    return [f" {form}" if form[:1].isdigit() else form for form in spelt]


_UNITS, _LETTERS = PerWord(_units, object), PerWord(_letters, object)


def _padded(book: Wordbook, stems: Ints) -> NDArray[Any]:
    """The code points of the units, and then at least one 0. A word that does not fit has none."""
    fitting = [own if len(own) < _WIDTH and "\0" not in own else "" for own in _units(book, stems)]
    return np.array(fitting, f"U{_WIDTH}")


def _sums(book: Wordbook, forms: Ints) -> Ints:
    """A hash of the ASCII letters, which adds up over words."""
    spelt = [own.encode("ascii", "ignore") + b" " for own in _letters(book, forms)]
    codes, sizes = np.frombuffer(b"".join(spelt), np.uint8), np.fromiter(map(len, spelt), np.intp)
    hashes = mixed(codes.astype(np.uint64) * (codes != ord(" "))).view(np.int64)
    return np.add.reduceat(hashes, sizes.cumsum() - sizes)


_PADDED, _SUMS = PerWord(_padded, f"U{_WIDTH}"), PerWord(_sums, np.int64)


def best_distinct(phrases: Phrases, scores: Floats, n: int | None) -> list[list[int]]:
    """Each document's `n` best, by falling score. Ties go to the earlier, then the longer."""
    order, bounds = best_first_within(scores, phrases.bounds), phrases.bounds
    is_long = np.diff(phrases.tokens.outline.word_bounds) > SHORT
    # Those that are likely to be looked at are spelt together, and a document's others if they prove wanted.
    sizes = np.minimum(np.diff(bounds), _AT_ONCE if n is None else min(2 * n + 4, _AT_ONCE))
    if n and len(sizes) >= _FEWEST_TOGETHER and sizes.max() <= MOST_RANKS:
        found, is_settled = _together(phrases, order, sizes * ~is_long, n)
    else:
        found, is_settled = [[] for _ in sizes], sizes == 0
    if not len(rest := np.flatnonzero(~is_settled)):
        return found
    firsts, sizes = bounds.take(rest), sizes.take(rest)
    likely, covered = _Spelt(phrases, order.take(spread(firsts, sizes))), bytearray(phrases.tokens.size)

    def others(first: int, end: int) -> Iterator[Candidate]:
        step = _AT_ONCE if n is None else 4 * n + 40
        for start in range(first, end, step):
            yield from _Spelt(phrases, order[start : min(end, start + step)]).part(0, step)

    parts = pairwise(bounds_of(sizes).tolist())
    for document, own, first in zip(rest.tolist(), parts, (firsts + sizes).tolist(), strict=True):
        candidates = chain(likely.part(*own), others(first, bounds.data[document + 1]))
        found[document] = _without_repeats(phrases, candidates, n, covered, bool(is_long[document]))
    return found


def _together(phrases: Phrases, order: Ints, sizes: Ints, n: int) -> tuple[list[list[int]], Flags]:
    """The choice among so many of each document's best, and whether that is sure to be the whole answer."""
    tokens, book, bounds = phrases.tokens, phrases.tokens.outline.book, bounds_of(sizes)
    rows, documents = order.take(spread(phrases.bounds[:-1], sizes)), owners_of(bounds)
    ranked = phrases.take(rows)
    words, word_bounds = tokens.at(spread(ranked.first_words, ranked.lengths)), bounds_of(ranked.lengths)
    padded = _PADDED.at(book, tokens.stems_of(words.keys)).view(np.uint32)
    is_used = padded != 0
    is_unfit = ~is_used[::_WIDTH]
    padded[np.flatnonzero(is_unfit) * _WIDTH] = is_used[::_WIDTH] = 1
    is_used[word_bounds[1:] * _WIDTH - 1] = True
    kept = np.flatnonzero(unrepeated(ranked, bounds, padded.compress(is_used), _MOST_OVERLAP))
    counts = np.diff(edges := kept.searchsorted(bounds))
    is_settled: Flags = (counts >= n) | (sizes == np.diff(phrases.bounds))
    is_settled &= count_within(is_unfit, word_bounds.take(bounds)) == 0
    kept = kept.take(spread(edges[:-1], counts := np.minimum(counts, n)))

    # Two that are spelt alike have the same sum of letters.
    latin = kept.compress(~words.han.take(word_bounds.take(kept)))
    lengths = ranked.lengths.take(latin)
    forms = tokens.outline.forms.take(words.entries.take(spread(word_bounds.take(latin), lengths)))
    sums = np.add.reduceat(_SUMS.at(book, forms), lengths.cumsum() - lengths)
    keys = np.sort(documents.take(latin) << 32 | sums & 0xFFFFFFFF)
    is_settled[keys.compress(~changes(keys)) >> 32] = False
    listed = rows.take(kept).tolist()
    return [listed[first:end] for first, end in pairwise(bounds_of(counts).tolist())], is_settled


class _Spelt:
    def __init__(self, phrases: Phrases, rows: Ints) -> None:
        tokens, firsts, lengths = phrases.tokens, phrases.first_words.take(rows), phrases.lengths.take(rows)
        words, outline = tokens.at(spread(firsts, lengths)), tokens.outline
        units, latin = _UNITS.at(outline.book, tokens.stems_of(words.keys)), np.flatnonzero(~words.han)
        self._units = repeat(units.tolist())
        units[latin] = _LETTERS.at(outline.book, outline.forms.take(words.entries.take(latin)))
        self._letters = repeat(units.tolist())
        # Indexing a memoryview is several times faster than indexing an array.
        self._columns = rows.data, firsts.data, lengths.data, (lengths.cumsum() - lengths).data

    def part(self, first: int, end: int) -> Iterator[Candidate]:
        (rows, firsts, lengths, places), own = self._columns, slice(first, end)
        return zip(rows[own], firsts[own], lengths[own], places[own], self._units, self._letters)  # noqa: B905


def _without_repeats(
    phrases: Phrases, candidates: Iterator[Candidate], n: int | None, covered: bytearray, in_long_text: bool
) -> list[int]:
    """The first `n` of a document's phrases that neither hold, lie within nor mostly overlap an earlier one.

    A long text has many ways to say one thing, so there a rewording is dropped too.
    """
    found: list[int] = []
    unmarked: list[tuple[int, int, int]] = []  # the chosen that are not yet in `covered`
    chosen: set[str] = set()
    within_chosen: set[str] = set()
    spelt: set[str] = set()
    # A few are quickest to search one by one. Among many, each piece of a phrase is looked up.
    are_few, listed, shortest = n is not None and n <= _FEW, "", sys.maxsize
    wordings = _Wordings() if in_long_text else None
    later, bounds = phrases.later.data, phrases.later_bounds.data
    for phrase, word, length, place, all_units, all_letters in candidates:
        units = all_units[place] if length == 1 else "".join(all_units[place : place + length])
        if are_few:
            if units in listed or (len(units) > shortest and _holds_any(units, chosen)):
                continue
        elif units in within_chosen or not chosen.isdisjoint(pieces := _cutter(len(units))(units)):
            continue
        if wordings and wordings.has(units):
            continue
        # A phrase that overlaps one of a single word holds it, so only longer ones need be compared.
        # Likewise it would hold a longer one, unless that holds its first word or its last.
        if length > 1 and (
            not are_few or all_units[place] in listed or all_units[place + length - 1] in listed
        ):
            while unmarked:
                other, first, size = unmarked.pop()
                mark = b"\1" * size
                for start in first, *later[bounds[other] : bounds[other + 1]]:
                    covered[start : start + size] = mark
            starts = [word, *later[bounds[phrase] : bounds[phrase + 1]]]
            clear = len(starts) * (1 - _MOST_OVERLAP)  # how many more must be clear of the chosen
            for start in starts:
                clear -= covered.find(1, start, start + length) < 0
                if clear <= 0:
                    break
            else:
                continue
        if (letters := all_letters[place]).isascii():
            if length > 1:
                letters = "".join(all_letters[place : place + length])
            if letters in spelt:
                continue
            spelt.add(letters)
        found.append(phrase)
        if len(found) == n:
            break
        if length > 1:
            unmarked.append((phrase, word, length))
        chosen.add(units)
        if are_few:
            listed += f"\n{units}"
            if len(units) < shortest:
                shortest = len(units)
        else:
            within_chosen.update(pieces)
        if wordings:
            wordings.add(units)
    return found


def _holds_any(units: str, others: set[str]) -> bool:
    for other in others:  # noqa: SIM110, as this is twice as quick as `any`
        if other in units:
            return True
    return False


class _Wordings:
    """Tells one that is another reordered (生态文艺, 文艺生态), or less an inner unit (唐传奇, 唐人传奇)."""

    def __init__(self) -> None:
        self._whole: set[frozenset[str]] = set()
        self._by_ends: defaultdict[tuple[str, str], list[frozenset[str]]] = defaultdict(list)

    def has(self, units: str) -> bool:
        own = frozenset(units)
        return own in self._whole or any(
            len(own ^ other) == 1 for other in self._by_ends.get((units[0], units[-1]), ())
        )

    def add(self, units: str) -> None:
        self._whole.add(own := frozenset(units))
        self._by_ends[units[0], units[-1]].append(own)


@lru_cache(128)
def _cutter(length: int) -> Callable[[str], tuple[str, ...]]:
    """What cuts so many units into their runs, the whole included."""
    if length == 1:
        return lambda units: (units,)
    sizes = range(1, min(length - 1, _LONGEST_PIECE) + 1)
    runs = (slice(start, start + size) for size in sizes for start in range(length - size + 1))
    return itemgetter(slice(None), *runs)
