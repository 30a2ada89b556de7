"""Reads CSV files and workbooks as people really save them, a row at a time."""

import csv
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice, repeat, zip_longest
from operator import call
from os import PathLike
from typing import BinaryIO
from zipfile import ZipFile

from paravent.cause import Note
from paravent.connectors.sources.decoding import text_stream, uncoloured
from paravent.connectors.sources.grid import MERGED
from paravent.connectors.sources.limits import MAX_LINE_CHARACTERS, MAX_STREAMED_BYTES
from paravent.connectors.sources.office.archive import OLE_SIGNATURE
from paravent.connectors.sources.source import Source, damage_reported
from paravent.connectors.sources.tables.cells import AmbiguousDate, canonical, respelt_number
from paravent.connectors.sources.tables.sheets import SPANNED, STRAY_NOTES, Line, Sheet, require_room
from paravent.errors import InputError
from paravent.policies.columns import IDENTITY_ENTITIES, column_role, is_about_doses

_SEPARATORS = ";\t,|"
_SAMPLE_ROWS = 50
_TITLE_ROWS = 6
_FENCE = re.compile(r"(?:```|~~~)\w*")
_SYMBOL = (
    r"(?:[kdcmµunp]?(?:g|l|m[²³23]?|mol|eq|ui|u)|t(?=/)|mmhg|kcal|bpm|°c"
    r"|m?s|min|(?:24 ?)?h|j|jours?|mois|ans?|années?)"
)
_UNIT = re.compile(
    rf"[(\[]?(?:en )?(?:[%‰€$]|eur(?:os?)?|(?:jj|aaaa)\W?mm\W?\w\w+|/?{_SYMBOL}(?:/{_SYMBOL})*)[)\]]?", re.I
)
_ONE_COLUMN = "\x1f"  # A separator that no text has.
_COMMA_IN_A_CELL = re.compile(r"[^,]*(?:(?:, |(?<=\d),(?=\d))[^,]*)+")


@dataclass(repr=False)
class Table:
    """Holds a header and `rows`, which can be read once.

    Each row is as it was written, has the header's length, and is not empty."""

    header: list[str]
    rows: Iterator[list[str]]
    sheet: str | None = None
    separator: str = ","
    titles: int = 0  # The rows left out above the header.
    units: list[str] = field(default_factory=list)  # From a row of units under the header.
    line: int = 0  # Of the row last given.
    asides: list[tuple[int | None, str]] = field(default_factory=list)  # Its notes, each with its column.

    def labels(self) -> list[str]:
        """Returns the columns' names with their units, without which a measure means nothing."""
        units = (unit.strip("()[]-") for unit in self.units or repeat(""))
        return [
            name if unit in ("", *re.split(r"[\s_()\[\]]", name)) else f"{name} ({unit})"
            for name, unit in zip(self.header, units, strict=False)
        ]

    def respelt_rows(self) -> Iterator[list[str]]:
        # Under "Insuline", 10/08/12 is three doses and no date.
        spellings = [respelt_number if is_about_doses(name) else canonical for name in self.header]
        try:
            for cells in self.rows:
                yield list(map(call, spellings, cells, repeat(self.separator)))
        except AmbiguousDate as error:
            raise InputError(f"Row {self.line}: {error}", code=error.code) from None


@contextmanager
def open_table(path: Source | str | PathLike[str], sheet: str | None = None) -> Iterator[Table]:
    """Opens a CSV file, or the first or the named sheet of a workbook."""
    with closing(read_tables(Source.of(path))) as tables:
        table = next((table for table in tables if sheet in (None, table.sheet)), None)
        if table is None:
            raise InputError("The file has no such sheet, or no row. Check its name and content.")
        yield table


def read_tables(source: Source, left_out: Counter[Note] | None = None) -> Generator[Table, None, None]:
    """Yields every sheet that has a row, hidden ones too. Titles above the header are left out.

    What else a workbook holds and is not read is counted in `left_out`."""
    with source.open(MAX_STREAMED_BYTES) as stream:
        is_workbook = stream.read(4) in (b"PK\x03\x04", OLE_SIGNATURE)
    if is_workbook:
        yield from _workbook_tables(source, Counter() if left_out is None else left_out)
        return
    with closing(read_lines(source)) as lines:
        sample = list(islice(lines, 4 * _SAMPLE_ROWS))
        if sample and (declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0])):
            separator, sample[0] = declared[1], "\n"
        else:
            separator = max(_SEPARATORS, key=lambda candidate: _regularity(sample, candidate))
            separator = _ONE_COLUMN if _has_one_column(sample, separator) else separator
        if table := _table(_csv_lines(chain(sample, lines), separator)):
            table.separator = separator.replace(_ONE_COLUMN, ";")
            yield table


