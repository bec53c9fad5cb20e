"""What calamine does not tell: formulas that were never calculated, and an ODS file's merges and errors.

Parsing a sheet a second time is slow, so it is done only if a search of its bytes finds such a cell.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from wenmai.reading.tables.columns import NoValue
from wenmai.reading.tables.sheets import Marks, Merge

_CHUNK_BYTES = 2**20
_LONGEST_MATCH = 200
# The end of a formula with no value after it. Libraries such as openpyxl write these.
_FORMULA_END = rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f [^<>]*/>)\s*+"
_FORMULA = re.compile(rb"f[ >]")  # far quicker to rule out
_NO_VALUE = re.compile(_FORMULA_END + rb"<(?:/|(?:\w+:)?v ?(?:/>|></))")
_NO_VALUE_OR_ZERO = re.compile(_FORMULA_END + rb"<(?:/|(?:\w+:)?v ?(?:/>|>0?</))")
_CELL_NAME = re.compile(r"([A-Z]{1,3})(\d+)")
_ODS_MARK = re.compile(rb'number-rows-spanned="(?!1")|:formula="|value-type="error"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


def xlsx_marks(archive: ZipFile) -> dict[str, Marks]:
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    book, relationships = parts.get("xl/workbook.xml"), parts.get("xl/_rels/workbook.xml.rels")
    if not book or not relationships:
        return {}
    # XlsxWriter stores 0 for every formula, and asks for them to be calculated when the file is opened.
    zero_is_none = _holds(archive, book, re.compile(rb'fullCalcOnLoad="(?:1|true)"'))
    pattern = _NO_VALUE_OR_ZERO if zero_is_none else _NO_VALUE
    links = _elements(archive, relationships, "{*}Relationship")
    targets = {link.get("Id"): link.get("Target", "").lower().lstrip("/") for link in links}
    marks = {}
    for sheet in _elements(archive, book, "{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if part := parts.get("xl/" + targets.get(link, "").removeprefix("xl/")):
            has_merges = is_suspect = False
            for chunk in _chunks(archive, part):
                has_merges = has_merges or b"mergeCell" in chunk
                is_suspect = is_suspect or bool(_FORMULA.search(chunk) and pattern.search(chunk))
            without_value = _uncalculated(archive, part, zero_is_none) if is_suspect else {}
            marks[sheet.get("name")] = Marks(None if has_merges else (), without_value)
    return marks


def _uncalculated(archive: ZipFile, part: str, zero_is_none: bool) -> dict[int, dict[int, NoValue]]:
    found: dict[int, dict[int, NoValue]] = defaultdict(dict)
    number = 0
    for row in _elements(archive, part, "{*}row"):
        number, column = int(row.get("r", number + 1)), -1
        for cell in row:
            name = _CELL_NAME.fullmatch(cell.get("r", ""))
            column = _column_number(name[1]) if name else column + 1
            if (formula := cell.find("{*}f")) is None:
                continue
            value = cell.findtext("{*}v")
            # A formula whose result is a string may rightly give an empty one.
            is_empty = not value and (value is None or cell.get("t") != "str") and cell.find("{*}is") is None
            if is_empty or (zero_is_none and value == "0"):
                found[number - 1][column] = NoValue(f"={formula.text or ''}")
    return dict(found)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def is_encrypted(archive: ZipFile) -> bool:
    return _holds(archive, "META-INF/manifest.xml", re.compile(rb":encryption-data\b"))


def ods_marks(archive: ZipFile) -> dict[str, Marks]:
    if not _holds(archive, "content.xml", _ODS_MARK):
        return {}
    marks: dict[str, Marks] = {}
    merges: list[Merge] = []
    without_value: dict[int, dict[int, NoValue]] = defaultdict(dict)
    row = 0
    for element in _elements(archive, "content.xml", f"{_TABLE}table-row", f"{_TABLE}table"):
        if element.tag == f"{_TABLE}table":
            marks[element.get(f"{_TABLE}name")] = Marks(merges, dict(without_value))
            merges, without_value, row = [], defaultdict(dict), 0
            continue
        column = 0
        for cell in element:
            if (spanned := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                merges.append(Merge(row, row + spanned - 1, column))
            if cell.get(_CALC_TYPE) == "error":
                without_value[row][column] = NoValue("".join(cell.itertext()).strip() or "#N/A")
            # LibreOffice gives a formula whose result is empty no type, but an empty paragraph.
            elif (formula := cell.get(f"{_TABLE}formula")) and not cell.get(_VALUE_TYPE) and not len(cell):
                without_value[row][column] = NoValue(f"={formula.partition('=')[2]}")
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
    return marks


def _holds(archive: ZipFile, part: str, pattern: re.Pattern[bytes]) -> bool:
    return any(map(pattern.search, _chunks(archive, part)))


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """They overlap, so that no match is cut."""
    with archive.open(part) as file:
        end = b""
        while chunk := file.read(_CHUNK_BYTES):
            yield end + chunk
            end = chunk[-_LONGEST_MATCH:]


def _elements(archive: ZipFile, part: str, *tags: str) -> Iterator[Any]:
    """Each is emptied once it has been used, so that a large part is never held whole."""
    from lxml import etree

    with archive.open(part) as file:
        if archive.getinfo(part).file_size > _CHUNK_BYTES:
            events = etree.iterparse(file, tag=tags, resolve_entities=False)
        else:  # `iterparse` is slow to start, and leaves its buffers to the garbage collector
            events = etree.iterwalk(
                etree.fromstring(file.read(), etree.XMLParser(resolve_entities=False)), tag=tags
            )
        for _, element in events:
            yield element
            element.clear()
