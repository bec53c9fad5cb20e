"""From counts to weights: the formulas, and the selection of terms by their document frequency."""

import math
import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Flags, Floats, Ints, divide
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.core.messages import Message
from wenmai.vectors.counts import TermMatrix


def smooth_idf(counts: TermMatrix) -> Floats:
    """1 + ln((1 + N) / (1 + df)). It stays positive, so two rows alone still compare sensibly."""
    return 1 + np.log((1 + counts.size) / (1 + counts.document_frequencies()))


def tfidf(counts: TermMatrix, idf: Floats | None = None) -> TermMatrix:
    """(1 + ln count) * idf, in rows of unit length."""
    idf = smooth_idf(counts) if idf is None else idf
    return counts.with_values((1 + np.log(counts.values)) * idf[counts.columns]).unit_rows()


def bm25_idf(counts: TermMatrix) -> Floats:
    frequencies = counts.document_frequencies()
    return np.log1p((counts.size - frequencies + 0.5) / (frequencies + 0.5))


def bm25_saturation(counts: TermMatrix, k1: float = 1.2, b: float = 0.75) -> Floats:
    """For each entry, count * (k1 + 1) / (count + k1 * (1 - b + b * length / mean length))."""
    if not len(counts.values):
        return counts.values
    lengths = counts.row_sums()
    norms: Floats = k1 * (1 - b + b * lengths / lengths.mean())
    return counts.values * (k1 + 1) / (counts.values + norms[counts.rows])


def plain_idf(counts: TermMatrix) -> Floats:
    """ln(N / df)."""
    return np.log(counts.size / np.maximum(counts.document_frequencies(), 1))


def classic_tfidf(counts: TermMatrix) -> TermMatrix:
    """count / length * ln(N / df), not normalised."""
    return counts.with_values(
        counts.values / counts.row_sums()[counts.rows] * plain_idf(counts)[counts.columns]
    )


def classic_bm25(counts: TermMatrix) -> TermMatrix:
    """With k1 = 2 and Robertson's IDF, which is negative for a word in over half of the rows."""
    frequencies = counts.document_frequencies()
    idf = np.log((counts.size - frequencies + 0.5) / (frequencies + 0.5))
    return counts.with_values(idf[counts.columns] * bm25_saturation(counts, k1=2))


def presence(counts: TermMatrix) -> TermMatrix:
    return counts.with_values(np.ones(len(counts.values)))


def pivoted_norms(lengths: Floats, slope: float = 0.2) -> Floats:
    """1 for a row of the mean length, and `slope` more for each further mean length."""
    return 1 - slope + slope * lengths / (lengths.mean() or 1)


def _largest_in_row(counts: TermMatrix) -> Floats:
    largest = np.zeros(counts.size)
    np.maximum.at(largest, counts.rows, counts.values)
    return largest[counts.rows]


def _log_average(counts: TermMatrix) -> Floats:
    means = divide(counts.row_sums(), presence(counts).row_sums())
    return divide(1 + np.log(counts.values), 1 + np.log(means[counts.rows]))


def _probabilistic_idf(counts: TermMatrix) -> Floats:
    frequencies = counts.document_frequencies()
    return np.log(np.maximum(divide(counts.size - frequencies, frequencies), 1))


def _pivoted_unique(weights: TermMatrix) -> Floats:
    distinct = presence(weights).row_sums()
    return pivoted_norms(distinct) * float(distinct.mean())


_Formulas: TypeAlias = dict[str, Callable[[TermMatrix], Floats]]
_SMART_COUNTS: _Formulas = {
    "n": lambda counts: counts.values,
    "l": lambda counts: 1 + np.log(counts.values),
    "a": lambda counts: 0.5 + 0.5 * counts.values / _largest_in_row(counts),
    "b": lambda counts: presence(counts).values,
    "L": _log_average,
}
_SMART_RARITIES: _Formulas = {
    "n": lambda counts: np.ones(len(counts.terms)),
    "t": plain_idf,
    "p": _probabilistic_idf,
}
_SMART_NORMS: _Formulas = {
    "n": lambda weights: np.ones(weights.size),
    "c": lambda weights: np.sqrt(weights.row_sums(weights.values**2)),
    "u": _pivoted_unique,
}


