"""Dates in every spelling, and ages over 89."""

import re

from paravent.dates import MONTHS
from paravent.detect.measures import has_unit, is_code, is_measure
from paravent.detect.page import Page
from paravent.detect.patterns.pieces import END, NUMBER_END, NUMBER_START, START, TO_VALUE
from paravent.detect.phrases import any_of
from paravent.detect.rule import GUESSED, Extent, Rule, phrases

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_DD, _MM = r"(?:3[01]|[12]\d|0[1-9])", r"(?:1[0-2]|0[1-9])"
_YEAR = r"(?:19|20)\d\d"
_MARK = r"[ ]{0,2}\n?(?:[/|\\\x1f-]\n?|\.)[ ]{0,2}"
_AT_DIGIT = rf"(?=\d){NUMBER_START}"
_TIME = r"(?:t\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:z|[+-]\d\d:?\d\d)?)?"

_UNITS = "un|deux|trois|quatre|cinq|six|sept|huit|neuf"
_TEENS = r"dix[\s-](?:sept|huit|neuf)|dix|onze|douze|treize|quatorze|quinze|seize"
_TENS = r"quatre[\s-]vingts?|vingt|trente|quarante|cinquante|soixante|septante|nonante"
_UNDER_100 = rf"(?:(?:{_TENS})(?:[\s-](?:et[\s-])?(?:{_TEENS}|{_UNITS}))?|{_TEENS}|{_UNITS})\b"
_SPELT_YEAR = rf"(?:deux[\s-]mil(?:le)?|(?:mil(?:le)?[\s-]neuf|dix[\s-]neuf)[\s-]cents?)(?:[\s-](?:et[\s-])?{_UNDER_100}|\s\d\d\b)?"
_ANY_DAY = rf"(?:{_DAY}(?: ?(?:er|ier|eme|e|st|nd|rd|th|°))?|premier|{_UNDER_100})"
_WEEKDAY = "lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_JOIN = r"[\s./-]{0,4}"
_DAY_BEFORE = re.compile(rf"(?<![a-z0-9])(?<!\d[.,/:])(?:{_ANY_DAY}(?: of| de)?{_JOIN})\Z")
_DAY_AFTER = re.compile(rf"\.?\s{_DAY}(?:st|nd|rd|th)?(?![\da-z]|[.,/:]\d)")
_YEAR_AFTER = re.compile(
    rf"[\s.,/-]{{0,4}}(?:de l'an(?:nee)? |de |of )?(?:{_YEAR}|[12] [09] \d \d|{_SPELT_YEAR})(?!\d)"
)
_SHORT_YEAR_AFTER = re.compile(
    rf"\.?(?:[ /-]|,? ')?(?:\d\d(?![\da-z]|[.,/:]\d| ?(?:h|heures?|ans|jours|mois)\b)|(?:{_TENS})[a-z-]{{0,12}})"
)
_LEAD = re.compile(rf"\b(?:(?:{_WEEKDAY}),?\s|(?:debut|fin|mi|courant)[ -])\Z")
_LEADS_TO_MONTH = re.compile(
    r"\b(?:en|de|d|depuis|debut|fin|mi|courant|des|a|avant|apres|pour|vers|entre|et|in|since|last|until|early|late)[\s'-]\Z"
)
_LEADS_TO_DAY = re.compile(
    rf"\b(?:le|du|au|ce|les|date|ddn|ddr|dpa|ddg|depuis|des|rdv|entree|sortie|on|{_WEEKDAY})[\s:.]{{1,4}}\Z"
)
_LEADS_TO_YEAR = re.compile(r"\b(?:en|depuis|annees?|an|debut|fin|ete|hiver|printemps|automne|in|since)\s\Z")
_SHIFT = re.compile(r" (?:a )?(?:\d\d?[h:]|nuit\b|(?:matin|soir|midi|aprem|apres.midi) ?[:(])| ?:")
_REFERENCE = re.compile(
    r"\b(?:has|oms|who|esc|acr|eular|ada|aha|acc|gold|gina|figo|tnm|ajcc|uicc|kdigo|spilf|sfar|cim|dsm|iso|nice|"
    r"classification|recommandations?|criteres|guidelines?|version|al|covid|cov|ncov|chambre|poste|lot)[\s.,(-]{1,3}(?:de |en )?\Z"
)
_WHOLE_MONTHS = frozenset(
    phrases(
        "janvier, fevrier, mars, avril, mai, juin, juillet, aout, septembre, octobre, novembre, decembre, "
        "january, february, april, june, july, august, september, october, november, december"
    )
)
_ALSO_WORDS = frozenset(phrases("sept, sep, mar, may, march, oct, dec, jan, aug"))
_MISREAD_MONTHS = [month.replace("m", "rn") for month in MONTHS if "m" in month]

BIRTH_LABELS = phrases(
    "date de naissance, date naissance, ddn, dn, naissance, ne le, nee le, ne e le, dob, date of birth, birth date, birthday"
)


def _with_lead(page: Page, start: int, end: int) -> Extent:
    lead = _LEAD.search(page.folded, max(0, start - 12), start)
    return lead.start() if lead else start, end


