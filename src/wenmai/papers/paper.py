"""What one document says as a paper. Nothing here depends on another document, so it can be stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from wenmai.core.document import Context


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    start: int  # of its heading
    end: int


@dataclass(frozen=True, slots=True)
class Reference:
    """An entry of a reference list. A field that could not be told is empty."""

    text: str
    start: int
    end: int
    label: str = ""  # its number or key, without brackets: "3", "Ash88"
    title: str = ""
    authors: tuple[str, ...] = ()
    year: int | None = None
    doi: str = ""
    letter: str = ""  # the "a" of 2018a
    translation: str = ""  # the entry in the other language, where the list gives both
    paper: str | None = None  # the id of the held paper that it names, once linked


@dataclass(frozen=True, slots=True)
class CitationMark:
    """A citation mark, such as `[1-3]` or `Ash (2019)`. Its offsets are in the document."""

    start: int
    end: int
    references: tuple[int, ...]  # places in the paper's list, from 0
    works: int  # how many works it names, counting any that the list lacks
    in_clause: bool = False  # a part of the sentence ("Ash (2019) shows", "文献[1]"), not an aside


@dataclass(frozen=True, slots=True)
class CitingSentence:
    start: int
    end: int
    text: str
    marks: tuple[CitationMark, ...]
    before: str = ""  # its neighbours in the paragraph
    after: str = ""
    page: int | None = None
    section: str = ""
    prose: bool = True  # not a caption, a footnote or a table's row


@dataclass(frozen=True, slots=True)
class TextSample:
    """A sample of a paper's text, without its references, by which its copies are known."""

    letters: int  # how many it has
    shingles: str  # the smallest hashes of its runs of letters (a bottom-k MinHash sketch), in Base64
    opening: str  # its first letters, folded


class Publication(NamedTuple):
    """Where a work appeared. A field that is not known is empty."""

    kind: str = "document"  # a type of CSL, such as "article-journal"
    container: str = ""  # the journal, proceedings or book
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""
    place: str = ""
    url: str = ""
    key: str = ""  # by which the user cites it
    organisations: tuple[str, ...] = ()  # the authors whose names are not to be divided
    more_authors: bool = False  # than are named: "et al."

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Publication":
        return cls(**_with_tuples(record))


@dataclass(frozen=True, slots=True)
class Paper:
    id: str
    title: str = ""
    other_titles: tuple[str, ...] = ()  # such as its translation, under which it may also be cited
    authors: tuple[str, ...] = ()
    year: int | None = None
    doi: str = ""
    abstract: str = ""
    sections: tuple[Section, ...] = ()
    references: tuple[Reference, ...] = ()
    citing_sentences: tuple[CitingSentence, ...] = ()
    # The lines around the title. Authors are sought in them, so a name that was not parsed still counts.
    byline: str = ""
    given_contexts: tuple[Context, ...] = ()  # those that came with the document
    # Copies are known by one of these. A document with no sign of being a paper has only the checksum.
    fingerprint: TextSample | None = None
    checksum: int | None = None
    masthead: str = ""  # the lines that give its journal, volume and pages
    publication: Publication | None = None  # from a reference manager's export

    def to_record(self) -> dict[str, Any]:
        """Plain values, for JSON or the like."""
        record = _fields(self)
        record["citing_sentences"] = tuple(
            _fields(sentence) | {"marks": tuple(map(_fields, sentence.marks))}
            for sentence in self.citing_sentences
        )
        record["sections"] = tuple(map(_fields, self.sections))
        record["references"] = tuple(map(_fields, self.references))
        record["fingerprint"] = self.fingerprint and _fields(self.fingerprint)
        if publication := record.pop("publication"):
            record["publication"] = publication._asdict()
        return record

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Paper":
        sentences = (
            CitingSentence(**_with_tuples(sentence, marks=_parts(CitationMark, sentence["marks"])))
            for sentence in record["citing_sentences"]
        )
        return cls(
            **_with_tuples(
                record,
                sections=_parts(Section, record["sections"]),
                references=_parts(Reference, record["references"]),
                citing_sentences=tuple(sentences),
                given_contexts=tuple(Context(*context) for context in record["given_contexts"]),
                fingerprint=TextSample(**record["fingerprint"]) if record.get("fingerprint") else None,
                publication=record.get("publication") and Publication.from_record(record["publication"]),
            )
        )


def _fields(value: Any) -> dict[str, Any]:
    """One level deep. `asdict` copies every string and number, which takes several times as long."""
    return {name: getattr(value, name) for name in value.__slots__}


def _parts(kind: type, records: list[Mapping[str, Any]]) -> tuple[Any, ...]:
    return tuple(kind(**_with_tuples(record)) for record in records)


def _with_tuples(record: Mapping[str, Any], **replaced: object) -> dict[str, Any]:
    fields = {**record, **replaced}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
