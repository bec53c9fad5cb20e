"""One document as a paper: its title, authors, year, DOI, abstract and sections, with its references."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from wenmai.core.document import Block, Document, Role
from wenmai.papers.abstracts import find_abstract
from wenmai.papers.copies import LONG_TEXT, checksum_of, fingerprint_of
from wenmai.papers.entries import half_width
from wenmai.papers.imprint import IMPRINT, find_year
from wenmai.papers.journals import read_masthead
from wenmai.papers.marks import find_citing_sentences
from wenmai.papers.paper import Paper, Section
from wenmai.papers.references import read_references
from wenmai.papers.spelling import CAPITAL, PARTICLE, find_doi, has_han, size
from wenmai.text.documents import as_document
from wenmai.text.folding import simplify
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN
from wenmai.text.structure.labels import read_label
from wenmai.text.structure.wording import reads_as_prose
from wenmai.text.wraps import unwrap

_NOT_A_TITLE = LazyPattern(r"@|\d{5}|\A\(|\bVol\b|第\ ?\d+\ ?[卷期]")
_BROKEN_OFF = LazyPattern(r"(?:[:：—]|\ (?i:of|for|and|in|on|with|to|the|a|an|using|from))\Z")
_CARRIED_ON = LazyPattern(r"[—―]{1,2}|–\ |(?:of|for|and|in|on|with|to|using|from|through|via)\ ")
_SERIES = LazyPattern(r"PAPER\ SERIES\Z")
_NOTE_MARKS = " *∗⇤†‡✩☆⋆①②③"
_CITE_AS = LazyPattern(
    r"(?i:ACM\ Reference\ format|To\ cite\ this\ \w+|(?:Recommended|Suggested)\ citation):?"
)
_AUTHOR_FIELD = LazyPattern(r"(?m:^)authors?:(.*(?:\n[\ -].*)*)")
_NOTES = frozenset([Role.FOOTNOTE, Role.BACK_MATTER, Role.DECLARATION])
_STAMPS = frozenset([Role.PROSE, Role.TABLE, Role.ABSTRACT])
_LONGEST_STAMP = 200
_OPENING = 60  # blocks
_LONGEST_BLOCK = 1000
_LONGEST_BYLINE = 3000


def read_paper(document: Document) -> Paper:
    """A document's title and authors, its reference list, and the sentences that cite each entry."""
    document = as_document(document)
    paper, references = read_metadata(document), read_references(document)
    if not (references or _may_be_a_paper(document, paper)):
        return replace(paper, checksum=checksum_of(document))
    return replace(
        paper,
        references=tuple(references),
        citing_sentences=tuple(find_citing_sentences(document, references, paper.sections)),
        fingerprint=fingerprint_of(document),
        masthead=read_masthead(document),
    )


def _may_be_a_paper(document: Document, paper: Paper) -> bool:
    """Only these get a fingerprint, which would double the time that a news article takes."""
    if document.pages or paper.abstract or paper.authors or paper.doi:
        return True
    if document.contexts and (paper.title or size(document.text[:LONG_TEXT]) >= LONG_TEXT):
        return True
    return any(section.title and read_label(section.title) for section in paper.sections)


def read_metadata(document: Document) -> Paper:
    """The paper without its references."""
    opening = document.blocks[:_OPENING]
    place = _title_place(document)
    title = ""
    if place is not None:
        title = _words(document, opening[place]).rstrip(_NOTE_MARKS)
        if (rest := opening[place + 1 : place + 2]) and _goes_on(document, title, rest[0]):
            title += ("" if has_han(title) else " ") + _words(document, rest[0]).rstrip(_NOTE_MARKS)
            place += 1
        # Under a series' name, only capitals tell the title's lines from the authors'.
        if title.isupper() and _SERIES.search(_words(document, opening[0])):
            for block in takewhile(lambda b: _is_more_capitals(document, b), opening[place + 1 : place + 4]):
                title, place = f"{title} {_words(document, block)}", place + 1
    if document.title and not any(block.role is Role.TITLE for block in opening):
        title = document.title
    below = list(takewhile(lambda b: _is_byline(document, b), opening[0 if place is None else place + 1 :]))
    if not below and place is not None:
        below = _name_taken_for_heading(document, opening[place + 1 : place + 3])
    front_matter = [block for block in document.blocks if block.role is Role.FRONT_MATTER][:_OPENING]
    later = [block for block in front_matter if place is None or block.start > opening[place].start]
    other_titles = _translated_title(title, [_words(document, block) for block in later])
    title_page = document.page_at(0 if place is None else opening[place].start)
    lines = [half_width(_words(document, b, ",")) for b in below if document.page_at(b.start) == title_page]
    titles = [half_width(line) for line in (title, *other_titles)]
    authors = tuple(_stated_authors(document) or read_byline(line for line in lines if line not in titles))
    imprint = [line for line in _imprint(document, front_matter, title_page) if line not in titles]
    doi = next(filter(None, map(find_doi, imprint)), "")
    return Paper(
        document.id,
        title,
        other_titles,
        authors,
        find_year(imprint),
        doi,
        find_abstract(document, title, place + 1 if place is not None and (authors or doi) else None, doi),
        tuple(_sections(document)),
        byline="\n".join(_words(document, block) for block in sorted({*below, *front_matter}))[
            :_LONGEST_BYLINE
        ],
        given_contexts=document.contexts,
    )


