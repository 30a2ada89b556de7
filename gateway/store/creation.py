"""Finding a store, and making one only where none was lost."""

from typing import Any

from sqlalchemy import select

from paravent.connectors.database import Sqlite
from paravent.connectors.disk import locked, reporting
from paravent.errors import ConfigurationError, IntegrityError
from paravent.store import migrations
from paravent.store.cipher import new_id, new_secret
from paravent.store.keys import Epoch
from paravent.store.parts import Parts
from paravent.store.schema import STATE


class NoStoreError(ConfigurationError):
    """No store was ever made here."""


def open_state(parts: Parts, *, create: bool) -> Any:
    state = read_state(parts)
    if state is None:
        # Read again: another process may have made both just now.
        if parts.ledger_path.exists() and read_state(parts) is None:
            raise IntegrityError(
                f"{parts.ledger_path} belongs to a store whose keys are not in {parts.keys.place}. "
                "Check database_url, or run `paravent store restore`."
            )
        if not create:
            raise NoStoreError(
                f"There is no store in {parts.folder}. Check the folder's name, or ingest first."
            )
        state = _create(parts)
    migrations.upgrade(parts.audit, "audit")
    if state.index_place != parts.index_place:
        raise ConfigurationError(
            f"This store's index is Qdrant ({state.index_place}), and the settings name another "
            f"({parts.index_place}). Correct qdrant_url and qdrant_collection."
        )
    return state


def read_state(parts: Parts) -> Any:
    if isinstance(parts.keys, Sqlite) and not (parts.folder / "keys.db").exists():
        return None
    if migrations.revision(parts.keys, "keys") is None:
        return None
    migrations.upgrade(parts.keys, "keys")
    with parts.keys.read() as connection:
        return connection.execute(select(STATE)).first()


def make_folder(parts: Parts) -> None:
    with reporting(parts.folder):
        parts.folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _create(parts: Parts) -> Any:
    make_folder(parts)
    with locked(parts.maintenance_lock):
        migrations.upgrade(parts.audit, "audit")
        migrations.upgrade(parts.keys, "keys")
        with parts.keys.exclusive() as connection:
            if connection.execute(select(STATE)).first() is None:
                connection.execute(STATE.insert(), _first_state(parts))
    return read_state(parts)


def _first_state(parts: Parts) -> dict[str, Any]:
    store_id, secret = new_id(), new_secret()
    parts.master.add_version(store_id)
    wrapped = parts.master.wrap(store_id, secret)
    parts.master.retire_before(store_id, wrapped)
    return {
        "store_id": store_id,
        "epoch": 1,
        "wrapped_epoch": wrapped,
        "wrapped_secret": Epoch(store_id, 1, secret).key.seal("store key", new_secret()),
        "index_place": parts.index_place,
        "ledger_offset": 0,
        "ledger_head": "",
    }
