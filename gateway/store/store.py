"""The sealed store: one record for each subject."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, select

from paravent.audit.log import AuditLog, Entry
from paravent.errors import IntegrityError, UnavailableError, UnknownSubjectError
from paravent.settings import Settings
from paravent.store.cache import Cache
from paravent.store.cipher import Key
from paravent.store.creation import open_state
from paravent.store.embedding import require_same
from paravent.store.enrolment import find_or_insert, refuse_if_erased, update_identity
from paravent.store.erasure.ledger import NO_TAG, Event
from paravent.store.erasure.receipts import Receipts
from paravent.store.erasure.replay import CREATE, Forget, documents_about
from paravent.store.erasure.request import Erasures
from paravent.store.identity import updated
from paravent.store.keystore import KeyStore
from paravent.store.manifest import Listing
from paravent.store.names import mark_token, mentioned_as, question_tokens
from paravent.store.parts import Parts
from paravent.store.record import Record
from paravent.store.scan import Scan
from paravent.store.schema import DOCUMENTS, NAMES, RECORDS, REFERENCE, STATE, SUBJECT, UNASSIGNED
from paravent.store.session import Session
from paravent.subject import Subject

_PAGE = 500


class Mention(NamedTuple):
    """The documents of another record in which a name appears. With none, its aliases may still hold it."""

    record: Record
    documents: int
    held: list[str]  # The digests of those that are held.
    shared: bool


class Store:
    """Safe to share between threads. Several processes may each open the same store."""

    def __init__(self, keystore: KeyStore) -> None:
        self.keystore = keystore
        self.cache = Cache(keystore.ledger.size)
        self.scan = Scan(keystore, self.cache)
        self.audit = AuditLog(keystore.parts.audit, keystore.keys.store_id, keystore.keys.signer)
        self.erasures = Erasures(keystore, self.cache)
        self.receipts = Receipts(keystore, self.audit)
        self.id = keystore.keys.store_id
        self.signer = keystore.keys.signer
        self.public_key = keystore.keys.signer.public.pem

    @classmethod
    def open(cls, settings: Settings, *, create: bool = True, forget: Forget | None = None) -> "Store":
        """Completes half-done erasures. `forget` is needed for those that edit an alias table."""
        parts = Parts.of(settings)
        try:
            store = cls(KeyStore(parts, open_state(parts, create=create), forget))
            store.resume()
        except BaseException:
            parts.close()
            raise
        return store

    def resume(self) -> None:
        if not self.keystore.ledger.size():
            with self.keystore.amend() as (session, append):
                if not session.position.offset:
                    append(Event(CREATE))
        if self.receipts.count_pending():
            # Their keys are gone already. With the index down they stay pending, and have no receipt.
            with suppress(UnavailableError):
                self.receipts.complete()

    def close(self) -> None:
        self.cache.close()
        self.keystore.parts.close()

    def probe_index(self) -> None:
        """Raises unless the index answers."""
        self.keystore.parts.index.count([NO_TAG])

    def seal(self, purpose: str, data: bytes) -> bytes:
        """Seals a message for another process of this store. No erasure reaches it, so never keep it."""
        return self.keystore.keys.key.seal(f"outside/{purpose}", data)

    def unseal(self, purpose: str, sealed: bytes) -> bytes:
        return self.keystore.keys.key.open(f"outside/{purpose}", sealed)

    def drop_cached(self, tag: str | None = None) -> None:
        """Lets go of one record's opened documents and vectors or, with no tag, of all opened documents."""
        if tag is None:
            self.cache.clear()
        else:
            self.cache.drop(tag)

    def require_embedder(self, name: str) -> None:
        with self.keystore.read() as session:
            recorded = session.state.embedder
        if recorded is None:
            with self.keystore.exclusive() as session:
                recorded = session.state.embedder or name
                session.connection.execute(STATE.update().values(embedder=recorded))
        require_same(recorded, name)
        self.keystore.embedder = name

    def enrol(self, subject: Subject) -> Record:
        """Gets or creates. The fields that are given replace those that are stored."""
        record = self._get_or_create(self.keystore.keys.hash_id(subject.id), SUBJECT, subject)
        if record.subject and updated(record.subject, subject) == record.subject:
            return record
        with self.keystore.write() as session:
            update_identity(session, record.row(session), subject)
            return self._record(session, record.row(session))

    def record(self, subject_id: str) -> Record:
        with self.keystore.read() as session:
            if row := session.find(session.keys.hash_id(subject_id)):
                return self._record_of(session, row, subject_id)
            refuse_if_erased(session, subject_id)
        raise UnknownSubjectError("No subject has this id. Check it, or ingest a document of theirs first.")

    def reference(self) -> Record:
        """Documents about nobody."""
        return self._get_or_create(REFERENCE.encode(), REFERENCE)

    def unassigned(self) -> Record:
        """Held documents whose subject is in doubt."""
        return self._get_or_create(UNASSIGNED.encode(), UNASSIGNED)

    def records(self) -> Iterator[Record]:
        return self.records_where(RECORDS.c.kind == SUBJECT)

    def records_holding(self, held_id: str | None = None) -> Iterator[Record]:
        """This held document, or any. The reference and unassigned records are among them."""
        if held_id is not None and not (isinstance(held_id, str) and held_id.isascii() and held_id.isalnum()):
            return iter(())  # A database refuses some characters, and no id has them.
        wanted = {"held": True} if held_id is None else {"id": held_id}
        return self.records_where(RECORDS.c.tag.in_(select(DOCUMENTS.c.tag).filter_by(**wanted)))

    def records_named(self, words: Sequence[str]) -> list[Record]:
        """Candidates: a given or family name is spelt, or sounds, like one of these folded words."""
        with self.keystore.read() as session:
            lookups = session.name_lookups(question_tokens(words))
            rows: dict[str, Row[Any]] = {}
            for start in range(0, len(lookups), _PAGE):
                tags = select(NAMES.c.tag).where(NAMES.c.lookup.in_(lookups[start : start + _PAGE]))
                found = session.connection.execute(select(RECORDS).where(RECORDS.c.tag.in_(tags)))
                rows |= {row.tag: row for row in found}
            return [self._record(session, row) for row in rows.values()]

    def records_tagged(self, tags: Sequence[str]) -> Iterator[Record]:
        return self.records_where(RECORDS.c.tag.in_(tags))

    def count_as_candidate(self, subject_id: str) -> int:
        """The unassigned documents that may be this subject's."""
        with self.keystore.read() as session:
            return len(documents_about(session, session.id_lookup(subject_id)))

    def marked(self, mark: str) -> Iterator[tuple[Record, str]]:
        """The records and ids of the documents that were given this mark."""
        found: dict[tuple[Record, str], None] = {}
        with self.keystore.read() as session:
            [lookup] = session.name_lookups([mark_token(mark)])
            for document in documents_about(session, lookup):
                if row := session.record(document.tag):
                    listing = Listing.open(session.row_key(row), document)
                    found[self._record(session, row), listing.document_id] = None
        return iter(found)

    def records_where(self, *conditions: ColumnElement[bool]) -> Iterator[Record]:
        after = ""
        while True:
            with self.keystore.read() as session:
                query = select(RECORDS).where(RECORDS.c.tag > after, *conditions).order_by(RECORDS.c.tag)
                page = [self._record(session, row) for row in session.connection.execute(query.limit(_PAGE))]
            yield from page
            if len(page) < _PAGE:
                return
            after = page[-1].tag

    def mentions_of(self, record: Record) -> list[Mention]:
        """Possible mentions: two people may bear one name."""
        with self.keystore.read() as session:
            lookups = session.name_lookups(mentioned_as(record.subject) if record.subject else ())
            naming = DOCUMENTS.c.id.in_(select(NAMES.c.document).where(NAMES.c.lookup.in_(lookups)))
            own = select(NAMES.c.document).filter_by(lookup=record.row(session).lookup)
            formerly = select(NAMES.c.tag).where(NAMES.c.lookup.in_(lookups), NAMES.c.tag != record.tag)
            tags = session.connection.scalars(formerly.filter_by(document=None))
            # What others share may name her without being hers, or name a namesake.
            is_a_party = bool(session.documents(tag=record.tag, shared=True))
            by_tag: dict[str, list[Row[Any]]] = {tag: [] for tag in tags}
            for document in session.documents(
                naming, DOCUMENTS.c.tag != record.tag, DOCUMENTS.c.id.not_in(own)
            ):
                by_tag.setdefault(document.tag, []).append(document)
            return [
                Mention(
                    self._record(session, row),
                    len(found),
                    [d.digest for d in found if d.held],
                    is_a_party and any(d.shared for d in found),
                )
                for tag, found in by_tag.items()
                if (row := session.record(tag))
            ]

    def log(
        self, actor: str, action: str, record: Record | None = None, details: Mapping[str, Any] | None = None
    ) -> None:
        """With a record, the details die with its key. Without, they are kept for good: name nobody."""
        sealed = (record or self.keystore.keys).key.seal_json("audit details", dict(details or {}), action)
        if record is None:
            self.audit.append(actor, action, sealed)
        else:
            self.audit.append(actor, action, sealed, tag=record.tag, provided=record.ensure_live)

    def logged(self, action: str) -> Iterator[dict[str, Any]]:
        """The entries of this action that concern no record."""
        return (
            _event(entry, self.keystore.keys.key) for entry in self.audit.entries(action=action, tag=None)
        )

    def history(self, record: Record, action: str | None = None) -> list[dict[str, Any]]:
        """Who did what with this record."""
        entries = (
            self.audit.entries(tag=record.tag, action=action)
            if action
            else self.audit.entries(tag=record.tag)
        )
        events = [_event(entry, record.key) for entry in entries]
        record.ensure_live()
        return events

    def _get_or_create(self, id_hash: bytes, kind: str, subject: Subject | None = None) -> Record:
        with self.keystore.read() as session:
            row = session.find(id_hash)
        if row is None:
            with self.keystore.write() as session:
                row = find_or_insert(session, id_hash, kind, subject)
        return self._record_of(session, row, subject.id if subject else None)

    def _record(self, session: Session, row: Row[Any]) -> Record:
        return Record(self.keystore, self.cache, session, row)

    def _record_of(self, session: Session, row: Row[Any], subject_id: str | None) -> Record:
        record = self._record(session, row)
        if (record.subject.id if record.subject else None) != subject_id:
            raise IntegrityError(
                "The key store leads this id to another subject: it was altered. Restore a backup."
            )
        return record


def _event(entry: Entry, key: Key) -> dict[str, Any]:
    details = (
        {"receipt": entry.receipt}
        if entry.receipt
        else key.open_json("audit details", entry.details, entry.action)
    )
    return {"time": entry.time, "actor": entry.actor, "action": entry.action, "details": details}
