"""The stretches of calendar time that a question names: "en mars 2024", "depuis l'été", "il y a six mois".

They are read in the clear question, and compared with the documents' real days. Neither reaches a model.
"""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from paravent.dates import MONTHS, NUMBER_WORDS, parse_date
from paravent.retrieval.words import unaccented

Days = tuple[date, date]  # The first and the last.

_MOST_PERIODS, _LONGEST = 8, 50_000  # The second in days.
_YEAR = r"(?:19|20)\d\d(?!\d|[.,]\d| ?(?:[mµμ]?g|ui|ml|kcal)\b)"
_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_WHOLE_MONTH = "janvier|fevrier|mars|avril|mai|juin|juillet|aout|septembre|octobre|novembre|decembre"
_NUMBER_WORD = "|".join(NUMBER_WORDS)
_COUNT = rf"(?P<count>\d{{1,3}}|quelques|(?:{_NUMBER_WORD})(?:[ -](?:et[ -])?(?:{_NUMBER_WORD}))?)"
_UNIT = r"(?P<unit>jours?|j|semaines?|sem|mois|trimestres?|ans?|annees?)\b"
_UNIT_DAYS = {"j": 1, "s": 7, "m": 30.44, "t": 91.3, "a": 365.25}
# The first month, and the number of months. In speech a season spills into the month in which it ends.
_SEASONS = {"printemps": (3, 4), "ete": (6, 4), "automne": (9, 4), "hiver": (12, 4)}
_ORDINALS = {"1": 0, "p": 0, "2": 1, "d": 1, "s": 1, "3": 2, "t": 2, "4": 3, "q": 3}
_PAST = r"(?P<past> (?:dernier|derniere|passe|passee))"
_OF_YEAR = rf"(?:(?: de| en)? (?P<year>{_YEAR})|{_PAST})?"

_SINCE = re.compile(r"\b(?:depuis|a partir d[eu']?|a compter d[eu']?|des)(?: l[ea']| ce| cet| cette)? ?\Z")
_AFTER = re.compile(r"\b(?:apres|posterieure?s? a)(?: l[ea'])? ?\Z")
_BEFORE = re.compile(r"\b(?:avant|anterieure?s? a)(?: l[ea'])? ?\Z")
_UNTIL = re.compile(r"\bjusqu'? ?(?:a|au|en)(?: l[ea'])? ?\Z")
_BORN = re.compile(r"\b(?:nee?|ne\(e\)|ddn|naissance)(?: le| en| ?:)? ?\Z")  # It says who, not when.
_BETWEEN = re.compile(r"\bentre(?: l[ea'])? ?\Z")
_TO = re.compile(r" ?(?:a|au|-|jusqu'(?:a|au|en))(?: l[ea'])? ?")


@dataclass(frozen=True, repr=False)
class Period:
    stretches: tuple[Days, ...]  # Several for a month without its year.
    from_today: bool = False

    def __contains__(self, day: date) -> bool:
        return any(first <= day <= last for first, last in self.stretches)

    def distance(self, day: date) -> int:
        """Counts the days from the period to this one: 0 within it, below 0 before it."""
        gaps = ((day - min(max(day, first), last)).days for first, last in self.stretches)
        return min(gaps, key=abs)

    @property
    def reveals_today(self) -> bool:
        """Tells whether a document known to fall in it would give the model today's J+n."""
        first, last = self.stretches[0]
        return self.from_today and (last - first).days < 27


@dataclass(frozen=True)
class _Calendar:
    today: date
    years: Sequence[int]  # Those that a month without a year may be in.

    def in_years(self, named: re.Match[str], days: Callable[[int], Days]) -> Period | None:
        """Places a day, a month or a season in the year that is named, in the last one, or else in any."""
        groups, stretches = named.groupdict(), []
        is_last = groups.get("past") or groups.get("this")
        years = range(self.today.year - 2, self.today.year + 1) if is_last else self.years
        for year in [_year(groups["year"], self.today)] if groups.get("year") else years:
            with suppress(ValueError):  # The 29th of February, or the 31st of June.
                stretches.append(days(year))
        if is_last and not groups.get("year"):
            stretches = [each for each in stretches if each[bool(groups.get("past"))] <= self.today][-1:]
        return Period(tuple(stretches)) if stretches else None


def read_periods(question: str, today: date, years: Sequence[int]) -> list[Period]:
    """Returns the periods in the order of the question. `years` are those of the record."""
    text = " ".join(unaccented(question).lower().split())
    calendar, periods, reached = _Calendar(today, years or [today.year]), list[Period](), 0
    opened = False  # By "entre".
    for start, end, period in sorted(_named(text, calendar), key=lambda named: named[0]):
        before = text[max(reached, start - 30) : start]
        if _BORN.search(before):
            continue
        if periods and (_TO.fullmatch(before) or (opened and before.startswith(" et"))):
            periods[-1] = _joined(periods[-1], period)
        else:
            periods.append(_opened(period, before, today))
        reached, opened = end, bool(_BETWEEN.search(before))
    return periods[:_MOST_PERIODS]


