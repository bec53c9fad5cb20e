"""A paper's year, from the lines that tell where and when it appeared."""

from collections.abc import Iterable
from enum import IntEnum

from wenmai.papers.spelling import YEAR
from wenmai.text.lazy import LazyPattern

MONTH = r"""(?:(?i:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-zA-Z]{0,6}\.?
    |Spring|Summer|Fall|Autumn|Winter)"""
_COPYRIGHT = r"(?:©|\([cC]\)|Copyright|⃝\ ?c|\Ac\ |The\ Authors?(?:\(s\))?)"
_MEETING = r"\b[A-Z][A-Za-z]{0,8}[A-Z][a-z]{0,3}"  # KDD, RecSys
_DATED = LazyPattern(
    rf"""(?<!\d)({YEAR})\ *(?:年|[-/.]\ ?\d\d?\ ?[-/.]\ ?\d|[,;]\ ?\d{{1,3}}\ ?[(:]|,\ (?i:vol)|\ Association)
    | (?:\b{MONTH}[\ \d–-]{{0,8}},?|{_COPYRIGHT}|\d[-–]\d{{1,5}},)\ ?({YEAR})(?!\d)
    | \(\ ?({YEAR})\ ?\) | \A({YEAR})\Z | \.\ ({YEAR})\.\ (?=[A-Za-z]) | {_MEETING}\ ?[’'‘](\d\d)\b"""
)
# What shows a note on the first page to be about this paper, and not about another.
IMPRINT = LazyPattern(
    rf"""{_COPYRIGHT} | Proceedings | Published | \bVol | (?i:\bdoi\b) | \d\ Association\ for | \AarXiv:\d
    | {_MEETING}\ ?(?:[’'‘]\d\d|{YEAR}),?\ {MONTH}\ \d | \A(?:Date|Preprint|This\ (?:version|draft))\b
    | \A(?:Manuscript\ r|R)eceived"""
)


class _Date(IntEnum):
    """Which date stands for the paper: the first of these that it prints."""

    CITE_AS = 0
    ISSUE = 1
    ONLINE = 2
    RECEIPT = 3
    DOWNLOAD = 4  # never


# Each starts a clause, and says what the dates in it are.
_KIND = LazyPattern(
    r"""(?P<CITE_AS>(?i:to\ cite\ this|cite\ (?:this\ \w+\ )?as|citation\ for\ published)|引用格式)
    | (?P<ISSUE>©|Copyright|\bVol\b|(?i:this\ (?:version|draft)|current\ version
        |publication\ date|date\ of\ publication))
    | (?P<ONLINE>(?i:(?:published|available)\ online|first\ published)|arXiv:\d|网络(?:出版|首发))
    | (?P<RECEIPT>收稿|修回|录用|(?i:received|revised|accepted|submitted))
    | (?P<DOWNLOAD>(?i:\b(?:(?:down|up)load|accessed|retrieved|deposited|access\ date))|下载
        |\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ (?=.{0,14}\d\d:\d\d))"""
)


def find_year(lines: Iterable[str]) -> int | None:
    """The lines are half-width, and the likeliest come first."""
    years: dict[_Date, int] = {}
    for line in lines:
        found: dict[_Date, list[int]] = {}
        cues = [(cue.start(), _Date[cue.lastgroup or ""]) for cue in _KIND.compiled.finditer(line)]
        for date in _DATED.compiled.finditer(line):
            group = date.lastindex or 0
            kind = next((kind for at, kind in reversed(cues) if at < date.start(group)), _Date.ISSUE)
            found.setdefault(kind, []).append(_in_full(int(date[group])))
        for kind, stated in found.items():
            if kind is _Date.RECEIPT:  # the date of acceptance is the nearest
                years[kind] = max(years.get(kind, 0), *stated)
            elif kind is not _Date.DOWNLOAD:
                years.setdefault(kind, stated[0] if kind is _Date.CITE_AS else max(stated))
    return years[min(years)] if years else None


def _in_full(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= 60 else 2000)
