"""The reader uses private parts of openpyxl. These tests fail if one goes, or changes its meaning."""

import io
from collections import Counter
from datetime import date, timedelta

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from paravent.connectors.sources.tables.cells import as_text
from paravent.connectors.sources.tables.workbook import read_sheets
from tests.connectors.sources.files import saved


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_the_private_parser_gives_each_kind_of_cell_in_its_place(epoch):
    book = openpyxl.Workbook()
    book.epoch, book.active.title = epoch, "suivi"
    book.active.append(["texte", None, 61.5])
    book.active.append([])
    book.active.append([date(2024, 3, 14), timedelta(hours=26), "=1+1", 45365])
    sheets = [(sheet.name, list(sheet.lines)) for sheet in read_sheets(io.BytesIO(saved(book)), Counter())]
    last = ["2024-03-14", as_text(timedelta(hours=26)), "", "45365"]
    assert sheets == [("suivi", [(1, ["texte", "", "61.5"]), (3, last)])]
