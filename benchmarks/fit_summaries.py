"""Fit the default summary method's weights, and cross-validate them.

Summaries are drawn in proportion to exp(score), and the weights move towards those with the higher ROUGE-2
(REINFORCE: Williams, 1992). This scores whole summaries, which fitting sentences one by one does not.
"""

from typing import NamedTuple

import numpy as np
from common import SUMMARY_SETS, arguments, load, write_summary_weights

import wenmai
from wenmai.evaluation.metrics import ngrams, rouge_n, units
from wenmai.summaries.arrangement import after_antecedents
from wenmai.summaries.candidates import Candidates, SentenceTable
from wenmai.summaries.coefficients import EVERYDAY_WEIGHTS
from wenmai.summaries.salience import features, long_chinese_share, long_share, rules, unfitted
from wenmai.summaries.selection import Length, Selection
from wenmai.summaries.wording import Wording
from wenmai.text.analyzer import default_analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document

FOLDS, RUNS = 5, 3
EPOCHS, BATCHES, DRAWS = 40, 10, 32
RATE, RIDGE = 0.05, 0.008
LEAST_SPREAD = 0.3  # keeps a rare cue from getting a huge weight
LIKENESS = 0.001  # how hard the short and the long text's weights are pulled together
# The first sentences are hard to beat on news, so it needs the larger say.
SAY = {"zh-news": 12, "en-news": 7, "zh-papers": 2.5, "en-papers": 2}


class Example(NamedTuple):
    candidates: Candidates
    count: int
    reference: tuple[str, ...]
    names: list[str]
    features: np.ndarray
    unfitted: np.ndarray
    blend: np.ndarray  # the shares of the short and the long text's weights, and of a long Chinese one's
    matches: np.ndarray  # sentence by reference bigram
    wanted: np.ndarray  # each of those bigrams' count in the reference
    sizes: np.ndarray
    leans_back: np.ndarray
    indices: np.ndarray

    def scores(self, weights):
        return self.unfitted + self.features @ (self.blend @ weights)


def example(record, count):
    analyzer, document = default_analyzer(), as_document(record["text"])
    table = SentenceTable(Batch(analyzer, [document]))
    wording = Wording(table)
    columns = features(table, wording)
    values = np.column_stack(list(columns.values())).astype(float)
    reference, share = units(record["reference"]), long_share(table.sizes)[0]
    wanted, sentences = ngrams(reference, 2), [ngrams(units(text), 2) for text in table.texts]
    return Example(
        table.of_document(0),
        count,
        reference,
        list(columns),
        values - values.mean(axis=0),
        unfitted(rules(table, wording)),
        np.array([1 - share, share, long_chinese_share(table, wording)[0]]),
        np.array([[sentence[bigram] for bigram in wanted] for sentence in sentences], float),
        np.array(list(wanted.values())),
        np.array([sentence.total() + 1 for sentence in sentences]),
        wording.leans_back,
        table.indices,
    )


def gradient(example, weights, chance):
    """Of the expected ROUGE-2, by the weights."""
    features = example.features
    scores = np.tile(example.scores(weights), (DRAWS, 1))
    chosen, directions = np.zeros(scores.shape), np.zeros((DRAWS, features.shape[1]))
    for _ in range(min(example.count, len(features))):
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        picks = (scores + chance.gumbel(size=scores.shape)).argmax(axis=1)
        directions += features[picks] - chances @ features / chances.sum(axis=1, keepdims=True)
        chosen[np.arange(DRAWS), picks], scores[np.arange(DRAWS), picks] = 1, -np.inf
    shared = np.minimum(chosen @ example.matches, example.wanted).sum(axis=1)
    rouge = 2 * shared / (chosen @ example.sizes + example.wanted.sum())
    return np.outer(example.blend, (rouge - rouge.mean()) @ directions / DRAWS)


def fit(sets, baselines):
    """The mean of several runs, as one run's weights depend much on its draws."""
    return np.mean([run(sets, baselines, seed) for seed in range(RUNS)], axis=0).round(2)


def run(sets, baselines, seed):
    """Adam, on features of like spread, with the last quarter's weights averaged."""
    examples = [(e, SAY[name] / baselines[name] / len(own)) for name, own in sets.items() for e in own]
    spread = np.maximum(np.sqrt(np.mean([e.features.var(axis=0) for e, _ in examples], axis=0)), LEAST_SPREAD)
    weights, momentum, energy = np.zeros((3, 3, len(spread)))
    chance, history = np.random.default_rng(seed), []
    for _ in range(EPOCHS):
        for batch in np.array_split(chance.permutation(len(examples)), BATCHES):
            total = sum(examples[i][1] * gradient(examples[i][0], weights / spread, chance) for i in batch)
            step = BATCHES * total / spread - RIDGE * weights
            step[:2] -= LIKENESS * (weights[:2] - weights[:2].mean(axis=0))
            momentum, energy = 0.9 * momentum + 0.1 * step, 0.99 * energy + 0.01 * step**2
            weights = weights + RATE * momentum / (np.sqrt(energy / (1 - 0.99 ** (len(history) + 1))) + 1e-8)
            history.append(weights)
    return np.mean(history[-len(history) // 4 :], axis=0) / spread


def rouge(example, weights):
    selection = Selection(example.candidates, Length(example.count))
    selection.take_distinct(after_antecedents(example.scores(weights), example.leans_back, example.indices))
    return rouge_n(
        units(" ".join(example.candidates.texts[row] for row in selection.rows())), example.reference, 2
    ).f


def baseline(records, count):
    """The mean ROUGE-2 of the better of Lead and TextRank."""
    return max(
        np.mean(
            [
                rouge_n(
                    units(wenmai.summarize(r["text"], count, method=method).summary), units(r["reference"]), 2
                ).f
                for r in records
            ]
        )
        for method in ("lead", "textrank")
    )


def main():
    args = arguments(__doc__, fits=True)
    records = {name: load(args.data / "summaries" / f"{name}.jsonl") for name in SUMMARY_SETS}
    sets = {
        name: [example(record, count) for record in records[name]] for name, count in SUMMARY_SETS.items()
    }
    baselines = {name: baseline(records[name], count) for name, count in SUMMARY_SETS.items()}
    scores = {name: [] for name in sets}
    for fold in range(FOLDS):
        weights = fit(
            {name: [e for i, e in enumerate(own) if i % FOLDS != fold] for name, own in sets.items()},
            baselines,
        )
        for name, examples in sets.items():
            scores[name] += [rouge(e, weights) for e in examples[fold::FOLDS]]
    for name in sets:
        mean = np.mean(scores[name])
        print(f"{name}: cross-validated ROUGE-2 {100 * mean:.1f}, baseline {100 * baselines[name]:.1f}")
    if args.write:
        table = dict(zip(sets["en-news"][0].names, map(tuple, fit(sets, baselines).T.tolist()), strict=True))
        write_summary_weights(table, EVERYDAY_WEIGHTS)


if __name__ == "__main__":
    main()
