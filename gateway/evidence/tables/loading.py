"""Reads the columns that a measurement needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.table import open_table
from paravent.evidence.tables.measures import RowOwners
from paravent.evidence.tables.owners import find_person, owners_in, telling_titles
from paravent.evidence.tables.roles import DIRECT_ROLES, role_of
from paravent.evidence.tables.table import Column, place_of, read_columns
from paravent.policies.columns import Role, is_vague

NO_PERSON = "none"
_SAMPLE_ROWS = 500
_GENERALISED_DAY = re.compile(r"\d{4}(?:-\d\d|-T\d)?|\[\d{4}-\d{4}\]|\*|NA")


@dataclass(frozen=True, repr=False)
class Loaded:
    """Holds a table's columns by their title in the file.

    `roles` has them all, and `columns` those that were read."""

    roles: dict[str, Role | None]
    columns: dict[str, Column]
    person: str | None
    people: RowOwners
    separator: str
    notes: list[str]
    coarse_births: list[str]  # Years or bands, which are quasi-identifiers like any other.

    def titles(self, names: Sequence[str]) -> list[str]:
        header = list(self.roles)
        return list(dict.fromkeys(header[place_of(name, header)] for name in names))

    def likely_direct(self) -> list[str]:
        titles = (title for title, role in self.roles.items() if role in (*DIRECT_ROLES, "birth"))
        return [title for title in titles if title not in self.coarse_births]

    def likely_quasi(self) -> list[str]:
        return [title for title, role in self.roles.items() if role and role not in DIRECT_ROLES]


def load(
    path: Path | Source, wanted: Sequence[str] | None, person: str | None = None, sheet: str | None = None
) -> Loaded:
    """Reads the `wanted` columns, or all with None.

    Cells stay as written: a date's order or a comma's meaning is settled later, from its whole column. With
    `person` None, a column of person numbers is looked for."""
    with open_table(path, sheet) as table:
        header, sample = table.header, list(islice(table.rows, _SAMPLE_ROWS))
        roles = {title: role_of(title, [row[place] for row in sample]) for place, title in enumerate(header)}
        named = [] if person in (None, NO_PERSON) else [header[place_of(person or "", header)]]
        places = range(len(header)) if wanted is None else {place_of(name, header) for name in wanted}
        telling = telling_titles(roles) if person is None else named
        read = read_columns(chain(sample, table.rows), {*places, *map(header.index, telling)})

    columns = {header[place]: read[place] for place in sorted(read)}
    notes = [f'Only the sheet "{table.sheet}" was read.'] if table.sheet and sheet is None else []
    if table.units:
        notes.append("The row of units under the header is left out.")
    if person is None:
        person, owners, passed_over = find_person(roles, columns)
        notes += passed_over
    else:
        person, owners = (named[0], owners_in(columns[named[0]])) if named else (None, None)
    if owners and (nobody := int((~owners.filled()).sum())):
        notes.append(f"{person}: {nobody} rows name no person, and each counts as a person of its own.")
    rows = len(next(iter(read.values())).codes) if read else 0
    people = RowOwners(rows, owners)
    if people.count < rows:
        notes.append(f"{person}: rows with one value count as one person. --person changes that.")
    elif "name" in roles.values() and (person is None or is_vague(person)):
        notes.append(
            "Each row counts as one person. If a person has several, name their column with --person."
        )
    coarse = [
        title
        for place, title in enumerate(header)
        if roles[title] == "birth" and all(_GENERALISED_DAY.fullmatch(row[place]) for row in sample)
    ]
    return Loaded(roles, columns, person, people, table.separator, notes, coarse)
