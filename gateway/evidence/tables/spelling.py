"""Gives each value of a column one spelling, so that "F" and "femme" fall in one class."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from paravent.dates import parse_date
from paravent.errors import InputError
from paravent.evidence.tables.roles import role_of
from paravent.evidence.tables.table import Column
from paravent.normalise import Normalised, fold
from paravent.policies.columns import Role

Kind = Literal["date", "age", "number", "postcode", "department", "sex", "text"]
Reader = Callable[[str], str | None]

EMPTY = frozenset({"", "na", "n/a", "#n/a", "null", "nan"})
_SEXES = dict.fromkeys(["f", "femme", "feminin", "female", "mme", "madame"], "F") | dict.fromkeys(
    ["m", "h", "homme", "masculin", "male", "m.", "monsieur"], "M"
)
_NUMBER = re.compile(r"([+-]?)(\d{1,3}(?: \d{3})+|\d{1,30})(?:[.,](\d{1,30}))?", re.ASCII)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)[/. -](\d\d?)[/. -](\d{4}|\d\d)", re.ASCII)
_DIGITS = re.compile(r"[0-9][0-9/.,-]*")
_SHORT_YEAR = re.compile(r"\d\d?\D\d\d?\D\d\d")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)", re.ASCII)
_TIME = re.compile(r"(?:t| a | )(\d\d?)[:h](\d\d)(?::(\d\d))?(.*)")


@dataclass(frozen=True, repr=False)
class Settled:
    """Holds a column in one spelling.

    `unread` has the values that are not of the column's kind. They stay, each a value of its own."""

    title: str
    kind: Kind
    column: Column
    unread: frozenset[str]
    notes: list[str]


def settle(title: str, column: Column) -> Settled:
    keys = [_comparable(value) for value in column.values]
    counts = column.counts()
    kind, read = _read_as_its_kind(title, role_of(title, column.values[:200]), keys, counts)
    if kind == "sex":  # The table keeps its own words for them.
        keys = [value or key for key, value in zip(keys, read, strict=True)]
    commonest = {keys[code]: column.values[code] for code in np.argsort(counts, kind="stable").tolist()}
    spelt = [
        value if value and kind != "sex" else " ".join(commonest[key].split()) if key else ""
        for key, value in zip(keys, read, strict=True)
    ]
    strays = [code for code, key in enumerate(keys) if key and not read[code] and kind != "text"]
    settled = column.renamed(spelt)

    notes = []
    if merged := len(column.values) - len(settled.values):
        notes.append(f"{merged} spellings count as a value that is also written another way")
    if empty := int((~settled.filled()).sum()):
        notes.append(f"{empty} cells are empty")
    if strays:
        notes.append(f"{counts[strays].sum()} cells cannot be read as {kind} and are compared as text")
    if kind == "date" and any(map(_SHORT_YEAR.fullmatch, keys)):
        notes.append("some years have two digits, so their century is a guess")
    unread = frozenset(spelt[code] for code in strays)
    return Settled(title, kind, settled, unread, [f"{title}: {note}." for note in notes])


def sex_of(cell: str) -> str:
    """Returns F or M, for a value of a column of that kind."""
    return _SEXES[_comparable(cell)]


def _comparable(cell: str) -> str:
    if _DIGITS.fullmatch(cell):
        return cell
    text = " ".join((cell.lower() if cell.isascii() else fold(Normalised(cell).text)).split())
    # Only between letters: "Saint-Malo" is "saint malo", but group A- is not group A.
    return "" if text in EMPTY else re.sub(r"(?<=[a-z])[-'](?=[a-z])", " ", text)


