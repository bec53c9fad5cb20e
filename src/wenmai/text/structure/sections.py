"""How far each named section reaches.

A section holds only blocks that look as if they belong in it, so a false heading hides no prose.
"""

from wenmai.core.document import Role
from wenmai.text.lazy import LazyPattern
from wenmai.text.paragraphs import is_closed
from wenmai.text.scripts import columns
from wenmai.text.structure.back_matter import LIKELY, entry_evidence, is_biography, is_certain_entry
from wenmai.text.structure.wording import (
    Draft,
    has_page_number,
    is_sure_heading,
    plain,
    reads_as_prose,
    verbal_words,
)

_TYPICAL_WORDING = {
    Role.DECLARATION: LazyPattern(
        r"""本人|学位论文|本论文|本声明|签[名字]|日\ *期|年\ *月|保密|授权|利益冲突|作者
        | (?i:declare|certify|hereby|this\ (?:thesis|dissertation)|my\ own|signed|signature
            |author|grant|funded|supported\ by|interests?\b|available)"""
    ),
    Role.ACKNOWLEDGEMENT: LazyPattern(
        r"谢|感激|感恩|导师|老师|资助|(?i:thank|grateful|gratitude|indebted|acknowledg|support|funded|grant)"
    ),
    Role.BACK_MATTER: LazyPattern(
        r"""[男女]\ ?,|教授|讲师|[博硕]士|研究员|研究方向|从事|出生|发表|(?:19|20)\d\d
        | (?i:professor|ph\.?d|degree|research\ interests|e-?mail|born\ in)"""
    ),
    Role.FOOTNOTE: LazyPattern(r"\A(?:[\[(]\d{1,3}[\])]|\d{1,3}[.、\s]|[①-⑳])"),
}
_PAGE = LazyPattern(r"\S\s+(?:\d{1,3}|[IVXivx]{1,4})\Z")
_BARE_CHAPTER = LazyPattern(r"(?i:chapter|part)\ \w+")
_LETTERED = LazyPattern(r"[A-H](?:\.\d)?\ +[A-Z][^,.]*\Z")  # an appendix's heading
_LONGEST_ABSTRACT = 12  # blocks
_LONGEST_SHORT_SECTION = 30
_LONGEST_GAP = 8
# The roles that a format's reader may wrongly give to a section's small, short or indented lines.
_UNSURE = frozenset([Role.PROSE, Role.FOOTNOTE, Role.TABLE, Role.FORMULA, Role.CODE])


def fill_sections(drafts: list[Draft]) -> None:
    """Give the blocks under each named heading that section's role."""
    named = [index for index, draft in enumerate(drafts) if draft.opens]
    for index, end in zip(named, [*named[1:], len(drafts)], strict=False):
        heading = drafts[index]
        role = heading.opens
        if role is Role.CONTENTS:
            _fill_contents(drafts, index + 1)
        elif role is Role.REFERENCE:
            _fill_references(drafts[index + 1 : end])
        elif role is Role.ABSTRACT:
            bounded = end < len(drafts) and drafts[end].opens is Role.KEYWORDS
            _fill_abstract(drafts[index + 1 : end], bounded, heading.run_in)
        elif role is Role.KEYWORDS:
            _fill_keywords(drafts[index + 1 : end], heading.run_in)
        elif role in _TYPICAL_WORDING:
            _fill_by_wording(drafts[index + 1 : end], role, heading.run_in)


def find_unannounced_references(drafts: list[Draft], numbered: list[int]) -> None:
    """Mark unmistakable entries among the blocks that start with a number, heading or no heading."""
    for index in numbered:
        draft = drafts[index]
        if draft.role is Role.PROSE and is_certain_entry(draft.text):
            draft.role = Role.REFERENCE


def _mark(drafts: list[Draft], role: Role) -> None:
    for draft in drafts:
        if draft.role in _UNSURE:
            draft.role = role


def _up_to_a_heading(drafts: list[Draft]) -> list[Draft]:
    for index, draft in enumerate(drafts):
        if draft.role in (Role.HEADING, Role.TITLE):
            return drafts[:index]
    return drafts


