"""Dates in every spelling, and ages over 89."""

from paravent.dates import MONTHS
from paravent.detect.measures import without_unit
from paravent.detect.phrases import any_of, combined, phrases
from paravent.detect.pieces import AT_NUMBER, END, NUMBER_END, START, TO_VALUE
from paravent.detect.readers.dates import (
    ANY_DAY,
    DAY,
    JOIN,
    SPELT_YEAR,
    TEENS,
    UNDER_100,
    UNITS,
    WEEKDAY,
    YEAR,
    read_age,
    read_around_month,
    read_day_and_month,
    read_full,
    read_month_and_year,
    read_short_year,
    read_year,
)
from paravent.detect.rule import GUESSED, Rule

_MONTH = r"(?:1[0-2]|0?[1-9])"
_DD = r"(?:3[01]|[12]\d|0[1-9])"
_MM = r"(?:1[0-2]|0[1-9])"
_MARK = r"[ ]{0,2}\n?(?:[/|\\\x1f-]\n?|\.)[ ]{0,2}"
_TIME = r"(?:t\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:z|[+-]\d\d:?\d\d)?)?"
_MISREAD_MONTHS = [month.replace("m", "rn") for month in MONTHS if "m" in month]
BIRTH_LABELS = phrases(
    "date de naissance, date naissance, ddn, dn, naissance, ne "
    "le, nee le, ne e le, dob, date of birth, birth date, birthday"
)
_ON_A_DAY = combined(
    "revu, revue, revoir, vu, vue, prevu, prevue, sort, sorti, sortie, entre, entree, admis, admise, "
    "opere, operee, rdv, rendez vous, revient, viendra, decede, decedee",
    "le",
)
_OLD = (
    rf"(?:9\d|1[01]\d|quatre[\s-]vingts?[\s-](?:{TEENS})|"
    rf"nonante(?:[\s-](?:et[\s-])?(?:{UNITS}))?|cent(?:[\s-](?:et[\s-])?(?:{UNITS}|{TEENS}))?)"
)

