"""What has not been written to since a given time."""

from collections.abc import Iterator

from sqlalchemy import select

from paravent.store.manifest import Listing
from paravent.store.record import Record
from paravent.store.schema import ALIASES, DOCUMENTS, RECORDS, SUBJECT, UNASSIGNED
from paravent.store.store import Store


def idle_subjects(store: Store, since: float) -> Iterator[Record]:
    return store.records_where(RECORDS.c.kind == SUBJECT, RECORDS.c.written_at <= since)


def idle_ways_back(store: Store, since: float) -> Iterator[Record]:
    has_aliases = RECORDS.c.tag.in_(select(ALIASES.c.tag).filter_by(expired=False))
    has_clear_text = RECORDS.c.tag.in_(select(DOCUMENTS.c.tag).filter_by(held=True))
    return store.records_where(
        RECORDS.c.kind != UNASSIGNED, RECORDS.c.written_at <= since, has_aliases | has_clear_text
    )


def idle_unassigned(store: Store, since: float) -> list[str]:
    """Document ids. They have nothing to do with each other, so each has its own date."""
    record = store.unassigned()
    with store.keystore.read() as session:
        row_key = session.row_key(record.row(session))
        rows = session.documents(DOCUMENTS.c.written_at <= since, tag=record.tag)
        return [Listing.open(row_key, row).document_id for row in rows]
