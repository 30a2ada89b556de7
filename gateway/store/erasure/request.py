"""Step 1 of an erasure: putting it in the ledger. Also legal holds, restrictions and readmission."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row

from paravent.errors import SubjectError, UnavailableError
from paravent.store.cache import Cache
from paravent.store.cipher import new_id
from paravent.store.directory import Directory
from paravent.store.erasure.across_merges import across_merges
from paravent.store.erasure.ledger import Event
from paravent.store.erasure.replay import ERASE, HOLD_COLUMNS, LEGAL_HOLD, READMIT, RESTRICT, tally
from paravent.store.formats import EventBody, FollowUp, Hold, Statement, open_holds, open_identity, seal_holds
from paravent.store.keystore import Append, KeyStore
from paravent.store.record import Record, require_no_hold
from paravent.store.session import Session
from paravent.store.subjects import any_authority, mention_tokens
from paravent.subject import every_id, identifiers_of

_KEPT = {  # By scope.
    "subject": ["audit_entries"],
    "document": ["audit_details", "rest_of_record"],
    "way_back": ["audit_details", "pseudonymised_record"],
    "mentions": ["pseudonymised_record"],
}
_OUTSIDE_REACH = [
    "source_systems",
    "already_sent_to_llm",
    "copies_held_by_applications",
    "memory_and_disk_blocks",
]


@dataclass(frozen=True)
class Request:
    """Asks for an erasure. The operator and the reason outlive the subject: they must not name them."""

    operator: str
    reason: str
    forget: Mapping[str, Sequence[str] | None] = field(default_factory=dict)  # Aliases, by tag. None is all.
    held_elsewhere: Sequence[tuple[str, str]] = ()  # Tag and digest.
    released: Sequence[str] = ()  # The ids that its documents had while they were held.
    # What a later request to remove the mentions would need, once the name is gone.
    follow_up: FollowUp | None = None
    destroyed: Mapping[str, int] = field(default_factory=dict)
    mentions: Mapping[str, int] = field(default_factory=dict)
    kept: Sequence[str] = ()
    # Retention: do nothing if the record has been written to since.
    unless_written_after: float | None = None
    # Do nothing unless the record is still at the version that the request was worked out from.
    at_version: str | None = None
    controller: str | None = None
    received_on: str | None = None  # The day on which the controller received the request.


class Erasures:
    """Begins erasures. Each returns the id of its receipt, which exists after `Receipts.complete`."""

    def __init__(self, keystore: KeyStore, cache: Cache, directory: Callable[[Session], Directory]) -> None:
        self._directory = directory
        self._keystore = keystore
        self._cache = cache

    def inventory(self, record: Record, document_ids: Sequence[str] | None = None) -> dict[str, int]:
        """Counts what would be destroyed, and raises as the erasure would."""
        with self._keystore.read() as session:
            row = record.row(session)
            require_no_hold(open_holds(record.key, row))
            documents = session.documents(tag=record.tag)
            if document_ids is not None:
                digests = set(map(record.document_digest, document_ids))
                return tally([document for document in documents if document.digest in digests])
            rows = [row, *session.merged_into(record.tag)]
            tables = sum(session.aliases(each.tag) is not None for each in rows)
            found = tally(documents + session.held_for(every_id(record.identity)))
            return found | {"subject_keys": len(rows), "identities": len(rows), "alias_tables": tables}

    def subject(self, record: Record, request: Request, *, remember: bool) -> str | None:
        return self._erase(record, "subject", {"whole": True, "id_hash": None}, request, remember=remember)

    def documents(self, record: Record, document_ids: Sequence[str], request: Request) -> str | None:
        return self.documents_by_digest(record, map(record.document_digest, document_ids), request)

    def documents_by_digest(self, record: Record, digests: Iterable[str], request: Request) -> str | None:
        return self._erase(record, "document", {"documents": sorted(digests)}, request)

    def mapping(self, record: Record, request: Request) -> str | None:
        """Erases the values of the aliases, and the held documents, which are in clear under their seal."""
        return self._erase(record, "way_back", {"held": True}, request)

    def mentions(self, tag: str, request: Request, names: Sequence[str]) -> str:
        """Erases the mentions of a subject who is erased already. The aliases stood for `names`."""
        with self._keystore.amend() as (session, append):
            lookups = [lookup.hex() for lookup in session.name_lookups(mention_tokens(names))]
            return _append(session, append, tag, "mentions", {"names": lookups}, request)

    def receipt_of(self, subject_id: str) -> str | None:
        """Returns the id of the receipt of the erasure that still bars this id."""
        with self._keystore.read() as session:
            return self._directory(session).receipt_of(subject_id)

    def readmit(self, subject_id: str) -> str:
        with self._keystore.amend() as (session, append):
            barred = self._directory(session).barred_form(subject_id)
            if barred is None or (receipt := session.tombstone(barred)) is None:
                raise SubjectError("No erasure bars this subject, so there is nothing to lift. Check the id.")
            append(Event(READMIT, body={"id_hash": session.keys.hash_id(barred).hex()}))
        return receipt

    def place_hold(self, record: Record, hold: Hold) -> None:
        self._change_holds(record, LEGAL_HOLD, lambda holds: [*holds, hold])

    def release_hold(self, record: Record, hold_id: str) -> int:
        """Returns how many remain."""
        return self._change_holds(
            record, LEGAL_HOLD, lambda holds: [one for one in holds if one.id != hold_id]
        )

    def restrict(self, record: Record, restriction: Hold) -> None:
        self._change_holds(record, RESTRICT, lambda restrictions: [*restrictions, restriction])
        self._cache.drop(record.tag)

    def lift_restrictions(self, record: Record) -> None:
        self._change_holds(record, RESTRICT, lambda _: [])

    def _change_holds(self, record: Record, event: str, change: Callable[[list[Hold]], list[Hold]]) -> int:
        kind = HOLD_COLUMNS[event]
        with self._keystore.amend() as (session, append):
            holds = change(open_holds(record.key, record.row(session), kind))
            body: EventBody = {"sealed": seal_holds(record.key, holds, kind)}
            # A backup from before a merge has the duplicate as a record of its own.
            if merged := session.merged_into(record.tag):
                body["sealed_elsewhere"] = {
                    row.tag: seal_holds(session.record_key(row), holds, kind) for row in merged
                }
            append(Event(event, record.tag, body))
        return len(holds)

    def _erase(
        self, record: Record, scope: str, body: EventBody, request: Request, *, remember: bool = False
    ) -> str | None:
        with self._keystore.amend() as (session, append):
            row = record.row(session)
            require_no_hold(open_holds(record.key, row))
            if request.unless_written_after is not None and row.written_at > request.unless_written_after:
                return None
            if request.at_version not in (None, row.version):
                return None
            if body.get("whole") and session.is_merging(row):  # The other half would outlive the receipt.
                raise UnavailableError(
                    "A merge of this record is not complete, so nothing was erased. Run `paravent doctor`, "
                    "then ask again.",
                    code="merge_pending",
                )
            if remember:
                body |= _barred(session, row)
            receipt = _append(session, append, record.tag, scope, body, request)
        self._cache.drop(record.tag)
        return receipt


def _barred(session: Session, row: Row[Any]) -> EventBody:
    """Hashes every identifier, read from the locked row: one may have been added since the request."""
    identity = open_identity(session.row_key(row), row)
    assert identity
    first, *others = (session.keys.hash_id(one).hex() for one in every_id(identity.subject))
    numbers = {any_authority(one.number) for one in identifiers_of(identity.subject) if one.authority}
    hashes = sorted(session.keys.hash_id(number).hex() for number in numbers)
    if not others and not hashes:
        return {"id_hash": first}
    return {"id_hash": first, "id_hashes": others, "number_hashes": hashes}


def _append(session: Session, append: Append, tag: str, scope: str, body: EventBody, request: Request) -> str:
    stated: Statement = {
        "id": new_id(),
        "scope": scope,
        "operator": request.operator,
        "reason": request.reason,
        "destroyed": dict(request.destroyed),
        "mentions": dict(request.mentions),
        "kept": [*_KEPT[scope], *["hash_of_id"] * bool(body.get("id_hash")), *request.kept],
        "outside_reach": _OUTSIDE_REACH,
        "follow_up": request.follow_up,
        "ledger_offset": session.position.offset + 1,
    }
    if request.controller or request.received_on:
        stated["controller"], stated["received_on"] = request.controller, request.received_on
    body["forget"] = dict(request.forget)
    body["held_elsewhere"] = request.held_elsewhere
    body["released"] = request.released
    body["receipt"] = stated
    append(Event(ERASE, tag, across_merges(session, tag, body)))
    return stated["id"]
