"""The dates of a document, each with the role that the words before it give, and how it is set out."""

import re
from datetime import date, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from paravent.dates import MONTHS, NUMBER_WORDS, parse_date
from paravent.normalise import fold
from paravent.policies.words import word_list
from paravent.timeline import types
from paravent.timeline.outline import Outline

_MONTH = "|".join(MONTHS)
_NUMBER = rf"(?:{'|'.join(NUMBER_WORDS)})"
_SPELT = rf"{_NUMBER}(?:[ -](?:et[ -])?{_NUMBER}){{0,5}}\b"
_DATE = re.compile(
    r"(?<![\d/.])(?:\d{4}-\d\d-\d\d|\d{4}/\d\d/\d\d|\d\d? ?(?P<gap>[/.-]) ?\d\d? ?(?P=gap) ?(?:\d{4}|\d\d)"
    rf"|(?:\d\d?|1 ?er)[ /-]?(?:{_MONTH})\.?[ /-]?(?:\d{{4}}|\d\d(?! ?[h:]))|\d\d \d\d (?:19|20)\d\d"
    rf"|\b(?:{_MONTH})\.? \d\d?, \d{{4}}"
    rf"|(?<=le ){_SPELT} (?:{_MONTH}) (?:\d{{4}}|{_SPELT}))(?![/.]?\d)"
)
_DATE_OR_DAY = re.compile(
    rf"{_DATE.pattern}|(?<![\d/.])(?P<yearless>(?:\d\d?|1 ?er) (?:{_MONTH})\b|\d\d/\d\d(?![/\d]))"
    r"|\b(?P<relative>(?:avant[ -])?hier)\b"
)
# "12/08" is also a blood pressure, and "hier" may be the day of anything.
_LEADS_TO_A_DAY = re.compile(r"\b(?:le|du|au|ce|[a-z]{3,6}di|dimanche|lun|mar|mer|jeu|ven|sam|dim)[ .,(]+$")
_OPENS_AN_ENTRY = re.compile(r" ?[-:,|\t]| {2}| (?:a )?\d\d? ?[h:]| (?:matin|soir|nuit|apres)")
_LEADS_TO_YESTERDAY = re.compile(r"\b(?:j'ai|avons) (?:(?:re)?vu|recu|examine|opere|realise)e? $")
_STREET = re.compile(r"\b(?:rue|avenue|av|boulevard|bd|place|allee|square|quai)\.? du $")
_WEEKDAY = re.compile(
    r"(?<![\w-])(?:(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|(?:lun|mar|mer|jeu|ven|sam|dim)\.?"
    r"|mon|tue|wed|thu|fri|sat|sun)[ ,]*$"
)
_FIELD_BREAK = re.compile(r" [-/] |[|\t;,(]| {2,}|(?<=\w{4})\. ")
_CELL_BREAK = re.compile(r" *[|\t] *| {2,}")
_NO_LABEL = re.compile(r"(?:\W|\b(?:le|du|en date du)\b)*")
_TIME = r"(?:a )?\d\d? ?[h:] ?(?:\d\d)?(?::\d\d)?"
_ENDS_THE_FIELD = re.compile(rf"[ ,.]*(?:{_TIME})?[ ,.]*$| {{2,}}| ?[|\t]| - ")
_RANGE = re.compile(rf"(?:\bdu .{{1,24}}|^[ ,]*(?:{_TIME})? ?)\bau $|^ ?(?:->?|→) ?$")
_OPENS_A_RANGE = re.compile(r" (?:jusqu')?au (?:[a-z]+ )?\d")
_COLUMN_BREAK = re.compile(r" - |[|\t]| {2,}")
_ABOUT_THE_PAST = re.compile(
    r"\W*(?:indications?|motifs?|reference|contexte|renseignements?|comparaison|diagnostic|anteriorite)[^:]{0,30}:"
)
_PLACE = re.compile(
    r"(?:^\W*| {2,}|[|\t] ?| - )(?:fait(?: a .{1,40})?,? |a [\w' -]{2,40},? "
    r"|[\w'-]+(?: [\w'-]+){0,3} ?, ?)?le\W*$"
)
_AFTER_A_COMMA = re.compile(r"[a-z)] ?, ?le\W*$")  # In a head, whatever another column put before the place.
_BARE_PLACE = re.compile(r"\W*(?P<place>[a-z][a-z' -]{1,30})(?:, ?| le )")
_SET_APART = re.compile(r"(?:,| -) ?(?:le )?$")
_BIRTH = re.compile(r"\bnee?\b|naissance|\bd\.?d?\.?n\b|\bdob\b|\bborn\b|°\W*$")
_PRINTED = re.compile(
    r"\b(?:imprim|impression|edit(?:e|ion)|print|genere|export|extrai|frappe|tapee?\b|saisi|numeris|tirage|fax)"
)
_ANOTHER_DAY = re.compile(
    r"\b(?:version|revision|de reference|consentement|factur|suivant|reserv|accredit"
    r"|preced|derni|anterior|ancien|compar|suite|depuis|debut|rappel"
    r"|votre (?:courrier|lettre)"
    r"|proch|delivr|sollicit|annul"
    r"|prevu|programm|attendu|plus tard|a \w{3,}(?:er|ir|ire)\b|jusqu|avant|apres(?!-)|a (?:partir"
    r"|compter)|valable|expir"
    r"|(?:examen|resultat|consultation|sejour|scanner|irm|bilan|valeur|prelevement)s? anterie"
    r"|terme|ddr\b|demande|diagnostic|accident|deces)"
)
# Where a label has several, the role that is said last counts.
_ROLES = {
    "sampling": r"prel(?:ev\w*|\b|vt)|pr?l?vt?|prlv\w*|recueil\w*|collected|echantillons?|prise de sang"
    r"|biopsies?|ponction\w*|frottis",
    "receipt": r"recus? le|reception\w*|enregistr\w+|dossier",
    "examination": r"examens?|realis\w+|effectue\w*|pratique\w*|faite|acte|acquisition|injection|posee?"
    rf"|{types.IMAGES}|{types.TESTS}",
    "operation": r"intervention|operation|(?<!post.)(?<!pre.)operatoire|operee?|cro|bloc|exerese",
    "meeting": r"rcp|reunion|concertation|staff|seance|presentee?|discutee?",
    "visit": r"(?:tele)?consult\w*|cs|visite|entretien|rdv|rendez-vous|(?:re)?vue?|passage|venue|observation"
    r"|prise en charge|hopital de jour|hdj|ce jour|aujourd'hui|evaluation|examinee?",
    "admission": r"admis\w*|entree?|arrivee?|accueil\w*",
    "discharge": r"sort(?:ie?|ante?)?|discharged?|quitte|rentree?|retour (?:a|au) domicile|transferee?",
    "shift": r"transmissions?|journee|nuit|releve",
    "prescription": r"ordonnance|prescri(?:te?|ption)|renouvele(?:e|ment)?",
    "writing": r"redig\w+|redaction|dicte\w*|etabli\w*|courrier|lettre|liaison|certificat|synthese|note"
    r"|compte[- ]rendu|cr|document|mise? a jour|actualise|envoye|envoi|sent|emis|bilan|avis|cure"
    r"|reponse|message|rapport|ref",
    "validation": r"valid(?:e|ee|es|ation)?|signee?|signature|rendus? le|relue?|expedie|interprete",
}
_ROLE = re.compile("|".join(rf"\b(?P<{role}>{words})(?!\w)" for role, words in _ROLES.items()))
_PLAIN_DATE = re.compile(r"\W*(?:date|jour)(?: et heure| du jour|/heure)?\W*")
_SEEN = re.compile(
    r"\b(?:j'ai|nous avons|a ete) (?:re)?(?:vu|cu|examine)\w*|\bje (?:re)?(?:vois|cois)"
    r"|\bnous (?:re)?(?:voyons|cevons)|\bce jour\b|\baujourd'hui|\b(?:en|ma) consultation\b"
    r"|\bs'est presente|\best (?:re)?venu|\ba consulte"
)
# What makes a date belong to another event than the visit that its sentence tells of.
_ANOTHER_CLAUSE = re.compile(r"\b(?:qu[ie']|dont|pour)|\w{3} du $|, \w+e(?: \w+)* le $")
_CITES, _NARRATES = re.compile(r"\bdu $"), re.compile(r"\ble $")
_AFTER_A_NAME = re.compile(r"(?<!\bdu)(?<!\ble)(?<!\bau)(?<=[a-z]),? \(?$")
_OPENS_ITS_LINE = re.compile(r"\W*(?:[\w'-]+ ){1,2}(?:du|:) ?")
_ENDS_A_CLAUSE = re.compile(r" ?[,;]")
_ENDS_A_SENTENCE = re.compile(r"\w{4}\. \w+ \w+ ")
_PLANNED = re.compile(r"\W{1,4}(?:prevu|programm|planifi|annul|a venir)")
_DATE_FIRST = re.compile(rf"\W*(?:[a-z]+di |dimanche )?(?:{_DATE.pattern})")
_STAYED = re.compile(r"hospitalis|sejour|^\W*(?:du|periode)\b")

