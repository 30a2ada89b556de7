"""Writes a table in which every class holds at least k people."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from paravent.connectors.sources.tables.table import open_table
from paravent.connectors.sources.tables.writer import write_table
from paravent.errors import BlockedError, InputError
from paravent.evidence.evaluation_rates import rate
from paravent.evidence.tables.assess import class_figures, quasi_titles, uniqueness
from paravent.evidence.tables.hierarchies import ANY, built_in_levels, site_levels
from paravent.evidence.tables.lattice import MAX_TRIALS, Choice, LatticeSearch, Level
from paravent.evidence.tables.loading import Loaded, load
from paravent.evidence.tables.measures import RowOwners, classes_of
from paravent.evidence.tables.other_columns import CellCleaner
from paravent.evidence.tables.spelling import Settled, settle
from paravent.evidence.tables.table import Column, read_columns
from paravent.policies.schema import Policy

UNKNOWN = "NA"
_ENTITIES = {"name": "PERSON", "person": "PATIENT_ID"}


@dataclass(frozen=True)
class GeneralisationPlan:
    quasi: Sequence[str]
    k: int = 5
    max_suppressed: float = 5  # In percent of the rows.
    hierarchies: Mapping[str, Path] = field(default_factory=dict)
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    person: str | None = None
    sheet: str | None = None


def generalise_table(path: Path, out: Path, plan: GeneralisationPlan, policy: Policy) -> dict[str, Any]:
    """Writes the generalised table, which is still personal data.

    The result holds titles and counts, and no cell."""
    _check(path, out, plan)
    table = load(path, None, plan.person, plan.sheet)
    settled = [settle(title, table.columns[title]) for title in quasi_titles(table, plan.quasi)]
    search, choice = _search(table, settled, plan)
    levels = {each.title: level for each, level in zip(settled, choice.levels, strict=True)}
    copied, report = _other_columns(table, list(levels), plan, policy)

    columns = copied | {
        title: level.column.renamed([value or UNKNOWN for value in level.column.values])
        for title, level in levels.items()
    }
    header = [title for title in table.roles if title in columns]
    rows = _write(out, {title: columns[title] for title in header}, choice.kept, table.separator)
    figures = _recount(out, [header.index(title) for title in levels], table.people.codes[rows], plan.k)

    notes = [*table.notes, *(note for each in settled for note in each.notes)]
    if not search.is_exhaustive:
        notes.append(f"The search stopped after {MAX_TRIALS:,} trials: another choice may lose less.")
    if figures["people"] < figures["rows"]:
        notes.append(
            "Some people have several rows, and the file no longer says whose each is. Assessed by itself, "
            "it counts rows, so its k may be higher than this one, which counts people."
        )
    with out.open("rb") as written:
        file_hash = hashlib.file_digest(written, "sha256").hexdigest()
    return {
        "format": 1,
        "sha256": file_hash,
        "target_k": plan.k,
        **figures,
        "suppressed_rows": rate(len(choice.kept) - len(rows), len(choice.kept)),
        "information_loss": choice.loss,
        "levels": {
            title: {"level": level.name, "loss": float(level.losses[rows].mean())}
            for title, level in levels.items()
        },
        **report,
        "notes": notes,
    }


def _check(path: Path, out: Path, plan: GeneralisationPlan) -> None:
    if plan.k < 2 or not 0 <= plan.max_suppressed < 100:
        raise InputError("k must be 2 or more, and the share of rows to suppress from 0 to under 100 %.")
    if out.suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx"):
        raise InputError("The output must be a .csv, .tsv, .txt or .xlsx file.")
    if out.exists() and path.exists() and out.samefile(path):
        raise InputError("The output would replace the table itself. Choose another file.")


def _search(
    table: Loaded, settled: Sequence[Settled], plan: GeneralisationPlan
) -> tuple[LatticeSearch, Choice]:
    if table.people.count < plan.k:
        raise InputError(f"k = {plan.k} is out of reach: there are {table.people.count} people. Lower --k.")
    files = {table.titles([name])[0]: file for name, file in plan.hierarchies.items()}
    if strays := files.keys() - {each.title for each in settled}:
        raise InputError(f'"{min(strays)}" has a hierarchy and is not a quasi-identifier. Add it to --quasi.')
    columns = [
        Level.all_of(each.column, _levels(each, files.get(each.title), table.people, plan.k))
        for each in settled
    ]
    search = LatticeSearch(
        columns, table.people, plan.k, int(len(table.people.codes) * plan.max_suppressed / 100)
    )
    if not search.best or all(level.column.values == [ANY] for level in search.best.levels):
        raise InputError(
            f"k = {plan.k} is out of reach without blanking every quasi-identifier or suppressing more than "
            f"{plan.max_suppressed:g} % of the rows. Lower --k, raise --max-suppressed or give a "
            "--hierarchy. Nothing was written."
        )
    return search, search.best


def _levels(settled: Settled, file: Path | None, people: RowOwners, k: int) -> dict[str, list[str]]:
    if file is None:
        return built_in_levels(settled, people, k)
    with open_table(file) as hierarchy:
        # A header is optional: read as a row, it is a value that the table does not have.
        return site_levels(settled, [hierarchy.header, *hierarchy.rows])


def _other_columns(
    table: Loaded, quasi: Sequence[str], plan: GeneralisationPlan, policy: Policy
) -> tuple[dict[str, Column], dict[str, Any]]:
    keep, drop = table.titles(plan.keep), table.titles(plan.drop)
    if both := set(drop) & {*quasi, *keep}:
        raise InputError(f'"{min(both)}" is to be dropped, and also kept or generalised. Choose one.')
    suspect = {*table.likely_direct(), *table.coarse_births, table.person} - {*quasi, *keep}
    left_out = [title for title in table.roles if title in suspect or title in drop]
    cleaner = CellCleaner(
        policy,
        [(_ENTITIES[role], table.columns[t]) for t in left_out if (role := table.roles[t]) in _ENTITIES],
    )
    copied, masked, left = {title: table.columns[title] for title in keep if title not in quasi}, {}, {}
    for title in table.roles:
        if title not in (*quasi, *keep, *left_out):
            copied[title], masked[title], left[title] = cleaner.clean(title, table.columns[title])
    return copied, {
        "columns_left_out": left_out,
        "columns_unchecked": [title for title in keep if title not in quasi],
        "cells_masked": {title: dict(counts) for title, counts in masked.items() if counts},
        "suggested_quasi": [title for title in copied if title in table.likely_quasi() or left.get(title)],
    }


def _write(out: Path, columns: Mapping[str, Column], kept: np.ndarray, separator: str) -> np.ndarray:
    """Writes the rows sorted by content, since the first order may be that of the names.

    Returns where each row came from."""
    rows = np.flatnonzero(kept)
    ranks = [
        np.argsort(np.argsort(np.array(c.values, dtype=object)))[c.codes[rows]] for c in columns.values()
    ]
    rows = rows[np.lexsort(ranks[::-1])]
    cells = (Column(column.codes[rows], column.values).cells() for column in columns.values())
    write_table(
        out, list(columns), zip(*cells, strict=True), "\t" if out.suffix.lower() == ".tsv" else separator
    )
    return rows


def _recount(out: Path, places: Sequence[int], owners: np.ndarray, k: int) -> dict[str, Any]:
    """Counts again from the file, cell for cell.

    Only whose each row is comes from memory, for the file no longer says."""
    try:
        with open_table(out) as written:
            every = read_columns(written.rows, range(len(written.header)))
        columns = [every[place] for place in places]
        if len(columns[0].codes) == len(owners):
            people = RowOwners(len(owners), Column.of(map(str, owners.tolist())))
            figures = class_figures(classes_of(columns, len(owners)), people)
            if figures["k"] >= k:
                return figures | {"all_columns": uniqueness(list(every.values()), people)}
    except (InputError, LookupError):
        pass  # Unreadable is no better than wrong.
    out.unlink(missing_ok=True)
    raise BlockedError(
        f"Read back, the file did not show k = {k}, so it was deleted. Please report this fault."
    )
