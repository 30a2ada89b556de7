"""Makes a document of each row of a table, of JSON Lines or of an SQL query."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from os import PathLike

from paravent.cause import Cause, Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.identity import KEYED_ON_NIR, birth_date, is_nir, subject_id
from paravent.connectors.sources.limits import MAX_COLUMNS
from paravent.connectors.sources.loader import NothingToRead, SourceLoader
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.cells import as_text, canonical, stored_ids
from paravent.connectors.sources.tables.sheets import TITLES, as_notes
from paravent.connectors.sources.tables.table import read_lines, read_tables
from paravent.errors import InputError
from paravent.limits import MAX_NESTING
from paravent.policies.columns import (
    IDENTITY_ENTITIES,
    column_key,
    column_role,
    counts_tablets,
    is_placeholder,
)
from paravent.subject import Subject

ROW_WITHOUT_SUBJECT = Cause("no_subject", "Its subject cell is empty. Fill it in.")

_DIGITS_OF_A_NIR = 13
_STRUCK = re.compile(r"\[barré : ([^]]*)\]")

Roles = tuple[str | None, ...]


@dataclass(frozen=True)
class Columns:
    """Says what each column holds.

    `rules` maps a column's name to "subject", "given_name", "family_name", "birth_date", an entity type,
    "text" or "drop". Other columns go by their name, and are free text when it says nothing."""

    rules: Mapping[str, str] = field(default_factory=dict)
    used: set[str] = field(default_factory=set, compare=False)

    def roles(self, header: Sequence[str]) -> Roles:
        by_key = {column_key(name): name for name in self.rules}
        named = [by_key.get(column_key(name)) for name in header]
        self.used.update(filter(None, named))
        guessed = [column_role(name.rpartition(".")[2] or name) or column_role(name) for name in header]
        if "subject" in (self.rules[name] for name in named if name):
            guessed = ["PATIENT_ID" if role == "subject" else role for role in guessed]
        roles = (self.rules[name] if name else guess for name, guess in zip(named, guessed, strict=True))
        return tuple(None if role == "text" else role for role in roles)


def write_row(form: Form, header: Sequence[str], roles: Roles, cells: Sequence[str]) -> None:
    """Writes one slot for each column that is not dropped, after its name, which is context for detection."""
    identity = _identity(roles, cells)
    form.declare("PERSON", f"{identity.get('given_name', '')} {identity.get('family_name', '')}")
    for name, role, cell in zip(header, roles, cells, strict=True):
        if role != "drop":
            form.add(f"{name.replace('_', ' ')} : " if cell else "")
            # Na and No are surnames too, so the subject's own fields are hidden whatever they hold.
            if role == "POSTCODE" and counts_tablets(name, cell):
                role = None
            form.slot(
                cell, role and (IDENTITY_ENTITIES.get(role) or (None if is_placeholder(cell) else role))
            )
            form.add("\n" if cell else "")


def row_document(
    header: Sequence[str],
    roles: Roles,
    cells: Sequence[str],
    asides: Sequence[tuple[int | None, str]] = (),
    **place: object,
) -> SourceDocument:
    form = Form()
    write_row(form, header, roles, cells)
    for column, text in asides:
        if column is None or roles[column] != "drop":
            form.line("Note" if column is None else f"Note ({header[column]})", text)
    try:
        subjects, needs_review = whose_row(roles, cells)
    except InputError as error:
        raise InputError(f"Row {place['row']} of the data: {error}", code=error.code) from None
    return form.document(metadata=place, subjects=subjects, needs_review=needs_review)


def whose_row(roles: Roles, cells: Sequence[str]) -> tuple[tuple[Subject, ...], Cause | None]:
    """Returns the row's subject, or why it has none."""
    identity = _identity(roles, cells)
    number = subject_id(identity.get("subject", ""))
    if not number:
        return (), ROW_WITHOUT_SUBJECT if "subject" in roles else None
    if len(number) >= _DIGITS_OF_A_NIR and is_nir(number):  # The check is slow, and runs on each row.
        return (), KEYED_ON_NIR
    try:
        born = birth_date(identity.get("birth_date"))
    except InputError:
        born = None  # Still hidden, as its column says.
    others = stored_ids(identity["subject"])
    return (
        Subject(number, identity.get("given_name"), identity.get("family_name"), born, None, others),
    ), None


def _identity(roles: Roles, cells: Sequence[str]) -> dict[str, str]:
    pairs = reversed(list(zip(roles, cells, strict=True)))  # The first of two such columns wins.
    return {role: _standing(cell) for role, cell in pairs if role and cell and role in IDENTITY_ENTITIES}


def _standing(cell: str) -> str:
    """Returns what replaces a struck value or else that value, for the row is still that person's."""
    return _STRUCK.sub("", cell).strip() or _STRUCK.sub(r"\1", cell) if "[" in cell else cell


class RowLoader(SourceLoader):
    has_rows = True

    def __init__(self, source: Source | str | PathLike[str], columns: Columns | None = None) -> None:
        super().__init__(source)
        self.columns = columns or Columns()


class TableLoader(RowLoader):
    """Reads CSV and workbooks. "row" counts rows of data from 1, so titles and empty rows change nothing."""

    kind = "a table"

    def _parts(self) -> Iterator[SourceDocument]:
        total, left_out = 0, Counter[Note]()
        for table in read_tables(self.source, left_out):
            roles, sheet = self.columns.roles(table.header), {"sheet": table.sheet} if table.sheet else {}
            labels, row = table.labels(), 0
            for row, cells in enumerate(table.respelt_rows(), 1):
                yield row_document(labels, roles, cells, table.asides, row=row, **sheet)
            total += row
            left_out[TITLES] += table.titles + (not row)
        self.notes += as_notes(left_out)
        if not total:
            raise NothingToRead(
                "The table has no row below its header. Export it again, or leave it out.", code="file_empty"
            )


class JsonLinesLoader(RowLoader):
    kind = "JSON Lines"

    def _parts(self) -> Iterator[SourceDocument]:
        roles_of, row = lru_cache(maxsize=64)(self.columns.roles), 0
        for row, record in enumerate(json_lines(self.source), 1):
            try:
                cells = {name: canonical(value) for name, value in flattened(record)}
            except InputError as error:
                raise InputError(f"Row {row}: {error}", code=error.code) from None
            if len(cells) > MAX_COLUMNS:
                raise InputError(
                    f"Row {row} has more than {MAX_COLUMNS:,} fields. Split it.", code="file_too_large"
                )
            yield row_document(tuple(cells), roles_of(tuple(cells)), list(cells.values()), row=row)
        if not row:
            raise NothingToRead("The file is empty. Export it again, or leave it out.", code="file_empty")


def json_lines(source: Source) -> Iterator[dict[str, object]]:
    for number, line in enumerate(read_lines(source), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(
                    f"Line {number} is not one JSON object, or is truncated. Export it again.",
                    code="file_damaged",
                )
            yield record


def flattened(value: object, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_NESTING:
        raise InputError(
            f"The JSON is nested more than {MAX_NESTING} levels deep. Flatten it.", code="file_too_large"
        )
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        value = ", ".join(map(as_text, value))
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from flattened(item, f"{path}.{key}" if path else str(key), depth + 1)
    else:
        yield path, as_text(value)
