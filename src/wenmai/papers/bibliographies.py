"""The entries of a BibTeX or RIS file, as a reference manager exports it."""

import html
import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from wenmai.papers.paper import Publication
from wenmai.papers.publications import kind_named
from wenmai.papers.spelling import has_han

# Without a handler of its own, it prints each bad entry. The caller gets their count.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


class Listing(NamedTuple):
    """What a bibliography says of one work."""

    title: str
    authors: tuple[str, ...]
    year: int | None
    doi: str
    publication: Publication
    files: tuple[str, ...]  # its attachments, with forward slashes


def read_bibliography(text: str, name: str) -> tuple[list[Listing], int]:
    """The entries, and how many could not be read."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _read_ris(text) if name.lower().endswith(".ris") else _read_bibtex(text)


def _read_bibtex(text: str) -> tuple[list[Listing], int]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry

    parsed = parse_string(text)
    # An entry that repeats a key or a field is still whole.
    spared = [block.ignore_error_block for block in parsed.failed_blocks]
    entries = [*parsed.entries, *(block for block in spared if isinstance(block, Entry))]
    listings = []
    for place, entry in enumerate(entries):
        fields = {field.key.lower(): str(field.value) for field in entry.fields}
        if place >= len(parsed.entries):
            fields = {key: re.sub(r'(?s)\A[{"](.*)[}"]\Z', r"\1", value) for key, value in fields.items()}
        listings.append(_from_bibtex(entry.entry_type.lower(), entry.key, fields))
    return listings, spared.count(None)


def _from_bibtex(kind: str, key: str, fields: Mapping[str, str]) -> Listing:
    def first(*names: str) -> str:
        return _from_latex(next(filter(None, map(fields.get, names)), ""))

    def verbatim(name: str) -> str:
        return re.sub(r"\\(?=[_%&#$])|[{}]", "", fields.get(name, "")).strip()

    publication = Publication(
        kind_named(kind),
        first("journal", "journaltitle", "booktitle"),
        first("volume"),
        first("number", "issue"),
        first("pages"),
        first("publisher", "school", "institution"),
        first("address", "location"),
        verbatim("url"),
        key,
        more_authors=fields.get("author", "").split()[-2:] == ["and", "others"],
    )
    title = ": ".join(filter(None, [first("title"), first("subtitle")]))
    names, files = list(_bibtex_names(fields.get("author", ""))), _attachments(fields.get("file", ""))
    return _listing(title, names, first("year", "date"), verbatim("doi"), publication, tuple(files))


def _bibtex_names(field: str) -> Iterator[tuple[str, ...]]:
    from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names

    for written in split_multiple_persons_names(field):
        if written.startswith("family="):  # BibLaTeX's extended form
            named = dict(re.findall(r"(\w+)=([^,]*)", written))
            parts = [[named.get("prefix", ""), named["family"]], [named.get("given", "")]]
        elif has_han(written) and "," not in written:
            parts = [[written]]
        else:
            name = parse_single_name_into_parts(written, strict=False)
            parts = [name.von + name.last, name.first, name.jr]
        if written != "others":
            yield tuple(_from_latex(" ".join(part)) for part in parts)


def _attachments(field: str) -> Iterator[str]:
    """Zotero, JabRef and Mendeley write `label:path:type`, and Better BibTeX the path alone."""
    field = re.sub(r"\{\\([_&%#])\}", r"\1", field.replace("$\\backslash$", "\\"))
    for attachment in re.split(r"(?<!\\);", field):
        parts = re.split(r"(?<!\\):", attachment)
        path = ":".join(parts[1:-1]) if len(parts) > 2 else attachment
        path = re.sub(r"\\([\\:;{}$])", r"\1", path.strip())
        if path:
            yield path.replace("\\", "/")
            if "{\\" in path:  # Mendeley writes a name's accents in LaTeX
                yield _from_latex(path)


_MACROS = {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciicircum": "^",
    "textunderscore": "_",
    "textquotedbl": '"',
    "textdollar": "$",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "texttt": "%s",
    "textsf": "%s",
    "mbox": "%s",
    "url": "%s",
}


@cache
def _latex_reader() -> Any:
    from pylatexenc import latex2text

    context = latex2text.get_default_latex_context_db()
    macros = [latex2text.MacroTextSpec(name, text) for name, text in _MACROS.items()]
    context.add_context_category("bibliography", macros=macros, prepend=True)
    return latex2text.LatexNodes2Text(latex_context=context)


def _from_latex(value: str) -> str:
    if not re.search(r"[\\$~`]|''|---", value):
        return _tidy(re.sub("[{}]", "", value.replace("--", "–")))
    # Exporters leave these bare, and LaTeX would lose them or the rest of the line.
    bare = "[%&#$]" if len(re.findall(r"(?<!\\)\$", value)) % 2 else "[%&#]"
    try:
        return _tidy(_latex_reader().latex_to_text(re.sub(rf"(?<!\\)({bare})", r"\\\1", value)))
    except Exception:  # it promises no particular one for a macro that lacks its arguments
        return _tidy(re.sub(r"\\[A-Za-z]*|[{}]", "", value))


def _read_ris(text: str) -> tuple[list[Listing], int]:
    import rispy

    # Some databases write one space before the dash, or leave out the last `ER`.
    text = re.sub(r"(?m)^([A-Z][A-Z\d]) {1,2}-(?: |$)", r"\1  - ", text)
    tags = {*re.findall(r"(?m)^(..)  - ", text), "TY", "UK"}
    text = re.sub(r"\n(?!..  - )", " ", text).replace("\nTY  - ", "\nER  - \nTY  - ") + "\nER  - "
    records = rispy.loads(
        text, mapping={tag: tag for tag in tags}, list_tags=list(tags - {"TY"}), delimiter_tags_mapping={}
    )
    return list(map(_from_ris, records)), 0


def _from_ris(record: Mapping[str, Any]) -> Listing:
    def every(*tags: str) -> list[str]:
        return [value for tag in tags for value in record.get(tag, ()) if value]

    def first(*tags: str) -> str:
        # Zotero keeps a title's italics and the like as HTML.
        value = re.sub(r"</?(?:i|b|sub|sup|span)(?: (?:class|style)=[^<>]*)?>", "", [*every(*tags), ""][0])
        return _tidy(re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value))

    publication = Publication(
        kind_named(record["TY"]),
        first("T2", "JF", "JO", "C3", "BT", "JA"),
        first("VL"),
        first("IS"),
        "-".join(filter(None, [first("SP"), first("EP")])),
        first("PB"),
        first("CY"),
        [*every("UR"), ""][0],
        first("ID"),
    )
    written = (name for line in every("AU", "A1") for name in re.split("[;；]", line))
    names = [tuple(map(_tidy, name.split(","))) for name in written]
    files = tuple(
        re.sub(r"\A[a-z-]+://", "", unquote(path) if "://" in path else path).replace("\\", "/")
        for path in every("L1", "L2", "L4")
    )
    return _listing(first("TI", "T1"), names, first("PY", "Y1", "DA"), first("DO"), publication, files)


def _listing(
    title: str,
    names: list[tuple[str, ...]],
    date: str,
    doi: str,
    publication: Publication,
    files: tuple[str, ...],
) -> Listing:
    """Each name is its family name, then any given names and suffix."""
    authors = tuple(filter(None, (author for parts in names for author in _written(parts))))
    year, found = re.search(r"(?<!\d)(?:1\d|2[01])\d\d", date), re.search(r"10\.\d{4,9}/\S+", unquote(doi))
    whole = [parts[0] for parts in names if " " in parts[0] and not any(parts[1:])]
    publication = publication._replace(organisations=tuple(name for name in whole if name in authors))
    return Listing(
        title, authors, int(year[0]) if year else None, found[0].lower() if found else "", publication, files
    )


def _written(parts: tuple[str, ...]) -> list[str]:
    """ "Ash, Ann", or a Chinese name as one word. Chinese databases may put several in one."""
    parts = tuple(filter(None, parts))
    if not (parts and all(map(has_han, parts))):
        return [", ".join(parts)]
    if len(parts) > 2 or (len(parts) == 2 and len(parts[0]) == 3 and 1 < len(parts[1]) < 4):
        return list(parts)
    if len(parts) == 2 and len(parts[0]) > 2:  # a foreign name in Chinese characters
        return [f"{parts[1]}·{parts[0]}"]
    return re.split("[;；，、]", re.sub(r"(?<![ -~]) (?![ -~])", "", "".join(parts)))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
