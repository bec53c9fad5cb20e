"""The roles that type sizes and places on the page reveal."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby

from wenmai.core.document import Role
from wenmai.reading.pdf import covers, cues
from wenmai.reading.pdf.model import PdfParagraph, TextLine
from wenmai.text.scripts import HAN
from wenmai.text.structure.code import code_lines, may_hold_code

_IN_FLOATS = (Role.TABLE, Role.CAPTION)
_MAY_BE_SCRAPS = (Role.PROSE, Role.HEADING)
_WORDS = re.compile(f"[A-Za-z][A-Za-z]{{2,}}|[{HAN}][{HAN}]*")
_HAN = re.compile(f"[{HAN}]")
_MATHS = re.compile("[=<>≤≥≈≠∑∏∫∈×±→√∞|^_α-ω]")
_EQUATION_NUMBER = re.compile(r"[(（]\d+(?:[.-]\d+)?[a-z]?[)）]$")
_NOTE_MARK = re.compile(r"[*∗†‡§¶©①-⑳]|\d{1,2}(?![\d.)）])")
_STUCK_MARK = re.compile(r"(?:\d{1,2}|[*∗†‡] ?)(?:[A-Z][a-z]|[AI] )")
_MOST_PROSE_ON_A_COVER = 1000  # letters
# What a cover or a masthead prints larger than the title.
_NOT_A_TITLE = re.compile(
    r".{0,16}(?:(?:学位|學位|毕业|畢業|[硕碩博学]士)(?:论文|論文|设计)\W*(?:论文|设计)?\W*|大[学學]|学院|[学學][报報](?:\W.{2,6}版\W)?)"
    r"|(?:journal|proceedings|transactions) o[fn] .*|arxiv:.*"
    r"|(?:(?:original|research|review) (?:article|paper)s?|articles?|letters?|reviews?|perspectives?)"
    r"(?: open)?(?: (?:https://)?doi\S* ?\S+)?"
    r"|(?:\S+ ){0,5}(?:working|discussion) papers?(?: series)?(?: (?:no\.? ?)?[\d/-]+)?"
    r"|[a-z]+-?\d{4}-[!-~]+",  # a paper's number
    re.IGNORECASE,
)


def mark_roles(paragraphs: Sequence[PdfParagraph], body_size: float) -> None:
    for paragraph in paragraphs:
        paragraph.role = _own_role(paragraph, body_size)
    pages = [list(group) for _, group in groupby(paragraphs, key=lambda paragraph: paragraph.page.number)]
    for page in pages:
        _mark_footnotes(page, body_size)
        _mark_labels(page, body_size)
    if pages:
        _mark_front(pages, body_size)
        _mark_closing(pages[-1])


def with_code_apart(paragraphs: Sequence[PdfParagraph]) -> list[PdfParagraph]:
    """Code is told line by line, which cannot be done once a paragraph's lines are joined."""
    parts: list[PdfParagraph] = []
    for is_open, group in groupby(paragraphs, _may_be_code):
        run = list(group)
        texts = [line.text.strip() or "." for each in run for line in each.lines] if is_open else []
        if not may_hold_code(" ".join(texts)):
            parts += run
            continue
        lines = [(paragraph, line) for paragraph in run for line in paragraph.lines]
        marks = code_lines(texts, [line is paragraph.lines[0] for paragraph, line in lines])
        if not any(marks):
            parts += run
            continue
        for (paragraph, is_code), part in groupby(zip(lines, marks, strict=True), lambda x: (x[0][0], x[1])):
            kept = [line for (_, line), _ in part]
            if is_code:
                parts += [PdfParagraph([line], Role.CODE) for line in kept]
            else:
                parts.append(replace(paragraph, lines=kept))
    return parts


def _may_be_code(paragraph: PdfParagraph) -> bool:
    if paragraph.role is Role.FORMULA:
        return not re.search(rf"\s{_EQUATION_NUMBER.pattern}", paragraph.text)
    return paragraph.role in (Role.PROSE, Role.TABLE) and not paragraph.in_references


