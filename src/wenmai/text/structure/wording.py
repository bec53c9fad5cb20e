"""What a block's own wording shows, wherever it stands: prose, a heading, a caption, code and so on."""

import re
from dataclasses import dataclass

from wenmai.core.document import Role
from wenmai.text.lazy import LazyPattern
from wenmai.text.paragraphs import is_closed
from wenmai.text.scripts import FIRST_WIDE, columns
from wenmai.text.structure.code import is_code


@dataclass(slots=True)
class Draft:
    start: int
    text: str
    role: Role
    # For a heading that names a section, the role of what comes under it.
    opens: Role | None = None
    # Whether the heading ran into its text, as 摘要： does, rather than having a line of its own.
    run_in: bool = False


# Only the characters that the rules for roles use, as OpenCC is slow to load.
_TRADITIONAL = (
    "關鍵詞參獻錄謝誌聲創獨權書學論圖類號碼標識編輯責簡項資訊導師專業級題單稱員學緒結語總內覽註釋讀間發與歷"
    "續節來審對記攝報頁轉載載處爭衝慮誠諾證譯網會議版社後個們為這說電郵箱顯見給較長僅屬從聯繫費協請簽蓋禮順頌領賓監"
)
_SIMPLIFIED = (
    "关键词参献录谢志声创独权书学论图类号码标识编辑责简项资讯导师专业级题单称员学绪结语总内览注释读间发与历"
    "续节来审对记摄报页转载载处争冲虑诚诺证译网会议版社后个们为这说电邮箱显见给较长仅属从联系费协请签盖礼顺颂领宾监"
)
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(ord("！"), ord("～") + 1)},
    **str.maketrans(_TRADITIONAL, _SIMPLIFIED),
    **str.maketrans("\u3000\xa0\n\r【〔〖】〕〗’", "    [[[]]]'"),
}
# Few characters change, so this is several times quicker than `translate`.
_NOT_PLAIN = LazyPattern(f"[{re.escape(''.join(map(chr, _PLAIN)))}]")
_VARIANTS = dict(zip(_SIMPLIFIED, _TRADITIONAL, strict=True))

_VERBAL_WORD = LazyPattern(
    r"""\b(?:is|are|was|were|has|have|had|be|been|can|will|would|may|should|we|We|it|It|they|They|he|He|she|She
    |this|This|that|which|but|not|said)\b
    | [了是也但却都就而把被]|我们|本文|可以|因此|表明|认为|指出|提出|进行"""
)
_PROSE = Role.PROSE  # looking up a member is slow in a loop
_LONGER_THAN_ANY_TITLE = 220  # columns


def plain(text: str) -> str:
    """The text in half-width, simplified characters, with square brackets of one kind. Keeps length."""
    if text.isascii():
        return text.replace("\n", " ")
    # These are most of what changes, and are quickest replaced without a search.
    text = text.replace("，", ",").replace("（", "(").replace("）", ")").replace("：", ":")
    for character in set(_NOT_PLAIN.compiled.findall(text)):
        text = text.replace(character, chr(_PLAIN[ord(character)]))
    return text


def spellings(character: str) -> set[str]:
    """The characters that `plain` and lower-casing turn into this one."""
    if character.isascii():
        cases = {character, character.upper()}
        return cases | {chr(ord(case) + 0xFEE0) for case in cases}
    return {character, _VARIANTS.get(character, character)}


def verbal_words(block: str) -> int:
    """How many words near the start belong to clauses, and so are rare in titles, names and entries."""
    return _VERBAL_WORD.count(block[:400])


def reads_as_prose(block: str) -> bool:
    """Whether a block holds a sentence, with or without its last stop."""
    if "。" in block or (width := columns(block)) > _LONGER_THAN_ANY_TITLE:
        return True
    if is_closed(block) or block.endswith((":", "：", ";", "；")):
        return width >= 30 or verbal_words(block) > 0
    if width < 60:
        return False
    clauses = block.count("，") + block.count(", ") + block.count(". ")
    return clauses + min(verbal_words(block), 2) >= 3


