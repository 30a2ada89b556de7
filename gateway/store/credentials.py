"""The server's API keys, each sealed under the store's key."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select

from paravent.store.erasure.ledger import Event
from paravent.store.erasure.replay import REVOKE
from paravent.store.schema import CREDENTIALS
from paravent.store.store import Store

_KIND = "credential"


class Credentials:
    def __init__(self, store: Store) -> None:
        self._keystore = store.keystore
        self._key = store.keystore.keys.key

    def add(self, credential_id: str, content: Mapping[str, Any], *, only_first: bool = False) -> bool:
        """With `only_first`, nothing is added to a store that has ever had one."""
        sealed = self._key.seal_json(_KIND, dict(content), credential_id)
        with self._keystore.exclusive() as session:
            if only_first and session.connection.execute(select(CREDENTIALS.c.id).limit(1)).first():
                return False
            session.connection.execute(CREDENTIALS.insert().values(id=credential_id, sealed=sealed))
        return True

    def get(self, credential_id: str) -> dict[str, Any] | None:
        with self._keystore.read() as session:
            sealed = session.connection.scalar(select(CREDENTIALS.c.sealed).filter_by(id=credential_id))
        return self._key.open_json(_KIND, sealed, credential_id) if sealed else None

    def unrevoked(self) -> dict[str, dict[str, Any]]:
        with self._keystore.read() as session:
            rows = session.connection.execute(select(CREDENTIALS)).all()
        return {row.id: self._key.open_json(_KIND, row.sealed, row.id) for row in rows if row.sealed}

    def revoke(self, credential_id: str) -> None:
        """Through the ledger, so that no restore brings the key back."""
        with self._keystore.amend() as (_, append):
            append(Event(REVOKE, body={"id": credential_id}))