def _length(text: str) -> int:
    """In Latin letters, or what they would come to."""
    return len(text) if text.isascii() else len(text) + 2 * len(_HAN.findall(text))


def _wordiness(text: str) -> float:
    return _length("".join(_WORDS.findall(text))) / _length(text)


def _own_role(paragraph: PdfParagraph, body_size: float) -> Role:
    text, lines = paragraph.text, paragraph.lines
    if cues.is_references_heading(text):
        return Role.HEADING
    if cues.starts_caption(text) and not (text[0] in "图圖表" and text.endswith("。") and len(lines) > 1):
        return Role.CAPTION
    if cues.starts_field(text) or (paragraph.in_references and not all(line.tabular for line in lines)):
        return Role.PROSE
    if cues.ends_sentence(text) and lines[0].indent < 0.5 and not lines[0].tabular and "=" not in text:
        return Role.HEADING if _stands_out(paragraph, body_size) and _wordiness(text) > 0.5 else Role.PROSE
    is_row = lines[0].tabular and all(line.tabular for line in lines)
    if is_row and text[-1] not in ")）" and "=" not in text and not cues.ends_sentence(text):
        return Role.TABLE  # as below, where its words would be counted for nothing
    wordiness = _wordiness(text)
    numbered = text[-1] in ")）" and _EQUATION_NUMBER.search(text) and (lines[-1].tabular or wordiness < 0.2)
    if numbered or (
        (not is_row or "=" in text)
        and _MATHS.search(text)
        and wordiness < (0.6 if lines[0].indent > 3 else 0.35)
    ):
        return Role.FORMULA
    if is_row:
        return Role.PROSE if cues.ends_sentence(text) and wordiness > 0.7 else Role.TABLE
    if wordiness < 0.25 and not any(len(word) > 3 and word.isalpha() for word in text.split()):
        return Role.TABLE
    return Role.HEADING if _stands_out(paragraph, body_size) else Role.PROSE


def _stands_out(paragraph: PdfParagraph, body_size: float) -> bool:
    if len(lines := paragraph.lines) > 3:
        return False
    text = paragraph.text
    if _length(text) > 150 or text[0].islower() or paragraph.size < 0.88 * body_size:
        return False
    if cues.ends_clause(text) and _length(text) > 40:
        return False
    if paragraph.size > 1.12 * body_size:
        return True
    # OCR takes the odd line of running text for bold.
    fills_line = lines[-1].room < 1 and not cues.starts_section(text)
    return all(line.bold for line in lines) and not fills_line


def _mark_footnotes(page: list[PdfParagraph], body_size: float) -> None:
    """Small type at the foot of a column, from its first note mark on."""
    for column, group in groupby(page, key=lambda paragraph: paragraph.lines[0].column):
        members = list(group)
        start = len(members)
        while start and members[start - 1].size < 0.95 * body_size:
            start -= 1
        start = min(start, _first_note_by_mark(members, body_size))
        is_note = False
        for index in range(start, len(members)):
            paragraph, line = members[index], members[index].lines[0]
            if column.page.depth(line.baseline) < 0.55 or paragraph.role is Role.CAPTION or line.tabular:
                continue
            is_raised = _starts_raised(line)
            if paragraph.in_references and not is_raised:
                continue
            is_last = column.page.depth(members[-1].lines[-1].baseline) > 0.75
            is_marked = is_raised or _NOTE_MARK.match(line.text) or _is_imprint(paragraph)
            is_note = is_note or bool(is_last and is_marked)
            if is_note:
                paragraph.role = Role.FOOTNOTE


