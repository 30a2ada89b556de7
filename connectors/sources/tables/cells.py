"""Gives a cell one spelling, however the spreadsheet saved it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

from paravent.dates import parse_date
from paravent.errors import InputError

_SPACES = " \u00a0\u202f"
_DECIMAL = re.compile(rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{_SPACES}.]\d{{3}})+),\d+")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:[\u00a0\u202f]\d{3})+(?:\.\d+)?)")
_THOUSAND_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DAY = re.compile(
    r"(?P<day>(?P<first>\d\d?)(?P<gap>[/.-])(?P<second>\d\d?)(?P=gap)(?P<year>[12]\d{3})"
    r"|(?P<short>\d\d/\d\d/\d\d)"
    r"|\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?(?:er)?[ -][^\W\d]{3,9}\.?[ -]\d{4})"
    r"(?:[ T](?P<time>\d\d?:\d\d)(?P<seconds>:\d\d)?)?"
)
# Not a word, an integer or an ISO day, which most cells are.
_MAY_BE_RESPELT = re.compile(r"[-+]?\d++(?!(?<=\d{4})-\d\d-\d\d\Z).{1,38}")
_FROM_FRENCH = str.maketrans(",", ".", f"{_SPACES}.")
_FROM_ENGLISH = str.maketrans("", "", f"{_SPACES},")
_parsed = lru_cache(maxsize=50_000)(parse_date)  # A century of days fits.


class AmbiguousDate(InputError):
    """Refuses a date that may be read two ways. Its message is written to follow the number of a row."""

    code = "ambiguous_date"


class PaddedNumber(str):
    """Is a whole number as its format shows it, such as 0042. `stored` is what the cell holds."""

    stored: str


def stored_ids(cell: str) -> list[str]:
    """Returns the id that a cell holds, if it shows another. An export says 0042, and a query says 42."""
    return [cell.stored] if isinstance(cell, PaddedNumber) else []


def as_text(value: object) -> str:
    """Writes as text a value that a workbook or a database gives."""
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):  # A sheet shows 36:00:00, where Python would write "1 day, 12:00:00".
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{Decimal(f'{value:.15g}'):f}"
    return str(value).strip()


def respelt_number(cell: str, separator: str = "") -> str:
    return cell if _DAY.fullmatch(cell) and not re.search(r"\d{4}", cell) else canonical(cell, separator)


def canonical(cell: str, separator: str = "") -> str:
    """Writes a decimal comma as a point, and a whole date as 2024-03-14.

    The day comes first, as in France. In a file separated by commas, "1,250" may be English, and stays as it
    is."""
    if not _MAY_BE_RESPELT.fullmatch(cell) or (separator == "," and _THOUSAND_OR_DECIMAL.fullmatch(cell)):
        return cell
    if _DECIMAL.fullmatch(cell):
        return cell.translate(_FROM_FRENCH)
    if _GROUPED.fullmatch(cell):
        return cell.translate(_FROM_ENGLISH)
    written = _DAY.fullmatch(cell)
    day = written and _day(written)
    if not written or not day:
        return cell
    clock = f"{written['time'] or '0:00':0>5}{written['seconds'] or ':00'}"
    return day.isoformat() if clock == "00:00:00" else f"{day} {clock}"


def _day(written: re.Match[str]) -> date | None:
    if written["year"]:  # The usual spelling, which needs no general parser.
        first, second, year = map(int, written.group("first", "second", "year"))
        if first <= 12 < second <= 31:
            raise AmbiguousDate(
                "a date has its month first, so others are ambiguous. Write dates as 2024-03-14."
            )
        try:
            return date(year, second, first)
        except ValueError:
            return None
    day = _parsed(written["day"])
    # The century of a short year is for whoever knows what the column means.
    return None if day and written["short"] and day > date.today() else day
