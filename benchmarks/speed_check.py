"""`check` on a class that copied one text, on short rows, and against a library.

Each figure is a ratio of the CPU times of whole commands. The status is 1 if one is past its target.
"""

import json
import random
import sys
import tempfile
from contextlib import chdir

from common import arguments, load, process_cost

CHARACTERS = {"zh": 1000, "en": 3000}
ALTERED, CLASS, YEAR, ROWS = 8, 300, 1000, 50_000
CUT_ONLY = "import numpy, rjieba\nfor line in open('rows.txt', encoding='utf-8'): rjieba.cut(line)"


def write(name, texts):
    with open(f"{name}.jsonl", "w", encoding="utf-8") as file:  # noqa: PTH123
        file.writelines(json.dumps({"id": f"{name}{n}", "text": text}) + "\n" for n, text in enumerate(texts))
    return f"{name}.jsonl"


def seconds(*inputs, output="out.csv"):
    return process_cost("-m", "wenmai", "check", *inputs, "--jobs", 1, "-o", output).cpu


def copies(text, other, count, separator):
    chance, (parts, spare) = random.Random(0), (t.split(separator) if separator else t for t in (text, other))
    for _ in range(count):
        altered = list(parts)
        for place in chance.sample(range(len(parts)), ALTERED):
            altered[place] = chance.choice(spare)
        yield separator.join(altered)


def measured(language, news):
    """What was done, its seconds, those of what it is held against, and the target."""
    texts, size = [article["text"] for article in load(news)], CHARACTERS[language]
    long = [text[:size] for text in texts if len(text) >= size]
    year = list(copies(long[0], long[1], YEAR, " " * (language == "en")))
    some, all, different = write("some", year[:CLASS]), write("all", year), write("other", long[:CLASS])
    yield f"{CLASS} copies, over as many different texts", seconds(some), seconds(different), 1.5
    pages = [seconds(name, "--against", write("source", long[:1]), output="out.html") for name in (all, some)]
    yield f"the report on {YEAR:,} copies of an archive's text, over that on {CLASS}", *pages, 5

    process_cost("-m", "wenmai", "index", language, news)
    essay, essays = write("essay", long[-1:]), write("essays", long[-50:])
    whole = seconds(essay, "--against", news)
    yield "an essay against a new library, over its file", seconds(essay, "--against", language), whole, 1.5
    yield "the same again", seconds(essay, "--against", language), whole, 0.4
    stored, streamed = (seconds(essays, "--against", archive) for archive in (language, news))
    yield "50 essays against the library, over its file", stored, streamed, 1


def rows():
    with open("rows.txt", "w", encoding="utf-8") as file:  # noqa: PTH123
        file.writelines(f"shared word{number % 997} own{number}\n" for number in range(ROWS))
    floor = process_cost("-c", CUT_ONLY).cpu
    yield f"{ROWS:,} short rows, over cutting them", seconds("rows.txt", "--lines"), floor, 25


def main():
    news, holds = arguments(__doc__).data.absolute() / "news", True
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        parts = {language: measured(language, news / f"{language}.jsonl") for language in CHARACTERS}
        for part, figures in (parts | {"rows": rows()}).items():
            for name, ours, other, target in figures:
                print(
                    f"{part}: {name}: {ours / other:.2f} (target {target}) [{ours:.1f} s, {other:.1f} s]",
                    flush=True,
                )
                holds &= ours / other <= target
    sys.exit(not holds)


if __name__ == "__main__":
    main()
