"""Finds street addresses, postcodes, towns and countries."""

from paravent.detect.measures import without_unit
from paravent.detect.names import town
from paravent.detect.phrases import combined, phrases
from paravent.detect.pieces import AT_NUMBER, NOTE_MARK, NUMBER_END, TO_FIELD, TO_VALUE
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

STREETS = phrases(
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
# The only letter that may lead it is the F of "F-56400".
_POSTCODE_BEFORE_WORD = (
    rf"{AT_NUMBER}(?<!\d )(?<![a-eg-z]-){POSTCODE}{NUMBER_END}(?={NOTE_MARK}[\s,-]{{1,3}}[a-z])"
)
_DOOR = r"\.? ?(?:[nN] ?° ?|: ?)?(?:[A-Z]?\d{1,5}[A-Za-z]?|[A-Z](?!\.[A-Z]))(?![A-Za-z0-9'])"

RULES = (
    Rule(
        name="street",
        entity="ADDRESS",
        finds="Habite [12 rue des Tilleuls].",
        spares="Mise en place du drain.",
        cues=STREETS + AMBIGUOUS_STREETS,
        with_cue=True,
        read=read_street,
    ),
    Rule(
        name="flat_or_building",
        entity="ADDRESS",
        finds="Livrer [appartement 12].",
        spares="Vit en appartement avec ascenseur.",
        cues=phrases(
            "studio, logement, appartement, appart, appt, apt, app, bat, "
            "batiment, escalier, bp, b p, boite postale, tsa, digicode"
        ),
        with_cue=True,
        pattern=_DOOR,
        view="cased",
        read=without_unit,
    ),
    Rule(
        name="business_mailbox",
        entity="ADDRESS",
        finds="Adresser à [CS 70412].",
        spares="Prochaine cs 15 jours après.",
        cues=("cs",),
        with_cue=True,
        pattern=r" ?\d{5}\b",
    ),
    Rule(
        name="address_field_before_postcode",
        entity="ADDRESS",
        finds="Adresse : [Kerlann], 56400 Auray",
        spares="Adresse : inconnue à ce jour",
        cues=ADDRESS_LABELS,
        pattern=rf"{TO_FIELD}(?P<v>[a-z0-9][a-z0-9 ,.'-]{{3,80}}?)[\s,-]{{1,4}}{POSTCODE}\s",
        score=GUESSED,
    ),
    Rule(
        name="english_street",
        entity="ADDRESS",
        finds="Lives at [42 Maple Grove Road].",
        spares="Walks 42 metres down the road.",
        pattern=r"(?=\d)(?<![A-Za-z0-9])\d{1,5}[A-Z]? (?:[A-Z][a-z]{0,20}\.? |\d{1,3}(?:st|nd|rd|th) ){1,3}"
        r"(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Boulevard|"
        r"Blvd|Way|Court|Close|Terrace|Place|Square|Crescent|Gardens)\b",
        view="cased",
    ),
    Rule(
        name="postcode_before_town",
        entity="POSTCODE",
        finds="Envoyer à [56400] Auray.",
        spares="Héparine 25000 UI.",
        pattern=_POSTCODE_BEFORE_WORD,
        read=read_postcode,
    ),
    Rule(
        name="town_after_postcode",
        entity="LOCATION",
        finds="Envoyer à 56400 [Auray].",
        spares="Plaquettes 56400 Contrôle demain.",
        pattern=_POSTCODE_BEFORE_WORD,
        read=read_town_of_postcode,
    ),
    Rule(
        name="postcode_in_brackets",
        entity="POSTCODE",
        finds="Vit à Auray ([56400]).",
        spares="Baisse des plaquettes (56400).",
        pattern=r"\((?<=[a-z] \()(?P<v>(?:0[1-9]|[1-8]\d|9[0-8])\d\d[05])\)",
        score=GUESSED,
        read=read_bracketed,
    ),
    Rule(
        name="postcode_after_label",
        entity="POSTCODE",
        finds="Code postal : [56400]",
        spares="Un cp 25000 UI.",
        cues=POSTCODE_LABELS,
        pattern=rf"{TO_VALUE}(?P<v>{POSTCODE}){NUMBER_END}",
        score=LABELLED,
        read=without_unit,
    ),
    Rule(
        name="british_postcode",
        entity="POSTCODE",
        finds="Leeds [LS6 2QT]",
        spares="Hernie L5 S1",
        pattern=r"[A-Z](?<![A-Za-z0-9].)[A-Z]?\d[A-Z0-9]? \d[ABD-HJLNP-UW-Z]{2}\b",
        view="cased",
        score=GUESSED,
    ),
    Rule(
        name="listed_place",
        entity="LOCATION",
        finds="Transféré à [Nantes].",
        spares="Une toux grasse.",
        cues=tuple(word_list("places")),
        with_cue=True,
        score=0.7,
        read=read_listed_place,
    ),
    Rule(
        name="listed_country",
        entity="COUNTRY",
        finds="Retour du [Sénégal].",
        spares="Coloration au rouge Congo.",
        cues=tuple(word_list("countries")),
        with_cue=True,
        score=0.7,
        read=read_listed_place,
    ),
    Rule(
        name="town_after_living_verb",
        entity="LOCATION",
        finds="Elle habite à [Plouharnel].",
        spares="Elle vit à Domicile.",
        cues=_LIVES_IN,
        pattern=r"[\s']{1,3}(?P<v>)(?=[A-Z])",
        view="cased",
        read=town,
    ),
    Rule(
        name="town_in_field",
        entity="LOCATION",
        finds="Lieu de naissance : [Plouharnel]",
        spares="Lieu de naissance : inconnu",
        cues=TOWN_LABELS,
        pattern=rf"{TO_FIELD}(?P<v>)",
        read=town,
    ),
    Rule(
        name="town_in_dateline",
        entity="LOCATION",
        finds="[Plouharnel], le 3 mars 2024",
        spares="Consultation, le 3 mars 2024",
        cues=("le",),
        with_cue=True,
        pattern=r" \d",
        score=GUESSED,
        read=read_dateline,
    ),
    Rule(
        name="town_after_year",
        entity="LOCATION",
        finds="Opéré en 2016 à [Plouharnel].",
        spares="Opéré en 2016 à gauche.",
        pattern=r"(?=\d)(?<![A-Za-z0-9])(?:19|20)\d\d,? a (?P<v>)(?=[A-Z][a-z]|[A-Z]{4})",
        view="cased",
        score=GUESSED,
        read=town,
    ),
    Rule(
        name="hyphenated_town",
        entity="LOCATION",
        finds="Il vient de [Brissy-sur-Orne].",
        spares="Un tête-à-tête sur-le-champ.",
        pattern=r"-(?:sur|sous|en|les|le|la|de|du|aux)-[A-Z][a-z]{1,20}(?:-[A-Za-z]{1,20}){0,3}",
        view="cased",
        score=GUESSED,
        read=read_compound,
    ),
    Rule(
        name="town_named_after_saint",
        entity="LOCATION",
        finds="Il vient de [Saint-Jean-Brévelay].",
        spares="Anévrisme de Saint-Jude.",
        pattern=r"S(?<![A-Za-z-].)(?:ainte?|te?)(?:-[A-Za-z']{1,20}){2,5}",
        view="cased",
        score=GUESSED,
    ),
    Rule(
        name="staircase",
        entity="ADDRESS",
        finds="Bâtiment 2, [esc. B]",
        spares="Selon l'ESC 2021.",
        cues=("esc",),
        with_cue=True,
        pattern=r"\.? ?(?:\d{1,2}|[A-Z])\b",
        view="cased",
    ),
    Rule(
        name="town_after_going_or_working",
        entity="LOCATION",
        finds="Il rentre à [Plouharnel].",
        spares="Allergie à Zorvex.",
        cues=phrases("a"),
        pattern=r" (?P<v>)(?=[A-Z][a-z]{2})",
        view="cased",
        score=GUESSED,
        read=read_after_at,
    ),
)
