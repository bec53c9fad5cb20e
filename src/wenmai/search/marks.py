"""Where a query's words and phrases stand in a text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

import numpy as np

from wenmai.core.document import Document, Span
from wenmai.index import Field, phrase_tokens
from wenmai.index.fields import acronyms_in, tokens_of, word_positions
from wenmai.search.matching import Occurrences, Token
from wenmai.search.scorers import idf
from wenmai.search.terms import Terms
from wenmai.text.analyzer import STOP, Analyzer, Words
from wenmai.text.folding import HAN_CHARACTER


class Sought(NamedTuple):
    """Something to mark: a run of Han characters, found however it was cut, or else a run of words."""

    what: str | tuple[str, ...]
    weight: float  # its rarity in the library
    tokens: tuple[Token, ...] = ()  # of a phrase, which is found as the index finds it


class Mark(NamedTuple):
    start: int
    end: int
    sought: Sought


def sought_words(
    lists: Occurrences, terms: Terms, phrases: Iterable[str], analyzer: Analyzer
) -> list[Sought]:
    weights: dict[str | tuple[str, ...], float] = {}
    frequencies = lists.index.frequencies(terms.field, terms.names).tolist()
    for word, frequency in zip(terms.counts, frequencies, strict=True):
        key = word.term.upper() if word.field is Field.CAPITALS else word.term
        weights[key if word.by_character else (key,)] = idf(frequency, lists.index.live_count)
    for word, compounds in terms.compounds.items():
        weights = {(compound,): weights[(word.term,)] for compound in compounds} | weights
    for variant in terms.variants:
        for spelling, way in zip(variant.spellings, variant.ways, strict=True):
            fields = {field for field, _, _ in way}
            if fields == {Field.CHARACTERS}:
                what: str | tuple[str, ...] = "".join(term for _, term, _ in way)
            else:
                what = tuple(word_keys(analyzer.words(spelling), acronyms=fields == {Field.CAPITALS}))
            weights.setdefault(what, idf(len(variant.held.documents), lists.index.live_count))
    quoted = dict.fromkeys(tuple(phrase_tokens(phrase, analyzer)) for phrase in phrases)
    return [
        *(Sought(*item) for item in weights.items()),
        *(Sought(tuple(term for _, term, _ in tokens), 0.0, tokens) for tokens in quoted if tokens),
    ]


def sought_characters(lists: Occurrences, terms: Terms) -> list[Sought]:
    characters, size = list(terms.characters()), lists.index.live_count
    frequencies = lists.index.frequencies(Field.CHARACTERS, characters).tolist()
    return [Sought(one, idf(frequency, size)) for one, frequency in zip(characters, frequencies, strict=True)]


def find_marks(words: Words, wanted: Sequence[Sought]) -> list[Mark]:
    """Every occurrence, by its start in the original text. They may overlap."""
    marks, keys = [], word_keys(words) if any(isinstance(sought.what, tuple) for sought in wanted) else []
    firsts: dict[str, list[Sought]] = {}
    for sought in wanted:
        if sought.tokens:
            marks += [Mark(*span, sought) for span in _phrase_spans(words, sought.tokens)]
        elif isinstance(sought.what, tuple):
            firsts.setdefault(sought.what[0], []).append(sought)
        elif words.folded is not None:
            places = np.fromiter(_find_all(words.folded.text, sought.what), np.intp)
            starts, ends = words.folded.original_spans(places, places + len(sought.what))
            marks += [Mark(*span, sought) for span in zip(starts.tolist(), ends.tolist(), strict=True)]
    for place, key in enumerate(keys):
        for sought in firsts.get(key, ()):
            end = place + len(sought.what)
            if tuple(keys[place:end]) == sought.what:
                marks.append(Mark(int(words.starts[place]), int(words.ends[end - 1]), sought))
    if any(map(str.isupper, firsts)):
        for place, (key, as_acronym) in enumerate(zip(keys, word_keys(words, acronyms=True), strict=True)):
            for sought in firsts.get(as_acronym, ()) if as_acronym != key else ():
                marks.append(Mark(int(words.starts[place]), int(words.ends[place]), sought))
    return sorted(marks, key=lambda mark: mark[:2])


def merged(marks: Iterable[Mark]) -> tuple[Span, ...]:
    """Sorted marks as spans that neither overlap nor touch."""
    spans: list[Span] = []
    for start, end, _ in marks:
        if spans and start <= spans[-1].end:
            spans[-1] = Span(spans[-1].start, max(end, spans[-1].end))
        else:
            spans.append(Span(start, end))
    return tuple(spans)


def matches_in(document: Document, wanted: Sequence[Sought], analyzer: Analyzer) -> tuple[Span, ...]:
    """All of them. Two with only a space or a line break between them are one."""
    spans: list[Span] = []
    for span in merged(find_marks(analyzer.words(document), wanted)) if wanted and document.text else ():
        if spans and span.start == spans[-1].end + 1 and document.text[span.start - 1].isspace():
            span = Span(spans.pop().start, span.end)
        spans.append(span)
    return tuple(spans)


def word_keys(words: Words, *, acronyms: bool = False) -> list[str]:
    """Each word's term, or its form if it is a stop word. With `acronyms`, such as IT keep their capitals."""
    keys = [
        words.forms[form] if term == STOP else words.terms[term]
        for term, form in zip(words.term_ids.tolist(), words.form_ids.tolist(), strict=True)
    ]
    for place in np.flatnonzero(acronyms_in(words)).tolist() if acronyms else ():
        keys[place] = keys[place].upper()
    return keys


def _phrase_spans(words: Words, tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    fields, (_, _, origin) = tokens_of(words), tokens[0]

    def starts_by(field: Field, term: str, position: int) -> set[int]:
        terms, positions = fields[field]
        return {
            at - position + origin for held, at in zip(terms, positions.tolist(), strict=True) if held == term
        }

    if not (found := sorted(set.intersection(*starmap(starts_by, tokens)))):
        return
    positions, characters = word_positions(words.folded, words.starts)
    spans = dict(
        zip(positions.tolist(), zip(words.starts.tolist(), words.ends.tolist(), strict=True), strict=True)
    )
    if words.folded is not None and characters.terms:
        han = np.flatnonzero(words.folded.kinds == HAN_CHARACTER)
        edges = np.column_stack(words.folded.original_spans(han, han + 1)).tolist()
        spans.update(zip(characters.positions.tolist(), edges, strict=True))
    for first in found:
        yield spans[first][0], spans[first + tokens[-1][2] - origin][1]


def _find_all(text: str, piece: str) -> Iterator[int]:
    place = text.find(piece)
    while place >= 0:
        yield place
        place = text.find(piece, place + 1)
