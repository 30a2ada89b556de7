"""What a column is likely to hold, from its title and a sample of its cells."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from paravent.connectors.sources.columns import column_role, is_placeholder
from paravent.dates import parse_date
from paravent.normalise import folded_words

Role = Literal["person", "name", "direct", "birth", "date", "age", "sex", "postcode", "department", "quasi"]

DIRECT_ROLES = ("person", "name", "direct")

_YES_OR_NO = {"oui", "non", "yes", "no", "true", "false", "vrai", "faux"}
_VAGUE = "patiente?|personne|person|sujet|subject|id|identifiant"
_COUNTER = r"colonne \d+|unnamed \d+|n|no|num|numero|ligne|row|index"
_WHO = (
    "patient|patiente|pat|personne|person|sujet|subject|client|customer|salarie|employe|employee|agent|assure"
    "|usager|individu|beneficiaire|adherent|participant|resident|user|utilisateur"
)
_NUMBER = "id|identifiant|identifier|n|no|num|numero|number|code|ref|reference"
_OF = r"(?: (?:de|du|d|la|l))*"
_NAMED = f"{_WHO}|famille|naissance|usage|usuel|jeune|marital|complet|et|prenoms?|medecin|praticien|contact"
_READERS_ROLES: dict[str, Role] = {
    "subject": "person",
    "FR_NIR": "person",
    "family_name": "name",
    "given_name": "name",
    "PERSON": "name",
    "birth_date": "birth",
    "POSTCODE": "postcode",
    "LOCATION": "quasi",
}
# Wider than the readers' list, since these only warn or leave a column out. The first that matches wins.
_TITLES: dict[Role, str] = {
    "person": rf"^(?:(?:{_NUMBER}){_OF} ?(?:{_WHO})|(?:{_WHO}) ?(?:{_NUMBER})|u?subjid|pseudonyme?)$",
    "name": rf"^(?:noms?|name|identite|initiales|medecin|praticien|docteur|doctor|medecin traitant)$"
    rf"|\b(?:prenoms?|surname|patronyme|(?:first|last|full|given|family|maiden|{_WHO}) ?name)\b"
    rf"|\bnom{_OF} ?(?:{_NAMED})\b|\b(?:{_WHO}) nom\b",
    "direct": r"\b(?:adresse|address|rue|street|tel|telephone|phone|portable|fax|e?mail|courriel|iban|rib"
    r"|ipp|nip|nir|nss|ssn|mrn|matricule|securite sociale"
    r"|rpps|adeli|nda|iep|immatriculation|passeport|passport|gps|latitude|longitude|uuid|id|identifiant)\b"
    rf"|\b(?:{_NUMBER}){_OF} (?:dossier|sejour|contrat|carte|compte|serie|police|sinistre)\b|^(?:mobile|ip)$",
    "age": r"\bage\b(?! gestationnel)",
    "postcode": r"\b(?:cp|code ?postal|post ?code|postal|zip|zip ?code)\b",
    "department": r"\b(?:departement|department|dept?|dpt)\b",
    "quasi": r"\b(?:commune|ville|city|town|lieu|region|pays|country|iris|insee|profession|metier|emploi|job"
    r"|occupation|csp|pcs|poste|nationalite|nationality|origine|ethnie|marital|matrimoniale?|familiale"
    r"|etablissement|hopital|hospital|finess|employeur|employer|diplome|education|annee|year|poids|taille)\b",
    "birth": r"\b(?:naissance|naiss|datenaissance|ddn|dob|birth|birth ?date|nee?(?: e)? le)\b",
    "sex": r"\b(?:sexe?|genre|gender|civilite)\b",
    "date": r"\bdate\b",
}


def role_of(title: str, sample: Sequence[str] = ()) -> Role | None:
    cells = [cell for cell in dict.fromkeys(map(str.strip, sample)) if cell][:50]
    spelt = {cell.lower() for cell in cells}
    role = _role_by_title(title)
    if role in DIRECT_ROLES and _is_yes_or_no(spelt):
        return None  # "IPP" is also a class of drugs.
    if role:
        return role
    if re.fullmatch(_COUNTER, " ".join(folded_words(title))) and _numbers_the_rows(sample):
        return "direct"  # It leads back to the row in the source.
    if cells and sum(looks_like_date(cell) for cell in cells) > len(cells) / 2:
        return "date"
    return "sex" if len(cells) > 1 and spelt <= {"f", "m", "h", "homme", "femme"} else None


def is_vague(title: str) -> bool:
    """A bare "id" may number the rows or the wards, and "sujet" may be a topic."""
    return bool(re.fullmatch(_VAGUE, " ".join(folded_words(title))))


def _is_yes_or_no(spelt: set[str]) -> bool:
    return spelt in ({"o", "n"}, {"0", "1"}) or (bool(spelt & _YES_OR_NO) and all(map(is_placeholder, spelt)))


def _numbers_the_rows(sample: Sequence[str]) -> bool:
    if len(sample) < 5 or not all(re.fullmatch("[0-9]{1,12}", cell) for cell in sample):
        return False
    return all(first < second for first, second in pairwise(map(int, sample)))


def _role_by_title(title: str) -> Role | None:
    if is_vague(title):
        return "person"  # Names or numbers: either says whose the row is.
    if known := column_role(title):
        return _READERS_ROLES.get(known, "direct")
    words = " ".join(folded_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)))
    return next((role for role, pattern in _TITLES.items() if re.search(pattern, words)), None)


def looks_like_date(cell: str) -> bool:
    """Bare digits are left out: only a title can tell 12031980 from a number."""
    return len(cell) <= 40 and not cell.replace(" ", "").isdigit() and parse_date(cell) is not None