def _stated_authors(document: Document) -> list[str]:
    """Those in the `author` field of Markdown's front matter: one, a list, or a list of records."""
    if not (document.blocks and document.text.startswith("---")):
        return []
    start, end, role = document.blocks[0]
    field = _AUTHOR_FIELD.search(document.text[start:end]) if role is Role.FRONT_MATTER else None
    lines = [line.strip(" -").removeprefix("name:") for line in field[1].splitlines()] if field else []
    values = (re.sub(r"""["\[\]]|\B'|'\B""", "", half_width(line)) for line in lines if ":" not in line)
    return [name for value in values for name in _names(value, is_first=True)]


def _words(document: Document, block: Block, for_superscripts: str = " ") -> str:
    """A block on one line, without the raised marks that point to notes and addresses."""
    end = min(block.end, block.start + _LONGEST_BLOCK)
    raised = document.superscripts
    pieces, done = [], block.start
    for span in raised[bisect_left(raised, (block.start,)) : bisect_left(raised, (end,))]:
        if span.end >= end or for_superscripts != " " or block.role is Role.FRONT_MATTER:
            pieces += [document.text[done : span.start], for_superscripts]
            done = span.end
    written = "".join([*pieces, document.text[done:end]])
    return written.replace("\n", ",").strip() if for_superscripts == "," else unwrap(written)


def _title_place(document: Document) -> int | None:
    for place, block in enumerate(document.blocks[:_OPENING]):
        if block.role is Role.TITLE:
            return place
    if document.title or len(document.blocks) < 2:
        return None
    start, end, role = document.blocks[0]
    first = document.text[start:end]
    could_be = role in (Role.PROSE, Role.HEADING, Role.FRONT_MATTER) and not read_label(first)
    return 0 if could_be and not reads_as_prose(first) else None


def _goes_on(document: Document, title: str, below: Block) -> bool:
    """Whether the block below a title is the rest of it, such as a subtitle in smaller type."""
    line = _words(document, below)
    if reads_as_prose(line) or below.role not in (Role.FRONT_MATTER, Role.PROSE, Role.TITLE):
        return False
    if title.endswith(",") and title.isupper():
        return line.isupper() and not _FIELD.match(line)
    return bool(_BROKEN_OFF.search(title) or _CARRIED_ON.match(line))


def _is_more_capitals(document: Document, block: Block) -> bool:
    line = _words(document, block)
    return line.isupper() and not (_FIELD.match(line) or read_label(line))


def _is_byline(document: Document, block: Block) -> bool:
    text = document.text[block.start : block.end]
    if block.role is Role.FRONT_MATTER:
        return True
    if block.role is Role.TABLE:  # as which a page's column of names is read
        return bool(document.pages and text.isupper() and _LATIN_NAME.fullmatch(text))
    return block.role is Role.PROSE and not reads_as_prose(text) and not text.endswith((".", "．"))


def _name_taken_for_heading(document: Document, blocks: Sequence[Block]) -> list[Block]:
    """In plain text a lone name looks like a heading, but has no text of its own under it.

    So do names in large type, which their initials give away.
    """
    line = half_width(_words(document, blocks[0], ",")) if blocks else ""
    if blocks and blocks[0].role is Role.HEADING and sum(". " in name for name in read_byline([line])) > 1:
        return [blocks[0]]
    if [block.role for block in blocks] != [Role.HEADING] * 2:
        return []
    return [] if read_label(_words(document, blocks[0])) else [blocks[0]]


