"""A paper's abstract: what its label names, or else what stands where an abstract does."""

from itertools import groupby, takewhile
from typing import NamedTuple

from wenmai.core.document import Document, Role
from wenmai.papers.spelling import has_han, size
from wenmai.text.lazy import LazyPattern
from wenmai.text.wraps import unwrap

# Labels that name other things elsewhere, and so count only at the head of a paper.
_LABEL = LazyPattern(
    r"""(?i:(?:a\ ?r\ ?t\ ?i\ ?c\ ?l\ ?e\ +i\ ?n\ ?f\ ?o\s+)?
        (?:a\ ?b\ ?s\ ?t\ ?r\ ?a\ ?c\ ?t|s\ ?u\ ?m\ ?m\ ?a\ ?r\ ?y|synopsis))
    (?:\ ?[:.—–]\s*|-(?=[A-Z])|\Z|(?:(?<=[TY])|(?<=\ [ty]))\s+(?=[A-Z]))"""
)
_INDEXING = r"""(?:Additional\ )?(?i:key\ ?words)|\(?JEL\b|Index\ Terms|CCS\ (?i:concepts)
    |Categories\ and\ Subject|ACM\ Reference|PACS\b|(?:MSC|AMS)\b|Mathematics\ Subject|关键[词字]"""
_INDEX_LINE = LazyPattern(rf"\W{{0,2}}(?:{_INDEXING}|©|Published\ by)")
_ENDS_IN_INDEXING = LazyPattern(r"[.?]\W?\ +\(?(?:JEL\b|(?i:key\ ?words)\ ?:)")
_FIRST_SECTION = LazyPattern(r"(?:[01I]\W{1,4})?(?i:introduction|引\s*言)\W*")
_NOT_AN_ABSTRACT = LazyPattern(
    r"""\w@\w | \A\W*(?:We|I|The\ authors?)\ (?:\w+\ ){0,3}(?:thank|grateful|indebted|acknowledge)
    | \A\W*(?:©|Copyright|Permission\ to) | (?i:terms\ (?:and\ conditions|of\ use))"""
)
_ANNOUNCES = LazyPattern(
    r"""\b(?:Here,?\ we|(?:\A|(?<=\.\ ))We\ (?:show|present|report|propose|demonstrate|introduce|find))\b"""
)
# The DOIs of Nature, Science, PNAS, the APS and the AIP, which set an abstract apart by its type alone.
_WITHOUT_LABELS = ("10.1038/", "10.1126/", "10.1073/", "10.1103/", "10.1063/")
_ASIDES = frozenset([Role.FOOTNOTE, Role.FRONT_MATTER, Role.TABLE, Role.DECLARATION])
_REACH = 40  # blocks
_SHORTEST, _LONGEST = 200, 3000


class _Part(NamedTuple):
    text: str
    role: Role
    page: int | None


def find_abstract(document: Document, title: str, below: int | None, doi: str) -> str:
    """`below` is the place of the block under the title, if the document has a paper's head.

    Of an abstract and its translation, this gives the one in the title's language.
    """
    labelled = []
    for role, group in groupby(enumerate(document.blocks), key=lambda item: item[1].role):
        if role is Role.ABSTRACT:
            places = [place for place, _ in group]
            labelled.append(_labelled(_parts(document, places[0], len(places) + _REACH), len(places)))
    if abstracts := list(filter(None, labelled)):
        return min(abstracts, key=lambda abstract: has_han(abstract) != has_han(title))
    if below is None:
        return ""
    parts = _parts(document, below, _REACH)
    head = [part for part in parts if (part.page or 0) <= (parts[0].page or 0) + 1]
    return _joined(_under_a_label(head) or _unlabelled(head) or _lead_paragraph(head, doi))


def _parts(document: Document, first: int, count: int) -> list[_Part]:
    return [
        _Part(document.text[start:end], role, document.page_at(start))
        for start, end, role in document.blocks[first : first + count]
    ]


def _joined(parts: list[_Part]) -> str:
    return "\n".join(unwrap(part.text) for part in parts)


def _labelled(parts: list[_Part], count: int) -> str:
    """A label surely covers its first paragraph. Others belong too if they end as an abstract does."""
    own = list(takewhile(lambda part: not _INDEX_LINE.match(part.text), parts[:count]))
    return _joined(own + (_closed_run(parts[count:], parts[count - 1].page) if len(own) == count else []))


def _is_paragraph(part: _Part) -> bool:
    text = part.text
    if part.role is not Role.PROSE or size(text) < _SHORTEST:
        return False
    return not (_INDEX_LINE.match(text) or _NOT_AN_ABSTRACT.search(text))


def _closed_run(parts: list[_Part], page: int | None) -> list[_Part]:
    """The paragraphs that these start with, if keywords or the introduction come next."""
    run = list(takewhile(lambda part: part.page == page and _is_paragraph(part), parts))
    if run and _ENDS_IN_INDEXING.search(run[0].text[-300:]):
        return run[:1]
    if sum(len(part.text) for part in run) > _LONGEST:
        return []
    for part in parts[len(run) :]:
        if _INDEX_LINE.match(part.text) or _FIRST_SECTION.fullmatch(part.text):
            return run
        if part.role not in _ASIDES and (part.role is not Role.PROSE or _is_paragraph(part)):
            break
    return []


def _under_a_label(parts: list[_Part]) -> list[_Part]:
    for place, part in enumerate(parts):
        if label := _LABEL.match(part.text):
            rest = [part._replace(text=part.text[label.end() :], role=Role.PROSE), *parts[place + 1 :]]
            # Beside a column of dates and keywords, the text may be read some way after its label.
            return _from_first_paragraph(rest, or_alone=True)
        if _FIRST_SECTION.fullmatch(part.text):
            break
    return []


def _unlabelled(parts: list[_Part]) -> list[_Part]:
    def is_in_head(part: _Part) -> bool:
        return part.role is not Role.HEADING or not (
            part.text[0].isdigit() or _FIRST_SECTION.search(part.text)
        )

    return _from_first_paragraph(parts) if any(map(_is_paragraph, takewhile(is_in_head, parts))) else []


def _lead_paragraph(parts: list[_Part], doi: str) -> list[_Part]:
    """The one under the authors, where the text follows it with no heading or keywords between."""
    body = [part for part in parts if part.role not in _ASIDES]
    if len(body) < 2 or not _is_paragraph(lead := body[0]) or len(lead.text) > _LONGEST:
        return []
    return [lead] if doi.startswith(_WITHOUT_LABELS) or _ANNOUNCES.search(unwrap(lead.text)) else []


def _from_first_paragraph(parts: list[_Part], or_alone: bool = False) -> list[_Part]:
    for place, part in enumerate(parts):
        if _is_paragraph(part):
            return _closed_run(parts[place:], part.page) or ([part] if or_alone else [])
    return []
