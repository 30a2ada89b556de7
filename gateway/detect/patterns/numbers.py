"""Numbers that stand for a person, a stay, an account or a company. A wrong key never clears one."""

import re

from stdnum import iban, luhn
from stdnum.fr import nir

from paravent.detect.measures import has_unit, is_code, is_in_row_of_numbers, is_measure
from paravent.detect.page import Page
from paravent.detect.patterns.pieces import (
    END,
    NUMBER_END,
    NUMBER_START,
    SPOKEN_NUMBER,
    START,
    TO_FIELD,
    TO_VALUE,
)
from paravent.detect.phrases import squeeze
from paravent.detect.rule import GUESSED, LABELLED, Extent, Reader, Rule, combined, phrases

_GAP = r"[\s./|-]{0,3}"
_IBAN_COUNTRIES = "ad|at|be|bg|ch|cy|cz|de|dk|dz|ee|es|fi|gb|gr|hr|hu|ie|it|li|lt|lu|lv|ma|mc|mt|nl|no|pl|pt|ro|se|si|sk|sn|tn|tr"
_DATE = r"\d\d?[/.-]\d\d?[/.-](?:19|20)?\d\d(?![\d/.-]?\d)"
# Letters and digits, in groups. A group after a space is digits alone, and is not the start of something else.
_CODE = (
    rf"(?!{_DATE})(?:[A-Z]{{1,4}} |[A-Za-z]{{1,8}}[/._\x1f-]){{0,3}}[A-Za-z]{{0,8}}\d[A-Za-z0-9]{{0,40}}+"
    r"(?:(?:[/.\x1f]|-\n?)[A-Za-z0-9]{1,20}+(?<![a-z]{3})"
    rf"|(?: |(?<=\d)\n(?=\d\d))(?!{_DATE})(?:[A-Z]{{1,2}} ?)?\d{{1,12}}+[A-Z]{{0,2}}(?![A-Za-z0-9]|[,:]\d| (?:ans|rue|av|bd)\b)){{0,20}}"
    r"(?: [A-Z](?=[.,;]|\Z))?"
)
_VALUE = rf"{TO_VALUE}(?P<v>{_CODE})"
_NUMBER_OF = "numero, numero de, numero d, numero du, n, n de, n d, n du, no, no de, num, num de, id, id du, identifiant, identifiant du, identifiant de"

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
        "nda, n d a, iep, nadm, sejour, venue, admission, hospitalisation, encounter, visit number, dossier administratif"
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
        "passeport, passport, cni, carte d identite, carte nationale d identite, piece d identite, titre de sejour, "
        "carte de sejour, carte de resident, permis, permis de conduire, agdref, numero etranger, driver s license"
    ),
    "OTHER_ID": phrases(
        "matricule, contrat, police, sinistre, adherent, adherente, allocataire, client, facture, devis, badge, "
        "numero fiscal, serie, sn, s n, serial, imei, udi, identifiant, id, ref, refs, reference, references, "
        "accession, mutuelle, ame, cmu, account, acct, policy, license, licence, insurance, member, claim, certificate, "
        "case, plan, rg, ordre, societaire, commande, mandat, affaire, ticket, inclusion, randomisation"
    )
    + combined(
        _NUMBER_OF,
        "serie, examen, demande, prelevement, echantillon, bloc, lame, anapath, carte, ordonnance, affiliation, "
        "archive, registre, don, greffe, protocole, dispositif, bon, pv, plainte, ecrou, abonne, etudiant",
    ),
}
_LEAST_DIGITS = {"FR_NIR": 5, "STAY_ID": 4, "CARD": 4, "IBAN": 5, "ID_DOCUMENT": 4}
_YEARS = re.compile(r"(?:19|20)\d\d(?:[/-](?:19|20)?\d\d)?|\d\d?[/.-](?:\d\d|(?:19|20)\d\d)")


def _enough_digits(least: int) -> Reader:
    def read(page: Page, start: int, end: int) -> Extent | None:
        value = page.folded[start:end]
        if sum(map(str.isdigit, value)) < least or _YEARS.fullmatch(value) or has_unit(page, end):
            return None
        return None if is_code(page, start) else (start, end)

    return read


def _labelled(entity: str, cues: tuple[str, ...], least_digits: int) -> Rule:
    score = 0.8 if entity == "OTHER_ID" else LABELLED  # The catch-all type gives way to any other.
    return Rule(entity, _VALUE, cues, "cased", score, read=_enough_digits(least_digits))


def _is_series(written: str) -> bool:
    values = [int(value) for value in re.findall(r"\d+", written)]
    return max(values) < 2 * min(values)


def _nir(page: Page, start: int, end: int) -> Extent | None:
    """A row of small numbers can have the digits of a NIR, but not its grouping or its key."""
    written = page.folded[start:end]
    sizes = [len(group) for group in re.findall(r"[0-9ab]+", written)]
    grouped = (
        len(sizes) <= 3
        or sizes[:3] == [1, 2, 2]
        or set(sizes[:13]) == {1}
        or (min(sizes[:-1]) >= 3 and not _is_series(written))
    )
    if sizes == [14] or (sizes[:3] != [1, 2, 2] and is_in_row_of_numbers(page, start, end)):
        return None
    if re.search(r"000\b.*000\b", written):
        return None
    return (start, end) if nir.is_valid(squeeze(written)) or (grouped and not is_code(page, start)) else None


