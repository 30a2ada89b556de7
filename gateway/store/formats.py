"""Every sealed layout. Each field is written by name here, so no dataclass's field order is ever stored."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from paravent.finding import Finding, Known

PackedResidue = tuple[int, int, str, bool]  # Start, end, entity, and whether it is certain.


class IndexedContent(TypedDict):
    """Holds what is sealed beside the chunks of an indexed document."""

    metadata: dict[str, Any]
    report: dict[str, Any]
    source: str | None  # A keyed hash, the same for all parts of one file.
    shared: bool  # It was stored for several subjects.


class HeldContent(TypedDict):
    """Holds a document that waits for a reviewer, in clear under its seal."""

    id: str
    text: str
    metadata: dict[str, Any]
    source: str | None
    origin: NotRequired[str | None]  # What `source` is the hash of.
    known: list[list[str]]  # See `pack_known`.
    shared: bool
    subjects: list[str]  # The ids of those whom an unassigned document may be about.
    fingerprint: str
    marks: NotRequired[list[str]]
    findings: list[list[Any]]  # See `pack_finding`.
    residues: list[list[Any]]  # See `pack_residue`.
    verdict: Literal["reject", "review"]
    reason: str
    code: NotRequired[str]  # That of the reason.
    since: str
    indexed_report: NotRequired[dict[str, Any]]  # Marks a rare case, whose text is already pseudonymised.


def pack_finding(finding: Finding) -> list[Any]:
    """Lists seven items, and an eighth if a named rule made the finding."""
    packed = [finding.start, finding.end, finding.entity, finding.kind, finding.action]
    rule = getattr(finding, "rule", None)
    return [*packed, finding.score, finding.source, *([rule] if rule else [])]


def unpack_finding(packed: Sequence[Any]) -> Finding:
    names = ("start", "end", "entity", "kind", "action", "score", "source", "rule")
    return Finding(**dict(zip(names, packed, strict=False)))


def pack_residue(start: int, end: int, entity: str, certain: bool) -> list[Any]:
    return [start, end, entity, certain]


def unpack_residue(packed: Sequence[Any]) -> PackedResidue:
    start, end, entity, certain = packed
    return start, end, entity, certain


def pack_known(known: Known) -> list[str]:
    return [known.entity, known.value]


def unpack_known(packed: Sequence[str]) -> Known:
    entity, value = packed
    return Known(entity=entity, value=value)
