"""What a small change to a library costs beside making it, and the writer's share, in CPU time."""

import random
import re
import resource
import tempfile
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

from common import arguments, best_seconds

import wenmai

PAPERS = 400
CONSONANTS = "bcdfghklmnprstvw"


def row(name, part, whole, most):
    print(f"{name:58} {part:6.2f} s  {part / whole:6.1%} (target {most:.0%})")


def once(function):
    return best_seconds(function, 1)


def respelt(documents):
    """The papers again and again with their longer words enciphered, so each set cites only itself."""
    for seed in count():
        cipher = str.maketrans(CONSONANTS, "".join(random.Random(seed).sample(CONSONANTS, len(CONSONANTS))))
        change = partial(re.sub, r"(?<=[A-Za-z]{2})[a-z]{4,}", lambda end, c=cipher: end[0].translate(c))
        for place, paper in enumerate(documents):
            text, title = change(paper.text), change(paper.title)
            yield replace(paper, id=f"{seed}-{place}", origin=None, text=text, title=title)


def articles(folder, path):
    library = wenmai.Library(folder)
    own = once(lambda: library.index(path, jobs=2))
    whole = own + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"indexing {len(library):,} articles on two workers takes {whole:.1f} s, and of that:")
    row("the calling process, which reads the table and writes", own, whole, 0.2)
    row("indexing the same table again", once(lambda: library.index(path)), whole, 0.03)
    row("adding one document", once(lambda: library.add("Herons nest in the reeds.")), whole, 0.01)
    row("removing one article", once(partial(library.remove, library.ids()[len(library) // 2])), whole, 0.1)
    row("verifying", once(library.verify), whole, 0.3)


def papers(folder, path):
    library, given = wenmai.Library(folder), list(islice(respelt(list(wenmai.read(path))), PAPERS))
    whole = once(lambda: library.add(given))
    print(f"storing {PAPERS} papers that have been read takes {whole:.1f} s, and of that:")
    row("removing one", once(lambda: library.remove(given[5].id)), whole, 0.05)
    row("adding one", once(lambda: library.add(given[5])), whole, 0.1)


def main():
    data = arguments(__doc__).data
    with tempfile.TemporaryDirectory() as scratch:
        articles(Path(scratch, "articles"), data / "news/zh.jsonl")
        papers(Path(scratch, "papers"), data / "papers/modern")


if __name__ == "__main__":
    main()
