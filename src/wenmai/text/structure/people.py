"""Lines that name people and say nothing: rosters of those present or addressed, and signature blocks."""

import re

from wenmai.core.document import Role
from wenmai.text.lazy import LazyPattern
from wenmai.text.paragraphs import is_closed
from wenmai.text.structure.wording import Draft, plain, spellings, verbal_words

_ROSTER_LABEL = LazyPattern(
    r"""(?:\d{1,2}[.、)]\ *|[一二三四五六七八九十]、|[\#*-]+\ )?\[?(?:
        (?:会议)?(?:出\ *席|列\ *席|缺\ *席|请\ *假|参\ *会|与\ *会|到\ *会|参\ *加|参与|主\ *持|记\ *录
            |签署|签发|联署|收件|发件|抄\ *[送报]|主\ *送|分\ *送)
            (?:会议)?\ *(?:人\ *员|人|者|单位|领导|成员|嘉宾|代表|董事|监事|委员)?(?:名单)?
        | (?i:(?:(?:also|others?|members?|board|council|committee|staff|officers|directors|trustees|guests
                |councill?ors|commissioners|voting|non-voting|meeting|not|list\ of)\ ){0,3}
            (?:present|absent|attendees|attendance|in\ attendance|attending|participants|guests|observers
                |apologies(?:\ for\ absence|\ received)?|regrets|excused|signatories|recipients|roll\ call)
          | (?:co-)?chair(?:s|ed\ by)?|scribes?|facilitators?|moderator|(?:note|minute)[-\ ]?takers?
          | (?:to|from|b?cc)(?=:))
    )(?:\ ?\([^()]{1,20}\))?\ *(?:[:\]]\s*|\Z)"""
)
_LABEL_CUE = LazyPattern(r"[席假会會加与與持录錄署发發件送报報a-zA-Z]")
# How a roster on one line may start. Only these are looked for in a block that ends in a full stop.
ROSTER_OPENINGS = frozenset(
    first + second
    for pair in "出席 列席 缺席 请假 参会 与会 参加 主持 记录 抄送 抄报 主送 分送".split()  # noqa: SIM905
    for first in spellings(pair[0])
    for second in spellings(pair[1]) | {" ", "\u3000"}
) | {"Pr", "PR", "Ab", "AB", "At", "AT", "Ap", "AP", "Al", "Me", "Re"}

_LABEL_ENDINGS = frozenset(
    "ent ees nce ing nts sts ers ies ved ets sed all air irs ibe bes tor ors ker".split()  # noqa: SIM905
)
_FORMS_OF_ADDRESS = ("Mr", "Ms", "Dr", "Prof", "Cllr", "Council")
SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔"
    "钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛"
    "樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉"
    "骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳穆司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂"
    "佟臧闵苟邬边卞姬仇栾隋刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝洪赖萧某"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓馮鄧蔣葉蘇呂盧鍾譚陸賈鄒龍賀顧龔錢嚴湯莊賴蕭"
)
_ASIDE = LazyPattern(r"\([^()]{0,80}\)|<[^<>]{0,80}>|\[[^\[\]]{0,40}\]")
_ITEM = LazyPattern(r"[^\s、,;:/。]+")
_SPACED_NAME = LazyPattern(r"(?<![^\s、,:])([\u4e00-\u9fff])\ {1,3}([\u4e00-\u9fff])(?![^\s、,。])")
_POST_OR_BODY = LazyPattern(
    rf"""(?:[长员师记席部局委办厅处科室院会组队府]|主任|经理|总监|教授|同志|先生|女士|负责人|代表|董事|监事
        |公司|中心|大学|学校|银行|集团|单位|机构|部门|政协|人大)(?:[{"".join(sorted(SURNAMES))}]\w{{1,2}})?\Z"""
)
_SPOKEN = LazyPattern(r"[我你您的吗呢]|[谢感]谢|欢迎|今天|大家|[有下]请")
_LATIN_WORD = LazyPattern(r"@?[^\W\d_][\w.'@-]*")
_IN_NAMES = frozenset("and of for the de van von der da di du la le bin al none".split())  # noqa: SIM905
_HANDLE = LazyPattern(
    r"(?<![\w/])@[A-Za-z][\w-]+|\w@\w+\.\w|\b(?:Mrs?|Ms|Dr|Prof|Cllr|Councill?or)\.?\ [A-Z]"
)
_NAME_AND_HANDLE = LazyPattern(
    r"""(?:[A-Z][a-z]+:\ +|(?=[A-ZÀ-Þ@])) (?:[A-ZÀ-Þ][\w.'-]*,?\ ){0,3}
    [-(<\ ]*(?:[\w.+-]*@[\w.-]+)[)>]?(?:\ \([^()]*\))?\Z"""
)
_LONGEST_LABEL = 40
_LONGEST_ROSTER = 2000
_LONGEST_POST = 24
_FEWEST_UNLABELLED = 3
_OPEN_ROLES = (Role.PROSE, Role.HEADING)


