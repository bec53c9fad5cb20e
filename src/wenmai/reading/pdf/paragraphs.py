"""Lines to paragraphs: first within a column, then across whatever cut a paragraph in two."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from wenmai.core.document import Role
from wenmai.reading.pdf import cues
from wenmai.reading.pdf.characters import is_unspaced
from wenmai.reading.pdf.model import PdfParagraph, TextLine

INDENT = 0.6  # ems; a smaller shift is the skew of a scan, or hanging punctuation
_FIRST_WORD = re.compile(r"[!-~]+|.")
_LEADER = re.compile(r"(?:[.·…]\s?){5}\W*\w{1,4}$")


def find_paragraphs(lines: Sequence[TextLine], body_size: float) -> list[PdfParagraph]:
    pitches = _usual_pitches(lines)
    paragraphs: list[PdfParagraph] = []
    in_references = hanging = False
    for line in lines:
        is_heading = cues.is_references_heading(line.text)
        pitch = pitches.get(round(line.size), 1.5 * line.size)
        # In a list of hanging entries, a column may open with the indented end of one.
        is_outdented = hanging and in_references and hangs_below(line, paragraphs[-1].lines[0])
        if (
            paragraphs
            and not (is_heading or is_outdented)
            and _continues(paragraphs[-1], line, pitch, body_size)
        ):
            paragraphs[-1].lines.append(line)
            hanging = in_references and (hanging or hangs_below(paragraphs[-1].lines[0], line))
        else:
            in_references = in_references and not is_heading and not _ends_references(line, body_size)
            paragraphs.append(PdfParagraph([line], in_references=in_references))
        in_references = in_references or is_heading
    return paragraphs


def is_wrapped(line: TextLine, following: TextLine) -> bool:
    """Whether a line ended because the next word did not fit."""
    if line.flush or line.room < 1:
        return True
    word = _FIRST_WORD.match(following.text)
    needed = 0.55 * len(word[0]) if word else 0.0
    if line.indent > 1 and line.width > 25 * line.size and line.room < line.indent + 1:
        return True  # an abstract or a quotation, set in from both margins
    slack = 1.0
    if is_unspaced(line.text[-1]):
        # Chinese punctuation may hang in the margin, or take a character along to the next line.
        slack = 1.4 if cues.ends_clause(line.text) or cues.starts_section(line.text) else 2.5
    return line.room < needed + slack


def runs_on(line: TextLine, following: TextLine) -> bool:
    """Whether the wording alone shows that a sentence goes on."""
    return (
        following.text[0].islower()
        and not cues.ends_sentence(line.text)
        and not cues.starts_item(following.text)
        and line.width > min(0.5 * (line.column.right - line.column.left), 15 * line.size)
    )


def are_alike(size: float, other: float) -> bool:
    return other < 1.11 * size if size < other else size < 1.11 * other


def hangs_below(first: TextLine, line: TextLine) -> bool:
    """Whether a line is indented as the later lines of a reference are."""
    return INDENT < line.indent - first.indent < 4 and are_alike(first.size, line.size)


def is_next_entry(paragraph: PdfParagraph, line: TextLine) -> bool:
    if (number := cues.entry_number(line.text)) is None:
        return False
    first = paragraph.lines[0].text
    return (paragraph.in_references or not first[0].isdigit()) and cues.entry_number(first) == number - 1


def _ends_references(line: TextLine, body_size: float) -> bool:
    is_bold_heading = line.bold and line.size > 0.97 * body_size and not cues.ends_sentence(line.text)
    return line.room > 3 and bool(
        line.size > 1.15 * body_size or is_bold_heading or cues.starts_appendix(line.text)
    )


def _usual_pitches(lines: Sequence[TextLine]) -> dict[int, float]:
    """For each type size, the distance between the baselines of a paragraph."""
    steps: dict[int, list[float]] = defaultdict(list)
    for above, below in pairwise(lines):
        step = below.baseline - above.baseline
        if above.column is below.column and above.room < 3 and not above.tabular and step < 3 * below.size:
            steps[round(below.size)].append(step)
    return {size: sorted(found)[len(found) * 2 // 5] for size, found in steps.items() if len(found) >= 3}


def _continues(paragraph: PdfParagraph, line: TextLine, pitch: float, body_size: float) -> bool:
    first, last = paragraph.lines[0], paragraph.lines[-1]
    step = line.baseline - last.baseline
    if line.column is not last.column or not (0 < step < 1.7 * pitch or 0 < step < 2.1 * line.size):
        return False
    if (last is first and cues.is_references_heading(last.text)) or _has_leader(last.text):
        return False
    if not line.text[0].islower() and (
        is_next_entry(paragraph, line)
        or cues.starts_field(line.text)
        or _opens_section(last, line, paragraph.in_references)
    ):
        return False
    if last.size > 1.15 * body_size and are_alike(last.size, line.size) and _continues_display(last, line):
        return True
    if paragraph.in_references and step < 1.3 * pitch and hangs_below(first, line):
        return True
    if (line.tabular or last.tabular) and not _is_loose_text(paragraph, line):
        return False
    size = _recent_size(paragraph.lines)
    if runs_on(last, line) and step < 1.5 * pitch and 0.75 < line.size / size < 1.33:
        return True
    finished = cues.ends_sentence(last.text)
    # OCR's size for a line is unreliable, as a bracket can change it. Matching margins are better evidence.
    is_justified = last.flush and line.flush and abs(line.left - last.left) < INDENT * line.size
    is_even = len(paragraph.lines) > 1 and step < 1.1 * (last.baseline - paragraph.lines[-2].baseline)
    if is_justified and is_even and not (finished or cues.ends_clause(last.text) or paragraph.in_references):
        return True
    if not are_alike(size, line.size) or not is_wrapped(last, line):
        return False
    shift = (line.left - last.left) / line.size
    if len(paragraph.lines) > 1:
        pitch = last.baseline - paragraph.lines[-2].baseline if finished else pitch
    # A tall formula in a line pushes it away from the one before, so mid-sentence a gap must be larger.
    if step > pitch * (1.22 if finished or abs(shift) > INDENT else 1.6) and (
        finished or step > 1.6 * line.size
    ):
        return False
    if paragraph.in_references:
        return _continues_entry(paragraph, line, shift)
    if cues.ends_clause(last.text) and (cues.starts_item(line.text) or cues.starts_caption(line.text)):
        return False
    if last.bold != line.bold and cues.starts_section(first.text if last.bold else line.text):
        return False
    if last is first:
        hangs = not finished or cues.starts_item(first.text) or cues.starts_entry(first.text)
        is_indented_too = abs(shift) < INDENT and finished and 1.5 < line.indent < 2.6 and not last.flush
        return bool(hangs) if shift > INDENT else not is_indented_too
    is_centred = _are_centred(last, line) and (last.indent > 1 or not finished)
    return abs(shift) < INDENT or is_centred or (shift < 0 and not cues.ends_clause(last.text))


def _recent_size(lines: list[TextLine]) -> float:
    if len(lines) == 1 or lines[-1].size == lines[-2].size:  # as it nearly always is
        return lines[-1].size
    return median([line.size for line in lines[-3:]])


def _has_leader(text: str) -> bool:
    return (text.count(".") >= 5 or "·" in text or "…" in text) and bool(_LEADER.search(text))


def _opens_section(last: TextLine, line: TextLine, in_references: bool) -> bool:
    """A numbered heading in the body's type, under a paragraph that happened to fill its last line."""
    is_short = line.room > 2 and not cues.ends_sentence(line.text)
    return (
        is_short
        and not in_references
        and bool(cues.ends_sentence(last.text) and cues.starts_section(line.text))
    )


