"""Reads the operator's own files: an outside table, and a list of rare diseases."""

from pathlib import Path

from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.table import open_table
from paravent.errors import InputError
from paravent.evidence.cohort.linkage import Outside
from paravent.evidence.tables.loading import load
from paravent.evidence.tables.spelling import settle

MAX_OUTSIDE_ROWS = 1_000_000
_SHORTEST_NAME = 6  # Lists of synonyms are full of acronyms that are also ordinary words.


def read_outside(path: Path | Source) -> Outside:
    table = load(path, None)
    if len(table.people.codes) > MAX_OUTSIDE_ROWS:
        raise InputError(
            f"The outside table has more than {MAX_OUTSIDE_ROWS:,} rows. Keep the area concerned."
        )
    # Names and numbers are the residue test's business, and a name may also be an eponym.
    columns = {
        number: settle(title, column)
        for number, (title, column) in enumerate(table.columns.items(), 1)
        if table.roles[title] not in ("name", "person")
    }
    return Outside(columns, table.people)


def read_rare_diseases(path: Path | Source) -> list[tuple[str, str]]:
    """Reads the names in the first column. Those that have one code in the second are one disease."""
    with open_table(path) as table:
        rows = [table.header, *table.rows]
    return [(row[0], (row[1:2] and row[1]) or row[0]) for row in rows if len(row[0]) >= _SHORTEST_NAME]
