"""Fit the default impact method's weights by maximum likelihood, and cross-validate them by paper."""

from collections import Counter

import numpy as np
from common import arguments, write_coefficients
from scipy.optimize import minimize
from scipy.special import log_softmax

import wenmai
from wenmai.evaluation.impact import SENTENCES, marked_sentences, overlaps
from wenmai.papers.results import CitationContext
from wenmai.papers.scoring import CitedPaper, Similarities, evidence, paper_terms_of, votes

FOLDS = 5
PENALTY = 0.01  # on the squared weights of standardised evidence


def prepare(document, analyzer):
    document, marks = marked_sentences(document, analyzer)
    contexts = [CitationContext(context.citing, None, None, context.text, 1) for context in document.contexts]
    terms, candidates = paper_terms_of([CitedPaper(document, document.title, contexts)], analyzer)
    known = [each for _, each in evidence(terms, candidates, Similarities.by_words(terms))]
    cited = np.array([np.isin(terms.eligible, each["cited"]) for each in document.metadata["citances"]])
    return {
        "names": list(known[0]),
        "evidence": np.hstack([list(each.values()) for each in known]).T.reshape(*cited.shape, -1),
        "wanted": cited / max(cited.sum(), 1),
        "terms": terms,
        "marks": Counter(marks),
    }


def fit(papers, columns):
    tables = [paper["evidence"][..., columns] for paper in papers]
    scale = np.concatenate([table.reshape(-1, len(columns)) for table in tables]).std(axis=0)

    def loss(weights):
        total, slope = 0, np.zeros(len(columns))
        for paper, table in zip(papers, tables, strict=True):
            logs, wanted = log_softmax(table @ (weights / scale), axis=1), paper["wanted"]
            total -= (wanted * logs).sum()
            slope += np.einsum("cs,csk->k", np.exp(logs) * wanted.sum(1, keepdims=True) - wanted, table)
        return (
            total / len(papers) + PENALTY * weights @ weights,
            slope / scale / len(papers) + 2 * PENALTY * weights,
        )

    return minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x / scale


def share_of_marks(paper, columns, weights):
    terms = paper["terms"]
    scores = votes(terms) @ np.exp(log_softmax(paper["evidence"][..., columns] @ weights, axis=1))
    chosen = terms.eligible[np.argsort(-scores)[:SENTENCES]].tolist()
    return overlaps(chosen, paper["marks"], SENTENCES)[0].recall


def cross_validated(papers, columns):
    shares = []
    for fold in range(FOLDS):
        weights = fit([paper for place, paper in enumerate(papers) if place % FOLDS != fold], columns)
        shares += [share_of_marks(paper, columns, weights) for paper in papers[fold::FOLDS]]
    return 100 * np.mean(shares)


def main():
    given, analyzer = arguments(__doc__, fits=True), wenmai.Analyzer()
    papers = [prepare(document, analyzer) for document in wenmai.read(given.data / "impact.jsonl")]
    names = papers[0]["names"]
    every = list(range(len(names)))
    print(f"marks found, cross-validated: {cross_validated(papers, every):.1f}")
    for column, name in enumerate(names):
        print(f"  without {name}: {cross_validated(papers, [c for c in every if c != column]):.1f}")
    weights = dict(zip(names, fit(papers, every).round(2).tolist(), strict=True))
    print(weights)
    if given.write:
        description = "The weights that `benchmarks/fit_impact.py` fitted."
        write_coefficients("papers", description, {"WEIGHTS: dict[str, float]": weights})


if __name__ == "__main__":
    main()
