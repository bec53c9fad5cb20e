"""A prepared model at work: its tokenizer, its word table, and its graph on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wenmai.core.extras import needing_extra
from wenmai.core.messages import Message
from wenmai.core.telemetry import switch_off_telemetry

switch_off_telemetry()
with needing_extra("semantic", Message("vectors.sentence_model")):
    import onnxruntime

    from wenmai.vectors.embeddings.tokenizer import ModelTokenizer, Vocabulary

# Enough to repay reading the weights, and few enough for a layer's rows to stay in the processor's cache.
_TOKENS_AT_ONCE = 256
_FATAL_ONLY = 4


class Parts(NamedTuple):
    graph: bytes
    words: NDArray[np.float16]
    vocabulary: Vocabulary


class Encoder:
    """It keeps no thread between calls, so a process that holds one can fork."""

    def __init__(self, parts: Parts) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        self._session = onnxruntime.InferenceSession(parts.graph, options, ["CPUExecutionProvider"])
        self._words = parts.words
        self.tokenizer = ModelTokenizer(parts.vocabulary)

    def vectors(self, texts: Sequence[list[int]], unpooled: int, threads: int) -> NDArray[np.float32]:
        packs, run = list(_packs(texts)), partial(self._run, unpooled)
        if min(threads, len(packs)) == 1:
            return np.concatenate(list(map(run, packs)))
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(run, packs)))

    def _run(self, unpooled: int, pack: list[list[int]]) -> NDArray[np.float32]:
        inputs = {
            "words": self._words[list(chain.from_iterable(pack))],
            "positions": np.concatenate([np.arange(len(ids)) for ids in pack]),
            "lengths": np.array(list(map(len, pack))),
            "unpooled": np.array([unpooled]),
        }
        vectors: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return vectors


def _packs(texts: Sequence[list[int]]) -> Iterator[list[list[int]]]:
    pack: list[list[int]] = []
    tokens = 0
    for ids in texts:
        if pack and tokens + len(ids) > _TOKENS_AT_ONCE:
            yield pack
            pack, tokens = [], 0
        pack.append(ids)
        tokens += len(ids)
    yield pack
