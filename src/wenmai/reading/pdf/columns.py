"""Reading order: a page's fragments as a sequence of columns.

A gutter is a vertical line with running text on both sides. The rows that cross it (a title, a wide figure)
cut the page into bands. Each band is read left side first, and each side may have gutters of its own.
"""

import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from statistics import median

import numpy as np

from wenmai.core.arrays import bounds_of
from wenmai.reading.pdf.cues import is_references_heading
from wenmai.reading.pdf.lines import find_lines, find_rows, measure_column
from wenmai.reading.pdf.model import Fragment, PdfPage, TextLine

Rows = list[list[Fragment]]

_TEXT_WIDTH = 9  # ems; what is narrower is more likely a cell or a label
_MOST_LEVELS = 4
_OPENING_ROWS = 40
_BESIDE_AN_ABSTRACT = frozenset(["articleinfo", "articlehistory", "keywords"])
_clear_bands = re.compile(rb"\0{3,}").finditer
_is_first_heading = re.compile(r"1\.\s|(?:1\s+)?(?i:introduction)$").match


def lines_in_reading_order(page: PdfPage) -> list[TextLine]:
    parts = _split_at_abstract(find_rows(page.fragments))
    return [line for rows in parts for line in _read(rows, page, _MOST_LEVELS)]


def _split_at_abstract(rows: Rows) -> list[Rows]:
    """Dates and keywords may stand beside an abstract, in a column that only its label shows."""
    for start, row in enumerate(rows[:_OPENING_ROWS]):
        if len(row) != 2 or len(row[0].text) > 30:
            continue
        labels = [part.text.replace(" ", "").lower() for part in row]
        if "abstract" in labels and not _BESIDE_AN_ABSTRACT.isdisjoint(labels):
            x, end = row[1].left - 2, start + 1
            while end < len(rows) and not _crosses(rows[end], x) and not _is_first_heading(rows[end][0].text):
                end += 1
            left, right = map(find_rows, _sides(rows[start:end], x))
            return [rows[:start], *((right, left) if labels[0] == "abstract" else (left, right)), rows[end:]]
    return [rows]


def _read(rows: Rows, page: PdfPage, levels: int) -> list[TextLine]:
    if not rows:
        return []
    gutter = _find_gutter(rows) if levels else None
    whole = measure_column(rows, page)
    if gutter is None:
        return find_lines(rows, whole)
    lines: list[TextLine] = []
    across: Rows = []
    for band, in_columns in _bands(rows, gutter):
        if not in_columns:
            across += band
            continue
        lines += find_lines(across, whole)
        across = []
        for side in _sides(band, gutter):
            lines += _read(find_rows(side), page, levels - 1)
    return lines + find_lines(across, whole)


def _is_text(fragment: Fragment) -> bool:
    return fragment.width > _TEXT_WIDTH * fragment.size


def _crosses(row: list[Fragment], x: float) -> bool:
    for fragment in row:  # noqa: SIM110 (a generator takes three times as long)
        if fragment.left < x < fragment.right:
            return True
    return False


def _sides(rows: Rows, x: float) -> tuple[list[Fragment], list[Fragment]]:
    fragments = list(chain.from_iterable(rows))
    return [part for part in fragments if part.left < x], [part for part in fragments if part.left >= x]


