"""Finds the numbers of a person, a stay, an account or a company. A wrong key never clears a labelled one."""

from paravent.detect.phrases import combined, phrases
from paravent.detect.pieces import (
    AT_NUMBER,
    END,
    NUMBER_END,
    SPOKEN_NUMBER,
    START,
    TO_FIELD,
    TO_VALUE,
)
from paravent.detect.readers.numbers import (
    read_enough_digits,
    read_iban,
    read_luhn,
    read_mixed_code,
    read_nir,
    read_not_medicine,
    read_spoken,
)
from paravent.detect.rule import GUESSED, LABELLED, Rule

_GAP = r"[\s./|-]{0,3}"
_IBAN_COUNTRIES = (
    "ad|at|be|bg|ch|cy|cz|de|dk|dz|ee|es|fi|gb|gr|hr|hu|ie|"
    "it|li|lt|lu|lv|ma|mc|mt|nl|no|pl|pt|ro|se|si|sk|sn|tn|tr"
)
_DATE = r"\d\d?[/.-]\d\d?[/.-](?:19|20)?\d\d(?![\d/.-]?\d)"
# Letters and digits, in groups. A group after a space is digits that start nothing else.
_CODE = (
    rf"(?!{_DATE})(?:[A-Z]{{1,4}} |[A-Za-z]{{1,8}}[/._\x1f-]){{0,3}}[A-Za-z]{{0,8}}\d[A-Za-z0-9]{{0,40}}+"
    r"(?:(?:[/.\x1f]|-\n?)[A-Za-z0-9]{1,20}+(?<![a-z]{3})"
    rf"|(?: |(?<=\d)\n(?=\d\d))(?!{_DATE})(?:[A-Z]{{1,2}} ?)?\d{{1,12}}+[A-Z]{{0,2}}(?![A-Za-z0-9]|"
    r"[,:]\d| (?:ans|rue|av|bd)\b)){0,20}"
    r"(?: [A-Z](?=[.,;]|\Z))?"
)
_VALUE = rf"{TO_VALUE}(?P<v>{_CODE})"
_NUMBER_OF = (
    "numero, numero de, numero d, numero du, n, n de, n d, n du, no, no "
    "de, num, num de, id, id du, identifiant, identifiant du, identifiant de"
)
LABELS = {
    "FR_NIR": phrases(
        "nir, nia, ins, ins nir, ins c, nss, ss, secu, securite sociale, insee, carte vitale, matricule ins, "
        "assure social, immatriculation sociale, ssn, social security"
    )
    + combined(_NUMBER_OF, "ss, secu, securite sociale, assure, assure social"),
    "PATIENT_ID": phrases(
        "ipp, i p p, nip, nipp, ipp local, dossier, dossier medical, dossier patient, identifiant permanent, "
        "identifiant permanent du patient, identifiant patient permanent, code patient, mrn, medical record, "
        "medical record number, patient id, patient number, record number, nhs, hospital number, chart, pid"
    )
    + combined(_NUMBER_OF, "patient, patiente, dossier, resident, identification, identification du patient"),
    "STAY_ID": phrases(
        "nda, n d a, iep, nadm, sejour, venue, admission, "
        "hospitalisation, encounter, visit number, dossier administratif"
    )
    + combined(_NUMBER_OF, "sejour, venue, admission, hospitalisation, passage, entree, visite, episode"),
    "FR_RPPS": phrases("rpps, r p p s"),
    "FR_ADELI": phrases("adeli, n am, numero am"),
    "FR_FINESS": phrases("finess, finess geographique, finess juridique, finess et, finess ej"),
    "FR_SIRET": phrases("siret"),
    "FR_SIREN": phrases("siren, rcs"),
    "FR_TVA": phrases("tva intracommunautaire, tva intracom, vat") + combined(_NUMBER_OF, "tva"),
    "IBAN": phrases("iban, rib, compte bancaire") + combined(_NUMBER_OF, "compte"),
    "CARD": phrases(
        "carte bancaire, cb, carte de credit, carte bleue, visa, mastercard, credit card, card number"
    ),
    "PLATE": phrases(
        "immatriculation, immatricule, immatriculee, immat, plaque d immatriculation, license plate"
    ),
    "ID_DOCUMENT": phrases(
        "passeport, passport, cni, carte d identite, carte "
        "nationale d identite, piece d identite, titre de sejour, "
        "carte de sejour, carte de resident, permis, permis "
        "de conduire, agdref, numero etranger, driver s license"
    ),
    "OTHER_ID": phrases(
        "matricule, contrat, police, sinistre, adherent, "
        "adherente, allocataire, client, facture, devis, badge, "
        "numero fiscal, serie, sn, s n, serial, imei, udi, "
        "identifiant, id, ref, refs, reference, references, "
        "accession, mutuelle, ame, cmu, account, acct, policy, "
        "license, licence, insurance, member, claim, certificate, "
        "case, plan, rg, ordre, societaire, commande, mandat, affaire, ticket, inclusion, randomisation"
    )
    + combined(
        _NUMBER_OF,
        "serie, examen, demande, prelevement, echantillon, "
        "bloc, lame, anapath, carte, ordonnance, affiliation, "
        "archive, registre, don, greffe, protocole, dispositif, bon, pv, plainte, ecrou, abonne, etudiant",
    ),
}
_LEAST_DIGITS = {"FR_NIR": 5, "STAY_ID": 4, "CARD": 4, "IBAN": 5, "ID_DOCUMENT": 4}
_CATCH_ALL = 0.8  # OTHER_ID gives way to any other labelled type.
# A label and a value of each type, from which its two rules make their sentences.
_EXAMPLES = {
    "FR_NIR": ("N° de sécurité sociale", "1 85 05 78 006"),
    "PATIENT_ID": ("IPP", "8004512"),
    "STAY_ID": ("N° de séjour", "24-031748"),
    "FR_RPPS": ("RPPS", "10000000009"),
    "FR_ADELI": ("ADELI", "561048213"),
    "FR_FINESS": ("FINESS", "560048213"),
    "FR_SIRET": ("SIRET", "123 456 782 00010"),
    "FR_SIREN": ("SIREN", "123 456 782"),
    "FR_TVA": ("TVA intracommunautaire", "FR11123456782"),
    "IBAN": ("RIB", "30006 00001 12345678901 89"),
    "CARD": ("Carte bancaire", "4111 1111"),
    "PLATE": ("Immatriculation", "AB-123-CD"),
    "ID_DOCUMENT": ("Passeport", "19AB48213"),
    "OTHER_ID": ("Matricule", "A48213"),
}


