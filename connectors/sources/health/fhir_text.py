"""Writes a FHIR resource as labelled lines. Types are told by their shape, so any resource is read."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.header import declare_address, declare_contact, declare_number
from paravent.connectors.sources.identity import written_date
from paravent.connectors.sources.text.html import html_text

Node = Mapping[str, Any]

_TECHNICAL = re.compile(
    "id|meta|resourceType|url|system|reference|language|implicitRules|contentType|hash|size|data|version|use"
    "|active|rank|photo|position|signature|instantiates.*|value(?:Uri|Url|Canonical|Oid|Uuid|Id|Base64Binary)"
)
_PEOPLE = re.compile(r"(?:^|/)(?:Patient|Practitioner(?:Role)?|RelatedPerson|Person)\b")
_PERSON_KEYS = re.compile(
    "subject|patient|author|performer|recorder|requester|asserter|practitioner|individual|actor|member|party"
    "|sender|recipient|generalPractitioner|resultsInterpreter|authorReference"
)
_DENIALS = {
    "refuted": "écarté, réfuté",
    "not-done": "non réalisé",
    "not-taken": "non pris",
    "stopped": "arrêté",
    "cancelled": "annulé",
    "doNotPerform": "à ne pas faire",
}
_NAMING = ("code", "medicationCodeableConcept", "vaccineCode")
_STAMP = re.compile(r"\d{4}-\d\d(?:-\d\d(?:T[\d:.+Z-]+)?)?")


def many(value: Any) -> list[Any]:
    """Returns the value as a list. In XML, one element does not say that it could have been one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes(value: Any) -> Iterator[Node]:
    for item in many(value):
        if isinstance(item, dict):
            yield item
            for inner in item.values():
                yield from nodes(inner)


def scheme(identifier: Node) -> str:
    codes = (str(coding.get("code", "")) for coding in nodes(identifier.get("type")))
    return " ".join([identifier.get("system", ""), *codes])


def given_names(name: Node) -> str:
    return " ".join(filter(None, many(name.get("given"))))


def target_of(node: Node) -> str:
    reference = node.get("reference")
    if not isinstance(reference, str):
        return ""
    return "/".join(reference.partition("/_history")[0].split("/")[-2:])


def statuses(resource: Node) -> set[str]:
    found = [resource.get(key) for key in ("status", "docStatus", "verificationStatus")]
    found += [node.get(key) for node in nodes(found) for key in ("code", "text")]
    return {each.lower() for each in found if isinstance(each, str)}


def write_resource(form: Form, resource: Node) -> None:
    if "entered-in-error" in statuses(resource):  # One that another contains.
        return
    said = statuses(resource) | {key for key in ("doNotPerform",) if resource.get(key) in (True, "true")}
    denial = ", ".join(words for status, words in _DENIALS.items() if status in said)
    form.add(f"\n{_spaced(resource['resourceType'])}\n")
    before = form.length
    if denial:  # On the line that names the thing, for a passage may hold that line alone.
        named = [resource.get(key) for key in _NAMING]
        labels = (node.get("text") or node.get("display") for node in nodes(named))
        if label := next(filter(None, labels), None):
            resource = {key: value for key, value in resource.items() if key not in _NAMING}
        form.line("", f"{label or 'Statut'} : {denial}")
    _write_node(form, "", resource, resource["resourceType"])
    narrative = resource.get("text")
    # A generated narrative only repeats the data, with its identifiers.
    if isinstance(narrative, dict) and (narrative.get("status") != "generated" or form.length == before):
        form.line("", html_text(narrative.get("div", "")))


def _spaced(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _write_node(form: Form, label: str, node: Node, owner: str) -> None:
    for key, value in node.items():
        if not _TECHNICAL.fullmatch(key) and not (
            key == "text" and "resourceType" in node and isinstance(value, dict)
        ):
            is_generic = key in ("text", "display", "coding", "extension") or (
                key.startswith("value") and label
            )
            inner = label if is_generic else _spaced(re.sub("^value.*", "valeur", key.lstrip("_")))
            for item in many(value):
                if isinstance(item, dict):
                    _write_complex(form, inner, key, item, owner)
                elif item is not None:
                    _write_simple(form, inner, key, str(item), owner if "resourceType" in node else "")


def _write_simple(form: Form, label: str, key: str, value: str, owner: str) -> None:
    if key == "birthDate" or key.startswith("born"):
        form.line("Date de naissance", written_date(value), "BIRTH_DATE")
    elif _STAMP.fullmatch(value):
        form.line(label, written_date(value), "DATE")
    elif key in ("name", "alias") and owner in ("Organization", "Location"):
        form.line("Établissement", value, "HOSPITAL")
    elif key == "authorString" or (key == "name" and owner == "FamilyMemberHistory"):
        form.person(label, value)
    elif key in ("serialNumber", "subscriberId", "distinctIdentifier", "carrierHRF"):
        form.line(label, value, "OTHER_ID")
    else:
        form.line(label, html_text(value) if key == "div" else value)


def _write_complex(form: Form, label: str, key: str, node: Node, owner: str) -> None:
    kind = key.lower()
    if "resourceType" in node:
        write_resource(form, node)
    elif kind.endswith("identifier"):
        otherwise = {"Patient": "PATIENT_ID", "Encounter": "STAY_ID"}.get(owner, "OTHER_ID")
        declare_number(form, str(node.get("value", "")), scheme(node), otherwise)
    elif kind in ("name", "valuehumanname") and node.keys() & {"family", "given", "text"}:
        written = f"{given_names(node)} {node.get('family', '')}".strip()
        form.line("Nom", written or node.get("text"), "PERSON")
        for inner in nodes(node.get("extension")):
            form.declare("PERSON", inner.get("valueString"))
    elif kind in ("telecom", "valuecontactpoint"):
        declare_contact(form, str(node.get("value", "")))
    elif kind.endswith("address"):
        streets = filter(None, [*many(node.get("line")), node.get("text")])
        declare_address(form, streets, node.get("postalCode", ""), node.get("city", ""))
    elif (
        "value" in node and node.keys() & {"unit", "code", "currency"} and not isinstance(node["value"], dict)
    ):
        unit = node.get("unit") or node.get("code") or node.get("currency")
        if node["value"] is not None:
            form.line(label, f"{node.get('comparator', '')}{node['value']} {unit}")
    elif kind.endswith("coding") or ("system" in node and "code" in node):
        if "commune" not in node.get("system", "").lower():
            form.line(label, node.get("display") or node.get("code"))
    elif "display" in node and _is_person(key, node):
        form.person(label, node["display"])
    elif "mothersMaidenName" in node.get("url", ""):
        form.line("Nom", node.get("valueString"), "PERSON")
    else:
        _write_node(form, label, node, owner)


def _is_person(key: str, reference: Node) -> bool:
    target = f"{reference.get('type', '')}/{reference.get('reference', '')}"
    says_its_type = re.search(r"(?:^|/)[A-Z][a-z]+\w*/", target)
    return bool(_PEOPLE.search(target) or (not says_its_type and _PERSON_KEYS.fullmatch(key)))
