"""Lists the ever coarser ways to write a column, down to "*"."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from paravent.errors import InputError
from paravent.evidence.tables.measures import RowOwners
from paravent.evidence.tables.regions import department_of, region_of
from paravent.evidence.tables.spelling import Settled, settle
from paravent.evidence.tables.table import Column

ANY = "*"

Levels = dict[str, list[str]]  # By name: a label for each of the column's values.
_Step = tuple[str, Callable[[str], str]]


def built_in_levels(settled: Settled, people: RowOwners, k: int) -> Levels:
    values = settled.column.values
    levels = {"unchanged": list(values)}
    for name, label in _steps(settled):
        # What cannot be read cannot be put in a band. It joins the empty cells, as unknown.
        levels[name] = [label(value) if value and value not in settled.unread else "" for value in values]
    if settled.kind == "text":
        sizes = people.sizes(settled.column.codes).tolist()
        for least in (k, 5 * k, 25 * k):
            pooled = [value if size >= least else ANY for value, size in zip(values, sizes, strict=True)]
            levels[f"values of fewer than {least} people pooled"] = pooled
    return _distinct(levels, len(values))


def site_levels(settled: Settled, rows: Sequence[Sequence[str]]) -> Levels:
    """Reads a site's own hierarchy.

    Each row is a value, then its coarser labels. Values are matched however they are spelt."""
    values = settled.column.values
    together = Column.of([*values, *(row[0] for row in rows)])
    codes = settle(settled.title, together).column.codes.tolist()
    labels: dict[int, list[str]] = {}
    for code, row in zip(codes[len(values) :], rows, strict=True):
        coarser = [cell.strip() or ANY for cell in row[1:]]
        if labels.setdefault(code, coarser) != coarser:
            raise InputError(f'The hierarchy of "{settled.title}" gives one value two parents. Keep one.')
    own = list(zip(values, codes[: len(values)], strict=True))
    if missing := sum(bool(value) and code not in labels for value, code in own):
        raise InputError(
            f'The hierarchy of "{settled.title}" lacks {missing} of its values. Add a row for each.'
        )
    levels = {"unchanged": list(values)}
    for depth in range(len(rows[0]) - 1):
        levels[f"level {depth + 1}"] = [labels[code][depth] if code in labels else "" for _, code in own]
    return _distinct(levels, len(values))


def _distinct(levels: Levels, values: int) -> Levels:
    """Drops the levels that merge nothing more than the one before."""
    kept: Levels = {}
    fewest = values + 1
    for name, labels in levels.items():
        if len(set(labels)) < fewest and (not kept or set(labels) != {ANY}):
            kept[name], fewest = labels, len(set(labels))
    return kept | {"removed": [ANY] * values}


def _steps(settled: Settled) -> Iterator[_Step]:
    if settled.kind == "date":
        yield "day", lambda day: day[:10]
        yield "month", lambda day: day[:7]
        yield "quarter", lambda day: f"{day[:4]}-T{(int(day[5:7]) + 2) // 3}"
        yield "year", lambda day: day[:4]
        for years in (2, 5, 10, 20, 40):
            yield f"bands of {years} years", _bands(Decimal(years), whole=True, read=lambda day: day[:4])
    elif settled.kind == "postcode":
        yield "department", department_of
        yield "region", lambda postcode: region_of(department_of(postcode))
    elif settled.kind == "department":
        yield "region", region_of
    elif settled.kind == "age":
        for years in (2, 5, 10, 15, 30, 45):  # Each divides 90, where the last band opens.
            yield f"bands of {years} years", _age_bands(years)
    elif settled.kind == "number":
        numbers = sorted(
            Decimal(value) for value in settled.column.values if value and value not in settled.unread
        )
        whole = all(number == number.to_integral() for number in numbers)
        for width in _round_widths(numbers, whole):
            yield f"bands of {width:f}", _bands(width, whole)
    elif all(re.fullmatch(r"[A-Za-z]\d\d\.?\d{0,3}|", value) for value in settled.column.values):
        yield "ICD-10 category", lambda code: code[:3].upper()
        yield "ICD-10 letter", lambda code: code[0].upper()


def _age_bands(years: int) -> Callable[[str], str]:
    band = _bands(Decimal(years), whole=True)
    return lambda age: "90+" if Decimal(age) >= 90 else band(age)


def _bands(width: Decimal, whole: bool, read: Callable[[str], str] = str) -> Callable[[str], str]:
    def band(value: str) -> str:
        low = math.floor(Decimal(read(value)) / width) * width
        # In brackets, or a spreadsheet would turn 10-14 into a date.
        return f"[{low:f}-{low + width - 1:f}]" if whole else f"[{low:f}-{low + width:f}["

    return band


def _round_widths(numbers: Sequence[Decimal], whole: bool) -> list[Decimal]:
    """Chooses widths from the spread of the middle values, so that one outlier does not leave only huge
    bands."""
    margin = len(numbers) // 20
    spread = numbers[-1 - margin] - numbers[margin]
    powers = range(spread.adjusted() - 2, spread.adjusted() + 1)
    widths = [step * Decimal(10) ** power for power in powers for step in (1, 2, 5)]
    return [width for width in widths if spread / 50 <= width <= spread and (width > 1 or not whole)]