def _around_month(page: Page, start: int, end: int) -> Extent | None:
    text, month = page.folded, page.folded[start:end]
    day = _DAY_BEFORE.search(text, max(0, start - 24), start)
    english = None if day or not page.cased[start].isupper() else _DAY_AFTER.match(text, end)
    year = _YEAR_AFTER.match(text, english.end() if english else end)
    if (
        not year
        and not english
        and (day or month in _WHOLE_MONTHS or _LEADS_TO_MONTH.search(page.before(start)))
    ):
        year = _SHORT_YEAR_AFTER.match(text, end)
    after = next((part for part in (year, english) if part and not has_unit(page, part.end())), None)
    if day and not (year and after) and not day[0][0].isdigit() and month not in _WHOLE_MONTHS:
        day = None  # "dix-sept", "une SEP"
    if month in _ALSO_WORDS and not (day and after):
        spelt = after is not None and not after[0][-1].isdigit()
        led = day is not None and (month == "march" or _LEADS_TO_DAY.search(page.before(day.start())))
        if spelt or not (led or (after and (year or month in ("may", "march", "jan", "aug", "dec")))):
            return None
    if day or after:
        return _with_lead(page, day.start() if day else start, after.end() if after else end)
    return (
        _with_lead(page, start, end)
        if month in _WHOLE_MONTHS and _LEADS_TO_MONTH.search(page.before(start))
        else None
    )


def _full(page: Page, start: int, end: int) -> Extent | None:
    written = page.folded[start:end]
    if not re.search(_YEAR, written):
        marks = set(re.findall(r"[^\d\s]", written))
        sure = re.fullmatch(r"\d\d/\d\d/\d\d", written) and not (
            has_unit(page, end) or "apgar" in page.before(start, 16)
        )
        led = _LEADS_TO_DAY.search(page.before(start)) and not has_unit(page, end)
        padded = re.fullmatch(r"\d\d?[/.-]\d\d[/.-]\d\d|\d\d?/\d/\d\d|\d\d ?/ ?\d\d ?/ ?\d\d", written)
        if not (sure or led or (padded and len(marks) == 1 and not is_measure(page, start, end))):
            return None
    return _with_lead(page, start, end)


def _day_and_month(page: Page, start: int, end: int) -> Extent | None:
    """ "le 12/03" is a day; "TA 13/8", "EVA 3/10" and "au 1/3 moyen" are not."""
    written = page.folded[start:end]
    heads_line = page.before(start, 3).strip(" -")[-1:] in "\n"
    if heads_line and _SHIFT.match(page.folded, end) and "/" in written:
        return start, end
    if is_measure(page, start, end) or re.fullmatch(r"[1-3]/[2-5]|1/10", written):
        return None
    if _LEADS_TO_DAY.search(page.before(start)):
        return _with_lead(page, start, end) if "/" in written or len(written) == 5 else None
    if not re.fullmatch(r"\d\d/\d\d", written):
        return None
    padded = written[3] == "0" or (written[0] == "0" and written[3:] != "10")
    return (start, end) if heads_line or padded else None


def _month_and_year(page: Page, start: int, end: int) -> Extent | None:
    return (
        None
        if page.folded.startswith("1/2000", start) or has_unit(page, end) or is_code(page, start)
        else (start, end)
    )


def _year(page: Page, start: int, end: int) -> Extent | None:
    before = page.before(start)
    if has_unit(page, end) or _REFERENCE.search(before) or is_code(page, start):
        return None
    if _LEADS_TO_YEAR.search(before):
        return _with_lead(page, start, end)
    quantity = re.search(r"(?:[=<>+x/]|\ba) ?\Z", before) and not re.search(rf"{_YEAR}\D{{1,3}}\Z", before)
    counts = page.folded[start:end] == "2000" or re.match(
        r" (?!dans|puis|sous|sans|apres|mais|lors|vers|pas|les|des|chez)[a-z]{3,20}s\b",
        page.folded[end : end + 24],
    )
    return (
        None
        if quantity
        or (counts and not re.search(r"\b(?:de|d'|des|vers|avant|apres|et|entre) ?\Z", before))
        or is_measure(page, start, end)
        else (start, end)
    )


def _without_unit(page: Page, start: int, end: int) -> Extent | None:
    return None if has_unit(page, end) else (start, end)


_OLD = rf"(?:9\d|1[01]\d|quatre[\s-]vingts?[\s-](?:{_TEENS})|nonante(?:[\s-](?:et[\s-])?(?:{_UNITS}))?|cent(?:[\s-](?:et[\s-])?(?:{_UNITS}|{_TEENS}))?)"


def _age(page: Page, start: int, end: int) -> Extent | None:
    span_of_time = re.search(r"\b(?:il y a|depuis|pendant|duree de|bail de)\s\Z", page.before(start))
    return None if span_of_time or has_unit(page, end) else (start, end)


