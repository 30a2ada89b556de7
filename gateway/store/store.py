"""The sealed store: one record for each subject."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, cast

from sqlalchemy import ColumnElement, Row, select

from paravent.audit.log import AuditLog, Checkpoint
from paravent.errors import IntegrityError, SubjectError, UnavailableError, UnknownSubjectError
from paravent.settings import Settings
from paravent.store import subjects
from paravent.store.cache import Cache
from paravent.store.cipher import Key
from paravent.store.corrections import open_correction, seal_correction
from paravent.store.directory import Directory
from paravent.store.erasure.ledger import NO_TAG, Event, Position
from paravent.store.erasure.receipts import Receipts
from paravent.store.erasure.replay import CORRECT, CREATE, REVOKE, Forget
from paravent.store.erasure.request import Erasures
from paravent.store.formats import Listing, StoredApiKey, open_layout
from paravent.store.keystore import KeyStore, require_same_embedder
from paravent.store.parts import Parts, open_state
from paravent.store.record import Record
from paravent.store.scan import Scan
from paravent.store.schema import (
    ALIASES,
    CANDIDATE,
    CREDENTIALS,
    DOCUMENTS,
    NAMES,
    RECORDS,
    REFERENCE,
    SUBJECT,
    UNASSIGNED,
)
from paravent.store.session import Session, batches
from paravent.subject import Subject, every_id

_PAGE = 500
Settle = Callable[[Directory], tuple[Record | None, Subject]]


class Mention(NamedTuple):
    """Counts another record's documents in which a name appears. With none, its aliases may still hold it."""

    record: Record
    documents: int
    held: list[str]  # The digests of those that are held.
    shared: bool


