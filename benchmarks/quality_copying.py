"""Finding copied passages: PAN 2013, students' essays, planted passages, and translations."""

import random
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import rjieba
from common import arguments, load
from planting import reworded

import wenmai
from wenmai import evaluate_copying
from wenmai.evaluation.copying import Case, MarkedPair, plagdet, score_pairs
from wenmai.text.sentences import split_sentences

RATES, SENTENCES, PAIRS = (0, 0.25, 0.5), 20, 300


def show(name, score):
    if score.cases:
        rates = (
            f"precision {score.precision:.3f}, recall {score.recall:.3f}, granularity {score.granularity:.2f}"
        )
        print(f"{name}: plagdet {score.plagdet:.3f} ({rates}; {score.cases} passages)")
    else:
        print(f"{name}: {score.found} passages in {score.pairs} pairs")


def essays(folder):
    copied = {row["file"]: row["kind"] != "non" for row in load(folder / "labels.jsonl")}
    report = wenmai.check(wenmai.read(folder / "answers"), wenmai.read(folder / "sources"), only_against=True)
    right = sum((essay.figures.ratio >= 0.1) == copied[Path(essay.id).name] for essay in report.documents)
    print(f"Essays told apart at a ratio of 0.1: {right} of {len(copied)}")
    answers, sources = (list(wenmai.read(folder / part)) for part in ("answers", "sources"))
    tasks = [[a for a in answers if a.id.endswith(source.id.rpartition("_")[2])] for source in sources]
    pairs = [pair for task in tasks for pair in combinations(task, 2)]
    for name, classes in (("One class", [answers]), ("Classes of two", pairs)):
        flagged = {False: [], True: []}
        for essay in (essay for members in classes for essay in wenmai.check(members, sources).documents):
            flagged[copied[Path(essay.id).name]].append(essay.figures.ratio >= 0.1)
        honest, others = (f"{sum(flags)} of {len(flags)}" for flags in flagged.values())
        print(f"{name}, at a ratio of 0.1 or more: {honest} honest, {others} copied")


def planted(texts, rate):
    """Three to six sentences of one text go into the middle of another."""
    chance, named, pairs = random.Random(0), {}, []
    for number in range(PAIRS):
        own, other = chance.sample(texts, 2)
        first, middle = chance.randrange(SENTENCES - 6), chance.randrange(SENTENCES)
        taken, head = "".join(other[first : first + chance.randint(3, 6)]), "".join(own[:middle])
        copy = reworded(taken, rate, [word for word in rjieba.cut("".join(own)) if word.isalnum()], chance)
        names, before = (f"thesis{number}", f"source{number}"), len("".join(other[:first]))
        named |= zip(names, (head + copy + "".join(own[middle:]), "".join(other)), strict=True)
        case = Case(len(head), len(head) + len(copy), before, before + len(taken))
        pairs.append(MarkedPair(*names, None, [case]))
    return score_pairs(pairs, named)[0]


def by_meaning(data):
    """Four to six sentences of an article's translation go between two other news items."""
    articles = load(data / "translations" / "articles.jsonl")
    for ours, theirs in (("zh", "en"), ("en", "zh"), ("zh_other", "en")):
        chance, suspects, cases = random.Random(0), {}, {}
        hosts = [row["text"] for row in load(data / f"news/{ours[:2]}.jsonl") if 300 < len(row["text"]) < 600]
        for number, article in enumerate(articles):
            count = chance.randint(4, 6)
            first, head = chance.randint(0, len(article["en"]) - count), f"{chance.choice(hosts)}\n\n"
            copy = " ".join(article[ours][first : first + count])
            start, end = (len(" ".join([*article[theirs][:at], ""])) for at in (first, first + count))
            suspects[str(number)] = f"{head}{copy}\n\n{chance.choice(hosts)}"
            cases[number, number] = [Case(len(head), len(head) + len(copy), start, end - 1)]
        sources = {f"source {number}": " ".join(article[theirs]) for number, article in enumerate(articles)}
        found = defaultdict(list)
        for number, document in enumerate(wenmai.check(suspects, sources, only_against=True, meaning=True)):
            for p in document.passages:
                found[number, int(p.source.split()[1])].append(
                    Case(p.start, p.end, p.source_start, p.source_end)
                )
        show(f"{theirs} into {ours}", plagdet([(cases.get(key, []), found[key]) for key in {*cases, *found}]))
    honest = {row["file"]: row["kind"] == "non" for row in load(data / "essays" / "labels.jsonl")}
    report = wenmai.check(data / "essays" / "answers", data / "essays" / "sources", meaning=True)
    flagged = Counter(honest[Path(essay.id).name] for essay in report if essay.ratio >= 0.1)
    print(f"By meaning, one class at a ratio of 0.1 or more: {flagged[True]} honest, {flagged[False]} copied")


def main():
    data = arguments(__doc__).data
    for score in evaluate_copying(data / "copying" / "pairs.jsonl"):
        show(f"PAN 2013, {score.kind}", score)
    essays(data / "essays")
    for name in ("summaries/zh-papers.jsonl", "news/zh.jsonl"):
        texts = [row["text"] for row in load(data / name)[:3000]]
        split = [[text[start:end] for start, end in split_sentences(text)] for text in texts]
        long = [
            sentences[-2 * SENTENCES : -SENTENCES] for sentences in split if len(sentences) >= 2 * SENTENCES
        ]
        for rate in RATES:
            show(f"{name}, {rate:.0%} of words changed", planted(long, rate))
    by_meaning(data)


if __name__ == "__main__":
    main()
