"""Giving each block its role: first by its own wording, then by the section and place it stands in.

A block is *unclosed* if it ends without a stop. Its role then depends on its neighbours.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count

from wenmai.core.document import Block, Role
from wenmai.text.lazy import LazyPattern
from wenmai.text.markup import Unescaped, blank_markup
from wenmai.text.paragraphs import is_closed, paragraph_offsets
from wenmai.text.structure.back_matter import is_credit, trailing_credit
from wenmai.text.structure.code import may_hold_code
from wenmai.text.structure.front_matter import mark_front, split_datelines
from wenmai.text.structure.labels import LABEL_OPENINGS, LeadingLabel, read_label
from wenmai.text.structure.lines import is_link, split_lines
from wenmai.text.structure.people import ROSTER_OPENINGS, mark_rosters, mark_signatures, may_be_a_roster
from wenmai.text.structure.sections import fill_sections, find_unannounced_references
from wenmai.text.structure.titles import without_masthead
from wenmai.text.structure.wording import (
    CAPTION_INITIALS,
    CAPTION_OPENINGS,
    Draft,
    could_be_heading,
    has_page_number,
    is_caption,
    is_figures,
    is_sure_heading,
    reads_as_prose,
    shape_of,
)

_PROSE, _BACK_MATTER = Role.PROSE, Role.BACK_MATTER  # looking up a member is slow in a loop
_MAY_BE_CREDITS = (Role.PROSE, Role.HEADING)
_FULL_STOPS = frozenset(".。．")
_NUMBER_INITIALS = frozenset("[［0123456789")
# A block that ends in a full stop is prose, unless it starts in one of these ways.
_TELLING_INITIALS = CAPTION_INITIALS | frozenset("[［【〔〖*#")
_TELLING_OPENINGS = LABEL_OPENINGS | CAPTION_OPENINGS
# Roles that come from type size or position, which a label in the wording overrules.
_OPEN_TO_LABELS = frozenset(Role) - {Role.CODE, Role.TABLE, Role.CONTENTS, Role.FORMULA}
# Journal databases export this heading on the end of the line before.
_RUN_ON_HEADING = "【参考文献】"
_LONGEST_LINE = 80
_CREDIT_LINES = 4
_RECURRING = 12  # characters; such blocks as credits, cells and headings come again and again
_PART = 1 << 20  # characters
# Where a huge text is parted: after a paragraph, or failing that after a line that ends a sentence.
_STOP = r"(?:[。！？!?]|\.(?<=[a-z]{5}\.))"
_PARAGRAPH_END = LazyPattern(rf"{_STOP}(?=\r?\n\r?\n)")
_LINE_END = LazyPattern(rf"{_STOP}(?=[\r\n]|\u3000\u3000)")


def find_blocks(text: str) -> tuple[Block, ...]:
    """The blocks of a plain text, with their roles."""
    return blocks_of_each([text])[0]


def blocks_of_each(texts: Sequence[str]) -> list[tuple[Block, ...]]:
    """`find_blocks` of each, which is quicker for many at once."""
    escaped: dict[int, Unescaped] = {}
    further: dict[int, Iterator[str]] = {}
    texts = list(texts)
    for place, text in enumerate(texts):
        if len(text) > 2 * _PART:
            parts = _parts(text)
            plain = escaped[place] = Unescaped(next(parts))
            text, further[place] = plain.text, map(plain.go_on, parts)
        elif "&" in text and len((plain := Unescaped(text)).text) < len(text):
            text, escaped[place] = plain.text, plain
        texts[place] = blank_markup(text)
    found = list(map(_with_roles, texts, _paragraphs(texts), map(further.get, count())))
    for place, plain in escaped.items():
        back = plain.original_offset
        found[place] = tuple([tuple.__new__(Block, (back(a), back(b), role)) for a, b, role in found[place]])
    return found


def _paragraphs(texts: list[str]) -> list[list[tuple[int, int]]]:
    if len(texts) == 1:
        return [paragraph_offsets(texts[0])]
    from wenmai.text.paragraph_screen import paragraphs_of_each  # a job on one text starts without it

    return paragraphs_of_each(texts)


def _parts(text: str) -> Iterator[str]:
    """A huge text's lines are read a part at a time, or their copies would take several times its memory."""
    start = 0
    while len(text) - start > 2 * _PART:
        found = _PARAGRAPH_END.compiled.search(text, start + _PART, start + 2 * _PART)
        if not (found := found or _LINE_END.compiled.search(text, start + _PART)):
            break
        yield text[start : found.end()]
        start = found.end()
    yield text[start:]


def _with_roles(
    text: str, spans: list[tuple[int, int]], further_parts: Iterator[str] | None
) -> tuple[Block, ...]:
    if len(spans) == 1 and not further_parts and (blocks := _lone_paragraph(text, *spans[0])):
        return split_datelines(text, blocks)
    drafts, shift = _drafts(text, spans), len(text)
    for part in map(blank_markup, further_parts) if further_parts else ():
        for draft in _drafts(part, paragraph_offsets(part)):
            draft.start += shift
            drafts.append(draft)
        shift += len(part)
    return split_datelines(text, _refine(drafts))


