"""Street addresses, postcodes, towns and countries."""

from paravent.detect.measures import without_unit
from paravent.detect.names import town
from paravent.detect.phrases import combined, phrases
from paravent.detect.pieces import AT_NUMBER, NUMBER_END, TO_FIELD, TO_VALUE
from paravent.detect.readers.places import (
    AMBIGUOUS_STREETS,
    POSTCODE,
    read_after_at,
    read_bracketed,
    read_compound,
    read_dateline,
    read_listed_place,
    read_postcode,
    read_street,
    read_town_of_postcode,
)
from paravent.detect.rule import GUESSED, LABELLED, Rule
from paravent.policies.words import word_list

_STREETS = phrases(
    "rue, avenue, boulevard, bd, bld, blvd, bvd, boul, impasse, "
    "allee, allees, quai, ruelle, faubourg, fbg, square, "
    "lieu dit, lotissement, hameau, esplanade, rond point, "
    "venelle, chaussee, parvis, sentier, grand rue, grande rue"
)
_LIVES_IN = (
    *combined(
        "habite, habitant, habitent, vit, vivant, vivent, vit "
        "seul, vit seule, reside, residant, domicilie, domiciliee, "
        "demeurant, demeure, ne, nee, ne e, installe, installee, "
        "demenage, demenagement, sejourne, sejour, voyage, "
        "vacances, fait, situe, situee, sis, sise, scolarise, "
        "scolarisee, travaille, retour, decede, decedee, maison",
        "a, au, aux, en, pres de",
    ),
    *combined(
        "originaire, natif, native, commune, ville, village, "
        "region, departement, environs, provenance, retour",
        "de, d, du, des",
    ),
    *phrases(
        "habite, habitant, demeurant, lives in, living in, born in, resident of, resides in, residing in"
    ),
)
TOWN_LABELS = phrases(
    "ville, commune, localite, lieu de naissance, commune de naissance, "
    "ville de naissance, pays de naissance, city, town, birthplace"
)
ADDRESS_LABELS = phrases(
    "adresse, adresse postale, domicile, address, street, adresse du patient, adresse personnelle"
)
POSTCODE_LABELS = phrases("code postal, cp, postal code, postcode, zip, zip code")
NOT_CUES = phrases(
    "voie orale, voie veineuse, voie d abord, adresse ip, adresse mail, adresse e mail, bd gauche"
)
_DOOR = r"\.? ?(?:[nN] ?° ?|: ?)?(?:[A-Z]?\d{1,5}[A-Za-z]?|[A-Z])(?![A-Za-z0-9'])"

RULES = (
    Rule("ADDRESS", "", _STREETS + AMBIGUOUS_STREETS, with_cue=True, read=read_street),
    Rule(
        "ADDRESS",
        _DOOR,
        phrases(
            "studio, logement, appartement, appart, appt, apt, app, bat, "
            "batiment, escalier, bp, b p, boite postale, tsa, digicode"
        ),
        "cased",
        with_cue=True,
        read=without_unit,
    ),
    Rule("ADDRESS", r" ?\d{5}\b", ("cs",), with_cue=True),
    Rule(
        "ADDRESS",
        rf"{TO_FIELD}(?P<v>[a-z0-9][a-z0-9 ,.'-]{{3,80}}?)[\s,-]{{1,4}}{POSTCODE}\s",
        ADDRESS_LABELS,
        score=GUESSED,
    ),
    Rule(
        "ADDRESS",
        r"(?=\d)(?<![A-Za-z0-9])\d{1,5}[A-Z]? (?:[A-Z][a-z]{0,20}\.? |\d{1,3}(?:st|nd|rd|th) ){1,3}"
        r"(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Boulevard|"
        r"Blvd|Way|Court|Close|Terrace|Place|Square|Crescent|Gardens)\b",
        view="cased",
    ),
    Rule(
        "POSTCODE",
        rf"{AT_NUMBER}(?<!\d )(?<![a-eg-z]-){POSTCODE}{NUMBER_END}(?=[\s,-]{{1,3}}[a-z])",
        read=read_postcode,
    ),
    Rule(
        "LOCATION",
        rf"{AT_NUMBER}(?<!\d )(?<![a-eg-z]-){POSTCODE}{NUMBER_END}(?=[\s,-]{{1,3}}[a-z])",
        read=read_town_of_postcode,
    ),
    Rule(
        "POSTCODE",
        r"\((?<=[a-z] \()(?P<v>(?:0[1-9]|[1-8]\d|9[0-8])\d\d[05])\)",
        score=GUESSED,
        read=read_bracketed,
    ),
    Rule(
        "POSTCODE",
        rf"{TO_VALUE}(?P<v>{POSTCODE}){NUMBER_END}",
        POSTCODE_LABELS,
        score=LABELLED,
        read=without_unit,
    ),
    Rule(
        "POSTCODE",
        r"[A-Z](?<![A-Za-z0-9].)[A-Z]?\d[A-Z0-9]? \d[ABD-HJLNP-UW-Z]{2}\b",
        view="cased",
        score=GUESSED,
    ),
    Rule("LOCATION", "", tuple(word_list("places")), score=0.7, with_cue=True, read=read_listed_place),
    Rule("LOCATION", r"[\s']{1,3}(?P<v>)(?=[A-Z])", _LIVES_IN, "cased", read=town),
    Rule("LOCATION", rf"{TO_FIELD}(?P<v>)", TOWN_LABELS, read=town),
    Rule("LOCATION", r" \d", ("le",), with_cue=True, score=GUESSED, read=read_dateline),
    Rule(
        "LOCATION",
        r"(?=\d)(?<![A-Za-z0-9])(?:19|20)\d\d,? a (?P<v>)(?=[A-Z][a-z]|[A-Z]{4})",
        view="cased",
        score=GUESSED,
        read=town,
    ),
    Rule(
        "LOCATION",
        r"-(?:sur|sous|en|les|le|la|de|du|aux)-[A-Z][a-z]{1,20}(?:-[A-Za-z]{1,20}){0,3}",
        view="cased",
        score=GUESSED,
        read=read_compound,
    ),
    Rule("LOCATION", r"S(?<![A-Za-z-].)(?:ainte?|te?)(?:-[A-Za-z']{1,20}){2,5}", view="cased", score=GUESSED),
    Rule("ADDRESS", r"\.? ?(?:\d{1,2}|[A-Z])\b", ("esc",), "cased", with_cue=True),
    Rule("LOCATION", r" (?P<v>)(?=[A-Z][a-z]{2})", phrases("a"), "cased", GUESSED, read=read_after_at),
)
