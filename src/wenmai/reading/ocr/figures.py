"""Pictures of text inside a document that has text of its own.

A reader notes where its pictures are, in `Document.unread_pictures`. For OCR they go by negative numbers, as
pages go by positive ones: -2 is a Word file's second picture, or the pictures on a PDF's second page. Their
paragraphs are then put into the finished document.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from wenmai.core.document import Block, Document, HiddenText, Role, Span
from wenmai.reading.ocr import OcrNeededError, OcrPage, Recognised
from wenmai.text.scripts import columns

_GAP = "\n\n"
_SHORTEST_PARAGRAPH = 30  # columns; a chart's labels are shorter
_PROBE = 8  # letters


def with_pictures_read(
    document: Document, name: str, recognised: Recognised | None, verdicts: Mapping[int, bool | None]
) -> Document:
    """`verdicts` has each picture in order: whether it looks like text, or None if it cannot be drawn."""
    if recognised is None and (wanted := [number for number in verdicts if verdicts[number]]):
        raise OcrNeededError(name, wanted)
    unread, additions = [], []
    for at, (number, verdict) in zip(document.unread_pictures, verdicts.items(), strict=True):
        found = (recognised or {}).get(number)
        if verdict is None or (verdict and (found is None or found.illegible)):
            unread.append(at)
        if found and (paragraphs := _new_paragraphs(found, name, document, at)):
            additions.append((at, paragraphs))
    return _inserted(replace(document, unread_pictures=tuple(unread)), sorted(additions, key=lambda a: a[0]))


def _new_paragraphs(found: OcrPage, name: str, document: Document, at: int) -> list[str]:
    """Without labels, and without what a PDF's page already has as a layer of text over the picture."""
    from wenmai.reading.pdf.reader import lay_out
    from wenmai.reading.pdf.scans import recognised_page

    if not found.lines:
        return []
    read = lay_out([recognised_page(1, found._replace(illegible=False))], name)
    page = document.page_at(at)
    own = _letters(document.text[slice(*(*document.pages, None)[page - 1 : page + 1])]) if page else ""

    def is_new(paragraph: str) -> bool:
        letters = _letters(paragraph)
        probes = [letters[start : start + _PROBE] for start in range(0, len(letters), _PROBE)]
        return sum(probe in own for probe in probes) < len(probes) / 2

    paragraphs = [read.text[start:end] for start, end, _ in read.blocks]
    return [text for text in paragraphs if columns(text) >= _SHORTEST_PARAGRAPH and is_new(text)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _inserted(document: Document, additions: Sequence[tuple[int, list[str]]]) -> Document:
    """Each picture's paragraphs go before the next block, or else at the end."""
    if not additions:
        return document
    old, starts = document.text, [block.start for block in document.blocks]
    places = [(*starts, len(old))[bisect_left(starts, at)] for at, _ in additions]
    text, done, blocks, spans = "", 0, [], []
    for place, (_, paragraphs) in zip(places, additions, strict=True):
        text, done = text + old[done:place], place
        start = len(text)
        for paragraph in paragraphs:
            text += _GAP if text and place == len(old) else ""
            blocks.append(Block(len(text), len(text) + len(paragraph), Role.PROSE))
            text += paragraph if place == len(old) else paragraph + _GAP
        spans.append(Span(start, len(text)))
    shifts = [0, *accumulate(end - start for start, end in spans)]

    def moved(at: int) -> int:
        return at + shifts[bisect_right(places, at)]

    blocks += (Block(moved(start), moved(start) + end - start, role) for start, end, role in document.blocks)
    # A picture stays on its own page, whether it opens that or ends it.
    anchors = [at for at, _ in additions]
    return replace(
        document,
        text=text + old[done:],
        blocks=tuple(sorted(blocks)),
        pages=tuple(at + shifts[bisect_left(anchors, at)] for at in document.pages),
        superscripts=tuple(Span(moved(a), moved(a) + b - a) for a, b in document.superscripts),
        hidden=tuple(HiddenText(moved(at), size) for at, size in document.hidden),
        unread_pictures=tuple(map(moved, document.unread_pictures)),
        picture_texts=tuple(spans),
    )
