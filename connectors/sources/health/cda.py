"""Reads CDA R2 as the French CI-SIS uses it: a header of people, then narrative or an embedded file."""

import re
from collections.abc import Iterator
from itertools import chain

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.header import (
    day_of,
    declare_address,
    declare_contact,
    declare_number,
    patient_numbers,
    under_header,
    write_patient,
)
from paravent.connectors.sources.identity import Patient, written_date
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader, unread
from paravent.connectors.sources.markup import Element, children, parse_xml, tag, words
from paravent.connectors.sources.text.html import tidied

_ROLES = {
    "author": "Auteur",
    "legalAuthenticator": "Signataire",
    "authenticator": "Validé par",
    "informant": "Proche ou informateur",
    "informationRecipient": "Destinataire",
    "recordTarget": "Représentant légal",
}
_STREET = ("houseNumber", "houseNumberNumeric", "streetNameType", "streetName", "streetNameBase")
_ENDINGS = {
    "td": "\t",
    "th": "\t",
    "tr": "\r",
    "br": "\r",
    "content": "",
    "sub": "",
    "sup": "",
    "linkHtml": "",
}


class CdaLoader(SourceLoader):
    kind = "a CDA document"

    def _parts(self) -> Iterator[SourceDocument]:
        # A self-presenting document lies inside its own style sheet.
        root = next(parse_xml(self.source.read(MAX_XML_BYTES)).iter("{*}ClinicalDocument"))
        form = Form()
        form.line("", words(root.find("{*}title")) or _label(root.find("{*}code")))
        form.line("Date", written_date(_value(root.find("{*}effectiveTime"))), "DATE")
        patients = [_write_patient(form, role) for role in root.iterfind("{*}recordTarget/{*}patientRole")]
        _write_participants(form, root)
        _declare_all(form, root)
        for section in root.iter("{*}section"):
            _write_section(form, section)
        body = root.find("{*}component/{*}nonXMLBody/{*}text")
        if body is not None and body.get("representation") != "B64":
            form.line("", "".join(body.itertext()))
        subjects = tuple(dict.fromkeys(filter(None, (patient.subject() for patient in patients))))
        needs_review = SEVERAL_PATIENTS if len(patients) > 1 else None
        day = day_of(_value(root.find("{*}effectiveTime")))
        kind = _label(root.find("{*}code")) or words(root.find("{*}title"))
        for part in chain([form.document(needs_review=needs_review)], self._embedded(root)):
            yield under_header(part, form, subjects, day, kind)

    def _embedded(self, root: Element) -> Iterator[SourceDocument]:
        attachments = Attachments(self, "Embedded file")
        for element in root.iterfind(".//*[@representation='B64']"):
            if element.get("compression"):
                yield unread(
                    Cause(
                        "unsupported_format",
                        "An embedded file is compressed, which is not read. Export it uncompressed.",
                    )
                )
            else:
                yield from attachments.read_base64(
                    "".join(element.itertext()), element.get("mediaType", "text/plain")
                )


def _value(element: Element | None) -> str:
    return "" if element is None else element.get("value", "")


def _label(element: Element | None) -> str:
    return "" if element is None else element.get("displayName") or words(element.find("{*}originalText"))


def _write_patient(form: Form, role: Element) -> Patient:
    numbers = patient_numbers(
        (each.get("extension", "").strip(), each.get("root", "")) for each in children(role, "id")
    )
    name = role.find("{*}patient/{*}name")
    # The birth name, and the list of given names, which has no qualifier.
    family = min(children(name, "family"), key=lambda part: part.get("qualifier") != "BR", default=None)
    given = list(children(name, "given"))
    listed = [part for part in given if not part.get("qualifier")] or given[:1]
    patient = Patient(
        numbers,
        " ".join(map(words, listed)),
        words(family) or ("" if given else words(name)),
        _value(role.find("{*}patient/{*}birthTime"))[:8],
    )
    sex = role.find("{*}patient/{*}administrativeGenderCode")
    write_patient(form, patient, "" if sex is None else sex.get("code", ""))
    return patient


