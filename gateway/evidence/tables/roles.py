"""Guesses what a column holds, from its title and a sample of its cells."""

import re
from collections.abc import Sequence
from itertools import pairwise

from paravent.dates import parse_date
from paravent.policies.columns import Role, is_placeholder, likely_role, may_number_rows

DIRECT_ROLES = ("person", "name", "direct")

_YES_OR_NO = {"oui", "non", "yes", "no", "true", "false", "vrai", "faux"}


def role_of(title: str, sample: Sequence[str] = ()) -> Role | None:
    cells = [cell for cell in dict.fromkeys(map(str.strip, sample)) if cell][:50]
    spelt = {cell.lower() for cell in cells}
    role = likely_role(title)
    if role in DIRECT_ROLES and _is_yes_or_no(spelt):
        return None  # "IPP" is also a class of drugs.
    if role:
        return role
    if may_number_rows(title) and _numbers_the_rows(sample):
        return "direct"  # It leads back to the row in the source.
    if cells and sum(looks_like_date(cell) for cell in cells) > len(cells) / 2:
        return "date"
    return "sex" if len(cells) > 1 and spelt <= {"f", "m", "h", "homme", "femme"} else None


def _is_yes_or_no(spelt: set[str]) -> bool:
    return spelt in ({"o", "n"}, {"0", "1"}) or (bool(spelt & _YES_OR_NO) and all(map(is_placeholder, spelt)))


def _numbers_the_rows(sample: Sequence[str]) -> bool:
    if len(sample) < 5 or not all(re.fullmatch("[0-9]{1,12}", cell) for cell in sample):
        return False
    return all(first < second for first, second in pairwise(map(int, sample)))


def looks_like_date(cell: str) -> bool:
    """Tells a written date. Bare digits are left out: only a title can tell 12031980 from a number."""
    return len(cell) <= 40 and not cell.replace(" ", "").isdigit() and parse_date(cell) is not None