def _iban(page: Page, start: int, end: int) -> Extent | None:
    """The shape runs on into whatever follows, so the key, or else the last digit, says where it ends."""
    groups = [group.end() + start for group in re.finditer(r"[a-z0-9]+", page.folded[start:end])]
    for stop in reversed(groups):
        if iban.is_valid(squeeze(page.folded[start:stop]), check_country=False):
            return start, stop
    last = max(stop for stop in [start, *groups] if stop == start or page.folded[stop - 1].isdigit())
    return (start, last) if sum(map(str.isdigit, page.folded[start:last])) >= 14 else None


def _luhn(page: Page, start: int, end: int) -> Extent | None:
    return (
        (start, end) if luhn.is_valid(squeeze(page.folded[start:end])) and not has_unit(page, end) else None
    )


def _not_medicine(page: Page, start: int, end: int) -> Extent | None:
    digits = re.sub(r"\D", "", page.folded[start:end])
    round_number = len(digits) < 10 and digits.endswith("000") and page.folded[start].isdigit()
    if (
        round_number
        or digits in "012345678910"
        or (" " in page.folded[start:end] and len(set(digits)) < 3)
        or is_measure(page, start, end)
        or is_code(page, start)
    ):
        return None
    return start, end


def _mixed_code(page: Page, start: int, end: int) -> Extent | None:
    written = page.folded[start:end]
    if not re.search(r"\d{5}|\d{4}\D\d{3}", written) or not re.search("[a-z]", written):
        return None
    if (quantity := re.search(r"\d{3}(?=[a-z/])", written)) and has_unit(page, start + quantity.end()):
        return None
    return None if re.match(r"\d{4}-\d\d-\d\dt", written) else _not_medicine(page, start, end)


def _spoken(page: Page, start: int, end: int) -> Extent | None:
    words = re.findall(r"\w+", page.folded[start:end])
    counting = words[:3] == ["un", "deux", "trois"]
    amount = "mille" in words or "mil" in words or has_unit(page, end)
    return (start, end) if len(words) >= 7 and not counting and not amount else None


RULES = (
    *(_labelled(entity, cues, _LEAST_DIGITS.get(entity, 3)) for entity, cues in LABELS.items()),
    *(
        Rule(entity, rf"{TO_VALUE}(?P<v>{SPOKEN_NUMBER})", cues, score=LABELLED)
        for entity, cues in LABELS.items()
    ),
    _labelled("OTHER_ID", phrases("numero, no, num, number"), 5),
    Rule("OTHER_ID", rf" ?°{_VALUE}", ("n",), "cased", GUESSED, read=_enough_digits(5)),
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
            "login, identifiant, identifiant de connexion, utilisateur, nom d utilisateur, user, username, user id, pseudo"
        ),
    ),
    Rule(
        "FR_NIR",
        rf"(?=[1-478]){NUMBER_START}[1-478](?:{_GAP}\d){{4}}{_GAP}(?:\d{_GAP}\d|2 ?[ab])(?:{_GAP}\d){{6}}"
        rf"(?:(?:{_GAP}|[ ,(]{{1,2}}clef? ?:? ?)\d ?\d)?(?!\d)",
        read=_nir,
    ),
    Rule(
        "IBAN",
        rf"{START}(?:fr ?|{_IBAN_COUNTRIES})\d\d(?:[\s.-]{{0,2}}[a-z0-9]){{11,30}}{END}",
        score=LABELLED,
        read=_iban,
    ),
    Rule("FR_TVA", r"fr(?<![a-z]fr) ?[0-9a-z]{2} ?\d{3} ?\d{3} ?\d{3}(?! ?\d)", score=LABELLED),
    Rule(
        "CARD",
        rf"(?=[2-6]){NUMBER_START}\d{{4}}(?:(?:[\s-]?[\dx\x1f]{{4}}){{2}}[\s-]?\d{{4}}|[ -]\d{{6}}[ -]\d{{5}}){NUMBER_END}",
    ),
    Rule(
        "FR_SIRET",
        rf"(?=\d){NUMBER_START}\d{{3}}[ .]?\d{{3}}[ .]?\d{{3}}[ .]?\d{{3}} ?\d\d{NUMBER_END}",
        score=0.7,
        read=_luhn,
    ),
    Rule("FR_RPPS", rf"10(?<![0-9]10)\d{{9}}{NUMBER_END}", score=0.7, read=_luhn),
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
    Rule("OTHER_ID", rf"(?=\d){NUMBER_START}\d{{7,64}}{NUMBER_END}", score=GUESSED, read=_not_medicine),
    Rule(
        "OTHER_ID", rf"(?=\d){NUMBER_START}\d(?: \d){{6,40}}{NUMBER_END}", score=GUESSED, read=_not_medicine
    ),
    Rule(
        "OTHER_ID",
        rf"(?=\d){NUMBER_START}\d{{2,6}}(?:-\d{{2,8}}){{2,6}}(?<=\d{{3}}){NUMBER_END}",
        score=GUESSED,
        read=_not_medicine,
    ),
    Rule(
        "OTHER_ID",
        r"(?<![A-Za-z0-9])(?:[A-Z]{1,6}+[/-]){0,3}+[A-Za-z]{0,6}+\d[A-Za-z0-9]{0,40}+(?:[/-][A-Z0-9]{1,20}+){0,5}+(?![A-Za-z0-9])",
        view="cased",
        score=GUESSED,
        read=_mixed_code,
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
        read=_spoken,
    ),
)
