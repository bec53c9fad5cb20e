"""Citation marks, the entries that they name, and the sentences that hold them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from wenmai.core.document import Block, Document, Role, Span
from wenmai.papers.entries import half_width
from wenmai.papers.labelled_marks import LabelledMarks, Target, entry_targets
from wenmai.papers.named_marks import NamedMarks
from wenmai.papers.note_citations import read_citations
from wenmai.papers.notes import RAISED_DIGITS, Note, find_notes
from wenmai.papers.page_marks import find_ibids, find_page_marks
from wenmai.papers.paper import CitationMark, CitingSentence, Reference, Section
from wenmai.text.sentences import split_sentences

_PROSE = frozenset([Role.PROSE, Role.ABSTRACT])
_MAY_CITE = _PROSE | {Role.HEADING, Role.CAPTION, Role.TABLE, Role.FOOTNOTE, Role.ACKNOWLEDGEMENT}
_RAISED = re.compile("[⁰¹²³⁴-⁹]+(?:[,˒⁻–-][⁰¹²³⁴-⁹]+)*")
_LOWERED = RAISED_DIGITS | {"⁻": "-", "˒": ","}
_NOTE_NUMBER = re.compile(r"\d{1,3}(?!\d)|[⁰¹²³⁴-⁹]{1,3}")
_LONGEST_NEIGHBOUR = 1000


def find_citing_sentences(
    document: Document, references: Sequence[Reference], sections: Sequence[Section]
) -> Iterator[CitingSentence]:
    if not references:
        return
    blocks = list(_citing_blocks(document, references))
    marks = _marks(document, blocks, references)
    starts = [mark.start for mark in marks]
    for block in blocks:
        if inside := marks[bisect_left(starts, block.start) : bisect_left(starts, block.end)]:
            yield from _in_block(document, block, inside, sections)


def _citing_blocks(document: Document, references: Sequence[Reference]) -> Iterator[Block]:
    entries = sorted((reference.start, reference.end) for reference in references)
    for block in document.blocks:
        entry = bisect_left(entries, (block.end,)) - 1
        if block.role in _MAY_CITE and (entry < 0 or entries[entry][1] <= block.start):
            yield block


def _marks(document: Document, blocks: list[Block], references: Sequence[Reference]) -> list[CitationMark]:
    """In order, and none inside another."""
    text = half_width(document.text)
    for raised_form, plain in _LOWERED.items():
        text = text.replace(raised_form, plain)
    notes = find_notes(half_width(document.text), document.blocks)
    listed = list(takewhile(lambda entry: not _is_in(notes, entry.start), references))
    labelled, named = LabelledMarks(text, references, entry_targets(listed)), NamedMarks(text, references)
    spans = [Span(start, end) for start, end, _ in blocks]
    raised = {span.start for span in document.superscripts}
    sure = [mark for span in spans for mark in (*labelled.bracketed(span, raised), *labelled.keyed(span))]
    by_name = [mark for span in spans for mark in named.find(span)]
    # Bare numbers also mark notes, powers and equations. They cite only where that is the paper's style.
    runs = list(_superscripts(document, blocks))
    superscripts = [
        mark for run, block, is_note in runs if not is_note for mark in labelled.superscript(run, block)
    ]
    prose = [Span(start, end) for start, end, role in blocks if role in _PROSE]
    parenthesised = [mark for span in prose for mark in labelled.parenthesised(span)]
    style = max(sure, by_name, superscripts, parenthesised, key=_entries_named)
    if style is superscripts or (style is parenthesised and 2 * _entries_named(style) >= len(references)):
        sure += style
    if listed and not any(entry.label for entry in listed):
        by_page = find_page_marks(text, spans, references, loosely=False)
        is_mla = _entries_named(by_page) >= _entries_named(by_name)
        sure += find_page_marks(text, spans, references, loosely=True) if is_mla else by_page
    if notes:
        targets = _note_targets(document, notes, listed)
        calls = LabelledMarks(text, references, targets)
        body = [span for span in spans if not _is_in(notes, span.start)]
        # Beside a numbered list, a number calls a note only if that is on its page.
        for run, block, is_note in runs:
            if (is_note or not labelled.highest) and not _is_in(notes, block.start):
                sure += calls.superscript(run, block)
        sure += [mark for span in body for mark in calls.keyed(span)]
        sure += [mark for span in body if not labelled.highest for mark in calls.bracketed(span, raised)]
    marks = _apart([*sure, *by_name])
    return sorted([*marks, *find_ibids(text, spans, marks)], key=lambda mark: mark.start)


def _is_in(notes: Sequence[Note], position: int) -> bool:
    index = bisect_right(notes, position, key=lambda note: note.start) - 1
    return index >= 0 and position < notes[index].body.end


def _note_targets(document: Document, notes: Sequence[Note], listed: Sequence[Reference]) -> list[Target]:
    cited = read_citations(document.text, half_width(document.text), notes, listed).places
    return [
        Target(label, note.start, places)
        for note, places in zip(notes, cited, strict=True)
        for label in note.labels
    ]


def _apart(found: list[CitationMark]) -> list[CitationMark]:
    marks: list[CitationMark] = []
    for mark in sorted(found, key=lambda mark: (mark.start, -len(mark.references))):
        if marks and mark.start < marks[-1].end:
            if not marks[-1].references:
                marks[-1] = mark
        else:
            marks.append(mark)
    return marks


def _entries_named(marks: Iterable[CitationMark]) -> int:
    return len({place for mark in marks for place in mark.references})


def _superscripts(document: Document, blocks: list[Block]) -> Iterator[tuple[Span, Span, bool]]:
    """Each run of raised characters, its block, and whether a footnote on its page has that number."""
    text = document.text
    notes = {
        (document.page_at(start), number[0])
        for start, end, role in document.blocks
        if role is Role.FOOTNOTE and (number := _NOTE_NUMBER.match(text, start, end))
    }
    runs: list[Span] = []
    for start, end in sorted([*document.superscripts, *(found.span() for found in _RAISED.finditer(text))]):
        if runs and start - runs[-1].end <= 2 and not text[runs[-1].end : start].strip(" ,，-–"):
            runs[-1] = Span(runs[-1].start, max(end, runs[-1].end))
        else:
            runs.append(Span(start, end))
    starts = [block.start for block in blocks]
    for run in runs:
        index = bisect_right(starts, run.start) - 1
        is_note = (document.page_at(run.start), text[run.start : run.end]) in notes
        if index >= 0 and run.end <= blocks[index].end:
            yield run, Span(*blocks[index][:2]), is_note


def _in_block(
    document: Document, block: Block, marks: list[CitationMark], sections: Sequence[Section]
) -> Iterator[CitingSentence]:
    text = document.text
    sentences = _split_around_marks(text, block, marks)
    starts = [mark.start for mark in marks]
    section = bisect_right(sections, block.start, key=lambda section: section.start) - 1

    def neighbour(index: int) -> str:
        start, end = sentences[index] if 0 <= index < len(sentences) else (0, 0)
        return text[start:end] if end - start <= _LONGEST_NEIGHBOUR else ""

    for index, (start, end) in enumerate(sentences):
        inside = marks[bisect_left(starts, start) : bisect_left(starts, end)]
        if any(mark.references for mark in inside):
            yield CitingSentence(
                start,
                end,
                text[start:end],
                tuple(inside),
                before=neighbour(index - 1),
                after=neighbour(index + 1),
                page=document.page_at(start),
                section=sections[section].title if section >= 0 else "",
                prose=block.role in _PROSE,
            )


def _split_around_marks(text: str, block: Block, marks: list[CitationMark]) -> list[Span]:
    """A block's sentences. None ends inside a mark, and a raised number after a stop is no decimal."""
    pieces, done = [], block.start
    for mark in marks:
        start, end = mark.start, mark.end
        written = text[start:end]
        is_bare = written[0].isdigit() and not text[start - 1].isspace()
        pieces += [text[done:start], "¹" * len(written) if is_bare else re.sub("[.．]", "_", written)]
        done = end
    masked = "".join([*pieces, text[done : block.end]])
    return [Span(block.start + start, block.start + end) for start, end in split_sentences(masked)]
