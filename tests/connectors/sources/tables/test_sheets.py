"""One workbook, saved as XLSX, ODS and XLS, says the same in each."""

import io
import re
import shutil
import subprocess
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as Picture
from openpyxl.styles import Font
from PIL import Image

from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.copy import copy_table
from paravent.connectors.sources.tables.number_formats import formatted
from paravent.connectors.sources.tables.rows import Columns, TableLoader
from paravent.errors import InputError
from tests.connectors.sources.files import load, saved, text_of, unzipped, workbook, zipped

FILES = Path(__file__).parent / "files"


def rich(before, styled, after, **font):
    return CellRichText(before, TextBlock(InlineFont(**font), styled), after)


VALUES = [
    (rich("E. coli 10", "5", "/mL", vertAlign="superscript"), None, "E. coli 10^5/mL"),
    (rich("HbA", "1c", " 7", vertAlign="subscript"), None, "HbA1c 7"),
    (rich("Ramipril ", "10", "5 mg", strike=True), None, "Ramipril [barré : 10] 5 mg"),
    (rich("Dose 75 ", "m", "g", rFont="Symbol"), None, "Dose 75 µg"),
    (rich("Jeûne ", "þ", " oui", rFont="Wingdings"), None, "Jeûne ☑ oui"),
    (0.5, "# ?/?", "1/2"),
    (1.25, "# ?/?", "1 1/4"),
    (0.072, "0.0%", "7.2 %"),
    (2.5, '0" mg"', "2.5 mg"),
    (1000, "00000", "01000"),
    (639981234, '00" "00" "00" "00" "00', "06 39 98 12 34"),
    (61.456, "0.0", "61.456"),
    (date(2024, 3, 14), "dd/mm/yyyy", "2024-03-14"),
]


def busy_workbook():
    """Is what LibreOffice saved as files/busy.ods and files/busy.xls. Run this file to renew them."""
    book = workbook(
        Valeurs=[["ipp", "valeur"], *([41, value] for value, _, _ in VALUES)],
        Prises=[
            ["ipp", "traitement", "Prises", None, None],
            [None, None, "Matin", "Midi", "Soir"],
            [42, "ramipril", 1, None, None],
            [None, "miansérine", None, None, 2, None, "à revoir"],
            [43, "paracétamol", "3 g par jour"],
            [44, "aspirine", None, 1],
            [None] * 6 + ["Liste tenue par le secrétariat"],
        ],
    )
    for row, (_, code, _) in enumerate(VALUES, 2):
        book["Valeurs"].cell(row, 2).number_format = code or "General"
    sheet = book["Prises"]
    for cells in ("A1:A2", "B1:B2", "C1:E1", "A3:A4", "C5:E5"):
        sheet.merge_cells(cells)
    sheet["B3"].comment = Comment("Arrêté pour toux", "")
    sheet["A6"].font = sheet["B6"].font = Font(strike=True)
    sheet.add_image(Picture(io.BytesIO(saved(Image.new("L", (40, 40)), "PNG"))), "J2")
    return saved(book)


@pytest.fixture(params=["xlsx", "ods", "xls"])
def busy(request):
    name = f"busy.{request.param}"
    return Source(name, busy_workbook() if request.param == "xlsx" else (FILES / name).read_bytes())


def test_a_cell_says_what_it_shows(busy):
    rows = load(busy.name, busy.content)[: len(VALUES)]
    assert [row.page_content for row in rows] == [f"ipp : 41\nvaleur : {shown}\n" for _, _, shown in VALUES]


def test_merged_cells_notes_and_struck_rows_stay_with_their_patient(busy):
    loader = TableLoader(busy)
    rows = loader.load()[len(VALUES) :]
    assert [(row.subjects[0].id, row.page_content.splitlines()[1:]) for row in rows] == [
        ("42", ["traitement : ramipril", "Prises Matin : 1", "Note (traitement) : Arrêté pour toux"]),
        ("42", ["traitement : miansérine", "Prises Soir : 2", "Note : à revoir"]),
        (
            "43",
            [
                "traitement : paracétamol",
                "Prises Matin : 3 g par jour",
                "Prises Midi : (même cellule)",
                "Prises Soir : (même cellule)",
            ],
        ),
        ("44", ["traitement : [barré : aspirine]", "Prises Midi : 1"]),
    ]
    assert sorted((note.split()[0], note[-2]) for note in loader.notes) == [
        ("Notes", "1"),
        ("Pictures,", "1"),
    ]