def may_be_a_roster(block: str) -> bool:
    """A quick look, which most blocks fail."""
    if ":" in block or "@" in block:
        return True
    if block.isascii():
        return block.startswith(_FORMS_OF_ADDRESS) or block[-3:].lower() in _LABEL_ENDINGS or block[-1] == ")"
    return len(block) <= 12 or "：" in block or "、" in block[:5] or block[0] == "【"


def has_roster_label(line: str) -> bool:
    return _read_label(line) is not None


def _read_label(line: str) -> re.Match[str] | None:
    head = line[:_LONGEST_LABEL]
    if len(line) > _LONGEST_LABEL and ":" not in head and "：" not in head and "】" not in head:
        return None
    return (
        _ROSTER_LABEL.match(plain(head))
        if head.isascii() or _LABEL_CUE.compiled.search(head, 0, 12)
        else None
    )


def is_names(block: str) -> bool:
    """Whether a block could be nothing but people or bodies, with their posts."""
    if len(block) > _LONGEST_ROSTER:
        return False
    text = _ASIDE.compiled.sub(" ", plain(block)).strip().rstrip("。.")
    if not text or any(mark in text for mark in '。?!“"'):
        return False
    if max(text) >= "\u4e00":
        items = _chinese_items(text)
        named = sum(_is_name(item) or _POST_OR_BODY.search(item) is not None for item in items)
        if _SPOKEN.search(text):
            return False
        is_clause = any(len(i) > _LONGEST_POST or (len(i) > 4 and verbal_words(i)) for i in items)
        return text == "无" or (named >= max(1, 0.5 * len(items)) and not is_clause)
    words = [word for word in _LATIN_WORD.compiled.findall(text) if word not in _IN_NAMES]
    others = sum(word.islower() and "@" not in word for word in words)
    return bool(words) and others <= 0.2 * len(words) and not verbal_words(text)


def _chinese_items(text: str) -> list[str]:
    return _ITEM.compiled.findall(_SPACED_NAME.compiled.sub(r"\1\2", text))


def _is_name(item: str) -> bool:
    return item[0] in SURNAMES and 2 <= len(item.removesuffix("等")) <= 3


def _is_unlabelled_roster(block: str) -> bool:
    """Other things are listed too, so without a label it takes surnames, handles or forms of address."""
    if "@" in block and _NAME_AND_HANDLE.match(block):
        return True
    if "、" in block[:5]:
        items = _chinese_items(_ASIDE.compiled.sub("", plain(block[:_LONGEST_ROSTER])))
        names = sum(map(_is_name, items))
        return names >= max(_FEWEST_UNLABELLED, 0.75 * len(items)) and is_names(block)
    listed = "@" in block or block.startswith(_FORMS_OF_ADDRESS)
    return listed and _HANDLE.count(block) >= _FEWEST_UNLABELLED and is_names(block)


