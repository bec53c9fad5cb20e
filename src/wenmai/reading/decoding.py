"""Bytes to text: one guess at the encoding, a strict decode, and a check that the result is legible."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import TracebackType
from typing import BinaryIO, Self

from wenmai.core import limits
from wenmai.core.errors import Location, ReadError
from wenmai.core.messages import Message
from wenmai.reading.sources import Source
from wenmai.text.lazy import LazyPattern

# The codecs that stand in for these names, as Windows and browsers have it. Each holds the one named.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs"}
# chardetng's answers that are trusted. It gives the others for damaged Chinese too. One "£" is enough
# for it to take English for another language of the Latin alphabet.
_CODECS = {
    **dict.fromkeys(("utf-8", "iso-2022-jp"), "utf-8"),
    **dict.fromkeys(("windows-1252", "windows-1250", "iso-8859-2", "windows-1254", "windows-1257"), "cp1252"),
    **_SUPERSETS,
    "gb18030": "gb18030",
}
_CHUNK_BYTES = 2**15
_OPENING_CHARACTERS = 2**16
_PROGRESS_CHARACTERS = 2**13
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x20)])
_ENOUGH_TO_TELL = re.compile(rb"(?:[\x00-\x7f]*+[\x80-\xff]){1000}")
# A Chinese character or mark, rather than two accented letters inside a word.
_DOUBLE_BYTE = re.compile(rb"[\xa1-\xfe]{2}(?![a-z])|\xa1[\xa1-\xfe]")
# A dash, a quotation mark or an accented letter in UTF-8, which no text in Windows-1252 spells.
_UTF8_MARK = re.compile(rb"\xe2\x80[\x90-\xa6]|(?<=[a-z])\xc3[\xa0-\xbf]")
_BYTE_ORDER_MARK = "\ufeff"
# Old corpora fill a file's last block with zeros, and DOS ended a file with Ctrl-Z.
_PADDING = "\0\x1a"

# In a stream this stands for bytes that do not decode, so that only their row is lost.
# It is a lone surrogate, which no valid bytes decode to.
UNDECODABLE = "\udcff"
MARK_ERRORS = "wenmai.mark"
# The error handler for bytes that Windows may have written. It is strict, but for the euro sign.
STRICT = "wenmai.strict"
# Windows added the sign to both encodings, where Python's codecs have nothing.
_EUROS = {"gb18030": b"\x80", "big5hkscs": b"\xa3\xe1"}


def _euro(error: UnicodeError, *, or_mark: bool) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    if (euro := _EUROS.get(error.encoding)) and error.object.startswith(euro, error.start):
        # At the end of the file, the error also covers the few bytes after the sign.
        after = error.start + len(euro)
        rest = error.object[after : error.end].decode(error.encoding, MARK_ERRORS if or_mark else STRICT)
        return f"€{rest}", max(after, error.end)
    if or_mark:
        return UNDECODABLE, error.end
    raise error


codecs.register_error(STRICT, partial(_euro, or_mark=False))
codecs.register_error(MARK_ERRORS, partial(_euro, or_mark=True))


def encoding_labelled(label: str) -> str | None:
    """The codec for a charset that a page or a message declares, as a browser reads it. None if unknown."""
    import webencodings

    found = webencodings.lookup(label)
    if found is None or found.name in ("replacement", "x-user-defined"):
        return None
    return _superset(found.codec_info.name)


def _superset(encoding: str) -> str:
    return _SUPERSETS.get(codecs.lookup(encoding).name, encoding)


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """A whole file's text, with "\\n" line ends and no byte-order mark."""
    encoding = encoding or _detect(io.BytesIO(data), name)
    try:
        text = data.decode(_superset(encoding), STRICT)
    except UnicodeError as error:
        if not isinstance(error, UnicodeDecodeError):
            raise ReadError(name, "reading.undecodable", encoding=encoding) from None
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise ReadError(
            name, "reading.undecodable_at", encoding=encoding, byte=error.start, line=line
        ) from None
    # Step by step, so that no more than two copies are held.
    text = text.lstrip(_BYTE_ORDER_MARK)
    text = text.rstrip(_PADDING)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return text.replace("\r", "\n")


