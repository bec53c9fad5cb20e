"""A user's own words and phrases, found in a folded text and kept whole."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wenmai.core.arrays import Ints, distinct
from wenmai.text.folding import OTHER, fold_text, kind_of, to_codes
from wenmai.text.scripts import is_han
from wenmai.text.wraps import hyphenated_pairs

# jieba's dictionaries give a count and a tag after each word. "Windows 10" is an entry as it stands.
_COUNT_AND_TAG = re.compile(r"\s+\d+\s+[a-z]{1,4}$")
_COUNT_OR_TAG = re.compile(r"\s+(?:\d+|[a-z]{1,4})$")
_ENDS_IN_A_WORD = re.compile(r"[^a-z][a-z]{2,}$")


class Dictionary:
    """Entries first guide the Chinese segmenter. Any that it still splits are then joined into one word."""

    def __init__(self, entries: Iterable[str]) -> None:
        folded = (fold_text(_without_annotations(entry)) for entry in entries)
        self.entries = frozenset(entry for entry in folded if any(kind_of(c) != OTHER for c in entry))
        # Plurals are listed for phrases and the like. That of a plain word is left to the stemmer.
        self._singulars = {_plural(e): e for e in sorted(self.entries) if _ENDS_IN_A_WORD.search(e)}
        self.compounds = hyphenated_pairs(" ".join([*self.entries, *self._singulars]))
        self._finder = PhraseFinder(self.entries | self._singulars.keys())
        self._han_entries = [entry for entry in sorted(self.entries) if all(map(is_han, entry))]

    def entry_of(self, form: str) -> str | None:
        """The entry that a folded word with single spaces is, or is the plural of."""
        return self._singulars.get(form) or (form if form in self.entries else None)

    def cut_han(self, text: str) -> list[str]:
        pieces: list[str] = self._segmenter.cut(text)
        return pieces

    def join(self, text: str, starts: Ints, ends: Ints, block_edges: Sequence[int]) -> tuple[Ints, Ints]:
        """Word spans in a folded text, with the longest entry at each place as one word."""
        around = word_around(starts, ends, len(text))

        def fits(start: int, end: int) -> bool:
            for word in (around[start], around[end]):
                if word >= 0:
                    holds_entry = starts[word] <= start and end <= ends[word]
                    if not self._gives_way(text[starts[word] : ends[word]], holds_entry):
                        return False
            return in_one_block(start, end, block_edges)

        return as_words(starts, ends, list(self._finder.find(text, fits)))

    def _gives_way(self, word: str, holds_entry: bool) -> bool:
        """Whether an entry may cut into a word. Inside a known one (大学 in 大学生) it is whole already."""
        if not is_han(word[0]) or word in self.entries:
            return False
        return not (holds_entry and self._segmenter.has_word(word))

    @cached_property
    def _segmenter(self) -> Any:
        import rjieba

        segmenter = rjieba.Jieba()  # the shared one must not learn one caller's words
        for entry in self._han_entries:
            if not segmenter.has_word(entry) or len(segmenter.cut(entry)) > 1:
                segmenter.add_word(entry, None, "nz")
        return segmenter


def _without_annotations(entry: str) -> str:
    entry = _COUNT_AND_TAG.sub("", entry.strip())
    bare = _COUNT_OR_TAG.sub("", entry)
    return bare if all(map(is_han, bare)) else entry


def _plural(entry: str) -> str:
    if entry.endswith("sis"):
        return entry[:-2] + "es"
    if entry.endswith(("s", "x", "z", "ch", "sh")):
        return entry + "es"
    return entry[:-1] + "ies" if entry[-1] == "y" and entry[-2] not in "aeiou" else entry + "s"


class PhraseFinder:
    """Phrases are folded, with single spaces. In the text a space may be any number of them."""

    def __init__(self, phrases: Collection[str]) -> None:
        self._phrases = frozenset(phrase for phrase in phrases if len(phrase) > 1)
        self._prefixes = {phrase[:end] for phrase in self._phrases for end in range(1, len(phrase) + 1)}
        self._openings = np.unique(_pairs("".join(phrase[:2] for phrase in self._phrases))[::2])

    def find(self, text: str, fits: Callable[[int, int], bool]) -> Iterator[tuple[int, int]]:
        """From left to right, the longest phrase at each place whose span `fits`. None overlap."""
        done = 0
        for start in np.flatnonzero(np.isin(_pairs(text), self._openings)).tolist():
            if start >= done:
                for end in reversed(self._ends(text, start)):
                    if fits(start, end):
                        yield start, end
                        done = end
                        break

    def join(self, text: str, starts: Ints, ends: Ints, block_edges: Sequence[int]) -> tuple[Ints, Ints]:
        """The words, with each run of whole words that spells a phrase as one."""
        around = word_around(starts, ends, len(text))

        def fits(start: int, end: int) -> bool:
            return bool(around[start] < 0 and around[end] < 0) and in_one_block(start, end, block_edges)

        return as_words(starts, ends, list(self.find(text, fits)))

    def _ends(self, text: str, start: int) -> list[int]:
        ends, read = [], ""
        for place in range(start, len(text)):
            if text[place] == " " == read[-1:]:
                continue
            read += text[place]
            if read not in self._prefixes:
                break
            if read in self._phrases:
                ends.append(place + 1)
        return ends


def in_one_block(start: int, end: int, block_edges: Sequence[int]) -> bool:
    return bisect_right(block_edges, start) == bisect_left(block_edges, end)


def word_around(starts: Ints, ends: Ints, length: int) -> Ints:
    """For each place between characters, the word that it falls strictly inside, or -1."""
    steps = np.zeros(length + 1, np.intp)
    numbers = np.arange(1, len(starts) + 1)
    steps[starts + 1] += numbers
    steps[ends] -= numbers
    around: Ints = steps.cumsum() - 1
    return around


def as_words(starts: Ints, ends: Ints, spans: list[tuple[int, int]]) -> tuple[Ints, Ints]:
    """The words with each span as one. What a span leaves of a word that it cuts into is a word too."""
    if not spans:
        return starts, ends
    edges = np.array(spans, np.intp).ravel()
    starts, ends = split_at(starts, ends, edges)
    outside = edges.searchsorted(starts, "right") % 2 == 0
    return np.sort(np.append(starts[outside], edges[::2])), np.sort(np.append(ends[outside], edges[1::2]))


def split_at(starts: Ints, ends: Ints, places: Ints) -> tuple[Ints, Ints]:
    """The words, parted at each of these places."""
    if not len(starts):
        return starts, ends
    before = starts.searchsorted(places) - 1
    inside = places[(before >= 0) & (ends.take(before) > places)]
    if not len(inside):
        return starts, ends
    inside = distinct(inside)
    return np.sort(np.append(starts, inside)), np.sort(np.append(ends, inside))


def _pairs(text: str) -> Ints:
    """One number for each two characters in a row."""
    codes = to_codes(text).astype(np.int64)
    return codes[:-1] << 21 | codes[1:]
