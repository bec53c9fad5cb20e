"""A text's fingerprint, its hashes, and the test of whether two texts are near-duplicates.

`overlap` and `facts_agree` are the definition, which the indexed search in `duplicates` is tested against.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import HASH_MULTIPLIER, Ints, changes, mixed, owners_of
from wenmai.core.document import Document
from wenmai.runtime.parallel import cut_by_weight
from wenmai.similarity.corpus import untagged
from wenmai.similarity.features import han_among
from wenmai.text.analyzer import Analyzer
from wenmai.text.cutting import MARKUP
from wenmai.text.folding import fold, to_codes
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN


# `re` searches several times faster if every alternative starts with one literal character.
def _each(characters: str, rest: str = "") -> str:
    return "|".join(character + rest for character in characters)


def _words(words: str, rest: str = r"\b") -> str:
    return "|".join(rf"{word}(?<!\w{word}){rest}" for word in words.split())


_NUMERALS = "〇零一二两三四五六七八九十百千万亿"
_MORE_DIGITS = "[0-9]*(?:[.,][0-9]+)*"
_FIGURE = LazyPattern(
    rf"""-(?<![0-9a-z-]-)[0-9]{_MORE_DIGITS} | {_each("0123456789", _MORE_DIGITS)}
    | {_each(_NUMERALS, f"(?:[{_NUMERALS}]+ | (?=[年月日号期届季等级]) | (?<=[第周期].))")}
    | {_words("two three four five six seven eight nine ten eleven twelve")}
    | {_words("monday tuesday wednesday thursday friday saturday sunday")}"""
)
_UNITS = LazyPattern(rf"[{HAN}]+ | [0-9]+ | [^\W0-9_{HAN}]+(?:'t\b|[+\#]+)? | [+<=>$%£¥€☀-➿🌀-🫿]")
_NEGATION = LazyPattern(rf"{_each('不没未无非别勿')} | {_words('no not never cannot without')} | n't\b")
# Ways of asking that do not change what is asked.
_COURTESY = LazyPattern(
    "|".join(
        (
            "请问(?:一下)? | 谢谢",
            _each("的了吗呢啊呀吧"),
            _words("a an", r"(?=\ [a-z])"),
            _words("the please thanks"),
        )
    )
)
_HOW = LazyPattern(r"如何 | 怎么样 | 怎样")
_HOW_TO = LazyPattern(r"how\ (?:do|can|should)\ (?:i|we|you)\b")
_IS = LazyPattern(r"'(?<=[tweo]')s\b")


class Fingerprint(NamedTuple):
    """A text's *units*, which are its Han characters, other words and numbers, and the facts among them."""

    units: str  # in order, with spaces between them, which Han characters may lack
    figures: str  # sorted, with spaces between them
    negations: int


def fingerprint(analyzer: Analyzer, document: Document) -> Fingerprint:
    if analyzer.segmented:
        words = analyzer.words(document)
        text = " ".join(words.forms[form] for form in words.form_ids.tolist())
    else:
        text = untagged(document).text
    text = _plain(text)
    # A text of punctuation or courtesies alone is compared as it stands.
    units = " ".join(_UNITS.compiled.findall(text)) or _as_one_unit(document.text.strip())
    figures = sorted(" ".join(_FIGURE.compiled.findall(text)).replace(",", "").split())
    return Fingerprint(units, " ".join(figures), _NEGATION.count(text))


def _plain(text: str) -> str:
    text = re.sub("  +", " ", MARKUP.sub(" ", fold(text).text))
    for pattern, replacement in ((_HOW, "怎么"), (_HOW_TO, "how to"), (_IS, "'is"), (_COURTESY, " ")):
        text = pattern.compiled.sub(replacement, text)
    return text


def _as_one_unit(text: str) -> str:
    return "?" + blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


# A run's hash leaves room above it for its text's place in a batch, so that one sort orders them all.
RUN_BITS = 54
_BATCH_CHARACTERS = 1 << 16
_LEAST_CHARACTERS = _BATCH_CHARACTERS >> (64 - RUN_BITS)
# Two units that hash to 0 pad each text, so that its first and last units are in three runs too.
_PADDING = " \0 \0 "


