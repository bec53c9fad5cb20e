"""What comes before the prose: a cover, the title, authors, dates, and a news article's dateline."""

from operator import attrgetter

from wenmai.core.document import Block, Role
from wenmai.text.lazy import LazyPattern
from wenmai.text.paragraphs import STOPS, is_closed
from wenmai.text.scripts import columns
from wenmai.text.structure.titles import names_a_kind
from wenmai.text.structure.wording import Draft, is_sure_heading, plain, reads_as_prose, verbal_words

# Bylines, affiliations, addresses and dates.
_PARTICULARS = LazyPattern(
    r"""[\w}]@\w
    | \A\(?\ ?\d?[.\ ]*[^。]{0,40}(?:大学|学院|研究[所院]|实验室|公司|医院|中心)[^。]{0,60}(?:\d{6}|\)\Z)
    | \A[^,。]{0,16}(?:大学|学院|研究[所院])(?:[^,。\ ]{0,12}[系所院室])?\Z
    | \b(?:University|Institute|Department|Dept\.|School\ of|College|Laborator(?:y|ies))\b
    | \A(?:By|BY)\ [A-Z] | \A(?:Received|Accepted|Published|Submitted|Updated)\b.{0,20}\d
    | \A(?:作\ *者|姓\ *名|学\ *号|班\ *级|专\ *业|院\ *系|学\ *院|导\ *师
        |日\ *期|来源|发布时间|(?:会议)?(?:时\ *间|地\ *点)
        |Authors?|(?:Meeting\ [Dd]|D)ate|Time|Location|Venue|Supervisor)\w{0,2}\ *:
    | \A[-—(\ ]*\d{4}年\d{1,2}月\d{1,2}日[^,]{0,60}(?:会议?上|会议通过|代表大会)\)?\Z
    | \A(?:本报|\w{2,6})?记者[\ :/]
    | \A(?:19|20)\d\d\ *[-年/.]\ *\d{1,2}\ *[-月/.]?\ *(?:\d{1,2}\ *日?)?(?:\ +[\d:]+)?(?:\Z|\ +来源)
    | \A(?:\d{1,2}\ )?[A-Z][a-z]{2,8}\.?\ (?:\d{1,2},\ )?(?:19|20)\d\d\Z"""
)
_NAMES = LazyPattern(
    r"""(?:[\u4e00-\u9fff]\ {0,2}[\u4e00-\u9fff]{1,2}(?:[\d*†\ ,、]++|\Z))+
    | (?:(?:[A-Z][\w.'-]*\ ){1,3}[A-Z][\w'-]+[*†\d]*(?:,\ and\ |,\ |\ and\ |\ &\ |\Z))+"""
)
# Who gave a speech, by post and name, or the office that issued a report.
_SPEAKER = LazyPattern(
    r"\w{0,16}(?:[省市县区州局院校]长|主席|总理|书记)\ +\w\ *\w{1,2}"
    r"|\w{2,16}(?:人民政府|[计务育政理]局|办公[室厅])"
)
_NOT_A_TITLE = LazyPattern(
    r"""[-*•·]\ | [一1][、.)]\D | \([一1]\) | 一(?:\ |\Z)
    | 1\ +[A-Z\u4e00-\u9fff](?!.*\ .*\ .*\ ) | [\W\d]+\Z | (?:Dear|Hi|Hello)\ """
)
_COVER_LINE = LazyPattern(
    r".{0,16}(?:[学毕]\ *[位业士]\ *(?:论\ *文|设\ *计)).{0,8}|.*\b(?:Vol|No)\.\ ?\d.*|.*第\ ?\d+\ ?[卷期].*"
)
_BEFORE_A_TRANSLATION = frozenset([Role.KEYWORDS, Role.FRONT_MATTER, Role.REFERENCE])
_WIDEST_TITLE = 220  # columns
_LONGEST_FRONT = 80  # blocks
_LONGEST_BYLINE = 6
# Looking up a member is slow.
_PROSE, _TITLE, _FRONT_MATTER = Role.PROSE, Role.TITLE, Role.FRONT_MATTER
_MAY_BE_A_TITLE = (Role.PROSE, Role.TABLE, Role.FORMULA)
_role_of = attrgetter("role")


