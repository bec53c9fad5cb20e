"""How citations, missing works, the citation graph and impact summaries are shown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from wenmai.output.references import REFERENCE_FORMATS
from wenmai.output.terminal import Heading, sections, shorten
from wenmai.output.view import Cell, View, fields_of
from wenmai.papers.results import CitationContext, Citations, Impact, MatchedContext, MissingWork
from wenmai.text.wraps import unwrap as unwrap

_CONTEXT_COLUMNS = ("rank", "citing", "page", "start", "end", "score", "before", "text", "after")
_NODE_KEYS = {"title": "string", "authors": "string", "year": "int", "doi": "string", "pagerank": "double"}
_NOT_IN_XML = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_AUTHORS_SHOWN = 3
# More copies than this are listed only once, or the output would grow with their square.
_COPIES_REPEATED = 100


def _byline(work: Citations | MissingWork) -> str:
    authors = "; ".join(work.authors[:_AUTHORS_SHOWN]) + (" et al." if work.authors[_AUTHORS_SHOWN:] else "")
    return " · ".join(str(part) for part in (authors, work.year, work.doi) if part)


def _context_lines(contexts: Sequence[CitationContext], shown: int | None, neighbours: bool) -> Iterator[str]:
    for context in contexts[:shown]:
        place = f"{context.citing}, p. {context.page}" if context.page else context.citing
        if neighbours and context.before:
            yield f"      {unwrap(context.before)}"
        yield f"  - {unwrap(context.text)}  [{place}]"
        if neighbours and context.after:
            yield f"      {unwrap(context.after)}"
    if shown is not None and len(contexts) > shown:
        yield f"  ({len(contexts) - shown} more; --all shows them)"


def _context_rows(contexts: Sequence[CitationContext]) -> Iterator[tuple[Cell, ...]]:
    for rank, c in enumerate(contexts, 1):
        yield rank, c.citing, c.page, c.start, c.end, c.score, c.before, c.text, c.after
    if not contexts:
        yield (None,) * len(_CONTEXT_COLUMNS)


def citations_view(n: int | None, *, shown: int | None, neighbours: bool) -> View[Citations]:
    """`n` limits each paper's sentences in files, and `shown` in readable text."""

    def lines(paper: Citations) -> Iterator[str]:
        if byline := _byline(paper):
            yield f"  {byline}"
        if paper.work != paper.id:
            yield f"  A copy of {paper.work}; they count as one paper."
        held = sum(reference.paper is not None for reference in paper.references)
        yield (
            f"  References: {len(paper.references)}, {held} held"
            if paper.references
            else "  No reference list found."
        )
        yield from (f"    → {cited}" for cited in paper.cites)
        is_cited = paper.cited_by or paper.contexts
        yield f"  Cited: {paper.coverage}" if is_cited else "  Not cited by any of these papers."
        yield from _context_lines(paper.contexts, shown, neighbours)
        if paper.repeats:
            yield f"  (Near-repeats left out: {len(paper.repeats)}; JSON has them as repeats)"

    def record(paper: Citations) -> dict[str, object]:
        # An entry keeps every key, so that a year that is not known is null rather than absent.
        references = [
            fields_of(entry) | {"year": entry.year, "paper": entry.paper} for entry in paper.references
        ]
        where = {"publication": paper.publication._asdict()} if paper.publication else {}
        lists_all = paper.id == paper.work or len(paper.copies) <= _COPIES_REPEATED
        return fields_of(paper) | {
            **where,
            "copies": paper.copies if lists_all else (paper.work, paper.id),
            "year": paper.year,
            "references": references,
            "contexts": paper.contexts[:n],
        }

    return View(
        readable=lambda papers: sections((paper.id, paper.title, lines(paper)) for paper in papers),
        columns=("id", "title", *_CONTEXT_COLUMNS),
        rows=lambda paper: ((paper.id, paper.title, *row) for row in _context_rows(paper.contexts[:n])),
        record=record,
        own_formats={"graphml": graphml, **REFERENCE_FORMATS},
    )


def missing_view(n: int | None, *, shown: int | None, neighbours: bool) -> View[MissingWork]:
    def readable(works: Iterable[MissingWork]) -> Iterator[str]:
        number = 0
        for number, work in enumerate(works, 1):
            yield Heading(f"{number}. {shorten(work.title or work.text, 160)}")
            yield "  " + " · ".join(filter(None, [_byline(work), f"cited by {len(work.cited_by)}"]))
            yield from _context_lines(work.contexts, shown, neighbours)
            yield ""
        if not number:
            yield "No reference names a work that is not held."

    def rows(work: MissingWork) -> Iterator[tuple[Cell, ...]]:
        head = (work.title, "; ".join(work.authors), work.year, work.doi, work.text, len(work.cited_by))
        return ((*head, *row) for row in _context_rows(work.contexts[:n]))

    return View(
        readable=readable,
        columns=("title", "authors", "year", "doi", "entry", "cited_by", *_CONTEXT_COLUMNS),
        rows=rows,
        record=lambda work: fields_of(work) | {"year": work.year, "contexts": work.contexts[:n]},
        own_formats=REFERENCE_FORMATS,
    )


