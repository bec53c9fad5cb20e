"""Passage vectors as the catalog keeps them: a document's in one row, and the model that made them all."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Ints
from wenmai.core.document import Span
from wenmai.core.messages import Message
from wenmai.library.catalog import Catalog
from wenmai.library.errors import DamagedVectorsError, needs_rebuild
from wenmai.library.packing import decode, encode
from wenmai.library.schema import VECTORS_SINCE
from wenmai.search.collection import PassageVectors
from wenmai.vectors.embeddings import ModelIdentity
from wenmai.vectors.quantised import Codes, QuantisedRows

_CHECKSUM_BYTES = 4
_LIVE = "FROM vectors JOIN documents USING (number)"
_LACKING = """
    SELECT number, length(packed), text_digest FROM documents JOIN contents USING (number)
    WHERE number >= ? AND number NOT IN (SELECT number FROM vectors) ORDER BY number
"""
_PASSAGES_AT_ONCE = 2000


class VectorCounts(NamedTuple):
    passages: int
    bytes: int
    lacking: int  # documents that are yet to be embedded


class Lacking(NamedTuple):
    """A document that is yet to be embedded."""

    number: int
    size: int  # when packed
    text_digest: int


def _record(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("span", "<u4", (2,)), ("codes", "i1", (dimensions,))])


def _sealed(data: bytes) -> bytes:
    # From 1, so that a row which was erased to zeros never passes.
    return zlib.crc32(data, 1).to_bytes(_CHECKSUM_BYTES, "little") + data


def _unsealed(packed: bytes) -> bytes | None:
    data = packed[_CHECKSUM_BYTES:]
    return (
        data if zlib.crc32(data, 1).to_bytes(_CHECKSUM_BYTES, "little") == packed[:_CHECKSUM_BYTES] else None
    )


def pack_model(identity: ModelIdentity) -> bytes:
    return _sealed(encode(identity._asdict()))


def stored_model(catalog: Catalog) -> ModelIdentity | None:
    """None unless the library keeps vectors."""
    if catalog.format() < VECTORS_SINCE or (packed := catalog.value("SELECT packed FROM model")) is None:
        return None
    if (data := _unsealed(packed)) is None:
        raise DamagedVectorsError(Message("library.model_damaged"))
    return ModelIdentity(**decode(data))


def pack_vectors(spans: Sequence[Span], codes: Sequence[Codes], dimensions: int) -> bytes:
    records = np.zeros(len(spans), _record(dimensions))
    if spans:
        records["span"], records["codes"] = spans, codes
    return _sealed(records.tobytes())


def vectors_of(catalog: Catalog, number: int, dimensions: int) -> list[tuple[Span, Codes]]:
    """Empty if the document has none, or they are damaged."""
    packed = catalog.value("SELECT packed FROM vectors WHERE number = ?", number)
    records = np.frombuffer(_unsealed(packed or b"") or b"", _record(dimensions))
    return [
        (Span(*span), codes) for span, codes in zip(records["span"].tolist(), records["codes"], strict=True)
    ]


def embedded_twin(catalog: Catalog, text_digest: int) -> int | None:
    """A document with this very text that has its vectors."""
    number: int | None = catalog.value(f"SELECT number {_LIVE} WHERE text_digest = ? LIMIT 1", text_digest)
    return number


def lacking_vectors(catalog: Catalog, since: int) -> list[Lacking]:
    return [Lacking(*row) for row in catalog.connection.execute(_LACKING, (since,))]


def damaged_vectors(catalog: Catalog) -> list[int]:
    rows = catalog.connection.execute(f"SELECT number, packed {_LIVE} ORDER BY number")
    return [number for number, packed in rows if _unsealed(packed) is None]


def damage_to(catalog: Catalog, numbers: Sequence[int]) -> Message:
    return needs_rebuild(Message("library.vectors_damaged", ids=catalog.ids(numbers)))


def count_vectors(catalog: Catalog, identity: ModelIdentity) -> VectorCounts:
    rows, size = catalog.connection.execute(f"SELECT count(*), total(length(packed)) {_LIVE}").fetchone()
    passages = (int(size) - rows * _CHECKSUM_BYTES) // _record(identity.dimensions).itemsize
    return VectorCounts(passages, int(size), catalog.count() - rows)


def read_vectors(catalog: Catalog, identity: ModelIdentity, members: Ints) -> PassageVectors:
    """All of them, in memory. `members` leads from search's numbers to the catalog's."""
    counts, record = count_vectors(catalog, identity), _record(identity.dimensions)
    codes = np.empty((counts.passages, identity.dimensions), np.int8)
    spans = np.empty((2, counts.passages), np.int64)
    numbers, sizes, waiting, filled = [], [], bytearray(), 0

    def copy_out() -> None:
        nonlocal filled
        records = np.frombuffer(bytes(waiting), record)
        rows = slice(filled, filled := filled + len(records))
        codes[rows], spans[:, rows] = records["codes"], records["span"].T
        waiting.clear()

    for number, packed in catalog.connection.execute(f"SELECT number, packed {_LIVE} ORDER BY number"):
        if (data := _unsealed(packed)) is None:
            raise DamagedVectorsError(damage_to(catalog, [number]))
        numbers.append(number)
        sizes.append(len(data) // record.itemsize)
        waiting += data
        if len(waiting) > _PASSAGES_AT_ONCE * record.itemsize:
            copy_out()
    copy_out()
    documents = members.searchsorted(numbers).repeat(sizes)
    return PassageVectors(identity, QuantisedRows(codes), documents, spans[0], spans[1], counts.lacking)
