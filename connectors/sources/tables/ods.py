"""Reads an OpenDocument spreadsheet as a stream of rows, through lxml.

The libraries made for it either give bare values, in which a struck 10 before a 5 is 105, or load the whole
file and repeat its cells with no limit.
"""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any, BinaryIO

from lxml import etree

from paravent.cause import Note
from paravent.connectors.sources.markup import Element, tag
from paravent.connectors.sources.notation import Level, box, is_symbol_font
from paravent.connectors.sources.office.archive import open_archive
from paravent.connectors.sources.source import damage_reported
from paravent.connectors.sources.tables.cells import as_text
from paravent.connectors.sources.tables.number_formats import formatted
from paravent.connectors.sources.tables.sheets import (
    DRAWINGS,
    NO_VALUE,
    PLAIN,
    CellFont,
    Merge,
    Sheet,
    require_room,
    unmerged,
)
from paravent.errors import InputError

_KIND = "an OpenDocument spreadsheet"
_OFFICE, _TABLE, _TEXT, _STYLE, _NUMBER, _DRAW, _FORM = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "datastyle", "drawing", "form")
)
_FAMILY = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}font-family"
_SHEET, _ROW, _COLUMN = (f"{_TABLE}{name}" for name in ("table", "table-row", "table-column"))
_NUMBER_STYLES = [f"{_NUMBER}{kind}-style" for kind in ("number", "percentage", "currency")]
_CONTROLS = f"{_FORM}checkbox", f"{_FORM}radio"
_DURATION = re.compile(r"PT(\d+)H(\d+)M(\d+)(?:[.,]\d+)?S")
_MAX_ROWS, _MAX_REPEATS = 2**20, 10_000  # Of rows that are not empty: a few bytes can repeat one for ever.
_MAX_SPACES = 100

Events = Iterator[tuple[str, Element]]


def read_sheets(stream: BinaryIO, left_out: Counter[Note]) -> Iterator[Sheet]:
    with damage_reported(_KIND), open_archive(stream) as archive:
        styles = _CellStyles()
        for name in filter(archive.namelist().__contains__, ("styles.xml", "content.xml")):
            with archive.open(name) as part:
                wanted = [
                    _SHEET,
                    _ROW,
                    _COLUMN,
                    f"{_TABLE}shapes",
                    f"{_STYLE}style",
                    *_NUMBER_STYLES,
                    *_CONTROLS,
                ]
                events = etree.iterparse(part, ("start", "end"), tag=wanted, resolve_entities=False)
                for event, element in events:
                    if event == "start" and element.tag == _SHEET:
                        sheet = Sheet(element.get(f"{_TABLE}name", ""), left_out)
                        reader = _SheetReader(sheet, styles)
                        rows = reader.rows(events, element)
                        sheet.lines = unmerged(rows, reader.merges)
                        yield sheet
                        for _ in rows:
                            pass  # The next sheet starts where this one ends.
                    elif event == "end":
                        styles.add(element)


