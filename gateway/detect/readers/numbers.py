"""Tells an identifying number from a reading or a code."""

import re

from stdnum import iban, luhn
from stdnum.fr import nir

from paravent.detect.measures import has_unit, is_code, is_in_row_of_numbers, is_measure, is_normal_range
from paravent.detect.page import Page
from paravent.detect.phrases import squeeze
from paravent.detect.rule import Extent, Reader

_YEARS = re.compile(r"(?:19|20)\d\d(?:[/-](?:19|20)?\d\d)?|\d\d?[/.-](?:\d\d|(?:19|20)\d\d)")
_CLAUSE = re.compile(r"\d\d?(?:\.\d\d?){1,3}")


def read_enough_digits(least: int) -> Reader:
    def read(page: Page, start: int, end: int) -> Extent | None:
        value = page.folded[start:end]
        digits = sum(map(str.isdigit, value))
        if digits < least or _YEARS.fullmatch(value) or (digits < 9 and has_unit(page, end)):
            return None
        is_clause = _CLAUSE.fullmatch(value) and page.before(start, 1) == "\n"
        return (
            None if is_clause or is_code(page, start) or is_normal_range(page, start, end) else (start, end)
        )

    return read


def _is_series(written: str) -> bool:
    values = [int(value) for value in re.findall(r"\d+", written)]
    return max(values) < 2 * min(values)


def read_nir(page: Page, start: int, end: int) -> Extent | None:
    """Refuses a row of small numbers, which can have the digits of a NIR but not its grouping or key."""
    written = page.folded[start:end]
    sizes = [len(group) for group in re.findall(r"[0-9ab]+", written)]
    grouped = (
        len(sizes) <= 3
        or sizes[:3] == [1, 2, 2]
        or set(sizes[:13]) == {1}
        or (min(sizes[:-1]) >= 3 and not _is_series(written))
    )
    if sizes == [14] or (sizes[:3] != [1, 2, 2] and is_in_row_of_numbers(page, start, end)):
        return None
    if re.search(r"000\b.*000\b", written):
        return None
    return (start, end) if nir.is_valid(squeeze(written)) or (grouped and not is_code(page, start)) else None


def read_iban(page: Page, start: int, end: int) -> Extent | None:
    """Ends an IBAN where its key fits, or else at its last digit, since the shape runs on."""
    groups = [group.end() + start for group in re.finditer(r"[a-z0-9]+", page.folded[start:end])]
    for stop in reversed(groups):
        if iban.is_valid(squeeze(page.folded[start:stop]), check_country=False):
            return start, stop
    last = max(stop for stop in [start, *groups] if stop == start or page.folded[stop - 1].isdigit())
    return (start, last) if sum(map(str.isdigit, page.folded[start:last])) >= 14 else None


def read_luhn(page: Page, start: int, end: int) -> Extent | None:
    return (
        (start, end) if luhn.is_valid(squeeze(page.folded[start:end])) and not has_unit(page, end) else None
    )


def read_not_medicine(page: Page, start: int, end: int) -> Extent | None:
    digits = re.sub(r"\D", "", page.folded[start:end])
    round_number = len(digits) < 10 and digits.endswith("000") and page.folded[start].isdigit()
    if (
        round_number
        or digits in "012345678910"
        or (" " in page.folded[start:end] and len(set(digits)) < 3)
        or is_measure(page, start, end)
        or is_code(page, start)
    ):
        return None
    return start, end


def read_mixed_code(page: Page, start: int, end: int) -> Extent | None:
    written = page.folded[start:end]
    if not re.search(r"\d{5}|\d{4}\D\d{3}", written) or not re.search("[a-z]", written):
        return None
    if (quantity := re.search(r"\d{3}(?=[a-z/])", written)) and has_unit(page, start + quantity.end()):
        return None
    return None if re.match(r"\d{4}-\d\d-\d\dt", written) else read_not_medicine(page, start, end)


def read_spoken(page: Page, start: int, end: int) -> Extent | None:
    words = re.findall(r"\w+", page.folded[start:end])
    counting = words[:3] == ["un", "deux", "trois"]
    amount = "mille" in words or "mil" in words or has_unit(page, end)
    return (start, end) if len(words) >= 7 and not counting and not amount else None