CAPTION_INITIALS = frozenset("图圖表")
CAPTION_OPENINGS = frozenset(
    [
        "Fi",
        "FI",
        "Ta",
        "TA",
        "Al",
        "Ｆｉ",
        "Ｔａ",
        "续表",
        "續表",
        "附图",
        "附表",
        "算法",
    ]
)
_CAPTION = LazyPattern(
    r"""(?:Fig(?:ure)?\.?|FIG(?:URE)?\.?|Tab(?:le|\.)|TABLE|Algorithm|[续附]?[图表]|算法)\ *
    (?:\(?[A-Z]?\d{1,3}(?:\ ?[-.–]\ ?\d{1,3}){0,2}+[a-z]?+\)?+
       | [IVX]{1,5}\b | [一二三四五六七八九十]{1,2}(?=[\ :]))
    (?P<mark>\ *[:.|—–]|\ +-\ )? (?P<space>\s*)"""
)
# What follows the number in a sentence about a figure.
_ABOUT_A_FIGURE = LazyPattern(
    r"""[,、和与及至到~中为是的则即] | 所示|[给列画绘]出|[显展表揭]示[了出的]?
    | [说表]明|描[述绘]了|反映|可[以见知]|分别|[^,。]{0,8}了"""
)
_PAGE_NUMBERED = LazyPattern(r"(?:[.·…⋯]\ ?[.·…⋯]\ ?[.·…⋯]|……)\ *\(?(?:\d{1,4}|[IVXivxⅠ-Ⅻ]{1,5})\)?\Z")
_PAGE_FINALS = frozenset("0123456789０１２３４５６７８９IVXivxⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩ)）")
_RELATION = LazyPattern(r"[=≈≤≥≠∈∑∏∫∝]")
_WORD = LazyPattern(r"(?<![\\A-Za-z])[A-Za-z][a-z]{3,}(?![(_a-z])|[\u4e00-\u9fff]{2}")
# The first character comes before the look behind it, so that `re` can skip to it.
_NUMBER_CELL = LazyPattern(r"[-+±<>($¥\d](?<!\S.)(?:(?<=\d)|\d)[\d.,:/-]*+[%)*]*+(?!\S)")
_NUMBERED_HEADING = LazyPattern(
    r"""(?:(?P<sure>第\ ?[\d一二三四五六七八九十百]{1,4}\ ?(?:[章节篇]|部分)(?![是为中的则将对主])
            | (?:Chapter|CHAPTER|Part|PART)\ (?:\d{1,2}|[IVX]{1,4})\b(?!\ [a-z])
            | \#{1,6}\s
            | \d{1,2}(?:\.\ ?\d{1,2}){1,3}
              (?:\.?\ +(?=[A-Z\u4e00-\u9fff])|(?=[\u4e00-\u9fff]))(?![万亿元米倍个年月日%]))
        | [一二三四五六七八九十]{1,3}[、.\ ] | \([\d一二三四五六七八九十]{1,2}\)
        | \d{1,2}[.、)\s] | [IVX]{1,4}\.\ | [A-H]\.?\ )"""
)
_BULLETS = frozenset("-*+–—•·●○▪_“\"'‘(（[［")
_WIDEST_HEADING = 80  # columns
_WIDEST_CAPTION = 600
# The press numbers no photograph. It says what one shows, or who took it.
_PHOTOGRAPH = LazyPattern(r"图为[^。]{2,100}。?(?:[^。]{2,20}[摄图])?|[^。，]{2,20}(?:供图|[\s/]摄)")


def is_caption(block: str) -> bool:
    if (block[-1] in "摄图" or block[:2] == "图为") and _PHOTOGRAPH.fullmatch(block):
        return True
    if block[0] not in CAPTION_INITIALS and block[:2] not in CAPTION_OPENINGS:
        return False
    head = plain(block[:60])
    found = _CAPTION.match(head)
    if not found or columns(block) > _WIDEST_CAPTION:
        return False
    rest = head[found.end() :]
    if not rest or found["mark"]:
        return True
    if head[0].isascii():
        return rest[0].isupper() or rest[0] > "\u2e80"
    if found["space"] and not is_closed(block) and "，" not in block:
        return block[-1] not in ":："
    return not _ABOUT_A_FIGURE.match(rest) and not is_closed(block) and not reads_as_prose(block)


def has_page_number(block: str) -> bool:
    """Whether a block ends as an entry of a table of contents does, in leader dots and a page."""
    return block[-1] in _PAGE_FINALS and _PAGE_NUMBERED.search(plain(block[-16:])) is not None


def shape_of(block: str) -> Role:
    """The role of a block without a last stop, if it is a table's row, code or the like; else prose."""
    if "。" in block or (len(block) < 3 and block[0] not in "])}"):
        return _PROSE
    if has_page_number(block):
        return Role.CONTENTS
    if block[0] == block[-1] == "|":
        return Role.TABLE
    head = block[:300]
    if head[0] < FIRST_WIDE and is_code(head.replace("\n", " ")):
        return Role.CODE
    if block.startswith(("$$", "\\[", "\\begin{")):
        return Role.FORMULA
    has_relation = "=" in head if head.isascii() else _RELATION.search(head)
    if has_relation and _WORD.count(head) <= 1 + _RELATION.count(head) and head[-1] != "，":
        return Role.FORMULA
    if ("\t" in head and head.count("\t") >= 2) or ("|" in head and head.count(" | ") >= 2):
        return _PROSE if verbal_words(head) > 1 else Role.TABLE
    if " " in head and "，" not in head:
        numbers = _NUMBER_CELL.count(head)
        if numbers >= 2 and numbers >= 0.33 * len(head.split()) and not verbal_words(head):
            return Role.TABLE
    return _PROSE


def is_figures(block: str) -> bool:
    """Whether a block is a number alone, as a table's cell may be."""
    return len(block) < 16 and _NUMBER_CELL.fullmatch(block) is not None


def is_numbered(block: str) -> bool:
    """Whether a block starts with a section's or an item's number."""
    return not block.startswith("A ") and _NUMBERED_HEADING.match(plain(block[:20])) is not None


def is_sure_heading(block: str) -> bool:
    """Whether a block has a chapter's or section's number, and so is a heading whatever follows it."""
    if not (block[0] in "第CP#" or block[0].isdigit()) or not _fits_a_heading(block):
        return False
    found = _NUMBERED_HEADING.match(plain(block[:20]))
    return found is not None and found["sure"] is not None and "，" not in block


def could_be_heading(block: str) -> bool:
    """Whether a block is a heading if it stands alone above prose."""
    if not _fits_a_heading(block):
        return False
    if _NUMBERED_HEADING.match(plain(block[:6])):
        return block.count("，") < 2 and verbal_words(block) < 3
    if block[0] in _BULLETS or block[0].islower() or "：" in block[:5]:
        return False
    if block[0] in CAPTION_INITIALS and block[1:2].isdigit():  # a sentence about a figure
        return False
    if block.isascii():
        return block.count(" ") < 10 and verbal_words(block) < 2
    return columns(block) <= 50 and "，" not in block and "," not in block


def _fits_a_heading(block: str) -> bool:
    return (
        len(block) <= _WIDEST_HEADING
        and block[-1] not in ",，;；:：、"
        and columns(block) <= _WIDEST_HEADING
        and not is_closed(block)
        and "。" not in block
    )
