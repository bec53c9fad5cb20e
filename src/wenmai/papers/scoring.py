"""Scores of a paper's sentences by the contexts that cite it: by their votes, or by KL divergence."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import SCORE_DECIMALS, Flags, Floats, Ints, best_first, divide, spread, sums_by
from wenmai.core.document import Document, Role
from wenmai.core.errors import UsageError
from wenmai.papers.coefficients import WEIGHTS
from wenmai.papers.contexts import cut_contexts
from wenmai.papers.results import CitationContext
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.salience import features, fitted, rules, scaled, unfitted
from wenmai.summaries.wording import Wording
from wenmai.text.analyzer import STOP, Analysis, Analyzer, Words
from wenmai.text.batch import Batch
from wenmai.text.folding import fold_text
from wenmai.text.lazy import LazyPattern
from wenmai.text.lexicon import UNLISTED, rarity
from wenmai.vectors.counts import TermMatrix, Vocabulary
from wenmai.vectors.weights import smooth_idf, tfidf

_TITLE_SLACK = 4  # characters of punctuation by which a sentence may differ from the title


class TermSequence(NamedTuple):
    """The terms of `size` sentences in reading order, without stop words: each one's sentence and number."""

    size: int
    rows: Ints
    ids: Ints

    def counts(self, terms: list[str]) -> TermMatrix:
        return TermMatrix.of_occurrences(self.size, terms, self.rows, self.ids)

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
    """A paper's sentences and contexts as term numbers. It is compact, as kl holds every paper's at once."""

    joined_terms: str  # by line breaks, which no term holds
    rarities: Floats  # of each term in the language at large
    sentences: TermSequence
    spans: Ints  # each sentence's start and end
    eligible: Ints  # the sentences that may be chosen
    word_counts: Ints  # of those, stop words included
    contexts: TermSequence
    in_marks: Flags  # for each token of the contexts
    works: Ints  # how many each context cites
    weights: Floats  # of each context, by its paper's citations

    @property
    def vocabulary(self) -> list[str]:
        return self.joined_terms.split("\n") if self.joined_terms else []


def paper_terms_of(
    document: Document, title: str, contexts: Sequence[CitationContext], analyzer: Analyzer
) -> tuple[PaperTerms, SentenceTable]:
    paper = analyzer.analyze(document)
    citing, in_marks, works = cut_contexts(contexts, analyzer, document.tag_side)
    vocabulary = Vocabulary()
    own_ids, citing_ids = vocabulary.ids(paper.words.terms), vocabulary.ids(citing.words.terms)
    rarities = np.full(len(vocabulary.terms), UNLISTED, np.float32)
    if contexts:
        _lower_to_commonest_form(rarities, paper.words, own_ids)
        _lower_to_commonest_form(rarities, citing.words, citing_ids)
    table = SentenceTable(Batch(analyzer, [paper.document], [paper]))
    choosable = _is_choosable(table, title)
    terms = PaperTerms(
        "\n".join(vocabulary.terms),
        rarities,
        _tokens(paper, own_ids),
        np.array([sentence[:2] for sentence in paper.sentences], np.int64).reshape(-1, 2),
        table.indices[choosable],
        table.lengths[choosable],
        _tokens(citing, citing_ids),
        in_marks[citing.words.term_ids != STOP],
        works,
        1 + np.log1p([float(min(max(context.citations or 0, 0), 2**63)) for context in contexts]),
    )
    return terms, table


def _tokens(analysis: Analysis, ids: Ints) -> TermSequence:
    kept = analysis.words.term_ids != STOP
    rows = analysis.word_sentences[kept].astype(np.int32)
    return TermSequence(len(analysis.sentences), rows, ids[analysis.words.term_ids[kept]])


def _lower_to_commonest_form(rarities: Floats, words: Words, ids: Ints) -> None:
    terms = np.empty(len(words.forms), np.intp)
    terms[words.form_ids] = words.term_ids
    of_forms = np.fromiter(map(rarity, words.forms), np.float32, len(words.forms))
    np.minimum.at(rarities, ids[terms[terms != STOP]], of_forms[terms != STOP])


def _is_choosable(table: SentenceTable, title: str) -> Flags:
    """Neither the title, which given sentences may hold as prose, nor a sentence without words."""
    sentences, letters = table.batch.sentences, _letters(title)
    is_title = [
        sentences[index].role is Role.TITLE
        or (abs(len(text) - len(title)) <= _TITLE_SLACK and _letters(text) == letters)
        for index, text in zip(table.indices.tolist(), table.texts, strict=True)
    ]
    return ~np.array(is_title, np.bool_) & (table.lengths > 0)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold_text(text)))


