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
_EVENT = re.compile(
    r"\b(?:visite|consultation|examen|bilan|sejour|entree?|sortie?|admise?|(?:re)?vue?|rdv|fait|signee?|"
    r"operee?|intervention|courrier|embauchee?)(?: (?!nee?\b|naissance|jour)[a-z']{2,14}){0,2}?"
    r"(?: d[ue]| le| ?:)\s\Z"
)
_STAFF = re.compile(r"\b(?:dr|pr|docteur|professeur|me|maitre|par)\.? \Z")
_FROM_NAME = re.compile(r"[\s,(|;-]{1,4}(?:[fmh][\s,|;-]{1,4})?\Z")
_FIRST_RECORDS = 2000


def with_birth_dates(spans: Sequence[Span], page: Page, known: set[date]) -> list[Span]:
    """Retypes the birth dates. A day that is a birth date once is one everywhere."""
    dates = [span for span in spans if span.entity in ("DATE", "BIRTH_DATE")]
    said = {span for span in dates if _is_said_to_be(page, span)}
    name_ends = {span.end for span in spans if span.entity == "PERSON" and not _is_staff(page, span)}
    after_name = [span for span in dates if _follows_name(page, span, name_ends)]
    if not (said or known or after_name):
        return [span._replace(entity="DATE") if span.entity == "BIRTH_DATE" else span for span in spans]
    days = {span: parse_date(page.folded[span.start : span.end]) for span in dates}
    said |= _long_past(after_name, days)
    births = known | {day for span in said if (day := days[span])}
    # Two digits do not give the century.
    keys = {(day.year % 100, day.month, day.day) for day in births}
    said |= {span for span, day in days.items() if day and (day.year % 100, day.month, day.day) in keys}
    return [
        span._replace(entity="BIRTH_DATE", source="identity" if days[span] in known else span.source)
        if span in said
        else span._replace(entity="DATE")
        if span in days
        else span
        for span in spans
    ]


def _is_said_to_be(page: Page, span: Span) -> bool:
    before = page.before(span.start, 70)
    if _BEFORE.search(before) or (
        span.entity == "BIRTH_DATE" and span.source in ("rules", "identity", "site", "presidio")
    ):
        return True
    aged = span.end - span.start > 7 and _AGE_AFTER.match(page.folded, span.end)
    return bool(aged or span.entity == "BIRTH_DATE") and not _EVENT.search(before)


def _is_staff(page: Page, span: Span) -> bool:
    return bool(_STAFF.search(page.before(span.start, 16)))


def _follows_name(page: Page, span: Span, name_ends: set[int]) -> bool:
    gap = _FROM_NAME.search(page.before(span.start, 12))
    return bool(gap and span.start - len(gap[0]) in name_ends)


def _long_past(candidates: list[Span], days: dict[Span, date | None]) -> set[Span]:
    """Returns the dates that lie years before the text's latest, or before any electronic record."""
    latest = max((day.year for day in days.values() if day), default=0)
    return {span for span in candidates if (day := days[span]) and day.year < max(latest - 1, _FIRST_RECORDS)}
