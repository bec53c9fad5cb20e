"""What becomes of a line's end when a paragraph's lines are joined: a space, a hyphen or nothing."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import filterfalse, pairwise

import msgpack
import numpy as np

from wenmai.core.arrays import Ints
from wenmai.reading.pdf.characters import is_unspaced
from wenmai.text.lazy import packaged_file
from wenmai.text.lexicon import rarities

# Letters below U+2E80. A class with the range of all the others would take ten times as long to compile.
_LETTERS = r"(?:(?=[\0-\u2e7f])[^\W\d_])+"
_WORD = re.compile(f"{_LETTERS}(?:-{_LETTERS})*")
_ONLY_WORDS = bytes(
    code if code > 127 or chr(code).isalpha() or code == ord("-") else 32 for code in range(256)
)
_BROKEN_ADDRESS = re.compile(r"(?:https?:|www\.|doi\.org)\S*[/_=?&~-]$|https?:$")
_ADDRESS_AT_STOP = re.compile(r"(?:https?:|www\b)\S*\.$")


class WrapMender:
    """Decides by the document's own vocabulary whether a hyphen at a line's end belongs to the word."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = list(lines)

    @cached_property
    def counts(self) -> Counter[bytes]:
        """Of each word, and of each two that a hyphen joins."""
        lines, halves = self._lines, []
        broken = {number for number, line in enumerate(lines) if line.endswith("-")}
        # The halves of broken words are no evidence.
        for number in broken | {number + 1 for number in broken if number + 1 < len(lines)}:
            line = lines[number].lower()
            first = _WORD.search(line) if number - 1 in broken else None
            halves += [first[0]] if first else []
            halves += [_last_word(line[first.end() :] if first else line)] if number in broken else []
        text = " ".join(lines).lower().encode(errors="replace").translate(_ONLY_WORDS)
        counts = Counter(text.split())
        mixed = [(token.decode(), counts.pop(token)) for token in list(filterfalse(bytes.isalpha, counts))]
        for token, count in mixed + [(half, -1) for half in halves]:
            for word in _WORD.findall(token):
                parts = word.split("-")
                for part in (*parts, *map("-".join, pairwise(parts))):
                    counts[part.encode()] += count
        return counts

    def _count(self, word: str) -> int:
        return self.counts[word.encode(errors="replace")]

    def mend(self, line: str, following: str) -> str:
        """The line as it should stand directly before the following one."""
        is_ascii = line.isascii() and following.isascii()
        if not is_ascii and (is_unspaced(line[-1]) or is_unspaced(following[0])):
            return line
        if line[-1].isalnum():
            return line + " "
        end = line.rpartition(" ")[2]
        if _BROKEN_ADDRESS.search(end) or (following[0].islower() and _ADDRESS_AT_STOP.search(end)):
            return line
        if line[-1] == "-" and len(line) > 1 and line[-2] != " ":
            if following.startswith(("and ", "or ")) and not self._is_word(line, following):
                return line + " "  # "first- and second-order"
            return line if self._keeps_hyphen(line, following) else line[:-1]
        is_tight_dash = line[-1] in "–—/" and not line[:-1].endswith(" ")
        return line if is_tight_dash else line + " "

    def _is_word(self, line: str, following: str) -> bool:
        word = line[:-1].rpartition(" ")[2].lower() + following.partition(" ")[0]
        return "-" not in word and self._count(word) > 0

    def _keeps_hyphen(self, line: str, following: str) -> bool:
        after = _WORD.match(following)
        if not after or not line[-2].isalpha() or not (before := _last_word(line[-60:])):
            return True
        head, tail = before.rpartition("-")[2], after[0].partition("-")[0]
        changes_case = head[-1].islower() != tail[0].islower()
        head, tail = head.lower(), tail.lower()
        hyphenated, solid = self._count(f"{head}-{tail}"), self._count(head + tail)
        if hyphenated or solid:
            return hyphenated > solid
        if changes_case:
            return True
        if not self._count(head) and not self._count(tail):
            return False
        return _is_compound(head, tail)


def _last_word(line: str) -> str:
    if (last := line.rpartition(" ")[2].removesuffix("-")).isascii() and last.isalpha():  # as it mostly is
        return last
    return next((words[-1] for part in reversed(line.split()) if (words := _WORD.findall(part))), "")


def _is_compound(head: str, tail: str) -> bool:
    """Whether English has the two halves as words, but not the whole."""
    if min(len(head), len(tail)) < 3 or head not in (english := rarities("en")) or tail not in english:
        return False
    return head + tail not in english and not _is_rare_word(head + tail)


def _is_rare_word(word: str) -> bool:
    """Whether wordfreq's long list has it. That is searched while packed, each word after its length."""
    packed = msgpack.packb(word)
    places = _places_of(packed[0])
    for offset, byte in enumerate(packed[1:], 1):
        places = places[_rare_words().take(places + offset, mode="clip") == byte]
    return len(places) > 0


@cache
def _places_of(byte: int) -> Ints:
    return np.flatnonzero(_rare_words() == byte)


@cache
def _rare_words() -> Ints:
    packed = packaged_file("wordfreq", "data", "large_en.msgpack.gz").read_bytes()
    return np.frombuffer(gzip.decompress(packed), np.uint8)