# A word weighs its rarity above that of the commonest words, within these bounds.
_COMMON, _LIGHTEST, _HEAVIEST = 2.0, 0.3, 4.0


class Similarities:
    """Of sentences to contexts, by TF-IDF cosine. Norms are pivoted on their mean, or fragments would win."""

    def __init__(self, sentences: TermMatrix, contexts: TermMatrix, weights: Floats | float = 1.0) -> None:
        idf = smooth_idf(sentences) * weights
        values = (1 + np.log(sentences.values)) * idf[sentences.columns]
        norms = np.sqrt(sentences.row_sums(values**2))
        scales = divide(2.0, norms + norms.mean())
        self._sentences = sentences.with_values(values * scales[sentences.rows])
        self._contexts = tfidf(contexts, idf)

    @classmethod
    def by_words(cls, terms: PaperTerms) -> "Similarities":
        vocabulary, (sentences, contexts) = terms.vocabulary, _compared(terms)
        weights = np.clip(terms.rarities.astype(np.float64) - _COMMON, _LIGHTEST, _HEAVIEST)
        return cls(sentences.counts(vocabulary), contexts.counts(vocabulary), weights)

    @classmethod
    def by_pairs(cls, terms: PaperTerms) -> "Similarities":
        own, citing = (_pairs(tokens, len(terms.rarities)) for tokens in _compared(terms))
        pairs, ids = np.unique(np.concatenate((own.ids, citing.ids)), return_inverse=True)
        names = list(map(str, pairs.tolist()))
        own, citing = own._replace(ids=ids[: len(own.ids)]), citing._replace(ids=ids[len(own.ids) :])
        return cls(own.counts(names), citing.counts(names))

    def of_contexts(self) -> Iterator[Floats]:
        """For each context, its similarity to every eligible sentence."""
        return _products(self._contexts, np.arange(self._contexts.size), self._sentences)

    def of_sentences(self, rows: Ints) -> Iterator[Floats]:
        """For each of some eligible sentences, its similarity to every context."""
        return _products(self._sentences, rows, self._contexts)


def _compared(terms: PaperTerms) -> tuple[TermSequence, TermSequence]:
    """Citation marks are left out: they match the paper's own citations, not what it says."""
    return terms.sentences.of_rows(terms.eligible), terms.contexts.where(~terms.in_marks)


def _pairs(tokens: TermSequence, terms: int) -> TermSequence:
    keys = tokens.ids[:-1].astype(np.int64) * terms + tokens.ids[1:]
    return TermSequence(tokens.size, tokens.rows[1:], keys).where(tokens.rows[1:] == tokens.rows[:-1])


def _products(left: TermMatrix, rows: Ints, right: TermMatrix) -> Iterator[Floats]:
    """Some rows' inner products with all of `right`, through its inverted lists."""
    by_term, sizes = np.argsort(right.columns, kind="stable"), right.document_frequencies()
    firsts, starts = sizes.cumsum() - sizes, left.row_starts()
    for row in rows.tolist():
        entries = slice(starts[row], starts[row + 1])
        terms = left.columns[entries]
        places = by_term[spread(firsts[terms], sizes[terms])]
        products = np.repeat(left.values[entries], sizes[terms]) * right.values[places]
        yield sums_by(right.rows[places], products, right.size)


_SPENT = 0.3  # the share of its vote that a context loses once its best sentence is taken
_FAVOURITES = 32  # sentences that are remembered for each context
_TURNS = 20  # sentences that are chosen one by one; any more go by score
_OWN_WORK = LazyPattern(r"\b(?:[Ww]e|[Oo]ur)\b | 我[们們] | 本文 | 本研究 | [笔筆]者")


def evidence(terms: PaperTerms, table: SentenceTable, by_words: Similarities) -> Iterator[dict[str, Floats]]:
    """For each context, what is known of every eligible sentence."""
    rows = table.indices.searchsorted(terms.eligible)
    wording = Wording(table)
    known = features(table, wording)
    prior = {
        "salience": scaled(table, fitted(table, wording, known))[rows],
        "wording": scaled(table, unfitted(rules(table, wording)))[rows],
        **{name: known[name][rows].astype(np.float64) for name in ("share of the way", "like later")},
        "points elsewhere": wording.cues["points elsewhere"][rows].astype(np.float64),
        "own work": np.array([float(bool(_OWN_WORK.search(table.texts[row]))) for row in rows.tolist()]),
    }
    by_pairs = Similarities.by_pairs(terms)
    for words, pairs in zip(by_words.of_contexts(), by_pairs.of_contexts(), strict=True):
        around = np.concatenate(([0], words, [0]))
        neighbours = (around[:-2] + around[2:]) / 2
        yield {"words": np.sqrt(words), "pairs": np.sqrt(pairs), "neighbours": neighbours, **prior}


