"""A document's default vector: TF-IDF with help where texts are short or few."""

import re
from functools import cache

import numpy as np
import Stemmer

from wenmai.core.arrays import Flags, Floats, Ints, bounds_of, pieces, renumbered, spread
from wenmai.text.folding import to_codes
from wenmai.text.lazy import Memo
from wenmai.text.lexicon import UNLISTED, rarities, rarity
from wenmai.text.scripts import HAN, is_han
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.weights import smooth_idf

# Han characters count in full while the median text has up to this many words, and not at all from double.
SHORT_WORDS = 60
# IDF has a prior from word frequencies in the language. It weighs as much as this many documents,
# and is left out of a corpus so large that it would make no difference.
PRIOR_DOCUMENTS = 100
MOST_DOCUMENTS_WITH_PRIOR = 5_000
# A word that one document alone holds can match nothing, and at full weight it drowns those that can.
LONE_WORD_WEIGHT = 0.6
# The prior takes a document to be 200 words, and weighs all words rarer than about one in 200,000 alike.
_PRIOR_WORDS, _HIGHEST_PRIOR = 200, 7
# Starts the name of a character's column, to tell it from the column of a one-character word.
CHARACTER_MARK = "*"
_HAN = re.compile(f"[{HAN}]")


def default_weights(counts: TermMatrix, *, characters: bool = True) -> TermMatrix:
    """(1 + ln count) * IDF, not normalised. Short texts gain columns for their Han characters."""
    counts, idf = counts_and_idf(counts, characters=characters)
    weights = np.log(counts.values)
    weights += 1
    for piece in pieces(len(weights)):
        weights[piece] *= idf.take(counts.columns[piece])
    return counts.with_values(weights)


def counts_and_idf(counts: TermMatrix, *, characters: bool) -> tuple[TermMatrix, Floats]:
    """The counts, with any columns for characters, and each column's weight."""
    words = len(counts.terms)
    share = min(1.0, 2 - float(np.median(counts.row_sums())) / SHORT_WORDS) if characters and words else 0
    if share <= 0 or not (letters := character_counts(counts)).terms:
        return counts, _informed_idf(counts)
    unspelt = [not _HAN.search(term) for term in counts.terms]
    counts = counts.beside(letters)
    idf = _informed_idf(counts)
    idf[words:] *= share
    # A number or a Latin word has no characters to add to its weight, and must not fall behind for that.
    idf[:words][unspelt] *= 1 + share
    return counts, idf


def _informed_idf(counts: TermMatrix) -> Floats:
    """The corpus's own IDF, drawn towards that of the language at large as far as the corpus is small."""
    idf = smooth_idf(counts)
    prior_share = 0.0
    if counts.size <= MOST_DOCUMENTS_WITH_PRIOR:
        prior_share = PRIOR_DOCUMENTS / (PRIOR_DOCUMENTS + counts.size)
        known = np.fromiter(map(_TERM_RARITIES.__getitem__, counts.terms), np.float64, len(counts.terms))
        prior = np.clip(known * np.log(10) - np.log(_PRIOR_WORDS), 1, _HIGHEST_PRIOR)
        idf = (1 - prior_share) * idf + prior_share * prior
    idf[counts.document_frequencies() == 1] *= prior_share + (1 - prior_share) * LONE_WORD_WEIGHT
    return idf


def character_counts(counts: TermMatrix) -> TermMatrix:
    """Short texts share few words, and words of like meaning often share a character: 小孩 and 孩子."""
    codes = to_codes("".join(counts.terms))
    places = np.flatnonzero(han_among(codes))
    used, numbers = renumbered(codes.take(places))
    firsts = np.full(len(used), len(numbers))
    np.minimum.at(firsts, numbers, np.arange(len(numbers)))
    order = firsts.argsort()  # characters are numbered as they are met
    letters = order.argsort().take(numbers)
    lengths = np.diff(places.searchsorted(bounds_of(map(len, counts.terms))))
    repeats = lengths[counts.columns]
    columns = letters[spread((lengths.cumsum() - lengths)[counts.columns], repeats)]
    rows, values = np.repeat(counts.rows, repeats), np.repeat(counts.values, repeats)
    names = [CHARACTER_MARK + chr(code) for code in used.take(order).tolist()]
    return TermMatrix.of_sums(counts.size, names, rows, columns, values)


def han_among(codes: Ints) -> Flags:
    return _han_table().take(codes)


@cache
def _han_table() -> Flags:
    table = np.zeros(0x110000, np.bool_)
    for low, high in re.findall("(.)(?:-(.))?", HAN):
        table[ord(low) : ord(high or low) + 1] = True
    return table


def _term_rarity(term: str) -> float:
    term = (term.removeprefix(CHARACTER_MARK) or term).lower()
    return rarity(term) if is_han(term[0]) else min(rarity(term), _stem_rarities().get(term, UNLISTED))


_TERM_RARITIES = Memo(_term_rarity)


@cache
def _stem_rarities() -> dict[str, float]:
    """A stem is as rare as its commonest word."""
    words = rarities("en")
    stems = Stemmer.Stemmer("english", 0).stemWords(list(words))
    return dict(zip(reversed(stems), reversed(words.values()), strict=True))
