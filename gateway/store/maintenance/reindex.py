"""Replacing every vector with another embedder's, from the stored text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from sqlalchemy import Row, select

from paravent.connectors.disk import locked
from paravent.errors import UnknownSubjectError
from paravent.store.cipher import Key, new_id, new_secret
from paravent.store.formats import Listing, Points, StoredDocument
from paravent.store.keystore import CHANGING, KeyStore
from paravent.store.record import Record
from paravent.store.schema import DOCUMENTS, GARBAGE, NAMES
from paravent.store.session import Session, batches
from paravent.store.store import Store

Embed = Callable[[Sequence[StoredDocument]], list[StoredDocument]]
_CHUNKS_AT_ONCE = 256


def reindex(store: Store, embedder: str, embed: Embed) -> Iterator[int]:
    """Yields the number of documents in each batch, once it is on disk. Until the end, the store refuses
    every embedder. Each row says whose vectors it has, so a run that was stopped resumes where it was."""
    keystore = store.keystore
    with locked(keystore.parts.maintenance_lock):
        with keystore.exclusive() as session:
            if session.state.embedder == embedder:
                return
            session.update_state(embedder=CHANGING + embedder)
        for record in store.records_where():
            with suppress(UnknownSubjectError):  # Erased meanwhile.
                outdated = _outdated(keystore, record, embedder)
                for rows in batches(outdated, _CHUNKS_AT_ONCE, lambda row: row.chunks):
                    documents = {row.id: found for row in rows if (found := record.version_in(row.id))}
                    renewed = dict(zip(documents, embed(list(documents.values())), strict=True))
                    yield _swap(keystore, record, renewed, embedder)
        keystore.collect_garbage()
        with keystore.exclusive() as session:
            session.update_state(embedder=embedder)


def _outdated(keystore: KeyStore, record: Record, embedder: str) -> list[Row[Any]]:
    with keystore.read() as session:
        row_key = session.row_key(record.row(session))
        rows = session.documents(tag=record.tag, held=False)
    return [row for row in rows if Listing.open(row_key, row).embedder != embedder]


def _swap(keystore: KeyStore, record: Record, documents: dict[str, StoredDocument], embedder: str) -> int:
    with keystore.write() as session:
        row_key = session.row_key(record.row(session))
        rows = session.documents(DOCUMENTS.c.id.in_(documents))  # Not those that were erased meanwhile.
        points = [_renew(session, row_key, row, documents[row.id], embedder) for row in rows]
        if rows:
            keystore.put_points(session, record.tag, dict(chain(*(each.items() for each in points))))
            session.update_record(record.tag, version=new_id())
    keystore.collect_garbage()
    return len(rows)


def _renew(session: Session, row_key: Key, row: Row[Any], document: StoredDocument, embedder: str) -> Points:
    """Gives a row a new id and key. Its fingerprint, mentions, marks and date (for retention) stay."""
    execute = session.connection.execute
    listing = replace(Listing.open(row_key, row), row_id=new_id(), secret=new_secret())
    names = [name._asdict() for name in execute(select(NAMES).filter_by(document=row.id))]
    execute(DOCUMENTS.delete().filter_by(id=row.id))
    execute(GARBAGE.insert().values(id=row.id))
    sealed = listing.seal(row_key, row.digest, embedder, held=False)
    changes = {"id": listing.row_id, "chunks": len(document.chunks), "sealed": sealed}
    execute(DOCUMENTS.insert(), row._asdict() | changes)
    if names:
        execute(NAMES.insert(), [name | {"document": listing.row_id} for name in names])
    return listing.seal_indexed(document)
