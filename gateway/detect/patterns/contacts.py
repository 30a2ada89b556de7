"""Phones, e-mails, web and network addresses, and positions."""

from paravent.detect.measures import without_unit
from paravent.detect.phrases import combined, phrases
from paravent.detect.pieces import (
    AT_NUMBER,
    END,
    NUMBER_END,
    NUMBER_START,
    NUMBER_WORD,
    SPOKEN_NUMBER,
    START,
    TO_VALUE,
)
from paravent.detect.readers.contacts import (
    DOT,
    read_phone,
    read_with_mailbox,
    read_without_punctuation,
)
from paravent.detect.rule import GUESSED, LABELLED, Rule

_GAP = r"(?:[ \x1f]{0,2}[./\n-]?[ \x1f]{0,2})"
_NOT_A_DATE = r"(?!\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b)"
# A second line that differs by its last digits: "01 23 45 67 89/90".
_VARIANT = r"(?: ?(?:/|ou) ?\d\d(?:[ .]\d\d)?(?![ ./-]?\d| ?h))?"
_PHONE_CUES = phrases(
    "tel, tels, tele, teleph, telephone, telephones, telephonique, "
    "tph, fax, telecopie, telecopieur, portable, port, "
    "mobile, mob, gsm, fixe, standard, ligne directe, phone, "
    "telephone number, cell, pager, whatsapp, sms, telecom, "
    "joignable, joindre, appeler, rappeler, appelez, contacter, contactez, composer, composez, call"
)
_EXTENSION_CUES = phrases("poste, bip, dect, ext, extension, tel, fax, telephone")
_ENDINGS = "fr|com|org|net|eu|be|ch|ca|lu|uk|de|io|edu|gov|info|example|test|sante"
_DOMAIN = (
    r"[a-z0-9][a-z0-9-]{0,62}+"
    rf"(?:(?:\.|\n\.|(?<=-)\n|\.\n(?=(?:[a-z-]{{1,30}}\.)?(?:{_ENDINGS})"
    r"\b))[a-z0-9][a-z0-9-]{0,62}+){0,6}"
)
_AT = (
    r"(?:\s?[\[({<] ?(?:at|a|arobase|@) ?[\])}>]\s?|\s(?:arobase|"
    r"arrobase|arobas|at|chez)\s|\s{0,2}[@©]\s{0,2}|%40)"
)
_PATH = r"""(?:[/?#:][^\s<>"\x02\x1f|)\]]{0,2000}+)?"""
_BYTE = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_ANGLE = r"""\d{1,3} ?° ?\d{1,2}(?:[.,]\d{1,6})? ?' ?(?:\d{1,2}(?:[.,]\d{1,6})? ?(?:"|'')? ?)?"""

