"""A whole Document as bytes, and back. The id and the origin are kept apart, as they may change alone."""

import zlib
from codecs import utf_16_le_encode
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from hashlib import sha256
from operator import attrgetter
from typing import Any, NamedTuple

import deflate
import msgpack
import numpy as np

from wenmai.core.document import (
    Block,
    Context,
    Document,
    HiddenText,
    Origin,
    Role,
    RunningHead,
    Span,
    TagSide,
)
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.library.errors import DamagedCatalogError, DamagedDocumentError

# Each attribute of a Document under its key in the stored map, with how to read it. An empty one is left out.
_ATTRIBUTES: dict[str, tuple[int, Callable[[Any], object]]] = {
    "title": (2, str),
    "blocks": (
        3,
        lambda rows: tuple(Block(start, end, Role(*role or ["prose"])) for start, end, *role in rows),
    ),
    "pages": (4, tuple),
    "unread_pages": (5, tuple),
    "superscripts": (6, lambda rows: tuple(Span(*row) for row in rows)),
    "running_heads": (7, lambda rows: tuple(RunningHead(*row) for row in rows)),
    "sentences": (8, lambda rows: tuple(Span(*row) for row in rows)),
    "contexts": (9, lambda rows: tuple(Context(*row) for row in rows)),
    "tag_side": (10, TagSide),
    "unread_parts": (12, tuple),
    "ocr_pages": (11, tuple),
    "hidden": (13, lambda rows: tuple(HiddenText(*row) for row in rows)),
    "unread_pictures": (14, tuple),
    "picture_texts": (15, lambda rows: tuple(Span(*row) for row in rows)),
}
_UTF8_TEXT, _UTF16_TEXT = 0, 1
_values_of = attrgetter(*_ATTRIBUTES)
_KEYS, _EMPTY_VALUES = [key for key, _ in _ATTRIBUTES.values()], _values_of(Document(""))
_BLOCKS = _ATTRIBUTES["blocks"][0]
# A short text has few repeats to look for, so the quickest level makes it as small as any.
_SHORT_BYTES, _LEVEL_IF_SHORT, _LEVEL = 2**13, 1, 5

