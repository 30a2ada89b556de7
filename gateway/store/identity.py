"""A subject's identity, as it is sealed in their row."""

from datetime import date

from paravent.store.cipher import Key
from paravent.subject import Subject


def seal_identity(row_key: Key, subject: Subject | None, kind: str) -> bytes:
    if subject is None:
        return row_key.seal_json("identity", None, kind)
    born = subject.birth_date.isoformat() if subject.birth_date else None
    return row_key.seal_json("identity", [subject.id, subject.given_name, subject.family_name, born], kind)


def open_identity(row_key: Key, sealed: bytes, kind: str) -> Subject | None:
    fields = row_key.open_json("identity", sealed, kind)
    if fields is None:
        return None
    subject_id, given_name, family_name, born = fields
    return Subject(subject_id, given_name, family_name, date.fromisoformat(born) if born else None)


def updated(stored: Subject, given: Subject) -> Subject:
    return Subject(
        stored.id,
        given.given_name or stored.given_name,
        given.family_name or stored.family_name,
        given.birth_date or stored.birth_date,
    )