def test_a_copy_changes_no_value_and_says_what_it_lacks(busy):
    copy = io.BytesIO()
    notes = copy_table(busy, copy, ".xlsx", Columns(), lambda _: [])
    cells = [row[1] for row in openpyxl.load_workbook(copy)["Valeurs"].iter_rows(min_row=2, values_only=True)]
    assert list(map(str, cells)) == [shown for _, _, shown in VALUES]
    assert "Notes on cells or in the margin, which the copy leaves out: 2." in notes


def test_a_copy_keeps_what_only_looks_like_a_number_or_a_date():
    copy = io.BytesIO()
    copy_table(Source("a.csv", b"code;insuline\n1.10;10/08/12\n"), copy, ".xlsx", Columns(), lambda _: [])
    assert [cell.value for cell in openpyxl.load_workbook(copy).active[2]] == ["1.10", "10/08/12"]


def test_a_truncated_workbook_is_refused(busy):
    with pytest.raises(InputError) as raised:
        load(busy.name, busy.content[: len(busy.content) // 2])
    assert raised.value.code == "file_damaged"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.8, "?/10", "8/10"),
        (0.37, "# ?/2", "0.37"),
        (45, '0" %"', "45 %"),
        (-3.5, '0.0" °C"', "-3.5 °C"),
        (-12.5, '#,##0.00\\ "€";[Red]\\(#,##0.00\\ "€"\\)', "-12.5 €"),
        (0, '_-* #,##0\\ [$€-40C]_-;\\-* #,##0\\ [$€-40C]_-;_-* "-"\\ [$€-40C]_-;_-@_-', "0"),
        (0, '"oui";;"non"', "non"),
        (5, '"<"0', "<5"),
        (12500, '0.0," k€"', "12.5 k€"),
        (639981234, '0#" "##" "##" "##" "##', "06 39 98 12 34"),
        (639981234, "00\\.00\\.00\\.00\\.00", "06.39.98.12.34"),
        (2, '[>1]0" comprimés";0" comprimé"', "2 comprimés"),
        (1250, "#,##0.00", "1250"),
        (120000, "0.00E+00", "120000"),
    ],
)
def test_a_number_format_adds_its_meaning_and_rounds_nothing(value, code, shown):
    assert formatted(value, code) == shown


def spreadsheet(*rows, before=""):
    spaces = {"office": "", "table": "", "text": "", "form": "", "draw": "drawing"}
    names = " ".join(
        f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v or k}:1.0"' for k, v in spaces.items()
    )
    head = "".join(
        f"<table:table-cell><text:p>{name}</text:p></table:table-cell>" for name in ("ipp", "dose")
    )
    body = f"{before}<table:table-row>{head}</table:table-row>{''.join(rows)}"
    content = f"<office:document-content {names}><table:table>{body}</table:table></office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def ods_row(cell, times=1):
    first = "<table:table-cell><text:p>42</text:p></table:table-cell>"
    return f'<table:table-row table:number-rows-repeated="{times}">{first}{cell}</table:table-row>'


@pytest.mark.parametrize(
    "source",
    [
        Source("a.xlsx", saved(workbook(a=[["ipp", "dose"], [42, "=A2*15"]]))),
        Source("a.ods", spreadsheet(ods_row('<table:table-cell table:formula="of:=1"/>'))),
    ],
)
def test_a_formula_with_no_value_is_reported(source):
    loader = TableLoader(source)
    assert loader.load()[0].page_content == "ipp : 42\n"
    assert loader.notes[0].startswith("Formulas with no stored value")


