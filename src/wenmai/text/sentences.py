"""Where the sentences of one block begin and end. A *stop* is any mark that can end one.

One pattern walks from stop to stop, passing over short quotations and brackets. It settles the plain cases
alone, and leaves the doubtful ones to `ends_sentence`, whose tests each look only a few characters around
the stop, so that splitting stays linear.
"""

import re

from wenmai.core import limits
from wenmai.core.errors import LimitError
from wenmai.text.lazy import LazyPattern
from wenmai.text.markup import Unescaped, blank_markup
from wenmai.text.scripts import FIRST_WIDE
from wenmai.text.wordlists import (
    CAPITALISED_TITLES,
    KINDS_OF_MEMBER,
    LEADING_ABBREVIATIONS,
    MEMBERS,
    NUMBER_ABBREVIATIONS,
    PACKAGES,
    SENTENCE_OPENERS,
    SHORT_LAST_WORDS,
    TRAILING_ABBREVIATIONS,
)

# Stops inside a quotation or bracket up to this long end nothing. Longer ones are split like other text,
# which also bounds what an opener without a partner can hide.
_SHORT_CHINESE = 80
_SHORT_ENGLISH = 160
_SHORT_NOTE = 200
LONGEST_ENCLOSED = _SHORT_NOTE + len("（注：")
STOPS = "。｡．.！？!?…"
ENCLOSURES = (("(（", ")）"), ("“", "”"), ("《", "》"), ("「", "」"), ("『", "』"), ("【", "】"))
# What may make a 。 before it less than a sentence's end: more stops, closers, citations and notes.
AFTER_A_DOUBTFUL_STOP = "。．.！？!?…”’」』》】)）\"'[［〔（(¹²³⁰⁴⁵⁶⁷⁸⁹①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"


def _enclosed(openers: str, closers: str, longest: int) -> str:
    """A pattern for an opening mark and what it encloses, less the last character, which may be a stop."""
    inside = f"[^{openers}{closers}]{{0,{longest}}}(?=.[{closers}])"
    return "|".join(f"{re.escape(opener)}(?:{inside})?" for opener in openers)


_ORDINARY = f"""[^{STOPS}{"".join(openers for openers, _ in ENCLOSURES)}"`]*+"""
# Mostly English if it starts with a Latin word, and so allowed more characters.
_CURLY_QUOTED_ENGLISH = rf"“(?=[A-Za-z']+\ )[^“”]{{0,{_SHORT_ENGLISH}}}(?=.”)"
_STRAIGHT_QUOTED = rf"""
    "(?: (?<![A-Za-z0-9.,!?]") (?!\s)
         [^"]{{0,{_SHORT_ENGLISH}}} (?: (?<![\s.!?。！？])" | (?=[.!?。！？]") ) )?"""
_TEX_QUOTED = rf"`(?:`[^`]{{0,{_SHORT_ENGLISH}}}?(?=.''))?"
# A note's raised number, which plain text sets on the line: "fell.12 The".
_NOTE_NUMBER = (
    r"""(?:(?<=[a-z]{3}\.)|(?<=[a-z]{3}\.[”’")])) \d{1,3}(?:[-–,]\d{1,3}){0,5} (?=\s+[A-Z][a-z,\s])"""
)
# As in 3.5, example.org and "etc.,".
_INNER_DOT = rf"\.(?<=[!-~]\.)(?=[0-9a-z])(?<![)\]%]\.)(?!{_NOTE_NUMBER}) | \.(?=[,;:/])"
_PASSED_OVER = "|".join(
    [
        _INNER_DOT,
        _enclosed(*ENCLOSURES[0], _SHORT_ENGLISH),
        _CURLY_QUOTED_ENGLISH,
        *(_enclosed(opener, closer, _SHORT_CHINESE) for opener, closer in ENCLOSURES[1:]),
        _STRAIGHT_QUOTED,
        _TEX_QUOTED,
    ]
)
# Stops that surely end a sentence. The last closes a quotation, and what follows is too long to be 他说。
_PLAIN_END = rf"""。(?![{re.escape(AFTER_A_DOUBTFUL_STOP)}]) | \.?\Z
    | [！？](?=[一-鿿“]) | 。”(?=[一-鿿][^。]{{28}})"""
