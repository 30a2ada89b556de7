"""What has not been written to since a given time."""

from collections.abc import Iterator

from sqlalchemy import select

from paravent.store.record import Record
from paravent.store.schema import ALIASES, DOCUMENTS, RECORDS, SUBJECT, UNASSIGNED
from paravent.store.store import Store


def idle_subjects(store: Store, since: float) -> Iterator[Record]:
    return store.records_where(RECORDS.c.kind == SUBJECT, RECORDS.c.written_at <= since)


def idle_ways_back(store: Store, since: float) -> Iterator[Record]:
    has_aliases = RECORDS.c.tag.in_(select(ALIASES.c.tag).filter_by(expired=False))
    # By their own date too: a rare case may be sent to review long after the record's way back has ended.
    held = select(DOCUMENTS.c.tag).filter_by(held=True).where(DOCUMENTS.c.written_at <= since)
    return store.records_where(
        RECORDS.c.kind != UNASSIGNED, RECORDS.c.written_at <= since, has_aliases | RECORDS.c.tag.in_(held)
    )


def idle_unassigned(store: Store, since: float) -> list[str]:
    """Their digests. They have nothing to do with each other, so each has its own date."""
    record = store.unassigned()
    with store.keystore.read() as session:
        return [row.digest for row in session.documents(DOCUMENTS.c.written_at <= since, tag=record.tag)]
