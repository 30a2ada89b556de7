"""Reads a workbook through openpyxl's private parser: its read-only mode keeps a trace of every row."""

import warnings
from collections.abc import Iterator
from typing import BinaryIO

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.worksheet._reader import DATA_TAG, ROW_TAG, WorkSheetParser
from openpyxl.xml.functions import iterparse

from paravent.connectors.sources.office.archive import open_archive
from paravent.connectors.sources.source import damage_reported
from paravent.connectors.sources.tables.cells import as_text
from paravent.connectors.sources.tables.table import Line

_KIND = "an Excel workbook"


def read_sheets(stream: BinaryIO) -> Iterator[tuple[str, Iterator[Line]]]:
    """Yields each sheet's name, and its rows that are not empty with their numbers."""
    with damage_reported(_KIND), warnings.catch_warnings(action="ignore"):
        open_archive(stream)
        reader = ExcelReader(stream, read_only=True, data_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)
        sheets = [(sheet.name, link) for sheet, link in reader.parser.find_sheets()]
    for name, link in sheets:
        if "chartsheet" not in link.Type:
            yield name, _lines(reader, link.target)


def _lines(reader: ExcelReader, path: str) -> Iterator[Line]:
    book, data = reader.wb, None
    with damage_reported(_KIND), reader.archive.open(path) as part:
        formats = book._date_formats, book._timedelta_formats  # type: ignore[attr-defined]
        parser = WorkSheetParser(part, reader.shared_strings, True, book.epoch, *formats)
        for event, element in iterparse(part, ("start", "end")):
            if element.tag == DATA_TAG:
                data = element
            elif event == "end" and element.tag == ROW_TAG and data is not None:
                number, parsed = parser.parse_row(element)
                data.clear()
                parser.row_dimensions.clear()
                cells = {cell["column"]: text for cell in parsed if (text := as_text(cell["value"]))}
                if cells:
                    yield number, [cells.get(column, "") for column in range(1, max(cells) + 1)]
