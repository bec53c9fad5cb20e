"""Where a work appeared and how its authors' names divide, as a reference manager needs them."""

import re
from typing import NamedTuple

from wenmai.papers.entries import half_width, without_visit
from wenmai.papers.imprint import MONTH
from wenmai.papers.paper import Publication
from wenmai.papers.spelling import CAPITAL, PARTICLE, YEAR, has_han
from wenmai.text.lazy import LazyPattern
from wenmai.text.structure.back_matter import TYPE_CODE


class Kind(NamedTuple):
    """A kind of work, under its names in each format. The first of them is the one that is written."""

    bibtex: tuple[str, ...]
    ris: tuple[str, ...]
    code: str  # in GB/T 7714


# By their names in CSL.
KINDS = {
    "document": Kind(("misc",), ("GEN",), "Z"),
    "article-journal": Kind(("article",), ("JOUR", "JFULL", "EJOUR", "MGZN"), "J"),
    "paper-conference": Kind(("inproceedings", "conference"), ("CONF", "CPAPER"), "C"),
    "book": Kind(("book", "collection", "proceedings"), ("BOOK", "EBOOK", "EDBOOK"), "M"),
    "chapter": Kind(("incollection", "inbook"), ("CHAP", "ECHAP"), "M"),
    "thesis": Kind(("phdthesis", "mastersthesis", "thesis"), ("THES",), "D"),
    "report": Kind(("techreport", "report"), ("RPRT",), "R"),
    "article-newspaper": Kind(("article",), ("NEWS",), "N"),
    "standard": Kind(("misc", "standard"), ("STAND",), "S"),
    "patent": Kind(("misc", "patent"), ("PAT",), "P"),
    "webpage": Kind(("misc", "online", "electronic"), ("ELEC", "WEB", "BLOG"), "EB"),
}


def kind_named(name: str) -> str:
    """By its name in any format."""
    return next((csl for csl, k in KINDS.items() if name in (*k.bibtex, *k.ris, k.code)), "document")


class Name(NamedTuple):
    family: str  # the whole of a Chinese name or an organisation's
    given: str = ""
    suffix: str = ""


_ORGANISATION = LazyPattern(
    r"""\b(?:of|for|the|and|Universi\w+|Institute|Organi[sz]ation|Association|Society|Committee|Commission
    |Council|Consortium|Collaboration|Agency|Ministry|Office|Bureau|Group|Team|Inc|Ltd)\b"""
)
_SUFFIX = LazyPattern(r",?\ (Jr|Sr|III)\b\.?")
_INITIALS_LAST = LazyPattern(rf"(.*?\w\w)((?:[\ -]+(?:[{CAPITAL}]\.?){{1,3}}(?![^\ -]))+)\Z")
_FIRST_PARTICLE = LazyPattern(rf"\ (?=(?:{PARTICLE})\ )")


def split_name(name: str) -> Name:
    """Any of "Ash, Ann", "Ann Ash", "A.Ash", "Ash AB" and "CHEN Xueqi"."""
    name = " ".join(name.split())
    if has_han(name) or ("," not in name and _ORGANISATION.search(name)):
        return Name(name)
    junior = _SUFFIX.search(name)
    suffix, name = (junior[0].strip(", "), name.replace(junior[0], "", 1)) if junior else ("", name)
    if "," in name:
        family, _, given = name.partition(",")
        return Name(family.strip() or given.strip(" ,"), given.strip(" ,") if family.strip() else "", suffix)
    name = re.sub(r"\.(?=[^\W\d_]{2})", ". ", name)
    if (found := _INITIALS_LAST.match(name)) and "." not in found[1]:
        letters = (f"{letter}." for letter in found[2] if letter.isalpha())
        return Name(found[1], " ".join(letters), suffix)
    first, _, rest = name.partition(" ")
    if len(first) > 1 and first.isalpha() and first.isupper() and rest and not rest.isupper():
        is_initials = len(first) == 2 and first[1] not in "AEIOU"  # "JR Ash", but "LI Ming"
        if not is_initials:
            return Name(first, rest, suffix)
    particle = _FIRST_PARTICLE.search(name)
    cut = particle.start() if particle else name.rfind(" ")
    return Name(name[cut + 1 :], name[: max(cut, 0)], suffix)


