"""Finds dates in every spelling, and ages over 89."""

from paravent.dates import MONTHS
from paravent.detect.measures import without_unit
from paravent.detect.phrases import any_of, combined, phrases
from paravent.detect.pieces import AT_NUMBER, DAY, END, MONTH, NUMBER_END, START, TO_VALUE, YEAR
from paravent.detect.readers.dates import (
    ANY_DAY,
    JOIN,
    SPELT_YEAR,
    TEENS,
    UNDER_100,
    UNITS,
    WEEKDAY,
    read_age,
    read_around_month,
    read_day_and_month,
    read_full,
    read_listed_days,
    read_month_and_year,
    read_short_year,
    read_year,
)
from paravent.detect.rule import GUESSED, Rule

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
    Rule(
        name="date_around_month",
        entity="DATE",
        finds="Opérée le [3 janvier 2024].",
        spares="Elle a une SEP.",
        cues=(*MONTHS, *_MISREAD_MONTHS),
        with_cue=True,
        read=read_around_month,
    ),
    Rule(
        name="numeric_date",
        entity="DATE",
        finds="Revu le [12/03/2024].",
        spares="Apgar 08/10/10.",
        pattern=rf"{AT_NUMBER}(?<!\d/){DAY}{_MARK}{DAY}{_MARK}(?:{YEAR}(?!\d)|\d\d(?!\d|[/.,]\d))",
        read=read_full,
    ),
    Rule(
        name="date_with_year_first",
        entity="DATE",
        finds="Prélevé le [2024-03-12].",
        spares="Lot 2024-31-42.",
        pattern=rf"{AT_NUMBER}{YEAR}(?:{_MARK}{MONTH}{_MARK}{DAY}| {_MM} {_DD})(?!\d){_TIME}",
    ),
    Rule(
        name="date_with_loose_separators",
        entity="DATE",
        finds="Revu le [12 03 2024].",
        spares="Doses : 12 10 2000 UI.",
        pattern=rf"{AT_NUMBER}{DAY}[\s/.,:;-]{{1,3}}{MONTH}[\s/.,:;-]{{1,3}}{YEAR}(?!\d)",
        read=without_unit,
    ),
    Rule(
        name="date_in_spaced_digits",
        entity="DATE",
        finds="Née le [1 2 / 0 3 / 1 9 6 1].",
        spares="Cotation 1 2 / 0 3 / 4 5.",
        pattern=rf"{AT_NUMBER}[0-3] \d[ /.-]{{1,3}}[01] \d[ /.-]{{1,3}}(?:1 9|2 0) \d \d(?! ?\d)",
    ),
    Rule(
        name="date_without_separators",
        entity="DATE",
        finds="Export du [20240312].",
        spares="Étiquette 20241399.",
        pattern=(
            rf"{AT_NUMBER}(?:"
            rf"{_DD}{_MM}[ /]?{YEAR}"  # 12032024
            rf"|{_DD}/{_MM}{YEAR}"  # 12/032024
            rf"|{YEAR}{_MM}{_DD}(?:t?(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?)?"  # 20240312, 20240312T1042
            rf"){NUMBER_END}"
        ),
        score=0.7,
    ),
    Rule(
        name="six_digit_date_after_label",
        entity="DATE",
        finds="DDN : [120361]",
        spares="Le 120361 UI est une erreur.",
        cues=(*BIRTH_LABELS, "le", "du", "date"),
        pattern=rf"{TO_VALUE}(?P<v>{_DD} ?{_MM} ?\d\d)(?! ?\d)",
        read=without_unit,
    ),
    Rule(
        name="day_and_month",
        entity="DATE",
        finds="Revu le [12/03].",
        spares="TA 13/8, EVA 3/10.",
        pattern=rf"{AT_NUMBER}(?<!\d/){DAY}(?: ?/ ?|[.-]){MONTH}(?![\da-z]|[/.,-]\d)",
        read=read_day_and_month,
    ),
    Rule(
        name="month_and_year",
        entity="DATE",
        finds="Opéré en [03/2019].",
        spares="Dilution au 1/2000.",
        pattern=(
            rf"{AT_NUMBER}(?:"
            rf"{MONTH} ?/ ?{YEAR}"  # 3/2019
            rf"|{_MM}[.-]{YEAR}"  # 03.2019
            rf"|(?<!\d ){_MM} {YEAR}"  # 03 2019
            rf"|{YEAR}[/-]{_MM}"  # 2019-03
            r")(?!\d|[/.-]\d)"
        ),
        read=read_month_and_year,
    ),
    Rule(
        name="month_and_short_year",
        entity="DATE",
        finds="Traité depuis [03/19].",
        spares="Passé en 10/20 mg.",
        cues=phrases("en, depuis, fin, debut"),
        pattern=rf"\s(?P<v>{_MM}/\d\d)(?![\d/])",
        read=without_unit,
    ),
    Rule(
        name="year",
        entity="DATE",
        finds="Infarctus en [2016].",
        spares="Selon les recommandations de 2016.",
        pattern=rf"{AT_NUMBER}{START}(?:19[0-9]\d|20[0-4]\d){END}(?![.,]\d)",
        score=GUESSED,
        read=read_year,
    ),
    Rule(
        name="spelt_year",
        entity="DATE",
        finds="Opérée en [deux mille douze].",
        spares="Réglé en deux mille euros.",
        cues=phrases("en, depuis, annee, l an"),
        pattern=rf"\s(?P<v>{SPELT_YEAR})",
        read=without_unit,
    ),
    Rule(
        name="first_days_of_range",
        entity="DATE",
        finds="Hospitalisé du [3] au 7 mars.",
        spares="Pansement du 3 au 7 centimètres.",
        cues=phrases("du, les, le, des, from"),
        pattern=(
            rf"\s(?P<v>{ANY_DAY}(?:(?:, ?| et ){DAY}){{0,5}})"
            r"(?:\s(?:au|et|et le|ou le|ou|to)\s| ?[,/-] ?)"
            rf"(?:(?:{WEEKDAY})\s)?{ANY_DAY}"  # The last day, which alone has the month.
            rf"(?:{JOIN}(?:{any_of(MONTHS)})\b|/{_MM})"
        ),
    ),
    Rule(
        name="first_days_of_list",
        entity="DATE",
        finds="Kiné [5, 6] et 7 mars.",
        spares="EVA 5 et 7/10.",
        pattern=(
            rf"{AT_NUMBER}(?<![a-z/:-])(?P<v>{DAY}(?:er)?(?:(?:, ?|-){DAY}){{0,9}})(?: et | ou | au |-)"
            rf"{DAY}(?: (?:{any_of(MONTHS)})\b|/{_MM}(?!\d))"
        ),
        score=GUESSED,
        read=read_listed_days,
    ),
    Rule(
        name="spelt_numeric_date",
        entity="DATE",
        finds="Née le [douze zéro trois deux mille un].",
        spares="Le douze de chaque mois.",
        cues=("le",),
        pattern=rf"\s(?P<v>{ANY_DAY} {MONTH} {SPELT_YEAR}|"
        rf"{UNDER_100}\s(?:zero\s)?{UNDER_100}\s(?:{SPELT_YEAR}|{YEAR}))",
    ),
    Rule(
        name="spelt_date_from_zero",
        entity="DATE",
        finds="Née le [zéro deux zéro quatre cinquante et un].",
        spares="Le zéro de l'échelle.",
        cues=("le",),
        pattern=rf"\s(?P<v>zero\s(?:{UNITS})\s(?:zero\s)?{UNDER_100}\s(?:{SPELT_YEAR}|{UNDER_100}))",
    ),
    Rule(
        name="age_over_89",
        entity="AGE",
        finds="Patiente de [94 ans].",
        spares="Patiente de 89 ans.",
        pattern=rf"(?=[91qnc]){START}(?<!\d[.,])(?<!-)(?P<v>{_OLD}(?:[\s-]?(?:ans|years?[\s-]old|y/?o|y\.o)\b|a\b))",
        read=read_age,
    ),
    Rule(
        name="age_over_89_after_label",
        entity="AGE",
        finds="Âge : [94]",
        spares="Âgé de 94 jours.",
        cues=phrases("age, agee, aged"),
        pattern=(
            rf"""[\s"':=|>]{{1,12}}(?:de\s|of\s)?(?P<v>{_OLD}){END}"""
            r"(?![.,]\d| ?(?:jours|mois|semaines|j\b))"  # Not a decimal, nor an infant's age.
        ),
        read=read_age,
    ),
    Rule(
        name="ordinal_age_over_89",
        entity="AGE",
        finds="Dans sa [95e] année.",
        spares="Dans sa 85e année.",
        cues=phrases("sa, son, her, his"),
        pattern=rf"\s(?P<v>{_OLD}(?: ?(?:e|eme|ieme|th)))\s(?:annee|anniversaire|birthday)",
    ),
    Rule(
        name="word_for_age_over_89",
        entity="AGE",
        finds="Patiente [nonagénaire].",
        spares="Patiente octogénaire.",
        cues=phrases("nonagenaire, centenaire, nonagenarian, centenarian"),
        with_cue=True,
    ),
    # A day without its month: "revue le 6".
    Rule(
        name="day_without_month",
        entity="DATE",
        finds="Elle sera revue le [6].",
        spares="Elle sera revue le 6e jour.",
        cues=_ON_A_DAY,
        pattern=rf" (?P<v>{DAY})(?![\da-z°]|[.,/:-]\d| ?(?:e|eme|er|h|j|jours?)\b| \d)",
        score=GUESSED,
        read=without_unit,
    ),
    # A year in two figures: "opéré en 98".
    Rule(
        name="year_in_two_digits",
        entity="DATE",
        finds="Opéré en [98].",
        spares="Saturation stable en 98.",
        cues=phrases("en, depuis"),
        pattern=r" (?P<v>[6-9]\d)(?=[,.;)]?(?:\n|\Z)|[,.;)] | (?:et|puis|pour|par|a) [a-z])",
        score=GUESSED,
        read=read_short_year,
    ),
    # A feast with its year is a day.
    Rule(
        name="feast_with_year",
        entity="DATE",
        finds="Chute à [Noël 2022].",
        spares="Chute à Noël dernier.",
        cues=phrases(
            "noel, paques, pentecote, toussaint, ascension, nouvel an, jour de l an, saint sylvestre"
        ),
        with_cue=True,
        pattern=rf" {YEAR}(?!\d)",
        read=without_unit,
    ),
    # The month in Roman numerals.
    Rule(
        name="date_with_roman_month",
        entity="DATE",
        finds="Vu le [12.III.2024].",
        spares="Héparine 2 x 2000 UI.",
        pattern=rf"{AT_NUMBER}{DAY}[ ./-]?(?:xii|xi|ix|x|viii|vii|vi|iv|v|iii|ii|i)[ ./-]?{YEAR}(?!\d)",
        read=without_unit,
    ),
    Rule(
        name="weekday_and_day",
        entity="DATE",
        finds="Revient [mardi 12].",
        spares="Revient mardi 12 h.",
        cues=WEEKDAY.split("|")[:7],
        with_cue=True,
        pattern=rf" {DAY}(?:er)?(?![\da-z]|[.,/:-]\d| ?(?:h|heures?)\b)",
        read=without_unit,
    ),
)