class TextStream:
    """A file's text, piece by piece, with its own line ends."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        with source.open() as file:
            self.encoding = source.options.encoding or _detect(file, source.name)
        self._bytes = source.open()
        self._text = io.TextIOWrapper(self._bytes, _superset(self.encoding), MARK_ERRORS, newline="")
        self._size = max(1, source.size)
        self._share, self._read_since = 0.0, _PROGRESS_CHARACTERS

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._text.close()

    def lines(self, *, verbatim: bool = False) -> Iterator[str]:
        while line := self._text.readline(limits.ROW_CHARACTERS + 1):
            if len(line) > limits.ROW_CHARACTERS:
                raise self.row_too_long()
            self._read_since += len(line)
            # Files that were joined end to end have a byte-order mark at each join.
            yield line if verbatim else line.lstrip(_BYTE_ORDER_MARK).rstrip(_PADDING)

    def read(self, characters: int) -> str:
        self._read_since += characters
        return self._text.read(characters)

    def opening(self) -> str:
        """The start of the text. The stream is left at its start."""
        self._text.seek(0)
        opening = self._text.read(_OPENING_CHARACTERS)
        self._text.seek(0)
        return opening.lstrip(_BYTE_ORDER_MARK).rstrip(_PADDING)

    def share_read(self) -> float:
        if self._read_since >= _PROGRESS_CHARACTERS:  # asking is a system call, too slow for every row
            self._share, self._read_since = min(1.0, self._bytes.tell() / self._size), 0
        return self._share

    def row_too_long(self) -> ReadError:
        return ReadError(self.name, "reading.row_too_long", limit=limits.ROW_CHARACTERS)

    def undecodable(self) -> Message:
        return Message("reading.undecodable", encoding=self.encoding)


def _detect(file: BinaryIO, name: str) -> str:
    chunk = file.read(_CHUNK_BYTES)
    if chunk.startswith(codecs.BOM_UTF8):
        return "utf-8"
    has_controls = len(chunk.translate(None, _CONTROLS)) < len(chunk)
    if (has_controls or chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))) and (
        encoding := _utf16(chunk, name)
    ):
        return encoding
    # A table may be too large to hold, and ASCII says nothing of the encoding.
    while chunk and chunk.isascii():
        chunk = file.read(_CHUNK_BYTES)
    chunk += file.read(_CHUNK_BYTES)
    is_last = not file.read(1)
    with suppress(UnicodeDecodeError):  # the detector would say the same, far more slowly
        codecs.getincrementaldecoder("utf-8")().decode(chunk, is_last)
        return "utf-8"
    from chardetng_py import EncodingDetector

    detector = EncodingDetector()
    enough = _ENOUGH_TO_TELL.match(chunk)  # the detector is slow
    detector.feed(enough[0] if enough else chunk, last=is_last and not enough)
    # It takes the languages to expect as a country's domain. Singapore's stands for Chinese in both scripts.
    guess = detector.guess(tld=b"sg" if _DOUBLE_BYTE.search(chunk) else b"uk", allow_utf8=True)
    if guess.lower() not in _CODECS:
        raise ReadError(name, "reading.binary")
    # One damaged byte rules UTF-8 out, and Windows-1252 would read the rest as nonsense without complaint.
    return (
        "utf-8" if _CODECS[guess.lower()] == "cp1252" and _UTF8_MARK.search(chunk) else _CODECS[guess.lower()]
    )


def _utf16(opening: bytes, name: str) -> str | None:
    """chardetng knows neither UTF-16 nor binary data, so chardet is asked. None for any other text."""
    import chardet

    # Padding would pass for binary data. A single zero may be half of a UTF-16 character.
    if opening.endswith((b"\0\0", b"\x1a")):
        opening = opening.rstrip(_PADDING.encode())
    found = chardet.detect(
        opening, include_encodings=("utf-16", "utf-16-le", "utf-16-be", "cp1252"), compat_names=False
    )
    if found["encoding"] is None:
        raise ReadError(name, "reading.binary")
    return found["encoding"] if found["encoding"].startswith("utf-16") else None


_GARBLED_SHARE = 0.3
_FEWEST_GARBLED = 4
_PROBES = 48

# Replacement, private-use and control characters, other than the escape that starts a colour code.
_LOST = r"\ufffd\ue000-\uf8ff\x00-\x08\x0e-\x1a\x80-\x9f"
# What the bytes of Chinese text look like when taken for Windows-1252.
_MISREAD = r"\xa1-\xffŒœŠšŸŽžƒˆ˜†‡‰‹›‚„€™"
_SUSPECT = re.compile(f"[{_LOST}{_MISREAD}锟]")
# A run needs two accented letters to count, as a row of "·" or "×" is only decoration.
_ACCENTED = re.compile(r"[À-ÖØ-öø-ÿ]")
_MISREAD_RUN = LazyPattern(f"[{_MISREAD}][{_MISREAD}\xa0–—‘’“”•…]{{5,}}")
# "锟斤拷" is a pair of replacement characters in UTF-8, taken for GBK.
_GARBAGE = LazyPattern(rf"\(cid:\d+\)|锟斤拷|[{_LOST}]")


def require_legible(text: str, name: str | Location) -> None:
    # Text that is garbled to this degree cannot slip between the probes.
    probes = text[:_PROBES] + text[:: len(text) // _PROBES | 1]
    if "(cid:" not in text and not _SUSPECT.search(probes):
        return
    garbled = len(text) - len(_GARBAGE.compiled.sub("", text))
    runs = _MISREAD_RUN.compiled.findall(text)
    garbled += sum(len(run) for run in runs if len(set(_ACCENTED.findall(run))) > 1)
    visible = len(text) - text.count(" ") - text.count("\n")
    if garbled >= max(_FEWEST_GARBLED, _GARBLED_SHARE * visible):
        raise ReadError(name, "reading.garbled", share=min(1, garbled / visible))
