"""Telling a title from what is printed above it, often larger: a letterhead, a number, a journal's name."""

from dataclasses import replace

from wenmai.core.document import Document, Role
from wenmai.text.lazy import LazyPattern
from wenmai.text.paragraphs import is_closed
from wenmai.text.scripts import columns, has_wide
from wenmai.text.structure.labels import read_label
from wenmai.text.structure.wording import Draft, is_numbered, plain, reads_as_prose
from wenmai.text.wraps import unwrap

# These patterns read a line as `_squeezed` gives it.
_NEVER_A_TITLE = LazyPattern(
    r"""(?![A-Za-z])[^,]{2,30}[委府局部厅院室会司学处心团行署办]\)?文件
    | \w{1,16}+[(\[]\d{4}[)\]]第?\d{1,4}号(?:签发人:.*)?
    | \d{6} | [特加]急 | [绝机秘]密(?:★.*)? | 内部(?:资料|文件).{0,6} | 附件\d{0,2}:?
    | (?:合同|协议|文件|项目)?编号(?:\(\w+\))?:[!-~]* | (?:\d{4}年)?\(?总?第\d+期\)?(?:\(总第\d+期\))?
    | (?:本报)?(?:记者|作者|来源)[:/][^,]{2,20} | 文/\w{2,4}
    | (?:学生|作者)?(?:姓名|学号|班级|院系|指导[教老]师):.{0,40}
    | (?i:(?:student(?:'s)?\ |full\ )?name|student(?:\ id|\ number|\ no\.?)?)
        :\ ?[A-Z\d][\w.'-]*(?:,?\ [A-Z\d][\w.'-]*){0,3}
    | (?:By|BY)\ [A-Z][\w.]+(?:\ [A-Z][\w.'-]+){1,2}
    | (?i:for\ immediate\ release|(?:press|news|media)\ release|(?:strictly\ )?confidential|draft
        |execution\ (?:copy|version)|exhibit\ [\d.]+|(?:contract|document|ref\.?)\ (?:no\.?|number):?\ \S+)"""
)
# A title too, unless a better one follows.
_ISSUER = LazyPattern(
    r"""(?![A-Za-z])[^,:的]{2,24}(?:大学|学院|政府|公司|办公[室厅]|委员会|[^僵格结开布全大]局|[日晚时学]报|通讯社)
    | (?![A-Za-z]).{0,12}(?:学位|毕业|综合|学年|硕士|博士)(?:论文|设计)(?:训练|\(\w\w\))?
    | (?i:(?:u\.s\.\ |the\ )?(?:department|ministry|office|university|journal|city)\ of(?:\ [\w&]+){1,5}
        |(?:\w++\ ){1,4}(?:administration|agency|university|council|inc\.?|ltd\.?|llc)|memo(?:randum)?)"""
)
_SERIAL = LazyPattern(
    r"""\b(?:Vol|No)\.\ ?\S*\d | \A[^a-z]*\d[^a-z]*\Z(?<![\u4e00-\u9fff)]) | \bPart\ \d+\Z
    | \A(?:\w+day,\ )?(?:\d{1,2}\ )?[A-Z][a-z]+\ (?:\d{1,2},\ )?\d{4}\Z | \d{4}年\d+月(?:\d+日)?\Z"""
)
_VOLUME = LazyPattern(r"\AVol\.\ ?\d+,?\ No\.\ ?\d+\Z|\A第\d+卷第\d+期\Z")
_KIND = LazyPattern(
    r"""(?:合同书?|协议书?|通[知报告]书?|报告书?|纪要|决[定议]|意见|办法|规定|条例|细则|方案|公[告报]|的函|批复
        |请示|章程|任务书|记录表?|总结)(?:\([^()]{1,10}\))?\Z
    | (?i:\b(?:agreement|contract|lease|minutes|report|notice|policy)\Z
        | \A(?:minutes|notice|report)\ o[fn]\ )"""
)
_STATED = LazyPattern(r"(?:(?:论\ *文|中\ *文)?\ *题\ *目|Subject|SUBJECT|R[Ee]|Title)\ *:\s*(?=\w)")
_SECTION = LazyPattern(
    r"(?i:(?:section|chapter|part|article)\ \w+\b|(?:overview|background|summary|agenda|概述|背景|简介)\Z)"
)
# A title that gives only a form's name or a number, and the line or cell below it that gives the subject.
_FORM = LazyPattern(
    r""".*(?:开题报告|任务书|申[请报]书|中期检查)[书表]?\Z | [A-Z]{0,4}[-\ ]?\d+(?:[-/]\d+)+\Z"""
)
_SUBJECT = LazyPattern(
    r"(?:(?:题\ *目|[课项][题目]名称)[:：]?\ *[\t|]|\A(?:SUBJECT|Subject):\s)\s*([^\t\n|]{4,})"
)
_LONGEST_MASTHEAD = 12  # blocks
_WIDEST_LINE = 160  # columns
_MOST_TITLE_LINES = 3
_TITLE = Role.TITLE  # looking up a member is slow
_UNSURE = (Role.PROSE, Role.HEADING, Role.TITLE, Role.FRONT_MATTER, Role.TABLE)


def names_a_kind(line: str) -> bool:
    """Whether a line says what kind of document this is, as the title of a contract or a notice does."""
    return _KIND.search(_squeezed(line)) is not None


def _squeezed(line: str) -> str:
    """Chinese display lines are often letter-spaced."""
    line = plain(line)
    return line.replace(" ", "") if has_wide(line) else line


def _is_a_line(draft: Draft) -> bool:
    text = draft.text
    is_sentence = "。" in text or (is_closed(text) and reads_as_prose(text)) or text[-1] in "，,；;"
    return draft.role in _UNSURE and columns(text) <= _WIDEST_LINE and not is_sentence


