"""The set phrases that name a section ("参考文献") or a field ("Received:") at the start of a block."""

from typing import NamedTuple

from wenmai.core.document import Role
from wenmai.text.lazy import LazyPattern
from wenmai.text.structure.wording import plain, spellings
from wenmai.text.wordlists import SENTENCE_OPENERS

# Phrases are written as `plain` gives them, in lower case and without spaces.
# A section's name is a heading, and the role is that of what comes under it.
_SECTIONS = {
    Role.ABSTRACT: """摘要 中文摘要 英文摘要 内容摘要 内容提要 论文摘要 提要
        abstract englishabstract executivesummary""",
    Role.KEYWORDS: "关键词 关键字 主题词 中文关键词 英文关键词 keywords keyword indexterms keyphrases",
    Role.CONTENTS: """目录 目次 图目录 表目录 插图目录 图表目录 插图清单
        contents tableofcontents listoffigures listoftables""",
    Role.DECLARATION: """声明 郑重声明 原创性声明 独创性声明 诚信声明 诚信承诺书 授权书
        利益冲突 利益冲突声明 作者贡献声明
        declaration declarations declarationoforiginality declarationofauthorship statementoforiginality
        declarationofcompetinginterest competinginterests conflictofinterest conflictsofinterest
        funding authorcontributions dataavailability dataavailabilitystatement""",
    Role.ACKNOWLEDGEMENT: """致谢 致谢辞 谢辞 鸣谢 志谢 谢志
        acknowledgement acknowledgements acknowledgment acknowledgments""",
    Role.REFERENCE: """参考文献 主要参考文献 参考资料 参考书目 引用文献 中文参考文献 附中文参考文献
        references reference bibliography workscited literaturecited referencelist""",
    Role.FOOTNOTE: "注释 尾注 footnotes endnotes",
    Role.BACK_MATTER: """作者简介 第一作者简介 作者简历 作者介绍 个人简历
        abouttheauthor abouttheauthors authorbiography authorbiographies biographies""",
    Role.PROSE: """引言 前言 绪论 导言 导论 结论 结语 结束语 附录
        introduction conclusion conclusions appendix appendices""",
}
# A field's name and its value are one block.
_FIELDS = {
    Role.FRONT_MATTER: """中图分类号 中图法分类号 中图分类法 分类号 文献标识码 文献标志码
        文章编号 收稿日期 修回日期 录用日期 网络出版
        通信作者 通讯作者 作者单位 引用格式 中文引用格式 英文引用格式
        论文编号 学校代码 密级 指导教师 指导老师 指导教授 学生姓名
        答辩日期 原文出处 doi issn email e-mail correspondingauthor ccsconcepts jelclassification""",
    Role.DECLARATION: "基金项目 资助项目 基金资助 项目基金 免责声明 版权声明 特别声明 disclaimer",
}
# These begin no ordinary sentence, so a space after them is as good as a colon.
_NEED_NO_COLON = frozenset(
    """摘要 内容提要 关键词 关键字 中图分类号 中图法分类号 文献标识码 文献标志码
    文章编号 收稿日期 基金项目 作者简介 致谢 参考文献
    abstract keywords indexterms acknowledgements acknowledgments""".split()  # noqa: SIM905
)
# These begin too many ordinary sentences to count, unless they stand alone.
_ONLY_ALONE = frozenset(
    ["声明", "目录", "reference", "contents", "funding", "declaration", "keyword", "注释"]
)

_HEAD_LENGTH = 64
_LEAD_IN = LazyPattern(
    r"[\#*\ ]* (?:(?:\d{1,2}|[IVX]{1,4}|[一二三四五六七八九十]{1,2})[.、\ ]\ *|第.{1,2}章\ *)? [\[(<]?\ *"
)
_DELIMITER = LazyPattern(
    r"\ *(?:\((?i:references?|abstract)\))? (?P<mark>[\])>*]*\ *(?:[:∶—–]+|\.(?=\ |\Z)|-\ )|[\])>*]+)? \s*"
)
# Theses word these headings in many ways.
_LONG_HEADING_CUE = LazyPattern(r"[明书書间間录錄权權A](?:(?<!A)|ppendix|PPENDIX)")
_LONG_HEADINGS = {
    Role.DECLARATION: LazyPattern(
        r"[^,。:]{0,24}(?:(?:[原独]创性?|授权|诚信|版权)的?(?:声明|说明|承诺书)|使用授权书?)"
    ),
    Role.BACK_MATTER: LazyPattern(
        r"[^,。:]{0,8}(?:攻读|在学|在读)[^,。]{0,10}期间[^,。]{0,20}(?:论文|成果|情况|目录|工作)"
    ),
    Role.PROSE: LazyPattern(
        r"(?:附\ *录|Appendix|APPENDIX)\ *(?:[A-Z\d一二三四五六]{1,2}\b|[A-Z\d]|:)[^,。]{0,50}(?<![.])"
    ),
}


