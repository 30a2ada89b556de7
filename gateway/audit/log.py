"""The audit log: a hash chain in which every entry is a signed checkpoint."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    LargeBinary,
    MetaData,
    Table,
    Text,
    func,
    or_,
    select,
)

from paravent.audit.signing import Signer, canonical, now
from paravent.errors import IntegrityError

METADATA = MetaData()
ENTRIES = Table(
    "paravent_audit",
    METADATA,
    Column("sequence", BigInteger, primary_key=True, autoincrement=False),
    Column("time", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("tag", Text, index=True),
    Column("receipt", Text, unique=True),
    Column("details", LargeBinary, nullable=False),
    Column("hash", Text, nullable=False),
    Column("signature", LargeBinary, nullable=False),
)
_PAGE = 1000
_LAST = select(ENTRIES.c.sequence, ENTRIES.c.hash).order_by(ENTRIES.c.sequence.desc()).limit(1)


class Transactions(Protocol):
    def read(self) -> AbstractContextManager[Connection]: ...
    def exclusive(self) -> AbstractContextManager[Connection]: ...


class Checkpoint(NamedTuple):
    sequence: int
    hash: str


@dataclass(frozen=True)
class Entry:
    """Holds one entry. The hash covers the sealed `details` as stored, so the chain outlives the key."""

    sequence: int
    time: str
    actor: str
    action: str
    tag: str | None
    receipt: str | None
    details: bytes
    hash: str = ""
    signature: bytes = b""

    def hash_after(self, previous: str) -> str:
        fields = [previous, self.sequence, self.time, self.actor, self.action, self.tag, self.receipt]
        return hashlib.sha256(canonical([*fields, self.details.hex()])).hexdigest()


@dataclass(frozen=True)
class Selection:
    """Picks entries. Both times are included, and the action "review" also picks "review.show"."""

    since: datetime | None = None
    until: datetime | None = None
    action: str | None = None
    actor: str | None = None
    tags: Collection[str] | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        column = ENTRIES.c
        if self.since:
            yield column.time >= _as_stored(self.since)
        if self.until:
            yield column.time <= _as_stored(self.until)
        if action := _storable(self.action or ""):
            families = (column.action.startswith(action + joint, autoescape=True) for joint in ". ")
            yield or_(column.action == action, *families)
        if self.actor:
            yield column.actor == _storable(self.actor)
        if self.tags is not None:
            yield column.tag.in_(self.tags)


class AuditLog:
    def __init__(self, database: Transactions, store_id: str, signer: Signer) -> None:
        self._database = database
        self._signer = signer
        self._start = Checkpoint(0, store_id)

    def append(
        self,
        actor: str,
        action: str,
        details: bytes,
        *,
        tag: str | None = None,
        receipt: str | None = None,
        provided: Callable[[], None] | None = None,
    ) -> Entry:
        """Adds an entry, unless `provided` raises. No other entry comes between that call and this one."""
        actor = _storable(actor)
        with self._database.exclusive() as connection:
            if provided:
                provided()
            last = connection.execute(_LAST).first() or self._start
            entry = Entry(last.sequence + 1, now(), actor, action, tag, receipt, details)
            digest = entry.hash_after(last.hash)
            entry = replace(entry, hash=digest, signature=self._signer.sign("audit", digest.encode()))
            connection.execute(ENTRIES.insert(), asdict(entry))
        return entry

    def head(self) -> Checkpoint:
        with self._database.read() as connection:
            return Checkpoint(*(connection.execute(_LAST).first() or self._start))

    def counts(self) -> dict[str, int]:
        """Counts the entries of each action."""
        with self._database.read() as connection:
            query = select(ENTRIES.c.action, func.count()).group_by(ENTRIES.c.action)
            return dict(connection.execute(query).all())

    def contains(self, checkpoint: Checkpoint) -> bool:
        return any(self.entries(sequence=checkpoint.sequence, hash=checkpoint.hash))

    def entries(self, *, with_receipt: bool = False, **equal: str | int | None) -> Iterator[Entry]:
        """Yields entries in order, a page at a time, so that no transaction stays open."""
        query = select(ENTRIES).filter_by(**equal).order_by(ENTRIES.c.sequence).limit(_PAGE)
        page = query = query.where(ENTRIES.c.receipt > "") if with_receipt else query
        while True:
            with self._database.read() as connection:
                rows = connection.execute(page).all()
            yield from (Entry(*row) for row in rows)
            if len(rows) < _PAGE:
                return
            page = query.where(ENTRIES.c.sequence > rows[-1].sequence)

    def latest(self, limit: int, before: int | None = None, only: Selection | None = None) -> list[Entry]:
        """Returns entries, newest first."""
        query = select(ENTRIES).where(*(only or Selection()).conditions())
        query = query.order_by(ENTRIES.c.sequence.desc()).limit(limit)
        if before is not None:
            query = query.where(ENTRIES.c.sequence < before)
        with self._database.read() as connection:
            return [Entry(*row) for row in connection.execute(query)]

    def verify(self, checkpoints: Iterable[Checkpoint] = ()) -> Checkpoint:
        """Returns the head. A log cut after the last of `checkpoints` still passes: keep a recent one."""
        expected = sorted(checkpoints, reverse=True)
        head = self._start
        for entry in self.entries():
            head = self._after(head, entry)
            while expected and expected[-1].sequence <= head.sequence:
                if expected.pop() != head:
                    raise IntegrityError(
                        f"The audit log differs from a checkpoint at entry {head.sequence}: it was rewritten."
                    )
        if expected:
            raise IntegrityError(
                f"The audit log ends at entry {head.sequence}, short of the checkpoint at entry "
                f"{expected[0].sequence}: it was cut."
            )
        return head

    def verify_end(self, last: int, checkpoints: Iterable[Checkpoint] = ()) -> Checkpoint:
        """Checks the last entries, and that the checkpoints are in the log. It says nothing of the rest."""
        entries, head = self.latest(last + 1)[::-1], self._start
        if len(entries) > last:
            head = Checkpoint(entries[0].sequence, entries.pop(0).hash)
        for entry in entries:
            head = self._after(head, entry)
        if not all(map(self.contains, checkpoints)):
            raise IntegrityError("The audit log was edited or cut. `paravent audit verify` says where.")
        return head

    def _after(self, head: Checkpoint, entry: Entry) -> Checkpoint:
        """Returns the next head, or raises unless the entry follows this one and is signed."""
        failure = f"The audit log is broken at entry {head.sequence + 1}: it was edited, removed or moved."
        if not _follows(entry, head):
            raise IntegrityError(failure)
        self._signer.public.verify("audit", entry.hash.encode(), entry.signature, failure)
        return Checkpoint(entry.sequence, entry.hash)


def _storable(text: str) -> str:
    """Keeps what both databases can hold."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _as_stored(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")


def _follows(entry: Entry, head: Checkpoint) -> bool:
    # SQLite lets an editor put text in a column of bytes, and the reverse.
    try:
        is_chained = entry.hash == entry.hash_after(head.hash)
    except (AttributeError, TypeError):
        return False
    return is_chained and entry.sequence == head.sequence + 1 and isinstance(entry.signature, bytes)