def _read_as_its_kind(
    title: str, role: Role | None, keys: Sequence[str], counts: np.ndarray
) -> tuple[Kind, list[str | None]]:
    readers: dict[Kind, Reader] = {}
    if role in ("birth", "date"):
        readers["date"] = _date_reader(title, keys, is_birth=role == "birth")
    elif role == "age":
        readers["age"] = lambda key: _number(re.sub(r" ?ans?$", "", key))
    elif role == "postcode":
        readers["postcode"] = _postcode
    elif role == "department":
        readers["department"] = _department
    elif role == "sex":
        readers["sex"] = _SEXES.get
    readers["number"] = _number

    filled = counts[[bool(key) for key in keys]].sum()
    for kind, reader in readers.items():
        read = [reader(key) if key else None for key in keys]
        if counts[[value is not None for value in read]].sum() > filled / 2:
            if kind == "number":
                _refuse_unclear_commas(title, keys)
            return kind, read
    return "text", [None] * len(keys)


def _number(key: str) -> str | None:
    if not (match := _NUMBER.fullmatch(key)):
        return None
    digits = f"{int(match[2].replace(' ', ''))}.{match[3] or ''}".rstrip("0").rstrip(".")
    return f"-{digits}" if match[1] == "-" and digits != "0" else digits


def _refuse_unclear_commas(title: str, keys: Sequence[str]) -> None:
    """Raises if a comma is unclear.

    1,200 is a decimal unless other cells use the point for that, and never the comma."""
    marked = [key for key in keys if ("," in key or "." in key) and _NUMBER.fullmatch(key)]
    unclear = {match[1] for key in marked if (match := _THOUSANDS_OR_DECIMALS.fullmatch(key))}
    decimal = {"," if "," in key else "." for key in marked if not _THOUSANDS_OR_DECIMALS.fullmatch(key)}
    if decimal and unclear - decimal:
        raise InputError(
            f'Column "{title}" has numbers such as 1,200 or 1.200 that may be thousands or decimals. '
            "Save it without thousands separators."
        )


def _postcode(key: str) -> str | None:
    match = re.fullmatch(r"(?:f ?-? ?)?([0-9]{1,2}) ?([0-9]{3})(?:[.,]0+)?", key)
    return match[1].zfill(2) + match[2] if match else None  # A spreadsheet drops the zero of 01400.


def _department(key: str) -> str | None:
    match = re.fullmatch(r"0?([0-9]{1,2}|2[ab]|9[78][0-9])(?:[.,]0+)?", key)
    return match[1].upper().zfill(2) if match else None


def _date_reader(title: str, keys: Sequence[str], is_birth: bool) -> Reader:
    pairs = [(int(m[1]), int(m[2])) for key in keys if (m := _DAY_OR_MONTH_FIRST.match(key))]
    month_first = any(first <= 12 < second <= 31 for first, second in pairs)
    if month_first and any(second <= 12 < first <= 31 for first, second in pairs):
        raise InputError(
            f'Column "{title}" has dates with the day first and others with the month first. '
            "Save them in one order."
        )
    this_year = date.today().year

    def read(key: str) -> str | None:
        time = _TIME.search(key) if len(key) > 10 else None
        written = key[: time.start()] if time else key
        try:
            if _ISO.fullmatch(written):
                day: date | None = date.fromisoformat(written)
            elif match := _DAY_OR_MONTH_FIRST.fullmatch(written):
                first, second, year = map(int, match.groups())
                if year < 100:
                    year += 2000 if 2000 + year <= this_year + (0 if is_birth else 10) else 1900
                day = date(year, first, second) if month_first else date(year, second, first)
            else:
                day = parse_date(written) if len(written) > 5 else None
        except ValueError:
            return None
        return day.isoformat() + _time_of_day(time) if day else None

    return read


def _time_of_day(time: re.Match[str] | None) -> str:
    """Writes the time, which is kept because the minute of an admission singles a person out.

    Midnight is a spreadsheet's padding."""
    written = f" {time[1].zfill(2)}:{time[2]}:{time[3] or '00'}{time[4]}" if time else ""
    return "" if written == " 00:00:00" else written
