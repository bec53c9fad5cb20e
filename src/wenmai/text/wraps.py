"""Line breaks that fall inside a word: after a hyphen, or between Han characters."""

import re
from collections.abc import Container

from wenmai.text.markup import blank_markup, unescape
from wenmai.text.scripts import is_han

_HYPHENS = "-‐\u00ad"
# A break before a letter, with the indent between them, and the blank line if the text is double-spaced.
# Most follow an ASCII letter or a stop, and so are passed over at once.
_BREAK = re.compile(r"\n(?<![.-~]\n)(?<!。\n)(?:[ \t\r]*\n)?[ \t]*(?=\w)")
_BREAK_OR_PAGE = re.compile(rf"{_BREAK.pattern}|\f[^\S\f]*+(?=\w)")
_HYPHEN_AT_A_BREAK = re.compile(r"-[ \t\r]*[\n\f]")
_ODD_SPACE = re.compile(r"\s(?:\s+|(?<! ))")  # any but one plain space
_LONGEST_PART = 30
_LAST_PART = re.compile(r"[^\W\d_]+$")
_FIRST_PART = re.compile(r"[^\W\d_]+")
_COMPOUND_HYPHEN = re.compile(r"-(?<=[^\W\d_]-)(?=[^\W\d_])")
# Words that a hyphen follows only when it belongs there.
_ALWAYS_HYPHENATED = frozenset(["self", "well", "half", "cross", "two", "three", "five"])
_SUSPENDED = frozenset(["and", "or"])  # pre- and post-war


def may_break_words(text: str) -> bool:
    """A quick look, which most English fails."""
    return not text.isascii() or ("-" in text and _HYPHEN_AT_A_BREAK.search(text) is not None)


def breaks_inside_words(
    text: str, block_starts: Container[int] = (), known: Container[tuple[str, str]] = ()
) -> list[tuple[int, int]]:
    """The spans to drop so that wrapped words are whole. No word runs into the next block.

    A hyphen stays between parts that the text hyphenates elsewhere, or that are `known` to have one.
    """
    if not may_break_words(text):
        return []
    spans = []
    compounds: set[tuple[str, str]] | None = None
    for match in (_BREAK_OR_PAGE if "\f" in text else _BREAK).finditer(text):
        start, end = match.span()
        if end in block_starts:
            continue
        spaces = " \t\r\n" if text[start] == "\f" else " \t\r"
        while start and text[start - 1] in spaces:
            start -= 1
        if not start:
            continue
        if text[start - 1] in _HYPHENS and start > 1 and text[start - 2].isalnum():
            if compounds is None:
                compounds = hyphenated_pairs(text)
            left, right = parts = _parts(text, start - 1, end)
            if right in _SUSPENDED and parts not in known:
                continue
            continues = text[end].islower() or (text[start - 2].isupper() and text[end].isupper())
            belongs = len(left) < 2 or left in _ALWAYS_HYPHENATED or parts in compounds or parts in known
            splits_a_word = continues and not belongs
            spans.append((start - splits_a_word, end))
        elif is_han(text[start - 1]) and is_han(text[end]):
            spans.append((start, end))
    return spans


def hyphenated_pairs(text: str) -> set[tuple[str, str]]:
    """The letters on either side of each hyphen inside a line, in lower case."""
    return {_parts(text, *hyphen.span()) for hyphen in _COMPOUND_HYPHEN.finditer(text)}


def unwrap(text: str) -> str:
    """A sentence or phrase on one line, as a reader would copy it out."""
    text = blank_markup(unescape(text))
    if "\n" in text or "\f" in text:
        pieces, done = [], 0
        for start, end in breaks_inside_words(text):
            pieces.append(text[done:start])
            done = end
        text = "".join([*pieces, text[done:]])
        if not text.isascii():
            return _ODD_SPACE.sub(_one_space, text.strip())
    return " ".join(text.split())


def _one_space(gap: re.Match[str]) -> str:
    sides = gap.string[gap.start() - 1], gap.string[gap.end()]
    wrapped_chinese = "\n" in gap[0] and all(side >= "\u2e80" or side in "“”‘’" for side in sides)
    return "" if wrapped_chinese else " "


def _parts(text: str, left_end: int, right_start: int) -> tuple[str, str]:
    left = _LAST_PART.search(text, max(0, left_end - _LONGEST_PART), left_end)
    right = _FIRST_PART.match(text, right_start, right_start + _LONGEST_PART)
    return left[0].lower() if left else "", right[0].lower() if right else ""