def _translated_title(title: str, lines: list[str]) -> tuple[str, ...]:
    """The first line below the title that is in the other script, and neither names nor an address."""
    for line in lines:
        plain = half_width(line)
        if (
            has_han(line) == has_han(title)
            or size(line) < 15
            or _NOT_A_TITLE.search(plain)
            or read_label(line)
        ):
            continue
        is_address = INSTITUTION.search(plain) and ("," in plain or has_han(line))
        if not is_address and len(read_byline([plain])) < 2:
            return (line.rstrip(_NOTE_MARKS),)
    return ()


def _imprint(document: Document, front_matter: list[Block], title_page: int | None) -> Iterator[str]:
    """The lines that may tell where and when the paper appeared, likeliest first."""
    yield from (half_width(_words(document, block)) for block in front_matter)
    yield from (half_width(head.text) for head in document.running_heads[:6])
    if title_page is None:
        return
    above = ""
    for block in takewhile(lambda b: (document.page_at(b.start) or 0) <= title_page, document.blocks):
        line = half_width(_words(document, block))
        is_stamp = block.role in _STAMPS and len(line) < _LONGEST_STAMP and IMPRINT.match(line)
        if _CITE_AS.match(line) or _CITE_AS.fullmatch(above):
            yield f"Cite as {line}"
        elif is_stamp or (block.role in _NOTES and IMPRINT.search(line)):
            yield line
        above = line


def _sections(document: Document) -> Iterator[Section]:
    headings = [block for block in document.blocks if block.role is Role.HEADING]
    ends = [*(heading.start for heading in headings[1:]), len(document.text)]
    for heading, end in zip(headings, ends, strict=False):
        title = _words(document, heading)
        label = read_label(title) if title else None
        if not (label and label.role in (Role.ABSTRACT, Role.KEYWORDS)):
            yield Section(title, heading.start, end)


INSTITUTION = LazyPattern(
    r"""\b(?:\w*Univ\w*|Institut\w*|Department|Dept|School|College|Faculty|Laborator\w+|Labs?|Cent(?:er|re)|Research
    |Politecn\w+|Polytechn\w+|Bureau|Foundation|Academy|Division|Hospital|Corporation|Inc|Ltd
    |Systems|Technolog\w+|Sciences?|Group|Road|Street|Avenue|Way|National
    |The|Society|Note|Collaboration|Editors?|China|France|India|Japan|Germany|USA
    |Abstract|Article|Volume
    |Report|Paper|Thesis|Journal|Conference|Proceedings|Draft|Submission|Anonymous|Introduction)\b
    | 大[学學]|[学學]院|研究[所院室]|实验室|公司|医院|中心|学报|[省市系]\Z""",
    re.IGNORECASE,
)
_FIELD = LazyPattern(r"(?:作\ *者|学生姓名|姓\ *名|研究生|学\ *生|(?i:authors?))\ *:\ *|(?:By|BY|by)\ ")
_BETWEEN_NAMES = LazyPattern(r"[,;、&*∗⇤†‡§¶·•|\d()\t①-⑳]+|\b(?:and|AND)\b|\ {3,}")
_WORD = rf"(?:(?:{PARTICLE})\ )*[{CAPITAL}][^\W\d_]*(?:['’-][^\W\d_]+)*"
_LATIN_NAME = LazyPattern(rf"(?:[{CAPITAL}][a-z]?\.[\ -]?|{_WORD}\ ){{1,3}}{_WORD}|[A-Z]{{2,}}[a-z][a-z-]+")
_GIVEN_AND_FAMILY = rf"{_WORD}\ (?:[{CAPITAL}]\.\ ?)*{_WORD}"
_LEADING_NAME = LazyPattern(_GIVEN_AND_FAMILY)
# Names that head a column each are read as one line.
_SIDE_BY_SIDE = LazyPattern(rf"(?:(?>{_GIVEN_AND_FAMILY})(?:\ |\Z)){{2,8}}")
_HAN_NAMES = LazyPattern(rf"[{HAN}\ ]{{2,60}}")
_SURNAMES = frozenset(
    """王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈
    钟姜崔谭陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫阎段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严欧莫孔向常汤康易
    乔赖文施洪辛柯庄温牛樊葛邢安齐伍庞颜倪聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮纪梅童凌毕单季裴霍涂成
    苗谷盛曲翁冉骆蓝路游靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤穆司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米
    柏宗瞿桂全佟应臧闵苟邬边卞姬师仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝萧诸某"""
)
_VERSION = LazyPattern(r"\b(?:(?:This|First|Current|Latest)\ (?i:version|draft)|Received|Accepted)\b")
_ACRONYM = LazyPattern(r"\b[A-Z]{2,}\b")
# A town is known by the state or country after it.
_TOWN = LazyPattern(
    rf"""{_WORD}(?:\ {_WORD}){{0,2}},\ ?(?:A[LKZR]|C[AOT]|D[CE]|FL|GA|HI|I[DLNA]|K[SY]|LA
    |M[EAINSOT]|N[EVHJMYCD]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[TA]|W[AVIY]|U\.?K|U\.?S\.?A?
    |United\ (?:States|Kingdom)|California|Massachusetts|Texas|New\ York
    |Canada|Australia|Singapore|China|Japan|Korea|India|Germany|France|Italy|Spain
    |(?:The\ )?Netherlands|Switzerland|Sweden|Norway|Denmark|Brazil)\b(?!\ [A-Z][a-z&])"""
)
_TEACHER = LazyPattern(rf"Professor\ {_WORD}")  # under a student's name
_LONGEST_LINE = 600


