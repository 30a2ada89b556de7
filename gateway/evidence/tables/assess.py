"""Measures the risk of a table as it stands."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from paravent.errors import InputError
from paravent.evidence.evaluation_rates import rate
from paravent.evidence.tables.loading import Loaded, load
from paravent.evidence.tables.measures import RowOwners, classes_of, diversity, keys_of
from paravent.evidence.tables.spelling import Settled, settle
from paravent.evidence.tables.table import Column

MAX_QUASI_COLUMNS = 24
EMPTY_CELLS = (
    "An empty quasi-identifier is a value of its own, never a wildcard. "
    "An empty sensitive cell is left out of l and t."
)


def assess_table(
    path: Path,
    quasi: Sequence[str],
    sensitive: Sequence[str] = (),
    *,
    person: str | None = None,
    sheet: str | None = None,
    every_column: bool = False,
) -> dict[str, Any]:
    """Measures a table's risk. The result holds titles and counts, and no cell.

    With `every_column`, the whole table is read, to count the rows that are unique over all of it."""
    table = load(path, None if every_column else [*quasi, *sensitive], person, sheet)
    quasi, sensitive = quasi_titles(table, quasi), table.titles(sensitive)
    if both := set(quasi) & set(sensitive):
        raise InputError(f'"{min(both)}" is given as quasi-identifier and as sensitive. Choose one.')
    settled = {title: settle(title, table.columns[title]) for title in (*quasi, *sensitive)}
    columns = {title: settled[title].column for title in quasi}
    groups = classes_of(list(columns.values()), len(table.people.codes))

    measured = {}
    for title in sensitive:
        numeric = settled[title].kind in ("number", "age") and not settled[title].unread
        found = diversity(groups, settled[title].column, table.people, numeric=numeric)
        if found is None:
            raise InputError(f'The sensitive column "{title}" is empty, so l and t cannot be measured.')
        measured[title] = asdict(found) | {"distance": "ordered" if numeric else "equal"}
    return {
        "format": 1,
        "quasi": quasi,
        "person_column": table.person,
        **class_figures(groups, table.people),
        "all_columns": _all_but_direct(table, settled) if every_column else None,
        "l": min((each["l"] for each in measured.values()), default=None),
        "t": max((each["t"] for each in measured.values()), default=None),
        "sensitive": measured,
        "drivers": _drivers(columns, table.people),
        "suggested_quasi": [title for title in table.likely_quasi() if title not in settled],
        "likely_direct": table.likely_direct(),
        "empty_cells": EMPTY_CELLS,
        "notes": [
            *table.notes,
            *(note for each in settled.values() for note in each.notes),
            *_stray_rows([settled[title] for title in quasi]),
        ],
    }


def quasi_titles(table: Loaded, names: Sequence[str]) -> list[str]:
    if not names:
        likely = ",".join(table.likely_quasi())
        raise InputError(
            "Name the quasi-identifier columns with --quasi" + (f". Likely: {likely}" if likely else ".")
        )
    if len(names) > MAX_QUASI_COLUMNS:
        raise InputError(
            f"At most {MAX_QUASI_COLUMNS} columns can be quasi-identifiers. Leave some out of the table."
        )
    return table.titles(names)


def class_figures(groups: np.ndarray, people: RowOwners) -> dict[str, Any]:
    sizes = people.sizes(groups)
    alone = sizes[groups] == 1
    has_repeats = people.count < len(groups)
    size, classes = np.unique(sizes, return_counts=True)
    return {
        "rows": len(groups),
        "people": people.count,
        "k": int(size[0]),
        "classes": len(sizes),
        "class_sizes": dict(zip(map(str, size.tolist()), classes.tolist(), strict=True)),
        "unique_rows": int(alone.sum()),
        "unique_people": rate(people.among(alone), people.count),
        "unique_histories": rate(people.with_a_history_of_their_own(groups), people.count)
        if has_repeats
        else None,
        "highest_risk": 1 / int(size[0]),
        "mean_risk": float(people.risks(1 / sizes[groups]).mean()),
    }


def uniqueness(columns: Sequence[Column], people: RowOwners) -> dict[str, Any]:
    """Measures what a reader who knows every one of these columns can tell apart."""
    groups = classes_of(columns, len(people.codes))
    sizes = people.sizes(groups)
    unique = int((sizes[groups] == 1).sum())
    return {"columns": len(columns), "k": int(sizes.min()), "unique_rows": rate(unique, len(groups))}


def _all_but_direct(table: Loaded, settled: dict[str, Settled]) -> dict[str, Any]:
    left_out = {*table.likely_direct(), table.person} - settled.keys()
    titles = [title for title in table.columns if title not in left_out]
    return uniqueness([settled[t].column if t in settled else table.columns[t] for t in titles], table.people)


def _stray_rows(quasi: Sequence[Settled]) -> Iterator[str]:
    """Reports the stray rows. They are counted, since they may be people, but one is enough to make k 1."""
    stray = np.ones(len(quasi[0].column.codes), bool)
    for each in quasi:
        unusable = np.array([not value or value in each.unread for value in each.column.values])
        stray &= unusable[each.column.codes]
    if count := int(stray.sum()):
        yield (
            f"{count} rows have no readable quasi-identifier, and are counted. "
            "If they are totals, footnotes or a repeated header, remove them."
        )


def _drivers(columns: dict[str, Column], people: RowOwners) -> list[dict[str, Any]]:
    """Measures what the table would be without each column, the most telling first."""
    drivers, rows = [], len(people.codes)
    for title, column in columns.items():
        others = [other for other in columns.values() if other is not column]
        if people.count == rows:  # Sizes alone will do, and counting is much quicker than numbering.
            sizes = np.unique(keys_of(others, rows), return_counts=True)[1]
            alone = sizes == 1
        else:
            groups = classes_of(others, rows)
            sizes = people.sizes(groups)
            alone = sizes[groups] == 1
        drivers.append(
            {
                "column": title,
                "values": len(column.values),
                "k_without": int(sizes.min()),
                "classes_without": len(sizes),
                "unique_rows_without": int(alone.sum()),
            }
        )
    return sorted(drivers, key=lambda each: (each["unique_rows_without"], each["classes_without"]))