def votes(terms: PaperTerms) -> Floats:
    """A context that lists many works says less about each."""
    weights = terms.weights / np.sqrt(terms.works)
    return np.asarray(weights / weights.sum())


class Votes:
    """The default method. Each context has one vote, and shares it among the sentences that it may be about.

    It shares by a softmax of a weighted sum of `evidence`; `benchmarks/fit_impact.py` fits the weights.
    `shares` holds each eligible sentence's share of all the votes.
    """

    def __init__(self, terms: PaperTerms, table: SentenceTable, by_words: Similarities) -> None:
        self._votes, self.shares = votes(terms), np.zeros(len(terms.eligible))
        rows, parts = [], []
        for vote, known in zip(self._votes, evidence(terms, table, by_words), strict=True):
            total = np.sum([WEIGHTS[name] * values for name, values in known.items()], axis=0)
            odds = np.exp(total - total.max())
            odds /= odds.sum()
            self.shares += vote * odds
            rows.append(best_first(odds)[:_FAVOURITES].copy())
            parts.append(odds[rows[-1]])
        self._rows, self._parts = np.array(rows), np.array(parts)  # each context's favourites

    def priorities(self) -> Floats:
        """The order of choosing. A context whose sentence is taken has less say, so others get their turn."""
        left, size, taken = self._votes.copy(), len(self.shares), list[int]()
        for _ in range(min(size, _TURNS)):
            spent = (self._votes - left)[:, None] * self._parts
            priorities = self.shares - sums_by(self._rows.ravel(), spent.ravel(), size)
            priorities[taken] = -1
            taken.append(int(priorities.round(SCORE_DECIMALS).argmax()))
            left *= 1 - _SPENT * (self._parts * (self._rows == taken[-1])).sum(axis=1) / self._parts[:, 0]
        priorities[taken] = 1 + np.arange(len(taken), 0, -1)
        return priorities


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


def backgrounds(all_terms: Sequence[PaperTerms], counted: Sequence[bool]) -> list[Floats]:
    """For each paper, P(w|D) of its terms. D has the papers that are `counted`: one copy of each work."""
    vocabulary = Vocabulary()
    numbers = [vocabulary.ids(terms.vocabulary) for terms in all_terms]
    totals = np.zeros(len(vocabulary.terms))
    for ids, terms in compress(zip(numbers, all_terms, strict=True), counted):
        for tokens in (terms.sentences, terms.contexts):
            totals[ids] += np.bincount(tokens.ids, minlength=len(ids))
    # A word that only an uncounted copy has must not have the probability 0.
    shares = np.maximum(totals, 1) / (totals.sum() or 1)
    return [shares[ids] for ids in numbers]


def kl_scores(terms: PaperTerms, background: Floats, smoothing: Smoothing) -> Floats:
    """Each sentence's score by Mei and Zhai, "Generating impact-based summaries for scientific literature".

    A sentence s of a paper d with contexts C, in a collection D, scores Σ P(w|I) ln(P(w|s) / P(w|I)):

        P(w|s) = (c(w,s) + m |s| P(w|D)) / ((1 + m) |s|)
        P(w|I) = (P(w|d) + n P(w|C)) / (1 + n)

    A word that s lacks has P(w|s) = m P(w|D) / (1 + m), whatever s is. So a score is one sum for the paper
    plus a sum over the sentence's own words, and the time is linear in the text.
    """
    n, m = smoothing.context_weight, smoothing.background_weight
    counts, contexts = terms.sentences.counts(terms.vocabulary), terms.contexts
    cited = sums_by(contexts.ids, terms.weights[contexts.rows], len(background))
    impact = (_shares(counts.column_sums()) + n * _shares(cited)) / (1 + n)
    held = impact > 0
    floor = math.fsum((impact[held] * np.log(m / (1 + m) * background[held] / impact[held])).tolist())
    expected = m * counts.row_sums()[counts.rows] * background[counts.columns]
    return floor + counts.row_sums(impact[counts.columns] * np.log1p(counts.values / expected))


def _shares(counts: Floats) -> Floats:
    return counts / (float(counts.sum()) or 1)
