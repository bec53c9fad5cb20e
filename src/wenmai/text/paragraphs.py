"""Where the blocks of a plain text begin and end, and so which line breaks are only hard wraps.

A line is *open* if it ends without a stop, and *full* if it reaches the margin at which the text was wrapped.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from math import ceil

from wenmai.core.document import Span
from wenmai.text.lazy import LazyPattern
from wenmai.text.markup import PADDING, PARAGRAPH_BREAK, blank_markup
from wenmai.text.scripts import FIRST_WIDE, columns, has_wide
from wenmai.text.wordlists import DANGLING_WORDS, LEADING_ABBREVIATIONS, SENTENCE_OPENERS

_LINE = re.compile(r"\S(?:.*\S)?")
_BLANK_LINE = re.compile(r"\n([ \t]*)\n")
# What is left of paragraph breaks when a web page is scraped onto one line.
_PARAGRAPH_MARKS = ("\u3000\u3000", "\xa0\xa0", PARAGRAPH_BREAK)
_SPACES = " " * 4
_GAP = re.compile(r"\s*")
_CHINESE_ENDS = frozenset("。！？”」』…）】")
_ENDS = _CHINESE_ENDS | frozenset('.!?"')
_SHORTEST_HEADING = 5
_SHORTEST_PARAGRAPH = 20
_CHAPTER = LazyPattern(r"第.{1,4}[章节節条條]|[\d.]{1,12}")


def split_paragraphs(text: str) -> list[Span]:
    """The blocks of a text, in order, trimmed, and together holding all but white space and markup."""
    return [Span(start, end) for start, end in paragraph_offsets(blank_markup(text))]


def paragraph_offsets(text: str) -> list[tuple[int, int]]:
    """As `split_paragraphs`, for a text with its markup blanked, in plain tuples, which are cheaper."""
    text = with_plain_breaks(text)
    if "\n" in text:
        lines = list(map(re.Match.span, _LINE.finditer(text)))
        if is_double_spaced(text, lines):
            text = _BLANK_LINE.sub(r" \1\n", text)
        spans = join_wrapped(text, lines)
    else:
        end = len(text.rstrip())
        spans = [(len(text) - len(text.lstrip()), end)] if end else []
    return spans if text.isascii() else split_at_marks(text, spans)


def with_plain_breaks(text: str) -> str:
    """The text with "\\n" for every kind of line break. Keeps length."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return text.replace("\f", "\n") if "\f" in text else text


