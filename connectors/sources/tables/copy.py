"""Writes a table again from its values alone, so that nothing hidden in it carries over."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import IO

from paravent.cause import Note
from paravent.connectors.sources.form import Form, Rewrite
from paravent.connectors.sources.loader import NothingToRead
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import Columns, Roles, whose_row, write_row
from paravent.connectors.sources.tables.sheets import TITLES, as_notes
from paravent.connectors.sources.tables.table import Table, read_tables
from paravent.connectors.sources.tables.writer import Rows, write_csv, write_workbook
from paravent.errors import InputError

BATCH_CHARACTERS = 20_000
_NOTES = Note("cell_notes_not_copied", "Notes on cells or in the margin, which the copy leaves out")


def copy_table(
    source: Source, output: IO[bytes], suffix: str, columns: Columns, rewrite: Rewrite
) -> list[Note]:
    """Writes the copy, and returns notes on what it lacks."""
    sheets = sum(1 for _ in read_tables(source))
    if not sheets:
        raise NothingToRead("The table has no row. Export it again, or leave it out.", code="file_empty")
    left_out = Counter[Note]()
    tables = _counted(read_tables(source, left_out), left_out)
    if suffix == ".xlsx":
        # Only "61.5" is a number to a workbook, while a CSV file keeps the spelling of its country.
        named = ((_labels([table.sheet or ""], rewrite)[0], table) for table in tables)
        write_workbook(output, ((name, _rows(t, t.respelt_rows(), columns, rewrite)) for name, t in named))
        return as_notes(left_out)
    if sheets > 1:
        raise InputError("The workbook has several sheets. Write it to an .xlsx file.")
    for table in tables:
        separator = "\t" if suffix == ".tsv" else table.separator
        write_csv(output, _rows(table, table.rows, columns, rewrite), separator)
    return as_notes(left_out)


def _counted(tables: Iterator[Table], left_out: Counter[Note]) -> Iterator[Table]:
    def counting(table: Table, rows: Iterator[list[str]]) -> Iterator[list[str]]:
        for cells in rows:
            left_out[_NOTES] += len(table.asides)
            yield cells

    for table in tables:
        left_out[TITLES] += table.titles
        table.rows = counting(table, table.rows)
        yield table


def _labels(names: Sequence[str], rewrite: Rewrite) -> list[str]:
    form, spaced = Form(), [name.replace("_", " ") for name in names]
    for name in spaced:
        form.slot(name)
        form.add(" ;\n")
    rewritten = zip(names, spaced, form.rewritten(rewrite, repeat=True), strict=True)
    return [name if after == before else after for name, before, after in rewritten]


def _rows(table: Table, rows: Rows, columns: Columns, rewrite: Rewrite) -> Iterator[Sequence[str]]:
    roles = columns.roles(table.header)
    kept = [name for name, role in zip(table.labels(), roles, strict=True) if role != "drop"]
    if not kept:
        raise InputError("Every column is dropped. Keep one.")
    for rank, form in enumerate(_batches(table.header, roles, rows)):
        cells = form.rewritten(rewrite, repeat=True)
        if not rank:  # After the first rows, whose people a column may be named for.
            yield _labels(kept, rewrite)
        yield from (cells[start : start + len(kept)] for start in range(0, len(cells), len(kept)))


def _batches(header: Sequence[str], roles: Roles, rows: Rows) -> Iterator[Form]:
    form = Form()
    for cells in rows:
        form.begin(whose_row(roles, cells)[0])
        write_row(form, header, roles, cells)
        form.add("\n")
        if form.length >= BATCH_CHARACTERS:
            yield form
            form = Form()
    yield form