def read_lines(source: Source) -> Generator[str, None, None]:
    with source.open(MAX_STREAMED_BYTES) as stream, text_stream(stream) as text:
        try:
            while line := text.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"A line is longer than {MAX_LINE_CHARACTERS:,} characters. Split it.",
                        code="file_too_large",
                    )
                yield uncoloured(line) if "\x1b" in line else line
        except UnicodeError:
            raise InputError(
                "The file mixes encodings, or is truncated. Save it again as UTF-8.", code="file_damaged"
            ) from None


def _regularity(sample: Sequence[str], separator: str) -> int:
    """Counts the rows that share one width. Decimal commas lose, since the header has none."""
    try:
        widths = Counter(len(row) for row in csv.reader(sample, delimiter=separator) if len(row) > 1)
    except csv.Error:
        return 0
    return max(widths.values(), default=0)


def _has_one_column(sample: Sequence[str], separator: str) -> bool:
    """Tells a list, some of whose lines have a comma, from a table under a title."""
    try:
        rows = [row for row in csv.reader(sample, delimiter=separator) if any(row)]
    except csv.Error:
        return False
    first = next((rank for rank, row in enumerate(rows) if len(row) > 1), 0)
    split = [row for row in rows if len(row) > 1]
    if not first or any(map(column_role, split[0])):
        return False
    if len(split) < max(2, (len(rows) - first) / 2):
        return True
    is_regular = len({*map(len, split)}) == 1 and len(split[0]) > 2 and not _has_values(split[0])
    return separator == "," and not is_regular and all(_COMMA_IN_A_CELL.fullmatch(",".join(r)) for r in split)


def _csv_lines(lines: Iterable[str], separator: str) -> Iterator[Line]:
    number = 0
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for number, row in enumerate(reader, 1):
            cells = list(map(str.strip, row))
            # A table copied from a chat or a README comes between Markdown fences.
            if any(cells) and (len(cells) > 1 or not _FENCE.fullmatch(cells[0])):
                yield number, cells
    except csv.Error:
        raise InputError(
            f"Row {number + 1}: a quote is misplaced or never closed, or a cell is longer than "
            f"{csv.field_size_limit():,} characters. Export the table again.",
            code="file_damaged",
        ) from None


def _workbook_tables(source: Source, left_out: Counter[Note]) -> Iterator[Table]:
    with source.open() as stream:
        for sheet in _sheets(stream, left_out):
            if table := _table(sheet.lines, sheet):
                table.sheet = sheet.name
                yield table
            left_out[STRAY_NOTES] += sum(map(len, sheet.remarks.values()))


def _sheets(stream: BinaryIO, left_out: Counter[Note]) -> Iterator[Sheet]:
    if stream.read(4) == OLE_SIGNATURE:
        from paravent.connectors.sources.tables import xls

        return xls.read_sheets(OLE_SIGNATURE + stream.read(), left_out)
    with damage_reported("a workbook"), ZipFile(stream) as archive:
        is_open_document = "content.xml" in archive.namelist()
    stream.seek(0)
    if is_open_document:
        from paravent.connectors.sources.tables import ods

        return ods.read_sheets(stream, left_out)
    from paravent.connectors.sources.tables import workbook

    return workbook.read_sheets(stream, left_out)


def _table(lines: Iterator[Line], sheet: Sheet | None = None) -> Table | None:
    sample = list(islice(lines, _SAMPLE_ROWS))
    if not sample:
        return None
    titles, place, names = _header([cells for _, cells in sample])
    first = min(next(c for c, cell in enumerate(cells) if cell) for _, cells in sample[titles:])
    names = names[first : max(column for column, name in enumerate(names) if name) + 1]
    require_room(len(names))
    table = Table(_distinct(names), iter(()), titles=titles)
    body = [cells for _, cells in sample[place + 1 :]]
    if len(body) > 1 and _are_units(body[0], body[1:]):
        table.units, place = body[0][first:] + [""] * len(names), place + 1
    lines = chain(sample[place + 1 :], lines)
    table.rows = _sheet_rows(table, lines, first, sheet) if sheet else _rows(table, lines, first)
    return table


