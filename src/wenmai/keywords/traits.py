"""What depends on a word's form alone: its part of speech, rarity, singular and the lists that hold it.

Each is worked out once for each form, and kept in the `Wordbook`.
"""

import re
from collections.abc import Iterable
from itertools import compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Ints
from wenmai.text.cutting import ADDRESS
from wenmai.text.folding import to_codes
from wenmai.text.lexicon import UNLISTED, Tag, chinese_tags, rarities, rarity, tag_of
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

_OBLIGING = "shall will may must agrees 应 应当 须 必须 有权 不得 同意 保证 承担 负责"
_POINTING = """
本 下列 上述 前述 前款 如下 所列 本法 本条 本款 本章 本院 本案 及其
foregoing preceding aforementioned aforesaid hereunder herein hereof hereto thereof
"""
_MAGNITUDES = "万亿千百多余个"
# No other Chinese word is counted, a bad start or a magnitude.
_TELLING_INITIALS = _MAGNITUDES + "此该这今昨明那本每各一二两三四五六七八九十几数半比较上下去全当同年月期"

_LISTS: dict[str, Iterable[str]] = {
    "generic": GENERIC,
    "clause word": _CLAUSE_WORDS,
    "function word": BUILT_IN - {"of"},
    "bad edge": ["of"],
    "prefix": PREFIXES,
    "month": _MONTHS,
    "bland": _BLAND.split(),
    "form": _FORMS.split(),
    "party": ["甲方", "乙方", "丙方", "丁方"],
    "obliging": _OBLIGING.split(),
    "pointing": _POINTING.split(),
    "personal": ["i", "we", "our", "you", "your", "shall"],
    "reporting": ["said", "says", "told"],
    "this": ["this"],
    "means": ["means"],
    "et": ["et"],
}
# Each is a bit of a record's `flags`, eight to a byte. Those that are often wanted together share one.
FLAGS = (
    *("han", "generic", "figure", "prefix", "clause word", "function word", "bland", "form"),
    *("wordlike", "of", "may be plural", "bad edge", "bad start", "dotted", "magnitude", "month"),
    *("party", "obliging", "pointing", "personal", "reporting", "this", "means", "et"),
)
_BIT = {trait: 1 << place for place, trait in enumerate(FLAGS)}
# The rarity is in hundredths, and the size in characters.
RECORD = np.dtype([("flags", "u1", 3), ("tag", "u1"), ("rarity", "i2"), ("size", "i2")])


def _bits_by_word() -> dict[str, int]:
    bits: dict[str, int] = {}
    for trait, words in _LISTS.items():
        for word in words:
            bits[word] = bits.get(word, 0) | _BIT[trait]
    return bits


_LISTED = _bits_by_word()  # one look-up serves all the lists


def _flags(form: str, folded: str) -> int:
    flags = _LISTED.get(folded, 0)
    if not form.isascii():
        if is_han(form[0]):
            flags |= _BIT["han"]
        if form[0] in _MAGNITUDES:
            flags |= _BIT["magnitude"]
    elif form == "of":
        flags |= _BIT["of"]
    elif form[-1] == "s" or (form.endswith(_LAST_LETTERS) and any(singulars(form))):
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


def _are_plain_numbers(codes: Ints, starts: Ints, sizes: Ints) -> Flags:
    """Digits with any stops and commas among them, but for four digits alone, which may be a year."""
    digits = (codes >= ord("0")) & (codes <= ord("9"))
    numeric = np.logical_and.reduceat(digits | (codes == ord(".")) | (codes == ord(",")), starts)
    like_a_year = (sizes == 4) & np.logical_and.reduceat(digits, starts)
    found: Flags = numeric & digits.take(starts) & ~like_a_year & (sizes <= _LONGEST_WORD)
    return found


def _records(book: Wordbook, forms: Ints) -> NDArray[Any]:
    written = book.spell(forms)
    sizes = np.fromiter(map(len, written), np.intp, len(forms))
    codes, starts = to_codes("".join(written)), sizes.cumsum() - sizes
    is_chinese = ~np.logical_or.reduceat((codes < 0x4E00) | (codes > 0x9FA5), starts)
    # Most new words are numbers, or Chinese whose spelling shows nothing more. Arrays settle those.
    is_plain = is_chinese & ~np.isin(codes.take(starts), to_codes(_TELLING_INITIALS), kind="table")
    is_number = _are_plain_numbers(codes, starts, sizes)
    flags, hundredths = np.empty(len(forms), "<u4"), np.empty(len(forms))
    records = np.empty(len(forms), RECORD)

    def those(wanted: Flags) -> list[str]:
        return list(compress(written, wanted.tolist()))

    if chinese := those(is_chinese):
        hundredths[is_chinese] = np.fromiter(map(rarities("zh").get, chinese, repeat(UNLISTED)), np.float64)
        records["tag"][is_chinese] = np.frombuffer(chinese_tags(chinese), np.uint8)
    if numbers := those(is_number):
        hundredths[is_number] = np.fromiter(map(rarities("en").get, numbers, repeat(UNLISTED)), np.float64)
        records["tag"][is_number] = Tag.NUMBER
    rest = ~is_chinese & ~is_number
    folded = list(map(str.lower, those(rest)))  # segmented text comes as it was written
    hundredths[rest] = list(map(rarity, folded))
    records["tag"][rest] = np.frombuffer(bytes(map(tag_of, folded)), np.uint8)

    listed = np.fromiter(map(_LISTED.get, those(is_plain), repeat(0)), "<u4")
    flags[is_plain] = listed | _BIT["han"] | _BIT["wordlike"]
    flags[is_number] = _BIT["wordlike"] | _BIT["figure"] | _BIT["bad start"]
    others = those(rest := ~is_plain & ~is_number)
    flags[rest] = list(map(_flags, others, map(str.lower, others)))
    records["flags"] = flags.view(np.uint8).reshape(-1, 4)[:, :3]
    records["rarity"] = np.rint(100 * hundredths)
    records["size"] = sizes.clip(max=np.iinfo(np.int16).max)
    return records.view(np.uint64)


_TRAITS = PerWord(_records, np.uint64)  # plain numbers are copied several times quicker than records


def traits_of(book: Wordbook, forms: Ints) -> NDArray[Any]:
    """A RECORD for each form."""
    return _TRAITS.at(book, forms).view(RECORD)
