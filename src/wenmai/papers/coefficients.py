"""The weights that `benchmarks/fit_impact.py` fitted."""

WEIGHTS: dict[str, float] = {
    "words": 7.26,
    "pairs": 2.52,
    "neighbours": 5.47,
    "salience": 1.37,
    "wording": 0.82,
    "share of the way": -0.82,
    "like later": 0.07,
    "points elsewhere": -0.24,
    "own work": 0.55,
}
