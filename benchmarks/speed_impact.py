"""KL scoring against cutting the same text into words, and the whole command's time and memory. One core."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from common import load, process_cost

import wenmai
from wenmai.papers.results import CitationContext
from wenmai.papers.scoring import CitedPaper, Smoothing, backgrounds, kl_scores, paper_terms_of

SENTENCES, CONTEXTS = 1000, 20


def write_papers(data, count, path):
    """Each is drawn from real papers' sentences and real citing sentences."""
    real, chance = load(data / "impact.jsonl"), random.Random(0)
    sentences = [sentence for paper in real for sentence in paper["sentences"]]
    contexts = [{"citing": c["citing"], "text": c["text"]} for paper in real for c in paper["citances"]]
    with path.open("w", encoding="utf-8") as table:
        for _ in range(count):
            own, citing = chance.sample(sentences, SENTENCES), chance.sample(contexts, CONTEXTS)
            print(json.dumps({"sentences": own, "contexts": citing}), file=table)


def time_command(path):
    cost = process_cost("-m", "wenmai", "impact", path, "--method", "kl", "--jobs", 1, "--format", "jsonl")
    print(f"whole command: {cost.cpu:.1f} s, {cost.mebibytes:.0f} MiB at most")


def time_stages(path):
    analyzer, all_terms, cutting = wenmai.Analyzer(), [], 0
    for paper in wenmai.read(path):
        started = time.process_time()
        analyzer.words(paper)
        cutting += time.process_time() - started
        contexts = [
            CitationContext(context.citing, None, None, context.text, 1) for context in paper.contexts
        ]
        all_terms.append(paper_terms_of([CitedPaper(paper, "", contexts)], analyzer, spelt=True)[0])
    started = time.process_time()
    for terms, background in zip(
        all_terms, backgrounds(all_terms, np.ones((len(all_terms), 1), bool)), strict=True
    ):
        kl_scores(terms, background, Smoothing())
    scoring = time.process_time() - started
    print(f"cutting: {cutting:.1f} s; KL scoring: {scoring:.1f} s; ratio {scoring / cutting:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder that benchmarks/README.md describes")
    parser.add_argument("--papers", type=int, default=2000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "papers.jsonl"
        write_papers(given.data, given.papers, path)
        print(f"{given.papers:,} papers, {path.stat().st_size / 1e6:.0f} MB")
        time_command(path)
        time_stages(path)


if __name__ == "__main__":
    main()
