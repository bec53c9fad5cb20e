"""TextRank against summa, against a dense solve, and on ten times the text; and keywords' other modes."""

import numpy as np
import summa.summarizer
from common import arguments, best_seconds, load

import wenmai
from wenmai.summaries.candidates import SentenceTable
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document

SENTENCES = 1500


def largest_error(text):
    candidates = SentenceTable(Batch(wenmai.Analyzer(), [as_document(text)]))
    counts = candidates.counts
    holds = np.zeros((counts.size, len(counts.terms)))
    holds[counts.rows, counts.columns] = 1
    logs = np.log(np.maximum(counts.row_sums(), 2))
    weights = holds @ holds.T / np.add.outer(logs, logs)
    np.fill_diagonal(weights, 0)
    walk = weights / np.where(weights.any(axis=0), weights.sum(axis=0), 1)
    wanted = np.linalg.solve(np.eye(counts.size) - 0.85 * walk, np.full(counts.size, 0.15))
    sentences = wenmai.summarize(text, method="textrank", all_sentences=True).sentences
    return np.abs(np.array([sentences[index].score for index in candidates.indices]) - wanted).max()


def main():
    data = arguments(__doc__).data
    lines = [line for paper in load(data / "summaries/en-papers.jsonl") for line in paper["text"].split("\n")]
    text = "\n".join(lines[:SENTENCES])
    theirs = best_seconds(lambda: summa.summarizer.summarize(text, words=200), repeats=1)
    ours = best_seconds(lambda: wenmai.summarize(text, 10, method="textrank"), repeats=5)
    print(f"{SENTENCES:,} sentences: {ours:.3f} s, summa {theirs:.1f} s, {theirs / ours:.0f} times faster")
    print(f"largest error against a dense solve: {largest_error(text):.0e}")

    articles = [record["text"] for record in load(data / "news/zh.jsonl")]
    small, large = ("\n".join(articles[::step]) for step in (40, 4))
    for name, job in {
        "textrank": lambda text: wenmai.summarize(text, 10, method="textrank"),
        "default summary": lambda text: wenmai.summarize(text, 10),
        "default keywords": wenmai.extract_keywords,
    }.items():
        less, more = (best_seconds(lambda job=job, text=text: job(text)) for text in (small, large))
        print(f"{name}: {more:.2f} s for {len(large):,} characters, {more / less:.1f} times {len(small):,}")

    some = articles[::10]
    usual = best_seconds(lambda: list(wenmai.extract_keywords_each(some)))
    for name, job, most in (
        ("by TextRank", lambda: list(wenmai.extract_keywords_each(some, method="textrank")), 1.5),
        ("all of them", lambda: list(wenmai.extract_keywords_each(some, None)), 5),
        ("together", lambda: wenmai.extract_keywords_together(some), 3),
    ):
        ratio = best_seconds(job) / usual
        print(f"keywords of {len(some):,} articles, {name}: {ratio:.1f} times the default (at most {most})")


if __name__ == "__main__":
    main()