def _header(sample: Sequence[list[str]]) -> tuple[int, int, list[str]]:
    """Returns the first and the last row of the header, and its names: "Prises" may be merged over "Soir"."""
    place = _header_place(sample)
    for top in (place, place - 1):
        if top >= 0 and len(sample) > top + 2 and _heads(sample[top], sample[top + 1]):
            names, group = [], ""
            for above, below in zip_longest(sample[top], sample[top + 1], fillvalue=""):
                group = group if above is SPANNED else above
                names.append(below if column_role(below) or below == group else f"{group} {below}".strip())
            return top, top + 1, names
    return place, place, sample[place]


def _heads(above: Sequence[str], below: Sequence[str]) -> bool:
    under = [column for column, cell in enumerate(above) if cell is SPANNED]
    if not under or sum(map(bool, above)) < 2 or not all(any(below[c : c + 1]) for c in under):
        return False
    alone = (c for c, cell in enumerate(above) if cell and c + 1 not in under)
    return all(below[c : c + 1] in ([], [""], [above[c]]) for c in alone) and not _has_values(above)


def _are_units(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Tells whether every cell but a dash is a unit that heads numbers or dates: "M" above "F" is somebody's
    sex."""
    units = {place: cell for place, cell in enumerate(cells) if cell.strip("-")}
    return all(
        _UNIT.fullmatch(unit) and _has_values([row[place].lstrip("+-<> ") for row in below if row[place:]])
        for place, unit in units.items()
    )


def _header_place(sample: Sequence[list[str]]) -> int:
    """Finds the header. A title fills fewer cells than the rows below it, and a header at least as many."""
    counts = [sum(map(bool, cells)) for cells in sample]
    widths = Counter(count for count in counts if count > 1) or Counter(counts)
    usual = max(widths, key=lambda width: (widths[width], width))
    place = next(place for place, count in enumerate(counts) if count >= usual)
    if usual == 1 and not any(
        map(column_role, sample[0])
    ):  # Only its name tells a list's header from a title.
        roles = (column_role("".join(cells)) for cells in sample[:_TITLE_ROWS])
        return next((rank for rank, role in enumerate(roles) if role in IDENTITY_ENTITIES), 0)
    # "Exporté le;12/03/2024" is as full as the rows of a narrow or sparse table.
    names_a_subject = (
        rank
        for rank, cells in enumerate(sample[: place + _TITLE_ROWS])
        if counts[rank] >= usual and not _has_values(cells) and "subject" in map(column_role, cells)
    )
    if "subject" not in map(column_role, sample[max(place - 1, 0)] + sample[place]):
        place = next(names_a_subject, place)
    if place and counts[place - 1] > usual / 2 and _has_values(sample[place]):
        return place - 1  # A header with a blank name.
    return place


def _has_values(cells: Sequence[str]) -> bool:
    return any(cell[:1].isdigit() for cell in cells)


def _distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    header = []
    for place, written in enumerate(names, 1):
        name = " ".join(written.split()) or f"colonne {place}"
        seen[name] += 1
        header.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return header


def _rows(table: Table, lines: Iterable[Line], first: int) -> Iterator[list[str]]:
    width = len(table.header)
    for table.line, cells in lines:
        if first or len(cells) != width:
            if any(cells[:first]) or any(cells[first + width :]):
                raise InputError(
                    f"Row {table.line} has more cells than the header. "
                    "Name every column, and quote the cells that contain the separator.",
                    code="file_damaged",
                )
            cells = (cells[first:] + [""] * width)[:width]
        yield cells


def _sheet_rows(table: Table, lines: Iterable[Line], first: int, sheet: Sheet) -> Iterator[list[str]]:
    """Yields a workbook's rows. No separator can shift them, so a cell beside the table is a note."""
    width = len(table.header)
    is_free = [not column_role(name) for name in table.header]
    for table.line, cells in lines:
        margin = []
        if first or len(cells) != width:
            margin = [cell for cell in (*cells[:first], *cells[first + width :]) if cell]
            cells = (cells[first:] + [""] * width)[:width]
            if not any(cells):
                sheet.left_out[STRAY_NOTES] += 1
                continue
        if "" in cells:
            cells = [MERGED if cell is SPANNED and is_free[c] else cell or "" for c, cell in enumerate(cells)]
        table.asides = [(None, cell) for cell in margin]
        for column, text in sheet.remarks.pop(table.line, ()):
            table.asides.append((column - first if 0 <= column - first < width else None, text))
        yield cells
