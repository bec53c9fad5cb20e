"""The compiled form of `likeness._cosines`, with the same bits."""

from math import sqrt

from wenmai.core.arrays import Floats, Ints
from wenmai.runtime.jit import kernel
from wenmai.search.likeness import TOP_HITS

_HOLDERS, _ROW = range(2)


@kernel
def fill_cosines(
    spans: Ints,
    terms: Ints,
    counts: Ints,
    tables: tuple[Floats, Floats],
    scratch: tuple[Ints, Floats, Floats],
    cosines: Floats,
) -> None:
    """`facts` and `tops` come as zeros. A term of a top hit gets a row of `tops`, and others have row 0."""
    repeats, rarities = tables
    facts, tops, lengths = scratch
    for query in range(len(spans)):
        hits, found, rows = spans[query], cosines[query], 0
        for hit in range(len(hits)):
            for term in terms[hits[hit, 0] : hits[hit, 1]]:
                facts[term, _HOLDERS] += 1
        for top in range(TOP_HITS):
            for entry in range(hits[top, 0], hits[top, 1]):
                fact = facts[terms[entry]]
                if not fact[_ROW]:
                    rows += 1
                    fact[_ROW] = rows
                tops[fact[_ROW], top] = repeats[counts[entry]] * rarities[fact[_HOLDERS]]
        for hit in range(len(hits)):
            square, products = 0.0, found[hit]
            for entry in range(hits[hit, 0], hits[hit, 1]):
                fact = facts[terms[entry]]
                weight, others = repeats[counts[entry]] * rarities[fact[_HOLDERS]], tops[fact[_ROW]]
                square += weight * weight
                for top in range(TOP_HITS):
                    products[top] += weight * others[top]
            lengths[hit] = sqrt(square)
        for hit in range(len(hits)):
            for top in range(TOP_HITS):
                if found[hit, top]:
                    found[hit, top] /= lengths[hit] * lengths[top]
            for term in terms[hits[hit, 0] : hits[hit, 1]]:
                facts[term, _HOLDERS] = facts[term, _ROW] = 0
        tops[: rows + 1] = 0