# Values that MessagePack lacks, by extension code: the type, and the ways to and from a string.
_EXTENSIONS: dict[int, tuple[type, Callable[[Any], str], Callable[[str], object]]] = {
    1: (int, hex, lambda text: int(text, 16)),
    2: (datetime, datetime.isoformat, datetime.fromisoformat),
    3: (date, date.isoformat, date.fromisoformat),
    4: (time, time.isoformat, time.fromisoformat),
    5: (timedelta, lambda span: str(span // timedelta.resolution), lambda n: int(n) * timedelta.resolution),
    6: (Decimal, str, Decimal),
}


class PackedPaper(NamedTuple):
    packed: bytes
    citing: bool  # whether it has references or given contexts


class Packed(NamedTuple):
    content: bytes
    metadata: bytes | None
    digest: bytes  # of both, before they were compressed
    text_digest: int
    fields: tuple[str, ...]  # the names in its metadata
    paper: PackedPaper | None


def pack(document: Document, paper: PackedPaper | None = None) -> Packed:
    parts, in_utf8 = _text_part(document.text)
    for key, value, empty in zip(_KEYS, _values_of(document), _EMPTY_VALUES, strict=True):
        if value != empty:
            parts[key] = value
    if document.blocks:
        prose = Role.PROSE
        parts[_BLOCKS] = [block[:2] if block[2] == prose else block for block in document.blocks]
    content = encode(parts)
    metadata = encode(document.metadata) if document.metadata else b""
    return Packed(
        compress(content),
        compress(metadata) if metadata else None,
        _digest(content, metadata),
        int.from_bytes(sha256(in_utf8).digest()[:8], "big", signed=True),
        field_names(document.metadata) if metadata else (),
        paper,
    )


def field_names(metadata: Mapping[str, object]) -> tuple[str, ...]:
    return tuple([name for name in metadata if isinstance(name, str)])


def compress(data: bytes) -> bytes:
    """In zlib's format, by libdeflate, which takes a quarter of the time."""
    return bytes(deflate.zlib_compress(data, _LEVEL_IF_SHORT if len(data) < _SHORT_BYTES else _LEVEL))


def unpack(
    id: str,
    origin: Origin | None,
    content: bytes,
    metadata: bytes | None,
    digest: bytes,
    stored_in: str = "",
    modified: int | None = None,
) -> Document:
    content, metadata = checked_parts(id, content, metadata, digest)
    parts = decode(content)
    text = parts[_UTF8_TEXT] if _UTF8_TEXT in parts else parts[_UTF16_TEXT].decode("utf-16-le")
    found: dict[str, Any] = {
        name: read(parts[key]) for name, (key, read) in _ATTRIBUTES.items() if key in parts
    }
    return Document(
        text,
        id,
        origin=origin,
        metadata=decode(metadata) if metadata else {},
        stored_in=stored_in,
        modified=modified,
        **found,
    )


def checked_parts(id: str, content: bytes, metadata: bytes | None, digest: bytes) -> tuple[bytes, bytes]:
    """Both decompressed, if they are what was packed."""
    try:
        content, metadata = zlib.decompress(content), zlib.decompress(metadata) if metadata else b""
    except (zlib.error, TypeError):
        raise DamagedDocumentError(id) from None
    if _digest(content, metadata) != digest:
        raise DamagedDocumentError(id)
    return content, metadata


def unpack_metadata(id: str, metadata: bytes) -> dict[str, object]:
    try:
        return dict(decode(zlib.decompress(metadata)))
    except zlib.error:
        raise DamagedDocumentError(id) from None


def to_blob(text: str) -> bytes:
    """SQLite's own text cannot hold half a surrogate pair. These bytes can, and they sort as `str` does."""
    return text.encode("utf-8", "surrogatepass")


def from_blob(blob: bytes) -> str:
    try:
        return blob.decode("utf-8", "surrogatepass")
    except (UnicodeError, AttributeError):
        raise DamagedCatalogError(Message("library.name_garbled")) from None


def encode(value: object) -> bytes:
    try:
        return bytes(msgpack.packb(value, default=_to_extension, unicode_errors="surrogatepass"))
    except ValueError as error:
        raise UsageError("library.cannot_store", cause=error) from None


def decode(data: bytes) -> Any:
    return msgpack.unpackb(
        data,
        ext_hook=lambda code, text: _EXTENSIONS[code][2](text.decode()),
        # A key that was a tuple comes back as a list, which cannot be a key.
        object_pairs_hook=lambda pairs: {_hashable(key): value for key, value in pairs},
        unicode_errors="surrogatepass",
        strict_map_key=False,
    )


def _hashable(key: object) -> object:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def _text_part(text: str) -> tuple[dict[int, object], bytes]:
    """And the text in UTF-8. Chinese takes a third less room in UTF-16, and is smaller even if compressed."""
    try:
        in_utf8 = text.encode()
    except UnicodeEncodeError:  # UTF-16 would join two lone surrogates into one character
        return {_UTF8_TEXT: text}, to_blob(text)
    if len(in_utf8) > 2 * len(text):
        return {_UTF16_TEXT: utf_16_le_encode(text)[0]}, in_utf8
    return {_UTF8_TEXT: text}, in_utf8


def _digest(content: bytes, metadata: bytes) -> bytes:
    return sha256(content + metadata).digest()[:12]


def _to_extension(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    for code, (kind, spell, _) in _EXTENSIONS.items():
        if isinstance(value, kind):
            return msgpack.ExtType(code, spell(value).encode())
    raise UsageError("library.value_of_type", kind=type(value).__name__)
