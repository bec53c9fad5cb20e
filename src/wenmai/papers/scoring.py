"""Scores of a paper's sentences by the contexts that cite it: by their votes, or by KL divergence.

Many papers are scored as one set of arrays. No two share a term, and every sum runs within one paper,
so a paper's scores do not depend on its batch.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import (
    SCORE_DECIMALS,
    Flags,
    Floats,
    Ints,
    best_first_within,
    bounds_of,
    changes,
    divide,
    owners_of,
    runs_of,
    spread,
    stable_order,
    sums_by,
)
from wenmai.core.document import Document, Role
from wenmai.core.errors import UsageError
from wenmai.papers.coefficients import WEIGHTS
from wenmai.papers.contexts import cut_contexts_together
from wenmai.papers.results import CitationContext
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.salience import features, fitted, rules, scaled, unfitted
from wenmai.summaries.wording import Wording
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.batch import Batch
from wenmai.text.folding import fold_text
from wenmai.text.lazy import LazyPattern
from wenmai.text.lexicon import UNLISTED, rarity
from wenmai.text.wordbook import PerWord, Wordbook
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.weights import tfidf

_CELLS_AT_ONCE = 1 << 15
_TITLE_SLACK = 4  # characters of punctuation by which a sentence may differ from the title


class TermSequence(NamedTuple):
    """The terms of `size` sentences in reading order, without stop words: each one's sentence and number."""

    size: int
    rows: Ints
    ids: Ints

    def counts(self, terms: int) -> TermMatrix:
        return TermMatrix.of_occurrences(self.size, [""] * terms, self.rows, self.ids)

    def where(self, kept: Flags) -> "TermSequence":
        return TermSequence(self.size, self.rows[kept], self.ids[kept])

    def of_rows(self, rows: Ints) -> "TermSequence":
        """Those of some sentences, in rising order, which are numbered afresh."""
        places = np.full(self.size, -1)
        places[rows] = np.arange(len(rows))
        renumbered = places[self.rows]
        return TermSequence(len(rows), renumbered, self.ids).where(renumbered >= 0)


@dataclass(frozen=True, slots=True)
class PaperTerms:
    """Some papers' sentences and contexts as term numbers. It is compact, as kl holds every paper's at once.

    Bounds say where each paper's part begins, and then where the last one's ends.
    """

    joined_terms: str  # by line breaks, which no term holds; only if asked for
    term_papers: Ints
    rarities: Floats  # of each term in the language at large
    sentences: TermSequence
    sentence_bounds: Ints
    spans: Ints  # each sentence's start and end in its paper
    eligible: Ints  # the sentences that may be chosen
    eligible_bounds: Ints
    word_counts: Ints  # of those, stop words included
    contexts: TermSequence
    context_bounds: Ints
    in_marks: Flags  # for each token of the contexts
    works: Ints  # how many each context cites
    weights: Floats  # of each context, by its paper's citations

    @property
    def width(self) -> int:
        return len(self.term_papers)


class CitedPaper(NamedTuple):
    document: Document
    title: str
    contexts: Sequence[CitationContext]


_RARITIES = PerWord(lambda book, forms: list(map(rarity, book.spell(forms))), np.float32)


