"""What a search gives back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from wenmai.core.display import Displayed
from wenmai.core.document import Span
from wenmai.core.messages import Message


@dataclass(frozen=True, slots=True)
class ScorePart:
    """One share of a hit's score. The parts add up to the score."""

    kind: str
    term: str
    score: float
    count: int | None = None  # in this document
    documents: int | None = None  # that hold the term


@dataclass(frozen=True, slots=True)
class SnippetPassage:
    """A stretch of a snippet. `text == document.text[start:end]`, and `highlights` index the document too."""

    start: int
    end: int
    text: str
    highlights: tuple[Span, ...]
    cut_before: bool = False  # whether its sentence starts earlier
    cut_after: bool = False


@dataclass(frozen=True, slots=True)
class Hit:
    query: str
    rank: int  # from 1, counting the pages before
    id: str
    title: str
    score: float
    snippet: str  # the passages on one line
    passages: tuple[SnippetPassage, ...] = ()
    title_highlights: tuple[Span, ...] = ()  # these index `title`
    metadata: Mapping[str, object] = field(default_factory=dict, hash=False)
    characters_only: bool = False  # it holds no word of the query
    citing_words_only: bool | None = None  # True if only the sentences that cite it hold one
    meaning_only: bool | None = None  # True if it was found by meaning alone; `passages` is what matched
    explanation: tuple[ScorePart, ...] | None = None
    duplicates: tuple[str, ...] | None = None  # ids of the hits folded into this one
    topic: int | None = None  # from 1; 0 if it fits none
    keywords: tuple[str, ...] | None = None  # of its topic
    # In a search for passages, `text == document.text[start:end]`, and `passages` is that one passage.
    start: int | None = None
    end: int | None = None
    text: str | None = None
    page: int | None = None  # where it starts, from 1, if the document has pages
    heading: str | None = None  # the last one at or before its start, or ""


@dataclass(frozen=True, slots=True)
class Matches:
    """Where a query stands in one document, in reading order. Words that stand side by side are one match."""

    spans: tuple[Span, ...] = ()
    title_spans: tuple[Span, ...] = ()  # these index the title


@dataclass(frozen=True, slots=True)
class Topic:
    topic: int
    keywords: tuple[str, ...]
    ids: tuple[str, ...]  # best hit first


@dataclass(frozen=True, slots=True)
class Results(Displayed):
    """One page of hits. Iterating gives the hits."""

    hits: tuple[Hit, ...]
    total: int  # documents that match, on all pages and before folding
    more: bool = False  # whether another page follows
    topics: tuple[Topic, ...] = ()
    notes: tuple[Message, ...] = ()  # how the query was read, where that may surprise
    query: str = ""  # as in each hit: the query, or else the id of what stood for it
    corrected: str | None = None  # what was searched for instead, if the query itself found nothing

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, place: int) -> Hit:
        return self.hits[place]