def _write_participants(form: Form, root: Element) -> None:
    lines: dict[tuple[str, str, str | None], None] = {}
    for block in (child for child in root if tag(child) != "component"):
        for name in block.iter("{*}name"):
            entity = _name_entity(name)
            if entity == "PERSON" and tag(name.getparent()) != "patient":
                role = _label(block.find("{*}functionCode")) or _ROLES.get(tag(block), "Intervenant")
                lines[role, _full_names(name)[0], entity] = None
            elif entity == "HOSPITAL":
                lines["Établissement", words(name), entity] = None
        for code in block.iterfind("{*}serviceEvent/{*}code"):
            lines |= {("Acte", _label(each), None): None for each in (code, *children(code, "translation"))}
    for label, value, entity in lines:
        form.line(label, value, entity)


def _name_entity(name: Element) -> str | None:
    """Returns the entity type of a name, if it has one: a drug and a qualifier have a name too."""
    owner = tag(name.getparent())
    is_person = owner.endswith("Person") or owner in ("patient", "subject", "informationRecipient")
    if is_person or any(True for _ in children(name, "family", "given")):
        return "PERSON"
    return "HOSPITAL" if owner.endswith("Organization") or owner == "location" else None


def _full_names(name: Element) -> list[str]:
    given = list(dict.fromkeys(map(words, children(name, "given")))) or [""]
    families = list(dict.fromkeys(map(words, children(name, "family"))))
    if not families:
        return [" ".join(given) or words(name)]
    return [f"{first} {family}" for family in families[:8] for first in given[:8]]


def _declare_all(form: Form, root: Element) -> None:
    """Declares the identifiers of the whole document. Entries name people too, such as the nurse who came."""
    for element in root.iter(
        "{*}name", "{*}addr", "{*}telecom", "{*}birthTime", "{*}id", "{*}accessionNumber"
    ):
        kind = tag(element)
        if kind == "name" and (entity := _name_entity(element)):
            for written in _full_names(element):
                form.declare(entity, written)
        elif kind == "addr":
            lines = map(words, children(element, "streetAddressLine", "streetName", "additionalLocator"))
            streets = [" ".join(map(words, children(element, *_STREET))), element.text or "", *lines]
            declare_address(
                form, streets, words(element.find("{*}postalCode")), words(element.find("{*}city"))
            )
        elif kind == "telecom":
            declare_contact(form, _value(element))
        elif kind == "birthTime" and len(_value(element)) >= 8:
            form.declare("BIRTH_DATE", written_date(_value(element)))
        elif kind in ("id", "accessionNumber"):
            owners = {"patientRole": "PATIENT_ID", "encompassingEncounter": "STAY_ID"}
            otherwise = owners.get(tag(element.getparent()), "OTHER_ID")
            declare_number(form, element.get("extension", ""), element.get("root", ""), otherwise)


def _write_section(form: Form, section: Element) -> None:
    """Writes a section's narrative, which the author signed.

    Entries repeat it, and are read where it is missing."""
    form.add("\n")
    form.line("", words(section.find("{*}title")) or _label(section.find("{*}code")))
    narrative = tidied("".join(piece for text in children(section, "text") for piece in _narrative(text)))
    form.line("", narrative)
    for entry in () if narrative else children(section, "entry"):
        for element in entry.iter("{*}code", "{*}value", "{*}text", "{*}doseQuantity"):
            if element.get("representation") != "B64":
                quantity = f"{_value(element)} {element.get('unit', '')}".strip()
                form.line("", _label(element) or quantity or words(element))


def _narrative(element: Element) -> Iterator[str]:
    ending = _ENDINGS.get(tag(element), "\n")
    yield ("\n" if ending == "\n" else "") + re.sub(r"\s+", " ", element.text or "")
    for child in element:
        yield from _narrative(child)
        yield re.sub(r"\s+", " ", child.tail or "")
    yield ending
