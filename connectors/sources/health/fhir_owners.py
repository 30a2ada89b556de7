"""Says whose each FHIR resource is, however it points to its patient."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from paravent.connectors.sources.health.fhir_text import Node, given_names, many, nodes, scheme, target_of
from paravent.connectors.sources.health.header import Numbered, patient_identifiers
from paravent.connectors.sources.identity import Patient
from paravent.errors import InputError
from paravent.subject import Subject

Entry = tuple[str, Node]  # A resource's full address, if it has one, and the resource.
Owner = Subject | str  # A patient with too little to go by is known by their address.

_CONDITIONAL = re.compile(r"Patient\?(?:.*&)?identifier=(?:([^|&]*)\|)?([^&]+)")
_PATIENT_KEYS = ("subject", "patient", "beneficiary", "for")


class Patients:
    """Finds the patients of a bundle or an export by address and by identifier."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._addressed: dict[str, Owner] = {}
        self._numbered: dict[str, list[tuple[str, Owner]]] = {}
        self.pointed_to: set[Owner] = set()  # Those who have no resource here, only an identifier.
        for address, resource in entries:
            if resource["resourceType"] == "Patient":
                local = f"Patient/{resource.get('id', address)}"
                owner = _subject(resource) or local
                self._addressed |= dict.fromkeys(
                    filter(None, (target_of({"reference": address}), local)), owner
                )
                for each in many(resource.get("identifier")):
                    number = str(each.get("value", ""))
                    self._numbered.setdefault(number, []).append((each.get("system", ""), owner))

    def __bool__(self) -> bool:
        return bool(self._addressed)

    def are_cited(self, resources: list[Node]) -> bool:
        return any(target_of(node) in self._addressed for node in nodes(resources))

    def owners(self, resource: Node) -> list[Owner]:
        if resource["resourceType"] == "Patient":
            return [_subject(resource) or f"Patient/{resource.get('id')}"]
        found: list[Owner | None] = [
            _subject(n) for n in nodes(resource) if n.get("resourceType") == "Patient"
        ]
        if not any(found):
            references = [each for key in _PATIENT_KEYS for each in many(resource.get(key))]
            found = [owner for node in nodes(resource) for owner in self._meant(node, node in references)]
        return list(dict.fromkeys(filter(None, found)))

    def _meant(self, node: Node, is_of_patient: bool) -> Iterator[Owner]:
        target, identifier = target_of(node), node.get("identifier")
        addressed = self._addressed.get(target)
        if query := _CONDITIONAL.search(unquote(str(node.get("reference", "")))):
            yield from self._with_number({"system": query[1] or "", "value": query[2]})
            return
        is_of_patient = str(node.get("type", "Patient" * is_of_patient)).endswith("Patient")
        if is_of_patient and isinstance(identifier, dict) and identifier.get("value"):
            if addressed:  # Both must be one patient, if the number is known at all.
                yield from (addressed, *self._known(identifier))
                return
            if not target or target.startswith("Patient/"):
                yield from self._with_number(identifier)
                return
        if addressed or target.startswith("Patient/"):
            yield addressed or target

    def _known(self, identifier: Node) -> list[Owner]:
        system = identifier.get("system", "")
        bearers = self._numbered.get(str(identifier["value"]), ())
        return [owner for other, owner in bearers if other == system or not (other and system)]

    def _with_number(self, identifier: Node) -> list[Owner]:
        if known := self._known(identifier):
            return known
        owner = _subject({"identifier": identifier}) or f"Patient?{identifier['value']}"
        self.pointed_to.add(owner)
        return [owner]


def _numbered(identifier: Node) -> Numbered:
    is_retired = identifier.get("use") == "old" or bool((identifier.get("period") or {}).get("end"))
    value, system = str(identifier.get("value", "")).strip(), identifier.get("system", "")
    return Numbered(value, scheme(identifier), [system], is_retired)


def _subject(patient: Node) -> Subject | None:
    identifiers = sorted(
        many(patient.get("identifier")), key=lambda each: each.get("use") in ("temp", "secondary")
    )
    names = sorted(
        many(patient.get("name")), key=lambda each: (each.get("use") != "official", each.get("use") == "old")
    )
    name: Node = next(iter(names), {})
    family = name.get("family") or ("" if name.get("given") else name.get("text", ""))
    # In France the official name is the birth name. Elsewhere that is the maiden one.
    by_use = {each.get("use"): each.get("family", "") for each in names}
    birth_name, usual = by_use.get("maiden") or family, by_use.get("usual") or family
    numbers = patient_identifiers(map(_numbered, identifiers))
    if (born := patient.get("birthDate") or "") and not re.match(r"\d{4}", born):
        raise InputError(
            "A birthDate does not start with its year, so its day and month are in doubt. Write it as "
            "1951-04-02, as FHIR does.",
            code="bad_birth_date",
        )
    return Patient(numbers, given_names(name), birth_name, born, usual).subject()