RULES = (
    Rule("DATE", "", (*MONTHS, *_MISREAD_MONTHS), with_cue=True, read=_around_month),
    Rule(
        "DATE",
        rf"{_AT_DIGIT}(?<!\d/){_DAY}{_MARK}{_DAY}{_MARK}(?:{_YEAR}(?!\d)|\d\d(?!\d|[/.,]\d))",
        read=_full,
    ),
    Rule("DATE", rf"(?=[12]){NUMBER_START}{_YEAR}(?:{_MARK}{_MONTH}{_MARK}{_DAY}| {_MM} {_DD})(?!\d){_TIME}"),
    Rule(
        "DATE",
        rf"{_AT_DIGIT}{_DAY}[\s/.,:;-]{{1,3}}{_MONTH}[\s/.,:;-]{{1,3}}{_YEAR}(?!\d)",
        read=_without_unit,
    ),
    Rule("DATE", rf"{_AT_DIGIT}[0-3] \d[ /.-]{{1,3}}[01] \d[ /.-]{{1,3}}(?:1 9|2 0) \d \d(?! ?\d)"),
    Rule(
        "DATE",
        rf"{_AT_DIGIT}(?:{_DD}{_MM}[ /]?{_YEAR}|{_DD}/{_MM}{_YEAR}|{_YEAR}{_MM}{_DD}(?:t?(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?)?){NUMBER_END}",
        score=0.7,
    ),
    Rule(
        "DATE",
        rf"{TO_VALUE}(?P<v>{_DD} ?{_MM} ?\d\d)(?! ?\d)",
        (*BIRTH_LABELS, "le", "du", "date"),
        read=_without_unit,
    ),
    Rule(
        "DATE", rf"{_AT_DIGIT}(?<!\d/){_DAY}(?: ?/ ?|[.-]){_MONTH}(?![\da-z]|[/.,-]\d)", read=_day_and_month
    ),
    Rule(
        "DATE",
        rf"{_AT_DIGIT}(?:{_MONTH} ?/ ?{_YEAR}|{_MM}[.-]{_YEAR}|(?<!\d ){_MM} {_YEAR}|{_YEAR}[/-]{_MM})(?!\d|[/.-]\d)",
        read=_month_and_year,
    ),
    Rule("DATE", rf"\s(?P<v>{_MM}/\d\d)(?![\d/])", phrases("en, depuis, fin, debut"), read=_without_unit),
    Rule(
        "DATE",
        rf"(?=[12]){START}(?<!\d[.,])(?:19[0-9]\d|20[0-4]\d){END}(?![.,]\d)",
        score=GUESSED,
        read=_year,
    ),
    Rule("DATE", rf"\s(?P<v>{_SPELT_YEAR})", phrases("en, depuis, annee, l an"), read=_without_unit),
    Rule(
        "DATE",
        rf"\s(?P<v>{_ANY_DAY}(?:(?:, ?| et ){_DAY}){{0,5}})(?:\s(?:au|et|et le|ou|to)\s| ?[,/-] ?)"
        rf"(?:(?:{_WEEKDAY})\s)?{_ANY_DAY}(?:{_JOIN}(?:{any_of(MONTHS)})\b|/{_MM})",
        phrases("du, les, le, des, from"),
    ),
    Rule(
        "DATE",
        rf"\s(?P<v>{_ANY_DAY} {_MONTH} {_SPELT_YEAR}|{_UNDER_100}\s(?:zero\s)?{_UNDER_100}\s(?:{_SPELT_YEAR}|{_YEAR}))",
        ("le",),
    ),
    Rule(
        "DATE",
        rf"\s(?P<v>zero\s(?:{_UNITS})\s(?:zero\s)?{_UNDER_100}\s(?:{_SPELT_YEAR}|{_UNDER_100}))",
        ("le",),
    ),
    Rule(
        "AGE",
        rf"(?=[91qnc]){START}(?<!\d[.,])(?<!-)(?P<v>{_OLD}(?:[\s-]?(?:ans|years?[\s-]old|y/?o|y\.o)\b|a\b))",
        read=_age,
    ),
    Rule(
        "AGE",
        rf"""[\s"':=|>]{{1,12}}(?:de\s|of\s)?(?P<v>{_OLD}){END}(?![.,]\d| ?(?:jours|mois|semaines|j\b))""",
        phrases("age, agee, aged"),
        read=_age,
    ),
    Rule(
        "AGE",
        rf"\s(?P<v>{_OLD}(?: ?(?:e|eme|ieme|th)))\s(?:annee|anniversaire|birthday)",
        phrases("sa, son, her, his"),
    ),
    Rule("AGE", "", phrases("nonagenaire, centenaire, nonagenarian, centenarian"), with_cue=True),
    # The month in Roman numerals.
    Rule(
        "DATE",
        rf"{_AT_DIGIT}{_DAY}[ ./-]?(?:xii|xi|ix|x|viii|vii|vi|iv|v|iii|ii|i)[ ./-]?{_YEAR}(?!\d)",
        read=_without_unit,
    ),
    Rule(
        "DATE",
        rf" {_DAY}(?:er)?(?![\da-z]|[.,/:-]\d| ?(?:h|heures?)\b)",
        _WEEKDAY.split("|")[:7],
        with_cue=True,
        read=_without_unit,
    ),
)
