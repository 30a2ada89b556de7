"""A backup: the key store, its points, the audit log and the ledger. Never the master key."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Row, select

from paravent.connectors.disk import locked, reporting
from paravent.errors import InputError, IntegrityError
from paravent.store.cipher import Key
from paravent.store.document import open_held, open_indexed, point_ids
from paravent.store.identity import open_identity
from paravent.store.maintenance import archive
from paravent.store.manifest import Listing
from paravent.store.schema import (
    ALIASES,
    CREDENTIALS,
    DOCUMENTS,
    NAMES,
    PENDING,
    RECORDS,
    STATE,
    SUBJECT,
    TOMBSTONES,
)
from paravent.store.session import Session
from paravent.store.store import Store

# Parents first.
TABLES = (STATE, RECORDS, ALIASES, DOCUMENTS, NAMES, TOMBSTONES, PENDING, CREDENTIALS)
AUDIT, LEDGER, POINTS = "audit", "ledger", "points"


@dataclass
class Contents:
    """`damaged` holds the ids of the subjects of whom something does not open. It is copied as it is."""

    subjects: int = 0
    documents: int = 0
    damaged: list[str] = field(default_factory=list, repr=False)


def back_up(store: Store, path: Path) -> Contents:
    with locked(store.keystore.parts.maintenance_lock):
        require_new_file(store, path)
        return write_backup(store, path)


def require_new_file(store: Store, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already, and a backup never overwrites. Name a new file.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it, or name another.")
    if path.resolve().is_relative_to(store.keystore.parts.folder):
        raise InputError("A backup in the data folder would be lost with it. Name a file elsewhere.")


def write_backup(store: Store, path: Path) -> Contents:
    """Readers go on. Writers wait, so that every document in the manifest still has its points."""
    contents = Contents()
    with store.keystore.exclusive() as session:
        archive.write(path, _lines(store, session, contents), session.keys.signer)
    archive.verify(path, session.keys.signer.public)
    return contents


def _lines(store: Store, session: Session, contents: Contents) -> Iterator[archive.Line]:
    for table in TABLES:
        yield from ((table.name, row._asdict()) for row in session.stream(select(table)))
    for record in session.stream(select(RECORDS)):
        contents.subjects += record.kind == SUBJECT
        yield from _points(store, session, record, contents)
    yield from ((AUDIT, asdict(entry)) for entry in store.audit.entries())
    ledger = store.keystore.ledger.path
    with reporting(ledger), ledger.open("rb") as file:
        while block := file.read(min(2**20, session.position.offset - file.tell())):
            yield LEDGER, {"block": block}


def _points(store: Store, session: Session, record: Row[Any], contents: Contents) -> Iterator[archive.Line]:
    is_whole = _record_opens(session, record)
    for row in session.documents(tag=record.tag):
        points = store.keystore.parts.index.fetch(point_ids(row.id))
        contents.documents += 1
        is_whole = is_whole and _document_opens(session, record, row, points)
        yield POINTS, {"document": row.id, "tag": row.tag} | points
    if not is_whole:
        contents.damaged.append(_name(session, record))


def _name(session: Session, record: Row[Any]) -> str:
    try:
        subject = open_identity(session.row_key(record), record.identity, record.kind)
    except IntegrityError:
        return f"tag {record.tag}"
    return subject.id if subject else str(record.kind)


def _record_opens(session: Session, record: Row[Any]) -> bool:
    try:
        row_key = session.row_key(record)
        open_identity(row_key, record.identity, record.kind)
        if aliases := session.aliases(record.tag):
            row_key.open("aliases", aliases.sealed)
    except IntegrityError:
        return False
    return True


def _document_opens(session: Session, record: Row[Any], row: Row[Any], points: dict[str, bytes]) -> bool:
    try:
        listing = Listing.open(session.row_key(record), row)
        key = Key(listing.secret, session.keys.store_id, row.tag)
        if row.held:
            open_held(key, row.id, points)
        else:
            open_indexed(key, row.id, listing.document_id, points)
    except IntegrityError:
        return False
    return True
