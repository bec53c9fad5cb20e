"""Papers and missing works for a reference manager or a reference list: BibTeX, RIS, CSL-JSON, GB/T 7714."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple, TypeAlias
from urllib.parse import quote

from wenmai.output.writers import json_array, to_json
from wenmai.papers.entries import on_one_line
from wenmai.papers.paper import Publication, Reference
from wenmai.papers.publications import KINDS, Name, after_title, read_publication, split_name
from wenmai.papers.results import Citations, MissingWork
from wenmai.papers.spelling import has_han
from wenmai.papers.timeline import year_as_cited

Works: TypeAlias = Iterable[Citations | MissingWork]

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SMALL_WORDS = frozenset(["a", "an", "the", "on", "of", "in", "to"])
_LABEL = re.compile(r"\A(?:\[[^\]]{1,60}\]|\(?\d{1,3}[.)]|[①-⑳]) ?")
_USABLE_KEY = re.compile(r"[\w:./+-]+")


class _Entry(NamedTuple):
    """Each text is on one line."""

    key: str
    title: str
    names: list[Name]
    year: int | None
    doi: str
    where: Publication
    abstract: str
    written: str  # a missing work's entry, as a paper lists it
    has_title: bool

    @property
    def more_authors(self) -> bool:
        return bool(self.names) and self.where.more_authors

    @property
    def pages(self) -> list[str]:
        return re.split(r" ?[-–—~]+ ?", self.where.pages, maxsplit=1)


def _line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _entries(given: Works) -> Iterator[_Entry]:
    """One for each work, however many copies it has."""
    works = list(given)
    papers = [work for work in works if isinstance(work, Citations)]
    citing: dict[str | None, list[Reference]] = {}
    for reference in (reference for paper in papers for reference in paper.references):
        citing.setdefault(reference.paper, []).append(reference)
    chosen = {
        paper.work: paper for paper in sorted(papers, key=lambda p: (bool(p.publication), p.id == p.work))
    }
    works = [work for work in works if isinstance(work, MissingWork) or chosen[work.work] is work]
    # The keys that the user's own manager gave are kept.
    own = {paper.publication.key.lower() for paper in chosen.values() if paper.publication}
    taken: set[str] = set()
    counts: Counter[str] = Counter()
    for work in works:
        if isinstance(work, Citations):
            references = citing.get(work.work, [])
            year = work.year or year_as_cited(references)
            where = work.publication or _as_cited(year, references)
            title, abstract, written = work.title or PurePath(work.id).stem, work.abstract, ""
        else:
            year, where = work.year, read_publication(work.text, work.title)
            title, abstract, written = work.title or _LABEL.sub("", work.text), "", work.text
        authors = filter(None, map(_line, work.authors))
        names = [Name(name) if name in where.organisations else split_name(name) for name in authors]
        key = stem = where.key if _USABLE_KEY.fullmatch(where.key) else _key(names, year, title)
        while key.lower() in taken or (key != where.key and key.lower() in own):
            counts[stem] += 1
            key = f"{stem}-{counts[stem] + 1}"
        taken.add(key.lower())
        where = Publication._make(_line(part) if isinstance(part, str) else part for part in where)
        doi, has_title = _line(work.doi), bool(work.title or not written)
        yield _Entry(key, _line(title), names, year, doi, where, _line(abstract), _line(written), has_title)


def _as_cited(year: int | None, references: list[Reference]) -> Publication:
    """A paper's own pages seldom say plainly where it appeared, but the entries that cite it do."""
    same_year = (entry for entry in references if year and entry.year == year)
    found = sorted(read_publication(on_one_line(entry.text), entry.title) for entry in same_year)
    fullest = max(found, key=lambda where: sum(map(bool, where)), default=Publication())
    return fullest._replace(more_authors=False)


def _key(names: list[Name], year: int | None, title: str) -> str:
    """Such as ash2018rural, in ASCII, which every BibTeX takes."""

    def letters(text: str) -> str:
        if has_han(text):
            from pypinyin import lazy_pinyin

            text = "".join(lazy_pinyin(text[:3]))
        return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())[:20]

    words = (letters(word[:2] if has_han(word) else word) for word in re.findall(r"\w+", title))
    word = next((word for word in words if word and word not in _SMALL_WORDS), "")
    return f"{letters(names[0].family) if names else ''}{year or ''}{word}" or "untitled"


_LATEX = {character: f"\\{character}" for character in "#$%&_"} | {
    "\\": r"{\textbackslash}",
    # BibTeX counts even escaped braces.
    "{": r"{\textbraceleft}",
    "}": r"{\textbraceright}",
    "~": r"{\textasciitilde}",
    "^": r"{\textasciicircum}",
    "<": r"{\textless}",
    ">": r"{\textgreater}",
    "|": r"{\textbar}",
}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[`!?])(?=`)|(?<=')(?=')")
_LATEX_PIECE = re.compile(r"[A-Za-z0-9À-ÖØ-öø-ɏ]+|.")


def _latex(text: str, *, keep_capitals: bool = False) -> str:
    def piece(found: re.Match[str]) -> str:
        word = found[0]
        rest = word if found.start() else word[1:]
        return f"{{{word}}}" if keep_capitals and rest != rest.lower() else _LATEX.get(word, word)

    return _LIGATURE.sub("{}", _LATEX_PIECE.sub(piece, text))