def _continues_entry(paragraph: PdfParagraph, line: TextLine, shift: float) -> bool:
    first = paragraph.lines[0]
    if cues.is_bracketed_entry(line.text):
        return False
    if cues.is_bracketed_entry(first.text):
        return True
    if len(paragraph.lines) == 1:
        return abs(shift) > INDENT or not cues.ends_sentence(first.text)
    return abs(shift) < INDENT


def _is_loose_text(paragraph: PdfParagraph, line: TextLine) -> bool:
    """Whether wide gaps are those of a stretched line in running text."""
    last = paragraph.lines[-1]
    if last.width < 12 * last.size:
        return False
    if last.tabular:
        is_prose_next = not line.tabular and line.width > 6 * line.size and runs_on(last, line)
        is_running = len(paragraph.lines) > 1 or cues.starts_field(last.text) or paragraph.in_references
        return last.room < 1 and bool(is_running or is_prose_next)
    return last.room < 1 and line.room < 1 and (paragraph.in_references or not cues.ends_sentence(last.text))


def _are_centred(last: TextLine, line: TextLine) -> bool:
    return abs((last.left + last.right) - (line.left + line.right)) < 1.5 * line.size


def _continues_display(last: TextLine, line: TextLine) -> bool:
    """Whether a title or heading goes on. Its lines are broken by hand, well before the margin."""
    if (
        cues.starts_section(line.text)
        or cues.ends_sentence(last.text.rstrip(":：?"))
        or last.bold != line.bold
    ):
        return False
    if abs(last.size - line.size) > 0.06 * line.size or line.tabular or last.tabular:
        return False
    is_long = last.width > 0.6 * (last.column.right - last.column.left)
    if last.size > 13.5:
        return is_long or _are_centred(last, line)
    is_close = line.baseline - last.baseline < 1.45 * line.size
    return is_close and last.bold and last.indent > 1 and _are_centred(last, line)


