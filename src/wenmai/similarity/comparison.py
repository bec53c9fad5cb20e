"""The score of given pairs of texts, with the shared words that make it up, and tables of such pairs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, compress, islice, pairwise, repeat, starmap
from operator import itemgetter
from os import PathLike
from typing import NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Ints, sums_by
from wenmai.core.callbacks import Callbacks, OnProgress
from wenmai.core.display import Displayed
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError
from wenmai.core.records import records
from wenmai.reading.formats import TABLES
from wenmai.reading.sources import Source
from wenmai.reading.tables import names
from wenmai.reading.tables.records import field_text
from wenmai.reading.tables.rows import Row, read_rows
from wenmai.runtime.parallel import Jobs, map_batches
from wenmai.similarity.corpus import (
    ENTRIES_SCALE,
    CorpusEntry,
    entry_of,
    gather,
    joined_words,
    keeps_own_words,
    words_of,
)
from wenmai.similarity.measures import Method
from wenmai.similarity.pairs import rounded
from wenmai.similarity.scores import Scores, Shares, checked_scores
from wenmai.similarity.spellings import Spelling, Spellings, shared_spellings, spelt_bags
from wenmai.text.analyzer import Analyzer
from wenmai.text.cutting import find_tag_side
from wenmai.vectors.counts import Bag

# A table's usual columns of text: a and b, or one of these with a and b or 1 and 2 after it.
_STEMS = ("", "text", "sentence", "sent", "question", "query", "doc", "s", "q", "文本", "句子", "问题")
_USUAL_COLUMNS = [(stem + a, stem + b) for stem in _STEMS for a, b in ("ab", "12") if stem or a == "a"]
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 400
_PAIRS_AT_ONCE = 500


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
    job = partial(_counted_pairs, analyzer, method.classic, method.needs_text)
    ids: list[str] = []
    spellings: list[Spellings | None] = []  # two for each pair, and None for a blank text

    def entries() -> Iterator[CorpusEntry]:
        for id, *sides in map_batches(job, pairs, jobs=jobs, weight=_weight, scale=ENTRIES_SCALE):
            ids.append(id)
            for entry, spelling in sides:
                spellings.append(None if entry.bag is None else spelling)
                yield entry

    corpus = gather(entries(), None, analyzer)[0]
    present = np.fromiter(map(bool, spellings), np.bool_, len(spellings))
    complete = present[::2] & present[1::2]
    found: Iterator[Comparison] = iter(())
    if complete.any():
        a, b = (present.cumsum() - 1).reshape(-1, 2)[complete].T
        scores = method.scores(corpus, on_progress)
        found = _scored(scores, compress(ids, complete), a, b, list(filter(None, spellings)))

    def in_order() -> Iterator[Comparison]:
        for done, (id, is_complete) in enumerate(zip(ids, complete.tolist(), strict=True), 1):
            result = next(found) if is_complete else Comparison(id, 0.0, ())
            yield _with_meaning(result) if method.joins_meaning else result
            report(done / len(ids))

    return in_order()


def _weight(pair: TextPair) -> int:
    return len(pair.a.text) + len(pair.b.text)


def _scored(
    scores: Scores, ids: Iterable[str], a: Ints, b: Ints, spellings: Sequence[Spellings]
) -> Iterator[Comparison]:
    """The scores are found at once, so that a faulty measure fails early, and the terms as they are taken."""
    parts = [
        (a[at : at + _PAIRS_AT_ONCE], b[at : at + _PAIRS_AT_ONCE]) for at in range(0, len(a), _PAIRS_AT_ONCE)
    ]

    def terms(a: Ints, b: Ints) -> list[tuple[SharedTerm, ...]]:
        sides = [(spellings[i], spellings[j]) for i, j in zip(a.tolist(), b.tolist(), strict=True)]
        return shared_terms(scores.all_shares(a, b), sides)

    forward = rounded(checked_scores(scores, a, b)).tolist()
    reverse = rounded(checked_scores(scores, b, a)).tolist() if scores.directed else repeat(None)
    return map(Comparison, ids, forward, chain.from_iterable(starmap(terms, parts)), reverse)


def _with_meaning(found: Comparison) -> Comparison:
    rest = found.score - sum(term.score for term in found.terms)
    return replace(found, meaning=max(0.0, round(rest, SCORE_DECIMALS)))


_Side: TypeAlias = tuple[CorpusEntry, Spellings]


def _counted_pairs(
    analyzer: Analyzer, classic: bool, keep_text: bool, pairs: Sequence[TextPair]
) -> list[tuple[str, _Side, _Side]]:
    documents = [document for pair in pairs for document in pair[1:]]

    def side(document: Document, counted: tuple[Bag, Spellings]) -> _Side:
        bag, spellings = counted
        if bag.joined_terms and not (keep_text and keeps_own_words(analyzer, document)):
            return CorpusEntry("", None, bag, document.text if keep_text else None), spellings
        spellings = Spellings.of(document.text, words_of(analyzer, document))
        return entry_of(analyzer, classic, keep_text, document), spellings

    sides = list(map(side, documents, spelt_bags(joined_words(analyzer, documents))))
    return list(zip((pair.id for pair in pairs), sides[::2], sides[1::2], strict=True))


def shared_terms(
    shares: Shares, sides: Sequence[tuple[Spellings, Spellings]]
) -> list[tuple[SharedTerm, ...]]:
    """For each pair, the parts of its score, added up under their spellings, best first."""
    bounds = shares.pairs.searchsorted(np.arange(len(sides) + 1)).tolist()
    listed: list[Spelling] = []
    firsts: list[int] = []  # for each part, the first of its pair with its spelling
    for (start, end), (ours, theirs) in zip(pairwise(bounds), sides, strict=True):
        if start < end:
            listed += (own := shared_spellings(shares.terms[start:end], ours, theirs))
            firsts += map(dict[Spelling, int]().setdefault, own, range(start, end))
    sums = rounded(sums_by(np.array(firsts, np.intp), shares.parts, len(firsts)))
    kept = np.flatnonzero(sums)
    kept = kept[np.lexsort((-sums[kept], shares.pairs[kept]))]
    spelt = list(map(listed.__getitem__, kept.tolist()))
    terms = records(SharedTerm, [text for text, _ in spelt], sums[kept].tolist(), map(itemgetter(1), spelt))
    bounds = shares.pairs[kept].searchsorted(np.arange(len(sides) + 1)).tolist()
    return [tuple(terms[start:end]) for start, end in pairwise(bounds)]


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

    @lru_cache(_SAMPLE_ROWS)
    def keys_among(*fields: str) -> list[str | None]:
        """Those of the two texts and of the id."""
        return [
            _key(fields, wanted) for wanted in (chosen[:1], chosen[1:], [id_field] if id_field else names.ID)
        ]

    texts = (field_text(row.fields, key) for row in sample for key in keys_among(*row.fields)[:2])
    side = find_tag_side(" ".join(text[:_SAMPLE_CHARACTERS] for text in texts))
    for row in chain(opening, rows):
        if isinstance(row, ReadError):
            yield row
            continue
        fields = row.fields
        a, b, id = keys_among(*fields)
        if a is None or b is None or not (_is_text(fields[a]) and _is_text(fields[b])):
            yield ReadError(row.name_in(table), "similarity.needs_two_texts", a=chosen[0], b=chosen[1])
            continue
        yield TextPair(
            ids[row.number - 1] if ids and not id_field else field_text(fields, id) or row.place,
            Document(field_text(fields, a), tag_side=side),
            Document(field_text(fields, b), tag_side=side),
        )


def _is_text(cell: object) -> bool:
    return isinstance(cell, str) or not isinstance(cell, list | dict | Document | PathLike)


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


def _key(fields: Iterable[str], wanted: Sequence[str]) -> str | None:
    keys = {names.plain_name(key): key for key in fields}
    return next((keys[name] for name in map(names.plain_name, wanted) if name in keys), None)