def without_masthead(drafts: list[Draft]) -> list[Draft]:
    """The blocks, with a masthead as front matter and the title under it marked."""
    if len(drafts) < 2:
        return drafts
    opening = drafts[:_LONGEST_MASTHEAD]
    roles = [draft.role for draft in opening]
    first = roles.index(_TITLE) if _TITLE in roles else 0
    head = drafts[first]
    if len(head.text) > _WIDEST_LINE // 2 or head.text[-1] == "。" or head.role not in _UNSURE:
        return drafts
    line = _squeezed(head.text)
    is_periodical = head.role is _TITLE and _is_periodical(line, opening[first + 1 : first + 4])
    is_sure = is_periodical or _NEVER_A_TITLE.fullmatch(line) is not None
    if not is_sure and not _ISSUER.fullmatch(line):
        return drafts
    found = _stated_title(drafts, first + 1) or _title_below(drafts, first + 1, is_sure, is_periodical)
    if not found:
        head.role = Role.FRONT_MATTER if is_sure else head.role
        return drafts
    start, end, title = found
    for draft in filter(_is_a_line, drafts[:start]):
        draft.role = Role.FRONT_MATTER
    return [*drafts[:start], *title, *drafts[end:]]


def _is_periodical(name: str, below: list[Draft]) -> bool:
    return columns(name) <= 20 and any(_VOLUME.match(_squeezed(draft.text)) for draft in below)


def _stated_title(drafts: list[Draft], start: int) -> tuple[int, int, list[Draft]] | None:
    """A cover's 题目 or a memo's subject: the blocks' range, and what replaces them."""
    for index, draft in enumerate(drafts[start:_LONGEST_MASTHEAD], start):
        if not _is_a_line(draft):
            break
        if "\t" not in draft.text and (label := _STATED.match(plain(draft.text))):
            name = Draft(draft.start, draft.text[: label.end()].rstrip(), Role.FRONT_MATTER)
            lines = [Draft(draft.start + label.end(), draft.text[label.end() :], Role.TITLE)]
            below = drafts[index + 1 : index + 3]
            if [":" in plain(draft.text) for draft in below] == [False, True] and _goes_on(draft, below[0]):
                lines.append(below[0])
            return index, index + len(lines), [name, _joined(lines)]
    return None


def _title_below(
    drafts: list[Draft], start: int, is_sure: bool, is_periodical: bool
) -> tuple[int, int, list[Draft]] | None:
    for index, draft in enumerate(drafts[start:_LONGEST_MASTHEAD], start):
        if not _is_a_line(draft):
            if is_periodical and draft.role is Role.PROSE:  # its notice to readers
                continue
            break
        line = _squeezed(draft.text)
        if _NEVER_A_TITLE.fullmatch(line) or _ISSUER.fullmatch(line) or _SERIAL.search(line):
            continue
        if not any(map(str.isalpha, line)) or (is_periodical and draft.role is not Role.HEADING):
            continue
        if line[-1] == ":" or ":" in line[:8] or is_closed(line) or not _could_head_a_document(draft.text):
            break
        for end in range(index + 1, min(index + _MOST_TITLE_LINES, len(drafts)) + 1):
            if end > index + 1 and not _goes_on(drafts[end - 2], drafts[end - 1]):
                break
            if names_a_kind((title := _joined(drafts[index:end])).text):
                return index, end, [title]
        return (index, index + 1, [_joined([draft])]) if is_sure and not reads_as_prose(draft.text) else None
    return None


def _goes_on(above: Draft, below: Draft) -> bool:
    adjoins = below.start - above.start - len(above.text) <= len("\n\n")
    return adjoins and _is_a_line(below) and not below.text.isascii() and not is_numbered(below.text)


def _joined(lines: list[Draft]) -> Draft:
    text = ""
    for line in lines:
        text = text.ljust(line.start - lines[0].start, "\n") + line.text
    return Draft(lines[0].start, text, Role.TITLE)


def _could_head_a_document(line: str) -> bool:
    return not is_numbered(line) and not read_label(line) and not _SECTION.match(_squeezed(line))


def with_title(document: Document) -> Document:
    """A file's document with its title, or with its subject if the title only names a form."""
    document = _with_own_title(document)
    if document.title and _FORM.match(_squeezed(document.title)):
        for start, end, _ in document.blocks[:_LONGEST_MASTHEAD]:
            if subject := _SUBJECT.search(document.text[start:end]):
                return replace(document, title=_shown(subject[1]))
    return document


def _with_own_title(document: Document) -> Document:
    """The one it states, its title block, or a heading that opens it."""
    if document.title or not document.blocks:
        return document
    text, blocks = document.text, document.blocks
    title = next((block for block in blocks if block.role is Role.TITLE), None)
    logos = int(blocks[0].role is Role.CAPTION and len(blocks) > 1)  # a picture may stand above the heading
    first = blocks[logos]
    if not title and first.role is Role.HEADING and _could_head_a_document(text[first.start : first.end]):
        is_a_label = text[first.end - 1] in ":："
        if len(blocks) > logos + 1 and not is_a_label:
            title = first._replace(role=Role.TITLE)
            blocks = (*blocks[:logos], title, *blocks[logos + 1 :])
    return (
        replace(document, title=_shown(text[title.start : title.end]), blocks=blocks) if title else document
    )


def _shown(title: str) -> str:
    words = unwrap(title).split()
    is_letter_spaced = all(len(word) == 1 and not word.isascii() for word in words)
    return ("" if is_letter_spaced else " ").join(words)