class LeadingLabel(NamedTuple):
    role: Role
    is_section: bool
    end: int  # of the label and its colon, in the block
    rest: int  # where what follows starts: the block's length if the label stands alone


def _by_first_two() -> dict[str, list[tuple[str, Role, bool]]]:
    table: dict[str, list[tuple[str, Role, bool]]] = {}
    for group in (_SECTIONS, _FIELDS):
        for role, phrases in group.items():
            for phrase in phrases.split():
                table.setdefault(phrase[:2], []).append((phrase, role, group is _SECTIONS))
    return {key: sorted(found, key=lambda entry: -len(entry[0])) for key, found in table.items()}


_PHRASES = _by_first_two()
_FIRST_THREE = frozenset(phrase[:3] for found in _PHRASES.values() for phrase, _, _ in found)
# Every way in which a block that starts with a label can write its first two characters.
LABEL_OPENINGS = frozenset(
    first + second
    for key in _PHRASES
    for first in spellings(key[0])
    for second in spellings(key[1]) | (set() if key.isascii() else {" ", "\u3000"})
)
# What may come before a label.
_LEAD_IN_CHARACTERS = "[［【〔〖(（<*#0123456789０１２３４５６７８９一二三四五六七八九十第章IVX.．、 \u3000"
_LEAD_IN_INITIALS = frozenset(_LEAD_IN_CHARACTERS)


def read_label(block: str) -> LeadingLabel | None:
    """The label that a block starts with, if any."""
    if block[-1] == "." and block[:-1].isalpha() and block.islower():
        return None  # a sentence's last word
    likely = block[:2] in LABEL_OPENINGS or (block[0] in _LEAD_IN_INITIALS and _may_follow_a_lead_in(block))
    if likely and (label := _read_phrase(block)):
        return label
    if len(block) < _HEAD_LENGTH and _LONG_HEADING_CUE.search(block):
        for role, pattern in _LONG_HEADINGS.items():
            if pattern.fullmatch(plain(block)):
                return LeadingLabel(role, True, len(block), len(block))
    return None


def _may_follow_a_lead_in(block: str) -> bool:
    rest = block[:16].lstrip(_LEAD_IN_CHARACTERS)
    return rest[:2] in LABEL_OPENINGS or "I" + rest[:1] in LABEL_OPENINGS


def _read_phrase(block: str) -> LeadingLabel | None:
    letters = block[:3]
    if (
        letters.isascii()
        and letters.isalpha()
        and block[0] not in "IVX"
        and letters.lower() not in _FIRST_THREE
    ):
        return None
    head = plain(block[:_HEAD_LENGTH])
    lead_in = _LEAD_IN.match(head)
    start = lead_in.end() if lead_in else 0
    squeezed = head[start:].replace(" ", "").lower()
    for phrase, role, is_section in _PHRASES.get(squeezed[:2], ()):
        if not squeezed.startswith(phrase):
            continue
        phrase_end = _after_letters(head, start, len(phrase))
        delimiter = _DELIMITER.compiled.match(head, phrase_end)
        assert delimiter  # every part is optional
        end = len(head[: delimiter.end()].rstrip())
        rest = block[end:].lstrip()
        if not rest or _introduces(
            phrase, role, head, delimiter["mark"], head[phrase_end:].startswith(" "), rest
        ):
            return LeadingLabel(role, is_section, end, len(block) - len(rest))
    return None


def _after_letters(text: str, position: int, count: int) -> int:
    while count and position < len(text):
        count -= text[position] != " "
        position += 1
    return position


def _introduces(phrase: str, role: Role, head: str, mark: str | None, spaced: bool, rest: str) -> bool:
    """Whether a phrase labels the rest of its block, rather than being the first words of it."""
    if (
        phrase in _ONLY_ALONE
        or role is Role.PROSE
        or (head[0].isdigit() and role is not Role.ACKNOWLEDGEMENT)
    ):
        return False
    if mark:
        return True
    if phrase not in _NEED_NO_COLON:
        return False
    if not phrase.isascii():
        return spaced or (role is Role.FRONT_MATTER and not "\u4e00" <= rest[0] <= "\u9fff")
    first, second, *_ = [*plain(rest[:40]).split(), "", ""]
    if role is Role.KEYWORDS:
        return spaced and (first[:1].isupper() or ";" in rest[:60] or "·" in rest[:60])
    # Not "Abstract art is…" or "Abstract Syntax Trees are…".
    return spaced and (
        first in SENTENCE_OPENERS or (first[:1].isupper() and second.islower() and len(rest) > 200)
    )
