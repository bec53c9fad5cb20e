"""Cut text into words: rjieba for runs of Han characters, and patterns for the rest.

Text that came already segmented is split at white space, less any tags (`苹果/n` or `n/苹果`).
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from wenmai.core.arrays import HASH_MULTIPLIER, Flags, Ints, distinct
from wenmai.core.document import Block, Document, TagSide
from wenmai.text.folding import HAN_CHARACTER, LETTER, Folded, from_codes, to_codes
from wenmai.text.scripts import FIRST_WIDE, is_han

if TYPE_CHECKING:
    from wenmai.text.lattice import Lattice

# Punctuation that is part of a word. The mark comes first and each branch looks behind it, so that
# `re` can skip from mark to mark.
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
_PREFIX_LENGTHS = np.array([len("https"), len("http"), len("www")])
# HTML left by scraping, which holds no words.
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
# In Han characters: the least text on which the lattice is quicker, and what is cut before it is made.
_SHORTEST_FOR_LATTICE, _CHARACTERS_BEFORE_LATTICE = 20_000, 800_000
_characters_cut = 0
# A cache in which a stretch takes over its slot. An entry is its characters, and a bit for each join.
_STRETCH_BITS, _HAN_BITS = 18, 18
_STRETCHES = np.zeros(1 << _STRETCH_BITS, np.int64)


def cut(folded: Folded, cut_han: Callable[[str], list[str]] | None = None) -> tuple[Ints, Ints]:
    """Where each word starts and ends in the folded text, in order."""
    inside, han = _inside_latin_words(folded), folded.kinds == HAN_CHARACTER
    # Whether each character is in the word of the one before it, and then False.
    goes_on = np.zeros(len(inside) + 1, np.bool_)
    np.logical_and(inside[1:], inside[:-1], out=goes_on[1:-1])
    if han.any():
        inside |= han
        if cut_han is None and (lattice := _lattice_for(int(np.count_nonzero(han)))):
            _join_stretches(folded.codes, _join_sure_words(lattice, folded.codes, han, goes_on), goes_on)
        else:
            _join_han_words(folded.codes, han, cut_han or _rjieba_cut, goes_on)
    return np.flatnonzero(inside & ~goes_on[:-1]), np.flatnonzero(inside & ~goes_on[1:]) + 1


def _rjieba_cut(text: str) -> list[str]:
    import rjieba

    words: list[str] = rjieba.cut(text)
    return words


def _inside_latin_words(folded: Folded) -> Flags:
    text = folded.text
    inside: Flags = folded.kinds == LETTER
    if len(text) < _LONG_TEXT:
        joiners = JOINER.finditer(text)
        addresses = ADDRESS.finditer(text) if "://" in text or "www." in text else iter(())
        markup = MARKUP.finditer(text) if "&" in text or "<" in text else iter(())
    else:
        marks, *others = _possible_starts(folded.codes, inside)
        is_in_a_number = _are_in_numbers(folded.codes, marks)
        inside[marks[is_in_a_number]] = True
        joiners, addresses, markup = map(
            partial(_matches_at, text), (JOINER, ADDRESS, MARKUP), (marks[~is_in_a_number], *others)
        )
    flags = inside.data  # quicker than the array, one by one
    for matches, is_word in ((joiners, True), (addresses, True), (markup, False)):
        for match in matches:
            for place in range(*match.span()):
                flags[place] = is_word
    return inside


def _possible_starts(codes: Ints, letters: Flags) -> tuple[Ints, Ints, Ints]:
    """Where JOINER, ADDRESS and MARKUP may match."""
    places = np.flatnonzero(letters[:-1] & ~letters[1:] & (codes[1:] - ord("!") < 0x80 - ord("!"))) + 1
    marks, two_back = codes.take(places), codes.take(places - 2)
    # A joiner follows a letter, and has one after it too unless it can end a word.
    may_end = (marks == ord("+")) | (marks == ord("#")) | (two_back == ord("."))
    joins = _IS_MARK.take(marks, mode="clip") & (may_end | letters.take(places + 1, mode="clip"))
    ends_a_prefix = (marks == ord(":")) & (codes.take(places + 1, mode="clip") == ord("/"))
    ends_a_prefix |= (marks == ord(".")) & (two_back == ord("w"))
    prefixes = (places[ends_a_prefix, None] - _PREFIX_LENGTHS).clip(min=0)
    return (
        places[joins],
        distinct(prefixes.ravel()),
        np.flatnonzero((codes == ord("&")) | (codes == ord("<"))),
    )


def _are_in_numbers(codes: Ints, marks: Ints) -> Flags:
    """JOINER's commonest matches, as in 3.5 and 12,000."""
    around = marks + np.array([[-1], [1], [2], [3], [4]])
    before, first, second, third, fourth = (codes.take(around, mode="clip") - ord("0") < 10) & (
        around < len(codes)
    )
    own = codes.take(marks)
    flags: Flags = before & first & ((own == ord(".")) | ((own == ord(",")) & second & third & ~fourth))
    return flags


