"""Fit the default summary method's weights for everyday documents, and cross-validate them by document.

A softmax over each document's sentences is fitted to its labels. The penalty pulls a rule's weight towards
the one set by judgement, so a rule that the set has few cases of keeps it.
"""

import re

import numpy as np
from common import arguments, load, write_summary_weights
from scipy.optimize import minimize

import wenmai
from wenmai.evaluation.metrics import rouge_n, units
from wenmai.summaries import salience
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.coefficients import WEIGHTS
from wenmai.summaries.everyday import everyday_features, is_everyday
from wenmai.summaries.selection import Length, Selection
from wenmai.summaries.wording import Wording
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document

FOLDS, SENTENCES = 5, 5
PENALTY = 0.005
LEAST_SPREAD = 0.3  # keeps a rare cue from getting a huge weight
SCALE = 9  # points of a score for one unit of log odds
# The labels accept some lead-ins and fragments, which do not read well in a summary.
KEPT = ("empty", "a fragment", "an aside", "points elsewhere", "back matter", "foreign")
SAME_SENTENCE = 0.6  # the least share of a labelled sentence that a candidate holds, or the reverse


def is_among(sentence, labelled):
    for other in labelled:
        short, long = sorted((re.sub(r"\W", "", text) for text in (sentence, other)), key=len)
        if short in long and len(short) >= SAME_SENTENCE * len(long):
            return True
    return False


def fit(values, wanted, documents, prior, free):
    documents = np.unique(documents, return_inverse=True)[1]
    count, totals = documents.max() + 1, np.bincount(documents, wanted)
    wanted = wanted / np.maximum(totals, 1)[documents]
    means = np.array([np.bincount(documents, column) / np.bincount(documents) for column in values.T]).T
    centred = values - means[documents]
    spread = np.maximum(centred.std(axis=0), LEAST_SPREAD)
    start, standard = centred @ prior / SCALE, centred / spread * free

    def loss(change):
        odds = np.exp(start + standard @ change)
        chances = odds / np.bincount(documents, odds)[documents]
        slope = standard.T @ (chances * (totals > 0)[documents] - wanted) / count
        return -wanted @ np.log(chances) / count + PENALTY * change @ change, slope + 2 * PENALTY * change

    return prior + SCALE * minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B").x / spread


def report(name, table, scores, labels, best, accepted, take=Selection.take_distinct):
    rows, rouges = [], []
    for number, label in enumerate(labels):
        first, end = table.bounds[number : number + 2]
        selection = Selection(table.of_document(number), Length(SENTENCES))
        take(selection, scores[first:end])
        chosen = [first + row for row in selection.rows()]
        summary = " ".join(table.texts[row] for row in chosen)
        rouges.append(rouge_n(units(summary), units(" ".join(label["best"])), 2).f)
        rows += chosen
    shares = f"best or good {100 * accepted[rows].mean():.1f}, best {100 * best[rows].mean():.1f}"
    print(f"{name}: {shares}, ROUGE-2 {100 * np.mean(rouges):.1f}")


def main():
    args = arguments(__doc__, fits=True)
    labels = load(args.data / "mixed" / "labels.jsonl")
    files = [args.data / "mixed" / "files" / label["file"] for label in labels]
    table = SentenceTable(Batch(wenmai.Analyzer(), [as_document(*wenmai.read(file)) for file in files]))
    wording = Wording(table)
    best, good = (
        np.array(
            [is_among(text, labels[n][key]) for text, n in zip(table.texts, table.documents, strict=True)]
        )
        for key in ("best", "good")
    )
    accepted = best | good
    known, ruled = salience.features(table, wording), salience.rules(table, wording)
    as_news = salience.fitted(table, wording, known) + salience.unfitted(ruled)
    known |= {name: values for name, (_, values) in ruled.items()}
    known |= everyday_features(table, wording, np.ones(len(table), bool))
    values, wanted = np.column_stack(list(known.values())).astype(float), 1.0 * best + accepted
    prior = np.array([ruled[name][0] if name in ruled else 0.0 for name in known], float)
    free = np.array([name not in KEPT for name in known])

    held_out = np.zeros(len(table))
    for fold in range(FOLDS):
        rest = table.documents % FOLDS != fold
        held_out[~rest] = values[~rest] @ fit(values[rest], wanted[rest], table.documents[rest], prior, free)
    everyday = is_everyday(table, wording)
    print(f"taken for everyday documents: {len(set(table.documents[everyday]))} of {len(labels)}")
    report("lead", table, 1 / (1 + table.places), labels, best, accepted, Selection.take_leading)
    for name, totals in {
        "the weights of news and papers": as_news,
        "default, cross-validated": np.where(everyday, held_out, as_news),
    }.items():
        report(name, table, salience.arranged(table, wording, totals), labels, best, accepted)
    report("default", table, salience.summary_scores(table), labels, best, accepted)
    if args.write:
        weights = fit(values, wanted, table.documents, prior, free).round(2).tolist()
        write_summary_weights(WEIGHTS, dict(zip(known, weights, strict=True)))


if __name__ == "__main__":
    main()