def mark_rosters(drafts: list[Draft], candidates: list[int]) -> None:
    """A label counts only if names follow it: 主持人 also opens a speech, and "Participants" a method."""
    for index in candidates:
        draft = drafts[index]
        if draft.role not in _OPEN_ROLES or draft.opens:
            continue
        label = _read_label(draft.text)
        if not label:
            if draft.role is Role.PROSE and _is_unlabelled_roster(draft.text):
                draft.role = Role.ROSTER
        elif rest := draft.text[label.end() :]:
            if is_names(rest):
                draft.role = Role.ROSTER
        else:
            end = index + 1
            while end < len(drafts) and _continues_a_roster(drafts[end]):
                end += 1
            for member in drafts[index:end] if end > index + 1 else ():
                member.role = Role.ROSTER


def _continues_a_roster(draft: Draft) -> bool:
    is_numbered = draft.text[0].isdigit() or draft.text[1:2] == "、"
    return draft.role is Role.PROSE and not is_numbered and is_names(draft.text)


_FAREWELL = r"""(?:此\ *致(?:\s*敬\ *礼)?|敬\ *礼|顺[颂祝致]\w{2,3}
    | (?i:(?:yours\ )?(?:sincerely|faithfully|truly)(?:\ yours)?|(?:(?:best|kind|warm)\ )?regards|best\ wishes
        |respectfully(?:\ submitted|\ yours)?|very\ truly\ yours))[,!]?"""
_SIGNING = LazyPattern(
    rf"""[^,。:]{{0,20}}(?:[签盖]\ *[字章名]|公\ *章)\)?\ *(?::|(?<=\))\Z) | {_FAREWELL}(?:\Z|\ +(?=[A-Z]))
    | (?:Signature|Signed|By)\ ?:?\ *(?:_{{3}}|/s/) | Signature:\Z | /s/\ | \(?(?:以下|本页)无正文"""
)
_SIGNING_CUE = LazyPattern(r"[签簽章致礼禮顺順无無_/]|日\Z|ly|LY|[Rr]egards|ishes|Sign")
_DATE = LazyPattern(
    r"(?:[\d〇○零一二三四五六七八九十_X\ ]{0,8}[年月]){2}[\d一二三四五六七八九十_X\ ]{1,8}日\Z"
)
_FIELD = LazyPattern(r"[^,。:]{1,24}:|_{3}")
_LONGEST_SIGNATURE_LINE = 120
_LONGEST_SIGNER = 30


def mark_signatures(drafts: list[Draft], candidates: list[int]) -> None:
    """From a place to sign, a farewell, or a date under a name, over the names and fields around it."""
    for index in candidates:
        draft = drafts[index]
        if not index or len(draft.text) > _LONGEST_SIGNATURE_LINE or not _SIGNING_CUE.search(draft.text):
            continue
        if draft.role is not Role.PROSE:
            continue
        text = plain(draft.text)
        start = index
        if _SIGNING.match(text) and not verbal_words(text):
            while (
                start > 1 and _is_signature_line(drafts[start - 1]) and ":" in plain(drafts[start - 1].text)
            ):
                start -= 1
        elif text[-1] == "日" and _DATE.match(text) and _ends_the_text(drafts, index):
            while start > 1 and _is_signature_line(drafts[start - 1]) and is_names(drafts[start - 1].text):
                start -= 1
            if start == index:
                continue
        else:
            continue
        end = index + 1
        while end < len(drafts) and _is_signature_line(drafts[end]):
            end += 1
        for member in drafts[start:end]:
            member.role = Role.BACK_MATTER


def _ends_the_text(drafts: list[Draft], index: int) -> bool:
    """Under a title, a name and a date are a byline."""
    return any(is_closed(draft.text) for draft in drafts[max(0, index - 8) : index])


def _is_signature_line(draft: Draft) -> bool:
    if draft.role is not Role.PROSE or len(draft.text) > _LONGEST_SIGNATURE_LINE or "。" in draft.text:
        return False
    text = plain(draft.text)
    if verbal_words(text) or text.startswith(("附", "P.S", "PS")) or ("," in text and not text.isascii()):
        return False
    if _FIELD.match(text):
        return not is_closed(text)
    return _DATE.match(text) is not None or (len(text) <= 2 * _LONGEST_SIGNER and is_names(text))