_FLOATS = (Role.CAPTION, Role.TABLE, Role.FOOTNOTE, Role.FRONT_MATTER)
_MOST_FLOATS = 300
_MOST_STRAYS = 12
_MOST_PAGES_APART = 3  # whole pages of figures may come between


def rejoin(paragraphs: Sequence[PdfParagraph]) -> list[PdfParagraph]:
    result: list[PdfParagraph] = []
    position = 0
    while position < len(paragraphs):
        current = paragraphs[position]
        position += 1
        floats: list[PdfParagraph] = []
        while current.role is Role.PROSE and (found := _find_rest(current, paragraphs, position)) is not None:
            rest = paragraphs[found]
            floats += [_as_float(item, current) for item in paragraphs[position:found]]
            if rest.page is not current.page:
                # What interrupted it on its first page goes before it, so that pages stay in order.
                result += [item for item in floats if item.page is current.page]
                floats = [item for item in floats if item.page is not current.page]
            current.lines += rest.lines
            position = found + 1
        result += [current, *floats]
    return result


def _find_rest(paragraph: PdfParagraph, paragraphs: Sequence[PdfParagraph], start: int) -> int | None:
    last = paragraph.lines[-1]
    is_cut = (last.room < 1 or last.flush) and len(paragraph.lines) > 1 and not cues.ends_clause(last.text)
    strays = 0
    for index in range(start, min(len(paragraphs), start + _MOST_FLOATS)):
        other = paragraphs[index]
        if other.page.number - last.column.page.number > _MOST_PAGES_APART:
            break
        if _floats(other, paragraph):
            continue
        if not strays and _resumes(paragraph, other, interrupted=index > start):
            return index
        if not is_cut or (index == start and _follows_closely(last, other.lines[0])):
            break
        # The sentence is unfinished, so what comes before its rest may be a note or a figure that we missed.
        if strays and _completes(paragraph, other, paragraphs[index - 1]):
            return index
        is_body = (
            other.role is Role.PROSE
            and not cues.starts_item(other.text)
            and len(other.lines) > 2
            and other.size > 0.93 * paragraph.size
        )
        strays += 1
        if (
            strays > _MOST_STRAYS
            or cues.starts_section(other.text)
            or (is_body and not _is_note(other, last))
        ):
            break
    return None


