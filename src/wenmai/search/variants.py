"""Other ways to write a query's words: compounds, hyphens, acronyms, and the library's synonyms."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cached_property, lru_cache, partial
from itertools import compress, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Ints, distinct
from wenmai.core.messages import Message
from wenmai.index import Field, Postings, phrase_tokens
from wenmai.index.postings import NOTHING
from wenmai.search.collection import Collection
from wenmai.search.compounds import Compounds
from wenmai.search.marks import word_keys
from wenmai.search.matching import Occurrences, Token, any_between, by_document, counts_in
from wenmai.search.terms import LONG_QUERY_WORDS, Terms, Variant
from wenmai.search.wording import Wording, cut_as_one, wording_of
from wenmai.text.analyzer import Analyzer
from wenmai.text.folding import fold_text

_WEIGHTS = {"acronym": 1.0, "compound": 0.8, "synonym": 0.8}
_SHORTEST_HALF, _LONGEST_PARTED = 2, 24
_HYPHENATED = re.compile(r"(?<![a-z-])[a-z]{2,}(?:-[a-z]{2,})+")
# More Latin words than this without a small letter are shouted, and none of them is an acronym.
_MOST_IN_CAPITALS = 2
_LATIN_WORD = re.compile("[A-Za-z]+")
_OPERATORS = ("AND", "OR", "NOT")
_TEXTS_KEPT, _WORDS_KEPT = 1024, 2**17
_BETWEEN = "\n\n"


class Alternative(NamedTuple):
    kind: str
    typed: str
    spellings: tuple[str, ...]


class Variants:
    """Keep one for as long as its collection is current."""

    def __init__(self, collection: Collection, lists: Occurrences) -> None:
        self._analyzer, self._groups, self._lists = collection.analyzer, collection.synonyms, lists
        self._compounds = Compounds(lists.index, self._analyzer)
        self._words = lru_cache(_TEXTS_KEPT)(self._analyzer.words)
        self.wording = lru_cache(_TEXTS_KEPT)(partial(wording_of, analyzer=self._analyzer))
        self._tokens = lru_cache(_TEXTS_KEPT)(partial(_tokens, self._analyzer, self.wording))
        self._variant = lru_cache(_TEXTS_KEPT)(partial(_variant, lists, self._tokens))
        self._halves: dict[str, tuple[str, ...]] = {}

    def prepare(self, wordings: Sequence[Wording]) -> None:
        """Look up the words of many queries together, which is quicker than each query's in its turn."""
        if not self._analyzer.segmented:
            short = (wording for wording in wordings if len(wording.terms) <= LONG_QUERY_WORDS)
            self._parted([form for _, form in self._compounds.of_each(short)])

    def added_to(self, terms: Terms, clauses: Sequence[Wording]) -> Terms:
        """`terms` came from `clauses`."""
        if terms.long:
            return terms
        is_chinese = all(map(attrgetter("by_character"), terms.counts))
        if is_chinese and not self._groups and not any(map(attrgetter("acronyms"), clauses)):
            return terms
        found = {} if self._analyzer.segmented else self._compounds.of(clauses)
        kept = list(dict.fromkeys([other for one in clauses for other in self._alternatives(one)]))
        if kept and _is_shouted(_BETWEEN.join(one.text for one in clauses)):
            kept = [other for other in kept if other.kind != "acronym"]
        if not kept and not found:
            return terms
        if terms.field is Field.STOPS:
            terms = _acronyms_alone(terms, {fold_text(a.typed) for a in kept if a.kind == "acronym"})
        compounds = {word: found[word.term] for word in terms.counts if word.term in found}
        variants = [variant for variant in map(self._variant, kept) if variant.spellings]
        return Terms(terms.counts, terms.pairs, compounds, tuple(variants))

    def compounds(self, text: str) -> dict[str, list[str]]:
        return {} if self._analyzer.segmented else self._compounds.of([self.wording(text)])

    def ways_to_write(self, text: str) -> list[list[Token]]:
        """The tokens of a word or phrase, and of all that may stand for the whole of it."""
        own = self._tokens(text)
        alternatives = self._alternatives(self.wording(text))
        others = [a.spellings for a in alternatives if _alike(self._tokens(a.typed), own)]
        return [own, *(self._tokens(spelling) for spellings in others for spelling in spellings)]

    def _alternatives(self, clause: Wording) -> Iterator[Alternative]:
        for place, typed in clause.acronyms:
            if typed not in _OPERATORS:
                dotted = self._compounds.with_marks(clause.forms[place])
                yield Alternative("acronym", typed, (typed, *sorted(set(dotted))))
        if clause.folded:
            for form, spellings in self._parted(list(compress(clause.forms, clause.terms))):
                yield Alternative("compound", form, spellings)
            for typed in _HYPHENATED.findall(clause.folded) if "-" in clause.folded else ():
                terms = list(filter(None, self._analyzer.terms_of([joined := typed.replace("-", "")])))
                if self._lists.index.stored_frequencies(Field.WORDS, terms).any():
                    yield Alternative("compound", typed, (joined,))
        if self._groups:
            yield from self._synonyms(clause)

    def _parted(self, forms: Sequence[str]) -> list[tuple[str, tuple[str, ...]]]:
        """Wi-Fi is indexed as two words, so wifi is sought as any two that follow each other."""
        known = self._halves = self._halves if len(self._halves) < _WORDS_KEPT else {}
        if new := [form for form in forms if form not in known]:
            known.update(dict.fromkeys(new, ()) | self._find_halves(dict.fromkeys(new)))
        return [(form, known[form]) for form in forms if known[form]]

    def _find_halves(self, forms: Iterable[str]) -> dict[str, tuple[str, ...]]:
        cuts = [
            (form, place)
            for form in forms
            if form.isascii() and form.isalpha() and len(form) <= _LONGEST_PARTED
            for place in range(_SHORTEST_HALF, len(form) - _SHORTEST_HALF + 1)
        ]
        if not cuts:
            return {}
        halves = self._analyzer.terms_of([half for form, at in cuts for half in (form[:at], form[at:])])
        known = list(dict.fromkeys(filter(None, halves)))
        held = dict(
            zip(known, self._lists.index.stored_frequencies(Field.WORDS, known).tolist(), strict=True)
        )
        pairs = zip(cuts, halves[::2], halves[1::2], strict=True)
        likely = {
            cut: (first, second) for cut, first, second in pairs if held.get(first) and held.get(second)
        }
        found = defaultdict(list)
        for (form, at), is_together in zip(likely, self._are_together([*likely.values()]), strict=True):
            if is_together:
                found[form].append(f"{form[:at]} {form[at:]}")
        return {form: tuple(spellings) for form, spellings in found.items()}

    def _are_together(self, pairs: Sequence[tuple[str, str]]) -> Iterator[bool]:
        """Whether a document has both terms of each pair, which takes no positions to tell."""
        if pairs:
            bounds, lists = self._lists.index.many_postings(
                Field.WORDS, [term for pair in pairs for term in pair]
            )
            each = np.split(lists.documents, bounds[1:-1])
            yield from (_meet(*sorted(both, key=len)) for both in zip(each[::2], each[1::2], strict=True))

    def _synonyms(self, clause: Wording) -> Iterator[Alternative]:
        """For each run of whole words that is an entry. The longest wins."""
        keys = [term or form for term, form in zip(clause.terms, clause.forms, strict=True)]
        for place, _ in clause.acronyms:
            keys[place] = keys[place].upper()
        (entries, longest), start = self._entries, 0
        while start < len(keys):
            run, matches = "", []
            for end in range(start, len(keys)):
                if len(run := run + keys[end]) > longest:
                    break
                if run in entries:
                    matches.append((end, run))
            if matches:
                end, run = matches[-1]
                listed = (pair for group in entries[run] for pair in group)
                others = tuple(dict.fromkeys(entry for key, entry in listed if key != run))
                words = self._words(clause.text)
                yield Alternative("synonym", clause.text[words.starts[start] : words.ends[end]], others)
                start = end
            start += 1

    @cached_property
    def _entries(self) -> tuple[dict[str, list[list[tuple[str, str]]]], int]:
        """The groups of each key, as (key, entry); and the longest key's length. They are cut as one text."""
        words, offsets = cut_as_one([entry for group in self._groups for entry in group], self._analyzer)
        keys = word_keys(words, acronyms=True)
        joined = ("".join(keys[a:b]) for a, b in pairwise(words.starts.searchsorted(offsets).tolist()))
        entries = defaultdict(list)
        for group in self._groups:
            keyed = [(key, entry) for entry in group if (key := next(joined))]
            for key, _ in keyed:
                entries[key].append(keyed)
        return dict(entries), max(map(len, entries), default=0)


