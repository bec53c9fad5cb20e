"""Sentence models beside sentence-transformers: the same vectors, and how much sooner.

The peer brings PyTorch, so it is not in the `bench` extra. Install it in an environment of its own, and name
that environment's Python in PEER_PYTHON. MODELS may list other models than the default, with spaces between.
The status is 1 if the vectors stray from the peer's.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import arguments, best_seconds, load, process_cost

LEAST_MEAN_COSINE, LEAST_COSINE = 0.99, 0.95
CORES = len(os.sched_getaffinity(0))


def samples(data):
    pairs = load(data / "pairs" / "zh-sentences.jsonl")[:200]
    news = [load(data / "news" / f"{language}.jsonl")[:60] for language in ("zh", "en")]
    texts = {
        "sentences": [pair[side] for pair in pairs for side in "ab"],
        "passages": [
            " ".join(row["text"].split())[:size]
            for rows, size in zip(news, (160, 450), strict=True)
            for row in rows
        ],
    }
    # Without repeats, which wenmai embeds only once.
    return {kind: list(dict.fromkeys(rows)) for kind, rows in texts.items()}, pairs


def encoder(side, name, threads):
    if side == "ours":
        from wenmai.vectors.embeddings import load_sentence_model

        return load_sentence_model(name, download=True, threads=threads).encode
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(threads)
    return partial(SentenceTransformer(name, device="cpu").encode_document, normalize_embeddings=True)


def measure(side, name, threads, folder):
    """In a process of its own. On one thread the clock is the processor's, which other work disturbs less."""
    encode, results = encoder(side, name, int(threads)), {}
    clock = time.process_time if threads == "1" else time.monotonic
    for kind, texts in json.loads(Path(folder, "texts.json").read_bytes()).items():
        results[kind] = encode(texts)
        results[f"{kind} seconds"] = best_seconds(partial(encode, texts), 2, clock)
    results["query seconds"] = best_seconds(partial(encode, ["候鸟在哪里过冬？"]), 20, clock)
    np.savez(Path(folder, f"{side}.npz"), **results)


def measured(python, side, name, threads, folder):
    subprocess.run([python, __file__, "--measure", side, name, str(threads), folder], check=True)
    return dict(np.load(Path(folder, f"{side}.npz")))


def agreement(result, texts, pairs):
    from scipy.stats import spearmanr

    vectors = dict(zip(texts["sentences"], result["sentences"], strict=True))
    cosines = [vectors[pair["a"]] @ vectors[pair["b"]] for pair in pairs]
    return spearmanr(cosines, [float(pair["score"]) for pair in pairs])[0]


def compare(name, peer_python, texts, pairs, folder):
    print(name)
    for threads in sorted({1, CORES}):
        ours = measured(sys.executable, "ours", name, threads, folder)
        peer = measured(peer_python, "peer", name, threads, folder)
        for kind in (*texts, "query"):
            rates = [len(texts.get(kind, [0])) / side[f"{kind} seconds"] for side in (ours, peer)]
            print(f"  {kind} a second, {threads} threads: {rates[0]:.0f}, peer {rates[1]:.0f}", end="")
            print(f", ratio {rates[0] / rates[1]:.1f}")
    cosines = np.concatenate([(ours[kind] * peer[kind]).sum(axis=1) for kind in texts])
    print(f"  cosine with the peer's vector: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    spearman = [agreement(side, texts, pairs) for side in (ours, peer)]
    print(f"  Spearman with raters: {spearman[0]:.3f}, peer {spearman[1]:.3f}")
    start = "from wenmai.vectors.embeddings import load_sentence_model as load"
    cost = process_cost("-c", f"{start}; load({name!r}, download=False).encode(['owls'], query=True)")
    print(f"  a new process, one query: {cost.cpu:.2f} CPU-seconds, {cost.mebibytes:.0f} MiB")
    return cosines.mean() >= LEAST_MEAN_COSINE and cosines.min() >= LEAST_COSINE


def main():
    from wenmai.vectors.embeddings import DEFAULT_MODEL

    data = arguments(__doc__).data
    if not (peer_python := os.environ.get("PEER_PYTHON")):
        print("Skipped: PEER_PYTHON must name a Python that has sentence-transformers.")
        return
    texts, pairs = samples(data)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "texts.json").write_text(json.dumps(texts))
        names = os.environ.get("MODELS", DEFAULT_MODEL).split()
        held = [compare(name, peer_python, texts, pairs, folder) for name in names]
    sys.exit(not all(held))


if __name__ == "__main__":
    measure(*sys.argv[2:]) if sys.argv[1:2] == ["--measure"] else main()
