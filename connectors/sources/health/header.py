"""Holds what CDA, HL7 v2 and FHIR headers have in common."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from paravent.cause import Cause, Note
from paravent.connectors.document import Action, SourceDocument, SourceStatement
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.identity import Patient, is_nir, subject_id, written_date
from paravent.dates import parse_date
from paravent.subject import INS, Identifier, Subject

MASK_CODE = "MASQUE_PS"
MASKED = Cause(
    "masked",
    "Its sender flags it as masked from professionals, so it is not served. Release it once that ends.",
)
WITHDRAWN_NOTE = Note("results_withdrawn", "Results or documents that their sender withdraws were left out")
_ENCODED = re.compile(r"[A-Za-z0-9+/]{60}[A-Za-z0-9+/\s]*={0,2}")
_PROFESSIONAL = re.compile(r"1\.2\.250\.1\.71\.4\.2\.1\b|rpps|idnps", re.IGNORECASE)
_ESTABLISHMENT = re.compile(r"1\.2\.250\.1\.71\.4\.2\.2\b|fine[sg]|idnst", re.IGNORECASE)
_INS = re.compile(r"1\.2\.250\.1\.213\.1\.4\.(?:8|9|10|11)\b|\bINS\b(?!-C)", re.IGNORECASE)
_STAY = re.compile(r"\b(?:VN|AN|NDA)\b")
_PAPERS = re.compile(r"\b(?:PPN|DL|CZ|NI)\b")
_PATIENT_NUMBER = re.compile(r"\b(?:PI|IPP|MR)\b")


def number_entity(value: str, scheme: str, otherwise: str = "OTHER_ID") -> str:
    if is_nir(value, scheme):
        return "FR_NIR"
    schemes = {
        "FR_RPPS": _PROFESSIONAL,
        "FR_FINESS": _ESTABLISHMENT,
        "STAY_ID": _STAY,
        "ID_DOCUMENT": _PAPERS,
    }
    return next((entity for entity, pattern in schemes.items() if pattern.search(scheme)), otherwise)


def declare_number(form: Form, value: str, scheme: str, otherwise: str = "OTHER_ID") -> None:
    entity = number_entity(value, scheme, otherwise)
    if any(map(str.isdigit, value)):
        form.declare(entity, value)
    if entity in ("FR_RPPS", "FR_FINESS") and re.fullmatch(r"\d{10}|\d{12}", value):
        form.declare(entity, value[1:])  # The national form has a digit in front, which letters leave out.


class Numbered(NamedTuple):
    """Holds one of a patient's identifiers as a header writes it."""

    value: str
    scheme: str  # All that is said of its authority and type.
    authorities: Sequence[str] = ()  # Each name of its authority: HL7 gives a short one and an OID.
    is_retired: bool = False


def patient_identifiers(numbers: Iterable[Numbered]) -> list[Identifier]:
    """Keeps the patient numbers, the likeliest first, and the INS.

    Any other NIR is left out: it may be the insured parent's, which a whole family shares."""
    local, national = [], []
    for each in sorted(numbers, key=lambda one: (one.is_retired, not _PATIENT_NUMBER.search(one.scheme))):
        if not any(map(str.isalnum, each.value)) or not subject_id(each.value).strip("0"):
            continue  # A placeholder, which many patients share.
        if number_entity(each.value, each.scheme) == "OTHER_ID":
            names = [name.removeprefix("urn:oid:") for name in each.authorities if name] or [""]
            local += [Identifier(each.value, name) for name in names]
        elif _INS.search(each.scheme) and not each.is_retired:
            national.append(Identifier(each.value, INS))
    return list(dict.fromkeys([*local, *national]))


def declare_contact(form: Form, written: str) -> None:
    value = re.sub(r"^(?:tel|fax|sms|mailto):", "", written.strip(), flags=re.IGNORECASE)
    form.declare("EMAIL" if "@" in value else "URL" if "://" in value else "PHONE", value)


def declare_address(form: Form, streets: Iterable[str], postcode: str, town: str) -> None:
    for street in streets:
        if len(street.split()) > 1:
            form.declare("ADDRESS", street)
    form.declare("POSTCODE", postcode)
    form.declare("LOCATION", town)


def write_patient(form: Form, patient: Patient, sex: str) -> None:
    form.line("Patient", f"{patient.given_name} {patient.family_name}", "PERSON")
    form.line("Date de naissance", written_date(patient.born), "BIRTH_DATE")
    form.line("Sexe", {"F": "féminin", "M": "masculin"}.get(sex[:1].upper()))
    form.line("IPP", patient.number, "PATIENT_ID")


def is_encoded_file(text: str) -> bool:
    """Tells base64 that its sender did not declare. Read as text, it would carry names past every check."""
    return bool(_ENCODED.fullmatch(text.strip())) and not text.isupper() and not text.islower()


def day_of(stamp: str) -> date | None:
    """Returns the day of an HL7 or ISO 8601 time stamp, if it is that precise."""
    written = written_date(stamp)
    return parse_date(written) if written.count("/") == 2 else None


def rank_of(stamp: str, action: Action = "state") -> str:
    """Makes a time stamp sortable. A revision that has none comes after all that it revises."""
    digits = re.sub(r"\D", "", re.sub(r"(?<=\d{4})[+.].*|(?<=\d{12})-.*|(?<=:\d\d)[-+.].*", "", stamp))[:14]
    return digits.ljust(14, "0") if digits or action == "state" else "9" * 14


@dataclass(repr=False)
class Header:
    """Holds what a message or a document says of all its parts, embedded files included."""

    form: Form
    subjects: Sequence[Subject]
    day: date | None = None
    kind: str = ""
    statements: Sequence[SourceStatement] = ()
    is_masked: bool = False

    def over(self, part: SourceDocument) -> SourceDocument:
        part.subjects = tuple(dict.fromkeys([*self.subjects, *part.subjects]))
        part.known = tuple(dict.fromkeys([*self.form.known, *part.known]))
        part.day, part.kind = part.day or self.day, part.kind or self.kind or None
        part.statements = tuple(dict.fromkeys([*part.statements, *self.statements]))
        if self.is_masked:
            part.needs_review = part.needs_review or MASKED
            # What was sent before the flag was set must stop being served.
            part.statements = tuple(
                replace(each, action="replace") if each.action == "state" else each
                for each in part.statements
            )
        return part