def mark_front(drafts: list[Draft], has_sections: bool, casual: bool) -> None:
    """Mark the title, unless a reader has, and the front matter."""
    opening = drafts[:_LONGEST_FRONT]
    cover = _find_cover(opening) if has_sections else []
    if (cover or not casual) and _TITLE not in map(_role_of, opening):
        _mark_title(drafts, cover)
    if cover:
        _mark_particulars(cover)
    else:
        _mark_byline(drafts)
    if has_sections:
        _mark_translated_front(drafts)


def _find_cover(opening: list[Draft]) -> list[Draft]:
    """What comes before the abstract, unless that is the text itself."""
    cover = opening[: next((i for i, draft in enumerate(opening) if draft.opens is Role.ABSTRACT), 0)]
    paragraphs = sum(draft.role is Role.PROSE and _is_paragraph(draft.text) for draft in cover)
    return cover if paragraphs <= 2 else []


def _mark_translated_front(drafts: list[Draft]) -> None:
    """An abstract in the other language, after the keywords or the references, repeats title and authors."""
    for index, heading in enumerate(drafts):
        if heading.opens is not Role.ABSTRACT:
            continue
        above = drafts[max(0, index - 2 * _LONGEST_BYLINE) : index]
        ends = [i for i, draft in enumerate(above) if draft.role in _BEFORE_A_TRANSLATION]
        if ends and not any(_is_paragraph(draft.text) for draft in above[ends[-1] + 1 :]):
            _mark_particulars(above[ends[-1] + 1 :])


def _is_paragraph(block: str) -> bool:
    return reads_as_prose(block) and ("。" in block or verbal_words(block) >= 1 + (not is_closed(block)))


def _mark_particulars(drafts: list[Draft]) -> None:
    for draft in drafts:
        unsure = draft.role in (Role.PROSE, Role.HEADING, Role.TABLE, Role.FORMULA, Role.BACK_MATTER)
        if unsure and not draft.opens and not _is_paragraph(draft.text):
            draft.role = Role.FRONT_MATTER


def _is_particular(block: str) -> bool:
    if len(block) >= 200 or "。" in block or block.count("，") > 3:
        return False
    # An institution is named in capitals; a sentence about one has other words too.
    if sum(len(word) > 3 for word in filter(str.isalpha, filter(str.islower, block.split()))) >= 2:
        return False
    return _PARTICULARS.search(plain(block)) is not None and verbal_words(block) <= (not block.isascii())


def _mark_title(drafts: list[Draft], cover: list[Draft]) -> None:
    for draft in cover:
        if draft.role is Role.REFERENCE:
            break
        if draft.role in (Role.PROSE, Role.HEADING) and not draft.opens and columns(draft.text) >= 8:
            text = plain(draft.text)
            if _could_be_title(draft.text) and not _COVER_LINE.fullmatch(text) and not _is_particular(text):
                draft.role = Role.TITLE
                return
    if len(drafts) < 2 or drafts[0].role not in _MAY_BE_A_TITLE or cover:
        return
    first, second = drafts[:2]
    set_apart = second.start - first.start - len(first.text) > 1
    if first.role is not _PROSE and not (set_apart and first.text[0].isalpha() and "\t" not in first.text):
        return
    if _could_be_title(first.text, set_apart) and _stands_out(first.text, drafts[1:8], set_apart):
        first.role = _TITLE


def _could_be_title(block: str, set_apart: bool = False) -> bool:
    if columns(block) > _WIDEST_TITLE or block[-1] in ",，;；:：、" or "。" in block:
        return False
    if block.isascii() and block.isupper():
        return True
    if is_closed(block):
        last_word = block.rsplit(None, 1)[-1]
        asks = (
            block[-1] in "?？!！"
            and columns(block) <= (160 if ": " in block else 100)
            and ". " not in block
            and "，" not in block
        )
        if not set_apart or not (asks or (last_word.count(".") > 1 and len(last_word) <= 6)):
            return False
    elif block.count("，") >= 3 or (block.count("，") and columns(block) > 70) or verbal_words(block) > 3:
        return False
    return not _NOT_A_TITLE.match(plain(block[:40])) and not is_sure_heading(block)


