"""Glyphs to fragments: words, spaces and superscripts."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from operator import attrgetter

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, owners_of
from wenmai.core.document import Span
from wenmai.reading.pdf.characters import ACCENTS, UNKNOWN, accented, from_surrogates, half_width
from wenmai.reading.pdf.drop_caps import attach_drop_cap, lift_drop_caps
from wenmai.reading.pdf.glyphs import Glyphs, Trait, has, interleaved
from wenmai.reading.pdf.letter_spacing import close_up_letters
from wenmai.reading.pdf.lines import LEADING_LABEL, share_a_line
from wenmai.reading.pdf.model import Fragment, Glyph, Space
from wenmai.text.scripts import is_han

_NARROWEST_GUTTER = 0.8
_WORD_SPACE = 0.16
_TIGHT_SPACE = 0.115
_LONGEST_LABEL = 40  # glyphs
_YEAR = re.compile(r"\b(?:19|20)\d\d\.$")
# It has no text, shares no line with any glyph, and stands apart from another like it.
_PAGE_END = Glyphs.of([Glyph("", 0, -10, 1e100, 1, False, Space.NONE)])


def find_fragments(pages: Sequence[Glyphs]) -> list[list[Fragment]]:
    """Those of each page. They are found together, as one page is too small to repay so many array calls."""
    lifted = [lift_drop_caps(glyphs) for glyphs in pages]
    glyphs = Glyphs.joined([part for glyphs, _ in lifted for part in (glyphs, _PAGE_END)] or [_PAGE_END])
    glyphs = _whole_characters(_left_to_right(glyphs))
    close_up_letters(glyphs)
    written = iter(_write(glyphs, run_bounds(glyphs)))
    found = [list(takewhile(attrgetter("text"), written)) for _ in pages]
    for fragments, (_, drop_caps) in zip(found, lifted, strict=True):
        for cap in drop_caps:
            attach_drop_cap(cap, fragments)
    return found


def _left_to_right(glyphs: Glyphs) -> Glyphs:
    """Order each line by position where it was drawn out of order, as formulas and accents often are."""
    # OCR lets words overlap a little, and their letters must not be shuffled together.
    leeway = np.where(glyphs.narrowed[:-1] & glyphs.narrowed[1:], 0.3, 1.0)
    goes_back = glyphs.left[:-1] - glyphs.left[1:] > leeway * glyphs.size[1:]
    if not goes_back.any():
        return glyphs
    bounds = line_bounds(glyphs)
    goes_back[bounds[1:-1] - 1] = False
    if not goes_back.any():
        return glyphs
    order = np.arange(len(glyphs))
    for number in set(bounds.searchsorted(np.flatnonzero(goes_back) + 1, "right").tolist()):
        start, end = bounds[number - 1 : number + 1].tolist()
        line = glyphs[start:end]
        if not line.are(Trait.RIGHT_TO_LEFT).any() and not _has_overlapping_words(line):
            order[start:end] = -1
            kept = _sorted_line(line)
            order[start : start + len(kept)] = start + kept
    moved = np.flatnonzero((order != np.arange(len(order))) & (order >= 0))
    glyphs[moved] = glyphs[order[moved]]
    return glyphs if order.min() >= 0 else glyphs[order >= 0]


def line_bounds(glyphs: Glyphs) -> Ints:
    """A line ends where the baseline changes to one that is far from that of the line's first glyph."""
    moves = np.append(0, np.flatnonzero(glyphs.baseline[1:] != glyphs.baseline[:-1]) + 1)
    starts, first_baseline, first_size = [], 0.0, 0.0
    for index, baseline, size in zip(
        moves.tolist(), glyphs.baseline[moves].tolist(), glyphs.size[moves].tolist(), strict=True
    ):
        if not share_a_line(first_baseline, first_size, baseline, size):
            starts.append(index)
            first_baseline, first_size = baseline, size
    return np.array([*starts, len(glyphs)])


def _sorted_line(line: Glyphs) -> Ints:
    order = line.left.argsort(kind="stable")
    kept, previous, kept_text, kept_left = [], 0, "", 0.0
    for index, text, left, size in zip(
        order.tolist(),
        line.text[order].tolist(),
        line.left[order].tolist(),
        line.size[order].tolist(),
        strict=True,
    ):
        # Bold is sometimes faked by printing twice. The two letters of a ligature also share a place.
        if not (text == kept_text and left - kept_left < 0.1 * size) or index == previous + 1:
            kept.append(index)
            kept_text, kept_left = text, left
        previous = index
    return np.array(kept)


