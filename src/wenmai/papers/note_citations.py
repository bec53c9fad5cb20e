"""The works that footnotes and endnotes cite, as in Chicago style, law reviews and Chinese journals."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from wenmai.core.document import Span
from wenmai.papers.entries import (
    LONGEST_ENTRY,
    VISITED,
    Fields,
    has_year,
    on_one_line,
    read_authors,
    read_fields,
    without_visit,
)
from wenmai.papers.notes import CIRCLED, Note
from wenmai.papers.paper import Reference
from wenmai.papers.short_forms import IBID, KnownWorks
from wenmai.papers.spelling import CAPITAL, PARTICLE, YEAR, find_doi, has_han
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN
from wenmai.text.structure.back_matter import LIKELY, TYPE_CODE, entry_evidence

_PART = rf"(?:(?:{PARTICLE})\s|[{CAPITAL}]\.[\s-]?|[{CAPITAL}][^\W\d_]*+(?:['-][^\W\d_]+)*\s)"
_NAME = rf"{_PART}{{1,4}}[{CAPITAL}][^\W\d_]++(?:['-][^\W\d_]+)*(?:,?\sJr\.)?"
_NAMES = rf"{_NAME}(?:(?:,\s{_NAME}){{0,5}},?\s(?:and|&)\s{_NAME}|,?\set\sal\.?)?"
# Commas set the fields apart, so a title in capitals would pass for a further author in a list's entry.
_CHICAGO = LazyPattern(
    rf"""(?P<names>{_NAMES})(?:,\ (?:eds?|trans)\.|\ \(eds?\.?\))?,\ (?!(?:and|eds?|trans)\b)
    (?: ["“](?P<quoted>.{{3,400}}?)["”](?=[,.]?\ ) | [‘'](?P<single>.{{3,400}}?)(?:',|,')
      | (?P<book>[^\W_](?:[^().]|\.(?!\ )|(?<=\b[A-Z])\.){{2,300}}?)
        (?:,\ (?:ed\.|eds\.|trans\.|vol\.|rev\.|edited|translated|\d\w*\ (?:ed|vols))[^()]{{0,120}})?
        (?=\ \((?:[^()]{{0,120}}[,\ ])?{YEAR}\)
          | ,\ [{CAPITAL}][\w\ .]{{2,30}}(?:,\ [A-Z][\w.]+)?:\ [^:]{{2,80}}?[,\ ]{YEAR}) )"""
)
# Law reviews put the volume before the journal, and set journals, sites and books in capitals.
_REPORTED = rf"\d{{1,4}}\ [{CAPITAL}][\w.&'\ -]{{1,80}}?\ \d{{1,5}}\b[^()]{{0,60}}\([^()]{{0,40}}{YEAR}\)"
_SITE = (
    r"""(?:[A-Z][A-Z.&'\ -]{2,60}(?:\([^()]{4,30}\))?,\ )?(?:[A-Z][a-z]{2,8}\.?\ [\d,\ ]{4,8},\ )?https?:"""
)
_LAW_REVIEW = LazyPattern(
    rf"""(?P<names>{_NAMES}),\ (?:(?:Note|Comment|Essay|Book\ Review),\ )?(?!["“‘']|(?:and|eds?|trans)\b)
    (?P<title>(?:[^;:]|:\ ){{3,300}}?)(?<![,\d])(?=,\ {_REPORTED})"""
)
_ON_A_SITE = LazyPattern(
    rf"""(?:(?P<names>{_NAMES}),\ (?!{_SITE}))?
    (?P<title>[^\W_](?:[^;:"“.]|[:]\ |\.(?!\ )){{3,200}}?)(?=,\ {_SITE})"""
)
_CASE = LazyPattern(
    rf"(?P<title>[{CAPITAL}][^;()]{{1,100}}?\ v\.?\ [{CAPITAL}][^;()]{{1,100}}?)(?=,\ {_REPORTED})"
)
_IN_A_SENTENCE = LazyPattern(r"\b(?!(?:of|the|and|for|ex|rel|et|al|de|on|v)\b)[a-z]{2}")
_PAGE_OF_A_BOOK = LazyPattern(
    rf""",?\ \d{{1,3}}(?:[-–]\d{{1,3}})?
    (?=\ \((?:[^():]{{0,60}}\beds?\.,?\ )?{YEAR}\))"""
)
_SURNAME_FIRST = LazyPattern(rf"""[{CAPITAL}][\w'-]+,\ [{CAPITAL}][^"“\d]{{1,80}}[,.]\ ["“]""")
_ADDRESS = LazyPattern(r"https?://\S+")
_IN_BRACKETS = LazyPattern(rf"({YEAR})\)")
_YEAR = LazyPattern(rf"(?<![第\d])({YEAR})(?!\d|\ ?[页頁])")
_VOLUME_AND_PAGE = LazyPattern(r"\d[,:]\ ?\d+\Z")
_BETWEEN_NAMES = LazyPattern(r",?\ (?:and|&)\ |,\ (?!Jr)|,?\ et\ al\.?")
_HAN_NAMES = rf"(?:[\[(][{HAN}]{{1,3}}[\])])?\ ?[{HAN}A-Z·.、\ ]{{2,60}}(?:,[{HAN}、]{{2,20}}译)?"
# With no colon after them, names are known by their length, their role or the ending of an institution's.
_BEFORE_A_TITLE = rf"[{HAN}]{{2,4}}|[{HAN}、]{{2,50}}(?:[编編等部局会會厅廳院所]|中心)(?=《[^《》]*》,)"
_CHINESE = LazyPattern(
    rf"""(?:(?P<names>{_HAN_NAMES}(?=(?:\([{HAN}]{{2,30}}\))?[:,])|(?:{_BEFORE_A_TITLE})(?=《))
      (?:\([{HAN}]{{2,30}}\))?[:,]?\ ?)?
    (?:《(?P<title>(?:[^《》]|《[^《》]*》){{2,200}})》|“(?P<quoted>[^”]{{2,200}})”,)"""
)
_HAN_ROLE = LazyPattern(rf"\A[\[(][{HAN}]{{1,3}}[\])]|等?(?:主编|编著|编|著|撰)?(?:,.*)?\Z")
_HAN_PLACE = LazyPattern(rf"{YEAR}|[卷页頁期]|出版|[书書]局|[书書][馆館]|[载載]《")
_SIGNAL = rf"""(?:(?<![A-Za-z])(?:[Ss]ee(?:\salso)?|[Cc]f\.|[Cc]ompare
      |(?:[Qq]uoted|[Cc]ited|[Qq]td\.)\s(?:in|by))
    (?:,?\s(?:e\.g\.|for\s(?:example|instance)|especially|esp\.|generally))?[,:]?\s+
    | (?:[参參][见見阅閱看考]|[详詳][见見]|[转轉]?引自|(?<![{HAN}])(?:[另又亦可]|(?<!》,))[见見]):?\ ?)"""
_BREAK = LazyPattern(
    rf"""(?P<open>[(《“]) | (?P<close>[)》”]) | [;。]\s*(?:and\s)? | {_SIGNAL}
    | (?<=[\w)"”]{{2}}\.)(?<!\btrans\.)(?<!\bed\.)(?<!\beds\.)\s+(?={_NAMES},\s["“‘'{CAPITAL}]|Ibid)
    | (?<=\.["”])\s+(?={_NAMES},\s["“‘'{CAPITAL}])"""
)
_OTHER_NOTE = LazyPattern(
    rf"(?:\b[Ss]upra,?\ (?:note|n\.)|\(n\.?|同前?[注註]|前[揭引][注註]?)\ ?[\[(]?(\d{{1,3}}|[{CIRCLED}])"
)
_AS_A_MARK = LazyPattern(rf"[^\d()]+\({YEAR}[^()]{{0,20}}\)(?:\.?\Z|,?\ [a-z]|,\ [^\d]{{2,60}}\({YEAR})")
_IMPRINT = LazyPattern(r"©|(?i:rights\ reserved|published\ by|copyright\ \d)")
_SAME_AUTHOR = LazyPattern(r"(?i:idem|eadem|id\.),\ (?=\D{9})|(?:同氏|氏著):?(?=《)")


class CitedInNotes(NamedTuple):
    added: list[Reference]  # the works that only the notes give; their places follow those of the list
    places: list[tuple[int, ...]]  # for each note


def read_citations(
    original: str, text: str, notes: Sequence[Note], listed: Sequence[Reference]
) -> CitedInNotes:
    """`text` is the half-width form of `original`."""
    known, works = KnownWorks.of(listed), list(listed)
    by_number: dict[int, tuple[int, ...]] = {}
    cited: list[tuple[int, ...]] = []
    for note in notes:
        places: list[int] = []
        for span in _citations(text, note.body):
            line = on_one_line(text[span.start : span.end])
            last = (places or (cited[-1] if cited else ()))[-1:]
            if last and works[last[0]].authors and (same := _SAME_AUTHOR.match(line)):
                fields = _fields(("" if has_han(same[0]) else "Same Author, ") + line[same.end() :], False)
                fields = fields and fields._replace(authors=works[last[0]].authors)
            elif IBID.match(line):
                places += last
                continue
            else:
                fields = _fields(line, loosely=not listed)
            place = None if fields and fields.year else known.named(line)
            if fields and place is None:
                start = note.start if span.start == note.body.start else span.start
                label = "" if listed or not note.labels else note.labels[0]
                work = Reference(
                    original[start : span.end], start, span.end, label, fields.title, fields.authors
                )
                work = replace(work, year=fields.year, doi=fields.doi, letter=fields.letter)
                if (place := known.same_as(work)) is None:
                    known.add(place := len(works), work)
                    works.append(work)
            if place is not None:
                known.cite(place)
                places.append(place)
            elif other := _OTHER_NOTE.search(line):
                places += by_number.get(_number(other[1]), ())[:1]
        cited.append(tuple(dict.fromkeys(places)))
        by_number.update(dict.fromkeys(map(_number, note.labels), cited[-1]))
    return CitedInNotes(works[len(listed) :], cited)


def _number(label: str) -> int:
    return int(label) if label.isdecimal() else int(unicodedata.numeric(label))


def _citations(text: str, body: Span) -> Iterator[Span]:
    """The stretches of a note that may each cite a work. Words such as "see also" are left out."""
    start, depth = body.start, 0
    for found in _BREAK.compiled.finditer(text, *body):
        if found["open"] or found["close"]:
            depth = depth + 1 if found["open"] else max(0, depth - 1)
        elif not depth and not _is_inside_an_entry(text, start, found):
            end = found.start() + found[0].startswith("。")
            if written := text[start:end].rstrip():
                yield Span(start, start + len(written))
            start = found.end()
    if written := text[start : body.end].rstrip():
        yield Span(start, start + len(written))


def _is_inside_an_entry(text: str, start: int, found: re.Match[str]) -> bool:
    """Semicolons also stand between authors and after a year, and stops after a title."""
    before = text[start : min(found.start(), start + LONGEST_ENTRY)]
    if found[0].startswith(";"):
        return (
            text[found.end() : found.end() + 1].isdigit() or read_authors(before + ";").end >= len(before) > 0
        )
    return found[0].isspace() and not has_year(before) and read_authors(before).sure


def _fields(line: str, loosely: bool) -> Fields | None:
    """Those of a citation in full. Beside a reference list, only the forms that are proper to notes count."""
    if not TYPE_CODE.search(line) and (fields := _legal(line) or _chicago(line) or _chinese(line)):
        return fields
    if _SURNAME_FIRST.match(line) and has_year(line) and (fields := read_fields(line)).authors:
        return fields
    return read_fields(line) if loosely and _is_an_entry(line) else None


def _is_an_entry(line: str) -> bool:
    """In any other style. Notes also hold thanks, imprints, and marks such as "Ash (2019) shows"."""
    if TYPE_CODE.search(line):
        return True
    authors = read_authors(line)
    if not (authors.names and has_year(line)) or _AS_A_MARK.match(line):
        return False
    return not _IMPRINT.search(line) and entry_evidence(line) >= LIKELY + (
        not authors.sure and not has_han(line)
    )


def _legal(line: str) -> Fields | None:
    """An article, a case or a web page as the Bluebook cites it."""
    if (case := _CASE.match(line)) and not _IN_A_SENTENCE.search(case["title"]):
        return Fields((), _year(line[case.end() :]), "", case["title"], "")
    found = _LAW_REVIEW.match(line) or (_ON_A_SITE.match(line) if "last visited" in line else None)
    if not found:
        return None
    names, year = _names(found["names"] or ""), _year(line[found.end() :])
    return Fields(names, year, "", found["title"], find_doi(line))


def _year(after_title: str) -> int | None:
    rest = _ADDRESS.compiled.sub("", without_visit(after_title))
    found = _IN_BRACKETS.search(rest) or _YEAR.search(rest)
    return int(found[1]) if found else None


def _names(written: str) -> tuple[str, ...]:
    return tuple(filter(None, _BETWEEN_NAMES.compiled.split(written)))


def _chicago(line: str) -> Fields | None:
    found = _CHICAGO.match(line)
    if not found or not ((year := _year(line[found.end() :])) or VISITED.search(line)):
        return None
    title = (found["quoted"] or found["single"] or found["book"]).strip(" ,.")
    if found["book"] and _VOLUME_AND_PAGE.search(title):
        return None
    if found["book"] and (page := _PAGE_OF_A_BOOK.search(line)) and page.end() == found.end("book"):
        title = line[found.start("book") : page.start()]
    return Fields(_names(found["names"]), year, "", title, find_doi(line))


def _chinese(line: str) -> Fields | None:
    found = _CHINESE.match(line)
    if not (found and _HAN_PLACE.search(rest := line[found.end() :])):
        return None
    written = _HAN_ROLE.compiled.sub("", found["names"] or "")
    if line.startswith("《", found.end("names")) and re.search("[县縣府州通续續]志\\Z", found["title"] or ""):
        written = ""  # a gazetteer goes by its reign
    names = tuple(name.strip() for name in written.split("、") if name.strip())
    year = _YEAR.search(rest)
    return Fields(
        names, int(year[1]) if year else None, "", found["title"] or found["quoted"], find_doi(line)
    )
