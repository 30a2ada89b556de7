"""Numbers that stand for a person, a stay, an account or a company. A wrong key never clears one."""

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


def _labelled(entity: str, cues: tuple[str, ...], least_digits: int) -> Rule:
    score = 0.8 if entity == "OTHER_ID" else LABELLED  # The catch-all type gives way to any other.
    return Rule(entity, _VALUE, cues, "cased", score, read=read_enough_digits(least_digits))


RULES = (
    *(_labelled(entity, cues, _LEAST_DIGITS.get(entity, 3)) for entity, cues in LABELS.items()),
    *(
        Rule(entity, rf"{TO_VALUE}(?P<v>{SPOKEN_NUMBER})", cues, score=LABELLED)
        for entity, cues in LABELS.items()
    ),
    _labelled("OTHER_ID", phrases("numero, no, num, number"), 5),
    Rule("OTHER_ID", rf" ?°{_VALUE}", ("n",), "cased", GUESSED, read=read_enough_digits(5)),
    Rule(
        "OTHER_ID",
        r"[ :]{1,3}(?P<v>(?=[A-Z0-9-]{0,12}\d[A-Z])[A-Z0-9]{3,12}(?:-[A-Z0-9]{3,12}){1,4})\b",
        ("code",),
        "cased",
    ),
    Rule(
        "OTHER_ID",
        r"[ :=]{1,3}(?P<v>(?=\S{0,30}\d)[^\s,;]{4,40}(?<!\.))",
        phrases(
            "mot de passe, password, mdp, code d acces, code pin, code secret, code porte, code d entree"
        ),
    ),
    Rule(
        "ID_DOCUMENT", rf"{TO_VALUE}(?P<v>(?=[A-Z]{{0,8}}\d)[A-Z0-9]{{9}})\b", LABELS["ID_DOCUMENT"], "cased"
    ),
    _labelled("PATIENT_ID", phrases("patient, patiente"), 5),
    Rule(
        "FR_SIREN",
        r"(?: [A-Za-z-]{1,20}){1,5}?(?: n ?°)? (?P<v>\d{3} ?\d{3} ?\d{3})(?! ?\d)",
        ("rcs",),
        "cased",
        LABELLED,
    ),
    Rule(
        "IBAN",
        rf"{TO_VALUE}(?P<v>[A-Z]{{6}}[A-Z0-9]{{2}}(?:[A-Z0-9]{{3}})?)\b",
        phrases("bic, swift"),
        "cased",
    ),
    Rule(
        "OTHER_ID",
        rf"{TO_FIELD}(?P<v>[a-z][a-z0-9.\x1f-]{{2,30}}+(?<![.\x1f]))(?! [a-z]{{1,20}}[ .,?])",
        phrases(
            "login, identifiant, identifiant de connexion, utilisateur, "
            "nom d utilisateur, user, username, user id, pseudo"
        ),
    ),
    Rule(
        "FR_NIR",
        rf"{AT_NUMBER}[1-478](?:{_GAP}\d){{4}}{_GAP}(?:\d{_GAP}\d|2 ?[ab])(?:{_GAP}\d){{6}}"
        rf"(?:(?:{_GAP}|[ ,(]{{1,2}}clef? ?:? ?)\d ?\d)?(?!\d)",
        read=read_nir,
    ),
    Rule(
        "IBAN",
        rf"{START}(?:fr ?|{_IBAN_COUNTRIES})\d\d(?:[\s.-]{{0,2}}[a-z0-9]){{11,30}}{END}",
        score=LABELLED,
        read=read_iban,
    ),
    Rule("FR_TVA", r"fr(?<![a-z]fr) ?[0-9a-z]{2} ?\d{3} ?\d{3} ?\d{3}(?! ?\d)", score=LABELLED),
    Rule(
        "CARD",
        rf"{AT_NUMBER}(?=[2-6])\d{{4}}(?:(?:[\s-]?[\dx\x1f]{{4}}){{2}}[\s-]?\d{{4}}|"
        rf"[ -]\d{{6}}[ -]\d{{5}}){NUMBER_END}",
    ),
    Rule(
        "FR_SIRET",
        rf"{AT_NUMBER}\d{{3}}[ .]?\d{{3}}[ .]?\d{{3}}[ .]?\d{{3}} ?\d\d{NUMBER_END}",
        score=0.7,
        read=read_luhn,
    ),
    Rule("FR_RPPS", rf"10(?<![0-9]10)\d{{9}}{NUMBER_END}", score=0.7, read=read_luhn),
    Rule(
        "PLATE",
        r"(?<![A-Za-z0-9-])(?:[A-Z]{2}(?:-\d{3}-|\d{3})[A-Z]{2}|[a-z]{2}-\d{3}-[a-z]{2})(?![A-Za-z0-9])",
        view="cased",
        score=0.7,
    ),
    Rule(
        "PLATE",
        r"[^\n.]{1,30}?\b(?P<v>[A-Z]{2} \d{3} [A-Z]{2}|\d{2,4} ?[A-Z]{2,3} ?(?:\d\d|2[AB]))\b",
        phrases("vehicule, voiture, moto, scooter, camion, plaque") + LABELS["PLATE"],
        "cased",
    ),
    Rule("ID_DOCUMENT", rf"(?=\d){START}(?:\d\d[a-z]{{2}}\d{{5}}|\d{{3}}-\d\d-\d{{4}}){END}", score=0.7),
    Rule("OTHER_ID", rf"{AT_NUMBER}\d{{7,64}}{NUMBER_END}", score=GUESSED, read=read_not_medicine),
    Rule(
        "OTHER_ID",
        rf"{AT_NUMBER}\d(?: \d){{6,40}}{NUMBER_END}",
        score=GUESSED,
        read=read_not_medicine,
    ),
    Rule(
        "OTHER_ID",
        rf"{AT_NUMBER}\d{{2,6}}(?:-\d{{2,8}}){{2,6}}(?<=\d{{3}}){NUMBER_END}",
        score=GUESSED,
        read=read_not_medicine,
    ),
    Rule(
        "OTHER_ID",
        r"(?<![A-Za-z0-9])"
        r"(?:[A-Z]{1,6}+[/-]){0,3}+[A-Za-z]{0,6}+\d[A-Za-z0-9]{0,40}+(?:[/-][A-Z0-9]{1,20}+){0,5}+(?![A-Za-z0-9])",
        view="cased",
        score=GUESSED,
        read=read_mixed_code,
    ),
    Rule(
        "OTHER_ID",
        r"-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}(?<=[0-9a-f]{8}.{28})",
        view="raw",
        read=lambda _, start, end: (start - 8, end),
    ),
    Rule(
        "OTHER_ID",
        rf"(?:[\s,.-]{{1,3}}(?:et[ -])?{SPOKEN_NUMBER})",
        phrases("un, deux, trois, quatre, cinq, six, sept, huit, neuf"),
        score=GUESSED,
        with_cue=True,
        read=read_spoken,
    ),
)
