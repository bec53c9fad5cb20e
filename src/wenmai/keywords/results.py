"""A document's keywords."""

from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from wenmai.core.display import Displayed
from wenmai.core.document import Span
from wenmai.core.records import records


@dataclass(frozen=True, slots=True)
class Keyword:
    """`text` is the document's text at one of the spans, which are all the places where it occurs."""

    text: str
    score: float
    spans: tuple[Span, ...]


class KeywordColumns(NamedTuple):
    """The same as plain lists. They are several times quicker to make, to send and to write."""

    texts: list[str]
    scores: list[float]
    counts: list[int]  # of each one's spans
    edges: list[int]  # the start and end of every span


class _Unbuilt(Displayed):
    __slots__ = ("_columns",)
    _columns: KeywordColumns


@dataclass(frozen=True, slots=True)
class Keywords(_Unbuilt):
    id: str
    title: str
    keywords: tuple[Keyword, ...]  # best first

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """Of those made `from_columns`, the keywords are built when they are first asked for."""
            if name != "keywords":
                return object.__getattribute__(self, name)
            texts, scores, counts, edges = self._columns
            # This is twice as quick as the generated constructor.
            spans = tuple(map(tuple.__new__, repeat(Span), zip(edges[::2], edges[1::2], strict=True)))
            each = [spans[first:end] for first, end in pairwise(accumulate(counts, initial=0))]
            object.__setattr__(self, name, keywords := tuple(records(Keyword, texts, scores, each)))
            return keywords

    def __reduce__(self) -> tuple[Any, ...]:
        return from_columns, (self.id, self.title, *columns_of(self))


def from_columns(id: str, title: str, *columns: list[Any]) -> Keywords:
    found, put = object.__new__(Keywords), object.__setattr__
    put(found, "id", id)
    put(found, "title", title)
    put(found, "_columns", tuple.__new__(KeywordColumns, columns))
    return found


def columns_of(found: Keywords) -> KeywordColumns:
    try:
        return found._columns
    except AttributeError:
        each = found.keywords
        edges = list(chain.from_iterable(span for one in each for span in one.spans))
        return KeywordColumns(
            [k.text for k in each], [k.score for k in each], [len(k.spans) for k in each], edges
        )
