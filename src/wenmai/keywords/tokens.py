"""What every keyword method knows about each word: its part of speech, rarity, singular and neighbours.

What depends on a word's form alone is worked out once for each form, and kept in the `Wordbook`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Floats, Ints, changes, spread
from wenmai.core.document import Role
from wenmai.text.analyzer import STOP
from wenmai.text.batch import Batch
from wenmai.text.cutting import ADDRESS
from wenmai.text.folding import to_codes
from wenmai.text.lexicon import Tag, rarity, tag_of
from wenmai.text.scripts import is_han
from wenmai.text.wordbook import PerWord, Wordbook
from wenmai.text.wordlists import BUILT_IN

# Words that texts use to talk about their subject, whatever it is. They count against a keyword.
_ENGLISH = """
paper article author authors study studies work result results approach approaches method methods way
ways example examples case cases problem problems issue issues aspect aspects kind kinds type types
number numbers use purpose basis fact part parts thing things time times effect effects role experiment
experiments figure table section new novel different various important main major general certain
particular possible present proposed previous recent good large high simple significant efficient
effective first second last next said says say one two three
"""
_CHINESE = """
研究 分析 探讨 探索 思考 浅析 浅谈 初探 综述 进展 现状 方法 方式 方面 结果 结论 目的 意义 作用 影响 问题
情况 过程 基础 进行 采用 利用 提出 表明 显示 发现 介绍 具有 实现 提高 增加 降低 得到 存在 主要 重要 相关
不同 有效 显著 明显 本文 文章 论文 作者 我国 应用 特点 关系 条件 水平 发展 观察 比较 实验 试验 患者 目前
记者 表示 认为 原标题 开始 时候 地方 东西 事情 工作 报道 消息 近日 昨天 昨日 今天 今年 去年 日前
"""

GENERIC = frozenset((_ENGLISH + _CHINESE).split())

# Their like in everyday documents.
_BLAND = """
people person year years day days week weeks month months today area areas item items information detail
details level point points step steps need needs goal goals idea ideas lot list end order set world place
change changes question questions process work team group member members user users project projects
research data support help action actions activity activities term condition conditions service services
领域 挑战 认识 内容 规定 要求 部分 功能 时间 信息 用户 项目 系统 服务 单位 部门 人员 任务 目标 能力 方向 阶段
环节 事项 情形 措施 活动 建设 管理 大家 同学 同志 朋友 国家 社会 世界 全国 界面 页面 按钮 点击 选择 完成 提供
支持 需要 希望 召开 开展 参加 讨论 处理 操作 经验 机会 成果 效果 形式 状态 范围 程度
"""
# What kind of document it is, and the parts that any of its kind has.
_FORMS = """
proposal report review minutes meeting meetings agenda notice announcement memo manual guide summary overview
introduction background conclusion conclusions appendix attendees notes update updates post blog chapter
document terms annual draft version logo link links page source sources references objectives
手册 指南 说明 说明书 报告 总结 纪要 会议 记录 议程 通知 公告 通报 讲话 演讲 致辞 计划 计划书 方案 简介 概述
背景 前言 附件 附录 目录 文档 条款 协议 办法 意见 开题 年度 版本 例会 会议纪要 会议记录 用户手册 使用手册
年终总结 工作总结 发言稿 演讲稿 开题报告 报告书 任务书 毕业论文 毕业设计 学位论文
"""


# A plural that does not share its singular's stem, and what replaces its ending.
_ENDINGS = [
    (re.compile(plural), singular)
    for plural, singular in (
        (r"(.{2,}u)s", ""),  # GPUs
        (r"(.+[aiu]s)es", ""),  # gases
        (r"(.{3,}s)es", "is"),  # analyses
        (r"(.*m)en", "an"),
        (r"(.{3,})ices", "ix"),
        (r"(.{3,})ices", "ex"),
        (r"(.+(?:l|ea|ie))ves", "f"),
        (r"(.*(?:wi|kni))ves", "fe"),
        (r"(.*child)ren", ""),
        (r"(corp)ora", "us"),
        (r"(criteri|phenomen|automat)a", "on"),
        (r"(bacteri|spectr|curricul|strat|maxim|minim|optim)a", "um"),
        (r"(nucle|fung|stimul|radi|loc)i", "us"),
        (r"(formula|antenna|larva|alga)e", ""),
        (r"(m)ice", "ouse"),
        (r"(t)eeth", "ooth"),
        (r"(g)eese", "oose"),
    )
]
# Every such plural ends in one of these, which spares most words the patterns.
_LAST_LETTERS = ("us", "ses", "men", "ices", "ves", "ren", "a", "i", "ae", "mice", "eeth", "eese")
_ANY_PLURAL = re.compile("|".join(plural.pattern for plural, _ in _ENDINGS))
REGULAR_GUESSES = 3
MOST_GUESSES = REGULAR_GUESSES + 3  # no form has more than three of the endings
NO_GUESS = -1


def singulars(form: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Regular and irregular guesses at a form's singular. One is used only if the text holds it too."""
    regular = (form[:-1], form[:-2], form[:-3] + "y") if form[-1] == "s" else ()
    if not (form.endswith(_LAST_LETTERS) and _ANY_PLURAL.fullmatch(form)):
        return regular, ()
    return regular, tuple(found[1] + end for plural, end in _ENDINGS if (found := plural.fullmatch(form)))


