"""Reads CDA R2 as the French CI-SIS uses it: a header of people, then narrative or an embedded file."""

from collections.abc import Iterator
from itertools import chain

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument, SourceStatement
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.cda_narrative import label, write_section
from paravent.connectors.sources.health.header import (
    MASK_CODE,
    Header,
    Numbered,
    day_of,
    declare_address,
    declare_contact,
    declare_number,
    is_encoded_file,
    patient_identifiers,
    rank_of,
    write_patient,
)
from paravent.connectors.sources.identity import Patient, written_date
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader, unread
from paravent.connectors.sources.markup import Element, children, parse_xml, tag, words

_ROLES = {
    "author": "Auteur",
    "legalAuthenticator": "Signataire",
    "authenticator": "Validé par",
    "informant": "Proche ou informateur",
    "informationRecipient": "Destinataire",
    "recordTarget": "Représentant légal",
}
_STREET = ("houseNumber", "houseNumberNumeric", "streetNameType", "streetName", "streetNameBase")


class CdaLoader(SourceLoader):
    kind = "a CDA document"

    def _parts(self) -> Iterator[SourceDocument]:
        # A self-presenting document lies inside its own style sheet.
        root = next(parse_xml(self.source.read(MAX_XML_BYTES)).iter("{*}ClinicalDocument"))
        form = Form()
        form.line("", words(root.find("{*}title")) or label(root.find("{*}code")))
        form.line("Date", written_date(_value(root.find("{*}effectiveTime"))), "DATE")
        patients = [_write_patient(form, role) for role in root.iterfind("{*}recordTarget/{*}patientRole")]
        _write_participants(form, root)
        _declare_all(form, root)
        for section in root.iter("{*}section"):
            write_section(form, section)
        body = root.find("{*}component/{*}nonXMLBody/{*}text")
        if body is not None and is_encoded_file("".join(body.itertext())):
            body.set("representation", "B64")
        if body is not None and body.get("representation") != "B64":
            form.line("", "".join(body.itertext()))
        subjects = tuple(dict.fromkeys(filter(None, (patient.subject() for patient in patients))))
        needs_review = SEVERAL_PATIENTS if len(patients) > 1 else None
        day = day_of(_value(root.find("{*}effectiveTime")))
        kind = label(root.find("{*}code")) or words(root.find("{*}title"))
        codes = root.iterfind("{*}confidentialityCode")
        is_masked = any(each.get("code") == MASK_CODE for code in codes for each in code.iter())
        header = Header(form, subjects, day, kind, tuple(_statements(root)), is_masked)
        for part in chain([form.document(needs_review=needs_review)], self._embedded(root)):
            yield header.over(part)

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


def _id_of(element: Element) -> str:
    return f"{element.get('root', '')} {element.get('extension', '')}".strip()


def _statements(root: Element) -> Iterator[SourceStatement]:
    """Yields the document under its id and its series, then the earlier versions that it replaces."""
    own = set(filter(None, map(_id_of, children(root, "id"))))
    parents = root.iterfind("{*}relatedDocument[@typeCode='RPLC']/{*}parentDocument/{*}id")
    replaced = set(filter(None, map(_id_of, parents)))
    stamp = _value(root.find("{*}effectiveTime"))
    for each in sorted(own):
        yield SourceStatement(f"document {each}", "replace" if each in replaced else "state", rank_of(stamp))
    for each in sorted(replaced - own):
        yield SourceStatement(f"document {each}", "withdraw", rank_of("", "withdraw"))
    version = _value(root.find("{*}versionNumber")).strip()
    for series in filter(None, map(_id_of, children(root, "setId"))):
        if version.isdecimal():
            yield SourceStatement(
                f"series {series}", "replace" if int(version) > 1 else "state", version.zfill(14)
            )


def _write_patient(form: Form, role: Element) -> Patient:
    numbers = patient_identifiers(
        Numbered(each.get("extension", "").strip(), each.get("root", ""), [each.get("root", "")])
        for each in children(role, "id")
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
        written_date(_value(role.find("{*}patient/{*}birthTime"))),
        next((words(part) for part in children(name, "family") if part.get("qualifier") in ("CL", "SP")), ""),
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
                role = label(block.find("{*}functionCode")) or _ROLES.get(tag(block), "Intervenant")
                lines[role, _full_names(name)[0], entity] = None
            elif entity == "HOSPITAL":
                lines["Établissement", words(name), entity] = None
        for code in block.iterfind("{*}serviceEvent/{*}code"):
            lines |= {("Acte", label(each), None): None for each in (code, *children(code, "translation"))}
    for role, value, entity in lines:
        form.line(role, value, entity)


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
