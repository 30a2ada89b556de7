"""Making one record of two: step 1 puts the merge in the ledger, step 2 does it in one transaction.

After a crash between the two, or a restore of an older backup, the merge is found pending and done again.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

from sqlalchemy import Row, select

from paravent.store.cipher import new_id
from paravent.store.erasure.ledger import Event
from paravent.store.erasure.replay import MERGE
from paravent.store.formats import (
    HOLD_KINDS,
    HeldContent,
    Listing,
    Renaming,
    StoredDocument,
    open_holds,
    open_renaming,
    point_ids,
    seal_holds,
)
from paravent.store.record import Record
from paravent.store.schema import DOCUMENTS, MENTION, MERGED, NAMES, RECORDS, SUBJECT
from paravent.store.session import Session
from paravent.store.store import Store
from paravent.store.subjects import set_identity
from paravent.subject import Subject

_PENDING = select(RECORDS.c.tag).where(RECORDS.c.merged_into.is_not(None), RECORDS.c.kind == SUBJECT)


class Translator(Protocol):
    """Rewrites what the duplicate holds in the terms of the kept record. It may not use the store."""

    identity: Subject
    names: dict[str, str]  # What each alias and spelling of the duplicate became.

    def indexed(self, document: StoredDocument) -> StoredDocument: ...

    def held(self, content: HeldContent) -> HeldContent: ...

    def tables(self) -> tuple[bytes, bytes]:
        """Returns the alias tables to store, the duplicate's first."""


# Given the duplicate and its alias table, then the kept record and its own.
MakeTranslator = Callable[[Record, bytes | None, Record, bytes | None], Translator]


def begin_merge(store: Store, duplicate: Record, kept: Record) -> None:
    with store.keystore.amend() as (session, append):
        duplicate.row(session), kept.row(session)
        earlier = [row.tag for row in session.merged_into(duplicate.tag)]
        append(Event(MERGE, kept.tag, {"duplicates": [duplicate.tag, *earlier]}))


def pending_merges(store: Store) -> list[str]:
    with store.keystore.read() as session:
        return list(session.connection.scalars(_PENDING))


def complete_merge(store: Store, tag: str, make_translator: MakeTranslator) -> None:
    """Moves a pending duplicate's documents, aliases, identifiers and holds. It is safe to repeat."""
    with store.keystore.exclusive() as session:
        duplicate = session.record(tag)
        if duplicate is None or duplicate.kind != SUBJECT or duplicate.merged_into is None:
            return
        kept = session.record(duplicate.merged_into)
        if kept is not None and kept.kind == MERGED:
            kept = session.record(kept.merged_into)
        if kept is None or kept.tag == tag:  # The other record was erased, or is not in the backup.
            session.update_record(tag, merged_into=None)
            return
        _Merge(store, session, duplicate, kept, make_translator).run()
    store.drop_cached(tag)
    store.keystore.collect_garbage()


