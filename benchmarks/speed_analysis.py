"""What every job pays before its own work: reading a table, and finding blocks, sentences and words.

Each figure includes loading dictionaries. The status is 1 if one is past its target.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import arguments, load, process_cost
from speed_jobs import floor

# Times the floor of `speed_jobs.py`, which leaves out parsing the table.
TARGETS = {"zh": 2.8, "en": 2.7}
MEMORY_TARGET = 4  # times the size of one long text
READ = "import sys, wenmai; list(wenmai.read(sys.argv[1]))"


def analysis_seconds(path):
    import wenmai
    from wenmai.api.work import Work
    from wenmai.runtime.parallel import Batched
    from wenmai.text.batch import Batch

    analyzer, started = wenmai.Analyzer(), time.process_time()
    sum(Work().each(Batched(lambda documents: Batch(analyzer, documents).word_bounds[1:]), wenmai.read(path)))
    return time.process_time() - started


def write_joined(table, path):
    path.write_text("\n\n".join(record["text"] for record in load(table)), encoding="utf-8")


def elsewhere(function, *args):
    """A child's peak memory starts from its parent's, so the parent stays small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *args).result()


def main():
    folder, holds = arguments(__doc__).data.resolve() / "news", True
    for language, target in TARGETS.items():
        news = folder / f"{language}.jsonl"
        least, ours = elsewhere(floor, news), min(elsewhere(analysis_seconds, news) for _ in range(2))
        print(f"{news.name}: {ours:.2f} s, {ours / least:.1f} times the floor (target {target})", flush=True)
        holds &= ours / least <= target
    with tempfile.TemporaryDirectory() as scratch:
        elsewhere(write_joined, folder / "zh.jsonl", path := Path(scratch, "all.txt"))
        size = path.stat().st_size / 2**20
        ratio = process_cost("-c", READ, path).mebibytes / size
        print(f"reading one text of {size:.0f} MiB: {ratio:.1f} times its size (target {MEMORY_TARGET})")
    sys.exit(not holds or ratio > MEMORY_TARGET)


if __name__ == "__main__":
    main()
