"""Phones, e-mails, web and network addresses, and positions."""

import re

from paravent.detect.measures import has_unit, is_code, is_in_row_of_numbers, is_measure
from paravent.detect.page import Page
from paravent.detect.patterns.pieces import (
    END,
    NUMBER_END,
    NUMBER_START,
    NUMBER_WORD,
    SPOKEN_NUMBER,
    START,
    TO_VALUE,
)
from paravent.detect.rule import GUESSED, LABELLED, Extent, Rule, combined, phrases

_GAP = r"(?:[ \x1f]{0,2}[./\n-]?[ \x1f]{0,2})"
_NOT_A_DATE = r"(?!\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b)"
# A second line that differs by its last digits: "01 23 45 67 89/90".
_VARIANT = r"(?: ?(?:/|ou) ?\d\d(?:[ .]\d\d)?(?![ ./-]?\d| ?h))?"
_PHONE_CUES = phrases(
    "tel, tels, tele, teleph, telephone, telephones, telephonique, tph, fax, telecopie, telecopieur, portable, port, "
    "mobile, mob, gsm, fixe, standard, ligne directe, phone, telephone number, cell, pager, whatsapp, sms, telecom, "
    "joignable, joindre, appeler, rappeler, appelez, contacter, contactez, composer, composez, call"
)
_EXTENSION_CUES = phrases("poste, bip, dect, ext, extension, tel, fax, telephone")

_MAILBOX = r"[a-z0-9][a-z0-9._%+'-]{0,63}+"
_ENDINGS = "fr|com|org|net|eu|be|ch|ca|lu|uk|de|io|edu|gov|info|example|test|sante"
_DOMAIN = (
    r"[a-z0-9][a-z0-9-]{0,62}+"
    rf"(?:(?:\.|\n\.|(?<=-)\n|\.\n(?=(?:[a-z-]{{1,30}}\.)?(?:{_ENDINGS})\b))[a-z0-9][a-z0-9-]{{0,62}}+){{0,6}}"
)
_DOT = (
    r"(?: ?[\[(] ?(?:point|dot|\.) ?[\])] ?|\s(?:point|dot|tiret(?: du [68]| bas)?|underscore)\s| ?[._-] ?)"
)
_AT = r"(?:\s?[\[({<] ?(?:at|a|arobase|@) ?[\])}>]\s?|\s(?:arobase|arrobase|arobas|at|chez)\s|\s{0,2}[@©]\s{0,2}|%40)"
_SPELT_MAILBOX = re.compile(rf"{START}(?:[a-z0-9]{{1,30}}+{_DOT}\n?){{0,4}}[a-z0-9]{{1,30}}+\Z")
_WHOLE_MAILBOX = re.compile(rf"{START}(?:{_MAILBOX}(?<=[._-])\n)?{_MAILBOX}\Z")
_PATH = r"""(?:[/?#:][^\s<>"\x02\x1f|)\]]{0,2000}+)?"""
_BYTE = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_ANGLE = r"""\d{1,3} ?° ?\d{1,2}(?:[.,]\d{1,6})? ?' ?(?:\d{1,2}(?:[.,]\d{1,6})? ?(?:"|'')? ?)?"""


def _phone(page: Page, start: int, end: int) -> Extent | None:
    written = page.folded[start:end]
    if re.fullmatch(r"(?:\d{1,2}\.\d{1,3}\s{1,3}){2,9}[\d.]{1,6}", written) or is_code(page, start):
        return None
    if "/" in written and " " in written and not re.search(r"\d\d[ .]\d\d[ .]\d\d|\d{3}", written):
        return None  # "12/07 13/08 14/08"
    spaced = re.fullmatch(r"\d{1,4}(?:(?: |/| ?- | / )\d{1,4}){3,12}", written)
    return (
        None
        if spaced and (is_measure(page, start, end) or is_in_row_of_numbers(page, start, end))
        else (start, end)
    )


def _labelled_phone(page: Page, start: int, end: int) -> Extent | None:
    return None if has_unit(page, end) else (start, end)


def _with_mailbox(page: Page, at: int, end: int) -> Extent | None:
    """An address is found by its "@", which is rare, and then read backwards."""
    reach = max(0, at - 130)
    found = [form.search(page.raw, reach, at) for form in (_WHOLE_MAILBOX, _SPELT_MAILBOX)]
    starts = [mailbox.start() for mailbox in found if mailbox]
    if not starts:
        return None
    if re.match(r"\s(?:at|chez)\s[a-z0-9.-]+\Z", page.raw[at:end]) and page.raw[min(starts) : at].isalpha():
        return None  # "commandé chez exemple.fr"
    start = starts[0] if page.raw[at] == "@" and " point " not in page.raw[at:end] else min(starts)
    # "l'adresse" keeps its article.
    return start + 2 * bool(re.match(r"[ld]'", page.raw[start : start + 2])), end


def _without_punctuation(page: Page, start: int, end: int) -> Extent:
    return start, start + len(page.raw[start:end].rstrip(".,;:!?'*"))


