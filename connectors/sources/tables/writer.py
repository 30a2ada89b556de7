"""Writes CSV and XLSX in which a cell is never a formula, with no metadata and no temporary file."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import IO
from xml.sax.saxutils import escape, quoteattr

from paravent.connectors.disk import replacing
from paravent.connectors.sources.office.packaging import (
    RELATIONS,
    SCHEMAS,
    add_parts,
    content_types,
    relationships,
    xml_safe,
)
from paravent.errors import InputError

Rows = Iterable[Sequence[str]]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_RISKY = re.compile(r"[=+@＝＋－＠\t\r]|(?<!\w)-")
_SIGNED = re.compile(r"[-+](?:\d+(?:[.,]\d+)?)?")
# What a spreadsheet shows as it is written: 1.10 and 007 stay text.
_NUMBER = re.compile(r"(?!-0\Z)-?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{0,5}[1-9])?")
_MAX_ROWS, _MAX_CELL = 2**20, 2**15 - 1
_MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def write_table(path: Path, header: Sequence[str], rows: Rows, separator: str = ",") -> None:
    """Writes XLSX or CSV, by the suffix. The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        if path.suffix.lower() == ".xlsx":
            write_workbook(stream, [("Feuille 1", chain([header], rows))])
        else:
            write_csv(stream, chain([header], rows), separator)


def write_csv(stream: IO[bytes], rows: Rows, separator: str = ",") -> None:
    """Writes CSV with a BOM, without which Excel misreads accents."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace", newline="")
    try:
        csv.writer(text, delimiter=separator).writerows(map(_inert, row) for row in rows)
    finally:
        text.detach()


def _inert(cell: str) -> str:
    if not _RISKY.search(cell):
        return cell
    if _FORMULA.match(cell) and not _SIGNED.fullmatch(cell):
        cell = "'" + cell
    # Opened with another separator than its own, the file is cut elsewhere.
    return re.sub(r'([;,\t\n]"?)(?=[=@]|[-+][^\s\d])', r"\1'", cell)


def write_workbook(stream: IO[bytes], sheets: Iterable[tuple[str, Rows]]) -> None:
    """Writes the XML directly: openpyxl spools each sheet to a temporary file, or holds it all in memory."""
    names: list[str] = []
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in sheets:
            names.append(_sheet_name(name, names))
            with archive.open(f"xl/worksheets/sheet{len(names)}.xml", "w") as part:
                part.write(f"<worksheet {_MAIN}><sheetData>".encode())
                for number, row in enumerate(rows, 1):
                    if number > _MAX_ROWS:
                        raise InputError(f"A sheet holds {_MAX_ROWS:,} rows at most. Write a CSV file.")
                    part.write(f'<row r="{number}">{"".join(map(_cell, row))}</row>'.encode())
                part.write(b"</sheetData></worksheet>")
        add_parts(archive, _package(names))


def _cell(cell: str) -> str:
    if len(cell) > _MAX_CELL:
        raise InputError(f"A workbook's cell holds {_MAX_CELL:,} characters at most. Write a CSV file.")
    if _NUMBER.fullmatch(cell):
        return f"<c><v>{cell}</v></c>"
    text = escape(xml_safe(cell))
    return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>' if cell else "<c/>"


def _sheet_name(wanted: str, taken: Sequence[str]) -> str:
    name = " ".join(re.sub(r"[][:*?/\\']", " ", xml_safe(wanted)).split())[:31] or "Feuille"
    return f"{name[:25]} ({len(taken) + 1})" if name.lower() in map(str.lower, taken) else name


def _package(names: Sequence[str]) -> dict[str, str]:
    paths = {n: f"worksheets/sheet{n}.xml" for n in range(1, len(names) + 1)}
    sheets = "".join(f'<sheet name={quoteattr(names[n - 1])} sheetId="{n}" r:id="rId{n}"/>' for n in paths)
    types = {f"xl/{path}": f"{_TYPE}.worksheet+xml" for path in paths.values()}
    return {
        "[Content_Types].xml": content_types(types | {"xl/workbook.xml": f"{_TYPE}.sheet.main+xml"}),
        "_rels/.rels": relationships([("rId1", "officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{RELATIONS}"><sheets>{sheets}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relationships(
            (f"rId{n}", "worksheet", path) for n, path in paths.items()
        ),
    }