class Store:
    """Finds and creates records. Threads may share it, and several processes may each open the same store."""

    def __init__(self, keystore: KeyStore, site: Collection[str] = ()) -> None:
        self.keystore = keystore
        self._site = site  # The names of the site's own assigning authority.
        self.is_copy = False  # Of a read-only store: what is written here is lost.
        self.cache = Cache(keystore.ledger.size)
        self.scan = Scan(keystore, self.cache)
        self.audit = AuditLog(keystore.parts.audit, keystore.keys.store_id, keystore.keys.signer)
        self.erasures = Erasures(keystore, self.cache, self._directory)
        self.receipts = Receipts(keystore, self.audit)
        self.id = keystore.keys.store_id
        self.signer = keystore.keys.signer
        self.keys_place, self.index_place = keystore.parts.keys.place, keystore.parts.index_place
        self.public_key = keystore.keys.signer.public.pem

    @classmethod
    def open(
        cls, settings: Settings, *, create: bool = True, forget: Forget | None = None, resume: bool = True
    ) -> "Store":
        """Completes half-done erasures. `forget` is needed for those that edit an alias table."""
        parts = Parts.of(settings)
        try:
            site = {name.strip().upper() for name in settings.site_authority.split(",")} - {""}
            store = cls(KeyStore(parts, open_state(parts, create=create), forget), site)
            if resume:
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
        self._index_identities()
        if self.receipts.count_pending():
            # Their keys are gone already. With the index down they stay pending, and have no receipt.
            with suppress(UnavailableError):
                self.receipts.complete()

    def close(self) -> None:
        self.cache.close()
        self.keystore.parts.close()

    def probe(self) -> None:
        """Raises unless a write could begin now: a suspended process may hold any of these locks."""
        parts = self.keystore.parts
        for lock in (parts.audit.exclusive, self.keystore.ledger.lock, self.keystore.write):
            with lock():
                pass
        self.probe_index()

    def probe_index(self) -> None:
        """Raises unless the index answers, and is this store's."""
        self.keystore.parts.index.count([NO_TAG])
        with self.keystore.read() as session:
            is_in_use = bool(session.connection.execute(select(DOCUMENTS.c.id).limit(1)).first())
        if is_in_use:
            self.keystore.require_own_index()

    def count_master_versions(self) -> int:
        """Counts the versions of the master key: more than one means that a rotation stopped midway."""
        return self.keystore.parts.master.count_versions(self.id)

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

    def last_write(self) -> float:
        with self.keystore.read() as session:
            return session.last_write()

    def recorded_embedder(self) -> str | None:
        with self.keystore.read() as session:
            return cast(str | None, session.state.embedder)

    def require_embedder(self, name: str) -> None:
        with self.keystore.read() as session:
            recorded = session.state.embedder
        if recorded is None:
            with self.keystore.exclusive() as session:
                recorded = session.state.embedder or name
                session.update_state(embedder=recorded)
        require_same_embedder(recorded, name)
        self.keystore.embedder = name

    @contextmanager
    def directory(self) -> Iterator[Directory]:
        with self.keystore.read() as session:
            yield self._directory(session)

    def enrol(self, subject: Subject, settle: Settle | None = None) -> Record:
        """Gets or creates a record. `settle` says which one and what its identity becomes, with no writer
        beside it if anything changes. Without it, the id alone decides and a known identity stays."""
        settle = settle or (lambda directory: _by_id(directory, subject))
        with self.directory() as directory:
            record, identity = settle(directory)
        if record and record.subject == identity:
            return record
        with self.keystore.exclusive() as session:
            directory = self._directory(session)
            record, identity = settle(directory)
            if record:
                subjects.set_identity(session, record.row(session), identity)
            row = subjects.find_or_insert(session, session.keys.hash_id(identity.id), SUBJECT, identity)
            directory.qualify_disputed(identity)
            return self._record(session, row)

    def correct(self, record: Record, change: Callable[[Directory, Subject], Subject]) -> Record:
        """Replaces an identity, but for its id, by what `change` makes of it, with no writer in between."""
        with self.keystore.amend() as (session, append):
            directory = self._directory(session)
            before = directory.open(record.row(session)).identity
            after = change(directory, before)
            append(Event(CORRECT, record.tag, {"correction": seal_correction(record.key, before, after)}))
            directory.qualify_disputed(after)
            return directory.open(record.row(session))

    def renamed_records(self) -> Iterator[Record]:
        """Yields the records whose traits were ever corrected."""
        for event, _ in self.keystore.ledger.events(Position()):
            for record in self.records_tagged([event.tag]) if event.kind == CORRECT else ():
                with suppress(IntegrityError):
                    if (
                        open_correction(record.key, event.body["correction"])["traits"]
                        and not record.merged_into
                    ):
                        yield record

    def record(self, subject_id: str) -> Record:
        """Finds a record by any of its identifiers."""
        with self.directory() as directory:
            if record := directory.find(subject_id):
                return record
        raise UnknownSubjectError("No subject has this id. Check it, or ingest a document of theirs first.")

    def is_unknown(self, subject: Subject) -> bool:
        """Tells whether none of the subject's identifiers has a record, or had one that was erased."""
        with self.directory() as directory, suppress(SubjectError):
            return not any(map(directory.find, every_id(subject)))
        return False

    def reference(self) -> Record:
        """Returns the record of the documents about nobody."""
        return self._get_or_create(REFERENCE)

    def unassigned(self) -> Record:
        """Returns the record of the held documents whose subject is in doubt."""
        return self._get_or_create(UNASSIGNED)

    def records(self, *, restricted_too: bool = False) -> Iterator[Record]:
        """Yields the subjects' records. Restricted ones take no part in a cohort, a measure or a release."""
        usable = [] if restricted_too else [RECORDS.c.restriction.is_(None)]
        return self.records_where(RECORDS.c.kind == SUBJECT, *usable)

    def records_after(self, tag: str) -> Iterator[Record]:
        """Yields records of every kind, in the order of their tags."""
        return self.records_where(RECORDS.c.tag > tag)

    def successor(self, record: Record) -> Record | None:
        """Returns the record itself or, if it was merged, the one that was kept."""
        return next(self.records_tagged([record.merged_into]), None) if record.merged_into else record

    def records_holding(self, held_id: str | None = None) -> Iterator[Record]:
        """Yields the records that hold this document, or any, the reference and unassigned ones included."""
        if held_id is not None and not (isinstance(held_id, str) and held_id.isascii() and held_id.isalnum()):
            return iter(())  # A database refuses some characters, and no id has them.
        wanted = {"held": True} if held_id is None else {"id": held_id}
        return self.records_where(RECORDS.c.tag.in_(select(DOCUMENTS.c.tag).filter_by(**wanted)))

    def held_rows(self, mark: str | None = None) -> list[tuple[str, str]]:
        """Lists the tag and id of each held document, or of those with a mark, oldest first."""
        query = select(DOCUMENTS.c.tag, DOCUMENTS.c.id, DOCUMENTS.c.held)
        with self.keystore.read() as session:
            if mark is None:
                query = query.filter_by(held=True)
            else:
                [lookup] = session.name_lookups([subjects.mark_token(mark)])
                query = query.where(DOCUMENTS.c.id.in_(select(NAMES.c.document).filter_by(lookup=lookup)))
            rows = session.connection.execute(query.order_by(DOCUMENTS.c.written_at, DOCUMENTS.c.id))
            return [(tag, held_id) for tag, held_id, held in rows if held]

    def records_named(self, words: Sequence[str]) -> list[Record]:
        """Finds those whose given or family name is spelt, or sounds, like one of these folded words."""
        return self._records_bearing(subjects.question_tokens(words))

    def records_of_units(self, units: Iterable[str]) -> list[Record]:
        return self._records_bearing(map(subjects.unit_token, units))

    def _records_bearing(self, tokens: Iterable[str]) -> list[Record]:
        with self.keystore.read() as session:
            rows: dict[str, Row[Any]] = {}
            for lookups in batches(session.name_lookups(tokens), _PAGE):
                tags = select(NAMES.c.tag).where(NAMES.c.lookup.in_(lookups))
                rows |= {row.tag: row for row in session.records(tags)}
            return [self._record(session, row) for row in rows.values()]

    def records_tagged(self, tags: Sequence[str]) -> Iterator[Record]:
        return self.records_where(RECORDS.c.tag.in_(tags))

    def count_as_candidate(self, subject_id: str) -> int:
        """Counts the unassigned documents that may be this subject's, under any of their identifiers."""
        with self.directory() as directory:
            holders = [one for one in directory.holders(subject_id) if one.identity.id == subject_id]
            return len(directory.session.held_for(every_id(holders[0].identity) if holders else [subject_id]))

    def marked(self, mark: str, subject_ids: Iterable[str] | None = None) -> Iterator[tuple[Record, str]]:
        """Yields the records and ids of the documents that were given this mark. Given `subject_ids`, it
        looks only in the records that have their numbers: thousands may have a "scan.pdf"."""
        found: dict[tuple[Record, str], None] = {}
        with self.keystore.read() as session:
            [lookup] = session.name_lookups([subjects.mark_token(mark)])
            bearers = select(NAMES.c.document).filter_by(lookup=lookup)
            if subject_ids is not None:
                holders = map(self._directory(session).holders, subject_ids)
                bearers = bearers.where(NAMES.c.tag.in_([one.tag for each in holders for one in each]))
            for document in session.documents(DOCUMENTS.c.id.in_(bearers)):
                with suppress(IntegrityError):  # Its file then counts as new, and replaces it.
                    if row := session.record(document.tag):
                        listing = Listing.open(session.row_key(row), document)
                        found[self._record(session, row), listing.document_id] = None
        return iter(found)

    def records_on_legal_hold(self) -> Iterator[Record]:
        return self.records_where(RECORDS.c.legal_hold.is_not(None))

    def idle_subjects(self, since: float) -> Iterator[Record]:
        return self.records_where(RECORDS.c.kind == SUBJECT, RECORDS.c.written_at <= since)

    def idle_mappings(self, since: float) -> Iterator[Record]:
        has_aliases = RECORDS.c.tag.in_(select(ALIASES.c.tag).filter_by(expired=False))
        # By their own date too: a rare case may be sent to review long after the record's mapping has ended.
        held = select(DOCUMENTS.c.tag).filter_by(held=True).where(DOCUMENTS.c.written_at <= since)
        return self.records_where(
            RECORDS.c.kind.in_([SUBJECT, REFERENCE]),
            RECORDS.c.written_at <= since,
            has_aliases | RECORDS.c.tag.in_(held),
        )

    def idle_unassigned(self, since: float) -> list[str]:
        """Returns the digests of old unassigned documents. They are unrelated, so each has its own date."""
        tag = self.unassigned().tag
        with self.keystore.read() as session:
            return [row.digest for row in session.documents(DOCUMENTS.c.written_at <= since, tag=tag)]

    def records_where(self, *conditions: ColumnElement[bool]) -> Iterator[Record]:
        """Yields the records that meet SQL conditions. Outside this package, give none: that yields all."""
        for session, rows in self.keystore.pages(select(RECORDS).where(*conditions), _PAGE):
            yield from (self._record(session, row) for row in rows)

    def mentions_of(self, record: Record) -> list[Mention]:
        """Finds mentions in other records. They are only possible: two people may bear one name."""
        if not record.subject:
            return []
        with self.keystore.read() as session:
            record.row(session)
            lookups = session.name_lookups(subjects.mentioned_as(record.subject))
            own = {document.id for document in session.held_for(every_id(record.subject))}
            naming = NAMES.c.lookup.in_(lookups), NAMES.c.tag != record.tag
            forms: defaultdict[str | None, set[bytes]] = defaultdict(set)
            by_tag: dict[str, list[Row[Any]]] = {}
            for name in session.connection.execute(select(NAMES).where(*naming)):
                forms[name.document].add(name.lookup)
                by_tag[name.tag] = []
            for document in session.documents(DOCUMENTS.c.id.in_(select(NAMES.c.document).where(*naming))):
                if document.id not in own:
                    by_tag[document.tag].append(document)
            # What others share may name her without being hers, or name a namesake.
            is_a_party = bool(session.documents(tag=record.tag, shared=True))
            mentions = []
            for row in filter(None, map(session.record, by_tag)):
                other, found = self._record(session, row), by_tag[row.tag]
                shared = is_a_party and any(document.shared for document in found)
                found = [one for one in found if forms[one.id] - self._own_forms(session, other, one)]
                mentions.append(Mention(other, len(found), [one.digest for one in found if one.held], shared))
            return mentions

    def _own_forms(self, session: Session, record: Record, document: Row[Any]) -> set[bytes]:
        """Looks up how a document names its own subject, or those whose it may be. That is no mention."""
        owners = [record]
        if record.is_unassigned:
            candidates = select(NAMES.c.lookup).filter_by(document=document.id, kind=CANDIDATE)
            rows = session.records(select(RECORDS.c.tag).where(RECORDS.c.lookup.in_(candidates)))
            owners = [self._record(session, row) for row in rows]
        tokens: set[str] = set()
        with suppress(IntegrityError):  # Damage must not stand in the way of an erasure.
            tokens.update(*(subjects.mentioned_as(owner.subject) for owner in owners if owner.subject))
        return set(session.name_lookups(tokens))

    def log(
        self, actor: str, action: str, record: Record | None = None, details: Mapping[str, Any] | None = None
    ) -> None:
        """Audits an action. The details die with the record's key. With none they last: name nobody."""
        sealed = (record or self.keystore.keys).key.seal_json("audit details", dict(details or {}), action)
        tag, provided = (record.tag, record.ensure_live) if record else (None, None)
        self.audit.append(actor, action, sealed, tag=tag, provided=provided)

    def logged(self, action: str) -> Iterator[dict[str, Any]]:
        """Yields the entries of this action that concern no record."""
        return self._events(self.keystore.keys.key, None, action)

    def history(self, record: Record, action: str | None = None) -> list[dict[str, Any]]:
        """Lists who did what with this record, and with those merged into it."""
        events = [e for each in (record, *record.merged()) for e in self._events(each.key, each.tag, action)]
        record.ensure_live()
        return sorted(events, key=lambda event: event["time"])

    def _events(self, key: Key, tag: str | None, action: str | None) -> Iterator[dict[str, Any]]:
        for entry in self.audit.entries(with_receipt=False, tag=tag, **{"action": action} if action else {}):
            details = {"receipt": entry.receipt}
            if not entry.receipt:
                details = key.open_json("audit details", entry.details, entry.action)
            yield {"time": entry.time, "actor": entry.actor, "action": entry.action, "details": details}

    def _get_or_create(self, kind: str) -> Record:
        with self.keystore.read() as session:
            row = session.find(kind.encode())
        if row is None:
            with self.keystore.write() as session:
                row = subjects.find_or_insert(session, kind.encode(), kind, None)
        if (record := self._record(session, row)).subject:
            raise IntegrityError("The key store leads to another record: it was altered. Restore a backup.")
        return record

    def _record(self, session: Session, row: Row[Any]) -> Record:
        return Record(self.keystore, self.cache, session, row)

    def _directory(self, session: Session) -> Directory:
        return Directory(session, partial(self._record, session), self._site)

    def _index_identities(self) -> None:
        """Gives the subjects of a format-1 store or backup the look-ups that they lack."""
        behind = select(RECORDS).where(RECORDS.c.lookups_format.is_(None), RECORDS.c.kind == SUBJECT)
        for _, rows in self.keystore.pages(behind, _PAGE):
            if not rows:
                return
            with self.keystore.exclusive() as session:
                for row in session.records([row.tag for row in rows]):
                    with suppress(IntegrityError):  # A damaged record must not keep the store shut.
                        subjects.index_identity(session, row.tag, self._record(session, row).identity)


