"""Reads an Excel 97-2003 workbook through xlrd. The format holds 65,536 rows of 256 cells at most."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

from paravent.cause import Note
from paravent.connectors.sources.notation import Level, is_symbol_font
from paravent.connectors.sources.source import ENCRYPTED, damage_reported
from paravent.connectors.sources.tables.cells import as_text
from paravent.connectors.sources.tables.number_formats import formatted
from paravent.connectors.sources.tables.sheets import DRAWINGS, CellFont, Merge, Sheet, unmerged
from paravent.connectors.sources.tables.workbook import builtin_format
from paravent.errors import InputError

_KIND = "an Excel workbook"
_LEVELS: dict[int, Level] = {1: "raised", 2: "lowered"}
_FIRST_CUSTOM_FORMAT = 50
# xlrd skips these records: one that opens the workbook and then asks for a password, and the objects that
# are not a note (0x19) or a filter's list (0x14).
_PASSWORD = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0.{12}(?:\x86\0\0\0)?\x2f\0", re.DOTALL)
_OBJECT = re.compile(rb"\x5d\0..\x15\0\x12\0[^\x19\x14]\0", re.DOTALL)
_PACKAGE = "EncryptedPackage".encode("utf-16-le")


def read_sheets(content: bytes, left_out: Counter[Note]) -> Iterator[Sheet]:
    if _PASSWORD.search(content) or _PACKAGE in content:
        raise InputError(ENCRYPTED, code="file_encrypted")
    with damage_reported(_KIND):
        # Its warnings may quote cells, and would go to the standard output.
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    with book:
        left_out[DRAWINGS] += len(_OBJECT.findall(content))
        for place in range(book.nsheets):
            with damage_reported(_KIND):
                grid = book.sheet_by_index(place)
            sheet = Sheet(grid.name, left_out)
            for (row, column), note in grid.cell_note_map.items():
                sheet.remark(row + 1, column, note.text)
            merges = [Merge(top + 1, left, end, right - 1) for top, end, left, right in grid.merged_cells]
            sheet.lines = unmerged(_rows(book, grid, sheet), sorted(merges, reverse=True))
            yield sheet
            book.unload_sheet(place)


def _rows(book: Any, grid: Any, sheet: Sheet) -> Iterator[tuple[int, dict[int, str]]]:
    with damage_reported(_KIND):
        fonts = [
            CellFont(
                font.name * is_symbol_font(font.name), _LEVELS.get(font.escapement, ""), font.struck_out == 1
            )
            for font in book.font_list
        ]
        for row in range(grid.nrows):
            cells = {}
            for column, cell in enumerate(grid.row(row)):
                if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    continue
                style = book.xf_list[cell.xf_index]
                text, font = _value(book, cell, style.format_key), fonts[style.font_index]
                changes = [
                    (start, fonts[own]) for start, own in grid.rich_text_runlist_map.get((row, column), ())
                ]
                starts = [(0, font if changes else font._replace(level="")), *changes, (len(text), font)]
                if text := sheet.styled(
                    (text[start:end] if changes else text, own) for (start, own), (end, _) in pairwise(starts)
                ):
                    cells[column] = text
            yield row + 1, cells


def _value(book: Any, cell: Any, key: int) -> str:
    if cell.ctype == xlrd.XL_CELL_TEXT:
        return str(cell.value)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return as_text(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    is_custom = key >= _FIRST_CUSTOM_FORMAT and key in book.format_map
    code = (book.format_map[key].format_str if is_custom else builtin_format(key)) or "General"
    if cell.ctype == xlrd.XL_CELL_DATE:
        epoch = CALENDAR_MAC_1904 if book.datemode else CALENDAR_WINDOWS_1900
        try:
            return as_text(from_excel(cell.value, epoch, timedelta=is_timedelta_format(code)))
        except (OverflowError, ValueError):
            return as_text(cell.value)
    return formatted(cell.value, code)