class _CellStyles:
    def __init__(self) -> None:
        self._properties: dict[str, dict[str, str]] = {}
        self._formats: dict[str, str] = {}
        self._fonts: dict[tuple[str, CellFont], CellFont] = {}

    def add(self, style: Element) -> None:
        name = style.get(f"{_STYLE}name", "")
        if style.tag in _NUMBER_STYLES:
            cases = [
                f"[{case.get(f'{_STYLE}condition', '').removeprefix('value()')}]"
                + self._formats.get(case.get(f"{_STYLE}apply-style-name", ""), "General")
                for case in style.findall(f"{_STYLE}map")[:3]
            ]
            own = "".join(_format_code(part, style.tag.endswith("percentage-style")) for part in style)
            self._formats[name] = ";".join([*cases, own])[:255]
        elif style.tag == f"{_STYLE}style":
            inherited = self._properties.get(style.get(f"{_STYLE}parent-style-name", ""), {})
            parts = style, *style.findall(f"{_STYLE}text-properties")
            self._properties[name] = inherited | {str(k): str(v) for part in parts for k, v in part.items()}

    def number_format(self, name: str) -> str | None:
        return self._formats.get(self._properties.get(name, {}).get(f"{_STYLE}data-style-name", ""))

    def font(self, name: str, outer: CellFont = PLAIN) -> CellFont:
        if (name, outer) not in self._fonts:
            values, font = self._properties.get(name, {}), outer
            if family := values.get(f"{_STYLE}font-name") or values.get(_FAMILY):
                family = family if is_symbol_font(family) else family[:-1]  # A second one is "Symbol1".
                font = font._replace(name=family * is_symbol_font(family))
            strokes = {values.get(f"{_STYLE}text-line-through-{side}") for side in ("style", "type")}
            if strokes != {None}:
                font = font._replace(struck="none" not in strokes)
            if position := values.get(f"{_STYLE}text-position"):
                level: Level = "lowered" if position.startswith(("sub", "-")) else "raised"
                font = font._replace(level="" if position.startswith("0") else level)
            self._fonts[name, outer] = font
        return self._fonts[name, outer]


def _format_code(part: Element, is_percentage: bool) -> str:
    """Says part of a number's style in Excel's terms, so that both are applied alike."""
    kind = tag(part)
    if kind in ("text", "currency-symbol"):
        return "".join(sign if sign == "%" and is_percentage else f"\\{sign}" for sign in part.text or "")
    whole = part.get(f"{_NUMBER}min-integer-digits")
    if kind == "fraction":
        below = "?" * min(int(part.get(f"{_NUMBER}min-denominator-digits", 1)), 5)
        below = "?" * len(part.get(f"{_NUMBER}max-denominator-value", below)[:5])
        return f"{'# ' * (whole is not None)}?/{part.get(f'{_NUMBER}denominator-value', below)}"
    if kind not in ("number", "scientific-number"):
        return ""
    digits = list("0" * min(int(whole or 0), 30) or "#")
    for gap in part.findall(f"{_NUMBER}embedded-text")[:30]:
        if 0 < (place := len(digits) - int(gap.get(f"{_NUMBER}position", 0))) < len(digits):
            digits[place] = f'"{gap.text or " "}"0'
    return "".join(digits) + "," * part.get(f"{_NUMBER}display-factor", "").count("000")


