"""Lay out a segment, from documents or from a merge."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np

from wenmai.core.arrays import Ints, bounds_of
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.index.codecs import BLOCK, DEFAULT_CODEC, Codec, encode_joined, find_codec
from wenmai.index.container import PAGE, ContainerWriter
from wenmai.index.fields import NO_TOKENS, Field, FieldColumn, FieldColumns, Tokens, columns_of
from wenmai.index.inverting import Inverted
from wenmai.index.lexicon import Lexicon
from wenmai.index.postings import Stream
from wenmai.text.analyzer import Analyzer


def segment_of(documents: Iterable[Document], analyzer: Analyzer, codec: str | Codec) -> bytes:
    """The bytes that `build_segment` gives for `index_document` of each, but faster."""
    return _build(list(columns_of(documents, analyzer)), codec)


def build_segment(documents: Sequence[Mapping[Field, Tokens]], codec: str | Codec = DEFAULT_CODEC) -> bytes:
    by_field = {field: [document.get(field, NO_TOKENS) for document in documents] for field in Field}
    return _build([{field: FieldColumn.of(texts) for field, texts in by_field.items()}], codec)


def _build(batches: Sequence[FieldColumns], codec: str | Codec) -> bytes:
    """The segment of batches of documents, each with every field. The batches are emptied on the way."""
    size = sum(len(batch[Field.WORDS].lengths) for batch in batches)
    sources = (
        (field, Inverted([batch.pop(field) for batch in batches]))
        for field in Field
        if any(len(batch[field].ids) for batch in batches)
    )
    return b"".join(write_segment(size, sources, find_codec(codec)))


_BLOCKS_AT_ONCE = 4096  # enough to hide the cost of a call, while the codec's arrays stay in cache


class FieldSource(Protocol):
    lengths: Ints

    def values(self, stream: Stream) -> Iterable[Ints]:
        """A stream's values, in pieces of any size."""

    def vocabulary(self) -> tuple[Lexicon, Ints]:
        """The terms, and how many documents hold each. Asked for after the streams."""


def write_segment(size: int, sources: Iterable[tuple[Field, FieldSource]], codec: Codec) -> Iterator[bytes]:
    writer, shapes = ContainerWriter(), {}
    yield from writer.start()
    for field, source in sources:
        if not source.lengths.any():
            continue
        for stream in Stream:
            sizes: list[Ints] = []
            totals: list[Ints] | None = [] if stream is Stream.COUNTS else None
            yield from writer.section(
                f"{field}.{stream}", _encoded(source.values(stream), codec, sizes, totals)
            )
            yield from writer.numbers(f"{field}.{stream}.blocks", bounds_of(np.concatenate(sizes)))
            if totals is not None:
                yield from writer.numbers(f"{field}.occurrences", bounds_of(np.concatenate(totals) + BLOCK))
        lexicon, frequencies = source.vocabulary()
        yield from writer.section(f"{field}.terms", (bucket.tobytes() for bucket in lexicon.buckets.values()))
        yield from writer.numbers(f"{field}.lists", bounds_of(frequencies))
        yield from writer.numbers(f"{field}.lengths", source.lengths)
        shapes[field] = lexicon.shape()
    yield from writer.finish({"documents": size, "codec": codec.name, "fields": shapes})


def _encoded(
    pieces: Iterable[Ints], codec: Codec, sizes: list[Ints], totals: list[Ints] | None
) -> Iterator[bytes]:
    """The blocks' bytes. Each block's size and the sum of its values are added to the two lists."""
    for blocks in _in_blocks(pieces):
        encoded, bounds = encode_joined(codec, blocks)
        sizes.append(np.diff(bounds))
        if len(sizes[-1]) != len(blocks) or sizes[-1].max() > PAGE:
            raise UsageError("index.codec_output", name=codec.name, most=PAGE)
        if totals is not None:
            totals.append(blocks.sum(axis=1, dtype=np.int64))
        yield encoded


def _in_blocks(pieces: Iterable[Ints]) -> Iterator[Ints]:
    """The codec's rows, `_BLOCKS_AT_ONCE` at a time. The last is filled with zeros."""
    values, filled = np.empty(_BLOCKS_AT_ONCE * BLOCK, np.uint32), 0
    for piece in pieces:
        while len(piece):
            some, piece = piece[: len(values) - filled], piece[len(values) - filled :]
            values[filled : (filled := filled + len(some))] = some
            if filled == len(values):
                yield values.reshape(-1, BLOCK)
                filled = 0
    if filled:
        values[filled : (filled := filled + -filled % BLOCK)] = 0
        yield values[:filled].reshape(-1, BLOCK)
