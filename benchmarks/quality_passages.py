"""How often a passage holds the answer, beside bm25s over fixed chunks that overlap by a fifth."""

import tempfile
import time
from itertools import accumulate
from pathlib import Path

from common import arguments, load
from quality_search import peer_run

import wenmai

LENGTHS = {"en": 500, "zh": 160}


def articles(data, language):
    """Texts, and questions that each have the places where an answer starts, as (text, offset)."""
    rows = load(data / f"translations/questions-{language}.jsonl")
    asked = [(q["text"], [(n, q["answer"])]) for n, row in enumerate(rows) for q in row["questions"]]
    return [row["text"] for row in rows], asked


def as_one_book(texts, asked):
    starts = list(accumulate((len(text) + 2 for text in texts), initial=0))
    return ["\n\n".join(texts)], [(q, [(0, starts[n] + at) for n, at in places]) for q, places in asked]


def ours(texts, asked, length):
    with tempfile.TemporaryDirectory() as scratch:
        library = wenmai.Library(Path(scratch) / "library")
        library.add([wenmai.Document(text, str(n)) for n, text in enumerate(texts)])
        began = time.process_time()
        found = list(library.search_each([question for question, _ in asked], 3, passage_length=length))
        seconds = time.process_time() - began
    return [[(int(hit.id), hit.start, hit.end) for hit in hits] for hits in found], seconds / len(asked)


def peer(texts, asked, length, chinese):
    chunks = [
        (n, at, at + length) for n, text in enumerate(texts) for at in range(0, len(text), length * 4 // 5)
    ]
    corpus = [{"_id": (n, start, end), "text": texts[n][start:end]} for n, start, end in chunks]
    return list(peer_run(corpus, dict(enumerate(question for question, _ in asked)), chinese).values())


def answered(found, asked, depth):
    right = (
        any(n == text and start <= at < end for n, start, end in hits[:depth] for text, at in places)
        for hits, (_, places) in zip(found, asked, strict=True)
    )
    return 100 * sum(right) / len(asked)


def report(name, texts, asked, language):
    found, seconds = ours(texts, asked, LENGTHS[language])
    theirs = peer(texts, asked, LENGTHS[language], language == "zh")
    shares = (
        f"in {n}: {answered(found, asked, n):.1f} against {answered(theirs, asked, n):.1f}" for n in (1, 3)
    )
    print(f"{name:14} {len(asked):,} questions; {'; '.join(shares)}; {1000 * seconds:.1f} ms each")


def main():
    data = arguments(__doc__).data
    for language in LENGTHS:
        texts, asked = articles(data, language)
        report(f"{language} articles", texts, asked, language)
        report(f"{language} as one book", *as_one_book(texts, asked), language)


if __name__ == "__main__":
    main()