def read_byline(lines: Iterable[str]) -> list[str]:
    """The names in half-width lines, those of the first script only: the others repeat them."""
    names: list[str] = []
    for number, line in enumerate(lines):
        field = _FIELD.match(line)
        line = line[field.end() if field else 0 : _LONGEST_LINE]
        line = _VERSION.compiled.split(line)[0]
        if ":" in line:
            continue
        if field or not number:
            names += _names(line, is_first=True)
        elif names and _is_sentence(line):
            break
        # After the first line, one that has a number or an address is not about a person.
        elif not re.search(r"\d\d|@", line.partition(" of ")[0]) and not _TOWN.match(line):
            found = list(_names(line, is_first=False))
            # Under names in lower case, capitals are an institution's or a label's: UC Berkeley, SEE PROFILE.
            if not names or _ACRONYM.search(names[0]) or not all(map(_ACRONYM.search, found)):
                names += found
    return [name for name in dict.fromkeys(names) if has_han(name) == has_han(names[0])]


def _is_sentence(line: str) -> bool:
    """Such as thanks, which name other people."""
    return line.startswith(("We ", "I ", "The author"))


def _names(line: str, is_first: bool) -> Iterator[str]:
    for index, part in enumerate(_BETWEEN_NAMES.compiled.split(line)):
        part = " ".join(part.split())
        if institution := INSTITUTION.search(part):
            # A name and its affiliation may have been read as one line.
            before = part[: institution.start()]
            name = _LEADING_NAME.match(before)
            starts_here = institution[0].startswith("Dep") or " of " in f"{part[institution.end() :]} "
            if name and name[0] == before.strip() and not starts_here and (index or not is_first):
                return  # the institution's own name: Yale Law School
            if name and (is_first or index or institution[0] in ("Department", "School")):
                yield name[0]
            return
        if _HAN_NAMES.fullmatch(part):
            yield from _han_names(part)
        elif _SIDE_BY_SIDE.fullmatch(part):
            yield from _LEADING_NAME.compiled.findall(part)
        elif _LATIN_NAME.fullmatch(part) and not _TEACHER.fullmatch(part):
            yield part


def _han_names(run: str) -> list[str]:
    """Spaces may pad a short name, separate two or be lost, so surnames show where each starts."""
    characters = run.replace(" ", "")
    words = run.split()
    if all(2 <= len(word) <= 3 for word in words) and any(simplify(word[0]) in _SURNAMES for word in words):
        return words
    simple = simplify(characters)
    cuts: dict[int, list[str]] = {0: []}
    for start in range(len(characters)):
        if start in cuts and simple[start] in _SURNAMES:
            for length in (2, 3):
                cuts[start + length] = [*cuts[start], characters[start : start + length]]
    return cuts.get(len(characters), [])