_SHORT_LINE, _LONGEST_LABEL, _OPENING_LINES, _CLOSING_LINES = 90, 45, 3, 5
_REACH, _TABLE_ROWS, _MOST_DATES = 200, 6, 80
_NEAR = timedelta(60)

Setting = Literal["head", "field", "prose"]  # A field of the head, a field below it, or a sentence.


class Dated(NamedTuple):
    """Holds a day and its role: one of `_ROLES`, or "birth", "printed", "dateline", "date" (labelled so),
    "seen" (in a letter's opening), "entry" (it opens a line), "named" (by an unknown label), "unlabelled",
    "told" (of any event) or "another" (plainly past or planned)."""

    day: date
    role: str
    setting: Setting
    form: str  # "whole", "yearless" or "relative".
    line: int
    before: str  # On its line, as is the next.
    after: str
    above: str  # The heading of its column, or a label that ends the line above.


def written_days(text: str) -> set[date]:
    return set(filter(None, (parse_date(match[0]) for match in _DATE.finditer(fold(text)))))


def read_dates(outline: Outline, born: date | None = None) -> list[Dated]:
    """Leaves out the birth date and the future. Of very many dates, only the first and last are read."""
    found = [(at, match) for at, line in enumerate(outline.lines) for match in _DATE_OR_DAY.finditer(line)]
    found = [(at, match) for at, match in found if _is_a_day(match)]
    del found[_MOST_DATES // 2 : -_MOST_DATES // 2]
    whole = [
        (at, day)
        for at, match in found
        if _form(match) == "whole" and not _BIRTH.search(_label(_before(match)))
        if (day := parse_date(match[0])) and day != born
    ]
    dated: list[Dated] = []
    for at, matches in groupby(found, itemgetter(0)):
        line, reached, role = outline.lines[at], 0, None
        for _, match in matches:
            start, above = max(match.start() - _REACH, 0), _label_above(outline, at, match.start())
            since_last = _WEEKDAY.sub("", line[max(reached, start) : match.start()])
            is_next_column = not since_last.strip(" |\t") and not above
            if not (is_next_column and role):
                role = _role(outline, at, match, since_last, above, reached == 0)
            around = _WEEKDAY.sub("", _before(match)), line[match.end() :][:_REACH], above
            days = _days(match, at, whole)
            dated += (Dated(day, *role or ("another", "prose"), _form(match), at, *around) for day in days)
            reached = match.end()
    births = {born, *(each.day for each in dated if each.role == "birth" and each.form == "whole")}
    dated = [each for each in dated if each.day not in births and each.day <= date.today() + timedelta(1)]
    # The earliest date, if it has no label, may be the birth date.
    earliest = None if any(births) else min((each.day for each in dated), default=None)
    return [each for each in dated if (each.day, each.role) != (earliest, "unlabelled")]


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - _REACH, 0) : match.start()]