def _stands_out(title: str, below: list[Draft], set_apart: bool) -> bool:
    """The first of several like lines, such as reviews without stops, is no title."""
    if set_apart and (title.isupper() or columns(below[0].text) > 1.5 * columns(title)):
        return True
    has_prose = any(draft.opens or reads_as_prose(draft.text) or is_closed(draft.text) for draft in below)
    return has_prose or names_a_kind(title)


def _mark_byline(drafts: list[Draft]) -> None:
    """Without an abstract to end the front matter, only what looks like particulars counts."""
    start = end = _below_the_title(drafts)
    if start < len(drafts) and drafts[start].text[-1] in STOPS:  # as in most texts
        return
    for index, draft in enumerate(drafts[start : min(start + _LONGEST_BYLINE, len(drafts) - 1)], start):
        if draft.opens or len(draft.text) >= 200 or is_closed(draft.text):
            break
        if (
            draft.role is Role.FRONT_MATTER
            or _is_particular(draft.text)
            or (start and _is_speaker(draft.text))
        ):
            end = index + 1
        elif not (start and len(draft.text) < 80 and _NAMES.fullmatch(plain(draft.text))):
            break
    _mark_particulars(drafts[start:end])


def _is_speaker(block: str) -> bool:
    return len(block) < 40 and not block.isascii() and _SPEAKER.fullmatch(plain(block)) is not None


def _below_the_title(drafts: list[Draft]) -> int:
    """A file that states its title in fields of its own may print it again under them."""
    place = 0
    while drafts[place].role is _FRONT_MATTER and place + 2 < len(drafts):
        place += 1
    draft = drafts[place]
    is_short = place and draft.role is Role.PROSE and not reads_as_prose(draft.text)
    if is_short and names_a_kind(draft.text.partition("\n")[0].rstrip("[0123456789]") or draft.text):
        draft.role = Role.HEADING
        return place + 1
    return place + (draft.role is _TITLE)


_OPENING_BLOCKS = 4
_REACH, _CUE_REACH = 110, 48
_LONGEST_HEADLINE = 60
_MAY_OPEN = frozenset([Role.PROSE, Role.TITLE, Role.HEADING])
# Every dateline holds one of these, so most blocks need no closer look.
# The first character comes before the look behind it, so that `re` can skip to it.
_CUE = LazyPattern(
    r"[电電讯訊源(（【消记記原](?:(?<![消记記原])|(?<=消)息|(?<=[记記])者|(?<=原)[标標][题題])"
)
_LABEL = LazyPattern(r"原[标標]题\s*:")
_BRACKETED_LABEL = LazyPattern(r"\(原[标標]题\s*:[^()。]{1,80}\)")

