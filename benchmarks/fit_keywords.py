"""Fit the default keyword method's weights, and cross-validate them.

Logistic regression on whether people chose each candidate, pruned to the weights that matter most.
The weights for long texts are fitted second, to what the first leave unexplained in whole papers.
Those for everyday documents are fitted third, likewise.
"""

from typing import NamedTuple

import numpy as np
from common import KEYWORD_SETS, arguments, load, write_coefficients

import wenmai
from wenmai.evaluation.metrics import keyword_overlap, units
from wenmai.keywords.choosing import best_distinct
from wenmai.keywords.measures import SLOT_VALUES, company, long_measures, measures, slots
from wenmai.keywords.model import ROUTINE_SHARE, Model, everyday_measures
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.subjects import prefer_full_forms
from wenmai.keywords.terms import find_terms
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.analyzer import default_analyzer
from wenmai.text.documents import as_document

LANGUAGES = {"CHINESE": ["zh-abstracts"], "ENGLISH": ["en-abstracts", "en-news"]}
PAPERS = {"CHINESE": ("zh-papers", 5), "ENGLISH": ("en-papers", 10)}
# In abstracts, an early place only means the title. Fitted there, it misleads on every other kind of text.
LEFT_OUT = {"CHINESE": ["first place", "first share"], "ENGLISH": []}
WEIGHTS_KEPT = 55
RIDGE = 3.0
LONG_WEIGHTS_KEPT = 25
LONG_RIDGE = 8.0
EVERYDAY = {"CHINESE": "zh", "ENGLISH": "en"}  # how the files' names start
EVERYDAY_WEIGHTS_KEPT = 35
EVERYDAY_RIDGE = 20.0
ONLY_EVERYDAY = ["bland", "names the form"]
# The papers are few and of two fields. Refitted there, these would favour those fields' everyday words.
SAME_AT_ANY_LENGTH = ["generic word", "generic first", "generic last", "everyday verb first"]
HOPELESS, SAMPLED = -4, 20  # of the phrases with lower log odds than this, one in so many is fitted on
LONGEST_STEP = 8  # in log odds
FOLDS = 5
# Only one English set has titles, so a negative weight here would tell the sets apart and nothing more.
NEVER_NEGATIVE = ("title words", "in the title")


class Example(NamedTuple):
    model: Model
    phrases: Phrases
    texts: list[str]
    wanted: list[str]
    names: list[str]
    features: np.ndarray
    chosen: np.ndarray
    long_names: list[str]
    long_features: np.ndarray
    everyday_names: list[str]
    everyday_features: np.ndarray
    routine: np.ndarray


def example(record):
    analyzer, document = default_analyzer(), as_document(record["text"])
    tokens = WordFeatures(analyzer, [document])
    [phrases], model = find_terms(tokens), Model(tokens)
    columns = dict(measures(phrases)) | {name: phrases.mean(values) for name, values in company(phrases)}
    long_columns = columns | dict(long_measures(phrases))
    everyday_columns, recurring = dict(columns), phrases.counts > 1
    for name, values in everyday_measures(phrases.only(recurring)):
        everyday_columns[name] = np.zeros(len(phrases))
        everyday_columns[name][recurring] = values
    for slot, held in slots(phrases):
        columns |= {f"{slot}: {value}": phrases.mean(held == i) for i, value in enumerate(SLOT_VALUES)}
    starts, ends = tokens.starts[phrases.first_words], phrases.tail.ends
    texts = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
    wanted = set(map(units, record["keywords"]))
    chosen = np.array([units(text) in wanted for text in texts])
    return Example(
        model,
        phrases,
        texts,
        record["keywords"],
        list(columns),
        np.column_stack(list(columns.values())),
        chosen,
        list(long_columns),
        np.column_stack(list(long_columns.values())) * model.how_long,
        list(everyday_columns),
        np.column_stack(list(everyday_columns.values())) * model.how_everyday,
        model.routine.of(phrases),
    )


def regress(features, chosen, ridge, offsets, counts):
    """Newton's method, with each row standing for `counts` phrases. Also returns the weights' covariance."""
    weights = np.zeros(features.shape[1])
    for _ in range(15):
        chances = 1 / (1 + np.exp(-offsets - features @ weights))
        curvature = (features.T * counts * chances * (1 - chances)) @ features + ridge * np.eye(len(weights))
        step = np.linalg.solve(curvature, features.T @ (counts * (chances - chosen)) + ridge * weights)
        weights -= step / max(1, np.abs(features @ step).max() / LONGEST_STEP)
    return weights, np.linalg.inv(curvature)


