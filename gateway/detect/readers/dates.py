"""Tells a date from a dose or a score, and reads around a month."""

import re

from paravent.detect.measures import has_unit, is_code, is_measure
from paravent.detect.page import Page
from paravent.detect.phrases import phrases
from paravent.detect.pieces import DAY, YEAR
from paravent.detect.rule import Extent

UNITS = "un|deux|trois|quatre|cinq|six|sept|huit|neuf"
TEENS = r"dix[\s-](?:sept|huit|neuf)|dix|onze|douze|treize|quatorze|quinze|seize"
_TENS = r"quatre[\s-]vingts?|vingt|trente|quarante|cinquante|soixante|septante|nonante"
UNDER_100 = rf"(?:(?:{_TENS})(?:[\s-](?:et[\s-])?(?:{TEENS}|{UNITS}))?|{TEENS}|{UNITS})\b"
SPELT_YEAR = (
    r"(?:deux[\s-]mil(?:le)?|(?:mil(?:le)?[\s-]neuf|dix[\s-]neuf)"
    rf"[\s-]cents?)(?:[\s-](?:et[\s-])?{UNDER_100}|\s\d\d\b)?"
)
ANY_DAY = rf"(?:{DAY}(?: ?(?:er|ier|eme|e|st|nd|rd|th|°))?|premier|{UNDER_100})"
WEEKDAY = "lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
JOIN = r"[\s./-]{0,4}"
_DAY_BEFORE = re.compile(rf"(?<![a-z0-9])(?<!\d[.,/:])(?:{ANY_DAY}(?: of| de)?{JOIN})\Z")
_DAY_AFTER = re.compile(rf"\.?\s{DAY}(?:st|nd|rd|th)?(?![\da-z]|[.,/:]\d)")
_YEAR_AFTER = re.compile(
    rf"[\s.,/-]{{0,4}}(?:de l'an(?:nee)? |de |of )?(?:{YEAR}|[12] [09] \d \d|{SPELT_YEAR})(?!\d)"
)
_SHORT_YEAR_AFTER = re.compile(
    r"\.?(?:[ /-]|,? ')?(?:\d\d(?![\da-z]|[.,/:]\d| ?(?:h|"
    rf"heures?|ans|jours|mois)\b)|(?:{_TENS})[a-z-]{{0,12}})"
)
_LEAD = re.compile(
    rf"\b(?:(?:{WEEKDAY}),?\s|(?:lun|mar|mer|jeu|ven|sam|dim)\.\s|(?:debut|fin|mi|courant)[ -])\Z"
)
_LEADS_TO_MONTH = re.compile(
    r"\b(?:en|de|d|depuis|debut|fin|mi|courant|des|a|avant|apres|"
    r"pour|vers|entre|et|in|since|last|until|early|late)[\s'-]\Z"
)
_LEADS_TO_DAY = re.compile(
    rf"\b(?:le|du|au|ce|les|date|ddn|ddr|dpa|ddg|depuis|des|rdv|entree|sortie|on|"
    rf"transmissions?|consultation|visite|staff|{WEEKDAY})[\s:.]{{1,4}}\Z"
)
_LEADS_TO_YEAR = re.compile(
    r"\b(?:en|depuis|annees?|an|courant|debut|fin|ete|hiver|printemps|automne|in|since)\s\Z"
)
_DATED_EVENT = re.compile(r"(?i)(?:(?:ée?s?|tomie|plastie|avc|idm|infarctus|cancer|fracture) en|depuis) \Z")
_SHIFT = re.compile(r" (?:a )?(?:\d\d?[h:]|nuit\b|(?:matin|soir|midi|aprem|apres.midi) ?[:(])| ?:")
_REFERENCE = re.compile(
    r"\b(?:has|oms|who|esc|acr|eular|ada|aha|acc|gold|gina|"
    r"figo|tnm|ajcc|uicc|kdigo|spilf|sfar|cim|dsm|iso|nice|"
    r"classification|recommandations?|criteres|guidelines?|version|"
    r"al|covid|cov|ncov|chambre|poste|lot)[\s.,(-]{1,3}(?:de |en )?\Z"
)
_WHOLE_MONTHS = frozenset(
    phrases(
        "janvier, fevrier, mars, avril, mai, juin, juillet, aout, septembre, octobre, novembre, decembre, "
        "january, february, april, june, july, august, september, october, november, december"
    )
)
_ALSO_WORDS = frozenset(phrases("sept, sep, mar, may, march, oct, dec, jan, aug"))


def _with_lead(page: Page, start: int, end: int) -> Extent:
    lead = _LEAD.search(page.folded, max(0, start - 12), start)
    return lead.start() if lead else start, end


def read_around_month(page: Page, start: int, end: int) -> Extent | None:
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


def read_full(page: Page, start: int, end: int) -> Extent | None:
    written = page.folded[start:end]
    if not re.search(YEAR, written):
        marks = set(re.findall(r"[^\d\s]", written))
        sure = re.fullmatch(r"\d\d/\d\d/\d\d", written) and not (
            has_unit(page, end) or "apgar" in page.before(start, 16)
        )
        led = _LEADS_TO_DAY.search(page.before(start)) and not has_unit(page, end)
        padded = re.fullmatch(r"\d\d?[/.-]\d\d[/.-]\d\d|\d\d?/\d/\d\d|\d\d ?/ ?\d\d ?/ ?\d\d", written)
        if not (sure or led or (padded and len(marks) == 1 and not is_measure(page, start, end))):
            return None
    return _with_lead(page, start, end)


def read_day_and_month(page: Page, start: int, end: int) -> Extent | None:
    """Accepts "le 12/03", and refuses "TA 13/8", "EVA 3/10" and "au 1/3 moyen"."""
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


def read_listed_days(page: Page, start: int, end: int) -> Extent | None:
    """Refuses scores: "douleur entre 4 et 6/10"."""
    out_of_ten = re.match(r"\D{1,4}\d\d?/10", page.folded[end : end + 9])
    return None if out_of_ten or is_measure(page, start, end) or is_code(page, start) else (start, end)


def read_month_and_year(page: Page, start: int, end: int) -> Extent | None:
    return (
        None
        if page.folded.startswith("1/2000", start) or has_unit(page, end) or is_code(page, start)
        else (start, end)
    )


def read_year(page: Page, start: int, end: int) -> Extent | None:
    before = page.before(start)
    if has_unit(page, end) or _REFERENCE.search(before) or is_code(page, start):
        return None
    if _LEADS_TO_YEAR.search(before):
        return _with_lead(page, start, end)
    quantity = re.search(r"(?:[=<>+x/]|\ba) ?\Z", before) and not re.search(rf"{YEAR}\D{{1,3}}\Z", before)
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


def read_short_year(page: Page, start: int, end: int) -> Extent | None:
    return (start, end) if _DATED_EVENT.search(page.text, max(0, start - 16), start) else None


def read_age(page: Page, start: int, end: int) -> Extent | None:
    span_of_time = re.search(r"\b(?:il y a|depuis|pendant|duree de|bail de)\s\Z", page.before(start))
    return None if span_of_time or has_unit(page, end) else (start, end)