def _find_gutter(rows: Rows) -> float | None:
    if len(rows) < 3:
        return None
    fragments = list(chain.from_iterable(rows))
    lefts, rights = [part.left for part in fragments], [part.right for part in fragments]
    left, right = min(lefts), max(rights)
    middle, width = (left + right) / 2, right - left
    texts = list(filter(_is_text, fragments))
    if not _may_have_gutter(fragments, texts, left, width):
        return None
    ends = {2.0 * (part.right // 2) + 3 for part in texts}
    places = sorted(x for x in ends | {middle} if left + 0.15 * width < x < right - 0.15 * width)
    lines = np.array(places)[:, None]
    starts_before = np.array(lefts) < lines
    bounds = bounds_of(map(len, rows)).tolist()
    is_crossed = np.logical_or.reduceat(starts_before & (lines < np.array(rights)), bounds[:-1], axis=1)
    known: dict[tuple[int, int, int, bool], int] = {}  # many places part a band in the same way
    best, best_merit = None, (0, 0)
    for x, crossed, sides in zip(places, map(bytes, is_crossed), map(bytes, starts_before), strict=True):
        half, evidence = width / 2 if abs(x - middle) < 0.08 * width else None, 0
        for band in _clear_bands(crossed):
            start, end = band.span()
            if not 0 < (on_left := sides.count(1, bounds[start], bounds[end])) < bounds[end] - bounds[start]:
                continue
            if (key := (start, end, on_left, half is None)) not in known:
                known[key] = _evidence(rows[start:end], x, half)
            evidence += known[key]
        if evidence and (merit := (evidence, -crossed.count(1))) > best_merit:
            best, best_merit = x, merit
    return best


def _may_have_gutter(fragments: list[Fragment], texts: list[Fragment], left: float, width: float) -> bool:
    """A quick look for the least that `_evidence` asks for, which a single column seldom has."""
    margin = left + 0.14 * width
    if len([part for part in texts if part.left > margin]) >= 3:
        return True
    least, start, end = 0.39 * width, left + 0.41 * width, left + 0.59 * width
    halves = [part for part in fragments if (part.right < end or part.left > start) and part.width > least]
    return len(halves) >= 5


def _evidence(band: Rows, x: float, half: float | None) -> int:
    """How many lines of text stand beside the gutter, or 0 if they do not make two columns.

    `half` is the width of either side, if the gutter is central.
    """
    left, right = _sides(band, x)
    if right[0].baseline > left[-1].baseline or left[0].baseline > right[-1].baseline:
        return 0
    fewer, more = sorted(sum(map(_is_text, side)) for side in (left, right))
    if fewer >= 3:
        return fewer + more
    # One column may hold only a table or the last few words, if the other is filled as labels never are.
    if half is None or sum([part.width > 0.8 * half for part in left + right]) < 5:
        return 0
    level = sum(
        row[0].left < x <= row[-1].left and abs(row[0].baseline - row[-1].baseline) < 1 for row in band
    )
    is_table = level > 0.7 * len(band)
    return 0 if is_table else fewer + more


def _bands(rows: Rows, gutter: float) -> Iterator[tuple[Rows, bool]]:
    """Runs of rows, each with whether it is set in columns."""
    above: list[Fragment] = []
    for crosses, group in groupby(rows, key=lambda row: _crosses(row, gutter)):
        band = list(group)
        if crosses:
            above = band[-1]
            yield band, False
            continue
        if above and _is_last_line(band[0], above, gutter):
            yield [band.pop(0)], False
        for part in _split_at_breaks(band, gutter):
            yield part, len(part) > 1 and any(map(_is_text, chain.from_iterable(part)))


def _is_last_line(row: list[Fragment], above: list[Fragment], gutter: float) -> bool:
    """Whether a row is the short end of the full-width paragraph above it."""
    return row[-1].right < gutter and row[0].baseline - above[0].baseline < 1.9 * row[0].size


def _split_at_breaks(band: Rows, gutter: float) -> Iterator[Rows]:
    """Cut off what lies above the columns (a masthead, authors, a table), and references that start below."""
    if not band:
        return
    widths = [max([part.width for part in side], default=0.0) for side in _sides(band, gutter)]
    steps = [below[0].baseline - above[0].baseline for above, below in pairwise(band)]
    usual_step = median(steps) if len(steps) > 3 else 0.0
    start, has_body = 0, False
    for index, row in enumerate(band):
        if index and steps[index - 1] > max(2.2 * row[0].size, 1.4 * usual_step):
            rest = band[index + 1 : index + 3]
            restarts = (
                row[-1].right < gutter
                and is_references_heading("".join(part.text for part in row))
                and any(part.left > gutter for below in rest for part in below)
            )
            is_title = index <= 3 and row[0].size > 1.4 * band[index - 1][0].size
            if restarts or is_title or not has_body:
                yield band[start:index]
                start = index
        has_body = has_body or any(
            _is_text(part) and part.width > 0.8 * widths[part.left >= gutter] for part in row
        )
    yield band[start:]
