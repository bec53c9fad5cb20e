"""Comparing, grouping and classifying beside a user's own scripts, and impact beside summarize.

Each is the CPU time of a whole process on one thread, on articles and on their sentences as short rows.
"""

import argparse
import json
import os
import re
import shlex
import tempfile
from contextlib import chdir
from pathlib import Path

from common import load, process_cost
from speed_growth import write_articles

OPENING = """
import json, re, sys, numpy
rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
if "zh" in sys.argv[1]:
    from rjieba import cut
    words = lambda text: [word for word in cut(text) if word.isalnum()]
else:
    from Stemmer import Stemmer
    stems = Stemmer("english").stemWords
    words = lambda text: stems(re.findall(r"\\w+", text.lower()))
def save(records):
    with open("out.jsonl", "w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\\n" for record in records)
def tfidf(**options):
    from sklearn.feature_extraction.text import TfidfVectorizer
    return TfidfVectorizer(analyzer=words, sublinear_tf=True, **options)
def nearest(distances, places):
    save({"a": a, "b": b, "score": 1 - d} for a, row in enumerate(zip(places.tolist(), distances.tolist()))
         for b, d in zip(*row))
texts = [row.get("text") for row in rows]
"""
# Our command, and the script.
JOBS = {
    "compare": (
        "compare --pairs",
        """
vectors = (vectorizer := tfidf()).fit_transform([row[side] for side in "ab" for row in rows])
parts, names = vectors[: len(rows)].multiply(vectors[len(rows) :]).tolil(), vectorizer.get_feature_names_out()
save({"score": sum(values), "terms": sorted(zip(values, names[columns]), reverse=True)}
     for columns, values in zip(parts.rows, parts.data))
""",
    ),
    "jaccard": (
        "similar --measure jaccard",
        """
sets = tfidf(binary=True, use_idf=False, norm=None, max_df=0.2, dtype=numpy.float32).fit_transform(texts)
sizes, others, found = sets.getnnz(axis=1).astype(numpy.float32), sets.T.tocsr(), []
for first in range(0, len(rows), 200):
    shared = (sets[first : first + 200] @ others).toarray()
    distances = 1 - shared / numpy.maximum(sizes[first : first + 200, None] + sizes - shared, 1)
    places = distances.argpartition(11)[:, :11].copy()
    found.append((numpy.take_along_axis(distances, places, 1), places))
nearest(*map(numpy.vstack, zip(*found)))
""",
    ),
    "lsi": (
        "similar --measure lsi",
        """
from sklearn.decomposition import TruncatedSVD
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
points = normalize(TruncatedSVD(200, random_state=0).fit_transform(tfidf().fit_transform(texts)))
nearest(*NearestNeighbors(n_neighbors=10).fit(points).kneighbors())
""",
    ),
    "topics": (
        "group --topics 10",
        """
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize
vectors = (vectorizer := tfidf(min_df=2, max_df=0.5)).fit_transform(texts)
points = normalize((svd := TruncatedSVD(100, random_state=0)).fit_transform(vectors))
means = KMeans(10, n_init=10, random_state=0).fit(points)
names = vectorizer.get_feature_names_out()[svd.inverse_transform(means.cluster_centers_).argsort()[:, -5:]]
save({"ids": numpy.flatnonzero(means.labels_ == n).tolist(), "words": list(names[n])} for n in range(10))
""",
    ),
    "duplicates": (
        "group --duplicates",
        """
from datasketch import MinHash, MinHashLSH
runs = ({" ".join(run).encode() for run in zip(w, w[1:], w[2:])} for w in map(words, texts))
index, found = MinHashLSH(0.8), []
for place, sketch in enumerate(MinHash.generator(runs)):
    if earlier := index.query(sketch):
        found.append({"id": place, "of": min(earlier)})
    else:
        index.insert(place, sketch)
save(found)
""",
    ),
    "classify": (
        "classify --examples examples.jsonl",
        """
from sklearn.svm import LinearSVC
examples, vectorizer = [json.loads(line) for line in open("examples.jsonl", encoding="utf-8")], tfidf()
vectors = vectorizer.fit_transform(e["text"] for e in examples)
machine = LinearSVC().fit(vectors, [e["label"] for e in examples])
save({"label": label} for label in machine.predict(vectorizer.transform(texts)).tolist())
""",
    ),
    "terms": (
        "terms",
        """
from collections import Counter
documents, counts = Counter(), Counter()
for own in map(words, texts):
    documents.update(set(own))
    counts.update(own)
save({"word": word, "documents": times, "count": counts[word]} for word, times in documents.most_common())
""",
    ),
    "vectorize": (
        "vectorize",
        """
vectors, names = (vectorizer := tfidf()).fit_transform(texts).tolil(), vectorizer.get_feature_names_out()
save({"weights": dict(zip(names[columns], values))} for columns, values in zip(vectors.rows, vectors.data))
""",
    ),
}
TIMES_FASTER, IMPACT_OVER_SUMMARIZE = 2, 2
EXAMPLES, ROWS_AN_ARTICLE = 200, 4
SENTENCE = re.compile(r"[^.。！？]{20,160}[.。！？]")


def write_rows(name, rows):
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    Path(name).write_text("".join(lines), encoding="utf-8")


def shapes(data, count):
    for language in ("zh", "en"):
        texts = [record["text"] for record in load(data / f"news/{language}.jsonl")]
        articles = texts[:: len(texts) // count][:count]
        sentences = (
            s.strip() for text in texts[::3] for s in re.findall(r"[^.。！？]{20,160}[.。！？]", text)
        )
        yield f"{language}-articles", articles
        yield f"{language}-rows", list(sentences)[: ROWS_AN_ARTICLE * count]


def ours(command, name):
    return process_cost("-m", "wenmai", *shlex.split(command), name, "--jobs", 1, "-o", "out.jsonl").cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--articles", type=int, default=5_000)
    parser.add_argument("--only", nargs="+", choices=[*JOBS, "impact"], default=[*JOBS, "impact"])
    given = parser.parse_args()
    data = given.data.resolve()
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for shape, texts in shapes(data, given.articles):
            write_rows(f"{shape}.jsonl", ({"text": text} for text in texts))
            write_rows(
                f"{shape}-pairs.jsonl",
                ({"a": a, "b": b} for a, b in zip(texts[::2], texts[1::2], strict=False)),
            )
            examples = enumerate(texts[:: len(texts) // EXAMPLES])
            write_rows("examples.jsonl", ({"text": text, "label": n * 5 // EXAMPLES} for n, text in examples))
            for job in filter(JOBS.__contains__, given.only):
                name, (command, script) = f"{shape}{'-pairs' * (job == 'compare')}.jsonl", JOBS[job]
                own, peer = ours(command, name), process_cost("-c", OPENING + script, name).cpu
                print(
                    f"{job:10} {shape:11} {own:5.1f} s, the script {peer:5.1f} s: "
                    f"{peer / own:3.1f} times faster (target {TIMES_FASTER})",
                    flush=True,
                )
        if "impact" in given.only:
            write_articles(data, given.articles)
            own, floor = (ours(command, "cited.jsonl") for command in ("impact", "summarize"))
            print(f"impact {own:.1f} s: {own / floor:.1f} times summarize (target {IMPACT_OVER_SUMMARIZE})")


if __name__ == "__main__":
    main()
