"""Headers, footers, page numbers and watermarks: what recurs at the same place, apart from the body."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from wenmai.core.document import RunningHead
from wenmai.reading.page_numbers import labelled_numbers
from wenmai.reading.pdf.cues import starts_caption, starts_section
from wenmai.reading.pdf.lines import find_lines, find_rows
from wenmai.reading.pdf.model import Column, Fragment, PdfPage

_MOST_ROWS = 3
_MARGIN = 0.2  # of the page's height
_DRIFT = 0.012  # of the page's height: the pages of a scan are not aligned exactly
_PAGE_NUMBER = re.compile(
    r"(?:[^\w$€£¥￥]|_)*(?:page|p\.|第)?\s*(?:\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})|[Ⅰ-ⅻ]+)\s*[页頁]?"
    r"\W*(?:(?:of|/|共)\s*\d+\s*[页頁]?\W*)?",
    re.IGNORECASE,
)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_NUMBER = re.compile(r"\d{1,12}")
# "Question 3" and "第3题", but not "Page 3" and "第3页".
_LABELLED_NUMBER = re.compile(
    r"^(?!page|slide|sheet|seite|p\b)[^\W\d]+[ #]{1,2}\d+\b|^第 ?\d+ ?[^\d\s页頁]", re.IGNORECASE
)
_NAMES_PAGE = re.compile(r"\b(?:page|slide|sheet|seite|p\.)|[页頁]", re.IGNORECASE)
_HEADING_SIZE = 1.25  # of the body's
_FINISHED = re.compile(r"[。！？；，]$")


class _Candidate(NamedTuple):
    fragments: list[Fragment]
    text: str
    depth: float
    gap: float  # ems to the next row inwards
    page: int
    is_label: bool  # it looks like a heading, such as "Question 3"
    wording: str  # its letters

    @property
    def serials(self) -> list[str]:
        return list(labelled_numbers(self.text).values())

    def repeats(self, other: "_Candidate") -> bool:
        """Whether their numbers are the same, but for those that count the pages."""
        numbers = [[int(number) for number in _NUMBER.findall(row.text)] for row in (self, other)]
        if len(numbers[0]) != len(numbers[1]):
            return True  # one lacks its page number, or OCR misread it
        if self.serials != other.serials:
            return False
        pages = other.page - self.page
        allowed = (0,) if self.is_label else (0, pages, 2 * pages)  # a sheet may hold two pages
        # A page's number may be at the other end on the facing page.
        orders = (numbers[1], numbers[1][1:] + numbers[1][:1], numbers[1][-1:] + numbers[1][:-1])
        return any(all(b - a in allowed for a, b in zip(numbers[0], order, strict=True)) for order in orders)


def remove_running_heads(pages: Sequence[PdfPage], body_size: float) -> tuple[RunningHead, ...]:
    """Take the running heads out of the pages, and return them."""
    edges: list[tuple[PdfPage, list[_Candidate]]] = []
    for page in pages:
        all_rows = find_rows(page.fragments)
        edges += [(page, _candidates(page, all_rows, body_size, at_top)) for at_top in (True, False)]
    places: dict[str, list[float]] = defaultdict(list)
    for _, candidates in edges:
        for candidate in candidates:
            places[candidate.wording].append(candidate.depth)
    for depths in places.values():
        depths.sort()

    records = _records([row for _, rows in edges for row in rows])

    # The depths of body text. A label that recurs at such a depth is a coincidence, not a running head.
    body = sorted(
        row.depth
        for _, rows in edges
        for row in rows
        if len(row.wording) > 20 and row.gap < 1.6 and len(places[row.wording]) == 1
    )

    def recurs(row: _Candidate) -> bool:
        if row.wording in records and not _PAGE_NUMBER.fullmatch(row.text):
            return False
        if _PAGE_NUMBER.fullmatch(row.text):
            return row.gap > 1.5 and not row.serials
        if len(row.wording) < 2 or _FINISHED.search(row.text):
            return False
        return _count_near(places[row.wording], row.depth) > max(1, _count_near(body, row.depth) / 3)

    certain = [_peel(rows, [recurs(row) for row in rows]) for _, rows in edges]
    # A head that changes with the section, or that OCR misread, still stands where the others do.
    usual = sorted(row.depth for rows in certain for row in rows)
    quorum = max(2, 0.4 * len(pages))
    heads = []
    for index, (page, rows) in enumerate(edges):
        verdicts = [recurs(row) or (row.gap > 2 and _count_near(usual, row.depth) >= quorum) for row in rows]
        nearby = [other[0] for _, other in edges[max(index % 2, index - 4) : index + 5 : 2] if other]
        found = _peel(rows, verdicts) or _numbered_header(rows, records)
        if not found and rows and rows[0].wording not in records:
            found = _misread_head(rows, nearby)
        heads += [RunningHead(page.number, row.text) for row in sorted(found, key=lambda row: row.depth)]
        gone = {id(fragment) for row in found for fragment in row.fragments}
        if gone:
            page.fragments = [fragment for fragment in page.fragments if id(fragment) not in gone]
    return tuple(sorted(heads + _remove_stamps(pages), key=lambda head: head.page))


def _records(rows: list[_Candidate]) -> set[str]:
    """The wordings that recur with numbers of their own, as the first lines of invoices or case notes do."""
    alike: dict[str, list[_Candidate]] = defaultdict(list)
    for row in rows:
        alike[row.wording].append(row)
    return {
        wording
        for wording, group in alike.items()
        # A head's numbers also change now and then, with the chapter.
        if wording and 3 * sum(row.repeats(following) for row, following in pairwise(group)) < len(group) - 1
    }


def _candidates(
    page: PdfPage, rows: list[list[Fragment]], body_size: float, at_top: bool
) -> list[_Candidate]:
    """The rows at one edge of a page, from the outside in."""
    outer = (rows if at_top else rows[::-1])[: _MOST_ROWS + 1]
    lines = find_lines(outer, Column(page, 0, 0))
    candidates = []
    for index, line in enumerate(lines[:_MOST_ROWS]):
        depth = page.depth(line.baseline)
        if (depth if at_top else 1 - depth) > _MARGIN:
            break
        if starts_caption(line.text) or (
            starts_section(line.text) and line.size > 1.1 * body_size and depth > 0.07
        ):
            break
        if line.size > _HEADING_SIZE * body_size and 0.07 < depth < 0.9 and not line.text.isdigit():
            break
        distance = abs(lines[index + 1].baseline - line.baseline) if index + 1 < len(lines) else 1000.0
        is_heading = at_top and depth > 0.07 and line.size >= body_size and len(outer[index]) == 1
        is_large = at_top and line.size > _HEADING_SIZE * body_size and not _NAMES_PAGE.search(line.text)
        # A page number beside a large title stands apart from it.
        is_label = (is_large and len(outer[index]) == 1) or (
            is_heading and bool(_LABELLED_NUMBER.match(line.text))
        )
        wording = _NOT_LETTERS.sub("", line.text).casefold()
        candidates.append(
            _Candidate(outer[index], line.text, depth, distance / body_size, page.number, is_label, wording)
        )
    return candidates


def _count_near(depths: list[float], depth: float) -> int:
    return bisect_right(depths, depth + _DRIFT) - bisect_left(depths, depth - _DRIFT)


def _peel(rows: list[_Candidate], verdicts: list[bool]) -> list[_Candidate]:
    """The outermost rows that look like running heads, as far as a gap that parts them from the body."""
    count = verdicts.index(False) if False in verdicts else len(rows)
    while count and rows[count - 1].gap < 1.5:
        count -= 1
    return rows[:count]


def _numbered_header(rows: list[_Candidate], records: set[str]) -> list[_Candidate]:
    """A top row with a page number far from its words. In a short paper it need not recur."""
    if not rows or rows[0].depth > 0.1 or rows[0].gap < 1.8 or len(parts := rows[0].fragments) < 2:
        return []
    if rows[0].wording in records and (rows[0].is_label or rows[0].serials):
        return []
    ends = ((parts[0], parts[1].left - parts[0].right), (parts[-1], parts[-1].left - parts[-2].right))
    is_numbered = any(_PAGE_NUMBER.fullmatch(part.text) and gap > 5 * part.size for part, gap in ends)
    return rows[:1] if is_numbered else []


def _misread_head(rows: list[_Candidate], nearby: list[_Candidate]) -> list[_Candidate]:
    """An outermost row much like those of the pages around it. OCR never reads small print the same twice."""
    if not rows or rows[0].gap < 1.8 or len(rows[0].wording) < 15:
        return []
    row = rows[0]
    alike = sum(
        abs(other.depth - row.depth) < 2 * _DRIFT
        and SequenceMatcher(None, row.wording[:100], other.wording[:100]).ratio() > 0.6
        for other in nearby
        if other is not row and other.gap >= 1.8
    )
    return [row] if alike >= 2 else []


def _remove_stamps(pages: Sequence[PdfPage]) -> list[RunningHead]:
    """Slanted text, and sideways text that recurs."""
    counts = Counter(text for page in pages for text in {fragment.text for fragment in page.sideways})
    quorum = max(2, len(pages) / 2)
    stamps = []
    for page in pages:
        texts = [page.slanted, *(part.text for part in page.sideways if counts[part.text] >= quorum)]
        stamps += [RunningHead(page.number, text) for text in texts if text]
        page.sideways = [part for part in page.sideways if counts[part.text] < quorum]
    return stamps
