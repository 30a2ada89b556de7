"""Says which of the dates found are birth dates."""

import re
from collections.abc import Sequence
from datetime import date

from paravent.dates import parse_date
from paravent.detect.page import Page
from paravent.detect.span import Span

_BEFORE = re.compile(
    r"(?:\b(?:nee?s?|ne ?\(e\)|ne\.e|ne-e|nait|naquit|born)(?: (?:a|"
    r"au|en|in) [a-z' ()\d-]{2,40}?,?)?(?:\s{1,3}(?:le|en|on|in))?"
    r"|naissance(?: (?:du|de la|de l')\s?[a-z]{3,10})?(?: \([a-z/]{5,12}\))?(?: est)?(?: le)?|"
    r"\bnaiss|\bd\.?d\.?n|\bd\.?n|\bd\.?o\.?b|"
    r"birth(?:\s?date|\s?day|\s?time)?|(?<![\dn])(?<![\dn] )°)"
    r"""(?: value)?[\s"':=|>.(-]{0,30}\Z"""
)
_AGE_AFTER = re.compile(r" ?[(,-] ?\d{1,3} ?ans\b")


def with_birth_dates(spans: Sequence[Span], page: Page, known: set[date]) -> list[Span]:
    """Retypes the birth dates. A day that is a birth date once is one everywhere."""
    dates = [span for span in spans if span.entity in ("DATE", "BIRTH_DATE")]
    said = {span for span in dates if span.entity == "BIRTH_DATE" or _is_said_to_be(page, span)}
    if not said and not known:
        return list(spans)
    days = {span: parse_date(page.folded[span.start : span.end]) for span in dates}
    births = known | {day for span in said if (day := days[span])}
    # Two digits do not give the century.
    keys = {(day.year % 100, day.month, day.day) for day in births}
    said |= {span for span, day in days.items() if day and (day.year % 100, day.month, day.day) in keys}
    return [
        span._replace(entity="BIRTH_DATE", source="identity" if days[span] in known else span.source)
        if span in said
        else span
        for span in spans
    ]


def _is_said_to_be(page: Page, span: Span) -> bool:
    aged = span.end - span.start > 7 and _AGE_AFTER.match(page.folded, span.end)
    return bool(aged or _BEFORE.search(page.before(span.start, 70)))
