"""Checking the audit log against all that remembers a point in it."""

from collections.abc import Iterable

from paravent.audit.log import Checkpoint
from paravent.store.erasure.ledger import Position
from paravent.store.store import Store


def verify_audit(store: Store, checkpoints: Iterable[Checkpoint] = ()) -> Checkpoint:
    """Returns the log's head. The ledger is read through as well."""
    with store.keystore.read() as session:
        state = session.state
    noted = [Checkpoint(state.audit_sequence, state.audit_hash)] if state.audit_sequence else []
    for _ in store.keystore.ledger.events(Position()):
        pass
    return store.audit.verify([*noted, *checkpoints])
