"""One transaction on the key store, with the keys that are current in it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, cast

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, func, select

from paravent.audit.log import Checkpoint
from paravent.errors import ErasedSubjectError
from paravent.store.cipher import Key, new_id
from paravent.store.erasure.ledger import Position
from paravent.store.keys import Epoch, StoreKeys
from paravent.store.schema import (
    ALIASES,
    DOCUMENTS,
    GARBAGE,
    MENTION,
    MERGED,
    NAMES,
    PENDING,
    RECORDS,
    STATE,
    TOMBSTONES,
)

_Item = TypeVar("_Item")
_RECORD = select(RECORDS).where(RECORDS.c.tag == bindparam("tag"))
_LOCKED_RECORD = _RECORD.with_for_update()
_BY_LOOKUP = select(RECORDS).where(RECORDS.c.lookup == bindparam("lookup"))
_MERGED_INTO = select(RECORDS).where(RECORDS.c.merged_into == bindparam("tag")).order_by(RECORDS.c.tag)
_ALIASES = select(ALIASES).where(ALIASES.c.tag == bindparam("tag"))
_ALIAS_VERSION = _ALIASES.with_only_columns(ALIASES.c.version)
_LAST_WRITE = select(func.max(RECORDS.c.written_at))
_UPDATE = RECORDS.update().where(RECORDS.c.tag == bindparam("of"))


@cache
def _documents_by(*columns: str) -> Select[Any]:
    """Builds a statement once, which costs more than running it."""
    query = select(DOCUMENTS).where(*(DOCUMENTS.c[name] == bindparam(name) for name in columns))
    return query.order_by(DOCUMENTS.c.written_at, DOCUMENTS.c.id)


@dataclass(frozen=True)
class Session:
    connection: Connection
    state: Any
    epoch: Epoch
    keys: StoreKeys
    writes: bool

    @property
    def position(self) -> Position:
        return Position(self.state.ledger_offset, self.state.ledger_head)

    @property
    def checkpoint(self) -> Checkpoint | None:
        """Returns the head of the audit log, as the last erasure noted it."""
        state = self.state
        return Checkpoint(state.audit_sequence, state.audit_hash) if state.audit_sequence else None

    def update_state(self, **values: Any) -> None:
        self.connection.execute(STATE.update().values(values))

    def now(self) -> float:
        """Dates a write, never before the store's last: under a clock set back, retention would end early."""
        return max(time.time(), self.last_write() + 0.001)

    def last_write(self) -> float:
        return self.connection.scalar(_LAST_WRITE) or 0.0

    def relies_on_index(self) -> bool:
        """Tells whether the index should hold points: those of a document, or of an unfinished erasure."""
        return any(self.connection.execute(select(table).limit(1)).first() for table in (DOCUMENTS, PENDING))

    def tombstone(self, subject_id: str) -> str | None:
        """Returns the id of the receipt of the erasure that bars this subject."""
        query = select(TOMBSTONES.c.receipt).filter_by(id_hash=self.keys.hash_id(subject_id))
        return cast(str | None, self.connection.scalar(query))

    def refuse_if_erased(self, subject_id: str) -> None:
        if self.tombstone(subject_id):
            raise erased_error()

    def record(self, tag: str) -> Row[Any] | None:
        """Reads a record's row. A writer gets it locked: nothing of the record changes until it commits."""
        return self.connection.execute(_LOCKED_RECORD if self.writes else _RECORD, {"tag": tag}).first()

    def records(self, tags: Sequence[str] | Select[Any]) -> Sequence[Row[Any]]:
        return self.connection.execute(select(RECORDS).where(RECORDS.c.tag.in_(tags))).all()

    def find(self, id_hash: bytes) -> Row[Any] | None:
        return self.connection.execute(_BY_LOOKUP, {"lookup": self.epoch.key.blind(id_hash)}).first()

    def stream(self, query: Select[Any]) -> Iterator[Row[Any]]:
        with self.connection.execute(query.execution_options(yield_per=500)) as rows:
            yield from rows

    def row_key(self, record: Row[Any]) -> Key:
        return self.epoch.row_key(record.tag, self.epoch.unwrap(record.tag, record.wrapped_key))

    def record_key(self, record: Row[Any]) -> Key:
        return Key(self.epoch.unwrap(record.tag, record.wrapped_key), self.keys.store_id, record.tag)

    def merged_into(self, tag: str) -> Sequence[Row[Any]]:
        """Returns what is left of the records that were merged into this one."""
        rows = self.connection.execute(_MERGED_INTO, {"tag": tag})
        return [row for row in rows if row.kind == MERGED]

    def is_merging(self, record: Row[Any]) -> bool:
        """Tells whether a merge from or into this record has begun, and is not done."""
        rows = (record, *self.connection.execute(_MERGED_INTO, {"tag": record.tag}))
        return any(row.merged_into and row.kind != MERGED for row in rows)

    def update_record(self, tag: str, **values: Any) -> None:
        self.connection.execute(_UPDATE, values | {"of": tag})

    def aliases(self, tag: str) -> Row[Any] | None:
        return self.connection.execute(_ALIASES, {"tag": tag}).first()

    def alias_version(self, tag: str) -> str | None:
        return cast(str | None, self.connection.scalar(_ALIAS_VERSION, {"tag": tag}))

    def put_aliases(self, tag: str, sealed: bytes, version: str, *, expired: bool = False) -> None:
        """Writes the alias table of a record whose row is locked."""
        values = {"sealed": sealed, "version": version, "expired": expired}
        if self.alias_version(tag) is None:
            self.connection.execute(ALIASES.insert(), values | {"tag": tag})
        else:
            self.connection.execute(ALIASES.update().filter_by(tag=tag), values)

    def documents(self, *conditions: ColumnElement[bool], **equal: Any) -> list[Row[Any]]:
        # Sifted here: SQLite would choose the index on `held`, and walk the whole manifest for one record.
        held = equal.pop("held", None) if len(equal) > 1 else None
        query = _documents_by(*equal)
        rows = self.connection.execute(query.where(*conditions) if conditions else query, equal)
        return [row for row in rows if held is None or row.held == held]

    def documents_about(self, lookup: bytes) -> list[Row[Any]]:
        """Returns the documents that bear a mark or, given a subject's lookup, list them as a candidate."""
        return self.documents(DOCUMENTS.c.id.in_(select(NAMES.c.document).filter_by(lookup=lookup)))

    def held_for(self, subject_ids: Iterable[str]) -> list[Row[Any]]:
        """Returns the unassigned documents that list any of these ids as a candidate."""
        lookups = [self.id_lookup(subject_id) for subject_id in subject_ids]
        return self.documents(DOCUMENTS.c.id.in_(select(NAMES.c.document).where(NAMES.c.lookup.in_(lookups))))

    def drop_documents(self, documents: list[Row[Any]], *, with_aliases: bool = False) -> None:
        """Deletes rows, and their keys with them. Their points are deleted once this has been committed."""
        if not documents:
            return
        ids = [{"id": document.id} for document in documents]
        if not with_aliases:
            self._keep_mentions(documents)
        self.connection.execute(DOCUMENTS.delete().where(DOCUMENTS.c.id == bindparam("id")), ids)
        self.connection.execute(GARBAGE.insert(), ids)
        for tag in {document.tag for document in documents}:
            self.update_record(tag, version=new_id())

    def _keep_mentions(self, documents: list[Row[Any]]) -> None:
        # The alias table outlives a document, so erasing someone whom it named must still find this record.
        mentions = select(NAMES.c.lookup).filter_by(kind=MENTION)
        for document in documents:
            if self.connection.scalar(select(ALIASES.c.tag).filter_by(tag=document.tag)):
                new = mentions.filter_by(document=document.id).except_(
                    mentions.filter_by(tag=document.tag, document=None)
                )
                self.add_names(MENTION, self.connection.scalars(new).all(), document.tag)

    def id_lookup(self, subject_id: str) -> bytes:
        return self.epoch.key.blind(self.keys.hash_id(subject_id))

    def name_lookups(self, tokens: Iterable[str]) -> list[bytes]:
        return [self.epoch.key.blind(self.keys.hash_name(token)) for token in tokens]

    def add_names(self, kind: str, lookups: Iterable[bytes], tag: str, document: str | None = None) -> None:
        if rows := [
            {"lookup": lookup, "kind": kind, "tag": tag, "document": document} for lookup in sorted(lookups)
        ]:
            self.connection.execute(NAMES.insert(), rows)


def erased_error() -> ErasedSubjectError:
    return ErasedSubjectError("This subject was erased. To take them in again, run `paravent readmit`.")


def batches(
    items: Iterable[_Item], limit: int, size: Callable[[_Item], int] = lambda _: 1
) -> Iterator[list[_Item]]:
    """Cuts items into lists, each of which ends as soon as its sizes add up to `limit`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
