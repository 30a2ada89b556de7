"""Reads what a FHIR resource says of itself: when and what it is, and whether it still stands."""

from collections.abc import Iterator, Sequence
from datetime import date

from paravent.connectors.document import Action, SourceStatement
from paravent.connectors.sources.health.fhir_text import Node, many, nodes, statuses, target_of
from paravent.connectors.sources.health.header import MASK_CODE, day_of, rank_of

_HEADS = ("Composition", "DocumentReference", "DiagnosticReport")
_DAYS = ("effectiveDateTime", "date", "authoredOn", "performedDateTime", "recordedDate", "issued")
_VOID = {"entered-in-error", "superseded"}
_REVISED = {"refuted", "amended", "corrected"}


def day_and_kind(resources: Sequence[Node]) -> tuple[date | None, str]:
    """Returns what the resource that stands for the document says, or else what all of them agree on."""
    heads = ([each for each in resources if each["resourceType"] == name] for name in _HEADS)
    dated = next(filter(None, heads), resources)
    stamps = (next((each[key] for key in _DAYS if isinstance(each.get(key), str)), "") for each in dated)
    days = set(map(day_of, filter(None, stamps)))
    concepts = [each.get("type") or each.get("code") for each in dated if each["resourceType"] in _HEADS]
    labels = (node.get("text") or node.get("display") for node in nodes(concepts))
    kind = next(filter(None, labels), "") if len(concepts) == 1 else ""
    return days.pop() if len(days) == 1 else None, str(kind)


def is_void(resource: Node) -> bool:
    return bool(_VOID & statuses(resource))


def is_masked(resource: Node) -> bool:
    labels = [resource.get("meta"), *many(resource.get("securityLabel"))]
    return any(node.get("code") == MASK_CODE for node in nodes(labels))


def own_statements(resource: Node, address: str = "") -> Iterator[SourceStatement]:
    """Yields the resource under each name that another could give it."""
    action: Action = (
        "withdraw" if is_void(resource) else "replace" if _REVISED & statuses(resource) else "state"
    )
    rank = rank_of(str((resource.get("meta") or {}).get("lastUpdated", "")), action)
    name = resource["resourceType"]
    keys = [f"{name}/{resource['id']}"] if resource.get("id") else list(filter(None, [address]))
    identifiers = [*many(resource.get("masterIdentifier")), *many(resource.get("identifier"))]
    # A laboratory gives one number to all the results of a sample, so their code is part of the name.
    codes = (node.get("code") or node.get("text") for node in nodes(resource.get("code")))
    code = "" if name in _HEADS else next(filter(None, codes), "")
    keys += (_key(name, each, code) for each in identifiers if each.get("value"))
    return (SourceStatement(key, action, rank) for key in keys)


def replaced_documents(resource: Node) -> Iterator[SourceStatement]:
    own = {each.key for each in own_statements(resource)}
    for link in many(resource.get("relatesTo")):
        for node in nodes(link) if link.get("code") == "replaces" else ():
            key = _key(resource["resourceType"], node) if node.get("value") else target_of(node)
            if key and key not in own:
                yield SourceStatement(key, "withdraw", rank_of("", "withdraw"))


def _key(name: str, identifier: Node, code: object = "") -> str:
    return f"{name} {identifier.get('system', '')}|{identifier['value']}|{code}"
