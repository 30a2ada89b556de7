"""One spelling for a cell, however the spreadsheet saved it."""

import re
from datetime import date, datetime, time
from decimal import Decimal

from paravent.dates import parse_date
from paravent.errors import InputError

_SPACES = " \u00a0\u202f"
_DECIMAL = re.compile(rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{_SPACES}.]\d{{3}})+),\d+")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:[\u00a0\u202f]\d{3})+(?:\.\d+)?)")
_THOUSAND_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DAY = re.compile(
    r"(?P<day>(?P<first>\d\d?)(?P<gap>[/.-])(?P<second>\d\d?)(?P=gap)\d{4}|\d\d/\d\d/\d\d"
    r"|\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?(?:er)?[ -][^\W\d]{3,9}\.?[ -]\d{4})"
    r"(?:[ T](?P<time>\d\d?:\d\d)(?P<seconds>:\d\d)?)?"
)
_CACHED = 50_000


def as_text(value: object) -> str:
    """For what a workbook or a database gives."""
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{Decimal(f'{value:.15g}'):f}"
    return str(value).strip()


def canonical(cell: str) -> str:
    """A decimal comma becomes a point, and a whole date 2024-03-14. The day comes first, as in France."""
    if _DECIMAL.fullmatch(cell):
        return re.sub(f"[{_SPACES}.]", "", cell).replace(",", ".")
    if _GROUPED.fullmatch(cell):
        return re.sub(f"[{_SPACES},]", "", cell)
    written = _DAY.fullmatch(cell)
    day = written and parse_date(written["day"])
    if not written or not day:
        return cell
    if written["second"] and int(written["second"]) > 12:
        raise InputError("a date has its month first, so others are ambiguous. Write dates as 2024-03-14.")
    if len(written["day"]) == 8 and written["day"][2] == "/" and day > date.today():
        return cell  # The century is for whoever knows what the column means.
    clock = f"{written['time'] or '0:00':0>5}{written['seconds'] or ':00'}"
    return day.isoformat() if clock == "00:00:00" else f"{day} {clock}"


class CanonicalCells(dict[str, str]):
    """`canonical`, remembered: most columns repeat a few values. Between commas, "1,250" stays as it is."""

    def __init__(self, separator: str) -> None:
        self._may_be_english = separator == ","

    def __missing__(self, cell: str) -> str:
        if len(cell) > 40 or (self._may_be_english and _THOUSAND_OR_DECIMAL.fullmatch(cell)):
            return cell
        if len(self) > _CACHED:
            self.clear()
        self[cell] = spelt = canonical(cell)
        return spelt
