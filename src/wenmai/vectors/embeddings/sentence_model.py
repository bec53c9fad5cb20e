"""A sentence-transformers model. A text longer than it can read is embedded in chunks."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Floats
from wenmai.core.callbacks import Callbacks, OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import ReadError
from wenmai.core.extras import needing_extra
from wenmai.core.messages import Message
from wenmai.runtime.parallel import worker_count
from wenmai.text.analyzer import Analyzer
from wenmai.text.scripts import FIRST_WIDE
from wenmai.text.wraps import unwrap
from wenmai.vectors.embeddings import ModelIdentity, model_cache, unit_rows
from wenmai.vectors.embeddings.model_cache import Description

if TYPE_CHECKING:
    from wenmai.vectors.embeddings.encoder import Encoder

# A longer stretch is halved without counting its tokens.
_CHARACTERS_PER_TOKEN = 12


class Chunk(NamedTuple):
    text: str
    tokens: int


def plain_sentences(source: str | Document, analyzer: Analyzer) -> list[str]:
    """The sentences as running text: without line wraps, tags or lone surrogates."""
    if analyzer.segmented:
        analysis = analyzer.analyze(source)
        words = analysis.words
        groups = np.split(words.form_ids, np.flatnonzero(np.diff(analysis.word_sentences)) + 1)
        sentences = [_joined([words.forms[form] for form in group.tolist()]) for group in groups]
    else:
        text = source if isinstance(source, str) else source.text
        sentences = [unwrap(text[start:end]) for start, end, _ in analyzer.sentences(source)]
    return [sentence.encode(errors="replace").decode() for sentence in sentences if sentence]


def split_to_fit(parts: list[str], count_tokens: Callable[[str], int], room: int) -> Iterator[Chunk]:
    """All of the parts, halved until each chunk fits: between parts, else words, else characters."""
    text = _joined(parts)
    if len(text) <= room * _CHARACTERS_PER_TOKEN:
        tokens = count_tokens(text)
        if tokens <= room or len(text) <= 1:
            yield Chunk(text, tokens)
            return
    if len(parts) == 1:
        parts = text.split()
    if len(parts) == 1:
        parts = [text[: len(text) // 2], text[len(text) // 2 :]]
    ends = list(accumulate(map(len, parts)))
    middle = min(bisect_left(ends, ends[-1] / 2) + 1, len(parts) - 1)
    yield from split_to_fit(parts[:middle], count_tokens, room)
    yield from split_to_fit(parts[middle:], count_tokens, room)


def _joined(parts: list[str]) -> str:
    """With spaces, except between Chinese characters."""
    gaps = (" " * (min(a[-1], b[0]) < FIRST_WIDE) + b for a, b in pairwise(parts))
    return "".join([*parts[:1], *gaps])


_CHUNKS_AT_ONCE = 2048
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# By digest, the models that this process used last, as a worker gets its model anew with every batch.
_encoders: dict[str, "Encoder"] = {}
_ENCODERS_KEPT = 2


class SentenceModel:
    """It pickles as its name and settings. A worker loads the rest at need, and uses one thread."""

    def __init__(self, name: str, download: bool, on_progress: OnProgress, threads: int | None) -> None:
        """`name` is a folder's absolute path, or a full name on the hub."""
        self._name, self._download = name, download
        self._threads, self._process = worker_count(threads), os.getpid()
        self._about = model_cache.recall(name) or self._prepare(on_progress)
        self.identity = ModelIdentity(name, self._about.digest, self._about.dimensions)
        # How many tokens of a text it reads.
        self.room = self._about.room

    def encode(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        """A unit row for each text's first `room` tokens. To the last bit, it depends on that text alone."""
        about = self._about
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = np.empty((len(rows), about.dimensions), np.float32)
        distinct, threads = list(rows), self._threads if self._process == os.getpid() else 1
        for start in range(0, len(distinct), _CHUNKS_AT_ONCE):
            encoder, batch = self._encoder(), slice(start, start + _CHUNKS_AT_ONCE)
            ids = [
                encoder.tokenizer.ids(about.prompts[query] + text, about.most_tokens)
                for text in distinct[batch]
            ]
            vectors[batch] = unit_rows(
                encoder.vectors(ids, about.unpooled[query], threads).astype(np.float64)
            )
        return vectors if len(rows) == len(texts) else vectors[[rows[text] for text in texts]]

    def count_tokens(self, text: str) -> int:
        return self._encoder().tokenizer.count(text)

    def embed(self, texts: Sequence[str | Document], analyzer: Analyzer) -> Floats:
        """The mean of each text's chunks, weighted by their tokens."""
        sums = np.zeros((len(texts), self.identity.dimensions))
        chunks = ((row, chunk) for row, text in enumerate(texts) for chunk in self._chunks(text, analyzer))
        while batch := list(islice(chunks, _CHUNKS_AT_ONCE)):
            vectors = self.encode([chunk.text for _, chunk in batch])
            for (row, chunk), vector in zip(batch, vectors, strict=True):
                sums[row] += np.float64(chunk.tokens) * vector
        return unit_rows(sums)

    def _chunks(self, text: str | Document, analyzer: Analyzer) -> Iterator[Chunk]:
        sentences = plain_sentences(text, analyzer)
        if any(map(_LETTER_OR_DIGIT.search, sentences)):
            yield from split_to_fit(sentences, self.count_tokens, self.room)

    def _encoder(self) -> "Encoder":
        digest = self._about.digest
        if encoder := _encoders.get(digest) or _cached_encoder(digest):
            return encoder
        # The cache is damaged, or is another machine's.
        if self._prepare(None).digest != digest:
            raise ReadError(self._name, "vectors.model_changed")
        return self._encoder()

    def _prepare(self, on_progress: OnProgress) -> Description:
        from wenmai.vectors.embeddings.preparing import prepare

        with (
            needing_extra("semantic", Message("vectors.sentence_model")),
            model_cache.preparing_alone(self._name),
        ):
            if (about := model_cache.recall(self._name)) and _cached_encoder(about.digest):
                return about
            report = Callbacks(on_progress=on_progress).progress("vectors.downloading")
            on_hub = not Path(self._name).is_absolute()
            files, about, parts, encoder = prepare(self._name, on_hub, self._download, report)
            model_cache.store(self._name, files.states, about, parts)
            _keep(about.digest, encoder)
            return about


def _cached_encoder(digest: str) -> "Encoder | None":
    from wenmai.vectors.embeddings.encoder import Encoder

    with suppress(Exception):  # whatever is wrong with the cache, preparing the model again mends it
        return _keep(digest, Encoder(model_cache.read_parts(digest)))
    return None


def _keep(digest: str, encoder: "Encoder") -> "Encoder":
    _encoders[digest] = encoder
    for old in list(_encoders)[:-_ENCODERS_KEPT]:
        _encoders.pop(old, None)
    return encoder
