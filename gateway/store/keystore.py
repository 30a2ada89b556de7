"""Transactions on the key store, which never run behind the ledger."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection, Text, literal_column, select, table

from paravent.errors import IntegrityError, UnavailableError
from paravent.store.cipher import later_format
from paravent.store.document import point_ids
from paravent.store.erasure.ledger import NO_TAG, Event, Ledger, Position
from paravent.store.erasure.replay import Forget, apply
from paravent.store.keys import Epoch, StoreKeys
from paravent.store.migrations import HEADS, version_table
from paravent.store.parts import EMBEDDED, Parts
from paravent.store.schema import GARBAGE, STATE
from paravent.store.session import Session

Append = Callable[[Event], None]
_REVISION = select(literal_column("version_num", Text)).select_from(table(version_table("keys")))
_STATE = select(STATE, _REVISION.scalar_subquery().label("revision"))
_BATCH = 500


class KeyStore:
    """Locks are taken in this order: maintenance, completion, audit, ledger, key store, index."""

    def __init__(self, parts: Parts, state: Any, forget: Forget | None) -> None:
        self.parts = parts
        self._forget = forget
        self._unwrapped: tuple[str, Epoch] | None = None
        secret = self._epoch(state).key.open("store key", state.wrapped_secret)
        self.keys = StoreKeys.derive(state.store_id, secret)
        self.ledger = Ledger(parts.ledger_path, self.keys.key)
        self.embedder: str | None = None  # The one that this process has been allowed.
        self._applied = -1
        self._signpost = point_ids(state.store_id)[0]
        self._signposted = parts.index_place == EMBEDDED

    def read(self) -> AbstractContextManager[Session]:
        return self._current(self.parts.keys.read, writes=False)

    def write(self) -> AbstractContextManager[Session]:
        return self._current(self.parts.keys.write, writes=True)

    def exclusive(self) -> AbstractContextManager[Session]:
        return self._current(self.parts.keys.exclusive, writes=True)

    @contextmanager
    def amend(self) -> Iterator[tuple[Session, Append]]:
        """Check what you must, then append one event. Once in the ledger, it is bound to take effect."""
        with self.ledger.lock():
            self._catch_up()
            with self.parts.keys.exclusive() as connection:
                session = self.session(connection, writes=True)
                yield (
                    session,
                    lambda event: self._apply(session, event, self.ledger.append(session.position, event)),
                )
            self._applied = self.ledger.size()

    def replay(self, session: Session) -> None:
        """Under the ledger's lock."""
        self.ledger.settle(session.position)
        for event, position in self.ledger.events(session.position):
            self._apply(session, event, position)

    def session(self, connection: Connection, *, writes: bool) -> Session:
        state = connection.execute(_STATE).first()
        if state is None or state.store_id != self.keys.store_id:
            raise IntegrityError("The key store was emptied or replaced while open. Open the store again.")
        if state.revision != HEADS["keys"]:  # Another process has migrated it.
            raise later_format("This store")
        return Session(connection, state, self._epoch(state), self.keys, writes)

    def put_points(self, tag: str, points: Mapping[str, bytes]) -> None:
        if not self._signposted:
            self.parts.index.put(NO_TAG, {self._signpost: b""})
            self._signposted = True
        self.parts.index.put(tag, points)

    def require_own_index(self) -> None:
        """An empty count from another server would make a false receipt."""
        if self.parts.index_place != EMBEDDED and not self.parts.index.fetch([self._signpost]):
            raise UnavailableError(
                "This Qdrant collection has never held this store's points. Correct qdrant_url or, if it was "
                "lost, restore a backup."
            )

    def collect_garbage(self) -> None:
        while True:
            # Inside a transaction, or a restore could bring a document back just before its points go.
            with self.write() as session:
                query = select(GARBAGE.c.id).order_by(GARBAGE.c.id).limit(_BATCH).with_for_update()
                ids = session.connection.scalars(query).all()
                self.parts.index.delete([point for id in ids for point in point_ids(id)])
                session.connection.execute(GARBAGE.delete().where(GARBAGE.c.id.in_(ids)))
            if len(ids) < _BATCH:
                return

    @contextmanager
    def _current(
        self, transaction: Callable[[], AbstractContextManager[Connection]], *, writes: bool
    ) -> Iterator[Session]:
        while True:
            if self.ledger.size() != self._applied:
                with self.ledger.lock():
                    self._catch_up()
            applied = self._applied
            with transaction() as connection:
                session = self.session(connection, writes=writes)
                if session.state.ledger_offset >= applied:
                    yield session
                    return
            self._applied = -1  # An older key store was put in place while we ran.

    def _catch_up(self) -> None:
        with self.parts.keys.read() as connection:
            position = self.session(connection, writes=False).position
        self.ledger.settle(position)
        if self.ledger.size() != position.offset:
            with self.parts.keys.exclusive() as connection:
                self.replay(self.session(connection, writes=True))
        self._applied = self.ledger.size()

    def _apply(self, session: Session, event: Event, position: Position) -> None:
        apply(session, event, self._forget)
        session.connection.execute(
            STATE.update().values(ledger_offset=position.offset, ledger_head=position.head)
        )

    def _epoch(self, state: Any) -> Epoch:
        known = self._unwrapped
        if known is None or known[0] != state.wrapped_epoch:
            secret = self.parts.master.unwrap(state.store_id, state.wrapped_epoch)
            known = self._unwrapped = state.wrapped_epoch, Epoch(state.store_id, state.epoch, secret)
        return known[1]