def _by_id(directory: Directory, subject: Subject) -> tuple[Record | None, Subject]:
    record = directory.find(subject.id)
    return record, record.identity if record else subject


class Credentials:
    """Keeps the server's API keys, each sealed under the store's key."""

    def __init__(self, store: Store) -> None:
        self._keystore = store.keystore
        self._key = store.keystore.keys.key

    def add(self, credential_id: str, content: StoredApiKey, *, only_first: bool = False) -> bool:
        """Adds a key. With `only_first`, nothing is added to a store that has ever had one."""
        sealed = self._key.seal_json("credential", content, credential_id)
        with self._keystore.exclusive() as session:
            if only_first and session.connection.execute(select(CREDENTIALS.c.id).limit(1)).first():
                return False
            session.connection.execute(CREDENTIALS.insert().values(id=credential_id, sealed=sealed))
        return True

    def get(self, credential_id: str) -> StoredApiKey | None:
        return self.unrevoked(id=credential_id).get(credential_id)

    def unrevoked(self, **equal: str) -> dict[str, StoredApiKey]:
        with self._keystore.read() as session:
            rows = session.connection.execute(select(CREDENTIALS).filter_by(**equal)).all()
        return {id: open_layout(self._key, "credential", sealed, id) for id, sealed in rows if sealed}

    def revoke(self, credential_id: str) -> None:
        """Revokes a key through the ledger, so that no restore brings the key back."""
        with self._keystore.amend() as (_, append):
            append(Event(REVOKE, body={"id": credential_id}))


def verify_audit(store: Store, checkpoints: Iterable[Checkpoint] = (), last: int | None = None) -> Checkpoint:
    """Checks the ledger, then the audit log, or its `last` entries, against all that remembers a point in it.
    Returns its head."""
    with store.keystore.read() as session:
        noted = [session.checkpoint] if session.checkpoint else []
    for _ in store.keystore.ledger.events(Position()):
        pass
    if last is None:
        return store.audit.verify([*noted, *checkpoints])
    return store.audit.verify_end(last, [*noted, *checkpoints])