def _follows_closely(last: TextLine, line: TextLine) -> bool:
    return line.column is last.column and line.baseline - last.baseline < 1.6 * last.size


def _is_note(paragraph: PdfParagraph, last: TextLine) -> bool:
    line = paragraph.lines[0]
    return line.column is last.column and line.column.page.depth(line.baseline) > 0.7


def _completes(paragraph: PdfParagraph, rest: PdfParagraph, before: PdfParagraph) -> bool:
    line = rest.lines[0]
    is_after_formula = before.role is Role.FORMULA and before.lines[-1].column is line.column
    return (
        rest.role is Role.PROSE
        and line.column is not paragraph.lines[-1].column
        and not is_after_formula
        and line.indent < INDENT
        and (len(rest.lines) > 1 or cues.ends_sentence(line.text))
        and are_alike(paragraph.size, rest.size)
        and runs_on(paragraph.lines[-1], line)
    )


def _as_float(item: PdfParagraph, interrupted: PdfParagraph) -> PdfParagraph:
    """What stands in the middle of a sentence is no part of the running text."""
    if item.role in (Role.PROSE, Role.HEADING):
        item.role = Role.FOOTNOTE if _is_note(item, interrupted.lines[-1]) else Role.TABLE
    return item


def _floats(paragraph: PdfParagraph, current: PdfParagraph) -> bool:
    if paragraph.role in _FLOATS:
        return True
    # A displayed formula belongs to its sentence, but one in another column may be part of a table.
    if paragraph.role is Role.FORMULA:
        return paragraph.lines[0].column is not current.lines[-1].column and current.lines[-1].room < 1
    is_cut = current.role is Role.PROSE and len(current.lines) > 1 and current.lines[-1].room < 1
    is_smaller = paragraph.size < 0.9 * current.size and not paragraph.in_references
    return is_cut and is_smaller and not cues.ends_sentence(current.lines[-1].text)


def _resumes(paragraph: PdfParagraph, rest: PdfParagraph, interrupted: bool) -> bool:
    last, line = paragraph.lines[-1], rest.lines[0]
    if rest.role is not Role.PROSE:
        return False
    if last.column is line.column and not interrupted:
        if paragraph.in_references:
            return line.baseline - last.baseline < 2 * line.size and hangs_below(paragraph.lines[0], line)
        # Only a picture without a caption can lie between them.
        return line.baseline - last.baseline > 4 * line.size and last.room < 1 and runs_on(last, line)
    if is_next_entry(paragraph, line) or cues.starts_field(line.text):
        return False
    if paragraph.in_references and hangs_below(paragraph.lines[0], line):
        return True
    if runs_on(last, line) and 0.8 < paragraph.size / rest.size < 1.25:
        return True
    if not are_alike(paragraph.size, rest.size) or not is_wrapped(last, line):
        return False
    finished = cues.ends_sentence(last.text)
    if paragraph.in_references:
        return _resumes_entry(paragraph, rest)
    if cues.starts_item(line.text) and cues.ends_clause(last.text):
        return False
    if cues.starts_section(line.text) and (finished or line.bold != last.bold):
        return False
    if len(rest.lines) > 1:
        is_indented = abs(line.left - rest.lines[1].left) > INDENT * line.size
    else:
        is_indented = line.indent > INDENT + (last.indent if len(paragraph.lines) > 1 else 0)
    if not finished:
        return not is_indented and last.width > 8 * last.size
    # Without first-line indents nothing shows that a paragraph goes on, and ending it cuts no sentence.
    return not is_indented and paragraph.lines[0].indent > last.indent + INDENT


def _resumes_entry(entry: PdfParagraph, rest: PdfParagraph) -> bool:
    first, line = entry.lines[0], rest.lines[0]
    if cues.starts_entry(first.text):
        return not cues.starts_entry(line.text) or (line.text[0].isdigit() and not first.text[0].isdigit())
    if len(rest.lines) > 1 and abs(line.left - rest.lines[1].left) > INDENT * line.size:
        return False
    return not cues.ends_sentence(entry.lines[-1].text)