def pruned(names, left_out, most, features, *problem):
    kept = [i for i, name in enumerate(names) if name not in left_out]
    weights, covariance = regress(features * np.isin(names, left_out, invert=True), *problem)
    while True:
        wrong_sign = [i for i in kept if names[i] in NEVER_NEGATIVE and weights[i] < 0]
        if not wrong_sign and len(kept) <= most:
            break
        # Drop the least certain weight, and let the others make up for it.
        dropped = (
            wrong_sign[0] if wrong_sign else min(kept[1:], key=lambda i: weights[i] ** 2 / covariance[i, i])
        )
        column = covariance[:, dropped] / covariance[dropped, dropped]
        weights, covariance = (
            weights - column * weights[dropped],
            covariance - np.outer(column, covariance[dropped]),
        )
        kept.remove(dropped)
    weights = np.zeros(len(names))
    weights[kept] = regress(features[:, kept], *problem)[0].round(2)
    return weights


def fit(examples, left_out):
    features, chosen = np.vstack([e.features for e in examples]), np.concatenate([e.chosen for e in examples])
    return pruned(examples[0].names, left_out, WEIGHTS_KEPT, features, chosen, RIDGE, 0, 1)


def fit_rest(names, left_out, most, ridge, features, chosen, offsets):
    """Weights for what `offsets` leave unexplained. The last three have an array for each document."""
    features, chosen, offsets = np.vstack(features), np.concatenate(chosen), np.concatenate(offsets)
    # Nearly all of a long text's phrases are hopeless, and a sample stands for those.
    counts = np.where(chosen | (offsets > HOPELESS), 1, SAMPLED * (np.arange(len(chosen)) % SAMPLED == 0))
    rows = counts > 0
    return pruned(names, left_out, most, features[rows], chosen[rows], ridge, offsets[rows], counts[rows])


def fit_long(examples, weights):
    rows = [(e.long_features, e.chosen, e.features @ weights) for e in examples if e.long_features.any()]
    names = examples[0].long_names
    return fit_rest(
        names, SAME_AT_ANY_LENGTH + ONLY_EVERYDAY, LONG_WEIGHTS_KEPT, LONG_RIDGE, *zip(*rows, strict=True)
    )


def fit_everyday(examples, weights, long_weights):
    rows = [
        (
            e.everyday_features[~e.routine],
            e.chosen[~e.routine],
            log_odds(e, weights, long_weights)[~e.routine],
        )
        for e in examples
        if e.everyday_features.any()
    ]
    names = examples[0].everyday_names
    return fit_rest(names, [], EVERYDAY_WEIGHTS_KEPT, EVERYDAY_RIDGE, *zip(*rows, strict=True))


def log_odds(example, *tables):
    features = example.features, example.long_features, example.everyday_features
    return sum(own @ weights for own, weights in zip(features, tables, strict=False))


def best(example, tables, count):
    scores = log_odds(example, *tables) + np.log(ROUTINE_SHARE) * example.routine
    prefer_full_forms(
        example.phrases, scores, example.model.apply_rules(example.phrases, scores, example.routine)
    )
    [chosen] = best_distinct(example.phrases, scores, count)
    return [example.texts[phrase] for phrase in chosen]


def fit_all(sets, language):
    short = [e for name in LANGUAGES[language] for e in sets[name]]
    weights = fit(short, LEFT_OUT[language] + ONLY_EVERYDAY)
    long_weights = fit_long(short + sets[PAPERS[language][0]], weights)
    return weights, long_weights, fit_everyday(short + sets["everyday"], weights, long_weights)


def load_sets(data, language):
    names = [*LANGUAGES[language], PAPERS[language][0]]
    records = {name: load(data / "keywords" / f"{name}.jsonl") for name in names}
    records["everyday"] = [
        record | {"text": next(iter(wenmai.read(data / "mixed" / "files" / record["file"])))}
        for record in load(data / "mixed" / "labels.jsonl")
        if record["file"].startswith(EVERYDAY[language])
    ]
    return {name: list(map(example, own)) for name, own in records.items()}


def main():
    args, tables = arguments(__doc__, fits=True), {}
    counts = KEYWORD_SETS | dict(PAPERS.values()) | {"everyday": 10}
    for language in LANGUAGES:
        sets = load_sets(args.data, language)
        overlaps = {name: [] for name in sets}
        for fold in range(FOLDS):
            seen = {name: [e for i, e in enumerate(own) if i % FOLDS != fold] for name, own in sets.items()}
            fitted = fit_all(seen, language)
            for name, examples in sets.items():
                overlaps[name] += [
                    keyword_overlap(best(e, fitted, counts[name]), e.wanted) for e in examples[fold::FOLDS]
                ]
        for name, own in overlaps.items():
            f, precision = 100 * np.mean([(one.f, one.precision) for one in own], axis=0)
            print(f"{language} {name}: cross-validated F@{counts[name]} {f:.1f}, precision {precision:.1f}")
        first = sets["everyday"][0]
        for table, features, weights in zip(
            (language, f"{language}_LONG", f"{language}_EVERYDAY"),
            (first.names, first.long_names, first.everyday_names),
            fit_all(sets, language),
            strict=True,
        ):
            named = zip(features, weights.tolist(), strict=True)
            tables[f"{table}: dict[str, float]"] = {name: weight for name, weight in named if weight}
    if args.write:
        write_coefficients("keywords", "The weights that `benchmarks/fit_keywords.py` fitted.", tables)


if __name__ == "__main__":
    main()
