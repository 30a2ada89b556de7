"""Transactions on the key store, which never run behind the ledger."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, Select, Text, literal_column, select, table

from paravent.errors import ConfigurationError, IntegrityError, UnavailableError
from paravent.store.cipher import later_format
from paravent.store.erasure.ledger import NO_TAG, Event, Ledger, Position
from paravent.store.erasure.replay import Forget, apply
from paravent.store.formats import Points, point_ids
from paravent.store.keys import Epoch, StoreKeys
from paravent.store.migrations import HEADS, version_table
from paravent.store.parts import EMBEDDED, Parts
from paravent.store.schema import GARBAGE, RECORDS, STATE
from paravent.store.session import Session

Append = Callable[[Event], None]
_REVISION = select(literal_column("version_num", Text)).select_from(table(version_table("keys")))
_STATE = select(STATE, _REVISION.scalar_subquery().label("revision"))
_BATCH = 500
_Listed = TypeVar("_Listed")
CHANGING = "changing to "  # Before the recorded embedder, while the store is being re-indexed.


class KeyStore:
    """Opens transactions. Take locks in order: maintenance, completion, audit, ledger, key store, index."""

    def __init__(self, parts: Parts, state: Any, forget: Forget | None) -> None:
        self.parts = parts
        self._forget = forget
        self._unwrapped: tuple[str, Epoch] | None = None
        secret = self._epoch(state).key.open("store key", state.wrapped_secret)
        self.keys = StoreKeys(state.store_id, secret)
        self.ledger = Ledger(parts.ledger_path, self.keys.key)
        self.embedder: str | None = None  # The one that this process has been allowed.
        self._applied = -1
        self._own_point = point_ids(state.store_id)[0]  # Shows that a server's collection is this store's.
        self._index_is_marked = parts.index_place == EMBEDDED

    def read(self) -> AbstractContextManager[Session]:
        return self._current(self.parts.keys.read, writes=False)

    def write(self) -> AbstractContextManager[Session]:
        return self._current(self.parts.keys.write, writes=True)

    def exclusive(self) -> AbstractContextManager[Session]:
        return self._current(self.parts.keys.exclusive, writes=True)

    @contextmanager
    def amend(self) -> Iterator[tuple[Session, Append]]:
        """Lets the caller check, then append one event. Once in the ledger, it is bound to take effect."""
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
        """Applies the events that the key store has not seen. The ledger must be locked."""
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

    def pages(self, query: Select[Any], size: int) -> Iterator[tuple[Session, Sequence[Row[Any]]]]:
        """Reads records in the order of their tags. No transaction stays open while a page is used."""
        after = ""
        while True:
            with self.read() as session:
                page = query.where(RECORDS.c.tag > after).order_by(RECORDS.c.tag).limit(size)
                rows = session.connection.execute(page).all()
            yield session, rows
            if len(rows) < size:
                return
            after = rows[-1].tag

    def fetch_listed(self, read: Callable[[], tuple[_Listed, list[str]]]) -> tuple[_Listed, Points]:
        """Fetches the points that `read` finds in the manifest. A document may be replaced in between, so its
        points are lost only if a second reading still lists them."""
        points: dict[str, bytes] = {}
        before = None
        while True:
            listed, wanted = read()
            points |= self.parts.index.fetch([point for point in wanted if point not in points])
            if all(point in points for point in wanted):
                return listed, points
            if wanted == before:
                self.require_own_index()  # Or a wrong address would pass for damage.
                return listed, points
            before = wanted

    def put_points(self, session: Session, tag: str, points: Points) -> None:
        if not self._index_is_marked:
            if session.relies_on_index():
                self.require_own_index()
            self.claim_index()
        self.parts.index.put(tag, points)

    def claim_index(self) -> None:
        """Marks the index as this store's. Only a store with no points elsewhere, or a restore, may do so."""
        if self.parts.index_place != EMBEDDED:
            self.parts.index.put(NO_TAG, {self._own_point: b""})
        self._index_is_marked = True

    def require_own_index(self) -> None:
        """Raises unless the index is this store's: an empty count from another would make a false receipt."""
        if self.parts.index_place != EMBEDDED and not self.parts.index.fetch([self._own_point]):
            raise UnavailableError(
                "This Qdrant collection has never held this store's points. Correct qdrant_url or, if it was "
                "lost, restore a backup.",
                code="wrong_index",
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
        session.update_state(ledger_offset=position.offset, ledger_head=position.head)

    def _epoch(self, state: Any) -> Epoch:
        known = self._unwrapped
        if known is None or known[0] != state.wrapped_epoch:
            secret = self.parts.master.unwrap(state.store_id, state.wrapped_epoch)
            known = self._unwrapped = state.wrapped_epoch, Epoch(state.store_id, state.epoch, secret)
        return known[1]


def require_same_embedder(recorded: str | None, name: str | None) -> None:
    if recorded is None or name is None or recorded == name:
        return
    if recorded.startswith(CHANGING):
        raise ConfigurationError(
            f"This store is being re-indexed with {recorded.removeprefix(CHANGING)}. Wait for the end or, if "
            "it was stopped, run `paravent store reindex` again."
        )
    raise ConfigurationError(
        f"This store was indexed with {recorded}, whose vectors cannot be compared with those of {name}. "
        "Use that embedder, or run `paravent store reindex`."
    )