def smart_sides(weighting: str) -> tuple[str, str]:
    """The documents' letters and the queries' in "lnc.ltc". Three letters alone serve for both."""
    tables = _SMART_COUNTS, _SMART_RARITIES, _SMART_NORMS
    letters = "".join(f"[{''.join(table)}]" for table in tables)
    if not re.fullmatch(rf"{letters}(\.{letters})?", weighting):
        count, rarity, norm = map(list, tables)
        raise UsageError("vectors.unknown_weighting", value=weighting, count=count, rarity=rarity, norm=norm)
    return weighting[:3], weighting[-3:]


def smart(counts: TermMatrix, letters: str) -> TermMatrix:
    """The weights that three SMART letters name, with natural logarithms."""
    count, rarity, norm = list(letters)
    weights = counts.with_values(
        _SMART_COUNTS[count](counts) * _SMART_RARITIES[rarity](counts)[counts.columns]
    )
    return weights.with_values(divide(weights.values, _SMART_NORMS[norm](weights)[weights.rows]))


def select_terms(counts: TermMatrix, min_df: float = 2, max_df: float | None = None) -> TermMatrix:
    """The same rows, with only the terms found in `min_df` to `max_df` of them, in the same order.

    A bound is a number of documents, or a share of them if it is a float up to 1.0. With `max_df` None, only
    the terms found in every document are too common.
    """
    kept = selected(counts, min_df, max_df)
    entries = kept[counts.columns]
    terms = [counts.terms[column] for column in np.flatnonzero(kept).tolist()]
    columns = (kept.cumsum() - 1).astype(counts.columns.dtype)[counts.columns[entries]]
    return TermMatrix(counts.size, terms, counts.rows[entries], columns, counts.values[entries])


def selected(counts: TermMatrix, min_df: float = 2, max_df: float | None = None) -> Flags:
    """Which terms `select_terms` keeps. It is an error if there are none."""
    return selected_among(counts.document_frequencies(), counts.size, min_df, max_df)


def selected_among(frequencies: Ints, total: int, min_df: float, max_df: float | None) -> Flags:
    """`selected`, from the terms' document frequencies in `total` documents."""
    fewest, most = document_bounds(total, min_df, max_df)
    kept: Flags = (frequencies >= fewest) & (frequencies <= most)
    if not kept.any():
        raise _nothing_selected(frequencies, total, fewest, most)
    return kept


def document_bounds(total: int, min_df: float = 2, max_df: float | None = None) -> tuple[int, int]:
    """The fewest and the most documents, of `total`, that a kept term is in."""
    check_bounds(min_df, max_df)
    most = total - 1 if max_df is None else math.floor(_documents(max_df, total))
    return max(math.ceil(_documents(min_df, total)), 1), most


def check_bounds(min_df: float, max_df: float | None) -> None:
    for name, bound in (("min_df", min_df), ("max_df", max_df)):
        if bound is not None and not (0 <= bound <= 1 or (bound > 1 and bound % 1 == 0)):
            raise UsageError("vectors.wrong_bound", name=name, value=bound)
    if max_df is not None and _is_share(min_df) == _is_share(max_df) and min_df > max_df:
        raise UsageError("vectors.crossed_bounds", least=min_df, most=max_df)


def _is_share(bound: float) -> bool:
    return isinstance(bound, float) and bound <= 1


def _documents(bound: float, total: int) -> float:
    # 0.07 * 100 is a little over 7.
    return round(bound * total, SCORE_DECIMALS) if _is_share(bound) else bound


def _nothing_selected(frequencies: Ints, total: int, fewest: int, most: int) -> WenmaiError:
    if not frequencies.any():
        return WenmaiError("vectors.only_stop_words")
    if total == 1:
        return WenmaiError("vectors.one_document")
    remedy = Message("vectors.selection_remedy")
    if (total, fewest, most) == (2, 2, 1):
        return WenmaiError("vectors.two_documents", remedy=remedy)
    rare = int(((frequencies > 0) & (frequencies < fewest)).sum())
    common = int(np.count_nonzero(frequencies)) - rare
    too_rare = Message("vectors.too_rare", count=rare, bound=fewest)
    too_common = Message("vectors.too_common", count=common, bound=most)
    both = Message("vectors.both", first=too_rare, second=too_common)
    causes = both if rare and common else too_rare if rare else too_common
    return WenmaiError("vectors.all_dropped", words=rare + common, total=total, causes=causes, remedy=remedy)