def _matches_at(text: str, pattern: re.Pattern[str], places: Ints) -> Iterator[re.Match[str]]:
    """`pattern.finditer(text)`, given every place where it could match."""
    done = 0
    for place in places.tolist():
        if place >= done and (match := pattern.match(text, place)):
            done = match.end()
            yield match


def expect_much_text() -> None:
    """The lattice is then made for the first long text."""
    global _characters_cut
    _characters_cut += _CHARACTERS_BEFORE_LATTICE


def _lattice_for(characters: int) -> "Lattice | None":
    """None for a short text, and until this process has cut enough to expect much more."""
    global _characters_cut
    if characters < _SHORTEST_FOR_LATTICE:
        return None
    _characters_cut += characters
    return _checked_lattice() if _characters_cut >= _CHARACTERS_BEFORE_LATTICE else None


@cache
def _checked_lattice() -> "Lattice | None":
    """None if the installed rjieba has another dictionary, as words must not depend on a text's length."""
    from wenmai.text.lattice import Lattice

    lattice = Lattice()
    codes = to_codes(lattice.sample)
    han = codes >= ord(FIRST_WIDE)
    ours, theirs = np.zeros((2, len(codes) + 1), np.bool_)
    _join_han_words(codes, _join_sure_words(lattice, codes, han, ours), _rjieba_cut, ours)
    _join_han_words(codes, han, _rjieba_cut, theirs)
    return lattice if (ours == theirs).all() else None


def _join_sure_words(lattice: "Lattice", codes: Ints, han: Flags, goes_on: Flags) -> Flags:
    """Returns the stretches that are still to be cut. A lone character between two words is a word."""
    places, lengths = lattice.sure_words(codes, han)
    while len(places):
        places, lengths = places + 1, lengths - 1
        goes_on[places] = True
        longer = np.flatnonzero(lengths > 1)
        places, lengths = places.take(longer), lengths.take(longer)
    left = np.zeros(len(han) + 2, np.bool_)
    left[1:-1] = han & ~(goes_on[:-1] | goes_on[1:])
    return left[1:-1] & (left[:-2] | left[2:])


def _join_stretches(codes: Ints, left: Flags, goes_on: Flags) -> None:
    """Most stretches have two or three characters and recur (也是, 他在), so their cuts are remembered."""
    edges = np.flatnonzero(np.diff(left, prepend=False, append=False))
    short = np.flatnonzero(edges[1::2] - edges[::2] <= 3) * 2
    starts, lasts = edges.take(short), edges.take(short + 1) - 1
    keys = (codes.take(lasts) * (lasts - starts - 1)) << 2 * _HAN_BITS
    keys |= codes.take(starts).astype(np.int64) << _HAN_BITS | codes.take(starts + 1)
    slots = (keys.view(np.uint64) * HASH_MULTIPLIER >> 64 - _STRETCH_BITS).view(np.int64)
    joins = _STRETCHES.take(slots) ^ keys << 2
    known, new = np.flatnonzero(joins < 4), np.flatnonzero(joins >= 4)
    firsts, joins = starts.take(known), joins.take(known)
    goes_on[firsts.compress(joins & 1) + 1] = goes_on[firsts.compress(joins & 2) + 2] = True
    left[firsts] = left[firsts + 1] = left[lasts.take(known)] = False
    _join_han_words(codes, left, _rjieba_cut, goes_on)
    firsts = starts.take(new)
    _STRETCHES[slots.take(new)] = keys.take(new) << 2 | goes_on[firsts + 2] << 1 | goes_on[firsts + 1]


def _join_han_words(codes: Ints, han: Flags, cut_han: Callable[[str], list[str]], goes_on: Flags) -> None:
    """Cut the Han runs as one text, with a space after each."""
    kept = han.copy()
    kept[1:] |= han[:-1]
    if not len(places := np.flatnonzero(kept)):
        return
    runs = np.where(han.take(places), codes.take(places), ord(" "))
    lengths = np.concatenate(
        [_lengths(cut_han(portion)) for portion in _portions(from_codes(runs))], dtype=np.intp
    )
    is_inner = np.ones(len(places), np.bool_)
    is_inner[0] = is_inner[lengths[:-1].cumsum()] = False
    goes_on[places.compress(is_inner)] = True


