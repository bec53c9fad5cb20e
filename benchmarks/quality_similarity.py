"""Agreement of each measure with people's ratings, beside scikit-learn's TF-IDF cosine."""

import numpy as np
import rjieba
from common import arguments, load
from scipy.stats import pearsonr, spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer

import wenmai

RATED = np.triu_indices(50, 1)
MEASURES = ("cosine", "bm25", "jaccard", "dice", "pivoted", "log-linear", "lsi", "lcs", "edit")


def lee_scores(texts, options):
    scores = np.zeros((len(texts), len(texts)))
    for pair in wenmai.similar(texts, None, **options):
        scores[int(pair.a) - 1, int(pair.b) - 1] = pair.score
    return (scores + scores.T)[RATED]  # a measure with a direction gets the sum of both


def main():
    folder = arguments(__doc__).data / "pairs"
    rated, background = (
        (folder / "lee" / name).read_text(encoding="utf-8").strip().split("\n")
        for name in ("lee.cor", "lee_background.cor")
    )
    corpora = rated + background, rated
    ratings = np.loadtxt(folder / "lee" / "similarities0-1.txt")[RATED]
    rows = load(folder / "zh-sentences.jsonl")
    pairs = [(row["a"], row["b"]) for row in rows]

    def report(name, lee, chinese):
        figures = [pearsonr(scores, ratings)[0] for scores in lee]
        figures.append(spearmanr(chinese, [row["score"] for row in rows])[0])
        print(f"| {name} |", " | ".join(f"{figure:.3f}" for figure in figures), "|")

    print(f"| Measure | Lee, with background | Lee, alone | {len(pairs):,} Chinese sentence pairs |")
    english = [TfidfVectorizer(stop_words="english").fit_transform(texts) for texts in corpora]
    chinese = TfidfVectorizer(analyzer=lambda text: list(filter(str.isalnum, rjieba.cut(text.lower()))))
    vectors = chinese.fit_transform(text for pair in pairs for text in pair)
    products = vectors[::2].multiply(vectors[1::2]).sum(axis=1).A1
    report("scikit-learn", [(matrix @ matrix.T).toarray()[RATED] for matrix in english], products)
    settings = {f"`{name}`": {"measure": name} for name in MEASURES}
    settings |= {"`--classic`": {"classic": True}, "`--weighting lnc.ltc`": {"weighting": "lnc.ltc"}}
    settings |= {"`--meaning`": {"meaning": True}}
    for name, options in settings.items():
        scores = [found.score + (found.reverse or 0) for found in wenmai.compare_each(pairs, **options)]
        report(name, [lee_scores(texts, options) for texts in corpora], scores)


if __name__ == "__main__":
    main()
