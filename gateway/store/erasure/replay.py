"""What each event of the ledger does to the key store: at first, after a crash, and after a restore."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Row, select

from paravent.errors import ConfigurationError, IntegrityError
from paravent.store.cipher import later_format, marker_of, new_id
from paravent.store.corrections import apply_correction
from paravent.store.erasure.ledger import Event
from paravent.store.formats import PendingErasure, ReceiptFacts, Statement, open_identity
from paravent.store.schema import CREDENTIALS, MENTION, MERGED, NAMES, PENDING, RECORDS, SUBJECT, TOMBSTONES
from paravent.store.session import Session
from paravent.store.subjects import mentioned_as
from paravent.subject import every_id

# The stored alias table without these aliases, or, given None, without any value.
Forget = Callable[[bytes, Sequence[str] | None], bytes]

CREATE, ERASE, READMIT, LEGAL_HOLD, REVOKE = "create", "erase", "readmit", "hold", "revoke"
RESTRICT, MERGE, CORRECT = "restrict", "merge", "correct"
HOLD_COLUMNS = {LEGAL_HOLD: "legal_hold", RESTRICT: "restriction"}


def apply(session: Session, event: Event, forget: Forget | None) -> None:
    if event.kind == ERASE:
        _Erasure(session, forget).run(event)
    elif event.kind == READMIT:
        barred = select(TOMBSTONES.c.receipt).filter_by(id_hash=bytes.fromhex(event.body["id_hash"] or ""))
        session.connection.execute(TOMBSTONES.delete().filter_by(receipt=session.connection.scalar(barred)))
    elif column := HOLD_COLUMNS.get(event.kind):
        for tag, sealed in {
            event.tag: event.body["sealed"],
            **event.body.get("sealed_elsewhere", {}),
        }.items():
            if (row := session.record(tag)) and row.kind != MERGED:
                session.update_record(tag, **{column: bytes.fromhex(sealed) if sealed else None})
    elif event.kind == MERGE:  # It is only noted here: see merging.py.
        duplicates = RECORDS.update().where(RECORDS.c.tag.in_(event.body["duplicates"]))
        session.connection.execute(duplicates.filter_by(kind=SUBJECT).values(merged_into=event.tag))
    elif event.kind == CORRECT:
        apply_correction(session, event.tag, event.body["correction"])
    elif event.kind == REVOKE:
        session.connection.execute(CREDENTIALS.update().filter_by(id=event.body["id"]).values(sealed=None))
    elif event.kind != CREATE:
        raise later_format("The erasure ledger")


def tally(documents: Sequence[Row[Any]]) -> dict[str, int]:
    held = sum(document.held for document in documents)
    chunks = sum(document.chunks for document in documents)
    return {"documents": len(documents) - held, "chunks_with_vectors": chunks, "held_documents": held}


class _Erasure:
    """Runs step 2 of one erasure. `EventBody` says what each field asks for."""

    def __init__(self, session: Session, forget: Forget | None) -> None:
        self._session = session
        self._execute = session.connection.execute
        self._forget = forget
        self._destroyed: Counter[str] = Counter()
        self._markers: list[bytes] = []
        self._tags: list[str] = []
        self._names: list[bytes] = []
        self._rows: list[str] = []

    def run(self, event: Event) -> None:
        body, session = event.body, self._session
        self._names += map(bytes.fromhex, body.get("names", ()))
        if body.get("whole"):
            self._erase_subject(event)
        for tag, digests in {event.tag: body.get("documents", ()), **body.get("merged", {})}.items():
            for digest in digests:
                self._drop(session.documents(tag=tag, digest=digest), with_aliases="forget" in body)
            if body.get("held"):
                self._drop(session.documents(tag=tag, held=True))
        if body.get("documents") and "forget" in body:
            self._execute(NAMES.delete().filter_by(tag=event.tag, kind=MENTION, document=None))
        for tag, digest in body.get("held_elsewhere", ()):
            self._drop(session.documents(tag=tag, digest=digest, held=True))
        for row_id in body.get("released", ()):
            self._drop(session.documents(id=row_id, held=True))
        for tag, aliases in body.get("forget", {}).items():
            self._forget_in(tag, aliases)
        if stated := body.get("receipt"):
            self._leave_pending(event, stated)

    def _erase_subject(self, event: Event) -> None:
        session = self._session
        body = event.body
        for tag in (event.tag, *body.get("merged", ())):
            self._tags.append(tag)
            self._destroy(session.record(tag))
        exact = [bytes.fromhex(one) for one in (body["id_hash"], *body.get("id_hashes", ())) if one]
        for id_hash in exact:
            # A backup may know the same person under another tag.
            self._destroy(session.find(id_hash))
            self._drop(session.documents_about(session.epoch.key.blind(id_hash)))
        for id_hash in [*exact, *map(bytes.fromhex, body.get("number_hashes", ()))]:
            self._execute(TOMBSTONES.delete().filter_by(id_hash=id_hash))
            self._execute(TOMBSTONES.insert().values(id_hash=id_hash, receipt=body["receipt"]["id"]))

    def _destroy(self, record: Row[Any] | None) -> None:
        if record is None:
            return
        self._drop(self._session.documents_about(record.lookup))
        self._destroyed.update(tally(self._session.documents(tag=record.tag)), subject_keys=1, identities=1)
        self._destroyed.update(alias_tables=int(self._session.aliases(record.tag) is not None))
        self._mark(record.wrapped_key)
        self._tags.append(record.tag)
        # Taken from the row, since the ledger outlives every rotation and may hold no lasting hash of a name.
        # Damage to the row must not stand in the way of its erasure.
        with suppress(IntegrityError):
            if identity := open_identity(self._session.row_key(record), record):
                self._names += self._session.name_lookups(mentioned_as(identity.subject))
                self._drop(self._session.held_for(every_id(identity.subject)))
        self._execute(RECORDS.delete().filter_by(tag=record.tag))
        for merged in self._session.merged_into(record.tag):
            self._destroy(merged)

    def _drop(self, documents: list[Row[Any]], *, with_aliases: bool = False) -> None:
        self._destroyed.update(tally(documents))
        self._mark(*(document.sealed for document in documents))
        self._rows += [document.id for document in documents]
        self._session.drop_documents(documents, with_aliases=with_aliases)

    def _forget_in(self, tag: str, aliases: Sequence[str] | None) -> None:
        record = self._session.record(tag)
        if record is None:
            return
        mentions = NAMES.delete().filter_by(tag=tag, kind=MENTION)
        if aliases is None:
            self._execute(mentions)
        else:
            self._execute(mentions.where(NAMES.c.lookup.in_(self._names)))
        if (table := self._session.aliases(tag)) is None:
            return
        if self._forget is None:
            raise ConfigurationError("A way back must be removed from this store. Open it through Gateway.")
        try:
            key = self._session.row_key(record)
            stored = key.open("aliases", table.sealed)
        except IntegrityError:
            # The event is in the ledger, so raising would stop the store for good. The damaged bytes may
            # still hold the values, and go. The row stays: a new table would give the same aliases out again.
            sealed = b""
        else:
            sealed = key.seal("aliases", self._forget(stored, aliases))
        self._mark(table.sealed)
        self._session.put_aliases(tag, sealed, new_id(), expired=table.expired or aliases is None)

    def _mark(self, *destroyed: bytes) -> None:
        self._markers += filter(None, map(marker_of, destroyed))

    def _leave_pending(self, event: Event, stated: Statement) -> None:
        facts: ReceiptFacts = {
            **stated,  # type: ignore[typeddict-item]  # The optional fields come with the checks.
            "tag": event.tag,
            "requested_at": event.time,
            "key_epoch": self._session.epoch.number,
            "destroyed": dict(self._destroyed) | stated["destroyed"],
        }
        work: PendingErasure = {
            "facts": facts,
            "documents": self._rows,
            "tags": sorted(set(self._tags)),
            "markers": [m.hex() for m in self._markers],
        }
        sealed = self._session.keys.key.seal_json("pending erasure", work, stated["id"])
        self._execute(PENDING.insert().values(receipt=stated["id"], sealed=sealed))