_CITATION = r"[\[［〔] \d{1,3} (?:[-–~,，、－～]\ ?\d{1,3}){0,20} [\]］〕]"
_NOTE = rf"[(（] (?: [注註][：:][^()（）]{{0,{_SHORT_NOTE}}} | [Pp]\.?\d{{1,4}} | \d{{1,4}}(?=.\Z) ) [)）]"
_DOUBTFUL_END = rf"""
    (?P<stop> [{STOPS}]++ (?:\ \.(?!\w))* )
    (?P<closers> (?: [”’」』》】)）\]"'] | \s[”’」』)）](?!\w) )* )
    (?: {_CITATION} | {_NOTE} | {_NOTE_NUMBER} | [¹²³⁰⁴-⁹]+ | [①-⑳](?=\s|\Z)
      | (?:\ {_CITATION})+(?=\s*\Z|\s+[A-Z][a-z]*\ [a-z]) )*"""
_UP_TO_A_STOP = LazyPattern(
    rf"(?=\S) {_ORDINARY} (?: (?:{_PASSED_OVER}) {_ORDINARY} )* (?: {_PLAIN_END} | {_DOUBTFUL_END} )",
    re.DOTALL,
)


def split_sentences(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The sentences of one block, in order, trimmed, and together holding all but white space.

    Line breaks inside the block are wraps. Offsets index `text`, and nothing outside the block is read.
    """
    block = text[start:end]
    sentences = _split_escaped(block, start) if "&" in block else _split(block, start)
    if len(block) > limits.SENTENCE_CHARACTERS:
        _check_length(max((last - first for first, last in sentences), default=0))
    return sentences


def _check_length(characters: int) -> None:
    if characters > limits.SENTENCE_CHARACTERS:
        raise LimitError(
            "analysis.sentence_too_long", characters=characters, limit=limits.SENTENCE_CHARACTERS
        )


def _split_escaped(block: str, start: int) -> list[tuple[int, int]]:
    plain = Unescaped(block)
    back = plain.original_offset
    return [(start + back(first), start + back(last)) for first, last in _split(plain.text, 0)]


def _split(block: str, start: int) -> list[tuple[int, int]]:
    block = blank_markup(block).rstrip()
    if block.isascii() and "." not in block[:-1] and "?" not in block and "!" not in block:
        end = start + len(block)
        return [(end - len(block.lstrip()), end)] if block else []

    if '"' in block and not block.isascii():
        block = _curl_quotes(block)
    sentences = []
    opened = -1  # where the sentence began, if it has passed a stop that did not end it
    for stretch in _UP_TO_A_STOP.compiled.finditer(block):
        first, last = stretch.span()
        if opened >= 0:
            first, opened = opened, -1
        if stretch.lastindex and last < len(block) and not ends_sentence(block, first, stretch):
            opened = first
        else:
            sentences.append((start + first, start + last))
    return sentences


def _curl_quotes(block: str) -> str:
    """Chinese has no spaces to show which way a straight quote faces, so pair them off in order."""
    parts = block.split('"')
    if len(parts) % 2 == 0 or not any(part[:1] >= FIRST_WIDE for part in parts[1:]):
        return block
    return "".join(f"“{part}”" if index % 2 else part for index, part in enumerate(parts))


_REACH = 40
_NEVER_FIRST = frozenset(",;:，；：、%％")
_OPENERS = "([{\"'`“‘（［"
_BRACKETS = {")": "(（", "）": "(（", "]": "[", "】": "【", "》": "《"}
# Foreign names are spelt with these, and a dot is often typed for the · between their parts.
_TRANSLITERATING = frozenset(
    "克斯尔爾特德文莱恩姆逊森顿翰迈布罗卡拉里利尼娜莉丝夫奇基维威廉杰乔治伦兰曼艾阿巴贝波戴菲弗格哈霍科肯洛马米莫诺帕普瑞萨史塔泰托沃希伊詹"
)
_NEXT = re.compile(r"""\s*+ (?P<opener>[("'`\[“‘]{0,4}) (?P<word>[^\W_]{0,20})""", re.VERBOSE)
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]")  # U.S, a.m, Ph.D
_ITEM_NUMBER = LazyPattern(
    r"(?:\d{1,3}[.．]){0,4}\d{1,3} | [IVX]{1,4} | [ivx]{1,4} | [A-Za-zａ-ｚⅠ-Ⅻ] | [一二三四五六七八九十]{1,3}"
)
_CAPTION_NUMBER = LazyPattern(r"(?:fig\.?|figure|table|step|theorem|lemma|图|表|圖)\ ?[\dIVX.-]{1,6}", re.I)
_INNER_ITEM_NUMBER = LazyPattern(r"\D[:;：；]\s?\d{1,2}\Z")
_ADDRESS = LazyPattern(r"(?://|www\.|@)[!-~]*\Z")
_FILE_TYPE = LazyPattern(r"(?:[a-z]{2,4}|NET)(?![A-Za-z])")
_LAST_OF_CLAUSE = LazyPattern(r"\w,?\s(?:[a-z]+-)?(?:[A-Z]?[a-z]+|[A-Z]{3,6}|(?:1[89]|20)\d\d)\Z")
_FIRST_OF_CLAUSE = LazyPattern(r"([A-Z][a-z]+)(?:-[a-z]+|['’]s|,)?\s(\w+)")
_SPEAKER = LazyPattern(
    r"""\s*[^。！？!?“”「」：:，,]{1,24}?
    (?:[说說道问問答称稱喊叫]|表示|介[绍紹]|[认認][为為]|指出|[强強][调調]|坦言|感[叹慨嘆]|回[忆憶]|解[释釋]|[记記]者)
    [。.．]"""
)
_ENGLISH_SPEAKER = LazyPattern(r"\s+(?:[A-Z][\w.]*\ ){1,3}(?:said|says|asks|wrote|[a-z]+ed)[.,]")


def ends_sentence(block: str, start: int, stretch: re.Match[str]) -> bool:
    """Whether the sentence begun at `start` ends with this match's `stop` and `closers`. Text follows."""
    stop, closers = stretch.group("stop", "closers")
    at, end = stretch.start("stop"), stretch.end()
    if at == start or block[end] in _NEVER_FIRST:
        return False
    if stop[0] in "。｡" and not closers:
        return True
    before = block[max(start, at - _REACH) : at]
    after = block[end : end + _REACH]
    following = after.lstrip()[:1]
    if following in _NEVER_FIRST:
        return False
    chinese = following >= FIRST_WIDE or stop[0] >= FIRST_WIDE or before[-1] >= FIRST_WIDE
    if closers and chinese:
        return _ends_chinese_enclosure(block, start, at, stop, closers, after)
    if stop in (".", "．"):
        if not closers and _numbers_an_item(before, whole=at - start <= _REACH):
            return False
        if chinese:
            in_a_name = before[-1] in _TRANSLITERATING and after[0] in _TRANSLITERATING
            if in_a_name and "。" in block[end : end + 3 * _REACH]:
                return False
            return _dot_ends_chinese(before, after)
        if (
            block[at + 1] in "123456789"
            and _last_word(before).lstrip(_OPENERS).lower() in NUMBER_ABBREVIATIONS
        ):
            return False
        if end > stretch.end("closers") or closers:
            return _ends_before_capital(after) and not _is_leading(_last_word(before))
        return _dot_ends_english(before, after, lower_cased=block[start].islower())
    if stop[-1] in ".．…":
        # An ellipsis is as often a pause as an end.
        if chinese:
            return stop[0] in "。！？!?" or (at - start > 15 and following not in "等的地—")
        return after[0].isspace() and _ends_before_capital(after) and not after.lstrip().startswith("I ")
    if chinese:
        return True
    if closers:
        return _ends_before_capital(after) and not _ENGLISH_SPEAKER.match(after)
    if not after[0].isspace():
        return after[:2].istitle() and before[-1].isalpha() and not _ADDRESS.search(before)
    # A name such as Yahoo! runs on in lower case, or into its Inc.
    if stop == "!" and after.lstrip().startswith(("Inc.", "Corp.", "Ltd.")):
        return False
    return not following.islower() or block[start].islower() or not _last_word(before).istitle()


def _last_word(before: str) -> str:
    return "".join(before.rsplit(None, 1)[-1:])  # white space may be all that is in reach


def _numbers_an_item(before: str, whole: bool) -> bool:
    if whole and len(before) <= 12 and (_ITEM_NUMBER.fullmatch(before) or _CAPTION_NUMBER.fullmatch(before)):
        return True
    return before[-1].isdigit() and _INNER_ITEM_NUMBER.search(before[-5:]) is not None


def _ends_chinese_enclosure(block: str, start: int, at: int, stop: str, closers: str, after: str) -> bool:
    if openers := _BRACKETS.get(closers[-1]):
        # An aside belongs to the sentence around it, unless it is all there is.
        return closers[-1] != "》" and (block[start] in openers or after[0].isspace())
    if after[0] in "的等之" and stop != "。":
        return False
    if _SPEAKER.match(after) and "：" not in block[start : min(at, start + _REACH)]:
        return False
    if stop in ("。", ".", "．"):
        return True
    # In 他喊着“加油！”冲了出去 the quotation is only a part of the sentence.
    reach = max(start, at - _REACH)
    opener = max(block.rfind("“", reach, at), block.rfind("「", reach, at))
    return opener <= start or at - opener > 16 or block[opener - 1] in "：:，, " or after[0].isspace()


def _dot_ends_chinese(before: str, after: str) -> bool:
    last, following = before[-1], after[0]
    if last >= FIRST_WIDE and not _is_latin(last) and not last.isdigit():
        return not _FILE_TYPE.match(after)
    if last.isdigit():
        return not following.isdigit()
    if not _is_latin(last):
        return True
    word = _last_latin_word(before)
    if word.lower() in LEADING_ABBREVIATIONS or word == "al":
        return False
    if _is_latin(following):  # a name or an address, unless it looks like the next sentence
        return len(word) > 2 and after[:2].istitle()
    if following.isdigit():
        return word.lower() not in NUMBER_ABBREVIATIONS
    # An initial, as in 约翰·F.肯尼迪, but not a unit or a name such as 25 K or 维生素C.
    return not (len(word) == 1 and word.isupper() and before[-2:-1] in "·•.．")


def _is_latin(character: str) -> bool:
    return character.isalpha() and (character < "\u0250" or "Ａ" <= character <= "ｚ")


def _last_latin_word(before: str) -> str:
    start = len(before)
    while start and _is_latin(before[start - 1]):
        start -= 1
    return "".join(chr(ord(c) - 0xFEE0) if c >= "Ａ" else c for c in before[start:])


def _ends_before_capital(after: str) -> bool:
    return after[0].isspace() and not after.lstrip()[:1].islower()


def _is_leading(word: str) -> bool:
    return word.lstrip(_OPENERS).lower() in LEADING_ABBREVIATIONS


def _dot_ends_english(before: str, after: str, lower_cased: bool) -> bool:
    if before[-1].isspace():  # tokenised text sets its stops apart, but .5 and .NET are words
        return after[0].isspace()
    word = _last_word(before).lstrip(_OPENERS)
    if not word.isalpha():
        word = word.rpartition("(")[2].rpartition(")")[2].rpartition("-")[2].rpartition("—")[2]
    folded = word.lower()
    if folded in LEADING_ABBREVIATIONS or word in CAPITALISED_TITLES:
        return False
    upcoming = _NEXT.match(after)
    assert upcoming  # every part is optional
    opener, following = upcoming.groups()
    opens = following in SENTENCE_OPENERS and after[upcoming.end() : upcoming.end() + 1] != "."
    if not after[0].isspace():
        # A lost space, as in "fell.The", but not System.Console or J.Smith.
        if _ADDRESS.search(before):
            return False
        return (opens and len(word) > 2 and word[-1].islower()) or _joins_two_sentences(before, word, after)
    if folded in NUMBER_ABBREVIATIONS and (following[:1].isdigit() or _is_label(following, opens)):
        return False
    if folded in TRAILING_ABBREVIATIONS or _DOTTED.fullmatch(word):
        if folded in ("etc", "a.m", "p.m", "ms") and following.istitle() and not following.endswith("day"):
            return not opener.startswith("(")
        return opens or (opener[:1] in ('"', "“", "`") and following.istitle())
    if len(word) == 1 and word.isalpha():
        if word.isupper():  # an initial
            return opens
        return opens or following.istitle()
    if following[:1].islower() and following.islower():
        # After a short word this is likelier an abbreviation that no list holds.
        return lower_cased or not word.isalpha() or (len(word) > 4 and word.islower())
    return True


def _joins_two_sentences(before: str, word: str, after: str) -> bool:
    """Whether a dot between two words is a full stop, as in "on Monday.Engineers said", or part of a name."""
    last, opening = _LAST_OF_CLAUSE.search(before), _FIRST_OF_CLAUSE.match(after)
    if not last or not opening or (len(word) < 3 and word not in SHORT_LAST_WORDS):
        return False
    folded = word.lower()
    if folded in TRAILING_ABBREVIATIONS or folded in NUMBER_ABBREVIATIONS or folded in PACKAGES:
        return False
    return opening[1].lower() not in MEMBERS and opening[2] not in KINDS_OF_MEMBER


def _is_label(word: str, opens: bool) -> bool:
    """The S2 of "Fig. S2", or the IV of "Vol. IV"."""
    return not opens and len(word) <= 4 and word.isupper()