def paper_terms_of(
    papers: Sequence[CitedPaper], analyzer: Analyzer, *, spelt: bool = False
) -> tuple[PaperTerms, SentenceTable]:
    """Of one paper or more."""
    batch = Batch(analyzer, [paper.document for paper in papers])
    cut = cut_contexts_together([(p.contexts, p.document.tag_side) for p in papers], analyzer, batch.book)
    own, citing = np.flatnonzero(batch.terms != STOP), np.flatnonzero(cut.words.terms != STOP)
    owners = np.append(batch.word_documents.take(own), cut.words.word_documents.take(citing))
    terms = np.append(batch.terms.take(own), cut.words.terms.take(citing))
    ids, firsts = _numbered_within(terms, owners)
    rarities = np.full(len(firsts), UNLISTED, np.float32)
    forms = np.append(batch.forms.take(own), cut.words.forms.take(citing))
    np.minimum.at(rarities, ids, _RARITIES.at(batch.book, forms))
    table = SentenceTable(batch)
    choosable = _is_choosable(table, [paper.title for paper in papers])
    eligible, shifts = table.sentences[choosable], batch.text_bounds[batch.sentence_documents]
    citations = [float(min(max(c.citations or 0, 0), 2**63)) for paper in papers for c in paper.contexts]
    found = PaperTerms(
        "\n".join(batch.book.spell(terms.take(firsts))) if spelt else "",
        owners.take(firsts).astype(np.int32),
        rarities,
        TermSequence(len(shifts), batch.word_sentences.take(own).astype(np.int32), ids[: len(own)]),
        batch.sentence_bounds,
        np.column_stack((batch.sentence_starts - shifts, batch.sentence_ends - shifts)),
        eligible,
        eligible.searchsorted(batch.sentence_bounds),
        table.lengths[choosable],
        TermSequence(len(citations), cut.word_contexts.take(citing).astype(np.int32), ids[len(own) :]),
        bounds_of(len(paper.contexts) for paper in papers),
        cut.in_marks.take(citing),
        cut.works,
        1 + np.log1p(citations),
    )
    return found, table


def _numbered_within(terms: Ints, owners: Ints) -> tuple[Ints, Ints]:
    """A number for each owner's each term, by owner and then by first use; and where each is first used."""
    by_owner = stable_order(owners)
    order, runs = runs_of(terms.take(by_owner), owners.take(by_owner))
    is_first = np.zeros(len(terms), np.bool_)
    is_first[firsts := order.take(runs)] = True
    ids = np.empty(len(terms), np.int32)
    ids[by_owner.take(order)] = np.repeat(bounds_of(is_first).take(firsts), np.diff(runs, append=len(order)))
    return ids, by_owner[is_first]


def _is_choosable(table: SentenceTable, titles: list[str]) -> Flags:
    """Neither the title, which given sentences may hold as prose, nor a sentence without words."""
    choosable: Flags = (table.lengths > 0) & ~table.outline.sentences_with(Role.TITLE)[table.sentences]
    sizes, title_sizes = (np.fromiter(map(len, texts), np.intp) for texts in (table.texts, titles))
    letters = cache(_letters)
    for row in np.flatnonzero(abs(sizes - title_sizes[table.documents]) <= _TITLE_SLACK).tolist():
        choosable[row] &= _letters(table.texts[row]) != letters(titles[table.documents[row]])
    return choosable


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold_text(text)))


# A word weighs its rarity above that of the commonest words, within these bounds.
_COMMON, _LIGHTEST, _HEAVIEST = 2.0, 0.3, 4.0