def written_days(written: str) -> Days | None:
    """Returns the days that a day, a month or a year stands for, if it is written with its year."""
    if day := parse_date(written):
        return day, day
    if re.search(r"\d[/.-]\d+[/.-]\d", written):  # An impossible day does not stand for its year.
        return None
    has_year = re.search(r"(?:19|20)\d\d|\A\d\d/\d\d\Z", written)
    periods = read_periods(f"en {written}", date.today(), ()) if has_year else []
    return periods[0].stretches[0] if len(periods) == 1 else None


def _named(text: str, calendar: _Calendar) -> Iterator[tuple[int, int, Period]]:
    for pattern, read in _FORMS:
        for named in pattern.finditer(text):
            start, end = named.span("all" if "all" in pattern.groupindex else 0)
            if period := read(named, calendar):
                yield start, end, period
            if period or named.groupdict().get("day"):  # "Le 31 avril" is not all of April.
                text = text[:start] + "#" * (end - start) + text[end:]


def _opened(period: Period, before: str, today: date) -> Period:
    """Applies "depuis" or "avant". Without a year, they count from the last time that it came round."""
    first, last = max((each for each in period.stretches if each[0] <= today), default=period.stretches[0])
    day = timedelta(days=1)
    bounds = {
        _SINCE: (first, date.max),
        _AFTER: (last + day, date.max),
        _BEFORE: (date.min, first - day),
        _UNTIL: (date.min, last),
    }
    for word, days in bounds.items():
        if word.search(before):
            return Period(
                ((days[0], min(days[1], today) if period.from_today else days[1]),), period.from_today
            )
    return period


def _joined(start: Period, end: Period) -> Period:
    """Reads "de mars à juin 2024", where the start takes its year from the end."""
    last = end.stretches[-1][1]
    if len(start.stretches) == 1:
        last = min((each[1] for each in end.stretches if each[1] >= start.stretches[0][0]), default=last)
    first = max((each[0] for each in start.stretches if each[0] <= last), default=start.stretches[0][0])
    return replace(end, stretches=((min(first, last), max(first, last)),))


def _year(written: str, today: date) -> int:
    year = int(written)
    return year if year > 99 else year + (2000 if 2000 + year <= today.year + 1 else 1900)


def _months(year: int, month: int, count: int = 1) -> Days:
    last_year, last = divmod(year * 12 + month + count - 2, 12)
    return date(year, month, 1), date(last_year, last + 1, monthrange(last_year, last + 1)[1])


def _month_number(written: str) -> int:
    return int(written) if written.isdigit() else MONTHS[written.rstrip(".")]


def _day(named: re.Match[str], calendar: _Calendar) -> Period | None:
    month, last = _month_number(named["month"]), int(named["day"])
    first = int(named.groupdict().get("first") or last)
    return calendar.in_years(
        named, lambda year: (date(year, month, min(first, last)), date(year, month, last))
    )


def _month(named: re.Match[str], calendar: _Calendar) -> Period | None:
    return calendar.in_years(named, lambda year: _months(year, _month_number(named["month"])))


def _season(named: re.Match[str], calendar: _Calendar) -> Period | None:
    month, count = _SEASONS[named["season"]]
    if month == 12 and named["year"] and not named["next"]:  # "L'hiver 2023" may be either of two.
        return Period(tuple(_months(int(named["year"]) - back, month, count) for back in (1, 0)))
    return calendar.in_years(named, lambda year: _months(year, month, count))


def _part_of_year(named: re.Match[str], calendar: _Calendar) -> Period | None:
    if part := named["part"]:
        month, count = {"d": (1, 4), "m": (5, 4), "f": (9, 4)}[part[0]]
    else:
        count = 6 if named["length"] == "semestre" else 3
        rank = 12 // count - 1 if named["rank"] == "dernier" else _ORDINALS[named["rank"][0]]
        month = 1 + count * rank
    return calendar.in_years(named, lambda year: _months(year, month, count))


def _whole_year(named: re.Match[str], calendar: _Calendar) -> Period | None:
    return calendar.in_years(named, lambda year: _months(year, 1, 12))


def _length(named: re.Match[str]) -> float:
    words = re.findall(r"\w+", named["count"])
    count = sum(int(word) if word.isdigit() else NUMBER_WORDS.get(word, 0) for word in words) or 3
    return min(count * _UNIT_DAYS[named["unit"][0]], _LONGEST)