def _bibtex_name(name: Name) -> str:
    parts = [_latex(part) for part in (name.family, name.suffix, name.given) if part]
    if not name.given:
        return (
            f"{{{' '.join(parts)}}}" if re.search(r"[ ,]|\A(?i:and|others)\Z", " ".join(parts)) else parts[0]
        )
    return ", ".join(f"{{{part}}}" if re.search(r",|(?i:\band\b)", part) else part for part in parts)


def _verbatim(address: str) -> str:
    return re.sub(r"[\\{} ]", lambda found: quote(found[0]), address)


def bibtex(works: Works) -> Iterator[str]:
    for entry in _entries(works):
        where = entry.where
        kind = KINDS[where.kind].bibtex[0]
        container = {"article": "journal", "misc": "howpublished"}.get(kind, "booktitle")
        publisher = {"phdthesis": "school", "techreport": "institution"}.get(kind, "publisher")
        fields = {
            "title": _latex(entry.title, keep_capitals=not entry.title.isupper()),
            "author": " and ".join([*map(_bibtex_name, entry.names), *["others"] * entry.more_authors]),
            "year": entry.year,
            container: _latex(where.container),
            "volume": _latex(where.volume),
            "number": _latex(where.issue),
            "pages": "--".join(map(_latex, entry.pages)),
            publisher: _latex(where.publisher),
            "address": _latex(where.place),
            "doi": _verbatim(entry.doi),
            "url": _verbatim(where.url),
            "abstract": _latex(entry.abstract),
            "annote": _latex(entry.written),  # styles print `note`
        }
        yield f"@{kind}{{{entry.key},"
        yield from (f"  {name} = {{{value}}}," for name, value in fields.items() if value)
        yield from ("}", "")


def ris(works: Works) -> Iterator[str]:
    for entry in _entries(works):
        where = entry.where
        fields = [
            ("TY", KINDS[where.kind].ris[0]),
            ("ID", entry.key),
            ("TI", entry.title),
            *(("AU", ", ".join(filter(None, name))) for name in entry.names),
            ("PY", entry.year),
            ("T2", where.container),
            ("VL", where.volume),
            ("IS", where.issue),
            *zip(("SP", "EP"), entry.pages, strict=False),
            ("PB", where.publisher),
            ("CY", where.place),
            ("DO", entry.doi),
            ("UR", where.url),
            ("AB", entry.abstract),
            ("N1", entry.written),
        ]
        yield from (f"{tag}  - {value}\r" for tag, value in fields if value)
        yield from ("ER  - \r", "\r")


def csl_json(works: Works) -> Iterator[str]:
    def record(entry: _Entry) -> str:
        where = entry.where
        names = [
            {part: text for part, text in name._asdict().items() if text}
            if name.given
            else {"literal": name.family}
            for name in entry.names
        ]
        fields = {
            "id": entry.key,
            "type": where.kind,
            "title": entry.title,
            "author": names,
            "issued": entry.year and {"date-parts": [[entry.year]]},
            "container-title": where.container,
            "volume": where.volume,
            "issue": where.issue,
            "page": "-".join(entry.pages),
            "publisher": where.publisher,
            "publisher-place": where.place,
            "DOI": entry.doi,
            "URL": where.url,
            "abstract": entry.abstract,
            "note": entry.written,
        }
        return to_json({name: value for name, value in fields.items() if value})

    return json_array(map(record, _entries(works)))


_GB_AUTHORS = 3


def gbt7714(works: Works) -> Iterator[str]:
    """A numbered list, by the standard of 2015."""
    for number, entry in enumerate(_entries(works), 1):
        yield f"[{number}] {_gb_entry(entry) if entry.has_title else entry.title}"


def _gb_entry(entry: _Entry) -> str:
    def joined(separator: str, *parts: object) -> str:
        return separator.join(str(part) for part in parts if part)

    def name(each: Name) -> str:
        initials = (word[0].upper() for word in re.findall(r"[^\W\d_]+", each.given))
        return (
            joined(" ", each.family.upper(), *initials, each.suffix.rstrip("."))
            if each.given
            else each.family
        )

    where, pages = entry.where, "-".join(entry.pages)
    more = (entry.names[_GB_AUTHORS:] or entry.more_authors) and (
        "等" if has_han(entry.names[0].family) else "et al"
    )
    authors = joined(", ", *map(name, entry.names[:_GB_AUTHORS]), more)
    if where.volume or where.pages:  # cited as printed, since an address calls for the day of the visit
        where = where._replace(url="")
    kind = "webpage" if where.kind == "document" and where.url else where.kind
    title = f"{entry.title}[{KINDS[kind].code}{'/OL' if where.url else ''}]"
    if kind in ("article-journal", "article-newspaper"):
        issue = f"({where.issue})" if where.issue else ""
        source = joined(": ", joined(", ", where.container, entry.year, where.volume) + issue, pages)
    else:
        title = joined("//", title, where.container)
        source = joined(": ", joined(", ", joined(": ", where.place, where.publisher), entry.year), pages)
    if kind == "document" and (rest := after_title(entry.written, entry.title)):
        # What could not be told apart is kept as the paper gave it.
        source = rest if str(entry.year) in rest else joined(", ", rest.rstrip("."), entry.year)
    doi = f"DOI:{entry.doi}" if entry.doi and entry.doi not in source.lower() else ""
    return " ".join(f"{part.removesuffix('.')}." for part in (authors, title, source, where.url, doi) if part)


REFERENCE_FORMATS: dict[str, Callable[[Works], Iterator[str]]] = {
    "bibtex": bibtex,
    "ris": ris,
    "csl-json": csl_json,
    "gbt7714": gbt7714,
}
