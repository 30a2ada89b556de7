"""Reads an XLSX workbook through openpyxl's private parser: its read-only mode keeps a trace of every row."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet._reader import DATA_TAG, FORMULA_TAG, INLINE_STRING, ROW_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from paravent.cause import Note
from paravent.connectors.sources.notation import Level, is_symbol_font
from paravent.connectors.sources.office.archive import open_archive
from paravent.connectors.sources.source import damage_reported
from paravent.connectors.sources.tables.cells import as_text
from paravent.connectors.sources.tables.number_formats import formatted
from paravent.connectors.sources.tables.sheets import (
    CONDITIONAL_STRIKES,
    NO_VALUE,
    PLAIN,
    CellFont,
    Merge,
    Sheet,
    unmerged,
)
from paravent.connectors.sources.tables.workbook_parts import read_overlays

_KIND = "an Excel workbook"
_MAIN = f"{{{SHEET_MAIN_NS}}}"
_ITEM, _RUN, _TEXT = (f"{_MAIN}{name}" for name in ("si", "r", "t"))
_LEVELS: dict[str | None, Level] = {"superscript": "raised", "subscript": "lowered"}
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
# What these built-in formats show depends on the reader's country.
_CURRENCIES = range(5, 9), range(37, 45)

Runs = tuple[tuple[str, CellFont | None], ...]  # A run with no font has its cell's.


def read_sheets(stream: BinaryIO, left_out: Counter[Note]) -> Iterator[Sheet]:
    with damage_reported(_KIND), warnings.catch_warnings(action="ignore"):
        open_archive(stream)
        reader = ExcelReader(stream, read_only=True, data_only=True, keep_links=False)
        reader.read_manifest()
        strings = _shared_strings(reader)
        reader.read_workbook()
        book: Any = reader.wb
        apply_stylesheet(reader.archive, book)
        styles = [(_cell_font(book._fonts[s.fontId]), _format(book, s.numFmtId)) for s in book._cell_styles]
        links = [(sheet.name, link) for sheet, link in reader.parser.find_sheets()]
    if strikes := sum(bool(style.font and style.font.strike) for style in book._differential_styles.styles):
        left_out[CONDITIONAL_STRIKES] = strikes
    for name, link in links:
        sheet = Sheet(name, left_out)
        with damage_reported(_KIND):
            boxes = read_overlays(reader.archive, link.target, sheet)
            merges = _merges(reader.archive, link.target)
        if "chartsheet" not in link.Type:
            sheet.lines = unmerged(_rows(reader, link.target, sheet, strings, styles, boxes), merges)
            yield sheet


def _shared_strings(reader: Any) -> list[str | Runs]:
    strings: list[str | Runs] = []
    if (declared := reader.package.find(SHARED_STRINGS)) is not None:
        with reader.archive.open(declared.PartName[1:]) as part:
            for _, element in iterparse(part):
                if element.tag == _ITEM:
                    strings.append(_string(element))
                    element.clear()
    return strings


def _string(item: Any) -> str | Runs:
    runs = tuple((_unescaped(run.findtext(_TEXT)), _run_font(run)) for run in item.findall(_RUN))
    plain = _unescaped(item.findtext(_TEXT))
    return ((plain, None), *runs) if runs else plain


def _unescaped(text: str | None) -> str:
    """Reads what Excel writes for a line break or a control character, which would be glued to a name."""
    if not text or "_x" not in text:
        return text or ""
    return _ESCAPED.sub(lambda found: {0x0D: "", 0x0A: "\n", 0x5F: "_"}.get(int(found[1], 16), " "), text)


def _run_font(run: Any) -> CellFont | None:
    if (properties := run.find(f"{_MAIN}rPr")) is None:
        return None
    values = {child.tag.removeprefix(_MAIN): child.get("val", "1") for child in properties}
    name, struck = values.get("rFont", ""), values.get("strike") in ("1", "true")
    return CellFont(name * is_symbol_font(name), _LEVELS.get(values.get("vertAlign"), ""), struck)


def _cell_font(font: Any) -> CellFont | None:
    name = font.name or ""
    return (
        CellFont(name * is_symbol_font(name), "", bool(font.strike))
        if font.strike or is_symbol_font(name)
        else None
    )


def _format(book: Any, number: int) -> str | None:
    if number >= BUILTIN_FORMATS_MAX_SIZE:
        code: str = book._number_formats[number - BUILTIN_FORMATS_MAX_SIZE]
        return code
    return builtin_format(number)


def builtin_format(number: int) -> str | None:
    return None if not number or any(number in some for some in _CURRENCIES) else BUILTIN_FORMATS.get(number)


def _merges(archive: ZipFile, path: str) -> list[Merge]:
    """Looks ahead for the merged cells, which a sheet lists after its rows."""
    ranges, tail = set(), b""
    with archive.open(path) as part:
        while block := part.read(2**14):
            ranges.update(_MERGE.findall(tail + block))
            tail = block[-64:]
    bounds: Any = (range_boundaries(reference.decode()) for reference in ranges)
    return sorted(
        (Merge(top, left - 1, bottom, right - 1) for left, top, right, bottom in bounds), reverse=True
    )


def _rows(
    reader: ExcelReader,
    path: str,
    sheet: Sheet,
    strings: list[Any],
    styles: list[tuple[CellFont | None, str | None]],
    boxes: dict[int, dict[int, str]],
) -> Iterator[tuple[int, dict[int, str]]]:
    book: Any = reader.wb
    data = None
    with damage_reported(_KIND), reader.archive.open(path) as part:
        parser = WorkSheetParser(part, strings, True, book.epoch, book._date_formats, book._timedelta_formats)
        for event, element in iterparse(part, ("start", "end")):
            if element.tag == DATA_TAG:
                data = element
            elif event == "end" and element.tag == ROW_TAG and data is not None:
                inline = {cell: _take_inline(cell) for cell in element if cell.get("t") == "inlineStr"}
                number, parsed = parser.parse_row(element)
                cells = {}
                for cell, source in zip(parsed, element, strict=True):
                    value = inline.get(source, cell["value"])
                    if value is None:
                        if source.find(FORMULA_TAG) is not None and source.get("t") != "str":
                            sheet.left_out[NO_VALUE] += 1
                    elif text := _text(value, *styles[min(cell["style_id"] or 0, len(styles) - 1)], sheet):
                        cells[cell["column"] - 1] = text
                for column, label in boxes.pop(number, {}).items():
                    if cells.setdefault(column, label) != label:
                        sheet.remark(number, column, label)
                data.clear()
                parser.row_dimensions.clear()
                yield number, cells
            elif event == "end" and data is not None and element.tag == f"{_MAIN}mergeCell":
                element.clear()
    for number, labels in boxes.items():
        sheet.remark(number, 0, " ".join(labels.values()))


def _take_inline(cell: Any) -> str | Runs | None:
    if (item := cell.find(INLINE_STRING)) is None:
        return None
    cell.remove(item)
    return _string(item)


def _text(value: object, font: CellFont | None, code: str | None, sheet: Sheet) -> str:
    if isinstance(value, tuple):
        return sheet.styled((text, own or font or PLAIN) for text, own in value)
    is_formatted = code and isinstance(value, int | float) and not isinstance(value, bool)
    text = formatted(value, code) if is_formatted else as_text(value)  # type: ignore[arg-type]
    return sheet.styled([(text, font or PLAIN)]) if font or not text.isascii() else text