def _ago(named: re.Match[str], calendar: _Calendar) -> Period:
    """Reads "il y a six mois" as loosely as it is meant."""
    length = _length(named)
    slack = min(max(length / 4, _UNIT_DAYS[named["unit"][0]] / 2), 183)
    first, last = (calendar.today - timedelta(days=round(length + side)) for side in (slack, -slack))
    return Period(((first, last),), from_today=True)


def _lately(named: re.Match[str], calendar: _Calendar) -> Period:
    return Period(
        ((calendar.today - timedelta(days=round(_length(named))), calendar.today),), from_today=True
    )


def _around_today(named: re.Match[str], calendar: _Calendar) -> Period:
    today, back = calendar.today, bool(named["past"])
    if named["unit"].startswith("an"):
        return Period((_months(today.year - back, 1, 12),))
    if named["unit"] == "mois":
        day = today.replace(day=1) - timedelta(days=back)
        return Period((_months(day.year, day.month),))
    monday = today - timedelta(days=today.weekday() + 7 * back)
    return Period(((monday, monday + timedelta(days=6)),), from_today=True)


def _yesterday(named: re.Match[str], calendar: _Calendar) -> Period:
    day = calendar.today - timedelta(days=2 if named[0].startswith("avant") else 1)
    return Period(((day, day),), from_today=True)


# The longest forms come first: what one has read, the next ones do not see.
_FORMS: list[tuple[re.Pattern[str], Callable[[re.Match[str], _Calendar], Period | None]]] = [
    (re.compile(pattern), read)
    for pattern, read in (
        (rf"\b(?P<year>{_YEAR})[/-](?P<month>\d\d)[/-](?P<day>\d\d)\b", _day),
        (r"(?<![\d/])(?P<day>\d\d?)(?P<gap>[/.-])(?P<month>\d\d?)(?P=gap)(?P<year>(?:19|20)?\d\d)\b", _day),
        (rf"\b(?P<day>\d\d?) (?P<month>\d\d) (?P<year>{_YEAR})", _day),
        (
            rf"\b(?:(?P<first>\d\d?)(?:er)? (?:au|et le) )?"
            rf"(?P<day>\d\d?)(?:er)? (?P<month>{_MONTH}){_OF_YEAR}",
            _day,
        ),
        (rf"(?<![\d/])(?P<month>1[0-2]|0?[1-9])[/.-](?P<year>{_YEAR})", _month),
        (rf"\b(?P<year>{_YEAR})[/-](?P<month>1[0-2]|0[1-9])\b", _month),
        (r"\b(?:le|du|au) (?P<all>(?P<day>\d\d?)/(?P<month>\d\d))\b(?!/)", _day),
        (r"\b(?:en|de|depuis) (?P<all>(?P<month>1[0-2]|0[1-9])/(?P<year>\d\d))\b(?!/| ?mg)", _month),
        (
            rf"\b(?:(?:debut|mi|fin)[ -])?(?P<month>{_MONTH})(?: de)? (?P<year>{_YEAR}|[12]\d\b(?! ?[a-z%]))",
            _month,
        ),
        (rf"\b(?:(?:debut|mi|fin)[ -])?(?P<month>{_WHOLE_MONTH})\b{_PAST}?", _month),
        (
            # "Été" is a season only after its article, or before a year.
            rf"(?:(?P<this>\bcet? )|\b(?=printemps|automne|hiver|ete {_YEAR})|(?<=\bl')|(?<=\ben ))"
            rf"(?P<season>{'|'.join(_SEASONS)})\b{_OF_YEAR}(?P<next> ?[/-] ?(?:20)?\d\d\b)?",
            _season,
        ),
        (
            r"\b(?:(?P<part>debut|milieu|mi|fin)(?: d[e'] ?(?:l')?annee| de)?"
            r"|(?P<rank>[1-4] ?(?:er|e|eme|nd)|premier|deuxieme|second|troisieme|quatrieme|dernier)"
            rf" (?P<length>trimestre|semestre)(?: de)?)[ -](?P<year>{_YEAR})",
            _part_of_year,
        ),
        (rf"(?<![\d/.,])\b(?P<year>{_YEAR})\b", _whole_year),
        (rf"\b(?:il y a|il y'a|y a|voila) (?:environ |a peu pres )?{_COUNT} ?{_UNIT}", _ago),
        (rf"\b(?:depuis|moins de|moins d') ?{_COUNT} ?{_UNIT}", _lately),
        (rf"\b{_COUNT} dernier(?:e?s) {_UNIT}", _lately),
        (
            rf"\b(?=(?:cette|ce) |\w+ (?:dernier|passe))"
            rf"(?:cette |ce )?(?P<unit>annee|an|mois|semaine)\b{_PAST}?",
            _around_today,
        ),
        (r"\b(?:avant[ -])?hier\b", _yesterday),
    )
]