class Cells(NamedTuple):
    """Some rows, each against the whole of its own paper's part of another list, laid end to end."""

    rows: Ints
    bounds: Ints  # of each row's cells
    owners: Ints  # for each cell, its row's place among `rows`
    others: Ints  # for each cell, the place in the other list

    @classmethod
    def in_pieces(cls, rows: Ints, papers: Ints, other_bounds: Ints) -> Iterator["Cells"]:
        """`papers` has each row's. A row whose paper has none of the others is left out."""
        sizes = np.diff(other_bounds)[papers]
        rows, papers, sizes = rows[sizes > 0], papers[sizes > 0], sizes[sizes > 0]
        edges = np.flatnonzero(changes(sizes.cumsum() // _CELLS_AT_ONCE)).tolist()
        for first, end in pairwise([*edges, len(rows)]):
            bounds = bounds_of(own := sizes[first:end])
            yield cls(
                rows[first:end], bounds, owners_of(bounds), spread(other_bounds[papers[first:end]], own)
            )


class Similarities:
    """Of sentences to contexts, by TF-IDF cosine. Norms are pivoted on their mean, or fragments would win.

    `bounds` are those of each paper's sentences, and `term_papers` has the paper of each column.
    """

    def __init__(
        self,
        sentences: TermMatrix,
        contexts: TermMatrix,
        bounds: Ints,
        term_papers: Ints,
        weights: Floats | float = 1.0,
    ) -> None:
        sizes, papers = np.diff(bounds), owners_of(bounds)
        self._idf = 1 + np.log((1 + sizes.take(term_papers)) / (1 + sentences.document_frequencies()))
        idf = self._idf * weights
        values = (1 + np.log(sentences.values)) * idf.take(sentences.columns)
        norms = np.sqrt(sentences.row_sums(values**2))
        scales = divide(2.0, norms + sums_by(papers, norms, 0)[papers] / sizes[papers])
        self.counts = sentences
        self._sentences = sentences.with_values(values * scales.take(sentences.rows))
        self._contexts = tfidf(contexts, idf)

    @classmethod
    def by_words(cls, terms: PaperTerms) -> "Similarities":
        own, citing = (tokens.counts(terms.width) for tokens in _compared(terms))
        weights = np.clip(terms.rarities.astype(np.float64) - _COMMON, _LIGHTEST, _HEAVIEST)
        return cls(own, citing, terms.eligible_bounds, terms.term_papers, weights)

    @classmethod
    def by_pairs(cls, terms: PaperTerms) -> "Similarities":
        own, citing = (_pairs(tokens, terms.width) for tokens in _compared(terms))
        pairs, ids = np.unique(np.concatenate((own.ids, citing.ids)), return_inverse=True)
        own, citing = own._replace(ids=ids[: len(own.ids)]), citing._replace(ids=ids[len(own.ids) :])
        papers = terms.term_papers.take(pairs // max(terms.width, 1))
        return cls(own.counts(len(pairs)), citing.counts(len(pairs)), terms.eligible_bounds, papers)

    def plain_vectors(self, rows: Ints) -> TermMatrix:
        """The `tfidf` of some sentences, in rising order, each within its own paper."""
        kept = np.zeros(self.counts.size, np.bool_)
        kept[rows] = True
        return tfidf(self.counts.only_rows(kept), self._idf)

    def of_contexts(self) -> Callable[[Cells], Floats]:
        """What gives the similarities of some contexts to their papers' eligible sentences."""
        return _products(self._contexts, self._sentences)

    def of_sentences(self) -> Callable[[Cells], Floats]:
        """What gives the similarities of some eligible sentences to their papers' contexts."""
        return _products(self._sentences, self._contexts)


def _compared(terms: PaperTerms) -> tuple[TermSequence, TermSequence]:
    """Citation marks are left out: they match the paper's own citations, not what it says."""
    return terms.sentences.of_rows(terms.eligible), terms.contexts.where(~terms.in_marks)


def _pairs(tokens: TermSequence, terms: int) -> TermSequence:
    keys = tokens.ids[:-1].astype(np.int64) * terms + tokens.ids[1:]
    return TermSequence(tokens.size, tokens.rows[1:], keys).where(tokens.rows[1:] == tokens.rows[:-1])


def _products(left: TermMatrix, right: TermMatrix) -> Callable[[Cells], Floats]:
    """What gives inner products of rows of `left` with rows of `right`, through its inverted lists."""
    by_term, sizes = stable_order(right.columns), right.document_frequencies()
    firsts, starts = bounds_of(sizes), left.row_starts()

    def products(cells: Cells) -> Floats:
        lengths = starts[cells.rows + 1] - starts[cells.rows]
        entries = spread(starts[cells.rows], lengths)
        terms = left.columns.take(entries)
        holders = sizes.take(terms)
        places = by_term.take(spread(firsts.take(terms), holders))
        shifts = np.repeat(cells.bounds[:-1] - cells.others[cells.bounds[:-1]], lengths)
        parts = np.repeat(left.values.take(entries), holders) * right.values.take(places)
        return sums_by(np.repeat(shifts, holders) + right.rows.take(places), parts, len(cells.others))

    return products


_SPENT = 0.3  # the share of its vote that a context loses once its best sentence is taken
_FAVOURITES = 32  # sentences that are remembered for each context
_TURNS = 20  # sentences that are chosen one by one; any more go by score
# `re` searches several times faster if every alternative starts with one literal character.
_OWN_WORK = LazyPattern(
    " | ".join(rf"{word}\b(?<!\w{word})" for word in ("We", "we", "Our", "our"))
    + " | 我[们們] | 本文 | 本研究 | 笔者 | 筆者"
)


def evidence(
    terms: PaperTerms, table: SentenceTable, by_words: Similarities
) -> Iterator[tuple[Cells, dict[str, Floats]]]:
    """Some contexts at a time, with what is known of each one and each eligible sentence of its paper."""
    rows = table.sentences.searchsorted(terms.eligible)
    wording = Wording(table)
    known = features(table, wording)
    prior = {
        "salience": scaled(table, fitted(table, wording, known))[rows],
        "wording": scaled(table, unfitted(rules(table, wording)))[rows],
        **{name: known[name][rows].astype(np.float64) for name in ("share of the way", "like later")},
        "points elsewhere": wording.cues["points elsewhere"][rows].astype(np.float64),
        "own work": np.array([float(bool(_OWN_WORK.search(table.texts[row]))) for row in rows.tolist()]),
    }
    words_of, pairs_of = by_words.of_contexts(), Similarities.by_pairs(terms).of_contexts()
    papers = owners_of(terms.context_bounds)
    for cells in Cells.in_pieces(np.arange(len(papers)), papers, terms.eligible_bounds):
        words = words_of(cells)
        before, after = np.roll(words, 1), np.roll(words, -1)
        before[cells.bounds[:-1]] = after[cells.bounds[1:] - 1] = 0
        own = {"words": np.sqrt(words), "pairs": np.sqrt(pairs_of(cells)), "neighbours": (before + after) / 2}
        yield cells, own | {name: values.take(cells.others) for name, values in prior.items()}


def votes(terms: PaperTerms) -> Floats:
    """A context that lists many works says less about each."""
    weights, papers = terms.weights / np.sqrt(terms.works), owners_of(terms.context_bounds)
    return np.asarray(weights / sums_by(papers, weights, 0)[papers])


class Votes:
    """The default method. Each context has one vote, and shares it among the sentences that it may be about.

    It shares by a softmax of a weighted sum of `evidence`; `benchmarks/fit_impact.py` fits the weights.
    `shares` holds each eligible sentence's share of all its paper's votes. Some paper must have both.
    """

    def __init__(self, terms: PaperTerms, table: SentenceTable, by_words: Similarities) -> None:
        self._votes, self.shares = votes(terms), np.zeros(len(terms.eligible))
        self._bounds, self._bests = terms.eligible_bounds, np.ones(len(self._votes))
        favourites = []
        for cells, known in evidence(terms, table, by_words):
            total = np.asarray(sum(WEIGHTS[name] * values for name, values in known.items()))
            starts, contexts = cells.bounds[:-1], cells.rows.take(cells.owners)
            odds = np.exp(total - np.maximum.reduceat(total, starts).take(cells.owners))
            odds /= sums_by(cells.owners, odds, 0).take(cells.owners)
            np.add.at(self.shares, cells.others, self._votes.take(contexts) * odds)
            order = best_first_within(odds, cells.bounds)
            self._bests[cells.rows] = odds.take(order.take(starts))
            kept = order[np.arange(len(order)) - starts.take(cells.owners) < _FAVOURITES]
            favourites.append((contexts.take(kept), cells.others.take(kept), odds.take(kept)))
        self._contexts, self._rows, self._parts = map(np.concatenate, zip(*favourites, strict=True))

    def priorities(self) -> Floats:
        """The order of choosing. A context whose sentence is taken has less say, so others get their turn."""
        left, size, sizes = self._votes.copy(), len(self.shares), np.diff(self._bounds)
        starts, sizes = self._bounds[:-1][sizes > 0], sizes[sizes > 0]
        papers, turns = owners_of(bounds_of(sizes)), np.full(size, -1)
        for turn in range(min(int(sizes.max()), _TURNS)):
            spent = (self._votes - left).take(self._contexts) * self._parts
            priorities = self.shares - sums_by(self._rows, spent, size)
            open_to = np.where(turns < 0, priorities.round(SCORE_DECIMALS), -1)
            best = np.flatnonzero(
                (open_to == np.maximum.reduceat(open_to, starts).take(papers)) & (turns < 0)
            )
            turns[best[changes(papers.take(best))]] = turn
            met = np.flatnonzero(turns.take(self._rows) == turn)
            contexts = self._contexts.take(met)
            left[contexts] *= 1 - _SPENT * self._parts.take(met) / self._bests.take(contexts)
        return np.where(turns < 0, priorities, 1 + _TURNS - turns)


# Past these, the sums overflow.
_LEAST_WEIGHT, _MOST_WEIGHT = 1e-100, 1e100


@dataclass(frozen=True, slots=True)
class Smoothing:
    context_weight: float = 10.0  # n
    background_weight: float = 1.0  # m

    def __post_init__(self) -> None:
        if not (self.context_weight == 0 or _LEAST_WEIGHT <= self.context_weight <= _MOST_WEIGHT):
            raise UsageError("papers.bad_context_weight", value=self.context_weight)
        if not _LEAST_WEIGHT <= self.background_weight <= _MOST_WEIGHT:
            raise UsageError("papers.bad_background_weight", value=self.background_weight)


def backgrounds(all_terms: Sequence[PaperTerms], counted: Sequence[Flags]) -> Iterator[Floats]:
    """For each batch, P(w|D) of its terms. D has the papers that are `counted`: one copy of each work."""
    book = Wordbook()
    numbers = [book.ids_of_lines(terms.joined_terms).astype(np.int32) for terms in all_terms]
    totals = np.zeros(book.size)
    for ids, terms, is_counted in zip(numbers, all_terms, counted, strict=True):
        uses = np.bincount(np.append(terms.sentences.ids, terms.contexts.ids), minlength=len(ids))
        np.add.at(totals, ids, 1.0 * uses * is_counted[terms.term_papers])
    # A word that only an uncounted copy has must not have the probability 0.
    shares = np.maximum(totals, 1) / (totals.sum() or 1)
    return map(shares.take, numbers)


def kl_scores(terms: PaperTerms, background: Floats, smoothing: Smoothing) -> Floats:
    """Each sentence's score by Mei and Zhai, "Generating impact-based summaries for scientific literature".

    A sentence s of a paper d with contexts C, in a collection D, scores Σ P(w|I) ln(P(w|s) / P(w|I)):

        P(w|s) = (c(w,s) + m |s| P(w|D)) / ((1 + m) |s|)
        P(w|I) = (P(w|d) + n P(w|C)) / (1 + n)

    A word that s lacks has P(w|s) = m P(w|D) / (1 + m), whatever s is. So a score is one sum for the paper
    plus a sum over the sentence's own words, and the time is linear in the text.
    """
    n, m = smoothing.context_weight, smoothing.background_weight
    counts, contexts, papers = terms.sentences.counts(terms.width), terms.contexts, terms.term_papers
    cited = sums_by(contexts.ids, terms.weights[contexts.rows], len(background))
    impact = (_shares(counts.column_sums(), papers) + n * _shares(cited, papers)) / (1 + n)
    held = impact > 0
    parts = impact[held] * np.log(m / (1 + m) * background[held] / impact[held])
    floors = sums_by(papers[held], parts, len(terms.sentence_bounds))[owners_of(terms.sentence_bounds)]
    expected = m * counts.row_sums()[counts.rows] * background[counts.columns]
    return floors + counts.row_sums(impact[counts.columns] * np.log1p(counts.values / expected))


def _shares(counts: Floats, papers: Ints) -> Floats:
    return divide(counts, sums_by(papers, counts, 0)[papers])
