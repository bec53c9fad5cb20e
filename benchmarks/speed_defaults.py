"""The paths that people get by default, each against a peer or a floor. Fails if one misses its target."""

import json
import random
import re
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from common import arguments, load, process_cost

REPEATS, BATCH, BATCHES, SINGLE_SEARCHES, CLASS_SIZE = 3, 1000, 5, 200, 300
CUTTING = {
    "zh": "import rjieba; cut = rjieba.cut",
    "en": r"""
import re, Stemmer
stem, find = Stemmer.Stemmer("english").stemWords, re.compile(r"\w+").findall
cut = lambda text: stem(find(text.lower()))""",
}
ONLY_CUT = """
import json, sys
for line in open(sys.argv[1], encoding="utf-8"):
    cut(json.loads(line)["text"])
"""
TANTIVY_INDEX = """
import json, sys, tantivy
fields = tantivy.SchemaBuilder().add_text_field("words", tokenizer_name="whitespace")
schema = fields.add_bytes_field("text", stored=True).build()
writer = tantivy.Index(schema, path="peer").writer(200_000_000, 1)
for line in open(sys.argv[1], encoding="utf-8"):
    text = json.loads(line)["text"]
    writer.add_document(tantivy.Document(words=" ".join(cut(text)), text=text.encode()))
writer.commit()
writer.wait_merging_threads()
"""
BARE_TEXT = """
import sys, pypdfium2
for path in sys.argv[1:]:
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
"""


def in_turns(*commands):
    """The best cost of each. They take turns, so that they share any noise."""
    costs = []
    for _ in range(REPEATS):
        for folder in ("library", "peer"):
            shutil.rmtree(folder, ignore_errors=True)
        Path("peer").mkdir()
        costs.append([process_cost(*command) for command in commands])
    return [min(own) for own in zip(*costs, strict=True)]


def command(*args, jobs=1):
    return "-m", "wenmai", *args, "--jobs", jobs


def over(name, ours, theirs, most=None, unit="s"):
    return name, ours / theirs, most, f"{ours:,.2f} against {theirs:,.2f} {unit}"


def jobs_on_news(data, language):
    news, is_held = data / f"news/{language}.jsonl", language == "zh"
    jobs = {"summarize": 3, "keywords": 4}
    floor, *costs = in_turns(
        ("-c", CUTTING[language] + ONLY_CUT, news), *(command(job, news, "-o", "out.jsonl") for job in jobs)
    )
    for (job, most), cost in zip(jobs.items(), costs, strict=True):
        yield over(f"{language}: {job}, over only cutting", cost.elapsed, floor.elapsed, is_held and most)
    cutting = CUTTING[language].replace("rjieba.cut", "rjieba.cut_for_search")
    peer, ours = in_turns(("-c", cutting + TANTIVY_INDEX, news), command("index", "library", news, jobs=2))
    yield over(f"{language}: index on two cores, over tantivy", ours.elapsed, peer.elapsed, is_held and 1)


def seconds(function, *args):
    started = time.process_time()
    function(*args)
    return time.process_time() - started