@pytest.mark.parametrize(
    "row",
    [
        ods_row("", times=10**9),
        ods_row(
            '<table:table-cell table:number-columns-repeated="9999999"><text:p>1</text:p></table:table-cell>'
        ),
    ],
)
def test_what_repeats_without_end_is_refused(row):
    with pytest.raises(InputError) as raised:
        load("a.ods", spreadsheet(row))
    assert raised.value.code == "file_too_large"


def test_repeated_rows_are_read_and_empty_ones_cost_nothing():
    empty = '<table:table-cell table:number-columns-repeated="16000"/>'
    filler = f'<table:table-row table:number-rows-repeated="1048000">{empty}</table:table-row>'
    assert len(load("a.ods", spreadsheet(ods_row(empty, times=2), filler))) == 2


def test_a_check_box_is_read_on_its_row():
    control = '<form:checkbox form:id="c" form:label="à jeun" form:current-state="checked"/>'
    cell = '<table:table-cell><draw:control draw:control="c"/></table:table-cell>'
    assert "☒ à jeun" in load("a.ods", spreadsheet(ods_row(cell), before=control))[0].page_content

    book = workbook(a=[["ipp", "dose"], [42, None], [43, None]])
    book.active["A1"].comment = Comment("a", "")
    parts = unzipped(saved(book))
    shape = (
        '<v:shape><v:textbox><div>à jeun<br></div></v:textbox><x:ClientData ObjectType="Checkbox">'
        "<x:Anchor>1, 2, {}, 18, 2, 9, {}, 3</x:Anchor>{}</x:ClientData></v:shape>"
    )
    drawing = next(name for name in parts if name.endswith(".vml"))
    parts[drawing] = f"<xml>{shape.format(0, 2, '<x:Checked>1</x:Checked>')}{shape.format(1, 3, '')}</xml>"
    assert [row.page_content for row in load("a.xlsx", zipped(parts))] == [
        "ipp : 42\ndose : ☒ à jeun\n",
        "ipp : 43\ndose : ☐ à jeun\n",
    ]


def test_an_old_workbook_with_a_password_is_refused():
    content = re.sub(
        rb"(?s)(\x09\x08\x10\0\0\x06\x05\0.{12})..", b"\\1\x2f\0", (FILES / "busy.xls").read_bytes()
    )
    with pytest.raises(InputError) as raised:
        load("a.xls", content)
    assert raised.value.code == "file_encrypted"


@pytest.mark.parametrize(
    "cells", [["stable", "toux, fièvre"], ["toux, fièvre", "toux, rhume"], ["a;b", "c", "d"]]
)
def test_a_list_of_one_column_keeps_its_lines_whole(cells):
    rows = load("a.csv", "\n".join(["motif", *cells]))
    assert [row.page_content for row in rows] == [f"motif : {cell}\n" for cell in cells]


def test_one_column_of_decimal_commas_is_one_column():
    assert [row.page_content for row in load("a.csv", "poids\n61,5\n70,2\n")] == [
        "poids : 61.5\n",
        "poids : 70.2\n",
    ]


def test_a_list_of_names_under_a_title_is_still_one_of_names():
    assert [row.page_content for row in load("a.csv", "Convoqués\n\nNom\nVasseur\n")] == ["Nom : Vasseur\n"]


def test_cp_is_a_postcode_or_a_count_of_tablets():
    rows = load("a.csv", "traitement;cp\nramipril;1/2\nramipril;2\n;29600\n;1000\n")
    assert [bool(row.fields) for row in rows] == [False, False, True, True]


if __name__ == "__main__":
    (FILES / "busy.xlsx").write_bytes(busy_workbook())
    for suffix in ("ods", "xls"):
        subprocess.run([shutil.which("soffice"), "--convert-to", suffix, "busy.xlsx"], cwd=FILES, check=True)
    (FILES / "busy.xlsx").unlink()


def test_a_length_of_time_is_written_in_hours_as_the_sheet_shows_it():
    book = workbook(a=[["garde"], [timedelta(hours=36, minutes=5)]])
    assert text_of("a.xlsx", saved(book)) == "garde : 36:05:00\n"
