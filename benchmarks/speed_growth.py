"""Each job on 20,000 and on 200,000 distinct articles, and search on a million passages beside its peers."""

import argparse
import json
import random
import re
import shlex
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from common import load, process_cost

SIZES = (20_000, 200_000)
PASSAGES = 1_000_000
# A new article draws on this many old ones that lie near each other, and so keeps to a subject.
SOURCES, NEARBY = 4, 200
MOST_CONTEXTS = 6
JOBS = {
    "summarize": "summarize in.jsonl -o out.jsonl",
    "keywords": "keywords in.jsonl -o out.jsonl",
    "similar": "similar in.jsonl -o out.jsonl",
    "pruned": "similar in.jsonl --min-score 0.9 -o out.jsonl",
    "duplicates": "group in.jsonl --duplicates -o out.jsonl",
    "topics": "group in.jsonl --topics 20 -o out.jsonl",
    "classify": "classify in.jsonl --examples few.jsonl -o out.jsonl",
    "citations": "citations in.jsonl -o out.jsonl",
    "impact": "impact cited.jsonl -o out.jsonl",
    "check": "check few.jsonl --against in.jsonl --only-against -o out.jsonl",
    "index": "index library in.jsonl",
}


def write_articles(data, count):
    """Articles recombined from the news's sentences, the same with contexts, and a few with their classes."""
    records = load(data / "news/zh.jsonl")
    articles = [re.findall(r"[^。！？]+[。！？]?", record["text"]) for record in records]
    chance, citing = random.Random(0), random.Random(1)
    with (
        Path("in.jsonl").open("w", encoding="utf-8") as file,
        Path("cited.jsonl").open("w", encoding="utf-8") as cited,
    ):
        for number in range(count):
            own = number % len(articles)
            sources = [own, *((own + chance.randint(1, NEARBY)) % len(articles) for _ in range(SOURCES - 1))]
            sentences = [sentence for source in sources for sentence in articles[source]]
            text = "".join(chance.sample(sentences, len(articles[own])))
            print(json.dumps({"id": number, "text": text}, ensure_ascii=False), file=file)
            contexts = [
                {"citing": citing.randrange(count), "text": sentence}
                for sentence in citing.choices(sentences, k=citing.randint(0, MOST_CONTEXTS))
            ]
            print(
                json.dumps({"id": number, "text": text, "contexts": contexts}, ensure_ascii=False), file=cited
            )
    few = [{"text": record["text"], "label": record["id"].split("-")[1]} for record in records[::400]]
    Path("few.jsonl").write_text("\n".join(map(json.dumps, few)), encoding="utf-8")


def compare_sizes(data, jobs):
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            (folder := Path(scratch, str(size))).mkdir()
            # Elsewhere, because a child's peak memory starts from its parent's.
            with chdir(folder), ProcessPoolExecutor(1) as pool:
                pool.submit(write_articles, data, size).result()
        for job in jobs:
            costs = []
            for size in SIZES:
                with chdir(Path(scratch, str(size))):
                    costs.append(process_cost("-m", "wenmai", *shlex.split(JOBS[job]), "--jobs", 1))
            (_, less, small), (_, more, large) = costs
            print(
                f"{job:10} {less:5.1f} s to {more:5.0f} s ({more / less:4.1f} times), "
                f"{small:4.0f} MiB to {large:5.0f} MiB ({large / small:.1f} times)",
                flush=True,
            )


def compare_search(data):
    """Each further passage is the first half of one real passage and the second half of another."""
    from speed_search import PASSAGE_WORDS, compare_systems, passages_and_batches

    real, batches = passages_and_batches(data)
    chance, half = random.Random(0), PASSAGE_WORDS // 2
    made = [chance.choice(real)[:half] + chance.choice(real)[half:] for _ in range(PASSAGES - len(real))]
    compare_systems(real + made, batches[:3])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*JOBS, "search"], default=[*JOBS, "search"])
    args = parser.parse_args()
    if jobs := [job for job in args.only if job in JOBS]:
        compare_sizes(args.data.resolve(), jobs)
    if "search" in args.only:
        compare_search(args.data)


if __name__ == "__main__":
    main()
