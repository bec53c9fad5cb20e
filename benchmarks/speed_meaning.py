"""Exact search of a million vectors against faiss, and then whole queries of a library that holds them.

The vectors are made: those of a few hundred real passages, each with noise added many times over.
"""

import tempfile
import time
from contextlib import closing
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import faiss
import numpy as np
from common import arguments, load

import wenmai
from wenmai.library.catalog import connect
from wenmai.library.vectors import pack_model, pack_vectors
from wenmai.reading.sources import LIBRARY_CATALOG
from wenmai.vectors.embeddings import load_sentence_model, unit_rows
from wenmai.vectors.quantised import QuantisedRows, quantise

DOCUMENTS, PASSAGES_EACH, REAL, QUERIES, K = 20_000, 50, 200, 40, 10
NOISE, WARM_UP = 0.04, 5


def made_vectors(real):
    chance, vectors = np.random.default_rng(0), np.empty((DOCUMENTS * PASSAGES_EACH, real.shape[1]), "f4")
    for part in np.split(vectors, len(vectors) // len(real)):
        part[:] = unit_rows(chance.permutation(real) + NOISE * chance.standard_normal(real.shape, "f4"))
    return vectors


def timed(name, search, queries):
    """One query at a time, as a person asks them. Gives the answers."""
    for query in queries[:WARM_UP]:
        search(query)
    answers, times = [], []
    for query in queries:
        started = time.perf_counter(), time.process_time()
        answers.append(search(query))
        times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    elapsed, cpu = (1000 * median(column) for column in zip(*times, strict=True))
    print(f"{name:34} {elapsed:6.1f} ms, {cpu:6.1f} ms of CPU", flush=True)
    return answers


def scans(vectors, codes, queries):
    dimensions, inner = vectors.shape[1], faiss.METRIC_INNER_PRODUCT
    peers = {
        "faiss, float32": faiss.IndexFlatIP(dimensions),
        "faiss, 8 bits": faiss.IndexScalarQuantizer(dimensions, faiss.ScalarQuantizer.QT_8bit, inner),
    }
    found = {}
    for name, peer in peers.items():
        peer.train(vectors[:20_000])
        peer.add(vectors)
        found[name] = timed(name, lambda query, peer=peer: peer.search(query[None], K)[1][0], queries)
        peer.reset()
    rows = QuantisedRows(codes)
    found["wenmai"] = timed("wenmai", lambda query: rows.nearest(query, K)[0], queries)
    for name, answers in found.items():
        kept = np.mean([np.isin(*pair) for pair in zip(answers, found["faiss, float32"], strict=True)])
        print(f"{name:34} has {kept:.1%} of float32's first {K}")


def store(folder, texts, codes, identity):
    wenmai.Library(folder).add([wenmai.Document(text, str(id)) for id, text in enumerate(texts)], jobs=1)
    with closing(connect(folder / LIBRARY_CATALOG)) as catalog:
        catalog.execute("BEGIN")
        catalog.execute("INSERT INTO model VALUES (?)", (pack_model(identity),))
        for number, id in catalog.execute("SELECT number, id FROM documents").fetchall():
            edges = np.linspace(0, len(texts[int(id)]), PASSAGES_EACH + 1).astype(int).tolist()
            own = codes[int(id) * PASSAGES_EACH :][:PASSAGES_EACH]
            packed = pack_vectors(list(pairwise(edges)), own, identity.dimensions)
            catalog.execute("INSERT INTO vectors VALUES (?, ?)", (number, packed))
        catalog.execute("COMMIT")


def main():
    data, model = arguments(__doc__).data, load_sentence_model(download=True)
    articles = [row["text"] for row in load(data / "news/zh.jsonl") if len(row["text"]) >= PASSAGES_EACH]
    texts = list(islice(articles * 2, DOCUMENTS))
    sample = texts[:: DOCUMENTS // REAL]
    queries = [text[20:40] for text in sample[:QUERIES]]
    vectors = made_vectors(model.encode([text[:100] for text in sample]))
    codes = np.concatenate([quantise(part) for part in np.split(vectors, 1000)])
    print(f"{len(codes):,} vectors of {codes.shape[1]} dimensions, the median of {QUERIES} queries")
    scans(vectors, codes, model.encode(queries, query=True))
    del vectors
    with tempfile.TemporaryDirectory() as scratch:
        store(folder := Path(scratch) / "library", texts, codes, model.identity)
        library, started = wenmai.Library(folder), time.perf_counter()
        library.search(queries[0])
        print(f"the first search, which reads the vectors: {time.perf_counter() - started:.1f} s")
        for name, options in (("documents", {}), ("passages", {"passages": True})):
            for meaning, how in ((True, "with meaning"), (False, "by words alone")):
                # A new Library, which has analysed none of the hits yet.
                search = partial(wenmai.Library(folder).search, meaning=meaning, **options)
                timed(f"search for {name}, {how}", search, queries)


if __name__ == "__main__":
    main()
