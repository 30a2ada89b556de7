"""The built-in entity types: their kind, and the word that their aliases start with."""

from typing import Any

from paravent.finding import Kind

_DIRECT = {
    "PERSON": "PERSONNE",
    "BIRTH_DATE": "NAISSANCE",
    "ADDRESS": "ADRESSE",
    "PHONE": "TELEPHONE",
    "EMAIL": "EMAIL",
    "FR_NIR": "NIR",
    "PATIENT_ID": "IPP",
    "STAY_ID": "SEJOUR",
    "FR_RPPS": "RPPS",
    "FR_ADELI": "ADELI",
    "IBAN": "IBAN",
    "CARD": "CARTE",
    "PLATE": "PLAQUE",
    "IP_ADDRESS": "IP",
    "GPS": "GPS",
    "ID_DOCUMENT": "PAPIERS",
    "OTHER_ID": "NUMERO",
}
_QUASI = {
    "DATE": "DATE",
    "AGE": "AGE",  # Over 89 only.
    "LOCATION": "LIEU",
    "COUNTRY": "PAYS",
    "POSTCODE": "CODE_POSTAL",
    "HOSPITAL": "ETABLISSEMENT",
    "ORGANIZATION": "ORGANISATION",
    "FR_FINESS": "FINESS",
    "FR_SIREN": "SIREN",
    "FR_SIRET": "SIRET",
    "FR_TVA": "TVA",
    "URL": "URL",
    "PROFESSION": "PROFESSION",
    "NATIONALITY": "NATIONALITE",
    "DESCRIPTION": "DESCRIPTION",
    "SOLE_ROLE": "FONCTION",
}
# A policy that names the wider type and not the narrower one gives both the same action.
WIDER = {"COUNTRY": "LOCATION", "SOLE_ROLE": "DESCRIPTION"}

LABELS = _DIRECT | _QUASI
KINDS: dict[str, Kind] = {entity: "direct" if entity in _DIRECT else "quasi" for entity in LABELS}


def with_narrower_types(entities: Any) -> Any:
    """Completes the `entities` of one policy file, as written."""
    if not isinstance(entities, dict):
        return entities
    implied = {narrower: entities[wider] for narrower, wider in WIDER.items() if wider in entities}
    return implied | entities