RULES = (
    Rule(
        "PHONE",
        rf"(?=[0(]){NUMBER_START}{_NOT_A_DATE}\(?0 ?[1-9]\)?(?:{_GAP}\d){{8}}(?!\d){_VARIANT}",
        read=_phone,
    ),
    Rule(
        "PHONE",
        rf"(?=[(+0])(?<![0-9])\(?(?:\+ ?33|00 ?33|(?<=\()33(?=\)))\)?{_GAP}(?:\( ?0 ?\)|0)?{_GAP}"
        rf"\(?\d\)?(?:{_GAP}\d){{6,8}}(?!\d){_VARIANT}",
        score=LABELLED,
    ),
    Rule(
        "PHONE",
        rf"(?=[(+0]){NUMBER_START}\(?(?:\+ ?|(?<!\d )00 ?)(?!33)[1-9](?:[ .()-]{{0,3}}\d){{7,14}}(?!\d)",
        read=_phone,
    ),
    Rule(
        "PHONE",
        rf"(?=[\d(]){NUMBER_START}(?:1[ -])?(?:\(\d{{3}}\) ?|\d{{3}}[.-])\d{{3}}[ .-]\d{{4}}{NUMBER_END}",
    ),
    Rule("PHONE", rf"3(?<![0-9]3)3 ?[1-9](?:[ .-]\d\d){{4}}{NUMBER_END}", read=_phone),
    Rule(
        "PHONE",
        rf"{TO_VALUE}(?:(?:au|le|at|on)\s)?"
        rf"(?P<v>{_NOT_A_DATE}(?:(?<=\()|\+ ?)?\d(?:[ .()/-]{{0,2}}\d){{5,9}}(?:\d{{1,5}}|(?:[ .-]\d\d){{1,2}}(?![\d/a-z]| [a-z]))?(?!\d))",
        _PHONE_CUES + combined("tel, telephone", "fixe, portable, domicile, pro, bureau, secretariat, perso"),
        read=_labelled_phone,
    ),
    Rule(
        "PHONE",
        rf"{TO_VALUE}(?P<v>\d(?:[ .-]?\d){{3,5}}){NUMBER_END}(?!/)",
        _EXTENSION_CUES,
        read=_labelled_phone,
    ),
    Rule(
        "PHONE",
        rf"(?:[\s,.-]{{1,3}}(?:et[ -])?(?:{NUMBER_WORD}|\d{{1,3}}\b)){{5,24}}",
        ("zero", "plus trente trois"),
        with_cue=True,
    ),
    Rule("PHONE", rf"{TO_VALUE}(?:(?:au|le)\s)?(?P<v>{SPOKEN_NUMBER})", _PHONE_CUES),
    Rule("EMAIL", rf"@\n?{_DOMAIN}", view="raw", score=LABELLED, read=_with_mailbox),
    Rule(
        "EMAIL",
        rf"(?=[\s\[({{<@©%]){_AT}(?:[a-z0-9]{{1,30}}+(?:{_DOT}|,)){{1,4}}(?:{_ENDINGS}|f r){END}",
        view="raw",
        score=LABELLED,
        read=_with_mailbox,
    ),
    Rule("EMAIL", rf"{START}(?:[a-z0-9._-] ){{2,60}}+@(?: [a-z0-9._-]{END}){{4,60}}", view="raw"),
    Rule(
        "URL",
        r"""(?::/{2}|\.(?=[a-z0-9]))[^\s<>"\x02\x1f|)\]]{3,2000}+""",
        phrases("http, https, ftp, sftp, www"),
        view="raw",
        with_cue=True,
        read=_without_punctuation,
    ),
    Rule(
        "URL",
        rf"(?<![a-z0-9@._-])(?:[a-z0-9-]{{2,40}}+\.){{1,4}}(?:fr|com|org|net|eu|io|example){END}(?![@.-][a-z]){_PATH}",
        view="raw",
        read=_without_punctuation,
    ),
    Rule("IP_ADDRESS", rf"(?=\d){NUMBER_START}{_BYTE}(?:\.{_BYTE}){{3}}{NUMBER_END}", read=_phone),
    Rule(
        "IP_ADDRESS",
        r"(?<![a-z0-9:])[0-9a-f]{2,4}+(?::(?:(?:[0-9a-f]{1,4}:){6}|(?:[0-9a-f]{1,4}:){0,5}:(?:[0-9a-f]{1,4}:){0,5})"
        rf"[0-9a-f]{{1,4}}|(?:[:-](?=\d?[a-f]|\d\d)[0-9a-f]{{2}}){{5}}){END}",
        view="raw",
    ),
    Rule(
        "GPS",
        rf"(?=[\d-]){NUMBER_START}-?\d{{1,2}}[.,]\d{{4,15}} ?°? ?[ns]?[\s,;/]{{1,3}}-?\d{{1,3}}[.,]\d{{4,15}}(?: ?°)?(?: ?[eow]\b)?",
    ),
    Rule("GPS", rf"(?=\d){NUMBER_START}{_ANGLE}[ns][\s,;/]{{0,3}}{_ANGLE}[eow]\b"),
    Rule(
        "GPS",
        r"""[\s"':=>]{1,8}(?P<v>-?\d{1,3}[.,]\d{2,15}(?:[\s,;]{1,3}-?\d{1,3}[.,]\d{2,15})?)""",
        phrases("gps, latitude, longitude, lat, lon, lng, coordonnees gps"),
    ),
    # A digit too few or too many.
    Rule(
        "PHONE",
        rf"(?=\d){NUMBER_START}(?<!\d[ -])(?:\d\d(?:[.-]\d\d){{3,5}}|0[1-9](?: \d\d){{3}}(?: \d{{1,3}}){{0,2}})(?![ .-]?\d)",
        score=GUESSED,
        read=_phone,
    ),
    Rule("PHONE", rf"{TO_VALUE}(?P<v>\d{{3}}){NUMBER_END}", ("bip", "dect"), read=_labelled_phone),
    Rule("OTHER_ID", r"@(?<![^\s(].)[a-z][a-z0-9_.]{2,30}(?<!\.)", view="raw", score=GUESSED),
)