class Hashed(NamedTuple):
    """The hashed units of several texts end to end, with padding, and the bounds of each text's runs.

    A *run* is three units in a row: a shingle. Hashes are quicker to make again than to store.
    """

    padded: Ints
    bounds: Ints

    @classmethod
    def of(cls, prints: Sequence[Fingerprint]) -> "Hashed":
        codes = to_codes(_PADDING.join(["", *(text.units for text in prints), ""]))
        padded = mixed(_unit_numbers(codes))
        return cls(padded, np.flatnonzero(padded == 0)[::2])

    def runs(self) -> Ints:
        runs = self.padded[:-2] * HASH_MULTIPLIER
        runs += self.padded[1:-1]
        runs *= HASH_MULTIPLIER
        runs += self.padded[2:]
        runs >>= 64 - RUN_BITS
        return runs

    def distinct_runs(self) -> Ints:
        """Each text's distinct runs, sorted, with the text's place in the bits above `RUN_BITS`."""
        runs = self.runs()
        runs |= owners_of(self.bounds).astype(np.uint64) << RUN_BITS
        runs.sort()
        distinct: Ints = runs[changes(runs)]
        return distinct


def hashed_batches(prints: Sequence[Fingerprint]) -> Iterator[Hashed]:
    batches = cut_by_weight(prints, lambda text: max(len(text.units), _LEAST_CHARACTERS), _BATCH_CHARACTERS)
    return map(Hashed.of, batches)


def _unit_numbers(codes: Ints) -> Ints:
    """A Han character's code, and for another unit the sum of a hash of each character with its place."""
    filled = codes != ord(" ")
    spelt = filled & ~han_among(codes)
    opens = filled.copy()
    opens[1:] &= ~(spelt[1:] & spelt[:-1])
    starts, letters = np.flatnonzero(opens), np.flatnonzero(spelt)
    numbers = codes[starts].astype(np.uint64)
    firsts = np.flatnonzero(opens[letters])
    places = np.arange(len(letters)) - np.repeat(firsts, np.diff(firsts, append=len(letters)))
    numbers[spelt[starts]] = np.add.reduceat(mixed((places << 21 | codes[letters]).astype(np.uint64)), firsts)
    return numbers


# In a text of up to this many units, any one of them may carry the point.
SHORT_UNITS = 50


class Unpacked(NamedTuple):
    """A fingerprint, unpacked for comparing. The arrays hold distinct hashes, sorted."""

    short: bool
    runs: Ints  # of three units
    units: Ints
    essential: Ints  # those that may not be replaced: the repeated units, or all in a short text
    figures: frozenset[str]  # each with its count so far, so that a second "7" is another figure
    negations: int

    @classmethod
    def of(cls, text: Fingerprint) -> "Unpacked":
        hashed = Hashed.of([text])
        every = np.sort(hashed.padded[2:-2])
        is_first, short = changes(every), len(every) <= SHORT_UNITS
        units = every[is_first]
        essential = units if short else every[:-1][is_first[:-1] & ~is_first[1:]]
        return cls(short, hashed.distinct_runs(), units, essential, figures_of(text), text.negations)


def figures_of(text: Fingerprint) -> frozenset[str]:
    counts = Counter(text.figures.split())
    return frozenset(f"{figure} {nth}" for figure, count in counts.items() for nth in range(count))


def overlap(a: Unpacked, b: Unpacked) -> float:
    """The share of the two texts' distinct runs that both have: their Jaccard index."""
    shared = _shared(a.runs, b.runs)
    return shared / (len(a.runs) + len(b.runs) - shared)


def facts_agree(a: Unpacked, b: Unpacked) -> bool:
    """One text may add to the other, but not replace a figure or an essential unit."""
    if a.short or b.short:
        figures_agree = a.negations == b.negations and a.figures == b.figures
    else:
        figures_agree = a.figures <= b.figures or b.figures <= a.figures
    return figures_agree and (_within(a.essential, b.units) or _within(b.essential, a.units))


def _shared(a: Ints, b: Ints) -> int:
    return int(np.count_nonzero(b.take(b.searchsorted(a), mode="clip") == a)) if len(b) else 0


def _within(a: Ints, b: Ints) -> bool:
    return len(a) <= len(b) and _shared(a, b) == len(a)