def _lengths(words: list[str]) -> Ints:
    try:
        return np.frombuffer(bytes(map(len, words)), np.uint8)  # the quickest way out of a list
    except ValueError:
        return np.array(list(map(len, words)))


def _portions(runs: str) -> Iterator[str]:
    start = 0
    while start < len(runs):
        end = runs.find(" ", start + _CHARACTERS_A_CALL) + 1 or len(runs)
        yield runs[start:end]
        start = end


_TOKEN = re.compile(r"\S+")
# The Peking corpus brackets a name of several words: `[中央/n 电台/n]nt`.
_TAG = re.compile(r"[A-Za-z][A-Za-z$]{0,5}\d?(?:\]/?[a-z]{1,3})?|[.,:;()$#`']{1,2}|-[LR]RB-")
# The tags that any tagged text is full of, in the Peking, ICTCLAS, Penn and Universal sets.
_COMMON_TAG = re.compile(
    r"n[a-z]{0,3}|v[a-z]{0,3}|[adruwm][a-z]{0,2}|[cpqtfx]|eng|N[NRT]\w*|V[ABCEV]\w?|JJ\w?|AD|DT|IN|PU|RB"
    r"|NOUN|PROPN|VERB|ADJ|ADV|ADP|DET|PUNCT"
)
_OPENING_CHARACTERS, _FEWEST_TAGS = 200, 4
_SAMPLE_TOKENS = 2000
_TAGGED_SHARE = 0.75


def find_tag_side(text: str) -> TagSide:
    """Judge from the start of a text on which side its words carry tags, if most of them do."""
    tokens = text.split(maxsplit=_SAMPLE_TOKENS)[:_SAMPLE_TOKENS]
    best, best_score = TagSide.NONE, (0, 0)
    for side in (TagSide.AFTER, TagSide.BEFORE):
        tags = [tag for token in tokens if (tag := _tag_of(token, side))]
        score = (len(tags), sum(bool(_COMMON_TAG.fullmatch(tag)) for tag in tags))
        if score[1] and score[0] >= _TAGGED_SHARE * len(tokens) and sum(score) > sum(best_score):
            best, best_score = side, score
    return best


def tag_side_of(document: Document) -> TagSide:
    """Judged by its own text, as a file may mix both kinds. A short row counts only in a tagged file."""
    sample = document.text[:_OPENING_CHARACTERS]
    if "/" not in sample:
        return TagSide.NONE
    tokens = sample.split()
    slashed = sum("/" in token for token in tokens)
    if document.tag_side and document.tag_side is not TagSide.NONE:
        return document.tag_side if 2 * slashed > len(tokens) else TagSide.NONE
    if slashed < _FEWEST_TAGS or find_tag_side(sample) is TagSide.NONE:
        return TagSide.NONE
    return find_tag_side(document.text)


def split_words(text: str, side: TagSide) -> tuple[Ints, Ints]:
    """The spans of what white space separates, less the tags."""
    spans = []
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if side is not TagSide.NONE and (tag := _tag_of(token[0], side)):
            start, end = (start, end - len(tag) - 1) if side is TagSide.AFTER else (start + len(tag) + 1, end)
            if side is TagSide.AFTER and text[start] == "[" and end - start > 1 and is_han(text[start + 1]):
                start += 1
        spans.append((start, end))
    edges = np.array(spans, np.intp).reshape(-1, 2)
    return edges[:, 0], edges[:, 1]


def cover_tokens(text: str, sentences: list[Block]) -> list[Block]:
    """The sentences, stretched to hold every token whole, so that `。/w` is not split and no word is lost."""
    whole, done = [], 0
    for _, end, role in sentences:
        if end > done and (first := _TOKEN.search(text, done, end)):
            last = _TOKEN.match(text, end)
            done = last.end() if last else end
            whole.append(Block(first.start(), done, role))
    if rest := _TOKEN.search(text, done):
        whole.append(Block(rest.start(), len(text.rstrip())))
    return whole


def _tag_of(token: str, side: TagSide) -> str:
    if side is TagSide.AFTER:
        word, _, tag = token.rpartition("/")
    else:
        tag, _, word = token.partition("/")
    return tag if word and _TAG.fullmatch(tag) else ""
