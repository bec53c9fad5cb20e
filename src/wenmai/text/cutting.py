"""Cut folded text into words: rjieba for runs of Han characters, patterns for the rest."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat

import numpy as np

from wenmai.arrays import Flags, Ints
from wenmai.text.folding import HAN_CHARACTER, LETTER, Folded, from_codes

# Punctuation that is part of a word. Each branch looks back past the mark, so that the scan is by marks.
_MARKS = "-.,'&_+#"
JOINER = re.compile(
    f"[{re.escape(_MARKS)}]"
    r"""(?:
      (?<=[0-9]\.)(?=[0-9])                                     # 3.5
    | (?<=[0-9],)(?=[0-9]{3}(?![0-9]))                          # 12,000
    | (?<=[a-z]-)(?=[0-9])                                      # covid-19
    | (?<=[a-z]-)(?<![-a-z0-9'][a-z]-)(?=[a-z])                 # x-ray
    | (?<=[a-z]')(?=[a-z])(?!s(?![a-z]))                        # don't, but not a possessive
    | (?<=[a-z]\.)(?<![a-z][a-z]\.)(?=[a-z](?![a-z]))           # u.s
    | (?<=[a-z]\.[a-z]\.)(?![a-z0-9])                           # and its last stop
    | (?<=[a-z0-9]\.)(?=(?:js|net|com|org|cn|io|py)(?![a-z]))   # node.js
    | (?<=[a-z]&)(?=[a-z](?![a-z]))                             # r&d
    | (?<=[a-z0-9]_)(?=[a-z0-9])                                # max_length
    | (?<=[a-z]\+)\+(?![a-z+])                                  # c++
    | (?<=[a-z]\#)(?<![a-z][a-z]\#)(?![a-z0-9])                 # c sharp
    )""",
    re.VERBOSE,
)
ADDRESS = re.compile(r"(?:https?://|ftp://|www\.)[-a-z0-9._~:/?#@&=+%]*[a-z0-9/]")
# What scraping leaves behind. It holds no word.
MARKUP = re.compile(
    r"&(?:nbsp|e[mn]sp);?"
    r"|&(?:amp|quot|apos|lt|gt|[lr][sd]quo|[mn]dash|hellip|middot|bull|#x?[0-9a-f]{1,6})(?:;|(?![a-z0-9]))"
    r"|</?(?:paragraph|p|br|div|span|strong|font|img|sup|sub|center)(?: [a-z]+=[^<>]{1,300})? ?/?>"
)
_IS_MARK = np.array([chr(code) in _MARKS for code in range(128)])
# From this many characters, finding the marks in an array is quicker than a scan.
_LONG_TEXT = 3000
# The cutter is given about this many characters at a time, so that its words stay in the processor's cache.
_CHARACTERS_A_CALL = 4000


def cut(folded: Folded, cut_han: Callable[[str], list[str]] | None = None) -> tuple[Ints, Ints]:
    """Where each word starts and ends in the folded text, in order."""
    starts, ends = _runs(_inside_latin_words(folded))
    han = folded.kinds == HAN_CHARACTER
    if not han.any():
        return starts, ends
    if cut_han is None:
        import rjieba

        cut_han = rjieba.cut
    han_starts, han_ends = _han_words(folded.codes, han, cut_han)
    # Words never overlap, so starts and ends sort alike.
    return (
        np.sort(np.concatenate((starts, han_starts)), kind="stable"),
        np.sort(np.concatenate((ends, han_ends)), kind="stable"),
    )


def _inside_latin_words(folded: Folded) -> Flags:
    text = folded.text
    inside: Flags = folded.kinds == LETTER
    if len(text) < _LONG_TEXT:
        joiners: Iterable[re.Match[str]] = JOINER.finditer(text)
    else:
        joiners = filter(None, map(JOINER.match, repeat(text), _possible_joiners(folded.codes, inside)))
    inside[[place for match in joiners for place in range(*match.span())]] = True
    if "://" in text or "www." in text:
        for match in ADDRESS.finditer(text):
            inside[match.start() : match.end()] = True
    if "&" in text or "<" in text:
        for match in MARKUP.finditer(text):
            inside[match.start() : match.end()] = False
    return inside


def _possible_joiners(codes: Ints, letters: Flags) -> list[int]:
    """Where JOINER may match: at a mark after a letter, and before one unless it can end a word."""
    places = np.flatnonzero(letters[:-1] & ~letters[1:]) + 1
    places = places[_IS_MARK.take(codes[places], mode="clip")]
    marks = codes[places]
    may_end = (marks == ord("+")) | (marks == ord("#")) | (codes.take(places - 2) == ord("."))
    found: list[int] = places[may_end | letters.take(places + 1, mode="clip")].tolist()
    return found


def _runs(flags: Flags) -> tuple[Ints, Ints]:
    padded = np.zeros(len(flags) + 2, np.bool_)
    padded[1:-1] = flags
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]


def _han_words(codes: Ints, han: Flags, cut_han: Callable[[str], list[str]]) -> tuple[Ints, Ints]:
    """Cut the Han runs as one text, with a space after each."""
    kept = han.copy()
    kept[1:] |= han[:-1]
    places = np.flatnonzero(kept)
    runs, is_han = codes.take(places), han.take(places)
    runs[np.flatnonzero(~is_han)] = ord(" ")
    pieces = chain.from_iterable(map(cut_han, _portions(from_codes(runs))))
    lengths = np.fromiter(map(len, pieces), np.intp)
    firsts = lengths.cumsum() - lengths
    words = np.flatnonzero(is_han.take(firsts))
    starts = places.take(firsts.take(words))
    return starts, starts + lengths.take(words)


def _portions(runs: str) -> Iterator[str]:
    start = 0
    while start < len(runs):
        end = runs.find(" ", start + _CHARACTERS_A_CALL) + 1 or len(runs)
        yield runs[start:end]
        start = end