class _Merge:
    def __init__(
        self, store: Store, session: Session, duplicate: Row[Any], kept: Row[Any], make: MakeTranslator
    ) -> None:
        self._keystore, self._session, self._execute = store.keystore, session, session.connection.execute
        self._duplicate_row, self._kept_row = duplicate, kept
        self._duplicate, self._kept = (
            Record(store.keystore, store.cache, session, r) for r in (duplicate, kept)
        )
        self._duplicate_key, self._kept_key = session.row_key(duplicate), session.row_key(kept)
        self._translator = make(self._duplicate, self._table(duplicate), self._kept, self._table(kept))

    def run(self) -> None:
        session, duplicate, kept = self._session, self._duplicate.tag, self._kept.tag
        rows = session.documents(tag=duplicate)
        taken = {row.digest for row in session.documents(tag=kept)}
        documents = {self._copy(row, taken): row.digest for row in rows}
        session.drop_documents(rows, with_aliases=True)
        self._execute(NAMES.update().filter_by(tag=duplicate, kind=MENTION).values(tag=kept))
        self._execute(NAMES.delete().filter_by(tag=duplicate))

        old, new = self._translator.tables()
        session.put_aliases(duplicate, self._duplicate_key.seal("aliases", old), new_id())
        # A new era: an ingest under way must read the table again.
        session.put_aliases(kept, self._kept_key.seal("aliases", new), new_id())
        self._retire(Renaming(names=self._translator.names, documents=documents))
        set_identity(session, self._kept_row, self._translator.identity)
        self._carry_holds()
        written_at = max(self._duplicate_row.written_at, self._kept_row.written_at)
        session.update_record(kept, version=new_id(), written_at=written_at)

    def _table(self, record: Row[Any]) -> bytes | None:
        row = self._session.aliases(record.tag)
        return self._session.row_key(record).open("aliases", row.sealed) if row else None

    def _copy(self, row: Row[Any], taken: set[str]) -> str:
        """Writes a document again under the kept record, and returns its digest there."""
        old = Listing.open(self._duplicate_key, row)
        document_id = old.document_id
        if self._kept.document_digest(document_id) in taken:  # Neither document may replace the other.
            document_id += f"~{self._duplicate.tag[:8]}"
        new, digest = (
            Listing(self._kept.key, document_id, old.fingerprint),
            self._kept.document_digest(document_id),
        )
        points = self._keystore.parts.index.fetch(point_ids(row.id))
        if row.held:
            sealed = new.seal_held(self._translator.held(old.open_held(points)) | {"id": document_id})
        else:
            sealed = new.seal_indexed(
                replace(self._translator.indexed(old.open_indexed(points)), id=document_id)
            )
        # Points that a crash leaves here are unreadable: their key was never stored.
        self._keystore.put_points(self._session, self._kept.tag, sealed)
        listed = new.seal(self._kept_key, digest, old.embedder, held=row.held)
        changes = {"id": new.row_id, "tag": self._kept.tag, "digest": digest, "sealed": listed}
        self._execute(DOCUMENTS.insert(), row._asdict() | changes)
        self._execute(
            NAMES.update().filter_by(document=row.id).values(tag=self._kept.tag, document=new.row_id)
        )
        return digest

    def _retire(self, renaming: Renaming) -> None:
        """Leaves the duplicate, and the records merged into it before, pointing at the kept one."""
        session, duplicate = self._session, self._duplicate
        for row in session.merged_into(duplicate.tag):
            key = session.record_key(row)
            earlier = open_renaming(key, row)
            through = Renaming(
                names={old: renaming["names"].get(new, "") for old, new in earlier["names"].items()},
                documents={
                    new: earlier["documents"][old]
                    for new, old in renaming["documents"].items()
                    if old in earlier["documents"]
                },
            )
            session.update_record(row.tag, renaming=key.seal_json("renaming", through))
        self._execute(
            RECORDS.update().filter_by(merged_into=duplicate.tag).values(merged_into=self._kept.tag)
        )
        session.update_record(
            duplicate.tag,
            kind=MERGED,
            merged_into=self._kept.tag,
            lookup=session.epoch.key.blind(duplicate.tag.encode()),  # Its id now leads to the kept record.
            identity=self._duplicate_key.seal(
                "identity",
                self._duplicate_key.open("identity", self._duplicate_row.identity, SUBJECT),
                MERGED,
            ),
            renaming=duplicate.key.seal_json("renaming", renaming),
        )

    def _carry_holds(self) -> None:
        for kind in HOLD_KINDS:
            both = [
                *open_holds(self._kept.key, self._kept_row, kind),
                *open_holds(self._duplicate.key, self._duplicate_row, kind),
            ]
            sealed = seal_holds(self._kept.key, list({hold.id: hold for hold in both}.values()), kind)
            self._session.update_record(self._kept.tag, **{kind: sealed and bytes.fromhex(sealed)})
            self._session.update_record(self._duplicate.tag, **{kind: None})
