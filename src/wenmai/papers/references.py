"""A document's references: which blocks hold its lists, and where each entry starts.

Blocks' roles say most of it, but a heading may be lost or misread, and a block may hold several entries or a
piece of one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from wenmai.core.document import Block, Document, Role, Span
from wenmai.papers.entries import (
    LEADING_YEAR,
    LONGEST_ENTRY,
    half_width,
    has_year,
    on_one_line,
    read_authors,
    read_fields,
    starts_with_names_and_year,
    translation_in,
)
from wenmai.papers.note_citations import read_citations
from wenmai.papers.notes import find_notes
from wenmai.papers.paper import Paper, Reference
from wenmai.papers.short_forms import IBID, KnownWorks
from wenmai.papers.spelling import CAPITAL, PARTICLE, YEAR, has_han, size
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN
from wenmai.text.structure.back_matter import LIKELY, entry_evidence, is_biography
from wenmai.text.structure.labels import read_label
from wenmai.text.structure.wording import verbal_words

_BRACKETED_NUMBER = LazyPattern(r"\[\ ?\d{1,4}\ ?\]")
_LABEL = LazyPattern(r"\[[^\[\]]{1,60}\]\ ?|\(?\d{1,3}[.)]?\ ?(?=[^\W\d])")
_YEAR_AND_STOP = LazyPattern(r"[\ .,]*\(?\d{4}[a-z]?\)?[.:,。]\ ?[^a-z\ ]")
_GOES_ON_AS_A_CLAUSE = LazyPattern(rf"""\.?\ ?(?:\(\d{{4}}[a-z]?\)|\[[\d,\ -]+\])?(?:,?\ ?[a-z]{{2}}|[{HAN}])
    (?<!\.[{HAN}])(?<!\.\ [{HAN}])""")
# Dashes stand for the authors of the entry above. In a PDF they may be a drawn rule, which leaves no text.
_DASHES = r"(?:[-–_]{2,}+|[—―─⸺⸻]++|[-–](?=\ ?[.,(]))"
_SAME_AUTHORS = LazyPattern(
    rf"""{_DASHES}(?:,?\ ?(?:and\ |&\ )?{_DASHES})*(?=[.,:\ (《]|{YEAR})
    | (?:,\ |and\ (?=,)){{1,6}}(?=["“]) | (?:,\ ){{1,4}}(?=,\ and\ )
    | (?=and\ [{CAPITAL}][^\d"“]{{3,60}},\ ["“])
    | (?=[.,]\ \(?{YEAR}[a-z]?\)?[.,:]\ \D|,\ and\ [{CAPITAL}]|\({YEAR}[a-z]?\)(?::|[.,]\ ["“]))"""
)
_MAY_BE_MISTAKEN = frozenset([Role.PROSE, Role.TABLE, Role.FORMULA, Role.FOOTNOTE])
_LONGEST_BLOCK = 1000
_SHORTEST_RUN = 3  # entries that make a list without a heading
_WIDEST_GAP = 3  # blocks between them
_WIDEST_INDENT = 20


def find_lists(text: str, blocks: Sequence[Block]) -> list[list[list[Span]]]:
    """The blocks of each list. Lists with no text between them come together, as one may repeat another."""
    return list(_lists(text, blocks, set(_in_runs(text, blocks))))


def _lists(text: str, blocks: Sequence[Block], in_runs: set[int]) -> Iterator[list[list[Span]]]:
    lists: list[list[Span]] = []
    for index, (start, end, role) in enumerate(blocks):
        block, span = text[start:end], Span(start, end)
        label = read_label(block) if role is Role.HEADING else None
        if label and label.role is Role.REFERENCE:
            lists.append([])
        elif role is Role.REFERENCE or index in in_runs or (lists and _is_stray(text, span, role, lists[-1])):
            lists = lists or [[]]
            lists[-1].append(span)
        elif (
            role is Role.PROSE and any(lists) and (verbal_words(block) > 1 or _BRACKETED_NUMBER.search(block))
        ):
            yield lists
            lists = []
    if any(lists):
        yield lists


def _in_runs(text: str, blocks: Sequence[Block]) -> Iterator[int]:
    """Blocks that are entries, or pieces of them, because several stand together."""
    runs: list[list[int]] = []
    # Footnotes that give sources may stand together too, beside a list that has them all.
    possible = [
        (index, text[start:end], role is Role.REFERENCE)
        for index, (start, end, role) in enumerate(blocks)
        if role is Role.REFERENCE
        or (role in _MAY_BE_MISTAKEN and role is not Role.FOOTNOTE and has_year(text[start:end]))
    ]
    for index, block, is_listed in possible if len(possible) >= _SHORTEST_RUN else ():
        if is_listed or _is_entry(block):
            if not runs or index - runs[-1][-1] > _WIDEST_GAP:
                runs.append([])
            runs[-1].append(index)
    for run in runs:
        if len(run) >= _SHORTEST_RUN:
            yield from run
            for index in range(run[0], run[-1]):
                start, end, role = blocks[index]
                if role is Role.PROSE and not verbal_words(text[start:end]):
                    yield index


def _is_entry(block: str) -> bool:
    if len(block) > _LONGEST_BLOCK or not has_year(block):
        return False
    if _SAME_AUTHORS.match(block):
        return entry_evidence(block) >= LIKELY
    label = _LABEL.match(block)
    line = on_one_line(block[label.end() if label else 0 :])
    authors = read_authors(line)
    if not authors.names or _GOES_ON_AS_A_CLAUSE.compiled.match(line, authors.end):
        return False
    is_dated = starts_with_names_and_year(line) and _YEAR_AND_STOP.compiled.match(line, authors.end)
    if is_dated and (authors.sure or line[authors.end] == "."):
        return True
    return authors.sure and entry_evidence(block) >= LIKELY + bool(verbal_words(block))


def _is_stray(text: str, span: Span, role: Role, above: list[Span]) -> bool:
    """Under a list's heading: an entry that looked like something else, or the last line of the one above."""
    block = text[span.start : span.end]
    if _BRACKETED_NUMBER.match(block):
        return entry_evidence(block) > LIKELY
    if role not in _MAY_BE_MISTAKEN or is_biography(block):
        return False
    is_near = bool(above) and span.start - above[-1].end < _WIDEST_INDENT
    is_next_line = is_near and text.count("\n", above[-1].end, span.start) == 1
    return (is_next_line and verbal_words(block) < 2) or _is_entry(block)


_LINE = re.compile(r"(?:[-*•] +(?=[^\W\d]))?(\S[^\n]*)")  # without its bullet
_BRACKETED = LazyPattern(r"\[\ ?(\d(?:\ ?\d){0,3})\ ?\]\.?\s*")
_PLAIN = LazyPattern(
    rf"""(?<!\S)\(?(\d{{1,3}}) (?:\ ?[.)、]\s*|\s+|(?=[{CAPITAL}][a-z]|[{HAN}]))
    (?=[{CAPITAL}{HAN}"“《\[]|[a-z]{{1,4}}\ ?[{CAPITAL}]|http)"""
)
_CIRCLED = LazyPattern(r"([①-⑳])\s*")
_KEY = LazyPattern(
    rf"""\[\ ?(?!Cross[Rr]ef|PubMed|Online|Google|[Ii]n\ Chinese|[A-Z]{{1,2}}/)
    ([{CAPITAL}a-z][^\[\]]{{1,60}}?)\ ?\](?![.,]):?\s*"""
)
_MISREAD_LABEL = LazyPattern(r"[\[({|Il1]\ ?[\dlIOS]{1,3}\ ?[\])}|J1l]?\s+|[\dlI]{1,3}[.,]\s+")
_AFTER_A_STOP = LazyPattern(rf"(?<=[\w)]{{2}}[.。])\ (?=[{CAPITAL}{HAN},]|and\ )|(?<=\d[.。])(?=[{HAN}])")
_NOT_A_NAME = LazyPattern(
    r"""(?:In|The|Proc\w*|Journal|Tech\w*|Association|Computational|University|Ph\.?D|Morgan\ Kaufmann
    |Springer|Cambridge|Oxford|New\ York|Available|Retrieved|Received
    |Conference|International|Workshop|IEEE|ACM|DOI)\b"""
)
# As in MLA and Chicago bibliographies, whose years come last and may be missing.
_NAMES_THEN_TITLE = LazyPattern(
    rf"""(?:(?:{PARTICLE})\ )*[{CAPITAL}][\w'-]+(?:\ [{CAPITAL}][\w'-]+)?,\ [{CAPITAL}][^\W\d]+
    (?:,?[\ -](?:[{CAPITAL}]\.|[{CAPITAL}][\w'-]+|and|et\ al|eds?|editors?|{PARTICLE})){{0,9}}
    \.?(?<=\.)\ ["“‘'{CAPITAL}][^\d.]{{3}}"""
)
_DATED_TITLE = LazyPattern(rf"{YEAR}[a-z]?\)?[.,:]?\ ?\D{{6}}")
_TYPED_OR_QUOTED = LazyPattern(r"""\.\ ?(?:["“]|[^.\[]{4,200}\[[A-Z/]{1,5}\])""")
_SHORTEST_TITLE = 10  # letters
_WIDEST_JUMP = 3  # between the numbers of neighbouring entries, where some were misread


@dataclass(slots=True)
class RawEntry:
    label: str
    start: int
    pieces: list[Span] = field(default_factory=list)  # without the label


class _Start(NamedTuple):
    position: int
    label: str
    body: int


def split_entries(text: str, blocks: list[Span]) -> list[RawEntry]:
    """The entries in some blocks of a half-width text."""
    lines = [
        Span(line.start(1), line.start(1) + len(line[1].rstrip()))
        for block in blocks
        for line in _LINE.finditer(text, *block)
    ]
    firsts = (_LINE.search(text, *block) for block in blocks)
    by_names = list(_unlabelled(text, lines, {line.start(1) for line in firsts if line}))
    labelled = max(
        _numbered(text, lines, _BRACKETED),
        _numbered(text, lines, _PLAIN),
        _keyed(text, lines, _KEY),
        _keyed(text, lines, _CIRCLED),
        key=len,
    )
    return _entries(text, lines, labelled if 2 * len(labelled) >= len(by_names) else by_names)


def _keyed(text: str, lines: list[Span], pattern: LazyPattern) -> list[_Start]:
    found = (pattern.compiled.match(text, *line) for line in lines)
    return [_Start(key.start(), key[1], key.end()) for key in found if key]


def _numbered(text: str, lines: list[Span], pattern: LazyPattern) -> list[_Start]:
    """Numbers that count up. In brackets at the start of a line any number will do."""
    starts: list[_Start] = []
    last = 0
    unlabelled: list[Span] = []
    for line in lines:
        unlabelled.append(line)
        for found in pattern.compiled.finditer(text, *line):
            number = int(found[1].replace(" ", ""))
            if found.start() > line.start:
                if not (starts and number == last + 1 and _starts_inline(text, found, starts[-1])):
                    continue
            elif pattern is _PLAIN and not last < number <= last + _WIDEST_JUMP:
                if not read_authors(text[found.end() : found.end() + 200]).sure:
                    continue
            elif number == last + 2:
                starts += _misread(text, unlabelled[:-1], last + 1)
            starts.append(_Start(found.start(), str(number), found.end()))
            last, unlabelled = number, []
    return starts


def _starts_inline(text: str, number: re.Match[str], previous: _Start) -> bool:
    if number[0].startswith("["):
        return True
    before = text[max(previous.body, number.start() - LONGEST_ENTRY) : number.start()]
    names = read_authors(text[number.end() : number.end() + 200])
    return before.rstrip().endswith((".", "。")) and (names.sure or (bool(names.names) and has_year(before)))


def _misread(text: str, lines: list[Span], number: int) -> list[_Start]:
    """The entry between two whose numbers are two apart."""
    for start, end in lines:
        label = _MISREAD_LABEL.compiled.match(text, start, end)
        body = label.end() if label else start
        if read_authors(text[body : body + 200]).sure:
            return [_Start(start, str(number), body)]
    return []


def _unlabelled(text: str, lines: list[Span], block_starts: set[int]) -> Iterator[_Start]:
    """An entry starts with names, once the one before it has had its year or its last stop."""
    opened = -1
    dated = closed = False
    openings = [line for line in lines if line.start in block_starts]
    is_mla = 2 * sum(bool(_NAMES_THEN_TITLE.compiled.match(text, *line)) for line in openings) >= len(
        openings
    )
    for index, (start, end) in enumerate(lines):
        head = " ".join(text[a : min(b, a + 600)] for a, b in lines[index : index + 3])
        may_start = is_mla and ((closed and dated) or start in block_starts)
        is_named = may_start and _NAMES_THEN_TITLE.match(head) and not _NOT_A_NAME.match(head)
        if opened < 0 or is_named or _starts_entry(head, end - start, start in block_starts, dated, closed):
            yield _Start(start, "", start)
            opened, dated = start, False
        read = start
        for stop in _AFTER_A_STOP.compiled.finditer(text, start, end):
            dated, read = dated or has_year(text[read : stop.end()]), stop.end()
            if dated and read - opened > 40 and _runs_in(text[read : min(end, read + 400)]):
                yield _Start(read, "", read)
                opened, dated = read, False
        dated = dated or has_year(text[read:end])
        closed = (
            text[end - 1] in ".。)]" or text[end - 1].isdigit() or "/" in text[max(start, end - 30) : end]
        )


def _starts_entry(head: str, line_length: int, is_block: bool, dated: bool, closed: bool) -> bool:
    if _SAME_AUTHORS.match(head):
        if head[0] in ".,(a":  # or else the names of this entry are on the line above
            return dated and (closed or is_block)
        return closed or is_block or (dated and head[1:2] != " ")
    if head[0] == "[" or _NOT_A_NAME.match(head):
        return False
    line = head[:line_length]
    if starts_with_names_and_year(head):
        return (dated or (closed and is_block)) and _DATED_TITLE.search(head) is not None
    if not (closed or (dated and is_block)):
        return False
    authors = read_authors(head, year.end() if (year := LEADING_YEAR.match(head)) else 0)
    if authors.sure:
        names_editors = head[: authors.end].endswith(("editors", "editor", "eds.", "Eds.)"))
        return (dated and is_block) if names_editors else (dated or is_block)
    if authors.names and dated and _TYPED_OR_QUOTED.compiled.match(head, authors.end):
        return True
    # Names that fit no form, as after OCR, or a body's name.
    is_whole = has_year(line) and entry_evidence(line) >= (LIKELY if dated else LIKELY + 1)
    could_start = head[0].isalpha() and not head.startswith("http") and (is_block or bool(authors.names))
    return could_start and is_whole and size(read_fields(line[:LONGEST_ENTRY]).title) >= _SHORTEST_TITLE


def _runs_in(rest: str) -> bool:
    """Whether another entry starts in the middle of a line."""
    if rest.startswith((", ", "and ")):
        return _SAME_AUTHORS.match(rest) is not None
    if _NOT_A_NAME.match(rest) or not starts_with_names_and_year(rest):
        return False
    authors = read_authors(rest)
    is_named = authors.sure or rest[authors.end : authors.end + 1] == "."
    return is_named and _DATED_TITLE.search(rest[authors.end : authors.end + 20]) is not None


def _entries(text: str, lines: list[Span], starts: list[_Start]) -> list[RawEntry]:
    entries = [RawEntry(start.label, start.position) for start in starts]
    ends = [*(start.position for start in starts[1:]), len(text)]
    first = 0
    for entry, start, end in zip(entries, starts, ends, strict=False):
        while first < len(lines) and lines[first].end <= start.body:
            first += 1
        for index in range(first, len(lines)):
            if lines[index].start >= end:
                break
            left, right = max(lines[index].start, start.body), min(lines[index].end, end)
            if length := len(text[left:right].rstrip()):
                entry.pieces.append(Span(left, left + length))
    return [entry for entry in entries if entry.pieces]


_PART = LazyPattern(rf"(?<![^\s.;,:\]])\(?([a-z])\)\s*(?=[{CAPITAL}{HAN}]|(?:{PARTICLE})\ )")
_AFTER_A_SEMICOLON = LazyPattern(r"(?<=[\d)]);\s+(?:and\s)?")
_COAUTHORS = LazyPattern(r",?\ ?(?:and|&)\ |,\ ?(?=\D)")
_DIGITS = LazyPattern(r"\d+")


def read_references(document: Document) -> list[Reference]:
    """The entries of the lists in reading order, and then the works that only notes give."""
    if len(document.blocks) == 1 and document.blocks[0].role is Role.PROSE:  # as most rows of a table are
        return []
    text = half_width(document.text)
    notes = find_notes(text, document.blocks)
    starts = {note.start for note in notes}
    blocks = [block for block in document.blocks if block.role is Role.FOOTNOTE or block.start not in starts]
    listed = _with_repeats_filled(_listed(document, text, blocks))
    return listed + read_citations(document.text, text, notes, listed).added if notes else listed


def has_unread_list(paper: Paper) -> bool:
    """Whether a paper has a reference list's heading, but no references."""
    labels = (read_label(section.title) for section in paper.sections if section.title)
    return not paper.references and any(label and label.role is Role.REFERENCE for label in labels)


def _with_repeats_filled(references: list[Reference]) -> list[Reference]:
    """A numbered entry such as "Ibid., 47" or "Ash, op. cit." takes the fields of the one that it repeats."""
    if all(entry.year or not entry.label for entry in references):
        return references
    known = KnownWorks()
    for place, entry in enumerate(references):
        body = on_one_line(entry.text).partition(entry.label or " ")[2].lstrip(" .)]、")
        full = None
        if entry.label and place:
            full = (
                place - 1
                if IBID.match(body) and not entry.year
                else None
                if entry.year
                else known.named(body)
            )
        if full is None:
            known.add(place, entry)
        else:
            references[place] = replace(
                references[full], text=entry.text, start=entry.start, end=entry.end, label=entry.label
            )
        known.cite(place if full is None else full)
    return references


def _listed(document: Document, text: str, blocks: Sequence[Block]) -> list[Reference]:
    """An entry that is repeated in the other language counts once."""
    references: list[Reference] = []
    for lists in find_lists(text, blocks):
        places: dict[str, int] = {}
        entries = (whole for spans in lists for whole in split_entries(text, spans))
        for entry in (part for whole in entries for part in _parts(text, whole)):
            reference = _reference(document.text, entry, references[-1] if references else None)
            place = places.get(entry.label) if entry.label.isdigit() else len(references) - 1
            if place is not None and place >= 0 and _translates(reference, references[place]):
                references[place] = replace(references[place], translation=_body(document.text, entry))
            else:
                places[entry.label] = len(references)
                references.append(reference)
    return references


def _parts(text: str, entry: RawEntry) -> list[RawEntry]:
    """The works of a numbered entry. "[2] (a) … (b) …" gives 2a and 2b, as do semicolons between works."""
    if not entry.label.isdecimal():
        return [entry]
    first = entry.pieces[0].start
    last = min(entry.pieces[-1].end, first + 4 * LONGEST_ENTRY)
    starts: list[_Start] = []
    for found in _PART.compiled.finditer(text, first, last):
        if ord(found[1]) == ord("a") + len(starts):
            starts.append(_Start(found.start(), entry.label + found[1], found.end()))
    if len(starts) < 2:
        starts = [_Start(entry.start, f"{entry.label}a", first)]
        for found, letter in zip(_later_works(text, first, last), ascii_lowercase[1:], strict=False):
            starts.append(_Start(found.end(), entry.label + letter, found.end()))
    if len(starts) < 2:
        return [entry]
    return _entries(text, entry.pieces, [starts[0]._replace(position=entry.start), *starts[1:]])


def _later_works(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    for found in _AFTER_A_SEMICOLON.compiled.finditer(text, start, end):
        rest = on_one_line(text[found.end() : end])
        if has_year(text[start : found.start()]) and has_year(rest) and read_authors(rest).sure:
            yield found
            start = found.end()


def _body(text: str, entry: RawEntry) -> str:
    return on_one_line("\n".join(text[start:end] for start, end in entry.pieces))


def _reference(text: str, entry: RawEntry, previous: Reference | None) -> Reference:
    body = _body(text, entry)
    if previous and previous.authors and (dashes := _SAME_AUTHORS.match(body)):
        joined = _COAUTHORS.compiled.match(body, dashes.end())
        others = read_authors(body, joined.end()) if joined else None
        if others and others.names and (others.sure or "and " in body[dashes.end() : others.end]):
            # Before other names, each run of dashes is one author.
            repeated = max(1, len(re.findall(_DASHES, dashes[0])))
            authors, rest = previous.authors[:repeated] + others.names, body[others.end :]
        else:
            authors, rest = previous.authors, body[dashes.end() :]
        fields = read_fields(f"Same, A. {rest.lstrip('.,: ')}")._replace(authors=authors)
    else:
        fields = read_fields(body)
    # A note or a caption may interrupt an entry. Its span stops there, though its fields do not.
    interrupted = (a.end for a, b in pairwise(entry.pieces) if text[a.end : b.start].strip())
    end = next(interrupted, entry.pieces[-1].end)
    return Reference(
        text[entry.start : end],
        entry.start,
        end,
        entry.label,
        fields.title,
        fields.authors,
        fields.year,
        fields.doi,
        letter=fields.letter,
        translation=translation_in(body),
    )


def _translates(later: Reference, earlier: Reference) -> bool:
    """Whether an entry is one before it in the other language: under its number, or right after it."""
    if earlier.translation or has_han(later.title) == has_han(earlier.title):
        return False
    if later.label or earlier.label:
        return later.label == earlier.label and later.label.isdigit()
    numbers = [_DIGITS.compiled.findall(half_width(entry.text)) for entry in (later, earlier)]
    return len(numbers[0]) > 2 and numbers[0] == numbers[1]
