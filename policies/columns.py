"""Holds the one vocabulary of column titles, in French and English, with three degrees of certainty.

1. `column_role` is sure enough for a reader to hide the whole column of a file.
2. `entity_in_text` serves the detector, which checks each value of a table that it finds in a text.
3. `likely_role` serves the assessment of risk, where a wrong guess only warns or leaves a column out.

The second and the third start from the first, so a title added to `_ROLES` is known to all three."""

import re
from typing import Literal

from paravent.normalise import folded_words
from paravent.policies.entities import KINDS

Role = Literal["person", "name", "direct", "birth", "date", "age", "sex", "postcode", "department", "quasi"]

_FILLERS = {"de", "du", "d", "la", "le", "l", "of", "the", "e"}
_NUMBER = "(?:n|no|num|numero|number|id|identifiant|identifier|code)"
_PERSON = "(?:patiente?|pat|sujet|subject|usager|resident|assure|client|salarie|beneficiaire|personne)"
_OTHER = (
    "(?:medecin|docteur|dr|praticien|prescripteur|chirurgien|infirmiere?|soignant|doctor|physician|auteur"
    "|author|anesthesiste|radiologue|biologiste|signataire|conjoint|pere|mere|tuteur|contact"
    "|personneconfiance|personneaprevenir)(?:traitant|referent|prescripteur|responsable)?"
)
# Matched against the whole name, in lower case, without accents, spaces or little words.
_ROLES = {
    "subject": f"{_NUMBER}?(?:ipp|nip|mrn){_PERSON}?|{_NUMBER}{_PERSON}|{_PERSON}(?:{_NUMBER}|ipp)|matricule",
    "family_name": f"(?:nom(?:famille|usage|usuel|naissance|marital|patronymique|jeunefille|epouse)?)"
    f"{_PERSON}?|{_PERSON}?(?:(?:family|last|birth|maiden)name|surname|patronyme|nom)",
    "given_name": f"prenoms?(?:usuel)?{_PERSON}?|{_PERSON}?(?:(?:given|first)names?|forename|prenom)",
    "birth_date": f"(?:date|dt)?naiss(?:ance)?{_PERSON}?|ddn|dob|nee?|birth(?:date|day)|datebirth",
    "PERSON": f"nom(?:et)?prenom|prenom(?:et)?nom|nomcomplet|identite|patiente?|(?:full|{_PERSON})name"
    f"|(?:nom|prenom)?{_OTHER}(?:name)?",
    "FR_NIR": f"{_NUMBER}?(?:nir|ins|n?ss|ssn|secu|securitesociale)|matriculeins",
    "STAY_ID": f"{_NUMBER}?(?:nda|iep)|{_NUMBER}(?:sejour|venue|hospitalisation)"
    f"|(?:sejour|stay|visit|encounter){_NUMBER}",
    "OTHER_ID": f"{_NUMBER}(?:dossier|contrat|adherent|police|sinistre)",
    "PHONE": f"{_NUMBER}?(?:tel|telephone|phone|portable|mobile|fax)"
    f"(?:fixe|portable|mobile|domicile|{_PERSON}|{_NUMBER})?",
    "EMAIL": "(?:adresse)?(?:e?mail|courriel|mel)(?:address)?",
    "ADDRESS": rf"(?:adresse|address|rue|street)(?:postale|personnelle|domicile|{_PERSON}|\d)?",
    "POSTCODE": "cp|codepostal|(?:post|postal|zip)code|zip",
    "LOCATION": "(?:ville|commune|localite|city|town)(?:naissance|residence)?|lieunaissance|birthplace",
    "IBAN": "iban",
    "FR_RPPS": f"{_NUMBER}?rpps",
    "FR_ADELI": f"{_NUMBER}?adeli",
    "ID_DOCUMENT": f"{_NUMBER}(?:passeport|cni|carteidentite)|passport{_NUMBER}",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items()))

# Only some of their values are hidden, such as an age over 89, so a reader leaves them to the detector.
_TRAITS = {"age": "AGE", "profession": "PROFESSION", "metier": "PROFESSION", "nationalite": "NATIONALITY"}
# In a clinical text these also head tablets, neutrophils, melphalan, a walking distance or a family history.
_CLINICAL = {"cp", "ne", "mel", "mobile", "pere", "mere", "conjoint"}

_DOSES = re.compile(
    r"\b(?:posologies?|doses?|dosage|prises?|matin|midi|soir|coucher|insuline|medicaments?|molecules?|dci)\b"
)

