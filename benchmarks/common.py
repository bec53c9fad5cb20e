"""What the benchmark scripts share: the data folder, timing, and writing fitted coefficients."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).parent.parent / "src" / "wenmai"
# Sentences or keywords asked for in each set.
SUMMARY_SETS = {"zh-news": 2, "zh-papers": 3, "en-news": 3, "en-papers": 4}
KEYWORD_SETS = {"zh-abstracts": 5, "en-abstracts": 10, "en-news": 10}


def arguments(description, fits=False):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder that benchmarks/README.md describes")
    if fits:
        parser.add_argument("--write", action="store_true", help="replace the package's coefficients")
    return parser.parse_args()


def load(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def best_seconds(function, repeats=3, clock=time.process_time):
    times = []
    for _ in range(repeats):
        started = clock()
        function()
        times.append(clock() - started)
    return min(times)


class Cost(NamedTuple):
    elapsed: float
    cpu: float  # with any workers
    mebibytes: float  # the peak of the largest process


def process_cost(*args, status=0):
    """Of Python with these arguments, ending with `status`. A child's peak starts from its parent's."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, *map(str, args)], stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        raise SystemExit(f"{' '.join(map(str, args))} ended with status {process.returncode}")
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def write_coefficients(package, description, tables):
    path = SOURCE / package / "coefficients.py"
    lines = [f'"""{description}"""', ""]
    for declaration, table in tables.items():
        lines += [f"{declaration} = {{", *(f"{name!r}: {value}," for name, value in table.items()), "}"]
    path.write_text("\n".join(lines), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)


def write_summary_weights(news_and_papers, everyday):
    description = (
        "Fitted by `benchmarks/fit_summaries.py` and `fit_everyday.py`.\n\n"
        "`WEIGHTS` are for a short text, for a long one, and what Chinese adds.\n"
    )
    tables = {
        "WEIGHTS: dict[str, tuple[float, float, float]]": news_and_papers,
        "EVERYDAY_WEIGHTS: dict[str, float]": everyday,
    }
    write_coefficients("summaries", description, tables)
