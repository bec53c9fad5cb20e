"""Fragments to the lines of one column."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from wenmai.core.document import Span
from wenmai.reading.pdf.characters import is_unspaced
from wenmai.reading.pdf.model import Column, Fragment, PdfPage, TextLine
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN

LEADING_LABEL = re.compile(r"(?:[图圖表] ?)?\d{1,2}(?:[.-]\d{1,2})*\.?|第.{1,3}[章节節]|\[\d+\]")
_baseline, _left, _right, _size, _width = map(attrgetter, ("baseline", "left", "right", "size", "width"))
_CELL_GAP = 1.5
# 摘 要 and 关 键 词: single characters, spread out for the look of it.
_SPREAD_WORD = LazyPattern(rf"(?<![{HAN}])[{HAN}](?:\ [{HAN}](?![{HAN}]))+")
_SPACED_HAN = LazyPattern(rf"\ [{HAN}]")
_LABEL = re.compile(
    r"\W{1,2}|\W?\w{1,3}(?:[.．]\d+)*\W?|第.{1,3}[章节]|(?:[图表]|Fig\w*\.?|Table) ?[\d.-]+:?"
)


def share_a_line(baseline: float, size: float, other_baseline: float, other_size: float) -> bool:
    """Whether two baselines are no further apart than a superscript's is from its line's."""
    distance = abs(baseline - other_baseline)
    if size < other_size:
        return distance < 0.65 * other_size and distance < 1.3 * size
    return distance < 0.65 * size and distance < 1.3 * other_size


def find_rows(fragments: Iterable[Fragment]) -> list[list[Fragment]]:
    """Fragments grouped by baseline, top to bottom and left to right."""
    rows: list[list[Fragment]] = []
    widest = None
    for fragment in sorted(fragments, key=_baseline):
        if widest is not None and share_a_line(
            widest.baseline, widest.size, fragment.baseline, fragment.size
        ):
            rows[-1].append(fragment)
            widest = fragment if fragment.width > widest.width else widest
        else:
            rows.append([fragment])
            widest = fragment
    for row in rows:
        if len(row) > 1:
            row.sort(key=_left)
    return rows


def usual_size(fragments: Iterable[Fragment]) -> float:
    """The type size that covers the most paper."""
    ordered = sorted(fragments, key=_size)
    remaining = sum([fragment.width * fragment.size for fragment in ordered]) / 2
    for fragment in ordered:
        remaining -= fragment.width * fragment.size
        if remaining <= 0:
            return fragment.size
    return 10.0


def find_lines(rows: Sequence[list[Fragment]], column: Column) -> list[TextLine]:
    lines = [_join(row, column) for row in rows]
    for above, below in pairwise(lines):
        if abs(above.right - below.right) < 0.4 * above.size and above.width > 12 * above.size:
            above.flush = True
            below.flush = below.width > 12 * below.size
    return lines


def measure_column(rows: Sequence[list[Fragment]], page: PdfPage) -> Column:
    """The margins of some rows, not counting the odd one that sticks out."""
    lefts = sorted([row[0].left for row in rows])
    rights = sorted([row[0].right if len(row) == 1 else max(map(_right, row)) for row in rows], reverse=True)
    outliers = len(rows) // 12
    return Column(page, lefts[outliers], rights[outliers])


def _join(row: list[Fragment], column: Column) -> TextLine:
    if len(row) == 1 and (only := row[0]).left < only.right and not _has_spaced_han(only.text):  # most rows
        return TextLine(
            only.text,
            only.left,
            only.right,
            only.baseline,
            only.size,
            only.bold,
            only.superscripts,
            column,
            False,
        )
    main = max(row, key=_width)
    size = usual_size(row)
    text = ""
    superscripts: list[Span] = []
    gaps: list[float] = []
    right = row[0].left
    for fragment in row:
        if text:
            gap = (fragment.left - right) / size
            gaps.append(gap)
            unspaced = is_unspaced(text[-1]) or is_unspaced(fragment.text)
            is_punctuated = unspaced and (text[-1] in "，。、；：（" or fragment.text[0] in "，。、；：）")
            overlaps = gap < -0.5 and not unspaced and min(len(text), len(fragment.text)) > 2
            text += " " * ((overlaps or gap > (0.7 if unspaced else 0.15)) and not is_punctuated)
        if fragment.size < 0.87 * size and fragment.baseline < main.baseline - 0.2 * size:
            superscripts.append(Span(len(text), len(text) + len(fragment.text)))
        elif fragment.superscripts:
            superscripts += [Span(len(text) + start, len(text) + end) for start, end in fragment.superscripts]
        text += fragment.text
        right = fragment.right if fragment.right > right else right
    text, superscripts = _close_up(text, superscripts)
    bold = all(fragment.bold for fragment in row if fragment.width > main.width / 2)
    tabular = _is_tabular(row, gaps)
    return TextLine(text, row[0].left, right, main.baseline, size, bold, superscripts, column, tabular)


def _has_spaced_han(text: str) -> bool:
    return not text.isascii() and bool(_SPACED_HAN.search(text))


def _close_up(text: str, spans: list[Span]) -> tuple[str, list[Span]]:
    for match in reversed(list(_SPREAD_WORD.compiled.finditer(text))) if _has_spaced_han(text) else ():
        for space in range(match.end() - 2, match.start(), -2):
            text = text[:space] + text[space + 1 :]
            spans = [Span(start - (start > space), end - (end > space)) for start, end in spans]
    return text, spans


def _is_tabular(row: list[Fragment], gaps: list[float]) -> bool:
    if not gaps or all(len(fragment.text) == 1 and is_unspaced(fragment.text) for fragment in row):
        return False
    if _LABEL.fullmatch(row[0].text):
        gaps = gaps[1:]
    if len(row) >= 3 and sum([not any(map(str.isalpha, part.text)) for part in row]) > len(row) / 2:
        return True
    # Justification can stretch spaces as wide as the gaps between cells, but it stretches them all alike.
    is_stretched = len(gaps) >= 3 and max(gaps) < min(3.0, 1.15 * min(gaps))
    return not is_stretched and max(gaps, default=0) > _CELL_GAP
