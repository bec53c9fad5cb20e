"""XLSX output. Text stays text, and nothing is cut."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from io import BytesIO
from itertools import chain, islice, zip_longest
from typing import BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from wenmai.core.errors import LimitError
from wenmai.output.terminal import width
from wenmai.output.view import Cell, Share
from wenmai.reading.tables.round_trip import CONTINUED

SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
_LARGEST_EXACT = 10**15  # a sheet keeps 15 digits of a number
# Excel's limit is 32,767 UTF-16 units, and one character may take two.
CELL_CHARACTERS = 16_383
_ROWS_MEASURED = 100
_WIDEST_COLUMN = 80
# What XML cannot hold, what would pass for an escape, and what XlsxWriter would take for its own markup.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})|\A<(?=r>)")


class _Sheet(Worksheet):  # type: ignore[misc]
    @staticmethod
    def _escape_control_characters(text: str) -> str:
        """XlsxWriter's own misses an escape that overlaps another, as in "_x0041_x0042_"."""
        return _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


class _InFull(float):
    """XlsxWriter asks for 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def write_workbook(columns: Sequence[str], rows: Iterable[Sequence[Cell]], stream: BinaryIO) -> None:
    """Rows past a sheet's end go to the next sheet, and text past a cell's end to the cell below."""
    if len(columns) >= SHEET_COLUMNS:  # the last is for the mark of a continued row
        raise LimitError("output.too_many_columns", count=len(columns), limit=SHEET_COLUMNS - 1)
    packed = BytesIO()  # an archive whose own file fails complains again when it is collected
    try:
        _write_sheets(columns, rows, packed)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps
    stream.write(packed.getvalue())


def _write_sheets(columns: Sequence[str], rows: Iterable[Sequence[Cell]], stream: BinaryIO) -> None:
    remaining = map(_fitting_rows, rows)
    with xlsxwriter.Workbook(stream, {"constant_memory": True, "use_zip64": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        bold = workbook.add_format({"bold": True})
        percent = workbook.add_format({"num_format": "0.0%"})
        first = list(islice(remaining, _ROWS_MEASURED))
        measured = zip(columns, *(lines[0] for lines in first), strict=True)
        widths = [max(width(str(cell)) for cell in column) for column in measured]

        def new_sheet() -> _Sheet:
            sheet: _Sheet = workbook.add_worksheet(worksheet_class=_Sheet)
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(columns):
                sheet.set_column(place, place, min(widths[place] + 2, _WIDEST_COLUMN))
                sheet.write_string(0, place, _as_text(name), bold)
            return sheet

        sheet, number = new_sheet(), 1
        for lines in chain(first, remaining):
            if number + len(lines) > SHEET_ROWS:  # a row stays with those that continue it
                sheet, number = new_sheet(), 1
            for cells in lines:
                _write_row(sheet, number, cells, percent)
                number += 1


def _write_row(sheet: _Sheet, number: int, cells: Sequence[Cell], percent: Format) -> None:
    for place, cell in enumerate(cells):
        if isinstance(cell, int | float) and abs(cell) < _LARGEST_EXACT:
            style = percent if isinstance(cell, Share) else None
            sheet.write_number(number, place, _InFull(cell) if isinstance(cell, float) else cell, style)
        elif cell is not None:
            sheet.write_string(number, place, _as_text(cell))


def _as_text(cell: Cell) -> str:
    return str(cell).encode("utf-8", "backslashreplace").decode()


def _fitting_rows(row: Sequence[Cell]) -> list[Sequence[Cell]]:
    if not any(isinstance(cell, str) and len(cell) > CELL_CHARACTERS for cell in row):
        return [row]
    first, *others = zip_longest(*map(_pieces, row))
    return [first, *((*cells, CONTINUED) for cells in others)]


def _pieces(cell: Cell) -> list[Cell]:
    if not isinstance(cell, str):
        return [cell]
    return [cell[start : start + CELL_CHARACTERS] for start in range(0, len(cell), CELL_CHARACTERS)]
