"""Steps 3 to 5 of an erasure: purge, check, and only then write the receipt into the audit log."""

from collections.abc import Iterator, Sequence
from typing import cast

from sqlalchemy import func, select

from paravent.audit.log import AuditLog, Entry
from paravent.audit.receipt import Receipt, sign_receipt
from paravent.audit.signing import now
from paravent.connectors.disk import locked
from paravent.errors import IntegrityError, NotFoundError, UnavailableError
from paravent.store.erasure.ledger import Position
from paravent.store.formats import FollowUp, PendingErasure, ReceiptFacts, open_layout, point_ids
from paravent.store.keystore import KeyStore
from paravent.store.schema import PENDING
from paravent.store.session import batches

OLD_KEYS = "old_keys"
_BATCH = 500


class Receipts:
    def __init__(self, keystore: KeyStore, audit: AuditLog) -> None:
        self._keystore = keystore
        self._audit = audit
        self._key = keystore.keys.key

    def count_pending(self) -> int:
        with self._keystore.read() as session:
            return session.connection.scalar(select(func.count()).select_from(PENDING)) or 0

    def complete(self) -> None:
        """Purges, checks and signs every pending erasure, whoever began it. It is safe to repeat."""
        with locked(self._keystore.parts.completion_lock):
            while batch := self._pending():
                checked = self._purge_and_check(batch)
                for work in batch:
                    if not self._find(work["facts"]["id"]):  # Or it was signed before a crash or a restore.
                        self.record({**work["facts"], "checked": checked})  # Step 5.
                self.anchor([work["facts"]["id"] for work in batch])

    def sweep(self) -> None:
        """Deletes the points of erased subjects again, in case an old copy of the index was put back.
        Never those of unknown tags: after a stale restore of the keys, they would be good data."""
        events = self._keystore.ledger.events(Position())
        tags = (
            tag
            for event, _ in events
            if event.body.get("whole")
            for tag in (event.tag, *event.body.get("merged", ()))
        )
        for batch in batches(tags, _BATCH):
            self._keystore.parts.index.delete_tags(batch)
        self._keystore.collect_garbage()

    def record(self, facts: ReceiptFacts) -> None:
        sealed = self._key.seal_json("receipt", {**facts, "erased_at": now()}, facts["id"])
        action = f"erased {facts['scope']}"
        self._audit.append(facts["operator"], action, sealed, tag=facts["tag"], receipt=facts["id"])

    def anchor(self, completed: Sequence[str] = ()) -> None:
        """Notes the log's head in the key store, where cutting the log does not reach it."""
        head = self._audit.head()
        with self._keystore.write() as session:
            session.connection.execute(PENDING.delete().where(PENDING.c.receipt.in_(completed)))
            noted = session.checkpoint
            if not noted or self._audit.contains(noted):  # Or the next erasure would hide a cut.
                session.update_state(audit_sequence=head.sequence, audit_hash=head.hash)

    def issue(self, receipt_id: str, subject_id: str | None = None) -> Receipt:
        """Signs a receipt as things stand: it has its second stage once the keys of its time are retired."""
        if (entry := self._find(receipt_id)) is None:
            raise NotFoundError("This store has no receipt with this id. `paravent receipt list` shows them.")
        return self._issue(entry, self._retirements(), subject_id)

    def require_standing(self, receipt_id: str) -> None:
        """Raises if a restore has undone a receipt that was handed out, whose signature holds regardless."""
        if self._find(receipt_id) is None:
            raise IntegrityError(
                "The receipt is genuine, but the audit log has lost it, and a restore may have undone its "
                "erasure. Ask for the erasure to be done again."
            )
        self.issue(receipt_id).verify(self._keystore.keys.signer.public.pem)

    def latest(self, tag: str) -> str:
        """Returns the id of the record's last receipt that is not void."""
        facts = map(self._facts, self._audit.entries(with_receipt=True, tag=tag))
        return [one for one in facts if not self._is_void(one)][-1]["id"]

    def follow_up(self, receipt_id: str) -> FollowUp | None:
        entry = self._find(receipt_id)
        return self._facts(entry).get("follow_up") if entry else None

    def __iter__(self) -> Iterator[Receipt]:
        retirements = self._retirements()
        return (self._issue(entry, retirements) for entry in self._audit.entries(with_receipt=True))

    def page(self, skip: int, limit: int, *, newest_first: bool = False) -> list[Receipt]:
        entries, retirements = list(self._audit.entries(with_receipt=True)), self._retirements()
        ordered = entries[::-1] if newest_first else entries
        return [self._issue(entry, retirements) for entry in ordered[skip : skip + limit]]

    def about(self, tags: Sequence[str], subject_id: str) -> list[Receipt]:
        """Signs the receipts of these records, newest first, each tied to the id by a new salt. That of an
        expiry had no requester, and is never tied to anyone."""
        entries = [entry for tag in tags for entry in self._audit.entries(with_receipt=True, tag=tag)]
        entries.sort(key=lambda entry: -entry.sequence)
        retirements = self._retirements()
        asked = (entry for entry in entries if self._facts(entry)["scope"] != "way_back")
        return [self._issue(entry, retirements, subject_id) for entry in asked]

    def _issue(
        self, entry: Entry, retirements: dict[int, ReceiptFacts], subject_id: str | None = None
    ) -> Receipt:
        facts = self._facts(entry)
        void = self._is_void(facts)
        offset = facts["ledger_offset"]
        later = (
            one for at, one in retirements.items() if at >= entry.sequence and one["ledger_offset"] >= offset
        )
        retired = None if void else next((one["erased_at"] for one in later), None)
        beyond = ["old_master_key_copies"] if retired else ["backups_until_rotation"]
        if not retired and "key_absent_from_files" not in facts["checked"]:
            beyond.append("database_files_until_rotation")
        shown = {name: value for name, value in facts.items() if name not in ("ledger_offset", "follow_up")}
        shown |= {
            "store": self._keystore.keys.store_id,
            "backups_unreadable_at": retired,
            "void": void,
            "outside_reach": facts["outside_reach"] + beyond,
            "audit_sequence": entry.sequence,
            "audit_hash": entry.hash,
        }
        return sign_receipt(shown, self._keystore.keys.signer, subject_id)

    def _is_void(self, facts: ReceiptFacts) -> bool:
        """Says whether a restore has undone an erasure: the audit log has it, and the ledger does not."""
        if facts["scope"] == OLD_KEYS:
            return False
        event = self._keystore.ledger.event_at(facts["ledger_offset"] - 1)  # It notes the line's first byte.
        return event is None or "receipt" not in event.body or event.body["receipt"]["id"] != facts["id"]

    def _retirements(self) -> dict[int, ReceiptFacts]:
        entries = self._audit.entries(action=f"erased {OLD_KEYS}", tag=None)
        return {entry.sequence: self._facts(entry) for entry in entries}

    def _facts(self, entry: Entry) -> ReceiptFacts:
        return cast(ReceiptFacts, open_layout(self._key, "receipt", entry.details, entry.receipt or ""))

    def _find(self, receipt_id: str) -> Entry | None:
        return next(self._audit.entries(receipt=receipt_id), None)

    def _pending(self) -> list[PendingErasure]:
        with self._keystore.read() as session:
            rows = session.connection.execute(select(PENDING).limit(_BATCH)).all()
        batch = [open_layout(self._key, "pending erasure", row.sealed, row.receipt) for row in rows]
        return sorted(batch, key=lambda work: work["facts"]["ledger_offset"])

    def _purge_and_check(self, batch: list[PendingErasure]) -> list[str]:
        parts = self._keystore.parts
        # Step 3.
        scanned = parts.keys.purge([bytes.fromhex(marker) for work in batch for marker in work["markers"]])
        # Step 4.
        tags = [tag for work in batch for tag in work["tags"]]
        rows = [row for work in batch for row in work["documents"]]
        counts = [work["facts"]["destroyed"] for work in batch]
        if any(count.get("documents") or count.get("held_documents") for count in counts):
            self._keystore.require_own_index()
        parts.index.delete_tags(tags)
        self._keystore.collect_garbage()
        points = [point for row in rows for point in point_ids(row)]
        parts.index.delete(list(parts.index.fetch(points)))  # Those that an earlier attempt took for gone.
        if (tags and parts.index.count(tags)) or parts.index.fetch(points):
            raise UnavailableError("The index still holds points that it was told to delete. Try again.")
        with self._keystore.read() as session:
            if any(map(session.record, tags)) or any(session.documents(id=row) for row in rows):
                raise IntegrityError("The key store still lists what was erased. Restore a backup.")
        keys = "key_absent_from_files" if scanned else "key_absent_from_tables"
        return ["recorded_in_ledger", keys, "no_points_in_index"]
