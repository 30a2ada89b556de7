"""Making a record's row, and keeping its identity and its names in step."""

import time
from contextlib import suppress
from typing import Any

from sqlalchemy import Row, exc, select

from paravent.errors import ErasedSubjectError
from paravent.store.cipher import new_id, new_secret
from paravent.store.identity import open_identity, seal_identity, updated
from paravent.store.names import identity_tokens
from paravent.store.schema import NAME, NAMES, RECORDS, SUBJECT, TOMBSTONES
from paravent.store.session import Session
from paravent.subject import Subject


def find_or_insert(session: Session, id_hash: bytes, kind: str, subject: Subject | None) -> Any:
    if subject:
        refuse_if_erased(session, subject.id)
    if session.find(id_hash) is None:
        # On PostgreSQL another writer may be doing the same, and then its row stands.
        with suppress(exc.IntegrityError), session.connection.begin_nested():
            _insert(session, id_hash, kind, subject)
    return session.find(id_hash)


def update_identity(session: Session, row: Row[Any], given: Subject) -> None:
    row_key = session.row_key(row)
    identity = updated(open_identity(row_key, row.identity, SUBJECT) or given, given)
    session.update_record(row.tag, identity=seal_identity(row_key, identity, SUBJECT))
    session.connection.execute(NAMES.delete().filter_by(tag=row.tag, kind=NAME))
    session.add_names(NAME, session.name_lookups(identity_tokens(identity)), row.tag)


def tombstone(session: Session, subject_id: str) -> str | None:
    """The id of the receipt of the erasure that bars this subject."""
    query = select(TOMBSTONES.c.receipt).filter_by(id_hash=session.keys.hash_id(subject_id))
    return session.connection.scalar(query)


def refuse_if_erased(session: Session, subject_id: str) -> None:
    if tombstone(session, subject_id):
        raise ErasedSubjectError("This subject was erased. To take them in again, run `paravent readmit`.")


def _insert(session: Session, id_hash: bytes, kind: str, subject: Subject | None) -> None:
    tag, secret = new_id(), new_secret()
    row = {
        "tag": tag,
        "kind": kind,
        "lookup": session.epoch.key.blind(id_hash),
        "wrapped_key": session.epoch.wrap(tag, secret),
        "identity": seal_identity(session.epoch.row_key(tag, secret), subject, kind),
        "version": new_id(),
        "written_at": time.time(),
    }
    session.connection.execute(RECORDS.insert(), row)
    session.add_names(NAME, session.name_lookups(identity_tokens(subject) if subject else ()), tag)
