"""Finds phones, e-mails, web and network addresses, and positions."""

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
    WHOLE_DATE,
)
from paravent.detect.readers.contacts import (
    DOT,
    read_phone,
    read_with_mailbox,
    read_without_punctuation,
)
from paravent.detect.rule import GUESSED, LABELLED, Rule

_GAP = r"(?:[ \x1f]{0,2}[./\n-]?[ \x1f]{0,2})"
_NOT_A_DATE = rf"(?!{WHOLE_DATE})"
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
_HEX = "[0-9a-f]{1,4}"
_REST_OF_IPV6 = rf":(?:(?:{_HEX}:){{6}}|(?:{_HEX}:){{0,5}}:(?:{_HEX}:){{0,5}}){_HEX}"
_REST_OF_MAC = r"(?:[:-](?=\d?[a-f]|\d\d)[0-9a-f]{2}){5}"
_ANGLE = r"""\d{1,3} ?° ?\d{1,2}(?:[.,]\d{1,6})? ?' ?(?:\d{1,2}(?:[.,]\d{1,6})? ?(?:"|'')? ?)?"""

RULES = (
    Rule(
        name="french_phone",
        entity="PHONE",
        finds="Son numéro est le [06 39 98 41 07].",
        spares="Selles par jour : 06 04 03 03 02. Séjour : 26/01/2020 - 01/02/2020",
        pattern=rf"(?=[0(]){NUMBER_START}\(?{_NOT_A_DATE}0 ?[1-9]\)?(?:{_GAP}\d){{8}}(?!\d){_VARIANT}",
        read=read_phone,
    ),
    Rule(
        name="french_phone_with_country_code",
        entity="PHONE",
        finds="Joignable au [+33 6 39 98 41 07].",
        spares="Bilan hydrique à +330 ml.",
        pattern=(
            r"(?=[(+0])(?<![0-9])"
            r"\(?(?:\+ ?33|00 ?33|(?<=\()33(?=\)))\)?"  # +33, 0033 or (33)
            rf"{_GAP}(?:\( ?0 ?\)|0)?{_GAP}"  # The zero that should have been dropped.
            rf"\(?\d\)?(?:{_GAP}\d){{6,8}}(?!\d){_VARIANT}"
        ),
        score=LABELLED,
    ),
    Rule(
        name="foreign_phone",
        entity="PHONE",
        finds="Son fils répond au [+32 2 555 01 47].",
        spares="Prise de poids de +3 kg.",
        pattern=(
            rf"(?=[(+0]){NUMBER_START}\(?(?:\+ ?|(?<!\d )00 ?)"  # + or 00
            r"(?!33)[1-9](?:[ .()-]{0,3}\d){7,14}(?!\d)"
        ),
        read=read_phone,
    ),
    Rule(
        name="north_american_phone",
        entity="PHONE",
        finds="Call [(202) 555-0147] today.",
        spares="Plaquettes à 202 555 0147.",
        pattern=(
            rf"(?=[\d(]){NUMBER_START}(?:1[ -])?"
            r"(?:\(\d{3}\) ?|\d{3}[.-])"  # The area code.
            rf"\d{{3}}[ .-]\d{{4}}{NUMBER_END}"
        ),
    ),
    Rule(
        name="french_phone_without_plus",
        entity="PHONE",
        finds="Numéro [33 6 39 98 41 07]",
        spares="Numéro 133 6 39 98 41 07",
        pattern=rf"3(?<![0-9]3)3 ?[1-9](?:[ .-]\d\d){{4}}{NUMBER_END}",
        read=read_phone,
    ),
    Rule(
        name="phone_after_label",
        entity="PHONE",
        finds="Tél. : [39 98 41 07]",
        spares="Rappeler le 12/03/2024.",
        cues=_PHONE_CUES
        + combined("tel, telephone", "fixe, portable, domicile, pro, bureau, secretariat, perso"),
        pattern=rf"{TO_VALUE}(?:(?:au|le|at|on)\s)?"
        rf"(?P<v>{_NOT_A_DATE}(?:(?<=\()|\+ ?)?\d(?:[ .()/-]{{0,2}}\d){{5,9}}(?:\d{{1,5}}|"
        r"(?:[ .-]\d\d){1,2}(?![\d/a-z]| [a-z]))?(?!\d))",
        read=without_unit,
    ),
    Rule(
        name="phone_extension",
        entity="PHONE",
        finds="Joindre le poste [4127].",
        spares="Poste 1500 euros.",
        cues=_EXTENSION_CUES,
        pattern=rf"{TO_VALUE}(?P<v>\d(?:[ .-]?\d){{3,5}}){NUMBER_END}(?!/)",
        read=without_unit,
    ),
    Rule(
        name="spoken_phone",
        entity="PHONE",
        finds="C'est le [zéro six trente-neuf quatre-vingt-dix-huit douze sept].",
        spares="Douleur entre zéro et deux.",
        cues=("zero", "plus trente trois"),
        with_cue=True,
        pattern=rf"(?:[\s,.-]{{1,3}}(?:et[ -])?(?:{NUMBER_WORD}|\d{{1,3}}\b)){{5,24}}",
    ),
    Rule(
        name="spoken_phone_after_label",
        entity="PHONE",
        finds="Téléphone : [trente-neuf douze quarante sept]",
        spares="Rappeler deux fois.",
        cues=_PHONE_CUES,
        pattern=rf"{TO_VALUE}(?:(?:au|le)\s)?(?P<v>{SPOKEN_NUMBER})",
    ),
    Rule(
        name="email",
        entity="EMAIL",
        finds="Écrire à [odile.vasseur@example.org].",
        spares="Perfusion @ 20 ml/h.",
        pattern=rf"@\n?{_DOMAIN}",
        view="raw",
        score=LABELLED,
        read=read_with_mailbox,
    ),
    Rule(
        name="spelt_email",
        entity="EMAIL",
        finds="Écrire à [odile arobase example point org].",
        spares="Commandé chez example.org hier.",
        pattern=rf"(?=[\s\[({{<@©%]){_AT}(?:[a-z0-9]{{1,30}}+(?:{DOT}|,)){{1,4}}(?:{_ENDINGS}|f r){END}",
        view="raw",
        score=LABELLED,
        read=read_with_mailbox,
    ),
    Rule(
        name="email_in_spaced_letters",
        entity="EMAIL",
        finds="[o d i l e @ e x a m p l e . f r]",
        spares="NaCl @ 2 0 ml",
        pattern=rf"{START}(?:[a-z0-9._-] ){{2,60}}+@(?: [a-z0-9._-]{END}){{4,60}}",
        view="raw",
    ),
    Rule(
        name="url",
        entity="URL",
        finds="Voir [https://example.org/dossier/41].",
        spares="Le protocole https est requis.",
        cues=phrases("http, https, ftp, sftp, www"),
        with_cue=True,
        pattern=r"""(?::/{2}|\.(?=[a-z0-9]))[^\s<>"\x02\x1f|)\]]{3,2000}+""",
        view="raw",
        read=read_without_punctuation,
    ),
    Rule(
        name="bare_domain",
        entity="URL",
        finds="Son blog est [chez-odile.example].",
        spares="Ouvrir le fichier bilan.pdf.",
        pattern=(
            r"(?<![a-z0-9@._-])(?:[a-z0-9-]{2,40}+\.){1,4}"
            rf"(?:fr|com|org|net|eu|io|example){END}"
            r"(?![@.-][a-z])"  # Not part of a mailbox or of a longer name.
            rf"{_PATH}"
        ),
        view="raw",
        read=read_without_punctuation,
    ),
    Rule(
        name="ipv4_address",
        entity="IP_ADDRESS",
        finds="Connexion depuis [192.0.2.41].",
        spares="Version 300.1.2.4 du logiciel.",
        pattern=rf"{AT_NUMBER}{_BYTE}(?:\.{_BYTE}){{3}}{NUMBER_END}",
        read=read_phone,
    ),
    Rule(
        name="ipv6_or_mac_address",
        entity="IP_ADDRESS",
        finds="Connexion depuis [2001:db8::8a2e:7334].",
        spares="Prélevé à 10:42:07.",
        pattern=rf"(?<![a-z0-9:])[0-9a-f]{{2,4}}+(?:{_REST_OF_IPV6}|{_REST_OF_MAC}){END}",
        view="raw",
    ),
    Rule(
        name="decimal_coordinates",
        entity="GPS",
        finds="Retrouvé à [47.66712, -2.98341].",
        spares="Valeurs : 47.6, 2.98.",
        pattern=rf"(?=[\d-]){NUMBER_START}-?\d{{1,2}}[.,]\d{{4,15}} ?°? ?[ns]?[\s,;/]{{1,3}}"
        r"-?\d{1,3}[.,]\d{4,15}(?: ?°)?(?: ?[eow]\b)?",
    ),
    Rule(
        name="coordinates_in_degrees",
        entity="GPS",
        finds="Position [47°40'01\"N 2°59'00\"W].",
        spares="Flexion à 47° et extension à 2°.",
        pattern=rf"{AT_NUMBER}{_ANGLE}[ns][\s,;/]{{0,3}}{_ANGLE}[eow]\b",
    ),
    Rule(
        name="coordinate_after_label",
        entity="GPS",
        finds="Latitude : [47.667]",
        spares="Latitude : non relevée",
        cues=phrases("gps, latitude, longitude, lat, lon, lng, coordonnees gps"),
        pattern=r"""[\s"':=>]{1,8}(?P<v>-?\d{1,3}[.,]\d{2,15}(?:[\s,;]{1,3}-?\d{1,3}[.,]\d{2,15})?)""",
    ),
    # A digit too few or too many.
    Rule(
        name="phone_of_wrong_length",
        entity="PHONE",
        finds="Son numéro est le [06.39.98.41].",
        spares="Vu le 06.03.24.",
        pattern=(
            rf"{AT_NUMBER}(?<!\d[ -])(?:"
            r"\d\d(?:[.-]\d\d){3,5}"  # With dots or hyphens.
            r"|0[1-9](?: \d\d){3}(?: \d{1,3}){0,2}"  # With spaces, so it needs its zero.
            r")(?![ .-]?\d|[a-z])"
        ),
        score=GUESSED,
        read=read_phone,
    ),
    Rule(
        name="pager_number",
        entity="PHONE",
        finds="Interne au bip [412].",
        spares="Un bip 120 fois par minute.",
        cues=("bip", "dect"),
        pattern=rf"{TO_VALUE}(?P<v>\d{{3}}){NUMBER_END}",
        read=without_unit,
    ),
    Rule(
        name="social_handle",
        entity="OTHER_ID",
        finds="Son compte est [@odile_v56].",
        spares="Écrire à odile@example.org.",
        pattern=r"@(?<![^\s(].)[a-z][a-z0-9_.]{2,30}(?<!\.)",
        view="raw",
        score=GUESSED,
    ),
)
