"""What the jobs on papers return."""

from dataclasses import dataclass

from wenmai.core.display import Displayed
from wenmai.core.document import Span
from wenmai.core.messages import Message
from wenmai.papers.paper import Publication, Reference, Section


@dataclass(frozen=True, slots=True)
class CitationContext:
    """A sentence that cites a work. Offsets are in the citing document; None if it came with the input."""

    citing: str
    start: int | None
    end: int | None
    text: str
    score: float
    citations: int | None = None  # the citing paper's: as given, or else counted among the papers
    before: str = ""
    after: str = ""
    page: int | None = None
    section: str = ""
    marks: tuple[Span, ...] = ()  # those that name this work
    works: int = 1  # how many works the sentence cites


@dataclass(frozen=True, slots=True)
class Coverage:
    """How much evidence there is for a paper. `str` gives it as a phrase."""

    sentences: int  # that cite it, near-repeats included
    citing_papers: int  # that hold those sentences
    papers: int  # that were searched; copies count once
    unresolved: int  # references, in the other papers, that name no held paper
    unmarked: int = 0  # papers that list it, but in whose text no mark for it was found

    def __str__(self) -> str:
        # Contexts that came with the input may be from papers that were not searched.
        among = f"{self.citing_papers} of " if self.citing_papers < self.papers else ""
        papers = _counted(max(self.citing_papers, self.papers), "paper")
        parts = [f"{_counted(self.sentences, 'sentence')} in {among}{papers}"]
        if self.unmarked:
            parts.append(f"listed without a mark in {_counted(self.unmarked, 'paper')}")
        return "; ".join([*parts, f"{_counted(self.unresolved, 'reference')} unresolved"])


@dataclass(frozen=True, slots=True)
class Citations:
    """A paper among the others."""

    id: str
    title: str
    authors: tuple[str, ...]
    year: int | None
    doi: str
    abstract: str
    sections: tuple[Section, ...]
    references: tuple[Reference, ...]
    cites: tuple[str, ...]  # ids of works, sorted
    cited_by: tuple[str, ...]
    pagerank: float
    coverage: Coverage
    contexts: tuple[CitationContext, ...]  # best first; those that came with the document are among them
    repeats: tuple[CitationContext, ...]  # left out of `contexts`, as nearly the same as a better one
    work: str  # the id of the copy that stands for it in links and rankings; its own if it has no other
    copies: tuple[str, ...]  # the ids of all the work's copies, that one first
    publication: Publication | None = None  # where it appeared, if a .bib or .ris file lists it

    @property
    def all_contexts(self) -> tuple[CitationContext, ...]:
        return self.contexts + self.repeats

    @property
    def times_cited(self) -> int:
        """By held papers, and by those whose sentences came with the input."""
        return self.coverage.citing_papers + self.coverage.unmarked


@dataclass(frozen=True, slots=True)
class MissingWork:
    """A work that is cited but not held."""

    title: str
    authors: tuple[str, ...]
    year: int | None
    doi: str
    text: str  # one of the entries that name it
    cited_by: tuple[str, ...]
    contexts: tuple[CitationContext, ...]


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True, slots=True)
class MatchedContext:
    """A citing sentence, and how like it the cited one is. Offsets are in the citing document, if held."""

    citing: str
    start: int | None
    end: int | None
    text: str
    score: float


@dataclass(frozen=True, slots=True)
class ImpactSentence:
    """`text` is the paper's text from `start` to `end`, and `index` counts its sentences from 0."""

    index: int
    start: int
    end: int
    text: str
    score: float
    contexts: tuple[MatchedContext, ...]  # the most alike first


@dataclass(frozen=True, slots=True)
class Impact(Displayed):
    id: str
    title: str
    summary: str  # the chosen sentences on one line
    sentences: tuple[ImpactSentence, ...]  # in reading order
    coverage: Coverage
    note: Message | None = None  # why there is no summary, or why it is a weak one

    def __str__(self) -> str:
        return self.summary
