"""The score of given pairs of texts, with the shared words that make it up, and tables of such pairs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress, islice
from os import PathLike
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS
from wenmai.core.callbacks import Callbacks, OnProgress
from wenmai.core.display import Displayed
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.reading.formats import TABLES
from wenmai.reading.sources import Source
from wenmai.reading.tables import names
from wenmai.reading.tables.records import field_text
from wenmai.reading.tables.rows import Row, read_rows
from wenmai.runtime.parallel import Jobs, map_in_order
from wenmai.similarity.corpus import CorpusEntry, entry_of, first_spellings, gather, words_of
from wenmai.similarity.features import CHARACTER_MARK
from wenmai.similarity.measures import Method
from wenmai.similarity.pairs import rounded
from wenmai.similarity.scores import checked_scores
from wenmai.text.analyzer import Analyzer
from wenmai.text.cutting import find_tag_side

# A table's usual columns of text: a and b, or one of these with a and b or 1 and 2 after it.
_STEMS = ("", "text", "sentence", "sent", "question", "query", "doc", "s", "q", "文本", "句子", "问题")
_USUAL_COLUMNS = [(stem + a, stem + b) for stem in _STEMS for a, b in ("ab", "12") if stem or a == "a"]
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 400


@dataclass(frozen=True, slots=True)
class SharedTerm:
    text: str  # as `a` first writes it
    score: float  # its part of the pair's score
    # For a Han character that is no shared word: the word of `a` and the word of `b` that hold it.
    within: tuple[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Comparison(Displayed):
    id: str
    score: float
    # Best first. Empty for a measure that is no sum over words.
    terms: tuple[SharedTerm, ...]
    # For a measure with a direction, the score with `b` as the query.
    reverse: float | None = None
    # With `meaning`, the part of the score that no shared word accounts for.
    meaning: float | None = None


class TextPair(NamedTuple):
    id: str
    a: Document
    b: Document


def comparisons(
    pairs: Iterable[TextPair],
    method: Method,
    analyzer: Analyzer,
    jobs: Jobs,
    on_progress: OnProgress = None,
) -> Iterator[Comparison]:
    """The texts of all the pairs are the corpus. A pair with a blank text scores 0."""
    report = Callbacks(on_progress=on_progress).progress("similarity.comparing")
    job = partial(_counted_pair, analyzer, method.classic, method.needs_text)
    prepared = list(
        map_in_order(job, pairs, jobs=jobs, weight=lambda pair: len(pair.a.text) + len(pair.b.text))
    )
    entries = [entry for pair in prepared for entry in pair.entries]
    present = np.array([entry.bag is not None for entry in entries], np.bool_)
    complete = present[::2] & present[1::2]
    found: Iterator[Comparison] = iter(())
    if complete.any():
        scores = method.scores(gather(entries, None, analyzer)[0], on_progress)
        a, b = (present.cumsum() - 1).reshape(-1, 2)[complete].T
        forward = rounded(checked_scores(scores, a, b)).tolist()
        reverse = [None] * len(a)
        if scores.directed:
            reverse = rounded(checked_scores(scores, b, a)).tolist()
        scored = zip(compress(prepared, complete), a.tolist(), b.tolist(), forward, reverse, strict=True)
        found = (
            Comparison(pair.id, score, shared_terms(scores.shares(i, j), pair.spellings), back)
            for pair, i, j, score, back in scored
        )

    def in_order() -> Iterator[Comparison]:
        for done, (pair, is_complete) in enumerate(zip(prepared, complete, strict=True), 1):
            result = next(found) if is_complete else Comparison(pair.id, 0.0, ())
            yield _with_meaning(result) if method.joins_meaning else result
            report(done / len(prepared))

    return in_order()


def _with_meaning(found: Comparison) -> Comparison:
    rest = found.score - sum(term.score for term in found.terms)
    return replace(found, meaning=max(0.0, round(rest, SCORE_DECIMALS)))


# A `SharedTerm`'s text and `within`.
_Spelling = tuple[str, tuple[str, str] | None]


class _CountedPair(NamedTuple):
    id: str
    entries: tuple[CorpusEntry, CorpusEntry]
    spellings: dict[str, _Spelling]


def _counted_pair(analyzer: Analyzer, classic: bool, keep_text: bool, pair: TextPair) -> _CountedPair:
    a, b = (entry_of(analyzer, classic, keep_text, document) for document in (pair.a, pair.b))
    ours, theirs = (first_spellings(side.text, words_of(analyzer, side)) for side in (pair.a, pair.b))
    return _CountedPair(pair.id, (a, b), shared_spellings(ours, theirs))


def shared_spellings(ours: dict[str, str], theirs: dict[str, str]) -> dict[str, _Spelling]:
    """How a text writes what it shares with another. A character of a shared word goes under that word."""
    holders = {character: word for term, word in reversed(theirs.items()) for character in term}
    shared: dict[str, _Spelling] = {}
    lone: dict[str, _Spelling] = {}
    for term, word in ours.items():
        if term in theirs:
            shared[term] = word, None
        if term.isascii():
            continue
        for character, letter in zip(term, word if len(word) == len(term) else term, strict=True):
            if term in theirs:
                shared.setdefault(CHARACTER_MARK + character, (word, None))
            elif character in holders:
                lone.setdefault(CHARACTER_MARK + character, (letter, (word, holders[character])))
    return lone | shared


def shared_terms(shares: list[tuple[str, float]], spellings: dict[str, _Spelling]) -> tuple[SharedTerm, ...]:
    """The parts of a score, added up under their spellings, best first."""
    parts: defaultdict[_Spelling, float] = defaultdict(float)
    for term, part in shares:
        parts[spellings.get(term, (term, None))] += part
    values = rounded(np.array(list(parts.values()))).tolist()
    terms = (
        SharedTerm(text, value, within) for (text, within), value in zip(parts, values, strict=True) if value
    )
    return tuple(sorted(terms, key=lambda term: -term.score))


def pairs_in_file(
    source: Source, columns: tuple[str, str] | None, id_field: str | None
) -> Iterator[TextPair | ReadError]:
    if source.format not in TABLES:
        return iter([ReadError(source.name, "similarity.not_a_table")])
    rows = read_rows(source, columns or list(chain(*_USUAL_COLUMNS)))
    return pairs_in_rows(rows, source.name, columns, id_field)


def pairs_in_rows(
    rows: Iterator[Row | ReadError],
    table: str,
    columns: tuple[str, str] | None,
    id_field: str | None,
    ids: Sequence[str] | None = None,
) -> Iterator[TextPair | ReadError]:
    """Each row's id and two texts, or why it has none. `ids` are those of a table that has an index."""
    opening = list(islice(rows, _SAMPLE_ROWS))
    sample = [row for row in opening if isinstance(row, Row)]
    if not sample:
        errors = [row for row in chain(opening, rows) if isinstance(row, ReadError)]
        yield from errors or [ReadError(table, "similarity.no_rows")]
        return
    chosen = _text_columns(sample, table, columns, id_field)
    texts = (field_text(row.fields, _key(row, [name])) for row in sample for name in chosen)
    side = find_tag_side(" ".join(text[:_SAMPLE_CHARACTERS] for text in texts))
    for row in chain(opening, rows):
        if isinstance(row, ReadError):
            yield row
            continue
        keys = [_key(row, [name]) for name in chosen]
        if any(key is None or isinstance(row.fields[key], list | dict | Document | PathLike) for key in keys):
            yield ReadError(row.name_in(table), "similarity.needs_two_texts", a=chosen[0], b=chosen[1])
            continue
        a, b = (Document(field_text(row.fields, key), tag_side=side) for key in keys)
        if ids and not id_field:
            yield TextPair(ids[row.number - 1], a, b)
        else:
            yield TextPair(
                field_text(row.fields, _key(row, [id_field] if id_field else names.ID)) or row.place, a, b
            )


def _text_columns(
    sample: list[Row], table: str, columns: tuple[str, str] | None, id_field: str | None
) -> tuple[str, str]:
    """Those that were named, or else a usual pair, or else the only two that have no other meaning."""
    choices = [columns] if columns else _USUAL_COLUMNS
    found = list(dict.fromkeys(key for row in sample for key in row.fields))
    plain = set(map(names.plain_name, found))
    chosen = next((pair for pair in choices if plain.issuperset(map(names.plain_name, pair))), None)
    unknown = [key for key in found if names.plain_name(key) not in names.KNOWN and key != id_field]
    if chosen is None and columns is None and len(unknown) == 2 and plain.isdisjoint(names.TEXT):
        chosen = unknown[0], unknown[1]
    if chosen is None:
        raise UsageError("similarity.no_columns", table=table, a=choices[0][0], b=choices[0][1], found=found)
    if id_field and names.plain_name(id_field) not in plain:
        raise UsageError("similarity.no_id_column", table=table, name=id_field)
    return chosen


def _key(row: Row, wanted: Sequence[str]) -> str | None:
    keys = {names.plain_name(key): key for key in row.fields}
    return next((keys[name] for name in map(names.plain_name, wanted) if name in keys), None)