RULES = (
    Rule("DATE", "", (*MONTHS, *_MISREAD_MONTHS), with_cue=True, read=read_around_month),
    Rule(
        "DATE",
        rf"{AT_NUMBER}(?<!\d/){DAY}{_MARK}{DAY}{_MARK}(?:{YEAR}(?!\d)|\d\d(?!\d|[/.,]\d))",
        read=read_full,
    ),
    Rule("DATE", rf"{AT_NUMBER}{YEAR}(?:{_MARK}{_MONTH}{_MARK}{DAY}| {_MM} {_DD})(?!\d){_TIME}"),
    Rule(
        "DATE",
        rf"{AT_NUMBER}{DAY}[\s/.,:;-]{{1,3}}{_MONTH}[\s/.,:;-]{{1,3}}{YEAR}(?!\d)",
        read=without_unit,
    ),
    Rule("DATE", rf"{AT_NUMBER}[0-3] \d[ /.-]{{1,3}}[01] \d[ /.-]{{1,3}}(?:1 9|2 0) \d \d(?! ?\d)"),
    Rule(
        "DATE",
        rf"{AT_NUMBER}(?:{_DD}{_MM}[ /]?{YEAR}|{_DD}/{_MM}{YEAR}|"
        rf"{YEAR}{_MM}{_DD}(?:t?(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?)?){NUMBER_END}",
        score=0.7,
    ),
    Rule(
        "DATE",
        rf"{TO_VALUE}(?P<v>{_DD} ?{_MM} ?\d\d)(?! ?\d)",
        (*BIRTH_LABELS, "le", "du", "date"),
        read=without_unit,
    ),
    Rule(
        "DATE",
        rf"{AT_NUMBER}(?<!\d/){DAY}(?: ?/ ?|[.-]){_MONTH}(?![\da-z]|[/.,-]\d)",
        read=read_day_and_month,
    ),
    Rule(
        "DATE",
        rf"{AT_NUMBER}(?:{_MONTH} ?/ ?{YEAR}|{_MM}[.-]{YEAR}|"
        rf"(?<!\d ){_MM} {YEAR}|{YEAR}[/-]{_MM})(?!\d|[/.-]\d)",
        read=read_month_and_year,
    ),
    Rule("DATE", rf"\s(?P<v>{_MM}/\d\d)(?![\d/])", phrases("en, depuis, fin, debut"), read=without_unit),
    Rule(
        "DATE",
        rf"{AT_NUMBER}{START}(?:19[0-9]\d|20[0-4]\d){END}(?![.,]\d)",
        score=GUESSED,
        read=read_year,
    ),
    Rule("DATE", rf"\s(?P<v>{SPELT_YEAR})", phrases("en, depuis, annee, l an"), read=without_unit),
    Rule(
        "DATE",
        rf"\s(?P<v>{ANY_DAY}(?:(?:, ?| et ){DAY}){{0,5}})(?:\s(?:au|et|et le|ou le|ou|to)\s| ?[,/-] ?)"
        rf"(?:(?:{WEEKDAY})\s)?{ANY_DAY}(?:{JOIN}(?:{any_of(MONTHS)})\b|/{_MM})",
        phrases("du, les, le, des, from"),
    ),
    Rule(
        "DATE",
        rf"\s(?P<v>{ANY_DAY} {_MONTH} {SPELT_YEAR}|"
        rf"{UNDER_100}\s(?:zero\s)?{UNDER_100}\s(?:{SPELT_YEAR}|{YEAR}))",
        ("le",),
    ),
    Rule(
        "DATE",
        rf"\s(?P<v>zero\s(?:{UNITS})\s(?:zero\s)?{UNDER_100}\s(?:{SPELT_YEAR}|{UNDER_100}))",
        ("le",),
    ),
    Rule(
        "AGE",
        rf"(?=[91qnc]){START}(?<!\d[.,])(?<!-)(?P<v>{_OLD}(?:[\s-]?(?:ans|years?[\s-]old|y/?o|y\.o)\b|a\b))",
        read=read_age,
    ),
    Rule(
        "AGE",
        rf"""[\s"':=|>]{{1,12}}(?:de\s|of\s)?(?P<v>{_OLD}){END}(?![.,]\d| ?(?:jours|mois|semaines|j\b))""",
        phrases("age, agee, aged"),
        read=read_age,
    ),
    Rule(
        "AGE",
        rf"\s(?P<v>{_OLD}(?: ?(?:e|eme|ieme|th)))\s(?:annee|anniversaire|birthday)",
        phrases("sa, son, her, his"),
    ),
    Rule("AGE", "", phrases("nonagenaire, centenaire, nonagenarian, centenarian"), with_cue=True),
    # A day without its month: "revue le 6".
    Rule(
        "DATE",
        rf" (?P<v>{DAY})(?![\da-z°]|[.,/:-]\d| ?(?:e|eme|er|h|j|jours?)\b| \d)",
        _ON_A_DAY,
        score=GUESSED,
        read=without_unit,
    ),
    # A year in two figures: "opéré en 98".
    Rule(
        "DATE",
        r" (?P<v>[6-9]\d)(?=[,.;)]?(?:\n|\Z)|[,.;)] | (?:et|puis|pour|par|a) [a-z])",
        phrases("en, depuis"),
        score=GUESSED,
        read=read_short_year,
    ),
    # A feast with its year is a day.
    Rule(
        "DATE",
        rf" {YEAR}(?!\d)",
        phrases("noel, paques, pentecote, toussaint, ascension, nouvel an, jour de l an, saint sylvestre"),
        with_cue=True,
        read=without_unit,
    ),
    # The month in Roman numerals.
    Rule(
        "DATE",
        rf"{AT_NUMBER}{DAY}[ ./-]?(?:xii|xi|ix|x|viii|vii|vi|iv|v|iii|ii|i)[ ./-]?{YEAR}(?!\d)",
        read=without_unit,
    ),
    Rule(
        "DATE",
        rf" {DAY}(?:er)?(?![\da-z]|[.,/:-]\d| ?(?:h|heures?)\b)",
        WEEKDAY.split("|")[:7],
        with_cue=True,
        read=without_unit,
    ),
)