def _guessed(book: Wordbook, forms: Ints) -> NDArray[Any]:
    places, guesses = list[int](), list[str]()
    for row, form in enumerate(book.spell(forms)):
        for first, some in zip((0, REGULAR_GUESSES), singulars(form), strict=True):
            places += [row * MOST_GUESSES + place for place in range(first, first + len(some))]
            guesses += some
    ids = np.full(len(forms) * MOST_GUESSES, NO_GUESS)
    ids[places] = book.ids_of(guesses)
    return ids.astype(np.int32).view(_GUESSES)


_GUESSES = np.dtype([("ids", np.int32, MOST_GUESSES)])
# The guesses as numbers in the Wordbook: the regular ones first, and NO_GUESS in the unused places.
SINGULARS = PerWord(_guessed, _GUESSES)


# Quantities and words of reporting or linking, which show that a phrase is a piece of a clause.
_NEVER_IN_A_TERM = """
hundred thousand million billion trillion mln bln pct percent dlr dlrs cts said says told
亿 万元 亿元 多万 余万 余元 万美元 亿美元 是不是 接下来 据介绍 据悉 据了解 整个 有关 如今 人们 他人 别人
来自 属于 位于 包括 成为 作为 具有 用于 处于 等于 举行 得出 出席 播发
"""
_CLAUSE_WORDS = frozenset(_NEVER_IN_A_TERM.split())
# A figure that is no year, or a word that points, such as 这家 or 本次.
_BAD_START = re.compile(
    r"(?!(?:1[5-9]|20)\d\d\Z)\d[\d.,]*%?"
    r"|[此该这].*|[今昨明][天日][上下]午|那[个家位名些种次]|本[次场届]|每[次个位]|各[区地类项级]|一[步定些]"
)
# Counts in words, as in 三年, and times that only the date of writing fixes, as in 上年.
_COUNTED = re.compile(
    r"[一二两三四五六七八九十百千几数半多]+[年天个名位条件家辆种项岁]"
    r"|[比较]?(?:[上下去今明本全当同]半?年[末初底度]?|[上下本当同]月[末初底]?|[年月期][末初底]|同期)"
    r"|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)

# Without one of these, what follows means the opposite (不正当) or something else (可支配, 副市长).
PREFIXES = frozenset("不非无未反可副超准亚")
# A hash or a key, or a host that nobody uses as a name.
_OPAQUE = re.compile(
    r"(?=.*\d[a-f]+\d|.*[a-f]\d+[a-f])[\da-f]{7,}|0x[\da-f]+|(?=(?:.*?\d[a-z]){3})[\da-z]{16,}"
    r"|.+\.(?:gov|edu|org|cn)(?:\.[a-z]{2})?"
)
_LONGEST_WORD = 80
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = frozenset(name[:size] for name in _MONTH_NAMES.split() for size in (3, None))

# Each is a bit of a record's `flags`.
FLAGS = (
    "han",
    "generic",
    "wordlike",
    "of",
    "may be plural",
    "clause word",
    "function word",
    "bad edge",
    "bad start",
    "figure",
    "prefix",
    "dotted",
    "magnitude",
    "month",
    "bland",
    "form",
)
_BIT = {trait: 1 << place for place, trait in enumerate(FLAGS)}
_RECORD = np.dtype([("rarity", "d"), ("size", "i"), ("tag", "h"), ("flags", "H")])


def _bits_by_word(lists: dict[str, Iterable[str]]) -> dict[str, int]:
    bits: dict[str, int] = {}
    for trait, words in lists.items():
        for word in words:
            bits[word] = bits.get(word, 0) | _BIT[trait]
    return bits


# One look-up serves all the lists.
_LISTED = _bits_by_word(
    {
        "generic": GENERIC,
        "clause word": _CLAUSE_WORDS,
        "function word": BUILT_IN - {"of"},
        "bad edge": ["of"],
        "prefix": PREFIXES,
        "month": _MONTHS,
        "bland": _BLAND.split(),
        "form": _FORMS.split(),
    }
)


def _flags(form: str, folded: str) -> int:
    flags = _LISTED.get(folded, 0)
    if not form.isascii():
        if is_han(form[0]):
            flags |= _BIT["han"]
        if form[0] in "万亿千百多余个":
            flags |= _BIT["magnitude"]
    elif form == "of":
        flags |= _BIT["of"]
    elif form[-1] == "s" or any(singulars(form)):
        flags |= _BIT["may be plural"]
    if _COUNTED.fullmatch(folded):
        flags |= _BIT["bad edge"]
    if _BAD_START.fullmatch(folded):
        flags |= _BIT["bad start"]
    if form.isalpha():
        return flags | _BIT["wordlike"]
    if _is_wordlike(folded):
        flags |= _BIT["wordlike"]
    if folded[0].isdigit() and not folded[-1].isalpha():
        flags |= _BIT["figure"]
    if "." in folded and folded[-2:].isalpha():
        flags |= _BIT["dotted"]
    return flags


def _is_wordlike(form: str) -> bool:
    if len(form) > _LONGEST_WORD or ADDRESS.match(form) or _OPAQUE.fullmatch(form):
        return False
    return any(map(str.isalnum, form))


def _records(book: Wordbook, forms: Ints) -> NDArray[Any]:
    written = book.spell(forms)
    folded = list(map(str.lower, written))  # segmented text comes as it was written
    records = np.empty(len(forms), _RECORD)
    # A table at a time, so that each stays in the processor's cache.
    for name, values in (
        ("rarity", map(rarity, folded)),
        ("size", map(len, written)),
        ("tag", map(tag_of, folded)),
        ("flags", map(_flags, written, folded)),
    ):
        records[name] = np.fromiter(values, _RECORD[name], len(forms))
    return records


TRAITS = PerWord(_records, _RECORD)


# Where a document says what it is about. Words elsewhere, as in its references, do not count.
TOPICAL_ROLES = frozenset([Role.TITLE, Role.ABSTRACT, Role.KEYWORDS, Role.HEADING, Role.PROSE, Role.CAPTION])
_HYPHENS = "-‐‑－·•"  # and the dots inside a transliterated name
_WIDEST_GAP = 40
_LONGEST_WORK = 24  # in words


@dataclass(frozen=True, slots=True)
class WordFeatures:
    """Arrays with an entry for each word of a batch, except `codes`, which has one for each character."""

    batch: Batch
    codes: Ints  # the code points of the batch's text, and a final space
    flags: Ints  # a bit for each of FLAGS
    keys: Ints  # the document's first word that is this one, its plural or its singular
    tags: Ints
    rarities: Floats
    sizes: Ints  # in characters
    han: Flags
    generic: Flags
    capital: Flags  # other than at the start of a sentence
    content: Flags  # may start or end a keyword
    topical: Flags  # in a block with one of the TOPICAL_ROLES
    # Whether only white space or a hyphen parts a word from the one before it, in one sentence; and whether
    # it is a hyphen. Both have one more entry, False, for the end of the text.
    adjacent: Flags
    hyphenated: Flags
    in_work: Flags  # in the title of a work, between 《 and 》, where punctuation parts no words

    def have(self, trait: str) -> Flags:
        return _have(self.flags, trait)

    def tagged(self, *tags: Tag) -> Flags:
        found: Flags = self.tags == tags[0].value
        for tag in tags[1:]:
            found |= self.tags == tag.value
        return found


def describe(batch: Batch) -> WordFeatures:
    traits, codes = TRAITS.at(batch.book, batch.forms), to_codes(batch.text + " ")
    flags = traits["flags"].copy()
    han = _have(flags, "han")
    content = (batch.terms != STOP) & _have(flags, "wordlike") & ~_in_addresses(batch, codes, flags)
    topical = batch.has_role(*TOPICAL_ROLES)
    topical |= (batch.totals(topical & content) == 0)[batch.word_documents]
    continues = ~changes(batch.word_sentences)
    initials = codes[batch.starts]
    adjacent, hyphenated = _gaps(batch, codes, han, continues)
    works, lengths = _works(batch, codes)
    in_work = np.zeros(len(flags), np.bool_)
    in_work[spread(works, lengths)] = True
    if batch.folded is not None:
        adjacent[spread(works + 1, lengths - 1)] = True
    return WordFeatures(
        batch,
        codes,
        flags,
        keys=batch.firsts(_singular_forms(batch, _have(flags, "may be plural"))),
        tags=traits["tag"].astype(np.int8),
        rarities=traits["rarity"].copy(),
        sizes=traits["size"].astype(np.intp),
        han=han,
        generic=_have(flags, "generic"),
        capital=continues & (initials >= ord("A")) & (initials <= ord("Z")),
        content=content,
        topical=topical,
        adjacent=np.append(adjacent, False),
        hyphenated=np.append(hyphenated, False),
        in_work=in_work,
    )


def _works(batch: Batch, codes: Ints) -> tuple[Ints, Ints]:
    """The first word of each title between 《 and 》, and its length in words."""
    marks = np.flatnonzero(is_one_of(codes, "《》"))
    opens = codes[marks] == ord("《")
    pairs = np.flatnonzero(opens[:-1] & ~opens[1:])
    firsts, ends = batch.starts.searchsorted(marks[pairs]), batch.starts.searchsorted(marks[pairs + 1])
    fits = (ends > firsts) & (ends - firsts <= _LONGEST_WORK)
    firsts, ends, pairs = firsts[fits], ends[fits], pairs[fits]
    holders = [batch.text_bounds.searchsorted(marks[side], "right") for side in (pairs, pairs + 1)]
    whole = (batch.word_sentences[firsts] == batch.word_sentences[ends - 1]) & (holders[0] == holders[1])
    return firsts[whole], (ends - firsts)[whole]


def _in_addresses(batch: Batch, codes: Ints, flags: Ints) -> Flags:
    """The words of an email address, a handle (@ash) or a path (src/tarn/main.py)."""
    before, latin = codes[batch.starts - 1], ~_have(flags, "han")
    after_at: Flags = latin & (before == ord("@"))
    after_slash = latin & is_one_of(before, "/\\")
    if not (after_at.any() or after_slash.any()):
        return after_at
    tied = (batch.starts - np.roll(batch.ends, 1) == 1) & is_one_of(before, "@/\\-_.") & latin
    chains = (~(tied & np.roll(latin, 1)) | changes(batch.word_documents)).cumsum()
    at, slash, dot = (
        np.bincount(chains[held], minlength=chains[-1] + 1) > 0
        for held in (after_at, after_slash, _have(flags, "dotted") | (tied & (before == ord("."))))
    )
    found: Flags = (at | (slash & dot))[chains]
    return found


def _have(flags: Ints, trait: str) -> Flags:
    found: Flags = flags & _BIT[trait] != 0
    return found


def _singular_forms(batch: Batch, may_be_plural: Flags) -> Ints:
    """Each word's form, or its singular if its document holds that.

    Stems would also join "general" and "generation", so only a word's plural joins it.
    """
    waiting = np.flatnonzero(may_be_plural & (batch.terms != STOP))
    if not len(waiting):
        return batch.forms
    guesses = SINGULARS.at(batch.book, batch.forms[waiting])["ids"]
    is_guessed = np.zeros(batch.book.size + 1, np.bool_)
    is_guessed[guesses] = True
    held = np.flatnonzero(is_guessed.take(batch.forms) & (batch.terms != STOP))
    keys, firsts = np.unique(batch.word_documents[held] << 32 | batch.forms[held], return_index=True)
    forms = batch.forms.copy()
    # From the last guess to the first, so that the first which holds is the one that stays.
    for place in reversed(range(MOST_GUESSES if len(keys) else 0)):
        own = np.flatnonzero(guesses[:, place] != NO_GUESS)
        words, guess = waiting[own], guesses[own, place]
        wanted = batch.word_documents[words] << 32 | guess
        found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        holds = keys[found] == wanted
        if place < REGULAR_GUESSES:
            holds &= batch.terms[held[firsts[found]]] == batch.terms[words]
        forms[words[holds]] = guess[holds]
    return forms


def _gaps(batch: Batch, codes: Ints, han: Flags, continues: Flags) -> tuple[Flags, Flags]:
    after_last = np.roll(batch.ends, 1)
    if batch.folded is None:
        # Where tags stand between segmented words, no phrase is written in the text.
        gaps = zip(after_last.tolist(), batch.starts.tolist(), strict=True)
        blank = np.array([batch.text[start:end].isspace() for start, end in gaps], np.bool_)
        return blank & continues, np.zeros_like(blank)
    widths, first = batch.starts - after_last, codes[after_last]
    # Between Han characters a space parts two things, and a wrapped line does not.
    spaced = ~(han & np.roll(han, 1))
    hyphenated = (widths == 1) & is_one_of(first, _HYPHENS)
    adjacent = (widths == 0) | hyphenated | ((widths == 1) & is_one_of(first, " \n") & spaced)
    doubtful = np.flatnonzero(
        continues & ~adjacent & (widths < _WIDEST_GAP) & is_one_of(first, " \t\r\n\xa0-")
    )
    for word, start, end in zip(
        doubtful.tolist(), after_last[doubtful].tolist(), batch.starts[doubtful].tolist(), strict=True
    ):
        gap = batch.text[start:end]
        if gap.isspace():
            adjacent[word] = "\n" in gap or (spaced[word] and len(gap) < 3)
        elif gap.rstrip() == "-" and "\n" in gap:
            adjacent[word] = hyphenated[word] = True
    return adjacent & continues, hyphenated & continues


def are_among(tokens: WordFeatures, listed: str) -> Flags:
    book = tokens.batch.book
    forms = book.ids_of(listed.split())
    by_form = np.zeros(book.size, np.bool_)
    by_form[forms] = True
    return by_form.take(tokens.batch.forms)


def is_one_of(codes: Ints, characters: str) -> Flags:
    found: Flags = codes == ord(characters[0])
    for character in characters[1:]:
        found |= codes == ord(character)
    return found
