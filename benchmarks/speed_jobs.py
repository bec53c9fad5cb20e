"""Whole commands on the news, from file to file, against merely cutting the same words."""

import re
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir

from common import arguments, best_seconds, load, process_cost

REPEATS = 2
# Each of the last two follows `index`, whose library it reads.
JOBS = {
    "summarize": "summarize {news} -o out.jsonl",
    "keywords": "keywords {news} -o out.jsonl",
    "similar": "similar {news} -o out.jsonl",
    "topics": "group {news} --topics 10 -o out.jsonl",
    "index": "index library {news}",
    "similar, stored": "similar library -o out.jsonl",
    "topics, stored": "group library --topics 10 -o out.jsonl",
}
ON_A_CLUSTER = ("summarize", "keywords", "similar", "index")


def floor(path):
    """rjieba alone for Chinese. For English, one pattern and the stemmer."""
    import rjieba
    import Stemmer

    texts = [record["text"] for record in load(path)]
    stem, find = Stemmer.Stemmer("english").stemWords, re.compile(r"\w+").findall
    cut = rjieba.cut if path.stem == "zh" else lambda text: stem(find(text.lower()))
    return best_seconds(lambda: sum(len(cut(text)) for text in texts))


def cost(job, news, *options):
    costs = []
    for _ in range(REPEATS):
        if job == "index":
            shutil.rmtree("library", ignore_errors=True)
        call = [word.format(news=news) for word in JOBS[job].split()]
        costs.append(process_cost("-m", "wenmai", *call, *options))
    return min(costs)


def main():
    folder = arguments(__doc__).data.resolve() / "news"
    for news in (folder / "zh.jsonl", folder / "en.jsonl"):
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            least = pool.submit(floor, news).result()
        print(f"{news.name}: the floor is {least:.2f} s")
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            for job in JOBS:
                _, cpu, memory = cost(job, news, "--jobs", 1)
                line = f"  {job:16} {cpu:5.1f} s {cpu / least:5.1f} times the floor {memory:5.0f} MiB"
                if job in ON_A_CLUSTER and news.stem == "zh":
                    pool, cluster = (
                        cost(job, news, "--jobs", 2, *more) for more in ((), ("--cluster", "local"))
                    )
                    line += (
                        f"; elapsed on two workers {pool.elapsed:.1f} s, as a cluster {cluster.elapsed:.1f} s"
                    )
                print(line, flush=True)


if __name__ == "__main__":
    main()
