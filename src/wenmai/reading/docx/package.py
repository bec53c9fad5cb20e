"""The parts of a Word file, as trees whose names have no namespaces."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, Any, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, XMLPullParser
from zipfile import ZipFile

from wenmai.core import limits
from wenmai.core.errors import LimitError
from wenmai.reading.embedded import count_unpacked
from wenmai.reading.files import nested_too_deep
from wenmai.text.lazy import Memo

_CHUNK_BYTES = 2**20
_FED_BYTES = 2**14
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_LOCAL = Memo[str, str](lambda name: name.rpartition("}")[2])
OFF = ("0", "false", "off")
_HOLDS_TEXT = frozenset({"t", "sym", "instrText", "textpath", "chart", "relIds", "altChunk"})


class _Relationship(NamedTuple):
    kind: str
    path: str


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        # Part names match in any case, and some programs write them with backslashes.
        self._members = {_key(member.filename): member for member in archive.infolist()}

    def main_part(self) -> "Part":
        return Part(self, "").of_kind("officeDocument") or Part(self, "word/document.xml")

    def holds(self, path: str) -> bool:
        return _key(path) in self._members

    def data(self, path: str) -> bytes:
        with self._open(path) as file:
            return file.read()

    def tree(self, path: str) -> Element:
        """An empty element stands for a missing part."""
        if not self.holds(path):
            return Element("")
        with self._open(path) as file:
            if self._members[_key(path)].file_size > len("<a/>") * limits.DOCX_ELEMENTS:
                _check_elements(_opening_tags(file))  # parsing up to the limit would take half a minute
                file.seek(0)
            return _parse(file)

    def content_type(self, path: str) -> str:
        types = self._content_types
        return types.get(_key(f"/{path}")) or types.get(_key(path).rpartition(".")[2], "")

    @cached_property
    def _content_types(self) -> dict[str, str]:
        return {
            _key(item.get("PartName") or item.get("Extension", "")): item.get("ContentType", "")
            for item in self.tree("[Content_Types].xml")
        }

    def _open(self, path: str) -> IO[bytes]:
        member = self._members[_key(path)]
        count_unpacked(member.file_size)
        return self._archive.open(member)


def _key(path: str) -> str:
    return unquote(path).replace("\\", "/").lower()


class Part:
    def __init__(self, package: Package, path: str) -> None:
        self.package = package
        self.path = path

    def tree(self) -> Element:
        return self.package.tree(self.path)

    def of_kind(self, kind: str) -> "Part | None":
        return next((Part(self.package, r.path) for r in self._related.values() if r.kind == kind), None)

    def tree_of_kind(self, kind: str) -> Element:
        return part.tree() if (part := self.of_kind(kind)) else Element("")

    def related(self, relationship: str) -> "Part | None":
        found = self._related.get(relationship)
        return Part(self.package, found.path) if found else None

    @cached_property
    def _related(self) -> dict[str, _Relationship]:
        folder, name = posixpath.split(self.path)
        return {
            item.get("Id", ""): _Relationship(
                posixpath.basename(item.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, item.get("Target", ""))).lstrip("/"),
            )
            for item in self.package.tree(posixpath.join(folder, "_rels", f"{name}.rels"))
        }


def _opening_tags(file: IO[bytes]) -> int:
    """The number of elements in UTF-8 without comments or character data. UTF-16 is left to the parser."""
    tags, last = 0, b""
    while chunk := file.read(_CHUNK_BYTES):
        data, last = last + chunk, chunk[-1:]
        tags += data.count(b"<", 0, -1) - sum(map(data.count, (b"</", b"<?", b"<\0")))
    return tags


def _check_elements(elements: int) -> None:
    if elements > limits.DOCX_ELEMENTS:
        raise LimitError("reading.too_many_elements", limit=limits.DOCX_ELEMENTS)


def _parse(file: IO[bytes]) -> Element:
    parser: XMLPullParser[Element] = XMLPullParser(("start",))
    root, count = Element(""), 0
    while True:
        if chunk := file.read(_FED_BYTES):
            parser.feed(chunk)
        else:
            parser.close()
        events: list[Any] = list(parser.read_events())
        for _, element in events:
            # Transitional and strict files differ only in their namespaces.
            element.tag = _LOCAL[element.tag]
            if attributes := element.items():
                element.attrib = renamed = {}
                for key, value in attributes:
                    renamed[_LOCAL[key]] = value
        root = events[0][1] if events and not count else root
        _check_elements(count := count + len(events))
        if not chunk:
            break
        _check_nesting(root, lambda level: level[0][-1:])  # only the elements that are open
    _check_nesting(root, lambda level: [child for each in level if len(each) for child in each])
    for alternatives in reversed(list(root.iter("AlternateContent"))):  # the innermost first
        alternatives[:] = _one_branch(alternatives)
    return root


def _check_nesting(root: Element, below: Callable[[list[Element]], list[Element]]) -> None:
    level = [root]
    for _ in range(limits.ELEMENT_NESTING):
        if not (level := below(level)):
            return
    raise nested_too_deep()


def _one_branch(alternatives: Element) -> list[Element]:
    """The branches say the same thing for newer and older programs. Take the first that has it as text."""
    with_text = (branch for branch in alternatives if any(e.tag in _HOLDS_TEXT for e in branch.iter()))
    return list(next(with_text, alternatives[0])) if len(alternatives) else []


def value_of(element: Element | None, path: str) -> str | None:
    for tag in path.split("/"):  # `find` is several times slower with a path than with a tag
        element = None if element is None else element.find(tag)
    return None if element is None else element.get("val", "")


def is_on(element: Element | None, path: str) -> bool:
    value = value_of(element, path)
    return value is not None and value not in OFF


def number_of(element: Element | None, path: str) -> int | None:
    value = value_of(element, path)
    return int(value) if value and value.isdecimal() else None


def number_in(element: Element | None, attribute: str, usual: float = 0) -> float:
    """An attribute's number, which may be signed or have a fraction."""
    found = None if element is None else _NUMBER.match(element.get(attribute, ""))
    return float(found[0]) if found else usual


# "rt" is the pinyin above a character. The properties may record tracked changes, and hold no text.
NOT_SHOWN = frozenset({"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "tblPr"})


def outermost(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Elements with these tags, through whatever wraps them, such as content controls and insertions."""
    for element in parent:
        if element.tag in tags:
            yield element
        elif element.tag not in NOT_SHOWN:
            yield from outermost(element, tags)


def stored_text(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("t"))
