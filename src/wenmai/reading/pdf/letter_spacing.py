"""Letter-spaced words, whose letters stand as far apart as other words do."""

from itertools import pairwise
from statistics import median

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.reading.pdf.glyphs import Glyphs, Trait, has
from wenmai.reading.pdf.model import Glyph, Space
from wenmai.text.lexicon import rarity

# Gaps, in ems.
_TIGHT = 0.08
_WIDEST = 3.5
_WORD_SPACE = 0.14  # beyond the letters' own spacing
_FEWEST_LETTERS = 4
_COMMON = 5.5  # rarer words are as likely to be a row of symbols or initials


def close_up_letters(glyphs: Glyphs) -> None:
    """Widen letter-spaced glyphs until those of each word touch."""
    starts, ends = loose_runs(glyphs)
    letters = np.flatnonzero(glyphs.are(Trait.ALPHA))
    has_letters = letters.searchsorted(ends) - letters.searchsorted(starts) >= _FEWEST_LETTERS
    if not has_letters.any():
        return
    starts, ends = starts[has_letters], ends[has_letters]
    gaps = (glyphs.left[1:] - glyphs.right[:-1]) / np.maximum(glyphs.size[:-1], glyphs.size[1:])

    def are_attached(pairs: Ints) -> Ints:
        at = pairs.clip(0, len(gaps) - 1)
        is_word = has(glyphs.traits[at] & glyphs.traits[at + 1], Trait.ALNUM) & (at == pairs)
        is_level = glyphs.baseline[at] == glyphs.baseline[at + 1]
        found: Ints = is_word & is_level & (gaps[at] > -0.5) & (gaps[at] <= _TIGHT)
        return found

    # Leave out the ends of the ordinary words on either side.
    starts, ends = starts + are_attached(starts - 1), ends - are_attached(ends - 1)
    least = np.maximum(_FEWEST_LETTERS, (ends - starts) / 2)
    is_spread = letters.searchsorted(ends) - letters.searchsorted(starts) >= least
    apart = np.flatnonzero(gaps > _TIGHT)
    pairs = ends - 1 - starts
    is_spread &= pairs - (apart.searchsorted(ends - 1) - apart.searchsorted(starts)) <= pairs / 5
    for start, end in zip(starts[is_spread].tolist(), ends[is_spread].tolist(), strict=True):
        if _close_up(run := glyphs.listed(slice(start, end)), gaps[start : end - 1].tolist()):
            glyphs[start:end] = Glyphs.of(run)


def loose_runs(glyphs: Glyphs) -> tuple[Ints, Ints]:
    """The starts and ends of the runs of glyphs that stand apart on one baseline."""
    gaps, size, is_wide = glyphs.left[1:] - glyphs.right[:-1], glyphs.size[1:], glyphs.are(Trait.WIDE)
    is_next = (glyphs.baseline[1:] == glyphs.baseline[:-1]) & (gaps < _WIDEST * size) & ~is_wide[1:]
    loose = np.flatnonzero(is_next & (gaps > _TIGHT * size) & ~is_wide[:-1])
    steps = loose[1:] - loose[:-1]
    # One tight pair is a kern or a ligature.
    breaks = np.flatnonzero((steps > 2) | ~is_next[loose[:-1] + 1]) + 1
    firsts, stops = np.append(0, breaks), np.append(breaks, len(loose))
    is_long = stops - firsts >= _FEWEST_LETTERS - 1
    return loose[firsts[is_long]], loose[stops[is_long] - 1] + 2


def _close_up(run: list[Glyph], gaps: list[float]) -> bool:
    """Whether they turned out to be words."""
    spacing = median(gaps)
    # Some people type a space after every letter.
    is_typed = sum(glyph.space_before == Space.WRITTEN for glyph in run[1:]) > 0.6 * len(gaps)
    breaks = [
        gap > spacing + _WORD_SPACE or (glyph.space_before == Space.WRITTEN and not is_typed)
        for gap, glyph in zip(gaps, run[1:], strict=True)
    ]
    text = run[0].text + "".join(
        " " * apart + glyph.text for apart, glyph in zip(breaks, run[1:], strict=True)
    )
    if not _are_words(text, surely_spaced=not is_typed and spacing < 0.5):
        return False
    for (last, glyph), apart, gap in zip(pairwise(run), breaks, gaps, strict=True):
        glyph.space_before = Space.WRITTEN if apart else Space.NONE
        if gap < 3 * spacing + 0.8:  # else the next cell or column
            last.right = max(last.right, glyph.left - 0.3 * glyph.size * apart)
    return True


def _are_words(text: str, surely_spaced: bool) -> bool:
    """Rather than a formula, a row of a table, or the choices A B C D."""
    words = [word for word in (part.strip(".,:;!?()'’\"“”") for part in text.split()) if word.isalpha()]
    words = [word for word in words if len(word) > 2 and (word.isupper() or word[1:].islower())]
    if any(len(word) > 5 for word in words) and surely_spaced and set("aeiou") & set(text.lower()):
        return True
    letters = sum(map(str.isalpha, text))
    return sum(len(word) for word in words if rarity(word.lower()) < _COMMON) >= max(
        _FEWEST_LETTERS, letters / 2
    )