def one_of_each(papers: Iterable[Citations]) -> Iterator[Citations]:
    """The graph's nodes: of each work, the copy that stands for it."""
    return (paper for paper in papers if paper.id == paper.work)


def graphml(papers: Iterable[Citations]) -> Iterator[str]:
    """The citation graph. Edges run from the citing paper to the cited one."""

    def text(value: object) -> str:
        return escape(_NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], str(value)))

    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for key, kind in _NODE_KEYS.items():
        yield f'  <key id="{key}" for="node" attr.name="{key}" attr.type="{kind}"/>'
    yield '  <graph edgedefault="directed">'
    edges = []
    for paper in one_of_each(papers):
        yield f'    <node id="{text(paper.id)}">'
        values = (paper.title, "; ".join(paper.authors), paper.year, paper.doi, paper.pagerank)
        for key, value in zip(_NODE_KEYS, values, strict=True):
            if value:
                yield f'      <data key="{key}">{text(value)}</data>'
        yield "    </node>"
        edges += [f'    <edge source="{text(paper.id)}" target="{text(cited)}"/>' for cited in paper.cites]
    yield from edges
    yield "  </graph>"
    yield "</graphml>"


def _ranking(papers: Iterable[Citations]) -> Iterator[str]:
    yield Heading("PageRank  Cited by  Cites  Paper")
    for paper in sorted(papers, key=lambda paper: -paper.pagerank):
        name = f"{paper.id} · {shorten(paper.title, 70)}" if paper.title else paper.id
        if paper.copies[1:]:
            name += f" ({len(paper.copies):,} copies)"
        yield f"{paper.pagerank:8.4f}  {len(paper.cited_by):8}  {len(paper.cites):5}  {name}"


def _edge_rows(paper: Citations) -> Iterator[tuple[Cell, ...]]:
    """A paper that cites none has a row without a target, so that every paper is in the table."""
    for cited in paper.cites or (None,):
        yield paper.id, cited, paper.title, paper.year, len(paper.cited_by), paper.pagerank


GRAPH_VIEW: View[Citations] = View(
    readable=_ranking,
    columns=("source", "target", "source_title", "source_year", "source_cited_by", "source_pagerank"),
    rows=_edge_rows,
    record=lambda paper: {
        key: getattr(paper, key) for key in ("id", *_NODE_KEYS, "cites", "cited_by", "copies")
    },
    own_formats={"graphml": graphml},
)


_CONTEXTS_SHOWN = 2
_REMINDER_CELLS = 40


def impact_view(*, scored: bool) -> View[Impact]:
    def lines(impact: Impact) -> Iterator[str]:
        yield f"  Cited by {impact.coverage}."
        if impact.note:
            yield f"  {impact.note}"
        quoted: set[str] = set()
        for sentence in impact.sentences:
            lead = f"{sentence.index:5} {sentence.score:9.6f} " if scored else "  -"
            yield f"{lead} {unwrap(sentence.text)}"
            yield from (f"{' ' * len(lead)}   {line}" for line in _quotations(sentence.contexts, quoted))

    return View(
        readable=lambda impacts: sections((each.id, each.title, lines(each)) for each in impacts),
        columns=("id", "title", "index", "start", "end", "score", "text", "contexts", "coverage", "note"),
        rows=_impact_rows,
    )


def _quotations(contexts: tuple[MatchedContext, ...], quoted: set[str]) -> Iterator[str]:
    """The best few. One that was quoted above is only recalled."""
    for context in contexts[:_CONTEXTS_SHOWN]:
        text = shorten(context.text, _REMINDER_CELLS) if context.text in quoted else unwrap(context.text)
        quoted.add(context.text)
        yield f"← {_with_source(context, text)}"
    if len(contexts) > _CONTEXTS_SHOWN:
        yield f"← and {len(contexts) - _CONTEXTS_SHOWN:,} more"


def _with_source(context: MatchedContext, text: str) -> str:
    return f"{context.citing}: {text}" if context.citing else text


def _impact_rows(impact: Impact) -> Iterator[tuple[Cell, ...]]:
    """A row for each sentence, or one for a paper that has none."""
    ending = str(impact.coverage), impact.note
    if not impact.sentences:
        yield impact.id, impact.title, None, None, None, None, None, None, *ending
    for s in impact.sentences:
        contexts = "\n".join(_with_source(context, unwrap(context.text)) for context in s.contexts)
        yield impact.id, impact.title, s.index, s.start, s.end, s.score, s.text, contexts, *ending
