"""For a worker: one part of a long document cut into marked pieces, and the drawing of its keyword graph."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from wenmai.core.document import Block, Document, Role, Span
from wenmai.core.messages import Message
from wenmai.web.pages.document.analysis import DocumentAnalysis, Subject, analyze_document
from wenmai.web.pages.document.finding import Landing, Link, land, state_of_original

# A book is shown in parts of about this many characters.
PART_CHARACTERS = 60_000


class MarkedPiece(NamedTuple):
    text: str
    keywords: list[int]  # that cover it, by their places in the list
    begins: list[int]  # those of them whose occurrence starts here
    sought: bool  # within the passage that a link led to
    match: int | None  # of the query, by its place among the whole document's


class SentenceRun(NamedTuple):
    sentence: int | None  # its index, if it is a sentence of the summary
    pieces: list[MarkedPiece]


class MarkedParagraph(NamedTuple):
    start: int
    end: int
    role: Role
    runs: list[SentenceRun]


@dataclass(frozen=True)
class Sheet:
    analysis: DocumentAnalysis
    drawing: "Drawing"
    opening: str
    characters: int
    metadata: dict[str, str]
    unread_pages: tuple[int, ...]
    ocr_pages: tuple[int, ...]
    part: int  # from 1
    parts: int
    paragraphs: list[MarkedParagraph]
    sentence_parts: list[int]  # for each sentence of the summary
    keyword_parts: list[list[int]]  # for each keyword, how often it occurs in each part
    landing: Landing
    match_parts: list[int]  # how many matches start in each part
    is_landing_part: bool
    original: bool | Message


def lay_out(subject: Subject, n: int | None, method: str, part: int | None, link: Link) -> Sheet:
    """The part with this number, or else the one where the link lands."""
    document = subject.document()
    analysis = analyze_document(subject.folder, document, n, method)
    blocks = _blocks(document)
    starts = _part_starts(blocks)
    landing = land(subject, document, link)
    landing_part = bisect_right(starts, landing.offset)
    part = min(part or landing_part, len(starts))
    low, high = [*starts, len(document.text)][part - 1 : part + 1]

    def in_each_part(spans: Iterable[Span]) -> list[int]:
        counts = Counter(bisect_right(starts, start) for start, _ in spans)
        return [counts[number + 1] for number in range(len(starts))]

    return Sheet(
        analysis,
        draw(analysis),
        document.text[:400],
        len(document.text),
        {name: str(value)[:300] for name, value in document.metadata.items() if value not in (None, "")},
        document.unread_pages,
        document.ocr_pages,
        part,
        len(starts),
        paragraphs(
            document.text,
            [block for block in blocks if low <= block.start < high],
            analysis,
            landing,
        ),
        [bisect_right(starts, sentence.start) for sentence in analysis.sentences],
        [in_each_part(keyword.spans) for keyword in analysis.keywords],
        landing,
        in_each_part(landing.matches.spans),
        part == landing_part,
        state_of_original(subject),
    )


def _blocks(document: Document) -> list[Block]:
    """None longer than a part."""
    whole = document.blocks or [Block(*span) for span in document.sentences or [(0, len(document.text))]]
    return [
        Block(start, min(start + PART_CHARACTERS, block.end), block.role)
        for block in whole
        for start in range(block.start, block.end, PART_CHARACTERS)
    ]


def _part_starts(blocks: list[Block]) -> list[int]:
    starts = [0]
    for block in blocks:
        if block.start - starts[-1] >= PART_CHARACTERS:
            starts.append(block.start)
    return starts


def paragraphs(
    text: str, blocks: list[Block], analysis: DocumentAnalysis, landing: Landing
) -> list[MarkedParagraph]:
    if not blocks:
        return []
    low, high = blocks[0].start, blocks[-1].end
    sought = range(*landing.passage or (0,))
    cuts = {edge for block in blocks for edge in block[:2]} | (
        {sought.start, sought.stop} if sought else set()
    )
    sentence_at: dict[int, int] = {}
    keywords_at: dict[int, list[int]] = {}
    begins_at: dict[int, list[int]] = {}
    for sentence in analysis.sentences:
        cuts |= {sentence.start, sentence.end}
        sentence_at |= dict.fromkeys(range(max(low, sentence.start), min(high, sentence.end)), sentence.index)
    for place, keyword in enumerate(analysis.keywords):
        for start, end in keyword.spans:
            if start < high and end > low:
                cuts |= {start, end}
                begins_at.setdefault(start, []).append(place)
                for offset in range(start, end):
                    keywords_at.setdefault(offset, []).append(place)
    match_at: dict[int, int] = {}
    for place, (start, end) in enumerate(landing.matches.spans):
        if start < high and end > low:
            cuts |= {start, end}
            match_at |= dict.fromkeys(range(start, end), place)
    edges, laid_out = sorted(cuts), []
    for block in blocks:
        runs: list[SentenceRun] = []
        inside = edges[bisect_right(edges, block.start) - 1 : bisect_right(edges, block.end)]
        for start, end in pairwise(inside):
            if not runs or runs[-1].sentence != sentence_at.get(start):
                runs.append(SentenceRun(sentence_at.get(start), []))
            runs[-1].pieces.append(
                MarkedPiece(
                    text[start:end],
                    keywords_at.get(start, []),
                    begins_at.get(start, []),
                    start in sought,
                    match_at.get(start),
                )
            )
        laid_out.append(MarkedParagraph(block.start, block.end, block.role, runs))
    return laid_out


WIDTH = 300
_ROW, _RADIUS, _FONT, _PADDING, _WIDEST_TEXT = 25, 105, 12, 9, 150
# More would be a tangle: in a long text, every keyword meets every other.
_LINES = 20


class NodeLabel(NamedTuple):
    text: str
    x: float
    y: float
    width: float


class EdgeLine(NamedTuple):
    a: int
    b: int
    width: float


class Drawing(NamedTuple):
    width: int
    height: int
    labels: list[NodeLabel]  # in the order of the keywords
    lines: list[EdgeLine]


def draw(analysis: DocumentAnalysis) -> Drawing:
    """Each label has a row of its own, so none can overlap."""
    count = len(analysis.keywords)
    links = sorted(analysis.links, key=lambda link: -link.sentences)[:_LINES]
    lines = [
        EdgeLine(link.a, link.b, round(0.75 + 2.25 * link.sentences / max(3, links[0].sentences), 2))
        for link in links
    ]
    labels = []
    for keyword, (x, y) in zip(analysis.keywords, _untangled(_ring(count), lines), strict=True):
        text = _shortened(" ".join(keyword.text.split()))
        width = _width(text) + 2 * _PADDING
        labels.append(NodeLabel(text, round(min(max(x, width / 2 + 2), WIDTH - width / 2 - 2), 1), y, width))
    return Drawing(WIDTH, count * _ROW + 4, labels, lines)


def _ring(count: int) -> list[tuple[float, float]]:
    """Places on an ellipse, on the left and the right by turns."""
    heights = [(2 * row + 1) / count - 1 for row in range(count)]
    return [
        (WIDTH / 2 + (-1) ** row * _RADIUS * math.sqrt(1 - height**2), (row + 0.5) * _ROW + 2)
        for row, height in enumerate(heights)
    ]


def _untangled(places: list[tuple[float, float]], lines: list[EdgeLine]) -> list[tuple[float, float]]:
    """Swap places for as long as that shortens the lines."""

    def length() -> float:
        return sum(line.width * math.dist(places[line.a], places[line.b]) for line in lines)

    shortest, improved = length(), True
    while improved:
        improved = False
        for i, j in combinations(range(len(places)), 2):
            places[i], places[j] = places[j], places[i]
            if (now := length()) < shortest - 1:
                shortest, improved = now, True
            else:
                places[i], places[j] = places[j], places[i]
    return places


def _width(text: str) -> int:
    ems = (1 if east_asian_width(one) in "WF" else 0.68 if one.isupper() else 0.53 for one in text)
    return round(_FONT * sum(ems))


def _shortened(text: str) -> str:
    if _width(text) <= _WIDEST_TEXT:
        return text
    return next(text[:end] for end in range(40, 0, -1) if _width(text[:end]) < _WIDEST_TEXT) + "…"
