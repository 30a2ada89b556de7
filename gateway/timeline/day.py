"""A document's own day, among all the dates that it gives.

The words before a date give it a role, such as sampling or discharge, and each type of document has the roles
that can date it. A date with no role dates nothing: a wrong day is worse than none.
"""

import re
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from paravent.dates import MONTHS, parse_date
from paravent.normalise import fold
from paravent.policies.words import word_list
from paravent.timeline import types
from paravent.timeline.outline import Outline

_MONTH = "|".join(MONTHS)
_DATE = re.compile(
    r"(?<![\d/.])(?:\d{4}-\d\d-\d\d|\d{4}/\d\d/\d\d|\d\d? ?(?P<gap>[/.-]) ?\d\d? ?(?P=gap) ?(?:\d{4}|\d\d)"
    rf"|(?:\d\d?|1 ?er)[ /-]?(?:{_MONTH})\.?[ /-]?(?:\d{{4}}|\d\d(?! ?[h:]))|\d\d \d\d (?:19|20)\d\d"
    rf"|\b(?:{_MONTH})\.? \d\d?, \d{{4}})(?![/.]?\d)"
)
_DAY_AND_MONTH = re.compile(
    r"\W*(?:le )?(\d\d)/(\d\d)(?: ?[-:,]| (?:a )?\d\d? ?[h:]| (?:matin|soir|nuit|apres))"
)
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
_NAMES_ITS_DAY = re.compile(r"(?:\bdu|[|\t])\W*$")  # "Contrôle du", or a column of results.
_BIRTH = re.compile(r"\bnee?\b|naissance|\bd\.?d?\.?n\b|\bdob\b|\bborn\b|°\W*$")
_PRINTED = re.compile(
    r"\b(?:imprim|impression|edit(?:e|ion)|print|genere|export|extrai|frappe|tapee?\b|saisi|numeris)"
)
_ANOTHER_DAY = re.compile(
    r"\b(?:version|revision|factur|suivant|reserv|accredit"
    r"|preced|derni|anterior|ancien|compar|suite|depuis|debut|rappel"
    r"|votre (?:courrier|lettre)"
    r"|prochain|prevu|programm|a (?:faire|realiser|prevoir)|jusqu|avant|apres(?!-)|a (?:partir"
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
    "prescription": r"ordonnance|prescri(?:te?|ption)",
    "writing": r"redig\w+|redaction|dicte\w*|etabli\w*|courrier|lettre|liaison|certificat|synthese|note"
    r"|compte[- ]rendu|cr|document|mise? a jour|actualise|envoye|envoi|sent|emis|bilan|avis|cure"
    r"|reponse|message|ref",
    "validation": r"valid(?:e|ee|es|ation)|signee?|signature|rendus? le",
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
_TELLS_OF_AN_ACT = re.compile(r"(?:.*[.;] )?\W*(?:[\w'-]+ ){0,3}\w+(?:ee|[lnsvrc]e|ue?) le ")
_SIGNS_OFF = re.compile(r"\b(?:dicte|redige)\b")
_DATE_FIRST = re.compile(rf"\W*(?:[a-z]+di |dimanche )?(?:{_DATE.pattern})")
_STAYED = re.compile(r"hospitalis|sejour|^\W*(?:du|periode)\b")

_SIGNED = ("dateline", "date", "writing")
_LETTER = ("visit", "seen", *_SIGNED, "entry", "validation")
_REPORT = ("examination", "operation", "date", "visit", "receipt", "dateline", "writing", "validation")
_DATED_BY = {
    types.LABORATORY: ("sampling", "date", "examination", "receipt", "dateline", "writing", "validation"),
    types.PATHOLOGY: ("sampling", "operation", "date", "examination", "receipt", *_SIGNED, "validation"),
    types.IMAGING: _REPORT,
    types.FUNCTION_TEST: _REPORT,
    types.OPERATION: ("operation", *_REPORT),
    types.STAY: ("discharge", *_SIGNED, "stayed", "visit", "shift", "validation"),
    types.EMERGENCY: ("visit", "admission", *_SIGNED, "discharge", "entry", "seen", "validation"),
    types.NURSING: ("shift", "entry", "visit", *_SIGNED),
    types.PRESCRIPTION: (*_SIGNED, "prescription", "validation"),
    types.BOARD: ("meeting", *_SIGNED, "validation"),
    types.MAIL: ("date", "writing"),
    types.CERTIFICATE: (*_SIGNED, "seen", "validation"),
    types.SUMMARY: (*_SIGNED, "validation"),
    types.CONSULTATION: ("visit", "seen", *_SIGNED, "examination", "entry", "validation"),
    types.LETTER: _LETTER,
    None: (*_SIGNED, "visit", "examination", "sampling", "meeting", "shift", "seen", "entry", "validation"),
}
_ACTS = ("sampling", "examination", "meeting", "visit", "shift", "dateline", "writing", "discharge", "named")
_REPORTS = (types.LABORATORY, types.PATHOLOGY, types.IMAGING, types.FUNCTION_TEST, types.OPERATION)
_REPEATED = ("sampling", "entry", "shift", "visit")  # Of several such days, the document has the last.
_SHORT_LINE, _OPENING_LINES, _CLOSING_LINES = 90, 3, 5
_WRITTEN_WITHIN = timedelta(31)  # A visit that is older than this is not what a letter reports.
_REPORTED_WITHIN = timedelta(14)
_BELOW_THE_HEAD, _GUESS = 20, 40  # What is added to a role's rank.


class FoundDay(NamedTuple):
    day: date
    doubt: int  # Among the pages of a file, the lowest wins.


class _Dated(NamedTuple):
    day: date
    role: str
    doubt: int = 0


def find_day(outline: Outline, document_type: str | None, born: date | None = None) -> FoundDay | None:
    roles = _DATED_BY[document_type]
    dated = list(_dates(outline))
    births = {born, *(each.day for each in dated if each.role == "birth")}
    dated = [each for each in dated if each.day not in births and each.day <= date.today() + timedelta(1)]
    # Lines that open with a date are a diary if they start at the top, and otherwise a list of past events.
    is_diary = document_type in (types.NURSING, types.EMERGENCY) or any(
        each[1:] == ("entry", 0) for each in dated
    )
    dated = [
        each._replace(doubt=0) if each.role == "entry" else each
        for each in dated
        if is_diary or each.role != "entry"
    ]
    written = max((each.day for each in dated if each.role in _SIGNED), default=date.min)
    dated = [each for each in dated if each.role != "seen" or each.day + _WRITTEN_WITHIN >= written]
    if document_type == types.NURSING:
        dated += _entries_without_year(outline, dated)

    def doubt(each: _Dated) -> int:
        # A validation may come days later, so any other sign is better, wherever it stands.
        return roles.index(each.role) + (_BELOW_THE_HEAD if each.role == "validation" else each.doubt)

    best = min((each for each in dated if each.role in roles), key=doubt, default=None)
    if best is None:
        day = _guess(dated, document_type, knows_birth=any(births))
        return FoundDay(day, _GUESS) if day else None
    # A report is written days after its act, so a day shortly before it is the act's, whatever its label.
    is_late = document_type in _REPORTS and best.role in ("writing", "validation")
    if is_late and (day := _shortly_before(best.day, dated, (*roles[:2], "unknown", "named"))):
        return FoundDay(day, doubt(best))
    if best.role not in _REPEATED:
        return FoundDay(best.day, doubt(best))
    return FoundDay(max(each.day for each in dated if each[1:] == best[1:]), doubt(best))


def _guess(dated: list[_Dated], document_type: str | None, knows_birth: bool) -> date | None:
    """Dates a document whose type was mistaken, or whose label is unknown."""
    in_head = [each for each in dated if not each.doubt]
    if document_type == types.STAY:
        admitted = max((each.day for each in in_head if each.role == "admission"), default=date.max)
        return max(
            (each.day for each in in_head if each.role == "unknown" and each.day > admitted), default=None
        )
    # A head names nothing later than its own day.
    if days := [each.day for each in in_head if each.role in _ACTS or (each.role == "bare" and knows_birth)]:
        return max(days)
    printed = max((each.day for each in dated if each.role == "printed"), default=None)
    return printed and _shortly_before(printed, dated, ("unknown", *_ACTS))


def _shortly_before(day: date, dated: list[_Dated], roles: Collection[str]) -> date | None:
    days = (each.day for each in dated if each.role in roles and each.day < day)
    return max((each for each in days if day - each <= _REPORTED_WITHIN), default=None)


def written_days(text: str) -> set[date]:
    return set(filter(None, (parse_date(match[0]) for match in _DATE.finditer(fold(text)))))


def _dates(outline: Outline) -> Iterator[_Dated]:
    for at, line in enumerate(outline.lines):
        reached = 0
        for match in _DATE.finditer(line):
            before = _WEEKDAY.sub("", line[max(reached, match.start() - 200) : match.start()])
            if (day := parse_date(match[0])) and (found := _role(outline, at, match, before, reached == 0)):
                yield _Dated(day, *found)
            reached = match.end()


def _role(
    outline: Outline, at: int, match: re.Match[str], before: str, is_first: bool
) -> tuple[str, int] | None:
    line, in_head = outline.lines[at], at < outline.head
    is_short = len(line) <= _SHORT_LINE
    ends_field = bool(_ENDS_THE_FIELD.match(line, match.end()))
    label = _label(before) or (
        _label_above(outline, at, match.start()) if is_first or "le" not in before else ""
    )
    if is_range := bool(_RANGE.search(before)) and ("au" in before or not is_first):
        label = _label(_DATE.sub("", line[max(match.start() - 200, 0) : match.start()]))
    elif _OPENS_A_RANGE.match(line, match.end()):
        return None
    if _BIRTH.search(label):
        return "birth", 0
    column = _COLUMN_BREAK.split(line[: match.start()])[-1]
    if in_head and _SET_APART.search(before) and (title := _ROLE.match(label.strip())):
        label = title[0]  # "Consultation après chirurgie, le": the date is that of the whole title.
    if _PRINTED.search(label):
        return "printed", 0
    if _ANOTHER_DAY.search(label) or _ABOUT_THE_PAST.match(column):
        return None

    is_opening = at < outline.head + _OPENING_LINES
    if is_range and _STAYED.search(line):
        return ("discharge", 0) if in_head else ("stayed", 0) if is_opening else None
    if not in_head and is_opening and len(told := _SEEN.split(before.rpartition(". ")[2])) > 1:
        return None if _ANOTHER_CLAUSE.search(told[-1]) else ("seen", 0)
    is_closing = at >= len(outline.lines) - _CLOSING_LINES
    if _PLAIN_DATE.fullmatch(label):
        return "date", 0 if in_head else _BELOW_THE_HEAD
    has_place = _PLACE.search(before) or (in_head and _AFTER_A_COMMA.search(before))
    if ends_field and has_place and not _ROLE.search(label) and (in_head or is_short):
        return "dateline", 0 if in_head or label or is_closing else _BELOW_THE_HEAD
    if said := [found.lastgroup or "" for found in _ROLE.finditer(label)]:
        role = said[-1]
        if in_head or (is_short and (role == "validation" or _SIGNS_OFF.search(label))):
            return role, 0
        is_a_field = is_short and (ends_field or role == "shift")
        # "Examen réalisé le" tells of this document, where "l'examen du" cites another.
        signs_off = is_closing and (
            role == "discharge" or (role != "writing" and _TELLS_OF_AN_ACT.fullmatch(before))
        )
        return (role, _BELOW_THE_HEAD) if is_a_field or signs_off else None
    if is_first and not label:
        if ends_field and in_head and sum(bool(_DATE_FIRST.match(each)) for each in outline.lines) < 2:
            return "dateline", 1
        return "entry", 0 if in_head else _BELOW_THE_HEAD
    if (in_head or is_closing) and is_first and ends_field and (bare := _BARE_PLACE.fullmatch(column)):
        # "Lyon, 3 mai 2021". In digits, it may be a name and a birth date. "Revue le" is no place.
        is_in_letterhead = sum(bare["place"] in each for each in outline.lines[: outline.head]) > in_head
        if before.endswith(" le "):
            is_place = is_in_letterhead or bare["place"] in word_list("places")
        else:
            is_place = is_in_letterhead or any(map(str.isalpha, match[0]))
        if is_place:
            return "dateline", 1
        if not before.endswith(" le "):
            return "bare", 0
    if in_head and (is_range or _NAMES_ITS_DAY.search(before)):
        return "named", 0
    return ("unknown", 0 if in_head else _BELOW_THE_HEAD) if in_head or is_closing else None


def _label(before: str) -> str:
    """Gives the last field before a date that says something."""
    return next((each for each in reversed(_FIELD_BREAK.split(before)) if not _NO_LABEL.fullmatch(each)), "")


def _label_above(outline: Outline, at: int, start: int) -> str:
    """Reads the heading of a date's column, or a label that ends the line above."""
    above, line = outline.lines[at - 1] if at else "", outline.lines[at]
    if _DATE.search(above):
        return ""
    cells = _CELL_BREAK.split(above)
    if 1 < len(cells) == len(_CELL_BREAK.split(line)):
        return cells[len(_CELL_BREAK.findall(line[:start]))]
    is_label = above.endswith((":", " le", " du")) or above.startswith("date")
    return _label(above) if is_label and start == 0 and _ENDS_THE_FIELD.match(_DATE.sub("", line, 1)) else ""


def _entries_without_year(outline: Outline, dated: list[_Dated]) -> list[_Dated]:
    """Dates notes such as "14/03 nuit :" from a whole date shortly before, such as the admission."""
    starts = [each.day for each in dated if each.role in ("admission", "entry", "shift", "date")]
    entries = []
    for found in filter(None, map(_DAY_AND_MONTH.match, outline.lines)) if starts else ():
        start = max(starts)
        days = (parse_date(f"{found[1]}/{found[2]}/{year}") for year in (start.year, start.year + 1))
        entries += [_Dated(day, "entry") for day in days if day and 0 <= (day - start).days <= 90]
    return entries
