"""Telling what comes after the prose: a reference list's entries, credits and authors' biographies."""

from wenmai.text.lazy import LazyPattern
from wenmai.text.paragraphs import is_closed
from wenmai.text.structure.wording import plain, verbal_words

# "[Ash et al., 2016] Ann Ash", but not "[Ash et al., 2016] showed".
_NAMES_AS_KEY = r"\[[^\[\]\d]{2,60}(?:1[6-9]|20)\d\d[a-z]?\)?\](?=\s*(?:[A-ZÀ-Þ]|(?:van|von|de)\ ))"
_BRACKETED_NUMBER = LazyPattern(rf"\[\ ?(?:\d{{1,3}}|[A-Z][A-Za-z+]{{1,8}}\d\d[a-z]?)\ ?\] | {_NAMES_AS_KEY}")
_NUMBER = LazyPattern(rf"(?:\[[^\]]{{1,12}}\]|{_NAMES_AS_KEY}|\(?\d{{1,3}}[.)、\s]|[①-⑳])\s*")
_NUMBERED_NAME = LazyPattern(r"\d+[.)]?\s+[A-Z][\w-]*(?:\.|,?\ [A-Z])")
TYPE_CODE = LazyPattern(r"\[\ ?(?:[JMCDNRSPAZG]|EB|DB|CP|DS)(?:\ ?/\ ?(?:OL|CD))?\ ?\]")  # GB/T 7714
_YEAR = LazyPattern(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")
_AUTHOR = LazyPattern(
    r"""(?:(?:van|von|de|der)\ )*[A-ZÀ-Þ][\w'-]+\ ?
      (?:,\ ?[A-Z]\.|,\ [A-Z][a-z]+(?:\ [A-Z]\.?)?[,.]|\ [A-Z]\ ?[A-Z]?\ ?[,.])
    | (?:[A-Z]\.[\ -]?){1,3}[A-Z][\w'-]+(?:[,.]|\ and\ |\ et\ al)
    | [A-Z][\w-]+\ (?:[A-Z]\.\ )*[A-Z][\w'-]+(?:,\ [A-Z]|\.\ |\ and\ [A-Z]|\ et\ al)
    | [\u4e00-\u9fff]{2,4}\ ?
      (?:[.:(]|,\ ?[\u4e00-\u9fff]{2,3}\ ?[,.等]|、[\u4e00-\u9fff]{2,3}[、:(]|主?[编著译]|等[.,:])"""
)
_VENUE = LazyPattern(
    r"""Proc(?:\.|eedings)|Journal|Conference|Workshop|Transactions|\bPress\b|arXiv|\bdoi\b
    | https?:|[Tt]hesis|Technical\ [Rr]eport
    | 出版社|学报|书局|印书馆|书店|年版|学位论文"""
)
_PAGES = LazyPattern(
    r"(?:\bpp?\.|pages|[:,])\ ?\d+\ ?[-–—~]+\ ?\d | \d\ ?\(\d{1,2}\) | \b[Vv]ol\. | 第\ ?[\d—-]+\ ?[页期卷]"
)
_LOOKED_AT = 600

LIKELY = 2  # enough under a heading that announces references
_CERTAIN = 4  # enough without one


def is_certain_entry(block: str) -> bool:
    """Whether a block that starts with a number is an entry even with no heading above it."""
    if block[0] in "[［":
        return entry_evidence(block, _CERTAIN) >= _CERTAIN
    typed = "[" in block or "［" in block
    return (typed or _NUMBERED_NAME.match(block) is not None) and entry_evidence(block) > _CERTAIN


def entry_evidence(block: str, enough: int | None = None) -> int:
    """How much a block looks like one or more entries: points for each sign of one, less any for clauses.

    The count may stop once it is sure to be `enough`.
    """
    text = plain(block[:_LOOKED_AT])
    number = _NUMBER.match(text)
    years, verbal = _YEAR.count(text), verbal_words(text)
    marks = (
        (2 if _BRACKETED_NUMBER.match(text) else number is not None)
        + 3 * bool(TYPE_CODE.search(text))
        + bool(years)
        + (years > 2 and not verbal)
        + bool(_AUTHOR.match(text[number.end() if number else 0 :]))
    )
    if enough is not None and marks - verbal >= enough:
        return enough
    marks += bool(_VENUE.search(text)) + bool(_PAGES.search(text))
    # A title may hold a clause's word or two, and a numbered note a whole sentence.
    allowed = 2 if number else 1 if marks > 2 else 0
    return marks - max(0, min(verbal, 5) - allowed)


_LONGEST_CREDIT = 80
_CREDIT = LazyPattern(
    r"""[\[(]?\ *(?:
        (?:责任编辑|责任校对|责编|值班编辑|本文编辑|本版编辑|执行编辑)
        | (?:编辑|校对|审核|审校|监制|来源|(?:文章|资料|稿件|本文|图片)来源
            |作者|撰文|供稿|摄影|(?:本报|实习|总台)?记者|通讯员|文|图)
          \ *[:/|丨\]\ ] [^,。!?]{0,40}\Z
        | (?:全文)?完[\])] | 纠错\] | 返回\w{2,4},查看更多 | 作者[系为是单]
    )
    | \([^()。!?,]{2,30}\)\Z(?<=[\u4e00-\u9fff]\))
    | (?i:reuters?)\W*\Z | \(?(?:Additional\ reporting|Reporting|Editing|Writing)\ by\s
    | (?:Copyright\ )?(?:©|\([cC]\))\ ?\d{4} | Copyright\ (?:©|\d{4}) | © | All\ [Rr]ights\ [Rr]eserved"""
)
_BIOGRAPHY = LazyPattern(
    r"""[^。.]{2,40}(?:\bborn\ in\ \d{4}|\breceived\ (?:the|his|her|a)\ [BMP])
    | [\u4e00-\u9fff\ ]{2,5}(?:\(\ ?\d{4}\ ?[-—–~]\ ?\)|,\ ?[男女]\ ?,|,\ ?\d{4}\ ?年出?生)"""
)
_CLOSERS = "”’」』"


def is_credit(block: str) -> bool:
    return len(block) <= _LONGEST_CREDIT and _CREDIT.match(plain(block)) is not None


def is_biography(block: str) -> bool:
    """Whether a block reads like a note on an author, which it is if it follows the references."""
    return _BIOGRAPHY.match(plain(block[:80])) is not None


def trailing_credit(block: str) -> int | None:
    """Where a credit starts that follows the block's last sentence, as it does in scraped news."""
    if is_closed(block):
        return None
    ending = block[-2 * _LONGEST_CREDIT :]
    last_stop = max(ending.rfind("。"), ending.rfind("！"), ending.rfind("？"))
    if last_stop < 0:
        return None
    tail = ending[last_stop + 1 :].lstrip(_CLOSERS).lstrip()
    return len(block) - len(tail) if tail and is_credit(tail) else None