def _has_overlapping_words(line: Glyphs) -> bool:
    """As two lines of a cell do, or an answer on underscores. Sorting would shuffle their letters."""
    left, right, size = line.left, line.right, line.size
    follows = (left[:-1] <= left[1:]) & (left[1:] < right[:-1] + _WORD_SPACE * size[:-1])
    breaks = np.flatnonzero(~follows | (line.baseline[1:] != line.baseline[:-1])) + 1
    words = [(start, end) for start, end in pairwise([0, *breaks.tolist(), len(line)]) if end - start >= 3]
    for first, second in pairwise(sorted(words, key=lambda word: left[word[0]])):
        if min(right[first[1] - 1], right[second[1] - 1]) - left[second[0]] > size[second[0]]:
            shorter, longer = sorted(("".join(line.text[slice(*word)]) for word in (first, second)), key=len)
            if shorter not in longer:  # else it is printed twice, for bold or a shadow
                return True
    return False


def _whole_characters(glyphs: Glyphs) -> Glyphs:
    """Put accents on their letters and surrogates in pairs, and drop what has no meaning."""
    is_part = glyphs.are(Trait.ACCENT | Trait.SURROGATE | Trait.UNKNOWN)
    if not is_part.any():
        return glyphs
    is_near = is_part.copy()
    is_near[1:] |= is_part[:-1]
    is_near[:-1] |= is_part[1:]
    near = np.flatnonzero(is_near)
    whole: list[tuple[int, Glyph]] = []
    for index, glyph in zip(near.tolist(), glyphs.listed(near), strict=True):
        if whole:
            _, last = whole[-1]
            if "\ud800" <= last.text < "\udc00" <= glyph.text < "\ue000":
                last.text = from_surrogates(last.text, glyph.text)
                continue
            if glyph.text in ACCENTS and _sits_on(glyph, last):
                last.text = accented(last.text, glyph.text)
                continue
            if last.text in ACCENTS and _sits_on(last, glyph):
                glyph.text, glyph.space_before = accented(glyph.text, last.text), last.space_before
                whole.pop()
            elif last.text == UNKNOWN:
                glyph.space_before = max(glyph.space_before, last.space_before)
        whole.append((index, glyph))
    kept = np.array([index for index, _ in whole])
    glyphs.respell(kept, [glyph.text for _, glyph in whole])
    glyphs.space_before[kept] = [glyph.space_before for _, glyph in whole]
    is_near[kept] = has(glyphs.traits[kept], Trait.SURROGATE | Trait.UNKNOWN)
    return glyphs[~is_near]


def _sits_on(accent: Glyph, letter: Glyph) -> bool:
    return (
        letter.text.isalpha()
        and letter.left < (accent.left + accent.right) / 2 < letter.right
        and share_a_line(accent.baseline, accent.size, letter.baseline, letter.size)
    )


def run_bounds(glyphs: Glyphs) -> Ints:
    """A run goes on while each glyph is near the last, and on the line of its anchor: its last large glyph.

    A glyph that closely follows one of its own size and baseline changes neither, and so is passed over.
    """
    left, right, baseline, size = glyphs.left, glyphs.right, glyphs.baseline, glyphs.size
    is_plain = (size[1:] == size[:-1]) & (baseline[1:] == baseline[:-1])
    is_plain &= (left[:-1] - size[1:] < left[1:]) & (left[1:] < right[:-1] + _NARROWEST_GUTTER * size[1:])
    last = np.flatnonzero(~is_plain)
    columns = (last + 1, left[last], right[last], left[last + 1], baseline[last + 1], size[last + 1])
    starts, level, em = [0], float(baseline[0]), float(size[0])
    for index, last_left, last_right, x, y, own in zip(*(column.tolist() for column in columns), strict=True):
        if not (
            last_left - em < x < last_right + _NARROWEST_GUTTER * em
            and (y == level or share_a_line(level, em, y, own))
        ):
            starts.append(index)
            level, em = y, own
        elif own > 0.9 * em:
            level, em = y, own
    return np.array([*starts, len(glyphs)])


