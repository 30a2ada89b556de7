"""Every sealed layout. Each field is written by name here, so no dataclass's field order is ever stored.

The first byte of a sealed value states their format, 1. A field may be added if a reader can do
without it. Any other change seals a JSON object with a higher "format", which `open_layout` refuses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, NamedTuple, NotRequired, Self, TypedDict, cast
from uuid import UUID, uuid5

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Row

from paravent.audit.signing import now
from paravent.errors import InputError, IntegrityError
from paravent.finding import Finding, Known
from paravent.store.cipher import FORMAT, Key, later_format, new_id, new_secret
from paravent.subject import Subject

_FINDING = ("start", "end", "entity", "kind", "action", "score", "source", "rule")
HOLD_KINDS = {"legal_hold": "legal holds", "restriction": "restrictions"}  # Columns, and what they seal.
Points = Mapping[str, bytes]  # Sealed values, by their id in the index.
Quantised = tuple[NDArray[np.float32], NDArray[np.int8]]  # A scale for each vector, and the rows.
PackedResidue = tuple[int, int, str, bool]  # Start, end, entity, and whether it is certain.
# By tag, the mentions that an erasure left: a count of documents, the digests of held ones, and the aliases.
FollowUp = dict[str, tuple[int, list[str], list[str]]]


def open_layout(key: Key, kind: str, sealed: bytes, *place: str) -> Any:
    value = key.open_json(kind, sealed, *place)
    if isinstance(value, dict) and value.get("format", FORMAT) != FORMAT:
        raise later_format(f"Sealed data ({kind})")
    return value


class IndexedContent(TypedDict):
    """Holds what is sealed beside the chunks of an indexed document."""

    metadata: dict[str, Any]
    report: dict[str, Any]
    source: str | None  # A keyed hash, the same for all parts of one file.
    shared: bool  # It was stored for several subjects.
    timeline: NotRequired[dict[str, Any]]  # Its day, type and sections: see services/timeline.py.
    spellings: NotRequired[dict[str, Any]]  # Where each replacement is, and which spelling it hides.
    reviewed: NotRequired[bool]  # A reviewer released it.
    entries: NotRequired[list[list[Any]]]  # Which lines are which result: see services/ingest/revisions.py.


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
    day: NotRequired[str | None]
    kind: NotRequired[str | None]
    given_id: NotRequired[str | None]  # The caller's id for it, while it waits in nobody's record.
    patients: NotRequired[list[Any]]  # Whom its header declares.
    entries: NotRequired[list[list[Any]]]
    retired: NotRequired[list[Any]]


def pack_finding(finding: Finding) -> list[Any]:
    """Lists seven items, and an eighth if a named rule made the finding."""
    packed = [getattr(finding, name) for name in _FINDING]
    return packed if finding.rule else packed[:-1]


def unpack_finding(packed: Sequence[Any]) -> Finding:
    return Finding(**dict(zip(_FINDING, packed, strict=False)))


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


@dataclass(frozen=True, repr=False, eq=False)
class StoredDocument:
    """Holds an indexed document, with a unit vector for each chunk. Kept in int8, they come back rounded."""

    id: str
    chunks: list[str]
    vectors: NDArray[np.float32]
    content: IndexedContent


@dataclass(frozen=True, repr=False)
class Listing:
    """Holds the sealed part of a row of the manifest, whose key seals and opens the document's points."""

    record_key: Key  # Any key of the record: it gives the place to which the points are bound.
    document_id: str
    fingerprint: str
    row_id: str = field(default_factory=new_id)
    secret: bytes = field(default_factory=new_secret)
    embedder: str | None = None  # That of the vectors, for a change of embedder to resume from.

    @classmethod
    def open(cls, row_key: Key, row: Row[Any]) -> Self:
        fields = open_layout(row_key, "manifest", row.sealed, *listing_place(row.id, row.digest, row.held))
        secret = bytes.fromhex(fields["key"])
        return cls(row_key, fields["id"], fields["fingerprint"], row.id, secret, fields["embedder"])

    def seal(self, row_key: Key, digest: str, embedder: str | None, *, held: bool) -> bytes:
        fields = {"id": self.document_id, "fingerprint": self.fingerprint, "key": self.secret.hex()}
        place = listing_place(self.row_id, digest, held)
        return row_key.seal_json("manifest", fields | {"embedder": embedder}, *place)

    def seal_indexed(self, document: StoredDocument) -> Points:
        key, (text, vectors) = self._key, point_ids(self.row_id)
        return {
            text: key.seal_json("text", [document.chunks, document.content], text),
            vectors: key.seal("vectors", _pack_vectors(document), vectors),
        }

    def open_indexed(self, points: Points) -> StoredDocument:
        chunks, content = self._open_text("text", points)
        scales, rows = self.open_vectors(points)
        vectors = rows * scales[:, None]
        vectors.flags.writeable = False  # The cache shares them between requests.
        return StoredDocument(self.document_id, chunks, vectors, content)

    def open_vectors(self, points: Points) -> Quantised:
        point = vectors_point(self.row_id)
        packed = self._key.open("vectors", _point(points, point), point)
        count, width = map(int, np.frombuffer(packed, "<u4", 2))
        scales = np.frombuffer(packed, "<f4", count, offset=8)
        return scales, np.frombuffer(packed, np.int8, offset=8 + 4 * count).reshape(count, width)

    def seal_held(self, content: HeldContent) -> Points:
        point = point_ids(self.row_id)[0]
        return {point: self._key.seal_json("held document", content, point)}

    def open_held(self, points: Points) -> HeldContent:
        return cast(HeldContent, self._open_text("held document", points))

    @property
    def _key(self) -> Key:
        return self.record_key.with_secret(self.secret)

    def _open_text(self, kind: str, points: Points) -> Any:
        point = point_ids(self.row_id)[0]
        return open_layout(self._key, kind, _point(points, point), point)


