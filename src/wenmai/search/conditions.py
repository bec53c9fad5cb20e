"""What a query allows, whatever it scores: its phrases, exclusions, filters and brackets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Ints
from wenmai.index import Field, phrase_tokens
from wenmai.search.collection import Collection
from wenmai.search.filters import Filter, passing
from wenmai.search.matching import POSITION_BITS, Occurrences, Token
from wenmai.search.query import Clause, Group, Join, Need, Node, Query, is_excluded, is_optional
from wenmai.search.variants import Variants

# Which of some documents or passages hold a clause. It is told whether the query is against the clause.
Holding: TypeAlias = Callable[[Clause, bool], Flags]
_FLAGS_KEPT = 64


class Conditions:
    """For one query. With `variants`, a word's compounds and synonyms stand for it unless it is quoted."""

    def __init__(self, collection: Collection, lists: Occurrences, variants: Variants | None) -> None:
        self._lists, self._variants = lists, variants
        self._tokens = cache(lambda text: phrase_tokens(text, collection.analyzer))
        self._passing = lru_cache(_FLAGS_KEPT)(lambda filters: passing(collection, filters, lists.index.size))

    def allowed(self, query: Query) -> Flags:
        """Of the live documents."""
        live = self._lists.index.live
        return live & self.met(query, lambda clause, _: self.holding(clause), slice(None))

    def met(self, query: Query, holding: Holding, numbers: Ints | slice) -> Flags:
        """For some documents, or for passages of them."""
        strict = [clause for clause in query.clauses if not is_optional(clause)]
        logic = _Logic(holding, lambda filters: self._passing(filters)[numbers], self._wants_words)
        met = logic.listed([*query.filters, *strict, *query.groups], excluded=False)
        return np.ones_like(self._lists.index.live[numbers]) if met is None else met

    def require_words(self, query: Query) -> bool:
        """If so, free words only rank."""
        nodes: list[Clause | Group] = [*query.clauses, *query.groups]
        return any(node.need is Need.REQUIRED and self._wants_words(node) for node in nodes)

    def exist(self, query: Query) -> bool:
        strict = (clause for clause in query.clauses if not is_optional(clause))
        return bool(query.filters or query.groups) or any(map(self._wants_words, strict))

    def _wants_words(self, node: Node) -> bool:
        if isinstance(node, Group):
            return any(self._wants_words(member) for member in node.members if not is_excluded(member))
        return isinstance(node, Clause) and bool(self._tokens(node.text))

    def ways(self, clause: Clause) -> list[list[Token]]:
        """The tokens of each way in which a text may hold a clause."""
        tokens = self._tokens(clause.text)
        if self._variants is None or clause.quoted:
            return [tokens]
        ways = self._variants.ways_to_write(clause.text)
        if [token[0] for token in tokens] == [Field.WORDS]:
            compounds = self._variants.compounds(clause.text).values()
            ways += [[(Field.WORDS, term, 0)] for longer in compounds for term in longer]
        return ways

    def holding(self, clause: Clause) -> Flags:
        held = np.zeros(self._lists.index.size, np.bool_)
        for way in self.ways(clause):
            documents = self._lists.of_phrase(way) >> POSITION_BITS
            if clause.in_title:
                documents = np.intersect1d(documents, self._lists.in_titles(way) >> POSITION_BITS)
            held[documents] = True
        return held


@dataclass(frozen=True, slots=True)
class _Logic:
    """Something without a word, such as `+?`, is no condition, and gives None."""

    holding: Holding
    passing: Callable[[tuple[Filter, ...]], Flags]
    wants_words: Callable[[Node], bool]

    def listed(self, nodes: Sequence[Node], excluded: bool) -> Flags | None:
        """As in a whole query: one of the free words is needed, unless some other word is."""
        filters = tuple(node for node in nodes if isinstance(node, Filter))
        strict = [node for node in nodes if not isinstance(node, Filter) and not is_optional(node)]
        parts = [self._joined(Join.AND, strict, excluded), self.passing(filters) if filters else None]
        if not any(not is_excluded(node) and self.wants_words(node) for node in strict):
            parts.append(self._joined(Join.OR, filter(is_optional, nodes), excluded))
        found = [part for part in parts if part is not None]
        return np.logical_and.reduce(found) if found else None

    def _joined(self, join: Join, nodes: Iterable[Node], excluded: bool) -> Flags | None:
        found = None
        for node in dict.fromkeys(nodes):
            if (met := self._met(node, excluded != is_excluded(node))) is not None:
                found = met if found is None else found & met if join is Join.AND else found | met
                if join is Join.AND and not found.any():
                    break
        return found

    def _met(self, node: Node, excluded: bool) -> Flags | None:
        if isinstance(node, Filter):
            return self.passing((node,))
        if isinstance(node, Clause):
            held = self.holding(node, excluded) if self.wants_words(node) else None
        elif node.join is Join.LIST:
            held = self.listed(node.members, excluded)
        else:
            held = self._joined(node.join, node.members, excluded)
        return ~held if held is not None and is_excluded(node) else held