def _after_label(entity: str) -> Rule:
    label, value = _EXAMPLES[entity]
    return Rule(
        name=f"{entity.lower()}_after_label",
        entity=entity,
        finds=f"{label} : [{value}]",
        spares=f"{label} : 2 exemplaires",
        cues=LABELS[entity],
        pattern=_VALUE,
        view="cased",
        score=_CATCH_ALL if entity == "OTHER_ID" else LABELLED,
        read=read_enough_digits(_LEAST_DIGITS.get(entity, 3)),
    )


def _spoken_after_label(entity: str) -> Rule:
    label, _ = _EXAMPLES[entity]
    return Rule(
        name=f"spoken_{entity.lower()}_after_label",
        entity=entity,
        finds=f"{label} : [quatre huit deux neuf]",
        spares=f"{label} : deux exemplaires",
        cues=LABELS[entity],
        pattern=rf"{TO_VALUE}(?P<v>{SPOKEN_NUMBER})",
        score=LABELLED,
    )


RULES = (
    *map(_after_label, LABELS),
    *map(_spoken_after_label, LABELS),
    Rule(
        name="number_after_number_word",
        entity="OTHER_ID",
        finds="Inscrit sous le numéro [48213].",
        spares="Chambre numéro 12.",
        cues=phrases("numero, no, num, number"),
        pattern=_VALUE,
        view="cased",
        score=_CATCH_ALL,
        read=read_enough_digits(5),
    ),
    Rule(
        name="number_after_number_sign",
        entity="OTHER_ID",
        finds="Récépissé n° [48213].",
        spares="Lit n° 12.",
        cues=("n",),
        pattern=rf" ?°{_VALUE}",
        view="cased",
        score=GUESSED,
        read=read_enough_digits(5),
    ),
    Rule(
        name="grouped_code",
        entity="OTHER_ID",
        finds="Saisir le code [7KQ2-M9XA].",
        spares="Saisir le code CIM-10.",
        cues=("code",),
        pattern=r"[ :]{1,3}(?P<v>(?=[A-Z0-9-]{0,12}\d[A-Z])[A-Z0-9]{3,12}(?:-[A-Z0-9]{3,12}){1,4})\b",
        view="cased",
    ),
    Rule(
        name="password",
        entity="OTHER_ID",
        finds="Mot de passe : [Tilleul56!]",
        spares="Mot de passe oublié.",
        cues=phrases(
            "mot de passe, password, mdp, code d acces, code pin, code secret, code porte, code d entree"
        ),
        pattern=r"[ :=]{1,3}(?P<v>(?=\S{0,30}\d)[^\s,;]{4,40}(?<!\.))",
    ),
    Rule(
        name="id_document_of_nine_characters",
        entity="ID_DOCUMENT",
        finds="Carte d'identité : [XK4RTBPF2]",
        spares="Carte d'identité : MANQUANTE",
        cues=LABELS["ID_DOCUMENT"],
        pattern=rf"{TO_VALUE}(?P<v>(?=[A-Z]{{0,8}}\d)[A-Z0-9]{{9}})\b",
        view="cased",
    ),
    Rule(
        name="number_after_patient",
        entity="PATIENT_ID",
        finds="Le patient [804512] est sorti.",
        spares="Patient 82 ans.",
        cues=phrases("patient, patiente"),
        pattern=_VALUE,
        view="cased",
        score=LABELLED,
        read=read_enough_digits(5),
    ),
    Rule(
        name="siren_after_registry_town",
        entity="FR_SIREN",
        finds="RCS Vannes [123 456 782]",
        spares="RCS Vannes depuis 2019",
        cues=("rcs",),
        pattern=r"(?: [A-Za-z-]{1,20}){1,5}?(?: n ?°)? (?P<v>\d{3} ?\d{3} ?\d{3})(?! ?\d)",
        view="cased",
        score=LABELLED,
    ),
    Rule(
        name="bank_identifier_code",
        entity="IBAN",
        finds="BIC : [ABCDFRPPXXX]",
        spares="BIC : à fournir",
        cues=phrases("bic, swift"),
        pattern=rf"{TO_VALUE}(?P<v>[A-Z]{{6}}[A-Z0-9]{{2}}(?:[A-Z0-9]{{3}})?)\b",
        view="cased",
    ),
    Rule(
        name="login_after_label",
        entity="OTHER_ID",
        finds="Login : [ovasseur]",
        spares="Utilisateur : compte désactivé.",
        cues=phrases(
            "login, identifiant, identifiant de connexion, utilisateur, "
            "nom d utilisateur, user, username, user id, pseudo"
        ),
        pattern=rf"{TO_FIELD}(?P<v>[a-z][a-z0-9.\x1f-]{{2,30}}+(?<![.\x1f]))(?! [a-z]{{1,20}}[ .,?])",
    ),
    Rule(
        name="nir",
        entity="FR_NIR",
        finds="Assuré [1 85 05 78 006 084 36].",
        spares="Relevés : 120 118 122 119 121.",
        pattern=(
            rf"{AT_NUMBER}[1-478]"  # Sex.
            rf"(?:{_GAP}\d){{4}}"  # Year and month of birth.
            rf"{_GAP}(?:\d{_GAP}\d|2 ?[ab])"  # Department.
            rf"(?:{_GAP}\d){{6}}"  # Town and rank.
            rf"(?:(?:{_GAP}|[ ,(]{{1,2}}clef? ?:? ?)\d ?\d)?(?!\d)"  # Key.
        ),
        read=read_nir,
    ),
    Rule(
        name="iban",
        entity="IBAN",
        finds="Virement sur [FR76 3000 6000 0112 3456 7890 189] demain.",
        spares="FR22 au repos puis stable.",
        pattern=rf"{START}(?:fr ?|{_IBAN_COUNTRIES})\d\d(?:[\s.-]{{0,2}}[a-z0-9]){{11,30}}{END}",
        score=LABELLED,
        read=read_iban,
    ),
    Rule(
        name="french_vat_number",
        entity="FR_TVA",
        finds="Émis par [FR11 123456782].",
        spares="FR 22 par minute.",
        pattern=r"fr(?<![a-z]fr) ?[0-9a-z]{2} ?\d{3} ?\d{3} ?\d{3}(?! ?\d)",
        score=LABELLED,
    ),
    Rule(
        name="card_number",
        entity="CARD",
        finds="Payé avec [4111 1111 1111 1111].",
        spares="Années 1998 2004 2011 2019.",
        pattern=(
            rf"{AT_NUMBER}(?=[2-6])\d{{4}}(?:"
            r"(?:[\s-]?[\dx\x1f]{4}){2}[\s-]?\d{4}"  # Four groups; the middle ones may be masked.
            r"|[ -]\d{6}[ -]\d{5}"  # American Express.
            rf"){NUMBER_END}"
        ),
    ),
    Rule(
        name="siret",
        entity="FR_SIRET",
        finds="Établissement [123 456 782 00010].",
        spares="Total 123 456 782 00011.",
        pattern=rf"{AT_NUMBER}\d{{3}}[ .]?\d{{3}}[ .]?\d{{3}}[ .]?\d{{3}} ?\d\d{NUMBER_END}",
        score=0.7,
        read=read_luhn,
    ),
    Rule(
        name="rpps",
        entity="FR_RPPS",
        finds="Prescripteur [10000000009].",
        spares="Charge virale 10000000009 copies.",
        pattern=rf"10(?<![0-9]10)\d{{9}}{NUMBER_END}",
        score=0.7,
        read=read_luhn,
    ),
    Rule(
        name="plate",
        entity="PLATE",
        finds="Renversé par [AB-123-CD].",
        spares="Étude AB-1234-CD.",
        pattern=(
            r"(?<![A-Za-z0-9-])(?:"
            r"[A-Z]{2}(?:-\d{3}-|\d{3})[A-Z]{2}"
            r"|[a-z]{2}-\d{3}-[a-z]{2}"  # In lower case, it needs its hyphens.
            r")(?![A-Za-z0-9])"
        ),
        view="cased",
        score=0.7,
    ),
    Rule(
        name="plate_after_vehicle",
        entity="PLATE",
        finds="Le véhicule gris [4821 XK 56] a fui.",
        spares="Le véhicule roulait à 110 km/h.",
        cues=phrases("vehicule, voiture, moto, scooter, camion, plaque") + LABELS["PLATE"],
        pattern=r"[^\n.]{1,30}?\b(?P<v>[A-Z]{2} \d{3} [A-Z]{2}|\d{2,4} ?[A-Z]{2,3} ?(?:\d\d|2[AB]))\b",
        view="cased",
    ),
    Rule(
        name="passport_or_us_social_number",
        entity="ID_DOCUMENT",
        finds="Il présente le [19AB48213].",
        spares="Il prend 19 mg 48 heures.",
        pattern=rf"(?=\d){START}(?:\d\d[a-z]{{2}}\d{{5}}|\d{{3}}-\d\d-\d{{4}}){END}",
        score=0.7,
    ),
    Rule(
        name="long_number",
        entity="OTHER_ID",
        finds="Étiquette [48213907].",
        spares="Pénicilline 3000000 UI.",
        pattern=rf"{AT_NUMBER}\d{{7,64}}{NUMBER_END}",
        score=GUESSED,
        read=read_not_medicine,
    ),
    Rule(
        name="number_in_spaced_digits",
        entity="OTHER_ID",
        finds="Étiquette [4 8 2 1 3 9 0 7].",
        spares="Échelle 1 2 3 4 5 6 7 8.",
        pattern=rf"{AT_NUMBER}\d(?: \d){{6,40}}{NUMBER_END}",
        score=GUESSED,
        read=read_not_medicine,
    ),
    Rule(
        name="number_with_hyphens",
        entity="OTHER_ID",
        finds="Étiquette [24-0317-482].",
        spares="Schéma 10-10-20.",
        pattern=rf"{AT_NUMBER}\d{{2,6}}(?:-\d{{2,8}}){{2,6}}(?<=\d{{3}}){NUMBER_END}",
        score=GUESSED,
        read=read_not_medicine,
    ),
    Rule(
        name="code_of_letters_and_digits",
        entity="OTHER_ID",
        finds="Lame [H24B48213].",
        spares="Essai NCT04821390.",
        pattern=(
            r"(?<![A-Za-z0-9])"
            r"(?:[A-Z]{1,6}+[/-]){0,3}+"  # Prefixes.
            r"[A-Za-z]{0,6}+\d[A-Za-z0-9]{0,40}+"  # The group with the first digit.
            r"(?:[/-][A-Z0-9]{1,20}+){0,5}+"  # Further groups.
            r"(?![A-Za-z0-9])"
        ),
        view="cased",
        score=GUESSED,
        read=read_mixed_code,
    ),
    Rule(
        name="uuid",
        entity="OTHER_ID",
        finds="Objet [3f2b8c1e-7a4d-4e9b-b6c2-0d5e8f1a9c37].",
        spares="Objet 8c1e-7a4d-4e9b-b6c2-0d5e8f1a9c37.",
        pattern=r"-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}(?<=[0-9a-f]{8}.{28})",
        view="raw",
        read=lambda _, start, end: (start - 8, end),
    ),
    Rule(
        name="spoken_number",
        entity="OTHER_ID",
        finds="Il dicte [quatre huit deux un trois neuf sept].",
        spares="Il compte un deux trois quatre cinq six sept.",
        cues=phrases("un, deux, trois, quatre, cinq, six, sept, huit, neuf"),
        with_cue=True,
        pattern=rf"(?:[\s,.-]{{1,3}}(?:et[ -])?{SPOKEN_NUMBER})",
        score=GUESSED,
        read=read_spoken,
    ),
)