_VAGUE = "patiente?|personne|person|sujet|subject|id|identifiant"
_COUNTER = r"colonne \d+|unnamed \d+|n|no|num|numero|ligne|row|index"
_ANYONE = f"{_PERSON}|person|customer|employe|employee|agent|individu|adherent|participant|user|utilisateur"
_ANY_NUMBER = f"{_NUMBER}|ref|reference"
_OF = r"(?: (?:de|du|d|la|l))*"
_NAMED = (
    f"{_ANYONE}|famille|naissance|usage|usuel|jeune|marital|complet|et|prenoms?|medecin|praticien|contact"
)
_ASSESSED_AS: dict[str, Role] = {
    "subject": "person",
    "FR_NIR": "person",
    "family_name": "name",
    "given_name": "name",
    "PERSON": "name",
    "birth_date": "birth",
    "POSTCODE": "postcode",
}
# Searched for among the words of a title. The first that matches wins.
_HINTS: dict[Role, str] = {
    "person": rf"^(?:(?:{_ANY_NUMBER}){_OF} ?(?:{_ANYONE})"
    rf"|(?:{_ANYONE}) ?(?:{_ANY_NUMBER})|u?subjid|pseudonyme?)$",
    "name": rf"^(?:noms?|name|identite|initiales|medecin|praticien|docteur|doctor|medecin traitant)$"
    rf"|\b(?:prenoms?|surname|patronyme|(?:first|last|full|given|family|maiden|{_ANYONE}) ?name)\b"
    rf"|\bnom{_OF} ?(?:{_NAMED})\b|\b(?:{_ANYONE}) nom\b",
    "direct": r"\b(?:adresse|address|rue|street|tel|telephone|phone|portable|fax|e?mail|courriel|iban|rib"
    r"|ipp|nip|nir|nss|ssn|mrn|matricule|securite sociale"
    r"|rpps|adeli|nda|iep|immatriculation|passeport|passport|gps|latitude|longitude|uuid|id|identifiant)\b"
    rf"|\b(?:{_ANY_NUMBER}){_OF} (?:dossier|sejour|contrat|carte|compte|serie|police|sinistre)\b"
    r"|^(?:mobile|ip)$",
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

_PLACEHOLDER = re.compile(
    "|oui|non|yes|no|true|false|vrai|faux|n ?[acdr]|nsp|nan|null|none|neant|aucune?|inconnue?|unknown"
    "|non (?:renseigne|communique|connu|precise)e?|decedee?|dcd"
)
IDENTITY_ENTITIES = {
    "subject": "PATIENT_ID",
    "family_name": "PERSON",
    "given_name": "PERSON",
    "birth_date": "BIRTH_DATE",
}


def column_key(name: str) -> str:
    """Returns what all spellings of a title share."""
    words = folded_words(re.sub(r"\(\d+\)$", "", name))
    return "".join(word for word in words if word not in _FILLERS) or "".join(words)


def column_role(name: str) -> str | None:
    """Returns one of the subject's own fields, an entity type, or None for a column of free text."""
    # Such as "Naissance (JJ/MM/AAAA)" and "Tél. 2".
    key = column_key(re.sub(r"(?i)\(?\b(?:jj|dd|aaaa|yyyy)\W?mm\W?\w{2,4}\)?|(?<=[a-z.])[ _]\d\Z", "", name))
    return found.lastgroup if (found := _ROLE.fullmatch(key)) else None


def column_entity(name: str) -> str | None:
    role = column_role(name)
    return IDENTITY_ENTITIES.get(role or "", role)


def is_about_doses(name: str) -> bool:
    words = " ".join(folded_words(name))
    return bool(_DOSES.search(words)) and not re.search(r"\b(?:date|debut|fin|derniere?|charge)\b", words)


def counts_tablets(name: str, cell: str) -> bool:
    """Tells "cp" for "comprimés" by its value. A postcode has four digits even with its zero lost."""
    return not re.search(r"\d ?\d ?\d ?\d|[A-Z]\d", cell) and column_key(name) == "cp"


def entity_in_text(name: str) -> str | None:
    """Returns the entity type that a title announces in a table found in a text."""
    key = column_key(name)
    return None if key in _CLINICAL else _TRAITS.get(key) or column_entity(name)


def likely_role(name: str) -> Role | None:
    """Guesses the part that a column could play in identifying someone."""
    if is_vague(name):
        return "person"  # Names or numbers: either says whose the row is.
    if known := column_role(name):
        return _ASSESSED_AS.get(known) or KINDS[known]
    words = " ".join(folded_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    return next((role for role, pattern in _HINTS.items() if re.search(pattern, words)), None)


def is_vague(name: str) -> bool:
    """Tells a title that may not mean a person: "id" may number the wards, and "sujet" may be a topic."""
    return bool(re.fullmatch(_VAGUE, " ".join(folded_words(name))))


def may_number_rows(name: str) -> bool:
    return bool(re.fullmatch(_COUNTER, " ".join(folded_words(name))))


def is_placeholder(cell: str) -> bool:
    """Tells a cell such as "non" or "inconnu" which, taken for a name, would be hidden in every text."""
    return (
        len(cell) < 20
        and not cell[:1].isdigit()
        and bool(_PLACEHOLDER.fullmatch(" ".join(folded_words(cell))))
    )
