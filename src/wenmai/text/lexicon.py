"""What published lists say of a word: its part of speech, and how rare it is.

The tags are one set for both languages, from jieba's dictionary and Brill's lexicon. A word gets its most
usual tag, whatever its context, so jobs weigh tags rather than trust them. Frequencies are wordfreq's.
"""

import gzip
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from itertools import repeat

import msgpack

from wenmai.text.lazy import LazyPattern, packaged_file
from wenmai.text.scripts import HAN, is_han


class Tag(IntEnum):
    NOUN = 0
    PLURAL = 1
    NAME = 2
    TERM = 3  # a technical term, set phrase or abbreviation, or a word that no lexicon has
    VERBAL_NOUN = 4  # "learning", 研究
    ADJECTIVE = 5
    PARTICIPLE = 6
    VERB = 7
    ADVERB = 8
    NUMBER = 9
    TIME = 10  # and Chinese words of relative place
    DETERMINER = 11  # and 的
    PREPOSITION = 12
    CONJUNCTION = 13
    PRONOUN = 14
    AUXILIARY = 15
    OTHER = 16


def _by_name(names: dict[Tag, str]) -> dict[str, Tag]:
    return {name: tag for tag, listed in names.items() for name in listed.split()}


_JIEBA = _by_name(
    {
        Tag.NOUN: "n ng an k",
        Tag.NAME: "nr nrfg nrt ns nt",
        Tag.TERM: "nz l j x z eng",
        Tag.VERBAL_NOUN: "vn",
        Tag.ADJECTIVE: "a ag b h",
        Tag.VERB: "v vg vi vq",
        Tag.ADVERB: "d ad vd df dg i",
        Tag.NUMBER: "m mq mg q",
        Tag.TIME: "t tg f s",
        Tag.DETERMINER: "uj",
        Tag.PREPOSITION: "p",
        Tag.CONJUNCTION: "c",
        Tag.PRONOUN: "r rr rz rg",
        Tag.AUXILIARY: "u ul uz ug uv ud",
    }
)
_PENN = _by_name(
    {
        Tag.NOUN: "NN FW",
        Tag.PLURAL: "NNS",
        Tag.NAME: "NNP NNPS",
        Tag.VERBAL_NOUN: "VBG",
        Tag.ADJECTIVE: "JJ",
        Tag.PARTICIPLE: "VBN VBD",
        Tag.VERB: "VB VBP VBZ",
        Tag.ADVERB: "RB RBR RBS RP WRB JJR JJS",
        Tag.NUMBER: "CD",
        Tag.DETERMINER: "DT PDT PRP$ WP$",
        Tag.PREPOSITION: "IN",
        Tag.CONJUNCTION: "CC",
        Tag.PRONOUN: "PRP WP WDT EX",
        Tag.AUXILIARY: "MD TO",
    }
)
_CORRECTED = _by_name(
    {
        Tag.AUXILIARY: "am is are was were be been being has have had do does did 是 有 为 能 会 可以",
        Tag.DETERMINER: "s",
        Tag.PRONOUN: "that",
        Tag.TIME: "monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow january "
        "february april june july august september october november december year years month months week "
        "weeks day days",
    }
)
_CORRECTED_CHINESE = {word: tag for word, tag in _CORRECTED.items() if not word.isascii()}
_TERM, _OTHER = Tag.TERM, Tag.OTHER  # looking up a member is slow in a loop
_ALL_HAN = LazyPattern(f"[{HAN}]*")
_BY_ENDING = (
    (re.compile(r"[\W_]+$"), Tag.OTHER),  # punctuation is a word in segmented text
    (re.compile(r"[\d.,]+(?:s|st|nd|rd|th)?$"), Tag.NUMBER),
    (re.compile(r".*[^a-z]"), Tag.TERM),
    (re.compile(r".{3,}ly$"), Tag.ADVERB),
    (re.compile(r".{3,}ing$"), Tag.VERBAL_NOUN),
    (re.compile(r".{3,}ed$"), Tag.PARTICIPLE),
    (re.compile(r".{3,}(?:al|ic|ive|ous|[ai]ble|less|ary)$"), Tag.ADJECTIVE),
    (re.compile(r".{2,}[^isu]s$"), Tag.PLURAL),
)


def tag_of(form: str) -> Tag:
    """The usual tag of a folded word."""
    if form in _CORRECTED:
        return _CORRECTED[form]
    if not form.isascii() and _ALL_HAN.compiled.fullmatch(form):
        pieces = _tagger()(form, False)
        return _JIEBA.get(pieces[0][1], _OTHER) if len(pieces) == 1 else _TERM
    if form.isascii() and form.isalpha():
        lexicon = _lexicon()
        if listed := lexicon.get(form) or lexicon.get(form.title()):
            return _PENN.get(listed.partition("|")[0], _OTHER)
    for pattern, tag in _BY_ENDING:
        if pattern.match(form):
            return tag
    return _TERM


def chinese_tags(words: Sequence[str]) -> bytes:
    """`tag_of` each word of Han characters alone. One call of the tagger is quicker than one for each."""
    if not words:
        return b""
    # A word that the tagger cuts up is never a piece of another.
    whole = dict(_tagger()(" ".join(words), False))
    whole |= {word: word for word in _CORRECTED_CHINESE}  # each is the name of its own tag
    by_name = defaultdict(lambda: _OTHER, _JIEBA | _CORRECTED_CHINESE | {"": _TERM})
    return bytes(map(by_name.__getitem__, map(whole.get, words, repeat(""))))


@cache
def _tagger() -> Callable[[str, bool], list[tuple[str, str]]]:
    import rjieba

    tag: Callable[[str, bool], list[tuple[str, str]]] = rjieba.tag
    return tag


@cache
def _lexicon() -> dict[str, str]:
    text = packaged_file("textblob", "en", "en-lexicon.txt").read_text(encoding="utf-8")
    items = iter(text[text.index("\n", text.rindex("\n;;;") + 1) :].split())
    return dict(zip(items, items, strict=True))


# The lists end at one in a million words.
UNLISTED = 6.5


def rarity(form: str) -> float:
    """Minus the common logarithm of a folded word's frequency: about 1.3 for "the", 6 for "gypsum"."""
    return rarities("zh" if form and is_han(form[0]) else "en").get(form, UNLISTED)


def is_listed(form: str) -> bool:
    """Whether a folded word is in the frequency lists, or in jieba's far longer one."""
    if _ALL_HAN.compiled.fullmatch(form) and len(_tagger()(form, False)) == 1:
        return True
    return rarity(form) < UNLISTED


@cache
def rarities(language: str) -> dict[str, float]:
    """The file is a header and then one list of words for each hundredth of rarity."""
    packed = packaged_file("wordfreq", "data", f"small_{language}.msgpack.gz").read_bytes()
    _, *bands = msgpack.unpackb(gzip.decompress(packed))
    return {word: hundredths / 100 for hundredths, band in enumerate(bands) for word in band}