RULES = (
    Rule(
        "PHONE",
        rf"(?=[0(]){NUMBER_START}{_NOT_A_DATE}\(?0 ?[1-9]\)?(?:{_GAP}\d){{8}}(?!\d){_VARIANT}",
        read=read_phone,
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
        read=read_phone,
    ),
    Rule(
        "PHONE",
        rf"(?=[\d(]){NUMBER_START}(?:1[ -])?(?:\(\d{{3}}\) ?|\d{{3}}[.-])\d{{3}}[ .-]\d{{4}}{NUMBER_END}",
    ),
    Rule("PHONE", rf"3(?<![0-9]3)3 ?[1-9](?:[ .-]\d\d){{4}}{NUMBER_END}", read=read_phone),
    Rule(
        "PHONE",
        rf"{TO_VALUE}(?:(?:au|le|at|on)\s)?"
        rf"(?P<v>{_NOT_A_DATE}(?:(?<=\()|\+ ?)?\d(?:[ .()/-]{{0,2}}\d){{5,9}}(?:\d{{1,5}}|"
        r"(?:[ .-]\d\d){1,2}(?![\d/a-z]| [a-z]))?(?!\d))",
        _PHONE_CUES + combined("tel, telephone", "fixe, portable, domicile, pro, bureau, secretariat, perso"),
        read=without_unit,
    ),
    Rule(
        "PHONE",
        rf"{TO_VALUE}(?P<v>\d(?:[ .-]?\d){{3,5}}){NUMBER_END}(?!/)",
        _EXTENSION_CUES,
        read=without_unit,
    ),
    Rule(
        "PHONE",
        rf"(?:[\s,.-]{{1,3}}(?:et[ -])?(?:{NUMBER_WORD}|\d{{1,3}}\b)){{5,24}}",
        ("zero", "plus trente trois"),
        with_cue=True,
    ),
    Rule("PHONE", rf"{TO_VALUE}(?:(?:au|le)\s)?(?P<v>{SPOKEN_NUMBER})", _PHONE_CUES),
    Rule("EMAIL", rf"@\n?{_DOMAIN}", view="raw", score=LABELLED, read=read_with_mailbox),
    Rule(
        "EMAIL",
        rf"(?=[\s\[({{<@©%]){_AT}(?:[a-z0-9]{{1,30}}+(?:{DOT}|,)){{1,4}}(?:{_ENDINGS}|f r){END}",
        view="raw",
        score=LABELLED,
        read=read_with_mailbox,
    ),
    Rule("EMAIL", rf"{START}(?:[a-z0-9._-] ){{2,60}}+@(?: [a-z0-9._-]{END}){{4,60}}", view="raw"),
    Rule(
        "URL",
        r"""(?::/{2}|\.(?=[a-z0-9]))[^\s<>"\x02\x1f|)\]]{3,2000}+""",
        phrases("http, https, ftp, sftp, www"),
        view="raw",
        with_cue=True,
        read=read_without_punctuation,
    ),
    Rule(
        "URL",
        r"(?<![a-z0-9@._-])(?:[a-z0-9-]{2,40}+\.){1,4}(?:fr|"
        rf"com|org|net|eu|io|example){END}(?![@.-][a-z]){_PATH}",
        view="raw",
        read=read_without_punctuation,
    ),
    Rule("IP_ADDRESS", rf"{AT_NUMBER}{_BYTE}(?:\.{_BYTE}){{3}}{NUMBER_END}", read=read_phone),
    Rule(
        "IP_ADDRESS",
        r"(?<![a-z0-9:])[0-9a-f]{2,4}+(?::(?:(?:[0-9a-f]{1,4}:){6}|"
        r"(?:[0-9a-f]{1,4}:){0,5}:(?:[0-9a-f]{1,4}:){0,5})"
        rf"[0-9a-f]{{1,4}}|(?:[:-](?=\d?[a-f]|\d\d)[0-9a-f]{{2}}){{5}}){END}",
        view="raw",
    ),
    Rule(
        "GPS",
        rf"(?=[\d-]){NUMBER_START}-?\d{{1,2}}[.,]\d{{4,15}} ?°? ?[ns]?[\s,;/]{{1,3}}"
        r"-?\d{1,3}[.,]\d{4,15}(?: ?°)?(?: ?[eow]\b)?",
    ),
    Rule("GPS", rf"{AT_NUMBER}{_ANGLE}[ns][\s,;/]{{0,3}}{_ANGLE}[eow]\b"),
    Rule(
        "GPS",
        r"""[\s"':=>]{1,8}(?P<v>-?\d{1,3}[.,]\d{2,15}(?:[\s,;]{1,3}-?\d{1,3}[.,]\d{2,15})?)""",
        phrases("gps, latitude, longitude, lat, lon, lng, coordonnees gps"),
    ),
    # A digit too few or too many.
    Rule(
        "PHONE",
        rf"{AT_NUMBER}(?<!\d[ -])(?:\d\d(?:[.-]\d\d){{3,5}}|"
        r"0[1-9](?: \d\d){3}(?: \d{1,3}){0,2})(?![ .-]?\d|[a-z])",
        score=GUESSED,
        read=read_phone,
    ),
    Rule("PHONE", rf"{TO_VALUE}(?P<v>\d{{3}}){NUMBER_END}", ("bip", "dect"), read=without_unit),
    Rule("OTHER_ID", r"@(?<![^\s(].)[a-z][a-z0-9_.]{2,30}(?<!\.)", view="raw", score=GUESSED),
)