def _drafts(text: str, spans: list[tuple[int, int]]) -> list[Draft]:
    return split_lines(text, [Draft(start, text[start:end], _PROSE) for start, end in spans])


def assign_roles(text: str, blocks: Sequence[Block]) -> tuple[Block, ...]:
    """Refine the roles that a format's reader gave. It gives PROSE to a block whose role it cannot tell.

    The result covers the same characters. A leading label ("摘要："), a dateline or a trailing credit
    becomes a block of its own.
    """
    drafts = [Draft(start, text[start:end], role) for start, end, role in blocks if end > start]
    return split_datelines(text, _refine(split_lines(text, drafts)))


def _lone_paragraph(text: str, start: int, end: int) -> tuple[Block, ...]:
    """A short cut for the commonest text, one block of plain prose. Empty for any other."""
    block = text[start:end]
    if block[0] in _TELLING_INITIALS or block[:2] in _TELLING_OPENINGS:
        return ()
    if len(block) <= _LONGEST_LINE and (block[-1] not in _FULL_STOPS or "\n" in block or may_hold_code(text)):
        return ()
    if "\n" in block and may_hold_code(block):
        return ()
    credit = None if block[-1] in _FULL_STOPS else trailing_credit(block)
    if credit is None:
        return (tuple.__new__(Block, (start, end, _PROSE)),)
    prose_end = start + len(block[:credit].rstrip())
    return Block(start, prose_end), Block(start + credit, end, Role.BACK_MATTER)


def _refine(given: list[Draft]) -> tuple[Block, ...]:
    drafts: list[Draft] = []
    unclosed: list[int] = []
    numbered: list[int] = []
    # Blocks that may name people or be a link.
    listing: list[int] = []
    has_sections = False
    for draft in without_masthead(given):
        block = draft.text
        first, opening, last = block[0], block[:2], block[-1]
        if first in _NUMBER_INITIALS:
            numbered.append(len(drafts))
        if last in _FULL_STOPS and first not in _TELLING_INITIALS and opening not in _TELLING_OPENINGS:
            if (opening in ROSTER_OPENINGS and (":" in block or "：" in block)) or (
                "/" in block and "://" in block  # one character is found many times quicker than three
            ):
                listing.append(len(drafts))
            drafts.append(draft)
            continue
        if last == "】" and block.endswith(_RUN_ON_HEADING) and len(block) > len(_RUN_ON_HEADING):
            drafts += _split_run_on_heading(draft)
            has_sections = True
            continue
        if draft.role is _PROSE and len(given) > 1:
            label, role, is_unclosed, may_list = (_read_again if len(block) <= _RECURRING else _read)(block)
        else:
            label, role, is_unclosed, may_list = _read(block, draft.role, is_alone=len(given) == 1)
        if label:
            drafts += _split_label(draft, label)
            has_sections |= label.is_section
            continue
        draft.role = role
        if is_unclosed:
            unclosed.append(len(drafts))
        if may_list:
            listing.append(len(drafts))
        drafts.append(draft)

    if len(drafts) > 1:
        mark_cells(drafts, unclosed)
        for index in unclosed:
            if drafts[index].role is _PROSE and is_sure_heading(drafts[index].text):
                drafts[index].role = Role.HEADING
        if has_sections:
            fill_sections(drafts)
        if numbered:
            find_unannounced_references(drafts, numbered)
        casual = is_casual(drafts, unclosed)
        mark_front(drafts, has_sections, casual)
        if listing:
            _mark_links(drafts, listing)
            mark_rosters(drafts, listing)
        mark_signatures(drafts, unclosed)
        if not casual:
            mark_headings(drafts, unclosed)
    if drafts:
        _mark_credits(drafts)
    # The generated constructor of a named tuple takes twice as long.
    return tuple([tuple.__new__(Block, (d.start, d.start + len(d.text), d.role)) for d in drafts])


def _read(
    block: str, role: Role = _PROSE, *, is_alone: bool = False
) -> tuple[LeadingLabel | None, Role, bool, bool]:
    """By its wording: any label, its role, whether it is unclosed, and whether it may be a roster or link."""
    if role in _OPEN_TO_LABELS and (label := read_label(block)) and _overrules(label, block, role):
        return label, role, False, False
    is_unclosed = False
    if role is _PROSE:
        if is_caption(block):
            role = Role.CAPTION
        elif is_unclosed := not is_closed(block) and (not is_alone or has_page_number(block)):
            role = shape_of(block)
    return None, role, is_unclosed, may_be_a_roster(block) or "www." in block


_read_again = lru_cache(1 << 12)(_read)
_is_credit_again = lru_cache(1 << 12)(is_credit)