def _is_a_day(match: re.Match[str]) -> bool:
    before = _before(match)[-30:]
    if match["relative"]:
        return bool(_LEADS_TO_YESTERDAY.search(before))
    if match["yearless"] and "/" in match[0]:
        is_entry = not any(map(str.isalnum, before)) and _OPENS_AN_ENTRY.match(match.string, match.end())
        return bool(is_entry or _LEADS_TO_A_DAY.search(before))
    return not _STREET.search(before)


def _form(match: re.Match[str]) -> str:
    return match.lastgroup if match.lastgroup in ("yearless", "relative") else "whole"


def _days(match: re.Match[str], at: int, whole: list[tuple[int, date]]) -> list[date]:
    """Puts "le 14 mai" near a whole date, in two years at most, and "hier" before the latest one above."""
    if match["relative"]:
        latest = max((day for line, day in whole if line < at), default=None)
        return [latest - timedelta(1 + match[0].startswith("avant"))] if latest else []
    if not match["yearless"]:
        return [day] if (day := parse_date(match[0])) else []
    gap, known = "/" if "/" in match[0] else " ", {day for _, day in whole}
    years = {(day + shift).year for day in known for shift in (-_NEAR, _NEAR)}
    days = filter(None, (parse_date(f"{match[0]}{gap}{year}") for year in sorted(years)))
    return [day for day in days if any(abs(day - other) <= _NEAR for other in known)][-2:]


