"""How similar pairs and comparisons are shown."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import count, islice

from wenmai.api.similarity import Comparison, Pair, SharedTerm
from wenmai.core import limits
from wenmai.core.arrays import Floats
from wenmai.core.errors import LimitError
from wenmai.output.bulk import Numerals, Texts, delimited_cell, joined_lines, texts
from wenmai.output.heatmap import heatmap_lines, label_of
from wenmai.output.terminal import Heading, shorten, table
from wenmai.output.view import Cell, View
from wenmai.output.writers import DELIMITERS, delimited, to_json
from wenmai.similarity.pairs import DIGITS, PairBlock, rounded

_COLUMNS = ("number", "a", "b", "score")
_TERMS_SHOWN = 20
_TERMS_CELLS = 60


def pairs_view(numbers: Iterable[int] | None = None) -> View[PairBlock]:
    """For the `blocks()` of what `similar` gives. Tables number the pairs from 1, or else with `numbers`."""
    own_formats = {"pairs": _classic_lines, "jsonl": _json_lines, "heatmap": heatmap_lines}
    in_bulk = {name: partial(_table_lines, delimiter) for name, delimiter in DELIMITERS.items()}
    remaining = count(1) if numbers is None else iter(numbers)
    return View(
        readable=_readable_pairs,
        columns=_COLUMNS,
        rows=lambda block: ((next(remaining), pair.a, pair.b, pair.score) for pair in block),
        # Pairs that bring their numbers are from a table, which is within the limit.
        for_workbook=_few_enough if numbers is None else iter,
        own_formats={**own_formats, **(in_bulk if numbers is None else {})},
    )


def _readable_pairs(blocks: Iterable[PairBlock]) -> Iterator[str]:
    def rows() -> Iterator[tuple[str, ...]]:
        numbers, label = count(1), None
        for block in blocks:
            label = label or cache(partial(label_of, block))
            a, b = (map(label, side.tolist()) for side in (block.a, block.b))
            scores = map("{:.4f}".format, rounded(block.scores).tolist())
            yield from zip(map(str, islice(numbers, len(block))), a, b, scores, strict=True)

    return table(("#", "Document A", "Document B", "Score"), rows(), right=(0, 3))


def _few_enough(blocks: Iterable[PairBlock]) -> list[PairBlock]:
    """Refuse too many pairs before any is written, as scoring them is far quicker than writing cells."""
    held, pairs = [], 0
    for block in blocks:
        held.append(block)
        if (pairs := pairs + len(block)) > limits.WORKBOOK_PAIRS:
            raise LimitError("similarity.too_many_for_workbook", limit=limits.WORKBOOK_PAIRS)
    return held


def _classic_lines(blocks: Iterable[PairBlock]) -> Iterator[str]:
    numerals = Numerals(6, lambda scores: map("{:.6g}".format, scores.tolist()), "\n")
    pieces = _pieces(blocks, lambda name: " ".join(name.splitlines()), ("{}:", "{} "), numerals)
    return map(joined_lines, pieces)


def _json_lines(blocks: Iterable[PairBlock]) -> Iterator[str]:
    templates = '{{"a": {}, ', '"b": {}, "score": '
    return map(joined_lines, _pieces(blocks, to_json, templates, Numerals(DIGITS, _in_full, "}\n")))


def _table_lines(delimiter: str, blocks: Iterable[PairBlock]) -> Iterator[str]:
    yield from delimited(_COLUMNS, [], delimiter)
    templates = f"{delimiter}{{}}{delimiter}", f"{{}}{delimiter}"
    done = 0
    for pieces in _pieces(
        blocks, partial(delimited_cell, delimiter), templates, Numerals(DIGITS, _in_full, "\r\n")
    ):
        first, done = done + 1, done + len(pieces[0])
        yield joined_lines([texts(map(str, range(first, done + 1))), *pieces])


def _in_full(scores: Floats) -> Iterator[str]:
    return map(repr, rounded(scores).tolist())


def _pieces(
    blocks: Iterable[PairBlock], spell: Callable[[str], str], templates: tuple[str, str], numerals: Numerals
) -> Iterator[list[Texts]]:
    """Each block's lines as columns of text. An id is spelt once, however many pairs it is in."""
    ids = None
    for block in blocks:
        if block.ids is not ids:
            ids = block.ids
            spelt = list(map(spell, ids))
            as_a, as_b = (texts(map(template.format, spelt)) for template in templates)
        yield [as_a[block.a], as_b[block.b], *numerals.pieces(block.scores)]


# For pairs that a program has taken one by one.
PAIR_VIEW: View[Pair] = View(
    readable=lambda pairs: table(("A", "B", "Score"), ((p.a, p.b, f"{p.score:.4f}") for p in pairs), (2,)),
    columns=("a", "b", "score"),
    rows=lambda pair: [(pair.a, pair.b, pair.score)],
)


def comparisons_view(*, several: bool) -> View[Comparison]:
    return View(
        readable=_each_on_a_line if several else _in_detail,
        columns=("id", "score", "terms", "reverse", "meaning"),
        rows=_rows,
    )


def _name(term: SharedTerm) -> str:
    return f"{term.text} (in {' and '.join(term.within)})" if term.within else term.text


def _rows(found: Comparison) -> list[list[Cell]]:
    terms = "; ".join(f"{_name(term)} {term.score}" for term in found.terms)
    return [[found.id, found.score, terms, found.reverse, found.meaning]]


def _each_on_a_line(comparisons: Iterable[Comparison]) -> Iterator[str]:
    rows = (
        (found.id, f"{found.score:.4f}", shorten(", ".join(map(_name, found.terms)), _TERMS_CELLS))
        for found in comparisons
    )
    return table(("Id", "Score", "Shared words"), rows, right=(1,))


def _in_detail(comparisons: Iterable[Comparison]) -> Iterator[str]:
    for found in comparisons:
        yield Heading(f"Score: {found.score:.4f}")
        if found.reverse is not None:
            yield f"With B as the query: {found.reverse:.4f}"
        if found.meaning is not None:
            yield f"From meaning: {found.meaning:.4f}"
        yield from _parts("Shared word", [term for term in found.terms if not term.within])
        yield from _parts("Character of different words", [term for term in found.terms if term.within])


def _parts(heading: str, terms: list[SharedTerm]) -> Iterator[str]:
    rows = [(shorten(_name(term), _TERMS_CELLS), f"{term.score:.4f}") for term in terms[:_TERMS_SHOWN]]
    if rest := terms[_TERMS_SHOWN:]:
        rows.append((f"({len(rest):,} more)", f"{sum(term.score for term in rest):.4f}"))
    if rows:
        yield ""
        yield from table((heading, "Part"), rows, right=(1,))