def _first_note_by_mark(column: list[PdfParagraph], body_size: float) -> int:
    """Notes may have the body's size, above all after OCR, but a gap and a mark still show them."""
    for index in range(1, len(column)):
        line, above = column[index].lines[0], column[index - 1].lines[-1]
        is_apart = line.baseline - above.baseline > 1.6 * line.size and line.size < 1.05 * body_size
        is_marked = _starts_raised(line) or _STUCK_MARK.match(line.text)
        if is_apart and is_marked and line.column.page.depth(line.baseline) > 0.7:
            return index
    return len(column)


def _starts_raised(line: TextLine) -> bool:
    return bool(line.superscripts) and line.superscripts[0].start == 0 and line.text[0] not in "[［"


def _is_imprint(paragraph: PdfParagraph) -> bool:
    """Dates, grants and notices, which a first page carries at its foot without a mark."""
    is_low = paragraph.page.depth(paragraph.lines[0].baseline) > 0.75
    is_abstract = re.match(r"\W?(?:摘|关键|關鍵|abstract|key)", paragraph.text, re.IGNORECASE)
    return paragraph.page.number == 1 and is_low and not is_abstract


def _mark_labels(page: list[PdfParagraph], body_size: float) -> None:
    """Scraps of text that are tiny, or that adjoin a table or a caption, belong to a table or a figure."""
    for ordered in (page, page[::-1]):
        beside_float = False
        for paragraph in ordered:
            if (
                paragraph.role in _MAY_BE_SCRAPS
                and (beside_float or paragraph.size < 0.8 * body_size)
                and _is_scrap(paragraph, body_size)
            ):
                paragraph.role = Role.TABLE
            beside_float = paragraph.role in _IN_FLOATS
    for above, paragraph, below in zip(page, page[1:], page[2:], strict=False):
        is_line = len(paragraph.lines) == 1 and paragraph.role is Role.PROSE and not paragraph.in_references
        if is_line and above.role is Role.TABLE and below.role in _IN_FLOATS and paragraph.text[-1].isdigit():
            paragraph.role = Role.TABLE


def _is_scrap(paragraph: PdfParagraph, body_size: float) -> bool:
    if paragraph.in_references:
        return False
    text, first = paragraph.text, paragraph.lines[0]
    if cues.starts_section(text) or cues.starts_field(text) or cues.is_references_heading(text):
        return False
    is_centred = abs(first.indent - first.room) < 1 and paragraph.size > 1.12 * body_size
    if paragraph.role is Role.HEADING and (first.indent < 1 or is_centred or paragraph.page.number == 1):
        return False
    if cues.starts_item(text) and first.indent < 3:
        return False
    is_small = paragraph.size < 0.9 * body_size
    if not is_small and first.indent < 3 and first.room * first.size < 0.4 * first.width:
        return False  # a ragged line of running text
    if cues.ends_sentence(text) and not (is_small and _length(text) < 30):
        return False
    return all(line.room > 2 or line.indent > 4 for line in paragraph.lines) and (
        len(paragraph.lines) <= 2 or is_small
    )


def _mark_front(pages: list[list[PdfParagraph]], body_size: float) -> None:
    """A cover sheet is all front matter, and the paper opens on the page that repeats its title."""
    first = pages[0]
    if _may_be_a_cover(first):
        for place, page in enumerate(pages[1:3], 1):
            if title := _find_title(covers.repeated(page, first), body_size):
                for paragraph in chain(*pages[:place]):
                    if covers.is_notice(paragraph.text) or not _is_running_text(paragraph):
                        paragraph.role = Role.FRONT_MATTER
                _mark_opening(page, title, covers.repeated(page, first))
                return
    if title := _find_title(_below_masthead(first), body_size) or _title_under_series(first):
        _mark_opening(first, title)


def _may_be_a_cover(page: list[PdfParagraph]) -> bool:
    prose = accumulate(_length(p.text) for p in page if _is_running_text(p) and not covers.is_notice(p.text))
    return all(length < _MOST_PROSE_ON_A_COVER for length in prose) and covers.has_cover_wording(page)


