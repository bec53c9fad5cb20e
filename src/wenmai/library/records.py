"""A check's dataclasses as MessagePack, and back. Each is a map of its fields by name.

Only the type that the reader asks for is ever built, so stored bytes cannot name code to run.
"""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from wenmai.core.document import Document, Origin
from wenmai.core.messages import Message, is_code
from wenmai.library.packing import decode, encode, pack, unpack

Record = TypeVar("Record")
_AS_THEY_ARE = frozenset([str, int, float, bool, bytes, type(None)])


def pack_record(record: object) -> bytes:
    """zlib's checksum is checked on every read."""
    return zlib.compress(encode(_plain(record)))


def unpack_record(kind: type[Record], packed: bytes) -> Record:
    return cast(Record, _reader(cast(Any, kind))(decode(zlib.decompress(packed))))


def _plain(value: Any) -> object:
    if type(value) in _AS_THEY_ARE:
        return value
    if type(value) is tuple:
        return list(map(_plain, value))
    if isinstance(value, Message):
        return {"code": value.code, "params": _plain_param(value.params), "text": str(value)}
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, str | int | float | bytes | datetime):
        return value
    if isinstance(value, Document):
        return [value.id, value.origin, *pack(value)[:3], value.stored_in, value.modified]
    if is_dataclass(value):
        kind: type = type(value)
        return {name: _plain(getattr(value, name)) for name in _field_names(kind)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value]


@cache
def _field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def _plain_param(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _plain_param(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain_param, value))
    return _plain(value) if value is None or isinstance(value, str | int | float) else str(value)


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """From what `_plain` gave to a value of this type. A field that is missing has its default."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        read = _reader(arguments[0])
        return lambda value: None if value is None else read(value)
    if origin is tuple and arguments[-1] is not Ellipsis:
        return lambda values: tuple(_reader(a)(value) for a, value in zip(arguments, values, strict=True))
    if origin in (tuple, frozenset):
        read = _reader(arguments[0])
        return lambda values: origin(map(read, values))
    if origin in (Mapping, dict):
        key, read = map(_reader, arguments)
        return lambda values: {key(name): read(value) for name, value in values.items()}
    if kind in (str, Message):
        return _text
    if kind is Document:
        return lambda parts: unpack(parts[0], parts[1] and Origin(*parts[1]), *parts[2:])
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        build = cast(Callable[..., Any], kind)
        if is_dataclass(kind):
            return lambda values: build(**{name: readers[name](value) for name, value in values.items()})
        return lambda values: build(*(read(v) for read, v in zip(readers.values(), values, strict=False)))
    return kind if isinstance(kind, type) and issubclass(kind, Enum) else lambda value: value


def _text(value: Any) -> Any:
    """A message can be worded again in either language, unless this release words it from other parts."""
    if isinstance(value, list):
        return list(map(_text, value))
    if not isinstance(value, dict):
        return value
    try:
        if is_code(value["code"]):
            return Message(value["code"], **{name: _text(item) for name, item in value["params"].items()})
    except (LookupError, ValueError):
        pass
    return Message("core.verbatim", text=value["text"])
