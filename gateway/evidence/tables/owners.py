"""Finds the column that says whose each row is. Its title suggests it, and its cells must bear that out."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from paravent.errors import InputError
from paravent.evidence.tables.measures import refine
from paravent.evidence.tables.spelling import EMPTY, settle
from paravent.evidence.tables.table import Column
from paravent.policies.columns import Role, column_role, is_vague

_LIFELONG = ("sex", "birth")
_NOBODY = frozenset(word.upper() for word in EMPTY)
_SLIPS = 0.25  # Up to this share of people with two sexes or two birth dates passes for typing slips.


def telling_titles(roles: Mapping[str, Role | None]) -> list[str]:
    """Returns the columns that `find_person` needs."""
    candidates = _titled(roles, "person")
    return candidates + (_titled(roles, *_LIFELONG) if any(map(is_vague, candidates)) else [])


def find_person(
    roles: Mapping[str, Role | None], columns: Mapping[str, Column]
) -> tuple[str | None, Column | None, list[str]]:
    """Returns the title, its owners, and a note for each column that was passed over."""
    owners = {title: owners_in(columns[title]) for title in _titled(roles, "person")}
    filled = {title: int(column.filled().sum()) for title, column in owners.items()}
    notes = []
    for title in sorted(owners, key=lambda title: (is_vague(title), not column_role(title), -filled[title])):
        facts = _titled(roles, *_LIFELONG) if is_vague(title) else []
        if fact := next((fact for fact in facts if _varies(fact, columns[fact], owners[title])), None):
            notes.append(
                f'{title}: rows with one value differ in "{fact}", so they are not taken for one person. '
                "--person changes that."
            )
        elif filled[title]:
            return title, owners[title], notes
    return None, None, notes


def owners_in(column: Column) -> Column:
    """Respells the column, so that spaces, case and leading zeros do not make another person."""
    spelt = [value.replace(" ", "").upper().lstrip("0") or value[:1] for value in column.values]
    if not _NOBODY.isdisjoint(spelt):
        spelt = ["" if value in _NOBODY else value for value in spelt]
    return column if spelt == column.values else column.renamed(spelt)


def _titled(roles: Mapping[str, Role | None], *wanted: str) -> list[str]:
    return [title for title, role in roles.items() if role in wanted]


def _varies(title: str, fact: Column, owners: Column) -> bool:
    if len(owners.values) == len(owners.codes):
        return False
    with suppress(InputError):  # An unclear column is refused only if it is measured.
        fact = settle(title, fact).column
    rows = owners.filled() & fact.filled()
    if not rows.any():
        return False
    whose = owners.codes[rows]
    once_each = np.unique(refine(whose, fact.codes[rows]), return_index=True)[1]
    changing, repeated = (np.count_nonzero(np.bincount(each) > 1) for each in (whose[once_each], whose))
    return bool(changing > max(1, _SLIPS * repeated))