def searching(data, language):
    """In the library that `jobs_on_news` left. Each query is new: two to six words from an article."""
    import rjieba
    import Stemmer
    import tantivy

    import wenmai
    from wenmai.text.wordlists import BUILT_IN

    stem = Stemmer.Stemmer("english").stemWords

    def words(text):
        return list(filter(str.isalnum, rjieba.cut(text))) if language == "zh" else re.findall(r"\w+", text)

    def terms(text):
        """The default scorer's main evidence: words, and single characters."""
        if language == "en":
            return stem([word for word in words(text.lower()) if word not in BUILT_IN])
        return words(text.lower()) + [f"{han}_" for han in re.findall("[\u4e00-\u9fff]", text)]

    texts, chance, queries = (
        [row["text"] for row in load(data / f"news/{language}.jsonl")],
        random.Random(1),
        [],
    )
    while len(queries) < BATCH * BATCHES + 3 * SINGLE_SEARCHES:
        if len(own := words(chance.choice(texts))) > 12:
            chosen = own[chance.randrange(len(own) - 6) :][: chance.randint(2, 6)]
            queries.append(("" if language == "zh" else " ").join(chosen))
    schema = tantivy.SchemaBuilder().add_text_field("text", stored=True, tokenizer_name="whitespace").build()
    index = tantivy.Index(schema)
    writer = index.writer(500_000_000, 1)
    for text in texts:
        writer.add_document(tantivy.Document(text=" ".join(terms(text))))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, library = index.searcher(), wenmai.Library("library")

    def either(query):
        each = (tantivy.Query.term_query(schema, "text", term) for term in set(terms(query)))
        return tantivy.Query.boolean_query([(tantivy.Occur.Should, one) for one in each])

    def rank(batch):
        return [searcher.search(either(query), 10, count=False) for query in batch]

    def show(batch):
        for query in map(either, batch):
            snippets = tantivy.SnippetGenerator.create(searcher, query, schema, "text")
            for _, address in searcher.search(query, 10).hits:
                snippets.snippet_from_doc(searcher.doc(address))

    def search(batch, **options):
        return [library.search(query, **options) for query in batch]

    def each_of(function, batch, **options):
        return 1000 * seconds(lambda: function(batch, **options)) / len(batch)

    first, later, passages = (queries[-3 * SINGLE_SEARCHES + part :: 3] for part in range(3))
    search(first)
    rows = [
        over(f"{language}: a search with snippets", each_of(search, later), each_of(show, later), unit="ms"),
        over(
            f"{language}: one for passages",
            each_of(search, passages, passages=True),
            each_of(show, passages),
            unit="ms",
        ),
    ]
    library = wenmai.Library("library")
    batches = [queries[start : start + BATCH] for start in range(0, BATCH * BATCHES, BATCH)]
    ours, theirs = zip(
        *((seconds(library.rank, batch), seconds(rank, batch)) for batch in batches), strict=True
    )
    return [
        over(
            f"{language}: ranking {BATCH:,} queries, over tantivy",
            min(ours),
            min(theirs),
            language == "zh" and 1 / 1.5,
        ),
        over(f"{language}: the first {BATCH:,}", ours[0], theirs[0]),
        *rows,
    ]


def reading_papers(data):
    papers = sorted(data.glob("papers/modern/*.pdf"))
    floor, ours = in_turns(("-c", BARE_TEXT, *papers), command("text", *papers, "-o", "out.jsonl"))
    yield over("reading papers, over PDFium's bare text", ours.elapsed, floor.elapsed, 3)


def write_inputs(data):
    texts, chance = [row["text"] for row in load(data / "news/zh.jsonl")], random.Random(1)
    Path("book.txt").write_text("\n\n".join(texts), encoding="utf-8")
    essays = chance.sample([text[:1000] for text in texts if len(text) >= 1000], CLASS_SIZE)

    def copy():
        places = set(chance.sample(range(1000), 8))
        return "".join(chance.choice(essays[1]) if at in places else one for at, one in enumerate(essays[0]))

    for name, rows in {"different": essays, "copies": [copy() for _ in essays]}.items():
        lines = (json.dumps({"text": text}) + "\n" for text in rows)
        Path(f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


def checking_copies():
    copies, different = in_turns(
        *(command("check", f"{name}.jsonl", "-o", "out.csv") for name in ("copies", "different"))
    )
    yield over(f"check on {CLASS_SIZE} copies, over different texts", copies.elapsed, different.elapsed, 3)


def one_long_text():
    size = Path("book.txt").stat().st_size / 2**20
    for job in ("summarize", "keywords"):
        peak = process_cost("-m", "wenmai", job, "book.txt").mebibytes
        yield over(f"{job} on one text, memory over its size", peak, size, 12, "MiB")


def apart(function, *args):
    """In another process, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *args).result()


def rows(data):
    for language in CUTTING:
        yield from jobs_on_news(data, language)
        yield from apart(searching, data, language)
    yield from reading_papers(data)
    apart(write_inputs, data)
    yield from checking_copies()
    yield from one_long_text()


def main():
    data, missed = arguments(__doc__).data.resolve(), []
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, ratio, most, note in rows(data):
            print(f"{name:52} {ratio:6.2f}  {f'(at most {most:.2f})' if most else '':16} {note}", flush=True)
            missed += [name] if most and ratio > most else []
    if missed:
        raise SystemExit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
