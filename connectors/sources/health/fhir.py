"""Reads FHIR R4 resources and bundles, in JSON, NDJSON or XML."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain
from typing import Any

from lxml import etree

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.decoding import decode
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.fhir_text import (
    Node,
    given_names,
    many,
    nodes,
    scheme,
    write_resource,
)
from paravent.connectors.sources.health.header import day_of, patient_numbers, under_header
from paravent.connectors.sources.identity import Patient
from paravent.connectors.sources.limits import MAX_MARKUP_DEPTH, MAX_XML_BYTES
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader
from paravent.connectors.sources.markup import Element, parse_xml, tag
from paravent.connectors.sources.tables.rows import json_lines
from paravent.errors import InputError
from paravent.subject import Subject

_DIRECTORY = (
    "Practitioner",
    "PractitionerRole",
    "Organization",
    "Location",
    "Medication",
    "HealthcareService",
)
_HEADS = ("Composition", "DocumentReference", "DiagnosticReport")
_DAYS = ("effectiveDateTime", "date", "authoredOn", "performedDateTime", "recordedDate", "issued")

Entry = tuple[str, Node]  # A resource and its full address, if it has one.


class FhirLoader(SourceLoader):
    """Reads FHIR, and splits a bundle into a "row" for each patient if every resource says whose it is."""

    kind = "FHIR"

    def _parts(self) -> Iterator[SourceDocument]:
        entries = list(_entries(self._content()))
        subjects = _subjects(entries)
        owners = [_owners(resource, subjects) for _, resource in entries]
        everyone = list(dict.fromkeys(chain.from_iterable(owners)))
        resources = [resource for _, resource in entries]
        people = [owner for owner in everyone if isinstance(owner, Subject)]
        # The one patient that a bundle holds may be referred to only by an address on another server.
        is_cited = any(_target(node) in subjects for node in nodes(resources))
        if len(everyone) <= 1 or (len(people) == 1 and len(everyone) == 2 and not is_cited):
            yield from self._documents(resources, people)
            return
        shares: defaultdict[Subject | str | None, list[Node]] = defaultdict(list)
        for resource, found in zip(resources, owners, strict=True):
            if len(found) > 1 or not (found or resource["resourceType"] in _DIRECTORY):
                yield from self._documents(resources, people, SEVERAL_PATIENTS)
                return
            shares[next(iter(found), None)].append(resource)
        directory = {f"{each['resourceType']}/{each.get('id')}": each for each in shares.pop(None, [])}
        directory |= {
            address: each for address, each in entries if address and each["resourceType"] in _DIRECTORY
        }
        for row, (owner, own) in enumerate(shares.items(), 1):
            cited = dict.fromkeys(_target(node) for node in nodes(own))
            own += [directory[target] for target in cited if target in directory]
            is_named = isinstance(owner, Subject)
            for part in self._documents(
                own, [owner] if isinstance(owner, Subject) else [], None if is_named else SEVERAL_PATIENTS
            ):
                part.metadata["row"] = row
                yield part

    def _content(self) -> Any:
        content = self.source.read(MAX_XML_BYTES)
        text = decode(content)
        if text.lstrip().startswith("<"):
            return _resource_from_xml(parse_xml(content))
        is_lines = self.source.suffix in (".ndjson", ".jsonl")
        try:
            parsed = list(json_lines(self.source)) if is_lines else json.loads(text, parse_float=str)
            level = [parsed]
            for _ in range(MAX_MARKUP_DEPTH // 2):
                inner = (each.values() if isinstance(each, dict) else each for each in level)
                level = [item for item in chain.from_iterable(inner) if isinstance(item, dict | list)]
            if not level:
                return parsed
        except RecursionError:
            pass
        raise InputError(
            f"The JSON is nested more than {MAX_MARKUP_DEPTH // 2} levels deep. Flatten it.",
            code="file_too_large",
        )

    def _documents(
        self, resources: list[Node], subjects: Sequence[Subject], needs_review: Cause | None = None
    ) -> Iterator[SourceDocument]:
        form, attachments = Form(), Attachments(self, "Embedded file")
        for resource in resources:
            write_resource(form, resource)
        day, kind = _day_and_kind(resources)
        embedded = (
            attachments.read_base64(node["data"], node["contentType"])
            for node in nodes(resources)
            if node.get("data") and node.get("contentType")
        )
        for part in chain(
            [form.document(needs_review=needs_review)] if resources else [], chain.from_iterable(embedded)
        ):
            yield under_header(part, form, subjects, day, kind)


def _day_and_kind(resources: Sequence[Node]) -> tuple[date | None, str]:
    """Returns what the resource that stands for the document says, or else what all of them agree on."""
    heads = ([each for each in resources if each["resourceType"] == name] for name in _HEADS)
    dated = next(filter(None, heads), resources)
    stamps = (next((each[key] for key in _DAYS if isinstance(each.get(key), str)), "") for each in dated)
    days = set(map(day_of, filter(None, stamps)))
    concepts = [each.get("type") or each.get("code") for each in dated if each["resourceType"] in _HEADS]
    labels = (node.get("text") or node.get("display") for node in nodes(concepts))
    kind = next(filter(None, labels), "") if len(concepts) == 1 else ""
    return days.pop() if len(days) == 1 else None, str(kind)


def _entries(content: Any, address: str = "") -> Iterator[Entry]:
    for resource in many(content):
        if resource["resourceType"] != "Bundle":
            yield address, resource
            continue
        for entry in many(resource.get("entry")):
            yield from _entries(entry.get("resource"), entry.get("fullUrl", ""))


def _subject(patient: Node) -> Subject | None:
    identifiers = [(str(each.get("value", "")), scheme(each)) for each in many(patient.get("identifier"))]
    name: Node = min(many(patient.get("name")), key=lambda each: each.get("use") != "official", default={})
    family = name.get("family") or ("" if name.get("given") else name.get("text", ""))
    return Patient(
        patient_numbers(identifiers), given_names(name), family, patient.get("birthDate", "")
    ).subject()


def _subjects(entries: Sequence[Entry]) -> dict[str, Subject | str]:
    """Maps each way of referring to a patient to their subject.

    One with too little to go by is known by their address."""
    found: dict[str, Subject | str] = {}
    for address, resource in entries:
        if resource["resourceType"] == "Patient":
            local = f"Patient/{resource.get('id', address)}"
            found |= dict.fromkeys(filter(None, (address, local)), _subject(resource) or local)
    return found


def _target(node: Node) -> str:
    reference = node.get("reference")
    if not isinstance(reference, str):
        return ""
    return "/".join(reference.partition("/_history")[0].split("/")[-2:])


def _owners(resource: Node, subjects: dict[str, Subject | str]) -> list[Subject | str]:
    if resource["resourceType"] == "Patient":
        return [_subject(resource) or f"Patient/{resource.get('id')}"]
    found: list[Subject | str | None] = [
        _subject(n) for n in nodes(resource) if n.get("resourceType") == "Patient"
    ]
    if not any(found):
        targets = map(_target, nodes(resource))
        found = [
            subjects.get(target, target if target.startswith("Patient/") else None) for target in targets
        ]
    return list(dict.fromkeys(filter(None, found)))


def _resource_from_xml(element: Element) -> dict[str, Any]:
    return {"resourceType": tag(element)} | _node_from_xml(element)


def _node_from_xml(element: Element) -> dict[str, Any]:
    node: defaultdict[str, list[Any]] = defaultdict(
        list, {"url": [element.get("url")]} if element.get("url") else {}
    )
    for child in element:
        if tag(child)[0].isupper():
            return _resource_from_xml(child)
        if tag(child) == "div":
            node["div"].append(etree.tostring(child, encoding="unicode"))
        else:
            node[tag(child)].append(child.get("value") or _node_from_xml(child))
    return {key: values[0] if len(values) == 1 else values for key, values in node.items()}
