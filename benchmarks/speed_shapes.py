"""CPU time and peak memory of each job on awkward input, at one and ten times the size. Needs Linux."""

import argparse
import os
import random
import resource
import string
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from wenmai.cli import COMMANDS, main

CPU_SECONDS, MEMORY_BYTES = 120, 4 * 2**30
SENTENCE = "河水在夜里上涨，到中午才退下去，堤坝没有受损。"
ENGLISH = "The river rose in the night (Smith, 2010) and fell again by noon [1]. "


def drawn(choices, count):
    return "".join(random.Random(1).choices(choices, k=count))


def english(characters):
    rng = random.Random(2)
    words = ["".join(rng.choices(string.ascii_lowercase, k=5)) + " " for _ in range(3000)]
    return drawn(words, characters // 6)


TEXTS = {
    "endless-zh": lambda size: drawn([chr(code) for code in range(0x4E00, 0x5400)], size),
    "endless-en": english,
    "one-word": lambda size: drawn(string.ascii_lowercase, size),
    "repeated-zh": lambda size: SENTENCE * (size // len(SENTENCE)),
    "repeated-en": lambda size: ENGLISH * (size // len(ENGLISH)),
    "punctuation": lambda size: drawn("。，！？.,!?;:…-\"' ", size),
    "brackets": lambda size: drawn("()[]（）【】《》“”", size),
    "openers": lambda size: "(" * size,
}
IDENTICAL = "identical"
JOBS = {
    "summarize": "summarize {input} --jobs 1",
    "keywords": "keywords {input} --jobs 1",
    "similar": "similar {input} --jobs 1",
    **{name: f"similar {{input}} --measure {name} --jobs 1" for name in ("jaccard", "bm25", "lsi")},
    "topics": "group {input} --topics 2 --jobs 1",
    "duplicates": "group {input} --duplicates --jobs 1",
    "index": "index library {input} --jobs 1",
    "search": "search library {query}",
    "citations": "citations {input} --jobs 1",
    "check": "check {input} --jobs 1",
}


def write_input(shape, size):
    """The input's name, and a query that it answers. A text is written twice, to make a pair."""
    if shape == IDENTICAL:
        Path("in.jsonl").write_text(f'{{"text": "{SENTENCE * 2}"}}\n' * size, encoding="utf-8")
        return "in.jsonl", "河水"
    text = TEXTS[shape](size)
    Path("in").mkdir()
    for name in "ab":
        Path("in", f"{name}.txt").write_text(text, encoding="utf-8")
    return "in", max(text[:12].split(), key=len) if text[0].isalpha() else "river"


def measure(arguments):
    """The CPU seconds, peak MiB and exit status of one command, in a fork of this process."""
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        try:
            main([*arguments.split(), "--format", "jsonl"])
        except SystemExit as end:
            os._exit(end.code)
        finally:
            os._exit(99)
    _, status, usage = os.wait4(child, 0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, os.waitstatus_to_exitcode(status)


def measure_jobs(shape, size, jobs):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        name, query = write_input(shape, size)
        return [measure(JOBS[job].format(input=name, query=query)) for job in jobs]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not read, as the input is generated")
    parser.add_argument("--shapes", nargs="+", default=[*TEXTS, IDENTICAL])
    parser.add_argument("--jobs", nargs="+", default=list(JOBS))
    parser.add_argument("--characters", type=int, default=40_000)
    parser.add_argument("--documents", type=int, default=1_000)
    options = parser.parse_args()
    for command in COMMANDS.values():
        import_module(f"wenmai.cli.{command}")
    for shape in options.shapes:
        size = options.documents if shape == IDENTICAL else options.characters
        small, large = (measure_jobs(shape, size * times, options.jobs) for times in (1, 10))
        for job, before, after in zip(options.jobs, small, large, strict=True):
            failed = f"  exit {before[2]}, {after[2]}" if before[2] or after[2] else ""
            print(
                f"{shape:12} {job:11} {before[0]:6.2f} s -> {after[0]:6.2f} s  x{after[0] / before[0]:<5.1f}"
                f" {before[1]:5} -> {after[1]:5} MiB{failed}",
                flush=True,
            )
