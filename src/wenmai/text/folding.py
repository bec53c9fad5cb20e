"""Fold away differences of form (width, case, accents, traditional characters), keeping a map back.

`fold_character` holds the rules. `fold` applies them to a whole text, by a table filled as characters come.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from wenmai.core.arrays import Flags, Ints, bounds_of, changes, distinct, spread
from wenmai.text.lazy import Memo, packaged_file
from wenmai.text.markup import find_entities, unescape
from wenmai.text.scripts import is_han

# A folded character's kind.
OTHER, LETTER, HAN_CHARACTER = 0, 1, 2

_RADICALS = "⺎⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻬⻮⻰⻳"
_THEIR_CHARACTERS = "兀母民虎西见角贝车长长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾齐齿龙龟"
# NFKC leaves these alone, or folds them into something that would join words.
_SPECIAL = {
    **dict(zip(_RADICALS, _THEIR_CHARACTERS, strict=True)),
    **dict.fromkeys("’ʼ", "'"),
    **dict.fromkeys("‐‑", "-"),
    "，": "，",
    "妳": "你",
    "牠": "它",
}
# But for these, the characters of this range fold to themselves.
_FIRST_COMMON_HAN, _LAST_COMMON_HAN = "\u4e00", "\u9fff"
# Unicode takes these for letters of their own, but people type them as plain ones.
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"} | dict(zip("øłđðħŧ\u0131", "olddhti", strict=True))
)
# Taiwan writes 著 for 着 too. OpenCC's table for that would spoil simplified text (显著, 著称).
_PARTICLE_ZHE = re.compile("著(?<![显名编土原巨专论卓昭译合拙遗新所]著)(?![名作称述者录书])")
# These change inside certain words that have no traditional character, but not alone.
_SIMPLIFIED_IN_WORDS = "著坏藉甦瞭覆哩衹沈"
# These describe a character by its parts, which OpenCC then leaves alone, whatever they are.
_DESCRIBING = "".join(map(chr, [*range(0x2FF0, 0x3000), 0x31EF]))
# With more than this share of characters to simplify, picking out their clauses saves nothing.
_MOSTLY_TRADITIONAL = 0.05
_ACCENT = re.compile("[\u0300-\u036f\ufe00-\ufe0f\U000e0100-\U000e01ef]")  # and variation selectors
_NOT_PART_OF_A_WORD = ("<super>", "<circle>", "<fraction>")  # ², ™, ①, ½


def kind_of(character: str) -> int:
    if is_han(character):
        return HAN_CHARACTER
    return LETTER if character.isalnum() or unicodedata.category(character)[0] == "M" else OTHER


def fold_character(character: str) -> str:
    """What one character becomes, before traditional forms are simplified: nothing, or one or more."""
    if character in _SPECIAL:
        return _SPECIAL[character]
    category = unicodedata.category(character)
    if category == "Cf" or _ACCENT.match(character):
        return ""
    if category in ("Cc", "Cs") or character.isspace():
        return " "  # OpenCC and rjieba stop at NUL and raise on lone surrogates
    if unicodedata.decomposition(character).startswith(_NOT_PART_OF_A_WORD):
        return "*"
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", character))
    folded = unicodedata.normalize("NFC", bare.casefold()).translate(_PLAIN_LETTERS)
    # One character never yields two words, so no two words share a span.
    return folded if len(folded) == 1 or {*map(kind_of, folded)} == {LETTER} else "*"


_FOLDED = Memo[int, str](lambda code: fold_character(chr(code)))
# Stands in for all but the first character of an HTML entity. It is a variation selector, so it folds to
# nothing and joins the span of the character before it.
_REST_OF_ENTITY = 0xFE00
# For each character that has been met: the first code of what it folds to, the kind of that, and these flags.
_TABLE = np.zeros(0x110000, np.uint32)
_KIND_SHIFT = 24
_CODE_MASK, _KIND_MASK = (1 << _KIND_SHIFT) - 1, 3
_MAY_SIMPLIFY, _SEEN, _EXPANDS, _VANISHES, _IS_ACCENT = (1 << bit for bit in range(27, 32))


def to_codes(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def from_codes(codes: Ints) -> str:
    return str(np.ascontiguousarray(codes, "<u4").data, "utf-32-le", "surrogatepass")


@dataclass(frozen=True, slots=True)
class Folded:
    text: str
    codes: Ints  # of `text`
    kinds: Ints
    # Where each character starts and ends in the original; None when nothing moved.
    sources: tuple[Ints, Ints] | None

    def original_spans(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        if self.sources is None:
            return starts, ends
        return self.sources[0][starts], self.sources[1][ends - 1]

    def places_of(self, offsets: Ints) -> Ints:
        """Where offsets of the original fall in the folded text."""
        if self.sources is None:
            return offsets
        if 8 * len(offsets) < len(self.codes):
            return self.sources[0].searchsorted(offsets)
        # For so many, counting the characters before every offset is quicker than searching.
        return bounds_of(np.bincount(self.sources[0])).take(offsets, mode="clip")


def fold(
    text: str, dropped: Sequence[tuple[int, int]] = (), blanked: Sequence[tuple[int, int]] = ()
) -> Folded:
    """Fold a text. `dropped` spans vanish, joining what they part; `blanked` spans turn into spaces."""
    codes = to_codes(text).copy()
    for start, end, character in find_entities(text):
        codes[start], codes[start + 1 : end] = ord(character), _REST_OF_ENTITY
    for start, end in blanked:
        codes[start:end] = ord(" ")
    entries = _entries(codes)
    for start, end in dropped:
        entries[start:end] |= _VANISHES
    sources = None
    if entries.max(initial=0) >= _EXPANDS:
        entries, sources = _resized(codes, entries)
    folded: Ints = entries & _CODE_MASK
    kinds = (entries >> _KIND_SHIFT).astype(np.uint8) & _KIND_MASK
    if kinds.max(initial=OTHER) == HAN_CHARACTER:
        _simplify_around(folded, np.flatnonzero(entries & _MAY_SIMPLIFY != 0))
    return Folded(from_codes(folded), folded, kinds, sources)


def _simplify_around(codes: Ints, places: Ints) -> None:
    """`simplify` in place, given all the characters that it could change. Only their clauses go to OpenCC."""
    if not len(places):
        return
    chosen: Ints | slice = slice(None)
    if len(places) < _MOSTLY_TRADITIONAL * len(codes) and codes.take(places).min() > ord(_DESCRIBING[-1]):
        breaks = np.flatnonzero((codes == ord("，")) | (codes == ord("。")) | (codes == ord(" ")))
        bounds = np.concatenate(([0], breaks + 1, [len(codes)]))
        clauses = distinct(breaks.searchsorted(places))
        chosen = spread(bounds[clauses], bounds[clauses + 1] - bounds[clauses])
    codes[chosen] = to_codes(simplify(from_codes(codes[chosen])))


def _resized(codes: Ints, entries: Ints) -> tuple[Ints, tuple[Ints, Ints]]:
    """An entry for each folded character, where some vanish or expand, and the span that each came from."""
    odd = np.flatnonzero(entries >= _EXPANDS)
    vanishes, is_accent = entries.take(odd) >= _VANISHES, entries.take(odd) >= _IS_ACCENT
    rests = [_FOLDED[code][1:] for code in codes[odd[~vanishes]].tolist()]
    counts = np.ones(len(odd), np.intp)
    counts[~vanishes] = list(map(len, rests))
    # Characters follow on in runs. The next run skips one that vanishes, or repeats one that expands.
    cuts, repeats = odd.repeat(counts), ~vanishes.repeat(counts)
    run_starts = np.append(0, cuts + ~repeats)
    lengths = np.append(cuts + repeats, len(entries)) - run_starts
    starts = spread(run_starts, lengths)
    resized = entries.take(starts)
    places = lengths[:-1].cumsum()[repeats]
    resized[places] = resized[places] >> _KIND_SHIFT << _KIND_SHIFT | to_codes("".join(rests))
    ends = starts + 1
    # A character's span takes in the accents written after it.
    if len(accents := odd[is_accent]):
        opens = changes(accents - np.arange(len(accents)))
        firsts, lasts = accents[opens], accents[np.roll(opens, -1)]
        bounds = ends.searchsorted(firsts), ends.searchsorted(firsts, "right")
        sizes = bounds[1] - bounds[0]
        ends[spread(bounds[0], sizes)] = np.repeat(lasts + 1, sizes)
    return resized, (starts, ends)


def simplify(text: str) -> str:
    """Traditional characters as simplified ones. Keeps length."""
    return _PARTICLE_ZHE.sub("着", _simplifier().convert(text))


def fold_text(text: str) -> str:
    """A word or phrase in folded form, with single spaces."""
    folded = unescape(text).translate(_FOLDED)  # quicker than arrays, when no offsets are needed
    return " ".join((folded if folded.isascii() else simplify(folded)).split())


def _entries(codes: Ints) -> Ints:
    entries = _TABLE.take(codes)
    if entries.all():
        return entries
    missing = np.flatnonzero(entries == 0)
    new = distinct(codes.take(missing))
    found = new | HAN_CHARACTER << _KIND_SHIFT
    is_common = (new >= ord(_FIRST_COMMON_HAN)) & (new <= ord(_LAST_COMMON_HAN))
    others = np.flatnonzero(~is_common | _among(new, "".join(_SPECIAL)))
    found[others] = list(map(_entry, from_codes(new[others])))
    found[_may_simplify(found)] |= _MAY_SIMPLIFY
    _TABLE[new] = found | _SEEN
    entries[missing] = _TABLE.take(codes.take(missing))
    return entries


def _entry(character: str) -> int:
    if folded := fold_character(character):
        return ord(folded[0]) | kind_of(folded[0]) << _KIND_SHIFT | _EXPANDS * (len(folded) > 1)
    return _VANISHES | _IS_ACCENT * bool(_ACCENT.match(character))


def _may_simplify(entries: Ints) -> Flags:
    codes = entries & _CODE_MASK
    flags = _among(codes, _SIMPLIFIED_IN_WORDS + _DESCRIBING)
    if len(han := np.flatnonzero(entries >> _KIND_SHIFT & _KIND_MASK == HAN_CHARACTER)):
        flags[han] |= to_codes(_simplifier().convert(" ".join(from_codes(codes[han]))))[::2] != codes[han]
    return flags


def _among(codes: Ints, characters: str) -> Flags:
    flags: Flags = (codes[:, None] == to_codes(characters)).any(axis=1)
    return flags


@cache
def _simplifier() -> Any:
    import opencc

    # Unlike the regional conversions, t2s keeps length. A bare name is sought in the current folder first.
    return opencc.OpenCC(str(packaged_file("opencc", "clib", "share", "opencc", "t2s.json")))