class _SheetReader:
    def __init__(self, sheet: Sheet, styles: _CellStyles) -> None:
        self.merges: list[Merge] = []
        self._sheet, self._styles = sheet, styles
        self._columns: list[str] = []  # The style of the cells that have none.
        self._controls: dict[str | None, str] = {}

    def rows(self, events: Events, table: Element) -> Iterator[tuple[int, dict[int, str]]]:
        number, repeats = 1, 0
        with damage_reported(_KIND):
            for event, element in events:
                if event == "start":
                    continue
                if element is table:
                    return
                if element.tag == _ROW:
                    cells, times = self._cells(element, number), _count(element, "number-rows-repeated")
                    repeats += times - 1 if cells else 0
                    if cells and (repeats > _MAX_REPEATS or number > _MAX_ROWS):
                        raise InputError(
                            f"A sheet has over {_MAX_ROWS:,} rows, or repeats over {_MAX_REPEATS:,}. "
                            "Split it.",
                            code="file_too_large",
                        )
                    yield from ((number + rank, dict(cells)) for rank in range(times if cells else 1))
                    number += times
                else:
                    self._note(element)
                if element.tag not in _CONTROLS and (parent := element.getparent()) is not None:
                    element.clear()
                    del parent[: parent.index(element)]

    def _note(self, element: Element) -> None:
        if element.tag == _COLUMN:
            times = min(_count(element, "number-columns-repeated"), 2**14 - len(self._columns))
            self._columns += [element.get(f"{_TABLE}default-cell-style-name", "")] * times
        elif element.tag in _CONTROLS:
            state = element.get(f"{_FORM}current-state") or element.get(f"{_FORM}current-selected")
            label = f"{box(state in ('checked', 'true'))} {element.get(f'{_FORM}label', '')}"
            self._controls[element.get(f"{_FORM}id")] = label.strip()
        else:
            self._sheet.left_out[DRAWINGS] += len(element)

    def _cells(self, row: Element, number: int) -> dict[int, str]:
        cells, column = dict[int, str](), 0
        for cell in row:
            times = _count(cell, "number-columns-repeated")
            if (len(cell) or len(cell.attrib) > 1 or cell.get(f"{_TABLE}formula")) and (
                text := self._text(cell, row, number, column)
            ):
                require_room(column + times)
                cells |= dict.fromkeys(range(column, column + times), text)
                across, down = _count(cell, "number-columns-spanned"), _count(cell, "number-rows-spanned")
                if across * down > 1:
                    self.merges.insert(0, Merge(number, column, number + down - 1, column + across - 1))
            column += times
        return cells

    def _text(self, cell: Element, row: Element, number: int, column: int) -> str:
        style = cell.get(f"{_TABLE}style-name") or row.get(f"{_TABLE}default-cell-style-name")
        style = style or "".join(self._columns[column : column + 1])
        font, runs = self._styles.font(style)._replace(level=""), list[tuple[str, CellFont]]()
        for child in cell:
            if child.tag == f"{_TEXT}p":
                runs += [("\n", PLAIN)] * bool(runs) + list(self._runs(child, font))
            elif child.tag == f"{_OFFICE}annotation":
                lines = (self._sheet.styled(self._runs(line, PLAIN)) for line in child.iter(f"{_TEXT}p"))
                self._sheet.remark(number, column, " ".join(lines))
            elif control := self._controls.get(child.get(f"{_DRAW}control", "")):
                self._sheet.remark(number, column, control)
            elif str(child.tag).startswith(_DRAW):
                self._sheet.left_out[DRAWINGS] += 1
        if (value := _value(cell, self._styles.number_format(style))) is not None:
            runs = [(value, font)]
        elif cell.get(f"{_TABLE}formula") and cell.find(f"{_TEXT}p") is None:
            self._sheet.left_out[NO_VALUE] += 1
        return self._sheet.styled(runs)

    def _runs(self, element: Element, font: CellFont) -> Iterator[tuple[str, CellFont]]:
        yield element.text or "", font
        for child in element:
            if (kind := tag(child)) == "s":
                yield " " * min(int(child.get(f"{_TEXT}c", 1)), _MAX_SPACES), font
            elif kind in ("tab", "line-break"):
                yield "\t" if kind == "tab" else "\n", font
            else:
                yield from self._runs(child, self._styles.font(child.get(f"{_TEXT}style-name", ""), font))
            yield child.tail or "", font


def _count(element: Element, name: str) -> int:
    return max(int(element.get(f"{_TABLE}{name}", 1)), 1)


def _value(cell: Any, code: str | None) -> str | None:
    """Returns a cell's stored value, or None if its paragraphs are all it has."""
    kind = cell.get(f"{_OFFICE}value-type")
    if kind == "string":
        return None if len(cell) else cell.get(f"{_OFFICE}string-value")
    if number := cell.get(f"{_OFFICE}value"):
        return formatted(float(number), code or ("0%" if kind == "percentage" else "General"))
    if day := cell.get(f"{_OFFICE}date-value"):
        return as_text(datetime.fromisoformat(day))
    if clock := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", "")):
        hours, minutes, seconds = map(int, clock.groups())
        return as_text(
            time(hours, minutes, seconds) if hours < 24 else timedelta(0, seconds, 0, 0, minutes, hours)
        )
    return as_text(cell.get(f"{_OFFICE}boolean-value") == "true") if kind == "boolean" else None
