"""Finds the gaps between a record's dates, which aliases keep, and writes them more coarsely."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from paravent.alias_format import ALIAS
from paravent.dates import parse_date
from paravent.normalise import Normalised, fold

NO_DATE, NO_STAY = "[DATE]", "[n jours]"
PERIOD_DAYS = {"week": 7, "month": 30}
STAY = "stay"
_PERIOD_WORDS = {"week": "semaine", "month": "mois"}
_PERIODS = {word: period for period, word in _PERIOD_WORDS.items()}
_DATE = re.compile(
    rf"{ALIAS.pattern}"
    rf"|\[DATE (?P<period>{'|'.join(_PERIODS)}) (?P<rank>\d{{1,6}})\]"
    r"|(?<![\d/])(?P<written>\d\d/\d\d/\d{4})(?![\d/])"  # As a policy that shifts dates writes them.
)
_STAYING = r"(?:sejour|hospitalisation|hospitalisee?|reanimation|soins intensifs)"
_LEAVING = (
    r"(?:sortie?|retour (?:a|au) domicile|rad|transfert|transferee?|deces|decedee?|rentree? a domicile)"
)
_DAYS = r"(?P<shown>(?P<days>\d{1,3}) ?(?:jours?|j|nuits?|nuitees?)\b)"
# A letter often gives a gap twice: by its two dates, and in words. A treatment's length is none of these.
_STAYS = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_STAYING}(?: totale?)?(?: (?:a dure|a ete de|est de|de|d'une duree de|pendant|durant)| ?[:=|])?"
        rf" {_DAYS}",
        rf"(?<![\d.,-])\b{_DAYS} (?:d'|de |en |a l')(?:{_STAYING}|hopital)",
        rf"\[date[^\]\n]{{0,24}}\](?: ?\((?:soit |duree ?: ?)?|,? soit ){_DAYS}",
        rf"\b(?:(?:{_STAYING}|duree) \((?:en )?(?:j|jours)\)|dms) ?[:=|] ?(?P<shown>(?P<days>\d{{1,3}}))\b",
        rf"\b{_LEAVING}(?: [a-z']{{1,12}}){{0,3}}? (?:apres|au bout de) {_DAYS}",
        rf"\b{_LEAVING}(?: [a-z']{{1,12}}){{0,3}}? (?P<shown>j ?\+? ?(?P<days>\d{{1,3}}))\b(?! ?[\]/])",
        rf"\b{_LEAVING}(?: [a-z']{{1,12}}){{0,3}}? (?P<shown>(?P<days>\d{{1,3}}) ?(?:e|eme|ieme) jour)\b",
        r"(?P<shown>\[(?P<days>\d{1,3})-\d{1,4} jours\])",
    )
]

Gaps = tuple[tuple[str, tuple[int, ...]], ...]  # A unit and its numbers, for each series of dates.


class DayMention(NamedTuple):
    """Holds a date, as a `number` in its `series`, or the length of a stay, in the series `STAY`."""

    start: int
    end: int
    series: str
    number: int


def find_days(text: str) -> Iterator[DayMention]:
    for match in _DATE.finditer(text):
        if match["interval"]:
            yield DayMention(*match.span(), match["interval"][1], int(match["interval"][2:]))
        elif match["period"]:
            yield DayMention(*match.span(), _PERIODS[match["period"]], int(match["rank"]))
        elif match["written"] and (day := parse_date(match["written"])):
            yield DayMention(*match.span(), "written", day.toordinal())
    normalised = Normalised(text)
    folded = fold(normalised.text)
    stays = {match.span("shown"): int(match["days"]) for each in _STAYS for match in each.finditer(folded)}
    for span, days in sorted(stays.items()):
        yield DayMention(*normalised.original_span(*span), STAY, days)


def by_series(days: Iterable[DayMention]) -> dict[str, list[int]]:
    numbers: defaultdict[str, set[int]] = defaultdict(set)
    for day in days:
        numbers[day.series].add(day.number)
    return {series: sorted(own) for series, own in numbers.items()}


def gaps_of(days: Iterable[DayMention]) -> Gaps:
    """Returns all that the days tell without their secret origin. One date alone tells nothing."""
    gaps = []
    for series, numbers in by_series(days).items():
        if series == STAY:
            gaps.append((STAY, tuple(numbers)))
        elif len(numbers) > 1:
            unit = series if series in PERIOD_DAYS else "day"
            gaps.append((unit, tuple(number - numbers[0] for number in numbers[1:])))
    return tuple(sorted(gaps))


def written_period(days_after_first: int, period: str) -> str:
    """Writes "[DATE mois 1]" for the first 30 days of a record."""
    return f"[DATE {_PERIOD_WORDS[period]} {days_after_first // PERIOD_DAYS[period] + 1}]"


def written_stay(days: int, period: str) -> str:
    least = days - days % PERIOD_DAYS[period]
    return f"[{least}-{least + PERIOD_DAYS[period] - 1} jours]"