_PAGES = r"[A-Za-z]?\d{1,7}(?:\ ?[-–—~]{1,2}\ ?[A-Za-z]?\d{1,7})?"
_YEAR_HERE = rf"\(?(?:{MONTH}\ )?{YEAR}[a-z]?\)?"
_IN_A_JOURNAL = LazyPattern(
    rf"""(?P<container>[^\W\d_][^\d\[\]]{{1,120}}?)[\ .,]*
    (?:{_YEAR_HERE}[\ ,;]*)?
    (?:(?:(?i:vol(?:ume|\.)?)\ ?)?(?!{YEAR})(?P<volume>\d{{1,4}})(?!\d)|(?=\(\d))
    (?:\ ?\((?!{YEAR})(?P<issue>[\w/–-]{{1,9}})\)|,\ (?i:no)\.\ ?(?P<number>\d+))?
    (?:,?\ ?{_YEAR_HERE}(?=[,:]))?
    (?:[,:\ ]+(?:(?:pp?\.|pages)\ ?)?(?!{YEAR}(?:\.|\Z))(?P<pages>{_PAGES}))?(?![\w-])"""
)
_MEETING = LazyPattern(r"\b(?:Proceedings|Proc\b|Conference|Conf\b|Workshop|Symposium)|会议|论文集")
_EDITED = LazyPattern(r"(?i:\beds?\b|\beditors?\b|handbook)")
_AND_OTHERS = LazyPattern(r"\bet\.?\ ?al\b|and\ others|等[\ .,:。]")
_IN = LazyPattern(r"In:?\ |in:\ |//\ ?")
_CONTAINER_END = LazyPattern(
    rf"[,.]?\ \(?(?:pp?\.|pages)|,\ ?(?:{YEAR}|\d+[-–])|(?<=[^\W\d_]{{5}}|.{{4}}[\d)])\.|\.\Z"
)
_STATED_PAGES = LazyPattern(rf"(?:\bpp?\.|\bpages|{YEAR}\ ?:)\ ?({_PAGES})")
_PUBLISHED = LazyPattern(rf"(?:\A|\.\ ?)([^\d.:/]{{2,30}}):\ ?([^\d:,./]{{2,80}})(?:,\ ?{YEAR}|\.?\Z)")
_PUBLISHER = LazyPattern(r"(?:\A|[.,]\ )([^\d.,:]{0,60}(?:\bPress|\bPublishers?|出版社))(?=[.,]|\Z)")
_THESIS = LazyPattern(r"(?i:\b(?:thesis|dissertation)\b)[,.]?\ ?([^\d.]{0,80})")
_REPORT = LazyPattern(r"(?i:\btech(?:nical|\.)\ rep)")
_ADDRESS = LazyPattern(r"https?://[!-~]+")
_DOI = LazyPattern(r"(?i:doi):?\ ?10\.\S+")


def after_title(entry: str, title: str) -> str:
    """What an entry says after its title and any type code."""
    _, found, rest = half_width(entry).partition(title) if title else ("", "", "")
    return TYPE_CODE.compiled.sub("", rest, 1).lstrip(" .,;:。\"”'》").strip() if found else ""


def read_publication(entry: str, title: str) -> Publication:
    """As much as an entry of a reference list, on one line, makes plain."""
    names = half_width(entry).partition(title)[0] if title else ""
    return _read_source(entry, title)._replace(more_authors=bool(_AND_OTHERS.search(names)))


def _read_source(entry: str, title: str) -> Publication:
    code, rest = TYPE_CODE.search(half_width(entry)), without_visit(after_title(entry, title))
    kind = kind_named(re.findall("[A-Z]+", code[0])[0]) if code else "document"
    address = _ADDRESS.search(rest)
    url = address[0].rstrip(".,;") if address and "doi.org/" not in address[0] else ""
    rest = _DOI.compiled.sub("", _ADDRESS.compiled.sub("", rest)).strip()
    within = _IN.match(rest)
    rest = rest[within.end() :] if within else rest
    pages = stated[1] if (stated := _STATED_PAGES.search(rest)) else ""
    place, publisher = published.groups() if (published := _PUBLISHED.search(rest)) else ("", "")
    if not publisher and (press := _PUBLISHER.search(rest)):
        publisher = press[1]
    journal = _IN_A_JOURNAL.match(rest) if kind in ("document", "article-journal") and not within else None
    if journal and (code or (journal["pages"] and not _MEETING.search(rest)) or journal["issue"]):
        volume, issue = journal["volume"] or "", journal["issue"] or journal["number"] or ""
        container = journal["container"].strip(" ,《》")
        return Publication("article-journal", container, volume, issue, journal["pages"] or "", url=url)
    container = ""
    if within or kind in ("article-journal", "article-newspaper") or (not code and _MEETING.search(rest)):
        before = rest[: published.start()] if published else rest
        container = _CONTAINER_END.compiled.split(before, 1)[0].strip(" ,.")
        if kind == "book" or (not code and _EDITED.search(rest) and not _MEETING.search(rest)):
            kind = "chapter"
        elif not code and (pages or _MEETING.search(rest)):
            kind = "paper-conference"
    elif not code and (thesis := _THESIS.search(rest)):
        kind, place, publisher = "thesis", "", thesis[1].strip(" ,()[]")
    elif not code and _REPORT.search(rest):
        kind = "report"
    elif not code and _PUBLISHER.search(rest):
        kind = "book"
    if kind == "document":
        return Publication(url=url)
    return Publication(kind, container, "", "", pages, publisher.strip(), place.strip(), url)