def _mark_links(drafts: list[Draft], candidates: list[int]) -> None:
    for index in candidates:
        if is_link(drafts[index].text) and drafts[index].role in (_PROSE, Role.FORMULA):
            drafts[index].role = Role.LINK


def _overrules(label: LeadingLabel, block: str, role: Role) -> bool:
    """A title may start like a label, but the largest type on a page may also be just "摘要"."""
    return role is not Role.TITLE or (label.rest == len(block) and label.role is not _PROSE)


def _split_run_on_heading(draft: Draft) -> list[Draft]:
    cut = len(draft.text) - len(_RUN_ON_HEADING)
    draft.text = draft.text[:cut].rstrip()
    if (label := read_label(draft.text)) and not label.is_section:
        draft.role = label.role
    elif is_credit(draft.text):
        draft.role = Role.BACK_MATTER
    return [draft, Draft(draft.start + cut, _RUN_ON_HEADING, Role.HEADING, Role.REFERENCE)]


def _split_label(draft: Draft, label: LeadingLabel) -> list[Draft]:
    if not label.is_section:
        draft.role = label.role
        return [draft]
    rest = draft.text[label.rest :]
    heading = Draft(draft.start, draft.text[: label.end], Role.HEADING, label.role, run_in=bool(rest))
    if not rest:
        return [heading]
    return [
        heading,
        Draft(draft.start + label.rest, rest, label.role if draft.role is label.role else _PROSE),
    ]


def _mark_credits(drafts: list[Draft]) -> None:
    for index in range(len(drafts) - 1, max(-1, len(drafts) - 1 - _CREDIT_LINES), -1):
        draft = drafts[index]
        if draft.role not in _MAY_BE_CREDITS or draft.opens:
            continue
        if index and (_is_credit_again if len(draft.text) <= _RECURRING else is_credit)(draft.text):
            draft.role = _BACK_MATTER
            continue
        if draft.text[-1] not in _FULL_STOPS and (start := trailing_credit(draft.text)):
            drafts.insert(index + 1, Draft(draft.start + start, draft.text[start:], Role.BACK_MATTER))
            draft.text = draft.text[:start].rstrip()
        if len(draft.text) > 40 or is_closed(draft.text):
            return


_UNDER_A_HEADING = frozenset([Role.HEADING, Role.CAPTION])
_SHORTEST_TABLE = 6  # cells
_FEWEST_CASUAL = 3  # blocks


def mark_cells(drafts: list[Draft], unclosed: list[int]) -> None:
    """A table copied out as text has a cell on each line: a run of tiny blocks, many of them numbers."""
    if len(unclosed) < _SHORTEST_TABLE:
        return
    runs: list[list[int]] = []
    for index in unclosed:
        if len(drafts[index].text) <= 24:
            if not runs or runs[-1][-1] != index - 1:
                runs.append([])
            runs[-1].append(index)
    for run in runs:
        if len(run) >= _SHORTEST_TABLE and sum(is_figures(drafts[i].text) for i in run) >= len(run) / 4:
            for index in run:
                if not is_sure_heading(drafts[index].text):
                    drafts[index].role = Role.TABLE


def is_casual(drafts: list[Draft], unclosed: list[int]) -> bool:
    """Whether sentences often go without a stop, as in reviews or chat, so that lacking one means nothing."""
    if len(unclosed) < _FEWEST_CASUAL:
        return False
    stopless = [drafts[index].text for index in unclosed if drafts[index].role is _PROSE]
    clauses = sum(_has_a_clause_comma(block) and block[-1] not in ":：;；" for block in stopless)
    return clauses >= max(_FEWEST_CASUAL, 0.2 * len(drafts)) and len(stopless) >= 0.4 * len(drafts)


def _has_a_clause_comma(block: str) -> bool:
    return "，" in block or (", " if block.isascii() else ",") in block


def mark_headings(drafts: list[Draft], unclosed: list[int]) -> None:
    """A short line is a heading if prose follows it, and it is not the last item of a list."""
    for index in reversed(unclosed):
        draft = drafts[index]
        if draft.role is not _PROSE or index + 1 == len(drafts):
            continue
        below = drafts[index + 1]
        if not (below.role in _UNDER_A_HEADING or (below.role is _PROSE and reads_as_prose(below.text))):
            continue
        if could_be_heading(draft.text) and not _is_in_a_list(drafts, index):
            draft.role = Role.HEADING


def _is_in_a_list(drafts: list[Draft], index: int) -> bool:
    """Whether two more short lines stand right above, or one does and a colon above that."""
    if index < 2 or is_closed(drafts[index - 1].text):
        return False
    above = [draft for draft in drafts[index - 2 : index] if draft.role in (_PROSE, Role.LINK)]
    short = [not is_closed(draft.text) and not reads_as_prose(draft.text) for draft in above]
    return len(above) == 2 and short[1] and (short[0] or above[0].text[-1] in ":：")