def _role(
    outline: Outline, at: int, match: re.Match[str], before: str, above: str, is_first: bool
) -> tuple[str, Setting] | None:
    line, in_head = outline.lines[at], at < outline.head
    label = _label(before) or (above if is_first or "le" not in before else "")
    if is_range := bool(_RANGE.search(before)) and ("au" in before or not is_first):
        label = _label(_DATE.sub("", _before(match)))
    elif _OPENS_A_RANGE.match(line, match.end()):
        return None
    if _BIRTH.search(label) or _BIRTH.search(above):
        return "birth", "head"
    column = _COLUMN_BREAK.split(_before(match))[-1]
    if in_head and _SET_APART.search(before) and (title := _ROLE.match(label.strip())):
        label = title[0]  # "Consultation après chirurgie, le": the date is that of the whole title.
    if _PRINTED.search(label):
        return "printed", "field"
    if _ANOTHER_DAY.search(label) or _ABOUT_THE_PAST.match(column) or _PLANNED.match(line, match.end()):
        return None

    ends_field = bool(_ENDS_THE_FIELD.match(line, match.end()))
    is_short, is_opening = len(line) <= _SHORT_LINE, at < outline.head + _OPENING_LINES
    setting: Setting = (
        "field" if is_short and (ends_field or _ENDS_A_CLAUSE.match(line, match.end())) else "prose"
    )
    is_a_field = (ends_field or len(label) <= _LONGEST_LABEL) and not _ENDS_A_SENTENCE.search(column)
    if (in_head and is_a_field) or (at == outline.head and _OPENS_ITS_LINE.fullmatch(column)):
        setting = "head"
    if is_range and _STAYED.search(line):
        return ("discharge", "head" if in_head else "field") if is_opening else None
    if not in_head and is_opening and len(told := _SEEN.split(before.rpartition(". ")[2])) > 1:
        return "told" if _ANOTHER_CLAUSE.search(told[-1]) else "seen", "prose"
    if _PLAIN_DATE.fullmatch(label):
        return "date", setting
    if said := [found.lastgroup or "" for found in _ROLE.finditer(label)]:
        # "Examen réalisé le" tells of this document, where "l'examen du" cites another.
        if setting == "prose" and _CITES.search(before) and not _OPENS_ITS_LINE.fullmatch(column):
            return "told", setting
        return said[-1], setting
    if ends_field and (in_head or is_short) and _is_dateline(outline, at, match, before, column):
        return "dateline", "head" if at >= len(outline.lines) - _CLOSING_LINES else setting
    if is_first and not label:
        is_alone = in_head and sum(bool(_DATE_FIRST.match(each)) for each in outline.lines) < 2
        return "dateline" if ends_field and is_alone else "entry", "head" if in_head else "field"
    if setting == "head" and _AFTER_A_NAME.search(before):
        return "unlabelled", setting
    is_named = setting == "head" or _OPENS_ITS_LINE.fullmatch(column)
    return "named" if is_named and not _NARRATES.search(before) else "told", setting


def _is_dateline(outline: Outline, at: int, match: re.Match[str], before: str, column: str) -> bool:
    in_head = at < outline.head
    if _PLACE.search(before) or (in_head and _AFTER_A_COMMA.search(before)):
        return True
    if not (bare := _BARE_PLACE.fullmatch(column)):
        return False
    # "Lyon, 3 mai 2021". In digits, it may be a name and a birth date. "Revue le" is no place.
    is_in_letterhead = sum(bare["place"] in each for each in outline.lines[: outline.head]) > in_head
    is_spelt = not before.endswith(" le ") and any(map(str.isalpha, match[0]))
    return is_in_letterhead or is_spelt or bare["place"] in word_list("places")


def _label(before: str) -> str:
    """Gives the last field before a date that says something."""
    return next((each for each in reversed(_FIELD_BREAK.split(before)) if not _NO_LABEL.fullmatch(each)), "")


def _label_above(outline: Outline, at: int, start: int) -> str:
    """Reads the heading of a date's column, or a label that ends the line above."""
    above, line = outline.lines[at - 1] if at else "", outline.lines[at]
    columns = len(_CELL_BREAK.split(line))
    for row in reversed(outline.lines[max(at - _TABLE_ROWS, 0) : at]):
        if not 1 < len(cells := _CELL_BREAK.split(row)) == columns:
            break
        if not _DATE.search(row):
            return cells[len(_CELL_BREAK.findall(line[:start]))]
    if _DATE.search(above):
        return ""
    is_label = above.endswith((":", " le", " du")) or above.startswith("date")
    return _label(above) if is_label and start == 0 and _ENDS_THE_FIELD.match(_DATE.sub("", line, 1)) else ""