def synonym_notes(variants: Iterable[Variant]) -> tuple[Message, ...]:
    used = (variant for variant in variants if variant.kind == "synonym")
    return tuple(Message("search.with_synonyms", typed=v.typed, synonyms=list(v.spellings)) for v in used)


def _tokens(analyzer: Analyzer, wording: Callable[[str], Wording], text: str) -> list[Token]:
    tokens = phrase_tokens(text, analyzer)
    if [token[0] for token in tokens] == [Field.STOPS] and wording(text).acronyms:
        return [(Field.CAPITALS, *tokens[0][1:])]
    return tokens


def _variant(lists: Occurrences, tokens: Callable[[str], list[Token]], alternative: Alternative) -> Variant:
    kind, typed, spellings = alternative
    places = {spelling: lists.of_phrase(tokens(spelling)) for spelling in spellings}
    found = tuple(spelling for spelling in spellings if len(places[spelling]))
    own = lists.of_phrase(tokens(typed)) if found else NOTHING
    held = by_document(distinct(np.concatenate([own, *places.values()])))
    # An acronym is no word of the query, so it has no other share.
    is_new = counts_in(by_document(NOTHING if kind == "acronym" else own), held.documents) == 0
    only = Postings(held.documents[is_new], held.counts[is_new])
    return Variant(kind, typed, found, tuple(map(tokens, found)), _WEIGHTS[kind], held, only)


def _meet(few: Ints, many: Ints) -> bool:
    return bool(any_between(many, few, 0).any())


def _is_shouted(text: str) -> bool:
    return text.isupper() and len(_LATIN_WORD.findall(text)) > _MOST_IN_CAPITALS


def _acronyms_alone(stops: Terms, acronyms: Set[str]) -> Terms:
    """Stop words count only if there is no other word, and an acronym is one."""
    counts = {w._replace(field=Field.CAPITALS): n for w, n in stops.counts.items() if w.term in acronyms}
    return Terms(counts, (), {}) if counts else stops


def _alike(first: Sequence[Token], second: Sequence[Token]) -> bool:
    return [token[:2] for token in first] == [token[:2] for token in second]
