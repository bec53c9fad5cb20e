"""Where a document acknowledges a source: quotation marks and citations that are its writer's own."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from wenmai.copying.counting import inside, merged, outside
from wenmai.copying.exclusions import names_a_work
from wenmai.core.document import Block, Document, Role, Span
from wenmai.papers.entries import half_width
from wenmai.papers.marks import find_citing_sentences
from wenmai.papers.notes import CIRCLED, RAISED_DIGITS, find_notes
from wenmai.papers.references import read_references
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN, columns
from wenmai.text.sentences import split_sentences
from wenmai.text.structure.wording import plain

# Bounded, so that two stray marks cannot quote a chapter. An apostrophe neither opens nor closes.
_QUOTATION = re.compile(
    r"""(?=[“「『«„〝‘"＂'`])(?:  # spares trying each form at every character
    “[^“”]{1,1500}”|「[^「」]{1,1500}」|『[^『』]{1,1500}』|«[^«»]{1,1500}»|„[^„“”]{1,1500}[“”]
    | 〝[^〝〞〟]{1,1500}[〞〟] | ``[^`]{1,1500}?''
    | (?<![A-Za-z\d])["＂][^\s"＂][^"＂]{0,1500}["＂]
    | (?<![A-Za-z\d])‘[^‘]{1,1500}?’(?![A-Za-z])(?!(?<=s’)\ [a-z][^‘]{0,300}?[^s]’(?![A-Za-z]))
    | (?<![^\s(:：,，\u4e00-\u9fff])'(?!\d\ds?\b|(?:em|tis|til|n)\b)(?=\w)(?:(?!\s').){1,1500}?(?<=\S)'
      (?![A-Za-z])(?!(?<=s')\ [a-z](?:(?!\s').){0,300}?[^s\s]'(?![A-Za-z])))""",
    re.VERBOSE | re.DOTALL,
)
_OPENERS, _CLOSERS = "“「『«„〝‘\"＂'`", "”」』»“〞〟’\"＂'"
_OPENING = re.compile(rf"(?<![A-Za-z])[{_OPENERS}](?=\W?\w)")
_ENDING = re.compile(rf"(?<=\S)[{_CLOSERS}](?![A-Za-z])")
_UNCLOSED = re.compile("“[^“”]{1,1500}\\Z|「[^「」]{1,1500}\\Z")

# Marks that are plainly citations, even without a reference list. These patterns read `plain` text.
_NUMBERED = r"(?<!\b[A-Za-z])\[[1-9]\d{0,2}(?:[-–~,、]\ ?\d{1,3}){0,20}\]"
_CALL = rf"[{CIRCLED}]|[⁰¹²³⁴-⁹]{{1,3}}|\[\^\w{{1,20}}\]"
_NOT_A_POWER = r"(?<![\d⁰¹²³⁴-⁹])(?<![^A-Za-z][A-Za-z])(?<![^A-Za-z][cdhkm]m)"
_NOT_A_NAME = r"""(?!(?:Fig(?:ure)?|Tab(?:le)?|Eq(?:uation)?|Chapter|Section|Appendix|Part|Step|Stage|Phase
    |Level|Grade|Group|Type|Class|Case|Model|Version|Item|Line|Page|Question|Week|Day|Year|Age|Room|No|Article
    |Act|Experiment|Study|Example|In|Since|From|Until|Before|After|By|About|Spring|Summer|Autumn|Fall|Winter
    |January|February|March|April|May|June|July|August|September|October|November|December)s?\b
    |[图表]|截至|单位|公元)"""
_LETTER = "[A-Za-zÀ-ÖØ-öø-ž]"
_SURNAME = rf"{_NOT_A_NAME}(?:(?:van|von|de|der|al)[\ -]){{0,2}}[A-ZÀ-Þ](?:['-]?{_LETTER}){{1,30}}"
_OTHERS = rf"(?:(?:,|,?\ and|,?\ &)\ {_SURNAME}){{0,3}}(?:\ et\ al\.?)?"
_HAN_NAME = rf"{_NOT_A_NAME}[{HAN}][{HAN}·、]{{1,19}}"
_TITLE = r'["“][^"“”()]{2,60}["”]'
_DATE = r"(?:(?:1[5-9]|20)\d\d[a-z]?年?|n\.\ ?d\.?|no\ date|in\ press|forthcoming|无日期|[年日][代份期]不详)"
_DATED = rf"{_DATE}(?:[,:;/][^()]{{1,120}})?\)"
_PAGES = r"\d{1,4}(?:\ ?[-–,]\ ?\d{1,4})?"
_SEE = r"(?:(?i:see(?:\ also)?|cf\.|e\.g\.,?|qtd\.\ in|(?:as\ )?cited\ in)\ |参?见|转?引自)?"
_MARK = LazyPattern(
    rf"""(?=[\[(\ A-ZÀ-Þvda])(?:  # how each form can start, which spares trying them at every character
    {_NUMBERED}
    | \({_SEE}(?:{_SURNAME}[^()\d]{{0,60}}?|{_HAN_NAME}|{_TITLE})(?:,\ ?|\ ){_DATED}
    | \({_SEE}《[^《》]{{2,40}}》[^()]{{0,20}}\) | \((?:(?i:ibid)\b|同上)[^()]{{0,15}}\)
    | \({_SEE}(?:(?P<paged>{_SURNAME}){_OTHERS}(?:,\ [A-Z"“][^()\d]{{2,40}}?)?|{_TITLE})
        (?:,?\ (?:pp?|paras?)\.\ ?|\ ){_PAGES}(?:;[^()]{{1,80}})?\)
    | \((?P<han_paged>{_HAN_NAME})[,\ ]\ ?第?{_PAGES}页\)
    | (?<!{_LETTER})(?P<narrated>{_SURNAME}){_OTHERS}(?:等人?)?\ ?\({_DATED}
    | (?<=[{HAN}]{{2}})(?P<han_narrated>\ ?)\((?!\d+年\)){_DATED})"""
)
_NAMELESS_MARK = LazyPattern(rf"{_NUMBERED}|{_NOT_A_POWER}(?:{_CALL})")
_NOTE_CALL = LazyPattern(_CALL)
_NUMBERS = LazyPattern(rf"\[?[-–~,、\d]+\]?|(?:{_CALL}|[,⁻˒])+")
_PAGE_ONLY = LazyPattern(rf"\((?:pp?\.\ ?|第)?{_PAGES}页?\)\W{{0,2}}\Z")
_RAISING = {ord(digit): raised for raised, digit in RAISED_DIGITS.items()}
_NOT_LETTER = re.compile(rf"[\W\d_⁰¹²³⁴-⁹{CIRCLED}]+")

# In columns.
_SHORTEST_QUOTATION = 20  # anything shorter is a term or a name
_FRAME = 30  # shared letters around a quotation, which show that it came second-hand
_REACH = 1000  # how far one mark covers
_LONGEST_CREDITED = 2000  # of one source without a word of the writer's own
_EDGE = 16  # the letters beside a mark, by which it is known in the source

_LEAST_LIKENESS = 75  # percent, of two edges
_CLOSING = 3  # characters that may lie between a mark and the end of its paragraph or passage
_LONGEST_MARK = 200


class Citation(NamedTuple):
    covered: Span
    mark: Span


class SourceMarks:
    """The marks in a source's passage, which is as `with_its_marks` gives it. Each kind is sought once."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def quotations(self) -> tuple[list[str], list[str]]:
        """The letters at which they open, and those at which they close."""
        text = self._text
        whole = [found.span() for found in _QUOTATION.finditer(text)]
        long = [(start, end) for start, end in whole if columns(text[start:end]) >= _SHORTEST_QUOTATION]
        loose = list(outside(0, len(text), whole))
        starts = [start for start, _ in long] + [m.end() for s in loose for m in _OPENING.finditer(text, *s)]
        ends = [end for _, end in long] + [m.start() for s in loose for m in _ENDING.finditer(text, *s)]
        return [_edge(text, at, before=False) for at in starts], [_edge(text, at, before=True) for at in ends]

    @cached_property
    def citations(self) -> tuple[set[str], list[str], str]:
        """The letters of those with names, the letters before each number, and the plain text unspaced."""
        text = plain(self._text)
        named = {_letters(found[0]) for found in _MARK.compiled.finditer(text)} - {""}
        places = [_edge(text, found.start(), before=True) for found in _NAMELESS_MARK.compiled.finditer(text)]
        return named, places, "".join(text.split())


@dataclass(frozen=True, slots=True)
class Attribution:
    quotations: tuple[Span, ...]
    citations: tuple[Citation, ...]

    def within(self, text: str, span: Span, source: SourceMarks) -> tuple[Span, ...]:
        """The parts of a passage that are quoted or cited.

        Marks that the source has too were copied with the text. They point to the source's sources, and
        do not acknowledge this one.
        """
        quotations = [found for found in self.quotations if _overlap(found, span)]
        citations = [found for found in self.citations if _overlap(found.covered, span)]
        if not quotations and not citations:
            return ()
        if quotations and not _is_quoted_first_hand(text, span, quotations, citations):
            quotations = list(_own_quotations(text, quotations, source))
        cited = [found.covered for found in _own_citations(text, span, citations, source)]
        return tuple(_limited(text, merged(inside(*span, quotations + cited))))


def with_raised_calls(document: Document) -> str:
    """Its text with superscript numbers in raised digits, which shows a source's calls to notes."""
    pieces, done = [], 0
    for start, end in merged(document.superscripts):
        if document.text[start:end].isdecimal():
            pieces += [document.text[done:start], document.text[start:end].translate(_RAISING)]
            done = end
    return "".join([*pieces, document.text[done:]])


def with_its_marks(text: str, start: int, end: int) -> str:
    """A passage with any quotation mark just before it, and any citation mark just after it."""
    after = plain(text[end : end + _LONGEST_MARK])
    gap = len(after) - len(after.lstrip(f" .。,{_CLOSERS}"))
    mark = _MARK.compiled.match(after, gap) or _NAMELESS_MARK.compiled.match(after, gap)
    is_next = mark and gap <= _CLOSING and not after[gap].isalpha() and "\n" not in text[end : end + gap]
    start -= start > 0 and text[start - 1] in _OPENERS
    return text[start : end + (mark.end() if mark and is_next else 0)]


def _overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end


def _letters(text: str) -> str:
    return _NOT_LETTER.sub("", plain(text)).lower()


def _is_quoted_first_hand(text: str, span: Span, quotations: list[Span], citations: list[Citation]) -> bool:
    """Whether only the quotation is shared, and it is introduced or cited: both quote a third text."""
    around = outside(*span, [*quotations, *(citation.mark for citation in citations)])
    pieces = (text[at : min(at + _FRAME, end)] for start, end in around for at in range(start, end, _FRAME))
    if any(width >= _FRAME for width in accumulate(columns(_letters(piece)) for piece in pieces)):
        return False
    lead_in = text[max(0, quotations[0].start - _CLOSING) : quotations[0].start]
    is_introduced = span.start > 0 and re.search(r"[\w,:，：]\s*\Z", lead_in) is not None
    return is_introduced or bool(citations)


def _edge(text: str, at: int, *, before: bool) -> str:
    letters = _letters(text[max(0, at - 3 * _EDGE) : at] if before else text[at : at + 3 * _EDGE])
    size = _EDGE if letters.isascii() else _EDGE // 2
    return letters[-size:] if before else letters[:size]


def _is_among(edge: str, edges: Sequence[str]) -> bool:
    from rapidfuzz import fuzz, process

    return bool(edge and process.extractOne(edge, edges, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS))


def _own_quotations(text: str, quotations: list[Span], source: SourceMarks) -> Iterator[Span]:
    """Those that the source neither opens nor closes at the same words."""
    openings, endings = source.quotations
    for start, end in quotations:
        opens_alike = _is_among(_edge(text, start, before=False), openings)
        if not opens_alike and not _is_among(_edge(text, end, before=True), endings):
            yield Span(start, end)


def _own_citations(
    text: str, span: Span, citations: list[Citation], source: SourceMarks
) -> Iterator[Citation]:
    """A name is copied if a mark of the source has it. A number is changed, and so goes by its place."""
    if not citations:
        return
    named, places, unspaced = source.citations
    written = {mark: "".join(plain(text[mark.start : mark.end]).split()) for _, mark in citations}
    numbers = {mark for mark, signs in written.items() if _NUMBERS.fullmatch(signs)}
    here = {mark for mark in numbers if span.start <= mark.start <= span.end + _CLOSING}
    for citation in citations:
        mark = citation.mark
        if mark in numbers:
            edge = _edge(text, mark.start, before=True)
            is_copied = mark in here and (len(places) >= len(here) or _is_among(edge, places))
        else:
            is_copied = written[mark] in unspaced or _letters(written[mark]) in named
        if not is_copied:
            yield citation


def _limited(text: str, spans: list[Span]) -> Iterator[Span]:
    """Less what runs on too long, so that marks on every sentence or paragraph do not excuse a whole text."""
    room, reached = _LONGEST_CREDITED, spans[0].start if spans else 0
    for start, end in spans:
        if columns(_letters(text[reached:start])) >= _SHORTEST_QUOTATION:
            room = _LONGEST_CREDITED
        if size := _fitting(text[start:end], room):
            yield Span(start, start + size)
        room, reached = max(0, room - columns(text[start:end])), end


def _fitting(text: str, room: int) -> int:
    """About how many characters of a text fit in so many columns."""
    return min(len(text), len(text) * room // max(1, columns(text)))


def find_attribution(document: Document) -> Attribution:
    return Attribution(tuple(_quotations(document)), tuple(_citations(document, _marks(document))))


def _quotations(document: Document) -> Iterator[Span]:
    """One of several paragraphs opens each of them, and closes only the last."""
    text = document.text
    unclosed: list[Span] = []
    for start, end, _ in document.blocks:
        if text[start] not in _OPENERS:
            unclosed = []
        for found in _QUOTATION.finditer(text, start, end):
            if found.start() == start:
                yield from unclosed
            unclosed = []
            if columns(found[0]) >= _SHORTEST_QUOTATION:
                yield Span(*found.span())
        rest = _UNCLOSED.search(text, start, end)
        unclosed = [*unclosed, Span(*rest.span())] if rest else []


def _marks(document: Document) -> list[Span]:
    """In order and apart: the plain ones, those that name a reference, and calls to citing notes."""
    text = plain(document.text)
    lists = (text[start:end] for start, end, role in document.blocks if role is Role.REFERENCE)
    listed = " ".join(lists).lower()
    marks = [Span(*found.span()) for found in _MARK.compiled.finditer(text) if _is_listed(found, listed)]
    linked = find_citing_sentences(document, read_references(document), ())
    others = [Span(mark.start, mark.end) for sentence in linked for mark in sentence.marks]
    apart: list[Span] = []
    for mark in sorted([*marks, *others, *_note_calls(document)], key=lambda span: (span.start, -span.end)):
        if not apart or apart[-1].end <= mark.start:
            apart.append(mark)
    return apart


def _is_listed(mark: re.Match[str], references: str) -> bool:
    """(Windows 10) and London (2012) look like marks, so these forms need their name in the list, if any."""
    name = mark["paged"] or mark["han_paged"] or mark["narrated"]
    if mark["han_narrated"] is not None:
        name = (
            mark.string[max(0, mark.start() - 4) : mark.start()].removesuffix("等人").removesuffix("等")[-2:]
        )
    return not name or not references or name.removesuffix("'s").lower() in references


def _note_calls(document: Document) -> Iterator[Span]:
    text = document.text
    notes = find_notes(half_width(text), document.blocks)
    labels = {label for note in notes if names_a_work(text[slice(*note.body)]) for label in note.labels}
    if labels:
        starts = {note.start for note in notes}
        for start, end in [
            *document.superscripts,
            *(found.span() for found in _NOTE_CALL.compiled.finditer(text)),
        ]:
            label = "".join(RAISED_DIGITS.get(sign, sign) for sign in text[start:end]).strip("[^]")
            if label in labels and start not in starts:
                yield Span(start, end)


def _citations(document: Document, marks: list[Span]) -> Iterator[Citation]:
    """A block quotation's mark is in it, in the sentence that introduces it, or on the line below."""
    text = document.text
    before: Block | None = None
    last: Citation | None = None
    for block in document.blocks:
        held = marks[bisect_left(marks, (block.start,)) : bisect_left(marks, (block.end,))]
        if before and text[before.end - 1] in ":：" and block.role is Role.PROSE:
            covered = Span(block.start, block.start + _fitting(text[block.start : block.end], _REACH))
            if last and last.covered.end == before.end:
                yield Citation(covered, last.mark)
            elif page := _PAGE_ONLY.search(plain(text[block.start : block.end])):
                yield Citation(covered, Span(block.start + page.start(), block.end))
        if (
            before
            and held
            and not _letters(text[block.start : held[0].start] + text[held[0].end : block.end])
        ):
            yield Citation(_reaching_back(text, before.start, before.end), held[0])
        for last in _cited(text, block, held) if held else ():
            yield last
        before = block


def _cited(text: str, block: Block, marks: list[Span]) -> Iterator[Citation]:
    """A mark covers its sentence. One that closes a paragraph covers it back to the mark before."""
    masked = list(text[block.start : block.end])
    for start, end in marks:  # no sentence ends inside a mark
        for place in range(start - block.start, min(end, block.end) - block.start):
            masked[place] = "_" if masked[place] == "." else masked[place]
    reached = previous = block.start
    for low, high in split_sentences("".join(masked)):
        start, end = block.start + low, block.start + high
        held = marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))]
        for mark in held:
            if block.end - mark.end <= _CLOSING:
                yield Citation(
                    _reaching_back(text, min(reached, start if mark.start > start else previous), end), mark
                )
            elif mark.start == start > block.start and text[start] in "(（":  # after its sentence's stop
                yield Citation(_reaching_back(text, previous, mark.end), mark)
            else:
                onward = mark.end + _fitting(text[mark.end : min(end, mark.end + _REACH)], _REACH)
                yield Citation(Span(_reaching_back(text, start, mark.end).start, onward), mark)
        reached, previous = end if held else reached, start


def _reaching_back(text: str, start: int, end: int) -> Span:
    start = max(start, end - _REACH)
    return Span(end - _fitting(text[start:end], _REACH), end)
