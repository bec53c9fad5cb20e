"""Where typed text is read: an answer in the blank that it fills, and anything else as its own paragraph."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from wenmai.reading.pdf.characters import is_unspaced
from wenmai.reading.pdf.glyphs import Glyphs
from wenmai.reading.pdf.model import Column, Glyph, PdfPage, PdfParagraph, Space, TextLine, Typed

# What a form prints where the answer goes.
_BLANKS = frozenset("_＿.…·-—□☐❑○◯\ufffd")
_TICKS = ("☒", "☐")
_LONGEST_LABEL = 13  # ems


def fill_blanks(printed: Glyphs, typed: Sequence[Typed]) -> tuple[Glyphs, list[Typed]]:
    """The glyphs with the answers that belong in a printed line, and the typed text that does not."""
    if not typed or not printed:
        return printed, list(typed)
    glyphs = printed.listed()
    by_baseline = sorted(range(len(glyphs)), key=lambda index: glyphs[index].baseline)
    baselines = [glyphs[index].baseline for index in by_baseline]
    usual = median(glyph.size for glyph in glyphs)
    added: dict[int, list[Glyph]] = defaultdict(list)  # by the index of the glyph that they come before
    covered: set[int] = set()
    apart = []
    for item in sorted(typed, key=lambda item: item.left):
        middle = (item.top + item.bottom) / 2 + 0.3 * usual
        level = by_baseline[
            bisect_left(baselines, middle - 0.7 * usual) : bisect_right(baselines, middle + 0.7 * usual)
        ]
        under = {
            index
            for index in level
            if item.left < (glyphs[index].left + glyphs[index].right) / 2 < item.right
        }
        blanks = {index for index in under if glyphs[index].text in _BLANKS}
        if item.text in _TICKS and len(under) == 1:
            blanks = under  # a box from a symbol font
        if not level or not _is_answer(item, [glyphs[index] for index in level], usual, bool(blanks)):
            apart += [item] * (item.text != "☐")
            continue
        if len(blanks) > 2 or item.text in _TICKS:
            covered |= blanks
        before = [index for index in level if glyphs[index].left < item.left and index not in blanks]
        if before:
            nearest = max(before, key=lambda index: (glyphs[index].left, index))
        else:
            nearest = min(level, key=lambda index: glyphs[index].left)
        following = [glyphs[index].left for index in level if index not in covered]
        right = min((left for left in following if left > item.left + usual / 2), default=item.right)
        added[nearest + bool(before)].append(
            _written(item, min(right, item.right), glyphs[nearest], bool(blanks))
        )
    filled = []
    for index, glyph in enumerate(glyphs):
        if index in added and glyph.text.isalnum():
            glyph.space_before = Space.WRITTEN
        filled += added.get(index, [])
        if index not in covered:
            filled.append(glyph)
    return Glyphs.of(filled + added.get(len(glyphs), [])), apart


def _is_answer(item: Typed, line: list[Glyph], size: float, has_blank: bool) -> bool:
    """Whether it is one line in a blank or beside a label, rather than a note over or beside running text."""
    if item.text in _TICKS:
        return True
    if "\n" in item.text or _width(item.text) * size > 2 * (item.right - item.left):
        return False
    if has_blank and sum(glyph.text in _BLANKS for glyph in line) > 2:
        return True
    words = [glyph for glyph in line if glyph.text not in _BLANKS]
    before = [glyph for glyph in words if glyph.right < item.left + size]
    after = [glyph for glyph in words if glyph.left > item.right - size]
    if len(before) + len(after) < len(words) or item.bottom - item.top > 3 * size:
        return False
    is_label = _width("".join(glyph.text for glyph in words)) < _LONGEST_LABEL
    return item.is_field or bool(before and (after or is_label or before[-1].text in ":：?？"))


def _width(text: str) -> float:
    """Roughly, in ems."""
    return sum(1.0 if is_unspaced(character) else 0.5 for character in text)


def _written(item: Typed, right: float, beside: Glyph, fills: bool) -> Glyph:
    """One glyph for all of it, which no later stage can shuffle or respace."""
    if not fills:
        right = min(right, item.left + _width(item.text) * beside.size)
    return Glyph(item.text, item.left, right, beside.baseline, beside.size, False, Space.WRITTEN)


def with_notes(paragraphs: list[PdfParagraph], pages: Sequence[PdfPage], size: float) -> list[PdfParagraph]:
    """Put each page's other typed text after the paragraph that it stands beside or below."""
    if not any(page.notes for page in pages):
        return paragraphs
    lines: dict[int, list[tuple[TextLine, int]]] = defaultdict(list)
    for index, paragraph in enumerate(paragraphs):
        for line in paragraph.lines:
            lines[line.column.page.number].append((line, index))
    added: dict[int, list[PdfParagraph]] = defaultdict(list)  # by the paragraph that they come before
    end = 0  # of the earlier pages' paragraphs
    for page in pages:
        own = lines[page.number]
        for note in sorted(page.notes, key=lambda note: (round(note.top / size), note.left)):
            above = [(line, index) for line, index in own if line.baseline < note.top + 1.5 * size]
            if above:
                place = min(above, key=lambda found: _distance(found[0], note))[1]
                # It goes before a paragraph that runs on to the next page, so that pages stay in order.
                place += paragraphs[place].lines[-1].column.page is page
            else:
                place = next((index for _, index in own if paragraphs[index].page is page), end)
            added[place] += _paragraphs(note, page, size)
        end = max([end, *(index + 1 for _, index in own)])
    merged = [each for index, item in enumerate(paragraphs) for each in (*added.get(index, ()), item)]
    return merged + added[len(paragraphs)]


def _distance(line: TextLine, note: Typed) -> float:
    return max(line.left - note.right, note.left - line.right, 0) + abs(note.top - line.baseline)


def _paragraphs(note: Typed, page: PdfPage, size: float) -> list[PdfParagraph]:
    """A line break parts paragraphs, unless the sentence plainly goes on."""
    column = Column(page, note.left, note.right)
    found: list[PdfParagraph] = []
    for text in filter(None, note.text.split("\n")):
        line = TextLine(text, note.left, note.right, note.top + size, size, False, [], column, False)
        if found and text[0].islower() and found[-1].lines[-1].text[-1] not in ".!?:":
            found[-1].lines.append(line)
        else:
            found.append(PdfParagraph([line]))
    return found