def split_at_marks(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The spans, parted where a paragraph ends inside a line."""
    for mark in _PARAGRAPH_MARKS:
        if mark[0] in text:
            spans = _split_at_gaps(text, spans, mark)
    if len(spans) == 1 and " " in text and _SPACES in text and "。" in text:
        spans = _split_at_gaps(text, spans, _SPACES)
    return spans


def _split_at_gaps(text: str, spans: list[tuple[int, int]], mark: str) -> list[tuple[int, int]]:
    pieces = []
    for start, end in spans:
        found = text.find(mark, start, end)
        while found >= 0:
            while text[found - 1].isspace():
                found -= 1
            gap = _GAP.match(text, found)
            assert gap  # it matches anywhere
            if _ends_paragraph(text, start, end, gap):
                pieces.append((start, found))
                start = gap.end()
            found = text.find(mark, gap.end(), end)
        pieces.append((start, end))
    return pieces


def _ends_paragraph(text: str, start: int, end: int, gap: re.Match[str]) -> bool:
    """The same gaps also space out a heading, a form or a table's row."""
    if PARAGRAPH_BREAK in gap[0]:
        return True
    if "\n" in gap[0]:  # a wrap, with the next line's indent
        return False
    last, width = text[gap.start() - 1], len(gap[0]) - gap[0].count(PADDING)
    if last in _CHINESE_ENDS or (last in _ENDS and width > 2):
        return True
    if (
        last in "，,、"
        or gap.start() - start < _SHORTEST_HEADING
        or _CHAPTER.compiled.fullmatch(text, start, gap.start())
    ):
        return False
    following = text[gap.end() : min(end, gap.end() + 4 * _SHORTEST_PARAGRAPH)]
    paragraph_follows = len(following) >= _SHORTEST_PARAGRAPH and ("，" in following or "。" in following)
    return paragraph_follows and ("\u3000" in gap[0] or width >= 4)


STOPS = frozenset(".!?。！？．｡…")
CLOSERS = "\"'”’」』)）】"
_RUNS_ON = frozenset(",，、-‐\u00ad(（“《")
NEVER_FIRST = frozenset(",，、。；）)”》")
ABBREVIATED = frozenset([".g.", ".e.", ".S.", ".K.", "al.", "cf.", "vs.", "Mr.", "Dr."])
# The margins, in columns, at which people and programs wrap text.
NARROWEST, WIDEST = 20, 170
MARGIN_SAMPLE = 2000

_ITEM = LazyPattern(
    r"""[-*+–—]\s | [•·●○◆◇■□▪►▶★☆※①-⑳] | \#{1,6}\s | \|
    | [\[［]\d{1,3}[\]］](?![,.，。、;；])
    | [(（](?:\d{1,2}|[a-z]|[ivx]{2,4}|[一二三四五六七八九十]{1,3})[)）]
    | \d{1,2}(?:[.．](?!\d)|[、)）]) | [a-z]\)\s | [一二三四五六七八九十]{1,3}、
    | 第[\d一二三四五六七八九十百]{1,4}[章节節条條]\s
    | \d{1,2}(?:\.\d{1,2}){1,3}\s+[A-Z]"""
)
_SECTION_NUMBER = LazyPattern(r"\d{1,2}(?:[.．]\d{1,2}){0,3}\.?\s+[^\W\da-z]")
# How the English labels start.
LABEL_STARTS = ("abs", "key", "ind", "ref")
_LABEL = LazyPattern(
    r"""[【\[［]?(?:摘\s*要|[关關]\s*[键鍵]\s*[词詞字]|中[图圖]分[类類]
        |收稿日期|基金[项項]目|作者[简簡]介|[参參]\s*考\s*文\s*[献獻])
        (?:[号號]|[:：】\]］\s]|\Z)
    | (?:Abstract|ABSTRACT|Key\ ?[Ww]ords|KEY\ ?WORDS|Index\ Terms|References|REFERENCES)(?:\s*[:：—]|\Z)"""
)


def is_closed(line: str) -> bool:
    """Whether a line ends in a stop, perhaps inside a quotation or bracket."""
    last = line[-1:]
    return last in STOPS or (last in CLOSERS and line.rstrip(CLOSERS)[-1:] in STOPS)


def _closed_lines(text: str, lines: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    return (
        (a, b)
        for a, b in lines
        if (last := text[b - 1]) in STOPS or (last in CLOSERS and is_closed(text[a:b]))
    )


def join_wrapped(text: str, lines: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join each run of trimmed, non-blank lines that is one wrapped block."""
    doubtful = [
        index
        for index, ((_, end), (start, _)) in enumerate(pairwise(lines))
        if (text[end - 1] not in STOPS or text[end - 3 : end] in ABBREVIATED)
        and (start - end == 1 or ("\u3000" not in (gap := text[end:start]) and gap.count("\n") == 1))
    ]
    if not doubtful:
        return lines
    margin = _margin(text, lines, doubtful)
    punctuated = len(doubtful) < 0.9 * len(lines) and any(_closed_lines(text, lines))
    blocks: list[tuple[int, int]] = []
    done = 0
    for index in range(len(lines) - 1) if margin else doubtful:
        upper, lower = lines[index], lines[index + 1]
        if is_wrap(text, upper, lower, margin, punctuated):
            if index >= done:
                blocks += lines[done : index + 1]
            blocks[-1] = blocks[-1][0], lower[1]
            done = index + 2
    return blocks + lines[done:]


def is_double_spaced(text: str, lines: list[tuple[int, int]]) -> bool:
    """Whether a text is wrapped with a blank line after every line, which then marks no paragraph."""
    if len(lines) < 3 or text.count("\n", lines[0][1], lines[1][0]) < 2:
        return False
    for upper, lower in pairwise(lines):
        if text.count("\n", upper[1], lower[0]) < 2:
            return False
    pairs = list(pairwise(lines[:MARGIN_SAMPLE]))
    margin = sorted(columns(text[slice(*upper)]) for upper, _ in pairs)[len(pairs) * 9 // 10]
    broken = sum(_breaks_off(text[slice(*upper)], text[slice(*lower)], margin) for upper, lower in pairs)
    stopped = any(_closed_lines(text, lines))
    return NARROWEST <= margin <= WIDEST and stopped and broken >= max(2, 0.4 * len(pairs))


def _breaks_off(line: str, following: str, margin: int) -> bool:
    """Whether a line reaches the margin in the middle of a sentence."""
    if is_closed(line) or _ITEM.match(following):
        return False
    if line[-1] >= FIRST_WIDE:
        return abs(columns(line) - margin) <= 4 and any(mark in line + following for mark in "，。")
    return following[0].islower() and columns(line) >= 0.75 * margin


def _margin(text: str, lines: list[tuple[int, int]], doubtful: list[int]) -> int:
    """The column at which the text was wrapped, or 0. Wrapping leaves many open lines of like width."""
    if len(doubtful) < 0.15 * len(lines):
        return 0
    step = 1 + len(lines) // MARGIN_SAMPLE
    sample = lines[::step]
    if text.isascii():
        widths = [end - start for start, end in sample]
    else:
        widths = [columns(text[start:end]) for start, end in sample]
    ordered = sorted(widths)
    margin = ordered[len(sample) * 9 // 10]
    if not NARROWEST <= margin <= WIDEST:
        return 0
    if len(sample) - bisect_right(ordered, 1.3 * margin) > 0.04 * len(sample):
        return 0
    shortest = ceil(0.8 * margin)
    full = [line for line, width in zip(sample, widths, strict=True) if width >= shortest]
    full_and_open = len(full) - len(list(_closed_lines(text, full)))
    if full_and_open < 0.3 * len(full) or full_and_open < 0.2 * len(sample):
        return 0
    # Lines of like length with no stop anywhere are a list.
    return margin if has_a_stop(text) else 0


def has_a_stop(text: str) -> bool:
    return "." in text or any(stop in text for stop in STOPS)


def is_wrap(text: str, upper: tuple[int, int], lower: tuple[int, int], margin: int, punctuated: bool) -> bool:
    """Whether a line runs on into the next. `paragraph_screen` foresees the commonest answers."""
    indent = text[upper[1] : lower[0]].partition("\n")[2]
    if "\n" in indent or "\u3000" in indent:
        return False
    line, following = text[upper[0] : upper[1]], text[lower[0] : lower[1]]
    last, first = line[-1], following[0]
    if first.islower() and last.islower() and margin and not indent and following[1:2] != ")":
        return True
    if indent and last == "." and first.isupper() and not _ITEM.match(line):
        return False
    if "\t" in line or _LABEL.match(following) or _LABEL.fullmatch(line):
        return False
    last_word = line[-20:].rsplit(None, 1)[-1]
    dangles = last in _RUNS_ON or last_word in DANGLING_WORDS
    if last == "." and last_word.lstrip("(")[:-1].lower() in LEADING_ABBREVIATIONS:
        return not indent
    if not first.isupper() and _ITEM.match(following):
        # A number or a citation mark may fall at the start of a line by chance.
        return last_word in DANGLING_WORDS - {"and", "or"} and (first.isdigit() or first in "[(")
    if first in NEVER_FIRST:
        return True
    first_word = following[:30].split(None, 1)[0] if first < FIRST_WIDE else "  "
    full = margin > 0 and columns(line) + len(first_word) + 2 >= 0.85 * margin
    # Chinese is also wrapped by its count of characters, which leaves lines with figures narrower.
    full = full or (margin > 0 and len(line) >= margin / 2 and has_wide(line))
    numbered = _ITEM.match(line) is not None
    if indent and not (numbered and (full or first.islower())):
        same_indent = text.endswith("\n" + indent, 0, upper[0]) or text[: min(upper[0], 80)] == indent
        if is_closed(line) or not (
            (first.islower() and not _is_code(line)) or (full and (same_indent or dangles))
        ):
            return False
    if is_closed(line):
        if last_word == "al.":
            return first == "(" or first.islower()
        if first.islower() and last == "." and (margin > 0 or "." in last_word[:-1]):
            return full or not line[0].islower()
        return full and (is_closed(following) or columns(following) >= 0.7 * margin)
    if not full and (_is_code(line) or (_is_code(following) and not dangles and not is_closed(following))):
        return False
    if dangles and (last != "-" or line[-2:-1].isalnum()):
        return True
    if first.islower() and last < FIRST_WIDE:
        return full or (
            last != ":" and (punctuated or margin > 0 or (50 <= len(line) <= 80 and "." in following))
        )
    if not margin:
        # Too short a text to show a margin, but the next line looks wrapped itself.
        wrapped = (
            punctuated and following.isascii() and 50 <= len(following) <= 80 and following[-1].islower()
        )
        return (
            wrapped
            and line.isascii()
            and _english_runs_on(line, following, False, 2 * len(following), numbered)
        )
    if columns(following) < 0.7 * margin and not is_closed(following) and _SECTION_NUMBER.match(following):
        return False
    if last >= FIRST_WIDE or first >= FIRST_WIDE:
        return full and last not in "：:"
    if not numbered and _opens_a_lead(text, upper, first_word):
        return True
    return _english_runs_on(line, following, full, margin, numbered)


def _opens_a_lead(text: str, span: tuple[int, int], next_word: str) -> bool:
    """Whether a line under a headline starts a wire story, and is short because its dateline was removed.

    Such a story indents its later paragraphs, so a line without an indent goes on from the one above.
    """
    start, end = span
    if start > WIDEST or not text[:start].isupper() or next_word in SENTENCE_OPENERS:
        return False
    line = text[start:end]
    is_plain = " " in line and not line.isupper() and not line.startswith("By ")
    return is_plain and not _SECTION_NUMBER.match(line) and "\n  " in text[end : end + 10 * WIDEST]


def _is_code(line: str) -> bool:
    return line.endswith((" {", "){", "}", "();")) or (" = " in line and line.count(" ") < 6)


def _english_runs_on(line: str, following: str, full: bool, margin: int, numbered: bool) -> bool:
    """Whether an open line runs on into one that starts with a capital or a figure."""
    next_word = following[:30].split(None, 1)[0]
    if line.isupper() and not next_word.isupper():
        return False
    if next_word in SENTENCE_OPENERS and next_word != "I":
        return full and not all(word[0].isupper() for word in line.split() if len(word) > 4)
    if full:
        return True
    if numbered or line[-1] == ":" or line[-1].isdigit() or _SECTION_NUMBER.match(line):
        return False
    words = line.split()
    cuts_a_name = words[0] == "The" or line.endswith("'s") or " said" in following[:50]
    in_a_clause = len(words) > 3 and (words[-1].islower() or ", " in line or "said" in words)
    return cuts_a_name or in_a_clause or len(line) >= 0.5 * margin