def _below_masthead(page: list[PdfParagraph]) -> list[PdfParagraph]:
    """A journal's address ends its masthead, whose names may be larger than the title."""
    ends = [index for index, paragraph in enumerate(page[:6]) if "journal homepage" in paragraph.text.lower()]
    return page[ends[0] + 1 :] if ends else page


def _title_under_series(page: list[PdfParagraph]) -> PdfParagraph | None:
    """A working paper's cover may be all in one size."""
    is_series = len(page) > 1 and "paper" in page[0].text.lower() and _NOT_A_TITLE.fullmatch(page[0].text)
    return page[1] if is_series and len(page[1].lines) <= 4 and not _is_running_text(page[1]) else None


def _mark_opening(
    page: list[PdfParagraph], title: PdfParagraph, on_cover: Sequence[PdfParagraph] = ()
) -> None:
    """The title, the masthead above it, and the authors and addresses between it and the first prose."""
    position = page.index(title)
    title.role = Role.TITLE
    for paragraph in page[:position]:
        if not _is_running_text(paragraph):
            paragraph.role = Role.FRONT_MATTER
    byline: list[PdfParagraph] = []
    for paragraph in page[position + 1 :]:
        text = paragraph.text
        is_numbered_heading = cues.starts_section(text) and paragraph.role is Role.HEADING
        if cues.starts_field(text) or is_numbered_heading or text.casefold() == "introduction":
            break
        if _is_running_text(paragraph):
            last = byline[-1] if byline else None
            if last and last.role is Role.HEADING and last.lines[0].indent < 1 and last not in on_cover:
                byline.pop()
            break
        byline.append(paragraph)
    else:
        # With no prose after them, lines flush left are a list or a slide rather than a cover.
        byline = [paragraph for paragraph in byline if paragraph.lines[0].indent > 3]
    for paragraph in byline:
        if paragraph.role is not Role.FOOTNOTE:
            paragraph.role = Role.FRONT_MATTER


def _mark_closing(page: list[PdfParagraph]) -> None:
    """What follows the last bracketed reference, under no heading, is about the authors or the journal."""
    entries = [
        index
        for index, paragraph in enumerate(page)
        if paragraph.in_references and cues.is_bracketed_entry(paragraph.text)
    ]
    for paragraph in page[entries[-1] + 1 :] if entries else []:
        if paragraph.role is Role.HEADING or not paragraph.in_references:
            return
        is_rest_of_entry = paragraph is page[entries[-1] + 1] and paragraph.lines[0].indent > 0.5
        if paragraph.role is Role.PROSE and not is_rest_of_entry:
            paragraph.role = Role.BACK_MATTER


def _is_running_text(paragraph: PdfParagraph) -> bool:
    text = paragraph.text
    if paragraph.role is not Role.PROSE:
        return False
    if "。" in text or len(_HAN.findall(text)) > 80:
        return True
    words = text.split()
    is_lower_case = sum(word.islower() for word in words) > 0.5 * len(words)
    return is_lower_case and "@" not in text and (len(words) > 20 or cues.ends_sentence(text))


def _find_title(page: list[PdfParagraph], body_size: float) -> PdfParagraph | None:
    candidates = [
        paragraph
        for paragraph in page
        if paragraph.page.depth(paragraph.lines[0].baseline) < 0.65
        and len(paragraph.lines) <= 5
        and sum(map(str.isalpha, paragraph.text)) >= 2
        and (paragraph.size > 1.1 * body_size or paragraph.role is Role.HEADING)
        and not _NOT_A_TITLE.fullmatch(paragraph.text)
        and not cues.starts_field(paragraph.text + " ")
        and not cues.is_references_heading(paragraph.text)
    ]
    if not candidates:
        return None
    # Of a title and its translation, or of sizes that OCR measured a little apart, the first is the title.
    largest = max(paragraph.size for paragraph in candidates)
    title = next(paragraph for paragraph in candidates if paragraph.size > 0.88 * largest)
    is_section = cues.starts_section(title.text) and title.size < 1.4 * body_size
    return None if is_section else title
