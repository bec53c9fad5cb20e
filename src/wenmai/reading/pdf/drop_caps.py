"""Drop caps: a paragraph's first character, set as tall as several of its lines."""

import re
from statistics import median
from typing import Any

import numpy as np

from wenmai.core.arrays import Flags, Ints
from wenmai.core.document import Span
from wenmai.reading.pdf.glyphs import Glyphs, Trait, has
from wenmai.reading.pdf.model import Fragment, Glyph, Space
from wenmai.text.lexicon import UNLISTED, rarity

_MOST_ON_A_PAGE = 30
_FIRST_WORD = re.compile(r"[A-Za-z]+")


def lift_drop_caps(glyphs: Glyphs) -> tuple[Glyphs, list[Glyph]]:
    """The glyphs without the drop caps, and the drop caps, which may have been drawn at any time."""
    if len(glyphs) < 10:
        return glyphs, []
    least = 1.7 * median(glyphs.size[:: 1 + len(glyphs) // 100].tolist())
    if not len(large := np.flatnonzero(glyphs.size > least)):
        return glyphs, []
    caps, is_kept = [], np.ones(len(glyphs), bool)
    lone = large[_stand_alone(glyphs, large)][:_MOST_ON_A_PAGE]
    for index, cap in zip(lone.tolist(), glyphs.listed(lone), strict=True):
        if not _is_drop_cap(cap, glyphs):
            continue
        is_kept[index] = False
        if (
            index
            and glyphs.traits[index - 1] & Trait.QUOTE
            and abs(cap.left - glyphs.right[index - 1]) < cap.size / 4
        ):
            cap.text, cap.left = glyphs.text[index - 1] + cap.text, float(glyphs.left[index - 1])
            is_kept[index - 1] = False
        # From here on this tells whether the cap is a word of its own.
        is_spaced = Space.WRITTEN in glyphs.space_before[index + 1 : index + 2].tolist()
        cap.space_before = Space.WRITTEN if is_spaced else Space.NONE
        caps.append(cap)
    return glyphs[is_kept] if caps else glyphs, caps


def _stand_alone(glyphs: Glyphs, at: Ints) -> Flags:
    size, others = glyphs.size[at], (at + np.array([[-1], [1]])).clip(0, len(glyphs) - 1)
    is_neighbour = (
        (others != at)
        & ~has(glyphs.traits[others], Trait.QUOTE)
        & (glyphs.size[others] > 0.7 * size)
        & (np.abs(glyphs.baseline[others] - glyphs.baseline[at]) < 0.3 * size)
        & (np.abs(glyphs.left[others] - glyphs.left[at]) < 3 * size)
    )
    is_capital = glyphs.traits[at] & (Trait.ALPHA | Trait.LOWER) == Trait.ALPHA
    found: Flags = is_capital & ~is_neighbour.any(axis=0)
    return found


def _is_level(cap: Glyph, other: Glyphs | Fragment) -> Any:
    drop = other.baseline - cap.baseline
    return (cap.size > 1.6 * other.size) & (-0.9 * cap.size < drop) & (drop < 0.6 * other.size)


def _is_beside(cap: Glyph, other: Glyphs | Fragment) -> Any:
    gap = other.left - cap.right
    return _is_level(cap, other) & (-0.25 * cap.size < gap) & (gap < 1.6 * other.size)


def _is_drop_cap(cap: Glyph, glyphs: Glyphs) -> bool:
    """Whether a line of words begins beside its top. A large sign in a formula has text before it."""
    level = glyphs[np.flatnonzero(_is_level(cap, glyphs))]
    if not len(beside := np.flatnonzero(_is_beside(cap, level))):
        return False
    top = beside[level.baseline[beside].argmin()]
    baseline, size, offsets = level.baseline[top], level.size[top], level.left - cap.left
    in_line = (
        (np.abs(level.baseline - baseline) < 0.2 * size) & (offsets > 0) & (offsets < cap.size + 12 * size)
    )
    letters = np.count_nonzero(in_line & level.are(Trait.ALPHA))
    has_text_before = (level.are(Trait.ALNUM) & (-size < offsets) & (offsets < 0)).any()
    return bool(cap.baseline - baseline > 0.7 * size and letters >= 5 and not has_text_before)


def attach_drop_cap(cap: Glyph, fragments: list[Fragment]) -> None:
    """Start the first line with it, and give the lines that made room for it their margin back."""
    beside = [fragment for fragment in fragments if _is_beside(cap, fragment)]
    if not beside:
        fragments.append(Fragment(cap.text, cap.left, cap.right, cap.baseline, cap.size, cap.bold, []))
        return
    first = min(beside, key=lambda fragment: fragment.baseline)
    if any(first.left - fragment.left > 0.15 * first.size for fragment in beside):
        cap.space_before = Space.WRITTEN
    # Often one more line makes room than the cap is tall.
    beside += [
        fragment
        for fragment in fragments
        if 0 < fragment.baseline - cap.baseline < 1.6 * first.size
        and abs(fragment.left - beside[-1].left) < 1
    ]
    for fragment in beside:
        fragment.left, fragment.width = cap.left, fragment.right - cap.left
    start = cap.text + " " * _is_a_word(cap, first.text)
    first.text = start + first.text
    first.superscripts = [Span(left + len(start), right + len(start)) for left, right in first.superscripts]


def _is_a_word(cap: Glyph, line: str) -> bool:
    """As in "A house" and "I was", but not "After" and "It"."""
    if cap.text[-1] not in "AIO" or not (word := _FIRST_WORD.match(line)):
        return False
    joined, rest = rarity((cap.text[-1] + word[0]).lower()), rarity(word[0].lower())
    if joined < UNLISTED and rest < UNLISTED and abs(joined - rest) < 2 and len(word[0]) > 2:
        return cap.space_before == Space.WRITTEN or rest < joined - 1  # "A long" or "Along"
    return rest < joined and (joined == UNLISTED or rest < joined - 1)
