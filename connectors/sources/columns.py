"""What a column holds, going by its French or English name."""

import re

from paravent.normalise import folded_words

_FILLERS = {"de", "du", "d", "la", "le", "l", "of", "the", "e"}
_NUMBER = "(?:n|no|num|numero|number|id|identifiant|identifier|code)"
_PERSON = "(?:patiente?|pat|sujet|subject|usager|resident|assure|client|salarie|beneficiaire|personne)"
_OTHER = (
    "(?:medecin|docteur|dr|praticien|prescripteur|chirurgien|infirmiere?|soignant|doctor|physician|auteur"
    "|author|conjoint|pere|mere|tuteur|contact|personneconfiance|personneaprevenir)(?:traitant|referent)?"
)
# Matched against the whole name, in lower case, without accents, spaces or little words.
_ROLES = {
    "subject": f"{_NUMBER}?(?:ipp|nip|mrn){_PERSON}?|{_NUMBER}{_PERSON}|{_PERSON}(?:{_NUMBER}|ipp)|matricule",
    "family_name": f"(?:nom(?:famille|usage|usuel|naissance|marital|patronymique|jeunefille)?){_PERSON}?"
    f"|{_PERSON}?(?:(?:family|last|birth|maiden)name|surname|nom)",
    "given_name": f"prenoms?(?:usuel)?{_PERSON}?|{_PERSON}?(?:(?:given|first)names?|forename|prenom)",
    "birth_date": f"(?:date|dt)?naiss(?:ance)?{_PERSON}?|ddn|dob|nee?|birth(?:date|day)|datebirth",
    "PERSON": f"nom(?:et)?prenom|prenom(?:et)?nom|nomcomplet|identite|patiente?|(?:full|{_PERSON})name"
    f"|(?:nom|prenom)?{_OTHER}(?:name)?",
    "FR_NIR": f"{_NUMBER}?(?:nir|ins|n?ss|ssn|secu|securitesociale)|matriculeins",
    "STAY_ID": f"{_NUMBER}?(?:nda|iep)|{_NUMBER}(?:sejour|venue)|(?:sejour|stay|visit|encounter){_NUMBER}",
    "OTHER_ID": f"{_NUMBER}(?:dossier|contrat|adherent|police|sinistre)",
    "PHONE": f"{_NUMBER}?(?:tel|telephone|phone|portable|mobile|fax)"
    f"(?:fixe|portable|mobile|{_PERSON}|{_NUMBER})?",
    "EMAIL": "(?:adresse)?(?:e?mail|courriel|mel)(?:address)?",
    "ADDRESS": rf"(?:adresse|address|rue|street)(?:postale|domicile|{_PERSON}|\d)?",
    "POSTCODE": "cp|codepostal|(?:post|postal|zip)code|zip",
    "LOCATION": "(?:ville|commune|city|town)(?:naissance|residence)?|lieunaissance|birthplace",
    "IBAN": "iban",
    "FR_RPPS": f"{_NUMBER}?rpps",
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
    words = folded_words(re.sub(r"\(\d+\)$", "", name))
    return "".join(word for word in words if word not in _FILLERS) or "".join(words)


def column_role(name: str) -> str | None:
    """One of the subject's own fields, an entity type, or None for a column that is read as free text."""
    # Such as "Naissance (JJ/MM/AAAA)" and "Tél. 2".
    key = column_key(re.sub(r"(?i)\(?\b(?:jj|dd|aaaa|yyyy)\W?mm\W?\w{2,4}\)?|(?<=[a-z.])[ _]\d\Z", "", name))
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, key)), None)


def column_entity(name: str) -> str | None:
    role = column_role(name)
    return IDENTITY_ENTITIES.get(role or "", role)


def is_placeholder(cell: str) -> bool:
    """Taken for a name or a number, "non" or "inconnu" would then be hidden in every text."""
    return len(cell) < 20 and bool(_PLACEHOLDER.fullmatch(" ".join(folded_words(cell))))
