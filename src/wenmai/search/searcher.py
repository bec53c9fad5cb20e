"""The Searcher: queries in, hits out, all from one state of a collection."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wenmai.core import limits
from wenmai.core.arrays import Flags
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, check_count
from wenmai.core.messages import Message
from wenmai.index import Index
from wenmai.runtime.parallel import cut_by_weight
from wenmai.search.bulk import Bulk, Ranked
from wenmai.search.collection import Collection
from wenmai.search.conditions import Conditions
from wenmai.search.engine import Engine
from wenmai.search.filters import Filter, filter_notes, given_filters, passing
from wenmai.search.likeness import LIFTED_HITS, Likeness, is_lifted
from wenmai.search.marks import Sought, matches_in, sought_characters, sought_words
from wenmai.search.matching import Occurrences
from wenmai.search.meaning import Closeness, Meaning
from wenmai.search.passages import PASSAGE_LENGTH, PassageFinder, for_documents, passage_hits
from wenmai.search.query import Need, Query, check_query, parse, plain
from wenmai.search.ranking import RankedDocument, Ranking, rank_by_default, rank_by_formula
from wenmai.search.results import Hit, Matches, Results, Topic
from wenmai.search.scorers import DEFAULT, Scorer, bm25, find_scorer
from wenmai.search.selection import Asked
from wenmai.search.snippets import with_snippets
from wenmai.search.terms import Terms, query_terms, telling_terms
from wenmai.search.variants import Variants, synonym_notes

if TYPE_CHECKING:
    from wenmai.search.slips import Slips

HITS = 10
# Topics are found among at least this many hits, so that the first pages agree on them.
GROUPED_HITS = 50
# Queries are cut together up to so many characters, and each counts for some more.
_WEIGHT_AT_ONCE, _QUERY_WEIGHT = 2**18, 50
_SHOWN_TOGETHER, _FEWEST_PREPARED = 16, 32


@dataclass(frozen=True, slots=True)
class SearchOptions:
    offset: int = 0  # hits to skip
    scorer: str | Scorer = DEFAULT
    # For each field, its condition as a query has it after the colon, or a list of conditions.
    filters: Mapping[str, object] | Sequence[tuple[str, object]] | None = None
    snippets: bool = True
    explain: bool = False
    correct: bool = True  # whether a query that finds nothing is tried again with its slips mended
    collapse: bool = False
    group: bool = False
    topics: int | None = None  # the most that `group` finds; giving it implies `group`
    passages: bool = False
    passage_length: int | None = None  # the most characters in one; giving it implies `passages`
    meaning: bool | None = None  # by default, if the library keeps vectors and the scorer is the default

    def __post_init__(self) -> None:
        if self.offset < 0:
            raise UsageError("search.negative_offset", value=self.offset)
        check_count("topics", self.topics)
        find_scorer(self.scorer)
        check_count("passage_length", self.passage_length)
        if self.finds_passages and (self.is_grouped or self.scorer != DEFAULT):
            raise UsageError("search.not_for_passages", option="group" if self.is_grouped else "scorer")

    @property
    def finds_passages(self) -> bool:
        return self.passages or self.passage_length is not None

    @property
    def is_grouped(self) -> bool:
        return self.group or self.topics is not None

    def page_size(self, n: int | None) -> int:
        check_count("n", n)
        return n or (GROUPED_HITS if self.is_grouped else HITS)


class _Answer(NamedTuple):
    results: Results
    has_words: bool  # whether words alone would have found something
    has_characters: bool  # whether a document matches by shared characters alone
    closest: float  # the closeness in meaning of the closest passage


class Searcher:
    """Keep one for as long as its collection is current: it remembers statistics and decoded lists."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._analyzer = collection, collection.analyzer
        segments = collection.segments
        self._index = Index([segment for segment, _ in segments], [live for _, live in segments])
        self._lists = Occurrences(self._index, collection.citing)
        self._variants = Variants(collection, self._lists)
        self._passages = PassageFinder(collection, self._lists, self._variants)
        self._meaning = Meaning(collection, self._lists)
        self._engine, self._likeness = Engine(collection, self._lists), Likeness(collection, self._index.size)
        self._bulk = Bulk(self._engine, self._variants, self._likeness)

    def search(
        self,
        query: str,
        n: int | None = None,
        *,
        operators: bool = True,
        **options: Any,
    ) -> Results:
        """A page of `n` hits. Without `operators` the query is plain words. `options` are SearchOptions."""
        settings = SearchOptions(**options)
        n = settings.page_size(n)
        self._engine.expect(1)
        parsed = parse(query, self._collection.field_names) if operators else plain(query)
        typed = self._answer(query, parsed, n, settings)
        if typed.has_words or not settings.correct or not parsed.loose:
            return typed.results
        # Shared characters are how an abbreviation finds its full form, and also all that a slip finds.
        meant = self._slips.mended(query, parsed.loose, rare_only=typed.has_characters)
        if meant == query or len(meant) > limits.QUERY_CHARACTERS:
            return typed.results
        again = self._answer(query, parse(meant, self._collection.field_names), n, settings)
        # A word of the other language may look like a slip. Then the query is closer as it was typed.
        if not again.has_words or (typed.results.total and typed.closest and typed.closest >= again.closest):
            return typed.results
        note = Message("search.corrected", typed=query, corrected=meant)
        return replace(again.results, notes=(note, *again.results.notes), corrected=meant)

    def _answer(self, name: str, query: Query, n: int, settings: SearchOptions) -> _Answer:
        query = replace(query, filters=(*query.filters, *self._given(settings)))
        of_documents = for_documents(query) if settings.finds_passages else query
        terms, ranking = self._ranked(of_documents, find_scorer(settings.scorer))
        uses_meaning, lacks = self._meaning.check(settings.meaning, settings.scorer)
        closeness = self._meaning.of_query(query, terms, ranking) if uses_meaning else None
        results = self._page(name, terms, query, ranking, closeness, n, settings)
        notes = (
            *query.notes,
            *filter_notes(self._collection, query.all_filters),
            *synonym_notes(terms.variants),
        ) or (() if results.total else _why_nothing(query, terms))
        has_words = bool(results.total and (ranking.matches & ~ranking.by_characters).any())
        return _Answer(
            replace(results, notes=(*notes, *lacks)),
            has_words,
            bool(ranking.by_characters.any()),
            closeness.best if closeness else 0,
        )

    @cached_property
    def _slips(self) -> "Slips":
        from wenmai.search.slips import Slips

        return Slips(self._collection, self._lists)

    def like(self, id: str, n: int | None = None, **options: Any) -> Results:
        """The documents most like one that is held, without itself. Takes the options of `search`."""
        settings = SearchOptions(**options)
        n = settings.page_size(n)
        number = self._number_of(id)
        terms = self._telling(number)
        allowed = self._passing(self._given(settings))
        allowed[number] = False
        scorer = find_scorer(settings.scorer)
        self._engine.expect(1)
        ranking = self._scored(terms, allowed, scorer, every=False)
        uses_meaning, lacks = self._meaning.check(settings.meaning, settings.scorer)
        closeness = self._meaning.of_stored(number, terms, ranking) if uses_meaning else None
        notes = (*filter_notes(self._collection, self._given(settings)), *lacks)
        return replace(self._page(id, terms, Query(), ranking, closeness, n, settings), notes=notes)

    def like_text(self, text: Document, words: str, n: int | None = None, **options: Any) -> Results:
        """The documents most like a text that is not held, for whose wording these plain `words` stand."""
        settings = SearchOptions(**options)
        uses_meaning, lacks = self._meaning.check(settings.meaning, settings.scorer)
        if not uses_meaning:
            return self.search(words, n, operators=False, **options)
        query = replace(plain(words), filters=self._given(settings))
        terms, ranking = self._ranked(query, None)
        closeness = self._meaning.of_text(text, terms, ranking)
        results = self._page(words, terms, query, ranking, closeness, settings.page_size(n), settings)
        return replace(results, notes=lacks)

    def matches(self, id: str, query: str, *, like: bool = False) -> Matches:
        """With `like`, the query is the id of a document, whose telling words are sought."""
        number = self._number_of(id)
        if like:
            wanted = sought_words(self._lists, self._telling(self._number_of(query)), (), self._analyzer)
        else:
            wanted = self._sought_in(number, parse(query, self._collection.field_names))
        (document,) = self._collection.documents([number])
        return Matches(
            *(matches_in(one, wanted, self._analyzer) for one in (document, Document(document.title)))
        )

    def _sought_in(self, number: int, query: Query) -> list[Sought]:
        terms, ranking = self._ranked(for_documents(query), None)
        if ranking.by_characters[number] and not query.phrases:
            return sought_characters(self._lists, terms)
        # A phrase's words are no match where they stand apart.
        phrases = query.phrases
        texts = [c.text for c in query.clauses if c.need is not Need.EXCLUDED and c.text not in phrases]
        return sought_words(self._lists, self._terms(texts, None), phrases, self._analyzer)

    def _number_of(self, id: str) -> int:
        if (number := self._collection.find(id)) is None:
            raise UsageError("search.unknown_id", id=id)
        return number

    def _telling(self, number: int) -> Terms:
        return telling_terms(self._collection.documents([number])[0], self._analyzer, self._index)

    def meaning_notes(self, meaning: bool | None = None, scorer: str | Scorer = DEFAULT) -> Sequence[Message]:
        """What keeps every such search from using meaning in full, to be said once for many queries."""
        return self._meaning.check(meaning, scorer)[1]

    def rank(
        self, queries: Iterable[str], k: int = 10, scorer: str | Scorer = DEFAULT, meaning: bool | None = None
    ) -> list[list[tuple[str, float]]]:
        """For each query of plain words, the best `k` as (id, score)."""
        if isinstance(queries, str):
            raise UsageError("search.not_several")
        check_count("k", k)
        formula = find_scorer(scorer)
        listed = list(queries)
        for query in listed:
            check_query(query)
        uses_meaning, _ = self._meaning.check(meaning, scorer)
        self._engine.expect(len(listed))
        ranked = []
        for some in cut_by_weight(listed, lambda query: len(query) + _QUERY_WEIGHT, _WEIGHT_AT_ONCE):
            found = [None] * len(some) if uses_meaning else self._rank_together(some, k, formula)
            ranked += [
                self._rank_one(plain(query), k, formula, uses_meaning) if hits is None else hits
                for query, hits in zip(some, found, strict=True)
            ]
        return ranked

    def prepare(self, queries: Sequence[str]) -> None:
        """Read the lists of plain queries that are about to be searched, as that is quicker together."""
        if len(queries) >= _FEWEST_PREPARED:
            self._engine.expect(len(queries))
            self._rank_together([one for one in queries if len(one) <= limits.QUERY_CHARACTERS], 1, None)

    def _rank_together(self, queries: Sequence[str], k: int, scorer: Scorer | None) -> Sequence[Ranked]:
        if self._engine.is_compiled and scorer is None:
            return self._bulk.by_default(queries, k)
        if self._engine.is_compiled and scorer is bm25:
            return self._bulk.by_bm25(queries, k)
        return [None] * len(queries)

    def _rank_one(
        self, query: Query, k: int, scorer: Scorer | None, meaning: bool
    ) -> list[tuple[str, float]]:
        terms, ranking = self._ranked(query, scorer)
        if meaning and (closeness := self._meaning.of_query(query, terms, ranking)):
            ranking = closeness.joined()
        return [(hit.id, hit.score) for hit in ranking.best(k)]

    def _given(self, settings: SearchOptions) -> tuple[Filter, ...]:
        if not settings.filters:
            return ()
        return tuple(given_filters(settings.filters, self._collection.field_names()))

    def _passing(self, filters: tuple[Filter, ...]) -> Flags:
        live = self._index.live
        return live & passing(self._collection, filters, len(live)) if filters else live.copy()

    def _ranked(self, query: Query, scorer: Scorer | None) -> tuple[Terms, Ranking]:
        terms = self._terms([c.text for c in query.clauses if c.need is not Need.EXCLUDED], scorer)
        conditions = Conditions(self._collection, self._lists, None if scorer else self._variants)
        allowed = conditions.allowed(query)
        # Beside a required clause, free words only rank. With no words, conditions alone choose.
        every = conditions.require_words(query) or (not terms.counts and conditions.exist(query))
        ranking = self._scored(terms, allowed, scorer, every=every)
        if scorer is None and is_lifted(terms) and np.count_nonzero(ranking.matches) >= LIFTED_HITS:
            first = np.array([[hit.number for hit in ranking.best(LIFTED_HITS)]])
            lifts = self._likeness.lifts(first, ranking.scores[first], compiled=self._engine.is_compiled)
            ranking.adjust("likeness", first[0], lifts[0])
        return terms, ranking

    def _terms(self, texts: Sequence[str], scorer: Scorer | None) -> Terms:
        clauses = list(map(self._variants.wording, texts))
        terms = query_terms(clauses, self._analyzer)
        return terms if scorer else self._variants.added_to(terms, clauses)

    def _scored(self, terms: Terms, allowed: Flags, scorer: Scorer | None, *, every: bool) -> Ranking:
        if scorer is None:
            return rank_by_default(self._engine, terms, allowed, every=every)
        return rank_by_formula(self._engine, terms, allowed, scorer, every=every)

    def _page(
        self,
        name: str,
        terms: Terms,
        query: Query,
        ranking: Ranking,
        closeness: Closeness | None,
        n: int,
        settings: SearchOptions,
    ) -> Results:
        end = settings.offset + n
        phrases = query.phrases
        if settings.finds_passages:
            length = min(settings.passage_length or PASSAGE_LENGTH, limits.FILE_BYTES)
            asked = Asked(query, terms, ranking, length, explain=settings.explain, collapse=settings.collapse)
            if closeness:
                meaning = closeness.of_passages(partial(self._passages.rarity, length=length))
                asked = replace(asked, meaning=meaning)
            results = self._page_of_passages(name, asked, phrases, settings.offset, end)
            return replace(results, total=int(closeness.matches.sum())) if closeness and results else results
        ranking = closeness.joined() if closeness else ranking
        found, copies, topics = self._arranged(ranking, end, settings)
        page = found[settings.offset : end]
        numbers = [hit.number for hit in page]
        topic_of = {id: topic for topic in topics for id in topic.ids}
        explanations = ranking.explain(numbers) if settings.explain else [None] * len(page)
        words = (
            sought_words(self._lists, terms, phrases, self._analyzer) if settings.snippets and page else []
        )

        def hit_of(place: int, document: Document) -> Hit:
            scored = page[place]
            topic = topic_of.get(scored.id)
            return Hit(
                name,
                settings.offset + place + 1,
                scored.id,
                document.title,
                scored.score,
                snippet="",
                metadata=document.metadata,
                characters_only=bool(ranking.by_characters[scored.number]),
                citing_words_only=scored.number in ranking.by_citing or None,
                explanation=explanations[place],
                duplicates=tuple(copies[scored]) if settings.collapse else None,
                topic=topic.topic if topic else None,
                keywords=topic.keywords if topic else None,
            )

        hits: list[Hit] = []
        for first in range(0, len(page), _SHOWN_TOGETHER):
            documents = self._collection.documents(some := numbers[first : first + _SHOWN_TOGETHER])
            shown = list(starmap(hit_of, enumerate(documents, first)))
            if settings.snippets:
                wanted = self._wanted([hit.characters_only for hit in shown], terms, words)
                shown = list(with_snippets(shown, documents, wanted, self._analyzer))
            if closeness:
                each = zip(shown, some, documents, strict=True)
                shown = [closeness.marked(*one, words, self._analyzer) for one in each]
            hits += shown
        return Results(tuple(hits), int(ranking.matches.sum()), len(found) > end, topics, query=name)

    def _page_of_passages(
        self, name: str, asked: Asked, phrases: Sequence[str], offset: int, end: int
    ) -> Results:
        if not (found := self._passages.best(asked, end + 1)):
            return Results((), 0, query=name)
        words = sought_words(self._lists, asked.terms, phrases, self._analyzer)
        page = found[offset:end]
        by_characters = [bool(asked.ranking.by_characters[passage.stretch.number]) for passage in page]
        shown = passage_hits(
            name, offset, page, self._wanted(by_characters, asked.terms, words), self._analyzer
        )
        hits = [
            replace(hit, characters_only=only and not hit.meaning_only)
            for hit, only in zip(shown, by_characters, strict=True)
        ]
        return Results(tuple(hits), int(asked.ranking.matches.sum()), len(found) > end, query=name)

    def _arranged(
        self, ranking: Ranking, end: int, settings: SearchOptions
    ) -> tuple[list[RankedDocument], dict[RankedDocument, list[str]], tuple[Topic, ...]]:
        """The hits to one past the page's `end`, their copies, and their topics."""
        grouped = max(end, GROUPED_HITS) if settings.is_grouped else 0
        if not settings.collapse and not grouped:
            return ranking.best(end + 1), {}, ()
        from wenmai.search.arranging import collapsed, topics_of

        count = max(end + 1, grouped)
        copies = collapsed(ranking, count) if settings.collapse else {}
        found = list(copies) if settings.collapse else ranking.best(count)
        return found, copies, topics_of(self._collection, found[:grouped], settings.topics)

    def _wanted(self, by_characters: Sequence[bool], terms: Terms, words: list[Sought]) -> list[list[Sought]]:
        """What to mark in each hit."""
        characters = sought_characters(self._lists, terms) if any(by_characters) else []
        return [characters if only else words for only in by_characters]


def _why_nothing(query: Query, terms: Terms) -> tuple[Message, ...]:
    if query.filters or query.groups:
        return ()
    if not terms.counts:
        return () if any(c.need is Need.EXCLUDED for c in query.clauses) else (Message("search.no_words"),)
    if len(query.clauses) > 1 and any(c.quoted and c.need is Need.REQUIRED for c in query.clauses):
        return (Message("search.strict_quotes"),)
    return ()