def _write(glyphs: Glyphs, bounds: Ints) -> list[Fragment]:
    starts, lengths, runs = bounds[:-1], np.diff(bounds), owners_of(bounds)
    sizes, baselines = _measure(glyphs, bounds, runs)
    if glyphs.narrowed.any():
        for run in np.flatnonzero(np.logical_or.reduceat(glyphs.narrowed, starts)).tolist():
            span = slice(bounds[run], bounds[run + 1])
            glyphs.respell(span, _with_latin(glyphs.text[span].tolist(), glyphs.narrowed[span].tolist()))
    ems = sizes.repeat(lengths)
    pieces = _spaced(glyphs, ems, starts.repeat(lengths))
    texts = _cut(pieces, (2 * starts).tolist())
    superscripts: list[list[Span]] = [[] for _ in texts]
    raised = np.flatnonzero(glyphs.size < 0.87 * ems)
    raised = raised[glyphs.baseline[raised] < baselines[runs[raised]] - 0.2 * ems[raised]]
    previous, last_run, reached, offset = -1, -1, 0, 0
    for index, run in zip(raised.tolist(), runs[raised].tolist(), strict=True):
        if run != last_run:
            previous, last_run, reached, offset = -2, run, 2 * int(starts[run]), 0
        start = offset + len("".join(pieces[reached : 2 * index + 1]))
        reached, offset = 2 * index + 2, start + len(pieces[2 * index + 1])
        spans = superscripts[run]
        spans.append(Span(spans.pop().start if index == previous + 1 else start, offset))
        previous = index
    is_bold = np.add.reduceat(glyphs.bold, starts, dtype=np.intp) > 0.8 * lengths
    columns = (glyphs.left[starts], np.maximum.reduceat(glyphs.right, starts), baselines, sizes, is_bold)
    return list(map(Fragment, texts, *(column.tolist() for column in columns), superscripts))


def _cut(pieces: list[str], starts: list[int]) -> list[str]:
    """The text from each start, whose own piece is empty. `spell` gives no null, so one marks each cut."""
    for start in starts:
        pieces[start] = "\0"
    texts = "".join(pieces).split("\0")[1:]
    for start in starts:
        pieces[start] = ""
    return texts