def _fill_abstract(body: list[Draft], bounded: bool, run_in: bool) -> None:
    if not (bounded and len(body) <= _LONGEST_ABSTRACT):
        section = _up_to_a_heading(body)
        ends_at_a_heading = len(section) < len(body) and len(section) <= (1 if run_in else 4)
        body = section if ends_at_a_heading else section[:1]
    for draft in body:
        if draft.role is Role.PROSE:
            draft.role = Role.ABSTRACT


def _fill_keywords(body: list[Draft], run_in: bool) -> None:
    if not body or body[0].role is Role.HEADING:
        return
    words = body[0].text
    if "。" not in words[:-1] and verbal_words(words) < (3 if run_in else 1) and columns(words) < 400:
        _mark(body[:1], Role.KEYWORDS)


def _fill_by_wording(body: list[Draft], role: Role, run_in: bool) -> None:
    """The section runs to the last block with its typical wording, unless other prose comes first."""
    section = _up_to_a_heading(body)[: 1 if run_in else _LONGEST_SHORT_SECTION]
    if role is Role.FOOTNOTE:
        section = body
    patience = 2 if role is Role.ACKNOWLEDGEMENT else 0  # thanks often digress
    end, strays = int(run_in), 0
    for index, draft in enumerate(section):
        if _TYPICAL_WORDING[role].search(plain(draft.text[:1000])):
            end, strays = index + 1, 0
        elif reads_as_prose(draft.text):
            strays += 1
            if strays > patience:
                break
    # A signature and a date may follow.
    while end and end < len(section) and columns(section[end].text) < 30 and not is_closed(section[end].text):
        end += 1
    _mark(section[:end], role)


def _fill_references(body: list[Draft]) -> None:
    """The list runs to its last entry. Pieces of broken entries belong to it, but prose does not."""
    pieces: list[Draft] = []
    paragraphs = 0
    unfinished = False
    for draft in body:
        if draft.role is Role.BACK_MATTER and unfinished and entry_evidence(draft.text) >= LIKELY:
            draft.role = Role.REFERENCE  # a reader took the last entry's last line for a closing note
        if draft.role in (Role.CAPTION, Role.FRONT_MATTER, Role.BACK_MATTER, Role.DECLARATION):
            continue
        if is_biography(draft.text):
            draft.role = Role.BACK_MATTER
            pieces, unfinished = [], False
        elif draft.role is Role.REFERENCE or entry_evidence(draft.text, LIKELY) >= LIKELY:
            for piece in (*pieces, draft):
                piece.role = Role.REFERENCE
            pieces, paragraphs, unfinished = [], 0, not is_closed(draft.text)
        elif draft.role is Role.HEADING and (is_sure_heading(draft.text) or _LETTERED.match(draft.text)):
            return
        elif verbal_words(draft.text) >= 2 or "。" in draft.text[:-1] or columns(draft.text) > 400:
            paragraphs += 1
            pieces, unfinished = [], False
        elif unfinished and draft.role in _UNSURE and len(draft.text) < 200 and not verbal_words(draft.text):
            draft.role, unfinished = Role.REFERENCE, False
        else:
            pieces.append(draft)
        if paragraphs > 2 or len(pieces) > _LONGEST_GAP:
            return


def _fill_contents(drafts: list[Draft], first: int) -> None:
    """Entries look like headings, so the list ends at its last page number, or where its start recurs."""
    end = last_paged = first
    opening = ""
    while end < len(drafts):
        draft = drafts[end]
        name = "".join(draft.text.split())
        if draft.role is Role.CONTENTS or has_page_number(draft.text) or _ends_in_a_page(draft.text):
            last_paged = end + 1
        elif name == opening or draft.opens is Role.CONTENTS:
            last_paged = last_paged if last_paged > first else end
            break
        elif reads_as_prose(draft.text) or (last_paged > first and end - last_paged > 2):
            break
        opening = opening or name
        end += 1
    # Without page numbers, the last line is the heading of the prose that follows.
    entries = drafts[first : last_paged if last_paged > first else max(first, end - 1)]
    for draft in entries if len(entries) > 1 else ():
        draft.role, draft.opens = Role.CONTENTS, None


def _ends_in_a_page(block: str) -> bool:
    # "Chapter 1" alone is a heading.
    return len(block) < 120 and _PAGE.search(block[-12:]) is not None and not _BARE_CHAPTER.fullmatch(block)
