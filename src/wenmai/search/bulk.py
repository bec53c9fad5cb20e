"""The best few documents for many queries of plain words, without a score for every document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Floats, Ints, bounds_of
from wenmai.index import Field
from wenmai.search.blend import Plan, bm25_plan, character_plan, plan_of, word_plan
from wenmai.search.engine import MOST_SOURCES, Engine
from wenmai.search.likeness import LIFTED_HITS, Likeness, is_lifted
from wenmai.search.terms import query_terms
from wenmai.search.variants import Variants
from wenmai.search.wording import term_lists, wordings_of
from wenmai.text.scripts import is_han

# Ids and scores; or None, where more than the engine's matches are needed and every document must be scored.
Ranked: TypeAlias = list[tuple[str, float]] | None
# So many ask for most of a field's postings.
MANY_QUERIES = 1000
_COMMON_WORDS, _MOST_HELD = 2**13, 2**18


class Bulk:
    def __init__(self, engine: Engine, variants: Variants, likeness: Likeness) -> None:
        self._engine, self._variants, self._likeness = engine, variants, likeness
        self._analyzer = engine.collection.analyzer
        self._asked: Counter[Field] = Counter()

    def by_default(self, queries: Sequence[str], k: int) -> list[Ranked]:
        if self._are_now_many(Field.CHARACTERS, len(queries)):
            self._engine.make_room()
            self._engine.lists.spell_out()
            self._engine.hold(Field.CHARACTERS, _MOST_HELD, character_plan)
            self._engine.hold(Field.WORDS, _COMMON_WORDS, partial(word_plan, analyzer=self._analyzer))
        wordings = wordings_of(queries, self._analyzer)
        self._variants.prepare(wordings)
        ranked: list[Ranked] = [None] * len(queries)
        chinese: list[int] = []
        others: dict[int, Plan] = {}

        def plans() -> Iterator[Plan]:
            for place, wording in enumerate(wordings):
                terms = self._variants.added_to(query_terms([wording], self._analyzer), [wording])
                if len(plan := plan_of(terms)) > MOST_SOURCES:
                    continue
                if is_lifted(terms):
                    others[place] = plan
                else:
                    chinese.append(place)
                    yield plan

        for hits, place in zip(self._best(plans(), k), chinese, strict=True):
            # Documents that share only characters come last.
            ranked[place] = hits if len(hits) == k else None
        for hits, place in zip(self._best(iter(others.values()), k, lifts=True), others, strict=True):
            ranked[place] = hits
        return ranked

    def by_bm25(self, queries: Sequence[str], k: int) -> list[Ranked]:
        def are_all(terms: list[str]) -> bool:
            """Whether nothing more can match, by stop words alone or by a word inside a longer one."""
            return bool(terms) and (self._analyzer.segmented or not any(is_han(term[0]) for term in terms))

        if self._are_now_many(Field.WORDS, len(queries)):
            self._engine.make_room()
            self._engine.hold(Field.WORDS, _MOST_HELD, bm25_plan)
        each = term_lists(queries, self._analyzer)
        found = zip(self._best(map(bm25_plan, each), k), each, strict=True)
        return [hits if len(hits) == k or are_all(own) else None for hits, own in found]

    def _are_now_many(self, field: Field, count: int) -> bool:
        self._asked[field] += count
        return self._asked[field] - count < MANY_QUERIES <= self._asked[field]

    def _best(self, plans: Iterator[Plan], k: int, *, lifts: bool = False) -> list[list[tuple[str, float]]]:
        found = []
        for sizes, documents, scores in self._engine.best(plans, max(k, LIFTED_HITS) if lifts else k):
            if lifts and len(rows := np.flatnonzero(sizes >= LIFTED_HITS)):
                first = np.s_[rows, :LIFTED_HITS]
                documents[first], scores[first] = self._lifted(documents[first], scores[first])
            sizes = np.minimum(sizes, k)
            filled = np.arange(documents.shape[1]) < sizes[:, None]
            rounded = scores[filled].round(SCORE_DECIMALS)
            hits = list(zip(self._engine.ids.take(documents[filled]).tolist(), rounded.tolist(), strict=True))
            found += [hits[start:end] for start, end in pairwise(bounds_of(sizes).tolist())]
        return found

    def _lifted(self, documents: Ints, scores: Floats) -> tuple[Ints, Floats]:
        scores = scores + self._likeness.lifts(documents, scores, compiled=True)
        order = np.lexsort((self._engine.ranks[documents], -scores.round(SCORE_DECIMALS)))
        return np.take_along_axis(documents, order, 1), np.take_along_axis(scores, order, 1)