_NAME = r"[\w·]"
_DATE = r"(?:\d{1,2}|[一二三四五六七八九十]{1,3})月(?:\d{1,2}|[一二三四五六七八九十]{1,3})日"
_OUTLET = rf"(?![据在从对]){_NAME}{{0,12}}?(?:[报网網社刊线線]|新[闻聞]|客户端|财经|科技|体育|娱乐|新浪|南都)"
_REPORTERS = r"\([^()。]{0,20}(?:记者|通[讯訊]员|实习生|编辑|作者|文/)[^()。]{0,50}\)"
_BRACKETED_NAMES = r"\([\u4e00-\u9fff\s、]{2,24}\)"
_SET_OFF = r"(?=[\s:(])"
_CHINESE = LazyPattern(
    rf"""(?:
        (?:(?:来源|本文转自):(?:\w{{2,8}}-)?)?
        (?: (?![据在从对]){_NAME}{{0,20}}?{_DATE}(?:[专綜综]合?)?[电電讯訊](?:{_SET_OFF}|(?=[据记\d“]))
          | {_OUTLET}{_NAME}{{0,8}}?{_DATE}[电電讯訊]
            (?![影视话子力信动池网台梯器竞价路站缆气脑告称贺邀]|商(?!务))
          | {_OUTLET}(?:{_NAME}{{0,6}}?(?<![通资腾视简喜音闻审])[讯訊]{_SET_OFF}|[讯訊](?![息问飞号]))
          | {_OUTLET}(?:{_DATE})?(?:消息|[专快]?[电電讯訊])(?=\s*[:(]|\s)
          | \[[^\[\]。,]{{0,20}}(?:[讯訊]|消息|[报報][道导導]|专稿|日[电電]|记者[^\[\]。,]{{0,16}})\]
        ) (?:\s*(?:{_REPORTERS}|{_BRACKETED_NAMES}))? (?:\s*:)?
        | (?:\[\]|{_OUTLET})?\s*{_REPORTERS}
        | [\[(](?:文章|本文)?来源\s*:[^\[\]()。]{{1,30}}[\])]
        | (?:文章|本文)?来源\s*:\s*
          (?:{_OUTLET}(?:客户端|网)?(?=[\s\d《“]|[近日昨今]日|日前) | [^\s,。]{{2,12}}(?=\s))
        | {_OUTLET}(?:见习|实习|特约)?记者\s+[\u4e00-\u9fff]{{2,3}}(?<![获了][悉解])
          (?:\s+(?:通讯员|实习生|见习记者)\s+[\u4e00-\u9fff]{{2,3}}(?=\s))*
          (?:\s+(?:\w{{0,3}}报道|文/图)|(?=\s))
    )"""
)
_PLACE = r"[A-Z][\w.'-]*(?:,?\ (?:[A-Z][\w.'-]*|de|\d{1,2})){0,5}"
_AGENCY = r"(?:CNN\w*|AP|AFP|UPI|Reuters|REUTERS|Xinhua|Bloomberg|BUSINESS\ WIRE|PRNewswire)"
_DASH = r"\s*(?:--|[-–—])\s*"
_ENGLISH = LazyPattern(
    rf"""(?:{_PLACE}\s*)? \({_AGENCY}\) (?:{_DASH}(?=["'“A-Z\d]) | (?=["'“\[A-Z\d]))
    | (?:[A-Z][\w.]*(?:,\ [A-Z]\w*)?\s*)? \({_AGENCY}\) (?=\s+["'“A-Z])
    | (?=[A-Z]{{3}}){_PLACE}\s*\([A-Z][\w.\ ]{{1,24}}\)\s*(?:--|[-–—])(?=\s+["“A-Z])
    | \([A-Z][\w.]*(?:\ [A-Z][\w.]*){{0,3}}\)(?:{_DASH}|(?=["“A-Z]))(?<=[^()]{{3}}.)"""
)


def split_datelines(text: str, blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    """The blocks, with a dateline or label that starts one of the first as a block of its own."""
    if not blocks or (text.isascii() and "(" not in text[: blocks[:_OPENING_BLOCKS][-1][0] + _CUE_REACH]):
        return blocks
    has_cue = _CUE.compiled.search
    for start, _, _ in blocks[:_OPENING_BLOCKS]:
        if has_cue(text, start, start + _CUE_REACH):
            break
    else:
        return blocks
    opening: list[Block] = []
    for block in blocks[:_OPENING_BLOCKS]:
        start, end, role = block
        while role in _MAY_OPEN and has_cue(text, start, min(end, start + _CUE_REACH)):
            if not (lead := _lead(text[start : min(end, start + _REACH)])):
                break
            length, lead_role = lead
            opening.append(Block(start, start + length, lead_role))
            start = end - len(text[start + length : end].lstrip())
            if lead_role is Role.HEADING and role is Role.PROSE and _is_headline(text[start:end]):
                role = Role.HEADING
        if start < end:
            opening.append(block if start == block.start else Block(start, end, role))
    return (*opening, *blocks[_OPENING_BLOCKS:])


def _is_headline(rest: str) -> bool:
    """Whether what follows 原标题 is that title alone, with no sentence run on."""
    return len(rest) <= _LONGEST_HEADLINE and "。" not in rest


def _lead(head: str) -> tuple[int, Role] | None:
    """The length and role of the dateline or label that a block starts with, if any."""
    if head[:12].isascii() and (found := _ENGLISH.match(head)):
        return len(found[0].rstrip()), Role.FRONT_MATTER
    if head.isascii():
        return None
    head = plain(head)
    if found := _LABEL.match(head):
        return found.end(), Role.HEADING
    if found := _BRACKETED_LABEL.match(head) or _CHINESE.match(head):
        return len(found[0].rstrip()), Role.FRONT_MATTER
    return None