def listing_place(row_id: str, digest: str, held: bool) -> tuple[str, str, str]:
    return row_id, digest, "held" if held else "indexed"


def point_ids(row_id: str) -> tuple[str, str]:
    """Returns the ids of the text and of the vectors. A held document has the first alone."""
    return str(uuid5(UUID(row_id), "text")), vectors_point(row_id)


def vectors_point(row_id: str) -> str:
    return str(uuid5(UUID(row_id), "vectors"))


def _point(points: Points, point_id: str) -> bytes:
    if point_id not in points:
        raise IntegrityError(
            "A stored document is missing from the index. Check the index's settings, or restore a backup."
        )
    return points[point_id]


def _pack_vectors(document: StoredDocument) -> bytes:
    """Packs the shape (uint32), a scale for each row (float32), then the rows (int8), all little-endian."""
    vectors = np.asarray(document.vectors, dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(document.chunks) or not np.isfinite(vectors).all():
        raise InputError("The embedder must give one finite vector for each chunk. Check the embedder.")
    scales = np.abs(vectors).max(axis=1, initial=1e-12) / 127
    rows = np.rint(vectors / scales[:, None]).astype(np.int8)
    return b"".join(part.tobytes() for part in (np.array(vectors.shape, "<u4"), scales.astype("<f4"), rows))


class StoredIdentity(NamedTuple):
    subject: Subject
    former_ids: Sequence[str] = ()  # This record's own, before its present id. Not those of merged records.


def seal_identity(row_key: Key, identity: StoredIdentity | None, kind: str) -> bytes:
    """Seals four fields, and a fifth if there is more to say."""
    if identity is None:
        return row_key.seal_json("identity", None, kind)
    subject = identity.subject
    born = subject.birth_date.isoformat() if subject.birth_date else None
    fields: list[Any] = [subject.id, subject.given_name, subject.family_name, born]
    more = {
        "birth_name": subject.birth_name,
        "identifiers": subject.identifiers,
        "former_ids": identity.former_ids,
        "units": subject.units,
    }
    return row_key.seal_json("identity", [*fields, more] if any(more.values()) else fields, kind)


def open_identity(row_key: Key, row: Row[Any]) -> StoredIdentity | None:
    if (fields := open_layout(row_key, "identity", row.identity, row.kind)) is None:
        return None
    subject_id, given, family, born = fields[:4]
    more = fields[4] if len(fields) > 4 else {}
    subject = Subject(
        subject_id,
        given_name=given,
        family_name=family,
        birth_date=date.fromisoformat(born) if born else None,
        birth_name=more.get("birth_name"),
        identifiers=more.get("identifiers", ()),
        units=more.get("units", ()),
    )
    return StoredIdentity(subject, more.get("former_ids", ()))


class StoredCorrection(TypedDict):
    """Holds a change of identity, and not its result: an older backup may know the subject by another id."""

    traits: dict[str, str]  # Those that change. A birth date is in ISO 8601.
    added: dict[str, list[str]]  # The "identifiers" and the "units".
    removed: dict[str, list[str]]


@dataclass(frozen=True)
class Hold:
    """Forbids erasure or, as a restriction, use. A refusal may quote the reason: it must name nobody."""

    operator: str
    reason: str
    id: str = field(default_factory=lambda: new_id()[:8])
    time: str = field(default_factory=now)


def seal_holds(key: Key, holds: list[Hold], kind: str = "legal_hold") -> str | None:
    packed = [
        {"operator": one.operator, "reason": one.reason, "id": one.id, "time": one.time} for one in holds
    ]
    return key.seal_json(HOLD_KINDS[kind], packed).hex() if holds else None


def open_holds(key: Key, row: Row[Any], kind: str = "legal_hold") -> list[Hold]:
    """Returns a record's legal holds or its restrictions, oldest first."""
    sealed = getattr(row, kind)
    return [Hold(**one) for one in open_layout(key, HOLD_KINDS[kind], sealed)] if sealed else []


class Renaming(TypedDict):
    """Says what became of a merged record's contents, so that an erasure reaches them in older backups."""

    names: dict[str, str]  # By its alias or spelling, that of the kept record.
    documents: dict[str, str]  # By a document's digest in the kept record, the one that it had here.


def open_renaming(key: Key, row: Row[Any]) -> Renaming:
    return cast(Renaming, open_layout(key, "renaming", row.renaming))


class Statement(TypedDict):
    """Holds what the requester of an erasure states. docs/erasure.md explains a receipt's fields."""

    id: str
    scope: str
    operator: str
    reason: str
    destroyed: dict[str, int]
    mentions: dict[str, int]
    kept: list[str]
    outside_reach: list[str]
    follow_up: NotRequired[FollowUp | None]
    controller: NotRequired[str | None]
    received_on: NotRequired[str | None]  # The day on which the controller received the request.
    ledger_offset: int


class ReceiptFacts(Statement):
    """Holds what a receipt is issued from. The last two fields are set once the checks have run."""

    tag: str | None
    requested_at: str
    key_epoch: int
    checked: NotRequired[list[str]]
    erased_at: NotRequired[str]


class PendingErasure(TypedDict):
    facts: ReceiptFacts
    documents: list[str]  # Row ids, whose points must be gone.
    tags: list[str]
    markers: list[str]  # Bytes, in hex, that must no longer be in the key store's files.


class EventBody(TypedDict, total=False):
    """Holds the sealed part of a line of the ledger. Bytes are in hex."""

    whole: bool  # The record goes.
    id_hash: str | None  # So does any record of this id, which is then refused. A readmission lifts that.
    id_hashes: list[str]  # The same for the subject's other identifiers.
    number_hashes: list[str]  # Their numbers without the authority, which are only refused.
    documents: list[str]  # Digests of the documents that go.
    held: bool  # The record's held documents go.
    held_elsewhere: Sequence[tuple[str, str]]  # Tag and digest of held documents that go from other records.
    released: Sequence[str]  # Rows in which its documents waited for review, and still do in an older backup.
    forget: dict[str, Sequence[str] | None]  # By tag, the aliases that lose their value. None is all.
    names: list[str]  # Lookups that leave those tags' name index. They die with the epoch, as its backups do.
    receipt: Statement  # Without it, no receipt is made.
    merged: dict[str, list[str]]  # By tag of a record merged into this one, its digests of the documents.
    sealed: str | None  # For a legal hold or a restriction: all that the record has of them from now on.
    sealed_elsewhere: dict[str, str | None]  # The same, by tag of a record merged into this one.
    duplicates: list[str]  # For a merge: the tags that go into this record.
    correction: str  # A `StoredCorrection`, sealed under the record's key, so that it dies with the record.
    id: str  # For a revocation: the API key.


class StoredApiKey(TypedDict):
    format: Literal[1]
    hash: str
    name: str
    permissions: list[str]
    tags: list[str] | None  # None is every subject.
    units: NotRequired[list[str]]
    created_at: str
    expires_at: str | None


class ReleaseDetails(TypedDict):
    """Holds what an erasure reads back from the audit details of a "review.release"."""

    held: str
    document: NotRequired[str]
