"""What meaning adds to search: nDCG@10 in one language, and answers found across the two."""

import tempfile
from pathlib import Path

import numpy as np
from common import arguments, load

import wenmai
from wenmai.evaluation.trec import read_judgements

MOST_DOCUMENTS, MOST_QUERIES = 4000, 400
PASSAGES, LENGTHS = 3, {"en": 500, "zh": 160}


def gain(folder, library):
    queries = {row["_id"]: row["text"] for row in load(folder / "queries.jsonl")[:MOST_QUERIES]}
    library.index(folder / "corpus.jsonl")
    library.set_meaning(jobs=None)
    runs = {}
    for name, meaning in (("words", False), ("with meaning", True)):
        ranked = library.rank(list(queries.values()), meaning=meaning)
        runs[name] = {query: [id for id, _ in hits] for query, hits in zip(queries, ranked, strict=True)}
    judgements = read_judgements(folder / "qrels.tsv")
    words, joined = wenmai.evaluate_search({query: judgements[query] for query in queries}, runs, ["nDCG@10"])
    print(f"{folder.name}: {100 * words.score:.1f} by words, {100 * joined.score:.1f} with meaning")


def answers(name, articles, questions, library, length):
    library.add([wenmai.Document(article["text"], str(id)) for id, article in enumerate(articles)])
    library.set_meaning(jobs=None)
    places = {q["id"]: (str(id), q["answer"]) for id, one in enumerate(articles) for q in one["questions"]}

    def share(asked, meaning):
        found = library.search_each(asked, PASSAGES, passage_length=length, meaning=meaning)
        return np.mean([any(holds(hit, *places[hits.query]) for hit in hits) for hits in found])

    for language, asked in questions.items():
        shares = share(asked, False), share(asked, True)
        print(
            f"{language} questions, {name} articles: {shares[0]:.1%} by words, {shares[1]:.1%} with meaning"
        )


def holds(hit, id, offset):
    return hit.id == id and hit.start <= offset < hit.end


def main():
    data = arguments(__doc__).data
    articles = {language: load(data / f"translations/questions-{language}.jsonl") for language in LENGTHS}
    questions = {
        language: {q["id"]: q["text"] for article in own for q in article["questions"]}
        for language, own in articles.items()
    }
    with tempfile.TemporaryDirectory() as scratch:
        for language, length in LENGTHS.items():
            answers(language, articles[language], questions, wenmai.Library(Path(scratch) / language), length)
        mixed = [pair[place % 2] for place, pair in enumerate(zip(*articles.values(), strict=True))]
        answers("mixed", mixed, questions, wenmai.Library(Path(scratch) / "mixed"), LENGTHS["en"])
        for folder in sorted(data.glob("search/*")):
            if len(load(folder / "corpus.jsonl")) <= MOST_DOCUMENTS:
                gain(folder, wenmai.Library(Path(scratch) / folder.name))


if __name__ == "__main__":
    main()