def _measure(glyphs: Glyphs, bounds: Ints, runs: Ints) -> tuple[Floats, Floats]:
    """The size and the baseline of each run."""
    starts, lengths = bounds[:-1], np.diff(bounds)
    # The upper quartile, because marks and indices may outnumber the letters that they follow.
    ordered = _sorted_within(glyphs.size, runs)
    sizes, most = ordered[starts + lengths * 3 // 4], ordered[bounds[1:] - 1]
    for run in np.flatnonzero(sizes < 0.8 * most).tolist():
        start, end = bounds[run : run + 2].tolist()
        largest = start + glyphs.size[start:end].argmax()
        if glyphs.baseline[(start + end) // 2] < glyphs.baseline[largest] - 0.2 * most[run]:
            sizes[run] = most[run]  # little but a citation mark
    is_large = glyphs.size >= (0.9 * sizes).repeat(lengths)
    ordered = _sorted_within(np.where(is_large, glyphs.baseline, np.inf), runs)
    return sizes, ordered[starts + np.add.reduceat(is_large, starts, dtype=np.intp) // 2]


def _sorted_within(values: Floats, runs: Ints) -> Floats:
    """Complex numbers sort by one part and then the other, and quickly if most are in order already."""
    keys = np.empty(len(values), complex)
    keys.real, keys.imag = runs, values
    keys.sort(kind="stable")
    return keys.imag


def _with_latin(texts: list[str], narrowed: list[bool]) -> list[str]:
    """Give false full-width forms their ASCII codes, but leave Chinese text its own punctuation."""
    original = "".join(text[0] for text in texts)
    is_latin = not any(map(is_han, original))

    def is_ascii(index: int, text: str) -> bool:
        if is_latin or text.isalnum() or text in "［］％－／＋＠＿":
            return True
        around = original[index - 1 : index + 2 : 2] if index and text == "．" else ""
        inside_word = len(around) == 2 and around.isalnum() and not any(map(is_han, around))
        return inside_word and not (around[0].isalpha() and around[1].isdigit())

    return [
        half_width(text) if narrowed[at] and is_ascii(at, text) else text for at, text in enumerate(texts)
    ]


def _spaced(glyphs: Glyphs, ems: Floats, starts: Ints) -> list[str]:
    """As `interleaved` gives them. `ems` and `starts` are those of each glyph's run."""
    gaps = glyphs.left[1:] - glyphs.right[:-1]
    is_apart = (glyphs.space_before[1:] != 0) | (gaps > _TIGHT_SPACE * ems[1:])
    before = np.flatnonzero(is_apart & (starts[1:] == starts[:-1]))
    at = before + 1
    gap, space = gaps[before] / ems[at], glyphs.space_before[at]
    last, own = glyphs.traits[before], glyphs.traits[at]
    is_written, is_unspaced = space == Space.WRITTEN.value, has(last | own, Trait.UNSPACED)
    is_narrowed, was_narrowed = glyphs.narrowed[at], glyphs.narrowed[before]
    # The narrowest gap that is a space. Each rule overrides those before it.
    least = np.where(has(last, Trait.HOOKED), -np.inf, 0.1)  # the hook of an f reaches over the space
    if glyphs.narrowed.any():
        is_either = is_narrowed | was_narrowed
        least[is_either] = np.where(has(last | own, Trait.JOINER), 0.3, _WORD_SPACE)[is_either]
    least[has(own, Trait.CLOSER) | has(last, Trait.OPENER)] = 0.45
    # Chinese typesetters leave room after every stop, even in 2.1 and in web addresses.
    after_stop = has(last, Trait.STOP)
    least[after_stop & was_narrowed & has(own, Trait.LOWER)] = 0.55
    least[is_written] = -np.inf
    # Chinese is spread out to fill its lines, and padded around Latin words. Neither is a space.
    least[is_unspaced] = np.where(is_written & has(last & own, Trait.ALNUM), 0.45, np.inf)[is_unspaced]
    is_open = (space != 0) | (gap > _WORD_SPACE)
    is_spaced = np.zeros(len(glyphs), bool)
    is_spaced[at] = is_open & (gap > least)
    is_spaced[_tight_spaces(glyphs, at[~is_spaced[at] & ~is_unspaced], starts)] = True
    pieces = interleaved(is_spaced, glyphs.text)
    # Two rules need the text so far.
    may_end_label = (
        is_unspaced & is_written & has(last, Trait.ENDS_LABEL) & (at - starts[at] < _LONGEST_LABEL)
    )
    may_be_decimal = after_stop & has(own, Trait.DIGIT) & is_open & ~is_written & ~is_unspaced
    for pair in np.flatnonzero(may_end_label | may_be_decimal).tolist():
        index = int(at[pair])
        text = "".join(pieces[2 * max(starts[index], index - _LONGEST_LABEL) : 2 * index])
        if may_end_label[pair] and LEADING_LABEL.fullmatch(text):
            pieces[2 * index] = " " * pieces[2 * index + 1].isalpha()
        elif may_be_decimal[pair] and text[-2:-1].isdigit():
            ends_year = _YEAR.search(text[-6:]) and not was_narrowed[pair]
            pieces[2 * index] = " " * bool(gap[pair] > (_WORD_SPACE if ends_year else 0.55))
    return pieces


def _tight_spaces(glyphs: Glyphs, at: Ints, starts: Ints) -> Ints:
    """Narrow gaps after three letters that touch, which those of a formula or an OCR layer do not."""
    at = at[(at - starts[at] >= 3) & has(glyphs.traits[at], Trait.ALPHA)]
    if not len(at):
        return at
    left, right, size = glyphs.left, glyphs.right, glyphs.size
    word = at + np.arange(-3, 0)[:, None]
    is_word: Flags = (has(glyphs.traits[word], Trait.A_TO_Z) & (size[word] < 1.05 * size[at])).all(axis=0)
    is_word &= (np.abs(left[word[1:]] - right[word[:-1]]) < 0.02 * size[word[:-1]]).all(axis=0)
    found: Ints = at[is_word & (left[at] - right[at - 1] > _TIGHT_SPACE * size[at])]
    return found
