"""Passage vectors as the catalog keeps them: a document's in one row, and the model that made them all."""

import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from deflate import crc32
from numpy.typing import NDArray

from wenmai.core.arrays import Floats, Ints, bounds_of, changes
from wenmai.core.document import Span
from wenmai.core.messages import Message
from wenmai.library.catalog import Catalog
from wenmai.library.errors import DamagedVectorsError, needs_rebuild
from wenmai.library.packing import decode, encode
from wenmai.library.schema import VECTORS_SINCE
from wenmai.runtime.parallel import cut_by_weight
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
_UNREAD, _UNREAD_SHIFT = -1, 2**62
_Key: TypeAlias = tuple[int, bytes, int]  # a document's number, its digest and the size of its vectors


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
    return crc32(data, 1).to_bytes(_CHECKSUM_BYTES, "little") + data


def _unsealed(packed: bytes) -> bytes | None:
    data = packed[_CHECKSUM_BYTES:]
    return data if crc32(data, 1).to_bytes(_CHECKSUM_BYTES, "little") == packed[:_CHECKSUM_BYTES] else None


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


class _Rows(NamedTuple):
    """Passages' vectors, with room for more. Room that is never written takes no memory."""

    codes: Codes
    scales: Floats
    starts: Ints
    ends: Ints

    @classmethod
    def for_about(cls, count: int, dimensions: int) -> Self:
        room = count + count // 4
        return cls(
            np.empty((room, dimensions), np.int8), np.empty(room, np.float32), *np.empty((2, room), np.int64)
        )


class VectorReader:
    """Reads all of a commit's vectors into memory, taking those that it read last time from there."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forget(None)

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        """A Library may be sent to another process, which reads them for itself."""
        return type(self), ()

    def _forget(self, settings: tuple[ModelIdentity, bool] | None) -> None:
        self._settings = settings  # with the text, these decide a document's vectors
        self._rows, self._used = _Rows.for_about(0, settings[0].dimensions if settings else 0), 0
        self._firsts: dict[_Key, int] = {}  # each document's first row

    def read(self, catalog: Catalog, members: Ints) -> PassageVectors | None:
        """None unless the library keeps vectors. `members` leads from search's numbers to the catalog's."""
        identity = stored_model(catalog)
        with self._lock:
            if (settings := identity and (identity, catalog.settings().segmented)) != self._settings:
                self._forget(settings)
            if identity is None:
                return None
            query, record = (
                f"SELECT number, digest, length(packed) {_LIVE} ORDER BY 1",
                _record(identity.dimensions),
            )
            keys: list[_Key] = catalog.connection.execute(query).fetchall()
            sizes = np.array(
                [max(size - _CHECKSUM_BYTES, 0) // record.itemsize for _, _, size in keys], np.int64
            )
            bounds = bounds_of(sizes)
            rows = self._filled(catalog, keys, bounds, identity.dimensions)
            self._rows, self._used, self._firsts = (
                rows,
                int(bounds[-1]),
                dict(zip(keys, bounds.tolist(), strict=False)),
            )
        used = slice(bounds[-1])
        held, spans = QuantisedRows(rows.codes[used], rows.scales[used]), (rows.starts[used], rows.ends[used])
        documents = members.searchsorted([number for number, _, _ in keys]).repeat(sizes)
        return PassageVectors(identity, held, documents, *spans, catalog.count() - len(keys))

    def _filled(self, catalog: Catalog, keys: list[_Key], bounds: Ints, dimensions: int) -> _Rows:
        """The rows that searches may be using are never written, so only additions are made in place."""
        firsts = np.array([self._firsts.get(key, _UNREAD) for key in keys], np.int64)
        shifts = np.where(firsts == _UNREAD, _UNREAD_SHIFT, firsts - bounds[:-1])
        only_grew = bounds[np.logical_and.accumulate(shifts == 0).sum()] == self._used
        old, has_room = self._rows, bounds[-1] <= len(self._rows.codes)
        rows = old if only_grew and has_room else _Rows.for_about(int(bounds[-1]), dimensions)
        # Runs of documents that are all unread, or that lay side by side last time too.
        for low, high in pairwise([*np.flatnonzero(changes(shifts)).tolist(), len(keys)]):
            done, count = bounds[low], bounds[high] - bounds[low]
            if firsts[low] == _UNREAD:
                for records in _records_between(
                    catalog, keys[low][0], keys[high - 1][0], _record(dimensions)
                ):
                    new = slice(done, done := done + len(records))
                    rows.codes[new], (rows.starts[new], rows.ends[new]) = records["codes"], records["span"].T
                    rows.scales[new] = QuantisedRows(rows.codes[new]).scales
            elif rows is not old:
                for part, earlier in zip(rows, old, strict=True):
                    part[done : done + count] = earlier[firsts[low] :][:count]
        return rows


def _records_between(
    catalog: Catalog, first: int, last: int, record: np.dtype[np.void]
) -> Iterator[NDArray[np.void]]:
    """Those of these documents, a few at a time, so that they stay in cache."""
    rows = catalog.connection.execute(
        f"SELECT number, packed {_LIVE} WHERE number BETWEEN ? AND ? ORDER BY 1", (first, last)
    )
    for some in cut_by_weight(rows, lambda row: len(row[1]), _PASSAGES_AT_ONCE * record.itemsize):
        parts = []
        for number, packed in some:
            if (data := _unsealed(packed)) is None or len(data) % record.itemsize:
                raise DamagedVectorsError(damage_to(catalog, [number]))
            parts.append(data)
        yield np.frombuffer(b"".join(parts), record)
